"""sympy expressions in lowest terms and factored, and their signs, within a counted budget.

The algebra is FLINT's, since sympy's own can take hours and cannot be stopped. A root, an absolute value or an
extremum is one more variable to it.
"""

import operator
from collections import defaultdict
from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import reduce
from math import comb, lcm, prod

import sympy
from flint import fmpq
from sympy import Expr

from etd_sym.emphatic.algebra import TYPICAL_VALUE
from etd_sym.numbers.budget import Budget, Undecided
from etd_sym.numbers.polynomials import MAX_BITS, CountedRing
from etd_sym.numbers.ratios import Polynomial, Ratio

MAX_WORK = 20_000_000
MAX_TERMS_WRITTEN = 3_000
MAX_TERMS_FOR_A_SIGN = 2_000
MAX_VARIABLES = 64


class Simplifier:
    """The symbols of each of the `simplices` are nonnegative, with a sum of at most 1. Others may be `nonnegative`."""

    def __init__(self, simplices: Sequence[Sequence[Expr]], nonnegative: Collection[Expr]):
        self.budget = Budget(MAX_WORK)
        self._written = Budget(MAX_TERMS_WRITTEN)
        self._ring = CountedRing(MAX_VARIABLES, self.budget)
        self._atoms: dict[Expr, int] = {}
        self._ratios: dict[Expr, Ratio] = {}
        self._sums: dict[str, Expr] = {}
        self._simplices = [[self._variable(symbol) for symbol in simplex] for simplex in simplices]
        self._nonnegative = {*nonnegative, *self._atoms}

    def simplified(self, number: Expr) -> Expr:
        constant, powers = self.factors(number)
        # sympy multiplies a constant into a lone sum, so the constant comes last.
        return constant * sympy.Mul(*(factor**power for factor, power in powers))

    def factors(self, number: Expr) -> tuple[Expr, list[tuple[Expr, int]]]:
        """A rational number and powers of irreducible factors, with 1 - gamma rather than gamma - 1."""
        constant, powers = sympy.S.One, []
        for part, side in zip(self._reduced(number).parts, (1, -1), strict=True):
            leading, factors = self._ring.factor(part)
            constant *= _rational(leading) ** side
            for factor, power in factors:
                # Whole coefficients, and positive where the parameters are small.
                scale = lcm(*(int(coefficient.q) for coefficient in factor.coeffs()))
                scale *= -1 if factor(*[TYPICAL_VALUE] * MAX_VARIABLES) < 0 else 1
                constant /= sympy.Integer(scale) ** (side * power)
                powers.append((self._as_expression(factor * scale), side * power))
        return constant, powers

    def is_zero(self, number: Expr) -> bool:
        return bool(self._reduced(number).numerator.is_zero())

    def sign(self, number: Expr) -> int:
        """1 or -1 if it never has the other sign and is not always 0. Otherwise, or if that is not evident, 0."""
        if number.is_number:
            return int(bool(number.is_positive)) - int(bool(number.is_negative))
        sign = 1
        for part in self._reduced(number).parts:
            leading, factors = self._ring.factor(part)
            sign *= int(sympy.sign(_rational(leading)))
            sign *= prod(self._evident_sign(factor) for factor, power in factors if power % 2)
        return sign

    def _evident_sign(self, polynomial: Polynomial) -> int:
        """That of all coefficients, once it is made homogeneous in each simplex and its slack (Pólya's test)."""
        degrees = polynomial.degrees()
        unsigned = [
            variable
            for atom, variable in self._atoms.items()
            if degrees[variable] and not (atom in self._nonnegative or isinstance(atom, sympy.Pow | sympy.Abs))
        ]
        if unsigned and any(monomial[variable] % 2 for monomial in polynomial.monoms() for variable in unsigned):
            return 0
        for simplex in self._simplices:
            if not any(degrees[variable] for variable in simplex):
                continue
            if len(polynomial) > MAX_TERMS_FOR_A_SIGN:
                return 0
            self.budget.charge(len(polynomial) * MAX_VARIABLES)
            by_degree: dict[int, dict[tuple[int, ...], fmpq]] = defaultdict(dict)
            for monomial, coefficient in polynomial.terms():
                by_degree[int(sum(monomial[variable] for variable in simplex))][monomial] = coefficient
            degree = max(by_degree)
            if len(polynomial) * comb(degree + len(simplex), degree) > 10 * MAX_TERMS_FOR_A_SIGN:
                return 0
            total = 1 + sum(self._ring.generators[variable] for variable in simplex)  # with the slack scaled to 1
            parts = (self._ring.context.from_dict(terms) * total ** (degree - own) for own, terms in by_degree.items())
            polynomial = reduce(operator.add, parts)
        signs = {1 if coefficient > 0 else -1 for coefficient in polynomial.coeffs()}
        return signs.pop() if len(signs) == 1 else 0

    def _reduced(self, number: Expr) -> Ratio:
        """With no square of a square root left, which sympy removes when it is written out."""
        ratio = self._ratio(number)
        roots = [(variable, atom.exp.q) for atom, variable in self._atoms.items() if atom.is_Pow]
        if any(part.degrees()[variable] >= order for part in ratio.parts for variable, order in roots):
            return self._reduced(self._as_expression(ratio.numerator) / self._as_expression(ratio.denominator))
        return ratio

    def _ratio(self, number: Expr) -> Ratio:
        if number not in self._ratios:
            self._ratios[number] = self._converted(number)
        return self._ratios[number]

    def _converted(self, number: Expr) -> Ratio:
        if number.is_Rational:
            return self._ring.constant(Fraction(number.p, number.q))
        if number.is_Add or number.is_Mul:
            return reduce(operator.add if number.is_Add else operator.mul, map(self._ratio, number.args))
        if not number.is_Pow:
            return self._generator(number)
        whole, rest = divmod(abs(number.exp.p), number.exp.q)
        factors = [self._ratio(number.base)] * whole
        factors += (
            [self._generator(sympy.Pow(number.base, sympy.Rational(1, number.exp.q), evaluate=False))] * rest
            if rest
            else []
        )
        power = reduce(operator.mul, factors)
        return power if number.exp > 0 else power**-1

    def _generator(self, atom: Expr) -> Ratio:
        return self._ring.whole(self._ring.generators[self._variable(atom)])

    def _variable(self, atom: Expr) -> int:
        if atom not in self._atoms:
            self._atoms[atom] = self._ring.new_variable()
        return self._atoms[atom]

    def _as_expression(self, polynomial: Polynomial) -> Expr:
        key = self._ring.key(polynomial)
        if key not in self._sums:
            self._written.charge(len(polynomial), f"with its parts, it has over {MAX_TERMS_WRITTEN:,} terms")
            self._sums[key] = sympy.Add(*(self._monomial(*term) for term in polynomial.terms()))
        return self._sums[key]

    def _monomial(self, exponents: Sequence[int], coefficient: fmpq) -> Expr:
        powers = (atom ** int(power) for atom, power in zip(self._atoms, exponents, strict=False) if power)
        return sympy.Mul(_rational(coefficient), *powers)


def _rational(number: fmpq) -> Expr:
    if number.height_bits() > MAX_BITS:
        raise Undecided("the numbers are too large")
    return sympy.Rational(int(number.p), int(number.q))
