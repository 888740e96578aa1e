"""From a description to the checked attributes of a model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from etd_sym.emphatic.models import checks
from etd_sym.emphatic.models.chains import check_target_stays, induced_chain, recurrent_states
from etd_sym.emphatic.models.description import Description
from etd_sym.emphatic.models.tables import AXES, Layout, is_sparse
from etd_sym.emphatic.models.values import Valuation

_DISTRIBUTIONS = ("transitions", "target", "behavior", "P_pi", "d_mu")
_NAMES_IN_A_NOTE = 8


@dataclass(frozen=True, eq=False)
class MDP:
    """What is needed to sample transitions. Entries are of the model's `kind`.

    Attributes:
        transitions: (states * actions) by states. Row `s * actions + a` is the distribution of the next state. It is a
            `scipy.sparse.csr_array` in a sparse model. Where states were dropped, the row of an action that the
            behaviour never takes may sum to less than 1.
        rewards: states by actions, the expected reward.
        target: states by actions, pi(a | s). It is 0 wherever `behavior` is.
        behavior: states by actions, mu(a | s).
    """

    transitions: Any
    rewards: np.ndarray
    target: np.ndarray
    behavior: np.ndarray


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
    gamma, lam = numbers.scalar("gamma"), numbers.scalar("lam")
    checks.check_rates(gamma, lam)
    tables = _checked_tables(description, numbers, notes)
    tables, layout = _without_unvisited(tables, description.layout, numbers, notes)
    checks.check_interest(tables["interest"], layout)
    mdp = None
    if "transitions" in tables:
        mdp = MDP(*(read_only(tables.pop(key)) for key in ("transitions", "rewards", "target", "behavior")))
        checks.check_coverage(mdp.target, mdp.behavior, layout)
        tables["P_pi"] = _tidied(induced_chain(mdp.transitions, mdp.target), numbers)
        tables["R_pi"] = _tidied((mdp.target * mdp.rewards).sum(axis=1), numbers)
    return {
        "kind": numbers.kind,
        "symbols": numbers.symbols,
        "gamma": gamma,
        "lam": lam,
        "features": None,
        "states": layout.states,
        "notes": (*description.notes, *notes),
        "_mdp": mdp,
        **{key: read_only(table) for key, table in tables.items()},
    }


def _checked_tables(description: Description, numbers: Valuation, notes: list[str]) -> dict[str, Any]:
    layout = description.layout
    tables = {key: numbers.table(key) for key in description.tables}
    for key in _DISTRIBUTIONS:
        if key in tables:
            checked = checks.checked_distributions(key, tables[key], layout)
            if checked is not tables[key]:
                notes.append(f"The probabilities in {key} were off by rounding, and have been corrected.")
            tables[key] = checked
    states = len(layout.states)
    rewards_key, shape = ("rewards", (states, layout.actions)) if "transitions" in tables else ("R_pi", (states,))
    return {"interest": numbers.filled((states,), 1), rewards_key: numbers.filled(shape, 0), **tables}


def _without_unvisited(
    tables: dict[str, Any], layout: Layout, numbers: Valuation, notes: list[str]
) -> tuple[dict[str, Any], Layout]:
    if "d_mu" in tables:
        visited = tables["d_mu"].astype(bool)
    else:
        chain = _tidied(induced_chain(tables["transitions"], tables["behavior"]), numbers)
        visited = np.zeros(len(layout.states), dtype=bool)
        visited[recurrent_states(chain, layout)] = True
    if visited.all():
        return tables, layout
    # With an MDP, the target stays among the visited states as long as the behaviour covers its actions.
    if "P_pi" in tables:
        check_target_stays(tables["P_pi"], visited, layout)
    notes.append(_note_on_dropping(np.flatnonzero(~visited), layout))
    kept = np.flatnonzero(visited)
    return {key: _restricted(key, table, kept, layout.actions) for key, table in tables.items()}, layout.keeping(kept)


def _restricted(key: str, table: Any, kept: np.ndarray, actions: int) -> Any:
    rows = (kept[:, None] * actions + np.arange(actions)).ravel() if key == "transitions" else kept
    if AXES[key][-1] != "next state":
        return table[rows]
    return table[rows][:, kept] if is_sparse(table) else table[np.ix_(rows, kept)]


def _note_on_dropping(dropped: np.ndarray, layout: Layout) -> str:
    names = ", ".join(layout.state(state) for state in dropped[:_NAMES_IN_A_NOTE])
    more = f" and {len(dropped) - _NAMES_IN_A_NOTE} more" if len(dropped) > _NAMES_IN_A_NOTE else ""
    return (
        f"Dropped {len(dropped)} of {len(layout.states)} states, which the behaviour never visits in the long run "
        f"(d_mu = 0) and the target cannot reach from the others: {names}{more}."
    )


def _tidied(table: Any, numbers: Valuation) -> Any:
    if numbers.kind != "symbolic":
        return table
    return np.frompyfunc(lambda entry: entry if entry.is_Atom else entry.cancel(), 1, 1)(table)
