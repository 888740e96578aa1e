"""Linear forms in times and naturals, as positions, exponents and bounds are, and what follows from their signs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import gcd

from etd_sym.terms import Add, Defined, Multiply, Negate, Number, Relation, Subtract, Symbol, Term

_MOST_FACTS = 2_000


@dataclass(frozen=True)
class Linear:
    """Whole numbers throughout. No slope is 0."""

    constant: int = 0
    slopes: Mapping[Symbol, int] = field(default_factory=dict)

    @staticmethod
    def of(symbol: Symbol) -> Linear:
        return Linear(0, {symbol: 1})

    def __add__(self, other: Linear | int) -> Linear:
        other = Linear(other) if isinstance(other, int) else other
        slopes = {each: self.slope(each) + other.slope(each) for each in (*self.slopes, *other.slopes)}
        return Linear(self.constant + other.constant, {each: slope for each, slope in slopes.items() if slope})

    def __sub__(self, other: Linear | int) -> Linear:
        return self + other * -1

    def __mul__(self, factor: int) -> Linear:
        return Linear(self.constant * factor, {each: slope * factor for each, slope in self.slopes.items() if factor})

    def slope(self, symbol: Symbol) -> int:
        return self.slopes.get(symbol, 0)

    def at(self, symbol: Symbol, value: Linear) -> Linear:
        return self + (value - Linear.of(symbol)) * self.slope(symbol)

    def over(self, divisor: int) -> Linear:
        """Rounded down."""
        return Linear(self.constant // divisor, {each: slope // divisor for each, slope in self.slopes.items()})

    @property
    def height(self) -> int:
        return max(map(abs, [self.constant, *self.slopes.values()]))

    @property
    def term(self) -> Term:
        """As t - i + 1 and 1 - t are written."""
        parts: list[tuple[int, Symbol | None]] = [(slope, each) for each, slope in self.slopes.items()]
        parts.sort(key=lambda part: part[0] < 0)
        if self.constant or not parts:
            parts.insert(0 if parts and parts[0][0] < 0 < self.constant else len(parts), (self.constant, None))
        total: Term | None = None
        for multiple, symbol in parts:
            size = Number(Fraction(abs(multiple)))
            part = size if symbol is None else symbol if abs(multiple) == 1 else Multiply(size, symbol)
            if total is None:
                total = Negate(part) if multiple < 0 else part
            else:
                total = Subtract(total, part) if multiple < 0 else Add(total, part)
        assert total is not None
        return total


def linear_form(term: Term) -> Linear | None:
    match term:
        case Number(value) if value.denominator == 1:
            return Linear(int(value))
        case Symbol() if term.kind.whole:
            return Linear.of(term)
        case Defined(_, body):
            return linear_form(body)
        case Negate(operand):
            return (form := linear_form(operand)) and form * -1
        case Add(left, right) | Subtract(left, right) | Multiply(left, right):
            if (first := linear_form(left)) is None or (second := linear_form(right)) is None:
                return None
            if not isinstance(term, Multiply):
                return first + second if isinstance(term, Add) else first - second
            if not first.slopes or not second.slopes:
                return first * second.constant if first.slopes else second * first.constant
    return None


def form_of(term: Term) -> Linear:
    """For a position, an exponent or a bound, which is always linear."""
    form = linear_form(term)
    assert form is not None
    return form


def margins(relations: Iterable[Relation]) -> list[Linear]:
    """The forms that are at least 0 by the linear ones among these."""
    found = []
    for relation in relations:
        if (gap := linear_form(Subtract(relation.left, relation.right))) is not None:
            below = gap * -1
            found += {">=": [gap], ">": [gap - 1], "<=": [below], "<": [below - 1], "=": [gap, below], "!=": []}[
                relation.sign
            ]
    return found


def follows(goal: Linear, facts: Sequence[Linear]) -> bool:
    """Whether the goal is at least 0 where the facts are. A symbol has a sign only if they give it one."""
    return contradict([*facts, goal * -1 - 1])


def contradict(facts: Sequence[Linear]) -> bool:
    """That they cannot all be at least 0, by Fourier and Motzkin's elimination with rounding. False if in doubt."""
    while True:
        if any(not fact.slopes and fact.constant < 0 for fact in facts):
            return True
        rounded = (fact.over(gcd(*fact.slopes.values())) for fact in facts if fact.slopes)
        facts = list({(frozenset(fact.slopes.items()), fact.constant): fact for fact in rounded}.values())
        if not facts:
            return False
        symbol = next(iter(facts[-1].slopes))
        rising, falling = ([fact for fact in facts if fact.slope(symbol) * sign > 0] for sign in (1, -1))
        if len(rising) * len(falling) > _MOST_FACTS:
            return False
        facts = [fact for fact in facts if not fact.slope(symbol)]
        facts += [one * -other.slope(symbol) + other * one.slope(symbol) for one in rising for other in falling]
