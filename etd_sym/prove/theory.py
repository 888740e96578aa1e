"""What is known in one scope: its hypotheses, and what follows for each atom. It is worked out once, on demand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from etd_sym.kernel.polynomial import DELTA, Atom, Factor, Index, Polynomial, constant
from etd_sym.kernel.statements import Statement
from etd_sym.prove.algebra import atoms_in, closure, is_basic, is_scalar, of_atom, placing, quotient, rigid_part
from etd_sym.prove.knowledge import About, Signed, learn_about, learn_at_chosen_states
from etd_sym.prove.model import Model
from etd_sym.prove.proof import Candidate, NoProof, Proof, by, maybe, scale
from etd_sym.prove.rewriting import expand, simplify
from etd_sym.prove.task import LIGHT, Task


class Theory:
    """`guide` is a generic model, which suggests what to try; `models` also has the edges, which rule guesses out."""

    def __init__(
        self, hypotheses: Sequence[Proof], assumptions: Sequence[Proof], guide: Model, models: Sequence[Model]
    ):
        self.hypotheses = [hypothesis for hypothesis in hypotheses if hypothesis.polynomial]
        self.assumptions = assumptions  # those of the hypotheses that the author wrote as relations
        self.guide, self.models = guide, models
        self._about: dict[Atom, About] = {}
        self._about_entries: dict[tuple[Atom, tuple[tuple[Index, Index], ...]], About] = {}
        self._proofs: dict[Statement, Proof | None] = {}
        self._forms: dict[tuple[Proof | Candidate, frozenset[Atom] | None], list[Candidate]] = {}
        self._definitions: dict[Atom, Proof] = {}

    def knowing(self, *proofs: Proof) -> Theory:
        return Theory([*self.hypotheses, *proofs], self.assumptions, self.guide, self.models)

    def prove(self, sign: str, polynomial: Polynomial) -> Proof:
        """A light attempt, as for a side condition."""
        statement = Statement(sign, polynomial)
        if statement not in self._proofs:
            self._proofs[statement] = None  # so that a proof cannot wait for itself
            self._proofs[statement] = maybe(Task(self, LIGHT).prove, sign, polynomial)
        if (proof := self._proofs[statement]) is None:
            raise NoProof
        return proof

    def plausible(self, sign: str, polynomial: Polynomial) -> bool:
        return not any(model.violates(sign, polynomial) for model in self.models)

    def orientation(self, polynomial: Polynomial) -> int:
        """The sign that the polynomial mostly has in the guide."""
        return -1 if self.guide.value(polynomial).sum() < 0 else 1

    def about(self, atom: Atom) -> About:
        if atom not in self._about:
            # It is filled in by stages, and each stage may use the ones before it.
            self._about[atom] = About()
            learn_about(self, atom, self._about[atom])
        return self._about[atom]

    def about_factor(self, factor: Factor) -> About:
        """As of its atom, with what else is known at its chosen states. Its other indices are at the slots."""
        atom, general = factor[0], self.about(factor[0])
        if not any(index.is_rigid for index in factor[1]) or atom == DELTA:
            return general
        at = rigid_part(placing(factor))
        if (key := (atom, tuple(at.items()))) not in self._about_entries:
            self._about_entries[key] = replace(general, facts=[])
            learn_at_chosen_states(self, atom, at, self._about_entries[key])
        return self._about_entries[key]

    def signed(self, factor: Factor) -> Signed:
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
        return [
            hypothesis
            for hypothesis in self.hypotheses
            if all(
                atom in allowed or is_basic(atom) or (unfolded and atom.operation == "name")
                for atom in closure(hypothesis.polynomial)
            )
        ]

    def forms(self, fact: Proof | Candidate, folded: frozenset[Atom] | None = None) -> list[Candidate]:
        """The fact with and without denominators in its entries. Given names to keep folded, the rest are unfolded."""
        if (fact, folded) not in self._forms:
            source = Candidate.of(fact) if isinstance(fact, Proof) else fact
            rewritings = [
                simplify(self, fact.polynomial, entries)
                if folded is None
                else expand(self, fact.polynomial, entries, lambda name, _: name in folded)
                for entries in (True, False)
            ]
            distinct = {each.result: each for each in rewritings if each.result}
            self._forms[fact, folded] = [source.rewritten(each) for each in distinct.values()]
        return self._forms[fact, folded]

    @cached_property
    def pins(self) -> dict[Atom, Proof]:
        """Scalars that a hypothesis gives in terms of others, each with its equation x - value = 0."""
        pins: dict[Atom, Proof] = {}
        for hypothesis in self.hypotheses:
            polynomial = hypothesis.polynomial
            if hypothesis.sign != "=" or not is_scalar(polynomial) or not pins.keys().isdisjoint(closure(polynomial)):
                continue
            for atom in filter(is_basic, atoms_in(polynomial)):
                slope = quotient(polynomial, (atom, ()))
                if set(slope.terms) == {()} and atom not in closure(polynomial - slope * of_atom(atom)):
                    pins[atom] = scale(hypothesis, constant(1 / Fraction(slope.terms[()])))
                    break
        return pins
