"""Work on another core, by a copy of this process. It starts at once and knows all that this one has worked out."""

import os
import pickle
import select
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

Result = TypeVar("Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def may_fork() -> bool:
    """A copy would lack the other threads, and could wait for ever on a lock that one of them holds."""
    return hasattr(os, "fork") and threading.active_count() == 1 and cores() > 1


class Fork(Generic[Result]):
    def __init__(self, job: Callable[[], Result]):
        reading, writing = os.pipe()
        self._replies, self._child = open(reading, "rb"), None  # noqa: SIM115 (until `close`)
        with suppress(OSError):
            self._child = os.fork()
        if self._child == 0:
            try:
                self._replies.close()
                with open(writing, "wb") as reply:
                    reply.write(pickle.dumps(job()))
            finally:
                os._exit(0)
        os.close(writing)

    def is_done(self) -> bool:
        return bool(select.select([self._replies], [], [], 0)[0])

    def result(self) -> Result | None:
        """None after any fault, which shows itself when the caller does the job instead."""
        with suppress(OSError, EOFError, pickle.PickleError, RecursionError):
            return pickle.load(self._replies)
        return None

    def close(self) -> None:
        self._replies.close()
        if self._child:
            with suppress(OSError):
                os.kill(self._child, signal.SIGKILL)
                os.waitpid(self._child, 0)
