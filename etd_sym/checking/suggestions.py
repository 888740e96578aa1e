"""Suggests repairs for the steps that fail. Each is checked as if it stood in the step's place."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from etd_sym.checking.decisions import Decision
from etd_sym.checking.results import Suggestion
from etd_sym.checking.routes import judge
from etd_sym.kernel.replay import Replayer
from etd_sym.prove.search import Prover
from etd_sym.refute.search import long_search
from etd_sym.repairing.search import Judge, repairs_of
from etd_sym.terms import Assignment, Claim, Step, Verdict
from etd_sym.unroll import search as timed


def suggestions_for(claims: Sequence[Claim], claim: Claim, step: Step, decision: Decision) -> tuple[Suggestion, ...]:
    assert decision.counterexample
    earlier = claims[: [id(each) for each in claims].index(id(claim))]
    before = claim.steps[: [id(each) for each in claim.steps].index(id(step))]
    prover, replayer = Prover([*earlier, replace(claim, steps=before)]), Replayer()

    def decides(edited: Step) -> tuple[Verdict, Assignment | None]:
        trial = replace(claim, steps=(edited,), expected=(Verdict.UNKNOWN,))
        prover.add([trial])
        found = judge(trial, edited, prover, replayer, False)
        return found.verdict, found.counterexample

    repairs = repairs_of(claim, step, decision.verdict, decision.counterexample, Judge(_refutes, decides))
    return tuple(Suggestion(each.change, each.relation, each.assumption and each.assumption.text) for each in repairs)


def _refutes(step: Step) -> Assignment | None:
    finding = timed.light_search(step) or (None if timed.has_time(step) else long_search(step, light=True))
    return finding.assignment if finding else None
