"""Polynomials and their quotients, within a counted budget, and the signs that they may take."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce

from flint import fmpq, fmpq_mpoly_ctx

from etd_sym.numbers.budget import Budget, Undecided
from etd_sym.numbers.ratios import Polynomial, Ratio, RationalFunctions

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


class CountedRing(RationalFunctions):
    """A stock of variables, which are known by number. All work on them is charged to the budget."""

    def __init__(self, capacity: int, budget: Budget):
        super().__init__(fmpq_mpoly_ctx.get(("x", capacity), "degrevlex"), _bounded)
        self.budget = budget
        self._in_use = 0
        self._factored: dict[str, tuple[fmpq, list[tuple[Polynomial, int]]]] = {}

    def new_variable(self) -> int:
        if self._in_use == len(self.generators):
            raise Undecided("there are too many roots and absolute values")
        self._in_use += 1
        return self._in_use - 1

    def constant(self, value: Fraction | int) -> Ratio:
        self.budget.charge(CALL_COST)
        return super().constant(value)

    def product(self, left: Polynomial, right: Polynomial) -> Polynomial:
        pairs = len(left) * len(right)
        if pairs > 50 * MAX_TERMS:
            raise Undecided("the polynomials are too large")
        self.budget.charge(CALL_COST + pairs)
        return _bounded(left * right)

    def multiply(self, *factors: Polynomial) -> Polynomial:
        return reduce(self.product, factors or (self.one,))

    def gcd(self, left: Polynomial, right: Polynomial) -> Polynomial:
        if left.is_one() or right.is_one():
            return self.one
        self.budget.charge(CALL_COST + GCD_COST * (len(left) + len(right)))
        return left.gcd(right)

    def divides(self, divisor: Polynomial, polynomial: Polynomial) -> bool:
        return self.gcd(divisor, polynomial).total_degree() == divisor.total_degree()

    def key(self, polynomial: Polynomial) -> str:
        """The same for equal polynomials, which cannot be hashed themselves."""
        self.budget.charge(CALL_COST + TERM_COST * len(polynomial))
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
            self.budget.charge(FACTOR_COST * (len(polynomial) + int(polynomial.total_degree())))
            _, factors = polynomial.factor()
            self._factored[key] = leading, [(part / part.leading_coefficient(), int(power)) for part, power in factors]
        return self._factored[key]

    def coefficients(self, polynomial: Polynomial, variable: int) -> list[Polynomial]:
        """Of the powers of one variable, from the power 0."""
        found = []
        while not polynomial.is_zero():
            self.budget.charge(CALL_COST + 2 * len(polynomial))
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
