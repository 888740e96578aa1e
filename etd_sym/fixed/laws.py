"""Proves that a law holds at given values: the context's symbols are numbers, and only its own variables unknown.

An unknown function stands for its trial formula here. That is sound, as this shows what a counterexample must meet,
and no step is proved by it.
"""

from collections.abc import Iterator
from math import prod

from etd_sym.evaluate.entrywise import Rows
from etd_sym.evaluate.symbolic import SymbolicArithmetic
from etd_sym.evaluate.walk import Indices, NoValue, Undecided, Walk, every_state, every_value
from etd_sym.fixed.definite import signed_numbers
from etd_sym.fixed.facts import Facts
from etd_sym.fixed.unknowns import declare, dimensions
from etd_sym.numbers.budget import Budget
from etd_sym.numbers.conditions import AllOf, Condition, HasSign, any_of, negation
from etd_sym.numbers.nlsat import Nlsat
from etd_sym.numbers.polynomials import NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, CountedRing, Signs, variables_of
from etd_sym.numbers.ratios import Ratio
from etd_sym.terms import Assignment, Law, Limit, Relation, Symbol, ranging_indices

MAX_UNKNOWNS = 40
_SPARE_FOR_EACH_UNKNOWN = 8  # variables for magnitudes, maxima and roots
_SPARE = 32


def proves(law: Law, assignment: Assignment, budget: Budget, solver: Nlsat) -> bool:
    """The conclusion must have a value and hold wherever the premises do, at each member of an index by itself."""
    sizes = assignment.sizes
    unknowns = sum(prod(dimensions(variable, sizes)) for variable in law.variables)
    if unknowns > MAX_UNKNOWNS:
        return False
    try:
        for states in every_state([side for premise in law.premises for side in premise.sides], sizes):
            ring = CountedRing((1 + _SPARE_FOR_EACH_UNKNOWN) * unknowns + _SPARE, budget)
            if not _Instance(law, assignment, Facts(ring, solver, {})).holds(states):
                return False
    except Undecided:
        return False
    return True


class _Instance(SymbolicArithmetic):
    """Evaluates the premises, whose demands are granted, and then the conclusion, whose demands must be proved."""

    tries_functions = True

    def __init__(self, law: Law, assignment: Assignment, facts: Facts):
        super().__init__(facts.ring)
        self.law, self.assignment, self.facts = law, assignment, facts
        self.unknowns = {variable: declare(variable, assignment.sizes, facts) for variable in law.variables}
        self.walk = Walk(self, assignment.sizes, assignment.states)
        self.assuming = True

    def holds(self, states: Indices) -> bool:
        try:
            for premise in self.law.premises:
                for condition in self._conditions(premise, states):
                    self.facts.assume(condition)
            self.assuming = False
            return self._follow(list(self._conclusions(states)))
        except NoValue:
            return self.assuming or self.facts.is_contradictory()

    def _conclusions(self, states: Indices) -> Iterator[Condition]:
        conclusion = self.law.conclusion
        others = [index for index in ranging_indices(*conclusion.sides) if index not in states]
        for more in every_value(others, self.assignment.sizes):
            yield from self._conditions(conclusion, {**states, **more})

    def _conditions(self, relation: Relation, states: Indices) -> list[Condition]:
        entries, signs = signed_numbers(relation, self, self.walk, states)
        conditions = [self.facts.algebra.condition(entry, signs) for entry in entries]
        return [any_of(conditions)] if signs == NONZERO else conditions

    def _follow(self, conditions: list[Condition]) -> bool:
        left = tuple(each for each in conditions if each is not True and not _is_a_semidefinite_form(each))
        if not left:
            return True
        if any(each is False for each in left):
            return self.facts.is_contradictory()
        return self.facts.find(negation(AllOf(left))).status == "unsat"

    def demand(self, number: Ratio, signs: Signs, otherwise: NoValue) -> None:
        condition = self.facts.algebra.condition(number, signs)
        if condition is False:
            raise otherwise
        if self.assuming:
            self.facts.assume(condition)
        elif self._follow([condition]):
            self.facts.note(condition)
        else:
            raise Undecided("the conclusion may have no value")

    def is_proved_positive(self, number: Ratio) -> bool:
        return self._follow([self.facts.algebra.condition(number, POSITIVE)])

    def symbol(self, symbol: Symbol) -> Rows[Ratio]:
        return self.unknowns.get(symbol) or self.constant(self.assignment.values[symbol].rows)

    def larger(self, left: Ratio, right: Ratio) -> Ratio:
        if left.denominator.is_one() and right.denominator.is_one():
            return self.ring.whole(self.facts.larger(left.numerator, right.numerator))
        return super().larger(left, right)

    def magnitude(self, number: Ratio) -> Ratio:
        return self.larger(number, -number) if number.denominator.is_one() else self.facts.magnitude(number)

    def step(self, scalar: Rows[Ratio]) -> Rows[Ratio]:
        return [[self.facts.step(scalar[0][0])]]

    def root_of_nonnegative(self, number: Ratio) -> Ratio:
        return self.facts.root(number)

    def limit(self, term: Limit, indices: Indices) -> Rows[Ratio]:
        raise Undecided("a law holds a limit")


def _is_a_semidefinite_form(condition: Condition) -> bool:
    """Whether it says of a quadratic that it has one sign, and completing squares shows that. z3 is slow at it."""
    if not isinstance(condition, HasSign) or condition.signs not in (NONNEGATIVE, NONPOSITIVE):
        return False
    quadratic = condition.polynomial if condition.signs == NONNEGATIVE else -condition.polynomial
    if quadratic.total_degree() != 2:
        return False
    for variable in variables_of(quadratic):
        slope = quadratic.derivative(variable)
        curvature = slope.derivative(variable)
        if curvature.is_zero() and slope.is_zero():
            continue
        if not curvature.leading_coefficient() > 0:
            return False
        quadratic -= slope * slope / (2 * curvature.leading_coefficient())  # its least value over this variable
    return bool(quadratic.leading_coefficient() >= 0)
