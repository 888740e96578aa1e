"""The same claims are read alike, and get the same verdicts, in LaTeX, in Markdown and in notebooks."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import etd_sym
from etd_sym.tex.document import read_text
from tests.tex.conversion import STYLES, as_read, notebook

ROOT = Path(__file__).parent.parent
LOADS_A_FILE = re.compile(r"\\(input|include|import|sub|InputIf|usepackage)|etd: use \S*[./]")
TEXTS = [path.read_text(encoding="utf-8") for path in sorted(ROOT.glob("tests/claims/*/*.tex"))]
SAMPLE = [text for text in TEXTS if not LOADS_A_FILE.search(text)][::40]

PROOF = r"""
\newcommand{\norm}[1]{\|#1\|_d}
% etd: let P : stochastic matrix
% etd: let d : positive distribution
% etd: let v : vector
% etd: check off-policy
\[ \norm{P v} \le \norm{v} \]
% etd: assume
Let $d^\top P = d^\top$. Then
% etd: check on-policy
\begin{align}
  \norm{P v} &\le \norm{v} \\
  &< \norm{v}
    + 1
\end{align}
"""

each_style = pytest.mark.parametrize("style", STYLES, ids=lambda style: style.__name__)


@pytest.fixture(scope="module")
def read_as_latex():
    return [as_read(read_text(text)) for text in SAMPLE]


@each_style
def test_claims_are_read_as_in_latex(style, read_as_latex):
    assert len(SAMPLE) > 10
    for text, expected in zip(SAMPLE, read_as_latex, strict=True):
        assert as_read(read_text(style(text), "notes" + STYLES[style])) == expected


@each_style
def test_a_saved_file_gets_the_verdicts_of_latex(style, tmp_path):
    path = tmp_path / ("notes" + STYLES[style])
    path.write_bytes(style(PROOF).encode())
    found = [(step.id, step.verdict) for step in etd_sym.check(path, jobs=1)]
    assert found == [("off-policy.1", "refuted"), ("on-policy.1", "proved"), ("on-policy.2", "proved")]


def test_each_command_takes_a_notebook(run, write, tmp_path):
    cells = ["<!-- etd: let x : real -->", "<!-- etd: check square -->", "So\n$x^2 \\ge 0$"]
    write(notebook(cells), "a.ipynb")
    assert run("check", "a.ipynb", "--save-certificates", "a.json").stdout.startswith("a.ipynb:cell 3:2:6: square.1 ")
    assert run("replay", "a.ipynb", "a.json").returncode == 0
    assert "square.1" in run("explain", "square", "a.ipynb").stdout
    assert run("report", "a.ipynb", "-o", "a.html").returncode == 0
    assert "a.ipynb:cell 3:2:6" in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_json_has_a_cell_only_for_a_notebook(write):
    text = "% etd: let x, y : real\n% etd: claim a : x(y) = x y\n% etd: claim b : z = 0"
    for path, cell in (
        (write(notebook(["", text]), "a.ipynb"), 2),
        (write(text, "a.md"), "none"),
        (write(text), "none"),
    ):
        found = json.loads(json.dumps(etd_sym.check(path, jobs=1).to_json()))
        places = [each for key in ("steps", "errors", "warnings") for each in found[key]]
        assert [(each["file"], each.get("cell", "none")) for each in places] == [(str(path), cell)] * 3


def test_the_manual_shows_what_its_example_prints(run, write):
    page = (ROOT / "docs/markdown.md").read_text(encoding="utf-8")
    example, shown = re.findall(r"^```\w+\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    write(example, "notes.md")
    assert run("check", "notes.md").stdout.startswith(shown)


def test_the_hook_runs_for_each_format():
    (pattern,) = re.findall(r"files: (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8"))
    assert all(re.search(pattern, "notes" + suffix) for suffix in STYLES.values())
    assert not re.search(pattern, "notes.py")


def test_latex_is_read_without_markdown_it():
    script = "from etd_sym.tex.document import *; read_text('% etd: claim a : 1 = 1'); import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "etd_sym.tex.scanner" in loaded
    assert "markdown_it" not in loaded
