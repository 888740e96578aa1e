import sys
from fractions import Fraction
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from scipy import sparse

from etd_sym.emphatic.models import environments
from etd_sym.emphatic.models.model import Model
from etd_sym.errors import InputError


@pytest.mark.parametrize(
    ("name", "visited", "states"), [("FrozenLake-v1", 11, 16), ("CliffWalking-v1", 37, 48), ("Taxi-v4", 400, 500)]
)
def test_real_environments(name, visited, states):
    model = Model.from_gymnasium(name, gamma=0.99)
    assert (model.kind, len(model.states)) == ("rational", visited)
    assert "restart" in model.notes[0]
    assert f"Dropped {states - visited} of {states} states" in model.notes[1]
    assert model.d_mu.sum() == 1
    d_mu = model.d_mu.astype(float)
    assert d_mu @ model.P_pi.astype(float) == pytest.approx(d_mu)


def test_frozen_lake_has_exact_thirds_and_the_restarting_value():
    model = Model.from_gymnasium(gymnasium.make("FrozenLake-v1"), gamma=0.99)
    assert {entry.denominator for entry in model._mdp.transitions.flat} == {1, 3}
    assert model._mdp.rewards[list(model.states).index("14")].tolist() == [0, *[Fraction(1, 3)] * 3]
    V = np.linalg.solve(np.eye(11) - 0.99 * model.P_pi.astype(float), model.R_pi.astype(float))
    assert V[0] == pytest.approx(0.16968, abs=5e-6)


def test_a_successor_listed_twice_gives_the_expected_reward():
    model = Model.from_gymnasium(gymnasium.make("CliffWalking-v1", is_slippery=True), gamma=0.9)
    assert model._mdp.rewards[list(model.states).index("36"), 0] == Fraction(-1 - 1 - 100, 3)


def test_policies_and_features_have_a_row_for_every_state_of_the_environment():
    model = Model.from_gymnasium("FrozenLake-v1", gamma=0.9, target=[[0, 0, 1, 0]] * 16, features=range(16))
    assert model.features.ravel().tolist() == [int(name) for name in model.states]
    assert model.P_pi[0, :2].tolist() == [Fraction(1, 3)] * 2


def test_a_large_environment_is_sparse(monkeypatch):
    exact = Model.from_gymnasium("FrozenLake-v1", gamma=0.9)
    monkeypatch.setattr(environments, "MAX_EXACT_ENTRIES", 10)
    model = Model.from_gymnasium("FrozenLake-v1", gamma=0.9)
    assert sparse.issparse(model.P_pi)
    assert model.d_mu == pytest.approx(exact.d_mu.astype(float))


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ("CartPole-v1", "not a tabular environment"),
        ("FrozenLak-v1", "cannot make FrozenLak-v1"),
        (gymnasium.make("Taxi-v4", fickle_passenger=True), "fickle"),
        (SimpleNamespace(P={0: {0: [(1.0, 0)]}}, initial_state_distrib=[1.0]), "must list"),
        (SimpleNamespace(P={0: {0: [(1.0, 3, 0, False)]}}, initial_state_distrib=[1.0]), "leads to state 3"),
    ],
)
def test_refusals(environment, message):
    with pytest.raises(InputError, match=message):
        Model.from_gymnasium(environment, gamma=0.9)


def test_without_gymnasium(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(InputError, match=r"etd-sym\[gymnasium\]"):
        Model.from_gymnasium("Taxi-v4", gamma=0.9)
