"""Verdicts as Markdown, for Jupyter.

Not as HTML: a saved notebook that is not yet trusted loses its MathML, and 1/2 then reads as 12.
"""

import re

from etd_sym.checking.results import Counterexample, Report, StepResult
from etd_sym.explaining.explanation import Explanation
from etd_sym.report import pieces
from etd_sym.report.controls import spelled_out
from etd_sym.report.escaping import safe_formula
from etd_sym.report.outline import outline, place
from etd_sym.report.paper import SOURCE_CAVEAT, fault
from etd_sym.report.prose import Phrase, phrases
from etd_sym.report.terminal import remark_label
from etd_sym.terms import ReadError, ReadWarning

MOST_STEPS = 30  # past this, the proved ones are only counted

_MARKUP = re.compile(r"[\\`*_\[\]<>$|&#~!]")


def report_markdown(report: Report) -> str:
    whole = outline(report)
    blocks = [f"**{_text(whole.conclusion)}**"]
    if whole.errata:
        errata = (entry.result for entry in whole.errata)
        lines = [
            f"| {_text(each.claim.id)} | {fault(each)} | {_phrases(phrases(each.claim.note))} |" for each in errata
        ]
        unexpected = [error for error in report.errors if not error.expected]
        table = "\n".join(["| line | as printed | why |", "| :-- | :-- | :-- |", *lines])
        return "\n\n".join([*blocks, table, SOURCE_CAVEAT, *map(_remark, unexpected), *map(_remark, report.warnings)])
    rows = [row for entry in whole.entries for row in entry.rows]
    if len(rows) > MOST_STEPS:
        blocks.append("The proved steps are not shown.")
    blocks += [step_markdown(row.step) for row in rows if row.needs_attention or len(rows) <= MOST_STEPS]
    return "\n\n".join([*blocks, *map(_remark, report.errors), *map(_remark, report.warnings)])


def step_markdown(step: StepResult) -> str:
    method = _phrases(pieces.method(step))
    blocks = [f"{_text(step.id)} **{step.verdict}**: {method}", f"$${_math(step.read_as)}$$"]
    blocks += [f"Premise: ${_math(premise)}$" for premise in step.premises]
    blocks += [f"Dropped: {_text(text)}" for text in step.dropped]
    if step.contradiction:
        blocks.append(f"**The checker contradicts itself. Please report this.** {_text(step.contradiction)}")
    if step.counterexample:
        blocks.append(counterexample_markdown(step.counterexample))
    for each in step._suggestions or ():
        blocks += [f"Repair: {_phrases(phrases(each._words))}, and it is proved.", f"$${_math(each.relation)}$$"]
    if step._suggestions == ():
        blocks.append(f"Repair: {_text(step._why_no_suggestion)}.")
    return "\n\n".join(blocks)


def counterexample_markdown(found: Counterexample) -> str:
    shown = pieces.example(found)
    left, right = (f"is ${_math(side)}$" if side else "has no value" for side in (shown.left, shown.right))
    at = ", ".join(f"${_math(value)}$" for value in shown.values)
    if shown.continuation:
        at += f", with {' and '.join(f'${_math(rule)}$' for rule in shown.continuation)} for all other terms"
    opening = f"At {at}, the" if at else "The"
    vector = f" The vector {' gives '.join(f'${_math(each)}$' for each in shown.vector)}." if shown.vector else ""
    return f"> {opening} left side {left} and the right side {right}.{vector}" + " (Abridged.)" * shown.is_abridged


def explanation_markdown(explanation: Explanation) -> str:
    blocks = []
    for step in explanation._steps:
        blocks.append(f"**{_text(step.id)}**: ${_math(step.statement)}$")
        rows = []
        for number, line in enumerate(step.lines, 1):
            quote = "> " * line.place.depth
            for depth, words, formula in line.place.remarks:
                said = [*phrases(words + " "), *[Phrase(formula, "formula")] * bool(formula)]
                rows += ["> " * depth, "> " * depth + _phrases(said)]
            if line.place.remarks or (number > 1 and line.place.depth != step.lines[number - 2].place.depth):
                rows.append("> " * min([line.place.depth, *(depth for depth, *_ in line.place.remarks[-1:])]))
            rows.append(
                f"{quote}{number}. {_phrases([Phrase(line.formula, 'formula'), *phrases(f', by {line.reason}')])}"
            )
        blocks.append("\n".join(map(str.rstrip, rows)).strip())
        blocks.append(_phrases(phrases(step.closing)))
    return "\n\n".join(filter(None, blocks))


def _remark(remark: ReadError | ReadWarning) -> str:
    first, *later = remark.message.split("\n")
    code = "".join(f"\n    {spelled_out(each)}" for each in later)
    return f"{_text(place(remark.location))} **{remark_label(remark)}**: {_text(first)}" + f"\n{code}" * bool(code)


def _phrases(parts: list[Phrase]) -> str:
    return "".join(f"${_in_a_cell(_math(text))}$" if kind == "formula" else _text(text) for text, kind in parts)


def _in_a_cell(formula: str) -> str:
    """A bar would end the cell of a table."""
    return formula.replace(r"\|", r"\Vert{}").replace("|", r"\vert{}")


def _text(words: str) -> str:
    return _MARKUP.sub(lambda sign: f"&#{ord(sign[0])};", spelled_out(re.sub(r"\s+", " ", words)))


def _math(formula: str) -> str:
    return safe_formula(formula).replace("<", r"\lt ").replace(">", r"\gt ").replace(r"\$", "").strip()
