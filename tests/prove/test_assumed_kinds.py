"""A kind that is assumed of a matrix or a vector, in plain relations, serves as one that is declared."""

import pytest

from etd_sym.checking.routes import judge
from etd_sym.kernel.replay import Replayer
from etd_sym.prove.search import Prover
from etd_sym.terms import Verdict
from etd_sym.tex.document import read_text

DECLARED = ("let A, B : matrix", "let E : matrix(S, k)", "let v, p : vector", "let x : vector(k)")
DEFINED = ("define G = A B", "define F = A E")
STOCHASTIC = (r"G \ge 0", r"G \mathbf{1} = \mathbf{1}")
DISTRIBUTION = (r"p \ge 0", r"\mathbf{1}^\top p = 1")


def has_a_value(formula):
    return (f"{formula} = {formula}",)


@pytest.mark.parametrize(
    ("assumptions", "true", "false"),
    [
        (STOCHASTIC, r"\|G v\|_\infty \le \|v\|_\infty", r"\|G v\|_2 \le \|v\|_2"),
        (DISTRIBUTION, r"(p^\top v)^2 \le \|v\|_p^2", r"p^\top v < \max_s v(s)"),
        (has_a_value(r"(A^\top A)^{-1}"), "A^{-1} A = I", r"A^{-1} = A^\top"),
        (has_a_value(r"(G G^\top)^{-1}"), "G^{-1} G = I", "G^{-1} = G"),
        (has_a_value("A^{-1}"), r"(A^\top A)^{-1} A^\top A = I", r"A^\top A = I"),
        ((*has_a_value(r"(F^\top F)^{-1}"), r"x \ne 0"), r"\|F x\|^2 > 0", r"\|F x\|^2 > 1"),
    ],
)
def test_an_assumed_kind_decides_easy_claims(assumptions, true, false):
    lines = (
        *DECLARED,
        *DEFINED,
        *(f"assume {each}" for each in assumptions),
        f"claim a : {true}",
        f"claim b : {false}",
    )
    claims = read_text("".join(f"% etd: {line}\n" for line in lines)).claims
    verdicts = [judge(claim, claim.steps[0], Prover(claims), Replayer(), False).verdict for claim in claims]
    assert verdicts == [Verdict.PROVED, Verdict.REFUTED]
