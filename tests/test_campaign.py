"""A small part of the campaign in benchmarks/campaign, and that the campaign sees a fault where there is one."""

import ast
from collections import Counter
from functools import partial
from itertools import islice
from random import Random

import pytest

from benchmarks.campaign import trial
from benchmarks.campaign.__main__ import GROUPS
from benchmarks.campaign.claims import (
    Case,
    action_cases,
    chosen_cases,
    distinct,
    has_new_notation,
    laws_with_actions,
    mutant_cases,
    random_cases,
)
from benchmarks.campaign.forgery import accepts, forgeries
from benchmarks.campaign.mutants import FAMILIES, STEP_FAMILIES, mutate
from benchmarks.campaign.trial import try_case
from benchmarks.campaign.weaken import KERNEL, ROOT, weakenings
from etd_sym import terms as t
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
WITH_ACTIONS = {step.id.removesuffix(".1"): step for step in laws_with_actions()}


@pytest.mark.parametrize(
    ("cases", "number", "blind"),
    [
        (mutant_cases, 32, False),
        (random_cases, 60, False),
        (random_cases, 24, True),
        (chosen_cases, 24, False),
        (partial(mutant_cases, new_notation=True), 24, False),
        (action_cases, 32, False),
        (action_cases, 24, True),
    ],
)
def test_no_claim_is_both_proved_and_refuted(cases, number, blind):
    outcomes = [try_case(case, blind) for case in islice(distinct(cases(SEED)), number)]
    assert [fault for outcome in outcomes for fault in outcome.faults] == []
    verdicts = Counter(outcome.verdict for outcome in outcomes)
    assert verdicts["proved"] >= 3
    assert verdicts["refuted"] >= 3
    assert blind or any(outcome.forgeries for outcome in outcomes)


def test_half_of_the_claims_are_in_the_notation_for_actions():
    shares = [
        share * sum(has_new_notation(case.step) for case in islice(distinct(cases(SEED)), 50)) / 50
        for cases, share in GROUPS.values()
    ]
    assert 0.5 <= sum(shares) < 0.7


def test_every_family_gives_mutants_that_differ_and_keep_the_shape():
    rng, families = Random(SEED), set()
    for step in (TRUE, WITH_ACTIONS["greedy-improves"], WITH_ACTIONS["isotone"]):
        for family, mutant in (mutate(step, rng) for _ in range(60)):
            assert mutant != step
            assert mutant.relation.left.shape == mutant.relation.right.shape == step.relation.left.shape
            families.add(family)
    assert families == set(FAMILIES)


@pytest.mark.parametrize("name", ["isotone-twice", "best-policy", "loss"])
def test_a_mutant_has_one_trial_formula_for_each_function(name):
    rng = Random(SEED)
    for _, mutant in (mutate(WITH_ACTIONS[name], rng) for _ in range(40)):
        (function,), sides = mutant.context.functions, [side for law in mutant.context.laws for side in law.sides]
        for call in (term for term in t.subterms(*mutant.relation.sides, *sides) if isinstance(term, t.Call)):
            assert call == t.substitute(function, dict(zip(function.arguments, call.arguments, strict=True)))


@pytest.mark.parametrize(("name", "family"), [("isotone", "law"), ("greedy", "arg max")])
def test_a_proof_does_not_pass_without_its_law_or_its_arg_max(name, family):
    step = WITH_ACTIONS[name]
    certificate, weaker = trial._search(step, False, True), list(STEP_FAMILIES[family](step))
    assert accepts(Replayer(), step, certificate)
    for mutant in weaker:
        assert not any(accepts(Replayer(), mutant, each) for each in forgeries(certificate, Random(SEED)))
    outcome = try_case(Case(family, weaker[0], original=step), lemmas=True)
    assert (outcome.verdict, outcome.faults) == ("refuted", [])
    assert outcome.forgeries > 3


@pytest.mark.parametrize(("parameter", "verdict"), [("real", "proved"), ("positive real", "refuted")])
def test_a_function_has_its_kind_only_at_arguments_of_the_parameters_kinds(step_of, parameter, verdict):
    step = step_of(f"let x : {parameter}; let y : real; let f(x) : positive real for x", "f(y) > 0")
    assert try_case(Case("kind", step)).verdict == verdict


def test_a_mutant_weakens_an_argument_and_leaves_the_functions_domain(step_of):
    step = step_of("let x : positive real; let f(x) : positive real for x", "f(x) > 0")
    *_, any_real = STEP_FAMILIES["kind"](step)
    assert try_case(Case("kind", any_real)).verdict == "refuted"


def test_the_lemma_stage_proves_what_one_attempt_does_not():
    case = Case("action law", WITH_ACTIONS["cauchy"])
    outcome = try_case(case, lemmas=True)
    assert (try_case(case).verdict, outcome.verdict, outcome.cites_a_lemma) == ("neither", "proved", True)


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
