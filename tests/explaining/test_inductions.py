"""An induction is explained as its base and its step, and each line holds where it stands."""

import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

import etd_sym
from etd_sym.tex.document import read_text
from tests.explaining.documents import source, unproved_lines

RECURRENCE = r"let k, i : time ; let g, c : real ; assume 0 \le g < 1 ; let e_k : real ; assume e_{k+1} \le g e_k + c"
HARMONIC = r"let k : time ; let x_k : real ; assume x_0 = 1 ; assume x_{k+1} = \frac{x_k}{1 + x_k}"
HARMONIC += r" ; claim a : x_k = \frac{1}{k + 1}"
HORIZON = r"""let s, s' : state ; let H : natural ; let h : time ; let P : stochastic matrix ; let r_h, V_h : vector
; assume r_h(s) \le 1 ; assume V_H = 0 ; assume V_h = r_h + P V_{h+1} for h < H"""

CASES = {
    "upward": (HARMONIC, ["By induction on k.", "Base, at k = 0:", "The hypothesis: x_k = 1/(k + 1)", "1/(k + 2)"]),
    "from another time": (
        RECURRENCE + r" ; claim a : e_k \le g^{k-i} e_i + c \frac{1 - g^{k-i}}{1 - g} for k \ge i",
        ["Base, at k = i:", "from k to k + 1 with i ≤ k", "by the induction hypothesis"],
    ),
    "downward": (
        HORIZON + r" ; claim a : V_h(s) \le H - h for h \le H",
        ["By backward induction on h.", "Base, at h = H:", "from h + 1 to h with h < H", "V_{h+1}(s) ≤ H − h − 1"],
    ),
    "a name that hides the horizon": (
        r"let H : natural ; define G = \sum_{t=1}^H t ; claim a : G = \frac{H (H + 1)}{2}",
        ["Σ_{t=1}^{H+1} t = Σ_{t=1}^H t + (H + 1)", "the empty sum"],
    ),
    "a horizon that an assumption names": (
        r"let H : natural ; let t : time ; let y_t : real ; assume y_{t+1} \ge y_t for t < H ; claim a : y_H \ge y_0",
        ["a more general claim", "For every n with n ≤ H", "from n to n + 1 with n < H", "induction on n, at n = H"],
    ),
    "a product": (
        r"let k, i : time ; let b_k : real ; assume 0 \le b_k \le 1 ; claim a : \prod_{i=1}^k b_i \le 1",
        ["By induction on k.", "Π_{i=1}^0 b_i", "the empty product"],
    ),
    "a name with a time": (
        r"let k : time ; let x_k : real ; assume x_{k+1} = 2 x_k ; define D_k = 3 x_k ; claim a : D_k = 2^k D_0",
        ["The hypothesis: D_k = 2^k D_0", "D_{k+1} = "],
    ),
    "no induction": (RECURRENCE + r" ; claim a : e_{k+2} \le g^2 e_k + (1 + g) c", ["e_{k+2} ≤ g e_{k+1} + c"]),
    "no time in the step": (RECURRENCE + r" ; claim a : 2 g c \le g^2 + c^2", ["It uses no assumption."]),
}


@cache
def explained(name):
    return etd_sym.explain("a", source(CASES[name][0]), cache=False)


@pytest.mark.parametrize("name", CASES)
def test_it_is_in_the_authors_times_and_each_line_is_proved(name):
    text = str(explained(name))
    assert [each for each in CASES[name][1] if each not in text] == [], text
    assert "⁻¹" not in text
    assert unproved_lines(explained(name).to_latex(standalone=True)) == []


@pytest.mark.parametrize(("name", "declared"), [("G", "let H : natural"), ("G_H", "let H : time")])
def test_a_name_is_not_kept_for_a_sum_that_a_stronger_claim_cuts_short(name, declared):
    directives = rf"{declared} ; let t : time ; let g, r_t : real ; assume 0 \le g < 1 ; assume r_t \le 1"
    directives += rf" ; define {name} = \sum_{{t=0}}^{{H-1}} g^t r_t ; claim a : {name} \le \frac{{1}}{{1 - g}}"
    explanation = etd_sym.explain("a", source(directives))
    assert "First an auxiliary claim, by induction on" in str(explanation)
    assert [row for row in str(explanation).splitlines() if row.count(name) > 1 and " by the def" not in row] == []


def test_the_proof_file_assumes_the_hypothesis_at_one_time_and_only_in_the_step():
    document = explained("upward").to_latex(standalone=True)
    contexts = [claim.steps[0].context for claim in read_text(document).claims]
    assert {len(each.laws) for each in contexts} == {1}
    assert [len(each.assumptions) for each in contexts] == [1, 2, 2, 2, 1]


def test_a_wrong_line_in_the_proof_file_is_caught():
    document = explained("upward").to_latex(standalone=True)
    report = etd_sym.check(document.replace("{k + 2}", "{k + 3}"), jobs=1)
    assert [step.id for step in report.steps if step.verdict != "proved"] == ["line-a-1-4.1"]


def test_the_manuals_example_is_what_is_printed():
    manual = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")
    assert str(explained("upward")).replace("a.1", "harmonic.1") in manual


def test_an_earlier_step_with_time_is_restated_for_all_its_times():
    earlier = r" ; claim b : e_k \le g^{k-2} e_2 + c \frac{1 - g^{k-2}}{1 - g} for k \ge 2"
    later = r" ; claim a : e_{k+2} \le g^k e_2 + c \frac{1 - g^k}{1 - g} ; by b"
    explanation = etd_sym.explain("a", source(RECURRENCE + earlier + later))
    document = explanation.to_latex(standalone=True)
    assert "b.1" in str(explanation)
    assert re.search(r"claim b : .* for k \\ge 2\n", document)
    assert unproved_lines(document) == []


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_document_compiles(tmp_path):
    (tmp_path / "a.tex").write_text(explained("downward").to_latex(standalone=True), encoding="utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0


def test_jupyter_and_the_report_show_the_parts(tmp_path):
    markdown = explained("upward")._repr_markdown_()
    assert "Base, at $k = 0$:\n\n> 1. " in markdown
    assert "\n\n5. " in markdown
    for name in ("kept.html", "recalled.html"):
        etd_sym.check(source(HARMONIC)).save(tmp_path / name)
    (page,) = {(tmp_path / name).read_text(encoding="utf-8") for name in ("kept.html", "recalled.html")}
    assert re.search("Base, at .*Step, from .*the induction hypothesis", page, re.S)


def test_a_refuted_step_is_not_explained():
    explanation = etd_sym.explain("a", source(RECURRENCE + r" ; claim a : e_k \le e_0"))
    assert not explanation.ok
    assert "It is refuted" in str(explanation)
