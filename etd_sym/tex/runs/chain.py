"""The chain that a policy makes of the transitions, and means over its next states."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import count

from etd_sym import terms as t
from etd_sym.terms import Entry, Index, Multiply, Reduce, Tabulate, Term
from etd_sym.tex.runs.nodes import Refused, Start
from etd_sym.tex.runs.times import ZERO, later, raised, times

Source = Index | Term
"""A state, or the column of its probabilities."""


class Chain:
    """Its indices are new to the start and to the integrand. A `body` is a scalar in the index that goes with it."""

    def __init__(self, start: Start, integrand: Term):
        self.start, self.run = start, start.run
        parts = t.subterms(integrand, *start.terms)
        indices = (index for part in parts for index in (*t.bound_by(part), *part.own.used_indices))
        self._serials = count(1 + max((index.serial for index in indices), default=0))

    @property
    def policy(self) -> Term:
        if not self.start.policy:
            raise Refused("this depends on how actions are chosen, and names no policy; write \\mathbb{E}_\\pi")
        return self.start.policy

    @cached_property
    def matrix(self) -> Term:
        if not self.run.actions:
            return self.run.transitions
        state, action, following = self.state(), self.action(), self.state()
        return Tabulate((state, following), self.over_actions(state, action, self._move(state, action, following)))

    def index(self, size: t.Size, name: str = "j") -> Index:
        return Index(name, size, bound=True, serial=next(self._serials))

    def state(self) -> Index:
        return self.index(self.run.states.shape.rows, "s")

    def action(self) -> Index:
        assert self.run.actions
        return self.index(self.run.actions.shape.rows, "a")

    def _move(self, state: Index, action: Index, following: Index) -> Term:
        return Entry(self.run.transitions, (state, action, following))

    def over_actions(self, state: Index, action: Index, body: Term) -> Term:
        return Reduce("sum", action, Multiply(Entry(self.policy, (state, action)), body))

    def after(self, state: Index, action: Index) -> Term:
        """The distribution of the next state."""
        following = self.state()
        return Tabulate((following,), self._move(state, action, following))

    def ahead(self, source: Source, action: Index | None, steps: Term, target: Index, body: Term) -> Term:
        """The mean of the body at the state so many steps on. After an action, that is one step or more."""
        if action:
            assert isinstance(source, Index)
            following = self.state()
            rest = self.ahead(following, None, later(steps, -1), target, body)
            return Reduce("sum", following, Multiply(self._move(source, action, following), rest))
        if steps == ZERO and isinstance(source, Index):
            return t.substitute(body, {}, {target: source})
        moved = self.moved(steps, column([target], body))
        return Entry(moved, (source,)) if isinstance(source, Index) else Multiply(t.Transpose(source), moved)

    def moved(self, steps: Term, values: Term) -> Term:
        return values if steps == ZERO else Multiply(raised(self.matrix, steps), values)

    def ahead_in_pairs(self, source: tuple[Index, Index], steps: Term, target: Sequence[Index], body: Term) -> Term:
        """By the chain of states and actions together, which serves for no steps as well as for many."""
        state, action, following, then = self.state(), self.action(), self.state(), self.action()
        move = Multiply(self._move(state, action, following), Entry(self.policy, (following, then)))
        matrix = Tabulate((state, action, following, then), move, 2)
        return Entry(Multiply(raised(matrix, steps), column(target, body)), source)

    def series(self, source: Source, ratio: Term, stride: int, values: Term) -> Term:
        """It converges if it does from this source, whatever it does from other states."""
        step = times(ratio, raised(self.matrix, stride))
        if isinstance(source, Index):
            return Entry(t.Series(None, step, values), (source,))
        return t.Series(t.Transpose(source), step, values)


def column(indices: Sequence[Index], body: Term) -> Term:
    is_an_entry = isinstance(body, Entry) and body.indices == tuple(indices) and body.operand.shape.columns == 1
    if isinstance(body, Entry) and is_an_entry and {*indices}.isdisjoint(t.free_indices(body.operand)):
        return body.operand
    return Tabulate(tuple(indices), body, len(indices))
