"""The kinds of square matrices, the semidefinite order and eigenvalues, at fixed sizes."""

import pytest

from etd_sym.fixed.route import decide
from etd_sym.refute.findings import confirm
from etd_sym.tex.document import read_text

PATH = r"\begin{pmatrix} 2 & 1 & 0 \\ 1 & 3 & 1 \\ 0 & 1 & x \end{pmatrix}"


def step(kind, formula, *assumptions):
    lines = [f"let A : {kind} matrix", "let v : vector", "let x : real", *(f"assume {each}" for each in assumptions)]
    document = read_text("".join(f"% etd: {line}\n" for line in (*lines, f"claim c : {formula}")))
    assert document.errors == ()
    return document.claims[0].steps[0]


@pytest.mark.parametrize(
    ("kind", "assumptions", "true", "false"),
    [
        ("symmetric", [], r"A = A^\top", r"A \succeq 0"),
        ("diagonal", [], r"A \operatorname{diag}(v) = \operatorname{diag}(v) A", r"A \ge 0"),
        ("positive diagonal", [], r"A \mathbf{1} > 0", "A > 0"),
        ("invertible", [], "A^{-1} A = I", r"A = A^\top"),
        ("positive definite", [], r"A^{-1} \succ 0", r"A \ge 0"),
        ("positive definite", [], "A^{1/2} A^{1/2} = A", r"A^{1/2} \preceq A"),
        ("positive semidefinite", [], r"v^\top A v \ge 0", r"A \succ 0"),
        ("", [r"A \succ 0"], r"\operatorname{tr}(A) > 0", r"A^2 \succ 0"),
        ("", [r"A \preceq 0"], r"A - I \prec 0", r"A \prec 0"),
        ("symmetric", [], r"A \preceq \lambda_{\max}(A) I", r"A \preceq \lambda_{\min}(A) I"),
        ("", [], r"\lambda_{\min}(A + A^\top) I \preceq 2 A", r"\lambda_{\min}(A) I \preceq A"),
        ("stochastic", [], r"\rho(A) = 1", r"\|A\| = 1"),
        ("", ["x = 5"], rf"\lambda_{{\min}}({PATH}) > 1.3003", rf"\lambda_{{\min}}({PATH}) > 1.3004"),
        ("", [], r"\rho(\begin{pmatrix} 0 & x \\ -x & 0 \end{pmatrix}) = |x|", r"\rho(A) = \rho(A + A^\top) / 2"),
    ],
)
def test_what_is_true_is_proved_and_its_neighbour_has_a_counterexample(kind, assumptions, true, false):
    assert decide(step(kind, true, *assumptions), "light").status in ("proved", "proved-for-sizes")
    wrong = step(kind, false, *assumptions)
    assert any(confirm(wrong, candidate) for candidate in decide(wrong).candidates)


def test_what_has_no_formula_is_refused():
    found = decide(step("", rf"\rho({PATH}) \ge 0"))
    assert (found.status, "more than 2 rows" in found.method) == ("open", True)
