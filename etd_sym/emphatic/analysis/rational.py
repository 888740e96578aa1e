"""Exact rational numbers, by FLINT."""

from functools import cached_property
from typing import Any

import numpy as np
import sympy
from flint import fmpq, fmpq_mat, fmpz_mat

from etd_sym.emphatic.analysis.backend import Backend, Matrix, Resolvent, States
from etd_sym.emphatic.analysis.floats import DenseFloats

# Square roots are taken to a few more digits than the float that they end as.
ROOT_DIGITS = 20


class Rationals(Backend):
    name = "exact"

    def entry(self, value: Any) -> fmpq:
        return fmpq(*value.as_integer_ratio())

    def resolvent(self, rates: Matrix) -> Resolvent:
        """Each row is cleared of its own denominators, which keeps the integers far smaller than a common one would."""
        # One rate for all states is applied to the integers, which is quicker than scaling each fraction.
        chain, scale = (self.P, rates[0, 0]) if len(rates) == 1 else (self.P * rates.T, fmpq(1))
        rows, multipliers = _cleared_rows(chain)
        multipliers = multipliers * scale.denominator
        system = rows * -scale.numerator
        for state, (multiplier,) in enumerate(multipliers):
            system[state, state] += multiplier

        def apply(right: Matrix, transposed: bool) -> Matrix:
            if transposed:
                return _solve(system.transpose(), right) * multipliers
            return _solve(system, right * multipliers)

        return apply

    def multiply(self, left: Matrix, right: Matrix) -> Matrix:
        return from_flint(to_flint(left) * to_flint(right))

    def coordinates(self, weights: Matrix, among: States) -> Matrix:
        return echelon_rows(self.features[among]).T

    def solve(self, system: Matrix, right: Matrix) -> Matrix:
        return from_flint(to_flint(system).solve(to_flint(right)))

    def is_singular(self, system: Matrix, gram: Matrix) -> bool:
        return bool(to_flint(system).rank() < len(system))

    def is_stable(self, system: Matrix, coordinates: Matrix) -> bool:
        return has_stable_spectrum(self.solve(self.multiply(coordinates.T, coordinates), system))

    def modulus(self, weights: Matrix, basis: Matrix | None, among: States) -> float:
        """A singular value is seldom rational. The echelon form tells apart features that floats would confuse."""
        floats = self._floats
        span = None if basis is None else floats.matrix(echelon_rows(basis.T).T)
        return floats.modulus(floats.matrix(weights / weights.max()), span, among)

    @cached_property
    def _floats(self) -> DenseFloats:
        return DenseFloats(self.model)

    def scalar(self, value: fmpq) -> sympy.Rational:
        return sympy.Rational(int(value.numerator), int(value.denominator))

    def table(self, values: Matrix) -> sympy.ImmutableMatrix:
        return sympy.ImmutableMatrix(super().table(values).tolist())

    def root(self, scalar: sympy.Rational) -> sympy.Expr:
        return sympy.sqrt(scalar.evalf(ROOT_DIGITS))

    def number(self, scalar: sympy.Expr) -> float:
        return float(scalar)


def to_flint(matrix: Matrix) -> fmpq_mat:
    return fmpq_mat(*matrix.shape, matrix.ravel().tolist())


def from_flint(matrix: fmpq_mat) -> Matrix:
    return np.fromiter(matrix.entries(), dtype=object).reshape(matrix.nrows(), matrix.ncols())


def echelon_rows(matrix: Matrix) -> Matrix:
    """A basis of the row space."""
    reduced, rank = to_flint(matrix).rref()
    return from_flint(reduced)[:rank]


def has_stable_spectrum(matrix: Matrix) -> bool:
    """Each root comes as a ball that holds it, and counts as positive only if all of its ball is."""
    return all(root.real > 0 for root, _ in to_flint(matrix).charpoly().complex_roots())


def _cleared_rows(matrix: Matrix) -> tuple[fmpz_mat, Matrix]:
    """Integer rows, and the column of what each was multiplied by."""
    cleared = [fmpq_mat([row]).numer_denom() for row in matrix.tolist()]
    rows = fmpz_mat([row.entries() for row, _ in cleared])
    return rows, np.array([[denominator] for _, denominator in cleared], dtype=object)


def _solve(system: fmpz_mat, right: Matrix) -> Matrix:
    numerators, denominator = to_flint(right).numer_denom()
    return from_flint(system.solve(numerators) / denominator)
