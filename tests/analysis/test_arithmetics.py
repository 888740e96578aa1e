"""What is particular to one arithmetic, and the limits of each."""

import pickle
import tracemalloc
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from scipy import linalg, sparse

from etd_sym.emphatic.analysis import floats
from etd_sym.emphatic.analysis.analysis import analyze
from etd_sym.emphatic.closed_forms import derive
from etd_sym.emphatic.models.model import Model
from etd_sym.errors import InputError


def ring(states, gamma="9/10", **more):
    P_pi = np.roll(np.eye(states, dtype=int), 1, axis=1).tolist()
    return Model(**{"gamma": gamma, "P_pi": P_pi, "d_mu": [Fraction(1, states)] * states} | more)


def sparse_walk(states, **more):
    random = np.random.default_rng(0)
    P_pi = (sparse.eye_array(states, k=1) + sparse.eye_array(states, k=1 - states) + sparse.eye_array(states)) / 2
    visits = random.uniform(0.1, 1, states)
    given = {"gamma": 0.9, "lam": 0.5, "d_mu": visits / visits.sum(), "R_pi": random.normal(size=states)}
    return given | {"P_pi": P_pi.tocsr(), "features": random.normal(size=(states, 3))} | more


def test_the_papers_example_has_the_derived_closed_forms():
    result = analyze("two-state")
    assert (result.f - derive("example.f")["example.f"]).applyfunc(sympy.cancel).is_zero_matrix
    at = {"gamma": sympy.Rational(9, 10), "epsilon": sympy.Rational(1, 5)}
    numbers = analyze("two-state", values=at)
    for name in ("kappa", "modulus", "modulus_bound"):
        assert float(getattr(result, name).subs(at)) == pytest.approx(float(getattr(numbers, name)))


def test_the_sharp_error_bound_is_nearly_attained():
    epsilon, gamma = Fraction(1, 10**6), Fraction(9, 10)
    R_pi = [value - gamma * (1 - epsilon) for value in (0, 1)]
    P_pi = [[epsilon, 1 - epsilon]] * 2
    result = analyze(Model(gamma=gamma, P_pi=P_pi, d_mu=[1 - epsilon, epsilon], R_pi=R_pi, features=[[1], [1]]))
    ratios = np.array([result.error, result.sharp_error_bound]) / result.best_error
    assert ratios == pytest.approx([3.16226, 3.16228], abs=1e-5)
    assert result.error_bound / result.best_error == pytest.approx(19.49, abs=0.01)


def test_symbols_may_be_anywhere_but_in_the_chain():
    model = ring(3, gamma="g/(1+g)", lam="lam", R_pi=["r", "1/r", 0], d_mu=["p/2", "p/2", "1-p"])
    at = {"g": 3, "lam": sympy.Rational(1, 3), "r": 5, "p": sympy.Rational(1, 4)}
    closed, numbers = analyze(model), analyze(model, values=at)
    assert (closed.m.subs(at), closed.V.subs(at)) == (numbers.m, numbers.V)
    assert r"\lambda" in closed.to_latex().split(r"\beta")[1].splitlines()[0]


def test_long_closed_forms_are_ordinary_expressions_and_are_abridged():
    model = ring(30, gamma="g", R_pi=list(range(30)), features=[[1]] * 30)
    result = analyze(model)
    numerator, denominator = sympy.fraction(result.V[0])
    assert result.V[0] == sympy.Poly(numerator).as_expr() / sympy.Poly(denominator).as_expr()
    assert result.V.subs("g", sympy.Rational(1, 2)) == analyze(model, values={"g": "1/2"}).V
    assert "a long closed form" in str(result)
    assert result.projected_modulus is None


def test_a_closed_form_too_large_to_read_is_refused():
    rows = [[f"p{row}{column}" for column in range(6)] for row in range(7)]
    model = ring(7, P_pi=[[*row, "1-" + "-".join(row)] for row in rows])
    with pytest.raises(InputError, match=r"too large.*--set"):
        _ = analyze(model).f


def test_mpmath_keeps_its_digits_to_itself():
    before = mpmath.mp.dps
    result = analyze("theta-2theta", arithmetic="mpmath", digits=80)
    assert abs(result.modulus**2 * 95 - 81) < 1e-77
    assert result.to_json()["decimals"]["kappa"].startswith("0.0" + "526315789473684210" * 4)
    assert mpmath.mp.dps == before


def test_gamma_near_one_needs_more_than_floats():
    model = ring(2, gamma=1 - Fraction(1, 10**70))
    with pytest.raises(InputError, match="too near 1"):
        _ = analyze(model, arithmetic="float").f
    assert abs(analyze(model, arithmetic="mpmath").kappa * 10**70 - 1) < 1e-48
    assert analyze(model).kappa == sympy.Rational(1, 10**70)


def test_a_wrong_float_solve_is_noticed(monkeypatch):
    solve = linalg.lu_solve
    monkeypatch.setattr(linalg, "lu_solve", lambda *given, **options: solve(*given, **options) * 1.001)
    with pytest.raises(InputError, match="residual"):
        _ = analyze("baird", arithmetic="float").f


def test_very_long_fractions_are_printed():
    result = analyze(ring(50, gamma=1 - Fraction(1, 10**90), R_pi=[1] + [0] * 49))
    assert len(result.to_json()["V"][0]) > 4300
    assert max(map(len, str(result).splitlines())) < 300


def test_the_default_is_exact_for_small_models_only():
    assert [analyze(ring(states)).arithmetic for states in (50, 51)] == ["exact", "float"]


@pytest.mark.parametrize(
    ("build", "options", "message"),
    [
        (lambda: Model(**sparse_walk(513)), {"arithmetic": "exact"}, "513 states.*--arithmetic float"),
        (lambda: Model(**sparse_walk(5)), {"arithmetic": "exact"}, "rounded floats"),
        (lambda: ring(101), {"arithmetic": "mpmath"}, "101 states.*--arithmetic float"),
        (lambda: ring(101, features=[[1] * 100] * 101), {"arithmetic": "exact"}, "states times features"),
        (lambda: ring(101, gamma="g"), {}, "--set g=VALUE"),
        (lambda: ring(21, P_pi=[["p", "1-p"] + [0] * 19] * 21), {}, "symbols in P_pi"),
        (lambda: "two-state", {"arithmetic": "float"}, "--set epsilon=VALUE --set gamma=VALUE"),
        (lambda: "baird", {"arithmetic": "double"}, "choose from exact"),
        (lambda: "baird", {"arithmetic": "mpmath", "digits": 0}, "digits must be"),
    ],
)
def test_refusals_come_at_once_and_say_what_to_do(build, options, message):
    model = build()
    with pytest.raises(InputError, match=message):
        analyze(model, **options)


@pytest.mark.parametrize("changes", [{}, {"features": None}])
def test_a_sparse_model_never_becomes_dense(changes):
    states = 4000
    result = analyze(Model(**sparse_walk(states, **changes)))
    assert str(analyze("baird"))  # so that imports are not counted
    tracemalloc.start()
    everything = result.to_json()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert everything["modulus"] <= everything["sharp_modulus_bound"]
    assert peak < states**2


def test_lanczos_agrees_with_the_full_svd():
    given = sparse_walk(300)
    dense = Model(**given | {"P_pi": given["P_pi"].toarray()})
    assert analyze(Model(**given)).modulus == pytest.approx(analyze(dense).modulus, abs=1e-7)


def test_a_modulus_that_did_not_converge_is_not_reported(monkeypatch):
    monkeypatch.setattr(floats, "LANCZOS_RESTARTS", 1)
    monkeypatch.setattr(floats, "LANCZOS_VECTORS", 3)
    result = analyze(Model(**sparse_walk(300)))
    assert result.modulus is None
    assert "did not converge" in result.notes[-1]


def test_f_m_and_kappa_cost_one_factorisation(monkeypatch):
    calls, splu = [], floats.splu
    monkeypatch.setattr(floats, "splu", lambda *given, **options: calls.append(1) or splu(*given, **options))
    result = analyze(Model(**sparse_walk(50, interest=np.arange(1.0, 51))))
    assert result.kappa < 0.1 and result.f.sum() == pytest.approx(10) and result.m.min() > 0
    assert len(calls) == 1


def test_mpmath_values_are_mpfs_that_pickle_with_all_their_digits():
    result = analyze("theta-2theta", arithmetic="mpmath", digits=40)
    for value in (result.kappa, result.f[1], result.modulus_bound, 1 / result.kappa / 7):
        copy = pickle.loads(pickle.dumps(value))
        assert isinstance(copy, mpmath.mpf)
        assert (copy, str(copy)) == (value, str(value))
    assert str(pickle.loads(pickle.dumps(result.kappa)) * 19 / 3).startswith("0." + "3" * 38)
    assert str(mpmath.mpf(1) / 3) == "0." + "3" * 15


@pytest.mark.parametrize(
    ("model", "arithmetic"), [("two-state", "exact"), ("kolter", "exact"), ("kolter", "mpmath"), ("kolter", "float")]
)
def test_an_analysis_pickles(model, arithmetic):
    result = analyze(model, arithmetic=arithmetic, digits=30)
    assert result.to_json() == pickle.loads(pickle.dumps(result)).to_json()
