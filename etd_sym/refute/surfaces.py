"""Values on thin surfaces, which drawing never hits: where a matrix is singular, a denominator zero, or sides tie."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from itertools import cycle
from random import Random

from etd_sym import terms
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.floats import FloatEvaluator
from etd_sym.evaluate.walk import Indices, NoValue, Undecided, every_state
from etd_sym.numbers.lazy import np
from etd_sym.refute.state import SearchState, Trial
from etd_sym.sample.budget import Budget, evaluation_cost, exact_cost
from etd_sym.sample.domains import domain_of
from etd_sym.sample.roots import fit_rational_function
from etd_sym.sample.styles import Style
from etd_sym.sample.values import Sizes, Values, from_flint, to_flint
from etd_sym.terms import Assignment, Relation, Term, free_indices, subterms, symbols_in

_MAX_SORTED = 400  # of the surveyed trials, by the sign of a determinant
_SHARE_FOR_CROSSING = 0.6  # of the effort; sorting the surveyed trials comes on top
_SIZES = (1, 2, 2, 2, 3, 3, 4)  # a determinant of more states has too high a degree to fit
_NUDGES = (Fraction(0), Fraction(1, 10**6), Fraction(-1, 10**6))  # onto a root, and to either side

# What an operation costs beside the evaluation of its terms.
_SIGN_COST = 4
_MEASURE_COST = 25
_LANDMARK_COST = 60


def cross_surfaces(search: SearchState, budget: Budget) -> None:
    criticals = _critical_terms(search.step.relation)
    effort = _SHARE_FOR_CROSSING * budget.left
    beyond = {critical: _beyond_surface(search, critical) for critical in criticals if search.goes_on(budget)}
    budget = search.budget.part(effort)
    for critical in cycle(criticals):
        if not search.goes_on(budget):
            return
        if beyond.get(critical):
            _cross_surface(search, search.rng.choice(beyond[critical]), critical)
        sizes = search.sizes(search.rng.choice(_SIZES))
        if sizes and (start := search.visit_fresh(sizes, search.rng.choice((Style.SMALL, Style.MIXED)))):
            _cross_surface(search, start, critical)


def _critical_terms(relation: Relation) -> list[Term]:
    """Scalars and square matrices at whose zeros, or singular values, the relation may break."""
    found: list[Term] = []
    for term in subterms(*relation.sides):
        match term:
            case terms.Divide(_, critical) | terms.Spectral("root", critical):
                found.append(critical)
            case terms.Function(_, arguments) if term.signature.domain != "all":
                found += arguments
            case terms.Power(base, exponent) if exponent < 0:
                found.append(base)
    if relation.sign != "=":
        found.append(terms.Subtract(*relation.sides))
    return [term for term in dict.fromkeys(found) if symbols_in(term)]


def _beyond_surface(search: SearchState, critical: Term) -> list[Trial]:
    """The surveyed trials at which the determinant has its rarer sign. From them, the surface is within reach."""
    by_sign: dict[float, list[Trial]] = {1: [], -1: [], 0: []}
    if free_indices(critical) or critical == terms.Subtract(*search.step.relation.sides):
        return []
    for trial in search.surveyed[:_MAX_SORTED]:
        search.budget.spend(_SIGN_COST + evaluation_cost((critical,), trial.sizes))
        with suppress(NoValue, Undecided):
            matrix = FloatEvaluator.from_assignment(Assignment(trial.sizes, trial.values)).value(critical)
            by_sign[np.linalg.slogdet(matrix).sign].append(trial)
    return min(by_sign[1], by_sign[-1], key=len)


def _cross_surface(search: SearchState, start: Trial, critical: Term) -> None:
    """Move one entry to each rational zero of the term, to either side of it, and to each turning point."""
    rng, sizes = search.rng, start.sizes
    symbol = rng.choice(symbols_in(critical))
    position = rng.randrange(len(start.values[symbol].flat))
    states = rng.choice(list(every_state([critical], sizes)))
    entry_seed = rng.randrange(1 << 16) if critical == terms.Subtract(*search.step.relation.sides) else None

    def moved(number: Fraction) -> Values:
        return start.values | {symbol: domain_of(symbol.kind).with_entry(start.values[symbol], position, number)}

    def measure(number: Fraction) -> Fraction | None:
        values = moved(number)
        search.budget.spend(_MEASURE_COST + search.cost(sizes) + exact_cost((critical,), Assignment(sizes, values)))
        return _measure(search, critical, sizes, values, states, entry_seed) if search.goes_on() else None

    fitted = fit_rational_function(measure)
    if fitted is None:
        return
    landmarks = [root + nudge for root in fitted.rational_roots() for nudge in _NUDGES] + fitted.turning_points()
    for landmark in landmarks:
        search.budget.spend(_LANDMARK_COST)
        if search.goes_on():
            search.visit_near(sizes, moved(landmark), Style.EXTREME)


def _measure(
    search: SearchState, term: Term, sizes: Sizes, values: Values, states: Indices, entry_seed: int | None
) -> Fraction | None:
    """The term's determinant, or with a seed one of its entries. None unless that is rational."""
    try:
        entries = ExactEvaluator(Assignment(sizes, values), search.context).entries(term, states)
    except (NoValue, Undecided):
        return None
    rows = [[entry for entry in row if isinstance(entry, Fraction)] for row in entries]
    if list(map(len, rows)) != list(map(len, entries)):
        return None
    if entry_seed is None:
        return from_flint(to_flint(rows).det())
    return Random(entry_seed).choice([entry for row in rows for entry in row])
