"""Exact evaluation, roots and eigenvalues included. Every refutation rests on this, so nothing is ever rounded."""

from collections.abc import Callable
from fractions import Fraction

from flint import fmpq, fmpq_mat, fmpq_poly

from etd_sym.evaluate.entrywise import Rows
from etd_sym.evaluate.limits import exact_limit
from etd_sym.evaluate.near import SIGNS, form_against_zero
from etd_sym.evaluate.series import OrderedArithmetic, Powers
from etd_sym.evaluate.symmetry import is_symmetric_as_written
from etd_sym.evaluate.walk import (
    DIVISION_BY_ZERO,
    NEGATIVE_ROOT,
    NEGATIVE_WEIGHT,
    NOT_SEMIDEFINITE,
    NOT_SYMMETRIC,
    SINGULAR_MATRIX,
    WEIGHT_NOT_POSITIVE,
    Indices,
    NoValue,
    Undecided,
    Walk,
    every_state,
)
from etd_sym.numbers.algebraic import Algebraic
from etd_sym.numbers.spectra import Spectra, is_rational
from etd_sym.numbers.surds import Real, Surd, Tower, opposite
from etd_sym.terms import (
    Assignment,
    Context,
    Limit,
    Relation,
    Symbol,
    Term,
    children,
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
        self._arithmetic = _ExactArithmetic(assignment, context, self._tower)
        self._walk = Walk(self._arithmetic, assignment.sizes, assignment.states)

    def value(self, term: Term, indices: Indices | None = None) -> ExactValue:
        """Rows of numbers, for `format_value` and `latex_value`. Raises `NoValue`."""
        self._tower.renew_budget()
        return self._walk.value(term, indices)

    def entries(
        self, term: Term, indices: Indices | None = None
    ) -> tuple[tuple[Fraction | Surd | Algebraic, ...], ...]:
        """Rows of `Fraction`, but for each entry in which a root or an eigenvalue is left."""
        return tuple(tuple(map(_as_fraction, row)) for row in self.value(term, indices))

    def holds(self, relation: Relation, indices: Indices | None = None) -> bool:
        """Raises `NoValue` if a side has none."""
        return self._holds(relation, indices, self._tower.sign)

    def is_found_false(self, relation: Relation, indices: Indices | None = None) -> bool:
        """For a search. True only if it does not hold, but no time is spent on showing that eigenvalues are equal."""
        allows_equality = 0 in SIGNS[relation.sign]
        return not self._holds(relation, indices, self._tower.evident_sign if allows_equality else self._tower.sign)

    def _holds(self, relation: Relation, indices: Indices | None, sign: Callable[[Real], int]) -> bool:
        if compared := form_against_zero(relation):
            square, allowed = compared
            spectra = self._arithmetic.spectra
            return sign(spectra.signed_like_least(spectra.symmetric_part(self.value(square, indices)))) in allowed
        left, right = (self.value(side, indices) for side in relation.sides)
        self._tower.renew_budget()
        signs = {sign(gap) for row in self._arithmetic.subtract(left, right) for gap in row}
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

    def _fits(self, symbol: Symbol) -> bool:
        value = self.assignment.values[symbol]
        if value.shape != tuple(map(self._walk.size, symbol.shape)):
            return False
        return all(map(self.holds, conditions_of_kind(symbol, symbol.kind)))

    def _holds_in_all_states(self, relation: Relation) -> bool:
        return all(self.holds(relation, states) for states in every_state(relation.sides, self.assignment.sizes))


def _as_fraction(number: Real) -> Fraction | Surd | Algebraic:
    return Fraction(int(number.p), int(number.q)) if isinstance(number, fmpq) else number


def _bits(number: Real) -> int:
    if isinstance(number, Surd):
        return max(map(_bits, (number.rest, number.coefficient, number.root.radicand)))
    return 1 if isinstance(number, Algebraic) else number.height_bits()


class _ExactArithmetic(OrderedArithmetic[Real]):
    """Products and inverses go to FLINT, unless a root is in the way."""

    tries_functions = True

    def __init__(self, assignment: Assignment, context: Context, tower: Tower):
        self.assignment = assignment
        self.context = context
        self.tower = tower
        self.spectra = Spectra(tower)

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
        if is_rational(left) and is_rational(right):
            return (fmpq_mat(left) * fmpq_mat(right)).tolist()
        return super().product(left, right)

    def invert(self, square: ExactValue, term: Term) -> ExactValue:
        if any(isinstance(entry, Algebraic) for row in square for entry in row):
            return self._adjugate_over_determinant(square, term)
        if not is_rational(square):
            return super().invert(square, term)
        try:
            return fmpq_mat(square).inv().tolist()
        except ZeroDivisionError:
            raise NoValue(term, SINGULAR_MATRIX) from None

    def _adjugate_over_determinant(self, square: ExactValue, term: Term) -> ExactValue:
        """Each division makes it much harder to show that an algebraic number is 0, and this takes only one."""
        adjugate, determinant = Powers(self, lambda number: self.sign(number) > 0, square).generating_function()
        if self.sign(determinant[-1]) == 0:
            raise NoValue(term, SINGULAR_MATRIX)
        return self.divide(adjugate[-1], [[opposite(determinant[-1])]], term)

    def least_form(self, square: ExactValue, weights: ExactValue | None, term: Term) -> ExactValue:
        if weights and any(self.sign(weight) <= 0 for (weight,) in weights):
            raise NoValue(term, WEIGHT_NOT_POSITIVE)
        line = None if weights is None else self.transpose(weights)[0]
        return [[self.spectra.least(self.spectra.symmetric_part(square), line)]]

    def symmetric(self, square: ExactValue, term: Term) -> ExactValue:
        is_evident = not is_rational(square) and is_symmetric_as_written(
            children(term)[0], lambda symbol: self.spectra.is_symmetric(self.symbol(symbol))
        )
        if not is_evident and not self.spectra.is_symmetric(square):
            raise NoValue(term, NOT_SYMMETRIC)
        return [[square[min(i, j)][max(i, j)] for j in range(len(square))] for i in range(len(square))]

    def radius(self, square: ExactValue, term: Term) -> ExactValue:
        return [[self.spectra.radius(square)]]

    def matrix_root(self, symmetric: ExactValue, term: Term) -> ExactValue:
        if self.sign(self.spectra.signed_like_least(symmetric)) < 0:
            raise NoValue(term, NOT_SEMIDEFINITE)
        return self.spectra.root(symmetric)

    def common_divisor(self, first: list[Real], second: list[Real], term: Term) -> list[Real]:
        if len(first) > 1 and is_rational([first, second]):
            return fmpq_poly(first).gcd(fmpq_poly(second)).coeffs()
        return super().common_divisor(first, second, term)

    def power(self, square: ExactValue, exponent: int) -> ExactValue:
        if exponent > 1 and exponent * max(_bits(entry) for row in square for entry in row) > MAX_BITS:
            raise Undecided("a power is too large to work out exactly")
        return super().power(square, exponent)

    def limit(self, term: Limit, indices: Indices) -> ExactValue:
        return exact_limit(term, self.assignment, self.context, indices, self.tower)
