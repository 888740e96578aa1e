"""What the reader makes of an expectation over a run, against a sum over all paths."""

import random
from fractions import Fraction
from math import prod

import pytest

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.walk import NoValue
from etd_sym.terms import Array, Assignment
from etd_sym.tex.document import read_text
from etd_sym.unroll.expansion import Expander, symbol_at
from etd_sym.unroll.linear import Linear
from tests.tex.paths import ACTIONS, STATES, World

DECLARATIONS = r"""
let s, s' : state
let a, a' : action
let P(s' \mid s, a) : distribution over s'
let M : stochastic matrix
let \pi, b : policy
let \mu : distribution
let v, u : vector
let r(s, a) : real
let \phi(s) : vector(2)
let \gamma, \lambda : nonnegative real
assume \gamma < 1
assume \lambda < 1
let t, k : time
let n : natural
let S_t, A_t : trajectory of P
let X_t : trajectory of M
define R_{t+1} = r(S_t, A_t)
define G_t = \sum_{k=0}^\infty \gamma^k R_{t+k+1}
define \delta_t = R_{t+1} + \gamma v(S_{t+1}) - v(S_t)
define \rho_t = \frac{\pi(A_t \mid S_t)}{b(A_t \mid S_t)}
"""
COVERAGE = r"assume b(a \mid s) > 0"

# So small a discount that a few terms of a series pin it down: a wrong power of it, or a wrong time, shows.
GAMMA, LAMBDA = Fraction(1, 10**6), Fraction(1, 3)
TERMS = 4
TAIL = 10**3 * GAMMA**TERMS
"""No term below is above 500 before it is discounted, so all from the fifth on add up to less than this."""


def read(formula, *directives):
    lines = [*DECLARATIONS.strip().split("\n"), *directives, f"claim c : {formula} = 0"]
    document = read_text("".join(f"% etd: {line}\n" for line in lines))
    assert document.errors == ()
    return document.claims[0].steps[0]


def value_of(step, w, t=0, n=0, s=0, a=0, gamma=GAMMA):
    """Of the left side, where s' is the state after s, and a' the other action."""
    tables = {
        "P": [row for rows in w.P for row in rows],
        "M": w.M,
        r"\pi": w.pi,
        "b": w.b,
        r"\phi": w.phi,
        **{name: [[each] for each in column] for name, column in {r"\mu": w.mu, "v": w.v, "u": w.u}.items()},
        "r": [[each] for row in w.r for each in row],
        r"\gamma": [[gamma]],
        r"\lambda": [[LAMBDA]],
        "x": [[0]],
    }
    context, members = step.context, {"s": s, "s'": (s + 1) % 3, "a": a, "a'": 1 - a}
    values = {each: Array.from_rows(tables[each.name]) for each in context.symbols if not each.kind.whole}
    times = {each: Linear({"t": t, "n": n, "k": 0}[each.name]) for each in context.symbols if each.kind.whole}
    states = {index: members[index.name] + 1 for index in context.states}
    evaluator = ExactEvaluator(Assignment({"S": 3, "A": 2}, values, states), context)
    entries = [each for row in evaluator.entries(Expander(symbol_at).term(step.relation.left, times)) for each in row]
    return entries[0] if len(entries) == 1 else entries


def reward(w, p, t):
    """R_{t+1}."""
    return w.r[p.S[t]][p.A[t]]


def error(w, p, t):
    return reward(w, p, t) + GAMMA * w.v[p.S[t + 1]] - w.v[p.S[t]]


def ratio(w, p, t):
    return w.pi[p.S[t]][p.A[t]] / w.b[p.S[t]][p.A[t]]


def discounted(term, first=0, count=TERMS):
    return sum(GAMMA**k * term(k) for k in range(first, count))


def n_step(w, p, t, n):
    return discounted(lambda k: reward(w, p, t + k), count=n) + GAMMA**n * w.v[p.S[t + n]]


CONDITIONS = {
    "S_t = s": lambda w, s, a: (s,),
    "S_t = s, A_t = a": lambda w, s, a: (s, a),
    r"S_t \sim \mu": lambda w, s, a: (w.mu,),
}
PLACES = [(0, 0, 0, 0), (2, 1, 1, 1), (1, 2, 2, 0), (3, 3, 0, 1)]
"""Values of t, n, s and a."""


def compare(integrand, on_a_path, reach, condition, policy="pi", within=0, directives=(COVERAGE,), places=PLACES):
    name = {"pi": r"\pi", "b": "b"}[policy]
    step = read(rf"\mathbb{{E}}_{name}[{integrand} \mid {condition}]", *directives)
    for seed, (t, n, s, a) in enumerate(places):
        w = World(seed)
        start = CONDITIONS[condition](w, s, a)
        expected = w.mean(lambda p: on_a_path(w, p, t, n), getattr(w, policy), t, t + reach(n), *start)  # noqa: B023
        assert abs(value_of(step, w, t, n, s, a) - expected) <= within, (integrand, t, n)


FINITE = {
    "v(S_t)": (lambda w, p, t, n: w.v[p.S[t]], lambda n: 0),
    r"\delta_t^2": (lambda w, p, t, n: error(w, p, t) ** 2, lambda n: 1),
    "R_{t+1} R_{t+4}": (lambda w, p, t, n: reward(w, p, t) * reward(w, p, t + 3), lambda n: 3),
    "v(S_t) u(S_{t+2})": (lambda w, p, t, n: w.v[p.S[t]] * w.u[p.S[t + 2]], lambda n: 2),
    r"\max_{a'} r(S_{t+1}, a') - |r(S_t, A_{t+1})|": (
        lambda w, p, t, n: max(w.r[p.S[t + 1]]) - abs(w.r[p.S[t]][p.A[t + 1]]),
        lambda n: 1,
    ),
    r"\mathbb{1}\{S_{t+2} = S_t\} \phi(S_t)^\top \phi(S_{t+1})": (
        lambda w, p, t, n: (p.S[t + 2] == p.S[t]) * sum(w.phi[p.S[t]][i] * w.phi[p.S[t + 1]][i] for i in range(2)),
        lambda n: 2,
    ),
    r"(\prod_{k=t}^{t+2} \rho_k) v_{S_{t+3}}": (
        lambda w, p, t, n: prod(ratio(w, p, k) for k in range(t, t + 3)) * w.v[p.S[t + 3]],
        lambda n: 3,
    ),
    r"\rho_{t+n} \delta_{t+n}": (lambda w, p, t, n: ratio(w, p, t + n) * error(w, p, t + n), lambda n: n + 1),
    r"\sum_{k=0}^{n-1} \gamma^k R_{t+k+1} + \gamma^n v(S_{t+n})": (n_step, lambda n: n),
    r"\sum_{k=t}^{t+n} (k + 1) \delta_k": (
        lambda w, p, t, n: sum((k + 1) * error(w, p, k) for k in range(t, t + n + 1)),
        lambda n: n + 1,
    ),
    r"\sum_{k=0}^{n} \lambda^k R_{t+n-k+1}": (
        lambda w, p, t, n: sum(LAMBDA**k * reward(w, p, t + n - k) for k in range(n + 1)),
        lambda n: n,
    ),
    r"\sum_{j=1}^{n} \sum_{k=j-1}^{n-1} \lambda^j R_{t+k+1}": (
        lambda w, p, t, n: sum(LAMBDA**j * reward(w, p, t + k) for j in range(1, n + 1) for k in range(j - 1, n)),
        lambda n: n,
    ),
}


@pytest.mark.parametrize("condition", CONDITIONS)
@pytest.mark.parametrize("integrand", FINITE)
def test_local_terms_and_their_finite_sums(integrand, condition):
    compare(integrand, *FINITE[integrand], condition, policy="b")


INFINITE = {
    "G_t": lambda w, p, t, n: discounted(lambda k: reward(w, p, t + k)),
    r"R_{t+1} + \gamma R_{t+2} + \gamma^2 R_{t+3} + \cdots": lambda w, p, t, n: discounted(
        lambda k: reward(w, p, t + k)
    ),
    r"-R_{t+1} + \gamma R_{t+2} - \gamma^2 R_{t+3} + \cdots": lambda w, p, t, n: discounted(
        lambda k: -((-1) ** k) * reward(w, p, t + k)
    ),
    r"\sum_{k=t+1}^\infty \gamma^{k-t} \rho_{k-1} R_k": lambda w, p, t, n: discounted(
        lambda k: ratio(w, p, t + k - 1) * reward(w, p, t + k - 1), first=1
    ),
    r"\sum_{k=0}^\infty (\gamma \lambda)^k \delta_{t+k}": lambda w, p, t, n: discounted(
        lambda k: LAMBDA**k * error(w, p, t + k)
    ),
    r"\sum_{k=n}^\infty \gamma^k (R_{t+k+1} + \lambda^k v(S_{t+k}) - 1)": lambda w, p, t, n: discounted(
        lambda k: reward(w, p, t + k) + LAMBDA**k * w.v[p.S[t + k]] - 1, first=n
    ),
    r"\sum_{k=0}^\infty \gamma^{2k} R_{t+2k+1}": lambda w, p, t, n: discounted(
        lambda k: (k % 2 == 0) * reward(w, p, t + k)
    ),
    r"\sum_{k=0}^\infty \gamma^k G_{t+k}": lambda w, p, t, n: discounted(lambda k: (k + 1) * reward(w, p, t + k)),
    r"\sum_{j=1}^\infty \gamma^{j-1} (\sum_{k=0}^{j-1} \lambda^k R_{t+k+1} + \lambda^j v(S_{t+j}))": (
        lambda w, p, t, n: discounted(
            lambda j: (
                sum(LAMBDA**k * reward(w, p, t + k) for k in range(j + 1)) + LAMBDA ** (j + 1) * w.v[p.S[t + j + 1]]
            )
        )
    ),
}


@pytest.mark.parametrize("condition", CONDITIONS)
@pytest.mark.parametrize("integrand", INFINITE)
def test_infinite_sums_are_within_the_tail_of_their_first_terms(integrand, condition):
    compare(integrand, INFINITE[integrand], lambda n: TERMS, condition, "b", within=TAIL, places=PLACES[:3])


def test_the_comparison_sees_a_slip_in_the_last_term_that_it_adds():
    def slipped(w, p, t, n):
        return discounted(lambda k: reward(w, p, t + k + (k == TERMS - 1)))

    with pytest.raises(AssertionError):
        compare("G_t", slipped, lambda n: TERMS, "S_t = s", within=TAIL)


def random_term(draw, depth):
    """Its LaTeX, with @ for the time, and its value on a path."""
    if not depth:
        i, j = draw.randrange(3), draw.randrange(3)
        return draw.choice(
            [
                (f"v(S_{{@+{i}}})", lambda w, p, t: w.v[p.S[t + i]]),
                (f"r(S_{{@+{i}}}, A_{{@+{j}}})", lambda w, p, t: w.r[p.S[t + i]][p.A[t + j]]),
                (rf"\rho_{{@+{i}}}", lambda w, p, t: ratio(w, p, t + i)),
                (f"R_{{@+{i + 1}}}", lambda w, p, t: reward(w, p, t + i)),
                (f"M(S_{{@+{i}}}, S_{{@+{j}}})", lambda w, p, t: w.M[p.S[t + i]][p.S[t + j]]),
                (rf"\mathbb{{1}}\{{A_{{@+{i}}} = A_{{@+{j}}}\}}", lambda w, p, t: int(p.A[t + i] == p.A[t + j])),
                (
                    rf"(\sum_a \pi(a \mid S_{{@+{i}}}) r(S_{{@+{j}}}, a))",
                    lambda w, p, t: sum(w.pi[p.S[t + i]][a] * w.r[p.S[t + j]][a] for a in ACTIONS),
                ),
                (r"\lambda", lambda w, p, t: LAMBDA),
            ]
        )
    (left, f), (right, g) = random_term(draw, depth - 1), random_term(draw, draw.randrange(depth))
    form, operation = draw.choice(
        [
            ("({} + {})", lambda x, y: x + y),
            ("({} - {})", lambda x, y: x - y),
            (r"({} \cdot {})", lambda x, y: x * y),
            (r"({} \cdot {})", lambda x, y: x * y),
            (r"\max({}, {})", max),
            (r"\frac{{{}}}{{1 + ({})^2}}", lambda x, y: x / (1 + Fraction(y) ** 2)),
        ]
    )
    return form.format(left, right), lambda w, p, t: operation(f(w, p, t), g(w, p, t))


def check_a_random_term(seed):
    draw = random.Random(seed)
    text, f = random_term(draw, 2)
    form, time, on_a_path, reach = draw.choice(
        [
            ("#", "t", lambda w, p, t, n: f(w, p, t), lambda n: 2),
            ("#", "t+1", lambda w, p, t, n: f(w, p, t + 1), lambda n: 3),
            ("#", "t+n", lambda w, p, t, n: f(w, p, t + n), lambda n: n + 2),
            (
                r"\sum_{k=1}^{n} \lambda^k #",
                "t+k-1",
                lambda w, p, t, n: sum(LAMBDA**k * f(w, p, t + k - 1) for k in range(1, n + 1)),
                lambda n: n + 1,
            ),
            (r"\sum_{k=0}^\infty \gamma^k #", "t+k", lambda w, p, t, n: f(w, p, t) + GAMMA * f(w, p, t + 1), None),
        ]
    )
    integrand, condition = form.replace("#", text.replace("@", time)), draw.choice(list(CONDITIONS))
    within = 0 if reach else 10**4 * GAMMA**2  # the term is at most 6^4
    policy = draw.choice(["pi", "b"])
    compare(integrand, on_a_path, reach or (lambda n: 3), condition, policy, within, places=PLACES[:3])


@pytest.mark.parametrize("seed", range(40))
def test_random_local_terms(seed):
    check_a_random_term(seed)


def chance(w, time, state, start, action=None):
    return w.mean(lambda p: p.S[time] == state and action in (None, p.A[time]), w.pi, 0, time, start)


def value(w, state, action=None, policy=None):
    return w.mean(lambda p: discounted(lambda k: reward(w, p, k)), policy or w.pi, 0, TERMS - 1, state, action)


# With t = 1, n = 2, s = 1, s' = 2, a = 0 and a' = 1.
WHOLE = {
    r"\Pr_\pi(S_n = s' \mid S_0 = s)": lambda w: chance(w, 2, 2, 1),
    r"\Pr_\pi(S_{t+n} = s', A_{t+n} = a' \mid S_t \sim \mu)": lambda w: chance(w, 2, 2, w.mu, 1),
    r"\mathbb{P}^\pi(A_{t+n} = a' \mid S_t = s, A_t = a)": lambda w: w.mean(lambda p: p.A[3] == 1, w.pi, 1, 3, 1, 0),
    r"\Pr(A_t = a' \mid S_t = s, A_t = a)": lambda w: 0,
    r"\mathbb{E}_s^\pi\{R_3\}": lambda w: w.mean(lambda p: reward(w, p, 2), w.pi, 0, 2, 1),
    r"\mathbb{E}_b[R_5 \mid S_3 = s]": lambda w: w.mean(lambda p: reward(w, p, 4), w.b, 3, 4, 1),
    r"\mathbb{E}_{\tau \sim b \mid S_0 = s}[G_0]": lambda w: value(w, 1, policy=w.b),
    r"\mathbb{E}[G_t \mid (S_t, A_t) = (s, a), A_{t+1:\infty} \sim \pi]": lambda w: value(w, 1, 0),
    r"\mathbb{E}_\pi[v(S_2) \mid S_1 \sim P(\cdot \mid s, a)]": lambda w: w.mean(
        lambda p: w.v[p.S[2]], w.pi, 0, 2, 1, 0
    ),
    r"\mathbb{E}[v(X_{t+n}) u(X_{t+n+1}) \mid X_t = s]": lambda w: w.mean(
        lambda p: w.v[p.S[3]] * w.u[p.S[4]], None, 1, 4, 1
    ),
    r"\mathbb{E}_\mu[\sum_{t=0}^\infty \gamma^t v(X_t)]": lambda w: w.mean(
        lambda p: discounted(lambda k: w.v[p.S[k]]), None, 0, TERMS, w.mu
    ),
    r"\mathbb{P}_s(X_n = s')": lambda w: w.mean(lambda p: p.S[2] == 2, None, 0, 2, 1),
    r"\sum_{k=0}^{n} \Pr_\pi(S_k = s' \mid S_0 = s)": lambda w: sum(chance(w, k, 2, 1) for k in range(3)),
    r"\sum_{k=0}^\infty \gamma^k \Pr_\pi(S_k = s, A_k = a \mid S_0 \sim \mu)": lambda w: discounted(
        lambda k: chance(w, k, 1, w.mu, 0)
    ),
    r"\sum_{k=0}^\infty \gamma^k \sum_{s'} u(s') \Pr_\pi(S_k = s \mid S_0 = s')": lambda w: discounted(
        lambda k: sum(w.u[first] * chance(w, k, 1, first) for first in STATES)
    ),
    r"\sum_{k=0}^\infty \gamma^k \mathbb{E}_{s \sim \mu}[\sum_a u(s) \mathbb{E}_\pi[R_{k+1} \mid S_0 = s, A_0 = a]]": (
        lambda w: sum(w.mu[s] * w.u[s] * value(w, s, a) for s in STATES for a in ACTIONS)
    ),
    r"\sum_{k=0}^\infty \gamma^k (\mathbb{E}_\pi[R_{k+1} \mid S_0 = s] - \mathbb{E}_b[R_{k+1} \mid S_0 = s'])": (
        lambda w: value(w, 1) - value(w, 2, policy=w.b)
    ),
    r"\sum_{k=0}^\infty \gamma^k \mathbb{E}_{(s, a) \sim d_k}[r(s, a)]": lambda w: value(w, w.mu),
    r"\mathbb{E}_b[u(S_t) V^\pi(S_{t+1}) \mid S_t = s]": lambda w: w.mean(
        lambda p: w.u[1] * value(w, p.S[2]), w.b, 1, 2, 1
    ),
    r"\mathbb{E}_b[v(S_t) \mathbb{E}_\pi[G_{t+1} \mid S_{t+1}] \mid S_t \sim \mu]": lambda w: w.mean(
        lambda p: w.v[p.S[1]] * value(w, p.S[2]), w.b, 1, 2, w.mu
    ),
    r"\mathbb{E}_b[\mathbb{E}_\pi[R_{t+2} \mid S_t = s] R_{t+2} \mid S_t = s']": lambda w: prod(
        w.mean(lambda p: reward(w, p, 2), policy, 1, 2, state) for policy, state in [(w.pi, 1), (w.b, 2)]
    ),
    r"\langle R_1 v(S_1) \rangle": lambda w: w.mean(lambda p: reward(w, p, 0) * w.v[p.S[1]], w.pi, 0, 1, w.mu),
    "V^b(s')": lambda w: value(w, 2, policy=w.b),
}
DEFINITIONS = [
    r"define V^\pi(s) = \mathbb{E}_\pi[G_t \mid S_t = s] for \pi",
    r"define d_t(s, a) = \Pr_\pi(S_t = s, A_t = a \mid S_0 \sim \mu)",
    "let x : real",
    r"define \langle x \rangle = \mathbb{E}_\pi[x \mid S_0 \sim \mu] for x",
]


@pytest.mark.parametrize("formula", WHOLE)
def test_probabilities_chains_sums_outside_and_nested_expectations(formula):
    step, w = read(formula, *DEFINITIONS), World(7)
    assert abs(value_of(step, w, t=1, n=2, s=1) - WHOLE[formula](w)) <= TAIL


def test_a_matrix_is_averaged_entry_by_entry():
    step = read(r"\mathbb{E}_b[\rho_t \phi(S_t) (\phi(S_t) - \lambda \phi(S_{t+1}))^\top \mid S_t \sim \mu]", COVERAGE)
    w = World(3)

    def entry(i, j):
        def on_a_path(p):
            return ratio(w, p, 0) * w.phi[p.S[0]][i] * (w.phi[p.S[0]][j] - LAMBDA * w.phi[p.S[1]][j])

        return w.mean(on_a_path, w.b, 0, 1, w.mu)

    assert value_of(step, w) == [entry(i, j) for i in range(2) for j in range(2)]


def test_an_action_that_is_never_taken_needs_no_ratio():
    w = World(0)
    w.b = [[Fraction(1), Fraction(0)] for _ in STATES]
    step = read(r"\mathbb{E}_b[\rho_t \rho_{t+1} R_{t+2} \mid S_t = s]")
    assert value_of(step, w) == w.mean(lambda p: ratio(w, p, 0) * ratio(w, p, 1) * reward(w, p, 1), w.b, 0, 1, 0)


def test_a_given_action_is_taken_whatever_its_probability():
    w = World(0)
    w.b = [[Fraction(1), Fraction(0)] for _ in STATES]
    step = read(r"\mathbb{E}_b[G_t \mid S_t = s, A_t = a]")
    assert abs(value_of(step, w, a=1) - value(w, 0, 1, w.b)) <= TAIL
    with pytest.raises(NoValue):
        value_of(read(r"\mathbb{E}_b[\rho_t \mid S_t = s, A_t = a]"), w, a=1)


def test_a_sum_without_a_discount_has_a_value_just_where_it_converges():
    w = World(0)
    w.M = [[Fraction(each, 2) for each in row] for row in ([1, 1, 0], [0, 2, 0], [0, 0, 2])]
    w.v = [Fraction(1), Fraction(0), Fraction(1)]
    step = read(r"\mathbb{E}[\sum_{t=0}^\infty v(X_t) \mid X_0 = s]")
    assert value_of(step, w, s=0) == 2
    with pytest.raises(NoValue):
        value_of(step, w, s=2)


def test_a_start_that_is_no_distribution_gives_no_value():
    with pytest.raises(NoValue):
        value_of(read(r"\mathbb{E}[v(X_1) \mid X_0 \sim u]"), World(0))
