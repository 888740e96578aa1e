"""Applying an operator: T v, T(v), (T) v, T \\cdot v and T^2 v."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from etd_sym.terms import Apply, Symbol, Term
from etd_sym.tex.parser.building import Part
from etd_sym.tex.parser.items import Cursor, Item, quote, split, whole_number
from etd_sym.tex.parser.limits import MAX_ITERATIONS

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser


class Operator(NamedTuple):
    name: str
    parameters: tuple[Symbol, ...]
    apply: Callable[[list[Part]], Term]


def of_definition(parser: Parser, definition: Apply) -> Operator:
    parameters = tuple(each for each in definition.arguments if isinstance(each, Symbol))
    return Operator(definition.name, parameters, lambda parts: parser.build.apply(definition, parts))


def repeated(operator: Operator, scripts: Sequence[Item]) -> list[Operator]:
    """As often as the exponent says. Of a function of a number, f^2(x) may as well be a square."""
    if not scripts:
        return [operator]
    count = whole_number(scripts[0].inside) if len(scripts) == 1 and scripts[0].text == "^" else None
    if not count or len(operator.parameters) > 1 or not operator.parameters[0].shape.axes:
        name = operator.name
        raise scripts[0].failure(f"the operator `{name}` takes no {quote(scripts)}; repeat it as {name}({name}(v))")
    if count > MAX_ITERATIONS:
        raise scripts[0].failure(f"an operator may be iterated {MAX_ITERATIONS} times")
    return [operator] * count


def applied(parser: Parser, operators: Sequence[Operator], head: Item, cursor: Cursor) -> Term:
    """The last of them acts first, on what follows."""
    if cursor.peek() == r"\cdot":
        cursor.take()
    parts = _operands(parser, operators[-1], head, cursor)
    for operator in reversed(operators):
        parts = [parser.build.part(operator.apply(parts), [head, *parts[0].items])]
    return parts[0].term


def _operands(parser: Parser, operator: Operator, head: Item, cursor: Cursor) -> list[Part]:
    count = len(operator.parameters)
    if cursor.peek() in ("(", "[", r"\{") and not parser.opens_operators(cursor.current):
        bracket = cursor.take()
        parts = split(bracket.inside, ",")
        if len(parts) == count:
            return [parser.expression(part, bracket) for part in parts]
    elif count == 1:
        return [parser.shortest_run(operator, head, cursor)]
    parameters = ", ".join(parameter.name for parameter in operator.parameters)
    raise head.failure(f"the arguments do not match the definition, which is of {operator.name}({parameters})")
