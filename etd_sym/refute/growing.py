"""Adds states for as long as that brings failure nearer, as it does if a constant hides a size."""

from collections.abc import Iterator
from itertools import product

from etd_sym.refute.hunt import Hunt, Point
from etd_sym.sample.budget import SECOND, Budget
from etd_sym.sample.domains import Inflow, domain_of
from etd_sym.sample.sizes import allows_sizes
from etd_sym.sample.values import Values, axes_of_sizes

MAX_SIZE = 2_000

_MAX_COST = SECOND / 20
_NOTICEABLE = 1e-7
_STATES_TRIED = 4


def grow(hunt: Hunt, start: Point, budget: Budget) -> None:
    best, name = start, hunt.rng.choice(hunt.free_sizes)
    inflows = list(dict.fromkeys(inflow for symbol in start.values for inflow in domain_of(symbol.kind).inflows))
    while hunt and budget:
        count = best.sizes[name]
        sizes = {**best.sizes, name: count + max(1, count // 2)}
        if sizes[name] > MAX_SIZE or hunt.cost(sizes) > _MAX_COST or not allows_sizes(hunt.step.context, sizes):
            return
        for inflow, originals in product(inflows, _originals(hunt, count, sizes[name] - count)):
            point = hunt.near(sizes, _with_copies(best.values, name, originals, inflow)) if hunt and budget else None
            if point and point.violation > best.violation + _NOTICEABLE:
                best = point
                inflows = list(dict.fromkeys([inflow, *inflows]))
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


def _with_copies(values: Values, name: str, originals: list[int], inflow: Inflow) -> Values:
    return {
        symbol: domain_of(symbol.kind).grow(value, axes_of_sizes(symbol, [name]), originals, inflow)
        for symbol, value in values.items()
    }
