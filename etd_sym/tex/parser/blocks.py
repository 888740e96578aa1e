"""Matrices that are written out, of numbers or of blocks."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from etd_sym.terms import (
    SCALAR,
    Builtin,
    Identity,
    MatrixLiteral,
    Ones,
    Shape,
    Size,
    Symbol,
    Term,
    Zero,
    matrices,
    subterms,
    zero,
)
from etd_sym.terms.sizes import blocks_of
from etd_sym.tex.names import TRANSPOSES
from etd_sym.tex.parser import doubts
from etd_sym.tex.parser.bars import pair_bars
from etd_sym.tex.parser.building import ZEROS, Part
from etd_sym.tex.parser.items import Item, Items, closed_up, holds, quote, show, split
from etd_sym.tex.parser.limits import MAX_BLOCKS, MAX_FIXED_SIZE, MAX_LITERAL_SIDE, MAX_SIZE_SUMMANDS
from etd_sym.tex.parser.sizes import Stack, is_within_limits
from etd_sym.tex.parser.vocabulary import LINE_BREAK
from etd_sym.tex.tokens import ReadFailure

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser

_RULES = (r"\hline", r"\hdashline")

Cells = Sequence[Sequence[Part]]


def in_environment(parser: Parser, item: Item) -> Term:
    lines = split([each for each in item.inside if each.text not in _RULES], LINE_BREAK)
    for line in lines if not holds(item.inside, "&") else ():
        doubts.check_row(line, parser.environment)
    if len(lines) > 1 and not lines[-1]:
        lines.pop()
    rows = [[closed_up(pair_bars(cell), in_brackets=True) for cell in split(line, "&")] for line in lines]
    return _matrix(parser, _cells(parser, rows, item), item)


def in_bracket(parser: Parser, bracket: Item) -> Term:
    """A term, the row (a, b), rows side by side as in (w^T, v^T), or vectors stacked as in [w; v]."""
    if holds(bracket.inside, ";") and not holds(bracket.inside, ","):
        cells = _cells(parser, [[part] for part in split(bracket.inside, ";")], bracket)
        if not all(_is_a_number(parser, cell) for (cell,) in cells):
            return _matrix(parser, cells, bracket)
    if rows := _rows_side_by_side(parser, bracket):
        return _matrix(parser, [rows], bracket)
    if not holds(bracket.inside, ","):
        doubts.check_row(bracket.inside, parser.environment)
        return parser.expression(bracket.inside, bracket).term
    return _row(parser, _cells(parser, [split(bracket.inside, ",")], bracket)[0], bracket)


def _rows_side_by_side(parser: Parser, bracket: Item) -> Sequence[Part]:
    """In [w^T \\; v^T] the space parts two blocks, as rows have no product."""
    pieces: list[list[Item]] = [[]]
    for item in bracket.inside:
        if item.space > 0 and _ends_transposed(pieces[-1]):
            pieces.append([])
        pieces[-1].append(item)
    if len(pieces) < 2 or not all(_ends_transposed(piece) and not holds(piece, "+-,") for piece in pieces):
        return []
    with suppress(ReadFailure), parser.attempt():
        (cells,) = _cells(parser, [pieces], bracket)
        if all(parser.sizes.shape(cell.term).rows == 1 and not parser.sizes.is_scalar(cell.term) for cell in cells):
            return cells
        raise bracket.failure("these are factors")
    return []


def _ends_transposed(items: Items) -> bool:
    return bool(items) and items[-1].text == "^" and show(items[-1].inside[-1:]) in TRANSPOSES


def diagonal(parser: Parser, bracket: Item) -> Term:
    """The diag of a vector, of a list of numbers, or of a list of square blocks."""
    if not holds(bracket.inside, ","):
        return parser.build.diag(Part(in_bracket(parser, bracket), [bracket]))
    (blocks,) = _cells(parser, [split(bracket.inside, ",")], bracket)
    if not any(map(parser.build.is_matrix, blocks)):
        return parser.build.diag(Part(_row(parser, blocks, bracket), [bracket]))
    nought = Part(zero(SCALAR), [bracket])
    cells = [[block if i == j else nought for j in range(len(blocks))] for i, block in enumerate(blocks)]
    for block in blocks:
        parser.build.square(block, "a block of a diag")
    return _of_blocks(parser, cells, bracket)


def _row(parser: Parser, cells: Sequence[Part], bracket: Item) -> Term:
    for cell in cells:
        if not _is_a_number(parser, cell) and not parser.sizes.fit((cell.term.shape.rows,), (1,)):
            raise cell.failure(
                f"an entry of a row must be a scalar or a row, but {parser.build.describe(cell)}; "
                "stack vectors as (x^\\top, y^\\top)^\\top, and write blocks with pmatrix"
            )
    return _matrix(parser, [cells], bracket)


def _cells(parser: Parser, rows: Sequence[Sequence[Items]], owner: Item) -> Cells:
    widths = sorted({len(row) for row in rows})
    if len(widths) > 1:
        raise owner.failure(f"the rows of this matrix differ in length, from {widths[0]} to {widths[-1]} entries")
    if max(len(rows), *widths) > MAX_LITERAL_SIDE:
        raise owner.failure(f"a matrix that is written out may have at most {MAX_LITERAL_SIDE} rows and columns")
    return [[parser.expression(cell, owner) for cell in row] for row in rows]


def _is_a_number(parser: Parser, cell: Part) -> bool:
    """Or free to be one, as a bold zero and an operator's parameter are."""
    is_free = all(size == 1 or parser.sizes.is_open(size) for size in parser.sizes.shape(cell.term))
    is_a_block = any(isinstance(each, Identity | Ones | Builtin) for each in subterms(cell.term))
    return parser.sizes.is_scalar(cell.term) or (is_free and not is_a_block)


def _is_shapeless(parser: Parser, cell: Part) -> bool:
    return cell.term in ZEROS or (isinstance(cell.term, Zero) and all(map(parser.sizes.is_open, cell.term.shape)))


def _matrix(parser: Parser, cells: Cells, owner: Item) -> Term:
    every = [cell for row in cells for cell in row]
    if len(every) == 1:
        return every[0].term
    if all(_is_shapeless(parser, cell) for cell in every) and (whole := _all_zero(parser, cells, owner)):
        return whole
    if not all(_is_a_number(parser, cell) for cell in every):
        return _of_blocks(parser, cells, owner)
    return MatrixLiteral(tuple(tuple(parser.build.scalar(cell, "an entry") for cell in row) for row in cells))


def _all_zero(parser: Parser, cells: Cells, owner: Item) -> Term | None:
    """Beside stacked vectors, each 0 is a block."""
    counts = (len(cells), len(cells[0]))
    for cell in (cell for row in cells for cell in row):
        parser.build.scalar(cell, "an entry")
    sizes = [parser.sizes.at((owner, axis), count) if count > 1 else 1 for axis, count in enumerate(counts)]
    fit = (parser.sizes.is_open(size) or len(blocks_of(size)) == n for size, n in zip(sizes, counts, strict=True))
    return Zero(*sizes) if all(fit) else None


def _of_blocks(parser: Parser, cells: Cells, owner: Item) -> Term:
    if max(len(cells), len(cells[0])) > MAX_BLOCKS:
        raise owner.failure(f"a matrix of blocks may have at most {MAX_BLOCKS} rows and columns of them")
    lines = (cells, list(zip(*cells, strict=True)))
    heights, widths = (
        [_extent(parser, line, (owner, axis, at), axis) for at, line in enumerate(lines[axis])] for axis in (0, 1)
    )
    for cell, shape in ((cells[i][j], Shape(h, w)) for i, h in enumerate(heights) for j, w in enumerate(widths)):
        if cell.term not in ZEROS and not parser.sizes.fit(cell.term.shape, shape):
            advice = "; multiply it by I" if parser.sizes.is_scalar(cell.term) else ""
            raise cell.failure(
                f"the blocks do not fit: {parser.build.describe(cell)}, "
                f"but the others leave room for {parser.sizes.describe(shape)}{advice}"
            )
    heights, widths = ([*map(parser.sizes.resolve, extents)] for extents in (heights, widths))
    whole = Shape(
        *(_total(parser, extents, lines[axis], owner, axis) for axis, extents in enumerate((heights, widths)))
    )
    if parser.sizes.is_first_reading:  # only its shape counts yet
        return Builtin("", tuple(cell.term for row in cells for cell in row), Symbol("?", whole))
    return matrices.block_matrix(
        [
            [
                zero(Shape(height, width)) if cell.term in ZEROS else cell.term
                for cell, width in zip(row, widths, strict=True)
            ]
            for row, height in zip(cells, heights, strict=True)
        ]
    )


def _extent(parser: Parser, line: Sequence[Part], place: tuple[Item, int, int], axis: int) -> Size:
    """The height of a row of blocks, or the width of a column of them."""
    sizes = [parser.sizes.shape(cell.term)[axis] for cell in line if cell.term not in ZEROS]
    own = parser.sizes.at(place, default=1)
    if sizes:
        parser.sizes.fit((own,), (min(sizes, key=lambda size: (parser.sizes.is_open(size), size == 1)),))
    return own


def _total(parser: Parser, extents: Sequence[Size], lines: Cells, owner: Item, axis: int) -> Size:
    open_lines = [line for line, size in zip(lines, extents, strict=True) if parser.sizes.is_open(size)]
    only_zeros = all(_is_zero(cell) for line in open_lines for cell in line)
    total = parser.sizes.stacked(Stack(owner, axis, tuple(extents), only_zeros))
    if not is_within_limits(total):
        raise owner.failure(
            f"{quote([owner])} is too large: a size may be a sum of {MAX_SIZE_SUMMANDS}, or {MAX_FIXED_SIZE} at most"
        )
    return total


def _is_zero(cell: Part) -> bool:
    return cell.term in ZEROS or isinstance(cell.term, Zero)
