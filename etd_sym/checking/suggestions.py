"""Suggests repairs for the steps that fail. Each is checked as if it stood in the step's place."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from etd_sym.checking.decisions import Decision
from etd_sym.checking.results import Suggestion
from etd_sym.checking.routes import judge
from etd_sym.kernel.replay import Replayer
from etd_sym.prove.search import Prover
from etd_sym.repairing.search import repairs_of
from etd_sym.terms import Assignment, Claim, Step, Verdict


def suggestions_for(claims: Sequence[Claim], claim: Claim, step: Step, decision: Decision) -> tuple[Suggestion, ...]:
    assert decision.counterexample
    earlier = claims[: [id(each) for each in claims].index(id(claim))]
    before = claim.steps[: [id(each) for each in claim.steps].index(id(step))]
    known, replayer = [*earlier, replace(claim, steps=before)], Replayer()
    provers = {is_brief: Prover(known, brief=is_brief) for is_brief in (False, True)}

    def decide(edited: Step, is_brief: bool) -> tuple[Verdict, Assignment | None]:
        trial = replace(claim, steps=(edited,), expected=(Verdict.UNKNOWN,))
        provers[is_brief].add([trial])
        found = judge(trial, edited, provers[is_brief], replayer, False)
        return found.verdict, found.counterexample

    repairs = repairs_of(claim, step, decision.verdict, decision.counterexample, decide)
    return tuple(Suggestion(each.change, each.relation, each.assumption and each.assumption.text) for each in repairs)
