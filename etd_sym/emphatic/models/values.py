"""Putting values in for names, and bringing every number of a model to one kind."""

from fractions import Fraction
from typing import Any, Literal

import numpy as np

from etd_sym.emphatic.models.description import Description
from etd_sym.emphatic.models.expressions import Entry, Parameter, evaluate, irrationals_in, is_rounded, shown_name
from etd_sym.emphatic.models.tables import RATES, as_rows, is_sparse
from etd_sym.errors import InputError

Kind = Literal["rational", "symbolic", "float"]


class Valuation:
    """The numbers of a description, all of one `kind`."""

    def __init__(self, description: Description, in_floats: bool) -> None:
        self._description = description
        names = set(description.names())
        for rate in {each.name for each in names} & description.tables.keys() & set(RATES):
            if not description.is_written_in_itself(rate):
                raise InputError(f"{shown_name(rate)} is given by state, so its name cannot stand for one number")
        own_symbols = {each.name: each.symbol for each in names if each.symbol is not None}
        free = sorted({each.name for each in names if self._is_free(each.name)})
        self.symbols = tuple(own_symbols.get(name) or _symbol(name) for name in free)
        self.kind = self._choose_kind(in_floats)
        self._known: dict[str, Any] = dict(zip(free, self.symbols, strict=True))
        self._pending: set[str] = set()
        self._converted: dict[Entry, Any] = {}

    def scalar(self, name: str) -> Any:
        try:
            return self.number(Parameter(name))
        except InputError as error:
            raise InputError(f"{shown_name(name)}: {error}") from None

    def table(self, key: str) -> Any:
        table = self._description.tables[key]
        if self.kind == "float" and table.dtype != object:
            return table.astype(float, copy=False)
        if self.kind == "rational" and set(map(type, table.flat)) == {Fraction}:
            return table
        rows = as_rows(table)
        converted = np.empty(rows.shape, dtype=float if self.kind == "float" else object)
        for row, entries in enumerate(rows):
            converted[row] = self._row(key, row, entries.tolist())
        return converted.reshape(table.shape)

    def filled(self, shape: tuple[int, ...], value: int) -> np.ndarray:
        return np.full(shape, self.number(Fraction(value)))

    def tidied(self, table: Any) -> Any:
        """In lowest terms, after arithmetic on entries."""
        if self.kind != "symbolic":
            return table
        return np.frompyfunc(lambda entry: entry if entry.is_Atom else entry.cancel(), 1, 1)(table)

    def number(self, entry: Entry | int) -> Any:
        if isinstance(entry, int):
            entry = Fraction(entry)
        if self.kind == "symbolic":
            if entry not in self._converted:
                self._converted[entry] = _as_sympy(evaluate(entry, self._value_of))
            return self._converted[entry]
        if self.kind == "rational":
            return evaluate(entry, self._value_of)
        try:
            return float(entry if isinstance(entry, float | Fraction) else evaluate(entry, self._value_of))
        except OverflowError:
            raise InputError("the number is too large for floats") from None

    def _row(self, key: str, row: int, entries: list[Any]) -> list[Any]:
        numbers = []
        for column, entry in enumerate(entries):
            try:
                numbers.append(self.number(entry))
            except InputError as error:
                raise InputError(f"{self._description.layout.cell(key, row, column)}: {error}") from None
        return numbers

    def _is_free(self, name: str) -> bool:
        value = self._description.values.get(name, Parameter(name))
        return isinstance(value, Parameter) and value.name == name

    def _value_of(self, name: str) -> Any:
        if name not in self._known:
            if name in self._pending:
                raise InputError(f"{shown_name(name)} is given in terms of itself")
            self._pending.add(name)
            self._known[name] = evaluate(self._description.values[name], self._value_of)
        return self._known[name]

    def _choose_kind(self, in_floats: bool) -> Kind:
        tables = self._description.tables.values()
        free = ", ".join(shown_name(symbol.name) for symbol in self.symbols)
        if self.symbols and (in_floats or any(map(is_sparse, tables))):
            raise InputError(f"a model that is sparse or in floats cannot have symbols: give a value for {free}")
        if not self.symbols and (in_floats or any(table.dtype.kind == "f" for table in tables)):
            return "float"
        entries = (entry for entry in self._description.loose_entries() if type(entry) is not Fraction)
        if not self.symbols:
            return "float" if any(map(is_rounded, entries)) else "rational"
        if irrational := next((each for entry in entries for each in irrationals_in(entry)), None):
            raise InputError(
                f"a model with symbols is exact, with rational coefficients, and cannot hold {irrational.text}: "
                f"put a symbol or a fraction in its place, or give a value for {free}"
            )
        return "symbolic"


def _symbol(name: str) -> Any:
    import sympy

    return sympy.Symbol(name)


def _as_sympy(value: Any) -> Any:
    """In lowest terms, so that whatever is zero looks it."""
    import sympy

    return sympy.Rational(value.numerator, value.denominator) if isinstance(value, Fraction) else sympy.cancel(value)
