"""Collects the instances of facts that could take part in a proof, starting from the goal's monomials."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from math import prod
from typing import NamedTuple

from etd_sym.kernel.polynomial import DELTA, Atom, Factor, Index, Monomial, Polynomial, constant, flatten, monomial
from etd_sym.prove.core.algebra import Splitting, factors_of, leading, of_term, ranging, rigid
from etd_sym.prove.core.networks import Place, network, places
from etd_sym.prove.core.proof import Candidate
from etd_sym.prove.core.symmetry import Symmetries
from etd_sym.prove.core.task import Task
from etd_sym.prove.core.weights import SumIsPositive, weight_of

_STEP = 2
_MAX_GROWTH = 4  # in matrices or tables, beyond the goal's longest monomial

Suggest = Callable[[Monomial], Iterable[Candidate]]


@dataclass(frozen=True)
class _Pattern:
    fact: Candidate
    factors: list[Factor]
    atoms: frozenset[Atom]
    missing: tuple[Index, ...]  # the fact's index that these factors lack, if any


class _Need(NamedTuple):
    """A monomial, and the sign with which some fact has to supply it: 0 if either will do."""

    structure: Monomial
    sign: int


class Pool:
    """Grows nearest first. A step to a shorter monomial is short, and one to a longer monomial is long."""

    def __init__(
        self,
        task: Task,
        splitting: Splitting,
        facts: Iterable[Candidate],
        suggest: Suggest = lambda _: (),
        sum_is_positive: SumIsPositive | None = None,
        directed: bool = False,
    ):
        self.task, self.splitting, self.suggest, self.sum_is_positive = task, splitting, suggest, sum_is_positive
        self.candidates: list[Candidate] = []
        self.expanded = 0
        self._longest = 0
        self._is_directed = directed
        self._anchors: tuple[Index, ...] = ()
        self._facts = list(facts)
        self._symmetries = Symmetries(self._facts)
        others = (fact for fact in self._facts if fact not in self._symmetries.facts.values())
        self._patterns = [pattern for fact in others for pattern in self._patterns_of(fact)]
        tables = (atom for pattern in self._patterns for atom in pattern.atoms if atom.operation == "symbol")
        self._growth = _MAX_GROWTH * max([2, *(len(atom.slots) for atom in tables)])
        self._statements: set[tuple[str, Polynomial]] = set()
        self._distances: dict[_Need, int] = {}
        self._waiting: list[tuple[int, int, int, _Need]] = []

    def aim_at(self, polynomial: Polynomial) -> None:
        polynomial, links = self._symmetries.bridge(polynomial)
        self.candidates += links
        self._anchors += polynomial.free
        self._make_room_for(polynomial)
        for structure, sign in self._signs(polynomial).items():
            self._reach(_Need(structure, sign), 0)

    def offer(
        self, candidate: Candidate, distance: int = _STEP, length: int | None = None, need: _Need | None = None
    ) -> None:
        """`distance`, `length` and `need` are those of the monomial that suggested the candidate."""
        candidate = self._symmetries.tidied(candidate)
        signs, turn = self._signs(candidate.polynomial), 1
        if need and need.sign:
            turn = need.sign * signs.get(need.structure, 0)
            if not turn or (turn < 0 and candidate.sign != "="):
                return
        elif candidate.sign == "=":
            turn = 0
        statement = (candidate.sign, candidate.polynomial)
        if not candidate.polynomial or (statement in self._statements and not self._is_directed):
            return
        if statement not in self._statements:
            self._statements.add(statement)
            self.candidates.append(candidate)
            self.task.count_candidate()
        if candidate.is_hint and distance == 0:
            self._make_room_for(candidate.polynomial)
        for structure, sign in signs.items():
            growth = 0 if length is None else _length(structure) - length
            step = 1 if growth < 0 or candidate.is_hint else _STEP + (growth + 1) // 2
            if not (need and need.sign and structure == need.structure):
                self._reach(_Need(structure, -turn * sign), distance + step)

    def _signs(self, polynomial: Polynomial) -> dict[Monomial, int]:
        """That of each structure's coefficient in the generic model, or 0 where it does not matter."""
        if not self._is_directed:
            return dict.fromkeys(self.splitting.structures(polynomial), 0)
        generic = self.task.theory.generic
        totals: dict[Monomial, float] = {}
        for term, number in polynomial.terms.items():
            scalars, structure = self.splitting.split(term)
            value = float(number) * prod(float(generic.atom(leading(each).atom)) for each in scalars)
            totals[structure] = totals.get(structure, 0.0) + value
        return {structure: (value > 0) - (value < 0) for structure, value in totals.items()}

    def offer_facts_at_chosen_states(self) -> None:
        """The goal need not speak of the state, as max v > 0 does not where v(s) > 0. So these are never matched."""
        for fact in self._facts:
            if rigid(fact.polynomial) and not ranging(fact.polynomial):
                self.offer(fact)

    def grow(self, limit: int) -> bool:
        """Expands monomials until `limit` of them have been. Says whether there was any left to expand."""
        before = self.expanded
        while self._waiting and self.expanded < limit and self.task.can_go_on:
            distance, length, _, need = heapq.heappop(self._waiting)
            if distance == self._distances[need]:
                self.expanded += 1
                self._distances[need] = -1  # done with
                for candidate in (*self._instances(need.structure), *self._suggestions(need.structure)):
                    self.offer(candidate, distance, length, need)
        return self.expanded > before

    def _suggestions(self, structure: Monomial) -> Iterator[Candidate]:
        ways = map(monomial, self._symmetries.ways(flatten(structure))) if self._symmetries.facts else [structure]
        return (candidate for way in dict.fromkeys(ways) for candidate in self.suggest(way))

    def _make_room_for(self, polynomial: Polynomial) -> None:
        self._longest = max([self._longest, *(_length(term) + self._growth for term in polynomial.terms)])

    def _reach(self, need: _Need, distance: int) -> None:
        length = _length(need.structure)
        if length <= self._longest and distance < self._distances.get(need, distance + 1):
            self._distances[need] = distance
            heapq.heappush(self._waiting, (distance, length, len(self._distances), need))

    def _patterns_of(self, fact: Candidate) -> Iterator[_Pattern]:
        for structure, coefficient in self.splitting.rows(fact.polynomial).items():
            # A hinted bound is for replacing what it bounds. Used backwards, it would feed itself without end.
            if fact.is_hint and fact.sign != "=" and self._is_nonnegative(coefficient * of_term(structure)):
                continue
            # Used backwards, p^2 = p would too.
            if fact.sign == "=" and structure * 2 in fact.polynomial.terms and len(fact.polynomial.terms) == 2:
                continue
            atoms = frozenset(atom for atom, _ in factors_of(structure))
            # A match must say where every index of the fact goes. A directed search tries the goal's for one of them.
            missing = tuple(index for index in ranging(fact.polynomial) if index not in of_term(structure).free)
            if structure and DELTA not in atoms and len(missing) <= (self._is_directed and fact.sign != "="):
                yield from (_Pattern(fact, way, atoms, missing) for way in self._symmetries.ways(flatten(structure)))

    def _is_nonnegative(self, polynomial: Polynomial) -> bool:
        return self.task.theory.orientation(polynomial) > 0 and self.task.theory.plausible(">=", polynomial)

    def _instances(self, structure: Monomial) -> Iterator[Candidate]:
        target = network(structure)
        present = {atom for atom, _ in target}
        for pattern in self._patterns:
            if pattern.atoms <= present:
                for place in places(pattern.factors, target):
                    yield from filter(None, (self._instance(pattern.fact, p) for p in self._completed(pattern, place)))

    def _completed(self, pattern: _Pattern, place: Place) -> list[Place]:
        if not pattern.missing:
            return [place]
        (missing,) = pattern.missing
        anchors = (index for index in self._anchors if index.size == missing.size)
        return [replace(place, indices={**place.indices, missing: index}) for index in anchors]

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
