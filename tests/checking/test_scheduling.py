import os
import signal
import subprocess
import sys

import pytest

import etd_sym
from etd_sym.checking.checker import Checker, Job, Work
from etd_sym.checking.worker import Worker
from etd_sym.shipped import PROOFS
from etd_sym.tex.document import read_file

FILE = PROOFS / "theorem-2.tex"


@pytest.fixture(scope="module")
def on_one_core():
    return etd_sym.check(FILE, jobs=1, cache=False)


def test_several_processes_give_the_same_report(on_one_core):
    assert etd_sym.check(FILE, jobs=3, cache=False).to_json() == on_one_core.to_json()


def test_another_process_gets_the_same_results_in_the_opposite_order(on_one_core):
    document = read_file(FILE)
    jobs = [Job(0, c, s) for c, claim in enumerate(document.claims) for s in range(len(claim.steps))]
    worker = Worker()
    try:
        worker.prepare(Work([document], all_routes=False, use_cache=False))
        worker.send(jobs[::-1])
        results = [worker.next_result() for _ in jobs]
    finally:
        worker.stop()
        worker.close()
    assert [result.to_json() for result in reversed(results)] == on_one_core.to_json()["steps"]


def test_the_steps_of_a_lost_worker_are_done_all_the_same(on_one_core, monkeypatch):
    def dies(worker):
        worker.stop()
        raise EOFError

    monkeypatch.setattr(Worker, "next_result", dies)
    assert etd_sym.check(FILE, jobs=2, cache=False).to_json() == on_one_core.to_json()


def test_the_import_path_may_hold_what_is_no_string(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "path", [*sys.path, tmp_path, b"bytes", None])
    assert etd_sym.check(PROOFS / "values.tex", jobs=2).ok


@pytest.mark.parametrize("executable", ["no-such-python", "", None])
def test_it_works_where_no_process_can_be_started(monkeypatch, executable):
    monkeypatch.setattr(sys, "executable", executable)
    assert etd_sym.check(PROOFS / "values.tex", jobs=2).ok


def test_a_script_needs_no_main_guard(write):
    script = write(f"import etd_sym\nprint('once')\nprint(etd_sym.check({str(FILE)!r}, jobs=2).ok)", "script.py")
    assert subprocess.run([sys.executable, script], capture_output=True, text=True, check=True).stdout == "once\nTrue\n"


def test_the_number_of_jobs_is_checked():
    with pytest.raises(etd_sym.InputError, match="jobs"):
        etd_sym.check(FILE, jobs=0)


def test_ctrl_c_stops_the_workers_and_keeps_what_is_known(monkeypatch):
    workers, start, honest = [], Worker.__init__, Checker.__call__
    monkeypatch.setattr(Worker, "__init__", lambda worker: workers.append(worker) or start(worker))

    def interrupted(checker, job):
        if job.claim == 1:
            os.kill(os.getpid(), signal.SIGINT)
        return honest(checker, job)

    monkeypatch.setattr(Checker, "__call__", interrupted)
    with pytest.raises(KeyboardInterrupt) as stop:
        etd_sym.check(FILE, jobs=2)
    assert stop.value.report.steps[0].verdict == "undefined"
    assert [worker._process.poll() is not None for worker in workers] == [True]
