"""Where eigenvalues matter, moves climbers that break an assumption onto its edge. Most claims are tightest there.

A penalty alone would keep them from walking along that edge, which is curved.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from functools import partial, reduce
from itertools import chain, islice
from math import prod
from typing import NamedTuple

from etd_sym.evaluate.floats import BatchArithmetic
from etd_sym.evaluate.walk import Walk, every_state
from etd_sym.numbers.lazy import np
from etd_sym.sample.dependence import Dependence, dependence, depends_on, is_spectral, symbols_of
from etd_sym.sample.domains import domain_of
from etd_sym.sample.linearising import excess
from etd_sym.sample.values import Sizes, array_shape
from etd_sym.terms import (
    SCALAR,
    Builtin,
    Context,
    Norm,
    Relation,
    Sign,
    Spectral,
    Symbol,
    Term,
    conditions_of_kind,
    free_indices,
    length,
    symbols_in,
)
from etd_sym.terms.matrices import LARGEST_SINGULAR_VALUE, SPECTRAL_NORM, WEIGHTED_NORM, as_ordered

_INSIDE = 1e-4  # of a strict bound
_MAX_UNKNOWNS = 9  # of a linear equation; a larger one is left to its penalty
_RIDGE = 1e-12  # picks the nearest of many solutions

Stacks = dict[Symbol, "np.ndarray"]


class Clip(NamedTuple):
    """How to meet one assumption by changing one symbol. That may break another, so the penalties stay."""

    assumption: Relation
    symbol: Symbol
    move: Callable[[Stacks, Sizes], np.ndarray]
    walks: float = 2  # evaluations of the assumption that a move costs as much as


def clips(context: Context, sizes: Sizes, movable: Collection[Symbol]) -> list[Clip]:
    """Matrices before the numbers that they bound, and a matrix's own bounds before those that it sets for another."""
    chosen: list[Clip] = []
    for assumption in context.assumptions:
        options = _scalings_for(assumption)
        if not any(map(free_indices, assumption.sides)):
            first = _clips_for(assumption) if is_spectral(assumption) else _solutions_for(assumption, sizes)
            options = chain(first, options)
        chosen += islice((clip for clip in options if clip.symbol in movable), 1)
    return sorted(chosen, key=lambda clip: (clip.symbol.shape == SCALAR, len(symbols_of(clip.assumption))))


def _solutions_for(assumption: Relation, sizes: Sizes) -> Iterator[Clip]:
    """A linear equation, such as Lyapunov's or that of a stationary distribution, for a symbol of just its size."""
    count = prod(length(size, sizes) for size in assumption.left.shape)
    for symbol in symbols_of(assumption) if assumption.sign == "=" and count <= _MAX_UNKNOWNS else ():
        is_affine = dependence(assumption, symbol) is Dependence.AFFINE
        if is_affine and not symbol.kind.definite and prod(array_shape(symbol, sizes)) == count:
            yield Clip(assumption, symbol, partial(_solved, symbol, assumption), walks=1 + count / 2)


def _clips_for(assumption: Relation) -> Iterator[Clip]:
    margin = _INSIDE * (assumption.sign in ("<", ">"))
    if ordered := as_ordered(assumption):
        larger, smaller = (ordered.left, ordered.right)[:: 1 if ordered.sign.startswith(r"\succ") else -1]
        for side, other, direction in ((larger, smaller, 1), (smaller, larger, -1)):
            if isinstance(side, Symbol) and _has_any_spectrum(side) and not depends_on(other, side):
                yield Clip(assumption, side, partial(_into_cone, side, ordered.gap, direction, margin))
    if assumption.sign == "!=" or assumption.left.shape != SCALAR:
        return
    for symbol in reversed(symbols_of(assumption)):
        if symbol.shape == SCALAR and dependence(assumption, symbol) is Dependence.AFFINE:
            yield Clip(assumption, symbol, partial(_to_root, symbol, assumption, margin))


def _scalings_for(assumption: Relation) -> Iterator[Clip]:
    small, large = assumption.sides[:: -1 if assumption.sign in (">", ">=") else 1]
    symbol = _measured_by(small)
    if symbol and assumption.sign != "!=" and not symbol.kind.sums and not depends_on(large, symbol):
        yield Clip(assumption, symbol, partial(_scaled, symbol, small, large, assumption.sign))


def _has_any_spectrum(symbol: Symbol) -> bool:
    return domain_of(symbol.kind).low < 0 and symbol.kind.form != "diagonal"


def _measured_by(term: Term) -> Symbol | None:
    """The symbol of which, or of a part of which, it is a norm or the radius."""
    match term:
        case Spectral("radius", Symbol() as square):
            return square
        case Builtin(name, (Symbol() as square, *_)) if name in (SPECTRAL_NORM, WEIGHTED_NORM, LARGEST_SINGULAR_VALUE):
            return square
        case Norm(operand) if len(symbols := symbols_in(operand)) == 1:
            return symbols[0]
    return None


def _value(term: Term, stacks: Stacks, sizes: Sizes) -> np.ndarray:
    return Walk(BatchArithmetic(stacks), sizes).value(term)


def _into_cone(symbol: Symbol, gap: Term, direction: int, margin: float, stacks: Stacks, sizes: Sizes) -> np.ndarray:
    gaps = np.nan_to_num(_value(gap, stacks, sizes), posinf=0, neginf=0)
    eigenvalues, axes = np.linalg.eigh((gaps + gaps.mT) / 2)
    moved = stacks[symbol] + direction * (axes * np.maximum(margin - eigenvalues, 0)[..., None, :]) @ axes.mT
    return domain_of(symbol.kind).normalise(moved) if direction < 0 else moved


def _to_root(symbol: Symbol, assumption: Relation, margin: float, stacks: Stacks, sizes: Sizes) -> np.ndarray:
    own, domain = stacks[symbol], domain_of(symbol.kind)
    here, there = (_value(excess(assumption), stacks | {symbol: each}, sizes) for each in (own, own + 1))
    root = own - here / (there - here)
    root -= margin * abs(root) * np.sign(there - here)
    is_needed = here > 0 if assumption.sign != "=" else True
    return np.where(is_needed & np.isfinite(root) & (root >= domain.low + _INSIDE * domain.excludes_low), root, own)


def _solved(symbol: Symbol, equation: Relation, stacks: Stacks, sizes: Sizes) -> np.ndarray:
    """By least squares. The slopes come from one evaluation, with an axis in front for the entry that is moved."""
    own, domain = stacks[symbol], domain_of(symbol.kind)
    count = own[0].size
    moved = own + np.eye(count + 1, count, -1).reshape(count + 1, 1, *own.shape[1:])
    walk = Walk(BatchArithmetic(stacks | {symbol: moved}), sizes)
    equations = [each for each in (equation, *conditions_of_kind(symbol, symbol.kind)) if each.sign == "="]
    gaps = (walk.value(excess(each)) for each in equations if dependence(each, symbol) is Dependence.AFFINE)
    rows = [(gap + np.zeros_like(moved[..., :1, :1])).reshape(count + 1, len(own), -1) for gap in gaps]
    residuals = np.nan_to_num(np.concatenate(rows, axis=-1), posinf=0, neginf=0)
    slopes = (residuals[1:] - residuals[0]).transpose(1, 0, 2)
    normal = slopes @ slopes.mT
    ridge = _RIDGE * (abs(normal).max(axis=(1, 2), keepdims=True) + 1) * np.eye(count)
    solution = own - np.linalg.solve(normal + ridge, slopes @ residuals[0][..., None]).reshape(own.shape)
    return domain.normalise(np.maximum(solution, domain.low + _INSIDE * domain.excludes_low))


def _scaled(symbol: Symbol, size: Term, bound: Term, sign: Sign, stacks: Stacks, sizes: Sizes) -> np.ndarray:
    walk = Walk(BatchArithmetic(stacks), sizes)
    shares = (walk.value(bound, states) / walk.value(size, states) for states in every_state((size, bound), sizes))
    factor = reduce(np.fmin, shares) * (1 - _INSIDE * (sign in ("<", ">")))
    return stacks[symbol] * np.where((factor > 0) & (factor < (np.inf if sign == "=" else 1)), factor, 1)
