"""Whether values meet the laws of a context. No number of tests shows a law, so each must be proved at those values."""

from functools import lru_cache
from typing import NamedTuple

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.walk import Indices, NoValue, Undecided, every_state
from etd_sym.fixed.laws import proves
from etd_sym.numbers.nlsat import Nlsat
from etd_sym.sample.budget import SECOND, Budget
from etd_sym.sample.dependence import symbols_of
from etd_sym.terms import Array, Assignment, Context, Index, Law, Relation, chosen_indices, sizes_in

# For one law at one assignment: products of two terms, and z3's own counted steps.
_ALGEBRA = 4_000_000
_SOLVER = 300_000

# How many of each take about a second.
_ALGEBRA_IN_A_SECOND = 15_000_000
_SOLVER_IN_A_SECOND = 500_000


class _Outcome(NamedTuple):
    is_proved: bool
    effort: float


def laws_are_proved(assignment: Assignment, context: Context, budget: Budget | None = None) -> bool:
    """The budget is charged as if nothing were remembered, so that no search depends on those before it."""
    for law in context.laws:
        outcome = _outcome(
            law,
            tuple((name, assignment.sizes[name]) for name in sizes_in(*law.sides)),
            tuple(assignment.values[symbol] for symbol in symbols_of(law)),
            tuple((state, assignment.states[state]) for state in chosen_indices(*law.sides)),
        )
        if budget is not None:
            budget.spend(outcome.effort)
        if not outcome.is_proved:
            return False
    return True


@lru_cache(maxsize=1024)
def _outcome(
    law: Law, sizes: tuple[tuple[str, int], ...], values: tuple[Array, ...], choice: tuple[tuple[Index, int], ...]
) -> _Outcome:
    assignment = Assignment(dict(sizes), dict(zip(symbols_of(law), values, strict=True)), dict(choice))
    if not law.variables:
        return _Outcome(_holds_exactly(law, assignment), 0)
    algebra, solver = Budget(_ALGEBRA), Budget(_SOLVER)
    is_proved = proves(law, assignment, algebra, Nlsat(solver, _SOLVER, spots_linear=True))
    seconds = (_ALGEBRA - algebra.left) / _ALGEBRA_IN_A_SECOND + (_SOLVER - solver.left) / _SOLVER_IN_A_SECOND
    return _Outcome(is_proved, seconds * SECOND)


def _holds_exactly(law: Law, assignment: Assignment) -> bool:
    evaluator = ExactEvaluator(assignment, Context())

    def holds(relation: Relation, states: Indices) -> bool:
        try:
            return evaluator.holds(relation, states)
        except NoValue:
            return False

    try:
        return all(
            holds(law.conclusion, states) or not all(holds(premise, states) for premise in law.premises)
            for states in every_state(law.sides, assignment.sizes)
        )
    except Undecided:
        return False
