from fractions import Fraction

import pytest

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.formatting import format_value
from etd_sym.evaluate.near import SIDES_DIFFER
from etd_sym.evaluate.walk import DIVERGENT_LIMIT, DIVISION_BY_ZERO, NEGATIVE_ROOT, SINGULAR_MATRIX, NoValue, Undecided
from etd_sym.terms import Array, Assignment, Shape
from etd_sym.tex.document import read_text


def limit(formula, assumption=None, g=0, point=0):
    lines = ["let x, g : real", *([f"assume {assumption}"] if assumption else [])]
    lines.append(rf"claim c : \lim_{{x \to {point}}} ({formula}) = 0")
    (step,) = read_text("".join(f"% etd: {line}\n" for line in lines)).claims[0].steps
    values = {step.context.symbols[1]: Array.scalar(g)}
    return format_value(ExactEvaluator(Assignment({}, values), step.context).value(step.relation.left), Shape(2, 2))


@pytest.mark.parametrize(
    ("formula", "assumption", "expected"),
    [
        (r"\frac{x}{x}", None, 1),
        (r"\frac{x}{|x|}", "x < 0", -1),
        (r"\frac{x}{|x|}", r"x \ge 0", 1),
        (r"\frac{\sqrt{x^2}}{x}", "x < 0", -1),
        (r"\frac{1 - \sqrt{1 - x}}{x}", None, "1/2"),
        (r"\frac{\sqrt{2 + x} - \sqrt{2}}{x}", None, "sqrt(2)/4"),
        (r"\frac{\sqrt{1 + x} - 1 - \frac{x}{2}}{x^2}", None, "-1/8"),
        (r"\frac{\sqrt{x}}{\sqrt{x} + x}", "x > 0", 1),
        (r"\sqrt{\sqrt{x}}", "x > 0", 0),
        (r"|\sqrt{1 + x} - \sqrt{1 + x}|", None, 0),
    ],
)
def test_values(formula, assumption, expected):
    assert limit(formula, assumption) == [[str(expected)]]


def test_a_special_value_of_a_parameter_has_its_own_limit():
    assert limit(r"\frac{x}{x + g}", g=0) == [["1"]]
    assert limit(r"\frac{x}{x + g}", g=Fraction(1, 10**30)) == [["0"]]


def test_the_allowed_side_may_depend_on_a_parameter():
    assert limit(r"\frac{x}{|x|}", "g x > 0", g=2) == [["1"]]
    assert limit(r"\frac{x}{|x|}", "g x > 0", g=-2) == [["-1"]]


def test_a_matrix_that_is_singular_only_at_the_point():
    formula = r"(1 - x) (I - x \begin{pmatrix} 0 & 1 \\ 1 & 0 \end{pmatrix})^{-1}"
    assert limit(formula, "x < 1", point=1) == [["1/2"] * 2] * 2


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        (r"\frac{1}{x^2}", DIVERGENT_LIMIT),
        (r"\frac{\sqrt{|x|}}{x}", DIVERGENT_LIMIT),
        (r"\frac{x}{|x|}", SIDES_DIFFER),
        (r"\sqrt{x}", NEGATIVE_ROOT),
        (r"\frac{x}{x - x}", DIVISION_BY_ZERO),
        (r"\begin{pmatrix} x & x \\ 1 & 1 \end{pmatrix}^{-1}", SINGULAR_MATRIX),
    ],
)
def test_no_value(formula, reason):
    with pytest.raises(NoValue, match=reason):
        limit(formula)


@pytest.mark.parametrize(
    ("formula", "assumption"),
    [("x", "x > 1"), ("x", "x = g"), (r"\frac{x}{\sqrt{1 + x} - \sqrt{1 + x}}", None), ("(1 + x)^{500}", None)],
)
def test_undecided(formula, assumption):
    with pytest.raises(Undecided):
        limit(formula, assumption)
