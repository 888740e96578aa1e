"""The search for values at which a step is false, or has no value."""

from functools import lru_cache
from itertools import chain, cycle
from math import inf

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.refute.climbing import Visit, climb, height
from etd_sym.refute.findings import Finding, confirm, examine, is_refutation, worse
from etd_sym.refute.growing import grow
from etd_sym.refute.hunt import Hunt, Point
from etd_sym.refute.optimising import optimise
from etd_sym.refute.shrinking import shrink
from etd_sym.refute.spectra import Spectrum
from etd_sym.refute.surfaces import beyond_surface, critical_terms, cross_surface
from etd_sym.sample.budget import SECOND, Budget, exact_cost
from etd_sym.sample.choices import choice_bearing_on, numbered_step, with_states
from etd_sym.sample.sampling import Sampler, distinct, witnesses
from etd_sym.sample.styles import Style
from etd_sym.terms import Context, Power, Step, subterms

__all__ = ["Finding", "confirm", "long_search", "quick_search", "shrink"]

QUICK_EFFORT = SECOND / 50
LIGHT_EFFORT = SECOND / 7
LONG_EFFORT = 4 * SECOND

_POOL = [
    (states, style)
    for states in (2, 3, 2, 1, 3)
    for style in (Style.MIXED, Style.STRUCTURED, Style.SMALL, Style.STRUCTURED, Style.EXTREME)
]
_SMALL_SIZES = (2, 3, 2, 4, 1, 3, 2, 5, 4, 3)
_LARGE_SIZES = (6, 5, 7, 16, 6, 8, 10, 6, 7, 13, 5, 9, 6, 8, 20)
_CLIMB_SIZES = (2, 3, 2, 4, 2, 3, 6, 2, 3, 5, 2, 8, 3, 1, 12, 2)
_SPECTRAL_SIZES = (2, 3, 2, 4, 6, 3, 5, 8, 12, 7, 16, 24, 20)
_OPTIMISER_SIZES = (2, 3, 2, 4, 3, 2, 6, 3)
_STYLES = (
    Style.STRUCTURED,
    Style.MIXED,
    Style.STRUCTURED,
    Style.EXTREME,
    Style.MIXED,
    Style.SMALL,
    Style.HIGH,
    Style.LOW,
)
_TIE_WIDTHS = (1e-2, 1e-14, 1e-3, 1e-2, 0.0)  # some claims fail only next to a tie
_STARTS = 8
_MAX_CHOICES = 5  # all the ways in which three states can coincide
_TIE_WIDTH = 1e-3


def quick_search(step: Step) -> Finding | None:
    """Tries the step exactly on a few dozen assignments, which all steps of a context share."""
    budget, undefined = Budget(QUICK_EFFORT), None
    for place, evaluator in enumerate(_pool(step.context)):
        if not budget and place >= 4:
            break
        cost = exact_cost(step.relation.sides, evaluator.assignment)
        if cost > SECOND / 2:
            continue
        budget.spend(cost)
        suspect = examine(step.relation, evaluator)
        if suspect and (undefined is None or is_refutation(suspect)):
            finding = confirm(step, suspect.assignment)
            if is_refutation(finding):
                return finding
            undefined = undefined or finding
    return undefined


@lru_cache(maxsize=8)
def _pool(context: Context) -> tuple[ExactEvaluator, ...]:
    """Evaluators remember subterms, which the steps of a proof have in common."""
    known = witnesses(context)
    more = Sampler(context, Budget(SECOND / 16), seed=4).assignments(_POOL, known) if known else ()
    return tuple(ExactEvaluator(assignment, context) for assignment in distinct([*known, *more]))


def long_search(step: Step, light: bool = False) -> Finding | None:
    """Tries larger sizes, thin surfaces, and ways of maximising the violation. A light search stays small."""
    if not witnesses(step.context):
        return None
    effort = LIGHT_EFFORT if light else LONG_EFFORT
    if not choice_bearing_on(step, witnesses(step.context)[0]):
        return _hunt(step, effort, light)
    # The choices that are known to be allowed share the effort, those with the most different states first.
    choices = distinct([choice_bearing_on(step, evaluator.assignment) for evaluator in _pool(step.context)])
    choices = sorted(choices, key=lambda choice: -len(set(choice.values())))[:_MAX_CHOICES]
    finding = None
    for choice in choices:
        if not is_refutation(finding) and (found := _hunt(numbered_step(step, choice), effort / len(choices), light)):
            finding = worse(finding, confirm(step, with_states(found.assignment, choice)))
    return finding


def _hunt(step: Step, effort: float, light: bool) -> Finding | None:
    hunt = Hunt(step, Budget(effort))
    if not hunt.context.symbols:
        _try_sizes(hunt)
        return hunt.finding
    for strategy, share in _LIGHT_PLAN if light else _LONG_PLAN:
        if hunt:
            strategy(hunt, hunt.budget.part(share * hunt.budget.left))
    return hunt.finding


def _try_sizes(hunt: Hunt) -> None:
    for states in range(1, 65 if hunt.free_sizes else 2):
        if hunt and (sizes := hunt.sizes(states)):
            hunt.visit(sizes, {})


def _survey(hunt: Hunt, budget: Budget) -> None:
    """Each size gets the same effort, so that the small ones, which cost little, get the most values."""
    whole = budget.left
    for states in _SMALL_SIZES:
        part = budget.part(whole / len(_SMALL_SIZES))
        while hunt and part:
            if (sizes := hunt.sizes(states)) and (point := hunt.fresh(sizes, hunt.rng.choice(_STYLES))):
                hunt.surveyed.append(point)


def _survey_large(hunt: Hunt, budget: Budget) -> None:
    hinted = cycle(_sizes_from_powers(hunt) or _LARGE_SIZES[::-1])
    for states in chain.from_iterable(zip(cycle(_LARGE_SIZES), hinted)) if hunt.free_sizes else ():
        if not (hunt and budget):
            return
        if sizes := hunt.sizes(states):
            hunt.fresh(sizes, hunt.rng.choice((Style.STRUCTURED, Style.HIGH, Style.STRUCTURED, Style.MIXED)))


def _sizes_from_powers(hunt: Hunt) -> list[int]:
    """The power n of a chain tells apart paths and cycles of about n states."""
    sides = [side for relation in (hunt.step.relation, *hunt.context.assumptions) for side in relation.sides]
    exponents = [term.exponent for term in subterms(*sides) if isinstance(term, Power) and term.shape.axes]
    return [exponent + extra for exponent in exponents if 5 <= exponent <= 40 for extra in (0, 1)]


def _survey_spectra(hunt: Hunt, budget: Budget) -> None:
    """Each size gets the same effort."""
    spectrum, effort = Spectrum(hunt), max(budget.left / len(_SPECTRAL_SIZES), SECOND / 50)
    for states in _SPECTRAL_SIZES:
        part = budget.part(effort)
        while hunt and part and spectrum:
            _best_of_a_few(hunt, states, 0.0, spectrum.visit, part)


def _climb_spectra(hunt: Hunt, budget: Budget) -> None:
    spectrum, effort = Spectrum(hunt), max(budget.left / 6, SECOND / 20)
    for states, tie_width in zip(cycle(_CLIMB_SIZES), cycle(_TIE_WIDTHS)):
        if not (hunt and budget and spectrum):
            return
        if start := _best_of_a_few(hunt, states, tie_width, spectrum.visit, budget):
            climb(hunt, start, budget.part(effort), tie_width, spectrum.visit)


def _grow(hunt: Hunt, budget: Budget) -> None:
    """From the surveyed points that came nearest to failing, one for each height."""
    starts = {round(point.violation, 3): point for point in hunt.surveyed if height(point, _TIE_WIDTH) > -inf}
    for violation in sorted(starts if hunt.free_sizes else (), reverse=True):
        if hunt and budget:
            grow(hunt, starts[violation], budget)


def _cross_surfaces(hunt: Hunt, budget: Budget) -> None:
    criticals = critical_terms(hunt.step.relation)
    effort = budget.left
    beyond = {critical: beyond_surface(hunt, critical) for critical in criticals if hunt and budget}
    budget = hunt.budget.part(0.6 * effort)
    for critical in cycle(criticals):
        if not (hunt and budget):
            return
        if beyond.get(critical):
            cross_surface(hunt, hunt.rng.choice(beyond[critical]), critical)
        sizes = hunt.sizes(hunt.rng.choice((1, 2, 2, 2, 3, 3, 4)))
        if sizes and (start := hunt.fresh(sizes, hunt.rng.choice((Style.SMALL, Style.MIXED)))):
            cross_surface(hunt, start, critical)


def _climb(hunt: Hunt, budget: Budget) -> None:
    whole, tie_widths = budget.left, cycle(_TIE_WIDTHS)
    for states in cycle(_CLIMB_SIZES):
        if not (hunt and budget):
            return
        tie_width = next(tie_widths)
        if start := _best_of_a_few(hunt, states, tie_width, hunt.visit, budget):
            summit = climb(hunt, start, budget.part(max(whole / 10, SECOND / 20)), tie_width, hunt.visit)
            if hunt.free_sizes:
                grow(hunt, summit, budget)


def _optimise(hunt: Hunt, budget: Budget) -> None:
    effort = max(budget.left / len(_OPTIMISER_SIZES), SECOND / 10)
    for states in _OPTIMISER_SIZES:
        if hunt and budget and (sizes := hunt.sizes(states)):
            optimise(hunt, sizes, budget.part(effort))


def _best_of_a_few(hunt: Hunt, states: int, tie_width: float, visit: Visit, budget: Budget) -> Point | None:
    sizes = hunt.sizes(states)
    if sizes is None:
        return None
    drawn = (hunt.draw(sizes, hunt.rng.choice(_STYLES)) for _ in range(_STARTS) if hunt and budget)
    points = (visit(sizes, values) for values in drawn if values is not None)
    return max(filter(None, points), key=lambda point: height(point, tie_width), default=None)


# Each strategy takes its share of what the ones before it have left.
_LIGHT_PLAN = ((_survey_spectra, 0.3), (_survey, 0.4), (_cross_surfaces, 0.3), (_climb, 1.0))
_LONG_PLAN = (
    (_optimise, 0.1),
    (_survey_spectra, 0.15),
    (_survey, 0.1),
    (_climb_spectra, 0.15),
    (_grow, 0.2),
    (_survey_large, 0.22),
    (_cross_surfaces, 0.15),
    (_optimise, 0.55),
    (_climb, 1.0),
)
