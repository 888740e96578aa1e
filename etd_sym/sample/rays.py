"""Meets inequalities about eigenvalues by moving a value along a ray: it is shifted by I, scaled, or drawn to a bound.

Tangents are slow to enter such sets, while a ray keeps what makes the value telling, such as its skew part. Floats
find where the ray enters, and the exact test is the caller's.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import islice
from random import Random
from typing import NamedTuple

from etd_sym.evaluate.floats import BatchArithmetic
from etd_sym.evaluate.walk import NoValue, Undecided, Walk, every_state
from etd_sym.numbers.lazy import np
from etd_sym.sample.budget import Budget, evaluation_cost, spectra_cost
from etd_sym.sample.dependence import Dependence, dependence_of_term, depends_on
from etd_sym.sample.domains import domain_of
from etd_sym.sample.linearising import numbers_of
from etd_sym.sample.simpler import simplest_between
from etd_sym.sample.squares import diagonal, draw_semidefinite
from etd_sym.sample.styles import Style, proportion, tiny
from etd_sym.sample.values import Sizes, Values
from etd_sym.terms import SCALAR, Array, Relation, Subtract, Symbol, Term, free_indices, symbols_in
from etd_sym.terms.matrices import Ordered, as_ordered

_POWERS = (*range(1, 8), 9, 11, 14, 17, 20, 26, 33, 40)
_OUTWARD = (0.0, *(2.0**-power for power in _POWERS[::-1]), 1.0, *(2.0**power for power in _POWERS))
_GROWING = (1.0, *(2.0**power for power in _POWERS))
_SHRINKING = (1.0, 0.875, 0.75, *(2.0**-power for power in _POWERS), 0.0)
_SUBDIVISIONS = 32
_ROUNDS_TO_A_ROOT = 10  # of subdividing, which gives 45 bits
_ROUNDS_TO_A_SHORT_ROOT = 4
_SMALL_CENTRE = Fraction(1, 16)
_ROUNDING = 1e-12  # of a side, beside the largest entry of the value
_MARGIN = 1e-3  # likewise, for a strict inequality; a narrower one makes long numbers

_CHANCE_OF_A_DRAWN_GAP = 0.6
_CHANCE_OF_THE_EDGE = 0.7
_BATCH_COST = 12  # beside the evaluation of the assumptions
_BATCH_FACTOR = 1.5  # against one evaluation


class _Ray(NamedTuple):
    """The points base + t * direction. The first of the stops gives the value that is to be moved."""

    base: Array
    direction: Array
    stops: tuple[float, ...]

    def at(self, parameter: Fraction) -> Array:
        return _plus(self.base, self.direction, parameter)

    def stack(self, parameters: np.ndarray) -> np.ndarray:
        return _floats(self.base) + parameters[:, None, None] * _floats(self.direction)


class RaySearch:
    """For one symbol, while all others are fixed. `is_allowed` tests a value's kind and some assumptions exactly."""

    def __init__(
        self,
        symbol: Symbol,
        sizes: Sizes,
        values: Values,
        style: Style,
        rng: Random,
        budget: Budget,
        is_allowed: Callable[[Array, Sequence[Relation]], bool],
    ):
        self.symbol, self.sizes, self.values, self.style = symbol, sizes, values, style
        self.rng, self.budget, self.is_allowed = rng, budget, is_allowed
        self.domain = domain_of(symbol.kind)
        self.is_square = len(symbol.shape.axes) == 2 and symbol.shape.rows == symbol.shape.columns

    def meeting(self, start: Array, met: Sequence[Relation], wanted: Sequence[Relation], fresh: bool) -> Array | None:
        """Adds one assumption after another to those that are met. Only a `fresh` value may be moved far."""
        # A shift would undo a bound on a norm, while scaling keeps a matrix definite.
        order = sorted(self.rng.sample(wanted, len(wanted)), key=lambda each: as_ordered(each) is None)
        orders = [ordered for ordered in map(as_ordered, order) if ordered]
        value: Array | None = start
        for count, assumption in enumerate(order, 1):
            if value is not None and not self.is_allowed(value, [assumption]):
                so_far = [*met, *order[:count]]
                candidates = self._candidates(value, so_far, orders, fresh)
                value = next((each for each in candidates if self.is_allowed(each, so_far)), None)
        return value

    def crossings(self, start: Array, equation: Relation, exactly: bool) -> Iterator[Array]:
        """Values that meet an equation between scalars to the precision of floats, or short ones that may `exactly`."""
        if equation.left.shape != SCALAR or any(map(free_indices, equation.sides)):
            return
        found = (self._crossing(ray, equation, exactly) for ray in self._rays(start, ()))
        # Where one is irrational, so are the others.
        yield from islice(filter(None, found), 1 if exactly else None)

    def _crossing(self, ray: _Ray, equation: Relation, exactly: bool) -> Array | None:
        ends = np.array(ray.stops)
        with suppress(Undecided, OverflowError, np.linalg.LinAlgError):
            for turn in range(_ROUNDS_TO_A_SHORT_ROOT if exactly else _ROUNDS_TO_A_ROOT):
                stops = np.linspace(ends[0], ends[1], _SUBDIVISIONS + 1) if turn else ends
                signs = np.sign(self._gaps(equation, ray.stack(stops)))
                if not (changes := np.flatnonzero(signs[:-1] * signs[1:] <= 0)).size:
                    return None
                ends = stops[changes[0] : changes[0] + 2]
            return ray.at(simplest_between(*map(Fraction, ends)))
        return None

    def _candidates(
        self, start: Array, assumptions: Sequence[Relation], orders: Sequence[Ordered], fresh: bool
    ) -> Iterator[Array]:
        ordered = as_ordered(assumptions[-1])
        if fresh and ordered and self.is_square and self.rng.random() < _CHANCE_OF_A_DRAWN_GAP:
            yield from self._with_drawn_gap(start, ordered)
        if self.style is Style.GENERIC:
            *met, last = assumptions
            assumptions = [*met, Relation(last.left, "<" if last.sign in ("<", "<=") else ">", last.right)]
        for ray in self._rays(start, orders):
            with suppress(Undecided, OverflowError, np.linalg.LinAlgError):
                yield from map(ray.at, self._parameters(ray, assumptions, fresh))

    def _with_drawn_gap(self, start: Array, ordered: Ordered) -> Iterator[Array]:
        """Where the gap is a multiple of the symbol and a constant, its form can be any, such as a singular one."""
        if (
            dependence_of_term(ordered.gap, self.symbol) is not Dependence.AFFINE
            or ordered.gap.shape != self.symbol.shape
        ):
            return
        unit = diagonal([1] * len(start.rows))
        gap, moved = (self._value_of(ordered.gap, each) for each in (start, _plus(start, unit)))
        if gap and moved and (slope := moved.flat[0] - gap.flat[0]):
            wished = draw_semidefinite(len(start.rows), self.style, self.rng)
            yield _plus(start, _plus(wished, _symmetric_part(gap), -1), 1 / slope)

    def _rays(self, start: Array, orders: Sequence[Ordered]) -> Iterator[_Ray]:
        """Shifts and scalings are cheapest. Then towards the bounds, and last towards other values of the kind."""
        zero = start.map(lambda entry: Fraction(0))
        scalings = [_Ray(zero, start, _SHRINKING), _Ray(zero, start, _GROWING)]
        if not self.symbol.kind.sums:
            unit = diagonal([1] * len(start.rows)) if self.is_square else start.map(lambda entry: Fraction(1))
            shifts = [_Ray(start, _plus(zero, unit, sign), _OUTWARD) for sign in (1, -1)]
            yield from [*shifts, *scalings] if orders and self.is_square else [*scalings, *shifts]
        for centre in self._centres(start, orders):
            yield _Ray(centre, _plus(start, centre, -1), _SHRINKING)

    def _centres(self, start: Array, orders: Sequence[Ordered]) -> Iterator[Array]:
        sides = (side for each in orders for side in (each.left, each.right) if side.shape == self.symbol.shape)
        values = (self._value_of(side, start) for side in sides if not depends_on(side, self.symbol))
        if bounds := [_symmetric_part(each) for each in values if each]:
            middle = reduce(_plus, bounds).map(lambda entry: entry / len(bounds))
            yield _plus(middle, _plus(start, _symmetric_part(start), -1))
            yield from dict.fromkeys([middle, *bounds])
        if len(start.flat) > 1:
            yield self.domain.project(start.map(lambda entry: Fraction(1)))
            yield (simplest := self.domain.draw(start.shape, Style.SIMPLEST, self.rng))
            yield self.domain.project(simplest.map(lambda entry: entry * _SMALL_CENTRE))

    def _parameters(self, ray: _Ray, assumptions: Sequence[Relation], fresh: bool) -> Iterator[Fraction]:
        """At which the ray may be inside, the most wanted first."""
        stops = np.array(ray.stops)
        inside = self._holds(assumptions, ray.stack(stops))
        inside[0] = False
        if not inside.any():
            return
        first = int(inside.argmax())
        outer, inner = ray.stops[first - 1], ray.stops[first]
        for _ in range(4 if self.style is Style.EXTREME else 2):
            finer = np.linspace(outer, inner, _SUBDIVISIONS + 1)
            place = int(np.append(self._holds(assumptions, ray.stack(finer[1:-1])), True).argmax())
            outer, inner = finer[place], finer[place + 1]
        near, edge = Fraction(inner), simplest_between(Fraction(outer), Fraction(inner))
        goes_on = first + 1 < len(stops) and inside[first + 1]
        far = Fraction(stops[first + 1 if goes_on else first])
        if self.style is Style.GENERIC:
            # A stop next to 0 is no measure of how much room there is.
            far = next((Fraction(each) for each in stops[first:][inside[first:]] if abs(each - inner) >= 1), far)
            middle = simplest_between(near + (far - near) / 2, far - (far - near) / 8)
            yield middle + simplest_between((far - near) / -4, (far - near) / -8) * proportion(self.style, self.rng)
        elif self.style is not Style.SIMPLEST and (not fresh or self.rng.random() < _CHANCE_OF_THE_EDGE):
            if assumptions[-1].sign in ("<", ">") and self.style is not Style.EXTREME:
                yield simplest_between(near, near + (far - near) / 16)
            yield edge  # which is the very one, if that is a short number
            if self.style is Style.EXTREME:
                yield edge + tiny(self.rng) * (abs(edge) or 1) * (1 if inner > outer else -1)
            yield simplest_between(near, near + 4 * (near - Fraction(outer)))
        yield simplest_between(near, far)
        yield Fraction(stops[first])

    def _holds(self, assumptions: Sequence[Relation], stack: np.ndarray) -> np.ndarray:
        """For each of a stack of values, as far as floats can tell."""
        walk = self._walk(assumptions, stack)
        scale = abs(stack).max(axis=(1, 2), keepdims=True)
        holds = np.asarray(((stack >= self.domain.low) & (stack <= self.domain.high)).all(axis=(1, 2)))
        with np.errstate(all="ignore"):
            if self.symbol.kind.definite:
                holds &= np.linalg.eigvalsh(stack)[:, 0] >= -_ROUNDING * scale.ravel()
            for assumption in assumptions:
                for states in every_state(assumption.sides, self.sizes):
                    left, right = (walk.value(side, states) for side in assumption.sides)
                    is_strict = assumption.sign in ("<", ">") and self.style is not Style.EXTREME
                    rounding = (_MARGIN if is_strict else _ROUNDING) * (scale + abs(left) + abs(right))
                    holds &= _compared(left - right, assumption.sign, rounding).all(axis=(1, 2))
        return holds

    def _gaps(self, equation: Relation, stack: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self._walk([equation], stack).value(Subtract(*equation.sides)).ravel()

    def _walk(self, assumptions: Sequence[Relation], stack: np.ndarray) -> Walk[np.ndarray]:
        sides = tuple(side for each in assumptions for side in each.sides)
        self.budget.spend(_BATCH_COST + _BATCH_FACTOR * evaluation_cost(sides, self.sizes))
        self.budget.spend(spectra_cost(sides, self.sizes, len(stack)))
        others = {symbol: _floats(self.values[symbol])[None] for symbol in symbols_in(*sides) if symbol != self.symbol}
        return Walk(BatchArithmetic(others | {self.symbol: stack}), self.sizes)

    def _value_of(self, term: Term, value: Array) -> Array | None:
        """Of a term of the symbol's shape."""
        self.budget.spend(evaluation_cost((term,), self.sizes))
        with suppress(NoValue, Undecided):
            if not free_indices(term):
                return value.with_flat(numbers_of(term, self.sizes, self.values | {self.symbol: value}))
        return None


def _compared(difference: np.ndarray, sign: str, rounding: np.ndarray) -> np.ndarray:
    if sign == "=":
        return abs(difference) <= rounding
    slack = difference if sign.startswith(">") else -difference
    return slack >= -rounding if sign.endswith("=") else slack > rounding


def _floats(value: Array) -> np.ndarray:
    return np.array([entry.numerator / entry.denominator for entry in value.flat]).reshape(value.shape)


def _plus(first: Array, second: Array, factor: Fraction | int = 1) -> Array:
    return first.with_flat(a + factor * b if b else a for a, b in zip(first.flat, second.flat, strict=True))


def _symmetric_part(square: Array) -> Array:
    return _plus(square, square.transposed).map(lambda entry: entry / 2)
