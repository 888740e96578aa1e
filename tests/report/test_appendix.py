import random
import shutil
import subprocess

import pytest

import etd_sym
from etd_sym.report.escaping import escape_text, safe_formula
from etd_sym.report.mathml import mathml

needs_pdflatex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")

HOST = r"""\documentclass{article}
\usepackage{amsmath, amssymb, color, graphicx}
\begin{document}
% etd: let x : real
% etd: claim before : x^2 \ge x
\appendix
\input{appendix}
% etd: claim after : x^2 \ge 0
\typeout{The host goes on.}
\end{document}
"""
SCRAPS = r"""{ } { } ^ _ ' & \\ % # $ ~ x 12 . [ ] ( | - + < " é ж 定 λ \frac \sqrt \hat \mathbb \text \operatorname
    \left( \right) \left \right \begin{pmatrix} \end{pmatrix} \end{document} \input \write \par \sum \& \ ^^5c"""


def compiled(path):
    """What pdflatex says."""
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", path.name]
    done = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout
    return done.stdout


def jumbles():
    generator = random.Random(0)
    return [" ".join(generator.choices(SCRAPS.split(), k=generator.randint(1, 10))) for _ in range(400)]


@needs_pdflatex
def test_the_report_on_the_paper_compiles_and_fits_the_page(whole_paper, tmp_path):
    whole_paper.save(tmp_path / "appendix.tex")
    assert "Overfull" not in compiled(tmp_path / "appendix.tex")


@needs_pdflatex
def test_an_authors_commands_are_not_run(marked_up, tmp_path):
    path = tmp_path / "appendix.tex"
    marked_up.save(path)
    assert "Overfull" not in compiled(path)
    body = "".join(line for line in path.read_text().splitlines() if not line.startswith("%"))
    assert body.isascii()
    assert not any(command in body for command in (r"\input", r"\write", r"\href", "^^"))


@needs_pdflatex
def test_a_paper_can_input_its_own_report_and_be_checked_again(write):
    host, appendix = write(HOST), write("", "appendix.tex")
    first = etd_sym.check(host)
    first.save(appendix)
    assert "The host goes on." in compiled(host)
    again = etd_sym.check(host)
    assert again.to_json() == first.to_json()
    again.save(appendix)


@needs_pdflatex
def test_any_jumble_compiles_as_a_formula_and_as_text(write):
    lines = [f"${safe_formula(jumble)}{{}}$ {escape_text(jumble)}\\par" for jumble in jumbles()]
    start = r"\documentclass{article}\usepackage{amsmath, amssymb}\begin{document}"
    assert "Output written" in compiled(write("\n".join([start, *lines, r"\end{document}"])))


def test_any_jumble_becomes_mathml():
    assert all(mathml(jumble).startswith("<math") for jumble in jumbles())
