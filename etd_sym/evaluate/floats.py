"""Evaluation in numpy's floats: fast, and only ever a guide or a second opinion."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Literal, Self

from etd_sym.evaluate.walk import (
    DIVERGENT_SERIES,
    DIVISION_BY_ZERO,
    NEGATIVE_ROOT,
    NEGATIVE_WEIGHT,
    NO_DISTRIBUTION,
    NOT_SEMIDEFINITE,
    NOT_SYMMETRIC,
    SINGULAR_MATRIX,
    WEIGHT_NOT_POSITIVE,
    Arithmetic,
    Indices,
    NoValue,
    Undecided,
    Walk,
)
from etd_sym.numbers.lazy import np
from etd_sym.terms import Assignment, Limit, Symbol, Term

WEIGHT_ROUNDING = 1e-13
"""A weight that is negative by less than this share of the largest one is taken for a rounded zero."""

UNIT_ROUNDING = 1e-12
"""The sum of a distribution, or an eigenvalue's magnitude, that is this near to 1 is taken for 1."""

MATRIX_ROUNDING = 1e-10
"""A matrix that is symmetric, or semidefinite, but for this share of its largest entry is taken to be so."""

_OVERFLOW = "a number is too large for a float"


class FloatEvaluator:
    """Values are 2-D arrays, which are shared and must not be changed.

    `NoValue` here is what the floats suggest: they miss some singular matrices, and see some where there are none.
    Limits and overflow are `Undecided`.
    """

    def __init__(self, sizes: Mapping[str, int], values: Mapping[Symbol, np.ndarray], states: Indices | None = None):
        self._walk = Walk(_FloatArithmetic(values), sizes, states)

    @classmethod
    def from_assignment(cls, assignment: Assignment) -> Self:
        values = {symbol: _to_array(value.rows).reshape(value.shape) for symbol, value in assignment.values.items()}
        return cls(assignment.sizes, values, assignment.states)

    def value(self, term: Term, indices: Indices | None = None) -> np.ndarray:
        try:
            with np.errstate(all="raise", under="ignore"):
                return _finite(self._walk.value(term, indices))
        except FloatingPointError:
            raise Undecided(_OVERFLOW) from None


def _is_distribution(columns: np.ndarray) -> np.ndarray:
    """Of a column, or of each in a stack."""
    sums, least = columns.sum(axis=(-2, -1)), columns.min(axis=(-2, -1))
    return (abs(sums - 1) <= UNIT_ROUNDING) & (least >= -WEIGHT_ROUNDING)


def _powers_vanish(squares: np.ndarray) -> np.ndarray:
    """Of a matrix, or of each in a stack."""
    magnitudes = abs(squares)
    norms = np.minimum(magnitudes.sum(axis=-1).max(axis=-1), magnitudes.sum(axis=-2).max(axis=-1))
    if (norms < 1 - UNIT_ROUNDING).all():
        return norms < 1
    finite = np.isfinite(norms)
    radii = abs(np.linalg.eigvals(np.where(finite[..., None, None], squares, 0))).max(axis=-1)
    return finite & (radii < 1 - UNIT_ROUNDING)


def _where_finite(function: Callable[[np.ndarray], np.ndarray], squares: np.ndarray) -> np.ndarray:
    """One NaN would make LAPACK refuse the whole stack."""
    finite = np.isfinite(squares).all(axis=(-2, -1), keepdims=True)
    return np.where(finite, function(np.where(finite, squares, 0)), np.nan)


def _rounding_of(squares: np.ndarray) -> np.ndarray:
    return MATRIX_ROUNDING * abs(squares).max(axis=(-2, -1)) + WEIGHT_ROUNDING


def _least_eigenvalue(symmetric: np.ndarray) -> np.ndarray:
    """One that is lost in the rounding of the largest is 0, as that of A'A must not come out negative."""
    values = np.linalg.eigvalsh(symmetric)[..., None]
    least = values[..., :1, :]
    return np.where(abs(least) <= 8 * np.finfo(float).eps * values[..., -1:, :], 0, least)


def _radius(squares: np.ndarray) -> np.ndarray:
    return abs(np.linalg.eigvals(squares)).max(axis=-1)[..., None, None]


def _matrix_root(symmetric: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(symmetric)
    return (vectors * np.sqrt(np.maximum(values, 0))[..., None, :]) @ vectors.mT


def _to_array(rows: Sequence[Sequence[Fraction]]) -> np.ndarray:
    try:
        return np.array([[entry.numerator / entry.denominator for entry in row] for row in rows])
    except OverflowError:
        raise Undecided(_OVERFLOW) from None


def _finite(value: np.ndarray) -> np.ndarray:
    if not np.isfinite(value).all():
        raise Undecided(_OVERFLOW)
    return value


class BatchArithmetic(Arithmetic["np.ndarray"]):
    """On many assignments at once, which is what makes optimisation affordable.

    Values are stacks of matrices; a constant is a stack of one. Where there is no value, there is NaN.
    """

    tries_functions = True

    def __init__(self, values: Mapping[Symbol, np.ndarray]):
        self.values = values

    def only_where(self, defined: np.ndarray, value: np.ndarray, term: Term, reason: str) -> np.ndarray:
        """`defined` has one flag for each matrix of a stack."""
        return np.where(defined[..., None, None], value, np.nan)

    def constant(self, rows: Sequence[Sequence[Fraction]]) -> np.ndarray:
        return _to_array(rows)[None]

    def symbol(self, symbol: Symbol) -> np.ndarray:
        return self.values[symbol]

    def assemble(self, rows: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
        line = np.concatenate(np.broadcast_arrays(*(scalar for row in rows for scalar in row)), axis=-1)
        return line.reshape(*line.shape[:-2], len(rows), len(rows[0]))

    def dimensions(self, value: np.ndarray) -> tuple[int, int]:
        return value.shape[-2:]

    def entry(self, value: np.ndarray, row: int, column: int) -> np.ndarray:
        return value[..., row : row + 1, column : column + 1]

    def transpose(self, value: np.ndarray) -> np.ndarray:
        return value.mT

    def diag(self, column: np.ndarray) -> np.ndarray:
        return column * np.eye(column.shape[-2])

    def negate(self, value: np.ndarray) -> np.ndarray:
        return -value

    def add(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return left + right

    def subtract(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return left - right

    def scale(self, scalar: np.ndarray, value: np.ndarray) -> np.ndarray:
        return scalar * value

    def product(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return left @ right

    def hadamard(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return left * right

    def divide(self, value: np.ndarray, scalar: np.ndarray, term: Term) -> np.ndarray:
        return value / self.only_where(scalar[..., 0, 0] != 0, scalar, term, DIVISION_BY_ZERO)

    def invert(self, square: np.ndarray, term: Term) -> np.ndarray:
        try:
            return np.linalg.inv(square)
        except np.linalg.LinAlgError:
            # One singular matrix makes numpy refuse the whole stack.
            regular = np.isfinite(np.linalg.slogdet(square).logabsdet)
            inverse = np.linalg.inv(np.where(regular[..., None, None], square, np.eye(square.shape[-1])))
            return self.only_where(regular, inverse, term, SINGULAR_MATRIX)

    def root(self, scalar: np.ndarray, term: Term) -> np.ndarray:
        return np.sqrt(self.only_where(scalar[..., 0, 0] >= 0, scalar, term, NEGATIVE_ROOT))

    def weight(self, column: np.ndarray, term: Term) -> np.ndarray:
        if column.min() >= 0:
            return column
        is_rounding = column.min(axis=(-2, -1)) >= -WEIGHT_ROUNDING * column.max(axis=(-2, -1))
        return self.only_where(is_rounding, np.maximum(column, 0), term, NEGATIVE_WEIGHT)

    def distribution(self, column: np.ndarray, term: Term) -> np.ndarray:
        return self.only_where(_is_distribution(column), column, term, NO_DISTRIBUTION)

    def series(self, ratio: np.ndarray, around: Callable[[np.ndarray], np.ndarray], term: Term) -> np.ndarray:
        return around(self.resolvent(self.only_where(_powers_vanish(ratio), ratio, term, DIVERGENT_SERIES), term))

    def least_form(self, square: np.ndarray, weights: np.ndarray | None, term: Term) -> np.ndarray:
        if weights is not None:
            scales = np.sqrt(self.only_where(weights.min(axis=(-2, -1)) > 0, weights, term, WEIGHT_NOT_POSITIVE))
            square = square / scales / scales.mT
        return _where_finite(_least_eigenvalue, (square + square.mT) / 2)

    def symmetric(self, square: np.ndarray, term: Term) -> np.ndarray:
        is_symmetric = abs(square - square.mT).max(axis=(-2, -1)) <= _rounding_of(square)
        return self.only_where(is_symmetric, square, term, NOT_SYMMETRIC)

    def radius(self, square: np.ndarray, term: Term) -> np.ndarray:
        return _where_finite(_radius, square)

    def matrix_root(self, symmetric: np.ndarray, term: Term) -> np.ndarray:
        is_semidefinite = self.least_form(symmetric, None, term)[..., 0, 0] >= -_rounding_of(symmetric)
        return _where_finite(_matrix_root, self.only_where(is_semidefinite, symmetric, term, NOT_SEMIDEFINITE))

    def absolute(self, value: np.ndarray) -> np.ndarray:
        return np.abs(value)

    def step(self, scalar: np.ndarray) -> np.ndarray:
        return np.heaviside(scalar, 0)

    def extremum(self, operation: Literal["min", "max"], left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return np.minimum(left, right) if operation == "min" else np.maximum(left, right)

    def limit(self, term: Limit, indices: Indices) -> np.ndarray:
        raise Undecided("floats take no limits")


class _FloatArithmetic(BatchArithmetic):
    """On one assignment, with plain matrices, so that it can say which part has no value."""

    def constant(self, rows: Sequence[Sequence[Fraction]]) -> np.ndarray:
        return _to_array(rows)

    def only_where(self, defined: np.ndarray, value: np.ndarray, term: Term, reason: str) -> np.ndarray:
        if not defined:
            raise NoValue(term, reason)
        return value

    def assemble(self, rows: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
        return np.array(rows)[:, :, 0, 0]  # many times faster, as nothing has to broadcast

    def invert(self, square: np.ndarray, term: Term) -> np.ndarray:
        try:
            return _finite(np.linalg.inv(square))
        except np.linalg.LinAlgError:
            raise NoValue(term, SINGULAR_MATRIX) from None
