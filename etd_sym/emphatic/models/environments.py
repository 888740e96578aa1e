"""Gymnasium's tabular environments, with episodes or as chains that restart when one ends."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from etd_sym.emphatic.models.checks import FLOAT_TOLERANCE, ROUNDING
from etd_sym.emphatic.models.description import Description, describe_model
from etd_sym.emphatic.models.tables import Numbered
from etd_sym.errors import InputError

# Entries of the dense table of transitions. A larger environment becomes a sparse model in floats.
MAX_EXACT_ENTRIES = 2_000_000

_RESTART_NOTE = (
    "When an episode ends, the chain restarts from the initial distribution and discounting goes on, so values are "
    "those of the restarting chain; episodic=True gives episodic returns."
)
_NOTE = "Time limits are ignored, and states have Gymnasium's numbers."

Row = dict[int, Fraction | float]
Outcomes = list[tuple[Any, int, Any, bool]]
"""Of one action in one state: (probability, next state, reward, whether the episode ends)."""


def describe_environment(environment: Any, given: Mapping[str, Any], episodic: bool) -> Description:
    """`given` holds the arguments of `Model` that the environment does not settle."""
    table, initial = _tabular_parts(_make(environment) if isinstance(environment, str) else environment)
    states, actions = len(table), len(table[0])
    start = {int(state): _intended(initial[state]) for state in np.flatnonzero(initial)}
    outcomes = [[_outcomes(table, state, action) for action in range(actions)] for state in range(states)]
    if episodic:
        outcomes = [[_normalised(each) for each in row] for row in outcomes]
    rows = [_successors(each, {} if episodic else start) for row in outcomes for each in row]
    rewards = [[sum(chance * reward for chance, _, reward, _ in each) for each in row] for row in outcomes]
    uniform = [[Fraction(1, actions)] * actions] * states
    policies = {key: uniform for key in ("target", "behavior") if given[key] is None}
    parts = {"transitions": _transitions(rows, states), "rewards": rewards, "states": Numbered(range(states))}
    description = describe_model({**given, **policies, **parts}, (_NOTE if episodic else f"{_RESTART_NOTE} {_NOTE}",))
    return _with_episodes(description, outcomes, start) if episodic else description


def _with_episodes(description: Description, outcomes: list[list[Outcomes]], start: Row) -> Description:
    """In Gymnasium it is a step that ends an episode. A state is terminal if only such steps lead to it."""
    ending = [[sum((chance for chance, *_, ends in each if ends), Fraction(0)) for each in row] for row in outcomes]
    first = [start.get(state, Fraction(0)) for state in range(len(outcomes))]
    tables = {"ending": np.array(ending, dtype=object), "start": np.array(first, dtype=object)}
    terminal = np.zeros(len(outcomes), dtype=bool)
    reached, waiting = set(start), list(start)
    while waiting:
        for chance, successor, _, ends in (outcome for each in outcomes[waiting.pop()] for outcome in each):
            if ends:
                terminal[successor] = True
            elif chance and successor not in reached:
                reached.add(successor)
                waiting.append(successor)
    terminal[list(reached)] = False
    return replace(description, tables={**description.tables, **tables}, terminal=terminal)


def _make(name: str) -> Any:
    try:
        import gymnasium
    except ImportError:
        raise InputError("Gymnasium is not installed: install etd-sym[gymnasium]") from None
    try:
        return gymnasium.make(name)
    except (gymnasium.error.Error, ImportError) as error:
        raise InputError(f"Gymnasium cannot make {name}: {error}") from None


def _tabular_parts(environment: Any) -> tuple[Any, np.ndarray]:
    inner = getattr(environment, "unwrapped", environment)
    for attribute in ("P", "initial_state_distrib"):
        if not len(getattr(inner, attribute, ())):
            raise InputError(f"{type(inner).__name__} is not a tabular environment: it has no {attribute}")
    if getattr(inner, "fickle_passenger", False):
        raise InputError("a fickle passenger's changes of mind are not in the environment's table of transitions")
    if len(inner.initial_state_distrib) > len(inner.P):
        raise InputError("initial_state_distrib has more states than P")
    return inner.P, np.asarray(inner.initial_state_distrib)


def _outcomes(table: Any, state: int, action: int) -> Outcomes:
    try:
        outcomes = [
            (_intended(chance), int(successor), _intended(reward), bool(ends))
            for chance, successor, reward, ends in table[state][action]
        ]
    except (LookupError, TypeError, ValueError, OverflowError):
        raise InputError(f"P[{state}][{action}] must list (probability, next state, reward, terminated)") from None
    for _, successor, _, _ in outcomes:
        if not 0 <= successor < len(table):
            raise InputError(f"P[{state}][{action}] leads to state {successor}, which the environment does not have")
    chances = [float(chance) for chance, _, _, _ in outcomes]
    if abs(sum(chances) - 1) > FLOAT_TOLERANCE or min(chances) < -ROUNDING:
        raise InputError(f"the probabilities in P[{state}][{action}] must sum to 1, and none may be negative")
    return outcomes


def _normalised(outcomes: Outcomes) -> Outcomes:
    """Rounding errors are taken out here, before a row is split into what ends an episode and what does not."""
    total = sum(chance for chance, *_ in outcomes if chance > 0)
    return [(chance / total, successor, reward, ends) for chance, successor, reward, ends in outcomes if chance > 0]


def _intended(number: float) -> Fraction | float:
    """Allows for rounding in the environment's own arithmetic: FrozenLake has two different floats for 1/3."""
    simple = Fraction(float(number)).limit_denominator(10**5)
    return simple if abs(simple - number) <= 1e-14 * abs(number) else float(number)


def _successors(outcomes: Outcomes, start: Row) -> Row:
    row: Row = defaultdict(Fraction)
    for chance, successor, _, ends in outcomes:
        for state, share in start.items() if ends else [(successor, Fraction(1))]:
            row[state] += chance * share
    return row


def _transitions(rows: list[Row], states: int) -> Any:
    pairs = [(index, state) for index, row in enumerate(rows) for state in row]
    places = tuple(np.array(pairs, dtype=np.int32).reshape(-1, 2).T)
    chances = [chance for row in rows for chance in row.values()]
    if len(rows) * states > MAX_EXACT_ENTRIES:
        from scipy.sparse import csr_array

        return csr_array((np.array(chances, dtype=float), places), shape=(len(rows), states))
    table = np.full((len(rows), states), Fraction(0))
    table[places] = chances
    return table.reshape(states, -1, states)
