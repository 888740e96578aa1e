"""Witnesses for the usual settings, and the earliest times at which slips in them fail."""

import pytest

from etd_sym.unroll.deciding import decide_at_all_times
from etd_sym.unroll.expansion import with_deep_terms
from etd_sym.unroll.search import Search, light_search, witnesses

MDP = "use mdp; let k, i : time"
REALS = r"let k, i : time; let \rho, c : nonnegative real; assume \rho < 1; let x_k : real"
SETTINGS = {
    "values": f"{MDP}; let v_k : vector; assume v_{{k+1}} = T v_k",
    "policies": rf"{MDP}; let \pi_k : deterministic policy; assume \pi_{{k+1}}(s) \in \arg\max_a Q^{{\pi_k}}(s, a)",
    "modified": rf"""{MDP}; let m : natural; assume m \ge 1; let v_k : vector; let \pi_k : policy;
        assume T_{{\pi_{{k+1}}}} v_k = T v_k; assume v_{{k+1}} = T_{{\pi_{{k+1}}}}^m v_k""",
    "approximate values": rf"""{MDP}; let \epsilon : positive real; let v_k : vector;
        assume \|v_{{k+1}} - T v_k\|_\infty \le \epsilon""",
    "approximate policies": rf"""{MDP}; let \epsilon : positive real; let v_k : vector; let \pi_k : policy;
        assume \|v_k - V^{{\pi_k}}\|_\infty \le \epsilon; assume T_{{\pi_{{k+1}}}} v_k = T v_k""",
    "action values": rf"""{MDP}; let Q_k(s, a) : real;
        assume Q_{{k+1}}(s, a) = r(s, a) + \gamma \sum_{{s'}} P(s' \mid s, a) \max_{{a'}} Q_k(s', a')""",
    "bounded recursion": rf"{REALS}; assume 0 \le x_{{k+1}} \le \rho x_k + c",
    "halving": rf"{REALS}; assume x_0 = 0; assume x_{{k+1}} = x_k + \frac{{1}}{{2}} (1 - x_k)",
    "step sizes": rf"""{REALS}; let \alpha_k : positive real; assume \alpha_k = \frac{{1}}{{k+1}}; let y_k : real;
        assume x_{{k+1}} = (1 - \alpha_k) x_k + \alpha_k y_k""",
    "summable steps": rf"{REALS}; let \alpha_k : positive real; assume \sum_{{i=0}}^k \alpha_i^2 \le 1",
    "descent": rf"""{REALS}; let y_k : real; assume x_k > 0; assume y_k \ge \rho x_k; assume \rho > 0;
        assume x_{{k+1}} \le x_k - y_k""",
    "noise": r"""let k, i : time; let A : matrix(d, d); let e_k, w_k : vector(d); assume \|w_k\|_2 \le 1;
        assume e_{k+1} = A e_k + w_k""",
    "horizon": r"""let s, s' : state; let a : action; let H : natural; let h : time; let r_h(s, a) : real;
        let P_h(s' \mid s, a) : distribution over s'; assume 0 \le r_h(s, a) \le 1; let \pi_h : policy;
        let V_h : vector; assume V_H = 0;
        assume V_h(s) = \sum_a \pi_h(a \mid s) (r_h(s, a) + \sum_{s'} P_h(s' \mid s, a) V_{h+1}(s')) for h < H""",
    "two times": r"""let k, h : time; let H : natural; assume H \ge 2; let x_{k,h} : real; assume x_{k,H} = 0;
        assume x_{k,h} = x_{k,h+1} + \frac{k}{k+1} for h < H""",
    "contraction": r"""let \gamma : real; assume 0 \le \gamma < 1; let k : time; let u, v, z : vector;
        let T(u) : vector for u; assume \|T u - T v\|_\infty \le \gamma \|u - v\|_\infty for all u, v;
        assume T z = z""",
}


def found_by(step):
    with with_deep_terms():
        search = Search(step)
        search.quickly()
        if not search.finding:
            search.at_length()
        return search.polished()


@pytest.mark.parametrize("setting", SETTINGS)
def test_the_usual_settings_have_witnesses(step_of, setting):
    assert witnesses(step_of(SETTINGS[setting]).context)


@pytest.mark.parametrize(
    "laws",
    [
        r"assume x_0 = 30; assume 0 \le x_{k+1} \le x_k - 1",
        r"assume x_k \le 1; assume x_k \ge k - 40",
        r"assume x_k \ge 1; assume \sum_{i=0}^k x_i \le 50",
    ],
)
def test_assumptions_that_clash_at_a_late_time_have_no_witness(step_of, laws):
    step = step_of(f"let k, i : time; let x_k : real; {laws}", "x_0 < x_0")
    assert not witnesses(step.context)
    assert not light_search(step)


@pytest.mark.parametrize(
    ("setting", "claim", "times"),
    [
        ("values", r"\|v_k - V^*\|_\infty \le \gamma^{k+1} \|v_0 - V^*\|_\infty", {"k": 0}),
        ("policies", r"V^{\pi_{k+1}} \le T V^{\pi_k}", {"k": 0}),
        ("modified", r"v_k \le v_{k+1}", {"k": 0, "m": 1}),
        ("approximate values", r"\|v_k - T^k v_0\|_\infty \le \epsilon", {"k": 2}),
        ("approximate policies", r"V^{\pi_k} \le v_k", {"k": 0}),
        ("action values", r"Q_k(s, a) \le Q_{k+1}(s, a)", {"k": 0}),
        ("bounded recursion", r"x_k \le \rho^k x_0 + 3 c", {"k": 4}),
        ("halving", r"x_k \le 0.99", {"k": 7}),
        ("halving", r"x_k \le 1 - 2^{-29}", {"k": 30}),
        ("step sizes", r"\sum_{i=0}^k \alpha_i \le 3", {"k": 10}),
        ("summable steps", r"\sum_{i=0}^k \alpha_i \le 1.5", {"k": 2}),
        ("noise", r"e_k = A^k e_0 + \sum_{i=0}^{k-1} A^i w_i", {"k": 2}),
        ("horizon", r"V_h(s) \le H - h - 1 for h \le H", {"H": 0, "h": 0}),
        ("horizon", r"V_0(s) \le 3", {"H": 4}),
        ("two times", r"x_{k,0} \le 0.7 H", {"k": 3, "H": 2}),
        ("contraction", r"\|T^k u - z\|_\infty \le \gamma^{2k} \|u - z\|_\infty", {"k": 1}),
    ],
)
def test_a_slip_is_refuted_at_the_least_time(step_of, setting, claim, times):
    found = found_by(step_of(SETTINGS[setting], claim))
    assert found.verdict == "refuted"
    assert {each.name: value.constant for each, value in found.assignment.numbers.items()}.items() >= times.items()


def test_a_late_failure_that_needs_one_large_term_is_found_at_its_least_time(step_of):
    directives = r"""let t, i, j : time; let x_t : nonnegative real; let c_{i,j} : real;
        assume c_{i,j} \le (1/2)^{j-i} x_i for i < j"""
    claim = r"\sum_{i=0}^{t-1} \sum_{j=i+1}^t c_{i,j} \le 0.9 \sum_{i=0}^t x_i"
    step = step_of(directives, claim)
    assert found_by(step).assignment.numbers[step.context.times[0]].constant == 4


def test_only_a_policy_that_a_rule_can_choose_is_left_out(step_of):
    step = step_of(SETTINGS["policies"], r"V^{\pi_k} = V^*")
    made = Search(step).prefix(((step.context.times[0], 2),))
    assert [place.positions for place in made.terms] == [(0,), (1,), (2,)]


def test_first_terms_that_do_not_go_on_refute_nothing(step_of):
    """Any x_0 but 0 doubles until it passes the bound, however long that takes."""
    step = step_of(r"let k : time; let x_k : real; assume x_{k+1} = 2 x_k; assume |x_k| \le 10^9", "x_0 = 0")
    search = Search(step)
    search.quickly()
    assert search.dead_ends
    assert not search.finding


def test_the_light_search_takes_steps_with_time_and_without(step_of):
    assert light_search(step_of(REALS, r"\rho^k \le \rho^{k+1}")).verdict == "refuted"
    assert light_search(step_of(REALS, "x_{k-1} = x_{k-1}")).verdict == "undefined"
    assert light_search(step_of("let x : real", r"x \le x^2")).verdict == "refuted"
    assert light_search(step_of(REALS, r"\rho^{k+1} \le \rho^k")) is None


@pytest.mark.parametrize(
    ("directives", "claim", "is_proved"),
    [
        ("", r"x_k \le 0.99 for k \le 6", True),
        ("", r"x_k \le 0.99 for k \le 7", False),
        ("", r"x_k \le 1 - 2^{-300}", False),
        ("", r"x_{k-1} \le 1 for k \le 6", False),
        (r"let y_k : real; assume y_{k+1} \le y_k", r"y_k \le y_0 for k \le 3", True),
        (r"let y_k : real; assume y_{k+1} \le y_k", r"y_k = y_0 for k \le 3", False),
        (r"let y_k : real; assume y_k \le 1", r"y_k = y_0 for k \le 3", False),
        ("", r"\frac{k}{k+1} < 1", True),
        ("", r"k^2 \le 1000", False),
    ],
)
def test_algebra_proves_a_step_only_if_it_has_covered_every_time(step_of, directives, claim, is_proved):
    step = step_of("; ".join(filter(None, [SETTINGS["halving"], directives])), claim)
    assert (decide_at_all_times(step).status == "proved") == is_proved


def test_a_term_does_not_move_with_a_limit(step_of):
    setting = "let k : time; let c : real; let x_k : real; assume x_0 = 1"
    false = step_of(f"{setting}; assume x_{{k+1}} = c x_k", r"\lim_{c \to 0} x_1 = 0")
    assert decide_at_all_times(false).status == "open"
    search = Search(step_of(rf"{setting}; assume x_{{k+1}} = \sqrt{{2}} + c", r"\lim_{c \to 0} x_1 = x_1"))
    search.quickly()
    assert search.samples()
    assert search.finding is None
