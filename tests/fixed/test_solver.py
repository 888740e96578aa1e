from fractions import Fraction

from flint import fmpq_mpoly_ctx

from etd_sym.evaluate.symbolic import NEGATIVE, POSITIVE, ZERO
from etd_sym.fixed.conditions import HasSign
from etd_sym.fixed.solver import MAX_DEGREE, Solver

x, y = fmpq_mpoly_ctx.get(("x", 2), "degrevlex").gens()
MOTZKIN_IS_NEGATIVE = HasSign(x**4 * y**2 + x**2 * y**4 - 3 * x**2 * y**2 + 1, NEGATIVE)


def test_the_limit_stops_the_solver():
    assert Solver(10**6, 10**5).ask([MOTZKIN_IS_NEGATIVE]).status == "unsat"
    assert Solver(10**6, 300).ask([MOTZKIN_IS_NEGATIVE]).status == "unknown"


def test_questions_use_the_budget_up_by_the_same_amount():
    solver, left = Solver(10**6, 10**5), [10**6]
    for _ in range(2):
        solver.ask([MOTZKIN_IS_NEGATIVE])
        left.append(solver.left)
    assert left[0] - left[1] == left[1] - left[2] > 0


def test_a_question_of_too_high_a_degree_is_not_asked():
    solver = Solver(10**6, 10**5)
    assert solver.ask([HasSign(x ** (MAX_DEGREE + 1), POSITIVE)]).status == "unknown"
    assert solver.left == 10**6


def test_irrational_values_are_marked():
    answer = Solver(10**6, 10**5).ask([HasSign(x**2 - 2, ZERO), HasSign(3 * y + 1, ZERO)])
    assert (answer.irrational, answer.values[1]) == ((0,), Fraction(-1, 3))
    assert abs(answer.values[0] ** 2 - 2) < Fraction(1, 10**35)
