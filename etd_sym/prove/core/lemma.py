"""A claim as the search sees it: a statement, what it assumes, and a proof that is sought only when it is needed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from etd_sym.kernel.polynomial import Atom, Polynomial
from etd_sym.kernel.statements import Schema, Statement
from etd_sym.prove.core.algebra import symbols_of
from etd_sym.prove.core.proof import Proof
from etd_sym.terms import Apply, Claim, Defined, Step, subterms

LAW = "law"
"""How a proof cites an assumption with `for all`."""


@dataclass(frozen=True, eq=False)
class Lemma:
    """`prove` raises NoProof if the step has no proof, and then no instance of it has one either.

    An assumption with `for all` serves as a lemma too. It has a `schema`, whose variables alone may be replaced.
    """

    claim: Claim
    step: Step
    is_standard: bool
    statement: Statement
    hypotheses: Sequence[Statement]
    prove: Callable[[], Proof]
    schema: Schema | None = None

    @property
    def words(self) -> str:
        """How a proof cites it."""
        return self.claim.note if self.is_standard else self.step.id

    @property
    def step_id(self) -> str | None:
        return None if self.is_standard else self.step.id

    @cached_property
    def is_abstract(self) -> bool:
        return not any(type(term) in (Defined, Apply) for term in subterms(*self.step.relation.sides))

    @cached_property
    def variables(self) -> list[Atom]:
        """Those that a premise restricts come first, so that a wrong choice is dropped early."""
        restricted = {atom for _, symbols in self.premises for atom in symbols}
        return sorted(symbols_of(self.statement.polynomial), key=lambda atom: atom not in restricted)

    @cached_property
    def premises(self) -> list[tuple[Statement, set[Atom]]]:
        own = set(symbols_of(self.statement.polynomial))
        return [(h, symbols) for h in self.hypotheses if (symbols := set(symbols_of(h.polynomial))) <= own]


class OnDemand:
    """Lemmas that are fetched when they are first looked at. To read their file takes longer than an easy proof."""

    def __init__(self, fetch: Callable[[], Iterable[Lemma]]):
        self._fetched = cache(lambda: tuple(fetch()))

    def __iter__(self) -> Iterator[Lemma]:
        return iter(self._fetched())


class Instance(NamedTuple):
    """A lemma, with those of its symbols and sizes that are replaced."""

    lemma: Lemma
    binding: Mapping[Atom, Polynomial]
    sizes: Mapping[str, str]
