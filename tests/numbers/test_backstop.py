import signal
import threading

import pytest
import z3

from etd_sym.numbers import backstop
from etd_sym.numbers.backstop import with_z3

HOLES = 20


def seat_pigeons(context, when_ready=lambda: None):
    """One pigeon too many, which z3 would take years to see."""
    seats = [[z3.Bool(f"p{pigeon}_{hole}", context) for hole in range(HOLES)] for pigeon in range(HOLES + 1)]
    solver = z3.SimpleSolver(ctx=context)
    solver.set(ctrl_c=False)
    solver.add([z3.Or(row) for row in seats])
    solver.add([z3.AtMost(*column, 1) for column in zip(*seats, strict=True)])
    when_ready()
    return str(solver.check())


def test_a_result_comes_back():
    assert with_z3(lambda context: str(z3.Solver(ctx=context).check()), "too late") == "sat"


def test_an_error_comes_back():
    with pytest.raises(z3.Z3Exception):
        with_z3(lambda context: z3.Solver(ctx=context).from_string("(assert"), None)


def test_a_question_without_end_is_stopped(monkeypatch):
    monkeypatch.setattr(backstop, "SECONDS", 0.2)
    assert with_z3(seat_pigeons, "too late") == "too late"


def test_ctrl_c_reaches_the_caller():
    def press_ctrl_c():
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        with_z3(lambda context: seat_pigeons(context, press_ctrl_c), None)
