"""How a term depends on a symbol, read off its form; and from that, which symbol to solve each assumption for."""

from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import product
from typing import NamedTuple, assert_never

from etd_sym import terms
from etd_sym.terms import (
    Attains,
    Kind,
    Law,
    Node,
    Relation,
    Size,
    Symbol,
    Term,
    as_node,
    children,
    ranging_indices,
    subterms,
    symbols_in,
)


class Dependence(IntEnum):
    NONE = 0
    AFFINE = 1
    PIECEWISE = 2  # affine between kinks
    CURVED = 3


class Stage(NamedTuple):
    """A symbol, and the assumptions that it must meet once the symbols of earlier stages have their values."""

    symbol: Symbol
    assumptions: tuple[Relation, ...]


Plan = tuple[Stage, ...]

_TYPICAL_SIZE = 3  # of a set, for comparing numbers of entries before the sizes are known


def dependence(relation: Relation, symbol: Symbol) -> Dependence:
    """To be constant is a way to be affine."""
    return max(Dependence.AFFINE, *(dependence_of_term(side, symbol) for side in relation.sides))


def depends_on(term: Term, symbol: Symbol) -> bool:
    return dependence_of_term(term, symbol) is not Dependence.NONE


@lru_cache(maxsize=1 << 14)
def dependence_of_term(term: Term, symbol: Symbol) -> Dependence:
    if term == symbol:
        return Dependence.AFFINE
    if isinstance(term, terms.Apply):
        return dependence_of_term(term.body, symbol)
    if isinstance(term, terms.Call):
        return dependence_of_term(term.trial, symbol)
    parts = [part for child in children(term) if (part := dependence_of_term(child, symbol))]
    return _through(as_node(term), symbol, parts) if parts else Dependence.NONE


def _through(term: Node, symbol: Symbol, parts: list[Dependence]) -> Dependence:
    """`parts` are those of the children that depend on the symbol."""
    linear, kinked = max(parts), max(Dependence.PIECEWISE, *parts)
    match term:
        case terms.Multiply() | terms.Hadamard() | terms.Inner():
            return Dependence.CURVED if len(parts) > 1 else linear
        case terms.Divide(right=core) | terms.Series(ratio=core) | terms.Expectation(weight=core):
            return Dependence.CURVED if len(parts) > 1 or dependence_of_term(core, symbol) else linear
        case terms.Power(_, exponent):
            return linear if exponent == 1 else Dependence.CURVED
        case terms.Function():
            return kinked if term.signature.curvature == "piecewise linear" else Dependence.CURVED
        case terms.Norm(_, order):
            return kinked if order in ("1", "inf") else Dependence.CURVED
        case terms.Reduce(operation):
            return linear if operation == "sum" else kinked
        case terms.Limit() | terms.Timed() | terms.Spectral():
            return Dependence.CURVED
        case (
            terms.Defined() | terms.Apply() | terms.Call() | terms.MatrixLiteral() | terms.Negate() | terms.Add()
            | terms.Subtract() | terms.Transpose() | terms.Diag() | terms.Entry() | terms.Tabulate()
        ):  # fmt: skip
            return linear
        case (
            terms.Number() | Symbol() | terms.SizeOf() | terms.Identity() | terms.Ones() | terms.Zero() | terms.Point()
            | terms.Inclusion()
        ):  # fmt: skip
            return Dependence.NONE
    assert_never(term)


@lru_cache(maxsize=1024)
def symbols_of(fact: Relation | Law) -> tuple[Symbol, ...]:
    """Those of the context, which a law's variables are not."""
    variables = fact.variables if isinstance(fact, Law) else ()
    return tuple(symbol for symbol in symbols_in(*fact.sides) if symbol not in variables)


@lru_cache(maxsize=1024)
def subject_of(assumption: Relation) -> Symbol | None:
    """The symbol that it all but defines: a greedy policy, or the fixed point of a piecewise linear map."""
    if isinstance(assumption, Attains):
        return _policy_read_by(assumption.chooser)
    if assumption.sign != "=":
        return None
    for side, other in (assumption.sides, assumption.sides[::-1]):
        symbol = _standing_alone(side)
        if symbol is None or not _is_square(assumption, symbol) or not _is_damped(other, symbol):
            continue
        # Between vectors and matrices an affine equation is cheap, and solving it for any symbol gives more variety.
        if dependence(assumption, symbol) is Dependence.PIECEWISE or holds_a_table(assumption):
            return symbol
    return None


def _is_square(equation: Relation, symbol: Symbol) -> bool:
    """Whether it is piecewise linear in the symbol and has as many entries, so that Newton's method applies."""
    has_as_many = Counter(_sets_of(equation)) == Counter(symbol.shape.sets)
    is_linear = dependence(equation, symbol) is not Dependence.CURVED
    return equation.sign == "=" and has_as_many and is_linear


def _sets_of(relation: Relation) -> tuple[Size, ...]:
    """It says one thing for each tuple of their members."""
    return *relation.left.shape.sets, *(index.size for index in ranging_indices(*relation.sides))


@lru_cache(maxsize=1024)
def is_spectral(fact: Relation | Law) -> bool:
    """Whether it speaks of eigenvalues, as definiteness and most norms of a matrix do. They are seldom rational."""
    return any(isinstance(term, terms.Spectral) for term in subterms(*fact.sides))


def is_a_table(symbol: Symbol) -> bool:
    """Whether it was declared by its entries, or is over tuples."""
    return bool(symbol.entry) or len(symbol.shape.sets) > len(symbol.shape.axes)


def holds_a_table(relation: Relation) -> bool:
    return any(is_a_table(symbol) or symbol.kind is Kind.SLOPE for symbol in symbols_of(relation))


def _standing_alone(side: Term) -> Symbol | None:
    match side:
        case terms.Defined(body=inner) | terms.Apply(body=inner) | terms.Entry(operand=inner):
            return _standing_alone(inner)
    return side if isinstance(side, Symbol) else None


def _is_damped(image: Term, symbol: Symbol) -> bool:
    """Whether something like a discount multiplies it. Without one, as for average rewards, a fixed point is rare."""

    def may_damp(term: Term) -> bool:
        if isinstance(term, Symbol):
            return not term.shape.axes or term.kind in (Kind.SUBSTOCHASTIC, Kind.SLOPE)
        return isinstance(term, terms.Number)

    products = [term for term in subterms(image) if isinstance(term, terms.Multiply) and depends_on(term, symbol)]
    factors = [factor for term in products for factor in children(term) if not depends_on(factor, symbol)]
    return any(map(may_damp, subterms(*factors)))


def _policy_read_by(chooser: Term) -> Symbol | None:
    """If it only picks entries of one, and does not work anything out from them."""
    symbols = symbols_in(chooser)
    picking = Symbol | terms.Defined | terms.Apply | terms.Entry | terms.Tabulate | terms.Transpose | terms.Point
    only_picks = all(isinstance(term, picking) for term in subterms(chooser))
    return symbols[0] if only_picks and len(symbols) == 1 and symbols[0].kind.sums else None


def is_roundabout(plan: Plan) -> bool:
    """Whether it solves an assumption for another symbol than its subject, as Bellman's equation for the rewards."""
    return any(map(_takes_over, plan))


def _takes_over(stage: Stage) -> bool:
    return any(subject_of(assumption) not in (None, stage.symbol) for assumption in stage.assumptions)


def plans(symbols: Sequence[Symbol], assumptions: Sequence[Relation]) -> list[Plan]:
    """Orders in which to give the symbols values, the most promising first.

    No one order is enough: solving d^T P = d^T for d never gives a reversible chain, and fails if a state is transient.
    """
    shared = [assumption for assumption in assumptions if len(symbols_of(assumption)) > 1]
    favourites = [symbol for symbol in symbols if any(symbol in symbols_of(assumption) for assumption in shared)]
    found: dict[frozenset[Stage], Plan] = {}
    # Average rewards are solved for r, and V* = T V* beside them still for V*: there the favourite must not intrude.
    manners = (False, True) if any(map(holds_a_table, shared)) else (True,)
    for may_intrude, favourite in product(manners, (None, *favourites)):
        plan = _plan(symbols, assumptions, favourite, may_intrude)
        found.setdefault(frozenset(plan), plan)
    return list(found.values())


class _Option(NamedTuple):
    difficulty: tuple[int, ...]
    stage: Stage


def _plan(
    symbols: Sequence[Symbol], assumptions: Sequence[Relation], favourite: Symbol | None, may_intrude: bool
) -> Plan:
    """Built from the back, since the last symbol answers for every assumption that it occurs in."""

    def rated(symbol: Symbol, among: Sequence[Relation]) -> _Option:
        stage = Stage(symbol, tuple(each for each in among if symbol in symbols_of(each)))
        return _Option(_difficulty(stage, favourite, may_intrude), stage)

    waiting = {symbol: rated(symbol, assumptions) for symbol in reversed(symbols)}
    stages: list[Stage] = []
    while waiting:
        stage = min(waiting.values(), key=lambda option: option.difficulty).stage
        stages.append(stage)
        del waiting[stage.symbol]
        # Only the symbols that shared an assumption with it have become easier.
        for other in waiting.keys() & {symbol for each in stage.assumptions for symbol in symbols_of(each)}:
            unmet = [each for each in waiting[other].stage.assumptions if each not in stage.assumptions]
            waiting[other] = rated(other, unmet)
    return tuple(reversed(stages))


def _difficulty(stage: Stage, favourite: Symbol | None, may_intrude: bool) -> tuple[int, ...]:
    symbol = stage.symbol
    shared = [each for each in stage.assumptions if len(symbols_of(each)) > 1 and each.sign != "!="]
    equations = [_sets_of(each) for each in shared if each.sign == "=" and holds_a_table(each)]
    shared = [each for each in shared if not (isinstance(each, Attains) and subject_of(each) == symbol)]
    hardest = max((dependence(assumption, symbol) for assumption in shared), default=Dependence.NONE)
    axes = len(symbol.shape.axes)
    too_few_entries = any(each.sign == "=" and each.left.shape.axes and not axes for each in shared)
    too_few_entries |= sum(_TYPICAL_SIZE ** len(sets) for sets in equations) > _TYPICAL_SIZE ** len(symbol.shape.sets)
    curved = [each for each in shared if dependence(each, symbol) is Dependence.CURVED]
    is_curved = bool(curved) and not (symbol == favourite and all(map(is_spectral, curved)))  # rays meet those
    intrudes = not (may_intrude and symbol == favourite) and _takes_over(stage)
    makes_way = not may_intrude and favourite is not None and symbol in map(subject_of, stage.assumptions)
    # A matrix can always be shifted, while no positive number is below an eigenvalue that is negative.
    is_cornered = axes < 2 and any(map(is_spectral, curved))
    is_coefficient = not symbol.kind.axes  # the laws leave those little room
    return (
        intrudes,
        is_curved,
        too_few_entries,
        symbol != favourite,
        is_cornered,
        not makes_way,
        is_coefficient,
        hardest,
        not symbol.kind.is_free,
        axes,
    )
