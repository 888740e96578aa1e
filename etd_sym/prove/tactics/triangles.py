"""The triangle inequality for tables: |p| is at most the sum of the sizes of its terms, if p is first written well.

That means in terms of what else stands between bars, and of things with a sign. So |sum (P - Q) v| is bounded by
sum |P - Q| |v| where those bars are known. A linear program finds the writing with the least bound at generic values.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from operator import add as plus
from operator import mul as times

import numpy as np

from etd_sym.kernel.atoms import apply, visible_slots
from etd_sym.kernel.polynomial import DELTA, UNIT, Atom, Factor, Monomial, Polynomial, Rejected, constant
from etd_sym.prove.core import cone
from etd_sym.prove.core.algebra import Splitting, atoms_in, factors_of, is_number_like, of_atom, of_term, placing, rigid
from etd_sym.prove.core.equations import resolvent_identities
from etd_sym.prove.core.lifting import Case, coefficients
from etd_sym.prove.core.majorants import Majorant
from etd_sym.prove.core.networks import bound_in, network, opened
from etd_sym.prove.core.proof import NOTHING, UNITY, Candidate, NoProof, Proof, add, by, maybe, negate, rename, scale
from etd_sym.prove.core.rewriting import expand, forms_of
from etd_sym.prove.core.saturation import Pool
from etd_sym.prove.core.task import Task
from etd_sym.prove.core.theory import Theory
from etd_sym.prove.core.weights import is_signed
from etd_sym.prove.tactics.vectors import gains_from

MAX_TARGETS = 4
MAX_WRITINGS = 4  # of one target: the least bound in the generic model need not be the one that the goal has
_ROUNDS = (6, 20, 60)
_PENALTY = 8.0
_COST_OF_AN_EQUATION = 1e-4


def triangles(task: Task, goal: Polynomial) -> list[Candidate]:
    """For the bars that the goal has to bound, and those that a fact at hand would leave it to bound."""
    theory = task.theory
    bars = [atom for atom in task.atoms(goal) if atom.operation == "abs" and atom.slots]
    facts = [fact.polynomial for fact in task.extra if fact.sign != "="]
    targets = [atom for atom in bars if gains_from(theory, goal, atom) < 0]
    targets += _sums_to_bound(theory, goal) if bars else []
    spare = (atom for atom in bars if not gains_from(theory, goal, atom))
    targets += [atom for atom in spare if any(gains_from(theory, fact, atom) > 0 for fact in facts)]
    found = []
    for target in targets[:MAX_TARGETS]:
        with suppress(NoProof, Rejected):
            for bound in _Writer(task.afresh(), target, _sources(task, goal, bars)).bounds():
                found.append(bound)
    return found


def _sums_to_bound(theory: Theory, goal: Polynomial) -> list[Atom]:
    """The bars around whole sums. Failing those, bars are put around the sums whose sign is open."""
    whole = [atom for atom in atoms_in(goal) if atom.operation == "abs" and not atom.slots and not is_number_like(atom)]
    sums = Polynomial((term, n) for term, n in goal.terms.items() if _has_no_sign(theory, term))
    if whole or not sums or rigid(sums):
        return [atom for atom in whole if gains_from(theory, goal, atom) < 0]
    return atoms_in(apply("abs", sums))


def _has_no_sign(theory: Theory, term: Monomial) -> bool:
    return any(any(index.bound for index in own) and not is_signed(theory, (a, own)) for a, own in factors_of(term))


def _sources(task: Task, goal: Polynomial, bars: Sequence[Atom]) -> dict[Atom, Majorant]:
    """A name for each thing that has a bound, with that bound at its slots."""
    theory = task.theory
    given = [fact for fact in theory.hypotheses_within(task.atoms(goal)) if fact in theory.assumptions]
    signed = [fact for fact in given if fact.sign != "=" and fact.polynomial.free and len(fact.polynomial.terms) > 1]
    pairs = [(atom.argument, Majorant.by_abs(atom.argument)) for atom in bars]
    sources: dict[Atom, Majorant] = {}
    for value, bound in [*pairs, *((fact.polynomial, Majorant.by_sign(fact)) for fact in signed)]:
        named = apply("name", value)
        ((term, number),) = named.terms.items()
        ((atom, indices),) = factors_of(term)
        if len(set(indices)) == len(indices) and not any(index.is_rigid for index in indices) and number == 1:
            same = by("definition", value) if named != value else NOTHING
            moved = Majorant(add(bound.above, negate(same)), add(bound.below, same))
            sources.setdefault(atom, moved.renamed(dict(zip(indices, visible_slots(atom), strict=True))))
    return sources


class _Writer:
    def __init__(self, task: Task, target: Atom, sources: Mapping[Atom, Majorant]):
        self.task, self.theory, self.target, self.sources = task, task.theory, target, sources
        self.itself = atoms_in(apply("name", target.argument)) if target.slots else []
        self.rewriting = expand(self.theory, target.argument, False, lambda name, _: name in sources)
        self.splitting = Splitting()
        self._sizes: dict[Monomial, float | None] = {}

    def bounds(self) -> Iterator[Candidate]:
        task, aim, folded = self.task, self.rewriting.result, frozenset(self.sources)
        names = [atom for atom in self.sources if atom.operation == "name"]
        facts = [
            form for name in names for form in forms_of(self.theory, self.theory.definition(name), frozenset([name]))
        ]
        aims = [aim, *(fact.polynomial for fact in facts)]
        facts += [*task.equations(aims, folded), *resolvent_identities(task, aims)]
        pool = Pool(task, self.splitting, facts)
        pool.aim_at(aim)
        seen: set[Polynomial] = set()
        for limit in _ROUNDS:
            if not pool.grow(limit + len(aim.terms)) and limit != _ROUNDS[0]:
                return
            for support, parts in self._writings(aim, pool):
                bound = maybe(self._bound, aim, support, parts)
                if bound and bound.polynomial not in seen:
                    seen.add(bound.polynomial)
                    yield bound
                if len(seen) >= MAX_WRITINGS:
                    return

    def _writings(self, aim: Polynomial, pool: Pool) -> Iterator[tuple[list[Candidate], list[Candidate]]]:
        """The equations and the terms of the best writing, and then of one that avoids those terms."""
        polynomials = (aim, *(each.polynomial for each in pool.candidates))
        structures = dict.fromkeys(each for polynomial in polynomials for each in self.splitting.structures(polynomial))
        sizes = {each: size for each in structures if (size := self._size(each))}
        parts = {Candidate("=", of_term(each), lambda: NOTHING): size for each, size in sizes.items()}
        typical = float(np.median(list(sizes.values()))) if sizes else 1.0
        costs = dict.fromkeys(pool.candidates, _COST_OF_AN_EQUATION) | {each: n / typical for each, n in parts.items()}
        for _ in range(2):
            if (support := maybe(cone.cheapest_support, self.theory, aim, costs, self.splitting)) is None:
                return
            used = [each for each in support if each in parts]
            yield [each for each in support if each not in parts], used
            costs |= {each: costs[each] * _PENALTY for each in used}

    def _size(self, term: Monomial) -> float | None:
        """That of its bound, if it has one. The target may recur in it, but only at other indices."""
        if term not in self._sizes:
            factors = factors_of(term)
            is_bounded = all(atom in self.sources or is_signed(self.theory, (atom, own)) for atom, own in factors)
            is_circular = any(atom in self.itself and not any(i.bound for i in own) for atom, own in factors)
            self._sizes[term] = None
            if is_bounded and not is_circular:
                generic = self.theory.generic
                model = generic.with_values({a: abs(generic.atom(a)) for a, _ in factors if a not in (DELTA, UNIT)})
                size = float(model.value(of_term(term), self.target.slots).mean())
                self._sizes[term] = size * (1 + len(factors) / 100) + 1e-3 if np.isfinite(size) else None
        return self._sizes[term]

    def _bound(self, aim: Polynomial, equations: list[Candidate], parts: list[Candidate]) -> Candidate:
        theory = self.theory
        divisor, weights = coefficients(aim, [each.polynomial for each in (*equations, *parts)], self.splitting, Case())
        if theory.orientation(divisor) < 0:
            divisor, weights = -divisor, [-weight for weight in weights]
        terms = [(weight, part) for weight, part in zip(weights[len(equations) :], parts, strict=True) if weight]
        combined = (weight * each.polynomial for weight, each in zip(weights, (*equations, *parts), strict=True))
        if not terms or reduce(plus, combined) != divisor * aim:
            raise NoProof
        whole = reduce(
            plus, (majorant(theory, weight) * self._of_term(*part.polynomial.terms) for weight, part in terms)
        )
        factor = divisor * self.rewriting.multiplier.polynomial

        def build() -> Proof:
            zero = add(*(scale(each.proof(), weight) for each, weight in zip(equations, weights, strict=False)))
            zero = add(zero, scale(self.rewriting.zero, -divisor))
            moved = Majorant(add(whole.above, negate(zero)), add(whole.below, zero))
            return moved.bounding_abs(factor, self.target.argument).because("the triangle inequality")

        return Candidate(">=", whole.bound - factor * of_atom(self.target), build).as_hint()

    def _of_term(self, term: Monomial) -> Majorant:
        factors = network(term)
        product = reduce(times, map(self._of_factor, factors), Majorant.by_sign(UNITY))
        return product.summed(set(map(opened, bound_in(factors))))

    def _of_factor(self, factor: Factor) -> Majorant:
        atom, indices = factor[0], tuple(map(opened, factor[1]))
        if atom in (DELTA, UNIT):
            return Majorant.by_sign(by("square", of_term((((atom, indices),),))) if atom == DELTA else UNITY)
        if not is_signed(self.theory, factor):
            return self.sources[atom].renamed(placing((atom, indices)))
        sign = self.theory.signed(factor)
        return Majorant.by_sign(rename(sign.proof, placing((atom, indices))), sign.orientation)


def majorant(theory: Theory, value: Polynomial) -> Majorant:
    orientation = theory.orientation(value)
    signed = maybe(theory.prove, ">=", value * constant(orientation))
    return Majorant.by_sign(signed, orientation) if signed else Majorant.by_abs(value)
