"""Random testing: fresh allowed values, size after size."""

from itertools import chain, cycle

from etd_sym.refute.state import SearchState
from etd_sym.sample.budget import Budget
from etd_sym.sample.sizes import allows_sizes
from etd_sym.sample.styles import Style
from etd_sym.terms import ACTIONS, Power, subterms

STYLES = (
    Style.STRUCTURED,
    Style.MIXED,
    Style.STRUCTURED,
    Style.EXTREME,
    Style.MIXED,
    Style.SMALL,
    Style.HIGH,
    Style.LOW,
)
"""To choose from at random. Generic values are left out: what fails at those has failed in the quick search."""

_LARGE_STYLES = (Style.STRUCTURED, Style.HIGH, Style.STRUCTURED, Style.MIXED)  # large and random is far from any bound

# A size is listed as often as it deserves a turn.
_SMALL_SIZES = (2, 3, 2, 4, 1, 3, 2, 5, 4, 3)
_LARGE_SIZES = (6, 5, 7, 16, 6, 8, 10, 6, 7, 13, 5, 9, 6, 8, 20)
_SIZES_ALONE = range(1, 65)
_TELLING_EXPONENTS = range(5, 41)  # smaller ones are among the small sizes, and larger ones cost too much


def survey_sizes_alone(search: SearchState) -> None:
    """For a step with no symbol."""
    for states in _SIZES_ALONE if search.free_sizes else [1]:
        if search.goes_on() and (sizes := search.sizes(states)):
            search.visit(sizes, {})
            # No draw has many actions, as tables grow with them.
            if ACTIONS in search.free_sizes and allows_sizes(search.step.context, many := {**sizes, ACTIONS: states}):
                search.visit(many, {})


def survey_small_sizes(search: SearchState, budget: Budget) -> None:
    """Each size gets the same effort, so that the small ones, which cost little, get the most values."""
    effort = budget.left / len(_SMALL_SIZES)
    for states in _SMALL_SIZES:
        part = budget.part(effort)
        while search.goes_on(part):
            if (sizes := search.sizes(states)) and (trial := search.visit_fresh(sizes, search.rng.choice(STYLES))):
                search.surveyed.append(trial)


def survey_large_sizes(search: SearchState, budget: Budget) -> None:
    hinted = cycle(_sizes_from_powers(search) or _LARGE_SIZES[::-1])
    for states in chain.from_iterable(zip(cycle(_LARGE_SIZES), hinted)) if search.free_sizes else ():
        if not search.goes_on(budget):
            return
        if sizes := search.sizes(states):
            search.visit_fresh(sizes, search.rng.choice(_LARGE_STYLES))


def _sizes_from_powers(search: SearchState) -> list[int]:
    """The power n of a chain tells apart paths and cycles of about n states."""
    sides = [side for relation in (search.step.relation, *search.context.assumptions) for side in relation.sides]
    exponents = [term.exponent for term in subterms(*sides) if isinstance(term, Power) and term.shape.axes]
    return [exponent + extra for exponent in exponents if exponent in _TELLING_EXPONENTS for extra in (0, 1)]
