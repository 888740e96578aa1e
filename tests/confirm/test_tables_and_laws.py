"""The sympy route with actions, indicators, unknown functions and laws."""

from dataclasses import replace

import pytest

import etd_sym
from etd_sym.confirm import quantities, route
from etd_sym.confirm.instances import truth_at
from etd_sym.confirm.route import Confirmer
from etd_sym.explaining.argument import TRIANGLE, Argument, Citation, Ground, LawInstance
from etd_sym.explaining.explainer import Explainer
from etd_sym.prove.search import Prover
from etd_sym.sample.sampling import generic_at, witnesses
from etd_sym.tex.document import read_text

TABLES = r"let s, t : state; let a : action; let P(t \mid s, a) : distribution over t; let r(s, a) : real"
POLICIES = TABLES + r"; let p : policy; let m : deterministic policy"
REALS = "let x, y : real"
FUNCTION = REALS + "; let f(x) : real for x"

# Each true claim, and one beside it that is false.
PAIRS = [
    (POLICIES, r"\sum_{a, t} p(a \mid s) P(t \mid s, a) = 1", r"\sum_{a, t} P(t \mid s, a) = 1"),
    (POLICIES, r"r(s, m(s))^2 = \sum_a m(a \mid s) r(s, a)^2", r"p(a \mid s)^2 = p(a \mid s)"),
    (POLICIES, r"m(a \mid s)^2 = m(a \mid s)", r"m(a \mid s) m(a \mid t) = m(a \mid s)"),
    (
        POLICIES + r"; assume m(s) \in \arg\max_a r(s, a)",
        r"r(s, m(s)) = \max_a r(s, a)",
        r"r(s, m(s)) = \min_a r(s, a)",
    ),
    (
        TABLES + r"; choose u : state; choose b : action; assume b \in \arg\max_a r(u, a)",
        r"r(u, b) = \max_a r(u, a)",
        r"r(s, b) = \max_a r(s, a)",
    ),
    (TABLES, r"\sum_t \mathbb{1}\{t = s\} r(t, a) = r(s, a)", r"\sum_t \mathbb{1}\{t \ne s\} r(t, a) = r(s, a)"),
    (REALS, r"\mathbb{1}\{x > 0\} x = \max(x, 0)", r"\mathbb{1}\{x > 0\} + \mathbb{1}\{x < 0\} = 1"),
    (FUNCTION, "f(x + y) = f(y + x)", "f(x) + f(y) = f(y + x) + f(0)"),
    (FUNCTION, "f(x) - f(x) = 0", "f(3 x) - 3 f(x) = f(0) - 3 f(0)"),
    (REALS + "; let f(x) : positive real for x", "f(y) > 0", r"f(y) \ge f(x)"),
    ("let x : positive real; let y : real; let f(x) : positive real for x", "f(x + 1) > 0", "f(y) > 0"),
]


def confirm(step, argument=None):
    return Confirmer(generic_at).confirm(step, lambda: argument)


@pytest.fixture(params=["estimates", "no estimates"])
def _with_or_without_estimates(request, monkeypatch):
    monkeypatch.setattr(route, "FIRST_BUDGET", 30_000)
    if request.param == "no estimates":
        for module in (quantities.__name__, "etd_sym.confirm.polynomials", "etd_sym.confirm.cases"):
            monkeypatch.setattr(f"{module}.ROUNDING", 10)


@pytest.mark.parametrize(("directives", "claim"), [pair[:2] for pair in PAIRS])
def test_what_is_true_is_confirmed(step_of, directives, claim):
    assert confirm(step_of(directives, claim)).words.startswith("confirmed")


@pytest.mark.usefixtures("_with_or_without_estimates")
@pytest.mark.parametrize(("directives", "claim"), [pair[::2] for pair in PAIRS])
def test_what_is_false_is_not(step_of, directives, claim):
    assert confirm(step_of(directives, claim)).words.startswith("not confirmed")


def test_it_starts_from_two_actions(step_of):
    assert confirm(step_of(*PAIRS[0][:2])).words.startswith("confirmed at 2 states (2 actions) and 3 states (2 actions")


@pytest.mark.parametrize(
    "text",
    [
        r"use mdp; claim a : \|T u - T v\|_\infty \le \gamma \|u - v\|_\infty",
        TABLES + r"; let q : vector(S \times A); claim a : \|q + r\|_\infty \le \|q\|_\infty + \|r\|_\infty",
        r"let u, v, w, z : vector; let F(u) : vector for u"
        r"; assume 2 \|F u - F v\|_\infty \le \|u - v\|_\infty for all u, v"
        r"; assume F z = z; claim a : \|w - z\|_\infty \le 2 \|F w - w\|_\infty",
    ],
    ids=["contraction", "pairs", "law"],
)
def test_an_argument_is_followed(text):
    source = "".join(f"% etd: {line}\n" for line in text.split(";"))
    (step,) = etd_sym.check(source, all_routes=True, jobs=1).steps
    assert step.routes["sympy"].startswith("confirmed") and not step.contradiction


def by_its_law(step, value, law=None):
    law = law or step.context.laws[0]
    return Argument(step.relation, Ground.ASSUMED, instance=LawInstance(law, {law.variables[0]: value}))


@pytest.mark.usefixtures("_with_or_without_estimates")
def test_a_law_serves_only_where_it_is_assumed_and_its_premise_holds(step_of):
    law = FUNCTION + r"; assume x \ge 0 \implies f(x) \ge x for all x"
    good, bad = step_of(law + r"; assume y \ge 0", r"f(y) \ge y"), step_of(law, r"f(y) \ge y")
    y = good.relation.right
    assert confirm(good, by_its_law(good, y)).sizes
    assert not confirm(good).sizes
    assert not confirm(bad, by_its_law(bad, y)).sizes
    lawless = replace(good, context=replace(good.context, laws=()))
    assert not confirm(lawless, by_its_law(lawless, y, good.context.laws[0])).sizes


def test_a_cited_step_does_not_bring_its_law_along():
    lines = [*FUNCTION.split(";"), "begin", r"assume f(x) \ge 0 for all x", r"claim a : f(y) \ge 0", "end"]
    document = read_text("".join(f"% etd: {line}\n" for line in [*lines, r"claim b : f(y) \ge 0"]))
    cited, step = (claim.steps[0] for claim in document.claims)
    argument = Explainer(Prover(document.claims)).argument(cited)
    citation = Citation(cited, {}, {}, (), lambda: argument)
    assert confirm(cited, argument).sizes
    assert not confirm(step, Argument(step.relation, Ground.CITED, citation=citation)).sizes


@pytest.mark.usefixtures("_with_or_without_estimates")
@pytest.mark.parametrize(
    ("ground", "reason", "claim"),
    [
        (Ground.ATTAINED, "", r"\max(x, y) \le x^2 + 1"),
        (Ground.BOTH_SIGNS, "", r"|x| \le x^2 + x + 1 - y^2"),
        (Ground.UNWRITTEN, TRIANGLE, r"|x + y| \le |x| + y"),
        (Ground.UNWRITTEN, TRIANGLE, r"|x y| \le y |x|"),
    ],
)
def test_one_case_is_not_taken_for_all(step_of, ground, reason, claim):
    step, fact = step_of(REALS, claim), step_of(REALS, r"x \le x^2 + 1").relation
    square = step_of(REALS, r"0 = (x - \frac{1}{2})^2 + \frac{3}{4}").relation.right
    facts = (Argument(fact, Ground.GAP, summands=(square,)),)
    assert not confirm(step, Argument(step.relation, ground, reason, facts)).sizes


@pytest.mark.parametrize(
    ("directives", "claim"),
    [(FUNCTION, "f(x) = f(x) + 1"), (REALS + r"; assume y x^2 \ge 0 for all x", "y = y + 1")],
    ids=["trial formula", "law"],
)
def test_no_numbers_show_a_step_false_that_rests_on_more(step_of, directives, claim):
    step = step_of(directives, claim)
    assert {truth_at(step, values) for values in witnesses(step.context)} == {"cannot tell"}


def test_an_indicator_at_numbers(step_of):
    step = step_of("let x : positive real", r"\mathbb{1}\{x > 0\} = 0")
    assert truth_at(step, witnesses(step.context)[0]) == "false"
