"""A step about norms, eigenvalues or the semidefinite order is explained through a vector, in the author's notation."""

import shutil
import subprocess
from functools import cache

import pytest

import etd_sym
from tests.explaining.documents import source, unproved_lines

CHAIN = r"""let P : stochastic matrix ; let d : positive distribution ; let g : real ; assume 0 \le g < 1
; assume d^\top P = d^\top"""
SQUARE = r"let A : matrix(n, n) ; let C, M : symmetric matrix(n, n) ; let x, y : vector(n) ; let c : positive real"
SUMS = r"let t : time ; let V_t : symmetric matrix(k, k) ; let x_t : vector(k) ; assume V_{t+1} = V_t + x_t x_t^\top"

CASES = {
    "a key matrix": (
        CHAIN + r" ; claim a : \operatorname{diag}(d) (I - g P) \succ 0",
        ["For any vector x ≠ 0:", "(x(s) − x(s'))²", "as x is arbitrary"],
    ),
    "a letter that is taken": (
        SQUARE + r" ; claim a : \lambda_{\min}(C + M) \ge \lambda_{\min}(C) + \lambda_{\min}(M)",
        ["For any vector u:", "by Rayleigh's bound", "the unit vector u at which λ_{min}(C + M) is attained"],
    ),
    "an operator norm": (
        r"let A : matrix ; let c : positive real ; assume A^\top A \preceq c^2 I ; claim a : \|A\| \le c",
        ["‖A x‖² = xᵀ Aᵀ A x", "at which ‖A‖_2 is attained"],
    ),
    "an assumed order": (
        SQUARE + r" ; assume A \succeq c I ; claim a : \|x - A x\|^2 \le (1 - 2 c) \|x\|^2 + \|A x\|^2",
        ["xᵀ A x ≥ c (xᵀ x)    by A ⪰ c I"],
    ),
    "a bound that is attained": (CHAIN + r" ; claim a : \|P\|_d = 1", ["‖P‖_d ≥ 1", "‖P‖_d ≤ 1"]),
    "blocks": (
        r"let A : matrix(n, n) ; let M : positive definite matrix(n, n)"
        r" ; claim a : \begin{pmatrix} M & A \\ -A^\top & 0 \end{pmatrix} \succeq 0",
        ["For any vector x:"],
    ),
    "symmetry": (SQUARE + r" ; claim a : x^\top C y = y^\top C x", ["by the symmetry of C"]),
    "a trace": (SQUARE + r" ; claim a : \operatorname{tr}(A^\top A) \ge 0", ["A(s, s')²    by algebra"]),
    "kinds": (
        r"let W : positive diagonal matrix ; let U : invertible matrix ; claim a : U^{-1} U W = W^\top",
        ["It uses: W is diagonal; U is invertible. Not needed: the diagonal of W is positive."],
    ),
    "an induction": (
        SUMS + r" ; assume V_0 = I ; claim a : V_t \succeq I",
        ["V_{t+1} = V_t + x_t x_tᵀ", "V_t + x_t x_tᵀ ⪰ I"],
    ),
    "a vector that is defined by its entries": (
        r"let s : state ; let u : vector ; define w(s) = u(s)^2 + 1 ; claim a : w \ge 0",
        ["w ≥ 0"],
    ),
}


@cache
def explained(name):
    return etd_sym.explain("a", source(CASES[name][0]), cache=False)


@pytest.mark.parametrize("name", CASES)
def test_it_shows_the_idea_and_each_line_is_proved(name):
    text = str(explained(name))
    assert [each for each in CASES[name][1] if each not in text] == [], text
    assert "#" not in text and "the sides are equal" not in text
    assert unproved_lines(explained(name).to_latex(standalone=True)) == []


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("name", ["a key matrix", "a letter that is taken", "blocks"])
def test_the_document_compiles(name, tmp_path):
    (tmp_path / "a.tex").write_text(explained(name).to_latex(standalone=True), encoding="utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0


def test_the_html_report_has_the_vector_also_from_the_cache(tmp_path):
    for name in ("kept.html", "recalled.html"):
        etd_sym.check(source(CASES["a key matrix"][0])).save(tmp_path / name)
        assert "For any vector" in (tmp_path / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(("claim", "verdict"), [(r"2 I_k \succeq I_k", "proved"), (r"I_k \succeq 2 I_k", "refuted")])
def test_a_line_may_have_a_size_that_only_a_sequence_gives(claim, verdict):
    report = etd_sym.check(source(f"let t : time ; let V_t : matrix(k, k) ; claim a : {claim}"), cache=False)
    assert report["a.1"].verdict == verdict
