"""What the first line of a fence says of its body, and the macros that MyST keeps in the front matter."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from etd_sym.terms import Location
from etd_sym.tex.markdown.pieces import Include, Mathematics
from etd_sym.tex.markdown.sheet import Sheet


class Body(Enum):
    CODE = auto()
    FORMULA = auto()
    MARKDOWN = auto()
    LATEX = auto()
    FILE = auto()
    UNKNOWN = auto()


_NAMES = {
    Body.FORMULA: "math",
    Body.LATEX: "=latex =tex",
    Body.FILE: "include",
    Body.CODE: """code code-block code-cell sourcecode literalinclude raw-cell doctest testcode testoutput ipython
        ipython3 jupyter-execute python pyodide r webr julia ojs bash sh js css sql c cpp rcpp stan octave matlab
        mermaid dot graphviz tikz verbatim comment bibliography toctree tableofcontents contents image""",
    Body.MARKDOWN: """admonition attention caution danger error hint important note seealso tip warning topic margin
        sidebar aside toggle dropdown card grid grid-item grid-item-card tab-set tab-item tabbed div container epigraph
        blockquote pull-quote highlights figure figure-md table list-table glossary only exercise exercise-start
        exercise-end solution solution-start solution-end theorem lemma corollary proposition conjecture definition
        assumption example remark proof block block2 asis =html =markdown""",
}
_BODIES = {name: body for body, names in _NAMES.items() for name in names.split()}
_DIRECTIVE = re.compile(r"\s*\{\s*(?P<name>=?[\w:-]+)[^{}]*\}(?P<argument>.*)")
_CHILD = re.compile(r"""\bchild\s*[=:]\s*(?:c\()?["']?([^"'\s,)}]+)""")
_MACRO = re.compile(
    r"""^[ \t]++(?P<name>\\\w+|'\\\w+'|"\\\\\w+"):"""
    r"""(?:[ \t]*+\n(?:[ \t]++(?:title|description):.*\n){0,2}[ \t]++macro:)?"""
    r"""[ \t]++(?P<body>'(?:[^'\n]|'')*+'|"[^"\n]*+"|\\[^#\n]*+$)""",
    re.MULTILINE,
)


def body_of(info: str) -> Body:
    """`info` is what follows the opening fence."""
    if not (directive := _DIRECTIVE.match(info)):
        if info.lower().split()[:1] == ["math"] or info.strip() == "{.math}":
            return Body.FORMULA
        return Body.MARKDOWN if info.startswith("ad-") else Body.CODE
    name = directive["name"].lower()
    if name == "raw":
        return Body.LATEX if directive["argument"].strip() in ("latex", "tex") else Body.MARKDOWN
    return Body.MARKDOWN if name.startswith(("prf:", "proof:")) else _BODIES.get(name, Body.UNKNOWN)


def included_by(info: str, options: str, location: Location) -> list[Include]:
    """The file of MyST's `{include}`, unless it is shown as code, and the child of an R Markdown chunk."""
    directive = _DIRECTIVE.match(info)
    if directive and body_of(info) is Body.FILE and not re.search(r"\b(literal|code|lang|language):", options):
        return [Include(directive["argument"].strip(), location, is_whole=not re.search("start|end|lines", options))]
    return [Include(name, location, is_whole=False) for name in _CHILD.findall(info)]


def macros_in(sheet: Sheet, end: int) -> Iterator[Mathematics]:
    r"""Entries such as `'\R': '\mathbb{R}'`, each as a formula that defines it."""
    for entry in _MACRO.finditer(sheet.text, 0, end):
        name, body = map(_unquoted, entry.group("name", "body"))
        arity = max(re.findall(r"#(\d)", body), default="0")
        place = sheet.location(entry.start("name"))
        yield Mathematics(rf"\newcommand{{{name}}}[{arity}]{{{body}}}", place, place, place, displayed=False)


def _unquoted(scalar: str) -> str:
    if scalar.startswith('"'):
        return scalar[1:-1].replace("\\\\", "\\")
    return scalar[1:-1].replace("''", "'") if scalar.startswith("'") else scalar
