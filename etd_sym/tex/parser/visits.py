"""The S_t and A_t of a run, which stand where a state or an action does."""

from __future__ import annotations

from typing import TYPE_CHECKING

from etd_sym.terms import At, Index
from etd_sym.tex.names import Name, as_name
from etd_sym.tex.parser import positions
from etd_sym.tex.parser.items import Item, Items, quote
from etd_sym.tex.patterns import units
from etd_sym.tex.runs.nodes import Visited

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser


def stem_of(name: Name | None) -> Name | None:
    """The S of S_t."""
    return name._replace(subscript="") if name and name.subscript else None


def sequence_of(parser: Parser, items: Items) -> Visited | None:
    runs = parser.environment.scope.runs()
    return runs[stem][0] if runs and (stem := stem_of(as_name(items))) and stem in runs else None


def read(parser: Parser, items: Items) -> At | None:
    """None unless the items are one. An index that is bound under the same name hides it."""
    if not (sequence := sequence_of(parser, items)):
        return None
    (script,) = (item for item in items if item.text == "_")
    if namesake := parser.environment.meaning_of(items):
        if (isinstance(namesake, Index) and namesake.bound) or not _is_a_time(parser, script):
            return None
        raise items[0].failure(f"{quote(items)} has two readings: it is declared, and belongs to a run; rename one")
    return At(sequence, (positions.read(parser, script.inside, script, "time").term,))


def is_a_position(parser: Parser, script: Item) -> bool:
    """As the subscript of v_t is, and that of v_{S_t} is not."""
    has_a_visit = any(sequence_of(parser, unit.items) for unit in units(script.inside))
    return not has_a_visit and parser.environment.shows_a_time(script.inside)


def _is_a_time(parser: Parser, script: Item) -> bool:
    return all(item.is_number for item in script.inside) or parser.environment.shows_a_time(script.inside)


def check_is_none(parser: Parser, items: Items) -> None:
    """For a factor that nothing else gives a meaning."""
    if sequence_of(parser, items):
        raise items[0].failure(f"{quote(items)} is a state or an action of a run, which can only index an entry")
