"""What is plain from the kinds and the assumptions, with no search. Each answer is "yes" or "not plainly"."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from math import inf
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.terms import Relation, Symbol, Term
from etd_sym.tex.linear import Linear, follows, form_of, linear_form, margins

_MOST_ASSUMPTIONS_IN_A_ROW = 2


class _Bound(NamedTuple):
    """From below. A strict one is the better."""

    value: Fraction | float
    is_strict: bool = False


_NONE, _ZERO, _POSITIVE = _Bound(-inf), _Bound(0), _Bound(0, True)


@dataclass(frozen=True)
class Evidence:
    """The `relations` hold, and the `gaps` are at least 0."""

    relations: tuple[Relation, ...]
    gaps: tuple[Linear, ...]

    @staticmethod
    def of(symbols: Iterable[Symbol], relations: tuple[Relation, ...]) -> Evidence:
        return Evidence(relations, ()).given(symbols, relations)

    def given(self, symbols: Iterable[Symbol], on_times: Iterable[Relation] = ()) -> Evidence:
        signs = (Linear.of(each) for each in symbols if each.kind.whole)
        return replace(self, gaps=(*self.gaps, *signs, *margins(on_times)))

    @property
    def naturals(self) -> set[Symbol]:
        return {symbol for gap in self.gaps for symbol in gap.slopes}

    def without(self, *symbols: Symbol) -> Evidence:
        """For where they are bound."""
        relations = (each for each in self.relations if {*symbols}.isdisjoint(t.symbols_in(*each.sides)))
        return Evidence(tuple(relations), tuple(gap for gap in self.gaps if {*symbols}.isdisjoint(gap.slopes)))

    def within(self, counter: Symbol, lower: Term, upper: Term | None) -> Evidence:
        ends = (Relation(counter, ">=", lower), *([Relation(counter, "<=", upper)] if upper else []))
        return self.without(counter).given((), (each for each in ends if counter not in t.free_symbols(each.right)))

    def at_least(self, time: Term, least: int) -> bool:
        return follows(form_of(time) - least, self.gaps)

    def is_below_one(self, scalar: Term) -> bool:
        """In absolute value."""
        return self._size(scalar) > _Bound(-1)

    def is_stochastic(self, array: Term) -> bool:
        """A column is a distribution, or each row of a matrix is."""
        kind = t.Kind.DISTRIBUTION if array.shape.columns == 1 else t.Kind.STOCHASTIC
        own = _kind(array)
        is_declared = own.sums == kind.sums and own.sign is not None
        return is_declared or {*t.conditions_of_kind(array, kind)} <= {*self.relations}

    def doubts(self, term: Term) -> tuple[Term, ...]:
        """The parts that may leave this very node without a value."""
        match term:
            case t.Divide(_, divisor):
                return () if self._is_nonzero(divisor) else (divisor,)
            case t.Power(base, exponent):
                return () if exponent >= 0 or self._is_nonzero(base) else (base,)
            case t.Raised(base, exponent):
                return () if self.at_least(exponent, 0) or self._is_nonzero(base) else (base,)
            case t.Function(_, arguments) if term.signature.domain != "all":
                is_of_signs = term.signature.domain == "nonnegative"
                return tuple(each for each in arguments if not is_of_signs or self._least(each) < _ZERO)
            case t.Norm(_, _, weight) if weight:
                return () if self._least(weight) >= _ZERO else (weight,)
            case t.Expectation(_, weight):
                return () if self._is_a_row(weight, term.indices) else (weight,)
            case t.Series(_, ratio):
                return () if ratio.shape == t.SCALAR and self.is_below_one(ratio) else (ratio,)
            case t.Limit(body=body):
                return (body,)
            case t.At(_, positions):
                return tuple(each for each in positions if not self.at_least(each, 0))
            case t.Position(count) | t.Iterate(count=count):
                return () if self.at_least(count, 0) else (count,)
        return ()

    def _is_a_row(self, weight: Term, drawn: tuple[t.Index, ...]) -> bool:
        if not isinstance(weight := _unnamed(weight), t.Entry) or not self.is_stochastic(array := weight.operand):
            return False
        given = 0 if array.shape.columns == 1 else len(t.sets_of(array.shape.rows))
        return weight.indices[given:] == drawn and {*drawn}.isdisjoint(
            (*weight.indices[:given], *t.free_indices(array))
        )

    def _is_nonzero(self, term: Term) -> bool:
        if term.shape != t.SCALAR:
            return False
        match _unnamed(term):
            case t.Multiply(left, right) | t.Divide(left, right) if self._is_nonzero(left) and self._is_nonzero(right):
                return True
        differs = any(sign == "!=" and other == t.zero(t.SCALAR) for sign, other in self._said_of(term))
        return differs or max(self._least(term), self._least(term, -1)) >= _POSITIVE

    def _size(self, term: Term) -> _Bound:
        """Of minus its absolute value."""
        found = max(min(self._least(term), self._least(term, -1)), self._least(t.call("abs", term), -1))
        match _unnamed(term):
            case t.Multiply(left, right) if left.shape == right.shape == t.SCALAR:
                sizes = self._size(left), self._size(right)
                return max(found, *sizes) if min(sizes) >= _Bound(-1) else found
            case t.Power(base, exponent) if exponent > 0 and self._size(base) >= _Bound(-1):
                return max(found, self._size(base))
        return found

    def _least(self, term: Term, sign: int = 1, depth: int = _MOST_ASSUMPTIONS_IN_A_ROW) -> _Bound:
        """Of each entry of the term, or with the sign -1 of its negative."""
        found = [self._least_by_form(_unnamed(term), sign, depth)]
        for said, other in self._said_of(term) if depth else ():
            if said == "=" or said[0] == (">" if sign > 0 else "<"):
                value, is_strict = self._least(other, sign, depth - 1)
                found.append(_Bound(value, is_strict or said in ("<", ">")))
        return max(found)

    def _least_by_form(self, term: Term, sign: int, depth: int) -> _Bound:
        def least(part: Term, own: int = sign) -> _Bound:
            return self._least(part, own, depth)

        match term:
            case t.Number(value):
                return _Bound(sign * value)
            case _ if form := linear_form(term):  # the time of a sum may be negative, whatever its kind
                return next((_Bound(low) for low in (1, 0) if follows(form * sign - low, self.gaps)), _NONE)
            case t.Zero() | t.Ones():
                return _Bound(sign * isinstance(term, t.Ones))
            case t.Entry(operand) | t.Transpose(operand):
                return least(operand)
            case t.Negate(operand):
                return least(operand, -sign)
            case t.Add(left, right) | t.Subtract(left, right):
                first, second = least(left), least(right, sign if isinstance(term, t.Add) else -sign)
                return _Bound(first.value + second.value, first.is_strict or second.is_strict)
            case _ if sign < 0:
                return _NONE
            case t.Multiply(left, right) | t.Hadamard(left, right) | t.Divide(left, right):
                return min(least(left), least(right), _POSITIVE) if min(least(left), least(right)) >= _ZERO else _NONE
            case t.Power(base, exponent) if base.shape == t.SCALAR:
                return _POSITIVE if least(base) >= _POSITIVE else _NONE if exponent % 2 else _ZERO
            case t.Reduce(body=body):
                return min(least(body), _POSITIVE) if least(body) >= _ZERO else _NONE
            case t.Function("max", arguments):
                return max(map(least, arguments))
            case t.Function() if term.signature.nonnegative == "always":
                return _ZERO
            case t.Norm():
                return _ZERO
            case t.SizeOf():
                return _Bound(1)
        return {">": _POSITIVE, ">=": _ZERO, None: _NONE}[_kind(term).sign]

    def _said_of(self, term: Term) -> Iterator[tuple[str, Term]]:
        """Each sign and other side, from an assumption that has the term for one side at some of its indices."""
        term = _unnamed(term)
        for relation in self.relations:
            (left, right), turned = relation.sides, relation.sign.translate(str.maketrans("<>", "><"))
            for side, sign, other in (left, relation.sign, right), (right, turned, left):
                if type(side := _unnamed(side)) is not type(term) or isinstance(side, t.Number | t.Zero):
                    continue
                ranging = t.ranging_indices(side)
                choices = ([each for each in t.free_indices(term) if each.size == index.size] for index in ranging)
                for chosen in product(*choices):
                    at: dict[t.Index, t.Index | int] = dict(zip(ranging, chosen, strict=True))
                    if t.substitute(side, {}, at) == term:
                        yield sign, t.substitute(other, {}, at)


def _unnamed(term: Term) -> Term:
    return _unnamed(term.body) if isinstance(term, t.Defined | t.Apply) else term


def _kind(term: Term) -> t.Kind:
    term = _unnamed(term)
    term = term.sequence if isinstance(term, t.At) else term
    return term.kind if isinstance(term, Symbol | t.Call) else t.Kind.ANY
