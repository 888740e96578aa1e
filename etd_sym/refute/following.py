"""Symbols that follow from the others, worked out in floats for many climbers at once.

An optimal value, a greedy policy or a bound that is just met lies on a thin set, which no random step stays on.
"""

from __future__ import annotations

from collections.abc import Callable
from math import prod

from etd_sym.evaluate.floats import BatchArithmetic
from etd_sym.evaluate.walk import Walk, every_state
from etd_sym.numbers.lazy import np
from etd_sym.sample.budget import Budget, evaluation_cost
from etd_sym.sample.dependence import Dependence, Stage, dependence, depends_on, plans, subject_of, symbols_of
from etd_sym.sample.domains import domain_of
from etd_sym.sample.greedy import choices_made
from etd_sym.sample.values import Sizes, array_shape
from etd_sym.terms import (
    ACTIONS,
    SCALAR,
    STATES,
    Attains,
    Context,
    Reduce,
    Relation,
    Shape,
    Subtract,
    Symbol,
    Term,
    length,
    ranging_indices,
)

Stacks = dict[Symbol, "np.ndarray"]

_ROUNDS = 5  # of policy iteration, which starts from the climber's last values
_STEP = 1e-6
_SETTLED = 1e-9
_SHARE_SETTLED = 0.95  # the other climbers are not worth a further round
_BATCH_FACTOR = 1.5


class Followers:
    """`met` are the assumptions that need no penalty."""

    def __init__(self, context: Context, sizes: Sizes, held: set[Symbol], budget: Budget):
        self.sizes, self.budget = sizes, budget
        self.met: list[Relation] = []
        self._rules: dict[Symbol, tuple[Callable[[Stage, Stacks], np.ndarray], Stage]] = {}
        for symbol, assumptions in plans([each for each in context.symbols if each not in held], context.assumptions)[
            0
        ]:
            shared = [each for each in assumptions if len(symbols_of(each)) > 1]
            for rule, applies in (
                (self._greedy, self._chooses),
                (self._solved, self._determines),
                (self._tight, self._bounds),
                (self._nearest_action, self._picks_actions),
            ):
                if own := tuple(each for each in shared if applies(each, symbol))[: None if rule == self._tight else 1]:
                    self._rules[symbol] = rule, Stage(symbol, own)
                    self.met += own if rule != self._nearest_action else ()
                    break

    @property
    def symbols(self) -> list[Symbol]:
        return list(self._rules)

    def follow(self, stacks: Stacks) -> Stacks:
        """A climber for which one cannot be found gets NaN."""
        for symbol, (rule, stage) in self._rules.items():
            stacks = stacks | {symbol: rule(stage, stacks)}
        return stacks

    def _chooses(self, assumption: Relation, symbol: Symbol) -> bool:
        return isinstance(assumption, Attains) and subject_of(assumption) == symbol

    def _determines(self, assumption: Relation, symbol: Symbol) -> bool:
        if assumption.sign != "=" or isinstance(assumption, Attains):
            return False
        entries = prod(length(size, self.sizes) for size in assumption.left.shape)
        entries *= len(list(every_state(assumption.sides, self.sizes)))
        is_linear = subject_of(assumption) == symbol or dependence(assumption, symbol) is Dependence.AFFINE
        return is_linear and entries == prod(array_shape(symbol, self.sizes))

    def _bounds(self, assumption: Relation, symbol: Symbol) -> bool:
        smaller, larger = _in_order(assumption)
        is_an_inequality = assumption.sign not in ("=", "!=")
        return is_an_inequality and larger == symbol and symbol.shape == SCALAR and not depends_on(smaller, symbol)

    def _picks_actions(self, assumption: Relation, symbol: Symbol) -> bool:
        """As T_π v = T v does, which is how many authors say that π is greedy."""
        is_a_policy = symbol.shape == Shape(STATES, ACTIONS) and symbol.kind.sums and symbol.kind.sign == ">="
        sets = (*assumption.left.shape.sets, *(index.size for index in ranging_indices(*assumption.sides)))
        return (
            bool(is_a_policy)
            and assumption.sign == "="
            and sets == (STATES,)
            and dependence(assumption, symbol) is Dependence.AFFINE
        )

    def _nearest_action(self, stage: Stage, stacks: Stacks) -> np.ndarray:
        symbol, (equation,) = stage
        actions = np.eye(self.sizes[ACTIONS])
        everywhere = actions[:, None, None, :] * np.ones(stacks[symbol].shape)
        return actions[abs(self._entries(Subtract(*equation.sides), stacks | {symbol: everywhere})).argmin(axis=0)]

    def _entries(self, term: Term, stacks: Stacks) -> np.ndarray:
        """In every state, along the last axis."""
        self.budget.spend(_BATCH_FACTOR * evaluation_cost((term,), self.sizes))
        walk = Walk(BatchArithmetic(stacks), self.sizes)
        values = np.broadcast_arrays(*(walk.value(term, at) for at in every_state([term], self.sizes)))
        return np.concatenate([value.reshape(*value.shape[:-2], -1) for value in values], axis=-1)

    def _tight(self, stage: Stage, stacks: Stacks) -> np.ndarray:
        least = np.full(len(stacks[stage.symbol]), domain_of(stage.symbol.kind).low)
        for assumption in stage.assumptions:
            least = np.maximum(least, self._entries(_in_order(assumption)[0], stacks).max(axis=-1))
        return least[:, None, None]

    def _solved(self, stage: Stage, stacks: Stacks) -> np.ndarray:
        """By Newton's method, with the slopes from one more layer of the stack for each entry."""
        symbol, (equation,) = stage
        residual, point = Subtract(*equation.sides), stacks[symbol]
        count = point[0].size
        nudges = _STEP * np.eye(count + 1, count).reshape(count + 1, 1, *point.shape[1:])
        for remaining in reversed(range(_ROUNDS)):
            *nudged, errors = self._entries(residual, stacks | {symbol: point + nudges})
            is_open = abs(errors).max(axis=-1) > _SETTLED * (1 + abs(point).max(axis=(-2, -1)))
            if not remaining or is_open.mean() < 1 - _SHARE_SETTLED:
                break
            slopes = np.stack([(each - errors) / _STEP for each in nudged], axis=-1)
            point = point - (BatchArithmetic({}).invert(slopes, residual) @ errors[..., None]).reshape(point.shape)
        is_open |= (point < domain_of(symbol.kind).low - _SETTLED).any(axis=(-2, -1))
        return np.where(is_open[:, None, None], np.nan, point)

    def _greedy(self, stage: Stage, stacks: Stacks) -> np.ndarray:
        symbol, (demand,) = stage
        assert isinstance(demand, Attains)
        best = demand.right
        assert isinstance(best, Reduce)
        policy, sign = stacks[symbol], 1 if best.operation == "max" else -1
        for _ in range(_ROUNDS if depends_on(best, symbol) else 1):
            self.budget.spend(_BATCH_FACTOR * evaluation_cost((best,), self.sizes))
            walk = Walk(BatchArithmetic(stacks | {symbol: policy}), self.sizes)
            improved = policy.reshape(len(policy), -1).copy()
            for states, positions in choices_made(demand, symbol, tuple(self.sizes.items())):
                scores = [walk.value(best.body, {**states, best.index: 1 + place}) for place in range(len(positions))]
                chosen = (sign * np.stack(np.broadcast_arrays(*scores))[..., 0, 0]).argmax(axis=0)
                improved[:, positions] = np.eye(len(positions))[chosen]
            if (improved == policy.reshape(improved.shape)).all():
                break
            policy = improved.reshape(policy.shape)
        return policy


def _in_order(inequality: Relation) -> tuple[Term, Term]:
    """The smaller side first."""
    return inequality.sides[::-1] if inequality.sign in (">", ">=") else inequality.sides
