"""Linear algebra on arrays of `Ratio`, without fractions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from etd_sym.numbers.lazy import np
from etd_sym.numbers.ratios import Polynomial, Ratio, RationalFunctions


def cleared(entries: Iterable[Ratio]) -> tuple[list[Polynomial], Polynomial]:
    """The numerators over the least common denominator, and that denominator."""
    entries = list(entries)
    common = entries[0].denominator
    for entry in entries:
        if entry.denominator != common:
            common = entry.field.bounded(common * (entry.denominator / entry.denominator.gcd(common)))
    return [entry.numerator * (common / entry.denominator) for entry in entries], common


def multiply(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Cancels once for each entry, rather than once for each term."""
    columns = [cleared(column) for column in right.T]
    product = np.empty((len(left), len(columns)), dtype=object)
    for i, (row, row_denominator) in enumerate(map(cleared, left)):
        for j, (column, column_denominator) in enumerate(columns):
            total = sum(a * b for a, b in zip(row, column, strict=True))
            product[i, j] = left[i, 0].field.quotient(total, row_denominator * column_denominator)
    return product


def echelon_rows(matrix: np.ndarray) -> np.ndarray:
    """The nonzero rows of the reduced echelon form, by Bareiss's elimination, in which every division is exact."""
    rows = [cleared(row)[0] for row in matrix]
    rank, previous = 0, 1
    for column in range(matrix.shape[1]):
        found = next((index for index in range(rank, len(rows)) if rows[index][column]), None)
        if found is None:
            continue
        rows[rank], rows[found] = rows[found], rows[rank]
        top = rows[rank]
        rows = [row if row is top else _eliminated(row, top, column, previous, matrix[0, 0].field) for row in rows]
        rank, previous = rank + 1, top[column]
    reduced = [[matrix[0, 0].field.quotient(entry, previous) for entry in row] for row in rows[:rank]]
    return np.array(reduced, dtype=object).reshape(rank, matrix.shape[1])


def solve(system: np.ndarray, right: np.ndarray) -> np.ndarray:
    return echelon_rows(np.hstack([system, right]))[:, len(system) :]


def _eliminated(
    row: list[Polynomial], top: list[Polynomial], column: int, previous: Any, field: RationalFunctions
) -> list[Polynomial]:
    pairs = zip(row, top, strict=True)
    return [field.bounded((top[column] * entry - row[column] * above) / previous) for entry, above in pairs]
