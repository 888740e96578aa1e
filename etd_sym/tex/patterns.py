"""Patterns: an author's own notation, with holes. This finds the holes, and holds a pattern against a formula's items.

A pattern is a run of items in which #1, #2 ... stand for the holes. Nothing here knows what a hole's contents mean.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from etd_sym.tex.names import TRANSPOSES, Name, as_name
from etd_sym.tex.parser.items import Item, Items, closed_up, holds, quote, raise_faults, show, split, texts
from etd_sym.tex.parser.nesting import nest
from etd_sym.tex.parser.vocabulary import (
    BINDERS,
    DECORATIONS,
    FUNCTIONS_OF_A_PRODUCT,
    GLOSSARY_NAMES,
    INFIXES,
    RELATIONS,
    SCRIPTS,
)
from etd_sym.tex.tokens import tokenize

MAX_HOLES = 9
PLACEHOLDER = re.compile(r"(?<!\\)#([1-9])")

_SEPARATORS = frozenset([",", ";", ":", r"\mid", r"\parallel", r"\sim", r"\in", *RELATIONS])
_BINDERS = BINDERS | {r"\limsup", r"\liminf"}
_MOST_TIMES_IN_A_WORD = 2  # so x_{init} stays a name, whichever of its letters are times
_OF_WORDS = frozenset([r"\text", r"\ref", *GLOSSARY_NAMES])


class Filling(dict[int, Items]):
    """What stands in each hole, by the hole's number. The holes for `times` are left to be solved for."""

    def __init__(self, times: Collection[int]):
        self.times = times
        self.positions: list[tuple[Items, Items]] = []  # each as the pattern has it, and as it is written


class Unit(NamedTuple):
    """A letter, a bracket or the like, with its scripts. In a hole, a bracket may have the name `before` it."""

    base: Item
    scripts: tuple[Item, ...]
    before: tuple[Item, ...] = ()

    @property
    def items(self) -> list[Item]:
        return [self.base, *self.scripts]


class Match(NamedTuple):
    """The pattern covers `length` items, but for the scripts that are `left` to act on the whole."""

    filling: Filling
    length: int
    left: list[Item]
    own_length: int  # without those, though V^{\pi\top} keeps its superscript


def units(items: Items) -> list[Unit]:
    found: list[Unit] = []
    for item in items:
        if found and item.text in SCRIPTS:
            found[-1] = Unit(found[-1].base, (*found[-1].scripts, item))
        else:
            found.append(Unit(item, ()))
    return found


def hole_number(item: Item) -> int | None:
    match = PLACEHOLDER.fullmatch(item.text)
    return int(match[1]) if match else None


def holes_in(items: Items) -> list[int]:
    return list(dict.fromkeys(int(number) for number in PLACEHOLDER.findall(show(items))))


@lru_cache(maxsize=4096)
def items_of(name: str) -> tuple[Item, ...]:
    """Of the name of a term. Its placeholders are left out."""
    return tuple(closed_up(nest(tokenize(PLACEHOLDER.sub("?", name)))))


# Finding the holes.


@dataclass
class _Marker:
    indices: Collection[Name]
    symbols: Collection[Name]
    found: list[Name]
    in_decorations: Collection[Name] = ()
    times: Collection[Name] = ()

    def run(self, items: Items, is_outermost: bool = False, is_script: bool = False) -> list[Item]:
        marked: list[Item] = []
        for is_word, group in groupby(units(items), lambda unit: is_script and _is_a_letter(unit.base)):
            word = list(group)
            is_whole = not is_word or len(word) == 1 or all(self._is_hole(unit.items, False) for unit in word)
            is_whole &= not is_word or sum(as_name(unit.items) in self.times for unit in word) <= _MOST_TIMES_IN_A_WORD
            for unit in word:
                is_an_argument = holds(marked[-1:], FUNCTIONS_OF_A_PRODUCT) and as_name(unit.items) in self.times
                marked += self._unit(unit, is_outermost and not is_an_argument) if is_whole else unit.items
        return marked

    def _is_hole(self, items: Items, is_outermost: bool) -> bool:
        return as_name(items) in self.symbols or (not is_outermost and as_name(items) in self.indices)

    def _hole(self, items: Items) -> Item:
        name = as_name(items)
        assert name is not None
        if name not in self.found:
            self.found.append(name)
        if len(self.found) > MAX_HOLES:
            raise items[0].failure(f"a pattern may have {MAX_HOLES} holes")
        return Item(f"#{self.found.index(name) + 1}", items[0].location)

    def _unit(self, unit: Unit, is_outermost: bool) -> list[Item]:
        if self._is_hole(unit.items, is_outermost):
            return [self._hole(unit.items)]
        base = unit.base
        if as_name([base]) in self.in_decorations:  # as in x^\dagger
            base = self._hole([base])
        elif base.text in DECORATIONS:
            times = [each for each in self.times if each in self.indices or each in self.symbols]  # as in \hat{x_t}
            inner = _Marker(times, self.in_decorations, self.found, self.in_decorations, times)
            base = replace(base, arguments=(inner.run(base.inside, is_outermost=True),))
        elif base.text not in _OF_WORDS:
            base = replace(base, arguments=tuple(self.run(argument) for argument in base.arguments))
        scripts = (
            replace(script, arguments=tuple(self.run(each, is_script=True) for each in script.arguments))
            for script in unit.scripts
        )
        return [base, *scripts]


def _is_a_letter(item: Item) -> bool:
    return len(item.text) == 1 and item.text.isalpha()


def with_holes(
    items: Items, indices: Collection[Name], symbols: Collection[Name], times: Collection[Name] = ()
) -> tuple[list[Item], list[Name]]:
    """The pattern, and the name in each of its holes. A hole heads a decorated name only if it is nowhere else."""
    free = set(indices) - bound_in(items)
    marker = _Marker(free, symbols, [], (), times)
    marked = marker.run(items, is_outermost=True)
    if missing := set(symbols) - set(marker.found):
        marker = _Marker(free, symbols, [], missing, times)
        marked = marker.run(items, is_outermost=True)
    return marked, marker.found


def depends_by_its_look(name: str, variables: Collection[Name], times: Collection[Name] = ()) -> Name | None:
    """A variable that a name shows, as d_\\pi and f(\\theta) do."""
    items = items_of(name)
    marker = _Marker((), set(variables) - bound_in(items), [], (), times)
    if as_name(items) not in variables:
        marker.run(items)
    return next(iter(marker.found), None)


def literals_in(pattern: Items) -> list[Name]:
    """The names in its brackets and scripts, but for the letters of a word and the indices that it binds."""
    found: list[Name | None] = []

    def visit(items: Items, is_outermost: bool, is_script: bool) -> None:
        for is_word, group in groupby(units(items), lambda unit: is_script and _is_a_letter(unit.base)):
            word = list(group)
            for unit in word if not is_word or len(word) == 1 else ():
                found.append(None if is_outermost else as_name(unit.items))
                for item in (item for item in unit.items if item.text not in _OF_WORDS | DECORATIONS):
                    for argument in item.arguments:
                        visit(argument, False, item.text in SCRIPTS)

    visit(pattern, True, False)
    bound = bound_in(pattern)
    return [name for name in dict.fromkeys(found) if name and name not in bound]


def names_shown(items: Items) -> set[Name]:
    """Those at any depth. Here the letters of a script count one by one."""
    inside = (
        names_shown(each) for item in items if item.text not in _OF_WORDS | DECORATIONS for each in item.arguments
    )
    return set(filter(None, (as_name(unit.items) for unit in units(items)))).union(*inside)


def bound_in(items: Items) -> set[Name]:
    """The indices of its sums, extrema and draws."""
    names: list[Items] = []
    for unit in units(items):
        for script in (script for script in unit.scripts if script.text == "_"):
            parts = [each for part in split(script.inside, ",") for each in _bound_by(part)]
            if unit.base.text in _BINDERS or holds(script.inside, [r"\sim"]):
                names += [
                    each for part in parts for each in (split(part[0].inside, ",") if _is_tuple(part) else [part])
                ]
    inside = (bound_in(argument) for item in items if item.text not in _OF_WORDS for argument in item.arguments)
    return set(filter(None, map(as_name, names))).union(*inside)


def _bound_by(items: Items) -> list[list[Item]]:
    """The i of i = 0, of i < k, of 0 \\le i, of 0 \\le i < k and of i \\to \\infty."""
    parts = split(items, r"\sim", r"\in", "=", "<", r"\le", ">", r"\ge", r"\to")
    if len(parts) > 2:
        return parts[1:-1]
    return parts[-1:] if parts[0] and parts[0][0].is_number else parts[:1]


def _is_tuple(items: Items) -> bool:
    return texts(items) == ["("]


def check_pattern(items: Items, owner: Item) -> None:
    raise_faults(items)
    if not items:
        raise owner.failure("a name is missing here")
    first, last = items[0], items[-1]
    is_a_formula = (
        holds(items, INFIXES - {r"\cdot", r"\odot"}) or first.is_number or "#" in show(items).replace("\\#", "")
    )
    if is_a_formula or first.text in INFIXES | SCRIPTS or last.text in INFIXES:
        raise first.failure(
            f"{quote(items)} is no name and no pattern, such as P_\\pi, r(s, a) or \\|x\\|_c: it is a formula. "
            "To say what it equals, use `assume`"
        )


# The parts of a pattern.


class Parts(NamedTuple):
    """(T x)(s) has the `head` T, the `operand` x and the `bracket` of indices (s)."""

    head: list[Item]
    operand: int | None
    bracket: Item | None


def parts_of(pattern: Items, indices: Collection[int], times: Collection[int]) -> Parts:
    head, bracket, operand = list(pattern), None, None
    is_enclosed = texts(head[:-1]) in (["("], ["["]) and bool(head[0].inside)
    closes = head[-1].text in ("(", "[") or (is_enclosed and head[-1].text == "_")
    if len(head) > 1 and closes and holds_only(head[-1], indices):
        bracket = head.pop()
        is_applied = is_enclosed and not holds(head[0].inside, INFIXES - {r"\cdot"})
        head = list(head[0].inside) if is_applied and not hole_number(head[0].inside[0]) else head
    last = head[-1].inside if head[-1].text == "(" else head[-1:]
    number = hole_number(last[0]) if len(head) > 1 and len(last) == 1 else None
    if number and number not in (*indices, *times, *holes_in(head[:-1])) and not hole_number(head[0]):
        head, operand = head[:-2] if head[-2].text == r"\cdot" else head[:-1], number
    return Parts(head, operand, bracket)


def holds_only(item: Item, holes: Collection[int]) -> bool:
    inside = [each for each in item.inside if each.text not in (",", ";", r"\mid")]
    return bool(inside) and all(
        hole_number(each) in holes or (each.text == "(" and holds_only(each, holes)) for each in inside
    )


def spelled(template: str, fillings: Mapping[int, str]) -> str:
    """With these holes filled, and the others numbered anew from 1 in their old order."""
    kept = sorted({int(number) for number in PLACEHOLDER.findall(template)} - set(fillings))
    new = {**{number: f"#{place + 1}" for place, number in enumerate(kept)}, **fillings}
    return PLACEHOLDER.sub(lambda match: new[int(match[1])], template)


# Matching.


def matches(pattern: Items, items: Items, start: int, times: Collection[int]) -> Iterator[Match]:
    """At `start`. A hole that stands in no bracket or script takes one unit, and its bracket."""
    if pattern[0].text != items[start].text and not hole_number(pattern[0]):
        return
    wanted, end = units(pattern), start
    written: list[Unit] = []
    for position, own in enumerate(wanted):
        if end >= len(items):
            return
        first, end = end, _end_of_unit(items, end)
        (unit,) = units(items[first:end])
        if (
            hole_number(own.base)
            and texts(items[end : end + 1]) == ["("]
            and not _opens_bracket(wanted[position + 1 :])
        ):
            first, end = end, _end_of_unit(items, end)
            unit = Unit(items[first], tuple(items[first + 1 : end]), tuple(unit.items))
        written.append(unit)
    for last, left in _cuts(written[-1], wanted[-1]):
        filling = Filling(times)
        if all(_unit(own, other, filling) for own, other in zip(wanted, [*written[:-1], last], strict=True)):
            yield Match(filling, end - start, left, end - start - len(written[-1].scripts) + len(last.scripts))


def transposed(pattern: Items, items: Items, start: int, times: Collection[int]) -> Iterator[Match]:
    """\\phi^\\top(s) for the pattern \\phi(s). The transpose is left to act on the whole."""
    end = _end_of_unit(items, start)
    marks = [item for item in items[start + 1 : end] if item.text == "^" and show(item.inside) in TRANSPOSES]
    if len(marks) == 1 and pattern[-1].text == "(" and len(units(pattern)) == 2 and not hole_number(pattern[0]):
        for match in matches(pattern, [item for item in items if item is not marks[0]], start, times):
            yield match._replace(length=match.length + 1, left=[*marks, *match.left])


def _end_of_unit(items: Items, start: int) -> int:
    end = start + 1
    while end < len(items) and items[end].text in SCRIPTS:
        end += 1
    return end


def _cuts(written: Unit, wanted: Unit) -> Iterator[tuple[Unit, list[Item]]]:
    """The part of the last unit that may be the pattern's, and the scripts that act on the whole."""
    if hole_number(wanted.base):
        yield written, []
        return
    own: list[Item] = []
    for script in written.scripts:
        if script.text == "'" or (holds(wanted.scripts, [script.text]) and not holds(own, [script.text])):
            own.append(script)
    left = [script for script in written.scripts if script not in own]
    if wanted.base.text in (r"\lVert", r"\langle") and holds(left, "_"):  # another norm, and no entry of this one
        return
    yield Unit(written.base, tuple(own)), left
    for script in own:
        if script.text == "^" and len(script.inside) > 1 and show(script.inside[-1:]) in TRANSPOSES:  # V^{\pi\top}
            first, second = (replace(script, arguments=(part,)) for part in (script.inside[:-1], script.inside[-1:]))
            yield Unit(written.base, tuple(first if each is script else each for each in own)), [second, *left]


def _fill(number: int, items: Items, filling: Filling) -> bool:
    if number in filling.times and items:
        filling.positions.append(([Item(f"#{number}", items[0].location)], items))
        return True
    return bool(items) and show(filling.setdefault(number, items)) == show(items)


def _unit(wanted: Unit, written: Unit, filling: Filling) -> bool:
    scripts = list(written.scripts)
    for own in wanted.scripts:
        script = next((each for each in reversed(scripts) if each.text == own.text), None)
        if script is None or not _script(own.inside, script.inside, filling):
            return False
        scripts.remove(script)
    if number := hole_number(wanted.base):
        items = [*written.before, written.base, *scripts]
        return items[0].text not in INFIXES - {r"\cdot"} and _fill(number, items, filling)
    own, other = wanted.base, written.base
    if scripts or own.text != other.text or len(own.arguments) != len(other.arguments):
        return False
    if own.text in _OF_WORDS:
        return str(own) == str(other)
    return all(_run(*pair, filling) for pair in zip(own.arguments, other.arguments, strict=True))


def _script(wanted: Items, written: Items, filling: Filling) -> bool:
    """p_{ij} and p_{i,j} are one."""
    holes = [item for item in wanted if item.text != ","]
    if len(holes) > 1 and all(map(hole_number, holes)) and holds(wanted, ",") != holds(written, ","):
        comma = Item(",", holes[0].location)
        wanted = holes if holds(wanted, ",") else [each for hole in holes for each in (comma, hole)][1:]
    return _run(wanted, written, filling)


def _run(wanted: Items, written: Items, filling: Filling) -> bool:
    signs = [[item.text for item in items if item.text in _SEPARATORS] for items in (wanted, written)]
    pairs = zip(split(wanted, *_SEPARATORS), split(written, *_SEPARATORS), strict=False)
    return signs[0] == signs[1] and all(_segment(own, other, filling) for own, other in pairs)


def _segment(wanted: Items, written: Items, filling: Filling) -> bool:
    """A hole that is alone between its separators takes all that is there. Any other takes a unit, and its bracket."""
    if len(wanted) == 1 and (number := hole_number(wanted[0])):
        return _fill(number, written, filling)
    if _is_a_position(wanted, filling.times):
        filling.positions.append((wanted, written))
        return bool(written)
    own, others = units(wanted), units(written)
    for position, unit in enumerate(own):
        if not others:
            return False
        first = others.pop(0)
        number = None if unit.scripts else hole_number(unit.base)
        if number and _opens_bracket(others) and not _opens_bracket(own[position + 1 :]):
            if not _fill(number, first.items + others.pop(0).items, filling):
                return False
        elif not _unit(unit, first, filling):
            return False
    return not others


def _is_a_position(items: Items, times: Collection[int]) -> bool:
    """Such as t + 1, t + n or 2k."""
    if not times or not any(hole_number(item) in times for item in items):
        return False
    for term in filter(None, split(items, "+", "-")):
        rest = term[1:] if term[0].is_number else term
        if rest and not as_name(rest) and not (len(rest) == 1 and hole_number(rest[0]) in times):
            return False
    return True


def _opens_bracket(following: Sequence[Unit]) -> bool:
    return bool(following) and following[0].base.text == "("
