"""Polynomials in floating point, at values that meet the assumptions. They only steer the search."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from math import isqrt, prod

import numpy as np

from etd_sym.kernel.atoms import visible_slots
from etd_sym.kernel.polynomial import DELTA, UNIT, Atom, Component, Index, Polynomial
from etd_sym.kernel.statements import Translator, atom_of, axes, state
from etd_sym.prove.core.algebra import along, atoms_in, is_inclusion, is_marker, leading, operation_of, ranging
from etd_sym.prove.core.proof import NoProof
from etd_sym.sample.sampling import generic_assignment
from etd_sym.terms import Assignment, Call, Context, Number, Relation, Term, map_children
from etd_sym.terms.sizes import length, names_of

TOLERANCE = 1e-8
_WORST_CONDITION = 1e7
_NEAR_AN_EDGE = 1e-4
_DIRECT_SUM = 10_000  # terms, past which it pays to plan the order of a sum
_MAX_INDICES = 52  # under one sum: numpy has no more labels
_MAX_OPERANDS = 63  # of einsum


class FloatModel:
    """Arrays for the symbols. Where floats cannot tell, as at a nearly singular matrix, a value is NaN.

    `choice` has the position of each rigid index, from 0. A value has no axis for such an index. `functions` has, for
    each operation that calls an unknown function, what it makes of an array.
    """

    def __init__(
        self,
        sizes: Mapping[str, int],
        symbols: Mapping[Atom, np.ndarray],
        choice: Mapping[Index, int],
        functions: Mapping[str, "_Trial"] | None = None,
    ):
        self.sizes, self.symbols, self.choice, self.functions = sizes, symbols, choice, functions or {}
        self._atoms = dict(symbols)
        self._components: dict[tuple[Component, tuple[Index, ...]], np.ndarray] = {}

    @classmethod
    def at(cls, assignment: Assignment, translator: Translator, functions: Sequence[Call] = ()) -> "FloatModel":
        symbols = {}
        for declared, value in assignment.values.items():
            atom, array = atom_of(declared), np.array(value.flat, dtype=float).reshape(value.shape)
            lengths = [_length(slot.size, assignment.sizes) for slot in atom.slots]
            symbols[atom] = (array.diagonal() if declared.kind.form == "diagonal" else array).reshape(lengths)
        choice = {state(index): number - 1 for index, number in assignment.states.items() if index.chosen}
        plain = cls(assignment.sizes, symbols, choice)
        trials = (_Trial(function, translator, plain) for function in functions)
        return cls(assignment.sizes, symbols, choice, {trial.operation: trial for trial in trials})

    def with_values(self, values: Mapping[Atom, np.ndarray]) -> "FloatModel":
        return FloatModel(self.sizes, {**self.symbols, **values}, self.choice, self.functions)

    def arbitrary(self, atom: Atom) -> np.ndarray:
        generator = np.random.default_rng(int(atom[:8], 16))
        return generator.normal(size=[self.length(slot) for slot in visible_slots(atom)])

    def length(self, index: Index) -> int:
        return _length(index.size, self.sizes)

    def value(self, polynomial: Polynomial, indices: Sequence[Index] | None = None) -> np.ndarray:
        """An array with one axis for each of the indices, by default those that it ranges over."""
        return self._value_and_magnitude(polynomial, ranging(polynomial) if indices is None else tuple(indices))[0]

    def violates(self, sign: str, polynomial: Polynomial) -> bool:
        value, magnitude = self._value_and_magnitude(polynomial, ranging(polynomial))
        # Rounding in one entry of an inverse is as large as in the others, so the largest sets the margin.
        margin = TOLERANCE * (magnitude.max() + 1e-4)
        if sign == "=":
            return bool((abs(value) > margin).any())
        return bool((value < -margin).any() or (sign == ">" and (value <= 1e-14 * magnitude).any()))

    def _value_and_magnitude(self, polynomial: Polynomial, indices: tuple[Index, ...]) -> tuple[np.ndarray, np.ndarray]:
        value = magnitude = np.zeros([self.length(index) for index in indices])
        with np.errstate(all="ignore"):
            for term, coefficient in polynomial.terms.items():
                product = np.array(float(coefficient))
                for component in term:
                    product = product * self._component(component, indices)
                value, magnitude = value + product, magnitude + abs(product)
        return value, magnitude

    def _component(self, component: Component, indices: tuple[Index, ...]) -> np.ndarray:
        if not leading(component).indices:
            return self.atom(leading(component).atom)
        key = (component, indices)
        if key not in self._components:
            labels: dict[Index, int] = {}
            operands: list = []
            for atom, own in component:
                operands += [self._array(atom, own), [labels.setdefault(i, len(labels)) for i in own if not i.is_rigid]]
            if len(labels) > _MAX_INDICES or len(component) > _MAX_OPERANDS:
                raise NoProof
            is_large = prod(map(self.length, labels)) > _DIRECT_SUM
            result = np.einsum(*operands, [labels[i] for i in indices if i in labels], optimize=is_large)
            self._components[key] = result.reshape([self.length(i) if i in labels else 1 for i in indices])
        return self._components[key]

    def _array(self, atom: Atom, indices: tuple[Index, ...]) -> np.ndarray:
        whole: np.ndarray
        if atom == DELTA:
            whole = np.eye(self.length(indices[0]))
        else:
            whole = np.ones(self.length(indices[0])) if atom == UNIT else self.atom(atom)
        # An earlier claim may have chosen states of its own, and other sizes. Any position will do for those.
        return whole[tuple(self.choice.get(i, 0) % self.length(i) if i.is_rigid else slice(None) for i in indices)]

    def atom(self, atom: Atom) -> np.ndarray:
        if atom not in self._atoms:
            with np.errstate(all="ignore"):
                self._atoms[atom] = self._compute(atom)
        return self._atoms[atom]

    def _compute(self, atom: Atom) -> np.ndarray:
        if is_marker(atom):
            return np.eye(self.length(atom.slots[0]))[int(atom.label.split()[-1])]
        if is_inclusion(atom):
            _, place, *blocks = atom.label.split(" ")
            lengths = [_length(size, self.sizes) for size in blocks]
            columns = np.eye(sum(lengths))[:, sum(lengths[: int(place)]) :][:, : lengths[int(place)]]
            return columns.reshape([self.length(slot) for slot in atom.slots])
        operation = operation_of(atom)
        if operation in ("symbol", "null") or (operation == "call" and atom.operation not in self.functions):
            return self.arbitrary(atom)  # nothing is known of these
        argument, magnitude = self._value_and_magnitude(atom.argument, atom.slots)
        argument = np.where(abs(argument) <= 1e-13 * magnitude, 0.0, argument)
        outer = argument.shape[: len(atom.slots) - len(along(atom))]
        match operation:
            case "reciprocal":
                return np.where(abs(argument) > magnitude / _WORST_CONDITION, 1 / argument, np.nan)
            case "sqrt":
                return np.sqrt(argument)
            case "abs":
                return abs(argument)
            case "step":
                return np.heaviside(argument, 0)
            case "min":
                return argument.min(axis=-1)
            case "argmin":
                return np.eye(argument.shape[-1])[argument.argmin(axis=-1)]
            case "converges":
                return (abs(np.linalg.eigvals(np.nan_to_num(_squares(argument, outer)))).max(axis=-1) < 1).astype(float)
            case "inverse":
                squares = _squares(argument, outer)
                sound = np.isfinite(argument).all() and np.linalg.cond(squares).max() < _WORST_CONDITION
                return np.linalg.inv(squares).reshape(argument.shape) if sound else np.full_like(argument, np.nan)
            case "least" | "lowest" | "radius" | "real" | "imaginary" | "root":
                lengths = [self.length(slot) for slot in visible_slots(atom)]
                if not np.isfinite(argument).all():
                    return np.full(lengths, np.nan)
                return _spectral(operation, _squares(argument, outer)).reshape(lengths)
            case "name":
                return argument
            case "call":
                values = np.array([self.functions[atom.operation](argument[place]) for place in np.ndindex(outer)])
                return values.reshape((*outer, *values.shape[1:]))
        raise NotImplementedError(f"floats have no meaning for the atom {atom.operation}")


def _length(size: str, sizes: Mapping[str, int]) -> int:
    if size in sizes:
        return sizes[size]
    return int(size) if size.isdigit() else length(size, {name: sizes.get(name, 3) for name in names_of(size)})


def _spectral(operation: str, squares: np.ndarray) -> np.ndarray:
    if operation in ("radius", "real", "imaginary"):
        values, vectors = np.linalg.eig(squares)
        dominant = np.take_along_axis(vectors, abs(values).argmax(axis=-1)[..., None, None], axis=-1)[..., 0]
        return {"radius": abs(values).max(axis=-1), "real": dominant.real, "imaginary": dominant.imag}[operation]
    values, vectors = np.linalg.eigh((squares + squares.swapaxes(-1, -2)) / 2)
    values = np.where(abs(values) <= 1e-11 * abs(values).max(axis=-1, keepdims=True), 0.0, values)
    if operation == "root":
        return (vectors * np.sqrt(values)[..., None, :]) @ vectors.swapaxes(-1, -2)
    return values[..., 0] if operation == "least" else vectors[..., 0]


def _squares(array: np.ndarray, outer: tuple[int, ...]) -> np.ndarray:
    """With the indices of a row as one axis, and those of a column as another."""
    side = isqrt(prod(array.shape[len(outer) :]))
    return array.reshape((*outer, side, side))


class _Trial:
    """An unknown function as its trial formula. It unpacks the array that the kernel makes of the arguments."""

    def __init__(self, function: Call, translator: Translator, model: FloatModel):
        (atom,) = atoms_in(translator(function))
        self.operation, self._model = atom.operation, model
        self._formula, self._axes = translator(function.trial), axes(function.shape)
        self._parameters = [atoms_in(translator(each))[0] for each in function.arguments]

    def __call__(self, packed: np.ndarray) -> np.ndarray:
        values, axis = {}, 0
        for position, parameter in enumerate(self._parameters):
            own = packed[position] if self._parameters[1:] else packed
            count = len(parameter.slots)
            values[parameter] = own[tuple(slice(None) if axis <= n < axis + count else 0 for n in range(own.ndim))]
            axis += count
        if any(value.shape != self._model.atom(atom).shape for atom, value in values.items()):
            raise NoProof  # a lemma about it is tried at other sizes
        return self._model.with_values({**values}).value(self._formula, self._axes)


def is_moderate(assignment: Assignment) -> bool:
    """Whether floats can tell the values from the edges of their ranges."""
    entries = (abs(entry) for value in assignment.values.values() for entry in value.flat)
    return all(entry < 1e5 and not 0 < min(entry, abs(1 - entry)) < _NEAR_AN_EDGE for entry in entries)


def moderate_values(context: Context, generic: Assignment) -> Assignment:
    """Where the assumptions force a value close to 0 or 1, the generic model is drawn from a wider range."""
    if is_moderate(generic):
        return generic
    wider = tuple(Relation(_rounder(each.left), each.sign, _rounder(each.right)) for each in context.assumptions)
    return generic_assignment(replace(context, assumptions=wider)) or generic


def _rounder(term: Term) -> Term:
    for edge in (0, 1) if isinstance(term, Number) else ():
        if 0 < abs(gap := term.parts[0] - edge) < Fraction(1, 100):
            return Number(edge + gap / abs(gap) / 4)
    return map_children(term, _rounder)
