"""Suggests repairs for the steps that fail. Each is checked as if it stood in the step's place."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from etd_sym.checking.decisions import Decision
from etd_sym.checking.evidence import Evidence
from etd_sym.checking.keys import digest, keys_of_earlier_steps, step_key
from etd_sym.checking.results import Suggestion
from etd_sym.checking.store import Store
from etd_sym.kernel.replay import Replayer
from etd_sym.repairing.assumptions import Assumption
from etd_sym.repairing.repair import Repair, formula_of
from etd_sym.terms import Assignment, Claim, Step, Verdict
from etd_sym.tex.tokens import ReadFailure

TERMS_FOR_A_PROOF = 400_000  # some tens of seconds of search at most


class Suggester:
    """For the steps of one document. A repair from the cache is read and its proof is checked again."""

    def __init__(self, claims: Sequence[Claim], replayer: Replayer, uses_cache: bool):
        self._claims, self._replayer = claims, replayer
        self._store = Store() if uses_cache else None
        self._earlier = keys_of_earlier_steps(claims)

    def __call__(self, claim: Claim, step: Step, decision: Decision) -> tuple[Suggestion, ...]:
        texts = [*(each.text for each in step.directives), *(str(formula_of(each)) for each in claim.steps)]
        key = digest(("repairs", step_key(claim, step), self._earlier[id(step)], *texts))
        repairs = self._recalled(key, step)
        if repairs is None:
            repairs = self._searched(key, claim, step, decision)
        return tuple(Suggestion(change, relation, added and added.text) for change, relation, added in repairs)

    def _recalled(self, key: str, step: Step) -> list[Repair] | None:
        if self._store is None or (entry := self._store.get(key)) is None:
            return None
        evidence, repairs = Evidence(self._store, self._replayer), []
        with suppress(ReadFailure, AttributeError, LookupError, TypeError, ValueError):
            for each in entry:
                added = Assumption(*each["assumption"]) if each["assumption"] else None
                repairs.append(Repair(str(each["change"]), each["relation"], added))
                if not evidence.checked(repairs[-1].applied_to(step), Decision(Verdict.PROVED, ""), each):
                    return None
            return repairs
        return None

    def _searched(self, key: str, claim: Claim, step: Step, decision: Decision) -> list[Repair]:
        from etd_sym.checking.routes import Trail, judge
        from etd_sym.prove.search import RationedProver
        from etd_sym.repairing.search import repairs_of

        earlier = self._claims[: [id(each) for each in self._claims].index(id(claim))]
        before = claim.steps[: [id(each) for each in claim.steps].index(id(step))]
        prover = RationedProver([*earlier, replace(claim, steps=before)], TERMS_FOR_A_PROOF)
        proofs: dict[Step, dict[str, Any]] = {}
        cut_short: list[bool] = []  # by a fault or by the clock, so that another run may find more

        def decide(edited: Step) -> tuple[Verdict, Assignment | None]:
            trial, trail = replace(claim, steps=(edited,), expected=(Verdict.UNKNOWN,)), Trail()  # so it is no lemma
            prover.add([trial])
            found = judge(trial, edited, prover, self._replayer, False, trail=trail)
            proofs[edited] = {"certificate": found.certificate, "setbacks": sorted(trail.setbacks)}
            cut_short.append(trail.was_cut_short and not (found.certificate or found.counterexample))
            return found.verdict, found.counterexample

        assert decision.counterexample
        found = repairs_of(claim, step, decision.verdict, decision.counterexample, decide)
        if self._store and not any(cut_short):
            self._store.put(key, [repair._asdict() | proofs[edited] for repair, edited in found])
        return [repair for repair, _ in found]
