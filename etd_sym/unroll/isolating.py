"""A relation between terms, read as an equation and solved for one of its parts."""

from etd_sym import terms as t


def isolated(target: t.Term, left: t.Term, right: t.Term, exactly: bool = False) -> t.Term | None:
    """A formula for the target that makes the sides equal, or a norm on one side 0.

    With `exactly`, the sides are equal if and only if the target is that formula.
    """
    holders = [side for side in (left, right) if _holds(side, target)]
    if len(holders) != 1:
        return None
    side, other = holders[0], right if holders[0] is left else left
    while side != target:
        undone = _undone(target, side, other) or (None if exactly else _roughly_undone(target, side, other))
        if undone is None:
            return None
        side, other = undone
    return other if other.shape == target.shape and not t.ranging_indices(other) else None


def bare(side: t.Term) -> t.Term:
    """What a side is, or is an entry of, under whatever name."""
    match side:
        case t.Defined(body=inner) | t.Apply(body=inner) | t.Entry(operand=inner):
            return bare(inner)
    return side


def _holds(term: t.Term, target: t.Term) -> bool:
    return target in t.subterms(term)


def _undone(target: t.Term, side: t.Term, other: t.Term) -> tuple[t.Term, t.Term] | None:
    """The same equation, with the outermost operation moved to the other side."""
    match side:
        case t.Defined(body=inner) | t.Apply(body=inner) if _holds(inner, target):
            return inner, other
        case t.Negate(inner):
            return inner, t.Negate(other)
        case t.Transpose(inner):
            return inner, t.Transpose(other)
        case t.Add(left, right) | t.Subtract(left, right) if not _holds(right, target):
            return left, t.Subtract(other, right) if isinstance(side, t.Add) else t.Add(other, right)
        case t.Add(left, right) | t.Subtract(left, right) if not _holds(left, target):
            return right, t.Subtract(other, left) if isinstance(side, t.Add) else t.Subtract(left, other)
        case t.Entry(inner, members) if not t.ranging_indices(inner):
            indices = tuple(each for each in members if isinstance(each, t.Index) and not each.chosen)
            if len(set(indices)) == len(members):
                return inner, t.Tabulate(indices, other, len(t.sets_of(inner.shape.rows)))
    return None


def _roughly_undone(target: t.Term, side: t.Term, other: t.Term) -> tuple[t.Term, t.Term] | None:
    match side:
        case t.Multiply(factor, inner) if _scales(factor, target):
            return inner, t.Divide(other, factor)
        case t.Multiply(inner, factor) if _scales(factor, target):
            return inner, t.Divide(other, factor)
        case t.Multiply(matrix, inner) if matrix.shape.rows == matrix.shape.columns and not _holds(matrix, target):
            return inner, t.Multiply(t.Power(matrix, -1), other)
        case t.Divide(inner, divisor) if not _holds(divisor, target):
            return inner, t.Multiply(divisor, other)
        case t.Norm(inner) | t.Function("abs", (inner,)) | t.Power(inner, 2) if _holds(inner, target):
            return inner, t.zero(inner.shape)
    return None


def _scales(factor: t.Term, target: t.Term) -> bool:
    return factor.shape == t.SCALAR and not _holds(factor, target)
