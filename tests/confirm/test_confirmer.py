"""The sympy route confirms what is true, and nothing false, whatever hints and estimates it is given."""

from fractions import Fraction

import pytest

from etd_sym.confirm import quantities, route
from etd_sym.confirm.instances import truth_at
from etd_sym.confirm.route import Confirmer
from etd_sym.explaining.argument import Argument, Citation, Ground
from etd_sym.sample.sampling import generic_at
from etd_sym.terms import Array, Assignment

REALS = "let x, y : real"
CHAIN = r"let P : stochastic matrix; let d : positive distribution; let v : vector; let g : real; assume 0 \le g < 1"
GRAM = r"let w : positive vector; define G = (A \operatorname{diag}(w) A^\top)^{-1}"
LIMIT = r"let x, g : real; assume 0 < x < 1; assume 0 \le g < 1"
ZERO = r"let d : distribution; let w : positive vector; assume \min_s d(s) = 0"

# Each true claim, and one beside it that is false or has no value somewhere.
PAIRS = [
    (CHAIN, r"(I - g P)^{-1} \mathbf{1} = \frac{1}{1 - g} \mathbf{1}", r"(I - g P)^{-1} v = \frac{1}{1 - g} v"),
    (CHAIN, r"(I - g P)^{-1} \ge I", r"(I - g P)^{-1} > 0"),
    (CHAIN, r"P^\top d \ge 0", r"P^\top d > 0"),
    (CHAIN, "P d > 0", r"P d \le d"),
    (CHAIN, r"\min_s d(s) > 0", r"\min_s v(s)^2 > 0"),
    (CHAIN, r"\max_s v(s) \ge \min_s v(s)", r"\max_s v(s) > \min_s v(s)"),
    (CHAIN, r"\sqrt{g} < 1", r"g < \sqrt{g}"),
    (CHAIN, r"\sum_{t=0}^\infty (g P)^t = (I - g P)^{-1}", r"\sum_{t=0}^\infty (2 g P)^t = (I - 2 g P)^{-1}"),
    (CHAIN + r"; assume d^\top P = d^\top", r"d^\top P P v = d^\top v", r"P d = d"),
    (REALS, r"\sqrt{x^2} = |x|", r"\sqrt{x^2} = x"),
    (REALS, r"|x y| = |x| |y|", r"|x + y| = |x| + |y|"),
    (REALS, r"|x| \ge x", r"|x| > x"),
    (REALS, r"x^2 + y^2 \ge 2 x y", r"x^2 + y^2 > 2 x y"),
    (REALS, r"x^2 + 1 \ne 0", r"x^2 + y^2 \ne 0"),
    (REALS, r"\max(x, y) \ge x", r"\max(x, y) = x"),
    (CHAIN, r"\max(g, g^2) = g", r"\max(g, 3 g^2) = g"),
    (CHAIN, r"\min_s \frac{1}{d(s)} \ge 1", r"\min_s \frac{1}{d(s)} \ge 2"),
    (CHAIN + r"; let c : real; assume v = c \mathbf{1}", "P v = v", "P v = d"),
    (REALS + "; assume x < -1", r"\frac{1}{x} < 0", r"\frac{1}{x} < -1"),
    (REALS + r"; assume 2 < x \le 3", r"(x - 2)(3 - x) \ge 0", "(x - 2)(3 - x) > 0"),
    ("let A : substochastic matrix", r"A A \mathbf{1} \le \mathbf{1}", r"A \mathbf{1} = \mathbf{1}"),
    (r"let A : full row rank matrix(n, S); " + GRAM, "G = G^\\top", "G = G G"),
    (LIMIT, r"\lim_{x \to 0} \frac{g^2}{x + g} = g", r"\lim_{x \to 0} \frac{g}{x + g} = 1"),
    (LIMIT, r"\lim_{x \to 0} \frac{x^2}{x} = 0", r"\lim_{x \to 0} \frac{g x}{x + g x^2} = 0"),
    (ZERO, r"\min_s \frac{d(s)}{w(s)} = 0", r"\max_s \frac{d(s)}{w(s)} = 0"),
    ("let v : vector; let s : state", r"v(s) \le \max_t v(t)", r"v(s) = \max_t v(t)"),
]


def confirm(step, argument=None):
    return Confirmer(generic_at).confirm(step, lambda: argument)


@pytest.fixture(params=["estimates", "no estimates"])
def _with_or_without_estimates(request, monkeypatch):
    """Estimates turn most false claims away early. The algebra must do so on its own."""
    if request.param == "no estimates":
        monkeypatch.setattr(quantities, "ROUNDING", 10)
        monkeypatch.setattr("etd_sym.confirm.polynomials.ROUNDING", 10)


@pytest.fixture(autouse=True)
def _small_budgets(monkeypatch):
    monkeypatch.setattr(route, "FIRST_BUDGET", 30_000)
    monkeypatch.setattr(route, "FURTHER_BUDGET", 5_000)


@pytest.mark.parametrize(("directives", "claim"), [pair[:2] for pair in PAIRS])
def test_what_is_true_is_confirmed(step_of, directives, claim):
    words = confirm(step_of(directives, claim)).words
    assert words.startswith("confirmed") and "wherever" not in words


@pytest.mark.usefixtures("_with_or_without_estimates")
@pytest.mark.parametrize(("directives", "claim"), [pair[::2] for pair in PAIRS])
def test_what_is_false_is_not(step_of, directives, claim):
    assert confirm(step_of(directives, claim)).words.startswith("not confirmed")


@pytest.mark.parametrize(
    ("directives", "claim", "words"),
    [
        (CHAIN, r"P \mathbf{1} = \mathbf{1}", "confirmed at 2 states and 3 states"),
        (CHAIN, r"\min_s d(s) + \max_s d(s) \le 1 + \min_s d(s)", "confirmed at 2 states and 3 states"),
        ("let v : vector", r"\mathbf{1}^\top \mathbf{1} v = 2 v", "confirmed at 2 states"),
        (CHAIN + r"; assume S \ge 3", "d > 0", "confirmed at 3 states"),
        (CHAIN + "; assume S = 4", "d > 0", "confirmed at 4 states"),
        ("let A : full row rank matrix(n, S); assume S = 3", "A = A", "confirmed at 3 states (n = 2; n = 3)"),
        (REALS, r"\frac{x}{x} = 1", "confirmed for all values, wherever the sides have a value"),
        (
            "let A : matrix(n, S); assume n = 1; assume S = 2; " + GRAM,
            r"G = G^\top",
            "confirmed at 2 states (n = 1), wherever the sides have a value",
        ),
        (
            REALS + "; assume x > 1; assume x < 0",
            "x = x",
            "not confirmed: no values were found that meet the assumptions",
        ),
    ],
)
def test_it_says_no_more_than_was_shown(step_of, directives, claim, words):
    assert confirm(step_of(directives, claim)).words == words


def test_a_wrong_identity_planted_in_the_paper_is_not_confirmed(step_of):
    right, wrong = (
        step_of("use etd", rf"P_\pi^\lambda \mathbf{{1}} = {each} \mathbf{{1}}") for each in (r"\beta", r"\gamma")
    )
    assert confirm(right).sizes and not confirm(wrong).sizes


def test_a_budget_that_runs_out_is_no_confirmation(step_of):
    step = step_of("let A, B : matrix", "(A B)^{9} A = A (B A)^{9}")
    assert confirm(step).words == "not confirmed: the polynomials grow too large, at 2 states"


def gap(step_of, claim, summand, multiplier="1"):
    step, parts = step_of(REALS, claim), step_of(REALS, f"{multiplier} = {summand}").relation
    return confirm(step, Argument(step.relation, Ground.GAP, multiplier=parts.left, summands=(parts.right,))).sizes


def test_a_gap_shows_what_sympy_does_not_see_alone(step_of):
    claim = r"2 x y \le 2 x^2 + y^2"
    assert not confirm(step_of(REALS, claim)).sizes
    assert gap(step_of, claim, "x^2 + (x - y)^2")


@pytest.mark.usefixtures("_with_or_without_estimates")
@pytest.mark.parametrize(
    "wrong",
    [
        (r"2 x y \le 2 x^2 + y^2", "x^2 + (x + y)^2"),
        (r"2 x y < 2 x^2 + y^2", "x^2 + (x - y)^2"),
        (r"0 \le x^2 + y^2 - 1", "x^2 + y^2 - 1"),
        (r"0 \le x", "x^2", "x"),
        (r"0 \le x^2 + y", "0", "0"),
        (r"0 < x^2", r"\frac{x^2}{x^2}", r"\frac{1}{x^2}"),
        (r"0 \le x", r"\sqrt{x}^2"),
    ],
    ids=["identity", "strictness", "summand", "multiplier", "zero multiplier", "no value", "no root"],
)
def test_a_wrong_gap_confirms_nothing(step_of, wrong):
    assert not gap(step_of, *wrong)


@pytest.mark.usefixtures("_with_or_without_estimates")
@pytest.mark.parametrize("ground", Ground)
def test_no_ground_is_taken_at_its_word(step_of, ground):
    step = step_of(REALS, r"y \le x^2 + y^2")
    assert not confirm(step, Argument(step.relation, ground, facts=(Argument(step.relation, Ground.ASSUMED),))).sizes


@pytest.mark.usefixtures("_with_or_without_estimates")
def test_squares_need_the_larger_side_nonnegative(step_of):
    for sign in ("", "-"):
        step = step_of(REALS, rf"0 \le {sign} x")
        assert not confirm(step, Argument(step.relation, Ground.SQUARES)).sizes


def test_an_argument_for_another_relation_confirms_nothing(step_of):
    true = step_of(REALS, r"0 \le x^2").relation
    assert not confirm(step_of(REALS, r"0 \le x^2 + y"), Argument(true, Ground.SIGN)).sizes


def cite(step_of, lemma_directives, lemma_claim, value, claim, summand="a^2 + (a - 1)^2"):
    lemma, step = step_of(lemma_directives, lemma_claim), step_of(REALS, claim)
    own = Argument(lemma.relation, Ground.GAP, summands=(step_of(lemma_directives, f"0 = {summand}").relation.right,))
    values = {lemma.context.symbols[0]: step_of(REALS, f"0 = {value}").relation.right}
    return confirm(
        step, Argument(step.relation, Ground.CITED, citation=Citation(lemma, values, {}, (), lambda: own))
    ).sizes


def test_an_instance_of_a_lemma_is_confirmed(step_of):
    claim = r"2 x y \le 2 (x y)^2 + 1"
    assert not confirm(step_of(REALS, claim)).sizes
    assert cite(step_of, "let a : real", r"2 a \le 2 a^2 + 1", "x y", claim)


@pytest.mark.usefixtures("_with_or_without_estimates")
@pytest.mark.parametrize(
    "wrong",
    [
        ("let a : real", r"2 a \le 2 a^2", "x", r"2 x \le 2 x^2"),
        ("let a : real", r"2 a \le 2 a^2 + 1", "x", r"2 y \le 2 x^2 + 1"),
        ("let a : real", r"0 \le a^2", "x", "0 < x^2"),
        (r"let a : real; assume a \ge 0", r"0 \le a", "x^2 + y", r"0 \le x^2 + y"),
        ("let a : positive real", "0 < a", "x^2", "0 < x^2"),
        ("let a : real", r"0 < \frac{1}{a^2} a^4", "x", "0 < x^2"),
    ],
    ids=["false lemma", "no instance", "strictness", "premise", "kind", "no value"],
)
def test_a_wrong_citation_confirms_nothing(step_of, wrong):
    assert not cite(step_of, *wrong)


def test_an_argument_that_cites_its_own_step_confirms_nothing(step_of):
    step = step_of(REALS, r"y \le x^2 + y^2")
    argument = Argument(step.relation, Ground.CITED, citation=Citation(step, {}, {}, (), lambda: argument))
    assert not confirm(step, argument).sizes


@pytest.mark.parametrize(
    ("claim", "x", "truth"),
    [
        (r"\sqrt{x} < 1.5", 2, "holds"),
        (r"\sqrt{x} < 1.4", 2, "false"),
        (r"x \ne 2", 2, "false"),
        (r"\frac{1}{x - 2} = 1", 2, "no value"),
        ("x > 0", -1, "cannot tell"),
    ],
)
def test_a_step_at_numbers(step_of, claim, x, truth):
    step = step_of("let x : positive real", claim)
    assert truth_at(step, Assignment({}, {step.context.symbols[0]: Array.scalar(Fraction(x))})) == truth
