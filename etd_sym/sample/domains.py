"""The values of each kind. All searches draw and change values through a `Domain`, and so know of no kind.

Each operation proposes an array and then projects it, so whatever a domain gives is of its kind. A new domain needs
only `project`. It overrides the proposals where it knows better ones.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from fractions import Fraction
from functools import cache
from itertools import cycle, islice, product
from math import inf
from random import Random

from etd_sym.numbers.lazy import np
from etd_sym.sample.layout import Axis, Layout
from etd_sym.sample.patterns import matrix_pattern, unit_row, vector_pattern
from etd_sym.sample.simpler import simpler_arrays, simpler_numbers
from etd_sym.sample.squares import diagonal, draw_semidefinite, draw_symmetric, made_definite
from etd_sym.sample.styles import Style, distinct_numbers, proportion, tiny
from etd_sym.sample.values import to_flint
from etd_sym.terms import Array, Kind, Lines

_ROW_AXIS, _COLUMN_AXIS = -2, -1

_MAX_BITS = 200
"""Of a mutated denominator. Repeated mutation would lengthen it without end."""

_LEAST_EIGENVALUE = 1e-4  # of a definite matrix in floats; nearer to 0, rounding would pass for violation

_MAX_ROUNDED = 1e30  # a larger number is left as it is, since it may not fit a float

# How often a draw or a mutation takes each turn. Any odds serve that leave no turn rare.
_CHANCE_OF_SIGNS = 0.4
_CHANCE_OF_LEAKS = 0.4
_CHANCE_OF_A_SWAP = 0.15
_CHANCE_OF_A_NEW_ROW = 0.6
_CHANCE_OF_A_BEND = 0.2


class Inflow(Enum):
    """How a chain gets to the copies of a state."""

    SHARED = auto()  # they share what the state had, which keeps stationarity, reversibility and fixed points
    NEVER = auto()
    IN_SERIES = auto()  # the state leads to its copy, which makes paths longer


class Domain:
    """All real arrays. Subclasses narrow it."""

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
        rows, columns = shape
        return self.project(self._propose(rows, columns, style, rng))

    def mutate(self, value: Array, rng: Random) -> Array:
        """With a change at one place."""
        return self.project(self._mutate_at(value, rng.randrange(len(value.flat)), rng).map(_shortened))

    def grow(self, value: Array, layout: Layout, originals: Sequence[int], inflow: Inflow) -> Array:
        """With a copy of each of these states added at the end of the changing set."""
        return self.project(self._with_copies(value, layout, originals, inflow))

    def crop(self, value: Array, layout: Layout, count: int) -> Array:
        """With only the first states."""
        return self.project(layout.take(value, range(count)))

    def without_state(self, value: Array, layout: Layout, state: int, bypass: bool) -> Array:
        """With one state struck out. With `bypass`, a chain that would enter it goes where it leads."""
        return self.project(layout.without(value, state))

    def simpler(self, value: Array) -> Iterator[Array]:
        """Values to try in its place, the simplest first."""
        return map(self.project, simpler_arrays(value))

    def simpler_at(self, value: Array, position: int) -> Iterator[Array]:
        return (self.with_entry(value, position, each) for each in simpler_numbers(value.flat[position]))

    def with_entry(self, value: Array, position: int, entry: Fraction) -> Array:
        return self.project(value.with_entry(position, entry))

    def _propose(self, rows: int, columns: int, style: Style, rng: Random) -> Array:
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

    def _with_copies(self, value: Array, layout: Layout, originals: Sequence[int], inflow: Inflow) -> Array:
        return layout.take(value, [*layout.members, *originals])


class _Coefficients(Domain):
    """Of an unknown function's trial formula. Any array is one, but few meet a law, and 0 is the likeliest to."""

    def __init__(self, chance_of_any: float):
        self._chance_of_any = chance_of_any

    def _propose(self, rows: int, columns: int, style: Style, rng: Random) -> Array:
        chance = self._chance_of_any
        if style is Style.SIMPLEST or (chance < 1 and (style is Style.GENERIC or rng.random() >= chance)):
            return Array.tabulate((rows, columns), lambda row, column: 0)
        return super()._propose(rows, columns, style, rng)


class _FullRank(Domain):
    is_box = False

    def __init__(self, independent: Lines):
        self._independent = independent

    def project(self, value: Array) -> Array:
        return _with_full_rank(value)

    def allows_shape(self, shape: tuple[int, ...]) -> bool:
        rows, columns = shape
        return rows <= columns if self._independent is Lines.ROWS else columns <= rows


class _Invertible(_FullRank):
    def allows_shape(self, shape: tuple[int, ...]) -> bool:
        return shape[0] == shape[1]


class _Symmetric(Domain):
    """The entries above the diagonal stand for those below."""

    is_box = False
    inflows: tuple[Inflow, ...] = (Inflow.NEVER, Inflow.SHARED)

    def project(self, value: Array) -> Array:
        rows = value.rows
        return value.with_flat(rows[min(place)][max(place)] for place in product(range(len(rows)), repeat=2))

    def allows_shape(self, shape: tuple[int, ...]) -> bool:
        return shape[0] == shape[1]

    def normalise(self, stack: np.ndarray) -> np.ndarray:
        return np.triu(stack) + np.triu(stack, 1).mT

    def with_entry(self, value: Array, position: int, entry: Fraction) -> Array:
        return super().with_entry(value, self._standing_for(value, position), entry)

    def _standing_for(self, value: Array, position: int) -> int:
        row, column = sorted(divmod(position, value.shape[-1]))
        return row * value.shape[-1] + column

    def _propose(self, rows: int, columns: int, style: Style, rng: Random) -> Array:
        if style in (Style.SIMPLEST, Style.GENERIC) or rng.random() < 1 / 2:
            return super()._propose(rows, columns, style, rng)
        return rng.choice((draw_symmetric, draw_semidefinite))(rows, style, rng)

    def _mutate_at(self, value: Array, position: int, rng: Random) -> Array:
        return super()._mutate_at(value, self._standing_for(value, position), rng)

    def _with_copies(self, value: Array, layout: Layout, originals: Sequence[int], inflow: Inflow) -> Array:
        """Copies that are not tied to their originals repeat eigenvalues, and the others add to them."""
        grown = super()._with_copies(value, layout, originals, inflow)
        if inflow is Inflow.SHARED:
            return grown
        sources, rows = layout.rows.positions(lambda count: [*range(count), *originals]), grown.rows
        turns = [sources[:place].count(source) for place, source in enumerate(sources)]
        return Array.tabulate(grown.shape, lambda row, column: rows[row][column] * (turns[row] == turns[column]))


class _Definite(_Symmetric):
    """No eigenvalue is negative, and if `strict` none is 0."""

    def __init__(self, strict: bool):
        self._strict = strict

    def project(self, value: Array) -> Array:
        return made_definite(super().project(value), self._strict)

    def normalise(self, stack: np.ndarray) -> np.ndarray:
        eigenvalues, axes = np.linalg.eigh(super().normalise(stack))
        kept = np.maximum(abs(eigenvalues), _LEAST_EIGENVALUE) if self._strict else np.maximum(eigenvalues, 0)
        return (axes * kept[..., None, :]) @ axes.mT

    def _propose(self, rows: int, columns: int, style: Style, rng: Random) -> Array:
        return draw_semidefinite(rows, style, rng)


class _Diagonal(_Symmetric):
    """Its diagonal is a vector of another domain."""

    inflows = (Inflow.SHARED,)

    def __init__(self, of_diagonal: Domain):
        self._of_diagonal, self.low = of_diagonal, of_diagonal.low

    def project(self, value: Array) -> Array:
        count = value.shape[-1]
        return diagonal(self._of_diagonal.project(Array((count, 1), value.flat[:: count + 1])).flat)

    def normalise(self, stack: np.ndarray) -> np.ndarray:
        least = self.low + _LEAST_EIGENVALUE * self._of_diagonal.excludes_low
        return np.maximum(stack, least) * np.eye(stack.shape[_COLUMN_AXIS])

    def simpler_at(self, value: Array, position: int) -> Iterator[Array]:
        return super().simpler_at(value, position) if value.flat[position] else iter(())

    def _standing_for(self, value: Array, position: int) -> int:
        return position // value.shape[-1] * (value.shape[-1] + 1)

    def _propose(self, rows: int, columns: int, style: Style, rng: Random) -> Array:
        return diagonal(self._of_diagonal.draw((rows, 1), style, rng).flat)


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

    def _with_copies(self, value: Array, layout: Layout, originals: Sequence[int], inflow: Inflow) -> Array:
        grown = super()._with_copies(value, layout, originals, inflow)
        return _shared(grown.transposed, layout.rows, originals).transposed if inflow is Inflow.SHARED else grown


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

    def without_state(self, value: Array, layout: Layout, state: int, bypass: bool) -> Array:
        if bypass and (actions := layout.rows_per_state):
            rows = value.rows
            value = Array.tabulate(
                value.shape, lambda i, j: rows[i][j] + rows[i][state] * rows[state * actions + i % actions][j]
            )
        return super().without_state(value, layout, state, bypass)

    def simpler_at(self, value: Array, position: int) -> Iterator[Array]:
        if value.flat[position]:
            row, column = divmod(position, value.shape[-1])
            yield self.project(value.with_row(row, unit_row(value.shape[-1], column)))
        yield from super().simpler_at(value, position)

    def _propose(self, rows: int, columns: int, style: Style, rng: Random) -> Array:
        member = super()._propose(rows, columns, style, rng)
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

    def _with_copies(self, value: Array, layout: Layout, originals: Sequence[int], inflow: Inflow) -> Array:
        grown = super()._with_copies(value, layout, originals, inflow)
        if not any(layout.columns.changes):
            return grown
        if inflow is Inflow.SHARED:
            return _shared(grown, layout.columns, originals)
        sources = layout.columns.positions(lambda count: [*range(count), *originals])
        is_old = [source not in sources[:column] for column, source in enumerate(sources)]
        rows = [tuple(entry * old for entry, old in zip(row, is_old, strict=True)) for row in grown.rows]
        if inflow is Inflow.IN_SERIES and (actions := layout.rows_per_state):
            for (copy, state), action in product(enumerate(originals, value.shape[-1]), range(actions)):
                rows[copy * actions + action] = rows[state * actions + action]
                rows[state * actions + action] = unit_row(len(sources), copy)
        return Array.from_rows(rows)


class _Deterministic(_Chains):
    """Each row has a single 1."""

    def __init__(self) -> None:
        super().__init__(strict=False, may_leak=False)

    def project(self, value: Array) -> Array:
        return Array.from_rows([unit_row(len(row), row.index(max(row))) for row in value.rows])

    def normalise(self, stack: np.ndarray) -> np.ndarray:
        return np.eye(stack.shape[_COLUMN_AXIS])[stack.argmax(axis=_COLUMN_AXIS)]

    def simpler(self, value: Array) -> Iterator[Array]:
        return iter(())  # all are as short

    def simpler_at(self, value: Array, position: int) -> Iterator[Array]:
        return iter(())

    def _propose(self, rows: int, columns: int, style: Style, rng: Random) -> Array:
        if style is Style.SIMPLEST:
            taken = [0] * rows
        elif style is Style.GENERIC:
            in_turn = cycle(rng.sample(range(columns), columns))
            taken = rng.sample(list(islice(in_turn, rows)), rows)
        else:
            taken = rng.choices(range(columns), k=rows)
        return Array.from_rows([unit_row(columns, column) for column in taken])

    def _mutate_at(self, value: Array, position: int, rng: Random) -> Array:
        row, column = divmod(position, value.shape[-1])
        return value.with_row(row, unit_row(value.shape[-1], column))


@cache
def domain_of(kind: Kind) -> Domain:
    strict = kind.sign == ">"
    if kind in (Kind.SLOPE, Kind.BEND):
        return _Coefficients(_CHANCE_OF_A_BEND if kind is Kind.BEND else 1)
    if kind.is_free:
        return Domain()
    match kind.form:
        case "invertible":
            return _Invertible(Lines.ROWS)
        case "diagonal":
            return _Diagonal(_Orthant(kind.definite == ">") if kind.definite else Domain())
        case "symmetric":
            return _Definite(kind.definite == ">") if kind.definite else _Symmetric()
    if kind.zero_or_one:
        return _Deterministic()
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


def _shared(grown: Array, columns: Axis, originals: Sequence[int]) -> Array:
    """With each entry of a row divided between its column and that column's copies."""
    sources = columns.positions(lambda count: [*range(count), *originals])
    copies = Counter(sources)
    parts = [copies[source] for source in sources]
    return grown.with_flat(entry and entry / part for row in grown.rows for entry, part in zip(row, parts, strict=True))


def _with_full_rank(matrix: Array) -> Array:
    # Adding 1 to the diagonal again and again must end, as a matrix has finitely many eigenvalues.
    rows = matrix.rows
    while to_flint(rows).rank() < min(matrix.shape):
        rows = tuple(tuple(entry + (i == j) for j, entry in enumerate(row)) for i, row in enumerate(rows))
    return Array.from_rows(rows)
