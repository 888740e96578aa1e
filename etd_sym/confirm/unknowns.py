"""A variable for each entry of a symbol, chosen so that its kind and its bounds come down to signs and simplices."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

from etd_sym.confirm.knowledge import Knowledge
from etd_sym.confirm.quantities import FullRank, Quantity, Simplex
from etd_sym.evaluate.entrywise import Rows
from etd_sym.terms import Lines, Negate, Number, Ones, Relation, Symbol, Term, Zero


class Bound(NamedTuple):
    """For every entry: side * (entry - value) is nonnegative, or positive."""

    symbol: Symbol
    side: int
    value: Fraction
    strict: bool


def bound_in(assumption: Relation) -> Bound | None:
    if assumption.sign in ("=", "!="):
        return None
    side = 1 if ">" in assumption.sign else -1
    for symbol, other, facing in ((*assumption.sides, side), (*assumption.sides[::-1], -side)):
        if isinstance(symbol, Symbol) and (value := _constant(other)) is not None:
            return Bound(symbol, facing, value, "=" not in assumption.sign)
    return None


def _constant(term: Term) -> Fraction | None:
    match term:
        case Number(value):
            return value
        case Negate(Number(value)):
            return -value
        case Zero() | Ones():
            return Fraction(isinstance(term, Ones))
    return None


class Unknowns:
    def __init__(self, knowledge: Knowledge, assumptions: Iterable[Relation]):
        self.knowledge, self.quantities = knowledge, knowledge.quantities
        self._bounds = list(filter(None, map(bound_in, assumptions)))

    def range_of(self, symbol: Symbol) -> tuple[Bound | None, Bound | None]:
        """The tightest bounds, below and above."""
        bounds = [bound for bound in self._bounds if bound.symbol == symbol]
        if symbol.kind.sign:
            bounds.append(Bound(symbol, 1, Fraction(0), symbol.kind.sign == ">"))
        sides = ([bound for bound in bounds if bound.side == side] for side in (1, -1))
        low, high = (max(each, key=lambda one: (one.side * one.value, one.strict), default=None) for each in sides)
        return low, high

    def entries(self, symbol: Symbol, estimates: Rows[float]) -> Rows[Quantity]:
        kind = symbol.kind
        if kind.sums and kind.sign:
            has_slack, strict = kind.sums.sign == "<=", kind.sign == ">"
            lines = [self._line(line, has_slack, strict) for line in _along(kind.sums.lines, estimates)]
            for line in lines if kind.zero_or_one else ():
                self._learn_one_is_one(line)
            return _along(kind.sums.lines, lines)
        if kind.independent:
            rows = [list(map(self.quantities.variable, row)) for row in estimates]
            columns = _along(Lines.COLUMNS, _along(kind.independent, rows))
            squares = combinations(columns, len(columns[0]))
            group = FullRank([self.quantities.determinant(list(square)) for square in squares])
            for entry in (entry for row in rows for entry in row):
                entry.group = group
            return rows
        if kind.definite:
            return self._definite(estimates, kind.form == "diagonal", kind.definite == ">")
        low, high = self.range_of(symbol)
        rows = [[self._between(low, high, estimate) for estimate in row] for row in estimates]
        if kind.form == "invertible":
            self.knowledge.learn_nonzero(self.quantities.determinant(rows))
        for i, j in combinations(range(len(rows)), 2) if kind.form in ("symmetric", "diagonal") else ():
            rows[i][j] = rows[j][i] = rows[i][j] if kind.form == "symmetric" else self.quantities.zero
        return rows

    def _definite(self, estimates: Rows[float], is_diagonal: bool, strict: bool) -> Rows[Quantity]:
        """Every such matrix is L D L', with D diagonal and of that sign, and L triangular with ones on its diagonal."""
        quantities, places = self.quantities, range(len(estimates))
        rest, rows = estimates, [[quantities.zero for _ in places] for _ in places]
        for k in places:
            pivot = quantities.variable(rest[k][k])
            self.knowledge.learn_nonnegative(pivot, strict)
            shares = [row[k] / (rest[k][k] or 1) for row in rest]
            column = [
                quantities.number(int(i == k)) if i <= k or is_diagonal else quantities.variable(shares[i])
                for i in places
            ]
            rest = [[rest[i][j] - shares[i] * rest[k][j] for j in places] for i in places]
            for i, j in combinations_with_replacement(places, 2):
                part = quantities.times(pivot, quantities.times(column[i], column[j]))
                rows[i][j] = rows[j][i] = quantities.plus(rows[i][j], part)
        return rows

    def height(self, estimate: float) -> Quantity:
        """A number that is 0 or 1."""
        line = self._simplex([estimate], [False, False])
        self._learn_one_is_one(line)
        return line[0]

    def _learn_one_is_one(self, line: list[Quantity]) -> None:
        """Of numbers with the sum 1, one is 1 just if every product of two is 0."""
        for pair in combinations(line, 2):
            self.knowledge.learn_zero(self.quantities.times(*pair))

    def _line(self, estimates: list[float], has_slack: bool, strict: bool) -> list[Quantity]:
        count = len(estimates) - (not has_slack)
        return self._simplex(estimates[:count], [strict] * count + [strict and not has_slack])[: len(estimates)]

    def _simplex(self, estimates: list[float], strict: list[bool]) -> list[Quantity]:
        """It has one more member than there are estimates."""
        quantities = self.quantities
        variables = list(map(quantities.variable, estimates))
        members = [*variables, quantities.name(quantities.minus(quantities.one, quantities.total(variables)))]
        group = Simplex(members, [member for member, positive in zip(members, strict, strict=True) if positive])
        for variable in variables:
            variable.group = group
        for member, positive in zip(members, strict, strict=True):
            self.knowledge.learn_nonnegative(member, positive)
        return members

    def _between(self, low: Bound | None, high: Bound | None, estimate: float) -> Quantity:
        quantities = self.quantities
        if low and high and low.value < high.value:
            start, step = low.value, high.value - low.value
            share, _ = self._simplex([(estimate - start) / step], [low.strict, high.strict])
        elif bound := low or high:
            start, step = bound.value, Fraction(bound.side)
            share = quantities.variable((estimate - start) / step)
            self.knowledge.learn_nonnegative(share, bound.strict)
        else:
            return quantities.variable(estimate)
        return quantities.plus(quantities.number(start), quantities.times(quantities.number(step), share))


def _along(lines: Lines, rows: list[list]) -> list[list]:
    return rows if lines is Lines.ROWS else [list(column) for column in zip(*rows, strict=True)]
