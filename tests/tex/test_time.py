"""What formulas with time mean, each against its own transcription in numpy."""

import numpy as np
import pytest
from numpy.linalg import inv
from numpy.linalg import matrix_power as power

from tests.tex.course import H, M, N, P, V, a, alpha, assert_means, b, c, d, gamma, h, k, lam, pi, r, s, t, v, w, x

MANY = range(150)  # terms of a series, after which the rest is below the tolerance
RESOLVENT = inv(np.eye(3) - gamma * M)


def iterate(count, start, operator=lambda u: b + gamma * M @ u):
    return iterate(count - 1, operator(start), operator) if count else start


def tail(first):
    return power(gamma * M, first) @ RESOLVENT @ b


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (r"x_{t+1} - x_0 + x_{2k-1} x_{H-h}", x[t + 1] - x[0] + x[2 * k - 1] * x[H - h]),
        (r"x_t+1", x[t] + 1),
        (r"x_tk", x[t] * k),
        (r"x^2_{t-1} + x_t^k + x_t^{-1}", x[t - 1] ** 2 + x[t] ** k + 1 / x[t]),
        (r"\gamma^{k-t} + \frac{1}{t+1} + (-1)^N k^2", gamma ** (k - t) + 1 / (t + 1) - k**2),
        (r"\gamma^tc", gamma**t * c),
        (r"M^{t-k} v + M^{-k} b", power(M, t - k) @ v + power(M, -k) @ b),
        (r"(M^t)^T v", power(M, t).T @ v),
        (r"M^k(s, s) + \|v\|_\infty^k + v(s)^k", power(M, k)[s, s] + max(abs(v)) ** k + v[s] ** k),
        (r"T^k v + T^{t-k+1}(b) + T^0 v", iterate(k, v) + iterate(t - k + 1, b) + v),
        (r"M T^k V_h", M @ iterate(k, V[h])),
        (r"(M T)^k v", iterate(k, v, lambda u: M @ iterate(1, u))),
        (r"(T - I)^k v", iterate(k, v, lambda u: iterate(1, u) - u)),
        (r"T^{k+1} v(s) + [T^k 0](s)", iterate(k + 1, v)[s] + iterate(k, 0 * v)[s]),
        (r"r_h(s, a) + \sum_{s'} P_h(s' \mid s, a) V_{h+1}(s')", r[h, s, a] + P[h, s, a] @ V[h + 1]),
        (r"(r_h + P_h V_{h+1})(s, a)", r[h, s, a] + P[h, s, a] @ V[h + 1]),
        (
            r"\mathbb{E}_{a \sim \pi_{k}(\cdot|s), s' \sim P_h(\cdot|s, a)}[V_H(s') + r_0(s, a)]",
            pi[k, s] @ (P[h, s] @ V[H] + r[0, s]),
        ),
        (r"\max_a r_{H-1}(s, a) + \|r_h\|_\infty", r[H - 1, s].max() + abs(r[h]).max()),
    ],
)
def test_positions_powers_and_iterates(formula, expected):
    assert_means(formula, expected)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (r"\sum_{t=0}^{H-1} \gamma^t x_t", sum(gamma**n * x[n] for n in range(H))),
        (r"x_t + \sum_{t=k}^{H} x_t + c", x[t] + x[k : H + 1].sum() + c),
        (r"\sum_{i<t} x_i + \sum_{i \le k} \alpha_i", x[:t].sum() + alpha[: k + 1].sum()),
        (r"\sum_{k < i \le H} x_i + \sum_{t > i \ge 1} \alpha_i", x[k + 1 : H + 1].sum() + alpha[1:t].sum()),
        (r"\sum_{i \in \{1, \dots, t\}} x_i + \sum_{i = 0, ..., k} x_i", x[1 : t + 1].sum() + x[: k + 1].sum()),
        (r"\sum_{1 \le i < j \le t} x_i \alpha_j", sum(x[m] * alpha[n] for n in range(t + 1) for m in range(1, n))),
        (r"\sum_{i, j = 1}^k x_i \alpha_j", x[1 : k + 1].sum() * alpha[1 : k + 1].sum()),
        (r"\sum_{s=0}^{k} x_s \sum_{s=0}^{N} \alpha_s", x[: k + 1].sum() * alpha[: N + 1].sum()),
        (r"\sum_{i=t}^{k} x_i + \prod_{i=t}^{k} x_i", 1),
        (r"\sum_{i=-k}^{1} \gamma^i", sum(gamma**n for n in range(-k, 2))),
        (r"\sum_{i=1}^t x_i / t", x[1 : t + 1].mean()),
        (r"\prod_{i=1}^{k} (1 - \alpha_i) + c", np.prod(1 - alpha[1 : k + 1]) + c),
        (r"\prod_{i=1}^{k} \alpha_i c", np.prod(alpha[1 : k + 1] * c)),
        (
            r"\sum_{i=0}^{t} \left(\prod_{j=i+1}^{t} (1 - \alpha_j)\right) V_i",
            sum(np.prod(1 - alpha[n + 1 : t + 1]) * V[n] for n in range(t + 1)),
        ),
        (r"\max_s \sum_{h<H} V_h(s) + \sum_{h<H} \max_s V_h(s)", V[:H].sum(0).max() + V[:H].max(1).sum()),
        (r"\sum_{i=1}^S V_h(i)", V[h].sum()),
        (r"\sum_{i=0}^{k} T^i v", sum(iterate(n, v) for n in range(k + 1))),
    ],
)
def test_sums_and_products(formula, expected):
    assert_means(formula, expected)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (r"\sum_{n=t}^\infty \gamma^n M^n b", tail(t)),
        (r"\sum_{n>k} \gamma^{n-k} x_k", gamma / (1 - gamma) * x[k]),
        (r"\sum_{t \ge 0} \gamma^t (1 - \lambda^t)", sum(gamma**n * (1 - lam**n) for n in MANY)),
        (r"\sum_{n=1}^\infty (c^n - 2 \lambda^{2n})", sum(c**n - 2 * lam ** (2 * n) for n in MANY[1:])),
        (r"\sum_{t=0}^\infty (\gamma^{t+1} M^{t+1} v - \gamma^t M^t v)", -v),
        (r"\sum_{t=0}^\infty \gamma^t \sum_s d(s) (M^t b)(s)", d @ tail(0)),
        (r"\sum_{t=0}^{H} \sum_{n=t}^\infty (\gamma M)^n b", sum(map(tail, range(H + 1)))),
        (r"\sum_{t=1}^\infty \sum_{n=t}^\infty (\gamma M)^n b", sum(map(tail, MANY[1:]))),
        (r"\sum_{t=0}^\infty \sum_{n=0}^{H} \gamma^{t+n}", sum(gamma ** (m + n) for m in MANY for n in range(H + 1))),
        (
            r"\sum_{n=0}^\infty \lambda^n \left(\sum_{t=0}^{n-1} \gamma^t M^t b + \gamma^n M^n v\right)",
            sum(lam**n * iterate(n, v) for n in MANY),
        ),
        (r"b + \gamma M b + (\gamma M)^2 b + \cdots", tail(0)),
        (r"v + b + \gamma M b + \gamma^2 M^2 b + ...", v + tail(0)),
        (r"(I + \gamma M + \gamma^2 M^2 + \dots) b", tail(0)),
        (r"b(s) + \gamma (M b)(s) + \gamma^2 M^2 b(s) + \ldots", tail(0)[s]),
        (r"d^\top b + \gamma d^\top M b + \gamma^2 d^\top M^2 b + \cdots", d @ tail(0)),
        (r"\gamma^k M^k b + \gamma^{k+1} M^{k+1} b + \gamma^{k+2} M^{k+2} b + \cdots", tail(k)),
        (r"(I - I + I) b + \gamma M (I - I + I) b + (\gamma M)^2 (I - I + I) b + \cdots", tail(0)),
        (r"1 - \gamma + \gamma^2 - \dots", 1 / (1 + gamma)),
        (r"c + \frac{c}{2} + \frac{c}{4} + \dots", 2 * c),
    ],
)
def test_series(formula, expected):
    assert_means(formula, expected)


@pytest.mark.parametrize(
    ("directive", "formula", "expected"),
    [
        ("let u^{(k)} : vector", r"u^{(k+1)} - u^{(0)}", V[k + 1] - V[0]),
        ("let y^k : real", r"y^{k+1} + y^2 + (y^k)^2", x[k + 1] + x[2] + x[k] ** 2),
        ("let y(t) : real", r"y(t + 1) y(0)^2", x[t + 1] * x[0] ** 2),
        (r"let \hat{y_t} : real", r"\hat{y_{t+1}} - \hat{y_0}", x[t + 1] - x[0]),
        (r"let \log t : real", r"\log (t + 1) - \log k", x[t + 1] - x[k]),
        ("let w_{t,k} : real", r"w_{k,t+1} + w_{tt}", w[k, t + 1] + w[t, t]),
        ("let w_{tk} : real", r"w_{k,t+1} + w_{1,2}", w[k, t + 1] + w[1, 2]),
        ("let w_h^k : real", r"w^{t}_{H} + w_0^{k+1}", w[H, t] + w[0, k + 1]),
        (r"let \mathbb{E}[\|e_t\|^2] : real", r"\mathbb{E}[\|e_{k+1}\|^2]", x[k + 1]),
        (r"let \max_{0 \le i < k \le t} x_i : real", r"\max_{0 \le i < k \le H} x_i", x[H]),
        ("define R_{t+1} = x_t", "R_k + R_{H+2}", x[k - 1] + x[H + 1]),
        (r"define y_k = \sum_{i=0}^k x_i x_{k-i}", r"\sum_{i=1}^{2} y_i", 2 * x[0] * (x[1] + x[2]) + x[1] ** 2),
        (r"define y_k = \sum_{i=0}^k x_i x_{k-i}", r"\sum_{i=k}^{k} y_i", 2 * x[0] * x[2] + x[1] ** 2),
        (r"define G_{t:t+k} = \sum_{i=0}^{k-1} x_{t+i}", "G_{h:H}", x[h:H].sum()),
        (r"define G_H = \sum_{t<H} x_t for H", "G_{k+1}", x[: k + 1].sum()),
        ("define u_k = T^k v", "u_{t-1} - u_0", iterate(t - 1, v) - v),
        (r"define z_t = \gamma^t M^t b", r"\sum_{t=1}^\infty z_{t+1}", tail(2)),
        (r"define z_{i,k} = 0^{k-i} + c^{k-i}", r"\sum_{t=0}^\infty \gamma^t z_{t,t+1}", c / (1 - gamma)),
        ("define n = H - N", r"\gamma^n x_n", gamma ** (H - N) * x[H - N]),
    ],
)
def test_the_authors_own_sequences(directive, formula, expected):
    assert_means(formula, expected, directive)
