"""Courses that are written by hand. Each that is refused differs in one place from one that is allowed."""

from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import prod
from random import Random

import pytest

from etd_sym import terms as t
from etd_sym.sample.budget import SECOND, Budget
from etd_sym.unroll.course import Course, Rank, Rule
from etd_sym.unroll.expansion import Place
from etd_sym.unroll.findings import examine
from etd_sym.unroll.forever import is_allowed

TIMES = "let k, i : time; let H : natural"
REALS = "let x_k, y_k : real"


def array(value):
    return t.Array.from_rows(value) if isinstance(value, list) else t.Array.scalar(Fraction(value))


def assuming(text):
    return "".join(f"; assume {each}" for each in text.split(";") if each)


@pytest.fixture
def written(step_of):
    """A step and a course. The sequences take turns in the order of their declarations."""

    def make(laws, rules, first=None, let=REALS, claim="1 = 1", **values):
        step = step_of(f"{TIMES}; {let}{assuming(laws)}", claim)
        context = step.context
        sequences = {each.sequence.name[0]: each.sequence for each in context.sequences}
        own = step_of(f"{TIMES}; {let}{assuming(rules)}").context.laws
        course = Course(
            {"S": 2, "A": 2},
            {each: array(values.get(each.name, 0)) for each in context.symbols},
            table={
                Place(sequences[name], (position,)): array(value)
                for name, terms in (first or {}).items()
                for position, value in enumerate(terms)
            },
            rules=tuple(Rule(law.conclusion.left, law, law.conclusion.right) for law in own),
            ranks={sequence: Rank(0, turn) for turn, sequence in enumerate(sequences.values())},
        )
        return step, course

    return make


def allowed(step, course):
    return is_allowed(course, step.context, Budget(3 * SECOND))


@pytest.fixture
def allows(written):
    return lambda *parts, **more: allowed(*written(*parts, **more))


@pytest.mark.parametrize(
    ("rule", "true", "false"),
    [
        ("x_k = k", r"x_k \ge 0", r"x_k \le 1000"),
        (r"x_k = \frac{1}{k+1}", "x_k > 0", "x_k > 1/1000"),
        ("x_k = (1/2)^k", r"x_k \le \frac{1}{k+1}", r"x_k \le \frac{1}{2k+1}"),
        ("x_k = 2^k", r"x_k \ge k + 1", r"x_k \ge 2k + 1"),
        ("x_k = (-1)^k", "x_k^2 = 1", r"x_k \ge 0"),
        ("x_k = (1/2)^k", r"x_k \ge (1/3)^k", r"1000 x_k \ge (2/3)^k"),
        ("x_k = (1/2)^k", "x_k^2 = (1/4)^k", "x_k^2 = (1/8)^k"),
        ("x_k = (1/2)^k", "2^k x_k = 1", "3^k x_k = 1"),
        ("x_k = 0^k", r"x_k = 0 for k \ge 1", "x_k = 0"),
        ("x_k = (1/2)^k", r"\sum_{i=0}^k x_i < 2", r"\sum_{i=0}^k x_i < 1.9999"),
        (r"x_k = \frac{1}{k+1}", r"\sum_{i=0}^k x_i > 0", r"\sum_{i=0}^k x_i < 100"),
        (r"x_k = \frac{1}{k+1}", r"\sum_{i=1}^k x_i \ge 0", r"\sum_{i=1}^k x_i > 0"),
        ("x_k = 1", r"\sum_{i=0}^k x_i = k + 1", r"\sum_{i=0}^k x_i = k"),
        ("x_k = 2", r"\prod_{i=1}^k x_i = 2^k", r"\prod_{i=0}^k x_i = 2^k"),
        ("x_k = k", r"x_i < x_k for i < k", r"x_i < x_k for i \le k"),
        ("x_k = k", r"x_k \le 50 for k \le 50", r"x_k \le 50 for k \le 51"),
        ("x_k = k", r"x_k \ge 9 \implies x_{k+1} \ge 10", r"x_k \ge 9 \implies x_{k+1} \ge 11"),
        ("x_k = k", r"\frac{1}{x_k + 50} \le 1", r"\frac{0}{x_k - 50} \le 1"),
        ("x_k = k", r"\sum_{i=0}^k \frac{1}{(x_i + 50)^2} \ge 0", r"\sum_{i=0}^k \frac{1}{(x_i - 50)^2} \ge 0"),
    ],
)
def test_a_law_must_hold_at_every_time(allows, rule, true, false):
    assert allows(true, rule, let="let x_k : real")
    assert not allows(false, rule, let="let x_k : real")


def test_a_law_is_shown_by_induction_and_not_from_itself(allows):
    rules, first = "x_{k+1} = x_k / 2 + 1; y_k = 0", {"x": [0]}
    assert allows("x_k < 2", rules, first)
    assert not allows("x_k < 1.999", rules, first)
    assert not allows("x_k < 2", rules, {"x": [2]})


def test_two_laws_do_not_show_each_other_at_one_time(allows):
    laws, first = r"x_k \le 100; y_k \le 100", {"x": [0], "y": [0]}
    assert allows(laws, "x_{k+1} = y_k; y_{k+1} = x_{k+1}", first)
    assert not allows(laws, "x_{k+1} = y_k + 1; y_{k+1} = x_{k+1}", first)
    assert not allows(laws, "x_{k+1} = y_{k+1}; y_{k+1} = x_{k+1}", first)


def test_a_term_is_not_made_from_a_later_one(allows):
    assert allows("", "x_{k+1} = x_k; y_k = 0", {"x": [0]})
    assert not allows("", "x_k = x_{k+1}; y_k = 0", {"x": [0]})
    assert not allows("", "x_k = x_5; y_k = 0", {"x": [0]})


def test_a_table_with_two_times_goes_backward_only_from_a_horizon(allows):
    let, rules = "let x_{k,i} : real", "x_{k,i} = x_{k,i+1} + k for i < H; x_{k,i} = 0"
    assert allows(r"x_{k,i} \le 3 k", rules, let=let, H=3)
    assert not allows(r"x_{k,i} \le 2 k + 50", rules, let=let, H=3)
    assert not allows("", "x_{k,i} = x_{k,i+1} + k", let=let)
    assert not allows("", "x_{k,0} = x_{k,1} + 1; x_{k,1} = x_{k,0}; x_{k,i} = 0", let=let)


def test_every_term_has_a_rule_and_a_value(allows):
    assert allows("", r"x_k = \frac{1}{y_k + 50}; y_k = k")
    assert not allows("", r"x_k = \frac{1}{y_k - 50}; y_k = k")
    assert not allows("", "x_k = 0")
    assert not allows("", "x_k = 0 for k < 50; y_k = 0")


def test_every_term_is_of_its_kind(allows):
    let = "let x_k : positive real"
    assert allows("", "x_{k+1} = x_k / 2", {"x": [50]}, let)
    assert not allows("", "x_{k+1} = x_k - 1", {"x": [50]}, let)
    assert not allows("", "x_k = 1", {"x": [1, 0]}, let)


def test_the_table_comes_before_the_rules(allows):
    assert allows("x_{k+1} = x_k", "x_k = 1; y_k = 0", {"x": [1, 1, 1]})
    assert not allows("x_{k+1} = x_k", "x_k = 1; y_k = 0", {"x": [1, 2, 1]})
    assert not allows("x_{k+1} = x_k", "x_k = 1; y_k = 0", {"x": [2, 2, 2]})
    assert allows(r"\sum_{i=0}^k x_i \le 3", "x_k = 0; y_k = 0", {"x": [1, 1, 1]})
    assert not allows(r"\sum_{i=0}^k x_i \le 2", "x_k = 0; y_k = 0", {"x": [1, 1, 1]})


def test_assumptions_with_no_time_are_checked_too(allows):
    assert allows("x_H = 7", "x_k = k; y_k = 0", H=7)
    assert not allows("x_H = 7", "x_k = k; y_k = 0", H=6)
    assert not allows("", "x_k = k; y_k = 0", H=Fraction(1, 2))


def test_an_invariant_must_itself_be_shown(written, step_of):
    def with_invariant(start, invariant):
        step, course = written(r"x_{k+1} \le x_k", "x_{k+1} = x_k^3; y_k = 0", {"x": [start]})
        return allowed(step, replace(course, invariants=step_of(f"{TIMES}; {REALS}; assume {invariant}").context.laws))

    assert with_invariant(Fraction(1, 2), r"0 \le x_k \le 1")
    assert not with_invariant(2, r"0 \le x_k \le 1")


def test_an_iterate_is_constant_only_once_it_rests(allows):
    def holds(law, image, start):
        return allows(law, "", let=f"let z : vector; define T(z) = {image}", z=[[start], [start]])

    assert holds(r"T^k(z) = 2 \mathbf{1}", r"z / 2 + \mathbf{1}", 2)
    assert not holds(r"T^k(z) \le 1.9999 \mathbf{1}", r"z / 2 + \mathbf{1}", 0)
    assert holds("T^k(z) = T^k(z)", r"z + \mathbf{1}", 0)
    assert not holds("T^k(z) = T^k(z)", r"z + \mathbf{1} + \frac{0}{\|z\|_1 - 50} z", 0)


def test_the_power_of_a_matrix_keeps_only_what_it_must(allows):
    def holds(law, rows):
        return allows(law, "", let="let M : matrix", M=[[Fraction(each, 4) for each in row] for row in rows])

    assert holds(r"M^k \mathbf{1} = \mathbf{1}", [[1, 3], [2, 2]])
    assert not holds(r"M^k \mathbf{1} = \mathbf{1}", [[1, 2], [2, 2]])
    assert not holds(r"M^k \ge 0", [[5, -1], [2, 2]])
    assert holds("M^{k+1} = (1/2)^k M", [[1, 1], [1, 1]])
    assert not holds("M^{k+1} = (1/2)^k M", [[1, 1], [1, 2]])
    assert not holds("M^k = 2 (1/2)^k M", [[1, 1], [1, 1]])


def test_a_policy_is_chosen_only_if_one_meets_the_law_at_every_time(written):
    def chooses(bound):
        let = "let s : state; let a : action; let q(s, a) : real; let p_k : policy"
        step, course = written(rf"\sum_a p_k(a \mid s) q(s, a) \ge {bound}", "", let=let, q=[[0], [50], [60], [0]])
        (law,) = step.context.laws
        target = next(each for each in t.subterms(*law.sides) if isinstance(each, t.At))
        return allowed(step, replace(course, rules=(Rule(target, law, None),)))

    assert chooses(r"\frac{50 k}{k + 1}")
    assert not chooses(r"\frac{51 k}{k + 1}")


def test_a_sequence_of_naturals_is_beyond_it(written):
    step, course = written("", "x_k = 1/2", let="let x_k : real")
    (term,) = step.context.sequences
    whole = replace(term, sequence=replace(term.sequence, kind=t.Kind.NATURAL))
    rule = replace(course.rules[0], target=replace(course.rules[0].target, sequence=whole.sequence))
    context = replace(step.context, sequences=(whole,))
    assert allowed(step, course)
    assert not allowed(replace(step, context=context), replace(course, rules=(rule,)))


def test_a_finding_is_at_the_times_of_its_course(written):
    def verdict(claim, time):
        found = examine(*written("", "x_k = k; y_k = 0", claim=claim, k=time))
        return found and (found.verdict, found.reason)

    assert verdict("x_k < 7", 6) is None
    assert verdict("x_k < 7", 7)[0] == "refuted"
    assert verdict("x_{k-1} < 7", 0) == ("undefined", "a negative position")


# In LaTeX and in Python. `x` is the list of the terms so far, and a, b and c are small fractions.
RULES = [
    ("x_{k+1} = a x_k + b", lambda x, k, a, b: a * x[k] + b),
    ("x_{k+1} = b a^k", lambda x, k, a, b: b * a**k),
    (r"x_{k+1} = a + \frac{b}{k+1}", lambda x, k, a, b: a + b / (k + 1)),
    (r"x_{k+1} = \max(a x_k, b)", lambda x, k, a, b: max(a * x[k], b)),
    ("x_{k+1} = a k + b", lambda x, k, a, b: a * k + b),
    (r"x_{k+1} = a \sum_{i=0}^k x_i", lambda x, k, a, b: a * sum(x[: k + 1])),
]
LAWS = [
    (r"x_k \le c", lambda x, k, c: x[k] <= c),
    (r"|x_{k+1}| \le c^k", lambda x, k, c: abs(x[k + 1]) <= c**k),
    (r"x_{k+1} \le c x_k", lambda x, k, c: x[k + 1] <= c * x[k]),
    (r"x_{k+2} \ge x_k - c", lambda x, k, c: x[k + 2] >= x[k] - c),
    (r"\sum_{i=0}^k x_i \le c", lambda x, k, c: sum(x[: k + 1]) <= c),
    (r"\sum_{i=0}^k c^i x_{k-i} \ge 0", lambda x, k, c: sum(c**i * x[k - i] for i in range(k + 1)) >= 0),
    (r"\prod_{i=1}^k x_i \ge c - 1", lambda x, k, c: prod(x[1 : k + 1]) >= c - 1),
    (r"x_i \le x_k + c for i < k", lambda x, k, c: all(x[i] <= x[k] + c for i in range(k))),
]


def test_what_is_allowed_holds_for_thirty_terms_that_are_worked_out_apart(written):
    rng, answers = Random(0), []
    for (rule, following), (law, holds) in list(product(RULES, LAWS)) * 3:
        a, b, c, start = (Fraction(rng.choice([-2, -1, 0, 1, 1, 2, 3, 4]), 2) for _ in range(4))
        x = [start]
        for k in range(32):
            x.append(following(x, k, a, b))
        step, course = written(law, rule, {"x": [start]}, "let a, b, c : real; let x_k : real", a=a, b=b, c=c)
        is_shown = is_allowed(course, step.context, Budget(SECOND / 5))
        assert not is_shown or all(holds(x, k, c) for k in range(30)), (rule, law, a, b, c, start)
        answers.append(is_shown)
    assert 20 < sum(answers) < len(answers) - 20
