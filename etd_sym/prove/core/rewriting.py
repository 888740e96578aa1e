"""Bringing goals and facts into a plainer form: no denominators, no squared roots, and on request no names."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from etd_sym.kernel.polynomial import Atom, Factor, Polynomial, constant, require
from etd_sym.prove.core.algebra import atoms_in, height, lone_factors, placing, quotient
from etd_sym.prove.core.networks import Place, bound_in, network
from etd_sym.prove.core.proof import (
    NOTHING,
    UNITY,
    Candidate,
    NoProof,
    Proof,
    add,
    cancel,
    multiply,
    negate,
    rename,
    scale,
)
from etd_sym.prove.core.theory import Theory

MAX_TERMS = 1500

Keep = Callable[[Atom, Polynomial], bool]
"""Whether a name in a polynomial is to stay folded."""


@dataclass(frozen=True)
class Rewriting:
    """result = multiplier * original + zero, where the multiplier is positive. So both have the same sign."""

    original: Polynomial
    result: Polynomial
    multiplier: Proof = UNITY
    zero: Proof = NOTHING

    @classmethod
    def of(cls, polynomial: Polynomial) -> Rewriting:
        return cls(polynomial, polynomial)

    def plus(self, equation: Proof) -> Rewriting:
        result = self.result + equation.polynomial
        require(len(result.terms) <= MAX_TERMS, "a formula expands into too many terms")
        return Rewriting(self.original, result, self.multiplier, add(self.zero, equation))

    def times(self, positive: Proof) -> Rewriting:
        factor = positive.polynomial
        return Rewriting(
            self.original, self.result * factor, multiply(self.multiplier, positive), scale(self.zero, factor)
        )

    def forward(self, fact: Proof) -> Proof:
        """From the original's sign to the result's."""
        return add(multiply(self.multiplier, fact), self.zero)

    def applied_to(self, fact: Candidate) -> Candidate:
        if self.result is fact.polynomial:
            return fact
        return Candidate(fact.sign, self.result, lambda: self.forward(fact.proof()), fact)

    def backward(self, proof: Proof) -> Proof:
        """From the result's sign to the original's."""
        return cancel(add(proof, negate(self.zero)), self.multiplier, self.original)

    def vanishing(self) -> Proof:
        if self.result:
            raise NoProof
        return self.backward(NOTHING)


def simplify(
    theory: Theory, start: Polynomial | Rewriting, entries: bool = True, solved: Mapping[Atom, Proof] | None = None
) -> Rewriting:
    """Clears denominators, and replaces squared roots and scalars that an equation gives.

    Without `entries`, only atoms that have no index are touched. Each of `solved` is x - value = 0.
    """
    rewriting = Rewriting.of(start) if isinstance(start, Polynomial) else start
    solved = {**theory.solved, **(solved or {})}
    while True:
        for factor in lone_factors(rewriting.result):
            if (entries or not factor[1]) and (changed := _simplify_factor(theory, rewriting, factor, solved)):
                rewriting = changed
                break
        else:
            return rewriting


def without_denominators(theory: Theory, polynomial: Polynomial) -> Rewriting:
    """Squared roots stay."""
    rewriting = Rewriting.of(polynomial)
    while True:
        factors = (factor for factor in lone_factors(rewriting.result) if factor[0].operation == "reciprocal")
        if not (changed := next(filter(None, (_simplify_factor(theory, rewriting, f, {}) for f in factors)), None)):
            return rewriting
        rewriting = changed


def _simplify_factor(
    theory: Theory, state: Rewriting, factor: Factor, solved: Mapping[Atom, Proof]
) -> Rewriting | None:
    atom = factor[0]
    if atom in solved:
        return state.plus(scale(solved[atom], -quotient(state.result, factor)))
    if atom.operation in ("sqrt", "abs"):
        cofactor = quotient(state.result, factor, factor)
        if cofactor and (law := theory.about_factor(factor).law):
            return state.plus(scale(rename(law, placing(factor)), -cofactor))
    if atom.operation == "reciprocal" and (about := theory.about_factor(factor)).law and about.denominator:
        positive, extra = about.denominator
        at = placing(factor)
        cofactor = quotient(state.result, factor) * extra.rename(at)
        return state.times(rename(positive, at)).plus(scale(rename(about.law, at), -cofactor))
    return None


def unfold(theory: Theory, start: Polynomial | Rewriting, keep: Keep | None = None) -> Rewriting:
    """Replaces names by what they stand for, the outermost first, and stops early if all cancels."""
    rewriting = Rewriting.of(start) if isinstance(start, Polynomial) else start
    kept = set()
    while names := [atom for atom in atoms_in(rewriting.result) if atom.operation == "name" and atom not in kept]:
        name = max(names, key=lambda atom: (height(atom), atom))
        if keep and keep(name, rewriting.result):
            kept.add(name)
            continue
        rewriting = _replace_once(rewriting, name, theory.definition(name))
    return rewriting


def replace_atom(rewriting: Rewriting, atom: Atom, equation: Proof) -> Rewriting:
    """The equation is atom - value = 0, at the atom's slots. It is used under sums too, but not inside other atoms."""
    while atom in atoms_in(rewriting.result):
        rewriting = _replace_once(rewriting, atom, equation)
    return rewriting


def _replace_once(rewriting: Rewriting, atom: Atom, equation: Proof) -> Rewriting:
    """Once in each term."""
    equations = []
    for term, coefficient in rewriting.result.terms.items():
        factors = network(term)
        position = next((n for n, (own, _) in enumerate(factors) if own == atom), None)
        if position is not None:
            rest = factors[:position] + factors[position + 1 :]
            place = Place(placing(factors[position]), rest, frozenset(bound_in(factors)))
            equations.append(scale(place.equation(equation), constant(-coefficient)))
    return rewriting.plus(add(*equations))


def expand(theory: Theory, polynomial: Polynomial, entries: bool = True, keep: Keep | None = None) -> Rewriting:
    """Unfolds and simplifies until neither changes anything: each can uncover work for the other."""
    rewriting = simplify(theory, polynomial, entries)
    while (unfolded := unfold(theory, rewriting, keep)) is not rewriting:
        rewriting = simplify(theory, unfolded, entries)
    return rewriting


def forms_of(theory: Theory, fact: Proof | Candidate, folded: frozenset[Atom] | None = None) -> list[Candidate]:
    """The fact with and without denominators in its entries. Given names to keep folded, the rest are unfolded."""
    if (fact, folded) not in theory.forms:
        source = Candidate.of(fact) if isinstance(fact, Proof) else fact
        rewritings = [
            simplify(theory, fact.polynomial, entries)
            if folded is None
            else expand(theory, fact.polynomial, entries, lambda name, _: name in folded)
            for entries in (True, False)
        ]
        distinct = {each.result: each for each in rewritings if each.result}
        theory.forms[fact, folded] = [each.applied_to(source) for each in distinct.values()]
    return theory.forms[fact, folded]
