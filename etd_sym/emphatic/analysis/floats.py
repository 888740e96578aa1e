"""Double precision, for dense and for sparse transition matrices."""

import warnings
from functools import cached_property
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh, splu

from etd_sym.emphatic.analysis.backend import Backend, Matrix, Resolvent, States, Unavailable
from etd_sym.errors import InputError

EPSILON = float(np.finfo(float).eps)
MAX_RELATIVE_ERROR = 1e-6
MAX_FEATURE_ENTRIES = 50_000_000
MAX_STATES_FOR_SVD = 500
MAX_STATES_TO_FILL_IN = 2_000
MAX_STATES_FOR_SEVEN_DIGITS = 10_000
LANCZOS_VECTORS = 40
LANCZOS_RESTARTS = 100
USE_MORE_DIGITS = "use `analyze` with --arithmetic exact or --arithmetic mpmath"


def in_floats(table: Any) -> Any:
    """A sparse table holds floats already, and stays sparse."""
    try:
        return table if sparse.issparse(table) else np.asarray(table, dtype=float)
    except OverflowError:
        raise InputError(f"the model has a number too large for floats; {USE_MORE_DIGITS}") from None


class DenseFloats(Backend):
    name = "float"
    max_states_for_svd = MAX_STATES_FOR_SVD

    def entry(self, value: Any) -> float:
        return float(in_floats(value))

    def matrix(self, values: Any) -> Matrix:
        table = in_floats(values.toarray() if sparse.issparse(values) else values)
        return table.reshape(len(table), -1)

    @cached_property
    def features(self) -> Matrix:
        states, count = self.model.features.shape
        if states * count > MAX_FEATURE_ENTRIES:
            raise Unavailable(f"states times features may be at most {MAX_FEATURE_ENTRIES:,}; use fewer features")
        return self.matrix(self.model.features)

    def resolvent(self, rates: Matrix) -> Resolvent:
        too_near = InputError(f"gamma or decay is too near 1 for floats, or episodes too long; {USE_MORE_DIGITS}")
        try:
            unchecked = self._factorise(rates)
        except (RuntimeError, linalg.LinAlgWarning):
            raise too_near from None

        def residual(right: Matrix, solution: Matrix, transposed: bool) -> Matrix:
            return right - solution + (rates * (self.P.T @ solution) if transposed else self.P @ (rates * solution))

        # The inverse has no negative entry, so its norm is its largest row sum: at most 1 / (1 - the largest rate).
        gap = 1 - rates.max()
        if gap < MAX_RELATIVE_ERROR:
            ones = np.ones((self.size, 1))
            sums = unchecked(ones, False)
            if sums.min() > 0:
                gap = max(gap, (1 - np.abs(residual(ones, sums, False)).max()) / sums.max())
        if not gap * MAX_RELATIVE_ERROR >= EPSILON:
            raise too_near

        def apply(right: Matrix, transposed: bool) -> Matrix:
            solution = unchecked(right, transposed)
            # In these norms the inverse has a norm of at most 1 / gap, so the residual bounds the error.
            order = 1 if transposed else np.inf
            error = np.linalg.norm(residual(right, solution, transposed), order, axis=0) / gap
            _require_small(error, np.linalg.norm(solution, order, axis=0))
            return solution

        return apply

    def _factorise(self, rates: Matrix) -> Resolvent:
        with warnings.catch_warnings(action="error", category=linalg.LinAlgWarning):
            factors = linalg.lu_factor(np.eye(self.size) - self.P * rates.T, overwrite_a=True)
        return lambda right, transposed: linalg.lu_solve(factors, right, trans=int(transposed), check_finite=False)

    def coordinates(self, weights: Matrix, among: States) -> Matrix:
        """Chosen to make the basis orthonormal in the weights, so that no small system is needlessly ill-posed."""
        rows = row_space(self.features[among])
        triangle = np.asarray(np.linalg.qr(_roots(weights[among]) * (self.features[among] @ rows), mode="r"))
        return np.linalg.solve(triangle.T, rows.T).T

    def solve(self, system: Matrix, right: Matrix) -> Matrix:
        solution = np.linalg.solve(system, right)
        _require_small(np.linalg.norm(right - system @ solution, 1, axis=0), np.linalg.norm(right, 1, axis=0))
        return solution

    def is_singular(self, system: Matrix, gram: Matrix) -> bool:
        values = np.linalg.svd(self.solve(gram, system), compute_uv=False)
        return bool(np.any(values <= 64 * EPSILON * values.max(initial=1)))

    def is_stable(self, system: Matrix, coordinates: Matrix) -> bool:
        # A positive definite system is stable in any coordinates, even where they would swamp its small eigenvalues.
        if np.all(np.linalg.eigvalsh(system + system.T) > 0):
            return True
        inverse = np.linalg.inv(np.linalg.qr(coordinates, mode="r"))
        return bool(np.all(np.linalg.eigvals(inverse.T @ system @ inverse).real > 0))

    def modulus(self, weights: Matrix, basis: Matrix | None, among: States) -> float:
        roots = _roots(weights)
        if basis is not None:
            orthonormal, _ = np.linalg.qr(roots * basis)
            return _largest_singular_value(self.bootstrapped(roots * orthonormal, True, among) / roots)
        if len(roots) > self.max_states_for_svd:
            return self._modulus_by_lanczos(roots, among)
        return _largest_singular_value(roots * self.bootstrapped(np.eye(len(roots)) / roots, False, among))

    def _modulus_by_lanczos(self, roots: Matrix, among: States) -> float:
        size = len(roots)
        # The largest row sum, which keeps the squares of a tiny operator from underflowing.
        beta = float(self.bootstrapped(np.ones_like(roots), False, among).max())
        if beta == 0:
            return beta

        def squared(vector: np.ndarray) -> Matrix:
            image = self.bootstrapped(vector.reshape(-1, 1) / roots, False, among) / beta
            return self.bootstrapped(roots**2 * image, True, among) / (beta * roots)

        operator = LinearOperator((size, size), matvec=squared, dtype=float)
        vectors = min(size, LANCZOS_VECTORS)
        tolerance = 1e-7 if size <= MAX_STATES_FOR_SEVEN_DIGITS else 1e-5
        try:
            # The operator has no negative entry, so a positive start cannot miss its top eigenvector.
            (top,), _ = eigsh(operator, k=1, v0=roots[:, 0], ncv=vectors, maxiter=LANCZOS_RESTARTS, tol=tolerance)
        except ArpackNoConvergence:
            raise Unavailable("the Lanczos iteration did not converge") from None
        # ARPACK restarts from random vectors, which would show in the last digits.
        return beta * float(f"{top:.12g}") ** 0.5

    def scalar(self, value: float) -> float:
        return float(value)

    def table(self, values: Matrix) -> np.ndarray:
        view = values.view()
        view.flags.writeable = False
        return view


class SparseFloats(DenseFloats):
    """Nothing here forms a dense states-by-states matrix, but for P^lambda itself where a trace fills it in."""

    max_states_for_svd = 1

    @cached_property
    def P(self) -> Any:
        return self.model.P_pi

    @cached_property
    def P_lambda(self) -> Any:
        stepped = self._times_diagonal(self._bootstrapping)
        if not self.has_trace:
            return stepped
        if self.size > MAX_STATES_TO_FILL_IN:
            raise Unavailable(
                f"lambda makes it dense, and a sparse model allows that up to {MAX_STATES_TO_FILL_IN:,} states"
            )
        return sparse.csr_array(self.traced(stepped.toarray()))

    def key_matrix(self, weights: Matrix) -> Any:
        return sparse.diags_array(weights[:, 0], format="csr") @ (sparse.eye_array(self.size) - self.P_lambda)

    def table(self, values: Any) -> Any:
        return values.copy() if sparse.issparse(values) else super().table(values)

    def _times_diagonal(self, column: Matrix) -> Any:
        factors = np.broadcast_to(column[:, 0], self.size)[self.P.indices]
        return sparse.csr_array((self.P.data * factors, self.P.indices, self.P.indptr), self.P.shape)

    def _factorise(self, rates: Matrix) -> Resolvent:
        # The transpose of a CSR matrix is CSC at no cost. It is diagonally dominant, so it needs no pivoting.
        transpose = (sparse.eye_array(self.size, format="csr") - self._times_diagonal(rates)).T
        factors = splu(transpose, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
        return lambda right, transposed: factors.solve(right, "N" if transposed else "T")


def row_space(features: Matrix) -> Matrix:
    """Columns that span it. Features are scaled alike first, so that their units do not decide the rank."""
    scales = np.abs(features).max(axis=0)
    _, values, rows = np.linalg.svd(np.linalg.qr(features / np.where(scales, scales, 1), mode="r"), full_matrices=False)
    rank = int(np.sum(values > max(features.shape) * EPSILON * values[0]))
    if rank == features.shape[1]:
        return np.diag(1 / scales)
    return np.linalg.qr((rows[:rank] * scales).T).Q


def _roots(weights: Matrix) -> Matrix:
    if not np.all(weights > 0):
        raise Unavailable("the weight of some state is too small for floats")
    return np.sqrt(weights)


def _largest_singular_value(matrix: Matrix) -> float:
    return float(np.linalg.svd(matrix, compute_uv=False).max(initial=0))


def _require_small(errors: np.ndarray, sizes: np.ndarray) -> None:
    if not np.all(np.isfinite(sizes) & (errors <= MAX_RELATIVE_ERROR * sizes + np.finfo(float).tiny)):
        raise InputError(f"a linear solve in floats left too large a residual; {USE_MORE_DIGITS}")
