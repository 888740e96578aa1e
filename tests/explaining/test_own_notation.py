"""Explanations of steps with tables, patterns, policies and unknown functions."""

import re
import shutil
import subprocess

import pytest

import etd_sym
from etd_sym.explaining.directives import replayed
from etd_sym.explaining.explainer import Explainer
from etd_sym.explaining.folding import rewritten_in_place
from etd_sym.kernel.statements import Translator
from etd_sym.prove.search import Prover
from etd_sym.terms import Subtract
from etd_sym.tex.document import read_text
from tests.explaining.documents import source, unproved_lines

MDP = r"""let x, y : state ; let u : action ; let g : real ; assume 0 \le g < 1 ; let p_{xy}(u) : distribution over y
; let c(x, u) : real ; let J, K : vector ; let \sigma : policy"""
OPTIMAL = MDP + r"; define (H J)(x) = \max_u \{ c(x, u) + g \sum_y p_{xy}(u) J(y) \} for J"
BANACH = r"""let g : real ; assume 0 \le g < 1 ; let u, v : vector ; let F(u) : vector for u ; let w, z : vector
; assume \|F u - F v\|_\infty \le g \|u - v\|_\infty for all u, v ; assume F z = z"""

CASES = {
    "contraction": (
        OPTIMAL + r"; claim a : \|H J - H K\|_\infty \le g \|J - K\|_\infty",
        ["Σ_y p_{xy}(u)", "the definition of H", "taking the maximum over u", "the same argument"],
    ),
    "fixed point": (
        BANACH + r"; claim a : \|w - z\|_\infty \le \frac{1}{1 - g} \|F w - w\|_\infty",
        ["the assumption on F, with", "for all u and v", "1 − g > 0"],
    ),
    "implication": (
        r"let u, v : vector ; let F(u) : vector for u ; assume u \le v \implies F u \le F v for all u, v"
        r"; let w : vector ; assume w \le F w ; claim a : w \le F F w",
        ["the assumption on F, with w for u", "if u ≤ v then"],
    ),
    "cases": (
        r"let b : positive real ; let x, y : real"
        r"; claim a : (\max(-b, \min(b, x)) - \max(-b, \min(b, y)))^2 \le (x - y)^2",
        ["a split into cases"],
    ),
    "two arguments": (
        r"let b, d : real ; let f(b, d) : real for b, d ; assume f(b, d) \le |b| + |d| for all b, d ; let e : real"
        r"; claim a : f(e, 1) + f(2, e) \le 2 |e| + |1| + |2|",
        ["with e for b and 1 for d", "with 2 for b and e for d"],
    ),
    "performance difference": (
        r"use mdp ; claim a : \mu^\top (V^{\pi'} - V^\pi)"
        r" = \frac{1}{1 - \gamma} \sum_s d_\mu^{\pi'}(s) \sum_a \pi'(a \mid s) A^\pi(s, a)",
        ["(I − γ P_{π'})⁻¹ (I − γ P_{π'}) = I", "π' is a policy"],
    ),
    "greedy action": (
        MDP + r"; let m : deterministic policy ; assume m(x) \in \arg\max_u c(x, u)"
        r"; claim a : \sum_u \sigma(u \mid x) c(x, u) \le c(x, m(x))",
        ["m(x) ∈ arg max_u c(x, u)", "σ(u | x)"],
    ),
    "maximiser": (
        MDP + r"; let m : deterministic policy ; assume m(x) \in \arg\max_u c(x, u)"
        r"; claim a : m(x) \in \arg\max_u \{ c(x, u) + J(x) \}",
        ["c(x, m(x))", "≥ max_u", "the two inequalities"],
    ),
    "premise": (
        OPTIMAL + "; check a ; premises 1\n\\[ J \\le K \\implies H J \\le H K \\]",
        ["by J ≤ K", "taking the maximum over u"],
    ),
    "lemma over pairs": (
        MDP + r"; begin ; let f, h : vector ; claim mean : (f^\top h)^2 \le (f^\top f) (h^\top h) ; end"
        r"; let q : vector(S \times A) ; claim a : (\sum_{x, u} q(x, u) c(x, u))^2 \le \|q\|^2 \|c\|^2 ; by mean",
        [],
    ),
    "indicator": (
        MDP + r"; claim a : \sum_x \mathbb{1}\{J(x) > 0\} J(x) \ge \sum_x J(x)",
        ["𝟏{J(x) > 0}"],
    ),
    "inverse over pairs": (
        MDP + r"; let M : stochastic matrix(S \times A, S \times A) ; let q : vector(S \times A)"
        r"; assume q \ge c + g M q ; claim a : q \ge (I - g M)^{-1} c",
        ["Σ_y Σ_{u'} ((I − g M)⁻¹)("],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_it_is_in_the_authors_notation_and_each_line_is_proved(name):
    directives, shown = CASES[name]
    explanation = etd_sym.explain("a", source(directives))
    text, document = str(explanation), explanation.to_latex(standalone=True)
    assert [each for each in shown if each not in text] == [], text
    assert len(text.splitlines()) <= 12
    assert not re.search(r"offset|slope|bend|#|\]_", text + document)
    assert unproved_lines(document) == []


def test_values_that_agree_for_every_trial_formula_are_not_taken_for_equal():
    directives = r"let x, y : real ; let f(x) : real for x ; assume f(x) \le f(y) for all x, y"
    (claim,) = read_text(source(directives + r" ; claim a : f(x) \le f(y)")).claims
    lexicon = Explainer(Prover([claim])).extracted(claim.steps[0]).extractor.lexicon
    assert not lexicon.are_equal(*claim.steps[0].relation.sides)


def test_what_holds_at_the_maximiser_is_not_used_under_a_sum(step_of):
    directives, translator = "let x : state; let J, K : vector", Translator()
    equation, both = (step_of(directives, each).relation for each in ("J(x) = 1", r"J(x) + K^\top J = 1 + K^\top J"))
    assert rewritten_in_place(translator(both.left), translator(Subtract(*equation.sides))) == translator(both.right)


def test_a_chapter_is_used_by_its_name_and_what_is_idle_in_it_goes_unmentioned():
    explanation = etd_sym.explain("a", source(r"use mdp ; claim a : T_\pi v \le T v"))
    assert "% etd: use mdp" in explanation.to_latex(standalone=True)
    assert "V^*" not in str(explanation)


def test_a_law_that_is_not_needed_is_named():
    text = str(etd_sym.explain("a", source(BANACH + "; claim a : 2 F z = z + z")))
    assert re.search("It uses: F.?z.? = z. Not needed: .*for all u and v", text)


def test_a_cited_claim_keeps_its_own_block():
    blocks = r"; begin ; assume c \ge 0 ; claim b : 2 c \ge 0 ; end ; begin ; assume c \le 0 ; claim a : c \le 0 ; end"
    cited, claim = read_text(source(MDP + blocks)).claims
    directives = replayed([cited], claim.steps[0], [])
    assert [each.split()[0] for each in directives[-6:]] == ["begin", "assume", "claim", "end", "begin", "assume"]
    assert r"\le" in directives[-1]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("name", ["contraction", "greedy action", "indicator"])
def test_the_document_compiles(name, tmp_path):
    document = etd_sym.explain("a", source(CASES[name][0])).to_latex(standalone=True)
    (tmp_path / "a.tex").write_text(document, encoding="utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0
