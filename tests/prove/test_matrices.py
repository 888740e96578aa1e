"""Steps with eigenvalues, operator norms and the semidefinite order: the search and the kernel, with no refuter."""

import pytest

from etd_sym.kernel.replay import Replayer
from etd_sym.prove import attempts
from etd_sym.prove.core.model import FloatModel
from etd_sym.prove.lemmas.shapes import fits
from etd_sym.prove.search import matrix_lemmas, standard_prover
from etd_sym.shipped import MATRICES
from etd_sym.tex.document import matrix_claims, read_file, read_text
from etd_sym.tex.printing import latex
from tests.prove import test_search

NOTATION = r"""
% etd: let g : real
% etd: assume 0 \le g < 1
% etd: let c, m, L : positive real
% etd: let P : stochastic matrix
% etd: let d : positive distribution
% etd: let A, B : matrix
% etd: let C : positive definite matrix
% etd: let x, y : vector
% etd: let s : state
"""
STATIONARY = r"assume d^\top P = d^\top ; "
BLOCKS = (
    r"define G = \begin{pmatrix} C & A \\ -A^\top & 0 \end{pmatrix} ; "
    r"define z = \begin{pmatrix} x \\ y \end{pmatrix} ; "
)


def last_proof(text):
    return test_search.last_proof(text, NOTATION)


def test_each_lemma_on_matrices_is_proved_and_replays():
    assert len(matrix_lemmas()) == sum(len(claim.steps) for claim in matrix_claims())
    replayer = Replayer()
    for lemma in matrix_lemmas():
        found = standard_prover().find(lemma.step)
        assert found, lemma.step.id
        replayer.replay(lemma.step, found.certificate)


def test_each_lemma_on_matrices_is_read_and_has_a_note_and_a_use():
    document = read_file(MATRICES)
    assert (document.errors, document.warnings) == ((), ())
    cited = {name for claim in document.claims for name in claim.hints}
    assert [each.id for each in document.claims if not each.note or not (each.purposes or each.id in cited)] == []


@pytest.mark.parametrize(
    "text",
    [
        r"assume A \succeq 0 ; claim a : B^\top A B \succeq 0",
        r"assume A \succeq B ; claim a : (x - c y)^\top (A - B) (x - c y) \ge 0",
        r"claim a : 2 c x^\top C y \le x^\top C x + c^2 y^\top C y",
        r"claim a : C(s, s) > 0",
        r"assume A \succ 0 ; claim a : A^{-1} A = I",
        r"assume m I \preceq A \preceq L I ; claim a : m \le L",
        r"assume A = A^\top ; claim a : \lambda_{\min}(A + C) \ge \lambda_{\min}(A) + \lambda_{\min}(C)",
        r"assume A x = c x ; assume x^\top x > 0 ; claim a : 2 c \le \lambda_{\max}(A + A^\top)",
        r"claim a : C^{-1/2} C C^{-1/2} = I",
        r"claim a : \operatorname{tr}(B^\top C B) \ge 0",
        r"let W : positive diagonal matrix ; claim a : \lambda_{\min}(W) = \min_s W(s, s)",
        BLOCKS + r"claim a : z^\top G z = x^\top C x",
        BLOCKS + r"claim a : G \succeq 0",
    ],
)
def test_quadratic_forms_settle(text):
    assert last_proof(text)


@pytest.mark.parametrize(
    "text",
    [
        r"claim a : \|I_S\|_d \le 1",
        STATIONARY + r"claim a : \|I - g P\|_d \le 1 + g",
        STATIONARY + r"claim a : \operatorname{diag}(d) (I - g P) \succ 0",
        r"assume A \succeq m I ; claim a : \|I - c A\|^2 \le 1 - 2 c m + c^2 \|A\|^2",
        r"assume \|A\| \le L ; claim a : \|x - c (A x - y)\| \le (1 + c L) \|x\| + c \|y\|",
        r"claim a : x^\top (A B - c C) y \le \|x\| \|y\| (\|A\| \|B\| + c \|C\|)",
        r"claim a : \|A B x\|_\infty \le \|A\|_\infty \|B\|_\infty \|x\|_\infty",
        r"let f(s) : vector(k) ; let w : vector(k) ; assume \|f(s)\| \le 1 ; claim a : \|f(s) f(s)^\top w\| \le \|w\|",
        r"assume c \|A\| < 1 ; claim a : \sum_{t=0}^\infty (c A)^t = (I - c A)^{-1}",
        r"assume \rho(A) < 1 ; claim a : (I - A) \sum_{t=0}^\infty A^t x = x",
        r"let k : time ; assume \|A\| \le c ; claim a : \|A^k\| \le c^k",
    ],
)
def test_norms_are_opened_or_estimated(text):
    assert last_proof(text)


@pytest.mark.parametrize("claim", [r"x^\top A x > 0", r"x^\top A y \ge 0"])
def test_a_false_step_has_no_proof_though_the_floats_object_to_nothing(claim, monkeypatch):
    monkeypatch.setattr(FloatModel, "violates", lambda *_: False)
    monkeypatch.setattr(attempts.Library, "plan", lambda _: iter([attempts.Stage(attempts.LIGHT)]))
    monkeypatch.setattr("etd_sym.prove.search.matrix_lemmas", lambda: ())
    assert last_proof(rf"assume A \succeq 0 ; claim a : {claim}") is None


def test_the_search_stops_where_its_budget_ends(monkeypatch):
    monkeypatch.setattr(attempts, "MAX_CANDIDATES_WITH_MATRICES", 0)
    assert last_proof(r"assume A \succeq 0 ; claim a : B^\top A B \succeq 0") is None


@pytest.mark.parametrize(
    ("form", "term", "ways"),
    [
        (r"\|A x\|", r"\|P B y\|", [["P", "B y"], ["P B", "y"]]),
        (r"\|A x\|", r"\|y^\top P\|", [[r"P^\top", "y"]]),
        (r"\|A x\|", r"\|P y\|_d", []),
        (r"\|A x\|", r"\|P y\|_1", []),
        (r"\|c x\|", r"\|g P y\|", [["g", "P y"]]),
        (r"\|x + y\|", r"\|(P + B) y\|", [["P y", "B y"]]),
        (r"\|A^{-1}\|", r"\|(I - g P)^{-1}\|", [["I - g P"]]),
        (r"\|A^{-1}\|", r"\|P^2\|", []),
    ],
)
def test_a_side_of_a_lemma_fits_each_grouping_and_no_other_norm(form, term, ways):
    (step,) = read_text(NOTATION + f"% etd: claim a : {form} = {term}").claims[0].steps
    assert [list(map(latex, values.values())) for values in fits(*step.relation.sides, {})] == ways
