"""A small part of the campaign in benchmarks/campaign, and that the campaign sees a fault where there is one."""

import ast
import json
from collections import Counter
from functools import partial
from itertools import islice
from random import Random

import pytest

from benchmarks.campaign import trial
from benchmarks.campaign.__main__ import entries, main
from benchmarks.campaign.claims import (
    LAWS_OF_MATRICES,
    LAWS_WITH_ACTIONS,
    LAWS_WITH_TIME,
    Case,
    action_cases,
    chosen_cases,
    distinct,
    has_matrix_notation,
    has_new_notation,
    has_time,
    laws_in,
    mutant_cases,
    random_cases,
)
from benchmarks.campaign.forgery import DAMAGES, accepts, forgeries
from benchmarks.campaign.matrices import remade
from benchmarks.campaign.mutants import FAMILIES, MATRIX_FAMILIES, STEP_FAMILIES, mutate
from benchmarks.campaign.trial import Manner, try_case
from benchmarks.campaign.weaken import KERNEL, ROOT, weakenings
from etd_sym import terms as t
from etd_sym.kernel.replay import Replayer
from etd_sym.kernel.statements import Translator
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
WITH_ACTIONS = {step.id.removesuffix(".1"): step for step in laws_in(LAWS_WITH_ACTIONS)}
WITH_TIME = {step.id.removesuffix(".1"): step for step in laws_in(LAWS_WITH_TIME)}
OF_MATRICES = {step.id.removesuffix(".1"): step for step in laws_in(LAWS_OF_MATRICES)}


@pytest.mark.parametrize(
    ("cases", "number", "blind"),
    [
        (mutant_cases, 32, False),
        (random_cases, 60, False),
        (random_cases, 24, True),
        (chosen_cases, 24, False),
        (partial(mutant_cases, new_notation=True), 48, False),
        (action_cases, 32, False),
        (action_cases, 24, True),
    ],
)
def test_no_claim_is_both_proved_and_refuted(cases, number, blind):
    outcomes = [try_case(case, Manner(blind)) for case in islice(distinct(cases(SEED)), number)]
    assert [fault for outcome in outcomes for fault in outcome.faults] == []
    verdicts = Counter(outcome.verdict for outcome in outcomes)
    assert verdicts["proved"] >= 3
    assert verdicts["refuted"] >= 3
    assert blind or any(outcome.forgeries for outcome in outcomes)


def test_no_claim_with_time_is_both_proved_and_refuted():
    """A few chosen laws, since the prover can take long to give up on a random one."""
    rng, laws = Random(SEED), [WITH_TIME[name] for name in ("rate", "last", "next-power")]
    mutants = [Case(*mutate(law, rng, ["time"]), original=law) for law in laws for _ in range(2)]
    outcomes = [try_case(case) for case in (*(Case("law", law) for law in laws), *mutants)]
    assert [fault for outcome in outcomes for fault in outcome.faults] == []
    assert [outcome.verdict for outcome in outcomes[:3]] == ["proved"] * 3
    assert sum(bool(outcome.forgeries) for outcome in outcomes) >= 3


@pytest.mark.parametrize(
    ("name", "family"),
    [
        ("rayleigh", "measure"),
        ("root", "root"),
        ("blocks", "block"),
        ("congruent", "kind"),
        ("symmetric-part", "order"),
        ("root-of-form", "symmetry"),
    ],
)
def test_no_claim_about_matrices_is_both_proved_and_refuted(name, family):
    """With no lemmas, since it takes long to prove those."""
    rng, law, manner = Random(SEED), OF_MATRICES[name], Manner(thorough=False)
    mutants = distinct(Case(*mutate(law, rng, [family]), original=law) for _ in range(4))
    outcomes = [try_case(case, manner) for case in (Case("law", law), *mutants)]
    assert [fault for outcome in outcomes for fault in outcome.faults] == []
    assert outcomes[0].verdict == "proved"
    assert any(outcome.forgeries for outcome in outcomes)


def test_a_mutant_about_matrices_is_well_shaped_and_means_what_it_says():
    """Each built-in pattern is what its own arguments make."""
    rng, families = Random(SEED), set()
    for step in OF_MATRICES.values():
        for family, mutant in (mutate(step, rng, first) for first in (MATRIX_FAMILIES, MATRIX_FAMILIES, (), ())):
            assert mutant != step
            assert Translator().goals(mutant.relation)
            patterns = [term for term in t.subterms(*mutant.relation.sides) if isinstance(term, t.Builtin)]
            assert patterns == [remade(term, term.arguments) for term in patterns]
            families.add(family)
    assert families >= set(MATRIX_FAMILIES)


def test_the_claims_are_distinct_and_a_quarter_have_time_and_a_sixth_each_actions_and_matrices():
    steps = [entry.case.step for entry in islice(entries(None, SEED), 1000)]
    assert len({(step.relation, step.context) for step in steps}) == 1000
    assert sum(map(has_time, steps)) > 250
    assert sum(map(has_new_notation, steps)) > 166
    assert sum(map(has_matrix_notation, steps)) > 166


def test_a_run_goes_on_from_its_log(tmp_path, monkeypatch, capsys):
    tried, log = [], tmp_path / "log"
    monkeypatch.setattr("benchmarks.campaign.__main__.try_case", lambda case, _: tried.append(case) or trial.Outcome())
    for more in (["--claims", "3"], ["--claims", "5"], ["--figures"]):
        assert main(["--only", "random", "--log", str(log), *more]) == 0
    assert tried == [entry.case for entry in islice(entries(["random"], 0), 5)]
    first, *_ = map(json.loads, log.read_text().splitlines())
    log.write_text(json.dumps(first | {"faults": ["proved, yet refuted"]}))
    assert main(["--log", str(log), "--figures"]) == 1
    assert "proved, yet refuted" in capsys.readouterr().out


def test_a_search_without_end_is_cut_short(monkeypatch):
    monkeypatch.setattr(trial, "_prove_lemmas", lambda: None)
    monkeypatch.setattr(trial._BriefProver, "find", lambda *_: sum(1 for _ in iter(int, 1)))
    assert trial._search(TRUE, Manner(seconds=0.01)) == (None, True)


def test_a_mutant_keeps_its_times_whole():
    rng = Random(SEED)
    for step in WITH_TIME.values():
        for _, mutant in (mutate(step, rng) for _ in range(8)):
            assert Translator().goals(mutant.relation)


def test_every_family_gives_mutants_that_differ_and_keep_the_shape():
    rng, families = Random(SEED), set()
    for step in (TRUE, WITH_ACTIONS["greedy-improves"], WITH_ACTIONS["isotone"], WITH_TIME["rate"]):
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


@pytest.mark.parametrize(("name", "family"), [("isotone", "law"), ("greedy", "arg max"), ("rate", "law")])
def test_a_proof_does_not_pass_without_its_law_or_its_arg_max(name, family):
    step = (WITH_TIME | WITH_ACTIONS)[name]
    (certificate, _), weaker = trial._search(step, Manner(lemmas=True)), list(STEP_FAMILIES[family](step))
    assert accepts(Replayer(), step, certificate)
    for mutant in weaker:
        assert not any(accepts(Replayer(), mutant, each) for each in forgeries(certificate, Random(SEED), len(DAMAGES)))
    outcome = try_case(Case(family, weaker[0], original=step), Manner(lemmas=True))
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
    outcome = try_case(case, Manner(lemmas=True))
    assert (try_case(case).verdict, outcome.verdict, "instantiate" in outcome.rules) == ("neither", "proved", True)


def test_a_kernel_that_accepts_anything_is_found_out(monkeypatch):
    monkeypatch.setattr(Replayer, "replay", lambda *_: None)
    outcome = try_case(Case("relation", FALSE, original=TRUE))
    assert len(outcome.faults) == outcome.forgeries > 0
    monkeypatch.setattr(trial, "_search", lambda *_: ({"atoms": [], "lines": []}, False))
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
