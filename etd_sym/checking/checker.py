"""Checks steps one after another, in one process."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from etd_sym.checking.cache import Cache
from etd_sym.checking.decisions import Decision
from etd_sym.checking.head_start import HeadStart
from etd_sym.checking.results import StepResult
from etd_sym.checking.store import Store
from etd_sym.kernel.replay import Replayer
from etd_sym.terms import Claim, Document, Step

if TYPE_CHECKING:
    from etd_sym.checking.second_opinion import SecondOpinion
    from etd_sym.checking.suggestions import Suggester
    from etd_sym.checking.watching import WatchedProver


class Job(NamedTuple):
    """A step, by the positions of its document, its claim and itself."""

    document: int
    claim: int
    step: int


@dataclass(frozen=True)
class Work:
    """All that a process needs to know."""

    documents: Sequence[Document]
    all_routes: bool
    use_cache: bool
    is_paper: bool = False  # as for `verify`
    suggest: bool = False
    keeps_certificates: bool = True  # they are most of what one process hands to another

    @property
    def asks_sympy(self) -> bool:
        return self.all_routes or self.is_paper


class Checker:
    """The routes are imported only when a step needs them, which after a small edit few do."""

    def __init__(self, work: Work, head_start: HeadStart | None = None):
        self._work = work
        self._replayer, self._store = (head_start, head_start.store) if head_start else (Replayer(), Store())
        self._prover = cache(self._new_prover)
        self._sympy = cache(self._new_sympy)
        self._suggester = cache(self._new_suggester)
        self._cache = cache(self._new_cache)

    def __call__(self, job: Job) -> StepResult:
        claim = self._work.documents[job.document].claims[job.claim]
        step = claim.steps[job.step]
        stored = self._cache(job.document)
        decision = stored.recall(step, self._work.asks_sympy) if stored else None
        if decision is None:
            from etd_sym.checking.routes import Trail, judge

            prover, trail = self._prover(job.document), Trail()
            sympy = self._sympy(job.document) if self._work.asks_sympy else None
            decision = judge(claim, step, prover, self._replayer, self._work.all_routes, sympy, trail)
            if stored:
                stored.keep(step, decision, trail)
        if not self._work.keeps_certificates:
            decision = replace(decision, certificate=None)
        if self._work.suggest and decision.counterexample:
            return self._with_repairs(job.document, claim, step, decision)
        return decision.result(step)

    def _with_repairs(self, document: int, claim: Claim, step: Step, decision: Decision) -> StepResult:
        result = decision.result(step)
        try:
            return replace(result, _suggestions=self._suggester(document)(claim, step, decision))
        except Exception as fault:
            from etd_sym.checking.routes import RAISE_FAULTS

            if os.environ.get(RAISE_FAULTS):
                raise
            # The verdict does not rest on this search, and must not be lost with it.
            failure = f"the search failed ({type(fault).__name__}: {fault})"
            return replace(result, _suggestions=(), routes={**result.routes, "repairs": failure})

    def may_recall(self, job: Job) -> bool:
        """Whether the cache has something for it, which may still turn out to be of no use."""
        stored = self._cache(job.document)
        return stored is not None and not self._work.suggest and stored.has_entry(self._step(job))

    def is_unchanged(self, job: Job) -> bool:
        stored = self._cache(job.document)
        return stored is not None and stored.is_unchanged(self._step(job))

    def note_entries(self, head_start: HeadStart) -> None:
        for number, document in enumerate(self._work.documents):
            if stored := self._cache(number):
                head_start.note(document.file, [stored.name_of(s) for claim in document.claims for s in claim.steps])

    def _step(self, job: Job) -> Step:
        return self._work.documents[job.document].claims[job.claim].steps[job.step]

    def _claims(self, document: int) -> list[Claim]:
        return [*self._work.documents[document].used_claims, *self._work.documents[document].claims]

    def _new_prover(self, document: int) -> WatchedProver:
        from etd_sym.checking.watching import WatchedProver

        stored = self._cache(document)
        return WatchedProver(self._claims(document), stored.knows_no_proof if stored else lambda *_: False)

    def _new_sympy(self, document: int) -> SecondOpinion:
        from etd_sym.checking.second_opinion import SecondOpinion

        return SecondOpinion(self._prover(document))

    def _new_suggester(self, document: int) -> Suggester:
        from etd_sym.checking.suggestions import Suggester

        return Suggester(self._claims(document), self._replayer, self._cache(document) is not None)

    def _new_cache(self, document: int) -> Cache | None:
        if not self._work.use_cache or self._work.all_routes:
            return None
        return Cache(self._claims(document), self._store, self._replayer, partial(self._prover, document))
