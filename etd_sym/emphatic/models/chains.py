"""The Markov chain that a policy induces, and the states that it keeps visiting."""

from typing import Any

import numpy as np

from etd_sym.emphatic.models.tables import Layout, is_sparse
from etd_sym.errors import InputError

# Up to here, squaring the whole matrix is quicker than importing scipy's graph search.
_FEW_STATES = 600


def induced_chain(transitions: Any, policy: np.ndarray) -> Any:
    states, actions = policy.shape
    if is_sparse(transitions):
        return _sparse_chain(transitions, policy)
    by_state = transitions.reshape(states, actions, states)
    if transitions.dtype != object:
        return np.einsum("sa,san->sn", policy, by_state)
    # Exact arithmetic is slow, and most entries are 0.
    chain = np.full((states, states), policy[0, 0] * 0)
    for state, action in np.argwhere(policy):
        row = by_state[state, action]
        successors = np.flatnonzero(row)
        chain[state, successors] += row[successors] * policy[state, action]
    return chain


def recurrent_states(chain: Any, layout: Layout) -> np.ndarray:
    """The chain's only closed class, which is where its stationary distribution is positive."""
    few = chain.shape[0] <= _FEW_STATES and not is_sparse(chain)
    labels, closed = _classes_by_closure(chain) if few else _classes_by_search(chain)
    recurrent = np.flatnonzero(closed)
    elsewhere = recurrent[labels[recurrent] != labels[recurrent[0]]]
    if elsewhere.size:
        raise InputError(
            f"behavior: its chain has several stationary distributions, because state {layout.state(recurrent[0])} "
            f"and state {layout.state(elsewhere[0])} lie in separate parts that it never leaves; "
            "join the parts, or give P_pi and d_mu to choose one distribution"
        )
    return recurrent


def check_target_stays(P_pi: Any, visited: np.ndarray, layout: Layout) -> None:
    """`visited` is a mask. A state's value cannot be learnt if it depends on a state that is never seen."""
    inside, outside = np.flatnonzero(visited), np.flatnonzero(~visited)
    sources, successors = P_pi[:, outside][inside].nonzero()
    if sources.size:
        raise InputError(
            f"{layout.place('d_mu', (outside[successors[0]],))}: it is 0, so the behaviour never visits this state, "
            f"but P_pi leads there from state {layout.state(inside[sources[0]])}; "
            "d_mu must be positive wherever the target can go"
        )


def _sparse_chain(transitions: Any, policy: np.ndarray) -> Any:
    from scipy.sparse import csr_array

    states, actions = policy.shape
    pairs = np.arange(policy.size + 1, dtype=transitions.indptr.dtype)
    weights = csr_array((policy.ravel(), pairs[:-1], pairs[::actions]), shape=(states, policy.size))
    chain = weights @ transitions
    chain.eliminate_zeros()
    chain.sort_indices()
    return chain


def _classes_by_closure(chain: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each state, a label of its communicating class and whether that class is closed."""
    reaches = chain.astype(bool) | np.eye(len(chain), dtype=bool)
    for _ in range(len(chain).bit_length()):
        steps = reaches.astype(np.float32)
        reaches = steps @ steps > 0
    mutual = reaches & reaches.T
    return mutual.argmax(axis=1), (mutual == reaches).all(axis=1)


def _classes_by_search(chain: Any) -> tuple[np.ndarray, np.ndarray]:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    graph = chain if is_sparse(chain) else csr_array(chain.astype(bool))
    _, labels = connected_components(graph, connection="strong")
    sources = np.repeat(labels, np.diff(graph.indptr))
    left = sources[sources != labels[graph.indices]]
    return labels, ~np.isin(labels, left)
