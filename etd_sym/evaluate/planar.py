"""Eigenvalues and roots by formulas, for arithmetics with unknowns: of diagonal matrices, and of those with 2 rows."""

from abc import abstractmethod
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from itertools import combinations

from etd_sym.evaluate.entrywise import EntrywiseArithmetic, Rows, Scalar
from etd_sym.evaluate.near import SIGNS
from etd_sym.evaluate.walk import NOT_SEMIDEFINITE, NOT_SYMMETRIC, WEIGHT_NOT_POSITIVE, NoValue, Undecided
from etd_sym.terms import Term


class PlanarArithmetic(EntrywiseArithmetic[Scalar]):
    @abstractmethod
    def demand(self, number: Scalar, signs: frozenset[int], otherwise: NoValue) -> None:
        """Go on only with the values at which the number has one of these signs."""

    @abstractmethod
    def is_proved_positive(self, number: Scalar) -> bool:
        """At all values that are left. Unlike `demand`, this rules none out."""

    @abstractmethod
    def is_plainly_zero(self, number: Scalar) -> bool:
        """It may say no where it cannot tell."""

    def least_of_many(self, square: Rows[Scalar]) -> Scalar:
        """The least eigenvalue of a matrix of more than 2 rows, which is similar to a symmetric one."""
        raise Undecided("it holds an eigenvalue of a matrix of more than 2 rows")

    def symmetric(self, square: Rows[Scalar], term: Term) -> Rows[Scalar]:
        for i, j in combinations(range(len(square)), 2):
            self.demand(self._minus(square[i][j], square[j][i]), SIGNS["="], NoValue(term, NOT_SYMMETRIC))
        return square

    def least_form(self, square: Rows[Scalar], weights: Rows[Scalar] | None, term: Term) -> Rows[Scalar]:
        square = self.symmetric_part(square)
        if weights is not None:
            for (weight,) in weights:
                self.demand(weight, SIGNS[">"], NoValue(term, WEIGHT_NOT_POSITIVE))
            square = [self.divide([row], [weight], term)[0] for row, weight in zip(square, weights, strict=True)]
        if self._is_triangular(square):
            return [[self.opposite(self._largest_on_diagonal(self.opposite, square))]]
        if len(square) > 2:
            return [[self.least_of_many(square)]]
        middle, spread = self._middle_and_spread(square)
        return [[self._minus(middle, self.square_root(spread, term))]]

    def radius(self, square: Rows[Scalar], term: Term) -> Rows[Scalar]:
        if self._is_triangular(square) or self._is_triangular(self.transpose(square)):
            return [[self._largest_on_diagonal(self.magnitude, square)]]
        if len(square) > 2:
            raise Undecided("it holds the spectral radius of a matrix of more than 2 rows")
        middle, spread = self._middle_and_spread(square)
        # Eigenvalues that are not real have the root of the determinant for their modulus, and real ones no less.
        if_real, if_not = (
            self.square_root(self.larger(each, self.number(Fraction(0))), term)
            for each in (spread, self._minus(self.times(middle, middle), spread))
        )
        return [[self.larger(self.plus(self.magnitude(middle), if_real), if_not)]]

    def matrix_root(self, symmetric: Rows[Scalar], term: Term) -> Rows[Scalar]:
        def root(number: Scalar) -> Scalar:
            self.demand(number, SIGNS[">="], NoValue(term, NOT_SEMIDEFINITE))
            return self.square_root(number, term)

        if self._is_triangular(symmetric):
            return self.diag([[root(row[i])] for i, row in enumerate(symmetric)])
        if len(symmetric) > 2:
            raise Undecided("it holds the root of a matrix of more than 2 rows")
        # By Cayley-Hamilton the root X has tr(X) X = A + det(X) I.
        (a, b), (_, d) = symmetric
        determinant = root(self._minus(self.times(a, d), self.times(b, b)))
        self.demand(self.plus(a, d), SIGNS[">="], NoValue(term, NOT_SEMIDEFINITE))
        if not self.is_proved_positive(self.plus(a, d)):
            raise Undecided("it holds the root of a matrix that may be 0")
        a, d = self.plus(a, determinant), self.plus(d, determinant)
        return self.divide([[a, b], [b, d]], [[root(self.plus(a, d))]], term)

    def _minus(self, left: Scalar, right: Scalar) -> Scalar:
        return self.plus(left, self.opposite(right))

    def _is_triangular(self, square: Rows[Scalar]) -> bool:
        return all(self.is_plainly_zero(square[i][j]) for i, j in combinations(range(len(square)), 2))

    def _largest_on_diagonal(self, change: Callable[[Scalar], Scalar], square: Rows[Scalar]) -> Scalar:
        return reduce(self.larger, (change(row[i]) for i, row in enumerate(square)))

    def _middle_and_spread(self, square: Rows[Scalar]) -> tuple[Scalar, Scalar]:
        """The two eigenvalues are the first, give or take the root of the second."""
        (a, b), (c, d) = square
        middle = self.times(self.number(Fraction(1, 2)), self.plus(a, d))
        apart = self._minus(a, middle)
        return middle, self.plus(self.times(apart, apart), self.times(b, c))
