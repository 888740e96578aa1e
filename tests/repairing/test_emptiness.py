import pytest

from etd_sym.repairing.assumptions import Assumption
from etd_sym.repairing.emptiness import cancels_in_a_script, is_degenerate, restates, says_nothing
from etd_sym.repairing.repair import formula_of
from etd_sym.repairing.samples import samples_for, values_at

NAMES = r"let x, y : real; let u, v : vector; let P : stochastic matrix; let s, s' : state; define w = v"


@pytest.mark.parametrize(
    ("written", "edited", "is_empty"),
    [
        ("x = y", r"x \ne y", True),
        ("x y + 1 = 1 + y y", "x y + 1 = 1 + y x", True),
        (r"\|P v\| \le \|v\|", r"\|I v\| \le \|w\|", True),
        (r"\|u - v\| \le |x|", r"\|v - v\| \le |x|", True),
        (r"|x| \le y^2", r"-|x| \le y^2", True),
        (r"|x| + y \le x^2 + y", r"-|x| + y \le x^2 + y", True),
        (r"y \le x + \|v\|", r"x \le x + \|v\|", True),
        (r"v \le u + |v|", r"P P^0 u \le P u + |v|", True),
        (r"\|(I - P) v\| \le |x|", r"\|(I - P) \mathbf{1}\| \le |x|", True),
        (r"\max_{s'} v(s') = v(s)", r"\max_{s'} v(s) = v(s)", True),
        (r"x \ge x + \|v\|", r"x \le x + \|v\|", False),
        ("x (y + 1) = x y + 1", "x (y + 1) = x y + x", False),
        (r"x^2 > 0", r"x^2 \ge 0", False),
        (r"(I - P) v + P v + v = 0", r"(I - P) v + P v - v = 0", False),
        (r"\max_s v(s) - \min_s v(s) = 0", r"\max_s v(s) - \max_s v(s) = 0", True),
        (r"x y = 0", r"z x y = 0", True),
        (r"\sum_{i=k}^k x = 0", r"\sum_{i=k+1}^k x = 0", True),
        ("x - (y + 1) = x - y + 1", "x - (y + 1) = x - y - 1", False),
        (r"\|u - v - v\| = \|u\|", r"\|u - v + v\| = \|u\|", False),
        (r"\|u - v - v\| \le \|u\|", r"\|u - v + v\| \le \|u\|", True),
        ("P v + u - v = P v", "P v + u - u = P v", True),
        (r"\min_{s'} v(s') y^2 \ge v(s) y y", r"\min_{s'} v(s) y^2 \ge v(s) y y", True),
    ],
)
def test_an_edit_that_says_nothing(step_of, written, edited, is_empty):
    step = step_of(f"{NAMES}; let k : time; define z = 0", written)
    assert says_nothing(step.source.relation(edited)[0], step.relation, samples_for(step)) == is_empty


@pytest.mark.parametrize(("exponent", "cancels"), [("k - k", True), ("k - j", False)])
def test_a_time_that_cancels(step_of, exponent, cancels):
    step = step_of("let x : positive real; let j, k : time", f"x^{{{exponent}}} = 1")
    assert cancels_in_a_script(formula_of(step)) == cancels


@pytest.mark.parametrize(
    ("conclusion", "assumption", "is_the_same"),
    [
        (r"2 x - 2 y \le 0", r"x \le y", True),
        (r"x \le 2", r"0 \le x < 1", True),
        (r"w(s) \ge 0", "v > 0", True),
        (r"\sum_s v(s) P(s, s') = v(s')", r"v^\top P = v^\top", True),
        (r"x \le y + \|v\|", r"x \le y", True),
        (r"P v \ge 0", r"v \ge 0", False),
        (r"x^2 \le x", r"0 \le x \le 1", False),
    ],
)
def test_an_assumption_that_is_the_conclusion(step_of, conclusion, assumption, is_the_same):
    step = step_of(NAMES, conclusion)
    assert restates(Assumption(assumption).added_to(step, step.source)[1], step.relation) == is_the_same


@pytest.mark.parametrize(
    ("given", "assumption", "leaves_little"),
    [
        (r"x \le 1", r"x \ge 1", True),
        (r"x \le y", r"y \le x", True),
        (r"x \le 1", "x > 1", True),
        (r"v \ge 0", r"v \le 0", True),
        (r"\|v\|_1 = S", r"\|v\|_\infty = S, v(s) = v(s')", True),
        (r"x \le 1", r"x \ge 0", False),
    ],
)
def test_an_assumption_that_leaves_only_degenerate_values(step_of, given, assumption, leaves_little):
    step = step_of(f"{NAMES}; assume {given}", r"x y \|v\| \le 1")
    narrowed, assumed = Assumption(assumption).added_to(step, step.source)
    assert is_degenerate(step, assumed, samples_for(step), samples_for(narrowed)) == leaves_little


@pytest.mark.parametrize(("assumption", "is_settled"), [(r"v \le 0", True), (r"v \le \mathbf{1}", False)])
def test_an_assumption_after_which_signs_settle_it(step_of, assumption, is_settled):
    step = step_of(NAMES, r"(P v)(s) \le 1 + x^2")
    narrowed, assumed = Assumption(assumption).added_to(step, step.source)
    assert is_degenerate(step, assumed, samples_for(step), samples_for(narrowed)) == is_settled


def test_a_sequence_of_which_nothing_is_assumed_varies_at_the_samples(step_of):
    step = step_of("let k : time; let x_k : real", "x_{k+1} - x_k = 0")
    assert len(set(values_at(samples_for(step), step.relation.left))) > 3
