"""An expectation over a run, as powers, sums and series of the transition matrix. A verdict rests on this."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import pairwise

from etd_sym import terms as t
from etd_sym.terms import Accumulate, At, Index, Term
from etd_sym.tex.notation import Hole, filled
from etd_sym.tex.printing import latex
from etd_sym.tex.runs.chain import Chain, Source, column
from etd_sym.tex.runs.evidence import Evidence
from etd_sym.tex.runs.nodes import Refused, Start, is_a_visit, is_endless, visits
from etd_sym.tex.runs.summands import NOT_LOCAL, Part, apart, parts_of, require_below_one
from etd_sym.tex.runs.tidying import tidied
from etd_sym.tex.runs.times import ONE, ZERO, difference, factors_of, fixed, later, times

MAX_TIMES = 8
"""In one local term."""

_NO_VALUE = (
    "`{}` may have no value, though perhaps only on runs of probability 0, and here the two cannot be told apart; "
    "assume that it has one everywhere, as by `assume b(a \\mid s) > 0`"
)


class _MayBeFirst(Exception):
    """The action is given, and a time may be that of the start or a later one."""


def average(start: Start, integrand: Term | Part, evidence: Evidence, may_guard: bool) -> Term:
    """The mean of a term, or of the infinite sum of a part. No expectation over a run is left inside them."""
    term = integrand.first if isinstance(integrand, Part) else integrand
    if foreign := [each for each in visits(term) if each.sequence not in (start.run.states, start.run.actions)]:
        raise Refused(f"`{latex(foreign[0])}` belongs to another run than this expectation does")
    if not evidence.at_least(start.time, 0):
        raise Refused(
            f"the run starts at the time `{latex(start.time)}`, which may be negative; restrict it with `for`"
        )
    chain = Chain(start, t.Multiply(integrand.ratio, term) if isinstance(integrand, Part) else term)
    state = start.state if start.is_drawn else chain.state()
    action = chain.action() if start.action else None
    averager = _Averager(chain, start.time, state, action, evidence, may_guard)

    def by(averager: _Averager) -> Term:
        return averager.series(integrand) if isinstance(integrand, Part) else averager.mean(tidied(term))

    try:
        value = by(averager)
    except _MayBeFirst:
        value = by(replace(averager, in_pairs=True))
    given = (state, start.state), (action, start.action)
    members: dict[Hole, Term] = {index: member for index, member in given if isinstance(index, Index) and member}
    return filled(value, members)


@dataclass(frozen=True)
class _Averager:
    """The run is in `state` at `time`. If it is `anywhere`, that is each state in turn, be it ever reached or not."""

    chain: Chain
    time: Term
    state: Source
    action: Index | None
    evidence: Evidence
    may_guard: bool
    in_pairs: bool = False
    anywhere: bool = False

    def mean(self, term: Term) -> Term:
        if not visits(term):
            return term
        match term:
            case t.Add() | t.Subtract() | t.Negate():
                return t.map_children(term, self.mean)
            case t.Multiply(left, right) | t.Hadamard(left, right) if not visits(left) or not visits(right):
                return t.map_children(term, self.mean)
            case t.Divide(_, divisor) if not visits(divisor):
                return t.map_children(term, self.mean)
            case Accumulate("sum") if is_endless(term):
                return reduce(t.Add, map(self.series, parts_of(term, self.evidence, tidied)))
            case Accumulate("sum") if not _is_local(term):
                return self._sum(term)
            case _ if _is_local(term):
                return self._each_entry(term, self._local)
            case t.Transpose() | t.Diag() | t.Entry() | t.Tabulate() | t.Reduce("sum"):
                return t.map_children(term, self.mean)
            case t.Expectation(_, weight) if not visits(weight):
                return t.map_children(term, self.mean)
            case t.Inner() | t.Series() if _has_one_random_factor(term):
                return t.map_children(term, self.mean)
        raise Refused(NOT_LOCAL)

    def _each_entry(self, term: Term, of_a_scalar: Callable[[Term], Term]) -> Term:
        own = tuple(map(self.chain.index, term.shape.sets))
        if not own:
            return of_a_scalar(term)
        return t.Tabulate(own, of_a_scalar(tidied(t.Entry(term, own))), len(t.sets_of(term.shape.rows)))

    def _sum(self, total: Accumulate) -> Term:
        """The given action is that of the first term alone."""
        counter = apart(total, self.evidence, *self.chain.start.terms)
        lower, upper, body = total.lower, total.upper, t.substitute(total.body, {total.variable: counter})

        def from_(first: Term) -> Term:
            inner = replace(self, evidence=self.evidence.within(counter, first, upper))
            return Accumulate("sum", counter, first, upper, inner.mean(body))

        try:
            return from_(lower)
        except _MayBeFirst:
            rest, count = from_(later(lower, 1)), later(difference(upper, lower), 1)
        try:
            first = self.mean(tidied(t.substitute(body, {counter: lower})))
        except Refused:
            raise _MayBeFirst from None
        if self.evidence.at_least(count, 1):
            return t.Add(first, rest)
        if any(map(self.evidence.doubts, t.subterms(first))):  # an empty sum asks nothing of it
            raise _MayBeFirst
        return t.Add(t.Multiply(t.call("step", count), first), rest)

    def series(self, part: Part) -> Term:
        """By the Markov property, each term is the first one, from the state that the run is in by then."""
        first = tidied(part.first)
        if self.anywhere:
            require_below_one(part.ratio, self.evidence, "a series inside another")
        if not part.stride or not visits(first):
            return t.Series(None, part.ratio, self.mean(first))
        return self._each_entry(first, partial(self._series_of_a_scalar, part.ratio, part.stride))

    def _series_of_a_scalar(self, ratio: Term, stride: int, first: Term) -> Term:
        chain, state = self.chain, self.chain.state()
        values = column([state], replace(self, state=state, action=None, anywhere=True).mean(first))
        if self.action is None:
            return chain.series(self.state, ratio, stride, values)
        assert isinstance(self.state, Index)
        values = chain.moved(later(ZERO, stride - 1), values)
        rest = chain.series(chain.after(self.state, self.action), ratio, stride, values)
        return t.Add(self.mean(first), times(ratio, rest))

    def _local(self, term: Term) -> Term:
        """A sum over the states and actions at its times, from the last time back."""
        if not visits(term):
            return term
        chain, some = self.chain, visits(term)[0].positions[0]
        offsets = {visit: fixed(difference(visit.positions[0], some)) or 0 for visit in visits(term)}
        earliest = min(offsets, key=offsets.__getitem__)
        lag = difference(earliest.positions[0], self.time)
        if not self.evidence.at_least(lag, 0):
            raise Refused(
                f"`{latex(earliest)}` may be from before the time `{latex(self.time)}`, at which the condition starts "
                "the run; if it is not, say so with `for` or `assume`"
            )
        window = sorted(set(offsets.values()))
        if len(window) > MAX_TIMES:
            raise Refused(f"one term may hold the states and actions of {MAX_TIMES} times")
        states = {offset: chain.state() for offset in window}
        actions = {at: chain.action() for visit, at in offsets.items() if visit.sequence == chain.run.actions}
        indices = {each: (states if each.sequence == chain.run.states else actions)[at] for each, at in offsets.items()}
        is_first = self.evidence.at_least(t.Negate(lag), 0)
        given = [states[window[0]]] * isinstance(self.state, Index) + [actions.get(window[0])] * bool(self.action)
        is_sure = is_first and not self.anywhere
        unsure = {visit: index for visit, index in indices.items() if not (is_sure and index in given)}
        factors = factors_of(self._guarded(_at(term, indices), unsure))
        for before, now in reversed(list(pairwise(window))):
            if now in actions:
                factors = _summed(factors, partial(chain.over_actions, states[now], actions[now]), actions[now])
            # A later state depends on the first action, which may be given though the term does not show it.
            if before == window[0] and self.action and before not in actions:
                actions[before] = chain.action()
            steps = later(ZERO, now - before)
            move = partial(chain.ahead, states[before], actions.get(before), steps, states[now])
            factors = _summed(factors, move, states[now])
        return self._reached(ZERO if is_first else lag, states[window[0]], actions.get(window[0]), factors)

    def _reached(self, lag: Term, state: Index, action: Index | None, factors: list[Term]) -> Term:
        """The mean of a product in the state and the action at one time."""
        chain = self.chain
        if self.action and not self.evidence.at_least(lag, 1):
            assert isinstance(self.state, Index)
            body, action = reduce(t.Multiply, factors), action or chain.action()
            if lag == ZERO:
                return t.substitute(body, {}, {state: self.state, action: self.action})
            if not self.in_pairs:
                raise _MayBeFirst
            return chain.ahead_in_pairs((self.state, self.action), lag, (state, action), body)
        if action:
            factors = _summed(factors, partial(chain.over_actions, state, action), action)
        return chain.ahead(self.state, self.action, lag, state, reduce(t.Multiply, factors))

    def _guarded(self, term: Term, unsure: dict[At, Index]) -> Term:
        """A divisor, or what is under a root, becomes 1 at states and actions of probability 0."""
        done: dict[Term, Term] = {}

        def guarded(part: Term) -> Term:
            if {*unsure.values()}.isdisjoint(t.free_indices(part)):
                return part
            if part not in done:
                doubts = [each for each in self.evidence.doubts(part) if {*unsure.values()} & {*t.free_indices(each)}]
                done[part] = guard(part) if doubts else t.map_children(part, guarded)
            return done[part]

        def guard(part: Term) -> Term:
            match part if self.may_guard and not self.anywhere else None:
                case t.Divide(left, right):
                    return t.Divide(guarded(left), or_one(right))
                case t.Power(base, exponent) if base.shape == t.SCALAR:
                    return t.Power(or_one(base), exponent)
                case t.Function("sqrt", (argument,)):
                    return t.call("sqrt", or_one(argument))
            shown = {index: replace(index, name=latex(visit), serial=0) for visit, index in unsure.items()}
            raise Refused(_NO_VALUE.format(latex(t.substitute(part, {}, {**shown}))))

        def or_one(part: Term) -> Term:
            event = reduce(times, [t.Entry(visit, (index,)) for visit, index in unsure.items()], ONE)
            happens = t.call("step", self._local(event))
            return t.Add(t.Multiply(happens, guarded(part)), t.Subtract(ONE, happens))

        return guarded(term)


def _is_local(term: Term) -> bool:
    """Its times differ by fixed numbers, and no sum or product in it moves them."""
    moments = [visit.positions[0] for visit in visits(term)]
    totals = [each for each in t.subterms(term) if isinstance(each, Accumulate) and visits(each)]
    moved = (each.variable in t.free_symbols(visit) for each in totals for visit in visits(each))
    are_near = all(fixed(difference(each, moments[0])) is not None for each in moments)
    return are_near and not any(moved) and not any(map(is_endless, totals))


def _has_one_random_factor(term: t.Inner | t.Series) -> bool:
    is_geometric = not (isinstance(term, t.Series) and visits(term.ratio))
    return is_geometric and sum(bool(visits(each)) for each in t.children(term)) == 1


def _at(term: Term, indices: dict[At, Index]) -> Term:
    """With an index for each visit."""
    done: dict[Term, Term] = {visit: t.Point(index, index.size) for visit, index in indices.items()}

    def placed(part: Term) -> Term:
        if part not in done:
            match part:
                case t.Reduce("sum", index, t.Multiply(t.Entry(At() as visit, (own,)), body)) if (
                    own == index and is_a_visit(visit)
                ):
                    done[part] = t.substitute(placed(body), {}, {index: indices[visit]})
                case _:
                    done[part] = t.map_children(part, placed) if visits(part) else part
        return done[part]

    return placed(term)


def _summed(factors: list[Term], mean: Callable[[Term], Term], index: Index) -> list[Term]:
    """The factors that lack the index stay outside its sum."""
    inside = [each for each in factors if index in t.free_indices(each)]
    return [*(each for each in factors if each not in inside), *([mean(reduce(t.Multiply, inside))] if inside else [])]
