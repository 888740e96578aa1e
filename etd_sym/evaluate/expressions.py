"""Terms as sympy matrices, for given sympy values of the symbols.

sympy turns x/x into 1, so a result means something only where the term has a value. With numbers for all symbols that
is decided; with symbols, only what has no value anywhere is refused.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction

import sympy
from sympy import Expr, Matrix
from sympy.polys.matrices import DomainMatrix
from sympy.polys.matrices.exceptions import DMNonInvertibleMatrixError

from etd_sym.evaluate.entrywise import Rows, map_entries
from etd_sym.evaluate.planar import PlanarArithmetic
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
    Walk,
)
from etd_sym.terms import Limit, Symbol, Term

MAX_ROWS = 4
"""Of a matrix whose eigenvalues are found. Nothing limits what sympy spends on comparing algebraic numbers."""


class SympyEvaluator(PlanarArithmetic[Expr]):
    """`entries` gives the matrix of a symbol, 1 by 1 for a scalar, and is asked once for each."""

    def __init__(self, entries: Callable[[Symbol], Matrix], sizes: Mapping[str, int], states: Indices | None = None):
        self._entries = entries
        self._walk = Walk(self, sizes, states)

    def value(self, term: Term, indices: Indices | None = None) -> Matrix:
        """Not simplified, but for inverses, which are in lowest terms. Raises `NoValue` or `Undecided`."""
        return Matrix(self._walk.value(term, indices))

    def symbol(self, symbol: Symbol) -> Rows[Expr]:
        return self._entries(symbol).tolist()

    def number(self, value: Fraction) -> Expr:
        return sympy.Rational(value.numerator, value.denominator)

    def plus(self, left: Expr, right: Expr) -> Expr:
        return left + right

    def times(self, left: Expr, right: Expr) -> Expr:
        return left * right

    def opposite(self, number: Expr) -> Expr:
        return -number

    def reciprocal(self, number: Expr, term: Term) -> Expr:
        if _is_zero(number):
            raise NoValue(term, DIVISION_BY_ZERO)
        return 1 / number

    def square_root(self, number: Expr, term: Term) -> Expr:
        if number.is_negative:
            raise NoValue(term, NEGATIVE_ROOT)
        return sympy.sqrt(number)

    def as_weight(self, number: Expr, term: Term) -> Expr:
        if number.is_negative:
            raise NoValue(term, NEGATIVE_WEIGHT)
        return number

    def demand(self, number: Expr, signs: frozenset[int], otherwise: NoValue) -> None:
        sign = 1 if number.is_positive else -1 if number.is_negative else 0 if _is_zero(number) else None
        if sign is None and number.is_number:
            raise Undecided("sympy cannot tell the sign of a number")
        if sign is not None and sign not in signs:
            raise otherwise

    def is_proved_positive(self, number: Expr) -> bool:
        return bool(number.is_positive)

    def is_plainly_zero(self, number: Expr) -> bool:
        return number is sympy.S.Zero

    def least_of_many(self, square: Rows[Expr]) -> Expr:
        if len(square) > MAX_ROWS or not all(entry.is_Rational for row in square for entry in row):
            return super().least_of_many(square)
        return Matrix(square).charpoly().real_roots()[0]

    def larger(self, left: Expr, right: Expr) -> Expr:
        return sympy.Max(left, right, evaluate=left.is_number and right.is_number)

    def magnitude(self, number: Expr) -> Expr:
        return sympy.Abs(number)

    def step(self, scalar: Rows[Expr]) -> Rows[Expr]:
        return [[sympy.Heaviside(scalar[0][0], 0)]]

    def extremum(self, operation: str, left: Rows[Expr], right: Rows[Expr]) -> Rows[Expr]:
        # Left to itself, sympy spends long on comparing formulas.
        pick = sympy.Min if operation == "min" else sympy.Max
        return map_entries(lambda one, other: pick(one, other, evaluate=one.is_number and other.is_number), left, right)

    def pivot(self, candidates: list[Expr], term: Term) -> int:
        for position, candidate in enumerate(candidates):
            if not _is_zero(candidate):
                return position
        raise NoValue(term, SINGULAR_MATRIX)

    def invert(self, square: Rows[Expr], term: Term) -> Rows[Expr]:
        matrix = DomainMatrix.from_Matrix(Matrix(square)).to_field()
        if matrix.domain.is_EX:
            return super().invert(square, term)
        try:
            return matrix.inv().to_Matrix().tolist()
        except DMNonInvertibleMatrixError:
            raise NoValue(term, SINGULAR_MATRIX) from None

    def distribution(self, column: Rows[Expr], term: Term) -> Rows[Expr]:
        excess = sympy.cancel(self.excess_over_one(column))
        if excess.is_zero is False or any(weight.is_negative for (weight,) in column):
            raise NoValue(term, NO_DISTRIBUTION)
        return column

    def series(self, ratio: Rows[Expr], around: Callable[[Rows[Expr]], Rows[Expr]], term: Term) -> Rows[Expr]:
        """With symbols in the ratio, this is the sum where its powers tend to 0."""
        if not Matrix(ratio).free_symbols and not Powers(self, lambda x: bool(x.is_positive), ratio).vanish(term):
            raise Undecided("a series was not shown to converge")
        return around(self.resolvent(ratio, term))

    def limit(self, term: Limit, indices: Indices) -> Rows[Expr]:
        """Only of a rational function, for which the side does not matter."""
        variable = sympy.Dummy(real=True)

        def entries(symbol: Symbol) -> Matrix:
            return Matrix([variable]) if symbol == term.variable else self.value(symbol)

        def at_point(entry: Expr) -> Expr:
            if not entry.is_rational_function(variable):
                raise Undecided("sympy takes limits only of rational functions")
            above, below = (part.subs(variable, self.number(term.point)) for part in entry.cancel().as_numer_denom())
            if _is_zero(below):
                raise NoValue(term, DIVERGENT_LIMIT)
            return above / below

        body = SympyEvaluator(entries, self._walk.sizes).value(term.body, indices)
        return map_entries(at_point, body.tolist())


def _is_zero(number: Expr) -> bool:
    return bool(number.equals(0)) if number.is_number else sympy.together(number).as_numer_denom()[0].expand() == 0
