"""Bringing the summand of an infinite sum into terms left * ratio^t * right, with the same values."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial, reduce
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from etd_sym.terms import (
    SCALAR,
    Accumulate,
    Add,
    Apply,
    At,
    Call,
    Diag,
    Divide,
    Entry,
    Expectation,
    Identity,
    Index,
    Inner,
    Iterate,
    MatrixLiteral,
    Multiply,
    Negate,
    Number,
    Ones,
    Position,
    Power,
    Raised,
    Reduce,
    Relation,
    Series,
    Subtract,
    Symbol,
    Term,
    Transpose,
    bound_by,
    free_indices,
    free_symbols,
    subterms,
    symbols_in,
)
from etd_sym.tex.linear import Linear, follows, form_of
from etd_sym.tex.parser.convergence import plainly_shrinks
from etd_sym.tex.parser.items import Item
from etd_sym.tex.parser.limits import MAX_EXPONENT
from etd_sym.tex.parser.sizes import Sizes
from etd_sym.tex.tokens import ReadFailure

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser

_ONE = Number(Fraction(1))
_MOST_TERMS = 16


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
    binders: tuple[Reduce | Expectation, ...] = ()  # the sums over a set round it, the innermost first
    is_subtracted: bool = False  # never the first of a sum


def series_of(parser: Parser, summand: Term, counter: Symbol, start: Linear, head: Item) -> Term:
    """The sum of the summand as the counter goes from `start` to infinity."""
    environment = parser.environment
    holes = {*environment.parameters}  # which take any value, whatever is assumed of their names
    assumptions = [each for each in environment.context.assumptions if holes.isdisjoint(symbols_in(*each.sides))]
    return _sum_from(start, summand, _Splitter(counter, head, parser.sizes, environment.facts, assumptions))


def _sum_from(start: Linear, summand: Term, splitter: _Splitter) -> Term:
    forms, head = splitter.split(summand), splitter.head
    parts: list[tuple[Series, _Summand]] = []
    for form in forms:
        series = _series(form, start, head, is_alone=len(forms) == 1)
        for at, (other, its_form) in enumerate(parts):
            is_alike = (form.indices, form.binders) == (its_form.indices, its_form.binders)
            if is_alike and (both := _joined(other, series, form.is_subtracted != its_form.is_subtracted)):
                parts[at] = both, its_form
                break
        else:
            parts.append((series, form))
    if len(parts) > 1 or parts[0][1].binders:
        doubtful = [form for series, form in parts if not plainly_shrinks(series.ratio, splitter.assumptions)]
        if len(doubtful) > 1 and not any(form.matrix or form.binders for form in forms) and summand.shape.columns == 1:
            return _side_by_side(parts)
        if len(doubtful) > 1 or any(form.binders for form in doubtful):
            raise splitter.refusal(
                "parts that may diverge although their sum does not; assume a discount below 1, which is no hole"
            )
    return _total([(_placed(series, form), form) for series, form in parts])


def _total(parts: list[tuple[Term, _Summand]]) -> Term:
    (total, _), *later = parts
    for term, form in later:
        total = Subtract(total, term) if form.is_subtracted else Add(total, term)
    return total


def _series(form: _Summand, start: Linear, head: Item, is_alone: bool) -> Series:
    powers = [*form.scalars, *([form.matrix] if form.matrix else [])]
    exponents = [(start * power.slope + power.offset, power.slope) for power in powers]
    if any(exponent.height > MAX_EXPONENT for exponent, _ in exponents):
        raise head.failure(f"an exponent in the first term of this series is beyond the limit of {MAX_EXPONENT}")
    # Counting from the lowest exponent leaves no negative power that the first term does not have.
    lowest = min((0 if each.slopes else each.constant // slope for each, slope in exponents), default=0)
    first = max(0, lowest) if is_alone else 0

    def surplus(power: _Power) -> Term | None:
        exponent = (start - first) * power.slope + power.offset
        return Raised(power.base, exponent.term) if exponent.slopes else power_of(power.base, exponent.constant)

    ratio = product_of(*(power_of(power.base, power.slope) for power in powers)) or _ONE
    left = product_of(*map(surplus, form.scalars), form.left)
    if form.matrix is None:
        return Series(None, ratio, left, first)
    return Series(left, ratio, product_of(surplus(form.matrix), form.right), first)


def _placed(series: Series, form: _Summand) -> Term:
    term: Term = Entry(series, form.indices) if form.indices else series
    for binder in form.binders:
        term = replace(binder, body=term)
    return term


def _joined(first: Series, second: Series, is_subtracted: bool) -> Series | None:
    """Two of one ratio, if they differ on one side of it only."""
    if first.ratio != second.ratio:
        return None
    unit = _ONE if first.ratio.shape == SCALAR else Identity(first.ratio.shape.rows)
    lefts, rights = [first.left, second.left], [first.right, second.right]
    if lefts[0] != lefts[1] and all(left is None or left.shape == SCALAR for left in lefts):
        lefts, rights = (
            [None, None],
            [product_of(left, right or unit) for left, right in zip(lefts, rights, strict=True)],
        )
    for same, others in ((lefts, rights), (rights, lefts)):
        one, other = (each or unit for each in others)
        if same[0] == same[1] and one.shape == other.shape:
            total = Subtract(one, other) if is_subtracted else Add(one, other)
            return Series(same[0], first.ratio, total) if same is lefts else Series(total, first.ratio, same[0])
    return None


def _side_by_side(parts: list[tuple[Series, _Summand]]) -> Series:
    """Scalar ratios, as the one diagonal ratio of a series that has the very terms that were written."""
    columns: list[tuple[Term, _Summand]] = []
    for own, (series, form) in enumerate(parts):
        unit = MatrixLiteral((tuple(Number(Fraction(at == own)) for at in range(len(parts))),))
        columns.append((Multiply(series.right, unit) if series.right else unit, form))
    return Series(_total(columns), Diag(MatrixLiteral((tuple(each.ratio for each, _ in parts),))), Ones(len(parts)))


def power_of(base: Term, exponent: int) -> Term | None:
    if exponent == 0:
        return None
    return base if exponent == 1 else Power(base, exponent)


def product_of(*factors: Term | None) -> Term | None:
    present = [factor for factor in factors if factor is not None]
    return reduce(Multiply, present) if present else None


@dataclass(frozen=True)
class _Splitter:
    counter: Symbol
    head: Item
    sizes: Sizes
    facts: list[Linear]
    assumptions: Sequence[Relation]

    def split(self, term: Term) -> list[_Summand]:
        forms = self._split(term) if self._varies(term) else [_Summand(term)]
        if len(forms) > _MOST_TERMS:
            raise self.refusal(f"more than {_MOST_TERMS} terms")
        return forms

    def _split(self, term: Term) -> list[_Summand]:
        name = self.counter.name
        match term:
            case Raised(base, exponent) if not self._varies(base):
                linear = form_of(exponent)
                slope, offset = linear.slope(self.counter), linear.at(self.counter, Linear())
                if not slope:  # as after t and t + 1 are put into j - i
                    return [_Summand(Raised(base, offset.term) if offset.slopes else Power(base, offset.constant))]
                power = _Power(base, slope, offset) if slope > 0 else _Power(Power(base, -1), -slope, offset * -1)
                return [_Summand(scalars=(power,)) if self.sizes.is_scalar(base) else _Summand(matrix=power)]
            case Add(left, right):
                return self.split(left) + self.split(right)
            case Subtract(left, right):
                return self.split(left) + [
                    replace(each, is_subtracted=not each.is_subtracted) for each in self.split(right)
                ]
            case Negate(operand):
                return [replace(form, left=Negate(form.left or _ONE)) for form in self.split(operand)]
            case Multiply(left, right):
                return [self._multiply(term, *pair) for pair in product(self.split(left), self.split(right))]
            case Inner(left, right, None):
                row = left if left.shape.rows == 1 else Transpose(left)
                return self.split(Multiply(row, right if right.shape.columns == 1 else Transpose(right)))
            case Power(base, exponent) if self.sizes.is_scalar(base) and 1 < exponent <= _MOST_TERMS:
                return self.split(reduce(Multiply, [base] * exponent))
            case Divide(numerator, denominator) if len(below := self.split(denominator)) == 1:
                return [self._divide(above, below[0]) for above in self.split(numerator)]
            case Transpose(operand):
                return [self._transpose(form) for form in self.split(operand)]
            case Entry(operand, indices):
                return [self._entry(form, indices) for form in self.split(operand)]
            case Reduce("sum") | Expectation() if not isinstance(term, Expectation) or not self._varies(term.weight):
                return [self._under(term, form) for form in self.split(term.body)]
            case Apply(_, arguments, body):
                for position in (each.operand for each in arguments if isinstance(each, Position)):
                    if not follows(form_of(position), self.facts):
                        raise self.refusal("a defined term at a position that may be negative")
                return self.split(body)
            case Symbol():
                raise self.refusal(f"`{name}` as a factor")
            case At() | Call():
                raise self.refusal(f"terms of a sequence in `{name}`. Declare the whole sum with `let`, or end it")
            case Iterate():
                raise self.refusal("the iterates of an operator")
            case Series(_, ratio, _, start) if not self._varies(ratio) and plainly_shrinks(ratio, self.assumptions):
                return self.split(term.around(Series(None, ratio, None, start)))
            case Accumulate("sum") if tails := self._as_two_tails(term):
                return self.split(tails)
            case Accumulate() | Series():
                raise self.refusal(
                    f"a sum or a product that varies with `{name}`; an inner sum has to be geometric too, "
                    "with a ratio that is assumed to be below 1"
                )
        raise self.refusal(f"a power with `{name}` inside something other than a product")

    def _as_two_tails(self, inner: Accumulate) -> Term | None:
        """The series from its first term, less that from after its last, if both converge."""
        first, end = form_of(inner.lower), form_of(inner.upper) + 1
        # An empty sum asks nothing of its summand, so its first term has to count at some time.
        may_start_empty = end.slope(self.counter) > 0 and not first.slope(self.counter)
        has_a_namesake = any(fact.slope(inner.variable) for fact in self.facts)
        if has_a_namesake or not follows(end - first - (not may_start_empty), self.facts):
            return None
        own = replace(self, counter=inner.variable, facts=[*self.facts, Linear.of(inner.variable) - first])
        powers = (each for each in subterms(inner.body) if isinstance(each, Raised) and self._varies(each.exponent))
        may_invert = not all(follows(form_of(each.exponent), own.facts) for each in powers)
        if may_invert and not follows(end - first - 1, self.facts):  # where the sum is empty, and so has a value
            return None
        with suppress(ReadFailure):
            ratios = (_series(form, first, self.head, is_alone=False).ratio for form in own.split(inner.body))
            if all(plainly_shrinks(ratio, self.assumptions) for ratio in ratios):
                return Subtract(_sum_from(first, inner.body, own), _sum_from(end, inner.body, own))
        return None

    def _varies(self, term: Term) -> bool:
        return self.counter in free_symbols(term)

    def refusal(self, found: str) -> ReadFailure:
        return self.head.failure(
            f"only geometric series are supported, such as \\sum_{{t=0}}^\\infty \\gamma^t P^t r; this one has {found}"
        )

    def _entry(self, form: _Summand, indices: tuple[Index | int, ...]) -> _Summand:
        self._check_binders(form, [each for each in indices if isinstance(each, Index)])
        return replace(form, indices=indices) if form.matrix else replace(form, left=Entry(form.left or _ONE, indices))

    def _under(self, binder: Reduce | Expectation, form: _Summand) -> _Summand:
        bases = [index for power in form.scalars for index in free_indices(power.base)]
        if form.matrix or form.binders or not {*bound_by(binder)}.isdisjoint(bases):
            return replace(form, binders=(*form.binders, binder))
        return replace(form, left=replace(binder, body=form.left or _ONE))

    def _check_binders(self, form: _Summand, indices: Iterable[Index]) -> None:
        if not {index for binder in form.binders for index in bound_by(binder)}.isdisjoint(indices):
            raise self.refusal("two indices of one name; rename one")

    def _multiply(self, term: Multiply, first: _Summand, second: _Summand) -> _Summand:
        self._check_binders(first, (*free_indices(term.right), *(i for each in second.binders for i in bound_by(each))))
        self._check_binders(second, free_indices(term.left))
        both = partial(
            replace,
            scalars=first.scalars + second.scalars,
            binders=first.binders + second.binders,
            is_subtracted=first.is_subtracted != second.is_subtracted,
        )
        if first.matrix and second.matrix:
            raise self.refusal(f"two matrix powers with `{self.counter.name}`")
        if first.matrix:
            self._check_joins(first, term.left, term.right, self.sizes.shape(term.right).rows == 1)
            return both(first, right=product_of(first.right, second.left))
        if second.matrix:
            self._check_joins(second, term.right, term.left, self.sizes.shape(term.left).columns == 1)
        return both(second, left=product_of(first.left, second.left))

    def _check_joins(self, form: _Summand, varying: Term, other: Term, is_outer_product: bool) -> None:
        """In (d^T P^t r) v, the v cannot join the r."""
        scales = self.sizes.is_scalar(varying) and not self.sizes.is_scalar(other)
        if scales and (form.indices or not is_outer_product):
            raise self.refusal("a vector or a matrix that is scaled by a matrix power; move it out of the sum")

    def _divide(self, above: _Summand, below: _Summand) -> _Summand:
        parts = (*filter(None, [below.left]), *(power.base for power in below.scalars))
        self._check_binders(above, (index for part in parts for index in free_indices(part)))
        if below.matrix or below.binders:
            raise self.refusal(f"a matrix power or a sum with `{self.counter.name}` in a denominator")
        inverted = tuple(power._replace(base=Divide(_ONE, power.base)) for power in below.scalars)
        left = above.left if below.left is None else Divide(above.left or _ONE, below.left)
        return replace(above, left=left, scalars=above.scalars + inverted)

    def _transpose(self, form: _Summand) -> _Summand:
        if form.matrix is None:
            return replace(form, left=self._transposed(form.left))
        if form.indices:
            return form
        matrix = form.matrix._replace(base=Transpose(form.matrix.base))
        return replace(form, left=self._transposed(form.right), matrix=matrix, right=self._transposed(form.left))

    def _transposed(self, factor: Term | None) -> Term | None:
        return factor if factor is None or self.sizes.is_scalar(factor) else Transpose(factor)
