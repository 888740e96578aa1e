"""Rational zeros of a function that can only be evaluated."""

from collections.abc import Callable
from fractions import Fraction

from flint import fmpq_poly

from etd_sym.refute.entries import from_flint, to_flint

_DEGREES = (1, 2, 4, 8)


def rational_roots(function: Callable[[Fraction], Fraction | None]) -> list[Fraction]:
    """The rational zeros, if on (0, 1) the function is a quotient of polynomials of low degree; otherwise none.

    The quotient is fitted to one sample more than determines it. Its zeros may lie anywhere, and are only suggestions.
    """
    samples: list[tuple[Fraction, Fraction]] = []
    count = 2 * _DEGREES[-1] + 2
    for degree in _DEGREES:
        while len(samples) < 2 * degree + 2:
            argument = Fraction(len(samples) + 1, count + 1)
            value = function(argument)
            if value is None:
                return []
            samples.append((argument, value))
        numerator = _fit_numerator(samples, degree)
        if numerator is not None:
            return sorted(from_flint(root) for root, _ in numerator.roots()) if numerator.degree() > 0 else []
    return []


def _fit_numerator(samples: list[tuple[Fraction, Fraction]], degree: int) -> fmpq_poly | None:
    """The p of polynomials with p(x) = y q(x) at every sample (x, y)."""
    equations = []
    for argument, value in samples:
        powers = [argument**exponent for exponent in range(degree + 1)]
        equations.append(powers + [-value * power for power in powers])
    whole_numbers, _ = to_flint(equations).numer_denom()
    solutions, count = whole_numbers.nullspace()
    if count == 0:
        return None
    numerator = fmpq_poly([solutions[row, 0] for row in range(degree + 1)])
    denominator = fmpq_poly([solutions[degree + 1 + row, 0] for row in range(degree + 1)])
    return numerator // numerator.gcd(denominator)
