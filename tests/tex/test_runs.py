"""The spellings of an expectation over a run, and what is refused. test_runs_oracle.py holds the values."""

from pathlib import Path

import pytest

import etd_sym
from etd_sym.terms import subterms
from etd_sym.tex.document import read_text
from etd_sym.tex.printing import latex
from etd_sym.tex.runs.nodes import Provisional

MDP = [
    r"let s, s' : state",
    r"let a : action",
    r"let P(s' \mid s, a) : distribution over s'",
    r"let r(s, a) : real",
    r"let \pi, b : policy",
    r"let \mu : distribution",
    r"let v : vector",
    r"let \gamma, \lambda : nonnegative real",
    r"assume \gamma < 1",
    r"let t, k : time",
    r"let n : natural",
]
RUN = [
    r"let S_t, A_t : trajectory of P",
    r"define R_{t+1} = r(S_t, A_t)",
    r"define G_t = \sum_{k=0}^\infty \gamma^k R_{t+k+1}",
    r"define \rho_t = \frac{\pi(A_t \mid S_t)}{b(A_t \mid S_t)}",
]
FROM_MU = [r"let S_t, A_t : trajectory of P from \mu", *RUN[1:]]


def text_of(relation, directives):
    return "".join(f"% etd: {line}\n" for line in [*MDP, *directives, f"claim c : {relation}"])


def read_as(formula, directives=RUN):
    document = read_text(text_of(f"{formula} = 0", directives))
    assert document.errors == ()
    left = document.claims[0].steps[0].relation.left
    assert not any(isinstance(each, Provisional) for each in subterms(left))
    return latex(left)


def refusal(formula, directives=RUN):
    return read_text(text_of(f"{formula} = 0", directives)).errors[0].message


@pytest.mark.parametrize(
    "formula",
    [
        r"\mathbb{E}_\pi[G_0 \mid S_0 = s]",
        r"\mathbb{E}^\pi \left[ G_0 \,\middle|\, S_0\!=\!s \right]",
        r"\mathbb{E}_s^\pi\{G_0\}",
        r"E_{\pi, s} G_0",
        r"\mathbb{E}_{\tau \sim \pi \mid S_0 = s}[G_0]",
        r"\underset{\tau \sim \pi}{\mathrm{E}}[G_0 | S_0 = s]",
        r"\mathbb{E}[G_0 \mid S_0 = s; \pi]",
        r"\mathbb{E}[G_0 \mid S_0 = s, A_{0:\infty} \sim \pi]",
        r"\mathbb{E}_{A_t \sim \pi(\cdot \mid S_t), S_{t+1} \sim P(\cdot \mid S_t, A_t)}[G_0 \mid S_0 = s]",
    ],
)
def test_the_spellings_of_one_expectation(formula):
    assert read_as(formula) == r"\mathbb{E}_\pi[G_0 \mid S_0 = s]"


@pytest.mark.parametrize("head", [r"\mathbb{E}_\pi", r"\mathbb{E}_{\tau \sim \pi}", r"E_{S_0, A_0, \dots \sim \pi}"])
def test_a_missing_condition_is_the_declared_start(head):
    assert read_as(f"{head}[G_0]", FROM_MU) == r"\mathbb{E}_\pi[G_0 \mid S_0 \sim \mu]"


@pytest.mark.parametrize(
    "formula",
    [
        r"\Pr_\pi(S_k = s', A_k = a \mid S_0 = s)",
        r"\mathbb{P}_s^\pi[S_k = s', A_k = a]",
        r"P(S_k = s', A_k = a | S_0 = s, \pi)",
    ],
)
def test_the_spellings_of_one_probability(formula):
    assert read_as(formula) == r"\Pr_\pi(S_k = s', A_k = a \mid S_0 = s)"


@pytest.mark.parametrize(
    ("formula", "directives"),
    [
        (r"\mathbb{E}[R_{t+1} + \gamma v(S_{t+1}) \mid S_t = s, A_t = a]", []),
        (r"\mathbb{E}_\pi[R_{t+1} + \gamma R_{t+2} + \gamma^2 R_{t+3} + \cdots \mid S_t = s]", []),
        (r"\mathbb{E}_{\pi_k}[G_t \mid S_t = s]", [r"let \pi_k : policy"]),
        (r"\mathbb{E}_\pi[J(\tau) \mid S_0 = s]", [r"define J(\tau) = G_0"]),
        (r"\mathbb{E}_\pi[R_n \mid S_0 = s]", [r"assume n \ge 1"]),
        (
            r"\mathbb{E}_\pi[v(Y_1) \mid Y_0 = s]",
            [r"let W_a(s, s') : distribution over s'", "let Y_t, B_t : trajectory of W"],
        ),
    ],
)
def test_it_is_shown_as_it_was_written(formula, directives):
    assert read_as(formula, [*RUN, *directives]) == formula


def test_a_lone_bar_beside_a_norm_is_the_condition():
    assert read_as(r"\mathbb{E}_\pi[\|R_1 v\| | S_0 = s]") == r"\mathbb{E}_\pi[\|R_1 v\| \mid S_0 = s]"


NOT_LOCAL = "at a few times that differ by fixed numbers"
NO_SUCH_CONDITION = "a run starts from"


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        (r"\mathbb{E}_\pi[R_t \mid S_t = s]", "from before the time `t`"),
        (r"\mathbb{E}_\pi[v(S_k) \mid S_t = s]", "from before the time `t`"),
        (r"\mathbb{E}_\pi[\sum_{k=0}^n v(S_k) \mid S_1 = s]", "from before the time `1`"),
        (r"\mathbb{E}_\pi[G_0 \mid S_1 = s]", "from before the time `1`"),
        (r"\Pr_\pi(S_0 = s' \mid S_1 = s)", "from before the time `1`"),
        (r"\mathbb{E}_\pi[\sum_{k=0}^\infty \gamma^k v(S_{t-k}) \mid S_0 = s]", "goes back in time"),
        (r"\mathbb{E}_\pi[R_t \mid S_{t-1} = s]", "may be negative"),
        (r"\mathbb{E}_\pi[G_t^2 \mid S_t = s]", NOT_LOCAL),
        (r"\mathbb{E}_b[\rho_t G_t \mid S_t = s]", NOT_LOCAL),
        (r"\mathbb{E}_\pi[v(S_0) v(S_n) \mid S_0 = s]", NOT_LOCAL),
        (r"\mathbb{E}_b[\prod_{k=0}^n \rho_k \mid S_0 = s]", NOT_LOCAL),
        (r"\mathbb{E}_\pi[\max(G_0, 0) \mid S_0 = s]", NOT_LOCAL),
        (r"\mathbb{E}_\pi[\sum_{k=0}^\infty v(S_k)^k \mid S_0 = s]", NOT_LOCAL),
        (r"\mathbb{E}_\pi[R_1 R_2 R_3 R_4 R_5 R_6 R_7 R_8 R_9 \mid S_0 = s]", "of 8 times"),
        (r"\mathbb{E}_\pi[\sum_{k=0}^\infty k \gamma^k v(S_k) \mid S_0 = s]", "may stand in the exponent of a number"),
        (r"\mathbb{E}_\pi[\sum_{k=0}^\infty (\gamma^k + \lambda^k) v(S_k) \mid S_0 = s]", "plainly below 1"),
        (r"\sum_{k=0}^\infty \sum_s \lambda^k \mathbb{E}_\pi[v(S_k) \mid S_0 = s]", "plainly below 1"),
        (r"\sum_{k=0}^\infty \gamma^k \mathbb{E}_\pi[v(S_k) \mid S_0 = s]^2", "may stand in the exponent of a number"),
        (r"\mathbb{E}_b[\sum_{k=0}^\infty \gamma^k \rho_k \mid S_0 = s]", "runs of probability 0"),
        (r"\mathbb{E}_\pi[R_1 + \gamma R_2 + \gamma^2 R_4 + \cdots \mid S_0 = s]", "dots leave terms out"),
        (r"\mathbb{E}_\pi[R_1 + \gamma R_2 + \gamma R_3 + \cdots \mid S_0 = s]", "dots leave terms out"),
        ("v(S_t)", "only under an expectation"),
        ("G_t", "only under an expectation"),
        (r"\mathbb{E}_{s \sim \mu}[v(s) R_1]", "only under an expectation"),
        (r"\mathbb{E}_\pi[G_t \mid S_t]", "only under an expectation"),
        (r"\mathbb{E}_\pi[S_1 \mid S_0 = s]", "can only index an entry"),
        (r"\mathbb{E}_\pi[R_{t+1} \mid \mathcal{F}_t]", "filtration"),
        (r"\mathbb{E}_\pi[G_0 \mid S_0 = s, S_1 = s']", NO_SUCH_CONDITION),
        (r"\mathbb{E}_\pi[G_0 \mid A_0 = a]", NO_SUCH_CONDITION),
        (r"\mathbb{E}_\pi[G_0 \mid S_0 = s, A_1 = a]", NO_SUCH_CONDITION),
        (r"\mathbb{E}_\pi[G_0 \mid S_0 \sim \mu, A_0 = a]", NO_SUCH_CONDITION),
        (r"\mathbb{E}_\pi[G_0 \mid S_0 \ne s]", NO_SUCH_CONDITION),
        (r"\mathbb{E}_\pi[G_0 \mid S_0 = s, R_1 > 0]", NO_SUCH_CONDITION),
        (r"\mathbb{E}_\pi[G_0]", "does not say where the run starts"),
        (r"\mathbb{E}[G_0 \mid S_0 = s]", "names no policy"),
        (r"\mathbb{E}_\pi^b[G_0 \mid S_0 = s]", "one policy"),
        (r"\mathbb{E}[G_t \mid S_t = s, A_t \sim \pi]", "the first action, or all"),
        (r"\mathbb{E}[G_t \mid S_t = s, A_{t+1:\infty} \sim \pi]", "first action that is not given"),
        (r"\Pr_\pi(S_1 = s, S_2 = s' \mid S_0 = s)", "an event is"),
        (r"\Pr_\pi(S_1 \ne s \mid S_0 = s)", "an event is"),
        (r"\Pr_\pi(S_1 = S_2 \mid S_0 = s)", "an event is"),
        (r"\Pr_\pi(G_0 > 0 \mid S_0 = s)", "probabilities are not supported"),
    ],
)
def test_refusals(formula, message):
    assert message in refusal(formula)


@pytest.mark.parametrize(
    ("formula", "directives", "message"),
    [
        (r"\mathbb{E}_{\pi_t}[\sum_{t=0}^n R_{t+1} \mid S_0 = s]", [r"let \pi_t : policy"], "one policy throughout"),
        (r"\mathbb{E}_{\pi_t}[G_t \mid S_t = s]", [r"let \pi_t : policy"], "one policy throughout"),
        (
            r"\mathbb{E}_\pi[v(X_1) \mid S_0 = s]",
            ["let M : stochastic matrix", "let X_t : trajectory of M"],
            "another run",
        ),
        (r"\mathbb{E}_\pi[v(S_1) \mid S_0 = s]", ["let S_1 : state"], "two readings"),
        ("0", ["let X_t : trajectory"], "trajectory of P"),
        ("0", ["let X_t : trajectory of P"], "do not fit"),
        ("0", ["let X, Y : trajectory of P"], "with a time"),
        ("0", ["let X_t, X_t : trajectory of P"], "different names"),
        ("0", [r"let X_t, Y_t : trajectory of P from \gamma"], "a distribution over its states"),
        ("0", ["let M_t : stochastic matrix", "let X_t : trajectory of M_t"], "no index and no time"),
    ],
)
def test_refusals_of_names_and_declarations(formula, directives, message):
    assert message in refusal(formula, [*RUN, *directives])


def test_the_declared_start_is_not_taken_for_an_inner_expectation():
    inner = r"\mathbb{E}_\pi[\mathbb{E}_\pi[R_2]]"
    assert "does not say where the run starts" in refusal(inner, FROM_MU)


def test_a_restriction_says_which_time_is_the_later():
    assert not read_text(text_of(r"\mathbb{E}_\pi[v(S_k) \mid S_t = s] = 0 for k \ge t", RUN)).errors


@pytest.mark.parametrize(("factor", "verdict"), [(r"\gamma", "proved"), (r"\gamma^2", "refuted")])
def test_the_bellman_equation_gets_its_verdict(factor, verdict):
    relation = rf"\mathbb{{E}}_\pi[G_t \mid S_t = s] = \mathbb{{E}}_\pi[R_{{t+1}} + {factor} G_{{t+1}} \mid S_t = s]"
    assert [step.verdict for step in etd_sym.check(text_of(relation, RUN)).steps] == [verdict]


def test_the_example_of_the_manual_is_proved():
    page = (Path(__file__).parents[2] / "docs" / "runs.md").read_text(encoding="utf-8")
    example = page.split("```latex\n")[1].split("```")[0]
    assert [step.verdict for step in etd_sym.check(example).steps] == ["proved", "proved"]


@pytest.mark.parametrize(
    "formula",
    [
        r"\mathbb{E}_{\pi_t}[\sum_{t=0}^2 R_{t+1} \mid S_0 = s]",
        r"\sum_{t=0}^2 \mathbb{E}_{\pi_t}[R_{t+1} \mid S_0 = s]",
        r"\mathbb{E}_{A_k \sim \pi_k(\cdot \mid S_k)}[G_t \mid S_t = s]",
        r"\mathbb{E}[R_1 + R_2 \mid S_0 = s, A_t \sim \pi_t(\cdot \mid S_t)]",
    ],
)
def test_a_policy_for_each_time_is_not_taken_for_one(formula):
    directives = [*RUN, r"let \pi_t : policy"]
    assert "the policy changes with" in refusal(formula, directives)
    assert read_as(r"\sum_{k=0}^2 \mathbb{E}_{\pi_k}[G_t \mid S_t = s]", directives)


UP_TO_A_HORIZON = [*RUN, "define D_t = v(S_t) for t < n"]


@pytest.mark.parametrize(("ending", "verdict"), [("for t < n", "proved"), ("", "undefined")])
def test_a_term_of_a_run_has_no_value_outside_its_definition(ending, verdict):
    text = text_of(rf"\mathbb{{E}}[D_t \mid S_t = s] = v(s) {ending}", UP_TO_A_HORIZON)
    assert [step.verdict for step in etd_sym.check(text).steps] == [verdict]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        (r"\mathbb{E}_\pi[\sum_{t=0}^n D_t \mid S_0 = s]", "has no value where"),
        (r"\mathbb{E}_\pi[\sum_{t=0}^\infty \gamma^t D_t \mid S_0 = s]", "has no value where"),
        (r"\sum_{t=0}^\infty \gamma^t \mathbb{E}_\pi[D_t \mid S_0 = s]", "has no value where"),
        (r"\mathbb{E}_\pi[\sum_{t=0}^\infty w_t R_{t+1} \mid S_0 = s]", "has no value where"),
        (r"\mathbb{E}_\pi[D_0 + \gamma D_1 + \gamma^2 D_2 + \cdots \mid S_0 = s]", "dots"),
    ],
)
def test_a_sum_over_a_run_stays_within_a_definition(formula, message):
    assert message in refusal(formula, [*UP_TO_A_HORIZON, r"define w_t = \gamma^t for t < n"])
    assert read_as(r"\mathbb{E}_\pi[\sum_{t=0}^{n-1} D_t \mid S_0 = s]", UP_TO_A_HORIZON)
