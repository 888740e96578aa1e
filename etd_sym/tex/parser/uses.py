"""Reading a use of the author's own notation: which pattern is meant, and what stands in its holes."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from etd_sym.terms import Apply, Index, Symbol, Term
from etd_sym.tex.names import TRANSPOSES, as_name, can_start_name, readings
from etd_sym.tex.notation import Form, Notation
from etd_sym.tex.parser import entries, operators
from etd_sym.tex.parser.building import Part
from etd_sym.tex.parser.items import Cursor, Item, Items, holds, show, split
from etd_sym.tex.parser.limits import MAX_PATTERN_TRIES
from etd_sym.tex.parser.vocabulary import BINDERS, BRACKETS, FUNCTIONS_OF_A_PRODUCT
from etd_sym.tex.patterns import Match, matches, units
from etd_sym.tex.tokens import ReadFailure

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser

Reading = tuple[Term, list[Item]]
"""A term, and the scripts that are left to act on it."""


class _Candidate(NamedTuple):
    notation: Notation
    form: Form
    match: Match

    @property
    def rank(self) -> tuple[int, int, int]:
        """The longest wins; then the innermost; then the one with the fewest holes."""
        length = self.match.length - len(self.match.left) + bool(self.notation.pattern.parts.operand)
        return length, self.notation.layer, -len(self.match.filling)


class NoFit(Exception):
    """A pattern has the look of what is written, but not its sorts. If nothing else reads, `failure` says why."""

    def __init__(self, failure: ReadFailure):
        self.failure = failure


def read(parser: Parser, cursor: Cursor, takes_entry: bool) -> Reading | None:
    """The pattern that starts here, unless none does or a plain name is longer."""
    found = [each for each in _candidates(parser, cursor) if takes_entry or not each.form.is_entry]
    start, failure = cursor.position, None
    for _, group in groupby(sorted(found, key=lambda each: each.rank, reverse=True), lambda each: each.rank):
        results: list[tuple[_Candidate, Reading, int]] = []
        for candidate in group:
            cursor.position = start
            try:
                with parser.attempt():
                    results.append((candidate, _read(parser, candidate, cursor), cursor.position))
            except NoFit as misfit:
                failure = failure or misfit.failure
        if results:
            _check_one_reading([(candidate, term) for candidate, (term, _), _ in results], cursor.items[start])
            _, reading, cursor.position = results[0]
            return reading
    cursor.position = start
    if failure:
        raise NoFit(failure)
    return None


def operator_at(parser: Parser, cursor: Cursor) -> tuple[operators.Operator, list[Item]] | None:
    """An operator from a pattern that stands without its operand, as in (T_\\pi)^2 v."""
    found = (each for each in _candidates(parser, cursor) if each.notation.pattern.parts.operand)
    for candidate in sorted(found, key=lambda each: each.rank, reverse=True):
        try:
            with parser.attempt():
                operator = _operator(parser, candidate, _arguments(parser, candidate), cursor.current)
        except NoFit:
            continue
        cursor.position += candidate.match.length
        return operator, candidate.match.left
    return None


def _candidates(parser: Parser, cursor: Cursor) -> Iterator[_Candidate]:
    environment = parser.environment
    for notation in environment.notations:
        for form in notation.forms:
            for match in matches(form.items, cursor.items, cursor.position):
                candidate = _Candidate(notation, form, match)
                if not _yields_to_a_name(parser, candidate, cursor.items[cursor.position :][: match.length]):
                    yield candidate


def _yields_to_a_name(parser: Parser, candidate: _Candidate, written: Items) -> bool:
    """To a longer one, or to one that is as long and no older. A later table also takes over the entries."""
    environment, first = parser.environment, units(written)[0]
    if not can_start_name(first.base):
        return False
    for items, _ in readings(first.base, first.scripts):
        if (name := as_name(items)) in environment.meanings and name is not None:
            meaning, layer = environment.meanings[name], environment.scope.layer_of(name)
            length = len(items) + isinstance(meaning, Apply)
            if layer > candidate.notation.layer and isinstance(meaning, Term) and len(written) == len(items) + 1:
                length += len(split(written[-1].inside, ",", r"\mid")) == len(meaning.shape.sets)
            return (length, layer) >= candidate.rank[:2]
    return False


def _check_one_reading(results: list[tuple[_Candidate, Term]], item: Item) -> None:
    (first, term), *others = results
    for other, other_term in others:
        if other_term != term:
            raise item.failure(
                f"this has two readings: by the pattern at {first.notation.location}, "
                f"and by that at {other.notation.location}"
            )


def _read(parser: Parser, candidate: _Candidate, cursor: Cursor) -> Reading:
    notation, form, match = candidate
    head = cursor.current
    arguments = _arguments(parser, candidate)
    cursor.position += match.length
    if not notation.pattern.parts.operand:
        _check_use(parser, notation, head)
        _check_reach(form, match, cursor, head)
        if None in arguments.values() and notation.body and len(notation.body.shape.axes) == 2:
            raise head.failure("a dot cannot stand in a table of matrices")
        return notation.at(form, arguments), match.left
    operator = _operator(parser, candidate, arguments, head)
    is_bracketed = cursor.peek() in BRACKETS
    try:
        term = operators.applied(parser, operators.repeated(operator, match.left), head, cursor)
    except ReadFailure as failure:
        raise NoFit(failure) from None
    if holds(form.items, FUNCTIONS_OF_A_PRODUCT) and not is_bracketed and cursor.peek() not in ("", "+", "-"):
        raise head.failure(f"it is not clear how far `{head.text}` reaches; add brackets")
    return term, []


def _operator(
    parser: Parser, candidate: _Candidate, arguments: dict[int, Term | None], head: Item
) -> operators.Operator:
    notation, form, _ = candidate
    _check_use(parser, notation, head)
    number = notation.pattern.parts.operand
    assert number is not None
    hole = notation.pattern.symbols[number]

    def apply(operands: list[Part]) -> Term:
        return notation.at(form, {**arguments, number: _as_sort(parser, operands[0], hole)})

    return operators.Operator(str(head), (hole,), apply)


def _arguments(parser: Parser, candidate: _Candidate) -> dict[int, Term | None]:
    holes, arguments = candidate.notation.pattern.holes, {}
    for number, items in candidate.match.filling.items():
        parser.tries += 1
        if parser.tries > MAX_PATTERN_TRIES:
            raise items[0].failure("the patterns in this formula can be tried in too many ways; name a part of it")
        hole = holes[number - 1]
        try:
            if isinstance(hole, Index):
                arguments[number] = entries.member_of(parser, items, hole.size)
            else:
                arguments[number] = _as_sort(parser, parser.expression(items, items[0]), hole)
        except ReadFailure as failure:
            raise NoFit(failure) from None
    return arguments


def _as_sort(parser: Parser, part: Part, hole: Symbol) -> Term:
    """A table over pairs may be laid out as a column or as a matrix."""
    if (term := parser.build.as_shape(part.term, hole.shape)) is not None:
        return term
    sets = parser.sizes.shape(part.term).sets
    if sets != hole.shape.sets or len(set(sets)) < 2:
        needed = parser.sizes.describe(hole.shape)
        raise part.failure(f"the hole `{hole.name}` takes {needed}, but {parser.build.describe(part)}")
    return Apply("#1", (part.term,), entries.reshaped(part.term, hole.shape))


def _check_use(parser: Parser, notation: Notation, head: Item) -> None:
    if notation.body is None:
        if notation.location == parser.environment.defined_at:
            raise head.failure(
                "this definition uses itself; for a fixed point, declare the name with `let` and `assume` the equation"
            )
        raise head.failure(f"this has no meaning, as its declaration at {notation.location} cannot be read")
    parser.environment.check_pattern_varies(notation, head)


def _check_reach(form: Form, match: Match, cursor: Cursor, head: Item) -> None:
    """In \\sum_t x_t y_t and \\log x^2, the author may mean more than the \\sum_t x_t or \\log x that is declared."""
    own = units(form.items)
    is_closed = len(own) == 1 or own[-1].base.text in BRACKETS
    has_power = any(each.text == "^" and show(each.inside) not in TRANSPOSES for each in match.left)
    reaches = holds(form.items, BINDERS) or (holds(form.items, FUNCTIONS_OF_A_PRODUCT) and not is_closed)
    if (reaches and cursor.peek() not in ("", "+", "-")) or (has_power and (reaches or not is_closed)):
        raise head.failure(
            "this has two readings: the declared pattern may end here, or take what follows; put brackets round it"
        )
