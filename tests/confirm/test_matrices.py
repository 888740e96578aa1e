"""The sympy route on kinds of square matrices, eigenvalues, induced norms and the semidefinite order."""

import pytest

from etd_sym.confirm import quantities, route
from etd_sym.confirm.route import Confirmer
from etd_sym.confirm.spectra import at_any_vector
from etd_sym.explaining.argument import Argument, Ground
from etd_sym.sample.sampling import generic_at
from etd_sym.terms import STATES, Shape, Symbol

CHAIN = r"let P : stochastic matrix; let d : positive distribution; let g : real; assume 0 \le g < 1"
KEY = CHAIN + r"; define f = (I - g P^\top)^{-1} d; define K = \operatorname{diag}(f) (I - g P)"
DEFINITE = "let M : positive definite matrix; let N : positive semidefinite matrix; let x, y : vector"

# Each true claim, and one beside it that is false or has no value somewhere.
PAIRS = [
    ("let C, E : symmetric matrix", r"C E = (E C)^\top", "C E = E C"),
    ("let C, E : diagonal matrix; let A : matrix", "C E = E C", "C A = A C"),
    ("let W : positive diagonal matrix; let C : diagonal matrix", r"W \succ 0", r"C \succeq 0"),
    ("let U : invertible matrix", "U^{-1} U = I", r"U^\top \succ 0"),
    (DEFINITE, r"M \succ 0", r"N \succ 0"),
    (DEFINITE, r"\operatorname{tr}(N) \ge 0", r"N \ge 0"),
    (DEFINITE, "M^{1/2} M^{1/2} = M", "M^{1/2} M = M"),
    (DEFINITE, r"\lambda_{\min}(M) \le \lambda_{\max}(M)", r"\lambda_{\min}(M) < \lambda_{\max}(M)"),
    ("let A : matrix", r"A - A^\top \succeq 0", r"A A \succeq 0"),
    ("let A : matrix", r"\|A\| \le \|A\|_F", r"\|A\| = \|A\|_F"),
    (CHAIN, r"\|I\|_d = 1", r"\|P\|_d \le 1"),
    (CHAIN, r"\rho(g I) < 1", r"\rho(P) < 1"),
    (KEY, r"K \succ 0", r"\operatorname{diag}(d) (I - g P) \succ 0"),
    (KEY + "; let B : full row rank matrix(n, S); let E : matrix(n, S)", r"B K B^\top \succ 0", r"E K E^\top \succ 0"),
    (
        "let x, y : vector(n)",
        r"\left\| \begin{pmatrix} x \\ y \end{pmatrix} \right\|^2 = \|x\|^2 + \|y\|^2",
        r"\begin{pmatrix} x \\ y \end{pmatrix} = \begin{pmatrix} y \\ x \end{pmatrix}",
    ),
]


@pytest.fixture(autouse=True)
def _small_budgets(monkeypatch):
    monkeypatch.setattr(route, "FIRST_BUDGET", 100_000)
    monkeypatch.setattr(route, "FURTHER_BUDGET", 5_000)


def words(step, argument=None):
    return Confirmer(generic_at).confirm(step, lambda: argument).words


@pytest.mark.parametrize(("directives", "claim"), [pair[:2] for pair in PAIRS])
def test_what_is_true_is_confirmed(step_of, directives, claim):
    found = words(step_of(directives, claim))
    assert found.startswith("confirmed") and "wherever" not in found


@pytest.mark.parametrize("has_estimates", [True, False])
@pytest.mark.parametrize(("directives", "claim"), [pair[::2] for pair in PAIRS])
def test_what_is_false_is_not(step_of, monkeypatch, directives, claim, has_estimates):
    if not has_estimates:
        monkeypatch.setattr(quantities, "ROUNDING", 10)
        monkeypatch.setattr("etd_sym.confirm.polynomials.ROUNDING", 10)
    assert words(step_of(directives, claim)).startswith("not confirmed")


def test_it_says_what_it_did_not_show(step_of):
    assert words(step_of(KEY, r"K \succ 0")) == "confirmed at 2 states"
    assert "wherever" in words(step_of("let A : matrix", r"\lambda_{\min}(A) \le \lambda_{\max}(A)"))
    assert "more than 2 rows" in words(step_of("let A : matrix(3, 3)", r"\|A\| \ge 0"))


def test_a_bound_at_the_authors_vector_is_no_bound_on_the_norm(step_of):
    step = step_of(r"let A : matrix; let x : vector; assume \|A x\| \le 1 \|x\|", r"\|A\| \le 1")
    for vector in (step.context.symbols[-1], Symbol("x", Shape(STATES, 1), serial=-1)):
        fact = Argument(at_any_vector(step.relation, vector), Ground.ASSUMED)
        argument = Argument(step.relation, Ground.AT_A_VECTOR, facts=(fact,), vector=vector)
        assert words(step, argument).startswith("not confirmed")
