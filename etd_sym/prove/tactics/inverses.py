"""Why a matrix has an inverse: it is assumed to, or is diagonal, or a Neumann series converges, or it is definite."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations, product

from etd_sym.kernel.atoms import apply, halves, identity, matrix_product, turned
from etd_sym.kernel.polynomial import DELTA, ONE, Atom, Index, Polynomial, delta, entry, fresh
from etd_sym.kernel.statements import axes, invertible
from etd_sym.prove.core.algebra import (
    along,
    atoms_in,
    closure,
    is_scalar,
    of_atom,
    operation_of,
    quotient,
    ranging,
    symbols_of,
)
from etd_sym.prove.core.equations import prove_equation
from etd_sym.prove.core.proof import (
    NOTHING,
    Candidate,
    NoProof,
    Proof,
    add,
    by,
    conclusions,
    first_of,
    maybe,
    negate,
    rename,
    scale,
    total,
    with_sign,
)
from etd_sym.prove.core.rewriting import unfold
from etd_sym.prove.core.task import Task
from etd_sym.prove.tactics.nonzero import anything_from, entries_vanish
from etd_sym.terms import Shape, product_of

_MAX_TERMS_OF_A_FACTOR = 8  # of a Gram matrix, which has their square

Found = tuple[Proof, list[Proof]]
"""That A times its inverse is I, and whatever else came out on the way."""


def inverse_facts(task: Task, atom: Atom) -> tuple[tuple[Proof, Proof], list[Proof]]:
    """The laws A N = I and N A = I, and further facts about N."""
    if len(along(atom)) > 2:
        return _over_tuples(task, atom.argument, along(atom))
    matrix, (rows, columns) = atom.argument, along(atom)
    right, more = first_of(*(partial(way, task, matrix, rows, columns) for way in _WAYS))
    inverse = apply("inverse", matrix, rows, columns)
    left = conclusions("inverse", right, matrix, inverse, rows, columns)[1]
    swap = {rows: columns, columns: rows}
    if symmetric := maybe(task.theory.prove, "=", matrix - matrix.rename(swap)):
        # N A = I, transposed, says that the transpose of N is an inverse too.
        middle, transposed = fresh(rows.size, atom.slots), inverse.rename(swap)
        correction = total(scale(rename(symmetric, {columns: middle}), transposed.rename({rows: middle})), [middle])
        more.append(conclusions("inverse", add(rename(left, swap), correction), matrix, transposed, rows, columns)[2])
    return (right, left), more


def _over_tuples(task: Task, matrix: Polynomial, indices: Sequence[Index]) -> tuple[tuple[Proof, Proof], list[Proof]]:
    right, more = first_of(*(partial(way, task, matrix, *indices) for way in (_neumann, _assumed)))
    return (right, conclusions("inverse", right, matrix, apply("inverse", matrix, *indices), *indices)[1]), more


def _swap(indices: Sequence[Index]) -> dict[Index, Index]:
    return dict(zip(indices, turned(indices), strict=True))


def _from_transpose(law: Proof, matrix: Polynomial, *indices: Index) -> Proof:
    """From the law for the transpose of a matrix, the law for the matrix."""
    swap = _swap(indices)
    transposed = matrix.rename(swap)
    inverse = apply("inverse", transposed, *indices)
    left = conclusions("inverse", law, transposed, inverse, *indices)[1]
    return by("inverse", rename(left, swap), matrix, inverse.rename(swap), *indices)


def _assumed(task: Task, matrix: Polynomial, *indices: Index) -> Found:
    side = product_of(index.size for index in halves(indices)[0])
    outer = axes(Shape(side, side))
    back = dict(zip(outer, indices, strict=True))
    for order in (indices, turned(indices)):
        written = matrix.rename(dict(zip(order, outer, strict=True)))
        for hypothesis in task.theory.hypotheses:
            if hypothesis.statement == invertible(written, *outer):
                inverse = apply("inverse", written, *outer)
                law = by("inverse", rename(hypothesis, back), written.rename(back), inverse.rename(back), *indices)
                return (law if order == indices else _from_transpose(law, matrix, *indices)), []
    raise NoProof


def _explicit(task: Task, matrix: Polynomial, other: Polynomial, rows: Index, columns: Index) -> Found:
    """Checks a guess at the inverse."""
    checked = task.prove("=", matrix_product(matrix, other, columns, rows) - delta(rows, columns))
    law, _, value = conclusions("inverse", checked, matrix, other, rows, columns)
    return law, [value]


def _of_full_rank(task: Task, matrix: Polynomial, rows: Index, columns: Index) -> Found:
    """Where A A' is assumed to have an inverse N, that of A is A' N. Likewise for the transpose."""
    if len(matrix.terms) > _MAX_TERMS_OF_A_FACTOR:
        raise NoProof
    swap = {rows: columns, columns: rows}
    for own, other in permutations((matrix, matrix.rename(swap))):
        gram = matrix_product(own, other, columns, rows)
        if assumed := maybe(_assumed, task, gram, rows, columns):
            right = matrix_product(other, apply("inverse", gram, rows, columns), columns, rows)
            law = by("inverse", assumed[0], own, right, rows, columns).because("full rank")
            return (law if own == matrix else _from_transpose(law, matrix, rows, columns)), []
    raise NoProof


def _square_of(root: Polynomial, rows: Index, columns: Index) -> Polynomial:
    match atoms_in(root):
        case [atom] if atom.operation == "root" and len(atom.slots) == 2:
            return atom.argument.rename(dict(zip(atom.slots, (rows, columns), strict=True)))
    raise NoProof


def _of_a_root(task: Task, matrix: Polynomial, rows: Index, columns: Index) -> Found:
    """The inverse of the root R of A is R times that of A."""
    other = matrix_product(matrix, apply("inverse", _square_of(matrix, rows, columns), rows, columns), columns, rows)
    return _explicit(task, matrix, other, rows, columns)[0], []


def square_of_an_inverse_root(task: Task, atom: Atom) -> Proof:
    """It is the inverse of A."""
    rows, columns = atom.slots[-2:]
    square, twice = (
        _square_of(atom.argument, rows, columns),
        matrix_product(of_atom(atom), of_atom(atom), columns, rows),
    )
    return _explicit(task, square, twice, rows, columns)[1][0]


def _diagonal(task: Task, matrix: Polynomial, rows: Index, columns: Index) -> Found:
    entries = matrix.rename({columns: rows})
    if not task.theory.plausible("=", matrix - entries * delta(rows, columns)):
        raise NoProof
    return _explicit(task, matrix, apply("reciprocal", entries) * delta(rows, columns), rows, columns)


def _neumann(task: Task, matrix: Polynomial, *indices: Index) -> Found:
    unit = identity(*indices)
    if found := maybe(_converges, task, unit - matrix, *indices):
        return found[0], found[2:]
    if found := maybe(_converges, task, unit - matrix.rename(_swap(indices)), *indices):
        return _from_transpose(found[0], matrix, *indices), found[2:]
    # c I - B is c (I - B/c).
    size = quotient(unfold(task.theory, matrix).result, (DELTA, indices))
    if size and size != ONE and is_scalar(size):
        shrink = apply("reciprocal", size)
        scaled = unit - (size * unit - matrix) * shrink
        if maybe(task.theory.prove, ">", size * size) and task.theory.plausible(">=", unit - scaled):
            return _explicit(task, matrix, apply("inverse", scaled, *indices) * shrink, *indices)
    raise NoProof


def convergence(task: Task, atom: Atom) -> Proof:
    ratios = atom.argument, atom.argument.rename(_swap(along(atom)))
    return first_of(*(partial(_converges, task, ratio, *along(atom)) for ratio in ratios))[1]


def _converges(task: Task, ratio: Polynomial, *indices: Index) -> list[Proof]:
    """The conclusions of the rule `neumann`: the law, the convergence, and perhaps a sign."""
    theory, (rows, columns) = task.theory, halves(indices)
    symbols = [a for a in closure(*(h.polynomial for h in theory.hypotheses)) if a.operation == "symbol"]
    symbols = [atom for atom in symbols if [slot.size for slot in atom.slots] == [index.size for index in rows]]
    vectors = [entry(atom, *columns) for atom in symbols]
    radii = [atom for atom in (*theory.hypothesis_atoms, *task.atoms()) if operation_of(atom) == "radius"]
    if radii and (small := maybe(task.prove, ">", ONE - apply("radius", ratio, *indices))):
        found = conclusions("small_radius", small, maybe(theory.prove, ">=", ratio) or NOTHING, ratio, *indices)
        return [found[0].because("inverse"), *(proof.because("a Neumann series") for proof in found[1:])]
    # The row sums of the inverse of I - B shrink under B, and so under any smaller matrix.
    for atom in (
        each for each in dict.fromkeys(radii) if [slot.size for slot in each.slots] == [index.size for index in indices]
    ):
        for order in (indices, turned(indices)):
            larger = atom.argument.rename(dict(zip(atom.slots, order, strict=True)))
            sums = apply("inverse", identity(*indices) - larger, *indices).total(*columns)
            vectors.append(sums.rename(dict(zip(rows, columns, strict=True))))
    for weights, bound in product([ONE, *vectors], (ratio, -ratio, apply("abs", ratio))):
        shrinks = weights.rename(dict(zip(columns, rows, strict=True))) - (bound * weights).total(*columns)
        conditions = [(">=", bound - ratio), (">=", bound + ratio), (">", weights), (">", shrinks)]
        if all(theory.plausible(*condition) for condition in conditions):
            found = conclusions("neumann", *(task.prove(*condition) for condition in conditions), ratio, *indices)
            return [found[0].because("inverse"), *(proof.because("a Neumann series") for proof in found[1:])]
    raise NoProof


def _definite(task: Task, matrix: Polynomial, rows: Index, columns: Index) -> Found:
    """If z' W A z is positive whenever z is not 0, then A z = 0 forces z = 0."""
    null = apply("null", matrix, rows, columns)
    squared_length = (null * null).total(columns)
    supposed = task.supposing(Candidate.of(by("assume", ">", squared_length)))
    image = by("null_vector", matrix, rows, columns)
    for weight in _weights(task, matrix, rows):
        for signed in (weight, -weight):
            form = total(scale(image, signed * null.rename({columns: rows})), [rows])
            if positive := maybe(supposed.prove, ">", form.polynomial):
                vanishes = entries_vanish(by("assume", ">=", -squared_length), null, columns)
                impossible = anything_from(add(positive, negate(form)), vanishes.statement)
                law = by("injective", by("cases", vanishes, impossible, -squared_length), matrix, rows, columns)
                return law.because("the invertibility of a definite matrix"), []
    raise NoProof


def _by_an_equation(task: Task, matrix: Polynomial, rows: Index, columns: Index) -> Found:
    """Where I is assumed to equal a sum of terms B A and A' B, the null vector z of A has z'z = 0."""
    swap = {rows: columns, columns: rows}
    for hypothesis in task.theory.hypotheses:
        indices = ranging(hypothesis.polynomial)
        has_identity = len(indices) == 2 and set(quotient(hypothesis.polynomial, (DELTA, indices)).terms) == {()}
        if hypothesis.sign != "=" or not has_identity or indices[0].size != rows.size:
            continue
        if hypothesis not in task.theory.assumptions or not set(symbols_of(matrix)) <= set(
            closure(hypothesis.polynomial)
        ):
            continue
        for own in (matrix, matrix.rename(swap)):
            null = apply("null", own, rows, columns)
            form = total(
                scale(rename(hypothesis, dict(zip(indices, swap, strict=True))), null * null.rename(swap)), swap
            )
            facts = (Candidate.of(each) for each in (form, by("null_vector", own, rows, columns)))
            if vanishes := maybe(prove_equation, task.supposing(*facts), -(null * null).total(columns)):
                law = by("injective", entries_vanish(with_sign(vanishes, ">="), null, columns), own, rows, columns)
                law = law.because("an assumed equation that leaves no null vector")
                return (law if own == matrix else _from_transpose(law, matrix, rows, columns)), []
    raise NoProof


def _weights(task: Task, matrix: Polynomial, index: Index) -> Iterator[Polynomial]:
    yield ONE
    for atom in closure(matrix):
        if [slot.size for slot in atom.slots] == [index.size] and task.theory.about(atom).sign:
            yield of_atom(atom).rename({atom.slots[0]: index})


# The first two also give the inverse or its sign, so they are tried even where it is assumed to exist.
_WAYS = (_diagonal, _neumann, _assumed, _of_a_root, _of_full_rank, _by_an_equation, _definite)
