"""Applying an operator: T v, T(v), (T) v, T \\cdot v and T^2 v."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from etd_sym.terms import Apply, Symbol, Term
from etd_sym.tex.names import Name, as_name, readings
from etd_sym.tex.parser import postfixes
from etd_sym.tex.parser.building import Part
from etd_sym.tex.parser.items import Cursor, Item, quote, split, texts, whole_number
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


def defined_at(parser: Parser, cursor: Cursor) -> tuple[Operator, list[Item]] | None:
    """An operator of one parameter that has a plain name, and its exponent."""
    letter, scripts = cursor.take(), cursor.take_scripts()
    meanings = (parser.environment.meanings.get(as_name(items) or Name("")) for items, _ in readings(letter, scripts))
    meaning = next(filter(None, meanings), None)
    if not isinstance(meaning, Apply) or len(meaning.arguments) != 1:
        return None
    found = parser.environment.look_up(letter, scripts)
    return found and (of_definition(parser, meaning), found[1])


def repeated(operators: list[Operator], scripts: Sequence[Item]) -> list[Operator]:
    """As often as the exponent says. Of a function of a number, f^2(x) may as well be a square."""
    if not scripts:
        return operators
    name, parameters, _ = operators[-1]
    count = whole_number(scripts[0].inside) if len(scripts) == 1 and scripts[0].text == "^" else None
    if not count or len(parameters) > 1 or not parameters[0].shape.axes:
        raise scripts[0].failure(f"the operator `{name}` takes no {quote(scripts)}; repeat it as {name}({name}(v))")
    if count * len(operators) > MAX_ITERATIONS:
        raise scripts[0].failure(f"an operator may be iterated {MAX_ITERATIONS} times")
    return operators * count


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
    if cursor.peek() in ("(", "[", r"\{") and not parser.operators_in(cursor.current):
        bracket = cursor.take()
        parts = split(bracket.inside, ",")
        if len(parts) == count:
            return [parser.expression(part, bracket) for part in parts]
    elif count == 1:
        return [_shortest_run(parser, operator, head, cursor)]
    parameters = ", ".join(parameter.name for parameter in operator.parameters)
    raise head.failure(f"the arguments do not match the definition, which is of {operator.name}({parameters})")


def _shortest_run(parser: Parser, operator: Operator, head: Item, cursor: Cursor) -> Part:
    shape = operator.parameters[0].shape
    takes_entry = not shape.axes  # T v(s) is (T v)(s)
    run: Part | None = None
    while cursor.peek() not in ("", "+", "-", r"\odot", "/"):
        factor = parser.next_factor(run, cursor, takes_entry) if run else parser.factor(cursor, takes_entry)
        run = parser.build.multiply(run, factor) if run else factor
        is_zero = texts(run.items) == ["0"] and cursor.peek() in ("", "+", "-")
        if is_zero or parser.sizes.fit(run.term.shape, shape):
            if cursor.peek(1) == "^" and postfixes.indices_ahead(parser, run.term, cursor) is not None:
                raise postfixes.entry_of_what(cursor)
            return run
    found = parser.build.describe(run) if run else "nothing follows it"
    raise head.failure(
        f"the operator `{operator.name}` takes {parser.sizes.describe(shape)}, but {found}; "
        f"write {operator.name}(v), or ({operator.name} v)(s) for an entry"
    )
