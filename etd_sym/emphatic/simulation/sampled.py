"""The paper's recursions on sampled transitions. Every array has an entry, or a row, for each run."""

from collections.abc import Callable

import numpy as np

from etd_sym.emphatic.simulation.problem import Problem
from etd_sym.emphatic.simulation.sampling import Transitions

# Long enough to spread the cost of drawing, and short enough to stay in the processor's cache.
NUMBERS_IN_A_BLOCK = 1 << 16


class Emphasis:
    """F_t = rho_(t-1) decay_t F_(t-1) + i_t and M_t = lambda_t i_t + (1 - lambda_t) F_t. An episode starts at F = i."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._carried: float | np.ndarray = 0.0

    def along(self, transitions: Transitions) -> np.ndarray:
        """M_t by step and run. The next call goes on from where this one ends."""
        lam = self._problem.lam[transitions.state]
        interest = self._problem.interest[transitions.state]
        follow_on = np.empty_like(interest)
        for t, decay in enumerate(transitions.on_arrival(self._problem.decay) * transitions.rho):
            follow_on[t] = self._carried + interest[t]
            self._carried = decay * follow_on[t]
        return lam * interest + (1 - lam) * follow_on


class SampledLearner:
    """ETD(lambda), or, where it is not emphatic, off-policy TD(lambda): the same with M_t = 1.

    e_t = rho_t (gamma_t lambda_t e_(t-1) + M_t phi_t), from e_(-1) = 0
    theta_(t+1) = theta_t + alpha (R_(t+1) + gamma_(t+1) theta_t' phi_(t+1) - theta_t' phi_t) e_t

    A step that ends an episode has gamma_(t+1) = 0, which stops the return and restarts the trace.
    """

    def __init__(
        self, problem: Problem, draw: Callable[[int], Transitions], theta: np.ndarray, alpha: float, emphatic: bool
    ) -> None:
        self.theta = theta.copy()
        self._problem = problem
        self._draw = draw
        self._alpha = alpha
        self._emphasis = Emphasis(problem) if emphatic else None
        self._trace = np.zeros_like(theta)
        self._last_gamma = np.zeros((1, len(theta)))

    def advance(self, steps: int) -> None:
        block = max(1, NUMBERS_IN_A_BLOCK // self.theta.size)
        for done in range(0, steps, block):
            self._learn(self._draw(min(block, steps - done)))

    def _learn(self, transitions: Transitions) -> None:
        problem = self._problem
        phi = problem.features_of(transitions.state)
        next_gamma = transitions.on_arrival(problem.gamma)
        gamma, self._last_gamma = np.vstack([self._last_gamma, next_gamma[:-1]]), next_gamma[-1:]
        differences = next_gamma[..., None] * problem.features_of(transitions.successor) - phi
        emphasis = self._emphasis.along(transitions) if self._emphasis else 1.0
        decays = (transitions.rho * gamma * problem.lam[transitions.state])[..., None]
        additions = (transitions.rho * emphasis)[..., None] * phi
        for decay, addition, reward, difference in zip(decays, additions, transitions.reward, differences, strict=True):
            self._trace = decay * self._trace + addition
            td_error = reward + np.vecdot(self.theta, difference)
            self.theta += (self._alpha * td_error)[:, None] * self._trace
