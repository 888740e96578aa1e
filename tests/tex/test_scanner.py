from pathlib import Path

import pytest

from etd_sym.tex.directives import Directive
from etd_sym.tex.macros import Macros
from etd_sym.tex.scanner import Formula, Lost, Scanner
from etd_sym.tex.sources import Sources


def scan(text, kind, folder=Path()):
    sources = Sources()
    return [event for event in Scanner(sources.add(text, "t"), folder, sources, Macros()) if isinstance(event, kind)]


def formulas(text, folder=Path()):
    return ["".join(token.text for token in formula.readable_tokens()) for formula in scan(text, Formula, folder)]


@pytest.mark.parametrize(
    "text",
    [
        "$a=b$",
        "$$a=b$$",
        r"\(a=b\)",
        r"\[a=b\]",
        "\\begin {align*} a % remark $\n =b\\end{align*}",
        r"\begin{alignat}{2}a=b\end{alignat}",
        r"\begin{subequations}\begin{gather}a=b\end{gather}\end{subequations}",
        r"\ensuremath{a=b}",
        r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be a=b \ee",
        r"\newenvironment{eq}{\begin{equation}}{\end{equation}} \begin{eq}a=b\end{eq}",
        r"\newenvironment{eq}{\equation}{\endequation} \begin{eq}a=b\end{eq}",
        r"costs \$5, \verb|$|, \url{x/%20$} and\\[2pt] $a=b$",
        r"\newcommand{\hide}[1]{} \hide{$x$} $a=b$",
        r"\newcommand{\unused}{$x$} $a=b$",
    ],
)
def test_finds_the_one_formula(text):
    assert formulas(text) == ["a=b"]


def test_dollars_side_by_side_and_nested():
    assert formulas(r"$a$$b$ $c\text{ if $d$}$") == ["a", "b", r"c\text{if$d$}"]


@pytest.mark.parametrize(
    ("text", "expanded"),
    [
        (r"\newcommand{\s}{a+b} $2\s$", "2a+b"),
        (r"\newcommand\f[2][1]{#1-#2} $\f x,\f[y]{zw}$", "1-x,y-zw"),
        (r"\def\f#1#2{#2#1} $\f{\f ab}c$", "cba"),
        (r"\renewcommand{\le}{\ge} $a\le b$", r"a\geb"),
        (r"\def\x{a}\providecommand{\x}{b} $\x$", "a"),
        (r"\let\t\phi \let\phi\varphi \let\varphi=\t $\phi\varphi$", r"\varphi\phi"),
        (r"\let\old\pi \renewcommand{\pi}{\old_1} $\pi$", r"\pi_1"),
        (r"\DeclareMathOperator*{\diag}{diag} $\diag$", r"\operatorname{diag}"),
        (r"\DeclarePairedDelimiter\abs||$\abs*{a}\abs[\big]{b}$", r"\left|a\right|\left|b\right|"),
        (r"\NewDocumentCommand{\f}{m m}{#2#1} $\f ab$", "ba"),
        (r"\def\x{a} {\def\x{b}} \begin{proof}\def\x{c}\end{proof} $\x$", "a"),
        (r"\def\x{a} {\gdef\x{b}} $\x$", "b"),
        (r"\documentclass{article}\AtBeginDocument{\def\x{b}}\begin{document} $\x$", "b"),
        (r"\def\x{a}\def\x@y{b} $\x$", "a"),
        (r"\newcommand{\x}{\ensuremath{a+b}\xspace} $\x$", "a+b"),
        (r"\newif\iflong \longtrue \iflong\def\x{a}\else\def\x{b}\fi $\x$", "a"),
        (r"$a\iffalse+b\fi\iff c$", r"a\iffc"),
    ],
)
def test_macros_expand_as_in_tex(text, expanded):
    assert formulas(text) == [expanded]


def test_a_macro_is_located_at_its_use():
    (formula,) = scan("\\def\\x{ab}\n$c \\x$", Formula)
    assert [str(token.location) for token in formula.tokens] == ["t:2:2", "t:2:4", "t:2:4"]
    assert formula.source == r"c \x"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"\def\x{\x} $\x$", "without end"),
        (r"\def\x#1{\x{#1#1}} $\x a$", "without end"),
        (r"\def\x#1.{#1} $\x a.$", "delimited"),
        (r"\def\x{\ifmmode a\fi} $\x$", "TeX program"),
        (r"\ifpdf\def\x{a}\else\def\x{b}\fi $\x$", "depends on a TeX conditional"),
        (r"\def\x#1{#1} $\x$", "lacks an argument"),
        (r"\[ a", r"has no \]"),
        (r"\begin{align} a \end{equation}", r"has no \end{align}"),
    ],
)
def test_a_formula_that_cannot_be_had_spoils_no_other(text, cause):
    first, second = scan(text + r" \[b\]", Formula)
    assert cause in first.failure.message
    assert (second.source, second.failure) == ("b", None)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (r"\begin{verbatim}", r"100% \end{verbatim}"),
        (r"\begin{comment}", r"\end{comment}"),
        (r"\excludecomment{old}\begin{old}", r"\end{old}"),
        (r"\iffalse $a \iff b$ \ifx\a\b \else \fi \ifthenelse{}{}{}", r"\fi"),
        (r"\iftrue\else", r"\fi"),
        (r"\if0", r"\fi"),
        (r"\newif\ifold \ifold", r"\fi"),
    ],
)
def test_hidden_directives_do_not_count(before, after):
    found = scan(f"{before}\n% etd: assume x > 0\n{after}\n% etd: check", Directive)
    assert [directive.word for directive in found] == ["check"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (r"% \begin{verbatim} \iffalse", ""),
        (r"\iffalse\else", r"\fi"),
        (r"\newcommand{\x}{", "}"),
        (r"\def\x#1{#1}\x", "{a}"),
        (r"\def\x#1{#1}\x{", "}"),
        (r"\def\x#1{#1}\x{", ""),
        (r"\begin{tabular}{>{$}c<{$}}", r"\end{tabular}"),
    ],
)
def test_other_directives_count_once(before, after):
    assert [directive.word for directive in scan(f"{before}\n% etd: assume x > 0\n{after}", Directive)] == ["assume"]


@pytest.mark.parametrize("text", [r"\iffalse", r"\begin{verbatim}", "\\end{document}\n% etd: check", r"\input{absent}"])
def test_lost_text_is_reported(text, tmp_path):
    assert len(scan(text, Lost, tmp_path)) == 1


def test_inputs_and_local_packages(tmp_path):
    (tmp_path / "mine.sty").write_text(r"\newcommand{\x}{a}")
    (tmp_path / "one.tex").write_text("$\\x$\n\\endinput\n$old$")
    (tmp_path / "two.tex").write_text("$b$")
    text = r"\usepackage[x]{amsmath,mine} \input{one} \include{two.tex} \input two $c$"
    assert formulas(text, tmp_path) == ["a", "b", "b", "c"]


def test_a_file_that_inputs_itself(tmp_path):
    (tmp_path / "loop.tex").write_text(r"\input{loop}")
    (lost,) = scan(r"\input{loop}", Lost, tmp_path)
    assert "inputs itself" in lost.failure.message


def test_formulas_inside_text_inside_a_formula():
    text = r"\(a\text{ if \(b\)}\) \begin{align}c\intertext{so $d$}e\end{align}"
    assert formulas(text) == [r"a\text{if\(b\)}", r"c\intertext{so$d$}e"]


def test_the_document_may_end_in_an_input(tmp_path):
    (tmp_path / "last.tex").write_text(r"\end{document}")
    (lost,) = scan("\\begin{document}\\input{last}\n% etd: check", Lost, tmp_path)
    assert r"after \end{document}" in lost.failure.message
