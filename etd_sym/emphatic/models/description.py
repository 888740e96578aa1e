"""A model as it was given: shapes checked and entries parsed, with no value yet put in for a name."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from numbers import Integral
from typing import Any

import numpy as np

from etd_sym.emphatic.models.expressions import Entry, Parameter, canonical_name, describe, names_in, read_entry
from etd_sym.emphatic.models.tables import AXES, Layout, Numbered, extent, read_table
from etd_sym.errors import InputError

_MDP_KEYS = ("transitions", "target", "behavior", "rewards")
_CHAIN_KEYS = ("P_pi", "d_mu", "R_pi")
_EITHER = "give either transitions, target and behavior (with rewards), or P_pi and d_mu (with R_pi)"


@dataclass(frozen=True, eq=False)
class Description:
    """`values` holds gamma, lam, and whatever other name has been given a value."""

    layout: Layout
    tables: Mapping[str, Any]
    values: Mapping[str, Entry]
    notes: tuple[str, ...] = ()

    def loose_entries(self) -> Iterator[Entry]:
        """The entries that are not in an array of machine numbers."""
        yield from self.values.values()
        for table in self.tables.values():
            if table.dtype == object:
                yield from table.flat

    def names(self) -> Iterator[Parameter]:
        for entry in self.loose_entries():
            if type(entry) not in (Fraction, float):  # Passing numbers over here saves most of the time.
                yield from names_in(entry)

    def with_values(self, values: Mapping[str, Any]) -> "Description":
        read = {canonical_name(name): _read_value(name, value) for name, value in values.items()}
        if len(read) < len(values):
            raise InputError(f"two of {', '.join(values)} are the same name: set it once")
        known = {*self.values, *(each.name for each in self.names())}
        # A value may bring in a name that another one sets, as in gamma=1-h with h=0.1.
        brought_in = {each.name for name in known & read.keys() for each in names_in(read[name])}
        for name in read:
            if name not in known | brought_in:
                listed = ", ".join(sorted(map(shown_name, known)))
                raise InputError(f'cannot set "{name}": the names in this model are {listed}')
        return replace(self, values={**self.values, **read})


def shown_name(name: str) -> str:
    return "lambda" if name == "lam" else name


def describe_model(given: Mapping[str, Any], notes: tuple[str, ...] = ()) -> Description:
    """From the arguments of `Model`, of which None stands for one left out."""
    given = {key: value for key, value in given.items() if value is not None}
    if "gamma" not in given:
        raise InputError("gamma is missing: give the discount, such as gamma = 0.9")
    values = {name: _read_value(name, given.get(name, 0)) for name in ("gamma", "lam")}
    layout = _layout(given, _main_key(given))
    tables = {key: read_table(key, given[key], layout) for key in AXES if key in given}
    return Description(layout, tables, values, notes)


def _read_value(name: str, given: Any) -> Entry:
    try:
        return read_entry(given)
    except InputError as error:
        raise InputError(f"{shown_name(name)}: {error}") from None


def _main_key(given: Mapping[str, Any]) -> str:
    of_mdp = [key for key in _MDP_KEYS if key in given]
    of_chain = [key for key in _CHAIN_KEYS if key in given]
    if of_mdp and of_chain:
        raise InputError(f"{of_mdp[0]} and {of_chain[0]} are both given: {_EITHER}")
    *required, _ = _CHAIN_KEYS if of_chain else _MDP_KEYS
    for key in required:
        if key not in given:
            raise InputError(f"{key} is missing: {_EITHER}")
    return required[0]


def _layout(given: Mapping[str, Any], main_key: str) -> Layout:
    table = given[main_key]
    count = table.shape[-1] if getattr(table, "ndim", 0) == 2 else extent(table, 0)
    if not count:
        raise InputError(f"{main_key}: expected a list with a row for each state, and at least one state")
    actions = _count_actions(table, count) if main_key == "transitions" else 1
    states = _read_names(given["states"], count, main_key) if "states" in given else Numbered(range(1, count + 1))
    return Layout(states, actions)


def _count_actions(transitions: Any, states: int) -> int:
    if getattr(transitions, "ndim", 0) == 2:
        return max(transitions.shape[0] // states, 1)
    return extent(transitions, 1) or 1


def _read_names(given: Any, count: int, main_key: str) -> Sequence[str]:
    if isinstance(given, str) or not isinstance(given, Sequence | np.ndarray):
        raise InputError(f"states: expected a list of names, found {describe(given)}")
    if len(given) != count:
        raise InputError(f"states: there are {len(given)} names, but {main_key} has {count} states")
    if isinstance(given, Numbered):
        return given
    for position, name in enumerate(given, start=1):
        if isinstance(name, bool) or not isinstance(name, str | Integral) or not str(name).strip():
            raise InputError(f"states, state {position}: a name must be a whole number or text that is not empty")
        if not " ".join(str(name).split()).isprintable():
            raise InputError(f"states, state {position}: the name holds a character that cannot be printed")
    names = tuple(" ".join(str(name).split()) for name in given)
    [(commonest, times)] = Counter(names).most_common(1)
    if times > 1:
        raise InputError(f'states: {times} states are named "{commonest}"')
    return names
