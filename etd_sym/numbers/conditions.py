"""Statements about the signs of polynomials, joined by "and" and "or"."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from flint import fmpq

from etd_sym.numbers.polynomials import ANY_SIGN, Signs, variables_of
from etd_sym.numbers.ratios import Polynomial


@dataclass(frozen=True, eq=False)
class HasSign:
    polynomial: Polynomial
    signs: Signs


@dataclass(frozen=True, eq=False)
class AllOf:
    parts: tuple[Condition, ...]


@dataclass(frozen=True, eq=False)
class AnyOf:
    parts: tuple[Condition, ...]


Condition = bool | HasSign | AllOf | AnyOf


def any_of(conditions: Iterable[Condition]) -> Condition:
    parts = tuple(part for part in conditions if part is not False)
    if not parts or any(part is True for part in parts):
        return bool(parts)
    return parts[0] if len(parts) == 1 else AnyOf(parts)


def negation(condition: Condition) -> Condition:
    match condition:
        case HasSign(polynomial, signs):
            return HasSign(polynomial, ANY_SIGN - signs)
        case AllOf(parts):
            return AnyOf(tuple(map(negation, parts)))
        case AnyOf(parts):
            return AllOf(tuple(map(negation, parts)))
    return not condition


def holds_at(point: Sequence[fmpq], condition: Condition) -> bool:
    match condition:
        case HasSign(polynomial, signs):
            value = polynomial(*point)
            return (value > 0) - (value < 0) in signs
        case AllOf(parts):
            return all(holds_at(point, part) for part in parts)
        case AnyOf(parts):
            return any(holds_at(point, part) for part in parts)
    return condition


def pulls_on(variable: int, *conditions: Condition) -> set[int]:
    """1 if raising the variable may help to meet them, and -1 if lowering it may."""
    pulls: set[int] = set()
    for condition in conditions:
        if isinstance(condition, HasSign):
            slope, wanted = condition.polynomial.derivative(variable), condition.signs - {0}
            if not slope.is_zero():
                is_plain = slope.is_constant() and len(wanted) == 1
                pulls |= {min(wanted) * (1 if slope.leading_coefficient() > 0 else -1)} if is_plain else {1, -1}
        elif not isinstance(condition, bool):
            pulls |= pulls_on(variable, *condition.parts)
    return pulls


def polynomials_in(*conditions: Condition) -> list[Polynomial]:
    found = []
    for condition in conditions:
        if isinstance(condition, HasSign):
            found.append(condition.polynomial)
        elif not isinstance(condition, bool):
            found += polynomials_in(*condition.parts)
    return found


def variables_in(*conditions: Condition) -> set[int]:
    return {variable for polynomial in polynomials_in(*conditions) for variable in variables_of(polynomial)}
