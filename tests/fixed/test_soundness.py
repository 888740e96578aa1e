"""Whatever the route says of a random step, the exact evaluator must agree."""

import random
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product

from etd_sym import terms
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.walk import NoValue, Undecided
from etd_sym.fixed.route import decide
from etd_sym.terms import Array, Assignment, Context, Kind, Location, Number, Relation, Shape, Step, Symbol
from etd_sym.terms.matrices import Ordered
from tests.random_terms import DECLARED_STATES, MATRIX_NODES, MATRIX_SYMBOLS, SYMBOLS, random_assignment, random_term

SIGNS = ["=", "<=", "<", ">=", ">", "!="]
X, Y, E = Symbol("x"), Symbol("y", kind=Kind.NONNEGATIVE), Symbol("e")
GRID = [Fraction(halves, 2) for halves in (-4, -2, -1, 0, 1, 2, 4)]
HERE = Location("random", 1, 1)


def scalar(rng, depth, symbols):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice([*symbols, *symbols, Number(rng.choice(GRID)), Number(Fraction(1))])
    left, right = scalar(rng, depth - 1, symbols), scalar(rng, depth - 1, symbols)
    binary = [node(left, right) for node in (terms.Add, terms.Subtract, terms.Multiply, terms.Divide)]
    unary = [terms.call("abs", left), terms.call("sqrt", left), terms.Power(left, 2)]
    return rng.choice([*binary, *unary, terms.call(rng.choice(["min", "max"]), left, right)])


def scalar_step(rng):
    left = scalar(rng, 3, [X, Y])
    if rng.random() < 0.3:
        left = terms.Limit(E, Fraction(0), scalar(rng, 3, [X, Y, E, E]))
    assumptions = [
        Relation(scalar(rng, rng.randrange(3), [X, Y, E]), rng.choice(SIGNS), Number(rng.choice(GRID)))
        for _ in range(rng.randrange(4))
    ]
    right = rng.choice([left, Number(Fraction(0)), scalar(rng, 1, [X, Y])])
    return Step("c", Relation(left, rng.choice(SIGNS), right), Context((X, Y, E), (), tuple(assumptions)), HERE)


def matrix_step(rng):
    shape = rng.choice([Shape(1, 1), Shape("S", 1), Shape("S", "S")])
    left = random_term(rng, shape, 2)
    right = rng.choice([left, terms.zero(shape), random_term(rng, shape, 1)])
    return Step("c", Relation(left, rng.choice(SIGNS), right), Context(tuple(SYMBOLS), tuple(DECLARED_STATES)), HERE)


def spectral_step(rng):
    left, right = (random_term(rng, Shape("S", "S"), depth, MATRIX_SYMBOLS, also=MATRIX_NODES) for depth in (1, 0))
    number = random_term(rng, Shape(1, 1), 1, MATRIX_SYMBOLS, also=MATRIX_NODES)
    extreme = terms.Spectral(rng.choice(["form", "eigenvalue", "radius"]), left)
    relations = [
        Ordered(
            left, rng.choice([r"\succ", r"\succeq", r"\preceq"]), rng.choice([right, terms.zero(left.shape)])
        ).relation,
        Relation(extreme, rng.choice(SIGNS), rng.choice([number, extreme, Number(Fraction(0))])),
    ]
    return Step("c", rng.choice(relations), Context(MATRIX_SYMBOLS, DECLARED_STATES), HERE)


def what_happens(step, assignment):
    """None if the values are not allowed, or the evaluator cannot tell."""
    evaluator = ExactEvaluator(assignment, step.context)
    with suppress(Undecided):
        if evaluator.allows():
            try:
                return "holds" if evaluator.holds(step.relation) else "fails"
            except NoValue:
                return "no value"
    return None


def check_scalar_step(seed):
    step = scalar_step(random.Random(seed))
    result = decide(step, "light")
    points = product(GRID, GRID[3:], GRID[2:5])
    grid = [Assignment({}, {one: Array.scalar(x) for one, x in zip((X, Y, E), point, strict=True)}) for point in points]
    if result.status == "proved":
        assert {what_happens(step, values) for values in grid} <= {"holds", None}, seed
    for candidate in result.candidates:
        assert what_happens(step, replace(candidate, values={**grid[-1].values, **candidate.values})) != "holds", seed
    return result.status


def check_matrix_step(seed, make=matrix_step):
    rng = random.Random(seed)
    step = make(rng)
    result = decide(step, "light")
    for sizes in result.sizes * 4:
        values = random_assignment(rng, step.context.symbols, sizes={"S": 2, "k": 1} | sizes)
        assert what_happens(step, values) in ("holds", None), seed
    return result.status


def test_scalar_proofs_hold_and_candidates_do_not():
    statuses = Counter(map(check_scalar_step, range(100)))
    assert statuses["proved"] >= 10
    assert statuses["candidate"] >= 30


def test_matrix_proofs_hold_at_their_sizes():
    assert Counter(map(check_matrix_step, range(60)))["proved-for-sizes"] >= 5


def test_proofs_about_eigenvalues_hold_at_their_sizes():
    assert Counter(check_matrix_step(seed, spectral_step) for seed in range(60))["proved-for-sizes"] >= 5
