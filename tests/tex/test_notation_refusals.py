"""Notation of the author's own that has no reading, or two, or that is beyond a limit."""

import pytest

from tests.tex.test_notation import BELLMAN, CHAIN, NEXT, OPTIMAL
from tests.tex.world import error_of, read, warnings_of

SUPREMUM = r"define \|v\| = \max_s |v(s)| for v"
TURNED = "let G(s', s), H(s', s) : distribution over s'"

ERRORS = [
    # Sets and indices.
    ("v(a) = 0", "runs up to A"),
    (r"P(a \mid s, s') = 0", "is an action"),
    (r"\max_\pi \pi(a|s) = 1", "not over values"),
    (r"\max_{a \in \mathcal{A}_\epsilon} Q(s, a) = 0", "a part of a set"),
    (r"\pi(s \mid a) = 0", "runs up to A", "assume S = 2", "assume A = 2"),
    (r"\sup_c c = 1", "not over values"),
    (r"\max_{w \in \mathbb{R}^S} w(s) = 1", "finite set"),
    (r"\sum_{s \ne s'} M(s, s') = 0", "may run over `s'` too"),
    (r"\sum_{s : v(s) > 0} \frac{1}{v(s)} = 0", "may have no value"),
    (r"\mathbb{1}\{s < s'\} = 0", "no order"),
    (r"\mathbb{1}\{v \le u\} = 0", "must be a scalar"),
    (r"\nu(a \mid s) = 0", "with no conditions", r"let \nu(s, a) : distribution over s, a"),
    (r"\sum_s v_s = 0", "does not vary with the index", "let v_s : real"),
    (r"N_\pi = 0", "takes a `deterministic policy`", r"define N_\sigma = \sum_s r(s, \sigma(s))^2 for \sigma"),
    (r"M u \cdot v = 0", "put brackets", r"define u \cdot v = u^\top v for u, v"),
    (r"\|u\| = 0", "Euclidean one may not", r"define \|v\|^2 = \sum_s \mu(s) v(s)^2 for v"),
    ("c = c", r"before \implies", r"assume c v \le u, \quad c \ge 0 for all c"),
    ("c = c", "more values than the kind", r"assume \mu^\top v \ge 0 \quad \forall \mu \in \mathbb{R}^S"),
    ("c = c", "more values than the kind", r"assume \sigma(a | s) \le c \text{ for all policies } \sigma"),
    # Draws.
    (r"v(s) + \mathbb{E}_{s' \sim P}[Q(s', a')] = 0", "which row"),
    (r"\mathbb{E}_{s' \sim P(\cdot | s, a), a \sim \pi}[Q(s', a)] = 0", "which row"),
    (r"\mathbb{E}_{s'}[v(s')] = 0", "say what is drawn"),
    (r"\mathbb{E}_{s' \sim P}[v(s')] = 0", "which row"),
    (r"\mathbb{E}_{a \sim \pi}[Q(s, a) - v(s')] = 0", "which row"),
    (r"\mathbb{E}_{s \sim \mu, s' \sim \mu, a \sim \pi}[Q(s, a)] = 0", "which row"),
    (r"\mathbb{E}_{s \sim \mu}[\mathbb{E}_{a \sim \pi}[Q(s', a)]] = 0", "which row"),
    (r"\mathbb{E}_{a \sim \mu}[Q(s, a)] = 0", "runs over A"),
    (r"\mathbb{E}_{s \sim \mu, a \sim \pi}[Q(s, a) \mid s] = 0", "the condition `s`"),
    (r"\mathbb{E}_{s \sim \mu}[v(s) \mid v(s) > 0] = 0", "the condition"),
    (r"r(s, a) + \max_{a'} \mathbb{E}_{s' \sim P}[Q(s', a')] = 0", "which row"),
    (r"\mathbb{E}_{s' | s, a'}[v(s')] = 0", "not among the conditions", NEXT),
    (r"\mathbb{E}_{a \sim \pi}[Q(s', a) \mid s] = 0", "not among the conditions"),
    (r"\mathbb{E}_\pi[r(s, a) + v(s')] = 0", "draws `s'` too", NEXT, r"draw a \sim \pi(s)"),
    ("c = c", "a distribution is missing", "draw s'"),
    # Declarations and definitions.
    ("c = c", "put commas", "let x y : real"),
    ("c = c", "put commas", r"let c \gamma : real"),
    ("c = c", "it is a formula", "let u + v : vector"),
    ("c = c", "not in the pattern", "let F(u) : real for v"),
    ("c = c", "let w : vector", "let F(w) : real for w"),
    ("c = c", "no index of this pattern", "let G(s, y) : distribution over y"),
    ("c = c", "before its bar", r"let G(s' \mid s) : distribution over s"),
    ("c = c", "already declared", "let r(s', a') : real"),
    ("c = c", "not in its body", r"define F_\pi = v for \pi"),
    ("c = c", "does not change with the hole", r"let d_\pi : vector", r"define F_\pi = d_\pi \pi(a|s) for \pi"),
    ("c = c", "two readings", r"define w = \pi(a|s)", r"define F_\pi = w \pi(a|s) for \pi"),
    ("c = c", "uses itself", "define F v = v + F v for v"),
    (r"F(\pi') = v", "does not change when", r"let d_\pi : vector", r"define F(\pi) = d_\pi"),
    # Uses.
    (r"\|Q\| = 1", "Euclidean one may not be meant", SUPREMUM),
    (r"\|v\|_u = 1", "Euclidean one may not be meant", r"define \|v\|_\mu = \sum_s \mu(s) |v(s)| for v"),
    ("P_0 v = v", "`P_0` is not declared", CHAIN),
    ("P_M v = v", "takes a matrix (S by A)", CHAIN),
    ("(G - H)(s', s) = 0", "two readings", TURNED),
    ("G_{s' s} = 0", "two readings", TURNED),
    (r"\|G\|_\infty = 0", "second table", "let G(s), G(s, a) : real"),
    ("G(s, y) = 0", "is no hole", "let G(s, y) : real", "let y : action"),
    (r"\sum_y G(s, y) = 0", "above the `let`", "let G(s, y) : real"),
    ("F(v) = 0", "is no hole", "let F(v) : real", "begin", "let v : vector"),
    ("M v_s = 0", "two readings"),
    ("M^+ = M", "pseudo-inverse"),
    ("M_s(s') = 0", "which index"),
    (r"\log c^2 = 0", "two readings", r"let \log c : real"),
    (r"2 c \vee \gamma = 0", "put brackets", r"define c \vee \gamma = \max(c, \gamma) for c, \gamma"),
    ("f^2(c) = 0", "takes no `^2`", "let f(c) : real for c"),
    ("(f + 1)(c) = 0", "two readings", "let f(c) : real for c"),
    ("T^{-1} v = v", "takes no", OPTIMAL),
    # Policies.
    (r"r(s, \pi(s)) = 0", "deterministic policy"),
    (r"Q(s, \pi(s)) = 0", "deterministic policy"),
    (r"2 \sigma(s) = 0", "only for an index"),
    (r"v(s) \in \arg\max_a Q(s, a)", "in no arg max"),
    (r"\pi(s) \le \arg\max_a Q(s, a)", "follow"),
    (r"Q(s, \arg\max_a Q(s, a)) = 0", "no values"),
    (r"\sigma(s) = \arg\max_a Q(s, a) = \arg\max_a r(s, a)", "one sign"),
    # Limits.
    ("c = c", "4 indices", "let G(s, s', a, a', z) : real"),
    ("c = c", "entries", "assume S = 64", r"assume |\mathcal{A}| = 64"),
    ("c = c", "entries", "assume S = 64", "let G(s, a, s', a'), H(s, s', z) : vector"),
    ("T^{17} v = v", "iterated", OPTIMAL),
    ("g(" * 16 + "v" + ")" * 16 + " = v", "too many ways", *(f"let g({x}) : vector for {x}" for x in "vcQ")),
    ("(" * 14 + "T" + ")^2" * 14 + " v = v", "written out", *BELLMAN),
]


@pytest.mark.parametrize("case", ERRORS, ids=lambda case: (case[0] if len(case) == 2 else case[-1] + case[0])[:50])
def test_errors(case):
    relation, message, *directives = case
    assert message in error_of(relation, *directives)


@pytest.mark.parametrize(
    "failed", [r"define \|v\|_1 = w for v", r"let \|v\|_1 : reel for v", r"define \|v\|_1 = (v for v"]
)
def test_a_pattern_that_cannot_be_read_does_not_fall_back_to_the_built_in_one(failed):
    assert read(failed, r"claim it : \|u\|_1 \ge 0").claims[0].steps == ()


@pytest.mark.parametrize(
    "case",
    [
        (r"\|v\|^2 \ge 0", "quantity of its own", r"let \|v\|^2 : real"),
        (r"\sum_s G_s = 0", "does not vary with `s`", "let G_s : real"),
        (r"c = r(s, a') + \mathbb{E}_{s'}[v(s')]", "given `a`, and not `a'`", NEXT),
        (r"c = r(s, \sigma(s)) + \mathbb{E}_{s'}[v(s')]", r"given `a`, and not `\sigma`", NEXT),
        ("c = c", "choose a : action", r"assume a = \sigma(s)"),
        ("c = c", "choose a : action", "choose s_0 : state", r"assume a \in \arg\max_{a'} Q(s_0, a')"),
        (r"Q(s, a) \le v(s), \quad a \ne \sigma(s)", "a claim of its own"),
        (r"Q(s, a) = v(s), \quad a \in \arg\max_{a'} Q(s, a')", "a claim of its own"),
        (r"Q(s, a) = v(s), \quad \pi(a | s) > 0", "a claim of its own"),
        ("T^2 v = v", "for a power", OPTIMAL, "define T^c v = c T v for c, v"),
        ("M^{-1} v = v", "for a power", "define M^c = c M for c"),
        (r"\sum_s G_{s,1} = 0", "does not vary with `s`", "let G_{s,1} : real"),
        (r"T v = \gamma v", r"two different `\gamma`", OPTIMAL, "begin", r"let \gamma : real"),
        (r"\max_{a'} \mathbb{E}_{s'}[Q(s', a')] = 0", "given `a`, and not `a'`", NEXT),
        ("c = c", "every value of `s`", "choose a^* : action", r"assume a^* \in \arg\max_a Q(s, a)"),
    ],
)
def test_warnings(case):
    relation, message, *directives = case
    assert message in warnings_of(relation, *directives)


@pytest.mark.parametrize(
    "case",
    [
        (r"\mathbb{E}[\|e\|^2] + \Delta V = \nabla J", r"let \mathbb{E}[\|e\|^2], \Delta V, \nabla J : real"),
        (r"\|Q\|_\infty + \|Q\|_2 = \|c\|", SUPREMUM),
        (r"\|Q\|_Q = 0", r"define \|v\|_\mu = \sqrt{\sum_s \mu(s) v(s)^2} for v, \mu"),
        (r"\sigma(s) = \sigma(s')", r"assume \sigma(s) \in \arg\max_a Q(s, a)"),
        ("(N_{" * 12 + "v" + "} v)" * 12 + " = v", "define N_u v = u + v for u, v"),
        (r"\max_a P(\cdot | s, a)^\top v = 0",),
        ("c = c", r"assume a = \sigma(s) \implies r(s, a) = 0"),
        ("T^0 v + T^{1/2} v = (T)^2 v", OPTIMAL, "define T^c v = c T v for c, v"),
        (r"\max_s [v]_s = \sum_a v(s)",),
    ],
)
def test_what_has_one_reading_gets_no_warning(case):
    assert not warnings_of(*case)


def test_a_new_name_that_the_shipped_mdp_would_not_follow_gets_a_warning():
    hiding = [
        r"let \gamma : real",
        r"define \gamma = 1/2",
        "let r(s, a) : nonnegative real",
        "let r(s, a, s') : real",
        "let P : stochastic matrix",
        "let V^* : vector",
        r"let P_\pi : stochastic matrix",
        r"let V^\pi : vector for \pi",
        "define T(w) = 2 w",
    ]
    harmless = [r"let \mu, \pi : policy", "let r, u, v : real", "let T : matrix", "let Q(s, a) : real"]
    blocks = [line for each in (*hiding, *harmless) for line in ("begin", each, "end")]
    document = read("use mdp", *blocks, "claim it : 0 = 0", declarations=[])
    assert document.errors == ()
    assert [each.source_line.removeprefix("% etd: ") for each in document.warnings] == hiding
