"""From a step's terms to statements about polynomials: what must be shown, and what may be assumed."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, reduce
from operator import add, mul, sub
from typing import NamedTuple, Never

from etd_sym import terms as t
from etd_sym.kernel.atoms import (
    Substitution,
    apply,
    call,
    identity,
    is_whole,
    matrix_product,
    minimum_over,
    split,
    symbol,
    transposed,
    turned,
)
from etd_sym.kernel.polynomial import DELTA, ONE, ZERO, Atom, Index, Polynomial, Rejected, constant, entry, require
from etd_sym.kernel.recursions import COUNT, Run, lifted, power, state_over
from etd_sym.terms.matrices import laws_of_blocks


@dataclass(frozen=True)
class Statement:
    """The polynomial is "=", ">=" or ">" 0, for every value of its free indices that are not rigid."""

    sign: str
    polynomial: Polynomial

    def __post_init__(self) -> None:
        require(self.sign in ("=", ">=", ">"), "unknown sign")

    def implies(self, other: "Statement") -> bool:
        return self.polynomial == other.polynomial and other.sign in (self.sign, ">=")

    def map(self, change: Callable[[Polynomial], Polynomial]) -> "Statement":
        return Statement(self.sign, change(self.polynomial))


class Schema(NamedTuple):
    """At all values of the variables, which are symbols: if the premises hold then the conclusion does."""

    variables: frozenset[Atom]
    premises: frozenset[Statement]
    conclusion: Statement
    is_definition: bool = False  # of a function by its recursion, which needs no assumption of the file


class Condition(NamedTuple):
    """What a term needs only where the guards hold, such as a summand at the times that its sum runs over."""

    guards: frozenset[Statement]
    need: Statement


def row(size: t.Size) -> Index:
    return Index(False, "row", str(size))


def column(size: t.Size) -> Index:
    return Index(False, "column", str(size))


def axes(shape: t.Shape) -> list[Index]:
    """The indices in which a term of this shape is a polynomial: one for each set, the row's first."""
    both = (*split("row", str(shape.rows)), *split("column", str(shape.columns)))
    return [index for index in both if index.size != "1"]


def atom_of(declared: t.Symbol) -> Atom:
    label = f"{'whole ' if declared.kind.whole else ''}{declared.serial} {declared.name}"
    return symbol(label, [index.size for index in stored_at(declared)])


def stored_at(declared: t.Symbol) -> list[Index]:
    """The indices of a symbol's atom. That of a diagonal matrix is its diagonal."""
    return axes(t.Shape(declared.shape.rows, 1) if declared.kind.form == "diagonal" else declared.shape)


def state(index: t.Index | int) -> Index:
    if isinstance(index, int):
        raise Rejected("a numbered entry belongs to one size")
    role = "bound" if index.bound else "chosen" if index.chosen else "state"
    return Index(False, f"{role} {index.serial} {index.name}", str(index.size))


def invertible(matrix: Polynomial, *indices: Index) -> Statement:
    """The matrix times its `inverse` atom is I."""
    inverse = apply("inverse", matrix, *indices)
    return Statement("=", matrix_product(matrix, inverse, *turned(indices)) - identity(*indices))


class Translator:
    """Turns terms into polynomials. Where a term has a value, its polynomial has that value."""

    def __init__(self) -> None:
        self.goals, self._polynomial = cache(self._goals), cache(self._translate)
        self.needs, self.hypotheses = cache(self._needs), cache(self._hypotheses)

    def __call__(self, term: t.Term) -> Polynomial:
        return self._polynomial(t.as_node(term))

    def _goals(self, relation: t.Relation) -> list[Statement]:
        """That both sides have a value, but for their `conditions`; and last, that the relation holds."""
        difference = self(t.Subtract(*relation.sides))
        if relation.sign == "!=":
            holds = Statement(">", (difference * difference).total(*axes(relation.left.shape)))
        elif relation.sign in ("<", "<="):
            holds = Statement(relation.sign.replace("<", ">"), -difference)
        else:
            holds = Statement(relation.sign, difference)
        # Read off the terms, since 1/x - 1/x has the polynomial 0.
        return [*(need for term in _written(*relation.sides) for need in self.needs(term)), holds]

    def conditions(self, *terms: t.Term, depth: int = 0) -> list[Condition]:
        """What else it takes for the terms to have a value. A bound variable becomes a symbol of its own."""
        found = []
        for term in _written(*terms):
            if isinstance(term, t.Raised):
                negative = frozenset([Statement(">=", -self(term.exponent) - ONE)])
                found += [Condition(negative, need) for need in self.needs(t.Power(term.base, -1))]
            elif isinstance(term, t.Accumulate | t.Iterate):
                bound = atom_of(term.variable)
                own = symbol(f"{'whole ' * term.variable.kind.whole}bound {depth}", [each.size for each in bound.slots])
                value = entry(own, *own.slots)
                apart, reached = Substitution({bound: value}, {}), self._reached(term, value)
                inner = [Condition(frozenset(), need) for part in _written(term.body) for need in self.needs(part)]
                for guards, need in (*inner, *self.conditions(term.body, depth=depth + 1)):
                    found.append(Condition(reached.union(each.map(apart) for each in guards), need.map(apart)))
        return found

    def _reached(self, term: t.Accumulate | t.Iterate, value: Polynomial) -> frozenset[Statement]:
        """What holds wherever the body is taken at this value of its variable."""
        if isinstance(term, t.Iterate):
            return frozenset([Statement(">=", self(term.count) - ONE)])
        return frozenset([Statement(">=", value - self(term.lower)), Statement(">=", self(term.upper) - value)])

    def _hypotheses(self, context: t.Context) -> list[Statement]:
        """What holds at all allowed values."""
        _require_own_atoms(*context.symbols, *context.functions, *(each.sequence for each in context.sequences))
        return [each for relation in (*_kinds(context.symbols), *context.assumptions) for each in self._said(relation)]

    def of_blocks(self, step: t.Step) -> list[Statement]:
        """An inclusion is a symbol, and a sum of sizes one more size. These hypotheses are all that ties them."""
        said: list[t.Relation | t.Law] = [step.relation, *step.context.assumptions, *step.context.laws]
        return [self.goals(law)[-1] for law in laws_of_blocks(*(side for each in said for side in each.sides))]

    def schemas(self, law: t.Law) -> list[Schema]:
        """The variables' kinds are premises too. No premise is ever left out."""
        with suppress(Rejected):
            _require_own_atoms(*law.variables, *t.symbols_in(*law.sides))
            _require_lifted(law.variables, *law.sides)
            require(not self.conditions(*(side for each in law.premises for side in each.sides)), "a premise is unread")
            premises = frozenset(each for one in (*_kinds(law.variables), *law.premises) for each in self.goals(one))
            return [Schema(frozenset(map(atom_of, law.variables)), premises, c) for c in self._said(law.conclusion)]
        return []

    def _said(self, assumption: t.Relation) -> list[Statement]:
        """Leaving an assumption out is safe, and is done where it cannot be read.

        So it is with one that holds a series: that may have a value although its `needs` fail.
        """
        if not any(isinstance(term, t.Series) for term in _written(*assumption.sides, bodies=True)):
            with suppress(Rejected):
                return self.goals(assumption)
        return []

    def _needs(self, term: t.Term) -> list[Statement]:
        """What gives this node a value, if its parts have one. It is necessary too, except for a series."""
        match node := t.as_node(term):
            case t.Power(base, exponent):
                if exponent >= 0:
                    return []
                if base.shape != t.SCALAR:
                    return [invertible(self(base), *axes(base.shape))]
                return [Statement(">", self(base) * self(base))]
            case t.Divide(_, divisor):
                return [Statement(">", self(divisor) * self(divisor))]
            case t.Function():
                return [need for argument in node.arguments for need in self._in_domain(node, argument)]
            case t.Norm(operand, _, weight):
                return [] if weight is None else [Statement(">=", self._weight(weight, _length(operand)))]
            case t.Expectation(_, weight):
                mass = self(weight).total(*map(state, node.indices))
                return [Statement(">=", self(weight)), Statement("=", mass - ONE)]
            case t.Series(_, ratio):
                if ratio.shape == t.SCALAR:
                    return [Statement(">", ONE - self(ratio) * self(ratio))]
                return [Statement(">", apply("converges", self(ratio), *axes(ratio.shape)))]
            case t.Spectral(operation, operand, weight):
                asymmetry = self(operand) - transposed(self(operand), *axes(operand.shape))
                needs = [Statement("=", asymmetry)] if operation in ("eigenvalue", "root") else []
                needs += [Statement(">=", self(t.Spectral("form", operand)))] if operation == "root" else []
                return needs if weight is None else [*needs, Statement(">", self(weight))]
            case t.At(_, positions):
                return [Statement(">=", self(position)) for position in positions]
            case t.Position(count) | t.Iterate(count=count):
                return [Statement(">=", self(count))]
            case (
                t.Number() | t.Symbol() | t.Defined() | t.Apply() | t.SizeOf() | t.Identity() | t.Ones() | t.Zero()
                | t.MatrixLiteral() | t.Negate() | t.Add() | t.Subtract() | t.Multiply() | t.Hadamard()
                | t.Transpose() | t.Diag() | t.Inner() | t.Entry() | t.Tabulate() | t.Reduce() | t.Call() | t.Point()
                | t.Raised() | t.Accumulate() | t.Inclusion()
            ):  # fmt: skip
                return []
            case t.Limit():
                raise Rejected("the kernel has no rule for a Limit")
        raise _unlisted(node)

    def _in_domain(self, function: t.Function, argument: t.Term) -> list[Statement]:
        domain = function.signature.domain
        match domain:
            case "all":
                return []
            case "nonnegative":
                return [Statement(">=", self(argument))]
        raise _unlisted(domain)

    def _translate(self, term: t.Node) -> Polynomial:
        # Else the `needs` of a part under the binder would speak of one state only.
        require(not any(state(index).is_rigid for index in t.bound_by(term)), "a chosen state is bound")
        own = axes(term.shape)
        match term:
            case t.Number(value):
                return constant(value)
            case t.Symbol():
                return entry(atom_of(term), *stored_at(term)) * (identity(*own) if stored_at(term) != own else ONE)
            case t.Inclusion(blocks, place):
                return entry(symbol(f"block {place} {' '.join(map(str, blocks))}", [each.size for each in own]), *own)
            case t.Spectral():
                return self._spectral(term)
            case t.Call():
                return call(f"{term.serial} {term.name}", [(self(x), axes(x.shape)) for x in term.arguments], own)
            case t.At(sequence, positions):
                times = [(self._time(position), ()) for position in positions]
                return call(f"sequence {sequence.serial} {sequence.name}", times, own)
            case t.Position(operand):
                return self._time(operand)
            case t.Raised(base, exponent):
                # One of the two is at its start, I.
                up = power(self(base), self._time(exponent), identity(*own), own)
                down = power(self(t.Power(base, -1)), -self(exponent), identity(*own), own)
                return matrix_product(up.polynomial, down.polynomial, *turned(own))
            case t.Accumulate() | t.Iterate():
                return self.run(term).polynomial
            case t.Point(index):
                return identity(*own, state(index))
            case t.Defined(_, body):
                return self(body) if _is_plain(self(body)) else apply("name", self(body))
            case t.Apply(_, arguments, body):
                for argument in arguments:
                    self(argument)  # even one that the body ignores may hold what must be refused
                return self(body)
            case t.SizeOf(size):
                return ONE.total(*axes(t.Shape(size, 1)))
            case t.Identity():
                return identity(*own)
            case t.Ones():
                return ONE
            case t.Zero():
                return ZERO
            case t.Negate(operand):
                return -self(operand)
            case t.Add(left, right) | t.Subtract(left, right) | t.Hadamard(left, right):
                require(left.shape == right.shape, "two sides or operands have different shapes")
                return {t.Add: add, t.Subtract: sub, t.Hadamard: mul}[type(term)](self(left), self(right))
            case t.Multiply(left, right):
                return self._product(left, right)
            case t.Divide(left, right):
                return self(left) * apply("reciprocal", self._scalar(right))
            case t.Power(base, exponent):
                return self._power(base, exponent)
            case t.Transpose(operand):
                count = len(t.sets_of(term.shape.rows))
                return self._placed(operand, own[count:] + own[:count])
            case t.Diag(operand):
                return self._vector(operand, _length(operand)) * identity(*own)
            case t.Function():
                return self._function(term)
            case t.Norm():
                return self._norm(term)
            case t.Inner(left, right, weight):
                size = _length(left)
                product = self._weight(weight, size) * self._vector(left, size) * self._vector(right, size)
                return product.total(*axes(t.Shape(size, 1)))
            case t.Entry(operand, indices):
                return self._placed(operand, [state(index) for index in indices])
            case t.Tabulate(indices, body):
                require(len(set(indices)) == len(indices) == len(own), "a table's indices do not fit its shape")
                return self._scalar(body).rename(dict(zip(map(state, indices), own, strict=True)))
            case t.Reduce():
                return self._reduce(term)
            case t.Expectation(_, weight, body):
                return (self._scalar(weight) * self(body)).total(*map(state, term.indices))
            case t.Series(left, ratio, right, start):
                require(start >= 0, "a series starts below 0")
                whole = t.Power(t.Subtract(t.Power(ratio, 0), ratio), -1)
                return self(reduce(t.Multiply, filter(None, (left, t.Multiply(t.Power(ratio, start), whole), right))))
            case t.Limit() | t.MatrixLiteral():
                raise Rejected(f"the kernel has no rule for a {type(term).__name__}")
        raise _unlisted(term)

    def _time(self, term: t.Term) -> Polynomial:
        require(is_whole(self._scalar(term)), "a time is no whole number")
        return self(term)

    def run(self, term: t.Accumulate | t.Iterate) -> Run:
        variable, body = term.variable, self(term.body)
        _require_own_atoms(variable, *t.symbols_in(term.body))
        _require_lifted([variable], term.body)
        # Its values are arrays over the term's own indices and over those that are free in the body.
        others = set(body.free) - set(axes(term.shape))
        own = axes(term.shape) + sorted(others, key=lambda index: (t.place_in_a_tuple(index.size), index.name))
        now = entry(state_over(own), *own)
        if isinstance(term, t.Iterate):
            require(variable.shape == term.start.shape == term.shape, "an operator changes the shape")
            require(stored_at(variable) == axes(term.shape), "an operator is given on diagonal matrices only")
            # The state's further indices are parameters of the replacement, since the body has them already.
            further = {index: Index(False, f"parameter {index.name}", index.size) for index in own}
            placed = now.rename(further | dict(zip(axes(term.shape), atom_of(variable).slots, strict=True)))
            following = Substitution({atom_of(variable): placed}, {})(body).rename({b: a for a, b in further.items()})
            return lifted(following, self._time(term.count), self(term.start), own)
        lower, upper, _ = map(self._time, (term.lower, term.upper, variable))
        require(term.operation == "sum" or term.shape == t.SCALAR, "a product is not of scalars")
        body = Substitution({atom_of(variable): lower + entry(COUNT)}, {})(body)
        following, start = (now + body, ZERO) if term.operation == "sum" else (now * body, ONE)
        return lifted(following, upper - lower + ONE, start, own)

    def _function(self, term: t.Function) -> Polynomial:
        require(len(term.arguments) == term.signature.arity, "a function has the wrong number of arguments")
        # So each function here acts entry by entry, and its atom along no index.
        require(all(each.shape == term.shape for each in term.arguments), "a function's arguments do not fit it")
        match term.name, term.signature.atom, [self(argument) for argument in term.arguments]:
            case "min" | "max", _, [left, right]:
                gap = apply("abs", left - right)
                return (left + right + (gap if term.name == "max" else -gap)) * constant(Fraction(1, 2))
            case _, str(atom), [argument]:
                return apply(atom, argument)
        raise Rejected(f"the kernel has no rule for {term.name}")

    def _spectral(self, term: t.Spectral) -> Polynomial:
        require(term.operand.shape.rows == term.operand.shape.columns, "only a square matrix has eigenvalues")
        own, matrix = axes(term.operand.shape), self(term.operand)
        if term.weight is not None:
            require(term.operation == "form", "only a quadratic form takes a weight")
            scale = apply("reciprocal", apply("sqrt", self._vector(term.weight, term.operand.shape.rows)))
            matrix = scale * matrix * transposed(scale, *own)
        return apply("least" if term.operation in ("form", "eigenvalue") else term.operation, matrix, *own)

    def _reduce(self, term: t.Reduce) -> Polynomial:
        operation, body, index = term.operation, self(term.body), state(term.index)
        match operation:
            case "sum":
                return body.total(index)
            case "min":
                return apply("min", body, index)
            case "max":
                return -apply("min", -body, index)
        raise _unlisted(operation)

    def _placed(self, term: t.Term, indices: list[Index]) -> Polynomial:
        require(len(indices) == len(axes(term.shape)), "an entry has the wrong number of indices")
        return self(term).rename(dict(zip(axes(term.shape), indices, strict=True)))

    def _scalar(self, term: t.Term) -> Polynomial:
        return self._placed(term, [])

    def _vector(self, term: t.Term, size: t.Size) -> Polynomial:
        """A row or a column, as a column."""
        require(_length(term) == size, "the lengths of two vectors differ")
        return self._placed(term, axes(t.Shape(size, 1)))

    def _weight(self, weight: t.Term | None, size: t.Size) -> Polynomial:
        if weight is None:
            return ONE
        return self._placed(weight, axes(t.Shape(size, 1)) * max(len(weight.shape.axes), 1))

    def _product(self, left: t.Term, right: t.Term) -> Polynomial:
        if t.SCALAR in (left.shape, right.shape) or left.shape.columns == right.shape.rows == 1:
            return self(left) * self(right)
        require(left.shape.columns == right.shape.rows, "the shapes of two factors do not fit")
        between = axes(t.Shape(left.shape.columns, right.shape.rows))
        return matrix_product(self(left), self(right), *turned(between))

    def _power(self, base: t.Term, exponent: int) -> Polynomial:
        require(base.shape.rows == base.shape.columns, "a power of something that is not square")
        own, factor = axes(base.shape), self(base)
        if exponent < 0:
            factor = apply("inverse", factor, *own) if own else apply("reciprocal", factor)
        result = identity(*own)
        for _ in range(abs(exponent)):
            result = matrix_product(result, factor, *turned(own))
        return result

    def _norm(self, norm: t.Norm) -> Polynomial:
        size = _length(norm.operand)
        own, vector = axes(t.Shape(size, 1)), self._vector(norm.operand, size)
        if norm.order == "2":
            folded = apply("name", vector)
            return apply("sqrt", (self._weight(norm.weight, size) * folded * folded).total(*own))
        require(norm.weight is None, "only the Euclidean norm takes a weight")
        sizes = apply("abs", vector)
        match norm.order:
            case "1":
                return sizes.total(*own)
            case "inf":
                return -minimum_over(-sizes, own)
        raise _unlisted(norm.order)


def _written(*terms: t.Term, bodies: bool = False) -> list[t.Term]:
    """The subterms that must have a value. An unknown function has one wherever its arguments have one."""

    def parts(term: t.Term) -> tuple[t.Term, ...]:
        if isinstance(term, t.Accumulate | t.Iterate) and not bodies:
            return (term.start, term.count) if isinstance(term, t.Iterate) else (term.lower, term.upper)
        return term.arguments if isinstance(term, t.Call) else t.children(term)

    return t.subterms(*terms, parts=parts)


def _require_lifted(variables: Iterable[t.Symbol], *terms: t.Term) -> None:
    """A recursion's polynomial does not show the symbols of its body, so it would not change with such a variable."""
    bodies = [term for term in t.subterms(*terms) if isinstance(term, t.Accumulate | t.Iterate)]
    hidden = {each for term in bodies for each in t.free_symbols(term.body) if each != term.variable}
    require(all(is_whole(entry(atom_of(x))) for x in hidden.intersection(variables)), "a recursion hides a variable")


def _require_own_atoms(*declared: t.Symbol | t.Call) -> None:
    names = {(type(each), each.serial, each.name) for each in declared}
    require(len(names) == len(set(declared)), "two declarations have one name and one number")


def _kinds(symbols: tuple[t.Symbol, ...]) -> list[t.Relation]:
    return [each for declared in symbols for each in t.conditions_of_kind(declared, declared.kind)]


def _unlisted(case: Never) -> Rejected:
    """Ends a `match` that is meant to be complete. Where it is not, mypy fails and the kernel refuses the step."""
    return Rejected(f"the kernel has no rule for {case if isinstance(case, str) else 'a ' + type(case).__name__}")


def _length(vector: t.Term) -> t.Size:
    require(len(vector.shape.axes) <= 1, "a matrix stands where a vector is needed")
    return vector.shape.columns if vector.shape.rows == 1 else vector.shape.rows


def _is_plain(body: Polynomial) -> bool:
    """Whether a definition is better left unfolded: a diagonal matrix, or one product with no sum. Either is sound."""
    factors = [[factor for component in term for factor in component] for term in body.terms]
    if all(any(atom == DELTA for atom, _ in product) for product in factors):
        return True
    return len(factors) == 1 and not any(index.bound for _, indices in factors[0] for index in indices)
