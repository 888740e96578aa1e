"""What `etd-sym latex` prints: the formulas of the paper, regenerated from checked terms and from derivations."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby, product
from pathlib import Path
from typing import Any, Literal

from etd_sym.arguments import require_each
from etd_sym.emphatic import closed_forms
from etd_sym.errors import InputError
from etd_sym.report import displays
from etd_sym.report.declarations import declarations
from etd_sym.report.prose import as_latex
from etd_sym.shipped import PAPER
from etd_sym.terms import Apply, Claim, Context, Defined, Definition, Document, Relation, Term, Transpose, subterms
from etd_sym.tex.document import read_file
from etd_sym.tex.printing import latex, latex_sides

Form = Literal["fragment", "standalone", "macros"]

_LONGEST_LINE = 110  # characters of LaTeX

_TAG = re.compile(r"\\tag\{[^{}]*\}")
_SIZES = re.compile(r"\b[A-Za-z](?: × [A-Za-z])?\b")

_STANDALONE = r"""\documentclass{article}
\usepackage{amsmath, amssymb}
\setlength{\parindent}{0pt}
\raggedright
\addtolength{\textwidth}{3cm}
\addtolength{\oddsidemargin}{-1.5cm}
\addtolength{\textheight}{3cm}
\addtolength{\topmargin}{-1.5cm}
\begin{document}
\section*{The formulas of emphatic TD}
The numbers are those of \emph{Emphatic TD Bellman Operator is a Contraction}, by Hallak, Tamar and Mannor
(arXiv:1508.03411). A line marked ``as printed'' is not right as it stands, and its repair follows. We worked from a
text conversion, so some slips may be the conversion's.

\subsection*{Assumptions}
There are $S$ states and $n$ features. Unless a formula says otherwise, the following holds throughout. A relation
between vectors or matrices is meant entry by entry, and a definition made for one section ends with it.
\begin{quote}
%s
\end{quote}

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
    """`in_parts` replaces a display that might not fit the page. `rests_on` names the definitions that it uses."""

    name: str
    section: str
    mathematics: str
    tag: str = ""
    caption: str = ""
    in_parts: str = ""
    rests_on: tuple[str, ...] = ()


def formulas_latex(*names: str, form: Form = "fragment", states: int | None = None) -> str:
    r"""LaTeX for the named claims and definitions of the paper, and quantities of `derive`; with no name, all of them.

    `form` is "fragment", "standalone" for a whole document, or "macros" for a file to \input.
    `states` is as in `derive`.

    >>> print(formulas_latex("example.ratio_limit").splitlines()[2])
    \lim_{\epsilon \to 0} \frac{\|P_\pi v\|_f^2}{\|v\|_f^2} = \frac{1}{\gamma}
    """
    require_each("name", names, str, "a string")
    if form not in ("fragment", "standalone", "macros"):
        raise InputError(f"the form must be fragment, standalone or macros, not {form!r}")
    closed_forms.require_states(states)
    documents = [_read(path) for path in PAPER]
    standing = min((step.context for claim in documents[0].claims for step in claim.steps), key=_extent)
    written = {formula.name: formula for formula in _written_formulas(documents, standing)}
    # A definition with a number goes by that too, unless a claim has the name.
    numbered = {f"eq{each.tag}": each for each in written.values() if each.tag and each.name.startswith("define-")}
    aliases = {name: replace(each, name=name) for name, each in numbered.items() if name not in written}
    everything = [*written, *closed_forms.NAMES]
    for name in names:
        if name not in everything and name not in aliases:
            raise InputError(f"there is no formula named {name!r}; choose from {', '.join([*aliases, *everything])}")
    wanted = names or ([*everything, *aliases] if form == "macros" else everything)
    formulas = [written.get(name) or aliases.get(name) or _derived(name, states) for name in dict.fromkeys(wanted)]
    if form == "macros":
        return _MACROS % "\n".join(map(_macro, formulas))
    if form == "fragment":
        return "\n".join(map(_display, formulas)) if names else _under_headings(formulas)
    return _STANDALONE % (_assumptions(standing), _under_headings(_defined(formulas, written) if names else formulas))


def equations(name: str, value: Any) -> str:
    """That `name` equals a sympy value, entry by entry and broken across lines if the page needs that."""
    if not value.is_Matrix:
        return displays.exact(name, value)
    if value.cols == 1:
        return "\n".join(displays.exact_column(name, value))
    places = product(range(value.rows), range(value.cols))
    return "\n".join(
        displays.exact(f"[{name}]_{{{row + 1},{column + 1}}}", value[row, column]) for row, column in places
    )


@cache
def _read(path: Path) -> Document:
    document = read_file(path)
    for error in document.errors:
        if not error.expected:
            raise InputError(f"the paper's proof files cannot be read: {error}")
    return document


def _extent(context: Context) -> int:
    return len(context.symbols) + len(context.assumptions)


def _written_formulas(documents: list[Document], standing: Context) -> Iterator[_Formula]:
    """In the order of the proof files, of which the notation is the first."""
    notation = documents[0].definitions[0].location.file
    claims = [claim for document in documents for claim in document.claims]
    definitions = dict.fromkeys(each for document in documents for each in document.definitions)
    files = list(dict.fromkeys([notation, *(claim.location.file for claim in claims)]))
    parts: list[Definition | Claim] = [*definitions, *claims]
    parts.sort(key=lambda part: (files.index(part.location.file), part.location.line))
    latest: dict[Term | str, str] = {}
    namesakes: Counter[str] = Counter()
    for part in parts:
        if isinstance(part, Claim):
            used = subterms(*(side for step in part.steps for side in step.relation.sides), *_assumed(part))
            rests_on = tuple(latest[key] for term in used if (key := _key(term)) in latest)
            yield replace(_claim(part, standing, part in documents[0].claims), rests_on=rests_on)
        else:
            formula = _definition(part, part.location.file != notation)
            namesakes[formula.name] += 1
            if namesakes[formula.name] > 1:
                formula = replace(formula, name=f"{formula.name}-{namesakes[formula.name]}")
            rests_on = tuple(latest[key] for term in subterms(part.name)[:-1] if (key := _key(term)) in latest)
            latest[_key(part.name)] = formula.name
            yield replace(formula, rests_on=rests_on)


def _key(term: Term) -> Term | str:
    """An operator is the same whatever it is applied to."""
    return term.name if isinstance(term, Apply) else term


def _assumed(claim: Claim) -> list[Term]:
    return [side for step in claim.steps[:1] for assumption in step.context.assumptions for side in assumption.sides]


def _defined(formulas: list[_Formula], written: dict[str, _Formula]) -> list[_Formula]:
    """Each after the definitions that it uses, but for those that have just been given."""
    shown: list[_Formula] = []
    meanings: dict[str, tuple[str, str]] = {}
    for formula in formulas:
        for each in (*(each for name, each in written.items() if name in formula.rests_on), formula):
            symbol, _, body = each.mathematics.partition(r"\doteq")
            meaning = body, each.caption and formula.section  # a local definition has a caption
            if each is formula or meanings.get(symbol) != meaning:
                shown.append(replace(each, section=formula.section))
                meanings[symbol] = meaning
    return shown


def _assumptions(standing: Context) -> str:
    items = [f"{names}: {kind}" for names, kind in _declarations(standing)]
    return " \\\\\n".join([*items, ", ".join(_chained(standing.assumptions))])


def _declarations(context: Context) -> list[tuple[str, str]]:
    return [(f"${names}$", as_latex(_SIZES.sub(r"$\g<0>$", kind))) for names, kind in declarations(context)]


def _chained(relations: tuple[Relation, ...]) -> list[str]:
    """0 < x and x < 1 become 0 < x < 1."""
    chains: list[str] = []
    for position, relation in enumerate(relations):
        left, sign, right = latex_sides(relation)
        goes_on = position and relations[position - 1].right == relation.left
        chains.append(f"{chains.pop() if goes_on else left} {sign} {right}")
    return [f"${chain}$" for chain in chains]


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


def _claim(claim: Claim, standing: Context, is_of_the_paper: bool) -> _Formula:
    """A line that cannot be read has no term, so it is quoted."""
    mathematics = _aligned(claim) if claim.steps else _TAG.sub("", claim.source).rstrip(" .,\n")
    return _Formula(claim.id, claim.section, mathematics, claim.tag, _caption(claim, standing, is_of_the_paper))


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


def _caption(claim: Claim, standing: Context, is_of_the_paper: bool) -> str:
    """Whether the line is an erratum or a repair, its note, and what it assumes beyond the notation."""
    parts = []
    if claim.expected or claim.expects_error:
        parts.append(r"\textbf{As printed.}" if is_of_the_paper else r"\textbf{False.}")
    if claim.repairs:
        parts.append(r"\textbf{Repaired.}")
    parts.append(as_latex(claim.note) or f"Equation ({claim.tag}).")
    if not claim.steps:
        return " ".join(parts)
    context = claim.steps[0].context
    used = subterms(*(side for step in claim.steps for side in step.relation.sides), *_assumed(claim))
    own = Context(tuple(symbol for symbol in context.symbols if symbol in used and symbol not in standing.symbols))
    if kinds := [f"{names} ({kind})" for names, kind in _declarations(own) if kind != "real"]:
        parts.append(f"With {' and '.join(kinds)}.")
    if extra := _chained(tuple(each for each in context.assumptions if each not in standing.assumptions)):
        parts.append(f"Assuming {' and '.join(extra)}:")
    return " ".join(parts)


def _derived(name: str, states: int | None) -> _Formula:
    value, notation = closed_forms.derive(name, states=states)[name], closed_forms.notation_for(name)
    formula = _Formula(name, "Closed forms", f"{notation} = {closed_forms.to_latex(value)}")
    if name.startswith("example."):
        return replace(formula, section="Closed forms in the two-state example")
    if not states or not any(symbol.name.startswith("p_") for symbol in value.free_symbols):
        return formula
    caption = rf"For $S = {states}$, with $p_{{jk}} = P_\pi(j, k)$, $d_j = d_\mu(j)$ and $i_j = i(j)$:"
    return replace(formula, caption=caption, in_parts=equations(notation, value))


def _under_headings(formulas: list[_Formula]) -> str:
    return "\n".join(
        f"\\subsection*{{{as_latex(section)}}}\n" + "".join(map(_display, its_formulas))
        for section, its_formulas in groupby(formulas, key=lambda formula: formula.section)
    )


def _display(formula: _Formula) -> str:
    tag = formula.tag and rf"\tag{{{formula.tag}}}"
    whole = [r"\begin{equation*}", formula.mathematics, tag, r"\end{equation*}"]
    lines = [f"% {formula.name}", formula.caption, *([formula.in_parts] if formula.in_parts else whole)]
    return "".join(f"{line}\n" for line in lines if line)


def _macro(formula: _Formula) -> str:
    comment = f"% {formula.caption}\n" if formula.caption else ""
    return f"{comment}\\expandafter\\def\\csname etdformula@{formula.name}\\endcsname{{{formula.mathematics}}}"
