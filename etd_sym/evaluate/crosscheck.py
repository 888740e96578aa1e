"""A step tried numerically: mpmath on the relation, and numpy against mpmath on each side."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from math import prod
from typing import Literal

from etd_sym.evaluate.floats import FloatEvaluator
from etd_sym.evaluate.intervals import FloatErrorArithmetic
from etd_sym.evaluate.precise import Comparison, PreciseEvaluator
from etd_sym.evaluate.walk import NoValue, Undecided, Walk
from etd_sym.terms import (
    SCALAR,
    STATES,
    Assignment,
    Context,
    Multiply,
    Power,
    Relation,
    Series,
    Size,
    Spectral,
    Step,
    Term,
    free_indices,
    length,
    subterms,
)

RELATIVE_TOLERANCE = 1e-9
ABSOLUTE_TOLERANCE = 1e-12
KEPT_EVALUATORS = 128
MAX_MULTIPLICATIONS = 400_000  # for one step, over all its values


@dataclass(frozen=True)
class NumericOutcome:
    """`detail` reads on from "the step". `assignment` is where it fails."""

    status: Literal["holds", "fails", "inconclusive"]
    detail: str
    assignment: Assignment | None = None


@dataclass(frozen=True)
class CrossCheck:
    """numpy's outcome says whether it gives mpmath's values, be the step true or false."""

    mpmath: NumericOutcome
    numpy: NumericOutcome


def cross_check(step: Step, assignments: Iterable[Assignment]) -> CrossCheck:
    """Values at which a side has none, or at which an arithmetic cannot tell, are left out of its outcome."""
    return cross_check_each((step, assignment) for assignment in assignments)


def cross_check_each(instances: Iterable[tuple[Step, Assignment]]) -> CrossCheck:
    """For a step with time, which is another plain step at each time."""
    compared: list[tuple[_Point, Comparison]] = []
    relations: list[Relation] = []
    obstacle = "there are no values to try"
    allowance = MAX_MULTIPLICATIONS
    for step, assignment in instances:
        if (cost := _multiplications(step.relation, assignment)) > allowance:
            obstacle = "the matrices are too large for mpmath"
            continue
        allowance -= cost
        point = _kept(_Point(assignment, id(assignment), step.context))
        try:
            compared.append((point, point.compare(step.relation)))
            relations.append(step.relation)
        except NoValue as error:
            obstacle = f"a side has no value ({error.reason})"
        except Undecided as error:
            obstacle = str(error)
    if not compared:
        return CrossCheck(_inconclusive(obstacle), _inconclusive("mpmath gave nothing to compare with"))
    return CrossCheck(_mpmath_outcome(compared), _numpy_outcome(relations, compared))


def _multiplications(relation: Relation, assignment: Assignment) -> int:
    """Roughly, at these sizes. Only the effort depends on it, so any other node counts one for each entry."""

    def count(*sizes: Size) -> int:
        return prod(length(size, assignment.sizes) for size in sizes)

    total = 0
    for term in subterms(*relation.sides):
        each = count(*term.shape, *(index.size for index in free_indices(term)))
        match term:
            case Multiply(left, right) if SCALAR not in (left.shape, right.shape):
                each *= count(left.shape.columns)
            case Power(_, exponent):
                each *= count(term.shape.rows) * 2 * abs(exponent).bit_length()
            case Series(_, ratio):
                each += 2 * count(ratio.shape.rows) ** 3
            case Spectral(_, square):
                each += 8 * count(square.shape.rows) ** 3
        total += each
    return total


@dataclass(frozen=True)
class _Point:
    """The evaluators of one assignment. Assignments have no hash, so points compare by the identity of theirs."""

    assignment: Assignment = field(compare=False)
    identity: int
    context: Context

    @cached_property
    def precise(self) -> PreciseEvaluator:
        return PreciseEvaluator(self.assignment, self.context)

    @cached_property
    def floats(self) -> FloatEvaluator:
        return FloatEvaluator.from_assignment(self.assignment)

    @cached_property
    def float_errors(self) -> Walk:
        return Walk(FloatErrorArithmetic(self.assignment), self.assignment.sizes, self.assignment.states)

    def compare(self, relation: Relation) -> Comparison:
        comparison = self.precise.compare(relation)
        if not comparison.holds and not self.precise.exact.allows():
            raise Undecided("the values do not meet the assumptions")
        return comparison

    def numpy_agrees(self, side: Term, digits: int) -> bool | None:
        """None where rounding could explain a difference."""
        try:
            found = self.floats.value(side).ravel().tolist()
            expected = [float(entry.mid) for row in self.precise.value(side, digits) for entry in row]
            tolerance = ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * max(map(abs, found))
            if all(abs(one - other) <= tolerance for one, other in zip(found, expected, strict=True)):
                return True
            possible = [entry for row in self.float_errors.value(side) for entry in row]
        except (NoValue, Undecided):
            return None
        return None if all(entry in interval for entry, interval in zip(found, possible, strict=True)) else False


@lru_cache(maxsize=KEPT_EVALUATORS)
def _kept(point: _Point) -> _Point:
    """The first of equal points. The steps of a proof share their values, and most of their subterms."""
    return point


def _inconclusive(reason: str) -> NumericOutcome:
    return NumericOutcome("inconclusive", f"could not be tried: {reason}")


def _mpmath_outcome(compared: list[tuple[_Point, Comparison]]) -> NumericOutcome:
    for point, comparison in compared:
        if not comparison.holds:
            return NumericOutcome(
                "fails", f"fails on {_describe([point])}, at {comparison.digits} digits", point.assignment
            )
    digits = _span([comparison.digits for _, comparison in compared])
    return NumericOutcome("holds", f"holds on {_describe([point for point, _ in compared])}, at {digits} digits")


def _numpy_outcome(relations: list[Relation], compared: list[tuple[_Point, Comparison]]) -> NumericOutcome:
    agreeing = []
    for relation, (point, comparison) in zip(relations, compared, strict=True):
        answers = [point.numpy_agrees(side, comparison.digits) for side in relation.sides]
        if False in answers:
            side = ("left", "right")[answers.index(False)]
            return NumericOutcome(
                "fails", f"differs from mpmath in the {side} side on {_describe([point])}", point.assignment
            )
        if all(answers):
            agreeing.append(point)
    if not agreeing:
        return _inconclusive("floats cannot work out the sides at these values")
    return NumericOutcome("holds", f"agrees with mpmath on {_describe(agreeing)}")


def _span(numbers: list[int]) -> str:
    low, high = min(numbers), max(numbers)
    return str(low) if low == high else f"{low} to {high}"


def _describe(points: list[_Point]) -> str:
    """As in "14 sets of values, 1 to 5 states"."""
    sets = "1 set of values" if len(points) == 1 else f"{len(points)} sets of values"
    sizes = [point.assignment.sizes[STATES] for point in points if STATES in point.assignment.sizes]
    if not sizes:
        return sets
    return f"{sets}, {_span(sizes)} {'state' if max(sizes) == 1 else 'states'}"
