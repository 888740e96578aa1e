"""Fixed points of piecewise linear maps by Newton's method, which on Bellman's equation is policy iteration."""

from collections.abc import Callable
from fractions import Fraction

from flint import fmpq, fmpq_mat, fmpq_poly

from etd_sym.evaluate.entrywise import Rows
from etd_sym.evaluate.series import OrderedArithmetic, Powers
from etd_sym.evaluate.walk import (
    DIVISION_BY_ZERO,
    NEGATIVE_WEIGHT,
    SINGULAR_MATRIX,
    Indices,
    NoValue,
    Undecided,
    Walk,
    every_state,
)
from etd_sym.sample.budget import MAX_EXACT_COST, Budget, exact_cost
from etd_sym.sample.dependence import depends_on
from etd_sym.sample.values import Sizes, Values, from_flint
from etd_sym.terms import Array, Assignment, Limit, Relation, Subtract, Symbol, Term

_ROUNDS = 20  # policy iteration takes a handful; where minima and maxima mix, it may go round in a circle
_ROUND_COST = 10


def fixed_point(equation: Relation, symbol: Symbol, sizes: Sizes, values: Values, budget: Budget) -> Array | None:
    """Exact, from the symbol's present value. The equation is piecewise linear in it, and has as many entries."""
    residual, start = Subtract(*equation.sides), values[symbol]
    cost = exact_cost(equation.sides, Assignment(sizes, values))
    arithmetic = _Tangents(symbol, values)
    walk = Walk(arithmetic, sizes)
    visited: list[list[fmpq]] = []
    while len(visited) < _ROUNDS and arithmetic.point not in visited and cost < MAX_EXACT_COST:
        budget.spend(_ROUND_COST + cost)
        visited.append(arithmetic.point)
        try:
            entries = _entries(residual, walk)
            if not any(entry[0] for entry in entries):
                return start.with_flat(map(from_flint, arithmetic.point))
            slopes = fmpq_mat([[entry[1 + place] for place in range(len(entries))] for entry in entries])
            moves = slopes.solve(fmpq_mat([[entry[0]] for entry in entries])).entries()
        except (ZeroDivisionError, Undecided):
            return None
        arithmetic.point = [number - move for number, move in zip(arithmetic.point, moves, strict=True)]
        walk.forget(lambda term: depends_on(term, symbol))
    return None


def tangents(term: Term, symbol: Symbol, sizes: Sizes, values: Values) -> list[tuple[Fraction, dict[int, Fraction]]]:
    """For each entry of a piecewise linear term in every state, its value and its slope in each entry of the symbol."""
    entries = _entries(term, Walk(_Tangents(symbol, values), sizes))
    return [
        (from_flint(entry[0]), {place: from_flint(slope) for place, slope in enumerate(entry.coeffs()[1:]) if slope})
        for entry in entries
    ]


def _entries(term: Term, walk: Walk[Rows[fmpq_poly]]) -> list[fmpq_poly]:
    return [entry for at in every_state([term], walk.sizes) for row in walk.value(term, at) for entry in row]


class _Tangents(OrderedArithmetic[fmpq_poly]):
    """A number is its value and then its slope in each entry of one symbol, kept as the coefficients of a polynomial.

    That adds and scales as it should, and a piecewise linear term never multiplies two numbers that both have slopes.
    """

    tries_functions = True

    def __init__(self, unknown: Symbol, values: Values):
        self.unknown, self.values = unknown, values
        self.point = [fmpq(*number.as_integer_ratio()) for number in values[unknown].flat]

    def symbol(self, symbol: Symbol) -> Rows[fmpq_poly]:
        if symbol != self.unknown:
            return self.constant(self.values[symbol].rows)
        entries = [fmpq_poly([number, *[0] * place, 1]) for place, number in enumerate(self.point)]
        width = self.values[symbol].shape[-1]
        return [entries[start : start + width] for start in range(0, len(entries), width)]

    def number(self, value: Fraction) -> fmpq_poly:
        return fmpq_poly([value.numerator], value.denominator)

    def plus(self, left: fmpq_poly, right: fmpq_poly) -> fmpq_poly:
        return left + right

    def times(self, left: fmpq_poly, right: fmpq_poly) -> fmpq_poly:
        return left * right

    def opposite(self, number: fmpq_poly) -> fmpq_poly:
        return -number

    def sign(self, number: fmpq_poly) -> int:
        return (number[0] > 0) - (number[0] < 0)

    def larger(self, left: fmpq_poly, right: fmpq_poly) -> fmpq_poly:
        return left if left[0] >= right[0] else right

    def reciprocal(self, number: fmpq_poly, term: Term) -> fmpq_poly:
        if not number[0]:
            raise NoValue(term, DIVISION_BY_ZERO)
        return fmpq_poly([1 / number[0]])

    def as_weight(self, number: fmpq_poly, term: Term) -> fmpq_poly:
        if number[0] < 0:
            raise NoValue(term, NEGATIVE_WEIGHT)
        return number

    def pivot(self, candidates: list[fmpq_poly], term: Term) -> int:
        for position, candidate in enumerate(candidates):
            if candidate[0]:
                return position
        raise NoValue(term, SINGULAR_MATRIX)

    def series(
        self, ratio: Rows[fmpq_poly], around: Callable[[Rows[fmpq_poly]], Rows[fmpq_poly]], term: Term
    ) -> Rows[fmpq_poly]:
        if not Powers(self, lambda number: number[0] > 0, ratio).vanish(term):
            raise Undecided("a series may converge at this point alone")
        return around(self.resolvent(ratio, term))

    def square_root(self, number: fmpq_poly, term: Term) -> fmpq_poly:
        raise Undecided("a root may be irrational")

    def limit(self, term: Limit, indices: Indices) -> Rows[fmpq_poly]:
        raise Undecided("tangents take no limits")
