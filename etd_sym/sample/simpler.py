"""Numbers and arrays that are easier to work with by hand than a given one, whatever its kind."""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil, lcm, log2

from etd_sym.terms import Array

DENOMINATORS = (1, 2, 3, 4, 10, 100, 10**3, 10**4, 10**5, 10**6, 10**9, 10**12, 10**16, 10**32)
"""To round to, in this order. The steps widen, since nobody tells 13 digits from 14."""

_EVERYDAY_NUMBERS = tuple(map(Fraction, ("0", "1", "-1", "1/2", "2", "1/3", "2/3", "3/4", "1/4", "9/10", "1/10")))
_LARGEST_WHOLE_ENTRIES = (
    1,
    2,
    3,
    4,
    5,
    10,
    30,
    100,
)
"""Arrays are scaled to these and rounded, as most claims do not depend on the scale of a vector."""


def digits(number: Fraction) -> float:
    """In bits. A minus sign counts for half of one."""
    return log2(1 + abs(number.numerator)) + log2(number.denominator) + (number < 0) / 2


def rounded(value: Array, denominator: int) -> Array:
    return value.map(lambda entry: entry.limit_denominator(denominator))


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The one with the least numerator and denominator in a closed interval, whose ends may come in either order."""
    low, high = sorted((low, high))
    if low <= 0:
        return Fraction(0) if high >= 0 else -simplest_between(-high, -low)
    if (whole := ceil(low)) <= high:
        return Fraction(whole)
    return whole - 1 + 1 / simplest_between(1 / (low - whole + 1), 1 / (high - whole + 1))


def simpler_arrays(value: Array) -> Iterator[Array]:
    yield Array.tabulate(value.shape, lambda row, column: 0)
    yield Array.tabulate(value.shape, lambda row, column: row == column)
    yield Array.tabulate(value.shape, lambda row, column: 1)
    yield value.map(lambda entry: Fraction((entry > 0) - (entry < 0)))
    yield value.map(lambda entry: -entry)
    largest = max(map(abs, value.flat)) or 1
    for top in _LARGEST_WHOLE_ENTRIES:
        yield value.with_flat((entry * top / largest).limit_denominator(1) for entry in value.flat)
    common = lcm(*(entry.denominator for entry in value.flat))
    yield value.map(lambda entry: entry * common)


def simpler_numbers(number: Fraction) -> list[Fraction]:
    """Each has fewer digits. The simplest comes first."""
    shorter = {each for each in _numbers_like(number) if digits(each) < digits(number)}
    return sorted(shorter, key=lambda each: (digits(each), each))


def _numbers_like(number: Fraction) -> Iterator[Fraction]:
    yield from (*_EVERYDAY_NUMBERS, -number, Fraction(int(number / 2)), Fraction(int(number / 10)))
    for denominator in DENOMINATORS:
        yield number.limit_denominator(denominator)
        if denominator > number.denominator:
            return
        # The same side of 0 and of 1, but less extreme.
        if 0 < number * denominator < 1:
            yield Fraction(1, denominator)
        if 0 < (1 - number) * denominator < 1:
            yield 1 - Fraction(1, denominator)
