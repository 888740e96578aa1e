"""Runs the routes on one step, gives it its verdict, and holds the routes against each other."""

from functools import cached_property
from typing import NamedTuple

from etd_sym.counterexamples import describe
from etd_sym.evaluate.crosscheck import CrossCheck, cross_check
from etd_sym.fixed.route import FixedResult, decide, has_fixed_sizes
from etd_sym.refute.sampling import witnesses
from etd_sym.refute.search import Finding, confirm, long_search, quick_search, shrink
from etd_sym.results import StepResult
from etd_sym.terms import Step, Verdict
from etd_sym.tex.printing import latex

NO_VALUES = "no values were found that meet the assumptions; they may contradict each other"


class Decision(NamedTuple):
    verdict: Verdict
    method: str
    finding: Finding | None = None


def judge(step: Step, all_routes: bool = False) -> StepResult:
    routes = _Routes(step)
    decision = routes.decision()
    if all_routes and routes.values:
        routes.run_the_rest()
    contradiction = routes.contradiction(decision) if routes.values else None
    if contradiction:
        decision = Decision(Verdict.UNKNOWN, "the routes contradict each other")
    return StepResult(
        id=step.id,
        **vars(step.location),
        read_as=latex(step.relation),
        verdict=decision.verdict,
        method=decision.method,
        counterexample=decision.finding and describe(step, decision.finding.assignment),
        routes=routes.outcomes(decision),
        contradiction=contradiction,
        _step=step,
    )


class _Routes:
    """Each route runs at most once, when it is first asked."""

    def __init__(self, step: Step):
        self.step = step
        self.values = witnesses(step.context)
        self.fixed: FixedResult | None = None
        self.failure: Finding | None = None

    def decision(self) -> Decision:
        if not self.values:
            return Decision(Verdict.UNKNOWN, NO_VALUES)
        finding = quick_search(self.step)
        if finding and finding.verdict is Verdict.REFUTED:
            return self._by_finding(finding)
        if has_fixed_sizes(self.step):
            fixed = self._decide_fixed()
            if fixed.status == "proved" and not finding:
                return Decision(Verdict.PROVED, fixed.method)
            finding = _worst(finding, self._solver_finding())
        if not finding or finding.verdict is Verdict.UNDEFINED:
            finding = _worst(finding, long_search(self.step, light=bool(finding)))
        if not finding:
            self._decide_fixed()
            finding = self._solver_finding()
        return self._by_finding(finding) if finding else self._without_counterexample()

    def run_the_rest(self) -> None:
        if self.fixed is None:
            self.fixed = decide(self.step, "light")
        self.failure = self.failure or self._solver_finding() or long_search(self.step, light=True)

    def contradiction(self, decision: Decision) -> str | None:
        proved = decision.verdict is Verdict.PROVED or (self.fixed is not None and self.fixed.status == "proved")
        if proved and self.failure:
            return f"It was proved, yet is {self.failure.verdict} at {describe(self.step, self.failure.assignment)}."
        mpmath = self.numeric.mpmath
        if proved and mpmath.status == "fails":
            return f"It was proved, yet mpmath finds that it {mpmath.detail}: {mpmath.assignment}."
        return None

    def outcomes(self, decision: Decision) -> dict[str, str]:
        outcomes = {"certificate": "not run", "sympy": self.fixed.method if self.fixed else "not run"}
        if not self.values:
            return outcomes | {"mpmath": "not run", "numpy": "not run"}
        return outcomes | {"mpmath": self.numeric.mpmath.detail, "numpy": self.numeric.numpy.detail}

    @cached_property
    def numeric(self) -> CrossCheck:
        return cross_check(self.step, (self.failure.assignment,) if self.failure else self.values)

    def _decide_fixed(self) -> FixedResult:
        self.fixed = self.fixed or decide(self.step)
        return self.fixed

    def _solver_finding(self) -> Finding | None:
        candidates = self.fixed.candidates if self.fixed else []
        return _worst(*(confirm(self.step, candidate) for candidate in candidates))

    def _by_finding(self, finding: Finding) -> Decision:
        self.failure = shrink(self.step, finding)
        refuted = self.failure.verdict is Verdict.REFUTED
        method = "a counterexample in exact rationals" if refuted else f"{self.failure.reason}, at exact values"
        return Decision(self.failure.verdict, method, self.failure)

    def _without_counterexample(self) -> Decision:
        fixed, numeric = self._decide_fixed(), self.numeric
        if fixed.status == "proved":
            return Decision(Verdict.PROVED, fixed.method)
        if fixed.status in ("irrational", "candidate"):
            return Decision(Verdict.UNKNOWN, f"{fixed.method}; no counterexample in rationals was confirmed")
        if "fails" in (numeric.mpmath.status, numeric.numpy.status):
            return Decision(
                Verdict.UNKNOWN,
                f"the evaluators disagree: mpmath {numeric.mpmath.detail}; numpy {numeric.numpy.detail}",
            )
        if fixed.status == "proved-for-sizes":
            return Decision(Verdict.PROVED_FOR_SIZES, fixed.method)
        if numeric.mpmath.status == "holds":
            return Decision(Verdict.TESTED, f"no proof and no counterexample; mpmath: {numeric.mpmath.detail}")
        return Decision(Verdict.UNKNOWN, f"no proof and no counterexample; mpmath: {numeric.mpmath.detail}")


def _worst(*findings: Finding | None) -> Finding | None:
    return max(filter(None, findings), key=lambda finding: finding.verdict.rank, default=None)
