import numpy as np
import pytest
from numpy.testing import assert_allclose

from etd_sym.emphatic.numeric import Evaluation, modulus


def theta_two_theta(lam):
    """The two-state problem of Sutton, Mahmood and White (arXiv:1503.04269), with a reward added."""
    P_pi = np.array([[0.0, 1.0], [0.0, 1.0]])
    return Evaluation(0.9, lam, P_pi, np.array([1.0, 0.0]), np.full(2, 0.5), np.ones(2), np.array([[1.0, 2.0]]))


def test_the_published_weights():
    assert_allclose(theta_two_theta(lam=0).f, [0.5, 9.5])


def test_emphasis_turns_an_expansion_into_a_contraction():
    problem = theta_two_theta(lam=0)
    step = problem.gamma * problem.P_pi
    assert modulus(problem.projection(problem.d_mu) @ step, problem.d_mu) == pytest.approx(1.207477)
    assert modulus(problem.projection(problem.f) @ step, problem.f) == pytest.approx(0.917667)


def test_theta_solves_the_projected_equation():
    problem = theta_two_theta(lam=0.5)
    fitted = problem.Phi.T @ problem.theta
    assert fitted.any()
    assert_allclose(problem.projection(problem.m) @ problem.T_lambda(fitted), fitted)
