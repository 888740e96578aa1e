"""Entries of vectors, matrices and tables, and what may stand for an index: a name, a number, an action or a dot."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from etd_sym.terms import (
    ACTIONS,
    STATES,
    Apply,
    At,
    Call,
    Defined,
    Entry,
    Index,
    Kind,
    Point,
    Position,
    Shape,
    Size,
    Symbol,
    Tabulate,
    Term,
    free_indices,
    sets_of,
    subterms,
    symbols_in,
)
from etd_sym.tex.notation import filled, fresh_indices, turned
from etd_sym.tex.parser import visits
from etd_sym.tex.parser.building import Part, advice_on_sizes
from etd_sym.tex.parser.items import Item, Items, holds, quote, split, texts
from etd_sym.tex.parser.vocabulary import ARGUMENTS, NO_VALUES
from etd_sym.tex.patterns import spelled, units
from etd_sym.tex.tokens import ReadFailure

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser


class Dot:
    """An index that is left open."""


Place = Index | int | Term | Dot
"""A term is a column that stands for a member, as the action of a deterministic policy does."""


def kind_of(term: Term) -> Kind:
    """That which it was declared with, under whatever name."""
    match term:
        case Symbol() | Call():
            return term.kind
        case At():
            return term.sequence.kind
        case Defined() | Apply():
            return kind_of(term.body)
        case Tabulate((_, last), Entry(Symbol() | At() as whole, indices), 1) if indices[-1] == last != indices[0]:
            return kind_of(whole) if sets_of(whole.shape.columns) == (last.size,) else Kind.ANY  # some of its rows
    return Kind.ANY


def place(parser: Parser, items: Items) -> Place | None:
    if texts(items) == [r"\cdot"]:
        return Dot()
    if visit := visits.read(parser, items):
        return visit
    index = parser.index(items)
    return _action(parser, items) if index is None else index


def _action(parser: Parser, items: Items) -> Term | None:
    if len(items) < 2 or items[-1].text not in ("(", "[") or not parser.environment.deterministic:
        return None
    if len(units(items)) > 2 and not parser.environment.notations:
        return None
    places = in_bracket(parser, items[-1])
    if places is None or any(isinstance(each, Dot) for each in places):
        return None
    try:
        with parser.attempt():
            policy = parser.one_factor(items[:-1])
            if not is_deterministic(parser, policy.term) or len(places) != len(sets_of(policy.term.shape.rows)):
                raise policy.failure("this is no deterministic policy")
    except ReadFailure:
        return None
    row = entry(parser, policy, [*places, Dot()], items[-1])
    members = _as_terms(places, sets_of(policy.term.shape.rows))
    return Apply(_template(len(places)), (policy.term, *members), row.body if isinstance(row, Apply) else row)


def takes_action_of(body: Term, policy: Symbol) -> bool:
    uses = (part for part in subterms(body) if isinstance(part, Apply) and part.arguments[:1] == (policy,))
    return any(part.name == _template(len(sets_of(policy.shape.rows))) for part in uses)


def is_deterministic(parser: Parser, term: Term) -> bool:
    if isinstance(term, Defined | Apply) and is_deterministic(parser, term.body):
        return True
    return kind_of(term) is Kind.DETERMINISTIC or term in parser.environment.deterministic


def in_bracket(parser: Parser, bracket: Item) -> list[Place] | None:
    """What is behind a bar comes first, as it picks the row. In a script, the letters need no commas."""
    halves = split(bracket.inside, r"\mid")
    parts = [part for half in reversed(halves) for part in split(half, ",")]
    parts = [each for part in parts for each in members_of_a_tuple(part)]
    if bracket.text == "_":
        parts = [each for part in parts for each in _letters(part)]
    for part in parts if len(parts) > 1 else ():
        if holds(part[:1], ARGUMENTS):
            raise part[0].failure(NO_VALUES)
    places = []
    for part in parts if len(halves) <= 2 else [[]]:
        if (found := place(parser, part)) is None:
            return None
        places.append(found)
    return places


def members_of_a_tuple(items: list[Item]) -> list[list[Item]]:
    return split(items[0].inside, ",") if texts(items) == ["("] and holds(items[0].inside, ",") else [items]


def check_is_no_entry(parser: Parser, bracket: Item) -> None:
    """For a bracket after an array that does not hold only indices. If it starts with one, it is no factor either."""
    first, *others = split(bracket.inside, ",", r"\mid")
    for part in others if isinstance(parser.environment.meaning_of(first), Index) else ():
        if part and place(parser, part) is None:
            advice = _advice(parser, part, ACTIONS) if part[-1].text == "(" else ""
            raise part[0].failure(f"{quote(part)} stands where an index is needed{advice}")


def _letters(items: list[Item]) -> list[list[Item]]:
    return [items] if holds(items, ["("]) or not items else [unit.items for unit in units(items)]


def member_of(parser: Parser, items: Items, size: Size) -> Term | None:
    """For a hole that takes an index. None is a dot."""
    found = place(parser, items)
    if found is None:
        raise items[0].failure(f"{quote(items)} stands where {_member(size)} is needed{_advice(parser, items, size)}")
    if isinstance(found, int):
        parser.build.check_position(f"{size} is left open", size, found, items[0])
    elif not isinstance(found, Dot):
        own = parser.sizes.resolve(_size_of(found))
        is_open = parser.sizes.is_open(own) or parser.sizes.is_open(size)
        if own != parser.sizes.resolve(size) and not (is_open and parser.sizes.fit((own,), (size,))):
            raise items[0].failure(f"{quote(items)} is {_member(own)}, and stands where {_member(size)} is needed")
    return None if isinstance(found, Dot) else _as_terms([found], [size])[0]


def _member(size: Size) -> str:
    return {STATES: "a state", ACTIONS: "an action"}.get(str(size), f"a member of {size}")


def _advice(parser: Parser, items: Items, size: Size) -> str:
    if size == ACTIONS and items[-1].text == "(":
        return "; only a `deterministic policy` has one action in each state"
    if len(units(items)) == 1 and parser.environment.meaning_of(items) is None:
        return f"; declare it with `let`, as {_member(size)}"
    return ""


def _size_of(found: Index | Term) -> Size:
    return found.size if isinstance(found, Index) else found.shape.rows


def _as_terms(places: Sequence[Place], sets: Sequence[Size]) -> list[Term]:
    pairs = zip(places, sets, strict=True)
    return [each if isinstance(each, Term) else Point(each, size) for each, size in pairs if not isinstance(each, Dot)]


def _template(count: int, conditions: int = 0) -> str:
    holes = [f"#{number + 2}" for number in range(count)]
    halves = (", ".join(half) for half in (holes[conditions:], holes[:conditions]) if half)
    return "#1(" + r" \mid ".join(halves) + ")"


def entry(parser: Parser, operand: Part, places: Sequence[Place], bracket: Item) -> Term:
    """With dots, the column over the indices that they leave open."""
    shape = parser.sizes.shape(operand.term)
    if _picks_a_distribution(parser, operand.term, places):
        places = [*places, *[Dot()] * len(sets_of(shape.columns))]
    elif len(shape.sets) == len(places) and not holds(bracket.inside, [r"\mid"]) and (table := turned(operand.term)):
        raise bracket.failure(
            f"the entry {quote([bracket])} has two readings, as `{table.name}` is not written with its conditions "
            "first; write it as it was declared, or with a bar before the conditions"
        )
    if len(shape.sets) != len(places):
        takes = ("no index", "one index", "two indices", f"{len(shape.sets)} indices")[min(len(shape.sets), 3)]
        advice = "; its action can stand only for an index" if kind_of(operand.term) is Kind.DETERMINISTIC else ""
        raise bracket.failure(f"{parser.build.describe(operand)}, which takes {takes}, not {quote([bracket])}{advice}")
    if holds(bracket.inside, [r"\mid"]) and shape.columns == 1 and not _has_a_bar(operand.term):
        raise bracket.failure(
            f"{quote(operand.items)} was declared with no conditions, so {quote([bracket])} has two readings; "
            "write an entry with commas, and `define` a conditional distribution"
        )
    count = len(sets_of(shape.rows))
    places = [*_ordered(parser, places[:count], shape.rows), *_ordered(parser, places[count:], shape.columns)]
    for size, each in zip(shape.sets, places, strict=True):
        _check_fit(parser, operand, size, each, bracket)
    plain = [each for each in places if isinstance(each, Index | int)]
    if len(plain) == len(places):
        return Entry(operand.term, tuple(plain))
    holes = fresh_indices(shape.sets, free_indices(operand.term))
    left_open = tuple(hole for hole, each in zip(holes, places, strict=True) if isinstance(each, Dot))
    body: Term = Entry(operand.term, holes)
    members = _as_terms(places, shape.sets)
    given: dict[Index | Symbol, Term] = dict(
        zip((hole for hole in holes if hole not in left_open), members, strict=True)
    )
    body = filled(Tabulate(left_open, body, len(left_open)) if left_open else body, given)
    is_fixed = operand.term not in parser.environment.parameters
    if isinstance(operand.term, Symbol) and operand.term.entry and is_fixed:
        dots = {number: r"\cdot" for number, each in enumerate(places, 1) if isinstance(each, Dot)}
        return Apply(spelled(operand.term.entry, dots), tuple(members), body)
    if isinstance(operand.term, At) and operand.term.sequence.entry:
        times = tuple(map(Position, operand.term.positions))
        dots = {number: r"\cdot" for number, each in enumerate(places, len(times) + 1) if isinstance(each, Dot)}
        return Apply(spelled(operand.term.sequence.entry, dots), (*times, *members), body)
    dots = {number: r"\cdot" for number, each in enumerate(places, 2) if isinstance(each, Dot)}
    template = _template(len(places), count if holds(bracket.inside, [r"\mid"]) or turned(operand.term) else 0)
    return Apply(spelled(template, dots), (operand.term, *members), body)


def _has_a_bar(column: Term) -> bool:
    return any(r"\mid" in symbol.entry for symbol in symbols_in(column) if symbol.shape == column.shape)


def _picks_a_distribution(parser: Parser, term: Term, places: Sequence[Place]) -> bool:
    """As P(s, a) and \\pi(s) do, which stand for P(\\cdot | s, a) and \\pi(\\cdot | s)."""
    rows, columns = parser.sizes.shape(term)
    if columns == 1 or len(places) != len(sets_of(rows)) or not parser.environment.scope.has_sets:
        return False
    is_stochastic = kind_of(term) in (Kind.STOCHASTIC, Kind.POSITIVE_STOCHASTIC) and not is_deterministic(parser, term)
    return is_stochastic and all(not isinstance(each, Dot) for each in places)


def _ordered(parser: Parser, places: Sequence[Place], axis: Size) -> list[Place]:
    """Over tuples, the set of an index says which of them it is, so q(a, s) is q(s, a)."""
    sets = sets_of(axis)
    own = [None if isinstance(each, int | Dot) else parser.sizes.resolve(_size_of(each)) for each in places]
    if len(sets) < 2 or all(size not in sets or size == wanted for size, wanted in zip(own, sets, strict=True)):
        return list(places)
    waiting, ordered = list(zip(own, places, strict=True)), []
    for wanted in sets:
        fitting = [pair for pair in waiting if pair[0] == wanted] or [pair for pair in waiting if pair[0] not in sets]
        waiting.remove(pair := (fitting or waiting)[0])
        ordered.append(pair[1])
    return ordered


def _check_fit(parser: Parser, operand: Part, size: Size, found: Place, bracket: Item) -> None:
    if isinstance(found, int):
        parser.build.check_position(parser.build.describe(operand), size, found, bracket, quote(operand.items))
    elif not isinstance(found, Dot):
        own = parser.sizes.resolve(_size_of(found))
        is_mistaken = {own, size} == {STATES, ACTIONS} and parser.environment.scope.has_sets  # though as many
        if not is_mistaken and parser.sizes.fit((size,), (own,)):
            return
        subject = f"`{found.name}`" if isinstance(found, Index) else "the action"
        raise bracket.failure(
            f"{subject} runs up to {own}, but {parser.build.describe(operand)}{advice_on_sizes(size, own)}"
        )


def as_sort(parser: Parser, part: Part, hole: Symbol) -> Term:
    """A table over pairs may be laid out as a column or as a matrix."""
    if (term := parser.build.as_shape(part.term, hole.shape)) is not None:
        return term
    sets = parser.sizes.shape(part.term).sets
    if sets != hole.shape.sets or len(set(sets)) < 2:
        needed = parser.sizes.describe(hole.shape)
        raise part.items[0].failure(f"the hole `{hole.name}` takes {needed}, but {parser.build.describe(part)}")
    return Apply("#1", (part.term,), reshaped(part.term, hole.shape))


def reshaped(term: Term, shape: Shape) -> Term:
    indices = fresh_indices(shape.sets, free_indices(term))
    return Tabulate(indices, Entry(term, indices), len(sets_of(shape.rows)))


def at_indices(column: Term, indices: Sequence[Index]) -> Term:
    """An entry of a column. Of a row or column that was taken from an array, it is that array's own entry."""
    if isinstance(column, Apply) and isinstance(table := column.body, Tabulate) and isinstance(table.body, Entry):
        array = table.body.operand
        is_shown = (isinstance(array, Symbol) and array.entry) or array in column.arguments
        if is_shown and all(isinstance(each, Point) or each == array for each in column.arguments):
            points = (Point(index, index.size) for index in indices)
            return filled(table.body, dict(zip(table.indices, points, strict=True)))
    return Entry(column, tuple(indices))
