"""Expectations over states, actions or the members of any set, each drawn from a row or a column."""

from __future__ import annotations

from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from etd_sym.terms import ACTIONS, Expectation, Index, Size, Term, free_indices, sets_of
from etd_sym.tex.names import Name, as_name
from etd_sym.tex.parser import doubts, entries
from etd_sym.tex.parser.building import Part
from etd_sym.tex.parser.items import Cursor, Item, Items, holds, mentions, quote, show, split, texts
from etd_sym.tex.parser.vocabulary import EXPECTATIONS, OTHER_EXPECTATIONS, SCRIPTS
from etd_sym.tex.patterns import bound_in, names_shown
from etd_sym.tex.scope import Draw
from etd_sym.tex.tokens import ReadFailure

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser

_POLICIES_AND_ACTIONS = (r"\pi", r"\tau", "a", "A")
_BRACKETS = ("[", "(", r"\{")

Ancestry = dict[Index, set[Index]]
"""The indices drawn so far under one sign, each with those that its distribution depends on."""


def starts(parser: Parser, letter: Item, scripts: Items) -> bool:
    if str(letter) not in EXPECTATIONS or any(holds(script.inside, [r"\sim"]) for script in scripts):
        return str(letter) in EXPECTATIONS
    if texts(scripts) != ["_"] or as_name([letter, *scripts]) in parser.environment.meanings:
        return False
    drawn = split(scripts[0].inside, r"\mid")[0]
    names = [name for part in split(drawn, ",") for name in _names_in(part)]
    return all(name in parser.environment.scope.draws() for name in names) or bool(_drawn_from(parser, drawn))


def read(parser: Parser, head: Item, scripts: Items, cursor: Cursor) -> Term:
    if texts(scripts) != ["_"]:
        raise head.failure(f"{quote([head, *scripts])}: {OTHER_EXPECTATIONS}")
    drawn, *given = split(scripts[0].inside, r"\mid")
    by_its_source = _drawn_from(parser, drawn)
    draws = by_its_source or draws_in(parser, drawn, head)
    if cursor.peek() in _BRACKETS:
        given += split(cursor.current.inside, r"\mid")[1:]
    conditions = _given(parser, given, draws, head)
    term = _nested(parser, head, _in_order(parser, draws, head), {}, cursor)
    _check_conditions(term, len(draws), conditions, head)
    for index in free_indices(term) if by_its_source and by_its_source[0].source is not drawn else ():
        if parser.environment.name_of(index) in parser.environment.scope.draws():
            raise head.failure(f"it is not clear whether {quote([head, *scripts])} draws `{index.name}` too")
    return term


def _names_in(items: Items) -> list[Name | None]:
    """One name, or those of a tuple."""
    return list(map(as_name, split(items[0].inside, ",") if texts(items) == ["("] else [items]))


def _drawn_from(parser: Parser, source: Items) -> list[Draw]:
    """For the P of \\mathbb{E}_P, the one `draw` that is from it. P(s' | s) says itself what is drawn."""
    if texts(source[1:][-1:]) == ["("] and len(halves := split(source[-1].inside, r"\mid")) == 2:
        names = [name for name in map(as_name, split(halves[0], ",")) if name]
        if len(names) == len(split(halves[0], ",")) and not holds(source, [r"\sim", ","]):
            return [Draw(names, source)]
    known = {tuple(draw.names): draw for draw in parser.environment.scope.draws().values()}
    found = [draw for draw in known.values() if _is_short_for(source, draw)]
    return found if len(found) == 1 else []


def _is_short_for(source: Items, draw: Draw) -> bool:
    has_conditions = len(draw.source) > 1 and draw.source[-1].text == "("
    return show(source) == show(draw.source[:-1] if has_conditions else draw.source)


def _given(parser: Parser, given: list[list[Item]], draws: list[Draw], head: Item) -> list[Index]:
    """To condition on an index that is not drawn changes nothing."""
    drawn, indices = [name for draw in draws for name in draw.names], []
    for part in (part for conditions in given for part in split(conditions, ",")):
        index = parser.environment.meaning_of(part)
        if not isinstance(index, Index) or as_name(part) in drawn:
            raise head.failure(f"the condition {quote(part)}: {OTHER_EXPECTATIONS}")
        indices.append(index)
    return indices


def _check_conditions(term: Term, draws: int, conditions: list[Index], head: Item) -> None:
    """Given y, the distribution of s' is hardly that given s."""
    free, sets = free_indices(term), {index.size for index in conditions}
    for _ in range(draws):
        assert isinstance(term, Expectation)
        for index in free_indices(term.weight):
            if index in free and index.size in sets and index not in conditions:
                raise head.failure(f"the distribution is given `{index.name}`, which is not among the conditions")
        term = term.body


def draws_in(parser: Parser, items: Items, head: Item) -> list[Draw]:
    """A name with no distribution has that of its `draw`, or else is drawn together with the next."""
    draws: list[Draw] = []
    waiting: list[Name] = []
    for part in split(items, ",", ";", r"\atop"):
        written, *sources = split(part, r"\sim")
        names = list(filter(None, _names_in(written)))
        is_a_draw = len(names) == len(_names_in(written)) and len(sources) <= 1 and all(sources)
        if not is_a_draw or (sources and _is_of_a_run(parser, names[0], sources[0])):
            raise head.failure(f"{quote(part)}: {OTHER_EXPECTATIONS}")
        waiting += names
        known = parser.environment.scope.draws().get(waiting[0])
        if not sources and known and known.names == waiting:
            draws, waiting = [*draws, known], []
        elif sources:
            draws, waiting = [*draws, Draw(waiting, sources[0])], []
    if waiting:
        raise head.failure(f"`{waiting[0]}` has no distribution: {OTHER_EXPECTATIONS}")
    return draws


def _in_order(parser: Parser, draws: list[Draw], head: Item) -> list[Draw]:
    """In a \\sim \\pi(s), s \\sim d, the state is drawn first. Draws that need each other stay as written."""
    waiting, ordered = list(draws), list[Draw]()
    while waiting:
        drawn = {name for draw in ordered for name in draw.names}
        needs = [names_shown(draw.source) - drawn - {*draw.names} for draw in waiting]
        ready = [at for at, own in enumerate(needs) if all(own.isdisjoint(draw.names) for draw in waiting)]
        if not ready:
            return draws
        ordered.append(waiting.pop(ready[0]))
    environment = parser.environment
    early = [
        name
        for at, draw in enumerate(draws)
        for later in draws[at + 1 :]
        for name in later.names
        if name in names_shown(draw.source) and name in environment.meanings
    ]
    if ordered != draws and early and not environment.scope.has_sets:
        environment.warn(head, f"`{early[0]}` is used before it is drawn, and has its outer meaning there")
        return draws
    for at, draw in enumerate(draws):  # a matrix is given the draws that are written before it
        is_moved_up = any(ordered.index(each) > ordered.index(draw) for each in draws[:at])
        if is_moved_up and (matrix := _matrix(parser, draw.source)):
            raise _which_row(parser, matrix)
    return ordered


def _is_of_a_run(parser: Parser, name: Name, source: Items) -> bool:
    letter, is_an_index = str(source[0]), isinstance(parser.environment.meanings.get(name), Index)
    if name.letter == r"\tau" and not is_an_index and letter in _POLICIES_AND_ACTIONS:
        return True
    is_declared = letter in parser.environment.letters or source[-1].text == "("
    return not is_declared and (letter in _POLICIES_AND_ACTIONS or name.letter in _POLICIES_AND_ACTIONS)


def _nested(parser: Parser, head: Item, draws: list[Draw], earlier: Ancestry, cursor: Cursor) -> Term:
    """The source is read before the indices are bound, as it cannot depend on them."""
    draw, *others = draws
    source = distribution(parser, draw.source, draw.names, head)
    if draw in parser.environment.scope.draws().values():
        _doubt_conditions(parser, source, draw.names, head)
    draw = _as_in_its_bracket(draw)
    indices = _indices(parser, draw, source, [*free_indices(source.term), *earlier])
    own, outer = list(indices.values()), parser.environment
    rows = sets_of(parser.sizes.shape(source.term).rows) if len(parser.sizes.shape(source.term).axes) == 2 else ()
    given = [_last_drawn(parser, size, earlier, source) for size in rows]
    sources = {parent for index in filter(None, given) for parent in earlier[index] if parent not in earlier}
    for at, size in enumerate(rows):  # after a \sim \pi(s), P is given that s
        if given[at] is None and len(known := [index for index in sources if index.size == size]) == 1:
            given[at] = known[0]
    parents = {*free_indices(source.term), *filter(None, given)}
    earlier = {**earlier, **dict.fromkeys(own, parents.union(*(earlier.get(each, ()) for each in parents)))}
    with ExitStack() as bindings:
        for name in draw.names:
            parser.environment.check_room_for_index(head)
            bindings.enter_context(parser.binding(name, indices[name]))
        body = _nested(parser, head, others, earlier, cursor) if others else _body(parser, head, draw, cursor)
    for index in own:
        doubts.check_index_is_used(head, index, body, outer)
    if not rows:
        return Expectation(own[0], entries.at_indices(source.term, own), body, tuple(own[1:]))
    in_body = [index for index in free_indices(body) if index not in own]
    drawn = {name for each in draws for name in each.names}
    conditions = [
        index or _only_index(parser, size, in_body, drawn, source) for index, size in zip(given, rows, strict=True)
    ]
    names = {parser.environment.name_of(index) for index in conditions}
    if len(set(rows)) < len(rows) or (len(rows) > 1 and not any(given) and not _stand_together(names, parser.side)):
        raise _which_row(parser, source)
    row = Item("(", head.location, arguments=([Item(r"\mid", head.location)],))
    return Expectation(own[0], entries.entry(parser, source, [*conditions, *own], row), body, tuple(own[1:]))


def _as_in_its_bracket(draw: Draw) -> Draw:
    """In s, s' \\sim d(s', s), the first of the pair is s'."""
    written = [as_name(part) for part in split(split(draw.source[-1].inside, r"\mid")[0], ",")]
    names = [name for name in written if name and name in draw.names]
    return draw._replace(names=names) if sorted(names) == sorted(draw.names) else draw


def _doubt_conditions(parser: Parser, source: Part, drawn: list[Name], head: Item) -> None:
    """Under \\max_b, and beside r(s, b) or r(s, \\pi(s)), a `draw` from P(\\cdot | s, a) still speaks of a."""
    environment, shown = parser.environment, names_shown(parser.side) - bound_in(parser.side) - {*drawn}
    for index in (each for each in free_indices(source.term) if not each.bound):
        for name, other in environment.meanings.items():
            is_in_its_place = name in shown and environment.name_of(index) not in shown
            if isinstance(other, Index):
                is_meant = other.size == index.size and (other.bound or is_in_its_place)
            else:
                is_meant = other in environment.deterministic and index.size == ACTIONS and is_in_its_place
            if is_meant:
                message = f"by its `draw`, this expectation is given `{index.name}`, and not `{name}`"
                environment.warn(head, f"{message}; write its distribution out")


def distribution(parser: Parser, source: Items, names: list[Name], head: Item) -> Part:
    """A row, a column, or a matrix whose row is yet to be said. In P(s, a) and P(s' | s), a dot is meant."""
    if len(source) == 1 or source[-1].text not in ("(", "["):
        return _over_as_many(parser, source, len(names), head)
    *array, bracket = source
    bracket = bracket if _has_a_dot(bracket) else _with_dots(bracket, names)
    if (row := _row(parser, array, bracket)) is not None:
        return Part(row, source)
    for part in split(bracket.inside, ",", r"\mid") if _has_a_dot(bracket) and not parser.environment.notations else ():
        if as_name(part) and parser.environment.meaning_of(part) is None:
            raise parser.environment.undeclared(part[0], part[1:], None)
    return parser.one_factor([*array, bracket]) if _has_a_dot(bracket) else parser.expression(source, head)


def _over_as_many(parser: Parser, source: Items, count: int, head: Item) -> Part:
    """Of the namesakes d(s) and d(s, a), the one with an index for each name that is drawn."""
    with suppress(ReadFailure), parser.attempt():
        plain = parser.expression(source, head)
        shape = parser.sizes.shape(plain.term)
        if len(shape.axes) == 2 or len(shape.sets) == count:
            return plain
    dots = [Item(text, head.location) for _ in range(count) for text in (",", r"\cdot")][1:]
    with suppress(ReadFailure), parser.attempt():
        return parser.one_factor([*source, Item("(", head.location, arguments=(dots,))])
    return parser.expression(source, head)


def _has_a_dot(bracket: Item) -> bool:
    return any(texts(part) == [r"\cdot"] for part in split(bracket.inside, ",", r"\mid"))


def _row(parser: Parser, array: Items, bracket: Item) -> Term | None:
    """That which the bracket picks, if it has all conditions, and fewer dots than there are indices to draw."""
    places = entries.in_bracket(parser, bracket) or []
    conditions = [each for each in places if not isinstance(each, entries.Dot)]
    dots = len(places) - len(conditions)
    if not conditions or (dots and not holds(bracket.inside, [r"\mid"])) or not (whole := _matrix(parser, array)):
        return None
    rows, columns = map(sets_of, parser.sizes.shape(whole.term))
    if len(rows) != len(conditions) or dots >= len(columns):
        return None
    barred = replace(bracket, arguments=([Item(r"\mid", bracket.location), *bracket.inside],))
    return entries.entry(parser, whole, [*conditions, *[entries.Dot()] * len(columns)], barred)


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


def _last_drawn(parser: Parser, size: Size, earlier: Ancestry, matrix: Part) -> Index | None:
    """The last draw from a set, if it came of all the others from that set, as the next state of a run does."""
    drawn = [index for index in earlier if parser.sizes.resolve(index.size) == size]
    if drawn and not earlier[drawn[-1]].issuperset(drawn[:-1]):
        raise _which_row(parser, matrix)
    return drawn[-1] if drawn else None


def _only_index(parser: Parser, size: Size, in_body: list[Index], drawn: set[Name], matrix: Part) -> Index:
    """The only one of a set in the body, or else in the side. No other may be bound closer by.

    Where there are several conditions, the side counts too: in \\max_b E_{s' \\sim P} Q(s', b), the b is none.
    """
    meanings = parser.environment.meanings
    known = {name: each for name, each in meanings.items() if isinstance(each, Index) and name not in drawn}
    known = {name: index for name, index in known.items() if parser.sizes.resolve(index.size) == size}
    bound, shown = [index for index in known.values() if index.bound], names_shown(parser.side) - bound_in(parser.side)
    found = {index for index in in_body if parser.sizes.resolve(index.size) == size}
    if not found or len(sets_of(matrix.term.shape.rows)) > 1:
        found |= {index for name, index in known.items() if name in shown or index.bound}
    if len(found) != 1 or (bound and found.isdisjoint(bound)) or not parser.environment.scope.has_sets:
        raise _which_row(parser, matrix)
    return found.pop()


def _stand_together(names: set[Name | None], items: Items) -> bool:
    """In one bracket, as in r(s, a). The a' of v(s) + E_{s' \\sim P} Q(s', a') is no condition."""
    insides = (inside for item in items for inside in item.arguments)
    return any(names <= {*map(as_name, split(each, ",", r"\mid"))} or _stand_together(names, each) for each in insides)


def _which_row(parser: Parser, matrix: Part) -> ReadFailure:
    return matrix.failure(
        f"a state is drawn from a row or a column, such as d or P(\\cdot|s), but "
        f"{parser.build.describe(matrix)}, and it is not clear which row is meant"
    )


def _body(parser: Parser, head: Item, draw: Draw, cursor: Cursor) -> Term:
    """The bracket that follows or, with none, as much as a sum would take."""
    if cursor.peek() not in _BRACKETS:
        return parser.reach_of(head, draw.names, cursor).term
    bracket = cursor.take()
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
    return parser.expression(split(bracket.inside, r"\mid")[0], bracket).term
