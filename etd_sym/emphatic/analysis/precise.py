"""mpmath, in contexts of its own, so that the caller's precision is neither used nor changed."""

from typing import Any

import mpmath
import numpy as np
from flint import fmpq

from etd_sym.emphatic.analysis.backend import Backend, Matrix, Resolvent, States
from etd_sym.emphatic.analysis.digits import context_with
from etd_sym.emphatic.analysis.floats import DenseFloats, row_space
from etd_sym.emphatic.analysis.rational import Rationals, echelon_rows
from etd_sym.emphatic.models.model import Model
from etd_sym.errors import InputError

GUARD_DIGITS = 20


def _digits_lost(model: Model) -> int:
    """A solve loses as many as the largest row sum of the inverse has, which is 1 / (1 - gamma) in the paper."""
    exact = Rationals(model)
    ones = np.full((exact.size, 1), fmpq(1))
    try:
        sums = np.vstack([exact.discounted(ones), exact.followed_on(ones)])
    except ZeroDivisionError:
        raise InputError(
            'in its rounded floats, the model has no finite values; give fractions such as "1/3"'
        ) from None
    return int(mpmath.log10(int(np.abs(sums).max()) + 1))


class Precise(Backend):
    name = "mpmath"

    def __init__(self, model: Model, digits: int):
        self.shown, self.working = context_with(digits), mpmath.MPContext()
        self.working.dps = digits + GUARD_DIGITS + _digits_lost(model)
        super().__init__(model)

    def __reduce__(self) -> tuple[Any, ...]:
        return Precise, (self.model, self.shown.dps)

    def entry(self, value: Any) -> Any:
        if isinstance(value, float):
            return self.working.mpf(value)
        return self.working.mpf(int(value.numerator)) / int(value.denominator)

    def resolvent(self, rates: Matrix) -> Resolvent:
        inverse = self._inverse(self.identity(self.size) - self.P * rates.T)
        return lambda right, transposed: (inverse.T if transposed else inverse) @ right

    def coordinates(self, weights: Matrix, among: States) -> Matrix:
        """Scaled so that the units of the features cost no digits."""
        rows = self._row_space(among)
        return rows / (weights.T @ (self.features @ rows) ** 2) ** 0.5

    def _row_space(self, among: States) -> Matrix:
        """The rank is decided in the arithmetic that the features came in."""
        if self.model.kind == "float":
            return self.matrix(row_space(DenseFloats(self.model).features[among]))
        return self.matrix(echelon_rows(Rationals(self.model).features[among]).T)

    def solve(self, system: Matrix, right: Matrix) -> Matrix:
        return self._inverse(system) @ right

    def is_singular(self, system: Matrix, gram: Matrix) -> bool:
        values = self._singular_values(self.solve(gram, system))
        return any(value <= self.shown.eps * max(1, *values) for value in values)

    def is_stable(self, system: Matrix, coordinates: Matrix) -> bool:
        if len(system) <= 1:
            return all(value > 0 for value in system.flat)
        # Features in different units spread the eigenvalues, and the smallest needs digits of its own.
        lengths = (coordinates**2).sum(axis=0)
        with self.working.extraprec(2 * self.working.mag(lengths.max() / lengths.min())):
            update = self._to_mpmath(self.solve(coordinates.T @ coordinates, system))
            return all(value.real > 0 for value in self.working.eig(update, right=False))

    def modulus(self, weights: Matrix, basis: Matrix | None, among: States) -> Any:
        operator = self.P_lambda[among][:, among]
        if basis is not None:
            weighted = (weights * basis).T
            operator = basis @ self.solve(weighted @ basis, weighted @ operator)
        roots = weights**0.5
        return self.scalar(max(self._singular_values(roots * operator / roots.T)))

    def scalar(self, value: Any) -> Any:
        return self.shown.mpf(value)

    def _to_mpmath(self, matrix: Matrix) -> Any:
        return self.working.matrix(matrix.tolist())

    def _singular_values(self, matrix: Matrix) -> list[Any]:
        return list(self.working.svd_r(self._to_mpmath(matrix), compute_uv=False)) if matrix.size else []

    def _inverse(self, matrix: Matrix) -> Matrix:
        if not matrix.size:
            return matrix
        try:
            return np.array(self.working.inverse(self._to_mpmath(matrix)).tolist(), dtype=object)
        except ZeroDivisionError:
            raise InputError(f"a matrix is singular to {self.shown.dps} digits; raise --digits") from None
