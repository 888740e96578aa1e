import json

import pytest
import sympy

from etd_sym.emphatic.algebra import limit_at_zero, tidy
from etd_sym.emphatic.closed_forms import MAX_STATES, NAMES, derive, derived_as_json, derived_as_text, to_latex
from etd_sym.errors import InputError

gamma, epsilon = sympy.symbols("gamma epsilon")
PYTHON_NAMES = {"gamma": gamma, "lam": sympy.Symbol("lam")}


@pytest.mark.parametrize(
    "line",
    [
        "f = (I - gamma*P_pi.T)**(-1)*d_mu",
        "beta = gamma*(1 - lam)/(1 - gamma*lam)",
        "example.d_mu[1] = 1 - epsilon",
        "example.P_pi[2][1] = epsilon",
        "example.f[1] = (1 - epsilon - gamma + 2*epsilon*gamma)/(1 - gamma)",
        "example.v_norm2 = (epsilon + gamma - 2*epsilon*gamma)/(1 - gamma)",
        "example.Pv_norm2 = (1 - epsilon)**2/(1 - gamma)",
        "example.ratio = (1 - epsilon)**2/(epsilon + gamma - 2*epsilon*gamma)",
        "example.ratio_limit = 1/gamma",
    ],
)
def test_results_read_as_a_person_would_write_them(line):
    assert line in derived_as_text(derive()).splitlines()


def test_latex_is_in_the_papers_notation():
    derived = derive("m", "beta")
    m = r"\left(I - \gamma \lambda P_{\pi}^\top\right) \left(I - \gamma P_{\pi}^\top\right)^{-1} \mathbf{i}"
    assert to_latex(derived["m"]) == m
    assert to_latex(derived["beta"]) == r"\frac{\gamma \left(1 - \lambda\right)}{1 - \gamma \lambda}"
    assert f"m &= {m}" in derived._repr_latex_()


@pytest.mark.parametrize("states", [1, 2])
def test_json_values_parse_back(states):
    derived = derive(states=states)
    written = json.loads(json.dumps(derived_as_json(derived)))
    assert list(written) == list(NAMES)
    for name, value in derived.items():
        parsed = sympy.sympify(written[name]["value"], locals=PYTHON_NAMES)
        assert (sympy.Matrix(parsed) if isinstance(parsed, list) else parsed) == value


def test_json_keeps_vectors_and_matrices_apart_at_one_state():
    written = derived_as_json(derive("f", "P_lambda", states=1))
    assert written["f"]["value"] == ["d_1/(1 - gamma*p_11)"]
    assert written["P_lambda"]["value"] == [["gamma*p_11*(1 - lam)/(1 - gamma*lam*p_11)"]]


def test_beta_is_the_row_sum_of_a_general_stochastic_chain():
    derived = derive("P_lambda", "beta", states=2)
    p_11, p_21 = sympy.symbols("p_11 p_21")
    row_sums = derived["P_lambda"].subs({"p_12": 1 - p_11, "p_22": 1 - p_21}) * sympy.ones(2, 1)
    assert [tidy(row_sum) for row_sum in row_sums] == [derived["beta"]] * 2


def test_a_limit_keeps_its_exceptional_parameter():
    limit = limit_at_zero(epsilon / (epsilon + gamma), epsilon, gamma)
    assert limit.subs(gamma, 0) == 1
    assert limit.subs(gamma, sympy.Rational(1, 2)) == 0


def test_the_ratio_has_no_finite_limit_without_a_discount():
    assert not derive("example.ratio_limit")["example.ratio_limit"].subs(gamma, 0).is_finite


def test_an_unknown_name_is_refused_with_the_list():
    with pytest.raises(InputError, match=r"'g'.*P_lambda.*example\.ratio_limit"):
        derive("f", "g")


@pytest.mark.parametrize("states", [0, -1, MAX_STATES + 1, 10**9, 2.5])
def test_sizes_past_the_limit_are_refused(states):
    with pytest.raises(InputError, match=f"from 1 to {MAX_STATES}"):
        derive("f", states=states)
