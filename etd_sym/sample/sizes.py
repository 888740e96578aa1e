"""Sizes that the assumptions and the rank kinds allow, and the part of a context that bears on a step."""

from dataclasses import replace
from functools import lru_cache
from random import Random

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.walk import Undecided
from etd_sym.sample.dependence import is_a_table, is_spectral, subject_of, symbols_of
from etd_sym.sample.domains import domain_of
from etd_sym.sample.pairs import untangled
from etd_sym.sample.values import Sizes, array_shape
from etd_sym.terms import (
    ACTIONS,
    STATES,
    Assignment,
    Attains,
    Context,
    Index,
    Law,
    Relation,
    SizeOf,
    Step,
    Symbol,
    chosen_indices,
    free_indices,
    sizes_in,
    symbols_in,
)
from etd_sym.terms.relevance import connected

_ATTEMPTS_NEAR = 10  # at the number of states that is asked for
_ATTEMPTS_ANYWHERE = 70  # then at any sizes, up to a bound that rises by 1 each time
_CHANCE_OF_EQUAL_SIZES = 0.65
_ACTIONS = (2, 2, 2, 2, 2, 3, 3, 3, 1, 4)  # a choice matters even with one state, and every table grows with it


@lru_cache(maxsize=256)
def size_names(context: Context) -> tuple[str, ...]:
    """The number of states first, which every assignment gives."""
    sides = [side for fact in facts_of(context) for side in fact.sides]
    of_states = [SizeOf(state.size) for state in context.states]
    return tuple(sizes_in(SizeOf(STATES), *context.symbols, *of_states, *sides))


def with_sizes_of(relation: Relation, context: Context) -> Context:
    """With an index for each size that the relation alone is left to have, as c I >= I may be. It is then drawn too."""
    missing = [size for size in sizes_in(*relation.sides) if size not in size_names(context)]
    return replace(context, states=(*context.states, *(Index("j", size) for size in missing))) if missing else context


def choose_sizes(
    context: Context, largest: int, rng: Random, given: Sizes | None = None, spectral: bool = False
) -> dict[str, int] | None:
    """About `largest` states, if the context allows that; the other sizes are mostly no larger.

    Where eigenvalues matter, or `spectral` says so, they are often as large: no matrix of one row shows anything.
    """
    fixed = _fixed_sizes(context) | dict(given or {})
    if (spectral or has_spectra(context)) and rng.random() < _CHANCE_OF_EQUAL_SIZES:
        equal = {name: _companion(name, largest, rng) if name == ACTIONS else largest for name in size_names(context)}
        if allows_sizes(context, equal | fixed):
            return equal | fixed
    for attempt in range(_ATTEMPTS_NEAR + _ATTEMPTS_ANYWHERE):
        if attempt < _ATTEMPTS_NEAR:
            sizes = {name: _companion(name, largest, rng) for name in size_names(context)} | {STATES: largest}
        else:
            sizes = {name: rng.randint(1, attempt - _ATTEMPTS_NEAR + 2) for name in size_names(context)}
        if allows_sizes(context, sizes | fixed):
            return sizes | fixed
    return None


def _companion(name: str, states: int, rng: Random) -> int:
    """Another size, often at an edge: one feature, or as many as there are states."""
    if name == ACTIONS:
        return rng.choice(_ACTIONS)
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
    """The step's symbols, those that assumptions and laws tie to them, and what is said of them and of the sizes."""
    context = step.context
    needed = set(symbols_in(*step.relation.sides))
    facts = without_idle_subjects([*untangled(context.assumptions), *context.laws], needed)
    needed.update(*map(symbols_of, connected(facts, needed, symbols_of)))
    facts = [fact for fact in facts if needed.issuperset(symbols_of(fact))]
    states = [index for side in step.relation.sides for index in free_indices(side)]
    states += [index for fact in facts for index in chosen_indices(*fact.sides)]
    return Context(
        tuple(symbol for symbol in context.symbols if symbol in needed),
        tuple(dict.fromkeys(states)),
        tuple(fact for fact in facts if isinstance(fact, Relation)),
        tuple(fact for fact in facts if isinstance(fact, Law)),
        context.functions,
    )


def has_tables(context: Context) -> bool:
    """Whether it goes beyond vectors and matrices over states, as an MDP with actions or an unknown function does."""
    has_other_sets = any(index.size != STATES for index in context.states)
    return has_other_sets or bool(context.laws or context.functions) or any(map(is_a_table, context.symbols))


def has_spectra(context: Context) -> bool:
    """Whether it speaks of eigenvalues, or has a kind of square matrix."""
    return any(symbol.kind.form for symbol in context.symbols) or any(map(is_spectral, facts_of(context)))


def facts_of(context: Context) -> list[Relation | Law]:
    return [*context.assumptions, *context.laws]


def without_idle_subjects(facts: list[Relation | Law], needed: set[Symbol]) -> list[Relation | Law]:
    """An optimal value or policy that nothing else speaks of can be worked out last, and only for a counterexample."""
    for fact in reversed(facts):
        subject = subject_of(fact) if isinstance(fact, Relation) else None
        others = [each for each in facts if each is not fact]
        if subject is None or subject in needed or any(subject in symbols_of(each) for each in others):
            continue
        if subject.kind.sign == ">=" if isinstance(fact, Attains) else subject.kind.is_free:  # so that there is one
            return without_idle_subjects(others, needed)
    return facts
