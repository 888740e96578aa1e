"""Proofs that have to bring in something that the goal lacks: a sign, a greedy policy, a triangle, a largest entry.

Each way gets a whole budget, and so is tried on a step, and never on a subgoal.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from etd_sym.kernel.polynomial import Atom, Polynomial, constant
from etd_sym.kernel.statements import Statement
from etd_sym.prove.core.algebra import along, atoms_in, closure, lone_factors, of_atom, ranging, rigid
from etd_sym.prove.core.proof import (
    Candidate,
    NoProof,
    Proof,
    by,
    conclusions,
    first_of,
    maybe,
    multiply,
    rename,
    total,
)
from etd_sym.prove.core.rewriting import simplify
from etd_sym.prove.core.task import Task
from etd_sym.prove.tactics import fixed_points
from etd_sym.prove.tactics.inequalities import by_combination
from etd_sym.prove.tactics.triangles import triangles
from etd_sym.prove.tactics.vectors import gains_from, where_largest

MAX_SIGNS = 3


def with_inventions(task: Task, goal: Statement) -> Proof:
    if not task.theory.plausible(goal.sign, goal.polynomial):
        raise NoProof
    if signs := list(_hard_signs(task, goal.polynomial)):
        task = replace(task, theory=task.theory.knowing(*signs))
        if proof := maybe(_plainly, task, goal):
            return proof
    if goal.sign != "=":
        return _inequality(task, goal)
    return by("squeeze", *(_either_way(task, Statement(">=", each)) for each in (goal.polynomial, -goal.polynomial)))


def _plainly(task: Task, goal: Statement) -> Proof:
    return task.afresh().prove(goal.sign, goal.polynomial)


def _linearly(task: Task, goal: Statement) -> Proof:
    return by_combination(task.afresh(), goal)


def _either_way(task: Task, goal: Statement) -> Proof:
    return maybe(_plainly, task, goal) or _inequality(task, goal)


def _hard_signs(task: Task, goal: Polynomial) -> Iterator[Proof]:
    """Of what stands between bars, or is a maximum over actions, as V* - V and the best advantage have one."""
    theory, wanted = task.theory, []
    for atom in closure(goal):
        if (atom.operation == "abs" and atom.slots) or (atom.operation == "min" and len(atom.slots) > 1):
            value = atom.argument if atom.operation == "abs" else of_atom(atom)
            value *= constant(theory.orientation(value))
            if value != goal and theory.plausible(">=", value) and not maybe(theory.prove, ">=", value):
                wanted.append(Statement(">=", value))
    return filter(None, (maybe(_either_way, task, each) for each in wanted[:MAX_SIGNS]))


def _inequality(task: Task, goal: Statement) -> Proof:
    rewriting = simplify(task.theory, goal.polynomial)
    return rewriting.backward(first_of(*_ways(task, Statement(goal.sign, rewriting.result))))


def _ways(task: Task, goal: Statement) -> Iterator[Callable[[], Proof]]:
    polynomial = goal.polynomial
    choices = _choices(task, polynomial)
    task = task.supposing(*choices)
    bounds = triangles(task, polynomial)
    bounded = task.supposing(*bounds)
    if bounds or choices:
        yield partial(_linearly, bounded, goal)
    rates = fixed_points.rates(task, polynomial)
    for factor in lone_factors(polynomial):
        if factor[0].operation == "min" and gains_from(task.theory, polynomial, factor[0]) > 0:
            for rate in rates:
                yield partial(fixed_points.by_its_own_bound, bounded, goal, factor, rate, _plainly)
    if bounds or choices:
        yield partial(_plainly, bounded, goal)
    if ranging(polynomial) and goal.sign == ">=" and fixed_points.may_recur(task, polynomial):
        for rate in rates:
            yield partial(fixed_points.by_the_maximum_principle, task, polynomial, rate, _linearly)


def _choices(task: Task, goal: Polynomial) -> list[Candidate]:
    """Each minimum that the tactics cannot take apart, as the value of a greedy choice, and below that of any other."""
    theory, found = task.theory, []
    outermost = [
        atom for atom, _ in lone_factors(goal) if atom.operation == "min" and gains_from(theory, goal, atom) > 0
    ]
    facts = [fact.polynomial for fact in task.extra if fact.sign != "="]
    norms = [atom for atom in task.atoms(goal) if atom.operation == "min" and len(atom.slots) == 1]
    left_over = [
        atom for atom in norms if atom not in atoms_in(goal) and any(gains_from(theory, f, atom) < 0 for f in facts)
    ]
    idle = {each for atom in (*norms, *outermost) if atom not in left_over for each in _nested_in(atom)}
    for atom in task.atoms(goal):
        if atom.operation == "min" and atom not in idle:
            found += [where_largest(atom), conclusions("minimum", atom.argument, *along(atom))[2]]
            found += _means(task, goal, atom)
    return [Candidate.of(each) for each in found]


def _nested_in(atom: Atom) -> Iterator[Atom]:
    """Itself, and the inner minima of a minimum over several indices."""
    yield atom
    match atoms_in(atom.argument):
        case [inner] if inner.operation == "min" and list(atom.argument.terms.values()) == [1]:
            yield from _nested_in(inner)


def _means(task: Task, goal: Polynomial, atom: Atom) -> Iterator[Proof]:
    (slot,) = along(atom)
    gap = by("minimum", atom.argument, slot).because("extremum", atom)
    for index in rigid(goal):
        if index.size == slot.size:
            yield rename(gap, {slot: index})
    for weights in task.atoms(goal):
        fits = [each.size for each in weights.slots] == [each.size for each in atom.slots]
        sign = task.theory.about(weights).sign if weights.operation == "symbol" and fits and atom.slots[1:] else None
        if sign and sign.orientation > 0 and task.theory.seems_zero(of_atom(weights).total(slot) - constant(1)):
            yield total(multiply(gap, sign.proof), [slot])
