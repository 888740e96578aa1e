"""Twins: atoms that are written differently and are equal, as the norms of x - y and of y - x are.

Floats say which atoms seem to be twins. The proof shows that their arguments are equal, which may take twins again.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import permutations
from typing import NamedTuple

from etd_sym.kernel.polynomial import Atom, Polynomial, Rejected
from etd_sym.prove.core.algebra import along, atoms_in, height, is_basic
from etd_sym.prove.core.proof import NOTHING, Candidate, Proof, by, maybe
from etd_sym.prove.core.rewriting import Rewriting, replace_atom, unfold
from etd_sym.prove.core.task import Task
from etd_sym.prove.core.theory import Theory


class _Twin(NamedTuple):
    atom: Atom
    argument: Polynomial  # that of the other atom, in this one's slots

    def equation(self, prove: Callable[[Polynomial], Proof]) -> Proof:
        own = self.atom.argument
        return by("congruence", prove(own - self.argument), self.atom.operation, own, *along(self.atom))


def _twins(theory: Theory, atom: Atom, others: Sequence[Atom]) -> Iterator[_Twin]:
    if is_basic(atom) or atom.operation == "name":
        return
    for other in others:
        if other == atom or other.operation != atom.operation or len(other.slots) != len(atom.slots):
            continue
        for order in permutations(atom.slots):
            renaming = dict(zip(other.slots, order, strict=True))
            fits = all(old.size == new.size for old, new in renaming.items())
            if fits and {renaming[slot] for slot in along(other)} == set(along(atom)):
                argument = other.argument.rename(renaming)
                for signed in (argument, -argument) if atom.operation == "abs" else (argument,):
                    difference = atom.argument - signed
                    if difference and theory.seems_zero(difference):
                        yield _Twin(atom, signed)


def merge_twins(task: Task, rewriting: Rewriting, preferred: Sequence[Atom] = ()) -> Rewriting:
    """Of each two twins only one is left: a preferred one, or else the simpler."""
    kept = list(preferred)
    for atom in sorted(set(atoms_in(rewriting.result)) - set(preferred), key=lambda atom: (height(atom), atom)):
        twin = next(_twins(task.theory, atom, kept), None)
        if twin and (equation := maybe(twin.equation, partial(prove_zero, task))):
            rewriting = replace_atom(rewriting, atom, equation)
        else:
            kept.append(atom)
    return rewriting


def prove_zero(task: Task, polynomial: Polynomial) -> Proof:
    """Twins may be hidden in definitions, so those are opened where that brings any to light."""
    rewriting = merge_twins(task, Rewriting.of(polynomial))
    with suppress(Rejected):  # too large to unfold
        unfolded = unfold(task.theory, rewriting)
        merged = merge_twins(task, unfolded)
        if merged is not unfolded or not merged.result:
            rewriting = merged
    return rewriting.backward(task.afresh().prove("=", rewriting.result) if rewriting.result else NOTHING)


def in_terms_of(task: Task, fact: Candidate, atoms: Sequence[Atom]) -> Candidate:
    """The fact with these atoms in the place of their twins. That they are twins is proved only if it is used."""
    strangers = (atom for atom in atoms_in(fact.polynomial) if atom not in atoms)
    twins = [twin for atom in strangers if (twin := next(_twins(task.theory, atom, atoms), None))]
    if not twins:
        return fact

    def rewritten(prove: Callable[[Polynomial], Proof]) -> Rewriting:
        rewriting = Rewriting.of(fact.polynomial)
        for twin in twins:
            rewriting = replace_atom(rewriting, twin.atom, twin.equation(prove))
        return rewriting

    result = rewritten(partial(by, "assume", "=")).result
    return Candidate(fact.sign, result, lambda: rewritten(partial(prove_zero, task)).forward(fact.proof()), fact)
