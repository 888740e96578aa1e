"""A geometric series that is written as its first terms and dots."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from itertools import groupby

from etd_sym.terms import (
    Add,
    Divide,
    Entry,
    Identity,
    Index,
    Multiply,
    Negate,
    Number,
    Power,
    Raised,
    Series,
    Size,
    Subtract,
    Term,
    Transpose,
    sizes_in,
    substitute,
)
from etd_sym.tex.linear import form_of
from etd_sym.tex.parser.geometric import power_of, product_of
from etd_sym.tex.parser.items import Item
from etd_sym.tex.parser.sizes import Sizes

_FEWEST_TERMS = 3


@dataclass(frozen=True)
class _Product:
    """A number, times powers of scalars, times a run of arrays or an entry of that."""

    number: Fraction = Fraction(1)
    scalars: tuple[Term, ...] = ()
    powers: Counter[Term] = field(default_factory=Counter)  # of the simplest parts of the scalars
    arrays: tuple[Term, ...] = ()
    indices: tuple[Index | int, ...] = ()
    unused: tuple[Term, ...] = ()  # arrays to the power 0

    def times(self, other: _Product) -> _Product:
        powers = self.powers.copy()
        powers.update(other.powers)
        scalars, arrays = self.scalars + other.scalars, self.arrays + other.arrays
        return _Product(
            self.number * other.number,
            scalars,
            powers,
            arrays,
            self.indices or other.indices,
            self.unused + other.unused,
        )


def continued(terms: Sequence[tuple[str, Term]], closing: Item, sizes: Sizes) -> Term:
    """The sum of the terms, each with its sign, and of those that the dots after the `closing` sign leave out."""
    signed = [Negate(term) if sign == "-" else term for sign, term in terms]
    # Each I starts with a size of its own, and would not pass for the I of the next term.
    settled: dict[Size, Size] = {size: sizes.resolve(size) for size in sizes_in(*signed)}
    products = [_product(substitute(term, {}, sizes=settled), sizes) for term in signed]
    for start in range(len(terms) - _FEWEST_TERMS + 1):
        series = _series(products[start:], closing.text)
        if series and sizes.shape(series) == sizes.shape(terms[0][1]):
            first, *later = (*terms[:start], ("+", series))
            return reduce(lambda total, each: (Add if each[0] == "+" else Subtract)(total, each[1]), later, first[1])
    raise closing.failure(
        "dots leave terms out, and are read only after three terms of a geometric series, "
        "as in r + \\gamma P r + (\\gamma P)^2 r + \\cdots; write a \\sum"
    )


def _series(terms: Sequence[_Product], closing_sign: str) -> Term | None:
    first, second = terms[:2]
    if not first.number or not second.number:
        return None
    number, powers = second.number / first.number, second.powers.copy()
    powers.subtract(first.powers)
    if -powers or (closing_sign == "-" and terms[-1].number * number > 0):
        return None
    for count, term in enumerate(terms):
        atoms = {*term.powers, *first.powers, *powers}
        is_scaled = all(term.powers[atom] == first.powers[atom] + count * powers[atom] for atom in atoms)
        if not is_scaled or term.number != first.number * number**count or term.indices != first.indices:
            return None
    if any(atom not in first.powers and not powers[atom] for term in terms for atom in term.powers) or any(
        not {*term.unused} <= {*second.arrays} for term in terms
    ):
        return None  # as in x^0, where x may have no value
    length = len(second.arrays) - len(first.arrays)
    for cut in range(len(first.arrays) + 1) if length >= 0 else ():
        left, middle, right = first.arrays[:cut], second.arrays[cut : cut + length], first.arrays[cut:]
        is_square = not middle or middle[0].shape.rows == middle[-1].shape.columns != 1
        if is_square and all(term.arrays == left + middle * count + right for count, term in enumerate(terms)):
            scalars = (power_of(atom, count) for atom, count in powers.items())
            ratio = product_of(_number(number), *scalars, *_grouped(middle)) or Number(Fraction(1))
            scale = product_of(_number(first.number), *first.scalars)
            if middle:
                series = Series(product_of(scale, *_grouped(left)), ratio, product_of(*_grouped(right)))
            elif first.arrays or not first.indices:
                series = Series(None, ratio, product_of(scale, *_grouped(first.arrays)))
            else:  # an entry of I
                return None
            return Entry(series, first.indices) if first.indices else series
    return None


def _number(value: Fraction) -> Term | None:
    size: Term = Number(Fraction(abs(value.numerator)))
    size = size if value.denominator == 1 else Divide(size, Number(Fraction(value.denominator)))
    return None if value == 1 else size if value > 0 else Negate(size)


def _grouped(arrays: Sequence[Term]) -> list[Term | None]:
    return [power_of(array, len(list(run))) for array, run in groupby(arrays)]


def _product(term: Term, sizes: Sizes) -> _Product:
    is_scalar = sizes.is_scalar(term)
    match term:
        case Number(value):
            return _Product(value)
        case Identity():
            return _Product()
        case Negate(operand):
            return _Product(Fraction(-1)).times(_product(operand, sizes))
        case Entry(operand, indices):
            return replace(_product(operand, sizes), indices=indices)
        case Multiply(left, right):
            first, second = _product(left, sizes), _product(right, sizes)
            # A scalar that is a run of arrays cannot join another run.
            if sizes.is_scalar(left) and (second.arrays or second.indices or not is_scalar):
                first = _scalar(left, sizes, first)
            elif sizes.is_scalar(right) and not is_scalar:
                second = _scalar(right, sizes, second)
            return first.times(second)
        case Divide(left, right):
            return _product(left, sizes).times(_inverse(right, sizes))
        case Power(base, exponent) if is_scalar:
            inner = _inverse(base, sizes) if exponent < 0 else _scalar(base, sizes)
            powers = Counter({atom: count * abs(exponent) for atom, count in inner.powers.items()})
            scalar = product_of(*inner.scalars)
            return _Product(inner.number ** abs(exponent), (Power(scalar, abs(exponent)),) if scalar else (), powers)
        case Power(base, exponent) if exponent > 0:
            return reduce(_Product.times, [_product(base, sizes)] * exponent)
        case Power(base, exponent) if exponent < 0:
            return _Product(arrays=(Power(base, -1),) * -exponent)
        case Power(base, 0):
            return _Product(
                powers=Counter(dict.fromkeys(_product(base, sizes).powers, 0)), unused=_product(base, sizes).arrays
            )
        case Raised(base, exponent) if is_scalar:
            form = form_of(exponent)
            inner = _scalar(base, sizes)
            if inner.number == 1:
                powers = Counter({atom: count * form.constant for atom, count in inner.powers.items()})
                return _Product(
                    scalars=(term,), powers=Counter({**powers, Raised(base, (form - form.constant).term): 1})
                )
        case Raised(base, exponent) if min((form := form_of(exponent)).constant, *form.slopes.values()) >= 0:
            varying = _Product(arrays=(Raised(base, (form - form.constant).term),))
            return reduce(_Product.times, [_product(base, sizes)] * form.constant, varying)
        case Transpose(operand) if not is_scalar:
            inner = _product(operand, sizes)
            return replace(inner, arrays=tuple(map(Transpose, reversed(inner.arrays))))
    return _atom(term) if is_scalar else _Product(arrays=(term,))


def _atom(scalar: Term) -> _Product:
    return _Product(scalars=(scalar,), powers=Counter([scalar]))


def _scalar(term: Term, sizes: Sizes, product: _Product | None = None) -> _Product:
    """With no run of arrays."""
    product = product or _product(term, sizes)
    return _atom(term) if product.arrays or product.indices or not product.number else product


def _inverse(term: Term, sizes: Sizes) -> _Product:
    inner = _scalar(term, sizes)
    scalars = tuple(Power(each, -1) for each in inner.scalars)
    return _Product(1 / inner.number, scalars, Counter({Power(atom, -1): n for atom, n in inner.powers.items()}))
