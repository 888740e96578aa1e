"""Tries to prove the candidates from the smallest up, until three are proved or the effort is spent."""

from __future__ import annotations

from collections.abc import Callable

from etd_sym import terms as t
from etd_sym.repairing.edit import Size
from etd_sym.repairing.emptiness import is_degenerate
from etd_sym.repairing.repair import Repair, formula_of
from etd_sym.repairing.samples import failure_of, samples_for
from etd_sym.repairing.screening import KNOCK_ON, Candidate, Screen
from etd_sym.unroll.expansion import with_deep_terms

MOST_REPAIRS = 3
MOST_SHORT_SEARCHES = 40  # for a counterexample to a candidate
MOST_FAILED_PROOFS = 4

Decide = Callable[[t.Step], tuple[t.Verdict, t.Assignment | None]]
"""The verdict on a step, with values at which it fails."""


@with_deep_terms()
def repairs_of(
    claim: t.Claim, step: t.Step, verdict: t.Verdict, failure: t.Assignment, decide: Decide
) -> list[tuple[Repair, t.Step]]:
    """For a step that has this verdict at these values. Each comes with the step that was proved."""
    if (formula := formula_of(step)) is None:
        return []
    search = _Search(step, Screen(claim, step, formula, failure), decide)
    found = search.run(Size.SLIGHT if verdict is t.Verdict.UNDEFINED else Size.SMALL)
    return [(each.repair, each.step) for each in sorted(found, key=lambda each: each.size)]


class _Search:
    def __init__(self, step: t.Step, screen: Screen, decide: Decide):
        self._step, self._screen, self._decide = step, screen, decide
        self._searches_left, self._failures_left = MOST_SHORT_SEARCHES, MOST_FAILED_PROOFS
        self._is_wary = False  # once a false candidate has got past the short search
        self._found: list[Candidate] = []
        self._unproved: list[Candidate] = []

    def run(self, size_of_an_assumption: int) -> list[Candidate]:
        waiting: list[Candidate] = []
        put_off: list[Candidate] = []
        for size in range(min(Size), max(Size) + 2 * KNOCK_ON + 3):
            if not self._goes_on() or any(size > each.size + self._doubt(each) for each in self._found):
                break
            waiting += self._screen.edits(size)
            waiting += self._screen.assumptions(size) if size == size_of_an_assumption else ()
            for candidate in sorted((each for each in waiting if each.size == size), key=lambda each: each.rank):
                # Two repairs of one size and sort leave the last place to one that may be larger and better.
                alike = [each for each in self._found if (each.size, each.is_an_edit) == (size, candidate.is_an_edit)]
                if len(alike) > candidate.is_an_edit:
                    put_off.append(candidate)
                else:
                    self._try(candidate)
        for candidate in put_off:
            self._try(candidate)
        return self._found

    def _goes_on(self) -> bool:
        return len(self._found) < MOST_REPAIRS and self._searches_left > 0 and self._failures_left > 0

    def _doubt(self, candidate: Candidate) -> int:
        """How much larger a better repair may be. Many edits mend a claim by making less of it."""
        if self._is_weakened(candidate):
            return Size.MEDIUM
        is_sure = candidate.step.relation.sign == "=" and candidate.keeps_left
        return 0 if is_sure and not (candidate.assumed or candidate.lost) else 1

    def _is_weakened(self, candidate: Candidate) -> bool:
        """Whether it makes a bound of an equation, which mends many a slip that lies elsewhere."""
        return self._step.relation.sign == "=" and candidate.step.relation.sign != "="

    def _try(self, candidate: Candidate) -> None:
        if not self._goes_on() or any(map(candidate.adds_nothing_to, (*self._found, *self._unproved))):
            return
        if self._screen.rules_out(candidate) or not self._withstands(candidate):
            return
        verdict, failure = self._decide(candidate.step)
        if verdict is t.Verdict.PROVED:
            self._found.append(candidate)
            if not self._is_weakened(candidate):
                self._failures_left = min(self._failures_left, 1)
                self._searches_left = min(self._searches_left, MOST_SHORT_SEARCHES // 5)
            return
        self._failures_left -= 1
        if failure:
            self._screen.learn(failure)
            self._is_wary = True
        else:
            self._unproved.append(candidate)

    def _withstands(self, candidate: Candidate) -> bool:
        """The tests that are dearer than a sample, and cheaper than a search for a proof that is not there."""
        self._searches_left -= 1
        if failure := failure_of(candidate.step, is_thorough=self._is_wary):
            self._screen.learn(failure)
            return False
        if not candidate.assumed:
            return True
        left = samples_for(candidate.step)
        implies_another = any(
            not other.is_an_edit and not any(sample.refutes(each) for sample in left for each in other.assumed)
            for other in self._found
        )
        return not implies_another and not is_degenerate(candidate.step, candidate.assumed, self._screen.samples, left)
