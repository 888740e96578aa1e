"""Assumptions with `for all`: values count only where each is proved."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest

from etd_sym.checking.keys import context_key
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.walk import Undecided
from etd_sym.fixed.route import decide
from etd_sym.refute.search import confirm
from etd_sym.sample.sampling import complete, generic_assignment, is_allowed, witnesses
from etd_sym.sample.trials import Coefficients
from etd_sym.terms import Array, Assignment
from tests.mdps import MDP, MONOTONE, OPERATOR, SHIFTING, SMOOTH, best_fit, contraction

LAWS = {
    "contraction": contraction(r"\infty"),
    "in the 1-norm": contraction("1"),
    "in a weighted norm": contraction("d"),
    "in the span": OPERATOR
    + r"; let s : state; define N(x) = \max_s x(s) - \min_s x(s) for x"
    + r"; assume N(T u - T v) \le \gamma N(u - v) for all u, v",
    "monotone and shifting": SHIFTING,
    "shifting at most": MONOTONE
    + r"; assume c \ge 0 \implies T(v + c \mathbf{1}) \le T v + \gamma c \mathbf{1} for all v, c",
    "idempotent": OPERATOR + r"; assume T(T v) = T v for all v",
    "above every policy": MDP + r"; let B(v) : vector for v; assume B(v) \ge T_\pi v for all \pi, v",
    "an optimal policy": MDP + r"; assume V^\pi \le V^{\pi'} for all \pi",
    "semidefinite": r"let A : matrix; let x : vector; assume x^\top A x \ge 0 for all x",
    "least squares": best_fit("2"),
    "a best fit": best_fit(r"\infty"),
    "smooth and convex": SMOOTH,
    "of kinds": MDP + r"; let h(v) : nonnegative vector for v; let p(v) : distribution for v; let G(v) : policy for v",
}


def matrix(rows):
    return Array.from_rows([list(map(Fraction, row)) for row in rows])


def with_operator(context, slope, bend=((0, 0), (0, 0)), gamma="1/2"):
    """T x = slope x + bend |x|, on two states."""
    offset, (slopes,), (bends, peaks) = Coefficients.of(context.functions[0])
    values = {offset: matrix([[0], [0]]), slopes: matrix(slope), bends: matrix(bend), peaks: matrix([[0], [0]])}
    return Assignment({"S": 2}, values | {context.symbols[0]: matrix([[gamma]])})


@pytest.mark.parametrize("name", LAWS)
def test_values_are_found_at_which_the_laws_are_proved(step_of, name):
    context = step_of(LAWS[name]).context
    found = witnesses(context)
    assert max(max(each.sizes.values()) for each in found) > 1
    assert all(is_allowed(each, context) for each in found)


def test_the_generic_contraction_is_no_constant(step_of):
    context = step_of(contraction(r"\infty")).context
    generic = generic_assignment(context)
    slopes = generic.values[Coefficients.of(context.functions[0]).slopes[0]].flat
    assert is_allowed(generic, context)
    assert len(set(slopes) - {0}) == len(slopes) == 9


def test_an_affine_identity_is_met_without_zeros(step_of):
    context = step_of(
        "let A, C : matrix; let b, x : vector; let w(x) : vector for x; assume C w(x) = b - A x for all x"
    ).context
    generic = generic_assignment(context)
    assert is_allowed(generic, context)
    assert all(all(generic.values[symbol].flat) for symbol in context.symbols[:3])


@pytest.mark.parametrize(("norm", "order"), [(r"\infty", np.inf), ("1", 1), ("2", 2)])
def test_a_linear_map_is_proved_to_contract_just_where_its_norm_says(step_of, norm, order):
    context, rng, answers = step_of(contraction(norm)).context, Random(0), set()
    for _ in range(16):
        slope = [[Fraction(rng.randint(-3, 3), 8) for _ in range(2)] for _ in range(2)]
        contracts = np.linalg.norm(np.array(slope, dtype=float), order) <= 0.5 + 1e-12
        assert (complete(context, with_operator(context, slope)) is not None) == contracts
        answers.add(bool(contracts))
    assert answers == {True, False}


@pytest.mark.parametrize(
    ("directives", "slope", "bend", "holds"),
    [
        (MONOTONE, [[1, 0], [0, 1]], [[1, 0], [0, -1]], True),
        (MONOTONE, [[1, 0], [0, 1]], [[0, "1/1000"], [0, 0]], False),
        (SHIFTING, [["1/4", "1/4"], [0, "1/2"]], [[0, 0], [0, 0]], True),
        (SHIFTING, [["1/4", "1/4"], [0, "1/3"]], [[0, 0], [0, 0]], False),
        (contraction(r"\infty"), [[Fraction(1, 2) + Fraction(1, 10**30), 0], [0, 0]], [[0, 0], [0, 0]], False),
        # The conclusion must have a value.
        (OPERATOR + r"; assume \frac{c}{c} T v = T v for all c, v", [[1, 0], [0, 1]], [[0, 0], [0, 0]], False),
        # The index may be meant as one state, so each entry may depend only on its own.
        (
            OPERATOR + r"; let s : state; assume u(s) \le v(s) \implies (T u)(s) \le (T v)(s) for all u, v",
            [[0, 1], [1, 0]],
            [[0, 0], [0, 0]],
            False,
        ),
    ],
)
def test_only_a_function_that_keeps_the_laws_makes_a_counterexample(step_of, directives, slope, bend, holds):
    step = step_of(directives, "1 = 2")
    assert (confirm(step, with_operator(step.context, slope, bend)) is not None) == holds


@pytest.mark.parametrize(("x", "y", "allowed"), [(1, 1, True), (1, 0, False), (0, 0, True)])
def test_an_implication_with_no_variables_is_evaluated(step_of, x, y, allowed):
    context = step_of(r"let x, y : real; assume x > 0 \implies y > 0").context
    values = dict(zip(context.symbols, map(Array.scalar, (x, y)), strict=True))
    assert is_allowed(Assignment({"S": 1}, values), context) == allowed


def test_a_law_that_no_values_meet_leaves_no_witness(step_of):
    assert not witnesses(step_of(r"let x, c : real; assume x \le c for all x").context)


@pytest.mark.parametrize(
    ("claim", "is_proved"),
    [
        (r"f(x)^2 + f(y)^2 \ge 2 f(x) f(y + 0)", True),
        (r"f(2 x) + f(0) + f(-2 x) \le 3 f(0) + 99 |f(x) - f(0)| + 99 |f(-x) - f(0)| + 99 |f(x / 2) - f(0)|", False),
        ("f(x) = g(x)", False),
        (r"\mathbb{1}\{x > y\} (x - y) = \max(x - y, 0)", True),
        (r"\mathbb{1}\{x > y\} + \mathbb{1}\{y > x\} = 1", False),
    ],
)
def test_fixed_sizes_prove_only_what_holds_for_every_function(step_of, claim, is_proved):
    step = step_of("let x, y : real; let f(x) : real for x; let g(x) : real for x", claim)
    assert (decide(step).status == "proved") == is_proved


def test_a_limit_is_undecided_where_a_law_bears_on_its_variable(step_of):
    step = step_of(r"let x, c : real; assume c x^2 \ge 0 for all x", r"\lim_{c \to 0} \frac{|c|}{c} = 1")
    with pytest.raises(Undecided, match="for all"):
        ExactEvaluator(witnesses(step.context)[0], step.context).holds(step.relation)


def test_the_cache_tells_laws_apart(step_of):
    laws = [r"u \le v \implies T u \le T v for all u, v", r"u \ge v \implies T u \le T v for all u, v"]
    laws += [r"u \le v \implies T u \le T v for all u", r"T u \le T v for all u, v"]
    assert len({context_key(step_of(f"{OPERATOR}; assume {law}").context) for law in laws}) == len(laws)
