import subprocess
import sys

import highspy
import pytest

import etd_sym
from etd_sym.checking.routes import RAISE_FAULTS

LEMMA = r"""% etd: let P : stochastic matrix
% etd: let d : positive distribution
% etd: let v : vector
% etd: assume d^\top P = d^\top
% etd: claim a : \|P v\|_d \le \|v\|_d
"""
SCRIPT = f"""
import etd_sym, highspy

def solve():
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("threads", 2)
    solver.addVar(0, 1)
    assert solver.run() == highspy.HighsStatus.kOk

def prove():
    assert etd_sym.check({LEMMA!r}, cache=False)["a.1"].verdict == "proved"
"""


@pytest.mark.parametrize("calls", ["solve(); prove(); solve()", "prove(); solve()"])
def test_the_callers_own_use_of_highs_and_ours_leave_each_other_alone(calls):
    done = subprocess.run([sys.executable, "-c", SCRIPT + calls], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_a_solver_that_does_not_start_is_not_taken_for_a_lack_of_proof(monkeypatch):
    monkeypatch.setattr(highspy.Highs, "run", lambda _: highspy.HighsStatus.kError)
    monkeypatch.delenv(RAISE_FAULTS)
    assert "HiGHS did not start" in etd_sym.check(LEMMA)["a.1"].routes["certificate"]
