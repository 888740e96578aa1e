"""Random exact values of each kind: generic, structured, or at extreme scales."""

from collections.abc import Callable
from enum import Enum, auto
from fractions import Fraction
from math import cos, pi
from random import Random

from etd_sym.sample.entries import CHAINS, SIGNED_KINDS, fit_kind, map_entries, reshape, tabulate, unit_row
from etd_sym.terms import Entries, Kind

_PRIMES = (23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89, 97)
_EXPONENTS = (1, 1, 2, 2, 3, 4, 5, 6, 6, 8, 10, 12, 20, 45)


class Style(Enum):
    SIMPLEST = auto()  # what a reader would pick for a symbol that does not matter
    GENERIC = auto()  # no zeros, no coincidences, far from every boundary
    SMALL = auto()  # small numbers, with the zeros and ties that they bring
    STRUCTURED = auto()  # cycles, absorbing states, unit vectors, boundaries
    EXTREME = auto()  # structured, with scales far apart
    MIXED = auto()  # any of the last four, symbol by symbol
    LOW = auto()  # structured, with bounded scalars at the bottom of their ranges
    HIGH = auto()  # structured, with bounded scalars next to the top of their ranges


def resolve(style: Style, rng: Random) -> Style:
    if style is Style.MIXED:
        return rng.choice((Style.GENERIC, Style.SMALL, Style.STRUCTURED, Style.STRUCTURED, Style.EXTREME))
    return style


def tiny(rng: Random) -> Fraction:
    return Fraction(1, 10 ** rng.choice(_EXPONENTS))


def draw_between(low: Fraction | None, high: Fraction | None, style: Style, rng: Random) -> Fraction:
    """A number of the closed interval; None is no bound."""
    if low is not None and high is not None:
        return low + (high - low) * _proportion(style, rng)
    if low is not None:
        return low + _magnitude(style, rng)
    if high is not None:
        return high - _magnitude(style, rng)
    return _magnitude(style, rng) * (1 if style is Style.SIMPLEST else rng.choice((1, 1, -1)))


def _proportion(style: Style, rng: Random) -> Fraction:
    match style:
        case Style.SIMPLEST:
            return Fraction(1, 2)
        case Style.GENERIC:
            prime = rng.choice(_PRIMES)
            return Fraction(rng.randint(prime // 4, 3 * prime // 4), prime)
        case Style.SMALL:
            denominator = rng.choice((2, 3, 4, 5, 10, 20))
            return Fraction(rng.randint(1, denominator - 1), denominator)
        case Style.LOW:
            return Fraction(0)
        case Style.HIGH:
            return 1 - Fraction(1, 10**6)
        case Style.STRUCTURED:
            return Fraction(rng.choice((0, 0, 100, 100, 50, 50, 90, 99, 10)), 100)
    return rng.choice((Fraction(0), tiny(rng), 1 - tiny(rng), 1 - tiny(rng), Fraction(1), Fraction(1, 2)))


def _magnitude(style: Style, rng: Random) -> Fraction:
    match style:
        case Style.SIMPLEST:
            return Fraction(1)
        case Style.GENERIC:
            return _proportion(style, rng) * rng.randint(1, 3)
        case Style.SMALL:
            return Fraction(rng.randint(0, 5), rng.choice((1, 1, 2, 4)))
        case Style.STRUCTURED | Style.LOW | Style.HIGH:
            return Fraction(rng.choice((0, 0, 1, 2, 2, 4)), 2)
    return rng.choice((Fraction(0), Fraction(1), tiny(rng), 1 / tiny(rng)))


def draw(kind: Kind, rows: int, columns: int, style: Style, rng: Random) -> Entries:
    match style:
        case Style.SIMPLEST:
            entries = tabulate(rows, columns, lambda row, column: row == column or 1 in (rows, columns))
        case Style.GENERIC:
            entries = _generic(kind, rows, columns, rng)
        case Style.SMALL:
            entries = tabulate(rows, columns, lambda row, column: rng.randint(-3, 3))
        case Style.STRUCTURED | Style.LOW | Style.HIGH:
            entries = _structured(kind, rows, columns, rng)
        case _:
            entries = _stretched(_structured(kind, rows, columns, rng), rng)
    if kind is Kind.SUBSTOCHASTIC:
        return _leaking(entries, style, rng)
    return fit_kind(entries, kind)


def _generic(kind: Kind, rows: int, columns: int, rng: Random) -> Entries:
    count = rows * columns
    largest = 3 * count + 40
    signs = (1, -1) if kind in SIGNED_KINDS else (1,)
    denominator = rng.choice(_PRIMES)
    numerators = rng.sample(range(largest // 6, largest), count)
    return reshape([Fraction(numerator * rng.choice(signs), denominator) for numerator in numerators], columns)


def _leaking(entries: Entries, style: Style, rng: Random) -> Entries:
    if style is Style.GENERIC or rng.random() < 0.4:
        shares = [_proportion(style, rng) for _ in entries]
        stochastic = fit_kind(entries, Kind.STOCHASTIC)
        return tuple(tuple(share * entry for entry in row) for share, row in zip(shares, stochastic, strict=True))
    return fit_kind(entries, Kind.SUBSTOCHASTIC)


def _stretched(entries: Entries, rng: Random) -> Entries:
    """With its zeros made tiny, which leaves a singular matrix nearly so, or with entries of other scales."""
    small = tiny(rng)
    match rng.randrange(4):
        case 0 | 1:
            return map_entries(entries, lambda entry: entry or small)
        case 2:
            return map_entries(entries, lambda entry: entry * rng.choice((1, small)))
    return map_entries(entries, lambda entry: entry / small)


def _structured(kind: Kind, rows: int, columns: int, rng: Random) -> Entries:
    if 1 in (rows, columns):
        return reshape([Fraction(number) for number in _vector_pattern(rows * columns, rng)], columns)
    entries = rng.choice(_MATRIX_PATTERNS)(rows, columns, rng)
    if kind in CHAINS:
        # A state with nowhere to go absorbs, unless it may leak.
        absorb = kind is Kind.STOCHASTIC
        return tuple(
            unit_row(columns, i % columns) if absorb and not any(row) else row for i, row in enumerate(entries)
        )
    if rng.random() < 0.4:
        return map_entries(entries, lambda entry: entry * rng.choice((1, -1, 2)))
    return tuple(zip(*entries, strict=True)) if rows == columns and rng.random() < 0.5 else entries


def _vector_pattern(count: int, rng: Random) -> list[int]:
    # The first and last states are those that the matrix patterns single out.
    special = rng.choice((0, count - 1, count - 1, rng.randrange(count)))
    cut = rng.choice((count // 2, rng.randint(0, count)))
    patterns: tuple[Callable[[int], int], ...] = (
        lambda state: 0,
        lambda state: 1,
        lambda state: 1,
        lambda state: -1,
        lambda state: state == special,
        lambda state: state == special,
        lambda state: state != special,
        lambda state: state < cut,
        lambda state: state >= cut,
        lambda state: (-1) ** state,
        lambda state: rng.choice((1, -1)),
        lambda state: rng.choice((0, 1, -1)),
        lambda state: round(10 * cos(2 * pi * state / count)),
        lambda state: state + 1,
        lambda state: 2**state,
    )
    pattern = rng.choice(patterns)
    return [int(pattern(state)) for state in range(count)]


def _identity(rows: int, columns: int, rng: Random) -> Entries:
    return tabulate(rows, columns, lambda row, column: row == column)


def _uniform(rows: int, columns: int, rng: Random) -> Entries:
    return tabulate(rows, columns, lambda row, column: 1)


def _cycle(rows: int, columns: int, rng: Random) -> Entries:
    return tabulate(rows, columns, lambda row, column: column == (row + 1) % columns)


def _shift(rows: int, columns: int, rng: Random) -> Entries:
    return tabulate(rows, columns, lambda row, column: column == row + 1)


def _funnel(rows: int, columns: int, rng: Random) -> Entries:
    return (unit_row(columns, columns - 1),) * rows


def _deterministic(rows: int, columns: int, rng: Random) -> Entries:
    return tuple(unit_row(columns, rng.randrange(columns)) for _ in range(rows))


def _permutations(rows: int, columns: int, rng: Random) -> Entries:
    """A sum of one or two permutations, which is doubly stochastic once normalised."""
    count = max(rows, columns)
    orders = [rng.sample(range(count), count) for _ in range(rng.randint(1, 2))]
    return tabulate(rows, columns, lambda row, column: sum(order[row] == column for order in orders))


def _walk(rows: int, columns: int, rng: Random) -> Entries:
    """A walk on a line or a ring, perhaps lazy, perhaps with a drift."""
    weights = {-1: 1, 0: rng.randint(0, 2), 1: rng.choice((1, 1, 3))}
    if rng.random() < 0.5:
        weights |= {columns - 1: weights[-1], 1 - columns: weights[1]}
    return tabulate(rows, columns, lambda row, column: weights.get(column - row, 0))


def _triangular(rows: int, columns: int, rng: Random) -> Entries:
    gap = rng.randint(0, 1)
    return tabulate(rows, columns, lambda row, column: rng.randint(1, 3) * (column >= row + gap))


def _sparse(rows: int, columns: int, rng: Random) -> Entries:
    return tabulate(rows, columns, lambda row, column: rng.randint(1, 3) * (rng.random() < 1.5 / columns))


def _rank_one(rows: int, columns: int, rng: Random) -> Entries:
    return (tuple(Fraction(number) for number in _vector_pattern(columns, rng)),) * rows


def _symmetric(rows: int, columns: int, rng: Random) -> Entries:
    weights = [rng.randint(0, 3) for _ in range(rows * columns + rows + columns)]
    return tabulate(rows, columns, lambda row, column: weights[row * column + row + column])


_MATRIX_PATTERNS = (
    *(_cycle, _shift, _funnel, _deterministic, _permutations) * 2,
    *(_identity, _uniform, _walk, _triangular, _sparse, _rank_one, _symmetric),
)
