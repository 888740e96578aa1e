"""Cutting a formula into chains of relations."""

from collections.abc import Container, Sequence
from itertools import pairwise
from typing import NamedTuple

from etd_sym.tex.parser.items import (
    Aside,
    Item,
    Items,
    closed_up,
    ends_an_operand,
    holds,
    split,
    texts,
    wide_space_before,
    without_marks,
)
from etd_sym.tex.parser.limits import MAX_LINES
from etd_sym.tex.parser.nesting import nest
from etd_sym.tex.parser.remarks import Rows
from etd_sym.tex.parser.vocabulary import (
    AND,
    ARROW,
    GAP,
    GAPS,
    HENCE,
    INFIXES,
    LINE_BREAK,
    LOGIC,
    REFUSED,
    RELATIONS,
    SCRIPTS,
    SEPARATORS,
)
from etd_sym.tex.tokens import Token

# What two signs say together, where the terms between them are left out.
_ORDERS = [("=", r"\le", "<"), ("=", r"\ge", ">"), ("=", r"\preceq", r"\prec"), ("=", r"\succeq", r"\succ")]


class Chain(NamedTuple):
    """There is one more side than there are signs. `opener` is the comma or arrow before it, if any."""

    sides: list[list[Item]]
    signs: list[Item]
    opener: Item | None = None
    is_set_off: bool = True  # by a wide space or a new row
    opens_row: bool = True


class Formula(NamedTuple):
    chains: list[Chain]
    asides: list[Aside]
    supposition: Item | None

    @property
    def implications(self) -> list[Item]:
        return [chain.opener for chain in self.chains[1:] if chain.opener and chain.opener.text in (ARROW, HENCE)]


def cut(tokens: Sequence[Token], letters: Container[str], has_premises: bool = False) -> Formula:
    rows = Rows(letters, has_premises)
    items = nest(tokens, rows.asides)
    if texts(items).count(LINE_BREAK) >= MAX_LINES:
        raise items[0].failure(f"the formula has more than {MAX_LINES} lines; split it")
    lines: list[list[Item]] = []
    consequence: list[Item] = []
    for row in split(items, LINE_BREAK):
        if lines and texts(without_marks(row)) == [","]:  # a sentence between two rows ends the first
            lines[-1] += without_marks(row) * (lines[-1][-1].text not in SEPARATORS)
        elif without_marks(line := rows.mathematics_of(row)):
            goes_on = not lines or without_marks(line)[0].text in INFIXES - {"-"}
            lines.append(line if goes_on else [*consequence, *line])
            consequence = []
        consequence += rows.consequence_in(row)
    for item in (item for line in lines for item in line if item.text in LOGIC):
        raise item.failure(f"`{item.text}`: {REFUSED.get(item.text, 'only relations can be checked, and not this')}")
    return Formula(_chains(_join_lines(lines)), rows.asides, rows.supposition)


def _join_lines(lines: list[list[Item]]) -> list[Item]:
    """One run of items, with a comma wherever a line starts a new chain."""
    joined: list[Item] = []
    opening_line: Items = []
    is_aligned = any(holds(line, "&") for line in lines)
    for previous, line in pairwise([[], *lines]):
        first = without_marks(line)[0]
        if first.text in RELATIONS:
            _check_one_chain_above(previous, first)
        if texts(joined[-1:]) == [","] and (first.text in RELATIONS or first.text == "+"):
            joined.pop()
        chain = without_marks(split(joined, *SEPARATORS)[-1])
        if not chain:
            opening_line = line
        elif _starts_a_chain(line, chain, opening_line, is_aligned):
            joined.append(Item(",", first.location))
            opening_line = line
        elif first.text == chain[-1].text and first.text in (*RELATIONS, "+", r"\cdot"):
            joined.pop()  # some typesetters repeat the sign at which they break a line
        joined += [Item(LINE_BREAK, first.location), *line[line.index(first) :]]
    return joined


def _check_one_chain_above(previous: Items, sign: Item) -> None:
    """Under `a &= b, \\quad c = d`, the sign of `&= e` is aligned with one chain and follows the other."""
    runs = [run for run in split(previous, *SEPARATORS) if holds(run, RELATIONS)]
    ends_in_a_condition = len(runs) > 1 and not holds(previous, ("&", ARROW, HENCE)) and _is_short(runs[-1])
    if ends_in_a_condition or any(holds(run, "&") for run in runs[:-1]):
        raise sign.failure(
            "this line has two readings: the line before has several chains, and it may go on from any of them. "
            "Repeat its left side"
        )


def _is_short(run: Items) -> bool:
    """Such as 0 < |x| < 1, with one thing on each side."""
    things = [item for item in without_marks(run) if item.text not in (*SCRIPTS, "-", "(")]
    return all(len(side) <= 1 for side in split(things, *RELATIONS))


def _starts_a_chain(line: Items, chain: Items, opening_line: Items, is_aligned: bool) -> bool:
    """Tells `a &= b \\\\ c &= d` from one long side that is broken over two lines."""
    first = without_marks(line)[0]
    if chain[-1].text in INFIXES or first.text in INFIXES - {"-"}:
        return False
    has_relation = holds(split(line, *SEPARATORS)[0], RELATIONS)
    is_indented = line[0].text in GAPS
    chains_are_indented = opening_line[0].text in GAPS and holds(opening_line, RELATIONS)
    if first.text == "-":
        is_pushed_in = holds(line[: line.index(first)], [GAP]) and not chains_are_indented
        if not holds(chain, RELATIONS) or is_pushed_in or (not has_relation and (is_indented or not is_aligned)):
            return False
        if not is_indented and has_relation and holds(line, "&"):
            return True
    elif not ends_an_operand(chain):
        return False
    elif holds(chain, RELATIONS) and has_relation and (chains_are_indented or not is_indented):
        return True
    raise first.failure(
        "this line has two readings: it may go on from the line before, or start a new chain. "
        "End that line with a comma, or with the sign that joins the two, such as \\cdot"
    )


def _chains(joined: Items) -> list[Chain]:
    chains: list[Chain] = []
    opener: Item | None = None
    marks: list[str] = []  # since the chain before
    separators = [item for item in joined if item.text in SEPARATORS]
    for separator, run in zip([None, *separators], split(joined, *SEPARATORS), strict=True):
        if separator and (opener is None or opener.text in (",", ";", AND) or separator.text == ARROW):
            opener = separator
        visible = without_marks(run)
        marks += texts(run[: run.index(visible[0])] if visible else run)
        if visible:
            chains.append(Chain(*_sides_and_signs(run), opener, bool(marks), LINE_BREAK in marks))
            opener, marks = None, texts(run[run.index(visible[-1]) + 1 :])
    return chains


def _sides_and_signs(run: Items) -> tuple[list[list[Item]], list[Item]]:
    written, signs = split(run, *RELATIONS), [item for item in run if item.text in RELATIONS]
    for side in written[1:-1]:
        _check_minus(side)
    sides, kept = [closed_up(written[0])], signs[:1]
    for side, sign in zip(written[1:-1], signs[1:], strict=True):
        # A reason between two signs has left its gap, and dots stand for steps of the same sort.
        is_passed_over = texts(closed_up(side)) == [r"\dots"] or (not without_marks(side) and holds(side, [GAP]))
        if is_passed_over and (both := _together(kept[-1], sign, closed_up(side))):
            kept[-1] = both
        else:
            sides.append(closed_up(side))
            kept.append(sign)
    return [*sides, closed_up(written[-1])] if signs else sides, kept


def _together(first: Item, second: Item, between: Items) -> Item | None:
    if not between:
        return first if first.text == second.text else None
    order = next((order for order in _ORDERS if first.text in order and second.text in order), None)
    return order and Item(max(first.text, second.text, key=order.index), first.location)


def _check_minus(side: Items) -> None:
    """In `a = b \\qquad -c = d`, the middle is hardly a difference."""
    for position, (mark, item) in enumerate(pairwise(side)):
        if mark.text in GAPS and item.text == "-" and ends_an_operand(side[:position]):
            raise wide_space_before(item)
