"""A verdict with its evidence, before it is put into the form that users see."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from etd_sym.checking.results import Counterexample, StepResult
from etd_sym.terms import Assignment, Step, Verdict
from etd_sym.tex.printing import latex_sides, reading


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    method: str
    counterexample: Assignment | None = None
    certificate: Mapping[str, Any] | None = None
    uses: tuple[str, ...] = ()
    routes: Mapping[str, str] = field(default_factory=dict)
    contradiction: str | None = None

    def result(self, step: Step) -> StepResult:
        sides = latex_sides(step.relation, brackets_reach=True)
        return StepResult(
            id=step.id,
            **vars(step.location),
            read_as=str(sides),
            verdict=self.verdict,
            method=self.method,
            counterexample=_described(step, self.counterexample) if self.counterexample else None,
            uses=self.uses,
            routes=self.routes,
            contradiction=self.contradiction,
            _certificate=self.certificate,
            _sides=sides,
            premises=tuple(map(reading, step.premises)),
            dropped=step.dropped,
        )


def _described(step: Step, values: Assignment) -> Counterexample:
    from etd_sym.checking.counterexamples import describe  # exact arithmetic, which a cached run may not need

    return describe(step, values)
