"""Words, labels and quantifiers beside a formula are dropped only where that cannot change what it claims."""

import pytest

from etd_sym.tex.printing import latex
from tests.tex.helpers import read, steps


@pytest.mark.parametrize(
    ("aside", "shown"),
    [
        (r"\quad \text{(Cauchy--Schwarz)}", "(Cauchy--Schwarz)"),
        (r"\quad \text{(triangle inequality)}", "(triangle inequality)"),
        (r"\quad \text{(geometric series)}", "(geometric series)"),
        (r"\quad \text{(change of measure)}", "(change of measure)"),
        (r"\quad \text{telescoping}", "telescoping"),
        (r"\quad \text{(taking norms on both sides)}", "(taking norms on both sides)"),
        (r"\quad \text{(the cross terms cancel)}", "(the cross terms cancel)"),
        (r"\quad \text{(rows of $P$ sum to $1$)}", "(rows of $P$ sum to 1)"),
        (r"\quad \text{by Eq.~\eqref{eq:a} in Section 2}", r"by Eq \ref{eq:a} in Section 2"),
        (r"\quad \text{since } x > 0 \text{ and } y > 0", "since $x > 0$ and $y > 0$"),
        (r"\quad \text{by Lemma 1 and } \gamma < 1", r"by Lemma 1 and $\gamma < 1$"),
        (r"\quad \text{($\gamma$ nonnegative)}", r"($\gamma$ nonnegative)"),
        (r"\text{ in every state}", "in every state"),
        (r"\quad \text{for all vectors } v", "for all vectors $v$"),
        (r", \quad u, v \in \mathbb{R}^S", r"$u$, $v \in \mathbb{R}^S$"),
        (r"\quad s \in \mathcal{S}", r"$s \in \mathcal{S}$"),
        (r"\quad \forall \gamma \in [0, 1)", r"for all $\gamma \in [0,1)$"),
        (r"\quad \text{($\gamma$-contraction)}", r"($\gamma$-contraction)"),
        (r"\quad \text{by Young's inequality with $c = 2$}", "by Young's inequality with $c = 2$"),
        (r"\quad \text{since $a, b \ge 0$}", r"since $a$, $b \ge 0$"),
        (r"\quad \text{(law of total probability)}", "(law of total probability)"),
        (r"\quad \text{by (3)--(5)}", "by (3)--(5)"),
        (r", \quad s = 1, \ldots, S", r"$s \in \{1,\dots,S\}$"),
        (r"\tag{TD($\lambda$)}", r"TD ($\lambda$)"),
        (r"\quad \text{(Sutton and Barto, 2018)}", "(Sutton and Barto, 2018)"),
        (r"\quad \text{(by the definition of $v$ in (3))}", "(by the definition of $v$ in (3))"),
        (r"\quad \text{(since the inverse exists)}", "(since the inverse exists)"),
        (r"\tag{bias}", "bias"),
        (r"&& [4, 7]", "[4,7]"),
        (r"\quad (ii).", "(ii)"),
        (r"\eqno(3-1)", "(3-1)"),
        (r"\tag{Bellman optimality}", "Bellman optimality"),
    ],
)
def test_what_is_dropped_is_listed(aside, shown):
    document = read(f"x = y {aside}")
    assert (document.errors, document.warnings) == ((), ())
    (step,) = document.claims[0].steps
    assert step.dropped == (shown,)


@pytest.mark.parametrize(
    "aside",
    [
        r"\quad \text{($A$ invertible)}",
        r"\quad \text{($A$ is stochastic)}",
        r"\quad (x \text{ nonnegative})",
        r"\quad \text{($v$ is stationary)}",
        r"\quad \text{(rows of $A$ sum to one)}",
        r"\quad \text{(on-policy)}",
        r"\quad \text{(symmetric case)}",
        r"\quad \text{(Jensen, roughly)}",
        r"\quad \text{in some state}",
        r"\quad \text{in the first state}",
        r"\quad \text{by Jensen on $[0, 1]$}",
        r"\quad \text{by Jensen ($x > 0$)}",
        r"\quad \text{by Lemma 1, and} \quad x^2 \le -1",
        r"\quad \text{by Lemma 1 } x^2 \le -1",
        r"\quad \text{by Lemma 1 $x$ is positive}",
        r"\quad \text{since } x > 0, \quad y > 0",
        r"\quad \text{since } x > 0 \quad y > 0",
        r"\quad \text{since $x > 0$, we have $y > 0$}",
        r"\quad \text{(taking $x$ positive)}",
        r"\quad \text{(substituting $x = 0$)}",
        r"\quad \text{by Jensen} - a",
        r"\quad a \quad \text{(Jensen)}",
        r"\, \text{(Bellman error)}",
        r"+ \text{(geometric series)} + a",
        r"\quad \text{if} \\ a = b",
        r"\quad \text{if } \gamma < 1 \text{ and} \\ a = b",
        r"\quad \text{or} \quad a = b",
        r"\intertext{where} a = b",
        r"\intertext{and if $x > 0$, then} a = b",
        r"\tag{for $x \ge 1$}",
        r"\tag{symmetric}",
        r"\overset{x > 0}{=} a",
        r"=^{x > 0} a",
        r"\overset{\text{a.s.}}{=} a",
        r"+ \underbrace{a}_{\text{if } x > 0}",
        r"= \text{(i)} + a",
        r"\\ \text{(i)} &\le a",
        r"\\ \text{and by the triangle inequality } |x + y| &\ge |x|",
        r", \quad \text{and by the Bellman equation } v = P v",
        r"\\ \text{Since $P$ is stochastic } x^2 < 0",
        r"\quad \text{definition of } P \quad x",
        r"\quad \text{on the diagonal}",
        r"\quad \text{in the last step}",
        r"\quad \text{for the last state } s",
        r"\ne a \quad \text{componentwise}",
        r"\quad \text{(PSD)}",
        r"\quad \text{(strict inequality)}",
        r"\, \mathrm{Complexity}(A) - 1",
        r"\, (\mathrm{sparsity})",
        r"\quad \text{as } x \downarrow 0",
        r"\quad \text{as $x$ vanishes}",
        r"\quad \text{as soon as } x \ge 1",
        r"\quad \text{by assumption, and similarly for } a",
        r"\quad \text{since $a > 0$ [on $[0, 1]$]}",
        r"\quad \text{by Lemma 2 with $x = 1$}",
        r"\quad \text{where } \gamma \in [0, 1]",
        r"\stackrel{\sim}{=} a",
        r"\quad \text{and the reverse inequality}",
        r"\quad \forall \gamma",
        r"\quad \forall \gamma \in [0, 2)",
        r"\quad \forall x, \gamma < 1",
        r"\quad \forall P \in \mathbb{R}^{S \times S}",
        r", \quad x \in [0, 1]",
    ],
)
def test_what_may_change_the_claim_costs_every_step(aside):
    document = read(f"b = x = y {aside}")
    assert document.errors
    assert document.claims[0].steps == ()


@pytest.mark.parametrize(
    "opening",
    [
        r"(3) \qquad",
        r"(3) \;",
        r"\text{(i)} \quad",
        r"\text{Hence }",
        r"\text{By Jensen, }",
        r"\text{Since } x > 0, \quad",
        r"\forall s \quad",
        r"\forall s \in \mathcal{S}, \ ",
        r"\text{For every state $s$, }",
        r"\text{for all } u, v \colon",
    ],
)
def test_an_aside_may_open_the_formula(opening):
    assert steps(f"{opening} v(s) = u(s)") == ["v(s) = u(s)"]


def test_each_aside_is_listed_at_its_own_step():
    document = read(r"x &\overset{(a)}{=} y \\ &\le a && \text{by Jensen} \intertext{and so} b &= 1 \tag{4}")
    assert [step.dropped for step in document.claims[0].steps] == [("(a)",), ("by Jensen",), ("and so", "4")]


@pytest.mark.parametrize(
    "formula",
    [r"x = \{\text{by linearity}\} = y", r"x &= \\ &= y", r"x = \text{(by Jensen)} \quad y", r"x = \dots = y"],
)
def test_two_signs_can_be_one_step(formula):
    assert steps(formula) == ["x = y"]


@pytest.mark.parametrize(
    "formula",
    [
        r"x &\le y \intertext{and} &-x \le y",
        r"x &\le y \\ \intertext{Similarly,} -x \le y",
        r"\MoveEqLeft x \\ &\le y \\ \MoveEqLeft -x \\ &\le y",
        r"x \le y, \quad \text{as a result } -x \le y",
        r"\text{Note that } x \le y, \text{ so } -x \le y",
    ],
)
def test_a_further_claim_is_checked(formula):
    assert steps(formula) == [r"x \le y", r"-x \le y"]


def test_a_range_may_not_be_wider_than_the_assumptions():
    narrow = ("assume 0 \\le x \\le 1", "assume x \\le 1/2")
    for aside in (r"\forall x \in [0, 1]", r"\text{for } 0 \le x \le 1", r"\forall x \ge 0", r"(x \in [0, 1])"):
        (error,) = read(rf"x \le y \quad {aside}", *narrow).errors
        assert "more values of `x`" in error.message
    assert steps(r"x \le y \quad \forall x \in [0, 1]", narrow[0])


@pytest.mark.parametrize(
    ("aside", "bounds"),
    [(r"\forall x", []), (r"\forall x \in [0, 1)", [r"0 \le x", "x < 1"]), (r"\text{for all } x < 1", ["x < 1"])],
)
def test_an_assumption_that_ranges_over_a_value_is_a_law(aside, bounds):
    (law,) = read("x = y", rf"assume y \le x \quad {aside}").claims[0].steps[0].context.laws
    assert (list(map(latex, law.variables)), list(map(latex, law.premises))) == (["x"], bounds)


def test_a_chosen_state_that_is_constrained_does_not_take_every_value():
    (error,) = read(r"v(t) = 0 \quad \forall t", "choose t : state", "assume v(t) = 0").errors
    assert "more values of `t`" in error.message
