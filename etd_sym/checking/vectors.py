"""The vector that shows a step to fail, where the step bounds the largest or least of some quotient over all vectors.

Estimates suggest short whole vectors. One is given only if, in exact arithmetic, the step fails with the quotient at
that vector in the place of the extreme.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import gcd
from typing import Any, NamedTuple

from flint import arb_mat, ctx, fmpq, fmpq_mat

from etd_sym import terms as t
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.formatting import as_fraction, enclosure
from etd_sym.evaluate.walk import NoValue, Undecided
from etd_sym.numbers.algebraic import FIRST_BITS
from etd_sym.numbers.spectra import is_rational, least_eigenvector
from etd_sym.terms import matrices

_SCALES = (1, 2, 3, 4, 5, 7, 10, 20, 50, *(10**digits for digits in (2, 3, 4, 6, 9, 15, 30)))
_NUDGE = Fraction(1, 10**6)
_VARIABLE_SERIAL = -1
_NORMS: dict[str, Any] = {
    matrices.SPECTRAL_NORM: "2",
    matrices.WEIGHTED_NORM: "2",
    matrices.LARGEST_SINGULAR_VALUE: "2",
    matrices.LEAST_SINGULAR_VALUE: "2",
    **{pattern: order for order, pattern in matrices.LINE_NORMS.items()},
}


class Showing(NamedTuple):
    """The evaluator has a value for the vector too."""

    vector: t.Symbol
    quotient: t.Term
    evaluator: ExactEvaluator


class _Extreme(NamedTuple):
    """A term that is the largest (1) or least (-1) value of a quotient."""

    term: t.Term
    direction: int
    vector: t.Symbol
    quotient: t.Term


def showing_vector(relation: t.Relation, evaluator: ExactEvaluator, name: str) -> Showing | None:
    """For values at which the relation fails. None if no one vector was found to show that, as none does for a norm
    that is too small."""
    parts = t.subterms(*relation.sides)
    if relation.left.shape != t.SCALAR or relation.sign == "!=" or any(isinstance(part, t.Limit) for part in parts):
        return None
    for extreme in _extremes(relation, name):
        with suppress(NoValue, Undecided):
            if not _is_past_its_bound(extreme, relation, evaluator):
                continue
            at_vector = _with(relation, extreme.term, extreme.quotient)
            for entries in dict.fromkeys(_candidates(extreme, evaluator)):
                values = {**evaluator.assignment.values, extreme.vector: t.Array((len(entries), 1), entries)}
                trial = ExactEvaluator(replace(evaluator.assignment, values=values), evaluator.context)
                with suppress(NoValue):
                    if not _still_holds(at_vector, relation, trial):
                        return Showing(extreme.vector, extreme.quotient, trial)
    return None


def _extremes(relation: t.Relation, name: str) -> Iterator[_Extreme]:
    """The outermost first."""

    def vector_for(matrix: t.Term) -> t.Symbol:
        return t.Symbol(name, t.Shape(matrix.shape.columns, 1), serial=_VARIABLE_SERIAL)

    if ordered := matrices.as_ordered(relation):
        form = relation.left if isinstance(relation.left, t.Spectral) else relation.right
        larger, smaller = t.children(ordered.gap)[0], t.children(ordered.gap)[-1]
        vector = vector_for(larger)
        yield _Extreme(form, -1, vector, _form(vector, larger if smaller == t.zero(smaller.shape) else ordered.gap))
        return
    for term in reversed(_on_the_surface(relation)):
        match term:
            case t.Spectral("eigenvalue", matrix) | t.Builtin(matrices.LARGEST_EIGENVALUE, (matrix,)):
                vector = vector_for(matrix)
                quotient = t.Divide(_form(vector, matrix), t.Multiply(t.Transpose(vector), vector))
                yield _Extreme(term, 1 if isinstance(term, t.Builtin) else -1, vector, quotient)
            case t.Builtin(pattern, (matrix, *weight)) if pattern in _NORMS and len(matrix.shape.axes) == 2:
                vector = vector_for(matrix)
                above, below = (t.Norm(each, _NORMS[pattern], *weight) for each in (t.Multiply(matrix, vector), vector))
                direction = -1 if pattern == matrices.LEAST_SINGULAR_VALUE else 1
                yield _Extreme(term, direction, vector, t.Divide(above, below))


def _on_the_surface(relation: t.Relation) -> list[t.Term]:
    """Not what a built-in is made of, nor what has one value for each member of a sum or a maximum."""

    def parts(term: t.Term) -> tuple[t.Term, ...]:
        return term.arguments if isinstance(term, t.Builtin) else t.children(term)

    fixed = {index for side in relation.sides for index in t.free_indices(side)}
    return [term for term in t.subterms(*relation.sides[::-1], parts=parts) if fixed >= set(t.free_indices(term))]


def _form(vector: t.Term, matrix: t.Term) -> t.Term:
    return t.Multiply(t.Multiply(t.Transpose(vector), matrix), vector)


def _with(relation: t.Relation, old: t.Term, new: t.Term) -> t.Relation:
    done = {old: new}

    def changed(part: Any) -> Any:
        if isinstance(part, t.Term):
            return done.get(part, part)
        return tuple(map(changed, part)) if type(part) is tuple else part

    for term in t.subterms(*relation.sides):
        if term not in done and any(child in done for child in t.children(term)):
            done[term] = type(term)(*changed(term.parts))
    return t.Relation(changed(relation.left), relation.sign, changed(relation.right))


def _failing_sign(relation: t.Relation, evaluator: ExactEvaluator) -> t.Sign:
    """An equation fails as one of two inequalities."""
    if relation.sign != "=":
        return relation.sign
    return ">=" if evaluator.holds(t.Relation(relation.left, "<", relation.right)) else "<="


def _still_holds(changed: t.Relation, relation: t.Relation, evaluator: ExactEvaluator) -> bool:
    return evaluator.holds(t.Relation(changed.left, _failing_sign(relation, evaluator), changed.right))


def _is_past_its_bound(extreme: _Extreme, relation: t.Relation, evaluator: ExactEvaluator) -> bool:
    """Whether the relation would be nearer to holding if the term were a little less extreme."""
    value = as_fraction(enclosure(evaluator.value(extreme.term)[0][0]))
    nudge = t.Number(-extreme.direction * _NUDGE * (abs(value) or 1))
    eased = _with(relation, extreme.term, t.Add(extreme.term, nudge))
    sign: t.Sign = "<" if _failing_sign(relation, evaluator).startswith("<") else ">"
    return evaluator.holds(t.Relation(t.Subtract(*eased.sides), sign, t.Subtract(*relation.sides)))


def _candidates(extreme: _Extreme, evaluator: ExactEvaluator) -> Iterator[tuple[Fraction, ...]]:
    """The shortest first."""
    size = t.length(extreme.vector.shape.rows, evaluator.assignment.sizes)
    for place in range(size):
        yield tuple(Fraction(row == place) for row in range(size))
    term = extreme.term
    if isinstance(term, t.Builtin) and term.name in matrices.LINE_NORMS.values():
        for row in evaluator.value(term.arguments[0]):
            yield _whole([Fraction((ball > 0) - (ball < 0)) for ball in map(enclosure, row)])
        return
    form = next(part for part in reversed(t.subterms(term)) if isinstance(part, t.Spectral))
    symmetric = t.Divide(t.Add(form.operand, t.Transpose(form.operand)), t.Number(Fraction(2)))
    weights = form.weight or t.ones(form.operand.shape.rows)
    # At this matrix the form is 0, on the vectors that attain the extreme.
    singular = evaluator.value(t.Subtract(symmetric, t.Multiply(form, t.Diag(weights))))
    with ctx.workprec(FIRST_BITS):
        estimate = least_eigenvector(arb_mat([list(map(enclosure, row)) for row in singular]))
        largest = max(estimate, key=lambda entry: abs(entry).mid())
        shares = [as_fraction((entry / largest).real) for entry in estimate]
    for scale in _SCALES:
        if scale == 10 and is_rational(singular):
            yield from _null_vectors(singular)
        yield _whole([Fraction(round(share * scale)) for share in shares])


def _null_vectors(rational: list[list[fmpq]]) -> Iterator[tuple[Fraction, ...]]:
    """Nothing else shows that a semidefinite form is not definite."""
    basis, count = fmpq_mat(rational).numer_denom()[0].nullspace()
    for column in basis.transpose().tolist()[:count]:
        yield _whole([Fraction(int(entry)) for entry in column])


def _whole(entries: list[Fraction]) -> tuple[Fraction, ...]:
    """With no common factor, and starting with a positive entry. Zeros become ones, since 0 shows nothing."""
    if not any(entries):
        return (Fraction(1),) * len(entries)
    factor = gcd(*map(int, entries)) * (1 if next(filter(None, entries)) > 0 else -1)
    return tuple(entry / factor for entry in entries)
