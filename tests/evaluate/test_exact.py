from fractions import Fraction
from functools import reduce

import pytest

from etd_sym import terms as t
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.formatting import format_value, latex_value
from etd_sym.evaluate.walk import NoValue, Undecided
from etd_sym.terms import Context, Kind, Relation, Shape, Symbol
from tests.evaluate.builders import A, P, assign, i, number, s, v, w, x

LARGE = 10**30 + 57
TINY = number(Fraction(1, 10**200))


def root(value):
    return t.call("sqrt", value if isinstance(value, t.Term) else number(value))


def evaluator(*arguments, **keywords):
    return ExactEvaluator(assign(*arguments, **keywords), Context())


def signs_that_hold(left, right, values=()):
    signs = ["=", "<=", "<", ">=", ">", "!="]
    return [sign for sign in signs if evaluator(values).holds(Relation(left, sign, right))]


EQUAL_IN_DISGUISE = [
    (t.Multiply(root(2), root(3)), root(6)),
    (t.Multiply(root(2), root(LARGE)), root(2 * LARGE)),
    (root(t.Add(number(3), root(8))), t.Add(number(1), root(2))),
    (t.Add(root(t.Add(number(2), root(3))), root(t.Subtract(number(2), root(3)))), root(6)),
    (t.Divide(number(1), t.Subtract(root(3), root(2))), t.Add(root(3), root(2))),
    (t.Divide(number(3), t.Add(t.Multiply(number(2), root(LARGE)), root(4 * LARGE))), root(Fraction(9, 16 * LARGE))),
    (t.Power(root(root(2)), 4), number(2)),
]


@pytest.mark.parametrize(("left", "right"), EQUAL_IN_DISGUISE)
def test_roots_are_compared_exactly(left, right):
    assert signs_that_hold(left, right) == ["=", "<=", ">="]
    assert signs_that_hold(left, t.Add(right, TINY)) == ["<=", "<", "!="]
    assert signs_that_hold(t.Add(left, TINY), right) == [">=", ">", "!="]


@pytest.mark.parametrize(("left", "right"), EQUAL_IN_DISGUISE)
def test_a_zero_in_disguise_is_zero(left, right):
    difference = t.Subtract(left, right)
    assert evaluator().entries(root(difference)) == ((0,),)
    singular = t.MatrixLiteral(((left, number(1)), (right, number(1))))
    for term in (t.Divide(number(1), difference), root(t.Subtract(difference, TINY)), t.Power(singular, -1)):
        with pytest.raises(NoValue):
            evaluator().value(term)


def test_a_matrix_with_roots_is_inverted():
    matrix = t.MatrixLiteral(((number(0), root(2)), (root(t.Add(number(1), root(3))), root(5))))
    assert evaluator().holds(Relation(t.Multiply(matrix, t.Power(matrix, -1)), "=", t.Identity(2)))


def test_relations_hold_entry_by_entry():
    assert signs_that_hold(v, w, {v: [1, 2], w: [1, 3]}) == ["<=", "!="]
    assert signs_that_hold(v, w, {v: [2, 2], w: [1, 3]}) == ["!="]


def test_an_identity_with_a_root_in_each_of_many_states():
    values = evaluator({v: list(range(2, 18)), w: list(range(23, 39))}, size=16)
    left = t.Reduce("sum", i, root(t.Entry(t.Hadamard(v, w), (i,))))
    right = t.Reduce("sum", i, t.Multiply(root(t.Entry(v, (i,))), root(t.Entry(w, (i,)))))
    assert values.holds(Relation(left, "=", right))


@pytest.mark.parametrize(
    "term",
    [
        t.Power(reduce(t.Add, [root(LARGE + offset) for offset in range(20)]), -1),
        reduce(t.Add, [root(LARGE + offset) for offset in range(210)]),
        t.Power(t.Power(number(3), 10_000), 10_000),
    ],
)
def test_past_the_budget_is_undecided(term):
    values = evaluator()
    with pytest.raises(Undecided):
        values.value(term)
    assert values.holds(Relation(root(2), "<", root(3)))


@pytest.mark.parametrize(
    ("kind", "shape", "good", "bad"),
    [
        (Kind.ANY, Shape("S", 1), [1, -1], [1, 2, 3]),
        (Kind.POSITIVE, Shape(1, 1), 1, 0),
        (Kind.NONNEGATIVE, Shape("S", 1), [0, 1], [1, -1]),
        (Kind.DISTRIBUTION, Shape("S", 1), [0, 1], [1, 1]),
        (Kind.POSITIVE_DISTRIBUTION, Shape("S", 1), ["1/3", "2/3"], [0, 1]),
        (Kind.STOCHASTIC, Shape("S", "S"), [[0, 1], [0, 1]], [[0, 0], [1, 1]]),
        (Kind.SUBSTOCHASTIC, Shape("S", "S"), [[0, 0], [0, 1]], [[0, 0], [-1, 1]]),
        (Kind.FULL_ROW_RANK, Shape(1, "S"), [[0, 1]], [[0, 0]]),
        (Kind.FULL_COLUMN_RANK, Shape(3, "S"), [[1, 0], [0, 1], [1, 1]], [[1, 2], [2, 4], [0, 0]]),
    ],
)
def test_kinds_are_checked(kind, shape, good, bad):
    symbol = Symbol("z", shape, kind)
    assert ExactEvaluator(assign({symbol: good}), Context((symbol,))).allows()
    assert not ExactEvaluator(assign({symbol: bad}), Context((symbol,))).allows()


def test_an_assumption_must_hold_in_every_state():
    positive = Relation(t.Entry(v, (s,)), ">", number(0))
    context = Context((v,), (s,), (positive,))
    in_one_state = ExactEvaluator(assign({v: [1, -1]}, states={s: 1}), context)
    assert in_one_state.holds(positive)
    assert not in_one_state.allows()
    assert ExactEvaluator(assign({v: [1, 2]}, states={s: 1}), context).allows()
    assert not ExactEvaluator(assign({v: [1, 2]}, states={s: 3}), context).allows()


def test_an_assumption_with_no_value_allows_nothing():
    context = Context((x,), (), (Relation(t.Divide(x, x), "=", number(1)),))
    assert [ExactEvaluator(assign({x: value}), context).allows() for value in (0, 2)] == [False, True]


@pytest.mark.parametrize(
    ("term", "plain", "latex"),
    [
        (number("-1/2"), "-1/2", r"-\frac{1}{2}"),
        (t.Divide(number(3), root(8)), "3*sqrt(2)/4", r"\frac{3 \sqrt{2}}{4}"),
        (root("3/2"), "sqrt(6)/2", r"\frac{\sqrt{6}}{2}"),
        (root(t.Add(number(1), root(2))), "sqrt(1 + sqrt(2))", r"\sqrt{1 + \sqrt{2}}"),
        (v, ["1", "2"], r"\begin{pmatrix} 1 \\ 2 \end{pmatrix}"),
        (t.Transpose(v), ["1", "2"], r"\begin{pmatrix} 1 & 2 \end{pmatrix}"),
        (A, [["1", "2"], ["3", "4"]], r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}"),
    ],
)
def test_values_are_written_tidily(term, plain, latex):
    value = evaluator({v: [1, 2], A: [[1, 2], [3, 4]]}).value(term)
    assert (format_value(value, term.shape), latex_value(value, term.shape)) == (plain, latex)


def test_at_one_state_a_vector_is_still_a_vector():
    values = evaluator({v: [5], P: [[1]]}, size=1)
    assert [format_value(values.value(term), term.shape) for term in (v, P, t.Norm(v))] == [["5"], [["1"]], "5"]


def test_a_limit_shares_its_roots_with_the_rest_of_the_formula():
    body = t.Divide(number(1), root(t.Add(number(1), root(t.Add(number(2), x)))))
    expected = root(t.Subtract(root(2), number(1)))
    assert evaluator().holds(Relation(t.Limit(x, Fraction(0), body), "=", expected))
    assert not evaluator().holds(Relation(t.Limit(x, Fraction(0), body), "=", t.Add(expected, TINY)))
