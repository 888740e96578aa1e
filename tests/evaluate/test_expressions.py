import pytest
import sympy

from etd_sym.evaluate.expressions import SympyEvaluator
from etd_sym.evaluate.walk import NoValue, Undecided
from etd_sym.tex.document import read_text

x, p, q = sympy.symbols("x p q", real=True)
VALUES = {"x": sympy.Matrix([x]), "P": sympy.Matrix([[p, 1 - p], [q, 1 - q]])}


def value(formula):
    text = f"% etd: let x : real\n% etd: let P : stochastic matrix\n% etd: claim c : {formula} = {formula}"
    (step,) = read_text(text, "<test>").claims[0].steps
    return SympyEvaluator(lambda symbol: VALUES[symbol.name], {"S": 2}).value(step.relation.left)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (r"(I - x P)^{-1} \mathbf{1}", [1 / (1 - x)] * 2),
        (r"\sum_{t=0}^\infty x^t", [1 / (1 - x)]),
        (r"\lim_{x \to 1} \frac{x^2 - 1}{x - 1}", [2]),
        (r"\min(x, 1) + \max(1, 2)", [sympy.Min(x, 1) + 2]),
    ],
)
def test_values(formula, expected):
    assert (value(formula) - sympy.Matrix(expected)).applyfunc(sympy.cancel).is_zero_matrix


@pytest.mark.parametrize(
    "formula",
    [r"(I - P)^{-1}", r"\frac{1}{(x + 1)^2 - x^2 - 2x - 1}", r"\sqrt{-1 - x^2}", r"\lim_{x \to 0} \frac{1}{x}"],
)
def test_what_has_no_value_anywhere_is_refused(formula):
    with pytest.raises(NoValue):
        value(formula)


def test_a_series_of_numbers_must_converge():
    with pytest.raises(Undecided):
        value(r"\sum_{t=0}^\infty 2^t")
