"""Matrices of the forms that equations commonly ask for, made from any matrix. Solving entry by entry misses them."""

from collections.abc import Callable
from fractions import Fraction
from random import Random

from flint import fmpq_mat

from etd_sym.sample.entries import from_flint, tabulate, to_flint
from etd_sym.terms import Entries

Form = Callable[[Entries, Random], Entries]
"""May raise ZeroDivisionError, where the given matrix is too special."""


def forms_for(rows: int, columns: int) -> list[Form]:
    if rows != columns:
        return [_orthonormal]
    return [_orthonormal, _oblique_projection, _projection, _reflection, _equal_rows, _nilpotent, _of_square_zero]


def _entries(matrix: fmpq_mat) -> Entries:
    return tuple(tuple(map(from_flint, row)) for row in matrix.tolist())


def _identity(count: int) -> fmpq_mat:
    return to_flint(tabulate(count, count, lambda row, column: row == column))


def _orthonormal(entries: Entries, rng: Random) -> Entries:
    """A corner of the Cayley transform of a skew matrix, which is orthogonal and rational."""
    rows, columns = len(entries), len(entries[0])
    count = max(rows, columns)
    padded = to_flint(tabulate(count, count, lambda i, j: entries[i][j] if i < rows and j < columns else 0))
    skew, identity = padded - padded.transpose(), _identity(count)
    rotation = _entries((identity + skew).solve(identity - skew))
    sign = rng.choice((1, -1))
    return tabulate(rows, columns, lambda row, column: rotation[row][column] * (sign if row == 0 else 1))


def _onto(basis: fmpq_mat, tests: fmpq_mat) -> fmpq_mat:
    return basis * (tests * basis).solve(tests)


def _basis(entries: Entries, rng: Random) -> fmpq_mat:
    rank = rng.randint(1, max(1, len(entries) // 2))
    return to_flint([row[:rank] for row in entries])


def _oblique_projection(entries: Entries, rng: Random) -> Entries:
    basis = _basis(entries, rng)
    return _entries(_onto(basis, to_flint(entries[-basis.ncols() :])))


def _projection(entries: Entries, rng: Random) -> Entries:
    basis = _basis(entries, rng)
    return _entries(_onto(basis, basis.transpose()))


def _reflection(entries: Entries, rng: Random) -> Entries:
    return _entries(_identity(len(entries)) - 2 * to_flint(_projection(entries, rng)))


def _equal_rows(entries: Entries, rng: Random) -> Entries:
    return (rng.choice(entries),) * len(entries)


def _nilpotent(entries: Entries, rng: Random) -> Entries:
    return tabulate(len(entries), len(entries), lambda row, column: entries[row][column] * (column > row))


def _of_square_zero(entries: Entries, rng: Random) -> Entries:
    count = len(entries)
    return tabulate(count, count, lambda i, j: entries[i][j] if i < count // 2 <= j else Fraction(0))
