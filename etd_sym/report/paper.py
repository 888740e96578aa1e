"""What `etd-sym verify` prints: a table by equation, the errata, and a summary for a newcomer."""

from dataclasses import replace

from rich.text import Text

from etd_sym.checking.results import ClaimResult, Report
from etd_sym.report.prose import as_plain_text
from etd_sym.report.terminal import (
    INDENT,
    STYLES,
    advice_lines,
    by_section,
    comparison_lines,
    confirmations,
    counted,
    line,
    remark_lines,
    shortfall_lines,
    step_details,
    suggestion_lines,
    tally,
)
from etd_sym.terms import Verdict

SOURCE_CAVEAT = "These lines were read from a text conversion of the paper, so some slips may be the conversion's."
THE_CHECKS = "sympy works with symbols at small sizes, mpmath and numpy with numbers; --all-routes says which."


def paper_text(report: Report, verbose: bool = False, all_routes: bool = False) -> Text:
    """For a report on the whole paper. Nothing may be concluded from a part of it."""
    paper, beyond = paper_and_beyond(report)
    remarks = remark_lines(report, with_expected=False)
    table, more = (_table(part, verbose, all_routes) for part in (paper, beyond))
    return Text("\n").join([*table, *_errata(paper), *more, *remarks, *_summary(report)])


def paper_and_beyond(report: Report) -> tuple[Report, Report]:
    """The first document is the paper, and any other goes beyond it."""
    own = tuple(result for result in report._claims if result.position == 0)
    return replace(report, _claims=own), replace(report, _claims=report._claims[len(own) :])


def equation_number(result: ClaimResult) -> str:
    return f"({result.claim.tag})" if result.claim.tag else ""


def repairs_of(erratum: ClaimResult, report: Report) -> list[ClaimResult]:
    return [result for result in report._claims if erratum.claim.id in result.claim.repairs]


def confirmed_errata(report: Report) -> list[ClaimResult]:
    """An erratum counts only once checking has borne it out."""
    return [result for result in report._claims if result.is_erratum and not result.shortfall(report._required)]


def fault(erratum: ClaimResult) -> str:
    return {Verdict.REFUTED: "false", None: "cannot be read"}.get(erratum.verdict, "can be undefined")


def conclusion(report: Report) -> str:
    """Says no more than the weakest verdict outside the errata allows."""
    if not report.ok:
        return "The check did not come out as recorded, so nothing is concluded about the paper."
    paper, _ = paper_and_beyond(report)
    verdicts = [step.verdict for result in paper._claims if not result.is_erratum for step in result.steps]
    if set(verdicts) == {Verdict.PROVED}:
        return f"The theorems stand: all {len(verdicts)} steps of the repaired paper are proved."
    return (
        f"The theorems stand as far as they were checked: of the repaired paper's {len(verdicts)} steps, "
        f"{verdicts.count(Verdict.PROVED)} are proved, and no counterexample was found to the others."
    )


def _table(report: Report, verbose: bool, all_routes: bool) -> list[Text]:
    id_width = max((len(step.id) for step in report.steps), default=0)
    verdict_width = max(map(len, report.counts), default=0)
    lines = []
    for title, results in by_section(report):
        lines.append(line((as_plain_text(title), "bold")))
        for result in results:
            number = equation_number(result)
            if result.errors:
                lines.append(line(f"  {number:5}{result.claim.id:{id_width}}  {result.outcome} as printed"))
            for step in result.steps:
                verdict = (f"{step.verdict:{verdict_width}}", STYLES[step.verdict])
                lines.append(line(f"  {number:5}{step.id:{id_width}}  ", verdict, f"  {step.method}"))
                if verbose or all_routes or step.contradiction:
                    lines += [line(INDENT) + each for each in step_details(step, all_routes)]
                elif not (result.is_erratum and result.position == 0):  # the errata show theirs
                    lines += [line(INDENT * 2) + each for each in suggestion_lines(step)]
                number = ""
        lines.append(line())
    return lines


def _note(result: ClaimResult) -> str:
    return as_plain_text(result.claim.note)


def _errata(report: Report) -> list[Text]:
    lines = []
    for number, erratum in enumerate(confirmed_errata(report), 1):
        lines.append(line((f"Erratum {number}, {erratum.claim.id}", "bold"), f": {_note(erratum)}"))
        lines += [line(f"  cannot be read: {error.message}") for error in erratum.errors]
        for step in erratum.steps:
            if step.counterexample:
                lines.append(line(f"  {step.id} is ", (step.verdict.value, STYLES[step.verdict])))
                lines += step_details(step)
        for repair in repairs_of(erratum, report):
            lines.append(line(f"  repair, {repair.claim.id} ({repair.outcome}): {_note(repair)}"))
        lines.append(line())
    return lines


def _summary(report: Report) -> list[Text]:
    paper, beyond = paper_and_beyond(report)
    lines = [line(("Summary", "bold")), line(f"The paper, {tally(paper.counts)}.")]
    lines += [line(f"Beyond the paper, {tally(beyond.counts)}."), *shortfall_lines(report)]
    lines += [line(f"In the paper, {confirmations(paper)}."), line(f"Beyond it, {confirmations(beyond)}.")]
    lines += [line(THE_CHECKS), *comparison_lines(report)]
    if errata := confirmed_errata(paper):
        lines.append(line(f"Not right as printed, {counted(len(errata), 'line')}, each repaired above:"))
        lines += [line(f"  {erratum.claim.id} ({fault(erratum)}): {_note(erratum)}") for erratum in errata]
        lines.append(line(SOURCE_CAVEAT))
    return [*lines, *advice_lines(report), line((conclusion(report), "bold"))]
