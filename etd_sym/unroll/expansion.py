"""From a term with time to a plain one, once its naturals have values."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple, assert_never

from etd_sym import terms as t
from etd_sym.numbers.budget import Undecided
from etd_sym.unroll.linear import Linear, Times, form, is_nonnegative, number

NEGATIVE_POSITION = "a negative position"
NEGATIVE_COUNT = "a negative number of iterations"

MAX_NODES = 60_000
MAX_COUNT = 400  # of the terms of one sum, or of iterations
MAX_DEPTH = 700
_FRAMES = 10 * MAX_DEPTH


class Place(NamedTuple):
    """One term of a sequence."""

    sequence: t.Symbol
    positions: tuple[int, ...]


class BeforeTheStart(Exception):
    """A part of the term, and so the whole of it, has no value. The argument says why."""


@lru_cache(maxsize=1 << 12)
def symbol_at(place: Place) -> t.Symbol:
    """A plain symbol. Its serial spells out the place, since its name may be that of another: x_{1 11}, x_{11 1}."""
    sequence, positions = place
    serial = -int.from_bytes(repr((sequence.name, sequence.serial, positions)).encode())
    return named_at(sequence, list(map(str, positions)), serial)


def named_at(sequence: t.Symbol, positions: Sequence[str], serial: int = 0) -> t.Symbol:
    """A plain symbol with these words for the positions, in its name and in that of its entries."""

    def filled(hole: re.Match[str]) -> str:
        rank = int(hole[1]) - len(positions)
        return f"#{rank}" if rank > 0 else positions[rank - 1]

    name, entry = (re.sub(r"#([1-9])", filled, each) for each in (sequence.name, sequence.entry))
    name, entry = (re.sub(r"_\{(\w)\}", r"_\1", each) for each in (name, entry))
    return t.Symbol(name, sequence.shape, sequence.kind, serial, entry)


@lru_cache(maxsize=1 << 16)
def is_timed(term: t.Term) -> bool:
    return isinstance(term, t.Timed) or _is_natural(term) or any(map(is_timed, t.children(term)))


def _is_natural(term: t.Term) -> bool:
    return isinstance(term, t.Symbol) and term.kind.whole


@lru_cache(maxsize=1 << 14)
def naturals_in(*terms: t.Term) -> tuple[t.Symbol, ...]:
    return tuple(dict.fromkeys(each for term in terms for each in t.free_symbols(term) if each.kind.whole))


def times_of(law: t.Law) -> tuple[t.Symbol, ...]:
    return tuple(each for each in law.variables if each.kind.whole)


def reason_for(term: t.Term | None, otherwise: str) -> str:
    """Why a part of an expanded side has no value."""
    match term:
        case t.Divide(_, t.Defined(reason)) if reason in (NEGATIVE_POSITION, NEGATIVE_COUNT):
            return reason
    return otherwise


@contextmanager
def with_deep_terms() -> Iterator[None]:
    """Every walk over a term is recursive, and a hundred iterations nest deeper than Python allows by default."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def require_shallow(term: t.Term) -> None:
    if _depth(term) > MAX_DEPTH:
        raise Undecided("the formula is nested too deeply at these times")


@lru_cache(maxsize=1 << 16)
def _depth(term: t.Term) -> int:
    return 1 + max(map(_depth, t.children(term)), default=0)


def combined(operation: Callable[[t.Term, t.Term], t.Term], parts: Sequence[t.Term]) -> t.Term:
    """As a balanced tree, which stays shallow."""
    half = len(parts) // 2
    return operation(combined(operation, parts[:half]), combined(operation, parts[half:])) if half else parts[0]


class Expander:
    """For naturals that are numbers. `late.Late` overrides the four methods that a form with parameters can reach."""

    known: tuple[Linear, ...] = ()  # forms that are nonnegative here

    def __init__(self, term_at: Callable[[Place], t.Term]):
        self.term_at = term_at
        self._done: dict[tuple[object, ...], t.Term] = {}

    @property
    def size(self) -> int:
        return len(self._done)

    def relation(self, relation: t.Relation, times: Times) -> t.Relation:
        """A side that reaches before the start becomes a quotient with no value, which `reason_for` knows."""

        def side(term: t.Term) -> t.Term:
            try:
                return self.term(term, times)
            except BeforeTheStart as reason:
                return t.Divide(t.zero(term.shape), t.Defined(str(reason), number(0)))

        expanded = relation.map(side)
        is_spoilt = isinstance(expanded, t.Attains) and not isinstance(expanded.right, t.Reduce)
        return t.Relation(expanded.left, expanded.sign, expanded.right) if is_spoilt else expanded

    def term(self, term: t.Term, times: Times) -> t.Term:
        if not is_timed(term):
            return term
        key = (term, *map(times.get, naturals_in(term)))
        if key not in self._done:
            if len(self._done) > MAX_NODES:
                raise Undecided("the formula is too long at these times")
            expanded = self._expand(term, times)
            if isinstance(expanded, t.Series) and not isinstance(term, t.Series):
                expanded = t.Defined("", expanded)  # or an entry of it would ask less of its convergence
            hash(expanded)  # now, from those of its parts, and not later by a deep recursion
            self._done[key] = expanded
        return self._done[key]

    def _expand(self, term: t.Term, times: Times) -> t.Term:
        if isinstance(term, t.Symbol):
            return form(term, times).term
        if not isinstance(term, t.TimedNode):
            return t.map_children(term, lambda child: self.term(child, times))
        match term:
            case t.At(sequence, positions):
                return self.at(sequence, tuple(self.from_zero(each, times) for each in positions))
            case t.Position(operand):
                return self.from_zero(operand, times).term
            case t.Raised(base, exponent):
                return self.power(self.term(base, times), self.whole(exponent, times))
            case t.Iterate():
                return self.iterate(term, times, self.from_zero(term.count, times, NEGATIVE_COUNT))
            case t.Accumulate():
                parts = self.parts(term, times, self.whole(term.lower, times), self.whole(term.upper, times))
                if term.operation == "sum":
                    return combined(t.Add, parts or [t.zero(term.shape)])
                return combined(t.Multiply, parts or [number(1)])
        assert_never(term)

    def whole(self, term: t.Term, times: Times) -> Linear:
        for each in t.subterms(term):
            if isinstance(each, t.Position):
                self.from_zero(each.operand, times)
        return form(term, times)

    def from_zero(self, term: t.Term, times: Times, reason: str = NEGATIVE_POSITION) -> Linear:
        value = self.whole(term, times)
        if not is_nonnegative(value, self.known):
            raise BeforeTheStart(reason)
        return value

    def at(self, sequence: t.Symbol, positions: tuple[Linear, ...]) -> t.Term:
        return self.term_at(Place(sequence, tuple(map(_number, positions))))

    def power(self, base: t.Term, exponent: Linear) -> t.Term:
        return t.Power(base, _number(exponent))

    def iterate(self, term: t.Iterate, times: Times, count: Linear) -> t.Term:
        return self.applied(term, times, self.term(term.start, times), _number(count))

    def applied(self, term: t.Iterate, times: Times, value: t.Term, count: int) -> t.Term:
        for _ in _up_to(count):
            value = self.term(t.substitute(term.body, {term.variable: value}), times)
            require_shallow(value)
        return value

    def parts(self, term: t.Accumulate, times: Times, lower: Linear, upper: Linear) -> list[t.Term]:
        steps = _up_to(_number(upper - lower + 1))
        return [self.term(term.body, {**times, term.variable: lower + step}) for step in steps]


def _number(value: Linear) -> int:
    if value.slopes:
        raise Undecided("a natural has no number")
    return value.constant


def _up_to(count: int) -> range:
    if count > MAX_COUNT:
        raise Undecided(f"a sum or an iterate has more than {MAX_COUNT} terms")
    return range(count)
