import random

import sympy

from etd_sym import terms as t
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.floats import FloatEvaluator
from etd_sym.evaluate.formatting import format_value
from etd_sym.evaluate.walk import NoValue, Undecided
from tests.random_terms import SYMBOLS, random_assignment, random_term


def test_the_text_of_a_number_with_roots_has_its_value():
    rng, nested = random.Random(0), 0
    for _ in range(300):
        x, y, z = (t.call("sqrt", t.call("abs", random_term(rng, t.SCALAR, 2))) for _ in range(3))
        term = t.Subtract(t.Multiply(t.Add(x, y), t.call("sqrt", t.Add(z, x))), t.Divide(z, y))
        assignment = random_assignment(rng)
        try:
            text = format_value(ExactEvaluator(assignment, t.Context(SYMBOLS)).value(term), t.SCALAR)
            expected = FloatEvaluator.from_assignment(assignment).value(term).item()
        except (NoValue, Undecided):
            continue
        assert abs(sympy.sympify(text).evalf(30) - expected) < 1e-6 * (1 + abs(expected)), text
        nested += "sqrt(sqrt" in text or "+ sqrt" in text
    assert nested > 10
