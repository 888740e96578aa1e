from fractions import Fraction

import numpy as np
import pytest

from etd_sym import terms as t
from etd_sym.evaluate import walk
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.floats import FloatEvaluator
from etd_sym.evaluate.precise import PreciseEvaluator
from etd_sym.evaluate.walk import NoValue, Undecided
from tests.evaluate.builders import A, assign, i, j, number, rows, s, v, w, x, y

VALUES = assign({x: 0, y: -2, v: [3, -4], w: [4, 0], A: [[1, 2], [3, 4]]}, states={s: 2})


def exact_value(term, assignment=VALUES):
    return ExactEvaluator(assignment, t.Context()).entries(term)


def precise_value(term, assignment=VALUES):
    return [[float(entry.mid) for entry in row] for row in PreciseEvaluator(assignment, t.Context()).value(term)]


def float_value(term, assignment=VALUES):
    return FloatEvaluator.from_assignment(assignment).value(term)


every_arithmetic = pytest.mark.parametrize("evaluate", [exact_value, precise_value, float_value])


@every_arithmetic
@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (t.Multiply(A, v), [-5, -7]),
        (t.Multiply(v, y), [-6, 8]),
        (t.Multiply(v, t.Transpose(w)), [[12, 0], [-16, 0]]),
        (t.Subtract(t.Identity("S"), t.Negate(A)), [[2, 2], [3, 5]]),
        (t.Add(t.Ones(2), t.Add(v, t.Zero("S", 1))), [4, -3]),
        (t.Hadamard(v, w), [12, 0]),
        (t.Divide(v, y), ["-3/2", 2]),
        (t.Power(A, -1), [[-2, 1], ["3/2", "-1/2"]]),
        (t.Power(A, 0), [[1, 0], [0, 1]]),
        (t.Power(A, 3), [[37, 54], [81, 118]]),
        (t.Power(y, -2), "1/4"),
        (t.Power(x, 0), 1),
        (t.Diag(t.Transpose(v)), [[3, 0], [0, -4]]),
        (t.call("abs", v), [3, 4]),
        (t.Norm(v), 5),
        (t.Norm(t.Transpose(v), "1"), 7),
        (t.Norm(v, "inf"), 4),
        (t.Norm(v, "2", t.Diag(w)), 6),
        (t.Power(t.Norm(v, "2", w), -2), "1/36"),
        (t.Power(t.Norm(v), 3), 125),
        (t.Inner(t.Transpose(v), v, v), -37),
        (t.Entry(A, (s, 1)), 3),
        (t.Entry(t.Transpose(v), (s,)), -4),
        (t.Tabulate((i, j), t.Entry(A, (j, i))), [[1, 3], [2, 4]]),
        (t.Tabulate((i,), t.Reduce("sum", j, t.Entry(A, (i, j)))), [3, 7]),
        (t.Reduce("min", i, t.Multiply(t.Entry(v, (i,)), v)), [-12, -12]),
        (t.Reduce("sum", s, t.Entry(v, (s,))), -1),
        (t.call("max", v, w), [4, 0]),
        (t.MatrixLiteral(((y, t.SizeOf("S")),)), [[-2, 2]]),
        (t.Apply("T", (v,), t.Defined("u", t.Negate(v))), [-3, 4]),
    ],
)
def test_values_worked_by_hand(evaluate, term, expected):
    np.testing.assert_allclose(
        np.array(evaluate(term), float), np.array(rows(expected), float), atol=1e-14, strict=True
    )


@every_arithmetic
@pytest.mark.parametrize(
    ("culprit", "reason"),
    [
        (t.Divide(x, x), "a division by zero"),
        (t.Power(x, -1), "a division by zero"),
        (t.Power(t.Diag(w), -1), "a singular matrix"),
        (t.call("sqrt", y), "the root of a negative number"),
        (t.Norm(w, "2", v), "a negative weight"),
    ],
)
def test_having_a_value_is_decided_as_written(evaluate, culprit, reason):
    for term in (culprit, t.Multiply(number(0), culprit), t.Power(culprit, 0), t.Power(culprit, 2)):
        with pytest.raises(NoValue) as caught:
            evaluate(term)
        assert (caught.value.term, caught.value.reason) == (culprit, reason)


@every_arithmetic
def test_one_state(evaluate):
    term = t.Entry(t.Multiply(t.Power(A, -1), t.Multiply(t.Diag(v), v)), (s,))
    assert evaluate(term, assign({v: [3], A: [[2]]}, size=1, states={s: 1}))[0][0] == Fraction(9, 2)


def test_shared_parts_are_evaluated_once():
    term = y
    for _ in range(100):
        term = t.Add(term, term)
    assert exact_value(term) == rows(-(2**101))


def test_too_many_terms_are_undecided(monkeypatch):
    monkeypatch.setattr(walk, "MAX_EVALUATIONS", 5)
    with pytest.raises(Undecided):
        exact_value(t.Reduce("sum", i, t.Reduce("sum", j, t.Entry(A, (i, j)))))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("term", [t.Power(y, 5000), t.Power(t.Power(A, 5000), 0), number(10**400), t.Limit(x, 0, x)])
def test_what_floats_cannot_do_is_undecided(term):
    with pytest.raises(Undecided):
        float_value(term)
