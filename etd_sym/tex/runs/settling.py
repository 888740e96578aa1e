"""Finding the expectations over a run in a term, and putting their values in their place."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, reduce

from etd_sym import terms as t
from etd_sym.terms import Accumulate, Apply, Index, Location, Symbol, Term
from etd_sym.tex.notation import fresh_indices
from etd_sym.tex.parser.limits import check_size
from etd_sym.tex.printing import latex
from etd_sym.tex.runs.averaging import average
from etd_sym.tex.runs.evidence import Evidence
from etd_sym.tex.runs.nodes import Mean, Refused, Start, is_endless, means_in, speaks_of_a_run, visits
from etd_sym.tex.runs.positions import open_positions
from etd_sym.tex.runs.summands import parts_of
from etd_sym.tex.runs.tidying import tidied
from etd_sym.tex.runs.times import ONE
from etd_sym.tex.tokens import ReadFailure

_HOLES = "ABCDEFGHI"


def settled(term: Term, evidence: Evidence, location: Location) -> Term:
    """With nothing of a run left in it."""
    if not speaks_of_a_run(term):
        return term
    try:
        value = _Settler(evidence, may_guard=True).settled(term)
    except Refused as refusal:
        raise ReadFailure(location, str(refusal)) from None
    if speaks_of_a_run(value):
        subject = f"`{latex(visits(value)[0])}`" if visits(value) else "a term of a run"
        raise ReadFailure(
            location,
            f"{subject} is random, and may stand only under an expectation over its run",
        )
    return check_size(value, location)


def settled_early(mean: Mean, evidence: Evidence, holes: tuple[Symbol, ...]) -> Term:
    """At once, if its times drop out and no hole can put a visit in. So v(s) = E[G_t | S_t = s] loses its t."""
    with suppress(Refused):
        if {*holes}.isdisjoint(t.symbols_in(mean.integrand)):
            value = _Settler(evidence.without(*holes).given(holes), may_guard=False).settled(mean)
            moments = (mean.time, *(visit.positions[0] for visit in visits(mean.integrand)))
            if {*t.free_symbols(value)}.isdisjoint(t.symbols_in(*moments)):
                return value
    return mean


@dataclass(frozen=True)
class _Settler:
    evidence: Evidence
    may_guard: bool

    def settled(self, term: Term) -> Term:
        """Visits that no expectation binds are left as they are."""

        @cache
        def visit(part: Term) -> Term:
            if not speaks_of_a_run(part):
                return part
            match part:
                case Mean():
                    start = _mapped(part.start, visit)
                    value = average(start, visit(part.integrand), self.evidence, self.may_guard)
                    return _named(part, value, (*self._demands(start), *open_positions(part.integrand, self.evidence)))
                case Accumulate() if is_endless(part) and not visits(part):
                    return self._series(part)
                case Accumulate(_, counter, lower, upper, body):
                    evidence = self.evidence.within(counter, lower, None if is_endless(part) else upper)
                    return replace(part, body=replace(self, evidence=evidence).settled(body))
                case t.Iterate(variable, body, first):
                    inner = replace(self, evidence=self.evidence.without(variable))
                    return replace(part, body=inner.settled(body), start=visit(first))
                case Apply(_, arguments, body) if any(map(visits, arguments)):
                    value = visit(body)
                    return value if visits(value) else _named(part, value, ())
            return t.map_children(part, visit)

        return visit(term)

    def _series(self, series: Accumulate) -> Term:
        """An infinite sum of expectations is the expectation of the sum, as that is taken term by term."""
        within = replace(self, evidence=self.evidence.within(series.variable, series.lower, None))
        within.settled(series.body)  # so that an error speaks of the times as they were written
        values, demands = list[Term](), list[Term]()
        for part in parts_of(series, self.evidence, self.settled):
            part = part._replace(ratio=self.settled(part.ratio), first=self.settled(part.first))
            if part.start:
                start = _mapped(part.start, self.settled)
                value = average(start, part, self.evidence, self.may_guard)
                if part.around and self._demands(start):
                    raise Refused("it is not plain that each start of this sum has a law; put the inner sum outside")
                for binder in part.around:
                    value = self.settled(replace(binder, body=value))
                values.append(value)
                demands += self._demands(start)
            else:
                values.append(t.Series(None, part.ratio, tidied(part.first)))
        return _named(series, reduce(t.Add, values), (*demands, *open_positions(series, self.evidence)))

    def _demands(self, start: Start) -> tuple[Term, ...]:
        """Terms that have a value just where the run has a law."""
        laws = filter(None, (start.run.transitions, start.policy, start.state if start.is_drawn else None))
        return tuple(_total(each) for each in laws if not self.evidence.is_stochastic(each))


def _mapped(start: Start, change: Callable[[Term], Term]) -> Start:
    run = start.run._replace(transitions=change(start.run.transitions))
    policy, action = (each and change(each) for each in (start.policy, start.action))
    return start._replace(run=run, policy=policy, state=change(start.state), action=action)


def _total(law: Term) -> Term:
    *given, drawn = fresh_indices(law.shape.sets, t.free_indices(law))
    total = t.Expectation(drawn, t.Entry(law, (*given, drawn)), ONE)
    return t.Tabulate(tuple(given), total, len(given)) if given else total


def _named(written: Term, value: Term, demands: tuple[Term, ...]) -> Term:
    """It prints as it was written. Its indices, times, policy and start stay holes, as others may be put in."""
    starts = (term for mean in means_in(written) for term in (mean.policy, mean.state) if isinstance(term, Symbol))
    shifting = (*starts, *(each for each in t.free_symbols(value) if each.kind.whole))
    moving: list[Index | Symbol] = [*t.free_indices(written)]
    moving += (each for each in dict.fromkeys(shifting) if each in t.free_symbols(value))
    holes = dict(zip(moving, _HOLES, strict=False))
    marks = {each: rf"\hole{letter}" for each, letter in holes.items()}
    symbols = {each: replace(each, name=mark) for each, mark in marks.items() if isinstance(each, Symbol)}
    indices = {each: Index(mark, each.size) for each, mark in marks.items() if isinstance(each, Index)}
    name = latex(t.substitute(written, {**symbols}, {**indices}))
    shown = [each for each, letter in holes.items() if rf"\hole{letter}" in name]
    for number, each in enumerate(shown, 1):
        mark = rf"\\hole{holes[each]}"
        name = re.sub(mark, f"#{number}", re.sub(rf"(?<=[_^]){mark}", f"{{#{number}}}", name))
    arguments = tuple(t.Point(each, each.size) if isinstance(each, Index) else each for each in shown)
    return Apply(name, arguments + demands, value)
