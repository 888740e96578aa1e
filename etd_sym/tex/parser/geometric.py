"""Bringing the summand of an infinite sum into the form left * ratio^t * right, with the same terms and values."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, reduce

from etd_sym.terms import (
    Add,
    Divide,
    Entry,
    Index,
    Multiply,
    Negate,
    Number,
    OwnNames,
    Power,
    Series,
    Shape,
    Subtract,
    Term,
    Transpose,
    subterms,
)
from etd_sym.tex.parser.items import Item
from etd_sym.tex.parser.limits import MAX_EXPONENT
from etd_sym.tex.parser.sizes import Sizes
from etd_sym.tex.tokens import ReadFailure

_ONE = Number(Fraction(1))


@dataclass(frozen=True, eq=False)
class CountedPower(Term):
    """base^(slope * counter + offset), with a positive slope. It stands in a summand only while that is read."""

    base: Term
    counter: str
    slope: int
    offset: int

    @cached_property
    def own(self) -> OwnNames:
        return OwnNames()

    @cached_property
    def shape(self) -> Shape:
        return self.base.shape


@dataclass(frozen=True)
class _Summand:
    """The scalar powers times left * matrix * right, or times an entry of that. With no matrix, `left` is all."""

    left: Term | None = None
    scalars: tuple[CountedPower, ...] = ()
    matrix: CountedPower | None = None
    right: Term | None = None
    indices: tuple[Index | int, ...] = ()


def series_of(summand: Term, counter: str, start: int, head: Item, sizes: Sizes) -> Term:
    form = _Splitter(counter, head, sizes).split(summand)
    powers = [*form.scalars, *([form.matrix] if form.matrix else [])]
    if any(abs(power.slope * start + power.offset) > MAX_EXPONENT for power in powers):
        raise head.failure(f"an exponent in the first term of this series is beyond the limit of {MAX_EXPONENT}")
    # Counting from the lowest exponent leaves no negative power that the first term does not have.
    first = max(0, min((start + power.offset // power.slope for power in powers), default=0))

    def surplus(power: CountedPower) -> Term | None:
        return _power(power.base, power.slope * (start - first) + power.offset)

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
    def __init__(self, counter: str, head: Item, sizes: Sizes):
        self.counter = counter
        self.head = head
        self.sizes = sizes

    def split(self, term: Term) -> _Summand:
        if not self._varies(term):
            return _Summand(term)
        match term:
            case CountedPower(base, counter) if counter == self.counter and not self._varies(base):
                return _Summand(scalars=(term,)) if self.sizes.is_scalar(base) else _Summand(matrix=term)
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
            case Add() | Subtract():
                raise self._refusal(f"a sum of terms with `{self.counter}`; write one series for each")
        raise self._refusal(f"a power with `{self.counter}` inside something other than a product")

    def _varies(self, term: Term) -> bool:
        return any(isinstance(part, CountedPower) and part.counter == self.counter for part in subterms(term))

    def _refusal(self, found: str) -> ReadFailure:
        return self.head.failure(
            f"only geometric series are supported, such as \\sum_{{t=0}}^\\infty \\gamma^t P^t r; this one has {found}"
        )

    def _multiply(self, term: Multiply) -> _Summand:
        first, second = self.split(term.left), self.split(term.right)
        scalars = first.scalars + second.scalars
        if first.matrix and second.matrix:
            raise self._refusal(f"two matrix powers with `{self.counter}`")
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
            raise self._refusal(f"a matrix power with `{self.counter}` in a denominator")
        inverted = tuple(replace(power, base=Divide(_ONE, power.base)) for power in below.scalars)
        left = above.left if below.left is None else Divide(above.left or _ONE, below.left)
        return replace(above, left=left, scalars=above.scalars + inverted)

    def _transpose(self, form: _Summand) -> _Summand:
        if form.matrix is None:
            return replace(form, left=self._transposed(form.left))
        if form.indices:
            return form
        matrix = replace(form.matrix, base=Transpose(form.matrix.base))
        return _Summand(self._transposed(form.right), form.scalars, matrix, self._transposed(form.left))

    def _transposed(self, factor: Term | None) -> Term | None:
        return factor if factor is None or self.sizes.is_scalar(factor) else Transpose(factor)
