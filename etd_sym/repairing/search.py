"""Tries the edits of a step from the smallest up, until three are proved or the effort is spent."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.repairing.assumptions import Assumption, assumptions_for
from etd_sym.repairing.edits import Edit, Size, edits_of
from etd_sym.repairing.emptiness import (
    are_alike,
    cancels_in_a_script,
    is_degenerate,
    restates,
    says_nothing,
    written_parts,
)
from etd_sym.repairing.repair import Repair, formula_of
from etd_sym.repairing.samples import Sample, failure_of, samples_for, slacks_at, values_at
from etd_sym.repairing.stock import Stock
from etd_sym.repairing.text import Formula
from etd_sym.tex.parser.doubts import as_written
from etd_sym.tex.rereading import Source
from etd_sym.tex.tokens import ReadFailure
from etd_sym.unroll import search as timed
from etd_sym.unroll.expansion import with_deep_terms

MOST_REPAIRS = 3
MOST_FAILED_PROOFS = 4
MOST_REFUTATIONS = 60
MOST_CHARACTERS = 500_000  # of all the edited formulas that are read

_COST_OF_A_LATE_REFUTATION = 15  # one that came only after a search for a proof
_ROUNDING = 1e-12

KNOCK_ON = Size.SMALL
"""What an edit counts more for each neighbouring line that is false after it, and so needs an edit of its own."""


Decide = Callable[[t.Step, bool], tuple[t.Verdict, t.Assignment | None]]
"""The verdict on a step, with values at which it fails. The flag asks for only a brief search for an induction."""


class _Candidate(NamedTuple):
    size: int
    repair: Repair
    step: t.Step
    slacks: Sequence[float] = ()  # at the samples
    lost: int = 0  # how many of the step's symbols it no longer speaks of; for an assumption, of the samples
    assumed: Sequence[t.Relation] = ()

    @property
    def rank(self) -> tuple[int, int, float, int]:
        """Of two edits of one size, that which leaves the stronger claim was more likely meant."""
        slack = round(sum(self.slacks) / (len(self.slacks) or 1), 9)
        return self.size, self.lost, slack, len(self.repair.relation)

    def adds_nothing_to(self, other: _Candidate) -> bool:
        """Whether it is the same bound as the other, or a larger edit for one that is nowhere tighter."""
        own, its = self.step.relation, other.step.relation
        if self.assumed or other.assumed or own.sign != its.sign or len(self.slacks) != len(other.slacks):
            return False
        if not any(other.slacks):
            return are_alike(own, its)
        excess = [mine - theirs for mine, theirs in zip(self.slacks, other.slacks, strict=True)]
        return min(excess) > -_ROUNDING and (self.size > other.size or max(excess) < _ROUNDING)


@with_deep_terms()
def repairs_of(
    claim: t.Claim, step: t.Step, verdict: t.Verdict, failure: t.Assignment, decide: Decide
) -> list[tuple[Repair, t.Step]]:
    """For a step that has this verdict at these values. Each comes with the step that was proved."""
    formula = formula_of(step)
    return _Search(claim, step, formula, failure, decide).run(verdict) if formula else []


def _named_in(relation: t.Relation) -> set[t.Term]:
    return {each for each in written_parts(relation) if isinstance(each, t.Symbol)}


class _Search:
    def __init__(self, claim: t.Claim, step: t.Step, formula: Formula, failure: t.Assignment, decide: Decide):
        self._step, self._formula, self._decide = step, formula, decide
        self._source: Source = step.source
        self._samples = samples_for(step)
        self._failures = [Sample(failure, step.context)]  # of the step, and of the edits that were refuted
        self._relation, self._warnings = self._source.relation(str(formula))
        self._seen: set[object] = {self._relation}
        self._characters_left, self._refutations_left = MOST_CHARACTERS, MOST_REFUTATIONS
        self._unproved: list[_Candidate] = []
        self._found: list[_Candidate] = []
        at = [id(each) for each in claim.steps].index(id(step))
        after = [each for each in claim.steps[at + 1 : at + 2] if each.continues]
        self._before = formula_of(claim.steps[at - 1]) if step.continues and at else None
        self._after = formula_of(after[0]) if after else None

    def run(self, verdict: t.Verdict) -> list[tuple[Repair, t.Step]]:
        """Edits are read only when their size comes up."""
        edits = list(edits_of(self._formula, self._stock))
        waiting: list[_Candidate] = []
        for size in range(min(Size), max(Size) + 2 * KNOCK_ON + 2):
            if self._is_done(size):
                break
            waiting += filter(None, (self._edited(each) for each in edits if each.size == size))
            if size == (Size.SLIGHT if verdict is t.Verdict.UNDEFINED else Size.LARGE):
                waiting += filter(None, (self._assuming(each, size) for each in assumptions_for(self._step)))
            for candidate in sorted((each for each in waiting if each.size == size), key=lambda each: each.rank):
                if not self._is_done(size):
                    self._try(candidate)
        # To give up on an induction can take minutes, so only the likeliest edit gets the whole search.
        for candidate in self._unproved[:1] if timed.has_time(self._step) and not self._found else ():
            self._found += [candidate] * (self._decide(candidate.step, False)[0] is t.Verdict.PROVED)
        return [(each.repair, each.step) for each in self._found]

    def _is_done(self, size: int) -> bool:
        """An edit that is much larger than one that works is seldom what was meant."""
        if len(self._found) == MOST_REPAIRS or len(self._unproved) == MOST_FAILED_PROOFS:
            return True
        return any(size > each.size + self._doubt(each) for each in self._found)

    def _doubt(self, candidate: _Candidate) -> int:
        """How much larger a better repair may be. Many edits mend a bound by loosening it."""
        if candidate.step.relation.sign != "=" == self._relation.sign:
            return Size.LARGE
        return 0 if candidate.step.relation.sign == "=" and not candidate.assumed else 1

    def _try(self, candidate: _Candidate) -> None:
        if any(map(candidate.adds_nothing_to, (*self._found, *self._unproved))) or not self._withstands(candidate):
            return
        verdict, failure = self._decide(candidate.step, True)
        self._learn(failure)
        if verdict is t.Verdict.PROVED:
            self._found.append(candidate)
        elif failure:
            self._refutations_left -= _COST_OF_A_LATE_REFUTATION
        else:
            self._unproved.append(candidate)

    @cached_property
    def _stock(self) -> Stock:
        @cache
        def is_a_rate(term: t.Term) -> bool:
            return all(0 <= value <= 1 for value in values_at(self._samples, term))

        nearby = [self._formula, *filter(None, (self._before, self._after))]
        return Stock(self._step, self._source.environment, nearby, is_a_rate)

    def _read(self, formula: Formula) -> t.Relation | None:
        """None too for a reading that is in more doubt than the author's."""
        if self._characters_left <= 0 or (text := str(formula)) in self._seen:
            return None
        self._seen.add(text)
        self._characters_left -= len(text)
        with suppress(ReadFailure):
            relation, warnings = self._source.relation(text)
            has_values = self._samples[0].assignment.sizes.keys() >= set(t.sizes_in(*relation.sides))
            return relation if has_values and warnings <= self._warnings else None
        return None

    def _fails(self, relation: t.Relation) -> bool:
        return any(sample.refutes(relation) for sample in (*self._failures, *self._samples))

    def _edited(self, edit: Edit) -> _Candidate | None:
        relation = self._read(edit.formula)
        if relation is None or relation in self._seen:
            return None
        self._seen.add(relation)
        if (
            self._fails(relation)
            or cancels_in_a_script(edit.formula)
            or says_nothing(relation, self._relation, self._samples)
        ):
            return None
        slacks = slacks_at(self._samples, as_written(relation))
        lost = len(_named_in(self._relation) - _named_in(relation))
        is_an_equation = relation.sign != "=" and bool(slacks) and not any(slacks)  # though it is not written as one
        if is_an_equation and lost:
            return None
        size = edit.size + self._knock_on(edit.formula) + is_an_equation
        return _Candidate(
            size, Repair(edit.change, str(edit.formula)), replace(self._step, relation=relation), slacks, lost
        )

    def _knock_on(self, edited: Formula) -> int:
        before, after = self._before, self._after
        size = 0
        for line in filter(
            None, (before and before._replace(right=edited.left), after and after._replace(left=edited.right))
        ):
            try:
                size += KNOCK_ON * self._fails(self._source.relation(str(line))[0])
            except ReadFailure:
                size += KNOCK_ON
        return size

    def _assuming(self, assumption: Assumption, size: int) -> _Candidate | None:
        try:
            step, assumed = assumption.added_to(self._step, self._source)
        except ReadFailure:
            return None
        if step.context in self._seen or restates(assumed, step.relation):
            return None
        self._seen.add(step.context)
        change = f"restrict it to ${assumption.text}$" if assumption.restricts else f"assume ${assumption.text}$"
        lost = sum(any(map(sample.refutes, assumed)) for sample in self._samples)
        candidate = _Candidate(size, Repair(change, str(self._formula), assumption), step, (), lost, assumed)
        return None if self._is_ruled_out(candidate) else candidate

    def _is_ruled_out(self, candidate: _Candidate) -> bool:
        """By the values that are at hand."""
        if not candidate.assumed:
            return any(sample.refutes(candidate.step.relation) for sample in self._failures)
        failing = (sample for sample in (*self._failures, *self._samples) if sample.refutes(self._relation))
        return any(not any(map(sample.refutes, candidate.assumed)) for sample in failing)

    def _withstands(self, candidate: _Candidate) -> bool:
        """The tests that are dearer than a sample, and cheaper than a search for a proof that is not there."""
        if self._refutations_left <= 0 or self._is_ruled_out(candidate):
            return False
        self._refutations_left -= 1
        if failure := failure_of(candidate.step):
            self._learn(failure)
            return False
        if not candidate.assumed:
            return True
        left = samples_for(candidate.step)
        implies_another = any(
            other.assumed and not any(sample.refutes(each) for sample in left for each in other.assumed)
            for other in self._found
        )
        return not implies_another and not is_degenerate(self._step, candidate.assumed, self._samples, left)

    def _learn(self, failure: t.Assignment | None) -> None:
        if failure:
            self._failures.append(Sample(failure, self._step.context))
