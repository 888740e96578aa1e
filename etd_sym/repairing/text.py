"""A formula as text to be edited: its runs of items, their terms and factors, and its spelling.

Edits are made in the author's own text and not in its term, since the term of an expectation over a run or of a series
with dots no longer looks like what was written. The reader then says what an edited text means, if anything.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

from etd_sym.terms import Location
from etd_sym.tex.names import as_name, can_start_name
from etd_sym.tex.parser.items import MATRIX, Item, Items, join, show, split
from etd_sym.tex.parser.vocabulary import (
    BINDERS,
    BRACKETS,
    FUNCTIONS_OF_A_PRODUCT,
    INFIXES,
    MARKS,
    PRODUCT_SIGNS,
    RELATIONS,
    SCRIPTS,
)
from etd_sym.tex.patterns import units
from etd_sym.tex.printing import enclosed, portable

PLUS_MINUS = ("+", "-")
BARS = {r"\lVert": r"\|", r"\lvert": "|"}
HOLDERS = (*BRACKETS, *SCRIPTS, r"\frac", r"\sqrt", MATRIX)  # the items whose arguments are formulas

_SEPARATORS = (INFIXES | MARKS) - PRODUCT_SIGNS - {*PLUS_MINUS}
_PREFIXES = FUNCTIONS_OF_A_PRODUCT | {r"\nabla", r"\partial"}
_NOWHERE = Location("<suggestion>", 1, 1)


class Formula(NamedTuple):
    left: Items
    sign: str
    right: Items

    def __str__(self) -> str:
        return f"{spell(self.left)} {self.sign} {spell(self.right)}"


def spell(items: Items) -> str:
    """LaTeX that needs only amsmath and amssymb, spaced as the author spaced it."""
    return portable(_spell(items))


def _spell(items: Items) -> str:
    pieces = []
    for at, item in enumerate(items):
        before = items[at - 1].text if at else ""
        is_set_off = item.text in INFIXES - {",", ";", "/"} or (before in INFIXES - {"/"} and (at > 1 or before != "-"))
        is_spaced = (item.spaced or item.space > 0) and item.text not in (*SCRIPTS, ",", ";") and before != "-"
        pieces += [" " * bool(at and (is_set_off or is_spaced)), _spell_one(item)]
    return join(pieces)


def _spell_one(item: Item) -> str:
    if item.text in BARS:
        return enclosed(BARS[item.text], _spell(item.inside), BARS[item.text])
    if item.text in BRACKETS and item.text != "{" and item.arguments:
        return enclosed(item.text + " " * item.text[1:].isalpha(), _spell(item.inside), BRACKETS[item.text])
    if item.text in (r"\frac", r"\sqrt"):
        return item.text + "".join(f"{{{_spell(argument)}}}" for argument in item.arguments)
    if item.text in ("^", "_") and len(item.inside) > 1:
        is_a_sum = all(each.text in PLUS_MINUS or each.text not in INFIXES - {"=", ","} for each in item.inside)
        return f"{item.text}{{{join(map(str, item.inside)) if is_a_sum else show(item.inside)}}}"
    return str(item)


def raw(text: str, spaced: bool = True) -> Item:
    """Text to be put among items. It is read only when the whole formula is read again."""
    return Item(text, _NOWHERE, spaced)


@dataclass(frozen=True)
class Run:
    """The items of one side, or those inside a bracket, a fraction or a script."""

    items: Items
    side: str  # "left" or "right"
    rebuild: Callable[[Items], Formula]  # gives the whole formula with other items here
    owner: Item | None = None
    script_of: Item | None = None  # the letter or sign whose script this is, or lies in
    bound: tuple[str, ...] = ()  # the names that the sums round it bind

    def spliced(self, span: range, *new: Item) -> Formula:
        after = list(self.items[span.stop :])
        if new:
            new = (replace(new[0], spaced=span.start < len(self.items) and self.items[span.start].spaced), *new[1:])
        if after and not span and new:  # what is put in must not run into its neighbours
            new, after[0] = (replace(new[0], spaced=True), *new[1:]), replace(after[0], spaced=True)
        return self.rebuild([*self.items[: span.start], *new, *after])

    def text(self, span: range) -> str:
        return spell(self.items[span.start : span.stop])

    @property
    def names_a_norm(self) -> bool:
        """Whether it is the order or the weight of one."""
        is_a_subscript = self.owner is not None and self.owner.text == "_"
        return is_a_subscript and self.script_of is not None and self.script_of.text in (r"\lVert", r"\langle")

    @cached_property
    def sums(self) -> list[range]:
        """What stands between commas, bars and relation signs."""
        return self._between(range(len(self.items)), _SEPARATORS)

    def terms(self, whole: range) -> list[range]:
        """Without their signs."""
        return self._between(whole, PLUS_MINUS)

    @cached_property
    def all_terms(self) -> list[range]:
        return [term for whole in self.sums for term in self.terms(whole)]

    def units(self, term: range) -> list[range]:
        """Each letter, number, bracket or sign, with its scripts."""
        starts = [at for at in term if at == term.start or self.items[at].text not in SCRIPTS]
        return [range(start, stop) for start, stop in pairwise([*starts, term.stop])]

    def factors(self, term: range, is_a_number: Callable[[Items], bool]) -> list[range]:
        """As `units`, without signs, and with a name that is no number joined to the bracket of its arguments."""
        found: list[range] = []
        for unit in self.units(term):
            first = self.items[unit.start]
            before = self.items[found[-1].start : found[-1].stop] if found and found[-1].stop == unit.start else []
            last = units(before)[-1].items if before else []
            is_applied = bool(last) and first.text in ("(", "[") and not is_a_number(last)
            is_applied = is_applied and (can_start_name(last[0]) or _lists_indices(first))
            if is_applied or (last and last[0].text in _PREFIXES):
                found[-1] = range(found[-1].start, unit.stop)
            elif first.text not in BINDERS | PRODUCT_SIGNS:
                found.append(unit)
        return found

    def bound_at(self, position: int) -> tuple[str, ...]:
        term = next((each for each in self.all_terms if position in each), range(0))
        found = list(self.bound)
        for unit in units(self.items[term.start : max(term.start, position)]):
            for script in (each for each in unit.scripts if each.text == "_" and unit.base.text in BINDERS):
                heads = (split(part, *RELATIONS, r"\in")[0] for part in split(script.inside, ","))
                found += [show(head) for head in heads if as_name(head)]
        return tuple(dict.fromkeys(found))

    def _between(self, span: range, signs: tuple[str, ...] | frozenset[str]) -> list[range]:
        cuts = [span.start - 1, *(at for at in span if self.items[at].text in signs), span.stop]
        return [range(start + 1, stop) for start, stop in pairwise(cuts) if stop > start + 1]


def _lists_indices(bracket: Item) -> bool:
    """As the second bracket of (P v)(s) does."""
    return not bracket.spaced and all(as_name(part) for part in split(bracket.inside, ",", r"\mid"))


def runs_of(formula: Formula) -> list[Run]:
    """Those of the right side come first, since that is where a bound or a result stands."""
    right = Run(formula.right, "right", lambda items: formula._replace(right=items))
    left = Run(formula.left, "left", lambda items: formula._replace(left=items))
    return [*_within(right), *_within(left)]


def _within(run: Run) -> Iterator[Run]:
    yield run
    base = None
    for at, item in enumerate(run.items):
        base = base if item.text in SCRIPTS else item
        if item.text in HOLDERS:
            for number, argument in enumerate(item.arguments):
                rebuild = partial(_with_argument, run, at, number)
                script_of = base if item.text in SCRIPTS else run.script_of
                yield from _within(Run(argument, run.side, rebuild, item, script_of, run.bound_at(at)))


def _with_argument(run: Run, at: int, number: int, argument: Items) -> Formula:
    item = run.items[at]
    changed = replace(item, arguments=(*item.arguments[:number], argument, *item.arguments[number + 1 :]))
    return run.rebuild([*run.items[:at], changed, *run.items[at + 1 :]])
