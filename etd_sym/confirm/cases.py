"""Signs by the values that an atom may take: a maximum is one of its parts, and |x| is x or -x, and at least both."""

from collections.abc import Sequence
from itertools import product

from etd_sym.confirm.knowledge import Knowledge
from etd_sym.confirm.quantities import ROUNDING, Form, Quantity

MAX_BARS = 10  # on the larger side of a triangle inequality


class Cases:
    def __init__(self, knowledge: Knowledge):
        self.knowledge, self.quantities = knowledge, knowledge.quantities

    def is_always_one_of(self, gap: Quantity, facts: Sequence[Quantity]) -> bool:
        """Whichever value some one of its atoms takes."""

        def in_each_case(atom: Quantity, *wholes: Quantity) -> bool:
            for value in self._values_of(atom):
                case, *others = (self.quantities.replaced(each, atom, value) for each in wholes)
                if not (self._is_among(case, others) or in_each_case(value, case, *others)):
                    return False
            return bool(self._values_of(atom))

        falling = (atom for atom in self._atoms_of(gap) if self._slope(gap, atom).seems <= 0)
        return self._is_among(gap, facts) or any(in_each_case(atom, gap, *facts) for atom in falling)

    def _is_among(self, one: Quantity, others: Sequence[Quantity]) -> bool:
        return any(self.knowledge.are_equal(one, other) for other in others)

    def is_a_triangle(self, gap: Quantity) -> bool:
        """Whether it is a sum of multiples of |y| - y and |y| + y, at each value of the |x| that it falls with."""
        bars = {atom: self._slope(gap, atom) for atom in self._atoms_of(gap) if atom.form is Form.ROOT}
        if falling := next((atom for atom, slope in bars.items() if slope.seems < 0), None):
            return all(
                self.is_a_triangle(self.quantities.replaced(gap, falling, each)) for each in self._values_of(falling)
            )
        if len(bars) > MAX_BARS or not all(map(self.knowledge.has_sign, bars.values())):
            return False
        for values in product(*map(self._values_of, bars)):
            shares = list(zip(bars.values(), bars, values, strict=True))
            left = gap.estimate - sum(slope.estimate * (bar.estimate - value.estimate) for slope, bar, value in shares)
            if abs(left) <= 1000 * ROUNDING * gap.scale:
                parts = (self.quantities.times(slope, self.quantities.minus(*pair)) for slope, *pair in shares)
                return self.knowledge.are_equal(gap, self.quantities.total(parts))
        return False

    def _slope(self, whole: Quantity, atom: Quantity) -> Quantity:
        quantities = self.quantities
        return quantities.minus(*(quantities.replaced(whole, atom, each) for each in (quantities.one, quantities.zero)))

    def _atoms_of(self, whole: Quantity) -> list[Quantity]:
        """The maxima and bars that stand under sums, products and names alone."""
        found = {whole: None}
        waiting = [whole]
        for each in waiting:
            new = [part for part in each.parts if part not in found] if each.form in _OPEN else []
            found |= dict.fromkeys(new)
            waiting += new
        return [each for each in found if self._values_of(each)]

    def _values_of(self, atom: Quantity) -> Sequence[Quantity]:
        if atom.form is Form.ROOT and (square := atom.parts[0]).form is Form.PRODUCT and len(set(square.parts)) == 1:
            return square.parts[0], self.quantities.signed(-1, square.parts[0])
        return atom.parts if atom.form is Form.MAXIMUM else ()


_OPEN = (Form.SUM, Form.PRODUCT, Form.NAME)
