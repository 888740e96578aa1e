"""Polynomials as the sides of relations: which of their indices are axes, and which the author's indices."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.explaining.folding import folded, opened, rewritten, unfolded
from etd_sym.explaining.notation import shows_a_table
from etd_sym.explaining.writing import States, Writer
from etd_sym.kernel.polynomial import ONE, ZERO, Atom, Index, Polynomial
from etd_sym.kernel.statements import Statement, axes, state
from etd_sym.prove.core.algebra import (
    Splitting,
    atoms_in,
    factors_of,
    of_atom,
    of_term,
    ranging,
)
from etd_sym.prove.core.proof import Proof, rename


class Frame(NamedTuple):
    """How a polynomial's indices show in a relation: as the axes of its sides, and as states."""

    axes: Sequence[Index]
    states: States
    is_row: bool = False
    rows: int = 1  # how many of the axes pick the row


class Frames:
    def __init__(self, writer: Writer):
        self.writer, self.lexicon, self.translator = writer, writer.lexicon, writer.lexicon.translator

    def of(self, relation: t.Relation) -> Frame:
        shape = relation.left.shape
        states = {state(index): index for index in t.ranging_indices(*relation.sides)}
        is_row = shape.rows == 1 != shape.columns
        return Frame(axes(shape), states, is_row, len(t.sets_of(shape.columns if is_row else shape.rows)) or 1)

    def new(self, polynomial: Polynomial) -> Frame:
        """Entry by entry if some atom has no meaning as an array, and else between arrays."""
        indices = ranging(polynomial)
        is_entrywise = any(atom.operation in ("reciprocal", "sqrt") and atom.slots for atom in atoms_in(polynomial))
        has_extremum = any(atom.operation == "min" for atom in atoms_in(polynomial))
        is_over_states = {index.size for index in indices} == {t.STATES}
        if (
            len(indices) <= 2
            and not ((is_entrywise or has_extremum) and is_over_states)
            and not self.lexicon.is_entrywise
        ):
            return Frame(indices, {})
        states: dict[Index, t.Index] = {}
        for index in indices:
            states[index] = self.writer.new_state(index.size, states.values(), bound=False)
        return Frame((), states)

    def for_a_premise(self, polynomial: Polynomial) -> Frame:
        """Between vectors, where they have names."""
        if len(indices := ranging(polynomial)) == 1:
            sides = self.relation(Statement(">=", polynomial), Frame(indices, {})).sides
            if not shows_a_table(*sides):
                return Frame(indices, {})
        return self.new(polynomial)

    def with_states(self, frame: Frame, indices: Iterable[Index]) -> dict[Index, t.Index]:
        states = dict(frame.states)
        for index in sorted(indices, key=lambda each: t.place_in_a_tuple(each.size)):
            if index not in states:
                states[index] = self.writer.new_state(index.size, states.values(), bound=False)
        return states

    def write(self, polynomial: Polynomial, frame: Frame) -> t.Term:
        term = self.writer.write(polynomial, frame.axes, frame.states, frame.rows)
        return t.Transpose(term) if frame.is_row else term

    def beside(self, relation: t.Relation, polynomial: Polynomial) -> t.Term:
        """As a term of the shape of its sides, and at their indices."""
        return self.write(polynomial, self.of(relation))

    def plain(self, polynomial: Polynomial) -> Polynomial:
        """With its coefficients in lowest terms."""
        for atom in atoms_in(polynomial):
            if atom.operation == "reciprocal" and atom.slots and len(atom.argument.terms) == 1:
                polynomial = rewritten(polynomial, atom.argument * of_atom(atom) - ONE)
        rows = Splitting().rows(polynomial).items()
        lowest = (self.translator(self.writer.coefficient(number, spelled=True)) * of_term(own) for own, number in rows)
        return sum(lowest, ZERO) if any(atom.operation == "reciprocal" for atom in atoms_in(polynomial)) else polynomial

    def relation(self, statement: Statement, frame: Frame) -> t.Relation:
        """The terms that count against it go to the left."""
        patterns = {atom: fold for atom, fold in self.lexicon.folds.items() if fold.length == 1}
        is_entrywise = self.lexicon.is_entrywise
        whole = opened(statement.polynomial, self.lexicon.atoms) if is_entrywise else statement.polynomial
        whole = folded(whole, patterns)
        terms = [of_term(*term) for term in whole.terms.items()]
        against = sum((term for term in terms if self.counts_against(term)), ZERO)
        left, right = (self.write(unfolded(each, patterns), frame) for each in (-against, whole - against))
        return t.Relation(left, {"=": "=", ">": "<", ">=": "<="}[statement.sign], right)  # type: ignore[arg-type]

    def counts_against(self, term: Polynomial) -> bool:
        ((monomial, number),) = term.terms.items()
        flips = sum(self.is_a_maximum(atom) for atom, _ in factors_of(monomial))
        return (number < 0) != (flips % 2 == 1)

    def is_a_maximum(self, minimum: Atom) -> bool:
        """Or anything else that is written with the other sign."""
        if name := self.lexicon.atoms.get(minimum):
            return name.sign < 0
        if minimum.operation != "min" or not self.lexicon.is_entrywise:
            return False
        return all(self.counts_against(of_term(*term)) for term in minimum.argument.terms.items())

    def placed(self, proof: Proof, frame: Frame, relation: t.Relation) -> Proof:
        own = self.of(relation)
        renaming = dict(zip(frame.axes, own.axes, strict=True))
        renaming |= {index: state(named) for index, named in frame.states.items()}
        return rename(proof, renaming)
