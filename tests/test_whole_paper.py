"""A paper in several files, with its own macros and three false steps."""

import json
import shutil
import subprocess
from pathlib import Path
from random import Random

import pytest

from etd_sym.tex.document import read_file, read_text

PAPER = Path(__file__).parent / "papers" / "policy-evaluation"


def planted_lines():
    return {
        (path.name, number)
        for path in (PAPER / "sections").glob("*.tex")
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1)
        if "PLANTED" in line
    }


def test_exactly_the_planted_errors_are_refuted(run):
    done = run("check", PAPER / "main.tex", "--json")
    output = json.loads(done.stdout)
    others = [step for step in output["steps"] if step["verdict"] != "proved"]
    assert (done.returncode, output["errors"], len(output["steps"])) == (1, [], 28)
    assert {step["id"]: step["verdict"] for step in others} == dict.fromkeys(
        ["stopping.2", "symmetry.1", "horizons.2"], "refuted"
    )
    assert {(Path(step["file"]).name, step["line"]) for step in others} == planted_lines()


def test_the_paper_reads_the_same_with_paired_delimiters(tmp_path):
    copy = shutil.copytree(PAPER, tmp_path / "paper")
    macros = (copy / "macros.tex").read_text(encoding="utf-8")
    switch = r"\newif\ifmathtools"
    assert switch in macros
    (copy / "macros.tex").write_text(macros.replace(switch, switch + r"\mathtoolstrue"), encoding="utf-8")

    def relations(folder):
        return [step.relation for claim in read_file(folder / "main.tex").claims for step in claim.steps]

    assert relations(copy) == relations(PAPER)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_paper_compiles(tmp_path):
    copy = shutil.copytree(PAPER, tmp_path / "paper")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "main.tex"]
    done = subprocess.run(command, cwd=copy, capture_output=True, encoding="utf-8", errors="replace", check=False)
    assert done.returncode == 0, done.stdout
    assert (copy / "main.pdf").stat().st_size > 0


PIECES = [
    *"${}[]()&^_|#%,\n",
    *(r"\\", r"\text", r"\tag", r"\quad", r"\left", r"\forall", r"\intertext", r"\because", r"\textcolor", r"\fbox"),
    *(r"\mkern", r"\ref", r"\def", r"\begin", r"\end", r"\text{}", r"\text{ by }", "\n% etd: check\n", ""),
]


@pytest.mark.parametrize("seed", range(30))
def test_a_damaged_paper_gives_steps_or_located_errors(seed):
    random = Random(seed)
    files = [PAPER / "macros.tex", *(PAPER / "sections" / name for name in ("setting.tex", "maximum-norm.tex"))]
    macros, *sections = (path.read_text(encoding="utf-8") for path in files)
    text = "".join(sections)
    for _ in range(20):
        start = random.randrange(len(text))
        text = text[:start] + random.choice(PIECES) + text[start + random.randrange(4) :]
    document = read_text(macros + text)
    with_errors = {error.claim for error in document.errors}
    assert document.claims or document.errors
    assert all(claim.steps or claim.id in with_errors for claim in document.claims)
    assert all(1 <= error.location.line <= (macros + text).count("\n") + 1 for error in document.errors)
