"""Hill climbing on the violation through exact values. It reaches corners and far scales, which gradients do not."""

from collections.abc import Callable, Iterator
from itertools import cycle
from math import sqrt
from random import Random
from typing import NamedTuple

from etd_sym.refute.growing import grow
from etd_sym.refute.state import TIE, SearchState, Trial
from etd_sym.refute.surveying import STYLES
from etd_sym.sample.budget import SECOND, Budget
from etd_sym.sample.domains import domain_of
from etd_sym.sample.styles import Style
from etd_sym.sample.values import Sizes, Values

MIN_CLIMB_EFFORT = SECOND / 20
"""With less, a climb ends before it has gone anywhere."""

_SIZES = (2, 3, 2, 4, 2, 3, 6, 2, 3, 5, 2, 8, 3, 1, 12, 2)  # mostly small, where a mutation is cheap and changes much
_TIE_WIDTHS = (1e-2, 1e-14, 1e-3, 1e-2, 0.0)  # some claims fail only next to a tie
_CLIMBS = 10  # at least, so that one that creeps upwards cannot take all the effort
_STARTS = 8  # drawn for one climb, which takes the highest
_PATIENCE = 30  # mutations with no progress that end a climb; as many again for each symbol
_PROGRESS = 1 / 100  # of the violation; a smaller gain is taken, but does not renew the patience

# A fresh scalar respects its bounds, which a mutated one often breaks. A fresh array loses all that was gained.
_CHANCE_OF_A_FRESH_SCALAR = 0.4
_CHANCE_OF_A_FRESH_ARRAY = 0.15

Visit = Callable[[Sizes, Values], Trial | None]
"""Measures allowed values."""


class Course(NamedTuple):
    """The settings of one climb."""

    states: int
    tie_width: float


def courses() -> Iterator[Course]:
    return map(Course, cycle(_SIZES), cycle(_TIE_WIDTHS))


def climb_from_fresh_starts(search: SearchState, budget: Budget) -> None:
    effort = max(budget.left / _CLIMBS, MIN_CLIMB_EFFORT)
    for course in courses():
        if not search.goes_on(budget):
            return
        with search.next_yardstick():
            if start := best_start(search, course, search.visit, budget):
                summit = climb(search, start, course, search.visit, budget.part(effort))
                if search.free_sizes:
                    grow(search, summit, budget.part(effort / 4) if search.has_tables else budget)


def best_start(search: SearchState, course: Course, visit: Visit, budget: Budget) -> Trial | None:
    sizes = search.sizes(course.states)
    if sizes is None:
        return None
    drawn = (search.draw(sizes, search.rng.choice(STYLES)) for _ in range(_STARTS) if search.goes_on(budget))
    trials = (visit(sizes, values) for values in drawn if values is not None)
    return max(filter(None, trials), key=lambda trial: trial.height(course.tie_width), default=None)


def climb(search: SearchState, start: Trial, course: Course, visit: Visit, budget: Budget) -> Trial:
    best, failures, width = start, 0, course.tie_width
    while search.goes_on(budget) and failures < _PATIENCE * (1 + len(search.context.symbols)):
        failures += 1
        values = search.solver.solve(best.sizes, _mutated(best.values, search.rng), Style.MIXED)
        candidate = None if values is None else visit(best.sizes, values)
        if candidate and candidate.height(width) >= best.height(width):
            if candidate.height(width) > best.height(width) + TIE + _PROGRESS * abs(best.violation):
                failures = 0
            best = candidate
    return best


def _mutated(values: Values, rng: Random) -> Values:
    """With one or two symbols changed. One that is left out gets drawn afresh, within its bounds."""
    mutated = dict(values)
    weights = [sqrt(len(value.flat)) for value in values.values()]
    for symbol in rng.choices(list(values), weights, k=rng.choice((1, 1, 2))):
        if rng.random() < (_CHANCE_OF_A_FRESH_ARRAY if symbol.shape.axes else _CHANCE_OF_A_FRESH_SCALAR):
            mutated.pop(symbol, None)
        else:
            mutated[symbol] = domain_of(symbol.kind).mutate(values[symbol], rng)
    return mutated
