"""The model that analysis and simulation work on."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from etd_sym.arguments import require_path
from etd_sym.emphatic.models.building import MDP, build, read_only
from etd_sym.emphatic.models.chains import induced_chain
from etd_sym.emphatic.models.description import Description, describe_model
from etd_sym.emphatic.models.environments import describe_environment
from etd_sym.emphatic.models.reading import read_model_file
from etd_sym.emphatic.models.stationary import share_of_visits, stationary_distribution
from etd_sym.emphatic.models.values import Kind
from etd_sym.errors import InputError


class Model:
    """A finite policy-evaluation problem, checked when it is built and never changed afterwards.

    Give `gamma`, and either `transitions`, `target` and `behavior` (with `rewards`), or `P_pi` and `d_mu` (with
    `R_pi`). Tables are nested lists, numpy arrays, scipy sparse matrices or sympy matrices. Entries are numbers, sympy
    expressions, or strings such as "1/3" and "1 - epsilon". A model that makes no sense raises `InputError`.

    `gamma`, `lam` and `decay` are each a number or a list by state. For a task with episodes, `terminal` names the
    states that end one, and `start` is the distribution of the first state.

    Terminal states, and those that the behaviour never visits, are dropped, so every attribute speaks of the n
    visited states alone. Arrays are read-only.

    Attributes:
        kind: what every number below is. "rational": a `Fraction`, in numpy arrays of objects. "symbolic": a sympy
            expression, constants too, in numpy arrays of objects; each is a rational function of `symbols` with
            rational coefficients. "float": a `float`, in float64 arrays.
        symbols: the free sympy symbols, sorted by name; empty unless the model is symbolic. Lambda's is named `lam`.
        gamma: the discount on entering a state, from 0 to 1. One number, or n of them if they differ.
        lam: the eligibility trace's lambda, likewise.
        decay: the rate of the follow-on trace, likewise. It is `gamma` unless it was given.
        P_pi: n by n, the target's transition matrix. A row sums to 1, less the probability that the episode ends.
            A `scipy.sparse.csr_array` if it, or `transitions`, was given sparse.
        start: n, the distribution of an episode's first state. None if there are no episodes, or no `transitions`.
        R_pi: n, the target's expected reward in each state.
        interest: n, none negative. It is not yet multiplied by `d_mu`.
        features: n by k, the transpose of the paper's Phi; a `csr_array` if given sparse. The columns may be
            dependent. None means one feature for each state.
        states: the n names. Unnamed states are "1", "2", ..., numbered before any was dropped.
        notes: sentences to show with any result, such as which states were dropped.

    >>> model = Model(gamma=0.9, P_pi=[[0, 1], [0, 1]], d_mu=["1/2", "1/2"], features=[1, 2])
    >>> model.with_values(lam="1/2")
    <Model: 2 states, rational, gamma=9/10, lam=1/2>
    """

    kind: Kind
    symbols: tuple[Any, ...]
    gamma: Any
    lam: Any
    decay: Any
    P_pi: Any
    start: np.ndarray | None
    R_pi: np.ndarray
    interest: np.ndarray
    features: Any
    states: Sequence[str]
    notes: tuple[str, ...]
    _mdp: MDP | None  # None if only P_pi and d_mu were given
    _episodic: bool
    _dropped: tuple[str, ...]  # the note, if any, that must open the output
    _description: Description

    def __init__(
        self,
        *,
        gamma: Any,
        lam: Any = 0,
        features: Any = None,
        interest: Any = None,
        states: Sequence[str] | None = None,
        transitions: Any = None,
        rewards: Any = None,
        target: Any = None,
        behavior: Any = None,
        P_pi: Any = None,
        d_mu: Any = None,
        R_pi: Any = None,
        decay: Any = None,
        terminal: Any = None,
        start: Any = None,
    ) -> None:
        common = {"gamma": gamma, "lam": lam, "features": features, "interest": interest, "states": states}
        mdp = {"transitions": transitions, "rewards": rewards, "target": target, "behavior": behavior}
        chain = {"P_pi": P_pi, "d_mu": d_mu, "R_pi": R_pi}
        episodes = {"terminal": terminal, "start": start}
        self._fill(describe_model(common | mdp | chain | episodes | {"decay": decay}))

    @classmethod
    def load(cls, source: str | os.PathLike[str], /, **values: Any) -> "Model":
        """From a TOML or JSON file, or a built-in name. `values` are as for `with_values`."""
        require_path("source", source)
        try:
            description = read_model_file(source)
            return cls.__new__(cls)._fill(description.with_values(values) if values else description)
        except InputError as error:
            raise InputError(f"{source}: {error}") from None

    @classmethod
    def from_gymnasium(
        cls,
        environment: Any,
        /,
        *,
        gamma: Any,
        lam: Any = 0,
        target: Any = None,
        behavior: Any = None,
        features: Any = None,
        interest: Any = None,
        decay: Any = None,
        episodic: bool = False,
    ) -> "Model":
        """From a tabular environment or its id. Unless it is `episodic`, returns and traces run on across episodes.

        A policy that is left out is uniform. Each table has a row for every state of the environment.
        """
        if not isinstance(episodic, bool | np.bool_):
            raise InputError(f"episodic must be True or False, not {episodic!r}")
        policies = {"target": target, "behavior": behavior}
        others = {"gamma": gamma, "lam": lam, "decay": decay, "features": features, "interest": interest}
        return cls.__new__(cls)._fill(describe_environment(environment, policies | others, episodic))

    def with_values(self, /, **values: Any) -> "Model":
        """A new model with values for symbols, parameters, `gamma`, `lam` or `decay`, checked again.

        A value is a number or an expression, or a list by state for those three. A name's own name makes it a
        symbol: `gamma="gamma"`.
        """
        return Model.__new__(Model)._fill(self._description.with_values(values))

    @cached_property
    def d_mu(self) -> np.ndarray:
        """The behaviour's long-run share of visits: n positive numbers that sum to 1. Solved for on first use."""
        assert self._mdp is not None, "a model with no MDP was given its d_mu"
        chain = induced_chain(self._mdp.transitions, self._mdp.behavior)
        if self.start is None:
            return read_only(stationary_distribution(chain))
        return read_only(share_of_visits(chain, (self._mdp.ending * self._mdp.behavior).sum(axis=1), self.start))

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise AttributeError("a Model cannot be changed: with_values gives a new one")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("a Model cannot be changed: with_values gives a new one")

    def __repr__(self) -> str:
        gamma, lam = (" by state" if np.ndim(rate) else f"={rate}" for rate in (self.gamma, self.lam))
        return f"<Model: {len(self.states)} states, {self.kind}, gamma{gamma}, lam{lam}>"

    @property
    def _has_own_decay(self) -> bool:
        return self.decay is not self.gamma and not np.all(self.decay == self.gamma)

    def _fill(self, description: Description) -> "Model":
        vars(self).update(build(description), _description=description)
        return self
