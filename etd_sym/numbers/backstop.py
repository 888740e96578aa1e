"""Runs z3 so that Ctrl-C stops it, and so that it stops in the end even where its counted limit does not bind."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import Any, TypeVar

SECONDS = 10.0
"""Far more than a question takes within its counted limit, unless z3's numbers grow out of hand."""

_INTERRUPTIONS = 20
_PAUSE_SECONDS = 0.05

Result = TypeVar("Result")
Fallback = TypeVar("Fallback")


_times_stopped = 0


def times_stopped() -> int:
    """How often the clock has ended a question in this process. Another run might then come out otherwise."""
    return _times_stopped


def with_z3(job: Callable[[Any], Result], out_of_time: Fallback) -> Result | Fallback:
    """What the job makes of a fresh z3 context, on which no earlier question has left a trace.

    The job has a thread to itself, as Python takes no signal during a call to z3, and loses one that comes while it
    frees a z3 object. Its solvers must set `ctrl_c=False`.
    """
    global _times_stopped
    import z3

    contexts: list[Any] = []
    outcome: Future[Result] = Future()

    def work() -> None:
        try:
            # Whatever `z3.set_param` has been told by the program that calls us.
            contexts.append(z3.Context(model=True, proof=False, unsat_core=False))
            outcome.set_result(job(contexts[0]))
        except Exception as error:
            outcome.set_exception(error)
        finally:
            contexts.clear()

    worker = Thread(target=work, daemon=True)
    try:
        worker.start()
        return outcome.result(SECONDS)
    except TimeoutError:
        _times_stopped += 1
        return out_of_time
    finally:
        # z3 forgets an interruption that comes before its search has begun.
        for _ in range(_INTERRUPTIONS):
            if not outcome.done():
                for context in list(contexts):
                    context.interrupt()
            if worker.is_alive():
                worker.join(_PAUSE_SECONDS)
