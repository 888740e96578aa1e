"""Effort is counted, never timed, so that a search ends at the same place on every machine."""

from collections.abc import Mapping
from functools import lru_cache
from math import prod

from etd_sym.terms import Limit, Size, Term, free_indices, subterms

SECOND = 100_000
"""About as many units of effort as one core gets through in a second."""

_LIMIT_COST = SECOND // 200


class Budget:
    """True while some effort is left."""

    def __init__(self, units: float):
        self._spent = [0.0]
        self._limit = units

    def __bool__(self) -> bool:
        return self.left > 0

    @property
    def left(self) -> float:
        return self._limit - self._spent[0]

    def spend(self, units: float) -> None:
        self._spent[0] += units

    def part(self, units: float) -> "Budget":
        """The next so many units. Part and whole keep one account, so spending from either counts for both."""
        part = Budget(self._spent[0] + min(units, self.left))
        part._spent = self._spent
        return part


def length(size: Size, sizes: Mapping[str, int]) -> int:
    return size if isinstance(size, int) else sizes[size]


def evaluation_cost(terms: tuple[Term, ...], sizes: Mapping[str, int]) -> float:
    return _evaluation_cost(terms, tuple(sizes.items()))


@lru_cache(maxsize=1024)
def _evaluation_cost(terms: tuple[Term, ...], size_items: tuple[tuple[str, int], ...]) -> float:
    sizes = dict(size_items)
    cost = 2.0
    for term in subterms(*terms):
        repeats = prod(length(index.size, sizes) for index in free_indices(term))
        entries = prod(length(size, sizes) for size in term.shape)
        cost += repeats * (_LIMIT_COST if isinstance(term, Limit) else 0.7 + entries / 30)
    return cost
