"""The summand of an infinite sum, as a sum of parts each of which is its first term, moved on in time and scaled."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.terms import Accumulate, Symbol, Term
from etd_sym.tex.linear import form_of
from etd_sym.tex.runs.evidence import Evidence
from etd_sym.tex.runs.nodes import FOREVER, Mean, Refused, Start, is_a_visit, is_endless, means_in, visits
from etd_sym.tex.runs.tidying import tidied
from etd_sym.tex.runs.times import ONE, ZERO, difference, factors_of, later, raised

_Binder = t.Reduce | t.Expectation
_Ratio = tuple[Term, ...]
"""Scalar factors."""

NOT_LOCAL = (
    "an expectation over a run takes sums of terms, each in the states and actions at a few times that differ by "
    "fixed numbers"
)


class Part(NamedTuple):
    """At the k-th term of the sum it is ratio^k times `first`, with the visits `stride` k later.

    With a `start`, the sum stood outside an expectation, and the visits in `first` belong to that. The sums over a set
    that the start changes with go `around` the series, the innermost first.
    """

    ratio: Term
    stride: int
    first: Term
    start: Start | None
    around: tuple[_Binder, ...]


@dataclass(frozen=True)
class _Piece:
    """With no `stride`, it has no visit. With `inner`, it adds up the first k terms of a part of that ratio."""

    first: Term
    ratio: _Ratio = ()
    stride: int | None = None
    start: Start | None = None
    inner: _Ratio | None = None
    around: tuple[_Binder, ...] = ()


def parts_of(series: Accumulate, evidence: Evidence, settle: Callable[[Term], Term]) -> list[Part]:
    """The sum converges just where that of each part does. `settle` rewrites the expectations in a term."""
    counter = apart(series, evidence)
    summand = t.substitute(series.body, {series.variable: later(series.lower, counter)})
    groups: list[_Piece] = []
    for piece in sorted(_Splitter(counter, evidence, settle).pieces(summand), key=lambda each: each.stride is None):
        piece = _swapped(piece, evidence)
        if (at := next((at for at, group in enumerate(groups) if _belongs(piece, group)), None)) is None:
            groups.append(piece)
        else:
            groups[at] = replace(groups[at], first=t.Add(groups[at].first, piece.first))
    for group in groups:
        if len(groups) > 1 or group.around:  # two that diverge might cancel
            require_below_one(_product(group.ratio), evidence, "a sum of several series")
    return [Part(_product(each.ratio), each.stride or 0, each.first, each.start, each.around) for each in groups]


def require_below_one(ratio: Term, evidence: Evidence, subject: str) -> None:
    if not evidence.is_below_one(ratio):
        raise Refused(f"{subject} is read only where each ratio is plainly below 1, as by `assume 0 \\le \\lambda < 1`")


def apart(total: Accumulate, evidence: Evidence, *others: Term) -> Symbol:
    """A counter for it that is no other symbol."""
    namesakes = {*t.symbols_in(total, *others), *evidence.naturals}
    return replace(total.variable, serial=1 + max(each.serial for each in namesakes))


def _product(ratio: _Ratio) -> Term:
    return reduce(t.Multiply, ratio) if ratio else ONE


def _belongs(piece: _Piece, group: _Piece) -> bool:
    is_alike = piece.stride is None or (piece.stride, piece.start) == (group.stride, group.start)
    return is_alike and not piece.around and not group.around and Counter(piece.ratio) == Counter(group.ratio)


def _swapped(piece: _Piece, evidence: Evidence) -> _Piece:
    """For |w| < 1, the sum over k of w^k (f(0) + ... + f(k - 1)) is w / (1 - w) times that of w^k f(k)."""
    if piece.inner is None:
        return piece
    outer = _product(piece.ratio)
    require_below_one(outer, evidence, "an infinite sum of ever longer sums")
    first = t.Multiply(t.Divide(outer, t.Subtract(ONE, outer)), piece.first)
    return replace(piece, first=first, ratio=piece.ratio + piece.inner, inner=None)


class _Splitter:
    MOST_PIECES = 200

    def __init__(self, counter: Symbol, evidence: Evidence, settle: Callable[[Term], Term]):
        self.counter, self.evidence, self.settle = counter, evidence, settle

    def _varies(self, *terms: Term | None) -> bool:
        return any(self.counter in t.free_symbols(term) for term in terms if term)

    def _refusal(self) -> Refused:
        return Refused(
            f"in an infinite sum over a run, `{self.counter.name}` may stand in the exponent of a number, and in the "
            "times of states and actions"
        )

    def pieces(self, term: Term) -> list[_Piece]:
        if not self._varies(term):
            return [_Piece(term, stride=0 if visits(term) else None)]
        if (stride := self._stride(term)) is not None:
            return [_Piece(t.substitute(term, {self.counter: ZERO}), stride=stride)]
        match term:
            case Mean() if self._varies(*term.start.terms):
                return self.pieces(self._settled(term))
            case Mean():
                return [self._under(piece, term.start) for piece in self.pieces(tidied(term.integrand))]
            case t.Defined(body=body) | t.Apply(body=body):
                return self.pieces(body)
            case t.Raised(base, exponent) if base.shape == t.SCALAR and not self._varies(base) and not visits(base):
                slope, offset = form_of(exponent).slope(self.counter), t.substitute(exponent, {self.counter: ZERO})
                ratio = tuple(factors_of(base)) if slope == 1 else (t.Power(base, slope),) if slope else ()
                return [_Piece(raised(base, offset), ratio)]
            case t.Add(left, right):
                return self.pieces(left) + self.pieces(right)
            case t.Subtract(left, right):
                return self.pieces(left) + self.pieces(t.Negate(right))
            case t.Multiply(left, right) | t.Hadamard(left, right):
                return self._products(left, right, type(term))
            case t.Inner(left, right, weight) if not self._varies(weight) and not (weight and visits(weight)):
                return self._products(left, right, lambda one, other: t.Inner(one, other, weight))
            case t.Divide(left, right):
                return self._products(left, t.Power(right, -1), t.Multiply)
            case t.Power(base, exponent) if len(found := self.pieces(base)) == 1:
                if found[0].start or found[0].inner is not None:
                    raise self._refusal()
                ratio = tuple(t.Power(each, exponent) for each in found[0].ratio)
                return [replace(found[0], first=t.Power(found[0].first, exponent), ratio=ratio)]
            case t.Negate(operand) | t.Transpose(operand) | t.Diag(operand) | t.Entry(operand):
                found = [_uncaptured(each, term.own.used_indices) for each in self.pieces(operand)]
                return [replace(each, first=replace(term, operand=each.first)) for each in found]
            case t.Reduce("sum") | t.Tabulate():
                return self._inside(term, self.pieces(term.body))
            case t.Expectation(_, weight) if not self._varies(weight) and not visits(weight):
                return self._inside(term, self.pieces(term.body))
            case t.Expectation(_, weight, body) if self._is_a_law(weight, term.indices):
                sums: Term = t.Multiply(weight, body)
                for index in term.indices:
                    sums = t.Reduce("sum", index, sums)
                return self.pieces(sums)
            case Accumulate("sum"):
                return self._of_a_sum(term)
        raise Refused(NOT_LOCAL) if visits(term) else self._refusal()

    def _is_a_law(self, weight: Term, drawn: tuple[t.Index, ...]) -> bool:
        """As Pr(S_t = s) is over s, so that the weights are a distribution at every time."""
        piece, *others = self.pieces(weight)
        if others or not piece.start or piece != _Piece(piece.first, stride=piece.stride, start=piece.start):
            return False
        events = factors_of(tidied(piece.first))
        members = [each.indices for each in events if isinstance(each, t.Entry) and is_a_visit(each.operand)]
        is_each_once = len(members) == len(events) and Counter(members) == Counter((index,) for index in drawn)
        return is_each_once and _free(piece.start.terms).isdisjoint(drawn)

    def _stride(self, term: Term) -> int | None:
        """If the counter only moves the visits, and all of them alike."""
        strides = {form_of(visit.positions[0]).slope(self.counter) for visit in visits(term)}
        if len(strides) != 1 or means_in(term) or self._shows(term, set()):
            return None
        if min(strides) < 0:
            raise Refused("this sum goes back in time for ever, and so to before the run starts")
        return strides.pop()

    def _shows(self, term: Term, seen: set[Term]) -> bool:
        if term in seen or is_a_visit(term) or not self._varies(term):
            return False
        seen.add(term)
        return term == self.counter or any(self._shows(each, seen) for each in t.children(term))

    def _settled(self, mean: Mean) -> Term:
        """One whose start moves with the counter, so that the counter may drop out."""
        if self._varies(settled := self.settle(mean)):
            raise self._refusal()
        return settled

    def _under(self, piece: _Piece, start: Start) -> _Piece:
        if piece.start:
            raise self._refusal()
        return piece if piece.stride is None else replace(piece, start=start)

    def _products(self, left: Term, right: Term, times: Callable[[Term, Term], Term]) -> list[_Piece]:
        firsts, seconds = self.pieces(left), self.pieces(right)
        if len(firsts) * len(seconds) > self.MOST_PIECES:
            raise Refused(f"multiplied out, this summand has more than {self.MOST_PIECES} terms")
        return [self._product(one, other, times(one.first, other.first)) for one in firsts for other in seconds]

    def _product(self, one: _Piece, other: _Piece, first: Term) -> _Piece:
        main, minor = (other, one) if one.stride is None and one.inner is None else (one, other)
        is_a_weight = minor.stride is None and minor.inner is None
        are_plain = all(each.start is None and each.inner is None for each in (one, other))
        if not is_a_weight and not (are_plain and one.stride == other.stride):
            raise self._refusal() if one.start or other.start else Refused(NOT_LOCAL)
        return replace(
            _uncaptured(main, _free([minor.first, *minor.ratio])), first=first, ratio=one.ratio + other.ratio
        )

    def _inside(self, binder: _Binder | t.Tabulate | Accumulate, found: list[_Piece]) -> list[_Piece]:
        own = {*binder.own.bound_indices, *binder.own.bound_symbols}

        def placed(piece: _Piece) -> _Piece:
            goes_around = piece.around or (piece.start and own & _free(piece.start.terms))
            if not own & _free((*piece.ratio, *(piece.inner or ()))):
                if not goes_around:
                    return replace(piece, first=replace(binder, body=piece.first))
                if isinstance(binder, _Binder):
                    return replace(piece, around=(*piece.around, binder))
            raise Refused("the ratio or the start of this series changes with an inner sum; put that sum outside")

        return list(map(placed, found))

    def _of_a_sum(self, total: Accumulate) -> list[_Piece]:
        own = apart(total, self.evidence, self.counter)
        body = t.substitute(total.body, {total.variable: later(total.lower, own)})
        last = FOREVER if is_endless(total) else difference(total.upper, total.lower)
        if not self._varies(last):
            return self._inside(Accumulate("sum", own, ZERO, last, body), self.pieces(body))
        shortest = later(t.substitute(last, {self.counter: ZERO}), 0)
        if form_of(last).slope(self.counter) != 1 or self._varies(body) or not self.evidence.at_least(shortest, -1):
            raise Refused("inside an infinite sum, a sum may only gain one term each time, as an n-step return does")
        gained = self.pieces(t.substitute(body, {own: later(later(shortest, 1), self.counter)}))
        if any(each.inner is not None for each in gained):
            raise self._refusal()
        kept = self.pieces(Accumulate("sum", own, ZERO, shortest, body))
        return [*kept, *(replace(each, ratio=(), inner=each.ratio) for each in gained)]


def _uncaptured(piece: _Piece, joining: Iterable[Hashable]) -> _Piece:
    if not {index for binder in piece.around for index in t.bound_by(binder)}.isdisjoint(joining):
        raise Refused("this sum holds two indices of one name; rename one")
    return piece


def _free(terms: Iterable[Term]) -> set[Hashable]:
    return {name for term in terms for names in (t.free_symbols(term), t.free_indices(term)) for name in names}
