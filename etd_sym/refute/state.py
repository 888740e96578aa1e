"""What the strategies of the long search share: a step, a budget, a measure of violation, and the worst finding."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from math import inf
from typing import NamedTuple

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.floats import FloatEvaluator
from etd_sym.evaluate.walk import NoValue, Undecided, every_state
from etd_sym.numbers.lazy import np
from etd_sym.refute.findings import Finding, confirm, examine, is_refutation, worse
from etd_sym.refute.yardsticks import violations_against, with_scale, yardsticks
from etd_sym.sample.budget import MAX_EXACT_COST, SECOND, Budget, evaluation_cost, exact_cost
from etd_sym.sample.dependence import is_spectral
from etd_sym.sample.laws import laws_are_proved
from etd_sym.sample.sampling import AssignmentSampler, Seed, witnesses
from etd_sym.sample.sizes import choose_sizes, facts_of, has_tables, relevant_context
from etd_sym.sample.styles import Style
from etd_sym.sample.values import Sizes, Values
from etd_sym.terms import Assignment, Relation, Spectral, Step, Term, Verdict, length, sizes_in, subterms

TIE = 1e-9
"""Sides that differ by less than this share are left to exact arithmetic."""

_CHANCE_OF_A_SPOT_CHECK = 0.15
"""Floats miss singular matrices, so some values that look safe are examined exactly as well."""

_MAX_ROWS_AT_A_TIE = 3

# What an operation costs beside the evaluation of the step.
_SIZES_COST = 5
_VISIT_COST = 12
_EXAMINATION_COST = 6
_EVALUATIONS_TO_CONFIRM = 20  # the rest of the context is solved for, and all of it evaluated

_MAX_PROBING_AT_FREE_SIZES = SECOND / 30  # another size may be cheaper to solve at
_MAX_PROBING_AT_FIXED_SIZES = SECOND / 4


class Trial(NamedTuple):
    """Allowed values, and how near the step comes to failing there: it does from about 0."""

    sizes: Sizes
    values: Values
    violation: float

    def height(self, tie_width: float) -> float:
        """Trivial ties, as at v = 0 or a discount near 1, would trap a climb, so those within the width are low."""
        return -inf if abs(self.violation) < tie_width else self.violation


def _sides_in_floats(relation: Relation, evaluator: FloatEvaluator, sizes: Sizes) -> tuple[np.ndarray, np.ndarray]:
    """The entries of both sides in every state; of an inequality, the side that claims to be smaller comes first."""
    states = list(every_state(relation.sides, sizes))
    left, right = (np.concatenate([evaluator.value(side, at).ravel() for at in states]) for side in relation.sides)
    return (right, left) if relation.sign in (">", ">=") else (left, right)


def violations(relation: Relation, smaller: np.ndarray, larger: np.ndarray) -> np.ndarray:
    """In each row the worst excess, as a share of the sides' size, so that scaling the values down gains nothing."""
    with np.errstate(all="ignore"):
        excess = smaller - larger
        if relation.sign == "=":
            excess = np.abs(excess)
        if relation.sign == "!=":
            excess = -np.abs(excess).max(axis=-1, keepdims=True)
        # Against a side that is zero every share is -1 or 1, which would show no way up.
        size = np.where((smaller == 0) | (larger == 0), 1 + np.abs(excess), np.hypot(smaller, larger))
        return (excess / size).max(axis=-1)


def _tie_is_dear(relation: Relation, sizes: Sizes) -> bool:
    """To show that irrational eigenvalues of many rows are equal takes seconds, and refutes only a strict relation."""
    if relation.sign in ("<", ">", "!=") or not is_spectral(relation):
        return False
    squares = [term.operand for term in subterms(*relation.sides) if isinstance(term, Spectral)]
    return max(length(square.shape.rows, sizes) for square in squares) > _MAX_ROWS_AT_A_TIE


def is_a_dear_tie(relation: Relation, assignment: Assignment) -> bool:
    if not _tie_is_dear(relation, assignment.sizes):
        return False
    try:
        sides = _sides_in_floats(with_scale(relation), FloatEvaluator.from_assignment(assignment), assignment.sizes)
    except (NoValue, Undecided):
        return False
    return abs(float(violations(relation, *sides))) < TIE


def _in_turn(likeliest_first: list[Term]) -> list[Term | None]:
    """The first gets every other turn. With None, the violation is a share of the sides' size."""
    first, *others = [*likeliest_first, None]
    return [each for other in others for each in (first, other)] or [first]


class SearchState:
    """Its context is the part of the step's that bears on the relation."""

    def __init__(self, step: Step, budget: Budget):
        self.step = step
        self.budget = budget
        self.measured = with_scale(step.relation)
        self.context = relevant_context(step)
        self.sampler = AssignmentSampler(self.context, budget, Seed.LONG_SEARCH)
        self.rng, self.solver = self.sampler.rng, self.sampler.solver
        self.solver.has_spectra |= is_spectral(step.relation)
        self.finding: Finding | None = None
        self.surveyed: list[Trial] = []
        self.has_tables = has_tables(step.context)
        self.yardstick: Term | None = None
        self._yardsticks = cycle(_in_turn(yardsticks(step.relation)) if self.has_tables else [None])
        sides = [*step.relation.sides, *(side for fact in facts_of(self.context) for side in fact.sides)]
        self.free_sizes = [name for name in sizes_in(*sides) if name not in step.context.fixed_sizes]
        self.solver.max_probing = _MAX_PROBING_AT_FREE_SIZES if self.free_sizes else _MAX_PROBING_AT_FIXED_SIZES

    def goes_on(self, part: Budget | None = None) -> bool:
        """Whether the step is not yet refuted, and the budget lasts, or this part of it."""
        return bool(self.budget if part is None else part) and not is_refutation(self.finding)

    @contextmanager
    def next_yardstick(self) -> Iterator[None]:
        """For one climb, as only violations with the same one can be compared."""
        self.yardstick = next(self._yardsticks)
        yield
        self.yardstick = None

    def sizes(self, largest: int) -> Sizes | None:
        self.budget.spend(_SIZES_COST)
        return choose_sizes(self.step.context, largest, self.rng, spectral=self.solver.has_spectra)

    def draw(self, sizes: Sizes, style: Style) -> Values | None:
        return self.sampler.draw(sizes, style, witnesses(self.step.context))

    def visit_fresh(self, sizes: Sizes, style: Style) -> Trial | None:
        values = self.draw(sizes, style)
        return None if values is None else self.visit(sizes, values)

    def visit_near(self, sizes: Sizes, start: Values, style: Style = Style.MIXED) -> Trial | None:
        """Visit allowed values near `start`, drawing those that it lacks."""
        values = self.solver.solve(sizes, start, style)
        return None if values is None else self.visit(sizes, values)

    def visit(self, sizes: Sizes, values: Values) -> Trial:
        """Measure allowed values in floats, and examine them exactly unless the step clearly holds."""
        relation, assignment = self.measured, Assignment(sizes, values)
        self.budget.spend(_VISIT_COST + self.cost(sizes))
        try:
            floats = FloatEvaluator.from_assignment(assignment)
            sides = _sides_in_floats(relation, floats, sizes)
        except (NoValue, Undecided):
            self.examine(assignment)
            return Trial(sizes, values, -inf)
        measured = float(violations(relation, *sides))
        is_suspect = measured > -TIE or self.rng.random() < _CHANCE_OF_A_SPOT_CHECK
        if is_suspect and not (abs(measured) < TIE and _tie_is_dear(relation, sizes)):
            self.examine(assignment)
        if self.yardstick is not None:
            lengths = [floats.value(self.yardstick, at).ravel() for at in every_state(relation.sides, sizes)]
            measured = float(violations_against(np.concatenate(lengths), *sides))
        # A violation that was not confirmed is rounding, and following it would lead to more rounding.
        return Trial(sizes, values, measured if measured < TIE else -inf)

    def examine(self, assignment: Assignment) -> None:
        cost = exact_cost(self.step.relation.sides, assignment)
        self.budget.spend(_EXAMINATION_COST + self.cost(assignment.sizes))
        if cost > MAX_EXACT_COST:
            return
        self.budget.spend(cost)
        suspect = examine(self.step.relation, ExactEvaluator(assignment, self.context))
        if suspect and (self.finding is None or suspect.verdict is Verdict.REFUTED):
            if not laws_are_proved(assignment, self.context, self.budget):
                return
            self.budget.spend(_EVALUATIONS_TO_CONFIRM * self.cost(assignment.sizes))
            self.finding = worse(self.finding, confirm(self.step, suspect.assignment))

    def cost(self, sizes: Sizes) -> float:
        return evaluation_cost(self.step.relation.sides, sizes)
