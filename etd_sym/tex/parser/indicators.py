"""Indicators: \\mathbb{1}\\{s = s'\\} is 1 where its condition holds, and 0 elsewhere."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import reduce
from typing import TYPE_CHECKING

from etd_sym.terms import Apply, Entry, Index, Inner, Multiply, Number, Point, Subtract, Term, call
from etd_sym.tex.parser import entries
from etd_sym.tex.parser.items import Cursor, Item, Items, holds, quote, split, texts
from etd_sym.tex.parser.vocabulary import ARGUMENTS, INDICATORS, RELATIONS, SIGNS

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser

_BRACKETS = ("(", "[", r"\{")
_ANDS = (r"\wedge", r"\land", r"\text{and}")
_ONE = Number(Fraction(1))


def read(parser: Parser, head: Item, scripts: list[Item], cursor: Cursor) -> Term | None:
    """None if this is no indicator. The condition stands in the subscript, which is then taken, or in a bracket."""
    if str(head) not in INDICATORS:
        return None
    if texts(scripts[:1]) == ["_"]:
        inside = scripts[0].inside
        condition = inside[0].inside if len(inside) == 1 and inside[0].text in _BRACKETS else inside
        return of_condition(parser, condition, scripts.pop(0)) if holds(condition, RELATIONS) else None
    if not scripts and cursor.peek() in _BRACKETS and holds(cursor.current.inside, RELATIONS):
        bracket = cursor.take()
        return of_condition(parser, bracket.inside, bracket)
    return None


def of_condition(parser: Parser, condition: Items, owner: Item) -> Term:
    """The links of a chain, and chains that a comma or "and" joins, all have to hold."""
    factors = []
    for chain in split([replace(item, text=",") if str(item) in _ANDS else item for item in condition], ","):
        sides, signs = split(chain, *RELATIONS), [item for item in chain if item.text in RELATIONS]
        if not signs or not all(sides) or not all(sign.text in SIGNS for sign in signs):
            raise owner.failure(f"{quote(condition)} is no condition; use =, \\le, <, \\ge, > or \\ne")
        factors += [_of_one(parser, sides[at], sign, sides[at + 1]) for at, sign in enumerate(signs)]
    return reduce(Multiply, factors)


def _of_one(parser: Parser, left: Items, sign: Item, right: Items) -> Term:
    if right[0].text in ARGUMENTS:
        raise sign.failure("an arg max is no value; write the condition as Q(s, a) = \\max_b Q(s, b)")
    firsts, seconds = (entries.members_of_a_tuple(list(side)) for side in (left, right))
    if len(firsts) == len(seconds) > 1 and all((*firsts, *seconds)) and sign.text in ("=", r"\ne"):
        equals = replace(sign, text="=")
        pairs = (_of_one(parser, one, equals, other) for one, other in zip(firsts, seconds, strict=True))
        product = reduce(Multiply, pairs)
        return product if sign.text == "=" else Subtract(_ONE, product)
    places = [entries.place(parser, side) for side in (left, right)]
    if members := [each for each in places if isinstance(each, Index | Term)]:
        size = parser.sizes.resolve(members[0].size if isinstance(members[0], Index) else members[0].shape.rows)
        first, second = (entries.member_of(parser, side, size) for side in (left, right))
        if first is None or second is None or sign.text not in ("=", r"\ne"):
            raise sign.failure("states and actions have no order; compare them by = or \\ne")
        same = Entry(first, (second.index,)) if isinstance(second, Point) else Inner(first, second)
        value: Term = same if sign.text == "=" else Subtract(_ONE, same)
    else:
        role = "a side of an indicator's condition"
        first, second = (parser.build.scalar(parser.expression(side, sign), role) for side in (left, right))
        gap = Subtract(second, first) if sign.text in ("<", r"\ge") else Subtract(first, second)
        strict = call("step", call("abs", gap) if sign.text in ("=", r"\ne") else gap)
        value = strict if sign.text in ("<", ">", r"\ne") else Subtract(_ONE, strict)
    return Apply(rf"\mathbf{{1}}\{{#1 {sign.text} #2\}}", (first, second), value)
