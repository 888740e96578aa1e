"""\\sum, \\min, \\max and \\lim, which bind a name in the product after them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from etd_sym.terms import Extremum, Index, Limit, Reduce, Size, Term, free_indices
from etd_sym.tex.names import Name, require_name
from etd_sym.tex.parser import counting
from etd_sym.tex.parser.items import Cursor, Item, Items, holds, quote, show, split
from etd_sym.tex.parser.vocabulary import RELATIONS

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser

_EXTREMA: dict[str, Literal["min", "max"]] = {r"\min": "min", r"\max": "max"}


def read(parser: Parser, head: Item, cursor: Cursor) -> Term:
    scripts = cursor.take_scripts()
    by_sign = {script.text: script for script in scripts}
    if not scripts and head.text in _EXTREMA and cursor.peek() in ("(", "[", r"\{"):
        return _extremum(parser, head, cursor.take())
    allowed = {"_"} if head.text == r"\lim" else {"_", "^"}
    if "_" not in by_sign or len(by_sign) < len(scripts) or not allowed.issuperset(by_sign):
        example = r"_{\epsilon \to 0}" if head.text == r"\lim" else "_s"
        raise head.failure(f"{quote([head, *scripts])} must say what it runs over, as in {head.text}{example}")
    if head.text == r"\lim":
        name, variable, point = parser.environment.limit(by_sign["_"].inside, head)
        with parser.binding(name, variable):
            return Limit(variable, point, parser.signed_product(cursor).term)
    if head.text == r"\sum" and counting.is_counted(by_sign["_"], by_sign.get("^"), cursor):
        return counting.read(parser, head, by_sign["_"], by_sign.get("^"), cursor)
    return _reduce(parser, head, _ranges(parser, head, by_sign["_"], by_sign.get("^")), cursor)


def _extremum(parser: Parser, head: Item, bracket: Item) -> Term:
    first, *others = (parser.expression(part, bracket) for part in split(bracket.inside, ","))
    if not others:
        raise head.failure(f"write {head.text}(a, b) for two values, or {head.text}_s v(s) over the states")
    for other in others:
        term = Extremum(_EXTREMA[head.text], *parser.build.alike(first, head, other))
        first = parser.build.part(term, [head, bracket])
    return first.term


def _ranges(parser: Parser, head: Item, lower: Item, upper: Item | None) -> list[tuple[Name, Size | None]]:
    """Each index with its size, where one is written."""
    names, size = lower.inside, None
    if upper is not None:
        names, *start = split(lower.inside, "=")
        if [show(part) for part in start] != ["1"]:
            raise head.failure(f"{quote([head, lower, upper])} is not supported: an index runs over all states, from 1")
        size = parser.environment.size(upper.inside, upper)
    elif len(sides := split(lower.inside, r"\in")) == 2:
        names, size = sides[0], parser.environment.size_named(sides[1])
        if size is None:
            raise head.failure(
                f"{quote([head, lower])} is not supported: an index runs over all states, "
                "not over actions, vectors or a part of the states"
            )
    if holds(names, RELATIONS | {r"\in", ":"}) or size == 1:
        raise head.failure(f"{quote([head, lower])} is not supported: an index runs over all states")
    return [(name, size) for name in _distinct_names(names, lower)]


def _distinct_names(items: Items, owner: Item) -> list[Name]:
    names = [require_name(part, owner) for part in split(items, ",")]
    if len(set(names)) < len(names):
        raise owner.failure(f"{quote(items)} names an index twice")
    return names


def _reduce(parser: Parser, head: Item, ranges: list[tuple[Name, Size | None]], cursor: Cursor) -> Term:
    (name, size), *others = ranges
    parser.environment.check_room_for_index(head)
    index = Index(str(name), size or parser.sizes.at((head, name)), bound=True)
    shadows = parser.environment.meanings.get(name)
    with parser.binding(name, index):
        body = _reduce(parser, head, others, cursor) if others else parser.signed_product(cursor).term
    if index not in free_indices(body) and size is None and (name.letter == "a" or isinstance(shadows, Term)):
        raise head.failure(
            f"`{head.text}_{{{name}}}` is not supported: an index runs over the states, not over actions or values"
        )
    return Reduce(_EXTREMA.get(head.text, "sum"), index, body)
