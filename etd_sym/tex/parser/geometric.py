"""Bringing the summand of an infinite sum into the form left * ratio^t * right, with the same terms and values."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

from etd_sym.terms import (
    Add,
    Divide,
    Entry,
    Index,
    Multiply,
    Negate,
    Number,
    Power,
    Raised,
    Series,
    Subtract,
    Symbol,
    Term,
    Transpose,
    free_symbols,
)
from etd_sym.tex.linear import Linear, form_of
from etd_sym.tex.parser.items import Item
from etd_sym.tex.parser.limits import MAX_EXPONENT
from etd_sym.tex.parser.sizes import Sizes
from etd_sym.tex.tokens import ReadFailure

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser

_ONE = Number(Fraction(1))


class _Power(NamedTuple):
    """base^(slope * n + offset), for the time n of the sum. The slope is positive."""

    base: Term
    slope: int
    offset: Linear


@dataclass(frozen=True)
class _Summand:
    """The scalar powers times left * matrix * right, or times an entry of that. With no matrix, `left` is all."""

    left: Term | None = None
    scalars: tuple[_Power, ...] = ()
    matrix: _Power | None = None
    right: Term | None = None
    indices: tuple[Index | int, ...] = ()


def series_of(parser: Parser, summand: Term, counter: Symbol, start: Linear, head: Item) -> Term:
    """The sum of the summand as the counter goes from `start` to infinity."""
    form = _Splitter(counter, head, parser.sizes).split(summand)
    powers = [*form.scalars, *([form.matrix] if form.matrix else [])]
    exponents = {power.slope * 0 + at: start * power.slope + power.offset for at, power in enumerate(powers)}
    if any(each.height > MAX_EXPONENT for each in exponents.values()):
        raise head.failure(f"an exponent in the first term of this series is beyond the limit of {MAX_EXPONENT}")
    # Counting from the lowest exponent leaves no negative power that the first term does not have.
    first = max(0, min((0 if e.slopes else e.constant // powers[at].slope for at, e in exponents.items()), default=0))

    def surplus(power: _Power) -> Term | None:
        exponent = (start - first) * power.slope + power.offset
        return Raised(power.base, exponent.term) if exponent.slopes else _power(power.base, exponent.constant)

    ratio = _product(*(_power(power.base, power.slope) for power in powers)) or _ONE
    left = _product(*map(surplus, form.scalars), form.left)
    if form.matrix is None:
        return Series(None, ratio, left, first)
    series = Series(left, ratio, _product(surplus(form.matrix), form.right), first)
    return Entry(series, form.indices) if form.indices else series


def _power(base: Term, exponent: int) -> Term | None:
    if exponent == 0:
        return None
    return base if exponent == 1 else Power(base, exponent)


def _product(*factors: Term | None) -> Term | None:
    present = [factor for factor in factors if factor is not None]
    return reduce(Multiply, present) if present else None


class _Splitter:
    def __init__(self, counter: Symbol, head: Item, sizes: Sizes):
        self.counter = counter
        self.head = head
        self.sizes = sizes

    def split(self, term: Term) -> _Summand:
        if not self._varies(term):
            return _Summand(term)
        match term:
            case Raised(base, exponent) if not self._varies(base):
                linear = form_of(exponent)
                slope, offset = linear.slope(self.counter), linear.at(self.counter, Linear())
                power = _Power(base, slope, offset) if slope > 0 else _Power(Power(base, -1), -slope, offset * -1)
                return _Summand(scalars=(power,)) if self.sizes.is_scalar(base) else _Summand(matrix=power)
            case Multiply():
                return self._multiply(term)
            case Divide(numerator, denominator):
                return self._divide(self.split(numerator), self.split(denominator))
            case Negate(operand):
                form = self.split(operand)
                return replace(form, left=Negate(form.left or _ONE))
            case Transpose(operand):
                return self._transpose(self.split(operand))
            case Entry(operand, indices):
                form = self.split(operand)
                if form.matrix:
                    return replace(form, indices=indices)
                return replace(form, left=Entry(form.left or _ONE, indices))
            case Symbol():
                raise self._refusal(f"`{self.counter.name}` as a factor")
            case Add() | Subtract():
                raise self._refusal(f"a sum of terms with `{self.counter.name}`; write one series for each")
        raise self._refusal(f"a power with `{self.counter.name}` inside something other than a product")

    def _varies(self, term: Term) -> bool:
        return self.counter in free_symbols(term)

    def _refusal(self, found: str) -> ReadFailure:
        return self.head.failure(
            f"only geometric series are supported, such as \\sum_{{t=0}}^\\infty \\gamma^t P^t r; this one has {found}"
        )

    def _multiply(self, term: Multiply) -> _Summand:
        first, second = self.split(term.left), self.split(term.right)
        scalars = first.scalars + second.scalars
        if first.matrix and second.matrix:
            raise self._refusal(f"two matrix powers with `{self.counter.name}`")
        if first.matrix:
            self._check_joins(first, term.left, term.right, self.sizes.shape(term.right).rows == 1)
            return replace(first, scalars=scalars, right=_product(first.right, second.left))
        if second.matrix:
            self._check_joins(second, term.right, term.left, self.sizes.shape(term.left).columns == 1)
        return replace(second, scalars=scalars, left=_product(first.left, second.left))

    def _check_joins(self, form: _Summand, varying: Term, other: Term, is_outer_product: bool) -> None:
        """In (d^T P^t r) v, the v cannot join the r."""
        scales = self.sizes.is_scalar(varying) and not self.sizes.is_scalar(other)
        if scales and (form.indices or not is_outer_product):
            raise self._refusal("a vector or a matrix that is scaled by a matrix power; move it out of the sum")

    def _divide(self, above: _Summand, below: _Summand) -> _Summand:
        if below.matrix:
            raise self._refusal(f"a matrix power with `{self.counter.name}` in a denominator")
        inverted = tuple(power._replace(base=Divide(_ONE, power.base)) for power in below.scalars)
        left = above.left if below.left is None else Divide(above.left or _ONE, below.left)
        return replace(above, left=left, scalars=above.scalars + inverted)

    def _transpose(self, form: _Summand) -> _Summand:
        if form.matrix is None:
            return replace(form, left=self._transposed(form.left))
        if form.indices:
            return form
        matrix = form.matrix._replace(base=Transpose(form.matrix.base))
        return _Summand(self._transposed(form.right), form.scalars, matrix, self._transposed(form.left))

    def _transposed(self, factor: Term | None) -> Term | None:
        return factor if factor is None or self.sizes.is_scalar(factor) else Transpose(factor)
