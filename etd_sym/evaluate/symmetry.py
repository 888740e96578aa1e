"""Symmetry that the rules for transposes show, as of P^{-1/2} Q P^{-1/2}. Irrational entries are slow to show it."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import cache

from etd_sym import terms as t


def is_symmetric_as_written(square: t.Term, is_symmetric: Callable[[t.Symbol], bool]) -> bool:
    """Wherever it has a value. It may be symmetric though this says no."""

    @cache
    def summands(term: t.Term, transposed: bool) -> tuple[tuple[int, tuple[Hashable, ...]], ...]:
        """Each as its sign and its factors."""
        match term:
            case _ if term.shape == t.SCALAR:
                return ((1, (term,)),)
            case t.Defined(_, body) | t.Apply(_, _, body):
                return summands(body, transposed)
            case t.Transpose(operand):
                return summands(operand, not transposed)
            case t.Add(left, right):
                return summands(left, transposed) + summands(right, transposed)
            case t.Subtract(left, right):
                return summands(t.Add(left, t.Negate(right)), transposed)
            case t.Negate(operand):
                return tuple((-sign, own) for sign, own in summands(operand, transposed))
            case t.Multiply(left, right):
                first, second = (right, left) if transposed else (left, right)
                return ((1, factors(first, transposed) + factors(second, transposed)),)
            case t.Divide(left, right):
                return summands(t.Multiply(t.Power(right, -1), left), transposed)
            case t.Power(base, exponent):
                return ((1, ((whole(base, transposed), exponent),)),)
        is_own_transpose = isinstance(term, t.Diag | t.Identity | t.Spectral) or (
            isinstance(term, t.Symbol) and term.shape == term.shape.transposed and is_symmetric(term)
        )
        return ((1, ((term, transposed and not is_own_transpose),)),)

    def factors(term: t.Term, transposed: bool) -> tuple[Hashable, ...]:
        (sign, own), *others = summands(term, transposed)
        return own if sign > 0 and not others else (whole(term, transposed),)

    def whole(term: t.Term, transposed: bool) -> Hashable:
        """Equal only for equal matrices. Summands commute, and so do scalars, which are the factors that are terms."""
        return _in_any_order(
            (
                sign,
                _in_any_order(each for each in own if isinstance(each, t.Term)),
                tuple(each for each in own if not isinstance(each, t.Term)),
            )
            for sign, own in summands(term, transposed)
        )

    return whole(square, False) == whole(square, True)


def _in_any_order(items: Iterable[Hashable]) -> Hashable:
    return frozenset(Counter(items).items())
