"""The search for values at which a step is false, or has no value."""

from functools import lru_cache
from itertools import cycle

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.refute.budget import SECOND, Budget, evaluation_cost
from etd_sym.refute.climbing import climb, height
from etd_sym.refute.draws import Style
from etd_sym.refute.findings import Finding, confirm, examine, is_refutation
from etd_sym.refute.hunt import Hunt, Point
from etd_sym.refute.optimising import optimise
from etd_sym.refute.sampling import Sampler, witnesses
from etd_sym.refute.shrinking import shrink
from etd_sym.refute.surfaces import critical_terms, cross_surface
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
_SURVEY_SIZES = (2, 3, 4, 2, 5, 3, 6, 1, 2, 8, 3, 4, 7, 2, 3, 10, 5, 2, 4, 3, 13, 6, 2, 3, 16)
_LARGE_SIZES = (16, 12, 9, 20, 7, 11, 17, 32)
_CLIMB_SIZES = (2, 3, 4, 2, 6, 3, 16, 5, 2, 9, 3, 1)
_OPTIMISER_SIZES = (2, 3, 3, 2, 4, 4, 5, 1)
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
    """Tries larger sizes, thin surfaces, and climbing on the violation; unless `light`, an optimiser as well."""
    if not witnesses(step.context):
        return None
    hunt = Hunt(step, Budget(LIGHT_EFFORT if light else LONG_EFFORT))
    if not hunt.context.symbols:
        _try_sizes(hunt)
        return hunt.finding
    strategies = [(_survey, 0.15), (_survey_large, 0.15), (_cross_surfaces, 0.15), (_climb, 1.0 if light else 0.55)]
    for strategy, share in strategies + [(_optimise, 1.0)] * (not light):
        strategy(hunt, hunt.budget.part(share * hunt.budget.left))
    return hunt.finding


def _try_sizes(hunt: Hunt) -> None:
    for states in range(1, 65 if hunt.free_sizes else 2):
        if hunt and (sizes := hunt.sizes(states)):
            hunt.visit(sizes, {})


def _survey(hunt: Hunt, budget: Budget, counts: tuple[int, ...] = _SURVEY_SIZES) -> None:
    for states in cycle(counts):
        if not (hunt and budget):
            return
        if sizes := hunt.sizes(states):
            hunt.fresh(sizes, hunt.rng.choice(_STYLES))


def _survey_large(hunt: Hunt, budget: Budget) -> None:
    if hunt.free_sizes:
        _survey(hunt, budget, _LARGE_SIZES)


def _cross_surfaces(hunt: Hunt, budget: Budget) -> None:
    for critical in cycle(critical_terms(hunt.step.relation)):
        if not (hunt and budget):
            return
        sizes = hunt.sizes(hunt.rng.choice((1, 2, 2, 2, 3, 3, 4)))
        if sizes and (start := hunt.fresh(sizes, hunt.rng.choice((Style.SMALL, Style.MIXED)))):
            cross_surface(hunt, start, critical)


def _climb(hunt: Hunt, budget: Budget) -> None:
    whole = budget.left
    for states in cycle(_CLIMB_SIZES):
        if not (hunt and budget):
            return
        avoid_ties = hunt.rng.random() < 0.75
        if start := _promising_start(hunt, states, _STYLES, avoid_ties):
            climb(hunt, start, budget.part(whole / 7), avoid_ties)


def _optimise(hunt: Hunt, budget: Budget) -> None:
    whole = budget.left
    for attempt, states in enumerate(cycle(_OPTIMISER_SIZES)):
        if not (hunt and budget):
            return
        if start := _promising_start(hunt, states, (Style.GENERIC, Style.SMALL), avoid_ties=True):
            optimise(hunt, start, budget.part(whole / 6), on_sphere=attempt % 2 == 1)


def _promising_start(hunt: Hunt, states: int, styles: tuple[Style, ...], avoid_ties: bool) -> Point | None:
    sizes = hunt.sizes(states)
    if sizes is None:
        return None
    points = (hunt.fresh(sizes, hunt.rng.choice(styles)) for _ in range(_STARTS) if hunt)
    return max(filter(None, points), key=lambda point: height(point, avoid_ties), default=None)
