"""Times, powers and products as terms, each in one spelling."""

from etd_sym.terms import SCALAR, Multiply, Power, Raised, Symbol, Term
from etd_sym.tex.linear import Linear, form_of

ZERO, ONE = Linear(0).term, Linear(1).term


def later(time: Term, by: Term | int) -> Term:
    return (form_of(time) + (by if isinstance(by, int) else form_of(by))).term


def difference(time: Term, earlier: Term) -> Term:
    return (form_of(time) - form_of(earlier)).term


def fixed(time: Term) -> int | None:
    return None if (form := form_of(time)).slopes else form.constant


def times(left: Term, right: Term) -> Term:
    return right if left == ONE else left if right == ONE else Multiply(left, right)


def factors_of(scalar: Term) -> list[Term]:
    if isinstance(scalar, Multiply) and scalar.left.shape == scalar.right.shape == SCALAR:
        return factors_of(scalar.left) + factors_of(scalar.right)
    return [scalar]


def raised(base: Term, exponent: Term | int) -> Term:
    form = Linear(exponent) if isinstance(exponent, int) else form_of(exponent)
    if form.slopes:
        return Raised(base, form.term)
    if form.constant == 0 and isinstance(base, Symbol) and base.shape == SCALAR:  # another base may have no value
        return ONE
    return base if form.constant == 1 else Power(base, form.constant)
