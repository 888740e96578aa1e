"""Quantities as sympy's polynomials in their atoms, and the elimination of one atom after another.

No quotient is brought to lowest terms, since sympy's greatest common divisors would cost more than all the rest.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache
from math import prod
from typing import TypeVar

from sympy import QQ
from sympy.polys.rings import PolyElement, PolyRing

from etd_sym.confirm.quantities import Form, Quantity, atoms_under
from etd_sym.numbers.budget import Budget, Undecided

Key = TypeVar("Key", bound=Hashable)
Monomial = tuple[int, ...]
Powers = Mapping[int, PolyElement]
"""The coefficient of each power of something."""


@cache
def _ring(generators: int) -> PolyRing:
    return PolyRing([f"x{number}" for number in range(generators)], QQ)


class Expansion:
    """An atom goes by its place in `atoms`. The budget counts products of two terms."""

    def __init__(self, quantities: Sequence[Quantity], budget: Budget):
        self.atoms = atoms_under(*quantities)
        self.budget = budget
        self.ring = _ring(len(self.atoms) // 8 * 8 + 8)  # few sizes, since sympy compiles code for each
        self.places = {atom: place for place, atom in enumerate(self.atoms)}
        self.first_variable = sum(atom.form is not Form.VARIABLE for atom in self.atoms)
        self._reciprocals = [
            (place, self.places[atom.parts[0]])
            for atom, place in self.places.items()
            if atom.form is Form.RECIPROCAL and atom.parts[0] in self.places
        ]
        self._polynomials = dict(zip(self.atoms, self.ring.gens, strict=False))

    def __call__(self, quantity: Quantity) -> PolyElement:
        if quantity not in self._polynomials:
            parts = list(map(self, quantity.parts))
            if quantity.form is Form.CONSTANT:
                polynomial = self.ring(QQ(*quantity.constant.as_integer_ratio()))
            else:
                polynomial = self.times(*parts) if quantity.form is Form.PRODUCT else parts[0] + parts[1]
            self._polynomials[quantity] = polynomial
        return self._polynomials[quantity]

    def afford(self, units: int) -> None:
        """Work that is refused is not charged, which leaves the budget to other questions."""
        if units > self.budget.left:
            raise Undecided("the polynomials grow too large")
        self.budget.spend(units)

    def times(self, left: PolyElement, right: PolyElement) -> PolyElement:
        self.afford(len(left) * len(right))
        return left * right

    def divided(
        self, polynomial: PolyElement, divisors: list[PolyElement]
    ) -> tuple[list[PolyElement], PolyElement] | None:
        """The quotients and the remainder, or None if no term can be divided."""
        leading = [divisor.LM for divisor in divisors]
        self.afford(len(polynomial))
        if all(self.ring.monomial_div(monomial, each) is None for monomial in polynomial for each in leading):
            return None
        # sympy looks through all the terms for each one that it takes.
        self.afford(len(polynomial) * (len(polynomial) // 8 + sum(map(len, divisors))))
        return polynomial.div(divisors)

    def newest(self, polynomial: PolyElement) -> int:
        """The place of the atom to eliminate next, or `first_variable` if there is none."""
        leading = polynomial.LM[: self.first_variable]
        return next((place for place, power in enumerate(leading) if power), self.first_variable)

    def grouped(
        self, polynomial: PolyElement, split: Callable[[Monomial], tuple[Key, Monomial]]
    ) -> dict[Key, PolyElement]:
        self.afford(len(polynomial))
        groups: dict[Key, PolyElement] = defaultdict(lambda: self.ring.zero)
        for monomial, coefficient in polynomial.items():
            key, rest = split(monomial)
            groups[key][rest] = coefficient
        return dict(groups)

    def powers(self, polynomial: PolyElement, place: int) -> Powers:
        return self.grouped(polynomial, lambda each: (each[place], (*each[:place], 0, *each[place + 1 :])))

    def cancelled(self, polynomial: PolyElement) -> PolyElement:
        """An atom times its own reciprocal is 1."""
        pairs = [pair for pair in self._reciprocals if any(all(each[at] for at in pair) for each in polynomial)]
        if not pairs:
            return polynomial
        self.afford(len(polynomial))
        terms: dict[Monomial, object] = {}
        for monomial, coefficient in polynomial.items():
            powers = list(monomial)
            for one, other in pairs:
                common = min(powers[one], powers[other])
                powers[one] -= common
                powers[other] -= common
            terms[tuple(powers)] = coefficient + terms.get(tuple(powers), 0)
        return self.ring.from_dict(terms)

    def at(self, powers: Powers, value: PolyElement) -> PolyElement:
        result = self.ring.zero
        for power in range(max(powers, default=0), -1, -1):
            result = self.times(result, value) + powers.get(power, self.ring.zero)
        return result

    def cleared(self, powers: Powers, divisor: PolyElement, degree: int) -> PolyElement:
        """The value at 1 / divisor, times that power of the divisor."""
        return self.at({degree - power: coefficient for power, coefficient in powers.items()}, divisor)

    def unfolded(self, polynomial: PolyElement, place: int) -> PolyElement:
        """Without a name or a reciprocal, and 0 where the polynomial is."""
        atom, powers = self.atoms[place], self.powers(polynomial, place)
        meaning = self(atom.parts[0])
        return self.at(powers, meaning) if atom.form is Form.NAME else self.cleared(powers, meaning, max(powers))

    def around_root(self, polynomial: PolyElement, place: int) -> tuple[PolyElement, PolyElement]:
        """a and b, for a + b * root."""
        powers, radicand = self.powers(polynomial, place), self.atoms[place].parts[0]
        halves = ({power // 2: each for power, each in powers.items() if power % 2 == odd} for odd in (0, 1))
        a, b = (self.at(half, self(radicand) if any(half) else self.ring.zero) for half in halves)
        return a, b

    def conjugated(self, a: PolyElement, b: PolyElement, place: int) -> PolyElement:
        """(a + b * root)(a - b * root)."""
        return self.times(a, a) - self.times(self.times(b, b), self(self.atoms[place].parts[0]))

    def estimates(self, polynomial: PolyElement) -> list[float]:
        """One for each term."""
        self.afford(len(polynomial))
        values = [atom.estimate if atom.seems else 0.0 for atom in self.atoms]
        return [
            float(coefficient) * prod([value**power for value, power in zip(values, monomial, strict=False) if power])
            for monomial, coefficient in polynomial.items()
        ]
