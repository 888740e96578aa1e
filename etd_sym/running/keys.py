"""Names for cache entries, made from what a step depends on and not from where it stands."""

from dataclasses import astuple
from functools import lru_cache
from hashlib import sha256
from typing import Any

from etd_sym.refute.dependence import symbols_of
from etd_sym.terms import Claim, Context, Index, Relation, Step, Term

# Raise this when the wording of methods or the layout of entries changes. Stale evidence needs no such care.
LAYOUT = 1


def step_key(claim: Claim, step: Step) -> str:
    return _digest((LAYOUT, step.relation, _bearing_on(step), claim.hints))


def context_key(context: Context) -> str:
    return _digest((LAYOUT, context.symbols, context.states, context.assumptions))


def _bearing_on(step: Step) -> tuple[Relation, ...]:
    """The assumptions that reach the step through shared symbols, and those about sizes alone."""
    symbols = set(symbols_of(step.relation))
    while True:
        near = [each for each in step.context.assumptions if not (own := set(symbols_of(each))) or own & symbols]
        reached = symbols.union(*map(symbols_of, near))
        if reached == symbols:
            return tuple(near)
        symbols = reached


def _digest(part: Any) -> str:
    match part:
        case Term():
            return _term_digest(part)
        case Relation(left, sign, right):
            return _digest((left, sign, right))
        case Index():
            return repr(astuple(part))
        case tuple():
            return sha256(repr([_digest(item) for item in part]).encode()).hexdigest()[:40]
    return repr(part)


@lru_cache(maxsize=1 << 16)
def _term_digest(term: Term) -> str:
    return _digest((type(term).__name__, *term.parts))
