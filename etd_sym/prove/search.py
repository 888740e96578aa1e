"""The entry to the search: from a step to a certificate."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Any

from etd_sym.kernel.polynomial import Rejected
from etd_sym.kernel.statements import Translator
from etd_sym.prove.attempts import Library, prove_step
from etd_sym.prove.certificate import certificate_of
from etd_sym.prove.core.algebra import atoms_in
from etd_sym.prove.core.lemma import Lemma, OnDemand
from etd_sym.prove.core.proof import NoProof, Proof
from etd_sym.prove.core.ration import RationSpent, rationed
from etd_sym.prove.method import Method, method_of
from etd_sym.prove.setting import theory_of, without_idle_assumptions
from etd_sym.prove.tactics.knowledge import LearningTheory
from etd_sym.prove.timing.steps import Derivation, Earlier, derive, speaks_of_time, without_time
from etd_sym.prove.timing.words import method_over_time
from etd_sym.refute.search import quick_search
from etd_sym.shipped import MATRICES, chapter_in
from etd_sym.terms import (
    ACTIONS,
    Builtin,
    Claim,
    Context,
    Defined,
    Law,
    Reduce,
    Relation,
    Spectral,
    Step,
    Symbol,
    Verdict,
    has_time,
    sizes_in,
    subterms,
)
from etd_sym.tex.document import chapter_claims, matrix_claims, standard_claims
from etd_sym.tex.printing import plain_name

MAX_EARLIER_STEPS = 40
MAX_EARLIER_WITH_TIME = 8
KEPT_THEORIES = 12
KEPT_PROOFS = 200


@dataclass(frozen=True)
class Found:
    """A certificate is not yet a verdict: the kernel has to replay it."""

    certificate: dict[str, Any]
    method: Method


class Prover:
    """Proves the steps of some claims, in any order and with the same result. A step may use those before it.

    If it is `brief`, a step with time gets only light attempts.
    """

    def __init__(self, claims: Sequence[Claim], are_standard: bool = False, brief: bool = False):
        self._are_standard, self._is_brief = are_standard, brief
        self._steps: list[tuple[Claim, Step]] = []
        self._positions: dict[int, int] = {}
        self._doubts: dict[int, Callable[[], bool]] = {}
        self.add(claims)
        self.translator = Translator()
        self.theory = lru_cache(KEPT_THEORIES)(self._new_theory)
        self._lemma = cache(self._new_lemma)
        self._found = lru_cache(KEPT_PROOFS)(self._search)

    def add(self, claims: Sequence[Claim]) -> range:
        """Gives the positions of their steps."""
        start = len(self._steps)
        self._steps += [(claim, step) for claim in claims for step in claim.steps]
        self._positions = {id(step): position for position, (_, step) in enumerate(self._steps)}
        return range(start, len(self._steps))

    def find(self, step: Step, is_false: Callable[[], bool] = lambda: False) -> Found | None:
        """Where the search for an induction drags on, it asks `is_false`, and gives up if so."""
        self._doubts[self._positions[id(step)]] = is_false
        if not (proofs := self.proofs(step)):
            return None
        if derivation := self.derivation(step):
            return Found(certificate_of(proofs), method_over_time(derivation, step.context))
        context = without_time(step).context
        return Found(certificate_of(proofs), method_of(proofs[-1], self._labels_in(step), context, self.translator))

    def has(self, step: Step) -> bool:
        return id(step) in self._positions

    def proofs(self, step: Step) -> list[Proof] | None:
        """That its sides have a value, and last that it holds."""
        return self._proofs(self._positions[id(step)])

    def derivation(self, step: Step) -> Derivation | None:
        """Where its proof reasons about time."""
        found = self._found(self._positions[id(step)])
        return found if isinstance(found, Derivation) else None

    def lemmas(self, positions: Sequence[int]) -> tuple[Lemma, ...]:
        return tuple(filter(None, map(self._lemma, positions)))

    def _proofs(self, position: int) -> list[Proof] | None:
        with rationed(None) if self._are_standard else nullcontext():
            found = self._found(position)
        return found.proofs if isinstance(found, Derivation) else found

    def _search(self, position: int) -> list[Proof] | Derivation | None:
        step, is_false = self._steps[position][1], self._doubts.pop(position, lambda: False)
        timeless = without_time(step)
        # The kernel also refuses what it has no rule for, and what grows too large.
        with suppress(NoProof, Rejected, RecursionError):
            self.translator.goals(step.relation)
            library = self._library(position)
            if speaks_of_time(step.relation) or (timeless is not step and quick_search(timeless)):
                earlier = self._earlier_with_time(position)
                return derive(step, self.translator, library, earlier, self._is_brief, is_false=is_false)
            step = without_idle_assumptions(timeless)
            return prove_step(self.theory(step.context), self.translator, step, library)
        return None

    def _earlier_with_time(self, position: int) -> list[Earlier]:
        hints = self._steps[position][0].hints
        return [
            Earlier(self._steps[n][1], partial(self._proofs, n), self._steps[n][0].id in hints)
            for n in self._in_reach_with_time(position)
        ]

    def _in_reach_with_time(self, position: int) -> list[int]:
        """Those that the claim names, and the nearest."""
        found = [
            earlier
            for earlier, (claim, step) in enumerate(self._steps[:position])
            if speaks_of_time(step.relation) and set(claim.expected) <= {Verdict.PROVED}
        ]
        hints = self._steps[position][0].hints
        return [n for n in found if self._steps[n][0].id in hints or n in found[-MAX_EARLIER_WITH_TIME:]]

    def _in_reach(self, position: int) -> tuple[list[int], list[int]]:
        """The earlier steps that its claim names, and those that are tried unasked. The nearest come first."""
        claim = self._steps[position][0]
        # A chapter serves as standard lemmas, whether it is used or the author defines the same things.
        nearest_first = [n for n in range(position - 1, -1, -1) if not _is_of_a_chapter(self._steps[n][0], claim)]
        named = [n for n in nearest_first if self._steps[n][0].id in claim.hints] if claim.hints else []
        with_a_purpose = (n for n in nearest_first[MAX_EARLIER_STEPS:] if self._steps[n][0].purposes)
        return named, [*nearest_first[:MAX_EARLIER_STEPS], *with_a_purpose]

    def _library(self, position: int) -> Library:
        claim, step = self._steps[position]
        if self._are_standard:
            files = (step.location.file, self._steps[0][1].location.file)
            before = self.lemmas([n for n in range(position) if self._steps[n][1].location.file in files])
            hinted = tuple(each for each in before if each.claim.id in claim.hints)
            if step.location.file == str(MATRICES):
                own = tuple(each for each in before if each.step.location.file == str(MATRICES))
                return Library(standard_lemmas(), hinted, claim.bindings, on_matrices=own)
            return Library(before, hinted, claim.bindings)
        named, unnamed = self._in_reach(position)
        # The author's own claim hides a standard lemma of the same ID.
        standard = set(claim.hints) - {self._steps[earlier][0].id for earlier in named}
        chapter = OnDemand(lambda: _chapter_for(step, [each for each, _ in self._steps[:position]], bool(standard)))
        on_matrices = matrix_lemmas() if speaks_of_matrices(step) else ()
        shipped = (*standard_lemmas(), *chapter, *on_matrices) if standard else ()
        hinted = self.lemmas(named) + tuple(each for each in shipped if each.claim.id in standard)
        bindings = tuple(each for each in claim.bindings if not has_time(each.value))
        earlier = partial(self.lemmas, unnamed)
        chain = [n for n in range(position - 1, -1, -1) if self._steps[n][0] is claim] if claim.hints else []
        return Library(OnDemand(standard_lemmas), hinted, bindings, earlier, self.lemmas(chain), chapter, on_matrices)

    def _new_lemma(self, position: int) -> Lemma | None:
        claim, step = self._steps[position]
        try:
            statement = self.translator.goals(step.relation)[-1]
        except Rejected:
            return None
        if speaks_of_time(step.relation) or not statement.polynomial or not set(claim.expected) <= {Verdict.PROVED}:
            return None

        def prove() -> Proof:
            if (proofs := self._proofs(position)) is None:
                raise NoProof
            return proofs[-1]

        hypotheses = self.translator.hypotheses(without_idle_assumptions(without_time(step)).context)
        return Lemma(claim, step, self._are_standard, statement, hypotheses, prove)

    def _new_theory(self, context: Context) -> LearningTheory:
        return theory_of(context, self.translator)

    def _labels_in(self, step: Step) -> dict[str, str]:
        """The author's names for atoms."""
        labels: dict[str, str] = {}
        for term in subterms(*step.relation.sides):
            if isinstance(term, Defined) and len(atoms := atoms_in(self.translator(term))) == 1:
                labels.setdefault(atoms[0], plain_name(term.name))
        return labels


def _chapter_of(part: Claim | Step) -> str | None:
    return chapter_in(part.location.file)


def _is_of_a_chapter(earlier: Claim, claim: Claim) -> bool:
    return _chapter_of(earlier) is not None and earlier.location.file != claim.location.file


def _chapter_for(step: Step, earlier: Sequence[Claim], names_a_lemma: bool) -> tuple[Lemma, ...]:
    """That which is used; failing that, for a step with actions, that which has the same extremum over them."""
    if _chapter_of(step):
        return ()
    used = filter(None, map(_chapter_of, reversed(earlier)))
    said: list[Relation | Law] = [step.relation, *step.context.assumptions, *filter(speaks_of_time, step.context.laws)]
    sides = [side for each in said for side in each.sides]
    if ACTIONS not in sizes_in(*sides) and not (names_a_lemma and ACTIONS in sizes_in(*step.context.symbols)):
        return ()
    extrema = {term.operation for term in subterms(*sides) if isinstance(term, Reduce) and term.index.size == ACTIONS}
    return chapter_lemmas(next(used, "cost-mdp" if extrema - {"sum"} == {"min"} else "mdp"))


def speaks_of_matrices(step: Step) -> bool:
    said: list[Relation | Law] = [step.relation, *step.context.assumptions, *step.context.laws]
    return any(
        isinstance(term, Spectral | Builtin) or (isinstance(term, Symbol) and term.kind.form is not None)
        for term in subterms(*(side for each in said for side in each.sides))
    )


class RationedProver(Prover):
    """Gives up on a step once its search has handled so many terms."""

    def __init__(self, claims: Sequence[Claim], terms: int):
        super().__init__(claims)
        self._terms = terms

    def find(self, step: Step, is_false: Callable[[], bool] = lambda: False) -> Found | None:
        with suppress(RationSpent), rationed(self._terms):
            return super().find(step, is_false)
        return None


@cache
def matrix_lemmas() -> tuple[Lemma, ...]:
    return standard_prover().lemmas(standard_prover().add(matrix_claims()))


@cache
def chapter_lemmas(name: str) -> tuple[Lemma, ...]:
    return standard_prover().lemmas(standard_prover().add(chapter_claims(name)))


@cache
def standard_prover() -> Prover:
    return Prover(standard_claims(), are_standard=True)


@cache
def standard_lemmas() -> tuple[Lemma, ...]:
    return standard_prover().lemmas(range(sum(len(claim.steps) for claim in standard_claims())))
