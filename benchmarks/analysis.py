"""CPU time of `analyze` against a baseline in the same run.

python benchmarks/analysis.py [exact] [symbolic] [sparse] [million]
"""

import resource
import sys
import time
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
import sympy
from scipy import sparse
from scipy.sparse.linalg import splu

from etd_sym.emphatic.analysis.analysis import analyze
from etd_sym.emphatic.models.model import Model


def seconds(work: Callable[[], Any], repeats: int = 1) -> float:
    """The best of several runs, none of which may profit from sympy's cache."""
    times = []
    for _ in range(repeats):
        sympy.core.cache.clear_cache()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def dense_model(states: int, gamma: Any) -> Model:
    counts = np.random.default_rng(0).integers(1, 10, (states + 1, states)).astype(object) * Fraction(1)
    rows = counts / counts.sum(axis=1, keepdims=True)
    return Model(gamma=gamma, lam="1/2", P_pi=rows[1:], d_mu=rows[0])


def grid_model(side: int) -> Model:
    """A walk to the four neighbours on a torus, with a drift."""
    forward = sparse.eye_array(side, k=1) + sparse.eye_array(side, k=1 - side)
    walk = 0.35 * forward + 0.15 * forward.T
    visits = np.random.default_rng(0).uniform(0.5, 1, side**2)
    P_pi = sparse.csr_array(sparse.kronsum(walk, walk))
    return Model(gamma=0.99, lam=0.5, P_pi=P_pi, d_mu=visits / visits.sum())


def weights(model: Model) -> tuple[Any, Any]:
    result = analyze(model, arithmetic="exact")
    return result.f, result.m


def weights_by_sympy(model: Model) -> tuple[Any, Any]:
    """One inverse serves for both, as it does in `analyze`."""
    d_mu, gamma, lam = sympy.Matrix(model.d_mu), sympy.S(model.gamma), sympy.S(model.lam)
    f = (sympy.eye(len(d_mu)) - gamma * sympy.Matrix(model.P_pi)).inv().T * d_mu
    return f, lam * d_mu + (1 - lam) * f


def weights_and_kappa(model: Model) -> tuple[Any, Any, float]:
    result = analyze(model)
    return result.f, result.m, result.kappa


def bare_solve(model: Model) -> Callable[[], Any]:
    system = (sparse.eye_array(len(model.d_mu)) - model.gamma * model.P_pi).T.tocsc()
    options = {"permc_spec": "MMD_AT_PLUS_A", "diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}
    return lambda: splu(system, **options).solve(model.d_mu)


def against_sympy(gamma: str, compared: int, large: int) -> None:
    model = dense_model(compared, gamma)
    ours, theirs = seconds(lambda: weights(model), 5), seconds(lambda: weights_by_sympy(model))
    print(
        f"{compared} states, gamma = {gamma}: {ours:.4f} s; Matrix.inv {theirs:.2f} s, {theirs / ours:.0f} times that"
    )
    model = dense_model(large, gamma)
    print(f"{large} states, gamma = {gamma}: {seconds(lambda: weights(model)):.2f} s")


def against_splu() -> None:
    model = grid_model(317)
    ours, bare = seconds(lambda: weights_and_kappa(model), 3), seconds(bare_solve(model), 3)
    print(f"{317**2:,} sparse states: {ours:.2f} s; splu {bare:.2f} s; ratio {ours / bare:.2f}")


def million() -> None:
    model = grid_model(1000)
    ours = seconds(lambda: weights_and_kappa(model))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"1,000,000 sparse states: {ours:.1f} s; the process peaked at {peak / 1e9:.2f} GB")


CASES = {
    "exact": lambda: against_sympy("9/10", 64, 256),
    "symbolic": lambda: against_sympy("gamma", 8, 64),
    "sparse": against_splu,
    "million": million,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or CASES:
        CASES[name]()
