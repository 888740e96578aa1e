"""What the analysis asks of an arithmetic."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from etd_sym.emphatic.models.model import Model
from etd_sym.errors import InputError

Matrix = np.ndarray
"""Two-dimensional, with entries of the backend's own type. A vector is one column."""

Resolvent = Callable[[Matrix, bool], Matrix]
"""Applies the inverse of I - cP to some columns or, given True, the inverse of its transpose."""


class Unavailable(InputError):
    """This arithmetic cannot give a quantity, though it may give others. The message says what to do instead."""


class Backend(ABC):
    """A model in one arithmetic. Each part of it is converted, and each matrix factorised, on first use."""

    name: str

    def __init__(self, model: Model):
        self.model = model
        self.size = len(model.R_pi)
        self.gamma, self.lam = self.entry(model.gamma), self.entry(model.lam)

    def __reduce__(self) -> tuple[Any, ...]:
        """Factorisations cannot be pickled, and are made again."""
        return type(self), (self.model,)

    @abstractmethod
    def entry(self, value: Any) -> Any:
        """One of the model's numbers, in the backend's own type."""

    def matrix(self, values: Any) -> Matrix:
        table = values.toarray() if hasattr(values, "toarray") else np.asarray(values)
        return np.frompyfunc(self.entry, 1, 1)(table.reshape(len(table), -1))

    @cached_property
    def P(self) -> Any:
        return self.matrix(self.model.P_pi)

    @cached_property
    def features(self) -> Matrix:
        return self.matrix(self.model.features)

    @cached_property
    def d_mu(self) -> Matrix:
        return self.matrix(self.model.d_mu)

    @cached_property
    def V(self) -> Matrix:
        return self.discounted(self.matrix(self.model.R_pi))

    @abstractmethod
    def resolvent(self, scale: Any) -> Resolvent:
        """For I - scale P."""

    def discounted(self, right: Matrix, transposed: bool = False) -> Matrix:
        """(I - gamma P)^-1 times the columns."""
        return self._discounted(right, transposed)

    def traced(self, right: Matrix, transposed: bool = False) -> Matrix:
        """(I - gamma lambda P)^-1 times the columns."""
        return right if self.lam == 0 else self._traced(right, transposed)

    def bootstrapped(self, right: Matrix, transposed: bool = False) -> Matrix:
        """P^lambda = gamma (1 - lambda) (I - gamma lambda P)^-1 P times the columns, without forming it."""
        stepped = self.multiply(self.P.T if transposed else self.P, right)
        return self.traced(stepped, transposed) * (self.gamma * (1 - self.lam))

    @cached_property
    def _discounted(self) -> Resolvent:
        return self.resolvent(self.gamma)

    @cached_property
    def _traced(self) -> Resolvent:
        return self.resolvent(self.gamma * self.lam)

    def multiply(self, left: Any, right: Matrix) -> Matrix:
        return left @ right

    @abstractmethod
    def coordinates(self, weights: Matrix) -> Matrix:
        """Independent columns that span the features' row space, where weights of least norm lie."""

    @abstractmethod
    def solve(self, system: Matrix, right: Matrix) -> Matrix:
        """For a square system that is not singular."""

    @abstractmethod
    def is_singular(self, system: Matrix, gram: Matrix) -> bool:
        """The Gram matrix tells a rounding arithmetic how small is small."""

    @abstractmethod
    def is_stable(self, system: Matrix, coordinates: Matrix) -> Any:
        """Whether every eigenvalue of (coordinates^T coordinates)^-1 system has a positive real part."""

    @abstractmethod
    def modulus(self, weights: Matrix, basis: Matrix | None) -> Any:
        """The weighted norm of P^lambda or, given a basis, of P^lambda followed by the projection onto its span."""

    # The rest hands values over to the user: sympy expressions, mpmath numbers or floats.

    @abstractmethod
    def scalar(self, value: Any) -> Any: ...

    def table(self, values: Matrix) -> Any:
        return np.frompyfunc(self.scalar, 1, 1)(values)

    def vector(self, column: Matrix) -> Any:
        return self.table(column[:, 0])

    def least(self, column: Matrix) -> Any:
        return self.scalar(column.min())

    def root(self, scalar: Any) -> Any:
        return scalar**0.5

    def number(self, scalar: Any) -> Any:
        """The final form of a value that need not be rational."""
        return scalar
