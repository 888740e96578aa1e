"""Holds the closed forms that sympy derives against the numpy implementation."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import sympy

from etd_sym.emphatic import closed_forms, numeric

STATES = (2, 3)
DRAWS = 4  # at each number of states, and of the example
TOLERANCE = 1e-9
NEARLY_ZERO = 1e-13  # an epsilon at which the example's ratio is its limit, within the tolerance


class _Case(NamedTuple):
    states: int | None
    symbols: Mapping[str, float]
    expected: Mapping[str, Any]


def compare() -> tuple[bool, str]:
    """Whether they agree, and a sentence that says on what, or where they do not."""
    rng = np.random.default_rng(0)
    cases = [*(_random_case(states, rng) for states in STATES for _ in range(DRAWS)), *_example_cases(rng)]
    derived: dict[int | None, Mapping[str, Any]] = {}
    for states, symbols, expected in cases:
        if states not in derived:
            derived[states] = closed_forms.derive(*expected, states=states)
        values = {sympy.Symbol(name): sympy.Float(value) for name, value in symbols.items()}
        for name, formula in derived[states].items():
            found, wanted = np.array(formula.xreplace(values), dtype=float).ravel(), np.ravel(expected[name])
            if found.shape != wanted.shape or not np.allclose(found, wanted, rtol=TOLERANCE, atol=0):
                at = ", ".join(f"{symbol} = {value:.6g}" for symbol, value in symbols.items())
                return False, f"sympy's {name} is {found.tolist()}, but numpy's is {wanted.tolist()}, at {at}."
    return True, (
        f"sympy's f, m, P^λ, β and κ, at {' and '.join(map(str, STATES))} states and in the example, "
        f"agree with the numpy implementation on {len(cases)} sets of values."
    )


def _quantities(gamma: float, lam: float, P_pi: Any, d_mu: Any, interest: Any) -> dict[str, Any]:
    problem = numeric.Evaluation(gamma, lam, P_pi, np.zeros(len(d_mu)), d_mu, interest, np.eye(len(d_mu)))
    return {name: getattr(problem, name) for name in ("f", "m", "P_lambda", "kappa", "beta")}


def _random_case(states: int, rng: np.random.Generator) -> _Case:
    gamma, lam = rng.uniform(0.1, 0.9, 2)
    P_pi, d_mu = rng.dirichlet(np.ones(states), states), rng.dirichlet(np.ones(states))
    interest = rng.uniform(0.5, 2, states)
    symbols = {"gamma": gamma, "lam": lam}
    for letter, array in (("p", P_pi), ("d", d_mu), ("i", interest)):
        symbols |= {f"{letter}_{''.join(str(n + 1) for n in place)}": entry for place, entry in np.ndenumerate(array)}
    return _Case(states, symbols, _quantities(gamma, lam, P_pi, d_mu, interest))


def _example_cases(rng: np.random.Generator) -> Iterator[_Case]:
    for gamma, lam, epsilon in rng.uniform(0.1, 0.9, (DRAWS, 3)):
        expected = _example(gamma, lam, epsilon) | {"ratio_limit": _example(gamma, lam, NEARLY_ZERO)["ratio"]}
        symbols = {"gamma": gamma, "lam": lam, "epsilon": epsilon}
        yield _Case(None, symbols, {f"example.{name}": value for name, value in expected.items() if name != "beta"})


def _example(gamma: float, lam: float, epsilon: float) -> dict[str, Any]:
    """An action leads to the state of its name."""
    transitions = np.array([np.eye(2)] * 2)
    P_mu, P_pi = (numeric.induced_chain(transitions, np.array([[p, 1 - p]] * 2)) for p in (1 - epsilon, epsilon))
    d_mu, v = numeric.stationary_distribution(P_mu), np.array([0.0, 1.0])
    found = _quantities(gamma, lam, P_pi, d_mu, np.ones(2))
    before, after = (numeric.norm(each, found["f"]) ** 2 for each in (v, P_pi @ v))
    return found | {"P_pi": P_pi, "d_mu": d_mu, "v_norm2": before, "Pv_norm2": after, "ratio": after / before}
