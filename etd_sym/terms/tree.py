"""Typed expression trees.

A term is the formula as it was written. Nothing is simplified on construction, because whether `x/x` has a value
must be read off the term. Constructors work out a shape but do not check it: the reader does, with a located
message, and the kernel does again.
"""

from __future__ import annotations

from dataclasses import MISSING, FrozenInstanceError, dataclass, fields
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypeVar, assert_never, cast, dataclass_transform

from etd_sym.terms.functions import FUNCTIONS, FunctionName, Signature
from etd_sym.terms.kinds import Kind
from etd_sym.terms.once import once
from etd_sym.terms.sizes import STATES, Size, product_of, sets_of, sum_of


class Shape(NamedTuple):
    rows: Size
    columns: Size

    @property
    def transposed(self) -> Shape:
        return Shape(self.columns, self.rows)

    @property
    def axes(self) -> tuple[Size, ...]:
        """None for a scalar, one for a row or a column, and two for a matrix."""
        rows, columns = self
        return (rows,) * (rows != 1) + (columns,) * (columns != 1)

    @property
    def sets(self) -> tuple[Size, ...]:
        """Those that an entry has an index for, the row's first. An axis over pairs has two."""
        return sets_of(self.rows) + sets_of(self.columns)


SCALAR = Shape(1, 1)


@dataclass(frozen=True)
class Index:
    """A member of one set: declared by `let`, or `bound` by a sum or the like. `serial` tells namesakes apart."""

    name: str
    size: Size = STATES
    bound: bool = False
    serial: int = 0
    chosen: bool = False  # one fixed member: an assumption constrains it, and does not range over it


class OwnNames(NamedTuple):
    """What a node binds or mentions itself, apart from what its subterms do."""

    bound_indices: tuple[Index, ...] = ()
    bound_symbols: tuple[Symbol, ...] = ()
    used_indices: tuple[Index, ...] = ()
    sizes: tuple[Size, ...] = ()


Class = TypeVar("Class", bound=type)


@dataclass_transform(eq_default=False, frozen_default=True)
def term_class(cls: Class) -> Class:
    """A frozen dataclass with the methods of `Term`. To compile their own for each class would slow every start."""
    node: Any = cls
    node.__doc__ = node.__doc__ or node.__name__
    dataclass(node, init=False, repr=False, eq=False)
    node._defaults = {field.name: field.default for field in fields(node)}
    return cls


class _Fields:
    """What a frozen dataclass does with its fields, whose values are the `parts`."""

    _defaults: dict[str, Any]
    parts: tuple[Any, ...]

    def __init__(self, *parts: Any, **named: Any):
        defaults = self._defaults
        if named or len(parts) != len(defaults):
            parts += tuple(named.pop(name, default) for name, default in list(defaults.items())[len(parts) :])
            if named or len(parts) != len(defaults) or any(part is MISSING for part in parts):
                raise TypeError(f"{type(self).__name__} takes {', '.join(defaults)}")
        self.__dict__.update(zip(defaults, parts), parts=parts)  # noqa: B905 (the lengths agree)

    def __setattr__(self, name: str, value: Any) -> None:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    def __delattr__(self, name: str) -> None:
        raise FrozenInstanceError(f"cannot delete field {name!r}")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in self._defaults)})"


@term_class
class Term(_Fields):
    """Terms compare by structure. They share subterms heavily, so hashes and shapes are worked out once."""

    @once
    def shape(self) -> Shape:
        return _shape_of(as_node(self))

    @once
    def own(self) -> OwnNames:
        return _own_names(as_node(self))

    @once
    def _hash(self) -> int:
        return hash((type(self).__name__, self.parts))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if type(other) is not type(self) or self._hash != other._hash or self.parts != other.parts:
            return False
        other.__dict__["parts"] = self.parts  # equal already; being the same makes the next comparison quick
        return True

    def __reduce__(self) -> tuple[Any, ...]:
        # A stored hash would be wrong in another process.
        return type(self), self.parts


@term_class
class Number(Term):
    value: Fraction


@term_class
class Symbol(Term):
    """A name from `let`, spelled as it was declared. `serial` counts the earlier declarations of that name."""

    name: str
    declared_shape: Shape = SCALAR
    kind: Kind = Kind.ANY
    serial: int = 0
    entry: str = ""  # how the author writes an entry of this table, with #1, #2 ... for the indices of its shape


@term_class
class Defined(Term):
    """A name from `define`. It means its body."""

    name: str
    body: Term


@term_class
class Apply(Term):
    """An operator or a pattern from `define`, applied. It means `body`, which already holds the arguments.

    The name of a pattern has #1, #2 ... where the arguments stand.
    """

    name: str
    arguments: tuple[Term, ...]
    body: Term


@term_class
class Builtin(Apply):
    """A pattern that every file has, such as a trace or a block matrix. matrices.py makes them."""


@term_class
class Call(Term):
    """A function from `let`, of which only the assumptions are known. It is named like a pattern.

    A proof has to hold for every function, and may not look at `trial`. That is a formula in the arguments and in some
    symbols of its own, the coefficients, whose values so make one function of many for a test or a counterexample.
    """

    name: str
    serial: int
    arguments: tuple[Term, ...]
    trial: Term
    kind: Kind = Kind.ANY  # of its values, which laws of the context say as well


@term_class
class Point(Term):
    """An index as a value: the column with 1 at that member and 0 elsewhere. A number counts from 1.

    Whatever else stands for a member, such as the action of a deterministic policy, is such a column too.
    """

    index: Index | int
    size: Size


@term_class
class SizeOf(Term):
    """A named size as a number, as in |S|."""

    size: Size


@term_class
class Identity(Term):
    size: Size


@term_class
class Ones(Term):
    """The column of ones."""

    size: Size


@term_class
class Zero(Term):
    """The zero row, column or matrix. The scalar zero is a `Number`."""

    rows: Size
    columns: Size


@term_class
class MatrixLiteral(Term):
    """Scalars, row by row."""

    rows: tuple[tuple[Term, ...], ...]


@term_class
class Inclusion(Term):
    """The matrix that puts a vector at one `place`, from 0, among stacked ones of these sizes, with zeros round it."""

    blocks: tuple[Size, ...]
    place: int


@term_class
class Negate(Term):
    operand: Term


@term_class
class Add(Term):
    left: Term
    right: Term


@term_class
class Subtract(Term):
    left: Term
    right: Term


@term_class
class Multiply(Term):
    """Scaling if either side is a scalar, and otherwise the matrix product."""

    left: Term
    right: Term


@term_class
class Hadamard(Term):
    left: Term
    right: Term


@term_class
class Divide(Term):
    """Anything over a scalar. No value where that is 0."""

    left: Term
    right: Term


@term_class
class Power(Term):
    """Of a scalar or a square matrix. A negative exponent inverts, and the exponent 0 gives 1 or I."""

    base: Term
    exponent: int


@term_class
class Transpose(Term):
    operand: Term


@term_class
class Diag(Term):
    """The diagonal matrix made from a row or a column."""

    operand: Term


@term_class
class Function(Term):
    """A row of the table in functions.py, applied."""

    name: FunctionName
    arguments: tuple[Term, ...]

    @property
    def signature(self) -> Signature:
        return FUNCTIONS[self.name]


@term_class
class Norm(Term):
    """Of a row or a column. Only the order "2" takes a weight, as for `Inner`. No value where one is negative."""

    operand: Term
    order: Literal["1", "2", "inf"] = "2"
    weight: Term | None = None


@term_class
class Spectral(Term):
    """What the eigenvalues of a square matrix A give.

    form         the least x'Ax among the x of norm 1. Only this takes a weight, a column, and needs it positive.
    eigenvalue   the same, with a value only where A is symmetric
    radius       the largest modulus of an eigenvalue, real or not
    root         the symmetric, semidefinite matrix whose square is A, with a value only where A is such a matrix
    """

    operation: Literal["form", "eigenvalue", "radius", "root"]
    operand: Term
    weight: Term | None = None


@term_class
class Inner(Term):
    """The sum of weight * left * right over the entries of rows or columns.

    The weight is a row, a column, or a matrix that is diagonal by its form or its kind (the reader sees to that).
    """

    left: Term
    right: Term
    weight: Term | None = None


@term_class
class Entry(Term):
    """One index for each set of the operand's shape, the row's first. A number counts from 1."""

    operand: Term
    indices: tuple[Index | int, ...]


@term_class
class Tabulate(Term):
    """The array whose entries are the scalar `body`. It binds its indices, of which the first few pick the row."""

    indices: tuple[Index, ...]
    body: Term
    row_indices: int = 1


@term_class
class Reduce(Term):
    """The sum, minimum or maximum over a bound index; entry by entry if the body is not a scalar."""

    operation: Literal["sum", "min", "max"]
    index: Index
    body: Term


@term_class
class Limit(Term):
    """The limit as a scalar symbol tends to a number through the values that the assumptions allow."""

    variable: Symbol
    point: Fraction
    body: Term


@term_class
class Series(Term):
    """The sum of left * ratio^t * right over t from `start`, which is 0 or more, to infinity.

    The ratio is a scalar or a square matrix, the products are as in `Multiply`, and None is no factor. It has a value
    where its parts have one and the sum converges, which it may although the powers of the ratio do not tend to 0.
    An `Entry` of this very node is the series of that entry, so it needs only that entry to converge.
    """

    left: Term | None
    ratio: Term
    right: Term | None
    start: int = 0

    def around(self, middle: Term) -> Term:
        """The product with something else in the place of the power."""
        product = middle if self.left is None else Multiply(self.left, middle)
        return product if self.right is None else Multiply(product, self.right)


@term_class
class Expectation(Term):
    """The sum of weight * body over bound indices. No value unless the scalar weights are a distribution."""

    index: Index
    weight: Term
    body: Term
    others: tuple[Index, ...] = ()  # drawn together with the first

    @property
    def indices(self) -> tuple[Index, ...]:
        return self.index, *self.others


@term_class
class Timed(Term):
    """A node with a time in it. Its positions, exponents, counts and bounds are linear, with whole coefficients, in
    symbols of the kind NATURAL."""


@term_class
class At(Timed):
    """A term of a sequence. No value where a position is negative.

    The symbol gives the shape and the kind of every term, and is none of the context's symbols. Its name has #1, #2 ...
    where the positions stand, and its `entry` numbers the indices on from those.
    """

    sequence: Symbol
    positions: tuple[Term, ...]


@term_class
class Position(Timed):
    """What fills a hole for a time, in an `Apply` or a `Call`. It is its operand, and has no value below 0."""

    operand: Term


@term_class
class Raised(Timed):
    """As `Power`, with a time in the exponent."""

    base: Term
    exponent: Term


@term_class
class Iterate(Timed):
    """An operator, applied `count` times to `start`. No value where the count is negative.

    `body` is the operator applied once to `variable`, which is bound there, and has the shape of both.
    """

    variable: Symbol
    body: Term
    start: Term
    count: Term


@term_class
class Accumulate(Timed):
    """The sum, or the product of scalars, over the whole numbers from `lower` to `upper`: 0 or 1 if there are none.

    The variable is bound in the body alone. It has the kind NATURAL, yet starts from `lower` if that is negative.
    """

    operation: Literal["sum", "product"]
    variable: Symbol
    lower: Term
    upper: Term
    body: Term


TimedNode = At | Position | Raised | Iterate | Accumulate

Node = (
    Number | Symbol | Defined | Apply | Call | Point | SizeOf | Identity | Ones | Zero | MatrixLiteral
    | Negate | Add | Subtract | Multiply | Hadamard | Divide | Power | Transpose | Diag | Function | Norm | Inner
    | Entry | Tabulate | Reduce | Limit | Series | Expectation | Spectral | Inclusion | TimedNode
)  # fmt: skip
"""Every class of term. A `match` on one of these that ends in `assert_never` fails mypy until it covers a new class."""


def as_node(term: Term) -> Node:
    return cast("Node", term)


def call(name: FunctionName, *arguments: Term) -> Function:
    return Function(name, arguments)


def _shape_of(term: Node) -> Shape:
    match term:
        case Symbol():
            return term.declared_shape
        case Identity(size):
            return Shape(size, size)
        case Ones(size) | Point(_, size):
            return Shape(size, 1)
        case Call():
            return term.trial.shape
        case Zero(rows, columns):
            return Shape(rows, columns)
        case MatrixLiteral(entries):
            return Shape(len(entries), len(entries[0]))
        case Inclusion(blocks, place):
            return Shape(sum_of(blocks), blocks[place])
        case Spectral(operation, operand):
            return operand.shape if operation == "root" else SCALAR
        case Multiply(left, right):
            if SCALAR in (left.shape, right.shape):
                return right.shape if left.shape == SCALAR else left.shape
            return Shape(left.shape.rows, right.shape.columns)
        case Transpose(operand):
            return operand.shape.transposed
        case Diag(operand):
            (length,) = operand.shape.axes or (1,)
            return Shape(length, length)
        case Tabulate(indices, _, count):
            return Shape(*(product_of(index.size for index in some) for some in (indices[:count], indices[count:])))
        case Series():
            return term.around(term.ratio).shape
        case Defined() | Apply() | Reduce() | Expectation() | Limit() | Iterate() | Accumulate():
            return term.body.shape
        case Add() | Subtract() | Hadamard() | Divide():
            return term.left.shape
        case Negate(operand) | Power(operand) | Raised(operand) | At(operand) | Position(operand):
            return operand.shape
        case Function():
            return _shape_of_function(term)
        case Number() | SizeOf() | Norm() | Inner() | Entry():
            return SCALAR
    assert_never(term)


def _shape_of_function(term: Function) -> Shape:
    operands = term.signature.operands
    match operands:
        case "scalars":
            return SCALAR
        case "one shape":
            return term.arguments[0].shape
    assert_never(operands)


def _own_names(term: Node) -> OwnNames:
    match term:
        case Tabulate() | Expectation():
            return OwnNames(bound_indices=term.indices)
        case Reduce():
            return OwnNames(bound_indices=(term.index,))
        case Point(index, size):
            return OwnNames(used_indices=(index,) if isinstance(index, Index) else (), sizes=(size,))
        case Limit() | Iterate() | Accumulate():
            return OwnNames(bound_symbols=(term.variable,))
        case Entry():
            return OwnNames(used_indices=tuple(index for index in term.indices if isinstance(index, Index)))
        case SizeOf() | Identity() | Ones() | Zero():
            return OwnNames(sizes=term.parts)
        case Inclusion():
            return OwnNames(sizes=term.blocks)
        case (
            Number() | Symbol() | Defined() | Apply() | Call() | MatrixLiteral() | Negate() | Add() | Subtract()
            | Multiply() | Hadamard() | Divide() | Power() | Transpose() | Diag() | Function() | Norm() | Inner()
            | Series() | Spectral() | At() | Position() | Raised()
        ):  # fmt: skip
            return _NO_NAMES
    assert_never(term)


_NO_NAMES = OwnNames()
