"""What counts in Markdown and in notebooks, and what is refused there."""

import pytest

from etd_sym.terms import Location
from etd_sym.tex import sources
from etd_sym.tex.document import read_file, read_source, read_text
from etd_sym.tex.printing import latex
from tests.tex.conversion import DECOY, code_cell, notebook

LET = "<!-- etd: let x, y : real -->\n\n"
CHECK = "<!-- etd: check -->\n"
ASSUME = "<!-- etd: assume x > 0 -->"
MEANT = r"x \le y"
CLAIM = f"\n\n{CHECK}$${MEANT}$$\n"
LATER = "\n\n$$y < x$$\n"


def read(text):
    return read_text(LET + text, "notes.md")


def read_cells(*cells):
    return read_text(notebook([LET, *cells]), "notes.ipynb")


def stated(document):
    """The one step, and its assumptions."""
    assert document.errors == ()
    (step,) = (step for claim in document.claims for step in claim.steps)
    return [latex(each) for each in (step.relation, *step.context.assumptions)]


def assert_refused(document, cause):
    assert cause in " ".join(error.message for error in document.errors)
    assert not any(claim.steps for claim in document.claims)


@pytest.mark.parametrize(
    "text",
    [
        r"Then **$ x \le y $**, as claimed.",
        r"因此，$ x \le y $成立。",
        r"$`x \le y`$",
        r"{math}`x \le y`",
        r"\(x \le y\)",
        "\\\\[\nx \\\\\\\\ \\le \\\\, y\n\\\\]",
        "Then\n$$\nx \\le y\n$$ {#eq-a}\nfollows.",
        "$$\\begin{align*}\nx &\\le y\n\\end{align*}.$$ (a)",
        "$\n\\begin{alignat}{2}\nx &\\le y \\\\\n\\end{alignat}\n$",
        "Then \\begin{equation}\nx \\le y\n(\\#eq:a)\n\\end{equation}",
        r"\begin{aligned} x &\le y \end{aligned}",
        "```math\n$$x \\le y$$\n```",
        "```{math} x \\le y\n:label: a\n```",
        "```{math}\n---\nlabel: a\n---\nx \\le y\n```",
        "::::{tab-set}\n:::{math}\n:label: a\nx \\le y\n:::\n::::",
        "- item\n\n  ````{admonition} Proof\n  :class: dropdown\n\n  ```{math}\n  x \\le y\n  ```\n  ````",
        '!!! note "Lemma"\n    ```python\n    $y < x$\n    ```\n\n    $$\n    x \\le y\n    $$',
        "\n(a) First,\n\n    $$x \\le y$$",
        '<p align="center">\n    $x \\le y$\n</p>',
        "| cost | bound |\n| --- | --- |\n| $5 | $x \\le y$ |",
        "{{< math >}}\n$$x \\le y$$\n{{< /math >}}",
        "```{=latex}\n\\[ x \\le y \\]\n```",
        "\\begin{theorem}\nIn 50% of *cases* $x \\le y$.\n\\end{theorem}",
        "$$\nx % a remark --> $\n<!-- + 1 -->\n\\le y\n$$",
        r"$x \le y \quad \text{since $x = x$}$",
    ],
)
def test_the_forms_of_a_formula(text):
    assert stated(read(CHECK + text + LATER)) == [MEANT]


@pytest.mark.parametrize(
    ("text", "relation"),
    [
        ("$$\nx\n=\ny\n$$", "x = y"),
        ("We get $$x\n- y\n+ 1\n> 0$$ at once.", "x - y + 1 > 0"),
        ("$$\nx\n\n    + y\n\n    \\le 2\n$$", r"x + y \le 2"),
        ("> 1. First\n>    $$\n>    x\n>    > y\n>    $$", "x > y"),
        ("> A quote\n$$\nx\n> y\n$$", "x > y"),
        ("> $$\nx\n- y\n> = 0\n> $$", "x - y = 0"),
        ("$0 < x $ and", "0 < x"),
        ("$x &lt; y$", "x < y"),
    ],
)
def test_no_row_of_a_formula_is_markdown(text, relation):
    assert stated(read(CHECK + text + LATER)) == [relation]


@pytest.mark.parametrize("body", ["x = y\n\ny = x", r"\begin{align} x = y \end{align} \begin{align} y = x \end{align}"])
def test_two_equations_in_one_display_are_no_product(body):
    (claim,) = read(f"{CHECK}$$\n{body}\n$$").claims
    assert [latex(step.relation) for step in claim.steps] == ["x = y", "y = x"]


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 and $10, or US$1,200.50 (**$20** off).",
        "~~Rewards~~ (in $) are ~~small~~.",
        "Rewards lie between -$1 and +$1.",
        "The gambler has 10$ and needs 100$.",
        r"Win \$1, or a <span>$</span>.",
        r"See \[1\], C:\Users\me, 50% ETD: use *runs_1*, {a}, a < b & c.",
        "Run `echo $HOME` and ``$y < x$ ` ``.",
        "<div>\n    ```\n    $y < x$\n    ```\n",
        "<code>$y < x$</code>",
        '![a](img/a$b.png "$5") <a href="?$y=x$">b</a> https://a.org/?$y=$x',
        "<!-- $$y < x$$ -->",
        r"By $\eqref{a}$ and $\newcommand{\z}{1}$",
        "\n\n    $ python run.py --rate=1\n    $ ls\n\n",
        "\n% a remark\n(target)=\n",
    ],
)
def test_what_is_no_mathematics_is_passed_over(text):
    assert stated(read(f"{CHECK}{text} So ${MEANT}$.{LATER}")) == [MEANT]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("$x \\le\n\ny$", "has no closing $"),
        (r"$5 \le x", "has no closing $"),
        ("$$x \\le y$\n\n<!-- etd: section b -->", "has no $$"),
        (r"\[ x = y", r"has no \]"),
        ("{math}`x = y", "never closed"),
        ("- a\n  ```math\nx = y\n  ```", "never closed"),
        ("```{math} x\n= y\n```", "partly on the line of its fence"),
        (r"$x \le 5% y$", "percentage"),
        (r"x \le y", "outside any formula"),
        ("\n    $$x = y$$", "indented code"),
        ("We get:\n\n    $$x = y$$", "indented code"),
        ("We get:\n\n    ```math\n    x = y\n    ```", "indented code"),
        ("<div>\n    ```math\n    x = y\n    ```", "indented too far"),
        ("```{mine}\n$x = y$\n```", "may be code"),
        ("\n    \\begin{mine} x = y \\end{mine}", "this LaTeX does not count"),
        (r"\begin{mine} x = y \end{mine}", "not in a math environment"),
        ("% $x = y$", "may be a comment"),
        ("## The case $x = 2$", "belongs to a title"),
        (":::{prf:lemma} The case $x = 2$", "belongs to a title"),
        ("```{prf:lemma} The case $x = 2$\n```", "belongs to a title"),
        ("So^[If [1] $x = 2$]", "belongs to a footnote"),
        (r"So\footnote{If $x = 2$}", "belongs to a footnote"),
        ("[^1]: If\n$x = 2$", "belongs to a footnote"),
        ("![At $x = 2$](a.png)", "belongs to a picture"),
        ("```{figure} a.png\n\nAt $x = 2$\n```", "belongs to a picture"),
        ("~~So $x = 2$~~", "struck out"),
        ("![](https://latex.codecogs.com/svg.latex?x=y)", "is not read"),
        ("<d-math>x = y</d-math>", "is not read"),
        ("\\newcommand{\\eq}[1]{$#1$}\n\nSo \\eq{x = y}", "may hold a formula"),
        (r"$$\begin{alignat}$$", "lacks an argument"),
    ],
)
def test_a_directive_never_skips_what_may_be_its_formula(text, cause):
    assert_refused(read(CHECK + text + LATER), cause)


def test_a_directive_inside_an_aside_takes_the_formula_there():
    assert stated(read(f"So^[As <!-- etd: check --> ${MEANT}$.]{LATER}")) == [MEANT]


@pytest.mark.parametrize(
    "text",
    [
        "<!--etd:assume x>0-->",
        "<!--- ETD: assume x > 0 --->",
        "Some words. % etd: assume x > 0",
        "> <!--\n> etd: section A\n> etd: assume x > 0\n> -->",
        "<!-- etd:\n  section A\n  etd: assume x > 0 -->",
        "<!-- etd: let z : real\n     assume x > 0 -->",
        "<!-- The hypotheses\netd: assume x > 0\n-->",
        "Let $y$ be real, <!-- etd: assume --> $x > 0$.",
        "Let $y$ be real. <!-- etd: assume --> Let $x > 0$.",
        f"The ``value''\n{ASSUME}\nand the ``bound''",
        f"# Title {ASSUME}",
        f"It costs $$.\n\n{ASSUME}",
        f"<details>\n<summary>Proof</summary>\n    {ASSUME}\n</details>",
        f"1. Item\n\n    {ASSUME}",
        f"\\begin{{lemma}}\n{ASSUME}\n\\end{{lemma}}",
        f":::{{mine}}\n{ASSUME}\n:::",
    ],
)
def test_the_forms_of_a_directive(text):
    assert stated(read(text + CLAIM)) == [MEANT, "x > 0"]


@pytest.mark.parametrize(
    "text",
    [
        f"`{ASSUME}`",
        "<!-- off etd: assume x > 0 -->",
        f"<!-- {ASSUME} -->",
        "% % etd: assume x > 0",
        *(f"```{info}\n{DECOY}\n```" for info in ("", "latex", "{python}", "{r a, echo=FALSE}", "{code-cell} python")),
        f"~~~\n{DECOY}\n~~~",
        f":::{{code-block}} latex\n{DECOY}\n:::",
        f"<pre>\n\n{DECOY}\n</pre>",
        f"{{% highlight tex %}}\n{DECOY}\n{{% endhighlight %}}",
    ],
)
def test_code_and_comments_hold_no_directives(text):
    document = read(text + CLAIM)
    assert stated(document) == [MEANT]
    assert (document.warnings, document.unchecked_displays) == ((), 0)


@pytest.mark.parametrize("text", [f"Write this:\n\n    {ASSUME}", "<!-- Old:\n% etd: assume x > 0\n$$y < x$$\n-->"])
def test_a_directive_that_is_likely_not_meant_gets_a_warning(text):
    document = read(text + CLAIM)
    assert stated(document) == [MEANT]
    assert ["does not count" in warning.message for warning in document.warnings] == [True]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<!-- etd assume x > 0 -->", "it must start `<!-- etd: assume`"),
        ("% etd assume x > 0", "looks like a directive"),
        ("etd: assume x > 0", "looks like a directive"),
        ("[//]: # (etd: assume x > 0)", "looks like a directive"),
        ("<!– etd: assume x > 0 –>", "looks like a directive"),
        ("<!-- etd: asume x > 0 -->", "did you mean `assume`"),
        ("<!-- etd: assume x > 0\n + y -->", "this line is no directive"),
        ("<!-- etd: assume x > 0", "this line is no directive"),
        (f"<!-- to do\n\n{ASSUME}", "inside the comment that opens on line 3"),
        (f"<!--\n{ASSUME}", "inside the comment that opens on line 3"),
        ("<!-- % etd: assume x > 0 -->", "in an HTML comment"),
        ("% etd: assume y > 0 % etd: assume x > 0", "not the first on it"),
        (f"    {ASSUME}", "indented code"),
        (f"    \\begin{{lemma}}\n    {ASSUME}\n    \\end{{lemma}}", "indented code"),
        (f"<div>\n    ```\n    {ASSUME}\n    ```", "indented too far"),
        (f"```{{mine}}\n{ASSUME}\n```", "may be code"),
        (f"```math {ASSUME}\nx\n```", "the head of a fence"),
        (f"> ```\n> {ASSUME}", "the fence that opens on line 3"),
        (f"$$\nx\n{ASSUME}\n= x\n$$", "inside a formula"),
        (f"$\\iffalse$ {ASSUME} $\\fi$", r"has no \fi"),
        ("So $x > 0$ <!-- etd: assume --> and $y > 0$.", "not the one on its line"),
    ],
)
def test_a_hypothesis_is_never_lost_in_silence(text, cause):
    assert_refused(read(text + CLAIM), cause)


def test_a_directive_needs_the_end_of_its_comment():
    assert_refused(read("<!-- etd: claim a : x = x"), "has no -->")


def test_latex_refuses_a_directive_in_an_html_comment():
    text = f"% etd: let x : real\n{ASSUME}\n% etd: claim a : x > 0"
    assert_refused(read_text(text, "notes.txt"), "it must start `% etd: assume`")
    assert stated(read_source(text)) == ["x > 0", "x > 0"]


@pytest.mark.parametrize(
    "head",
    [
        "$\\def\\P{x}$",
        "::: {.hidden}\n$$\n\\newcommand{\\P}{y}\n\\DeclareMathOperator{\\Q}{Q}\n$$\n:::\n${\\newcommand{\\P}{x}}$",
        "\\newcommand{\\Q}[1]{\n  #1\n}\n\\newcommand{\\P}{\\Q{x}}\n\n% \\renewcommand{\\P}{y}",
        "$\\frac{$\n\n\\newcommand{\\P}{x}\n\n$}$",
        "```{=tex}\n\\newcommand{\\P}{x}\n```",
        "---\ntitle: $5\nheader-includes:\n  - \\newcommand{\\P}{x}\n---",
        "---\nmath:\n  '\\Q': '#1'\n  \"\\\\R\": \"x\"\n  \\P:\n    macro: '\\Q{\\R}'\n---",
    ],
)
def test_macros_last(head):
    assert stated(read_text(f"{head}\n\n{LET}{CHECK}$\\P \\le y$", "notes.qmd")) == [MEANT]


def test_pandoc_and_mathjax_disagree_on_a_second_bare_definition():
    assert_refused(read(f"\\newcommand{{\\z}}{{x}}\n\\newcommand{{\\z}}{{y}}\n\n{CHECK}$\\z = x$"), "is taken")


def test_front_matter_is_told_from_a_rule():
    assert stated(read_text(f"---\n**Lemma**\n{LET}{CLAIM}\n---", "notes.md")) == [MEANT]
    assert_refused(read_text(f"---\ntitle: a\n{ASSUME}\n---\n{LET}{CLAIM}", "notes.md"), "the front matter")


def test_a_second_condition_in_the_sentence_gets_its_warning():
    (warning,) = read(f"<!-- etd: assume -->\nLet $$x > 0$$ and $$y > 0$$ hold.{CLAIM}").warnings
    assert "takes only the formula at line 4" in warning.message


def test_an_error_gives_the_place_the_line_and_advice_for_markdown():
    (error,) = read(f"> -\t{CHECK}>   \tSo $x \\le z$.").errors
    assert (error.location, error.source_line) == (Location("notes.md", 4, 16), ">   \tSo $x \\le z$.")
    assert "<!-- etd: let z : real -->" in error.message
    (error,) = read("<!-- etd: let z : real\n  assume x > w -->\n").errors
    assert error.location == Location("notes.md", 4, 14)


@pytest.mark.parametrize(
    "line",
    [
        "{{< include parts/a.qmd >}}",
        '{{< include "/parts/a.qmd" >}}',
        "```{include} parts/a.qmd\n```",
        "{% include b.md %}",
        "![[_includes/b.md]]",
        "![[_includes/b | the setting]]",
        "<!-- etd: use parts/a.qmd -->",
        "<!-- etd: use parts/c -->",
        "\\input{parts/c}",
        "$$\n{{< include parts/c.tex >}}\n$$",
    ],
)
def test_other_files_are_followed(line, write, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "_includes").mkdir()
    for name in ("parts/a.qmd", "_includes/b.md"):
        write(f"$\\def\\z{{x}}$ {ASSUME}", name)
    write("\\def\\z{x}\n% etd: assume x > 0", "parts/c.tex")
    assert stated(read_file(write(f"{LET}{line}\n\n{CHECK}$\\z \\le y$", "notes.qmd"))) == [MEANT, "x > 0"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{{< include missing.qmd >}}", "cannot read"),
        ("{{< include notes.qmd >}}", "inputs itself"),
        ("```{include} a.md\n:start-line: 1\n```", "cannot follow"),
        ("```{r, child='a.md'}\n```", "cannot follow"),
        ("{% include_relative a.html %}", "cannot follow"),
        ("    {{< include a.md >}}", "cannot follow"),
        ("![[a.md#Setting|the setting]]", "cannot follow"),
        ("![[Lecture 1.2]]", "cannot read"),
    ],
)
def test_an_include_that_is_not_followed_is_refused(line, cause, write):
    write(ASSUME, "a.md")
    write(ASSUME, "a.html")
    document = read_file(write(f"{line}\n\n{LET}{CLAIM}", "notes.qmd"))
    assert_refused(document, cause)


def test_an_include_that_holds_no_directive_matters_only_for_its_formulas(write):
    write("$y < x$", "a.html")
    harmless = "{% include a.html %} {% include theme.html %}\n```{include} notes.md\n:literal:\n```"
    harmless = "![[plot.png|300]] [[b]] " + harmless
    assert stated(read_file(write(LET + harmless + CLAIM, "notes.md"))) == [MEANT]
    assert_refused(read_file(write(LET + CHECK + harmless + LATER, "notes.md")), "may hold a formula")


def test_includes_are_nested_within_a_limit(write):
    for number in range(50):
        first = write(f"{{{{< include {number - 1}.md >}}}}", f"{number}.md")
    assert_refused(read_file(first), "40 deep")


def test_latex_uses_a_notebook_and_inputs_any_file_as_latex(write):
    write(notebook([LET, "$\\def\\z{x}$"]), "a.ipynb")
    write("    % etd: assume x > 0", "b.md")
    document = read_file(write("% etd: use a.ipynb\n\\input{b.md}\n% etd: check\n$\\z \\le y$"))
    assert stated(document) == [MEANT, "x > 0"]


def test_a_notebook_counts_all_its_cells_and_lines_within_them():
    document = read_cells(code_cell(DECOY, DECOY), [], CHECK, "", ["So\r\n", "$x \\le z$"])
    (error,) = document.errors
    assert (str(error.location), error.source_line) == ("notes.ipynb:cell 6:2:8", r"$x \le z$")


def test_what_is_open_ends_with_its_cell():
    assert stated(read_cells("```python", "$$ x", "<!-- ", ASSUME, "$y$", CHECK, f"${MEANT}$")) == [MEANT, "x > 0"]


def test_a_raw_cell_gives_macros_and_no_directives():
    def raw(text):
        return {"cell_type": "raw", "source": text}

    assert stated(read_cells(raw(r"\newcommand{\z}{x}"), CHECK + r"$\z \le y$")) == [MEANT]
    assert_refused(read_cells(raw(ASSUME), CLAIM), "a raw cell")
    assert_refused(read_cells(CHECK, code_cell(["%%latex\n", "$$x = y$$"]), LATER), "a code cell")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "a notebook is JSON"),
        ("[" * 100_000, "a notebook is JSON"),
        ('{\n<<<<<<< HEAD\n"cells": []}', "merge conflict"),
        ('{"worksheets": [], "nbformat": 3}', "older than version 4"),
        ("[1]", "no list of cells"),
        (notebook(["", {"source": ""}]), "cell 2 needs"),
        (notebook([[1]]), "cell 1 is not text"),
        (notebook(["\ud800"]), "cell 1 is not text"),
        (notebook(["\0"]), "not UTF-8"),
        (notebook([""] * 10_001), "10,000 cells"),
        (notebook(["a" * 700_000] * 3), "2,000,000 bytes"),
        (notebook(["> " * 61 + ASSUME]), "60 deep"),
        (notebook(["- " * 31 + ASSUME]), "60 deep"),
    ],
    ids=lambda value: value[-20:].encode("unicode_escape").decode(),
)
def test_a_bad_notebook_gets_a_clear_error(text, cause, write):
    assert_refused(read_file(write(text, "notes.ipynb")), cause)


def test_outputs_and_pictures_count_only_against_the_size_of_the_file(write, monkeypatch):
    large = "A" * 2_100_000
    path = write(notebook([LET, code_cell("", large), f"![](data:image/png;base64,{large})", CLAIM]), "notes.ipynb")
    assert stated(read_file(path)) == [MEANT]
    monkeypatch.setattr(sources, "MAX_PAGE_BYTES", 4_000_000)
    assert_refused(read_file(path), "4,000,000 bytes")
