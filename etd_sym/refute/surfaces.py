"""Values on thin surfaces, which drawing never hits: where a matrix is singular, a denominator zero, or sides tie."""

from contextlib import suppress
from fractions import Fraction
from random import Random

import numpy as np

from etd_sym import terms
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.floats import FloatEvaluator
from etd_sym.evaluate.walk import Indices, NoValue, Undecided, every_state
from etd_sym.refute.hunt import Hunt, Point
from etd_sym.sample.budget import evaluation_cost, exact_cost
from etd_sym.sample.domains import domain_of
from etd_sym.sample.roots import fit_quotient
from etd_sym.sample.styles import Style
from etd_sym.sample.values import Sizes, Values, from_flint, to_flint
from etd_sym.terms import Assignment, Relation, Term, free_indices, subterms, symbols_in

_MAX_POINTS = 400
_NUDGES = (Fraction(0), Fraction(1, 10**6), Fraction(-1, 10**6))


def critical_terms(relation: Relation) -> list[Term]:
    """Scalars and square matrices at whose zeros, or singular values, the relation may break."""
    found: list[Term] = []
    for term in subterms(*relation.sides):
        match term:
            case terms.Divide(_, critical):
                found.append(critical)
            case terms.Function(_, arguments) if term.signature.domain != "all":
                found += arguments
            case terms.Power(base, exponent) if exponent < 0:
                found.append(base)
    if relation.sign != "=":
        found.append(terms.Subtract(*relation.sides))
    return [term for term in dict.fromkeys(found) if symbols_in(term)]


def beyond_surface(hunt: Hunt, critical: Term) -> list[Point]:
    """The surveyed points at which the determinant has its rarer sign. From them, the surface is within reach."""
    by_sign: dict[float, list[Point]] = {1: [], -1: [], 0: []}
    if free_indices(critical) or critical == terms.Subtract(*hunt.step.relation.sides):
        return []
    for point in hunt.surveyed[:_MAX_POINTS]:
        hunt.budget.spend(4 + evaluation_cost((critical,), point.sizes))
        with suppress(NoValue, Undecided):
            matrix = FloatEvaluator.from_assignment(Assignment(point.sizes, point.values)).value(critical)
            by_sign[np.linalg.slogdet(matrix).sign].append(point)
    return min(by_sign[1], by_sign[-1], key=len)


def cross_surface(hunt: Hunt, start: Point, critical: Term) -> None:
    """Move one entry to each rational zero of the term, to either side of it, and to each turning point."""
    rng, sizes = hunt.rng, start.sizes
    symbol = rng.choice(symbols_in(critical))
    position = rng.randrange(len(start.values[symbol].flat))
    states = rng.choice(list(every_state([critical], sizes)))
    entry_seed = rng.randrange(1 << 16) if critical == terms.Subtract(*hunt.step.relation.sides) else None

    def moved(number: Fraction) -> Values:
        return start.values | {
            symbol: domain_of(symbol.kind).project(start.values[symbol].with_entry(position, number))
        }

    def measure(number: Fraction) -> Fraction | None:
        values = moved(number)
        hunt.budget.spend(25 + hunt.cost(sizes) + exact_cost((critical,), Assignment(sizes, values)))
        return _measure(hunt, critical, sizes, values, states, entry_seed) if hunt else None

    quotient = fit_quotient(measure)
    if quotient is None:
        return
    landmarks = [root + nudge for root in quotient.rational_roots() for nudge in _NUDGES] + quotient.turning_points()
    for landmark in landmarks:
        hunt.budget.spend(60)
        if hunt:
            hunt.near(sizes, moved(landmark), Style.EXTREME)


def _measure(
    hunt: Hunt, term: Term, sizes: Sizes, values: Values, states: Indices, entry_seed: int | None
) -> Fraction | None:
    """The term's determinant, or with a seed one of its entries. None unless that is rational."""
    try:
        entries = ExactEvaluator(Assignment(sizes, values), hunt.context).entries(term, states)
    except (NoValue, Undecided):
        return None
    rows = [[entry for entry in row if isinstance(entry, Fraction)] for row in entries]
    if list(map(len, rows)) != list(map(len, entries)):
        return None
    if entry_seed is None:
        return from_flint(to_flint(rows).det())
    return Random(entry_seed).choice([entry for row in rows for entry in row])
