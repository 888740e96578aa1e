from fractions import Fraction

import pytest
import z3
from flint import fmpq_mpoly_ctx

from etd_sym.numbers.budget import Budget
from etd_sym.numbers.conditions import HasSign
from etd_sym.numbers.nlsat import MAX_DEGREE, Nlsat
from etd_sym.numbers.polynomials import NEGATIVE, POSITIVE, ZERO

x, y = fmpq_mpoly_ctx.get(("x", 2), "degrevlex").gens()
MOTZKIN_IS_NEGATIVE = HasSign(x**4 * y**2 + x**2 * y**4 - 3 * x**2 * y**2 + 1, NEGATIVE)


def test_the_limit_stops_the_solver():
    assert Nlsat(Budget(10**6), 10**5).ask([MOTZKIN_IS_NEGATIVE]).status == "unsat"
    assert Nlsat(Budget(10**6), 300).ask([MOTZKIN_IS_NEGATIVE]).status == "unknown"


def test_questions_use_the_budget_up_by_the_same_amount():
    solver, left = Nlsat(Budget(10**6), 10**5), [10**6]
    for _ in range(2):
        solver.ask([MOTZKIN_IS_NEGATIVE])
        left.append(solver.budget.left)
    assert left[0] - left[1] == left[1] - left[2] > 0


def test_a_question_of_too_high_a_degree_is_not_asked():
    solver = Nlsat(Budget(10**6), 10**5)
    assert solver.ask([HasSign(x ** (MAX_DEGREE + 1), POSITIVE)]).status == "unknown"
    assert solver.budget.left == 10**6


def test_it_can_be_told_to_take_any_size():
    solver = Nlsat(Budget(10**6), 10**5, takes_any_size=True)
    assert solver.ask([HasSign(x ** (MAX_DEGREE + 1), POSITIVE)]).status == "sat"


@pytest.mark.parametrize(
    "setting",
    [
        ("timeout", 1),
        ("rlimit", 1),
        ("model", False),
        ("proof", True),
        ("unsat_core", True),
        ("pp.decimal", True),
        ("nlsat.seed", 7),
        ("nlsat.shuffle_vars", True),
        ("nlsat.randomize", False),
    ],
)
def test_the_global_settings_of_z3_change_nothing(setting):
    def answers():
        solver = Nlsat(Budget(10**6), 10**5)
        on_a_curve = [HasSign(x**2 + 3 * y**3 - 5, ZERO), HasSign(7 * x * y - 1, POSITIVE)]
        return solver.ask([MOTZKIN_IS_NEGATIVE]), solver.ask(on_a_curve), solver.budget.left

    expected = answers()
    z3.set_param(*setting)
    try:
        assert answers() == expected
    finally:
        z3.reset_params()


def test_irrational_values_are_marked():
    answer = Nlsat(Budget(10**6), 10**5).ask([HasSign(x**2 - 2, ZERO), HasSign(3 * y + 1, ZERO)])
    assert (answer.irrational, answer.values[1]) == ((0,), Fraction(-1, 3))
    assert abs(answer.values[0] ** 2 - 2) < Fraction(1, 10**35)
