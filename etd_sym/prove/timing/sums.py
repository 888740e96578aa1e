"""Guesses about one sum or product over time. Each is a relation in its count, for an induction to prove."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.kernel.atoms import is_whole
from etd_sym.kernel.polynomial import Polynomial, constant
from etd_sym.kernel.statements import atom_of
from etd_sym.prove.core.algebra import atoms_in
from etd_sym.prove.lemmas.material import factors, product
from etd_sym.prove.timing.freezing import put_in
from etd_sym.prove.timing.guards import slope
from etd_sym.prove.timing.quantities import Quantities, Quantity
from etd_sym.prove.timing.unrolling import joined, summand

MAX_PIECES = 12

_ONE, _NOUGHT = t.ones(1), t.zero(t.SCALAR)


@dataclass(frozen=True)
class Guess:
    """The claim is to hold as the sum's `length` rises from 0 to the `count`."""

    claim: t.Relation
    count: t.Term
    words: str


class Lead(NamedTuple):
    """The position by which a summand moves: that of a sequence, or failing that an exponent or a count."""

    head: object
    place: int  # among the arguments
    first: Polynomial
    rate: int
    is_a_position: bool


class _Piece(NamedTuple):
    """The scalars times around(core). Only the core changes from one summand to the next, and `around` is linear."""

    scalars: tuple[t.Term, ...]
    around: Callable[[t.Term], t.Term]
    core: t.Term

    def inside(self, outer: Callable[[t.Term], t.Term]) -> _Piece:
        return self._replace(around=lambda core: outer(self.around(core)))

    def times(self, *scalars: t.Term) -> _Piece:
        return self._replace(scalars=(*scalars, *self.scalars))


@dataclass(frozen=True)
class Sum:
    """`number` counts the summands from 0, and `length` stands for how many there are. Nothing else has the two."""

    quantities: Quantities
    quantity: Quantity
    number: t.Symbol
    length: t.Symbol

    @property
    def node(self) -> t.Accumulate:
        assert isinstance(self.quantity.node, t.Accumulate)
        return self.quantity.node

    @cached_property
    def summand(self) -> t.Term:
        return summand(self.quantities, self.quantity, self.number)

    @cached_property
    def lead(self) -> Lead | None:
        table = self.quantities
        inner = [table.of[each] for each in table.symbols_under(self.summand) if each in table.of]
        # A sequence may also stand in an inner sum, at a position that does not run with that.
        written = table.written(self.summand)
        inner += [Quantity(each, each.positions) for each in t.subterms(written) if isinstance(each, t.At)]
        free, number = set(map(atom_of, t.free_symbols(written))), atom_of(self.number)
        for quantity in sorted(inner, key=lambda each: each.is_recursive):
            for place, argument in enumerate(() if isinstance(quantity.node, t.Accumulate) else quantity.arguments):
                form = table.form(argument)
                if is_whole(form) and set(atoms_in(form)) <= free and (rate := slope(form, number)):
                    first = form - table.form(self.number) * constant(rate)
                    return Lead(table.head(quantity), place, first, int(rate), not quantity.is_recursive)
        return None

    def up_to(self, count: t.Term) -> t.Term:
        return self.quantities.term(self.quantity.with_count(count))

    def signed(self, sign: t.Sign, bound: t.Term) -> Guess:
        return Guess(t.Relation(self.up_to(self.length), sign, bound), self.quantity.count, "")

    def split(self, first_part: t.Term) -> Guess:
        rest = self._of(summand(self.quantities, self.quantity, t.Add(first_part, self.number)), self.length)
        claim = t.Relation(
            self.up_to(t.Add(first_part, self.length)), "=", joined(self.node, self.up_to(first_part), rest)
        )
        return Guess(claim, t.Subtract(self.quantity.count, first_part), "splitting a sum")

    def shifted(self) -> Guess:
        """Its summands are moved on by one. Unlike a split, that needs no first summand."""
        first, last = (summand(self.quantities, self.quantity, each) for each in (_NOUGHT, self.length))
        later = self._of(summand(self.quantities, self.quantity, t.Add(self.number, _ONE)), self.length)
        claim = t.Relation(self.up_to(self.length), "=", t.Add(later, t.Subtract(first, last)))
        return Guess(claim, self.quantity.count, "shifting a sum")

    def summed(self, relation: t.Relation) -> Guess:
        """What holds at each `number` holds of the sums."""
        return Guess(relation.map(lambda side: self._of(side, self.length)), self.quantity.count, "summing over time")

    def weight(self, plain: t.Term) -> list[t.Term]:
        """The scalar factors of the summand that change with time, and hold no sequence."""
        table = self.quantities
        moving = [each for each in factors(plain)[0] if self._moves(each)]
        inner = ((each, [table.of[s] for s in table.symbols_under(each) if s in table.of]) for each in moving)
        return [each for each, quantities in inner if all(own.is_recursive for own in quantities)]

    def reversed(self) -> Guess:
        """The first few summands are the last few of the reversed sum."""
        count = self.quantity.count
        backwards = summand(self.quantities, self.quantity, t.Subtract(t.Subtract(count, _ONE), self.number))
        others = self._of(backwards, t.Subtract(count, self.length))
        claim = t.Relation(joined(self.node, self.up_to(self.length), others), "=", self._of(backwards, count))
        return Guess(claim, count, "reversing a sum")

    def expanded(self, plain: t.Term) -> Guess | None:
        """By linearity, with `plain` for the summand."""
        pieces = self._pieces(plain) if self.node.operation == "sum" else [_whole(plain)]
        if len(pieces) > MAX_PIECES:
            return None
        parts = (product([*each.scalars, each.around(self._of(each.core, self.length))]) for each in pieces)
        claim = t.Relation(self.up_to(self.length), "=", reduce(t.Add, parts))
        return Guess(claim, self.quantity.count, "") if self.quantities.statement(claim).polynomial else None

    def geometric(self, plain: t.Term) -> list[list[Guess]]:
        """Where each summand is a fixed multiple of the one before. Each list is a way to say what the sum is.

        A scalar ratio may be 1, so nothing is divided. With a matrix, the first way has an inverse.
        """
        scalars, chain = factors(plain)
        ratios = [self._ratio(each) for each in scalars if self._moves(each)]
        matrices = [each for each in chain if self._moves(each)]
        if self.node.operation != "sum" or None in ratios or matrices[1:] or not (ratios or matrices):
            return []
        total, found = self.up_to(self.length), list(filter(None, ratios))

        def guess(left: t.Term, term: t.Term) -> Guess:
            first, last = (self.quantities.frozen(term, {self.number: each}) for each in (_NOUGHT, self.length))
            return Guess(t.Relation(left, "=", t.Subtract(first, last)), self.quantity.count, "the geometric sum")

        if not matrices:
            return [[guess(t.Multiply(t.Subtract(_ONE, product(found)), total), plain)]]
        if not (matrix := self._ratio(power := matrices[0])):
            return []
        gap = t.Subtract(t.Identity(power.shape.rows), product([*found, matrix]))
        closed = guess(total, put_in(plain, {t.symbols_in(power)[0]: t.Multiply(power, t.Power(gap, -1))}))
        sides = [t.Multiply(gap, total), t.Multiply(total, gap)] if chain == matrices else []
        return [[closed], [guess(side, plain) for side in sides]]

    def ratio(self, plain: t.Term) -> t.Term | None:
        """Of the scalar powers in the summand, wherever they stand."""
        table = self.quantities
        powers = [each for each in table.within(plain) if each.shape == t.SCALAR and self._moves(each)]
        ratios = list(filter(None, map(self._ratio, powers)))
        return product(ratios) if ratios else None

    def _ratio(self, factor: t.Term) -> t.Term | None:
        table = self.quantities
        symbol = next(iter(table.within(factor)), None)
        if symbol is None or not isinstance((quantity := table.of[symbol]).node, t.Raised):
            return None
        rate, base = slope(table.form(quantity.count), atom_of(self.number)), quantity.arguments[1]
        if rate < 1 or self._moves(base) or table.term(quantity) != factor:
            return None
        return base if rate == 1 else t.Power(base, int(rate))

    def _of(self, body: t.Term, count: t.Term) -> t.Term:
        if body == _ONE and self.node.operation == "sum":
            return count
        written = self.quantities.written(body)
        upper = t.Subtract(count, _ONE)
        return self.quantities.frozen(
            replace(self.node, variable=self.number, lower=_NOUGHT, upper=upper, body=written)
        )

    def _moves(self, term: t.Term) -> bool:
        return self.number in self.quantities.symbols_under(term)

    def _pieces(self, term: t.Term) -> list[_Piece]:
        if not self._moves(term):
            return [_Piece((), lambda count: t.Multiply(count, term), _ONE)]
        match term:
            case t.Defined(_, body) | t.Apply(_, _, body):
                return self._pieces(body)
            case t.Add(left, right):
                return [*self._pieces(left), *self._pieces(right)]
            case t.Subtract(left, right):
                return self._pieces(t.Add(left, t.Negate(right)))
            case t.Negate(operand):
                return [each.times(t.Negate(_ONE)) for each in self._pieces(operand)]
            case t.Divide(left, right) if left != _ONE:
                return self._pieces(t.Multiply(left, t.Divide(_ONE, right)))
            case t.Power(base, 2) if base.shape == t.SCALAR and not isinstance(base, t.Norm):
                return self._pieces(t.Multiply(base, base))
            case t.Multiply(left, right):
                return list(self._pieces_of_a_product(left, right))
            case t.Transpose(operand):
                return [each.inside(t.Transpose) for each in self._pieces(operand)]
            case t.Entry(operand, indices):
                return [each.inside(lambda core: t.Entry(core, indices)) for each in self._pieces(operand)]
            case t.Reduce("sum", index, body):
                pieces = (_Piece((), _with_scalars(each), each.core) for each in self._pieces(body))
                return [each.inside(lambda core: t.Reduce("sum", index, core)) for each in pieces]
        return [_whole(term)]

    def _pieces_of_a_product(self, left: t.Term, right: t.Term) -> Iterator[_Piece]:
        for fixed, moving in ((left, right), (right, left)):
            if not self._moves(fixed):
                for each in self._pieces(moving):
                    if fixed.shape == t.SCALAR:
                        yield each.times(fixed)
                    elif moving is right:
                        yield each.inside(lambda core: t.Multiply(left, core))
                    else:
                        yield each.inside(lambda core: t.Multiply(core, right))
                return
        for first in self._pieces(left):
            for second in self._pieces(right):
                yield _product(first, second)


def _whole(term: t.Term) -> _Piece:
    return _Piece((), lambda core: core, term)


def _with_scalars(piece: _Piece) -> Callable[[t.Term], t.Term]:
    return lambda core: product([*piece.scalars, piece.around(core)])


def _product(first: _Piece, second: _Piece) -> _Piece:
    """A scalar moves in to the other's core, so that what is fixed stays outside."""
    scalars, (left, right) = (*first.scalars, *second.scalars), (each.around(each.core) for each in (first, second))
    for own, other in ((first, second), (second, first)):
        if own.core == _ONE:
            around = (lambda core: t.Multiply(left, core)) if own is first else (lambda core: t.Multiply(core, right))
            return other.inside(around)._replace(scalars=scalars)
    for value, other in ((left, second), (right, first)):
        if value.shape == t.SCALAR:
            return _Piece(scalars, other.around, t.Multiply(value, other.core))
    return _whole(t.Multiply(left, right)).times(*scalars)
