"""The entry to the search: from a step to a certificate."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Any

from etd_sym.kernel.polynomial import Rejected
from etd_sym.kernel.statements import Translator
from etd_sym.prove.attempts import Library, prove_step
from etd_sym.prove.certificate import certificate_of
from etd_sym.prove.core.algebra import atoms_in
from etd_sym.prove.core.lemma import Lemma
from etd_sym.prove.core.model import FloatModel, is_moderate, moderate_values
from etd_sym.prove.core.proof import NoProof, Proof, by
from etd_sym.prove.method import Method, method_of
from etd_sym.prove.tactics.knowledge import LearningTheory
from etd_sym.sample.sampling import generic_assignment, witnesses
from etd_sym.terms import Claim, Context, Defined, Step, Verdict, subterms
from etd_sym.tex.document import standard_claims
from etd_sym.tex.printing import plain_name

MAX_EARLIER_STEPS = 40
KEPT_THEORIES = 12
KEPT_PROOFS = 200


@dataclass(frozen=True)
class Found:
    """A certificate is not yet a verdict: the kernel has to replay it."""

    certificate: dict[str, Any]
    method: Method


class Prover:
    """Proves the steps of some claims, in any order and with the same result. A step may use those before it."""

    def __init__(self, claims: Sequence[Claim], are_standard: bool = False):
        self._are_standard = are_standard
        self._steps = [(claim, step) for claim in claims for step in claim.steps]
        self._positions = {id(step): position for position, (_, step) in enumerate(self._steps)}
        self.translator = Translator()
        self.theory = lru_cache(KEPT_THEORIES)(self._new_theory)
        self._lemma = cache(self._new_lemma)
        self._proofs = lru_cache(KEPT_PROOFS)(self._search)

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
            return prove_step(self.theory(step.context), self.translator, step, self._library(position))
        return None

    def _library(self, position: int) -> Library:
        claim = self._steps[position][0]
        if self._are_standard:
            before = self.lemmas(range(position))
            return Library(before, tuple(each for each in before if each.claim.id in claim.hints), claim.bindings)
        nearest_first = range(position - 1, -1, -1)
        named = [n for n in nearest_first if self._steps[n][0].id in claim.hints] if claim.hints else []
        # The author's own claim hides a standard lemma of the same ID.
        standard = set(claim.hints) - {self._steps[earlier][0].id for earlier in named}
        hinted = self.lemmas(named) + tuple(each for each in standard_lemmas() if each.claim.id in standard)
        with_a_purpose = (n for n in nearest_first[MAX_EARLIER_STEPS:] if self._steps[n][0].purposes)
        earlier = partial(self.lemmas, [*nearest_first[:MAX_EARLIER_STEPS], *with_a_purpose])
        chain = [n for n in nearest_first[: len(claim.steps)] if self._steps[n][0] is claim and claim.hints]
        return Library(standard_lemmas(), hinted, claim.bindings, earlier, self.lemmas(chain))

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

        return Lemma(claim, step, self._are_standard, statement, self.translator.hypotheses(step.context), prove)

    def _new_theory(self, context: Context) -> LearningTheory:
        translator = self.translator
        if (generic := generic_assignment(context)) is None:
            raise NoProof
        moderate = moderate_values(context, generic)
        moderate_model = FloatModel.at(moderate, translator)
        models = [moderate_model] if moderate is generic else []
        models += [FloatModel.at(values, translator) for values in witnesses(context) if is_moderate(values)]
        hypotheses = {each: by("assume", each.sign, each.polynomial) for each in translator.hypotheses(context)}
        written = []
        for assumption in context.assumptions:
            with suppress(Rejected, KeyError):
                written.append(hypotheses[translator.goals(assumption)[-1]])
        return LearningTheory(list(hypotheses.values()), written, moderate_model, models)

    def _labels_in(self, step: Step) -> dict[str, str]:
        """The author's names for atoms."""
        labels: dict[str, str] = {}
        for term in subterms(*step.relation.sides):
            if isinstance(term, Defined) and len(atoms := atoms_in(self.translator(term))) == 1:
                labels.setdefault(atoms[0], plain_name(term.name))
        return labels


@cache
def standard_prover() -> Prover:
    return Prover(standard_claims(), are_standard=True)


@cache
def standard_lemmas() -> tuple[Lemma, ...]:
    return standard_prover().lemmas(range(sum(len(claim.steps) for claim in standard_claims())))
