"""Slips in classical results are refuted by small MDPs and simple functions, and the results themselves are not."""

import pytest

from etd_sym.refute.search import long_search, quick_search, shrink
from etd_sym.sample.sampling import is_allowed
from etd_sym.terms import Verdict
from tests.mdps import GREEDY, MDP, MONOTONE, SHIFTING, SMOOTH, TWO_EQUATIONS, UNIT_REWARDS, best_fit, contraction

MODEL = UNIT_REWARDS + (
    r"; let M(s' \mid s, a) : distribution over s'; let \epsilon : nonnegative real"
    r"; assume \sum_{s'} |P(s' \mid s, a) - M(s' \mid s, a)| \le \epsilon"
    r"; let U : vector; assume U(s) = \max_a \{ r(s, a) + \gamma \sum_{s'} M(s' \mid s, a) U(s') \}"
)
TRUST_REGION = MDP + (
    r"; define \alpha = \max_s \frac12 \sum_a |\pi(a \mid s) - \pi'(a \mid s)|"
    r"; define \epsilon = \max_{s, a} |A^\pi(s, a)|"
    r"; define L = \frac{1}{1 - \gamma} \sum_s d_\mu^\pi(s) \sum_a \pi'(a \mid s) A^\pi(s, a)"
)
EXPLORING = UNIT_REWARDS + (
    r"; let \epsilon : real; assume 0 \le \epsilon \le 1"
    r"; assume \pi(a \mid s) = (1 - \epsilon) \pi^*(a \mid s) + \frac{\epsilon}{|\mathcal{A}|}"
)
NEARBY = contraction(r"\infty") + (
    r"; let H(x) : vector for x; let \epsilon : real; assume \|H v - T v\|_\infty \le \epsilon for all v"
    r"; let V, W : vector; assume T V = V; assume H W = W"
)
DISTANCE = r"let p, q : vector; let D(p, q) : nonnegative real for p, q; assume D(p, p) = 0 for all p"
LOSS = r"\|V^* - V^{%s}\|_\infty \le \frac{%s \gamma}{1 - \gamma} \|v - V^*\|_\infty"

FALSE = {
    "greedy loss": (GREEDY, LOSS % ("g", "1.9")),
    "greedy by an equation": (MDP + r"; assume T_\pi v = T v", LOSS % (r"\pi", "")),
    "simulation": (MODEL, r"\|V^* - U\|_\infty \le \frac{2 \gamma \epsilon}{1 - \gamma}"),
    "performance difference": (TRUST_REGION, r"\mu^\top (V^{\pi'} - V^\pi) = L"),
    "trust region": (
        TRUST_REGION,
        r"\mu^\top (V^{\pi'} - V^\pi) \ge L - \frac{4 \epsilon \gamma}{1 - \gamma} \alpha^2",
    ),
    "exploration": (EXPLORING, r"\|V^* - V^\pi\|_\infty \le \frac{\epsilon}{1 - \gamma}"),
    "two equations": (TWO_EQUATIONS, r"V(s) - Q(s, a) \le \frac{R}{1 - \gamma} + 2 R"),
    "ties": (MDP + r"; let g : deterministic policy; assume g(s) \in \arg\max_a Q^*(s, a)", r"P_g = P_{\pi^*}"),
    "a mixture": (MDP + r"; assume \pi(s) \in \arg\max_a Q^*(s, a)", r"\pi(a \mid s)^2 = \pi(a \mid s)"),
    "a chosen action": (
        MDP + r"; choose s_0 : state; choose b : action; assume b \in \arg\max_a Q^*(s_0, a)",
        r"Q^\pi(s_0, b) \ge V^\pi(s_0)",
    ),
    "another norm": (contraction("d"), r"\|T u - T v\|_\infty \le \|u - v\|_\infty"),
    "as if affine": (contraction(r"\infty"), "T(u + v) + T(0) = T u + T v"),
    "nearby operators": (NEARBY, r"\|V - W\|_\infty \le (1 + \gamma) \epsilon"),
    "descent": (SMOOTH, r"f(z - \frac{1}{L} g(z)) \le f(z) - \frac{1}{L} \|g(z)\|^2"),
    "as if convex": (SHIFTING, r"T u + T v \ge 2 T((u + v) / 2)"),
    "as if concave": (SHIFTING, r"T u + T v \le 2 T((u + v) / 2)"),
    "touching operators": (
        MONOTONE + r"; let H(x) : vector for x; assume H v \le T v for all v; let w : vector; assume H w = T w",
        "H u = T u",
    ),
    "a distance": (DISTANCE, "D(p, q) = 0"),
    "a distribution that moves": (r"let x, y : real; let p(x) : distribution for x", "p(x) = p(y)"),
    "a policy that moves": (MDP + "; let G(v) : policy for v", "G(u) = G(v)"),
    "actions that move": (MDP + "; let G(v) : deterministic policy for v", "G(u) = G(v)"),
    "least squares": (best_fit("2"), r"\|\Phi w^*\|_\infty \le \|v\|_\infty"),
}
TRUE = {
    "greedy loss": (GREEDY, LOSS % ("g", "2")),
    "monotone shifts contract": (SHIFTING, r"\|T u - T v\|_\infty \le \gamma \|u - v\|_\infty"),
    "descent": (SMOOTH, r"f(z - \frac{1}{L} g(z)) \le f(z) - \frac{1}{2 L} \|g(z)\|^2"),
    "normal equations": (best_fit("2"), r"\Phi^\top (\Phi w^* - v) = 0"),
    "an optimal policy": (MDP + r"; assume V^\pi \le V^{\pi'} for all \pi", r"V^{\pi'} = V^*"),
}


@pytest.mark.parametrize("name", FALSE)
def test_a_slip_has_a_small_counterexample(step_of, name):
    step = step_of(*FALSE[name])
    finding = shrink(step, quick_search(step) or long_search(step))
    assert finding.verdict is Verdict.REFUTED
    assert is_allowed(finding.assignment, step.context)
    assert max(finding.assignment.sizes.values()) <= 3


@pytest.mark.parametrize("name", ["greedy by an equation", "nearby operators"])
def test_a_wrong_constant_is_found_before_any_proof_is_sought(step_of, name):
    assert quick_search(step_of(*FALSE[name])).verdict is Verdict.REFUTED


def test_a_bound_on_the_number_of_actions_is_refuted(step_of):
    step = step_of(MDP, r"|\mathcal{A}| \le 5")
    assert shrink(step, long_search(step)).assignment.sizes["A"] == 6


@pytest.mark.parametrize("name", TRUE)
def test_a_tight_result_is_not_refuted(step_of, name):
    step = step_of(*TRUE[name])
    assert quick_search(step) is None
    assert long_search(step, light=True) is None
