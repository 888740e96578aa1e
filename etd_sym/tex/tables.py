"""Declaring a pattern: a table of numbers, vectors or matrices, a quantity, or an unknown function."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise

from etd_sym.terms import (
    ACTIONS,
    SCALAR,
    STATES,
    Add,
    At,
    Call,
    Entry,
    Hadamard,
    Index,
    Kind,
    Law,
    Multiply,
    Point,
    Position,
    Reduce,
    Shape,
    Subtract,
    Symbol,
    Tabulate,
    Term,
    call,
    conditions_of_kind,
    ones,
    product_of,
    sets_of,
    substitute,
)
from etd_sym.tex.kinds import AS_ROWS, Declared, Member
from etd_sym.tex.names import Name, as_name, letters_in_scripts, name_of, require_name
from etd_sym.tex.notation import Hole, Notation, Pattern, as_hole, fresh_indices
from etd_sym.tex.parser.entries import reshaped
from etd_sym.tex.parser.items import Item, Items, quote, show
from etd_sym.tex.parser.limits import MAX_TABLE_INDICES
from etd_sym.tex.patterns import PLACEHOLDER, check_pattern, holes_in, items_of, with_holes
from etd_sym.tex.scope import Scope
from etd_sym.tex.tokens import tokenize


def pattern_of(items: Items, listed: Sequence[Items], scope: Scope, owner: Item) -> Pattern:
    """`listed` are the names after `for`. Those that are indices are holes even where a plain name could be meant."""
    check_pattern(items, owner)
    meanings = scope.meanings()
    holes: dict[Name, Hole] = {name: each for name, each in meanings.items() if isinstance(each, Index)}
    holes = {name: index for name, index in holes.items() if isinstance(index, Index) and not index.chosen}
    times = scope.times()
    holes |= {name: each for name, each in meanings.items() if isinstance(each, Symbol) and each in times}
    for written in listed:
        name = require_name(written, owner)
        if not isinstance(meaning := meanings.get(name), Symbol | Index):
            raise written[0].failure(f"`{name}` stands after `for`, so an earlier `let` has to say what it is")
        holes[name] = meaning
    symbols = [name for name, hole in holes.items() if isinstance(hole, Symbol) and not hole.kind.whole]
    marked, names = with_holes(items, holes.keys() - symbols, symbols, [name for name in holes if holes[name] in times])
    if len(marked) == 1 and PLACEHOLDER.fullmatch(marked[0].text):
        raise items[0].failure(f"{quote(items)} is only a hole; a pattern needs something round it")
    pattern = Pattern(tuple(marked), tuple(as_hole(holes[name]) for name in names))
    for time in (time for time in times if time not in pattern.holes and _seems_to_vary(marked, time, scope)):
        message = f"{quote(items)} does not vary with the time `{time.name}`, which is mere spelling there"
        scope.warnings[items[0].location, f"{message}; for a sequence, declare another name"] = None
    if len(pattern.indices) > MAX_TABLE_INDICES:
        raise items[0].failure(f"a table may have {MAX_TABLE_INDICES} indices")
    return pattern


def _seems_to_vary(items: Items, time: Symbol, scope: Scope) -> bool:
    """As t!, t^{2/3}, e^{-ct} and \\mathrm{V_t} do, unlike t^* and r_{tot}."""
    text, letter, declared = show(items), re.escape(time.name), {str(name) for name in scope.meanings()}
    is_in_a_product = any(time.name in word and word <= declared for word in letters_in_scripts(text) if len(word) == 2)
    return is_in_a_product or bool(re.search(rf"^{letter}(!|\^\{{?[-0-9])|\\text\{{[^{{}}]*_{letter}\}}", text))


def missing_hole(pattern: Pattern, listed: Sequence[Items]) -> Items | None:
    names = {as_name(items_of(hole.name)) for hole in pattern.holes}
    return next((written for written in listed if as_name(written) not in names), None)


def is_plain(items: Items, pattern: Pattern, listed: Sequence[Items]) -> bool:
    """A name with only states in its scripts is one plain name, unless `for` says otherwise."""
    names = {as_name(items_of(hole.name)) for hole in pattern.holes}
    has_only_states = all(isinstance(hole, Index) and hole.size == STATES for hole in pattern.holes)
    return as_name(items) is not None and has_only_states and names.isdisjoint(map(as_name, listed))


def declare_sequence(pattern: Pattern, declared: Declared | Member, scope: Scope) -> None:
    """A policy may be declared with its bracket, as \\pi_k(a | s), and so may its action."""
    head, bracket = pattern.parts.head, pattern.parts.bracket
    sets = [pattern.indices[number].size for number in pattern.in_order(list(pattern.indices))]
    has_a_plain_head = bracket is not None and not pattern.symbols and sorted(holes_in(head)) == list(pattern.times)
    if isinstance(declared, Member) and has_a_plain_head:
        declared = Declared(Shape(product_of(sets), declared.size), Kind.DETERMINISTIC)
    elif isinstance(declared, Member) or declared.kind.whole:
        raise head[0].failure("a sequence of states, actions or naturals is not supported")
    elif not (declared.is_policy and has_a_plain_head and sets in ([STATES], [STATES, ACTIONS])):
        declare(pattern, declared, scope)
        return
    declare(Pattern(tuple(head), tuple(pattern.times.values())), declared, scope)


def declare(pattern: Pattern, declared: Declared, scope: Scope) -> None:
    head = pattern.items[0]
    actions = [number for number, index in pattern.indices.items() if index.size == ACTIONS]
    is_an_entry = len(actions) < len(pattern.indices) or not {*actions} <= {*pattern.in_scripts}
    if declared.is_policy and actions and is_an_entry:  # as \pi(a | s, \theta) is, and \pi_a is not
        if declared.kind is Kind.DETERMINISTIC or len(actions) > 1:
            raise head.failure("write `distribution over a` here, or declare the policy by its name alone")
        kind = next(kind for kind, of_rows in AS_ROWS.items() if of_rows is declared.kind)
        declared, pattern = Declared(SCALAR, kind), replace(pattern, drawn=tuple(actions))
    elif declared.over:
        pattern = replace(pattern, drawn=_drawn(pattern, declared))
    elif declared.shape == SCALAR and not pattern.before_the_bar:
        pattern = replace(pattern, drawn=pattern.columns)
    elif declared.kind.form and pattern.indices:
        _declare_squares(pattern, declared, scope)
        return
    shape, kind, order = _layout(pattern, declared)
    own = fresh_indices(declared.shape.sets if not pattern.drawn else (), list(pattern.indices.values()))
    name = pattern.whole_template
    serial = scope.next_serial(as_name(items_of(name)) or Name(name))
    whole: Term
    if pattern.symbols:
        parameters = tuple(hole for hole in pattern.holes if isinstance(hole, Symbol))
        whole = _unknown_function(name, serial, parameters, shape, kind, scope)
    elif pattern.times:
        times = tuple(pattern.times.values())
        of_a_policy = rf"{name}(#{len(times) + 2} \mid #{len(times) + 1})" if declared.is_policy else ""
        sequence = Symbol(name, shape, kind, serial, entry=_entry(pattern, order, len(own)) or of_a_policy)
        scope.add_sequence(sequence, times)
        whole = At(sequence, times)
    else:
        whole = Symbol(name, shape, kind, serial, entry=_entry(pattern, order, len(own)))
        scope.add_symbol(whole)
    body: Term = whole
    if pattern.indices:
        body = Entry(whole, (*(pattern.indices[number] for number in order), *own))
        body = Tabulate(own, body, len(sets_of(declared.shape.rows))) if own else body
    notation = Notation(pattern, body, head.location, whole)
    check_layout(notation)
    scope.add_notation(notation, whole if isinstance(whole, Symbol) else None)


def _declare_squares(pattern: Pattern, declared: Declared, scope: Scope) -> None:
    """One array holds all the matrices of a table, so their kind is assumed of each."""
    if pattern.symbols or pattern.times:
        raise pattern.items[0].failure(
            f"a table that also varies with a time or an argument cannot be {declared.kind.words}; "
            "declare it a `matrix`, and `assume` that"
        )
    declare(pattern, declared._replace(kind=Kind.ANY), scope)
    notation, members = scope.notations()[-1], dict[int, Term | None]()
    for number, hole in pattern.indices.items():
        index = scope.meanings()[name_of(tokenize(hole.name))]
        if not isinstance(index, Index) or index.chosen:
            raise pattern.items[0].failure(f"a table of {declared.kind.words} matrices takes its indices from `let`")
        members[number] = Point(index, index.size)
    for condition in conditions_of_kind(notation.at(notation.forms[0], members), declared.kind):
        scope.assume(condition)


def check_layout(notation: Notation) -> None:
    """The entries of an operator's result are read by the general rule, which its bracket must not go against."""
    pattern = notation.pattern
    if not pattern.parts.operand or not pattern.parts.bracket or notation.body is None:
        return
    inside = [int(number) for number in PLACEHOLDER.findall(show(pattern.parts.bracket.inside))]
    written = sorted(inside, key=lambda number: number in pattern.before_the_bar)
    rows, _ = pattern.layout(inside)
    is_usual = pattern.in_order(written[: len(rows)]) == rows and len(set(inside)) == len(inside)
    if notation.body.shape != SCALAR or not is_usual:
        raise pattern.items[0].failure("an operator's bracket of indices picks one number, with the conditions first")


def _drawn(pattern: Pattern, declared: Declared) -> tuple[int, ...]:
    numbers = {as_name(items_of(index.name)): number for number, index in pattern.indices.items()}
    for written in declared.over:
        if as_name(written) not in numbers:
            raise written[0].failure(
                f"{quote(written)} is no index of this pattern; declare it first, as in `let s' : state`"
            )
    drawn = tuple(dict.fromkeys(numbers[as_name(written)] for written in declared.over))
    if pattern.before_the_bar and set(drawn) != set(pattern.before_the_bar):
        raise declared.over[0][0].failure("a distribution is over the indices that stand before its bar")
    return drawn


def _layout(pattern: Pattern, declared: Declared) -> tuple[Shape, Kind, list[int]]:
    """The shape and the kind of the one array that holds the table, and the holes in the order of its indices."""
    shape, kind = declared.shape, declared.kind
    if not pattern.indices:
        return shape, kind, []
    if shape == SCALAR or pattern.drawn:
        rows, columns = pattern.layout(list(pattern.indices))
        sizes = (product_of(pattern.indices[number].size for number in some) for some in (rows, columns))
        return Shape(*sizes), AS_ROWS.get(kind, kind) if columns else kind, rows + columns
    if kind.independent:
        raise pattern.items[0].failure("a table of matrices cannot be of full rank; assume that of each by itself")
    if pattern.before_the_bar and kind in AS_ROWS:
        raise pattern.items[0].failure("say what the distribution is over, as in `distribution over s'`")
    order = pattern.in_order(list(pattern.indices))
    sets = [pattern.indices[number].size for number in order]
    return Shape(product_of([*sets, *shape.axes[:-1]]), shape.axes[-1]), AS_ROWS.get(kind, kind), order


def _entry(pattern: Pattern, order: Sequence[int], own: int) -> str:
    if not order:
        return ""
    order = [*pattern.times, *order]
    template = PLACEHOLDER.sub(lambda match: f"#{order.index(int(match[1])) + 1}", show(pattern.items))
    return template + (f"({', '.join(f'#{len(order) + place + 1}' for place in range(own))})" if own else "")


def _unknown_function(
    name: str, serial: int, parameters: tuple[Symbol, ...], shape: Shape, kind: Kind, scope: Scope
) -> Call:
    """Its trial formula is b + M x + N |x| + ..., with a matrix of coefficients for each feature."""
    height = product_of(shape)

    def coefficient(role: str, own_shape: Shape, own_kind: Kind) -> Symbol:
        label = rf"\text{{#{role} {scope.next_serial(Name(role))}}}"  # no declared name has a #
        return scope.add_symbol(Symbol(label, own_shape, own_kind))

    offset = coefficient("offset", shape, kind)
    terms: list[Term] = [
        Multiply(coefficient(role.words, Shape(height, feature.shape.rows), role), feature)
        for feature, role in _features(parameters, shape, kind)
    ]
    arguments = tuple(Position(each) if each.kind.whole else each for each in parameters)
    function = Call(name, serial, arguments, Add(offset, _as_shape(reduce(Add, terms), shape)), kind)
    own = {each: scope.namesake(each) for each in parameters}
    laws = [Law(tuple(own.values()), (), each) for each in conditions_of_kind(substitute(function, {**own}), kind)]
    scope.add_function(function, laws)
    return function


def _features(parameters: Sequence[Symbol], shape: Shape, kind: Kind) -> Iterator[tuple[Term, Kind]]:
    """Each argument as a column, and what else it takes to meet the usual laws without being affine."""
    columns = [_as_shape(each, Shape(product_of(each.shape), 1)) for each in parameters]
    for column in columns:
        yield column, Kind.SLOPE
        if kind.sums:  # a distribution or a policy is bounded
            rise = call("min", call("abs", column), ones(column.shape.rows))
            yield call("step", _largest(column)) if kind.zero_or_one else rise, Kind.BEND
            continue
        yield from ((each, Kind.BEND) for each in _magnitudes(column, shape))
        if column.shape != SCALAR:  # it keeps the order and commutes with shifts, as Bellman's operators do
            yield _largest(column), Kind.BEND
    for first, second in pairwise(columns):
        if shape == SCALAR and first.shape == second.shape:  # as for a distance or a divergence
            yield from ((each, Kind.BEND) for each in _magnitudes(Subtract(first, second), shape))


def _magnitudes(column: Term, result: Shape) -> list[Term]:
    return [call("abs", column), *([Hadamard(column, column)] if result == SCALAR else [])]


def _largest(column: Term) -> Term:
    indices = fresh_indices(column.shape.sets, ())
    return reduce(
        lambda body, index: Reduce("max", index, body), indices, Entry(column, indices) if indices else column
    )


def _as_shape(term: Term, shape: Shape) -> Term:
    return term if term.shape == shape else reshaped(term, shape)
