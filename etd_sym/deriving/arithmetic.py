"""Terms as sympy matrices, where whatever depends on a zero or a sign is first simplified."""

from collections.abc import Callable, Mapping
from functools import partial, reduce

import sympy
from sympy import Expr, Matrix

from etd_sym.deriving.simplifying import Simplifier
from etd_sym.evaluate.entrywise import Rows, map_entries
from etd_sym.evaluate.expressions import SympyEvaluator
from etd_sym.evaluate.series import Powers
from etd_sym.evaluate.walk import (
    DIVERGENT_LIMIT,
    DIVISION_BY_ZERO,
    NEGATIVE_ROOT,
    NEGATIVE_WEIGHT,
    NO_DISTRIBUTION,
    SINGULAR_MATRIX,
    Indices,
    NoValue,
    Undecided,
)
from etd_sym.terms import Limit, Symbol, Term

# What one of sympy's operations costs, in the units of the simplifier.
OPERATION_COST = 2_000


class SimplifyingEvaluator(SympyEvaluator):
    def __init__(self, values: Mapping[Symbol, Matrix], sizes: Mapping[str, int], simplifier: Simplifier):
        super().__init__(values.__getitem__, sizes)
        self._values = values
        self._simplifier = simplifier

    def times(self, left: Expr, right: Expr) -> Expr:
        self._simplifier.budget.charge(OPERATION_COST, "it takes too many operations")
        return left * right

    def power(self, square: Rows[Expr], exponent: int) -> Rows[Expr]:
        return map_entries(self._simplifier.simplified, super().power(square, exponent)) if exponent > 1 else square

    def reciprocal(self, number: Expr, term: Term) -> Expr:
        if self._simplifier.is_zero(number):
            raise NoValue(term, DIVISION_BY_ZERO)
        return 1 / number

    def invert(self, square: Rows[Expr], term: Term) -> Rows[Expr]:
        """Adjugate over determinant, since the quotients of an elimination grow far larger."""
        rest = self.subtract(self.identity(len(square)), square)
        adjugate, coefficients = Powers(self, self._is_positive, rest).generating_function()
        determinant = sympy.Add(*coefficients)
        if self._simplifier.is_zero(determinant):
            raise NoValue(term, SINGULAR_MATRIX)
        return self.scale([[1 / determinant]], reduce(self.add, adjugate))

    def square_root(self, number: Expr, term: Term) -> Expr:
        """A positive factor has a root of its own, so that it can cancel."""
        inside, powers = self._simplifier.factors(self._not_negative(number, term, NEGATIVE_ROOT))
        outside = sympy.S.One
        for factor, power in powers:
            if self._is_positive(factor):
                outside *= sympy.sqrt(factor) ** power
            else:
                whole = int(power / 2)
                outside *= self.magnitude(factor) ** whole
                inside *= factor ** (power - 2 * whole)
        return outside * sympy.sqrt(inside)

    def _is_positive(self, number: Expr) -> bool:
        return self._simplifier.sign(number) > 0

    def is_proved_positive(self, number: Expr) -> bool:
        return self._is_positive(number)

    def is_plainly_zero(self, number: Expr) -> bool:
        return self._simplifier.is_zero(number)

    def demand(self, number: Expr, signs: frozenset[int], otherwise: NoValue) -> None:
        """A closed form is for general values, so a matrix that is symmetric only at some of them is refused."""
        if self._simplifier.is_zero(number):
            is_met = 0 in signs
        else:
            is_met = signs != {0} and (self._simplifier.sign(number) or 1) in signs
        if not is_met:
            raise otherwise

    def larger(self, left: Expr, right: Expr) -> Expr:
        return self._extreme(sympy.Max, left, right)

    def as_weight(self, number: Expr, term: Term) -> Expr:
        return self._not_negative(number, term, NEGATIVE_WEIGHT)

    def distribution(self, column: Rows[Expr], term: Term) -> Rows[Expr]:
        if not self._simplifier.is_zero(self.excess_over_one(column)):
            raise NoValue(term, NO_DISTRIBUTION)
        return [[self._not_negative(weight, term, NO_DISTRIBUTION)] for (weight,) in column]

    def _not_negative(self, number: Expr, term: Term, otherwise: str) -> Expr:
        if self._simplifier.sign(number) < 0:
            raise NoValue(term, otherwise)
        return number

    def magnitude(self, number: Expr) -> Expr:
        if sign := self._simplifier.sign(number):
            return sign * number
        constant, powers = self._simplifier.factors(number)
        bars = (
            (factor if power % 2 == 0 or self._is_positive(factor) else sympy.Abs(factor, evaluate=False)) ** power
            for factor, power in powers
        )
        return abs(constant) * sympy.Mul(*bars)

    def extremum(self, operation: str, left: Rows[Expr], right: Rows[Expr]) -> Rows[Expr]:
        return map_entries(partial(self._extreme, sympy.Min if operation == "min" else sympy.Max), left, right)

    def _extreme(self, pick: type[sympy.Min | sympy.Max], *rivals: Expr) -> Expr:
        one, other = map(self._simplifier.simplified, rivals)
        sign = self._simplifier.sign(one - other)
        if sign or one == other:
            return one if (sign > 0) == (pick is sympy.Max) else other
        return pick(*pick.make_args(one), *pick.make_args(other), evaluate=False)

    def series(self, ratio: Rows[Expr], around: Callable[[Rows[Expr]], Rows[Expr]], term: Term) -> Rows[Expr]:
        if not Powers(self, self._is_positive, ratio).vanish(term):
            raise Undecided("a series was not shown to converge")
        return around(self.resolvent(ratio, term))

    def limit(self, term: Limit, indices: Indices) -> Rows[Expr]:
        # A parameter keeps its range on the way to a point of it. It may stand in the values of other symbols too.
        (parameter,) = self._values.get(term.variable, [sympy.Dummy()])
        variable = parameter if 0 <= term.point <= 1 else sympy.Dummy()
        values = {symbol: value.xreplace({parameter: variable}) for symbol, value in self._values.items()}
        inner = SimplifyingEvaluator(values | {term.variable: Matrix([variable])}, self._walk.sizes, self._simplifier)

        def limit_of(number: Expr) -> Expr:
            """In lowest terms, a formula is continuous wherever none of its denominators is 0."""
            number = self._simplifier.simplified(number)
            try:
                return self._at_point(number, variable, term)
            except NoValue:
                if number.is_rational_function(variable):
                    raise NoValue(term, DIVERGENT_LIMIT) from None
                raise Undecided("a limit of roots or extrema is taken only where they are continuous") from None

        return map_entries(limit_of, inner.value(term.body, indices).tolist())

    def _at_point(self, number: Expr, variable: Expr, term: Limit) -> Expr:
        if number == variable:
            return self.number(term.point)
        if not number.has(variable):
            return number
        parts = [self._at_point(part, variable, term) for part in number.args]
        if number.is_Pow:
            base = parts[0]
            for _ in range(number.exp.q.bit_length() - 1):
                base = self.square_root(base, term)
            return (base if number.exp > 0 else self.reciprocal(base, term)) ** abs(number.exp.p)
        if isinstance(number, sympy.Min | sympy.Max):
            return reduce(partial(self._extreme, type(number)), parts)
        return self.magnitude(*parts) if isinstance(number, sympy.Abs) else number.func(*parts)
