"""What is known in one scope: its hypotheses, and what follows for each atom. It is worked out once, on demand."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import NamedTuple, Self

from etd_sym.kernel.polynomial import DELTA, Atom, Factor, Index, Polynomial, constant
from etd_sym.kernel.statements import Statement
from etd_sym.prove.core.algebra import (
    atoms_in,
    closure,
    is_basic,
    is_number_like,
    is_scalar,
    of_atom,
    operation_of,
    placing,
    quotient,
    rigid_part,
)
from etd_sym.prove.core.model import FloatModel
from etd_sym.prove.core.proof import Candidate, NoProof, Proof, by, maybe, scale


class KnownSign(NamedTuple):
    """A proof that orientation * atom is nonnegative or positive, at the atom's slots."""

    proof: Proof
    orientation: int


@dataclass
class AtomFacts:
    facts: list[Proof] = field(default_factory=list)
    equations: list[Proof] = field(default_factory=list)  # further ones, which would swamp the search for a bound
    sign: KnownSign | None = None
    law: Proof | None = None  # p * (1/p) = 1, or root^2 = its radicand
    denominator: tuple[Proof, Polynomial] | None = None  # for 1/p: a proof that k p > 0, and k
    inverse_laws: tuple[Proof, Proof] | None = None  # A N = I and N A = I


@dataclass
class Allowance:
    """Candidates for many attempts together, each of which has a budget of its own."""

    left: float = inf


class Theory(ABC):
    """The `generic` model suggests what to try; `models` also has the edges, which rule guesses out."""

    def __init__(
        self,
        hypotheses: Sequence[Proof],
        assumptions: Sequence[Proof],
        generic: FloatModel,
        models: Sequence[FloatModel],
        allowance: Allowance | None = None,
    ):
        self.allowance = allowance
        self.hypotheses = [hypothesis for hypothesis in hypotheses if hypothesis.polynomial]
        self.assumptions = assumptions  # those of the hypotheses that the author wrote as relations
        self.generic, self.models = generic, models
        self._about: dict[Atom, AtomFacts] = {}
        self._about_entries: dict[tuple[Atom, tuple[tuple[Index, Index], ...]], AtomFacts] = {}
        self._proofs: dict[tuple[Statement, bool], Proof | None] = {}
        self.forms: dict[tuple[Proof | Candidate, frozenset[Atom] | None], list[Candidate]] = {}
        self._definitions: dict[Atom, Proof] = {}

    @abstractmethod
    def _attempt(self, sign: str, polynomial: Polynomial, forms: bool) -> Proof: ...

    @abstractmethod
    def _learn(self, atom: Atom, about: AtomFacts) -> None: ...

    @abstractmethod
    def _learn_at(self, atom: Atom, at: Mapping[Index, Index], about: AtomFacts) -> None: ...

    def knowing(self, *proofs: Proof) -> Self:
        return type(self)([*self.hypotheses, *proofs], self.assumptions, self.generic, self.models, self.allowance)

    def within(self, candidates: int) -> Self:
        """Afresh, and with so many for all attempts together."""
        return type(self)(self.hypotheses, self.assumptions, self.generic, self.models, Allowance(candidates))

    def keeping(self, may_assume: Callable[[Statement], bool]) -> Self:
        """Without what rests on any other assumption."""
        kept = [each for each in self.hypotheses if all(map(may_assume, each.fact.assumptions))]
        return type(self)(
            kept, [each for each in self.assumptions if each in kept], self.generic, self.models, self.allowance
        )

    def assuming(self, *proofs: Proof) -> Self:
        """As if the author had written them."""
        return type(self)(
            [*self.hypotheses, *proofs], [*self.assumptions, *proofs], self.generic, self.models, self.allowance
        )

    def prove(self, sign: str, polynomial: Polynomial, forms: bool = True) -> Proof:
        """A light attempt, as for a side condition. Without `forms`, an eigenvalue is a number like any other."""
        key = Statement(sign, polynomial), forms or not self.has_a_form(polynomial)
        if key not in self._proofs:
            self._proofs[key] = None  # so that a proof cannot wait for itself
            self._proofs[key] = maybe(self._attempt, sign, polynomial, key[1])
        if (proof := self._proofs[key]) is None:
            raise NoProof
        return proof

    def has_a_form(self, *polynomials: Polynomial) -> bool:
        """In these or in the hypotheses."""
        return any(operation_of(atom) == "least" for atom in (*self.hypothesis_atoms, *closure(*polynomials)))

    def plausible(self, sign: str, polynomial: Polynomial) -> bool:
        return not any(model.violates(sign, polynomial) for model in self.models)

    def seems_zero(self, polynomial: Polynomial) -> bool:
        return not self.generic.violates("=", polynomial) and self.plausible("=", polynomial)

    def orientation(self, polynomial: Polynomial) -> int:
        """The sign that the polynomial mostly has in the generic model."""
        return -1 if self.generic.value(polynomial).sum() < 0 else 1

    def about(self, atom: Atom) -> AtomFacts:
        if atom not in self._about:
            # It is filled in by stages, and each stage may use the ones before it.
            self._about[atom] = AtomFacts()
            self._learn(atom, self._about[atom])
        return self._about[atom]

    def about_factor(self, factor: Factor) -> AtomFacts:
        """As of its atom, with what else is known at its chosen states. Its other indices are at the slots."""
        atom, general = factor[0], self.about(factor[0])
        if not any(index.is_rigid for index in factor[1]) or atom == DELTA:
            return general
        at = rigid_part(placing(factor))
        if (key := (atom, tuple(at.items()))) not in self._about_entries:
            self._about_entries[key] = replace(general, facts=[])
            self._learn_at(atom, at, self._about_entries[key])
        return self._about_entries[key]

    def signed(self, factor: Factor) -> KnownSign:
        if (sign := self.about_factor(factor).sign) is None:
            raise NoProof
        return sign

    def definition(self, name: Atom) -> Proof:
        if name not in self._definitions:
            self._definitions[name] = by("definition", name.argument).because("definition", name)
        return self._definitions[name]

    def positive_multiple(self, nonzero: Polynomial) -> tuple[Proof, Polynomial]:
        """A proof that k p > 0, and k, which is 1, -1 or p."""
        orientation = constant(self.orientation(nonzero))
        if proof := maybe(self.prove, ">", nonzero * orientation):
            return proof, orientation
        return self.prove(">", nonzero * nonzero), nonzero

    def hypotheses_within(self, atoms: Sequence[Atom], unfolded: bool = False) -> list[Proof]:
        """Those that bring in no compound atom but these. Keeping to them is what stops circular searches."""
        allowed = set(atoms)

        def is_allowed(atom: Atom) -> bool:
            is_plain = is_basic(atom) or operation_of(atom) == "call" or (unfolded and atom.operation == "name")
            return atom in allowed or is_plain

        # Between numbers, what an eigenvalue is made of does not matter.
        has_eigenvalues = any(operation_of(atom) in ("least", "radius") for atom in atoms)
        return [
            hypothesis
            for hypothesis in self.hypotheses
            if all(map(is_allowed, closure(hypothesis.polynomial)))
            or (has_eigenvalues and all(map(is_number_like, atoms_in(hypothesis.polynomial))))
        ]

    @cached_property
    def hypothesis_atoms(self) -> tuple[Atom, ...]:
        return closure(*(hypothesis.polynomial for hypothesis in self.hypotheses))

    @cached_property
    def solved(self) -> dict[Atom, Proof]:
        """Scalars that a hypothesis gives in terms of others, each with its equation x - value = 0."""
        solved: dict[Atom, Proof] = {}
        for hypothesis in self.hypotheses:
            polynomial = hypothesis.polynomial
            if hypothesis.sign != "=" or not is_scalar(polynomial) or not solved.keys().isdisjoint(closure(polynomial)):
                continue
            for atom in filter(is_basic, atoms_in(polynomial)):
                slope = quotient(polynomial, (atom, ()))
                if set(slope.terms) == {()} and atom not in closure(polynomial - slope * of_atom(atom)):
                    solved[atom] = scale(hypothesis, constant(1 / Fraction(slope.terms[()])))
                    break
        return solved
