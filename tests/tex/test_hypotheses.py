"""Hypotheses taken from the text, chains that go on, and a verdict for every step that can be read."""

import pytest

import etd_sym
from etd_sym.terms import free_indices
from etd_sym.tex.document import read_text
from etd_sym.tex.printing import latex
from tests.tex.helpers import DECLARATIONS, read, steps


def document_of(*lines):
    return read_text(DECLARATIONS + "\n".join("% etd: " + line[1:] if line[0] == "!" else line for line in lines))


def verdicts(*lines):
    text = DECLARATIONS + "\n".join("% etd: " + line for line in lines)
    return [step.verdict for step in etd_sym.check(text).steps]


def test_a_bare_assume_takes_the_next_formula():
    document = document_of("!assume", r"Let \[ 0 < x \le y . \tag{1} \]", "!claim a : y > 0")
    assert [*map(latex, document.claims[0].steps[0].context.assumptions[2:])] == ["0 < x", r"x \le y"]
    assert document.unchecked_displays == 0


@pytest.mark.parametrize(
    "lines", [("!assume", "$z > 0$"), ("!assume",), ("!assume", r"$> 0$"), ("!assume x : vector",)]
)
def test_no_claim_is_checked_after_a_hypothesis_is_lost(lines):
    assert document_of(*lines, "!claim a : y > 0").claims[0].steps == ()


@pytest.mark.parametrize(
    ("assumption", "claim"),
    [
        ("A : stochastic matrix", r"\|A v\|_\infty \le \|v\|_\infty"),
        ("x, y : positive real", "x y > 0"),
        ("w : distribution", r"\mathbf{1}^\top P^\top w = 1"),
        ("A : full column rank matrix", r"(A^\top A)^{-1} A^\top A = I"),
    ],
)
def test_a_kind_can_be_assumed(assumption, claim):
    assert verdicts("define w = u - v", f"assume {assumption}", f"claim a : {claim}") == ["proved"]
    assert verdicts("define w = u - v", f"claim a : {claim}") != ["proved"]


@pytest.mark.parametrize(
    ("formula", "count", "premises"),
    [
        (r"u \ge v \implies P u \ge P v", 1, [r"u \ge v"]),
        (r"\text{If } u \ge v, \text{ then } P u \ge P v", 1, [r"u \ge v"]),
        (r"\text{If $x > 0$ and $u \ge v$, then $P u \ge P v$.}", 2, ["x > 0", r"u \ge v"]),
        (r"u &= P u \\ &\ge P v", 1, ["u = P u"]),
    ],
)
def test_premises_get_no_verdict(formula, count, premises):
    document = read(formula, f"premises {count}")
    (step,) = document.claims[0].steps
    assert (step.id, latex(step.relation), step.continues) == ("claim-1.1", r"P u \ge P v", False)
    assert [*map(latex, step.premises)] == premises
    assert step.context.assumptions[2:] == step.premises
    assert document.warnings == ()


def test_premises_hold_for_their_own_claim_only():
    assert verdicts(r"claim a : x > 0 \implies x^3 > 0", "premises 1", "claim b : x^3 > 0") == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        (r"v(s) \ge 0 \implies v(s)^3 \ge 0", "proved"),
        (r"u(s) \ge v(s) \implies (P u)(s) \ge (P v)(s)", "refuted"),
        (r"v(s) \ge 0 \text{ in every state} \implies v \ge 0", "proved"),
        (r"u(s) \ge v(s) \ \forall s \implies (P u)(s) \ge (P v)(s)", "proved"),
    ],
)
def test_in_a_premise_an_index_has_one_value_unless_it_is_quantified_there(formula, verdict):
    assert verdicts(f"claim a : {formula}", "premises 1") == [verdict]


def test_entrywise_speaks_of_its_own_premise():
    claim = r"claim a : v(s) = 0 \text{ and } u \ge 0 \text{ entrywise} \implies v = 0"
    assert verdicts(claim, "premises 2") == ["refuted"]


def test_the_assumptions_still_hold_in_every_state():
    (step,) = read(r"v(s) > 0 \implies u(s) > 0", "assume u(s) > v(s)", "premises 1").claims[0].steps
    assert [free_indices(each.left)[0].chosen for each in (*step.context.assumptions[2:], step.relation)] == [0, 1, 1]


@pytest.mark.parametrize(
    ("formula", "directive", "message"),
    [
        (r"x > 0 \implies y > 0", "premises 2", "nothing to check"),
        (r"x > 0 \implies y > 0", "premises one", "needs a number"),
        (r"z > 0 \implies y > 0", "premises 1", "not declared"),
        (r"\text{If } 0 < x < 1, \text{ then } y > 0", "premises 1", "inside the hypothesis"),
        (r"\forall s: v(s) > 0 \implies v > 0", "premises 1", "two readings"),
        (r"v(s) \ge 0 \implies \forall s: v(s)^3 \ge 0", "premises 1", "two readings"),
        (r"x > 0 \implies |x| = x \\ x < 0 \text{ gives } |x| = -x", "premises 1", "one implication"),
        (r"\forall v: A v = 0 \implies A = 0", "premises 1", "two readings"),
        (r"A v = 0 \tag{for all $v$} \\ \implies A = 0", "premises 1", "two readings"),
        (r"x > 1 &\implies x^2 > 1 \\ x > 0 &\implies x^2 \ge x", "premises 1", "one implication"),
        (r"v \ge 0 \ \forall v \implies y > 0", "premises 1", "not for every value"),
        (r"x > 0 \quad (\gamma < 1), \quad a > 0 \implies y > 0 = b", "premises 2", "whether"),
    ],
)
def test_premises_that_are_in_doubt_cost_the_claim(formula, directive, message):
    document = read(formula, directive)
    assert message in document.errors[0].message
    assert document.claims[0].steps == ()


@pytest.mark.parametrize("lines", [["!premise 1"], ["$y$", "!premises 1"], ["!premises 1", "!premises 1"]])
def test_a_claim_is_not_checked_without_its_premises(lines):
    assert document_of(r"!claim a : x > 0 \implies y > 0", *lines).claims[0].steps == ()


def test_a_formula_carries_on_from_the_claim_before_it():
    document = document_of(r"!claim a : x > 0 \implies y \le a", "!premises 1", "!check b", r"\[ \le b = 1 \]")
    first, second = document.claims[1].steps
    assert [latex(first.relation), latex(second.relation), *map(latex, first.premises)] == [
        r"a \le b",
        "b = 1",
        "x > 0",
    ]
    assert (document.errors, document.warnings) == ((), ())


@pytest.mark.parametrize(
    ("before", "left"),
    [
        ([], []),
        ([r"!claim a : x = y \text{ if } x > 0"], []),
        (["!begin", "!let z : real", "!claim a : x = z", "!end"], []),
        ([r"!claim a : x = \log y"], ["b.2"]),
    ],
)
def test_it_carries_on_only_from_what_was_read(before, left):
    document = document_of(*before, r"!claim b : \le b = 1")
    assert "carries on" in document.errors[-1].message
    assert [step.id for step in document.claims[-1].steps] == left


@pytest.mark.parametrize("between", [[r"\[ = a \]"], ["!define", r"\[ f = a \]"]])
def test_carrying_on_past_another_display_draws_a_warning(between):
    (warning,) = document_of("!claim a : x = y", *between, "!check", r"\[ \le b \]").warnings
    assert "in between" in warning.message


@pytest.mark.parametrize(
    ("lines", "warns"),
    [
        (("!assume", "Let $x > 0$ and $y > 0$.", "!claim a : x = x"), True),
        (("!check", r"Since $x^2 \ge 0$, we have \[ x = y \]"), True),
        (("!check", r"For $\gamma < 1$ and any $y$ as in Theorem~2.1, \[ x = y \]"), True),
        (("!assume", r"Let $v(s) = 0$ for $s \in T$.", "!claim a : x = x"), True),
        (("!check", "$$x = y$$ $$+ 1$$"), True),
        (("!check", r"So $x^2 \ge 0$. Next, \[ x = y \]"), False),
    ],
)
def test_a_directive_takes_one_formula_of_a_sentence(lines, warns):
    assert ["takes only" in warning.message for warning in document_of(*lines).warnings] == [True] * warns


def test_an_environment_that_wraps_comment_hides_its_directives():
    lines = (
        r"\newenvironment{old}{\comment}{\endcomment} \begin{old}",
        "!assume x > 0",
        r"\end{old}",
        "!claim a : x > 0",
    )
    assert len(document_of(*lines).claims[0].steps[0].context.assumptions) == 2


def test_multline_is_one_chain():
    (error,) = document_of("!check", r"\begin{multline} x = (a - b) \\ (a + b) = y \end{multline}").errors
    assert "two readings" in error.message


def test_dots_between_signs():
    assert steps(r"x \ge \dots \ge y > \cdots = a") == [r"x \ge y", "y > a"]
    assert read(r"x \ge \dots \le y").claims[0].steps == ()


def test_below_infinity_means_having_a_value():
    assert steps(r"x \le y < \infty") == [r"x \le y", r"y < \infty"]
    claims = [r"claim a : \frac{1}{1 - \gamma} < \infty", r"claim b : \infty > \frac{1}{x}"]
    assert verdicts(*claims) == ["proved", "undefined"]
    assert read(r"x < \infty = y").claims[0].steps == ()


@pytest.mark.parametrize(
    "side",
    [
        r"\log x",
        r"\int_0^1 t \, dt",
        r"\mathbb{E}[x | y]",
        "x^23",
        r"\KL(x)",
        "v",
        r"\begin{cases} 1 & x > 0 \end{cases}",
    ],
)
def test_a_side_that_cannot_be_read_costs_only_its_steps(side):
    document = read(rf"a = b \le {side} = x \le y")
    assert [(step.id, step.continues) for step in document.claims[0].steps] == [
        ("claim-1.1", False),
        ("claim-1.4", False),
    ]
    assert {error.claim for error in document.errors} == {"claim-1"}


@pytest.mark.parametrize(
    "joint", [r"\vee", r"\lor", r"\iff", r"\Longleftrightarrow", r"\unknown", r"\mathrm{xor}", ":"]
)
def test_what_may_join_two_statements_costs_all_steps(joint):
    assert read(rf"0 \le x \le 1 {joint} y \le 0 = b").claims[0].steps == ()


def test_expect_error_speaks_of_the_whole_claim():
    document = read(r"a = b \le \log x", "expect error")
    assert (document.claims[0].steps, [error.expected for error in document.errors]) == ((), [True])
