"""Names for cache entries, made from all that a step's result depends on, and not from where it stands."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import fields
from functools import cache, lru_cache
from hashlib import sha256
from typing import Any

from etd_sym.shipped import PROOFS
from etd_sym.terms import (
    Claim,
    Context,
    Index,
    Law,
    Relation,
    Step,
    Symbol,
    Term,
    chosen_indices,
    connected,
    sizes_in,
    symbols_in,
)

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_LIBRARY = re.compile(r"(highspy|mpmath|numpy|python.flint|scipy|sympy|z3.solver)-.*-info", re.IGNORECASE)


def step_key(claim: Claim, step: Step) -> str:
    """Even a symbol that the step does not mention changes the values that are drawn, and shows in a counterexample."""
    return digest((context_key(step.context), *_said(claim, step)))


def loose_key(claim: Claim, step: Step) -> str:
    """Without the declarations and assumptions that share no symbol, chosen state or size with it, at any remove."""
    context = step.context
    facts: list[Relation | Law] = [*context.assumptions, *context.laws]
    start = _names(*step.relation.sides, *(binding.value for binding in claim.bindings))
    bearing = connected(facts, start, lambda fact: _names(*fact.sides))
    return digest(("loose", _program(), tuple(bearing), context.functions, *_said(claim, step)))


def program_key(subject: str) -> str:
    """For a result that depends on the code alone."""
    return digest((_program(), subject))


@lru_cache(maxsize=256)
def context_key(context: Context) -> str:
    return digest((_program(), *(getattr(context, field.name) for field in fields(context))))


def keys_of_earlier_steps(claims: Iterable[Claim]) -> dict[int, str]:
    """By the `id` of each step, one key for all the steps before it, which the prover may try as lemmas."""
    keys, so_far = {}, ""
    for claim in claims:
        for step in claim.steps:
            keys[id(step)] = so_far
            so_far = digest((so_far, claim.id, claim.expected, claim.purposes, step.id, step_key(claim, step)))
    return keys


def _said(claim: Claim, step: Step) -> tuple[Any, ...]:
    return step.relation, claim.hints, claim.bindings, claim.expects_counterexample


@lru_cache(maxsize=1024)
def _names(*terms: Term) -> frozenset[Symbol | Index | str]:
    return frozenset([*symbols_in(*terms), *chosen_indices(*terms), *sizes_in(*terms)])


@cache
def _program() -> str:
    """Another version, of this package, its lemmas or a library, may find another proof or word it otherwise."""
    program = sha256(repr((sys.version_info[:2], sorted(set(_libraries())))).encode())
    for path in (*_files(_PACKAGE, ".py"), *_files(str(PROOFS), ".tex")):
        with suppress(OSError), open(path, "rb", buffering=0) as file:
            program.update(file.read())
    return program.hexdigest()


def _files(folder: str, suffix: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        yield from (os.path.join(parent, name) for name in sorted(names) if name.endswith(suffix))


def _libraries() -> Iterator[str]:
    """The folders that record them have their versions in their names. `importlib.metadata` is slow to say the same."""
    for folder in sys.path:
        with suppress(OSError, TypeError, ValueError):
            yield from filter(_LIBRARY.fullmatch, os.listdir(folder))


def digest(part: Any) -> str:
    if isinstance(part, Term | Relation | Law):
        return _shared_digest(part)
    if isinstance(part, tuple):
        return sha256(repr([digest(item) for item in part]).encode()).hexdigest()[:40]
    return repr(part)


@lru_cache(maxsize=1 << 16)
def _shared_digest(part: Term | Relation | Law) -> str:
    own = part.parts if isinstance(part, Term) else (getattr(part, field.name) for field in fields(part))
    return digest((type(part).__name__, *own))
