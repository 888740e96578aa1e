"""Limits with parameters.

The variable becomes `point + t**2` or `point - t**2` for a small positive t. A polynomial in t then has the sign of its
first coefficient that is not zero. Which one that is may depend on the parameters, and then cases are split: that is
how eps / (eps + gamma) is found to tend to 1 at gamma = 0.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from etd_sym.evaluate.entrywise import Rows
from etd_sym.evaluate.symbolic import SymbolicArithmetic
from etd_sym.evaluate.walk import DIVERGENT_LIMIT, Indices, NoValue, Undecided
from etd_sym.fixed.facts import Facts
from etd_sym.numbers.polynomials import Signs, variables_of
from etd_sym.numbers.ratios import Polynomial, Ratio
from etd_sym.terms import Limit, Symbol


class _Leading(NamedTuple):
    order: int
    coefficient: Polynomial
    sign: int


class NearPoint(SymbolicArithmetic):
    """Arithmetic on one side of the point of a limit. `outside` gives the other symbols."""

    def __init__(self, facts: Facts, term: Limit, side: int, outside: Callable[[Symbol], Rows[Ratio]]):
        super().__init__(facts.ring)
        self.facts = facts
        self.term = term
        self.side = side
        self.outside = outside
        self._t = self.ring.new_variable()
        self._remainders: dict[tuple[str, ...], int] = {}
        """For each root, a variable that stands for a function of t of which we know only that it is bounded."""

    def symbol(self, symbol: Symbol) -> Rows[Ratio]:
        if symbol != self.term.variable:
            return self.outside(symbol)
        return [[self.plus(self.number(self.term.point), self.ring.whole(self.side * self._t_to_the(2)))]]

    def limit(self, term: Limit, indices: Indices) -> Rows[Ratio]:
        raise Undecided("a limit inside a limit")

    def sign(self, number: Ratio) -> int:
        above = self._leading(number.numerator)
        return above.sign * self._leading_of_nonzero(number.denominator).sign if above else 0

    def value_at_point(self, number: Ratio) -> Ratio:
        below = self._leading_of_nonzero(number.denominator)
        coefficients = self.ring.coefficients(number.numerator, self._t)
        if any(self.facts.sign(self._exact(coefficient)) for coefficient in coefficients[: below.order]):
            raise NoValue(self.term, DIVERGENT_LIMIT)
        if len(coefficients) <= below.order:
            return self.number(Fraction(0))
        return self.ring.quotient(self._exact(coefficients[below.order]), below.coefficient)

    def demand(self, number: Ratio, signs: Signs, otherwise: NoValue) -> None:
        if self.sign(number) not in signs:
            raise otherwise

    def is_proved_positive(self, number: Ratio) -> bool:
        return self.sign(number) > 0

    def magnitude(self, number: Ratio) -> Ratio:
        return number if self.sign(number) >= 0 else self.opposite(number)

    def root_of_nonnegative(self, number: Ratio) -> Ratio:
        """Write the number as its leading term times 1 + u, whose root is 1 + u/2 - u**2/8 + bounded * u**3."""
        ring, above = self.ring, self._leading(number.numerator)
        if above is None:
            return self.number(Fraction(0))
        below = self._leading_of_nonzero(number.denominator)
        if above.order % 2 or below.order % 2:
            raise Undecided("a root of a root that tends to 0")
        # Terms before the leading one are zero in this case, and are dropped.
        unit = ring.quotient(
            number.numerator // self._t_to_the(above.order), number.denominator // self._t_to_the(below.order)
        )
        small = self.plus(
            self.times(unit, ring.quotient(below.coefficient, above.coefficient)), self.number(Fraction(-1))
        )
        series = self._remainder(number)
        for coefficient in (Fraction(-1, 8), Fraction(1, 2), Fraction(1)):
            series = self.plus(self.number(coefficient), self.times(small, series))
        scale = self.facts.root(ring.quotient(above.coefficient, below.coefficient))
        powers = ring.quotient(self._t_to_the(above.order // 2), self._t_to_the(below.order // 2))
        return self.times(self.times(scale, powers), series)

    def _remainder(self, radicand: Ratio) -> Ratio:
        key = tuple(map(self.ring.key, radicand.parts))
        if key not in self._remainders:
            self._remainders[key] = self.ring.new_variable()
        return self.ring.whole(self.ring.generators[self._remainders[key]])

    def _t_to_the(self, exponent: int) -> Polynomial:
        return self.ring.generators[self._t] ** exponent

    def _exact(self, coefficient: Polynomial) -> Polynomial:
        if set(variables_of(coefficient)).intersection(self._remainders.values()):
            raise Undecided("too many terms cancel near the point of the limit")
        return coefficient

    def _leading(self, polynomial: Polynomial) -> _Leading | None:
        for order, coefficient in enumerate(self.ring.coefficients(polynomial, self._t)):
            if sign := self.facts.sign(self._exact(coefficient)):
                return _Leading(order, coefficient, sign)
        return None

    def _leading_of_nonzero(self, denominator: Polynomial) -> _Leading:
        leading = self._leading(denominator)
        if leading is None:
            # Every divisor was shown not to be zero, so no values fall under this case. The caller checks that.
            raise NoValue(self.term, DIVERGENT_LIMIT)
        return leading
