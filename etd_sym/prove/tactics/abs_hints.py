"""Hints for absolute values, and so for sup norms and 1-norms: the triangle inequality along a decomposition."""

from functools import reduce
from itertools import islice
from operator import add as plus

from etd_sym.kernel.atoms import apply
from etd_sym.kernel.polynomial import ZERO, Atom, Polynomial
from etd_sym.kernel.statements import row
from etd_sym.prove.core.algebra import atoms_in, height, of_atom, quotient
from etd_sym.prove.core.majorants import Majorant
from etd_sym.prove.core.proof import Candidate, Proof, add, negate
from etd_sym.prove.core.task import Task
from etd_sym.prove.core.theory import Theory
from etd_sym.prove.tactics.decomposition import Decomposition, as_vector, both_ways, decompositions
from etd_sym.prove.tactics.triangles import majorant
from etd_sym.prove.tactics.vectors import all_signed, lesser_part, matrices_among, under_bars, where_largest

_MAX_DECOMPOSITIONS = 3


def abs_hints(task: Task, goal: Polynomial) -> list[Candidate]:
    """|A y + B z| <= |A| |y| + |B| |z|, for each |x| that has to be bounded."""
    theory, atoms = task.theory, task.atoms(goal)
    to_bound = atoms_in(lesser_part(theory, goal))
    maxima = [atom for atom in atoms_in(goal) if _is_maximum_to_bound(theory, goal, atom)]
    lesser = under_bars([*to_bound, *atoms_in(*(atom.argument for atom in maxima))])
    matrices = [matrix for matrix in matrices_among(atoms) if all_signed(theory, matrix)]
    matrices += [matrix for atom in under_bars(atoms, indices=2) for matrix in both_ways(atom.argument)]
    sources = [as_vector(atom.argument) for atom in under_bars(atoms) if atom not in lesser]
    signed = [a for a in atoms if a.operation in ("symbol", "name") and len(a.slots) == 1 and theory.about(a).sign]
    signed.sort(key=lambda atom: (atom not in atoms_in(goal), -height(atom)))
    facts = [Candidate.of(where_largest(atom)).as_hint() for atom in maxima]
    for target in (as_vector(atom.argument) for atom in lesser):
        for choice in (sources, sources + [as_vector(of_atom(atom)) for atom in signed], [*sources, target]):
            if found := list(islice(decompositions(task, target, choice, matrices), _MAX_DECOMPOSITIONS)):
                facts += [_triangle(task, each).as_hint() for each in found]
                break
    return facts


def _is_maximum_to_bound(theory: Theory, goal: Polynomial, atom: Atom) -> bool:
    """A maximum is kept as minus a minimum, so the goal gains from a larger value of the atom."""
    slope = quotient(goal, (atom, ()))
    return atom.operation == "min" and bool(slope) and theory.orientation(slope) > 0


def _triangle(task: Task, found: Decomposition) -> Candidate:
    bounds, value = [], ZERO
    for coefficient, word in found.parts:
        bound = majorant(task.theory, word.source)
        for matrix in word.matrices:
            inner = matrix.free[0]
            bound = (majorant(task.theory, matrix) * bound.renamed({row(inner.size): inner})).summed([inner])
        bounds.append(majorant(task.theory, coefficient) * bound)
        value += coefficient * word.polynomial
    whole = reduce(plus, bounds)

    def build() -> Proof:
        same = task.prove("=", value - found.divisor * found.target)
        moved = Majorant(add(whole.above, same), add(whole.below, negate(same)))
        return moved.bounding_abs(found.divisor, found.target).because("the triangle inequality")

    return Candidate(">=", whole.bound - found.divisor * apply("abs", found.target), build)
