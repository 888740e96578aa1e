"""What the numbers of a model must satisfy. A symbolic entry is refused only if no value could mend it."""

from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from etd_sym.emphatic.models.expressions import shown_name
from etd_sym.emphatic.models.tables import Layout, as_rows, first_where, is_sparse
from etd_sym.errors import InputError

# Wide enough for probabilities that have passed through float32.
FLOAT_TOLERANCE = 1e-6
# What a few operations on float64 can lose.
ROUNDING = 1e-12


class RoundedDecimals(InputError):
    """Exact probabilities that are wrong by so little that they must be floats written out."""


def check_rate(name: str, rate: Any, layout: Layout) -> None:
    """`rate` is one number, or one for each state."""
    rates = np.atleast_1d(rate)
    for state in np.flatnonzero(_are_negative(rates) | _are_negative(1 - rates))[:1]:
        place = layout.place(name, (state,)) if np.ndim(rate) else shown_name(name)
        raise InputError(f"{place}: it is {show(rates[state])}, and must be from 0 to 1")


def check_interest(interest: np.ndarray, layout: Layout) -> None:
    for state in np.flatnonzero(_are_negative(interest))[:1]:
        raise InputError(f"{layout.place('interest', (state,))}: it is {show(interest[state])}, and cannot be negative")
    if not interest.astype(bool).any():
        raise InputError("interest: it is 0 in every visited state, so there is nothing to learn")


def check_coverage(target: np.ndarray, behavior: np.ndarray, layout: Layout) -> None:
    for state, action in np.argwhere(target.astype(bool) & ~behavior.astype(bool))[:1]:
        raise InputError(
            f"{layout.cell('target', state, action)}: the target takes this action with probability "
            f"{show(target[state, action])}, but behavior never takes it, so there is nothing to learn it from"
        )


def checked_distributions(key: str, table: Any, layout: Layout, unused: np.ndarray) -> Any:
    """The table, each of whose rows is a distribution or, where the mask `unused` allows, all 0.

    It is a new one if rounding errors had to be taken out.
    """
    if table.dtype != object:
        return _checked_floats(key, table, layout, unused)
    for row, entries in enumerate(as_rows(table)):
        columns = np.flatnonzero(entries)
        if columns.size or not unused[row]:
            _check_exact_row(key, row, dict(zip(columns, entries[columns], strict=True)), layout)
    return table


def show(number: Any) -> str:
    """A decimal if it is a short one, since that is likely to be what was typed."""
    if isinstance(number, float):
        return f"{number:.10g}"
    if isinstance(number, Fraction) or getattr(number, "is_Rational", False):
        decimal = Decimal(number.numerator) / Decimal(number.denominator)
        if Fraction(decimal) == number or number.denominator > 10**20:
            return f"{decimal:g}"
    return str(number)


def _are_negative(numbers: np.ndarray) -> np.ndarray:
    return numbers < 0 if numbers.dtype != object else np.array([_is_negative(each) for each in numbers])


def _is_negative(number: Any) -> bool:
    if not getattr(number, "free_symbols", None):
        return bool(number < 0)
    import sympy

    real = {symbol: sympy.Dummy(real=True) for symbol in number.free_symbols}
    return bool(number.xreplace(real).is_negative)


def _check_exact_row(key: str, row: int, entries: dict[int, Any], layout: Layout) -> None:
    for column, entry in entries.items():
        if _is_negative(entry):
            raise _error_type(entry)(_negative_message(layout.cell(key, row, column), entry))
    total: Any = sum(entries.values())
    if getattr(total, "free_symbols", None):
        total = total.cancel()
    if total != 1:
        raise _error_type(total - 1)(_sum_message(key, row, total, list(entries.values()), layout))


def _error_type(excess: Any) -> type[InputError]:
    return RoundedDecimals if isinstance(excess, Fraction) and abs(excess) < ROUNDING else InputError


def _checked_floats(key: str, table: Any, layout: Layout, unused: np.ndarray) -> Any:
    if found := first_where(table, lambda values: values < -ROUNDING):
        row, column, value = found
        raise InputError(_negative_message(layout.cell(key, row, column), value))
    if first_where(table, lambda values: values < 0):
        table = table.maximum(0) if is_sparse(table) else np.maximum(table, 0)
    rows = as_rows(table)
    with np.errstate(over="ignore"):
        totals = rows.sum(axis=1)
    totals[unused & (totals == 0)] = 1
    misses = np.abs(totals - 1)
    for bad in np.flatnonzero(misses > FLOAT_TOLERANCE)[:1]:
        entries = rows[[bad]].data if is_sparse(rows) else rows[bad]
        raise InputError(_sum_message(key, int(bad), totals[bad], entries.tolist(), layout))
    if misses.max() <= ROUNDING:
        return table
    if is_sparse(table):
        return table.multiply(1 / totals[:, None]).tocsr()
    return (rows / totals[:, None]).reshape(table.shape)


def _negative_message(place: str, entry: Any) -> str:
    return f"{place}: the probability {show(entry)} is negative"


def _sum_message(key: str, row: int, total: Any, entries: list[Any], layout: Layout) -> str:
    advice = _advice(entries)
    if total == 0 and layout.row_index(key, row):
        untaken = ", or for an action that neither policy takes" if key == "transitions" else ""
        advice = f"; a row may be 0 only in a state that terminal lists{untaken}"
    return f"{layout.place(key, layout.row_index(key, row))}: the probabilities sum to {show(total)}, not 1{advice}"


def _advice(entries: list[Any]) -> str:
    if any(getattr(entry, "free_symbols", None) for entry in entries):
        return "; they must do so whatever the symbols are, so write one as 1 minus the others"
    exact = [Fraction(entry) for entry in entries]
    for largest_denominator in (12, 100):
        simple = [each.limit_denominator(largest_denominator) for each in exact]
        moves = [abs(new - old) for new, old in zip(simple, exact, strict=True)]
        if sum(simple) == 1 and max(moves) < Fraction(1, 200):
            most = moves.index(max(moves))
            return f'; write "{simple[most]}" for {show(entries[most])}'
    return ""
