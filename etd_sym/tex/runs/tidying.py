"""An integrand in plain form: no name hides a visit, and what is short is written out."""

from functools import lru_cache, reduce

from etd_sym import terms as t
from etd_sym.terms import Term
from etd_sym.tex.runs.nodes import Mean, is_a_visit, is_endless, visits
from etd_sym.tex.runs.times import ONE, difference, fixed, later, raised, times

MAX_WRITTEN_OUT = 8


@lru_cache(maxsize=1 << 12)
def tidied(term: Term) -> Term:
    """It keeps the value."""
    match term:
        case Mean():
            return term
        case t.Defined(body=body) | t.Apply(body=body):
            return tidied(body) if any(map(visits, t.children(term))) else term
        case t.Call():
            return t.map_children(term, tidied) if visits(term) else term
        case t.At(sequence, (position,)) if is_a_visit(term):
            return t.At(sequence, (later(position, 0),))
        case t.Raised(base, exponent) if base.shape == t.SCALAR:
            return raised(tidied(base), exponent)
        case t.Multiply(left, right):
            return times(tidied(left), tidied(right))
        case t.Accumulate(operation, counter, lower, upper, body) if not is_endless(term):
            if (last := fixed(difference(upper, lower))) is not None and last < MAX_WRITTEN_OUT:
                moments = (later(lower, step) for step in range(last + 1))
                parts = [tidied(t.substitute(body, {counter: moment})) for moment in moments]
                if operation == "sum":
                    return reduce(t.Add, parts) if parts else t.zero(term.shape)
                return reduce(t.Multiply, parts) if parts else ONE
        case t.Entry(operand, indices) if visits(operand):
            return _entry(tidied(operand), indices)
    return t.map_children(term, tidied) if t.children(term) else term


def _entry(array: Term, indices: tuple[t.Index | int, ...]) -> Term:
    if isinstance(array, t.Tabulate):
        return t.substitute(array.body, {}, dict(zip(array.indices, indices, strict=True)))
    if isinstance(array, t.Add | t.Subtract | t.Negate):
        return t.map_children(array, lambda each: _entry(each, indices))
    if isinstance(array, t.Multiply) and t.SCALAR in (array.left.shape, array.right.shape):
        return t.map_children(array, lambda each: each if each.shape == t.SCALAR else _entry(each, indices))
    return t.Entry(array, indices)
