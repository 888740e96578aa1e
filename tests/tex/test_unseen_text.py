"""Whole documents: which text TeX reads, and what a macro means at the end. pdflatex gives each meaning listed here."""

import pytest

from etd_sym.tex.document import read_file, read_text
from etd_sym.tex.macros import MAX_FORKS, MAX_GROUPS, Macros
from etd_sym.tex.scanner import MAX_NESTING, Formula, Lost, Scanner
from etd_sym.tex.sources import Sources


def sets(value):
    return rf"\gdef\x{{{value}}}"


def subfile(body, preamble="", main="main"):
    return rf"\documentclass[{main}]{{subfiles}}{preamble}\begin{{document}}{body}\end{{document}}"


def paper(preamble, body=""):
    start = "" if r"\documentclass" in preamble else r"\documentclass{article}"
    return f"{start}{preamble}\n\\begin{{document}}\n{body}\n\\[\\x\\]\n\\end{{document}}\n"


FILES = {
    "b.tex": sets("b"),
    "local.tex": r"\def\x{local}",
    "plain.tex": "Only words.",
    "p/b.tex": sets("pb"),
    "p/c.tex": sets("pc"),
    "p/inputs.tex": r"\input{b}",
    "p/primitive.tex": r"\input b ",
    "p/outer.tex": r"\input{local}",
    "p/down.tex": r"\subimport{q/}{up}",
    "p/across.tex": r"\import{p/q/}{d}",
    "p/q/up.tex": r"\input{c}",
    "p/q/d.tex": sets("d"),
    "p/branch.tex": subfile(r"\subfile{q/leaf}", main="../main"),
    "p/q/leaf.tex": subfile(r"\input{d}", main="../../main"),
    "p/own.tex": subfile(r"\def\x{local}", preamble=sets("preamble"), main="../main") + "\n" + sets("late"),
    "picture.tex": r"\documentclass{standalone}\gdef\x{preamble}\begin{document}\gdef\x{picture}\end{document}",
    "mine.cls": r"\LoadClass{base}\def\label{\@bsphack}\ifpdf\let\\\cr\fi",
    "base.cls": r"\LoadClass{article}\def\x{class}",
    "style/mine.sty": r"\RequirePackage{style/more}\input{p/c}",
    "style/more.sty": r"\def\x{more}",
    "switch.sty": r"\newif\iflong",
    "guarded.tex": "\\ifdefined\\loaded\\endinput\\fi\n\\def\\loaded{}\\def\\x{guarded}",
    "stops.tex": "\\ifpdf\\endinput\\fi\n\\def\\x{late}",
}
A = r"\newcommand{\x}{a}"
IMPORT = A + r"\usepackage{import}"
SUBFILES = A + r"\usepackage{subfiles}"
TOOLBOX = r"\usepackage{etoolbox,ifthen}"
EITHER = r"{\def\x{yes}}{\def\x{no}}"
OR_ELSE = r"\def\x{yes}\else\def\x{no}\fi"

FOLLOWED = [
    *((IMPORT, rf"\{name}{{p/}}{{c}}", "pc") for name in ("import", "import*", "inputfrom", "subincludefrom")),
    (IMPORT, r"\import{p}{inputs}", "pb"),
    (IMPORT, r"\import{p}{primitive}", "b"),
    (IMPORT, r"\import{p}{outer}", "local"),
    (IMPORT, r"\import{p}{down}", "pc"),
    (IMPORT, r"\import{p}{across}", "d"),
    (IMPORT, r"\import{p}{c}\input{b}", "b"),
    (IMPORT + r"\newcommand{\load}[1]{\subimport{p/}{#1}}", r"\load{c}", "pc"),
    (A + r"\newif\iflong\longtrue\newcommand{\load}[1]{\iflong\input{#1}\fi}", r"\load{b}", "b"),
    (A, r"\InputIfFileExists{b}{\def\x{first}}{\def\x{no}}", "b"),
    (A, r"\InputIfFileExists{absent}" + EITHER, "no"),
    (A, r"\IfFileExists{b.tex}" + EITHER, "yes"),
    (A, r"\IfFileExists{absent.tex}{\input{absent}}{}", "a"),
    (SUBFILES, r"\subfile{p/branch}", "d"),
    (SUBFILES, r"\subfileinclude{p/own}", "a"),
    (A + r"\usepackage{standalone}", r"\includestandalone{picture}", "picture"),
    (A + r"\includeonly{b}", r"\include{b}\include{p/c}\include{absent}", "b"),
    (r"\makeatletter\def\input@path{{p/}{p/q/}}\makeatother", r"\input{d}", "d"),
    (r"\makeatletter\def\input@path{{p/}}\makeatother", r"\input{b}", "b"),
    (r"\documentclass{mine}", "", "class"),
    (r"\usepackage{style/mine}\usepackage{style/more}", "", "pc"),
    (r"\usepackage{switch}\longtrue\iflong" + OR_ELSE, "", "yes"),
    (r"\input{guarded}\def\x{a}\input{guarded}", "", "a"),
    (TOOLBOX + r"\ifthenelse{\equal{a}{a}}" + EITHER, "", "yes"),
    (TOOLBOX + r"\newboolean{b}\setboolean{b}{true}\ifthenelse{\not\boolean{b}}" + EITHER, "", "no"),
    (TOOLBOX + r"\newif\iflong\booltrue{long}\iflong" + OR_ELSE, "", "yes"),
    (TOOLBOX + r"\newtoggle{t}\toggletrue{t}\iftoggle{t}" + EITHER, "", "yes"),
    (TOOLBOX + r"\ifdef{\beta}" + EITHER, "", "yes"),
    (r"\makeatletter\@ifundefined{x}{\newcommand{\x}{a}}{}\makeatother", "", "a"),
    (r"\usepackage{mathtools}\makeatletter\@ifpackageloaded{amsmath}" + EITHER, "", "yes"),
    (r"\ifx\x\undefined\newcommand{\x}{a}\fi", "", "a"),
    (A + r"\ifx\x\undefined\def\x{b}\fi", "", "a"),
    (r"\expandafter\ifx\csname x\endcsname\relax\def\x{a}\else\def\x{b}\fi", "", "a"),
    (r"\ifx\main\undefined\newcommand{\x}{a}\fi", "", "a"),
    (r"\def\n{2}\ifnum\n>1 " + OR_ELSE, "", "yes"),
    (r"\def\blind{0}\if0\blind" + OR_ELSE, "", "yes"),
    (r"\newif\iflong\unless\iflong" + OR_ELSE, "", "yes"),
    (r"\ifodd\time\def\x{a}\else\def\x{a}\fi", "", "a"),
    (r"\ifodd\time\def\x{a}\fi\def\x{b}", "", "b"),
    (A + r"{\def\x{b}}", r"\textbf{\def\x{c}}\bgroup\def\x{d}\egroup", "a"),
    (A + r"\global\long\def\x{b}", "", "b"),
    (r"\AtBeginDocument{\def\x{b}}" + A, "", "b"),
    (A + r"\usepackage{hyperref}\pdfstringdefDisableCommands{\def\x{b}}", "", "a"),
    (A + r"\expandafter\def\csname x\endcsname{b}", "", "b"),
    (A + r"\newcommand{\set}[1]{\expandafter\def\csname #1\endcsname{b}}\set{x}", "", "b"),
    (A + r"\expandafter\def\expandafter\x\expandafter{\x b}", "", "ab"),
    (A + TOOLBOX + r"\csdef{x}{b}\appto\x{c}\preto{\x}{d}", "", "dbc"),
    (A + TOOLBOX + r"\undef\x\providecommand{\x}{b}", "", "b"),
    (A + r"\def\y{b}\RenewCommandCopy{\x}{\y}", "", "b"),
    (A + r"\let\x\relax\newcommand{\x}{b}", "", "b"),
    (r"\ProvideExpandableDocumentCommand{\x}{m}{#1}\RenewExpandableDocumentCommand{\x}{}{b}", "", "b"),
    (r"\providecommand{\beta}{2}\providecommand{\ell}{l}\def\x{\beta\ell}", "", r"\beta\ell"),
    (r"\providecommand{\E}{e}\providecommand{\norm}{n}\providecommand{\square}{s}\def\x{\E\norm\square}", "", "ens"),
    (r"\usepackage{amssymb}\providecommand{\square}{s}\def\x{\square}", "", r"\square"),
    (
        A + r"\def\each#1{\ifx\each#1\else\expandafter\def\csname x#1\endcsname{}\expandafter\each\fi}\each AB\each",
        "",
        "a",
    ),
]


@pytest.fixture
def project(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


def scan(text, folder):
    sources = Sources()
    events = list(Scanner(sources.add(text, "t"), folder, sources, Macros()))
    losses = [event.failure.message for event in events if isinstance(event, Lost)]
    return [event for event in events if isinstance(event, Formula)], losses


@pytest.mark.parametrize(("preamble", "body", "meaning"), FOLLOWED)
def test_the_meaning_is_that_in_tex(preamble, body, meaning, project):
    formulas, losses = scan(paper(preamble, body), project)
    assert ("".join(token.text for token in formulas[-1].readable_tokens()), losses) == (meaning, [])


@pytest.mark.parametrize(
    ("preamble", "cause"),
    [
        (r"\ifpdf\def\x{a}\fi", r"\ifpdf"),
        (r"\ifpdf\def\x{a}\fi\providecommand{\x}{b}", "cannot tell"),
        (r"\ifpdf\let\le\ge\fi\def\x{\le}", r"\ifpdf"),
        (r"\ifdefined\flag" + OR_ELSE, r"\ifdefined"),
        (r"\ifcase\time\def\x{a}\or\def\x{a}\fi", r"\ifcase"),
        (r"\ifthenelse{\isodd{\time}}" + EITHER, r"\ifthenelse"),
        (r"\@ifpackageloaded{tikz}" + EITHER, r"\@ifpackageloaded"),
        (r"\IfFileExists{tikz.sty}" + EITHER, r"\IfFileExists"),
        (r"\newif\iflong\DeclareOption{long}{\longtrue}\iflong" + OR_ELSE, r"\iflong"),
        (A + r"\IfStrEq{a}{b}{\def\x{b}}{}", r"\IfStrEq"),
        (A + r"\ifdefined\flag\AtBeginDocument{\def\x{b}}\fi", "depends"),
        (r"\AtBeginEnvironment{proof}{\def\x{b}}\def\x{a}", "hook"),
        (A + r"\ifpdf\input{b}\fi", r"\ifpdf"),
        (A + r"\input{stops}", r"\endinput"),
        (r"\def\x{a}" + A.replace("{a}", "{b}"), "name is taken"),
        (r"\newcommand{\P}{P}\def\x{\P}", "name is taken"),
        (r"\usepackage{other}\providecommand{\square}{s}\def\x{\square}", "cannot tell"),
        (r"\newcommand{\tr}{^T}\usepackage{physics}\def\x{\tr}", "physics"),
        (A + r"\ifdef{\x}{\renewcommand}{\newcommand}{\x}{b}", r"\newcommand"),
        (A + r"\def\y#1{\def\x{#1}}\ifpdf\expandafter\y\fi{z}", r"\y"),
        (A + r"\patchcmd{\x}{a}{b}{}{}", r"\patchcmd"),
        (A + r"\mathchardef\x=1", r"\mathchardef"),
        (A + r"\ExplSyntaxOn\cs_set:Npn \x {b}\ExplSyntaxOff", "cannot follow"),
        (A + r"\DeclareMathSymbol{\x}{\mathrel}{symbols}{20}", r"\DeclareMathSymbol"),
        (r"\newcommandx{\x}[1][1=a]{#1}", "optional arguments"),
        (A + r"\def\y{\@tempswatrue\def\x{b}}\y", r"\y"),
        (A + r"\def\y#1{\@tempswatrue\def#1{b}}\y\x", r"\y"),
        (A + r"\foreach\y in {x,z}{\expandafter\gdef\csname\y\endcsname{b}}", r"\gdef"),
        (r"\def\x{a+b}\catcode`\+=\active", r"\catcode"),
        (r'\def\x{a<b}\mathcode`<="313E', r"\mathcode"),
        (r"\def\x{a²}\newunicodechar{²}{^3}", r"\newunicodechar"),
    ],
)
def test_a_meaning_in_doubt_is_an_error(preamble, cause, project):
    formulas, losses = scan(paper(preamble), project)
    assert cause in formulas[-1].failure.message
    assert losses == []


@pytest.mark.parametrize(
    ("preamble", "written", "meaning"),
    [
        (r"\newunicodechar{≤}{\ge}", r"≤\le", r"\ge\le"),
        (r"\newunicodechar{ℝ}{\ensuremath{\mathbb R}}", "ℝ", r"\mathbb{R}"),
        (r'\DeclareMathSymbol{\Phi}{\mathalpha}{letters}{"08}', r"\Phi", r"\Phi"),
        (r"\DeclarePairedDelimiterXPP\n[1]{a}||{_2}{#1}", r"\n*{v}", r"a\left|v\right|_2"),
        (r"\newrobustcmd{\y}[1]{#1#1}", r"\y a", "aa"),
        (r"\providecommand{\lVert}{|}\providecommand{\v}{w}", r"\lVert\v", r"\lVert\v"),
    ],
)
def test_other_definers(preamble, written, meaning, project):
    (formula,), _ = scan(f"{preamble} ${written}$", project)
    assert "".join(token.text for token in formula.readable_tokens()) == meaning


@pytest.mark.parametrize(
    "body",
    [
        r"\loadpart{b}",
        r"\includesection{b}",
        r"\loadpart[draft]{p/}{c}",
        r"\loadpart[file=b.tex]",
        r"\def\load#1{\@tempswatrue\input{p/#1}}\load{c}",
        r"\def\load#1.{\input{#1}}\load b.",
        r"\ifpdf\def\load{\input{b}}\else\def\load{}\fi\load",
        r"\[ \input{b} \]",
    ],
)
def test_a_file_that_is_not_followed_is_an_error(body, project):
    _, (loss,) = scan(paper(A, body), project)
    assert "may load" in loss


@pytest.mark.parametrize("command", ["label", "section", "includegraphics", "lstinputlisting", "cref", "emph", "citep"])
def test_naming_a_file_is_not_loading_it(command, project):
    assert scan(paper(A, rf"\{command}{{b}} \unknown{{plain}}"), project)[1] == []


def test_a_subfile_by_itself_has_the_preamble_of_its_main_file(project):
    (project / "main.tex").write_text(paper("\\input{plain}\\def\\x{b}\n% etd: let b : real", "% etd: assume b > 0"))
    (project / "p/alone.tex").write_text(subfile("\n% etd: check\n$\\x = b$", main="../main.tex"))
    document = read_file(project / "p/alone.tex")
    assert document.errors == ()
    assert not document.claims[0].steps[0].context.assumptions
    assert len(document.files) == 3


@pytest.mark.parametrize(("name", "value", "is_lost"), [("new", "b", True), ("b", "c", True), ("b", "b", False)])
def test_a_file_that_the_paper_writes_must_be_up_to_date(name, value, is_lost, project):
    text = rf"\begin{{filecontents*}}[overwrite]{{{name}.tex}}{sets(value)}\end{{filecontents*}}\input{{{name}}}"
    assert ["filecontents" in loss for loss in scan(text, project)[1]] == [True] * is_lost


def test_a_class_may_restyle_labels_and_line_breaks(project):
    (formula,), _ = scan(paper(r"\documentclass{mine}\def\x{\label{a}\\}"), project)
    assert "".join(token.text for token in formula.readable_tokens()) == r"\label{a}\\"


def test_a_class_in_an_old_encoding(project):
    (project / "old.cls").write_bytes("% by Jörg\n\\def\\x{old}".encode("latin-1"))
    (formula,), losses = scan(paper(r"\documentclass{old}"), project)
    assert (len(formula.tokens), losses) == (3, [])


def read(text, folder=None):
    return read_text("% etd: let x, y : real\n" + text, folder=folder)


def test_directives_count_in_a_branch_or_a_file_that_is_left_out(project):
    (project / "one.tex").write_text("% etd: claim one : x = x")
    text = "\\ifdefined\\beta\\else\n% etd: claim other : x = x\n\\fi \\includeonly{b}\\include{one}"
    assert [claim.id for claim in read(text, project).claims] == ["other", "one"]


def test_a_used_file_leaves_room_for_our_definitions(project):
    (project / "lib.tex").write_text(r"\newcommand{\p}{y}\newcommand{\q}{y}")
    text = "% etd: use lib\n\\newcommand{\\p}{x}\\providecommand{\\q}{x}\n% etd: claim a : \\p = \\q"
    relation = read(text, project).claims[0].steps[0].relation
    assert (relation.left.name, relation.right.name) == ("x", "x")


@pytest.mark.parametrize(
    "before",
    [
        r"Then\footnote{For $y = y$.}",
        r"\begin{lemma}[Case $y = y$]",
        r"\item[$y = y$]",
        r"\todo{$y = y$}",
        r"\ifpdf $y = y$ \fi",
        r"\begin{tikzpicture}\node {$y = y$};\end{tikzpicture}",
        r"\begin{odd} a \succ b \text{ if $y = y$} \end{odd}",
        r"\def\eq#1.{\[#1\]} \eq x.",
    ],
)
def test_a_check_takes_no_formula_that_the_author_may_not_mean(before):
    document = read(f"% etd: check\n{before} \\[ x = x \\]")
    assert not document.claims[0].steps
    assert "cannot find the formula" in document.errors[0].message


@pytest.mark.parametrize(
    "text",
    [
        "!\\footnote{So $x = x$.}",
        "So\\footnote{\n!$x = x$}",
        "!\\begin{lemma}[Plain] \\emph{So $x = x$.}",
        "!\\begin{xxalignat}{1} x &= x \\end{xxalignat}",
        "!\\NewEnviron{old}{} \\begin{old} $y = y$ \\end{old} $x = x$",
        "\\mintinline{sh}{$a}\n\n!$x = x$",
    ],
)
def test_a_check_takes_the_formula_that_is_plainly_meant(text):
    document = read(text.replace("!", "% etd: check\n"))
    assert (document.errors, document.claims[0].steps[0].relation.left.name) == ((), "x")


@pytest.mark.parametrize("between", ["more\nwords\n", "more\n\nwords\n"])
def test_a_stray_dollar_is_named_by_its_line(between):
    document = read(f"It costs $5.\n{between}% etd: assume x > 0\n% etd: check\n\\[ x > 0 \\]")
    assert "line 2" in document.errors[0].message


def test_nesting_has_limits(project):
    for number in range(MAX_NESTING + 1):
        (project / f"{number}.tex").write_text(rf"\input{{{number + 1}}}")
    assert f"{MAX_NESTING} deep" in scan(r"\input{0}", project)[1][0]
    assert f"{MAX_FORKS} deep" in scan(r"\ifpdf" * (MAX_FORKS + 1), project)[1][0]
    assert f"{MAX_GROUPS:,} deep" in scan("{" * (MAX_GROUPS + 1) + A, project)[1][0]
