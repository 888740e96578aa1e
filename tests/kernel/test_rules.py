"""Each rule is sound on edge models, and refuses each premise that it must refuse."""

from functools import cache

import pytest

from etd_sym.kernel import replay, rules
from etd_sym.kernel.atoms import apply, symbol
from etd_sym.kernel.polynomial import DELTA, ONE, ZERO, Index, Rejected, constant, delta, entry
from etd_sym.kernel.rules import Fact, infer
from etd_sym.kernel.statements import Statement
from etd_sym.prove.search import Prover
from etd_sym.sample.sampling import witnesses
from etd_sym.terms import Array, Assignment, Context
from etd_sym.tex.document import read_text
from tests.kernel.semantics import Semantics

EXERCISES = r"""
% etd: let \gamma : real
% etd: assume 0 \le \gamma < 1
% etd: let P : stochastic matrix
% etd: let d : positive distribution
% etd: let x, y, w : vector
% etd: let A : matrix
% etd: define N = (I - \gamma P)^{-1}
% etd: define f^\top = d^\top N
% etd: claim commute : N P = P N
% etd: claim kappa : \min_s \frac{d(s)}{f(s)} > 0
% etd: claim triangle : \|x + y\|_d \le \|x\|_d + \|y\|_d
% etd: claim sup : \|\gamma x\|_\infty = \gamma \|x\|_\infty
% etd: claim definite : (I + A^\top A)^{-1} (I + A^\top A) = I
% etd: claim signed : (I + \gamma P)^{-1} (I + \gamma P) = I
% etd: begin
% etd: assume P x = y
% etd: claim twins : \||P x| + x\|_1 = \||y| + x\|_1
% etd: end
% etd: choose s_0 : state
% etd: let s : state
% etd: assume x(s_0) \ge x(s)
% etd: assume y(s_0) > 0
% etd: claim largest : (P x)(s_0) \le x(s_0)
% etd: claim entry : \|y\|_\infty / y(s_0) \ge 1
"""


@cache
def exercises():
    document = read_text(EXERCISES)
    prover = Prover(document.claims)
    return [(step, prover.find(step).certificate) for claim in document.claims for step in claim.steps]


def test_the_exercises_use_every_rule():
    used = {line[0] for _, certificate in exercises() for line in certificate["lines"]}
    assert used == {*rules.LOGIC, *rules.MATHEMATICS}


def test_every_fact_holds_on_edge_models_where_its_assumptions_do():
    checked = 0
    for step, certificate in exercises():
        for assignment in small_models(step.context):
            semantics = Semantics(assignment)
            for fact in replay.Replayer().facts(certificate):
                try:
                    if all(map(semantics.holds, fact.assumptions)):
                        assert semantics.holds(fact.statement), step.id
                        checked += 1
                except (KeyError, ValueError):
                    continue  # a line of a standard lemma, about the lemma's own symbols
    assert checked > 2000


def small_models(context):
    """One and two states, gamma = 0 and zeros; also values that break the hypotheses, since facts hold there too."""
    allowed = [each for each in witnesses(context) if each.sizes["S"] <= 2]
    assert any(each.values[context.symbols[0]] == Array.scalar(0) for each in allowed)
    free = Context(tuple(type(s)(s.name, s.shape, serial=s.serial) for s in context.symbols), context.states)
    return allowed + [
        Assignment(each.sizes, dict(zip(context.symbols, map(each.values.get, free.symbols), strict=True)), each.states)
        for each in witnesses(free)
        if each.sizes["S"] <= 2
    ]


i, j = Index(False, "i", "S"), Index(False, "j", "S")
other_size, bound = Index(False, "i", "k"), Index(True, "0", "S")
X, V = symbol("x", []), symbol("v", ["S"])
x, y, v, A = entry(X), entry(symbol("y", [])), entry(V, i), entry(symbol("A", ["S", "S"]), i, j)
PARAMETER = Index(False, "parameter", "S")
ROWS = ONE - A.total(j)


def fact(sign, polynomial):
    return Fact(Statement(sign, polynomial), frozenset())


@pytest.mark.parametrize(
    ("rule", "premises", "arguments", "expected"),
    [
        ("add", [("=", x), (">=", y)], [], ">="),
        ("add", [(">", x), (">=", y)], [], ">"),
        ("multiply", [(">", x), (">=", y)], [], ">="),
        ("multiply", [(">", x), ("=", y)], [], "="),
        ("number", [], [ZERO], "="),
        ("square", [], [x], ">="),
        ("cancel", [(">=", x * y), (">", x)], [y], ">="),
        ("compare_squares", [(">", x), (">=", x * x - y * y)], [y], ">="),
        ("compare_squares", [(">=", x), ("=", x * x - y * y)], [y], ">="),
        ("total", [(">=", v)], [i], ">="),
    ],
)
def test_a_conclusion_is_no_stricter_than_its_premises_allow(rule, premises, arguments, expected):
    assert infer(rule, [fact(*each) for each in premises], arguments)[0].statement.sign == expected


@pytest.mark.parametrize(
    ("rule", "premises", "arguments"),
    [
        ("guess", [], []),
        ("assume", [], ["!=", x]),
        ("cases", [(">=", y), (">=", y)], [v]),
        ("cases", [(">=", y), (">", y)], [x]),
        ("instantiate", [(">=", x)], [[(X, v)], []]),
        ("instantiate", [(">=", x)], [[(DELTA, ONE)], []]),
        ("instantiate", [(">=", v - entry(symbol("w", ["k"]), other_size))], [[], [("k", "S")]]),
        ("instantiate", [(">=", x * v.rename({i: PARAMETER}))], [[(X, v.rename({i: PARAMETER}))], []]),
        ("congruence", [(">=", x - y)], ["abs", x]),
        ("congruence", [("=", v)], ["min", v]),
        ("number", [], [constant(-1)]),
        ("number", [], [x]),
        ("scale", [(">=", x)], [-ONE]),
        ("squeeze", [(">=", x), (">=", -y)], []),
        ("cancel", [("=", x * y), (">=", x)], [y]),
        ("cancel", [(">", x * y), (">", x)], [x]),
        ("compare_squares", [(">=", x), (">=", y * y - x * x)], [y]),
        ("rename", [(">=", v)], [[(i, other_size)]]),
        ("rename", [(">=", v)], [[(i, bound)]]),
        ("total", [(">=", v)], [i, i]),
        ("total", [(">=", v)], [bound]),
        ("positive_sum", [(">=", v), (">=", A), (">", A.total(i))], [i]),
        ("positive_sum", [(">", v), (">=", A), (">=", A.total(i))], [i]),
        ("positive_sum", [(">", v), (">=", A), (">", A.total(j))], [i]),
        ("reciprocal", [(">=", x * x)], [x]),
        ("minimum", [], [v, bound]),
        ("null_vector", [], [A, i, i]),
        ("null_vector", [], [A, other_size, j]),
        ("inverse", [("=", A - delta(i, j))], [A, A, i, j]),
        ("injective", [(">=", apply("null", A, i, j))], [A, i, j]),
        ("neumann", [("=", ZERO), (">=", A + A), (">", ONE), (">=", ROWS)], [A, i, j]),
        ("neumann", [("=", ZERO), ("=", ZERO), (">", ONE), (">", ROWS)], [A, i, j]),
        ("neumann", [("=", ZERO), (">=", A + A), (">", ONE), (">", ONE - A.total(i))], [A, i, j]),
        ("neumann", [("=", ZERO), (">=", A + A), (">=", ONE), (">", ROWS)], [A, i, j]),
        ("neumann", [("=", ZERO), (">=", A + A), (">", v), (">", v * ROWS)], [A, i, j]),
    ],
)
def test_a_rule_refuses(rule, premises, arguments):
    with pytest.raises(Rejected):
        infer(rule, [fact(*each) for each in premises], arguments)


def test_a_series_with_negative_terms_gives_no_sign():
    assert len(infer("neumann", [fact(">=", A + A), fact("=", ZERO), fact(">", ONE), fact(">", ROWS)], [-A, i, j])) == 2


def test_an_identity_matrix_is_square():
    with pytest.raises(Rejected):
        delta(i, other_size)


def test_assumptions_are_carried_along_until_they_are_proved():
    (supposed,) = infer("assume", [], [">", x])
    (doubled,) = infer("add", [supposed, supposed], [])
    assert doubled.assumptions == {Statement(">", x)}
    assert infer("discharge", [doubled, fact(">=", x)], [])[0].assumptions == doubled.assumptions
    assert infer("discharge", [doubled, fact(">", x)], [])[0].assumptions == set()
    assert infer("discharge", [doubled, supposed], [])[0].assumptions == doubled.assumptions
    assert infer("instantiate", [doubled], [[(X, y)], []])[0].assumptions == {Statement(">", y)}


def test_cases_close_only_the_two_that_cover_everything():
    def under(sign, polynomial):
        return Fact(Statement(">=", y), frozenset([Statement(sign, polynomial)]))

    assert not infer("cases", [under(">=", x), under(">", -x)], [x])[0].assumptions
    assert infer("cases", [under(">", x), under(">", -x)], [x])[0].assumptions == {Statement(">", x)}
