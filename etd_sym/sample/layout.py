"""Where the members of a set lie in a matrix whose rows or columns are tuples."""

from collections.abc import Callable, Collection, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from etd_sym.sample.values import Sizes
from etd_sym.terms import Array, Size, Symbol, length, sets_of


class Axis(NamedTuple):
    """The length of each set in a tuple, and whether it is one whose members are to be copied or struck out."""

    lengths: tuple[int, ...]
    changes: tuple[bool, ...]

    @staticmethod
    def of(size: Size, sizes: Sizes, names: Collection[str]) -> "Axis":
        sets = sets_of(size)
        return Axis(tuple(length(each, sizes) for each in sets), tuple(each in names for each in sets))

    def positions(self, kept: Callable[[int], Sequence[int]]) -> list[int]:
        """The present position of each tuple that there is once a changing set of so many has the `kept` members."""
        positions = [0]
        for count, changes in zip(self.lengths, self.changes, strict=True):
            members = kept(count) if changes else range(count)
            positions = [start * count + member for start, member in product(positions, members)]
        return positions


class Layout(NamedTuple):
    rows: Axis
    columns: Axis

    @staticmethod
    def of(symbol: Symbol, sizes: Sizes, names: Collection[str]) -> "Layout":
        return Layout(*(Axis.of(size, sizes, names) for size in symbol.shape))

    @property
    def members(self) -> range:
        """Of the first changing set, if the matrix has any."""
        return range(next((count for axis in self for count, changes in zip(*axis, strict=True) if changes), 0))

    @property
    def rows_per_state(self) -> int | None:
        """For transitions, whose columns are the changing states and whose rows begin with one: as many as actions."""
        is_a_chain = self.columns.changes == (True,) and self.rows.changes[:1] == (True,)
        return prod(self.rows.lengths[1:]) if is_a_chain and not any(self.rows.changes[1:]) else None

    def take(self, value: Array, kept: Sequence[int]) -> Array:
        """With these members, in this order, as those of each changing set."""
        return self._at(value, lambda count: kept)

    def without(self, value: Array, member: int) -> Array:
        return self._at(value, lambda count: [other for other in range(count) if other != member])

    def _at(self, value: Array, kept: Callable[[int], Sequence[int]]) -> Array:
        for number, axis in enumerate(self):
            if any(axis.changes):
                value = value.take(number, axis.positions(kept))
        return value
