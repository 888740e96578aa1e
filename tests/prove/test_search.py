"""The search and the kernel together, with no refuter in front of them."""

import pytest

import etd_sym
from etd_sym.checking import routes
from etd_sym.kernel.replay import Replayer
from etd_sym.prove.core.model import FloatModel
from etd_sym.prove.search import Found, Prover, RationedProver
from etd_sym.tex.document import read_text

NOTATION = r"""
% etd: let g, x, y : real
% etd: assume 0 \le g < 1
% etd: let P : stochastic matrix
% etd: let A : matrix
% etd: let d : positive distribution
% etd: let u, v, w, z : vector
% etd: let s : state
"""


def last_proof(text, notation=NOTATION, brief=False):
    document = read_text(notation + text.replace(" ; ", "\n% etd: ").join(["% etd: ", ""]))
    assert not document.errors
    step = document.claims[-1].steps[-1]
    if found := Prover(document.claims, brief=brief).find(step):
        Replayer().replay(step, found.certificate)
    return found


@pytest.mark.parametrize(
    "text",
    [
        r"claim a : \mathbf{1}^\top \mathbf{1} \ge 1",
        r"claim a : \sum_s 1 = \mathbf{1}^\top \mathbf{1}",
        r"claim a : d \le \mathbf{1}",
        r"claim a : P \le \mathbf{1} \mathbf{1}^\top",
        r"claim a : (d^\top v)^2 \le \|v\|_d^2",
        r"claim a : \langle u, v \rangle_d \le \|u\|_d \|v\|_d",
        r"claim a : (P P v) \odot (P P v) \le P P (v \odot v)",
        r"claim a : \max_s (P v)(s) \le \max_s v(s)",
        r"claim a : (2 I - P)^{-1} \mathbf{1} = \mathbf{1}",
        r"claim a : (I - g P)^{-1} - (I - g^2 P)^{-1} = (g - g^2) (I - g P)^{-1} P (I - g^2 P)^{-1}",
        r"claim a : (I - g P^\top)^{-1} = ((I - g P)^{-1})^\top",
        r"claim a : \operatorname{diag}(d)^{-1} d = \mathbf{1}",
        r"claim a : \|u - v\|_d \le \|u - P w\|_d + \|P w - v\|_d",
        r"let Q : stochastic matrix ; claim a : \|P Q P Q u - P Q P Q v\|_\infty \le \|u - v\|_\infty",
        r"assume |v| \le x \mathbf{1} ; claim a : \|g P v\|_\infty \le x",
        r"assume \operatorname{diag}(d) P = P^\top \operatorname{diag}(d) ; "
        r"claim a : \langle v, (I - P^2) v \rangle_d \le 2 \langle v, (I - P) v \rangle_d",
        r"claim a : x^2 - 2 x y + y^2 \ge 0",
        r"let p, q, r : positive real ; assume x \le (1 + \frac{4}{p q}) \frac{y}{(r + 1)^2} ; "
        r"assume y \le \frac{p^2 (r + 1) + \|v\|^2}{p g + q} ; "
        r"claim a : x \le \frac{p q + 4}{p q (p g + q)} (\frac{p^2}{r + 1} + \frac{\|v\|^2}{(r + 1)^2})",
        r"claim a : g P \mathbf{1} \ne \mathbf{1}",
        r"assume g u = g w ; assume u - w = g z ; claim a : u = w",
        r"assume d^\top P = d^\top ; claim a : \|P v\|_d \le \|v\|_d",
        r"assume d^\top P = d^\top ; claim a : v^\top \operatorname{diag}(d) (I - g P) v \ge (1 - g) \|v\|_d^2",
    ],
)
def test_proved(text):
    assert last_proof(text)


@pytest.mark.parametrize(
    "text",
    [
        r"claim a : x / x = 1",
        r"claim a : 1 / x - 1 / x = 0",
        r"claim a : 0 \cdot \frac{1}{g} = 0",
        r"claim a : \sqrt{x}^2 = x",
        r"claim a : A A^{-1} = I",
        r"claim a : (I - P)^{-1} = (I - P)^{-1}",
        r"claim a : \|v\|_u \ge 0",
        r"claim a : \sum_s 1 = 1",
        r"claim a : \mathbf{1}^\top I \mathbf{1} = 1",
        r"assume g u = g w ; claim a : u = w",
        r"assume v \ne 0 ; claim a : v^2(s) > 0",
        r"assume u = w ; claim a : \|u\|_d \le \|w\|_d ; claim b : \|v\|_d \le \|w\|_d",
        r"begin ; assume u = w ; claim a : \|u\|_d \le \|w\|_d ; end ; claim b : \|u\|_d \le \|w\|_d",
        r"assume v \ge 0 ; claim a : v \ge 0 ; begin ; let v : vector ; claim b : v \ge 0 ; by a ; end",
        r"claim false : \|P v\|_d \le \|v\|_d ; claim b : \|P u\|_d \le \|u\|_d ; by false",
    ],
)
def test_never_proved_even_when_no_model_warns_the_search(text, monkeypatch):
    monkeypatch.setattr(FloatModel, "violates", lambda *_: False)
    assert last_proof(text) is None


def test_a_standard_lemma_serves_other_names_and_is_cited():
    found = last_proof(
        r"let X : full column rank matrix(S, k) ; define W = \operatorname{diag}(d) ; "
        r"claim a : \|X (X^\top W X)^{-1} X^\top W P v\|_d \le \|P v\|_d"
    )
    assert "non-expansion" in found.method.words


def test_an_earlier_claim_is_used_where_its_premise_holds():
    found = last_proof(
        r"begin ; let Q : stochastic matrix ; let e : distribution ; assume e^\top Q = e^\top ; "
        r"claim lemma : \|Q z\|_e \le \|z\|_e ; end ; "
        r"assume d^\top P = d^\top ; claim a : \|P u - P v\|_d \le \|u - v\|_d ; by lemma"
    )
    assert found.method.steps_used == ("lemma.1",)


def test_a_proof_says_when_only_one_size_seems_allowed():
    report = etd_sym.check("% etd: let d : distribution\n% etd: assume d = \\mathbf{1}\n% etd: claim a : d \\ge 0")
    assert "only one size, S = 1" in report["a.1"].method


def test_only_the_kernel_gives_the_verdict(monkeypatch):
    text = "% etd: let v : vector\n% etd: claim a : v^\\top v \\ge 0"
    honest = Prover.find
    monkeypatch.setattr(routes.Prover, "find", lambda *a: Found({"atoms": [], "lines": []}, honest(*a).method))
    report = etd_sym.check(text)
    assert (report["a.1"].verdict, report.exit_status) == ("unknown", 3)


def test_a_rationed_search_gives_up_and_leaves_no_trace():
    names = "% etd: let P : stochastic matrix\n% etd: let v : vector\n"
    document = read_text(names + r"% etd: claim a : \|P v\|_\infty \le \|v\|_\infty")
    (step,) = document.claims[0].steps
    assert RationedProver(document.claims, 1).find(step) is None
    assert RationedProver(document.claims, 100_000).find(step) == Prover(document.claims).find(step) is not None
