"""Terms at given indices, as an author would write them there."""

from fractions import Fraction

from etd_sym import terms as t
from etd_sym.tex.notation import filled, fresh_indices
from etd_sym.tex.parser.entries import kind_of

_ONE = t.Number(Fraction(1))


def entry_of(term: t.Term, at: tuple[t.Index, ...], inside: bool = False) -> t.Term:
    """With `inside`, the indices go into sums, multiples and bars, as in u(s) - v(s)."""
    if not at:
        return term
    match term:
        case t.Transpose(operand):
            count = len(t.sets_of(term.shape.rows))
            return entry_of(operand, at[count:] + at[:count], inside)
        case t.Tabulate(indices, body):
            return t.substitute(body, {}, dict(zip(indices, at, strict=True)))
        case t.Ones():
            return _ONE
        case t.Zero() if inside:
            return t.Number(Fraction(0))
        case t.Hadamard(left, right) if inside:
            return t.Multiply(entry_of(left, at, inside), entry_of(right, at, inside))
        case t.Multiply(scalar, t.Ones()) if inside and scalar.shape == t.SCALAR:
            return scalar
        case t.Add() | t.Subtract() | t.Negate() | t.Function() | t.Divide() | t.Multiply() if inside:
            if not isinstance(term, t.Multiply) or t.SCALAR in (term.left.shape, term.right.shape):
                return t.map_children(term, lambda each: each if each.shape == t.SCALAR else entry_of(each, at, inside))
    return t.Entry(term, at)


def without_tables(term: t.Term) -> t.Term:
    """An entry or a norm of a table that has no name is written out, as max |r(s, a) - q(s, a)|."""
    if isinstance(term, t.Defined | t.Apply | t.Call):
        return term
    match term := t.map_children(term, without_tables):
        case t.Entry(operand, _) if _tables_in(operand) and len(term.own.used_indices) == len(term.indices):
            return entry_of(operand, term.own.used_indices, inside=True)
        case t.Norm(operand, "1" | "inf") if _tables_in(operand):
            return without_tables(entry_by_entry(term))
    return term


def entry_by_entry(norm: t.Norm) -> t.Term:
    """The 1-norm as a sum, or the sup-norm as a maximum."""
    at = fresh_indices(norm.operand.shape.sets, t.free_indices(norm.operand))
    body: t.Term = t.call("abs", t.Entry(norm.operand, at))
    for index in reversed(at):
        body = t.Reduce("sum" if norm.order == "1" else "max", index, body)
    return body


def _tables_in(term: t.Term) -> bool:
    is_linear = isinstance(term, t.Add | t.Subtract | t.Negate | t.Multiply | t.Transpose | t.Hadamard | t.Function)
    return isinstance(term, t.Tabulate) or (is_linear and any(map(_tables_in, t.children(term))))


def equality(first: t.Index, second: t.Index) -> t.Term:
    points = (t.Point(first, first.size), t.Point(second, second.size))
    return t.Apply(r"\mathbf{1}\{#1 = #2\}", points, t.Entry(points[0], (second,)))


def action_in(weight: t.Term, index: t.Index) -> t.Term | None:
    """The \\pi(s) of \\pi(a | s), for a deterministic policy and the index a."""
    match weight:
        case t.Entry(policy, (t.Index() as state, last)) if last == index != state and len(policy.shape.axes) == 2:
            if kind_of(policy) is t.Kind.DETERMINISTIC:
                own = t.Index("j", index.size, bound=True, serial=state.serial + 1)
                row = t.Tabulate((own,), t.Entry(policy, (state, own)))
                return t.Apply("#1(#2)", (policy, t.Point(state, state.size)), row)
    return None


def at_action(term: t.Term, index: t.Index, action: t.Term) -> t.Term | None:
    """None if the index stands where an action cannot be shown."""
    shown = _with_places(term, index)
    return None if shown is None else filled(shown, {index: action})


def _with_places(term: t.Term, index: t.Index) -> t.Term | None:
    """Each entry at the index becomes a pattern, whose holes can take an action."""
    if index not in t.free_indices(term):
        return term
    if isinstance(term, t.Apply):
        is_a_place = (isinstance(each, t.Point) or index not in t.free_indices(each) for each in term.arguments)
        return term if all(is_a_place) else None
    if isinstance(term, t.Entry) and index not in t.free_indices(term.operand):
        points = tuple(map(t.Point, term.indices, term.operand.shape.sets))
        if isinstance(term.operand, t.Symbol) and term.operand.entry:
            return t.Apply(term.operand.entry, points, term)
        return t.Apply(f"#1({', '.join(f'#{n + 2}' for n in range(len(points)))})", (term.operand, *points), term)
    parts = {child: _with_places(child, index) for child in t.children(term)}
    if isinstance(term, t.Entry | t.Call | t.Defined) or None in parts.values():
        return None
    return t.map_children(term, lambda child: parts[child] or child)
