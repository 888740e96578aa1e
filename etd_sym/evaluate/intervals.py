"""Arithmetic on mpmath's intervals, which carry their own rounding error."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, reduce
from typing import Any

from mpmath.ctx_iv import MPIntervalContext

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


class IntervalArithmetic(EntrywiseArithmetic[Interval]):
    """It never raises `NoValue`, as rounding cannot tell zero from a tiny number.

    While `known_defined` is set, the negative part of a radicand or a weight is put down to rounding, and so
    is the distance from 1 of the sum of a distribution.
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
