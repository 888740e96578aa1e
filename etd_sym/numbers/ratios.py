"""Quotients of FLINT's polynomials, kept in lowest terms."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

Polynomial: TypeAlias = fmpq_mpoly


class RationalFunctions:
    """Those in a context's variables. `bounded` passes a polynomial on, or raises if it is too large for the caller."""

    def __init__(self, context: fmpq_mpoly_ctx, bounded: Callable[[Polynomial], Polynomial]):
        self.context = context
        self.bounded = bounded
        self.generators = context.gens()
        self.one = context.constant(1)

    def whole(self, polynomial: Polynomial) -> Ratio:
        return Ratio(polynomial, self.one, self)

    def constant(self, value: Fraction | int) -> Ratio:
        return self.whole(self.context.constant(fmpq(value.numerator, value.denominator)))

    def quotient(self, numerator: Polynomial, denominator: Polynomial) -> Ratio:
        leading = denominator.leading_coefficient()
        return self.whole(numerator / leading) * Ratio(self.one, denominator / leading, self)

    def product(self, left: Polynomial, right: Polynomial) -> Polynomial:
        return self.bounded(left * right)

    def gcd(self, left: Polynomial, right: Polynomial) -> Polynomial:
        if left.is_one() or right.is_one():
            return self.one
        return self.bounded(left).gcd(self.bounded(right))


class Ratio:
    """In lowest terms, and the denominator's leading coefficient is 1. It can be combined with integers.

    Sums and products cancel before they multiply, which keeps the polynomials of each gcd small.
    """

    __slots__ = ("denominator", "field", "numerator")

    def __init__(self, numerator: Polynomial, denominator: Polynomial, field: RationalFunctions):
        self.numerator, self.denominator, self.field = numerator, denominator, field

    @property
    def parts(self) -> tuple[Polynomial, Polynomial]:
        return self.numerator, self.denominator

    @property
    def is_constant(self) -> bool:
        return bool(self.numerator.is_constant() and self.denominator.is_constant())

    def __eq__(self, other: Any) -> bool:
        return bool(self.numerator == other.numerator and self.denominator == other.denominator)

    def __neg__(self) -> Ratio:
        return Ratio(-self.numerator, self.denominator, self.field)

    def __add__(self, other: Ratio | int) -> Ratio:
        field, other = self.field, self._as_ratio(other)
        common = field.gcd(self.denominator, other.denominator)
        own_only, other_only = self.denominator / common, other.denominator / common
        numerator = field.product(self.numerator, other_only) + field.product(other.numerator, own_only)
        if numerator.is_zero():
            return field.whole(numerator)
        cancelled = field.gcd(numerator, common)
        return Ratio(numerator / cancelled, field.product(own_only, other.denominator / cancelled), field)

    def __sub__(self, other: Ratio | int) -> Ratio:
        return self + -other

    def __rsub__(self, other: int) -> Ratio:
        return -self + other

    def __mul__(self, other: Ratio | int) -> Ratio:
        field, other = self.field, self._as_ratio(other)
        first, second = field.gcd(self.numerator, other.denominator), field.gcd(other.numerator, self.denominator)
        numerator = field.product(self.numerator / first, other.numerator / second)
        return Ratio(numerator, field.product(self.denominator / second, other.denominator / first), field)

    def __truediv__(self, other: Ratio) -> Ratio:
        return self * other**-1

    def __pow__(self, exponent: int) -> Ratio:
        numerator, denominator = self.parts if exponent >= 0 else self.parts[::-1]
        leading, bounded = denominator.leading_coefficient(), self.field.bounded
        above, below = (bounded((part / leading) ** abs(exponent)) for part in (numerator, denominator))
        return Ratio(above, below, self.field)

    def _as_ratio(self, other: Ratio | int) -> Ratio:
        return other if isinstance(other, Ratio) else self.field.constant(other)
