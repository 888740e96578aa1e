"""Why a step holds, as a tree of relations between terms. It has the ideas of a proof, without its bookkeeping."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from etd_sym.terms import Law, Relation, Size, Step, Symbol, Term

TRIANGLE = "the triangle inequality"  # where a tactic applies it entry by entry, its squares explain nothing


class Ground(Enum):
    ASSUMED = auto()  # an assumption, an instance of a law, or what a kind says
    IDENTITY = auto()  # an equation that follows from the definitions and the assumed equations
    EXTREMUM = auto()  # an entry or a form lies between its least and its largest, or a number between -|x| and |x|
    SIGN = auto()  # a bound that takes no idea of its own, such as 1 - gamma > 0 or f >= 0
    CITED = auto()  # an instance of a lemma or of an earlier step
    GAP = auto()  # the larger side exceeds the smaller by a sum of nonnegative terms
    SQUARES = auto()  # the larger side is nonnegative, and the one fact is this relation with both sides squared
    ATTAINED = auto()  # the one fact is this relation with any entry in the place of a minimum or maximum
    AT_A_VECTOR = auto()  # the one fact is for any `vector`, and this is it where a norm or a form is extreme
    ENTRIES = auto()  # the one fact is this relation at any indices
    BOTH_SIGNS = auto()  # a bound on |x|, of which the facts are those on x and on -x
    BOTH_WAYS = auto()  # an equation, of which the facts are the two inequalities
    UNWRITTEN = auto()  # it follows from the facts, in a way that the notation cannot show


@dataclass(frozen=True, eq=False)
class Citation:
    """The relation of `step`, with `values` for some of its symbols and `sizes` for some of its sizes.

    `premises` are the assumptions that its proof uses, at those values, but for those that are assumed here too.
    """

    step: Step
    values: Mapping[Symbol, Term]
    sizes: Mapping[Size, Size]
    premises: tuple[Relation, ...]
    argument: Callable[[], Argument | None]  # for `step` itself, in its own context
    idle: frozenset[Relation] = frozenset()  # assumptions of `step` about symbols that play no part in its proof


@dataclass(frozen=True, eq=False)
class LawInstance:
    law: Law
    values: Mapping[Symbol, Term]


@dataclass(frozen=True, eq=False)
class Argument:
    """A relation holds for all values of the indices that are free in it, as a step does.

    For a GAP, `multiplier` * (larger side - smaller side) is the sum of `summands`, which have the sides' shape. The
    multiplier is positive, or None for 1. A summand is made by products and sums from squares, from quantities with a
    plain sign, and from the gaps (larger side - smaller side) of the `facts`, or entries of those. The facts of
    an instance, of a lemma or of a law, are those of its premises that take an argument.
    """

    relation: Relation
    ground: Ground
    reason: str = ""
    facts: tuple[Argument, ...] = ()
    multiplier: Term | None = None
    summands: tuple[Term, ...] = ()
    citation: Citation | None = None
    instance: LawInstance | None = None
    sources: tuple[tuple[Argument, ...], ...] = ()  # for each summand, the facts whose gaps are in it
    extremum: str = ""  # that is ATTAINED, as in "the maximum over $a$"; or how to conclude from the `vector`
    equalities: Sequence[str] = ()  # words for what the identity of a GAP rests on
    vector: Symbol | None = None  # which the step does not have
