"""The vector that shows a failure. What is said of it is worked out again in numpy."""

import json
from fractions import Fraction

import numpy as np
import pytest
from numpy.linalg import norm

import etd_sym
from tests.report.test_appendix import compiled, needs_pdflatex

DECLARATIONS = r"""% etd: let A : matrix
% etd: let P : stochastic matrix
% etd: let M, N : positive definite matrix
% etd: let d : positive distribution
"""
PATH = r"\begin{pmatrix} 2 & 1 & 0 \\ 1 & 3 & 1 \\ 0 & 1 & 5 \end{pmatrix}"
PATH_ARRAY = np.array([[2, 1, 0], [1, 3, 1], [0, 1, 5]])
KEY = r"\operatorname{diag}(d) (I - P) \succeq 0"


def check(formula, declarations=DECLARATIONS, **options):
    return etd_sym.check(f"{declarations}% etd: claim c : {formula}\n", jobs=1, **options)


def counterexample(formula, declarations=DECLARATIONS):
    (step,) = check(formula, declarations).steps
    assert step.verdict == "refuted"
    return step.counterexample


def array(value):
    return np.vectorize(lambda entry: float(Fraction(entry)))(value)


SHOWN_BY = {
    KEY: lambda x, P, d, **_: x @ (d * (x - P @ x)) < 0,
    r"M \preceq N": lambda x, M, N, **_: x @ M @ x > x @ N @ x,
    r"A^\top A \succ 0": lambda x, A, **_: x.any() and not (A @ x).any(),
    r"\|P\|^2 \le 1": lambda x, P, **_: norm(P @ x) > norm(x),
    r"1 \ge \|P\|_d": lambda x, P, d, **_: d @ (P @ x) ** 2 > d @ x**2,
    r"\|A\|_\infty \le \|A\|_1": lambda x, A, **_: norm(A @ x, np.inf) > norm(A, 1) * norm(x, np.inf),
    r"\|P\|_1 = 1": lambda x, P, **_: norm(P @ x, 1) > norm(x, 1),
    r"\sigma_{\min}(P) \ge 0.1": lambda x, P, **_: norm(P @ x) < 0.1 * norm(x),
    r"1 - \lambda_{\max}(M) \ge 0": lambda x, M, **_: x @ M @ x > x @ x,
    rf"\lambda_{{\min}}({PATH}) \ge 1.3004": lambda x, **_: x @ PATH_ARRAY @ x < 1.3004 * (x @ x),
    r"(13, 17)^\top (13, 17) \succ 0": lambda x, **_: list(x) == [17, -13],
}


@pytest.mark.parametrize("formula", SHOWN_BY)
def test_the_vector_shows_the_failure_and_is_short(formula):
    found = counterexample(formula)
    vector = array(found.vector["entries"])
    assert SHOWN_BY[formula](vector, **{name: array(value) for name, value in found.values.items()})
    assert abs(vector).max() <= 100


@pytest.mark.parametrize(
    "formula", [r"\|A\| \ge 1", r"\lambda_{\min}(M) \le 1", r"\rho(A) \le 1", r"\operatorname{tr}(A) \ge 0"]
)
def test_no_vector_is_given_where_none_would_show_anything(formula):
    found = counterexample(formula)
    assert found.vector is None
    assert set(found.to_json()) == {"values", "lhs", "rhs"}


def test_the_sides_of_the_order_are_the_matrices_and_the_value_is_that_of_their_gap():
    found = counterexample(r"M \preceq N")
    assert (found.lhs, found.rhs) == (found.values["M"], found.values["N"])
    vector = array(found.vector["entries"])
    assert vector @ (array(found.rhs) - array(found.lhs)) @ vector == array(found.vector["value"])
    assert json.loads(json.dumps(found.to_json()))["vector"]["formula"] == r"x^\top (N - M) x"


def test_the_vector_takes_no_name_of_the_authors():
    declarations = DECLARATIONS + "% etd: let x : real\n% etd: define z = x A\n"
    assert counterexample(r"z \succeq 0", declarations).vector["name"] == "y"


def test_a_step_with_time_has_a_vector_too():
    found = counterexample(r"\|P^k\| \le 1", DECLARATIONS + "% etd: let k : time\n")
    power, vector = np.linalg.matrix_power(array(found.values["P"]), found.values["k"]), array(found.vector["entries"])
    assert norm(power @ vector) > norm(vector)


def test_an_irrational_side_is_marked_as_rounded():
    found = counterexample(rf"\lambda_{{\min}}({PATH}) \ge 2")
    assert float(found.lhs.removeprefix("about ")) == pytest.approx(np.linalg.eigvalsh(PATH_ARRAY)[0], abs=1e-11)
    assert found.lhs.startswith("about ")


def test_the_cache_gives_the_same_vector():
    assert check(KEY).to_json() == check(KEY).to_json() == check(KEY, cache=False).to_json()


@pytest.fixture(scope="module")
def report():
    blocks = r"\begin{pmatrix} M & A \\ A^\top & N \end{pmatrix} \succ \operatorname{tr}(A) I"
    return check(f"{KEY}\n% etd: claim b : {blocks}\n% etd: claim e : \\|{PATH}\\| \\le 5", cache=False)


def test_every_form_of_report_gives_the_vector(report, tmp_path):
    assert str(report).count("\n    vector   x = [") == report._repr_markdown_().count("The vector $") == 3
    for name in ("report.html", "report.tex"):
        report.save(tmp_path / name)
        text = (tmp_path / name).read_text(encoding="utf-8")
        assert text.count("Vector") == text.count("Gives") == 3
        assert "positive definite" in text
        assert "⪰" in text or r"\succeq" in text
        assert "≐" not in text and r"\doteq" not in text  # the author has defined nothing


@needs_pdflatex
def test_the_latex_report_compiles_and_fits_the_page(report, tmp_path):
    report.save(tmp_path / "report.tex")
    assert "Overfull" not in compiled(tmp_path / "report.tex")


@pytest.mark.parametrize("carrier", ["y_t : vector(n)", "f(x) : vector(n)", "u : vector(n)"])
def test_a_size_that_no_symbol_of_the_step_has_is_drawn_and_shown(carrier):
    declarations = f"% etd: let x : real\n% etd: let t : time\n% etd: let {carrier}\n"
    found = counterexample(r"\|\mathbf{1}_n\|_1 < 2 + x^2", declarations)
    assert found.values["n"] == 2
