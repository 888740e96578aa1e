"""Sympy takes a step with time at a few numbered times, and says which."""

import pytest

import etd_sym
from etd_sym.checking.decisions import Decision
from etd_sym.checking.second_opinion import SecondOpinion
from etd_sym.prove.search import Prover
from etd_sym.terms import Verdict
from etd_sym.tex.document import read_text

DOUBLING = "let k, i : time; let x_k : real; assume x_{k+1} = 2 x_k; claim a : "


def source(directives):
    return "\n".join(f"% etd: {each}" for each in directives.split("; "))


@pytest.mark.parametrize(
    ("claim", "outcome"),
    [
        ("x_k = 2^k x_0", "confirmed at single times only: k = 0, 1 and 2 for all values"),
        (r"x_k = 2^{k-3} x_3 for k \ge 3", "confirmed at single times only: k = 3, 4 and 5 for all values"),
        (
            r"x_k = 2^{k-i} x_i for i \le k",
            "confirmed at single times only: (k, i) = (0, 0), (1, 0) and (2, 0) for all values",
        ),
        ("x_2 = 4 x_0", "confirmed for all values"),
        ("x_k = (k + 1) x_0", "false at the counterexample"),
    ],
)
def test_it_names_what_it_checked(claim, outcome):
    (step,) = etd_sym.check(source(DOUBLING + claim), all_routes=True, jobs=1).steps
    assert step.routes["sympy"] == outcome


def opinion_if_called_proved(directives):
    claims = read_text(source(directives)).claims
    return SecondOpinion(Prover(claims))(claims[0].steps[0], Decision(Verdict.PROVED, ""))


def test_the_first_time_alone_confirms_nothing():
    assert not opinion_if_called_proved(DOUBLING + "x_k = 3^k x_0").outcome.startswith("confirmed")


def test_it_contradicts_a_wrong_proof():
    assert "sympy finds: false" in opinion_if_called_proved(DOUBLING + "x_k = 2^k x_0 + 1").contradiction
