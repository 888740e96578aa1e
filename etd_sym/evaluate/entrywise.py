"""Matrix arithmetic for any kind of number, entry by entry."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Literal, TypeVar

from etd_sym.evaluate.walk import Arithmetic, Undecided
from etd_sym.terms import Term

Scalar = TypeVar("Scalar")
Rows = list[list[Scalar]]


def map_entries(change: Callable[..., Scalar], *values: Sequence[Sequence[object]]) -> Rows[Scalar]:
    return [[change(*entries) for entries in zip(*rows, strict=True)] for rows in zip(*values, strict=True)]


class EntrywiseArithmetic(Arithmetic[Rows[Scalar]]):
    """A subclass gives the operations on numbers, and `symbol`, `limit`, `series` and `distribution`."""

    @abstractmethod
    def number(self, value: Fraction) -> Scalar: ...

    @abstractmethod
    def plus(self, left: Scalar, right: Scalar) -> Scalar: ...

    @abstractmethod
    def times(self, left: Scalar, right: Scalar) -> Scalar: ...

    @abstractmethod
    def opposite(self, number: Scalar) -> Scalar: ...

    @abstractmethod
    def reciprocal(self, number: Scalar, term: Term) -> Scalar: ...

    @abstractmethod
    def square_root(self, number: Scalar, term: Term) -> Scalar: ...

    @abstractmethod
    def as_weight(self, number: Scalar, term: Term) -> Scalar: ...

    @abstractmethod
    def larger(self, left: Scalar, right: Scalar) -> Scalar: ...

    @abstractmethod
    def pivot(self, candidates: list[Scalar], term: Term) -> int:
        """The position of a number to divide by. If all are zero, the matrix is singular."""

    def magnitude(self, number: Scalar) -> Scalar:
        return self.larger(number, self.opposite(number))

    def constant(self, rows: Sequence[Sequence[Fraction]]) -> Rows[Scalar]:
        return map_entries(self.number, rows)

    def assemble(self, rows: Sequence[Sequence[Rows[Scalar]]]) -> Rows[Scalar]:
        return [[scalar[0][0] for scalar in row] for row in rows]

    def dimensions(self, value: Rows[Scalar]) -> tuple[int, int]:
        return len(value), len(value[0])

    def entry(self, value: Rows[Scalar], row: int, column: int) -> Rows[Scalar]:
        return [[value[row][column]]]

    def transpose(self, value: Rows[Scalar]) -> Rows[Scalar]:
        return [list(column) for column in zip(*value, strict=True)]

    def diag(self, column: Rows[Scalar]) -> Rows[Scalar]:
        zero = self.number(Fraction(0))
        return [[zero] * row + entry + [zero] * (len(column) - row - 1) for row, entry in enumerate(column)]

    def negate(self, value: Rows[Scalar]) -> Rows[Scalar]:
        return map_entries(self.opposite, value)

    def add(self, left: Rows[Scalar], right: Rows[Scalar]) -> Rows[Scalar]:
        return map_entries(self.plus, left, right)

    def scale(self, scalar: Rows[Scalar], value: Rows[Scalar]) -> Rows[Scalar]:
        return [[self.times(scalar[0][0], entry) for entry in row] for row in value]

    def product(self, left: Rows[Scalar], right: Rows[Scalar]) -> Rows[Scalar]:
        columns = self.transpose(right)
        return [[reduce(self.plus, map(self.times, row, column)) for column in columns] for row in left]

    def hadamard(self, left: Rows[Scalar], right: Rows[Scalar]) -> Rows[Scalar]:
        return map_entries(self.times, left, right)

    def divide(self, value: Rows[Scalar], scalar: Rows[Scalar], term: Term) -> Rows[Scalar]:
        return self.scale([[self.reciprocal(scalar[0][0], term)]], value)

    def invert(self, square: Rows[Scalar], term: Term) -> Rows[Scalar]:
        return self.gauss_jordan(square, term, lambda pivot: self.reciprocal(pivot, term))[0]

    def gauss_jordan(
        self, square: Rows[Scalar], term: Term, reciprocal: Callable[[Scalar], Scalar]
    ) -> tuple[Rows[Scalar], list[Scalar]]:
        """The inverse and the pivots. Each column is dropped once it is cleared, which leaves the inverse."""
        rows = [row + unit for row, unit in zip(square, self.identity(len(square)), strict=True)]
        pivots = []
        for step in range(len(square)):
            pivot, *rest = rows.pop(step + self.pivot([row[0] for row in rows[step:]], term))
            (pivot_row,) = self.scale([[reciprocal(pivot)]], [rest])
            rows = [self._eliminate(row, pivot_row) for row in rows]
            rows.insert(step, pivot_row)
            pivots.append(pivot)
        return rows, pivots

    def _eliminate(self, row: list[Scalar], pivot_row: list[Scalar]) -> list[Scalar]:
        factor = self.opposite(row[0])
        return [self.plus(entry, self.times(factor, other)) for entry, other in zip(row[1:], pivot_row, strict=True)]

    def symmetric_part(self, square: Rows[Scalar]) -> Rows[Scalar]:
        return self.scale([[self.number(Fraction(1, 2))]], self.add(square, self.transpose(square)))

    def root(self, scalar: Rows[Scalar], term: Term) -> Rows[Scalar]:
        return [[self.square_root(scalar[0][0], term)]]

    def weight(self, column: Rows[Scalar], term: Term) -> Rows[Scalar]:
        return [[self.as_weight(entry, term)] for (entry,) in column]

    def excess_over_one(self, column: Rows[Scalar]) -> Scalar:
        """Of the sum of the entries."""
        return reduce(self.plus, (entry for (entry,) in column), self.number(Fraction(-1)))

    def absolute(self, value: Rows[Scalar]) -> Rows[Scalar]:
        return map_entries(self.magnitude, value)

    def step(self, scalar: Rows[Scalar]) -> Rows[Scalar]:
        raise Undecided("it holds the indicator of a condition on numbers")

    def extremum(self, operation: Literal["min", "max"], left: Rows[Scalar], right: Rows[Scalar]) -> Rows[Scalar]:
        if operation == "max":
            return map_entries(self.larger, left, right)
        return self.negate(map_entries(self.larger, self.negate(left), self.negate(right)))
