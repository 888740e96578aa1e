"""Hill climbing on the violation through exact values. It reaches corners and far scales, which gradients do not."""

from collections.abc import Callable
from math import inf
from random import Random

from etd_sym.refute.hunt import TIE, Hunt, Point
from etd_sym.sample.budget import Budget
from etd_sym.sample.domains import domain_of
from etd_sym.sample.styles import Style
from etd_sym.sample.values import Sizes, Values

_PATIENCE = 60

Visit = Callable[[Sizes, Values], Point | None]


def height(point: Point, tie_width: float) -> float:
    """Trivial ties, as at v = 0 or a discount near 1, would hold a climb, so those within the width count as low."""
    return -inf if abs(point.violation) < tie_width else point.violation


def climb(hunt: Hunt, start: Point, budget: Budget, tie_width: float, visit: Visit) -> Point:
    best, failures = start, 0
    while hunt and budget and failures < _PATIENCE * (1 + len(hunt.context.symbols)) // 2:
        failures += 1
        values = hunt.solver.solve(best.sizes, _mutated(best.values, hunt.rng), Style.MIXED)
        candidate = None if values is None else visit(best.sizes, values)
        if candidate and height(candidate, tie_width) >= height(best, tie_width):
            if height(candidate, tie_width) > height(best, tie_width) + TIE + abs(best.violation) / 100:
                failures = 0
            best = candidate
    return best


def _mutated(values: Values, rng: Random) -> Values:
    """With one or two symbols changed. One that is left out gets drawn afresh, within its bounds."""
    mutated = dict(values)
    symbols = list(values)
    weights = [len(values[symbol].flat) ** 0.5 for symbol in symbols]
    for symbol in rng.choices(symbols, weights, k=rng.choice((1, 1, 2))):
        if rng.random() < (0.4 if not symbol.shape.axes else 0.15):
            mutated.pop(symbol, None)
        else:
            mutated[symbol] = domain_of(symbol.kind).mutate(values[symbol], rng)
    return mutated
