"""Tasks with episodes: the end of one is a probability that leaves the rows of the chain."""

from typing import Any

import numpy as np

from etd_sym.emphatic.models.chains import reachable
from etd_sym.emphatic.models.tables import Layout
from etd_sym.emphatic.models.values import Valuation
from etd_sym.errors import InputError


def with_endings(
    tables: dict[str, Any], terminal: np.ndarray, layout: Layout, numbers: Valuation, notes: list[str]
) -> dict[str, Any]:
    """`ending` gains each step's probability of entering a terminal state, and `start` or `d_mu` loses those states."""
    steps, rewards, first = ("P_pi", "R_pi", "d_mu") if "P_pi" in tables else ("transitions", "rewards", "start")
    ends = np.flatnonzero(terminal)
    if "start" in tables and first != "start":
        notes.append("start is not used, since d_mu is given.")
    if ends.size:
        notes.append(f"Results leave out the terminal states, whose value is 0: {layout.listed(ends)}.")
    # An environment says itself which steps end an episode, so its terminal states are no user's slip.
    if not tables["ending"].astype(bool).any():
        notes += _notes_on_ignored(tables[steps], tables[rewards], terminal, layout)
    entering = tables[steps][:, ends].sum(axis=1).reshape(tables["ending"].shape)
    return {key: table for key, table in tables.items() if key != "start"} | {
        "ending": numbers.tidied(tables["ending"] + entering),
        first: _given_not_terminal(first, tables[first], terminal, numbers, notes),
    }


def can_end(ending: np.ndarray, policy: np.ndarray) -> np.ndarray:
    """The mask of the states in which the policy's next step may be the episode's last."""
    return (ending.astype(bool) & policy.astype(bool)).any(axis=1)


def visited_states(chain: Any, tables: dict[str, Any], terminal: np.ndarray, layout: Layout) -> np.ndarray:
    """The mask of those that the behaviour's chain visits within an episode."""
    visited = reachable(chain, tables["start"].astype(bool), ~terminal)
    last = can_end(tables["ending"], tables["behavior"]) & visited
    for state in np.flatnonzero(visited & ~reachable(chain.T, last, visited))[:1]:
        raise InputError(
            f"behavior: from state {layout.state(state)} it never reaches a terminal state, so an episode may not end "
            "and visits have no shares; list in terminal every state that ends an episode"
        )
    return visited


def _given_not_terminal(
    key: str, distribution: np.ndarray, terminal: np.ndarray, numbers: Valuation, notes: list[str]
) -> np.ndarray:
    if not distribution[terminal].astype(bool).any():
        return distribution
    others = np.where(terminal, distribution * 0, distribution)
    if not others.astype(bool).any():
        raise InputError(f"{key}: it is 0 in every state that is not terminal, so no step is ever taken")
    notes.append(f"{key} is positive in a terminal state, and has been scaled to sum to 1 over the others.")
    return numbers.tidied(others / others.sum())


def _notes_on_ignored(steps: Any, rewards: np.ndarray, terminal: np.ndarray, layout: Layout) -> list[str]:
    """A terminal state that leads on or pays is often one that was miscounted."""
    ends = np.flatnonzero(terminal)
    rows, successors = steps[np.flatnonzero(terminal.repeat(layout.actions))].nonzero()
    leading_on = np.unique(ends[rows[~terminal[successors]] // layout.actions])
    paying = np.unique(ends[rewards[ends].nonzero()[0]])
    return [
        f"The {what} of a terminal state are ignored, since the episode ends on entering it: {layout.listed(states)}."
        for what, states in (("transitions", leading_on), ("rewards", paying))
        if states.size
    ]
