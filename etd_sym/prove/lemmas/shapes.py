"""A side of a lemma against a term, by how both are written: |A x| fits |P (u - v)| and |c P Q u|, the latter twice.

Products may be grouped in any way, and sums in some. Definitions and transposes are looked through.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations, pairwise

from etd_sym import terms as t
from etd_sym.prove.lemmas.material import MAX_REGROUPED, product, summands
from etd_sym.terms.matrices import LARGEST_SINGULAR_VALUE, SPECTRAL_NORM

Values = Mapping[t.Symbol, t.Term]

_MINUS_ONE = t.Negate(t.ones(1))


def fits(form: t.Term, term: t.Term, values: Values) -> Iterator[Values]:
    """The ways to give the form's symbols values, beyond those that they have, so that it is the term."""
    if isinstance(form, t.Symbol):
        is_alike = [size == 1 for size in form.shape] == [size == 1 for size in term.shape]
        if is_alike and values.get(form, term) == term:
            yield {**values, form: term}
    elif isinstance(form, t.Transpose):
        yield from fits(form.operand, transposed(term), values)
    else:
        for parts in _splits(form, term):
            yield from _all_fit(parts, values)
        if type(term) in (t.Defined, t.Apply):
            yield from fits(form, t.children(term)[-1], values)


def _all_fit(pairs: Sequence[tuple[t.Term, t.Term]], values: Values) -> Iterator[Values]:
    if not pairs:
        yield values
        return
    for more in fits(*pairs[0], values):
        yield from _all_fit(pairs[1:], more)


def _splits(form: t.Term, term: t.Term) -> Iterator[list[tuple[t.Term, t.Term]]]:
    """Each pairs the parts of the form with parts of the term."""
    match form, term:
        case t.Add(left, right), _:
            yield from ([(left, one), (right, other)] for one, other in _in_two(term))
        case t.Subtract(t.Identity(), right), t.Subtract(t.Identity(), other):
            yield [(right, other)]
        case t.Inner(left, right, weight), t.Inner(one, other, own) if weight and own:
            yield [(left, _column(one)), (right, _column(other)), (weight, _column(own))]
        case t.Inner(left, right, weight), _ if weight and term.shape == t.SCALAR:
            for one, other in _groupings(term, 2):
                yield [(left, transposed(one)), (right, other), (weight, t.ones(other.shape.rows))]
            for one, middle, other in _groupings(term, 3):
                yield [(left, transposed(one)), (right, other), (t.Diag(weight), middle)]
        case t.Multiply(), _:
            yield from _as_a_product(form, term)
        case t.Norm(operand, order, weight), t.Norm(other, alike, own) if order == alike and (weight or not own):
            weights = [(weight, _column(own) if own else t.ones(_column(other).shape.rows))] if weight else []
            yield [(operand, _column(other)), *weights]
        case t.Builtin(), t.Builtin() if form.name == term.name.replace(LARGEST_SINGULAR_VALUE, SPECTRAL_NORM):
            pairs = zip(form.arguments, term.arguments, strict=True)
            yield [(hole, _column(given) if len(hole.shape.axes) == 1 else given) for hole, given in pairs]
        case t.Power() | t.Function() | t.Spectral() | t.Diag(), _ if _head(form) == _head(term):
            yield list(zip(t.children(form), t.children(term), strict=True))


def _head(term: t.Term) -> t.Term:
    """The node without what it is applied to."""
    return t.map_children(term, lambda _: _MINUS_ONE)


def _as_a_product(form: t.Term, term: t.Term) -> Iterator[list[tuple[t.Term, t.Term]]]:
    (own_scalars, own_chain), (scalars, chain) = signed_factors(form), signed_factors(term)
    if len(own_scalars) == len(own_chain) == 1:
        if scalars and chain:
            yield [(own_scalars[0], product(scalars)), (own_chain[0], product(chain))]
    elif not own_scalars:
        yield from (list(zip(own_chain, groups, strict=True)) for groups in _groupings(term, len(own_chain)))


def _groupings(term: t.Term, count: int) -> Iterator[list[t.Term]]:
    scalars, chain = signed_factors(term)
    for cuts in combinations(range(1, len(chain)), count - 1) if not scalars and len(chain) <= MAX_REGROUPED else ():
        yield [product(chain[start:end]) for start, end in pairwise((0, *cuts, len(chain)))]


def _in_two(term: t.Term) -> Iterator[tuple[t.Term, t.Term]]:
    """A product with a sum in it is a sum too."""
    scalars, chain = signed_factors(term)
    for place, factor in enumerate(chain or [term]):
        parts = summands(factor)
        if chain:
            parts = [product([*scalars, *chain[:place], each, *chain[place + 1 :]]) for each in parts]
        for cut in range(1, len(parts)) if len(parts) <= MAX_REGROUPED else ():
            yield reduce(t.Add, parts[:cut]), reduce(t.Add, parts[cut:])


def signed_factors(term: t.Term) -> tuple[list[t.Term], list[t.Term]]:
    """The scalars of a product, -1 among them, and its vectors and matrices in their order."""
    match term:
        case t.Negate(operand):
            scalars, chain = signed_factors(operand)
            return [_MINUS_ONE, *scalars], chain
        case t.Divide(left, right) if left != t.ones(1):
            return signed_factors(t.Multiply(left, t.Divide(t.ones(1), right)))
        case t.Inner(left, right, None):
            return _joined([transposed(_column(left)), _column(right)])
        case t.Power(base, 2 | 3 as exponent) if base.shape != t.SCALAR:
            return _joined([base] * exponent)
        case t.Transpose(operand) if transposed(operand) != term:
            return signed_factors(transposed(operand))
        case t.Multiply(left, right):
            return _joined([left, right])
    return ([term], []) if term.shape == t.SCALAR else ([], [term])


def _joined(parts: Sequence[t.Term]) -> tuple[list[t.Term], list[t.Term]]:
    scalars: list[t.Term] = []
    chain: list[t.Term] = []
    for part in parts:
        own, arrays = signed_factors(part)
        if part.shape == t.SCALAR and arrays:  # as x'y is: it does not join the chain
            own, arrays = [*own, product(arrays)], []
        scalars, chain = scalars + own, chain + arrays
    return scalars, [each for each in chain if not isinstance(each, t.Identity)] or chain[:1]


def transposed(term: t.Term) -> t.Term:
    match term:
        case _ if term.shape == t.SCALAR:
            return term
        case t.Transpose(operand):
            return operand
        case t.Identity() | t.Diag():
            return term
        case t.Multiply(left, right):
            return t.Multiply(transposed(right), transposed(left))
        case t.Add() | t.Subtract() | t.Negate() | t.Divide():
            return t.map_children(term, transposed)
    return t.Transpose(term)


def _column(term: t.Term) -> t.Term:
    """Of a row, a column, or a diagonal matrix."""
    if len(term.shape.axes) < 2:
        return term if term.shape.columns == 1 else transposed(term)
    if isinstance(term, t.Defined):
        return _column(term.body)
    return _column(term.operand) if isinstance(term, t.Diag) else t.Multiply(term, t.ones(term.shape.columns))
