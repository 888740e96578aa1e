"""Definitions: abbreviations, arrays given entry by entry, and operators."""

from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

from etd_sym.terms import SCALAR, Apply, Defined, Index, Shape, Symbol, Tabulate, Transpose
from etd_sym.tex.names import TRANSPOSES, Name, as_name, readings, require_name
from etd_sym.tex.parser.environment import Environment
from etd_sym.tex.parser.expressions import Parser
from etd_sym.tex.parser.items import Item, holds, quote, show, split, texts
from etd_sym.tex.parser.limits import MAX_PARAMETERS
from etd_sym.tex.parser.lines import Chain
from etd_sym.tex.parser.sizes import Sizes
from etd_sym.tex.parser.vocabulary import SCRIPTS
from etd_sym.tex.tokens import ReadFailure

_FORMS = ("column", "scalar", "matrix", "row")


class Head(NamedTuple):
    """The left side of a definition. `locals` are its states or its parameters."""

    name: Name
    locals: list[Name]
    transposed: bool
    start: Item


class Reading(NamedTuple):
    """`environment` is the one that the body was read in."""

    term: Defined | Apply
    environment: Environment


def read_head(chain: Chain) -> Head:
    items = chain.sides[0]
    if not items:
        raise chain.signs[0].failure("the name is missing from this definition")
    start = items[0]
    if len(items) > 1 and items[-1].text in ("(", "["):
        return Head(require_name(items[:-1], start), _locals(items[-1]), False, start)
    if texts(items) == ["(", "^"] and show(items[1].inside) in TRANSPOSES:
        return Head(require_name(start.inside, start), [], True, start)
    if all(item.text in SCRIPTS for item in items[1:]):
        for written, rest in readings(start, items[1:]):
            if len(rest) == 1 and show(rest[0].inside) in TRANSPOSES:
                return Head(require_name(written, start), [], True, start)
    if as_name(items) is None:
        raise start.failure(f"a definition has a name on its left, such as f, f^\\top or T(v), not {quote(items)}")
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
    environment = replace(environment, being_defined=head.name)
    states = [name for name in head.locals if isinstance(environment.meanings.get(name), Index)]
    is_conditional = holds(chain.sides[0][-1].inside, [r"\mid"])
    if not head.locals:
        read = partial(_abbreviation, head, chain, environment)
    elif states == head.locals and len(states) <= 2:
        read = partial(_table, head._replace(locals=states[::-1] if is_conditional else states), chain, environment)
    elif states or is_conditional:
        raise head.start.failure(
            f"the bracket of {quote(chain.sides[0])} must hold one or two declared states, or parameters only"
        )
    else:
        return _operator(head, chain, environment)
    return environment.with_sizes(read)


def _abbreviation(head: Head, chain: Chain, environment: Environment, sizes: Sizes) -> Reading:
    body = Parser(environment, sizes).expression(chain.sides[1], chain.signs[0]).term
    return Reading(Defined(str(head.name), Transpose(body) if head.transposed else body), environment)


def _table(head: Head, chain: Chain, environment: Environment, sizes: Sizes) -> Reading:
    indices = tuple(Index(str(name), sizes.at(name), bound=True) for name in head.locals)
    for name, index in zip(head.locals, indices, strict=True):
        environment = environment.binding(name, index)
    parser = Parser(environment, sizes)
    body = parser.build.scalar(parser.expression(chain.sides[1], chain.signs[0]), "an entry")
    return Reading(Defined(str(head.name), Tabulate(indices, body)), environment)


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
