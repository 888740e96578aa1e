from fractions import Fraction

import pytest
import sympy

from etd_sym.emphatic.models.expressions import evaluate, intended_fraction, read_entry
from etd_sym.errors import InputError


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1", "1/10"),
        (" 9 / 10 ", "9/10"),
        ("1e-3", "1/1000"),
        (".5", "1/2"),
        ("0.12345678901234567890123", "12345678901234567890123/100000000000000000000000"),
        ("1 - 2^-2", "3/4"),
        ("2 * 3^2", "18"),
        ("-2**2", "-4"),
        ("1 − 2 × 3", "-5"),
        ("1/2/2", "1/4"),
    ],
)
def test_numbers_are_exact(text, value):
    assert read_entry(text) == Fraction(value)


@pytest.mark.parametrize(
    ("text", "value"),
    [("1 - lambda", "2/3"), ("λ * 0.3", "1/10"), ("ε + ϵ + epsilon", "3/4"), ("1 / (lam - epsilon)^2", "144")],
)
def test_names_have_one_spelling(text, value):
    values = {"lam": Fraction(1, 3), "epsilon": Fraction(1, 4)}
    assert evaluate(read_entry(text), values.__getitem__) == Fraction(value)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        *[(text, "write numbers and names") for text in ("", "0,9", "90%", "2 p", "sqrt(2)", "p.q", "1j", "1 # 2")],
        ("1/0", "division by zero"),
        ("N/A", "not a finite number"),
        ("-inf", "not a finite number"),
        ("nan", "not a finite number"),
        (float("inf"), "not a finite number"),
        (True, "write 1"),
        (None, "found nothing"),
        ("2^0.5", "whole number"),
        ("2^p", "whole number"),
        ("9^9^9", "whole number"),
        ("((9^99)^99)^99", "bits"),
        ("1e999999999", "exponent up to"),
        ("(a+b+c+d+e)^90", "multiplied out"),
        ("(p^99)^99", "multiplied out"),
        ("-" * 200 + "1", "deep"),
        ("1+" * 600 + "1", "1000 characters"),
        (sympy.exp(sympy.Symbol("x")), "quotient of polynomials"),
        (sympy.I, "real number"),
        (sympy.oo, "real number"),
    ],
)
def test_refusals(given, cause):
    with pytest.raises(InputError, match=cause):
        read_entry(given)


def test_text_is_not_run(tmp_path):
    marker = tmp_path / "marker"
    with pytest.raises(InputError):
        read_entry(f"open({str(marker)!r}, 'w')")
    assert not marker.exists()


def test_a_float_stands_for_the_simple_number_that_rounds_to_it():
    assert intended_fraction(0.9) == Fraction(9, 10)
    assert intended_fraction(1 / 3) == Fraction(1, 3)
    assert intended_fraction(2**0.5) is None
