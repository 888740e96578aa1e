"""The model that analysis and simulation work on."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

Kind = Literal["rational", "symbolic", "float"]


@dataclass(frozen=True, eq=False)
class MDP:
    """What is needed to sample transitions. Entries are of the model's `kind`.

    Attributes:
        transitions: (states * actions) by states. Row `s * actions + a` is the distribution of the next state. It is a
            `scipy.sparse.csr_array` in a sparse model. Where states were dropped, the row of an action that the
            behaviour never takes may sum to less than 1.
        rewards: states by actions, the expected reward.
        target: states by actions, pi(a | s). It is 0 wherever `behavior` is.
        behavior: states by actions, mu(a | s).
    """

    transitions: Any
    rewards: np.ndarray
    target: np.ndarray
    behavior: np.ndarray


class Model:
    """A finite policy-evaluation problem, checked when it is built and never changed afterwards.

    Give `gamma`, and either `transitions`, `target` and `behavior` (with `rewards`), or `P_pi` and `d_mu` (with
    `R_pi`). Tables are nested lists, numpy arrays, scipy sparse matrices or sympy matrices. Entries are numbers, sympy
    expressions, or strings such as "1/3" and "1 - epsilon". A model that makes no sense raises `InputError`.

    States that the behaviour never visits are dropped, so every attribute speaks of the n visited states alone.
    Arrays are read-only.

    Attributes:
        kind: what every number below is. "rational": a `Fraction`, in numpy arrays of objects. "symbolic": a sympy
            expression, constants too, in numpy arrays of objects; each is a rational function of `symbols` with
            rational coefficients. "float": a `float`, in float64 arrays.
        symbols: the free sympy symbols, sorted by name; empty unless the model is symbolic. Lambda's is named `lam`.
        gamma: the discount, 0 <= gamma < 1.
        lam: the trace decay, 0 <= lambda <= 1.
        P_pi: n by n, the target's transition matrix; rows sum to 1. A `scipy.sparse.csr_array` if it, or
            `transitions`, was given sparse.
        R_pi: n, the target's expected reward in each state.
        interest: n, all positive. It is not yet multiplied by `d_mu`.
        features: n by k, the transpose of the paper's Phi; a `csr_array` if given sparse. The columns may be
            dependent. None means one feature for each state.
        states: the n names. Unnamed states are "1", "2", ..., numbered before any was dropped.
        notes: sentences to show with any result, such as which states were dropped.
        mdp: the actions and both policies, or None if only `P_pi` and `d_mu` were given.
    """

    kind: Kind
    symbols: tuple[Any, ...]
    gamma: Any
    lam: Any
    P_pi: Any
    R_pi: np.ndarray
    interest: np.ndarray
    features: Any
    states: Sequence[str]
    notes: tuple[str, ...]
    mdp: MDP | None

    @cached_property
    def d_mu(self) -> np.ndarray:
        """The behaviour's stationary distribution: n positive numbers that sum to 1. Solved for on first use."""
        raise NotImplementedError

    @classmethod
    def load(cls, source: str | os.PathLike[str], /, **values: Any) -> "Model":
        """From a TOML or JSON file, or a built-in name. `values` are as for `with_values`."""
        raise NotImplementedError

    def with_values(self, /, **values: Any) -> "Model":
        """A new model with values for symbols, parameters, `gamma` or `lam`, checked again."""
        raise NotImplementedError
