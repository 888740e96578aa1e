"""Maximises the violation in floats under the assumptions, and rounds the result to rationals."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from etd_sym.evaluate.floats import FloatEvaluator
from etd_sym.evaluate.walk import NoValue, Undecided
from etd_sym.refute.budget import Budget, evaluation_cost
from etd_sym.refute.dependence import symbols_of
from etd_sym.refute.draws import Style
from etd_sym.refute.entries import CHAINS, DISTRIBUTIONS, POSITIVE_KINDS, SIGNED_KINDS, Values, dimensions
from etd_sym.refute.hunt import Hunt, Point, sides_in_floats, violation
from etd_sym.terms import Kind, Number, Ones, Relation, Symbol, Term, Zero

MAX_VARIABLES = 120

_INSIDE = 1e-7
"""How far the optimiser keeps from a strict bound."""

_PENALTY_WEIGHTS = (10.0, 1000.0)
_DENOMINATORS = (10, 10**3, 10**6, 10**12)
_REACH = 100.0
_NO_VALUE = 1e6


class _OutOfBudget(Exception):
    """Ends the optimiser's run from within the objective."""


def optimise(hunt: Hunt, start: Point, budget: Budget, on_sphere: bool) -> None:
    """With `on_sphere`, free vectors keep length 1 and the plain difference of the sides is maximised.

    That is the way to the worst direction of a quadratic form, where the violation as a share is flat.
    """
    from scipy.optimize import minimize

    landscape = _Landscape(hunt, start, budget, on_sphere)
    if not 0 < len(landscape.best) <= MAX_VARIABLES:
        return
    for weight in _PENALTY_WEIGHTS:
        try:
            options = {"maxiter": 60, "ftol": 1e-13, "gtol": 1e-10}
            minimize(
                landscape.objective(weight), landscape.best, method="L-BFGS-B", bounds=landscape.bounds, options=options
            )
        except _OutOfBudget:
            break
    for denominator in _DENOMINATORS:
        if hunt:
            hunt.near(start.sizes, landscape.rounded(denominator), Style.EXTREME)


class _Landscape:
    """All entries as one array. Kinds and constant bounds hold by construction; other assumptions are penalties."""

    def __init__(self, hunt: Hunt, start: Point, budget: Budget, on_sphere: bool):
        self.hunt, self.sizes, self.budget, self.on_sphere = hunt, start.sizes, budget, on_sphere
        self.symbols = hunt.context.symbols
        self.bounds = [bound for symbol in self.symbols for bound in self._bounds(symbol)]
        numbers = [number for symbol in self.symbols for row in start.values[symbol] for number in row]
        self.best = np.array(
            [min(max(n, low), high) for n, (low, high) in zip(numbers, self.bounds, strict=True)], float
        )
        self.penalised = [each for each in hunt.context.assumptions if each.sign != "!=" and not _is_bound(each)]
        sides = tuple(side for relation in (hunt.step.relation, *self.penalised) for side in relation.sides)
        self.cost = 15 + 3 * len(self.symbols) + 6 * len(self.penalised) + evaluation_cost(sides, self.sizes)

    def _bounds(self, symbol: Symbol) -> list[tuple[float, float]]:
        rows, columns = dimensions(symbol, self.sizes)
        lows = [-_REACH if symbol.kind in SIGNED_KINDS else _INSIDE * (symbol.kind in POSITIVE_KINDS)]
        highs = [1.0 if symbol.kind in (*CHAINS, *DISTRIBUTIONS) else _REACH]
        for assumption in self.hunt.context.assumptions:
            if _is_bound(assumption) and symbol in assumption.sides:
                is_left = assumption.left == symbol
                limit = float(FloatEvaluator(self.sizes, {}).value(assumption.sides[is_left]).flat[0])
                margin = _INSIDE * (assumption.sign in ("<", ">"))
                if is_left == (assumption.sign in ("<", "<=")):
                    highs.append(limit - margin)
                else:
                    lows.append(limit + margin)
        return [(max(lows), max(*lows, min(highs)))] * (rows * columns)

    def _arrays(self, point: np.ndarray) -> dict[Symbol, np.ndarray]:
        arrays, offset = {}, 0
        for symbol in self.symbols:
            rows, columns = dimensions(symbol, self.sizes)
            arrays[symbol] = self._normalised(symbol, point[offset : offset + rows * columns].reshape(rows, columns))
            offset += rows * columns
        return arrays

    def _normalised(self, symbol: Symbol, array: np.ndarray) -> np.ndarray:
        if symbol.kind in DISTRIBUTIONS:
            return array / (array.sum() or 1)
        if symbol.kind in CHAINS:
            floor = 1 if symbol.kind is Kind.SUBSTOCHASTIC else 1e-300
            return array / np.maximum(array.sum(axis=1, keepdims=True), floor)
        if self.on_sphere and symbol.kind in SIGNED_KINDS and symbol.shape.axes:
            return array / (np.linalg.norm(array) or 1)
        return array

    def objective(self, weight: float) -> Callable[[np.ndarray], float]:
        lowest = np.inf

        def loss(point: np.ndarray) -> float:
            nonlocal lowest
            if not self.budget:
                raise _OutOfBudget
            self.budget.spend(self.cost)
            value = self._loss(point, weight)
            if value < lowest:
                lowest, self.best = value, point.copy()
            return value

        return loss

    def _loss(self, point: np.ndarray, weight: float) -> float:
        evaluator, relation = FloatEvaluator(self.sizes, self._arrays(point)), self.hunt.step.relation
        try:
            smaller, larger = sides_in_floats(relation, evaluator, self.sizes)
            penalty = sum(self._penalty(assumption, evaluator) for assumption in self.penalised)
        except (NoValue, Undecided):
            return _NO_VALUE
        if self.on_sphere and relation.sign not in ("=", "!="):
            return weight * penalty - float(np.arcsinh((smaller - larger).max()))
        return weight * penalty - violation(relation, smaller, larger)

    def _penalty(self, assumption: Relation, evaluator: FloatEvaluator) -> float:
        smaller, larger = sides_in_floats(assumption, evaluator, self.sizes)
        excess = np.clip(smaller - larger, -_NO_VALUE if assumption.sign == "=" else 0, _NO_VALUE)
        return float(excess @ excess)

    def rounded(self, denominator: int) -> Values:
        return {
            symbol: tuple(tuple(Fraction(entry).limit_denominator(denominator) for entry in row) for row in array)
            for symbol, array in self._arrays(self.best).items()
        }


def _is_bound(assumption: Relation) -> bool:
    """Whether it compares a symbol with one number of a float's size, such as 1 or the vector of ones."""
    if assumption.sign in ("=", "!=") or len(symbols_of(assumption)) != 1:
        return False
    return any(
        isinstance(side, Symbol) and (isinstance(other, Ones | Zero) or _is_moderate(other))
        for side, other in (assumption.sides, assumption.sides[::-1])
    )


def _is_moderate(term: Term) -> bool:
    return isinstance(term, Number) and abs(term.value) < _NO_VALUE
