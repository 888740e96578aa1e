"""Polynomials in indexed entries, with sums over states.

A factor is an atom with its indices, as in P(s, t). A component is a product of factors that are tied together by
bound indices, and means the sum over those; no other component sees them, so a product never captures an index.
A monomial is a product of components, and a polynomial is a combination of monomials with rational coefficients.

Soundness needs only that every rewriting here keeps the value. That equal things come out alike is a convenience.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from hashlib import sha256
from typing import NamedTuple

from etd_sym.terms.once import once

MAX_PRODUCT_TERMS = 5_000
MAX_FACTORS = 200
MAX_COEFFICIENT_BITS = 12_000


class Rejected(Exception):
    """The kernel does not accept something. The message says why."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Rejected(reason)


class Index(NamedTuple):
    """Ranges over 1, ..., size, and every size is at least 1. Free indices sort before bound ones."""

    bound: bool
    name: str
    size: str

    @property
    def is_rigid(self) -> bool:
        """A chosen state. Like a symbol, it has one value throughout a fact, and no statement ranges over it."""
        return not self.bound and self.name.startswith("chosen ")


class Atom(str):
    """A real function of indices, made by an operation (see atoms.py) from a polynomial in its `slots`.

    As a string it is a SHA-256 digest of all that it is made of, so atoms compare quickly and need no table.
    """

    operation: str
    argument: Polynomial
    slots: tuple[Index, ...]
    label: str

    def __new__(cls, operation: str, argument: Polynomial, slots: tuple[Index, ...], label: str = "") -> Atom:
        atom = super().__new__(cls, sha256(_serialised(operation, argument, slots, label).encode()).hexdigest())
        atom.operation, atom.argument, atom.slots, atom.label = operation, argument, slots, label
        return atom


def _serialised(operation: str, argument: Polynomial, slots: tuple[Index, ...], label: str) -> str:
    """Digests set the order in the normal form, so stored certificates replay only while this text stays as it is."""

    def listed(parts: Iterable[str]) -> str:
        inside = list(parts)
        return f"({inside[0]},)" if len(inside) == 1 else f"({', '.join(inside)})"

    def indices(some: Iterable[Index]) -> str:
        return listed(f"Index(bound={index.bound}, name={index.name!r}, size={index.size!r})" for index in some)

    def product(term: Monomial) -> str:
        return listed(listed(f"('{atom}', {indices(own)})" for atom, own in component) for component in term)

    terms = (
        f"({product(term)}, '{n.numerator:#x}', '{n.denominator:#x}')" for term, n in sorted(argument.terms.items())
    )
    return f"({operation!r}, {label!r}, {indices(slots)}, [{', '.join(terms)}])"


Rational = int | Fraction
Factor = tuple[Atom, tuple[Index, ...]]
Component = tuple[Factor, ...]
Monomial = tuple[Component, ...]


class Polynomial:
    """Never changed once it is made."""

    def __init__(self, terms: Iterable[tuple[Monomial, Rational]] = ()):
        sums: dict[Monomial, Rational] = {}
        for term, coefficient in terms:
            sums[term] = sums.get(term, 0) + coefficient
        self.terms: Mapping[Monomial, Rational] = {m: n for m, n in sums.items() if n} if 0 in sums.values() else sums

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

    def __hash__(self) -> int:
        return self._hash

    @once
    def _hash(self) -> int:
        return hash(frozenset(self.terms.items()))

    @once
    def _bits(self) -> int:
        return max((n.numerator.bit_length() + n.denominator.bit_length() for n in self.terms.values()), default=0)

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: Polynomial) -> Polynomial:
        return Polynomial([*self.terms.items(), *other.terms.items()])

    def __neg__(self) -> Polynomial:
        return Polynomial((term, -coefficient) for term, coefficient in self.terms.items())

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self + -other

    def __mul__(self, other: Polynomial) -> Polynomial:
        require(len(self.terms) * len(other.terms) <= MAX_PRODUCT_TERMS, "a product has too many terms")
        require(self._bits + other._bits <= MAX_COEFFICIENT_BITS, "a number grows too long")
        return Polynomial(
            (_times(left, right), a * b) for left, a in self.terms.items() for right, b in other.terms.items()
        )

    @once
    def free(self) -> tuple[Index, ...]:
        factors = (factor for term in self.terms for component in term for factor in component)
        return tuple(sorted({index for _, indices in factors for index in indices if not index.bound}))

    def rename(self, renaming: Mapping[Index, Index]) -> Polynomial:
        """Replaces free indices, all at once. Several may become one."""
        for old, new in renaming.items():
            require(not old.bound and not new.bound and old.size == new.size, "an index is renamed to one unlike it")
        if all(renaming.get(index, index) == index for index in self.free):
            return self
        return Polynomial((monomial(flatten(term, renaming)), number) for term, number in self.terms.items())

    def total(self, *indices: Index) -> Polynomial:
        """The sum over free indices, whether they occur or not."""
        require(len(set(indices)) == len(indices), "a sum runs over one index twice")
        require(not any(index.bound for index in indices), "a sum runs over a bound index")
        if not indices:
            return self
        binding = {index: Index(True, f"new {number}", index.size) for number, index in enumerate(indices)}
        ranges: list[Factor] = [(UNIT, (index,)) for index in binding.values()]
        return Polynomial((monomial(flatten(term, binding) + ranges), number) for term, number in self.terms.items())


ZERO = Polynomial()
ONE = Polynomial([((), 1)])
DELTA = Atom("delta", ZERO, ())  # delta(s, t) is 1 if s = t, and else 0
UNIT = Atom("unit", ZERO, ())  # unit(s) is 1; it holds a bound index that nothing else uses, as in a size


def constant(value: Rational) -> Polynomial:
    return Polynomial([((), value.numerator if value.denominator == 1 else value)])


def entry(atom: Atom, *indices: Index) -> Polynomial:
    return Polynomial([(monomial([(atom, indices)]), 1)])


def delta(first: Index, second: Index) -> Polynomial:
    require(first.size == second.size, "an identity matrix is not square")
    return entry(DELTA, first, second)


def fresh(size: str, taken: Iterable[Index]) -> Index:
    """A free index that is none of those taken."""
    names = {index.name for index in taken}
    return Index(False, next(name for number in range(len(names) + 1) if (name := f"i{number}") not in names), size)


def flatten(term: Monomial, renaming: Mapping[Index, Index] | None = None) -> list[Factor]:
    """The factors, with free indices renamed, and with the bound ones of different components kept apart."""
    renaming = renaming or {}
    return [
        (atom, tuple(Index(True, f"{number}.{i.name}", i.size) if i.bound else renaming.get(i, i) for i in indices))
        for number, component in enumerate(term)
        for atom, indices in component
    ]


def monomial(factors: Sequence[Factor]) -> Monomial:
    """The normal form of a product of factors, summed over all its bound indices."""
    require(len(factors) <= MAX_FACTORS, "a product has too many factors")
    if any(atom == DELTA for atom, _ in factors):
        factors = _without_bound_deltas(factors)
    groups: list[tuple[set[Index], list[Factor]]] = []
    for factor in factors:
        if factor[0] != UNIT:
            bound, members = {index for index in factor[1] if index.bound}, [factor]
            for group in [group for group in groups if not bound.isdisjoint(group[0])]:
                groups.remove(group)
                bound, members = bound | group[0], members + group[1]
            groups.append((bound, members))
    ranges = {indices[0] for atom, indices in factors if atom == UNIT and indices[0].bound}
    groups += [({index}, [(UNIT, (index,))]) for index in ranges.difference(*(bound for bound, _ in groups))]
    return tuple(sorted(_labelled(members, bound) if bound else tuple(members) for bound, members in groups))


def _times(left: Monomial, right: Monomial) -> Monomial:
    if not left or not right:
        return left or right
    product = left + right
    require(len(product) <= MAX_FACTORS, "a product has too many factors")
    if any(component[0][0] == DELTA for component in product):
        return monomial(flatten(product))
    return tuple(sorted(product))


def _without_bound_deltas(factors: Sequence[Factor]) -> list[Factor]:
    """Indices that deltas tie together are replaced by the least of them. Only free ones keep a delta to it."""
    parent: dict[Index, Index] = {}

    def least(index: Index) -> Index:
        while index in parent:
            index = parent[index]
        return index

    for atom, indices in factors:
        if atom == DELTA:
            kept, replaced = sorted(map(least, indices))
            if kept != replaced:
                parent[replaced] = kept
    merged = [
        (UNIT, (least(indices[0]),)) if atom == DELTA else (atom, tuple(map(least, indices)))
        for atom, indices in factors
    ]
    return merged + [(DELTA, (least(index), index)) for index in parent if not index.bound]


def _labelled(factors: list[Factor], bound: set[Index]) -> Component:
    """Renames the bound indices to 0, 1, ... in an order that depends on how they are used, not on their names."""
    order = _order_by_use(factors, bound) if len(bound) > 1 else bound
    labels = {index: Index(True, str(number), index.size) for number, index in enumerate(order)}
    return tuple(sorted((atom, tuple(labels.get(index, index) for index in indices)) for atom, indices in factors))


def _order_by_use(factors: list[Factor], bound: set[Index]) -> list[Index]:
    """Colour refinement. Any order would be sound."""
    colour = dict.fromkeys(bound, 0)
    while len(set(colour.values())) < len(bound):
        uses: dict[Index, list] = {index: [] for index in bound}
        for atom, indices in factors:
            seen = (atom, [(colour[index],) if index.bound else (-1, index) for index in indices])
            for position, index in enumerate(indices):
                if index.bound:
                    uses[index].append((position, seen))
        signature = {index: (colour[index], sorted(uses[index])) for index in bound}
        ranking = sorted(signature.values())
        refined = {index: ranking.index(signature[index]) for index in bound}
        if refined == colour:
            # Those still alike are interchangeable: set the first of them apart from the rest.
            tied = min(rank for rank, count in Counter(colour.values()).items() if count > 1)
            for index in sorted(index for index in bound if colour[index] == tied)[1:]:
                refined[index] += 1
        colour = refined
    return sorted(bound, key=colour.__getitem__)
