"""Standard output and standard error, which may be closed, full, or a pipe that nobody reads any more."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class QuietStream:
    """Never raises, so that the command still writes its files. What went wrong is kept in `fault`."""

    def __init__(self, stream: Any):
        self.fault: str | None = None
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
            # A reader that has seen enough, as `head` has, is no fault.
            self.fault = None if isinstance(error, BrokenPipeError) else error.strerror
            # What is left in the buffer would fail again when Python ends.
            with open(os.devnull, "w") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())
