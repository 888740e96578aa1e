"""Estimates, as a paper makes them: one norm or product after another gives way to a lemma's bound on it.

A move is kept only if what is left of the goal still holds in the float models. So of the many ways to take |A B x + y|
apart, few survive, and those that leave the least to prove are tried first.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice, starmap

from etd_sym import terms as t
from etd_sym.kernel.polynomial import ZERO, Atom, Component, Monomial, Polynomial, Rejected, constant
from etd_sym.kernel.statements import Statement, atom_of
from etd_sym.prove.bounds import Bound, Bounds, items_among, multiple_in, seems
from etd_sym.prove.core.algebra import closure, is_basic, leading, of_term, operation_of
from etd_sym.prove.core.lemma import Lemma
from etd_sym.prove.core.proof import Candidate, NoProof, Proof, add, maybe, multiply, scale, with_sign
from etd_sym.prove.core.task import LIGHT, NORMAL, Effort, Task
from etd_sym.prove.setting import Setting

MAX_EXPANDED = 40  # goals
MAX_DEPTH = 12
MAX_FINISHES = 4


@dataclass(frozen=True, eq=False)
class _Rest:
    """The original goal is `polynomial` plus the facts times their weights."""

    polynomial: Polynomial
    sign: str  # no longer strict, once a strict fact is used
    items: tuple[t.Term, ...]
    used: tuple[tuple[Candidate, Polynomial], ...] = ()
    given_up: int = 0  # how often a lemma has replaced what counts for the goal, which seldom helps


class Estimates:
    """The premises of its lemmas may be estimates too, unless its goal is itself one of some such `premises`."""

    def __init__(
        self,
        task: Task,
        setting: Setting,
        lemmas: Sequence[Lemma],
        goal: Statement,
        premises: Sequence[t.Relation] = (),
    ):
        self._task, self._setting, self._lemmas, self._goal, self._premises = task, setting, lemmas, goal, premises
        self._bounds = Bounds(task, setting, lemmas, self._premise)

    def proof(self, effort: Effort) -> Proof:
        """The effort is for what is left. Where a fact turns out to have no proof, the search is made without it."""
        task, tried = replace(self._task, effort=effort), set[_Rest]()
        for _ in range(MAX_FINISHES):
            if any(fact.failed for each in self._rests[:1] for fact, _ in each.used):
                del self._rests
            hopeful = (each for each in self._rests if effort.hints or not self._badness(each)[0])
            for rest in islice((each for each in hopeful if each not in tried), 1):
                tried.add(rest)
                with suppress(NoProof, Rejected):
                    last = task.afresh().prove(rest.sign, rest.polynomial)
                    return with_sign(add(last, *starmap(self._times, rest.used)), self._goal.sign)
        raise NoProof

    def _premise(self, premises: Sequence[t.Relation], premise: Statement) -> Proof:
        if premise.sign != "=" and not self._premises:
            inner = Estimates(self._task, self._setting, self._lemmas, premise, premises)
            if proof := maybe(inner.proof, LIGHT):
                return proof
        return replace(self._task, effort=NORMAL).afresh().prove(premise.sign, premise.polynomial)

    def _times(self, fact: Candidate, weight: Polynomial) -> Proof:
        if fact.sign == "=":
            return scale(fact.proof(), weight)
        prove = self._task.theory.prove
        return multiply(maybe(prove, fact.sign, weight) or prove(">=", weight), fact.proof())

    @cached_property
    def _rests(self) -> list[_Rest]:
        """The most promising first."""
        written = [*self._setting.material.written, *t.subterms(*(s for each in self._premises for s in each.sides))]
        start = _Rest(self._goal.polynomial, self._goal.sign, items_among(written))
        numbers, found = count(), {start.polynomial: start}
        waiting = [(self._badness(start), next(numbers), start)]
        for _ in range(MAX_EXPANDED):
            if not waiting or ZERO in found:
                break
            for rest in self._successors(heapq.heappop(waiting)[-1], found):
                found[rest.polynomial] = rest
                if len(rest.used) < MAX_DEPTH:
                    heapq.heappush(waiting, (self._badness(rest), next(numbers), rest))
        return sorted(
            (each for each in found.values() if each.used),
            key=lambda each: (bool(each.polynomial), self._badness(each)),
        )

    def _badness(self, rest: _Rest) -> tuple[int, ...]:
        """First the norms and sums that only count against the goal, and of which no assumption speaks."""
        sides: tuple[set[Component], set[Component]] = (set(), set())
        for term, number in rest.polynomial.terms.items():
            own = (each for each in _unsquared(term) if leading(each).indices or self._is_compound(leading(each).atom))
            sides[self._task.theory.orientation(of_term(term, number)) > 0].update(own)
        against = sides[0] - sides[1]
        return (
            len(against - self._assumed_parts),
            len(against),
            rest.given_up,
            len(rest.polynomial.terms),
            len(rest.used),
        )

    @cached_property
    def _assumed_parts(self) -> set[Component]:
        terms = [term for each in self._task.theory.assumptions for term in each.polynomial.terms]
        return {each for term in terms for each in (*term, *_unsquared(term * 2))}

    def _is_compound(self, atom: Atom) -> bool:
        """A number that an assumption bounds by others stands for something compound too."""
        return not (is_basic(atom) or atom.operation == "reciprocal") or atom in self._bounded

    @cached_property
    def _bounded(self) -> set[Atom]:
        relations = (each for each in self._setting.material.assumptions if t.symbols_in(each.right))
        return {atom_of(each.left) for each in relations if isinstance(each.left, t.Symbol) and each.sign != "="}

    @cached_property
    def _at_hand(self) -> set[Atom]:
        return {*self._task.theory.hypothesis_atoms, *closure(self._goal.polynomial)}

    def _successors(self, rest: _Rest, seen: dict[Polynomial, _Rest]) -> Iterator[_Rest]:
        theory = self._task.theory
        for item in rest.items:
            multiple = multiple_in(rest.polynomial, self._setting.translator(item))
            if not multiple or theory.seems_zero(multiple):  # then any bound would pass
                continue
            orientation = theory.orientation(multiple)
            # Else the sign of the weight would be as hard as the goal.
            is_plain = not self._badness(replace(rest, polynomial=multiple * constant(orientation)))[1]
            has_a_sign = is_plain and theory.plausible(">=", multiple * constant(orientation))
            for fact, slope, brings in self._worth_trying(item, orientation) if has_a_sign else ():
                weight = multiple * constant(1 / slope)
                left = rest.polynomial - weight * fact.polynomial
                sign = ">=" if fact.sign == ">" and theory.plausible(">", weight) else rest.sign
                is_new = not fact.failed and left not in seen and all(fact is not each for each, _ in rest.used[:-1])
                if is_new and seems(theory, Statement(sign, left)):
                    items, used = tuple(dict.fromkeys((*rest.items, *brings))), (*rest.used, (fact, weight))
                    yield _Rest(left, sign, items, used, rest.given_up + (orientation > 0 and bool(brings)))

    def _worth_trying(self, item: t.Term, orientation: int) -> list[Bound]:
        """What counts for the goal is given up only for what is there already."""
        bounds = self._bounds.on(item, orientation)
        return [each for each in bounds if orientation < 0 or self._is_at_hand(each.fact.polynomial)]

    def _is_at_hand(self, polynomial: Polynomial) -> bool:
        sizes = (atom for atom in closure(polynomial) if operation_of(atom) in ("least", "radius", "min", "abs"))
        return self._at_hand.issuperset(sizes)


def _unsquared(term: Monomial) -> Iterator[Component]:
    """Its factors, with |x| |x| as x'x."""
    for component in term:
        atom = leading(component).atom
        is_squared = atom.operation == "sqrt" and not atom.slots and term.count(component) > 1
        yield from (each for own in atom.argument.terms for each in own) if is_squared else [component]
