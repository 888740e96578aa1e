"""Definitions: abbreviations, arrays given entry by entry, operators, and patterns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

from etd_sym.terms import (
    SCALAR,
    STATES,
    Apply,
    Builtin,
    Call,
    Defined,
    Index,
    Point,
    Position,
    Shape,
    Symbol,
    Tabulate,
    Term,
    Transpose,
    free_indices,
    subterms,
    symbols_in,
)
from etd_sym.tex import tables
from etd_sym.tex.linear import Linear
from etd_sym.tex.names import TRANSPOSES, Name, as_name, name_of, readings, require_name
from etd_sym.tex.notation import Notation, Pattern
from etd_sym.tex.parser import entries, operators
from etd_sym.tex.parser.environment import Environment
from etd_sym.tex.parser.expressions import Parser
from etd_sym.tex.parser.items import Item, Items, holds, quote, show, split, texts
from etd_sym.tex.parser.limits import MAX_PARAMETERS
from etd_sym.tex.parser.lines import Chain
from etd_sym.tex.parser.sizes import Sizes
from etd_sym.tex.parser.vocabulary import SCRIPTS
from etd_sym.tex.patterns import depends_by_its_look, items_of
from etd_sym.tex.runs.nodes import WHOLE_RUN
from etd_sym.tex.scope import SETS, Meaning, Scope
from etd_sym.tex.tokens import ReadFailure, tokenize

_FORMS = ("column", "scalar", "matrix", "row")


class Head(NamedTuple):
    """The left side of a definition. `locals` are its states or its parameters. A pattern has no name."""

    name: Name
    locals: list[Name]
    transposed: bool
    start: Item
    pattern: Pattern | None = None
    as_written: Pattern | None = None  # for an operator with no `for`, the same without its parameters as holes
    domain: Sequence[Linear] = ()  # it has a value only where these are at least 0


class Reading(NamedTuple):
    """`environment` is the one that the body was read in."""

    term: Defined | Apply
    environment: Environment
    notations: tuple[Notation, ...] = ()


def read_head(chain: Chain, listed: Sequence[Items], scope: Scope) -> Head:
    items = chain.sides[0]
    if not items:
        raise chain.signs[0].failure("the name is missing from this definition")
    is_transposed = len(items) > 1 and items[-1].text == "^" and show(items[-1].inside) in TRANSPOSES
    is_transposed = is_transposed and scope.meanings().get(Name(show(items[-1].inside))) not in scope.times()
    bare = items[:-1] if is_transposed else items
    bare = list(bare[0].inside) if is_transposed and texts(bare) == ["("] else bare
    is_applied = len(items) > 1 and items[-1].text in ("(", "[")
    name, parts = (items[:-1], split(items[-1].inside, ",", r"\mid")) if is_applied else (bare, [])
    meanings = [scope.meanings().get(as_name(part) or Name("")) for part in parts]
    naturals = [
        part for part, each in zip(parts, meanings, strict=True) if isinstance(each, Symbol) and each.kind.whole
    ]
    pattern = tables.pattern_of(bare, [*listed, *naturals], scope, items[0])
    has_a_set = scope.has_sets and any(show(part) in SETS for part in parts)  # as in U(\mathcal{A})
    is_of_a_run = bool(scope.runs()) and meanings == [None] and show(parts[0]) == WHOLE_RUN  # as in R(\tau)
    is_plain = tables.is_plain(name, pattern, listed) and not has_a_set and not is_of_a_run
    if is_plain and all(map(as_name, parts)) and _are_plain(meanings):
        has_states = any(isinstance(each, Index) for each in meanings)
        return _plain_head(items)._replace(pattern=pattern if has_states else None)
    parameters = [
        part
        for part, meaning in zip(parts, meanings, strict=True)
        if isinstance(meaning, Symbol) and part not in naturals
    ]
    if not listed and as_name(name) and parameters and all(isinstance(each, Symbol | Index) for each in meanings):
        # An operator of a table or a policy, or one with indices.
        operator = tables.pattern_of(bare, [*parameters, *naturals], scope, items[0])
        return Head(Name(""), [], is_transposed, items[0], operator, pattern)
    return Head(Name(""), [], is_transposed, items[0], pattern)


def _are_plain(meanings: Sequence[Meaning | None]) -> bool:
    """Whether the names in a bracket are one or two states, or else parameters that are no tables."""
    if any(isinstance(each, Index) for each in meanings):
        return len(meanings) <= 2 and all(isinstance(each, Index) and each.size == STATES for each in meanings)
    return not any(isinstance(each, Symbol) and each.entry for each in meanings)


def _plain_head(items: Items) -> Head:
    start = items[0]
    if len(items) > 1 and items[-1].text in ("(", "["):
        return Head(require_name(items[:-1], start), _locals(items[-1]), False, start)
    if texts(items) == ["(", "^"] and show(items[1].inside) in TRANSPOSES:
        return Head(require_name(start.inside, start), [], True, start)
    if all(item.text in SCRIPTS for item in items[1:]):
        for written, rest in readings(start, items[1:]):
            if len(rest) == 1 and show(rest[0].inside) in TRANSPOSES:
                return Head(require_name(written, start), [], True, start)
    if any(item.text == "^" and show(item.inside).startswith("-") for item in items):
        raise start.failure(f"{quote(items)} has two readings as a name; define the matrix itself, as an inverse")
    return Head(require_name(items, start), [], False, start)


def _locals(bracket: Item) -> list[Name]:
    names = [require_name(part, bracket) for part in split(bracket.inside, ",", r"\mid")]
    if len(set(names)) < len(names):
        raise bracket.failure(f"{quote([bracket])} holds a name twice")
    if len(names) > MAX_PARAMETERS:
        raise bracket.failure(f"an operator may have at most {MAX_PARAMETERS} parameters")
    return names


def read_body(head: Head, chain: Chain, environment: Environment) -> Reading:
    if texts(chain.signs) not in (["="], [":="]):
        where = chain.signs[-1] if chain.signs else head.start
        raise where.failure("a definition is `name = expression`, with one sign; check the rest as a claim")
    if not head.locals and not head.transposed and (named := _other_name(head, chain, environment)):
        return named
    if head.pattern and head.as_written:
        return _operator_of_a_table(head, head.pattern, head.as_written, chain, environment)
    if head.pattern and not head.locals:
        return _notation(head, head.pattern, chain, environment)
    environment = replace(environment, being_defined=head.name)
    states = [name for name in head.locals if isinstance(environment.meanings.get(name), Index)]
    is_conditional = holds(chain.sides[0][-1].inside, [r"\mid"])
    if not head.locals:
        read = partial(_abbreviation, head, chain, environment)
    elif states:
        read = partial(_table, head._replace(locals=states[::-1] if is_conditional else states), chain, environment)
    elif is_conditional:
        raise head.start.failure(
            f"the bracket of {quote(chain.sides[0])} must hold one or two declared states, or parameters only"
        )
    else:
        return _operator(head, chain, environment)
    return environment.with_sizes(read)


def _other_name(head: Head, chain: Chain, environment: Environment) -> Reading | None:
    """For an operator that has no operand, as in `define H = \\Pi T`."""
    bracket = Item("(", chain.signs[0].location, arguments=(chain.sides[1],))
    pattern = head.pattern or Pattern(tuple(chain.sides[0]), ())
    inner = replace(environment, parameters=tuple(pattern.symbols.values()), hidden=tuple(pattern.symbols.values()))
    found = operators.in_bracket(Parser(inner, Sizes(inner.context.fixed_sizes)), bracket)
    if found is None or pattern.parts.operand or pattern.parts.bracket:
        return None
    hole = environment.scope.namesake(found.parameters[0])
    operand = Item(f"#{len(pattern.holes) + 1}", bracket.location)
    with_operand = Pattern((*pattern.items, operand), (*pattern.holes, hole))
    chain = chain._replace(sides=[chain.sides[0], [bracket, operand]])
    return _notation(head, with_operand, chain, environment, {operand: hole})


def _abbreviation(head: Head, chain: Chain, environment: Environment, sizes: Sizes) -> Reading:
    body = Parser(environment, sizes).expression(chain.sides[1], chain.signs[0]).term
    return Reading(Defined(str(head.name), Transpose(body) if head.transposed else body), environment)


def _table(head: Head, chain: Chain, environment: Environment, sizes: Sizes) -> Reading:
    indices = tuple(Index(str(name), environment.set_of(name) or sizes.at(name), bound=True) for name in head.locals)
    inner = environment
    for name, index in zip(head.locals, indices, strict=True):
        inner = inner.binding(name, index)
    parser = Parser(inner, sizes)
    if isinstance(action := entries.place(parser, chain.sides[1]), Apply):  # another name for a policy
        policy, *members = action.arguments
        if members == [Point(index, index.size) for index in indices] and not free_indices(policy):
            return Reading(Defined(str(head.name), policy), inner)
    body = parser.expression(chain.sides[1], chain.signs[0]).term
    if head.pattern and not sizes.fit(body.shape, SCALAR):  # a vector or a matrix for each state
        return _notation(head, head.pattern, chain, environment)
    return Reading(Defined(str(head.name), Tabulate(indices, body)), inner)


def _notation(
    head: Head, pattern: Pattern, chain: Chain, environment: Environment, given: dict[Item, Term] | None = None
) -> Reading:
    """The symbols among the holes count as hidden, since no earlier definition changes with them."""
    pattern = replace(pattern, drawn=pattern.columns)
    symbols, location = (*pattern.symbols.values(), *pattern.times.values()), head.start.location
    itself = Notation(pattern, None, location, layer=max((each.layer for each in environment.notations), default=0) + 1)
    inner = replace(environment, notations=(*environment.notations, itself), defined_at=location, parameters=symbols)
    inner = replace(inner, hidden=symbols)
    for index in pattern.indices.values():
        inner = inner.binding(name_of(tokenize(index.name)), index)
    body = inner.with_sizes(lambda sizes: Parser(inner, sizes, given).expression(chain.sides[1], chain.signs[0])).term
    body = Transpose(body) if head.transposed else body
    _check_holes(pattern, body, head.start)
    if head.domain:
        body = Apply("#1", (body, *(Position(margin.term) for margin in head.domain)), body)
    notation = Notation(pattern, body, location)
    tables.check_layout(notation)
    holes = tuple(
        Point(hole, hole.size) if isinstance(hole, Index) else Position(hole) if hole.kind.whole else hole
        for hole in pattern.holes
    )
    return Reading(Apply(show(pattern.items), holes, body), inner, (notation,))


def _operator_of_a_table(
    head: Head, pattern: Pattern, as_written: Pattern, chain: Chain, environment: Environment
) -> Reading:
    """If its body would not follow the parameter, it serves for that parameter only."""
    try:
        return _notation(head, pattern, chain, environment)
    except ReadFailure as failure:
        reading = _notation(head, as_written, chain, environment)
        complaint = f"its definition at {head.start.location} does not change when something else is put in: "
        others = Notation(pattern, None, head.start.location, complaint=complaint + failure.message)
        return reading._replace(notations=(others, *reading.notations))


def _check_holes(pattern: Pattern, body: Term, start: Item) -> None:
    names = [
        name for name in (as_name(items_of(each.name)) for each in (pattern.symbols | pattern.times).values()) if name
    ]
    for term in subterms(body):
        is_named = isinstance(term, Symbol | Defined | Apply | Call) and term not in pattern.holes
        if (
            is_named
            and not isinstance(term, Builtin)
            and (name := depends_by_its_look(getattr(term, "name", ""), names))
        ):
            raise start.failure(
                f"this is defined with `{getattr(term, 'name', '')}`, one name that does not change with the hole "
                f"`{name}`; end its own `let` or `define` in `for {name}`"
            )
    for symbol in pattern.symbols.values():
        if symbol not in symbols_in(body):
            raise start.failure(f"`{symbol.name}` is a hole of this pattern, but is not in its body")


def whole_of(notation: Notation) -> Defined | None:
    """What the plain name of a defined table means."""
    if not notation.pattern.name or notation.body is None or len(notation.body.shape.axes) == 2:
        return None
    table = notation.at(None, {})
    assert isinstance(table, Apply)
    return Defined(table.name, table.body)


def _operator(head: Head, chain: Chain, environment: Environment) -> Reading:
    """The parameters take the first shapes that the body allows: those of declared namesakes, then `_FORMS`."""
    serials = [environment.scope.next_serial(name) for name in head.locals]

    def read(forms: tuple[Shape | str, ...], sizes: Sizes) -> Reading:
        parameters = tuple(
            Symbol(str(name), _shape(form, name, sizes), serial=serial)
            for name, form, serial in zip(head.locals, forms, serials, strict=True)
        )
        inner = replace(environment, parameters=parameters)
        for name, parameter in zip(head.locals, parameters, strict=True):
            inner = inner.binding(name, parameter)
        body = Parser(inner, sizes).expression(chain.sides[1], chain.signs[0]).term
        return Reading(Apply(str(head.name), parameters, body), inner)

    failures: list[ReadFailure] = []
    for forms in product(*(_forms_for(name, environment) for name in head.locals)):
        try:
            return environment.with_sizes(partial(read, forms))
        except ReadFailure as failure:
            failures.append(failure)
    raise failures[0]


def _forms_for(name: Name, environment: Environment) -> list[Shape | str]:
    namesake = environment.meanings.get(name)
    return [namesake.shape, *_FORMS] if isinstance(namesake, Symbol) else [*_FORMS]


def _shape(form: Shape | str, name: Name, sizes: Sizes) -> Shape:
    if isinstance(form, Shape):
        return form
    if form == "scalar":
        return SCALAR
    rows = 1 if form == "row" else sizes.at((name, "rows"))
    return Shape(rows, 1 if form == "column" else sizes.at((name, "columns")))
