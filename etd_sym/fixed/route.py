"""Decide a step at fixed sizes: outright if it has no others, and otherwise at 1, 2 and 3 states."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, product
from typing import Literal, NamedTuple

from etd_sym.fixed.attempt import AttemptResult, attempt
from etd_sym.fixed.scope import has_fixed_sizes, is_told_all, open_sizes, selections
from etd_sym.numbers.budget import Budget
from etd_sym.numbers.nlsat import Nlsat
from etd_sym.terms import STATES, Assignment, Relation, Step

__all__ = ["FixedResult", "Setbacks", "decide", "has_fixed_sizes"]

Sizes = dict[str, int]
MAX_COMBINATIONS = 9


class _Effort(NamedTuple):
    algebra: int
    solver: int
    per_question: int


_EFFORTS = {
    "light": _Effort(algebra=2_000_000, solver=40_000, per_question=15_000),
    "full": _Effort(algebra=40_000_000, solver=1_200_000, per_question=250_000),
}


@dataclass(frozen=True)
class FixedResult:
    """Both kinds of proof say that the step has a value, too.

    `candidates` hold only the symbols that bear on the step, failures before missing values, and must be confirmed.
    """

    status: Literal["proved", "proved-for-sizes", "candidate", "irrational", "open"]
    method: str
    sizes: list[Sizes] = field(default_factory=list)
    candidates: list[Assignment] = field(default_factory=list)


class Setbacks:
    """The attempts at one step that gave neither a proof nor values, by their turn.

    They take most of the time, so a proof that is made again passes over them. That can only lose a proof.
    """

    def __init__(self, turns: set[int]):
        self.turns, self._turn = turns, 0

    def outcome(self, make_attempt: Callable[[], AttemptResult]) -> AttemptResult:
        self._turn += 1
        if self._turn in self.turns:
            return AttemptResult("it failed before", vacuous=False)
        outcome = make_attempt()
        if outcome.obstacle and not (outcome.failures or outcome.missing_values or outcome.irrational):
            self.turns.add(self._turn)
        return outcome


def decide(step: Step, effort: Literal["light", "full"] = "full", setbacks: Setbacks | None = None) -> FixedResult:
    setbacks = setbacks or Setbacks(set())
    limits = _EFFORTS[effort]
    budget, solver = Budget(limits.algebra), Nlsat(Budget(limits.solver), limits.per_question)
    *fewer, connected = selections(step)
    for assumptions in fewer:
        result = _decide_under(step, assumptions, budget, solver, setbacks, search=False)
        if result.status in ("proved", "proved-for-sizes"):
            return result
    result = _decide_under(step, connected, budget, solver, setbacks, search=True)
    if result.status == "candidate" and not is_told_all(step.context):
        method = "no proof by polynomial algebra or z3, which use no assumption with `for all`"
        return FixedResult("open", method, candidates=result.candidates)
    return result


def _decide_under(
    step: Step, assumptions: list[Relation], budget: Budget, solver: Nlsat, setbacks: Setbacks, search: bool
) -> FixedResult:
    """With `search`, a step that cannot be proved is still tried for a counterexample at the smallest sizes."""
    names = sorted(open_sizes(step, assumptions), key=lambda name: name != STATES)
    tried: list[tuple[Sizes, AttemptResult]] = []
    for sizes in _combinations(names):
        stuck = any(outcome.obstacle for _, outcome in tried)
        if stuck and (not search or sizes[names[0]] == 3):
            break
        all_sizes = step.context.fixed_sizes | sizes
        tried.append((sizes, setbacks.outcome(partial(attempt, step, assumptions, all_sizes, budget, solver))))
        if tried[-1][1].failures:
            break
    return _counterexample(tried) or _proof(step, tried)


def _combinations(names: list[str]) -> list[Sizes]:
    """The first size is 2, 1 and then 3, and no other is larger than it."""
    if not names:
        return [{}]
    return [
        dict(zip(names, (first, *others), strict=True))
        for first in (2, 1, 3)
        for others in islice(product(range(1, first + 1), repeat=len(names) - 1), MAX_COMBINATIONS)
    ]


def _counterexample(tried: list[tuple[Sizes, AttemptResult]]) -> FixedResult | None:
    failures = [values for _, outcome in tried for values in outcome.failures]
    missing = [values for _, outcome in tried for values in outcome.missing_values]
    if candidates := failures + missing:
        method = f"z3 found values{_at([candidates[0].sizes])} where it {'fails' if failures else 'has no value'}"
        return FixedResult("candidate", method, candidates=candidates)
    for sizes, outcome in tried:
        if outcome.irrational:
            method = f"z3 shows that it {outcome.irrational}{_at([sizes])}, but found only irrational values"
            return FixedResult("irrational", method)
    return None


def _proof(step: Step, tried: list[tuple[Sizes, AttemptResult]]) -> FixedResult:
    for sizes, outcome in tried:
        if outcome.obstacle and next(iter(sizes.values()), 2) == 2:
            return FixedResult("open", f"no proof by polynomial algebra or z3{_at([sizes])}: {outcome.obstacle}")
    proofs = [(sizes, outcome) for sizes, outcome in tried if not outcome.obstacle and not outcome.vacuous]
    shown = sorted((sizes for sizes, _ in proofs), key=lambda sizes: list(sizes.values()))
    if all(set(sizes.values()) == {1} for sizes in shown):
        return FixedResult("open", "no proof by polynomial algebra or z3 at sizes where the assumptions can be met")
    tools = "exact polynomial algebra" + (" and z3" if any(outcome.used_solver for _, outcome in proofs) else "")
    shown = [sizes | step.context.fixed_sizes for sizes in shown]
    status: Literal["proved", "proved-for-sizes"] = "proved-for-sizes" if tried[0][0] else "proved"
    return FixedResult(status, f"{tools}, for all values{_at(shown)}", shown)


def _at(combinations: Sequence[Mapping[str, int]]) -> str:
    """As in " at S = 1, 2, 3" or " at (S, k) = (1, 1), (2, 1)"."""
    if not combinations[0]:
        return ""
    rows = [list(combinations[0]), *(sizes.values() for sizes in combinations)]
    names, *values = (("({})" if len(row) > 1 else "{}").format(", ".join(map(str, row))) for row in rows)
    return f" at {names} = {', '.join(values)}"
