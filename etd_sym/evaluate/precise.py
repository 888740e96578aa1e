"""Evaluation by mpmath, at a precision that is raised until a relation is settled.

Values are intervals, so a relation that is found to fail does fail, however badly it is conditioned. The exact
evaluator gives no numbers here. It only says whether a term has a value, and from which side a limit is taken.
"""

from dataclasses import replace
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property, partial
from typing import NamedTuple

from etd_sym.evaluate.entrywise import Rows, map_entries
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.intervals import Interval, IntervalArithmetic, TooCoarse, interval_context
from etd_sym.evaluate.near import require_no_law_on
from etd_sym.evaluate.walk import Indices, NoValue, Undecided, Walk
from etd_sym.terms import Array, Assignment, Context, Limit, Relation, Sign, Term, subterms

PRECISIONS = (120, 480, 1920)
"""In decimal digits. The sides of an identity are always close, so starting lower would mean doing it all twice."""

AGREEMENT = 1e-85
"""Sides count as equal if they cannot be told apart and their difference is at most this share of their size."""

_LIMIT_SPREAD = 1e-10
_LIMIT_PRECISION_FACTOR = 6
_MAX_DIGITS = _LIMIT_PRECISION_FACTOR * PRECISIONS[-1]


class Comparison(NamedTuple):
    holds: bool
    digits: int


class _Order(Enum):
    LESS = auto()
    EQUAL = auto()
    GREATER = auto()
    CLOSE = auto()
    UNKNOWN = auto()


_SATISFIED_BY = {
    "=": {_Order.EQUAL, _Order.CLOSE},
    "<=": {_Order.LESS, _Order.EQUAL, _Order.CLOSE},
    "<": {_Order.LESS},
    ">=": {_Order.GREATER, _Order.EQUAL, _Order.CLOSE},
    ">": {_Order.GREATER},
}
_CERTAIN = {_Order.LESS, _Order.EQUAL, _Order.GREATER}


class PreciseEvaluator:
    """The values of terms under one assignment. Its methods raise `NoValue` or `Undecided`."""

    def __init__(self, assignment: Assignment, context: Context):
        self.assignment = assignment
        self.context = context
        self._walks: dict[int, tuple[Walk[Rows[Interval]], IntervalArithmetic]] = {}

    @cached_property
    def exact(self) -> ExactEvaluator:
        return ExactEvaluator(self.assignment, self.context)

    def value(self, term: Term, digits: int = PRECISIONS[0], indices: Indices | None = None) -> Rows[Interval]:
        """Rows of intervals around the entries. `TooCoarse` says that more digits may help."""
        if digits not in self._walks:
            arithmetic = IntervalArithmetic(self.assignment, digits, partial(self._limit, digits))
            self._walks[digits] = Walk(arithmetic, self.assignment.sizes, self.assignment.states), arithmetic
        walk, arithmetic = self._walks[digits]
        arithmetic.known_defined = False
        try:
            return walk.value(term, indices)
        except TooCoarse:
            self.exact.value(term, indices)
        arithmetic.known_defined = True
        return walk.value(term, indices)

    def compare(self, relation: Relation) -> Comparison:
        """Whether the relation holds, and the precision that it took to tell."""
        for digits in PRECISIONS:
            try:
                left, right = (self.value(side, digits) for side in relation.sides)
            except TooCoarse:
                continue
            holds = _holds(relation.sign, {order for row in map_entries(_order, left, right) for order in row})
            if holds is None:
                continue
            # A limit is an estimate, so only the closest approach is trusted to show a failure.
            if holds or digits == PRECISIONS[-1] or not _has_limit(relation):
                return Comparison(holds, digits)
        raise Undecided(f"the sides cannot be told apart at {PRECISIONS[-1]} digits")

    def _limit(self, digits: int, term: Limit, indices: Indices) -> Rows[Interval]:
        """The body very near the point, give or take how far it moved since a point much further off."""
        step, working_digits = Fraction(1, 10**digits), _LIMIT_PRECISION_FACTOR * digits
        if working_digits > _MAX_DIGITS:
            raise Undecided("nested limits need too many digits")
        require_no_law_on(term.variable, self.context)
        approaches = []
        for side in (-1, 1):
            points = [self._moved(term, side * distance) for distance in (step, step**2)]
            if all(point.exact.allows() for point in points):
                approaches += [point._body(term, working_digits, indices) for point in points]
        if not approaches:
            raise Undecided("the assumptions allow no values near the limit's point")
        return map_entries(partial(_estimate_limit, digits), *approaches)

    def _moved(self, term: Limit, offset: Fraction) -> "PreciseEvaluator":
        values = {**self.assignment.values, term.variable: Array.scalar(term.point + offset)}
        return PreciseEvaluator(replace(self.assignment, values=values), self.context)

    def _body(self, term: Limit, digits: int, indices: Indices) -> Rows[Interval]:
        try:
            return self.value(term.body, digits, indices)
        except NoValue:
            raise TooCoarse("a limit's body has no value near the point") from None


def _estimate_limit(digits: int, *approach: Interval) -> Interval:
    mp = interval_context(digits)
    *others, nearest = map(mp.mpf, approach)
    spread = max(abs(other - nearest).b for other in others)
    if not spread <= _LIMIT_SPREAD * (1 + abs(nearest)):
        raise TooCoarse("a limit does not settle")
    return nearest + spread * mp.mpf([-2, 2])


def _has_limit(relation: Relation) -> bool:
    return any(isinstance(term, Limit) for term in subterms(*relation.sides))


def _order(left: Interval, right: Interval) -> _Order:
    if left < right:
        return _Order.LESS
    if left > right:
        return _Order.GREATER
    gap = abs(left - right).b
    if gap == 0:
        return _Order.EQUAL
    size = max(abs(left).a, abs(right).a)
    return _Order.CLOSE if gap <= AGREEMENT * (1 if size == 0 else size) else _Order.UNKNOWN


def _holds(sign: Sign, orders: set[_Order]) -> bool | None:
    """None if it takes more digits to tell."""
    if sign == "!=":
        if orders == {_Order.EQUAL}:
            return False
        return True if orders & {_Order.LESS, _Order.GREATER} else None
    against = orders - _SATISFIED_BY[sign]
    if against & _CERTAIN:
        return False
    return None if against else True
