"""What a goal must have in common with a lemma, for the lemma to be of use there.

The left side of |x + y| <= |x| + |y| has two landmarks: its own value, and x + y between bars. Scalar factors and sums
are none, since a linear combination of facts takes care of those.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from etd_sym import terms as t
from etd_sym.kernel.polynomial import Atom, Index, Polynomial
from etd_sym.kernel.statements import Translator, atom_of, axes, state
from etd_sym.prove.core.algebra import atoms_in, closure, is_basic, ranging, symbols_of
from etd_sym.prove.core.lemma import Lemma
from etd_sym.prove.lemmas.material import factors, places_of_arguments, product, summands
from etd_sym.terms.matrices import as_ordered
from etd_sym.terms.relevance import connected


@dataclass(frozen=True, eq=False)
class Check:
    """A polynomial in a lemma's symbols: a premise, with its sign, or else one whose value is looked up."""

    polynomial: Polynomial
    indices: tuple[Index, ...]
    symbols: frozenset[Atom]
    sign: str = ""
    under: str = ""  # the operation whose argument it must be

    @cached_property
    def cost(self) -> int:
        """In evaluations of a plain polynomial: each inverse, root or definition in it is one more."""
        return 1 + sum(not is_basic(atom) for atom in closure(self.polynomial)) // 2

    @classmethod
    def of(
        cls, polynomial: Polynomial, indices: tuple[Index, ...] | None = None, sign: str = "", under: str = ""
    ) -> Check:
        indices = ranging(polynomial) if indices is None else indices
        return cls(polynomial, indices, frozenset(symbols_of(polynomial)), sign, under)


@dataclass(frozen=True)
class Pattern:
    """The `terms` are the summands with their scalar factors. An instance is the better for each that a goal has."""

    conclusion: Check
    left: list[Check]
    right: list[Check]
    terms: list[Check]
    premises: list[Check]
    arguments: dict[Atom, str]  # the symbols that stand in a function of two, by its name


@lru_cache(maxsize=1024)
def pattern_of(lemma: Lemma) -> Pattern:
    translator, conclusion = Translator(), Check.of(lemma.statement.polynomial)

    def valued(term: t.Term) -> Check:
        return Check.of(translator(term), (*axes(term.shape), *map(state, t.ranging_indices(term))))

    def landmarks(side: t.Term) -> Iterator[Check]:
        for term in dict.fromkeys(_landmarks(side)):
            yield valued(term)
            # A squared norm is a sum of products, and may have been written as one.
            if not (isinstance(term, t.Power) and isinstance(term.base, t.Norm)):
                yield from _arguments(translator(term))

    def bearing(checks: Iterator[Check]) -> list[Check]:
        """A symbol may cancel, and then what stands for it does not matter."""
        return [check for check in checks if check.symbols and check.symbols <= conclusion.symbols]

    ordered = as_ordered(lemma.step.relation)
    sides = (ordered.left, ordered.right) if ordered else lemma.step.relation.sides
    premises = [Check.of(each.polynomial, sign=each.sign) for each in lemma.hypotheses]
    pairs = (pair for side in sides for term in _landmarks(side) for pair in places_of_arguments(term))
    return Pattern(
        conclusion,
        bearing(landmarks(sides[0])),
        bearing(landmarks(sides[1])),
        bearing(valued(term) for side in sides for term in _whole_terms(side)),
        connected(premises, conclusion.symbols, lambda premise: premise.symbols),
        {atom_of(each): name for name, each in pairs if isinstance(each, t.Symbol) and not lemma.schema},
    )


def _arguments(polynomial: Polynomial) -> Iterator[Check]:
    for atom in atoms_in(polynomial):
        if atom.operation == "name":
            yield Check.of(atom.argument, atom.slots)
        elif not is_basic(atom):
            yield Check.of(atom.argument, atom.slots, under=atom.operation)
            yield from _arguments(atom.argument)


def _landmarks(term: t.Term) -> Iterator[t.Term]:
    for summand in summands(term):
        scalars, chain = factors(summand)
        scalars = [each for each in scalars if t.symbols_in(each)]
        others = [each for each in scalars if not _is_coefficient(each)] + ([product(chain)] if chain else [])
        if not others and len(scalars) > 1:
            yield product(scalars)
        for factor in others or scalars:
            if isinstance(factor, t.Add | t.Subtract):
                yield from _landmarks(factor)
            elif not _is_bare(factor):
                yield factor


def _whole_terms(side: t.Term) -> Iterator[t.Term]:
    for summand in summands(side):
        scalars, chain = factors(summand)
        if kept := [each for each in (*scalars, *([product(chain)] if chain else [])) if t.symbols_in(each)]:
            yield product(kept)


def _is_coefficient(term: t.Term) -> bool:
    return all(symbol.shape == t.SCALAR for symbol in t.symbols_in(term))


def _is_bare(term: t.Term) -> bool:
    """Any part would meet it."""
    if isinstance(term, t.Entry | t.Transpose):
        return _is_bare(term.operand)
    return isinstance(term, t.Symbol)
