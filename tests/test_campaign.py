"""A small part of the campaign in benchmarks/campaign, and that the campaign sees a fault where there is one."""

import ast
from collections import Counter
from itertools import islice
from random import Random

import pytest

from benchmarks.campaign import trial
from benchmarks.campaign.claims import Case, chosen_cases, distinct, mutant_cases, random_cases
from benchmarks.campaign.mutants import FAMILIES, mutate
from benchmarks.campaign.trial import try_case
from benchmarks.campaign.weaken import KERNEL, ROOT, weakenings
from etd_sym.kernel.replay import Replayer
from etd_sym.tex.document import read_text

SEED = 1
JENSEN = r"""% etd: let \gamma : real
% etd: assume 0 \le \gamma < 1
% etd: let P : stochastic matrix
% etd: let d : distribution
% etd: let v : vector
% etd: let s : state
% etd: claim true : \gamma \|P v\|_d^2 \le \|v\|_{P^\top d}^2
% etd: claim false : \gamma \|P v\|_d^2 < \|v\|_{P^\top d}^2
"""
TRUE, FALSE = (claim.steps[0] for claim in read_text(JENSEN).claims)


@pytest.mark.parametrize(
    ("cases", "number", "blind"),
    [(mutant_cases, 32, False), (random_cases, 60, False), (random_cases, 24, True), (chosen_cases, 24, False)],
)
def test_no_claim_is_both_proved_and_refuted(cases, number, blind):
    outcomes = [try_case(case, blind) for case in islice(distinct(cases(SEED)), number)]
    assert [fault for outcome in outcomes for fault in outcome.faults] == []
    verdicts = Counter(outcome.verdict for outcome in outcomes)
    assert verdicts["proved"] >= 3
    assert verdicts["refuted"] >= 3
    assert blind or any(outcome.forgeries for outcome in outcomes)


def test_every_family_gives_mutants_that_differ_and_keep_the_shape():
    rng = Random(SEED)
    mutants = [mutate(TRUE, rng) for _ in range(80)]
    assert {family for family, _ in mutants} == set(FAMILIES)
    for _, mutant in mutants:
        assert mutant != TRUE
        assert mutant.relation.left.shape == mutant.relation.right.shape == TRUE.relation.left.shape


def test_a_kernel_that_accepts_anything_is_found_out(monkeypatch):
    monkeypatch.setattr(Replayer, "replay", lambda *_: None)
    outcome = try_case(Case("relation", FALSE, original=TRUE))
    assert len(outcome.faults) == outcome.forgeries > 0
    monkeypatch.setattr(trial, "_search", lambda *_: {"atoms": [], "lines": []})
    assert try_case(Case("relation", FALSE)).faults == ["proved, yet refuted"]


def test_an_exception_is_a_fault(monkeypatch):
    monkeypatch.setattr(trial, "quick_search", lambda _: 1 / 0)
    (fault,) = try_case(Case("relation", TRUE)).faults
    assert "ZeroDivisionError" in fault


def test_every_side_condition_gets_a_weakening():
    every = list(weakenings())
    for path in (ROOT / KERNEL).glob("*.py"):
        source = path.read_text(encoding="utf-8")
        calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
        conditions = [call for call in calls if ast.unparse(call.func) in ("require", "_given")]
        own = [each for each in every if each.path.name == path.name]
        assert all(each.source != source for each in own)
        assert sum(each.description.endswith(("-> True", "-> None")) for each in own) >= len(conditions)
