import json
import sys

import numpy as np
import pytest
from scipy import sparse

from etd_sym.emphatic.analysis.analysis import analyze
from etd_sym.emphatic.models.model import Model
from etd_sym.emphatic.simulation.simulation import simulate
from etd_sym.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")

UNEVEN = {
    "gamma": 0.7,
    "lam": 0.4,
    "transitions": [[[0.9, 0.1], [0.2, 0.8]], [[0.7, 0.3], [0.1, 0.9]]],
    "rewards": [[3, 1], [-1, 0.5]],
    "target": [[0.3, 0.7], [0.4, 0.6]],
    "behavior": [[0.5, 0.5], [0.6, 0.4]],
    "interest": [0.2, 3],
    "features": [[1], [2]],
}
INDUCED = {"gamma": 0.5, "P_pi": [[0, 1], [0, 1]], "d_mu": [0.5, 0.5], "R_pi": [0, 1]}


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_each_algorithm_ends_near_its_own_fixed_point(seed):
    model = Model(**UNEVEN)
    etd, td = (simulate(model, algorithm=name, steps=4000, runs=100, seed=seed) for name in ("etd", "td"))
    assert abs(etd.fixed_point - td.fixed_point) > 0.3
    for result in (etd, td):
        assert result.theta == pytest.approx(result.fixed_point, abs=0.05)
        assert not result.diverged


@pytest.mark.parametrize("algorithm", ["etd", "td"])
def test_the_expected_update_ends_at_the_fixed_point(algorithm):
    result = simulate(Model(**UNEVEN), algorithm=algorithm, expected=True, steps=500)
    assert result.theta == pytest.approx(result.fixed_point, rel=1e-10)


@pytest.mark.parametrize("name", ["theta-2theta", "baird"])
def test_td_diverges_where_the_expected_update_of_etd_converges(name):
    assert simulate(name, algorithm="td").diverged_runs == 20
    td = simulate(name, algorithm="td", expected=True)
    assert td.diverged
    assert "not stable" in str(td)
    etd = simulate(name, expected=True)
    assert not etd.diverged
    assert etd.distances[-1, 0] < 1e-6 < 1 < etd.distances[0, 0]


@pytest.mark.parametrize(("algorithm", "published_a"), [("td", -1 / 5), ("etd", 17 / 5)])
def test_one_expected_step_on_theta_2theta(algorithm, published_a):
    result = simulate("theta-2theta", algorithm=algorithm, expected=True, steps=1, alpha=0.1, theta0=[3])
    assert result.theta == pytest.approx([3 * (1 - 0.1 * published_a)])


def test_with_dependent_features_the_values_converge_and_the_weights_need_not():
    result = simulate("baird", expected=True)
    assert result.distances[-1, 0] < 1e-6
    assert np.abs(result.theta - result.fixed_point).max() > 0.1
    assert "features are dependent" in str(result)
    assert "features are dependent" not in str(simulate("theta-2theta", steps=1))


def test_a_seed_repeats_and_another_differs():
    first, again, other = (simulate("baird", steps=300, seed=seed).to_json() for seed in (5, 5, 6))
    assert first == again
    assert first["theta"] != other["theta"]


def test_overflow_is_a_result():
    result = simulate("theta-2theta", algorithm="td", alpha=50)
    data = strict_json(json.dumps(result.to_json()))
    assert data["diverged"] is True
    assert data["distance"]["median"][-1] is None
    assert data["distance"]["step"][-1] < data["steps"]
    assert "Diverged. 20 of 20 runs" in str(result)


def test_noise_around_the_fixed_point_is_not_divergence():
    model = Model(**UNEVEN)
    result = simulate(model, steps=500, theta0=simulate(model, steps=1).fixed_point)
    assert result.distances[-1].min() > 1000 * result.distances[0].max()
    assert not result.diverged


def test_where_td_has_no_fixed_point_distances_are_to_the_true_values():
    model = Model(gamma="5/6", P_pi=[[0, 1], [0, 1]], d_mu=[0.5, 0.5], R_pi=[1, 1], features=[[1], [2]])
    result = simulate(model, algorithm="td", expected=True)
    assert result.to_json()["fixed_point"] is None
    assert result.distances[0, 0] == pytest.approx(6)
    assert result.diverged
    assert "Distance to the true values" in str(result)


def test_the_start_is_away_from_the_fixed_point():
    assert simulate(Model(**UNEVEN), steps=1).theta0.tolist() == [0]
    assert simulate("baird", steps=1).theta0.tolist() == [1] * 8
    balanced = Model(**{**INDUCED, "R_pi": [0, 0]}, features=[[1, -1], [2, -2]])
    assert simulate(balanced, steps=1, expected=True).distances[0, 0] > 1


@pytest.mark.parametrize("expected", [True, False])
def test_tabular_sparse_and_dense_models_learn_alike(expected):
    rows = sparse.csr_array(np.reshape(UNEVEN["transitions"], (4, 2)))
    changes = [{"features": np.eye(2)}, {"features": None}, {"features": sparse.eye_array(2), "transitions": rows}]
    dense, *others = (simulate(Model(**UNEVEN | change), steps=200, expected=expected) for change in changes)
    for other in others:
        assert other.theta == pytest.approx(dense.theta)


@pytest.mark.parametrize(("steps", "checkpoints"), [(1, 2), (7, 8), (1234, 201)])
def test_checkpoints_are_bounded_and_progress_reaches_the_end(steps, checkpoints):
    calls = []
    result = simulate("baird", steps=steps, runs=3, progress=lambda *call: calls.append(call))
    assert result.distances.shape == (checkpoints, 3)
    assert calls[-1] == (steps, steps)


def test_a_model_without_actions_has_only_an_expected_update():
    assert simulate(Model(**INDUCED), expected=True, steps=500).theta == pytest.approx([1, 2])
    with pytest.raises(InputError, match=r"no transitions to sample.*--expected"):
        simulate(Model(**INDUCED))


def test_symbols_need_values():
    with pytest.raises(InputError, match="no value for epsilon, gamma"):
        simulate("two-state", expected=True)
    assert not simulate("two-state", values={"epsilon": "1/4", "gamma": "1/2"}, expected=True, steps=10).diverged


@pytest.mark.parametrize(
    ("name", "bad_values"),
    [
        ("alpha", [0, -1, float("nan"), float("inf"), 10**400, "0.1"]),
        ("steps", [0, 2.5, True, 10**7 + 1]),
        ("runs", [0, -3, 10**4 + 1]),
        ("seed", [-1, 0.5, None]),
        ("algorithm", ["gtd", None]),
        ("theta0", [[1, 2], [float("nan")], ["x"], 1]),
    ],
)
def test_bad_settings_are_named(name, bad_values):
    for value in bad_values:
        with pytest.raises(InputError, match=f"{name} must be"):
            simulate("theta-2theta", **{name: value})


def test_too_much_work_or_memory_is_refused():
    with pytest.raises(InputError, match="fewer steps or runs"):
        simulate("baird", steps=10**7, runs=10**4)
    with pytest.raises(InputError, match="fewer runs"):
        simulate(Model(**UNEVEN | {"features": np.ones((2, 2000))}), runs=10**4)


def test_features_that_are_all_zero_are_refused():
    with pytest.raises(InputError, match="features"):
        simulate(Model(**UNEVEN | {"features": [[0], [0]]}))


@pytest.mark.parametrize(("name", "opening"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.svg", b"<?xml")])
def test_a_plot_is_written_the_same_each_time(tmp_path, name, opening):
    result = simulate("baird", steps=50)
    figure = result.plot(tmp_path / name)
    first = (tmp_path / name).read_bytes()
    result.plot(tmp_path / name)
    assert first.startswith(opening)
    assert (tmp_path / name).read_bytes() == first
    assert figure.axes[0].lines[0].get_ydata() == pytest.approx(np.median(result.distances, axis=1))
    assert "matplotlib.pyplot" not in sys.modules


@pytest.mark.parametrize(
    "options",
    [{"alpha": 1e300}, {"algorithm": "td", "alpha": 5}, {"theta0": [0], "steps": 1}, {"expected": True}],
)
def test_overflow_and_zero_distances_plot_without_warnings(tmp_path, options):
    simulate("theta-2theta", **options).plot(tmp_path / "a.png")
    assert (tmp_path / "a.png").stat().st_size > 5000


def test_the_command_reports_divergence_quietly(run, tmp_path):
    done = run("simulate", "theta-2theta", "--algorithm", "td", "--set", "gamma=0.99", "--plot", "td.svg", "--json")
    data = strict_json(done.stdout)
    assert (done.returncode, data["diverged"], data["fixed_point"]) == (0, True, [0])
    assert "Warning" not in done.stderr
    assert (tmp_path / "td.svg").exists()


@pytest.mark.parametrize(("target", "cause"), [("a.bmp", ".png, .pdf or .svg"), ("gone/a.png", "no folder")])
def test_the_command_refuses_a_bad_plot_before_the_work(run, tmp_path, target, cause):
    done = run("simulate", "baird", "--steps", 10**7, "--plot", target)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("huge", [{"rewards": [["1e400"]]}, {"interest": ["1e400"]}, {"features": ["1e400"]}])
def test_a_number_too_large_for_floats_gets_the_message_of_an_analysis(huge):
    model = Model(gamma=0.5, transitions=[[[1]]], target=[[1]], behavior=[[1]], **huge)
    for run in (lambda: simulate(model), lambda: analyze(model, arithmetic="float").to_json()):
        with pytest.raises(InputError, match="too large for floats"):
            run()
