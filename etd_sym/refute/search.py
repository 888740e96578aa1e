"""The search for values at which a step is false, or has no value."""

from functools import lru_cache
from itertools import cycle

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.refute.budget import SECOND, Budget, evaluation_cost
from etd_sym.refute.climbing import climb, grow, height
from etd_sym.refute.draws import Style
from etd_sym.refute.findings import Finding, confirm, examine, is_refutation
from etd_sym.refute.hunt import Hunt, Point
from etd_sym.refute.optimising import optimise
from etd_sym.refute.sampling import Sampler, witnesses
from etd_sym.refute.shrinking import shrink
from etd_sym.refute.surfaces import beyond_surface, critical_terms, cross_surface
from etd_sym.terms import Context, Step

__all__ = ["Finding", "confirm", "long_search", "quick_search", "shrink"]

QUICK_EFFORT = SECOND / 25
LIGHT_EFFORT = SECOND / 2
LONG_EFFORT = 3 * SECOND

_POOL = [
    (states, style)
    for states in (2, 3, 2, 1, 2, 3, 2, 4, 2, 3)
    for style in (Style.MIXED, Style.STRUCTURED, Style.SMALL, Style.STRUCTURED, Style.EXTREME)
]
_SMALL_SIZES = (2, 3, 2, 4, 1, 3, 2, 5, 4, 3)
_LARGE_SIZES = (6, 5, 7, 16, 6, 8, 10, 6, 7, 13, 5, 9, 6, 8, 20)
_CLIMB_SIZES = (2, 3, 2, 4, 2, 3, 6, 2, 3, 5, 2, 8, 3, 1, 12, 2)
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


def quick_search(step: Step) -> Finding | None:
    """Tries the step exactly on a few dozen assignments, which all steps of a context share."""
    budget, undefined = Budget(QUICK_EFFORT), None
    for place, evaluator in enumerate(_pool(step.context)):
        if not budget and place >= 4:
            break
        budget.spend(evaluation_cost(step.relation.sides, evaluator.assignment.sizes))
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
    more = Sampler(context, Budget(SECOND / 8), seed=4).assignments(_POOL, known) if known else ()
    assignments = [*known, *more]
    distinct = [each for place, each in enumerate(assignments) if each not in assignments[:place]]
    return tuple(ExactEvaluator(assignment, context) for assignment in distinct)


def long_search(step: Step, light: bool = False) -> Finding | None:
    """Tries larger sizes, thin surfaces, and two ways of maximising the violation."""
    if not witnesses(step.context):
        return None
    hunt = Hunt(step, Budget(LIGHT_EFFORT if light else LONG_EFFORT))
    if not hunt.context.symbols:
        _try_sizes(hunt)
        return hunt.finding
    # Each takes its share of what the ones before it have left.
    strategies = ((_survey, 0.15), (_survey_large, 0.15), (_cross_surfaces, 0.12), (_optimise, 0.55), (_climb, 1.0))
    for strategy, share in strategies:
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
    for states in cycle(_LARGE_SIZES if hunt.free_sizes else ()):
        if not (hunt and budget):
            return
        if sizes := hunt.sizes(states):
            hunt.fresh(sizes, hunt.rng.choice((Style.STRUCTURED, Style.HIGH, Style.STRUCTURED, Style.MIXED)))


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
        if start := _promising_start(hunt, states, tie_width):
            summit = climb(hunt, start, budget.part(max(whole / 10, SECOND / 20)), tie_width)
            if hunt.free_sizes:
                grow(hunt, summit)


def _optimise(hunt: Hunt, budget: Budget) -> None:
    effort = max(budget.left / len(_OPTIMISER_SIZES), SECOND / 10)
    for states in _OPTIMISER_SIZES:
        if hunt and budget and (sizes := hunt.sizes(states)):
            optimise(hunt, sizes, budget.part(effort))


def _promising_start(hunt: Hunt, states: int, tie_width: float) -> Point | None:
    sizes = hunt.sizes(states)
    if sizes is None:
        return None
    points = (hunt.fresh(sizes, hunt.rng.choice(_STYLES)) for _ in range(_STARTS) if hunt)
    return max(filter(None, points), key=lambda point: height(point, tie_width), default=None)
