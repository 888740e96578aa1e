"""Sizes: the finite sets that indices run over, alone or in a product."""

from collections.abc import Iterable, Mapping
from math import prod

Size = int | str
"""A number, the name of a set with any number of members from 1, or several of these joined by `TIMES`.

The members of a product are tuples, in the order of a dictionary.
"""

STATES = "S"
ACTIONS = "A"
TIMES = "×"


def sets_of(size: Size) -> tuple[Size, ...]:
    """One for each index that a member takes: none for 1, and several for a product."""
    if isinstance(size, int):
        return (size,) if size != 1 else ()
    return tuple(int(part) if part.isdigit() else part for part in size.split(TIMES)) if TIMES in size else (size,)


def product_of(sizes: Iterable[Size]) -> Size:
    sets = [each for size in sizes for each in sets_of(size)]
    return TIMES.join(map(str, sets)) if len(sets) > 1 else (*sets, 1)[0]


def place_in_a_tuple(size: Size) -> tuple[bool, bool, str]:
    """States come first and actions next, so that a table has one layout however its author orders the indices."""
    return size != STATES, size != ACTIONS, str(size)


def length(size: Size, sizes: Mapping[str, int]) -> int:
    if isinstance(size, int):
        return size
    return prod(length(each, sizes) for each in sets_of(size)) if TIMES in size else sizes[size]


def resized(size: Size, sizes: Mapping[Size, Size]) -> Size:
    return product_of(sizes.get(each, each) for each in sets_of(size))
