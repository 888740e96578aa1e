"""What is known of the variables at one point of an attempt, and what follows from it."""

from collections.abc import Callable
from fractions import Fraction
from math import ceil, floor

from flint import fmpq

from etd_sym.fixed.signs import SignAlgebra
from etd_sym.numbers.conditions import AllOf, AnyOf, Condition, HasSign, holds_at, negation, pulls_on, variables_in
from etd_sym.numbers.nlsat import Nlsat, SolverAnswer
from etd_sym.numbers.polynomials import NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO, CountedRing, Signs
from etd_sym.numbers.ratios import Polynomial, Ratio

Case = dict[str, int]
"""A sign for each polynomial on which cases were split."""

ROUNDING_DIGITS = (0, 2, 6, 15, 35)


class Facts:
    """Facts are only ever added. A root gets its variable only once the facts make its radicand nonnegative."""

    def __init__(self, ring: CountedRing, solver: Nlsat, case: Case):
        self.ring = ring
        self.solver = solver
        self.algebra = SignAlgebra(ring)
        self.case = dict(case)
        self.other_cases: list[Case] = []
        self.used_solver = False
        self.complete = True
        """False once a fact was left out, after which values that the solver finds may not be allowed."""
        self._facts: list[Condition] = []
        self._definitions: dict[int, Condition] = {}
        self._halves: dict[int, dict[int, Condition]] = {}
        """What keeps a maximum from rising, and from falling. z3 is far quicker with only what a question needs."""
        self._named: dict[str, Polynomial] = {}

    def assume(self, condition: Condition) -> None:
        if not self.solver.takes(condition):
            self.complete = False
        elif condition is not True:
            self._facts.append(condition)
        self.note(condition)

    def note(self, consequence: Condition) -> None:
        """Something that follows from the facts. It helps the algebra, and would only slow the solver."""
        if isinstance(consequence, HasSign):
            self.algebra.learn(consequence)

    def is_contradictory(self) -> bool:
        return self.find(True).status == "unsat"

    def is_possible(self, condition: Condition = True) -> bool:
        """Unless it is shown not to be. z3 is slow to start, so the middle of the ranges is tried first, and zeros."""
        middle = [self.algebra.ranges.middle(variable) for variable in range(len(self.ring.generators))]
        zeros = ([*middle[:variable], fmpq(0), *middle[variable + 1 :]] for variable in variables_in(condition))
        wanted = AllOf(tuple(self._with_definitions([condition, *self._facts])))
        return any(holds_at(point, wanted) for point in (middle, *zeros)) or self.find(condition).status != "unsat"

    def find(self, condition: Condition) -> SolverAnswer:
        """Look for values that meet the facts and the condition."""
        if condition is False or any(fact is False for fact in self._facts):
            return SolverAnswer("unsat")
        variables = variables_in(*self._with_definitions([condition]))
        nearby = [fact for fact in self._facts if variables_in(fact) <= variables]
        answer = self._ask([*nearby, condition]) if variables and len(nearby) < len(self._facts) else None
        if answer is None or answer.status != "unsat":
            answer = self._ask([*self._facts, condition])
        self.used_solver |= answer.status == "unsat"
        return answer

    def counterexample(self, condition: Condition) -> SolverAnswer:
        """Values at which a condition fails, rational but for the roots if that can be done."""
        wanted = negation(condition)
        answer = self.find(wanted)
        while answer.status == "sat" and (irrational := self.irrational_in(answer)):
            rounded = self._round(wanted, irrational[0], answer.values[irrational[0]])
            if rounded is None:
                break
            wanted, answer = rounded
        return answer

    def irrational_in(self, answer: SolverAnswer) -> list[int]:
        return [variable for variable in answer.irrational if variable not in self._definitions]

    def _round(self, wanted: Condition, variable: int, value: Fraction) -> tuple[Condition, SolverAnswer] | None:
        """Hold one variable at a rational, nearby or else wherever the solver likes, and let the others follow."""
        grids = [(rounding, 10**digits) for digits in ROUNDING_DIGITS for rounding in (floor, ceil)]
        for nearby in dict.fromkeys(Fraction(rounding(value * scale), scale) for rounding, scale in grids):
            held = AllOf((wanted, self._compare(variable, nearby, ZERO)))
            if (answer := self._ask([*self._facts, held])).status == "sat":
                return held, answer
        gap = Fraction(1, 10 ** ROUNDING_DIGITS[-1])
        for bound, signs in ((value + gap, NONNEGATIVE), (value - gap, NONPOSITIVE)):
            answer = self._ask([*self._facts, wanted, self._compare(variable, bound, signs)])
            if answer.status == "sat" and variable not in answer.irrational:
                return AllOf((wanted, self._compare(variable, answer.values[variable], ZERO))), answer
        return None

    def _compare(self, variable: int, value: Fraction, signs: Signs) -> HasSign:
        return HasSign(self.ring.generators[variable] * value.denominator - value.numerator, signs)

    def _ask(self, conditions: list[Condition]) -> SolverAnswer:
        if all(condition is True for condition in conditions):
            return SolverAnswer("sat")
        return self.solver.ask(self._with_definitions(conditions))

    def _with_definitions(self, conditions: list[Condition]) -> list[Condition]:
        variables = variables_in(*conditions)
        needed: list[Condition] = []
        for root, definition in reversed(self._definitions.items()):
            if root in variables:
                if root in self._halves:
                    pulls = pulls_on(root, *conditions, *needed)
                    definition = AllOf(tuple(self._halves[root][pull] for pull in sorted(pulls)))
                needed.append(definition)
                variables |= variables_in(definition)
        return conditions + needed

    def sign(self, polynomial: Polynomial) -> int:
        """Its one sign in the present case. If it may have others, each goes to `other_cases`."""
        conditions = {
            sign: self.algebra.condition(self.ring.whole(polynomial), frozenset({sign})) for sign in (1, -1, 0)
        }
        for sign, condition in conditions.items():
            if condition is True:
                return sign
        key = self.ring.key(polynomial)
        if key not in self.case:
            possible = [sign for sign, condition in conditions.items() if self.is_possible(condition)]
            # With no sign possible the facts contradict each other, and any will do.
            first, *others = possible or [1]
            self.other_cases += [self.case | {key: sign} for sign in others]
            self.case[key] = first
        self.assume(conditions[self.case[key]])
        return self.case[key]

    def magnitude(self, number: Ratio) -> Ratio:
        if number.numerator.is_zero():
            return number
        return self.ring.quotient(*map(self._magnitude, number.parts))

    def _magnitude(self, polynomial: Polynomial) -> Polynomial:
        signs = self.algebra.signs(polynomial)
        if signs <= NONNEGATIVE or signs <= NONPOSITIVE:
            return polynomial if signs <= NONNEGATIVE else -polynomial
        constant, factors = self.ring.factor(polynomial)
        if len(factors) > 1 or factors[0][1] > 1:
            parts = [part for factor, power in factors for part in [self._magnitude(factor)] * power]
            return abs(constant) * self.ring.multiply(*parts)
        factor = factors[0][0]
        return abs(constant) * self._root_variable(self.ring.multiply(factor, factor), factor)

    def larger(self, left: Polynomial, right: Polynomial) -> Polynomial:
        """By a variable whose definition is linear in the two, where `magnitude` would let the algebra square them."""
        signs = self.algebra.signs(left - right)
        if signs <= NONNEGATIVE or signs <= NONPOSITIVE:
            return left if signs <= NONNEGATIVE else right
        scale = abs((left - right).leading_coefficient())
        pair = left / scale, right / scale
        key = " or ".join(sorted(map(self.ring.key, pair)))
        if key not in self._named:
            variable = self.ring.new_variable()
            larger = self._named[key] = self.ring.generators[variable]
            is_one = AnyOf(tuple(HasSign(larger - each, NONPOSITIVE) for each in pair))
            is_above = AllOf(tuple(HasSign(larger - each, NONNEGATIVE) for each in pair))
            self._halves[variable] = {1: is_one, -1: is_above}
            self._definitions[variable] = AllOf((is_above, is_one))
            if any(self.algebra.signs(each) <= NONNEGATIVE for each in (*pair, left + right)):
                self.note(HasSign(larger, NONNEGATIVE))
        return scale * self._named[key]

    def step(self, number: Ratio) -> Ratio:
        """1 where it is positive, and 0 elsewhere."""
        positive = self.algebra.condition(number, POSITIVE)
        if not isinstance(positive, HasSign):
            return self.ring.constant(int(bool(positive)))
        key = f"{self.ring.key(positive.polynomial)} > 0"
        if key not in self._named:
            variable = self.ring.new_variable()
            step = self._named[key] = self.ring.generators[variable]
            cases = (positive, HasSign(step - 1, ZERO)), (negation(positive), HasSign(step, ZERO))
            self._definitions[variable] = AnyOf(tuple(map(AllOf, cases)))
            for bound in (step, 1 - step):
                self.note(HasSign(bound, NONNEGATIVE))
        return self.ring.whole(self._named[key])

    def defined_by(self, key: str, definition: Callable[[Ratio], Condition]) -> Ratio:
        """The one number that meets a condition. There must be one wherever the facts hold."""
        if key not in self._named:
            variable = self.ring.new_variable()
            self._definitions[variable] = definition(self.ring.whole(self.ring.generators[variable]))
            self._named[key] = self.ring.generators[variable]
        return self.ring.whole(self._named[key])

    def root(self, nonnegative: Ratio) -> Ratio:
        """The root of n/d is that of n * d, over |d|. Squares come out from under it."""
        ring = self.ring
        constant, factors = ring.factor(ring.multiply(*nonnegative.parts))
        scale = _rational_root(abs(constant)) or 1
        inside = constant / scale**2 * ring.multiply(*(factor for factor, power in factors if power % 2))
        outside = [factor for factor, power in factors for _ in range(power // 2)]
        if not self.algebra.signs(inside) <= NONNEGATIVE:
            # Where a square is zero, the rest may be negative.
            vanishing = [factor for factor in outside if 0 in self.algebra.signs(factor)]
            outside = [factor for factor in outside if factor not in vanishing]
            inside = ring.multiply(inside, *vanishing, *vanishing)
        root = inside if inside.is_one() else self._root_variable(inside)
        numerator = scale * ring.multiply(root, *map(self._magnitude, outside))
        return ring.quotient(numerator, self._magnitude(nonnegative.denominator))

    def _root_variable(self, radicand: Polynomial, square_of: Polynomial | None = None) -> Polynomial:
        key = self.ring.key(radicand)
        if key not in self._named:
            signs = POSITIVE if self.algebra.signs(radicand) <= NONZERO else NONNEGATIVE
            variable = self.ring.new_variable()
            root = self._named[key] = self.ring.generators[variable]
            equations = [root * root - radicand] if square_of is None else [root - square_of, root + square_of]
            one_holds = AnyOf(tuple(HasSign(equation, ZERO) for equation in equations))
            self._definitions[variable] = AllOf((HasSign(root, NONNEGATIVE), one_holds))
            self.algebra.radicands[variable] = radicand
            self.note(HasSign(root, signs))
        return self._named[key]


def _rational_root(value: fmpq) -> fmpq | None:
    root = fmpq(value.p.isqrt(), value.q.isqrt())
    return root if root * root == value else None
