"""Matrices of the forms that equations commonly ask for, made from any matrix. Solving entry by entry misses them."""

from collections.abc import Callable
from random import Random

from flint import fmpq_mat

from etd_sym.sample.values import as_array, identity, to_flint
from etd_sym.terms import Array

Form = Callable[[Array, Random], Array]
"""May raise ZeroDivisionError, where the given matrix is too special."""


def forms_for(rows: int, columns: int) -> list[Form]:
    if rows != columns:
        return [orthonormal]
    return [orthonormal, _oblique_projection, _projection, _reflection, _equal_rows, _nilpotent, _of_square_zero]


def orthonormal(matrix: Array, rng: Random) -> Array:
    """A corner of the Cayley transform of a skew matrix, which is orthogonal and rational."""
    (rows, columns), entries = matrix.shape, matrix.rows
    count = max(rows, columns)
    padded = to_flint(
        Array.tabulate((count, count), lambda i, j: entries[i][j] if i < rows and j < columns else 0).rows
    )
    skew, unit = padded - padded.transpose(), identity(count)
    rotation = as_array((unit + skew).solve(unit - skew)).rows
    sign = rng.choice((1, -1))
    return Array.tabulate(matrix.shape, lambda row, column: rotation[row][column] * (sign if row == 0 else 1))


def _onto(basis: fmpq_mat, tests: fmpq_mat) -> fmpq_mat:
    return basis * (tests * basis).solve(tests)


def _basis(matrix: Array, rng: Random) -> fmpq_mat:
    rank = rng.randint(1, max(1, len(matrix.rows) // 2))
    return to_flint([row[:rank] for row in matrix.rows])


def _oblique_projection(matrix: Array, rng: Random) -> Array:
    basis = _basis(matrix, rng)
    return as_array(_onto(basis, to_flint(matrix.rows[-basis.ncols() :])))


def _projection(matrix: Array, rng: Random) -> Array:
    basis = _basis(matrix, rng)
    return as_array(_onto(basis, basis.transpose()))


def _reflection(matrix: Array, rng: Random) -> Array:
    return as_array(identity(len(matrix.rows)) - 2 * to_flint(_projection(matrix, rng).rows))


def _equal_rows(matrix: Array, rng: Random) -> Array:
    return Array.from_rows([rng.choice(matrix.rows)] * len(matrix.rows))


def _nilpotent(matrix: Array, rng: Random) -> Array:
    entries = matrix.rows
    return Array.tabulate(matrix.shape, lambda row, column: entries[row][column] * (column > row))


def _of_square_zero(matrix: Array, rng: Random) -> Array:
    entries, half = matrix.rows, len(matrix.rows) // 2
    return Array.tabulate(matrix.shape, lambda row, column: entries[row][column] * (row < half <= column))
