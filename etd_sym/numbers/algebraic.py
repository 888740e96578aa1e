"""Real algebraic numbers of any degree, as formulas that Arb encloses in balls as narrow as is asked.

A ball that misses 0 gives the sign. That a number is 0 is shown by a separation bound (Burnikel, Funke, Mehlhorn,
Schirra and Schmitt, 2001): the conjugates of an algebraic integer that is not 0 have a whole product, so if there are
at most D of them and none is above u in modulus, none is below u^(1 - D).
"""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from math import isqrt, lcm, prod

from flint import arb, ctx, fmpq

from etd_sym.numbers.budget import Budget, Undecided

FIRST_BITS = 128
MAX_BITS = 1 << 17
"""The finest precision that is tried."""

TOO_CLOSE = "two irrational numbers are too close to compare exactly"

_EVIDENT_BITS = 512
_GAP_BITS = 1024  # enough for nearly any number that is not 0


@dataclass(frozen=True, eq=False)
class Extension:
    """Of a field, by new numbers. Its degree over any field that holds what they were made from is at most `degree`."""

    degree: int


@dataclass(frozen=True, eq=False)
class Bound:
    """The number is an algebraic integer, with no conjugate above 2^bits, over a denominator.

    That is `whole` times powers of the numerators of `divisors`. All of them lie in the field that `extensions` make.
    """

    bits: int
    whole: int = 1
    divisors: Counter[Bound] = field(default_factory=Counter)
    extensions: frozenset[Extension] = frozenset()

    def __post_init__(self) -> None:
        if self.bits + self.whole.bit_length() > MAX_BITS:
            raise Undecided(TOO_CLOSE)

    @property
    def denominator_bits(self) -> int:
        return _bits_of(self.whole, self.divisors)

    @property
    def separation(self) -> int:
        """Unless the number is 0, its modulus is at least 2^-separation."""
        return self.bits * (prod(each.degree for each in self.extensions) - 1) + self.denominator_bits

    def __neg__(self) -> Bound:
        return self

    def __add__(self, other: Bound) -> Bound:
        whole, divisors = lcm(self.whole, other.whole), self.divisors | other.divisors
        bits = max(each.bits + _bits_of(whole // each.whole, divisors - each.divisors) for each in (self, other))
        return Bound(bits + 1, whole, divisors, self.extensions | other.extensions)

    def __mul__(self, other: Bound) -> Bound:
        divisors, extensions = self.divisors + other.divisors, self.extensions | other.extensions
        return Bound(self.bits + other.bits, self.whole * other.whole, divisors, extensions)

    def reciprocal(self) -> Bound:
        return Bound(self.denominator_bits, 1, Counter([self]), self.extensions)

    def square_root(self) -> Bound:
        """The root of a/b is that of ab, over b."""
        return replace(self, bits=(self.bits + self.denominator_bits + 1) // 2).extended(2)

    def extended(self, degree: int) -> Bound:
        return replace(self, extensions=self.extensions | {Extension(degree)})


def _bits_of(whole: int, divisors: Counter[Bound]) -> int:
    return (whole - 1).bit_length() + sum(divisor.bits * power for divisor, power in divisors.items())


def bound_of_eigenvalue(entries: Sequence[Bound], size: int, degree: int) -> Bound:
    """Over the entries' common denominator, an eigenvalue is one of a matrix of algebraic integers. Each conjugate is
    one of a conjugate matrix, and so at most `size` times the largest entry. The same goes for its modulus."""
    common = reduce(operator.add, entries)
    return replace(common, bits=common.bits + size.bit_length()).extended(degree)


def _cost_of_a_product(precision: int) -> int:
    return 4 + isqrt((precision // 1024) ** 3)


class Algebraic:
    """`enclose` makes its ball from those of the operands, at the working precision, and `bound` its bound likewise.

    Nothing is worked out until a sign or a ball is asked for. `cost` counts the products of `enclose`.
    """

    __slots__ = ("_ball", "_bound", "_bound_from", "_cost", "_enclose", "_operands", "_precision", "_sign")

    def __init__(
        self, operands: Sequence[Algebraic], enclose: Callable[..., arb], bound: Callable[..., Bound], cost: int = 1
    ):
        self._operands, self._enclose, self._bound_from, self._cost = operands, enclose, bound, cost
        self._ball: arb = None
        self._precision = 0
        self._bound: Bound | None = None
        self._sign: int | None = None

    @classmethod
    def of(cls, number: fmpq | Algebraic) -> Algebraic:
        if isinstance(number, Algebraic):
            return number
        return cls((), lambda: arb(number), lambda: Bound(number.p.bit_length(), int(number.q)))

    def __neg__(self) -> Algebraic:
        return Algebraic((self,), operator.neg, operator.neg)

    def __add__(self, other: fmpq | Algebraic) -> Algebraic:
        if not isinstance(other, Algebraic) and not other:
            return self
        return Algebraic((self, Algebraic.of(other)), operator.add, operator.add)

    def __mul__(self, other: fmpq | Algebraic) -> fmpq | Algebraic:
        if not isinstance(other, Algebraic) and other in (0, 1):
            return self if other else other
        return Algebraic((self, Algebraic.of(other)), operator.mul, operator.mul)

    __radd__, __rmul__ = __add__, __mul__

    def reciprocal(self) -> Algebraic:
        """Of a number that is not zero."""
        return Algebraic((self,), lambda ball: 1 / ball, Bound.reciprocal)

    def square_root(self) -> Algebraic:
        """Of a number that is not negative."""
        return Algebraic((self,), lambda ball: ball.nonnegative_part().sqrt(), Bound.square_root)

    def ball(self, precision: int = FIRST_BITS, budget: Budget | None = None) -> arb:
        """It holds the number. It is infinite where the precision is too low to divide, or to tell roots apart."""
        stale = self._from_below(lambda each: each._precision >= precision)
        if budget is not None and precision > FIRST_BITS:
            budget.charge(sum(number._cost for number in stale) * _cost_of_a_product(precision), TOO_CLOSE)
        with ctx.workprec(precision):
            for number in stale:
                balls = [operand._ball for operand in number._operands]
                number._ball = number._enclose(*balls) if all(map(arb.is_finite, balls)) else arb("nan")
                number._precision = precision
        return self._ball

    def sign(self, budget: Budget) -> int:
        if self._sign is None:
            self._sign = self._find_sign(budget)
        return self._sign

    def evident_sign(self, budget: Budget) -> int:
        """0 also where it is so near 0 that only the separation bound could tell, which is the costly part."""
        for precision in (FIRST_BITS, _EVIDENT_BITS):
            ball = self.ball(precision, budget)
            if ball > 0 or ball < 0:
                return 1 if ball > 0 else -1
        return 0

    def _find_sign(self, budget: Budget) -> int:
        precision = FIRST_BITS
        while precision <= MAX_BITS:
            ball = self.ball(precision, budget)
            if ball > 0 or ball < 0:
                return 1 if ball > 0 else -1
            try:
                separation = self._separation()
                is_too_small = ball.abs_upper() < arb((1, -separation))
            except Undecided:  # with no bound, no ball is narrow enough
                separation, is_too_small = MAX_BITS, False
            if ball.is_zero() or is_too_small:
                return 0
            # Rounded up, so that the next entries of a matrix can use the same balls for their parts.
            enough = separation + FIRST_BITS
            finer = max(2 * precision, enough + -enough % (1 << max(enough.bit_length() - 3, 0)))
            precision = min(finer, _GAP_BITS) if precision < _GAP_BITS else finer
        raise Undecided(TOO_CLOSE)

    def _separation(self) -> int:
        for number in self._from_below(lambda each: each._bound is not None):
            # A copy, since among the divisors a bound stands for the numerator of one number.
            number._bound = replace(number._bound_from(*(operand._bound for operand in number._operands)))
        assert self._bound is not None
        return self._bound.separation

    def _from_below(self, is_done: Callable[[Algebraic], bool]) -> list[Algebraic]:
        """Each part that is not done, after its operands. A long formula would be too deep for recursion."""
        found: dict[Algebraic, None] = {}
        waiting = [] if is_done(self) else [self]
        while waiting:
            if missing := [each for each in waiting[-1]._operands if each not in found and not is_done(each)]:
                waiting += missing
            else:
                found[waiting.pop()] = None
        return list(found)
