"""Where both sides are quadratic forms in the vectors, or roots of such, the worst vectors are an eigenvector.

That leaves only the other symbols to search for, and finds directions as narrow as a cosine on a cycle.
"""

from __future__ import annotations

from fractions import Fraction
from math import prod
from typing import NamedTuple

from etd_sym.evaluate.floats import BatchArithmetic, FloatEvaluator
from etd_sym.evaluate.walk import Undecided, Walk
from etd_sym.numbers.lazy import np
from etd_sym.refute.climbing import MIN_CLIMB_EFFORT, Course, best_start, climb, courses
from etd_sym.refute.state import TIE, SearchState, Trial
from etd_sym.sample.budget import SECOND, Budget
from etd_sym.sample.dependence import symbols_of
from etd_sym.sample.simpler import rounded
from etd_sym.sample.values import Sizes, Values, array_shape
from etd_sym.terms import SCALAR, Array, Assignment, Subtract, Term, free_indices

MAX_DIMENSION = 48
"""Of all vectors together. Finding a form takes half its square in evaluations."""

_NEGLIGIBLE = 1e-11
"""Beside the largest eigenvalue, smaller ones are rounding."""

_FORM_TOLERANCE = 1e-7  # of the largest measurement; a side that misses its form by more is not quadratic
_MISFITS = 8  # so many more misses than fits, and the sides are taken not to be quadratic
_DENOMINATORS = (20, 10**4, 10**12)  # to round a direction to: a readable one first
_SIZES = (2, 3, 2, 4, 6, 3, 5, 8, 12, 7, 16, 24, 20)  # up to large ones, since a bound on a cycle tightens slowly
_MIN_EFFORT = SECOND / 50  # for one size, or a light search would try none in earnest
_CLIMBS = 6  # at least

# Of finding the worst vectors. A batch costs about two evaluations, and one more for each hundred entries of the form.
_EIGENVECTOR_COST = 50
_ENTRIES_PER_EVALUATION = 100


def survey_spectra(search: SearchState, budget: Budget) -> None:
    """Each size gets the same effort."""
    spectrum, effort = _Spectrum(search), max(budget.left / len(_SIZES), _MIN_EFFORT)
    for states in _SIZES:
        part = budget.part(effort)
        while search.goes_on(part) and spectrum.may_apply:
            best_start(search, Course(states, tie_width=0.0), spectrum.visit, part)


def climb_spectra(search: SearchState, budget: Budget) -> None:
    spectrum, effort = _Spectrum(search), max(budget.left / _CLIMBS, MIN_CLIMB_EFFORT)
    for course in courses():
        if not (search.goes_on(budget) and spectrum.may_apply):
            return
        if start := best_start(search, course, spectrum.visit, budget):
            climb(search, start, course, spectrum.visit, budget.part(effort))


class _Peak(NamedTuple):
    violation: float
    direction: np.ndarray


class _Spectrum:
    def __init__(self, search: SearchState):
        self.search = search
        relation, context = search.step.relation, search.context
        self.sides = relation.sides[::-1] if relation.sign in (">", ">=") else relation.sides
        self.vectors = [each for each in context.symbols if each.kind.is_free and len(each.shape.axes) == 1]
        self.equations: list[Term] = [
            Subtract(*each.sides)
            for each in context.assumptions
            if each.sign == "=" and set(symbols_of(each)).intersection(self.vectors)
        ]
        is_inequality = relation.sign not in ("=", "!=") and relation.left.shape == SCALAR
        has_states = any(map(free_indices, (*self.sides, *self.equations)))
        self._misfits_left = _MISFITS if self.vectors and is_inequality and not has_states else 0

    @property
    def may_apply(self) -> bool:
        return self._misfits_left > 0

    def visit(self, sizes: Sizes, values: Values) -> Trial | None:
        """The values, with the violation that the worst vectors would give. If there is one, those are tried."""
        try:
            with np.errstate(all="ignore"):
                worst = self._worst(sizes, values)
        except (Undecided, np.linalg.LinAlgError):
            return None
        if worst is None:
            return None
        if worst.violation < TIE:
            return Trial(sizes, values, worst.violation)
        for denominator in _DENOMINATORS:
            if self.search.goes_on():
                self.search.visit_near(sizes, values | self._rounded(worst.direction, sizes, denominator))
        return None

    def _worst(self, sizes: Sizes, values: Values) -> _Peak | None:
        count = sum(self._lengths(sizes))
        if count > MAX_DIMENSION:
            return None
        self.search.budget.spend(_EIGENVECTOR_COST + self.search.cost(sizes) * (2 + count**2 / _ENTRIES_PER_EVALUATION))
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
        self._misfits_left += 1 if forms else -1
        peak = _peak(*forms) if forms else None
        return peak and _Peak(peak.violation, peak.direction @ basis)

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
        if abs(probes[-1] @ form @ probes[-1] - side[-1]) > _FORM_TOLERANCE * np.abs(measured).max():
            return []
        forms.append(form)
    return forms


def _peak(smaller: np.ndarray, larger: np.ndarray) -> _Peak | None:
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
    return _Peak(float(shares[-1]), whitening @ directions[:, -1])


def _absolute(form: np.ndarray) -> np.ndarray:
    eigenvalues, axes = np.linalg.eigh(form)
    return (axes * np.abs(eigenvalues)) @ axes.T
