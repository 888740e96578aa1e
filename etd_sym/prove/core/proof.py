"""Proofs under construction: each node is one use of a kernel rule."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, TypeVar

from etd_sym.kernel.polynomial import ONE, ZERO, Index, Polynomial, Rational, constant
from etd_sym.kernel.rules import Fact, infer
from etd_sym.kernel.statements import Statement

T = TypeVar("T")


class NoProof(Exception):
    """This way leads nowhere."""


@dataclass(frozen=True)
class Reason:
    """What a mathematician would cite for a part of a proof. What lies beneath it goes unmentioned."""

    words: str
    subject: str | None = None  # the atom of a definition, or the ID of an earlier step


@dataclass(frozen=True, eq=False)
class Proof:
    fact: Fact
    rule: str
    premises: tuple[Proof, ...]
    arguments: tuple[Any, ...]
    conclusion: int = 0
    reason: Reason | None = None
    instance: Any = None  # where it is one of a lemma: the `Instance`

    @property
    def statement(self) -> Statement:
        return self.fact.statement

    @property
    def sign(self) -> str:
        return self.fact.statement.sign

    @property
    def polynomial(self) -> Polynomial:
        return self.fact.statement.polynomial

    def because(self, words: str, subject: str | None = None) -> Proof:
        return replace(self, reason=Reason(words, subject))


def conclusions(rule: str, *inputs: Any) -> list[Proof]:
    """Applies a rule to its premises, followed by its other arguments."""
    premises = tuple(each for each in inputs if isinstance(each, Proof))
    arguments = inputs[len(premises) :]
    facts = infer(rule, [premise.fact for premise in premises], arguments)
    return [Proof(fact, rule, premises, arguments, position) for position, fact in enumerate(facts)]


def by(rule: str, *inputs: Any) -> Proof:
    return conclusions(rule, *inputs)[0]


NOTHING = by("number", ZERO)
UNITY = by("number", ONE)


def number(value: Rational) -> Proof:
    return UNITY if value == 1 else by("number", constant(value))


def add(*proofs: Proof) -> Proof:
    summands = [proof for proof in proofs if proof is not NOTHING]
    return by("add", *summands) if len(summands) > 1 else (*summands, NOTHING)[0]


def multiply(*proofs: Proof) -> Proof:
    factors = [proof for proof in proofs if proof is not UNITY]
    return reduce(lambda left, right: by("multiply", left, right), factors) if factors else UNITY


def scale(equation: Proof, factor: Polynomial) -> Proof:
    if equation is NOTHING or not factor:
        return NOTHING
    return equation if factor == ONE else by("scale", equation, factor)


def negate(equation: Proof) -> Proof:
    return scale(equation, -ONE)


def rename(proof: Proof, renaming: Mapping[Index, Index]) -> Proof:
    changes = sorted((old, new) for old, new in renaming.items() if old != new and old in proof.polynomial.free)
    return by("rename", proof, [list(change) for change in changes]) if changes else proof


def total(proof: Proof, indices: Iterable[Index]) -> Proof:
    indices = sorted(indices)
    return by("total", proof, *indices) if indices else proof


def cancel(product: Proof, divisor: Proof, quotient: Polynomial) -> Proof:
    return product if divisor is UNITY else by("cancel", product, divisor, quotient)


def with_sign(proof: Proof, sign: str) -> Proof:
    if proof.sign == sign:
        return proof
    if sign != ">=":
        raise NoProof
    return by("weaken", proof)


def zero_from_square(nonpositive: Proof, base: Polynomial) -> Proof:
    """From -p^2 >= 0, p = 0."""
    return by("squeeze", *(by("compare_squares", NOTHING, nonpositive, signed) for signed in (-base, base)))


def first_of(*attempts: Callable[[], T]) -> T:
    for attempt in attempts:
        try:
            return attempt()
        except NoProof:
            continue
    raise NoProof


def maybe(attempt: Callable[..., T], *arguments: Any) -> T | None:
    try:
        return attempt(*arguments)
    except NoProof:
        return None


class Candidate:
    """A statement whose proof is put off until it turns out to be needed, and may then fail."""

    def __init__(self, sign: str, polynomial: Polynomial, build: Callable[[], Proof], source: Candidate | None = None):
        self.sign, self.polynomial = sign, polynomial
        self._build, self._source = build, source
        self._proof: Proof | None = None
        self._failed = False
        self.is_hint: bool = source is not None and source.is_hint  # made for this very goal, and so worth following

    def as_hint(self) -> Candidate:
        self.is_hint = True
        return self

    @classmethod
    def of(cls, proof: Proof) -> Candidate:
        return cls(proof.sign, proof.polynomial, lambda: proof)

    @property
    def failed(self) -> bool:
        return self._failed or (self._source is not None and self._source.failed)

    def proof(self) -> Proof:
        if self._proof is None and not self._failed:
            self._failed = True  # for as long as it is being built, so that it cannot rest on itself
            self._proof = maybe(self._build)
            self._failed = self._proof is None
        if self._proof is None:
            raise NoProof
        return self._proof


def in_order(*proofs: Proof, stop: Callable[[Proof], bool] = lambda _: False) -> list[Proof]:
    """Every node once, after its premises. Proofs run deep, so this does not recurse."""
    done: dict[Proof, None] = {}
    pending = list(reversed(proofs))
    while pending:
        proof = pending[-1]
        waiting = [] if stop(proof) else [premise for premise in proof.premises if premise not in done]
        if waiting:
            pending += reversed(waiting)
        else:
            done[pending.pop()] = None
    return list(done)
