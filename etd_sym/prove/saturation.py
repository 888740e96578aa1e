"""Collects the instances of facts that could take part in a proof, starting from the goal's monomials."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from etd_sym.kernel.polynomial import DELTA, Atom, Factor, Monomial, Polynomial, constant, flatten
from etd_sym.prove.algebra import Frame, factors_of, of_term
from etd_sym.prove.networks import Place, network, places
from etd_sym.prove.proof import Candidate
from etd_sym.prove.weights import Masses, weight_of

if TYPE_CHECKING:
    from etd_sym.prove.theory import Theory

MAX_CANDIDATES = 4000
_COST_OF_DEPTH = 3
_MAX_GROWTH = 4  # in factors, beyond the goal's longest monomial

Suggest = Callable[[Monomial], Iterable[Candidate]]


@dataclass(frozen=True)
class _Pattern:
    fact: Candidate
    factors: list[Factor]
    atoms: frozenset[Atom]


class Pool:
    """Grows best first: small monomials that are few steps from the goal are looked at soonest."""

    def __init__(
        self,
        theory: Theory,
        frame: Frame,
        facts: Iterable[Candidate],
        suggest: Suggest = lambda _: (),
        masses: Masses | None = None,
    ):
        self.theory, self.frame, self.suggest, self.masses = theory, frame, suggest, masses
        self.candidates: list[Candidate] = []
        self.expanded = 0
        self._longest = 0
        self._patterns = [pattern for fact in facts for pattern in self._patterns_of(fact)]
        self._statements: set[tuple[str, Polynomial]] = set()
        self._seen: set[Monomial] = set()
        self._waiting: list[tuple[int, int, int, Monomial]] = []

    def aim_at(self, polynomial: Polynomial, depth: int = -3) -> None:
        for structure in self.frame.structures(polynomial):
            length = len(factors_of(structure))
            if depth < 0:
                self._longest = max(self._longest, length + _MAX_GROWTH)
            if structure not in self._seen and length <= self._longest:
                self._seen.add(structure)
                cost = depth * _COST_OF_DEPTH + length
                heapq.heappush(self._waiting, (cost, len(self._seen), depth, structure))

    def offer(self, candidate: Candidate, depth: int = 0) -> None:
        statement = (candidate.sign, candidate.polynomial)
        if candidate.polynomial and statement not in self._statements:
            self._statements.add(statement)
            self.candidates.append(candidate)
            self.aim_at(candidate.polynomial, depth)

    def grow(self, limit: int) -> bool:
        """Expands monomials until `limit` of them have been. Says whether there was any left to expand."""
        before = self.expanded
        while self._waiting and self.expanded < limit and len(self.candidates) < MAX_CANDIDATES:
            _, _, depth, structure = heapq.heappop(self._waiting)
            self.expanded += 1
            for candidate in (*self._instances(structure), *self.suggest(structure)):
                self.offer(candidate, depth + 1)
        return self.expanded > before

    def _patterns_of(self, fact: Candidate) -> Iterator[_Pattern]:
        for structure in self.frame.structures(fact.polynomial):
            atoms = frozenset(atom for atom, _ in factors_of(structure))
            # A match must say where every index of the fact goes.
            if structure and DELTA not in atoms and of_term(structure).free == fact.polynomial.free:
                yield _Pattern(fact, flatten(structure), atoms)

    def _instances(self, structure: Monomial) -> Iterator[Candidate]:
        target = network(structure)
        present = {atom for atom, _ in target}
        for pattern in self._patterns:
            if pattern.atoms <= present:
                for place in places(pattern.factors, target):
                    if instance := self._instance(pattern.fact, place):
                        yield instance

    def _instance(self, fact: Candidate, place: Place) -> Candidate | None:
        if fact.sign == "=":
            return Candidate("=", place.polynomial(fact.polynomial), lambda: place.equation(fact.proof()), fact)
        weight = weight_of(self.theory, place.rest, place.summed, frozenset(place.indices.values()))
        if weight is None:
            return None
        return Candidate(
            ">" if fact.sign == ">" and weight.keeps_strict(self.masses) else ">=",
            place.polynomial(fact.polynomial) * constant(weight.orientation),
            lambda: weight.times(place.at_indices(fact.proof()), self.masses),
            fact,
        )
