"""Making terms from their parts, with the check that the shapes fit."""

from collections.abc import Sequence
from typing import NamedTuple

from etd_sym.terms import (
    SCALAR,
    Apply,
    Builtin,
    Defined,
    Diag,
    Hadamard,
    Limit,
    Location,
    Multiply,
    Power,
    Relation,
    Shape,
    Size,
    SizeOf,
    Spectral,
    Symbol,
    Term,
    Transpose,
    call,
    substitute,
    subterms,
    symbols_in,
    zero,
)
from etd_sym.terms.matrices import Ordered
from etd_sym.tex.names import has_in_scripts
from etd_sym.tex.parser.items import Item, Items, quote, show
from etd_sym.tex.parser.limits import check_size
from etd_sym.tex.parser.sizes import Sizes
from etd_sym.tex.parser.vocabulary import PLAIN_ORDERS, SEMIDEFINITE, SIGNS
from etd_sym.tex.tokens import ReadFailure

ZEROS = (zero(SCALAR), Transpose(zero(SCALAR)))
"""A plain 0, which has any shape."""


class Misfit(ReadFailure):
    """A failure that is due to what these items mean, and to nothing else in the formula."""

    def __init__(self, location: Location, message: str, items: Items = ()):
        super().__init__(location, message)
        self.items = items


class Part(NamedTuple):
    """A term with the items that it was read from."""

    term: Term
    items: Items

    def failure(self, message: str) -> ReadFailure:
        return Misfit(self.items[0].location, message, self.items)


class Builder:
    def __init__(self, sizes: Sizes):
        self.sizes = sizes

    def part(self, term: Term, items: Items) -> Part:
        self.sizes.seen.update((term.size,) if isinstance(term, SizeOf) else term.shape.axes)
        return Part(check_size(self.sizes.settle(term), items[0].location), items)

    def describe(self, part: Part) -> str:
        return f"{quote(part.items)} is {self.sizes.describe(part.term.shape)}"

    def scalar(self, part: Part, role: str) -> Term:
        if not self.sizes.fit(part.term.shape, SCALAR):
            raise part.failure(f"{role} must be a scalar, but {self.describe(part)}")
        return part.term

    def is_matrix(self, part: Part) -> bool:
        """Whether it has several rows and several columns, unless the context should yet say otherwise."""
        return all(self.sizes.likely(size) != 1 for size in part.term.shape)

    def square(self, part: Part, role: str, advice: str = "") -> Term:
        rows, columns = self.sizes.shape(part.term)
        if (rows == 1) != (columns == 1) or not self.sizes.fit((rows,), (columns,)):
            raise part.failure(f"{role} needs a square matrix, but {self.describe(part)}{advice}")
        return part.term

    def root(self, part: Part) -> Term:
        if self.is_matrix(part):
            return Spectral("root", self.square(part, "a root"))
        if not self.sizes.fit(part.term.shape, SCALAR):
            raise part.failure(f"what is under a root must be a scalar or a square matrix, but {self.describe(part)}")
        return call("sqrt", part.term)

    def relation(self, first: Part, sign: Item, second: Part) -> Relation:
        left, right = self.alike(first, sign, second)
        if sign.text not in SEMIDEFINITE or self.sizes.is_scalar(left):
            return Relation(left, SIGNS.get(PLAIN_ORDERS.get(sign.text, sign.text), "="), right)
        shown = Part(left, first.items) if first.term not in ZEROS else second
        if 1 in self.sizes.shape(left):
            raise sign.failure(
                f"`{sign.text}` between vectors is not supported, and {self.describe(shown)}; "
                f"to compare every entry write {PLAIN_ORDERS[sign.text]}"
            )
        self.square(shown, f"`{sign.text}`")
        return Ordered(left, SEMIDEFINITE[sign.text], right).relation

    def length(self, part: Part, role: str) -> Size:
        """The number of entries of a row, a column or a scalar."""
        rows, columns = self.sizes.shape(part.term)
        if rows == 1:
            return columns
        if rows != columns and self.sizes.fit((columns,), (1,)):
            return rows
        raise part.failure(f"{role} is not supported: {self.describe(part)}, and a row or a column is needed")

    def as_shape(self, term: Term, shape: Shape) -> Term | None:
        """The term, if it can have the shape. `0` has any."""
        if term in ZEROS and shape != SCALAR:
            return zero(shape)
        return term if self.sizes.fit(term.shape, shape) else None

    def alike(self, left: Part, sign: Item, right: Part) -> tuple[Term, Term]:
        """Two terms of one shape, for a sum, a comparison or the like."""
        if left.term in ZEROS:
            return self.as_shape(left.term, self.sizes.shape(right.term)) or left.term, right.term
        if (fitted := self.as_shape(right.term, self.sizes.shape(left.term))) is not None:
            return left.term, fitted
        advice = self._advice(self.sizes.shape(left.term), self.sizes.shape(right.term))
        message = f"the shapes at `{sign.text}` do not fit: {self.describe(left)}, but {self.describe(right)}{advice}"
        raise Misfit(sign.location, message, [*left.items, *right.items])

    def _advice(self, left: Shape, right: Shape) -> str:
        if SCALAR in (left, right):
            other = right if left == SCALAR else left
            unit = r"\mathbf{1}" if other.columns == 1 else r"\mathbf{1}^\top"
            if 1 not in other:
                unit = r"I or by \mathbf{1}\mathbf{1}^\top"
            return f"; multiply the scalar by {unit}"
        if left == right.transposed:
            return r"; is a ^\top missing?"
        return advice_on_sizes(*next(pair for pair in zip(left, right, strict=True) if pair[0] != pair[1]))

    def multiply(self, left: Part, right: Part) -> Part:
        first, second = self.sizes.shape(left.term), self.sizes.shape(right.term)
        if SCALAR not in (first, second):
            # Shrinking I or the ones to 1 by 1 would let a column times a column through.
            shrinks = 1 in (first.columns, second.rows) and any(
                self.sizes.likely(size) != 1 for size in (first.columns, second.rows)
            )
            if shrinks or not self.sizes.fit((first.columns,), (second.rows,)):
                advice = advice_on_sizes(first.columns, second.rows) or r"; is a ^\top missing, or one too many?"
                raise Misfit(
                    right.items[0].location,
                    f"the shapes of a product do not fit: {self.describe(left)}, but {self.describe(right)}{advice}",
                    [*left.items, *right.items],
                )
        return self.part(Multiply(left.term, right.term), [*left.items, *right.items])

    def product(self, factors: Sequence[Part]) -> Part:
        result = factors[0]
        for factor in factors[1:]:
            result = self.multiply(result, factor)
        return result

    def hadamard(self, left: Sequence[Part], sign: Item, right: Sequence[Part]) -> Part:
        """Of two runs of factors. No order is agreed between this product and the usual one, so only one may fit."""
        first, second = self.product(left), self.product(right)
        arrays = [[part for part in run if not self.sizes.is_scalar(part.term)] for run in (left, right)]
        shapes = [[self.sizes.shape(part.term) for part in run] for run in arrays]
        endings = [Shape(shape.rows, shapes[0][-1].columns) for shape in shapes[0]]
        beginnings = [Shape(shapes[1][0].rows, shape.columns) for shape in shapes[1]]
        if sum(ending == beginning for ending in endings for beginning in beginnings) > 1:
            raise sign.failure(r"`\odot` next to a matrix product has two readings; add brackets, as in (A x) \odot y")
        return self.part(Hadamard(*self.alike(first, sign, second)), [*first.items, sign, *second.items])

    def power(self, base: Part, exponent: int) -> Term:
        rows, columns = base.term.shape
        if not self.sizes.fit((rows,), (columns,)):
            raise base.failure(
                f"only a scalar or a square matrix has powers, but {self.describe(base)}; "
                r"write v^2(s) for one entry, or v \odot v for all"
            )
        return Power(base.term, exponent)

    def diag(self, operand: Part) -> Term:
        if self.length(operand, "diag of a matrix") == 1:
            raise operand.failure(f"diag takes a row or a column, but {self.describe(operand)}; multiply it by I")
        return Diag(self.sizes.settle(operand.term))

    def check_position(self, subject: str, axis: Size, position: int, bracket: Item, name: str = "this") -> None:
        count = self.sizes.number(axis)
        if count is None:
            raise bracket.failure(
                f"a numbered entry needs a fixed size, but {subject}; "
                f"use a state, or add `% etd: assume {self.sizes.likely(axis)} = {max(position, 2)}`"
            )
        if not 1 <= position <= count:
            raise bracket.failure(f"{name} has no entry {position}: they count from 1 to {count}")

    def apply(self, operator: Apply, arguments: Sequence[Part]) -> Term:
        values: dict[Symbol, Term] = {}
        for parameter, argument in zip(symbols_in(*operator.arguments), arguments, strict=True):
            value = self.as_shape(argument.term, parameter.shape)
            if value is None:
                needed = self.sizes.describe(parameter.shape)
                raise argument.items[0].failure(f"`{operator.name}` takes {needed}, but {self.describe(argument)}")
            if show(argument.items) != parameter.name:
                _check_parameter_counts(operator, parameter, argument)
            values[parameter] = value
        passed = symbols_in(*values.values())
        for term in subterms(operator.body):
            if isinstance(term, Limit) and term.variable in passed:
                raise arguments[0].failure(
                    f"`{operator.name}` takes a limit in `{term.variable.name}`, which its argument holds too"
                )
        return Apply(operator.name, tuple(values.values()), substitute(operator.body, values))


def _check_parameter_counts(operator: Apply, parameter: Symbol, argument: Part) -> None:
    """A plain name such as r_\\pi stays as it is, whatever is put in for \\pi."""
    parameters = {each.name for each in symbols_in(*operator.arguments)}
    named = (term for term in subterms(operator.body) if isinstance(term, Symbol | Defined | Apply))
    for name in (term.name for term in named if not isinstance(term, Builtin)):
        if name not in parameters and has_in_scripts(name, parameter.name, parameters):
            raise argument.failure(
                f"`{operator.name}` is defined with `{name}`, one name that does not change when "
                f"{quote(argument.items)} is put in for `{parameter.name}`; make it a parameter too"
            )


def advice_on_sizes(first: Size, second: Size) -> str:
    for name, number in ((first, second), (second, first)):
        if isinstance(name, str) and name.lstrip("\\").isalpha() and isinstance(number, int) and number > 1:
            return f"; if that size is meant, add `% etd: assume {name} = {number}`"
    return ""
