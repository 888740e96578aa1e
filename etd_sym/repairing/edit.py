"""An edit, and what the kinds of edit have in common."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from etd_sym.repairing.stock import Stock
from etd_sym.repairing.text import PLUS_MINUS, Formula, Run, spell
from etd_sym.tex.parser.items import Item, Items, texts
from etd_sym.tex.parser.vocabulary import BINDERS
from etd_sym.tex.patterns import items_of, units

_LONGEST_QUOTE = 48


class Size(IntEnum):
    """Of an edit."""

    SLIGHT = 2  # one sign or letter
    SMALL = 3
    MEDIUM = 4


class Edit(NamedTuple):
    """`change` has its mathematics between dollar signs."""

    size: int
    change: str
    formula: Formula


def quoted(text: str, otherwise: str) -> str:
    """Of a long text, the first letter or sign with its scripts."""
    if len(text) <= _LONGEST_QUOTE:
        return f"${text}$"
    start = spell(units(items_of(text))[0].items)
    return f"${start}$ ..." if len(start) <= _LONGEST_QUOTE else otherwise


def replacing(run: Run, span: range, text: str, size: int) -> Edit:
    """In a script, the words quote the letter with its scripts, so that the place can be found."""
    owner = run.script_of
    where = (
        f" in a {'bound' if owner.text in BINDERS else 'script'} of {quoted(spell([owner]), 'a bracket')}"
        if owner
        else ""
    )
    change = f"replace {quoted(run.text(span), 'a factor')} by {quoted(text, 'its reciprocal')}{where}"
    return Edit(size, change, run.spliced(span, *items_of(text)))


def sums_of_values(run: Run, stock: Stock) -> Iterator[tuple[range, list[range]]]:
    """The sums that stand for a value and not for an index, each with its terms."""
    for whole in () if run.script_of and not run.names_a_norm else run.sums:
        if not stock.is_an_index(run.items[whole.start : whole.stop]):
            yield whole, run.terms(whole)


def scripted(items: Items, scripts: Items) -> list[Item]:
    """With brackets, where a script would be the second of its kind, or stand on a fraction."""
    taken = {item.text for item in units(items)[-1].scripts} - {"'"}
    if any(script.text in taken or items[0].text == r"\frac" for script in scripts):
        return [bracketed(items), *scripts]
    return [*items, *scripts]


def bracketed(items: Items, bracket: str = "(") -> Item:
    return Item(bracket, items[0].location, items[0].spaced, (items,))


def as_a_factor(items: Items, is_alone: bool = False) -> Items:
    return items if is_alone or not any(item.text in PLUS_MINUS for item in items) else [bracketed(items)]


def unbracketed(items: Items) -> Items:
    return items[0].inside if texts(items) == ["("] else items


def exponent(text: str) -> Items:
    return items_of(f"x^{{{text}}}")[1:]
