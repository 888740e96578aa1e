"""What a report says and in which order, whatever form it takes."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from functools import reduce
from itertools import groupby
from pathlib import Path

from etd_sym.checking.results import ClaimResult, Report, StepResult
from etd_sym.report import paper, pieces
from etd_sym.report.declarations import unused
from etd_sym.report.terminal import totals
from etd_sym.shipped import PAPER, PROOFS
from etd_sym.terms import Claim, Context, Location, ReadError, ReadWarning, Verdict

PAPER_TITLE = "Emphatic TD Bellman Operator is a Contraction"
MEANINGS = {
    Verdict.PROVED: "true at every size that the assumptions allow",
    Verdict.PROVED_FOR_SIZES: "proved only at the sizes named, with no counterexample found at others",
    Verdict.TESTED: "no counterexample was found, and no proof",
    Verdict.UNKNOWN: "neither proved nor tested",
    Verdict.UNDEFINED: "a side has no value in a case that the assumptions allow",
    Verdict.REFUTED: "false, with a counterexample",
}


@dataclass
class Row:
    """One step. `cited` has the anchors of the steps that it uses, where they are in the report."""

    step: StepResult
    anchor: str
    continues: bool = False
    is_continued: bool = False
    cited: dict[str, str] = field(default_factory=dict)

    @property
    def needs_attention(self) -> bool:
        return self.step.verdict is not Verdict.PROVED or bool(self.step.contradiction)


@dataclass
class ClaimEntry:
    """One claim. `new_definitions` are those that differ from what the report last gave for their names."""

    result: ClaimResult
    anchor: str
    rows: list[Row]
    shortfall: str | None
    context: Context | None  # without the premises, which each step shows for itself
    definitions: dict[str, str]
    new_definitions: list[str] = field(default_factory=list)
    repairs: list[ClaimEntry] = field(default_factory=list)

    @property
    def remarks(self) -> list[ReadError | ReadWarning]:
        return [*self.result.errors, *self.result.warnings]

    def beyond(self, standing: Context) -> Context:
        """What is in force here, and not throughout."""
        return _without(self.context or Context(), standing)

    @property
    def needs_attention(self) -> bool:
        return bool(self.shortfall or self.remarks) or any(row.needs_attention for row in self.rows)


@dataclass
class FilePart:
    """One document, with its claims under the titles of their sections. `standing` is in force in all of them."""

    title: str
    counts: dict[Verdict, int]
    sections: list[tuple[str, list[ClaimEntry]]]
    standing: Context

    @property
    def needs_attention(self) -> bool:
        return any(entry.needs_attention for _, entries in self.sections for entry in entries)


@dataclass
class Outline:
    """`remarks` are the errors and warnings that no claim shows. Only a report on the whole paper has `errata`."""

    title: str
    conclusion: str
    parts: list[FilePart]
    entries: list[ClaimEntry]
    remarks: list[ReadError | ReadWarning]
    unchecked_displays: int
    errata: list[ClaimEntry] = field(default_factory=list)

    @property
    def flagged(self) -> list[ClaimEntry]:
        """The claims that need attention, apart from the errata."""
        errata = {erratum.anchor for erratum in self.errata}
        return [entry for entry in self.entries if entry.needs_attention and entry.anchor not in errata]

    @property
    def verdicts(self) -> list[Verdict]:
        return [verdict for verdict in Verdict if any(verdict in part.counts for part in self.parts)]


def outline(report: Report) -> Outline:
    hidden = {
        position: unused(document, [result.claim for result in report._claims if result.position == position])
        for position, document in enumerate(report._documents)
    }
    entries = [
        _entry(result, number, report._required, hidden.get(result.position, Context()))
        for number, result in enumerate(report._claims, 1)
    ]
    documents = [list(group) for _, group in groupby(entries, lambda entry: entry.result.position)]
    is_paper = _is_whole_paper(report)
    # What goes beyond the paper cites the paper. Elsewhere, the same ID in another file may be another claim.
    for linked in [entries] if is_paper else documents:
        _link(linked)
        _introduce_definitions(linked)
    shown = {remark for entry in entries for remark in entry.remarks}
    remarks: list[ReadError | ReadWarning] = [*report.errors, *report.warnings]
    remarks = [remark for remark in remarks if remark not in shown]
    parts = [_part(report, its_entries) for its_entries in documents]
    whole = Outline("Proof check", _conclusion(report), parts, entries, remarks, report.unchecked_displays)
    return _as_paper(whole, report) if is_paper else whole


def place(location: Location | StepResult) -> str:
    return str(Location(_file_name(location.file), location.line, location.column, location.cell))


def _file_name(file: str) -> str:
    """Where the package is installed means nothing to a reader."""
    return Path(file).name if Path(file).parent == PROOFS else file


def _entry(result: ClaimResult, number: int, required: Verdict, hidden: Context) -> ClaimEntry:
    written = {step.id: step for step in result.claim.steps}
    rows: list[Row] = []
    for position, step in enumerate(result.steps, 1):
        # The step before is missing if it cannot be read, or if the run was interrupted.
        follows = bool(rows) and _number(step) == _number(rows[-1].step) + 1
        continues = follows and written[step.id].continues
        if continues:
            rows[-1].is_continued = True
        rows.append(Row(step, f"step-{number}-{position}", continues))
    context = _in_force(result.claim, hidden)
    definitions = pieces.definitions(result.claim, context or Context())
    return ClaimEntry(result, f"claim-{number}", rows, result.shortfall(required), context, definitions)


def _number(step: StepResult) -> int:
    return int(step.id.rpartition(".")[2])


def _link(entries: list[ClaimEntry]) -> None:
    earlier: dict[str, str] = {}
    for entry in entries:
        entry.repairs = [other for other in entries if entry.result.claim.id in other.result.claim.repairs]
        for row in entry.rows:
            row.cited = {used: earlier[used] for used in row.step.uses if used in earlier}
            earlier[row.step.id] = row.anchor


def _introduce_definitions(entries: list[ClaimEntry]) -> None:
    given: dict[str, str] = {}
    for entry in entries:
        entry.new_definitions = [text for name, text in entry.definitions.items() if given.get(name) != text]
        given |= entry.definitions


def _part(report: Report, entries: list[ClaimEntry]) -> FilePart:
    counts = replace(report, _claims=tuple(entry.result for entry in entries)).counts
    sections = [(title, list(group)) for title, group in groupby(entries, lambda entry: entry.result.claim.section)]
    return FilePart(_file_name(entries[0].result.document), counts, sections, _shared(entries))


def _in_force(claim: Claim, hidden: Context) -> Context | None:
    if not claim.steps:
        return None
    first = claim.steps[0]
    assumptions = first.context.assumptions
    return _without(replace(first.context, assumptions=assumptions[: len(assumptions) - len(first.premises)]), hidden)


def _without(context: Context, other: Context) -> Context:
    parts = ((getattr(context, part.name), getattr(other, part.name)) for part in fields(Context))
    return Context(*(tuple(each for each in own if each not in theirs) for own, theirs in parts))


def _shared(entries: list[ClaimEntry]) -> Context:
    contexts = [entry.context for entry in entries if entry.context] or [Context()]
    return reduce(lambda shared, other: _without(shared, _without(shared, other)), contexts)


def _conclusion(report: Report) -> str:
    sentences = totals(report)
    if report.exit_status == 3:
        sentences.append("The checker contradicts itself, so do not rely on this report")
    return " ".join(f"{sentence}." for sentence in sentences)


def _is_whole_paper(report: Report) -> bool:
    """Nothing may be concluded from a part of it."""
    if tuple(dict.fromkeys(Path(result.document) for result in report._claims)) != PAPER:
        return False
    written = [(claim.id, len(claim.steps)) for document in report._documents for claim in document.claims]
    return written == [(result.claim.id, len(result.steps)) for result in report._claims]


def _as_paper(whole: Outline, report: Report) -> Outline:
    errata = {result.claim.id for result in paper.confirmed_errata(paper.paper_and_beyond(report)[0])}
    own, beyond = whole.parts
    return replace(
        whole,
        title=f"A check of “{PAPER_TITLE}”",
        conclusion=paper.conclusion(report),
        parts=[replace(own, title="The paper"), replace(beyond, title="Beyond the paper")],
        errata=[entry for entry in whole.entries if entry.result.claim.id in errata],
    )
