"""The values of each kind. All searches draw and change values through a `Domain`, and so know of no kind.

Each operation proposes an array and then projects it, so whatever a domain gives is of its kind. A new domain needs
only `project`. It overrides the proposals where it knows better ones.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from fractions import Fraction
from functools import cache
from math import inf, prod
from random import Random

import numpy as np

from etd_sym.sample.patterns import matrix_pattern, unit_row, vector_pattern
from etd_sym.sample.simpler import simpler_arrays, simpler_numbers
from etd_sym.sample.styles import Style, distinct_numbers, proportion, tiny
from etd_sym.sample.values import to_flint
from etd_sym.terms import Array, Kind, Lines

_ROW_AXIS, _COLUMN_AXIS = -2, -1

_MAX_BITS = 200
"""Of a mutated denominator. Repeated mutation would lengthen it without end."""

_MAX_ROUNDED = 1e30  # a larger number is left as it is, since it may not fit a float

# How often a draw or a mutation takes each turn. Any odds serve that leave no turn rare.
_CHANCE_OF_SIGNS = 0.4
_CHANCE_OF_LEAKS = 0.4
_CHANCE_OF_A_SWAP = 0.15
_CHANCE_OF_A_NEW_ROW = 0.6


class Inflow(Enum):
    """How a chain gets to the copies of a state."""

    SHARED = auto()  # they share what the state had, which keeps stationarity, reversibility and fixed points
    NEVER = auto()
    IN_SERIES = auto()  # the state leads to its copy, which makes paths longer


class Domain:
    """All real arrays. Subclasses narrow it. A family's members are each of the kind, and otherwise unrelated."""

    low, high = -inf, inf  # of each entry
    excludes_low = False
    is_box = True  # the bounds are all that it asks
    inflows: tuple[Inflow, ...] = (Inflow.SHARED,)  # those that make a difference to it

    def project(self, value: Array) -> Array:
        """A value of the domain that resembles this one, and is this one if it is in the domain already."""
        return value

    def contains(self, value: Array) -> bool:
        return self.project(value) == value

    def allows_shape(self, shape: tuple[int, ...]) -> bool:
        """Whether it has a value of the shape. No other method may be asked for one that it has not."""
        return True

    def normalise(self, stack: np.ndarray) -> np.ndarray:
        """As `project`, but roughly, for a stack of float arrays whose entries are within the bounds."""
        return stack

    def draw(self, shape: tuple[int, ...], style: Style, rng: Random) -> Array:
        *family, rows, columns = shape
        members = [self._draw_member(rows, columns, style, rng) for _ in range(prod(family))]
        return self.project(Array.from_members(tuple(family), members))

    def mutate(self, value: Array, rng: Random) -> Array:
        """With a change at one place."""
        return self.project(self._mutate_at(value, rng.randrange(len(value.flat)), rng).map(_shortened))

    def grow(self, value: Array, axes: Sequence[int], originals: Sequence[int], inflow: Inflow) -> Array:
        """With a copy of each of these states added at the end of the axes."""
        return self.project(self._with_copies(value, axes, originals, inflow))

    def crop(self, value: Array, shape: tuple[int, ...]) -> Array:
        """With only the first states."""
        for axis, length in enumerate(shape):
            value = value.take(axis, range(length))
        return self.project(value)

    def without_state(self, value: Array, axes: Sequence[int], state: int, bypass: bool) -> Array:
        """With one state struck from the axes. With `bypass`, a chain that would enter it goes where it leads."""
        for axis in axes:
            value = value.take(axis, [other for other in range(value.shape[axis]) if other != state])
        return self.project(value)

    def simpler(self, value: Array) -> Iterator[Array]:
        """Values to try in its place, the simplest first."""
        return map(self.project, simpler_arrays(value))

    def simpler_at(self, value: Array, position: int) -> Iterator[Array]:
        return (self.project(value.with_entry(position, each)) for each in simpler_numbers(value.flat[position]))

    def _draw_member(self, rows: int, columns: int, style: Style, rng: Random) -> Array:
        shape = rows, columns
        match style:
            case Style.SIMPLEST:
                return Array.tabulate(shape, lambda row, column: row == column or 1 in shape)
            case Style.GENERIC:
                return Array(shape, distinct_numbers(rows * columns, (1, -1) if self.low < 0 else (1,), rng))
            case Style.SMALL:
                return Array.tabulate(shape, lambda row, column: rng.randint(-3, 3))
        pattern = vector_pattern(*shape, rng) if 1 in shape else self._varied(matrix_pattern(*shape, rng), rng)
        return pattern if style in (Style.STRUCTURED, Style.LOW, Style.HIGH) else _stretched(pattern, rng)

    def _varied(self, pattern: Array, rng: Random) -> Array:
        if rng.random() < _CHANCE_OF_SIGNS:
            return pattern.map(lambda entry: entry * rng.choice((1, -1, 2)))
        rows, columns = pattern.shape
        return pattern.transposed if rows == columns and rng.random() < 1 / 2 else pattern

    def _mutate_at(self, value: Array, position: int, rng: Random) -> Array:
        numbers = value.flat
        number, largest = numbers[position], max(map(abs, numbers)) or Fraction(1)
        if len(numbers) > 1 and rng.random() < _CHANCE_OF_A_SWAP:
            other = rng.randrange(len(numbers))
            return value.with_entry(position, numbers[other]).with_entry(other, number)
        changes: tuple[Callable[[], Fraction], ...] = (
            lambda: Fraction(0),
            lambda: -number,
            lambda: rng.choice(numbers),
            lambda: largest * rng.choice((1, -1)),
            lambda: number * _factor(rng),
            lambda: number * _factor(rng),
            lambda: 1 - (1 - number) * _factor(rng),
            lambda: number + largest * Fraction(rng.randint(-9, 9), 10),
            lambda: number + largest * Fraction(rng.randint(-9, 9), 10 ** rng.randint(1, 5)),
        )
        return value.with_entry(position, rng.choice(changes)())

    def _with_copies(self, value: Array, axes: Sequence[int], originals: Sequence[int], inflow: Inflow) -> Array:
        for axis in axes:
            value = value.take(axis, [*range(value.shape[axis]), *originals])
        return value


class _FullRank(Domain):
    is_box = False

    def __init__(self, independent: Lines):
        self._independent = independent

    def project(self, value: Array) -> Array:
        return value.map_members(_with_full_rank)

    def allows_shape(self, shape: tuple[int, ...]) -> bool:
        *_, rows, columns = shape
        return rows <= columns if self._independent is Lines.ROWS else columns <= rows


class _Orthant(Domain):
    """No entry is negative, and if `strict` none is 0."""

    low = 0.0

    def __init__(self, strict: bool):
        self.excludes_low = strict

    def project(self, value: Array) -> Array:
        value = value.map(lambda entry: -entry if entry.numerator < 0 else entry)
        if not self.excludes_low or all(value.flat):
            return value
        least = min(filter(None, value.flat), default=None)
        small = least / 4 if least else Fraction(1)  # so that what was 0 is still the least
        return value.map(lambda entry: entry or small)


class _Distributions(_Orthant):
    """Each column sums to 1."""

    high = 1.0
    is_box = False

    def project(self, value: Array) -> Array:
        columns = super().project(value).transposed
        return columns.with_flat(entry for column in columns.rows for entry in _summing_to_one(column)).transposed

    def normalise(self, stack: np.ndarray) -> np.ndarray:
        return stack / stack.sum(axis=_ROW_AXIS, keepdims=True)

    def _with_copies(self, value: Array, axes: Sequence[int], originals: Sequence[int], inflow: Inflow) -> Array:
        grown = super()._with_copies(value, axes, originals, inflow)
        return (
            _shared(grown.transposed, originals).transposed if _ROW_AXIS in axes and inflow is Inflow.SHARED else grown
        )


class _Chains(_Orthant):
    """Each row sums to 1, or to at most 1 if it `may_leak`."""

    high = 1.0
    is_box = False
    inflows = tuple(Inflow)

    def __init__(self, strict: bool, may_leak: bool):
        super().__init__(strict)
        self._may_leak = may_leak

    def project(self, value: Array) -> Array:
        rows = super().project(value).rows
        fitted = (row if self._may_leak and sum(row) <= 1 else _summing_to_one(row) for row in rows)
        return value.with_flat(entry for row in fitted for entry in row)

    def normalise(self, stack: np.ndarray) -> np.ndarray:
        return stack / np.maximum(stack.sum(axis=_COLUMN_AXIS, keepdims=True), 1 if self._may_leak else 0)

    def without_state(self, value: Array, axes: Sequence[int], state: int, bypass: bool) -> Array:
        def bypassing(chain: Array) -> Array:
            rows = chain.rows
            return Array.tabulate(chain.shape, lambda i, j: rows[i][j] + rows[i][state] * rows[state][j])

        if bypass and _ROW_AXIS in axes and _COLUMN_AXIS in axes:
            value = value.map_members(bypassing)
        return super().without_state(value, axes, state, bypass)

    def simpler_at(self, value: Array, position: int) -> Iterator[Array]:
        if value.flat[position]:
            row, column = divmod(position, value.shape[-1])
            yield self.project(value.with_row(row, unit_row(value.shape[-1], column)))
        yield from super().simpler_at(value, position)

    def _draw_member(self, rows: int, columns: int, style: Style, rng: Random) -> Array:
        member = super()._draw_member(rows, columns, style, rng)
        if not self._may_leak or (style is not Style.GENERIC and rng.random() >= _CHANCE_OF_LEAKS):
            return member
        totals = [proportion(style, rng) for _ in range(rows)]
        full = [_summing_to_one(row) for row in member.map(abs).rows]
        return Array.tabulate(member.shape, lambda row, column: totals[row] * full[row][column])

    def _varied(self, pattern: Array, rng: Random) -> Array:
        """A state with nowhere to go absorbs, unless it may leak."""
        columns = pattern.shape[-1]
        rows = [row if any(row) else unit_row(columns, state % columns) for state, row in enumerate(pattern.rows)]
        return pattern if self._may_leak else Array.from_rows(rows)

    def _mutate_at(self, value: Array, position: int, rng: Random) -> Array:
        if rng.random() >= _CHANCE_OF_A_NEW_ROW:
            return super()._mutate_at(value, position, rng)
        row, column = divmod(position, value.shape[-1])
        return value.with_row(row, rng.choice((unit_row(value.shape[-1], column), rng.choice(value.rows))))

    def _with_copies(self, value: Array, axes: Sequence[int], originals: Sequence[int], inflow: Inflow) -> Array:
        grown = super()._with_copies(value, axes, originals, inflow)
        if _COLUMN_AXIS not in axes:
            return grown
        if inflow is Inflow.SHARED:
            return _shared(grown, originals)
        count, zeros = value.shape[-1], (Fraction(0),) * len(originals)
        grown = grown.with_flat(entry for row in grown.rows for entry in row[:count] + zeros)

        def in_series(chain: Array) -> Array:
            rows = list(chain.rows)
            for copy, state in enumerate(originals, count):
                rows[copy], rows[state] = rows[state], unit_row(len(rows), copy)
            return Array.from_rows(rows)

        return grown.map_members(in_series) if inflow is Inflow.IN_SERIES and _ROW_AXIS in axes else grown


@cache
def domain_of(kind: Kind) -> Domain:
    strict = kind.sign == ">"
    if kind.is_free:
        return Domain()
    if kind.independent and not kind.sign and not kind.sums:
        return _FullRank(kind.independent)
    if kind.sign and not kind.independent:
        if not kind.sums:
            return _Orthant(strict)
        if kind.sums.lines is Lines.ROWS:
            return _Chains(strict, may_leak=kind.sums.sign == "<=")
        if kind.sums.sign == "=":
            return _Distributions(strict)
    raise NotImplementedError(f"no domain has the values of the kind `{kind.words}`")


def _stretched(pattern: Array, rng: Random) -> Array:
    """With its zeros made tiny, which leaves a singular matrix nearly so, or with entries of other scales."""
    small = tiny(rng)
    match rng.randrange(4):
        case 0 | 1:
            return pattern.map(lambda entry: entry or small)
        case 2:
            return pattern.map(lambda entry: entry * rng.choice((1, small)))
    return pattern.map(lambda entry: entry / small)


def _factor(rng: Random) -> Fraction:
    return rng.choice((Fraction(1, 2), Fraction(1, 10), tiny(rng))) ** rng.choice((1, 1, -1))


def _shortened(number: Fraction) -> Fraction:
    is_long = number.denominator.bit_length() > _MAX_BITS and abs(number) < _MAX_ROUNDED
    return Fraction(float(number)) if is_long else number


def _summing_to_one(weights: Sequence[Fraction]) -> Sequence[Fraction]:
    total = sum(filter(None, weights))
    if total == 0:
        return [Fraction(1, len(weights))] * len(weights)
    return weights if total == 1 else [weight and weight / total for weight in weights]


def _shared(grown: Array, originals: Sequence[int]) -> Array:
    """With each entry of a row divided between its column and that column's copies."""
    copies = Counter(originals)
    parts = [1 + copies[state] for state in (*range(grown.shape[-1] - len(originals)), *originals)]
    return grown.with_flat(entry and entry / part for row in grown.rows for entry, part in zip(row, parts, strict=True))


def _with_full_rank(matrix: Array) -> Array:
    # Adding 1 to the diagonal again and again must end, as a matrix has finitely many eigenvalues.
    rows = matrix.rows
    while to_flint(rows).rank() < min(matrix.shape):
        rows = tuple(tuple(entry + (i == j) for j, entry in enumerate(row)) for i, row in enumerate(rows))
    return Array.from_rows(rows)
