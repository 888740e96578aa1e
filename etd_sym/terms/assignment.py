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
    """A matrix of rationals, in row-major order. A scalar has the shape (1, 1), and a column (n, 1)."""

    shape: tuple[int, ...]
    flat: tuple[Fraction, ...]

    def __post_init__(self) -> None:
        if len(self.shape) != 2 or min(self.shape) < 1 or prod(self.shape) != len(self.flat):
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
    def tabulate(shape: tuple[int, ...], entry: Callable[[int, int], Fraction | int]) -> Array:
        """From a function of the row and the column, which count from 0."""
        return Array(shape, tuple(Fraction(entry(row, column)) for row, column in product(*map(range, shape))))

    @property
    def rows(self) -> tuple[tuple[Fraction, ...], ...]:
        width = self.shape[-1]
        return tuple([self.flat[start : start + width] for start in range(0, len(self.flat), width)])

    @property
    def transposed(self) -> Array:
        return Array.from_rows(list(zip(*self.rows, strict=True)))

    def map(self, change: Callable[[Fraction], Fraction]) -> Array:
        return self.with_flat(map(change, self.flat))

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
