"""Lemmas about norms, at vectors that need not stand in the goal as written, such as the parts of a decomposition.

An instance is offered if its premises hold in the generic model, and the vectors that it measures are the goal's.
Only if it is then chosen are the lemma itself and its premises proved.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np

from etd_sym.kernel.polynomial import ZERO, Atom, Index, Polynomial
from etd_sym.kernel.statements import column, row
from etd_sym.prove.core.algebra import closure, norms_in, of_atom, quotient
from etd_sym.prove.core.lemma import Lemma
from etd_sym.prove.core.model import FloatModel
from etd_sym.prove.core.proof import Candidate
from etd_sym.prove.core.task import Task
from etd_sym.prove.lemmas.instances import Binding, instance
from etd_sym.prove.tactics.vectors import measured_in, squared_in

MAX_TRIALS = 600
MAX_INSTANCES = 12


@lru_cache(maxsize=1024)
def _is_unsquared(lemma: Lemma) -> bool:
    polynomial = lemma.statement.polynomial
    return any(not quotient(polynomial, norm, norm) for norm in norms_in(polynomial))


@lru_cache(maxsize=1024)
def _weights(lemma: Lemma) -> set[Atom]:
    return set(closure(*(each.weight for each in squared_in(lemma.statement.polynomial))))


@dataclass(frozen=True)
class Material:
    """What a lemma's symbols may stand for. Vectors are in the row index, and matrices in the row and the column."""

    vectors: Sequence[Polynomial] = ()
    weights: Sequence[Polynomial] = ()
    matrices: Sequence[Polynomial] = ()
    scalars: Sequence[Polynomial] = ()


def instances(task: Task, lemma: Lemma, material: Material) -> Iterator[Candidate]:
    generic = task.theory.generic
    known = [generic.value(vector) for vector in material.vectors]
    measured, seen = measured_in(lemma.statement.polynomial), set()
    for binding, sizes, model in _Matching(task, lemma, material).bindings():
        matches = tuple(_parallel_to(model.value(vector), known) for vector in measured)
        # An earlier claim may bring in one vector that the goal does not measure.
        if None in matches or matches.count(-1) > (lemma.step_id is not None) or matches == (-1,):
            continue
        kind = (
            matches,
            tuple(binding[atom] for atom in lemma.variables if len(atom.slots) != 1 or atom in _weights(lemma)),
        )
        if not matches or (len(set(matches)) == len(matches) and kind not in seen):
            seen.add(kind)
            yield instance(task, lemma, binding, sizes)


def relevant_instances(task: Task, material: Material, unsquared: bool) -> list[Candidate]:
    """A standard lemma is offered only if it speaks of norms as the goal does, squared or not."""
    fitting = [lemma for lemma in task.lemmas if lemma.step_id or _is_unsquared(lemma) == unsquared]
    fitting = [lemma for lemma in fitting if all(len(atom.slots) <= 2 for atom in lemma.variables)]
    return [each for lemma in fitting for each in islice(instances(task, lemma, material), MAX_INSTANCES)]


def _parallel_to(value: np.ndarray, known: Sequence[np.ndarray]) -> int | None:
    """The position of a known vector that is parallel to it; -1 if none is; None if it is 0."""
    length = np.linalg.norm(value)
    if not length > 1e-9:
        return None
    fitting = [
        (not np.allclose(value, other), position)
        for position, other in enumerate(known)
        if other.shape == value.shape and abs(value @ other) > (1 - 1e-12) * length * np.linalg.norm(other)
    ]
    return min(fitting, default=(True, -1))[1]


class _Matching:
    """Tries values for a lemma's symbols one symbol at a time, depth first."""

    def __init__(self, task: Task, lemma: Lemma, material: Material):
        self.generic, self.lemma, self.material = task.theory.generic, lemma, material
        self.wide = task.effort.wide
        self.trials = 0

    def bindings(
        self, binding: Binding | None = None, sizes: Mapping[str, str] | None = None, model: FloatModel | None = None
    ) -> Iterator[tuple[Binding, Mapping[str, str], FloatModel]]:
        binding, sizes, model = binding or {}, sizes or {}, model or FloatModel({}, {}, {})
        if len(binding) == len(self.lemma.variables):
            yield binding, sizes, model
            return
        variable = self.lemma.variables[len(binding)]
        for choice in self._choices(variable):
            self.trials += 1
            if self.trials > MAX_TRIALS:
                return
            if fitted := _fit(variable, choice, sizes):
                value, slots, resized = fitted
                lengths = {old: self.generic.length(row(new)) for old, new in resized.items()}
                extended = FloatModel(
                    lengths, {**model.symbols, variable: self.generic.value(value, slots)}, self.generic.choice
                )
                due = (p for p, own in self.lemma.premises if variable in own and own <= extended.symbols.keys())
                if not any(extended.violates(premise.sign, premise.polynomial) for premise in due):
                    yield from self.bindings({**binding, variable: value}, resized, extended)

    def _choices(self, variable: Atom) -> list[Polynomial]:
        material = self.material
        vectors = material.weights if variable in _weights(self.lemma) else material.vectors
        choices = list((material.scalars, vectors, material.matrices)[len(variable.slots)])
        if self.lemma.step_id is None:
            return choices
        if len(variable.slots) == 1 and variable not in _weights(self.lemma):
            choices.append(ZERO)  # as the second vector of a contraction
        if variable in self.generic.symbols:
            outer = (row(variable.slots[0].size), column(variable.slots[-1].size)) if variable.slots else ()
            itself = of_atom(variable).rename(dict(zip(variable.slots, outer, strict=False)))
            # A symbol with hypotheses of its own, in the same scope, is most likely meant as itself.
            is_fixed = len(variable.slots) != 1 or any(variable in own for _, own in self.lemma.premises)
            choices = [itself] if is_fixed and not self.wide else [itself, *choices]
        return list(dict.fromkeys(choices))


def _fit(
    variable: Atom, choice: Polynomial, sizes: Mapping[str, str]
) -> tuple[Polynomial, list[Index], dict[str, str]] | None:
    """The choice in the variable's slots, those slots, and the sizes that this settles."""
    resized, renaming, slots = dict(sizes), {}, []
    for slot, name in zip(variable.slots, ("row", "column"), strict=False):
        index = next((index for index in choice.free if index.name == name), None)
        size = resized.setdefault(slot.size, index.size if index else slot.size)
        if index and index.size != size:
            return None
        slots.append(slot._replace(size=size))
        renaming[Index(False, name, size)] = slots[-1]
    return choice.rename(renaming), slots, resized
