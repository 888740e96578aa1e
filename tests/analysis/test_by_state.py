"""Rates by state, episodes, zero interest and a free decay, against plain numpy from the definitions."""

import json
from fractions import Fraction

import numpy as np
import pytest
import sympy
from scipy import sparse

from etd_sym.emphatic.analysis import floats
from etd_sym.emphatic.analysis.analysis import analyze
from etd_sym.emphatic.models.model import Model
from etd_sym.errors import InputError

NUMERIC = ["exact", "mpmath", "float", "sparse"]
BOUNDS = ("modulus_bound", "error_bound", "sharp_modulus_bound", "sharp_error_bound")
CHAIN = {"gamma": "9/10", "P_pi": [[0, 1], [0, 1]], "d_mu": ["1/2", "1/2"], "R_pi": [1, 2], "features": [1, 2]}
x = sympy.Symbol("x")


def random_task(seed, episodic=False, decay=False, zeros=False, ones=False, tabular=False):
    """Four states, of which the last is terminal if there are episodes."""
    random = np.random.default_rng(seed)

    def integers(low, high, *shape):
        return random.integers(low, high, shape).astype(object) * Fraction(1)

    def distributions(counts):
        return counts / counts.sum(axis=-1, keepdims=True)

    # The target takes the first action, which has few successors, so that the trace may miss some states.
    counts = integers(1, 4, 4, 2, 4)
    counts[:, 0] = integers(0, 2, 4, 4) * integers(0, 2, 4, 4) + np.eye(4, dtype=int)[[1, 3, 3, 3]]
    return {
        "gamma": np.append(integers(0, 5 if ones else 4, 3), Fraction(1)) / 4,
        "lam": integers(0, 3, 4) / 2,
        "decay": np.append(integers(0, 3, 3), Fraction(1)) / 2 if decay else None,
        "interest": integers(1, 4, 4) * (np.eye(4, dtype=int)[random.integers(3)] if zeros else 1),
        "features": None if tabular else integers(-3, 4, 4, 2),
        "transitions": distributions(counts),
        "rewards": integers(-3, 4, 4, 2),
        "target": [[1, 0]] * 4,
        "behavior": distributions(integers(1, 4, 4, 2)),
    } | ({"terminal": [4], "start": distributions(np.append(integers(1, 4, 3), 0))} if episodic else {})


def by_definition(task):
    given = {key: np.array(value, dtype=float) for key, value in task.items() if value is not None}
    n = 3 if "terminal" in given else 4
    inverse, identity = np.linalg.inv, np.eye(n)
    P, P_mu = (np.einsum("sa,sat->st", given[key], given["transitions"])[:n, :n] for key in ("target", "behavior"))
    R = (given["target"] * given["rewards"]).sum(axis=1)[:n]
    d = given["start"][:n] @ inverse(identity - P_mu) if n == 3 else np.linalg.matrix_power(P_mu, 500)[0]
    d /= d.sum()
    G, L, B = (np.diag(given.get(key, given["gamma"])[:n]) for key in ("gamma", "lam", "decay"))
    Phi, i = given.get("features", identity)[:n], given["interest"][:n] * d
    P_lambda = identity - inverse(identity - P @ G @ L) @ (identity - P @ G)
    m = L @ i + (identity - L) @ inverse(identity - B @ P.T) @ i
    if "decay" not in given:
        assert m == pytest.approx(inverse(identity - P_lambda.T) @ i)
    m[m < 1e-13] = 0
    V, f = inverse(identity - P @ G) @ R, inverse(identity - B @ P.T) @ d
    truth = {"d_mu": d, "V": V, "f": f, "m": m, "kappa": min(d / f), "P_lambda": P_lambda}
    for prefix, w in (("td.", d), ("", m)):
        key = np.diag(w) @ (identity - P_lambda)
        A, b = Phi.T @ key @ Phi, Phi.T * w @ inverse(identity - P @ G @ L) @ R
        theta, root = np.linalg.pinv(A, rcond=1e-11) @ b, np.diag(np.sqrt(w))
        projection = Phi @ np.linalg.pinv(root @ Phi, rcond=1e-11) @ root
        moduli = [np.linalg.norm(root @ each @ P_lambda @ np.linalg.pinv(root), 2) for each in (projection, identity)]
        found = {"key_matrix": key, "A": A, "theta": theta, "fitted": Phi @ theta, "projected_modulus": moduli[0]}
        truth |= {prefix + name: value for name, value in found.items()}
    truth["error"], truth["best_error"] = (np.linalg.norm(root @ (v - V)) for v in (Phi @ theta, projection @ V))
    truth["modulus"] = moduli[1]
    if np.abs(P_lambda[m > 0][:, m == 0]).max(initial=0) > 1e-12:
        truth |= dict.fromkeys(("modulus", "projected_modulus"))
        if np.linalg.matrix_rank(A) < np.linalg.matrix_rank(Phi):
            truth |= dict.fromkeys(("theta", "fitted", "error"))
    truth |= dict.fromkeys(("beta", *BOUNDS))
    if G.max() < 1 and i.all() and np.array_equal(B, G):
        kappa = min(i / m)
        truth |= {
            "sharp_modulus_bound": max(1 - kappa, 0) ** 0.5,
            "sharp_error_bound": truth["best_error"] / kappa**0.5,
        }
        assert truth["modulus"] <= truth["sharp_modulus_bound"] + 1e-7
        assert truth["error"] <= truth["sharp_error_bound"] + 1e-7
    return truth


def analysed(task, how):
    """The symbolic ways give the task itself at x = 1."""
    if how == "sparse":
        task = task | {"transitions": sparse.csr_array(task["transitions"].astype(float).reshape(-1, 4))}
    if how == "multiples":
        task = task | {"gamma": task["gamma"] * x, "decay": task["decay"]}
    if how == "elimination":
        task = task | {"gamma": task["gamma"] * np.array([1, 1, 1, x])}
    return analyze(Model(**task), arithmetic=how if how in ("mpmath", "float") else None)


def numbers(result, name):
    value = getattr(result.td, name[3:]) if name.startswith("td.") else getattr(result, name)
    if value is None:
        return None
    value = value.xreplace({x: sympy.S.One}) if isinstance(value, sympy.Basic) else value
    return np.array(value.toarray() if sparse.issparse(value) else value, dtype=float).ravel()


@pytest.mark.parametrize("how", [*NUMERIC, "multiples", "elimination"])
@pytest.mark.parametrize("episodic", [False, True])
@pytest.mark.parametrize(
    "traits", ["", "ones", "decay", "zeros", "zeros tabular", "zeros decay", "zeros decay tabular"]
)
def test_agrees_with_the_definitions(how, episodic, traits):
    for seed in range(8 if how in NUMERIC else 1):
        task = random_task(seed, episodic, **dict.fromkeys(traits.split(), True))
        result = analysed(task, how)
        for name, expected in by_definition(task).items():
            found = numbers(result, name)
            if found is None:
                assert expected is None or (how not in NUMERIC and "modulus" in name), (seed, name)
                assert any(name in note for note in result.notes)
            elif expected is not None or how in NUMERIC:
                assert found == pytest.approx(np.ravel(expected), abs=1e-7), (seed, name)


@pytest.mark.parametrize("arithmetic", ["exact", "mpmath", "float"])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("five-state", {"d_mu": ([16, 8, 4, 2, 1], 31), "V": ([4, 3, 2, 1, 1], 1), "f": ([16, 24, 28, 30, 1], 31)}),
        ("collision", {"d_mu": ([2, 4, 6, 8, 8, 4, 2, 1], 35), "V": ([9 ** (7 - k) * 10**k for k in range(8)], 10**7)}),
    ],
)
def test_the_built_in_tasks(name, expected, arithmetic):
    result = analyze(name, arithmetic=arithmetic)
    for key, (numerators, denominator) in expected.items():
        misses = [abs(found * denominator / n - 1) for found, n in zip(getattr(result, key), numerators, strict=True)]
        assert max(misses) <= {"exact": 0, "mpmath": 1e-48, "float": 1e-14}[arithmetic]


def test_collision_is_a_sum_over_its_episodes():
    visits, follow_on = np.zeros(8, dtype=object), np.zeros(8, dtype=object)
    for first in range(4):
        chance, trace = Fraction(1, 4), 1
        for state in range(first, 8):
            visits[state] += chance
            follow_on[state] += chance * trace
            rho = 1 if state < 4 else 2
            chance, trace = chance / rho, rho * Fraction(9, 10) * trace + 1
    result = analyze("collision")
    assert (list(result.d_mu), list(result.f)) == (list(visits / sum(visits)), list(follow_on / sum(visits)))


def test_the_start_of_frozen_lake_is_worth_the_sum_over_its_paths():
    environment = pytest.importorskip("gymnasium").make("FrozenLake-v1")
    alive, value = np.eye(16)[0], 0
    for step in range(400):
        before, alive = alive, np.zeros(16)
        for state, actions in environment.unwrapped.P.items():
            for chance, successor, reward, ends in (each for outcomes in actions.values() for each in outcomes):
                value += 0.99**step * before[state] * chance / 4 * reward
                alive[successor] += before[state] * chance / 4 * (not ends)
    result = analyze(Model.from_gymnasium(environment, gamma=0.99, episodic=True))
    assert float(result.V[0]) == pytest.approx(value, rel=1e-12) == pytest.approx(0.012356, abs=5e-7)


@pytest.mark.parametrize(
    ("changes", "shown", "reason"),
    [
        ({"gamma": ["9/10"] * 2, "lam": [0, 0], "decay": "9/10"}, BOUNDS, None),
        ({"gamma": [0, "9/10"]}, BOUNDS[2:], "one gamma and one lambda"),
        ({"lam": [0, 1]}, BOUNDS[2:], "one gamma and one lambda"),
        ({"terminal": [2]}, BOUNDS[2:], "no episodes"),
        ({"terminal": [2], "gamma": 1, "lam": 1}, (), "gamma < 1"),
        ({"gamma": [1, "1/2"]}, (), "gamma < 1"),
        ({"interest": [1, 0]}, (), "interest that is positive"),
        ({"decay": "1/2", "interest": [3, 3]}, BOUNDS[2:3], "only the modulus"),
        ({"decay": 0}, (), "0 < decay < 1"),
        ({"decay": [0, "1/2"]}, (), "the same gamma, decay and interest"),
        ({"decay": "1/2", "gamma": [0, "1/2"]}, (), "the same gamma, decay and interest"),
        ({"decay": "1/2", "interest": [1, 2]}, (), "the same gamma, decay and interest"),
        ({"decay": "1/2", "lam": "1/2"}, (), "only for lambda = 0"),
        ({"decay": "1/2", "terminal": [2]}, (), "no episodes"),
    ],
)
def test_a_bound_is_shown_only_where_it_is_proved(changes, shown, reason):
    result = analyze(Model(**CHAIN | changes))
    data = json.loads(json.dumps(result.to_json(), allow_nan=False))
    assert tuple(name for name in BOUNDS if data[name] is not None) == shown
    assert data["theorem"] == (None if reason else 1)
    for text in (str(result), result.to_latex(), result._repr_markdown_()):
        assert reason in text if reason else "No " not in text
        assert "None" not in text


@pytest.mark.parametrize("arithmetic", ["exact", "mpmath", "float"])
@pytest.mark.parametrize(("decay", "is_stable"), [(0.1, False), (0.95, True)])
def test_the_bound_for_a_free_decay(arithmetic, decay, is_stable):
    result = analyze(Model(**CHAIN | {"gamma": 0.99}, decay=decay), arithmetic=arithmetic)
    f = np.array([0.5, 1 / (1 - decay) - 0.5])
    bound = (0.99**2 * (1 - min(0.5 / f)) / decay) ** 0.5
    assert result.projected_modulus < result.sharp_modulus_bound == pytest.approx(bound)
    assert (result.A[0, 0] > 0) == is_stable == all("not stable" not in note for note in result.notes)


def test_a_state_without_emphasis_is_said_to_be_unlearnt():
    result = analyze(Model(**CHAIN | {"features": None}, interest=[0, 1]))
    assert (list(result.m), list(result.V), list(result.theta), result.error) == ([0, 5], [19, 20], [0, 20], 0)
    assert result.notes[0].startswith("m is 0 in 1 of 2 states")


@pytest.mark.parametrize("changes", [{"features": None}, {"features": None, "P_pi": sparse.csr_array(CHAIN["P_pi"])}])
def test_json_has_the_matrices_with_default_features(changes):
    data = analyze(Model(**CHAIN | changes)).to_json()
    for found, expected in ((data["A"], [0.5, -0.45, 0, 0.95]), (data["td"]["A"], [0.5, -0.45, 0, 0.05])):
        assert np.shape(found) == (2, 2)
        assert [float(Fraction(entry)) for row in found for entry in row] == pytest.approx(expected)


def corridor(states, **more):
    given = {
        "P_pi": sparse.eye_array(states + 1, k=1),
        "d_mu": [1 / states] * states + [0],
        "R_pi": np.ones(states + 1),
    }
    return Model(**{"gamma": 1, "terminal": [states + 1]} | given | more)


def test_large_matrices_stay_sparse_or_are_left_out():
    states = floats.MAX_STATES_TO_FILL_IN + 1
    result = analyze(corridor(states))
    assert (result.V[0], result.P_lambda.nnz, result.A.nnz) == (states, states - 1, 2 * states - 1)
    data = result.to_json()
    assert data["A"] is data["td"]["A"] is None
    assert "JSON allows 500" in data["notes"][-1]
    traced = analyze(corridor(states, lam=0.5))
    assert traced.P_lambda is traced.key_matrix is None
    assert "makes it dense" in traced.notes[-1]


@pytest.mark.parametrize("digits", [12, 70])
def test_episodes_too_long_for_floats_are_refused_there_and_cost_mpmath_no_digits(digits):
    leak = Fraction(1, 10**digits)
    given = {"gamma": 1, "P_pi": [[1 - leak, leak], [0, 0]], "d_mu": [1, 0], "R_pi": [1, 0], "terminal": [2]}
    for model in (Model(**given), Model(**given | {"P_pi": sparse.csr_array(np.array(given["P_pi"], dtype=float))})):
        with pytest.raises(InputError, match="episodes too long"):
            _ = analyze(model, arithmetic="float").V
    assert abs(analyze(Model(**given), arithmetic="mpmath").V[0] / 10**digits - 1) < 1e-48


def test_an_ending_that_rounding_has_lost_is_refused_by_mpmath():
    model = Model(gamma=1, P_pi=np.array([[1, 1e-70], [0, 0]]), d_mu=[1, 0], terminal=[2])
    with pytest.raises(InputError, match="no finite values"):
        analyze(model, arithmetic="mpmath")


def test_closed_forms_take_many_states_only_if_the_rates_are_multiples_of_one():
    ring = {"P_pi": np.roll(np.eye(21, dtype=int), 1, axis=1), "d_mu": ["1/21"] * 21, "R_pi": [1] * 21}
    assert analyze(Model(gamma=[0] + ["x"] * 20, **ring)).V[19] == 1 + x
    with pytest.raises(InputError, match="multiples of one expression allows 20"):
        analyze(Model(gamma=[1] + ["x"] * 20, **ring))
