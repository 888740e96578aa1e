"""Whether a polynomial in the atoms is 0, and whether it is nonnegative. False only ever means "not shown"."""

from collections.abc import Callable, Sequence
from itertools import product

from sympy.polys.rings import PolyElement

from etd_sym.confirm.expansion import Expansion, Monomial
from etd_sym.confirm.quantities import ROUNDING, Form, FullRank, Quantity, Simplex

MAX_TERMS_TO_FACTOR = 40
FACTORING_COST = 200  # for each term

HasSign = Callable[[Quantity, int, bool], bool]
"""Whether an atom times 1 or -1 is known to be nonnegative or, if the last argument is true, positive."""


class Polynomials:
    def __init__(self, expansion: Expansion, equations: Sequence[Quantity], has_sign: HasSign):
        self.expansion = expansion
        self.has_sign = has_sign
        self._equations = [[expansion(equation)] for equation in equations]  # each, and what it is unfolded to
        self._divisors: dict[int, list[PolyElement]] = {}
        self._groups = list(dict.fromkeys(atom.group for atom in expansion.atoms if atom.group))

    def is_zero(self, polynomial: PolyElement) -> bool:
        expansion = self.expansion
        if not polynomial or not (polynomial := self._reduced(expansion.cancelled(polynomial))):
            return True
        if (place := expansion.newest(polynomial)) == expansion.first_variable:
            return False
        atom, powers = expansion.atoms[place], expansion.powers(polynomial, place)
        # If every coefficient is 0, it does not matter what the atom stands for.
        if not any(map(self._seems, powers.values())) and all(map(self.is_zero, powers.values())):
            return True
        if atom.form is Form.MAXIMUM:
            smaller, larger = map(expansion, sorted(atom.parts, key=lambda part: part.estimate))
            other_case = expansion.at(powers, smaller)
            is_settled = self.is_nonnegative(larger - smaller) if self._seems(other_case) else self.is_zero(other_case)
            return is_settled and self.is_zero(expansion.at(powers, larger))
        if atom.form is not Form.ROOT:
            return self.is_zero(expansion.unfolded(polynomial, place))
        a, b = expansion.around_root(polynomial, place)
        if not self._seems(b) and self.is_zero(b):
            return self.is_zero(a)
        return self.is_zero(expansion.conjugated(a, b, place)) and self.is_nonnegative(-expansion.times(a, b))

    def is_nonnegative(self, polynomial: PolyElement, strictly: bool = False) -> bool:
        expansion = self.expansion
        if not (polynomial := expansion.cancelled(polynomial)):
            return not strictly
        estimates = expansion.estimates(polynomial)
        if _sign_of_sum(estimates) < 0:
            return False
        if min(estimates) >= 0 and self._by_terms(polynomial, strictly):
            return True
        if strictly and self._by_minors(polynomial):
            return True
        if (place := expansion.newest(polynomial)) == expansion.first_variable:
            if self._by_coefficients(polynomial, strictly) or self._by_factors(polynomial, strictly):
                return True
            reduced = self._reduced(polynomial)
            return reduced != polynomial and self.is_nonnegative(reduced, strictly)
        match expansion.atoms[place].form:
            case Form.MAXIMUM:
                return self._by_cases(polynomial, place, strictly)
            case Form.ROOT:
                return self._by_squaring(polynomial, place, strictly)
            case Form.RECIPROCAL:
                return self.is_nonnegative(self._cleared(polynomial, place), strictly)
        return self.is_nonnegative(expansion.unfolded(polynomial, place), strictly)

    def _seems(self, polynomial: PolyElement) -> int:
        return _sign_of_sum(self.expansion.estimates(polynomial))

    def _reduced(self, polynomial: PolyElement) -> PolyElement:
        """Less multiples of the equations, which are first unfolded as far as the polynomial has been."""
        level = self.expansion.newest(polynomial)
        if level not in self._divisors:
            self._divisors[level] = self._equations_at(level)
        return self._remainder(polynomial, self._divisors[level])

    def _remainder(self, polynomial: PolyElement, divisors: list[PolyElement]) -> PolyElement:
        divided = self.expansion.divided(polynomial, divisors) if divisors else None
        return divided[1] if divided else polynomial

    def _equations_at(self, level: int) -> list[PolyElement]:
        """Each is divided by those before it, so that no two are solved for the same thing."""
        expansion = self.expansion
        divisors: list[PolyElement] = []
        for forms in self._equations:
            while (place := expansion.newest(forms[-1])) < level:
                if expansion.atoms[place].form not in (Form.NAME, Form.RECIPROCAL):
                    break
                forms.append(expansion.unfolded(forms[-1], place))
            form = next((each for each in forms if expansion.newest(each) >= level), None)
            if form and (form := self._remainder(form, divisors)):
                divisors.append(form)
        return divisors

    def _cleared(self, polynomial: PolyElement, place: int) -> PolyElement:
        expansion = self.expansion
        atom, powers = expansion.atoms[place], expansion.powers(polynomial, place)
        degree, divisor = max(powers), expansion(atom.parts[0])
        sign = atom.seems or 1
        if degree % 2 and self.has_sign(atom, sign, False):
            return sign * expansion.cleared(powers, divisor, degree)
        return expansion.cleared(powers, divisor, degree + degree % 2)

    def _by_cases(self, polynomial: PolyElement, place: int, strictly: bool) -> bool:
        """What rises with a maximum is at least its value at either part."""
        expansion = self.expansion
        powers = expansion.powers(polynomial, place)
        rises = max(powers) == 1 and self.is_nonnegative(powers[1])
        cases = sorted((expansion.at(powers, expansion(case)) for case in expansion.atoms[place].parts), key=len)
        return (any if rises else all)(self.is_nonnegative(case, strictly) for case in cases)

    def _by_squaring(self, polynomial: PolyElement, place: int, strictly: bool) -> bool:
        """A sum of two parts is nonnegative if both are, or if one is and has the larger square."""
        expansion, shows = self.expansion, self.is_nonnegative
        a, b = expansion.around_root(polynomial, place)
        if not b:
            return shows(a, strictly)
        first, second = shows(a), shows(b)
        if first and second:
            if not strictly or shows(a, True):
                return True
            return shows(b, True) and self.has_sign(expansion.atoms[place], 1, True)
        return (first or second) and shows((1 if first else -1) * expansion.conjugated(a, b, place), strictly)

    def _by_terms(self, polynomial: PolyElement, strictly: bool) -> bool:
        atoms = self.expansion.atoms

        def has_sign(place: int, strictly: bool) -> bool:
            return self.has_sign(atoms[place], atoms[place].seems or 1, strictly)

        odd = set()
        for monomial, coefficient in polynomial.items():
            places = [place for place, power in enumerate(monomial) if power % 2]
            if (coefficient < 0) != sum(atoms[place].seems < 0 for place in places) % 2:
                return False
            odd.update(places)
        if not all(has_sign(place, False) for place in sorted(odd, reverse=True)):
            return False
        return not strictly or any(all(has_sign(place, True) for place in _support(each)) for each in polynomial)

    def _by_minors(self, polynomial: PolyElement) -> bool:
        """Positive multiples of the squares of all the minors, as the Cauchy-Binet formula has for a Gram matrix."""
        expansion = self.expansion
        for group in self._groups:
            if isinstance(group, FullRank):
                squares = [expansion.times(minor, minor) for minor in map(expansion, group.members)]
                divided = expansion.divided(polynomial, squares)
                if divided and not divided[1] and all(self.is_nonnegative(each, True) for each in divided[0]):
                    return True
        return False

    def _by_coefficients(self, polynomial: PolyElement, strictly: bool) -> bool:
        """Each simplex is written as nonnegative numbers over their sum, and the sums are multiplied away."""
        expansion = self.expansion
        used = {expansion.atoms[place] for monomial in polynomial for place in _support(monomial)}
        simplices = [each for each in self._groups if isinstance(each, Simplex) and used.intersection(each.members)]
        for simplex in simplices:
            polynomial = self._homogeneous(polynomial, [expansion.places[member] for member in simplex.members])
        if not self._by_terms(polynomial, False):
            return False
        if not strictly:
            return True
        # Some member of each simplex is positive, and whichever it is, some term must be.
        expansion.afford(len(polynomial))
        supports = {frozenset(expansion.atoms[place] for place in _support(monomial)) for monomial in polynomial}
        positive = {atom for atom in expansion.atoms if atom in used and self.has_sign(atom, 1, True)}
        positive.update(member for simplex in simplices for member in simplex.positive)
        for choice in product(*(simplex.members for simplex in simplices if not simplex.positive)):
            expansion.afford(1)
            if not any(map(positive.union(choice).issuperset, supports)):
                return False
        return True

    def _homogeneous(self, polynomial: PolyElement, places: list[int]) -> PolyElement:
        expansion = self.expansion
        degrees = expansion.grouped(polynomial, lambda monomial: (sum(monomial[place] for place in places), monomial))
        return expansion.cleared(degrees, sum(expansion.ring.gens[place] for place in places), max(degrees))

    def _by_factors(self, polynomial: PolyElement, strictly: bool) -> bool:
        if len(polynomial) > MAX_TERMS_TO_FACTOR:
            return False
        self.expansion.afford(FACTORING_COST * len(polynomial))
        used = {place for monomial in polynomial for place in _support(monomial)}
        if not used:
            return False
        # sympy factors dense polynomials, whose cost grows with every generator, used or not.
        ring = polynomial.ring
        content, factors = polynomial.set_ring(
            ring.clone(symbols=tuple(ring.symbols[place] for place in sorted(used)))
        ).factor_list()
        for factor, power in factors:
            factor = factor.set_ring(ring)
            sign = self._seems(factor) or 1
            content *= sign**power
            if (power % 2 or strictly) and not self._by_coefficients(sign * factor, strictly):
                return False
        return bool(content > 0)


def _support(monomial: Monomial) -> list[int]:
    return [place for place, power in enumerate(monomial) if power]


def _sign_of_sum(estimates: list[float]) -> int:
    total = sum(estimates)
    return 0 if abs(total) <= 1000 * ROUNDING * sum(map(abs, estimates)) else 1 if total > 0 else -1
