"""Moves climbers that break an assumption about eigenvalues onto its edge, where most claims come nearest to failing.

A penalty alone would keep them from walking along that edge, which is curved.
"""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from etd_sym.evaluate.floats import BatchArithmetic
from etd_sym.evaluate.walk import Walk
from etd_sym.sample.dependence import Dependence, dependence, depends_on, is_spectral, symbols_of
from etd_sym.sample.domains import domain_of
from etd_sym.sample.linearising import excess
from etd_sym.sample.values import Sizes
from etd_sym.terms import SCALAR, Builtin, Context, Relation, Spectral, Symbol, Term, free_indices
from etd_sym.terms.matrices import LARGEST_SINGULAR_VALUE, SPECTRAL_NORM, WEIGHTED_NORM, as_ordered

_INSIDE = 1e-4  # of a strict bound

Stacks = dict[Symbol, np.ndarray]


class Clip(NamedTuple):
    """How to meet one assumption by changing one symbol. That may break another, so the penalties stay."""

    assumption: Relation
    symbol: Symbol
    move: Callable[[Stacks, Sizes], np.ndarray]


def clips(context: Context, movable: Collection[Symbol]) -> list[Clip]:
    """Matrices before the numbers that they bound, and a matrix's own bounds before those that it sets for another."""
    usable = (each for each in context.assumptions if is_spectral(each) and not any(map(free_indices, each.sides)))
    options = ([clip for clip in _clips_for(each) if clip.symbol in movable] for each in usable)
    chosen = (each[0] for each in options if each)
    return sorted(chosen, key=lambda clip: (clip.symbol.shape == SCALAR, len(symbols_of(clip.assumption))))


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
    small, large = assumption.sides[:: -1 if assumption.sign in (">", ">=") else 1]
    if (square := _measured_by(small)) and not square.kind.sums and not depends_on(large, square):
        yield Clip(assumption, square, partial(_scaled, square, small, large, assumption.sign == "=", margin))


def _has_any_spectrum(symbol: Symbol) -> bool:
    return domain_of(symbol.kind).low < 0 and symbol.kind.form != "diagonal"


def _measured_by(term: Term) -> Symbol | None:
    """The symbol of which it is a norm or the radius."""
    match term:
        case Spectral("radius", Symbol() as square):
            return square
        case Builtin(name, (Symbol() as square, *_)) if name in (SPECTRAL_NORM, WEIGHTED_NORM, LARGEST_SINGULAR_VALUE):
            return square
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


def _scaled(
    symbol: Symbol, size: Term, bound: Term, is_equation: bool, margin: float, stacks: Stacks, sizes: Sizes
) -> np.ndarray:
    factor = (1 - margin) * _value(bound, stacks, sizes) / _value(size, stacks, sizes)
    return stacks[symbol] * np.where((factor > 0) & (factor < (np.inf if is_equation else 1)), factor, 1)
