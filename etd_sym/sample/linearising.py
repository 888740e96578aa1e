"""Assumptions and kinds as linear constraints in the entries of one symbol, found by evaluating them."""

from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Literal

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.floats import FloatEvaluator
from etd_sym.evaluate.walk import Undecided, every_state
from etd_sym.sample.dependence import Dependence, dependence, holds_a_table, is_spectral
from etd_sym.sample.newton import tangents
from etd_sym.sample.simpler import simplest_between
from etd_sym.sample.simplex import Constraint
from etd_sym.sample.values import Sizes, Values, array_shape
from etd_sym.terms import Array, Assignment, Context, Relation, Subtract, Symbol, Term

# Short enough to stay between two kinks; long enough for floats to see a slope.
_STEPS = {
    Dependence.AFFINE: Fraction(1),
    Dependence.PIECEWISE: Fraction(1, 2**30),
    Dependence.CURVED: Fraction(1, 2**24),
}
_LONGEST_EXACT = 10**12  # a longer denominator is taken for that of a float
_FLOAT_ROUNDING = Fraction(1, 10**13)
_LEEWAY = Fraction(1, 10**4)
_TANGENT_DENOMINATOR = 10**4  # a tangent is only a guide, and short numbers keep the simplex method quick


def excess(relation: Relation) -> Term:
    """The difference of the sides, signed so that an inequality fails where it is positive."""
    left, right = relation.sides
    return Subtract(right, left) if relation.sign in (">", ">=") else Subtract(left, right)


def numbers_of(term: Term, sizes: Sizes, values: Values) -> list[Fraction]:
    """The term's entries in every state. They are exact unless a root is irrational. Raises what evaluators do."""
    assignment = Assignment(sizes, values)
    exact = ExactEvaluator(assignment, Context())
    states = list(every_state([term], sizes))
    entries = [entry for at in states for row in exact.entries(term, at) for entry in row]
    rationals = [entry for entry in entries if isinstance(entry, Fraction)]
    if len(rationals) == len(entries):
        return rationals
    floats = FloatEvaluator.from_assignment(assignment)
    return [Fraction(entry) for at in states for entry in floats.value(term, at).flat]


def linearise(relation: Relation, symbol: Symbol, sizes: Sizes, values: Values) -> list[Constraint]:
    """The relation itself if it is affine in the symbol, and otherwise its tangent at the values."""
    form = dependence(relation, symbol)
    if form is Dependence.AFFINE:
        # Any point gives the same constraints, and the origin has the shortest numbers.
        values = values | {symbol: Array.tabulate(array_shape(symbol, sizes), lambda row, column: 0)}
    point = values[symbol].flat
    sign: Literal["=", "<", "<="] = "=" if relation.sign == "=" else "<" if relation.sign in ("<", ">") else "<="
    constraints = []
    for value, gradient in _values_and_slopes(relation, symbol, sizes, values):
        bound = sum(slope * point[position] for position, slope in gradient.items() if point[position]) - value
        if form is Dependence.CURVED:
            # A tangent touches a convex set from outside, so only a point strictly behind it can get in.
            constraints.append(Constraint(gradient, "<", _tidy(bound, form)))
        else:
            constraints.append(Constraint(gradient, sign, bound))
    return list(map(_shortened, constraints)) if is_spectral(relation) else constraints


def _shortened(constraint: Constraint) -> Constraint:
    """A bound on one entry that came from floats is moved inwards to a short number."""
    if len(constraint.coefficients) != 1:
        return constraint
    ((position, factor),) = constraint.coefficients.items()
    bound = constraint.bound / abs(factor)
    if bound.denominator > _LONGEST_EXACT:
        leeway = abs(bound) * (_FLOAT_ROUNDING if constraint.sign == "=" else _LEEWAY)
        bound = simplest_between(bound - leeway, bound - abs(bound) * _FLOAT_ROUNDING / 2)
    return Constraint({position: factor / abs(factor)}, constraint.sign, bound)


def takes_one_walk(relation: Relation, symbol: Symbol) -> bool:
    """Tables have many entries to move, and sums over them are dear to evaluate."""
    return (
        holds_a_table(relation) and not is_spectral(relation) and dependence(relation, symbol) is not Dependence.CURVED
    )


def _values_and_slopes(
    relation: Relation, symbol: Symbol, sizes: Sizes, values: Values
) -> list[tuple[Fraction, dict[int, Fraction]]]:
    form, term = dependence(relation, symbol), excess(relation)
    if takes_one_walk(relation, symbol):
        with suppress(Undecided):
            return tangents(term, symbol, sizes, values)
    step, base = _STEPS[form], numbers_of(term, sizes, values)
    slopes: list[dict[int, Fraction]] = [{} for _ in base]
    for position, number in enumerate(values[symbol].flat):
        moved = numbers_of(term, sizes, values | {symbol: values[symbol].with_entry(position, number + step)})
        for gradient, before, after in zip(slopes, base, moved, strict=True):
            if after != before and (slope := _tidy((after - before) / step, form)):
                gradient[position] = slope
    return list(zip(base, slopes, strict=True))


def _tidy(number: Fraction, form: Dependence) -> Fraction:
    return number.limit_denominator(_TANGENT_DENOMINATOR) if form is Dependence.CURVED else number


@lru_cache(maxsize=1024)
def fixed_constraints(
    relation: Relation, symbol: Symbol, size_items: tuple[tuple[str, int], ...]
) -> tuple[Constraint, ...]:
    """For a relation that is affine in its only symbol."""
    return tuple(linearise(relation, symbol, dict(size_items), {}))
