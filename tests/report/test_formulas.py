import re
import shutil
import subprocess

import pytest

from etd_sym.errors import InputError
from etd_sym.report import formulas
from etd_sym.report.formulas import formulas_latex
from etd_sym.shipped import PROOFS
from etd_sym.tex.document import read_file, read_text

needs_pdflatex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def compile_latex(folder, name):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)


def assert_compiles_cleanly(folder, name):
    result = compile_latex(folder, name)
    assert result.returncode == 0, result.stdout
    assert "Overfull" not in result.stdout


def write_user_of_macros(folder, names):
    (folder / "macros.tex").write_text(formulas_latex(form="macros"))
    preamble = r"\documentclass{article}\usepackage{amsmath, amssymb}\setlength{\textwidth}{16cm}\input{macros}"
    uses = "\n".join(rf"\[ \etdformula{{{name}}} \]" for name in names)
    (folder / "user.tex").write_text(f"{preamble}\\begin{{document}}\n{uses}\n\\end{{document}}")


def test_every_number_of_the_paper_appears():
    assert set(re.findall(r"\\tag\{(\d+)\}", formulas_latex())) == {str(number) for number in range(1, 13)}


def test_an_erratum_is_marked_and_so_is_its_repair():
    printed, repaired = formulas_latex("eq10-printed"), formulas_latex("eq10")
    assert "As printed" in printed and "Repaired" not in printed
    assert "Repaired" in repaired and r"Assuming $\gamma > 0$" in repaired


@pytest.mark.parametrize("name", ["eq4", "eq5", "eq7", "eq9", "eq12", "theorem-1"])
def test_a_regenerated_formula_reads_back_as_the_claim(name):
    (original,) = [claim for claim in read_file(PROOFS / "paper.tex").claims if claim.id == name]
    display = formulas_latex(name).partition(r"\begin{equation*}")
    (again,) = read_text("% etd: use notation\n% etd: check\n" + "".join(display[1:]), folder=PROOFS).claims
    assert [step.relation for step in again.steps] == [step.relation for step in original.steps]


def test_derived_quantities_are_found_by_name():
    assert r"= \frac{\epsilon + \gamma - 2 \epsilon \gamma}{1 - \gamma}" in formulas_latex("example.v_norm2")


def test_an_unknown_name_or_form_is_refused():
    with pytest.raises(InputError, match=r"'eq13'.*eq12.*example\.ratio"):
        formulas_latex("eq13")
    with pytest.raises(InputError, match="fragment, standalone or macros"):
        formulas_latex(form="pdf")


def test_missing_proof_files_are_reported(monkeypatch, tmp_path):
    monkeypatch.setattr(formulas, "PROOFS", tmp_path)
    with pytest.raises(InputError, match="cannot be read"):
        formulas_latex()


@needs_pdflatex
def test_the_standalone_document_compiles(tmp_path):
    (tmp_path / "formulas.tex").write_text(formulas_latex(form="standalone"))
    assert_compiles_cleanly(tmp_path, "formulas.tex")


@needs_pdflatex
def test_every_macro_compiles(tmp_path):
    names = re.findall(r"^% (\S+)$", formulas_latex(), re.MULTILINE)
    assert len(set(names)) == len(names) > 12
    write_user_of_macros(tmp_path, names)
    assert_compiles_cleanly(tmp_path, "user.tex")


@needs_pdflatex
def test_a_misspelt_macro_stops_the_compilation(tmp_path):
    write_user_of_macros(tmp_path, ["eq13"])
    assert "no formula named eq13" in compile_latex(tmp_path, "user.tex").stdout


@needs_pdflatex
def test_the_proof_files_compile(tmp_path):
    shutil.copytree(PROOFS, tmp_path, dirs_exist_ok=True)
    assert_compiles_cleanly(tmp_path, "paper.tex")
