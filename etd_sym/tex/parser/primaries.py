"""Factors that are complete in themselves: numbers, brackets, fractions, norms, matrices, I and the ones."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Literal, assert_never

from etd_sym.terms import (
    FUNCTIONS,
    Divide,
    Identity,
    MatrixLiteral,
    Number,
    Shape,
    Size,
    SizeOf,
    Term,
    call,
    ones,
    zero,
)
from etd_sym.tex.parser import doubts
from etd_sym.tex.parser.bars import pair_bars
from etd_sym.tex.parser.building import Part
from etd_sym.tex.parser.items import MATRIX, Item, Items, closed_up, holds, quote, show, split
from etd_sym.tex.parser.limits import MAX_LITERAL_SIDE
from etd_sym.tex.parser.vocabulary import BINDERS, CALLS, HALF_OPEN, LINE_BREAK, REFUSED, RELATIONS
from etd_sym.tex.tokens import ReadFailure

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser

_IDENTITIES = ("I", r"\mathbf{I}", r"\text{I}", r"\text{Id}")
_ONES = (r"\mathbf{1}", r"\mathbb{1}", r"\vec{1}")
_ZEROS = (r"\mathbf{0}", r"\vec{0}")
_ORDERS: dict[str, Literal["1", "2", "inf"]] = {"1": "1", "2": "2", r"\infty": "inf"}


def read(parser: Parser, item: Item, scripts: list[Item]) -> tuple[Term, list[Item]]:
    """The term for an item that is not a name, and the scripts that are left to act on it."""
    subscript, others = _take_subscript(scripts)
    if item.text == r"\lVert":
        return _norm(parser, item, subscript), others
    if item.text == r"\langle":
        return _inner(parser, item, subscript), others
    return _unscripted(parser, item), scripts


def built_in(parser: Parser, letter: Item, scripts: list[Item], following: Item | None) -> tuple[Term, list[Item]]:
    """The term for a name that is not declared, and the scripts that are left to act on it."""
    subscript, others = _take_subscript(scripts)
    written = str(letter)
    if written in _ZEROS:
        return zero(_shape_of_zero(parser, letter, subscript)), others
    if written in _IDENTITIES or written in _ONES:
        size = parser.environment.size(subscript.inside, subscript) if subscript else parser.sizes.at(letter)
        return Identity(size) if written in _IDENTITIES and size != 1 else ones(size), others
    named = parser.environment.size_named([letter])
    if named and len(written) == 1 and subscript is None:
        return SizeOf(named), scripts
    raise parser.environment.undeclared(letter, scripts, following)


def function(parser: Parser, head: Item, bracket: Item) -> Term:
    """A row of the table of functions that is written as a call. A minimum or maximum takes any number from two."""
    name = CALLS[head.text]
    parts = [parser.expression(part, bracket) for part in split(bracket.inside, ",")]
    if head.text in BINDERS:
        if len(parts) < 2:
            raise head.failure(f"write {head.text}(a, b) for two values, or {head.text}_s v(s) over the states")
        while len(parts) > 2:
            parts[:2] = [parser.build.part(_applied(parser, head, parts[:2]), [head, bracket])]
    if len(parts) != FUNCTIONS[name].arity:
        raise head.failure(f"{quote([head, bracket])} has the wrong number of arguments")
    return _applied(parser, head, parts)


def _applied(parser: Parser, head: Item, parts: list[Part]) -> Term:
    name = CALLS[head.text]
    operands = FUNCTIONS[name].operands
    match operands:
        case "scalars":
            return call(name, *(parser.build.scalar(part, f"an argument of {name}") for part in parts))
        case "one shape":
            pairs = [parser.build.alike(parts[0], head, other) for other in parts[1:]]
            return call(name, pairs[0][0] if pairs else parts[0].term, *(other for _, other in pairs))
    assert_never(operands)


def _take_subscript(scripts: list[Item]) -> tuple[Item | None, list[Item]]:
    subscript = next((script for script in scripts if script.text == "_"), None)
    return subscript, [script for script in scripts if script is not subscript]


def _shape_of_zero(parser: Parser, letter: Item, subscript: Item | None) -> Shape:
    if subscript is None:
        return Shape(parser.sizes.at((letter, "rows")), parser.sizes.at((letter, "columns"), default=1))
    sizes: list[Size] = [parser.environment.size(part, subscript) for part in split(subscript.inside, r"\cdot")]
    if len(sizes) > 2:
        raise subscript.failure(f"{quote(subscript.inside)} is not a shape; write S \\times k")
    return Shape(*[*sizes, 1][:2])


def _unscripted(parser: Parser, item: Item) -> Term:
    if item.is_number:
        if re.match("0[0-9]", item.text):
            raise item.failure(f"`{item.text}` starts with 0; write a number without separators, as in 10000")
        return Number(Fraction(item.text))
    if item.text in ("(", "["):
        return row_or_term(parser, item)
    if item.text == r"\{" and not holds(item.inside, ","):
        return parser.expression(item.inside, item).term
    if item.text == r"\lvert":
        size = parser.environment.size_named([item])
        return SizeOf(size) if size else call("abs", parser.expression(item.inside, item).term)
    if item.text == r"\frac":
        doubts.check_derivative(item, parser.environment)
        numerator, denominator = (parser.expression(argument, item) for argument in item.arguments)
        return Divide(numerator.term, parser.build.scalar(denominator, "a denominator"))
    if item.text == r"\sqrt":
        return call("sqrt", parser.build.scalar(parser.expression(item.inside, item), "what is under a root"))
    if item.text == MATRIX:
        return _matrix(parser, item)
    raise _unexpected(item)


def _unexpected(item: Item) -> ReadFailure:
    if item.text in REFUSED:
        return item.failure(f"`{item.text}`: {REFUSED[item.text]}")
    if item.text in RELATIONS:
        return item.failure(f"the relation `{item.text}` cannot stand inside a term; is a bracket closed too late?")
    if item.text == r"\parallel":
        return item.failure("a lone `\\|` has no partner; for a divergence D(p \\| q), `define` it `for p, q`")
    if item.text == r"\mid":
        return item.failure("a lone bar belongs between two states, as in P(s'|s); add `% etd: let s, s' : state`")
    if item.text in (r"\{", *HALF_OPEN):
        return item.failure(f"the set {quote([item])} is not a value; a row is written (a, b)")
    return item.failure(f"{quote([item])} has no meaning here")


def row_or_term(parser: Parser, bracket: Item) -> Term:
    parts = split(bracket.inside, ",")
    if len(parts) == 1:
        doubts.check_row(bracket.inside, parser.environment)
    return _literal(parser, [parts], bracket) if len(parts) > 1 else parser.expression(bracket.inside, bracket).term


def _matrix(parser: Parser, item: Item) -> Term:
    lines = split(item.inside, LINE_BREAK)
    for line in lines if not holds(item.inside, "&") else ():
        doubts.check_row(line, parser.environment)
    if len(lines) > 1 and not lines[-1]:
        lines.pop()
    return _literal(
        parser, [[closed_up(pair_bars(cell), in_brackets=True) for cell in split(line, "&")] for line in lines], item
    )


def _literal(parser: Parser, rows: Sequence[Sequence[Items]], owner: Item) -> Term:
    widths = sorted({len(row) for row in rows})
    if len(widths) > 1:
        raise owner.failure(f"the rows of this matrix differ in length, from {widths[0]} to {widths[-1]} entries")
    if max(len(rows), *widths) > MAX_LITERAL_SIDE:
        raise owner.failure(f"a matrix that is written out may have at most {MAX_LITERAL_SIDE} rows and columns")
    entries = tuple(
        tuple(parser.build.scalar(parser.expression(cell, owner), "an entry of a row or a matrix") for cell in row)
        for row in rows
    )
    return entries[0][0] if len(rows) == widths[0] == 1 else MatrixLiteral(entries)


def _norm(parser: Parser, item: Item, subscript: Item | None) -> Term:
    operand = parser.expression(item.inside, item)
    doubts.check_measured(item, operand, subscript is not None, parser.environment)
    order = _ORDERS.get(show(subscript.inside)) if subscript else "2"
    return parser.build.norm(operand, order or "2", None if order else _weight(parser, subscript))


def _inner(parser: Parser, item: Item, subscript: Item | None) -> Term:
    parts = split(item.inside, ",")
    if len(parts) != 2:
        raise item.failure(f"an inner product has two arguments, as in \\langle x, y \\rangle, not {quote([item])}")
    left, right = (parser.expression(part, item) for part in parts)
    doubts.check_measured(item, left, subscript is not None, parser.environment)
    return parser.build.inner(left, right, _weight(parser, subscript))


def _weight(parser: Parser, subscript: Item | None) -> Part | None:
    if subscript is None:
        return None
    parts = [part for part in split(subscript.inside, ",") if show(part) != "2"]
    if len(parts) > 1:
        raise subscript.failure(f"{quote([subscript])}: only the Euclidean norm takes a weight")
    return parser.expression(parts[0], subscript) if parts else None
