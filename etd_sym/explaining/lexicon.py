"""The author's own terms for polynomials: the subterms of a step, of its assumptions and of what it cites."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import permutations
from typing import NamedTuple

import numpy as np

from etd_sym import terms as t
from etd_sym.kernel.atoms import slots_for
from etd_sym.kernel.polynomial import Atom, Component, Index, Polynomial, Rejected
from etd_sym.kernel.statements import Translator, axes, state
from etd_sym.prove.core.algebra import factors_of, is_basic
from etd_sym.prove.core.theory import Theory
from etd_sym.prove.lemmas.material import Mark, mark
from etd_sym.tex.printing import latex

MAX_TERMS = 1500  # that are looked up by value


class Name(NamedTuple):
    """An atom is `sign` times a term. `order` has the atom's indices: axes of the term by number, or its states."""

    term: t.Term
    order: tuple[int | t.Index, ...]
    sign: int = 1


class Lexicon:
    def __init__(self, translator: Translator, theory: Theory):
        self.translator, self.theory = translator, theory
        self.atoms: dict[Atom, Name] = {}
        self.sums: dict[Component, t.Term] = {}
        self._by_value: dict[Mark, list[t.Term]] = {}
        self._seen: set[t.Term] = set()

    def learn(self, terms: Iterable[t.Term]) -> None:
        """Of two terms for one thing the shorter is kept, and so a name is preferred to what it stands for."""
        new = [term for term in t.subterms(*terms) if term not in self._seen]
        self._seen.update(new)
        for term in sorted(new, key=length):
            with suppress(Rejected):
                self._learn(term, self.translator(term))

    def _learn(self, term: t.Term, polynomial: Polynomial) -> None:
        states = t.ranging_indices(term)
        is_closed = not states and len(self._seen) < MAX_TERMS and t.symbols_in(term)
        if is_closed and (found := mark(self.value(term))):
            self._by_value.setdefault(found, []).append(term)
        if len(polynomial.terms) != 1 or t.chosen_indices(term):
            return
        ((monomial, number),) = polynomial.terms.items()
        own: dict[Index, int | t.Index] = {index: axis for axis, index in enumerate(axes(term.shape))}
        own |= {state(index): index for index in states}
        match factors_of(monomial):
            case [(atom, indices)] if abs(number) == 1 and sorted(indices) == sorted(own) and atom.operation != "delta":
                if isinstance(term, t.Symbol) or not is_basic(atom):
                    self.atoms.setdefault(atom, Name(term, tuple(own[index] for index in indices), int(number)))
                if isinstance(term, t.Norm) and atom.operation == "sqrt" and not own:
                    self._learn(t.Power(term, 2), atom.argument)
            case _ if len(monomial) == 1 and number == 1 and not own:
                self.sums.setdefault(monomial[0], term)

    def value(self, term: t.Term) -> np.ndarray:
        return self.theory.generic.value(
            self.translator(term), [*axes(term.shape), *map(state, t.ranging_indices(term))]
        )

    def are_equal(self, first: t.Term, second: t.Term) -> bool:
        """As far as floats can tell, at the generic point and at the edges."""
        return first.shape == second.shape and self.theory.seems_zero(self.translator(first) - self.translator(second))

    def seems(self, relation: t.Relation) -> bool:
        statement = self.translator.goals(relation)[-1]
        models = (self.theory.generic, *self.theory.models)
        return not any(model.violates(statement.sign, statement.polynomial) for model in models)

    def find(self, polynomial: Polynomial, indices: Sequence[Index]) -> t.Term | None:
        """The shortest term with that value, as a scalar, a column or a matrix."""
        slots = slots_for([index.size for index in indices])
        if not {index for index in polynomial.free if not index.is_rigid} <= set(indices):
            return None
        wanted = polynomial.rename(dict(zip(indices, slots, strict=True)))
        found = []
        for order in permutations(slots):
            for term in self._by_value.get(mark(self.theory.generic.value(wanted, order)) or _NO_MARK, ()):
                own = axes(term.shape)
                if [index.size for index in own] == [slot.size for slot in order]:
                    placed = self.translator(term).rename(dict(zip(own, order, strict=True)))
                    is_turned = order != slots or term.shape.rows == 1 != term.shape.columns
                    upright = transposed(term) if is_turned else term
                    if self.theory.seems_zero(wanted - placed):
                        found.append(upright)
                    elif self.theory.seems_zero(wanted + placed):
                        found.append(negated(upright))
        return min(found, key=length, default=None)


_NO_MARK = Mark("", (), "")


def length(term: t.Term) -> int:
    """Roughly as printed: a name counts as one, whatever it stands for."""
    if isinstance(term, t.Defined | t.Symbol):
        return 1
    return 1 + sum(map(length, term.arguments if isinstance(term, t.Apply) else t.children(term)))


def transposed(term: t.Term) -> t.Term:
    if isinstance(term, t.Diag | t.Identity) or term.shape == t.SCALAR:
        return term
    return term.operand if isinstance(term, t.Transpose) else t.Transpose(term)


def negated(term: t.Term) -> t.Term:
    if isinstance(term, t.Subtract):
        return t.Subtract(term.right, term.left)
    return term.operand if isinstance(term, t.Negate) else t.Negate(term)


def names_in(terms: Iterable[t.Term]) -> set[str]:
    """As they are printed. An index must not take one of them."""
    named = (term for term in t.subterms(*terms) if isinstance(term, t.Symbol | t.Defined))
    return {latex(term) for term in named} | set(t.sizes_in(*terms))
