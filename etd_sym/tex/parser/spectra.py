"""The numbers that are written as a function of a matrix: extreme eigenvalues and singular values, radius and trace."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import takewhile
from typing import TYPE_CHECKING

from etd_sym.terms import SCALAR, Apply, Spectral, Term, matrices
from etd_sym.tex.names import Name, as_name
from etd_sym.tex.parser import entries
from etd_sym.tex.parser.building import Part
from etd_sym.tex.parser.items import MATRIX, Cursor, Item, Items, holds, quote, show, texts
from etd_sym.tex.parser.vocabulary import SCRIPTS, TRACES, extreme_of
from etd_sym.tex.tokens import ReadFailure

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser

_BRACKETS = ("(", "[", r"\{")
_ENDS_A_PRODUCT = ("", "+", "-")
_RADIUS = r"\rho"
_OF_A_SQUARE: dict[str, Callable[[Term], Term]] = {
    r"\lambda_{\min}": matrices.least_eigenvalue,
    r"\lambda_{\max}": matrices.largest_eigenvalue,
    r"\sigma_{\min}": matrices.least_singular_value,
    r"\sigma_{\max}": matrices.largest_singular_value,
    _RADIUS: lambda matrix: Spectral("radius", matrix),
}
_A_NUMBER = re.compile(r"(?:[-0-9./{}]|\\frac)+")


def read(parser: Parser, cursor: Cursor) -> tuple[Term, list[Item]] | None:
    """The one that starts here, if any does, and the exponent that is left to act on it."""
    start = cursor.position
    for reader in (_trace, _of_a_square):
        if found := reader(parser, cursor):
            return found
        cursor.position = start
    return None


def _of_a_square(parser: Parser, cursor: Cursor) -> tuple[Term, list[Item]] | None:
    head, scripts = cursor.take(), cursor.take_scripts()
    below = [script for script in scripts if script.text == "_"]
    above = [script for script in scripts if script.text != "_"]
    usual = extreme_of(head.text, show(below[0].inside)) if below else head.text
    is_applied = usual in _OF_A_SQUARE and cursor.peek() in (*_BRACKETS, MATRIX)
    if not is_applied or not _is_built_in(parser, [head, *below], above):
        return None
    bracket = cursor.take()
    is_declared = as_name([head, *below]) in parser.environment.meanings
    if is_declared and above and cursor.peek() == "^":  # a variance times an inverse: \sigma_{\max}^2 (X^T X)^{-1}
        return None
    inside = [bracket] if bracket.text == MATRIX else bracket.inside
    if holds(inside, (",", r"\mid")) or (bracket.text != MATRIX and entries.in_bracket(parser, bracket) is not None):
        return None
    try:
        with parser.attempt():
            matrix = parser.expression(inside, bracket)
            if not parser.build.is_matrix(matrix):
                raise matrix.failure(
                    f"{quote([head, *below])} takes a matrix, but {parser.build.describe(matrix)}; "
                    "if it is a name of your own, declare it with `let`"
                )
    except ReadFailure:
        if is_declared:
            return None
        raise
    if usual != r"\sigma_{\max}":  # only that is the same in every convention for other shapes
        parser.build.square(matrix, quote([head, *below]))
    is_compound = any(item.text not in SCRIPTS for item in inside[1:])
    needs_brackets = holds(inside, "+-") or (is_compound and cursor.peek() == "^")  # as a factor too
    if is_declared and below and (bracket.text == MATRIX or above or needs_brackets):
        parser.environment.warn(
            head, f"{quote([head, *below])} is read as a function of this matrix; for a product write \\cdot"
        )
    return _OF_A_SQUARE[usual](matrix.term), above


def _is_built_in(parser: Parser, written: Items, above: Items) -> bool:
    """Not where the author has a function of that name, a plain \\rho, or a longer name."""
    environment, name = parser.environment, as_name(written)
    if above and as_name([*written, *above]) in environment.meanings:
        return False
    for script in above:  # \lambda_{\min}^+ is another quantity
        if not (_A_NUMBER.fullmatch(show(script.inside)) or environment.shows_a_time(script.inside)):
            return False
    patterns = (each.pattern for each in environment.notations)
    own = [pattern for pattern in patterns if name and as_name(pattern.items[: len(written)]) == name]
    holes = (hole.shape for pattern in own for hole in pattern.symbols.values())
    meaning = environment.meanings.get(name or Name(""))
    if isinstance(meaning, Apply) or any(shape.rows == shape.columns != 1 for shape in holes):
        return False
    if meaning is None or name != Name(_RADIUS):
        return True
    could_be_a_factor = isinstance(meaning, Term) and (meaning.shape == SCALAR or meaning.shape.columns != 1)
    return bool(own) and not could_be_a_factor  # the ratio \rho(s, a) is no plain \rho


def _trace(parser: Parser, cursor: Cursor) -> tuple[Term, list[Item]] | None:
    word = _word_for_trace(parser, cursor)
    cursor.position += len(word)
    above = cursor.take_scripts()
    if not word or not _is_built_in(parser, word, above):
        return None
    meaning = parser.environment.meaning_of(word)
    is_a_number = isinstance(meaning, Term) and meaning.shape == SCALAR  # which is no factor before a bracket
    if meaning is not None and not (is_a_number and cursor.peek() in _BRACKETS):
        return None
    if cursor.peek() in _BRACKETS:
        bracket = cursor.take()
        operand = parser.expression(bracket.inside, bracket)
        if is_a_number and not parser.build.is_matrix(operand):
            raise word[0].failure(f"{quote(word)} is no factor before a bracket; for a product write \\cdot")
        _doubt_exponent(parser, operand, cursor)
    else:
        operand = parser.factor(cursor)
        if cursor.peek() not in _ENDS_A_PRODUCT:
            raise word[0].failure("it is not clear how far this trace reaches; write \\operatorname{tr}(...)")
    return matrices.trace(parser.build.square(operand, "a trace")), above


def _word_for_trace(parser: Parser, cursor: Cursor) -> Items:
    """Bare letters count only before a bracket, and where they cannot be a product."""
    if str(cursor.current) in TRACES:
        return [cursor.current]
    first, *ahead = cursor.items[cursor.position : cursor.position + 6]
    letters = [first, *takewhile(lambda item: item.text.isalpha() and not item.spaced, ahead)]
    is_a_word = "\\" + "".join(texts(letters)) in TRACES and cursor.peek(len(letters)) in _BRACKETS
    return letters if is_a_word and not {*texts(letters)} <= parser.environment.letters else []


def _doubt_exponent(parser: Parser, operand: Part, cursor: Cursor) -> None:
    """By tr (X^T X)^{-1}, statisticians mean the trace of the inverse."""
    if cursor.peek() != "^" or all(item.text in SCRIPTS for item in operand.items[1:]):
        return
    script = cursor.current
    message = f"{quote([script])} may act on the trace or on the matrix; put brackets round what it takes"
    if texts(script.inside[:1]) == ["-"]:
        raise script.failure(message)
    parser.environment.warn(script, f"{message}. It is read as acting on the trace")
