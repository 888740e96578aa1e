"""What assumptions about matrices imply of fewer symbols. Unless that is met first, no later symbol can meet them."""

from collections.abc import Iterator, Sequence
from math import isqrt

from etd_sym.sample.dependence import is_spectral
from etd_sym.terms import Builtin, Negate, Relation, Spectral, Symbol, Term, Transpose, Zero, subterms, symbols_in, zero
from etd_sym.terms.matrices import Ordered, as_ordered


def implied_by(assumptions: Sequence[Relation]) -> list[Relation]:
    rules = (_symmetries, _definite_blocks, _signs)
    return [each for assumption in assumptions for rule in rules for each in rule(assumption)]


def _signs(assumption: Relation) -> Iterator[Relation]:
    """An eigenvalue that is given a name has the sign of the name's kind."""
    for name, value in (assumption.sides, assumption.sides[::-1]):
        if isinstance(name, Symbol) and name.kind.sign and assumption.sign == "=" and is_spectral(assumption):
            yield Relation(value, name.kind.sign, zero(value.shape))


def _symmetries(assumption: Relation) -> Iterator[Relation]:
    """The eigenvalues and the root of a symbol have a value only where it is symmetric."""
    for term in subterms(*assumption.sides):
        match term:
            case Spectral("eigenvalue" | "root", (Symbol() as square) | Negate(Symbol() as square)):
                if square.kind.form in (None, "invertible"):
                    yield Relation(square, "=", Transpose(square))


def _definite_blocks(assumption: Relation) -> Iterator[Relation]:
    match as_ordered(assumption):
        case Ordered(whole, sign, Zero()):
            yield from (Ordered(block, sign, zero(block.shape)).relation for block in _diagonal_blocks(whole))
        case Ordered(Zero(), sign, whole):
            yield from (Ordered(zero(block.shape), sign, block).relation for block in _diagonal_blocks(whole))


def _diagonal_blocks(whole: Term) -> list[Term]:
    """Those with a symbol in them, of a block matrix whose rows are divided as its columns are."""
    if not isinstance(whole, Builtin) or not whole.name.startswith(r"\begin"):
        return []
    count = isqrt(len(whole.arguments))
    blocks = whole.arguments[:: count + 1]
    is_even = whole.name.count(r"\\") + 1 == count and count**2 == len(whole.arguments)
    if not is_even or any(block.shape.rows != block.shape.columns for block in blocks):
        return []
    return [block for block in blocks if symbols_in(block)]
