"""What is known while a step with time is proved, and how each part of it was shown."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.kernel.polynomial import Atom, Polynomial
from etd_sym.prove.core.proof import Proof
from etd_sym.prove.tactics.knowledge import LearningTheory
from etd_sym.prove.timing.guards import Guards

HYPOTHESIS = "the induction hypothesis"


class Leaf(NamedTuple):
    """A step without time, its theory, and its proofs, the relation's last."""

    step: t.Step
    theory: LearningTheory
    proofs: Sequence[Proof]


class Direct(NamedTuple):
    """The `solved` facts are put in, and leave the `reduced` relation. With no leaf, its sides are the same.

    The `used` facts are among the leaf's assumptions, or give a symbol its kind.
    """

    solved: tuple[Known, ...]
    reduced: t.Relation
    used: tuple[Known, ...]
    leaf: Leaf | None


class Induction(NamedTuple):
    """The claim holds as the variable rises from 0. What was to be shown is the claim at the `target`."""

    variable: t.Symbol
    target: t.Term
    claim: t.Relation
    base: Shown
    step: Shown
    time: t.Symbol | None  # the step's own, or None for an induction on the length of a sum
    rises: bool

    @property
    def words(self) -> str:
        on = self.time.name if self.time else "the length of a sum"
        return f"{'' if self.rises else 'backward '}induction on {on}"


class Cases(NamedTuple):
    """Where the length of a sum is nonnegative, and where it is negative."""

    length: t.Term
    nonnegative: Shown
    negative: Shown


class Shown(NamedTuple):
    """A frozen relation and proofs of actual statements, its own last. With no `way`, no time meets the guards."""

    relation: t.Relation
    proofs: Sequence[Proof]
    way: Direct | Induction | Cases | None = None


@dataclass(frozen=True, eq=False)
class Known:
    """A frozen relation, whose proof is put off until it is needed. With `has_value`, so are those of its needs."""

    relation: t.Relation
    show: Callable[[], Shown]
    words: str = ""  # how a proof cites it; none for what is routine
    has_value: bool = False
    is_assumed: bool = False  # by the author
    step_id: str | None = None  # where it is an earlier step
    is_the_idea: bool = False  # a claim that was proved for this goal's sake, and from which that follows

    @cached_property
    def shown(self) -> Shown:
        return self.show()

    @classmethod
    def of(cls, shown: Shown, words: str = "") -> Known:
        return cls(shown.relation, lambda: shown, words)


@dataclass(frozen=True, eq=False)
class Rule:
    """At all values of its variables, its premises give its conclusion: a law, a lemma, or an induction hypothesis.

    `at` gives proofs at some actual values, the conclusion's last, with the premises still assumed.
    """

    variables: tuple[t.Symbol, ...]
    premises: tuple[t.Relation, ...]
    conclusion: t.Relation
    at: Callable[[dict[Atom, Polynomial]], Sequence[Proof]]
    words: str = ""
    is_assumed: bool = False
    purposes: tuple[t.Purpose, ...] = ()  # of a standard lemma
    step_id: str | None = None
    is_proved: Callable[[], bool] = lambda: True


@dataclass(frozen=True)
class Scope:
    guards: Guards
    facts: tuple[Known, ...] = ()
    rules: tuple[Rule, ...] = ()
    inductions: int = 0  # how many are open
    only_unrolled: frozenset[Hashable] = frozenset()  # the sums about which a fact is being proved

    def knowing(self, *facts: Known) -> Scope:
        return replace(self, facts=(*self.facts, *facts))

    def assuming(self, *forms: Polynomial) -> Scope:
        return replace(self, guards=self.guards.assuming(*forms))
