"""numpy, the sympy derivations and the checker's reading of proofs/notation.tex, held against each other."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose

from etd_sym.emphatic import numeric
from etd_sym.emphatic.closed_forms import MAX_STATES, derive
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.shipped import PROOFS
from etd_sym.terms import Array, Assignment
from etd_sym.tex.document import read_text


def random_problem(seed, states):
    """Every number is a short binary fraction, so floats and rationals hold the same problem."""
    random = np.random.default_rng(seed)
    uniform = np.full(states, 1 / states)
    features = min(states, 2)
    return numeric.Evaluation(
        gamma=random.integers(1, 8) / 8,
        lam=random.integers(1, 8) / 8,
        P_pi=random.multinomial(8, uniform, size=states) / 8,
        R_pi=random.integers(-4, 5, states) / 2,
        d_mu=(1 + random.multinomial(16 - states, uniform)) / 16,
        interest=random.integers(1, 9, states) / 2,
        Phi=np.hstack([np.eye(features), random.integers(-2, 3, (features, states - features))]),
    )


def exact_value(formula, problem, v):
    (claim,) = read_text(f"% etd: use notation\n% etd: claim probe : {formula} = {formula}", folder=PROOFS).claims
    (step,) = claim.steps
    given = {r"\gamma": problem.gamma, r"\lambda": problem.lam, r"P_\pi": problem.P_pi, r"R_\pi": problem.R_pi}
    given |= {r"d_\mu": problem.d_mu, "i": problem.interest, r"\Phi": problem.Phi, "v": v, "v_1": v, "v_2": v}
    values = {symbol: Array.from_rows(as_entries(given[symbol.name])) for symbol in step.context.symbols}
    features, states = problem.Phi.shape
    evaluator = ExactEvaluator(Assignment({"S": states, "n": features}, values), step.context)
    assert evaluator.allows()
    return sympy.Matrix(evaluator.entries(step.relation.left))


def as_entries(array):
    rows = np.reshape(array, (len(np.atleast_1d(array)), -1))
    return tuple(tuple(Fraction(float(entry)) for entry in row) for row in rows)


def substituted(value, problem):
    numbers = {"gamma": problem.gamma, "lam": problem.lam}
    for row, chances in enumerate(problem.P_pi):
        numbers |= {f"d_{row + 1}": problem.d_mu[row], f"i_{row + 1}": problem.interest[row]}
        numbers |= {f"p_{row + 1}{column + 1}": chance for column, chance in enumerate(chances)}
    matrix = value if value.is_Matrix else sympy.Matrix([value])
    return matrix.xreplace({sympy.Symbol(name): sympy.Rational(float(number)) for name, number in numbers.items()})


def assert_close(exact, floats):
    assert_allclose(np.array(exact, dtype=float).ravel(), np.ravel(floats), rtol=1e-10, atol=1e-12)


@pytest.mark.parametrize("states", range(1, MAX_STATES + 1))
@pytest.mark.parametrize(
    ("name", "formula"),
    [("f", "f"), ("m", "m"), ("P_lambda", r"P_\pi^\lambda"), ("beta", r"\beta"), ("kappa", r"\kappa")],
)
def test_all_three_agree(name, formula, states):
    derived = derive(name, states=states)[name]
    general = random_problem(states, states)
    for problem in (general, replace(general, gamma=0.0), replace(general, lam=0.0)):
        exact = exact_value(formula, problem, problem.R_pi)
        assert substituted(derived, problem) == exact
        assert_close(exact, getattr(problem, name))


@pytest.mark.parametrize("states", [1, 3, 6])
def test_operators_and_projections_agree(states):
    problem = random_problem(7, states)
    v = np.arange(states) - 1.5
    expected = {
        r"V^\pi": problem.V_pi,
        r"T^\pi v": problem.T_pi(v),
        r"T^{(\lambda)} v": problem.T_lambda(v),
        r"\Pi_f": problem.projection(problem.f),
        r"\Pi_m": problem.projection(problem.m),
        r"\|v\|_m^2": numeric.norm(v, problem.m) ** 2,
    }
    for formula, floats in expected.items():
        assert_close(exact_value(formula, problem, v), floats)


def test_a_changed_definition_is_noticed():
    problem = random_problem(3, 3)
    with pytest.raises(AssertionError):
        assert_close(exact_value(r"(I - \gamma P_\pi)^{-1} d_\mu", problem, problem.R_pi), problem.f)


@pytest.mark.parametrize("name", ["f", "m", "P_lambda"])
def test_matrix_expressions_hold_past_the_limit_on_states(name):
    problem = random_problem(5, MAX_STATES + 2)
    expression = derive(name)[name]
    arrays = {"P_pi": problem.P_pi, "d_mu": problem.d_mu, "ibold": problem.interest * problem.d_mu}
    sized = expression.subs({"S": len(problem.d_mu), "gamma": problem.gamma, "lam": problem.lam})
    entries = {symbol: sympy.ImmutableMatrix(arrays[symbol.name]) for symbol in sized.atoms(sympy.MatrixSymbol)}
    assert_close(sized.xreplace(entries).doit().as_explicit(), getattr(problem, name))


@pytest.mark.parametrize("epsilon", [0.125, 0.5, 0.75])
def test_the_example_agrees_with_its_mdp(epsilon):
    transitions = np.array([np.eye(2), np.eye(2)])
    behaviour, target = np.array([[1 - epsilon, epsilon]] * 2), np.array([[epsilon, 1 - epsilon]] * 2)
    d_mu = numeric.stationary_distribution(numeric.induced_chain(transitions, behaviour))
    P_pi = numeric.induced_chain(transitions, target)
    problem = numeric.Evaluation(0.75, 0.25, P_pi, np.zeros(2), d_mu, np.ones(2), np.eye(2))
    v = np.array([0.0, 1.0])
    before, after = numeric.norm(v, problem.f) ** 2, numeric.norm(P_pi @ v, problem.f) ** 2
    expected = {name: getattr(problem, name) for name in ("P_pi", "d_mu", "f", "m", "P_lambda", "kappa")}
    expected |= {"v_norm2": before, "Pv_norm2": after, "ratio": after / before}
    for name, floats in expected.items():
        (derived,) = derive(f"example.{name}").values()
        assert_close(derived.subs({"gamma": 0.75, "lam": 0.25, "epsilon": epsilon}), floats)
