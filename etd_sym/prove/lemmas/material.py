"""The parts of a step and of its assumptions: what a lemma's symbols may stand for, and what its sides must meet.

Parts are compared by their values in the generic model. So a match owes nothing to the order of factors, to
definitions, or to whether a product is written with matrices or with a sum.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from itertools import combinations, islice, permutations
from typing import NamedTuple

import numpy as np

from etd_sym import terms as t
from etd_sym.kernel.atoms import slots_for
from etd_sym.kernel.polynomial import ONE, ZERO, Atom, Index, Polynomial, Rejected, delta
from etd_sym.kernel.statements import Translator, axes, state
from etd_sym.prove.core.algebra import closure, is_basic, of_atom
from etd_sym.prove.core.model import FloatModel
from etd_sym.terms.relevance import connected
from etd_sym.terms.traversal import children

MAX_PARTS = 250  # a long definition has more, and those nearest to the step come first
MAX_REGROUPED = 6  # factors or summands; a longer row of them has too many groupings
_DIGITS = 7  # of a mark: floats agree to more, and different parts to fewer


@dataclass(frozen=True, eq=False)
class Part:
    """A polynomial in slots of these sizes, with its value.

    A part with a `parameter` is one entry, row or column of a larger one. Its value is that at the first state.
    """

    polynomial: Polynomial
    sizes: tuple[str, ...]
    value: np.ndarray
    parameter: Index | None = None

    def slices(self) -> Iterator["Part"]:
        slots = slots_for(list(self.sizes))
        for axis, slot in enumerate(slots):
            parameter = Index(False, "parameter", slot.size)
            rest = [*slots[:axis], *slots[axis + 1 :]]
            sizes = [each.size for each in rest]
            renaming = {slot: parameter, **dict(zip(rest, slots_for(sizes), strict=True))}
            if slot in self.polynomial.free:
                yield Part(self.polynomial.rename(renaming), tuple(sizes), self.value.take(0, axis), parameter)


class Mark(NamedTuple):
    """Tells a value from others, but not from its negative."""

    under: str  # the operation whose argument it is, if that matters
    shape: tuple[int, ...]
    digits: str


def mark(value: np.ndarray, under: str = "") -> Mark | None:
    """Zero has none, since an instance that comes to it says nothing."""
    number = abs(float(value.ravel() @ _mixture(value.size)))
    return Mark(under, value.shape, f"{number:.{_DIGITS}e}") if number > 1e-10 else None


@cache
def _mixture(length: int) -> np.ndarray:
    return np.random.default_rng(0).uniform(1, 2, length)


def views(value: np.ndarray) -> list[np.ndarray]:
    """The value in each order of its axes, and its slices at the first state."""
    turned = [value.transpose(order) for order in permutations(range(value.ndim))]
    return turned + [each[0] for each in turned if each.ndim]


def marks(value: np.ndarray, under: str = "") -> set[Mark]:
    return set(filter(None, (mark(view, under) for view in views(value))))


class Material:
    def __init__(self, step: t.Step, translator: Translator, model: FloatModel):
        self._step, self._translator, self.model = step, translator, model

    @cached_property
    def parts(self) -> list[Part]:
        """The likeliest first: the step's sides, and then inwards."""
        written = self._written
        regrouped = (each for term in written for each in _regroupings(term))
        differences = (t.Subtract(*relation.sides) for relation in self._assumptions)
        sums = (term for term in written if isinstance(term, t.Add | t.Subtract))
        matrices = (term for term in written if len(term.shape.axes) == 2)
        terms = [*written, *regrouped, *differences, *map(t.Negate, sums), *map(t.Transpose, matrices)]
        parts = list(islice(_distinct(filter(None, map(self.part, terms))), MAX_PARTS))
        return list(_distinct([*parts, *self._constants(parts)]))

    @cached_property
    def slices(self) -> list[Part]:
        return list(_distinct(each for part in self.parts for each in part.slices()))

    @cached_property
    def known(self) -> set[Mark]:
        # A number in front of a product, as in 2 x * y, may have been read as a part of its first factor.
        numbers = sorted({float(term.value) for term in self._written if isinstance(term, t.Number) and term.value > 1})
        found = {each for part in self.parts for n in (1, *numbers[:3]) for each in marks(part.value / n)}
        for atom in closure(*(part.polynomial for part in self.parts)):
            if not is_basic(atom):
                argument = self.model.value(atom.argument, atom.slots)
                found |= marks(argument) | marks(argument, atom.operation) | marks(self.model.atom(atom))
        return found

    def arguments_of(self, function: str) -> list[Part]:
        pairs = (pair for term in self._written for pair in arguments_of_pairs(term))
        parts = list(_distinct(filter(None, (self.part(argument) for name, argument in pairs if name == function))))
        return parts + [each for part in parts for each in part.slices()]

    def part(self, term: t.Term) -> Part | None:
        with suppress(Rejected):
            indices = [*axes(term.shape), *map(state, t.ranging_indices(term))]
            sizes = [index.size for index in indices]
            return self.of(self._translator(term).rename(dict(zip(indices, slots_for(sizes), strict=True))), sizes)
        return None

    def standing_for(self, binding: t.Binding) -> Part | None:
        """A value with a state in it, such as v(s), stands for a symbol at each state in turn."""
        part = self.part(binding.value)
        if part and len(part.sizes) == len(binding.symbol.shape.axes) + 1:
            return [None, *part.slices()][-1]
        return part

    def itself(self, symbol: Atom) -> Part | None:
        """For a symbol of a lemma that the step can speak of too."""
        return self.of(of_atom(symbol), [slot.size for slot in symbol.slots]) if symbol in self.model.symbols else None

    def of(self, polynomial: Polynomial, sizes: Sequence[str]) -> Part:
        return Part(polynomial, tuple(sizes), self.model.value(polynomial, slots_for(list(sizes))))

    @cached_property
    def _assumptions(self) -> list[t.Relation]:
        symbols = t.symbols_in(*self._step.relation.sides)
        return connected(self._step.context.assumptions, symbols, lambda each: t.symbols_in(*each.sides))

    @cached_property
    def _written(self) -> list[t.Term]:
        """What definitions stand for comes last."""
        found: dict[t.Term, None] = {}
        hidden: list[t.Term] = []
        assumed = [side for relation in reversed(self._assumptions) for side in relation.sides]
        for waiting in (list(self._step.relation.sides), assumed, hidden):
            for term in waiting:
                if term not in found:
                    found[term] = None
                    if isinstance(term, t.Defined | t.Apply):
                        hidden.append(term.body)
                        waiting += term.arguments if isinstance(term, t.Apply) else ()
                    else:
                        waiting += children(term)
        return list(found)[:MAX_PARTS]

    def _constants(self, parts: Sequence[Part]) -> Iterator[Part]:
        for sizes in dict.fromkeys([(), *(part.sizes for part in parts)]):
            yield self.of(ZERO, sizes)
            if len(sizes) < 2:
                yield self.of(ONE, sizes)
            elif len(sizes) == 2 and sizes[0] == sizes[1]:
                yield self.of(delta(*slots_for(list(sizes))), sizes)


def _distinct(parts: Iterable[Part]) -> Iterator[Part]:
    seen = set()
    for part in parts:
        if (part.polynomial, part.sizes) not in seen:
            seen.add((part.polynomial, part.sizes))
            yield part


def arguments_of_pairs(term: t.Term) -> list[tuple[str, t.Term]]:
    """Values alone cannot tell max(a, b) from a, so the arguments of such a function are found by their place."""
    if isinstance(term, t.Function) and len(term.arguments) == 2:
        return [(term.name, argument) for argument in term.arguments]
    return []


def summands(term: t.Term) -> list[t.Term]:
    match term:
        case t.Add(left, right):
            return [*summands(left), *summands(right)]
        case t.Subtract(left, right):
            return [*summands(left), *map(t.Negate, summands(right))]
    return [term]


def factors(term: t.Term) -> tuple[list[t.Term], list[t.Term]]:
    """The scalars of a product, and its vectors and matrices in their order."""
    match term:
        case t.Negate(operand):
            return factors(operand)
        case t.Divide(left, right) if left != t.ones(1):
            return factors(t.Multiply(left, t.Divide(t.ones(1), right)))
        case t.Multiply(left, right):
            scalars: list[t.Term] = []
            chain: list[t.Term] = []
            for side in (left, right):
                own, arrays = factors(side)
                if side.shape == t.SCALAR and arrays:  # as x^T y is: it does not join the chain
                    own, arrays = [*own, product(arrays)], []
                scalars, chain = scalars + own, chain + arrays
            return scalars, chain
    return ([term], []) if term.shape == t.SCALAR else ([], [term])


def product(terms: Sequence[t.Term]) -> t.Term:
    return reduce(t.Multiply, terms)


def _regroupings(term: t.Term) -> Iterator[t.Term]:
    """What would be a subterm with other brackets: P Q in g P Q x, or a + c in a + b + c."""
    if 2 < len(terms := summands(term)) <= MAX_REGROUPED:
        yield from (reduce(t.Add, rest) for rest in combinations(terms, len(terms) - 1))
    scalars, chain = factors(term)
    if 1 < len(scalars) + len(chain) <= MAX_REGROUPED:
        for count in range(1, len(scalars) + 1):
            yield from map(product, combinations(scalars, count))
        for start, end in combinations(range(len(chain) + 1), 2):
            yield product(chain[start:end])
            yield product([*scalars, product(chain[start:end])])
