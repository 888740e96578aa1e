"""Adds states for as long as that brings failure nearer, as it does if a constant hides a size."""

from collections.abc import Iterator
from enum import Enum, auto
from fractions import Fraction
from itertools import product

from etd_sym.refute.hunt import Hunt, Point
from etd_sym.sample.budget import SECOND, Budget
from etd_sym.sample.entries import CHAINS, DISTRIBUTIONS, Values, unit_row, with_row
from etd_sym.sample.sizes import allows_sizes
from etd_sym.terms import Entries, Symbol

MAX_SIZE = 2_000

_MAX_COST = SECOND / 20
_NOTICEABLE = 1e-7
_STATES_TRIED = 4


class _Entry(Enum):
    """How a chain gets to the copies of a state."""

    SHARED = auto()  # they share what the state had, which keeps stationarity, reversibility and fixed points
    NEVER = auto()
    IN_SERIES = auto()


def grow(hunt: Hunt, start: Point, budget: Budget) -> None:
    best, name = start, hunt.rng.choice(hunt.free_sizes)
    ways = list(_Entry) if any(symbol.kind in CHAINS for symbol in start.values) else [_Entry.SHARED]
    while hunt and budget:
        count = best.sizes[name]
        sizes = {**best.sizes, name: count + max(1, count // 2)}
        if sizes[name] > MAX_SIZE or hunt.cost(sizes) > _MAX_COST or not allows_sizes(hunt.step.context, sizes):
            return
        for way, originals in product(ways, _originals(hunt, count, sizes[name] - count)):
            point = hunt.near(sizes, _with_copies(best.values, name, originals, way)) if hunt and budget else None
            if point and point.violation > best.violation + _NOTICEABLE:
                best = point
                ways = list(dict.fromkeys([way, *ways]))
                break
        else:
            return


def _originals(hunt: Hunt, count: int, added: int) -> Iterator[list[int]]:
    """The states to copy: the last ones, which are the latest copies, or the first ones, or one many times."""
    if added > 1:
        yield list(range(count - added, count))
        yield list(range(added))
    for state in dict.fromkeys([count - 1, *hunt.rng.sample(range(count), min(count, _STATES_TRIED))]):
        yield [state] * added


def _with_copies(values: Values, name: str, originals: list[int], way: _Entry) -> Values:
    return {symbol: _extended(symbol, entries, name, originals, way) for symbol, entries in values.items()}


def _extended(symbol: Symbol, entries: Entries, name: str, originals: list[int], way: _Entry) -> Entries:
    has_row, has_column = (size == name for size in symbol.shape)
    if has_row and symbol.kind in DISTRIBUTIONS and way is _Entry.SHARED:
        return tuple((share,) for share in _shared(tuple(row[0] for row in entries), originals))
    if has_column and symbol.kind not in CHAINS:
        entries = tuple((*row, *(row[state] for state in originals)) for row in entries)
    elif has_column and way is _Entry.SHARED:
        entries = tuple(_shared(row, originals) for row in entries)
    elif has_column:
        entries = tuple(row + (Fraction(0),) * len(originals) for row in entries)
    if not has_row:
        return entries
    for state in originals:
        entries = (*entries, entries[state])
        if has_column and symbol.kind in CHAINS and way is _Entry.IN_SERIES:
            entries = with_row(entries, state, unit_row(len(entries[0]), len(entries) - 1))
    return entries


def _shared(masses: tuple[Fraction, ...], originals: list[int]) -> tuple[Fraction, ...]:
    shares = [mass and mass / (1 + originals.count(state)) for state, mass in enumerate(masses)]
    return (*shares, *(shares[state] for state in originals))
