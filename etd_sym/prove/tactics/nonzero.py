"""Sums that are known to be positive, which is what makes an inequality strict, and arguments by contradiction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations

from etd_sym.kernel.atoms import apply, matrix_product
from etd_sym.kernel.polynomial import ONE, Atom, Index, Polynomial, delta, fresh
from etd_sym.kernel.statements import Statement, column, invertible, row
from etd_sym.prove.core.algebra import atoms_in, closure, factors_of, of_atom, of_term, ranging
from etd_sym.prove.core.proof import (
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
from etd_sym.prove.core.theory import Theory

_MATRICES = ("symbol", "name", "inverse", "root")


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
        images = [image for squared_length in direct for image in _images(theory, squared_length, goal)]
        self._sums = {_standard(each.polynomial, ranging(each.polynomial)): each for each in direct + images}

    def __call__(self, polynomial: Polynomial) -> Proof | None:
        # It may be known at its chosen states, or at all states.
        for indices in dict.fromkeys((ranging(polynomial), polynomial.free)):
            if (found := self._sums.get(_standard(polynomial, indices))) and (proof := maybe(found.proof)):
                return rename(proof, dict(zip(ranging(proof.polynomial), indices, strict=True)))
        return None


def _standard(polynomial: Polynomial, indices: Sequence[Index]) -> Polynomial:
    return polynomial.rename({index: Index(False, str(n), index.size) for n, index in enumerate(indices)})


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


@dataclass(frozen=True)
class _Injective:
    """A matrix B in the indices "image" and "column", a left inverse L of it, and the proof that L B = I."""

    matrix: Polynomial
    left: Polynomial
    law: Proof


def _injective_matrices(theory: Theory, goal: Polynomial) -> Iterator[_Injective]:
    """Matrices that are assumed to have full rank or an inverse, or are resolvents. Either way round."""
    assumed = set(atoms_in(*(hypothesis.polynomial for hypothesis in theory.hypotheses)))
    for atom in (each for each in closure(goal) if each.operation in _MATRICES and len(each.slots) == 2):
        for outer, own in permutations(atom.slots):
            image, first, inner = Index(False, "image", outer.size), row(own.size), column(own.size)
            matrix = of_atom(atom).rename({outer: image, own: inner})
            square = (matrix.rename({inner: first}) * matrix).total(image)
            if invertible_by := [h for h in theory.hypotheses if h.statement == invertible(square, first, inner)]:
                left = matrix_product(apply("inverse", square, first, inner), matrix, inner, inner)
            elif atom.operation == "inverse":
                yield from _of_an_inverse(theory, atom, own, matrix)
                continue
            elif outer.size == own.size and _seems_invertible(theory, atom, matrix, assumed):
                square = matrix.rename({image: first})
                statement = invertible(square, first, inner)
                invertible_by = list(filter(None, [maybe(theory.prove, "=", statement.polynomial)]))
                left = apply("inverse", square, first, inner).rename({inner: image})
            else:
                continue
            for proof in invertible_by[:1]:
                inverse = apply("inverse", square, first, inner)
                yield _Injective(matrix, left, conclusions("inverse", proof, square, inverse, first, inner)[1])


def _of_an_inverse(theory: Theory, atom: Atom, column_slot: Index, matrix: Polynomial) -> Iterator[_Injective]:
    if laws := theory.about(atom).inverse_laws:
        is_turned, size = column_slot != atom.slots[1], column_slot.size
        slots = atom.slots[::-1] if is_turned else atom.slots
        left = atom.argument.rename(dict(zip(slots, (row(size), Index(False, "image", size)), strict=True)))
        yield _Injective(
            matrix, left, rename(laws[is_turned], dict(zip(slots, (row(size), column(size)), strict=True)))
        )


def _seems_invertible(theory: Theory, atom: Atom, matrix: Polynomial, assumed: set[Atom]) -> bool:
    if assumed.issuperset(atoms_in(apply("inverse", matrix, *matrix.free))):
        return True
    if atom.operation == "root" or assumed.issuperset(atoms_in(apply("least", matrix, *matrix.free))):
        return True
    return atom.operation == "name" and theory.plausible(">=", delta(*matrix.free) - matrix)


def _images(theory: Theory, squared_length: Candidate, goal: Polynomial) -> Iterator[Candidate]:
    match factors_of(next(iter(squared_length.polynomial.terms))):
        case [(atom, (index,)), second] if second == (atom, (index,)) and index.bound and atom.slots:
            layer = [(squared_length, of_atom(atom).rename({atom.slots[-1]: column(index.size)}))]
        case _:
            return
    matrices = list(_injective_matrices(theory, goal))
    for _ in range(2):
        layer = [_nonzero_image(*known, m) for known in layer for m in matrices if known[1].free[0] in m.matrix.free]
        yield from (length for length, _ in layer)


def _nonzero_image(
    squared_length: Candidate, vector: Polynomial, injective: _Injective
) -> tuple[Candidate, Polynomial]:
    """Were B y = 0, then y = L B y would be 0 too."""
    (inner,) = vector.free
    outer, image = row(inner.size), (injective.matrix * vector).total(inner)
    (state,) = image.free
    length = (image * image).total(state)

    def build() -> Proof:
        vanishes = entries_vanish(by("assume", ">=", -length), image, state)
        mapped_back = total(scale(vanishes, injective.left), [state])
        is_zero = add(mapped_back, negate(total(scale(injective.law, vector), [inner])))
        absurd = add(squared_length.proof(), total(scale(is_zero, -vector.rename({inner: outer})), [outer]))
        positive = by("assume", ">", length)
        return by("cases", anything_from(absurd, positive.statement), positive, -length).because("full rank")

    return Candidate(">", length, build), image.rename({state: column(state.size)})
