"""Whether the assumptions allow the values on one side of a limit's point, in any arithmetic that knows signs there."""

from collections.abc import Callable

from etd_sym.evaluate.entrywise import Rows, Scalar
from etd_sym.evaluate.walk import NoValue, Undecided, Walk, every_state
from etd_sym.terms import (
    Context,
    Relation,
    Subtract,
    Symbol,
    conditions_of_kind,
    sizes_in,
    symbols_in,
)

SIDES_DIFFER = "a limit that differs from the two sides"
NO_SIDE = "the assumptions allow no values near the point of the limit"

SIGNS = {
    "=": frozenset({0}),
    "!=": frozenset({-1, 1}),
    "<": frozenset({-1}),
    "<=": frozenset({-1, 0}),
    ">": frozenset({1}),
    ">=": frozenset({0, 1}),
}
"""The signs of `left - right` at which each relation holds."""


def is_allowed(variable: Symbol, context: Context, walk: Walk[Rows[Scalar]], sign: Callable[[Scalar], int]) -> bool:
    """The walk moves the variable towards the point, and holds every other symbol still."""
    assumptions = [assumption for assumption in context.assumptions if variable in symbols_in(*assumption.sides)]
    return all(_holds(one, walk, sign) for one in conditions_of_kind(variable, variable.kind) + assumptions)


def _holds(relation: Relation, walk: Walk[Rows[Scalar]], sign: Callable[[Scalar], int]) -> bool:
    difference = Subtract(*relation.sides)
    if not set(sizes_in(difference)) <= set(walk.sizes):
        raise Undecided("an assumption on the variable of the limit has a size with no value")
    combine = any if relation.sign == "!=" else all
    try:
        values = [walk.value(difference, states) for states in every_state(relation.sides, walk.sizes)]
    except NoValue:
        return False
    return all(combine(sign(entry) in SIGNS[relation.sign] for row in rows for entry in row) for rows in values)
