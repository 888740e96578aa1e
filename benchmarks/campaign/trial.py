"""Gives one claim to the provers and, apart, to the refuter."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache, reduce
from random import Random
from traceback import format_exc
from types import FrameType
from typing import NamedTuple

from benchmarks.campaign.claims import Case
from benchmarks.campaign.forgery import DAMAGES, Certificate, accepts, forgeries
from etd_sym.fixed.route import decide, has_fixed_sizes
from etd_sym.kernel.polynomial import Polynomial
from etd_sym.kernel.replay import Replayer
from etd_sym.prove.attempts import Library, Stage
from etd_sym.prove.core.proof import maybe
from etd_sym.prove.core.task import LIGHT
from etd_sym.prove.search import Prover, chapter_lemmas, matrix_lemmas, standard_lemmas
from etd_sym.prove.tactics.knowledge import LearningTheory
from etd_sym.prove.timing.steps import has_a_norm, power_lemma
from etd_sym.refute.findings import worse
from etd_sym.refute.search import confirm, long_search, quick_search
from etd_sym.shipped import CHAPTERS, POWERS
from etd_sym.terms import STATES, Claim, Context, Step, sizes_in
from etd_sym.tex.document import read_file
from etd_sym.tex.printing import latex
from etd_sym.unroll.search import has_time, light_search

EFFORT = replace(LIGHT, rounds=(4, 15, 40), goals=10, candidates=800, hints=True)
REFUTERS_SHARE = 8  # times the prover's seconds: its own effort is counted, so this only ends a rare long search


class Manner(NamedTuple):
    blind: bool = False  # the search has no float models to tell it that a goal is false
    lemmas: bool = False  # it tries those too
    thorough: bool = True  # a longer search for counterexamples, the fixed-size route, and every kind of forgery
    seconds: float = 0  # that the prover may take, if not 0


IN_FULL = Manner()


@dataclass
class Outcome:
    proved: bool = False
    failure: str | None = None  # "refuted" or "undefined"
    rules: set[str] = field(default_factory=set)  # of the proof
    is_cut_short: bool = False
    forgeries: int = 0
    faults: list[str] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        if self.proved:
            return "both" if self.failure else "proved"
        return self.failure or "neither"


def try_case(case: Case, manner: Manner = IN_FULL) -> Outcome:
    outcome, step = Outcome(), case.step
    with _noting_exceptions(outcome):
        certificate, outcome.is_cut_short = _search(step, manner)
        if certificate:
            Replayer().replay(step, certificate)
            outcome.proved, outcome.rules = True, {line[0] for line in certificate["lines"]}
    with _noting_exceptions(outcome), _time_limit(manner.seconds * REFUTERS_SHARE):
        _refute(step, manner, outcome)
    if outcome.verdict == "both":
        outcome.faults.append(f"proved, yet {outcome.failure}")
    if outcome.failure and case.original and not manner.blind:
        with _noting_exceptions(outcome):
            _offer_forgeries(step, _search(case.original, manner)[0], manner, outcome)
    return outcome


def _refute(step: Step, manner: Manner, outcome: Outcome) -> None:
    """The fixed-size route is here since it offers values. It may also prove the step."""
    if not manner.thorough or has_time(step):
        finding = light_search(step)
    else:
        finding = quick_search(step) or long_search(step, light=True)
        if has_fixed_sizes(step):
            fixed = decide(step, "light")
            outcome.proved |= fixed.status == "proved"
            finding = reduce(worse, (confirm(step, candidate) for candidate in fixed.candidates), finding)
    outcome.failure = finding.verdict.value if finding else None


def _offer_forgeries(step: Step, certificate: Certificate | None, manner: Manner, outcome: Outcome) -> None:
    replayer, damages = Replayer(), len(DAMAGES) if manner.thorough else 1
    for forgery in forgeries(certificate, Random(latex(step.relation)), damages) if certificate else ():
        outcome.forgeries += 1
        if accepts(replayer, step, forgery):
            outcome.faults.append(f"{outcome.failure}, yet the kernel accepts {forgery}")


@lru_cache(maxsize=8)
def _search(step: Step, manner: Manner) -> tuple[Certificate | None, bool]:
    """And whether it was cut short."""
    if manner.seconds:
        _prove_lemmas()
    with _time_limit(manner.seconds):
        found = _BriefProver(step, manner.blind, manner.lemmas).find(step)
        return found.certificate if found else None, False
    return None, True


@cache
def _prove_lemmas() -> None:
    """Each is proved when it is first cited, and would never be if that search were always cut short."""
    for lemma in (*standard_lemmas(), *matrix_lemmas(), *(each for name in CHAPTERS for each in chapter_lemmas(name))):
        maybe(lemma.prove)
    for size in (1, STATES):
        for position, step in enumerate(step for claim in read_file(POWERS).claims for step in claim.steps):
            if (size == 1) != bool(sizes_in(*step.relation.sides)):
                maybe(power_lemma, size, position, matrix_lemmas() if has_a_norm(step) else ())


class _BriefProver(Prover):
    """Little effort, as most of the claims are false and a full search takes seconds to give up.

    The lemmas that it cites are proved by another prover, with the full effort.
    """

    def __init__(self, step: Step, blind: bool, lemmas: bool):
        super().__init__([Claim(step.id, (step,), step.location)], brief=True)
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


class _OutOfTime(BaseException):
    """No handler in the search takes it for its own."""


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Of CPU time. With 0 there is none."""

    def interrupt(_: int, frame: FrameType | None) -> None:
        if not frame or frame.f_globals.get("__name__") != "threading":  # which would leave a lock half released
            raise _OutOfTime

    signal.signal(signal.SIGPROF, interrupt)
    with suppress(_OutOfTime):
        try:
            signal.setitimer(signal.ITIMER_PROF, seconds, seconds)  # again, since a finaliser would swallow it
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
