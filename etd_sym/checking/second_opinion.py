"""Runs the sympy route on a step that has its verdict, which sympy can contradict but never improve."""

from collections.abc import Sequence
from typing import NamedTuple

from etd_sym.checking.counterexamples import describe
from etd_sym.checking.decisions import Decision
from etd_sym.confirm.instances import obstacle_to_numbers, truth_at
from etd_sym.confirm.route import Confirmer
from etd_sym.explaining.explainer import Explainer
from etd_sym.prove.search import Prover
from etd_sym.prove.setting import without_idle_assumptions
from etd_sym.sample.sampling import generic_at, witnesses
from etd_sym.terms import Assignment, Step, Verdict

MAX_SIZE = 3  # of the values at which an unconfirmed step is tried
MAX_VALUES = 3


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
        found = self._confirmer.confirm(
            without_idle_assumptions(step), lambda: self._explainer.argument(step) if decision.certificate else None
        )
        for values in () if found.sizes else _small(witnesses(step.context)):
            if (truth := truth_at(step, values)) in ("false", "no value"):
                at = f"{truth} at {describe(step, values).to_json()['values']}"
                return Opinion(
                    at, f"It was proved, yet sympy finds: {at}." if decision.verdict is Verdict.PROVED else None
                )
        return Opinion(found.words)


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


def _small(assignments: Sequence[Assignment]) -> list[Assignment]:
    return [each for each in assignments if max(each.sizes.values(), default=1) <= MAX_SIZE][-MAX_VALUES:]
