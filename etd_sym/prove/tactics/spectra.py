"""A lower bound on the least value of a quadratic form: argue at the vector that attains it."""

from collections.abc import Iterator
from itertools import combinations, product

from etd_sym.kernel.atoms import transposed
from etd_sym.kernel.polynomial import ONE, Atom, entry
from etd_sym.kernel.statements import Statement
from etd_sym.prove.core.algebra import atoms_in, is_number_like, lone_factors, of_atom, operation_of, placing, quotient
from etd_sym.prove.core.forms import Form
from etd_sym.prove.core.proof import NoProof, Proof, add, by, cancel, maybe, scale
from etd_sym.prove.core.task import Task
from etd_sym.prove.core.theory import Theory
from etd_sym.prove.tactics.inequalities import by_saturation
from etd_sym.prove.tactics.vectors import gains_from

AT_THE_EXTREME = "the vector at which a quadratic form is extreme"


def at_the_lowest(task: Task, goal: Statement) -> Proof:
    """a + b least(A) has the sign of a z'z + b z'Az, at that vector z."""
    polynomial = goal.polynomial
    if not task.effort.forms or any(operation_of(atom) == "lowest" for atom in atoms_in(polynomial)):
        raise NoProof
    factors = [factor for factor in lone_factors(polynomial) if operation_of(factor[0]) == "least"]
    if not task.effort.hints and any(quotient(polynomial, *pair) for pair in combinations(factors, 2)):
        raise NoProof  # a product of norms is for a lemma, and this way is slow to fail
    factors = [factor for factor in factors if not quotient(polynomial, factor, factor)]
    # Where a larger value harms the goal, any vector would do, and this one is the best.
    for factor in sorted(factors, key=lambda each: -gains_from(task.theory, polynomial, each[0])):
        slope = quotient(polynomial, factor)
        rest = polynomial - slope * entry(factor[0], *factor[1])
        unit, value, _ = Form.of(factor[0], placing(factor)).attained()
        change = add(scale(value, slope), scale(unit, rest))
        if proof := maybe(task.prove, goal.sign, polynomial + change.polynomial):
            return add(proof, scale(change, -ONE).because(AT_THE_EXTREME))
    raise NoProof


def times_a_length(task: Task, goal: Statement) -> Proof:
    """A goal about an eigenvalue c, where A x = c x, shows only once it is multiplied by x'x > 0."""
    for length in task.theory.assumptions if task.effort.hints else ():
        if (
            length.sign == ">"
            and not length.polynomial.free
            and not any(map(is_number_like, atoms_in(length.polynomial)))
        ):
            product = Statement(goal.sign, goal.polynomial * length.polynomial)
            if proof := maybe(by_saturation, task, product):
                return cancel(proof, length, goal.polynomial)
    raise NoProof


def eigenvalues_below(theory: Theory, radius: Atom) -> Iterator[Proof]:
    """The spectral radius against each c for which A x = c x is assumed, with x and c as symbols."""
    form, size = Form.of(radius), of_atom(radius)
    symbols = [atom for atom in theory.hypothesis_atoms if atom.operation == "symbol"]
    vectors = [atom for atom in symbols if [each.size for each in atom.slots] == [each.size for each in form.columns]]
    for vector, number in product(vectors, (atom for atom in symbols if not atom.slots)):
        x, c = entry(vector, *form.columns), entry(number)
        for matrix in (form.matrix, transposed(form.matrix, *form.indices)):
            gap = (matrix * x).total(*form.columns) - c * form.at_rows(x)
            if theory.seems_zero(gap) and (eigen := maybe(theory.prove, "=", gap)):
                scaled = by("eigenvalue", eigen, matrix, c, x, *form.indices)
                if length := maybe(theory.prove, ">", (x * x).total(*form.columns)):
                    squares = cancel(scaled, length, size * size - c * c)
                    nonnegative = by("radius", matrix, *form.indices)
                    yield from (by("compare_squares", nonnegative, squares, each) for each in (c, -c))
