"""Signs that can be read off the coefficients, once each variable's range is mapped to nonnegative coordinates.

A variable in [0, 1] has the coordinates x and 1 - x, and a distribution has its entries. A polynomial is made
homogeneous in each such group. If every product of coordinates then has a sum of squares in the unbounded variables as
its coefficient, the polynomial is nonnegative.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from math import prod

from flint import fmpq

from etd_sym.evaluate.walk import Undecided
from etd_sym.numbers.polynomials import (
    ANY_SIGN,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    TERM_COST,
    CountedRing,
    Signs,
    variables_of,
)
from etd_sym.numbers.ratios import Polynomial

MAX_CORNERS = 1_000

Exponents = tuple[int, ...]


@dataclass(frozen=True)
class _Group:
    """Coordinates that sum to a positive number: one for each variable, and a last one for what remains.

    A half-line has the constant 1 as its last.
    """

    variables: tuple[int, ...]
    coordinates: list[Polynomial]
    degree: int


class Ranges:
    def __init__(self, ring: CountedRing, is_nonzero: Callable[[Polynomial], bool]):
        self.ring = ring
        self.is_nonzero = is_nonzero
        self.lower: dict[int, fmpq] = {}
        self.upper: dict[int, fmpq] = {}
        self.simplices: dict[int, tuple[int, ...]] = {}
        self._marker = ring.new_variable()

    def add_simplex(self, variables: list[int]) -> None:
        """These are nonnegative, and sum to at most 1."""
        self.simplices.update(dict.fromkeys(variables, tuple(variables)))

    def add_bound(self, linear: Polynomial, signs: Signs) -> None:
        """Take note of the sign of `x - constant`."""
        (variable,) = variables_of(linear)
        bound = (self.ring.generators[variable] - linear).leading_coefficient()
        if signs <= NONNEGATIVE:
            self.lower[variable] = max(bound, self.lower.get(variable, bound))
        if signs <= NONPOSITIVE:
            self.upper[variable] = min(bound, self.upper.get(variable, bound))

    def middle(self, variable: int) -> fmpq:
        if variable in self.simplices:
            return fmpq(1, len(self.simplices[variable]) + 1)
        lower = self.lower.get(variable, self.upper.get(variable, fmpq(2)) - 2)
        return (lower + self.upper.get(variable, lower + 2)) / 2

    def signs(self, polynomial: Polynomial) -> Signs:
        """The signs that a polynomial may take, as far as this method can tell."""
        try:
            mapped, groups = self._in_coordinates(polynomial)
            self.ring.budget.charge(3 * TERM_COST * len(mapped))
        except Undecided:
            return ANY_SIGN
        unbounded = [variable for variable in variables_of(polynomial) if not self._is_bounded(variable)]
        coefficients = _by_coordinates(mapped, groups, unbounded)
        for sign, strict, weak in ((1, POSITIVE, NONNEGATIVE), (-1, NEGATIVE, NONPOSITIVE)):
            if all(_is_sum_of_squares(terms, sign) for terms in coefficients.values()):
                definite = [powers for powers, terms in coefficients.items() if _never_vanishes(terms)]
                return strict if self._one_is_nonzero(definite, groups) else weak
        return ANY_SIGN

    def _is_bounded(self, variable: int) -> bool:
        return variable in self.simplices or variable in self.lower or variable in self.upper

    def _in_coordinates(self, polynomial: Polynomial) -> tuple[Polynomial, list[_Group]]:
        groups: list[_Group] = []
        for variable in filter(self._is_bounded, variables_of(polynomial)):
            if not any(variable in group.variables for group in groups):
                change = self._map_simplex if variable in self.simplices else self._map_interval
                polynomial, group = change(polynomial, variable)
                groups.append(group)
        return polynomial, groups

    def _map_simplex(self, polynomial: Polynomial, member: int) -> tuple[Polynomial, _Group]:
        """Put y / (1 + the sum of the y) for each variable, and clear the denominators."""
        ring, variables = self.ring, self.simplices[member]
        entries = [ring.generators[variable] for variable in variables]
        for variable, entry in zip(variables, entries, strict=True):
            marked = entry * ring.generators[self._marker]
            polynomial = ring.evaluate(ring.coefficients(polynomial, variable), marked, ring.one)
        by_degree = ring.coefficients(polynomial, self._marker)
        group = _Group(variables, [*entries, 1 - sum(entries)], len(by_degree) - 1)
        return ring.evaluate(by_degree, ring.one, 1 + sum(entries)), group

    def _map_interval(self, polynomial: Polynomial, variable: int) -> tuple[Polynomial, _Group]:
        ring, x = self.ring, self.ring.generators[variable]
        lower, upper = self.lower.get(variable), self.upper.get(variable)
        if upper is None:
            numerator, denominator, coordinates = lower + x, ring.one, [x - lower, ring.one]
        elif lower is None:
            numerator, denominator, coordinates = upper - x, ring.one, [upper - x, ring.one]
        else:
            numerator, denominator, coordinates = lower + upper * x, 1 + x, [x - lower, upper - x]
        coefficients = ring.coefficients(polynomial, variable)
        group = _Group((variable,), coordinates, len(coefficients) - 1)
        return ring.evaluate(coefficients, numerator, denominator), group

    def _one_is_nonzero(self, monomials: list[tuple[Exponents, ...]], groups: list[_Group]) -> bool:
        """Whether some monomial is left, however many coordinates are zero. One in each group never is."""
        choices = [self._fewest_nonzero(group) for group in groups]
        if prod(map(len, choices)) > MAX_CORNERS:
            return False
        self.ring.budget.charge(TERM_COST * len(monomials) * len(groups) // 4)
        corners_left: set[tuple[int, ...]] = set()
        for monomial in monomials:
            corners_left.update(product(*map(_choices_that_keep, monomial, choices)))
        return len(corners_left) == prod(map(len, choices))

    def _fewest_nonzero(self, group: _Group) -> list[set[int]]:
        nonzero = {position for position, one in enumerate(group.coordinates) if self.is_nonzero(one)}
        return [nonzero] if nonzero else [{position} for position in range(len(group.coordinates))]


def _choices_that_keep(powers: Exponents, choices: list[set[int]]) -> list[int]:
    used = {position for position, power in enumerate(powers) if power}
    return [number for number, nonzero in enumerate(choices) if used <= nonzero]


def _by_coordinates(
    polynomial: Polynomial, groups: list[_Group], unbounded: list[int]
) -> dict[tuple[Exponents, ...], dict[Exponents, fmpq]]:
    """For each product of coordinates, the terms in the unbounded variables that it is multiplied by."""
    coefficients: dict[tuple[Exponents, ...], dict[Exponents, fmpq]] = defaultdict(dict)
    for exponents, coefficient in polynomial.terms():
        powers = [[int(exponents[variable]) for variable in group.variables] for group in groups]
        monomial = tuple((*own, group.degree - sum(own)) for own, group in zip(powers, groups, strict=True))
        coefficients[monomial][tuple(int(exponents[variable]) for variable in unbounded)] = coefficient
    return coefficients


def _all_even(terms: dict[Exponents, fmpq]) -> bool:
    return all(power % 2 == 0 for exponents in terms for power in exponents)


def _never_vanishes(sum_of_squares: dict[Exponents, fmpq]) -> bool:
    return _all_even(sum_of_squares) and any(sum(exponents) == 0 for exponents in sum_of_squares)


def _is_sum_of_squares(terms: dict[Exponents, fmpq], sign: int) -> bool:
    """Of `sign` times the terms. Recognises even powers with positive coefficients, and every quadratic."""
    if _all_even(terms):
        return all(sign * coefficient > 0 for coefficient in terms.values())
    if any(sum(exponents) > 2 for exponents in terms):
        return False
    size = len(next(iter(terms))) + 1
    gram = [[fmpq(0)] * size for _ in range(size)]
    for exponents, coefficient in terms.items():
        factors = [position for position, power in enumerate(exponents) for _ in range(power)]
        row, column = [*factors, size - 1, size - 1][:2]
        gram[row][column] += sign * coefficient
        gram[column][row] += sign * coefficient
    return _is_semidefinite(gram)


def _is_semidefinite(symmetric: list[list[fmpq]]) -> bool:
    """By completing one square after another."""
    while symmetric:
        (pivot, *first), *rows = symmetric
        if pivot < 0 or (pivot == 0 and any(first)):
            return False
        scaled = [entry / pivot for entry in first] if pivot else first
        symmetric = [[entry - row[0] * other for entry, other in zip(row[1:], scaled, strict=True)] for row in rows]
    return True
