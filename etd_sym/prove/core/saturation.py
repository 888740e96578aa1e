"""Collects the instances of facts that could take part in a proof, starting from the goal's monomials."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from etd_sym.kernel.polynomial import DELTA, Atom, Factor, Monomial, Polynomial, constant, flatten
from etd_sym.prove.core.algebra import Splitting, factors_of, of_term, ranging, rigid
from etd_sym.prove.core.networks import Place, network, places
from etd_sym.prove.core.proof import Candidate
from etd_sym.prove.core.task import Task
from etd_sym.prove.core.weights import SumIsPositive, weight_of

_STEP = 2
_MAX_GROWTH = 8  # in indices, beyond the goal's longest monomial

Suggest = Callable[[Monomial], Iterable[Candidate]]


@dataclass(frozen=True)
class _Pattern:
    fact: Candidate
    factors: list[Factor]
    atoms: frozenset[Atom]


class Pool:
    """Grows nearest first. A step to a shorter monomial is short, and one to a longer monomial is long."""

    def __init__(
        self,
        task: Task,
        splitting: Splitting,
        facts: Iterable[Candidate],
        suggest: Suggest = lambda _: (),
        sum_is_positive: SumIsPositive | None = None,
    ):
        self.task, self.splitting, self.suggest, self.sum_is_positive = task, splitting, suggest, sum_is_positive
        self.candidates: list[Candidate] = []
        self.expanded = 0
        self._longest = 0
        self._facts = list(facts)
        self._patterns = [pattern for fact in self._facts for pattern in self._patterns_of(fact)]
        self._statements: set[tuple[str, Polynomial]] = set()
        self._distances: dict[Monomial, int] = {}
        self._waiting: list[tuple[int, int, int, Monomial]] = []

    def aim_at(self, polynomial: Polynomial) -> None:
        self._make_room_for(polynomial)
        for structure in self.splitting.structures(polynomial):
            self._reach(structure, 0)

    def offer(self, candidate: Candidate, distance: int = _STEP, length: int | None = None) -> None:
        """`distance` and `length` are those of the monomial that suggested the candidate."""
        statement = (candidate.sign, candidate.polynomial)
        if not candidate.polynomial or statement in self._statements:
            return
        self._statements.add(statement)
        self.candidates.append(candidate)
        self.task.spent.candidates += 1
        if candidate.is_hint and distance == 0:
            self._make_room_for(candidate.polynomial)
        for structure in self.splitting.structures(candidate.polynomial):
            growth = 0 if length is None else _length(structure) - length
            step = 1 if growth < 0 or candidate.is_hint else _STEP + (growth + 1) // 2
            self._reach(structure, distance + step)

    def offer_facts_at_chosen_states(self) -> None:
        """The goal need not speak of the state, as max v > 0 does not where v(s) > 0. So these are never matched."""
        for fact in self._facts:
            if rigid(fact.polynomial) and not ranging(fact.polynomial):
                self.offer(fact)

    def grow(self, limit: int) -> bool:
        """Expands monomials until `limit` of them have been. Says whether there was any left to expand."""
        before = self.expanded
        while self._waiting and self.expanded < limit and self.task.can_go_on:
            distance, length, _, structure = heapq.heappop(self._waiting)
            if distance == self._distances[structure]:
                self.expanded += 1
                self._distances[structure] = -1  # done with
                for candidate in (*self._instances(structure), *self.suggest(structure)):
                    self.offer(candidate, distance, length)
        return self.expanded > before

    def _make_room_for(self, polynomial: Polynomial) -> None:
        self._longest = max([self._longest, *(_length(term) + _MAX_GROWTH for term in polynomial.terms)])

    def _reach(self, structure: Monomial, distance: int) -> None:
        length = _length(structure)
        if length <= self._longest and distance < self._distances.get(structure, distance + 1):
            self._distances[structure] = distance
            heapq.heappush(self._waiting, (distance, length, len(self._distances), structure))

    def _patterns_of(self, fact: Candidate) -> Iterator[_Pattern]:
        for structure, coefficient in self.splitting.rows(fact.polynomial).items():
            # A hinted bound is for replacing what it bounds. Used backwards, it would feed itself without end.
            if fact.is_hint and fact.sign != "=" and self._is_nonnegative(coefficient * of_term(structure)):
                continue
            atoms = frozenset(atom for atom, _ in factors_of(structure))
            # A match must say where every index of the fact goes.
            if structure and DELTA not in atoms and ranging(of_term(structure)) == ranging(fact.polynomial):
                yield _Pattern(fact, flatten(structure), atoms)

    def _is_nonnegative(self, polynomial: Polynomial) -> bool:
        return self.task.theory.orientation(polynomial) > 0 and self.task.theory.plausible(">=", polynomial)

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
        weight = weight_of(self.task.theory, place.rest, place.summed, frozenset(place.indices.values()))
        if weight is None:
            return None
        return Candidate(
            ">" if fact.sign == ">" and weight.keeps_strict(self.sum_is_positive) else ">=",
            place.polynomial(fact.polynomial) * constant(weight.orientation),
            lambda: weight.times(place.at_indices(fact.proof()), self.sum_is_positive),
            fact,
        )


def _length(structure: Monomial) -> int:
    return sum(len(indices) for _, indices in factors_of(structure))
