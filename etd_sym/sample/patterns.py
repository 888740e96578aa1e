"""Vectors and matrices with structure, at which inequalities tend to be tight. Domains make them fit a kind."""

from collections.abc import Callable
from fractions import Fraction
from math import cos, pi
from random import Random

from etd_sym.terms import Array

_ENTRIES_IN_A_SPARSE_ROW = 1.5
"""On average. With fewer most rows are empty, and with more most states reach each other."""


def vector_pattern(rows: int, columns: int, rng: Random) -> Array:
    return Array((rows, columns), tuple(map(Fraction, _sequence(rows * columns, rng))))


def matrix_pattern(rows: int, columns: int, rng: Random) -> Array:
    return rng.choice(_MATRIX_PATTERNS)(rows, columns, rng)


def unit_row(columns: int, position: int) -> tuple[Fraction, ...]:
    return tuple(Fraction(column == position) for column in range(columns))


def _sequence(count: int, rng: Random) -> list[int]:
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


def _identity(rows: int, columns: int, rng: Random) -> Array:
    return Array.tabulate((rows, columns), lambda row, column: row == column)


def _uniform(rows: int, columns: int, rng: Random) -> Array:
    return Array.tabulate((rows, columns), lambda row, column: 1)


def _cycle(rows: int, columns: int, rng: Random) -> Array:
    return Array.tabulate((rows, columns), lambda row, column: column == (row + 1) % columns)


def _shift(rows: int, columns: int, rng: Random) -> Array:
    return Array.tabulate((rows, columns), lambda row, column: column == row + 1)


def _funnel(rows: int, columns: int, rng: Random) -> Array:
    return Array.from_rows([unit_row(columns, columns - 1)] * rows)


def _deterministic(rows: int, columns: int, rng: Random) -> Array:
    return Array.from_rows([unit_row(columns, rng.randrange(columns)) for _ in range(rows)])


def _permutations(rows: int, columns: int, rng: Random) -> Array:
    """A sum of one or two permutations, which is doubly stochastic once normalised."""
    count = max(rows, columns)
    orders = [rng.sample(range(count), count) for _ in range(rng.randint(1, 2))]
    return Array.tabulate((rows, columns), lambda row, column: sum(order[row] == column for order in orders))


def _walk(rows: int, columns: int, rng: Random) -> Array:
    """A walk on a line or a ring, perhaps lazy, perhaps with a drift."""
    weights = {-1: 1, 0: rng.randint(0, 2), 1: rng.choice((1, 1, 3))}
    if rng.random() < 0.5:
        weights |= {columns - 1: weights[-1], 1 - columns: weights[1]}
    return Array.tabulate((rows, columns), lambda row, column: weights.get(column - row, 0))


def _triangular(rows: int, columns: int, rng: Random) -> Array:
    gap = rng.randint(0, 1)
    return Array.tabulate((rows, columns), lambda row, column: rng.randint(1, 3) * (column >= row + gap))


def _sparse(rows: int, columns: int, rng: Random) -> Array:
    return Array.tabulate(
        (rows, columns), lambda row, column: rng.randint(1, 3) * (rng.random() < _ENTRIES_IN_A_SPARSE_ROW / columns)
    )


def _rank_one(rows: int, columns: int, rng: Random) -> Array:
    return Array.from_rows(vector_pattern(1, columns, rng).rows * rows)


def _symmetric(rows: int, columns: int, rng: Random) -> Array:
    weights = [rng.randint(0, 3) for _ in range(rows * columns + rows + columns)]
    return Array.tabulate((rows, columns), lambda row, column: weights[row * column + row + column])


# Deterministic chains count twice, as they are the corners of the set of stochastic matrices.
_MATRIX_PATTERNS = (
    *(_cycle, _shift, _funnel, _deterministic, _permutations) * 2,
    *(_identity, _uniform, _walk, _triangular, _sparse, _rank_one, _symmetric),
)
