"""Gives symbols values that meet the assumptions, by solving for one symbol after another."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from math import prod
from random import Random

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.walk import NoValue, Undecided
from etd_sym.sample.budget import MAX_EXACT_COST, SECOND, Budget, evaluation_cost, exact_cost
from etd_sym.sample.dependence import (
    Dependence,
    Plan,
    Stage,
    dependence,
    is_roundabout,
    is_spectral,
    plans,
    subject_of,
    symbols_of,
)
from etd_sym.sample.domains import domain_of
from etd_sym.sample.forms import forms_for, orthonormal
from etd_sym.sample.greedy import greedy_policy, numbered_member, with_maximiser_numbered
from etd_sym.sample.implied import implied_by
from etd_sym.sample.linearising import excess, fixed_constraints, linearise, numbers_of, takes_one_walk
from etd_sym.sample.newton import fixed_point
from etd_sym.sample.pairs import untangled
from etd_sym.sample.rays import RaySearch
from etd_sym.sample.roots import rational_roots
from etd_sym.sample.simplex import Box, Constraint, feasible_point, nearest_solution
from etd_sym.sample.sizes import has_spectra, has_tables
from etd_sym.sample.squares import draw_square
from etd_sym.sample.styles import Style, draw_between, resolve, tiny
from etd_sym.sample.values import Sizes, Values, array_shape
from etd_sym.terms import (
    Array,
    Assignment,
    Attains,
    Context,
    Relation,
    Symbol,
    conditions_of_kind,
)

MAX_UNKNOWNS = 256
"""A symbol with more entries is never solved for: its structured values meet the assumptions, or it fails."""

_TANGENT_ROUNDS = 6  # of cutting planes; what takes more is quicker drawn again
_MARGINS = tuple(Fraction(1, 10**exponent) for exponent in (1, 2, 4, 9, 25, 100))
"""By which a strict inequality is met: the widest that leaves a solution, as that gives the shortest numbers."""

_GENERIC_MARGINS = _MARGINS[:3]  # with a narrower one, floats would take the point for one on the boundary
_SHRINKING = (Fraction(7, 10), Fraction(2, 5), Fraction(1, 7))  # into a ball, which tangents are slow to reach
_CHANCE_OF_ANOTHER_ORDER = 0.3  # each order of solving reaches values that the others do not
_CHANCE_OF_AN_EDGE = 0.5
_BLOWN_UP = 64
_CHANCE_OF_A_SPECTRUM = 0.6  # that a square matrix is drawn for its eigenvalues, where those matter

# What an operation costs beside its entries and the evaluation of its terms.
_DRAW_COST = 4
_PROBE_COST = 8
_SLOPES_IN_A_WALK = 24  # so many double its cost
_BOUND_COST = 2
_ASSUMPTION_COST = 6
_PASSED_OVER_COST = SECOND / 10  # of a value that is too dear to test, so that few more like it are drawn


class AssumptionSolver:
    """Solves for the context's symbols. Any other symbol in its assumptions is a constant, given with the values."""

    def __init__(self, context: Context, rng: Random, budget: Budget):
        self.rng = rng
        self.budget = budget
        self.max_probing: float = SECOND  # to draw again is better than to spend long on one large system
        self.context = context
        self.has_tables = has_tables(context)
        self.has_spectra = has_spectra(context)  # a search sets it for a step that has them
        self.approximates = False  # an equation whose solution is irrational, with a rational to a float's precision
        self._pointed = [
            each for each in context.assumptions if isinstance(each, Attains) and numbered_member(each) is not None
        ]

    def solve(self, sizes: Sizes, start: Values, style: Style = Style.SIMPLEST) -> Values | None:
        """Values that keep those of `start` as far as they can, with missing ones drawn in the style."""
        if self._pointed and (values := self._by_renumbering(sizes, start, style)) is not None:
            return values
        return self._by_plans(self.context, sizes, start, style)

    def _by_renumbering(self, sizes: Sizes, start: Values, style: Style) -> Values | None:
        """Leaves the maximisers to chance, and then gives them the numbers that the assumptions ask for."""
        context = self.context
        if not set(start) <= set(context.symbols):
            return None  # constants must stay as they are
        others = tuple(each for each in context.assumptions if each not in self._pointed)
        values = self._by_plans(replace(context, assumptions=others), sizes, start, style)
        if values is None:
            return None
        sides = tuple(side for each in context.assumptions for side in each.sides)
        self.budget.spend(2 * evaluation_cost(sides, sizes))
        with suppress(NoValue, Undecided):
            for demand in self._pointed:
                values = with_maximiser_numbered(demand, sizes, values, self.rng)
            if ExactEvaluator(Assignment(sizes, values), Context(assumptions=context.assumptions)).allows():
                return values
        return None

    def _by_plans(self, context: Context, sizes: Sizes, start: Values, style: Style) -> Values | None:
        direct, roundabout = _plans_for(context)
        order = list(direct)
        if style not in (Style.SIMPLEST, Style.GENERIC) and self.rng.random() < _CHANCE_OF_ANOTHER_ORDER:
            self.rng.shuffle(order)
        proposals = dict(start)
        # Those are dear, so one is a last resort.
        for plan in (*order, *self.rng.sample(roundabout, min(1, len(roundabout)))):
            values = self._follow(plan, sizes, proposals, style)
            if values is not None:
                return values
        return None

    def _follow(self, plan: Plan, sizes: Sizes, proposals: Values, style: Style) -> Values | None:
        """Adds what it draws to the proposals, for the next plan to start from."""
        values = dict(proposals)
        for stage in plan:
            symbol = stage.symbol
            unknown = _Unknown(stage, sizes, values, resolve(style, self.rng), self)
            try:
                if symbol not in proposals:
                    proposals[symbol] = unknown.draw()
                value = unknown.repair(proposals[symbol])
            except (NoValue, Undecided):
                return None
            if value is None:
                return None
            values[symbol] = value
        return values


@lru_cache(maxsize=256)
def _plans_for(context: Context) -> tuple[list[Plan], list[Plan]]:
    """The direct ones, and the roundabout ones."""
    first, *others = plans(context.symbols, [*untangled(context.assumptions), *implied_by(context.assumptions)])
    return [first, *(each for each in others if not is_roundabout(each))], list(filter(is_roundabout, others))


class _Unknown:
    """One symbol, while all others that its assumptions speak of are fixed."""

    def __init__(self, stage: Stage, sizes: Sizes, values: Values, style: Style, solver: AssumptionSolver):
        self.symbol, self.assumptions = stage
        self.sizes, self.values, self.style = sizes, values, style
        self.rng, self.budget, self.max_probing = solver.rng, solver.budget, solver.max_probing
        self.has_tables, self.has_spectra = solver.has_tables, solver.has_spectra
        self.approximates = solver.approximates
        self.is_fresh = False  # whether it is drawn here, so that nothing is lost by moving it far
        self.domain, self.shape = domain_of(self.symbol.kind), array_shape(self.symbol, sizes)
        self.count = prod(self.shape)
        self.affine = [each for each in self.assumptions if each.sign != "!=" and self._is(each, Dependence.AFFINE)]
        self.nonlinear = [each for each in self.assumptions if each.sign != "!=" and each not in self.affine]

    def draw(self) -> Array:
        self.budget.spend(_DRAW_COST + self.count)
        self.is_fresh = True
        if self.count == 1 and self.domain.is_box:
            box = Box(self._affine_constraints(Array.scalar(0)))
            return Array.scalar(draw_between(box.low.get(0), box.high.get(0), self.style, self.rng))
        value = self._drawn_array()
        bounds = [each for each in self.affine if len(symbols_of(each)) == 1]
        if not bounds or not self.domain.is_box or self.count > MAX_UNKNOWNS:
            return value
        box = Box(constraint for bound in bounds for constraint in self._constraints_of(bound, value))
        numbers = [
            number
            if box.clamp(position, number) == number
            else draw_between(box.low.get(position), box.high.get(position), self.style, self.rng)
            for position, number in enumerate(value.flat)
        ]
        return value.with_flat(numbers)

    def _drawn_array(self) -> Array:
        rows, columns = self.shape
        is_open = self.has_spectra and rows == columns and self.domain.low < 0 and not self.symbol.kind.definite
        if is_open and self.style not in (Style.SIMPLEST, Style.GENERIC) and self.rng.random() < _CHANCE_OF_A_SPECTRUM:
            return self.domain.project(draw_square(rows, self.style, self.rng))
        return self.domain.draw(self.shape, self.style, self.rng)

    def repair(self, start: Array) -> Array | None:
        """A value near `start` that meets the kind and the assumptions."""
        self.budget.spend(1 + self.count / 3)
        value = self.domain.project(start)
        if (settled := self._as_subject(value)) is not None:
            return settled
        if not self.assumptions or self._meets(value, self.assumptions):
            return self._at_an_edge(value) or value
        if moved := self._at_a_crossing(value) or self._along_rays(value):
            return moved
        if any(each.sign == "=" and is_spectral(each) and len(symbols_of(each)) > 1 for each in self.nonlinear):
            return None  # other values are likelier to have a rational eigenvalue than a move is to find one
        if special := next((each for each in self._special_forms(value) if self._is_allowed(each)), None):
            return special
        if self.count > MAX_UNKNOWNS or sum(map(self._probing_cost, self.assumptions)) > self.max_probing:
            return None
        return next((moved for moved in self._moves(value) if self._accepts(moved)), None)

    def _at_a_crossing(self, start: Array) -> Array | None:
        """For a single equation about eigenvalues, or any that may be met approximately."""
        equations = [each for each in self.nonlinear if each.sign == "="]
        if len(equations) != 1 or not (self.approximates or is_spectral(equations[0])):
            return None
        tested = [each for each in self.assumptions if not (self.approximates and each in equations)]
        near = self._rays().crossings(start, equations[0], exactly=not self.approximates)
        return next((each for each in near if self.domain.contains(each) and self._meets(each, tested)), None)

    def _rays(self) -> RaySearch:
        return RaySearch(self.symbol, self.sizes, self.values, self.style, self.rng, self.budget, self._is_allowed)

    def _at_an_edge(self, inside: Array) -> Array | None:
        """Now and then a matrix is blown up and brought back, so that a bound on its size is attained."""
        may_move = self.is_fresh and self._is_for_rays and self.style in (Style.STRUCTURED, Style.HIGH, Style.EXTREME)
        if not may_move or self.symbol.kind.sums or self.rng.random() >= _CHANCE_OF_AN_EDGE:
            return None
        outside = inside.map(lambda entry: entry * _BLOWN_UP)
        return None if self._meets(outside, self.nonlinear) else self._along_rays(outside)

    def _along_rays(self, start: Array) -> Array | None:
        if not self._is_for_rays:
            return None
        value: Array | None = start
        if not self._meets(start, self.affine):
            is_cheap = self.count <= MAX_UNKNOWNS and sum(map(self._probing_cost, self.affine)) <= self.max_probing
            value = self._inside(self._affine_constraints(start), start) if is_cheap else None
        if value is None or not self.domain.contains(value):
            return None
        value = self._rays().meeting(value, self.affine, self.nonlinear, self.is_fresh)
        others = [each for each in self.assumptions if each not in self.nonlinear]
        return value if value is not None and self._meets(value, others) else None

    @property
    def _is_for_rays(self) -> bool:
        is_curved = any(self._is(each, Dependence.CURVED) for each in self.nonlinear)
        return self.has_spectra and is_curved and all(each.sign != "=" for each in self.nonlinear)

    def _as_subject(self, start: Array) -> Array | None:
        """The greedy policy or the fixed point that the symbol is said to be, if that meets the other assumptions."""
        own = [each for each in self.assumptions if subject_of(each) == self.symbol]
        if not own:
            return None
        values = self.values | {self.symbol: start}
        met: Sequence[Relation]
        if demands := [each for each in own if isinstance(each, Attains)]:
            met, value = demands, greedy_policy(demands, self.symbol, self.sizes, values, self.rng, self.budget)
        else:
            met, value = own[:1], fixed_point(own[0], self.symbol, self.sizes, values, self.budget)
        others = [each for each in self.assumptions if each not in met]
        return value if value is not None and self.domain.contains(value) and self._meets(value, others) else None

    def _special_forms(self, value: Array) -> Iterator[Array]:
        if self.count == 1:
            return
        if not any(each.sign == "=" for each in self.nonlinear):
            if (
                self.has_tables
                and self.domain.is_box
                and any(self._is(each, Dependence.CURVED) for each in self.nonlinear)
            ):
                yield from (value.with_flat(entry * factor for entry in value.flat) for factor in _SHRINKING)
            return
        forms = forms_for(*self.shape)
        if self.symbol.kind.form == "symmetric":
            forms.remove(orthonormal)  # it would make I of every symmetric matrix
        if self.style is not Style.GENERIC:
            self.rng.shuffle(forms)
        for form in forms:
            self.budget.spend(_DRAW_COST + self.count + max(self.shape) ** 4 / 200)
            with suppress(ZeroDivisionError):
                yield form(value, self.rng)

    def _is_allowed(self, value: Array, assumptions: Sequence[Relation] | None = None) -> bool:
        return self.domain.contains(value) and self._meets(value, assumptions or self.assumptions)

    def _accepts(self, value: Array) -> bool:
        """For a value that meets the affine assumptions, though only in floats where an eigenvalue is irrational."""
        doubted = [each for each in self.affine if is_spectral(each) and not (self.approximates and each.sign == "=")]
        others = [each for each in self.assumptions if each not in self.affine or each in doubted]
        return self.domain.contains(value) and self._meets(value, others)

    def _moves(self, start: Array) -> Iterator[Array]:
        """Values that meet the affine conditions, and may meet the others."""
        constraints = self._affine_constraints(start)
        value = self._inside(constraints, start)
        if value is None:
            return
        yield value
        if any(map(is_spectral, self.nonlinear)) and self.count > 1:
            return  # a slope for each entry would take as many exact eigenvalues
        curved = [each for each in self.nonlinear if each.sign == "=" and self._is(each, Dependence.CURVED)]
        if curved:
            yield from (root for root in self._roots(curved[0], value) if _all_hold(constraints, root))
            return
        for _ in range(_TANGENT_ROUNDS if self.nonlinear else 0):
            tangents = [
                constraint for relation in self.nonlinear for constraint in self._constraints_of(relation, value)
            ]
            value = self._inside(constraints + tangents, value)
            if value is None:
                return
            yield value
            constraints += [constraint for constraint in tangents if constraint.sign != "="]

    def _roots(self, equation: Relation, value: Array) -> list[Array]:
        """The value, with one entry changed so that the equation's first unmet entry is met."""
        if self.symbol.kind.sums:
            return []  # no entry can change alone
        position, term = self.rng.randrange(self.count), excess(equation)

        def residuals(candidate: Array) -> list[Fraction]:
            self.budget.spend(_DRAW_COST + evaluation_cost((term,), self.sizes))
            return numbers_of(term, self.sizes, self.values | {self.symbol: candidate})

        unmet = next((place for place, residual in enumerate(residuals(value)) if residual), 0)
        roots = rational_roots(lambda number: residuals(value.with_entry(position, number))[unmet])
        self.rng.shuffle(roots)
        return [value.with_entry(position, root) for root in roots]

    def _inside(self, constraints: list[Constraint], start: Array) -> Array | None:
        point: Sequence[Fraction] = start.flat
        if self.has_spectra and self.style is Style.GENERIC:
            # To move few entries, and far, would spread the eigenvalues.
            nearest = nearest_solution(constraints, point)
            point = [new if new == old else round(new, 2) for old, new in zip(point, nearest, strict=True)]
        self.budget.spend(sum(len(constraint.coefficients) + 2 for constraint in constraints))
        closed = feasible_point(constraints, point, self.budget)
        if closed is None:
            return None
        if self.style is Style.GENERIC:
            attempts = [
                [self._away_from_boundary(constraint, margin) for constraint in constraints]
                for margin in _GENERIC_MARGINS
            ]
        else:
            attempts = []
        if not attempts and all(constraint.holds(closed) for constraint in constraints):
            return start.with_flat(closed)
        for tightened in (*attempts, *self._with_margins(constraints, point)):
            found = feasible_point(tightened, point, self.budget)
            if found is not None:
                return start.with_flat(found)
        return None

    def _away_from_boundary(self, constraint: Constraint, margin: Fraction) -> Constraint:
        if constraint.sign == "=" or not constraint.coefficients:
            return constraint
        # Margins differ from one to the next, or the entries that end on them would coincide.
        return constraint._replace(bound=constraint.bound - margin * Fraction(self.rng.randint(30, 96), 97))

    def _with_margins(self, constraints: list[Constraint], point: Sequence[Fraction]) -> Iterator[list[Constraint]]:
        """The constraints, with ever narrower margins on the strict ones, and none wider than the point has already."""
        slacks = [
            constraint.slack(point) if constraint.sign == "<" and constraint.coefficients else None
            for constraint in constraints
        ]
        widest = tiny(self.rng) if self.style is Style.EXTREME else Fraction(1, 2)
        for margin in (widest, *(margin for margin in _MARGINS if margin < widest)):
            yield [
                constraint
                if slack is None
                else constraint._replace(bound=constraint.bound - (slack if 0 < slack < margin else margin))
                for constraint, slack in zip(constraints, slacks, strict=True)
            ]

    def _affine_constraints(self, value: Array) -> list[Constraint]:
        return [
            constraint
            for each in (*_kind_conditions(self.symbol), *self.affine)
            for constraint in self._constraints_of(each, value)
        ]

    def _constraints_of(self, relation: Relation, value: Array) -> Sequence[Constraint]:
        if self._is_constant(relation):
            return fixed_constraints(relation, self.symbol, tuple(self.sizes.items()))
        self.budget.spend(self._probing_cost(relation))
        return linearise(relation, self.symbol, self.sizes, self.values | {self.symbol: value})

    def _probing_cost(self, relation: Relation) -> float:
        others = {each: self.values[each] for each in symbols_of(relation) if each != self.symbol}
        walks = 1 + self.count / _SLOPES_IN_A_WALK if takes_one_walk(relation, self.symbol) else self.count + 1
        return walks * (_PROBE_COST + 1.5 * exact_cost(relation.sides, Assignment(self.sizes, others)))

    def _meets(self, value: Array, assumptions: Sequence[Relation]) -> bool:
        """Bounds on a scalar are the usual case, and need no evaluator."""
        bounds = [each for each in assumptions if self.count == 1 and each.sign != "!=" and self._is_constant(each)]
        if not all(_all_hold(self._constraints_of(bound, value), value) for bound in bounds):
            return False
        others = tuple(each for each in assumptions if each not in bounds)
        self.budget.spend(_BOUND_COST * len(bounds))
        assignment = Assignment(self.sizes, self.values | {self.symbol: value})
        if not others:
            return True
        cost = exact_cost(tuple(side for each in others for side in each.sides), assignment)
        self.budget.spend(_ASSUMPTION_COST * len(others) + (cost if cost < MAX_EXACT_COST else _PASSED_OVER_COST))
        return cost < MAX_EXACT_COST and ExactEvaluator(assignment, Context(assumptions=others)).allows()

    def _is(self, relation: Relation, form: Dependence) -> bool:
        return dependence(relation, self.symbol) is form

    def _is_constant(self, relation: Relation) -> bool:
        return len(symbols_of(relation)) == 1 and self._is(relation, Dependence.AFFINE)


def _all_hold(constraints: Sequence[Constraint], value: Array) -> bool:
    point = value.flat
    return all(constraint.holds(point) for constraint in constraints)


@lru_cache(maxsize=256)
def _kind_conditions(symbol: Symbol) -> list[Relation]:
    return [each for each in conditions_of_kind(symbol, symbol.kind) if dependence(each, symbol) is Dependence.AFFINE]
