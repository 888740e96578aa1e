"""Whether a geometric series converges, and its sum, for any kind of number whose sign can be asked.

The terms L A^t R have the generating function L adj(I - zA) R / det(I - zA). The series converges exactly if, in lowest
terms, that has no pole in the closed unit disc. Its sum is then the value at z = 1.
"""

from abc import abstractmethod
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Generic

from etd_sym.evaluate.entrywise import EntrywiseArithmetic, Rows, Scalar, map_entries
from etd_sym.evaluate.walk import DIVERGENT_SERIES, NO_DISTRIBUTION, NoValue
from etd_sym.terms import Term


class Powers(Generic[Scalar]):
    """The powers of a square matrix. `is_positive` may say no where it cannot tell, and then so may `vanish`."""

    def __init__(
        self, arithmetic: EntrywiseArithmetic[Scalar], is_positive: Callable[[Scalar], bool], ratio: Rows[Scalar]
    ):
        self.arithmetic = arithmetic
        self.is_positive = is_positive
        self.ratio = ratio
        self.one = arithmetic.number(Fraction(1))

    def vanish(self, term: Term) -> bool:
        """Whether they tend to 0. That is enough for a series to converge, but is not needed."""
        return self.have_small_norm() or self.has_no_root_in_disc(self.generating_function()[1], term)

    def have_small_norm(self) -> bool:
        arithmetic = self.arithmetic
        magnitudes = arithmetic.absolute(self.ratio)
        return any(
            all(self._is_below_one(reduce(arithmetic.plus, line)) for line in lines)
            for lines in (magnitudes, arithmetic.transpose(magnitudes))
        )

    def generating_function(self) -> tuple[list[Rows[Scalar]], list[Scalar]]:
        """The coefficients of adj(I - zA) and of det(I - zA), from z^0, by the Faddeev-LeVerrier recurrence."""
        arithmetic, size = self.arithmetic, len(self.ratio)
        adjugate, determinant = [arithmetic.identity(size)], [self.one]
        for degree in range(1, size + 1):
            product = arithmetic.product(self.ratio, adjugate[-1])
            trace = reduce(arithmetic.plus, (product[row][row] for row in range(size)))
            determinant.append(arithmetic.times(arithmetic.number(Fraction(-1, degree)), trace))
            if degree < size:
                adjugate.append(arithmetic.add(product, arithmetic.diag([[determinant[-1]]] * size)))
        return adjugate, determinant

    def has_no_root_in_disc(self, polynomial: list[Scalar], term: Term) -> bool:
        """The Schur-Cohn test of the closed unit disc, for a polynomial that is not zero at 0."""
        arithmetic = self.arithmetic
        while len(polynomial) > 1:
            (polynomial,) = arithmetic.divide([polynomial], [[polynomial[0]]], term)
            last = polynomial[-1]
            if not (self._is_below_one(last) and self._is_below_one(arithmetic.opposite(last))):
                return False
            (polynomial,) = arithmetic.subtract([polynomial[:-1]], arithmetic.scale([[last]], [polynomial[:0:-1]]))
        return True

    def _is_below_one(self, number: Scalar) -> bool:
        return self.is_positive(self.arithmetic.plus(self.one, self.arithmetic.opposite(number)))


class OrderedArithmetic(EntrywiseArithmetic[Scalar]):
    """Numbers whose signs are known exactly, so that convergence is decided. Polynomials are lists, from z^0."""

    @abstractmethod
    def sign(self, number: Scalar) -> int: ...

    def step(self, scalar: Rows[Scalar]) -> Rows[Scalar]:
        return [[self.number(Fraction(self.sign(scalar[0][0]) > 0))]]

    def distribution(self, column: Rows[Scalar], term: Term) -> Rows[Scalar]:
        if any(self.sign(weight) < 0 for (weight,) in column) or self.sign(self.excess_over_one(column)):
            raise NoValue(term, NO_DISTRIBUTION)
        return column

    def series(self, ratio: Rows[Scalar], around: Callable[[Rows[Scalar]], Rows[Scalar]], term: Term) -> Rows[Scalar]:
        powers = Powers(self, lambda number: self.sign(number) > 0, ratio)
        if powers.have_small_norm():
            return around(self.resolvent(ratio, term))
        adjugate, denominator = powers.generating_function()
        numerators: Rows[list[Scalar]] = map_entries(lambda *coefficients: list(coefficients), *map(around, adjugate))
        common = self._trimmed(denominator)
        for numerator in (numerator for row in numerators for numerator in row):
            common = self.common_divisor(common, numerator, term)
        denominator, _ = self._long_division(denominator, common, term)
        if not powers.has_no_root_in_disc(denominator, term):
            raise NoValue(term, DIVERGENT_SERIES)
        at_one = map_entries(lambda entry: self._at_one(self._long_division(entry, common, term)[0]), numerators)
        return self.divide(at_one, [[self._at_one(denominator)]], term)

    def common_divisor(self, first: list[Scalar], second: list[Scalar], term: Term) -> list[Scalar]:
        """The greatest one. The last coefficient of `first` is not zero, and nor is that of the result."""
        while len(first) > 1 and (remainder := self._long_division(second, first, term)[1]):
            second, (first,) = first, self.divide([remainder], [[remainder[-1]]], term)
        return first

    def _long_division(
        self, dividend: list[Scalar], divisor: list[Scalar], term: Term
    ) -> tuple[list[Scalar], list[Scalar]]:
        """The quotient and the remainder."""
        quotient, remainder = [], list(dividend)
        scale = self.reciprocal(divisor[-1], term)
        while len(remainder) >= len(divisor):
            quotient.append(self.times(remainder.pop(), scale))
            for position, coefficient in enumerate(divisor[:-1], len(remainder) - len(divisor) + 1):
                taken = self.times(quotient[-1], coefficient)
                remainder[position] = self.plus(remainder[position], self.opposite(taken))
        return quotient[::-1], self._trimmed(remainder)

    def _trimmed(self, polynomial: list[Scalar]) -> list[Scalar]:
        length = len(polynomial)
        while length and not self.sign(polynomial[length - 1]):
            length -= 1
        return polynomial[:length]

    def _at_one(self, polynomial: list[Scalar]) -> Scalar:
        return reduce(self.plus, polynomial, self.number(Fraction(0)))
