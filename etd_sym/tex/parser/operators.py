"""Applying an operator: T v, T(v), (T) v, T \\cdot v and T^2 v."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from etd_sym.terms import Apply, Iterate, Symbol, Term
from etd_sym.tex.linear import Linear
from etd_sym.tex.names import Name, as_name, readings
from etd_sym.tex.parser import entries, positions, postfixes
from etd_sym.tex.parser.building import Part
from etd_sym.tex.parser.environment import BOUND_SERIAL
from etd_sym.tex.parser.items import Cursor, Item, holds, quote, split, texts, whole_number
from etd_sym.tex.parser.limits import MAX_ITERATIONS
from etd_sym.tex.parser.vocabulary import BINDERS, INFIXES
from etd_sym.tex.patterns import units
from etd_sym.tex.tokens import ReadFailure

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser


_MOST_UNITS = 2  # in the name of an operator, as in \nabla f
_NOT_IN_AN_OPERATOR = INFIXES - {"+", "-", r"\cdot"}


class Operator(NamedTuple):
    name: str
    parameters: tuple[Symbol, ...]
    apply: Callable[[list[Part]], Term]


def of_definition(parser: Parser, definition: Apply) -> Operator:
    parameters = tuple(each for each in definition.arguments if isinstance(each, Symbol))
    return Operator(definition.name, parameters, lambda parts: parser.build.apply(definition, parts))


def defined_at(parser: Parser, cursor: Cursor) -> Operator | None:
    """An operator of one parameter, if its plain name and its exponent are all that is left."""
    letter, scripts = cursor.take(), cursor.take_scripts()
    meanings = (parser.environment.meanings.get(as_name(items) or Name("")) for items, _ in readings(letter, scripts))
    meaning = next(filter(None, meanings), None)
    is_an_operator = isinstance(meaning, Apply) and len(meaning.arguments) == 1 and not cursor.peek()
    return of_definition(parser, meaning) if isinstance(meaning, Apply) and is_an_operator else None


def in_bracket(parser: Parser, bracket: Item) -> Operator | None:
    """One such as (T), (\\Pi T), (T \\circ U) or (I - T), each of whose terms acts on the operand."""
    if (last := _last_operator(parser, bracket)) is None:
        return None
    with suppress(ReadFailure), parser.attempt():
        parser.expression(bracket.inside, bracket)
        return None
    terms = [term for term in split(bracket.inside, "+", "-") if term]
    if not last.parameters[0].shape.axes and not all(parser.operator_at(Cursor(term, bracket)) for term in terms):
        raise bracket.failure(f"of functions of a number, {quote([bracket])} has two readings; apply each by itself")

    def apply(operands: list[Part]) -> Term:
        given = Item(r"\dots", bracket.location)
        parser.given[given] = operands[0].term
        operand = Item("(", bracket.location, arguments=([given],))
        items: list[Item] = []
        for item in (each for each in bracket.inside if each.text != r"\circ"):
            items += [operand, item] if items and item.text in ("+", "-") else [item]
        return parser.expression([*items, operand], bracket).term

    return Operator(str(bracket), last.parameters, apply)


def _last_operator(parser: Parser, bracket: Item) -> Operator | None:
    """One that ends a term in the bracket, with nothing to act on."""
    if bracket.text not in ("(", "[") or bracket.fault or holds(bracket.inside, _NOT_IN_AN_OPERATOR):
        return None
    for term in filter(None, split(bracket.inside, "+", "-")):
        ends = units(term)[-_MOST_UNITS:]
        for start in reversed(range(len(ends))):
            items = [item for unit in ends[start:] for item in unit.items]
            if operator := parser.operator_at(Cursor(items, bracket)):
                return operator
        if not holds(term, BINDERS) and (operator := _last_operator(parser, ends[-1].base)):
            return operator
    return None


def repeated(parser: Parser, operator: Operator, scripts: Sequence[Item]) -> list[Operator]:
    """As often as the exponent says. Of a function of a number, f^2(x) may as well be a square."""
    if not scripts:
        return [operator]
    name, parameters, _ = operator
    script, environment = scripts[0], parser.environment
    count = whole_number(script.inside)
    is_counted = count or (count == 0 and environment.naturals) or environment.shows_a_time(script.inside)
    if texts(scripts) != ["^"] or not is_counted or len(parameters) > 1 or not parameters[0].shape.axes:
        raise script.failure(f"the operator `{name}` takes no {quote(scripts)}; repeat it as {name}({name}(v))")
    form = Linear(count) if count else positions.exponent(parser, script)
    if form.slopes or form.constant < 1:
        return [_iterated(parser, operator, form)]
    if form.constant > MAX_ITERATIONS:
        raise script.failure(f"an operator may be iterated {MAX_ITERATIONS} times")
    return [operator] * form.constant


def _iterated(parser: Parser, operator: Operator, count: Linear) -> Operator:
    (parameter,) = operator.parameters
    variable = Symbol(parameter.name, parameter.shape, serial=BOUND_SERIAL)

    def apply(operands: list[Part]) -> Term:
        start, items = entries.as_sort(parser, operands[0], parameter), operands[0].items
        if count == Linear():
            return start
        once = operator.apply([Part(variable, items)])
        if parser.sizes.shape(once).sets != parameter.shape.sets and not parser.sizes.fit(once.shape, parameter.shape):
            raise items[0].failure(f"`{operator.name}` changes the shape of its operand, and so cannot be iterated")
        return Iterate(variable, entries.as_sort(parser, Part(once, items), parameter), start, count.term)

    return operator._replace(apply=apply)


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
    if cursor.peek() in ("(", "[", r"\{") and not in_bracket(parser, cursor.current):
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
