"""Exact assignments that meet a context's assumptions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from itertools import chain, cycle, islice
from random import Random
from typing import NamedTuple, TypeVar

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.walk import Indices, Undecided
from etd_sym.sample.anchors import anchor
from etd_sym.sample.budget import SECOND, Budget
from etd_sym.sample.choices import choice_in, draw_choice, numbered_context
from etd_sym.sample.dependence import is_spectral, symbols_of
from etd_sym.sample.domains import domain_of
from etd_sym.sample.laws import laws_are_proved
from etd_sym.sample.mending import LawSolver
from etd_sym.sample.sizes import allows_sizes, choose_sizes, has_spectra, has_tables, size_names
from etd_sym.sample.styles import Style
from etd_sym.sample.trials import Coefficients
from etd_sym.sample.values import Sizes, Values, array_shape
from etd_sym.terms import ACTIONS, STATES, Array, Assignment, Context, Index, Kind, length

T = TypeVar("T")


class Request(NamedTuple):
    states: int  # or as near to that as the context allows
    style: Style


class Seed(IntEnum):
    """One for each purpose, so that none repeats the draws of another."""

    FIRST = 0
    MORE_WITNESSES = 1
    HARD_WITNESS = 2
    LONG_SEARCH = 3
    QUICK_SEARCH = 4


_WITNESSES = (
    Request(1, Style.SMALL),
    Request(1, Style.STRUCTURED),
    Request(2, Style.GENERIC),
    Request(2, Style.SMALL),
    Request(2, Style.LOW),
    Request(2, Style.EXTREME),
    Request(3, Style.GENERIC),
    Request(3, Style.STRUCTURED),
    Request(3, Style.HIGH),
    Request(4, Style.STRUCTURED),
    Request(4, Style.GENERIC),
    Request(5, Style.SMALL),
)
"""Every style, and every size that is cheap to evaluate at."""

_PROVABLE = 3  # states, at which a law takes z3 no time to speak of
_MORE_ROUNDS = 4  # through those requests, if most of them failed
_HARD_SIZES = (1, 2, 3, 2, 4, 3, 5, 6, 7, 8, 10, 12, 16)  # if all failed, the assumptions may need many states

_ATTEMPTS = 6  # at one request; every third mixes the styles, since the one asked for may not meet the assumptions
_CHOICES = 4  # of the chosen states, drawn for one request
_CHANCE_OF_BORROWING = 0.6  # for each symbol: enough to keep what was hard to find, and still to vary the rest
_REQUEST_COST = 10
_NO_SIZES_COST = SECOND / 100  # all tries at sizes have failed

_GENERIC_CANDIDATES = 6  # at most so many are drawn,
_GENERIC_ENOUGH = 3  # and the best of so many allowed ones is taken
_PEAKED_CANDIDATES = 12

_COMPLETING_STYLES = (Style.SIMPLEST, *(Style.SMALL, Style.STRUCTURED, Style.MIXED) * 8)
_ATTEMPTS_AT_A_SIZE = 4  # before completion tries one more state


class AssignmentSampler:
    """Draws values for the symbols of a context."""

    def __init__(self, context: Context, budget: Budget, seed: Seed = Seed.FIRST):
        self.context = context
        self.budget = budget
        self.rng = Random(seed)
        self.solver = LawSolver(context, self.rng, budget)

    def draw(
        self,
        sizes: Sizes,
        style: Style,
        known: Sequence[Assignment] = (),
        choice: Indices | None = None,
        wished: Values | None = None,
    ) -> Values | None:
        """Where fresh values keep failing, some are taken over from an assignment that is known to be allowed.

        The choice must give a number to each chosen state of the assumptions.
        """
        solver = self.solver
        if choice:
            numbered = numbered_context(self.context, choice)
            if not allows_sizes(numbered, sizes):
                return None
            solver = LawSolver(numbered, self.rng, self.budget)
            solver.approximates = self.solver.approximates
        for attempt in range(_ATTEMPTS):
            start = self._borrowed(self.rng.choice(known), sizes) if known and attempt >= _ATTEMPTS // 2 else {}
            values = solver.solve(sizes, (wished or {}) | start, style if attempt % 3 < 2 else Style.MIXED)
            if values is not None or not self.budget:
                return values
        return None

    def assignments(self, requests: Iterable[Request], known: Sequence[Assignment] = ()) -> Iterator[Assignment]:
        """One for each request that can be met, while the budget lasts."""
        for states, style in requests:
            self.budget.spend(_REQUEST_COST)
            sizes = choose_sizes(self.context, states, self.rng)
            if sizes is None:
                self.budget.spend(_NO_SIZES_COST)
            elif assignment := self._assignment(sizes, style, known):
                yield assignment
            if not self.budget:
                return

    def _assignment(self, sizes: Sizes, style: Style, known: Sequence[Assignment]) -> Assignment | None:
        choices = [draw_choice(self.context, sizes, self.rng) for _ in range(_CHOICES)]
        for choice in distinct([*choices, *map(choice_in, known[:1])]):
            if (values := self.draw(sizes, style, known, choice)) is not None:
                others = (state for state in self.context.states if not state.chosen)
                states = {state: self.rng.randint(1, length(state.size, sizes)) for state in others}
                return Assignment(sizes, values, states | choice)
        return None

    def _borrowed(self, source: Assignment, sizes: Sizes) -> Values:
        return {
            symbol: source.values[symbol]
            for symbol in self.context.symbols
            if all(length(size, sizes) == length(size, source.sizes) for size in symbol.shape)
            and self.rng.random() < _CHANCE_OF_BORROWING
        }


def distinct(items: Sequence[T]) -> list[T]:
    """For what has no hash."""
    return [each for place, each in enumerate(items) if each not in items[:place]]


def is_allowed(assignment: Assignment, context: Context, budget: Budget | None = None) -> bool:
    """Whether the kinds and the assumptions hold, and every law is proved. The budget is told what the proofs took."""
    return _meets_assumptions(assignment, context) and laws_are_proved(assignment, context, budget)


def _meets_assumptions(assignment: Assignment, context: Context) -> bool:
    try:
        return ExactEvaluator(assignment, context).allows()
    except Undecided:
        return False


@lru_cache(maxsize=64)
def witnesses(context: Context) -> tuple[Assignment, ...]:
    """About a dozen allowed assignments, generic ones and edges, smallest first. Empty if none was found."""
    requests = (
        [each._replace(states=min(each.states, _PROVABLE)) for each in _WITNESSES] if context.laws else _WITNESSES
    )
    found = _confirmed(AssignmentSampler(context, Budget(SECOND)), requests)
    if len(found) < len(_WITNESSES) // 2:
        found = found or _hard_to_find(context)
        found = found or [each for states in (1, 2, 3) for each in _with_constant_functions(context, states)]
        again = islice(cycle(requests), _MORE_ROUNDS * len(_WITNESSES) if found else 0)
        found += _confirmed(AssignmentSampler(context, Budget(SECOND / 2), Seed.MORE_WITNESSES), again, found)
    return tuple(sorted(distinct(found)[: len(_WITNESSES)], key=lambda each: sum(each.sizes.values())))


def _confirmed(
    sampler: AssignmentSampler, requests: Iterable[Request], known: Sequence[Assignment] = ()
) -> list[Assignment]:
    return [each for each in sampler.assignments(requests, known) if is_allowed(each, sampler.context, sampler.budget)]


def _with_constant_functions(context: Context, states: int) -> list[Assignment]:
    """Where laws tie several functions together, making all of them as near to 0 as their kinds allow often does."""
    if not context.functions or (sizes := choose_sizes(context, states, Random(states))) is None:
        return []
    parts = (Coefficients.of(function) for function in context.functions)
    symbols = [each for offset, slopes, bends in parts for each in (offset, *slopes, *bends) if each in context.symbols]
    zeros = {each: Array.tabulate(array_shape(each, sizes), lambda *_: 0) for each in symbols}
    values = {each: domain_of(each.kind).project(value) for each, value in zeros.items()}
    return [each for each in [complete(context, Assignment(sizes, values))] if each]


def _hard_to_find(context: Context) -> list[Assignment]:
    scalars = anchor(context)
    if scalars is None:
        return []
    known = [each for each in [complete(context, Assignment({}, scalars))] if each] if scalars else []
    requests = cycle([Request(states, Style.MIXED) for states in _HARD_SIZES])
    sampler = AssignmentSampler(context, Budget(SECOND), Seed.HARD_WITNESS)
    candidates = chain(known, sampler.assignments(requests, known))
    return list(islice((each for each in candidates if is_allowed(each, context, sampler.budget)), 1))


@lru_cache(maxsize=64)
def generic_assignment(context: Context) -> Assignment | None:
    """One assignment with as few zeros and coincidences as the assumptions permit.

    It meets them all, but the laws may only have been probed: `is_allowed` says whether they are proved. And as a
    generic eigenvalue is irrational, with an equation about one the equations are met only to the precision of floats.
    """
    known = witnesses(context)
    if not known:
        return None
    sampler = AssignmentSampler(context, Budget(SECOND))
    sampler.solver.approximates = any(each.sign == "=" and is_spectral(each) for each in context.assumptions)
    exact = tuple(each for each in context.assumptions if each.sign != "=" or not sampler.solver.approximates)
    candidates = []
    for sizes in islice(cycle(_roomy_sizes(sampler) or _generic_sizes(context, known)), _GENERIC_CANDIDATES):
        states = {state: 1 + place % length(state.size, sizes) for place, state in enumerate(context.states)}
        apart = {state: number for state, number in states.items() if state.chosen}
        for choice in distinct([apart, choice_in(known[-1])]):
            values = sampler.draw(sizes, Style.GENERIC, known, choice)
            if values is not None and _meets_assumptions(
                candidate := Assignment(sizes, values, states | choice), replace(context, assumptions=exact)
            ):
                candidates.append(candidate)
                break
        if len(candidates) == _GENERIC_ENOUGH or not sampler.budget:
            break
    if not candidates:
        return max(known, key=lambda each: len(set(_numbers(each))))
    candidates.sort(key=_accidents)
    if has_tables(context):
        candidates = sorted([*candidates, *_told_apart(candidates, sampler)], key=_coincidences)
    return next((each for each in candidates if laws_are_proved(each, context)), candidates[0])


def _told_apart(candidates: Sequence[Assignment], sampler: AssignmentSampler) -> Iterator[Assignment]:
    """More, until one has no coincidence. With rows of P that are nearly alike, every greedy policy is optimal."""
    first, context = candidates[0], sampler.context
    for _ in range(_PEAKED_CANDIDATES if all(map(_coincidences, candidates)) else 0):
        domains = {symbol: domain_of(symbol.kind) for symbol in context.symbols if symbol.kind.sums}
        peaked = {
            symbol: domain.draw(first.values[symbol].shape, Style.GENERIC, sampler.rng).map(lambda entry: entry**3)
            for symbol, domain in domains.items()
        }
        values = sampler.draw(first.sizes, Style.GENERIC, (), choice_in(first), peaked) if sampler.budget else None
        if values is not None and _meets_assumptions(candidate := replace(first, values=values), context):
            yield candidate
            if not _coincidences(candidate):
                return


def _coincidences(assignment: Assignment) -> int:
    """Symbols that vanish or equal another, and policies that take one action everywhere."""
    values = [value for symbol, value in assignment.values.items() if symbol.kind is not Kind.BEND]
    blind = sum(len(set(value.rows)) == 1 < len(value.rows) for value in values)
    return len(values) - len({value for value in values if any(value.flat)}) + blind


def _roomy_sizes(sampler: AssignmentSampler) -> list[Sizes]:
    """Where eigenvalues matter. That a sum of outer products is definite bounds its size, as only a draw can tell."""
    context = sampler.context
    if not has_spectra(context) or context.laws:
        return []
    others = [name for name in size_names(context) if name != STATES]
    for states, lengths in ((4, (3, 4)), (4, (4, 3)), (4, (3,)), (3, (3,)), (2, (2,))):
        sizes = {STATES: states} | dict(zip(others, cycle(lengths))) | context.fixed_sizes
        sizes |= {ACTIONS: 3} if ACTIONS in sizes.keys() - context.fixed_sizes.keys() else {}
        choice = draw_choice(context, sizes, sampler.rng)
        if sampler.budget and allows_sizes(context, sizes) and sampler.draw(sizes, Style.GENERIC, (), choice):
            return [sizes]
    return []


def _generic_sizes(context: Context, known: Sequence[Assignment]) -> list[Sizes]:
    """Sizes that differ from each other if they may, and leave vectors room to be independent."""
    others = [name for name in size_names(context) if name != STATES]
    wishes = [
        *_for_tables(context, others),
        {STATES: 6} | {name: 3 + place % 2 for place, name in enumerate(others)},
        {STATES: 4} | dict.fromkeys(others, 2),
        {STATES: 4} | dict.fromkeys(others, 4),
        {STATES: 4} | dict.fromkeys(others, 5),
    ]
    allowed = [sizes for wish in wishes if allows_sizes(context, sizes := wish | context.fixed_sizes)]
    return [allowed[0]] if allowed else [each.sizes for each in reversed(known)]


def _for_tables(context: Context, others: Sequence[str]) -> Iterator[dict[str, int]]:
    """Tables over (s, a, s') grow fast, and so do the proofs of laws."""
    if context.laws:
        yield {STATES: _PROVABLE} | {name: 2 + (place % 2) * (name != ACTIONS) for place, name in enumerate(others)}
    elif ACTIONS in others:
        yield {STATES: 4} | {name: 3 if name == ACTIONS else 2 for name in others}


def _numbers(assignment: Assignment) -> list[Fraction]:
    return [abs(number) for value in assignment.values.values() for number in value.flat]


def _accidents(assignment: Assignment) -> tuple[int, int, Fraction]:
    """Zeros, ones and repeats; then how far the scales are apart."""
    numbers = _numbers(assignment)
    scales = [number for number in numbers if number] or [Fraction(1)]
    # A greedy policy that takes one action everywhere, or agrees with another, hides more than any repeated number.
    policies = [value for symbol, value in assignment.values.items() if symbol.kind.zero_or_one]
    alike = len(policies) - len(set(policies)) - sum(len(set(policy.rows)) for policy in policies)
    return alike, len(numbers) - len(set(numbers) - {0, 1}), max(scales) / min(scales)


def complete(context: Context, partial: Assignment) -> Assignment | None:
    """An allowed assignment that adds simple values for whatever the partial one lacks."""
    missing = tuple(symbol for symbol in context.symbols if symbol not in partial.values)
    rng, budget = Random(0), Budget(SECOND / 4)
    states = dict.fromkeys(context.states, 1) | dict(partial.states)
    given = numbered_context(context, choice_in(partial))
    for attempt, style in enumerate(_COMPLETING_STYLES):
        sizes = choose_sizes(given, 1 + attempt // _ATTEMPTS_AT_A_SIZE, rng, partial.sizes)
        if sizes is None or not budget:
            return None
        choice = draw_choice(given, sizes, rng)
        numbered = numbered_context(given, choice)
        assumptions = tuple(each for each in numbered.assumptions if not set(missing).isdisjoint(symbols_of(each)))
        laws = tuple(each for each in numbered.laws if not set(missing).isdisjoint(symbols_of(each)))
        still_open = Context(missing, (), assumptions, laws, context.functions)
        values = LawSolver(still_open, rng, budget).solve(sizes, dict(partial.values), style)
        if values is not None:
            whole = Assignment(sizes, {symbol: values[symbol] for symbol in context.symbols}, states | choice)
            if is_allowed(whole, context, budget):
                return whole
            if not choice and not laws:
                return None
    return None


def generic_at(context: Context, sizes: Sizes, choice: Indices) -> Assignment | None:
    """Generic allowed values at these sizes and chosen states. Any other size or state is free."""
    return _generic_at(context, tuple(sizes.items()), tuple(choice.items()))


@lru_cache(maxsize=256)
def _generic_at(
    context: Context, given: tuple[tuple[str, int], ...], choice: tuple[tuple[Index, int], ...]
) -> Assignment | None:
    sampler = AssignmentSampler(context, Budget(SECOND / 4))
    sizes = choose_sizes(context, 2, sampler.rng, dict(given))
    if sizes is None:
        return None
    states = {**draw_choice(context, sizes, sampler.rng), **dict(choice)}
    drawn = (sampler.draw(sizes, Style.GENERIC, (), states) for _ in range(_GENERIC_ENOUGH) if sampler.budget)
    return min(
        (Assignment(sizes, values, states) for values in drawn if values is not None), key=_accidents, default=None
    )
