"""Trial formulas of the forms that laws commonly ask for, each made from the present one: multiples of a stochastic
matrix or of the identity, maxima, projections, constants, distances, gradients.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from random import Random
from typing import NamedTuple

from etd_sym.sample.domains import domain_of
from etd_sym.sample.styles import Style, proportion
from etd_sym.sample.values import Values
from etd_sym.terms import SCALAR, Array, Call, Kind, Multiply, Reduce, Subtract, Symbol, Term, subterms, symbols_in

_FLATTENING = (Fraction(9, 10), Fraction(1, 2))
_RANDOM_FORMS = 5  # of all pairs of a matrix and a factor
_CHANCE_OF_KEEPING_BENDS = 0.5
_CHANCE_OF_EXTREMA = 0.3
_BLENDING = (Fraction(1), Fraction(1, 4), Fraction(1, 50))  # flatter, for a Lipschitz law


class Coefficients(NamedTuple):
    offset: Symbol
    slopes: list[Symbol]
    bends: list[Symbol]

    @staticmethod
    def of(function: Call) -> "Coefficients":
        own = [each for each in symbols_in(function.trial) if each not in function.arguments]
        slopes, bends = ([each for each in own if each.kind is kind] for kind in (Kind.SLOPE, Kind.BEND))
        return Coefficients(next(each for each in own if each not in slopes + bends), slopes, bends)


def varied_trials(
    function: Call, values: Values, others: Sequence[Symbol], style: Style, rng: Random
) -> Iterator[Values]:
    """Some that keep as much as may be of the present one. The `others` in the law lend their numbers and matrices."""
    _, slopes, bends = Coefficients.of(function)
    if function.kind.sums:
        yield from _blends(function, values, style, rng)
    straight = {bend: _times(0, values[bend]) for bend in bends}
    for factor in _FLATTENING if style is not Style.GENERIC else ():
        yield {each: _times(factor, values[each]) for each in (*slopes, *bends)}
    yield straight
    factors = _factors(values, others)
    factors = [factor * proportion(style, rng) for factor in factors[:2]] + factors
    matrices = {slope: _matrices(values[slope], [values[each] for each in others]) for slope in slopes}
    pairs = list(product(range(min(map(len, matrices.values()))), factors))
    for form, factor in pairs[: 2 * len(factors)] if style is Style.GENERIC else rng.sample(pairs, _RANDOM_FORMS):
        trial = straight | {slope: _times(factor / len(slopes), matrices[slope][form]) for slope in slopes}
        may_bend = style is not Style.GENERIC and not function.kind.sums
        if may_bend and rng.random() < _CHANCE_OF_EXTREMA:
            trial |= _with_extrema(function, trial, (1, -1), rng)
        elif may_bend and any(values[bends[0]].flat) and rng.random() < _CHANCE_OF_KEEPING_BENDS:
            # M x + N |x| with N = ±M is a positive or a negative part, which is no steeper than 2 M.
            half = _times(Fraction(1, 2), trial[slopes[0]])
            trial |= {slopes[0]: half, bends[0]: _times(rng.choice((1, -1)), half)}
        yield trial


def _with_extrema(function: Call, values: Values, signs: Sequence[int], rng: Random) -> Values:
    """Some rows of the slope put all their weight on the largest entry, or with the sign -1 on the least of two.

    That keeps monotonicity, shifts and the modulus in the sup norm.
    """
    slopes, peaks = Coefficients.of(function).slopes, _coefficients_of(function, Reduce)
    if len(slopes) > 1 or not peaks:
        return {}
    rows, peak = list(values[slopes[0]].rows), list(values[peaks[0]].flat)
    for place, row in enumerate(rows):
        if sign := rng.choice((0, *signs)) if len(row) == 2 else rng.choice((0, 1)):
            rows[place] = (sum(row) * Fraction(sign < 0),) * len(row)  # min(x, y) = x + y - max(x, y)
            peak[place] += sign * sum(row)
    return {slopes[0]: Array.from_rows(rows), peaks[0]: values[peaks[0]].with_flat(peak)}


def _blends(function: Call, values: Values, style: Style, rng: Random) -> Iterator[Values]:
    """A distribution or a policy that moves from the offset towards others as the bounded features go from 0 to 1."""
    offset, slopes, bends = Coefficients.of(function)
    start, count = values[offset], sum(values[bend].shape[-1] for bend in bends)
    trial = {each: _times(0, values[each]) for each in (*slopes, *bends)}
    for bend in bends[:1] if function.kind.zero_or_one else bends:
        ends = [domain_of(function.kind).draw(start.shape, style, rng) for _ in range(values[bend].shape[-1])]
        moves = [[far - near for far, near in zip(end.flat, start.flat, strict=True)] for end in ends]
        trial[bend] = _times(1 if function.kind.zero_or_one else Fraction(1, count), Array.from_rows(moves).transposed)
    for factor in _BLENDING:
        yield {each: _times(factor, value) for each, value in trial.items()}


def distances(function: Call, values: Values) -> Iterator[Values]:
    """For a number with two arguments of one shape: the squared 2-norm of their difference, and its 1-norm."""
    offset, slopes, bends = Coefficients.of(function)
    zero = {each: _times(0, values[each]) for each in (offset, *slopes, *bends)}
    for bend in reversed(_coefficients_of(function, Subtract)):
        yield zero | {offset: domain_of(offset.kind).project(zero[offset]), bend: zero[bend].map(lambda _: Fraction(1))}


def _coefficients_of(function: Call, node: type[Term]) -> list[Symbol]:
    """Of the features that have such a node in them."""
    bends = Coefficients.of(function).bends
    products = [term for term in subterms(function.trial) if isinstance(term, Multiply)]
    features = {term.left: term.right for term in products}
    return [bend for bend in bends if any(isinstance(term, node) for term in subterms(features[bend]))]


def plain_trials(function: Call, values: Values, others: Sequence[Symbol]) -> Iterator[Values]:
    """Multiples of the identity, one of the 1-norm, which bounds any mean, and at last constants."""
    offset, slopes, bends = Coefficients.of(function)
    constant = {each: _times(0, values[each]) for each in (*slopes, *bends)}
    through_zero = {offset: domain_of(offset.kind).project(_times(0, values[offset]))}
    factors, shape = _factors(values, others), values[slopes[0]].shape
    above_all = constant | {bends[0]: Array.tabulate(shape, lambda row, column: factors[0])}
    scalings = [constant | {slopes[0]: _times(factor, _identity(shape))} for factor in factors]
    for trial in (*scalings, above_all, constant):
        yield trial
        yield trial | through_zero


def as_steep_as(function: Call, model: Call, values: Values) -> Values | None:
    """The model's slopes and bends, if they fit, so that the two differ by a constant."""
    own, lent = ([*slopes, *bends] for _, slopes, bends in map(Coefficients.of, (function, model)))
    if [each.shape for each in own] != [each.shape for each in lent]:
        return None
    return {each: values[other] for each, other in zip(own, lent, strict=True)}


def touching(function: Call, model: Call, values: Values, rng: Random) -> Iterator[Values]:
    """If the model is monotone, one above it and one below, as T is to the operator of a policy."""
    own, lent = (Coefficients.of(each).offset for each in (function, model))
    if (copy := as_steep_as(function, model, values)) and own.shape == lent.shape:
        yield from (copy | {own: values[lent]} | _with_extrema(function, copy, (sign,), rng) for sign in (1, -1))


def with_gradient(function: Call, gradient: Call, values: Values, curvature: Fraction | None) -> Values | None:
    """The first as a convex quadratic, and the second as its gradient, if they have the shapes for that."""
    shapes = [[each.shape for each in call.arguments] for call in (function, gradient)]
    if (
        function.shape != SCALAR
        or shapes != [[gradient.shape]] * 2
        or not gradient.kind.is_free
        or function == gradient
        or function.kind.sums
    ):
        return None
    (_, (linear,), (kink, squares, *peak)), (offset, (slope,), bends) = map(Coefficients.of, (function, gradient))
    weights = values[squares].map(lambda entry: abs(entry) if curvature is None else curvature / 2)
    return {each: _times(0, values[each]) for each in (kink, *peak, *bends)} | {
        squares: weights,
        offset: values[offset].with_flat(values[linear].flat),
        slope: Array.tabulate(values[slope].shape, lambda row, column: 2 * weights.flat[row] * (row == column)),
    }


def _factors(values: Values, others: Sequence[Symbol]) -> list[Fraction]:
    moduli = [abs(values[each].flat[0]) for each in others if each.shape == SCALAR]
    return list(dict.fromkeys([*filter(None, moduli), Fraction(1)]))


def _matrices(drawn: Array, others: Sequence[Array]) -> list[Array]:
    """The more general first. The rows of the first two have the sum 1 in magnitude, and the second is stochastic."""
    shape, chain = drawn.shape, domain_of(Kind.STOCHASTIC).project(drawn)
    signed = chain.with_flat(
        -share if entry < 0 else share for share, entry in zip(chain.flat, drawn.flat, strict=True)
    )
    largest = max(map(abs, drawn.flat)) or 1
    diagonal = Array.tabulate(shape, lambda row, column: drawn.rows[row][column] / largest * (row == column))
    averaging = Array.from_rows([chain.rows[0]] * shape[0])
    lent = [each for each in others if each.shape == shape and len(each.flat) > 1]
    corner = Array.tabulate(shape, lambda row, column: row == column == 0)
    identity = _identity(shape)
    # Its rows sum to 1, so it commutes with shifts, but it need not keep the order.
    overshooting = chain.with_flat(
        2 * one - share for one, share in zip(_unit_rows(shape).flat, chain.flat, strict=True)
    )
    return [signed, chain, diagonal, chain, overshooting, averaging, corner, identity, _times(-1, identity), *lent]


def _unit_rows(shape: tuple[int, ...]) -> Array:
    return Array.tabulate(shape, lambda row, column: row % shape[-1] == column)


def _identity(shape: tuple[int, ...]) -> Array:
    return Array.tabulate(shape, lambda row, column: row == column)


def _times(factor: Fraction | int, value: Array) -> Array:
    return value.map(lambda entry: entry * factor)
