"""Repairs that are true because they no longer say anything."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache, reduce

from etd_sym import terms as t
from etd_sym.repairing.samples import Sample, pairs_at, slacks_at, values_at
from etd_sym.repairing.text import Formula, runs_of
from etd_sym.tex.linear import linear_form
from etd_sym.tex.parser.doubts import as_written

_ONE = t.ones(1)


def says_nothing(edited: t.Relation, original: t.Relation, samples: Sequence[Sample]) -> bool:
    """Its sides are the same, a part of it has come to cancel, or the signs of its sides alone settle it."""
    edited, original = as_written(edited), as_written(original)
    if edited.sign == "!=" or _form(edited.left) == _form(edited.right):
        return True
    if _has_come_to_cancel(edited, original) or not any(map(_speaks, edited.sides)):
        return True
    if _gains(_is_an_idle_extremum, edited, original):
        return True
    if edited.sign != "=" and _has_a_side_twice(edited, samples) and not _has_a_side_twice(original, samples):
        return True
    return _has_come_to_be_zero(edited, original, samples) or _is_settled_by_signs(edited, samples)


def _gains(is_of_the_sort: Callable[[t.Term], bool], edited: t.Relation, original: t.Relation) -> bool:
    now, before = (sum(map(is_of_the_sort, written_parts(each))) for each in (edited, original))
    return now > before


def _has_come_to_cancel(edited: t.Relation, original: t.Relation) -> bool:
    """An equation may add and subtract a term, as u - v + v - w does, if the author wrote that term twice."""
    if _gains(_vanishes, edited, original):
        return True
    return _gains(_cancels, edited, original) and (edited.sign != "=" or _gains(_has_a_term_twice, edited, original))


def _has_come_to_be_zero(edited: t.Relation, original: t.Relation, samples: Sequence[Sample]) -> bool:
    """Where the author equates something to 0, it is meant to be 0, though not through a new name that always is."""

    def is_zero(term: t.Term) -> bool:
        return set(values_at(samples, term)) == {0}

    changed = [(side, before) for side, before in zip(edited.sides, original.sides, strict=True) if side != before]
    if not any(is_zero(side) and any(values_at(samples, before)) for side, before in changed):
        return False
    new = set(written_parts(edited)) - set(written_parts(original))
    names = (each for each in new if isinstance(each, t.Symbol | t.Defined))
    return edited.sign != "=" or len(changed) > 1 or any(map(is_zero, names))


def _is_settled_by_signs(relation: t.Relation, samples: Sequence[Sample]) -> bool:
    """As -|a| ≤ |b| is."""
    if relation.sign in ("=", "!="):
        return False
    pairs = pairs_at(samples, _without_common_terms(relation))
    left, right = ([pair[side] for pair in pairs] for side in (0, 1))
    lower, upper = (left, right) if "<" in relation.sign else (right, left)
    return any(lower) and any(upper) and max(lower) <= 0 <= min(upper)


def _without_common_terms(relation: t.Relation) -> t.Relation:
    common = _terms_of(relation.left) & _terms_of(relation.right)

    def rest(side: t.Term) -> t.Term:
        kept = (
            each if sign > 0 else t.Negate(each) for sign, each in _summands(side) if (sign, _form(each)) not in common
        )
        return reduce(t.Add, kept, t.zero(side.shape))

    return relation.map(rest) if common else relation


def _terms_of(side: t.Term) -> set[tuple[int, Hashable]]:
    return {(sign, _form(each)) for sign, each in _summands(side)}


def cancels_in_a_script(formula: Formula) -> bool:
    """As k - k does, of which no term keeps a trace."""
    sums = (
        [run.text(term) for term in run.terms(whole)] for run in runs_of(formula) if run.script_of for whole in run.sums
    )
    return any(len(set(terms)) < len(terms) for terms in sums)


def _has_a_side_twice(relation: t.Relation, samples: Sequence[Sample]) -> bool:
    """As a ≤ a + |b| has, be it under another name."""
    left, right = map(_terms_of, relation.sides)
    for side, other in (relation.sides, relation.sides[::-1]):
        terms = [each for sign, each in _summands(other) if sign > 0 and each != other]
        if any(set(slacks_at(samples, t.Relation(side, "=", each))) == {0} for each in terms):
            return True
    return left <= right or right <= left


def written_parts(relation: t.Relation) -> list[t.Term]:
    """The subterms, without what a name stands for."""
    return t.subterms(*as_written(relation).sides, parts=_written)


def are_alike(one: t.Relation, other: t.Relation) -> bool:
    return list(map(_form, one.sides)) == list(map(_form, other.sides))


def _speaks(term: t.Term) -> bool:
    return any(isinstance(each, t.Symbol | t.SizeOf | t.Defined) for each in t.subterms(term))


def _written(term: t.Term) -> tuple[t.Term, ...]:
    if isinstance(term, t.Apply | t.Call):
        return term.arguments
    return () if isinstance(term, t.Defined) else t.children(term)


def _is_an_idle_extremum(term: t.Term) -> bool:
    return isinstance(term, t.Reduce) and term.operation != "sum" and term.index not in t.free_indices(term.body)


def _vanishes(term: t.Term) -> bool:
    """As v - v does, the factor x / x, and a sum from k + 1 to k."""
    if isinstance(term, t.Accumulate):
        length = linear_form(t.Subtract(term.upper, term.lower))
        return length is not None and not length.slopes and length.constant < 0
    if isinstance(term, t.Divide):
        return _form(term.left) == _form(term.right)
    summands = _terms_of(term)
    return all((-sign, form) in summands for sign, form in summands)


def _has_a_term_twice(term: t.Term) -> bool:
    forms = [_form(each) for _, each in _summands(term)]
    return len(set(forms)) < len(forms)


def _cancels(term: t.Term) -> bool:
    summands = _terms_of(term)
    return any((-sign, form) in summands for sign, form in summands)


def _summands(term: t.Term, sign: int = 1, through_minus: bool = True) -> Iterator[tuple[int, t.Term]]:
    if isinstance(term, t.Add | t.Subtract) and (through_minus or sign > 0):
        yield from _summands(term.left, sign, through_minus)
        yield from _summands(term.right, sign if isinstance(term, t.Add) else -sign, through_minus)
    elif isinstance(term, t.Negate):
        yield from _summands(term.operand, -sign, through_minus)
    else:
        yield sign, term


def _factors(term: t.Term) -> list[t.Term]:
    if isinstance(term, t.Multiply):
        return [*_factors(term.left), *_factors(term.right)]
    return [] if term == _ONE or isinstance(term, t.Identity) else [term]


@lru_cache(maxsize=1 << 14)
def _form(term: t.Term) -> Hashable:
    """The same for terms that differ only in the order of summands and of scalar factors, in a 1, or by an alias."""
    match term:
        case t.Add() | t.Subtract() | t.Negate():
            summands = _summands(term, through_minus=False)  # to open the bracket of a - (b + c) is a real step
            return frozenset(Counter((sign, _form(each)) for sign, each in summands).items())
        case t.Multiply():
            factors = _factors(term)
            numbers = Counter(_form(each) for each in factors if each.shape == t.SCALAR)
            others = tuple(_form(each) for each in factors if each.shape != t.SCALAR)
            return _form(factors[0]) if len(factors) == 1 else (frozenset(numbers.items()), others)
        case t.Defined(_, t.Symbol() | t.Defined() as same) | t.Power(same, 1):
            return _form(same)
        case t.Reduce(_, _, same) if _is_an_idle_extremum(term):
            return _form(same)
        case t.Divide(same, one) if one == _ONE:
            return _form(same)
        case t.Symbol() | t.Defined() | t.Apply() | t.Call():
            return term
    rest = t.map_children(term, lambda child: t.zero(child.shape))
    return rest, tuple(map(_form, t.children(term)))


def restates(assumed: Sequence[t.Relation], conclusion: t.Relation) -> bool:
    """Whether the conclusion only adds up what the assumption bounds, or compares the same terms and some more."""
    given, wanted = {each for relation in assumed for each in _quantities(relation)}, _quantities(conclusion)
    are_bounds = all(each.sign not in ("=", "!=") for each in (*assumed, conclusion))
    return wanted <= given or (are_bounds and len(given) > 1 and given <= wanted)


def _quantities(relation: t.Relation) -> set[frozenset[tuple[Hashable, int]]]:
    sides = as_written(relation).sides
    return {frozenset(Counter(product).items()) for side in sides for product in _products(side) if product}


def _products(term: t.Term) -> list[tuple[Hashable, ...]]:
    """The term multiplied out, whatever the numbers, the order of the factors, and the entry that is taken."""
    match term:
        case t.Add(left, right) | t.Subtract(left, right):
            return [*_products(left), *_products(right)]
        case t.Multiply(left, right):
            return [one + other for one in _products(left)[:8] for other in _products(right)[:8]]
        case t.Negate(inner) | t.Transpose(inner) | t.Entry(inner) | t.Divide(inner, t.Number()) | t.At(inner):
            return _products(inner)
        case t.Reduce(_, _, inner) | t.Defined(_, inner) | t.Function("abs", (inner,)):
            return _products(inner)
        case t.Number() | t.Zero() | t.Ones() | t.Identity():
            return [()]
    return [(term,)]


def is_degenerate(
    step: t.Step, assumed: Sequence[t.Relation], before: Sequence[Sample], after: Sequence[Sample]
) -> bool:
    """Whether the values that are left have lost a freedom: a symbol or a side is stuck, or a bound is met or idle."""
    if not after:
        return True
    sizes = t.sizes_in(*step.relation.sides)
    for size in sizes:
        counts = [len({each.assignment.sizes.get(size) for each in some}) for some in (before, after)]
        if counts[0] > 1 >= counts[1]:
            return True
    parts = written_parts(step.relation)
    free = {symbol for side in step.relation.sides for symbol in t.free_symbols(side)}
    watched = [*as_written(step.relation).sides, *(each for each in parts if _is_whole(each, free))]
    if any(_varies(values_at(before, each)) and not _varies(values_at(after, each)) for each in watched):
        return True
    return is_always_tight(assumed, after) or _is_settled_by_signs(as_written(step.relation), after)


def is_always_tight(assumed: Sequence[t.Relation], samples: Sequence[Sample]) -> bool:
    bounds = (slacks_at(samples, as_written(each)) for each in assumed if each.sign in ("<=", ">="))
    return any(slacks and not any(slacks) for slacks in bounds)


def _is_whole(term: t.Term, free: set[t.Symbol]) -> bool:
    """A name, or a difference of names, that needs nothing bound."""
    if isinstance(term, t.Subtract):
        return _is_whole(term.left, free) and _is_whole(term.right, free)
    return term in free and not getattr(term, "name", "").count("#")


def _varies(values: Sequence[float]) -> bool:
    return len(set(values)) > 1
