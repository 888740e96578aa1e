"""Trajectories of the behaviour policy, many side by side."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from etd_sym.emphatic.analysis.floats import in_floats
from etd_sym.emphatic.models.model import MDP


@dataclass(frozen=True, eq=False)
class Transitions:
    """Arrays of one shape, with an entry for each transition."""

    state: np.ndarray
    rho: np.ndarray
    reward: np.ndarray
    successor: np.ndarray

    def pick(self, indices: np.ndarray) -> "Transitions":
        return Transitions(self.state[indices], self.rho[indices], self.reward[indices], self.successor[indices])


def possible_transitions(mdp: MDP) -> tuple[Transitions, np.ndarray]:
    """Every transition that the behaviour can make, in order of state, and its probability given that state."""
    behavior = in_floats(mdp.behavior)
    table = sparse.csr_array(in_floats(mdp.transitions)).tocoo()
    probability = behavior.ravel()[table.row] * table.data
    possible = probability > 0
    state, action = np.divmod(table.row[possible].astype(np.int64), behavior.shape[1])
    transitions = Transitions(
        state=state,
        rho=in_floats(mdp.target)[state, action] / behavior[state, action],
        reward=in_floats(mdp.rewards)[state, action],
        successor=table.col[possible].astype(np.int64),
    )
    return transitions, probability[possible]


class Sampler:
    """Starts each run in a state drawn from d_mu.

    Each state owns `width` consecutive integers, shared among its transitions by their probabilities. One binary
    search then draws the action and the next state of every run. In floats, rounding could stray into another state.
    """

    def __init__(self, mdp: MDP, d_mu: np.ndarray, runs: int, seed: int) -> None:
        self._possible, probability = possible_transitions(mdp)
        self._width = 1 << (62 - len(d_mu).bit_length())
        shares = _cumulative_shares(self._possible.state, probability)
        self._ends = self._possible.state * self._width + (shares * self._width).astype(np.int64)
        self._next_offset = self._possible.successor * self._width
        self._random = np.random.default_rng(seed)
        self._offset = self._random.choice(len(d_mu), size=runs, p=d_mu / d_mu.sum()) * self._width

    def draw(self, steps: int) -> Transitions:
        """The next transitions, indexed by step and run."""
        draws = self._random.integers(self._width, size=(steps, len(self._offset)))
        chosen = np.empty_like(draws)
        for step, draw in enumerate(draws):
            chosen[step] = self._ends.searchsorted(self._offset + draw, side="right")
            self._offset = self._next_offset[chosen[step]]
        return self._possible.pick(chosen)


def _cumulative_shares(state: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """Running sums that start afresh with each state, and end at exactly 1."""
    sums = np.concatenate([[0.0], np.cumsum(probability)])
    before = sums[state.searchsorted(state, side="left")]
    after = sums[state.searchsorted(state, side="right")]
    return (sums[1:] - before) / (after - before)
