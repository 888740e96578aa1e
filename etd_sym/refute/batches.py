"""Float arithmetic on many assignments at once, which is what makes optimisation affordable."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Literal

import numpy as np

from etd_sym.evaluate.floats import is_distribution, powers_vanish
from etd_sym.evaluate.walk import Arithmetic, Indices, Undecided
from etd_sym.terms import Limit, Symbol, Term


class BatchArithmetic(Arithmetic[np.ndarray]):
    """Values are stacks of matrices; a constant is a stack of one. Where there is no value, there is NaN."""

    def __init__(self, values: Mapping[Symbol, np.ndarray]):
        self.values = values

    def constant(self, rows: Sequence[Sequence[Fraction]]) -> np.ndarray:
        try:
            return np.array([rows], dtype=float)
        except OverflowError:
            raise Undecided("a number is too large for a float") from None

    def symbol(self, symbol: Symbol) -> np.ndarray:
        return self.values[symbol]

    def assemble(self, rows: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
        scalars = np.broadcast_arrays(*(scalar for row in rows for scalar in row))
        return np.concatenate(scalars, axis=2).reshape(-1, len(rows), len(rows[0]))

    def dimensions(self, value: np.ndarray) -> tuple[int, int]:
        return value.shape[1], value.shape[2]

    def entry(self, value: np.ndarray, row: int, column: int) -> np.ndarray:
        return value[:, row : row + 1, column : column + 1]

    def transpose(self, value: np.ndarray) -> np.ndarray:
        return value.swapaxes(1, 2)

    def diag(self, column: np.ndarray) -> np.ndarray:
        return column * np.eye(column.shape[1])

    def negate(self, value: np.ndarray) -> np.ndarray:
        return -value

    def add(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return left + right

    def scale(self, scalar: np.ndarray, value: np.ndarray) -> np.ndarray:
        return scalar * value

    def product(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return left @ right

    def hadamard(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return left * right

    def divide(self, value: np.ndarray, scalar: np.ndarray, term: Term) -> np.ndarray:
        return value / np.where(scalar == 0, np.nan, scalar)

    def invert(self, square: np.ndarray, term: Term) -> np.ndarray:
        # One singular matrix would make numpy refuse the whole stack.
        regular = np.isfinite(np.linalg.slogdet(square).logabsdet)[:, None, None]
        return np.where(regular, np.linalg.inv(np.where(regular, square, np.eye(square.shape[1]))), np.nan)

    def root(self, scalar: np.ndarray, term: Term) -> np.ndarray:
        return np.sqrt(scalar)

    def weight(self, column: np.ndarray, term: Term) -> np.ndarray:
        return np.where(column < 0, np.nan, column)

    def distribution(self, column: np.ndarray, term: Term) -> np.ndarray:
        return np.where(is_distribution(column)[:, None, None], column, np.nan)

    def series(self, ratio: np.ndarray, around: Callable[[np.ndarray], np.ndarray], term: Term) -> np.ndarray:
        return around(np.where(powers_vanish(ratio)[:, None, None], self.resolvent(ratio, term), np.nan))

    def absolute(self, value: np.ndarray) -> np.ndarray:
        return np.abs(value)

    def extremum(self, operation: Literal["min", "max"], left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return np.minimum(left, right) if operation == "min" else np.maximum(left, right)

    def limit(self, term: Limit, indices: Indices) -> np.ndarray:
        raise Undecided("floats take no limits")
