"""Maximises the violation in floats, with many climbers at once, and rounds what they reach to rationals."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import cycle
from math import prod

from etd_sym.evaluate.floats import BatchArithmetic, FloatEvaluator
from etd_sym.evaluate.walk import Undecided, Walk, every_state
from etd_sym.numbers.lazy import np
from etd_sym.refute.clipping import clips
from etd_sym.refute.following import Followers
from etd_sym.refute.state import TIE, SearchState, violations
from etd_sym.refute.surveying import STYLES
from etd_sym.refute.yardsticks import violations_against, with_scale
from etd_sym.sample.budget import SECOND, Budget, evaluation_cost, spectra_cost
from etd_sym.sample.dependence import symbols_of
from etd_sym.sample.domains import domain_of
from etd_sym.sample.probes import worst_excesses
from etd_sym.sample.simpler import rounded
from etd_sym.sample.sizes import allows_sizes
from etd_sym.sample.styles import Style
from etd_sym.sample.values import Sizes, Values, array_shape
from etd_sym.terms import (
    ACTIONS,
    Array,
    Context,
    Entry,
    Kind,
    Number,
    Ones,
    Relation,
    Spectral,
    Symbol,
    Term,
    Zero,
    ranging_indices,
    zero,
)

MAX_VARIABLES = 200
"""With more, random steps get nowhere within the budget."""

_SIZES = (2, 3, 2, 4, 3, 2, 6, 3)
_MDP_SIZES = ((2, 2), (2, 2), (3, 2))
_LATTICE_SIZES = (2, 3, 2, 4)
_SHORT_SCALARS = (0, 0.1, 0.25, 0.5, 0.5, 0.75, 0.9, 1, 1, 2, 3, 4)
_CHANCE_OF_FAR_SCALES = 0.25
_LONGEST = 120  # denominator at a point of the lattice
_MIN_EFFORT = SECOND / 10  # for one size; with less the climbers do not settle
_CLIMBERS = 128  # numpy takes hardly longer for so many than for one
_INSIDE = 1e-4
"""How far climbers keep from a strict bound. Nearer to it, rounding would pass for violation."""

_CLEAR_VIOLATION = 1e-3  # it survives rounding, so is tried at once
_DENOMINATORS = (10, 10**3, 10**6, 10**12)  # to round a point to: a readable one first
_REACH = 1e6  # stands for no bound, and leaves products of entries within a float's precision
_TINY = 1e-300  # keeps a divisor from 0
_PENALTY = 3  # for breaking an assumption; a violation is at most the root of 2, so that never pays

# The shares of the effort after which scalars may move, and the best quarter of the climbers replaces the worst.
_SCALARS_MOVE_FROM = 0.5
_SELECTION_FROM = 0.6

_CHANCE_OF_A_SPHERE = 0.7  # not always, as a claim need not be homogeneous
_CHANCE_OF_A_RELATIVE_STEP = 0.3  # in proportion to the entry, which is how far scales are reached
_COARSE_STEPS = (-1, 0.3)  # the range of their lengths, in powers of ten
_FINE_STEPS = (-4, 0.3)

# Of evaluating all climbers, beside a unit for each variable.
_ROUND_COST = 25
_PENALTY_COST = 8
_BATCH_FACTOR = 1.5  # against one evaluation
_PROBING_FACTOR = 20


def optimise_at_small_sizes(search: SearchState, budget: Budget) -> None:
    effort = max(budget.left / len(_SIZES), _MIN_EFFORT)
    for states in _SIZES:
        if search.goes_on(budget) and (sizes := search.sizes(states)):
            optimise(search, sizes, budget.part(effort))


def optimise_small_mdps(search: SearchState, budget: Budget) -> None:
    """A round takes long with tables, so there are fewer sizes. Two states and two actions show most faults."""
    effort = max(budget.left / len(_MDP_SIZES), _MIN_EFFORT)
    for states, actions in cycle(_MDP_SIZES):
        if not search.goes_on(budget):
            return
        if sizes := search.sizes(states):
            wished = {**sizes, ACTIONS: actions} if ACTIONS in search.free_sizes else sizes
            with search.next_yardstick():
                optimise(search, wished if allows_sizes(search.step.context, wished) else sizes, budget.part(effort))
        else:
            return


def optimise(search: SearchState, sizes: Sizes, budget: Budget) -> None:
    """First each climber is on its own and keeps its scalars; then the better ones take over, and all may move.

    Free scalars would run at once to a trivial tie, such as a discount of 1.
    """
    landscape = _Landscape(search, sizes)
    if len(landscape.low) > MAX_VARIABLES:
        search.budget.spend(landscape.cost * search.has_tables)
        return
    random = np.random.default_rng(search.rng.getrandbits(32))
    points, whole = landscape.scatter(random), budget.left
    try:
        heights = landscape.heights(points)
        while search.goes_on(budget) and (np.isfinite(heights).any() or not search.has_tables):
            progress = 1 - budget.left / whole
            moved = landscape.step(points, random, move_scalars=progress > _SCALARS_MOVE_FROM)
            new_heights = landscape.heights(moved)
            better = new_heights > heights
            points[better], heights[better] = moved[better], new_heights[better]
            ranking = np.argsort(-heights, kind="stable")
            if heights[ranking[0]] > _CLEAR_VIOLATION:
                _try_rounded(search, landscape, points[ranking[0]])
                heights[ranking[0]] = -np.inf
            if progress > _SELECTION_FROM:
                leaders, stragglers = ranking[: _CLIMBERS // 4], ranking[-_CLIMBERS // 4 :]
                points[stragglers], heights[stragglers] = points[leaders], heights[leaders]
    except Undecided:
        return
    _try_rounded(search, landscape, points[heights.argmax()])


def survey_lattices(search: SearchState, budget: Budget) -> None:
    effort = budget.left / len(_LATTICE_SIZES)
    for states in _LATTICE_SIZES:
        if search.goes_on(budget) and (sizes := search.sizes(states)):
            survey_lattice(search, sizes, budget.part(effort))


def survey_lattice(search: SearchState, sizes: Sizes, budget: Budget) -> None:
    """Tries very many points with small entries. Some have exact ties, or the rational eigenvalue that is assumed."""
    landscape = _Landscape(search, sizes)
    random = np.random.default_rng(search.rng.getrandbits(32))
    least = -TIE if search.step.relation.sign in ("<", ">", "!=") else TIE
    with suppress(Undecided):
        while search.goes_on(budget) and len(landscape.low) <= MAX_VARIABLES:
            points = landscape.lattice(random)
            if (promising := landscape.heights(points) > least).any():
                lengths = np.where(promising, landscape.lengths(points), np.inf)
                if np.isfinite(lengths.min()):
                    search.visit_near(sizes, landscape.rounded(points[lengths.argmin()], _LONGEST), Style.SMALL)


def _try_rounded(search: SearchState, landscape: _Landscape, point: np.ndarray) -> None:
    for denominator in _DENOMINATORS:
        if search.goes_on():
            search.visit_near(landscape.sizes, landscape.rounded(point, denominator), Style.EXTREME)


class _Landscape:
    """A point lists all entries. Kinds and constant bounds are met by construction; other assumptions are penalties."""

    def __init__(self, search: SearchState, sizes: Sizes):
        self.search, self.sizes = search, sizes
        self.symbols = search.context.symbols
        self.held = _held_values(search, sizes)
        self.laws = [law for law in search.context.laws if not set(symbols_of(law)) <= set(self.held)]
        context = search.context
        own = clips(context, sizes, set(self.symbols) - set(self.held)) if search.solver.has_spectra else []
        # A stationary distribution is solved for at once, where a follower would take many rounds.
        stationary = [clip.assumption for clip in own if clip.symbol.kind.sums]
        others = replace(context, assumptions=tuple(each for each in context.assumptions if each not in stationary))
        self.followers = Followers(others if search.has_tables else Context(), sizes, set(self.held), search.budget)
        unmoved = {*self.held, *self.followers.symbols}
        self.clips = [clip for clip in own if clip.symbol not in unmoved]
        bounds = {symbol: self._bounds(symbol) for symbol in self.symbols}
        self.low, self.high = np.array([bound for each in bounds.values() for bound in each]).T
        self.is_scalar = np.array([not symbol.shape.axes for symbol, each in bounds.items() for _ in each])
        self.moves = np.array([symbol not in unmoved for symbol, each in bounds.items() for _ in each])
        self.penalised = [
            with_scale(each)
            for each in search.context.assumptions
            if each.sign != "!="
            and each not in self.followers.met
            and (not _is_bound(each) or symbols_of(each)[0] in unmoved)
        ]
        relation = search.measured
        # Against zero, shrinking the vectors would always seem a gain.
        self.on_sphere = zero(relation.left.shape) in relation.sides and search.rng.random() < _CHANCE_OF_A_SPHERE
        sides = tuple(side for each in (relation, *self.penalised) for side in each.sides)
        overhead = _ROUND_COST + len(self.low) + _PENALTY_COST * len(self.penalised)
        self.cost = overhead + _BATCH_FACTOR * evaluation_cost(sides, sizes)
        for clip in self.clips:
            once = evaluation_cost(clip.assumption.sides, sizes) + spectra_cost(clip.assumption.sides, sizes, _CLIMBERS)
            self.cost += _PENALTY_COST + clip.walks * (once + _PENALTY_COST)
        definite = (Spectral("form", symbol) for symbol in self.symbols if symbol.kind.definite)
        self.cost += spectra_cost((*sides, *definite), sizes, _CLIMBERS)
        self.cost += sum(_PROBING_FACTOR * evaluation_cost(law.sides, sizes) for law in self.laws)

    def _bounds(self, symbol: Symbol) -> list[tuple[float, float]]:
        domain = domain_of(symbol.kind)
        lows, highs = [max(domain.low + _INSIDE * domain.excludes_low, -_REACH)], [min(domain.high, _REACH)]
        for assumption in self.search.context.assumptions:
            if _is_bound(assumption) and symbol in symbols_of(assumption):
                is_left = _whole(assumption.left) == symbol
                limit = float(FloatEvaluator(self.sizes, {}).value(assumption.sides[is_left]).flat[0])
                margin = _INSIDE * (assumption.sign in ("<", ">"))
                if is_left == (assumption.sign in ("<", "<=")):
                    highs.append(limit - margin)
                else:
                    lows.append(limit + margin)
        return [(max(lows), max(*lows, min(highs)))] * prod(array_shape(symbol, self.sizes))

    def scatter(self, random: np.random.Generator) -> np.ndarray:
        """Points across each range, or across a short part of one that is wide, and many at its ends."""
        low = np.where(self.low > -_REACH, self.low, np.minimum(self.high, 1) - 2)
        high = np.where(self.high < _REACH, self.high, np.maximum(low, 0) + 1)
        return low + (high - low) * random.beta(0.5, 0.5, (_CLIMBERS, len(low)))

    def lattice(self, random: np.random.Generator) -> np.ndarray:
        """Each point has its own share of zeros, and its own largest entry."""
        shape, each = (_CLIMBERS, len(self.low)), (_CLIMBERS, 1)
        wholes = random.integers(1, random.choice((1, 1, 2, 3, 5), each), shape, endpoint=True)
        signs = np.where((random.random(shape) < random.choice((0, 0.5), each)) & (self.low < 0), -1, 1)
        entries = wholes * signs * (random.random(shape) > random.choice((0.1, 0.4, 0.7), each))
        entries *= 10 ** (random.choice((0, 0, 1, 2, 3), shape) * (random.random(each) < _CHANCE_OF_FAR_SCALES))
        scalars = random.choice(_SHORT_SCALARS, shape) * signs
        points = np.where(self.is_scalar, scalars, entries / random.choice((1, 1, 2, 4), each))
        # A strict bound is a hair's breadth from a short number.
        low, high = np.ceil(self.low * 20) / 20, np.floor(self.high * 20) / 20
        return np.clip(np.clip(points, low, high), self.low, self.high)

    def lengths(self, points: np.ndarray) -> np.ndarray:
        """Of the numbers of each point, once it is normalised and clipped. Infinite with no short denominator."""
        self.search.budget.spend(self.cost)
        with np.errstate(all="ignore"):
            entries = np.hstack([stack.reshape(len(points), -1) for stack in self._arrays(points).values()])
            multiples = entries[:, None, :] * np.arange(1, _LONGEST + 1)[:, None]
            fits = (abs(multiples - multiples.round()) < TIE).all(axis=-1)
        return np.where(fits.any(axis=-1), (1 + fits.argmax(axis=-1)) * (1 + abs(entries).max(axis=-1)), np.inf)

    def step(self, points: np.ndarray, random: np.random.Generator, move_scalars: bool) -> np.ndarray:
        """Each climber moves an entry or two, about a third of them, or all."""
        count = points.shape[1]
        chosen = random.random(points.shape) < random.choice((1.5 / count, 0.3, 1), (_CLIMBERS, 1))
        chosen &= self.moves
        if not (move_scalars or self.is_scalar.all()):
            chosen &= ~self.is_scalar
        reach = 10 ** random.uniform(*(_FINE_STEPS if move_scalars else _COARSE_STEPS), (_CLIMBERS, 1))
        scale = np.where(random.random((_CLIMBERS, 1)) < _CHANCE_OF_A_RELATIVE_STEP, np.abs(points), 1)
        return np.clip(points + chosen * reach * scale * random.standard_normal(points.shape), self.low, self.high)

    def heights(self, points: np.ndarray) -> np.ndarray:
        self.search.budget.spend(self.cost)
        relation = self.search.measured
        with np.errstate(all="ignore"):
            arrays = self._arrays(points)
            walk = Walk(BatchArithmetic(arrays), self.sizes)
            if (yardstick := self.search.yardstick) is None:
                heights = violations(relation, *self._sides(relation, walk))
            else:
                heights = violations_against(self._rows(yardstick, relation, walk), *self._sides(relation, walk))
            for assumption in self.penalised:
                heights = heights - _PENALTY * np.maximum(self._shortfall(assumption, walk), 0)
            for law in self.laws:
                heights = heights - _PENALTY * worst_excesses(law, self.sizes, arrays)
        return np.where(np.isnan(heights), -np.inf, heights)

    def _shortfall(self, assumption: Relation, walk: Walk[np.ndarray]) -> np.ndarray:
        """As a share of the largest entry, so that scaling the values down gains nothing."""
        smaller, larger = self._sides(assumption, walk)
        excess = np.abs(smaller - larger) if assumption.sign == "=" else smaller - larger
        size = 1 if zero(assumption.left.shape) in assumption.sides else np.hypot(smaller, larger).max(axis=1) + _TINY
        return excess.max(axis=1) / size

    def _sides(self, relation: Relation, walk: Walk[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """A row for each climber; of an inequality, the side that claims to be smaller comes first."""
        left, right = (self._rows(side, relation, walk) for side in relation.sides)
        return (right, left) if relation.sign in (">", ">=") else (left, right)

    def _rows(self, term: Term, relation: Relation, walk: Walk[np.ndarray]) -> np.ndarray:
        values = (walk.value(term, at) for at in every_state(relation.sides, self.sizes))
        stack = np.concatenate(np.broadcast_arrays(*values), 1)
        return np.broadcast_to(stack.reshape(len(stack), -1), (_CLIMBERS, stack[0].size))

    def _arrays(self, points: np.ndarray) -> dict[Symbol, np.ndarray]:
        """The followers' values are written back to the points, for the next round to start from."""
        arrays, places, offset = {}, {}, 0
        for symbol in self.symbols:
            shape, domain = array_shape(symbol, self.sizes), domain_of(symbol.kind)
            stack = domain.normalise(points[:, offset : offset + prod(shape)].reshape(-1, *shape))
            if self.on_sphere and domain.low < 0 and symbol.shape.axes:
                stack = stack / np.linalg.norm(stack, axis=(-2, -1), keepdims=True)
            if symbol in self.held:
                stack = np.broadcast_to(np.array(self.held[symbol].rows, dtype=float), stack.shape)
            arrays[symbol], places[symbol] = stack, slice(offset, offset + prod(shape))
            offset += prod(shape)
        for clip in self.clips:
            arrays[clip.symbol] = clip.move(arrays, self.sizes)
        arrays = self.followers.follow(arrays)
        for symbol in self.followers.symbols:
            points[:, places[symbol]] = np.nan_to_num(arrays[symbol].reshape(len(points), -1))
        return arrays

    def rounded(self, point: np.ndarray, denominator: int) -> Values:
        with np.errstate(all="ignore"):
            arrays = {symbol: np.nan_to_num(stack[0]) for symbol, stack in self._arrays(point[None]).items()}
        return {
            symbol: rounded(Array(array.shape, tuple(map(Fraction, array.flat))), denominator)
            for symbol, array in arrays.items()
        } | self.held


def _is_bound(assumption: Relation) -> bool:
    """Whether it compares a symbol with one number of a float's size, such as 1 or the vector of ones."""
    if assumption.sign in ("=", "!=") or len(symbols_of(assumption)) != 1:
        return False
    return any(
        isinstance(_whole(side), Symbol) and (isinstance(other, Ones | Zero) or _is_moderate(other))
        for side, other in (assumption.sides, assumption.sides[::-1])
    )


def _whole(term: Term) -> Term:
    """The table, if the term ranges over all its entries."""
    if isinstance(term, Entry) and isinstance(term.operand, Symbol) and term.operand.entry:
        return term.operand if len(ranging_indices(term)) == len(term.indices) else term
    return term


def _held_values(search: SearchState, sizes: Sizes) -> Values:
    """The symbols of a law that is an equation stay as drawn, as no penalty would lead to it. So do the bends."""
    laws = search.context.laws
    values = search.draw(sizes, search.rng.choice(STYLES)) if laws else None
    held = [symbol for law in laws if law.conclusion.sign == "=" for symbol in symbols_of(law)]
    held += [symbol for law in laws for symbol in symbols_of(law) if symbol.kind is Kind.BEND]
    return {symbol: values[symbol] for symbol in held} if values else {}


def _is_moderate(term: Term) -> bool:
    return isinstance(term, Number) and abs(term.value) < _REACH
