"""Products that are plainly nonnegative: signed factors and squares. An inequality may be multiplied by one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import prod

from etd_sym.kernel.polynomial import DELTA, ONE, UNIT, Factor, Index, Polynomial
from etd_sym.prove.core.algebra import placing
from etd_sym.prove.core.networks import bound_in, clusters, opened, product
from etd_sym.prove.core.proof import Proof, by, multiply, rename, total
from etd_sym.prove.core.theory import Theory

SumIsPositive = Callable[[Polynomial], Proof | None]
"""Gives a proof that a sum is positive, if that is known."""


@dataclass(frozen=True)
class Weight:
    """The product is `orientation` times the signed factors and the squares, summed over `summed`."""

    theory: Theory
    orientation: int
    positive: tuple[Factor, ...]
    nonnegative: tuple[Factor, ...]
    squared: tuple[Polynomial, ...]
    summed: frozenset[Index]

    def keeps_strict(self, sum_is_positive: SumIsPositive | None) -> bool:
        return not (self.nonnegative or self.squared) or bool(sum_is_positive and self._positive_total(sum_is_positive))

    def times(self, fact: Proof, sum_is_positive: SumIsPositive | None = None) -> Proof:
        """The fact, at opened indices, times this weight and summed."""
        strong = multiply(fact, *map(self._sign, self.positive))
        weak = multiply(*map(self._sign, self.nonnegative), *(by("square", base) for base in self.squared))
        summed = set(map(opened, self.summed))
        if (
            strong.sign == ">" != weak.sign
            and sum_is_positive
            and (weight_sum := self._positive_total(sum_is_positive))
        ):
            inner = summed.intersection(weak.polynomial.free)
            return total(by("positive_sum", strong, weak, weight_sum, *sorted(inner)), summed - inner)
        return total(multiply(strong, weak), summed)

    def _sign(self, factor: Factor) -> Proof:
        signed = self.theory.signed(factor)
        return rename(signed.proof, {slot: opened(index) for slot, index in placing(factor).items()})

    def _positive_total(self, sum_is_positive: SumIsPositive) -> Proof | None:
        weak = prod((base * base for base in self.squared), start=ONE) * product(self.nonnegative)
        return sum_is_positive(weak.total(*(index for index in map(opened, sorted(self.summed)) if index in weak.free)))


def is_signed(theory: Theory, factor: Factor) -> bool:
    return factor[0] in (DELTA, UNIT) or theory.about_factor(factor).sign is not None


def weight_of(
    theory: Theory, factors: Sequence[Factor], summed: frozenset[Index], shared: frozenset[Index] = frozenset()
) -> Weight | None:
    """Sees a product as a weight, if it can. The `shared` indices are used outside the product too."""
    unsigned = [factor for factor in factors if not is_signed(theory, factor)]
    if any(count % 2 for count in Counter(atom for atom, _ in unsigned).values()):
        return None
    own = bound_in(factors) - shared
    # A square may contain sums: over indices that only unsigned factors use, or over all but one or two.
    choices = [set(), own - bound_in([factor for factor in factors if factor not in unsigned]), own]
    if not shared:
        choices += [own - {index} for index in sorted(own)]
        choices += [own - set(pair) for pair in combinations(sorted(own), 2) if len(unsigned) == len(factors)]
    for private in choices:
        if weight := _paired(theory, factors, summed, private):
            return weight
    return None


def _paired(theory: Theory, factors: Sequence[Factor], summed: frozenset[Index], private: set[Index]) -> Weight | None:
    groups = clusters(factors, private)
    signed = [factor for group in groups if all(is_signed(theory, each) for each in group) for factor in group]
    others = [group for group in groups if group[0] not in signed]
    if len(others) % 2:
        return None
    bases = Counter(product(group, private) for group in others)
    if any(count % 2 for count in bases.values()):
        return None
    squared = [base for base, count in bases.items() for _ in range(count // 2)]
    squared += [product([factor]) for factor in signed if factor[0] == DELTA]  # a delta is its own square
    signs = [(factor, theory.signed(factor)) for factor in signed if factor[0] not in (DELTA, UNIT)]
    return Weight(
        theory,
        orientation=prod(sign.orientation for _, sign in signs),
        positive=tuple(factor for factor, sign in signs if sign.proof.sign == ">"),
        nonnegative=tuple(factor for factor, sign in signs if sign.proof.sign != ">"),
        squared=tuple(squared),
        summed=summed - (private & bound_in([factor for group in others for factor in group])),
    )
