"""A variable for each entry of each symbol, with what its kind says of them."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import combinations
from math import comb

from flint import fmpq

from etd_sym.evaluate.entrywise import Rows, Scalar, map_entries
from etd_sym.evaluate.walk import Undecided
from etd_sym.fixed.definite import determinant, principal_minors
from etd_sym.fixed.facts import Facts
from etd_sym.numbers.conditions import HasSign, any_of
from etd_sym.numbers.polynomials import NONNEGATIVE, NONZERO, POSITIVE, ZERO, CountedRing, Signs
from etd_sym.numbers.ratios import Polynomial, Ratio
from etd_sym.terms import Array, Kind, Lines, Symbol, length

MAX_MINORS = 100

_ENTRY_SIGNS: dict[str, Signs] = {">": POSITIVE, ">=": NONNEGATIVE}


def dimensions(symbol: Symbol, sizes: Mapping[str, int]) -> tuple[int, int]:
    rows, columns = (length(size, sizes) for size in symbol.shape)
    return rows, columns


def declare(symbol: Symbol, sizes: Mapping[str, int], facts: Facts) -> Rows[Ratio]:
    kind = symbol.kind
    rows = _entries(kind, *dimensions(symbol, sizes), facts)
    if kind.sign:
        for entry in (entry for row in rows for entry in row if not entry.is_one()):
            facts.assume(HasSign(entry, _ENTRY_SIGNS[kind.sign]))
    for entry in (entry for row in rows for entry in row[:-1]) if kind.zero_or_one else ():
        facts.assume(any_of(HasSign(each, ZERO) for each in (entry, facts.ring.one - entry)))
    matrix = map_entries(facts.ring.whole, rows)
    if kind.independent or kind.form == "invertible":
        _assume_independent(matrix if kind.independent is Lines.ROWS else _transposed(matrix), facts)
    if kind.definite:
        for minor in principal_minors(matrix, facts.ring):
            facts.assume(HasSign(minor.numerator, _ENTRY_SIGNS[kind.definite]))
    return matrix


def entries_at(rows: Rows[Ratio], values: Mapping[int, Fraction], ring: CountedRing) -> Array:
    """A variable with no value is free of all conditions, and is taken as 0."""
    point = [fmpq(*values.get(variable, Fraction(0)).as_integer_ratio()) for variable in range(len(ring.generators))]
    numbers = map_entries(lambda entry: entry.numerator(*point), rows)
    return Array.from_rows([[Fraction(int(number.p), int(number.q)) for number in row] for row in numbers])


def _entries(kind: Kind, height: int, width: int, facts: Facts) -> Rows[Polynomial]:
    ring = facts.ring
    if kind.form in ("symmetric", "diagonal"):
        places = [(i, j) for i in range(height) for j in range(i, i + 1 if kind.form == "diagonal" else width)]
        upper = {place: ring.generators[ring.new_variable()] for place in places}
        return [[upper.get((min(i, j), max(i, j)), 0 * ring.one) for j in range(width)] for i in range(height)]
    if not kind.sums:
        return [[ring.generators[ring.new_variable()] for _ in range(width)] for _ in range(height)]
    count, length = (height, width) if kind.sums.lines is Lines.ROWS else (width, height)
    has_slack = kind.sums.sign == "<="
    lines = [_shares(length + has_slack, kind, facts) for _ in range(count)]
    for line in lines if has_slack else ():
        facts.assume(HasSign(line.pop(), NONNEGATIVE))
    return lines if kind.sums.lines is Lines.ROWS else _transposed(lines)


def _transposed(rows: Rows[Scalar]) -> Rows[Scalar]:
    return [list(column) for column in zip(*rows, strict=True)]


def _shares(count: int, kind: Kind, facts: Facts) -> list[Polynomial]:
    """Entries that sum to 1, as the last is what the others leave."""
    variables = [facts.ring.new_variable() for _ in range(count - 1)]
    if kind.sign:
        facts.algebra.ranges.add_simplex(variables)
    entries = [facts.ring.generators[variable] for variable in variables]
    return [*entries, facts.ring.one - sum(entries)]


def _assume_independent(rows: Rows[Ratio], facts: Facts) -> None:
    if comb(len(rows[0]), len(rows)) > MAX_MINORS:
        raise Undecided("a matrix of full rank is too large")
    minors = [determinant(square, facts.ring) for square in combinations(_transposed(rows), len(rows))]
    facts.assume(any_of(HasSign(minor.numerator, NONZERO) for minor in minors))
