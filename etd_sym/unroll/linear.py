"""Linear forms in naturals, and the splitting of all their values into cases in which each form has one sign."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from typing import TypeVar

from etd_sym import terms as t
from etd_sym.evaluate.near import SIGNS
from etd_sym.numbers.budget import Undecided

MAX_CASES = 4_000

T = TypeVar("T")


@dataclass(frozen=True)
class Linear:
    constant: int = 0
    slopes: tuple[tuple[t.Symbol, int], ...] = ()

    @staticmethod
    def of(natural: t.Symbol) -> Linear:
        return Linear(0, ((natural, 1),))

    def __add__(self, other: Linear | int) -> Linear:
        if isinstance(other, int):
            return Linear(self.constant + other, self.slopes)
        slopes = dict(self.slopes)
        for natural, slope in other.slopes:
            slopes[natural] = slopes.get(natural, 0) + slope
        kept = sorted((each for each in slopes.items() if each[1]), key=lambda each: (each[0].name, each[0].serial))
        return Linear(self.constant + other.constant, tuple(kept))

    def __mul__(self, factor: int) -> Linear:
        return Linear(self.constant * factor, tuple((each, slope * factor) for each, slope in self.slopes if factor))

    def __neg__(self) -> Linear:
        return self * -1

    def __sub__(self, other: Linear | int) -> Linear:
        return self + -other

    def at(self, times: Times) -> Linear:
        parts = (times.get(natural, Linear.of(natural)) * slope for natural, slope in self.slopes)
        return sum(parts, Linear(self.constant))

    @property
    def term(self) -> t.Term:
        parts: list[t.Term] = [each if slope == 1 else t.Multiply(number(slope), each) for each, slope in self.slopes]
        return reduce(t.Add, parts + [number(self.constant)] * bool(self.constant or not parts))


Times = Mapping[t.Symbol, Linear]
"""A value for each of some naturals: a number, or a form in the parameters of a case."""


def number(value: int | Fraction) -> t.Number:
    return t.Number(Fraction(value))


@lru_cache(maxsize=1 << 12)
def linear(term: t.Term) -> Linear | None:
    match term:
        case t.Number(value) if value.denominator == 1:
            return Linear(value.numerator)
        case t.Symbol() if term.kind.whole:
            return Linear.of(term)
        case t.Defined(body=inner) | t.Apply(body=inner) | t.Position(inner):
            return linear(inner)
        case t.Negate(inner) if form := linear(inner):
            return -form
        case t.Add(left, right) | t.Subtract(left, right) if (first := linear(left)) and (second := linear(right)):
            return first + second if isinstance(term, t.Add) else first - second
        case t.Multiply(left, right) if (first := linear(left)) and (second := linear(right)):
            return None if first.slopes and second.slopes else _product(first, second)
    return None


def _product(first: Linear, second: Linear) -> Linear:
    return first * second.constant if first.slopes else second * first.constant


def form(term: t.Term, times: Times) -> Linear:
    if (found := linear(term)) is None:
        raise Undecided("a time is not linear")
    return found.at(times)


@lru_cache(maxsize=1 << 12)
def is_restriction(relation: t.Relation) -> bool:
    """Whether it compares two linear forms, which always have a value."""
    is_total = not any(isinstance(each, t.Timed | t.Apply) for each in t.subterms(*relation.sides))
    return is_total and all(map(linear, relation.sides))


class Split(Exception):
    """The form may be negative at some values of its parameters, and not at others."""

    def __init__(self, form: Linear):
        self.form = form


def is_nonnegative(form: Linear, known: Sequence[Linear] = ()) -> bool:
    """The one answer for all natural parameters at which the `known` forms are nonnegative. Raises `Split`."""
    for answer, claim in ((True, form), (False, -form - 1)):
        for rest in (claim, *(claim - each for each in known), claim - sum(known, Linear())):
            if rest.constant >= 0 and all(slope > 0 for _, slope in rest.slopes):
                return answer
    raise Split(form)


def is_met(restriction: t.Relation, times: Times, known: Sequence[Linear] = ()) -> bool:
    gap, signs = form(restriction.left, times) - form(restriction.right, times), SIGNS.get(restriction.sign, {-1, 1})
    if (1 in signs) != (0 in signs) and is_nonnegative(gap - 1, known):
        return 1 in signs
    if (-1 in signs) != (0 in signs) and not is_nonnegative(gap, known):
        return -1 in signs
    return 0 in signs


def parameter(name: str, place: int) -> t.Symbol:
    """No declared symbol has a negative serial."""
    return t.Symbol(name, t.SCALAR, t.Kind.NATURAL, -1 - place)


def cases(naturals: Sequence[t.Symbol], work: Callable[[Times], T]) -> Iterator[tuple[Times, T]]:
    """The result of `work` in each of some cases that cover all values, split for as long as it raises `Split`."""
    waiting: list[Times] = [{each: Linear.of(parameter("u", place)) for place, each in enumerate(naturals)}]
    for _ in range(MAX_CASES):
        times = waiting.pop()
        try:
            result = work(times)
        except Split as split:
            waiting += [{each: value.at(half) for each, value in times.items()} for half in _halves(split.form)]
        else:
            yield times, result
        if not waiting:
            return
    raise Undecided("the times fall into too many cases")


def _halves(form: Linear) -> tuple[Times, Times]:
    """Either u >= w or u < w, which is a step of Euclid's algorithm on their slopes. Or else u >= 1 or u = 0."""
    rising, falling = ([each for each, slope in form.slopes if slope * sign > 0] for sign in (1, -1))
    if rising and falling:
        both = Linear.of(rising[0]) + Linear.of(falling[0])
        return {rising[0]: both}, {falling[0]: both + 1}
    first = (rising or falling)[0]
    return {first: Linear.of(first) + 1}, {first: Linear()}


def matched(
    patterns: Sequence[t.Term], positions: Sequence[Linear], variables: Sequence[t.Symbol], times: Times
) -> tuple[dict[t.Symbol, Linear], list[Linear]] | None:
    """The only values of the variables at which the patterns may be the positions, and the gaps that must then be 0.

    None if the patterns do not give the variables one after another.
    """
    found = {each: value for each, value in times.items() if each not in variables}
    pairs = [(form(pattern, {}), position) for pattern, position in zip(patterns, positions, strict=True)]
    for pattern, position in pairs * len(pairs):
        match [(each, slope) for each, slope in pattern.slopes if each in variables and each not in found]:
            case [(variable, 1 | -1 as slope)]:
                found[variable] = (position - pattern.at(found | {variable: Linear()})) * slope
    if not all(each in found for each in variables):
        return None
    return found, [position - pattern.at(found) for pattern, position in pairs]
