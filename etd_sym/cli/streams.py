"""Standard output and standard error, which may be closed, full, or a pipe that nobody reads any more."""

import errno
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from etd_sym.errors import InputError
from etd_sym.report.controls import spelled_out_lines

INTERRUPTED = 130


class QuietStream:
    """Never raises, so that the command still writes its files. What went wrong is kept in `fault`."""

    def __init__(self, stream: Any):
        self.fault: str | None = None
        self.is_lost = False  # what is written from now on reaches nobody
        self._is_closed = stream is None
        self._stream = stream or open(os.devnull, "w")  # noqa: SIM115 (it lasts as long as the process)
        # Greek letters must survive a pipe whose default encoding has none.
        self._stream.reconfigure(encoding="utf-8", errors="replace")

    def write(self, text: str) -> int:
        if self._is_closed and text:
            self.fault = os.strerror(errno.EBADF)
        with self._noting_faults():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._noting_faults():
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextmanager
    def _noting_faults(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.is_lost = True
            # A reader that has seen enough, as `head` has, is no fault.
            self.fault = None if isinstance(error, BrokenPipeError) else error.strerror
            # What is left in the buffer would fail again when Python ends.
            with open(os.devnull, "w") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())


def run_quietly(command: Callable[[], object]) -> int:
    """Gives its exit status, with no traceback for bad input, Ctrl-C or an output that cannot be written."""
    output = QuietStream(sys.stdout)
    sys.stdout, sys.stderr = output, QuietStream(sys.stderr)
    status = 0
    try:
        command()
    except SystemExit as stop:
        status = int(stop.code or 0)
    except KeyboardInterrupt:
        status = INTERRUPTED
    except InputError as error:
        status = _complain(str(error))
    output.flush()
    if output.fault:
        status = max(status, _complain(f"cannot write to standard output: {output.fault}"))
    return status


def _complain(message: str) -> int:
    print(f"etd-sym: {spelled_out_lines(message)}", file=sys.stderr)
    return 2


def show(result: Any, indent: int | None = 1) -> None:
    if isinstance(result, dict):
        print(json.dumps(result, indent=indent))
    elif isinstance(result, str):
        print(spelled_out_lines(result.rstrip("\n")))
    else:
        from etd_sym.report.console import show

        show(result)
