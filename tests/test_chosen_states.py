"""An assumption holds at a chosen state only, and a claim must hold for every choice: on each route."""

from dataclasses import replace
from fractions import Fraction

import pytest

from etd_sym.checking.counterexamples import describe
from etd_sym.checking.routes import judge
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.fixed.route import decide
from etd_sym.kernel.polynomial import Rejected
from etd_sym.kernel.replay import Replayer
from etd_sym.prove.search import Prover
from etd_sym.refute.search import confirm, long_search, quick_search, shrink
from etd_sym.sample.sampling import generic_assignment, witnesses
from etd_sym.terms import Array, Assignment, Verdict
from etd_sym.tex.document import read_text

DECLARATIONS = ("let u, v, w : vector", "let P : stochastic matrix", "let d : distribution", "let c : real")
STATES = ("let s : state", "choose s_0, s_1, s_2 : state")
ONE_TWO_THREE = r"S = 3; define e = \begin{pmatrix} 1 \\ 2 \\ 3 \end{pmatrix}"


def claims_of(assumptions, *formulas):
    """Assumptions are parted by semicolons, and may have other directives among them."""
    own = [
        each if each.startswith(("begin", "define", "choose")) else f"assume {each}" for each in assumptions.split("; ")
    ]
    lines = (*DECLARATIONS, *STATES, *own, *(f"claim c{place} : {each}" for place, each in enumerate(formulas)))
    lines += ("end",) * own.count("begin")
    document = read_text("".join(f"% etd: {line}\n" for line in lines))
    assert document.errors == ()
    return document.claims


def step_of(assumptions, formula):
    return claims_of(assumptions, formula)[0].steps[0]


def decisions(assumptions, formula):
    (claim,) = claims_of(assumptions, formula)
    prover = Prover([claim])
    return [judge(claim, step, prover, Replayer(), all_routes=False) for step in claim.steps]


@pytest.mark.parametrize(
    "assumptions",
    [
        "v(s_0) = 0",
        r"v(s_0) = \max_x v(x)",
        "v(s_0) > v(s_1)",
        "v(s_0) > v(s_1); v(s_1) > v(s_2)",
        r"v(s_0) \ge v(s)",
        "P(s_0, s_0) = 1",
        "d(s_0) = 1",
        "d(s_0) = 1; d(s_1) = 1",
        "I(s_0, s_1) = 0",
        f"{ONE_TWO_THREE}; e(s_0) > 2",
    ],
)
def test_values_are_found_that_meet_the_assumptions(assumptions):
    context = step_of(assumptions, "c = c").context
    found = [*witnesses(context), generic_assignment(context)]
    assert len(found) > 3
    assert max(each.sizes["S"] for each in found) >= 3
    assert all(ExactEvaluator(each, context).allows() for each in found)


def test_assumptions_that_no_choice_meets_prove_nothing():
    assert [each.verdict for each in decisions("v(s_0) > v(s)", "v = 0")] == [Verdict.UNKNOWN]
    assert decide(step_of("S = 2; v(s_0) > v(s)", "v = 0")).status == "open"


@pytest.mark.parametrize(
    ("assumptions", "formula"),
    [
        (
            r"u(s_0) = \max_x u(x)",
            r"\max_x u(x) - \max_x v(x) = u(s_0) - \max_x v(x) \le u(s_0) - v(s_0) \le \max_x |u(x) - v(x)|",
        ),
        (r"v(s_0) \ge 0", r"v(s_0)^3 \ge 0"),
        (r"v(s_0) \ge 0", r"\sqrt{v(s_0)}^2 = v(s_0) = |v(s_0)|"),
        ("v(s_0) > 0", "1/v(s_0) > 0"),
        ("v(s_0) > 0", r"\|v\|_\infty > 0"),
        ("v(s_0) > 0", r"\max_s v(s) > 0"),
        ("v(s_0) > 0", r"v \ne 0"),
        (r"v(s_0) \ge v(s)", r"(P v)(s_0) \le v(s_0) = \max_s v(s)"),
        (r"u(s_0) \le v(s_0)", r"u(s_0) + w(s_0) \le v(s_0) + w(s_0)"),
        (r"u(s_0) \le v(s_0); u(s_0) > 0", r"1/v(s_0) \le 1/u(s_0)"),
        (r"u(s_0) \ge 2; v(s_0) \ge 3", r"u(s_0) v(s_0) \ge 6"),
        (r"v(s_0) \ge 1; v(s) \le c", r"c \ge 1"),
        ("u(s_0) = c; u(s_0) = 2", "c = 2"),
        ("P(s_0, s_0) = 1", "(P v)(s_0) = v(s_0)"),
        ("d(s_0) = 1", r"d^\top v = v(s_0)"),
        ("v(s_0) = 0", r"(P v)(s_0)^2 \le \sum_t P(s_0, t) v(t)^2"),
        (r"0 \le c < 1; v(s_0) \le v(s); v = u + c P v; u \ge 0", r"v(s_0) \ge 0"),
    ],
)
def test_the_kernel_proves(assumptions, formula):
    for decision in decisions(assumptions, formula):
        assert decision.verdict is Verdict.PROVED
        assert decision.certificate


@pytest.mark.parametrize(
    ("assumptions", "formula", "verdict", "states"),
    [
        ("v(s_0) = 0", "v = 0", Verdict.REFUTED, 2),
        ("v(s_0) = 0", "v(s) = 0", Verdict.REFUTED, 2),
        ("v(s_0) = 0", "v(s_1) = 0", Verdict.REFUTED, 2),
        ("d(s_0) = 1", "d(s_1) = 0", Verdict.REFUTED, 1),
        (r"v(s_0) \ge v(s)", r"(P v)(s_1) \le v(s_1)", Verdict.REFUTED, 2),
        (r"v(s_0) = 1; v(s) \le v(s_0)", r"\sum_s v(s) \le 9", Verdict.REFUTED, 10),
        (f"{ONE_TWO_THREE}; e(s_0) > 1", "e(s_0) = 3", Verdict.REFUTED, 3),
        ("v(s_0) > 0", "v(s_1)/v(s_1) = 1", Verdict.UNDEFINED, 2),
    ],
)
def test_a_smallest_counterexample_meets_the_assumptions(assumptions, formula, verdict, states):
    (decision,) = decisions(assumptions, formula)
    assert decision.verdict is verdict
    assert decision.counterexample.sizes["S"] == states
    assert ExactEvaluator(decision.counterexample, step_of(assumptions, formula).context).allows()


def test_the_refuter_does_not_move_a_chosen_state():
    step = step_of("v(s_0) = 0", "v(s_0) = 0")
    assert quick_search(step) is long_search(step, light=True) is None
    v, s_0 = step.context.symbols[1], step.context.states[1]
    values = {v: Array((2, 1), (Fraction(0), Fraction(1)))}
    for states in ({}, {s_0: 1}, {s_0: 2}, {s_0: 3}):
        assert confirm(step, Assignment({"S": 2}, values, states)) is None


def test_a_choice_that_does_not_bear_on_the_step_is_made_afresh():
    step = step_of("w(s_0) > w(s_1)", "v = 0")
    smallest = shrink(step, long_search(step, light=True)).assignment
    assert smallest.sizes["S"] == 2
    assert ExactEvaluator(smallest, step.context).allows()


def test_a_certificate_about_one_state_is_rejected_for_another():
    (claim,) = claims_of("v(s_0) > 0", r"v(s_0) \ge 0")
    certificate = Prover([claim]).find(claim.steps[0]).certificate
    for formula in (r"v(s_1) \ge 0", r"v(s) \ge 0"):
        with pytest.raises(Rejected, match="does not show"):
            Replayer().replay(step_of("v(s_0) > 0", formula), certificate)
    with pytest.raises(Rejected, match="hypothesis"):
        Replayer().replay(step_of("v(s_1) > 0", r"v(s_0) \ge 0"), certificate)


def test_the_search_ends_where_a_root_can_be_written_in_two_ways():
    (decision,) = decisions(r"S = 2; v(s_0) v(s) \ge 0", r"\sqrt{v(s_0) v(s)}^2 = v(s_0) v(s)")
    assert decision.verdict is Verdict.PROVED


def test_an_earlier_claim_about_a_chosen_state_is_cited():
    first, second = claims_of(r"v(s_0) \ge v(s)", r"(P v)(s_0) \le v(s_0)", r"(P v)(s_0) - 1 < v(s_0)")
    second = replace(second, hints=(first.id,))
    found = Prover([first, second]).find(second.steps[0])
    Replayer().replay(second.steps[0], found.certificate)
    assert found.method.steps_used == (first.steps[0].id,)


@pytest.mark.parametrize(
    ("assumptions", "formula", "status"),
    [
        ("S = 2; v(s_0) > v(s_1)", r"v(s_0) + v(s_1) = \sum_s v(s)", "proved"),
        (r"S = 2; v(s_0) \ge v(s_1)", r"v(s_0) + v(s_1) = \sum_s v(s)", "candidate"),
        ("S = 2; w(s_0) > w(s_1)", r"v(s_0) + v(s_1) = \sum_s v(s)", "proved"),
        (f"{ONE_TWO_THREE}; e(s_0) > 2", "e(s_0) = 3", "proved"),
        (f"{ONE_TWO_THREE}; e(s_0) > 0", "e(s_0) < 3", "candidate"),
        ("S = 2; v(s_0) = 0", "v(s) = 0", "candidate"),
        ("S = 2; v(s_0) = 0; c > v(s_0)", r"\lim_{c \to 0} |c|/c = 1", "proved"),
        ("S = 7; v(s_0) > v(s_1)", "v(s_2) = v(s_2)", "open"),
    ],
)
def test_fixed_sizes_cover_every_choice(assumptions, formula, status):
    step = step_of(assumptions, formula)
    result = decide(step)
    assert result.status == status
    assert all(confirm(step, candidate).verdict is Verdict.REFUTED for candidate in result.candidates)


def test_a_shadowed_state_is_not_shown():
    step = step_of("begin; choose s : state; v(s) = 0", "v(s) = 1")
    shown = describe(step, quick_search(step).assignment).values
    assert [name for name in shown if name.startswith("s")] == ["s_0", "s_1", "s_2", "s"]
