"""The paper's quantities in floating point, written straight from their definitions.

This shares no code with the checker or with the derivations, so that each can be held against it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """An off-policy evaluation problem. `Phi` has a column of features for each state, as in the paper."""

    gamma: float
    lam: float
    P_pi: Array
    R_pi: Array
    d_mu: Array
    interest: Array
    Phi: Array

    @cached_property
    def V_pi(self) -> Array:
        return np.linalg.solve(self._identity_less(self.gamma * self.P_pi), self.R_pi)

    @cached_property
    def f(self) -> Array:
        """Equation (1)."""
        return np.linalg.solve(self._identity_less(self.gamma * self.P_pi).T, self.d_mu)

    @cached_property
    def kappa(self) -> float:
        return float(np.min(self.d_mu / self.f))

    @cached_property
    def P_lambda(self) -> Array:
        return self._identity_less(self._along_the_trace(self._identity_less(self.gamma * self.P_pi)))

    @cached_property
    def m(self) -> Array:
        """Equation (2)."""
        return np.linalg.solve(self._identity_less(self.P_lambda).T, self.interest * self.d_mu)

    @cached_property
    def beta(self) -> float:
        return self.gamma * (1 - self.lam) / (1 - self.lam * self.gamma)

    @cached_property
    def theta(self) -> Array:
        """The weights whose fitted values are the fixed point of Pi_m T^(lambda)."""
        weighted = self.Phi * self.m
        system = weighted @ self._identity_less(self.P_lambda) @ self.Phi.T
        return np.linalg.solve(system, weighted @ self._along_the_trace(self.R_pi))

    def T_pi(self, v: Array) -> Array:
        return self.R_pi + self.gamma * self.P_pi @ v

    def T_lambda(self, v: Array) -> Array:
        """Equation (3)."""
        return self._along_the_trace(self.R_pi) + self.P_lambda @ v

    def projection(self, weights: Array) -> Array:
        """The matrix that projects onto the span of the features, in the weighted norm."""
        weighted = self.Phi * weights
        return self.Phi.T @ np.linalg.solve(weighted @ self.Phi.T, weighted)

    def _along_the_trace(self, right: Array) -> Array:
        return np.linalg.solve(self._identity_less(self.gamma * self.lam * self.P_pi), right)

    @staticmethod
    def _identity_less(matrix: Array) -> Array:
        return np.eye(len(matrix)) - matrix


def norm(v: Array, weights: Array) -> float:
    return float(np.sqrt(weights @ v**2))


def modulus(matrix: Array, weights: Array) -> float:
    """The most that a matrix stretches any vector, in the norm with these positive weights."""
    roots = np.sqrt(weights)
    return float(np.linalg.norm(roots[:, None] * matrix / roots, ord=2))


def induced_chain(transitions: Array, policy: Array) -> Array:
    """`transitions` is indexed by state, action and next state, and `policy` by state and action."""
    return np.einsum("sa,sat->st", policy, transitions)


def stationary_distribution(chain: Array) -> Array:
    """For a chain that has only one. Adding ones to every entry folds in the condition that it sums to 1."""
    states = len(chain)
    return np.linalg.solve((np.eye(states) - chain + 1).T, np.ones(states))
