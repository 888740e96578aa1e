"""How a term depends on a symbol, read off its form; and from that, which symbol to solve each assumption for."""

from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple, assert_never

from etd_sym import terms
from etd_sym.terms import (
    Attains,
    Law,
    Node,
    Relation,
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


def dependence(relation: Relation, symbol: Symbol) -> Dependence:
    """To be constant is a way to be affine."""
    return max(Dependence.AFFINE, *(_dependence(side, symbol) for side in relation.sides))


def depends_on(term: Term, symbol: Symbol) -> bool:
    return _dependence(term, symbol) is not Dependence.NONE


@lru_cache(maxsize=1 << 14)
def _dependence(term: Term, symbol: Symbol) -> Dependence:
    if term == symbol:
        return Dependence.AFFINE
    if isinstance(term, terms.Apply):
        return _dependence(term.body, symbol)
    if isinstance(term, terms.Call):
        return _dependence(term.trial, symbol)
    parts = [part for child in children(term) if (part := _dependence(child, symbol))]
    return _through(as_node(term), symbol, parts) if parts else Dependence.NONE


def _through(term: Node, symbol: Symbol, parts: list[Dependence]) -> Dependence:
    """`parts` are those of the children that depend on the symbol."""
    linear, kinked = max(parts), max(Dependence.PIECEWISE, *parts)
    match term:
        case terms.Multiply() | terms.Hadamard() | terms.Inner():
            return Dependence.CURVED if len(parts) > 1 else linear
        case terms.Divide(right=core) | terms.Series(ratio=core) | terms.Expectation(weight=core):
            return Dependence.CURVED if len(parts) > 1 or _dependence(core, symbol) else linear
        case terms.Power(_, exponent):
            return linear if exponent == 1 else Dependence.CURVED
        case terms.Function():
            return kinked if term.signature.curvature == "piecewise linear" else Dependence.CURVED
        case terms.Norm(_, order):
            return kinked if order in ("1", "inf") else Dependence.CURVED
        case terms.Reduce(operation):
            return linear if operation == "sum" else kinked
        case terms.Limit():
            return Dependence.CURVED
        case (
            terms.Defined() | terms.Apply() | terms.Call() | terms.MatrixLiteral() | terms.Negate() | terms.Add()
            | terms.Subtract() | terms.Transpose() | terms.Diag() | terms.Entry() | terms.Tabulate()
        ):  # fmt: skip
            return linear
        case (
            terms.Number() | Symbol() | terms.SizeOf() | terms.Identity() | terms.Ones() | terms.Zero() | terms.Point()
        ):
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
    ranging = (index.size for index in ranging_indices(*assumption.sides))
    sets = Counter((*assumption.left.shape.sets, *ranging))
    fixed = [
        symbol
        for symbol in symbols_of(assumption)
        if all(depends_on(side, symbol) for side in assumption.sides)
        and dependence(assumption, symbol) is Dependence.PIECEWISE
        and Counter(symbol.shape.sets) == sets
        and not symbol.kind.sums
    ]
    return fixed[0] if len(fixed) == 1 else None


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
    for favourite in (None, *favourites):
        plan = _plan(symbols, assumptions, favourite)
        found.setdefault(frozenset(plan), plan)
    return list(found.values())


class _Option(NamedTuple):
    difficulty: tuple[int, ...]
    stage: Stage


def _plan(symbols: Sequence[Symbol], assumptions: Sequence[Relation], favourite: Symbol | None) -> Plan:
    """Built from the back, since the last symbol answers for every assumption that it occurs in."""

    def rated(symbol: Symbol, among: Sequence[Relation]) -> _Option:
        stage = Stage(symbol, tuple(each for each in among if symbol in symbols_of(each)))
        return _Option(_difficulty(stage, favourite), stage)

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


def _difficulty(stage: Stage, favourite: Symbol | None) -> tuple[int, ...]:
    symbol = stage.symbol
    shared = [each for each in stage.assumptions if len(symbols_of(each)) > 1 and each.sign != "!="]
    shared = [each for each in shared if not (isinstance(each, Attains) and subject_of(each) == symbol)]
    hardest = max((dependence(assumption, symbol) for assumption in shared), default=Dependence.NONE)
    axes = len(symbol.shape.axes)
    too_few_entries = any(each.sign == "=" and each.left.shape.axes and not axes for each in shared)
    is_curved = hardest is Dependence.CURVED
    intrudes = symbol != favourite and _takes_over(stage)
    is_coefficient = not symbol.kind.axes  # the laws leave those little room
    return (
        intrudes,
        is_curved,
        too_few_entries,
        symbol != favourite,
        is_coefficient,
        hardest,
        not symbol.kind.is_free,
        axes,
    )
