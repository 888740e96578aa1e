"""Whether the powers of a ratio plainly tend to 0, by the kinds and the bounds that are assumed.

Only then may a series be taken apart: two parts can diverge although their sum converges.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from etd_sym.terms import (
    SCALAR,
    Add,
    Apply,
    Defined,
    Divide,
    Entry,
    Function,
    Identity,
    Index,
    Multiply,
    Negate,
    Number,
    Power,
    Reduce,
    Relation,
    Subtract,
    Tabulate,
    Term,
    Transpose,
    call,
    free_indices,
)
from etd_sym.terms.kinds import Lines
from etd_sym.tex.parser.entries import kind_of

_MOST_LINKS = 2  # in a chain of assumptions, as in x <= y < 1


class _Bound(NamedTuple):
    """From above. A lesser one says more."""

    value: Fraction
    is_reached: bool = True

    def times(self, other: "_Bound") -> "_Bound":
        product = self.value * other.value
        return _Bound(product, not product or (self.is_reached and other.is_reached))


def plainly_shrinks(ratio: Term, assumptions: Sequence[Relation]) -> bool:
    bounds = _Bounds(assumptions)
    sizes = (bounds.size(ratio, _MOST_LINKS, is_transposed) for is_transposed in (False, True))
    return any(size and size < _Bound(Fraction(1)) for size in sizes)


class _Bounds:
    def __init__(self, assumptions: Sequence[Relation]):
        self.assumptions = [each for each in assumptions if each.left.shape == SCALAR and each.sign != "!="]
        self.known: dict[tuple[Term, int, int], _Bound | None] = {}

    def size(self, term: Term, links: int, is_transposed: bool = False) -> _Bound | None:
        """Of a number, or of the largest sum of magnitudes in a row."""
        if term.shape == SCALAR:
            above, below = (self.ceiling(term, sign, links) for sign in (1, -1))
            return above and below and max(above, below)
        match term:
            case Identity():
                return _Bound(Fraction(1))
            case _ if _is_substochastic(term):
                return None if is_transposed else _Bound(Fraction(1))
            case Transpose(operand):
                return self.size(operand, links, not is_transposed)
            case Defined() | Apply():
                return self.size(term.body, links, is_transposed)
        return self._size_of_product(term, links, is_transposed)

    def _size_of_product(self, term: Term, links: int, is_transposed: bool = False) -> _Bound | None:
        match term:
            case Multiply(left, right) if term.shape != SCALAR or left.shape == SCALAR:
                first, second = (self.size(each, links, is_transposed) for each in (left, right))
                return first and second and first.times(second)
            case Power(base, -1) if base.shape == SCALAR:
                return self._size_of_product(Divide(Number(Fraction(1)), base), links)
            case Divide(left, right):
                above = self.size(left, links, is_transposed)
                below = self.ceiling(right, -1, links)
                if above and below and below.value < 0:
                    return above.times(_Bound(-1 / below.value, below.is_reached))
            case Power(base, exponent) if exponent > 0:
                size = self.size(base, links, is_transposed)
                return size and _Bound(size.value**exponent, size.is_reached)
            case Negate(operand) | Function("abs", (operand,)):
                return self.size(operand, links, is_transposed)
        return None

    def ceiling(self, term: Term, sign: int, links: int) -> _Bound | None:
        """Of the sign times a number."""
        if (term, sign, links) not in self.known:
            self.known[term, sign, links] = min(filter(None, self._ceilings(term, sign, links)), default=None)
        return self.known[term, sign, links]

    def _ceilings(self, term: Term, sign: int, links: int) -> Iterator[_Bound | None]:
        yield self._size_of_product(term, links)
        if sign < 0 and (own := kind_of(term).sign):
            yield _Bound(Fraction(0), own == ">=")
        match term:
            case Number(value):
                yield _Bound(sign * value)
                return
            case Defined() | Apply():
                yield self.ceiling(term.body, sign, links)
            case Negate(operand):
                yield self.ceiling(operand, -sign, links)
            case Add(left, right) | Subtract(left, right):
                first = self.ceiling(left, sign, links)
                second = self.ceiling(right, sign if isinstance(term, Add) else -sign, links)
                yield first and second and _Bound(first.value + second.value, first.is_reached and second.is_reached)
            case Multiply(left, right) | Divide(left, right) if sign < 0 and left.shape == SCALAR:
                floors = [each for side in (left, right) if (each := self.ceiling(side, -1, links)) and each.value <= 0]
                yield _Bound(Fraction(0), _Bound(Fraction(0)) in floors) if len(floors) == 2 else None
        for fact in self.assumptions if links else ():
            for low, high in [fact.sides] * (fact.sign[0] != ">") + [fact.sides[::-1]] * (fact.sign[0] != "<"):
                is_a_magnitude = low == call("abs", term)
                if is_a_magnitude or term == (low if sign > 0 else high):
                    other, side = (high, 1) if is_a_magnitude or sign > 0 else (low, -1)
                    bound = self.ceiling(other, side, links - 1)
                    yield bound and _Bound(bound.value, bound.is_reached and "=" in fact.sign)


def _is_substochastic(matrix: Term) -> bool:
    if isinstance(matrix, Defined | Apply):
        return _is_substochastic(matrix.body)
    if isinstance(matrix, Tabulate) and len(matrix.indices) == 2 * matrix.row_indices == 2:
        return _has_mass_one(matrix.body, matrix.indices[1])
    kind = kind_of(matrix)
    return bool(kind.sign and kind.sums and kind.sums.lines is Lines.ROWS)


def _has_mass_one(entry: Term, index: Index) -> bool:
    """At most, as the mean of P(s' | s, a) under a policy has over s'."""
    match entry:
        case Apply():
            return _has_mass_one(entry.body, index)
        case Entry(table, (*conditions, last)):
            is_a_row = table.shape.columns == index.size and index not in (*conditions, *free_indices(table))
            return last == index and is_a_row and _is_substochastic(table)
        case Reduce("sum", inner, Multiply(left, right)):
            return any(
                index not in free_indices(weight) and _has_mass_one(weight, inner) and _has_mass_one(other, index)
                for weight, other in ((left, right), (right, left))
            )
    return False
