"""What all exact limits share: the body is worked out on each side of the point that the assumptions allow."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, TypeVar, cast

from etd_sym.evaluate.entrywise import Rows, Scalar, map_entries
from etd_sym.evaluate.walk import Arithmetic, Indices, NoValue, Undecided, Walk, every_state
from etd_sym.terms import (
    Context,
    Limit,
    Relation,
    Spectral,
    Subtract,
    Symbol,
    Term,
    conditions_of_kind,
    sizes_in,
    symbols_in,
    zero,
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


def form_against_zero(relation: Relation) -> tuple[Term, frozenset[int]] | None:
    """If it compares the least value of a quadratic form with 0: the matrix, and the signs that this allows."""
    for form, other, direction in ((*relation.sides, 1), (*relation.sides[::-1], -1)):
        if isinstance(form, Spectral) and form == Spectral("form", form.operand) and other == zero(form.shape):
            return form.operand, frozenset(direction * sign for sign in SIGNS[relation.sign])
    return None


Value_co = TypeVar("Value_co", covariant=True)


class OneSide(Protocol[Value_co]):
    """An entrywise arithmetic in which the variable of a limit tends to the point from one side."""

    def sign(self, number: Any) -> int:
        """Near enough to the point."""

    def value_at_point(self, number: Any) -> Value_co:
        """Raises `NoValue` if it diverges."""


def one_sided_limits(
    term: Limit,
    indices: Indices,
    context: Context,
    sides: Sequence[OneSide[Scalar]],
    sizes: Mapping[str, int],
    states: Indices,
) -> list[Rows[Scalar]]:
    """One or two. The limit has a value if the first and the last agree, which is left to the caller."""
    require_no_law_on(term.variable, context)
    limits = []
    for side in sides:
        walk = Walk(cast("Arithmetic[Rows[Any]]", side), sizes, states)
        if _is_allowed(term.variable, context, walk, side.sign):
            limits.append(map_entries(side.value_at_point, walk.value(term.body, indices)))
    if not limits:
        raise Undecided(NO_SIDE)
    return limits


def require_no_law_on(variable: Symbol, context: Context) -> None:
    if any(variable in symbols_in(*law.sides) for law in context.laws):
        raise Undecided("an assumption with `for all` bears on the variable of a limit")


def _is_allowed(variable: Symbol, context: Context, walk: Walk[Rows[Scalar]], sign: Callable[[Scalar], int]) -> bool:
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
