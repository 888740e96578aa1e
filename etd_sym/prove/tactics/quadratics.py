"""Completing the square, where a goal contains the inverse N of a symmetric matrix C."""

from collections.abc import Iterator
from fractions import Fraction

from etd_sym.kernel.atoms import apply
from etd_sym.kernel.polynomial import DELTA, ZERO, Atom, Polynomial, constant, monomial
from etd_sym.kernel.statements import Statement, column, row
from etd_sym.prove.core.algebra import atoms_in, closure, factorise, factors_of, of_atom, of_term
from etd_sym.prove.core.networks import network
from etd_sym.prove.core.proof import NoProof, Proof, add, maybe
from etd_sym.prove.core.rewriting import unfold
from etd_sym.prove.core.task import Task
from etd_sym.prove.core.theory import Theory
from etd_sym.prove.tactics.decomposition import applied, as_vector, both_ways, linear_part
from etd_sym.prove.tactics.vectors import squared_in


def by_completing_the_square(task: Task, goal: Statement) -> Proof:
    theory, atoms = task.theory, closure(goal.polynomial)
    inverses = [atom for atom in atoms if atom.operation == "inverse" and len(atom.slots) == 2]
    # In a squared norm, a projection is better left to the lemmas.
    if not task.effort.hints or goal.polynomial.free or any(squared_in(goal.polynomial)):
        raise NoProof
    for inverse in inverses:
        matrix, transposed = both_ways(inverse.argument)
        for size, vector in (
            _squares(theory, goal.polynomial, inverse) if theory.plausible("=", matrix - transposed) else ()
        ):
            square = _form(matrix, apply("name", vector)) * constant(size)
            rest = goal.polynomial - square
            if theory.plausible(goal.sign, rest) and (nonnegative := maybe(theory.prove, ">=", square)):
                return add(nonnegative, task.prove("=" if theory.plausible("=", rest) else goal.sign, rest))
    raise NoProof


def _squares(theory: Theory, goal: Polynomial, inverse: Atom) -> Iterator[tuple[Fraction, Polynomial]]:
    """Guesses at a and y such that a y'Cy takes up a part of the goal."""
    matrix, inverted = both_ways(inverse.argument)[0], both_ways(of_atom(inverse))[0]
    index = row(inverse.slots[0].size)
    # a w'Cw + b'w is a (w + Nb/2a)' C (w + Nb/2a) and a rest without w.
    for vector in (atom for atom in atoms_in(goal) if atom.operation == "symbol" and atom.slots == inverse.slots[:1]):
        plain = as_vector(of_atom(vector))
        if size := _ratio(theory, _terms_with(goal, vector, 2), _form(matrix, plain)):
            slope = linear_part(theory, goal, vector).rename({column(index.size): index})
            yield size, plain + applied(inverted, slope) * constant(1 / (2 * size))
    # b'Nb is (Nb)' C (Nb).
    part = _terms_with(unfold(theory, goal, lambda name, _: inverse not in closure(name.argument)).result, inverse, 1)
    for factor, _ in factorise(_opened_at(part, inverse))[1]:
        if factor.free == (index,) and (size := _ratio(theory, part, _form(inverted, factor))):
            yield size, applied(inverted, factor)


def _ratio(theory: Theory, part: Polynomial, form: Polynomial) -> Fraction | None:
    """The positive number a, if the part is a times the form."""
    top, bottom = (float(theory.generic.value(each)) for each in (part, form))
    if not 1e-2 * abs(bottom) < top < 1e2 * bottom:
        return None
    size = Fraction(top / bottom).limit_denominator(100)
    return size if theory.plausible("=", part - form * constant(size)) else None


def _opened_at(polynomial: Polynomial, matrix: Atom) -> Polynomial:
    """What multiplies the entries of a symmetric matrix, in the row and the column."""
    result = ZERO
    for term, number in polynomial.terms.items():
        factors = network(term)
        ((_, own),) = (factor for factor in factors if factor[0] == matrix)
        rest = [factor for factor in factors if factor[0] != matrix]
        for first, second in (own, own[::-1]):
            marks = [(DELTA, (first, row(first.size))), (DELTA, (second, column(second.size)))]
            result += of_term(monomial(rest + marks), number)
    return result


def _form(matrix: Polynomial, vector: Polynomial) -> Polynomial:
    return (vector * applied(matrix, vector)).total(row(vector.free[0].size))


def _terms_with(polynomial: Polynomial, atom: Atom, count: int) -> Polynomial:
    terms = polynomial.terms.items()
    return Polynomial((term, number) for term, number in terms if sum(a == atom for a, _ in factors_of(term)) == count)
