"""Reading nested lists and arrays into tables of a known shape, and naming places in them."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from etd_sym.emphatic.models.expressions import describe, read_entry, shown_name
from etd_sym.errors import InputError

RATES = ("gamma", "lam", "decay")
AXES = {
    **dict.fromkeys(RATES, ("state",)),
    "transitions": ("state", "action", "next state"),
    "rewards": ("state", "action"),
    "target": ("state", "action"),
    "behavior": ("state", "action"),
    "P_pi": ("state", "next state"),
    "d_mu": ("state",),
    "R_pi": ("state",),
    "start": ("state",),
    "interest": ("state",),
    "features": ("state", "feature"),
}
_MAY_STAY_SPARSE = ("transitions", "P_pi", "features")
_NAMES_IN_A_NOTE = 8


@dataclass(frozen=True, eq=False)
class Numbered(Sequence[str]):
    """The names of unnamed states, made on demand since there may be millions."""

    numbers: range | np.ndarray

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: Any) -> Any:
        return Numbered(self.numbers[index]) if isinstance(index, slice) else str(self.numbers[index])


@dataclass(frozen=True)
class Layout:
    """The states and the number of actions, which fix the shape of every table but the width of `features`."""

    states: Sequence[str]
    actions: int

    def state(self, index: int) -> str:
        return self.states[index] if isinstance(self.states, Numbered) else f'"{self.states[index]}"'

    def listed(self, indices: np.ndarray) -> str:
        names = ", ".join(self.state(index) for index in indices[:_NAMES_IN_A_NOTE])
        return names + (f" and {len(indices) - _NAMES_IN_A_NOTE:,} more" if len(indices) > _NAMES_IN_A_NOTE else "")

    def place(self, key: str, index: Sequence[int] = ()) -> str:
        """Such as `transitions, state "left", action 2`. Whatever has no name counts from 1."""
        steps = [
            f"{axis} {self.state(position) if axis.endswith('state') else position + 1}"
            for axis, position in zip(AXES[key], index, strict=False)
        ]
        return ", ".join([shown_name(key), *steps])

    def row_index(self, key: str, row: int) -> tuple[int, ...]:
        """The index of a row of `as_rows(table)`."""
        return divmod(row, self.actions) if key == "transitions" else (row,) * (len(AXES[key]) - 1)

    def cell(self, key: str, row: int, column: int) -> str:
        return self.place(key, (*self.row_index(key, row), column))

    def keeping(self, kept: np.ndarray) -> "Layout":
        if isinstance(self.states, Numbered):
            return Layout(Numbered(np.asarray(self.states.numbers)[kept]), self.actions)
        return Layout(tuple(self.states[index] for index in kept), self.actions)


def is_sparse(table: Any) -> bool:
    # Whoever holds a sparse matrix has imported scipy already; the others need not wait for it.
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and sparse.issparse(table)


def as_rows(table: Any) -> Any:
    """A view with two axes, in which a vector is one row."""
    return table if table.ndim == 2 else table.reshape(-1, table.shape[-1])


def first_where(table: Any, test: Any) -> tuple[int, int, Any] | None:
    """The row, column and value of the first entry that passes a vectorised test, which 0 must fail."""
    rows = as_rows(table)
    values = rows.data if is_sparse(rows) else rows.ravel()
    passing = test(values)
    if not passing.any():
        return None
    first = int(passing.argmax())
    if is_sparse(rows):
        return int(np.searchsorted(rows.indptr, first, side="right")) - 1, int(rows.indices[first]), values[first]
    return first // rows.shape[1], first % rows.shape[1], values[first]


def extent(given: Any, axis: int) -> int | None:
    """The length of a table along one of its first two axes, going by its first row."""
    if hasattr(given, "shape"):
        return given.shape[axis] if axis < len(given.shape) else None
    if not _is_list(given):
        return None
    if axis == 0:
        return len(given)
    return extent(given[0], 0) if given else None


def read_table(key: str, given: Any, layout: Layout) -> Any:
    """A private copy: an array of numbers or of `Entry` objects, or a CSR array. `transitions` gets two axes."""
    if key == "features" and extent(given, 0) and extent(given, 1) is None:
        return _read_shaped(key, given, layout, (len(layout.states),)).reshape(-1, 1)
    sizes = {"action": layout.actions, "feature": extent(given, 1) or 1}
    shape = tuple(sizes.get(axis, len(layout.states)) for axis in AXES[key])
    if AXES[key] == ("state", "action") and shape[0] != shape[1] and (extent(given, 1), extent(given, 0)) == shape:
        raise InputError(f"{key}: it is in the order [action][state], and must be [state][action]: transpose it")
    table = _read_shaped(key, given, layout, shape)
    return as_rows(table) if key == "transitions" else table


def _read_shaped(key: str, given: Any, layout: Layout, shape: tuple[int, ...]) -> Any:
    if hasattr(given, "shape"):
        given = given if is_sparse(given) else np.asarray(given)
        _check_array_shape(key, given, shape)
        if given.dtype.kind in "iuf" or is_sparse(given):
            return _read_numbers(key, given, layout, shape)
        given = given.reshape(shape).tolist()
    entries: list[Any] = []
    _collect(key, given, layout, shape, (), entries)
    return np.fromiter(entries, dtype=object, count=len(entries)).reshape(shape)


def _check_array_shape(key: str, given: Any, shape: tuple[int, ...]) -> None:
    allowed, meaning = [shape], " by ".join(f"{axis}s" for axis in AXES[key])
    if len(shape) == 1:
        allowed += [(1, *shape), (*shape, 1)]
    if key == "transitions" and is_sparse(given):
        allowed, meaning = [(shape[0] * shape[1], shape[2])], "a row for each state and action, by next states"
    if given.shape not in allowed:
        raise InputError(f"{shown_name(key)}: its shape is {given.shape}, and must be {allowed[0]}: {meaning}")


def _read_numbers(key: str, given: Any, layout: Layout, shape: tuple[int, ...]) -> Any:
    if given.dtype.kind not in "iuf":
        raise InputError(f"{shown_name(key)}: expected real numbers, found {given.dtype}")
    if not is_sparse(given):
        table = given.reshape(shape).copy()
    elif key in _MAY_STAY_SPARSE and given.ndim == 2:
        from scipy.sparse import csr_array

        table = csr_array(given, dtype=float, copy=True)
        table.sum_duplicates()
        table.eliminate_zeros()
    else:
        table = given.toarray().reshape(shape)
    if found := first_where(table, lambda values: ~np.isfinite(values)):
        row, column, value = found
        place = layout.place(key, (column,)) if len(shape) == 1 else layout.cell(key, row, column)
        raise InputError(f"{place}: {value} is not a finite number")
    return table


def _is_list(given: Any) -> bool:
    return isinstance(given, list | tuple | range) or (isinstance(given, np.ndarray) and given.ndim > 0)


def _collect(
    key: str, given: Any, layout: Layout, shape: tuple[int, ...], index: tuple[int, ...], entries: list[Any]
) -> None:
    axis, size = AXES[key][len(index)], shape[len(index)]
    if not _is_list(given) or len(given) != size:
        found = len(given) if _is_list(given) else describe(given)
        raise InputError(f"{layout.place(key, index)}: expected a list of {size}, one for each {axis}, found {found}")
    if len(index) + 1 < len(shape):
        for position, part in enumerate(given):
            _collect(key, part, layout, shape, (*index, position), entries)
        return
    for position, part in enumerate(given):
        try:
            entries.append(read_entry(part))
        except InputError as error:
            raise InputError(f"{layout.place(key, (*index, position))}: {error}") from None
