"""The limit of a rational function, which is its value at the point once it is in lowest terms."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce

import sympy
from sympy import Expr

from etd_sym.confirm.knowledge import Knowledge
from etd_sym.confirm.quantities import Quantity
from etd_sym.evaluate.entrywise import Rows, map_entries
from etd_sym.evaluate.expressions import SympyEvaluator
from etd_sym.evaluate.walk import Indices, Walk
from etd_sym.numbers.budget import Undecided
from etd_sym.terms import Limit, Symbol, subterms

MAX_OPERATIONS = 400
"""In a body, as sympy counts them. Its `cancel` cannot be given a budget."""


def limit_of(term: Limit, indices: Indices, walk: Walk[Rows[Quantity]], knowledge: Knowledge) -> Rows[Quantity]:
    """The body must have a value all over an interval that reaches the point."""
    quantities, variable = knowledge.quantities, sympy.Symbol("x")
    meanings: dict[Expr, Quantity] = {}

    def unknown(entry: Quantity) -> Expr:
        meanings[symbol := sympy.Symbol(f"x{len(meanings)}")] = entry
        return symbol

    def entries(symbol: Symbol) -> sympy.Matrix:
        return sympy.Matrix([variable] if symbol == term.variable else map_entries(unknown, walk.value(symbol)))

    def quantity(polynomial: Expr) -> Quantity:
        if polynomial.is_Rational:
            return quantities.number(Fraction(int(polynomial.p), int(polynomial.q)))
        if polynomial.is_Add or polynomial.is_Mul:
            return reduce(quantities.plus if polynomial.is_Add else quantities.times, map(quantity, polynomial.args))
        base, power = polynomial.as_base_exp()
        return reduce(quantities.times, [meanings[base]] * int(power))

    def at_point(entry: Expr) -> Quantity:
        if sympy.count_ops(entry) > MAX_OPERATIONS or not entry.is_rational_function():
            raise Undecided("a limit is not of a small rational function")
        value = _limit(entry, variable, term.point, lambda each: knowledge.is_nonzero(quantity(each)))
        above, below = map(quantity, value.as_numer_denom())
        return quantities.times(above, quantities.reciprocal(below))

    if any(isinstance(each, Limit) for each in subterms(term.body)):
        raise Undecided("limits are nested")
    return map_entries(at_point, SympyEvaluator(entries, walk.sizes, walk.states).value(term.body, indices).tolist())


def _limit(entry: Expr, variable: Expr, point: Fraction, is_nonzero: Callable[[Expr], bool]) -> Expr:
    """Where the denominator at the point may vanish, the limit is taken anew, and must come to the same."""
    entry = entry.cancel()
    above, below = (part.subs(variable, point) for part in entry.as_numer_denom())
    if below == 0 or not is_nonzero((value := sympy.cancel(above / below)).as_numer_denom()[1]):
        raise Undecided("a limit was not shown to exist")
    for factor, _ in sympy.factor_list(below)[1]:
        if not is_nonzero(factor):
            if len(factor.free_symbols) > 1 or sympy.degree(factor) > 1:
                raise Undecided("a limit was not shown to exist")
            (case,) = sympy.solve(factor, dict=True)
            if sympy.cancel(_limit(entry.subs(case), variable, point, is_nonzero) - value.subs(case)) != 0:
                raise Undecided("a limit has no one formula")
    return value
