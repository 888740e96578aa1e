"""Determinants, and the signs of principal minors that say whether a quadratic form is definite."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations

from etd_sym.evaluate.entrywise import Rows
from etd_sym.evaluate.near import SIGNS, form_against_zero
from etd_sym.evaluate.symbolic import SymbolicArithmetic
from etd_sym.evaluate.walk import Indices, Undecided, Walk
from etd_sym.numbers.polynomials import NONNEGATIVE, POSITIVE, CountedRing, Signs
from etd_sym.numbers.ratios import Ratio
from etd_sym.terms import Relation, Subtract

MAX_ROWS = 5


def signed_numbers(
    relation: Relation, arithmetic: SymbolicArithmetic, walk: Walk[Rows[Ratio]], states: Indices
) -> tuple[list[Ratio], Signs]:
    """The relation holds just if each of the numbers has one of the signs, or for `!=` if any has."""
    square, signs = form_against_zero(relation) or (None, None)
    if square is not None and signs in (POSITIVE, NONNEGATIVE):
        return list(principal_minors(arithmetic.symmetric_part(walk.value(square, states)), arithmetic.ring)), signs
    return [entry for row in walk.value(Subtract(*relation.sides), states) for entry in row], SIGNS[relation.sign]


def determinant(square: Sequence[Sequence[Ratio]], ring: CountedRing) -> Ratio:
    if not square:
        return ring.constant(Fraction(1))
    (first, *rest), total = square, ring.constant(Fraction(0))
    for column, entry in enumerate(first):
        if not entry.numerator.is_zero():
            product = entry * determinant([[*row[:column], *row[column + 1 :]] for row in rest], ring)
            total += -product if column % 2 else product
    return total


def principal_minors(symmetric: Rows[Ratio], ring: CountedRing) -> Iterator[Ratio]:
    """The matrix is semidefinite just if none of these is negative, and definite just if all are positive."""
    places = range(len(symmetric))
    if all(symmetric[i][j].numerator.is_zero() for i, j in combinations(places, 2)):
        yield from (symmetric[i][i] for i in places)
        return
    if len(symmetric) > MAX_ROWS:
        raise Undecided(f"a definite matrix has more than {MAX_ROWS} rows")
    for count in places:
        for kept in combinations(places, count + 1):
            yield determinant([[symmetric[i][j] for j in kept] for i in kept], ring)
