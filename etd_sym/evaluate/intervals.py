"""Arithmetic on mpmath's intervals, which carry their own rounding error."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, reduce
from typing import Any

from mpmath.ctx_iv import MPIntervalContext
from mpmath.ctx_mp import MPContext

from etd_sym.evaluate.entrywise import EntrywiseArithmetic, Rows, map_entries
from etd_sym.evaluate.series import Powers
from etd_sym.evaluate.walk import Indices, Undecided
from etd_sym.terms import Assignment, Limit, Symbol, Term

Interval = Any
"""Its ends are `.a` and `.b`. A comparison is true only if it is true of every point."""

TakeLimit = Callable[[Limit, Indices], Rows[Interval]]


class TooCoarse(Undecided):
    """At this precision a term may or may not have a value."""


@cache
def interval_context(digits: int) -> Any:
    """A context of our own, so that mpmath's global precision is neither read nor changed."""
    context = MPIntervalContext()
    context.dps = digits
    return context


@cache
def _point_context(digits: int) -> Any:
    """For estimates of eigenvalues, whose errors are then bounded in intervals."""
    context = MPContext()
    context.dps = digits
    return context


class IntervalArithmetic(EntrywiseArithmetic[Interval]):
    """It never raises `NoValue`, as rounding cannot tell zero from a tiny number.

    While `known_defined` is set, the negative part of a radicand or a weight is put down to rounding, and so
    is the distance from 1 of the sum of a distribution, and that of a matrix from a symmetric or semidefinite one.
    """

    tries_functions = True

    def __init__(self, assignment: Assignment, digits: int, take_limit: TakeLimit):
        self.assignment = assignment
        self.take_limit = take_limit
        self.mp = interval_context(digits)
        self.zero, self.one = self.mp.zero, self.mp.one
        self.known_defined = False

    def symbol(self, symbol: Symbol) -> Rows[Interval]:
        return self.constant(self.assignment.values[symbol].rows)

    def number(self, value: Fraction) -> Interval:
        if value in (0, 1):
            return self.one if value else self.zero
        return self.mp.mpf(value.numerator) / value.denominator

    def plus(self, left: Interval, right: Interval) -> Interval:
        # Diagonal and sparse matrices are common enough for these shortcuts to halve the time.
        if left is self.zero or right is self.zero:
            return right if left is self.zero else left
        return left + right

    def times(self, left: Interval, right: Interval) -> Interval:
        if left is self.zero or right is self.zero:
            return self.zero
        if left is self.one or right is self.one:
            return right if left is self.one else left
        return left * right

    def opposite(self, number: Interval) -> Interval:
        return number if number is self.zero else -number

    def reciprocal(self, number: Interval, term: Term) -> Interval:
        if not abs(number) > self.zero:
            raise TooCoarse("a divisor cannot be told from zero")
        return self.one / number

    def step(self, scalar: Rows[Interval]) -> Rows[Interval]:
        ((number,),) = scalar
        return [[self.one if number > self.zero else self.zero if number <= self.zero else self.mp.mpf([0, 1])]]

    def square_root(self, number: Interval, term: Term) -> Interval:
        return self.mp.sqrt(self.as_weight(number, term))

    def as_weight(self, number: Interval, term: Term) -> Interval:
        if number >= self.zero:
            return number
        if not self.known_defined or number < self.zero:
            raise TooCoarse("a number that must not be negative may be")
        return self.larger(number, self.zero)

    def distribution(self, column: Rows[Interval], term: Term) -> Rows[Interval]:
        if not self.known_defined:
            raise TooCoarse("the sum of a distribution cannot be told to be 1")
        return self.weight(column, term)

    def series(
        self, ratio: Rows[Interval], around: Callable[[Rows[Interval]], Rows[Interval]], term: Term
    ) -> Rows[Interval]:
        if not Powers(self, lambda number: bool(number > self.zero), ratio).vanish(term):
            raise TooCoarse("the powers in a series may not tend to 0")
        return around(self.resolvent(ratio, term))

    def symmetric(self, square: Rows[Interval], term: Term) -> Rows[Interval]:
        if not self.known_defined:
            raise TooCoarse("a matrix cannot be told to be symmetric")
        return square

    def least_form(self, square: Rows[Interval], weights: Rows[Interval] | None, term: Term) -> Rows[Interval]:
        if weights is not None:
            scales = self.diag([[self.reciprocal(self.square_root(weight, term), term)] for (weight,) in weights])
            square = self.product(self.product(scales, square), scales)
        values, _, error = self._eigensystem(self.symmetric_part(square))
        return [[self._give_or_take(values[0], error)]]

    def matrix_root(self, symmetric: Rows[Interval], term: Term) -> Rows[Interval]:
        """Roots of semidefinite matrices differ by at most the root of the difference, and less if one is definite."""
        values, vectors, error = self._eigensystem(symmetric)
        least = self.as_weight(self._give_or_take(values[0], error), term)
        root = self._composed([self.mp.sqrt(self.larger(value, self.zero)) for value in values], vectors)
        gap = self._size(self.subtract(symmetric, self.product(root, root)))
        error = min(self.mp.sqrt(gap).b, (gap / self.mp.sqrt(least)).b) if least > self.zero else self.mp.sqrt(gap)
        return map_entries(lambda entry: self._give_or_take(entry, error), root)

    def radius(self, square: Rows[Interval], term: Term) -> Rows[Interval]:
        """If two monic polynomials of degree n differ by at most e, their roots differ by at most e^(1/n)."""
        estimates = self._estimated("eig", square, right=False)
        roots, theirs = [self.mp.mpc(each.real, each.imag) for each in estimates], [self.one]
        for root in roots:
            theirs = [high - root * low for high, low in zip([*theirs, 0], [0, *theirs], strict=True)]
        largest = reduce(self.larger, map(abs, roots))
        reach = self.larger(largest, self._size(square))
        _, own = Powers(self, bool, square).generating_function()
        gap: Interval = sum(
            abs(one - other) * reach ** (len(square) - k)
            for k, (one, other) in enumerate(zip(theirs, own, strict=True))
        )
        error = self.mp.exp(self.mp.log(gap.b) / len(square)) if gap.b > 0 else self.zero
        return [[self.larger(self._give_or_take(largest, error), self.zero)]]

    def _eigensystem(self, symmetric: Rows[Interval]) -> tuple[list[Interval], Rows[Interval], Interval]:
        """Estimates of the eigenvalues, from the least, and of the eigenvectors; and the most that the former are out.

        Weyl's inequality covers what they leave of the matrix, and Ostrowski's that the vectors are not orthonormal.
        """
        estimates, columns = self._estimated("eigsy", symmetric)
        values, vectors = list(map(self.mp.mpf, estimates)), map_entries(self.mp.mpf, columns.tolist())
        skew = self._size(self.subtract(self.product(self.transpose(vectors), vectors), self.identity(len(values))))
        rest = self._size(self.subtract(symmetric, self._composed(values, vectors)))
        return values, vectors, rest + skew * self._size([values])

    def _estimated(self, method: str, square: Rows[Interval], **options: bool) -> Any:
        points = _point_context(self.mp.dps)
        middles = points.matrix(map_entries(lambda entry: points.mpf(entry.mid), square))
        try:
            return getattr(points, method)(middles, **options)
        except RuntimeError:
            raise TooCoarse("mpmath's estimates of the eigenvalues do not settle") from None

    def _composed(self, values: list[Interval], vectors: Rows[Interval]) -> Rows[Interval]:
        return self.product(self.product(vectors, self.diag([[value] for value in values])), self.transpose(vectors))

    def _size(self, matrix: Rows[Interval]) -> Interval:
        """No less than its spectral norm."""
        return sum((abs(entry) for row in matrix for entry in row), self.zero).b

    def _give_or_take(self, number: Interval, error: Interval) -> Interval:
        return number + error * self.mp.mpf([-1, 1])

    def magnitude(self, number: Interval) -> Interval:
        return abs(number)

    def larger(self, left: Interval, right: Interval) -> Interval:
        if left >= right:
            return left
        if right >= left:
            return right
        return self.mp.mpf([max(left.a, right.a), max(left.b, right.b)])

    def pivot(self, candidates: list[Interval], term: Term) -> int:
        return max(range(len(candidates)), key=lambda position: abs(candidates[position]).a)

    def limit(self, term: Limit, indices: Indices) -> Rows[Interval]:
        return self.take_limit(term, indices)


class FloatErrorArithmetic(IntervalArithmetic):
    """Intervals that hold, with room to spare, whatever a correct evaluation in floats could give."""

    DIGITS = 12
    UNDERFLOW = 1e-300

    def __init__(self, assignment: Assignment):
        super().__init__(assignment, self.DIGITS, _no_limit)
        self.known_defined = True
        self.rounding = self.mp.mpf([-1, 1]) / 10**self.DIGITS
        self.underflow = self.mp.mpf([-self.UNDERFLOW, self.UNDERFLOW])

    def number(self, value: Fraction) -> Interval:
        return self.times(super().number(value), 1 + self.rounding)

    def times(self, left: Interval, right: Interval) -> Interval:
        return left * right + self.underflow

    def invert(self, square: Rows[Interval], term: Term) -> Rows[Interval]:
        # LAPACK's error is small beside the whole inverse only: an entry that should be 0 need not be.
        inverse = super().invert(square, term)
        error = self.rounding * self._norm(square) * self._norm(inverse) ** 2
        return map_entries(lambda entry: entry + error, inverse)

    def _norm(self, square: Rows[Interval]) -> Interval:
        return reduce(self.larger, (sum(map(abs, row)) for row in square))


def _no_limit(term: Limit, indices: Indices) -> Rows[Interval]:
    raise Undecided("floats take no limits")
