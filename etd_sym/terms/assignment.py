"""Exact values for the symbols of a context."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from math import prod

from etd_sym.terms.tree import Index, Symbol


@dataclass(frozen=True, slots=True)
class Array:
    """Rational entries, in row-major order.

    The last two axes are rows and columns, so a scalar has the shape (1, 1) and a column (n, 1). Any axes before them
    are those of a family, and each matrix along them is a member.
    """

    shape: tuple[int, ...]
    flat: tuple[Fraction, ...]

    def __post_init__(self) -> None:
        if len(self.shape) < 2 or min(self.shape) < 1 or prod(self.shape) != len(self.flat):
            raise ValueError(f"{len(self.flat)} entries do not make an array of the shape {self.shape}")

    @staticmethod
    def scalar(number: Fraction | int) -> Array:
        return Array((1, 1), (Fraction(number),))

    @staticmethod
    def from_rows(rows: Sequence[Sequence[Fraction]]) -> Array:
        if len(set(map(len, rows))) != 1:
            raise ValueError("the rows are not of one length")
        return Array((len(rows), len(rows[0])), tuple(entry for row in rows for entry in row))

    @staticmethod
    def from_members(family: tuple[int, ...], members: Sequence[Array]) -> Array:
        if len({member.shape for member in members}) != 1:
            raise ValueError("the members are not of one shape")
        return Array((*family, *members[0].shape), tuple(entry for member in members for entry in member.flat))

    @staticmethod
    def tabulate(shape: tuple[int, ...], entry: Callable[[int, int], Fraction | int]) -> Array:
        """From a function of the row and the column, which count from 0."""
        places = product(range(prod(shape[:-2])), range(shape[-2]), range(shape[-1]))
        return Array(shape, tuple(Fraction(entry(row, column)) for _, row, column in places))

    @property
    def rows(self) -> tuple[tuple[Fraction, ...], ...]:
        """Of one member after another."""
        width = self.shape[-1]
        return tuple([self.flat[start : start + width] for start in range(0, len(self.flat), width)])

    @property
    def members(self) -> list[Array]:
        shape = self.shape[-2:]
        count = prod(shape)
        return [Array(shape, self.flat[start : start + count]) for start in range(0, len(self.flat), count)]

    @property
    def transposed(self) -> Array:
        return self.map_members(lambda member: Array.from_rows(list(zip(*member.rows, strict=True))))

    def map(self, change: Callable[[Fraction], Fraction]) -> Array:
        return self.with_flat(map(change, self.flat))

    def map_members(self, change: Callable[[Array], Array]) -> Array:
        family = self.shape[:-2]
        return Array.from_members(family, [change(member) for member in self.members]) if family else change(self)

    def with_flat(self, entries: Iterable[Fraction]) -> Array:
        return Array(self.shape, tuple(entries))

    def with_entry(self, position: int, entry: Fraction) -> Array:
        """The position is one of `flat`."""
        return Array(self.shape, (*self.flat[:position], entry, *self.flat[position + 1 :]))

    def with_row(self, position: int, row: Sequence[Fraction]) -> Array:
        """The position is one of `rows`."""
        start = position * self.shape[-1]
        return Array(self.shape, (*self.flat[:start], *row, *self.flat[start + self.shape[-1] :]))

    def take(self, axis: int, positions: Sequence[int]) -> Array:
        """The slices at these positions along one axis, as in numpy."""
        before, (length, *after) = self.shape[:axis], self.shape[axis:]
        stride = prod(after)
        starts = ((block * length + position) * stride for block in range(prod(before)) for position in positions)
        entries = (entry for start in starts for entry in self.flat[start : start + stride])
        return Array((*before, len(positions), *after), tuple(entries))


@dataclass(frozen=True)
class Assignment:
    """A number for each named size, an array for each symbol, and for each declared state a number from 1.

    The assumptions are met at the chosen states' numbers, so only the other states may be changed freely.
    """

    sizes: Mapping[str, int]
    values: Mapping[Symbol, Array]
    states: Mapping[Index, int] = field(default_factory=dict)
