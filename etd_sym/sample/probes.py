"""Tries a law in floats at many values of its variables at once. That spares most proofs that would fail."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import NamedTuple

from etd_sym.evaluate.floats import BatchArithmetic
from etd_sym.evaluate.walk import Indices, Undecided, Walk, every_state
from etd_sym.numbers.lazy import np
from etd_sym.sample.budget import Budget, evaluation_cost
from etd_sym.sample.dependence import symbols_of
from etd_sym.sample.domains import domain_of
from etd_sym.sample.values import Sizes, Values, array_shape
from etd_sym.terms import Array, Law, Lines, Relation, Symbol

_COUNT = 192  # numpy takes hardly longer for so many than for one
_FEW = 64
_ROUNDING = 1e-10  # as a share of the sides' size
_SCALES = (1, 1, 1, 1, 1, 1 / 8, 1 / 512, 8, 512)  # slopes show at large values, and tangents at small ones
_SHARE_OF_CORNERS = 0.75  # among policies and distributions
_DENOMINATOR = 10**6
_COST = 25
_BATCH_FACTOR = 2.5  # against one evaluation


class Breach(NamedTuple):
    """Values of the variables, and members for the indices, at which the premises hold and the conclusion fails."""

    values: Values
    states: Indices


class Probing:
    """The outcome at all probes."""

    def __init__(self, law: Law, sizes: Sizes, values: Values, budget: Budget):
        budget.spend(_COST + _BATCH_FACTOR * evaluation_cost(law.sides, sizes))
        self._states = list(every_state(law.sides, sizes))
        try:
            with np.errstate(all="ignore"):
                arithmetic = BatchArithmetic({})
                known = {symbol: arithmetic.constant(values[symbol].rows) for symbol in symbols_of(law)}
                self._probes = _probes(law, sizes, known, _COUNT)
                self._excesses = _excesses(law, sizes, known | self._probes)[..., 0]
        except Undecided:
            self._excesses = np.zeros((1, 1))  # it is left to the proof

    @property
    def passes(self) -> bool:
        return not self._excesses.any()

    @property
    def excess(self) -> float:
        return float(self._excesses.max())

    def worst(self) -> Breach:
        place, probe = np.unravel_index(self._excesses.argmax(), self._excesses.shape)
        values = {}
        for variable, stack in self._probes.items():
            numbers = (Fraction(number).limit_denominator(_DENOMINATOR) for number in stack[probe].flat)
            values[variable] = domain_of(variable.kind).project(Array(stack.shape[-2:], tuple(numbers)))
        return Breach(values, self._states[place])


def worst_excesses(law: Law, sizes: Sizes, stacks: Mapping[Symbol, np.ndarray]) -> np.ndarray:
    """For each of many assignments, at fewer probes."""
    known = {symbol: stacks[symbol] for symbol in symbols_of(law)}
    return _excesses(law, sizes, known | _probes(law, sizes, known, _FEW)).max(axis=(0, 1))


def _excesses(law: Law, sizes: Sizes, stacks: Mapping[Symbol, np.ndarray]) -> np.ndarray:
    """By state, probe and assignment."""
    walk = Walk(BatchArithmetic(stacks), sizes)
    return np.array(np.broadcast_arrays(*(_breaches(law, walk, at) for at in every_state(law.sides, sizes))))


def _breaches(law: Law, walk: Walk[np.ndarray], states: Indices) -> np.ndarray:
    """For each probe, by how much it breaks the law: 0 if it does not."""
    excess = _excess(law.conclusion, walk, states)
    for premise in law.premises:
        excess = excess * (_excess(premise, walk, states) == 0)
    return excess


def _excess(relation: Relation, walk: Walk[np.ndarray], states: Indices) -> np.ndarray:
    sides = relation.sides[::-1] if relation.sign in (">", ">=") else relation.sides
    smaller, larger = (walk.value(side, states) for side in sides)
    gap, size = smaller - larger, 1 + abs(smaller) + abs(larger)
    if relation.sign == "!=":
        excess = (gap == 0).all(axis=(-2, -1)) * _ROUNDING
    else:
        gap = abs(gap) if relation.sign == "=" else gap
        breaks = gap >= 0 if relation.sign in ("<", ">") else gap > _ROUNDING * size
        excess = (breaks * (gap / size + _ROUNDING)).sum(axis=(-2, -1))
    return np.atleast_2d(np.where(np.isfinite(gap).all(axis=(-2, -1)), excess, _ROUNDING))


def _probes(law: Law, sizes: Sizes, known: Mapping[Symbol, np.ndarray], count: int) -> dict[Symbol, np.ndarray]:
    """Some are scaled by a weight in the law, and some lie beside one of its symbols or an earlier variable.

    They have an axis of their own, before that of the assignments.
    """
    probes: dict[Symbol, np.ndarray] = {}
    for place, variable in enumerate(law.variables):
        stack, turns = _patterns(variable, array_shape(variable, sizes), place)
        stack, turns = stack[:count, None], turns[:, :count]
        if variable.kind.independent:
            raise Undecided("floats cannot tell the rank")
        if variable.kind.is_free:
            alike = [value for symbol, value in known.items() if symbol.shape == variable.shape and _is_tame(value)]
            weights = [each for value in alike if (value > 0).all() for each in (value, 1 / value)]
            stack = stack * _in_turn([np.ones_like(stack), *weights], turns[0])
            earlier = [value for symbol, value in probes.items() if symbol.shape == variable.shape]
            stack = stack + _in_turn([*earlier[-1:] * (2 + len(alike)), np.zeros_like(stack), *alike], turns[1])
        probes[variable] = stack
    return probes


def _is_tame(value: np.ndarray) -> bool:
    return bool(1e-100 < abs(value).max() < 1e100)


def _in_turn(options: list[np.ndarray], turns: np.ndarray) -> np.ndarray:
    return np.stack(np.broadcast_arrays(*options))[turns % len(options), np.arange(len(turns))]


@lru_cache(maxsize=256)
def _patterns(variable: Symbol, shape: tuple[int, int], seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Corners of the usual balls and cones, and a few other points; and two random numbers for each."""
    random, domain, count = np.random.default_rng(seed), domain_of(variable.kind), prod(shape)
    each = _COUNT // 6
    signs = random.choice((1.0, -1.0), (each, 1))
    parts = [
        *(random.choice((1.0, -1.0), (each, count)) for _ in range(2)),
        signs * np.eye(count)[random.integers(count, size=each)],
        signs * random.integers(2, size=(each, count)),
        signs * random.choice((0.0, 1.0, 1.0), (each, 1)) * np.ones(count),
        random.integers(-8, 9, (each, count)) / 4,
    ]
    stack = random.permutation(np.concatenate(parts)).reshape(_COUNT, *shape)
    if variable.kind.sums:
        weights, axis = random.random(stack.shape), -1 if variable.kind.sums.lines is Lines.ROWS else -2
        is_corner = random.random((_COUNT, 1, 1)) < _SHARE_OF_CORNERS
        weights = np.where(is_corner, weights == weights.max(axis, keepdims=True), weights)
        stack = domain.normalise(np.maximum(weights, domain.excludes_low / 512))
    else:
        stack = np.maximum(abs(stack), domain.excludes_low / 64) if domain.low == 0 else stack
        stack = stack * random.choice(_SCALES, (_COUNT, 1, 1))
    return stack, random.integers(1 << 16, size=(2, _COUNT))
