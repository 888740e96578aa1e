"""Another process that checks steps, and the handle on it.

It is a fresh interpreter on every system, and talks through its pipes. Unlike `multiprocessing`, that does not run the
caller's main module again, so it works from any script or notebook.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from etd_sym.checking.checker import Checker, Job, Work
from etd_sym.checking.results import StepResult
from etd_sym.collecting import seldom_collecting

LOST = (OSError, EOFError, ValueError, pickle.PickleError, RecursionError)
"""What any call on a worker raises if it could not start, was stopped, or failed."""


def start_python(module: str, **options: Any) -> "subprocess.Popen[bytes]":
    """It imports from where this process does, and reads from a pipe."""
    folders = (entry for entry in sys.path if isinstance(entry, str))  # imports pass over any other
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(folders), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable or "", "-P", "-m", module]
    return subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, **options)


class Worker:
    def __init__(self) -> None:
        # A fault in it is silent here, and shows itself when the caller does the step instead.
        self._process: Any = start_python(__name__, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def prepare(self, work: Work) -> None:
        """Returns when it is ready for jobs."""
        self.send(work)
        pickle.load(self._process.stdout)

    def send(self, message: Work | Sequence[Job]) -> None:
        pickle.dump(message, self._process.stdin)
        self._process.stdin.flush()

    def next_result(self) -> StepResult:
        return pickle.load(self._process.stdout)

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                pipe.close()


def _serve() -> None:
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing a library prints gets among the replies

    def reply(message: StepResult | None) -> None:
        pickle.dump(message, replies)
        replies.flush()

    with seldom_collecting():
        checker = Checker(pickle.load(requests))
        reply(None)
        while True:
            for job in pickle.load(requests):
                reply(checker(job))


if __name__ == "__main__":
    _serve()
