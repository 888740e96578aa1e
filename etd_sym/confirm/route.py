"""Confirms a step at 2 states, and at 3 where that is cheap."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from itertools import groupby, islice, product
from typing import NamedTuple

from etd_sym.confirm.arguments import Follower
from etd_sym.confirm.scene import FAILURES, Scene, Trust
from etd_sym.confirm.scope import assumptions_for, sides_of, with_extrema_attained
from etd_sym.evaluate.walk import Indices, every_value
from etd_sym.explaining.argument import Argument, Citation
from etd_sym.numbers.budget import Budget, Undecided
from etd_sym.terms import ACTIONS, STATES, Assignment, Context, Step, chosen_indices, sizes_in
from etd_sym.tex.printing import plain_name

FIRST_BUDGET = 300_000
FURTHER_BUDGET = 40_000
"""Products of two terms, for one step at its smallest sizes, and at each further set of them."""
MAX_CASES = 27  # of the chosen states
MAX_SIZES = 4  # sets of them, at each number of states

Sizes = Mapping[str, int]
Hint = Callable[[], Argument | None]
Points = Callable[[Context, Sizes, Indices], Assignment | None]
"""Allowed values at these sizes and chosen states, if any are found."""


class Effort(NamedTuple):
    budget: int
    trust: Trust  # for the sides of the step


class Attempt(NamedTuple):
    confirmed: bool
    obstacle: str = ""
    took_values_on_trust: bool = False


class Confirmation(NamedTuple):
    """With no `sizes`, nothing is confirmed."""

    sizes: list[Sizes]
    words: str


_NO_VALUES = Attempt(False, "no values were found that meet the assumptions")


class Confirmer:
    """What it finds for a step does not depend on which steps it has seen before."""

    def __init__(self, points: Points):
        self._points = points
        self._attempts: dict[tuple[object, ...], Attempt] = {}

    def confirm(self, step: Step, hint: Hint) -> Confirmation:
        hint = cache(hint)
        confirmed: list[Sizes] = []
        obstacle, on_trust = _NO_VALUES.obstacle, False
        for sizes in _sizes_to_try(step):
            trust = Trust.NEVER if confirmed and not on_trust else Trust.IF_NEED_BE
            attempt = self._attempt(step, hint, sizes, Effort(FURTHER_BUDGET if confirmed else FIRST_BUDGET, trust))
            if attempt.confirmed:
                confirmed.append(sizes)
                on_trust |= attempt.took_values_on_trust
            elif attempt is not _NO_VALUES:
                obstacle = f"{attempt.obstacle}, {_at([sizes])}" if sizes else attempt.obstacle
                break
        if not confirmed:
            return Confirmation([], f"not confirmed: {obstacle}")
        proviso = ", wherever the sides have a value" if on_trust else ""
        return Confirmation(confirmed, f"confirmed {_at(confirmed)}{proviso}")

    def _cited(self, budget: int, citation: Citation, sizes: Sizes) -> bool:
        return self._attempt(citation.step, citation.argument, sizes, Effort(budget, Trust.IF_NEED_BE)).confirmed

    def _attempt(self, step: Step, hint: Hint, sizes: Sizes, effort: Effort) -> Attempt:
        key = (step, frozenset(sizes.items()), effort)
        if key not in self._attempts:
            self._attempts[key] = Attempt(False, "the argument goes in a circle")
            try:
                self._attempts[key] = self._in_each_case(with_extrema_attained(step), hint, sizes, effort)
            except FAILURES as error:
                self._attempts[key] = Attempt(False, str(error) if type(error) is Undecided else "a side has no value")
        return self._attempts[key]

    def _in_each_case(self, step: Step, hint: Hint, sizes: Sizes, effort: Effort) -> Attempt:
        assumptions = assumptions_for(step)
        cases = list(every_value(chosen_indices(*sides_of(step.relation, *assumptions)), sizes))
        if len(cases) > MAX_CASES:
            return Attempt(False, "there are too many cases")
        points = [self._points(step.context, sizes, case) for case in cases]
        if not (some := next(filter(None, points), None)):
            return _NO_VALUES
        budget, on_trust = Budget(effort.budget), False
        for case, point in zip(cases, points, strict=True):
            # A case for which no values were found may have some all the same.
            point = point or some
            scene = Scene(assumptions, Assignment({**point.sizes, **sizes}, point.values, case), budget, step.context)
            with scene.trusting(effort.trust):
                scene.gaps(step.relation)
            at_sight = step.relation.sign == "=" and scene.shows(step.relation)
            if not (at_sight or Follower(scene, partial(self._cited, effort.budget)).shows(step.relation, hint())):
                return Attempt(False, _obstacle(step, scene))
            on_trust |= scene.took_values_on_trust
        return Attempt(True, "", on_trust)


def _obstacle(step: Step, scene: Scene) -> str:
    if scene.knowledge.ran_out:
        return "the polynomials grow too large"
    return "the difference was not brought to 0" if step.relation.sign == "=" else "the sign of the gap was not shown"


def _sizes_to_try(step: Step) -> Iterator[Sizes]:
    """Any other size goes up to the number of states; where there are no states, it is 2 and then 3.

    It starts from 1, but from 2 for the actions, as with one action there is nothing to choose.
    """
    terms = sides_of(step.relation, *assumptions_for(step))
    names = dict.fromkeys([*sizes_in(*terms), *(index.size for index in chosen_indices(*terms))])
    fixed = {name: size for name, size in step.context.fixed_sizes.items() if name in names}
    others = [name for name in names if isinstance(name, str) and name not in fixed and name != STATES]
    if STATES not in names or STATES in fixed:
        yield from (fixed | dict.fromkeys(others, size) for size in ((2, 3) if others else (2,)))
        return
    for states in (2, 3):
        for values in islice(product(*(range(1 + (name == ACTIONS), states + 1) for name in others)), MAX_SIZES):
            yield {STATES: states} | fixed | dict(zip(others, values, strict=True))


def _size(name: str, number: int) -> str:
    return f"{number} action{'s' * (number != 1)}" if name == ACTIONS else f"{plain_name(name)} = {number}"


def _at(all_sizes: list[Sizes]) -> str:
    """As in "at 2 states (n = 1; n = 2) and 3 states (n = 1)"."""
    if not any(all_sizes):
        return "for all values"
    parts = []
    for states, group in groupby(all_sizes, lambda sizes: sizes.get(STATES)):
        others = (", ".join(_size(name, n) for name, n in each.items() if name != STATES) for each in group)
        rest = "; ".join(filter(None, others))
        count = f"{states} state{'s' * (states != 1)}"
        parts.append(rest if states is None else f"{count} ({rest})" if rest else count)
    return "at " + " and ".join(parts)
