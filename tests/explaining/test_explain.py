"""Explanations show the idea, say only what was used, and are proof files themselves."""

import re
import shutil
import subprocess

import pytest

import etd_sym
from etd_sym.checking.explanations import Author
from etd_sym.checking.routes import RAISE_FAULTS
from etd_sym.report.unicode import plain_formula
from etd_sym.shipped import PAPER
from etd_sym.tex.document import read_file
from tests.explaining.documents import unproved_lines

NOTATION = r"""
% etd: let g, x, y : real
% etd: assume 0 \le g < 1
% etd: let P : stochastic matrix
% etd: let d : positive distribution
% etd: let u, v : vector
% etd: let s : state
"""
MAIN_LINE = ("eq4", "eq5", "eq6", "eq7", "eq8", "eq9", "eq10", "eq11", "eq12")
RESULTS = ("theorem-1", "theorem-2", "corollary-1-proof", "corollary-1", "corollary-2-proof", "corollary-2")


def explained(text):
    return etd_sym.explain("a", NOTATION + "% etd: " + text.replace(" ; ", "\n% etd: "))


@pytest.fixture(scope="module")
def paper():
    document = read_file(PAPER[0])
    author, report = Author(document), etd_sym.verify(only=(*MAIN_LINE, *RESULTS), jobs=1)
    claims = [claim for claim in document.claims if claim.id in (*MAIN_LINE, *RESULTS)]
    return {step.id: author.explanation(step.id, claim, [step], report) for claim in claims for step in claim.steps}


def test_the_papers_explanations_are_short_and_each_line_is_proved(paper):
    assert len(paper) > 30
    for name, explanation in paper.items():
        assert len(str(explanation).splitlines()) <= 12, name
        assert unproved_lines(explanation.to_latex(standalone=True)) == [], name


def test_the_papers_explanations_show_the_idea(paper):
    assert "(v(s') − v(s''))²" in str(paper["eq5.2"])
    assert "(I − γ λ P_π) 𝟏 = (1 − λ γ) 𝟏    by P_π 𝟏 = 𝟏" in str(paper["eq9.2"])
    assert re.search("non-expansion of a projection.*eq8.3.*taking roots", str(paper["theorem-1.1"]), re.S)
    assert "fᵀ (I − γ P_π) = d_μᵀ" in str(paper["eq4.5"])


def test_a_method_names_its_main_idea_first():
    assert etd_sym.verify(only="eq9")["eq9.2"].method.startswith("by the row sums of P_π")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("name", ["eq9.2", "eq10.2", "corollary-2-proof.2"])
def test_the_document_compiles_within_its_margins(paper, name, tmp_path):
    (tmp_path / "a.tex").write_text(paper[name].to_latex(standalone=True), encoding="utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0
    assert b"Overfull" not in done.stdout


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"claim a : 2 x y \le x^2 + y^2", "(x − y)²"),
        (r"assume u \le v ; claim a : g P u \le g P v", "u ≤ v"),
        (r"claim a : \|u - v\|_d \le \|u\|_d + \|v\|_d", "the triangle inequality"),
        (r"claim a : \|P u - P v\|_\infty \le \|u - v\|_\infty", "the triangle inequality"),
        (r"claim a : (I - g P)^{-1} \mathbf{1} = \frac{1}{1 - g} \mathbf{1}", "(I − g P) 𝟏 = (1 − g) 𝟏"),
        (r"assume d^\top P = d^\top ; claim a : \|P v\|_d^2 \le \|v\|_d^2 \le \max_s v(s)^2", "Jensen"),
        (r"choose t : state ; assume v(t) > 0 ; claim a : \max_s v(s) > 0", "v(t) > 0"),
        (
            r"begin ; let p, q : real ; claim young : 2 p q \le p^2 + q^2 ; end ; "
            r"claim a : 2 u(s) v(s) \le u(s)^2 + v(s)^2 ; by young",
            "young.1",
        ),
    ],
)
def test_an_authors_own_step(text, shown):
    explanation = explained(text)
    assert shown in str(explanation)
    assert unproved_lines(explanation.to_latex(standalone=True)) == []


def test_the_assumptions_are_those_that_were_used_with_their_quantifiers():
    text = str(explained(r"assume v(s) \ge 1 ; assume v^\top u = 0 ; claim a : (P v)(s) \ge 1"))
    assert "It uses: P ≥ 0 in every entry; P 𝟏 = 𝟏; v(s) ≥ 1 for every s. Not needed: vᵀ u = 0." in text


def test_a_step_that_is_not_proved_is_not_explained(run, write):
    done = run("explain", "a.1", write(NOTATION + r"% etd: claim a : x \le x^2"))
    assert done.returncode == 1
    assert "It is refuted" in done.stdout
    assert "1." not in done.stdout.replace("a.1", "")


@pytest.mark.parametrize(
    ("name", "text", "message"), [("b", "x = x", "no step or claim is called 'b'"), ("a", "x = q", "not declared")]
)
def test_bad_input_names_its_cause(name, text, message):
    with pytest.raises(etd_sym.InputError, match=message):
        etd_sym.explain(name, NOTATION + f"% etd: claim a : {text}")


def test_a_fault_in_an_explanation_is_named_and_costs_nothing_else(monkeypatch):
    monkeypatch.delenv(RAISE_FAULTS)
    monkeypatch.setattr("etd_sym.explaining.printing.lines_for", lambda _: 1 / 0)
    assert "explaining it failed (ZeroDivisionError)" in str(explained(r"claim a : x^2 \ge 0"))


def test_a_name_runs_nothing():
    explanation = explained(r"let z_{\secret} : real ; claim a : z_{\secret}^2 \ge 0")
    assert r"\secret" not in explanation.to_latex(standalone=True) + explanation._repr_markdown_()
    assert unproved_lines(explanation.to_latex(standalone=True)) == []


def test_the_html_report_has_it_behind_each_proved_step(tmp_path, cache_folder):
    text = NOTATION + "% etd: claim a : 2 x y \\le x^2 + y^2\n% etd: claim b : x \\le x^2"
    etd_sym.check(text, cache=False).save(tmp_path / "fresh.html")
    assert not list(cache_folder.iterdir())
    for name in ("kept.html", "recalled.html"):
        etd_sym.check(text).save(tmp_path / name)
    pages = {(tmp_path / name).read_text(encoding="utf-8") for name in ("fresh.html", "kept.html", "recalled.html")}
    (page,) = pages
    assert page.count('<details class="etd-why">') == 1


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\frac{1}{1 - \gamma} v", "(1/(1 − γ)) v"),
        (r"\frac{a + b}{2} \le \sqrt{\frac{a}{b}}", "(a + b)/2 ≤ √(a/b)"),
        (r"x^{22} + x^2", "x^{22} + x²"),
        (r"\|A\|_{\mathrm{F}}^2", "‖A‖_F²"),
    ],
)
def test_a_formula_on_one_line_keeps_its_meaning(latex, text):
    assert plain_formula(latex) == text
