"""The sampled recursions, held against the theory and against the paper's formulas one number at a time."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from etd_sym.emphatic.models.model import Model
from etd_sym.emphatic.numeric import Evaluation
from etd_sym.emphatic.simulation import sampled
from etd_sym.emphatic.simulation.expected import ExpectedLearner
from etd_sym.emphatic.simulation.problem import Problem
from etd_sym.emphatic.simulation.sampled import Emphasis, SampledLearner
from etd_sym.emphatic.simulation.sampling import Sampler, Transitions, possible_transitions

TABLES = {
    "transitions": [[[0, 1, 0], [0, 0, 1]], [[1, 0, 0], [0, 0, 1]], [[1, 0, 0], [0, 0, 1]]],
    "rewards": [[1, 0], [-1, 2], [0.5, 3]],
    "target": [[0.8, 0.2], [0.3, 0.7], [0.6, 0.4]],
    "behavior": [[0.5, 0.5], [0.6, 0.4], [0.3, 0.7]],
    "interest": [1, 3, 0.5],
    "features": [[1, 0], [1, 1], [0.5, 2]],
}


def evaluation_of(problem):
    p = problem
    return Evaluation(p.gamma[0], p.lam[0], p.P_pi, p.R_pi, p.d_mu, p.interest, p.features.T)


def every_trajectory(model, steps):
    """Each as one run, with its probability under the behaviour started from d_mu."""
    possible, probability = possible_transitions(model._mdp)
    paths = np.arange(len(probability))[None, :]
    for _ in range(steps - 1):
        path, following = np.nonzero(possible.successor[paths[-1], None] == possible.state)
        paths = np.vstack([paths[:, path], following])
    start = Problem.of(model).d_mu[possible.state[paths[0]]]
    return possible.pick(paths), start * probability[paths].prod(axis=0)


@pytest.mark.parametrize("lam", [0, 0.6])
def test_the_exact_expectation_of_the_emphasis_tends_to_m_over_d_mu(lam):
    model = Model(gamma=0.5, lam=lam, **TABLES)
    problem = Problem.of(model)
    trajectories, chances = every_trajectory(model, 15)
    emphases = Emphasis(problem).along(trajectories)

    limit = evaluation_of(problem).m / problem.d_mu
    gaps = []
    for states, emphasis in zip(trajectories.state, emphases, strict=True):
        given_the_state = np.bincount(states, chances * emphasis) / np.bincount(states, chances)
        gaps.append(np.abs(given_the_state - limit).max())
    assert gaps[0] > 0.5
    assert gaps == sorted(gaps, reverse=True)
    assert gaps[-1] < 3e-4


@pytest.mark.parametrize("emphatic", [True, False])
@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
def test_the_expected_update_is_the_mean_of_the_sampled_one(emphatic, stored):
    model = Model(gamma=0.4, lam=0.6, **TABLES)
    dense = Problem.of(model)
    problem = replace(dense, features=stored(dense.features))
    trajectories, chances = every_trajectory(model, 13)
    steps = iter(range(13))
    start, alpha = np.array([[1.0, -2.0]]), 1e-8

    def draw(count):
        return trajectories.pick(np.array([next(steps) for _ in range(count)]))

    learner = SampledLearner(problem, draw, start.repeat(len(chances), axis=0), alpha, emphatic)
    learner.advance(12)
    before = learner.theta.copy()
    learner.advance(1)
    expected = ExpectedLearner(problem, evaluation_of(dense).m if emphatic else problem.d_mu, start, 1.0)
    expected.advance(1)
    assert chances @ (learner.theta - before) / alpha == pytest.approx((expected.theta - start)[0], rel=1e-3)


def by_the_paper(path, gamma, lam, alpha, emphatic):
    i, phi = TABLES["interest"], TABLES["features"]
    theta, e = [0.5, -1.0], [0.0, 0.0]
    F = rho_before = 0.0
    for s, rho, reward, successor in path:
        F = rho_before * gamma * F + i[s]
        M = lam * i[s] + (1 - lam) * F if emphatic else 1
        e = [rho * (gamma * lam * e[k] + M * phi[s][k]) for k in (0, 1)]
        value, next_value = (theta[0] * phi[x][0] + theta[1] * phi[x][1] for x in (s, successor))
        theta = [theta[k] + alpha * (reward + gamma * next_value - value) * e[k] for k in (0, 1)]
        rho_before = rho
    return theta


@pytest.mark.parametrize("emphatic", [True, False])
@pytest.mark.parametrize("lam", [0, 0.7, 1])
def test_a_few_steps_equal_a_scalar_transcription(lam, emphatic, monkeypatch):
    # Blocks of four steps, so that the traces must carry from one block to the next.
    monkeypatch.setattr(sampled, "NUMBERS_IN_A_BLOCK", 24)
    model = Model(gamma=0.9, lam=lam, **TABLES)
    problem = Problem.of(model)
    sampler, twin = (Sampler(model._mdp, problem.d_mu, runs=3, seed=1) for _ in range(2))
    learner = SampledLearner(problem, sampler.draw, np.tile([0.5, -1.0], (3, 1)), 0.05, emphatic)
    learner.advance(11)

    drawn = twin.draw(11)
    for run in range(3):
        path = zip(drawn.state[:, run], drawn.rho[:, run], drawn.reward[:, run], drawn.successor[:, run], strict=True)
        assert learner.theta[run] == pytest.approx(by_the_paper(path, 0.9, lam, 0.05, emphatic), rel=1e-12)


def test_the_follow_on_trace_uses_the_ratio_of_the_step_before():
    problem = Problem.of(Model(gamma=0.5, **TABLES))
    states, rho = np.array([[1], [0], [2]]), np.array([[4.0], [0.0], [9.0]])
    emphasis = Emphasis(problem).along(Transitions(states, rho, 0 * rho, states, states < 0))
    assert emphasis.ravel().tolist() == [3, 4 * 0.5 * 3 + 1, 0.5]


def test_samples_follow_the_behaviour_and_never_take_an_impossible_transition():
    model = Model(
        gamma=0.5,
        transitions=[[[0.25, 0.75], [1, 0]], [[0, 1], [0.5, 0.5]]],
        rewards=[[0, 1], [2, 3]],
        target=[[0.5, 0.5], [0, 1]],
        behavior=[[0.8, 0.2], [0, 1]],
    )
    drawn = Sampler(model._mdp, Problem.of(model).d_mu, runs=200, seed=0).draw(500)

    assert (drawn.state[1:] == drawn.successor[:-1]).all()
    # The reward names the state and the action.
    pair = drawn.reward.astype(int)
    assert (drawn.state == pair // 2).all()
    assert drawn.rho == pytest.approx(np.array([0.625, 2.5, np.nan, 1])[pair])
    shares = np.bincount((2 * pair + drawn.successor).ravel()) / pair.size
    wanted = np.array([1, 3, 1, 0, 0, 0, 3, 3]) / 11
    assert shares == pytest.approx(wanted, abs=0.005)
    assert not shares[wanted == 0].any()
