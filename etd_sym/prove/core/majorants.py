"""Bounds -B <= x <= B, carried through sums and products: the triangle inequality for absolute values."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction

from etd_sym.kernel.atoms import apply
from etd_sym.kernel.polynomial import Index, Polynomial, constant
from etd_sym.prove.core.proof import NOTHING, Proof, add, by, conclusions, multiply, number, rename, scale, total

_HALF = Fraction(1, 2)


@dataclass(frozen=True)
class Majorant:
    above: Proof  # B - x >= 0
    below: Proof  # B + x >= 0

    @classmethod
    def by_abs(cls, value: Polynomial) -> Majorant:
        nonnegative, law = conclusions("absolute_value", value)
        return cls(*(by("compare_squares", nonnegative, law, signed) for signed in (value, -value)))

    @classmethod
    def by_sign(cls, signed: Proof, orientation: int = 1) -> Majorant:
        """From orientation * x >= 0."""
        tight, slack = by("weaken", NOTHING), add(signed, signed)
        return cls(tight, slack) if orientation > 0 else cls(slack, tight)

    @property
    def bound(self) -> Polynomial:
        return (self.above.polynomial + self.below.polynomial) * constant(_HALF)

    def __add__(self, other: Majorant) -> Majorant:
        return Majorant(add(self.above, other.above), add(self.below, other.below))

    def __mul__(self, other: Majorant) -> Majorant:
        above = add(multiply(self.above, other.below), multiply(self.below, other.above))
        below = add(multiply(self.above, other.above), multiply(self.below, other.below))
        return Majorant(multiply(number(_HALF), above), multiply(number(_HALF), below))

    def renamed(self, renaming: Mapping[Index, Index]) -> Majorant:
        return Majorant(rename(self.above, renaming), rename(self.below, renaming))

    def summed(self, indices: Iterable[Index]) -> Majorant:
        return Majorant(total(self.above, indices), total(self.below, indices))

    def bounding_abs(self, factor: Polynomial, argument: Polynomial) -> Proof:
        """Where x is factor * argument: B - factor * |argument| >= 0."""
        law = conclusions("absolute_value", argument)[1]
        squares = add(multiply(self.above, self.below), scale(law, -(factor * factor)))
        nonnegative = multiply(number(_HALF), add(self.above, self.below))
        return by("compare_squares", nonnegative, squares, factor * apply("abs", argument))
