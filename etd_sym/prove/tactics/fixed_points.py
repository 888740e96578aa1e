"""Goals about fixed points, which bound a vector by way of itself.

If each entry is at most c times the largest plus b, for some c < 1, then the largest is at most b / (1 - c). With
b = 0 that is the maximum principle, which compares the solutions of Bellman equations and inequalities.
"""

from collections.abc import Callable
from fractions import Fraction

from etd_sym.kernel.atoms import minimum_over
from etd_sym.kernel.polynomial import ONE, Atom, Factor, Polynomial, constant, entry, fresh
from etd_sym.kernel.statements import Statement
from etd_sym.prove.core.algebra import (
    along,
    atoms_in,
    closure,
    factorise,
    factors_of,
    is_number_like,
    is_scalar,
    lone_factors,
    of_atom,
    operation_of,
    placing,
    quotient,
    ranging,
)
from etd_sym.prove.core.proof import Candidate, NoProof, Proof, add, by, cancel
from etd_sym.prove.core.task import Task
from etd_sym.prove.tactics.extrema import at_the_minimum

MAX_RATES = 3

Prove = Callable[[Task, Statement], Proof]


def rates(task: Task, goal: Polynomial) -> list[Polynomial]:
    """The numbers from 0 to below 1 that may be the rate of a contraction: those in a factor 1 - c come first."""
    theory = task.theory
    slopes = (quotient(goal, factor) for factor in lone_factors(goal) if not is_number_like(factor[0]))
    factors = (factor for slope in filter(is_scalar, slopes) for factor, _ in factorise(slope)[1] if () in factor.terms)
    found = [ONE - factor * constant(1 / Fraction(factor.terms[()])) for factor in factors]
    facts = [each for each in _facts(task, goal) if not all(map(is_number_like, atoms_in(each)))]
    found += [of_atom(atom) for atom in closure(goal, *facts) if is_number_like(atom) and atom.operation == "symbol"]
    found += [constant(n) for fact in facts for n in map(abs, map(Fraction, fact.terms.values())) if n < 1]
    return [c for c in dict.fromkeys(found) if theory.plausible(">=", c) and theory.plausible(">", ONE - c)][:MAX_RATES]


def _facts(task: Task, goal: Polynomial) -> list[Polynomial]:
    given = task.theory.hypotheses_within(task.atoms(goal))
    return [fact.polynomial for fact in given] + [fact.polynomial for fact in task.extra]


def by_its_own_bound(task: Task, goal: Statement, factor: Factor, rate: Polynomial, prove: Prove) -> Proof:
    """Only the share 1 - rate of the minimum is replaced by an entry."""
    slope = quotient(goal.polynomial, factor)
    (slot,) = along(factor[0])
    state = fresh(slot.size, goal.polynomial.free)
    entries = factor[0].argument.rename({**placing(factor), slot: state})
    scaled = goal.polynomial * (ONE - rate)
    pointwise = Statement(goal.sign, scaled + slope * (entries - entry(factor[0], *factor[1])))
    if quotient(slope, factor) or not task.theory.plausible(goal.sign, pointwise.polynomial):
        raise NoProof
    positive = task.theory.prove(">", ONE - rate)
    return cancel(at_the_minimum(prove(task, pointwise), entries, state, slope, scaled), positive, goal.polynomial)


def may_recur(task: Task, goal: Polynomial) -> bool:
    """Whether anything ties an entry of it to the other entries."""
    atoms = closure(goal)
    if any(operation_of(atom) in ("inverse", "call") for atom in atoms):
        return True
    lone = ((atom, fact) for fact in _facts(task, goal) for atom, own in lone_factors(fact) if own and atom in atoms)
    return any(_stands_elsewhere(atom, fact) for atom, fact in lone)


def _stands_elsewhere(atom: Atom, fact: Polynomial) -> bool:
    """Under a sum, or inside another atom."""
    factors = [factor for term in fact.terms for factor in factors_of(term)]
    return any(
        atom in closure(other.argument) or (other == atom and any(i.bound for i in own)) for other, own in factors
    )


def by_the_maximum_principle(task: Task, goal: Polynomial, rate: Polynomial, prove: Prove) -> Proof:
    """With m the least entry: if each is at least rate * m, then m is not negative."""
    indices = ranging(goal)
    least = minimum_over(goal, indices)
    if not task.theory.plausible(">=", goal - rate * least):
        raise NoProof
    positive = task.theory.prove(">", ONE - rate)
    inner = [(minimum_over(goal, indices[count + 1 :]), index) for count, index in enumerate(indices)]
    gap = add(*(by("minimum", each, index) for each, index in inner)).because("the maximum principle")
    proof = prove(task.supposing(Candidate.of(gap)), Statement(">=", goal - rate * least))
    for each, index in reversed(inner):
        proof = at_the_minimum(proof, each, index, ONE, proof.polynomial - each + minimum_over(each, [index]))
    return add(gap, cancel(proof, positive, least))
