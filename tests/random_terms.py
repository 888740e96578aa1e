"""Seeded random terms that are well shaped at every size, and random values for their symbols.

Every function and every kind of node but `Limit` occurs, those of `OPTIONAL_NODES`, `TIMED_NODES` and `MATRIX_NODES` on
request. With `TABLE_SYMBOLS`, axes run over pairs too. Many terms have no value at some points, as a divisor may be 0.
"""

from contextlib import contextmanager
from fractions import Fraction
from functools import reduce
from random import Random

from etd_sym import terms as t
from etd_sym.terms import ACTIONS, SCALAR, STATES, Array, Assignment, Index, Kind, Shape, Symbol, matrices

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
OPTIONAL_NODES = (t.Series, t.Expectation, t.Call, t.Point)

PAIRS = t.product_of([STATES, ACTIONS])
TABLE, POLICY = Shape(PAIRS, 1), Shape(STATES, ACTIONS)
TABLE_SHAPES = (SCALAR, COLUMN, TABLE, TABLE.transposed, POLICY, Shape(PAIRS, STATES), Shape(PAIRS, PAIRS))
TABLE_SYMBOLS = (
    *(symbol for symbol in SYMBOLS if "k" not in symbol.shape),
    Symbol("q", TABLE),
    Symbol(r"\rho", TABLE, Kind.DISTRIBUTION),
    Symbol("p", Shape(PAIRS, STATES), Kind.STOCHASTIC),
    Symbol("M", Shape(PAIRS, PAIRS)),
    Symbol(r"\pi", POLICY, Kind.STOCHASTIC),
    Symbol(r"\mu", POLICY, Kind.POSITIVE_STOCHASTIC),
    Symbol("g", POLICY, Kind.DETERMINISTIC),
)
TABLE_STATES = (*DECLARED_STATES, Index("b", ACTIONS))

TIMED_NODES = (t.At, t.Position, t.Raised, t.Iterate, t.Accumulate)
NATURALS = (Symbol("m", SCALAR, Kind.NATURAL), Symbol("n", SCALAR, Kind.NATURAL))
SEQUENCES = (Symbol("z_{#1}"), Symbol("u_{#1}", COLUMN), Symbol("y_{#1,#2}"))

MATRIX_NODES = (t.Spectral, t.Builtin, t.Inclusion)
MATRIX_SYMBOLS = (
    *SYMBOLS,
    Symbol("H", SQUARE, Kind.SYMMETRIC),
    Symbol("Q", SQUARE, Kind.POSITIVE_DEFINITE),
    Symbol("C", Shape("k", "k"), Kind.POSITIVE_SEMIDEFINITE),
    Symbol("E", SQUARE, Kind.DIAGONAL),
    Symbol("W", SQUARE, Kind.POSITIVE_DIAGONAL),
    Symbol("U", Shape("k", "k"), Kind.INVERTIBLE),
)


def random_term(rng, shape, depth, symbols=SYMBOLS, states=DECLARED_STATES, leave_out=(), also=(), sequences=SEQUENCES):
    """A term of `shape`, about `depth` deep. Only `states` are free in it.

    No class or function in `leave_out` is chosen, though leaves are made of whatever it takes to fill their shape.
    `also` names the optional nodes that are wanted. The timed ones take their times from the naturals among `symbols`.
    """
    return _Generator(rng, symbols, leave_out, also, sequences).term(shape, depth, tuple(states))


def random_assignment(rng, symbols=SYMBOLS, states=DECLARED_STATES, sizes=None):
    """Small fractions of each symbol's kind, zeros among them. Sizes that are not given are from 1 to 3."""
    named = [STATES, *t.sizes_in(*symbols), *(index.size for index in states if isinstance(index.size, str))]
    sizes = {name: rng.randint(1, 3) for name in dict.fromkeys(named)} | dict(sizes or {})
    values = {
        symbol: Array.from_rows(_entries(rng, symbol.kind, *(t.length(n, sizes) for n in symbol.shape)))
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
        case Kind.NATURAL:
            return ((Fraction(rng.randint(0, 3)),),)
        case Kind.DISTRIBUTION | Kind.POSITIVE_DISTRIBUTION:
            return tuple((entry,) for entry in _distribution(rng, rows, int(kind is Kind.POSITIVE_DISTRIBUTION)))
        case Kind.STOCHASTIC | Kind.POSITIVE_STOCHASTIC:
            return tuple(_distribution(rng, columns, int(kind is Kind.POSITIVE_STOCHASTIC)) for _ in range(rows))
        case Kind.DETERMINISTIC:
            chosen = [rng.randrange(columns) for _ in range(rows)]
            return tuple(tuple(Fraction(column == each) for column in range(columns)) for each in chosen)
        case Kind.SUBSTOCHASTIC:
            return tuple(_distribution(rng, columns + 1, 0)[1:] for _ in range(rows))
        case Kind.FULL_ROW_RANK | Kind.FULL_COLUMN_RANK | Kind.INVERTIBLE:
            # A Vandermonde matrix has as high a rank as its shape allows.
            nodes = rng.sample(range(1, 2 * rows + 1), rows)
            return tuple(tuple(Fraction(node, 2) ** power for power in range(columns)) for node in nodes)
        case Kind.DIAGONAL | Kind.POSITIVE_DIAGONAL:
            low = 1 if kind.definite else -4
            return tuple(tuple(_fraction(rng, low) * (i == j) for j in range(rows)) for i in range(rows))
        case Kind.SYMMETRIC:
            some = _entries(rng, Kind.ANY, rows, rows)
            return tuple(tuple(some[min(i, j)][max(i, j)] for j in range(rows)) for i in range(rows))
        case Kind.POSITIVE_DEFINITE:
            return _gram(_entries(rng, Kind.INVERTIBLE, rows, rows))
        case Kind.POSITIVE_SEMIDEFINITE:
            return _gram(_entries(rng, Kind.ANY, rows, rng.randint(1, rows)))
    low = {Kind.POSITIVE: 1, Kind.NONNEGATIVE: 0}.get(kind, -4)
    return tuple(tuple(_fraction(rng, low) for _ in range(columns)) for _ in range(rows))


def _gram(rows):
    return tuple(tuple(sum(x * y for x, y in zip(one, other, strict=True)) for other in rows) for one in rows)


class _Generator:
    def __init__(self, rng, symbols, leave_out, also, sequences=()):
        self.rng = rng
        self.sequences = sequences
        self.symbols = symbols
        self.leave_out = leave_out
        self.also = also
        products = (size for symbol in symbols for size in symbol.shape if len(t.sets_of(size)) > 1)
        self.sizes = [*(t.sizes_in(*symbols) or [STATES]), *dict.fromkeys(products)]
        self.names = 0

    def term(self, shape, depth, states):
        if depth <= 0:
            return self._leaf(shape, states)
        node = self.rng.choice([node for node in [*_nodes_for(shape), *self.also] if node not in self.leave_out])
        return self._node(node, shape, depth, states)

    def _fresh(self, letter):
        self.names += 1
        return f"{letter}_{{{self.names}}}"

    def _bound(self, sets):
        return tuple(Index(self._fresh("s"), each, bound=True) for each in sets)

    def _members(self, sets, states):
        """A number stands where no index of the set is at hand."""
        return tuple(self.rng.choice([index for index in states if index.size == each] or [1]) for each in sets)

    def _vector_shape(self, size):
        return self.rng.choice([Shape(size, 1), Shape(1, size)])

    def _leaf(self, shape, states):
        rng = self.rng
        fitting = [symbol for symbol in self.symbols if symbol.shape == shape]
        fitting += [t.Transpose(symbol) for symbol in self.symbols if shape == symbol.shape.transposed != symbol.shape]
        arrays = [each for each in self.symbols if set() < set(each.shape.sets) <= {index.size for index in states}]
        if shape == SCALAR and arrays and rng.random() < 0.3:
            array = rng.choice(arrays)
            return t.Entry(array, self._members(array.shape.sets, states))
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
                indices = self._bound(t.sets_of(size))
                operations = ["sum", "sum", "min", "max"]
                return reduce(lambda body, i: node(rng.choice(operations), i, body), indices, part(shape, indices))
            case t.Expectation:
                indices = self._bound(t.sets_of(size))
                weights = self._leaf(Shape(size, 1), ())
                if rng.random() < 0.7:
                    weights = t.Divide(weights, t.Inner(t.Ones(size), weights))
                return node(indices[0], t.Entry(weights, indices), part(shape, indices), indices[1:])
            case t.Point:
                size = rng.choice([index.size for index in states] or t.sets_of(size))
                point = node(*self._members([size], states), size)
                if shape == point.shape:
                    return point
                return t.Multiply(t.Multiply(part(Shape(shape.rows, size)), point), part(Shape(1, shape.columns)))
            case t.Call:
                shapes = rng.choices([SCALAR, shape, Shape(size, 1)], k=rng.choice([1, 1, 2, 3]))
                return self._call(rng.randrange(2), tuple(map(part, shapes)), shape)
            case t.Series:
                middle = rng.choice([1, size])
                ratio = t.Divide(part(Shape(middle, middle)), t.Number(Fraction(rng.choice([1, 3, 20]))))
                left = None if shape.rows == middle and rng.random() < 0.5 else part(Shape(shape.rows, middle))
                right = None if shape.columns == middle and rng.random() < 0.5 else part(Shape(middle, shape.columns))
                return node(left, ratio, right, rng.choice([0, 0, 1, 2]))
            case t.Tabulate:
                indices = self._bound(shape.sets)
                return node(indices, part(SCALAR, indices), len(t.sets_of(shape.rows)))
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
                return node(operand, self._members(operand.shape.sets, states))
            case t.Spectral | t.Builtin | t.Inclusion:
                make = {t.Spectral: self._spectral, t.Builtin: self._builtin, t.Inclusion: self._blocks}[node]
                term = make(shape, size, part)
                return term if term.shape == shape else t.Multiply(term, part())
        return self._timed(node, shape, part)

    def _spectral(self, shape, size, part):
        """This and the next two give a term of the shape, or a scalar."""
        rng = self.rng
        if shape.rows != 1 and rng.random() < 0.5:
            factor = part(Shape(shape.rows, rng.choice([shape.rows, size])))
            is_raw = factor.shape.rows == factor.shape.columns and rng.random() < 0.3
            root = t.Spectral("root", factor if is_raw else t.Multiply(factor, t.Transpose(factor)))
            return root if root.shape == shape else t.Multiply(root, part())
        square, operation = part(Shape(size, size)), rng.choice(["form", "eigenvalue", "radius"])
        if operation == "eigenvalue" and rng.random() < 0.6:
            square = t.Add(square, t.Transpose(square))
        is_weighted = operation == "form" and rng.random() < 0.5
        return t.Spectral(operation, square, self._leaf(Shape(size, 1), ()) if is_weighted else None)

    def _builtin(self, shape, size, part):
        rng, square = self.rng, part(Shape(size, size))
        oblong, vector = part(Shape(size, rng.choice(self.sizes))), part(self._vector_shape(size))
        return rng.choice(
            [
                matrices.largest_eigenvalue(t.Add(square, t.Transpose(square))),
                matrices.least_singular_value(square),
                matrices.spectral_norm(oblong),
                matrices.weighted_norm(square, self._weight(size) or t.Ones(size)),
                matrices.line_norm(oblong, rng.choice(["1", "inf"])),
                matrices.frobenius_norm(oblong),
                matrices.trace(square),
                matrices.form_norm(vector, square),
                matrices.form_product(vector, self._leaf(Shape(size, 1), ()), square),
            ]
        )

    def _blocks(self, shape, size, part):
        """The product of two stackings, which may put their blocks in different orders."""
        rng, blocks = self.rng, [size, self.rng.choice([1, *self.sizes])]
        if rng.random() < 0.3:
            whole = matrices.block_matrix([[part(Shape(rows, columns)) for columns in blocks] for rows in blocks])
            return rng.choice([matrices.trace(whole), t.Spectral("form", whole)])
        left = matrices.block_matrix([[part(Shape(shape.rows, each)) for each in blocks]])
        return t.Multiply(left, matrices.block_matrix([[part(Shape(n, shape.columns))] for n in rng.sample(blocks, 2)]))

    def _timed(self, node, shape, part):
        rng = self.rng
        match node:
            case t.At:
                sequence = rng.choice([each for each in self.sequences if each.shape in (shape, SCALAR)])
                term = node(sequence, tuple(self._time() for _ in range(sequence.name.count("#"))))
                return term if term.shape == shape else t.Multiply(term, part())
            case t.Position:
                time = self._time()
                return t.Apply(self._fresh("G") + "(#1)", (node(time),), t.Multiply(time, part()))
            case t.Raised:
                if shape.rows == shape.columns:
                    return node(part(), self._time())
                size = rng.choice([1, shape.rows])
                return t.Multiply(node(part(Shape(size, size)), self._time()), part())
            case t.Iterate:
                variable = Symbol(self._fresh("x"), shape)
                with self._binding(variable):
                    body = rng.choice([t.Add, t.Subtract])(part(), t.Multiply(part(SCALAR), variable))
                return node(variable, t.Apply(self._fresh("T"), (variable,), body), part(), self._time())
            case t.Accumulate:
                # Few names, so that an inner variable may hide an outer one.
                variable = Symbol(rng.choice("ij"), SCALAR, Kind.NATURAL, serial=1000)
                with self._binding(variable):
                    body = part()
                operation = rng.choice(["sum", "sum", "product"]) if shape == SCALAR else "sum"
                return node(operation, variable, rng.choice([t.zero(SCALAR), self._time()]), self._time(), body)
        raise NotImplementedError(f"no random {node.__name__} can be made")

    @contextmanager
    def _binding(self, variable):
        """The variable is there twice, to be chosen more often."""
        outside, self.symbols = self.symbols, (*self.symbols, variable, variable)
        yield
        self.symbols = outside

    def _time(self):
        """It may be negative."""
        first, second = self.rng.choices([each for each in self.symbols if each.kind.whole], k=2)
        one = t.ones(1)
        return self.rng.choice(
            [
                first,
                first,
                first,
                t.Add(first, one),
                t.Add(first, second),
                t.Subtract(first, one),
                t.Subtract(first, second),
            ]
        )

    def _call(self, serial, arguments, shape):
        """There are two functions for each list of shapes, and each has one trial formula wherever it stands."""
        shapes = "; ".join(f"{rows},{columns}" for rows, columns in (shape, *(each.shape for each in arguments)))
        name = f"F_{{{shapes}}}({','.join(f'#{number + 1}' for number in range(len(arguments)))})"
        own = _Generator(Random(f"{serial} {name}"), self.symbols, (), ())
        trial = own._leaf(shape, ())
        for argument in arguments:
            left = own._leaf(Shape(shape.rows, argument.shape.rows), ())
            right = own._leaf(Shape(argument.shape.columns, shape.columns), ())
            trial = t.Add(trial, t.Multiply(t.Multiply(left, t.call("abs", argument)), right))
        return t.Call(name, serial, arguments, trial)

    def _weight(self, size):
        weight = self._leaf(Shape(size, 1), ())
        return self.rng.choice([None, weight, t.Transpose(weight), t.Diag(weight)])


def _nodes_for(shape):
    nodes = [t.Add, t.Subtract, t.Multiply, t.Multiply, t.Multiply, t.Divide, t.Negate]
    nodes += [name for name, row in t.FUNCTIONS.items() if shape == SCALAR or row.operands == "one shape"]
    nodes += [t.Defined, t.Apply, t.Reduce]
    if shape == SCALAR:
        return [*nodes, t.Power, t.Norm, t.Norm, t.Inner, t.Entry, t.Entry]
    nodes += [t.Hadamard, t.Transpose, t.Tabulate]
    if shape.rows == shape.columns:
        nodes += [t.Power, t.Power, t.Diag]
    if all(isinstance(size, int) for size in shape):
        nodes += [t.MatrixLiteral] * 3
    return nodes
