"""Quadratic forms: where a monomial is u'Av, the bound x'Ax >= least(A) x'x at x = u, v, u + v and u - v.

So A >= B in the semidefinite order, an eigenvalue and a spectral norm all serve wherever their matrix stands.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache, reduce
from typing import NamedTuple

from etd_sym.kernel.atoms import apply, halves, identity
from etd_sym.kernel.polynomial import DELTA, ZERO, Atom, Factor, Index, Monomial, Polynomial, constant, flatten
from etd_sym.prove.core.algebra import (
    FlintRing,
    Splitting,
    along,
    closure,
    factors_of,
    of_atom,
    operation_of,
)
from etd_sym.prove.core.networks import Place, bound_in, clusters, network, opened, places, product
from etd_sym.prove.core.proof import Candidate, Proof, add, by, conclusions, multiply, rename, scale, total
from etd_sym.prove.core.task import Task
from etd_sym.prove.core.weights import weight_of

BY_A_FORM = "a bound on a quadratic form"
_MAX_PARTS_OF_A_VECTOR = 4
_TERMS_FOR_A_ROUND = 12  # in all instances, for each monomial that a search may expand
_MAX_GROWTH = 6  # in indices, beyond the goal's longest monomial


class Form(NamedTuple):
    """A square matrix at its row's and its column's indices."""

    matrix: Polynomial
    indices: tuple[Index, ...]

    @classmethod
    def of(cls, atom: Atom, at: dict[Index, Index] | None = None) -> Form:
        """At indices that no goal has, and with its parameters `at` these."""
        own = tuple(Index(False, f"form {place}", slot.size) for place, slot in enumerate(along(atom)))
        return cls(atom.argument.rename({**(at or {}), **dict(zip(along(atom), own, strict=True))}), own)

    @property
    def columns(self) -> tuple[Index, ...]:
        return halves(self.indices)[1]

    @property
    def least(self) -> Polynomial:
        return apply("least", self.matrix, *self.indices)

    @property
    def lowest(self) -> Polynomial:
        return apply("lowest", self.matrix, *self.indices)

    def at_rows(self, vector: Polynomial) -> Polynomial:
        return vector.rename(dict(zip(self.columns, halves(self.indices)[0], strict=True)))

    def value(self, vector: Polynomial) -> Polynomial:
        return (self.at_rows(vector) * self.matrix * vector).total(*self.indices)

    def bound(self, vector: Polynomial) -> Proof:
        return by("rayleigh", self.matrix, vector, *self.indices).because(BY_A_FORM)

    def attained(self) -> tuple[Proof, Proof, Proof]:
        """For z = `lowest`: z'z - 1 = 0, z'Az - least = 0, and (A + A')z - 2 least z = 0."""
        _, unit, eigen = conclusions("rayleigh", self.matrix, ZERO, *self.indices)
        shifted = total(scale(eigen, self.at_rows(self.lowest) * constant(Fraction(1, 2))), halves(self.indices)[0])
        return unit, add(shifted, scale(unit, self.least)), eigen


class _Reading(NamedTuple):
    """A monomial as a sum of weight * left'A right, but for A's other terms."""

    form: Form
    atom: Atom
    at: tuple[tuple[Index, Index], ...]  # where the form's parameters stand
    left: Polynomial
    right: Polynomial
    weight: tuple[Factor, ...]
    summed: frozenset[Index]


class Forms:
    """Those whose least value stands in the goal, or in what is known."""

    def __init__(self, task: Task, goal: Polynomial):
        self._task, self._splitting = task, Splitting.for_goal(goal)
        known = (*task.theory.hypothesis_atoms, *task.atoms(goal)) if task.effort.forms else ()
        # To bound a form by its own least value would go round in a circle.
        opened_here = {atom.argument for atom in closure(goal) if operation_of(atom) == "lowest"}
        self.atoms = [a for a in dict.fromkeys(known) if operation_of(a) == "least" and a.argument not in opened_here]
        self._patterns = [
            (atom, flatten(structure))
            for atom in self.atoms
            for structure in self._splitting.structures(atom.argument)
            if all(own != DELTA for own, _ in factors_of(structure)) and structure
        ]
        self._is_of_matrices = bool(self.atoms or opened_here)
        self._terms_left = _TERMS_FOR_A_ROUND * task.effort.rounds[-1]
        self._longest = _length(goal.terms) + _MAX_GROWTH
        self._sign, self._instances = cache(self._new_sign), cache(self._new_instances)

    def suggestions(self, term: Monomial) -> Iterator[Candidate]:
        for reading in self._readings(term):
            left, right = reading.left, reading.right
            if _length([term]) + abs(_length(left.terms) - _length(right.terms)) > self._longest:
                continue
            for vector in [left] if left == right else [left - right, left + right]:
                yield from self._instances(reading._replace(left=vector, right=vector))

    def completions(self, goal: Polynomial) -> Iterator[Candidate]:
        """The squares that gather all terms with one vector in them, as (x - c y)'A(x - c y) does, also for A = I."""
        rows: dict[_Reading, dict[Polynomial, Polynomial]] = {}
        for structure, coefficient in self._splitting.rows(goal).items() if self._is_of_matrices else ():
            for reading in (*self._readings(structure), *_plain_readings(structure)):
                for own, other in ((reading.left, reading.right), (reading.right, reading.left)):
                    row = rows.setdefault(reading._replace(left=own, right=own), {})
                    row[other] = row.get(other, ZERO) + coefficient
        for reading, whole in rows.items():
            row = {v: c for v, c in whole.items() if rows[reading._replace(left=v, right=v)].get(v)}
            if 1 < len(row) <= _MAX_PARTS_OF_A_VECTOR and reading.left in row:
                vector = _without_a_common_factor(row)
                if reading.atom != DELTA:
                    yield from self._instances(reading._replace(left=vector, right=vector))
                else:
                    yield Candidate.of(total(by("square", vector), reading.form.columns).because("a sum of squares"))

    def diagonals(self) -> Iterator[Candidate]:
        """The bound at each unit vector."""
        for atom in self.atoms:
            form = Form.of(atom)
            others = [Index(False, f"diagonal {place}", each.size) for place, each in enumerate(form.columns)]
            unit = identity(*form.columns, *others)
            yield from self._instances(_Reading(form, atom, (), unit, unit, (), frozenset()))

    def _readings(self, term: Monomial) -> Iterator[_Reading]:
        target = network(term) if self._patterns else ()
        present = {atom for atom, _ in target}
        for atom, pattern in self._patterns:
            if present.issuperset(own for own, _ in pattern):
                yield from filter(None, (_reading(atom, place) for place in places(pattern, target)))

    def _new_sign(self, atom: Atom) -> Candidate | None:
        """That the least value is not negative."""
        for fact in self._task.extra:
            if fact.polynomial == of_atom(atom):
                return fact
        sign = self._task.theory.about(atom).sign
        return Candidate.of(sign.proof) if sign and sign.orientation > 0 else None

    def _new_instances(self, reading: _Reading) -> list[Candidate]:
        form, vector = reading.form, reading.left
        cost = len(vector.terms) ** 2 * len(form.matrix.terms)
        if not 0 < cost <= self._terms_left:
            return []
        self._terms_left -= cost
        self._task.allowance.left -= cost / 2  # many instances come to the same, and would count as one candidate
        if (weight := weight_of(self._task.theory, reading.weight, reading.summed, reading.summed)) is None:
            return []
        bound = form.bound(vector)
        facts = [Candidate.of(bound)]
        if known := self._sign(reading.atom):
            sign = known

            def without_the_least() -> Proof:
                length = total(by("square", vector), form.columns)
                rest = multiply(rename(sign.proof(), dict(reading.at)), length)
                return add(bound, rest)

            facts.insert(0, Candidate(">=", form.value(vector), without_the_least, sign))
        factor, summed = product(reading.weight) * constant(weight.orientation), sorted(map(opened, reading.summed))

        def weighted(fact: Candidate) -> Candidate:
            return Candidate(">=", (fact.polynomial * factor).total(*summed), lambda: weight.times(fact.proof()), fact)

        return list(map(weighted, facts))


def _plain_readings(term: Monomial) -> Iterator[_Reading]:
    """As left'right, at each sum that holds it together."""
    factors = network(term)
    for pivot in sorted(bound_in(factors)) if len(term) == 1 else ():
        private = bound_in(factors) - {pivot}
        if len(groups := clusters(factors, private)) == 2:
            indices = tuple(Index(False, f"form {place}", pivot.size) for place in range(2))
            left, right = (product(group, private).rename({opened(pivot): indices[1]}) for group in groups)
            yield _Reading(Form(identity(*indices), indices), DELTA, (), left, right, (), frozenset())


def _length(terms: Iterable[Monomial]) -> int:
    return max((sum(len(own) for _, own in factors_of(term)) for term in terms), default=0)


def _reading(atom: Atom, place: Place) -> _Reading | None:
    ends = [place.indices.get(slot) for slot in along(atom)]
    at = {slot: opened(index) for slot, index in place.indices.items() if slot not in along(atom)}
    if len(set(ends)) < len(ends) or len(at) + len(ends) < len(atom.slots):
        return None
    both = [index for index in ends if index and index.bound]
    if len(both) < len(ends):
        return None
    form, sides = Form.of(atom, at), halves(both)
    inner = bound_in(place.rest) - set(place.indices.values())
    # The vectors may share a sum, as the columns of B do in tr(B'AB).
    for private in (inner, *(inner - {index} for index in sorted(inner)), set()):
        groups = clusters(place.rest, private)
        parts = [[each for group in groups if bound_in(group) & set(side) for each in group] for side in sides]
        if not bound_in(parts[0]) & set(sides[1]):
            left, right = (
                product(part, private).rename(dict(zip(map(opened, side), form.columns, strict=True)))
                for part, side in zip(parts, sides, strict=True)
            )
            rest = tuple(each for group in groups if bound_in(group).isdisjoint(both) for each in group)
            summed = place.summed - set(both) - (private & bound_in(parts[0] + parts[1]))
            return _Reading(form, atom, tuple(at.items()), left, right, rest, summed)
    return None


def _without_a_common_factor(row: dict[Polynomial, Polynomial]) -> Polynomial:
    ring = FlintRing(row.values())
    common = reduce(lambda a, b: a.gcd(b), map(ring.into, row.values()))
    return sum((vector * ring.out_of(ring.into(each) / common) for vector, each in row.items()), ZERO)
