"""Lemmas are found, instantiated and cited, and are never used beyond their premises."""

import pytest

import etd_sym
from etd_sym.prove.core.model import FloatModel
from etd_sym.prove.search import standard_lemmas
from etd_sym.shipped import LEMMAS
from etd_sym.tex.document import read_text, standard_claims
from tests.prove.test_search import NOTATION, last_proof
from tests.snapshot import assert_no_worse

YOUNG = r"begin ; let a, b : real ; claim young : 2 a b \le a^2 + b^2 ; end ; "
GROWS = r"begin ; let a, b : real ; assume 0 \le a \le b ; claim grows : a^3 \le b^3 ; end ; "
THREE = (
    r"begin ; let a, b, c : vector ; "
    r"claim three : a^\top b + b^\top c + c^\top a \le a^\top a + b^\top b + c^\top c ; end ; "
)


def test_the_standard_lemmas_are_proved_like_any_claim():
    assert all(lemma.prove().statement.implies(lemma.statement) for lemma in standard_lemmas())
    report = etd_sym.check(LEMMAS, require="proved")
    assert report.ok
    assert not report.warnings
    assert_no_worse(report, "proofs/lemmas.tex")


def test_each_standard_lemma_has_a_note_and_a_use():
    cited = {name for claim in standard_claims() for name in claim.hints}
    assert [
        claim.id for claim in standard_claims() if not claim.note or not (claim.purposes or claim.id in cited)
    ] == []


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        (YOUNG + r"claim c : 2 (x + 1) (g y) \le (x + 1)^2 + (g y)^2 ; by young", "young.1"),
        (YOUNG + r"claim c : 2 u(s) (P v)(s) \le u(s)^2 + (P v)(s)^2 ; by young", "young.1"),
        (YOUNG + r"claim c : 4 u^\top v \le 4 \|u\|^2 + \|v\|^2 ; by young with a = 2 u(s), b = v(s)", "young.1"),
        (GROWS + r"claim c : \|u\|_d^3 \le (\|u - v\|_d + \|v\|_d)^3 ; by grows", "grows.1"),
        (
            THREE + r"claim c : u^\top P v + w^\top P v + u^\top w \le u^\top u + \|P v\|^2 + w^\top w ; by three",
            "three.1",
        ),
        (THREE + r"claim c : 0 \le \|u\|^2 + \|v\|^2 - u^\top v ; by three with a = u, b = v, c = 0", "three.1"),
        (r"claim c : \|u + P v\|_1 \le \|u\|_1 + \|P v\|_1 ; by triangle-one with x = u, y = P v", "triangle"),
    ],
)
def test_a_named_lemma_is_cited(text, cited):
    assert cited in last_proof(text).method.words


@pytest.mark.parametrize(
    "text",
    [
        r"assume u \le v ; claim c : \min\{w, \max\{z, g P u\}\} \le \min\{w, \max\{z, g P v\}\}",
        r"assume d^\top P = d^\top ; claim c : \max\{x, \sqrt{1 + \|P v\|_d}\} \le \max\{x, \sqrt{1 + \|v\|_d}\}",
        r"claim c : \frac{1}{1 + \|u\|_1 + \|v\|_1} \le \frac{1}{1 + \|u - v\|_1}",
        r"claim c : \sqrt{\|(I - g P)^{-1} (I - g P) v\|_1} = \sqrt{\|v\|_1}",
    ],
)
def test_sides_that_differ_in_one_part_are_compared_there(text):
    assert last_proof(text)


def test_a_lemma_with_a_purpose_adds_reach_however_far_back_it_stands():
    lemma = r"begin ; let a, b : nonnegative real ; claim roots : \sqrt{a + b} \le \sqrt{a} + \sqrt{b} ; {} end ; "
    between = "".join(f"claim n{n} : {n} < {n + 1} ; " for n in range(41))
    goal = r"claim c : \sum_s \sqrt{d(s) + v(s)^2} \le \sum_s \sqrt{d(s)} + \sum_s \sqrt{v(s)^2}"
    assert last_proof(lemma.replace("{} ", "purpose bound ; ") + between + goal).method.steps_used == ("roots.1",)


@pytest.mark.parametrize(
    "text",
    [
        GROWS + r"claim c : x^3 \le y^3 ; by grows with a = x, b = y",
        GROWS + r"choose t : state ; assume 0 \le u(t) \le v(t) ; claim c : u(s)^3 \le v(s)^3 ; by grows",
        r"claim c : \sqrt{u(s)^2} \le \sqrt{v(s)^2} ; by root-monotone",
    ],
)
def test_a_lemma_does_not_serve_without_its_premises(text, monkeypatch):
    monkeypatch.setattr(FloatModel, "violates", lambda *_: False)
    assert last_proof(text) is None


@pytest.mark.parametrize(
    ("directive", "message"),
    [
        ("by young with q = x", "`young` has no symbol `q`"),
        ("by young with a = u", "`a` is a scalar, and this value is a vector"),
        ("by young with a = x b = y", "a comma is missing"),
        ("by young with a = x, a = y", "has a value already"),
        ("by young with a =", "needs a name before it and a value after it"),
        ("by young, jensen with a = x", "speaks of one lemma"),
        ("by young with a = q", "not declared"),
        ("by jenson", "did you mean `jensen`"),
        ("purpose", "needs one of"),
        ("purpose bond", "did you mean `bound`"),
        ("purpose rewrite", "must be an equation"),
        ("purpose sign", "must have 0 on one side"),
        ("purpose monotonicity", "must have a symbol on each side"),
    ],
)
def test_a_slip_in_a_directive_is_an_error_that_costs_no_step(directive, message):
    text = YOUNG + r"claim c : g \le 1 ; " + directive
    document = read_text(NOTATION + "% etd: " + text.replace(" ; ", "\n% etd: "))
    (error,) = document.errors
    assert message in error.message
    assert document.claims[-1].steps
