"""Values under assumptions about definiteness, eigenvalues and induced norms, checked with numpy."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest

from etd_sym.sample.budget import SECOND, Budget
from etd_sym.sample.sampling import AssignmentSampler, Request, generic_assignment, is_allowed, witnesses
from etd_sym.sample.simpler import simplest_between
from etd_sym.sample.simplex import Constraint, nearest_solution
from etd_sym.sample.squares import draw_semidefinite, is_definite, made_definite
from etd_sym.sample.styles import Style
from etd_sym.terms import Array

DEFINITE = r"let A : matrix; assume A \succ 0"
ORDERED = r"let A, B : positive definite matrix; assume A \succeq B"
BETWEEN = r"let A : matrix; let \mu, L : positive real; assume \mu I \preceq A \preceq L I"
CONTRACTION = r"let A : matrix; assume \|A\| \le 1"
LYAPUNOV = r"let A : matrix; let P : positive definite matrix; assume A^\top P + P A = I"
NAMED = r"let A : matrix; let c : positive real; assume c = \lambda_{\min}(A + A^\top)"
CONTEXTS = [
    DEFINITE,
    ORDERED,
    BETWEEN,
    CONTRACTION,
    LYAPUNOV,
    DEFINITE + r"; let \alpha : positive real; assume \alpha < \lambda_{\min}(A + A^\top) / \|A\|^2",
    r"let A : matrix; assume \lambda_{\min}(A) > 1",
    r"let A : matrix; let d : positive distribution; assume \|A\|_d < 1",
    r"let P : substochastic matrix; assume \rho(P) \le 1/2",
    r"let X : matrix(m, n); define G = X X^\top; assume G : positive definite matrix",
    r"let A, C : symmetric matrix(n, n); let B : matrix(n, n)"
    r"; assume \begin{pmatrix} A & B \\ B^\top & C \end{pmatrix} \succ 0",
]


def matrix(*rows):
    return Array.from_rows([list(map(Fraction, row)) for row in rows])


def in_floats(assignment):
    return {symbol.name: np.array(value.rows, dtype=float) for symbol, value in assignment.values.items()}


def draws(context):
    requests = [Request(states, style) for states in (2, 3) for style in (Style.SMALL, Style.STRUCTURED)] * 10
    return [in_floats(each) for each in AssignmentSampler(context, Budget(SECOND)).assignments(requests)]


def least_form(square):
    return np.linalg.eigvalsh(square + square.T)[0] / 2


@pytest.mark.parametrize("directives", CONTEXTS)
def test_there_are_witnesses_of_several_rows_and_a_generic_assignment(step_of, directives):
    context = step_of(directives).context
    found, generic = witnesses(context), generic_assignment(context)
    assert all(is_allowed(each, context) for each in [*found, generic])
    assert sum(max(len(value.rows) for value in each.values.values()) > 1 for each in found) >= 5
    assert generic not in found
    assert all(all(value.flat) for value in generic.values.values())


def test_contradictory_orders_have_no_witness(step_of):
    assert not witnesses(step_of(r"let A : matrix; assume A \succ I; assume \|A\| \le 1").context)


@pytest.mark.parametrize("directives", [DEFINITE, BETWEEN])
def test_the_order_leaves_room_for_a_large_skew_part(step_of, directives):
    context = step_of(directives).context
    squares = [values["A"] for values in draws(context)]
    assert sum(np.linalg.norm(each - each.T) > 2 * np.linalg.norm(each + each.T) for each in squares) >= 3
    generic = in_floats(generic_assignment(context))["A"]
    assert not np.allclose(generic, generic.T)


@pytest.mark.parametrize(
    ("directives", "slack"),
    [
        (ORDERED, lambda values: least_form(values["A"] - values["B"])),
        (CONTRACTION, lambda values: 1 - np.linalg.norm(values["A"], 2)),
    ],
)
def test_a_bound_is_often_attained_and_often_not(step_of, directives, slack):
    slacks = np.array([slack(values) for values in draws(step_of(directives).context)])
    assert slacks.min() > -1e-9
    assert min((slacks < 1e-9).sum(), (slacks > 1e-3).sum()) >= 4


def test_a_named_eigenvalue_is_exact_in_witnesses_and_near_in_the_generic_assignment(step_of):
    context = step_of(NAMED).context
    assert all(is_allowed(each, context) for each in witnesses(context))
    assert max(each.sizes["S"] for each in witnesses(context)) >= 3
    generic = generic_assignment(context)
    values = in_floats(generic)
    assert generic not in witnesses(context)
    assert values["c"].item() == pytest.approx(2 * least_form(values["A"]), rel=1e-10)


@pytest.mark.parametrize("sign", ["positive", "nonnegative"])
def test_a_named_eigenvalue_of_a_sign_is_generic_too(step_of, sign):
    declared = rf"let \alpha : positive real; let A : matrix; let c : {sign} real"
    context = step_of(declared + r"; assume c = \lambda_{\min}(A + A^\top - \alpha A^\top A)").context
    values = in_floats(generic_assignment(context))
    assert len(set(values["A"].flat)) == values["A"].size > 4
    assert values["c"].item() > 1e-3


def test_the_generic_solution_of_lyapunovs_equation_is_well_conditioned(step_of):
    assert np.linalg.cond(in_floats(generic_assignment(step_of(LYAPUNOV).context))["A"]) < 100


@pytest.mark.parametrize(
    ("rows", "is_semidefinite", "is_strictly"),
    [([[2, 1], [1, 1]], True, True), ([[1, 1], [1, 1]], True, False), ([[0, 0], [0, -1]], False, False)],
)
def test_definiteness_is_decided_exactly(rows, is_semidefinite, is_strictly):
    assert [is_definite(matrix(*rows), strictly) for strictly in (False, True)] == [is_semidefinite, is_strictly]


def test_a_matrix_is_shifted_no_more_than_it_needs():
    assert made_definite(matrix([0, 2], [2, 0]), strictly=False) == matrix([2, 2], [2, 2])
    assert made_definite(matrix([2, 2], [2, 2]), strictly=False) == matrix([2, 2], [2, 2])
    far_apart = matrix([10**40, 1], [1, 0])
    assert is_definite(made_definite(far_apart, strictly=True), strictly=True)


def test_semidefinite_draws_are_singular_or_not_and_do_not_commute():
    rng = Random(0)
    drawn = [draw_semidefinite(3, Style.STRUCTURED, rng) for _ in range(20)]
    assert all(each == each.transposed and is_definite(each, strictly=False) for each in drawn)
    assert {is_definite(each, strictly=True) for each in drawn} == {False, True}
    floats = [np.array(each.rows, dtype=float) for each in drawn]
    assert sum(not np.allclose(each @ floats[-1], floats[-1] @ each) for each in floats) >= 5


@pytest.mark.parametrize(
    ("low", "high", "simplest"),
    [("0.33", "0.34", "1/3"), ("-1", "5", "0"), ("-2.2", "-2.6", "-5/2"), ("3", "3", "3"), ("2.5", "7", "3")],
)
def test_the_simplest_number_between_two(low, high, simplest):
    assert simplest_between(Fraction(low), Fraction(high)) == Fraction(simplest)


def test_the_nearest_solution_moves_all_entries_alike():
    total = Constraint({0: Fraction(1), 1: Fraction(1)}, "=", Fraction(5))
    start = [Fraction(1), Fraction(0), Fraction(7)]
    assert nearest_solution([total, total], start) == [3, 2, 7]
    assert nearest_solution([total, total._replace(bound=Fraction(6))], start) == start
