"""Two ways round eigenvalues, whose formulas are too large for all but the plainest matrices."""

from collections.abc import Iterator
from functools import reduce

from etd_sym.terms import (
    SCALAR,
    Builtin,
    Defined,
    Multiply,
    Norm,
    Relation,
    Spectral,
    Subtract,
    Symbol,
    Term,
    Transpose,
    symbols_in,
    zero,
)
from etd_sym.terms.matrices import SPECTRAL_NORM, WEIGHTED_NORM, as_ordered


def at_any_vector(relation: Relation, vector: Symbol) -> Relation | None:
    """|Ax| <= c|x| for |A| <= c, and x'Ax >= x'Bx for the semidefinite order. If it holds for all x, so does that."""
    if relation.sign not in ("<=", ">=") or vector in symbols_in(*relation.sides):
        return None
    smaller, larger = relation.sides if relation.sign == "<=" else relation.sides[::-1]
    if (ordered := as_ordered(relation)) and vector.shape == (ordered.gap.shape.rows, 1):
        return Relation(Multiply(Transpose(vector), Multiply(ordered.gap, vector)), ">=", zero(SCALAR))
    if is_an_induced_norm(norm := _unnamed(smaller)):
        assert isinstance(norm, Builtin)
        matrix, weight = norm.arguments[0], next(iter(norm.arguments[1:]), None)
        if vector.shape == (matrix.shape.columns, 1):
            bound = Multiply(larger, Norm(vector, "2", weight))
            return Relation(Norm(Multiply(matrix, vector), "2", weight), "<=", bound)
    return None


def is_an_induced_norm(term: Term) -> bool:
    """By a Euclidean norm, with or without weights. The norm of a vector in a form has the same name."""
    if not isinstance(term, Builtin):
        return False
    return term.name == SPECTRAL_NORM or (term.name == WEIGHTED_NORM and len(term.arguments[0].shape.axes) == 2)


def by_congruence(relation: Relation) -> list[Relation] | None:
    """B A B' has the sign of A; strictly, if B B' is definite. These are what is left to show."""
    ordered = as_ordered(relation)
    if not ordered or not isinstance(gap := ordered.gap, Subtract) or gap.right != zero(gap.shape):
        return None
    first, *middle = _factors(gap.left)
    if len(middle) < 2 or not (middle[-1] == Transpose(first) or first == Transpose(middle[-1])):
        return None
    inner = reduce(Multiply, middle[:-1])
    is_strict = not ordered.sign.endswith("eq")
    matrices = [inner, *[Multiply(first, middle[-1])] * is_strict]
    return [Relation(Spectral("form", each), ">" if is_strict else ">=", zero(SCALAR)) for each in matrices]


def _factors(term: Term) -> Iterator[Term]:
    """Only a product of matrices comes apart, as a number would not fit between them."""
    product = _unnamed(term)
    if isinstance(product, Multiply) and SCALAR not in (product.left.shape, product.right.shape):
        yield from _factors(product.left)
        yield from _factors(product.right)
    else:
        yield term


def _unnamed(term: Term) -> Term:
    return _unnamed(term.body) if isinstance(term, Defined) else term
