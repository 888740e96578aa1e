import pytest

import etd_sym
from etd_sym.report import markdown, prose
from etd_sym.report.rendering import html_page, latex_appendix
from tests.report.test_appendix import compiled, jumbles, needs_pdflatex


def noted(*notes):
    lines = [f"% etd: claim c{number} : 1 = 1\n% etd: note {note}" for number, note in enumerate(notes)]
    return etd_sym.check("\n".join([r"% etd: section On $\kappa$", *lines]), jobs=1)


def test_notes_and_titles_are_set_as_mathematics():
    report = noted(r"Tight at $\theta^*$ & nowhere else.")
    assert r"Tight at $\theta^{*}$ \& nowhere else." in latex_appendix(report)
    assert r"{On $\kappa$}" in latex_appendix(report)
    page = html_page(report)
    assert "Tight at <math><msup><mi>θ</mi>" in page and "</math> &amp; nowhere" in page
    assert "<h3>On <math><mi>κ</mi></math></h3>" in page


def test_markdown_keeps_the_spaces_and_the_cells():
    assert markdown._phrases(prose.phrases(r"If $|x|$ is *small*")) == r"If $\vert{} x \vert{}$ is &#42;small&#42;"


@pytest.mark.parametrize(
    "note",
    ["It costs 5$.", "From $5 to $10.", "5 $ or 6 $", "US$5-US$6", "$$", "$" + "x" * 201 + "$", f"${'{' * 200}$"],
)
def test_other_dollar_signs_stay_text(note):
    assert prose.phrases(note) == [(note, "words")]


@pytest.mark.parametrize(
    "note, plain",
    [
        (r"ETD($\lambda$) at $\theta^*$", "ETD(λ) at θ^*"),
        (r"$\gamma \le \frac{1}{1 - \beta}$", "γ ≤ 1/(1 − β)"),
        (r"$\|P_\pi v\|_f > 0$", "‖P_π v‖_f > 0"),
        (r"\$x\$ and $$y$$", "$x$ and y"),
    ],
)
def test_a_terminal_gets_unicode(note, plain):
    assert prose.as_plain_text(note) == plain


def test_a_formula_in_a_note_holds_no_markup_and_runs_nothing():
    report = noted(r"$\input{a} \href{b}{c} \text{</math><script>} ^^5cinput$")
    assert "<script" not in html_page(report) and 'href="b"' not in html_page(report)
    (line,) = [line for line in latex_appendix(report).splitlines() if "{href}" in line]
    assert not any(command in line for command in (r"\input", r"\href", "^^"))


@needs_pdflatex
def test_any_note_compiles(write):
    notes = [f"${jumble}$" for jumble in [*jumbles(), r"\sqrt" * 40, "x^" * 100, r"\left(" * 19, r"\hat" * 19 + " x"]]
    start = r"\documentclass{article}\usepackage{amsmath, amssymb}\begin{document}"
    lines = [prose.as_latex(note) + r"\par" for note in notes]
    assert "Output written" in compiled(write("\n".join([start, *lines, r"\end{document}"])))
