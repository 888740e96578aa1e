"""Sizes that the assumptions and the rank kinds allow, and the part of a context that bears on a step."""

from functools import lru_cache
from random import Random

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.walk import Undecided
from etd_sym.sample.dependence import symbols_of
from etd_sym.sample.domains import domain_of
from etd_sym.sample.values import Sizes, array_shape
from etd_sym.terms import (
    STATES,
    Assignment,
    Context,
    SizeOf,
    Step,
    chosen_indices,
    free_indices,
    sizes_in,
    symbols_in,
)
from etd_sym.terms.relevance import connected

_ATTEMPTS_NEAR = 10  # at the number of states that is asked for
_ATTEMPTS_ANYWHERE = 70  # then at any sizes, up to a bound that rises by 1 each time


@lru_cache(maxsize=256)
def size_names(context: Context) -> tuple[str, ...]:
    """The number of states first, which every assignment gives."""
    sides = [side for assumption in context.assumptions for side in assumption.sides]
    of_states = [SizeOf(state.size) for state in context.states]
    return tuple(sizes_in(SizeOf(STATES), *context.symbols, *of_states, *sides))


def choose_sizes(context: Context, largest: int, rng: Random, given: Sizes | None = None) -> dict[str, int] | None:
    """About `largest` states, if the context allows that; the other sizes are mostly no larger."""
    fixed = _fixed_sizes(context) | dict(given or {})
    for attempt in range(_ATTEMPTS_NEAR + _ATTEMPTS_ANYWHERE):
        if attempt < _ATTEMPTS_NEAR:
            sizes = {name: _companion(largest, rng) for name in size_names(context)} | {STATES: largest}
        else:
            sizes = {name: rng.randint(1, attempt - _ATTEMPTS_NEAR + 2) for name in size_names(context)}
        if allows_sizes(context, sizes | fixed):
            return sizes | fixed
    return None


def _companion(states: int, rng: Random) -> int:
    """Another size, often at an edge: one feature, or as many as there are states."""
    return rng.choice((1, 1, min(2, states), max(1, states - 1), states, rng.randint(1, states + 1)))


def allows_sizes(context: Context, sizes: Sizes) -> bool:
    if not all(domain_of(symbol.kind).allows_shape(array_shape(symbol, sizes)) for symbol in context.symbols):
        return False
    about_sizes = tuple(
        each for each in context.assumptions if not symbols_of(each) and not chosen_indices(*each.sides)
    )
    try:
        return not about_sizes or ExactEvaluator(Assignment(sizes, {}), Context(assumptions=about_sizes)).allows()
    except Undecided:
        return False


@lru_cache(maxsize=256)
def _fixed_sizes(context: Context) -> dict[str, int]:
    return context.fixed_sizes


def relevant_context(step: Step) -> Context:
    """The step's symbols, those that assumptions tie to them, and the assumptions on them and on the sizes."""
    context = step.context
    needed = set(symbols_in(*step.relation.sides))
    needed.update(*map(symbols_of, connected(context.assumptions, needed, symbols_of)))
    assumptions = tuple(assumption for assumption in context.assumptions if needed.issuperset(symbols_of(assumption)))
    states = [index for side in step.relation.sides for index in free_indices(side)]
    states += [index for assumption in assumptions for index in chosen_indices(*assumption.sides)]
    symbols = tuple(symbol for symbol in context.symbols if symbol in needed)
    return Context(symbols, tuple(dict.fromkeys(states)), assumptions)
