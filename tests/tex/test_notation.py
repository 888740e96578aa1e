"""What sets, patterns, tables, draws and policies mean, by their values in one MDP."""

import shutil
import subprocess

import numpy as np
import pytest

from etd_sym.terms import Attains
from etd_sym.tex.printing import reading
from tests.tex.world import (
    G,
    H,
    M,
    P,
    Q,
    a,
    action,
    assert_means,
    b,
    c,
    evaluate,
    gamma,
    mu,
    nu,
    other,
    phi,
    pi,
    r,
    s,
    step_of,
    t,
    u,
    v,
    z,
)  # fmt: skip

OPTIMAL = r"define (T v)(s) = \max_a \{ r(s, a) + \gamma \sum_{s'} P(s' \mid s, a) v(s') \} for v"
CHAIN = r"define P_\pi(s, s') = \sum_a \pi(a \mid s) P(s' \mid s, a) for \pi"
REWARDS = r"define r_\pi(s) = \sum_a \pi(a \mid s) r(s, a) for \pi"
BELLMAN = (OPTIMAL, CHAIN, REWARDS, r"define T_\pi v = r_\pi + \gamma P_\pi v for \pi, v")
WEIGHTED = r"define \|u\|_{1,v} = \sum_s v(s) |u(s)| for u, v"
JOINT = r"let \nu(s, a) : distribution over s, a"
NEXT = r"draw s' \sim P(\cdot \mid s, a)"
BY_STATE = np.arange(3)
G3, G32, G33, G232, G323, G332 = G[3,], G[3, 2], G[3, 3], G[2, 3, 2], G[3, 2, 3], G[3, 3, 2]


def chain(policy):
    return np.einsum("sa,sat->st", policy, P)


def optimal(x):
    return (r + gamma * P @ x).max(axis=1)


def backup(x, policy=pi):
    return (policy * (r + gamma * P @ x)).sum(axis=1)


SETS = [
    (r"\sum_{x \in \mathcal{X}} v(x)", v.sum(), r"let \mathcal{X} : states"),
    (r"\min_{y \in U(s)} Q(s, y)", Q[s].min(), "let U : actions"),
    (r"\min_{y \in A_s} Q(s, y)", Q[s].min(), "let A_s : actions"),
    (r"\max_{y \in \mathcal{A}(s)} Q(s, y)", Q[s].max()),
    (r"\max_{x \in S, y \in \mathcal{A}_x} Q(x, y)", Q.max()),
    (r"G(z) + \max_z G(z)", G[4,][z] + G[4,].max(), r"let G : vector(\mathcal{Z})"),
    ("G v", G323 @ v, r"let G : stochastic matrix(S \times A, S)"),
    (r"|\mathcal{A}| + 10 |\mathcal{Z}| + 100 |\mathcal{S} \times \mathcal{A}|", 642),
    (r"\sum_a 1 + \sum_z 10 + \sum_{a \in \mathcal{S}} 100", 342),
    (r"\max_y Q(s, y) + \sup_y v(y) - \inf_y u(y)", Q[s].max() + v.max() - u.min()),
    (r"v(s) \max_s v(s)", v[s] * v.max()),
    (r"\max_{s, a} Q(s, a)", Q.max()),
    (r"\sum_{(x, y) \in \mathcal{S} \times \mathcal{A}} Q(x, y)", Q.sum()),
    (r"\sum_{\substack{x \in \mathcal{S} \\ y \in \mathcal{A}}} Q(x, y)", Q.sum()),
    (r"\max_{i = 1, \ldots, n} v(i) + \sum_{1 \le i \le n} v_i", v.max() + v.sum(), "let n : states"),
    (r"\sum_{i \in [k]} \phi_i(s)", phi[s].sum()),
    (r"\sum_{y \ne \sigma(s)} Q(s, y)", Q[s, 1 - action[s]]),
    (r"v(s) - \sum_{s' \ne s} v(s')", 2 * v[s] - v.sum()),
    (r"\sum_{y \in \mathcal{A} \setminus \{\sigma(s)\}} Q(s, y)", Q[s, 1 - action[s]]),
    (r"\sum_{s : v(s) > 0} u(s)", u[v > 0].sum()),
]
EXPECTATIONS = [
    (r"\mathbb{E}_{a \sim \pi(\cdot \mid s)}[Q(s, a)]", pi[s] @ Q[s]),
    (r"\mathbb{E}_{a \sim \pi(s')} Q(s, a)", pi[t] @ Q[s]),
    (r"\mathbb{E}_{a \sim \pi(a | s')} Q(s, a)", pi[t] @ Q[s]),
    (r"\mathbb{E}_{\pi(a | s)} \mathbb{E}_{P(s' | s, a)}[v(s')]", chain(pi)[s] @ v),
    (r"\mathbb{E}_{a \sim \pi}[Q(s', a)]", pi[t] @ Q[t]),
    (r"\mathbb{E}_{a \sim \sigma(s)}[Q(s, a)]", Q[s, action[s]]),
    (r"\mathbb{E}_{s' \sim P(s, a)}[v(s')]", P[s, a] @ v),
    (r"\mathbb{E}_{s' \sim P(\cdot | s, \sigma(s))}[v(s') \mid s]", P[s, action[s]] @ v),
    (r"r(s, a) + \mathbb{E}_{s' \sim P}[v(s')]", r[s, a] + P[s, a] @ v),
    (r"r(s, a) + \mathbb{E}_{s' \sim P} \max_{a'} Q(s', a')", r[s, a] + P[s, a] @ Q.max(1)),
    (r"\mathbb{E}_{a \sim \pi(s), y \sim P}[v(y) + u(s')]", chain(pi)[s] @ v + u[t]),
    (r"\mathbb{E}_{s \sim \mu, a \sim \pi, s' \sim P}[v(s')]", mu @ chain(pi) @ v),
    (r"\mathbb{E}_{s \sim \mu, a \sim \pi, s' \sim P, a' \sim \pi'}[Q(s', a')]", mu @ chain(pi) @ (other * Q).sum(1)),
    (r"\mathbb{E}_{\substack{s \sim \mu, \\ a \sim \pi}}[Q(s, a)]", mu @ (pi * Q).sum(1)),
    (
        r"\underset{\begin{subarray}{c} s \sim \mu \\ a \sim \pi \end{subarray}}{\mathbb{E}} Q(s, a)",
        mu @ (pi * Q).sum(1),
    ),
    (r"\mathbb{E}_{a \sim \pi(s); s \sim \mu}[Q(s, a)]", mu @ (pi * Q).sum(1)),
    (r"\mathbb{E}_{(s, a) \sim \nu}[Q(s, a)]", (nu * Q).sum(), JOINT),
    (r"\mathbb{E}_{a, s \sim \nu, s' \sim P}[v(s')]", (nu * (P @ v)).sum(), JOINT),
    (r"\mathbb{E}_{s, a}[Q(s, a)] + \mathbb{E}_\nu[r(s, a)]", (nu * (Q + r)).sum(), JOINT, r"draw (s, a) \sim \nu"),
    (r"\mathbb{E}_{s'}[v(s')] + \mathbb{E}_{s' | s, a}[u(s')]", P[s, a] @ (u + v), NEXT),
    (r"\max_a \mathbb{E}_{s'}[v(s')]", (P[s] @ v).max(), NEXT),
    (r"\mathbb{E}_{s', a}[v(s')]", chain(pi)[s] @ v, NEXT, r"draw a \sim \pi(\cdot | s)"),
    (r"\mathbb{E}_{s'}[v(s')]", mu @ v, NEXT, "begin", r"draw s' \sim \mu"),
    (r"\mathbb{E}_{s'}[v(s')]", P[s, a] @ v, NEXT, "begin", r"draw s' \sim \mu", "end"),
    (
        r"\mathbb{E}_{(s, a) \sim d^\pi}[Q(s, a)] - \mathbb{E}_{s \sim d^\pi}[v(s)]",
        mu @ chain(pi) @ ((pi * Q).sum(1) - v),
        CHAIN,
        r"define d^\pi = P_\pi^\top \mu for \pi",
        r"define d^\pi(s, a) = d^\pi(s) \pi(a | s) for \pi",
    ),
]
TABLES = [
    (r"\phi^\top(s) \phi(s') + \phi^T(s') \phi(s')", (phi[s] + phi[t]) @ phi[t]),
    (r"\Pr\{s' | s, a\}", P[s, a, t], r"define \Pr\{s' \mid s, a\} = P(s' \mid s, a)"),
    (r"P(s' \mid s, a) + 2 P(s|s',a') + 4 P(s, a', s')", P[s, a, t] + 2 * P[t, b, s] + 4 * P[s, b, t]),
    ("G_{a'}(s', s)", G323[t, b, s], "let G_a(s, s') : distribution over s'"),
    ("G_{s'a}(s) + G_{s,a}(s')", G323[t, a, s] + G323[s, a, t], "let G_{sa}(s') : distribution over s'"),
    ("G(s, s', a)", G323[t, a, s], "let G(s', s, a) : distribution over s'"),
    ("G^{a} v + G v(s, a) u", G323[:, a] @ v + G323[s, a] @ v * u, "let G_{ss'}^a : distribution over s'"),
    (r"G(s', z \mid s, a)", G[3, 2, 3, 4][s, a, t, z], r"let G(s', z \mid s, a) : distribution over s', z"),
    ("G Q", np.tensordot(G[3, 2, 3, 2], Q), "let G_{(s,a),(s',a')} : real"),
    (r"(G - H)(s' \mid s, a)", (G332 - H[3, 3, 2])[s, t, a], r"let G(s' \mid s, a), H(s' \mid s, a) : real"),
    (r"G(s' \mid s, a)", G332[s, t, a], r"let G(s' \mid s, a) : real"),
    (r"(G - H)(s' \mid s) - G(s', s)", -H[3, 3][s, t], "let G(s', s), H(s', s) : distribution over s'"),
    ("G(s) + G(s, a) + G(s, a, s')", G3[s] + G32[s, a] + G332[s, t, a], "let G(s), G(s, a), G(s, a, s') : real"),
    (r"\sum_s G_s v(s)", G3 @ v, "let G_s : real for s"),
    ("G v", G33 @ v, "let G(s, s') : real"),
    ("G", G32, "let G(a, s) : real"),
    (r"\|r\|_\infty", abs(r).max()),
    (r"r + \gamma P v", r + gamma * P @ v),
    ("(P v)(s, a) + P u(s', a)", P[s, a] @ v + P[t, a] @ u),
    ("(r - Q)(a, s)", (r - Q)[s, a]),
    (r"\phi(s)^\top \phi(s')", phi[s] @ phi[t]),
    (r"\phi^\top v", phi.T @ v),
    (r"P(\cdot \mid s, a) + M(s, \cdot) + 2 M(\cdot, s')", P[s, a] + M[s] + 2 * M[:, t]),
    (r"Q(s, \cdot) + r(s', \cdot) + \pi(\cdot | s)", Q[s] + r[t] + pi[s]),
    (r"\langle P(s, a), v \rangle + \langle \pi_s, Q(s, \cdot) \rangle", P[s, a] @ v + pi[s] @ Q[s]),
    (r"\max_a Q(\cdot, a)", Q.max(axis=1)),
    ("v_s + M_{s s'} + 2 M_{s',s}", v[s] + M[s, t] + 2 * M[t, s]),
    ("[M v]_s + (M u)_{s'}", (M @ v)[s] + (M @ u)[t]),
    ("w v", G3 @ v, "let G : row distribution", "define w = G"),
    ("G^\\top", G3, "let G : row vector"),
    ("F(s, a)", 1 / (1 - (action[s] == a)), r"define F(s, a) = \frac{1}{1 - \sigma(a | s)}"),
]
PATTERNS = [
    (r"P^{\pi' \top} v", chain(other).T @ v, CHAIN, r"define P^\pi = P_\pi for \pi"),
    (r"\max_a c P(\cdot | s, a) \cdot v", (c * P[s] @ v).max(), r"define u \cdot v = u^\top v for u, v"),
    (r"\log \pi'(a | s)", 2 * other[s, a], r"define \log \pi(a | s) = 2 \pi(a | s) for \pi"),
    (r"\max_{s, a} N_{P(\cdot | s, a)}", (P @ v).max(), r"define N_\mu = \sum_s \mu(s) v(s) for \mu"),
    (r"P_{\pi'}(s, s')", chain(other)[s, t], CHAIN),
    (r"P_{c \pi + (1 - c) \pi'}", chain(c * pi + (1 - c) * other), CHAIN),
    (r"P_\pi^2 + P_{\sigma}^\top", chain(pi) @ chain(pi) + P[BY_STATE, action].T, CHAIN),
    (r"\|u - v\|_{1,\mu} + || 2u ||_{1, v}", mu @ abs(u - v) + 2 * v @ abs(u), WEIGHTED),
    (r"\left\lVert u \right\rVert_1 + \|u\|_\mu^2", abs(u).sum() + mu @ u**2, WEIGHTED),
    (r"\|M(s, \cdot)\|_{1,M(\cdot, s)}", abs(M[s]) @ M[:, s], WEIGHTED),
    (r"\|u\| + \|u\|_2 + \|c\|", abs(u).max() + np.linalg.norm(u) + abs(c), r"define \|v\| = \|v\|_\infty for v"),
    (r"\sum_{s'} F(s', a)", (P[:, a] @ v).sum(), r"define F(s, a) = \sum_{s'} P(s' | s, a) v(s')"),
    (r"P(s \mid s', \sigma(s'))", P[t, action[t], s]),
    (r"r(f(s), \sigma(f(s')))", r[1, action[0]], "let f(s) : state"),
    (
        r"v_s + v_k(s) + v_\pi(s)",
        v[s] + u[s] + (pi * r).sum(1)[s],
        REWARDS,
        "define v_k = u",
        r"define v_\pi = r_\pi for \pi",
    ),
    (r"\sum_s r_{obs}", 3 * c, "define r_{obs} = c"),
    (
        r"J(\pi', Q)",
        mu @ (other * Q).sum(1),
        r"define J(\pi, r) = \sum_s \mu(s) \langle \pi(\cdot|s), r(s, \cdot) \rangle for \pi, r",
    ),
    (
        r"K_G(s, a)",
        G323[s, a] @ v,
        r"let G_a(s, s') : distribution over s'",
        r"define K_P(s, a) = \mathbb{E}_{s' \sim P(\cdot|s, a)}[v(s')] for P",
    ),
    (r"D(u \| v) + D(v || u)", 2 * u @ v + u.sum() + v.sum(), r"define D(u \| v) = \sum_s u(s) (v(s) + 1) for u, v"),
    (r"\log c + 1", c**2 + 1, r"define \log c = c^2 for c"),
    (
        r"r_\pi(\mu) + r_\pi(s)",
        mu @ (pi * r).sum(1) + pi[s] @ r[s],
        REWARDS,
        r"define r_\pi(\mu) = \sum_s \mu(s) r_\pi(s) for \pi, \mu",
    ),
    (r"\gamma(c) + \gamma c", c**2 + gamma * c, r"define \gamma(c) = c^2 for c"),
    (r"(v(s) \vee c) + 1", max(v[s], c) + 1, r"define c \vee \gamma = \max(c, \gamma) for c, \gamma"),
    (r"\phi(s)' \phi(s')", phi[s] @ phi[t], "let w : vector(k)", r"define w' = w^\top for w"),
    (
        r"\|Q\|_{\mu \times \pi}^2",
        (mu[:, None] * pi * Q**2).sum(),
        r"define (\mu \times \pi)(s, a) = \mu(s) \pi(a|s) for \mu, \pi",
    ),
    ("F(u) + F(Q)", u.sum() + Q.max(), r"define F(v) = \sum_s v(s) for v", r"define F(Q) = \max_{s, a} Q(s, a) for Q"),
    (r"J(\pi)", v @ (pi * r).sum(1), REWARDS, r"define d_\pi = v", r"define J(\pi) = d_\pi^\top r_\pi"),
    (r"J(\pi')", v @ (other * r).sum(1), REWARDS, r"define J(\pi) = v^\top r_\pi"),
    ("F(s', a, u)", P[t, a] @ u, r"define F(s, a, v) = \sum_{s'} P(s' | s, a) v(s')"),
    ("B u", optimal(u) - u, OPTIMAL, r"define B v \equiv T v - v for v"),
    ("c^+ + 2 c^- + (1 - c)_+", 2 * -c + 1 - c),
    ("v^+ - 2 (u - v)^-", np.maximum(v, 0) - 2 * np.maximum(v - u, 0)),
]
OPERATORS = [
    (r"\mathcal{T}^2 u", optimal(optimal(u)), OPTIMAL, r"define \mathcal{T} = T"),
    (r"T^{\pi'} u", backup(u, other), *BELLMAN, r"define T^\pi = T_\pi for \pi"),
    ("U u", M @ optimal(u) - v[s] * u, OPTIMAL, "define U = M T - v(s) I"),
    *((each, optimal(v), OPTIMAL) for each in ("T v", "T(v)", "(T) v", r"T \cdot v", "T[v]")),
    *((each, optimal(v)[s], OPTIMAL) for each in ("T v(s)", "(T v)(s)", "T(v)(s)", "[T v]_s", "(T v)_s")),
    ("T^2 v + T M u", optimal(optimal(v)) + optimal(M @ u), OPTIMAL),
    ("T v + u", optimal(v) + u, OPTIMAL),
    (r"(T_\pi)^2(v)(s)", backup(backup(v))[s], *BELLMAN),
    (r"T_{\pi'}^2 T v", backup(backup(optimal(v), other), other), *BELLMAN),
    (r"(T_\pi \circ T)(v)", backup(optimal(v)), *BELLMAN),
    (r"(M T_\pi)^2 v", M @ backup(M @ backup(v)), *BELLMAN),
    (r"(I - c T + T_\pi) v", v - c * optimal(v) + backup(v), *BELLMAN),
    (r"(U - I)^2 v", v + 2 * u, "define U(w) = 2 w + u"),
    ("T Q - Q", Q**2 - Q, OPTIMAL, "define (T Q)(s, a) = Q(s, a)^2 for Q"),
]
INDICATORS = [
    (r"\sum_{s, a'} \mathbb{1}\{(s, a') = (s', a)\} Q(s, a')", Q[t, a]),
    (r"\sum_{s', a'} \mathbb{1}\{(s', a') \ne (s, a)\} Q(s', a')", Q.sum() - Q[s, a]),
    (r"\mathbb{1}\{s = s \text{ and } c < 0\} + 2 \mathbb{1}\{s = s' \wedge c < 0\}", 1),
    (r"\mathbb{1}\{s = s'\} + 2 \mathbf{1}[s = s] + 4 \mathbb{I}(a \ne a')", 6),
    (r"\mathbb{1}_{\{a = \sigma(s)\}} + 2 \mathbf{1}_{a' = \sigma(s)}", 2),
    (r"\mathbb{I}\{c < 0\} + 2 \mathbb{I}\{c \ge c\} + 4 \mathbb{I}\{c > c\} + 8 \mathbb{I}\{c \le 0 < \gamma\}", 11),
    (r"\mathbb{I}\{c = c\} + 2 \mathbb{I}\{c \ne c\} + 4 \mathbb{I}\{c = \gamma\}", 1),
    (r"\sum_{s'} \mathbb{1}\{s' = s\} v(s')", v[s]),
]
POLICIES = [
    (r"G_{a}(a' \mid s')", G232[a, t, b], "let G_a : policy"),
    (r"Q(s', \beta(s')) + \beta(a | s')", Q[t, action[t]] + 1, r"define \beta(s) = \sigma(s)"),
    (r"\pi(a \mid s) + 2 \pi(s', a)", pi[s, a] + 2 * pi[t, a]),
    (r"\sigma(a' \mid s) + Q(s', \sigma(s'))", 1 + Q[t, action[t]]),
    (r"Q(s', \tau(s'))", Q[t, action[t]], r"define \tau = \sigma"),
    (r"\frac{1}{\sigma(\sigma(s) \mid s)}", 1),
    (r"P_G(s, s') + G(a | s)", chain(G32)[s, t] + G32[s, a], CHAIN, r"let G(a \mid s) : policy"),
    (r"P_G", chain(G32), CHAIN, "let G(s, a) : real"),
]
HIDING = [
    ("T v", M @ v, OPTIMAL, "begin", "define T = M"),
    ("T v", optimal(v), OPTIMAL, "begin", "define T = M", "end"),
    ("r(s, a)", Q[s, a], "begin", "define r(s, a) = Q(s, a)"),
    (r"r(s) + r_\pi(s) + r(s, a)", v[s] + pi[s] @ r[s] + r[s, a], REWARDS, "begin", "define r = v"),
    (r"P_\pi + P_{\pi'}", M + chain(other), CHAIN, "begin", r"define P_\pi = M"),
    (r"r_\pi(s) + r_\pi(s, a)", pi[s] @ r[s] + pi[s, a], REWARDS, "begin", r"define r_\pi(s, a) = \pi(a|s) for \pi"),
]
CASES = [*SETS, *EXPECTATIONS, *TABLES, *PATTERNS, *OPERATORS, *INDICATORS, *POLICIES, *HIDING]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0][:50])
def test_meaning(case):
    assert_means(*case)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_what_is_printed_compiles(tmp_path):
    steps = [step_of(f"{formula} = 0", *directives) for formula, _, *directives in CASES]
    steps.append(step_of(r"\lambda_{\min}(M) = V_{\max}(s, a)", r"let \lambda_{\min}(M), V_{\max}(s, a) : real"))
    steps.append(step_of(r"\arg\max_y f(y) = 0", r"let \arg\max_y f(y) : real"))
    body = "\n".join(rf"\[ {reading(step.relation)} \]" for step in steps)
    start = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    (tmp_path / "all.tex").write_text(f"{start}\n{body}\n\\end{{document}}")
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "-draftmode", "all.tex"], cwd=tmp_path, capture_output=True, check=False
    )
    assert run.returncode == 0, run.stdout[-500:]


def test_a_draw_of_a_pair_follows_the_order_in_its_bracket():
    joint = "let G(s, s') : distribution over s, s'"
    turned, plain = (
        step_of(rf"\mathbb{{E}}_{{{draw}}}[v(x)] = 0", joint) for draw in (r"x, y \sim G(y, x)", r"y, x \sim G")
    )
    assert turned.relation == plain.relation


def test_the_names_of_the_shipped_mdp():
    values = np.linalg.solve(np.eye(3) - gamma * chain(other), (other * r).sum(1))
    share = (1 - gamma) * np.linalg.solve(np.eye(3) - gamma * chain(other).T, mu)
    formula = r"A^{\pi'}(s, a) + 2 Q^{\pi'}(s', a) + 4 d_\mu^{\pi'}(s) + 8 (T v)(s) + 16 T_\pi v(s)"
    by_action = r + gamma * P @ values
    expected = by_action[s, a] - values[s] + 2 * by_action[t, a] + 4 * share[s] + 8 * optimal(v)[s] + 16 * backup(v)[s]
    assert_means(formula, expected, declarations=["use mdp"])


def test_a_name_of_the_paper_on_emphatic_td_may_be_hidden_by_a_pattern():
    own = ["let s, s' : state", "let a : action", r"let \pi : policy", r"let P(s' \mid s, a) : distribution over s'"]
    assert_means(r"P_\pi", chain(pi), CHAIN, declarations=["use etd", *own])


@pytest.mark.parametrize(
    "sign",
    [
        r"\in \arg\max_y",
        r"= \arg \max \limits_{y \in \mathcal{A}}",
        r"\in \operatorname*{arg\,max}_y",
        r"\doteq \operatorname{Argmax}_y",
        r"\in \mathrm{arg}\,\mathrm{max}_y",
        r"= \arg\underset{y}{\max}",
        r"\in \underset{y}{\operatorname{argmax}}",
        r"\in \arg\sup_y",
        r"\in \arg\min_y -",
    ],
)
@pytest.mark.parametrize(
    ("chooser", "weights"),
    [(r"\pi(s)", pi[s]), (r"\pi(\cdot | s)", pi[s]), (r"\sigma(s)", np.eye(2)[action[s]]), ("a", np.eye(2)[a])],
)
def test_an_arg_max_sets_the_mean_against_the_maximum(sign, chooser, weights):
    step = step_of(f"{chooser} {sign} Q(s, y)")
    factor = -1 if "min" in sign else 1
    for own in (step, step_of(reading(step.relation))):
        assert isinstance(own.relation, Attains)
        sides = [factor * evaluate(side, own.context) for side in own.relation.sides]
        assert np.allclose(sides, [weights @ Q[s], Q[s].max()])


def test_actions_may_be_compared():
    step = step_of(r"\sigma(s') = a'")
    assert [evaluate(side, step.context).argmax() for side in step.relation.sides] == [action[t], b]


def test_a_policy_that_is_assumed_to_be_deterministic_has_an_action():
    assert_means(r"Q(s, \pi(s))", pi[s] @ Q[s], r"assume \pi : deterministic policy")
