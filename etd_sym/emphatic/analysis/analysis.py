"""The paper's quantities for one model."""

import os
from collections.abc import Callable, Mapping
from functools import cached_property, wraps
from typing import Any

import numpy as np

from etd_sym.emphatic.analysis import theorems
from etd_sym.emphatic.analysis.backend import Backend, Matrix, Unavailable
from etd_sym.emphatic.analysis.choice import backend_for
from etd_sym.emphatic.analysis.projection import ProjectedEquation, equation_for
from etd_sym.emphatic.analysis.support import Support, support_of_emphasis
from etd_sym.emphatic.models.loading import as_model
from etd_sym.emphatic.models.model import Model


def analyze(
    model: Model | str | os.PathLike[str],
    *,
    values: Mapping[str, Any] | None = None,
    arithmetic: str | None = None,
    digits: int = 50,
) -> "Analysis":
    """The paper's quantities for a model, a model file or a built-in name.

    `values` gives symbols or parameters a value. `arithmetic` is "exact", "mpmath" (to `digits` digits) or "float";
    the default is exact for small models and for those with symbols.

    >>> analyze("theta-2theta").kappa
    1/19
    """
    return Analysis(backend_for(as_model(model, values), arithmetic, digits))


def _where_available(compute: Callable[[Any], Any]) -> Any:
    """A cached property that is None where the quantity cannot be had. The reason is kept for the notes."""

    @wraps(compute)
    def attempt(self: Any) -> Any:
        try:
            # An overflow shows in the result, or fails a residual check.
            with np.errstate(all="ignore"):
                return compute(self)
        except Unavailable as reason:
            self._missing[compute.__name__] = str(reason)
            return None

    return cached_property(attempt)


class _FixedPoint:
    """What ETD and plain TD have in common. They differ in how they weight the states."""

    def __init__(self, backend: Backend):
        self._backend = backend
        self._missing: dict[str, str] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """What was computed is in the arithmetic's own types, some of which cannot be pickled."""
        return type(self), (self._backend,)

    @_where_available
    def theta(self) -> Any:
        """The weights at the fixed point, of least norm if features are dependent. None if there is no single one."""
        return self._backend.vector(self._solvable().theta)

    @_where_available
    def fitted(self) -> Any:
        """The values that `theta` gives."""
        return self._backend.vector(self._solvable().fitted)

    @_where_available
    def projected_modulus(self) -> Any:
        """The true modulus of the projected Bellman operator, in the norm of the projection."""
        return self._equation.modulus

    @_where_available
    def A(self) -> Any:
        """The matrix of the expected update, theta += alpha (b - A theta). With default features, the key matrix."""
        return self._backend.table(self._equation.A)

    @_where_available
    def key_matrix(self) -> Any:
        """W (I - P^lambda), where the diagonal of W has the weights of the states."""
        return self._backend.table(self._backend.key_matrix(self._weights))

    @cached_property
    def _equation(self) -> ProjectedEquation:
        return equation_for(self._backend, self._weights, self._support)

    @cached_property
    def _support(self) -> Support:
        return Support()

    @cached_property
    def _weights(self) -> Matrix:
        raise NotImplementedError

    def _solvable(self) -> ProjectedEquation:
        if self._equation.is_singular:
            precision = "" if self._backend.name == "exact" else " at this precision"
            raise Unavailable(f"the system is singular{precision}, so there is no unique fixed point")
        return self._equation


class PlainTD(_FixedPoint):
    """Off-policy TD(lambda), which weights the states by d_mu."""

    @_where_available
    def stable(self) -> Any:
        """Whether the expected update converges on the span of the features, for every small enough step size."""
        return self._equation.is_stable

    @cached_property
    def _weights(self) -> Matrix:
        return self._backend.d_mu


class Analysis(_FixedPoint):
    """What `analyze` returns. Each quantity is computed when it is first asked for.

    Exact values are sympy objects, with vectors as columns. Otherwise vectors are numpy arrays, of floats or of mpmath
    numbers. Moduli, errors and bounds are floats in exact arithmetic too, unless they depend on symbols. A quantity
    that cannot be had, or a bound whose theorem does not apply, is None, and `notes` says why.
    """

    def __init__(self, backend: Backend):
        super().__init__(backend)
        self.model = backend.model
        self.arithmetic = backend.name
        self.td = PlainTD(backend)

    @cached_property
    def d_mu(self) -> Any:
        """The behaviour's stationary distribution."""
        return self._backend.vector(self._backend.d_mu)

    @cached_property
    def f(self) -> Any:
        """The emphatic weights of ETD(0), equation (1)."""
        return self._backend.vector(self._f)

    @cached_property
    def m(self) -> Any:
        """The emphatic weights of ETD(lambda), equation (2)."""
        return self.f if self._weights is self._f else self._backend.vector(self._weights)

    @cached_property
    def kappa(self) -> Any:
        """The least d_mu(s) / f(s)."""
        return self._backend.least(self._backend.d_mu / self._f)

    @_where_available
    def beta(self) -> Any:
        """The row sum of P^lambda, where all rows have the same."""
        return self._backend.scalar(self._beta)

    @_where_available
    def P_lambda(self) -> Any:
        """The linear part of the Bellman operator T^(lambda)."""
        return self._backend.table(self._backend.P_lambda)

    @_where_available
    def V(self) -> Any:
        """The target policy's true values."""
        return self._backend.vector(self._backend.V)

    @_where_available
    def modulus(self) -> Any:
        """The true modulus of the Bellman operator T^(lambda) in the m-norm."""
        return self._equation.unprojected_modulus

    @cached_property
    def theorem(self) -> int | None:
        """Which of the paper's theorems, and of its corollaries, gives `modulus_bound` and `error_bound`, if any."""
        if theorems.obstacle_to_the_paper(self.model):
            return None
        return 1 if theorems.is_weighted_by_f(self.model) else 2

    @_where_available
    def modulus_bound(self) -> Any:
        """sqrt(gamma (1 - kappa)) by Theorem 1, or sqrt(beta) by Theorem 2."""
        return self._backend.number(self._paper_bound[0])

    @_where_available
    def sharp_modulus_bound(self) -> Any:
        """sqrt(beta (1 - kappa_lambda)), where kappa_lambda is the least i(s) d_mu(s) / m(s).

        With episodes, or rates by state, sqrt(1 - kappa_lambda). With a decay b, sqrt(gamma^2 (1 - kappa) / b).
        """
        return self._backend.number(self._sharp_bound[0])

    @_where_available
    def error(self) -> Any:
        """The distance from `V` to `fitted` in the m-norm."""
        return self._backend.number(self._equation.distance(self._backend.V, self._solvable().fitted))

    @_where_available
    def best_error(self) -> Any:
        """The distance from `V` to the span of the features in the m-norm."""
        return self._backend.number(self._best_error)

    @_where_available
    def error_bound(self) -> Any:
        """best_error / (1 - modulus_bound)."""
        modulus, gap = self._paper_bound
        return self._backend.number(self._best_error * (1 + modulus) / gap)

    @_where_available
    def sharp_error_bound(self) -> Any:
        """best_error / sqrt(1 - sharp_modulus_bound^2)."""
        _, gap = self._sharp_bound
        if self.model._has_own_decay:
            raise Unavailable("with a decay other than gamma, only the modulus has a proved bound")
        return self._backend.number(self._best_error / self._backend.root(gap))

    @property
    def notes(self) -> tuple[str, ...]:
        """The model's notes, and why each quantity that has been asked for is missing."""
        missing = self._missing | {f"td.{name}": reason for name, reason in self.td._missing.items()}
        names: dict[str, list[str]] = {}
        for name, reason in sorted(missing.items()):
            names.setdefault(reason, []).append(name)
        absences = (f"No {', '.join(each)}: {reason}." for reason, each in names.items())
        return (*self.model.notes, *self._notes_on_emphasis, *absences)

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        from etd_sym.report.analysis import analysis_json

        return analysis_json(self)

    def to_latex(self) -> str:
        """The quantities as displayed equations, which need only amsmath."""
        from etd_sym.report.analysis import analysis_latex

        return analysis_latex(self)

    def __repr__(self) -> str:
        return f"<Analysis of {self.model!r}, {self.arithmetic}>"

    def __str__(self) -> str:
        from etd_sym.report.analysis import analysis_text

        return analysis_text(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_markdown_(self) -> str:
        from etd_sym.report.notebook import analysis_markdown

        return analysis_markdown(self)

    @cached_property
    def _notes_on_emphasis(self) -> list[str]:
        notes = []
        if unweighted := self._backend.size - len(self.model.R_pi[self._support.states]):
            notes.append(
                f"m is 0 in {unweighted:,} of {self._backend.size:,} states. ETD makes no update for them and the "
                "m-norm ignores them, so their fitted values need not be near V."
            )
        # At the decay gamma the key matrix is positive definite, and there is nothing to ask.
        if self.model._has_own_decay and self._is_stable is False:
            notes.append("With this decay, ETD's expected update is not stable, however small the step size.")
        return notes

    @property
    def _is_stable(self) -> Any:
        try:
            return self._equation.is_stable
        except Unavailable:
            return None

    @cached_property
    def _f(self) -> Matrix:
        return self._backend.followed_on(self._backend.d_mu)

    @cached_property
    def _support(self) -> Support:
        return support_of_emphasis(self.model)

    @cached_property
    def _weights(self) -> Matrix:
        """m = Lambda i + (I - Lambda) (I - diag(decay) P^T)^-1 i, which needs no P^lambda."""
        backend = self._backend
        if theorems.has_constant_interest(self.model):
            interest = backend.entry(self.model.interest[0])
            weights = self._f if interest == 1 else self._f * interest
        else:
            weights = backend.followed_on(self._weighted_interest)
        if np.any(self.model.lam != 0):
            weights = self._weighted_interest * backend.lam + weights * (1 - backend.lam)
        return self._support.zero_elsewhere(weights, backend.zero)

    @cached_property
    def _weighted_interest(self) -> Matrix:
        return self._backend.matrix(self.model.interest) * self._backend.d_mu

    @cached_property
    def _beta(self) -> Any:
        _require_no(theorems.obstacle_to_one_row_sum(self.model))
        gamma, lam = self._backend.gamma[0, 0], self._backend.lam[0, 0]
        return gamma * (1 - lam) / (1 - gamma * lam)

    @cached_property
    def _best_error(self) -> Any:
        return self._equation.distance(self._backend.V, self._equation.project(self._backend.V))

    @cached_property
    def _paper_bound(self) -> tuple[Any, Any]:
        _require_no(theorems.obstacle_to_the_paper(self.model))
        return self._bound(self._beta, self.kappa if self.theorem == 1 else 0)

    @cached_property
    def _sharp_bound(self) -> tuple[Any, Any]:
        backend = self._backend
        if self.theorem == 1:
            return self._paper_bound
        if self.model._has_own_decay:
            _require_no(theorems.obstacle_to_a_free_rate(self.model))
            return self._bound(backend.gamma[0, 0] ** 2 / backend.decay[0, 0], self.kappa)
        _require_no(theorems.obstacle_to_every_theorem(self.model))
        factor = self._beta if self.theorem else backend.zero + 1
        return self._bound(factor, backend.least(self._weighted_interest / self._weights))

    def _bound(self, factor: Any, kappa: Any) -> tuple[Any, Any]:
        """c = sqrt(factor (1 - kappa)), and 1 - c^2 without the cancellation of subtracting a rounded c."""
        backend = self._backend
        # Rounding can leave kappa just above 1 where gamma is near 0.
        square = backend.scalar(factor) * (1 - kappa if backend.name == "exact" else max(1 - kappa, 0))
        return backend.root(square), backend.scalar(1 - factor) + backend.scalar(factor) * kappa


def _require_no(obstacle: str | None) -> None:
    if obstacle:
        raise Unavailable(obstacle)
