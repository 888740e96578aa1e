"""One limit on a whole search, for a caller that has other steps to try. The budgets of its parts multiply."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_left: ContextVar[list[int] | None] = ContextVar("left", default=None)


class RationSpent(Exception):
    """Unlike `NoProof`, no tactic catches it, and no one remembers it as a failure."""


@contextmanager
def rationed(terms: int | None) -> Iterator[None]:
    """With None there is no limit. That is for what a process proves only once, whose cost must not count."""
    token = _left.set(None if terms is None else [terms])
    try:
        yield
    finally:
        _left.reset(token)


def spend(terms: int) -> None:
    if left := _left.get():
        left[0] -= terms
        if left[0] < 0:
            raise RationSpent
