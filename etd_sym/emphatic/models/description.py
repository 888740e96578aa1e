"""A model as it was given: shapes checked and entries parsed, with no value yet put in for a name."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from numbers import Integral
from typing import Any

import numpy as np

from etd_sym.emphatic.models.expressions import (
    Entry,
    Parameter,
    canonical_name,
    describe,
    names_in,
    read_entry,
    shown_name,
)
from etd_sym.emphatic.models.tables import AXES, RATES, Layout, Numbered, extent, read_table
from etd_sym.errors import InputError

_MDP_KEYS = ("transitions", "target", "behavior", "rewards")
_CHAIN_KEYS = ("P_pi", "d_mu", "R_pi")
_EITHER = "give either transitions, target and behavior (with rewards), or P_pi and d_mu (with R_pi)"


@dataclass(frozen=True, eq=False)
class Description:
    """A rate that was given by state is among `tables`. `values` holds the others, and every name that has a value.

    `terminal` is a mask, and None where there are no episodes. Without `has_decay`, `decay` is a name like any other.
    """

    layout: Layout
    tables: Mapping[str, Any]
    values: Mapping[str, Entry]
    notes: tuple[str, ...] = ()
    terminal: np.ndarray | None = None
    has_decay: bool = False

    def loose_entries(self) -> Iterator[Entry]:
        """The entries that are not in an array of machine numbers."""
        yield from self.values.values()
        for table in self.tables.values():
            if table.dtype == object:
                yield from table.flat

    def names(self) -> Iterator[Parameter]:
        return _names(self.loose_entries())

    def is_written_in_itself(self, rate: str) -> bool:
        """As in gamma = [0, "gamma", "gamma"], where the name is a symbol that the list holds."""
        table = self.tables[rate]
        return table.dtype == object and any(each.name == rate for each in _names(table))

    def with_values(self, values: Mapping[str, Any]) -> "Description":
        given = {canonical_name(name): value for name, value in values.items()}
        if len(given) < len(values):
            raise InputError(f"two of {', '.join(values)} are the same name: set it once")
        known = {*self.values, *(each.name for each in self.names())}
        rates = RATES if self.has_decay or "decay" not in known else RATES[:-1]
        lists, read = _read_values(given, rates, self.layout)
        # A value may bring in a name that another one sets, as in gamma=1-h with h=0.1.
        entries = [read[name] for name in read.keys() & {*known, *rates} - {"decay"}]
        entries += [entry for table in lists.values() if table.dtype == object for entry in table]
        known |= {each.name for each in _names(entries)}
        has_decay = self.has_decay or "decay" in lists or ("decay" in read and "decay" not in known)
        known |= {*RATES, *(each.name for each in names_in(read.get("decay", Fraction(0))))}
        for name in read.keys() - known:
            listed = ", ".join(sorted(map(shown_name, known)))
            raise InputError(f'cannot set "{name}": the names in this model are {listed}')
        levelled = [
            rate for rate in RATES if rate in read and rate in self.tables and not self.is_written_in_itself(rate)
        ]
        return replace(
            self,
            tables={key: table for key, table in self.tables.items() if key not in levelled} | lists,
            values={name: value for name, value in self.values.items() if name not in lists} | read,
            has_decay=has_decay,
        )


def describe_model(given: Mapping[str, Any], notes: tuple[str, ...] = ()) -> Description:
    """From the arguments of `Model`, of which None stands for one left out."""
    given = {key: value for key, value in given.items() if value is not None}
    if "gamma" not in given:
        raise InputError("gamma is missing: give the discount, such as gamma = 0.9")
    layout = _layout(given, _main_key(given))
    lists, values = _read_values({"lam": 0} | {rate: given[rate] for rate in RATES if rate in given}, RATES, layout)
    tables = {key: read_table(key, given[key], layout) for key in AXES if key in given and key not in RATES}
    return Description(layout, tables | lists, values, notes, _terminal(given, layout), "decay" in given)


def _names(entries: Iterable[Entry]) -> Iterator[Parameter]:
    for entry in entries:
        if type(entry) not in (Fraction, float):  # Passing numbers over here saves most of the time.
            yield from names_in(entry)


def _read_values(
    given: Mapping[str, Any], rates: Sequence[str], layout: Layout
) -> tuple[dict[str, Any], dict[str, Entry]]:
    """The rates that are given by state, and the single values. On a command line, a list is text in brackets."""
    lists, values = {}, {}
    for name, value in given.items():
        if name in rates and isinstance(value, str) and value.strip()[:1] + value.strip()[-1:] == "[]":
            value = value.strip()[1:-1].split(",")
        if name in rates and extent(value, 0) is not None:
            lists[name] = read_table(name, value, layout)
        else:
            values[name] = _read_value(name, value)
    return lists, values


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
    if main_key == "transitions":
        _refuse_actions_first(table, given["target"])
    count = table.shape[-1] if getattr(table, "ndim", 0) == 2 else extent(table, 0)
    if not count:
        raise InputError(f"{main_key}: expected a list with a row for each state, and at least one state")
    actions = _count_actions(table, count) if main_key == "transitions" else 1
    states = _read_names(given["states"], count, main_key) if "states" in given else Numbered(range(1, count + 1))
    return Layout(states, actions)


def _refuse_actions_first(transitions: Any, policy: Any) -> None:
    """The shape tells the two orders apart unless there are as many actions as states."""
    actions, states = extent(transitions, 0), extent(transitions, 1)
    if getattr(transitions, "ndim", 3) != 3 or not actions or actions == states:
        return
    if states and extent(transitions[0], 1) == states and {extent(policy, 0), extent(policy, 1)} == {states, actions}:
        raise InputError(
            f"transitions: its shape, {actions} by {states} by {states}, is that of the order "
            "[action][state][next state], and the order must be [state][action][next state]; "
            "swap the first two axes, as numpy.swapaxes(transitions, 0, 1) does"
        )


def _count_actions(transitions: Any, states: int) -> int:
    if getattr(transitions, "ndim", 0) == 2:
        return max(transitions.shape[0] // states, 1)
    return extent(transitions, 1) or 1


def _terminal(given: Mapping[str, Any], layout: Layout) -> np.ndarray | None:
    names = given.get("terminal", ())
    names = names.tolist() if isinstance(names, np.ndarray) else names
    names = list(names) if isinstance(names, list | tuple | range | set | frozenset) else [names]
    if not names:
        if "start" in given:
            raise InputError("start is given, but terminal lists no state: name the states that end an episode")
        return None
    if "start" not in given and "transitions" in given:
        raise InputError("start is missing: with terminal, give each state's probability of being an episode's first")
    positions = {name: position for position, name in enumerate(layout.states)}
    terminal = np.zeros(len(positions), dtype=bool)
    for name in names:
        if isinstance(name, bool) or not isinstance(name, str | Integral):
            raise InputError(f"terminal: expected the names of states, or the numbers of unnamed ones, found {name}")
        position = positions.get(" ".join(str(name).split()))
        if position is None:
            states = layout.listed(np.arange(len(positions)))
            raise InputError(f'terminal: there is no state "{name}"; the states are {states}')
        if terminal[position]:
            raise InputError(f"terminal: state {layout.state(position)} is listed twice")
        terminal[position] = True
    return terminal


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
