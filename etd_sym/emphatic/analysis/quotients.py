"""Quotients of polynomials by FLINT, and linear algebra on them without fractions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mpoly

from etd_sym.emphatic.analysis.backend import Matrix, Unavailable

MAX_TERMS = 2_000
MAX_BITS = 4_000_000


class Quotient:
    """In lowest terms, with a monic denominator. It can be combined with integers."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: fmpq_mpoly, denominator: fmpq_mpoly):
        common = _bounded(numerator).gcd(_bounded(denominator)) * denominator.leading_coefficient()
        self.numerator, self.denominator = numerator / common, denominator / common

    @classmethod
    def of(cls, polynomial: fmpq_mpoly) -> Quotient:
        return cls(polynomial, polynomial.context().constant(1))

    @property
    def is_constant(self) -> bool:
        return bool(self.numerator.is_constant() and self.denominator.is_constant())

    @property
    def value(self) -> fmpq:
        """Of a constant."""
        return self.numerator.leading_coefficient()

    def __eq__(self, other: Any) -> bool:
        return bool(self.numerator * other.denominator == self.denominator * other.numerator)

    def __add__(self, other: Quotient | int) -> Quotient:
        if self.denominator == other.denominator:
            return Quotient(self.numerator + other.numerator, self.denominator)
        numerator = self.numerator * other.denominator + self.denominator * other.numerator
        return Quotient(numerator, self.denominator * other.denominator)

    def __sub__(self, other: Quotient | int) -> Quotient:
        return self + other * -1

    def __rsub__(self, other: int) -> Quotient:
        return self * -1 + other

    def __mul__(self, other: Quotient | int) -> Quotient:
        return Quotient(self.numerator * other.numerator, self.denominator * other.denominator)

    def __truediv__(self, other: Quotient) -> Quotient:
        return Quotient(self.numerator * other.denominator, self.denominator * other.numerator)

    def __pow__(self, exponent: int) -> Quotient:
        if exponent < 0:
            return Quotient(self.denominator**-exponent, self.numerator**-exponent)
        return Quotient(self.numerator**exponent, self.denominator**exponent)


def cleared(entries: Iterable[Quotient]) -> tuple[list[fmpq_mpoly], fmpq_mpoly]:
    """The numerators over the least common denominator, and that denominator."""
    entries = list(entries)
    common = entries[0].denominator
    for entry in entries:
        if entry.denominator != common:
            common = _bounded(common * (entry.denominator / entry.denominator.gcd(common)))
    return [entry.numerator * (common / entry.denominator) for entry in entries], common


def multiply(left: Matrix, right: Matrix) -> Matrix:
    """Cancels once for each entry, rather than once for each term."""
    columns = [cleared(column) for column in right.T]
    product = np.empty((len(left), len(columns)), dtype=object)
    for i, (row, row_denominator) in enumerate(map(cleared, left)):
        for j, (column, column_denominator) in enumerate(columns):
            total = sum(a * b for a, b in zip(row, column, strict=True))
            product[i, j] = Quotient(total, row_denominator * column_denominator)
    return product


def echelon_rows(matrix: Matrix) -> Matrix:
    """The nonzero rows of the reduced echelon form, by Bareiss's elimination, in which every division is exact."""
    rows = [cleared(row)[0] for row in matrix]
    rank, previous = 0, 1
    for column in range(matrix.shape[1]):
        found = next((index for index in range(rank, len(rows)) if rows[index][column]), None)
        if found is None:
            continue
        rows[rank], rows[found] = rows[found], rows[rank]
        top = rows[rank]
        rows = [row if row is top else _eliminated(row, top, column, previous) for row in rows]
        rank, previous = rank + 1, top[column]
    reduced = [[Quotient(entry, previous) for entry in row] for row in rows[:rank]]
    return np.array(reduced, dtype=object).reshape(rank, matrix.shape[1])


def solve(system: Matrix, right: Matrix) -> Matrix:
    return echelon_rows(np.hstack([system, right]))[:, len(system) :]


def _eliminated(row: list[fmpq_mpoly], top: list[fmpq_mpoly], column: int, previous: Any) -> list[fmpq_mpoly]:
    pairs = zip(row, top, strict=True)
    return [_bounded((top[column] * entry - row[column] * above) / previous) for entry, above in pairs]


def _bounded(polynomial: fmpq_mpoly) -> fmpq_mpoly:
    """A closed form that no one could read is given up before it takes minutes."""
    terms = len(polynomial)
    if terms > MAX_TERMS or (terms > 1 and terms * polynomial.coefficient(terms // 2).height_bits() > MAX_BITS):
        raise Unavailable("the closed form is too large; give the symbols values with --set")
    return polynomial
