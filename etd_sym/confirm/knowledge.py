"""What is known of some quantities, and what follows: from a fact, from the form, or else from sympy's polynomials."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence

from sympy.polys.rings import PolyElement

from etd_sym.confirm.expansion import Expansion
from etd_sym.confirm.polynomials import Polynomials
from etd_sym.confirm.quantities import Form, Quantities, Quantity, atoms_under
from etd_sym.numbers.budget import Undecided

SHARE_OF_A_QUESTION = 1 / 3
"""Of the budget that is left, so that a hopeless question leaves some for the others."""


class Knowledge:
    """False only ever means "not shown". Every quantity is taken to have a value."""

    def __init__(self, quantities: Quantities):
        self.quantities = quantities
        self.ran_out = False
        self._equations: list[Quantity] = []
        self._facts: list[tuple[Quantity, bool]] = []
        self._nonzero: list[Quantity] = []
        self._shown: set[tuple[Quantity, int, bool]] = set()
        self._failed: set[tuple[Quantity, int, bool]] = set()
        self._answers: dict[Hashable, bool] = {}

    def learn_zero(self, quantity: Quantity) -> None:
        self._equations.append(quantity)
        self._failed.clear()

    def learn_nonzero(self, quantity: Quantity) -> None:
        self._nonzero.append(quantity)

    def learn_nonnegative(self, quantity: Quantity, strictly: bool = False) -> None:
        self._facts.append((quantity, strictly))
        self._shown.update({(quantity, 1, False), (quantity, 1, strictly)})
        self._failed.clear()

    def is_zero(self, quantity: Quantity) -> bool:
        if quantity.form is Form.CONSTANT or quantity.seems:
            return quantity is self.quantities.zero
        if quantity in self._equations:
            return True
        choices = (self._equations_near(quantity), self._equations)
        return any(self._ask(quantity, equations, "zero", Polynomials.is_zero) for equations in choices)

    def are_equal(self, one: Quantity, other: Quantity, sign: int = 1) -> bool:
        quantities = self.quantities
        return one.resembles(other, sign) and self.is_zero(quantities.minus(one, quantities.signed(sign, other)))

    def is_nonzero(self, quantity: Quantity) -> bool:
        if any(self.are_equal(quantity, known) for known in self._nonzero):
            return True
        if quantity.form in (Form.PRODUCT, Form.NAME) and all(map(self.is_nonzero, quantity.parts)):
            return True
        return quantity.form is Form.RECIPROCAL or self.has_sign(quantity, quantity.seems or 1, True)

    def has_sign(self, quantity: Quantity, sign: int = 1, strictly: bool = False) -> bool:
        """Whether sign * quantity is nonnegative, or positive."""
        key = quantity, sign, strictly
        if key in self._shown:
            return True
        if quantity.form is Form.CONSTANT:
            return sign * quantity.constant > 0 if strictly else sign * quantity.constant >= 0
        if quantity.seems == -sign or key in self._failed:
            return False
        self._failed.add(key)  # for now, so that no sign is asked for on the way to itself
        if not (self._by_fact(*key) or self._by_form(*key) or self._by_algebra(*key)):
            return False
        self._shown.update({key, (quantity, sign, False)})
        return True

    def is_plainly_nonnegative(self, quantity: Quantity) -> bool:
        """As a sum of products of what is known to be. This takes no algebra, even where the estimate is 0."""
        if (quantity, 1, False) in self._shown or quantity.form is Form.CONSTANT:
            return self.has_sign(quantity)
        return quantity.form in (Form.SUM, Form.PRODUCT) and all(map(self.is_plainly_nonnegative, quantity.parts))

    def _by_fact(self, quantity: Quantity, sign: int, strictly: bool) -> bool:
        if not strictly and self.is_zero(quantity):
            return True
        return any(self.are_equal(quantity, fact, sign) for fact, strict in self._facts if strict or not strictly)

    def _by_form(self, quantity: Quantity, sign: int, strictly: bool) -> bool:
        parts = quantity.parts
        match quantity.form:
            case Form.SUM:
                if any(part.seems == -sign for part in parts) or not all(self.has_sign(part, sign) for part in parts):
                    return False
                return not strictly or any(self.has_sign(part, sign, True) for part in parts)
            case Form.PRODUCT:
                return self._by_factors(quantity, sign, strictly)
            case Form.NAME:
                return self.has_sign(parts[0], sign, strictly)
            case Form.RECIPROCAL:
                return self.has_sign(parts[0], sign)
            case Form.ROOT:
                return sign > 0 and (not strictly or self.is_nonzero(parts[0]))
            case Form.MAXIMUM:
                return (any if sign > 0 else all)(self.has_sign(part, sign, strictly) for part in parts)
        return False

    def _by_factors(self, quantity: Quantity, sign: int, strictly: bool) -> bool:
        if not strictly and any(map(self.is_zero, quantity.parts)):
            return True
        for factor, power in Counter(self._factors(quantity)).items():
            if power % 2:
                sign *= factor.seems or 1
                if not self.has_sign(factor, factor.seems or 1, strictly):
                    return False
            elif strictly and not self.is_nonzero(factor):
                return False
        return sign > 0

    def _factors(self, product: Quantity) -> Iterator[Quantity]:
        for part in product.parts:
            if part.form is Form.PRODUCT and (part, 1, False) not in self._shown:
                yield from self._factors(part)
            else:
                yield part

    def _by_algebra(self, quantity: Quantity, sign: int, strictly: bool) -> bool:
        if quantity.form not in (Form.SUM, Form.PRODUCT):
            return False
        near = self._equations_near(quantity)
        return self._ask(quantity, near, (sign, strictly), lambda of, each: of.is_nonnegative(sign * each, strictly))

    def _equations_near(self, quantity: Quantity) -> list[Quantity]:
        """One in further variables seldom helps, and may be costly to unfold."""
        own = _variables(quantity) if self._equations else set()
        return [equation for equation in self._equations if _variables(equation) <= own]

    def _ask(
        self,
        quantity: Quantity,
        equations: Sequence[Quantity],
        question: Hashable,
        answer: Callable[[Polynomials, PolyElement], bool],
    ) -> bool:
        key = quantity, tuple(equations), question
        if key not in self._answers:
            self._answers[key] = False
            budget = self.quantities.budget
            expansion = Expansion([quantity, *equations], budget.part(budget.left * SHARE_OF_A_QUESTION))
            try:
                expansion.afford(len(expansion.atoms))
                self._answers[key] = answer(Polynomials(expansion, equations, self.has_sign), expansion(quantity))
            except (Undecided, OverflowError):
                self.ran_out = True
        return self._answers[key]


def _variables(quantity: Quantity) -> set[Quantity]:
    return {atom for atom in atoms_under(quantity) if atom.form is Form.VARIABLE}
