"""The styles in which values are drawn, and random exact numbers in each."""

from enum import Enum, auto
from fractions import Fraction
from random import Random

_PRIMES = (23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89, 97)
"""Denominators that no author's constant shares."""

_TINY_EXPONENTS = (1, 1, 2, 2, 3, 4, 5, 6, 6, 8, 10, 12, 20, 45)
"""Mostly within the sight of floats, which guide the searches, and now and then far beyond it."""


class Style(Enum):
    SIMPLEST = auto()  # what a reader would pick for a symbol that does not matter
    GENERIC = auto()  # no zeros, no coincidences, far from every boundary
    SMALL = auto()  # small numbers, with the zeros and ties that they bring
    STRUCTURED = auto()  # cycles, absorbing states, unit vectors, boundaries
    EXTREME = auto()  # structured, with scales far apart
    MIXED = auto()  # any of the four above, symbol by symbol
    LOW = auto()  # structured, with bounded scalars at the bottom of their ranges
    HIGH = auto()  # structured, with bounded scalars next to the top of their ranges


def resolve(style: Style, rng: Random) -> Style:
    if style is Style.MIXED:
        return rng.choice((Style.GENERIC, Style.SMALL, Style.STRUCTURED, Style.STRUCTURED, Style.EXTREME))
    return style


def tiny(rng: Random) -> Fraction:
    return Fraction(1, 10 ** rng.choice(_TINY_EXPONENTS))


def draw_between(low: Fraction | None, high: Fraction | None, style: Style, rng: Random) -> Fraction:
    """A number of the closed interval; None is no bound."""
    if low is not None and high is not None:
        return low + (high - low) * proportion(style, rng)
    if low is not None:
        return low + _magnitude(style, rng)
    if high is not None:
        return high - _magnitude(style, rng)
    return _magnitude(style, rng) * (1 if style is Style.SIMPLEST else rng.choice((1, 1, -1)))


def proportion(style: Style, rng: Random) -> Fraction:
    """From 0 to 1."""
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
            return proportion(style, rng) * rng.randint(1, 3)
        case Style.SMALL:
            return Fraction(rng.randint(0, 5), rng.choice((1, 1, 2, 4)))
        case Style.STRUCTURED | Style.LOW | Style.HIGH:
            return Fraction(rng.choice((0, 0, 1, 2, 2, 4)), 2)
    return rng.choice((Fraction(0), Fraction(1), tiny(rng), 1 / tiny(rng)))


def distinct_numbers(count: int, signs: tuple[int, ...], rng: Random) -> tuple[Fraction, ...]:
    """Of one order of magnitude, so that floats keep them apart, and over one denominator, so that sums stay short."""
    largest = 3 * count + 40
    denominator = rng.choice(_PRIMES)
    numerators = rng.sample(range(largest // 6, largest), count)
    return tuple(Fraction(numerator * rng.choice(signs), denominator) for numerator in numerators)
