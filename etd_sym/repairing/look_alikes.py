"""Edits that put one name, index or norm in the place of another."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

from etd_sym.repairing.edit import (
    Edit,
    Size,
    replacing,
    scripted,
)
from etd_sym.repairing.stock import Stock
from etd_sym.repairing.text import HOLDERS, Formula, Run, runs_of
from etd_sym.tex.names import Name
from etd_sym.tex.parser.items import Item, Items, show
from etd_sym.tex.parser.vocabulary import ARGUMENTS
from etd_sym.tex.patterns import items_of, units
from etd_sym.tex.printing import portable

_EXTREMA = (r"\max", r"\min")
_OPPOSITES = {one: other for pair in (_EXTREMA, ARGUMENTS) for one, other in permutations(pair)}
_NORMS = ("1", "2", r"\infty")
_ONES = r"\mathbf{1}"


def look_alikes(run: Run, stock: Stock) -> Iterator[Edit]:
    for unit in (unit for term in run.all_terms for unit in run.units(term)):
        items = run.items[unit.start : unit.stop]
        for size, old, new, rest in _stand_ins(items, run, stock):
            change = replacing(run, unit, new, size).change.replace(run.text(unit), old, 1)
            yield Edit(size, change, run.spliced(unit, *scripted(items_of(new), rest)))


def _stand_ins(unit: Items, run: Run, stock: Stock) -> Iterator[tuple[Size, str, str, Items]]:
    """What a unit starts with, what might have been meant, and the scripts that stay."""
    base, own = unit[0], str(unit[0])
    if base.text in _OPPOSITES:
        yield Size.SLIGHT, portable(own), portable(_OPPOSITES[base.text]), unit[1:]
    if base.text in (*_EXTREMA, r"\sum") and not run.script_of:
        yield Size.SMALL, own, r"\max" if base.text == r"\sum" else r"\sum", unit[1:]
    if run.names_a_norm and own in _NORMS:
        yield from (
            (Size.SLIGHT if each in stock.norms else Size.SMALL, own, each, ()) for each in _NORMS if each != own
        )
    if own == "*" and run.script_of:  # as V^* for V^\pi
        yield from ((Size.SMALL, own, str(each), ()) for each in stock.of_shape(lambda shape: len(shape.axes) == 2))
    if own == _ONES:
        vectors = stock.of_shape(lambda shape: len(shape.axes) == 1)
        yield from ((Size.SMALL, own, str(other), unit[1:]) for other in vectors)
    elif found := stock.name_in(unit):
        name, rest = found
        for other in stock.stand_ins(name):
            yield _likeness(name, other, stock), str(name), str(other), rest
        if stock.is_a_rate(name) and not run.script_of:
            is_alone = len(unit) == len(run.items) and not rest
            yield Size.SMALL, str(name), f"1 - {name}" if is_alone else f"(1 - {name})", rest
        if run.script_of and len(unit) == len(run.items):
            yield from ((Size.SMALL, str(name), other, rest) for other in ("*", *_NORMS))


def _likeness(name: Name, other: Name, stock: Stock) -> Size:
    return Size.SLIGHT if name.letter == other.letter or stock.is_near(str(other)) else Size.SMALL


def throughout(formula: Formula, runs: list[Run], stock: Stock) -> Iterator[Edit]:
    placed = [(found[0], run.side) for run in runs for unit in units(run.items) if (found := stock.name_in(unit.items))]
    shown = [name for name, _ in placed]
    for name in dict.fromkeys(each for each in shown if shown.count(each) > 1):
        for other in stock.stand_ins(name):
            sides = (_renamed(side, name, other, stock) for side in (formula.left, formula.right))
            edited = Formula(next(sides), formula.sign, next(sides))
            # To merge two names that stand together on each side leaves only the case in which they are equal.
            if not all((name, side) in placed and (other, side) in placed for _, side in placed):
                yield Edit(_likeness(name, other, stock) + 1, f"replace ${name}$ by ${other}$ throughout", edited)
            for side in ("left", "right") if {(name, "left"), (name, "right")} <= {*placed} else ():
                change = f"replace ${name}$ by ${other}$ throughout the {side} side"
                yield Edit(Size.MEDIUM, change, formula._replace(**{side: getattr(edited, side)}))
    for old in (order for order in _NORMS if sum(_is_order(run, order) for run in runs) > 1):
        for new in (each for each in _NORMS if each != old):
            edited = formula
            while run := next((each for each in runs_of(edited) if _is_order(each, old)), None):
                edited = run.rebuild(items_of(new))
            yield Edit(Size.SMALL, rf"replace $\|\cdot\|_{old}$ by $\|\cdot\|_{new}$ throughout", edited)


def _is_order(run: Run, order: str) -> bool:
    return run.names_a_norm and show(run.items) == order


def _renamed(items: Items, name: Name, other: Name, stock: Stock) -> list[Item]:
    def inside(item: Item) -> Item:
        if item.text not in HOLDERS:
            return item
        return replace(item, arguments=tuple(_renamed(each, name, other, stock) for each in item.arguments))

    renamed: list[Item] = []
    for unit in units(items):
        found = stock.name_in(unit.items)
        if found and found[0] == name:
            first, *rest = scripted(items_of(str(other)), [inside(each) for each in found[1]])
            renamed += [replace(first, spaced=unit.base.spaced), *rest]
        else:
            renamed += map(inside, unit.items)
    return renamed
