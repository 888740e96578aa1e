"""Finds out for which steps the earlier claims matter, so that an edit of one need not cost all the later proofs."""

from collections.abc import Sequence
from dataclasses import replace

from etd_sym.prove.attempts import Library
from etd_sym.prove.core.lemma import Lemma
from etd_sym.prove.search import Prover
from etd_sym.terms import Claim, Step


class WatchedProver(Prover):
    def __init__(self, claims: Sequence[Claim]):
        super().__init__(claims)
        self._looked_back: set[int] = set()

    def looked_back(self, claim: Claim, step: Step) -> bool:
        """Whether the search asked for earlier claims. It may then find another proof when they change."""
        return bool(claim.hints) or self._positions[id(step)] in self._looked_back

    def _library(self, position: int) -> Library:
        library = super()._library(position)

        def earlier() -> tuple[Lemma, ...]:
            self._looked_back.add(position)
            return library.earlier()

        return replace(library, earlier=earlier)
