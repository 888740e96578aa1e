"""The notation for matrices, written out in the few nodes that the kernel and the evaluators know. It is trusted.

Each function takes operands of the right shapes, which are never scalars unless it says so.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import count, product
from typing import Literal, NamedTuple

from etd_sym.terms.claims import Relation, ones, zero
from etd_sym.terms.sizes import Size, sets_of, sum_of
from etd_sym.terms.traversal import free_indices, subterms
from etd_sym.terms.tree import (
    SCALAR,
    Add,
    Builtin,
    Diag,
    Entry,
    Identity,
    Inclusion,
    Index,
    Multiply,
    Negate,
    Reduce,
    Shape,
    Spectral,
    Subtract,
    Term,
    Transpose,
    call,
)

SPECTRAL_NORM = r"\|#1\|_2"
WEIGHTED_NORM = r"\|#1\|_{#2}"
LARGEST_SINGULAR_VALUE = r"\sigma_{\max}(#1)"
LEAST_SINGULAR_VALUE = r"\sigma_{\min}(#1)"
LARGEST_EIGENVALUE = r"\lambda_{\max}(#1)"
TRACE = r"\operatorname{tr}(#1)"
LINE_NORMS = {"1": r"\|#1\|_1", "inf": r"\|#1\|_\infty"}

Order = Literal[r"\succeq", r"\succ", r"\preceq", r"\prec"]


class Ordered(NamedTuple):
    """A relation in the semidefinite order, as it is written."""

    left: Term
    sign: Order
    right: Term

    @property
    def gap(self) -> Term:
        larger, smaller = (self.left, self.right) if self.sign.startswith(r"\succ") else (self.right, self.left)
        return Subtract(larger, smaller)

    @property
    def relation(self) -> Relation:
        """The unit sphere is compact, so a form that is positive on it has a positive least value."""
        least, nought, is_strict = Spectral("form", self.gap), zero(SCALAR), not self.sign.endswith("eq")
        if self.sign.startswith(r"\succ"):
            return Relation(least, ">" if is_strict else ">=", nought)
        return Relation(nought, "<" if is_strict else "<=", least)


def as_ordered(relation: Relation) -> Ordered | None:
    """The way back from `Ordered.relation`."""
    match relation:
        case Relation(Spectral("form", Subtract(left, right), None), ">" | ">=", nought) if nought == zero(SCALAR):
            return Ordered(left, r"\succ" if relation.sign == ">" else r"\succeq", right)
        case Relation(nought, "<" | "<=", Spectral("form", Subtract(right, left), None)) if nought == zero(SCALAR):
            return Ordered(left, r"\prec" if relation.sign == "<" else r"\preceq", right)
    return None


def least_eigenvalue(matrix: Term) -> Term:
    return Spectral("eigenvalue", matrix)


def largest_eigenvalue(matrix: Term) -> Term:
    return Builtin(LARGEST_EIGENVALUE, (matrix,), Negate(Spectral("eigenvalue", Negate(matrix))))


def least_singular_value(matrix: Term) -> Term:
    return Builtin(LEAST_SINGULAR_VALUE, (matrix,), call("sqrt", Spectral("form", Multiply(Transpose(matrix), matrix))))


def largest_singular_value(matrix: Term) -> Term:
    return Builtin(LARGEST_SINGULAR_VALUE, (matrix,), _largest_stretch(Multiply(Transpose(matrix), matrix)))


def spectral_norm(matrix: Term) -> Term:
    return Builtin(SPECTRAL_NORM, (matrix,), _largest_stretch(Multiply(Transpose(matrix), matrix)))


def weighted_norm(square: Term, weight: Term) -> Term:
    """The norm that the weighted Euclidean norm induces. The weight is a row, a column or a diagonal matrix."""
    if len(weight.shape.axes) == 2:
        column: Term = Multiply(weight, ones(weight.shape.columns))
    else:
        column = weight if weight.shape.columns == 1 else Transpose(weight)
    gram = Multiply(Multiply(Transpose(square), Diag(column)), square)
    return Builtin(WEIGHTED_NORM, (square, weight), _largest_stretch(gram, column))


def _largest_stretch(gram: Term, weight: Term | None = None) -> Term:
    return call("sqrt", Negate(Spectral("form", Negate(gram), weight)))


def line_norm(matrix: Term, order: Literal["1", "inf"]) -> Term:
    """The norm that the 1-norm or the sup norm induces: the largest sum of sizes in a column, or in a row."""
    rows, columns = _indices_of(matrix)
    lines, along = (columns, rows) if order == "1" else (rows, columns)
    largest = _over("max", lines, _over("sum", along, call("abs", Entry(matrix, (*rows, *columns)))))
    return Builtin(LINE_NORMS[order], (matrix,), largest)


def frobenius_norm(matrix: Term) -> Term:
    return Builtin(r"\|#1\|_F", (matrix,), call("sqrt", _trace(Multiply(Transpose(matrix), matrix))))


def trace(square: Term) -> Term:
    """Of a scalar too."""
    return Builtin(TRACE, (square,), _trace(square))


def _trace(square: Term) -> Term:
    rows, _ = _indices_of(square)
    return _over("sum", rows, Entry(square, rows * 2)) if rows else square


def _indices_of(matrix: Term) -> tuple[tuple[Index, ...], tuple[Index, ...]]:
    """Bound ones for its rows and for its columns, none of which is free in it."""
    taken = {index.serial for index in free_indices(matrix)}
    serials = (serial for serial in count(-10, -1) if serial not in taken)
    rows, columns = (
        tuple(Index(letter + "'" * place, own, True, next(serials)) for place, own in enumerate(sets_of(size)))
        for letter, size in zip("ij", matrix.shape, strict=True)
    )
    return rows, columns


def _over(operation: Literal["sum", "max"], indices: Sequence[Index], body: Term) -> Term:
    return reduce(lambda inner, index: Reduce(operation, index, inner), reversed(indices), body)


def form_product(left: Term, right: Term, matrix: Term) -> Term:
    """Of two rows or columns, and any square matrix."""
    return Builtin(r"\langle #1, #2 \rangle_{#3}", (left, right, matrix), _form(left, right, matrix))


def form_norm(vector: Term, matrix: Term) -> Term:
    return Builtin(WEIGHTED_NORM, (vector, matrix), call("sqrt", _form(vector, vector, matrix)))


def _form(left: Term, right: Term, matrix: Term) -> Term:
    row = left if left.shape.rows == 1 else Transpose(left)
    return Multiply(Multiply(row, matrix), right if right.shape.columns == 1 else Transpose(right))


def block_matrix(rows: Sequence[Sequence[Term]]) -> Term:
    """The blocks of a row have one height, and those of a column one width. Any of them may be a scalar."""
    heights, widths = tuple(row[0].shape.rows for row in rows), tuple(block.shape.columns for block in rows[0])

    def placed(row: int, column: int) -> Term:
        block = Multiply(Inclusion(heights, row), rows[row][column]) if heights[1:] else rows[row][column]
        return Multiply(block, Transpose(Inclusion(widths, column))) if widths[1:] else block

    holes = count(1)
    written = r" \\ ".join(" & ".join(f"#{next(holes)}" for _ in row) for row in rows)
    whole = reduce(Add, (placed(*place) for place in product(range(len(heights)), range(len(widths)))))
    return Builtin(rf"\begin{{pmatrix}} {written} \end{{pmatrix}}", tuple(b for row in rows for b in row), whole)


def laws_of_blocks(*terms: Term) -> list[Relation]:
    """The columns of the inclusions for one stacking are, together, those of I."""
    laws = []
    for blocks in dict.fromkeys(term.blocks for term in subterms(*terms) if isinstance(term, Inclusion)):
        inclusions = [Inclusion(blocks, place) for place in range(len(blocks))]
        for one, other in product(inclusions, repeat=2):
            shape = Shape(one.shape.columns, other.shape.columns)
            laws.append(
                Relation(Multiply(Transpose(one), other), "=", _unit(shape.rows) if one == other else zero(shape))
            )
        projections: list[Term] = [Multiply(each, Transpose(each)) for each in inclusions]
        laws.append(Relation(reduce(Add, projections), "=", _unit(sum_of(blocks))))
    return laws


def _unit(size: Size) -> Term:
    return ones(1) if size == 1 else Identity(size)
