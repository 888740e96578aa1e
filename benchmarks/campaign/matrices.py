"""The changes that bear on the notation for matrices: another norm or eigenvalue, another order, other blocks."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations

from etd_sym import terms as t
from etd_sym.terms import Relation, Step, Term, matrices
from etd_sym.terms.claims import Sign
from etd_sym.terms.matrices import Order, Ordered, as_ordered

Maker = Callable[..., Term]

OF_ANY_MATRIX: tuple[Maker, ...] = (
    matrices.spectral_norm,
    matrices.frobenius_norm,
    partial(matrices.line_norm, order="1"),
    partial(matrices.line_norm, order="inf"),
)
OF_A_SQUARE: tuple[Maker, ...] = (
    *(matrices.least_eigenvalue, matrices.largest_eigenvalue, partial(t.Spectral, "radius")),
    *(matrices.least_singular_value, matrices.largest_singular_value, matrices.trace),
)
ENTRYWISE: dict[Order, Sign] = {r"\succeq": ">=", r"\succ": ">", r"\preceq": "<=", r"\prec": "<"}


def remade(term: t.Builtin, arguments: Sequence[Term]) -> Term:
    """A change inside its body would leave a name that says something else."""
    if _is_of_blocks(term):
        width = term.name.split(r"\\")[0].count("#")
        return matrices.block_matrix([arguments[first : first + width] for first in range(0, len(arguments), width)])
    if len(arguments) == 1:
        return next(make for make in (*OF_ANY_MATRIX, *OF_A_SQUARE) if make(*term.arguments) == term)(*arguments)
    if len(arguments) == 3:
        return matrices.form_product(*arguments)
    return (matrices.weighted_norm if len(arguments[0].shape.axes) == 2 else matrices.form_norm)(*arguments)


def _is_of_blocks(term: t.Builtin) -> bool:
    return term.name.startswith(r"\begin")


def measures(term: Term, step: Step) -> Iterator[Term]:
    """One norm, eigenvalue or trace for another. Or the matrix of a form is inverted or dropped."""
    match term:
        case t.Builtin() if _is_of_blocks(term):
            pass
        case t.Spectral("eigenvalue" | "radius", matrix) | t.Builtin(_, (matrix, *_)) if len(matrix.shape.axes) == 2:
            yield from (make(matrix) for make in OF_ANY_MATRIX)
            if matrix.shape.rows == matrix.shape.columns:
                yield from (make(matrix) for make in OF_A_SQUARE)
                weights = (each for each in step.context.symbols if each.shape == (matrix.shape.rows, 1))
                yield from (matrices.weighted_norm(matrix, each) for each in weights if each.kind.sign)
        case t.Builtin(_, (*vectors, matrix)) if vectors:
            for other in (t.Power(matrix, -1), t.Identity(matrix.shape.rows)):
                yield remade(term, (*vectors, other))
            yield remade(term, (*vectors[::-1], matrix))


def roots(term: Term, step: Step) -> Iterator[Term]:
    if isinstance(term, t.Spectral) and term.operation == "root":
        yield from (term.operand, t.Power(term, -1))


def blocks(term: Term, step: Step) -> Iterator[Term]:
    """Two blocks change places, or one is transposed or negated."""
    if isinstance(term, t.Builtin) and _is_of_blocks(term):
        own = dict(enumerate(term.arguments))
        changes = [{i: own[j], j: own[i]} for i, j in combinations(own, 2) if own[i].shape == own[j].shape]
        changes += [{i: t.Transpose(each)} for i, each in own.items() if each.shape == each.shape.transposed]
        changes += [{i: t.Negate(each)} for i, each in own.items()]
        yield from (remade(term, tuple((own | change).values())) for change in changes)


def other_orders(relation: Relation) -> Iterator[Relation]:
    """It is turned, or made strict or weak, or meant entry by entry. Or one that is meant so becomes an order."""
    if ordered := as_ordered(relation):
        yield from (ordered._replace(sign=sign).relation for sign in ENTRYWISE if sign != ordered.sign)
        yield Relation(ordered.left, ENTRYWISE[ordered.sign], ordered.right)
    elif relation.left.shape.rows == relation.left.shape.columns != 1:
        signs = (order for order, sign in ENTRYWISE.items() if relation.sign in (sign, "="))
        yield from (Ordered(relation.left, sign, relation.right).relation for sign in signs)
