"""What stands for a run while a formula is read. None of it is left in a step."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from etd_sym.terms import Accumulate, Apply, At, Symbol, Term, children, subterms
from etd_sym.terms.tree import term_class


class Refused(Exception):
    """Why an expectation is not read. Whoever knows the place makes an error of it."""


@term_class
class Provisional(Symbol):
    """No symbol of any context."""


@term_class
class Visited(Provisional):
    """The states of a run, or its actions. A term of this sequence, a *visit*, is a column of zeros and a one."""


WHOLE_RUN = r"\tau"
"""Unless it is declared."""

FOREVER = Provisional(r"\infty")
"""The upper bound of an infinite sum, until that becomes a `Series`."""


class Run(NamedTuple):
    """The transitions have a row for each state, or for each state and action. `first` is a column."""

    states: Visited
    actions: Visited | None
    transitions: Term
    first: Term | None = None


class Start(NamedTuple):
    """A run from one time on. `state` is a member, or else the distribution that it `is_drawn` from."""

    run: Run
    policy: Term | None
    time: Term
    state: Term
    is_drawn: bool
    action: Term | None

    @property
    def terms(self) -> tuple[Term, ...]:
        return tuple(filter(None, (self.run.transitions, self.policy, self.time, self.state, self.action)))


@term_class
class Mean(Apply):
    """An expectation over a run, which binds the visits in its integrand. Its body only has the right shape.

    It waits until the whole claim is read: a hole may yet put visits in, and a premise say which time is the earlier.
    """

    integrand: Term
    states: Visited
    actions: Visited | None
    transitions: Term
    policy: Term | None
    time: Term
    state: Term
    is_drawn: bool
    action: Term | None

    @staticmethod
    def of(name: str, arguments: tuple[Term, ...], integrand: Term, start: Start) -> Mean:
        (states, actions, transitions, _), *rest = start
        body = Provisional(r"\mathbb{E}", integrand.shape)
        return Mean(name, arguments, body, integrand, states, actions, transitions, *rest)  # type: ignore[arg-type]

    @property
    def start(self) -> Start:
        run = Run(self.states, self.actions, self.transitions)
        return Start(run, self.policy, self.time, self.state, self.is_drawn, self.action)


def is_a_visit(term: Term) -> bool:
    return isinstance(term, At) and isinstance(term.sequence, Visited)


def is_endless(term: Term) -> bool:
    return isinstance(term, Accumulate) and term.upper == FOREVER


@lru_cache(maxsize=1 << 14)
def visits(term: Term) -> tuple[At, ...]:
    """Those that its value depends on."""
    if isinstance(term, At) and is_a_visit(term):
        return (term,)
    parts = term.start.terms if isinstance(term, Mean) else (term.body,) if isinstance(term, Apply) else children(term)
    return tuple(dict.fromkeys(visit for part in parts for visit in visits(part)))


@lru_cache(maxsize=1 << 14)
def speaks_of_a_run(term: Term) -> bool:
    return isinstance(term, Provisional) or any(map(speaks_of_a_run, children(term)))


def means_in(term: Term) -> list[Mean]:
    return [each for each in subterms(term) if isinstance(each, Mean)]
