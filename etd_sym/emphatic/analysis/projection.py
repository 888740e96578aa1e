"""The projected Bellman equation under one weighting of the states: m for ETD, d_mu for plain TD."""

from functools import cached_property
from typing import Any

from etd_sym.emphatic.analysis.backend import Backend, Matrix


class ProjectedEquation:
    """Solved in a basis of the features' span, so that dependent features give the weights of least norm."""

    def __init__(self, backend: Backend, weights: Matrix):
        self.backend, self.weights = backend, weights

    def system_for(self, features: Matrix) -> Matrix:
        """A = features^T W (I - P^lambda) features."""
        return self._inner(features, features - self.backend.bootstrapped(features))

    @cached_property
    def is_singular(self) -> bool:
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
        return self.backend.modulus(self.weights, self._basis)

    def project(self, values: Matrix) -> Matrix:
        return self.backend.multiply(self._basis, self.backend.solve(self._gram, self._inner(self._basis, values)))

    def distance(self, first: Matrix, second: Matrix) -> Any:
        difference = first - second
        return self.backend.root(self.backend.scalar(self._inner(difference, difference)[0, 0]))

    @cached_property
    def _coordinates(self) -> Matrix:
        return self.backend.coordinates(self.weights)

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

    is_singular = False
    is_stable = True

    @cached_property
    def theta(self) -> Matrix:
        return self.backend.V

    @cached_property
    def fitted(self) -> Matrix:
        return self.backend.V

    @cached_property
    def modulus(self) -> Any:
        return self.backend.modulus(self.weights, None)

    def project(self, values: Matrix) -> Matrix:
        return values


def equation_for(backend: Backend, weights: Matrix) -> ProjectedEquation:
    return (TabularEquation if backend.model.features is None else ProjectedEquation)(backend, weights)
