"""Adds states for as long as that brings failure nearer, as it does if a constant hides a size."""

from collections.abc import Iterator
from itertools import product
from math import inf

from etd_sym.numbers import spectra
from etd_sym.refute.state import SearchState, Trial
from etd_sym.sample.budget import SECOND, Budget
from etd_sym.sample.domains import Inflow, domain_of
from etd_sym.sample.layout import Layout
from etd_sym.sample.sizes import allows_sizes
from etd_sym.sample.values import Values

MAX_SIZE = 2_000
"""Enough for a constant of 44 that stands for the root of the size."""

_MAX_COST = SECOND / 20  # of one evaluation, which leaves effort for the several tries that a size takes
_NOTICEABLE = 1e-7  # a smaller gain in violation may be rounding
_STATES_TRIED = 4  # at random, as the one to copy many times
_DIGITS = 3  # violations that agree to so many are taken for one, and those that round to 0 for trivial ties


def grow_surveyed(search: SearchState, budget: Budget) -> None:
    """From the surveyed trials that came nearest to failing, one for each violation."""
    starts = {round(trial.violation, _DIGITS): trial for trial in search.surveyed if trial.height(10**-_DIGITS) > -inf}
    for violation in sorted(starts if search.free_sizes else (), reverse=True):
        if search.goes_on(budget):
            grow(search, starts[violation], budget)


def grow(search: SearchState, start: Trial, budget: Budget) -> None:
    best, name = start, search.rng.choice(search.free_sizes)
    most = spectra.MAX_SIZE if search.solver.has_spectra else MAX_SIZE
    inflows = list(dict.fromkeys(inflow for symbol in start.values for inflow in domain_of(symbol.kind).inflows))
    while search.goes_on(budget):
        count = best.sizes[name]
        sizes = {**best.sizes, name: count + max(1, count // 2)}
        if sizes[name] > most or search.cost(sizes) > _MAX_COST or not allows_sizes(search.step.context, sizes):
            return
        for inflow, originals in product(inflows, _originals(search, count, sizes[name] - count)):
            if not search.goes_on(budget):
                return
            trial = search.visit_near(sizes, _with_copies(best, name, originals, inflow))
            if trial and trial.violation > best.violation + _NOTICEABLE:
                best = trial
                inflows = list(dict.fromkeys([inflow, *inflows]))
                break
        else:
            return


def _originals(search: SearchState, count: int, added: int) -> Iterator[list[int]]:
    """The states to copy: the last ones, which are the latest copies, or the first ones, or one many times."""
    if added > 1:
        yield list(range(count - added, count))
        yield list(range(added))
    for state in dict.fromkeys([count - 1, *search.rng.sample(range(count), min(count, _STATES_TRIED))]):
        yield [state] * added


def _with_copies(trial: Trial, name: str, originals: list[int], inflow: Inflow) -> Values:
    return {
        symbol: domain_of(symbol.kind).grow(value, Layout.of(symbol, trial.sizes, [name]), originals, inflow)
        for symbol, value in trial.values.items()
    }
