"""Each rule is sound on edge models, and refuses each premise that it must refuse."""

from collections import Counter
from contextlib import suppress
from fractions import Fraction
from functools import cache
from random import Random

import pytest

from etd_sym.kernel import replay, rules
from etd_sym.kernel.atoms import apply, is_whole, symbol, symbols_in
from etd_sym.kernel.polynomial import DELTA, ONE, ZERO, Index, Rejected, constant, delta, entry
from etd_sym.kernel.recursions import Recursion
from etd_sym.kernel.rules import Fact, infer
from etd_sym.kernel.statements import Statement
from etd_sym.prove.search import Prover
from etd_sym.sample.sampling import witnesses
from etd_sym.terms import Array, Assignment, Context
from etd_sym.tex.document import read_text
from tests.kernel.semantics import Semantics
from tests.kernel.test_eigenvalues import OF_EIGENVALUES
from tests.random_terms import random_assignment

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


WITH_ACTIONS = r"""
% etd: let s, s' : state
% etd: let a : action
% etd: let \pi : policy
% etd: let g : deterministic policy
% etd: let p(s' \mid s, a) : distribution over s'
% etd: let q(s, a), h(s, a) : real
% etd: let x, y : vector
% etd: let c : real
% etd: let F(x) : vector for x
% etd: let f(x, c) : nonnegative real for x, c
% etd: claim mean : \sum_a \pi(a \mid s) q(s, a) \le \max_a q(s, a)
% etd: claim pairs : \|q + h\|_\infty \le \|q\|_\infty + \|h\|_\infty
% etd: claim action : q(s, g(s)) \ge \min_a q(s, a)
% etd: claim indicator : \mathbf{1}\{c > 0\} c \ge 0
% etd: claim kind : f(x + y, 2 c) \ge 0
% etd: assume x \le y \implies F(x) \le F(y) for all x, y
% etd: claim monotone : F(x) \le F(x + |y|)
"""


WITH_TIME = r"""
% etd: let x : real
% etd: let v : vector
% etd: let A : matrix
% etd: let n : natural
% etd: let k : time
% etd: let z_k : real
% etd: define T(v) = A v + \mathbf{1}
% etd: claim geometric : (1 - x) \sum_{k=0}^{n-1} x^k = 1 - x^n
% etd: claim telescope : \sum_{k=1}^{n} (z_k - z_{k-1}) = z_n - z_0
% etd: claim factors : \prod_{k=1}^{n} z_k^2 \ge 0
% etd: claim iterate : T^n v - T^n \mathbf{0} = A^n v
"""


@cache
def exercises(text):
    document = read_text(text)
    assert not document.errors
    prover = Prover(document.claims)
    return [(step, prover.find(step).certificate) for claim in document.claims for step in claim.steps]


def test_the_exercises_use_every_rule_that_has_no_models_of_its_own():
    every = exercises(EXERCISES) + exercises(WITH_ACTIONS) + exercises(WITH_TIME)
    used = {line[0] for _, certificate in every for line in certificate["lines"]}
    assert used | set(OF_EIGENVALUES) == {*rules.LOGIC, *rules.MATHEMATICS}


def test_every_fact_holds_on_edge_models_where_its_assumptions_do():
    checked = 0
    for step, certificate in exercises(EXERCISES):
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


@pytest.mark.parametrize("position", range(6))
def test_every_fact_of_the_exercises_with_actions_holds_for_arbitrary_functions(position):
    """Such a function breaks the laws, so it is enough that it meets them at the values that the proof takes."""
    (step, certificate), rng, checked = exercises(WITH_ACTIONS)[position], Random(0), 0
    facts = replay.Replayer().facts(certificate)
    instances = [fact for fact, line in zip(facts, certificate["lines"], strict=True) if line[0] == "specialise"]
    for sizes in [{"S": 1, "A": 1}, {"S": 1, "A": 2}, {"S": 2, "A": 1}, {"S": 2, "A": 2}] * 3:
        assignment = random_assignment(rng, step.context.symbols, step.context.states, sizes)
        semantics = Semantics(assignment, step.context.functions)

        def is_true(fact, holds=semantics.holds):
            return holds(fact.statement) or not all(map(holds, fact.assumptions))

        for fact in facts if all(map(is_true, instances)) else ():
            with suppress(KeyError, ValueError):  # a line of a standard lemma, about the lemma's own symbols
                assert is_true(fact), step.id
                checked += fact is facts[-1]
    assert checked >= 3


@pytest.mark.parametrize("position", range(4))
def test_every_fact_of_the_exercises_with_time_holds_where_its_assumptions_do(position, monkeypatch):
    """Every symbol of a proof gets a value, a whole one from -1. So an induction's hypothesis may well be false."""
    (step, certificate), rng, recursions, checked = exercises(WITH_TIME)[position], Random(0), [], Counter()
    monkeypatch.setattr(rules, "Recursion", lambda *parts: recursions.append(Recursion(*parts)) or recursions[-1])
    facts = replay.Replayer().facts(certificate)
    statements = [each for fact in facts for each in (fact.statement, *fact.assumptions)]
    symbols = sorted({atom for each in statements for atom in symbols_in(each.polynomial)})
    outer = Semantics(random_assignment(rng, step.context.symbols, (), {"S": 2}), step.relation.sides, recursions)
    for _ in range(12):
        semantics = outer.where(
            {atom: drawn(rng, atom) for atom in symbols if atom not in outer.symbols or is_whole(entry(atom))}
        )
        for fact, (rule, *_) in zip(facts, certificate["lines"], strict=True):
            hypotheses = [schema for schema in fact.schemas if not schema.is_definition]
            if all(map(semantics.holds, fact.assumptions)) and all(is_met(each, semantics) for each in hypotheses):
                assert semantics.holds(fact.statement), (step.id, rule)
                checked[rule] += 1
    assert checked["recursion"] > 5
    assert checked["induction"] > 0


def drawn(rng, atom):
    if is_whole(entry(atom)):
        return [rng.randint(-1, 3)]
    return [Fraction(rng.randint(-4, 4), 2) for _ in range(2 ** len(atom.slots))]


def is_met(hypothesis, semantics):
    earlier = (semantics.where({rules.EARLIER: [time]}) for time in range(-2, 6))
    return all(each.holds(hypothesis.conclusion) for each in earlier if all(map(each.holds, hypothesis.premises)))


@pytest.mark.parametrize("value", [-2, 0, Fraction(1, 3)])
def test_the_laws_of_the_step_hold_on_each_side_of_zero_and_fix_its_value(value):
    semantics = Semantics(Assignment({}, {}))
    laws = [fact.statement for fact in infer("step", [], [constant(value)])]
    assert all(map(semantics.holds, laws))
    wrong, right = Semantics(Assignment({}, {})), semantics.atom
    wrong.atom = lambda atom, at: 1 - right(atom, at) if atom.operation == "step" else right(atom, at)
    assert not all(map(wrong.holds, laws))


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
