"""What restricts a time: `h < H`, `k = 1, 2, \\ldots` or `h \\in \\{0, \\dots, H-1\\}`."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from etd_sym.terms import Relation, Symbol
from etd_sym.tex.linear import Linear, follows, linear_form
from etd_sym.tex.parser import positions
from etd_sym.tex.parser.items import Item, Items, holds, quote, show, split, texts
from etd_sym.tex.parser.vocabulary import RELATIONS, SIGNS
from etd_sym.tex.tokens import ReadFailure

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser

_NATURALS = (r"\mathbb{N}", r"\mathbf{N}")
_STARTS = {
    **{letter + mark: 0 for letter in _NATURALS for mark in ("_0", "^0", r"\cup\{0\}")},
    **{letter + mark: 1 for letter in _NATURALS for mark in ("_+", "^+", "^*", "_1")},
    **{
        letter + mark: start
        for letter in (*_NATURALS, r"\mathbb{Z}")
        for mark, start in ((r"_{\ge0}", 0), (r"_{\ge1}", 1), ("_{>0}", 1))
    },
}


def read(parser: Parser, items: Items) -> list[Relation] | None:
    """None unless the items are a membership of a time, or relations between linear forms."""
    environment = parser.environment
    subject, *domains = split(items, r"\in")
    if len(domains) == 1 and isinstance(time := environment.meaning_of(subject), Symbol) and time.kind.whole:
        if show(domains[0]) in _NATURALS:
            environment.warn(items[0], f"{quote(domains[0])} is read as starting from 0")
            return []
        if _is_settled(parser, time, domains[0]):
            return []
        first, last = ends_of(parser, domains[0], items[0])
        return [Relation(time, ">=", first.term), *([Relation(time, "<=", last.term)] if last else [])]
    sides, signs = split(items, *RELATIONS), [item.text for item in items if item.text in RELATIONS]
    if not signs or not {*signs} <= SIGNS.keys() or not environment.shows_a_time(items):
        return None
    if signs[-1] == "<" and texts(sides[-1]) == [r"\infty"] and signs[1:]:
        sides, signs = sides[:-1], signs[:-1]
    try:
        with parser.attempt():
            forms = [linear_form(parser.expression(side, items[0]).term) for side in sides]
    except ReadFailure:
        return None
    terms = [form.term for form in forms if form]
    if len(terms) < len(forms):
        return None
    if r"\ne" in signs:
        raise items[0].failure(f"{quote(items)} is not supported: a time is restricted by linear inequalities")
    return [Relation(left, SIGNS[sign], right) for sign, (left, right) in zip(signs, pairwise(terms), strict=True)]


def _is_settled(parser: Parser, time: Symbol, domain: Items) -> bool:
    """Whether the directive has restricted the time to one of the two meanings of [H]."""
    if texts(domain) != ["["] or holds(domain[0].inside, ",") or not domain[0].inside:
        return False
    count, own = positions.read(parser, domain[0].inside, domain[0], "bound"), Linear.of(time)
    facts = parser.environment.facts
    return any(follows(own - first, facts) and follows(count + first - 1 - own, facts) for first in (0, 1))


def ends_of(parser: Parser, domain: Items, owner: Item) -> tuple[Linear, Linear | None]:
    """The least and the greatest member of a run of whole numbers."""
    if (start := _STARTS.get(show(domain).replace(" ", ""))) is not None:
        return Linear(start), None
    parts = split(domain[0].inside if texts(domain) == [r"\{"] else domain, ",")
    dots = next((at for at, part in enumerate(parts) if texts(part) == [r"\dots"]), 0)
    if not dots or len(parts) > dots + 2 or not all(parts):
        is_doubtful = show(domain) in (*_NATURALS, r"\mathbb{Z}_+", r"\mathbb{Z}^+") or (
            texts(domain) == ["["] and len(split(domain[0].inside, ",")) == 1
        )
        why = ", as it may start from 0 or from 1" if is_doubtful else ""
        raise owner.failure(
            f"{quote(domain)} is not read as a range of times{why}; give its ends, as in `for 1 \\le h \\le H`"
        )
    firsts = [positions.read(parser, part, owner, "bound") for part in parts[:dots]]
    is_open = len(parts) == dots + 1 or texts(parts[-1]) == [r"\infty"]
    last = None if is_open else positions.read(parser, parts[-1], owner, "bound")
    if dots == 1 and firsts[0].slopes and last and not last.slopes and last.constant > 1:
        raise owner.failure(f"{quote(domain)} has two readings: it may count up or down; write its ends with \\le")
    steps = [later - earlier for earlier, later in pairwise(firsts)] or [Linear(_direction(firsts[0], last))]
    if all(step == Linear(1) for step in steps):
        return firsts[0], last
    if last and all(step == Linear(-1) for step in steps):
        return last, firsts[0]
    raise owner.failure(f"{quote(domain)} is not supported: a time goes up or down by 1; write its ends with \\le")


def _direction(first: Linear, last: Linear | None) -> int:
    """H, ..., 1 counts down."""
    if last is None or last.slopes:
        return 1
    return -1 if first.slopes or first.constant > last.constant else 1
