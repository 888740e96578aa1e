"""The entry to the search: from a step to a certificate."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from typing import Any

from etd_sym.kernel.polynomial import Rejected
from etd_sym.kernel.statements import Translator
from etd_sym.prove.attempts import Library, prove_step
from etd_sym.prove.certificate import certificate_of
from etd_sym.prove.core.algebra import atoms_in
from etd_sym.prove.core.lemma import Lemma
from etd_sym.prove.core.model import FloatModel, is_moderate, moderate_values
from etd_sym.prove.core.proof import NoProof, Proof
from etd_sym.prove.method import Method, method_of
from etd_sym.prove.tactics.knowledge import LearningTheory, assumed_in
from etd_sym.sample.dependence import subject_of
from etd_sym.sample.sampling import generic_assignment, is_allowed, witnesses
from etd_sym.sample.sizes import facts_of, without_idle_subjects
from etd_sym.shipped import CHAPTERS
from etd_sym.terms import ACTIONS, Claim, Context, Defined, Reduce, Step, Verdict, sizes_in, subterms, symbols_in
from etd_sym.tex.document import chapter_claims, standard_claims
from etd_sym.tex.printing import plain_name

MAX_EARLIER_STEPS = 40
KEPT_THEORIES = 12
KEPT_PROOFS = 200

_CHAPTER_FILES = {str(path): name for name, path in CHAPTERS.items()}


@dataclass(frozen=True)
class Found:
    """A certificate is not yet a verdict: the kernel has to replay it."""

    certificate: dict[str, Any]
    method: Method


class Prover:
    """Proves the steps of some claims, in any order and with the same result. A step may use those before it."""

    def __init__(self, claims: Sequence[Claim], are_standard: bool = False):
        self._are_standard = are_standard
        self._steps: list[tuple[Claim, Step]] = []
        self._positions: dict[int, int] = {}
        self.add(claims)
        self.translator = Translator()
        self.theory = lru_cache(KEPT_THEORIES)(self._new_theory)
        self._lemma = cache(self._new_lemma)
        self._proofs = lru_cache(KEPT_PROOFS)(self._search)

    def add(self, claims: Sequence[Claim]) -> range:
        """Gives the positions of their steps."""
        start = len(self._steps)
        self._steps += [(claim, step) for claim in claims for step in claim.steps]
        self._positions = {id(step): position for position, (_, step) in enumerate(self._steps)}
        return range(start, len(self._steps))

    def find(self, step: Step) -> Found | None:
        if not (proofs := self.proofs(step)):
            return None
        return Found(
            certificate_of(proofs), method_of(proofs[-1], self._labels_in(step), step.context, self.translator)
        )

    def has(self, step: Step) -> bool:
        return id(step) in self._positions

    def proofs(self, step: Step) -> list[Proof] | None:
        """That its sides have a value, and last that it holds."""
        return self._proofs(self._positions[id(step)])

    def lemmas(self, positions: Sequence[int]) -> tuple[Lemma, ...]:
        return tuple(filter(None, map(self._lemma, positions)))

    def _search(self, position: int) -> list[Proof] | None:
        step = self._steps[position][1]
        # The kernel also refuses what it has no rule for, and what grows too large.
        with suppress(NoProof, Rejected, RecursionError):
            self.translator.goals(step.relation)
            step = without_idle_assumptions(step)
            return prove_step(self.theory(step.context), self.translator, step, self._library(position))
        return None

    def _library(self, position: int) -> Library:
        claim, step = self._steps[position]
        if self._are_standard:
            files = (step.location.file, self._steps[0][1].location.file)
            before = self.lemmas([n for n in range(position) if self._steps[n][1].location.file in files])
            return Library(before, tuple(each for each in before if each.claim.id in claim.hints), claim.bindings)
        # A chapter serves as standard lemmas, whether it is used or the author defines the same things.
        nearest_first = [n for n in range(position - 1, -1, -1) if not _is_of_a_chapter(self._steps[n][0], claim)]
        named = [n for n in nearest_first if self._steps[n][0].id in claim.hints] if claim.hints else []
        # The author's own claim hides a standard lemma of the same ID.
        standard = set(claim.hints) - {self._steps[earlier][0].id for earlier in named}
        chapter = _chapter_for(step, [each for each, _ in self._steps[:position]], bool(standard))
        hinted = self.lemmas(named) + tuple(each for each in standard_lemmas() + chapter if each.claim.id in standard)
        with_a_purpose = (n for n in nearest_first[MAX_EARLIER_STEPS:] if self._steps[n][0].purposes)
        earlier = partial(self.lemmas, [*nearest_first[:MAX_EARLIER_STEPS], *with_a_purpose])
        chain = [n for n in nearest_first[: len(claim.steps)] if self._steps[n][0] is claim and claim.hints]
        return Library(standard_lemmas(), hinted, claim.bindings, earlier, self.lemmas(chain), chapter)

    def _new_lemma(self, position: int) -> Lemma | None:
        claim, step = self._steps[position]
        try:
            statement = self.translator.goals(step.relation)[-1]
        except Rejected:
            return None
        if not statement.polynomial or not set(claim.expected) <= {Verdict.PROVED}:
            return None

        def prove() -> Proof:
            if (proofs := self._proofs(position)) is None:
                raise NoProof
            return proofs[-1]

        hypotheses = self.translator.hypotheses(without_idle_assumptions(step).context)
        return Lemma(claim, step, self._are_standard, statement, hypotheses, prove)

    def _new_theory(self, context: Context) -> LearningTheory:
        translator = self.translator
        if (generic := generic_assignment(context)) is None:
            raise NoProof
        moderate = moderate_values(context, generic)
        moderate_model = FloatModel.at(moderate, translator, context.functions)
        models = [moderate_model] if moderate is generic and (not context.laws or is_allowed(generic, context)) else []
        models += [
            FloatModel.at(values, translator, context.functions) for values in witnesses(context) if is_moderate(values)
        ]
        return LearningTheory(*assumed_in(context, translator), moderate_model, models)

    def _labels_in(self, step: Step) -> dict[str, str]:
        """The author's names for atoms."""
        labels: dict[str, str] = {}
        for term in subterms(*step.relation.sides):
            if isinstance(term, Defined) and len(atoms := atoms_in(self.translator(term))) == 1:
                labels.setdefault(atoms[0], plain_name(term.name))
        return labels


def without_idle_assumptions(step: Step) -> Step:
    """V* = T V* would bring its maximum into the search for a step that has no V*."""
    context = step.context
    kept = without_idle_subjects(facts_of(context), set(symbols_in(*step.relation.sides)))
    idle = {subject_of(each): each for each in context.assumptions if each not in kept}
    symbols = tuple(each for each in context.symbols if each not in idle)
    assumptions = tuple(each for each in context.assumptions if each in kept)
    return replace(step, context=replace(context, symbols=symbols, assumptions=assumptions)) if idle else step


def _is_of_a_chapter(earlier: Claim, claim: Claim) -> bool:
    return earlier.location.file in _CHAPTER_FILES and earlier.location.file != claim.location.file


def _chapter_for(step: Step, earlier: Sequence[Claim], names_a_lemma: bool) -> tuple[Lemma, ...]:
    """That which is used; failing that, for a step with actions, that which has the same extremum over them."""
    if step.location.file in _CHAPTER_FILES:
        return ()
    used = (_CHAPTER_FILES[each.location.file] for each in reversed(earlier) if each.location.file in _CHAPTER_FILES)
    sides = [side for each in (step.relation, *step.context.assumptions) for side in each.sides]
    if ACTIONS not in sizes_in(*sides) and not (names_a_lemma and ACTIONS in sizes_in(*step.context.symbols)):
        return ()
    extrema = {term.operation for term in subterms(*sides) if isinstance(term, Reduce) and term.index.size == ACTIONS}
    return chapter_lemmas(next(used, "cost-mdp" if extrema - {"sum"} == {"min"} else "mdp"))


@cache
def chapter_lemmas(name: str) -> tuple[Lemma, ...]:
    return standard_prover().lemmas(standard_prover().add(chapter_claims(name)))


@cache
def standard_prover() -> Prover:
    return Prover(standard_claims(), are_standard=True)


@cache
def standard_lemmas() -> tuple[Lemma, ...]:
    return standard_prover().lemmas(range(sum(len(claim.steps) for claim in standard_claims())))
