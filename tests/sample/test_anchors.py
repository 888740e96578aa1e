import pytest

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.sample.anchors import anchor
from etd_sym.terms import Assignment
from etd_sym.tex.document import read_text


def context(*assumptions):
    lines = ["let x, y : real", *(f"assume {each}" for each in assumptions), "claim c : x = x"]
    return read_text("".join(f"% etd: {line}\n" for line in lines)).claims[0].steps[0].context


@pytest.mark.parametrize(
    "assumptions",
    [
        ("0.499 < x^{50} < 0.5", "y = x"),
        (r"\sqrt{x} = \frac{7}{y}", r"|y - 3| \le 0"),
        (r"\max(x, y) = 12.345", r"\min(x, y) = -6.789"),
    ],
)
def test_it_meets_narrow_assumptions(assumptions):
    narrow = context(*assumptions)
    assert ExactEvaluator(Assignment({}, anchor(narrow)), narrow).allows()


def test_it_sees_a_contradiction():
    assert anchor(context("x^2 + y^2 < 1", "x y > 1")) is None


def test_an_irrational_value_is_left_out():
    assert [symbol.name for symbol in anchor(context("x^2 = 2", "y = 3"))] == ["y"]
