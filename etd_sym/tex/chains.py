"""From the sides of one chain to its relations. What cannot be read costs only the signs next to it."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from etd_sym.terms import (
    Attains,
    Entry,
    Expectation,
    HasValue,
    Kind,
    Limit,
    Multiply,
    Point,
    Reduce,
    Relation,
    Symbol,
    Term,
    symbols_in,
)
from etd_sym.tex.names import as_name, can_start_name
from etd_sym.tex.notation import filled
from etd_sym.tex.parser import binders, doubts, entries, expectations
from etd_sym.tex.parser.building import Part
from etd_sym.tex.parser.environment import Environment
from etd_sym.tex.parser.expressions import Parser
from etd_sym.tex.parser.items import Item, Items, ends_an_operand, quote, raise_faults, show, texts
from etd_sym.tex.parser.lines import Chain
from etd_sym.tex.parser.sizes import Sizes
from etd_sym.tex.parser.vocabulary import (
    ARGUMENTS,
    BRACKETS,
    GAP,
    GREEK,
    PLAIN_ORDERS,
    REFUSED,
    RESERVED,
    SCRIPTS,
    SIGNS,
    TRACES,
)
from etd_sym.tex.parser.wording import is_bracketed_number
from etd_sym.tex.tokens import ReadFailure

Approach = tuple[Symbol, Fraction]
"""A variable and the number that it tends to."""

_BELOW_INFINITY = {("<", r"\infty"), ("<", r"+\infty"), (">", r"-\infty")}
_ONE_SIGN = "a relation between actions, or with an arg max, has one sign; state the rest by itself"
_TURNED = {"<": ">", ">": "<"}


class ChainReading(NamedTuple):
    """One relation for each sign, or None. `last` is the last side, for a later formula to carry on from."""

    relations: list[Relation | None]
    failures: list[ReadFailure]
    last: Term | None


class _Break(Exception):
    """The chain can be read up to the side `before`, and again from the side `after`."""

    def __init__(self, failure: ReadFailure, before: int, after: int):
        self.failure, self.before, self.after = failure, before, after


def check_form(chains: Sequence[Chain], environment: Environment) -> None:
    """Faults that leave it unclear which steps a formula has, and so cost all of them."""
    for first, second in pairwise(chains):
        _check_shared_bounds(first, second)
        doubts.check_comma(first.sides[-1], second.sides[0], second.opener, environment)
    for number, chain in enumerate(chains):
        if not chain.signs:
            raise _no_relation(chain.sides[0])
        for position, side in enumerate(chain.sides):
            raise_faults([item for item in side if item.text == GAP])
            if not side and (number or position):
                sign = chain.signs[max(position - 1, 0)]
                raise sign.failure(f"a term is missing {'after' if position else 'before'} `{sign.text}`")
        for side, (before, after) in zip(chain.sides[1:], pairwise(chain.signs), strict=False):
            doubts.check_middle(side, before, after, environment)
    if texts(chains[0].sides[0][:1]) == ["+"]:
        raise (
            chains[0].sides[0][0].failure("this formula starts with `+`, so it seems to go on from another; join them")
        )


def _no_relation(items: Items) -> ReadFailure:
    raise_faults(items)
    if refused := next((item for item in items if item.text in REFUSED), None):
        return refused.failure(f"`{refused.text}`: {REFUSED[refused.text]}")
    return items[0].failure(
        f"{quote(items)} has no relation sign; a comma outside brackets starts a new chain, "
        "so write `a \\ge 0, b \\ge 0` for `a, b \\ge 0`"
    )


def _check_shared_bounds(first: Chain, second: Chain) -> None:
    """`0 \\le a, b \\le 1` usually bounds both a and b on both sides."""
    if not first.signs or not second.signs or second.opener is None or second.opener.text != "," or second.opens_row:
        return
    signs = {PLAIN_ORDERS.get(sign.text, sign.text) for sign in (first.signs[-1], second.signs[0])}
    (outer, left), (right, other) = first.sides[-2:], second.sides[:2]
    is_one_way = signs <= {"<", r"\le"} or signs <= {">", r"\ge"}
    if not is_one_way or not all((outer, left, right, other)) or _is_constant(left) or _is_constant(right):
        return
    if show(left) == show(right) or show(outer) == show(right) or show(left) == show(other):
        return
    is_bounded = _is_constant(outer) and (_is_constant(other) or not second.is_set_off)
    is_a_list = not second.is_set_off and (_outline(left) == _outline(right) or show(outer[1:]) == show(other))
    if is_bounded or is_a_list:
        raise right[0].failure(
            f"are {quote(left)} and {quote(right)} both between {quote(outer)} and {quote(other)}? That has two "
            "readings; give each a chain of its own, or part two bounds by \\text{and}"
        )


def _is_constant(items: Items) -> bool:
    return all(
        item.is_number
        or item.text in ("+", "-", "/")
        or (bool(item.arguments) and all(map(_is_constant, item.arguments)))
        for item in items
    )


def _outline(items: Items) -> list[str]:
    """The form of a term, whatever its names: the same for v(s) and w(s)."""
    return ["" if can_start_name(item) else item.text for item in items if item.text not in SCRIPTS]


def read_chain(chain: Chain, environment: Environment, limit: Approach | None, start: Term | None) -> ChainReading:
    """`start` stands in for a first side that is left out."""
    relations: list[Relation | None] = [None] * len(chain.signs)
    failures: list[ReadFailure] = []
    last: Term | None = None
    pieces = [(0 if chain.sides[0] or start is not None else 1, len(chain.signs))]
    while pieces:
        low, high = pieces.pop()
        try:
            if low <= high:
                read = partial(_read_piece, chain, range(low, high + 1), environment, limit, start)
                relations[low:high], end = environment.with_sizes(read)
                last = end if high == len(chain.signs) else last
        except _Break as broken:
            failures.append(broken.failure)
            pieces += [(broken.after, high), (low, broken.before)]
    return ChainReading(relations, failures, last)


def _read_piece(
    chain: Chain, positions: range, environment: Environment, limit: Approach | None, start: Term | None, sizes: Sizes
) -> tuple[list[Relation | None], Term | None]:
    parser = Parser(environment, sizes)
    if len(positions) > 1 and (first := chain.sides[positions[0]]):
        sign, second = chain.signs[positions[0]], chain.sides[positions[1]]
        try:
            if relation := _of_members(parser, first, sign, second):
                if len(positions) == 2:
                    return [relation], None
                raise _Break(chain.signs[positions[1]].failure(_ONE_SIGN), positions[1], positions[-1] + 1)
        except ReadFailure as failure:
            raise _Break(failure, -1, positions[-1] + 1) from None
    sides: list[Part | None] = []
    relations: list[Relation | None] = []
    for position in positions:
        try:
            sides.append(_read_side(parser, chain, position, start))
        except ReadFailure as failure:
            if any(_unknown_infixes(chain.sides[position], environment)):
                raise
            raise _Break(failure, position - 1, position + 1) from None
        try:
            relations += (
                [_relation(parser, sides[-2], chain.signs[position - 1], sides[-1], limit)] if sides[1:] else []
            )
        except ReadFailure as failure:
            raise _Break(failure, position - 1, position) from None
    final = relations[-1] if relations else None
    return relations, doubts.as_written(final).right if final and sides[-1] else sides[-1] and sides[-1].term


def _of_members(parser: Parser, left: Items, sign: Item, right: Items) -> Relation | None:
    """An arg max, or an equation such as \\pi(s) = a that has a policy's action on a side."""
    if right[0].text in ARGUMENTS:
        return _attains(parser, left, sign, right)
    if (
        not parser.environment.deterministic
        or sign.text not in ("=", r"\ne")
        or any(item.fault for item in (*left, *right))
    ):
        return None
    places = [entries.place(parser, side) for side in (left, right)]
    action = next((each for each in places if isinstance(each, Term)), None)
    if action is None:
        return None
    first, second = (entries.member_of(parser, side, action.shape.rows) for side in (left, right))
    return Relation(first, SIGNS[sign.text], second) if first and second else None


def _attains(parser: Parser, left: Items, sign: Item, right: Items) -> Relation:
    """It says nothing of how ties are broken."""
    raise_faults([*left, *right])
    if sign.text not in ("=", ":="):
        raise sign.failure("arg max and arg min follow `\\in` or `=`")
    best = binders.extremum_of(parser, right[0], right[1:])
    index = best.index
    chooser: Term | None
    if entries.place(parser, left) is not None:
        chooser = entries.member_of(parser, left, parser.sizes.resolve(index.size))
    else:
        policy = expectations.distribution(parser, left, [], sign)
        is_a_row = texts(left[-1:]) == ["("] and parser.sizes.fit(policy.term.shape, (index.size, 1))
        chooser = policy.term if is_a_row else None
    if chooser is None:
        raise sign.failure(f"{quote(left)} is no index and no policy's choice, such as \\pi(s), so it is in no arg max")
    if isinstance(chooser, Point):
        return Attains(filled(best.body, {index: chooser}), "=", best, chooser)
    weight = entries.at_indices(chooser, [index])
    is_declared = isinstance(weight, Entry) and entries.kind_of(weight.operand).sums == Kind.STOCHASTIC.sums
    mean = Reduce("sum", index, Multiply(weight, best.body)) if is_declared else Expectation(index, weight, best.body)
    return Attains(mean, "=", best, chooser)


def _read_side(parser: Parser, chain: Chain, position: int, start: Term | None) -> Part | None:
    """None for the infinity that closes a chain."""
    items, sign = chain.sides[position], chain.signs[max(position - 1, 0)]
    if not items and start is not None:
        return Part(start, [sign])
    towards = sign.text if position else _TURNED.get(sign.text, "")
    if (towards, show(items)) in _BELOW_INFINITY and position in (0, len(chain.signs)):
        return None
    if len(items) == 1 and is_bracketed_number(items[0]):
        raise items[0].failure(f"{quote(items)} is a label, and what it stands for is not read; write the term itself")
    return parser.expression(items, sign)


def _unknown_infixes(side: Items, environment: Environment) -> Iterator[Item]:
    """Commands and words that may join two statements, as "or" would, so that neither is claimed by itself."""
    letters = environment.letters
    for position, item in enumerate(side):
        is_known = str(item) in letters or str(item) in REFUSED.keys() | TRACES or item.text in RESERVED | GREEK
        is_foreign = item.text == r"\text" or not (
            item.arguments or item.is_number or (as_name([item]) and len(item.text) == 1)
        )
        is_applied = position + 1 < len(side) and side[position + 1].text in SCRIPTS
        is_applied |= position + 1 < len(side) and side[position + 1].text in BRACKETS and not side[position + 1].spaced
        is_an_operator = item.text in (*SCRIPTS, "+", "-", "*", "/", "!", "?")
        if is_foreign and not (is_known or is_applied or is_an_operator) and ends_an_operand(side[:position]):
            yield item


def _relation(parser: Parser, first: Part | None, sign: Item, second: Part | None, limit: Approach | None) -> Relation:
    if first is None or second is None:
        if (side := first or second) is None:
            raise sign.failure("infinity is not a value")
        return HasValue(side.term, "=", side.term)
    if sign.text in REFUSED:
        raise sign.failure(f"`{sign.text}`: {REFUSED[sign.text]}")
    if sign.text != r"\approx":
        return parser.build.relation(first, sign, second)
    left, right = parser.build.alike(first, sign, second)
    if limit is None:
        raise sign.failure(
            "`\\approx` has no exact meaning; name the limit, as in `% etd: check ID as \\epsilon \\to 0`"
        )
    variable, point = limit
    if variable in symbols_in(right):
        raise second.failure(
            f'`\\approx` is read as "tends to", so {quote(second.items)} must not depend on `{variable.name}`; '
            "claim that the difference tends to 0, or the ratio to 1"
        )
    return Relation(Limit(variable, point, left), "=", right)
