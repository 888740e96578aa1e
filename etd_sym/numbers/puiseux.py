"""The first terms of a series in fractional powers of a small positive t, with a stated error."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import product

from flint import fmpq

from etd_sym.numbers.budget import Undecided
from etd_sym.numbers.ratios import Polynomial
from etd_sym.numbers.surds import Real, Tower

KEPT_TERMS = 6


@dataclass(frozen=True)
class Puiseux:
    """The sum of coefficient * t**exponent over `terms`, lowest first, and an error of the order t**`error`."""

    terms: Mapping[Fraction, Real]
    error: Fraction
    tower: Tower

    @classmethod
    def of(cls, polynomial: Polynomial, tower: Tower) -> Puiseux:
        """Of a polynomial in t that is not zero."""
        terms = [(Fraction(int(power)), value) for (power,), value in polynomial.terms()]
        return _collected(terms, min(terms)[0] + KEPT_TERMS, tower)

    @property
    def order(self) -> Fraction:
        return min(self.terms, default=self.error)

    @property
    def leading(self) -> Real:
        if not self.terms:
            raise Undecided("too many terms cancel near the point of the limit")
        return self.terms[self.order]

    def __add__(self, other: Puiseux) -> Puiseux:
        return _collected([*self.terms.items(), *other.terms.items()], min(self.error, other.error), self.tower)

    def __mul__(self, other: Puiseux) -> Puiseux:
        error = min(self.error + other.order, other.error + self.order)
        terms = [
            (power + other_power, self.tower.times(value, other_value))
            for (power, value), (other_power, other_value) in product(self.terms.items(), other.terms.items())
            if power + other_power < error
        ]
        return _collected(terms, error, self.tower)

    def __neg__(self) -> Puiseux:
        return self._scaled(fmpq(-1))

    def reciprocal(self) -> Puiseux:
        return self._power(Fraction(-1), self.tower.reciprocal(self.leading))

    def square_root(self) -> Puiseux:
        """Of a series whose leading coefficient is positive."""
        return self._power(Fraction(1, 2), self.tower.square_root(self.leading))

    def _scaled(self, factor: Real, shift: Fraction = Fraction(0)) -> Puiseux:
        terms = [(power + shift, self.tower.times(value, factor)) for power, value in self.terms.items()]
        return _collected(terms, self.error + shift, self.tower)

    def _power(self, exponent: Fraction, of_leading: Real) -> Puiseux:
        """By the binomial series, after the leading term is taken out."""
        later = Puiseux(dict(list(self.terms.items())[1:]), self.error, self.tower)
        small = later._scaled(self.tower.reciprocal(self.leading), -self.order)
        total = summand = Puiseux({Fraction(0): fmpq(1)}, min(small.error, KEPT_TERMS * small.order), self.tower)
        for count in range(1, KEPT_TERMS):
            summand = (summand * small)._scaled(fmpq(*((exponent - count + 1) / count).as_integer_ratio()))
            total += summand
        return total._scaled(of_leading, self.order * exponent)


def _collected(terms: list[tuple[Fraction, Real]], error: Fraction, tower: Tower) -> Puiseux:
    kept: dict[Fraction, Real] = {}
    for exponent in sorted({exponent for exponent, _ in terms if exponent < error}):
        if len(kept) == KEPT_TERMS:
            return Puiseux(kept, exponent, tower)
        coefficient = reduce(tower.plus, (value for power, value in terms if power == exponent))
        if tower.sign(coefficient):
            kept[exponent] = coefficient
    return Puiseux(kept, error, tower)
