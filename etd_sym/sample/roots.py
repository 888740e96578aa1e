"""Zeros and turning points of a function that can only be evaluated. They are suggestions, to be tried exactly."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from etd_sym.numbers.lazy import np
from etd_sym.sample.values import from_flint, to_flint

_DEGREES = (1, 2, 4, 8)  # the lowest first, as each takes twice the evaluations of the last
_NEWTON_STEPS = 3  # each doubles the digits, which takes those of a float past the precision
_PRECISION = 10**60

ExactFunction = Callable[[Fraction], Fraction | None]


class RationalFunction(NamedTuple):
    numerator: fmpq_poly
    denominator: fmpq_poly

    def rational_roots(self) -> list[Fraction]:
        return sorted(from_flint(root) for root, _ in self.numerator.roots()) if self.numerator.degree() > 0 else []

    def turning_points(self) -> list[Fraction]:
        """To about 60 digits, as a bound that is wrong in its last digit fails only next to one."""
        slope = self.numerator.derivative() * self.denominator - self.numerator * self.denominator.derivative()
        return _real_roots(slope) if slope.degree() > 0 else []


def rational_roots(function: ExactFunction) -> list[Fraction]:
    quotient = fit_rational_function(function)
    return quotient.rational_roots() if quotient else []


def stationary_point(quadratic: Callable[[Sequence[Fraction]], Fraction], count: int) -> list[Fraction]:
    """One at which a quadratic in so many numbers has no slope, if it has any such point."""

    @cache
    def at(*places: int) -> Fraction:
        return quadratic([Fraction(places.count(place)) for place in range(count)])

    curvature = [[at(*sorted((i, j))) - at(i) - at(j) + at() for j in range(count)] for i in range(count)]
    reduced, rank = to_flint([[*row, row[i] / 2 + at() - at(i)] for i, row in enumerate(curvature)]).rref()
    point = [Fraction(0)] * (count + 1)
    for row in reduced.tolist()[:rank]:
        point[row.index(1)] = from_flint(row[-1])
    return point[:count]


def fit_rational_function(function: ExactFunction) -> RationalFunction | None:
    """The quotient of polynomials of low degree that the function is on (0, 1), tested on one sample to spare."""
    samples: list[tuple[Fraction, Fraction]] = []
    count = 2 * _DEGREES[-1] + 2
    for degree in _DEGREES:
        while len(samples) < 2 * degree + 2:
            argument = Fraction(len(samples) + 1, count + 1)
            value = function(argument)
            if value is None:
                return None
            samples.append((argument, value))
        if quotient := _interpolate(samples, degree):
            return quotient
    return None


def _interpolate(samples: list[tuple[Fraction, Fraction]], degree: int) -> RationalFunction | None:
    """Polynomials with p(x) = y q(x) at every sample (x, y)."""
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
    common = numerator.gcd(denominator)
    return RationalFunction(numerator // common, denominator // common)


def _real_roots(polynomial: fmpq_poly) -> list[Fraction]:
    simple = polynomial // polynomial.gcd(polynomial.derivative())
    largest = max(map(abs, simple.coeffs()))
    # Coefficients that are tiny beside the largest would overflow numpy's companion matrix.
    guesses = np.roots([round(float(from_flint(each / largest)), 100) for each in reversed(simple.coeffs())])
    return sorted(_polished(simple, Fraction(float(guess.real))) for guess in guesses if guess.imag == 0)


def _polished(polynomial: fmpq_poly, root: Fraction) -> Fraction:
    for _ in range(_NEWTON_STEPS):
        at = fmpq(root.numerator, root.denominator)
        if slope := polynomial.derivative()(at):
            root = from_flint(at - polynomial(at) / slope).limit_denominator(_PRECISION)
    return root
