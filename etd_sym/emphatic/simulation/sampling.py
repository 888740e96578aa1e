"""Trajectories of the behaviour policy, many side by side."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from etd_sym.emphatic.analysis.floats import in_floats
from etd_sym.emphatic.models.model import MDP


@dataclass(frozen=True, eq=False)
class Transitions:
    """Arrays of one shape, with an entry for each transition. Where one `ends` an episode, `successor` is 0."""

    state: np.ndarray
    rho: np.ndarray
    reward: np.ndarray
    successor: np.ndarray
    ends: np.ndarray

    def pick(self, indices: np.ndarray) -> "Transitions":
        return Transitions(*(array[indices] for array in vars(self).values()))

    def on_arrival(self, rate: np.ndarray) -> np.ndarray:
        """The successor's rate, and 0 at the end of an episode."""
        return np.where(self.ends, 0.0, rate[self.successor])


def possible_transitions(mdp: MDP) -> tuple[Transitions, np.ndarray]:
    """Every transition that the behaviour can make, in order of state, and its probability given that state."""
    behavior = in_floats(mdp.behavior)
    # The end of an episode is one more column.
    columns = (in_floats(mdp.transitions), in_floats(mdp.ending).reshape(-1, 1))
    table = sparse.hstack([sparse.csr_array(part) for part in columns], format="csr").tocoo()
    probability = behavior.ravel()[table.row] * table.data
    possible = probability > 0
    state, action = np.divmod(table.row[possible].astype(np.int64), behavior.shape[1])
    transitions = Transitions(
        state=state,
        rho=in_floats(mdp.target)[state, action] / behavior[state, action],
        reward=in_floats(mdp.rewards)[state, action],
        successor=table.col[possible].astype(np.int64) % len(behavior),
        ends=table.col[possible] == len(behavior),
    )
    return transitions, probability[possible]


class Sampler:
    """Starts each run in a state drawn from `start`. The next episode, if there are any, starts in the same way.

    Each state owns `width` consecutive integers, shared among its transitions by their probabilities. One binary
    search then draws the action and the next state of every run. In floats, rounding could stray into another state.
    """

    def __init__(self, mdp: MDP, start: np.ndarray, runs: int, seed: int) -> None:
        self._possible, probability = possible_transitions(mdp)
        self._width = 1 << (62 - len(start).bit_length())
        shares = _cumulative_shares(self._possible.state, probability)
        self._limits = self._possible.state * self._width + (shares * self._width).astype(np.int64)
        self._next_offset = self._possible.successor * self._width
        self._random = np.random.default_rng(seed)
        self._offset = self._random.choice(len(start), size=runs, p=start / start.sum()) * self._width
        sums = np.cumsum(start)
        self._start_limits = (sums / sums[-1] * self._width).astype(np.int64)
        self._restarts = self._random.spawn(1)[0] if self._possible.ends.any() else None

    def draw(self, steps: int) -> Transitions:
        """The next transitions, indexed by step and run."""
        draws = self._random.integers(self._width, size=(steps, len(self._offset)))
        restarts = self._restart_offsets(draws.shape)
        chosen = np.empty_like(draws)
        for step, draw in enumerate(draws):
            chosen[step] = self._limits.searchsorted(self._offset + draw, side="right")
            self._offset = self._next_offset[chosen[step]]
            if restarts is not None:
                self._offset = np.where(self._possible.ends[chosen[step]], restarts[step], self._offset)
        return self._possible.pick(chosen)

    def _restart_offsets(self, shape: tuple[int, ...]) -> np.ndarray | None:
        """Where each run would start anew if its step were to end an episode."""
        if self._restarts is None:
            return None
        return self._start_limits.searchsorted(self._restarts.integers(self._width, size=shape), "right") * self._width


def _cumulative_shares(state: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """Running sums that start afresh with each state, and end at exactly 1."""
    sums = np.concatenate([[0.0], np.cumsum(probability)])
    before = sums[state.searchsorted(state, side="left")]
    after = sums[state.searchsorted(state, side="right")]
    return (sums[1:] - before) / (after - before)
