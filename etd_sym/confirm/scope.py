"""Which assumptions bear on a step. To leave one out can never make a confirmation wrong."""

from dataclasses import replace

from etd_sym.terms import (
    SCALAR,
    Law,
    Reduce,
    Relation,
    Step,
    Term,
    chosen_indices,
    connected,
    free_indices,
    substitute,
    symbols_in,
)


def sides_of(*relations: Relation | Law) -> list[Term]:
    return [side for relation in relations for side in relation.sides]


def _names(hypothesis: Relation | Law) -> list[object]:
    return [*symbols_in(*hypothesis.sides), *chosen_indices(*hypothesis.sides)]


def assumptions_for(step: Step) -> list[Relation]:
    """A law leads on to others, but is not among them."""
    hypotheses: list[Relation | Law] = [*dict.fromkeys(step.context.assumptions), *step.context.laws]
    return [each for each in connected(hypotheses, _names(step.relation), _names) if isinstance(each, Relation)]


def with_extrema_attained(step: Step) -> Step:
    """Where a minimum or maximum is assumed to equal something, some chosen state attains it. That gives the cases."""
    context = step.context
    states, assumptions = list(context.states), list(context.assumptions)
    for assumption in assumptions_for(step):
        for extremum, other in (assumption.sides, assumption.sides[::-1]) if assumption.sign == "=" else ():
            is_one_number = extremum.shape == SCALAR and not free_indices(extremum)
            if isinstance(extremum, Reduce) and extremum.operation != "sum" and is_one_number:
                serial = 1 + max((state.serial for state in states), default=0)
                states.append(replace(extremum.index, bound=False, chosen=True, serial=serial))
                assumptions.append(Relation(substitute(extremum.body, {}, {extremum.index: states[-1]}), "=", other))
    return replace(step, context=replace(context, states=tuple(states), assumptions=tuple(assumptions)))
