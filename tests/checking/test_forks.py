import os
import time
from contextlib import closing

import pytest

from etd_sym.checking import scheduling
from etd_sym.checking.forks import Fork

pytestmark = pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")


def test_a_copy_hands_back_its_result():
    with closing(Fork(os.getpid)) as fork:
        assert fork.result() not in (None, os.getpid())


def test_a_fault_in_the_copy_gives_no_result():
    with closing(Fork(lambda: 1 / 0)) as fork:
        assert fork.result() is None


def test_a_system_that_refuses_to_fork_gives_no_result(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    with closing(Fork(os.getpid)) as fork:
        assert fork.result() is None


def test_closing_ends_the_copy():
    with closing(Fork(lambda: time.sleep(600))) as fork:
        assert not fork.is_done()
    with pytest.raises(ProcessLookupError):
        os.kill(fork._child, 0)


def test_the_steps_of_a_lost_copy_are_done_all_the_same(monkeypatch):
    own, jobs = os.getpid(), list(range(20))
    monkeypatch.setattr(scheduling, "may_fork", lambda: True)

    def checker(job):
        time.sleep(0.01)
        return str(job) if os.getpid() == own or job > 17 else os._exit(1)

    assert sorted(scheduling._with_a_copy(checker, jobs)) == [(job, str(job)) for job in jobs]
