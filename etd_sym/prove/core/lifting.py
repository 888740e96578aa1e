"""From a guess at which candidates make up the goal, to an exact proof.

Solves D * goal = sum of c * candidate over the polynomials in the scalars, proves the signs of the c, and cancels D.
Where D can be 0, as when it is a discount that may be 0, that case is solved apart.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial, reduce
from math import prod
from typing import Any

from etd_sym.kernel.polynomial import ONE, Atom, Monomial, Polynomial, Rational, constant
from etd_sym.kernel.statements import Statement
from etd_sym.prove.core.algebra import FlintRing, Splitting, atoms_in, factorise, leading
from etd_sym.prove.core.proof import (
    Candidate,
    NoProof,
    Proof,
    add,
    by,
    cancel,
    maybe,
    multiply,
    number,
    scale,
    with_sign,
    zero_from_square,
)
from etd_sym.prove.core.rewriting import simplify
from etd_sym.prove.core.theory import Theory

MAX_NESTED_CASES = 3
MAX_COEFFICIENT_TERMS = 400


class WrongSigns(NoProof):
    """The guess fails for some values of the scalars, through these candidates."""

    def __init__(self, culprits: Sequence[Candidate]):
        self.culprits = culprits


@dataclass(frozen=True)
class Case:
    """Scalar symbols that are supposed to have particular values."""

    values: Mapping[Atom, Rational] = field(default_factory=dict)
    solved: Mapping[Atom, Proof] = field(default_factory=dict)

    def substituted(self, coefficient: Polynomial) -> Polynomial:
        if not self.values:
            return coefficient
        return Polynomial(
            (
                tuple(component for component in term if leading(component).atom not in self.values),
                number * prod(self.values.get(leading(component).atom, 1) for component in term),
            )
            for term, number in coefficient.terms.items()
        )


def coefficients(
    goal: Polynomial, parts: Sequence[Polynomial], splitting: Splitting, case: Case
) -> tuple[Polynomial, list[Polynomial]]:
    """D and the c, by elimination without fractions. What the parts cannot account for is left to the caller."""
    vectors = [{s: case.substituted(c) for s, c in splitting.rows(each).items()} for each in (*parts, goal)]
    ring = FlintRing(coefficient for vector in vectors for coefficient in vector.values())
    basis: list[tuple[Monomial, dict[Any, Any]]] = []
    for position, vector in enumerate(vectors):
        # Whole-number keys record which multiples of the inputs a row is made of.
        row: dict[Any, Any] = {position: ring.one} | {s: ring.into(c) for s, c in vector.items() if c}
        for pivot, other in basis:
            if pivot in row:
                row = _eliminate(row, other, pivot, ring)
        if structures := [key for key in row if isinstance(key, tuple)]:
            basis.append((min(structures, key=lambda key: (row[key].total_degree(), len(row[key]))), row))
    return ring.out_of(row[len(parts)]), [ring.out_of(-row.get(position, ring.zero)) for position in range(len(parts))]


def _eliminate(row: dict[Any, Any], other: dict[Any, Any], pivot: Monomial, ring: FlintRing) -> dict[Any, Any]:
    own, theirs = other[pivot], row[pivot]
    combined = {key: own * row.get(key, ring.zero) - theirs * other.get(key, ring.zero) for key in row | other}
    if max(map(len, combined.values())) > MAX_COEFFICIENT_TERMS:
        raise NoProof
    common = reduce(lambda a, b: a if a.is_one() else a.gcd(b), combined.values(), ring.zero)
    return {key: value / common for key, value in combined.items() if value != 0}


def lift(
    theory: Theory,
    goal: Statement,
    support: Sequence[Candidate],
    splitting: Splitting,
    case: Case,
    solve_case: Callable[[Case], Proof],
) -> Proof:
    divisor, weights = coefficients(goal.polynomial, [each.polynomial for each in support], splitting, case)
    if theory.orientation(divisor) < 0:
        divisor, weights = -divisor, [-weight for weight in weights]
    used = [(weight, candidate) for weight, candidate in zip(weights, support, strict=True) if weight]
    signs = {each: _sign_of(theory, weight, goal.sign == ">" == each.sign) for weight, each in used if each.sign != "="}
    if culprits := [candidate for candidate, sign in signs.items() if sign is None]:
        raise WrongSigns(culprits)
    if goal.sign == ">" and not any(each.sign == ">" == sign.sign for each, sign in signs.items() if sign):
        raise WrongSigns([candidate for candidate in signs if candidate.sign == ">"])

    positive, extra, may_vanish = _positive_divisor(theory, divisor, goal.sign == "=", case)
    combined = add(
        *(multiply(sign, each.proof()) if (sign := signs.get(each)) else scale(each.proof(), c) for c, each in used)
    )
    # A remainder is a multiple of what the case supposes, or of the law of a root.
    if remainder := divisor * goal.polynomial - combined.polynomial:
        combined = add(combined, simplify(theory, remainder, solved=case.solved).vanishing())
    if extra != ONE:
        combined = scale(combined, extra)
    proof = with_sign(cancel(combined, positive, goal.polynomial), goal.sign)
    for factor in may_vanish:
        proof = by("cases", with_sign(solve_case(_where_zero(factor, case)), goal.sign), proof, -(factor * factor))
    return proof


def _sign_of(theory: Theory, weight: Polynomial, strict: bool) -> Proof | None:
    """By quadratic forms, it would ask for the signs of further weights without end."""
    prove = partial(theory.prove, forms=False)
    return (maybe(prove, ">", weight) if strict else None) or maybe(prove, ">=", weight)


def _positive_divisor(
    theory: Theory, divisor: Polynomial, any_multiple: bool, case: Case
) -> tuple[Proof, Polynomial, list[Polynomial]]:
    """A proof that extra * divisor > 0; extra; and the factors that had to be supposed nonzero for it."""
    unit, factors = factorise(divisor)
    proofs, extra, may_vanish = [], ONE, []
    for factor, power in factors:
        orientation = theory.orientation(factor)
        factor, unit = factor * constant(orientation), unit * orientation**power
        positive = maybe(theory.prove, ">", factor, False)
        if positive is None:
            nonzero = maybe(theory.prove, ">", factor * factor, False)
            if nonzero is None:
                _root_of(factor, case)
                may_vanish.append(factor)
                nonzero = by("assume", ">", factor * factor)
            if any_multiple:
                positive, extra = nonzero, extra * prod([factor] * power, start=ONE)
            else:
                positive = by("cancel", nonzero, theory.prove(">=", factor, False), factor)
        proofs += [positive] * power
    if unit < 0 and not any_multiple:
        raise NoProof
    return multiply(number(unit if unit > 0 else -unit), *proofs), extra if unit > 0 else -extra, may_vanish


def _root_of(factor: Polynomial, case: Case) -> tuple[Atom, Fraction, Rational]:
    """For a x + b: x, a and -b/a."""
    variable = [term for term in factor.terms if term]
    if len(variable) != 1 or len(variable[0]) != 1 or len(case.values) >= MAX_NESTED_CASES:
        raise NoProof
    slope = Fraction(factor.terms[variable[0]])
    return atoms_in(factor)[0], slope, -factor.terms.get((), 0) / slope


def _where_zero(factor: Polynomial, case: Case) -> Case:
    atom, slope, value = _root_of(factor, case)
    vanishes = zero_from_square(by("assume", ">=", -(factor * factor)), factor)
    equation = scale(vanishes, constant(1 / slope))
    return Case({**case.values, atom: value}, {**case.solved, atom: equation})
