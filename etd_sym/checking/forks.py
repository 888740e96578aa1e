"""Work on another core, by a copy of this process. It starts at once and knows all that this one has worked out."""

import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

Result = TypeVar("Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def may_fork() -> bool:
    """A copy would lack the other threads, and could wait for ever on a lock that one of them holds."""
    return hasattr(os, "fork") and threading.active_count() == 1 and cores() > 1


@contextmanager
def forked(job: Callable[[], Result]) -> Iterator[Callable[[], Result | None]]:
    """Yields a function that waits for the result. That is None after any fault, and the caller then does the job."""
    try:
        reading, writing = os.pipe()
        child = os.fork()
    except OSError:
        yield lambda: None
        return
    if not child:
        try:
            os.close(reading)
            with open(writing, "wb") as reply:
                reply.write(pickle.dumps(job()))
        finally:
            os._exit(0)

    def result() -> Result | None:
        with suppress(OSError, EOFError, pickle.PickleError, RecursionError):
            return pickle.load(replies)
        return None

    try:
        os.close(writing)
        with open(reading, "rb") as replies:
            yield result
    finally:
        with suppress(OSError):
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
