"""Meets an arg max directly: a policy is moved onto the maximisers, and a numbered member trades places with one."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from random import Random

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.walk import Indices, every_state
from etd_sym.sample.budget import MAX_EXACT_COST, Budget, exact_cost
from etd_sym.sample.dependence import depends_on
from etd_sym.sample.domains import domain_of
from etd_sym.sample.layout import Layout
from etd_sym.sample.values import Sizes, Values, array_shape
from etd_sym.terms import Array, Assignment, Attains, Context, Point, Reduce, Relation, Symbol, length

_ROUNDS = 12  # of policy iteration, where what is maximised depends on the policy itself
_ROUND_COST = 10
_CHANCE_OF_A_MIXTURE = 0.5


def greedy_policy(
    demands: Sequence[Attains], symbol: Symbol, sizes: Sizes, values: Values, rng: Random, budget: Budget
) -> Array | None:
    """It breaks ties as the symbol's present value does, and at random where that takes no maximiser at all."""
    policy, domain = values[symbol], domain_of(symbol.kind)
    bodies = tuple(demand.right for demand in demands)
    is_settled_at_once = len(demands) == 1 and not depends_on(bodies[0], symbol)
    for _ in range(_ROUNDS):
        assignment = Assignment(sizes, values | {symbol: policy})
        cost = exact_cost(bodies, assignment)
        budget.spend(_ROUND_COST + cost)
        if cost > MAX_EXACT_COST:
            return None
        evaluator, weights = ExactEvaluator(assignment, Context()), list(policy.flat)
        for demand in demands:
            for states, positions in choices_made(demand, symbol, tuple(sizes.items())):
                best = [positions[member] for member in _maximisers(demand, evaluator, states)]
                if not any(weights[position] for position in best):
                    mixes = not symbol.kind.zero_or_one and rng.random() < _CHANCE_OF_A_MIXTURE
                    for position in best if mixes else [rng.choice(best)]:
                        weights[position] = Fraction(1)
                for position in set(positions).difference(best):
                    weights[position] = Fraction(0)
        improved = domain.project(policy.with_flat(weights))
        if improved == policy or is_settled_at_once:
            # A policy that must be positive is greedy only among ties.
            return (
                improved
                if all(weight or not kept for weight, kept in zip(weights, improved.flat, strict=True))
                else None
            )
        policy = improved
    return None


def numbered_member(assumption: Relation) -> int | None:
    """The one, from 0, that it says is a maximiser."""
    match assumption:
        case Attains(chooser=Point(int() as number)):
            return number - 1
    return None


def with_maximiser_numbered(demand: Attains, sizes: Sizes, values: Values, rng: Random) -> Values:
    """The same values with two members of the set exchanged, so that the demand's number is that of a maximiser."""
    member, name = numbered_member(demand), demand.chooser.shape.rows
    states = next(every_state(demand.sides, sizes))
    best = list(_maximisers(demand, ExactEvaluator(Assignment(sizes, values), Context()), states))
    if member is None or member in best or isinstance(name, int):
        return values
    order, other = list(range(length(name, sizes))), rng.choice(best)
    order[member], order[other] = other, member
    return {symbol: Layout.of(symbol, sizes, [name]).take(value, order) for symbol, value in values.items()}


def _maximisers(demand: Attains, evaluator: ExactEvaluator, states: Indices) -> Iterator[int]:
    best = demand.right
    assert isinstance(best, Reduce)
    attained = Relation(best.body, "=", best)
    members = range(length(best.index.size, evaluator.assignment.sizes))
    return (member for member in members if evaluator.holds(attained, {**states, best.index: member + 1}))


@lru_cache(maxsize=256)
def choices_made(
    demand: Attains, symbol: Symbol, size_items: tuple[tuple[str, int], ...]
) -> list[tuple[Indices, list[int]]]:
    """In each state, the entries of the policy that the chooser reads. It shows them when each holds its position."""
    sizes = dict(size_items)
    shape = array_shape(symbol, sizes)
    positions = Array.tabulate(shape, lambda row, column: row * shape[1] + column)
    evaluator = ExactEvaluator(Assignment(sizes, {symbol: positions}), Context())
    return [
        (
            states,
            [entry.numerator for (entry,) in evaluator.entries(demand.chooser, states) if isinstance(entry, Fraction)],
        )
        for states in every_state(demand.sides, sizes)
    ]
