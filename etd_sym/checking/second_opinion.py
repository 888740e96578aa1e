"""Runs the sympy route on a step that has its verdict, which sympy can contradict but never improve."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby, islice
from typing import NamedTuple

from etd_sym.checking.counterexamples import describe
from etd_sym.checking.decisions import Decision
from etd_sym.confirm.instances import obstacle_to_numbers, truth_at
from etd_sym.confirm.route import Confirmation, Confirmer
from etd_sym.explaining.explainer import Explainer, plain_argument
from etd_sym.numbers.budget import Undecided
from etd_sym.prove.method import listed
from etd_sym.prove.search import Prover
from etd_sym.prove.setting import without_idle_assumptions
from etd_sym.prove.timing.steps import speaks_of_time, without_time
from etd_sym.sample.sampling import generic_at, witnesses
from etd_sym.terms import Assignment, Step, Verdict
from etd_sym.tex.printing import plain_name
from etd_sym.unroll import search as timed
from etd_sym.unroll.course import Course
from etd_sym.unroll.expansion import naturals_in
from etd_sym.unroll.findings import plain_instance
from etd_sym.unroll.numberings import Numbering, numberings, size_of, with_ties
from etd_sym.unroll.prefixes import Manner, prefix

MAX_SIZE = 3  # of the values at which an unconfirmed step is tried
MAX_VALUES = 3
MAX_TIMES = 3


class Opinion(NamedTuple):
    outcome: str
    contradiction: str | None = None


class SecondOpinion:
    """For the steps of one document."""

    def __init__(self, prover: Prover):
        self._explainer = Explainer(prover)
        self._confirmer = Confirmer(generic_at)

    def __call__(self, step: Step, decision: Decision) -> Opinion:
        if decision.counterexample:
            return _on_counterexample(step, decision.counterexample)
        is_proved = bool(decision.certificate)
        if speaks_of_time(step.relation) or (is_proved and self._explainer.derivation(step)):
            found = self._at_first_times(step, is_proved)
        else:
            timeless = without_idle_assumptions(without_time(step))
            found = self._confirmer.confirm(timeless, lambda: self._explainer.argument(step) if is_proved else None)
        for plain, values in () if found.sizes else _small_instances(step):
            if (truth := truth_at(plain, values)) in ("false", "no value"):
                at = f"{truth} at {describe(plain, values).to_json()['values']}"
                return Opinion(
                    at, f"It was proved, yet sympy finds: {at}." if decision.verdict is Verdict.PROVED else None
                )
        return Opinion(found.words)

    def _at_first_times(self, step: Step, is_proved: bool) -> Confirmation:
        """Sympy knows no induction. It takes the step at numbered times, until it fails to confirm one.

        The first alone does not count, since there the sides are mostly the same.
        """
        confirmed: list[tuple[Numbering, Confirmation]] = []
        for numbering, plain in _first_instances(step):
            found = self._confirmer.confirm(plain, partial(plain_argument, plain) if is_proved else lambda: None)
            if not numbering:
                return found
            if not found.sizes and not confirmed[1:]:
                return Confirmation([], f"{found.words}, with {_times([numbering])}")
            if not found.sizes:
                break
            confirmed.append((numbering, found))
        if not confirmed:
            return Confirmation([], "not confirmed: no times were found at which to write it out")
        parts = (
            f"{_times([numbering for numbering, _ in alike])} {words.removeprefix('confirmed ')}"
            for words, alike in groupby(confirmed, lambda each: each[1].words)
        )
        return Confirmation(confirmed[0][1].sizes, f"confirmed at single times only: {'; '.join(parts)}")


def _times(some: Sequence[Numbering]) -> str:
    """As in "k = 0 and 1", or "(H, h) = (2, 0)"."""

    def together(items: Sequence[str]) -> str:
        return f"({', '.join(items)})" if items[1:] else items[0]

    names = together([plain_name(natural.name) for natural, _ in some[0]])
    return f"{names} = {listed([together([str(value) for _, value in each]) for each in some])}"


def _first_instances(step: Step) -> Iterator[tuple[Numbering, Step]]:
    """One for each of the least horizons, with its times as far apart as they can be."""
    naturals = with_ties(naturals_in(*step.relation.sides), step.context)
    by_horizon = groupby(numberings(naturals, step.context).first, lambda each: size_of(each)[0])
    for _, some in islice(by_horizon, MAX_TIMES):
        numbering = max(some, key=lambda each: len({value for _, value in each}))
        if (made := prefix(step, numbering, Manner.EXACT)) and not made.is_impossible:
            yield numbering, without_idle_assumptions(made.step)


def _on_counterexample(step: Step, values: Assignment) -> Opinion:
    if obstacle := obstacle_to_numbers(step):
        return Opinion(f"not tried at the counterexample: {obstacle}")
    truth = truth_at(step, values)
    if truth == "holds":
        at = describe(step, values).to_json()
        return Opinion(
            "holds at the counterexample", f"It has a counterexample, yet sympy finds that it holds at {at}."
        )
    return Opinion(f"{truth} at the counterexample")


def _small_instances(step: Step) -> Iterator[tuple[Step, Assignment]]:
    every = timed.witnesses(step.context) if timed.has_time(step) else witnesses(step.context)
    for values in [each for each in every if max(each.sizes.values(), default=1) <= MAX_SIZE][-MAX_VALUES:]:
        with suppress(Undecided):
            yield plain_instance(step, values) if isinstance(values, Course) else (step, values)
