"""Looking into polynomials: their atoms, their scalar parts, their factors."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import flint

from etd_sym.kernel.atoms import keeps, visible_slots
from etd_sym.kernel.polynomial import (
    DELTA,
    UNIT,
    Atom,
    Component,
    Factor,
    Index,
    Monomial,
    Polynomial,
    Rational,
    entry,
)


def of_term(term: Monomial, coefficient: Rational = 1) -> Polynomial:
    return Polynomial([(term, coefficient)])


def of_atom(atom: Atom) -> Polynomial:
    """The atom at its own slots."""
    return entry(atom, *visible_slots(atom))


class Leading(NamedTuple):
    atom: Atom
    indices: tuple[Index, ...]


def leading(component: Component) -> Leading:
    """Its first factor, which is its only one unless it is a sum."""
    return Leading(*component[0])


def factors_of(term: Monomial) -> list[Factor]:
    return [factor for component in term for factor in component]


def atoms_in(*polynomials: Polynomial) -> list[Atom]:
    return sorted({atom for each in polynomials for term in each.terms for atom, _ in factors_of(term)})


@lru_cache(maxsize=4096)
def _beneath(atom: Atom) -> tuple[Atom, ...]:
    return (*closure(atom.argument), atom)


def closure(*polynomials: Polynomial) -> tuple[Atom, ...]:
    """All atoms, those inside others too, each after those that it is made of."""
    return tuple(dict.fromkeys(inner for atom in atoms_in(*polynomials) for inner in _beneath(atom)))


def height(atom: Atom) -> int:
    """Greater for an atom than for any inside it."""
    return len(_beneath(atom))


def is_basic(atom: Atom) -> bool:
    return atom.operation == "symbol" or atom in (DELTA, UNIT)


def operation_of(atom: Atom) -> str:
    """Without what tells "inverse 2" from "inverse", or one unknown function from another."""
    return atom.operation.partition(" ")[0]


def is_marker(atom: Atom) -> bool:
    """One of the unit vectors with which the kernel packs the arguments of an unknown function."""
    return atom.operation == "symbol" and atom.label.startswith("argument ")


def is_inclusion(atom: Atom) -> bool:
    return atom.operation == "symbol" and atom.label.startswith("block ")


def along(atom: Atom) -> tuple[Index, ...]:
    """The slots that the atom's operation acts along."""
    return atom.slots[len(atom.slots) - len(keeps(atom.operation)) :]


def placing(factor: Factor) -> dict[Index, Index]:
    """From an atom's slots to the indices at which it stands."""
    return dict(zip(visible_slots(factor[0]), factor[1], strict=True))


def rigid_part(renaming: Mapping[Index, Index]) -> dict[Index, Index]:
    return {old: new for old, new in renaming.items() if new.is_rigid}


def ranging(polynomial: Polynomial) -> tuple[Index, ...]:
    """The indices that a statement about it ranges over."""
    return tuple(index for index in polynomial.free if not index.is_rigid)


def rigid(polynomial: Polynomial) -> tuple[Index, ...]:
    return tuple(index for index in polynomial.free if index.is_rigid)


def rigid_factors(*polynomials: Polynomial) -> list[Factor]:
    """The factors that stand at a chosen state, those inside atoms too, with their other indices at the slots."""
    found: set[Factor] = set()
    for term in (term for each in polynomials if rigid(each) for term in each.terms):
        for atom, indices in factors_of(term):
            if atom not in (DELTA, UNIT) and (at := rigid_part(placing((atom, indices)))):
                found.add((atom, tuple(at.get(slot, slot) for slot in visible_slots(atom))))
                found.update(rigid_factors(atom.argument.rename(at)))
    return sorted(found)


def is_scalar(polynomial: Polynomial) -> bool:
    """Whether it has no index at all, free or bound."""
    return not any(indices for term in polynomial.terms for _, indices in factors_of(term))


def lone_factors(polynomial: Polynomial) -> list[Factor]:
    """The factors that stand under no sum, the outermost atoms first."""
    found = {c[0] for term in polynomial.terms for c in term if not any(index.bound for index in leading(c).indices)}
    return sorted(found, key=lambda factor: (-height(factor[0]), factor))


def quotient(polynomial: Polynomial, *factors: Factor) -> Polynomial:
    """The terms that contain these lone factors, with them taken out."""
    terms = []
    for term, coefficient in polynomial.terms.items():
        rest = list(term)
        try:
            for factor in factors:
                rest.remove((factor,))
        except ValueError:
            continue
        terms.append((tuple(rest), coefficient))
    return Polynomial(terms)


@lru_cache(maxsize=4096)
def is_number_like(atom: Atom) -> bool:
    """A scalar symbol or an eigenvalue, or a root or the like of those and of minima. Not the norm of a vector."""
    if operation_of(atom) in ("least", "radius"):
        return not visible_slots(atom)
    if atom.slots or atom in (DELTA, UNIT):
        return False
    return is_scalar(atom.argument)


def norms_in(polynomial: Polynomial) -> list[Factor]:
    """The roots of sums, and of anything else that has an index."""
    return [(a, own) for a, own in lone_factors(polynomial) if a.operation == "sqrt" and not is_number_like(a)]


@dataclass(frozen=True)
class Splitting:
    """Parts each monomial into a coefficient and a structure, so that a polynomial is a vector over the scalars.

    A minimum is structure unless it is listed here. In a `flat` splitting everything is, and coefficients are numbers.
    """

    minima: frozenset[Atom] = frozenset()
    flat: bool = False

    @classmethod
    def for_goal(cls, goal: Polynomial) -> "Splitting":
        """A minimum that stands under a root cannot be treated as linear structure."""
        inside = closure(*(atom.argument for atom in atoms_in(goal) if is_number_like(atom)))
        return cls(frozenset(atom for atom in inside if atom.operation == "min"))

    def split(self, term: Monomial) -> tuple[Monomial, Monomial]:
        parts: tuple[list[Component], list[Component]] = ([], [])
        for component in term:
            atom, indices = component[0]
            parts[self.flat or bool(indices) or not (is_number_like(atom) or atom in self.minima)].append(component)
        return tuple(parts[0]), tuple(parts[1])

    def structures(self, polynomial: Polynomial) -> list[Monomial]:
        return list(dict.fromkeys(self.split(term)[1] for term in polynomial.terms))

    def rows(self, polynomial: Polynomial) -> dict[Monomial, Polynomial]:
        """The coefficient of each structure."""
        terms: dict[Monomial, list[tuple[Monomial, Rational]]] = {}
        for term, number in polynomial.terms.items():
            coefficient, structure = self.split(term)
            terms.setdefault(structure, []).append((coefficient, number))
        return {structure: Polynomial(each) for structure, each in terms.items()}


class FlintRing:
    """Lets flint compute with polynomials, each component being one variable."""

    def __init__(self, polynomials: Iterable[Polynomial]):
        self.variables = sorted({component for each in polynomials for term in each.terms for component in term})
        self.context = flint.fmpq_mpoly_ctx.get(("x", len(self.variables) or 1), "lex")
        self.zero, self.one = self.context.constant(0), self.context.constant(1)

    def into(self, polynomial: Polynomial) -> Any:
        return self.context.from_dict(
            {
                tuple(map(term.count, self.variables)) or (0,): flint.fmpq(number.numerator, number.denominator)
                for term, number in polynomial.terms.items()
            }
        )

    def out_of(self, element: Any) -> Polynomial:
        return Polynomial(
            (tuple(v for v, power in zip(self.variables, powers, strict=False) for _ in range(power)), rational(number))
            for powers, number in element.to_dict().items()
        )


def rational(number: Any) -> Rational:
    return int(number.p) if number.q == 1 else Fraction(int(number.p), int(number.q))


@lru_cache(maxsize=1024)
def factorise(polynomial: Polynomial) -> tuple[Rational, tuple[tuple[Polynomial, int], ...]]:
    """A number, and the irreducible factors with their powers."""
    ring = FlintRing([polynomial])
    unit, factors = ring.into(polynomial).factor()
    return rational(unit), tuple((ring.out_of(factor), int(power)) for factor, power in factors)


def symbols_of(polynomial: Polynomial) -> list[Atom]:
    found = (atom for atom in closure(polynomial) if atom.operation == "symbol")
    return [atom for atom in found if not is_marker(atom) and not is_inclusion(atom)]
