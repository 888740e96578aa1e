"""Names for cache entries, made from all that a step's result depends on, and not from where it stands."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import astuple, fields
from functools import cache, lru_cache
from hashlib import sha256
from importlib import metadata
from pathlib import Path
from typing import Any

from etd_sym.shipped import LEMMAS
from etd_sym.terms import Claim, Context, Index, Law, Relation, Step, Term

_LIBRARIES = ("highspy", "mpmath", "numpy", "python-flint", "scipy", "sympy", "z3-solver")


def step_key(claim: Claim, step: Step) -> str:
    """Even a symbol that the step does not mention changes the values that are drawn, and shows in a counterexample."""
    said = (claim.hints, claim.bindings, claim.expects_counterexample)
    return _digest((context_key(step.context), step.relation, *said))


def program_key(subject: str) -> str:
    """For a result that depends on the code alone."""
    return _digest((_program(), subject))


@lru_cache(maxsize=256)
def context_key(context: Context) -> str:
    return _digest((_program(), *(getattr(context, field.name) for field in fields(context))))


def keys_of_earlier_steps(claims: Iterable[Claim]) -> dict[int, str]:
    """By the `id` of each step, one key for all the steps before it, which the prover may try as lemmas."""
    keys, so_far = {}, ""
    for claim in claims:
        for step in claim.steps:
            keys[id(step)] = so_far
            so_far = _digest((so_far, claim.id, claim.expected, claim.purposes, step.id, step_key(claim, step)))
    return keys


@cache
def _program() -> str:
    """Another version, of this package or of a library, may find another proof or word it otherwise."""
    digest = sha256()
    for path in (*sorted(Path(__file__).parent.parent.rglob("*.py")), LEMMAS):
        with suppress(OSError):
            digest.update(path.read_bytes())
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            digest.update(f"{library} {metadata.version(library)}".encode())
    return digest.hexdigest()


def _digest(part: Any) -> str:
    match part:
        case Term():
            return _term_digest(part)
        case Relation() | Law():
            return _digest((type(part).__name__, *(getattr(part, field.name) for field in fields(part))))
        case Index():
            return repr(astuple(part))
        case tuple():
            return sha256(repr([_digest(item) for item in part]).encode()).hexdigest()[:40]
    return repr(part)


@lru_cache(maxsize=1 << 16)
def _term_digest(term: Term) -> str:
    return _digest((type(term).__name__, *term.parts))
