"""Sizes and values as the searches pass them around, and the way to FLINT and back."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction

from flint import fmpq, fmpq_mat

from etd_sym.terms import Array, Symbol, length

Sizes = Mapping[str, int]
Values = dict[Symbol, Array]


def array_shape(symbol: Symbol, sizes: Sizes) -> tuple[int, ...]:
    return tuple([length(size, sizes) for size in symbol.array_sizes])


def axes_of_sizes(symbol: Symbol, names: Collection[str]) -> list[int]:
    """The axes that have one of these sizes, counted from the end, so that rows are -2 in a family too."""
    sizes = symbol.array_sizes
    return [axis for axis in range(-len(sizes), 0) if sizes[axis] in names]


def to_flint(rows: Sequence[Sequence[Fraction]]) -> fmpq_mat:
    return fmpq_mat([[fmpq(entry.numerator, entry.denominator) for entry in row] for row in rows])


def from_flint(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))
