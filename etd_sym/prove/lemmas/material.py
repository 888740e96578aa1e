"""The parts of a step and of its assumptions: what a lemma's symbols may stand for, and what its sides must meet.

Parts are compared by their values in the generic model. So a match owes nothing to the order of factors, to
definitions, or to whether a product is written with matrices or with a sum.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, reduce
from itertools import combinations, islice, permutations
from math import prod
from typing import NamedTuple

import numpy as np

from etd_sym import terms as t
from etd_sym.kernel.atoms import apply, slots_for
from etd_sym.kernel.polynomial import ONE, ZERO, Atom, Index, Polynomial, Rejected, delta
from etd_sym.kernel.statements import Translator, axes, state
from etd_sym.prove.core.algebra import closure, is_basic, of_atom
from etd_sym.prove.core.model import FloatModel
from etd_sym.terms.relevance import connected
from etd_sym.terms.sizes import TIMES
from etd_sym.terms.traversal import children

MAX_PARTS = 250  # a long definition has more, and those nearest to the step come first
MAX_REGROUPED = 6  # factors or summands; a longer row of them has too many groupings
_DIGITS = 7  # of a mark: floats agree to more, and different parts to fewer
_ATTAINED_AT = {"least": ("lowest",), "radius": ("real", "imaginary")}


@dataclass(frozen=True, eq=False)
class Part:
    """An array of these sizes, as a polynomial in one slot for each of their sets, with its value.

    A part with `parameters` is one entry, row or column of a larger one. Its value is that at their first members.
    """

    polynomial: Polynomial
    sizes: tuple[str, ...]
    value: np.ndarray
    parameters: tuple[Index, ...] = ()

    @property
    def slots(self) -> tuple[Index, ...]:
        return slots_for([each for size in self.sizes for each in size.split(TIMES)])

    def value_in(self, model: FloatModel) -> np.ndarray:
        whole = model.value(self.polynomial, (*self.parameters, *self.slots))[(0,) * len(self.parameters)]
        return whole.reshape([model.length(Index(False, "", size)) for size in self.sizes])

    def slices(self) -> Iterator["Part"]:
        """With one axis held, or all but one, or all."""
        count = len(self.sizes)
        if len(self.slots) == count and not self.parameters:
            for held in dict.fromkeys(
                each for n in (1, max(count - 1, 0), count) for each in combinations(range(count), n)
            ):
                if held and any(self.slots[axis] in self.polynomial.free for axis in held):
                    yield self.holding(held)

    def holding(self, held: Sequence[int]) -> "Part":
        """Parameters are named by their sets, so that those of different parts agree."""
        slots, sizes = self.slots, [size for axis, size in enumerate(self.sizes) if axis not in held]
        own = [self.sizes[axis] for axis in held]
        parameters = [Index(False, "parameter" + "'" * own[:place].count(size), size) for place, size in enumerate(own)]
        order = [*(slots[axis] for axis in held), *(slot for axis, slot in enumerate(slots) if axis not in held)]
        polynomial = self.polynomial.rename(dict(zip(order, (*parameters, *slots_for(sizes)), strict=True)))
        value = self.value[tuple(0 if axis in held else slice(None) for axis in range(len(slots)))]
        return Part(polynomial, tuple(sizes), value, tuple(parameters))

    def merged(self, sizes: Sequence[str]) -> "Part":
        """The same table with fewer axes, which run over tuples."""
        lengths = iter(self.value.shape)
        shape = [prod(islice(lengths, len(size.split(TIMES)))) for size in sizes]
        return Part(self.polynomial, tuple(sizes), self.value.reshape(shape))


class Mark(NamedTuple):
    """Tells a value from others, but not from its negative."""

    under: str  # the operation whose argument it is, if that matters
    shape: tuple[int, ...]  # with one axis, so that a table is also a vector over tuples
    digits: str


def mark(value: np.ndarray, under: str = "") -> Mark | None:
    """Zero has none, since an instance that comes to it says nothing."""
    number = abs(float(value.ravel() @ _mixture(value.size)))
    return Mark(under, (value.size,), f"{number:.{_DIGITS}e}") if number > 1e-10 else None


@cache
def _mixture(length: int) -> np.ndarray:
    return np.random.default_rng(0).uniform(1, 2, length)


def views(value: np.ndarray) -> list[np.ndarray]:
    """The value in each order of its axes, and its slices at the first members."""
    turned = [value.transpose(order) for order in permutations(range(value.ndim))]
    return turned + [each[(0,) * count] for each in turned for count in range(1, each.ndim + 1)]


def marks(value: np.ndarray, under: str = "") -> set[Mark]:
    return set(filter(None, (mark(view, under) for view in views(value))))


class Material:
    def __init__(self, step: t.Step, translator: Translator, model: FloatModel):
        self._step, self._translator, self.model = step, translator, model

    @cached_property
    def parts(self) -> list[Part]:
        """The likeliest first: the step's sides, and then inwards."""
        written = self.written
        regrouped = [each for term in written for each in _regroupings(term)]
        if any(isinstance(term, t.Spectral) for term in written):  # an operator norm bounds A x in (A + B) x
            regrouped += [each for term in written for each in _multiplied_out(term)]
        differences = (t.Subtract(*relation.sides) for relation in self.assumptions)
        sums = (term for term in written if isinstance(term, t.Add | t.Subtract))
        matrices = (term for term in written if len(term.shape.axes) == 2)
        terms = [*written, *regrouped, *differences, *map(t.Negate, sums), *map(t.Transpose, matrices)]
        parts = list(islice(_distinct(each for term in terms for each in self._layouts(term)), MAX_PARTS))
        return list(_distinct([*parts, *self._constants(parts)]))

    def eigenvectors(self) -> Iterator[Part]:
        """No formula names them, but a lemma's premises may ask for one."""
        for atom in closure(*(part.polynomial for part in self.parts)):
            for operation in _ATTAINED_AT.get(atom.operation, ()) if len(atom.slots) == 2 else ():
                for rows, columns in permutations(atom.slots):  # the atom may hold the transpose
                    vector = apply(operation, atom.argument, rows, columns)
                    yield self.of(vector.rename({columns: slots_for([columns.size])[0]}), [columns.size])

    def _layouts(self, term: t.Term) -> Iterator[Part]:
        """A table is also a vector or a matrix over tuples."""
        if part := self.part(term):
            yield part
            if len(term.shape.axes) < len(part.sizes) > 1 and self.has_tables:
                own = (
                    [str(size) for size in term.shape.axes] if not t.ranging_indices(term) else [TIMES.join(part.sizes)]
                )
                yield part.merged(own)

    @cached_property
    def has_tables(self) -> bool:
        sizes = {str(size) for term in self.written for size in term.shape}
        is_declared = any(isinstance(term, t.Symbol) and term.entry for term in self.written)
        return is_declared or t.ACTIONS in t.sizes_in(*self.written) or any(TIMES in size for size in sizes)

    @cached_property
    def slices(self) -> list[Part]:
        return list(_distinct(each for part in self.parts for each in part.slices()))

    @cached_property
    def known(self) -> set[Mark]:
        # A number in front of a product, as in 2 x * y, may have been read as a part of its first factor.
        numbers = sorted({float(term.value) for term in self.written if isinstance(term, t.Number) and term.value > 1})
        found = {each for part in self.parts for n in (1, *numbers[:3]) for each in marks(part.value / n)}
        if self.has_tables:  # a mean may be compared with a mean square
            found |= {each for part in self.parts if len(part.sizes) < 3 for each in marks(part.value**2)}
        for atom in closure(*(part.polynomial for part in self.parts)):
            if not is_basic(atom):
                argument = self.model.value(atom.argument, atom.slots)
                found |= marks(argument) | marks(argument, atom.operation) | marks(self.model.atom(atom))
        return found

    def written_at(self, place: str) -> list[t.Term]:
        return [argument for term in self.written for own, argument in places_of_arguments(term) if own == place]

    def arguments_of(self, place: str) -> list[Part]:
        whole = list(_distinct(filter(None, map(self.part, self.written_at(place)))))
        return whole + [each for part in whole for each in part.slices()]

    def nonnegative_by_form(self) -> list[t.Term]:
        """The squares and positive parts, which multiplying out would hide."""
        squares = [term for term in self.written if isinstance(term, t.Power) and term.exponent == 2]
        maxima = [term for term in self.written if isinstance(term, t.Function) and term.name == "max"]
        return [*(term for term in squares if term.shape == t.SCALAR), *maxima]

    def amounts(self) -> list[t.Term]:
        """The norms, extrema and real symbols, which a vector might be shifted by."""
        scalars = [term for term in self.written if term.shape == t.SCALAR and not t.free_indices(term)]
        scalars = [term for term in scalars if isinstance(term, t.Norm | t.Reduce | t.Symbol)]
        left, right = self._step.relation.sides
        if len(left.shape.sets) == 1:  # by how much the step fails at worst
            index = t.Index("s", left.shape.sets[0], bound=True)
            pairs = {"<=": [(left, right)], ">=": [(right, left)]}.get(self._step.relation.sign, [])
            scalars[:0] = [t.Reduce("max", index, t.Entry(t.Subtract(*pair), (index,))) for pair in pairs]
        return sorted(scalars, key=lambda term: any(isinstance(part, t.Call) for part in t.subterms(term)))

    def compared(self) -> list[t.Term]:
        """The sides of the assumed inequalities."""
        return [
            side for each in self.assumptions if each.sign != "=" for side in each.sides if not t.free_indices(side)
        ]

    def at_each_member(self, term: t.Term) -> Part | None:
        """A term with an index in it, such as v(s), stands for a symbol at each state in turn."""
        part, count = self.part(term), len(term.shape.sets)
        return part.holding(range(count, len(part.sizes))) if part and count < len(part.sizes) else part

    def part(self, term: t.Term) -> Part | None:
        with suppress(Rejected):
            free = t.ranging_indices(term)
            free = (
                tuple(sorted(free, key=lambda index: t.place_in_a_tuple(index.size))) if self._is_spread(term) else free
            )
            indices = [*axes(term.shape), *map(state, free)]
            sizes = [index.size for index in indices]
            return self.of(self._translator(term).rename(dict(zip(indices, slots_for(sizes), strict=True))), sizes)
        return None

    def _is_spread(self, term: t.Term) -> bool:
        """Whether it is a table by its two indices, which then go in the usual order."""
        return len(t.ranging_indices(term)) == 2 and self.has_tables

    def standing_for(self, binding: t.Binding) -> Part | None:
        part, shape = self.at_each_member(binding.value), binding.value.shape
        is_over_tuples = len(shape.sets) != len(binding.symbol.shape.sets)
        return part.merged([str(size) for size in shape.axes]) if part and is_over_tuples else part

    def itself(self, symbol: Atom) -> Part | None:
        """For a symbol of a lemma that the step can speak of too."""
        return self.of(of_atom(symbol), [slot.size for slot in symbol.slots]) if symbol in self.model.symbols else None

    def of(self, polynomial: Polynomial, sizes: Sequence[str]) -> Part:
        part = Part(polynomial, tuple(sizes), np.zeros(()))
        return replace(part, value=part.value_in(self.model))

    @cached_property
    def assumptions(self) -> list[t.Relation]:
        symbols = t.symbols_in(*self._step.relation.sides)
        return connected(self._step.context.assumptions, symbols, lambda each: t.symbols_in(*each.sides))

    @cached_property
    def written(self) -> list[t.Term]:
        """What definitions stand for comes last."""
        found: dict[t.Term, None] = {}
        hidden: list[t.Term] = []
        assumed = [side for relation in reversed(self.assumptions) for side in relation.sides]
        for waiting in (list(self._step.relation.sides), assumed, hidden):
            for term in waiting:
                if term not in found:
                    found[term] = None
                    if isinstance(term, t.Call):
                        waiting += term.arguments
                    elif isinstance(term, t.Defined | t.Apply):
                        hidden.append(term.body)
                        waiting += term.arguments if isinstance(term, t.Apply) else ()
                    else:
                        waiting += children(term)
        return [term for term in found if not isinstance(term, t.Point)][:MAX_PARTS]

    def _constants(self, parts: Sequence[Part]) -> Iterator[Part]:
        for sizes in dict.fromkeys([(), *(part.sizes for part in parts)]):
            yield self.of(ZERO, sizes)
            if len(sizes) < 2:
                yield self.of(ONE, sizes)
            elif len(sizes) == 2 and sizes[0] == sizes[1] and TIMES not in sizes[0]:
                yield self.of(delta(*slots_for(list(sizes))), sizes)


def _distinct(parts: Iterable[Part]) -> Iterator[Part]:
    seen = set()
    for part in parts:
        if (part.polynomial, part.sizes) not in seen:
            seen.add((part.polynomial, part.sizes))
            yield part


def places_of_arguments(term: t.Term) -> list[tuple[str, t.Term]]:
    """Values alone cannot tell max(a, b) from a, so the arguments of such a function are found by their place."""
    if isinstance(term, t.Call):
        return [(f"{term.name} {term.serial} {place}", argument) for place, argument in enumerate(term.arguments)]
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
    if isinstance(term, t.Expectation) and isinstance(term.body, t.Expectation):
        yield t.Multiply(term.weight, term.body.weight)
    scalars, chain = factors(term)
    if 1 < len(scalars) + len(chain) <= MAX_REGROUPED:
        for count in range(1, len(scalars) + 1):
            yield from map(product, combinations(scalars, count))
        for start, end in combinations(range(len(chain) + 1), 2):
            yield product(chain[start:end])
            yield product([*scalars, product(chain[start:end])])


def _multiplied_out(term: t.Term) -> Iterator[t.Term]:
    """The summands of a vector that is a product with one sum in it, and their regroupings."""
    scalars, chain = factors(term)
    for place, factor in enumerate(chain) if len(term.shape.axes) == 1 < len(chain) else ():
        for summand in summands(factor) if 1 < len(summands(factor)) <= MAX_REGROUPED else ():
            yield (whole := product([*scalars, *chain[:place], summand, *chain[place + 1 :]]))
            yield from _regroupings(whole)
