"""Square matrices that are chosen for their eigenvalues: definite ones, and those on which a claim about them breaks.

Many have rational eigenvalues or a rational root. That keeps exact arithmetic cheap, and lets a bound be attained.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from random import Random

from flint import fmpq_mat

from etd_sym.numbers.lazy import np
from etd_sym.sample.forms import orthonormal
from etd_sym.sample.patterns import matrix_pattern
from etd_sym.sample.simpler import simplest_between
from etd_sym.sample.styles import Style, distinct_numbers, tiny
from etd_sym.sample.values import as_array, identity, to_flint
from etd_sym.terms import Array

_ROUNDING = Fraction(1, 10**13)  # of an eigenvalue in floats, beside the largest entry
_LEEWAY = Fraction(5, 4)  # a shift may be so much larger than it has to be, if that makes it shorter
_MAX_TURNED = 6  # states; the entries of a larger rational rotation are long


def is_definite(symmetric: Array, strictly: bool) -> bool:
    """Its eigenvalues are real, so by Descartes's rule none is negative if no coefficient of det(xI + A) is."""
    coefficients = (-to_flint(symmetric.rows)).charpoly().coeffs()
    return min(coefficients) >= 0 and not (strictly and coefficients[0] == 0)


def made_definite(symmetric: Array, strictly: bool) -> Array:
    """With a short multiple of I added, if it needs one, and no more than about what it needs."""
    if is_definite(symmetric, strictly):
        return symmetric
    sizes = [abs(entry) for entry in symmetric.flat if entry] or [Fraction(4)]
    floats = np.array(symmetric.map(lambda entry: entry / max(sizes)).rows, dtype=float)
    lacking, rounding = -Fraction(np.linalg.eigvalsh(floats)[0]) * max(sizes), _ROUNDING * max(sizes)
    if lacking > rounding:
        shift = simplest_between(lacking - rounding, lacking * _LEEWAY)
    else:
        shift = min(sizes) / 4 if is_definite(symmetric, strictly=False) else simplest_between(rounding, 2 * rounding)
    while not is_definite(shifted := plus_identity(symmetric, shift), strictly):
        shift *= 2
    return shifted


def plus_identity(square: Array, factor: Fraction) -> Array:
    step = len(square.rows) + 1
    return square.with_flat(entry + factor if place % step == 0 else entry for place, entry in enumerate(square.flat))


def diagonal(entries: Sequence[Fraction | int]) -> Array:
    return Array.tabulate((len(entries), len(entries)), lambda row, column: entries[row] if row == column else 0)


def draw_semidefinite(count: int, style: Style, rng: Random) -> Array:
    """Often singular, but for the generic one. That is a square, with eigenvalues of one order of magnitude."""
    if style is Style.SIMPLEST:
        return diagonal([1] * count)
    if style is Style.GENERIC:
        entries = to_flint(Array((count, count), distinct_numbers(count * count, (1, -1), rng)).rows)
        symmetric = as_array(entries + entries.transpose())
        reach = int(max(sum(map(abs, row)) for row in symmetric.rows)) + 2
        return as_array((to_flint(plus_identity(symmetric, Fraction(reach)).rows) / reach) ** 2)
    match rng.randrange(6):
        case 0:
            return diagonal(_spectrum(count, style, rng))
        case 1 | 2:
            return _turned(diagonal(_spectrum(count, style, rng)), rng)
        case 3:
            return as_array(_gram(count, style, rng) ** 2)
    return as_array(_gram(count, style, rng))


def draw_symmetric(count: int, style: Style, rng: Random) -> Array:
    """With rational eigenvalues of either sign."""
    return _turned(diagonal([each * rng.choice((1, -1)) for each in _spectrum(count, style, rng)]), rng)


def draw_square(count: int, style: Style, rng: Random) -> Array:
    """Symmetric, or far from it in one of the ways in which eigenvalues, norms and quadratic forms part company."""
    return rng.choice(_SQUARES)(count, style, rng)


def draw_skew(count: int, style: Style, rng: Random) -> Array:
    scale = 1 / tiny(rng) if style is Style.EXTREME else rng.choice((1, 3, 10, 30))
    entries = to_flint(_small(count, count, rng).map(lambda entry: entry * scale).rows)
    return as_array(entries - entries.transpose())


def _spectrum(count: int, style: Style, rng: Random) -> list[Fraction]:
    """Squares, half of the time. They repeat, vanish, and in the extreme style lie far apart."""
    pool = [Fraction(each) for each in (0, 1, 1)]
    pool += [tiny(rng), tiny(rng), 1 / tiny(rng)] if style is Style.EXTREME else map(Fraction, (2, 3, 0.5))
    exponent = rng.choice((1, 2))
    return [rng.choice(pool) ** exponent for _ in range(count)]


def _small(rows: int, columns: int, rng: Random) -> Array:
    return Array.tabulate((rows, columns), lambda row, column: rng.randint(-2, 2))


def _gram(count: int, style: Style, rng: Random) -> fmpq_mat:
    rank = rng.choice((1, count, count, rng.randint(1, count)))
    is_small = style is Style.SMALL or rng.random() < 1 / 2
    factor = to_flint((_small(rank, count, rng) if is_small else matrix_pattern(rank, count, rng)).rows)
    gram = factor.transpose() * factor
    return gram + to_flint(diagonal([tiny(rng)] * count).rows) if style is Style.EXTREME else gram


def _rotation(count: int, rng: Random) -> fmpq_mat:
    return to_flint(orthonormal(_small(count, count, rng), rng).rows) if count <= _MAX_TURNED else identity(count)


def _turned(square: Array, rng: Random) -> Array:
    rotation = _rotation(len(square.rows), rng)
    return as_array(rotation * to_flint(square.rows) * rotation.transpose())


def _with_skew_part(count: int, style: Style, rng: Random) -> Array:
    form = draw_semidefinite(count, style, rng)
    return as_array(to_flint(form.rows) + to_flint(draw_skew(count, style, rng).rows))


def _spirals(count: int, style: Style, rng: Random) -> Array:
    """A normal matrix: it turns each of some planes, and stretches it."""
    reals, turns = _spectrum(count, style, rng), [rng.choice((1, 2, 4, 12)) for _ in range(count)]

    def entry(row: int, column: int) -> Fraction | int:
        return (reals[row // 2] if row == column else turns[row // 2] * (column - row)) * (row // 2 == column // 2)

    return Array.tabulate((count, count), entry)


def _sheared(count: int, style: Style, rng: Random) -> Array:
    """Triangular, with entries that may dwarf its eigenvalues."""
    eigenvalues, above = _spectrum(count, style, rng), draw_skew(count, style, rng).rows
    upper = Array.tabulate((count, count), lambda i, j: eigenvalues[i] if i == j else above[i][j] * (i < j))
    return rng.choice((upper, upper.transposed))


def _jordan_block(count: int, style: Style, rng: Random) -> Array:
    (eigenvalue,), above = rng.choice(([Fraction(0)], _spectrum(1, style, rng))), rng.choice((1, 1, 2, 10))
    return Array.tabulate(
        (count, count), lambda row, column: eigenvalue if row == column else above * (column == row + 1)
    )


def _with_rational_singular_values(count: int, style: Style, rng: Random) -> Array:
    return as_array(_rotation(count, rng) * to_flint(diagonal(_spectrum(count, style, rng)).rows))


_SQUARES: tuple[Callable[[int, Style, Random], Array], ...] = (
    *(_with_skew_part, _with_skew_part, _spirals, _sheared, _jordan_block) * 2,
    *(draw_semidefinite, draw_symmetric, _with_rational_singular_values),
)
