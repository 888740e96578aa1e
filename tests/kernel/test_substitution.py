"""A polynomial with its symbols and sizes replaced has the value that it had at the replacements' values."""

import random
from dataclasses import replace

import pytest

from etd_sym import terms as t
from etd_sym.kernel.atoms import apply, names_in, slots_for, split
from etd_sym.kernel.polynomial import ZERO, Atom, Index, Rejected
from etd_sym.kernel.rules import Fact, infer
from etd_sym.kernel.statements import Schema, Statement, Translator, atom_of, axes, state
from tests.kernel.eigen import OPERATIONS
from tests.kernel.semantics import SLACK, Semantics
from tests.random_terms import PAIRS, TABLE_STATES, TABLE_SYMBOLS, random_assignment, random_term

CHOSEN, OUTSIDE = t.Index("z", chosen=True), t.Index("p")
PARAMETER = Index(False, "parameter 0", "S")
OVER_K = tuple(t.Symbol(f"x_{n}", t.Shape(*shape)) for n, shape in enumerate([(1, 1), ("k", 1), "kk", "Sk", ("S", 1)]))
MEMBERS = (t.Index("i", "k"), t.Index("j", "k", chosen=True), t.Index("s"), CHOSEN)
NODES = {"leave_out": (t.MatrixLiteral,), "also": (t.Call, t.Point, t.Expectation)}


def random_polynomial(rng, shape, depth, symbols, states):
    while True:
        try:
            return Translator()(random_term(rng, shape, depth, symbols, states, **NODES))
        except Rejected:
            continue


def random_value(rng, shape):
    """In the slots of a symbol of this shape. It may depend on a chosen state and on a parameter."""
    polynomial, own = random_polynomial(rng, shape, 1, TABLE_SYMBOLS, (CHOSEN, OUTSIDE)), axes(shape)
    slots = slots_for([index.size for index in own])
    return polynomial.rename({state(OUTSIDE): PARAMETER, **dict(zip(own, slots, strict=True))})


def over_pairs(symbol):
    return t.Shape(*(PAIRS if size == "k" else size for size in symbol.shape))


def random_model(rng):
    sizes = dict(zip("SA", rng.choice([(1, 2), (2, 1), (2, 2), (2, 2), (1, 3)]), strict=True))
    return random_assignment(rng, TABLE_SYMBOLS, (CHOSEN,), sizes)


def at_the_values(model, values, parameter):
    """The model in which k is the number of pairs, and each symbol has the value of its replacement."""
    semantics, sizes = Semantics(model), {**model.sizes, "k": t.length(PAIRS, model.sizes)}
    arrays = dict(model.values)
    for symbol, value in values.items():
        slots = slots_for(list(over_pairs(symbol).sets))
        places = (semantics.states | {PARAMETER: parameter} | at for at in semantics.points(slots))
        shape = tuple(t.length(size, sizes) for size in symbol.shape)
        arrays[symbol] = t.Array(shape, tuple(semantics.value(value, at) for at in places))
    return Semantics(replace(model, sizes=sizes, values=arrays))


def assert_alike(old, new, model, values, rng):
    """At one value of the parameter and a few of the other indices. A member of k is a pair."""
    parameter = rng.randrange(model.sizes["S"])
    before, after = at_the_values(model, values, parameter), Semantics(model)
    for at in rng.choices(before.points(old.free), k=3):
        at |= before.choice
        moved = {PARAMETER: parameter}
        for index, member in at.items():
            pair = zip(split(index.name, PAIRS), divmod(member, model.sizes["A"]), strict=True)
            moved |= dict(pair) if index.size == "k" else {index: member}
        assert abs(before.value(old, at) - after.value(new, moved)) < SLACK


def operations_in(polynomial):
    return {name.operation.split(" F")[0] for name in names_in(polynomial) if isinstance(name, Atom)}


@pytest.mark.parametrize("seed", range(3))
def test_instantiating_at_a_product_keeps_every_value(seed):
    rng, compared, operations = random.Random(seed), 0, set()
    square = t.Shape("k", "k")
    for number in range(60):
        if operation := {0: "null", 1: "converges", 2: "inverse"}.get(number % 10):
            polynomial = apply(operation, random_polynomial(rng, square, 1, OVER_K, ()), *axes(square))
        else:
            polynomial = random_polynomial(rng, rng.choice(OVER_K).shape, 3, OVER_K, MEMBERS)
        values = {symbol: random_value(rng, over_pairs(symbol)) for symbol in OVER_K}
        (supposed,) = infer("assume", [], [">", polynomial])
        try:
            (fact,) = infer("instantiate", [supposed], [[(atom_of(s), v) for s, v in values.items()], [("k", PAIRS)]])
        except Rejected:
            continue
        assert fact.assumptions == {fact.statement}
        assert_alike(polynomial, fact.statement.polynomial, random_model(rng), values, rng)
        compared += 1
        operations |= operations_in(fact.statement.polynomial)
    assert compared > 40
    assert operations >= {"min", "abs", "inverse 2", "null 2", "converges 2"}


@pytest.mark.parametrize("seed", range(3))
def test_specialising_gives_the_premise_and_the_conclusion_at_the_values(seed):
    """The values mention the variables themselves, so that replacing one after another would go wrong."""
    rng, compared, calls = random.Random(seed), 0, 0
    for _ in range(50):
        shapes = [symbol.shape for symbol in rng.sample(TABLE_SYMBOLS, 2)]
        premise, conclusion = (random_polynomial(rng, s, 2, TABLE_SYMBOLS, (*TABLE_STATES, CHOSEN)) for s in shapes)
        values = {symbol: random_value(rng, symbol.shape) for symbol in rng.sample(TABLE_SYMBOLS, 8)}
        pairs = [(atom_of(symbol), value) for symbol, value in values.items()]
        try:
            (fact,) = infer("specialise", [], [pairs, (">", premise), (">=", conclusion)])
        except Rejected:
            continue
        (assumption,), model = fact.assumptions, random_model(rng)
        schema = Schema(frozenset(dict(pairs)), frozenset([Statement(">", premise)]), Statement(">=", conclusion))
        assert (fact.schemas, assumption.sign, fact.statement.sign) == ({schema}, ">", ">=")
        assert_alike(premise, assumption.polynomial, model, values, rng)
        assert_alike(conclusion, fact.statement.polynomial, model, values, rng)
        compared += 1
        calls += any(operation.startswith("call") for operation in operations_in(conclusion))
    assert compared > 40
    assert calls > 0


@pytest.mark.parametrize("operation", OPERATIONS)
def test_instantiating_at_a_product_keeps_what_the_eigenvalues_give(operation):
    rng, square, compared = random.Random(operation), t.Shape("k", "k"), 0
    for _ in range(6):
        term = random_term(rng, square, 1, OVER_K, MEMBERS, leave_out=(t.Entry, t.Reduce))
        matrix = Translator()(t.Multiply(term, t.Transpose(term)) if operation == "root" else term)
        polynomial = apply(operation, matrix, *axes(square))
        values = {symbol: random_value(rng, over_pairs(symbol)) for symbol in OVER_K}
        arguments = [[(atom_of(symbol), value) for symbol, value in values.items()], [("k", PAIRS)]]
        (fact,) = infer("instantiate", [Fact(Statement(">=", polynomial), frozenset())], arguments)
        assert_alike(polynomial, fact.statement.polynomial, random_model(rng), values, rng)
        compared += f"{operation} 2" in operations_in(fact.statement.polynomial)
    assert compared == 6


def test_a_symbol_that_is_not_replaced_becomes_a_table():
    table = t.Symbol("x_1", t.Shape(PAIRS, 1))
    (fact,) = infer("instantiate", [Fact(Statement(">=", Translator()(OVER_K[1])), frozenset())], [[], [("k", PAIRS)]])
    assert fact.statement.polynomial == Translator()(table) != ZERO
