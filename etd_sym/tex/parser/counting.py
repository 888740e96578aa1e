"""Sums and products over time. Between two numbers they are written out, and an infinite sum is a geometric series."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from etd_sym.terms import Accumulate, Add, Multiply, Term
from etd_sym.tex.linear import Linear
from etd_sym.tex.names import Name, as_name, require_name
from etd_sym.tex.parser import doubts, positions, restrictions
from etd_sym.tex.parser.building import Part
from etd_sym.tex.parser.environment import Counter, Environment
from etd_sym.tex.parser.geometric import series_of
from etd_sym.tex.parser.items import Cursor, Item, Items, holds, mentions, quote, show, split, texts
from etd_sym.tex.parser.limits import MAX_SUMMANDS, MAX_SUMMANDS_IN_ALL
from etd_sym.tex.patterns import names_shown, units
from etd_sym.tex.runs.nodes import FOREVER, speaks_of_a_run

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser

_INFINITIES = ([r"\infty"], ["+", r"\infty"])
_A_FACTOR = "all that a `\\prod` takes, up to the next + or - or the end of a bracket round it,"
_WHOLE_NUMBERS = (r"\mathbb{N}", r"\mathbb{Z}")
_UPWARD, _DOWNWARD = ("<", r"\le"), (">", r"\ge")


class _Span(NamedTuple):
    """With no first value it starts `skipped` after the time before it, and with no last one it has no end."""

    name: Name
    first: Linear | None
    last: Linear | None
    skipped: int = 0


def is_counted(lower: Item, upper: Item | None, cursor: Cursor, environment: Environment) -> bool:
    """Whether a sum runs over time. \\sum_{s=1}^3 runs over three states, unless s is in an exponent."""
    if upper is None:
        parts = split(lower.inside, *_UPWARD, *_DOWNWARD, "=", r"\in")
        if len(parts) < 2 or holds(lower.inside, ":"):
            return False
        bounds = [*parts[0], *parts[-1]] if len(parts) > 2 else parts[-1]
        is_from_one = len(parts) == 3 and texts(parts[0]) == ["1"] and not holds(lower.inside, "<")
        is_ordered = holds(lower.inside, (*_UPWARD, *_DOWNWARD)) and not is_from_one
        has_a_number = any(item.is_number for item in (*lower.inside[:1], *lower.inside[-1:]))
        is_endless = holds(lower.inside, [r"\in"]) and show(parts[-1]).startswith(_WHOLE_NUMBERS)
        return environment.shows_a_time(bounds) or (is_ordered and has_a_number) or is_endless
    written, *start = split(lower.inside, "=")
    names = [name for name in map(as_name, split(written, ",")) if name]
    if not names or len(start) != 1:
        return environment.shows_a_time(upper.inside)
    if show(start[0]) != "1" or texts(upper.inside) in _INFINITIES or environment.shows_a_time(upper.inside):
        return True
    summand = list(takewhile(lambda item: item.text not in ("+", "-"), cursor.items[cursor.position + 1 :]))
    return any(_is_in_an_exponent(name, [cursor.current, *summand]) for name in names)


def _is_in_an_exponent(name: Name, items: Items) -> bool:
    return any(
        mentions(argument, name.letter) if item.text == "^" else _is_in_an_exponent(name, argument)
        for item in items
        for argument in item.arguments
    )


def read(parser: Parser, head: Item, lower: Item, upper: Item | None, cursor: Cursor) -> Term:
    spans = _spans(parser, head, lower, upper)
    if len({span.name for span in spans}) < len(spans):
        raise lower.failure(f"{quote(lower.inside)} names a time twice")
    start = cursor.position
    term = _nested(parser, head, spans, Linear(), cursor)
    if upper is None:
        _check_which_time_runs(parser, lower, spans[0].name, cursor.since(start))
    elif any(span.name in names_shown(upper.inside) and not holds(upper.inside, "=") for span in spans):
        parser.environment.warn(
            upper, f"in the bound {quote(upper.inside)}, the time has its outer meaning; rename one"
        )
    return term


def _check_which_time_runs(parser: Parser, lower: Item, name: Name, body: Items) -> None:
    """\\sum_{i < j \\le t} x_i x_j may run over pairs, and \\sum_{t > i} x_i over i."""
    environment, parts = parser.environment, split(lower.inside, *_UPWARD, *_DOWNWARD)
    other = as_name(parts[-1] if len(parts) == 2 else parts[0])
    if len(parts) < 2 or other is None or other == name or not environment.moves(other):
        return
    if len(parts) == 2:
        is_doubtful = other in names_shown(body) and name not in names_shown(body)
    else:
        outside = [item for item in parser.side if item is not lower and item not in body]
        is_shown = str(other) in environment.varying or other in names_shown(outside)
        is_doubtful = holds(lower.inside, _UPWARD) and _is_a_subscript(other, body) and not is_shown
    if is_doubtful:
        raise lower.failure(f"{quote(lower.inside)} has two readings: `{other}` may run too; give each time its bounds")


def _is_a_subscript(name: Name, items: Items) -> bool:
    return any(
        (item.text == "_" and as_name(argument) == name) or _is_a_subscript(name, argument)
        for item in items
        for argument in item.arguments
    )


def _spans(parser: Parser, head: Item, lower: Item, upper: Item | None) -> list[_Span]:
    def bound(items: Items) -> Linear:
        if parser.environment.size_named(items):
            raise head.failure(f"the bound {quote(items)} is a size, and no time; declare a bound as a `natural`")
        for unit in (
            unit
            for unit in units(items)
            if (name := as_name(unit.items)) and name.letter not in parser.environment.letters
        ):
            raise unit.base.failure(
                f"{quote(unit.items)} is not declared; for a bound, add `% etd: let {show(unit.items)} : natural`"
            )
        return positions.read(parser, items, head, "bound")

    def end(items: Items, is_strict: bool = False) -> Linear | None:
        return None if texts(items) in _INFINITIES else bound(items) - is_strict

    signs = [item.text for item in lower.inside if item.text in (*_UPWARD, *_DOWNWARD, "=", r"\in")]
    parts = split(lower.inside, *signs)
    names = [as_name(each) for each in split(parts[0], ",")]
    if upper is not None and signs in (["="], [r"\ge"]) and all(names) and not holds(parts[1], ","):
        *repeated, last = split(upper.inside, "=")  # as in \sum_{t=0}^{t=H}
        if [show(each) for each in repeated] in ([], [show(parts[0])]):
            return [_Span(name, bound(parts[1]), end(last)) for name in names if name]
    elif upper is None and signs in (["="], [r"\in"]) and all(names):
        first, final = restrictions.ends_of(parser, parts[1], head)
        return [_Span(name, first, final) for name in names if name]
    elif upper is None and len(signs) == 1 and all(names):
        if signs[0] in _DOWNWARD:
            return [_Span(name, bound(parts[1]) + (signs == [">"]), None) for name in names if name]
        return [_Span(name, Linear(), end(parts[1], signs == ["<"])) for name in names if name]
    elif (
        upper is None
        and len(signs) > 1
        and (len(signs) == 2 or not holds(lower.inside, ","))
        and ({*signs} <= {*_UPWARD} or {*signs} <= {*_DOWNWARD})
    ):
        parts, signs = (parts, signs) if signs[0] in _UPWARD else (parts[::-1], signs[::-1])
        steps = [int(sign in "<>") for sign in signs]
        first, final = bound(parts[0]) + steps[0], end(parts[-1], bool(steps[-1]))
        if len(signs) == 2:
            return [_Span(require_name(each, lower), first, final) for each in split(parts[1], ",")]
        return [
            _Span(require_name(each, lower), None if at else first, final, steps[at])
            for at, each in enumerate(parts[1:-1])
        ]
    raise head.failure(
        f"{quote([head, lower, *filter(None, [upper])])} is not supported: "
        f"a time runs between two bounds, as in {head.text}_{{t=0}}^{{H-1}}"
    )


def _seems_to_descend(first: Linear, last: Linear) -> bool:
    """As from t to 1, or from 3 to 1."""
    if last.slopes or any(slope < 0 for slope in first.slopes.values()):
        return False
    return last.constant <= 1 if first.slopes else last.constant < first.constant - 1


def _nested(parser: Parser, head: Item, spans: Sequence[_Span], before: Linear, cursor: Cursor) -> Term:
    (name, first, last, skipped), *inner = spans
    first, start, is_a_sum = first or before + skipped, cursor.position, head.text == r"\sum"
    parts: list[Part] = []
    if last and _seems_to_descend(first, last):
        parser.environment.warn(
            head, f"`{name}` counts upward, so this `{head.text}` is empty where it starts above {last.constant}"
        )

    def body(value: Linear) -> Term:
        cursor.position = start
        if inner:
            cursor.unbound[str(name)] = head
            return _nested(parser, head, inner, value, cursor)
        part = parser.reach_of(head, [name], cursor)
        parts.append(part)
        return part.term if is_a_sum else parser.build.scalar(part, _A_FACTOR)

    if last and not first.slopes and not last.slopes and 0 <= last.constant - first.constant < MAX_SUMMANDS:
        parser.summands += last.constant - first.constant + 1
        if parser.summands > MAX_SUMMANDS_IN_ALL:
            raise head.failure(
                f"the sums of a formula that are written out may have {MAX_SUMMANDS_IN_ALL} terms in all"
            )
        terms = []
        for value in range(first.constant, last.constant + 1):
            with parser.binding(name, Counter(str(name), bound=True, value=value)):
                terms.append(body(Linear(value)))
        if not is_a_sum and parts[1:]:
            doubts.check_last_factor(head, name, parts, parser.environment)
        return reduce(Add if is_a_sum else Multiply, terms)
    if last is None and not is_a_sum:
        raise head.failure("infinite products are not supported")
    with parser.counting(name, first, last, head) as variable:
        term = body(Linear.of(variable))
        if not is_a_sum and parts:
            doubts.check_last_factor(head, name, parts, parser.environment)
        if last is None and speaks_of_a_run(term):
            return Accumulate("sum", variable, first.term, FOREVER, term)
        if last is None:
            return series_of(parser, term, variable, first, head)
    return Accumulate("sum" if is_a_sum else "product", variable, first.term, last.term, term)
