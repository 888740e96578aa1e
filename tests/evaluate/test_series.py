import random
from fractions import Fraction

import numpy as np
import pytest

from etd_sym import terms as t
from etd_sym.evaluate.crosscheck import cross_check
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.floats import BatchArithmetic, FloatEvaluator
from etd_sym.evaluate.walk import DIVERGENT_SERIES, NO_DISTRIBUTION, NoValue, Walk
from etd_sym.fixed.route import decide
from tests.evaluate.builders import A, assign, i, number, rows, step, v, w, x

SERIES = t.Series(None, A, v)
MEAN = t.Expectation(i, t.Entry(w, (i,)), t.Entry(v, (i,)))
SCALAR_SERIES = t.Series(None, x, None)
LAZY = [["3/4", "1/4"], ["1/4", "3/4"]]
ROOT = t.call("sqrt", number(2))


def exact(term, values, size=2, assumptions=()):
    try:
        return ExactEvaluator(assign(values, size), t.Context(assumptions=assumptions)).entries(term)
    except NoValue as missing:
        return missing.reason


@pytest.mark.parametrize(
    ("matrix", "vector", "total"),
    [
        ([["1/2", 0], [0, "-1/2"]], [1, 3], [2, 2]),
        (LAZY, [0, 0], [0, 0]),
        (LAZY, [1, -1], [2, -2]),
        (LAZY, [1, Fraction(1, 10**80) - 1], None),
        ([[0, 1], [1, 0]], [1, -1], None),
        ([[0, -1], [1, 0]], [1, 0], None),
        ([["3/5", "-4/5"], ["4/5", "3/5"]], [1, 0], None),
        ([[0, 100], [0, 0]], [1, 1], [101, 1]),
        ([["1/2", 100], [0, "1/2"]], [0, 1], [400, 2]),
        ([[2, 0], [0, "1/2"]], [0, 1], [0, 2]),
        ([[2, 0], [0, "1/2"]], [1, 1], None),
    ],
)
def test_convergence_is_decided_on_the_series_as_written(matrix, vector, total):
    assert exact(SERIES, {A: matrix, v: vector}) == (rows(total) if total else DIVERGENT_SERIES)


def test_the_left_factor_and_an_entry_may_miss_a_mode_too():
    values = {A: [[2, 0], [0, "1/2"]], v: [1, 1], w: [0, 3]}
    assert exact(t.Series(t.Transpose(w), A, v, 1), values) == rows(3)
    assert exact(t.Entry(SERIES, (2,)), values) == rows(2)
    assert exact(t.Entry(SERIES, (1,)), values) == DIVERGENT_SERIES


def test_sums_agree_with_the_modes_that_were_planted():
    rng = random.Random(0)
    answers = []
    for _ in range(150):
        size = rng.randint(1, 5)
        modes = [Fraction(rng.randint(-5, 5), 4) for _ in range(size)]
        shares = [rng.choice([0, 1, -2]) for _ in range(size)]
        basis = [[rng.randint(-3, 3) + 20 * (row == column) for column in range(size)] for row in range(size)]
        ratio = t.Multiply(t.Multiply(A, t.Diag(w)), t.Power(A, -1))
        answers.append(exact(t.Series(None, ratio, t.Multiply(A, v)), {A: basis, w: modes, v: shares}, size))
        if any(share and abs(mode) >= 1 for share, mode in zip(shares, modes, strict=True)):
            assert answers[-1] == DIVERGENT_SERIES
        else:
            sums = [share and share / (1 - mode) for share, mode in zip(shares, modes, strict=True)]
            assert answers[-1] == exact(t.Multiply(A, v), {A: basis, v: sums}, size)
    assert 30 < answers.count(DIVERGENT_SERIES) < 120


def test_a_ratio_with_roots_is_decided():
    series = t.Series(None, t.Multiply(ROOT, A), v)
    closed = t.Divide(v, t.Subtract(number(1), t.Divide(ROOT, number(2))))
    evaluator = ExactEvaluator(assign({A: LAZY, v: [1, -1]}), t.Context())
    assert evaluator.holds(t.Relation(series, "=", closed))
    assert exact(series, {A: LAZY, v: [1, 0]}) == DIVERGENT_SERIES
    assert exact(t.Series(None, t.Divide(t.Multiply(ROOT, ROOT), number(2)), None), {}) == DIVERGENT_SERIES


def test_a_series_under_a_limit_must_converge_near_the_point():
    average = t.Limit(x, Fraction(1), t.Series(t.Subtract(number(1), x), t.Multiply(x, A), v))
    values = {A: LAZY, v: [1, 0]}
    assert exact(average, values, assumptions=(t.Relation(x, "<", number(1)),)) == rows(["1/2", "1/2"])
    assert exact(average, values) == DIVERGENT_SERIES


@pytest.mark.parametrize(("weights", "mean"), [(["1/3", "2/3"], 5), ([0, 1], 6), ([2, -1], None), ([1, 1], None)])
def test_an_expectation_needs_a_distribution(weights, mean):
    values = {w: weights, v: [3, 6]}
    assert exact(MEAN, values) == (rows(mean) if mean else NO_DISTRIBUTION)
    outcomes = cross_check(step(MEAN, ">", number(4)), [assign(values)])
    assert {outcomes.mpmath.status, outcomes.numpy.status} == {"holds" if mean else "inconclusive"}


@pytest.mark.parametrize(
    ("matrix", "sign", "status"),
    [([["1/2", 9], [0, "1/2"]], "!=", "holds"), ([["1/2", 9], [0, "1/2"]], "=", "fails"), (LAZY, "=", "inconclusive")],
)
def test_mpmath_answers_only_where_the_powers_vanish(matrix, sign, status):
    assert cross_check(step(SERIES, sign, v), [assign({A: matrix, v: [1, -1]})]).mpmath.status == status


def test_floats_give_no_number_for_what_diverges():
    with pytest.raises(NoValue):
        FloatEvaluator.from_assignment(assign({x: 2})).value(SCALAR_SERIES)
    ratios = np.array([0.5, 2, 1, np.nan]).reshape(-1, 1, 1)
    with np.errstate(all="ignore"):
        sums = Walk(BatchArithmetic({x: ratios}), {}).value(SCALAR_SERIES)
    np.testing.assert_array_equal(sums.ravel(), [2, np.nan, np.nan, np.nan])


def test_a_proof_at_fixed_sizes_needs_convergence():
    closed = t.Divide(number(1), t.Subtract(number(1), x))
    below, above = t.Relation(x, "<", number(1)), t.Relation(x, ">", number(-1))
    assert decide(step(SCALAR_SERIES, "=", closed, below, above)).status == "proved"
    assert decide(step(SCALAR_SERIES, "=", closed, below)).status == "open"


def test_an_assumed_series_does_not_give_a_small_ratio():
    vanishing = t.Relation(t.Series(number(0), x, None), "=", number(0))
    assert decide(step(x, "<", number(1), vanishing)).status != "proved"
