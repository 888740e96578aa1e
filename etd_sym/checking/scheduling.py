"""Shares the steps out among the cores.

This process works from the front of the documents and the others from the back, so that each meets few scopes, and
what is known of a scope is seldom worked out twice. A step's result does not depend on who checks it, or when.
"""

import os
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from queue import SimpleQueue
from threading import Thread

from etd_sym.checking.checker import Checker, Job, Work, seldom_collecting
from etd_sym.checking.results import StepResult
from etd_sym.checking.worker import LOST, Worker

MAX_PROCESSES = 8
STEPS_FOR_A_PROCESS = 4

Done = tuple[Job, StepResult]
Finished = SimpleQueue[tuple[Job, StepResult | None]]
"""What the other processes hand back. A job comes without a result if its worker is lost."""


def run(work: Work, jobs: Sequence[Job], processes: int | None) -> Generator[Done, None, None]:
    """Yields the results as they come, in no set order."""
    batches = deque(list(steps) for _, steps in groupby(jobs, lambda job: (job.document, job.claim)))
    wanted = processes or min(_cores(), MAX_PROCESSES, len(jobs) // STEPS_FOR_A_PROCESS)
    finished: Finished = SimpleQueue()
    helpers: list[tuple[Worker, Thread]] = []
    try:
        with suppress(*LOST):
            for _ in range(min(wanted, len(batches)) - 1):
                worker = Worker()
                helpers.append((worker, Thread(target=_feed, args=(worker, work, batches, finished), daemon=True)))
                helpers[-1][1].start()
        with seldom_collecting():
            yield from _work_along(Checker(work), len(jobs), batches, finished)
    finally:
        for worker, feeder in helpers:
            worker.stop()
            feeder.join()
            worker.close()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _work_along(checker: Checker, count: int, batches: deque[list[Job]], finished: Finished) -> Iterator[Done]:
    own: list[Job] = []
    for _ in range(count):
        if not own:
            with suppress(IndexError):
                own = batches.popleft()
        job, result = (own.pop(0), None) if own and finished.empty() else finished.get()
        yield job, result or checker(job)


def _feed(worker: Worker, work: Work, batches: deque[list[Job]], finished: Finished) -> None:
    taken: list[Job] = []
    try:
        with suppress(IndexError, *LOST):
            worker.prepare(work)
            while True:
                taken = batches.pop()
                worker.send(taken)
                while taken:
                    finished.put((taken[0], worker.next_result()))
                    del taken[0]
    finally:
        for job in taken:
            finished.put((job, None))
