"""Proofs that have to bring in something that the goal lacks: a sign, a greedy policy, a triangle, a largest entry.

Each way gets a whole budget, and so is tried on a step, and never on a subgoal.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np

from etd_sym.kernel.polynomial import Atom, Polynomial, constant
from etd_sym.kernel.statements import Statement
from etd_sym.prove.core.algebra import along, atoms_in, closure, is_number_like, lone_factors, of_atom, ranging, rigid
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
from etd_sym.prove.core.task import DIRECTED, Task
from etd_sym.prove.core.theory import Theory
from etd_sym.prove.tactics import fixed_points
from etd_sym.prove.tactics.inequalities import by_combination
from etd_sym.prove.tactics.triangles import triangles
from etd_sym.prove.tactics.vectors import gains_from, where_largest
from etd_sym.terms import place_in_a_tuple

MAX_SIGNS = 4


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


def _directly(task: Task, goal: Statement) -> Proof:
    return _plainly(replace(task, effort=DIRECTED), goal)


def _linearly(task: Task, goal: Statement) -> Proof:
    return by_combination(replace(task.afresh(), effort=DIRECTED), goal)


def _either_way(task: Task, goal: Statement) -> Proof:
    return maybe(_plainly, task, goal) or _inequality(task, goal)


def _hard_signs(task: Task, goal: Polynomial) -> Iterator[Proof]:
    """Of what stands between bars, of a maximum over actions, and of the difference of two fixed points."""
    theory, values = task.theory, []
    for atom in closure(goal):
        if (atom.operation == "abs" and atom.slots) or (atom.operation == "min" and len(atom.slots) > 1):
            values.append(atom.argument if atom.operation == "abs" else of_atom(atom))
    tables = [atom for atom in closure(goal) if atom.operation == "symbol" and atom.slots]
    tables = [atom for atom in tables if fixed_points.may_recur(task, of_atom(atom))]
    values += [of_atom(one) - of_atom(other) for one, other in combinations(tables, 2) if one.slots == other.slots]
    signed = dict.fromkeys(value * constant(theory.orientation(value)) for value in values)
    wanted = [value for value in signed if theory.plausible(">=", value) and not _is_like(theory, value, goal)]
    wanted = [value for value in wanted if not maybe(theory.prove, ">=", value)]
    return filter(None, (maybe(_either_way, task, Statement(">=", value)) for value in wanted[:MAX_SIGNS]))


def _is_like(theory: Theory, value: Polynomial, goal: Polynomial) -> bool:
    own, other = theory.generic.value(value), theory.generic.value(goal)
    return own.shape == other.shape and bool(np.allclose(own, other))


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
                yield partial(fixed_points.by_its_own_bound, bounded, goal, factor, rate, _directly)
    if bounds or choices:
        yield partial(_directly, bounded, goal)
    if ranging(polynomial) and goal.sign == ">=" and fixed_points.may_recur(task, polynomial):
        for rate in rates:
            yield partial(fixed_points.by_the_maximum_principle, task, polynomial, rate, _linearly)


def _choices(task: Task, goal: Polynomial) -> list[Candidate]:
    """Each minimum that the tactics cannot take apart, as the value of a greedy choice, and below that of any other."""
    theory, found = task.theory, []
    facts = [fact.polynomial for fact in task.extra if fact.sign != "="]
    norms = [atom for atom in task.atoms(goal) if atom.operation == "min" and len(atom.slots) == 1]
    left_over = [
        atom for atom in norms if atom not in atoms_in(goal) and any(gains_from(theory, f, atom) < 0 for f in facts)
    ]
    idle = {each for atom in norms if atom not in left_over for each in _nested_in(atom)}
    for atom in task.atoms(goal):
        if atom.operation == "min" and atom not in idle:
            found += [where_largest(atom), conclusions("minimum", atom.argument, *along(atom))[2]]
            found += _means(task, goal, atom)
    return [*map(Candidate.of, found), *(each for atom in left_over for each in _same_number(task, goal, atom))]


def _same_number(task: Task, goal: Polynomial, atom: Atom) -> Iterator[Candidate]:
    """A norm that a fact brings in may be a number or a norm that is there already, as the norm of c 1 is c."""
    for other in task.atoms(goal):
        is_a_number = is_number_like(other) or (other.operation == "min" and len(other.slots) == 1)
        for same in (of_atom(atom) - of_atom(other), of_atom(atom) + of_atom(other)) if is_a_number else ():
            if other != atom and task.theory.seems_zero(same):
                yield Candidate("=", same, partial(_plainly, task, Statement("=", same)))


def _nested_in(atom: Atom) -> Iterator[Atom]:
    """Itself, and the inner minima of a minimum over several indices."""
    yield atom
    match atoms_in(atom.argument):
        case [inner] if inner.operation == "min" and list(atom.argument.terms.values()) == [1]:
            yield from _nested_in(inner)


def _means(task: Task, goal: Polynomial, atom: Atom) -> Iterator[Proof]:
    (slot,) = along(atom)
    gap = by("minimum", atom.argument, slot).because("extremum", atom)
    for index in dict.fromkeys(index for each in (goal, *(f.polynomial for f in task.extra)) for index in rigid(each)):
        if index.size == slot.size:
            yield rename(gap, {slot: index})
    for bound in task.theory.assumptions:  # as in \pi >= \epsilon / |A|
        own = sorted(ranging(bound.polynomial), key=lambda index: place_in_a_tuple(index.size))
        if bound.sign != "=" and [each.size for each in own] == [each.size for each in atom.slots] and own[1:]:
            yield total(multiply(gap, rename(bound, dict(zip(own, atom.slots, strict=True)))), [slot])
    for weights in task.atoms(goal):
        fits = [each.size for each in weights.slots] == [each.size for each in atom.slots]
        sign = task.theory.about(weights).sign if weights.operation == "symbol" and fits and atom.slots[1:] else None
        if sign and sign.orientation > 0 and task.theory.seems_zero(of_atom(weights).total(slot) - constant(1)):
            yield total(multiply(gap, sign.proof), [slot])
