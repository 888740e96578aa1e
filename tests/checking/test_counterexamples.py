"""Tables and unknown functions as users see them."""

from fractions import Fraction

import pytest

from etd_sym.checking.counterexamples import describe
from etd_sym.report.pieces import example
from etd_sym.sample.sampling import complete
from etd_sym.sample.trials import Coefficients
from etd_sym.sample.values import array_shape
from etd_sym.terms import Array, Assignment
from tests.mdps import MDP, OPERATOR

MOVES = "1 0 1/3 2/3 0 1 1/4 3/4"


def described(step, sizes, numbers):
    """`numbers` has the entries of some symbols, each given by itself or by its name."""
    values = {
        symbol: Array(array_shape(symbol, sizes), tuple(map(Fraction, written.split())))
        for symbol in step.context.symbols
        if (written := numbers.get(symbol) or numbers.get(symbol.name))
    }
    return describe(step, complete(step.context, Assignment(sizes, values)))


def test_an_mdp_is_given_in_the_authors_notation(step_of):
    step = step_of(MDP, r"Q^* \le Q^{\pi^*} - r")
    found = described(step, {"S": 2, "A": 2}, {"P": MOVES, "r": "1 2 4 3", r"\gamma": "0"})
    assert str(found).splitlines() == [
        "at       |𝒮| = 2, |𝒜| = 2, γ = 0, V^* = [2, 4]",
        "         P(· | 1, 1) = (1, 0), P(· | 1, 2) = (1/3, 2/3), P(· | 2, 1) = (0, 1), P(· | 2, 2) = (1/4, 3/4)",
        "         r(1, 1) = 1, r(1, 2) = 2, r(2, 1) = 4, r(2, 2) = 3",
        "         π^*(1) = 2, π^*(2) = 1",
        "left     (1, 1): 1, (1, 2): 2, (2, 1): 4, (2, 2): 3",
        "right    (1, 1): 0, (1, 2): 0, (2, 1): 0, (2, 2): 0",
    ]
    assert r"P(\cdot \mid 1, 2) = \left(\frac{1}{3}, \frac{2}{3}\right)" in example(found).values
    assert found.values["P"] == [[["1", "1/3"], ["0", "1/4"]], [["0", "2/3"], ["1", "3/4"]]]  # by s', s and a
    assert (found.values[r"\pi^*"], found.values[r"|\mathcal{A}|"]) == ([2, 1], 2)
    assert found.to_json()["lhs"] == [["1", "2"], ["4", "3"]]


def test_the_mdp_behind_an_optimal_value_is_shown(step_of):
    found = described(step_of(MDP, r"V^* \le 0"), {"S": 1, "A": 1}, {})
    assert set(found.relevant) == {r"|\mathcal{S}|", r"|\mathcal{A}|", r"\gamma", "P", "r", "V^*"}


def test_two_tables_may_share_a_name(step_of):
    step = step_of(MDP + "; let r(s, a, s') : real", "r(s, a) < r(s, a, s)")
    values = described(step, {"S": 1, "A": 2}, {"r": "1 2"}).values
    assert (values[r"r(\cdot, \cdot)"], values[r"r(\cdot, \cdot, \cdot)"]) == ([["1", "2"]], [[["1"], ["2"]]])


def test_a_report_abridges_a_long_table(step_of):
    shown = example(described(step_of(MDP, r"P v < r"), {"S": 9, "A": 3}, {}))
    assert shown.is_abridged
    assert r"\ldots" in shown.values


@pytest.mark.parametrize(
    ("states", "coefficients", "formula"),
    [
        (1, ("1", "1/2", "0", "0"), "x/2 + 1"),
        (1, ("-3", "-1", "-2/3", "0"), "-x - 2 |x|/3 - 3"),
        (1, ("0", "0", "0", "0"), "0"),
        (2, ("0 1", "2 0 0 2", "0 1 0 0", "0 0"), "2 x + [[0, 1], [0, 0]] |x| + [0, 1]"),
        (2, ("0 0", "1 0 0 0", "0 0 0 0", "0 1"), "[[1, 0], [0, 0]] x + [0, 1] max(x)"),
    ],
)
def test_an_unknown_function_is_given_as_a_formula(step_of, states, coefficients, formula):
    step = step_of(OPERATOR, "T u < T u")
    offset, slopes, bends = Coefficients.of(step.context.functions[0])
    found = described(step, {"S": states}, dict(zip([offset, *slopes, *bends], coefficients, strict=True)))
    assert set(found.values) == {r"|\mathcal{S}|", r"\gamma", "x", "u", "v", "c", "T(x)"}
    assert found.values["T(x)"] == formula
    assert f"T(x) = {formula}" in str(found)


@pytest.mark.parametrize(
    ("function", "coefficients", "formula"),
    [
        ("f(x, y) : real for x, y", {-2: "1", -1: "2"}, "|(x - y)| + 2 (x - y)²"),
        ("f(x) : distribution for x", {0: "1 0", -1: "-1 1"}, "[-1, 1] min(|x|, 1) + [1, 0]"),
    ],
)
def test_the_other_features_of_a_formula_are_written_out(step_of, function, coefficients, formula):
    name = function.split(" :")[0]
    step = step_of(f"let x, y : real; let {function}", f"{name} < {name}")
    offset, slopes, bends = Coefficients.of(step.context.functions[0])
    symbols = [offset, *slopes, *bends]
    numbers = {each: "0" for each in symbols if not each.shape.axes}
    numbers |= {symbols[place]: written for place, written in coefficients.items()}
    assert described(step, {"S": 2}, numbers).values[name] == formula
