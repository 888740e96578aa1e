"""The two searches for a counterexample: a quick one that every step gets, and a long one for steps with no proof."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.refute.climbing import climb_from_fresh_starts
from etd_sym.refute.findings import Finding, confirm, examine, is_refutation, worse
from etd_sym.refute.growing import grow_surveyed
from etd_sym.refute.optimising import optimise_at_small_sizes, optimise_small_mdps, survey_lattices
from etd_sym.refute.shrinking import shrink
from etd_sym.refute.spectra import climb_spectra, survey_spectra
from etd_sym.refute.state import SearchState, is_a_dear_tie
from etd_sym.refute.surfaces import cross_surfaces
from etd_sym.refute.surveying import survey_large_sizes, survey_sizes_alone, survey_small_sizes
from etd_sym.sample.budget import SECOND, Budget, exact_cost
from etd_sym.sample.choices import choice_bearing_on, numbered_step, with_states
from etd_sym.sample.dependence import is_spectral
from etd_sym.sample.sampling import AssignmentSampler, Request, Seed, distinct, witnesses
from etd_sym.sample.sizes import has_spectra, has_tables
from etd_sym.sample.styles import Style
from etd_sym.terms import Context, Step

__all__ = ["Finding", "confirm", "long_search", "quick_search", "shrink"]

QUICK_EFFORT = SECOND / 50
"""Every true step pays this in full, and a paper has hundreds."""

BRIEF_EFFORT = SECOND / 2
"""On top of that, for a step with tables or laws. Few draws show a wrong constant there, and no proof fails quickly."""

SPECTRA_EFFORT = SECOND / 8
"""Likewise for one about eigenvalues. Few of the draws are far enough from symmetric, or from commuting."""

LIGHT_EFFORT = SECOND / 7
"""For a step that has its verdict already, and might get a worse one."""

LONG_EFFORT = 4 * SECOND

_POOL = [
    Request(states, style)
    for states in (2, 3, 2, 1, 3)
    for style in (Style.MIXED, Style.STRUCTURED, Style.SMALL, Style.STRUCTURED, Style.EXTREME)
]
"""Beyond the witnesses. Most errors show with two or three states."""

_POOL_EFFORT = SECOND / 16  # once for a context
_ALWAYS_TRIED = 4  # of the pool, whatever the budget, so that a long formula gets past one state
_MAX_QUICK_COST = SECOND / 2  # of one evaluation; dearer values are left to the long search
_MAX_CHOICES = 5  # all the ways in which three states can coincide


class _Turn(NamedTuple):
    strategy: Callable[[SearchState, Budget], None]
    share: float  # of the effort that the turns before it have left


_BRIEF_SCHEDULE = (
    _Turn(survey_small_sizes, share=0.3),
    _Turn(optimise_small_mdps, share=1.0),
)
_SCHEDULE_FOR_SPECTRA = (
    _Turn(survey_lattices, share=0.5),
    _Turn(survey_small_sizes, share=1.0),
)
_LIGHT_SCHEDULE = (
    _Turn(survey_spectra, share=0.3),
    _Turn(survey_small_sizes, share=0.4),
    _Turn(cross_surfaces, share=0.3),
    _Turn(climb_from_fresh_starts, share=1.0),
)
# What succeeds soon or never comes first. Growing and crossing surfaces start from the survey's trials.
_LONG_SCHEDULE = (
    _Turn(optimise_at_small_sizes, share=0.1),
    _Turn(survey_spectra, share=0.15),
    _Turn(survey_small_sizes, share=0.1),
    _Turn(climb_spectra, share=0.15),
    _Turn(grow_surveyed, share=0.2),
    _Turn(survey_large_sizes, share=0.22),
    _Turn(cross_surfaces, share=0.15),
    _Turn(optimise_at_small_sizes, share=0.55),
    _Turn(climb_from_fresh_starts, share=1.0),
)
# Tables grow so fast that small sizes get nearly all.
_SCHEDULE_FOR_TABLES = (
    _Turn(survey_small_sizes, share=0.08),
    _Turn(optimise_small_mdps, share=0.45),
    _Turn(climb_from_fresh_starts, share=0.45),
    _Turn(survey_spectra, share=0.15),
    _Turn(cross_surfaces, share=0.15),
    _Turn(grow_surveyed, share=0.25),
    _Turn(survey_large_sizes, share=0.25),
    _Turn(climb_from_fresh_starts, share=1.0),
)
_LATTICE_TURN = _Turn(survey_lattices, share=0.1)  # before any schedule, where eigenvalues matter


def quick_search(step: Step, share: float = 1) -> Finding | None:
    """A few dozen exact tests, and with tables, laws or eigenvalues a brief search, unless those have said enough."""
    finding = _test_on_the_pool(step)
    is_an_identity = step.relation.sign == "=" and not step.context.laws
    if finding or is_an_identity or not share:
        return finding
    if has_tables(step.context):
        return _search(_BRIEF_SCHEDULE, step, BRIEF_EFFORT * share)
    is_about_spectra = is_spectral(step.relation) or has_spectra(step.context)
    return _search(_SCHEDULE_FOR_SPECTRA, step, SPECTRA_EFFORT * share) if is_about_spectra else None


def _test_on_the_pool(step: Step) -> Finding | None:
    """All steps of a context share its assignments."""
    budget, undefined = Budget(QUICK_EFFORT), None
    for place, evaluator in enumerate(_pool(step.context)):
        if not budget and place >= _ALWAYS_TRIED:
            break
        cost = exact_cost(step.relation.sides, evaluator.assignment)
        if cost > _MAX_QUICK_COST or is_a_dear_tie(step.relation, evaluator.assignment):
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
    sampler = AssignmentSampler(context, Budget(_POOL_EFFORT), Seed.QUICK_SEARCH)
    more = sampler.assignments(_POOL, known) if known else ()
    return tuple(ExactEvaluator(assignment, context) for assignment in distinct([*known, *more]))


def long_search(step: Step, light: bool = False, share: float = 1) -> Finding | None:
    """Tries larger sizes, thin surfaces, and ways of maximising the violation. A light search stays small."""
    full = _SCHEDULE_FOR_TABLES if has_tables(step.context) else _LONG_SCHEDULE
    return _search(_LIGHT_SCHEDULE, step, LIGHT_EFFORT * share) if light else _search(full, step, LONG_EFFORT * share)


def _search(schedule: Sequence[_Turn], step: Step, effort: float) -> Finding | None:
    if not witnesses(step.context):
        return None
    if not choice_bearing_on(step, witnesses(step.context)[0]):
        return _run(schedule, step, effort)
    # The choices that are known to be allowed share the effort, those with the most different states first.
    choices = distinct([choice_bearing_on(step, evaluator.assignment) for evaluator in _pool(step.context)])
    choices = sorted(choices, key=lambda choice: -len(set(choice.values())))[:_MAX_CHOICES]
    finding = None
    for choice in choices:
        if not is_refutation(finding) and (found := _run(schedule, numbered_step(step, choice), effort / len(choices))):
            finding = worse(finding, confirm(step, with_states(found.assignment, choice)))
    return finding


def _run(schedule: Sequence[_Turn], step: Step, effort: float) -> Finding | None:
    search = SearchState(step, Budget(effort))
    if not search.context.symbols:
        survey_sizes_alone(search)
        return search.finding
    for turn in (*[_LATTICE_TURN] * search.solver.has_spectra, *schedule):
        if search.goes_on():
            turn.strategy(search, search.budget.part(turn.share * search.budget.left))
    return search.finding
