"""What the strategies of the long search share: a step, a budget, a measure of violation, and the worst finding."""

from math import inf
from typing import NamedTuple

import numpy as np

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.floats import FloatEvaluator
from etd_sym.evaluate.walk import NoValue, Undecided, every_state
from etd_sym.refute.findings import Finding, confirm, examine, is_refutation, worse
from etd_sym.sample.budget import MAX_EXACT_COST, SECOND, Budget, evaluation_cost, exact_cost
from etd_sym.sample.sampling import Sampler, witnesses
from etd_sym.sample.sizes import choose_sizes, relevant_context
from etd_sym.sample.styles import Style
from etd_sym.sample.values import Sizes, Values
from etd_sym.terms import Assignment, Relation, Step, Verdict, sizes_in

TIE = 1e-9
"""Sides that differ by less than this share are left to exact arithmetic."""


class Point(NamedTuple):
    """Allowed values, and how near the step comes to failing there: it does from about 0."""

    sizes: Sizes
    values: Values
    violation: float


def sides_in_floats(relation: Relation, evaluator: FloatEvaluator, sizes: Sizes) -> tuple[np.ndarray, np.ndarray]:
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


class Hunt:
    """True while the budget lasts and the step is not refuted."""

    def __init__(self, step: Step, budget: Budget):
        self.step = step
        self.budget = budget
        self.context = relevant_context(step)
        self.sampler = Sampler(self.context, budget, seed=3)
        self.rng, self.solver = self.sampler.rng, self.sampler.solver
        self.finding: Finding | None = None
        self.surveyed: list[Point] = []
        sides = (side for relation in (step.relation, *self.context.assumptions) for side in relation.sides)
        self.free_sizes = [name for name in sizes_in(*sides) if name not in step.context.fixed_sizes]
        self.solver.max_probing = SECOND / (30 if self.free_sizes else 4)

    def __bool__(self) -> bool:
        return bool(self.budget) and not is_refutation(self.finding)

    def sizes(self, largest: int) -> Sizes | None:
        self.budget.spend(5)
        return choose_sizes(self.step.context, largest, self.rng)

    def draw(self, sizes: Sizes, style: Style) -> Values | None:
        return self.sampler.draw(sizes, style, witnesses(self.step.context))

    def fresh(self, sizes: Sizes, style: Style) -> Point | None:
        values = self.draw(sizes, style)
        return None if values is None else self.visit(sizes, values)

    def near(self, sizes: Sizes, start: Values, style: Style = Style.MIXED) -> Point | None:
        """Visit allowed values near `start`, drawing those that it lacks."""
        values = self.solver.solve(sizes, start, style)
        return None if values is None else self.visit(sizes, values)

    def visit(self, sizes: Sizes, values: Values) -> Point:
        """Measure allowed values in floats, and examine them exactly unless the step clearly holds."""
        relation, assignment = self.step.relation, Assignment(sizes, values)
        self.budget.spend(12 + self.cost(sizes))
        try:
            sides = sides_in_floats(relation, FloatEvaluator.from_assignment(assignment), sizes)
        except (NoValue, Undecided):
            self.examine(assignment)
            return Point(sizes, values, -inf)
        measured = float(violations(relation, *sides))
        # Floats miss singular matrices, so some values that look safe are examined as well.
        if measured > -TIE or self.rng.random() < 0.15:
            self.examine(assignment)
        # A violation that was not confirmed is rounding, and following it would lead to more rounding.
        return Point(sizes, values, measured if measured < TIE else -inf)

    def examine(self, assignment: Assignment) -> None:
        cost = exact_cost(self.step.relation.sides, assignment)
        self.budget.spend(6 + self.cost(assignment.sizes))
        if cost > MAX_EXACT_COST:
            return
        self.budget.spend(cost)
        suspect = examine(self.step.relation, ExactEvaluator(assignment, self.context))
        if suspect and (self.finding is None or suspect.verdict is Verdict.REFUTED):
            self.budget.spend(20 * self.cost(assignment.sizes))
            self.finding = worse(self.finding, confirm(self.step, suspect.assignment))

    def cost(self, sizes: Sizes) -> float:
        return evaluation_cost(self.step.relation.sides, sizes)
