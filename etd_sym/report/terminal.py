"""Results as text for a terminal. The styles drop out when the text is piped."""

from collections.abc import Mapping
from itertools import groupby

from rich.text import Text

from etd_sym.results import ClaimResult, Counterexample, Report, StepResult, Value
from etd_sym.terms import ReadError, Verdict
from etd_sym.tex.printing import plain_name

STYLES = {
    Verdict.PROVED: "green",
    Verdict.PROVED_FOR_SIZES: "cyan",
    Verdict.TESTED: "blue",
    Verdict.UNKNOWN: "yellow",
    Verdict.UNDEFINED: "magenta",
    Verdict.REFUTED: "bold red",
}
INDENT = "    "


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def tally(counts: Mapping[Verdict, int]) -> str:
    """As in "7 steps: 6 proved, 1 refuted"."""
    parts = ", ".join(f"{number} {verdict}" for verdict, number in counts.items())
    return counted(sum(counts.values()), "step") + (f": {parts}" if parts else "")


def value_text(value: Value | int | None) -> str:
    if value is None:
        return "no value"
    return f"[{', '.join(map(value_text, value))}]" if isinstance(value, list) else str(value)


def counterexample_lines(example: Counterexample) -> list[str]:
    values = ", ".join(f"{plain_name(name)} = {value_text(example.values[name])}" for name in example.relevant)
    sides = [f"left     {value_text(example.lhs)}", f"right    {value_text(example.rhs)}"]
    return [f"at       {values}", *sides] if values else sides


def step_details(step: StepResult, all_routes: bool = False) -> list[Text]:
    lines = [Text(f"read as  {step.read_as}", "dim")]
    if step.counterexample:
        lines += map(Text, counterexample_lines(step.counterexample))
    if all_routes or step.contradiction:
        lines += [Text(f"{route}: {outcome}", "dim") for route, outcome in step.routes.items()]
    if step.contradiction:
        lines.append(Text(f"The checker contradicts itself. Please report this. {step.contradiction}", "bold red"))
    return [Text(INDENT) + line for line in lines]


def error_lines(error: ReadError) -> list[Text]:
    label = ("expected error", "dim") if error.expected else ("error", "bold red")
    lines = [Text.assemble(f"{error.location}: ", label, f": {error.message}")]
    if error.source_line.strip():
        # A paragraph is often one long line: show the part around the column.
        start = max(0, error.location.column - 61)
        lines.append(Text(INDENT + error.source_line[start : start + 110].replace("\t", " "), "dim"))
        lines.append(Text(INDENT + " " * (error.location.column - 1 - start) + "^", "red"))
    return lines


def shortfall_lines(report: Report) -> list[Text]:
    return [
        Text(f"{result.claim.location}: {result.claim.id} {shortfall}", "red")
        for result in report._claims
        if (shortfall := result.shortfall(report._required))
    ]


def step_heading(step: StepResult) -> Text:
    verdict = (step.verdict.value, STYLES[step.verdict])
    return Text.assemble(f"{step.file}:{step.line}:{step.column}: {step.id} ", verdict, f": {step.method}")


def step_lines(report: Report, all_routes: bool = False) -> Text:
    """Every step under a `file:line:column:` heading that editors follow, and then the errors."""
    lines = [line for step in report.steps for line in (step_heading(step), *step_details(step, all_routes))]
    return Text("\n").join(lines + [line for error in report.errors for line in error_lines(error)])


def check_text(report: Report, all_routes: bool = False) -> Text:
    summary = tally(report.counts) + "."
    if unexpected := sum(not error.expected for error in report.errors):
        summary += f" {counted(unexpected, 'error')}."
    if report.unchecked_displays:
        summary += f" Not checked: {counted(report.unchecked_displays, 'displayed formula')}."
    return Text("\n").join([step_lines(report, all_routes), Text(), *shortfall_lines(report), Text(summary, "bold")])


def by_section(report: Report) -> list[tuple[str, list[ClaimResult]]]:
    return [(title, list(claims)) for title, claims in groupby(report._claims, lambda result: result.claim.section)]
