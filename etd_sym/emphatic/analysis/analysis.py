"""The paper's quantities for one model."""

import os
from collections.abc import Callable, Mapping
from functools import cached_property, wraps
from typing import Any

import numpy as np

from etd_sym.emphatic.analysis.backend import Backend, Matrix, Unavailable
from etd_sym.emphatic.analysis.choice import backend_for
from etd_sym.emphatic.analysis.projection import ProjectedEquation, equation_for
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
    """A cached property that is None where the arithmetic cannot give it. The reason is kept for the notes."""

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
        """The matrix of the expected update, theta += alpha (b - A theta). None if the model gives no features."""
        if self._backend.model.features is None:
            return None
        return self._backend.table(self._equation.system_for(self._backend.features))

    @cached_property
    def _equation(self) -> ProjectedEquation:
        return equation_for(self._backend, self._weights)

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
    that cannot be had is None, and `notes` says why.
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

    @cached_property
    def beta(self) -> Any:
        """The row sum of P^lambda."""
        return self._backend.scalar(self._beta)

    @_where_available
    def V(self) -> Any:
        """The target policy's true values."""
        return self._backend.vector(self._backend.V)

    @_where_available
    def modulus(self) -> Any:
        """The true modulus of the Bellman operator T^(lambda) in the m-norm."""
        if self.model.features is None:
            return self._equation.modulus
        return self._backend.modulus(self._weights, None)

    @cached_property
    def theorem(self) -> int:
        """Which of the paper's theorems, and of its corollaries, gives `modulus_bound` and `error_bound`."""
        return 1 if self._backend.lam == 0 and self._has_constant_interest else 2

    @_where_available
    def modulus_bound(self) -> Any:
        """sqrt(gamma (1 - kappa)) by Theorem 1, or sqrt(beta) by Theorem 2."""
        return self._backend.number(self._paper_bound[0])

    @_where_available
    def sharp_modulus_bound(self) -> Any:
        """sqrt(beta (1 - kappa_lambda)), where kappa_lambda is the least i(s) d_mu(s) / m(s)."""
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
        return self._backend.number(self._best_error / self._backend.root(gap))

    @property
    def notes(self) -> tuple[str, ...]:
        """The model's notes, and why each quantity that has been asked for is missing."""
        missing = self._missing | {f"td.{name}": reason for name, reason in self.td._missing.items()}
        names: dict[str, list[str]] = {}
        for name, reason in sorted(missing.items()):
            names.setdefault(reason, []).append(name)
        return (*self.model.notes, *(f"No {', '.join(each)}: {reason}." for reason, each in names.items()))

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
    def _f(self) -> Matrix:
        return self._backend.discounted(self._backend.d_mu, transposed=True)

    @cached_property
    def _weights(self) -> Matrix:
        """m = lambda i + (1 - lambda) (I - gamma P^T)^-1 i, which needs no P^lambda."""
        backend = self._backend
        if self._has_constant_interest:
            interest = backend.entry(self.model.interest[0])
            follow_on = self._f if interest == 1 else self._f * interest
        else:
            follow_on = backend.discounted(self._weighted_interest, transposed=True)
        return follow_on if backend.lam == 0 else self._weighted_interest * backend.lam + follow_on * (1 - backend.lam)

    @cached_property
    def _weighted_interest(self) -> Matrix:
        return self._backend.matrix(self.model.interest) * self._backend.d_mu

    @cached_property
    def _has_constant_interest(self) -> bool:
        return bool(np.all(self.model.interest == self.model.interest[0]))

    @cached_property
    def _beta(self) -> Any:
        gamma, lam = self._backend.gamma, self._backend.lam
        return gamma * (1 - lam) / (1 - gamma * lam)

    @cached_property
    def _best_error(self) -> Any:
        return self._equation.distance(self._backend.V, self._equation.project(self._backend.V))

    @cached_property
    def _paper_bound(self) -> tuple[Any, Any]:
        return self._bound(self.kappa if self.theorem == 1 else 0)

    @cached_property
    def _sharp_bound(self) -> tuple[Any, Any]:
        if self.theorem == 1:
            return self._paper_bound
        return self._bound(self._backend.least(self._weighted_interest / self._weights))

    def _bound(self, kappa: Any) -> tuple[Any, Any]:
        """c = sqrt(beta (1 - kappa)), and 1 - c^2 without the cancellation of subtracting a rounded c."""
        backend = self._backend
        # Rounding can leave kappa just above 1 where gamma is near 0.
        square = self.beta * (1 - kappa if backend.name == "exact" else max(1 - kappa, 0))
        return backend.root(square), backend.scalar(1 - self._beta) + self.beta * kappa
