"""Chosen states. The solver and the searches know none: they are given numbered entries in their place."""

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from random import Random

from etd_sym.evaluate.walk import Indices
from etd_sym.sample.sizes import relevant_context
from etd_sym.sample.values import Sizes
from etd_sym.terms import Assignment, Context, Index, Number, Relation, SizeOf, Step, length, substitute

_APART = 0.7
"""How often a chosen state is made to differ from those before it. Strict assumptions tend to need that."""


def draw_choice(context: Context, sizes: Sizes, rng: Random) -> dict[Index, int]:
    """Where a size is open, all that matters is which states coincide, so the lowest numbers do."""
    choice: dict[Index, int] = {}
    for state in (each for each in context.states if each.chosen):
        count = length(state.size, sizes)
        if isinstance(state.size, str) and state.size not in context.fixed_sizes:
            taken = max((number for other, number in choice.items() if other.size == state.size), default=0)
            is_new = not taken or (taken < count and rng.random() < _APART)
            choice[state] = taken + 1 if is_new else rng.randint(1, taken)
        else:
            choice[state] = rng.randint(1, count)
    return choice


def choice_in(assignment: Assignment) -> dict[Index, int]:
    return {state: number for state, number in assignment.states.items() if state.chosen}


def choice_bearing_on(step: Step, assignment: Assignment) -> dict[Index, int]:
    return {state: assignment.states[state] for state in relevant_context(step).states if state.chosen}


def with_states(assignment: Assignment, states: Indices) -> Assignment:
    return replace(assignment, states={**assignment.states, **states})


def numbered_step(step: Step, choice: Indices) -> Step:
    if not choice:
        return step
    return replace(step, relation=_numbered(step.relation, choice), context=numbered_context(step.context, choice))


def numbered_context(context: Context, choice: Indices) -> Context:
    """With the choice written into the assumptions, after one that each size is large enough for it."""
    return _numbered_context(context, tuple(choice.items())) if choice else context


@lru_cache(maxsize=256)
def _numbered_context(context: Context, numbers: tuple[tuple[Index, int], ...]) -> Context:
    choice = dict(numbers)
    room = [Relation(SizeOf(state.size), ">=", Number(Fraction(number))) for state, number in numbers if number > 1]
    return replace(
        context,
        states=tuple(state for state in context.states if state not in choice),
        assumptions=(*room, *(_numbered(assumption, choice) for assumption in context.assumptions)),
        laws=tuple(law.map(lambda side: substitute(side, {}, choice)) for law in context.laws),
    )


def _numbered(relation: Relation, choice: Indices) -> Relation:
    return relation.map(lambda side: substitute(side, {}, choice))
