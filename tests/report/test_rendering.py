import pytest

import etd_sym
from etd_sym.report import pieces
from etd_sym.report.mathml import mathml
from etd_sym.report.outline import outline
from etd_sym.report.paper import SOURCE_CAVEAT
from etd_sym.report.rendering import html_page, latex_appendix
from etd_sym.shipped import PROOFS

WRONG = "% etd: let x : real\n% etd: claim square : x^2 \\ge x\n"
RIGHT = "% etd: let x : real\n% etd: claim square : x^2 \\ge 0\n"


def test_results_display_themselves():
    report = etd_sym.check(WRONG)
    step = report["square.1"]
    assert repr(report) == "<Report of 1 step: 1 refuted>"
    assert repr(step).startswith("<StepResult square.1 refuted: ")
    assert repr(step.counterexample) == "<Counterexample at x = 1/2; left 1/4; right 1/2>"
    assert str(step) in str(report)
    for subject in (report, step, step.counterexample):
        assert r"left side is $\frac{1}{4}$" in subject._repr_markdown_().replace(" }", "}")
    assert ("square.1" in report, "other.1" in report, list(report)) == (True, False, [step])


def test_markup_stays_text_in_a_notebook(marked_up):
    assert "<" not in marked_up._repr_markdown_()


def test_a_notebook_shows_the_papers_conclusion_and_errata(whole_paper):
    assert all(words in whole_paper._repr_markdown_() for words in ("theorems stand", "| eq10-printed | false |"))


def test_a_file_with_no_claim_replaces_no_report(run, write):
    earlier = write("<html>an earlier report", "out.html")
    done = run("report", "typo.tex", "-o", earlier)
    assert (done.returncode, "typo.tex" in done.stderr, earlier.read_text()) == (2, True, "<html>an earlier report")


@pytest.mark.parametrize("form", [html_page, latex_appendix])
def test_only_the_whole_paper_gets_a_conclusion(form, whole_paper):
    text = form(whole_paper).replace("&#39;", "'")
    assert all(words in text for words in ("The theorems stand", SOURCE_CAVEAT, "Beyond the paper", "Repaired by"))
    assert str(PROOFS) not in text
    first_of_each = [part.sections[0][1][0].result.claim.id for part in outline(whole_paper).parts]
    assert "The theorems stand" not in form(etd_sym.verify(only=first_of_each))


def test_a_step_that_is_not_in_the_report_is_named_without_a_link():
    report = etd_sym.verify(only="eq8")
    (used,) = report["eq8.3"].uses
    assert used in html_page(report)
    assert f">{used}</a>" not in html_page(report)


def test_namesakes_in_two_files_get_anchors_of_their_own():
    first, second = outline(etd_sym.check(WRONG, RIGHT)).entries
    assert first.anchor != second.anchor
    assert (first.needs_attention, second.needs_attention) == (True, False)


def test_a_step_is_cut_at_its_own_sign():
    step = etd_sym.check("% etd: let v : vector(k)\n% etd: claim a : \\sum_{j=1}^k v(j)^2 \\ge 0")["a.1"]
    left, sign, right = pieces.sides(step)
    assert (sign, right, f"{left} {sign} {right}") == (r"\ge", "0", step.read_as)


def test_huge_values_are_abridged():
    proof = "% etd: let P : stochastic matrix\n% etd: assume S = 12\n% etd: claim a : 10^{40} P = P\n"
    shown = pieces.example(etd_sym.check(proof)["a.1"].counterexample)
    assert shown.is_abridged
    assert shown.left.count(r"\\") == 6
    assert r"\ldots \times 10^{" in shown.left
    assert not pieces.example(etd_sym.check(WRONG)["square.1"].counterexample).is_abridged


def test_roots_come_with_decimals():
    shown = pieces.example(etd_sym.check("% etd: claim a : \\sqrt{2} \\ge 3/2\n")["a.1"].counterexample)
    assert (shown.left, shown.right) == (r"\sqrt{2} \approx 1.4142", r"\frac{3}{2}")


def test_a_bold_one_is_a_bold_character():
    assert "𝟏" in mathml(r"\mathbf{1}")


@pytest.mark.parametrize(("proof", "status"), [(RIGHT, 0), (WRONG, 1), (RIGHT + "% etd: claim b : y = 1\n", 2)])
def test_the_command_writes_the_report_and_exits_as_check_does(run, write, tmp_path, proof, status):
    assert run("report", write(proof), "-o", "out.HTML").returncode == status
    assert "square.1" in (tmp_path / "out.HTML").read_text(encoding="utf-8")


def test_without_a_file_the_command_reports_on_the_paper(run, tmp_path):
    assert run("report", "--only", "eq9", "-o", "out.tex").returncode == 0
    assert "eq9.2" in (tmp_path / "out.tex").read_text()


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("out.pdf", ".html or .tex"),
        ("nowhere/out.html", "no folder"),
        ("proof.tex", "one of the files to be read"),
        ("macros.tex", "not a report"),
    ],
)
def test_a_bad_target_is_refused_and_nothing_changes(run, write, tmp_path, target, cause):
    files = {write("\\input{macros}\n" + RIGHT), write("\\newcommand{\\half}{0.5}\n", "macros.tex")}
    before = {file: file.read_text() for file in files}
    done = run("report", "proof.tex", "-o", target)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    with pytest.raises(etd_sym.InputError, match=cause):
        etd_sym.check(tmp_path / "proof.tex").save(tmp_path / target)
    assert {file: file.read_text() for file in tmp_path.iterdir()} == before
