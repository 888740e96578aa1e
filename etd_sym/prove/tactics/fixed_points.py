"""Goals about fixed points, which bound a vector by way of itself.

If each entry is at most c times the largest plus b, for some c < 1, then the largest is at most b / (1 - c). With
b = 0 that is the maximum principle, which compares the solutions of Bellman equations and inequalities.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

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
from etd_sym.prove.core.proof import Candidate, NoProof, Proof, add, by, cancel, conclusions, first_of, maybe
from etd_sym.prove.core.rewriting import simplify
from etd_sym.prove.core.task import Task
from etd_sym.prove.tactics.extrema import at_the_minimum
from etd_sym.prove.tactics.inequalities import by_combination
from etd_sym.prove.tactics.triangles import triangles
from etd_sym.prove.tactics.vectors import gains_from, where_largest

MAX_RATES = 3


def with_inventions(task: Task, goal: Statement) -> Proof:
    """Each way brings in something that the goal lacks, and gets a whole budget, so none is tried on a subgoal."""
    if not task.theory.plausible(goal.sign, goal.polynomial):
        raise NoProof
    if goal.sign == "=":
        return by(
            "squeeze", *(_either_way(task, Statement(">=", each)) for each in (goal.polynomial, -goal.polynomial))
        )
    rewriting = simplify(task.theory, goal.polynomial)
    plain = Statement(goal.sign, rewriting.result)
    return rewriting.backward(first_of(*_ways(task, plain)))


def _either_way(task: Task, goal: Statement) -> Proof:
    return maybe(task.afresh().prove, goal.sign, goal.polynomial) or with_inventions(task, goal)


def _ways(task: Task, goal: Statement) -> Iterator[Callable[[], Proof]]:
    choices = _minimisers(task, goal.polynomial)
    task = task.supposing(*choices)
    bounds = triangles(task, goal.polynomial)
    bounded = task.supposing(*bounds)
    if bounds:
        yield partial(by_combination, bounded.afresh(), goal)
    rates = _rates(task, goal.polynomial)
    for factor in lone_factors(goal.polynomial):
        if factor[0].operation == "min" and gains_from(task.theory, goal.polynomial, factor[0]) > 0:
            for rate in rates:
                yield partial(_by_its_own_bound, task, bounds, goal, factor, rate)
    if choices or bounds:
        yield partial(bounded.afresh().prove, goal.sign, goal.polynomial)
    if ranging(goal.polynomial) and goal.sign == ">=" and _may_recur(task, goal.polynomial):
        for rate in rates:
            yield partial(_maximum_principle, task, goal.polynomial, rate)


def _minimisers(task: Task, goal: Polynomial) -> list[Candidate]:
    """A minimum over actions as the value of a greedy policy, where it has to be bounded from below."""
    theory, found = task.theory, []
    lone = {atom for atom, _ in lone_factors(goal)}
    for atom in task.atoms(goal):
        if atom.operation == "min" and len(atom.slots) > 1:
            in_facts = (gains_from(theory, fact.polynomial, atom) * (fact.sign == "=" or -1) for fact in task.extra)
            is_stated = any(fact.sign == "=" and atom in atoms_in(fact.polynomial) for fact in task.extra)
            is_whole = all(each.operation != "min" or atom not in atoms_in(each.argument) for each in lone)
            if is_stated or (is_whole and (gains_from(theory, goal, atom) > 0 or any(each > 0 for each in in_facts))):
                found += [where_largest(atom), conclusions("minimum", atom.argument, *along(atom))[2]]
    return [Candidate.of(each) for each in found]


def _facts(task: Task, goal: Polynomial) -> list[Polynomial]:
    given = task.theory.hypotheses_within(task.atoms(goal))
    return [fact.polynomial for fact in given] + [fact.polynomial for fact in task.extra]


def _rates(task: Task, goal: Polynomial) -> list[Polynomial]:
    """The numbers from 0 to below 1 that may be the rate of a contraction: those in a factor 1 - c come first."""
    theory = task.theory
    slopes = [
        slope
        for factor in lone_factors(goal)
        if factor[1] or not is_number_like(factor[0])
        if (slope := quotient(goal, factor))
    ]
    factors = (
        factor for slope in slopes if is_scalar(slope) for factor, _ in factorise(slope)[1] if () in factor.terms
    )
    found = [ONE - factor * constant(1 / Fraction(factor.terms[()])) for factor in factors]
    facts = _facts(task, goal)
    facts = [each for each in facts if not all(map(is_number_like, atoms_in(each)))]
    found += [of_atom(atom) for atom in task.atoms(goal, *facts) if is_number_like(atom) and atom.operation == "symbol"]
    found += [constant(n) for fact in facts for n in map(abs, map(Fraction, fact.terms.values())) if n < 1]
    fitting = (
        each for each in dict.fromkeys(found) if theory.plausible(">=", each) and theory.plausible(">", ONE - each)
    )
    return list(fitting)[:MAX_RATES]


def _by_its_own_bound(task: Task, bounds: list[Candidate], goal: Statement, factor: Factor, rate: Polynomial) -> Proof:
    """Only the share 1 - rate of the minimum is replaced by an entry."""
    slope = quotient(goal.polynomial, factor)
    if quotient(slope, factor):
        raise NoProof
    (slot,) = along(factor[0])
    state = fresh(slot.size, goal.polynomial.free)
    entries = factor[0].argument.rename({**placing(factor), slot: state})
    scaled = goal.polynomial * (ONE - rate)
    pointwise = Statement(goal.sign, scaled + slope * (entries - entry(factor[0], *factor[1])))
    if not task.theory.plausible(goal.sign, pointwise.polynomial):
        raise NoProof
    positive = task.theory.prove(">", ONE - rate)
    tasks = [task.supposing(*bounds), task] if bounds else [task]
    everywhere = first_of(*(partial(each.afresh().prove, pointwise.sign, pointwise.polynomial) for each in tasks))
    return cancel(at_the_minimum(everywhere, entries, state, slope, scaled), positive, goal.polynomial)


def _may_recur(task: Task, goal: Polynomial) -> bool:
    """Whether anything ties an entry of it to the other entries."""
    atoms = task.atoms(goal)
    if any(operation_of(atom) in ("inverse", "call") for atom in atoms):
        return True
    facts = _facts(task, goal)
    return any(
        own and atom in atoms and _stands_elsewhere(atom, fact) for fact in facts for atom, own in lone_factors(fact)
    )


def _stands_elsewhere(atom: Atom, fact: Polynomial) -> bool:
    """Under a sum, or inside another atom."""
    factors = [factor for term in fact.terms for factor in factors_of(term)]
    return any(
        atom in closure(other.argument) or (other == atom and any(index.bound for index in own))
        for other, own in factors
    )


def _maximum_principle(task: Task, goal: Polynomial, rate: Polynomial) -> Proof:
    """With m the least entry: if each is at least rate * m, then m is not negative."""
    indices = ranging(goal)
    least = minimum_over(goal, indices)
    positive = task.theory.prove(">", ONE - rate)
    inner = [minimum_over(goal, indices[count + 1 :]) for count in range(len(indices))]
    gap = add(*(by("minimum", each, index) for each, index in zip(inner, indices, strict=True)))
    supposed = task.afresh().supposing(Candidate.of(gap.because("the maximum principle")))
    proof = by_combination(supposed, Statement(">=", goal - rate * least))
    for each, index in reversed(list(zip(inner, indices, strict=True))):
        rest = proof.polynomial - each + minimum_over(each, [index])
        proof = at_the_minimum(proof, each, index, ONE, rest)
    return add(gap, cancel(proof, positive, least))
