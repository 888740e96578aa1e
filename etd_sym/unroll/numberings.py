"""Numbers for the naturals and times of a step that its linear assumptions allow, the least first."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from heapq import merge
from itertools import islice
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.numbers.budget import Undecided
from etd_sym.unroll.expansion import naturals_in
from etd_sym.unroll.linear import Linear, Times, cases, is_met, is_restriction

MOST = 200

Numbering = tuple[tuple[t.Symbol, int], ...]


class Numberings(NamedTuple):
    first: tuple[Numbering, ...]
    are_all: bool
    far: tuple[Numbering, ...] = ()  # a few beyond those


def as_times(numbering: Numbering) -> Times:
    return {natural: Linear(value) for natural, value in numbering}


def with_ties(naturals: Sequence[t.Symbol], context: t.Context) -> tuple[t.Symbol, ...]:
    """These, and the naturals that linear assumptions tie to them, in the order of their declarations."""
    ties = t.connected(filter(is_restriction, context.assumptions), naturals, lambda each: naturals_in(*each.sides))
    tied = {*naturals, *(natural for each in ties for natural in naturals_in(*each.sides))}
    return tuple(each for each in context.symbols if each in tied)


@lru_cache(maxsize=64)
def numberings(naturals: tuple[t.Symbol, ...], context: t.Context) -> Numberings:
    """By their largest number, and then their sum."""
    own = [each for each in context.assumptions if is_restriction(each) and {*naturals_in(*each.sides)} <= {*naturals}]
    cones: list[Times] = []
    is_whole = False
    with suppress(Undecided):
        for times, is_allowed in cases(naturals, lambda times: all(is_met(each, times) for each in own)):
            cones += [times] * is_allowed
        is_whole = True
    first = list(islice(merge(*map(_points, cones), key=size_of), MOST + 1))
    far = {_point(cone, steps) for cone in cones[-3:] for far in (12, 20, 33, 64, 100) for steps in _rays(cone, far)}
    return Numberings(tuple(first[:MOST]), is_whole and len(first) <= MOST, tuple(sorted(far, key=size_of)))


def size_of(numbering: Numbering) -> tuple[int, ...]:
    values = [value for _, value in numbering]
    return max(values, default=0), sum(values), *values


def _parameters(cone: Times) -> list[t.Symbol]:
    return list(dict.fromkeys(each for value in cone.values() for each, _ in value.slopes))


def _point(cone: Times, steps: Sequence[int]) -> Numbering:
    at = {each: Linear(step) for each, step in zip(_parameters(cone), steps, strict=True)}
    return tuple((natural, value.at(at).constant) for natural, value in cone.items())


def _rays(cone: Times, far: int) -> list[list[int]]:
    places = range(len(_parameters(cone)))
    return [[far for _ in places], *([far * (place == one) for place in places] for one in places)]


def _points(cone: Times) -> Iterator[Numbering]:
    """In their order. No step along a parameter lowers a number, so the next is always beside an earlier one."""
    start = (0,) * len(_parameters(cone))
    waiting, seen = {start: _point(cone, start)}, {start}
    while waiting:
        steps = min(waiting, key=lambda each: size_of(waiting[each]))
        yield waiting.pop(steps)
        for place in range(len(steps)):
            if (further := (*steps[:place], steps[place] + 1, *steps[place + 1 :])) not in seen:
                seen.add(further)
                waiting[further] = _point(cone, further)
