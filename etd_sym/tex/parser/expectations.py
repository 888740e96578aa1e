"""Expectations over a state that is drawn from a row or a column."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from etd_sym.terms import Expectation, Index, Term, free_indices
from etd_sym.tex.names import Name, as_name
from etd_sym.tex.parser import doubts
from etd_sym.tex.parser.building import Part
from etd_sym.tex.parser.items import Cursor, Item, Items, holds, mentions, quote, split, texts
from etd_sym.tex.parser.vocabulary import EXPECTATIONS, OTHER_EXPECTATIONS, SCRIPTS

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser

_POLICIES_AND_ACTIONS = (r"\pi", r"\tau", "a", "A")


def starts(letter: Item, scripts: Items) -> bool:
    return str(letter) in EXPECTATIONS and any(holds(script.inside, [r"\sim"]) for script in scripts)


def read(parser: Parser, head: Item, scripts: Items, cursor: Cursor) -> Term:
    if texts(scripts) != ["_"]:
        raise head.failure(f"{quote([head, *scripts])}: {OTHER_EXPECTATIONS}")
    return _nested(parser, head, split(scripts[0].inside, ","), cursor)


def _nested(parser: Parser, head: Item, draws: list[list[Item]], cursor: Cursor) -> Term:
    draw, *others = draws
    written, *sources = split(draw, r"\sim")
    name = as_name(written)
    if name is None or len(sources) != 1 or not sources[0] or _is_of_a_policy(parser, name, sources[0]):
        raise head.failure(f"{quote(draw)}: {OTHER_EXPECTATIONS}")
    parser.environment.check_room_for_index(head)
    index, weight = _weight(parser, name, sources[0], head)
    with parser.binding(name, index):
        body = _nested(parser, head, others, cursor) if others else _body(parser, head, name, cursor)
    doubts.check_index_is_used(head, index, body, parser.environment)
    return Expectation(index, weight, body)


def _is_of_a_policy(parser: Parser, name: Name, source: Items) -> bool:
    letter = str(source[0])
    is_declared = any(known.letter == letter for known in parser.environment.meanings)
    return not is_declared and (letter in _POLICIES_AND_ACTIONS or name.letter in _POLICIES_AND_ACTIONS)


def _weight(parser: Parser, name: Name, source: Items, head: Item) -> tuple[Index, Term]:
    """The index, and its probability. The source is read before the index is bound, as it cannot depend on it."""
    places = _places(parser, name, source[-1]) if len(source) > 1 else None
    if places is None:
        array, places = parser.expression(source, head), [None]
    else:
        array = _one_factor(parser, source[:-1])
    axes = parser.sizes.shape(array.term).axes
    if len(axes) != len(places):
        raise array.failure(
            f"a state is drawn from a row or a column, such as d or P(\\cdot|s), but {parser.build.describe(array)}"
        )
    index = Index(str(name), axes[places.index(None)], bound=True)
    while index in places or index in free_indices(array.term):
        index = replace(index, serial=index.serial + 1)
    return index, parser.build.entry(array, [index if place is None else place for place in places], source[-1])


def _places(parser: Parser, name: Name, bracket: Item) -> list[Index | int | None] | None:
    """The row and column in a bracket such as (\\cdot|s) or (s, s'), with None for the one that is drawn."""
    if bracket.text not in ("(", "["):
        return None
    parts = split(bracket.inside, ",", r"\mid")
    if len(parts) > 2 and holds(bracket.inside, [r"\mid"]):
        raise bracket.failure(f"{quote([bracket])}: actions are not supported; write P(\\cdot|s)")
    if holds(bracket.inside, [r"\mid"]):
        parts.reverse()
    drawn = [part for part in parts if texts(part) == [r"\cdot"]] or [part for part in parts if as_name(part) == name]
    if len(drawn) != 1:
        return None
    places = [None if part is drawn[0] else parser.index(part) for part in parts]
    if places.count(None) > 1:
        raise bracket.failure(
            f"{quote([bracket])} needs a state beside the one that is drawn; add `% etd: let s : state`"
        )
    return places


def _one_factor(parser: Parser, items: Items) -> Part:
    cursor = Cursor(items, items[0])
    factor = parser.factor(cursor)
    if cursor.peek():
        raise items[0].failure(f"it is not clear how much of {quote(items)} is indexed; write (P Q)(\\cdot|s)")
    return factor


def _body(parser: Parser, head: Item, name: Name, cursor: Cursor) -> Term:
    """The bracket that follows or, with none, as much as a sum would take."""
    if cursor.peek() not in ("[", "(", r"\{"):
        return parser.reach_of(head, [name], cursor).term
    bracket = cursor.take()
    if holds(bracket.inside, [r"\mid"]):
        raise bracket.failure(f"{quote([bracket])}: {OTHER_EXPECTATIONS}")
    rest = split(cursor.items[cursor.position :], "+", "-")[0]
    if bracket.text == "(" and (cursor.peek() in SCRIPTS or mentions(rest, name.letter)):
        raise head.failure(f"it is not clear whether the expectation ends after {quote([bracket])}; use [ ]")
    if bracket.text == r"\{" and cursor.peek() == "^":
        message = f"the power after {quote([bracket])} is read as one of the whole expectation; use [ ] for that"
        parser.environment.warn(head, f"{message}, and otherwise put the power inside")
    if mentions(rest, name.letter):
        parser.environment.warn(
            head, f"this expectation ends after {quote([bracket])}, and does not bind the later `{name}`"
        )
    return parser.expression(bracket.inside, bracket).term
