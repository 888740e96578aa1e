"""Allowed values, at which many relations are tried in turn. They only throw suggestions out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from etd_sym import terms as t
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.formatting import enclosure
from etd_sym.evaluate.walk import NoValue, Undecided, every_state
from etd_sym.refute.findings import examine
from etd_sym.refute.search import long_search, quick_search
from etd_sym.sample.budget import SECOND, Budget, exact_cost
from etd_sym.sample.sampling import AssignmentSampler, Request, witnesses
from etd_sym.sample.styles import Style
from etd_sym.unroll import search as timed
from etd_sym.unroll.course import Course, Terms

MAX_COST = SECOND / 10  # of one evaluation
MOST_TIMED = 10
ROUNDING = 1e-12  # slacks that are closer count as equal

Pairs = list[tuple[float, float]]
"""The two sides of a relation, in each of its entries."""


class Sample:
    """It remembers the values of subterms, of which an edit leaves most as they were."""

    def __init__(self, assignment: t.Assignment, context: t.Context):
        self.assignment = assignment
        self._terms = Terms(assignment) if isinstance(assignment, Course) else None
        self._evaluator = ExactEvaluator(self._terms.assignment if self._terms else assignment, context)

    def _plain(self, relation: t.Relation) -> t.Relation:
        if self._terms:
            relation = self._terms.expander.relation(relation, self._terms.course.numbers)
        elif t.has_time(*relation.sides):
            raise Undecided("the values have no times")
        if exact_cost(relation.sides, self._evaluator.assignment) > MAX_COST:
            raise Undecided("the values are too dear")
        return relation

    def outcome(self, relation: t.Relation) -> t.Verdict | None:
        """`REFUTED` or `UNDEFINED`, if it is found to be so here."""
        with suppress(Undecided):
            finding = examine(self._plain(relation), self._evaluator)
            return finding.verdict if finding else None
        return None

    def refutes(self, relation: t.Relation) -> bool:
        return self.outcome(relation) is not None

    def pairs(self, relation: t.Relation) -> Pairs:
        """Empty if they cannot be had."""
        found: Pairs = []
        with suppress(Undecided, NoValue):
            plain = self._plain(relation)
            for states in every_state(plain.sides, self.assignment.sizes):
                left, right = (
                    [float(enclosure(entry)) for row in self._evaluator.value(side, states) for entry in row]
                    for side in plain.sides
                )
                found += zip(left, right, strict=True)
            return found
        return []


def samples_for(step: t.Step) -> list[Sample]:
    if not timed.has_time(step):
        return [Sample(each, step.context) for each in witnesses(step.context)]
    search = timed.Search(step)
    courses = chain(islice(_drawn_for(search), MOST_TIMED // 2), search.moved_witnesses)
    return [Sample(each, step.context) for each in islice(courses, MOST_TIMED)]


def _drawn_for(search: timed.Search) -> Iterator[Course]:
    """Witnesses are made for the assumptions alone, and so are 0 at the terms of a sequence that none speaks of."""
    context = search.step.context
    unbound = {each.sequence for each in context.sequences} - set(
        t.subterms(*(side for law in context.laws for side in law.sides))
    )
    if unbound.isdisjoint(t.subterms(*search.step.relation.sides)):
        return
    budget = Budget(SECOND)
    for numbering in search.allowed.first[1 : MOST_TIMED + 1] or search.allowed.first:
        if budget and (made := search.prefix(numbering)):
            sampler = AssignmentSampler(made.step.context, budget.part(SECOND / 5))
            sampler.rng.seed(str([value for _, value in numbering]))
            for values in sampler.assignments([Request(2, Style.GENERIC)]):
                yield from islice(filter(None, (timed.goes_on(each, context) for each in made.courses(values))), 1)


def failure_of(step: t.Step, is_thorough: bool) -> t.Assignment | None:
    """A search of a second or of several, which spares a longer one for a proof that is not there."""
    if timed.has_time(step):
        search = timed.Search(step)
        search.quickly()
        if not search.finding:
            search.at_length(light=not is_thorough)
        finding = search.finding
    else:
        finding = quick_search(step) or long_search(step, share=1 if is_thorough else 1 / 8)
    return finding.assignment if finding else None


def pairs_at(samples: Sequence[Sample], relation: t.Relation) -> Pairs:
    return [pair for sample in samples for pair in sample.pairs(relation)]


def slacks_at(samples: Sequence[Sample], relation: t.Relation) -> list[float]:
    """How far apart the sides are, from 0 to 1. Unless a side is 0, a factor of both changes nothing."""
    pairs = pairs_at(samples, relation)
    has_a_zero = not all(any(pair[side] for pair in pairs) for side in (0, 1))
    gaps = [(abs(left - right), abs(left) + abs(right) + has_a_zero) for left, right in pairs]
    return [gap / scale if gap > scale * ROUNDING else 0 for gap, scale in gaps]


def values_at(samples: Sequence[Sample], term: t.Term) -> list[float]:
    return [value for value, _ in pairs_at(samples, t.Relation(term, "=", term))]
