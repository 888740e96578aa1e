"""Episodes, rates by state and rows of zeros, as a model reads them."""

from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
import sympy
from scipy import sparse

from etd_sym.emphatic.models import environments
from etd_sym.emphatic.models.model import Model
from etd_sym.errors import InputError

# The first action goes on, and the second goes back to "a".
WALK = {
    "gamma": 1,
    "states": ["a", "b", "end"],
    "terminal": ["end"],
    "start": [1, 0, 0],
    "transitions": [[[0, 1, 0], [1, 0, 0]], [[0, 0, 1], [1, 0, 0]], [[0, 0, 1], [0, 0, 1]]],
    "target": [[1, 0]] * 3,
    "behavior": [[0.5, 0.5]] * 3,
}
CHAIN = {"gamma": 1, "P_pi": [[0, 1, 0], [0, 0, 1], [0, 0, 0]], "d_mu": [0.75, 0.25, 0], "terminal": [3]}


@pytest.fixture(params=["lists", "arrays", "sparse"])
def build(request):
    def model(given):
        key = "P_pi" if "P_pi" in given else "transitions"
        table = np.array(given[key], dtype=float)
        forms = {"lists": given[key], "arrays": table, "sparse": sparse.csr_array(table.reshape(-1, table.shape[-1]))}
        return Model(**given | {key: forms[request.param]})

    return model


def dense(table):
    return table.toarray() if sparse.issparse(table) else table.astype(float)


def with_last_rows(row):
    return {"transitions": [*WALK["transitions"][:2], [row, row]]}


@pytest.mark.parametrize(
    ("changes", "note"),
    [
        ({}, None),
        ({"terminal": "end"}, None),
        ({"terminal": np.array(["end"])}, None),
        (with_last_rows([0, 0, 0]) | {"target": [[1, 0], [1, 0], [0, 0]]}, None),
        (with_last_rows([1, 0, 0]), "transitions of a terminal state are ignored"),
        ({"rewards": [[0, 0], [0, 0], [0, 1]]}, "rewards of a terminal state are ignored"),
        ({"start": [0.5, 0, 0.5]}, "start is positive in a terminal state"),
    ],
)
def test_results_cover_the_states_within_an_episode(build, changes, note):
    model = build(WALK | changes)
    assert (list(model.states), model.start.tolist()) == (["a", "b"], [1, 0])
    assert dense(model.P_pi).tolist() == [[0, 1], [0, 0]]
    assert dense(model.d_mu) == pytest.approx([2 / 3, 1 / 3])
    assert [note in each for each in model.notes[1:]] == ([True] if note else [])


@pytest.mark.parametrize("changes", [{}, {"d_mu": [0.375, 0.125, 0.5]}, {"start": [1, 0, 0]}])
def test_a_chain_may_have_terminal_states(build, changes):
    model = build(CHAIN | changes)
    assert (dense(model.P_pi).tolist(), model.d_mu.tolist(), model.start) == ([[0, 1], [0, 0]], [0.75, 0.25], None)
    assert len(model.notes) == 1 + len(changes)


def test_a_state_that_no_episode_visits_is_dropped(build):
    model = build(WALK | {"start": [0, 1, 0], "behavior": [[1, 0]] * 3, "gamma": [0.5, 1, 0]})
    assert (list(model.states), model.gamma) == (["b"], 1)
    assert model.notes[-1].startswith("Dropped 1 of 3") and model.notes[-1].endswith('"a".')


def test_the_share_of_visits_has_a_closed_form():
    p = sympy.Symbol("p")
    model = Model(**WALK | {"behavior": [["p", "1 - p"]] * 3})
    assert [sympy.cancel(each * (1 + p)) for each in model.d_mu] == [1, p]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (WALK | {"start": None}, "start is missing"),
        (WALK | {"terminal": []}, "terminal lists no state"),
        (WALK | {"terminal": ["goal"]}, 'no state "goal"; the states are "a", "b", "end"'),
        (WALK | {"terminal": [0], "states": None}, 'no state "0"; the states are 1, 2, 3'),
        (WALK | {"terminal": [False, False, True]}, "terminal: expected the names of states"),
        (WALK | {"terminal": ["end", "end"]}, "listed twice"),
        (WALK | {"start": [1, 0]}, "start: expected a list of 3"),
        (WALK | {"start": [0, 0, 0]}, "start: the probabilities sum to 0, not 1$"),
        (WALK | {"start": [0, 0, 1]}, "start: it is 0 in every state that is not terminal"),
        (WALK | with_last_rows([0, 0, 0.5]), "sum to 0.5"),
        (WALK | {"behavior": [[1, 0], [0, 1], [1, 0]]}, 'from state "a" it never reaches a terminal state'),
        (WALK | {"target": [[0, 1]] * 3}, 'gamma: it is 1 wherever the target goes from state "a"'),
        (WALK | {"target": [[0, 1]] * 3, "gamma": 0.5, "decay": 1}, "follow-on trace does not converge"),
        (CHAIN | {"terminal": None}, "P_pi, state 3: .* only in a state that terminal lists"),
        (CHAIN | {"d_mu": [1, 0, 0]}, "d_mu, state 2: it is 0"),
    ],
)
def test_bad_episodes(build, given, message):
    with pytest.raises(InputError, match=message):
        build(given)


def test_a_row_may_be_zero_only_if_neither_policy_takes_the_action(build):
    given = {"gamma": 0.5, "transitions": [[[1], [0]]], "target": [[1, 0]], "behavior": [[1, 0]]}
    assert dense(build(given).P_pi).tolist() == [[1]]
    for policy in ("target", "behavior"):
        with pytest.raises(InputError, match=r"action 2: .* sum to 0, .* neither policy takes"):
            build(given | {policy: [[0.5, 0.5]]})


@pytest.mark.parametrize("form", [np.ndarray.tolist, np.asarray, lambda table: list(map(sparse.csr_array, table))])
def test_actions_before_states_are_named_as_the_cause(form):
    with pytest.raises(InputError, match=r"2 by 3 by 3, is that of the order \[action\]\[state\]\[next state\]"):
        Model(**WALK | {"transitions": form(np.swapaxes(WALK["transitions"], 0, 1))})
    with pytest.raises(InputError, match=r"target: it is in the order \[action\]\[state\]"):
        Model(**WALK | {"target": np.transpose(WALK["target"]).tolist()})


def test_rates_can_be_set_by_state_or_for_all():
    model = Model.load("five-state")
    assert model.gamma.tolist() == model.decay.tolist() == [0, 1, 1, 1, 0]
    assert repr(model) == "<Model: 5 states, rational, gamma by state, lam=0>"
    assert model.with_values(gamma=0.5).decay == model.with_values(gamma=[0.5] * 5).gamma == Fraction(1, 2)
    assert model.with_values(lam="[0, h, 0, 1, 0]", h="1/4").lam.tolist() == [0, Fraction(1, 4), 0, 1, 0]
    assert model.with_values(decay="1 - h", h="1/4").decay == Fraction(3, 4)
    assert model.with_values(decay="decay").symbols == (sympy.Symbol("decay"),)


def test_a_list_that_is_written_in_gamma_takes_its_value():
    model = Model.load("five-state", gamma=[0, "gamma", "gamma", 1, 0])
    assert model.symbols == (sympy.Symbol("gamma"),)
    assert model.with_values(gamma=0.25).with_values(gamma=0.5).gamma.tolist() == [0, 0.5, 0.5, 1, 0]


def test_a_symbol_named_decay_is_not_the_rate():
    model = Model(**CHAIN | {"gamma": 0.5, "R_pi": ["decay", 0, 0]}).with_values(decay=7)
    assert (model.decay, model.R_pi[0]) == (0.5, 7)
    assert Model(**CHAIN, decay=0.25, R_pi=["decay", 0, 0]).R_pi[0] == 0.25


@pytest.mark.parametrize("limit", [0, 10**6])
def test_in_gymnasium_a_step_may_end_the_episode_in_an_ordinary_state(limit, monkeypatch):
    monkeypatch.setattr(environments, "MAX_EXACT_ENTRIES", limit)
    table = {0: {0: [(1.0, 1, 0, False)]}, 1: {0: [(0.5, 0, 4, True), (0.5, 1, 0, False)]}}
    model = Model.from_gymnasium(SimpleNamespace(P=table, initial_state_distrib=[1, 0]), gamma=1, episodic=True)
    assert (dense(model.P_pi).tolist(), model.R_pi.tolist()) == ([[0, 1], [0, 0.5]], [0, 2])
    assert dense(model.d_mu) == pytest.approx([1 / 3, 2 / 3])


@pytest.mark.parametrize(("name", "visited"), [("FrozenLake-v1", 11), ("CliffWalking-v1", 37), ("Taxi-v4", 400)])
def test_an_environment_is_visited_alike_with_episodes_and_with_restarts(name, visited, monkeypatch):
    monkeypatch.setattr(environments, "MAX_EXACT_ENTRIES", 10**5)
    episodic, restarting = (Model.from_gymnasium(name, gamma=0.99, episodic=each) for each in (True, False))
    assert len(episodic.states) == visited
    assert dense(episodic.d_mu) == pytest.approx(dense(restarting.d_mu))
    assert not any("ignored, since" in note or "restart" in note for note in episodic.notes)


@pytest.mark.parametrize(
    ("outcomes", "start", "episodic", "message"),
    [
        ([(0.5, 0, 0, True)], [1], True, r"P\[0\]\[0\] must sum to 1"),
        ([(1, 0, 0, True)], [0, 1], True, "more states than P"),
        ([(1, 0, 0, False)], [1], True, "never reaches a terminal state"),
        ([(1, 0, 0, True)], [1], "no", "episodic must be True or False"),
    ],
)
def test_bad_environments(outcomes, start, episodic, message):
    environment = SimpleNamespace(P={0: {0: outcomes}}, initial_state_distrib=start)
    with pytest.raises(InputError, match=message):
        Model.from_gymnasium(environment, gamma=0.5, episodic=episodic)
