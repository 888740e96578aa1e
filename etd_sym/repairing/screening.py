"""From edits and assumptions to candidates: those that can be read, say something, and hold at the samples."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.repairing import emptiness
from etd_sym.repairing.assumptions import Assumption, assumptions_for, that_it_has_a_value
from etd_sym.repairing.edit import Edit, Size
from etd_sym.repairing.edits import edits_of
from etd_sym.repairing.repair import Repair, formula_of
from etd_sym.repairing.samples import ROUNDING, Sample, samples_for, slacks_at, values_at
from etd_sym.repairing.stock import Stock
from etd_sym.repairing.text import Formula
from etd_sym.tex.parser.doubts import as_written
from etd_sym.tex.rereading import Source
from etd_sym.tex.tokens import ReadFailure

MOST_CHARACTERS = 500_000  # of all the edited formulas that are read

KNOCK_ON = Size.SMALL
"""What an edit counts more for each neighbouring line that is false after it, and so needs an edit of its own."""

_TELLING_SLACKS = 4  # with fewer different ones, two bounds may agree by chance


class Candidate(NamedTuple):
    size: int
    repair: Repair
    step: t.Step
    assumed: Sequence[t.Relation] = ()
    lost: int = 0  # how many symbols an edit drops, or how many samples an assumption rules out
    slacks: Sequence[float] = ()  # of an edit, at the samples
    keeps_left: bool = True

    @property
    def is_an_edit(self) -> bool:
        return bool(self.slacks) or not self.assumed

    @property
    def rank(self) -> tuple[float, ...]:
        """Of two edits of one size, that which leaves the stronger claim was more likely meant."""
        slack = round(sum(self.slacks) / (len(self.slacks) or 1), 9)
        return self.size, self.is_an_edit, self.lost, slack, not self.keeps_left, len(self.repair.relation)

    def adds_nothing_to(self, other: Candidate) -> bool:
        """Whether it is the same bound as the other, or a larger edit for one that is nowhere tighter."""
        own, its = self.step.relation, other.step.relation
        if not self.slacks or own.sign != its.sign or len(self.slacks) != len(other.slacks):
            return False
        if len(set(other.slacks)) < _TELLING_SLACKS:
            return emptiness.are_alike(own, its)
        excess = [mine - theirs for mine, theirs in zip(self.slacks, other.slacks, strict=True)]
        return min(excess) > -ROUNDING and (self.size > other.size or max(excess) < ROUNDING)


class Screen:
    """For one step, which fails at the given values."""

    def __init__(self, claim: t.Claim, step: t.Step, formula: Formula, failure: t.Assignment):
        self._step, self._formula = step, formula
        self._source: Source = step.source
        self._sizes = set(failure.sizes)
        self.samples = [Sample(failure, step.context), *samples_for(step)]
        self._failures: list[Sample] = []  # of the candidates that were refuted
        self._relation, self._warnings = self._source.relation(str(formula))
        self._seen: set[object] = {self._relation}
        self._characters_left = MOST_CHARACTERS
        at = [id(each) for each in claim.steps].index(id(step))
        after = [each for each in claim.steps[at + 1 : at + 2] if each.continues]
        self._before = formula_of(claim.steps[at - 1]) if step.continues and at else None
        self._after = formula_of(after[0]) if after else None

    def edits(self, size: int) -> Iterator[Candidate]:
        """They may count as larger, but not as smaller."""
        return filter(None, (self._edited(each) for each in self._edits if each.size == size))

    def assumptions(self, size: int) -> Iterator[Candidate]:
        for assumption in assumptions_for(self._step):
            unchanged = Candidate(size, Repair(assumption.words, str(self._formula)), self._step)
            if candidate := self._assuming(assumption, unchanged):
                yield candidate._replace(lost=len(self.samples) - len(_meeting(candidate.assumed, self.samples)))

    def learn(self, failure: t.Assignment) -> None:
        self._failures.append(Sample(failure, self._step.context))

    def rules_out(self, candidate: Candidate) -> bool:
        allowed = _meeting(candidate.assumed, [*self.samples, *self._failures])
        return any(sample.refutes(candidate.step.relation) for sample in allowed)

    @cached_property
    def _edits(self) -> list[Edit]:
        @cache
        def is_a_rate(term: t.Term) -> bool:
            return all(0 <= value <= 1 for value in values_at(self.samples, term))

        nearby = [self._formula, *filter(None, (self._before, self._after))]
        return list(edits_of(self._formula, Stock(self._step, self._source.environment, nearby, is_a_rate)))

    def _read(self, formula: Formula) -> t.Relation | None:
        """A new relation between things of the same shape, whose reading is in no more doubt than the author's."""
        if self._characters_left <= 0 or (text := str(formula)) in self._seen:
            return None
        self._seen.add(text)
        self._characters_left -= len(text)
        with suppress(ReadFailure):
            relation, warnings = self._source.relation(text)
            fits = as_written(relation).left.shape == as_written(self._relation).left.shape
            fits = fits and self._sizes.issuperset(t.sizes_in(*relation.sides))
            if fits and warnings <= self._warnings and relation not in self._seen:
                self._seen.add(relation)
                return relation
        return None

    def _edited(self, edit: Edit) -> Candidate | None:
        if (relation := self._read(edit.formula)) is None:
            return None
        candidate = Candidate(edit.size, Repair(edit.change, str(edit.formula)), replace(self._step, relation=relation))
        lacks_a_value = False
        for sample in (*self.samples, *self._failures):
            if (outcome := sample.outcome(relation)) is t.Verdict.REFUTED:
                return None
            lacks_a_value |= outcome is t.Verdict.UNDEFINED
        found = self._where_it_has_a_value(candidate) if lacks_a_value else candidate
        if not found or emptiness.cancels_in_a_script(edit.formula):
            return None
        samples = _meeting(found.assumed, self.samples)
        if emptiness.says_nothing(relation, self._relation, samples):
            return None
        slacks = slacks_at(samples, as_written(relation))
        lost = len(_symbols_shown(self._relation) - _symbols_shown(relation))
        is_an_equation = relation.sign != "=" and bool(slacks) and not any(slacks)  # though it is not written as one
        size = found.size + self._knock_on(edit.formula, samples) + is_an_equation
        found = found._replace(size=size, lost=lost, slacks=slacks, keeps_left=edit.formula.left is self._formula.left)
        return None if is_an_equation and lost else found

    def _where_it_has_a_value(self, candidate: Candidate) -> Candidate | None:
        """An edit that divides, as by a discount that may be 0, comes with the assumption that it may."""
        old = set(emptiness.written_parts(self._relation))
        new = [each for each in emptiness.written_parts(candidate.step.relation) if each not in old]
        for assumption in that_it_has_a_value(new, self._step.context):
            repair = candidate.repair._replace(change=f"{candidate.repair.change}, {assumption.words}")
            if found := self._assuming(assumption, candidate._replace(size=candidate.size + 1, repair=repair)):
                return found
        return None

    def _assuming(self, assumption: Assumption, candidate: Candidate) -> Candidate | None:
        try:
            step, assumed = assumption.added_to(candidate.step, self._source)
        except ReadFailure:
            return None
        is_circular = any(emptiness.restates(assumed, each) for each in (step.relation, self._relation))
        if is_circular or (step.relation, step.context) in self._seen:
            return None
        self._seen.add((step.relation, step.context))
        candidate = candidate._replace(
            repair=candidate.repair._replace(assumption=assumption), step=step, assumed=assumed
        )
        left = _meeting(assumed, self.samples)
        return None if not left or emptiness.is_always_tight(assumed, left) or self.rules_out(candidate) else candidate

    def _knock_on(self, edited: Formula, samples: Sequence[Sample]) -> int:
        lines = [self._before._replace(right=edited.left)] if self._before else []
        lines += [self._after._replace(left=edited.right)] if self._after else []

        def is_false(line: Formula) -> bool:
            with suppress(ReadFailure):
                relation, _ = self._source.relation(str(line))
                return any(sample.outcome(relation) is t.Verdict.REFUTED for sample in (*self._failures, *samples))
            return True

        return KNOCK_ON * sum(map(is_false, lines))


def _meeting(assumed: Sequence[t.Relation], samples: Sequence[Sample]) -> list[Sample]:
    return [sample for sample in samples if not any(map(sample.refutes, assumed))]


def _symbols_shown(relation: t.Relation) -> set[t.Term]:
    return {each for each in emptiness.written_parts(relation) if isinstance(each, t.Symbol)}
