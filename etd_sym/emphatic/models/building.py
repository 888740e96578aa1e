"""From a description to the checked attributes of a model."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from etd_sym.emphatic.models import checks, episodes
from etd_sym.emphatic.models.chains import check_series_converges, check_target_stays, induced_chain, recurrent_states
from etd_sym.emphatic.models.description import Description
from etd_sym.emphatic.models.tables import RATES, Layout, is_sparse
from etd_sym.emphatic.models.values import Valuation

# The policies come first, since they say which rows of the transitions are used.
_DISTRIBUTIONS = ("target", "behavior", "transitions", "P_pi", "d_mu", "start")


@dataclass(frozen=True, eq=False)
class MDP:
    """What is needed to sample transitions. Entries are of the model's `kind`.

    Attributes:
        transitions: (states * actions) by states. Row `s * actions + a` is the distribution of the next state. It is a
            `scipy.sparse.csr_array` in a sparse model. Where states were dropped, the row of an action that the
            behaviour never takes may sum to less than 1. With episodes, each row lacks what `ending` has.
        rewards: states by actions, the expected reward.
        target: states by actions, pi(a | s). It is 0 wherever `behavior` is.
        behavior: states by actions, mu(a | s).
        ending: states by actions, the probability that the step ends the episode.
    """

    transitions: Any
    rewards: np.ndarray
    target: np.ndarray
    behavior: np.ndarray
    ending: np.ndarray


def build(description: Description, in_floats: bool = False) -> dict[str, Any]:
    """The attributes of a `Model`, with `d_mu` among them only if it was given."""
    try:
        return _build(description, Valuation(description, in_floats), [])
    except checks.RoundedDecimals as error:
        note = f"The model is read in floats, because its decimals are off by rounding ({error})."
        return _build(description, Valuation(description, in_floats=True), [note])


def read_only(table: Any) -> Any:
    for array in (table.data, table.indices, table.indptr) if is_sparse(table) else (table,):
        array.flags.writeable = False
    return table


def _build(description: Description, numbers: Valuation, notes: list[str]) -> dict[str, Any]:
    layout, terminal = description.layout, description.terminal
    tables = _checked_tables(description, numbers, notes)
    rates = {
        name: tables.pop(name) if name in tables else numbers.scalar(name)
        for name in (RATES if description.has_decay else RATES[:-1])
    }
    for name, rate in rates.items():
        checks.check_rate(name, rate, layout)
    if terminal is not None:
        tables = episodes.with_endings(tables, terminal, layout, numbers, notes)
    visited = _visited(tables, terminal, layout, numbers)
    dropped = _note_on_dropping(visited, terminal, layout)
    if not visited.all():
        kept = np.flatnonzero(visited)
        tables = {key: _restricted(key, table, kept, layout.actions) for key, table in tables.items()}
        layout = layout.keeping(kept)
    rates = {name: _in_visited_states(rate, visited) for name, rate in rates.items()}
    checks.check_interest(tables["interest"], layout)
    mdp = None
    if "transitions" in tables:
        mdp = MDP(**{part.name: read_only(tables.pop(part.name)) for part in fields(MDP)})
        checks.check_coverage(mdp.target, mdp.behavior, layout)
        tables["P_pi"] = numbers.tidied(induced_chain(mdp.transitions, mdp.target))
        tables["R_pi"] = numbers.tidied((mdp.target * mdp.rewards).sum(axis=1))
    can_end = tables.pop("ending").astype(bool) if mdp is None else episodes.can_end(mdp.ending, mdp.target)
    for name in (name for name in rates if name != "lam"):
        check_series_converges(name, rates[name], tables["P_pi"], can_end, layout)
    return {
        "kind": numbers.kind,
        "symbols": numbers.symbols,
        "decay": rates["gamma"],
        **rates,
        "features": None,
        "start": None,
        "states": layout.states,
        "notes": (*description.notes, *notes, *dropped),
        "_dropped": dropped,
        "_episodic": terminal is not None,
        "_mdp": mdp,
        **{key: read_only(table) for key, table in tables.items()},
    }


def _checked_tables(description: Description, numbers: Valuation, notes: list[str]) -> dict[str, Any]:
    layout = description.layout
    states = len(layout.states)
    tables = {key: numbers.table(key) for key in description.tables}
    terminal = np.zeros(states, dtype=bool) if description.terminal is None else description.terminal
    for key in _DISTRIBUTIONS:
        # An environment that gives its own endings has had its rows checked with them.
        if key in tables and not (key == "transitions" and "ending" in tables):
            checked = checks.checked_distributions(key, tables[key], layout, _unused_rows(key, tables, terminal))
            if checked is not tables[key]:
                notes.append(f"The probabilities in {key} were off by rounding, and have been corrected.")
            tables[key] = checked
    rewards_key, shape = ("rewards", (states, layout.actions)) if "transitions" in tables else ("R_pi", (states,))
    zeros = numbers.filled(shape, 0)
    return {"interest": numbers.filled((states,), 1), rewards_key: zeros, "ending": zeros, **tables}


def _unused_rows(key: str, tables: dict[str, Any], terminal: np.ndarray) -> np.ndarray:
    if key == "transitions":
        taken = tables["target"].astype(bool) | tables["behavior"].astype(bool)
        return (terminal[:, None] | ~taken).ravel()
    return terminal if tables[key].ndim == 2 else np.array([False])


def _visited(tables: dict[str, Any], terminal: np.ndarray | None, layout: Layout, numbers: Valuation) -> np.ndarray:
    """With an MDP, the target stays among these states as long as the behaviour covers its actions."""
    if "d_mu" in tables:
        visited = tables["d_mu"].astype(bool)
        allowed = visited if terminal is None else visited | terminal
        if not allowed.all():
            check_target_stays(tables["P_pi"], visited, ~allowed, layout)
        return visited
    chain = numbers.tidied(induced_chain(tables["transitions"], tables["behavior"]))
    if terminal is not None:
        return episodes.visited_states(chain, tables, terminal, layout)
    visited = np.zeros(len(layout.states), dtype=bool)
    visited[recurrent_states(chain, layout)] = True
    return visited


def _restricted(key: str, table: Any, kept: np.ndarray, actions: int) -> Any:
    rows = (kept[:, None] * actions + np.arange(actions)).ravel() if key == "transitions" else kept
    if key not in ("transitions", "P_pi"):
        return table[rows]
    return table[rows][:, kept] if is_sparse(table) else table[np.ix_(rows, kept)]


def _in_visited_states(rate: Any, visited: np.ndarray) -> Any:
    """One number if it is the same in all of them, as the paper's theorems ask."""
    if not np.ndim(rate):
        return rate
    rates = rate[visited]
    return rates.item(0) if np.all(rates == rates[0]) else read_only(rates)


def _note_on_dropping(visited: np.ndarray, terminal: np.ndarray | None, layout: Layout) -> tuple[str, ...]:
    dropped = np.flatnonzero(~visited if terminal is None else ~visited & ~terminal)
    if not dropped.size:
        return ()
    cause = (
        "If the task has episodes, list the states that end one in `terminal`, and give `start`. "
        "The behaviour never visits these in the long run (d_mu = 0), and the target cannot reach them"
        if terminal is None
        else "These are not in `terminal`, but no episode visits them (d_mu = 0)"
    )
    count = f"Dropped {len(dropped)} of {len(layout.states)} states, and results cover only the rest"
    return (f"{count}. {cause}: {layout.listed(dropped)}.",)
