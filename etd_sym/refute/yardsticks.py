"""Measures a violation against one summand, which asks what constant would have to stand in front of that.

Against the sides' size, a bound on the loss of a policy seems nearest to failing where the policy loses nothing.
"""

from __future__ import annotations

from collections.abc import Iterator

from etd_sym.numbers.lazy import np
from etd_sym.terms import Add, Hadamard, Multiply, Negate, Relation, Subtract, Term, Transpose, call, ones, zero
from etd_sym.terms.matrices import as_ordered

_NEGLIGIBLE = 1e-7  # beside the sides; a smaller summand would measure their rounding


def yardsticks(relation: Relation) -> list[Term]:
    """The likeliest first: an error term tends to stand last."""
    summands = [each for side in relation.sides for each in _summands(side) if each != zero(each.shape)]
    return summands[::-1] if len(summands) > 1 and relation.sign not in ("=", "!=") else []


def with_scale(relation: Relation) -> Relation:
    """The semidefinite order compares an eigenvalue with 0. Here the size of the forms is added to both."""
    ordered = as_ordered(relation)
    if ordered is None:
        return relation
    forms = [Add(side, Transpose(side)) for side in (ordered.left, ordered.right)]
    squares, summing = Add(*(Hadamard(form, form) for form in forms)), ones(ordered.gap.shape.rows)
    size = call("sqrt", Multiply(Multiply(Transpose(summing), squares), summing))
    return relation.map(lambda side: Add(side, size))


def _summands(term: Term) -> Iterator[Term]:
    match term:
        case Add(left, right) | Subtract(left, right):
            yield from (*_summands(left), *_summands(right))
        case Negate(operand):
            yield from _summands(operand)
        case _:
            yield term


def violations_against(yardstick: np.ndarray, smaller: np.ndarray, larger: np.ndarray) -> np.ndarray:
    """In each row the worst, from -1 to 1. A tie at which the yardstick vanishes too counts as -1."""
    with np.errstate(all="ignore"):
        excess, size = smaller - larger, abs(yardstick) + abs(smaller - larger)
        noise = _NEGLIGIBLE * (_NEGLIGIBLE**0.5 + abs(smaller) + abs(larger))
        return np.where(size <= noise, -1, excess / size).max(axis=-1)
