"""The arguments for the steps of some claims."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from etd_sym.explaining.argument import Argument
from etd_sym.explaining.extraction import Extractor
from etd_sym.explaining.moments import parts_of
from etd_sym.kernel.polynomial import Rejected
from etd_sym.kernel.statements import Translator
from etd_sym.prove.attempts import Library, prove_step
from etd_sym.prove.core.proof import NoProof, Proof, in_order
from etd_sym.prove.search import Prover, standard_lemmas, standard_prover
from etd_sym.prove.setting import theory_of, without_idle_assumptions
from etd_sym.prove.timing.knowledge import Direct
from etd_sym.prove.timing.steps import Derivation, without_time
from etd_sym.terms import Claim, Step


class Extracted(NamedTuple):
    """`proofs` has those that the sides have a value, and last the relation's."""

    argument: Argument
    extractor: Extractor
    proofs: Sequence[Proof]


class Explainer:
    """An induction names an earlier step by its ID, which is looked up among the `claims`."""

    def __init__(self, prover: Prover, claims: Sequence[Claim] = ()):
        self._prover = prover
        self._steps = {step.id: step for claim in claims for step in claim.steps}
        self._extracted: dict[int, Extracted | None] = {}

    def argument(self, step: Step) -> Argument | None:
        """None where the search has no proof, or one about time. A standard lemma's step may be asked for too."""
        found = self.extracted(step)
        return found.argument if found else None

    def steps_cited_by(self, step: Step) -> Iterator[Step]:
        """Also for a value or for a sign, and also by way of a standard lemma's premises."""
        proofs = self._prover.proofs(step) or ()
        if derivation := self.derivation(step):
            parts = [each.way for each in parts_of(derivation.shown) if isinstance(each.way, Direct)]
            facts = (fact for each in parts for fact in (*each.solved, *each.used))
            yield from (self._steps[fact.step_id] for fact in facts if fact.step_id in self._steps)
            proofs = [proof for each in parts if each.leaf for proof in each.leaf.proofs]
        for node in in_order(*proofs, stop=lambda node: node.rule == "instantiate" or _is_as_it_stands(node)):
            if node.instance and not node.instance.lemma.is_standard:
                yield node.instance.lemma.step

    def derivation(self, step: Step) -> Derivation | None:
        return self._prover.derivation(step) if self._prover.has(step) else None

    def extracted(self, step: Step) -> Extracted | None:
        if not self._prover.has(step):
            return _standard().extracted(step)
        if id(step) not in self._extracted:
            self._extracted[id(step)] = None
            if (proofs := self._prover.proofs(step)) and not self.derivation(step):
                searched = without_idle_assumptions(without_time(step))
                theory = self._prover.theory(searched.context)
                extractor = Extractor(searched, self._prover.translator, theory, self.argument)
                self._extracted[id(step)] = Extracted(extractor.argument(proofs[-1]), extractor, proofs)
        return self._extracted[id(step)]


def plain_argument(step: Step) -> Argument | None:
    """For a step that no file has, by the search's first stage alone."""
    translator = Translator()
    with suppress(NoProof, Rejected):
        theory = theory_of(step.context, translator)
        proofs = prove_step(theory, translator, step, Library(standard_lemmas(), stages="plain"))
        return Extractor(step, translator, theory, _standard().argument).argument(proofs[-1])
    return None


def _is_as_it_stands(node: Proof) -> bool:
    return bool(node.instance) and node.rule != "discharge"


@cache
def _standard() -> Explainer:
    return Explainer(standard_prover())
