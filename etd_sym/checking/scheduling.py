"""Shares the steps out among the cores.

This process works from the front of the documents and the others from the back, so that each meets few scopes, and
what is known of a scope is seldom worked out twice. A step's result does not depend on who checks it, or when.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import groupby, takewhile
from mmap import mmap
from queue import SimpleQueue
from threading import Thread
from time import monotonic
from typing import TYPE_CHECKING

from etd_sym.checking.checker import Checker, Job, Work
from etd_sym.checking.forks import Fork, cores, may_fork
from etd_sym.checking.head_start import HeadStart
from etd_sym.checking.results import StepResult
from etd_sym.collecting import seldom_collecting

if TYPE_CHECKING:
    from etd_sym.checking.worker import Worker

MAX_PROCESSES = 8
STEPS_FOR_A_PROCESS = 4
STEPS_FOR_A_FORK = 8
SECONDS_ALONE = 2.0
"""Another process takes about a second to start. For steps that the cache knows, it is called only if they drag on."""

Done = tuple[Job, StepResult]
Finished = SimpleQueue[tuple[Job, StepResult | None]]
"""What the other processes hand back. A job comes without a result if its worker is lost."""


def run(
    work: Work, jobs: Sequence[Job], processes: int | None, head_start: HeadStart | None = None
) -> Generator[Done, None, None]:
    """Yields the results as they come, in no set order. With a `head_start`, this process is ours to fork."""
    checker = Checker(work, head_start)
    if not head_start:
        yield from _shared_out(work, checker, jobs, processes)
        return
    checker.note_entries(head_start)
    unchanged = list(filter(checker.is_unchanged, jobs))
    moved = list(filter(checker.may_recall, sorted(set(jobs) - set(unchanged))))
    new = sorted(set(jobs) - {*unchanged, *moved})
    with closing(_shared_out(work, checker, new, processes)) as searched:
        yield from _with_a_copy(checker, unchanged, meanwhile=searched)
    # These come last, so that the copy has the proofs of the new steps, which they may want as lemmas.
    yield from _with_a_copy(checker, moved)


def _with_a_copy(checker: Checker, jobs: Sequence[Job], meanwhile: Iterable[Done] = ()) -> Iterator[Done]:
    if len(jobs) < STEPS_FOR_A_FORK or not may_fork():
        yield from meanwhile
        yield from ((job, checker(job)) for job in jobs)
        return
    yield jobs[0], checker(jobs[0])  # before the copy is made, so that what a step needs is loaded only once
    jobs = jobs[1:]
    taken = mmap(-1, len(jobs))  # shared with the copy. At worst, both take the same step.

    def take(places: Iterable[int]) -> Iterator[Done]:
        for place in takewhile(lambda place: not taken[place], places):
            taken[place] = 1
            yield jobs[place], checker(jobs[place])

    with closing(Fork(lambda: dict(take(reversed(range(len(jobs))))))) as copy:
        yield from meanwhile
        left = dict.fromkeys(jobs)
        for job, result in take(range(len(jobs))):
            del left[job]
            yield job, result
        found = copy.result() or {}
    yield from ((job, found.get(job) or checker(job)) for job in left)


def _shared_out(
    work: Work, checker: Checker, jobs: Sequence[Job], processes: int | None
) -> Generator[Done, None, None]:
    batches = deque(list(steps) for _, steps in groupby(jobs, lambda job: (job.document, job.claim)))
    finished: Finished = SimpleQueue()
    helpers: list[tuple[Worker, Thread]] = []

    def start_helpers(steps: int) -> None:
        wanted = min(processes or min(cores(), MAX_PROCESSES, steps // STEPS_FOR_A_PROCESS), steps, len(batches))
        if wanted > 1 and not helpers:
            from etd_sym.checking.worker import LOST, Worker

            with suppress(*LOST):
                for _ in range(wanted - 1):
                    worker = Worker()
                    helpers.append((worker, Thread(target=_feed, args=(worker, work, batches, finished), daemon=True)))
                    helpers[-1][1].start()

    try:
        with seldom_collecting():
            start = monotonic()
            start_helpers(sum(not checker.may_recall(job) for job in jobs))
            for count, done in enumerate(_work_along(checker, len(jobs), batches, finished), 1):
                yield done
                if monotonic() - start > SECONDS_ALONE:
                    start_helpers(len(jobs) - count)
    finally:
        for worker, feeder in helpers:
            worker.stop()
            feeder.join()
            worker.close()


def _work_along(checker: Checker, count: int, batches: deque[list[Job]], finished: Finished) -> Iterator[Done]:
    own: list[Job] = []
    for _ in range(count):
        if not own:
            with suppress(IndexError):
                own = batches.popleft()
        job, result = (own.pop(0), None) if own and finished.empty() else finished.get()
        yield job, result or checker(job)


def _feed(worker: Worker, work: Work, batches: deque[list[Job]], finished: Finished) -> None:
    from etd_sym.checking.worker import LOST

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
