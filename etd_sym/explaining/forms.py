"""What an eigenvalue, an operator norm or the semidefinite order says of one vector."""

from __future__ import annotations

from collections.abc import Iterable

from etd_sym import terms as t
from etd_sym.explaining.lexicon import negated, transposed
from etd_sym.explaining.writing import Unwritable, Writer, times
from etd_sym.kernel.polynomial import Polynomial
from etd_sym.prove.core.algebra import atoms_in, ranging
from etd_sym.prove.core.forms import Form
from etd_sym.prove.core.proof import Proof
from etd_sym.terms.matrices import Ordered, as_ordered
from etd_sym.tex.printing import latex


def form_at(matrix: t.Term, vector: t.Term) -> t.Term:
    if matrix == t.zero(matrix.shape):
        return t.zero(t.SCALAR)
    if isinstance(matrix, t.Identity):
        return t.Multiply(transposed(vector), vector)
    if isinstance(matrix, t.Multiply) and matrix.left.shape == t.SCALAR:
        return times(matrix.left, form_at(matrix.right, vector))
    return t.Multiply(_row_times(transposed(vector), matrix), vector)


def _row_times(row: t.Term, matrix: t.Term) -> t.Term:
    """With no brackets round a product."""
    if isinstance(matrix, t.Multiply) and t.SCALAR not in (matrix.left.shape, matrix.right.shape):
        return t.Multiply(_row_times(row, matrix.left), matrix.right)
    return t.Multiply(row, matrix)


def between_forms(ordered: Ordered, vector: t.Term) -> t.Relation:
    signs: dict[str, t.Sign] = {r"\succeq": ">=", r"\succ": ">", r"\preceq": "<=", r"\prec": "<"}
    return t.Relation(form_at(ordered.left, vector), signs[ordered.sign], form_at(ordered.right, vector))


def rayleigh_in(node: Proof) -> Proof | None:
    """The bound x'Ax >= least(A) x'x, if the node is that, or is x'Ax >= 0 by the sign of least(A)."""
    bound = node.premises[0] if node.rule == "add" and len(node.premises) == 2 else node
    if node.instance or bound.rule != "rayleigh" or bound.conclusion:
        return None
    form, vector = _operands(bound)
    return bound if bound is node or node.polynomial == form.value(vector) else None


def _operands(bound: Proof) -> tuple[Form, Polynomial]:
    matrix, vector, *indices = bound.arguments
    return Form(matrix, tuple(indices)), vector


def bound_on_a_form(node: Proof, writer: Writer, assumed: Iterable[t.Relation]) -> tuple[t.Relation, str]:
    """The relation and its reason, for a node that has `rayleigh_in` it."""
    if (bound := rayleigh_in(node)) is None or ranging(node.polynomial):
        raise Unwritable
    (form, polynomial), translator = _operands(bound), writer.lexicon.translator
    rows = len(form.columns)
    vector = writer.write(polynomial, form.columns, rows=rows)
    vector = negated(vector) if isinstance(vector, t.Negate) else vector
    for relation in assumed if bound is not node else ():
        if (ordered := as_ordered(relation)) and translator(t.Spectral("form", ordered.gap)) == form.least:
            at = between_forms(ordered, vector)
            return t.Relation(at.left, ">=" if ">" in at.sign else "<=", at.right), f"${latex(relation)}$"
    least = writer.write(form.least)
    is_largest = writer.is_negative(form.matrix) if bound is not node else isinstance(least, t.Negate)
    matrix = writer.write(-form.matrix if is_largest else form.matrix, form.indices, rows=rows)
    sign: t.Sign = "<=" if is_largest else ">="
    if bound is not node:
        semidefinite = Ordered(matrix, r"\preceq" if is_largest else r"\succeq", t.zero(matrix.shape))
        return between_forms(semidefinite, vector), f"${latex(semidefinite.relation)}$"
    extreme = times(negated(least) if is_largest else least, t.Multiply(transposed(vector), vector))
    name = writer.lexicon.atoms.get(atoms_in(form.least)[0])
    by_a_stretch = f"the bound by {'an operator norm' if is_largest else 'the least singular value'}"
    words = by_a_stretch if name and isinstance(name.term, t.Power) else "Rayleigh's bound"
    return t.Relation(form_at(matrix, vector), sign, extreme), words
