"""Small operations on exact values."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

from flint import fmpq, fmpq_mat

from etd_sym.sample.budget import length
from etd_sym.terms import Entries, Kind, Symbol, Term

Sizes = Mapping[str, int]
Values = dict[Symbol, Entries]

DISTRIBUTIONS = (Kind.DISTRIBUTION, Kind.POSITIVE_DISTRIBUTION)
CHAINS = (Kind.STOCHASTIC, Kind.SUBSTOCHASTIC)
POSITIVE_KINDS = (Kind.POSITIVE, Kind.POSITIVE_DISTRIBUTION)
RANK_KINDS = (Kind.FULL_ROW_RANK, Kind.FULL_COLUMN_RANK)
SIGNED_KINDS = (Kind.ANY, *RANK_KINDS)


def dimensions(term: Term, sizes: Sizes) -> tuple[int, int]:
    return length(term.shape.rows, sizes), length(term.shape.columns, sizes)


def flatten(entries: Entries) -> list[Fraction]:
    return [entry for row in entries for entry in row]


def reshape(numbers: Sequence[Fraction], columns: int) -> Entries:
    return tuple(tuple(numbers[start : start + columns]) for start in range(0, len(numbers), columns))


def tabulate(rows: int, columns: int, entry: Callable[[int, int], Fraction | int]) -> Entries:
    return tuple(tuple(Fraction(entry(row, column)) for column in range(columns)) for row in range(rows))


def map_entries(entries: Entries, change: Callable[[Fraction], Fraction]) -> Entries:
    return tuple(tuple(change(entry) for entry in row) for row in entries)


def with_entry(entries: Entries, position: int, value: Fraction) -> Entries:
    numbers = flatten(entries)
    numbers[position] = value
    return reshape(numbers, len(entries[0]))


def with_row(entries: Entries, position: int, row: Sequence[Fraction]) -> Entries:
    return (*entries[:position], tuple(row), *entries[position + 1 :])


def unit_row(columns: int, position: int) -> tuple[Fraction, ...]:
    return tuple(Fraction(column == position) for column in range(columns))


def to_flint(rows: Sequence[Sequence[Fraction]]) -> fmpq_mat:
    return fmpq_mat([[fmpq(entry.numerator, entry.denominator) for entry in row] for row in rows])


def from_flint(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def has_full_rank(entries: Entries) -> bool:
    return to_flint(entries).rank() == min(len(entries), len(entries[0]))


def fit_kind(entries: Entries, kind: Kind) -> Entries:
    """Entries of the kind that resemble these, and are these if they are of the kind already."""
    if kind is Kind.ANY:
        return entries
    if kind in RANK_KINDS:
        return _raise_rank(entries)
    entries = map_entries(entries, lambda entry: -entry if entry.numerator < 0 else entry)
    if kind in POSITIVE_KINDS and not all(flatten(entries)):
        small = min(filter(None, flatten(entries)), default=Fraction(4)) / 4
        entries = map_entries(entries, lambda entry: entry or small)
    if kind in DISTRIBUTIONS:
        return reshape(_normalised(flatten(entries)), len(entries[0]))
    if kind in CHAINS:
        may_leak = kind is Kind.SUBSTOCHASTIC
        return tuple(row if may_leak and sum(row) <= 1 else _normalised(row) for row in entries)
    return entries


def _normalised(weights: Sequence[Fraction]) -> tuple[Fraction, ...]:
    total = sum(filter(None, weights))
    if total == 0:
        return (Fraction(1, len(weights)),) * len(weights)
    return tuple(weights) if total == 1 else tuple(weight and weight / total for weight in weights)


def _raise_rank(entries: Entries) -> Entries:
    # Adding 1 to the diagonal again and again must end, as a matrix has finitely many eigenvalues.
    while not has_full_rank(entries):
        entries = tuple(
            tuple(entry + (row == column) for column, entry in enumerate(numbers))
            for row, numbers in enumerate(entries)
        )
    return entries
