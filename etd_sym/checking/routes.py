"""Runs the routes on one step, gives it its verdict, and holds the routes against each other."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

from etd_sym.checking.counterexamples import describe
from etd_sym.checking.decisions import Decision
from etd_sym.checking.results import NOT_RUN
from etd_sym.checking.sequences import times_tested
from etd_sym.evaluate.crosscheck import CrossCheck, cross_check, cross_check_each
from etd_sym.fixed.route import FixedResult, Setbacks, decide, has_fixed_sizes
from etd_sym.kernel.polynomial import Rejected
from etd_sym.kernel.replay import Replayer
from etd_sym.numbers.backstop import times_stopped
from etd_sym.prove.search import Found, Prover
from etd_sym.refute.findings import is_refutation, worse
from etd_sym.refute.search import Finding, confirm, long_search, quick_search, shrink
from etd_sym.sample.sampling import witnesses
from etd_sym.terms import Assignment, Call, Claim, Step, Verdict, sizes_in, subterms
from etd_sym.unroll import search as timed
from etd_sym.unroll.course import Course
from etd_sym.unroll.deciding import decide_at_all_times
from etd_sym.unroll.expansion import with_deep_terms
from etd_sym.unroll.findings import plain_instance

NO_VALUES = "no values were found that meet the assumptions; they may contradict each other"
DEAD_ENDS = "it fails at some first terms, but none were shown to go on so that the assumptions hold at every time"
RAISE_FAULTS = "ETD_SYM_RAISE_FAULTS"
"""Set by the tests, so that no bug hides as a missing proof. It is in the environment to reach other processes too."""


Sympy = Callable[[Step, Decision], tuple[str, str | None]]
"""What sympy finds, and how that contradicts the decision, if it does."""


@dataclass
class Trail:
    """What the cache needs to know of the routes, besides their decision."""

    setbacks: set[int] = field(default_factory=set)  # of the algebra at fixed sizes
    was_cut_short: bool = False  # by a fault or by the clock, so that another run may find more


def judge(
    claim: Claim,
    step: Step,
    prover: Prover,
    replayer: Replayer,
    all_routes: bool,
    sympy: Sympy | None = None,
    trail: Trail | None = None,
) -> Decision:
    """It fills in the `trail`."""
    trail, stopped_before = trail or Trail(), times_stopped()
    if timed.has_time(step):
        with with_deep_terms():
            decision = _judged(claim, _TimedRoutes(step, prover, replayer, trail), all_routes, sympy)
    else:
        decision = _judged(claim, _Routes(step, prover, replayer, trail), all_routes, sympy)
    trail.was_cut_short |= times_stopped() > stopped_before
    return decision


def _judged(claim: Claim, routes: "_Routes", all_routes: bool, sympy: Sympy | None) -> Decision:
    decision = routes.decision(failure_expected=claim.expects_counterexample)
    if all_routes and routes.values:
        routes.run_the_rest()
    if sympy and routes.values:
        routes.ask_sympy(sympy, decision)
    if routes.values and (contradiction := routes.contradiction()):
        decision = Decision(Verdict.UNKNOWN, "the routes contradict each other", contradiction=contradiction)
    return replace(decision, routes=routes.outcomes())


class _Routes:
    """Each route runs at most once, when it is first asked."""

    def __init__(self, step: Step, prover: Prover, replayer: Replayer, trail: Trail):
        self.step, self.prover, self.replayer, self.trail = step, prover, replayer, trail
        self.values = self._witnesses()
        self.proof: Found | None = None
        self.proof_outcome = NOT_RUN
        self.rejection: str | None = None
        self.fixed: FixedResult | None = None
        self.failure: Finding | None = None
        self.sympy_outcome = NOT_RUN
        self.sympy_objection: str | None = None

    def _witnesses(self) -> Sequence[Assignment]:
        return witnesses(self.step.context)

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
            finding = worse(finding, self._solver_finding())
        if not finding or finding.verdict is Verdict.UNDEFINED:
            finding = worse(finding, long_search(self.step, light=bool(finding)))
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

    def ask_sympy(self, sympy: Sympy, decision: Decision) -> None:
        try:
            self.sympy_outcome, self.sympy_objection = sympy(self.step, decision)
        except Exception as fault:
            if os.environ.get(RAISE_FAULTS):
                raise
            self.sympy_outcome = f"not confirmed: the route failed ({type(fault).__name__}: {fault})"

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
        return self.sympy_objection

    def outcomes(self) -> dict[str, str]:
        return {
            "certificate": self.proof_outcome,
            "sympy": self.sympy_outcome,
            "fixed": f"{self.fixed.status}: {self.fixed.method}" if self.fixed else NOT_RUN,
            "mpmath": self.numeric.mpmath.detail if self.values else NOT_RUN,
            "numpy": self.numeric.numpy.detail if self.values else NOT_RUN,
        }

    @cached_property
    def numeric(self) -> CrossCheck:
        return cross_check(self.step, (self.failure.assignment,) if self.failure else self.values)

    def _by_kernel(self) -> Decision | None:
        """The search's word counts for nothing until the kernel has replayed its certificate."""
        if self.proof_outcome == NOT_RUN and (found := self._search()):
            try:
                self.replayer.replay(self.step, found.certificate)
                self.proof = found
                self.proof_outcome = f"proved: the kernel accepts {len(found.certificate['lines'])} lines"
            except Rejected as error:
                self.rejection = self.proof_outcome = str(error)
        if self.proof is None:
            return None
        words, uses = self.proof.method
        return Decision(Verdict.PROVED, words + self._single_sizes(), certificate=self.proof.certificate, uses=uses)

    def _search(self) -> Found | None:
        self.proof_outcome = "none found"
        try:
            return self._find()
        except Exception as fault:
            if os.environ.get(RAISE_FAULTS):
                raise
            # Nothing rests on the search, so a fault in it costs one proof and not the other routes or steps.
            self.trail.was_cut_short = True
            self.proof_outcome = f"none found: the search failed ({type(fault).__name__}: {fault})"
            return None

    def _find(self) -> Found | None:
        return self.prover.find(self.step)

    def _single_sizes(self) -> str:
        """A proof for all sizes says little if the assumptions leave only one."""
        open_sizes = [size for size in sizes_in(*self.step.relation.sides) if size not in self.step.context.fixed_sizes]
        found = {size: {values.sizes[size] for values in self.values} for size in open_sizes}
        single = [f"{size} = {min(values)}" for size, values in found.items() if len(values) == 1]
        return f"; the assumptions seem to allow only one size, {', '.join(single)}" if single else ""

    def _decide_fixed(self) -> FixedResult:
        self.fixed = self.fixed or decide(self.step, "full", Setbacks(self.trail.setbacks))
        return self.fixed

    def _solver_finding(self) -> Finding | None:
        candidates = self.fixed.candidates if self.fixed else []
        return reduce(worse, (confirm(self.step, candidate) for candidate in candidates), None)

    def _by_finding(self, finding: Finding) -> Decision:
        return self._by_failure(shrink(self.step, finding))

    def _by_failure(self, failure: Finding) -> Decision:
        self.failure = failure
        refuted = self.failure.verdict is Verdict.REFUTED
        method = "a counterexample, evaluated exactly" if refuted else f"{self.failure.reason}, at exact values"
        return Decision(self.failure.verdict, method, self.failure.assignment)

    def _without_counterexample(self, when: str = "") -> Decision:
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
            has_calls = any(isinstance(term, Call) for term in subterms(*self.step.relation.sides))
            among = ", though only simple formulas were tried for the unknown functions" if has_calls else ""
            return Decision(
                Verdict.TESTED, f"no proof and no counterexample{when}{among}; mpmath: {numeric.mpmath.detail}"
            )
        return Decision(Verdict.UNKNOWN, f"no proof and no counterexample{when}; mpmath: {numeric.mpmath.detail}")


class _TimedRoutes(_Routes):
    """The same routes, each at one time after another."""

    def _witnesses(self) -> Sequence[Course]:
        return timed.witnesses(self.step.context)

    @cached_property
    def search(self) -> timed.Search:
        return timed.Search(self.step)

    def decision(self, failure_expected: bool) -> Decision:
        search = self.search
        search.quickly()
        if not self.values and not search.finding:
            return Decision(Verdict.UNKNOWN, NO_VALUES + " at a later time" * bool(self.step.context.sequences))
        if not search.finding and not failure_expected and (proved := self._by_kernel()):
            return proved
        if not search.finding and has_fixed_sizes(self.step) and (fixed := self._decide_fixed()).status == "proved":
            return Decision(Verdict.PROVED, fixed.method)
        if self._fails and (failure := search.polished()):
            self.values = self.values or [failure.assignment]
            return self._by_failure(failure)
        if proved := self._by_kernel():
            return proved
        if search.dead_ends and self._decide_fixed().status == "open":
            return Decision(Verdict.UNKNOWN, f"no proof and no counterexample; {DEAD_ENDS}")
        return self._without_counterexample(times_tested(search.tested, search.allowed, search.impossible))

    @cached_property
    def _fails(self) -> bool:
        """After the long search."""
        if not is_refutation(self.search.finding):
            self.search.at_length(light=bool(self.search.finding))
        return self.search.finding is not None

    def _find(self) -> Found | None:
        return self.prover.find(self.step, is_false=lambda: self._fails)

    def run_the_rest(self) -> None:
        self._by_kernel()
        self.fixed = self.fixed or decide_at_all_times(self.step, "light")
        if not self.failure:
            self.search.at_length(light=True)
            self.failure = self.search.finding

    def ask_sympy(self, sympy: Sympy, decision: Decision) -> None:
        if not isinstance(decision.counterexample, Course):
            return super().ask_sympy(sympy, decision)
        plain, values = plain_instance(self.step, decision.counterexample)
        return super().ask_sympy(lambda *_: sympy(plain, replace(decision, counterexample=values)), decision)

    @cached_property
    def numeric(self) -> CrossCheck:
        found = self.failure.assignment if self.failure else None
        return cross_check_each(
            [plain_instance(self.step, found)] if isinstance(found, Course) else self.search.samples()
        )

    def _single_sizes(self) -> str:
        """Witnesses with time are too few to tell."""
        return ""

    def _decide_fixed(self) -> FixedResult:
        self.fixed = self.fixed or decide_at_all_times(self.step, "full", Setbacks(self.trail.setbacks))
        return self.fixed
