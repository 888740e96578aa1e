from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from etd_sym.emphatic.models import stationary
from etd_sym.emphatic.models.model import Model
from etd_sym.errors import InputError


def chain_model(chain):
    """An MDP with one action."""
    only_action = np.ones((chain.shape[0], 1), dtype=int)
    transitions = chain if sparse.issparse(chain) else chain[:, None, :]
    return Model(gamma=0.5, transitions=transitions, target=only_action, behavior=only_action)


def drifting_walk(states, up):
    stay = np.zeros(states)
    stay[[0, -1]] = 1 - up, up
    return sparse.diags_array([np.full(states - 1, 1 - up), stay, np.full(states - 1, up)], offsets=[-1, 0, 1])


def counts(size):
    row = st.lists(st.sampled_from([0, 0, 0, 1, 2, 5]), min_size=size, max_size=size).filter(any)
    return st.lists(row, min_size=size, max_size=size)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.integers(1, 6).flatmap(counts))
def test_every_arithmetic_agrees_with_the_null_space(rows):
    exact = np.array([[Fraction(count, sum(row)) for count in row] for row in rows])
    null_space = (sympy.Matrix(exact).T - sympy.eye(len(rows))).nullspace()
    for chain in (exact, exact.astype(float), sparse.csr_array(exact.astype(float))):
        if len(null_space) > 1:
            with pytest.raises(InputError, match="several stationary"):
                chain_model(chain)
            continue
        expected = {str(state): share / sum(null_space[0]) for state, share in enumerate(null_space[0], 1) if share}
        model = chain_model(chain)
        found = dict(zip(model.states, model.d_mu, strict=True))
        assert found == (expected if chain is exact else pytest.approx({key: float(expected[key]) for key in expected}))


def test_symbolic_chain():
    chain = np.array([["1 - p", "p/2", "p/2"], ["1/(1 + q)", 0, "q/(1 + q)"], ["1/3", "2/3", 0]])
    model = chain_model(chain)
    assert [sympy.cancel(each) for each in model.d_mu @ model.P_pi - model.d_mu] == [0, 0, 0]
    assert sympy.cancel(model.d_mu.sum()) == 1


def test_symbolic_work_is_limited(monkeypatch):
    monkeypatch.setattr(stationary, "_SYMBOLIC_WORK", 3)
    with pytest.raises(InputError, match="give values to the symbols"):
        _ = chain_model(np.array([["1 - p", "p/2", "p/2"]] * 3)).d_mu


@pytest.mark.parametrize("up", [0.2, 0.8])
@pytest.mark.parametrize("form", ["toarray", "tocsr"])
def test_rare_states_keep_their_relative_accuracy(form, up):
    d_mu = chain_model(getattr(drifting_walk(200, up), form)()).d_mu
    assert d_mu[1:] / d_mu[:-1] == pytest.approx(up / (1 - up), rel=1e-10)


def test_a_dense_chain_of_many_states():
    chain = np.random.default_rng(0).dirichlet(np.ones(700), size=700)
    d_mu = chain_model(chain).d_mu
    assert d_mu @ chain == pytest.approx(d_mu, rel=1e-12)


@pytest.mark.parametrize("form", ["toarray", "tocsr"])
def test_probabilities_beyond_floats_are_refused(form):
    with pytest.raises(InputError, match="visited too rarely"):
        _ = chain_model(getattr(drifting_walk(300, 0.001), form)()).d_mu


def test_a_sparse_model_too_large_to_be_dense():
    states = 200_000
    model = chain_model(drifting_walk(states, 0.5))
    assert model.P_pi.nnz == 2 * states
    assert model.states[-1] == "200000"
    assert np.allclose(model.d_mu * states, 1, rtol=1e-5)
