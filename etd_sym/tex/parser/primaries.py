"""Factors that are complete in themselves: numbers, brackets, fractions, norms, matrices, I and the ones."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import TYPE_CHECKING, assert_never

from etd_sym.terms import (
    FUNCTIONS,
    Divide,
    Identity,
    Number,
    Shape,
    Size,
    SizeOf,
    Term,
    call,
    ones,
    product_of,
    zero,
)
from etd_sym.tex.parser import blocks, doubts, norms
from etd_sym.tex.parser.building import Part
from etd_sym.tex.parser.items import MATRIX, Item, holds, quote, show, split
from etd_sym.tex.parser.vocabulary import BINDERS, CALLS, HALF_OPEN, REFUSED, RELATIONS
from etd_sym.tex.tokens import ReadFailure

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser

_IDENTITIES = ("I", r"\mathbf{I}", r"\text{I}", r"\text{Id}")
_ONES = (r"\mathbf{1}", r"\mathbb{1}", r"\vec{1}")
_ZEROS = (r"\mathbf{0}", r"\vec{0}")
CONSTANTS = frozenset([*_IDENTITIES, *_ONES, *_ZEROS, r"\mathbb{I}"])


def read(parser: Parser, item: Item, scripts: list[Item]) -> tuple[Term, list[Item]]:
    """The term for an item that is not a name, and the scripts that are left to act on it."""
    subscript, others = _take_subscript(scripts)
    if item.text == r"\lVert":
        return norms.norm(parser, item, subscript), others
    if item.text == r"\langle":
        return norms.inner(parser, item, subscript), others
    if item.text == "0" and subscript:
        return zero(_shape_of_zero(parser, item, subscript)), others
    return _unscripted(parser, item), scripts


def built_in(parser: Parser, letter: Item, scripts: list[Item], following: Item | None) -> tuple[Term, list[Item]]:
    """The term for a name that is not declared, and the scripts that are left to act on it."""
    subscript, others = _take_subscript(scripts)
    written = str(letter)
    if written in _ZEROS:
        return zero(_shape_of_zero(parser, letter, subscript)), others
    if written in _IDENTITIES or (written == r"\mathbb{I}" and not (following and following.arguments)):
        size = _size_of_identity(parser, subscript) if subscript else parser.sizes.at(letter)
        return Identity(size) if size != 1 else ones(size), others
    if written in _ONES:
        return ones(
            parser.environment.size(subscript.inside, subscript) if subscript else parser.sizes.at(letter)
        ), others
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


def _size_of_identity(parser: Parser, subscript: Item) -> Size:
    """I_{d \\times d} gives its shape, unless the context asks for one over pairs."""
    halves = split(subscript.inside, r"\cdot")
    if len(halves) != 2 or show(halves[0]) != show(halves[1]):
        return parser.environment.size(subscript.inside, subscript)
    side = parser.environment.size(halves[0], subscript)
    size = parser.sizes.at((subscript, "side"), default=side)
    return size if parser.sizes.is_open(size) or size == product_of([side, side]) else side


def _shape_of_zero(parser: Parser, letter: Item, subscript: Item | None) -> Shape:
    if subscript is None:
        return Shape(parser.sizes.at((letter, "rows")), parser.sizes.at((letter, "columns"), default=1))
    sizes: list[Size] = [parser.environment.size(part, subscript) for part in split(subscript.inside, r"\cdot", ",")]
    if len(sizes) > 2:
        raise subscript.failure(f"{quote(subscript.inside)} is not a shape; write S \\times k")
    if len(sizes) == 1:  # a column, or a square where nothing else fits
        columns = parser.sizes.at((letter, "columns"), default=1)
        sizes.append(columns if parser.sizes.is_open(columns) or columns == sizes[0] else 1)
    return Shape(*sizes)


def _unscripted(parser: Parser, item: Item) -> Term:
    if item.is_number:
        if re.match("0[0-9]", item.text):
            raise item.failure(f"`{item.text}` starts with 0; write a number without separators, as in 10000")
        return Number(Fraction(item.text))
    if item.text in ("(", "["):
        return blocks.in_bracket(parser, item)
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
        return parser.build.root(parser.expression(item.inside, item))
    if item.text == MATRIX:
        return blocks.in_environment(parser, item)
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
