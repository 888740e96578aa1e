"""The rules of inference. docs/trust.md says why each is sound.

A fact says: at all sizes and all values of the symbols and rigid indices, and for all unknown functions, if its
assumptions and schemas hold then its statement holds. A whole symbol takes whole numbers only. Each statement, assumed
or not, is closed: it speaks of every value of its other free indices. No rule divides.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from etd_sym.kernel.atoms import (
    Substitution,
    apply,
    halves,
    identity,
    is_whole,
    matrix_product,
    names_in,
    slots_for,
    symbol,
    transposed,
    turned,
)
from etd_sym.kernel.polynomial import ONE, ZERO, Atom, Index, Polynomial, entry, require
from etd_sym.kernel.recursions import Recursion
from etd_sym.kernel.statements import Schema, Statement, invertible

EARLIER = symbol("whole earlier", [])


@dataclass(frozen=True)
class Fact:
    statement: Statement
    assumptions: frozenset[Statement]
    schemas: frozenset[Schema] = frozenset()


def infer(rule: str, premises: Sequence[Fact], arguments: Sequence[Any]) -> list[Fact]:
    """The conclusions of one rule."""
    # A rule sums or acts along the indices that it is given, and is applied at each value of all others.
    require(not any(isinstance(each, Index) and each.is_rigid for each in arguments), "a rule runs over a chosen state")
    schemas = frozenset[Schema]().union(*(premise.schemas for premise in premises))
    if rule in LOGIC:
        fact = LOGIC[rule](*premises, *arguments)
        return [fact if rule == "induction" else replace(fact, schemas=fact.schemas | schemas)]  # no other drops one
    require(rule in MATHEMATICS, f"there is no rule called {rule!r}")
    assumptions = frozenset[Statement]().union(*(premise.assumptions for premise in premises))
    conclusions = MATHEMATICS[rule](*(premise.statement for premise in premises), *arguments)
    listed = conclusions if isinstance(conclusions, list) else [conclusions]
    return [Fact(each, assumptions, schemas) for each in listed]


def _given(premise: Statement, sign: str, polynomial: Polynomial) -> None:
    require(premise.implies(Statement(sign, polynomial)), "a premise is not the one that the rule needs")


# Logic: the only rules that touch assumptions.


def assume(sign: str, polynomial: Polynomial) -> Fact:
    statement = Statement(sign, polynomial)
    return Fact(statement, frozenset([statement]))


def discharge(fact: Fact, proof: Fact) -> Fact:
    """Drops the assumptions that another fact proves."""
    remaining = frozenset(assumption for assumption in fact.assumptions if not proof.statement.implies(assumption))
    return Fact(fact.statement, remaining | proof.assumptions)


def cases(if_nonnegative: Fact, if_negative: Fact, number: Polynomial) -> Fact:
    require(all(index.is_rigid for index in number.free), "a split into cases depends on a state")
    require(if_nonnegative.statement == if_negative.statement, "the two cases prove different things")
    first = if_nonnegative.assumptions - {Statement(">=", number)}
    second = if_negative.assumptions - {Statement(">", -number)}
    return Fact(if_nonnegative.statement, first | second)


def instantiate(fact: Fact, symbols: Sequence[tuple[Atom, Polynomial]], sizes: Sequence[tuple[str, str]]) -> Fact:
    """Replaces symbols and sizes in the statement and in its assumptions alike."""
    require(_names(schemas=fact.schemas).isdisjoint([*dict(symbols), *dict(sizes)]), "a schema would change")
    substitution = Substitution(dict(symbols), dict(sizes))
    return Fact(fact.statement.map(substitution), frozenset(each.map(substitution) for each in fact.assumptions))


def specialise(values: Sequence[tuple[Atom, Polynomial]], *statements: tuple[str, Polynomial]) -> Fact:
    """Takes a schema, given by its premises and last its conclusion, at these values of its variables."""
    *premises, conclusion = (Statement(*each) for each in statements)
    return _special(Schema(frozenset(dict(values)), frozenset(premises), conclusion), values)


def recursion(values: Sequence[tuple[Atom, Polynomial]], law: str, following: Polynomial, *sizes: str) -> Fact:
    """The "start" or the "step" of the function that a recursion defines, at these values of its variables."""
    defined = Recursion(following, slots_for(list(sizes)))
    require(set(dict(values)) == set(defined.variables), "the values are not those of the recursion's variables")
    guard, difference = defined.law(law)
    premises = frozenset([Statement(">=", guard)])
    return _special(Schema(frozenset(defined.variables), premises, Statement("=", difference), True), values)


def induction(base: Fact, step: Fact, time: Atom, *statements: tuple[str, Polynomial]) -> Fact:
    """The last statement is the claim at the time n, and the others are guards, under which it is claimed.

    The base shows it at 0. The step shows it at n + 1, and may take n >= 0 and the `hypothesis`.
    """
    *guards, claim = given = [Statement(*each) for each in statements]
    now = entry(time)
    require(is_whole(now), "an induction does not run over a whole number")
    require(EARLIER not in _names(given) | {time}, "the claim holds the variable of the hypothesis")
    (*first_guards, first), (*next_guards, following) = (_at(time, value, given) for value in (ZERO, now + ONE))
    require(base.statement.implies(first) and step.statement.implies(following), "a base or a step is not the claim's")
    from_zero = Statement(">=", now)
    others = (base.assumptions - set(first_guards)) | (step.assumptions - {from_zero, *next_guards})
    schemas = base.schemas | (step.schemas - {hypothesis(time, given)})
    require(time not in _names(others, schemas), "an assumption speaks of the time of an induction")
    return Fact(claim, others | {from_zero, *guards}, schemas)


def hypothesis(time: Atom, statements: Sequence[Statement]) -> Schema:
    """The claim at each time from 0 to n at which its guards hold."""
    earlier = entry(EARLIER)
    *guards, claim = _at(time, earlier, statements)
    within = (Statement(">=", earlier), Statement(">=", entry(time) - earlier))
    return Schema(frozenset([EARLIER]), frozenset([*within, *guards]), claim)


def _at(time: Atom, value: Polynomial, statements: Sequence[Statement]) -> list[Statement]:
    return [each.map(Substitution({time: value}, {})) for each in statements]


def _special(schema: Schema, values: Sequence[tuple[Atom, Polynomial]]) -> Fact:
    return replace(instantiate(Fact(schema.conclusion, schema.premises), values, ()), schemas=frozenset([schema]))


def _names(statements: Iterable[Statement] = (), schemas: Iterable[Schema] = ()) -> set[str]:
    within = (each for schema in schemas for each in (*schema.premises, schema.conclusion))
    return set().union(*(names_in(each.polynomial) for each in (*statements, *within)))


# Ordered arithmetic.


def number(polynomial: Polynomial) -> Statement:
    require(set(polynomial.terms) <= {()} and polynomial.terms.get((), 0) >= 0, "not a nonnegative number")
    return Statement(">" if polynomial else "=", polynomial)


def square(polynomial: Polynomial) -> Statement:
    return Statement(">=", polynomial * polynomial)


def add(*summands: Statement) -> Statement:
    signs = {summand.sign for summand in summands}
    sign = ">" if ">" in signs else ">=" if ">=" in signs else "="
    return Statement(sign, Polynomial(term for summand in summands for term in summand.polynomial.terms.items()))


def multiply(left: Statement, right: Statement) -> Statement:
    signs = {left.sign, right.sign}
    return Statement("=" if "=" in signs else ">=" if ">=" in signs else ">", left.polynomial * right.polynomial)


def scale(equation: Statement, factor: Polynomial) -> Statement:
    require(equation.sign == "=", "only an equation can be multiplied by anything")
    return Statement("=", equation.polynomial * factor)


def weaken(premise: Statement) -> Statement:
    return Statement(">=", premise.polynomial)


def squeeze(at_least: Statement, at_most: Statement) -> Statement:
    """p >= 0 and -p >= 0 give p = 0."""
    _given(at_most, ">=", -at_least.polynomial)
    return Statement("=", at_least.polynomial)


def cancel(product: Statement, divisor: Statement, quotient: Polynomial) -> Statement:
    """d q has the sign of q where d > 0. And d q > 0 with d >= 0 gives q > 0."""
    require(product.polynomial == divisor.polynomial * quotient, "the product is not divisor times quotient")
    require(">" in (divisor.sign, product.sign), "the divisor may be 0")
    return Statement(product.sign, quotient)


def compare_squares(nonnegative: Statement, squares: Statement, smaller: Polynomial) -> Statement:
    """r >= 0 and r^2 >= l^2 give r >= l, and likewise with >."""
    larger = nonnegative.polynomial
    _given(squares, ">=", larger * larger - smaller * smaller)
    return Statement(">" if squares.sign == ">" else ">=", larger - smaller)


# Indices.


def rename(premise: Statement, renaming: Sequence[tuple[Index, Index]]) -> Statement:
    require(not any(old.is_rigid for old, _ in renaming), "a chosen state is renamed")
    return Statement(premise.sign, premise.polynomial.rename(dict(renaming)))


def total(premise: Statement, *indices: Index) -> Statement:
    """A strict sign is kept, as no size is 0."""
    return Statement(premise.sign, premise.polynomial.total(*indices))


def positive_sum(values: Statement, weights: Statement, mass: Statement, *indices: Index) -> Statement:
    """p > 0, w >= 0 and sum w > 0 give sum w p > 0."""
    require(values.sign == ">", "the values may be 0")
    _given(mass, ">", weights.polynomial.total(*indices))
    return Statement(">", (values.polynomial * weights.polynomial).total(*indices))


# What the atoms mean.


def definition(polynomial: Polynomial) -> Statement:
    return Statement("=", apply("name", polynomial) - polynomial)


def congruence(equal: Statement, operation: str, polynomial: Polynomial, *along: Index) -> Statement:
    """p - q = 0 gives that an operation makes the same of p and of q."""
    require(equal.sign == "=", "the arguments may differ")
    other = polynomial - equal.polynomial
    return Statement("=", apply(operation, polynomial, *along) - apply(operation, other, *along))


def reciprocal(nonzero: Statement, polynomial: Polynomial) -> Statement:
    _given(nonzero, ">", polynomial * polynomial)
    return Statement("=", polynomial * apply("reciprocal", polynomial) - ONE)


def square_root(nonnegative: Statement) -> list[Statement]:
    root = apply("sqrt", nonnegative.polynomial)
    return [Statement(">=", root), Statement("=", root * root - nonnegative.polynomial)]


def absolute_value(polynomial: Polynomial) -> list[Statement]:
    size = apply("abs", polynomial)
    return [Statement(">=", size), Statement("=", size * size - polynomial * polynomial)]


def step(polynomial: Polynomial) -> list[Statement]:
    """The step is 0 or 1, and picks the positive part. Where p is 0, so is the step."""
    height = apply("step", polynomial)
    return [
        Statement("=", height * height - height),
        Statement("=", (height + height - ONE) * polynomial - apply("abs", polynomial)),
        Statement(">", height * polynomial + ONE - height),
    ]


def minimum(polynomial: Polynomial, index: Index) -> list[Statement]:
    """The minimum is a lower bound, and `argmin` is a distribution on the states that attain it."""
    gap = polynomial - apply("min", polynomial, index)
    where = apply("argmin", polynomial, index)
    return [
        Statement(">=", gap),
        Statement(">=", where),
        Statement("=", where.total(index) - ONE),
        Statement("=", where * gap),
    ]


def inverse(product: Statement, matrix: Polynomial, other: Polynomial, *indices: Index) -> list[Statement]:
    """For square matrices, A B = I gives that B is the inverse of A, and that B A = I."""
    _given(product, "=", matrix_product(matrix, other, *turned(indices)) - identity(*indices))
    return [
        invertible(matrix, *indices),
        Statement("=", matrix_product(other, matrix, *turned(indices)) - identity(*indices)),
        Statement("=", apply("inverse", matrix, *indices) - other),
    ]


def null_vector(matrix: Polynomial, *indices: Index) -> Statement:
    return Statement("=", (matrix * apply("null", matrix, *indices)).total(*halves(indices)[1]))


def injective(vanishes: Statement, matrix: Polynomial, *indices: Index) -> Statement:
    """A square matrix whose null vector is 0 is invertible."""
    _given(vanishes, "=", apply("null", matrix, *indices))
    return invertible(matrix, *indices)


def neumann(
    above: Statement, below: Statement, scales: Statement, shrinks: Statement, ratio: Polynomial, *indices: Index
) -> list[Statement]:
    """If -B <= A <= B, and B w < w for some w > 0, then I + A + A^2 + ... converges to the inverse of I - A.

    Where B is A, the terms are nonnegative, and so the inverse is at least I.
    """
    rows, columns = halves(indices)
    bound, weights = above.polynomial + ratio, scales.polynomial
    require(scales.sign == ">" and set(rows).isdisjoint(weights.free), "the weights are not a positive vector")
    _given(below, ">=", bound + ratio)
    _given(shrinks, ">", weights.rename(dict(zip(columns, rows, strict=True))) - (bound * weights).total(*columns))
    return _summable(ratio, bound == ratio, indices)


def small_radius(small: Statement, signs: Statement, ratio: Polynomial, *indices: Index) -> list[Statement]:
    """The conclusions of `neumann`, from a spectral radius below 1. The last needs `signs` to say that A >= 0."""
    _given(small, ">", ONE - apply("radius", ratio, *indices))
    return _summable(ratio, signs.polynomial == ratio, indices)


def _summable(ratio: Polynomial, is_nonnegative: bool, indices: Sequence[Index]) -> list[Statement]:
    matrix = identity(*indices) - ratio
    at_least = [Statement(">=", apply("inverse", matrix, *indices) - identity(*indices))] if is_nonnegative else []
    return [invertible(matrix, *indices), Statement(">", apply("converges", ratio, *indices)), *at_least]


def rayleigh(matrix: Polynomial, vector: Polynomial, *indices: Index) -> list[Statement]:
    """x'Ax is at least `least` times x'x. `lowest` has length 1, and is an eigenvector of A + A' for twice `least`."""
    least, lowest = apply("least", matrix, *indices), apply("lowest", matrix, *indices)
    shifted, columns = matrix - least * identity(*indices), halves(indices)[1]
    return [
        Statement(">=", (_at_rows(vector, indices) * shifted * vector).total(*indices)),
        Statement("=", (lowest * lowest).total(*columns) - ONE),
        Statement("=", ((shifted + transposed(shifted, *indices)) * lowest).total(*columns)),
    ]


def radius(matrix: Polynomial, *indices: Index) -> list[Statement]:
    """A (u + iv) = m (u + iv) gives A (uu' + vv') A' = |m|^2 (uu' + vv'), in which no complex number is left."""
    size = apply("radius", matrix, *indices)
    parts = [apply(part, matrix, *indices) for part in ("real", "imaginary")]
    outer = sum((_at_rows(part, indices) * part for part in parts), ZERO)
    image = matrix_product(matrix, outer, *turned(indices))
    return [
        Statement(">=", size),
        Statement("=", (outer * identity(*indices)).total(*indices) - ONE),
        Statement("=", matrix_product(image, transposed(matrix, *indices), *turned(indices)) - size * size * outer),
    ]


def eigenvalue(
    eigen: Statement, matrix: Polynomial, value: Polynomial, vector: Polynomial, *indices: Index
) -> Statement:
    """If A x = c x and x is not 0, then |c| is at most the spectral radius."""
    size, columns = apply("radius", matrix, *indices), halves(indices)[1]
    require(set(indices).isdisjoint(value.free), "an eigenvalue is no number")
    _given(eigen, "=", (matrix * vector).total(*columns) - value * _at_rows(vector, indices))
    return Statement(">=", (size * size - value * value) * (vector * vector).total(*columns))


def matrix_root(symmetric: Statement, semidefinite: Statement, matrix: Polynomial, *indices: Index) -> list[Statement]:
    _given(symmetric, "=", matrix - transposed(matrix, *indices))
    _given(semidefinite, ">=", apply("least", matrix, *indices))
    root = apply("root", matrix, *indices)
    return [
        Statement("=", matrix_product(root, root, *turned(indices)) - matrix),
        Statement("=", root - transposed(root, *indices)),
        Statement(">=", apply("least", root, *indices)),
    ]


def _at_rows(vector: Polynomial, indices: Sequence[Index]) -> Polynomial:
    """It is given at a matrix's columns."""
    require(set(halves(indices)[0]).isdisjoint(vector.free), "a matrix stands where a vector is needed")
    return transposed(vector, *indices)


def _by_name(*rules: Callable[..., Any]) -> dict[str, Callable[..., Any]]:
    return {rule.__name__: rule for rule in rules}


LOGIC = _by_name(assume, discharge, cases, instantiate, specialise, recursion, induction)
MATHEMATICS = _by_name(
    *(number, square, add, multiply, scale, weaken, squeeze, cancel, compare_squares),
    *(rename, total, positive_sum),
    *(definition, congruence, reciprocal, square_root, absolute_value, step, minimum),
    *(inverse, null_vector, injective, neumann),
    *(small_radius, rayleigh, radius, eigenvalue, matrix_root),
)
