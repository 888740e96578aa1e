"""\\sum, \\prod, \\min, \\max and \\lim, which bind a name in the product after them."""

from __future__ import annotations

from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from etd_sym.terms import (
    Divide,
    Expectation,
    Function,
    Index,
    Limit,
    Multiply,
    Norm,
    Power,
    Reduce,
    Series,
    Size,
    Term,
    Timed,
    free_indices,
    sets_of,
    subterms,
)
from etd_sym.tex.names import Name, as_name, require_name
from etd_sym.tex.parser import counting, doubts, indicators
from etd_sym.tex.parser.building import Part
from etd_sym.tex.parser.items import Cursor, Item, Items, holds, quote, show, split, texts, whole_number
from etd_sym.tex.parser.vocabulary import ARGUMENTS, NO_VALUES, RELATIONS
from etd_sym.tex.patterns import names_shown, units
from etd_sym.tex.tokens import ReadFailure

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser

_EXTREMA: dict[str, Literal["min", "max"]] = {r"\min": "min", r"\max": "max", r"\argmin": "min", r"\argmax": "max"}


def read(parser: Parser, head: Item, cursor: Cursor) -> Term:
    if head.text in ARGUMENTS:
        raise head.failure(NO_VALUES)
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
    lower, upper, environment, start = by_sign["_"], by_sign.get("^"), parser.environment, cursor.position
    is_counted = counting.is_counted(lower, upper, cursor, environment)
    is_numbered = upper is not None and whole_number(upper.inside) is not None
    if head.text == r"\prod" and not is_counted and not is_numbered:
        raise head.failure("products over an index are not supported; one over time is written \\prod_{i=1}^{k}")
    if head.text == r"\prod" or (head.text == r"\sum" and is_counted):
        return counting.read(parser, head, lower, upper, cursor)
    if head.text == r"\sum" and is_numbered and environment.naturals:  # \sum_{i=1}^3 takes terms or entries
        with suppress(ReadFailure), parser.attempt():
            return counting.read(parser, head, lower, upper, cursor)
        cursor.position = start
    is_over_a_set = holds(lower.inside, [r"\in"]) or upper is not None or _from_one(lower.inside)
    if head.text in _EXTREMA and is_counted and environment.naturals:
        raise head.failure("a maximum or minimum over times is not supported")
    if not is_over_a_set and environment.shows_a_time(split(lower.inside, ":", r"\ne")[0]):
        if (own := as_name(lower.inside)) and _picks_an_entry(own, _reach(cursor), in_scripts=False):
            with suppress(ReadFailure), parser.attempt():  # in \sum_i v(i), no time could be meant
                return _reduce(parser, head, [(own, None)], cursor)
        raise head.failure(
            "a maximum or minimum over times is not supported"
            if head.text in _EXTREMA
            else f"{quote([head, lower])} runs over time, and so needs its bounds, as in \\sum_{{t=0}}^{{H-1}}"
        )
    lower, condition = _without_condition(lower) if head.text == r"\sum" and upper is None else (lower, [])
    return _reduce(parser, head, _ranges(parser, head, lower, upper), cursor, condition)


def _without_condition(lower: Item) -> tuple[Item, Items]:
    """The parts of _{s : v(s) > 0}, _{a \\ne b} and _{a \\in A \\setminus \\{b\\}}."""
    if len(parts := split(lower.inside, ":")) == 2 and all(parts):
        return replace(lower, arguments=(parts[0],)), parts[1]
    if len(parts := split(lower.inside, r"\ne")) == 2 and as_name(parts[0]) and parts[1]:
        return replace(lower, arguments=(parts[0],)), lower.inside
    if len(parts := split(lower.inside, r"\setminus")) == 2 and texts(parts[1]) == [r"\{"]:
        name = split(parts[0], r"\in")[0]
        return replace(lower, arguments=(parts[0],)), [*name, Item(r"\ne", lower.location), *parts[1][0].inside]
    return lower, []


def extremum_of(parser: Parser, head: Item, items: Items) -> Reduce:
    """That of an arg max, which takes all of the rest of its side, as nothing can be added to it."""
    if texts(items[:1]) != ["_"] or len(items) < 2:
        raise head.failure("arg max and arg min must say what they run over, as in \\arg\\max_a Q(s, a)")
    ranges = _ranges(parser, head, items[0], None)
    if len(ranges) > 1:
        raise head.failure("arg max and arg min run over one index")
    whole = Item("(", items[1].location, arguments=(items[1:],))
    term = _reduce(parser, head, ranges, Cursor([whole], head))
    assert isinstance(term, Reduce)
    parser.build.scalar(Part(term, items[1:]), "what an arg max takes")
    return term


def _ranges(parser: Parser, head: Item, lower: Item, upper: Item | None) -> list[tuple[Name, Size | None]]:
    """Each index with its set, where one is written."""
    ranges: list[tuple[list[Item], Size | None]]
    size: Size | None
    if upper is None and (counted := _from_one(lower.inside)):
        ranges = [(counted[0], parser.environment.size(counted[1], lower))]
    elif upper is None:
        ranges = _members(parser, head, lower)
    else:
        names, *start = split(lower.inside, "=")
        if [show(part) for part in start] != ["1"]:
            raise head.failure(f"{quote([head, lower, upper])} is not supported: an index runs over all states, from 1")
        size = parser.environment.size(upper.inside, upper)
        ranges = [(part, size) for part in split(names, ",")]
    for written, size in ranges:
        if holds(written, RELATIONS | {r"\in", ":"}) or (size is not None and len(sets_of(size)) != 1):
            raise head.failure(f"{quote([head, lower])} is not supported: an index runs over all of one set")
    named = [(require_name(written, lower), size) for written, size in ranges]
    if len(dict(named)) < len(named):
        raise lower.failure(f"{quote(lower.inside)} names an index twice")
    return named


def _from_one(items: Items) -> tuple[list[Item], list[Item]] | None:
    """The index and the size in i = 1, ..., n, in 1 \\le i \\le n, and in i \\in [n]."""
    if len(parts := split(items, r"\le")) == 3 and texts(parts[0]) == ["1"]:
        return parts[1], parts[2]
    if len(parts := split(items, "=", r"\in")) != 2:
        return None
    if texts(parts[1]) == ["["] and not holds(parts[1][0].inside, ","):
        return parts[0], list(parts[1][0].inside)
    *first, last = split(parts[1][0].inside if texts(parts[1]) == [r"\{"] else parts[1], ",")
    return (parts[0], last) if list(map(show, first)) in (["1", r"\dots"], ["1", "2", r"\dots"]) else None


def _members(parser: Parser, head: Item, lower: Item) -> list[tuple[list[Item], Size | None]]:
    """A set holds for all names since the one before it. A product gives one of its sets to each."""
    ranges: list[tuple[list[Item], Size | None]] = []
    waiting: list[list[Item]] = []
    for part in split(lower.inside, ","):
        names, *domains = split(part, r"\in")
        waiting += split(names[0].inside, ",") if texts(names) == ["("] else [names]
        if domains:
            inner = parser.environment  # for the state in s \in S, a \in A(s)
            for name in filter(None, (as_name(written) for written, _ in ranges)):
                inner = inner.binding(name, Index(str(name), bound=True))
            sets = inner.sets_named(domains[0]) if len(domains) == 1 else None
            if sets is None or len(sets) not in (1, len(waiting)):
                raise head.failure(
                    f"{quote([head, lower])} is not supported: an index runs over all of a finite set, such as "
                    "\\mathcal{S}, \\mathcal{A} or one from `let`, and not over vectors, policies or a part of a set"
                )
            if len(sets) == 1:  # in s, a \in A, the set is not meant for a declared state
                own = [parser.environment.set_of(as_name(written)) for written in waiting[:-1]]
                sets = [*(size or sets[0] for size in own), *sets]
            ranges, waiting = ranges + list(zip(waiting, sets, strict=True)), []
    return ranges + [(written, None) for written in waiting]


def _reduce(
    parser: Parser, head: Item, ranges: list[tuple[Name, Size | None]], cursor: Cursor, condition: Items = ()
) -> Term:
    indices = []
    with ExitStack() as bindings:
        for name, size in ranges:
            parser.environment.check_room_for_index(head)
            size = size or parser.environment.set_of(name)
            _check_is_an_index(parser, head, name, size, cursor)
            indices.append(Index(str(name), size or parser.sizes.at((head, name)), bound=True))
            bindings.enter_context(parser.binding(name, indices[-1]))
        body = parser.reach_of(head, [name for name, _ in ranges], cursor)
        term = _restricted(parser, head, indices, condition, body) if condition else body.term
    for index in reversed(indices):
        doubts.check_index_is_used(head, index, body.term, parser.environment)
        if head.text in _EXTREMA:
            doubts.check_reach(head, index, body, parser.environment)
        term = Reduce(_EXTREMA.get(head.text, "sum"), index, term)
    return term


def _restricted(parser: Parser, head: Item, indices: list[Index], condition: Items, body: Part) -> Term:
    """The terms that are left out count as 0 times themselves, so they need a value too."""
    for part in subterms(body.term):
        if _may_have_no_value(part) and not set(indices).isdisjoint(free_indices(part)):
            raise head.failure("a sum over a part of a set is not supported where a term may have no value")
    indicator = indicators.of_condition(parser, condition, head)
    others = [index for index in free_indices(indicator) if not index.bound and not index.chosen]
    is_a_pair = len(others) == 1 and as_name(split(condition, r"\ne")[-1]) == parser.environment.name_of(others[0])
    outside = [item for item in parser.side if item not in body.items and not {*condition} & {*item.inside}]
    if is_a_pair and parser.environment.name_of(others[0]) not in names_shown(outside):
        raise head.failure(f"this sum has two readings: it may run over `{others[0].name}` too; use an indicator")
    return Multiply(indicator, body.term)


def _may_have_no_value(term: Term) -> bool:
    match term:
        case Power(_, exponent):
            return exponent < 0
        case Function():
            return term.signature.domain != "all"
        case Norm():
            return term.weight is not None
    return isinstance(term, Divide | Expectation | Series | Limit | Timed)


def _check_is_an_index(parser: Parser, head: Item, name: Name, size: Size | None, cursor: Cursor) -> None:
    """A name that is declared as a value, or an `a`, is an index only if it picks an entry."""
    meaning = parser.environment.meanings.get(name)
    is_a_value = isinstance(meaning, Term)
    is_a_policy = isinstance(meaning, Term) and len(meaning.shape.axes) == 2 and parser.environment.scope.has_sets
    if (
        size is None
        and (is_a_value or name.letter == "a")
        and (is_a_policy or not _picks_an_entry(name, _reach(cursor)))
    ):
        raise head.failure(
            f"`{head.text}_{{{name}}}` is not supported: an index runs over a finite set, not over values"
            + " such as policies" * is_a_policy
            + (f", and `{name}` is declared as a value" if is_a_value else "; for actions, add `% etd: let a : action`")
        )


def _reach(cursor: Cursor) -> Items:
    return next(filter(None, split(cursor.items[cursor.position :], "+", "-")), [])


def _picks_an_entry(name: Name, items: Items, in_scripts: bool = True) -> bool:
    def is_among_indices(bracket: Item) -> bool:
        if bracket.text == "_":
            return in_scripts and name in (as_name(unit.items) for unit in units(bracket.inside))
        return bracket.text in ("(", "[") and name in map(as_name, split(bracket.inside, ",", r"\mid"))

    return any(map(is_among_indices, items[1:])) or any(
        _picks_an_entry(name, argument, in_scripts) for item in items for argument in item.arguments
    )
