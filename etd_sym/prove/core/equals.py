"""Equals for equals, inside atoms too. No search is needed for that."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache

from etd_sym.kernel.polynomial import Atom, Polynomial
from etd_sym.kernel.statements import Statement
from etd_sym.prove.core.algebra import along, atoms_in, closure, is_basic, of_atom
from etd_sym.prove.core.proof import NOTHING, NoProof, Proof, add, by, maybe, negate, with_sign
from etd_sym.prove.core.rewriting import Rewriting, replace_atom

Equations = Mapping[Atom, Callable[[], Proof]]
"""For some atoms, a proof of atom - value = 0 at its slots. No value may lead back to its own atom."""


def change(polynomial: Polynomial, equations: Equations) -> Proof:
    """An equation which, added to the polynomial, puts the values in the place of those atoms."""

    def of(part: Polynomial) -> Proof:
        rewriting = Rewriting.of(part)
        for atom in atoms_in(part):
            if not equations.keys().isdisjoint([atom, *closure(atom.argument)]) and equation(atom).polynomial:
                rewriting = replace_atom(rewriting, atom, equation(atom))
        return rewriting.zero

    @cache
    def equation(atom: Atom) -> Proof:
        if atom in equations:
            given = equations[atom]()
            return add(given, negate(of(of_atom(atom) - given.polynomial)))
        inner = NOTHING if is_basic(atom) else of(atom.argument)
        return by("congruence", negate(inner), atom.operation, atom.argument, *along(atom))

    return of(polynomial)


def restated(proof: Proof, goal: Statement) -> Proof:
    """For a goal that differs from the proof's statement only in what is kept folded under a name."""
    if proof.polynomial != goal.polynomial:
        unshared = set(closure(proof.polynomial)) ^ set(closure(goal.polynomial))
        names = {atom: _definition(atom) for atom in unshared if atom.operation == "name"}
        proof = add(proof, change(proof.polynomial, names), negate(change(goal.polynomial, names)))
    if proof.polynomial != goal.polynomial:
        raise NoProof
    return with_sign(proof, goal.sign)


def among(proofs: Iterable[Proof], goal: Statement) -> Proof:
    fitting = [each for each in proofs if goal.sign in (each.sign, ">=")]
    fitting.sort(key=lambda each: each.polynomial != goal.polynomial)
    for proof in fitting:
        if found := maybe(restated, proof, goal):
            return found
    raise NoProof


def _definition(name: Atom) -> Callable[[], Proof]:
    return lambda: by("definition", name.argument)


def in_a_fixed_order(statements: Iterable[Statement]) -> list[Statement]:
    return sorted(statements, key=lambda each: (each.sign, sorted(each.polynomial.terms.items())))
