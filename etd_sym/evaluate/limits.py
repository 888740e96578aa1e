"""Exact limits, when every other symbol has a value.

The variable becomes `point + t` or `point - t` for a small positive t. A formula is then a rational function of t or,
once a root is taken, a series with a stated error. Either way its leading term gives its sign and its limit.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import TypeAlias

import sympy
from sympy.polys.fields import FracElement

from etd_sym.evaluate.entrywise import Rows, map_entries
from etd_sym.evaluate.near import NO_SIDE, SIDES_DIFFER, is_allowed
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
    Walk,
)
from etd_sym.terms import (
    Assignment,
    Context,
    Limit,
    Symbol,
    Term,
)

SERIES_TERMS = 6
MAX_DEGREE = 120
MAX_BITS = 20_000
MAX_COEFFICIENT_OPERATIONS = 150

_FIELD, _T = sympy.field("t", sympy.QQ)


def exact_limit(term: Limit, assignment: Assignment, context: Context, indices: Indices) -> Rows[sympy.Expr]:
    """The limit through the values that the assumptions allow. Raises `NoValue` or `Undecided`."""
    limits = []
    for side in (1, -1):
        arithmetic = _NearPoint(assignment, term.variable, _constant(term.point) + side * _T)
        walk = Walk(arithmetic, assignment.sizes, assignment.states)
        if is_allowed(term.variable, context, walk, _sign):
            limits.append(map_entries(lambda germ: _limit_of(germ, term), walk.value(term.body, indices)))
    if not limits:
        raise Undecided(NO_SIDE)
    gaps = map_entries(lambda first, last: _sign_of_number(first - last), limits[0], limits[-1])
    if any(any(row) for row in gaps):
        raise NoValue(term, SIDES_DIFFER)
    return limits[0]


@dataclass(frozen=True)
class _Series:
    """The sum of coefficient * t**exponent over `terms`, lowest first, and an error of the order t**`error`."""

    terms: Mapping[Fraction, sympy.Expr]
    error: Fraction

    @classmethod
    def collect(cls, terms: list[tuple[Fraction, sympy.Expr]], error: Fraction) -> _Series:
        kept: dict[Fraction, sympy.Expr] = {}
        for exponent in sorted({exponent for exponent, _ in terms if exponent < error}):
            if len(kept) == SERIES_TERMS:
                return cls(kept, exponent)
            coefficient = sympy.expand(sympy.Add(*(value for power, value in terms if power == exponent)))
            if _sign_of_number(coefficient):
                kept[exponent] = coefficient
        return cls(kept, error)

    @property
    def order(self) -> Fraction:
        return min(self.terms, default=self.error)

    @property
    def leading(self) -> sympy.Expr:
        if not self.terms:
            raise Undecided("too many terms cancel near the point of the limit")
        return self.terms[self.order]

    def __add__(self, other: _Series) -> _Series:
        return self.collect([*self.terms.items(), *other.terms.items()], min(self.error, other.error))

    def __mul__(self, other: _Series) -> _Series:
        pairs = product(self.terms.items(), other.terms.items())
        terms = [(power + other_power, value * other_value) for (power, value), (other_power, other_value) in pairs]
        return self.collect(terms, min(self.error + other.order, other.error + self.order))

    def __neg__(self) -> _Series:
        return self.scaled(sympy.S.NegativeOne, Fraction(0))

    def scaled(self, factor: sympy.Expr, shift: Fraction) -> _Series:
        return self.collect(
            [(power + shift, value * factor) for power, value in self.terms.items()], self.error + shift
        )

    def power(self, exponent: Fraction) -> _Series:
        """By the binomial series, after the leading term is taken out."""
        later = _Series(dict(list(self.terms.items())[1:]), self.error)
        small = later.scaled(sympy.radsimp(1 / self.leading), -self.order)
        total = summand = _Series({Fraction(0): sympy.S.One}, min(small.error, SERIES_TERMS * small.order))
        for count in range(1, SERIES_TERMS):
            summand = (summand * small).scaled(sympy.Rational((exponent - count + 1) / count), Fraction(0))
            total += summand
        return total.scaled(sympy.radsimp(self.leading ** sympy.Rational(exponent)), self.order * exponent)


Germ: TypeAlias = FracElement | _Series
"""A number as a function of a small positive t. Only a rational function can be known to be exactly zero."""


def _constant(value: Fraction) -> FracElement:
    return _FIELD(sympy.QQ(value.numerator, value.denominator))


def _is_zero(germ: Germ) -> bool:
    return not isinstance(germ, _Series) and not germ


def _series(germ: Germ) -> _Series:
    """Of a germ that is not exactly zero."""
    if isinstance(germ, _Series):
        return germ
    return _polynomial_series(germ.numer) * _polynomial_series(germ.denom).power(Fraction(-1))


def _polynomial_series(polynomial: sympy.polys.rings.PolyElement) -> _Series:
    terms = [(Fraction(power), sympy.QQ.to_sympy(value)) for (power,), value in polynomial.terms()]
    return _Series.collect(terms, Fraction(polynomial.tail_degree() + SERIES_TERMS))


def _leading_term(germ: Germ) -> tuple[Fraction, sympy.Expr]:
    if isinstance(germ, _Series):
        return germ.order, germ.leading
    (above,), numerator = min(germ.numer.terms())
    (below,), denominator = min(germ.denom.terms())
    return Fraction(above - below), sympy.QQ.to_sympy(numerator / denominator)


def _sign_of_number(number: sympy.Expr) -> int:
    if not number.is_Rational and sympy.count_ops(number) > MAX_COEFFICIENT_OPERATIONS:
        raise Undecided("the limit has too many roots")
    for sign, known in ((1, number.is_positive), (-1, number.is_negative), (0, number.is_zero)):
        if known:
            return sign
    raise Undecided("the sign of a number with roots could not be found")


def _sign(germ: Germ) -> int:
    return 0 if _is_zero(germ) else _sign_of_number(_leading_term(germ)[1])


def _limit_of(germ: Germ, term: Limit) -> sympy.Expr:
    if _is_zero(germ) or (isinstance(germ, _Series) and germ.order > 0):
        return sympy.S.Zero
    order, coefficient = _leading_term(germ)
    if order < 0:
        raise NoValue(term, DIVERGENT_LIMIT)
    return coefficient if order == 0 else sympy.S.Zero


def _bounded(function: FracElement) -> FracElement:
    for part in (function.numer, function.denom):
        if part.degree() > MAX_DEGREE or any(value.numerator.bit_length() > MAX_BITS for value in part.values()):
            raise Undecided("the formula under the limit is too large")
    return function


class _NearPoint(OrderedArithmetic[Germ]):
    def __init__(self, assignment: Assignment, variable: Symbol, path: FracElement):
        self.values = assignment.values
        self.variable = variable
        self.path = path

    def symbol(self, symbol: Symbol) -> Rows[Germ]:
        if symbol == self.variable:
            return [[self.path]]
        if symbol not in self.values:
            raise Undecided(f"the limit depends on {symbol.name}, which has no value")
        return self.constant(self.values[symbol].rows)

    def limit(self, term: Limit, indices: Indices) -> Rows[Germ]:
        raise Undecided("a limit inside a limit")

    def number(self, value: Fraction) -> Germ:
        return _constant(value)

    def plus(self, left: Germ, right: Germ) -> Germ:
        if _is_zero(left) or _is_zero(right):
            return right if _is_zero(left) else left
        if isinstance(left, _Series) or isinstance(right, _Series):
            return _series(left) + _series(right)
        return _bounded(left + right)

    def times(self, left: Germ, right: Germ) -> Germ:
        if _is_zero(left) or _is_zero(right):
            return _FIELD.zero
        if isinstance(left, _Series) or isinstance(right, _Series):
            return _series(left) * _series(right)
        return _bounded(left * right)

    def opposite(self, number: Germ) -> Germ:
        return -number

    def sign(self, number: Germ) -> int:
        return _sign(number)

    def reciprocal(self, number: Germ, term: Term) -> Germ:
        if _is_zero(number):
            raise NoValue(term, DIVISION_BY_ZERO)
        return number.power(Fraction(-1)) if isinstance(number, _Series) else 1 / number

    def square_root(self, number: Germ, term: Term) -> Germ:
        if _sign(number) < 0:
            raise NoValue(term, NEGATIVE_ROOT)
        return number if _is_zero(number) else _series(number).power(Fraction(1, 2))

    def as_weight(self, number: Germ, term: Term) -> Germ:
        if _sign(number) < 0:
            raise NoValue(term, NEGATIVE_WEIGHT)
        return number

    def larger(self, left: Germ, right: Germ) -> Germ:
        difference = self.plus(left, -right)
        if isinstance(difference, _Series) and not difference.terms:
            # The two agree up to the error, so either will do once it carries that error.
            return self.plus(left, difference)
        return left if _sign(difference) >= 0 else right

    def pivot(self, candidates: list[Germ], term: Term) -> int:
        positions = [position for position, germ in enumerate(candidates) if not _is_zero(germ)]
        if not positions:
            raise NoValue(term, SINGULAR_MATRIX)
        return min(positions, key=lambda position: isinstance(candidates[position], _Series))
