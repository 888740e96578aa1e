"""Gives one claim to the provers and, apart, to the refuter."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from random import Random
from traceback import format_exc

from benchmarks.campaign.claims import Case
from benchmarks.campaign.forgery import Certificate, accepts, forgeries
from etd_sym.fixed.route import decide, has_fixed_sizes
from etd_sym.kernel.polynomial import Polynomial
from etd_sym.kernel.replay import Replayer
from etd_sym.prove.attempts import Library, Stage
from etd_sym.prove.core.task import LIGHT
from etd_sym.prove.search import Prover
from etd_sym.prove.tactics.knowledge import LearningTheory
from etd_sym.refute.findings import worse
from etd_sym.refute.search import confirm, long_search, quick_search
from etd_sym.terms import Claim, Context, Step
from etd_sym.tex.printing import latex

EFFORT = replace(LIGHT, rounds=(4, 15, 40), goals=10, candidates=800, hints=True)


@dataclass
class Outcome:
    proved: bool = False
    failure: str | None = None  # "refuted" or "undefined"
    cites_a_lemma: bool = False
    forgeries: int = 0
    faults: list[str] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        if self.proved:
            return "both" if self.failure else "proved"
        return self.failure or "neither"


def try_case(case: Case, blind: bool = False, lemmas: bool = False) -> Outcome:
    """A blind search has no float models to tell it that a goal is false. With `lemmas` it tries those too."""
    outcome, step = Outcome(), case.step
    with _noting_exceptions(outcome):
        if certificate := _search(step, blind, lemmas):
            Replayer().replay(step, certificate)
            outcome.proved = True
            outcome.cites_a_lemma = any(line[0] == "instantiate" for line in certificate["lines"])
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
            _offer_forgeries(step, _search(case.original, False, lemmas), outcome)
    return outcome


def _offer_forgeries(step: Step, certificate: Certificate | None, outcome: Outcome) -> None:
    replayer = Replayer()
    for forgery in forgeries(certificate, Random(latex(step.relation))) if certificate else ():
        outcome.forgeries += 1
        if accepts(replayer, step, forgery):
            outcome.faults.append(f"{outcome.failure}, yet the kernel accepts {forgery}")


@lru_cache(maxsize=8)
def _search(step: Step, blind: bool, lemmas: bool) -> Certificate | None:
    found = _BriefProver(step, blind, lemmas).find(step)
    return found.certificate if found else None


class _BriefProver(Prover):
    """Little effort, as most of the claims are false and a full search takes seconds to give up.

    The lemmas that it cites are proved by another prover, with the full effort.
    """

    def __init__(self, step: Step, blind: bool, lemmas: bool):
        super().__init__([Claim(step.id, (step,), step.location)])
        self._is_blind, self._plan = blind, _WithLemmas if lemmas else _OneAttempt

    def _library(self, position: int) -> Library:
        return self._plan(**vars(super()._library(position)))

    def _new_theory(self, context: Context) -> LearningTheory:
        theory = super()._new_theory(context)
        return _BlindTheory(theory.hypotheses, theory.assumptions, theory.generic, ()) if self._is_blind else theory


class _OneAttempt(Library):
    def plan(self) -> Iterator[Stage]:
        yield Stage(EFFORT)


class _WithLemmas(Library):
    def plan(self) -> Iterator[Stage]:
        """The lemmas come first, since few claims that one attempt cannot prove would get a proof from them."""
        stages = [stage._replace(effort=EFFORT) for stage in super().plan() if stage.lemmas or stage.invents]
        yield from sorted([Stage(EFFORT), *stages], key=lambda stage: not stage.lemmas)


class _BlindTheory(LearningTheory):
    def seems_zero(self, polynomial: Polynomial) -> bool:
        return True


@contextmanager
def _noting_exceptions(outcome: Outcome) -> Iterator[None]:
    try:
        yield
    except Exception:
        outcome.faults.append(format_exc())
