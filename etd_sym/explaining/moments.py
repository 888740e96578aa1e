"""The terms of a proof about time, as the author would write them at one point of it.

The search has a plain symbol for each timed part, and its inductions count from 0 with variables of their own.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from etd_sym import terms as t
from etd_sym.explaining.notation import meant
from etd_sym.prove.timing.knowledge import Cases, Direct, Induction, Shown
from etd_sym.prove.timing.quantities import Quantities
from etd_sym.tex.linear import Linear, follows, form_of, linear_form
from etd_sym.tex.printing import latex

_ONE = t.ones(1)


def parts_of(shown: Shown) -> Iterator[Shown]:
    """Itself, and all that is shown on the way to it."""
    yield shown
    match shown.way:
        case Induction(base=base, step=step):
            inner = [base, step]
        case Cases(nonnegative=nonnegative, negative=negative):
            inner = [nonnegative, negative]
        case Direct(solved=solved, used=used):
            inner = [fact.shown for fact in (*solved, *used)]
        case None:
            inner = []
    for each in inner:
        yield from parts_of(each)


@dataclass(frozen=True, eq=False)
class Moment:
    """`values` has each natural of the search in the reader's naturals, and the `guards` in those are at least 0."""

    step: t.Step
    table: Quantities
    values: Mapping[t.Symbol, Linear]
    guards: tuple[Linear, ...]
    varied: frozenset[t.Symbol] = frozenset()  # the author's naturals that do not stand for themselves here

    def form(self, term: t.Term) -> Linear:
        return form_of(self._renamed(term))

    def moved(self, time: t.Symbol, value: Linear) -> Moment:
        values = {each: form.at(time, value) for each, form in self.values.items()}
        return replace(self, values=values, guards=tuple(each.at(time, value) for each in self.guards))

    def counting(self, variable: t.Symbol, value: Linear) -> Moment:
        return replace(self, values={**self.values, variable: value})

    def assuming(self, *guards: Linear) -> Moment:
        return replace(self, guards=(*self.guards, *guards))

    def implies(self, form: Linear) -> bool:
        return is_implied(form, self.guards)

    def relation(self, relation: t.Relation) -> t.Relation:
        return relation.map(self.term)

    def text(self, part: t.Term | t.Relation) -> str:
        return latex(self.relation(part) if isinstance(part, t.Relation) else self.term(part))

    def term(self, term: t.Term) -> t.Term:
        @cache
        def opened(part: t.Term) -> t.Term:
            if isinstance(part, t.Defined | t.Apply) and not self._keeps_its_name(part):
                return opened(part.body)
            return t.map_children(part, opened)

        @cache
        def tidied(part: t.Term) -> t.Term:
            return _tidy(t.map_children(part, tidied))

        # In a step without time, a real stands for each natural.
        naturals: dict[t.Symbol, t.Term] = {replace(each, kind=t.Kind.ANY): each for each in self.values}
        return tidied(self._thawed(opened(t.substitute(term, naturals))))

    def _keeps_its_name(self, use: t.Defined | t.Apply) -> bool:
        """The search changes what a name stands for: G for a sum up to H is no name for the sum up to H + 1, or 0."""
        namesakes = [each for each in self._authors_names if each.name == use.name]
        if any(self.varied & _hidden_in(each) for each in namesakes):
            return False
        timed = set(self.table.within(use.body))
        if timed.isdisjoint(_hidden_in(use)) and not any(map(_hides_time, namesakes)):
            return True
        meanings = filter(None, (self._meaning(each, use) for each in namesakes))
        return any(set(self.table.within(each)) == timed for each in meanings)

    def _meaning(self, authors: t.Defined | t.Apply, use: t.Defined | t.Apply) -> t.Term | None:
        """What the author's name stands for at the arguments of the use, if that can be told."""
        context, own, given = self.step.context, _but_indices(authors), _but_indices(use)
        holes = (
            each
            for each in own
            if isinstance(each, t.Symbol) and (each in context.times or each not in context.symbols)
        )
        values = {hole: given[own.index(hole)] for hole in holes} if len(own) == len(given) else {}
        fits = [self.table.frozen(each, values) for each in own] == given
        return self.table.frozen(authors.body, values) if fits else None

    def _thawed(self, term: t.Term) -> t.Term:
        """To the search a power is 1 below the exponent 0, and the author's x^k is x^k times (1/x)^-k."""
        if not self.table.within(term):
            return self._renamed(term)
        is_a_pair = isinstance(term, t.Multiply) and {*t.children(term)} <= self.table.of.keys()
        if is_a_pair and (whole := _as_one_power(self._renamed(t.map_children(term, self.table.written)))):
            return whole
        if isinstance(term, t.Symbol):
            written = self._renamed(self.table.written(term))
            if isinstance(written, t.Tabulate):
                return replace(written, body=self._truncated(written.body))
            return self._truncated(written)
        return t.map_children(term, self._thawed)

    def _renamed(self, term: t.Term) -> t.Term:
        return t.substitute(term, {each: form.term for each, form in self.values.items()})

    @cached_property
    def _authors_names(self) -> list[t.Defined | t.Apply]:
        context = self.step.context
        facts: list[t.Relation | t.Law] = [self.step.relation, *context.assumptions, *context.laws]
        given = [each for own in self.step.directives for each in own.gives if isinstance(each, t.Term)]
        said = meant(*given, *(side for fact in facts for side in fact.sides))
        return [each for each in said if isinstance(each, t.Defined | t.Apply) and t.has_time(each)]

    def _truncated(self, term: t.Term) -> t.Term:
        if isinstance(term, t.Entry):
            return replace(term, operand=self._truncated(term.operand))
        if not isinstance(term, t.Raised):
            return term
        exponent, is_an_inverse = form_of(term.exponent), isinstance(term.base, t.Power) and term.base.exponent == -1
        if self.implies(exponent * -1) and (is_an_inverse or not self.implies(exponent)):
            return _ONE if term.shape == t.SCALAR else t.Identity(term.shape.rows)
        at_least_0 = t.Function("max", (exponent.term, t.zero(t.SCALAR)))
        return term if self.implies(exponent) else replace(term, exponent=at_least_0)


def _as_one_power(term: t.Term) -> t.Term | None:
    match term:
        case t.Multiply(t.Raised(base, up), t.Raised(t.Power(inverted, -1), down)) if base == inverted:
            return t.Raised(base, up) if linear_form(t.Add(up, down)) == Linear() else None
    return None


def is_implied(form: Linear, guards: Sequence[Linear]) -> bool:
    naturals = dict.fromkeys(each for own in (form, *guards) for each in own.slopes)
    return follows(form, [*guards, *map(Linear.of, naturals)])


def as_relation(guard: Linear) -> t.Relation:
    """As h < H and k \\ge 1 are written."""
    large, small = (
        Linear(0, {each: sign * slope for each, slope in guard.slopes.items() if sign * slope > 0}) for sign in (1, -1)
    )
    if not small.slopes:
        return t.Relation(large.term, ">=", (small - guard.constant).term)
    if guard.constant < 0 and large.slopes:
        return t.Relation((small - guard.constant - 1).term, "<", large.term)
    return t.Relation(small.term, "<=", (large + guard.constant).term)


def _hidden_in(name: t.Defined | t.Apply) -> set[t.Symbol]:
    """What it depends on and does not show."""
    shown = t.symbols_in(*name.arguments) if isinstance(name, t.Apply) else []
    return set(t.free_symbols(name.body)) - set(shown)


def _hides_time(name: t.Defined | t.Apply) -> bool:
    shown = t.subterms(*_but_indices(name))
    return any(isinstance(each, t.Timed) and each not in shown for each in t.subterms(name.body))


def _but_indices(name: t.Defined | t.Apply) -> list[t.Term]:
    arguments = name.arguments if isinstance(name, t.Apply) else ()
    return [
        each.operand if isinstance(each, t.Position) else each for each in arguments if not isinstance(each, t.Point)
    ]


def _tidy(term: t.Term) -> t.Term:
    """Without what putting in values has left behind: 0 + x, 1 x, H - (H - k), or an entry of a table of entries."""
    match term:
        case t.Add() | t.Subtract() | t.Negate() if (form := linear_form(term)) and not _has_a_name(term):
            return form.term
        case t.Add(nought, other) | t.Subtract(other, nought) if nought == t.zero(term.shape):
            return other
        case t.Add(other, nought) if nought == t.zero(term.shape):
            return other
        case t.Subtract(nought, other) if nought == t.zero(term.shape):
            return t.Negate(other)
        case t.Divide(top, bottom) if bottom == _ONE or top == t.zero(term.shape):
            return top
        case t.Multiply(first, second) if t.zero(t.SCALAR) in (first, second):
            return t.zero(term.shape)
        case t.Multiply(first, second):
            for unit, other in ((first, second), (second, first)):
                if (unit == _ONE or isinstance(unit, t.Identity)) and other.shape == term.shape:
                    return other
            return _as_one_power(term) or term
        case t.Entry(t.Zero()):
            return t.zero(term.shape)
        case t.Entry(t.Tabulate(bound, body), indices):
            return t.substitute(body, {}, dict(zip(bound, indices, strict=True)))
        case t.Tabulate(bound, t.Entry(operand, indices)) if indices == bound and operand.shape == term.shape:
            return term if set(bound) & set(t.free_indices(operand)) else operand
        case t.Apply(name, arguments) if "#" in name:
            return replace(term, arguments=tuple(map(_as_a_position, arguments)))
    return term


def _as_a_position(argument: t.Term) -> t.Term:
    """So that R_{t+1} at k + 1 is printed as R_{k+2}."""
    return t.Position(argument) if linear_form(argument) and not _has_a_name(argument) else argument


def _has_a_name(term: t.Term) -> bool:
    return any(isinstance(each, t.Defined) for each in t.subterms(term))
