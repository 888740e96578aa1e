"""Results as text for a terminal. The styles drop out when the text is piped."""

from collections.abc import Mapping
from itertools import groupby

from rich.text import Text

from etd_sym.checking.results import NOT_RUN, ClaimResult, Counterexample, Report, StepResult, Value
from etd_sym.report.controls import spelled_out
from etd_sym.report.unicode import plain_formula
from etd_sym.terms import ReadError, ReadWarning, Verdict
from etd_sym.tex.printing import plain_name

STYLES = {
    Verdict.PROVED: "green",
    Verdict.PROVED_FOR_SIZES: "cyan",
    Verdict.TESTED: "blue",
    Verdict.UNKNOWN: "yellow",
    Verdict.UNDEFINED: "magenta",
    Verdict.REFUTED: "bold red",
}
REMARK_STYLES = {"error": "bold red", "expected error": "dim", "warning": "bold yellow"}
INDENT = "    "
_TABLE_WIDTH = 100
_CONFIRMING = {"sympy": "confirmed", "mpmath": "holds", "numpy": "agrees"}  # how each route's outcome then starts
_CONTRADICTS = "The checker contradicts itself. Please report this."


def line(*parts: str | tuple[str, str]) -> Text:
    """From words, with or without a style. Every line is made here, since any of them may quote the user's file."""
    styled = (part if isinstance(part, tuple) else (part, "") for part in parts)
    return Text.assemble(*((spelled_out(words), style) for words, style in styled))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def tally(counts: Mapping[Verdict, int]) -> str:
    """As in "7 steps: 6 proved, 1 refuted"."""
    parts = ", ".join(f"{number} {verdict}" for verdict, number in counts.items())
    return counted(sum(counts.values()), "step") + (f": {parts}" if parts else "")


def totals(report: Report) -> list[str]:
    """The tally of steps, and how many errors and warnings there are, if any."""
    remarks = {"error": sum(not error.expected for error in report.errors), "warning": len(report.warnings)}
    return [tally(report.counts), *(counted(number, noun) for noun, number in remarks.items() if number)]


def confirmations(report: Report) -> str:
    """As in "of 7 proved steps, sympy confirmed 6, mpmath 7 and numpy 7"."""
    proved = [step.routes for step in report.steps if step.verdict is Verdict.PROVED]
    sympy, mpmath, numpy = (sum(each[route].startswith(word) for each in proved) for route, word in _CONFIRMING.items())
    return f"of {counted(len(proved), 'proved step')}, sympy confirmed {sympy}, mpmath {mpmath} and numpy {numpy}"


def comparison_lines(report: Report) -> list[Text]:
    if not (compared := report._closed_forms):
        return []
    return [line(compared.detail if compared.agree else (f"{_CONTRADICTS} {compared.detail}", "bold red"))]


def remark_label(remark: ReadError | ReadWarning) -> str:
    if isinstance(remark, ReadWarning):
        return "warning"
    return "expected error" if remark.expected else "error"


def value_text(value: Value | int | None) -> str:
    if value is None:
        return "no value"
    return f"[{', '.join(map(value_text, value))}]" if isinstance(value, list) else str(value)


def counterexample_lines(example: Counterexample) -> list[str]:
    """The plain values on one line, and each table on lines of its own. Terms of sequences may take many."""
    plain = [name for name in example.relevant if name not in example._rows]
    values = [f"{plain_name(name)} = {value_text(example.values[name])}" for name in plain]
    values = _filled_lines(values) if example.continuation or not values else [", ".join(values)]
    for _, names in groupby(example.relevant, lambda name: example._sequence_of.get(name, name)):
        values += _filled_lines([row.text for name in names for row in example._rows.get(name, ())])
    left, right = (
        text or value_text(side) for text, side in zip(example._text_sides, (example.lhs, example.rhs), strict=True)
    )
    at = [f"{'' if number else 'at':9}{text}" for number, text in enumerate(values)]
    then = [f"then     {each.text} for all other terms" for each in example._relevant_continuation]
    lines = [*at, *then, f"left     {left}", f"right    {right}"]
    if vector := example._vector:
        gives = f"{plain_formula(vector.formula)} = {vector.value}"
        lines.append(f"vector   {plain_name(vector.name)} = {vector.text or value_text(vector.entries)} gives {gives}")
    return lines


def _filled_lines(rows: list[str]) -> list[str]:
    lines: list[str] = []
    for row in rows:
        if lines and len(lines[-1]) + len(row) < _TABLE_WIDTH:
            lines[-1] += f", {row}"
        else:
            lines.append(row)
    return lines


def step_details(step: StepResult, all_routes: bool = False) -> list[Text]:
    reading = [f"read as  {step.read_as}", *(f"premise  {premise}" for premise in step.premises)]
    reading += [f"dropped  {' '.join(text.split())}" for text in step.dropped]
    lines = [line((words, "dim")) for words in reading]
    if step.counterexample:
        lines += map(line, counterexample_lines(step.counterexample))
    lines += suggestion_lines(step)
    if all_routes or step.contradiction:
        lines += [line((f"{route}: {outcome}", "dim")) for route, outcome in step.routes.items()]
    if step.contradiction:
        lines.append(line((f"{_CONTRADICTS} {step.contradiction}", "bold red")))
    return [line(INDENT) + each for each in lines]


def suggestion_lines(step: StepResult) -> list[Text]:
    if step._suggestions == ():
        return [line((f"repair   {step._why_no_suggestion}", "dim"))]
    lines = []
    for each in step._suggestions or ():
        lines.append(line(f"repair   {each.change}, and it is ", ("proved", STYLES[Verdict.PROVED])))
        lines += [line(f"{'':9}{each.relation}"), *[line(f"{'':9}if {each.assumption}")] * bool(each.assumption)]
    return lines


def advice_lines(report: Report) -> list[Text]:
    could_be_repaired = any(step.counterexample and step._suggestions is None for step in report.steps)
    return [line(("To look for a repair of each step that fails, add --suggest.", "dim"))] * could_be_repaired


def remark_lines(report: Report, with_expected: bool = True) -> list[Text]:
    """The errors and then the warnings, each with the line that it is about."""
    errors = [error for error in report.errors if with_expected or not error.expected]
    has_lines_to_paste = any("\n" in error.message for error in errors)
    remarks: list[ReadError | ReadWarning] = [*errors, *report.warnings]
    return [each for remark in remarks for each in _remark(remark, not has_lines_to_paste)]


def _remark(remark: ReadError | ReadWarning, quotes_directives: bool) -> list[Text]:
    """The later lines of a message are there to be copied, and a directive that is quoted near them would be too."""
    label, (first, *later) = remark_label(remark), remark.message.split("\n")
    lines = [line(f"{remark.location}: ", (label, REMARK_STYLES[label]), f": {first}")]
    if remark.source_line.strip() and (quotes_directives or "etd:" not in remark.source_line):
        # A paragraph is often one long line: show the part around the column.
        at = remark.location.column - 1
        start = max(0, at - 60)
        before = spelled_out(remark.source_line[start:at].ljust(at - start))
        lines.append(line((INDENT + remark.source_line[start : start + 110], "dim")))
        lines.append(line((INDENT + " " * len(before) + "^", REMARK_STYLES[label])))
    return [*lines, *map(line, later)]


def shortfall_lines(report: Report) -> list[Text]:
    return [
        line((f"{result.claim.location}: {result.claim.id} {shortfall}", "red"))
        for result in report._claims
        if (shortfall := result.shortfall(report._required))
    ]


def step_heading(step: StepResult) -> Text:
    verdict = (step.verdict.value, STYLES[step.verdict])
    return line(f"{step._location}: {step.id} ", verdict, f": {step.method}")


def step_lines(report: Report, all_routes: bool = False) -> Text:
    """Every step under a `file:line:column:` heading that editors follow, and then the errors and warnings."""
    lines = [each for step in report.steps for each in (step_heading(step), *step_details(step, all_routes))]
    return Text("\n").join(lines + remark_lines(report))


def check_text(report: Report, all_routes: bool = False) -> Text:
    summary = ". ".join(totals(report)) + "."
    if report.unchecked_displays:
        summary += f" Not checked: {counted(report.unchecked_displays, 'displayed formula')}."
    lines = [step_lines(report, all_routes), line(), *shortfall_lines(report), *comparison_lines(report)]
    if any(step.verdict is Verdict.PROVED and step.routes.get("sympy", NOT_RUN) != NOT_RUN for step in report.steps):
        lines.append(line(f"{confirmations(report).capitalize()}."))
    return Text("\n").join([*lines, *advice_lines(report), line((summary, "bold"))])


def by_section(report: Report) -> list[tuple[str, list[ClaimResult]]]:
    return [(title, list(claims)) for title, claims in groupby(report._claims, lambda result: result.claim.section)]
