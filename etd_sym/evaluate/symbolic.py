"""Evaluation with every entry a variable: exact rational functions, within a counted budget.

Fractions are kept in lowest terms, which turns x/x into 1. So each divisor, determinant, radicand and weight is handed
to `demand` before it is used, and a value means something only where all that was demanded is true.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from fractions import Fraction
from functools import reduce

from etd_sym.evaluate.entrywise import Rows
from etd_sym.evaluate.planar import PlanarArithmetic
from etd_sym.evaluate.series import Powers
from etd_sym.evaluate.walk import (
    DIVISION_BY_ZERO,
    NEGATIVE_ROOT,
    NEGATIVE_WEIGHT,
    NO_DISTRIBUTION,
    SINGULAR_MATRIX,
    NoValue,
    Undecided,
)
from etd_sym.numbers.polynomials import NONNEGATIVE, NONZERO, ZERO, CountedRing
from etd_sym.numbers.ratios import Ratio
from etd_sym.terms import Term


class SymbolicArithmetic(PlanarArithmetic[Ratio]):
    """A subclass says what is known of signs, and gives `demand`, `symbol` and `limit`."""

    def __init__(self, ring: CountedRing):
        self.ring = ring

    @abstractmethod
    def root_of_nonnegative(self, number: Ratio) -> Ratio: ...

    @abstractmethod
    def magnitude(self, number: Ratio) -> Ratio: ...

    def is_plainly_zero(self, number: Ratio) -> bool:
        return number.numerator.is_zero()

    def number(self, value: Fraction) -> Ratio:
        return self.ring.constant(value)

    def plus(self, left: Ratio, right: Ratio) -> Ratio:
        return left + right

    def times(self, left: Ratio, right: Ratio) -> Ratio:
        return left * right

    def opposite(self, number: Ratio) -> Ratio:
        return -number

    def reciprocal(self, number: Ratio, term: Term) -> Ratio:
        self.demand(number, NONZERO, NoValue(term, DIVISION_BY_ZERO))
        return self.ring.quotient(number.denominator, number.numerator)

    def square_root(self, number: Ratio, term: Term) -> Ratio:
        self.demand(number, NONNEGATIVE, NoValue(term, NEGATIVE_ROOT))
        return number if number.numerator.is_zero() else self.root_of_nonnegative(number)

    def as_weight(self, number: Ratio, term: Term) -> Ratio:
        self.demand(number, NONNEGATIVE, NoValue(term, NEGATIVE_WEIGHT))
        return number

    def distribution(self, column: Rows[Ratio], term: Term) -> Rows[Ratio]:
        for (weight,) in column:
            self.demand(weight, NONNEGATIVE, NoValue(term, NO_DISTRIBUTION))
        self.demand(self.excess_over_one(column), ZERO, NoValue(term, NO_DISTRIBUTION))
        return column

    def series(self, ratio: Rows[Ratio], around: Callable[[Rows[Ratio]], Rows[Ratio]], term: Term) -> Rows[Ratio]:
        """A series may converge though the powers do not vanish, so that must be proved, and cannot be demanded."""
        if not Powers(self, self.is_proved_positive, ratio).vanish(term):
            raise Undecided("a series was not shown to converge")
        return around(self.resolvent(ratio, term))

    def larger(self, left: Ratio, right: Ratio) -> Ratio:
        distance = self.magnitude(self.plus(left, self.opposite(right)))
        return self.times(self.number(Fraction(1, 2)), self.plus(self.plus(left, right), distance))

    def pivot(self, candidates: list[Ratio], term: Term) -> int:
        positions = [position for position, entry in enumerate(candidates) if not entry.numerator.is_zero()]
        if not positions:
            raise NoValue(term, SINGULAR_MATRIX)
        return min(positions, key=lambda position: len(candidates[position].numerator))

    def invert(self, square: Rows[Ratio], term: Term) -> Rows[Ratio]:
        """Pivots may vanish at some values. That does no harm: the result is adjugate over determinant all the same."""
        inverse, pivots = self.gauss_jordan(square, term, lambda pivot: self.ring.quotient(*pivot.parts[::-1]))
        determinant = reduce(self.times, pivots, self.number(Fraction(1)))  # up to its sign
        self.demand(determinant, NONZERO, NoValue(term, SINGULAR_MATRIX))
        return inverse
