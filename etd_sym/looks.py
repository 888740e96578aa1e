"""Which files the reader looked at or for, and how each stood at that moment."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

Stamp = tuple[int, ...] | None
"""It changes when the file does. None for a file that is missing."""

_looks: ContextVar[dict[Path, Stamp] | None] = ContextVar("looks", default=None)


def stamp_of(path: Path) -> Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    # A folder or a device is never read, and its times move with whatever is written there.
    return (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns) if os.path.isfile(path) else ()


def note_look(path: Path) -> None:
    """To be called before the look, so that a change in between is not missed."""
    if (looks := _looks.get()) is not None and path not in looks:
        looks[path] = stamp_of(path)


@contextmanager
def noting_looks() -> Iterator[dict[Path, Stamp]]:
    looks: dict[Path, Stamp] = {}
    token = _looks.set(looks)
    try:
        yield looks
    finally:
        _looks.reset(token)
