"""Which of many facts bear on a goal."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Fact = TypeVar("Fact")
Name = TypeVar("Name", bound=Hashable)


def connected(
    facts: Iterable[Fact],
    start: Iterable[Name],
    names: Callable[[Fact], Iterable[Name]],
    brings: Callable[[Fact], Iterable[Name]] | None = None,
) -> list[Fact]:
    """The facts that share a name with `start`, at any remove, in their own order.

    A fact is reached through its `names`. It leads on through those too, or through what it `brings` if that is given.
    """
    listed = list(facts)
    waiting = {position: set(names(fact)) for position, fact in enumerate(listed)}
    reached = set(start)
    while found := [position for position, own in waiting.items() if not reached.isdisjoint(own)]:
        for position in found:
            own = waiting.pop(position)
            reached.update(own if brings is None else brings(listed[position]))
    return [fact for position, fact in enumerate(listed) if position not in waiting]
