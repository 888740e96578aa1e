"""The expected update: what a sampled step does on average, once states and traces are stationary."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from etd_sym.emphatic.simulation.problem import Problem

Map = Callable[[np.ndarray], np.ndarray]


class ExpectedLearner:
    """theta += alpha (b - A theta), where the states are weighted by m for ETD and by d_mu for TD.

    With W the diagonal matrix of those weights, and L = Phi W (I - P_pi Gamma Lambda)^-1:
    A = L (I - P_pi Gamma) Phi' and b = L R_pi. `theta` has a single row.
    """

    def __init__(self, problem: Problem, weights: np.ndarray, theta: np.ndarray, alpha: float) -> None:
        self.theta = theta.copy()
        self._alpha = alpha
        self._direction = _direction(problem, weights)

    def advance(self, steps: int) -> None:
        theta = self.theta[0]
        for _ in range(steps):
            theta += self._alpha * self._direction(theta)


def _direction(problem: Problem, weights: np.ndarray) -> Map:
    """The function from theta to b - A theta."""
    features = problem.features
    weighted = features.T @ sparse.diags_array(weights)
    along_the_trace = _along_the_trace(problem)

    def times_a(values: np.ndarray) -> np.ndarray:
        return weighted @ along_the_trace(values - problem.P_pi @ (problem.gamma * values.T).T)

    b = weighted @ along_the_trace(problem.R_pi)
    if sparse.issparse(features):
        # There may be a feature for each state, and A would be dense.
        return lambda theta: b - times_a(features @ theta)
    a = times_a(features)
    return lambda theta: b - a @ theta


def _along_the_trace(problem: Problem) -> Map:
    """Multiplication by (I - P_pi Gamma Lambda)^-1."""
    rates = problem.gamma * problem.lam
    if not rates.any():
        return lambda right: right
    system = sparse.eye_array(len(rates)) - sparse.csc_array(problem.P_pi) @ sparse.diags_array(rates)
    return splu(system.tocsc()).solve
