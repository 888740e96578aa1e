import pickle
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import sympy
from scipy import sparse

from etd_sym.emphatic.models.loading import as_model
from etd_sym.emphatic.models.model import Model
from etd_sym.errors import InputError

CHOOSE_NEXT = [[[1, 0], [0, 1]], [[1, 0], [0, 1]]]
MDP = {
    "gamma": 0.9,
    "states": ["left", "right"],
    "transitions": CHOOSE_NEXT,
    "target": [[0, 1], [0.25, 0.75]],
    "behavior": [[0.5, 0.5], [0.25, 0.75]],
    "rewards": [[1, 2], [4, 8]],
}
CHAIN = {"gamma": 0.9, "P_pi": [[0, 1], [0, 1]], "d_mu": [0.5, 0.5]}
TABLES = ("transitions", "target", "behavior", "rewards")


def in_form(form, arguments):
    if form == "lists":
        return arguments
    arrays = {key: np.array(value, dtype=float) for key, value in arguments.items() if key in (*TABLES, "P_pi", "d_mu")}
    if form == "sparse":
        key = "P_pi" if "P_pi" in arrays else "transitions"
        arrays[key] = sparse.coo_matrix(arrays[key].reshape(-1, arrays[key].shape[-1]))
    return arguments | arrays


def dense(table):
    return table.toarray() if sparse.issparse(table) else table.astype(float)


every_form = pytest.mark.parametrize("form", ["lists", "arrays", "sparse"])


@every_form
def test_what_the_policies_induce(form):
    model = Model(**in_form(form, MDP))
    assert model.kind == ("rational" if form == "lists" else "float")
    assert sparse.issparse(model.P_pi) == (form == "sparse")
    assert dense(model.P_pi).tolist() == [[0, 1], [0.25, 0.75]]
    assert model.R_pi.tolist() == [2, 7]
    assert dense(model.d_mu) == pytest.approx([1 / 3, 2 / 3])
    assert dense(model._mdp.transitions).tolist() == [[1, 0], [0, 1], [1, 0], [0, 1]]
    assert (model.interest.tolist(), model.features, model.notes) == ([1, 1], None, ())


@pytest.mark.parametrize(
    ("changes", "number_type"),
    [({}, Fraction), ({"lam": "lambda"}, sympy.Expr), ({"lam": 0.5**0.5}, float)],
)
def test_every_number_is_of_the_models_kind(changes, number_type):
    model = Model(**MDP | changes, features=np.array([[1], [2]]))
    tables = [model.P_pi, model.R_pi, model.d_mu, model.interest, model.features, *vars(model._mdp).values()]
    numbers = [model.gamma, model.lam, *(entry for table in tables for entry in table.flat)]
    assert all(isinstance(number, number_type) for number in numbers)


def test_sympy_matrices_keep_their_own_symbols():
    p = sympy.Symbol("p", positive=True)
    model = Model(gamma="p / 2", P_pi=sympy.Matrix([[p, 1 - p], [0, 1]]), d_mu=sympy.Matrix([p, 1 - p]))
    assert (model.symbols, model.gamma, model.d_mu.tolist()) == ((p,), p / 2, [p, 1 - p])
    assert model.with_values(p="1/3").d_mu.tolist() == [Fraction(1, 3), Fraction(2, 3)]


def test_a_model_is_immutable_and_leaves_the_callers_arrays_alone():
    P_pi = np.eye(2)
    model = Model(**CHAIN | {"P_pi": P_pi})
    P_pi[0, 0] = 5
    assert model.P_pi[0, 0] == pickle.loads(pickle.dumps(model)).P_pi[0, 0] == 1
    with pytest.raises(ValueError, match="read-only"):
        model.P_pi[0, 0] = 5
    with pytest.raises(AttributeError, match="with_values"):
        model.gamma = 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"gamma": 1}, 'gamma: it is 1 wherever the target goes from state "left".* return does not converge'),
        ({"gamma": -0.1}, "gamma: it is -0.1"),
        ({"gamma": None}, "gamma is missing"),
        ({"lam": 1.5}, "lambda: it is 1.5, and must be from 0 to 1"),
        ({"target": [[0, 1], [0.5, 0.6]]}, 'target, state "right": the probabilities sum to 1.1, not 1'),
        ({"target": [[0.333, 0.666], [0, 1]]}, 'sum to 0.999, not 1; write "2/3" for 0.666'),
        ({"behavior": [[1.5, -0.5], [0, 1]]}, 'behavior, state "left", action 2: the probability -0.5 is negative'),
        (
            {"transitions": [[[1, 0], [0, 1]], [[-1, 2], [0, 1]]]},
            'transitions, state "right", action 1, next state "left": the probability -1 is negative',
        ),
        ({"transitions": [[[1, 0], [0, 0]], [[1, 0], [0, 1]]]}, 'transitions, state "left", action 2: .* sum to 0,'),
        ({"behavior": [[0.5, 0.5], [0, 1]], "target": [[0, 1], [1, 0]]}, 'target, state "right", action 1: .* never'),
        ({"transitions": [[[1, 0]] * 2, [[0, 1]] * 2]}, 'several stationary .* state "left" and state "right"'),
        ({"rewards": [[0, 0], [0, np.nan]]}, 'rewards, state "right", action 2: nan is not a finite number'),
        ({"interest": [0, 0]}, "interest: it is 0 in every visited state"),
        ({"gamma": [0, 1.5]}, 'gamma, state "right": it is 1.5, and must be from 0 to 1'),
        ({"lam": [-1, 1]}, 'lambda, state "left": it is -1'),
        ({"lam": [0, 0, 0]}, "lambda: expected a list of 2, one for each state, found 3"),
        ({"decay": 2}, "decay: it is 2"),
        ({"decay": 1}, "decay: it is 1 wherever .* follow-on trace does not converge"),
        ({"gamma": [0, 1], "target": [[0, 1], [0, 1]]}, "gamma: it is 1 wherever the target goes"),
        ({"gamma": [0, 0.5], "interest": [1, "gamma"]}, "gamma is given by state, so its name cannot stand"),
        ({"interest": [-1, 1]}, 'interest, state "left": it is -1'),
        ({"features": [[1, 2], [3]]}, 'features, state "right": expected a list of 2, one for each feature, found 1'),
        ({"features": [[1, 2]]}, "features: expected a list of 2, one for each state, found 1"),
        ({"features": [[], []]}, 'features, state "left": expected a list of 1'),
        ({"features": np.ones((3, 2))}, r"features: its shape is \(3, 2\), and must be \(2, 2\): states by features"),
        ({"features": np.ones((2, 1), dtype=complex)}, "features, .* expected a number"),
        ({"states": ["a"]}, "states: there are 1 names, but transitions has 2 states"),
        ({"states": ["a", "a"]}, '2 states are named "a"'),
        ({"states": "ab"}, "states: expected a list of names"),
        ({"P_pi": [[1, 0], [0, 1]]}, "transitions and P_pi are both given"),
    ],
)
@every_form
def test_bad_models(form, changes, message):
    with pytest.raises(InputError, match=message):
        Model(**in_form(form, MDP | changes))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"gamma": 0.9}, "transitions is missing"),
        (CHAIN | {"d_mu": None}, "d_mu is missing"),
        (CHAIN | {"P_pi": []}, "at least one state"),
        (CHAIN | {"P_pi": [[0, 1], 1]}, "P_pi, state 2: expected a list of 2, one for each next state, found a single"),
        (CHAIN | {"d_mu": [0.5, 0.4]}, "d_mu: the probabilities sum to 0.9"),
        (CHAIN | {"d_mu": [2, -1]}, "d_mu, state 2: the probability -1 is negative"),
        (CHAIN | {"R_pi": [0, True]}, "R_pi, state 2: true is not a number"),
        (CHAIN | {"d_mu": ["p", "q"]}, "sum to p \\+ q, not 1; .* 1 minus the others"),
        (CHAIN | {"d_mu": ["2 + p^2", "-1 - p^2"]}, "d_mu, state 2: .* is negative"),
        (CHAIN | {"gamma": "2 + p^2"}, "gamma: it is"),
        (CHAIN | {"gamma": "1 - gamma"}, "in terms of itself"),
        (CHAIN | {"R_pi": [0, "1 / (p*(p + 1) - p^2 - p)"]}, "R_pi, state 2: division by zero"),
        (CHAIN | {"gamma": "gamma", "P_pi": sparse.eye_array(2)}, "give a value for gamma"),
        (CHAIN | {"P_pi": np.eye(2), "R_pi": ["1e400", 0]}, "R_pi, state 1: .* too large for floats"),
        (MDP | {"transitions": [[0, 1], [0, 1]]}, "action 1: expected a list of 2, one for each next state"),
    ],
)
def test_bad_descriptions(arguments, message):
    with pytest.raises(InputError, match=message):
        Model(**arguments)


@every_form
def test_three_times_0_333_is_told_to_write_a_third(form):
    with pytest.raises(InputError, match=r'P_pi, state 1: .* sum to 0.999, not 1; write "1/3" for 0.333'):
        Model(**in_form(form, {"gamma": 0, "P_pi": [[0.333] * 3] * 3, "d_mu": [0.5, 0.25, 0.25]}))


@pytest.mark.parametrize("wrap", [np.array, sparse.csr_array])
@pytest.mark.parametrize("row", [np.full(3, 1 / 3, dtype=np.float32), np.array([0.9, 0.1, 1 - 0.9 - 0.1])])
def test_rounding_errors_are_taken_out(wrap, row):
    model = Model(gamma=0.5, P_pi=wrap(np.array([row] * 3)), d_mu=["1/3"] * 3)
    assert dense(model.P_pi).sum(axis=1) == pytest.approx(1, abs=1e-15)
    assert dense(model.P_pi).min() >= 0
    assert "P_pi were off by rounding" in model.notes[0]


@every_form
def test_a_state_that_the_behaviour_leaves_for_good_is_dropped(form):
    arguments = MDP | {"target": [[1, 0], [0, 1]], "behavior": [[0.5, 0.5], [0, 1]]}
    model = Model(**in_form(form, arguments), features=[[1, 2], [3, 4]], interest=[0, 5])
    assert list(model.states) == ["right"]
    assert (model.features.tolist(), model.interest.tolist(), model.R_pi.tolist()) == ([[3, 4]], [5], [8])
    assert (dense(model.P_pi).tolist(), model.d_mu.tolist()) == ([[1]], [1])
    assert model.notes[0].startswith("Dropped 1 of 2 states") and model.notes[0].endswith('"left".')


@every_form
def test_a_zero_in_d_mu_is_dropped_unless_the_target_goes_there(form):
    assert list(Model(**in_form(form, CHAIN | {"d_mu": [0, 1]})).states) == ["2"]
    with pytest.raises(InputError, match=r"d_mu, state 2: it is 0, .* leads there from state 1"):
        Model(**in_form(form, CHAIN | {"d_mu": [1, 0]}))


def test_values():
    symbolic = Model.load("two-state")
    assert [symbol.name for symbol in symbolic.symbols] == ["epsilon", "gamma"]
    model = as_model(symbolic.with_values(ε=0.1), {"gamma": "1 - h", "h": "0.2", "lambda": "1/2"})
    assert (model.kind, model.gamma, model.lam) == ("rational", Fraction(4, 5), Fraction(1, 2))
    assert model.d_mu.tolist() == [Fraction(9, 10), Fraction(1, 10)]
    assert model.with_values(epsilon="1/2").d_mu.tolist() == [Fraction(1, 2)] * 2
    assert model.with_values(gamma="gamma").symbols == (sympy.Symbol("gamma"),)
    assert symbolic.kind == "symbolic"


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"eps": 0.1}, 'cannot set "eps": the names in this model are decay, epsilon, gamma, lambda'),
        ({"eps": "eps"}, 'cannot set "eps"'),
        ({"lam": 0, "lambda": 0}, "the same name"),
        ({"epsilon": 2}, 'target, state "left", action 2: the probability -1 is negative'),
        ({"epsilon": 0}, "behavior never takes it"),
        ({"epsilon": "0,1"}, 'epsilon: cannot read "0,1"'),
        ({"epsilon": "gamma", "gamma": "epsilon"}, "in terms of itself"),
    ],
)
def test_bad_values(values, message):
    with pytest.raises(InputError, match=message):
        as_model("two-state", values)


def test_a_rational_model_imports_neither_sympy_nor_scipy():
    program = (
        "import sys; from etd_sym.emphatic.models.loading import as_model; as_model('kolter').d_mu; "
        "print({'sympy', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize("constant", [sympy.sqrt(2), sympy.pi, 1 + sympy.sqrt(2) / 10**30])
def test_an_irrational_constant_is_never_rounded_and_called_exact(constant):
    chain, x = {"P_pi": [[1]], "d_mu": [1]}, sympy.Symbol("x")
    for symbolic in ({"gamma": x / constant}, {"gamma": x, "features": [constant]}):
        with pytest.raises(InputError, match="cannot hold"):
            Model(**chain, **symbolic)
    with pytest.raises(InputError, match="cannot hold"):
        Model(**chain, gamma=0, features=[constant]).with_values(gamma="gamma")
    model = Model(**chain, gamma=x).with_values(x=sympy.Symbol("y") / constant, y="1/2")
    assert (model.kind, model.gamma) == ("float", pytest.approx(0.5 / float(constant)))


def test_a_rounded_float_within_a_formula_makes_a_model_of_floats():
    model = Model(P_pi=[[1]], d_mu=[1], gamma=sympy.Symbol("x") * 0.5**0.5)
    assert model.with_values(x=1).kind == "float"
