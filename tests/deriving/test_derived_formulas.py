import json

import pytest
import sympy

from etd_sym import InputError, derive
from etd_sym.deriving import simplifying

gamma, lam = sympy.symbols("gamma lam")
BETA = gamma * (1 - lam) / (1 - gamma * lam)


@pytest.mark.parametrize("states", [1, 2, 3])
def test_rows_and_the_distribution_sum_to_one(states):
    assert list(derive(formula=r"P_\pi^\lambda \mathbf{1}", states=states)) == [BETA] * states
    assert derive(formula=r"f^\top \mathbf{1}", states=states) == 1 / (1 - gamma)


@pytest.mark.parametrize(("name", "formula"), [("f", "f"), ("m", "m"), ("P_lambda", r"P_\pi^\lambda")])
def test_a_formula_agrees_with_the_quantity_of_that_name(name, formula):
    assert derive(formula=formula, example=True) == derive(f"example.{name}")[f"example.{name}"]
    general = derive(name, states=2)[name].subs({"p_11": "1 - p_12", "p_22": "1 - p_21", "d_2": "1 - d_1"})
    point = {symbol: sympy.Rational(1, k) for k, symbol in enumerate(sorted(general.free_symbols, key=str), 2)}
    assert derive(formula=formula).xreplace(point) == general.xreplace(point)


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        (r"\|P_\pi^\lambda \mathbf{1}\|_\infty", BETA),
        (r"$(1 + \sqrt\gamma) (1 - \sqrt\gamma)$ % a remark", 1 - gamma),
        (r"\sqrt{(\gamma - 1)^2}", 1 - gamma),
        (r"\sqrt{(\gamma - 1/2)^2}", sympy.Abs(1 - 2 * gamma, evaluate=False) / 2),
        (r"\sqrt{v(1)^2}", sympy.Abs(sympy.Symbol("v_1"))),
        (r"\min(\beta, \gamma)", BETA),
        (r"\max(\beta, \gamma)", gamma),
        (r"\max(\lambda, \gamma)", sympy.Max(gamma, lam)),
        (r"\|\sum_{t=0}^\infty \gamma^t P_\pi^t R_\pi - V^\pi\|_1", 0),
        (r"\|\Pi_f \Pi_f v - \Pi_f v\|_1", 0),
        (r"\lim_{\gamma \to 2} |1 - \gamma|", 1),
        (r"\mathbb{E}_{s \sim d_\mu}[\gamma]", gamma),
    ],
)
def test_closed_forms(formula, value):
    assert derive(formula=formula) == value


def test_a_limit_in_the_example_reaches_into_its_matrices():
    ratio = r"\lim_{\epsilon \to 0} \frac{\|\gamma P_\pi v\|_f}{\|v\|_f}"
    assert derive(formula=ratio, example=True) == sympy.sqrt(gamma)
    assert derive(formula=r"\lim_{\epsilon \to 0} \kappa", example=True) == 0
    assert list(derive(formula=r"\lim_{\epsilon \to 2} d_\mu", example=True)) == [-1, 2]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("", "is empty"),
        (r"\frac{1}{", "1:9: .*never closed"),
        ("x", r"not declared; the notation has \\gamma"),
        ("f = m", "give one expression"),
        ("__import__('os')", "1:1"),
        ("1 + " * 600 + "1", "2,000 characters"),
        (r"(I - P_\pi)^{-1}", "no value.*singular"),
        (r"\frac{0}{(1 - \gamma) f^\top \mathbf{1} - 1}", "no value.*division by zero"),
        (r"\sqrt{\gamma - 1}", "no value.*negative"),
        (r"\|v\|_{-f}", "no value.*negative weight"),
        (r"\mathbb{E}_{s \sim f}[v(s)]", "no distribution"),
        (r"\lim_{\gamma \to 1} f", "no value.*diverges"),
        (r"\lim_{x \to 0} \frac{|x|}{x}", "only where they are continuous"),
        (r"\sum_{t=0}^\infty 2^t \gamma^t", "not shown to converge"),
        (r"(10^{300})^{300}", "too large"),
        (r"\sum_{a \in \mathcal{A}} \gamma", "no actions"),
        (r"I_{64}^{-1}", "too many operations"),
    ],
)
def test_a_formula_without_a_closed_form_is_refused(formula, message):
    with pytest.raises(InputError, match=message):
        derive(formula=formula)


def test_a_long_result_is_refused(monkeypatch):
    monkeypatch.setattr(simplifying, "MAX_TERMS_WRITTEN", 10)
    with pytest.raises(InputError, match="over 10 terms"):
        derive(formula="m")


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (["f"], {"formula": "f"}, "not both"),
        ([], {"formula": "f", "states": 2, "example": True}, "not both"),
        ([], {"formula": "f", "states": 5}, "from 1 to 4"),
        ([], {"formula": 1}, "must be a string"),
        (["f"], {"example": True}, "goes with a formula"),
    ],
)
def test_options_that_do_not_fit_are_refused(names, options, message):
    with pytest.raises(InputError, match=message):
        derive(*names, **options)


def test_the_command_prints_json_and_says_what_it_assumed(run):
    done = run("derive", "--formula", r"\mathbf{1}^\top \Pi_f^0", "--json")
    assert json.loads(done.stdout)["formula"]["value"] == [["1", "1"]]
    assert "2 states" in done.stderr and "1 feature" in done.stderr


def test_the_command_prints_latex(run):
    done = run("derive", "--formula", r"f^\top \mathbf{1}", "--example", "--latex")
    assert (done.stdout, done.stderr) == ("\\[ f^\\top \\mathbf{1} = \\frac{1}{1 - \\gamma} \\]\n", "")


@pytest.mark.parametrize(
    "formula", [r"\gamma^k", r"\sum_{t=0}^H \gamma^t", r"\sum_{t=0}^2 v_t", r"\mathbb{E}_\pi[R_1 \mid S_0 = s]"]
)
def test_a_time_is_refused_without_advice_that_only_a_file_can_follow(formula):
    with pytest.raises(InputError, match="`derive` has no times") as refusal:
        derive(formula=formula)
    assert "let " not in str(refusal.value)


def test_a_sum_with_numbers_for_bounds_is_worked_out():
    total = derive(formula=r"(1 - \gamma) \sum_{t=0}^3 \gamma^t + \gamma^4")
    assert total == 1


def test_norms_and_eigenvalues_have_closed_forms_at_two_states():
    assert derive(formula=r"\|(I - \gamma P_\pi)^{-1}\|_\infty", states=3) == 1 / (1 - gamma)
    assert derive(formula=r"\rho(\gamma P_\pi)", example=True) == gamma
    with pytest.raises(InputError, match="more than 2 rows"):
        derive(formula=r"\|P_\pi\|", states=3)


@pytest.mark.parametrize(
    ("formula", "message"),
    [(r"\lambda_{\min}(P_\pi)", "not symmetric"), (r"\|P_\pi\|_{-d_\mu}", r"not positive: \\\|P_")],
)
def test_an_eigenvalue_or_a_norm_with_no_value_in_general_is_refused(formula, message):
    with pytest.raises(InputError, match=message):
        derive(formula=formula)
