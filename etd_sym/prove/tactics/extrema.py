"""Goals about a minimum or a maximum: argue at a state that attains it, or average its bound over the states."""

from etd_sym.kernel.atoms import apply
from etd_sym.kernel.polynomial import ZERO, Atom, Factor, Index, Polynomial, entry, fresh
from etd_sym.kernel.statements import Statement
from etd_sym.prove.core.algebra import Splitting, along, atoms_in, closure, lone_factors, placing, quotient
from etd_sym.prove.core.proof import (
    UNITY,
    Candidate,
    NoProof,
    Proof,
    add,
    by,
    cancel,
    conclusions,
    maybe,
    multiply,
    scale,
    total,
)
from etd_sym.prove.core.rewriting import simplify
from etd_sym.prove.core.task import Task
from etd_sym.prove.tactics import inequalities
from etd_sym.prove.tactics.vectors import gains_from, squared_in, under_bars


def _minima(polynomial: Polynomial) -> list[Factor]:
    return [factor for factor in lone_factors(polynomial) if factor[0].operation == "min"]


def _is_of_sizes(minimum: Atom) -> bool:
    inside = atoms_in(minimum.argument)
    is_nested = any(atom.operation == "min" and len(atom.slots) > 1 for atom in inside)
    return bool(under_bars(inside)) or is_nested or (len(minimum.slots) > 1 and "abs" in (a.operation for a in inside))


def where_attained(task: Task, goal: Statement) -> Proof:
    """If the goal holds with any entry e(s) in place of the minimum of e, it holds."""
    under_roots = Splitting.for_goal(goal.polynomial).minima
    minima = [factor for factor in _minima(goal.polynomial) if factor[0] not in under_roots]
    # Where a larger minimum harms the goal, the entries prove it only if it is as good as a sign.
    for factor in [each for each in minima if gains_from(task.theory, goal.polynomial, each[0]) >= 0] or minima:
        # A ratio of weights beside a squared norm is there to be used state by state, not at one state.
        if any(squared_in(goal.polynomial)) and not _is_of_sizes(factor[0]):
            continue
        (slot,) = along(factor[0])
        state = fresh(slot.size, goal.polynomial.free)
        entries = factor[0].argument.rename({**placing(factor), slot: state})
        gap = entries - entry(factor[0], *factor[1])
        pointwise, multiple = goal.polynomial, ZERO
        while cofactor := quotient(pointwise, factor):
            pointwise, multiple = pointwise + cofactor * gap, multiple + cofactor
        if everywhere := maybe(task.prove, goal.sign, pointwise):
            return at_the_minimum(everywhere, entries, state, multiple, goal.polynomial)
    raise NoProof


def at_the_minimum(
    everywhere: Proof, entries: Polynomial, state: Index, multiple: Polynomial, goal: Polynomial
) -> Proof:
    """From the sign of goal + multiple * (entry - least entry) in every state, the sign of the goal."""
    _, weights, sum_to_one, attained = conclusions("minimum", entries, state)
    if everywhere.sign == ">":
        averaged = by("positive_sum", everywhere, weights, add(sum_to_one, UNITY), state)
    else:
        averaged = total(multiply(everywhere, weights), [state])
    (minimum,) = atoms_in(apply("min", entries, state))
    at_minimum = total(scale(attained, -multiple), [state]).because("extremum", minimum)
    return add(averaged, at_minimum, scale(sum_to_one, -goal))


def on_average(task: Task, goal: Statement) -> Proof:
    """A minimum is at most a weighted mean. The weights are even, or pick the state where another minimum is."""
    theory = task.theory
    if any(squared_in(goal.polynomial)) or under_bars(closure(goal.polynomial)):
        raise NoProof
    for factor in _minima(goal.polynomial):
        if factor[1]:
            continue
        atom, (state,) = factor[0], along(factor[0])
        gap = by("minimum", atom.argument, state).because("extremum", atom)
        bound = simplify(theory, gap.polynomial).forward(gap)
        others = [a for a in task.atoms() if a.operation == "min" and a.slots == atom.slots and a != atom]
        for weight in (UNITY, *(conclusions("minimum", other.argument, state)[1] for other in others)):
            mean = total(multiply(bound, weight), [state])
            weight_sum = -quotient(mean.polynomial, factor)
            if positive := maybe(theory.prove, ">", weight_sum):
                scaled = Statement(goal.sign, goal.polynomial * weight_sum)
                if proof := maybe(inequalities.by_saturation, task.supposing(Candidate.of(mean)), scaled):
                    return cancel(proof, positive, goal.polynomial)
    raise NoProof
