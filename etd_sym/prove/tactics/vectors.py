"""What a goal is about: the vectors that stand squared or under bars, which are to be bounded, and the matrices."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from etd_sym.kernel.atoms import apply
from etd_sym.kernel.polynomial import ZERO, Atom, Polynomial
from etd_sym.kernel.statements import row
from etd_sym.prove.core.algebra import Splitting, along, atoms_in, closure, leading, of_atom, of_term
from etd_sym.prove.core.networks import bound_in, network, opened, product
from etd_sym.prove.core.proof import Proof, add, conclusions, scale, total
from etd_sym.prove.core.theory import Theory
from etd_sym.prove.tactics.decomposition import as_vector, both_ways

_NUDGE = 1e-4


class Squared(NamedTuple):
    """The sum of weight * vector^2."""

    weight: Polynomial
    vector: Polynomial

    @property
    def root(self) -> Polynomial:
        return apply("sqrt", (self.weight * self.vector * self.vector).total(*self.vector.free))


def squared_in(polynomial: Polynomial) -> Iterator[Squared]:
    """Those in the polynomial's own sums, and those in the norms that it contains."""
    for component in dict.fromkeys(component for term in polynomial.terms for component in term):
        if leading(component).atom.operation == "sqrt" and not leading(component).indices:
            yield from squared_in(leading(component).atom.argument)
        factors = network((component,))
        for factor in dict.fromkeys(factors):
            atom, indices = factor
            if len(indices) == 1 and indices[0].bound and factors.count(factor) == 2:
                rest = [other for other in factors if other != factor]
                weight = product(rest, bound_in(rest) - set(indices)).rename({opened(indices[0]): row(indices[0].size)})
                if len(weight.free) <= 1:
                    yield Squared(weight, as_vector(of_atom(atom)))


def under_bars(atoms: Iterable[Atom], indices: int = 1) -> list[Atom]:
    return [atom for atom in atoms if atom.operation == "abs" and len(atom.slots) == indices]


def measured_in(polynomial: Polynomial) -> list[Polynomial]:
    squared = [each.vector for each in squared_in(polynomial)]
    return list(dict.fromkeys(squared + [as_vector(atom.argument) for atom in under_bars(closure(polynomial))]))


def lesser_part(theory: Theory, goal: Polynomial) -> Polynomial:
    """The terms of the goal that have to be bounded from above."""
    rows = Splitting(frozenset(atom for atom in atoms_in(goal) if atom.operation == "min")).rows(goal)
    terms = (coefficient * of_term(structure) for structure, coefficient in rows.items())
    return sum((term for term in terms if theory.orientation(term) < 0), ZERO)


def gains_from(theory: Theory, polynomial: Polynomial, atom: Atom) -> int:
    """1 if it grows with the atom in the generic model, -1 if it shrinks, and 0 if it does not change."""
    if atom not in closure(polynomial):
        return 0
    generic = theory.generic
    value = generic.atom(atom)
    grown = generic.with_values({atom: value + _NUDGE * (1 + abs(value))})
    change = float(np.sum(grown.value(polynomial) - generic.value(polynomial)))
    return int(np.sign(change)) if abs(change) > _NUDGE**2 else 0


def where_largest(atom: Atom) -> Proof:
    """The extremum as the entry at the state that attains it. With this a bound may mention the extremum itself."""
    _, _, sum_to_one, attained = conclusions("minimum", atom.argument, *along(atom))
    return add(total(attained, along(atom)), scale(sum_to_one, of_atom(atom))).because("extremum", atom)


def matrices_among(atoms: Sequence[Atom]) -> list[Polynomial]:
    usable = (atom for atom in atoms if len(atom.slots) == 2 and atom.operation in ("symbol", "name", "inverse"))
    return [matrix for atom in reversed(list(usable)) for matrix in both_ways(of_atom(atom))]


def all_signed(theory: Theory, polynomial: Polynomial) -> bool:
    return all(theory.about(atom).sign for atom in atoms_in(polynomial))
