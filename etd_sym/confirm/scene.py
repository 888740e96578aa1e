"""Terms and relations at fixed sizes, with every entry a variable, under some assumptions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property, partial
from math import sin
from typing import NamedTuple

from etd_sym.confirm.knowledge import Knowledge
from etd_sym.confirm.limits import limit_of
from etd_sym.confirm.quantities import Quantities, Quantity
from etd_sym.confirm.spectra import is_an_induced_norm
from etd_sym.confirm.unknowns import Unknowns, bound_in
from etd_sym.evaluate.entrywise import Rows, map_entries
from etd_sym.evaluate.floats import FloatEvaluator
from etd_sym.evaluate.near import SIGNS
from etd_sym.evaluate.planar import PlanarArithmetic
from etd_sym.evaluate.series import Powers
from etd_sym.evaluate.walk import WEIGHT_NOT_POSITIVE, Indices, NoValue, Walk, every_state
from etd_sym.explaining.entries import entry_by_entry
from etd_sym.numbers.budget import Budget, Undecided
from etd_sym.terms import (
    Assignment,
    Builtin,
    Call,
    Context,
    Defined,
    Function,
    Kind,
    Limit,
    Node,
    Norm,
    Relation,
    Symbol,
    Term,
    conditions_of_kind,
    symbols_in,
)

FAILURES = (Undecided, NoValue, LookupError, OverflowError, RecursionError)
"""What evaluation may raise. A hint may speak of a size or a state that is not there."""


class Trust(Enum):
    """Whether a term is taken to have a value."""

    NEVER = auto()
    IF_NEED_BE = auto()
    ALWAYS = auto()


class _Value(NamedTuple):
    """Of an unknown function, at the entries of its arguments."""

    function: tuple[object, ...]
    arguments: list[Quantity]
    rows: Rows[Quantity]


class Scene(PlanarArithmetic[Quantity]):
    """`point` gives the sizes, the chosen states, and estimates. Nothing that is shown rests on its values.

    Of the `context` it takes only the kinds of the unknown functions. A law is known only where an instance is learnt.
    """

    def __init__(self, assumptions: Sequence[Relation], point: Assignment, budget: Budget, context: Context):
        self.assumptions, self.point, self.context = assumptions, point, context
        self.quantities = Quantities(budget)
        self.knowledge = Knowledge(self.quantities)
        self.took_values_on_trust = False
        self._unknowns = Unknowns(self.knowledge, assumptions)
        self._walk = _NamingWalk(self)
        self._trust = Trust.NEVER
        self._roots: list[Quantity] = []
        self._measured: list[Quantity] = []
        self._steps: list[tuple[Quantity, Quantity]] = []
        self._calls: list[_Value] = []
        self._arbitrary: set[Symbol] = set()
        with self.trusting(Trust.ALWAYS):
            for assumption in assumptions:
                with suppress(*FAILURES):  # to know less does no harm
                    self.learn(assumption)

    @contextmanager
    def trusting(self, trust: Trust) -> Iterator[None]:
        before, self._trust = self._trust, trust
        try:
            yield
        finally:
            self._trust = before

    def size(self, size: int | str) -> int:
        return self._walk.size(size)

    def entries(self, *terms: Term) -> list[tuple[Quantity, ...]]:
        """Side by side, for every value of the free indices. A scalar goes with every entry of the others."""
        found: list[tuple[Quantity, ...]] = []
        for at in every_state(terms, self.point.sizes):
            values = [self._walk.value(term, at) for term in terms]
            if len(set(map(self.dimensions, values)) - {(1, 1)}) > 1:
                raise Undecided("the shapes differ")
            flat = [[entry for row in value for entry in row] for value in values]
            found += zip(*(each * (max(map(len, flat)) // len(each)) for each in flat), strict=True)
        return found

    def gaps(self, relation: Relation) -> list[Quantity]:
        return [self.quantities.minus(*pair) for pair in self.entries(*larger_first(relation))]

    def learn(self, relation: Relation) -> None:
        gaps = self.gaps(relation)
        for gap in gaps:
            if relation.sign == "=":
                if gap is not self.quantities.zero:
                    self.knowledge.learn_zero(gap)
            elif relation.sign != "!=":
                self.knowledge.learn_nonnegative(gap, is_strict(relation))
            elif relation.left.shape == (1, 1):
                self.knowledge.learn_nonzero(gap)

    def shows(self, relation: Relation) -> bool:
        knowledge, gaps = self.knowledge, self.gaps(relation)
        if relation.sign == "=":
            return all(map(knowledge.is_zero, gaps))
        if relation.sign == "!=":
            count = self.size(relation.left.shape.rows) * self.size(relation.left.shape.columns)
            return all(any(map(knowledge.is_nonzero, gaps[at : at + count])) for at in range(0, len(gaps), count))
        return all(knowledge.has_sign(gap, 1, is_strict(relation)) for gap in gaps)

    def _demand(self, number: Quantity, shows: Callable[[Quantity], bool], learn: Callable[[Quantity], None]) -> None:
        if self._trust is Trust.ALWAYS:
            learn(number)
        elif not shows(number):
            if self._trust is Trust.NEVER:
                raise Undecided("a term was not shown to have a value")
            self.took_values_on_trust = True
            learn(number)

    def demand(self, number: Quantity, signs: frozenset[int], otherwise: NoValue) -> None:
        knowledge, strictly = self.knowledge, 0 not in signs
        if signs == SIGNS["="]:
            self._demand(number, knowledge.is_zero, knowledge.learn_zero)
        else:
            shows = partial(knowledge.has_sign, strictly=strictly)
            self._demand(number, shows, partial(knowledge.learn_nonnegative, strictly=strictly))

    def is_proved_positive(self, number: Quantity) -> bool:
        return self.knowledge.has_sign(number, 1, True)

    def is_plainly_zero(self, number: Quantity) -> bool:
        return self.knowledge.is_zero(number)

    def least_form(self, square: Rows[Quantity], weights: Rows[Quantity] | None, term: Term) -> Rows[Quantity]:
        for (weight,) in weights or ():
            self.demand(weight, SIGNS[">"], NoValue(term, WEIGHT_NOT_POSITIVE))
        with self.trusting(Trust.ALWAYS):  # with such weights, the eigenvalues are real
            return super().least_form(square, weights, term)

    def radius(self, square: Rows[Quantity], term: Term) -> Rows[Quantity]:
        with self.trusting(Trust.ALWAYS):  # every matrix has one
            return super().radius(square, term)

    def take_as_arbitrary(self, vector: Symbol) -> None:
        """Nothing is assumed of it, so that what is shown of it holds for every vector."""
        if vector in self.point.values or not vector.kind.is_free:
            raise Undecided("a vector is not arbitrary")
        self._arbitrary.add(vector)

    def symbol(self, symbol: Symbol) -> Rows[Quantity]:
        if symbol in self._arbitrary:
            return [[self.quantities.variable(sin(1 + 4 * row))] for row in range(self.size(symbol.shape.rows))]
        if symbol not in self.point.values:
            raise Undecided(f"{symbol.name} is not declared")
        estimates = map_entries(float, self.point.values[symbol].rows)
        if (len(estimates), len(estimates[0])) != tuple(map(self.size, symbol.shape)):
            raise Undecided(f"the estimates of {symbol.name} have another shape")
        return self._unknowns.entries(symbol, estimates)

    def unknown_value(self, term: Call, at: Indices) -> Rows[Quantity]:
        """New variables, unless the function has had arguments that are shown to be the same."""
        function = (term.name, term.serial, term.shape, *(each.shape for each in term.arguments))
        arguments = [entry for each in term.arguments for row in self._walk.value(each, at) for entry in row]
        for known in self._calls:
            if known.function == function and all(map(self.knowledge.are_equal, arguments, known.arguments)):
                return known.rows
        estimates = self._floats.value(term, at).tolist()
        unknown = Symbol("", term.shape, term.kind if self._has_its_kind(term) else Kind.ANY)
        self._calls.append(_Value(function, arguments, self._unknowns.entries(unknown, estimates)))
        return self._calls[-1].rows

    @cached_property
    def _floats(self) -> FloatEvaluator:
        return FloatEvaluator.from_assignment(self.point)

    def _has_its_kind(self, term: Call) -> bool:
        """It has that only at arguments of its parameters' kinds."""
        for function in self.context.functions:
            if (function.name, function.serial) == (term.name, term.serial) and not term.kind.is_free:
                pairs = zip(term.arguments, function.arguments, strict=True)
                kinds = ((given, own.kind) for given, own in pairs if isinstance(own, Symbol))
                return all(self.shows(each) for given, kind in kinds for each in conditions_of_kind(given, kind))
        return False

    def step(self, scalar: Rows[Quantity]) -> Rows[Quantity]:
        quantities, knowledge, number = self.quantities, self.knowledge, scalar[0][0]
        if knowledge.has_sign(number, 1, True):
            return [[quantities.one]]
        if knowledge.has_sign(number, -1):
            return [[quantities.zero]]
        for known, height in self._steps:
            if knowledge.are_equal(number, known):
                return [[height]]
        height = self._unknowns.height(float(number.seems > 0))
        self._steps.append((number, height))
        knowledge.learn_zero(quantities.minus(self.larger(number, quantities.zero), self.times(height, number)))
        return [[height]]

    def number(self, value: Fraction) -> Quantity:
        return self.quantities.number(value)

    def plus(self, left: Quantity, right: Quantity) -> Quantity:
        return self.quantities.plus(left, right)

    def times(self, left: Quantity, right: Quantity) -> Quantity:
        return self.quantities.times(left, right)

    def opposite(self, number: Quantity) -> Quantity:
        return self.quantities.signed(-1, number)

    def reciprocal(self, number: Quantity, term: Term) -> Quantity:
        if number is self.quantities.zero:
            raise Undecided("a divisor is 0")
        self._demand(number, self.knowledge.is_nonzero, self.knowledge.learn_nonzero)
        return self.quantities.reciprocal(number)

    def as_weight(self, number: Quantity, term: Term) -> Quantity:
        self._demand(number, self.knowledge.has_sign, self.knowledge.learn_nonnegative)
        return number

    def square_root(self, number: Quantity, term: Term) -> Quantity:
        return self._root(self.as_weight(number, term))

    def _root(self, number: Quantity) -> Quantity:
        """Equal numbers get one root, however they are written."""
        if self.knowledge.is_zero(number):
            return self.quantities.zero
        for root in self._roots:
            if self.knowledge.are_equal(number, root.parts[0]):
                return root
        self._roots.append(self.quantities.root(number))
        return self._roots[-1]

    def measured(self, entry: Quantity) -> Quantity:
        """A name for an entry under a norm. To compare two of these is much cheaper than to compare their squares."""
        if self.knowledge.is_zero(entry):
            return self.quantities.zero
        for known in self._measured:
            if self.knowledge.are_equal(entry, known) or self.knowledge.are_equal(entry, known, -1):
                return known
        self._measured.append(self.quantities.name(entry))
        return self._measured[-1]

    def magnitude(self, number: Quantity) -> Quantity:
        sign = number.seems or 1
        if self.knowledge.has_sign(number, sign):
            return self.quantities.signed(sign, number)
        name = self.measured(number)
        return self._root(self.times(name, name))

    def larger(self, left: Quantity, right: Quantity) -> Quantity:
        knowledge = self.knowledge
        for one, other in ((left, right), (right, left)):
            if knowledge.are_equal(one, other) or (knowledge.is_zero(one) and knowledge.has_sign(other, -1)):
                return one
        return self.quantities.maximum(left, right)

    def pivot(self, candidates: list[Quantity], term: Term) -> int:
        raise NotImplementedError("inverses are adjugates over determinants")

    def invert(self, square: Rows[Quantity], term: Term) -> Rows[Quantity]:
        quantities = self.quantities

        def cofactor(row: int, column: int) -> Quantity:
            minor = [each[:column] + each[column + 1 :] for each in square[:row] + square[row + 1 :]]
            return quantities.signed((-1) ** (row + column), quantities.determinant(minor))

        places = range(len(square))
        adjugate = [[cofactor(row, column) for row in places] for column in places]
        return self.divide(adjugate, [[quantities.determinant(square)]], term)

    def distribution(self, column: Rows[Quantity], term: Term) -> Rows[Quantity]:
        self._demand(self.excess_over_one(column), self.knowledge.is_zero, self.knowledge.learn_zero)
        return self.weight(column, term)

    def series(
        self, ratio: Rows[Quantity], around: Callable[[Rows[Quantity]], Rows[Quantity]], term: Term
    ) -> Rows[Quantity]:
        # It may have a value though the powers do not vanish, and then another.
        with self.trusting(Trust.NEVER):
            if not Powers(self, lambda number: self.knowledge.has_sign(number, 1, True), ratio).vanish(term):
                raise Undecided("a series was not shown to converge")
        with self.trusting(Trust.ALWAYS):
            inverse = self.resolvent(ratio, term)
        return around(inverse)

    def limit(self, term: Limit, indices: Indices) -> Rows[Quantity]:
        low, high = self._unknowns.range_of(term.variable)
        on_it = [each for each in self.assumptions if term.variable in symbols_in(*each.sides)]
        reached = all(bound.side * (term.point - bound.value) >= 0 for bound in (low, high) if bound)
        is_interval = all(map(bound_in, on_it)) and not (low and high and low.value >= high.value)
        if self.took_values_on_trust or not (reached and is_interval):
            raise Undecided("a limit is not taken within an interval")
        with self.trusting(Trust.NEVER):
            self._walk.value(term.body, indices)
        return limit_of(term, indices, self._walk, self.knowledge)


class _NamingWalk(Walk[Rows[Quantity]]):
    """What the author has named stays an atom for as long as it can."""

    def __init__(self, scene: Scene):
        super().__init__(scene, scene.point.sizes, scene.point.states)
        self._scene = scene

    def _evaluate(self, term: Node, at: Indices) -> Rows[Quantity]:
        if isinstance(term, Call):
            return self._scene.unknown_value(term, at)
        if is_an_induced_norm(term):
            assert isinstance(term, Builtin) and isinstance(term.body, Function)
            radicand = self._visit(term.body.arguments[0], at)
            with self._scene.trusting(Trust.ALWAYS):  # it is the largest value of a sum of squares
                return self._scene.root(radicand, term)
        value = super()._evaluate(term, at)
        return map_entries(self._scene.quantities.name, value) if isinstance(term, Defined) else value

    def _norm(self, term: Norm, at: Indices) -> Rows[Quantity]:
        """Over tuples, the largest entry is sought one index at a time, as an argument does it."""
        if term.order == "inf" and len(term.operand.shape.sets) > 1:
            return self._visit(entry_by_entry(term), at)
        return super()._norm(term, at)

    def _squared_norm(self, term: Norm, at: Indices) -> Rows[Quantity]:
        scene = self._scene
        weights = None if term.weight is None else scene.weight(self._column(self._visit(term.weight, at)), term)
        entries = map_entries(scene.measured, self._visit(term.operand, at))  # up to their signs
        return self._inner(entries, entries, weights)


def larger_first(relation: Relation) -> tuple[Term, Term]:
    return (relation.right, relation.left) if "<" in relation.sign else relation.sides


def is_strict(relation: Relation) -> bool:
    return relation.sign in ("<", ">")
