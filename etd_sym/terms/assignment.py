"""Exact values for the symbols of a context."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from etd_sym.terms.tree import Index, Symbol

Entries = tuple[tuple[Fraction, ...], ...]
"""Row by row, whatever the shape: a scalar is ((x,),) and a column is ((x,), (y,))."""


@dataclass(frozen=True)
class Assignment:
    """A number for each named size, entries for each symbol, and for each declared state a number from 1.

    The assumptions are met at the chosen states' numbers, so only the other states may be changed freely.
    """

    sizes: Mapping[str, int]
    values: Mapping[Symbol, Entries]
    states: Mapping[Index, int] = field(default_factory=dict)
