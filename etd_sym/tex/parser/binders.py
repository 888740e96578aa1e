"""\\sum, \\min, \\max and \\lim, which bind a name in the product after them."""

from __future__ import annotations

from contextlib import ExitStack
from typing import TYPE_CHECKING, Literal

from etd_sym.terms import Index, Limit, Reduce, Size, Term
from etd_sym.tex.names import Name, as_name, require_name
from etd_sym.tex.parser import counting, doubts
from etd_sym.tex.parser.items import Cursor, Item, Items, holds, quote, show, split
from etd_sym.tex.parser.vocabulary import RELATIONS

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser

_EXTREMA: dict[str, Literal["min", "max"]] = {r"\min": "min", r"\max": "max"}


def read(parser: Parser, head: Item, cursor: Cursor) -> Term:
    scripts = cursor.take_scripts()
    by_sign = {script.text: script for script in scripts}
    allowed = {"_"} if head.text == r"\lim" else {"_", "^"}
    if "_" not in by_sign or len(by_sign) < len(scripts) or not allowed.issuperset(by_sign):
        example = r"_{\epsilon \to 0}" if head.text == r"\lim" else "_s"
        raise head.failure(f"{quote([head, *scripts])} must say what it runs over, as in {head.text}{example}")
    if head.text == r"\lim":
        name, variable, point = parser.environment.limit(by_sign["_"].inside, head)
        with parser.binding(name, variable):
            return Limit(variable, point, parser.reach_of(head, [name], cursor).term)
    if head.text == r"\sum" and counting.is_counted(by_sign["_"], by_sign.get("^"), cursor):
        return counting.read(parser, head, by_sign["_"], by_sign.get("^"), cursor)
    return _reduce(parser, head, _ranges(parser, head, by_sign["_"], by_sign.get("^")), cursor)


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
    indices = []
    with ExitStack() as bindings:
        for name, size in ranges:
            parser.environment.check_room_for_index(head)
            _check_is_an_index(parser, head, name, size, cursor)
            indices.append(Index(str(name), size or parser.sizes.at((head, name)), bound=True))
            bindings.enter_context(parser.binding(name, indices[-1]))
        body = parser.reach_of(head, [name for name, _ in ranges], cursor)
    term = body.term
    for index in reversed(indices):
        doubts.check_index_is_used(head, index, body.term, parser.environment)
        if head.text in _EXTREMA:
            doubts.check_reach(head, index, body, parser.environment)
        term = Reduce(_EXTREMA.get(head.text, "sum"), index, term)
    return term


def _check_is_an_index(parser: Parser, head: Item, name: Name, size: Size | None, cursor: Cursor) -> None:
    """A name that is declared as a value, or an `a`, is an index only if it picks an entry."""
    is_a_value = isinstance(parser.environment.meanings.get(name), Term)
    reach = next(filter(None, split(cursor.items[cursor.position :], "+", "-")), [])
    if size is None and (is_a_value or name.letter == "a") and not _picks_an_entry(name, reach):
        raise head.failure(
            f"`{head.text}_{{{name}}}` is not supported: an index runs over the states, not over actions or values"
            + (f", and `{name}` is declared as a value" if is_a_value else "")
        )


def _picks_an_entry(name: Name, items: Items) -> bool:
    def is_among_indices(bracket: Item) -> bool:
        return bracket.text in ("(", "[") and name in map(as_name, split(bracket.inside, ",", r"\mid"))

    return any(map(is_among_indices, items[1:])) or any(
        _picks_an_entry(name, argument) for item in items for argument in item.arguments
    )
