"""The formulas that a report shows, as LaTeX: a step cut at its sign, a counterexample, its definitions."""

import re
from typing import NamedTuple, TypeVar

from etd_sym.checking.results import Counterexample, StepResult
from etd_sym.explaining.notation import definition_behind, needs_no_definition
from etd_sym.report.controls import spelled_out
from etd_sym.report.prose import Phrase
from etd_sym.terms import Apply, Builtin, Claim, Context, Defined, Law, ReadError, ReadWarning, Relation, subterms
from etd_sym.tex.printing import latex

MOST_ROWS = 8
MOST_TABLE_ROWS = 24
MOST_DIGITS = 24

_MATRIX = re.compile(r"\\begin\{pmatrix\} (.*) \\end\{pmatrix\}")
# As in P_π^λ or T^(λ).
_SCRIPTED_NAME = r"(?<= )[^\W\d_](?:[_^](?:[^\W_]|\*|\([^\W_]\)))+(?![^ ,])"
_Item = TypeVar("_Item")


class Example(NamedTuple):
    """A side with no value is None. `others` are the values on which the step does not depend.

    `continuation` says of each sequence among the values what its other terms are. `vector` is empty, or
    gives the vector that shows the failure and then what it makes of the quotient.
    """

    values: list[str]
    others: list[str]
    left: str | None
    right: str | None
    is_abridged: bool
    continuation: list[str]
    vector: list[str]


def method(step: StepResult) -> list[Phrase]:
    """How the verdict was reached, with every step that the proof rests on."""
    text = step.method
    unnamed = [used for used in step.uses if not re.search(_whole_word(used), text)]
    text += f"; rests on {', '.join(unnamed)}" if unnamed else ""
    pattern = "|".join([*map(_whole_word, step.uses), _SCRIPTED_NAME])
    phrases = []
    for position, part in enumerate(re.split(f"({pattern})", text)):
        if part in step.uses:
            phrases.append(Phrase(part, "step"))
        elif position % 2:
            phrases.append(Phrase(part.replace("(", "{(").replace(")", ")}"), "formula"))
        else:
            phrases.append(Phrase(part, "words"))
    return phrases


def _whole_word(word: str) -> str:
    return f"(?<![^ ]){re.escape(word)}(?![^ ,;])"


def sides(step: StepResult) -> tuple[str, str, str]:
    return step._sides


def example(found: Counterexample) -> Example:
    in_full = {name: [row.latex for row in rows] for name, rows in found._rows.items()}
    values = {name: _ends(list(map(_abridged, rows)), r"\ldots", MOST_TABLE_ROWS) for name, rows in in_full.items()}
    for name, value in found._latex_values.items():
        in_full[name], values[name] = [f"{name} = {value}"], [f"{name} = {_abridged(value)}"]
    left, right = (side and _abridged(side) for side in found._latex_sides)
    vector = found._vector
    equations = list(zip((vector.name, vector.formula), vector.latex, strict=True)) if vector else []
    is_cut = (left, right) != found._latex_sides or any(_abridged(value) != value for _, value in equations)
    return Example(
        [row for name in found.relevant for row in values[name]],
        [row for name in found.values if name not in found.relevant for row in values[name]],
        left,
        right,
        is_cut or any(values[name] != in_full[name] for name in found.relevant),
        [each.latex for each in found._relevant_continuation],
        [f"{name} = {_abridged(value)}" for name, value in equations],
    )


def _abridged(value: str) -> str:
    value = re.sub(rf"\d{{{MOST_DIGITS + 1},}}", _leading_digits, value)
    matrix = _MATRIX.fullmatch(value)
    if not matrix:
        return value
    rows = [_ends(row.split(" & "), r"\cdots") for row in matrix[1].split(r" \\ ")]
    dots = [r"\ddots" if entry == r"\cdots" else r"\vdots" for entry in rows[0]]
    return r"\begin{pmatrix} " + r" \\ ".join(map(" & ".join, _ends(rows, dots))) + r" \end{pmatrix}"


def _leading_digits(number: re.Match[str]) -> str:
    digits = number[0]
    return rf"{digits[0]}.{digits[1:9]}\ldots \times 10^{{{len(digits) - 1}}}"


def _ends(items: list[_Item], dots: _Item, most: int = MOST_ROWS) -> list[_Item]:
    return items if len(items) <= most else [*items[:4], dots, *items[-2:]]


def definitions(claim: Claim, in_force: Context) -> dict[str, str]:
    """What each defined name stands for. A pattern is shown at its holes, and an operator at one of its uses."""
    if not claim.steps:
        return {}
    said: list[Relation | Law] = [*in_force.assumptions, *in_force.laws, *(step.relation for step in claim.steps)]
    named: dict[str, Defined | Apply] = {}
    for term in subterms(*(side for each in said for side in each.sides)):
        if isinstance(term, Builtin):
            continue
        if pattern := definition_behind(term, claim.steps[0]):
            named[latex(pattern)] = pattern
        elif isinstance(term, Defined | Apply) and not needs_no_definition(term):
            named[term.name] = term
    return {name: rf"{latex(term)} \doteq {latex(term.body)}" for name, term in named.items()}


def excerpt(remark: ReadError | ReadWarning) -> list[str]:
    """The source before, at and after an error or a warning. A paragraph is often one long line."""
    line, at = remark.source_line, remark.location.column - 1
    return [spelled_out(part) for part in (line[:at][-120:], line[at : at + 1], line[at + 1 :][:120])]
