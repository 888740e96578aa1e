"""Hill climbing on the violation through exact values. It reaches corners and far scales, which gradients do not."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import inf
from random import Random

from etd_sym.refute.budget import Budget
from etd_sym.refute.draws import tiny
from etd_sym.refute.entries import CHAINS, Values, flatten, map_entries, reshape, unit_row, with_entry, with_row
from etd_sym.refute.hunt import TIE, Hunt, Point
from etd_sym.refute.sizes import allows_sizes
from etd_sym.terms import Entries, Symbol

MAX_SIZE = 40

_PATIENCE = 60
_LONGEST_NUMBER = 200  # bits


def height(point: Point, tie_width: float) -> float:
    """Trivial ties, as at v = 0 or a discount near 1, would hold a climb, so those within the width count as low."""
    return -inf if abs(point.violation) < tie_width else point.violation


def climb(hunt: Hunt, start: Point, budget: Budget, tie_width: float) -> Point:
    best, failures = start, 0
    while hunt and budget and failures < _PATIENCE * (1 + len(hunt.context.symbols)) // 2:
        failures += 1
        candidate = hunt.near(best.sizes, _mutated(best.values, hunt.rng))
        if candidate and height(candidate, tie_width) >= height(best, tie_width):
            if height(candidate, tie_width) > height(best, tie_width) + TIE + abs(best.violation) / 100:
                failures = 0
            best = candidate
    return best


def grow(hunt: Hunt, start: Point) -> None:
    """Add a state at a time for as long as that brings failure nearer, as it does if a constant hides a size."""
    best = start
    name = hunt.rng.choice(hunt.free_sizes)
    while hunt and best.sizes[name] < MAX_SIZE:
        sizes = {**best.sizes, name: best.sizes[name] + 1}
        if not allows_sizes(hunt.step.context, sizes):
            return
        larger = (hunt.near(sizes, values) for values in _splittings(best, name, hunt.rng) if hunt)
        better = (point for point in larger if point and point.violation > best.violation + TIE)
        if (found := next(better, None)) is None:
            return
        best = found


def _splittings(point: Point, name: str, rng: Random) -> Iterator[Values]:
    count = point.sizes[name]
    for state in rng.sample(range(count), min(count, 5)):
        for in_series in (False, True):
            yield {each: _split(each, entries, name, state, in_series) for each, entries in point.values.items()}


def _split(symbol: Symbol, entries: Entries, name: str, state: int, in_series: bool) -> Entries:
    """With a copy of the state as the last one. A chain reaches the copy from the state itself, or not at all."""
    has_row, has_column = (size == name for size in symbol.shape)
    if has_row:
        entries = (*entries, entries[state])
    if not has_column:
        return entries
    if symbol.kind not in CHAINS:
        return tuple((*row, row[state]) for row in entries)
    entries = tuple((*row, Fraction(0)) for row in entries)
    columns = len(entries[0])
    return with_row(entries, state, unit_row(columns, columns - 1)) if in_series and has_row else entries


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
