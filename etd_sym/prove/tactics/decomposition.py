"""Writes a vector as a sum of products of known matrices with other vectors, as in V - v = (I - gP)^-1 (T v - v).

The products are guessed in the generic model, where a coincidence is most unlikely; `express` finds their coefficients.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np

from etd_sym.kernel.atoms import apply, matrix_product
from etd_sym.kernel.polynomial import DELTA, ONE, ZERO, Atom, Polynomial, constant, monomial
from etd_sym.kernel.statements import column, row
from etd_sym.prove.core.algebra import closure, lone_factors, of_term, quotient
from etd_sym.prove.core.equations import express
from etd_sym.prove.core.networks import network
from etd_sym.prove.core.proof import maybe
from etd_sym.prove.core.rewriting import unfold
from etd_sym.prove.core.task import Task
from etd_sym.prove.core.theory import Theory

MAX_WORD_LENGTH = 3
MAX_POWER = 8
MAX_WORDS = 3000
MAX_GUESSES = 4
_FLAT = 1e-7
_PROBE = np.cos(np.arange(1024))


def as_vector(polynomial: Polynomial) -> Polynomial:
    """With its one index as the row."""
    return polynomial.rename({index: row(index.size) for index in polynomial.free})


def both_ways(polynomial: Polynomial) -> list[Polynomial]:
    """A polynomial in two indices as a matrix, and as its transpose."""
    orders = (polynomial.free, polynomial.free[::-1])
    return [polynomial.rename({first: row(first.size), second: column(second.size)}) for first, second in orders]


def applied(matrix: Polynomial, other: Polynomial) -> Polynomial:
    inner = next(index for index in matrix.free if index.name == "column")
    return matrix_product(matrix, other, inner, row(inner.size))


def multipliers(theory: Theory, target: Polynomial, sources: Sequence[Polynomial]) -> list[Polynomial]:
    """Each A, up to its sign, in target = A source + ...: read off the terms that contain a symbol of the source."""
    found = []
    for source in (unfold(theory, source).result for source in sources):
        own = [factor for factor in lone_factors(source) if factor[0].operation == "symbol" and len(factor[1]) == 1]
        if factor := next((factor for factor in own if quotient(source, factor) in (ONE, -ONE)), None):
            matrix = linear_part(theory, target, factor[0])
            found.append(matrix * constant(theory.orientation(matrix)))
    return [apply("name", matrix) for matrix in found if len(matrix.free) == 2]


def linear_part(theory: Theory, target: Polynomial, vector: Atom) -> Polynomial:
    """What multiplies the vector in the terms that contain it once, with the vector's index as the column."""
    matrix = ZERO
    for term, number in unfold(
        theory, target, lambda name, _: vector not in closure(name.argument)
    ).result.terms.items():
        factors = network(term)
        if len(found := [factor for factor in factors if factor[0] == vector]) == 1:
            (index,) = found[0][1]
            marked = [(DELTA, (index, column(index.size))) if factor in found else factor for factor in factors]
            matrix += of_term(monomial(marked), number)
    return matrix


@dataclass(frozen=True, eq=False)
class Word:
    """Matrices applied to a source, the first one first."""

    source: Polynomial
    matrices: tuple[Polynomial, ...]
    size: str
    value: np.ndarray  # in the generic model, with each nonnegative matrix scaled so that no row sums to more than 1
    averages: bool = False  # whether some matrix in it is nonnegative

    @cached_property
    def length(self) -> float:
        return float(np.sqrt(self.value @ self.value))

    @property
    def polynomial(self) -> Polynomial:
        result = self.source
        for matrix in self.matrices:
            result = applied(matrix, result)
        return result


@dataclass(frozen=True)
class Decomposition:
    """divisor * target = the sum of coefficient * word."""

    target: Polynomial
    divisor: Polynomial
    parts: tuple[tuple[Polynomial, Word], ...]


def decompositions(
    task: Task, target: Polynomial, sources: Sequence[Polynomial], matrices: Sequence[Polynomial]
) -> Iterator[Decomposition]:
    """By the matrices given. Where that takes several parts, one that can be read off the target is tried first."""
    theory, found = task.theory, _decompositions(task, target, sources, matrices)
    first = list(islice(found, 1))
    is_single = bool(first) and len(first[0].parts) == 1
    further = (
        [] if is_single else [each for each in multipliers(theory, target, sources) if theory.plausible(">=", each)]
    )
    if further:
        others = _decompositions(task, target, sources, [*further, *matrices])
        yield from (each for each in islice(others, 1) if not first or len(each.parts) == 1)
    yield from chain(first, found)


def _decompositions(
    task: Task, target: Polynomial, sources: Sequence[Polynomial], matrices: Sequence[Polynomial]
) -> Iterator[Decomposition]:
    """The target itself may be among the sources, as in a fixed-point equation, but the others are preferred."""
    value = task.theory.generic.value(target)
    if not np.linalg.norm(value) > _FLAT:
        return
    words = [w for w in _words(task, sources, matrices) if w.size == target.free[0].size]
    # That a vector is its own projection plus the rest is true, but bounds nothing.
    words = [word for word in words if word.averages or word.source != target]
    for guess in islice(_guesses(value, words, target), MAX_GUESSES):
        if found := maybe(express, task, target, [word.polynomial for word in guess]):
            parts = tuple((weight, word) for weight, word in zip(found[1], guess, strict=True) if weight)
            if parts:
                yield Decomposition(target, found[0], parts)


def _words(task: Task, sources: Sequence[Polynomial], matrices: Sequence[Polynomial]) -> list[Word]:
    """The shortest first, and for each source one in each direction: the one that loses least, and so bounds best."""
    generic = task.theory.generic
    arrays = []
    for matrix in matrices:
        array = generic.value(matrix, matrix.free[::-1])
        nonnegative = bool((array > -_FLAT).all() and array.max() > _FLAT)
        arrays.append((matrix, array / array.sum(axis=1).max() if nonnegative else array, nonnegative))

    best: dict[tuple, Word] = {}
    waiting = deque(Word(source, (), source.free[0].size, generic.value(source)) for source in sources)
    while waiting and len(best) < MAX_WORDS:
        word = waiting.popleft()
        if not word.length > _FLAT:
            continue
        direction = round(abs(float(word.value @ _PROBE[: len(word.value)])) / word.length, 10)
        kept = best.setdefault(key := (word.source, word.size, word.averages, direction), word)
        if kept is not word:
            if word.averages and word.length > kept.length * (1 + 1e-6) and word.matrices[-1] == kept.matrices[-1]:
                best[key] = word
            continue
        # A longer product is tried only if it repeats itself, as when an operator is iterated.
        is_short, repeats = len(word.matrices) < MAX_WORD_LENGTH, word.matrices[2:] == word.matrices[:-2]
        for matrix, array, nonnegative in arrays if is_short or (repeats and len(word.matrices) < MAX_POWER) else ():
            columns, rows = matrix.free
            if columns.size == word.size and (is_short or matrix == word.matrices[-2]):
                path = (*word.matrices, matrix)
                waiting.append(Word(word.source, path, rows.size, array @ word.value, word.averages or nonnegative))
    return list(best.values())


def _guesses(value: np.ndarray, words: list[Word], itself: Polynomial) -> Iterator[list[Word]]:
    if not words:
        return
    directions = np.array([word.value / word.length for word in words])
    across = _without(directions, value / np.linalg.norm(value))
    for position in np.flatnonzero(np.linalg.norm(across, axis=1) < _FLAT):
        if words[position].source != itself:
            yield [words[position]]
    short = [position for position, word in enumerate(words) if len(word.matrices) <= 1]
    found = _parallel_pairs(across, directions, range(min(len(words), 150)))
    if not found and len(value) > 4:
        for first in short[:20]:
            if (length := np.linalg.norm(across[first])) > _FLAT:
                pairs = _parallel_pairs(_without(across, across[first] / length), directions, short)
                found += [(first, *pair) for pair in pairs if _independent(directions[[first, *pair]])]

    def cost(positions: Sequence[int]) -> tuple[int, bool, int]:
        chosen = [words[position] for position in positions]
        recurring = sum(word.source == itself for word in chosen)
        # A fixed-point equation has the form x = A x + b, with b as it stands.
        amounts = np.linalg.lstsq(directions[list(positions)].T, value)[0] if recurring else []
        as_it_stands = any(
            not w.matrices and np.isclose(abs(a), w.length) for w, a in zip(chosen, amounts, strict=False)
        )
        return recurring, not as_it_stands, sum(len(word.matrices) for word in chosen)

    for positions in sorted({tuple(sorted(each)) for each in found}, key=lambda each: (cost(each), each)):
        if cost(positions)[0] < len(positions):
            yield [words[position] for position in positions]


def _without(vectors: np.ndarray, unit: np.ndarray) -> np.ndarray:
    return vectors - np.outer(vectors @ unit, unit)


def _independent(vectors: np.ndarray) -> bool:
    return bool(np.linalg.svd(vectors, compute_uv=False)[-1] > 1e-5)


def _parallel_pairs(residues: np.ndarray, directions: np.ndarray, firsts: Sequence[int]) -> list[tuple[int, ...]]:
    """Pairs that are parallel once the target is taken out of them, though they were not before."""
    lengths = np.linalg.norm(residues, axis=1)
    units = residues / np.where(lengths > 1e-5, lengths, np.inf)[:, None]
    hits = np.argwhere(abs(units[list(firsts)] @ units.T) > 1 - 1e-13)
    pairs = [(firsts[first], int(second)) for first, second in hits if firsts[first] < second]
    return [pair for pair in pairs[:200] if _independent(directions[list(pair)])]
