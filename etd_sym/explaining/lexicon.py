"""The author's own terms for polynomials: the subterms of a step, of its assumptions and of what it cites."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import permutations
from typing import NamedTuple

import numpy as np

from etd_sym import terms as t
from etd_sym.explaining.folding import Fold, size
from etd_sym.explaining.notation import definition_behind, has_own_notation, is_an_action, meant, shows_a_table, written
from etd_sym.kernel.atoms import slots_for, symbol
from etd_sym.kernel.polynomial import Atom, Component, Index, Polynomial, Rejected
from etd_sym.kernel.statements import Translator, atom_of, axes, state
from etd_sym.prove.core.algebra import closure, factors_of, is_basic, operation_of
from etd_sym.prove.core.rewriting import expand
from etd_sym.prove.core.theory import Theory
from etd_sym.prove.lemmas.material import Mark, mark
from etd_sym.tex.printing import latex

MAX_TERMS = 1500  # that are looked up by value
MAX_INDICES = 4
MAX_FOLDED_SUM = 8  # terms, once it is multiplied out


class Name(NamedTuple):
    """An atom is `sign` times a term. `order` has the atom's indices: axes of the term by number, or its states."""

    term: t.Term
    order: tuple[int | t.Index, ...]
    sign: int = 1


class Lexicon:
    def __init__(self, translator: Translator, theory: Theory, step: t.Step):
        self.translator, self.theory, self.step = translator, theory, step
        self.is_entrywise = has_own_notation(step)
        # At most values a greedy policy is optimal, and a trial formula may be linear or constant.
        is_greedy = any(isinstance(each, t.Attains) for each in step.context.assumptions)
        has_choices = any(each.kind.zero_or_one for each in step.context.symbols)
        self._has_accidents = is_greedy or has_choices or bool(step.context.functions or step.context.laws)
        self.folds: dict[Atom, Fold] = {}
        self.atoms: dict[Atom, Name] = {}
        self.sums: dict[Component, t.Term] = {}
        self.vectors: list[t.Symbol] = []  # that an argument has brought in
        self._by_value: dict[Mark, list[t.Term]] = {}
        self._exactly: dict[tuple[Polynomial, tuple[Index, ...]], Name] = {}
        self._seen: set[t.Term] = set()

    def learn(self, terms: Iterable[t.Term]) -> None:
        """Of two terms for one thing the shorter is kept, and so a name is preferred to what it stands for."""
        new = [term for term in meant(*terms) if term not in self._seen]
        self._seen.update(new)
        new = [term for term in new if not (self.is_entrywise and shows_a_table(term))]
        # The least value of a form has no notation, and so is never the author's.
        new = [term for term in new if not any(map(_is_a_form, written(term)))]
        # The kernel keeps only the diagonal of a diagonal matrix.
        diagonal = [term for term in new if isinstance(term, t.Symbol) and term.kind.form == "diagonal"]
        for matrix in (each for each in diagonal if each.shape != t.SCALAR):
            column = t.Multiply(matrix, t.Ones(matrix.shape.rows))
            self.atoms[atom_of(matrix)] = Name(column, tuple(range(len(column.shape.sets))))
        for term in sorted(new, key=lambda each: (length(each), self.is_entrywise and len(t.free_indices(each)))):
            with suppress(Rejected):
                self._learn(term, self.translator(term))

    def _learn(self, term: t.Term, polynomial: Polynomial) -> None:
        states = t.ranging_indices(term)
        is_worth_finding = len(self._seen) < MAX_TERMS and t.symbols_in(term)
        if self.is_entrywise:
            self._learn_exactly(term, polynomial)
        elif is_worth_finding and not states and (found := mark(self.value(term))):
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
                if isinstance(term, t.Norm | t.Builtin) and atom.operation == "sqrt" and not own:
                    self._learn(t.Power(term, 2), atom.argument)
            case _ if len(monomial) == 1 and number == 1 and not own:
                self.sums.setdefault(monomial[0], term)

    def _learn_exactly(self, term: t.Term, polynomial: Polynomial) -> None:
        own, states = axes(term.shape), t.ranging_indices(term)
        indices = [*own, *map(state, states)]
        if len(indices) > MAX_INDICES or not t.symbols_in(term):
            return
        slots = slots_for([index.size for index in indices])
        meaning = polynomial.rename(dict(zip(indices, slots, strict=True)))
        name = Name(term, (*range(len(own)), *states))
        self._exactly.setdefault((meaning, slots), name)
        is_a_pattern = definition_behind(term, self.step) and not any(map(is_an_action, t.children(term)))
        is_a_sum = isinstance(term, t.Add | t.Subtract) and len(meaning.terms) <= MAX_FOLDED_SUM
        is_an_atom = len(meaning.terms) == 1 and len(factors_of(next(iter(meaning.terms)))) <= 1
        if (is_a_pattern or is_a_sum) and not is_an_atom:
            atom = symbol(f"fold {len(self.folds)}", [slot.size for slot in slots])
            if all(fold.meaning != meaning for fold in self.folds.values()):
                self.atoms[atom] = name
                self.folds[atom] = Fold(meaning, 1 if is_a_pattern else max(size(meaning) - 1, 2))

    @contextmanager
    def without(self, names: Sequence[t.Term]) -> Iterator[None]:
        """For a while, neither these nor the terms that hold them are known."""
        kept = self.folds, self._exactly

        def is_left(name: Name) -> bool:
            return set(names).isdisjoint(written(name.term))

        self.folds = {atom: fold for atom, fold in self.folds.items() if is_left(self.atoms[atom])}
        self._exactly = {key: name for key, name in self._exactly.items() if is_left(name)}
        try:
            yield
        finally:
            self.folds, self._exactly = kept

    def named(self, polynomial: Polynomial, indices: Sequence[Index]) -> Iterator[tuple[Name, tuple[Index, ...]]]:
        """The terms that multiply out to just this, each with the indices in its own order."""
        for order in permutations(indices) if len(indices) <= MAX_INDICES else ():
            slots = slots_for([index.size for index in order])
            wanted = polynomial.rename(dict(zip(order, slots, strict=True)))
            for sign, signed in ((1, wanted), (-1, -wanted)):
                if name := self._exactly.get((signed, slots)):
                    yield name._replace(sign=sign), order

    def value(self, term: t.Term) -> np.ndarray:
        return self.theory.generic.value(
            self.translator(term), [*axes(term.shape), *map(state, t.ranging_indices(term))]
        )

    def are_equal(self, first: t.Term, second: t.Term) -> bool:
        return first.shape == second.shape and self.is_zero(self.translator(first) - self.translator(second))

    def is_zero(self, polynomial: Polynomial) -> bool:
        """As far as floats can tell, at the generic point and at the edges; or by algebra, where they would mislead."""
        if not self.theory.seems_zero(polynomial):
            return False
        may_mislead = self._has_accidents or has_a_spectrum(polynomial)
        return not may_mislead or not polynomial or not expand(self.theory, polynomial).result

    def is_algebra(self, first: t.Term, second: t.Term) -> bool:
        """Whether they are equal once definitions are opened and denominators cleared."""
        difference = self.translator(first) - self.translator(second)
        try:
            return not difference or not expand(self.theory, difference).result or self._are_twins(first, second)
        except Rejected:
            return False

    def _are_twins(self, first: t.Term, second: t.Term) -> bool:
        """As the norms of x - y and of y - x are, or terms that differ only in such parts."""
        if isinstance(first, t.Norm) and isinstance(second, t.Norm):
            turned = (second.operand, t.Negate(second.operand))
            return first.parts[1:] == second.parts[1:] and any(self.is_algebra(first.operand, each) for each in turned)
        if type(first) is not type(second) or not isinstance(first, t.Add | t.Subtract | t.Multiply | t.Divide):
            return False
        pairs = zip(t.children(first), t.children(second), strict=True)
        return all(own.shape == other.shape and self.is_algebra(own, other) for own, other in pairs)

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
        if self.is_entrywise:
            for (term, _, sign), order in self.named(wanted, slots):
                if not t.ranging_indices(term) and (order == slots or len(term.shape.axes) == len(slots) == 2):
                    upright = transposed(term) if order != slots or term.shape.rows == 1 else term
                    found.append(upright if sign > 0 else negated(upright))
            return min(found, key=length, default=None)
        for order in permutations(slots):
            for term in self._by_value.get(mark(self.theory.generic.value(wanted, order)) or _NO_MARK, ()):
                own = axes(term.shape)
                if [index.size for index in own] == [slot.size for slot in order]:
                    placed = self.translator(term).rename(dict(zip(own, order, strict=True)))
                    is_turned = order != slots or term.shape.rows == 1 != term.shape.columns
                    upright = transposed(term) if is_turned else term
                    is_zero = (
                        self.is_zero if has_a_spectrum(wanted) or has_a_spectrum(placed) else self.theory.seems_zero
                    )
                    if is_zero(wanted - placed):
                        found.append(upright)
                    elif is_zero(wanted + placed):
                        found.append(negated(upright))
        return min(found, key=length, default=None)


_NO_MARK = Mark("", (), "")


def has_a_spectrum(polynomial: Polynomial) -> bool:
    """A bound on an eigenvalue is often attained, so that equal values are no sign of an identity."""
    return any(operation_of(atom) in ("least", "lowest", "radius") for atom in closure(polynomial))


def _is_a_form(term: t.Term) -> bool:
    return isinstance(term, t.Spectral) and term.operation == "form"


def length(term: t.Term) -> int:
    """Roughly as printed: a name counts as one, whatever it stands for."""
    if isinstance(term, t.Defined | t.Symbol | t.Point):
        return int(not isinstance(term, t.Point))
    return 1 + sum(map(length, term.arguments if isinstance(term, t.Apply | t.Call) else t.children(term)))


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
    named = (term for term in meant(*terms) if isinstance(term, t.Symbol | t.Defined))
    return {latex(term) for term in named} | set(t.sizes_in(*terms))
