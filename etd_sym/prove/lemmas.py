"""Earlier claims, used at other values of their symbols.

An instance is worth offering if its premises hold in the guide, and the vectors that it measures are the goal's.
Only if it is then chosen are the lemma itself and its premises proved.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from etd_sym.kernel.atoms import Substitution
from etd_sym.kernel.polynomial import ZERO, Atom, Index, Polynomial
from etd_sym.kernel.statements import Statement, column, row
from etd_sym.prove.algebra import closure, norms_in, of_atom, quotient
from etd_sym.prove.model import Model
from etd_sym.prove.proof import Candidate, Proof, by, maybe
from etd_sym.prove.vectors import measured_in, squared_in

if TYPE_CHECKING:
    from etd_sym.prove.task import Task

MAX_TRIALS = 600
MAX_INSTANCES = 12

Binding = Mapping[Atom, Polynomial]


def symbols_of(polynomial: Polynomial) -> list[Atom]:
    return [atom for atom in closure(polynomial) if atom.operation == "symbol"]


@dataclass(frozen=True, eq=False)
class Lemma:
    """`prove` raises NoProof if the claim has no proof, and then no instance of it has one either."""

    words: str
    step_id: str | None  # None for a standard lemma
    statement: Statement
    hypotheses: Sequence[Statement]
    prove: Callable[[], Proof]

    @cached_property
    def variables(self) -> list[Atom]:
        """Those that a premise restricts come first, so that a wrong choice is dropped early."""
        restricted = {atom for _, symbols in self.premises for atom in symbols}
        return sorted(symbols_of(self.statement.polynomial), key=lambda atom: atom not in restricted)

    @cached_property
    def premises(self) -> list[tuple[Statement, set[Atom]]]:
        own = set(symbols_of(self.statement.polynomial))
        return [(h, symbols) for h in self.hypotheses if (symbols := set(symbols_of(h.polynomial))) <= own]

    @cached_property
    def is_unsquared(self) -> bool:
        polynomial = self.statement.polynomial
        return any(not quotient(polynomial, norm, norm) for norm in norms_in(polynomial))

    @cached_property
    def measured(self) -> list[Polynomial]:
        return measured_in(self.statement.polynomial)

    @cached_property
    def weights(self) -> set[Atom]:
        return set(closure(*(each.weight for each in squared_in(self.statement.polynomial))))


@dataclass(frozen=True)
class Material:
    """What a lemma's symbols may stand for. Vectors are in the row index, and matrices in the row and the column."""

    vectors: Sequence[Polynomial] = ()
    weights: Sequence[Polynomial] = ()
    matrices: Sequence[Polynomial] = ()
    scalars: Sequence[Polynomial] = ()


def instances(task: Task, lemma: Lemma, material: Material) -> Iterator[Candidate]:
    guide = task.theory.guide
    known = [guide.value(vector) for vector in material.vectors]
    seen = set()
    for binding, sizes, model in _Matching(task, lemma, material).bindings():
        matches = tuple(_parallel_to(model.value(vector), known) for vector in lemma.measured)
        # An earlier claim may bring in one vector that the goal does not measure.
        if None in matches or matches.count(-1) > (lemma.step_id is not None) or matches == (-1,):
            continue
        kind = (
            matches,
            tuple(binding[atom] for atom in lemma.variables if len(atom.slots) != 1 or atom in lemma.weights),
        )
        if not matches or (len(set(matches)) == len(matches) and kind not in seen):
            seen.add(kind)
            yield instance(task, lemma, binding, sizes)


def relevant_instances(task: Task, material: Material, unsquared: bool) -> list[Candidate]:
    """A standard lemma is offered only if it speaks of norms as the goal does, squared or not."""
    fitting = [lemma for lemma in task.lemmas if lemma.step_id or lemma.is_unsquared == unsquared]
    return [each for lemma in fitting for each in islice(instances(task, lemma, material), MAX_INSTANCES)]


def instance(task: Task, lemma: Lemma, binding: Binding, sizes: Mapping[str, str]) -> Candidate:
    changes = {atom: value for atom, value in binding.items() if value != of_atom(atom)}
    resizing = {old: new for old, new in sizes.items() if old != new}

    def build() -> Proof:
        proof = lemma.prove()
        if changes or resizing:
            proof = by(
                "instantiate", proof, [list(pair) for pair in changes.items()], list(map(list, resizing.items()))
            )
        for premise in sorted(
            proof.fact.assumptions, key=lambda each: (each.sign, sorted(each.polynomial.terms.items()))
        ):
            if not any(hypothesis.fact.assumptions == {premise} for hypothesis in task.theory.hypotheses):
                needed = premise.sign, premise.polynomial
                proof = by("discharge", proof, maybe(task.theory.prove, *needed) or task.prove(*needed))
        return proof.because(lemma.words, lemma.step_id)

    return Candidate(lemma.statement.sign, Substitution(changes, resizing)(lemma.statement.polynomial), build)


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
        self.guide, self.lemma, self.material = task.theory.guide, lemma, material
        self.wide = task.effort.wide
        self.trials = 0

    def bindings(
        self, binding: Binding | None = None, sizes: Mapping[str, str] | None = None, model: Model | None = None
    ) -> Iterator[tuple[Binding, Mapping[str, str], Model]]:
        binding, sizes, model = binding or {}, sizes or {}, model or Model({}, {}, {})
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
                lengths = {old: self.guide.length(row(new)) for old, new in resized.items()}
                extended = Model(
                    lengths, {**model.symbols, variable: self.guide.value(value, slots)}, self.guide.choice
                )
                due = (p for p, own in self.lemma.premises if variable in own and own <= extended.symbols.keys())
                if not any(extended.violates(premise.sign, premise.polynomial) for premise in due):
                    yield from self.bindings({**binding, variable: value}, resized, extended)

    def _choices(self, variable: Atom) -> list[Polynomial]:
        material = self.material
        vectors = material.weights if variable in self.lemma.weights else material.vectors
        choices = list((material.scalars, vectors, material.matrices)[len(variable.slots)])
        if self.lemma.step_id is None:
            return choices
        if len(variable.slots) == 1 and variable not in self.lemma.weights:
            choices.append(ZERO)  # as the second vector of a contraction
        if variable in self.guide.symbols:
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
