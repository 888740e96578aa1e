"""Expectations over states, actions or the members of any set, each drawn from a row or a column."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from etd_sym.terms import Expectation, Index, Size, Term, free_indices, sets_of
from etd_sym.tex.names import Name, as_name
from etd_sym.tex.parser import doubts, entries
from etd_sym.tex.parser.building import Part
from etd_sym.tex.parser.items import Cursor, Item, Items, holds, mentions, quote, split, texts
from etd_sym.tex.parser.vocabulary import EXPECTATIONS, OTHER_EXPECTATIONS, SCRIPTS
from etd_sym.tex.tokens import ReadFailure

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser

_POLICIES_AND_ACTIONS = (r"\pi", r"\tau", "a", "A")


class Draw(NamedTuple):
    """The names are drawn together."""

    names: list[Name]
    source: Items


def starts(parser: Parser, letter: Item, scripts: Items) -> bool:
    if str(letter) not in EXPECTATIONS or any(holds(script.inside, [r"\sim"]) for script in scripts):
        return str(letter) in EXPECTATIONS
    names = [as_name(part) for script in scripts if script.text == "_" for part in split(script.inside, ",")]
    is_declared = as_name([letter, *scripts]) in parser.environment.meanings
    return bool(names) and not is_declared and all(name in parser.environment.scope.draws() for name in names)


def read(parser: Parser, head: Item, scripts: Items, cursor: Cursor) -> Term:
    if texts(scripts) != ["_"]:
        raise head.failure(f"{quote([head, *scripts])}: {OTHER_EXPECTATIONS}")
    return _nested(parser, head, draws_in(parser, scripts[0].inside, head), [], cursor)


def draws_in(parser: Parser, items: Items, head: Item) -> list[Draw]:
    """A name with no distribution has that of its `draw`, or else is drawn together with the next."""
    draws, known = [], parser.environment.scope.draws()
    waiting: list[Name] = []
    for part in split(items, ","):
        written, *sources = split(part, r"\sim")
        listed = split(written[0].inside, ",") if texts(written) == ["("] else [written]
        names = [name for name in map(as_name, listed) if name]
        if len(names) < len(listed) or len(sources) > 1 or not all(sources):
            raise head.failure(f"{quote(part)}: {OTHER_EXPECTATIONS}")
        if not sources and not waiting and len(names) == 1 and names[0] in known:
            draws.append(Draw(names, known[names[0]]))
        elif not sources:
            waiting += names
        elif _is_of_a_run(parser, names[0], sources[0]):
            raise head.failure(f"{quote(part)}: {OTHER_EXPECTATIONS}")
        else:
            draws.append(Draw(waiting + names, sources[0]))
            waiting = []
    if waiting:
        raise head.failure(f"`{waiting[0]}` has no distribution: {OTHER_EXPECTATIONS}")
    return draws


def _is_of_a_run(parser: Parser, name: Name, source: Items) -> bool:
    letter, is_an_index = str(source[0]), isinstance(parser.environment.meanings.get(name), Index)
    if name.letter == r"\tau" and not is_an_index and letter in _POLICIES_AND_ACTIONS:
        return True
    is_declared = letter in parser.environment.letters
    return not is_declared and (letter in _POLICIES_AND_ACTIONS or name.letter in _POLICIES_AND_ACTIONS)


def _nested(parser: Parser, head: Item, draws: list[Draw], earlier: list[Index], cursor: Cursor) -> Term:
    """The source is read before the indices are bound, as it cannot depend on them."""
    draw, *others = draws
    source = distribution(parser, draw.source, draw.names, head)
    indices = _indices(parser, draw, source, [*free_indices(source.term), *earlier])
    with ExitStack() as bindings:
        for name in draw.names:
            parser.environment.check_room_for_index(head)
            bindings.enter_context(parser.binding(name, indices[name]))
        own = list(indices.values())
        body = _nested(parser, head, others, earlier + own, cursor) if others else _body(parser, head, draw, cursor)
    for index in own:
        doubts.check_index_is_used(head, index, body, parser.environment)
    if len(parser.sizes.shape(source.term).axes) == 2:
        given = _conditions(parser, source, earlier, [each for each in free_indices(body) if each not in own])
        weight = entries.entry(parser, source, [*given, *own], source.items[0])
    else:
        weight = entries.at_indices(source.term, own)
    return Expectation(own[0], weight, body, tuple(own[1:]))


def distribution(parser: Parser, source: Items, names: list[Name], head: Item) -> Part:
    """A row, a column, or a matrix whose row is yet to be said. In P(s, a) and P(s' | s), a dot is meant."""
    last = source[-1]
    if len(source) == 1 or last.text not in ("(", "["):
        return parser.expression(source, head)
    parts = split(last.inside, ",", r"\mid")
    if not any(texts(part) == [r"\cdot"] for part in parts):
        last = _with_dots(last, names)
    conditions = [each for each in entries.in_bracket(parser, last) or () if not isinstance(each, entries.Dot)]
    is_barred = holds(last.inside, [r"\mid"]) or len(conditions) == len(parts)
    if conditions and is_barred and (whole := _matrix(parser, source[:-1])):
        rows, columns = parser.sizes.shape(whole.term)
        if len(sets_of(rows)) == len(conditions) and len(parts) - len(conditions) < len(sets_of(columns)):
            places = [*conditions, *[entries.Dot()] * len(sets_of(columns))]
            return Part(entries.entry(parser, whole, places, last), source)
    if len(conditions) < len(parts) and any(texts(part) == [r"\cdot"] for part in split(last.inside, ",", r"\mid")):
        return parser.one_factor([*source[:-1], last])
    return parser.expression(source, head)


def _with_dots(bracket: Item, names: list[Name]) -> Item:
    """A name that stands twice is drawn once, and given once: s \\sim P(s | s) says nothing."""
    inside: list[Item] = []
    separators = [item for item in bracket.inside if item.text in (",", r"\mid")]
    parts = split(bracket.inside, ",", r"\mid")
    for part, separator in zip(parts, [*separators, None], strict=True):
        is_drawn = as_name(part) in names and list(map(as_name, parts)).count(as_name(part)) == 1
        inside += [Item(r"\cdot", part[0].location)] if is_drawn else part
        inside += [separator] if separator else []
    return replace(bracket, arguments=(inside,))


def _matrix(parser: Parser, items: Items) -> Part | None:
    try:
        with parser.attempt():
            whole = parser.one_factor(items)
    except ReadFailure:
        return None
    return whole if len(parser.sizes.shape(whole.term).axes) == 2 else None


def _indices(parser: Parser, draw: Draw, source: Part, taken: list[Index]) -> dict[Name, Index]:
    """In the order of the distribution's tuples. A declared index keeps its set."""
    sets: list[Size] = list(sets_of((1, *parser.sizes.shape(source.term).axes)[-1]))
    if len(sets) != len(draw.names) or len(set(draw.names)) < len(sets):
        raise source.failure(
            f"a state is drawn from a row or a column, such as d or P(\\cdot|s), but {parser.build.describe(source)}"
        )
    declared = {name: parser.environment.set_of(name) for name in draw.names}
    waiting, indices = list(draw.names), {}
    for size in sets:
        fitting = [name for name in waiting if declared[name] == size] or [n for n in waiting if declared[n] is None]
        if not fitting:
            raise source.failure(
                f"`{waiting[0]}` runs over {declared[waiting[0]]}, but {parser.build.describe(source)}"
            )
        index = Index(str(fitting[0]), size, bound=True)
        while index in taken:
            index = replace(index, serial=index.serial + 1)
        indices[fitting[0]] = index
        waiting.remove(fitting[0])
    return indices


def _conditions(parser: Parser, matrix: Part, earlier: list[Index], in_body: list[Index]) -> list[Index]:
    """For each set of its rows, the last draw from that set; failing that, the body's only index of it."""
    sets, conditions = sets_of(parser.sizes.shape(matrix.term).rows), []
    for size in sets:
        drawn, free = ([i for i in some if parser.sizes.resolve(i.size) == size] for some in (earlier, in_body))
        if (not drawn and (len(free) != 1 or not parser.environment.scope.has_sets)) or sets.count(size) > 1:
            raise matrix.failure(
                f"a state is drawn from a row or a column, such as d or P(\\cdot|s), but "
                f"{parser.build.describe(matrix)}, and it is not clear which row is meant"
            )
        conditions.append((drawn or free)[-1])
    return conditions


def _body(parser: Parser, head: Item, draw: Draw, cursor: Cursor) -> Term:
    """The bracket that follows or, with none, as much as a sum would take."""
    if cursor.peek() not in ("[", "(", r"\{"):
        return parser.reach_of(head, draw.names, cursor).term
    bracket = cursor.take()
    if holds(bracket.inside, [r"\mid"]):
        raise bracket.failure(f"{quote([bracket])}: {OTHER_EXPECTATIONS}")
    rest = split(cursor.items[cursor.position :], "+", "-")[0]
    later = next((name for name in draw.names if mentions(rest, name.letter)), None)
    if bracket.text == "(" and (cursor.peek() in SCRIPTS or later):
        raise head.failure(f"it is not clear whether the expectation ends after {quote([bracket])}; use [ ]")
    if bracket.text == r"\{" and cursor.peek() == "^":
        message = f"the power after {quote([bracket])} is read as one of the whole expectation; use [ ] for that"
        parser.environment.warn(head, f"{message}, and otherwise put the power inside")
    if later:
        parser.environment.warn(
            head, f"this expectation ends after {quote([bracket])}, and does not bind the later `{later}`"
        )
    return parser.expression(bracket.inside, bracket).term
