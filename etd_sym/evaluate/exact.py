"""Exact evaluation, square roots included. Every refutation rests on this, so nothing here is ever rounded."""

from fractions import Fraction

from flint import fmpq, fmpq_mat, fmpq_poly

from etd_sym.evaluate.entrywise import Rows, map_entries
from etd_sym.evaluate.limits import exact_limit
from etd_sym.evaluate.near import SIGNS
from etd_sym.evaluate.series import OrderedArithmetic
from etd_sym.evaluate.walk import (
    DIVISION_BY_ZERO,
    NEGATIVE_ROOT,
    NEGATIVE_WEIGHT,
    SINGULAR_MATRIX,
    Indices,
    NoValue,
    Undecided,
    Walk,
    every_state,
)
from etd_sym.numbers.surds import Real, Surd, Tower, opposite
from etd_sym.terms import (
    Assignment,
    Context,
    Limit,
    Relation,
    Symbol,
    Term,
    conditions_of_kind,
)

MAX_BITS = 1 << 20
"""The longest numerator or denominator that a power may give."""

ExactValue = Rows[Real]


class ExactEvaluator:
    """The values of terms under one assignment. Keep it for many terms: it remembers their parts.

    Any method may raise `Undecided`. Free indices take `indices`, and failing that the assignment's states.
    """

    def __init__(self, assignment: Assignment, context: Context):
        self.assignment = assignment
        self.context = context
        self._tower = Tower()
        self._walk = Walk(_ExactArithmetic(assignment, context, self._tower), assignment.sizes, assignment.states)

    def value(self, term: Term, indices: Indices | None = None) -> ExactValue:
        """Rows of numbers, for `format_value` and `latex_value`. Raises `NoValue`."""
        self._tower.renew_budget()
        return self._walk.value(term, indices)

    def entries(self, term: Term, indices: Indices | None = None) -> tuple[tuple[Fraction | Surd, ...], ...]:
        """Rows of `Fraction`, but a `Surd` for each entry in which a root is left."""
        return tuple(tuple(map(_as_fraction, row)) for row in self.value(term, indices))

    def holds(self, relation: Relation, indices: Indices | None = None) -> bool:
        """Raises `NoValue` if a side has none."""
        left, right = (self.value(side, indices) for side in relation.sides)
        self._tower.renew_budget()
        signs = {sign for row in map_entries(self._sign_of_difference, left, right) for sign in row}
        if relation.sign == "!=":
            return signs != {0}
        return signs <= SIGNS[relation.sign]

    def allows(self) -> bool:
        """Whether every symbol is of its shape and kind, and every assumption has a value and holds.

        An assumption must do so at the assignment's chosen states, and for every value of the other states. The laws
        are left out, since no evaluation can show one: `sample.sampling.is_allowed` is the whole test.
        """
        context = self.context
        if not all(1 <= state <= self._walk.size(index.size) for index, state in self.assignment.states.items()):
            return False
        try:
            return all(map(self._fits, context.symbols)) and all(map(self._holds_in_all_states, context.assumptions))
        except NoValue:
            return False

    def _sign_of_difference(self, left: Real, right: Real) -> int:
        return self._tower.sign(self._tower.plus(left, opposite(right)))

    def _fits(self, symbol: Symbol) -> bool:
        value = self.assignment.values[symbol]
        if value.shape != tuple(map(self._walk.size, symbol.shape)):
            return False
        return all(map(self.holds, conditions_of_kind(symbol, symbol.kind)))

    def _holds_in_all_states(self, relation: Relation) -> bool:
        return all(self.holds(relation, states) for states in every_state(relation.sides, self.assignment.sizes))


def _as_fraction(number: Real) -> Fraction | Surd:
    return number if isinstance(number, Surd) else Fraction(int(number.p), int(number.q))


def _is_rational(value: ExactValue) -> bool:
    return not any(Surd in map(type, row) for row in value)


def _bits(number: Real) -> int:
    if isinstance(number, Surd):
        return max(map(_bits, (number.rest, number.coefficient, number.root.radicand)))
    return number.height_bits()


class _ExactArithmetic(OrderedArithmetic[Real]):
    """Products and inverses go to FLINT, unless a root is in the way."""

    tries_functions = True

    def __init__(self, assignment: Assignment, context: Context, tower: Tower):
        self.assignment = assignment
        self.context = context
        self.tower = tower

    def symbol(self, symbol: Symbol) -> ExactValue:
        return self.constant(self.assignment.values[symbol].rows)

    def number(self, value: Fraction) -> Real:
        return fmpq(value.numerator, value.denominator)

    def plus(self, left: Real, right: Real) -> Real:
        return self.tower.plus(left, right)

    def times(self, left: Real, right: Real) -> Real:
        return self.tower.times(left, right)

    def opposite(self, number: Real) -> Real:
        return opposite(number)

    def sign(self, number: Real) -> int:
        return self.tower.sign(number)

    def reciprocal(self, number: Real, term: Term) -> Real:
        if self.tower.sign(number) == 0:
            raise NoValue(term, DIVISION_BY_ZERO)
        return self.tower.reciprocal(number)

    def square_root(self, number: Real, term: Term) -> Real:
        if self.tower.sign(number) < 0:
            raise NoValue(term, NEGATIVE_ROOT)
        return self.tower.square_root(number)

    def as_weight(self, number: Real, term: Term) -> Real:
        if self.tower.sign(number) < 0:
            raise NoValue(term, NEGATIVE_WEIGHT)
        return number

    def larger(self, left: Real, right: Real) -> Real:
        return left if self.tower.sign(self.plus(left, opposite(right))) >= 0 else right

    def pivot(self, candidates: list[Real], term: Term) -> int:
        for position, candidate in enumerate(candidates):
            if self.tower.sign(candidate) != 0:
                return position
        raise NoValue(term, SINGULAR_MATRIX)

    def product(self, left: ExactValue, right: ExactValue) -> ExactValue:
        if _is_rational(left) and _is_rational(right):
            return (fmpq_mat(left) * fmpq_mat(right)).tolist()
        return super().product(left, right)

    def invert(self, square: ExactValue, term: Term) -> ExactValue:
        if not _is_rational(square):
            return super().invert(square, term)
        try:
            return fmpq_mat(square).inv().tolist()
        except ZeroDivisionError:
            raise NoValue(term, SINGULAR_MATRIX) from None

    def common_divisor(self, first: list[Real], second: list[Real], term: Term) -> list[Real]:
        if len(first) > 1 and _is_rational([first, second]):
            return fmpq_poly(first).gcd(fmpq_poly(second)).coeffs()
        return super().common_divisor(first, second, term)

    def power(self, square: ExactValue, exponent: int) -> ExactValue:
        if exponent > 1 and exponent * max(_bits(entry) for row in square for entry in row) > MAX_BITS:
            raise Undecided("a power is too large to work out exactly")
        return super().power(square, exponent)

    def limit(self, term: Limit, indices: Indices) -> ExactValue:
        return exact_limit(term, self.assignment, self.context, indices, self.tower)
