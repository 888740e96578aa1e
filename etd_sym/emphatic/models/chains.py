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
            "if episodes end there, give terminal and start; otherwise join the parts, or give P_pi and d_mu to "
            "choose one distribution"
        )
    return recurrent


def reachable(chain: Any, sources: np.ndarray, through: np.ndarray | None = None) -> np.ndarray:
    """The sources, and where the chain can go from them while it enters only states of `through`. All are masks."""
    through = np.ones_like(sources) if through is None else through
    if is_sparse(chain):
        from scipy.sparse.csgraph import dijkstra

        graph = chain.multiply(through).tocsr()
        graph.eliminate_zeros()
        return np.isfinite(dijkstra(graph, indices=np.flatnonzero(sources), unweighted=True, min_only=True))
    reached, frontier = sources.copy(), sources
    while frontier.any():
        frontier = successors(chain, frontier) & through & ~reached
        reached |= frontier
    return reached


def successors(chain: Any, sources: np.ndarray) -> np.ndarray:
    """From a mask to a mask."""
    return sources @ chain > 0 if is_sparse(chain) else chain[sources].astype(bool).any(axis=0)


def check_series_converges(name: str, rate: Any, P_pi: Any, ending: np.ndarray, layout: Layout) -> None:
    """The powers of P diag(rate) have a sum just if every state leads to a rate below 1, or to the mask `ending`."""
    damped = ending | (rate != 1)
    if damped.all():
        return
    for state in np.flatnonzero(~reachable(P_pi.T, damped))[:1]:
        series = "return" if name == "gamma" else "follow-on trace"
        raise InputError(
            f"{name}: it is 1 wherever the target goes from state {layout.state(state)}, and no episode ends there, "
            f"so the {series} does not converge; make {name} less than 1 in some such state, or end episodes "
            "with terminal"
        )


def check_target_stays(P_pi: Any, visited: np.ndarray, unvisited: np.ndarray, layout: Layout) -> None:
    """Both are masks. A state's value cannot be learnt if it depends on a state that is never seen."""
    inside, outside = np.flatnonzero(visited), np.flatnonzero(unvisited)
    sources, unseen = P_pi[:, outside][inside].nonzero()
    if sources.size:
        raise InputError(
            f"{layout.place('d_mu', (outside[unseen[0]],))}: it is 0, so the behaviour never visits this state, "
            f"but P_pi leads there from state {layout.state(inside[sources[0]])}; "
            "d_mu must be positive wherever the target can go, but for the states that terminal lists"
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
