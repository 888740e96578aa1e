"""Hints for Euclidean norms: a vector's decomposition, and the lemmas that bound its parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import groupby
from operator import add as plus

import numpy as np

from etd_sym.kernel.atoms import apply
from etd_sym.kernel.polynomial import ONE, ZERO, Polynomial, constant
from etd_sym.prove.core.algebra import closure, norms_in, of_atom
from etd_sym.prove.core.equations import express
from etd_sym.prove.core.proof import Candidate, maybe, scale
from etd_sym.prove.core.task import Task
from etd_sym.prove.core.theory import Theory
from etd_sym.prove.tactics.decomposition import Decomposition, Word, applied, decompositions
from etd_sym.prove.tactics.guessing import Material, relevant_instances
from etd_sym.prove.tactics.vectors import Squared, all_signed, lesser_part, matrices_among, measured_in, squared_in


@dataclass
class Hints:
    """`measured` are the goal's own vectors, whose definitions the hints replace; `images` and `sums` are new ones."""

    facts: list[Candidate] = field(default_factory=list)
    measured: list[Polynomial] = field(default_factory=list)
    images: list[Polynomial] = field(default_factory=list)
    sums: list[Polynomial] = field(default_factory=list)
    matrices: list[Polynomial] = field(default_factory=list)


def _assumed_bounds(task: Task, goal: Polynomial) -> list[Polynomial]:
    return [fact.polynomial for fact in task.theory.hypotheses_within(task.atoms(goal)) if fact.sign != "="]


def norm_hints(task: Task, goal: Polynomial) -> Hints:
    theory = task.theory
    bounds = _assumed_bounds(task, goal)
    squares = list(dict.fromkeys(each for polynomial in (goal, *bounds) for each in squared_in(polynomial)))
    # What is larger in a hypothesis has to be bounded in its turn.
    to_bound = (lesser_part(theory, polynomial) for polynomial in (goal, *(-bound for bound in bounds)))
    lesser = list(dict.fromkeys(each for polynomial in to_bound for each in squared_in(polynomial)))
    hints = Hints(measured=list(dict.fromkeys(each.vector for each in squares)))
    matrices = matrices_among(task.atoms(goal))
    greater = [each.vector for each in squares if each not in lesser]
    for target in lesser:
        sources = list(dict.fromkeys([*greater, target.vector]))
        if greater and (found := next(decompositions(task, target.vector, sources, matrices), None)):
            _add_decomposition(task, goal, target, found, hints)

    if any(lemma.step_id for lemma in task.lemmas):
        hints.matrices += matrices
    material = Material(
        vectors=list(dict.fromkeys(hints.images + hints.measured + hints.sums + measured_in(goal))),
        weights=list(dict.fromkeys(each.weight for each in squares)),
        matrices=list(dict.fromkeys(hints.matrices)),
        scalars=[of_atom(atom) for atom in closure(goal) if atom.operation == "symbol" and not atom.slots],
    )
    instances = relevant_instances(task, material, unsquared=bool(norms_in(goal)))
    hints.facts = [fact.as_hint() for fact in (*hints.facts, *instances, *_coincidences(task, instances, material))]
    return hints


def _add_decomposition(task: Task, goal: Polynomial, target: Squared, found: Decomposition, hints: Hints) -> None:
    """Names the vector after each matrix, each source's contribution, and their sums, and ties these to the target."""
    contributions: dict[Polynomial, list[Polynomial]] = {}
    for coefficient, word in found.parts:
        image = _name_images(task.theory, word, hints)
        part = apply("name", coefficient * image)
        hints.facts += _same_size(task, goal, target.weight, (ONE, part), (coefficient, image))
        hints.sums.append(part)
        contributions.setdefault(word.source, []).append(part)
    whole = ZERO
    for parts in contributions.values():
        contribution = apply("name", reduce(plus, parts))
        whole = apply("name", whole + contribution)
        hints.sums += [contribution, whole]
    hints.facts += _same_size(task, goal, target.weight, (found.divisor, found.target), (ONE, whole))


def _name_images(theory: Theory, word: Word, hints: Hints) -> Polynomial:
    """Nonnegative matrices in a row count as one, since Jensen's inequality takes them together."""
    image = word.source
    for signed, run in groupby(word.matrices, lambda matrix: all_signed(theory, matrix)):
        matrices = list(run)
        for matrix in [reduce(lambda first, then: applied(then, first), matrices)] if signed else matrices:
            image = apply("name", applied(matrix, image))
            hints.matrices.append(matrix)
            hints.images.append(image)
    return image


Multiple = tuple[Polynomial, Polynomial]
"""A scalar, and a vector that it multiplies."""


def _same_size(task: Task, goal: Polynomial, weight: Polynomial, first: Multiple, second: Multiple) -> list[Candidate]:
    """Equal vectors have equal squares, or equal norms, whichever the goal speaks of."""
    x, y = first[0] * first[1], second[0] * second[1]
    if x == y:
        return []
    if not norms_in(goal):
        return [Candidate("=", x * x - y * y, lambda: scale(task.prove("=", x - y), x + y))]
    sizes = [c * constant(task.theory.orientation(c)) * Squared(weight, v).root for c, v in (first, second)]
    return _conjecture(task, sizes[0] - sizes[1]) + _conjecture(task, sizes[1] - sizes[0])


def _conjecture(task: Task, polynomial: Polynomial) -> list[Candidate]:
    if not polynomial or not task.theory.plausible(">=", polynomial):
        return []
    return [Candidate(">=", polynomial, lambda: task.prove(">=", polynomial))]


def _coincidences(task: Task, instances: Sequence[Candidate], material: Material) -> Iterator[Candidate]:
    """A lemma may write a vector differently from the goal."""
    generic = task.theory.generic
    for new in dict.fromkeys(each.vector for instance in instances for each in squared_in(instance.polynomial)):
        for old in material.vectors if new not in material.vectors else ():
            pair = [generic.value(new), generic.value(old)]
            parallel = new.free == old.free and np.linalg.matrix_rank(pair, 1e-9 * np.abs(pair).max()) == 1
            if parallel and (found := maybe(express, task, new, [old])):
                yield from _same_size(task, ZERO, ONE, (found[0], new), (found[1][0], old))
                break
