"""The one walk over a term, in any arithmetic.

The walk never looks at a value. Whatever may have no value, or depends on order, is left to the arithmetic, and every
part of a term is evaluated, so that `0 * (1/x)` has no value at 0.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import product
from typing import Any, Generic, Literal, TypeVar, assert_never

from etd_sym import terms
from etd_sym.numbers.budget import Undecided
from etd_sym.terms import Index, Node, Size, Term, as_node, free_indices, length, ranging_indices, sets_of

DIVISION_BY_ZERO = "a division by zero"
SINGULAR_MATRIX = "a singular matrix"
NEGATIVE_ROOT = "the root of a negative number"
NEGATIVE_WEIGHT = "a negative weight"
DIVERGENT_LIMIT = "a limit that diverges"
DIVERGENT_SERIES = "a series that diverges"
NO_DISTRIBUTION = "an expectation under what is no distribution"
NOT_SYMMETRIC = "a matrix that is not symmetric"
NOT_SEMIDEFINITE = "the root of a matrix that is not positive semidefinite"
WEIGHT_NOT_POSITIVE = "a weight that is not positive"

MAX_EVALUATIONS = 300_000
"""Of subterms, for one term. Only deeply nested sums over many states come near it."""

Value = TypeVar("Value")
Indices = Mapping[Index, int]
"""A state, counted from 1, for each index."""


class NoValue(Exception):
    """The subterm `term` has no value, because of `reason`."""

    def __init__(self, term: Term, reason: str):
        super().__init__(term, reason)
        self.term = term
        self.reason = reason

    def __str__(self) -> str:
        return self.reason


class Arithmetic(ABC, Generic[Value]):
    """Operations on matrices. A scalar is 1 by 1, positions count from 0, and no operand may be changed.

    An operation that takes a `term` raises `NoValue` for it where it has none.
    """

    tries_functions = False
    """Whether an unknown function may be taken for its trial formula. No arithmetic that proves a step may."""

    @abstractmethod
    def constant(self, rows: Sequence[Sequence[Fraction]]) -> Value: ...

    @abstractmethod
    def symbol(self, symbol: terms.Symbol) -> Value: ...

    @abstractmethod
    def assemble(self, rows: Sequence[Sequence[Value]]) -> Value:
        """The matrix of these scalars."""

    @abstractmethod
    def dimensions(self, value: Value) -> tuple[int, int]: ...

    @abstractmethod
    def entry(self, value: Value, row: int, column: int) -> Value: ...

    @abstractmethod
    def transpose(self, value: Value) -> Value: ...

    @abstractmethod
    def diag(self, column: Value) -> Value: ...

    @abstractmethod
    def negate(self, value: Value) -> Value: ...

    @abstractmethod
    def add(self, left: Value, right: Value) -> Value: ...

    @abstractmethod
    def scale(self, scalar: Value, value: Value) -> Value: ...

    @abstractmethod
    def product(self, left: Value, right: Value) -> Value: ...

    @abstractmethod
    def hadamard(self, left: Value, right: Value) -> Value: ...

    @abstractmethod
    def divide(self, value: Value, scalar: Value, term: Term) -> Value: ...

    @abstractmethod
    def invert(self, square: Value, term: Term) -> Value: ...

    @abstractmethod
    def root(self, scalar: Value, term: Term) -> Value: ...

    @abstractmethod
    def weight(self, column: Value, term: Term) -> Value:
        """The column itself, once no entry is found negative."""

    @abstractmethod
    def distribution(self, column: Value, term: Term) -> Value:
        """The column itself, once it is found to be nonnegative with the sum 1."""

    @abstractmethod
    def series(self, ratio: Value, around: Callable[[Value], Value], term: Term) -> Value:
        """The sum of around(ratio^t) over t from 0. `around` is linear."""

    @abstractmethod
    def absolute(self, value: Value) -> Value: ...

    @abstractmethod
    def step(self, scalar: Value) -> Value:
        """1 if it is positive, and else 0."""

    @abstractmethod
    def extremum(self, operation: Literal["min", "max"], left: Value, right: Value) -> Value: ...

    @abstractmethod
    def limit(self, term: terms.Limit, indices: Indices) -> Value: ...

    def call(self, function: terms.Call, arguments: Sequence[Value]) -> Value:
        """A value that stands for that of any function."""
        raise Undecided("it holds an unknown function")

    def least_form(self, square: Value, weights: Value | None, term: Term) -> Value:
        """The least x'Ax among the x of norm 1. The norm's weights are a column, and must be positive."""
        raise Undecided("it holds an eigenvalue, an induced norm or the semidefinite order")

    def symmetric(self, square: Value, term: Term) -> Value:
        """The matrix itself, once it is found to be symmetric."""
        raise Undecided("it holds an eigenvalue or the root of a matrix")

    def radius(self, square: Value, term: Term) -> Value:
        raise Undecided("it holds a spectral radius")

    def matrix_root(self, symmetric: Value, term: Term) -> Value:
        raise Undecided("it holds the root of a matrix")

    def subtract(self, left: Value, right: Value) -> Value:
        return self.add(left, self.negate(right))

    def identity(self, size: int) -> Value:
        return self.diag(self.constant([[Fraction(1)]] * size))

    def resolvent(self, square: Value, term: Term) -> Value:
        """The sum of the powers of a matrix, if they tend to 0."""
        return self.invert(self.subtract(self.identity(self.dimensions(square)[0]), square), term)

    def power(self, square: Value, exponent: int) -> Value:
        """For an exponent from 1."""
        if exponent == 1:
            return square
        half = self.power(square, exponent // 2)
        even = self.product(half, half)
        return self.product(even, square) if exponent % 2 else even


def every_value(indices: Sequence[Index], sizes: Mapping[str, int]) -> Iterator[dict[Index, int]]:
    """Each way to give the indices a state; one empty way if there are none."""
    for states in product(*(range(1, length(index.size, sizes) + 1) for index in indices)):
        yield dict(zip(indices, states, strict=True))


def every_state(sides: Iterable[Term], sizes: Mapping[str, int]) -> Iterator[dict[Index, int]]:
    """The states that a relation between these terms speaks of. Chosen ones are left to the walk."""
    return every_value(ranging_indices(*sides), sizes)


class Walk(Generic[Value]):
    """Evaluates terms, and remembers each subterm's value for each value of its free indices."""

    def __init__(self, arithmetic: Arithmetic[Value], sizes: Mapping[str, int], states: Indices | None = None):
        self.arithmetic = arithmetic
        self.sizes = sizes
        self.states = states or {}
        self._known: dict[Term | tuple[Any, ...], Value] = {}
        self._evaluations = 0

    def value(self, term: Term, indices: Indices | None = None) -> Value:
        """Free indices take `indices`, and failing that the walk's own states."""
        self._evaluations = 0
        return self._visit(term, {**self.states, **indices} if indices else self.states)

    def forget(self, is_stale: Callable[[Term], bool]) -> None:
        """For when a symbol's value has changed."""
        self._known = {
            key: value for key, value in self._known.items() if not is_stale(key if isinstance(key, Term) else key[0])
        }

    def size(self, size: Size) -> int:
        return length(size, self.sizes)

    def _states_of(self, index: Index) -> range:
        return range(1, self.size(index.size) + 1)

    def _visit(self, term: Term, at: Indices) -> Value:
        free = free_indices(term)
        key = (term, *[at[index] for index in free]) if free else term
        value = self._known.get(key)
        if value is None:
            self._evaluations += 1
            if self._evaluations > MAX_EVALUATIONS:
                raise Undecided("the formula has too many terms at this size")
            value = self._known[key] = self._evaluate(as_node(term), at)
        return value

    def _evaluate(self, term: Node, at: Indices) -> Value:
        arithmetic, visit = self.arithmetic, self._visit
        match term:
            case terms.Multiply(left, right):
                return self._multiply(visit(left, at), visit(right, at))
            case terms.Symbol():
                return arithmetic.symbol(term)
            case terms.Defined(_, body):
                return visit(body, at)
            case terms.Apply(_, arguments, body):
                for argument in arguments:
                    if not isinstance(argument, terms.Point):
                        visit(argument, at)  # it must have a value even if the body does not use it
                return visit(body, at)
            case terms.Call():
                if arithmetic.tries_functions:
                    return visit(term.trial, at)
                return arithmetic.call(term, [visit(argument, at) for argument in term.arguments])
            case terms.Point(index, size):
                member = index if isinstance(index, int) else at[index]
                return arithmetic.constant([[Fraction(row + 1 == member)] for row in range(self.size(size))])
            case terms.Add(left, right):
                return arithmetic.add(visit(left, at), visit(right, at))
            case terms.Subtract(left, right):
                return arithmetic.subtract(visit(left, at), visit(right, at))
            case terms.Transpose(operand):
                return arithmetic.transpose(visit(operand, at))
            case terms.Entry():
                return self._entry(term, at)
            case terms.Power():
                return self._power(term, at)
            case terms.Number(number):
                return arithmetic.constant([[number]])
            case terms.Divide(left, right):
                return arithmetic.divide(visit(left, at), visit(right, at), term)
            case terms.Negate(operand):
                return arithmetic.negate(visit(operand, at))
            case terms.Hadamard(left, right):
                return arithmetic.hadamard(visit(left, at), visit(right, at))
            case terms.Diag(operand):
                return arithmetic.diag(self._column(visit(operand, at)))
            case terms.Function(_, arguments):
                return self._function(term, [visit(argument, at) for argument in arguments])
            case terms.Norm():
                return self._norm(term, at)
            case terms.Inner(left, right, weight):
                weights = None if weight is None else self._column(visit(weight, at))
                return self._inner(visit(left, at), visit(right, at), weights)
            case terms.Reduce():
                return self._reduce(term, at)
            case terms.Expectation():
                return self._expectation(term, at)
            case terms.Series():
                return self._series(term, at)
            case terms.Tabulate():
                return self._tabulate(term, at)
            case terms.MatrixLiteral(rows):
                return arithmetic.assemble([[visit(entry, at) for entry in row] for row in rows])
            case terms.Limit():
                return arithmetic.limit(term, at)
            case terms.Identity(size):
                return arithmetic.diag(self._filled(1, size))
            case terms.Ones(size):
                return self._filled(1, size)
            case terms.Zero(height, width):
                return self._filled(0, height, width)
            case terms.SizeOf(size):
                return self._filled(self.size(size), 1)
            case terms.Spectral():
                return self._spectral(term, at)
            case terms.Inclusion(blocks, place):
                heights = [self.size(block) for block in blocks]
                rows_from_block = range(-sum(heights[:place]), sum(heights[place:]))
                return arithmetic.constant([[Fraction(i == j) for j in range(heights[place])] for i in rows_from_block])
            case terms.Timed():
                raise Undecided("it holds a time")
        assert_never(term)

    def _function(self, term: terms.Function, arguments: list[Value]) -> Value:
        name = term.name
        match name:
            case "abs":
                return self.arithmetic.absolute(*arguments)
            case "sqrt":
                return self.arithmetic.root(arguments[0], term)
            case "min" | "max":
                return self.arithmetic.extremum(name, *arguments)
            case "step":
                return self.arithmetic.step(*arguments)
        assert_never(name)

    def _spectral(self, term: terms.Spectral, at: Indices) -> Value:
        arithmetic, square = self.arithmetic, self._visit(term.operand, at)
        weights = None if term.weight is None else self._visit(term.weight, at)
        is_number = weights is None and arithmetic.dimensions(square) == (1, 1)  # which every arithmetic can take
        match term.operation:
            case "form":
                return square if is_number else arithmetic.least_form(square, weights, term)
            case "eigenvalue":
                return square if is_number else arithmetic.least_form(arithmetic.symmetric(square, term), None, term)
            case "radius":
                return arithmetic.absolute(square) if is_number else arithmetic.radius(square, term)
            case "root" if is_number:
                return arithmetic.root(square, term)
            case "root":
                return arithmetic.matrix_root(arithmetic.symmetric(square, term), term)
        assert_never(term.operation)

    def _filled(self, number: int, rows: Size, columns: Size = 1) -> Value:
        return self.arithmetic.constant([[Fraction(number)] * self.size(columns)] * self.size(rows))

    def _column(self, value: Value) -> Value:
        """A row, a column or a diagonal matrix, as a column."""
        rows, columns = self.arithmetic.dimensions(value)
        if columns == 1:
            return value
        if rows == 1:
            return self.arithmetic.transpose(value)
        return self.arithmetic.assemble([[self.arithmetic.entry(value, row, row)] for row in range(rows)])

    def _multiply(self, left: Value, right: Value) -> Value:
        # A vector of size 1 passes for a scalar here, as scaling by it is the same as the product.
        if self.arithmetic.dimensions(left) == (1, 1):
            return self.arithmetic.scale(left, right)
        if self.arithmetic.dimensions(right) == (1, 1):
            return self.arithmetic.scale(right, left)
        return self.arithmetic.product(left, right)

    def _entry(self, term: terms.Entry, at: Indices) -> Value:
        members = (index if isinstance(index, int) else at[index] for index in term.indices)
        row, column = (self._position(axis, members) for axis in term.operand.shape)
        if isinstance(term.operand, terms.Series):
            return self._series(term.operand, at, (row, column))
        return self.arithmetic.entry(self._visit(term.operand, at), row, column)

    def _position(self, axis: Size, members: Iterator[int]) -> int:
        """From 0, of the tuple that the next few members make."""
        position = 0
        for each in sets_of(axis):
            position = position * self.size(each) + next(members) - 1
        return position

    def _series(self, term: terms.Series, at: Indices, entry: tuple[int, int] | None = None) -> Value:
        """An entry of a series is the series of that entry, which may converge though others do not."""
        arithmetic, ratio = self.arithmetic, self._visit(term.ratio, at)
        left, right = (None if factor is None else self._visit(factor, at) for factor in (term.left, term.right))
        first = arithmetic.power(ratio, term.start) if term.start else None

        def around(middle: Value) -> Value:
            middle = middle if first is None else arithmetic.product(first, middle)
            value = reduce(self._multiply, [factor for factor in (left, middle, right) if factor is not None])
            return value if entry is None else arithmetic.entry(value, *entry)

        return arithmetic.series(ratio, around, term)

    def _expectation(self, term: terms.Expectation, at: Indices) -> Value:
        arithmetic = self.arithmetic
        places = [{**at, **drawn} for drawn in every_value(term.indices, self.sizes)]
        column = arithmetic.assemble([[self._visit(term.weight, place)] for place in places])
        weights = arithmetic.distribution(column, term)
        shares = [
            arithmetic.scale(arithmetic.entry(weights, row, 0), self._visit(term.body, place))
            for row, place in enumerate(places)
        ]
        return self._combine("sum", shares)

    def _power(self, term: terms.Power, at: Indices) -> Value:
        exponent = term.exponent
        if isinstance(term.base, terms.Norm) and term.base.order == "2" and exponent % 2 == 0:
            # Squared norms are everywhere, and stay rational if no root is taken.
            base, exponent = self._squared_norm(term.base, at), exponent // 2
        else:
            base = self._visit(term.base, at)
        if exponent == 0:
            return self.arithmetic.diag(self._filled(1, term.shape.rows))
        if exponent < 0 and term.shape == terms.SCALAR:
            base = self.arithmetic.divide(self._filled(1, 1), base, term)
        elif exponent < 0 and isinstance(term.base, terms.Spectral):
            # The matrix under a root is mostly rational, and so far easier to invert.
            base = self.arithmetic.product(self.arithmetic.invert(self._visit(term.base.operand, at), term), base)
        elif exponent < 0:
            base = self.arithmetic.invert(base, term)
        return self.arithmetic.power(base, abs(exponent))

    def _inner(self, left: Value, right: Value, weights: Value | None) -> Value:
        left, right = self._column(left), self._column(right)
        if weights is not None:
            right = self.arithmetic.hadamard(weights, right)
        return self.arithmetic.product(self.arithmetic.transpose(left), right)

    def _squared_norm(self, term: terms.Norm, at: Indices) -> Value:
        operand = self._visit(term.operand, at)
        if term.weight is None:
            return self._inner(operand, operand, None)
        weights = self.arithmetic.weight(self._column(self._visit(term.weight, at)), term)
        return self._inner(operand, operand, weights)

    def _norm(self, term: terms.Norm, at: Indices) -> Value:
        arithmetic = self.arithmetic
        if term.order == "2":
            return arithmetic.root(self._squared_norm(term, at), term)
        magnitudes = arithmetic.absolute(self._column(self._visit(term.operand, at)))
        rows, _ = arithmetic.dimensions(magnitudes)
        entries = [arithmetic.entry(magnitudes, row, 0) for row in range(rows)]
        match term.order:
            case "1":
                return self._combine("sum", entries)
            case "inf":
                return self._combine("max", entries)
        assert_never(term.order)

    def _combine(self, operation: Literal["sum", "min", "max"], values: list[Value]) -> Value:
        if operation == "sum":
            return reduce(self.arithmetic.add, values)
        return reduce(partial(self.arithmetic.extremum, operation), values)

    def _reduce(self, term: terms.Reduce, at: Indices) -> Value:
        values = [self._visit(term.body, {**at, term.index: state}) for state in self._states_of(term.index)]
        return self._combine(term.operation, values)

    def _tabulate(self, term: terms.Tabulate, at: Indices) -> Value:
        count = term.row_indices
        rows, columns = (list(every_value(some, self.sizes)) for some in (term.indices[:count], term.indices[count:]))
        return self.arithmetic.assemble(
            [[self._visit(term.body, {**at, **row, **column}) for column in columns] for row in rows]
        )
