"""The paper, end to end."""

import re
import shutil

import pytest

import etd_sym
from etd_sym.checking import documents as checking
from etd_sym.report.paper import paper_text
from etd_sym.shipped import PROOFS
from tests.snapshot import assert_no_worse

ERRATA = {
    "eq10-printed.1": "refuted",
    "eq10-printed.2": "refuted",
    "eq10-printed.3": "undefined",
    "eq11-printed.1": "undefined",
    "eq11-printed.2": "undefined",
    "entries-printed.1": "refuted",
    "rescaling-printed.1": "undefined",
    "theorem-2-printed.1": "refuted",
    "corollary-1-printed.1": "refuted",
    "kappa-zero-printed.1": "undefined",
    "example-ratio-printed.1": "refuted",
    "discount-printed.1": "refuted",
}


def test_the_errata_are_found_and_all_else_stands():
    report = etd_sym.verify()
    assert report.exit_status == 0
    assert_no_worse(report, "proofs/paper.tex", "proofs/beyond.tex")
    failing = {**ERRATA, "key-matrix-off-policy.1": "refuted"}
    assert {step.id: step.verdict for step in report.steps if step.counterexample} == failing
    assert report["key-matrix-off-policy.1"].counterexample.vector
    assert report["eq11-printed.1"].counterexample.values[r"\gamma"] == "0"
    text = paper_text(report).plain
    assert all(step.verdict == "proved" for step in report.steps if step.id not in failing)
    assert "The theorems stand: all" in text
    assert "In the paper, of 87 proved steps, sympy confirmed 87, mpmath 87 and numpy 86." in text
    assert text.index("Erratum 1") < text.index("Beyond the paper") < text.index("Summary")
    assert "text conversion" in text
    assert "Not right as printed, 12 lines" in text


def test_the_paper_needs_no_hints(tmp_path):
    folder = shutil.copytree(PROOFS, tmp_path / "proofs")
    for path in folder.iterdir():
        path.write_text(re.sub(r"% etd: by .*\n", "", path.read_text()))
    assert etd_sym.check(folder / "paper.tex", folder / "beyond.tex", require="proved").ok


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("theorem-1.tex", r"&\le \sum_s f(s)", r"&\ge \sum_s f(s)"),
        ("theorem-1.tex", r"v^\top P_\pi^\top F P_\pi v" + "\n", r"v^\top P_\pi F P_\pi v" + "\n"),
        ("kappa.tex", r"% etd: assume d_\mu^\top P_\pi = d_\mu^\top", ""),
        ("weights.tex", r"\[ P_\pi^\lambda > 0 . \]", r"\[ P_\pi^\lambda \ge 0 . \]"),
    ],
    ids=["a sign", "a transpose", "a hypothesis", "an erratum that is none"],
)
def test_a_change_in_the_proofs_makes_verify_fail(tmp_path, monkeypatch, name, old, new):
    folder = shutil.copytree(PROOFS, tmp_path / "proofs")
    text = (folder / name).read_text()
    assert old in text
    (folder / name).write_text(text.replace(old, new, 1))
    (folder / "paper.tex").write_text(rf"\input{{notation}} \input{{{name}}}")
    (folder / "beyond.tex").write_text("% etd: claim nothing : 1 = 1")
    monkeypatch.setattr(checking, "PAPER", (folder / "paper.tex", folder / "beyond.tex"))
    report = etd_sym.verify()
    assert report.exit_status == 1
    assert "theorems stand" not in paper_text(report).plain
