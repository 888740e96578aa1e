"""Every kind, as the reader, the evaluator, the kernel, the fixed sizes and its domain each understand it."""

import json
from dataclasses import replace
from fractions import Fraction
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import pytest

from etd_sym.checking.evidence import deserialise, serialise
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.fixed.route import decide
from etd_sym.kernel.statements import Translator
from etd_sym.sample.budget import SECOND, Budget
from etd_sym.sample.domains import Inflow, domain_of
from etd_sym.sample.layout import Layout
from etd_sym.sample.sampling import generic_assignment, witnesses
from etd_sym.sample.styles import Style
from etd_sym.sample.values import array_shape
from etd_sym.terms import (
    Array,
    Assignment,
    Context,
    Kind,
    Shape,
    Symbol,
    conditions_of_kind,
    sizes_in,
)
from etd_sym.unroll import forever
from etd_sym.unroll import search as timed
from etd_sym.unroll.course import Course, Terms
from etd_sym.unroll.expansion import Place
from tests.kernel.semantics import Semantics

# Written apart from the kinds' fields. The matrices have dyadic entries, on which floats are exact.
MEANINGS = {
    Kind.ANY: lambda x: True,
    Kind.POSITIVE: lambda x: x.min() > 0,
    Kind.NONNEGATIVE: lambda x: x.min() >= 0,
    Kind.DISTRIBUTION: lambda x: x.min() >= 0 and x.sum() == 1,
    Kind.POSITIVE_DISTRIBUTION: lambda x: x.min() > 0 and x.sum() == 1,
    Kind.STOCHASTIC: lambda x: x.min() >= 0 and all(x.sum(axis=1) == 1),
    Kind.POSITIVE_STOCHASTIC: lambda x: x.min() > 0 and all(x.sum(axis=1) == 1),
    Kind.DETERMINISTIC: lambda x: set(x.flat) <= {0, 1} and all(x.sum(axis=1) == 1),
    Kind.SUBSTOCHASTIC: lambda x: x.min() >= 0 and all(x.sum(axis=1) <= 1),
    Kind.FULL_ROW_RANK: lambda x: np.linalg.matrix_rank(x) == x.shape[0],
    Kind.FULL_COLUMN_RANK: lambda x: np.linalg.matrix_rank(x) == x.shape[1],
    Kind.SYMMETRIC: lambda x: np.array_equal(x, x.T),
    Kind.POSITIVE_DEFINITE: lambda x: np.array_equal(x, x.T) and least_eigenvalue(x) > 1e-9,
    Kind.POSITIVE_SEMIDEFINITE: lambda x: np.array_equal(x, x.T) and least_eigenvalue(x) > -1e-9,
    Kind.DIAGONAL: lambda x: np.array_equal(x, np.diag(x.diagonal())),
    Kind.POSITIVE_DIAGONAL: lambda x: np.array_equal(x, np.diag(x.diagonal())) and x.diagonal().min() > 0,
    Kind.INVERTIBLE: lambda x: np.linalg.matrix_rank(x.astype(float)) == max(x.shape),
}
SHAPES = {0: [Shape(1, 1)], 1: [Shape("S", 1)], 2: [Shape("S", "S"), Shape("S", "k")]}
# No domain draws a natural: `unroll` gives each a number.
DRAWN = [kind for kind in Kind if not kind.whole]
SYMBOLS = [Symbol("X", shape, kind) for kind in DRAWN for axes in kind.axes for shape in SHAPES[axes]]
SYMBOLS = [symbol for symbol in SYMBOLS if not symbol.kind.form or symbol.shape.rows == symbol.shape.columns]
OVER_TUPLES = {1: [Shape("S×A", 1)], 2: [Shape("S×A", "S"), Shape("S", "A×S")]}
TABLES = [Symbol("X", shape, kind) for kind in Kind for axes in kind.axes for shape in OVER_TUPLES.get(axes, ())]
TABLES = [table for table in TABLES if not table.kind.independent and not table.kind.form]
TABLES += [Symbol("X", Shape("S×A", "S×A"), kind) for kind in Kind if kind.form]
TRANSITIONS = Symbol("P", Shape("S×A", "S"), Kind.STOCHASTIC)


def least_eigenvalue(symmetric):
    return np.linalg.eigvalsh(symmetric.astype(float))[0]


def name_of(symbol):
    return f"{symbol.kind.name}-{'x'.join(map(str, symbol.shape))}"


def is_allowed(symbol, sizes, value):
    return ExactEvaluator(Assignment(sizes, {symbol: value}), Context((symbol,))).allows()


def meets_the_hypotheses(symbol, sizes, value):
    semantics = Semantics(Assignment(sizes, {symbol: value}))
    return all(map(semantics.holds, Translator().hypotheses(Context((symbol,)))))


def moves(symbol, sizes, value, rng):
    """All that a domain makes of a value, with the sizes that each result should have."""
    domain = domain_of(symbol.kind)
    position = rng.randrange(len(value.flat))
    mutations = [domain.mutate(value, rng) for _ in range(4)]
    yield from ((sizes, each) for each in [*mutations, *domain.simpler(value), *domain.simpler_at(value, position)])
    for name in sizes_in(symbol):
        layout, larger, smaller = Layout.of(symbol, sizes, [name]), *({**sizes, name: sizes[name] + n} for n in (2, -1))
        if domain.allows_shape(array_shape(symbol, larger)):
            originals = rng.choices(range(sizes[name]), k=2)
            yield from ((larger, domain.grow(value, layout, originals, inflow)) for inflow in Inflow)
        if smaller[name] and domain.allows_shape(array_shape(symbol, smaller)):
            yield smaller, domain.crop(value, layout, smaller[name])
            state = rng.randrange(sizes[name])
            yield from ((smaller, domain.without_state(value, layout, state, bypass)) for bypass in (False, True))


@pytest.mark.parametrize("symbol", SYMBOLS + TABLES, ids=name_of)
def test_all_that_a_domain_gives_is_of_its_kind(symbol):
    domain, rng, tried = domain_of(symbol.kind), Random(0), 0
    for style, (states, features) in zip(Style, [(3, 3), (2, 3), (3, 2), (1, 1)] * 2, strict=True):
        sizes = {"S": states, "k": features, "A": 2}
        if domain.allows_shape(array_shape(symbol, sizes)):
            drawn = domain.draw(array_shape(symbol, sizes), style, rng)
            for at, value in [(sizes, drawn), *moves(symbol, sizes, drawn, rng)]:
                assert is_allowed(symbol, at, value)
                assert domain.contains(value)
                assert domain.low <= min(value.flat) <= max(value.flat) <= domain.high
                tried += 1
    assert tried > (30 if symbol.kind.zero_or_one else 50)


@pytest.mark.parametrize("symbol", SYMBOLS, ids=name_of)
def test_the_domain_the_conditions_and_the_kernel_agree_on_what_is_of_a_kind(symbol):
    domain, rng, answers = domain_of(symbol.kind), Random(0), set()
    numbers = [Fraction(halves, 2) for halves in (-1, 0, 1, 2, 3)]  # at, between and beyond 0 and 1
    for states, features in [(1, 1), (2, 1), (1, 2), (2, 2)]:
        sizes = {"S": states, "k": features}
        shape = array_shape(symbol, sizes)
        grid = [Array(shape, flat) for flat in product(numbers, repeat=shape[0] * shape[1])]
        for value in grid:
            meant = bool(MEANINGS[symbol.kind](np.array(value.rows, dtype=float)))
            assert is_allowed(symbol, sizes, value) == meant
            assert (domain.allows_shape(shape) and domain.contains(value)) == meant
            # Of a diagonal matrix the kernel has only the diagonal.
            is_seen = symbol.kind.form != "diagonal" or MEANINGS[Kind.DIAGONAL](np.array(value.rows))
            if is_seen and (meant or len(grid) < 30 or rng.random() < 0.04):
                assert meets_the_hypotheses(symbol, sizes, value) == meant
            answers.add(meant)
    assert answers == ({True} if symbol.kind.is_free else {True, False})


@pytest.mark.parametrize("symbol", SYMBOLS, ids=name_of)
def test_floats_within_the_bounds_are_normalised_to_the_kind(symbol):
    domain, shape = domain_of(symbol.kind), array_shape(symbol, {"S": 3, "k": 3})
    stack = np.random.default_rng(0).uniform(max(domain.low, -5), min(domain.high, 5), (8, *shape))
    for floats in domain.normalise(stack):
        exact = domain.project(Array(shape, tuple(map(Fraction, floats.flat))))
        assert np.allclose(np.array(exact.rows, dtype=float), floats)


@pytest.mark.parametrize(("kind", "axes"), [(kind, axes) for kind in DRAWN for axes in kind.axes])
def test_a_kind_is_declared_by_its_words_and_known_at_fixed_sizes(step_of, kind, axes):
    step = step_of(f"let X : {kind.phrase(axes)}; assume S = 2")
    (symbol,) = step.context.symbols
    assert (symbol.kind, len(symbol.shape.axes)) == (kind, axes)
    for condition in conditions_of_kind(symbol, kind):
        assert decide(replace(step, relation=condition)).status == "proved"


@pytest.mark.parametrize(
    ("halves", "is_meant"), [(-2, False), (-1, False), (0, True), (1, False), (2, True), (5, False)]
)
def test_a_natural_is_a_whole_number_from_zero(step_of, halves, is_meant):
    context = step_of("let H : natural").context
    (symbol,) = context.symbols
    assert (symbol.kind, symbol.shape) == (Kind.NATURAL, Shape(1, 1))
    value = Array.scalar(Fraction(halves, 2))
    assert forever.is_allowed(Course({}, {symbol: value}), context, Budget(SECOND)) == is_meant
    if value.flat[0].denominator == 1:  # the kernel is told only the sign
        assert meets_the_hypotheses(symbol, {}, value) == is_meant


@pytest.mark.parametrize(("kind", "axes"), [(kind, axes) for kind in DRAWN for axes in kind.axes])
def test_every_term_of_a_sequence_is_of_its_kind(step_of, kind, axes):
    context = step_of(f"let k : time; let X_k : {kind.phrase(axes)}").context
    (declared,) = context.sequences
    assert (declared.sequence.kind, len(declared.shape.axes)) == (kind, axes)
    courses = timed.witnesses(context)
    assert courses
    for terms in map(Terms, courses):
        for position in (0, 1, 9):
            value = terms.values[terms.at(Place(declared.sequence, (position,)))]
            assert MEANINGS[kind](np.array(value.rows, dtype=float if kind.independent else object))


@pytest.mark.parametrize("kind", [kind for kind in Kind if kind.axes])
def test_the_manual_names_every_kind(kind):
    manual = (Path(__file__).parent.parent / "docs" / "proof-format.md").read_text(encoding="utf-8")
    assert f"`{kind.words}" in manual.partition("## Kinds")[2].partition("\n## ")[0]


def as_numbers(value, *lengths):
    return np.array(value.flat).reshape(lengths)


def test_a_state_or_an_action_is_struck_out_of_every_tuple():
    sizes, table = {"S": 3, "A": 2}, Symbol("r", Shape("S×A", "S"))
    value = Array((6, 3), tuple(map(Fraction, range(18))))
    numbers, domain = as_numbers(value, 3, 2, 3), domain_of(Kind.ANY)
    fewer_states = domain.without_state(value, Layout.of(table, sizes, ["S"]), 1, bypass=False)
    assert (as_numbers(fewer_states, 2, 2, 2) == numbers[[0, 2]][:, :, [0, 2]]).all()
    fewer_actions = domain.without_state(value, Layout.of(table, sizes, ["A"]), 0, bypass=False)
    assert (as_numbers(fewer_actions, 3, 1, 3) == numbers[:, 1:]).all()


@pytest.mark.parametrize("inflow", Inflow)
def test_growing_transitions_grows_the_chain_of_each_action(inflow):
    sizes, domain = {"S": 3, "A": 2}, domain_of(Kind.STOCHASTIC)
    value = domain.draw((6, 3), Style.GENERIC, Random(0))
    grown = domain.grow(value, Layout.of(TRANSITIONS, sizes, ["S"]), [1], inflow)
    of_a_chain = Layout.of(Symbol("M", Shape("S", "S")), sizes, ["S"])
    for action in (0, 1):
        chain = value.take(0, range(action, 6, 2))
        assert grown.take(0, range(action, 8, 2)) == domain.grow(chain, of_a_chain, [1], inflow)
    if inflow is Inflow.IN_SERIES:
        assert domain.without_state(grown, Layout.of(TRANSITIONS, sizes | {"S": 4}, ["S"]), 3, bypass=True) == value


def test_tables_are_sampled_and_kept_in_the_cache():
    context = Context((TRANSITIONS,))
    found = [*witnesses(context), generic_assignment(context)]
    assert {2, 3} <= {each.sizes["A"] for each in found}
    for assignment in found:
        assert ExactEvaluator(assignment, context).allows()
        assert deserialise(json.loads(json.dumps(serialise(assignment))), context) == assignment
    written = serialise(found[-1])
    written["sizes"]["A"] += 1
    with pytest.raises(ValueError, match="do not make an array"):
        deserialise(written, context)


@pytest.mark.parametrize("axis", range(-2, 2))
def test_arrays_take_and_transpose_as_numpy_does(axis):
    numbers = np.arange(12).reshape(3, 4)
    array = Array(numbers.shape, tuple(map(Fraction, range(12))))
    for ours, theirs in [(array.take(axis, [1, 0, 1]), numbers.take([1, 0, 1], axis)), (array.transposed, numbers.T)]:
        assert (ours.shape, list(ours.flat)) == (theirs.shape, theirs.ravel().tolist())


def test_ragged_arrays_are_refused():
    with pytest.raises(ValueError, match="one length"):
        Array.from_rows([[1, 2], [3], [4, 5, 6]])
