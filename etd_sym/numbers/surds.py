"""Exact real numbers with square roots, nested ones too.

A number is a rational, or a + b * sqrt(r) where a, b and r hold only earlier roots. A root may depend on earlier ones
without that being noticed, so a number can have several forms, and only `Tower.sign` says whether it is zero.
An eigenvalue may be no such number. It is then `Algebraic`, and so is whatever is made from it.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq, fmpz

from etd_sym.numbers.algebraic import Algebraic
from etd_sym.numbers.budget import Budget, Undecided

MAX_OPERATIONS = 400_000
"""On numbers with roots, between two calls of `Tower.renew_budget`. Long rationals count for more than one."""

MAX_ROOTS_IN_A_ROW = 200
"""Operations recurse once for each root, and must stay within Python's stack."""

_BALL_BITS = 256
_FACTORED_BITS = 48
_BITS_PER_OPERATION = 256
_ZERO, _ONE = fmpq(0), fmpq(1)


@dataclass(frozen=True, eq=False)
class Root:
    """The root of a positive number. `level` orders the roots of one tower, and `ball` encloses the value."""

    radicand: Real
    level: int
    ball: arb


@dataclass(frozen=True, slots=True)
class Surd:
    """rest + coefficient * root. `depth` is the number of roots on the longest way down to a rational."""

    rest: Real
    coefficient: Real
    root: Root
    depth: int


Real: TypeAlias = fmpq | Surd | Algebraic


def _is_plain_zero(number: Real) -> bool:
    return isinstance(number, fmpq) and not number


def _level(number: Real) -> int:
    return number.root.level if isinstance(number, Surd) else -1


def _surd(rest: Real, coefficient: Real, root: Root) -> Real:
    if _is_plain_zero(coefficient):
        return rest
    depth = 1 + max(part.depth if isinstance(part, Surd) else 0 for part in (rest, coefficient, root.radicand))
    if depth > MAX_ROOTS_IN_A_ROW:
        raise Undecided("too many square roots to work with exactly")
    return Surd(rest, coefficient, root, depth)


def opposite(number: Real) -> Real:
    if isinstance(number, Surd):
        return Surd(opposite(number.rest), opposite(number.coefficient), number.root, number.depth)
    return -number


class Tower:
    """The roots taken so far, and arithmetic on numbers made from them."""

    def __init__(self) -> None:
        self._roots: dict[Real, Root] = {}
        self._algebraic_roots: dict[Real, Algebraic] = {}
        self._budget = Budget(MAX_OPERATIONS)

    def renew_budget(self) -> None:
        self._budget = Budget(MAX_OPERATIONS)

    def plus(self, left: Real, right: Real) -> Real:
        if not isinstance(left, Surd) and not isinstance(right, Surd):
            return left + right
        if isinstance(left, Algebraic) or isinstance(right, Algebraic):
            return self.as_algebraic(left) + self.as_algebraic(right)
        high, low = self._by_level(left, right)
        if _level(low) < _level(high):
            return _surd(self.plus(high.rest, low), high.coefficient, high.root)
        return _surd(self.plus(high.rest, low.rest), self.plus(high.coefficient, low.coefficient), high.root)

    def times(self, left: Real, right: Real) -> Real:
        if not isinstance(left, Surd) and not isinstance(right, Surd):
            return left * right
        if isinstance(left, Algebraic) or isinstance(right, Algebraic):
            return self.as_algebraic(left) * self.as_algebraic(right)
        high, low = self._by_level(left, right)
        if _is_plain_zero(low):
            return low
        if _level(low) < _level(high):
            return _surd(self.times(high.rest, low), self.times(high.coefficient, low), high.root)
        squared_part = self.times(self.times(high.coefficient, low.coefficient), high.root.radicand)
        rest = self.plus(self.times(high.rest, low.rest), squared_part)
        coefficient = self.plus(self.times(high.rest, low.coefficient), self.times(high.coefficient, low.rest))
        return _surd(rest, coefficient, high.root)

    def as_algebraic(self, number: Real) -> Algebraic:
        if not isinstance(number, Surd):
            return Algebraic.of(number)
        self._spend(1)
        root = self._algebraic_root(number.root.radicand)
        return self.as_algebraic(number.rest) + self.as_algebraic(number.coefficient) * root

    def sign(self, number: Real) -> int:
        if isinstance(number, Algebraic):
            return number.sign(self._budget)
        if not isinstance(number, Surd):
            return (number > 0) - (number < 0)
        with ctx.workprec(_BALL_BITS):
            ball = self._ball(number)
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
        of_rest, of_coefficient = self.sign(number.rest), self.sign(number.coefficient)
        if of_rest * of_coefficient >= 0:
            return of_rest or of_coefficient
        return of_rest * self.sign(self._times_conjugate(number))

    def evident_sign(self, number: Real) -> int:
        """It may take a tiny algebraic number for 0."""
        return number.evident_sign(self._budget) if isinstance(number, Algebraic) else self.sign(number)

    def reciprocal(self, number: Real) -> Real:
        """Of a number that is not zero."""
        if isinstance(number, Algebraic):
            return number.reciprocal()
        if not isinstance(number, Surd):
            return 1 / number
        denominator = self._times_conjugate(number)
        if self.sign(denominator) == 0:
            # The conjugate is zero, so the two parts are equal.
            return self.reciprocal(self.plus(number.rest, number.rest))
        conjugate = _surd(number.rest, opposite(number.coefficient), number.root)
        return self.times(conjugate, self.reciprocal(denominator))

    def square_root(self, number: Real) -> Real:
        """Of a number that is not negative."""
        if self.sign(number) == 0:
            return _ZERO
        if isinstance(number, Algebraic):
            return self._algebraic_root(number)
        if isinstance(number, Surd):
            return self._adjoin(number)
        return self.times(self._root_of_whole(number.p), self.times(self._root_of_whole(number.q), fmpq(1, number.q)))

    def _algebraic_root(self, radicand: Real) -> Algebraic:
        if radicand not in self._algebraic_roots:
            self._algebraic_roots[radicand] = self.as_algebraic(radicand).square_root()
        return self._algebraic_roots[radicand]

    def _root_of_whole(self, number: fmpz) -> Real:
        if number.is_square():
            return fmpq(number.isqrt())
        if number.bit_length() > _FACTORED_BITS:
            return self._adjoin(fmpq(number))
        # Roots of primes are independent, so equal numbers made from them get the same form, at no further cost.
        root = _ONE
        for prime, exponent in number.factor():
            root = self.times(root, fmpq(prime ** (exponent // 2)))
            if exponent % 2:
                root = self.times(root, self._adjoin(fmpq(prime)))
        return root

    def _adjoin(self, radicand: Real) -> Real:
        if radicand not in self._roots:
            with ctx.workprec(_BALL_BITS):
                self._roots[radicand] = Root(radicand, len(self._roots), self._ball(radicand).sqrt())
        return _surd(_ZERO, _ONE, self._roots[radicand])

    def _times_conjugate(self, number: Surd) -> Real:
        """a^2 - b^2 r, which is rid of the last root."""
        squared_part = self.times(self.times(number.coefficient, number.coefficient), number.root.radicand)
        return self.plus(self.times(number.rest, number.rest), opposite(squared_part))

    def _ball(self, number: Real) -> arb:
        if not isinstance(number, Surd):
            return arb(number)
        self._spend(1)
        return self._ball(number.rest) + self._ball(number.coefficient) * number.root.ball

    def _by_level(self, left: Any, right: Any) -> tuple[Surd, Any]:
        """The number with the later root first. Every operation on roots passes here, so here it is counted."""
        high, low = (left, right) if _level(left) >= _level(right) else (right, left)
        leaves = [part for part in (high.rest, high.coefficient, low) if not isinstance(part, Surd)]
        self._spend(1 + sum(leaf.height_bits() for leaf in leaves) // _BITS_PER_OPERATION)
        return high, low

    def _spend(self, operations: int) -> None:
        self._budget.charge(operations, "too many square roots to work with exactly")
