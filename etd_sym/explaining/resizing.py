"""A lemma's terms at other values and sizes. Where a set becomes a product, an index becomes one for each factor."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, reduce

from etd_sym import terms as t


def instantiated(
    term: t.Term, values: Mapping[t.Symbol, t.Term], indices: Mapping[t.Index, t.Index], sizes: Mapping[t.Size, t.Size]
) -> t.Term:
    term = t.substitute(term, values, indices, sizes)
    return _split(term) if any(t.sets_of(size)[1:] for size in sizes.values()) else term


def _members(*indices: t.Index) -> tuple[t.Index, ...]:
    """Named as the kernel names them, and as no author can."""
    found = []
    for index in indices:
        sets = t.sets_of(index.size)
        parts = [replace(index, name=f"{index.name}.{n}", size=size) for n, size in enumerate(sets)]
        found += parts if sets[1:] else [index]
    return tuple(found)


@lru_cache(maxsize=1 << 12)
def _split(term: t.Term) -> t.Term:
    term = t.map_children(term, _split)
    match term:
        case t.Entry(operand, places):
            members = (_members(each) if isinstance(each, t.Index) else (each,) for each in places)
            return t.Entry(operand, tuple(each for some in members for each in some))
        case t.Reduce(operation, index, body):
            return reduce(lambda inner, each: t.Reduce(operation, each, inner), reversed(_members(index)), body)
        case t.Tabulate(indices, body, count):
            return t.Tabulate(_members(*indices), body, len(_members(*indices[:count])))
        case t.Expectation(_, weight, body):
            first, *others = _members(*term.indices)
            return t.Expectation(first, weight, body, tuple(others))
        case t.Apply(_, arguments, body) if any(map(_is_a_tuple, arguments)):
            return body
    return term


def _is_a_tuple(term: t.Term) -> bool:
    return isinstance(term, t.Point) and len(t.sets_of(term.size)) > 1
