"""Estimates, as a paper makes them: one norm or product after another gives way to a lemma's bound on it.

A move is kept only if what is left of the goal still holds in the float models. So of the many ways to take |A B x + y|
apart, few survive, and those that leave the least to prove are tried first.
"""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property, lru_cache, partial
from itertools import count, islice, starmap
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.kernel.atoms import slots_for
from etd_sym.kernel.polynomial import ZERO, Atom, Component, Index, Monomial, Polynomial, Rejected, constant
from etd_sym.kernel.statements import Statement, atom_of, axes, state
from etd_sym.prove.core.algebra import closure, is_basic, leading, of_term, operation_of, symbols_of
from etd_sym.prove.core.congruence import prove_zero
from etd_sym.prove.core.equals import restated
from etd_sym.prove.core.lemma import Lemma
from etd_sym.prove.core.proof import Candidate, NoProof, Proof, add, maybe, multiply, rename, scale, with_sign
from etd_sym.prove.core.task import LIGHT, NORMAL, Effort, Task
from etd_sym.prove.core.theory import Theory
from etd_sym.prove.lemmas.instances import instance
from etd_sym.prove.lemmas.material import product, summands
from etd_sym.prove.lemmas.shapes import Values, fits, signed_factors
from etd_sym.prove.setting import Setting
from etd_sym.terms.matrices import as_ordered

MAX_EXPANDED = 40  # goals
MAX_DEPTH = 12
MAX_FINISHES = 4
MAX_GUESSES = 10  # at a symbol of a lemma that the bounded term does not settle
MAX_FITS = 12
MAX_SUMMANDS = 16


class _Move(NamedTuple):
    """The fact has the `slope` times the item in it, and `brings` terms that may be estimated in their turn."""

    fact: Candidate
    slope: Fraction
    brings: tuple[t.Term, ...] = ()


@dataclass(frozen=True, eq=False)
class _Rest:
    """The original goal is `polynomial` plus the facts times their weights."""

    polynomial: Polynomial
    sign: str  # no longer strict, once a strict fact is used
    items: tuple[t.Term, ...]
    used: tuple[tuple[Candidate, Polynomial], ...] = ()


class Estimates:
    def __init__(self, task: Task, setting: Setting, lemmas: Sequence[Lemma], goal: Statement, is_inner: bool = False):
        self._is_inner = is_inner
        self._task, self._setting, self._translator, self._goal = task, setting, setting.translator, goal
        whole = (lemma for lemma in lemmas if not t.free_indices(t.Subtract(*lemma.step.relation.sides)))
        self._lemmas = sorted(
            whole, key=lambda lemma: any(each in lemma.step.context.assumptions for each in _premises(lemma))
        )
        self._moves, self._weight = cache(self._new_moves), cache(self._new_weight)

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

    def _times(self, fact: Candidate, weight: Polynomial) -> Proof:
        if fact.sign == "=":
            return scale(fact.proof(), weight)
        if (sign := self._weight(weight, fact.sign)) is None:
            raise NoProof
        return multiply(sign, fact.proof())

    def _new_weight(self, weight: Polynomial, sign: str) -> Proof | None:
        return maybe(self._task.theory.prove, sign, weight) or maybe(self._task.theory.prove, ">=", weight)

    @cached_property
    def _rests(self) -> list[_Rest]:
        """The most promising first."""
        start = _Rest(self._goal.polynomial, self._goal.sign, _items(self._setting.material.written))
        numbers, found = count(), {start.polynomial: start}
        waiting = [(self._badness(start), next(numbers), start)]
        for _ in range(MAX_EXPANDED):
            if not waiting or ZERO in found:
                break
            for rest in self._successors(heapq.heappop(waiting)[-1], found):
                found[rest.polynomial] = rest
                if len(rest.used) < MAX_DEPTH:
                    heapq.heappush(waiting, (self._badness(rest), next(numbers), rest))
        return sorted((each for each in found.values() if each.used), key=self._badness)

    def _badness(self, rest: _Rest) -> tuple[int, ...]:
        """First the norms and sums that only count against the goal, and of which no assumption speaks."""
        sides: tuple[set[Component], set[Component]] = (set(), set())
        for term, number in rest.polynomial.terms.items():
            own = (each for each in _unsquared(term) if leading(each).indices or self._is_compound(leading(each).atom))
            sides[self._task.theory.orientation(of_term(term, number)) > 0].update(own)
        against = sides[0] - sides[1]
        return len(against - self._assumed_parts), len(against), len(rest.polynomial.terms), len(rest.used)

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
            if not (multiple := _multiple_in(rest.polynomial, self._translator(item))):
                continue
            orientation = theory.orientation(multiple)
            # Else the sign of the weight would be as hard as the goal.
            is_plain = not self._badness(replace(rest, polynomial=multiple * constant(orientation)))[1]
            has_a_sign = is_plain and theory.plausible(">=", multiple * constant(orientation))
            for fact, slope, brings in self._moves(item, orientation) if has_a_sign else ():
                weight = multiple * constant(1 / slope)
                left = rest.polynomial - weight * fact.polynomial
                sign = ">=" if fact.sign == ">" and theory.plausible(">", weight) else rest.sign
                is_new = not fact.failed and left not in seen and all(fact is not each for each, _ in rest.used[:-1])
                if is_new and _seems(theory, Statement(sign, left)):
                    yield _Rest(left, sign, tuple(dict.fromkeys((*rest.items, *brings))), (*rest.used, (fact, weight)))

    def _new_moves(self, item: t.Term, orientation: int) -> list[_Move]:
        """Bounds from above where the item counts against the goal, and else from below."""
        moves = list(self._assumed(item))
        for lemma in self._lemmas:
            relation = lemma.step.relation
            for place, side in enumerate(relation.sides):
                slope = 1 if (place == 0) == (relation.sign in ("=", ">", ">=")) else -1
                if isinstance(side, t.Symbol) or not (place == 0 if relation.sign == "=" else slope == orientation):
                    continue
                for values in islice(fits(side, item, {}), MAX_FITS):
                    for whole in self._completed(lemma, side, values):
                        with suppress(NoProof, Rejected):
                            moves.append(self._move(lemma, place, item, whole, slope))
        moves = [each for each in moves if each.fact.sign == "=" or each.slope * orientation > 0]
        # What counts for the goal is given up only for what is there already.
        return [each for each in moves if orientation < 0 or self._is_at_hand(each.fact.polynomial)]

    def _is_at_hand(self, polynomial: Polynomial) -> bool:
        sizes = (atom for atom in closure(polynomial) if operation_of(atom) in ("least", "radius", "min", "abs"))
        return self._at_hand.issuperset(sizes)

    def _assumed(self, item: t.Term) -> Iterator[_Move]:
        value = self._translator(item)
        for assumption in self._task.theory.assumptions:
            slope = _multiple_in(assumption.polynomial, value)
            is_a_bound = any(self._translator(side) == value for side in self._assumed_sides)
            if set(slope.terms) == {()} and is_a_bound:
                yield _Move(Candidate.of(assumption), Fraction(slope.terms[()]))

    @cached_property
    def _assumed_sides(self) -> list[t.Term]:
        return [side for each in self._setting.material.assumptions for side in each.sides if side.shape == t.SCALAR]

    def _completed(self, lemma: Lemma, side: t.Term, values: Values) -> Iterator[Values]:
        """With a guess at one symbol more, as at c in |A| <= c."""
        wanted = {*symbols_of(lemma.statement.polynomial), *(a for each in _premises(lemma) for a in _atoms_of(each))}
        missing = [each for each in lemma.step.context.symbols if atom_of(each) in wanted and each not in values]
        if not missing:
            yield values
        elif len(missing) == 1 and not (isinstance(side, t.Norm) and isinstance(side.operand, t.Symbol)):
            yield from islice((more for term in self._guesses for more in fits(missing[0], term, values)), MAX_GUESSES)

    @cached_property
    def _guesses(self) -> list[t.Term]:
        written = [term for term in self._setting.material.written if not t.free_indices(term)]
        numbers = [term for term in written if term.shape == t.SCALAR and not _has_a_vector(term)]
        # A matrix is guessed for a form, and a wrong one is slow to rule out.
        forms = {term.arguments[-1] for term in written if isinstance(term, t.Builtin) and term.arguments[1:]}
        forms |= {term.base for term in written if isinstance(term, t.Power) and term.exponent == -1}
        orders = filter(None, map(as_ordered, self._setting.material.assumptions))
        forms |= {side for each in orders for side in (each.left, each.right)}
        arrays = (term for term in written if term.shape != t.SCALAR)
        likely = (term for term in arrays if len(term.shape.axes) == 1 or isinstance(term, t.Symbol) or term in forms)
        return [*numbers, t.ones(1), *likely]

    def _move(self, lemma: Lemma, place: int, item: t.Term, values: Values, slope: int) -> _Move:
        translator, theory = self._translator, self._task.theory
        sizes: dict[t.Size, t.Size] = {}
        for symbol, value in values.items():
            if any(sizes.setdefault(old, new) != new for old, new in zip(symbol.shape, value.shape, strict=True)):
                raise NoProof

        def placed(term: t.Term) -> t.Term:
            return _without_even_weights(t.substitute(term, values, sizes=sizes))

        if not all(_seems(theory, translator.goals(premise.map(placed))[-1]) for premise in _premises(lemma)):
            raise NoProof
        other = placed(lemma.step.relation.sides[1 - place])
        statement = Statement(lemma.statement.sign, (translator(item) - translator(other)) * constant(slope))
        if not statement.polynomial:
            raise NoProof

        def build() -> Proof:
            free = {state(index) for index in t.ranging_indices(*values.values())}
            parameters = {index: Index(False, f"parameter {index.name}", index.size) for index in sorted(free)}
            binding = {atom_of(symbol): self._at_slots(value).rename(parameters) for symbol, value in values.items()}
            resizing = {str(old): str(new) for old, new in sizes.items() if old != 1}
            task = replace(self._task, effort=NORMAL).afresh()
            proof = rename(
                instance(task, lemma, binding, resizing, partial(self._premise, task)).proof(),
                {b: a for a, b in parameters.items()},
            )
            return maybe(restated, proof, statement) or add(
                proof, prove_zero(task, statement.polynomial - proof.polynomial)
            )

        return _Move(Candidate(statement.sign, statement.polynomial, build), Fraction(slope), _items(t.subterms(other)))

    def _premise(self, task: Task, premise: Statement) -> Proof:
        """It may be an estimate itself, as what stands under a root is."""
        if premise.sign != "=" and not self._is_inner:
            inner = Estimates(self._task, self._setting, self._lemmas, premise, is_inner=True)
            if proof := maybe(inner.proof, LIGHT):
                return proof
        return task.prove(premise.sign, premise.polynomial)

    def _at_slots(self, term: t.Term) -> Polynomial:
        own = axes(term.shape)
        return self._translator(term).rename(dict(zip(own, slots_for([index.size for index in own]), strict=True)))


@lru_cache(maxsize=4096)
def _without_even_weights(term: t.Term) -> t.Term:
    if isinstance(term, t.Norm | t.Inner) and isinstance(term.weight, t.Ones):
        term = replace(term, weight=None)
    return term if isinstance(term, t.Defined | t.Symbol) else t.map_children(term, _without_even_weights)


def _unsquared(term: Monomial) -> Iterator[Component]:
    """Its factors, with |x| |x| as x'x."""
    for component in term:
        atom = leading(component).atom
        is_squared = atom.operation == "sqrt" and not atom.slots and term.count(component) > 1
        yield from (each for own in atom.argument.terms for each in own) if is_squared else [component]


def _seems(theory: Theory, statement: Statement) -> bool:
    sign, polynomial = statement.sign, statement.polynomial
    return not theory.generic.violates(sign, polynomial) and theory.plausible(sign, polynomial)


@cache
def _premises(lemma: Lemma) -> list[t.Relation]:
    context, own = lemma.step.context, t.symbols_in(*lemma.step.relation.sides)
    kinds = (condition for each in context.symbols for condition in t.conditions_of_kind(each, each.kind))
    return t.connected([*kinds, *context.assumptions], own, lambda each: t.symbols_in(*each.sides))


def _atoms_of(relation: t.Relation) -> list[Atom]:
    return list(map(atom_of, t.symbols_in(*relation.sides)))


def _has_a_vector(term: t.Term) -> bool:
    return any(
        isinstance(each, t.Norm | t.Inner) or (each.shape == t.SCALAR and signed_factors(each)[1])
        for each in t.subterms(term)
    )


def _items(terms: Sequence[t.Term]) -> tuple[t.Term, ...]:
    """The norms, products of vectors and the like, without the numbers in front of them."""
    found: list[t.Term] = []
    for term in (each for each in terms if each.shape == t.SCALAR and not any(i.bound for i in t.free_indices(each))):
        if chain := signed_factors(term)[1]:
            found += islice(_multiplied_out(chain), MAX_SUMMANDS)
        elif isinstance(term, t.Norm | t.Inner | t.Builtin | t.Spectral | t.Function | t.Symbol | t.Power):
            found.append(term)
    return tuple(dict.fromkeys(found))


def _multiplied_out(chain: Sequence[t.Term]) -> Iterator[t.Term]:
    """The product, and those that it is the sum of."""
    yield product(chain)
    for place, factor in enumerate(chain):
        if len(parts := summands(factor)) > 1:
            for part in parts:
                yield from _multiplied_out(signed_factors(product([*chain[:place], part, *chain[place + 1 :]]))[1])
            return


def _multiple_in(polynomial: Polynomial, item: Polynomial) -> Polynomial:
    """What multiplies the item, to judge by the shortest of its terms."""
    if not item or not (first := min(item.terms, key=lambda term: (len(term), term))):
        return ZERO
    wanted, share = Counter(first), 1 / Fraction(item.terms[first])
    rests = ((Counter(term), number) for term, number in polynomial.terms.items() if first[0] in term)
    return Polynomial((tuple(sorted((own - wanted).elements())), n * share) for own, n in rests if own >= wanted)
