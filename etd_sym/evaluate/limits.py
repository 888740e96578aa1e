"""Exact limits, when every other symbol has a value.

The variable becomes `point + t` or `point - t` for a small positive t. A formula is then a rational function of t or,
once a root is taken, a series with a stated error. Either way its leading term gives its sign and its limit.
"""

from __future__ import annotations

from fractions import Fraction
from typing import TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from etd_sym.evaluate.entrywise import Rows, map_entries
from etd_sym.evaluate.near import SIDES_DIFFER, one_sided_limits
from etd_sym.evaluate.planar import PlanarArithmetic
from etd_sym.evaluate.series import OrderedArithmetic
from etd_sym.evaluate.walk import (
    DIVERGENT_LIMIT,
    DIVISION_BY_ZERO,
    NEGATIVE_ROOT,
    NEGATIVE_WEIGHT,
    SINGULAR_MATRIX,
    Indices,
    NoValue,
    Undecided,
)
from etd_sym.numbers.polynomials import Signs
from etd_sym.numbers.puiseux import Puiseux
from etd_sym.numbers.ratios import Polynomial, Ratio, RationalFunctions
from etd_sym.numbers.surds import Real, Tower, opposite
from etd_sym.terms import (
    Assignment,
    Context,
    Limit,
    Symbol,
    Term,
)

MAX_DEGREE = 120
MAX_BITS = 20_000

Germ: TypeAlias = Ratio | Puiseux
"""A number as a function of a small positive t. Only a rational function can be known to be exactly zero."""


def exact_limit(term: Limit, assignment: Assignment, context: Context, indices: Indices, tower: Tower) -> Rows[Real]:
    """The limit through the values that the assumptions allow. Raises `NoValue` or `Undecided`."""
    sides = [_Germs(assignment, term, side, tower) for side in (1, -1)]
    limits = one_sided_limits(term, indices, context, sides, assignment.sizes, assignment.states)
    gaps = map_entries(lambda first, last: tower.sign(tower.plus(first, opposite(last))), limits[0], limits[-1])
    if any(any(row) for row in gaps):
        raise NoValue(term, SIDES_DIFFER)
    return limits[0]


def _bounded(polynomial: Polynomial) -> Polynomial:
    if polynomial.total_degree() > MAX_DEGREE or any(each.height_bits() > MAX_BITS for each in polynomial.coeffs()):
        raise Undecided("the formula under the limit is too large")
    return polynomial


_FIELD = RationalFunctions(fmpq_mpoly_ctx.get(("t", 1)), _bounded)


def _is_zero(germ: Germ) -> bool:
    return isinstance(germ, Ratio) and germ.numerator.is_zero()


def _leading_term(germ: Germ) -> tuple[Fraction, Real]:
    if isinstance(germ, Puiseux):
        return germ.order, germ.leading
    ((above,), numerator), ((below,), denominator) = (min(part.terms()) for part in germ.parts)
    return Fraction(int(above - below)), numerator / denominator


class _Germs(OrderedArithmetic[Germ], PlanarArithmetic[Germ]):
    def __init__(self, assignment: Assignment, term: Limit, side: int, tower: Tower):
        self.values = assignment.values
        self.term = term
        self.tower = tower
        self.path = _FIELD.constant(term.point) + _FIELD.whole(side * _FIELD.generators[0])

    def value_at_point(self, number: Germ) -> Real:
        if _is_zero(number) or (isinstance(number, Puiseux) and number.order > 0):
            return fmpq(0)
        order, coefficient = _leading_term(number)
        if order < 0:
            raise NoValue(self.term, DIVERGENT_LIMIT)
        return coefficient if order == 0 else fmpq(0)

    def _series(self, germ: Germ) -> Puiseux:
        """Of a germ that is not exactly zero."""
        if isinstance(germ, Puiseux):
            return germ
        numerator, denominator = (Puiseux.of(part, self.tower) for part in germ.parts)
        return numerator if germ.denominator.is_one() else numerator * denominator.reciprocal()

    def symbol(self, symbol: Symbol) -> Rows[Germ]:
        if symbol == self.term.variable:
            return [[self.path]]
        if symbol not in self.values:
            raise Undecided(f"the limit depends on {symbol.name}, which has no value")
        return self.constant(self.values[symbol].rows)

    def limit(self, term: Limit, indices: Indices) -> Rows[Germ]:
        raise Undecided("a limit inside a limit")

    def number(self, value: Fraction) -> Germ:
        return _FIELD.constant(value)

    def plus(self, left: Germ, right: Germ) -> Germ:
        if _is_zero(left) or _is_zero(right):
            return right if _is_zero(left) else left
        if isinstance(left, Puiseux) or isinstance(right, Puiseux):
            return self._series(left) + self._series(right)
        return left + right

    def times(self, left: Germ, right: Germ) -> Germ:
        if _is_zero(left) or _is_zero(right):
            return _FIELD.constant(0)
        if isinstance(left, Puiseux) or isinstance(right, Puiseux):
            return self._series(left) * self._series(right)
        return left * right

    def opposite(self, number: Germ) -> Germ:
        return -number

    def sign(self, number: Germ) -> int:
        return 0 if _is_zero(number) else self.tower.sign(_leading_term(number)[1])

    def demand(self, number: Germ, signs: Signs, otherwise: NoValue) -> None:
        if self.sign(number) not in signs:
            raise otherwise

    def is_proved_positive(self, number: Germ) -> bool:
        return self.sign(number) > 0

    def is_plainly_zero(self, number: Germ) -> bool:
        return _is_zero(number)

    def reciprocal(self, number: Germ, term: Term) -> Germ:
        if _is_zero(number):
            raise NoValue(term, DIVISION_BY_ZERO)
        return number.reciprocal() if isinstance(number, Puiseux) else number**-1

    def square_root(self, number: Germ, term: Term) -> Germ:
        if self.sign(number) < 0:
            raise NoValue(term, NEGATIVE_ROOT)
        return number if _is_zero(number) else self._series(number).square_root()

    def as_weight(self, number: Germ, term: Term) -> Germ:
        if self.sign(number) < 0:
            raise NoValue(term, NEGATIVE_WEIGHT)
        return number

    def larger(self, left: Germ, right: Germ) -> Germ:
        difference = self.plus(left, -right)
        if isinstance(difference, Puiseux) and not difference.terms:
            # The two agree up to the error, so either will do once it carries that error.
            return self.plus(left, difference)
        return left if self.sign(difference) >= 0 else right

    def pivot(self, candidates: list[Germ], term: Term) -> int:
        positions = [position for position, germ in enumerate(candidates) if not _is_zero(germ)]
        if not positions:
            raise NoValue(term, SINGULAR_MATRIX)
        return min(positions, key=lambda position: isinstance(candidates[position], Puiseux))
