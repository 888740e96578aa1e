"""The inequalities that a monomial suggests by itself: its own sign, and squares and sums that contain it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from etd_sym.kernel.polynomial import ONE, UNIT, Factor, Index, Monomial, Polynomial, constant, delta
from etd_sym.prove.core.algebra import of_term
from etd_sym.prove.core.networks import bound_in, clusters, network, opened, product
from etd_sym.prove.core.proof import UNITY, Candidate, Proof, by
from etd_sym.prove.core.theory import Theory
from etd_sym.prove.core.weights import SumIsPositive, Weight, is_signed, weight_of

Halves = tuple[list[Factor], list[Factor]]
_SQUARES = "a sum of squares"


@dataclass(frozen=True)
class Extras:
    """What a wide search may also put into a square: scalar ratios, and means to centre on."""

    ratios: tuple[Polynomial, ...] = ()
    means: tuple[Polynomial, ...] = ()


def own_sign(theory: Theory, term: Monomial, sum_is_positive: SumIsPositive | None) -> Iterator[Candidate]:
    factors = network(term)
    if weight := weight_of(theory, factors, frozenset(bound_in(factors))):
        sign = ">" if weight.keeps_strict(sum_is_positive) else ">="
        yield Candidate(sign, of_term(term, weight.orientation), lambda: weight.times(UNITY, sum_is_positive))


def squares(theory: Theory, term: Monomial, extras: Extras | None) -> Iterator[Candidate]:
    """For a monomial w x y with w >= 0, the sums of w (x - y)^2 and w (x + y)^2. Jensen's inequality is one."""
    factors = network(term)
    for first, second in _halves(theory, factors, wide=extras is not None):
        rest = list(factors)
        for factor in first + second:
            rest.remove(factor)
        inside = [bound_in(one) - bound_in(other + rest) for one, other in ((first, second), (second, first))]
        if product(first, inside[0]) == product(second, inside[1]) and len(first) == 1:
            inside = [set(), set()]  # the square of a plain sum is compared entry by entry
        x, y = product(first, inside[0]), product(second, inside[1])
        bases = [x - y, x + y] if x != y else []
        if extras:
            bases += [a + sign * b for r in extras.ratios for a, b in ((x, r * y), (y, r * x)) for sign in (ONE, -ONE)]
            bases += [base for mean in extras.means for base in (x - mean, x + y - mean - mean)]
        summed = frozenset(bound_in(factors) - inside[0] - inside[1])
        is_spread = [atom for atom, _ in first] == [atom for atom, _ in second] and len(first) <= 2
        for base in bases:
            words = "Jensen's inequality" if is_spread and base == x - y and len(first[0][1]) == 1 else _SQUARES
            yield from weighted_square(theory, base, rest, summed, words)


def weighted_square(
    theory: Theory, base: Polynomial, rest: Sequence[Factor], summed: frozenset[Index], words: str = _SQUARES
) -> Iterator[Candidate]:
    if weight := weight_of(theory, rest, summed, summed):
        polynomial = (base * base * product(rest) * constant(weight.orientation)).total(*sorted(map(opened, summed)))
        yield Candidate(">=", polynomial, lambda: weight.times(by("square", base)).because(words))


def _halves(theory: Theory, factors: Sequence[Factor], wide: bool) -> Iterator[Halves]:
    unsigned = [factor for factor in factors if not is_signed(theory, factor)]
    signed = [factor for factor in factors if factor not in unsigned]
    if not unsigned:
        vectors = [factor for factor in signed if len(factor[1]) == 1 and factor[0] != UNIT]
        for x, y in combinations(vectors, 2):
            if wide or (x[0] == y[0] and x != y and x[0].operation == "abs"):
                yield [x], [y]
        return
    groups = clusters(unsigned, bound_in(unsigned) - bound_in(signed))
    if len(groups) == 2:
        yield groups[0], groups[1]
    elif wide and len(groups) == 1:
        yield groups[0], []
    # The halves may take in signed matrices too, as v and P v do in the sum of d v (P v).
    for pivot in sorted(bound_in(factors)) if wide and len(groups) == 2 else ():
        sides = [
            group for group in clusters(factors, bound_in(factors) - {pivot}) if not set(group).isdisjoint(unsigned)
        ]
        if len(sides) == 2:
            yield sides[0], sides[1]
    if len(unsigned) in (2, 4, 6) and (len(groups) != 2 or (wide and len(unsigned) > 2)):
        for chosen in combinations(range(1, len(unsigned)), len(unsigned) // 2 - 1):
            first = [unsigned[position] for position in (0, *chosen)]
            yield first, [factor for position, factor in enumerate(unsigned) if position not in (0, *chosen)]


def term_of_sum(theory: Theory, term: Monomial) -> Iterator[Candidate]:
    """A nonnegative x(s) is at most the sum of all x(t), under whatever weight it stands."""
    factors = network(term)
    summed = frozenset(bound_in(factors))
    for factor in dict.fromkeys(factors):
        copies = 1 if theory.about(factor[0]).sign else 2
        if factor[0].slots and factors.count(factor) >= copies:
            rest = list(factors)
            for _ in range(copies):
                rest.remove(factor)
            for position, index in enumerate(factor[1]):
                if not index.bound or index in bound_in(rest):
                    other = Index(True, "any", index.size)
                    moved = (factor[0], (*factor[1][:position], other, *factor[1][position + 1 :]))
                    everything = summed | {other}
                    if weight := weight_of(theory, rest + [moved] * copies, everything, everything):
                        yield _others(weight, rest + [moved] * copies, ONE - delta(opened(index), opened(other)))


def _others(weight: Weight, factors: list[Factor], differs: Polynomial) -> Candidate:
    def build() -> Proof:
        return weight.times(by("square", differs)).because("bounding a term by its sum")

    polynomial = differs * product(factors) * constant(weight.orientation)
    return Candidate(">=", polynomial.total(*sorted(map(opened, weight.summed))), build)
