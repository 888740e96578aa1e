"""sympy beside the other routes, and its closed forms beside numpy."""

import subprocess
import sys
from dataclasses import replace

import pytest

import etd_sym
from etd_sym.checking import documents, routes, second_opinion
from etd_sym.emphatic import agreement, numeric
from etd_sym.report.paper import paper_text
from etd_sym.terms import Add, Relation

PROOF = r"""
% etd: let P : stochastic matrix
% etd: let d : positive distribution
% etd: let v : vector
% etd: assume d^\top P = d^\top
% etd: claim rows : P P \mathbf{1} = \mathbf{1}
% etd: claim contraction : \|P v\|_d \le \|v\|_d
% etd: claim wrong : P v = v
% etd: expect refuted
"""


@pytest.fixture
def paper(write, monkeypatch):
    """A short one, with closed forms at 2 states alone."""
    monkeypatch.setattr(documents, "PAPER", [path := write(PROOF)])
    monkeypatch.setattr(agreement, "STATES", (2,))
    return path


def outcomes(report):
    return [step.routes["sympy"] for step in report]


def test_verify_shows_the_three_checks(paper):
    report = etd_sym.verify()
    assert outcomes(report)[::2] == ["confirmed at 2 states and 3 states", "false at the counterexample"]
    text = paper_text(report).plain
    assert "In the paper, of 2 proved steps, sympy confirmed 2, mpmath 2 and numpy 2." in text
    assert report.to_json()["closed_forms"]["agree"] and "agree with the numpy implementation" in text
    assert etd_sym.verify(only="rows").to_json()["closed_forms"] is None


def test_check_asks_sympy_only_with_all_routes_whatever_is_cached(paper):
    before = etd_sym.check(paper)
    verified = etd_sym.verify(only="rows,wrong,contraction")
    assert set(outcomes(before)) == {"not run"} and etd_sym.check(paper).steps == before.steps
    assert outcomes(verified) == outcomes(every := etd_sym.check(paper, all_routes=True))
    assert every["rows.1"].routes["fixed"].startswith("proved-for-sizes")


def test_a_second_verify_says_the_same_and_does_not_load_sympy(paper):
    first = etd_sym.verify(jobs=1).to_json()
    program = (
        f"import sys, etd_sym, etd_sym.checking.documents as documents; documents.PAPER = [{str(paper)!r}]\n"
        "print(ascii(etd_sym.verify(jobs=1).to_json()), 'sympy' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout == f"{first!a} False\n"


def sympy_sees(monkeypatch, change):
    honest = second_opinion.SecondOpinion.__call__

    def planted(self, step, decision):
        return honest(self, replace(step, relation=change(step.relation)), replace(decision, certificate=None))

    monkeypatch.setattr(second_opinion.SecondOpinion, "__call__", planted)


def test_a_wrong_identity_that_the_kernel_proved_is_a_contradiction(paper, monkeypatch):
    sympy_sees(monkeypatch, lambda relation: Relation(relation.left, "=", Add(relation.right, relation.right)))
    report = etd_sym.verify(only="rows")
    assert (report.exit_status, report["rows.1"].verdict) == (3, "unknown")
    assert outcomes(report)[0].startswith("false at") and "sympy" in report["rows.1"].contradiction


def test_a_counterexample_at_which_sympy_finds_the_step_true_is_a_contradiction(paper, monkeypatch):
    sympy_sees(monkeypatch, lambda relation: Relation(relation.left, "=", relation.left))
    assert etd_sym.verify(only="wrong").exit_status == 3


def test_failing_to_confirm_is_no_contradiction(paper, monkeypatch):
    sympy_sees(monkeypatch, lambda relation: relation)
    report = etd_sym.verify(only="contraction")
    assert report.ok and outcomes(report)[0].startswith("not confirmed")
    assert "Of 1 proved step, sympy confirmed 0, mpmath 1 and numpy 1." in str(report)


def test_a_fault_in_the_route_costs_only_its_opinion(paper, monkeypatch):
    monkeypatch.delenv(routes.RAISE_FAULTS)
    sympy_sees(monkeypatch, lambda _: 1 / 0)
    report = etd_sym.verify(only="rows")
    assert report.ok and "ZeroDivisionError" in outcomes(report)[0]


@pytest.mark.parametrize("name", ["f", "m", "P_lambda", "beta"])
def test_a_slip_in_the_numpy_implementation_is_found(monkeypatch, name):
    honest = getattr(numeric.Evaluation, name).func
    monkeypatch.setattr(numeric.Evaluation, name, property(lambda self: honest(self) * (1 + 1e-6)))
    agree, detail = agreement.compare()
    assert not agree and "but numpy's is" in detail


def test_a_disagreement_on_the_example_is_exit_status_3_every_time(paper, monkeypatch):
    monkeypatch.setattr(numeric, "norm", lambda v, weights: weights @ v)
    for _ in range(2):
        report = etd_sym.verify()
        text = paper_text(report).plain
        assert report.exit_status == 3 and "sympy's example.v_norm2" in text and "The theorems stand" not in text
