"""The times at which a claim or an assumption holds."""

import pytest

from etd_sym.tex.printing import latex
from tests.tex.course import checked, error_of, read, step_of

OUTER = step_of("c = c").context


def premises_of(formula, *directives):
    step = step_of(formula, *directives)
    return [latex(each) for each in step.context.assumptions if each not in OUTER.assumptions]


def laws_of(*directives):
    laws = step_of("c = c", *directives).context.laws
    return {latex(law).replace(r"\quad ", "") for law in laws if law not in OUTER.laws}


@pytest.mark.parametrize(
    ("ending", "premises"),
    [
        (r"\quad k \ge 1", [r"k \ge 1"]),
        (r", \quad k \ge 1.", [r"k \ge 1"]),
        (r"\qquad (k > 0)", ["k > 0"]),
        (r"\quad \text{for any integer $k \ge 1$}", [r"k \ge 1"]),
        (r", \quad \forall s \in \mathcal{S}, k \ge 1", [r"k \ge 1"]),
        (r", \quad k = 1, 2, \ldots", [r"k \ge 1"]),
        (r"\quad \text{for all } k = 1, 2, ...", [r"k \ge 1"]),
        (r", \quad k = 0, 1, \dots, H-1", [r"k \le H - 1"]),
        (r", \quad k = H, \dots, 1", [r"k \ge 1", r"k \le H"]),
        (r"\quad \forall k \in \{1, \dots, H\}", [r"k \ge 1", r"k \le H"]),
        (r"\quad \text{if } k < t \le H", ["k < t", r"t \le H"]),
        (r"\quad \text{by Lemma 2, for } k \ge 1", [r"k \ge 1"]),
        (r", \quad \forall k \ge 0", []),
        (r"\quad \text{since } k \ge 1", []),
    ],
)
def test_a_closing_condition_is_a_premise(ending, premises):
    assert premises_of(f"x_k = 0 {ending}") == premises


def test_a_condition_is_not_listed_as_dropped():
    assert step_of(r"x_k = 0 \quad \text{for } k \ge 1").dropped == ()
    assert step_of(r"x_k = 0 \quad \text{by Lemma 2, for } k \ge 1").dropped


def test_for_restricts_a_check_and_a_claim():
    assert premises_of("x_h = 0", "check it for h < H") == ["h < H"]
    (claim,) = read(r"claim it : V_h(s) = 0 for all s \in \mathcal{S} and h < H").claims
    assert latex(claim.steps[0].context.assumptions[-1]) == "h < H"


def test_for_says_what_a_bracketed_range_is():
    formula = r"x_h = 0, \quad \forall h \in [H]"
    assert premises_of(formula, "check it for h < H") == ["h < H"]
    assert premises_of(formula, r"check it for 1 \le h \le H") == [r"1 \le h", r"h \le H"]
    assert "from 0 or from 1" in error_of(formula, r"check it for h \le H")


def test_a_range_of_times_beside_a_premise_is_not_taken_for_one_time():
    summed = r"\text{If } x_k \ge 0, k = 0, \dots, H, \text{ then } \sum_{k=0}^H x_k \ge 0"
    assert "at one `k`, or at all" in error_of(summed, "check", "premises 1")
    later = r"x_k \ge 0 \implies \forall i \ge k : x_i \ge 0"
    assert premises_of(later, "check", "premises 1") == [r"i \ge k", r"x_k \ge 0"]


def test_a_premise_speaks_of_one_time():
    document = read(r"claim it : x_k \ge 0 \implies x_{k+1} \ge 0", "premises 1")
    context = document.claims[0].steps[0].context
    assert (latex(context.assumptions[-1]), context.laws) == (r"x_k \ge 0", OUTER.laws)


@pytest.mark.parametrize(
    ("assumption", "laws"),
    [
        ("x_{k+1} = c x_k", {r"\forall k: x_{k+1} = c x_k"}),
        (r"x_k = x_{k-1} for k \ge 1", {r"\forall k: k \ge 1 \implies x_k = x_{k-1}"}),
        (r"x_k = x_{k-1} \quad k \ge 1", {r"\forall k: k \ge 1 \implies x_k = x_{k-1}"}),
        (r"x_H = 0, x_h = x_{h+1}, h < H", {r"\forall h: h < H \implies x_h = x_{h+1}"}),
        (r"x_t \le x_k for k \le t", {r"\forall t, k: k \le t \implies x_t \le x_k"}),
        (r"\sum_{i=1}^t x_{i-1} \ge 0", {r"\forall t: \sum_{i=1}^t x_{i-1} \ge 0"}),
        (r"\sum_{t=0}^H x_t \ge 0", set()),
        (
            r"x_k = 0, \alpha_k = 0 for 2 \le H \le k",
            {rf"\forall k: 2 \le H \text{{ and }} H \le k \implies {name}_k = 0" for name in ("x", r"\alpha")},
        ),
    ],
)
def test_an_assumption_holds_at_every_time_that_it_leaves_open(assumption, laws):
    assert laws_of(f"assume {assumption}") == laws


def test_a_bare_assume_takes_a_condition():
    document = read(r"assume for k \ge 1", formula="x_k = x_{k-1} \\end{align}\n% etd: check\n\\begin{align} c = c")
    assert r"k \ge 1 \implies x_k = x_{k-1}" in " ".join(map(latex, document.claims[0].steps[0].context.laws))


@pytest.mark.parametrize("quantity", [r"\lim_{t \to \infty} x_t", r"\limsup_{t \to \infty} x_t", "x_{tik}"])
def test_a_time_that_is_bound_or_in_a_word_is_no_hole(quantity):
    assert laws_of(f"let {quantity} : real", f"assume {quantity} = c") == set()


@pytest.mark.parametrize(
    ("directives", "words"),
    [
        (["assume x_k = x_{k-1}"], r"`for k \ge 1`"),
        ([r"assume x_k = x_{k-2} for k \ge 1"], r"`for k \ge 2`"),
        (["assume V_k = T^{k-1} v"], r"`for k \ge 1`"),
        (["assume x_{H-1} = 0"], r"`assume H \ge 1`"),
        (["assume x_{H-h} = 0"], "negative"),
        ([r"assume \sum_{i=0}^t x_{i-1} = 0"], "negative"),
        (["define y_k = x_{k-1}", "assume y_k = 0"], r"`for k \ge 1`"),
        ([r"assume \alpha_t = \frac{1}{t}"], r"`for t \ge 1`"),
        ([r"assume \alpha_t = \frac{1}{c \sqrt{t}}"], r"`for t \ge 1`"),
        ([r"assume \alpha_t = t^{-2}"], r"`for t \ge 1`"),
        ([r"assume k \ge 1"], "holds at every time"),
        ([r"assume x_k = 0 for k < 0"], "no time meets"),
        ([r"assume x_H = 0 for H \ge 1"], "one unknown"),
        ([r"assume x_k = 0, \quad k \ge 1 / c"], "linear inequalities"),
        ([r"assume x_k = 0 for k = 0, H"], "list of times"),
        ([r"assume x_k = 0 for k = 0 and k = H"], "list of times"),
        ([r"assume x_H = 0, x_k = c for 2 \le H \le k"], "not clear whether the conditions"),
        ([r"assume \forall i < k : x_i \le c \implies x_k \le c"], "may cover the premise"),
        ([r"assume \text{If } x_k \ge 0, \forall k, \text{ then } \alpha_k \ge 0"], "may cover the premise"),
        ([r"assume \forall k \ge 0 : x_k \ge 0 \implies c \ge 0"], "may cover the premise"),
        ([r"assume \text{If } x_k \ge 0, k = 0, \dots, H, \text{ then } c \ge 0"], "at one `k`, or at all"),
    ],
)
def test_an_assumption_that_cannot_hold_as_written_is_an_error(directives, words):
    assert words in error_of("c = c", *directives)


def test_what_is_assumed_of_the_naturals_keeps_a_position_in_range():
    assert not checked("c = c", "assume H > N", "assume x_{H-N-1} = 0", "define y_k = x_{k-1}").errors


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        (r"x_k = 0 \quad \text{for } k = 1, 2", "list of times"),
        (r"x_k = 0, \quad k = 1, 2", "list of times"),
        (r"x_k = 0 \quad \text{for } k = 0 \text{ and } k = H", "list of times"),
        (r"x_k = 0 \quad \text{for } k = 0 \text{ and for } k \ge H", "list of times"),
        (r"x_k = 0 \quad \text{for } k \le 1 \text{ and for } k \ge H", "list of times"),
        (r"x_k &= 0 && \text{if } k \le H \\ &= c && \text{if } k \ge H", "a part of the formula"),
        (r"x_k = 0, \quad k = 0, \quad k = H", "list of times"),
        (r"x_k = 0 \quad \text{also for } k = 0", "one more time"),
        (r"x_k = 0, \text{ in particular for } k \ge H", "one more time"),
        (r"x_k = 0, \quad k = N, \dots, 10", "up or down"),
        (r"x_k = 0, \quad k = 2, 4, \dots", "by 1"),
        (r"x_k = 0, \quad k \ne 1", "linear inequalities"),
        (r"x_k = 0, \quad k \ge \frac{1}{c}", "linear inequalities"),
        (r"x_k = 0, \quad \forall k \in [H]", "from 0 or from 1"),
        (r"x_k = x_t \quad \forall k, t \ge 1", "two readings"),
        (r"x_k = 0 \quad \text{by Lemma 2 with } k = 0", "two readings"),
        (r"x_k = 0 \quad \text{taking } k = 0", "two readings"),
        (r"x_k = 0 \quad \text{for some } k \ge 1", "two readings"),
        (r"x_k = 0 \quad \text{for large } k", "not recognised"),
        (r"x_k \overset{k = 0}{=} 0", "a part of the formula"),
        (r"x_t &= 0 && (k = t - 1) \\ &= c", "a part of the formula"),
        (r"x_k = 0, \quad k \ge 1, \quad x_0 = 1", "a part of the formula"),
    ],
)
def test_a_condition_in_doubt_narrows_no_claim(formula, words):
    assert words in error_of(formula)
