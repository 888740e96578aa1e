"""`check --watch`. Each check has a fresh process, so that none leaves anything behind for the next."""

import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Generator, Mapping
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

from etd_sym.checking.documents import require_jobs, verdict_named
from etd_sym.checking.worker import start_python
from etd_sym.cli.running import Request, check
from etd_sym.cli.streams import INTERRUPTED, run_quietly
from etd_sym.errors import InputError
from etd_sym.looks import Stamp, noting_looks, stamp_of
from etd_sym.tex.document import read_source

QUIET_MILLISECONDS = 100  # after a change, so that an editor can finish saving
LOOK_MILLISECONDS = 1000  # between looks with no event, which a network drive may never send
SECONDS_TO_STOP = 5

_OUTPUT_LOST = 141


def keep_checking(request: Request) -> NoReturn:
    if not request.files:
        raise InputError("--watch needs a file to watch")
    require_jobs(request.jobs)
    verdict_named(request.require)
    # The check is in a session of its own, and hears of these only from here.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        while True:
            stamps = _stamps(request)
            if _check_apart(request) == _OUTPUT_LOST:
                sys.exit(2)
            print("etd-sym: waiting for a change; Ctrl-C stops", file=sys.stderr, flush=True)
            _wait_for_a_change(stamps)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _stamps(request: Request) -> dict[Path, Stamp]:
    """They are older than what the check reads, so a change during it leads to another."""
    with noting_looks() as looks:
        for file in request.files:
            read_source(file)
    written = set(map(os.path.realpath, request.certificates)) - set(map(os.path.realpath, request.files))
    return {
        path: stamp for path, stamp in looks.items() if "\0" not in str(path) and os.path.realpath(path) not in written
    }


def _check_apart(request: Request) -> int:
    with start_python(__name__, start_new_session=True) as process:
        try:
            process.communicate(pickle.dumps(request))
        finally:
            _stop(process)
    return process.returncode


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """Unlike Ctrl-C, this signal ends Python without a traceback while it is still starting."""
    process.terminate()
    with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
        process.wait(SECONDS_TO_STOP)
    process.kill()


def _wait_for_a_change(stamps: Mapping[Path, Stamp]) -> None:
    def has_changed() -> bool:
        return any(stamp_of(path) != stamp for path, stamp in stamps.items())

    # An editor may save by renaming, so it is the folders that are watched: of a link, and of what it leads to.
    folders = {os.path.dirname(resolve(path)) for path in stamps for resolve in (os.path.abspath, os.path.realpath)}
    with closing(_moments_to_look(list(filter(os.path.isdir, folders)))) as moments:
        while not has_changed():
            next(moments)


def _moments_to_look(folders: list[str]) -> Generator[object, None, None]:
    from watchfiles import watch

    with suppress(OSError, RuntimeError):  # a folder has gone, or the system allows no more watches
        yield from watch(
            *folders,
            watch_filter=None,
            step=QUIET_MILLISECONDS,
            rust_timeout=LOOK_MILLISECONDS,
            yield_on_timeout=True,
            recursive=False,
        )
    while True:
        time.sleep(LOOK_MILLISECONDS / 1000)
        yield None


def _serve() -> int:
    def interruptible(request: Request) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            check(request, indent=None)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)

    status = run_quietly(partial(interruptible, pickle.load(sys.stdin.buffer)))
    return _OUTPUT_LOST if getattr(sys.stdout, "is_lost", False) else status


if __name__ == "__main__":
    sys.exit(_serve())
