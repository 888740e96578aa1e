"""Cutting a formula into chains of relations."""

from collections.abc import Container
from itertools import pairwise
from typing import NamedTuple

from etd_sym.tex.parser.items import Item, Items, holds, quote, split, texts, without_marks
from etd_sym.tex.parser.limits import MAX_LINES
from etd_sym.tex.parser.remarks import read_line
from etd_sym.tex.parser.vocabulary import GAPS, INFIXES, LINE_BREAK, RELATIONS

_SEPARATORS = (",", r"\Rightarrow")


class Chain(NamedTuple):
    """There is one more side than there are signs."""

    sides: list[list[Item]]
    signs: list[Item]


class Formula(NamedTuple):
    chains: list[Chain]
    quantifiers: list[list[Item]]
    implications: list[Item]


def cut(items: Items, letters: Container[str]) -> Formula:
    if texts(items).count(LINE_BREAK) >= MAX_LINES:
        raise items[0].failure(f"the formula has more than {MAX_LINES} lines; split it")
    lines = [read_line(line, letters) for line in split(items, LINE_BREAK)]
    joined = _join_lines([line.items for line in lines if without_marks(line.items)])
    runs = [run for run in split(joined, *_SEPARATORS) if without_marks(run)]
    return Formula(
        chains=[_chain(run) for run in runs],
        quantifiers=[quantifier for line in lines for quantifier in line.quantifiers],
        implications=[item for item in joined if item.text == r"\Rightarrow"],
    )


def _join_lines(lines: list[list[Item]]) -> list[Item]:
    """One run of items, with a comma wherever a line starts a new chain."""
    joined: list[Item] = []
    opening_line: Items = []
    for previous, line in pairwise([[], *lines]):
        first = without_marks(line)[0]
        if first.text in RELATIONS:
            _check_one_chain_above(previous, first)
        if texts(joined[-1:]) == [","] and (first.text in RELATIONS or first.text == "+"):
            joined.pop()
        chain = split(joined, *_SEPARATORS)[-1]
        if not chain:
            opening_line = line
        elif _starts_a_chain(line, chain, opening_line):
            joined.append(Item(",", first.location))
            opening_line = line
        joined += line[line.index(first) :]
    return joined


def _check_one_chain_above(previous: Items, sign: Item) -> None:
    """Under `a &= b, \\quad c = d`, the sign of `&= e` is aligned with one chain and follows the other."""
    runs = [run for run in split(previous, *_SEPARATORS) if holds(run, RELATIONS)]
    if any(holds(run, "&") for run in runs[:-1]):
        raise sign.failure(
            "this line has two readings: the line before has several chains, and it may go on from any of them. "
            "Repeat its left side"
        )


def _starts_a_chain(line: Items, chain: Items, opening_line: Items) -> bool:
    """Tells `a &= b \\\\ c &= d` from one long side that is broken over two lines."""
    first = without_marks(line)[0]
    if chain[-1].text in INFIXES or first.text in INFIXES - {"-"} or not holds(chain, RELATIONS):
        return False
    has_relation = holds(split(line, *_SEPARATORS)[0], RELATIONS)
    is_indented = line[0].text in GAPS
    chains_are_indented = opening_line[0].text in GAPS and holds(opening_line, RELATIONS)
    if first.text == "-":
        if not has_relation or (is_indented and not chains_are_indented):
            return False
        if not is_indented and holds(line, "&"):
            return True
    elif has_relation and (chains_are_indented or not is_indented):
        return True
    raise first.failure(
        "this line has two readings: it may go on from the line before, or start a new chain. "
        "End that line with a comma, or with the sign that joins the two, such as \\cdot"
    )


def _chain(run: Items) -> Chain:
    sides = split(run, *RELATIONS)
    for side in sides[1:-1]:
        _check_one_side(side)
    return Chain([without_marks(side) for side in sides], [item for item in run if item.text in RELATIONS])


def _check_one_side(side: Items) -> None:
    """In `a = b \\qquad c = d`, the middle is hardly the product b c."""
    previous: Item | None = None
    after_gap = False
    for item in side:
        if item.text in GAPS:
            after_gap = True
            continue
        if after_gap and previous and previous.text not in INFIXES and item.text not in INFIXES - {"-"}:
            raise item.failure(
                f"the space before {quote([item])} has two readings; put a comma there to start a new chain, "
                "or remove the space"
            )
        previous, after_gap = item, False
