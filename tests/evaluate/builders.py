"""Short ways to write terms and values by hand."""

from fractions import Fraction

from etd_sym.terms import Array, Assignment, Context, Index, Kind, Location, Number, Relation, Shape, Step, Symbol

x, y = Symbol("x"), Symbol("y")
v, w = Symbol("v", Shape("S", 1)), Symbol("w", Shape("S", 1))
A = Symbol("A", Shape("S", "S"))
P = Symbol("P", Shape("S", "S"), Kind.STOCHASTIC)
s = Index("s")
i, j = Index("i", bound=True), Index("j", bound=True)


def number(value):
    return Number(Fraction(value))


def rows(value):
    """A number, a list for a column, or a list of rows."""
    listed = value if isinstance(value, list) else [value]
    return tuple(tuple(map(Fraction, row if isinstance(row, list) else [row])) for row in listed)


def assign(values=(), size=2, states=()):
    return Assignment(
        {"S": size}, {symbol: Array.from_rows(rows(value)) for symbol, value in dict(values).items()}, dict(states)
    )


def step(left, sign, right, *assumptions):
    return Step("claim.1", Relation(left, sign, right), Context(assumptions=assumptions), Location("test.tex", 1, 1))
