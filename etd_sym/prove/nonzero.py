"""Sums that are known to be positive, which is what makes an inequality strict, and arguments by contradiction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from etd_sym.kernel.atoms import apply, matrix_product
from etd_sym.kernel.polynomial import ONE, Index, Polynomial, constant, delta, fresh
from etd_sym.kernel.statements import Statement, column, invertible, row
from etd_sym.prove.algebra import closure, factors_of, of_atom, of_term
from etd_sym.prove.proof import (
    Candidate,
    Proof,
    add,
    by,
    conclusions,
    maybe,
    multiply,
    negate,
    number,
    rename,
    scale,
    total,
    with_sign,
    zero_from_square,
)

if TYPE_CHECKING:
    from etd_sym.prove.theory import Theory


def anything_from(absurd: Proof, wanted: Statement) -> Proof:
    """From 0 > 0."""
    positive, negative = (by("cancel", absurd, absurd, each) for each in (wanted.polynomial, -wanted.polynomial))
    return by("squeeze", positive, negative) if wanted.sign == "=" else with_sign(positive, wanted.sign)


def entries_vanish(nonpositive: Proof, vector: Polynomial, index: Index) -> Proof:
    """From -sum of x^2 >= 0, x = 0."""
    other = fresh(index.size, (*vector.free, index))
    rest = total(by("square", (ONE - delta(index, other)) * vector.rename({index: other})), [other])
    return zero_from_square(add(nonpositive, rest), vector)


class PositiveSums:
    """Looks a sum up among the facts: rows that sum to 1, a vector that is not 0, its image under full rank."""

    def __init__(self, theory: Theory, facts: Sequence[Candidate], goal: Polynomial):
        direct = [found for fact in facts if (found := _as_positive_sum(fact))]
        images = [image for mass in direct for image in _images(theory, mass, goal)]
        self._sums = {_standard(each.polynomial): each for each in direct + images}

    def __call__(self, polynomial: Polynomial) -> Proof | None:
        found = self._sums.get(_standard(polynomial))
        proof = maybe(found.proof) if found else None
        return proof and rename(proof, dict(zip(proof.polynomial.free, polynomial.free, strict=True)))


def _standard(polynomial: Polynomial) -> Polynomial:
    return polynomial.rename({index: Index(False, str(n), index.size) for n, index in enumerate(polynomial.free)})


def _as_positive_sum(fact: Candidate) -> Candidate | None:
    """From a sum that is positive, or at least a positive number."""
    terms = {term: value for term, value in fact.polynomial.terms.items() if term}
    floor = -fact.polynomial.terms.get((), 0)
    if len(terms) != 1:
        return None
    ((term, slope),) = terms.items()
    if slope < 0 or floor < 0 or (floor == 0 and fact.sign != ">"):
        return None
    return Candidate(
        ">", of_term(term), lambda: multiply(add(fact.proof(), number(floor)), number(1 / Fraction(slope)))
    )


def _images(theory: Theory, mass: Candidate, goal: Polynomial) -> Iterator[Candidate]:
    match factors_of(next(iter(mass.polynomial.terms))):
        case [(atom, (index,)), second] if second == (atom, (index,)) and index.bound:
            inner = column(index.size)
        case _:
            return
    vector = of_atom(atom).rename({atom.slots[-1]: inner})
    for features in (each for each in closure(goal) if each.operation == "symbol" and len(each.slots) == 2):
        for outer, own in (features.slots, features.slots[::-1]):
            if own.size == inner.size:
                state = Index(False, "image", outer.size)
                matrix = of_atom(features).rename({outer: state, own: inner})
                gram = (matrix.rename({inner: row(inner.size)}) * matrix).total(state)
                for hypothesis in theory.hypotheses:
                    if hypothesis.statement == invertible(gram, row(inner.size), inner):
                        yield _nonzero_image(mass, vector, matrix, gram, hypothesis, state)


def _nonzero_image(
    mass: Candidate, vector: Polynomial, matrix: Polynomial, gram: Polynomial, full_rank: Proof, state: Index
) -> Candidate:
    """Were B y = 0, then y = (B'B)^-1 B' B y would be 0 too."""
    (inner,) = vector.free
    outer = row(inner.size)
    image = (matrix * vector).total(inner)
    length = (image * image).total(state)

    def build() -> Proof:
        inverse = apply("inverse", gram, outer, inner)
        left_law = conclusions("inverse", full_rank, gram, inverse, outer, inner)[1]
        vanishes = entries_vanish(by("assume", ">=", -length), image, state)
        mapped_back = total(scale(vanishes, matrix_product(inverse, matrix, inner, inner)), [state])
        is_zero = add(mapped_back, negate(total(scale(left_law, vector), [inner])))
        absurd = add(mass.proof(), total(scale(is_zero, vector.rename({inner: outer}) * constant(-1)), [outer]))
        positive = by("assume", ">", length)
        return by("cases", anything_from(absurd, positive.statement), positive, -length).because("full rank")

    return Candidate(">", length, build)
