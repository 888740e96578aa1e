"""Gives one claim to the provers and, apart, to the refuter."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from random import Random
from traceback import format_exc
from unittest.mock import patch

from benchmarks.campaign.claims import Case
from benchmarks.campaign.forgery import Certificate, accepts, forgeries
from etd_sym.fixed.route import decide, has_fixed_sizes
from etd_sym.kernel.replay import Replayer
from etd_sym.prove.attempts import Library, Stage
from etd_sym.prove.core.model import FloatModel
from etd_sym.prove.core.task import LIGHT
from etd_sym.prove.search import Prover, standard_lemmas
from etd_sym.refute.findings import worse
from etd_sym.refute.search import confirm, long_search, quick_search
from etd_sym.terms import Claim, Step
from etd_sym.tex.printing import latex

EFFORT = replace(LIGHT, rounds=(4, 15, 40), goals=10, candidates=800, hints=True)


@dataclass
class Outcome:
    proved: bool = False
    failure: str | None = None  # "refuted" or "undefined"
    forgeries: int = 0
    faults: list[str] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        if self.proved:
            return "both" if self.failure else "proved"
        return self.failure or "neither"


def try_case(case: Case, blind: bool = False) -> Outcome:
    """A blind search has no float models to tell it that a goal is false."""
    outcome, step = Outcome(), case.step
    with _noting_exceptions(outcome):
        if certificate := _search(step, blind):
            Replayer().replay(step, certificate)
            outcome.proved = True
    candidates = []
    with _noting_exceptions(outcome):
        if has_fixed_sizes(step):
            fixed = decide(step, "light")
            outcome.proved |= fixed.status == "proved"
            candidates = fixed.candidates
    with _noting_exceptions(outcome):
        finding = quick_search(step) or long_search(step, light=True)
        for candidate in candidates:
            finding = worse(finding, confirm(step, candidate))
        outcome.failure = finding.verdict.value if finding else None
    if outcome.verdict == "both":
        outcome.faults.append(f"proved, yet {outcome.failure}")
    if outcome.failure and case.original and not blind:
        with _noting_exceptions(outcome):
            _offer_forgeries(step, case.original, outcome)
    return outcome


def _offer_forgeries(step: Step, original: Step, outcome: Outcome) -> None:
    certificate, replayer = _search(original, False), Replayer()
    for forgery in forgeries(certificate, Random(latex(step.relation))) if certificate else ():
        outcome.forgeries += 1
        if accepts(replayer, step, forgery):
            outcome.faults.append(f"{outcome.failure}, yet the kernel accepts {forgery}")


@lru_cache(maxsize=8)
def _search(step: Step, blind: bool) -> Certificate | None:
    """One attempt with little effort, as most of the claims are false and a full search takes seconds to give up."""
    _prove_standard_lemmas()
    violates = (lambda *_: False) if blind else FloatModel.violates
    with patch.object(Library, "plan", lambda _: [Stage(EFFORT)]), patch.object(FloatModel, "violates", violates):
        found = Prover([Claim(step.id, (step,), step.location)]).find(step)
    return found.certificate if found else None


@cache
def _prove_standard_lemmas() -> None:
    """They are proved on demand and kept, which must happen with the full effort."""
    for lemma in standard_lemmas():
        lemma.prove()


@contextmanager
def _noting_exceptions(outcome: Outcome) -> Iterator[None]:
    try:
        yield
    except Exception:
        outcome.faults.append(format_exc())
