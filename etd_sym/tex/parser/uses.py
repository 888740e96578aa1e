"""Reading a use of the author's own notation: which pattern is meant, and what stands in its holes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, groupby
from typing import TYPE_CHECKING, NamedTuple

from etd_sym.terms import Apply, Builtin, Defined, Function, Index, Kind, Norm, Symbol, Term, ones, subterms, symbols_in
from etd_sym.terms.matrices import SPECTRAL_NORM, WEIGHTED_NORM
from etd_sym.tex.names import TRANSPOSES, Name, as_name, can_start_name, readings
from etd_sym.tex.notation import Arguments, Form, Notation
from etd_sym.tex.parser import entries, operators, positions
from etd_sym.tex.parser.building import Part
from etd_sym.tex.parser.items import Cursor, Item, Items, holds, quote, show, split, texts
from etd_sym.tex.parser.vocabulary import BINDERS, BRACKETS, FUNCTIONS_OF_A_PRODUCT
from etd_sym.tex.patterns import Match, holds_only, hole_number, items_of, matches, transposed, units
from etd_sym.tex.tokens import ReadFailure

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser

_ENDS_A_PRODUCT = ("", "+", "-")

_TWO_TERMS = (
    "{} has two readings: it is declared by itself, and is a term of the sequence at {}. Use `assume` for that term"
)

Reading = tuple[Term, list[Item]]
"""A term, and the scripts that are left to act on it."""


class _Candidate(NamedTuple):
    notation: Notation
    form: Form
    match: Match

    @property
    def rank(self) -> tuple[int, int, bool, int]:
        """The longest wins; then the innermost; then one that is written in full; then that with the fewest holes."""
        length = self.match.own_length + bool(self.notation.pattern.parts.operand)
        is_in_full = len(self.form.items) == len(self.notation.pattern.items)
        return length, self.notation.layer, is_in_full, -len(self.match.filling) - len(self.notation.pattern.times)


class NoFit(Exception):
    """A pattern has the look of what is written, but not its sorts. If nothing else reads, `failure` says why."""

    def __init__(self, failure: ReadFailure):
        self.failure = failure


class _Unusable(ReadFailure):
    """The pattern fits, so no other reading may stand in for it."""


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
        if results := [each for each in results if not _is_laid_out_anew(each[1][0])] or results:
            _check_one_reading([(candidate, term) for candidate, (term, _), _ in results], cursor.items[start])
            _, reading, cursor.position = results[0]
            return reading
    cursor.position = start
    if failure:
        raise NoFit(failure)
    return None


def operator_at(parser: Parser, cursor: Cursor) -> operators.Operator | None:
    """An operator from a pattern that takes all the items that are left, and so has no operand."""
    found = (each for each in _candidates(parser, cursor) if each.notation.pattern.parts.operand)
    for candidate in sorted(found, key=lambda each: each.rank, reverse=True):
        with suppress(NoFit), parser.attempt():
            if cursor.position + candidate.match.length == len(cursor.items):
                return _operator(parser, candidate, _arguments(parser, candidate), cursor.current)
    return None


def _candidates(parser: Parser, cursor: Cursor) -> Iterator[_Candidate]:
    environment = parser.environment
    for notation in environment.notations:
        times = notation.pattern.times
        for form in notation.forms:
            found = matches(form.items, cursor.items, cursor.position, times)
            is_of_vectors = (
                notation.body is not None and len(notation.body.shape.axes) == 1 and notation.pattern.indices
            )
            for match in chain(
                found, transposed(form.items, cursor.items, cursor.position, times) if is_of_vectors else ()
            ):
                candidate = _Candidate(notation, form, match)
                if not _yields_to_a_name(parser, candidate, cursor.items[cursor.position :][: match.length]):
                    yield candidate


def _yields_to_a_name(parser: Parser, candidate: _Candidate, written: Items) -> bool:
    """To a longer one, or to one that is as long and no older. A later name also takes over what follows it."""
    environment, first = parser.environment, units(written)[0]
    if not can_start_name(first.base):
        return False
    for items, _ in readings(first.base, first.scripts):
        if (name := as_name(items)) in environment.meanings and name is not None:
            meaning, layer = environment.meanings[name], environment.scope.layer_of(name)
            length, is_later = len(items) + isinstance(meaning, Apply), layer > candidate.notation.layer
            if is_later and isinstance(meaning, Term) and not isinstance(meaning, Apply):
                rest = written[len(items) :]
                is_an_entry = texts(rest) in (["("], ["["]) and len(meaning.shape.sets) == len(
                    split(rest[0].inside, ",", r"\mid")
                )
                length += is_an_entry or bool(candidate.notation.pattern.parts.operand)
            if candidate.notation.pattern.times and length == candidate.rank[0]:
                return _yields_its_term(parser, candidate, items, layer)
            return (length, layer) >= candidate.rank[:2]
    return False


def _yields_its_term(parser: Parser, candidate: _Candidate, name: Items, layer: int) -> bool:
    """Beside the name v_0, a sequence v_k has two first terms. A definition may start from it, as T^k v_0 does."""
    notation = candidate.notation
    try:
        with parser.attempt():
            _times(parser, candidate)
    except NoFit:
        return True
    if notation.whole is not None and layer == notation.layer:
        raise name[0].failure(_TWO_TERMS.format(quote(name), notation.location))
    return layer >= notation.layer or notation.location == parser.environment.defined_at


def _is_laid_out_anew(term: Term) -> bool:
    """Whether a hole took a table in its other layout."""
    return isinstance(term, Apply) and any(isinstance(each, Apply) and each.name == "#1" for each in term.arguments)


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
    is_a_product = texts(form.items[1:2]) == [r"\cdot"] and cursor.position == cursor.end_of_scalars
    follows_a_factor = cursor.peek(-1) not in _ENDS_A_PRODUCT and not is_a_product  # a number may go into either factor
    _doubt_exponent(parser, candidate, head)
    _doubt_square(parser, candidate, cursor)
    cursor.position += match.length
    if notation.pattern.is_infix and (follows_a_factor or match.left or cursor.peek() not in _ENDS_A_PRODUCT):
        raise head.failure(f"it is not clear how much {notation.pattern.written} takes here; put brackets round it")
    if not notation.pattern.parts.operand:
        _check_use(parser, notation, arguments, head)
        _check_reach(form, match, cursor, head)
        if None in arguments.values() and notation.body and len(notation.body.shape.axes) == 2:
            raise head.failure("a dot cannot stand in a table of matrices")
        term = notation.at(form, arguments)
        if len(form.items) < len(notation.pattern.items):
            _check_bracket(parser, term, cursor, head)
        is_of_a_hole = isinstance(term, Apply) and notation.whole in parser.environment.parameters
        # Its name would not change with the table that is put in.
        return term.body if isinstance(term, Apply) and is_of_a_hole else term, match.left
    operator = _operator(parser, candidate, arguments, head)
    is_bracketed = cursor.peek() in BRACKETS
    try:
        if not is_bracketed and _needs_its_bracket(parser, candidate):
            raise head.failure(f"this takes its argument in a bracket, as in {notation.pattern.written}")
        term = operators.applied(parser, operators.repeated(parser, operator, match.left), head, cursor)
    except _Unusable:
        raise
    except ReadFailure as failure:
        raise NoFit(failure) from None
    is_closed = is_bracketed or (notation.pattern.parts.bracket and cursor.peek() == "(")
    if holds(form.items, FUNCTIONS_OF_A_PRODUCT) and not is_closed and cursor.peek() not in _ENDS_A_PRODUCT:
        raise head.failure(f"it is not clear how far `{head.text}` reaches; add brackets")
    return term, []


def _doubt_exponent(parser: Parser, candidate: _Candidate, head: Item) -> None:
    """Beside T and the pattern T^\\lambda, T^2 may be meant as a power."""
    notation, form, match = candidate
    environment, (base, scripts, _) = parser.environment, units(form.items)[0]
    above = next((script.inside for script in scripts if script.text == "^"), [])
    number = hole_number(above[0]) if len(above) == 1 else None
    if number in notation.pattern.symbols and re.fullmatch("-[0-9]+|[2-9]", show(match.filling[number])):
        bare = as_name([base, *(script for script in scripts if script.text != "^")])
        others = (as_name(each.items) for other in environment.notations for each in other.forms)
        if bare and (bare in environment.meanings or bare in others):
            environment.warn(head, f"this is read as {notation.pattern.written}; for a power, write ({bare})^2")


def _doubt_square(parser: Parser, candidate: _Candidate, cursor: Cursor) -> None:
    """Beside x and the sequence x^k, x^2 may be meant as a power. So may \\alpha_t^2 beside \\alpha_t^i."""
    pattern, written = candidate.notation.pattern, cursor.items[cursor.position :][: candidate.match.length]
    own, script = (
        next((each for each in units(items)[0].scripts if each.text == "^"), None) for items in (pattern.items, written)
    )
    is_a_time = own and len(own.inside) == 1 and hole_number(own.inside[0]) in pattern.times
    if is_a_time and script and re.fullmatch("[2-9]", show(script.inside)):
        bare = [item for item in written if item is not script]
        with suppress(ReadFailure):
            with parser.attempt():
                shape = parser.sizes.shape(parser.one_factor(bare).term)
            if shape.rows == shape.columns or cursor.peek(len(written)) == "(":
                parser.environment.warn(
                    written[0],
                    f"this is read as a term of {pattern.written}; for a power, write ({show(bare)}){script}",
                )


def _check_bracket(parser: Parser, whole: Term, cursor: Cursor, head: Item) -> None:
    """Before (s), the d of d(s, a) leaves the field to a namesake."""
    places = entries.in_bracket(parser, cursor.current) if cursor.peek() == "(" and whole.shape.columns == 1 else None
    if places and len(places) < len(whole.shape.sets):
        raise NoFit(head.failure(f"this table takes {len(whole.shape.sets)} indices, not {quote([cursor.current])}"))


def _needs_its_bracket(parser: Parser, candidate: _Candidate) -> bool:
    """Beside a real c, the function c(x) leaves c x a product."""
    namesake = parser.environment.meanings.get(as_name(candidate.form.items) or Name(""))
    return isinstance(namesake, Symbol | Defined) and candidate.notation.pattern.items[-1].text == "("


def _operator(
    parser: Parser, candidate: _Candidate, arguments: dict[int, Term | None], head: Item
) -> operators.Operator:
    notation, form, _ = candidate
    number = notation.pattern.parts.operand
    assert number is not None
    hole = notation.pattern.symbols[number]

    def apply(operands: list[Part]) -> Term:
        operand = entries.as_sort(parser, operands[0], hole)
        filled = {**arguments, number: operand}
        _check_use(parser, notation, filled, head)
        return notation.at(form, filled)

    return operators.Operator(str(head), (hole,), apply)


def _arguments(parser: Parser, candidate: _Candidate) -> dict[int, Term | None]:
    holes, arguments = candidate.notation.pattern.holes, {}
    for number, items in candidate.match.filling.items():
        hole = holes[number - 1]
        try:
            if isinstance(hole, Index):
                arguments[number] = entries.member_of(parser, items, hole.size)
            elif texts(items) == ["0"] and hole.shape.axes and number in candidate.notation.pattern.in_scripts:
                raise items[0].failure(f"in a script, 0 is a part of a name, and no value for `{hole.name}`")
            else:
                arguments[number] = entries.as_sort(parser, parser.expression(items, items[0]), hole)
        except ReadFailure as failure:
            raise NoFit(failure) from None
    return arguments | _times(parser, candidate)


def _times(parser: Parser, candidate: _Candidate) -> dict[int, Term | None]:
    environment, equations = parser.environment, candidate.match.filling.positions
    for _, written in equations:
        index, declared = (
            each.get(as_name(written) or Name("")) for each in (environment.meanings, environment.scope.meanings())
        )
        if type(index) is Index and not isinstance(declared, Index):
            raise _Unusable(
                written[0].location,
                f"`{index.name}` runs over a set here, and is no time for {candidate.notation.pattern.written}. A sum "
                "over time needs its bounds, and a maximum or minimum over times is not supported",
            )
    for _, written in equations if holds(candidate.form.items, "^") else ():
        if re.fullmatch("-[0-9]+", show(written)):  # an inverse, if anything
            raise NoFit(written[0].failure(f"a sequence has no term at {quote(written)}; for an inverse, add brackets"))
    try:
        return {number: form.term for number, form in positions.solved(parser, equations).items()}
    except ReadFailure as failure:
        raise NoFit(failure) from None


def _check_use(parser: Parser, notation: Notation, arguments: Arguments, head: Item) -> None:
    if notation.body is not None:
        complaint = parser.environment.fault_in_pattern(notation, head) or _rival_term(parser, notation)
        for number, hole in notation.pattern.symbols.items():
            given = arguments[number]
            is_random = given and hole.kind is Kind.DETERMINISTIC and not entries.is_deterministic(parser, given)
            if is_random and entries.takes_action_of(notation.body, hole):
                complaint = f"this is defined by the action of `{hole.name}`, so it takes a `deterministic policy`"
    elif notation.location == parser.environment.defined_at:
        complaint = (
            "this definition uses itself; for a fixed point, declare the name with `let` and `assume` the equation"
        )
    else:
        complaint = f"this has no meaning, as its declaration at {notation.location} cannot be read"
    if complaint:
        raise _Unusable(head.location, notation.complaint or complaint)


def _rival_term(parser: Parser, notation: Notation) -> str | None:
    """After `define w_0 = 1` and `define w_k = 1 / k`, a sum over k would not get the first."""
    environment, times = parser.environment, notation.pattern.times
    if not times or notation.whole is not None or notation.body is None:
        return None
    for name, meaning in environment.meanings.items():
        is_near = (
            name.letter == str(notation.pattern.parts.head[0]) and environment.scope.layer_of(name) == notation.layer
        )
        if is_near and isinstance(meaning, Symbol | Defined) and meaning not in subterms(notation.body):
            items = items_of(str(name))
            for form in notation.forms:
                for match in (each for each in matches(form.items, items, 0, times) if not each.left):
                    with suppress(NoFit), parser.attempt():
                        _arguments(parser, _Candidate(notation, form, match))
                        return _TWO_TERMS.format(f"`{name}`", notation.location)
    return None


def check_built_in_norm(parser: Parser, factor: Part) -> None:
    """Where an author has a norm of that look for other vectors, the Euclidean one may not be meant."""
    bars, *scripts = factor.items
    below = next((script.inside for script in scripts if script.text == "_"), [])
    norm = next((each for each in reversed(subterms(factor.term)) if isinstance(each, Norm | Function | Builtin)), None)
    if isinstance(norm, Builtin) and len(norm.arguments[0].shape.axes) == 2:
        _check_induced_norm(parser, factor, below, norm.arguments[1:])
    if isinstance(norm, Builtin) and norm.name in (SPECTRAL_NORM, WEIGHTED_NORM):
        operand, *weight = norm.arguments
        norm = Norm(ones(operand.shape.axes[-1]), "2", *weight)  # of the vectors that it measures or acts on
    if not isinstance(norm, Norm) or norm.order != "2" or (below and norm.weight is None):
        return
    for notation in parser.environment.notations:
        own, *own_scripts = notation.pattern.items
        if own.text != bars.text or not holds_only(own, notation.pattern.symbols) or notation.body is None:
            continue
        own_below = next((script.inside for script in own_scripts if script.text == "_"), [])
        is_alike = bool(below) == bool(own_below) and len(split(below, ",")) == len(split(own_below, ","))
        if is_alike and show(own_below) not in ("1", "2", r"\infty") and not _is_euclidean(notation, norm):
            raise bars.failure(
                f"{quote(factor.items)} has two readings: the norm at {notation.location} does not take it, and the "
                "Euclidean one may not be meant. Define it for this as well"
            )


def _check_induced_norm(parser: Parser, factor: Part, below: Items, weights: Sequence[Term]) -> None:
    """An author's norm with this very subscript may have weights of its own, and then induces another norm."""
    for notation in parser.environment.notations:
        (own, *scripts), holes = notation.pattern.items, notation.pattern.symbols
        if own.text != r"\lVert" or not holds_only(own, holes) or notation.body is None:
            continue
        has_other_weights = not {*symbols_in(notation.body)} <= {*holes.values(), *symbols_in(*weights)}
        if has_other_weights and [show(each.inside) for each in scripts] == [show(below)]:
            raise factor.failure(
                f"{quote(factor.items)} has two readings: the usual induced norm, or the one that the norm at "
                f"{notation.location} induces. Define it for matrices as well"
            )


def _is_euclidean(notation: Notation, norm: Norm) -> bool:
    """As far as its form shows: it is a root, a Euclidean norm or a square, with no unseen weights that would fit."""
    body, holes = notation.body, notation.pattern.symbols.values()
    fits = any(hole.shape.sets == norm.operand.shape.sets for hole in holes)
    if body and fits and norm.weight is None and not {*symbols_in(body)} <= {*holes}:
        return False
    is_a_root = (isinstance(body, Function) and body.name == "sqrt") or (isinstance(body, Norm) and body.order == "2")
    return is_a_root or holds(notation.pattern.items, "^")


def _check_reach(form: Form, match: Match, cursor: Cursor, head: Item) -> None:
    """In \\sum_t x_t y_t and \\log x^2, the author may mean more than the \\sum_t x_t or \\log x that is declared."""
    own = units(form.items)
    is_closed = len(own) == 1 or own[-1].base.text in BRACKETS
    has_power = any(each.text == "^" and show(each.inside) not in TRANSPOSES for each in match.left)
    reaches = holds(form.items, BINDERS) or (holds(form.items, FUNCTIONS_OF_A_PRODUCT) and not is_closed)
    if (reaches and cursor.peek() not in _ENDS_A_PRODUCT) or (has_power and (reaches or not is_closed)):
        raise head.failure(
            "this has two readings: the declared pattern may end here, or take what follows; put brackets round it"
        )
