"""One suite for every backend."""

import json
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from etd_sym.emphatic import numeric
from etd_sym.emphatic.analysis.analysis import Analysis, analyze
from etd_sym.emphatic.analysis.symbolic import ClosedForms
from etd_sym.emphatic.models.model import Model

BACKENDS = ["rational", "rational chain", "closed forms", "mpmath", "dense", "sparse"]
TABLES = ("P_pi", "R_pi", "d_mu", "interest", "features")
KOLTER_SINGULAR = "7515701/10564701"
x = sympy.Symbol("x")


class Run:
    """A rational model analysed by one backend. The symbolic ones get x for gamma, and `value` puts gamma back."""

    def __init__(self, backend, model):
        self.backend, self.gamma = backend, sympy.Rational(model.gamma)
        given = {key: getattr(model, key) for key in ("gamma", "lam", *TABLES)}
        if backend in ("rational chain", "closed forms"):
            model = Model(**given | {"gamma": x})
        if backend == "sparse":
            model = Model(**given | {"P_pi": sparse.csr_array(model.P_pi.astype(float))})
        arithmetic = {"mpmath": "mpmath", "dense": "float", "sparse": "float"}.get(backend, "exact")
        self.result = (
            Analysis(ClosedForms(model)) if backend == "closed forms" else analyze(model, arithmetic=arithmetic)
        )
        self.is_symbolic = model.kind == "symbolic"

    def value(self, name):
        value = getattr(self.result.td, name[3:]) if name.startswith("td.") else getattr(self.result, name)
        return value.xreplace({x: self.gamma}) if isinstance(value, sympy.Basic) else value

    def has(self, name, *expected):
        """Exactly, where the arithmetic is exact."""
        value = self.value(name)
        found = list(np.array(value, dtype=object).flat)
        fractions = [sympy.Rational(each) for each in expected]
        if self.result.arithmetic == "exact":
            assert found == fractions
        else:
            tolerance = 1e-48 if self.backend == "mpmath" else 1e-9
            for entry, fraction in zip(found, fractions, strict=True):
                assert abs(entry * fraction.q - fraction.p) <= tolerance * max(abs(fraction.p), fraction.q)

    def is_near(self, name, expected, tolerance=1e-8):
        value = self.value(name)
        if value is None and self.is_symbolic and "modulus" in name:
            assert any(name in note and "--set" in note for note in self.result.notes)
        else:
            assert np.array(value, dtype=float).ravel() == pytest.approx(np.ravel(expected), abs=tolerance)


@pytest.fixture(params=BACKENDS)
def on(request):
    return lambda model: Run(request.param, model)


def random_model(seed, states=3, features=2, lam=None, even_interest=False):
    random = np.random.default_rng(seed)

    def integers(low, high, *shape):
        return random.integers(low, high, shape).astype(object) * Fraction(1)

    counts = integers(0, 5, states, states) * integers(0, 2, states, states)
    counts[range(states), random.integers(states, size=states)] += 1
    visits = integers(1, 6, states) ** 3
    return Model(
        gamma=Fraction(int(random.integers(100)), 100),
        lam=Fraction(int(random.integers(5)), 4) if lam is None else lam,
        P_pi=counts / counts.sum(axis=1, keepdims=True),
        d_mu=visits / visits.sum(),
        R_pi=integers(-5, 6, states),
        interest=integers(3, 4 if even_interest else 9, states),
        features=integers(-4, 5, states, features) if features else None,
    )


def two_states(**changes):
    return Model(**{"gamma": "9/10", "P_pi": [[0, 1], [0, 1]], "d_mu": ["1/2", "1/2"], "R_pi": [1, 2]} | changes)


def test_theta_2theta(on):
    run = on(Model.load("theta-2theta"))
    run.has("f", "1/2", "19/2")
    run.has("td.A", "-1/5")
    run.has("A", "17/5")
    run.has("kappa", "1/19")
    run.is_near("modulus", 0.923381, 1e-6)
    run.is_near("projected_modulus", 0.917667, 1e-6)
    run.is_near("td.projected_modulus", 1.207477, 1e-6)
    run.is_near("modulus_bound", (0.9 * 18 / 19) ** 0.5)
    assert not run.value("td.stable")


def test_theta_2theta_with_a_trace(on):
    run = on(Model.load("theta-2theta", lam="1/2"))
    run.has("m", "1/2", 5)
    run.has("beta", "9/11")
    run.is_near("modulus", 0.858116, 1e-6)
    run.is_near("projected_modulus", 0.848550, 1e-6)
    run.is_near("modulus_bound", (9 / 11) ** 0.5)
    assert run.value("td.stable")


def test_baird(on):
    run = on(Model.load("baird"))
    run.has("f", *["1/7"] * 6, "694/7")
    run.has("kappa", "1/694")
    run.has("theta", *[0] * 8)
    run.is_near("modulus", 0.994270, 1e-6)
    assert np.linalg.matrix_rank(np.array(run.value("A"), dtype=float)) == 7
    assert run.value("td.stable") is (None if run.is_symbolic else False)


def test_kolter(on):
    run = on(Model.load("kolter", p="7/10", epsilon="1/1000"))
    run.has("f", "251/5", "249/5")
    run.has("V", 1, "21/20")
    run.has("theta", "1104527950/1106110549")
    run.has("td.theta", "1578650/1204103")
    assert float(run.value("error") / run.value("best_error")) == pytest.approx(2.203784, abs=1e-6)


@pytest.mark.parametrize("backend", ["rational", "mpmath", "dense", "sparse"])
def test_td_has_no_solution_at_kolters_point(backend):
    result = Run(backend, Model.load("kolter", p=KOLTER_SINGULAR, epsilon="1/1000")).result.to_json()
    assert (result["td"]["theta"], result["td"]["fitted"], result["td"]["stable"]) == (None, None, False)
    assert result["theta"] is not None
    assert any("singular" in note for note in result["notes"])


@pytest.mark.parametrize(("seed", "lam", "even"), [(1, 0, True), (2, 0, False), (3, "1/3", True), (4, "3/4", False)])
def test_agrees_with_the_definitions(on, seed, lam, even):
    model = random_model(seed, lam=lam, even_interest=even)
    run = on(model)
    P_pi, R_pi, d_mu, interest, features = (getattr(model, key).astype(float) for key in TABLES)
    truth = numeric.Evaluation(float(model.gamma), float(model.lam), P_pi, R_pi, d_mu, interest, features.T)
    projection = truth.projection(truth.m)
    best = numeric.norm(projection @ truth.V_pi - truth.V_pi, truth.m)
    paper = np.sqrt(truth.gamma * (1 - truth.kappa) if lam == 0 and even else truth.beta)
    sharp = np.sqrt(truth.beta * (1 - min(interest * d_mu / truth.m)))
    td_system = features.T * d_mu @ (features - truth.P_lambda @ features)
    expected = {name: getattr(truth, name) for name in ("d_mu", "f", "m", "kappa", "beta", "theta")} | {
        "V": truth.V_pi,
        "fitted": features @ truth.theta,
        "error": numeric.norm(features @ truth.theta - truth.V_pi, truth.m),
        "best_error": best,
        "modulus": numeric.modulus(truth.P_lambda, truth.m),
        "projected_modulus": numeric.modulus(projection @ truth.P_lambda, truth.m),
        "modulus_bound": paper,
        "sharp_modulus_bound": sharp,
        "error_bound": best / (1 - paper),
        "sharp_error_bound": best / np.sqrt(1 - sharp**2),
        "td.theta": np.linalg.solve(td_system, features.T * d_mu @ truth.T_lambda(np.zeros(3))),
        "td.projected_modulus": numeric.modulus(truth.projection(d_mu) @ truth.P_lambda, d_mu),
    }
    for name, value in expected.items():
        run.is_near(name, value)


def test_dependent_features_give_the_weights_of_least_norm(on):
    run = on(two_states(features=[[1, 2, 0, 0], [0, 0, 1, 0]]))
    run.has("fitted", 19, 20)
    run.has("theta", "19/5", "38/5", 20, 0)
    run.has("td.theta", "19/5", "38/5", 20, 0)


def test_tabular_features_fit_exactly(on):
    run = on(two_states())
    run.has("theta", 19, 20)
    run.is_near("error", 0)
    run.is_near("error_bound", 0)
    run.is_near("projected_modulus", 0.923381, 1e-6)
    run.is_near("td.projected_modulus", 0.9 * 2**0.5)
    assert run.value("td.stable") is True


@pytest.mark.parametrize(
    ("changes", "fitted"),
    [
        ({"gamma": 0}, [1, 2]),
        ({"lam": 1, "features": [[1], [1]]}, ["39/2", "39/2"]),
        ({"features": [[0], [0]]}, [0, 0]),
        ({"features": [["1e-30", 0], [0, "1e30"]]}, [19, 20]),
        ({"P_pi": [[1]], "d_mu": [1], "R_pi": [1], "features": [[2]]}, [10]),
    ],
)
def test_edge_cases_print_in_every_form(on, changes, fitted):
    run = on(two_states(**changes))
    run.has("fitted", *fitted)
    assert len(json.loads(json.dumps(run.result.to_json(), allow_nan=False))["fitted"]) == len(fitted)
    assert "Corollary" in str(run.result)
    assert r"\theta^*" in run.result.to_latex()


@pytest.mark.parametrize("backend", ["rational", "mpmath", "dense", "sparse"])
@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(seed=st.integers(0, 10**6), states=st.integers(1, 6), features=st.integers(0, 4), even=st.booleans())
def test_truth_is_within_the_sharp_bounds_and_those_within_the_papers(backend, seed, states, features, even):
    result = Run(backend, random_model(seed, states, features, even_interest=even)).result
    moduli = [result.projected_modulus, result.modulus, result.sharp_modulus_bound, result.modulus_bound, 1]
    errors = [result.best_error, result.error, result.sharp_error_bound, result.error_bound]
    for chain in (moduli, errors):
        assert np.all(np.diff(np.array(chain, dtype=float)) >= -1e-9)


@pytest.mark.parametrize("backend", ["rational", "mpmath", "dense", "sparse"])
def test_stability_is_that_of_the_update_on_the_weights(backend):
    verdicts = set()
    for seed in range(60):
        model = random_model(seed, states=4, features=2, lam=0).with_values(gamma="99/100")
        doubled = np.hstack([model.features, 9 * model.features[:, :1]])
        model = Model(gamma=model.gamma, P_pi=model.P_pi, d_mu=model.d_mu, features=doubled)
        td = Run(backend, model).result.td
        eigenvalues = np.linalg.eigvals(np.array(td.A, dtype=float))
        assert td.stable == all(value.real > 0 for value in eigenvalues if abs(value) > 1e-9)
        verdicts.add(td.stable)
    assert verdicts == {True, False}


@pytest.mark.parametrize("arithmetic", [None, "float"])
@pytest.mark.parametrize(("name", "visited"), [("FrozenLake-v1", 11), ("CliffWalking-v1", 37), ("Taxi-v4", 400)])
def test_gymnasium_on_policy_has_the_classical_modulus(name, visited, arithmetic):
    pytest.importorskip("gymnasium")
    result = analyze(Model.from_gymnasium(name, gamma="99/100"), arithmetic=arithmetic)
    assert len(result.f) == visited
    assert [float(result.kappa), result.modulus, result.modulus_bound] == pytest.approx([0.01, 0.99, 0.99])
    if name == "FrozenLake-v1":
        assert float(result.V[0]) == pytest.approx(0.16968, abs=1e-5)
        assert any("restart" in note for note in result.notes)
