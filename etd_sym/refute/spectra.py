"""Where both sides are quadratic forms in the vectors, or roots of such, the worst vectors are an eigenvector.

That leaves only the other symbols to search for, and finds directions as narrow as a cosine on a cycle.
"""

from fractions import Fraction
from math import prod

import numpy as np

from etd_sym.evaluate.floats import BatchArithmetic, FloatEvaluator
from etd_sym.evaluate.walk import Undecided, Walk
from etd_sym.refute.hunt import TIE, Hunt, Point
from etd_sym.sample.dependence import symbols_of
from etd_sym.sample.simpler import rounded
from etd_sym.sample.values import Sizes, Values, array_shape
from etd_sym.terms import SCALAR, Array, Assignment, Subtract, Term, free_indices

MAX_DIMENSION = 48

_NEGLIGIBLE = 1e-11
"""Beside the largest eigenvalue, smaller ones are rounding."""

_DENOMINATORS = (20, 10**4, 10**12)


class Spectrum:
    """True while the step seems to be of that form."""

    def __init__(self, hunt: Hunt):
        self.hunt = hunt
        relation, context = hunt.step.relation, hunt.context
        self.sides = relation.sides[::-1] if relation.sign in (">", ">=") else relation.sides
        self.vectors = [each for each in context.symbols if each.kind.is_free and len(each.shape.axes) == 1]
        self.equations: list[Term] = [
            Subtract(*each.sides)
            for each in context.assumptions
            if each.sign == "=" and set(symbols_of(each)).intersection(self.vectors)
        ]
        is_inequality = relation.sign not in ("=", "!=") and relation.left.shape == SCALAR
        has_states = any(map(free_indices, (*self.sides, *self.equations)))
        self._doubts_left = 8 if self.vectors and is_inequality and not has_states else 0

    def __bool__(self) -> bool:
        return self._doubts_left > 0

    def visit(self, sizes: Sizes, values: Values) -> Point | None:
        """The values, with the violation that the worst vectors would give. If there is one, those are tried."""
        try:
            with np.errstate(all="ignore"):
                worst = self._worst(sizes, values)
        except (Undecided, np.linalg.LinAlgError):
            return None
        if worst is None:
            return None
        violation, direction = worst
        if violation < TIE:
            return Point(sizes, values, violation)
        for denominator in _DENOMINATORS:
            if self.hunt:
                self.hunt.near(sizes, values | self._rounded(direction, sizes, denominator))
        return None

    def _worst(self, sizes: Sizes, values: Values) -> tuple[float, np.ndarray] | None:
        count = sum(self._lengths(sizes))
        if count > MAX_DIMENSION:
            return None
        self.hunt.budget.spend(50 + self.hunt.cost(sizes) * (2 + count**2 / 100))
        floats = FloatEvaluator.from_assignment(Assignment(sizes, values))
        others = {symbol: floats.value(symbol)[None] for symbol in values if symbol not in self.vectors}

        def evaluate(terms: list[Term], points: np.ndarray) -> list[np.ndarray]:
            parts = zip(self.vectors, np.split(points, np.cumsum(self._lengths(sizes))[:-1], axis=1), strict=True)
            stacks = {symbol: part.reshape(len(points), *array_shape(symbol, sizes)) for symbol, part in parts}
            walk = Walk(BatchArithmetic(others | stacks), sizes)
            results = [walk.value(term) for term in terms]
            return [np.broadcast_to(each.reshape(len(each), -1), (len(points), each[0].size)) for each in results]

        basis = _null_space(np.hstack(evaluate(self.equations, np.eye(count)))) if self.equations else np.eye(count)
        if not len(basis):
            return None
        probes = _probes(len(basis))
        measured = np.hstack(evaluate(list(self.sides), probes @ basis))
        if not np.isfinite(measured).all():
            return None
        forms = _forms(measured, probes) or _forms(measured * np.abs(measured), probes)
        self._doubts_left += 1 if forms else -1
        peak = _peak(*forms) if forms else None
        return peak and (peak[0], peak[1] @ basis)

    def _lengths(self, sizes: Sizes) -> list[int]:
        return [prod(array_shape(symbol, sizes)) for symbol in self.vectors]

    def _rounded(self, direction: np.ndarray, sizes: Sizes, denominator: int) -> Values:
        scaled = direction / np.abs(direction).max()
        parts = np.split(scaled, np.cumsum(self._lengths(sizes))[:-1])
        return {
            symbol: rounded(Array(array_shape(symbol, sizes), tuple(map(Fraction, part))), denominator)
            for symbol, part in zip(self.vectors, parts, strict=True)
        }


def _null_space(images: np.ndarray) -> np.ndarray:
    """Rows that span the combinations of these rows which give zero."""
    left, singular, _ = np.linalg.svd(images)
    return left.T[np.count_nonzero(singular > _NEGLIGIBLE * singular.max()) :]


def _probes(count: int) -> np.ndarray:
    """The sums of two unit vectors, which determine a quadratic form, and a last point to test it on."""
    rows, columns = np.triu_indices(count)
    return np.vstack([np.eye(count)[rows] + np.eye(count)[columns], np.cos(2.0 * np.arange(1, count + 1))])


def _forms(measured: np.ndarray, probes: np.ndarray) -> list[np.ndarray]:
    """The symmetric matrix of each column of measurements. Empty unless all are quadratic forms."""
    count, forms = probes.shape[1], []
    rows, columns = np.triu_indices(count)
    for side in measured.T:
        of_sums = np.zeros((count, count))
        of_sums[rows, columns] = of_sums[columns, rows] = side[:-1]
        diagonal = np.diag(of_sums) / 4
        form = (of_sums - diagonal - diagonal[:, None]) / 2
        if abs(probes[-1] @ form @ probes[-1] - side[-1]) > 1e-7 * np.abs(measured).max():
            return []
        forms.append(form)
    return forms


def _peak(smaller: np.ndarray, larger: np.ndarray) -> tuple[float, np.ndarray] | None:
    """The largest excess as a share of the sides' size, and its direction. Where both sides vanish there is none."""
    if not (smaller.any() and larger.any()):
        size = np.eye(len(smaller)) * np.abs(smaller - larger).max() * len(smaller)
    else:
        size = _absolute(smaller) + _absolute(larger)
    scales, axes = np.linalg.eigh(size)
    kept = scales > _NEGLIGIBLE * scales.max()
    if not kept.any():
        return None
    whitening = axes[:, kept] / np.sqrt(scales[kept])
    shares, directions = np.linalg.eigh(whitening.T @ (smaller - larger) @ whitening)
    return float(shares[-1]), whitening @ directions[:, -1]


def _absolute(form: np.ndarray) -> np.ndarray:
    eigenvalues, axes = np.linalg.eigh(form)
    return (axes * np.abs(eigenvalues)) @ axes.T
