"""What `etd-sym latex` prints: the formulas of the paper, regenerated from checked terms and from derivations."""

import re
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Literal

from etd_sym.arguments import require_each
from etd_sym.emphatic import closed_forms
from etd_sym.errors import InputError
from etd_sym.report.prose import as_latex
from etd_sym.shipped import PROOFS
from etd_sym.terms import Apply, Claim, Defined, Definition, Document, Relation, Transpose
from etd_sym.tex.document import read_file
from etd_sym.tex.printing import latex, latex_sides

Form = Literal["fragment", "standalone", "macros"]

_LONGEST_LINE = 110  # characters of LaTeX

_TAG = re.compile(r"\\tag\{[^{}]*\}")

_STANDALONE = r"""\documentclass{article}
\usepackage{amsmath, amssymb}
\setlength{\parindent}{0pt}
\addtolength{\textwidth}{3cm}
\addtolength{\oddsidemargin}{-1.5cm}
\addtolength{\textheight}{3cm}
\addtolength{\topmargin}{-1.5cm}
\begin{document}
\section*{The formulas of emphatic TD}
The numbers are those of \emph{Emphatic TD Bellman Operator is a Contraction}, by Hallak, Tamar and Mannor
(arXiv:1508.03411). A line marked ``as printed'' is not right as it stands, and its repair follows. We worked from a
text conversion, so some slips may be the conversion's.

%s
\end{document}
"""

_MACROS = r"""%% Load amsmath and amssymb, \input this file, and write \etdformula{NAME} in math mode.
\providecommand{\etdformula}[1]{%%
  \ifcsname etdformula@#1\endcsname \csname etdformula@#1\endcsname
  \else \PackageError{etd-sym}{There is no formula named #1}{}\fi}
%s
"""


@dataclass(frozen=True)
class _Formula:
    name: str
    section: str
    mathematics: str
    tag: str = ""
    caption: str = ""


def formulas_latex(*names: str, form: Form = "fragment") -> str:
    r"""LaTeX for the named claims of the paper and quantities of `derive`; with no name, all of them.

    `form` is "fragment", "standalone" for a whole document, or "macros" for a file to \input.

    >>> print(formulas_latex("example.ratio_limit").splitlines()[2])
    \lim_{\epsilon \to 0} \frac{\|P_\pi v\|_f^2}{\|v\|_f^2} = \frac{1}{\gamma}
    """
    require_each("name", names, str, "a string")
    if form not in ("fragment", "standalone", "macros"):
        raise InputError(f"the form must be fragment, standalone or macros, not {form!r}")
    formulas = _select(names)
    if form == "macros":
        return _MACROS % "\n".join(map(_macro, formulas))
    body = "\n".join(map(_display, formulas)) if names else _under_headings(formulas)
    return _STANDALONE % body if form == "standalone" else body


def _select(names: tuple[str, ...]) -> list[_Formula]:
    written = {formula.name: formula for formula in _written_formulas(_read_paper())}
    known = [*written, *closed_forms.NAMES]
    for name in names:
        if name not in known:
            raise InputError(f"there is no formula named {name!r}; choose from {', '.join(known)}")
    return [written.get(name) or _derived(name) for name in dict.fromkeys(names or known)]


def _read_paper() -> Document:
    paper = read_file(PROOFS / "paper.tex")
    for error in paper.errors:
        if not error.expected:
            raise InputError(f"the paper's proof files cannot be read: {error}")
    return paper


def _written_formulas(paper: Document) -> list[_Formula]:
    """In the order of the proof files, of which the notation is the first."""
    notation = paper.definitions[0].location.file
    files = list(dict.fromkeys([notation, *(claim.location.file for claim in paper.claims)]))
    standing = min((step.context.assumptions for claim in paper.claims for step in claim.steps), key=len)
    parts: list[Definition | Claim] = [*paper.definitions, *paper.claims]
    parts.sort(key=lambda part: (files.index(part.location.file), part.location.line))
    return [
        _claim(part, standing) if isinstance(part, Claim) else _definition(part, part.location.file != notation)
        for part in parts
    ]


def _definition(definition: Definition, is_local: bool) -> _Formula:
    defined = definition.name
    assert isinstance(defined, Defined | Apply)
    left, right = latex(defined), latex(defined.body)
    if definition.transposed and isinstance(defined.body, Transpose):
        left, right = latex(Transpose(defined)), latex(defined.body.operand)
    words = ["define", *re.findall(r"[A-Za-z]+", defined.name.replace(r"\mathbf", "bold "))]
    if is_local:
        words += ["in", Path(definition.location.file).stem]
    caption = "Here we define" if is_local else ""
    return _Formula("-".join(words), definition.section, rf"{left} \doteq {right}", definition.tag, caption)


def _claim(claim: Claim, standing: tuple[Relation, ...]) -> _Formula:
    """A line that cannot be read has no term, so it is quoted."""
    mathematics = _aligned(claim) if claim.steps else _TAG.sub("", claim.source).rstrip(" .,\n")
    return _Formula(claim.id, claim.section, mathematics, claim.tag, _caption(claim, standing))


def _aligned(claim: Claim) -> str:
    """One line if that is short, and otherwise a row for each relation sign, with the signs beneath one another."""
    line, rows = "", []
    for step in claim.steps:
        left, sign, right = latex_sides(step.relation)
        rest = f"{sign} {right}"
        if step.continues:
            line += f" {rest}"
            rows.append(f"  &{rest}")
        else:
            line += rf", \qquad {left} {rest}" if line else f"{left} {rest}"
            rows.append(f"{left} &{rest}")
    if len(rows) == 1 or len(line) <= _LONGEST_LINE:
        return line
    return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"


def _caption(claim: Claim, standing: tuple[Relation, ...]) -> str:
    """Whether the line is an erratum or a repair, its note, and what it assumes beyond the notation."""
    parts = []
    if claim.expected or claim.expects_error:
        parts.append(r"\textbf{As printed.}")
    if claim.repairs:
        parts.append(r"\textbf{Repaired.}")
    parts.append(as_latex(claim.note) or f"Equation ({claim.tag}).")
    assumptions = claim.steps[0].context.assumptions if claim.steps else ()
    if extra := [f"${latex(assumption)}$" for assumption in assumptions if assumption not in standing]:
        parts.append(f"Assuming {' and '.join(extra)}:")
    return " ".join(parts)


def _derived(name: str) -> _Formula:
    value = closed_forms.to_latex(closed_forms.derive(name)[name])
    section = "Closed forms in the two-state example" if name.startswith("example.") else "Closed forms"
    return _Formula(name, section, f"{closed_forms.notation_for(name)} = {value}")


def _under_headings(formulas: list[_Formula]) -> str:
    return "\n".join(
        f"\\subsection*{{{as_latex(section)}}}\n" + "".join(map(_display, its_formulas))
        for section, its_formulas in groupby(formulas, key=lambda formula: formula.section)
    )


def _display(formula: _Formula) -> str:
    tag = formula.tag and rf"\tag{{{formula.tag}}}"
    lines = [f"% {formula.name}", formula.caption, r"\begin{equation*}", formula.mathematics, tag, r"\end{equation*}"]
    return "".join(f"{line}\n" for line in lines if line)


def _macro(formula: _Formula) -> str:
    comment = f"% {formula.caption}\n" if formula.caption else ""
    return f"{comment}\\expandafter\\def\\csname etdformula@{formula.name}\\endcsname{{{formula.mathematics}}}"
