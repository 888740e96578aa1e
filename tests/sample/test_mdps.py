"""Optimal values and greedy policies, against enumeration in numpy."""

from itertools import product

import numpy as np
import pytest

from etd_sym.sample.sampling import generic_assignment, is_allowed, witnesses
from etd_sym.sample.sizes import relevant_context
from tests.mdps import BY_HAND, GREEDY, MDP, TWO_EQUATIONS

SETTINGS = {
    "greedy": GREEDY,
    "greedy for its own values": MDP + r"; assume \pi(s) \in \arg\max_a Q^\pi(s, a)",
    "greedy by an equation": MDP + r"; assume T_\pi v = T v",
    "a chosen action": MDP + r"; choose s_0 : state; choose b : action; assume b \in \arg\min_a Q^*(s_0, a)",
    "two equations": TWO_EQUATIONS + r"; assume 0 \le r(s, a) \le 1",
    "action values": BY_HAND
    + r"; let Q(s, a) : real; assume Q(s, a) = r(s, a) + \gamma \sum_{s'} P(s' \mid s, a) \min_{a'} Q(s', a')",
    "average reward": BY_HAND
    + r"; let h : vector; let \rho : real; assume \rho + h(s) = \max_a \{ r(s, a) + (P h)(s, a) \}",
}


def arrays(assignment):
    return {symbol.name: np.array(value.rows, dtype=float) for symbol, value in assignment.values.items()}


@pytest.mark.parametrize("name", SETTINGS)
def test_values_are_found_at_several_sizes_and_a_generic_one(step_of, name):
    context = step_of(SETTINGS[name]).context
    found, generic = witnesses(context), generic_assignment(context)
    assert len(found) >= 10
    assert all(is_allowed(each, context) for each in (*found, generic))
    assert generic.sizes == {"S": 4, "A": 3}


def test_the_optimal_value_is_the_best_of_all_deterministic_policies(step_of):
    context = step_of(MDP).context
    for assignment in (*witnesses(context)[:9], generic_assignment(context)):
        values, states, actions = arrays(assignment), assignment.sizes["S"], assignment.sizes["A"]
        taken = [np.arange(states) * actions + choice for choice in product(range(actions), repeat=states)]
        each = [np.linalg.solve(np.eye(states) - values[r"\gamma"] * values["P"][at], values["r"][at]) for at in taken]
        assert np.allclose(values["V^*"], np.max(each, axis=0), atol=1e-3)


def test_a_generic_greedy_policy_takes_several_actions(step_of):
    values = arrays(generic_assignment(step_of(GREEDY).context))
    assert all(len(set(values[name].argmax(axis=1))) > 1 for name in ("g", r"\pi^*"))


def test_a_generic_improved_policy_is_not_yet_optimal(step_of):
    values = arrays(generic_assignment(step_of(MDP + r"; assume T_{\pi'} V^\pi = T V^\pi").context))
    assert (values[r"\pi'"] != values[r"\pi^*"]).any()


def test_average_and_discounted_rewards_are_generic_together(step_of):
    gain = r"; let h : vector; let \rho : real; assume \rho + h(s) = \max_a \{ r(s, a) + (P h)(s, a) \}"
    values = arrays(generic_assignment(step_of(MDP + gain).context))
    assert all(values[name].all() for name in ("r", "h", "V^*", r"\rho"))


@pytest.mark.parametrize(
    ("claim", "solved"),
    [(r"V^\pi \le T v", set()), (r"V^\pi \le V^*", {"V^*"}), (r"r_{\pi^*} \ge r_\pi", {"V^*", r"\pi^*"})],
)
def test_a_step_does_not_pay_for_an_optimum_that_it_does_not_mention(step_of, claim, solved):
    names = {symbol.name for symbol in relevant_context(step_of(MDP, claim)).symbols}
    assert names & {"V^*", r"\pi^*"} == solved


def test_an_optimum_that_another_assumption_speaks_of_stays(step_of):
    step = step_of(MDP + r"; assume V^* \ge 0", r"V^\pi \ge 0")
    assert "V^*" in {symbol.name for symbol in relevant_context(step).symbols}
