"""An exact point of a polyhedron, near a given point.

This is the simplex method as SMT solvers use it (Dutertre and de Moura, 2006). It starts from any point and moves
few coordinates, so a structured or simple point stays so, which a general LP solver would not see to.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from flint import fmpq_mat

from etd_sym.sample.budget import Budget
from etd_sym.sample.values import from_flint, to_flint

_FEW_UNKNOWNS = 4  # with fewer, pivots are quicker than the way to FLINT and back


class Constraint(NamedTuple):
    """The condition `coefficients · x  sign  bound`."""

    coefficients: dict[int, Fraction]
    sign: Literal["=", "<=", "<"]
    bound: Fraction

    def slack(self, point: Sequence[Fraction]) -> Fraction:
        return self.bound - sum(factor * point[position] for position, factor in self.coefficients.items())

    def holds(self, point: Sequence[Fraction]) -> bool:
        slack = self.slack(point)
        return self.sign != "<" if slack == 0 else slack > 0 and self.sign != "="


class Box:
    """The closed bounds that constraints put on single coordinates."""

    def __init__(self, constraints: Iterable[Constraint]):
        self.low: dict[int, Fraction] = {}
        self.high: dict[int, Fraction] = {}
        for constraint in constraints:
            if len(constraint.coefficients) == 1:
                self.restrict(constraint)

    def restrict(self, constraint: Constraint) -> None:
        ((position, factor),) = constraint.coefficients.items()
        bound = constraint.bound / factor
        if factor > 0 or constraint.sign == "=":
            self.high[position] = min(bound, self.high.get(position, bound))
        if factor < 0 or constraint.sign == "=":
            self.low[position] = max(bound, self.low.get(position, bound))

    def clamp(self, position: int, value: Fraction) -> Fraction:
        value = max(value, self.low.get(position, value))
        return min(value, self.high.get(position, value))

    def is_empty(self) -> bool:
        return any(low > self.high.get(position, low) for position, low in self.low.items())


def feasible_point(
    constraints: Sequence[Constraint], start: Sequence[Fraction], budget: Budget
) -> list[Fraction] | None:
    """A point that meets the constraints, with "<" read as "<=". None if there is none, or the budget ends."""
    constraints = _with_equations_solved(constraints, len(start), budget)
    if any(not constraint.coefficients and not constraint.holds(start) for constraint in constraints):
        return None
    tableau = _Tableau(constraints, start)
    if tableau.box.is_empty():
        return None
    while (basic := tableau.first_out_of_bounds()) is not None:
        entering = tableau.first_with_room(basic)
        if entering is None or not budget:
            return None
        budget.spend(tableau.pivot(basic, entering))
    return tableau.point[: len(start)]


def nearest_solution(constraints: Sequence[Constraint], start: Sequence[Fraction]) -> Sequence[Fraction]:
    """Of the equations among the constraints, by least squares. The start itself, if they have none."""
    table = [
        [*(each.coefficients.get(place, Fraction(0)) for place in range(len(start))), each.slack(start)]
        for each in constraints
        if each.sign == "="
    ]
    if not any(row[-1] for row in table):
        return start
    reduced, rank = to_flint(table).rref()
    rows = reduced.tolist()[:rank]
    if not any(rows[-1][:-1]):
        return start
    factors, slacks = fmpq_mat([row[:-1] for row in rows]), fmpq_mat([row[-1:] for row in rows])
    steps = factors.transpose() * (factors * factors.transpose()).solve(slacks)
    return [number + from_flint(step) for number, step in zip(start, steps.entries(), strict=True)]


def _with_equations_solved(constraints: Sequence[Constraint], count: int, budget: Budget) -> Sequence[Constraint]:
    """FLINT reduces a system with no freedom to spare far faster than pivots in fractions would."""
    equations = [constraint for constraint in constraints if constraint.sign == "="]
    if count < _FEW_UNKNOWNS or len(equations) < count:
        return constraints
    budget.spend(len(equations) * count / 4)
    table = [
        [*(constraint.coefficients.get(place, Fraction(0)) for place in range(count)), constraint.bound]
        for constraint in equations
    ]
    reduced, rank = to_flint(table).rref()
    solved = [
        Constraint(
            {place: from_flint(factor) for place, factor in enumerate(factors) if factor}, "=", from_flint(bound)
        )
        for *factors, bound in reduced.tolist()[:rank]
    ]
    return solved + [constraint for constraint in constraints if constraint.sign != "="]


class _Tableau:
    """A constraint of several coordinates gets a slack variable. By Bland's rule, the first candidate, none cycles."""

    def __init__(self, constraints: Sequence[Constraint], start: Sequence[Fraction]):
        self.box = Box(constraints)
        self.point = [self.box.clamp(position, value) for position, value in enumerate(start)]
        self.basis: dict[int, dict[int, Fraction]] = {}
        for constraint in constraints:
            if len(constraint.coefficients) > 1:
                variable = len(self.point)
                self.basis[variable] = dict(constraint.coefficients)
                self.box.restrict(constraint._replace(coefficients={variable: Fraction(1)}))
                self.point.append(constraint.bound - constraint.slack(self.point))

    def _shortfall(self, variable: int) -> Fraction:
        return self.box.clamp(variable, self.point[variable]) - self.point[variable]

    def first_out_of_bounds(self) -> int | None:
        return next((variable for variable in sorted(self.basis) if self._shortfall(variable)), None)

    def first_with_room(self, basic: int) -> int | None:
        must_rise = self._shortfall(basic) > 0
        for variable, factor in sorted(self.basis[basic].items()):
            bounds = self.box.high if (factor > 0) == must_rise else self.box.low
            if bounds.get(variable) != self.point[variable]:
                return variable
        return None

    def pivot(self, basic: int, entering: int) -> int:
        """Bring `basic` to its bound by moving `entering`, and swap their roles. Gives the effort."""
        shortfall = self._shortfall(basic)
        row = self.basis.pop(basic)
        pivot = row.pop(entering)
        solved = {variable: -factor / pivot for variable, factor in row.items()} | {basic: 1 / pivot}
        step = shortfall / pivot
        self.point[basic] += shortfall
        self.point[entering] += step
        touched = [variable for variable, other in self.basis.items() if entering in other]
        for variable in touched:
            other = self.basis[variable]
            weight = other.pop(entering)
            self.point[variable] += weight * step
            for position, factor in solved.items():
                other[position] = other.get(position, 0) + weight * factor
                if not other[position]:
                    del other[position]
        self.basis[entering] = solved
        return 1 + (len(touched) + 1) * len(solved) // 2
