"""The arguments for the steps of some claims."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from etd_sym.explaining.argument import Argument
from etd_sym.explaining.extraction import Extractor
from etd_sym.prove.core.proof import Proof, in_order
from etd_sym.prove.search import Prover, standard_prover
from etd_sym.prove.setting import without_idle_assumptions
from etd_sym.terms import Step


class Extracted(NamedTuple):
    """`proofs` has those that the sides have a value, and last the relation's."""

    argument: Argument
    extractor: Extractor
    proofs: Sequence[Proof]


class Explainer:
    def __init__(self, prover: Prover):
        self._prover = prover
        self._extracted: dict[int, Extracted | None] = {}

    def argument(self, step: Step) -> Argument | None:
        """None where the search has no proof. A standard lemma's step may be asked for too."""
        found = self.extracted(step)
        return found.argument if found else None

    def steps_cited_by(self, step: Step) -> Iterator[Step]:
        """Also for a value or for a sign, and also by way of a standard lemma's premises."""
        proofs = self._prover.proofs(step) or ()
        for node in in_order(*proofs, stop=lambda node: node.rule == "instantiate" or _is_as_it_stands(node)):
            if node.instance and not node.instance.lemma.is_standard:
                yield node.instance.lemma.step

    def extracted(self, step: Step) -> Extracted | None:
        if not self._prover.has(step):
            return _standard().extracted(step)
        if id(step) not in self._extracted:
            self._extracted[id(step)] = None
            if proofs := self._prover.proofs(step):
                searched = without_idle_assumptions(step)
                theory = self._prover.theory(searched.context)
                extractor = Extractor(searched, self._prover.translator, theory, self.argument)
                self._extracted[id(step)] = Extracted(extractor.argument(proofs[-1]), extractor, proofs)
        return self._extracted[id(step)]


def _is_as_it_stands(node: Proof) -> bool:
    return bool(node.instance) and node.rule != "discharge"


@cache
def _standard() -> Explainer:
    return Explainer(standard_prover())
