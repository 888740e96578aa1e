import random
from fractions import Fraction

import mpmath
import pytest

from etd_sym import terms as t
from etd_sym.evaluate import floats
from etd_sym.evaluate.crosscheck import cross_check
from etd_sym.terms import Relation
from tests.evaluate.builders import A, P, assign, number, step, v, x, y
from tests.random_terms import random_assignment

ZERO, ONE = number(0), number(1)
RESOLVENT = t.Power(t.Subtract(t.Identity("S"), t.Multiply(x, P)), -1)
ROW_SUMS = t.Multiply(t.Subtract(ONE, x), t.Multiply(RESOLVENT, t.Ones("S")))
CHAIN = [["1/3", "2/3"], ["1/7", "6/7"]]
POSITIVE_X = Relation(x, ">", ZERO)


def tiny(digits):
    return Fraction(1, 10**digits)


def statuses(claim, *values):
    result = cross_check(claim, [assign(each) for each in values])
    return result.mpmath.status, result.numpy.status


def test_a_true_step_holds_and_says_where():
    points = [random_assignment(random.Random(size), (v,), (), {"S": size}) for size in (1, 2, 5)]
    result = cross_check(step(t.Norm(v), "<=", t.Norm(v, "1")), points)
    assert (result.mpmath.status, result.numpy.status) == ("holds", "holds")
    assert result.mpmath.detail == "holds on 3 sets of values, 1 to 5 states, at 120 digits"
    assert result.numpy.detail == "agrees with mpmath on 3 sets of values, 1 to 5 states"
    assert mpmath.mp.dps == mpmath.iv.dps == 15


def test_a_false_step_fails_at_its_values():
    points = [assign({x: 2}), assign({x: "1/2"})]
    result = cross_check(step(t.Power(x, 2), ">=", x), points)
    assert (result.mpmath.status, result.mpmath.assignment, result.numpy.status) == ("fails", points[1], "holds")


@pytest.mark.parametrize(
    ("sign", "below", "equal", "above"),
    [
        ("=", "fails", "holds", "fails"),
        ("<=", "holds", "holds", "fails"),
        ("<", "holds", "fails", "fails"),
        (">=", "fails", "holds", "holds"),
        (">", "fails", "fails", "holds"),
        ("!=", "holds", "fails", "holds"),
    ],
)
def test_each_sign_sees_a_tiny_difference(sign, below, equal, above):
    found = [statuses(step(x, sign, ONE), {x: 1 + side * tiny(80)})[0] for side in (-1, 0, 1)]
    assert found == [below, equal, above]


def test_precision_is_raised_for_a_strict_sign():
    result = cross_check(step(t.Add(x, y), ">", x), [assign({x: "1/3", y: tiny(300)})])
    assert result.mpmath.detail.endswith("at 480 digits")


def test_sides_that_cannot_be_told_apart_do_not_pass_a_strict_sign():
    assert statuses(step(t.call("sqrt", x), "<", t.call("sqrt", x)), {x: 2})[0] == "inconclusive"


@pytest.mark.parametrize("digits", [1, 8, 15, 16, 17, 70, 200])
@pytest.mark.parametrize(
    "claim",
    [
        step(ROW_SUMS, "=", t.Ones("S")),
        step(t.Norm(t.Subtract(ROW_SUMS, t.Ones("S"))), "<=", ZERO),
        step(t.call("sqrt", t.Subtract(t.Entry(ROW_SUMS, (1,)), ONE)), "=", ZERO),
        step(t.Norm(t.Ones("S"), "2", t.Subtract(ROW_SUMS, t.Ones("S"))), "=", ZERO),
        step(t.Divide(t.Subtract(t.Add(ONE, t.Power(t.Subtract(ONE, x), 3)), ONE), t.Subtract(ONE, x)), ">", ZERO),
    ],
)
def test_bad_conditioning_raises_no_alarm(claim, digits):
    by_mpmath, by_numpy = statuses(claim, {x: 1 - tiny(digits), P: CHAIN})
    assert by_mpmath == "holds"
    assert by_numpy != "fails"


def test_underflow_raises_no_alarm():
    claim = step(t.Multiply(t.Multiply(t.Power(x, 2), y), y), "=", ONE)
    assert statuses(claim, {x: tiny(200), y: 10**200}) == ("holds", "inconclusive")


def test_singularity_is_decided_exactly():
    claim = step(t.Multiply(t.Power(A, -1), A), "=", t.Identity("S"))
    assert statuses(claim, {A: [[1, 0], [0, tiny(170)]]})[0] == "holds"
    result = cross_check(claim, [assign({A: [["1/3", "1/7"], ["1/9", "1/21"]]})])
    assert result.mpmath.status == "inconclusive"
    assert "a singular matrix" in result.mpmath.detail


def test_values_without_a_value_or_outside_the_assumptions_are_skipped():
    claim = step(t.Divide(ONE, x), ">", ZERO, POSITIVE_X)
    result = cross_check(claim, [assign({x: value}) for value in (0, -1, 1)])
    assert result.mpmath.detail.startswith("holds on 1 set of values")
    assert statuses(claim) == ("inconclusive", "inconclusive")


def test_a_fault_in_the_floats_is_noticed(monkeypatch):
    monkeypatch.setattr(floats._FloatArithmetic, "product", lambda self, left, right: left.T @ right)
    assert statuses(step(ROW_SUMS, "=", t.Ones("S")), {x: "1/2", P: CHAIN}) == ("holds", "fails")


def test_a_limit_is_taken_from_the_allowed_side():
    limit = t.Limit(x, Fraction(0), t.Divide(x, t.call("abs", x)))
    assert statuses(step(limit, "=", ONE, POSITIVE_X), {x: 1}) == ("holds", "inconclusive")
    assert statuses(step(limit, "=", ONE, Relation(x, "<", ZERO)), {x: -1})[0] == "fails"


@pytest.mark.parametrize(
    "body",
    [
        t.call("sqrt", x),
        t.call("sqrt", t.call("sqrt", x)),
        t.Divide(x, t.Add(x, y)),
        t.Divide(x, t.Add(x, t.Power(y, 20))),
    ],
)
def test_a_slow_limit_raises_no_alarm(body):
    assert statuses(step(t.Limit(x, Fraction(0), body), "=", ZERO, POSITIVE_X), {x: 1, y: tiny(15)})[0] == "holds"


def test_the_limit_of_a_matrix():
    limit = t.Limit(x, Fraction(1), t.Multiply(t.Subtract(ONE, x), RESOLVENT))
    claim = step(limit, "=", A, Relation(x, "<", ONE))
    assert statuses(claim, {x: 0, P: CHAIN, A: [["3/17", "14/17"]] * 2})[0] == "holds"
