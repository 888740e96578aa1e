"""Linear inequalities between whole numbers: what is known of the times, and what follows from that."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import cache, lru_cache
from math import lcm
from typing import NamedTuple

from etd_sym.kernel.atoms import is_whole, symbol
from etd_sym.kernel.polynomial import ONE, ZERO, Atom, Polynomial, constant, entry
from etd_sym.kernel.statements import Statement
from etd_sym.prove.core.algebra import atoms_in
from etd_sym.prove.core.proof import NOTHING, NoProof, Proof, add, by, multiply, negate, number, with_sign

_MAX_ROWS = 400  # of an elimination


def is_linear(polynomial: Polynomial) -> bool:
    """In whole symbols, with any rational coefficients."""
    return all(len(term) < 2 and is_whole(Polynomial([(term, 1)])) for term in polynomial.terms)


def slope(form: Polynomial, atom: Atom) -> Fraction:
    return Fraction(form.terms.get((((atom, ()),),), 0))


def number_in(form: Polynomial) -> Fraction | None:
    return None if atoms_in(form) else Fraction(form.terms.get((), 0))


class _Row(NamedTuple):
    """A nonnegative form, and the multiple of each given one that it is made of."""

    form: Polynomial
    multiples: tuple[Fraction, ...]


class Guards:
    """Each proof says that a linear form with whole coefficients is nonnegative."""

    def __init__(self, proofs: Iterable[Proof] = ()):
        self.proofs = tuple({each.polynomial: each for each in proofs}.values())
        self.forms = tuple(each.polynomial for each in self.proofs)
        self._said = frozenset((each.polynomial, each.fact.assumptions) for each in self.proofs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Guards) and self._said == other._said

    def __hash__(self) -> int:
        return hash(self._said)

    def knowing(self, *proofs: Proof) -> Guards:
        return Guards([*self.proofs, *(each for proof in proofs for each in _as_guards(proof))])

    def assuming(self, *forms: Polynomial) -> Guards:
        return self.knowing(*(by("assume", ">=", form) for form in forms))

    @property
    def are_contradictory(self) -> bool:
        return self.imply(-ONE)

    def imply(self, form: Polynomial) -> bool:
        return is_linear(form) and _refutation(self.forms, form) is not None

    def prove(self, goal: Statement) -> Proof:
        """Anything at all, if the guards contradict each other."""
        form = goal.polynomial
        if self.are_contradictory:
            absurd = add(self._nonnegative(-ONE), number(1))
            if goal.sign == "=":
                return by("squeeze", by("cancel", absurd, NOTHING, form), by("cancel", absurd, NOTHING, -form))
            return with_sign(by("cancel", absurd, NOTHING, form), goal.sign)
        if goal.sign == "=":
            return by("squeeze", self._nonnegative(form), self._nonnegative(-form))
        if goal.sign == ">":
            least = Fraction(1, _denominator(form))
            return add(self._nonnegative(form - constant(least)), number(least))
        return with_sign(self._nonnegative(form), ">=")

    def settled(self, proof: Proof) -> Proof:
        """With its linear assumptions traded for the guards' own."""
        own = {each for guard in self.proofs for each in guard.fact.assumptions}
        linear = (each for each in proof.fact.assumptions - own if is_linear(each.polynomial))
        for assumption in sorted(linear, key=lambda each: (each.sign, sorted(each.polynomial.terms.items()))):
            proof = by("discharge", proof, self.prove(assumption))
        return proof

    def _nonnegative(self, form: Polynomial) -> Proof:
        if not is_linear(form) or (row := _refutation(self.forms, form)) is None:
            raise NoProof
        *multiples, of_the_negation = row.multiples
        left_over = -Fraction(row.form.terms.get((), 0))
        if not of_the_negation:  # the guards contradict each other, and the form is -1
            of_the_negation, left_over = left_over, Fraction(0)
        pairs = zip(multiples, self.proofs, strict=True)
        parts = [multiply(number(multiple / of_the_negation), proof) for multiple, proof in pairs if multiple]
        return add(*parts, number(left_over / of_the_negation) if left_over else NOTHING)


@lru_cache(maxsize=4096)
def _refutation(guards: tuple[Polynomial, ...], form: Polynomial) -> _Row | None:
    """Fourier and Motzkin's method, on the guards and `form` < 0. The result is an absurd row with no symbol."""
    forms = (*guards, -form)
    rows = [_Row(each, tuple(Fraction(n == own) for n in range(len(forms)))) for own, each in enumerate(forms)]
    for eliminated, atom in enumerate(atoms_in(*forms), 1):
        rising, falling = ([row for row in rows if sign * slope(row.form, atom) > 0] for sign in (1, -1))
        # A row that is made of more given ones than this follows from the others (Chernikov's rule).
        pairs = (
            (up, down)
            for up in rising
            for down in falling
            if sum(bool(a or b) for a, b in zip(up.multiples, down.multiples, strict=True)) <= eliminated + 1
        )
        rows = [*(row for row in rows if not slope(row.form, atom)), *(_without(atom, *pair) for pair in pairs)]
        del rows[_MAX_ROWS:]
    absurd = (row for row in rows if (n := row.form.terms.get((), 0)) < 0 or (n == 0 and row.multiples[-1]))
    return min(absurd, key=lambda row: (not row.multiples[-1], sum(map(bool, row.multiples))), default=None)


def _without(atom: Atom, rising: _Row, falling: _Row) -> _Row:
    first, second = -slope(falling.form, atom), slope(rising.form, atom)
    multiples = tuple(first * a + second * b for a, b in zip(rising.multiples, falling.multiples, strict=True))
    return _Row(rising.form * constant(first) + falling.form * constant(second), multiples)


def _denominator(form: Polynomial) -> int:
    return lcm(*(each.denominator for each in form.terms.values()))


def _as_guards(proof: Proof) -> list[Proof]:
    proof = multiply(number(_denominator(proof.polynomial)), proof)
    if proof.sign == "=":
        return [by("weaken", proof), by("weaken", negate(proof))]
    if proof.sign == ">=":
        return [proof]
    whole, lemma = _positive_is_at_least_one()
    return [by("discharge", by("instantiate", lemma, [[whole, proof.polynomial]], []), proof)]


@cache
def _positive_is_at_least_one() -> tuple[Atom, Proof]:
    """By induction: 0 is not positive, and n + 1 is at least 1."""
    whole = symbol("whole number", [])
    base = by("cancel", by("assume", ">", ZERO), NOTHING, -ONE)
    step = by("assume", ">=", entry(whole))
    return whole, by("induction", base, step, whole, [">", entry(whole)], [">=", entry(whole) - ONE])
