from fractions import Fraction

from etd_sym.sample.roots import rational_roots


def test_the_rational_zeros_of_a_quotient_are_found_outside_the_samples_too():
    roots = rational_roots(lambda x: (7 * x + 30) * (3 * x - 1) * (x**2 - 2) / (x + 1))
    assert roots == [Fraction(-30, 7), Fraction(1, 3)]


def test_functions_without_a_rational_zero_give_none():
    assert rational_roots(lambda x: x**2 + 1) == []
    assert rational_roots(lambda x: Fraction(0)) == []
    assert rational_roots(lambda x: None) == []
