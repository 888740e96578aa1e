"""Simulation with episodes and with rates by state."""

import json

import numpy as np
import pytest
from scipy import sparse

from etd_sym.emphatic.analysis.analysis import analyze
from etd_sym.emphatic.models.model import Model
from etd_sym.emphatic.simulation import sampled
from etd_sym.emphatic.simulation.problem import Problem
from etd_sym.emphatic.simulation.sampled import Emphasis, SampledLearner
from etd_sym.emphatic.simulation.sampling import Sampler
from etd_sym.emphatic.simulation.simulation import simulate

pytestmark = pytest.mark.filterwarnings("error")

TASK = {
    "gamma": [1, 0.5, 0.9, 1],
    "lam": [0.25, 1, 0.5, 1],
    "decay": [0.5, 0.75, 1, 1],
    "interest": [1, 2, 0, 1],
    "terminal": [4],
    "start": [0.25, 0.75, 0, 0],
    "features": [[1, 0], [1, 1], [0.5, 2], [9, 9]],
    "transitions": [
        [[0, 1, 0, 0], [0, 0, 0.5, 0.5]],
        [[0, 0, 1, 0], [0.5, 0, 0, 0.5]],
        [[0, 0, 0, 1], [1, 0, 0, 0]],
        [[0, 0, 0, 1], [0, 0, 0, 1]],
    ],
    "rewards": [[1, 0], [-1, 2], [0.5, 3], [0, 0]],
    "target": [[0.6, 0.4]] * 4,
    "behavior": [[0.5, 0.5]] * 4,
}


def sampler(model, runs):
    return Sampler(model._mdp, model.start.astype(float), runs, seed=1)


@pytest.mark.parametrize("emphatic", [True, False])
def test_steps_equal_a_transcription_that_goes_episode_by_episode(emphatic, monkeypatch):
    monkeypatch.setattr(sampled, "NUMBERS_IN_A_BLOCK", 6)
    model = Model(**TASK)
    learner = SampledLearner(Problem.of(model), sampler(model, 1).draw, np.ones((1, 2)), 0.05, emphatic)
    learner.advance(40)

    gamma, lam, decay, i, phi = (np.array(TASK[key]) for key in ("gamma", "lam", "decay", "interest", "features"))
    theta, e, F, rho_before = np.ones(2), 0, 0, 0
    drawn = sampler(model, 1).draw(40)
    assert 5 < drawn.ends.sum() < 35
    for s, rho, reward, successor, ends in zip(*(array[:, 0] for array in vars(drawn).values()), strict=True):
        F = rho_before * decay[s] * F + i[s]
        M = lam[s] * i[s] + (1 - lam[s]) * F if emphatic else 1
        e = rho * (gamma[s] * lam[s] * e + M * phi[s])
        future = 0 if ends else gamma[successor] * theta @ phi[successor]
        theta = theta + 0.05 * (reward + future - theta @ phi[s]) * e
        e, F, rho_before = (0, 0, 0) if ends else (e, F, rho)
    assert learner.theta[0] == pytest.approx(theta, rel=1e-12)


def test_sampled_visits_and_emphases_are_d_mu_and_m():
    model = Model(**TASK)
    drawn = sampler(model, 500).draw(1000)
    firsts = drawn.state[1:][drawn.ends[:-1]]
    assert np.bincount(firsts) / len(firsts) == pytest.approx([0.25, 0.75], abs=0.005)
    assert (drawn.state[1:] == drawn.successor[:-1])[~drawn.ends[:-1]].all()
    result, states = analyze(model, arithmetic="float"), drawn.state.ravel()
    assert np.bincount(states) / len(states) == pytest.approx(result.d_mu, abs=0.005)
    emphases = Emphasis(Problem.of(model)).along(drawn).ravel()
    assert np.bincount(states, emphases) / len(states) == pytest.approx(result.m, abs=0.01)


@pytest.mark.parametrize(("name", "alpha"), [("five-state", 0.001), ("collision", 0.002)])
def test_etd_approaches_the_fixed_point_of_the_analysis(name, alpha):
    analysis, result = analyze(name, arithmetic="float"), simulate(name, alpha=alpha, steps=40_000, runs=40)
    fitted = analysis.model.features.astype(float) @ result.theta
    miss = np.linalg.norm(fitted - analysis.fitted)
    assert miss < 0.03 * np.linalg.norm(analysis.fitted)
    assert miss < 0.2 * np.linalg.norm(fitted - analysis.td.fitted)
    assert simulate(name, expected=True).theta == pytest.approx(analysis.theta)


@pytest.mark.parametrize("algorithm", ["etd", "td"])
@pytest.mark.parametrize("is_sparse", [False, True])
def test_each_algorithm_finds_its_fixed_point_with_rates_by_state(algorithm, is_sparse):
    rows = {"transitions": sparse.csr_array(np.reshape(TASK["transitions"], (8, 4))), "features": None}
    model = Model(**TASK | (rows if is_sparse else {}))
    expected = simulate(model, algorithm=algorithm, expected=True, steps=1000)
    assert expected.theta == pytest.approx(expected.fixed_point)
    result = simulate(model, algorithm=algorithm, steps=8000, runs=50)
    assert result.theta == pytest.approx(expected.fixed_point, abs=0.08)
    assert json.loads(json.dumps(result.to_json()))["lambda"] == TASK["lam"][:3]
    assert "(lambda by state)" in str(result)


def test_distances_leave_out_the_states_that_etd_never_updates():
    model = Model(gamma=0.5, P_pi=[[0, 1], [0, 1]], d_mu=[0.5, 0.5], interest=[0, 1])
    result = simulate(model, expected=True, steps=100)
    assert result.theta == pytest.approx([1, 0])
    assert result.distances[-1, 0] < 1e-9
    assert "Distances leave out" in str(result)
    assert "m is 0" not in str(simulate(model, algorithm="td", expected=True, steps=1))


def test_too_small_a_decay_makes_etd_diverge():
    result = simulate("theta-2theta", values={"decay": 0.01}, expected=True, steps=1000)
    assert result.diverged
    assert "not stable" in str(result)
