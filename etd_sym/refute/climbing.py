"""Hill climbing on the violation through exact values. It reaches corners and far scales, which gradients do not."""

from collections.abc import Callable
from fractions import Fraction
from math import inf
from random import Random

from etd_sym.refute.hunt import TIE, Hunt, Point
from etd_sym.sample.budget import Budget
from etd_sym.sample.draws import Style, tiny
from etd_sym.sample.entries import CHAINS, Sizes, Values, flatten, map_entries, reshape, unit_row, with_entry, with_row
from etd_sym.terms import Entries, Symbol

_PATIENCE = 60
_LONGEST_NUMBER = 200  # bits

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
    weights = [len(flatten(values[symbol])) ** 0.5 for symbol in symbols]
    for symbol in rng.choices(symbols, weights, k=rng.choice((1, 1, 2))):
        if rng.random() < (0.4 if not symbol.shape.axes else 0.15):
            mutated.pop(symbol, None)
        else:
            mutated[symbol] = map_entries(_moved(symbol, values[symbol], rng), _shortened)
    return mutated


def _shortened(number: Fraction) -> Fraction:
    return (
        Fraction(float(number)) if number.denominator.bit_length() > _LONGEST_NUMBER and abs(number) < 1e30 else number
    )


def _moved(symbol: Symbol, entries: Entries, rng: Random) -> Entries:
    numbers, columns = flatten(entries), len(entries[0])
    position = rng.randrange(len(numbers))
    if symbol.kind in CHAINS and rng.random() < 0.6:
        row = rng.choice((unit_row(columns, position % columns), rng.choice(entries)))
        return with_row(entries, position // columns, row)
    if len(numbers) > 1 and rng.random() < 0.15:
        other = rng.randrange(len(numbers))
        numbers[position], numbers[other] = numbers[other], numbers[position]
        return reshape(numbers, columns)
    number, largest = numbers[position], max(map(abs, numbers)) or Fraction(1)
    changes: tuple[Callable[[], Fraction], ...] = (
        lambda: Fraction(0),
        lambda: -number,
        lambda: rng.choice(numbers),
        lambda: largest * rng.choice((1, -1)),
        lambda: number * _factor(rng),
        lambda: number * _factor(rng),
        lambda: 1 - (1 - number) * _factor(rng),
        lambda: number + largest * Fraction(rng.randint(-9, 9), 10),
        lambda: number + largest * Fraction(rng.randint(-9, 9), 10 ** rng.randint(1, 5)),
    )
    return with_entry(entries, position, rng.choice(changes)())


def _factor(rng: Random) -> Fraction:
    return rng.choice((Fraction(1, 2), Fraction(1, 10), tiny(rng))) ** rng.choice((1, 1, -1))
