"""Seeded random terms that are well shaped at every size, and random values for their symbols.

Every function and every kind of node but `Limit` occurs, those of `OPTIONAL_NODES` on request.
Many terms have no value at some points, as a divisor may well be zero.
"""

from fractions import Fraction

from etd_sym import terms as t
from etd_sym.terms import SCALAR, STATES, Array, Assignment, Index, Kind, Shape, Symbol

COLUMN = Shape(STATES, 1)
ROW = Shape(1, STATES)
SQUARE = Shape(STATES, STATES)
SHAPES = (SCALAR, COLUMN, ROW, SQUARE, Shape("k", 1), Shape(STATES, "k"), Shape(2, 2))

SYMBOLS = (
    Symbol("a"),
    Symbol(r"\gamma", SCALAR, Kind.POSITIVE),
    Symbol("v", COLUMN),
    Symbol("w", COLUMN, Kind.NONNEGATIVE),
    Symbol("d", COLUMN, Kind.POSITIVE_DISTRIBUTION),
    Symbol("A", SQUARE),
    Symbol("P", SQUARE, Kind.STOCHASTIC),
    Symbol(r"\theta", Shape("k", 1)),
    Symbol(r"\Phi", Shape(STATES, "k")),
)
DECLARED_STATES = (Index("s"),)
OPTIONAL_NODES = (t.Series, t.Expectation)


def random_term(rng, shape, depth, symbols=SYMBOLS, states=DECLARED_STATES, leave_out=(), also=()):
    """A term of `shape`, about `depth` deep. Only `states` are free in it.

    No class or function in `leave_out` is chosen, though leaves are made of whatever it takes to fill their shape.
    `also` names the optional nodes that are wanted.
    """
    return _Generator(rng, symbols, leave_out, also).term(shape, depth, tuple(states))


def random_assignment(rng, symbols=SYMBOLS, states=DECLARED_STATES, sizes=None):
    """Small fractions of each symbol's kind, zeros among them. Sizes that are not given are from 1 to 3."""
    named = [STATES, *t.sizes_in(*symbols), *(index.size for index in states if isinstance(index.size, str))]
    sizes = {name: rng.randint(1, 3) for name in dict.fromkeys(named)} | dict(sizes or {})
    values = {
        symbol: Array.from_rows(_entries(rng, symbol.kind, *(sizes.get(n, n) for n in symbol.shape)))
        for symbol in symbols
    }
    return Assignment(sizes, values, {index: rng.randint(1, sizes.get(index.size, index.size)) for index in states})


def _fraction(rng, low=-4):
    return Fraction(rng.randint(low, 5), rng.randint(1, 4))


def _distribution(rng, length, low):
    weights = [_fraction(rng, low) for _ in range(length)]
    weights[rng.randrange(length)] += 1
    return tuple(weight / sum(weights) for weight in weights)


def _entries(rng, kind, rows, columns):
    match kind:
        case Kind.DISTRIBUTION | Kind.POSITIVE_DISTRIBUTION:
            return tuple((entry,) for entry in _distribution(rng, rows, int(kind is Kind.POSITIVE_DISTRIBUTION)))
        case Kind.STOCHASTIC:
            return tuple(_distribution(rng, columns, 0) for _ in range(rows))
        case Kind.SUBSTOCHASTIC:
            return tuple(_distribution(rng, columns + 1, 0)[1:] for _ in range(rows))
        case Kind.FULL_ROW_RANK | Kind.FULL_COLUMN_RANK:
            # A Vandermonde matrix has as high a rank as its shape allows.
            nodes = rng.sample(range(1, 2 * rows + 1), rows)
            return tuple(tuple(Fraction(node, 2) ** power for power in range(columns)) for node in nodes)
    low = {Kind.POSITIVE: 1, Kind.NONNEGATIVE: 0}.get(kind, -4)
    return tuple(tuple(_fraction(rng, low) for _ in range(columns)) for _ in range(rows))


class _Generator:
    def __init__(self, rng, symbols, leave_out, also):
        self.rng = rng
        self.symbols = symbols
        self.leave_out = leave_out
        self.also = also
        self.sizes = t.sizes_in(*symbols) or [STATES]
        self.names = 0

    def term(self, shape, depth, states):
        if depth <= 0:
            return self._leaf(shape, states)
        node = self.rng.choice([node for node in [*_nodes_for(shape), *self.also] if node not in self.leave_out])
        return self._node(node, shape, depth, states)

    def _fresh(self, letter):
        self.names += 1
        return f"{letter}_{{{self.names}}}"

    def _vector_shape(self, size):
        return self.rng.choice([Shape(size, 1), Shape(1, size)])

    def _leaf(self, shape, states):
        rng = self.rng
        fitting = [symbol for symbol in self.symbols if symbol.shape == shape]
        fitting += [t.Transpose(symbol) for symbol in self.symbols if shape == symbol.shape.transposed != symbol.shape]
        vectors = [(v, index) for v in self.symbols for index in states if v.shape.axes == (index.size,)]
        if shape == SCALAR and vectors and rng.random() < 0.3:
            vector, index = rng.choice(vectors)
            return t.Entry(vector, (index,))
        return rng.choice(fitting) if fitting and rng.random() < 0.8 else self._constant(shape)

    def _constant(self, shape):
        rng = self.rng
        if shape == SCALAR:
            return t.SizeOf(rng.choice(self.sizes)) if rng.random() < 0.2 else t.Number(_fraction(rng, 0))
        if rng.random() < 0.15:
            return t.Zero(*shape)
        if shape.rows == shape.columns:
            return t.Identity(shape.rows)
        if shape.columns == 1:
            return t.Ones(shape.rows)
        row = t.Transpose(t.Ones(shape.columns))
        return row if shape.rows == 1 else t.Multiply(t.Ones(shape.rows), row)

    def _node(self, node, shape, depth, states):
        rng = self.rng

        def part(part_shape=shape, bound=()):
            return self.term(part_shape, depth - rng.randint(1, 2), states + bound)

        size = rng.choice(self.sizes)
        match node:
            case str():
                arguments = [part() for _ in range(t.FUNCTIONS[node].arity)]
                if t.FUNCTIONS[node].domain == "nonnegative" and rng.random() < 0.6:
                    arguments = [t.call("abs", argument) for argument in arguments]
                return t.call(node, *arguments)
            case t.Add | t.Subtract | t.Hadamard:
                return node(part(), part())
            case t.Negate:
                return node(part())
            case t.Multiply:
                middle = rng.choice([1, *self.sizes])
                product = Shape(shape.rows, middle), Shape(middle, shape.columns)
                return node(*map(part, rng.choice([product, product, (SCALAR, shape), (shape, SCALAR)])))
            case t.Divide:
                return node(part(), part(SCALAR))
            case t.Transpose:
                return node(part(shape.transposed))
            case t.Defined:
                return node(self._fresh("D"), self.term(shape, depth - 1, ()))
            case t.Apply:
                argument = part()
                return node(self._fresh("T"), (argument,), t.Add(argument, self._leaf(shape, ())))
            case t.Reduce:
                index = Index(self._fresh("s"), size, bound=True)
                return node(rng.choice(["sum", "sum", "min", "max"]), index, part(shape, (index,)))
            case t.Expectation:
                index = Index(self._fresh("s"), size, bound=True)
                weights = self._leaf(Shape(size, 1), ())
                if rng.random() < 0.7:
                    weights = t.Divide(weights, t.Inner(t.Ones(size), weights))
                return node(index, t.Entry(weights, (index,)), part(shape, (index,)))
            case t.Series:
                middle = rng.choice([1, size])
                ratio = t.Divide(part(Shape(middle, middle)), t.Number(Fraction(rng.choice([1, 3, 20]))))
                left = None if shape.rows == middle and rng.random() < 0.5 else part(Shape(shape.rows, middle))
                right = None if shape.columns == middle and rng.random() < 0.5 else part(Shape(middle, shape.columns))
                return node(left, ratio, right, rng.choice([0, 0, 1, 2]))
            case t.Tabulate:
                indices = tuple(Index(self._fresh("s"), axis, bound=True) for axis in shape.axes)
                return node(indices, part(SCALAR, indices))
            case t.MatrixLiteral:
                return node(tuple(tuple(part(SCALAR) for _ in range(shape.columns)) for _ in range(shape.rows)))
            case t.Power:
                return node(part(), rng.choice([-2, -1, -1, 0, 2, 2, 3]))
            case t.Diag:
                return node(part(self._vector_shape(shape.rows)))
            case t.Norm:
                order = rng.choice(["1", "2", "2", "inf"])
                return node(part(self._vector_shape(size)), order, self._weight(size) if order == "2" else None)
            case t.Inner:
                return node(part(self._vector_shape(size)), part(self._vector_shape(size)), self._weight(size))
            case t.Entry:
                operand = part(rng.choice([Shape(size, 1), Shape(1, size), Shape(size, rng.choice(self.sizes))]))
                choices = [[index for index in states if index.size == axis] or [1] for axis in operand.shape.axes]
                return node(operand, tuple(map(rng.choice, choices)))
        raise NotImplementedError(f"no random {node.__name__} can be made")

    def _weight(self, size):
        weight = self._leaf(Shape(size, 1), ())
        return self.rng.choice([None, weight, t.Transpose(weight), t.Diag(weight)])


def _nodes_for(shape):
    nodes = [t.Add, t.Subtract, t.Multiply, t.Multiply, t.Multiply, t.Divide, t.Negate]
    nodes += [name for name, row in t.FUNCTIONS.items() if shape == SCALAR or row.operands == "one shape"]
    nodes += [t.Defined, t.Apply, t.Reduce]
    if shape == SCALAR:
        return [*nodes, t.Power, t.Norm, t.Norm, t.Inner, t.Entry, t.Entry]
    nodes += [t.Hadamard, t.Transpose]
    if shape.rows != 1:
        nodes.append(t.Tabulate)
    if shape.rows == shape.columns:
        nodes += [t.Power, t.Power, t.Diag]
    if all(isinstance(size, int) for size in shape):
        nodes += [t.MatrixLiteral] * 3
    return nodes
