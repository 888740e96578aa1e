"""Sums over a counter, which stands in exponents: series, and finite sums that are written out."""

from __future__ import annotations

from functools import reduce
from itertools import takewhile
from typing import TYPE_CHECKING

from etd_sym.terms import Add, Term
from etd_sym.tex.names import Name, as_name, require_name
from etd_sym.tex.parser.building import Part
from etd_sym.tex.parser.environment import Counter, Environment
from etd_sym.tex.parser.geometric import CountedPower, series_of
from etd_sym.tex.parser.items import Cursor, Item, Items, mentions, quote, show, split, texts, whole_number
from etd_sym.tex.parser.limits import MAX_EXPONENT, MAX_SUMMANDS, MAX_SUMMANDS_IN_ALL

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser

_INFINITIES = ([r"\infty"], ["+", r"\infty"])


def is_counted(lower: Item, upper: Item | None, cursor: Cursor) -> bool:
    """Whether a sum runs over a counter. \\sum_{s=1}^3 runs over three states, unless s is in an exponent."""
    if upper is None:
        is_bounded = any(len(split(lower.inside, sign)) == 2 for sign in (r"\ge", ">"))
        return is_bounded and lower.inside[-1].is_number and ":" not in texts(lower.inside)
    written, *start = split(lower.inside, "=")
    name = as_name(written)
    if name is None or len(start) != 1:
        return False
    if show(start[0]) != "1" or texts(upper.inside) in _INFINITIES:
        return True
    summand = list(takewhile(lambda item: item.text not in ("+", "-"), cursor.items[cursor.position + 1 :]))
    return _is_in_an_exponent(name, [cursor.current, *summand])


def _is_in_an_exponent(name: Name, items: Items) -> bool:
    return any(
        mentions(argument, name.letter) if item.text == "^" else _is_in_an_exponent(name, argument)
        for item in items
        for argument in item.arguments
    )


def read(parser: Parser, head: Item, lower: Item, upper: Item | None, cursor: Cursor) -> Term:
    written, *bounds = split(lower.inside, "=", r"\ge", ">")
    name = require_name(written, lower)
    start = _bound(parser.environment, bounds[-1], head) + (">" in texts(lower.inside))
    if len(bounds) > 1 or len(written) > 1:
        raise head.failure(f"{quote([head, lower])} is not supported: a counter is one letter, as in \\sum_{{t=0}}")
    if upper is not None and texts(upper.inside) not in _INFINITIES:
        return _written_out(
            parser, head, name, range(start, _bound(parser.environment, upper.inside, head) + 1), cursor
        )
    with parser.binding(name, Counter(str(name), bound=True)):
        summand = parser.reach_of(head, [name], cursor).term
    return series_of(summand, str(name), start, head, parser.sizes)


def _bound(environment: Environment, items: Items, head: Item) -> int:
    linear = _linear(environment, items)
    if linear is None or linear[0]:
        raise head.failure(
            f"a sum with the symbolic bound {quote(items)} is not supported; "
            "a counter runs from a whole number to a whole number or to \\infty"
        )
    if abs(linear[1]) > MAX_EXPONENT:
        raise head.failure(f"the bound {quote(items)} is beyond the limit of {MAX_EXPONENT}")
    return linear[1]


def _written_out(parser: Parser, head: Item, name: Name, values: range, cursor: Cursor) -> Term:
    if not values:
        raise head.failure("this sum has no terms, as its upper bound is below its lower one")
    parser.summands += len(values)
    if len(values) > MAX_SUMMANDS or parser.summands > MAX_SUMMANDS_IN_ALL:
        raise head.failure(
            f"a finite sum may have at most {MAX_SUMMANDS} terms, and those of a formula {MAX_SUMMANDS_IN_ALL} in all"
        )
    position, summands = cursor.position, []
    for value in values:
        cursor.position = position
        with parser.binding(name, Counter(str(name), bound=True, value=value)):
            summands.append(parser.reach_of(head, [name], cursor).term)
    return reduce(Add, summands)


def power(parser: Parser, base: Part, script: Item) -> Term:
    """For an exponent that holds a counter."""
    linear = _linear(parser.environment, script.inside)
    if linear is None or len(linear[0]) > 1:
        raise script.failure(
            f"the exponent {quote(script.inside)} is not supported: in a geometric series it is like t, t - 1 or 2t"
        )
    slopes, offset = linear
    if max(map(abs, [offset, *slopes.values()])) > MAX_EXPONENT:
        raise script.failure(f"the exponent {quote(script.inside)} is beyond the limit of {MAX_EXPONENT}")
    if not slopes:
        return parser.build.power(base, offset)
    ((counter, slope),) = slopes.items()
    inverse = parser.build.power(base, -1)  # which also checks that the base is square
    if slope < 0:
        return CountedPower(inverse, counter, -slope, -offset)
    return CountedPower(base.term, counter, slope, offset)


def _linear(environment: Environment, items: Items) -> tuple[dict[str, int], int] | None:
    """The multiple of each series' counter and the constant in a sum such as 2t - 1, if the items are one."""
    signs = [1, *(-1 if text == "-" else 1 for text in texts(items) if text in ("+", "-"))]
    parts = list(zip(signs, split(items, "+", "-"), strict=True))
    slopes: dict[str, int] = {}
    constant = 0
    for sign, part in parts[1:] if len(parts) > 1 and not parts[0][1] else parts:
        counter = environment.meaning_of(part[-1:])
        if not isinstance(counter, Counter):
            counter, multiple = None, whole_number(part)
        else:
            multiple = whole_number(part[:-2] if texts(part[-2:-1]) == [r"\cdot"] else part[:-1]) if part[1:] else 1
        if multiple is None:
            return None
        if counter is None:
            constant += sign * multiple
        elif counter.value is None:
            slopes[counter.name] = slopes.get(counter.name, 0) + sign * multiple
        else:
            constant += sign * multiple * counter.value
    return {name: slope for name, slope in slopes.items() if slope}, constant
