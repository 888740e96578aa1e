"""Sizes and values as the searches pass them around, and the way to FLINT and back."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from flint import fmpq, fmpq_mat

from etd_sym.terms import Array, Symbol, length

Sizes = Mapping[str, int]
Values = dict[Symbol, Array]


def array_shape(symbol: Symbol, sizes: Sizes) -> tuple[int, int]:
    rows, columns = symbol.shape
    return length(rows, sizes), length(columns, sizes)


def to_flint(rows: Sequence[Sequence[Fraction]]) -> fmpq_mat:
    return fmpq_mat([[fmpq(entry.numerator, entry.denominator) for entry in row] for row in rows])


def from_flint(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def as_array(matrix: fmpq_mat) -> Array:
    return Array((matrix.nrows(), matrix.ncols()), tuple(map(from_flint, matrix.entries())))


def identity(count: int) -> fmpq_mat:
    return fmpq_mat(count, count, [int(row == column) for row in range(count) for column in range(count)])
