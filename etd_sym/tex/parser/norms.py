"""Norms and inner products: of vectors, with a weight or a matrix, and those that they induce on matrices."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Literal

from etd_sym.terms import (
    ACTIONS,
    SCALAR,
    STATES,
    Add,
    Apply,
    At,
    Call,
    Defined,
    Diag,
    Divide,
    Function,
    Identity,
    Inner,
    Kind,
    MatrixLiteral,
    Multiply,
    Negate,
    Norm,
    Power,
    Raised,
    Shape,
    Size,
    Spectral,
    Subtract,
    Symbol,
    Term,
    Transpose,
    Zero,
    call,
    conditions_of_kind,
    free_symbols,
    matrices,
    zero,
)
from etd_sym.tex.names import as_name
from etd_sym.tex.parser import doubts
from etd_sym.tex.parser.building import Part
from etd_sym.tex.parser.entries import kind_of
from etd_sym.tex.parser.environment import Environment
from etd_sym.tex.parser.items import Item, quote, show, split
from etd_sym.tex.parser.vocabulary import word_in

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser

Order = Literal["1", "2", "inf"]

_ORDERS: dict[str, Order] = {"1": "1", "2": "2", r"\infty": "inf"}
_INDUCED = _ORDERS | {rf"{written} \to {written}": order for written, order in _ORDERS.items()}
_SPECTRAL_WORDS = ("op", "spec")
_FROBENIUS_WORDS = ("F", "Fr", "fro", "Fro", "Frob", "HS")
_OTHER_NORMS = {"*": "the nuclear norm", r"\star": "the nuclear norm", "nuc": "the nuclear norm"}
_OTHER_NORMS |= {"tr": "the trace norm", "max": "the largest entry as a norm", "sp": "the span seminorm"}
_MIXED = re.compile(r"(?:[0-9]+|\\infty)(?:(?:,| \\to )(?:[0-9]+|\\infty))?")
_THE_NORMS = "a matrix has the induced norms _1, _2, _\\infty and _d, for weights d, and _F"


def norm(parser: Parser, bars: Item, subscript: Item | None) -> Term:
    operand = parser.expression(bars.inside, bars)
    if parser.build.is_matrix(operand):
        return _of_a_matrix(parser, operand, subscript)
    doubts.check_measured(bars, operand, subscript is not None, parser.environment)
    length = parser.build.length(operand, "this norm")
    order = _ORDERS.get(show(subscript.inside)) if subscript else "2"
    weight = None if order else _weight(parser, subscript, length)
    if weight is None:
        return call("abs", operand.term) if length == 1 else Norm(operand.term, order or "2")
    # A `Norm` has no value once one weight is negative, and the root of x^T M x may have one.
    if not parser.build.is_matrix(weight) or _is_diagonal(weight.term) or _is_positive(weight.term, parser.environment):
        return Norm(operand.term, "2", weight.term)
    return matrices.form_norm(operand.term, weight.term)


def inner(parser: Parser, bracket: Item, subscript: Item | None) -> Term:
    parts = split(bracket.inside, ",")
    if len(parts) != 2:
        raise bracket.failure(
            f"an inner product has two arguments, as in \\langle x, y \\rangle, not {quote([bracket])}"
        )
    left, right = (parser.expression(part, bracket) for part in parts)
    doubts.check_measured(bracket, left, subscript is not None, parser.environment)
    if parser.build.is_matrix(left) and parser.build.is_matrix(right):
        raise left.failure("the inner product of matrices is not supported; write \\operatorname{tr}(A^\\top B)")
    length, other = (parser.build.length(part, "the inner product of matrices") for part in (left, right))
    if not parser.sizes.fit((length,), (other,)):
        first, second = map(parser.build.describe, (left, right))
        raise left.failure(f"the shapes of an inner product do not fit: {first}, but {second}")
    weight = _weight(parser, subscript, length)
    if weight is None:
        return Multiply(left.term, right.term) if length == 1 else Inner(left.term, right.term)
    if not parser.build.is_matrix(weight) or _is_diagonal(weight.term, parser.environment):
        return Inner(left.term, right.term, weight.term)
    return matrices.form_product(left.term, right.term, weight.term)


def _of_a_matrix(parser: Parser, matrix: Part, subscript: Item | None) -> Term:
    word, written = (_word(parser, subscript), show(subscript.inside)) if subscript else ("", "2")
    if word in _FROBENIUS_WORDS:
        return matrices.frobenius_norm(matrix.term)
    if order := "2" if word in _SPECTRAL_WORDS else _INDUCED.get(written):
        _doubt_table(parser, matrix, order)
        return matrices.spectral_norm(matrix.term) if order == "2" else matrices.line_norm(matrix.term, order)
    assert subscript
    if (other := _OTHER_NORMS.get(word or written)) or _MIXED.fullmatch(written):
        raise subscript.failure(f"{other or f'the norm {quote([subscript])}'} is not supported; {_THE_NORMS}")
    advice = "; as `F` is declared, Frobenius's norm is written _{\\mathrm{F}}" if written == "F" else ""
    parser.build.square(matrix, "a weighted norm", advice)
    weight = _weight(parser, subscript, parser.sizes.shape(matrix.term).rows, advice)
    assert weight
    if parser.build.is_matrix(weight) and not _is_diagonal(weight.term, parser.environment, or_assumed=True):
        raise weight.failure(
            f"the norm that a general matrix induces is not supported, and {quote(weight.items)} is not diagonal by "
            f"its form or its kind; write \\|M^{{1/2}} A M^{{-1/2}}\\|{advice}"
        )
    _doubt_table(parser, matrix, "2")
    if advice:
        parser.environment.warn(subscript, f"this is read as the norm that the weights `F` induce{advice}")
    return matrices.weighted_norm(matrix.term, weight.term)


def _word(parser: Parser, subscript: Item) -> str:
    """What the subscript spells, unless it is a name of the author's."""
    return "" if as_name(subscript.inside) in parser.environment.meanings else word_in(show(subscript.inside))


def _weight(parser: Parser, subscript: Item | None, length: Size, advice: str = "") -> Part | None:
    parts = [part for part in split(subscript.inside, ",") if show(part) != "2"] if subscript else []
    if subscript is None or not parts:
        return None
    if len(parts) > 1:
        raise subscript.failure(f"{quote([subscript])}: only the Euclidean norm takes a weight")
    weight = parser.expression(parts[0], subscript)
    axes = parser.sizes.shape(weight.term).axes
    if not axes or not parser.sizes.fit(axes, (length,) * len(axes)):
        raise weight.failure(
            f"a weight needs one entry for each entry of {parser.sizes.describe(Shape(length, 1))}, "
            f"but {parser.build.describe(weight)}; the other norms are _1, _2 and _\\infty{advice}"
        )
    return weight


def _doubt_table(parser: Parser, matrix: Part, order: Order) -> None:
    """By the norm of action values or of a table, authors mostly mean that of the vector of its entries."""
    shape = parser.sizes.shape(matrix.term)
    tables = [each for each in doubts.written_parts(matrix.term) if isinstance(each, Symbol) and each.shape == shape]
    is_of_laws = bool(tables) and all(each.kind.sums for each in tables)
    has_actions = ACTIONS in shape.sets and STATES in shape.sets and shape.rows != shape.columns
    is_a_table = any(each.entry and not each.kind.sums for each in tables)
    if (has_actions and not (is_of_laws and order == "inf")) or (is_a_table and order != "2"):
        meaning = {"1": "largest sum of magnitudes in a column", "inf": "largest sum of magnitudes in a row"}
        parser.environment.warn(
            matrix.items[0],
            f"{quote(matrix.items)} is a matrix, so this is an induced norm: the "
            f"{meaning.get(order, 'largest stretch of a vector')}; for a norm of its entries, write \\max or \\sum",
        )


def _is_diagonal(term: Term, environment: Environment | None = None, or_assumed: bool = False) -> bool:
    """By its form, and with an environment by the kinds of its parts too."""
    match term:
        case Diag() | Identity():
            return True
        case Zero(rows, columns):
            return rows == columns
        case MatrixLiteral(rows):
            return len(rows) == len(rows[0]) and all(
                entry == zero(SCALAR) for i, row in enumerate(rows) for j, entry in enumerate(row) if i != j
            )
        case _ if environment and or_assumed and _is_assumed_diagonal(term, environment):
            return True
        case Add(left, right) | Subtract(left, right) | Multiply(left, right) | Divide(left, right):
            return all(side.shape == SCALAR or _is_diagonal(side, environment, or_assumed) for side in (left, right))
        case Negate(part) | Transpose(part) | Function("abs", (part,)) | Power(part) | Raised(part):
            return _is_diagonal(part, environment, or_assumed)
        case Spectral("root", part) | Defined(body=part) | Apply(body=part):
            return _is_diagonal(part, environment, or_assumed)
    return environment is not None and _kind_kept(term, environment).form == "diagonal"


def _is_assumed_diagonal(term: Term, environment: Environment) -> bool:
    is_fixed = {*environment.parameters}.isdisjoint(free_symbols(term))
    return is_fixed and {*conditions_of_kind(term, Kind.DIAGONAL)} <= {*environment.context.assumptions}


def _is_positive(term: Term, environment: Environment) -> bool:
    """Whether kinds show that it is diagonal, and positive there."""
    match term:
        case Add(left, right) | Multiply(left, right):
            return _is_positive(left, environment) and _is_positive(right, environment)
        case Transpose(part) | Power(part) | Raised(part) | Spectral("root", part) | Defined(body=part):
            return _is_positive(part, environment)
    return _kind_kept(term, environment) is Kind.POSITIVE_DIAGONAL


def _kind_kept(term: Term, environment: Environment) -> Kind:
    """A hole takes any matrix of its shape, whatever the kind of the symbol that marks it."""
    return kind_of(term) if isinstance(term, Symbol | At | Call) and term not in environment.parameters else Kind.ANY
