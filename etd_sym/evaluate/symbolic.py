"""Evaluation with every entry a variable: exact rational functions, within a counted budget.

Fractions are kept in lowest terms, which turns x/x into 1. So each divisor, determinant, radicand and weight is handed
to `demand` before it is used, and a value means something only where all that was demanded is true.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from etd_sym.evaluate.entrywise import EntrywiseArithmetic, Rows
from etd_sym.evaluate.series import Powers
from etd_sym.evaluate.walk import (
    DIVISION_BY_ZERO,
    NEGATIVE_ROOT,
    NEGATIVE_WEIGHT,
    NO_DISTRIBUTION,
    SINGULAR_MATRIX,
    NoValue,
    Undecided,
)
from etd_sym.terms import Term

Polynomial: TypeAlias = fmpq_mpoly
Signs = frozenset[int]

ZERO, POSITIVE, NEGATIVE = frozenset({0}), frozenset({1}), frozenset({-1})
NONZERO, NONNEGATIVE, NONPOSITIVE = POSITIVE | NEGATIVE, POSITIVE | ZERO, NEGATIVE | ZERO
ANY_SIGN = NONZERO | ZERO

MAX_TERMS = 20_000
MAX_DEGREE = 200
MAX_BITS = 10_000
MAX_TERMS_TO_FACTOR = 2_500

# Costs, in units of one product of two terms.
CALL_COST = 100
GCD_COST = 30
FACTOR_COST = 600
TERM_COST = 100


@dataclass
class Allowance:
    """Work that may still be done. It is counted, not timed, so that every run ends the same way."""

    left: int

    def spend(self, amount: int) -> None:
        self.left -= amount
        if self.left < 0:
            raise Undecided("the budget ran out")


class Ratio(NamedTuple):
    """In lowest terms, and the denominator's leading coefficient is 1."""

    numerator: Polynomial
    denominator: Polynomial


class Ring:
    """Polynomials and their quotients in a stock of variables, which are known by number."""

    def __init__(self, capacity: int, allowance: Allowance):
        self.context = fmpq_mpoly_ctx.get(("x", capacity), "degrevlex")
        self.generators = self.context.gens()
        self.allowance = allowance
        self.one = self.context.constant(1)
        self._in_use = 0
        self._factored: dict[str, tuple[fmpq, list[tuple[Polynomial, int]]]] = {}

    def new_variable(self) -> int:
        if self._in_use == len(self.generators):
            raise Undecided("there are too many roots and absolute values")
        self._in_use += 1
        return self._in_use - 1

    def whole(self, polynomial: Polynomial) -> Ratio:
        return Ratio(polynomial, self.one)

    def constant(self, value: Fraction) -> Ratio:
        self.allowance.spend(CALL_COST)
        return self.whole(self.context.constant(fmpq(value.numerator, value.denominator)))

    def multiply(self, *factors: Polynomial) -> Polynomial:
        result, *others = factors or (self.one,)
        for factor in others:
            pairs = len(result) * len(factor)
            if pairs > 50 * MAX_TERMS:
                raise Undecided("the polynomials are too large")
            self.allowance.spend(CALL_COST + pairs)
            result = _bounded(result * factor)
        return result

    def plus(self, left: Ratio, right: Ratio) -> Ratio:
        common = self._gcd(left.denominator, right.denominator)
        left_only, right_only = left.denominator / common, right.denominator / common
        numerator = self.multiply(left.numerator, right_only) + self.multiply(right.numerator, left_only)
        if numerator.is_zero():
            return self.whole(numerator)
        cancelled = self._gcd(numerator, common)
        return Ratio(numerator / cancelled, self.multiply(left_only, right.denominator / cancelled))

    def times(self, left: Ratio, right: Ratio) -> Ratio:
        first, second = self._gcd(left.numerator, right.denominator), self._gcd(right.numerator, left.denominator)
        return Ratio(
            self.multiply(left.numerator / first, right.numerator / second),
            self.multiply(left.denominator / second, right.denominator / first),
        )

    def quotient(self, numerator: Polynomial, denominator: Polynomial) -> Ratio:
        leading = denominator.leading_coefficient()
        return self.times(self.whole(numerator / leading), Ratio(self.one, denominator / leading))

    def _gcd(self, left: Polynomial, right: Polynomial) -> Polynomial:
        if left.is_one() or right.is_one():
            return self.one
        self.allowance.spend(CALL_COST + GCD_COST * (len(left) + len(right)))
        return left.gcd(right)

    def divides(self, divisor: Polynomial, polynomial: Polynomial) -> bool:
        return self._gcd(divisor, polynomial).total_degree() == divisor.total_degree()

    def key(self, polynomial: Polynomial) -> str:
        """The same for equal polynomials, which cannot be hashed themselves."""
        self.allowance.spend(CALL_COST + TERM_COST * len(polynomial))
        return str(polynomial)

    def factor(self, polynomial: Polynomial) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
        """A constant, and powers of factors with leading coefficient 1. A large polynomial stays in one piece."""
        leading = polynomial.leading_coefficient()
        if polynomial.is_constant():
            return leading, []
        if len(polynomial) > MAX_TERMS_TO_FACTOR or polynomial.total_degree() == 1:
            return leading, [(polynomial / leading, 1)]
        key = self.key(polynomial)
        if key not in self._factored:
            self.allowance.spend(FACTOR_COST * (len(polynomial) + int(polynomial.total_degree())))
            _, factors = polynomial.factor()
            self._factored[key] = leading, [(part / part.leading_coefficient(), int(power)) for part, power in factors]
        return self._factored[key]

    def coefficients(self, polynomial: Polynomial, variable: int) -> list[Polynomial]:
        """Of the powers of one variable, from the power 0."""
        found = []
        while not polynomial.is_zero():
            self.allowance.spend(CALL_COST + 2 * len(polynomial))
            polynomial, remainder = divmod(polynomial, self.generators[variable])
            found.append(remainder)
        return found

    def evaluate(self, coefficients: list[Polynomial], numerator: Polynomial, denominator: Polynomial) -> Polynomial:
        """A polynomial's value at a quotient, times the denominator to the polynomial's degree."""
        total, scale = self.context.constant(0), self.one
        for position, coefficient in enumerate(reversed(coefficients)):
            scale = self.multiply(scale, denominator) if position else scale
            total = self.multiply(total, numerator) + self.multiply(coefficient, scale)
        return total


def variables_of(polynomial: Polynomial) -> list[int]:
    return [variable for variable, degree in enumerate(polynomial.degrees()) if degree > 0]


def _bounded(polynomial: Polynomial) -> Polynomial:
    if len(polynomial) > MAX_TERMS or polynomial.total_degree() > MAX_DEGREE:
        raise Undecided("the polynomials are too large")
    if polynomial.leading_coefficient().height_bits() > MAX_BITS:
        raise Undecided("the numbers are too large")
    return polynomial


class SymbolicArithmetic(EntrywiseArithmetic[Ratio]):
    """A subclass says what is known of signs, and gives `symbol` and `limit`."""

    def __init__(self, ring: Ring):
        self.ring = ring

    @abstractmethod
    def demand(self, number: Ratio, signs: Signs, otherwise: NoValue) -> None:
        """Go on only with the values at which the number has one of these signs."""

    @abstractmethod
    def is_proved_positive(self, number: Ratio) -> bool:
        """At all values that are left. Unlike `demand`, this rules none out."""

    @abstractmethod
    def root_of_nonnegative(self, number: Ratio) -> Ratio: ...

    @abstractmethod
    def magnitude(self, number: Ratio) -> Ratio: ...

    def number(self, value: Fraction) -> Ratio:
        return self.ring.constant(value)

    def plus(self, left: Ratio, right: Ratio) -> Ratio:
        return self.ring.plus(left, right)

    def times(self, left: Ratio, right: Ratio) -> Ratio:
        return self.ring.times(left, right)

    def opposite(self, number: Ratio) -> Ratio:
        return Ratio(-number.numerator, number.denominator)

    def reciprocal(self, number: Ratio, term: Term) -> Ratio:
        self.demand(number, NONZERO, NoValue(term, DIVISION_BY_ZERO))
        return self.ring.quotient(number.denominator, number.numerator)

    def square_root(self, number: Ratio, term: Term) -> Ratio:
        self.demand(number, NONNEGATIVE, NoValue(term, NEGATIVE_ROOT))
        return number if number.numerator.is_zero() else self.root_of_nonnegative(number)

    def as_weight(self, number: Ratio, term: Term) -> Ratio:
        self.demand(number, NONNEGATIVE, NoValue(term, NEGATIVE_WEIGHT))
        return number

    def distribution(self, column: Rows[Ratio], term: Term) -> Rows[Ratio]:
        for (weight,) in column:
            self.demand(weight, NONNEGATIVE, NoValue(term, NO_DISTRIBUTION))
        self.demand(self.excess_over_one(column), ZERO, NoValue(term, NO_DISTRIBUTION))
        return column

    def series(self, ratio: Rows[Ratio], around: Callable[[Rows[Ratio]], Rows[Ratio]], term: Term) -> Rows[Ratio]:
        """A series may converge though the powers do not vanish, so that must be proved, and cannot be demanded."""
        if not Powers(self, self.is_proved_positive, ratio).vanish(term):
            raise Undecided("a series was not shown to converge")
        return around(self.resolvent(ratio, term))

    def larger(self, left: Ratio, right: Ratio) -> Ratio:
        distance = self.magnitude(self.plus(left, self.opposite(right)))
        return self.times(self.number(Fraction(1, 2)), self.plus(self.plus(left, right), distance))

    def pivot(self, candidates: list[Ratio], term: Term) -> int:
        positions = [position for position, entry in enumerate(candidates) if not entry.numerator.is_zero()]
        if not positions:
            raise NoValue(term, SINGULAR_MATRIX)
        return min(positions, key=lambda position: len(candidates[position].numerator))

    def invert(self, square: Rows[Ratio], term: Term) -> Rows[Ratio]:
        """Pivots may vanish at some values. That does no harm: the result is adjugate over determinant all the same."""
        identity = self.identity(len(square))
        rows = [row + unit for row, unit in zip(square, identity, strict=True)]
        determinant = self.number(Fraction(1))  # up to its sign
        for step in range(len(square)):
            first, *rest = rows.pop(step + self.pivot([row[0] for row in rows[step:]], term))
            determinant = self.times(determinant, first)
            (pivot_row,) = self.scale([[self.ring.quotient(first.denominator, first.numerator)]], [rest])
            rows = [self._eliminate(row, pivot_row) for row in rows]
            rows.insert(step, pivot_row)
        self.demand(determinant, NONZERO, NoValue(term, SINGULAR_MATRIX))
        return rows
