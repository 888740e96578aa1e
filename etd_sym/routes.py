"""Runs the routes on one step, gives it its verdict, and holds the routes against each other."""

from functools import cached_property
from typing import NamedTuple

from etd_sym.counterexamples import describe
from etd_sym.evaluate.crosscheck import CrossCheck, cross_check
from etd_sym.fixed.route import FixedResult, decide, has_fixed_sizes
from etd_sym.kernel.polynomial import Rejected
from etd_sym.kernel.replay import replay
from etd_sym.prove.search import Found, Prover
from etd_sym.refute.sampling import witnesses
from etd_sym.refute.search import Finding, confirm, long_search, quick_search, shrink
from etd_sym.results import StepResult
from etd_sym.terms import Claim, Step, Verdict, sizes_in
from etd_sym.tex.printing import latex

NO_VALUES = "no values were found that meet the assumptions; they may contradict each other"
NOT_RUN = "not run"


class Decision(NamedTuple):
    verdict: Verdict
    method: str
    finding: Finding | None = None
    proof: Found | None = None


def judge(claim: Claim, step: Step, prover: Prover, all_routes: bool = False) -> StepResult:
    routes = _Routes(step, prover)
    decision = routes.decision(failure_expected=any(each.rank >= Verdict.UNDEFINED.rank for each in claim.expected))
    if all_routes and routes.values:
        routes.run_the_rest()
    contradiction = routes.contradiction() if routes.values else None
    if contradiction:
        decision = Decision(Verdict.UNKNOWN, "the routes contradict each other")
    return StepResult(
        id=step.id,
        **vars(step.location),
        read_as=latex(step.relation),
        verdict=decision.verdict,
        method=decision.method,
        counterexample=describe(step, decision.finding.assignment) if decision.finding else None,
        uses=decision.proof.method.steps_used if decision.proof else (),
        routes=routes.outcomes(),
        contradiction=contradiction,
        _step=step,
        _certificate=decision.proof.certificate if decision.proof else None,
    )


class _Routes:
    """Each route runs at most once, when it is first asked."""

    def __init__(self, step: Step, prover: Prover):
        self.step, self.prover = step, prover
        self.values = witnesses(step.context)
        self.proof: Found | None = None
        self.proof_outcome = NOT_RUN
        self.rejection: str | None = None
        self.fixed: FixedResult | None = None
        self.failure: Finding | None = None

    def decision(self, failure_expected: bool) -> Decision:
        """What the author expects changes only the order of the routes."""
        if not self.values:
            return Decision(Verdict.UNKNOWN, NO_VALUES)
        finding = quick_search(self.step)
        if finding and finding.verdict is Verdict.REFUTED:
            return self._by_finding(finding)
        if not finding and not failure_expected and (proved := self._by_kernel()):
            return proved
        if has_fixed_sizes(self.step):
            fixed = self._decide_fixed()
            if fixed.status == "proved" and not finding:
                return Decision(Verdict.PROVED, fixed.method)
            finding = _worst(finding, self._solver_finding())
        if not finding or finding.verdict is Verdict.UNDEFINED:
            finding = _worst(finding, long_search(self.step, light=bool(finding)))
        if not finding and (proved := self._by_kernel()):
            return proved
        if not finding:
            self._decide_fixed()
            finding = self._solver_finding()
        return self._by_finding(finding) if finding else self._without_counterexample()

    def run_the_rest(self) -> None:
        self._by_kernel()
        self.fixed = self.fixed or decide(self.step, "light")
        self.failure = self.failure or self._solver_finding() or long_search(self.step, light=True)

    def contradiction(self) -> str | None:
        if self.rejection:
            return f"The kernel rejects the certificate that the search wrote: {self.rejection}."
        proved = self.proof or (self.fixed and self.fixed.status == "proved")
        proved_sizes = self.fixed.sizes if self.fixed and self.fixed.status == "proved-for-sizes" else []
        if self.failure:
            at = self.failure.assignment
            if proved or any(sizes.items() <= at.sizes.items() for sizes in proved_sizes):
                return f"It was proved, yet is {self.failure.verdict} at {describe(self.step, at).to_json()}."
        if self.proof and self.fixed and self.fixed.status == "irrational":
            return f"It was proved, yet {self.fixed.method}."
        mpmath = self.numeric.mpmath
        if proved and mpmath.status == "fails":
            return f"It was proved, yet mpmath finds that it {mpmath.detail}: {mpmath.assignment}."
        return None

    def outcomes(self) -> dict[str, str]:
        return {
            "certificate": self.proof_outcome,
            "sympy": f"{self.fixed.status}: {self.fixed.method}" if self.fixed else NOT_RUN,
            "mpmath": self.numeric.mpmath.detail if self.values else NOT_RUN,
            "numpy": self.numeric.numpy.detail if self.values else NOT_RUN,
        }

    @cached_property
    def numeric(self) -> CrossCheck:
        return cross_check(self.step, (self.failure.assignment,) if self.failure else self.values)

    def _by_kernel(self) -> Decision | None:
        """The search's word counts for nothing until the kernel has replayed its certificate."""
        if self.proof_outcome == NOT_RUN:
            self.proof_outcome = "none found"
            if found := self.prover.find(self.step):
                try:
                    replay(self.step, found.certificate)
                    self.proof = found
                    self.proof_outcome = f"proved: the kernel accepts {len(found.certificate['lines'])} lines"
                except Rejected as error:
                    self.rejection = self.proof_outcome = str(error)
        if self.proof is None:
            return None
        return Decision(Verdict.PROVED, self.proof.method.words + self._single_sizes(), proof=self.proof)

    def _single_sizes(self) -> str:
        """A proof for all sizes says little if the assumptions leave only one."""
        open_sizes = [size for size in sizes_in(*self.step.relation.sides) if size not in self.step.context.fixed_sizes]
        found = {size: {values.sizes[size] for values in self.values} for size in open_sizes}
        single = [f"{size} = {min(values)}" for size, values in found.items() if len(values) == 1]
        return f"; the assumptions seem to allow only one size, {', '.join(single)}" if single else ""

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
