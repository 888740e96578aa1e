"""What `--latex` prints fits the page, and says the same when it is broken."""

import re
import shutil
import subprocess
from fractions import Fraction

import numpy as np
import pytest
import sympy

from etd_sym.emphatic.analysis.analysis import analyze
from etd_sym.emphatic.models.model import Model
from etd_sym.report import displays


def ring(states, gamma):
    P_pi = np.roll(np.eye(states, dtype=int), 1, axis=1)
    features = [1 + state % 3 for state in range(states)]
    return Model(gamma=gamma, P_pi=P_pi, d_mu=[Fraction(1, states)] * states, R_pi=range(states), features=features)


def overfull_boxes(body, folder):
    preamble = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    (folder / "page.tex").write_text(f"{preamble}\n{body}\n\\end{{document}}\n", encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "page.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-1000:]
    return re.findall("Overfull.*", done.stdout)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_long_formulas_fit_the_page(tmp_path):
    results = [
        analyze("two-state", values={"lambda": "lambda"}),
        analyze("kolter", values={"p": "p", "epsilon": "epsilon", "gamma": "gamma"}),
        analyze("five-state", values={"gamma": "[0, a, discount, W, 0]"}),
        analyze("collision"),
        analyze("kolter", arithmetic="mpmath", digits=200),
        analyze(ring(20, "gamma")),
        analyze(ring(50, "999/1000")),
        analyze(ring(60, 0.5)),
    ]
    assert overfull_boxes("\n".join(result.to_latex() for result in results), tmp_path) == []
    assert overfull_boxes(rf"\[ {sympy.latex(results[1].error)} \]", tmp_path)


@pytest.mark.parametrize(
    "formula",
    [
        "-3*(a - b)**2/(7*c*(1 + a))",
        "1/(a + b)**2 - 2/3",
        "a/sqrt(1 - b*c)",
        "Min(a/(b - c), 1 - a)",
        "-12345678901234/7",
    ],
)
def test_a_broken_formula_has_the_same_value(formula, monkeypatch):
    monkeypatch.setattr(displays, "MAX_DISPLAY_WIDTH", 0)
    monkeypatch.setattr(displays, "MAX_UNBROKEN_WIDTH", 0)
    value = sympy.sympify(formula)
    text = displays.exact("y", value).split("y = ")[1].split("$")[0]
    spellings = {
        r"\mathbin{\big/}": "/",
        r"\cdot": "*",
        r"\min": "Min",
        "\\allowbreak\n": "",
        r"\bigl": "",
        r"\bigr": "",
    }
    for latex, python in (spellings | {"{": "(", "}": ")", "\n": " "}).items():
        text = text.replace(latex, python)
    assert sympy.simplify(sympy.sympify(text) - value) == 0


@pytest.mark.parametrize("arithmetic", ["exact", "mpmath", "float"])
def test_an_exact_zero_has_an_equals_sign(arithmetic):
    latex = analyze(Model(gamma=0, P_pi=[[1]], d_mu=[1], R_pi=[1]), arithmetic=arithmetic).to_latex()
    assert r"V^\pi\|_m = 0 \]" in latex
    assert not re.search(r"\\approx 0(\.0)? ", latex)


def test_a_zero_that_may_be_rounded_keeps_its_approximately():
    model = Model(gamma=0, P_pi=[[1]], d_mu=[1], R_pi=[1], features=[1])
    assert r"V^\pi\|_m \approx 0 \]" in analyze(model, arithmetic="float").to_latex()
    assert r"V^\pi\|_m = 0 \]" in analyze(model).to_latex()
