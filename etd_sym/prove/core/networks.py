"""A monomial as a network of factors: finding a pattern in it, and using a fact at that place.

A `Place` keeps the monomial's bound indices bound. To reason there, a proof opens them into free indices of the same
names, and sums over them again at the end.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from etd_sym.kernel.polynomial import UNIT, Factor, Index, Monomial, Polynomial, flatten, monomial
from etd_sym.prove.core.algebra import of_term
from etd_sym.prove.core.proof import Proof, rename, scale, total


def opened(index: Index) -> Index:
    return Index(False, index.name, index.size)


def bound_in(factors: Sequence[Factor]) -> set[Index]:
    return {index for _, indices in factors for index in indices if index.bound}


def product(factors: Sequence[Factor], summed: frozenset[Index] | set[Index] = frozenset()) -> Polynomial:
    """The product of the factors, summed over some of their bound indices and with the others opened."""
    return of_term(monomial([(a, tuple(i if i in summed else opened(i) for i in own)) for a, own in factors]))


@lru_cache(maxsize=1 << 14)
def network(term: Monomial) -> tuple[Factor, ...]:
    """The factors, with bound indices whose names no other index has, even when they are opened."""
    return tuple(
        (atom, tuple(Index(True, "at " + i.name, i.size) if i.bound else i for i in indices))
        for atom, indices in flatten(term)
    )


@dataclass(frozen=True)
class Place:
    """Where a fact is used: at which indices, times which other factors, and under which sums."""

    indices: Mapping[Index, Index]
    rest: tuple[Factor, ...]
    summed: frozenset[Index]

    def polynomial(self, fact: Polynomial) -> Polynomial:
        around = [*self.rest, *((UNIT, (index,)) for index in self.summed)]
        return Polynomial(
            (_monomial((*flatten(term, self.indices), *around)), number) for term, number in fact.terms.items()
        )

    def at_indices(self, fact: Proof) -> Proof:
        return rename(fact, {old: opened(new) for old, new in self.indices.items()})

    def equation(self, fact: Proof) -> Proof:
        return total(scale(self.at_indices(fact), product(self.rest)), map(opened, self.summed))


@lru_cache(maxsize=1 << 16)
def _monomial(factors: tuple[Factor, ...]) -> Monomial:
    return monomial(factors)


def places(pattern: Sequence[Factor], target: Sequence[Factor]) -> Iterator[Place]:
    """The pattern's own sums must be whole sums of the target: no other factor may use their indices."""
    bound = bound_in(target)
    for mapping, rest in _matches(pattern, tuple(target), {}):
        inner = [new for old, new in mapping.items() if old.bound]
        outer = {old: new for old, new in mapping.items() if not old.bound}
        private = bound - set(outer.values()) - bound_in(rest)
        if len(set(inner)) == len(inner) and private.issuperset(inner):
            yield Place(outer, rest, frozenset(bound.difference(inner)))


def _matches(
    pattern: Sequence[Factor], target: tuple[Factor, ...], mapping: dict[Index, Index]
) -> Iterator[tuple[dict[Index, Index], tuple[Factor, ...]]]:
    if not pattern:
        yield mapping, target
        return
    wanted, own = pattern[0]
    for position, factor in enumerate(target):
        if factor[0] == wanted and factor not in target[:position]:
            extended = mapping | {index: index for index in own if index.is_rigid}
            pairs = zip(own, factor[1], strict=True)
            if all(old.size == new.size and extended.setdefault(old, new) == new for old, new in pairs):
                yield from _matches(pattern[1:], target[:position] + target[position + 1 :], extended)


def clusters(factors: Sequence[Factor], private: set[Index]) -> list[list[Factor]]:
    """The groups of factors that the private indices tie together."""
    groups: list[list[Factor]] = []
    for factor in factors:
        own = private.intersection(factor[1])
        joined = [group for group in groups if own and not own.isdisjoint(bound_in(group))]
        groups = [group for group in groups if not any(group is other for other in joined)]
        groups.append([*(member for group in joined for member in group), factor])
    return groups
