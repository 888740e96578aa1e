"""Sizes: the finite sets that indices run over, alone or in a product."""

from collections.abc import Iterable, Mapping
from itertools import product
from math import prod

Size = int | str
"""A number, the name of a set with any number of members from 1, or several of these joined by `TIMES`.

The members of a product are tuples, in the order of a dictionary. Stacked vectors have one set, named by `sum_of`.
"""

STATES = "S"
ACTIONS = "A"
TIMES = "×"
PLUS = "+"
_INNER_TIMES = "·"  # inside a sum, which must not come apart at `TIMES`


def sets_of(size: Size) -> tuple[Size, ...]:
    """One for each index that a member takes: none for 1, and several for a product."""
    if isinstance(size, int):
        return (size,) if size != 1 else ()
    return tuple(int(part) if part.isdigit() else part for part in size.split(TIMES)) if TIMES in size else (size,)


def product_of(sizes: Iterable[Size]) -> Size:
    sets = [each for size in sizes for each in sets_of(size)]
    return TIMES.join(map(str, sets)) if len(sets) > 1 else (*sets, 1)[0]


def blocks_of(size: Size) -> tuple[Size, ...]:
    """The summands of a sum, and else the size itself."""
    if isinstance(size, int) or TIMES in size or PLUS not in size:
        return (size,)
    parts: list[str] = []
    for piece in size.split(PLUS):
        # A set's own name may have a plus in a script, as S^+ and X_{h+1} do.
        if parts and (parts[-1].endswith(("^", "_")) or parts[-1].count("{") > parts[-1].count("}")):
            parts[-1] += PLUS + piece
        else:
            parts.append(piece)
    return tuple(int(part) if part.isdigit() else part.replace(_INNER_TIMES, TIMES) for part in parts)


def sum_of(sizes: Iterable[Size]) -> Size:
    """It is only a count, so the order does not matter. A product of sums is multiplied out, for want of brackets."""
    blocks = [product_of(each) for size in sizes for each in product(*map(blocks_of, sets_of(size)))]
    names, number = sorted(b for b in blocks if isinstance(b, str)), sum(b for b in blocks if isinstance(b, int))
    if not names or len(blocks) == 1:
        return names[0] if names else number
    return PLUS.join([*(name.replace(TIMES, _INNER_TIMES) for name in names), *[str(number)] * bool(number)])


def names_of(size: Size) -> list[str]:
    """The named sets that it is made of."""
    if isinstance(size, int):
        return []
    parts = sets_of(size) if TIMES in size else blocks_of(size)
    return [name for each in parts for name in names_of(each)] if parts[1:] else [size]


def place_in_a_tuple(size: Size) -> tuple[bool, bool, str]:
    """States come first and actions next, so that a table has one layout however its author orders the indices."""
    return size != STATES, size != ACTIONS, str(size)


def length(size: Size, sizes: Mapping[str, int]) -> int:
    if isinstance(size, int):
        return size
    if TIMES in size:
        return prod(length(each, sizes) for each in sets_of(size))
    blocks = blocks_of(size)
    return sum(length(each, sizes) for each in blocks) if blocks[1:] else sizes[size]


def resized(size: Size, sizes: Mapping[Size, Size]) -> Size:
    def of_one_set(own: Size) -> Size:
        blocks = blocks_of(own)
        return sizes.get(own) or (sum_of(resized(each, sizes) for each in blocks) if blocks[1:] else own)

    return product_of(map(of_one_set, sets_of(size)))
