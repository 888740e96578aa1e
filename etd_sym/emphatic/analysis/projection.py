"""The projected Bellman equation under one weighting of the states: m for ETD, d_mu for plain TD."""

from functools import cached_property
from typing import Any

from etd_sym.emphatic.analysis.backend import EVERY_STATE, Backend, Matrix, Unavailable
from etd_sym.emphatic.analysis.support import Support


class ProjectedEquation:
    """Solved in a basis of the features' span, so that dependent features give the weights of least norm.

    Features count as dependent if they are so on the states that have weight.
    """

    def __init__(self, backend: Backend, weights: Matrix, support: Support):
        self.backend, self.weights, self.support = backend, weights, support

    @cached_property
    def A(self) -> Matrix:
        return self.system_for(self.backend.features)

    def system_for(self, features: Matrix) -> Matrix:
        """A = features^T W (I - P^lambda) features."""
        return self._inner(features, features - self.backend.bootstrapped(features))

    @cached_property
    def is_singular(self) -> bool:
        if not self.support.is_closed:
            # A weight that is never updated would then move the targets of the others.
            every_direction = self.backend.coordinates(self.backend.d_mu, EVERY_STATE)
            if self._coordinates.shape[1] < every_direction.shape[1]:
                return True
        return self.backend.is_singular(self._system, self._gram)

    @cached_property
    def is_stable(self) -> Any:
        return not self.is_singular and self.backend.is_stable(self._system, self._coordinates)

    @cached_property
    def theta(self) -> Matrix:
        return self.backend.multiply(self._coordinates, self._solution)

    @cached_property
    def fitted(self) -> Matrix:
        return self.backend.multiply(self._basis, self._solution)

    @cached_property
    def modulus(self) -> Any:
        return self._modulus(self._basis[self.support.states])

    @cached_property
    def unprojected_modulus(self) -> Any:
        return self._modulus(None)

    def project(self, values: Matrix) -> Matrix:
        return self.backend.multiply(self._basis, self.backend.solve(self._gram, self._inner(self._basis, values)))

    def distance(self, first: Matrix, second: Matrix) -> Any:
        difference = first - second
        return self.backend.root(self.backend.scalar(self._inner(difference, difference)[0, 0]))

    def _modulus(self, basis: Matrix | None) -> Any:
        if not self.support.is_closed:
            raise Unavailable("states with m > 0 bootstrap from states with m = 0, which the m-norm does not see")
        return self.backend.modulus(self.weights[self.support.states], basis, self.support.states)

    @cached_property
    def _coordinates(self) -> Matrix:
        return self.backend.coordinates(self.weights, self.support.states)

    @cached_property
    def _basis(self) -> Matrix:
        return self.backend.multiply(self.backend.features, self._coordinates)

    @cached_property
    def _gram(self) -> Matrix:
        return self._inner(self._basis, self._basis)

    @cached_property
    def _system(self) -> Matrix:
        return self.system_for(self._basis)

    @cached_property
    def _solution(self) -> Matrix:
        rewards = self.backend.traced(self.backend.matrix(self.backend.model.R_pi))
        return self.backend.solve(self._system, self._inner(self._basis, rewards))

    def _inner(self, left: Matrix, right: Matrix) -> Matrix:
        return self.backend.multiply((self.weights * left).T, right)


class TabularEquation(ProjectedEquation):
    """With a feature for each state nothing is projected: the solution is V, and A, an M-matrix, is stable."""

    @cached_property
    def A(self) -> Matrix:
        return self.backend.key_matrix(self.weights)

    @cached_property
    def is_singular(self) -> bool:
        return not self.support.is_closed

    @cached_property
    def is_stable(self) -> bool:
        return not self.is_singular

    @cached_property
    def theta(self) -> Matrix:
        return self.support.zero_elsewhere(self.backend.V, self.backend.zero)

    @cached_property
    def fitted(self) -> Matrix:
        return self.theta

    @cached_property
    def modulus(self) -> Any:
        return self.unprojected_modulus

    def project(self, values: Matrix) -> Matrix:
        return values


def equation_for(backend: Backend, weights: Matrix, support: Support) -> ProjectedEquation:
    return (TabularEquation if backend.model.features is None else ProjectedEquation)(backend, weights, support)
