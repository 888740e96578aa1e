"""Has the reader try the candidates: to find kinds that fit, and to see which of them the use forces."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import count

from etd_sym.tex.parser.advice import core
from etd_sym.tex.parser.building import Misfit
from etd_sym.tex.parser.items import Items
from etd_sym.tex.parser.vocabulary import REFUSED
from etd_sym.tex.tokens import ReadFailure
from etd_sym.tex.undeclared.habits import Hint
from etd_sym.tex.undeclared.roles import Option, Unknown
from etd_sym.tex.undeclared.scratch import Outcome, Scratch, State
from etd_sym.tex.undeclared.survey import Survey

# In tokens that are read for one document. Past the first, later statements are not tried at all. Past the second,
# each name keeps its likeliest kind. Past the third, each is a guess.
READING_BUDGET = 15_000
SEARCH_BUDGET = 25_000
DOUBT_BUDGET = 8_000
MOST_TRIALS = 80  # for one statement

_BEYOND_KINDS = {*REFUSED.values(), "is not declared", "as its declaration at"}
_MOST_WITNESSES = 3
_COST_OF_A_FAILURE, _WORTH_OF_A_FACTOR, _COST_OF_A_BYSTANDER = 3, 1, 3

Choice = Mapping[Unknown, int]
"""The number of the option, for each name that does not have its first."""


class Trials:
    def __init__(self, survey: Survey, unknowns: Sequence[Unknown]):
        self.failures: dict[int, Sequence[ReadFailure]] = {}  # what is left, of each faulty statement that was tried
        self.refused: dict[int, Sequence[Unknown]] = {}
        self._scratch = Scratch(survey, unknowns)
        self.anchors = self._scratch.anchors
        self._statements, self._unknowns = survey.statements, unknowns
        self._choice: Choice = {}
        self._states: dict[int, State] = {}  # before each block
        self._bearing = _bearing(survey, unknowns)

    def chosen(self, choice: Choice | None = None) -> dict[Unknown, Option]:
        """Without the names that nothing needs."""
        choice = self._choice if choice is None else choice
        options = {each: each.options[choice.get(each, 0)] for each in self._unknowns}
        holes = {hole for option in options.values() for hole in option.needs}
        return {each: option for each, option in options.items() if each.is_needed or each in holes}

    def fit(self) -> None:
        """Goes through the document, and at each statement that fails looks for kinds that suit it and those before."""
        scratch, state, chosen, searched = self._scratch, State(), self.chosen(), 0.0
        faulty = [position for position, each in enumerate(self._statements) if each.is_faulty]
        for position in range(faulty[-1] + 1):
            if scratch.work - searched + scratch.least_work(position) > READING_BUDGET:
                return
            outcome, work = self._settle(position, state, chosen, True), scratch.work
            if not self._statements[position].is_faulty or not any(map(may_be_mended, outcome.failures)):
                continue
            if choice := self._search(outcome, work + SEARCH_BUDGET - searched):
                start, chosen = self._start(choice), self.chosen(choice)
                self._choice, state = choice, self._states[start].copy()
                for each in range(start, position + 1):
                    self._settle(each, state, chosen, bool(self.failures.get(each)))
            searched += scratch.work - work

    def _settle(self, position: int, state: State, chosen: Mapping[Unknown, Option], reads_claim: bool) -> Outcome:
        if position in self._scratch.blocks:
            self._states[position] = state.copy()
        outcome = self._scratch.step(position, state, chosen, reads_claim)
        self.refused[position] = outcome.refused
        if reads_claim and self._statements[position].is_faulty:
            self.failures[position] = outcome.failures
        return outcome

    def _search(self, first: Outcome, most_work: float) -> Choice | None:
        """Best first, by changing one more name at a time, and first those that a failure is due to."""
        position, order = first.position, count()
        waiting: list[tuple[float, int, Choice, Unknown, int, Outcome]] = []
        seen: set[frozenset[tuple[Unknown, int]]] = set()
        watched: set[int] = set()
        found, best = None, first

        def branch(choice: Choice, outcome: Outcome) -> None:
            failures = filter(may_be_mended, outcome.failures)
            blamed = {each for failure in failures for each in self._blamed(failure, outcome.position)}
            score = _cost(choice) + _COST_OF_A_FAILURE * len(outcome.failures)
            score -= _WORTH_OF_A_FACTOR * (outcome if outcome.position == position else first).progress
            for unknown in (
                each for each in self._bearing[outcome.position] if choice.get(each) == self._choice.get(each)
            ):
                own = unknown.options[choice.get(unknown, 0)]
                for number, option in enumerate(unknown.options):
                    extra = abs(option.cost - own.cost) + _COST_OF_A_BYSTANDER * (unknown not in blamed)
                    if option is not own:
                        heappush(waiting, (score + extra, next(order), choice, unknown, number, outcome))

        if self._scratch.work < most_work:
            branch(self._choice, first)
        while waiting and len(seen) < MOST_TRIALS and self._scratch.work < most_work:
            _, _, choice, unknown, number, before = heappop(waiting)
            choice = {**choice, unknown: number}
            if (key := frozenset(choice.items())) in seen:
                continue
            seen.add(key)
            outcome = self._try(choice, position, watched)
            if outcome.position == position and _faults(outcome) < _faults(best):
                outcome = self._try(choice, position, range(position))
                watched.add(outcome.position)
                if outcome.position == position:
                    found, best = choice, outcome
                    if not any(map(may_be_mended, outcome.failures)):
                        break
            if [each.message for each in outcome.failures] != [each.message for each in before.failures]:
                branch(choice, outcome)
        return found

    def _try(self, choice: Choice, position: int, watched: Container[int]) -> Outcome:
        """That of the statement, or of an earlier one which could be read and now cannot. Of the earlier claims, only
        those `watched` are read."""
        changed, start, chosen = self._changed(choice), self._start(choice), self.chosen(choice)
        state = self._states[start].copy()
        self._scratch.work += (len(chosen) + position - start) / 10
        for each in range(start, position):
            is_at_stake = self.failures.get(each) == [] and not changed.isdisjoint(self._bearing[each])
            outcome = self._scratch.step(each, state, chosen, is_at_stake and each in watched)
            if is_at_stake and outcome.failures:
                return outcome
        return self._scratch.step(position, state, chosen, True)

    def _changed(self, choice: Choice) -> set[Unknown]:
        return {each for each in choice if choice[each] != self._choice.get(each, 0)}

    def _start(self, choice: Choice) -> int:
        changed = self._changed(choice)
        holes = (hole for each in changed for option in each.options for hole in option.needs)
        return min(self.anchors[each] for each in (*changed, *holes))

    def _blamed(self, failure: ReadFailure, position: int, through_norms: bool = True) -> set[Unknown]:
        """The names whose kinds a failure may be due to."""
        bearing = self._bearing[position]
        if not isinstance(failure, Misfit):
            return set(bearing)
        letters = set(_letters(failure.items, through_norms))
        return {each for each, shown_as in bearing.items() if shown_as & letters}

    def forced(self) -> set[Unknown]:
        """Those whose use is plain, and those for which each other kind fails, whatever the guesses should be."""
        chosen, most_work = self.chosen(), self._scratch.work + DOUBT_BUDGET
        misfits = (at for at, left in self.failures.items() if any(isinstance(each, Misfit) for each in left))
        unsettled = {each for position in misfits for each in self._bearing[position]}
        plain = {each for each in chosen if each.is_plain and not self._choice.get(each) and each not in unsettled}
        sure = {each for each in plain if plain.issuperset([*chosen[each].needs, *each.indices])}
        blames = {
            each: self._blames(each, most_work)
            for each, option in chosen.items()
            if not (each.is_plain or option.is_open or each in unsettled)
        }
        while more := {each for each, own in blames.items() if own and each not in sure and own - {each} <= sure}:
            sure |= more
        return {each for each in sure if not chosen[each].is_open}

    def _blames(self, unknown: Unknown, most_work: float) -> set[Unknown]:
        """The names to which it is due that all its other options fail. Empty if one may not."""
        witnesses = [
            each for each in dict.fromkeys(use.position for use in unknown.uses) if self.failures.get(each) == []
        ]
        blamed: set[Unknown] = set()
        for number, option in enumerate(unknown.options):
            if number == self._choice.get(unknown, 0) or (option.kind == "real" and unknown.hints & Hint.TRANSPOSED):
                continue
            found: list[set[Unknown]] = []
            for position in witnesses[:_MOST_WITNESSES]:
                if self._scratch.work < most_work and {unknown} not in found:
                    outcome = self._try({**self._choice, unknown: number}, position, ())
                    found += [self._blamed(each, outcome.position, False) | {unknown} for each in outcome.failures]
            if not found:
                return set()
            blamed |= min(found, key=len)
        return blamed


def may_be_mended(failure: ReadFailure) -> bool:
    """By another kind."""
    return not any(cause in failure.message for cause in _BEYOND_KINDS)


def _cost(choice: Choice) -> float:
    return sum(each.options[number].cost - each.options[0].cost for each, number in choice.items())


def _faults(outcome: Outcome) -> tuple[int, int]:
    return len(outcome.failures), sum(map(may_be_mended, outcome.failures))


def _letters(items: Items, through_norms: bool) -> Iterator[str]:
    """A norm is a number, whatever stands in it."""
    for item in items:
        yield core(item.text)
        for argument in item.arguments if through_norms or item.text != r"\lVert" else ():
            yield from _letters(argument, through_norms)


def _bearing(survey: Survey, unknowns: Sequence[Unknown]) -> list[dict[Unknown, set[str]]]:
    """For each statement, the names that its reading depends on, and the letters by way of which it does."""
    bearing: list[dict[Unknown, set[str]]] = [{} for _ in survey.statements]
    for unknown in unknowns:
        holes = dict.fromkeys(hole for option in unknown.options for hole in option.needs)
        for use in unknown.uses:
            for each in (each for each in (unknown, *holes) if each.position <= use.position):
                bearing[use.position].setdefault(each, set()).add(use.letter)
    defined: dict[str, dict[Unknown, None]] = {}
    for position, statement in enumerate(survey.statements):
        for letter in dict.fromkeys(core(token.text) for token in statement.tokens) if statement.failures else ():
            for each in defined.get(letter, ()):
                bearing[position].setdefault(each, set()).add(letter)
        for head in survey.heads.get(position, ()):
            letter = next((each for each in _letters(head, True) if each.isalpha()), "")
            defined.setdefault(letter, {}).update(dict.fromkeys(bearing[position]))
    return bearing
