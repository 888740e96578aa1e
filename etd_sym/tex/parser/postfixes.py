"""What follows a factor and acts on it: powers, transposes, the signed parts, and entries."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import TYPE_CHECKING

from etd_sym.terms import Apply, Defined, Index, Negate, Power, Symbol, Term, Transpose, call, zero
from etd_sym.tex.names import TRANSPOSES, Name, as_name, readings
from etd_sym.tex.parser import entries, positions, visits
from etd_sym.tex.parser.building import Part
from etd_sym.tex.parser.items import Cursor, Item, Items, mentions, quote, show
from etd_sym.tex.parser.layout import MEDIUM
from etd_sym.tex.parser.limits import MAX_EXPONENT
from etd_sym.tex.tokens import ReadFailure

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser


def read(parser: Parser, term: Term, scripts: list[Item], cursor: Cursor, start: int, takes_entry: bool) -> Part:
    while True:
        scripts += cursor.take_scripts()
        written = [item for item in cursor.since(start) if item not in scripts] or cursor.since(start)
        part = parser.build.part(term, written)
        if below := next((script for script in scripts if script.text == "_"), None):
            scripts.remove(below)
            term = _subscript(parser, part, below, scripts, cursor, takes_entry)
        elif scripts:
            term = _script(parser, part, scripts.pop(0), cursor, is_last=not scripts, takes_entry=takes_entry)
        elif (indices := indices_ahead(parser, term, cursor)) is not None and (takes_entry or not term.shape.axes):
            term = entries.entry(parser, part, indices, cursor.take())
        else:
            if cursor.peek() == "(" and term.shape.axes:
                entries.check_is_no_entry(parser, cursor.current)
            return part


def _subscript(parser: Parser, base: Part, script: Item, others: Items, cursor: Cursor, takes_entry: bool) -> Term:
    if show(script.inside) in ("+", "-") and not others:
        return _signed_part(parser, base, script)
    places = None if visits.is_a_position(parser, script) else entries.in_bracket(parser, script)
    if not places or not parser.sizes.shape(base.term).axes:
        raise script.failure(
            f"{quote([script])} has no meaning after {quote(base.items)}; an entry is written (...)(s)"
        )
    if not takes_entry or (others and len(parser.sizes.shape(base.term).axes) == 2):
        raise script.failure(f"the entry {quote([script])} has two readings; add brackets, as in (P v){script}")
    later = indices_ahead(parser, base.term, cursor) if cursor.peek() == "(" else None
    if later and len(places) + len(later) == len(parser.sizes.shape(base.term).sets):
        return _entry_in_two_parts(parser, base, places, later, cursor.take())
    return entries.entry(parser, base, places, script)


def _entry_in_two_parts(
    parser: Parser, base: Part, below: list[entries.Place], later: list[entries.Place], bracket: Item
) -> Term:
    """In \\phi_i(s) and \\pi_s(a), the sets have to say which index is which."""
    sets = parser.sizes.shape(base.term).sets

    def fits(places: list[entries.Place]) -> bool:
        own = [parser.sizes.resolve(each.size) if isinstance(each, Index) else None for each in places]
        pairs = zip(own, sets, strict=True)
        return all(size is None or size == wanted or parser.sizes.is_open(size) for size, wanted in pairs)

    orders = [places for places in (below + later, later + below) if fits(places)]
    if len(orders) != 1:
        raise bracket.failure(f"it is not clear which index of {quote(base.items)} is which; put all in one bracket")
    return entries.entry(parser, base, orders[0], bracket)


def _signed_part(parser: Parser, base: Part, script: Item) -> Term:
    shape = parser.sizes.shape(base.term)
    if len(shape.axes) == 2:
        raise script.failure(f"on a matrix, {quote([script])} may be a pseudo-inverse; write \\max(A, 0)")
    return call("max", base.term if show(script.inside) == "+" else Negate(base.term), zero(shape))


def _script(parser: Parser, base: Part, script: Item, cursor: Cursor, is_last: bool, takes_entry: bool) -> Term:
    if script.text != "^":
        raise script.failure(f"{quote([script])} has no meaning after {quote(base.items)}; a transpose is ^\\top")
    if parser.environment.shows_a_time(script.inside):
        return positions.power(parser, base, script)
    text = show(script.inside)
    if text.removeprefix("-") in TRANSPOSES:
        _check_transpose(parser, base, script)
        return Transpose(parser.build.power(base, -1) if text.startswith("-") else base.term)
    if text in ("+", "-"):
        return _signed_part(parser, base, script)
    halves = _halves(text)
    exponent = halves or _exponent(script)
    is_vector = len(parser.sizes.shape(base.term).axes) == 1
    if is_vector and is_last and (indices := indices_ahead(parser, base.term, cursor)) is not None:  # v^2(s)
        if not takes_entry:
            raise entry_of_what(cursor)
        if exponent in (0, 1) and not halves:
            parser.environment.warn(
                script, f"{quote([script])} is read as a power; if it is part of a name, declare it"
            )
        base = Part(entries.entry(parser, base, indices, cursor.take()), base.items)
    if halves:
        return parser.build.root(base) if halves == 1 else Power(parser.build.root(base), halves)
    return parser.build.power(base, exponent)


def _halves(exponent: str) -> int | None:
    """The odd n of an exponent that is n/2."""
    text = re.sub(r"\\frac\{(-?[0-9]+)\}\{2\}", r"\1/2", exponent)
    if not re.fullmatch(r"-?(?:[0-9]?[13579]/2|[0-9]?\.5)", text):
        return None
    return int(2 * Fraction(text))


def _check_transpose(parser: Parser, base: Part, script: Item) -> None:
    if base.items[-1].is_number and Fraction(base.items[-1].text) != 0:
        raise base.failure(f"{quote(base.items)} is a number; the row of ones is \\mathbf{{1}}^\\top")
    if parser.sizes.is_scalar(base.term) and any(item.space >= MEDIUM for item in base.items[0].inside):
        raise base.failure(f"{quote(base.items)} has two readings; put commas between the entries of a row")
    if _is_a_t(script):
        meaning = parser.environment.meanings.get(Name("T"))
        is_number = isinstance(meaning, Term) and not isinstance(meaning, Apply) and parser.sizes.is_scalar(meaning)
        # In (x^T y)^T, the author has shown what the T is for.
        is_power = parser.sizes.is_scalar(base.term) and show(base.items) != "0" and not _holds_a_raised_t(base.items)
        is_italic = script.inside[-1].text == "T"
        if is_power or (is_italic and (is_number or parser.environment.size_named(script.inside[-1:]))):
            raise script.failure("`^T` has two readings here; write ^\\top, as an exponent must be a number")
        if is_italic and len({*parser.sizes.shape(base.term)}) == 1 and mentions(parser.side, r"\top"):
            parser.environment.warn(script, "`^T` is read as a transpose, like ^\\top, and not as a power")


def indices_ahead(parser: Parser, term: Term, cursor: Cursor) -> list[entries.Place] | None:
    """What picks the row and the column in the next bracket, if it selects an entry of the term."""
    if cursor.peek() not in ("(", "[") or (indices := entries.in_bracket(parser, cursor.current)) is None:
        return None
    if not all(isinstance(index, int) for index in indices):
        return indices
    is_column = len(indices) > 1 and cursor.peek(1) == "^" and show(cursor.items[cursor.position + 1].inside)
    fits = len(indices) == len(parser.sizes.shape(term).sets)
    return indices if fits and is_column not in TRANSPOSES else None  # P (0, 1)^\top is a product


def with_subscript_of_indices(parser: Parser, letter: Item, scripts: Items) -> tuple[Term, list[Item]] | None:
    """v_s, unless that is a name itself."""
    below = [script for script in scripts if script.text == "_"]
    if len(below) != 1 or visits.is_a_position(parser, below[0]):
        return None
    others = [script for script in scripts if script not in below]
    if not any(as_name(items) in parser.environment.meanings for items, _ in readings(letter, others)):
        return None
    places = entries.in_bracket(parser, below[0])
    found = parser.environment.look_up(letter, others) if places else None
    if not places or found is None or not isinstance(found[0], Symbol | Defined) or not found[0].shape.axes:
        return None
    if all(isinstance(each, int) for each in places):  # v_1 may as well be a vector that was not declared
        return None
    return found[0], [*below, *found[1]]


def entry_of_what(cursor: Cursor) -> ReadFailure:
    bracket = cursor.current
    return bracket.failure(f"the entry {quote([bracket])} has two readings; add brackets, as in (P v){bracket}")


def _is_a_t(script: Item) -> bool:
    """Whether it is a transpose that is written with the letter, in any font."""
    text = show(script.inside).removeprefix("-")
    return script.text == "^" and text in TRANSPOSES and r"\top" not in text


def _holds_a_raised_t(items: Items) -> bool:
    return any(_is_a_t(item) or any(map(_holds_a_raised_t, item.arguments)) for item in items)


def _exponent(script: Item) -> int:
    text = show(script.inside)
    if not re.fullmatch(r"-?[0-9]+", text) or len(script.inside) != 1 + text.startswith("-"):
        raise script.failure(
            f"the exponent {quote(script.inside)} is not a whole number or a half, as in ^2 or ^{{-1/2}}, nor linear "
            "in what is declared a `time` or a `natural`; if it is part of a name, declare that name"
        )
    exponent = int(text)
    if abs(exponent) > MAX_EXPONENT:
        raise script.failure(f"the exponent {quote(script.inside)} is beyond the limit of {MAX_EXPONENT}")
    return exponent
