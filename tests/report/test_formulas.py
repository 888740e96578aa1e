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


def test_the_numbered_definitions_go_by_their_numbers():
    for alias, name in [("eq1", "define-f"), ("eq2", "define-m")]:
        assert formulas_latex(alias) == formulas_latex(name).replace(name, alias)


def test_a_document_states_what_its_formulas_rest_on():
    document = formulas_latex("theorem-1-attained", "eq4", form="standalone")
    assert r"$0 \le \gamma < 1$" in document and "stochastic" in document and r"$0 < \epsilon < 1$" in document
    names = re.findall(r"^% (\S+)$", document, re.MULTILINE)
    assert names.index("define-P-pi-in-beyond") < names.index("theorem-1-attained") < names.index("define-f")
    assert "define-m" not in names


def test_a_caption_gives_the_kinds_that_differ_from_the_notations():
    assert r"With $d_\mu$ (vector of size $S$, distribution)" in formulas_latex("eq4-zeros")


@needs_pdflatex
def test_entries_for_a_number_of_states_fit_the_page(tmp_path):
    document = formulas_latex("f", "P_lambda", "kappa", form="standalone", states=3)
    assert "p_{33}" in document
    (tmp_path / "formulas.tex").write_text(document)
    assert_compiles_cleanly(tmp_path, "formulas.tex")


def test_an_unknown_name_or_form_is_refused():
    with pytest.raises(InputError, match=r"'eq13'.*eq12.*example\.ratio"):
        formulas_latex("eq13")
    with pytest.raises(InputError, match="fragment, standalone or macros"):
        formulas_latex(form="pdf")
    with pytest.raises(InputError, match="number of states"):
        formulas_latex("eq4", states=9)


def test_missing_proof_files_are_reported(monkeypatch, tmp_path):
    monkeypatch.setattr(formulas, "PAPER", (tmp_path / "paper.tex",))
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


def test_a_false_claim_beyond_the_paper_is_not_called_a_printed_line():
    text = formulas_latex("key-matrix-off-policy")
    assert "False." in text
    assert "As printed" not in text
