"""What the analysis asks of an arithmetic."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from etd_sym.emphatic.models.model import Model
from etd_sym.emphatic.models.tables import RATES
from etd_sym.errors import InputError

Matrix = np.ndarray
"""Two-dimensional, with entries of the backend's own type. A vector is one column."""

Resolvent = Callable[[Matrix, bool], Matrix]
"""Applies the inverse of I - P diag(c) to some columns or, given True, the inverse of its transpose."""

States = slice | np.ndarray
"""An index of some states. `EVERY_STATE` selects them all without a copy."""
EVERY_STATE = slice(None)


class Unavailable(InputError):
    """This arithmetic cannot give a quantity, though it may give others. The message says what to do instead."""


class Backend(ABC):
    """A model in one arithmetic. Each part of it is converted, and each matrix factorised, on first use.

    `gamma`, `lam` and `decay` are columns with the rate of each state, or with one entry that broadcasts to all.
    """

    name: str

    def __init__(self, model: Model):
        self.model = model
        self.size = len(model.R_pi)
        self.gamma, self.lam, self.decay = (self.matrix(np.atleast_1d(getattr(model, rate))) for rate in RATES)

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
    def zero(self) -> Any:
        return self.gamma[0, 0] * 0

    @cached_property
    def has_trace(self) -> bool:
        return bool(np.any((self.gamma != 0) & (self.lam != 0)))

    def identity(self, size: int) -> Matrix:
        return np.where(np.eye(size, dtype=bool), np.full(1, self.zero + 1), np.full(1, self.zero))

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

    @cached_property
    def P_lambda(self) -> Any:
        return self.traced(self.P * self._bootstrapping.T)

    def key_matrix(self, weights: Matrix) -> Any:
        return weights * (self.identity(self.size) - self.P_lambda)

    @abstractmethod
    def resolvent(self, rates: Matrix) -> Resolvent:
        """For I - P diag(rates)."""

    def discounted(self, right: Matrix) -> Matrix:
        """(I - P Gamma)^-1 times the columns."""
        return self._discounted(right, False)

    def followed_on(self, right: Matrix) -> Matrix:
        """(I - diag(decay) P^T)^-1 times the columns."""
        return self._followed_on(right, True)

    def traced(self, right: Matrix, transposed: bool = False) -> Matrix:
        """(I - P Gamma Lambda)^-1 times the columns."""
        return self._traced(right, transposed) if self.has_trace else right

    def bootstrapped(self, right: Matrix, transposed: bool = False, among: States = EVERY_STATE) -> Matrix:
        """P^lambda = (I - P Gamma Lambda)^-1 P Gamma (I - Lambda) times the columns, without forming it.

        `among` keeps only some of its rows, and the same columns.
        """
        if among is not EVERY_STATE:
            padded = np.full((self.size, right.shape[1]), self.zero)
            padded[among] = right
            return self.bootstrapped(padded, transposed)[among]
        if transposed:
            return self.multiply(self.P.T, self.traced(right, transposed)) * self._bootstrapping
        return self.traced(self.multiply(self.P, right * self._bootstrapping))

    @cached_property
    def _bootstrapping(self) -> Matrix:
        return self.gamma * (1 - self.lam)

    @cached_property
    def _discounted(self) -> Resolvent:
        return self.resolvent(self.gamma)

    @cached_property
    def _followed_on(self) -> Resolvent:
        return self.resolvent(self.decay) if self.model._has_own_decay else self._discounted

    @cached_property
    def _traced(self) -> Resolvent:
        return self.resolvent(self.gamma * self.lam)

    def multiply(self, left: Any, right: Matrix) -> Matrix:
        return left @ right

    @abstractmethod
    def coordinates(self, weights: Matrix, among: States) -> Matrix:
        """Independent columns that span the row space of these states' features, where weights of least norm lie."""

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
    def modulus(self, weights: Matrix, basis: Matrix | None, among: States) -> Any:
        """The weighted norm of P^lambda or, given a basis, of P^lambda followed by the projection onto its span.

        The weights and the basis have a row for each state of `among`.
        """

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
