"""What checking found: for a step, for a claim, and for a whole run."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from textwrap import shorten
from typing import Any, NamedTuple

from etd_sym.terms import Claim, Document, Location, ReadError, ReadWarning, Verdict

NOT_RUN = "not run"
"""The outcome of a route that was not needed."""

Value = str | list[Any]
"""Exact numbers as text: a scalar, or lists within lists, one for each index."""


class Written(NamedTuple):
    text: str
    latex: str


class ShowingVector(NamedTuple):
    """A vector at which a formula has a value that the step rules out. `latex` has the entries and the value."""

    name: str
    entries: Value
    formula: str
    value: Value
    latex: tuple[str, str]
    text: str | None  # of entries over tuples

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "entries": self.entries, "formula": self.formula, "value": self.value}


@dataclass(frozen=True)
class Counterexample:
    """Exact values at which a step is false or has no value. A side with no value is None.

    `values` holds every symbol in scope, spelled as it was declared; `relevant` names those that matter. The first
    terms of a sequence are among the values, and `continuation` says for each sequence what all its other terms are.
    """

    values: Mapping[str, Value | int]
    lhs: Value | None
    rhs: Value | None
    relevant: tuple[str, ...]
    _latex_values: Mapping[str, str] = field(repr=False)
    _latex_sides: tuple[str | None, str | None] = field(repr=False)
    _rows: Mapping[str, tuple[Written, ...]] = field(default_factory=dict, repr=False)  # of each table or function
    _text_sides: tuple[str | None, str | None] = field(default=(None, None), repr=False)  # if they are over tuples
    continuation: Mapping[str, str] = field(default_factory=dict)
    _sequence_of: Mapping[str, str] = field(default_factory=dict, repr=False)  # each term among the values
    _relevant_continuation: tuple[Written, ...] = field(default=(), repr=False)
    _vector: ShowingVector | None = field(default=None, repr=False)

    @property
    def vector(self) -> dict[str, Any] | None:
        """The vector that shows a bound on a quadratic form, an eigenvalue or an induced norm to fail."""
        return self._vector.to_json() if self._vector else None

    def to_json(self) -> dict[str, Any]:
        rest: dict[str, Any] = {"continuation": dict(self.continuation)} if self.continuation else {}
        rest |= {"vector": self.vector} if self.vector else {}
        return {"values": dict(self.values), "lhs": self.lhs, "rhs": self.rhs} | rest

    def __str__(self) -> str:
        from etd_sym.report.terminal import counterexample_lines

        return "\n".join(counterexample_lines(self))

    def __repr__(self) -> str:
        line = "; ".join(str(self).splitlines())
        return f"<Counterexample {shorten(line, 200)}>"

    def _repr_markdown_(self) -> str:
        from etd_sym.report.markdown import counterexample_markdown

        return counterexample_markdown(self)


@dataclass(frozen=True)
class Suggestion:
    """One edit after which a step is proved: its `relation` in LaTeX, and the `assumption` to add, if any."""

    _words: str  # with the mathematics between dollar signs
    relation: str
    assumption: str | None

    @property
    def change(self) -> str:
        from etd_sym.report.prose import as_plain_text

        return as_plain_text(self._words)

    def to_json(self) -> dict[str, str | None]:
        return {"change": self.change, "relation": self.relation, "assumption": self.assumption}


@dataclass(frozen=True)
class StepResult:
    """The verdict on one relation sign.

    `uses` names the earlier steps that its proof cites, and `routes` says what each route found. `premises` are the
    relations of the formula that were taken as hypotheses, and `dropped` is the text beside it that played no part.
    """

    id: str
    file: str
    line: int
    column: int
    read_as: str
    verdict: Verdict
    method: str
    counterexample: Counterexample | None
    uses: tuple[str, ...]
    routes: Mapping[str, str]
    contradiction: str | None
    _certificate: Mapping[str, Any] | None = field(repr=False, compare=False)
    _sides: tuple[str, str, str] = field(repr=False, compare=False)  # `read_as`, as left side, sign and right side
    premises: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    cell: int | None = None  # of a notebook
    _suggestions: tuple[Suggestion, ...] | None = field(default=None, repr=False)  # None if none were looked for

    @property
    def suggestions(self) -> list[dict[str, str | None]]:
        """Under `suggest`, up to three edits after which a refuted or undefined step is proved, the smallest first."""
        return [each.to_json() for each in self._suggestions or ()]

    @property
    def _why_no_suggestion(self) -> str:
        return self.routes.get("repairs", "no single edit was found after which it is proved")

    @property
    def _location(self) -> Location:
        return Location(self.file, self.line, self.column, self.cell)

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            **self._location.to_json(),
            **{key: getattr(self, key) for key in ("read_as", "method", "contradiction")},
            "verdict": self.verdict.value,
            "counterexample": self.counterexample and self.counterexample.to_json(),
            "uses": list(self.uses),
            "routes": dict(self.routes),
            "premises": list(self.premises),
            "dropped": list(self.dropped),
            "suggestions": self.suggestions,
        }

    def __str__(self) -> str:
        from etd_sym.report.terminal import step_details, step_heading

        return "\n".join(line.plain for line in (step_heading(self), *step_details(self)))

    def __repr__(self) -> str:
        return f"<StepResult {self.id} {self.verdict}: {self.method}>"

    def _repr_markdown_(self) -> str:
        from etd_sym.report.markdown import step_markdown

        return step_markdown(self)


@dataclass(frozen=True)
class ClaimResult:
    position: int  # of its document, among those that were named
    document: str  # that file, which may have input the claim's own
    claim: Claim
    steps: tuple[StepResult, ...]
    errors: tuple[ReadError, ...] = ()
    warnings: tuple[ReadWarning, ...] = ()

    @property
    def verdict(self) -> Verdict | None:
        """That of the worst step, or None for a claim that could not be read in full."""
        verdicts = [] if self.errors else [step.verdict for step in self.steps]
        return max(verdicts, key=lambda verdict: verdict.rank, default=None)

    @property
    def outcome(self) -> str:
        """The verdict, or why there is none."""
        return self.verdict or ("cannot be read in part" if self.steps else "cannot be read")

    @property
    def is_erratum(self) -> bool:
        """Whether the claim is kept for the record as one that is known not to hold as written."""
        return self.claim.expects_error or self.claim.expects_counterexample

    def shortfall(self, required: Verdict) -> str | None:
        """How the claim misses what it expects, or else the required verdict."""
        if self.verdict is None:
            return None if self.claim.expects_error else self.outcome
        if self.claim.expects_error:
            return f"expected an error, but it can be read, and is {self.verdict}"
        expected = self.claim.expected
        if not expected:
            return None if self.verdict.rank <= required.rank else f"is {self.verdict}"
        found = (self.verdict,) if len(expected) == 1 else tuple(step.verdict for step in self.steps)
        return None if found == expected else f"expected {', '.join(expected)}, but got {', '.join(found)}"


class Comparison(NamedTuple):
    """Of sympy's closed forms with the numpy implementation."""

    agree: bool
    detail: str


@dataclass(frozen=True)
class Report:
    """The outcome of `check` or `verify`. `str(report)` is what the command prints."""

    _claims: tuple[ClaimResult, ...] = field(repr=False)
    errors: tuple[ReadError, ...]
    unchecked_displays: int = 0
    _required: Verdict = field(default=Verdict.TESTED, repr=False)
    warnings: tuple[ReadWarning, ...] = ()
    _strict: bool = field(default=False, repr=False)
    _documents: tuple[Document, ...] = field(default=(), repr=False, compare=False)
    _uses_cache: bool = field(default=False, repr=False, compare=False)
    _closed_forms: Comparison | None = field(default=None, repr=False)

    @property
    def steps(self) -> tuple[StepResult, ...]:
        return tuple(step for claim in self._claims for step in claim.steps)

    def __getitem__(self, step_id: str) -> StepResult:
        """The step with an ID such as "energy.2"."""
        for step in self.steps:
            if step.id == step_id:
                return step
        raise KeyError(f"no step is called {step_id}; the steps are {', '.join(step.id for step in self.steps)}")

    def __contains__(self, step_id: object) -> bool:
        return any(step.id == step_id for step in self.steps)

    def __iter__(self) -> Iterator[StepResult]:
        return iter(self.steps)

    @property
    def counts(self) -> dict[Verdict, int]:
        """How many steps got each verdict, the best first."""
        counted = Counter(step.verdict for step in self.steps)
        return {verdict: counted[verdict] for verdict in Verdict if counted[verdict]}

    @property
    def exit_status(self) -> int:
        """0 if all is well, 1 if a step falls short, 2 if something cannot be read, 3 if the routes contradict.

        In a strict check, a warning gives 1.
        """
        if any(step.contradiction for step in self.steps) or (self._closed_forms and not self._closed_forms.agree):
            return 3
        if any(not error.expected for error in self.errors):
            return 2
        if self._strict and self.warnings:
            return 1
        return int(any(claim.shortfall(self._required) for claim in self._claims))

    @property
    def ok(self) -> bool:
        return self.exit_status == 0

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return {
            "steps": [step.to_json() for step in self.steps],
            "errors": [
                error.location.to_json() | {"message": error.message, "claim": error.claim, "expected": error.expected}
                for error in self.errors
            ],
            "warnings": [warning.location.to_json() | {"message": warning.message} for warning in self.warnings],
            "unchecked_displays": self.unchecked_displays,
            "exit_status": self.exit_status,
            "closed_forms": self._closed_forms and self._closed_forms._asdict(),
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a report to pass on: one HTML page or a LaTeX appendix, as the path ends in .html or .tex."""
        from etd_sym.report.saving import save

        save(self, path)

    def save_certificates(self, path: str | os.PathLike[str]) -> None:
        """Write the certificates of the steps that the kernel proved, for `replay`."""
        from etd_sym.certificates import save

        steps = ((claim.document, step) for claim in self._claims for step in claim.steps)
        found = ((document, step.id, step._certificate) for document, step in steps if step._certificate)
        save(path, found, self._documents)

    def __str__(self) -> str:
        from etd_sym.report.terminal import check_text

        return check_text(self).plain

    def __repr__(self) -> str:
        from etd_sym.report.terminal import totals

        return f"<Report of {'; '.join(totals(self))}>"

    def _repr_markdown_(self) -> str:
        from etd_sym.report.markdown import report_markdown

        return report_markdown(self)
