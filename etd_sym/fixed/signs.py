"""What algebra alone can tell of signs under the facts so far: by factors, ranges, squaring and solved equations."""

from functools import reduce
from typing import NamedTuple

from etd_sym.fixed.ranges import Ranges
from etd_sym.numbers.conditions import Condition, HasSign
from etd_sym.numbers.polynomials import (
    ANY_SIGN,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    CountedRing,
    Signs,
    variables_of,
)
from etd_sym.numbers.ratios import Polynomial, Ratio

MAX_TERMS_TO_SQUARE = 300
MAX_TERMS_TO_SOLVE = 1_000


class SameSign(NamedTuple):
    """A polynomial that has the same sign as some other at all allowed values, and the signs that both may take."""

    polynomial: Polynomial
    signs: Signs


class _Solved(NamedTuple):
    variable: int
    numerator: Polynomial
    denominator: Polynomial


def _product_of_signs(left: Signs, right: Signs) -> Signs:
    return frozenset(one * other for one in left for other in right)


def _sign_of_constant(value: Polynomial) -> Signs:
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else ZERO


class SignAlgebra:
    def __init__(self, ring: CountedRing):
        self.ring = ring
        self.ranges = Ranges(ring, lambda coordinate: 0 not in self._stated_signs(coordinate))
        self.radicands: dict[int, Polynomial] = {}
        """For each variable that stands for a nonnegative root, its square. That holds only earlier variables."""
        self._stated: dict[str, Signs] = {}
        self._from_ranges: dict[str, Signs] = {}
        self._solved: list[_Solved] = []
        self._unsolved: list[Polynomial] = []

    def condition(self, number: Ratio, signs: Signs) -> Condition:
        """That a number has one of these signs: True or False if algebra can tell. Its denominator is not zero."""
        parts = [self._simplify(number.numerator)]
        if signs not in (ZERO, NONZERO) and parts[0].signs != ZERO:
            denominator = self._simplify(number.denominator)
            parts.append(SameSign(denominator.polynomial, denominator.signs - ZERO))
        polynomial, possible = self._product(parts)
        if possible <= signs or not possible & signs:
            return possible <= signs
        return HasSign(polynomial, signs)

    def signs(self, polynomial: Polynomial) -> Signs:
        return self._simplify(polynomial).signs

    def learn(self, fact: HasSign) -> None:
        constant, factors = self.ring.factor(fact.polynomial)
        if 0 not in fact.signs:
            for factor, _ in factors:
                self._state(factor, NONZERO)
        if len(factors) == 1 and factors[0][1] % 2:
            self._state(factors[0][0], _product_of_signs(fact.signs, _sign_of_constant(constant)))
        if fact.signs == ZERO:
            self._solve(fact.polynomial)

    def _state(self, factor: Polynomial, signs: Signs) -> None:
        self._stated[self.ring.key(factor)] = signs & self._stated_signs(factor)
        if factor.total_degree() == 1:
            self._from_ranges.clear()
            if len(variables_of(factor)) == 1:
                self.ranges.add_bound(factor, signs)

    def _stated_signs(self, polynomial: Polynomial) -> Signs:
        leading = polynomial.leading_coefficient()
        signs = (
            POSITIVE if polynomial.is_constant() else self._stated.get(self.ring.key(polynomial / leading), ANY_SIGN)
        )
        return _product_of_signs(signs, _sign_of_constant(leading))

    def _simplify(self, polynomial: Polynomial) -> SameSign:
        polynomial = self._without_squared_roots(polynomial)
        if self._with_equations(polynomial).is_zero():
            return SameSign(self.ring.context.constant(0), ZERO)
        constant, factors = self.ring.factor(polynomial)
        parts = [SameSign(self.ring.context.constant(constant), _sign_of_constant(constant))]
        for factor, power in factors:
            part = self._simplify_factor(factor)
            if power % 2:
                parts.append(part)
            elif 0 in part.signs:
                parts.append(SameSign(self.ring.multiply(factor, factor), frozenset(map(abs, part.signs))))
        return self._product(parts)

    def _product(self, parts: list[SameSign]) -> SameSign:
        """Parts of one known sign give way to that sign."""
        factors = [self.ring.one * min(signs) if len(signs) == 1 else polynomial for polynomial, signs in parts]
        return SameSign(self.ring.multiply(*factors), reduce(_product_of_signs, (part.signs for part in parts)))

    def _simplify_factor(self, factor: Polynomial) -> SameSign:
        signs = self._stated_signs(factor)
        if len(signs) > 1:
            key = self.ring.key(factor)
            if key not in self._from_ranges:
                self._from_ranges[key] = self.ranges.signs(factor)
            signs &= self._from_ranges[key]
        squared = self._by_squaring(factor) if len(signs) > 1 else None
        if squared is None:
            return SameSign(factor, signs)
        return SameSign(factor if self._roots_in(squared.polynomial) else squared.polynomial, signs & squared.signs)

    def _roots_in(self, polynomial: Polynomial) -> list[int]:
        return [variable for variable in variables_of(polynomial) if variable in self.radicands]

    def _without_squared_roots(self, polynomial: Polynomial) -> Polynomial:
        ring = self.ring
        for root, radicand in reversed(self.radicands.items()):
            if polynomial.degrees()[root] > 1:
                coefficients = ring.coefficients(polynomial, root)
                even, odd = (ring.evaluate(coefficients[start::2], radicand, ring.one) for start in (0, 1))
                polynomial = even + odd * ring.generators[root]
        return polynomial

    def _by_squaring(self, polynomial: Polynomial) -> SameSign | None:
        """For a and b nonnegative, a - b * root has the sign of a**2 - b**2 * radicand."""
        roots = self._roots_in(polynomial)
        if not roots or len(polynomial) > MAX_TERMS_TO_SQUARE:
            return None
        plain, multiple = self.ring.coefficients(polynomial, roots[-1])
        if plain.is_zero():
            return None
        plain_signs, multiple_signs = self.signs(plain), self.signs(multiple)
        for sign, same, opposite in ((1, NONNEGATIVE, NONPOSITIVE), (-1, NONPOSITIVE, NONNEGATIVE)):
            if plain_signs <= same and multiple_signs <= opposite:
                other_square = self.ring.multiply(multiple, multiple, self.radicands[roots[-1]])
                return self._simplify(sign * (self.ring.multiply(plain, plain) - other_square))
        return None

    def _solve(self, equation: Polynomial) -> None:
        """For a variable that occurs linearly, with a coefficient that is never zero."""
        equation = self._with_equations(equation)
        if equation.is_constant() or len(equation) > MAX_TERMS_TO_SOLVE:
            return
        linear = [variable for variable, degree in enumerate(equation.degrees()) if degree == 1]
        options = [_Solved(variable, *self.ring.coefficients(equation, variable)) for variable in linear]
        for variable, rest, coefficient in sorted(options, key=lambda option: len(option.denominator)):
            if 0 not in self.signs(coefficient):
                self._solved.append(_Solved(variable, -rest, coefficient))
                return
        self._unsolved.append(equation)

    def _with_equations(self, polynomial: Polynomial) -> Polynomial:
        """A polynomial that is zero at just the same allowed values."""
        for variable, numerator, denominator in self._solved:
            polynomial = self.ring.evaluate(self.ring.coefficients(polynomial, variable), numerator, denominator)
        if any(self.ring.divides(equation, polynomial) for equation in self._unsolved):
            return self.ring.context.constant(0)
        return polynomial
