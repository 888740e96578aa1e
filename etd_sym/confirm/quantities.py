"""Numbers as they were computed, not yet multiplied out.

Sums and products are polynomials in the atoms. Every atom but a variable stands for something made of older quantities,
so the newest can always be eliminated first.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from fractions import Fraction
from functools import reduce
from math import sqrt

from etd_sym.numbers.budget import Budget

ROUNDING = 1e-11
"""An estimate that is a smaller share of its scale may be 0."""


class Form(Enum):
    CONSTANT = auto()
    SUM = auto()
    PRODUCT = auto()
    VARIABLE = auto()
    NAME = auto()
    RECIPROCAL = auto()
    ROOT = auto()
    MAXIMUM = auto()


@dataclass(eq=False, slots=True)
class Quantity:
    """`estimate` is its value at one allowed point. That only ever spares an attempt, or picks the sign to try."""

    form: Form
    parts: tuple[Quantity, ...]
    serial: int
    estimate: float
    scale: float  # what the estimate would be if nothing cancelled
    constant: Fraction = Fraction(0)
    group: Simplex | FullRank | None = field(default=None, repr=False)

    @property
    def seems(self) -> int:
        """The sign of the estimate."""
        return 0 if abs(self.estimate) <= ROUNDING * self.scale else 1 if self.estimate > 0 else -1

    def resembles(self, other: Quantity, sign: int = 1) -> bool:
        return abs(self.estimate - sign * other.estimate) <= ROUNDING * (self.scale + other.scale)


@dataclass(eq=False)
class Simplex:
    """Nonnegative numbers with the sum 1: variables, and last a name for what they leave."""

    members: list[Quantity]
    positive: list[Quantity]


@dataclass(eq=False)
class FullRank:
    """The largest minors of a matrix, of which one is not 0."""

    members: list[Quantity]


class Quantities:
    """Makes each quantity once, so that a square, or a fact's own gap, is known at sight."""

    def __init__(self, budget: Budget):
        self.budget = budget
        self._made: dict[Hashable, Quantity] = {}
        self.zero, self.one, self.minus_one = map(self.number, (0, 1, -1))

    def number(self, value: Fraction | int) -> Quantity:
        made = self._make(Form.CONSTANT, (), float(value), key=value)
        made.constant = Fraction(value)
        return made

    def variable(self, estimate: float) -> Quantity:
        return self._make(Form.VARIABLE, (), estimate, key=object())

    def plus(self, left: Quantity, right: Quantity) -> Quantity:
        if left.form is right.form is Form.CONSTANT:
            return self.number(left.constant + right.constant)
        if self.zero in (left, right):
            return left if right is self.zero else right
        return self._make(Form.SUM, (left, right), left.estimate + right.estimate, left.scale + right.scale)

    def times(self, left: Quantity, right: Quantity) -> Quantity:
        if left.form is right.form is Form.CONSTANT or self.zero in (left, right):
            return self.number(left.constant * right.constant)
        if self.one in (left, right):
            return left if right is self.one else right
        return self._make(Form.PRODUCT, (left, right), left.estimate * right.estimate, left.scale * right.scale)

    def signed(self, sign: int, quantity: Quantity) -> Quantity:
        return quantity if sign > 0 else self.times(self.minus_one, quantity)

    def minus(self, left: Quantity, right: Quantity) -> Quantity:
        return self.zero if left is right else self.plus(left, self.signed(-1, right))

    def total(self, quantities: Iterable[Quantity]) -> Quantity:
        return reduce(self.plus, quantities, self.zero)

    def name(self, quantity: Quantity) -> Quantity:
        """An atom for it, which is unfolded only where an identity or a sign needs that."""
        if quantity.form not in (Form.SUM, Form.PRODUCT):
            return quantity
        scale = abs(quantity.estimate) if quantity.seems else quantity.scale
        return self._make(Form.NAME, (quantity,), quantity.estimate, scale)

    def reciprocal(self, quantity: Quantity) -> Quantity:
        if quantity.form is Form.CONSTANT:
            return self.number(1 / quantity.constant)
        return self._make(Form.RECIPROCAL, (quantity,), 1 / (quantity.estimate or 1))

    def root(self, quantity: Quantity) -> Quantity:
        estimate = sqrt(abs(quantity.estimate)) if quantity.seems else 0
        return self._make(Form.ROOT, (quantity,), estimate, sqrt(quantity.scale))

    def maximum(self, left: Quantity, right: Quantity) -> Quantity:
        return self._make(Form.MAXIMUM, (left, right), max(left.estimate, right.estimate), max(left.scale, right.scale))

    def replaced(self, whole: Quantity, old: Quantity, new: Quantity) -> Quantity:
        """Wherever it stands under sums, products and names alone."""
        done = {old: new}

        def visit(each: Quantity) -> Quantity:
            if each not in done and each.serial > old.serial and each.form in (Form.SUM, Form.PRODUCT, Form.NAME):
                make = {Form.SUM: self.plus, Form.PRODUCT: self.times, Form.NAME: self.name}[each.form]
                done[each] = make(*map(visit, each.parts))  # type: ignore[operator]
            return done.get(each, each)

        return visit(whole)

    def determinant(self, rows: list[list[Quantity]]) -> Quantity:
        if not rows:
            return self.one
        minors = ([row[:column] + row[column + 1 :] for row in rows[1:]] for column in range(len(rows)))
        return self.total(
            self.signed((-1) ** column, self.times(entry, self.determinant(minor)))
            for column, (entry, minor) in enumerate(zip(rows[0], minors, strict=True))
            if entry is not self.zero
        )

    def _make(
        self, form: Form, parts: tuple[Quantity, ...], estimate: float, scale: float = 0, key: Hashable = None
    ) -> Quantity:
        self.budget.charge(1, "the formulas grow too large")
        key = form, parts, key
        if key not in self._made:
            self._made[key] = Quantity(form, parts, len(self._made), estimate, scale or abs(estimate))
        return self._made[key]


def atoms_under(*quantities: Quantity) -> list[Quantity]:
    """At any depth, and with the groups of the variables. The newest come first, and the variables last."""
    found: set[Quantity] = set()
    waiting = list(quantities)
    while waiting:
        if (quantity := waiting.pop()) not in found:
            found.add(quantity)
            waiting += quantity.group.members if quantity.group else quantity.parts
    atoms = (each for each in found if each.form not in (Form.CONSTANT, Form.SUM, Form.PRODUCT))
    return sorted(atoms, key=lambda atom: (atom.form is Form.VARIABLE, -atom.serial))
