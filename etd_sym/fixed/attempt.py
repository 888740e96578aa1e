"""One step, at one choice of sizes, under one choice of assumptions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import prod

from etd_sym.evaluate.entrywise import Rows
from etd_sym.evaluate.near import SIDES_DIFFER, one_sided_limits
from etd_sym.evaluate.symbolic import SymbolicArithmetic
from etd_sym.evaluate.walk import Indices, NoValue, Undecided, Walk, every_state, every_value
from etd_sym.fixed.definite import principal_minors, signed_numbers
from etd_sym.fixed.facts import Case, Facts
from etd_sym.fixed.near_point import NearPoint
from etd_sym.fixed.scope import is_told_all, sides_of
from etd_sym.fixed.unknowns import declare, dimensions, entries_at
from etd_sym.numbers.budget import Budget
from etd_sym.numbers.conditions import AllOf, Condition, any_of
from etd_sym.numbers.nlsat import Nlsat
from etd_sym.numbers.polynomials import NONNEGATIVE, NONZERO, POSITIVE, ZERO, CountedRing, Signs, variables_of
from etd_sym.numbers.ratios import Ratio
from etd_sym.terms import (
    Array,
    Assignment,
    Call,
    Context,
    Kind,
    Limit,
    Relation,
    Step,
    Symbol,
    chosen_indices,
    subterms,
    symbols_in,
)

MAX_ENTRIES = 120
SPARE_VARIABLES = 32
MAX_CASES = 60  # for each choice of the chosen states
MAX_CHOICES = 256
MAX_CANDIDATES = 3
MAX_UNKNOWNS_IN_A_MATRIX = 3  # with more than 2 rows, of which an eigenvalue is taken


@dataclass
class AttemptResult:
    """`obstacle` says why the step is not proved, and is empty if it is."""

    obstacle: str = ""
    failures: list[Assignment] = field(default_factory=list)
    missing_values: list[Assignment] = field(default_factory=list)
    irrational: str = ""  # what was shown to happen at irrational values
    used_solver: bool = False
    vacuous: bool = True  # no values meet the assumptions


def attempt(
    step: Step, assumptions: list[Relation], sizes: Mapping[str, int], budget: Budget, solver: Nlsat
) -> AttemptResult:
    sides = sides_of(step, assumptions)
    symbols = symbols_in(*sides)
    entries = sum(prod(dimensions(symbol, sizes)) for symbol in symbols)
    if entries > MAX_ENTRIES:
        return AttemptResult(f"the symbols have more than {MAX_ENTRIES} entries", vacuous=False)
    choices = list(islice(every_value(chosen_indices(*sides), sizes), MAX_CHOICES + 1))
    if len(choices) > MAX_CHOICES:
        return AttemptResult("there are too many ways to choose the states", vacuous=False)
    outcome = AttemptResult()
    cases: list[tuple[Indices, Case]] = [(choice, {}) for choice in reversed(choices)]
    for _ in range(MAX_CASES * len(choices)):
        choice, case = cases.pop()
        facts = Facts(CountedRing(entries + SPARE_VARIABLES, budget), solver, case)
        facts.complete = is_told_all(step.context)
        try:
            one_case = _OneCase(step.context, sizes, choice, facts, outcome)
            one_case.assume(symbols, assumptions)
            one_case.prove(step.relation)
        except Undecided as error:
            outcome.obstacle, outcome.vacuous = outcome.obstacle or str(error), False
        outcome.used_solver |= facts.used_solver
        cases += [(choice, other) for other in facts.other_cases]
        if not cases or outcome.failures:
            return outcome
    outcome.obstacle, outcome.vacuous = "there are too many cases", False
    return outcome


def suggest_values(assumptions: list[Relation], budget: Budget, solver: Nlsat) -> dict[Symbol, Array] | None:
    """Values from z3, for assumptions with no size, state or limit. None if those contradict each other.

    A symbol is left out if its value is irrational, and an assumption if it is too large, so they must be confirmed.
    """
    symbols = symbols_in(*(side for assumption in assumptions for side in assumption.sides))
    entries = sum(prod(dimensions(symbol, {})) for symbol in symbols)
    facts = Facts(CountedRing(2 * entries + SPARE_VARIABLES, budget), solver, {})
    one_case = _OneCase(Context(), {}, {}, facts, AttemptResult())
    try:
        one_case.assume(symbols, assumptions)
    except Undecided:
        return {}
    answer = facts.find(True)
    if answer.status != "sat":
        return None if answer.status == "unsat" else {}
    return {
        symbol: entries_at(rows, answer.values, facts.ring)
        for symbol, rows in one_case.unknowns.items()
        if not any(set(variables_of(entry.numerator)) & set(answer.irrational) for row in rows for entry in row)
    }


class _OneCase(SymbolicArithmetic):
    """Evaluates the assumptions, whose demands are granted, and then the step, whose demands must be proved."""

    def __init__(
        self, context: Context, sizes: Mapping[str, int], choice: Indices, facts: Facts, outcome: AttemptResult
    ):
        super().__init__(facts.ring)
        self.context = context
        self.sizes = sizes
        self.choice = choice
        self.facts = facts
        self.outcome = outcome
        self.walk = Walk(self, sizes, choice)
        self.unknowns: dict[Symbol, Rows[Ratio]] = {}
        self._calls: dict[tuple[str, ...], Rows[Ratio]] = {}
        self.assuming = True
        self.states: Indices = {}

    def assume(self, symbols: list[Symbol], assumptions: list[Relation]) -> None:
        self.unknowns = {symbol: declare(symbol, self.sizes, self.facts) for symbol in symbols}
        # Short assumptions first: they give the ranges that make the others easy.
        for assumption in sorted(assumptions, key=lambda relation: len(subterms(*relation.sides))):
            self._assume(assumption)

    def prove(self, relation: Relation) -> None:
        if not self.facts.is_possible():
            return
        self.outcome.vacuous = False
        self.assuming = False
        try:
            for condition in self._conditions(relation):
                self._prove(condition, self.outcome.failures, "fails")
                if self.outcome.failures:
                    return
        except NoValue as error:
            self._prove(False, self.outcome.missing_values, f"meets {error.reason}")

    def _assume(self, assumption: Relation) -> None:
        try:
            for condition in self._conditions(assumption):
                self.facts.assume(condition)
        except NoValue:
            self.facts.assume(False)
        except Undecided:
            self.facts.complete = False

    def _conditions(self, relation: Relation) -> Iterator[Condition]:
        """Together they say that the relation holds, in every state that it ranges over."""
        for states in every_state(relation.sides, self.sizes):
            self.states = states
            entries, signs = signed_numbers(relation, self, self.walk, states)
            # Failing by a margin is looked for first, as such values are the easiest to make rational.
            stages = [signs] if self.assuming or 0 in signs else [signs | ZERO, NONZERO]
            if signs == NONZERO:
                yield any_of(self.facts.algebra.condition(entry, signs) for entry in entries)
            else:
                yield from (self.facts.algebra.condition(entry, stage) for stage in stages for entry in entries)

    def _prove(self, condition: Condition, candidates: list[Assignment], otherwise: str) -> bool:
        answer = self.facts.counterexample(condition)
        if answer.status == "unsat":
            return True
        reason = f"it seems that it {otherwise}" if answer.status == "sat" else "z3 did not settle it within its budget"
        self.outcome.obstacle = self.outcome.obstacle or reason
        if answer.status == "sat" and self.facts.irrational_in(answer):
            if self.facts.complete:
                self.outcome.irrational = otherwise
        elif answer.status == "sat" and len(candidates) < MAX_CANDIDATES:
            values = {symbol: entries_at(rows, answer.values, self.ring) for symbol, rows in self.unknowns.items()}
            candidates.append(Assignment(self.sizes, values, {**self.choice, **self.states}))
        return False

    def demand(self, number: Ratio, signs: Signs, otherwise: NoValue) -> None:
        condition = self.facts.algebra.condition(number, signs)
        if condition is False:
            raise otherwise
        if not self.assuming and self._prove(condition, self.outcome.missing_values, f"meets {otherwise.reason}"):
            self.facts.note(condition)
        else:
            self.facts.assume(condition)

    def is_proved_positive(self, number: Ratio) -> bool:
        return self.facts.counterexample(self.facts.algebra.condition(number, POSITIVE)).status == "unsat"

    def symbol(self, symbol: Symbol) -> Rows[Ratio]:
        return self.unknowns[symbol]

    def call(self, function: Call, arguments: Sequence[Rows[Ratio]]) -> Rows[Ratio]:
        """New unknowns for each new argument. That it may equal an earlier one at some values is left out."""
        parts = (part for rows in arguments for row in rows for entry in row for part in entry.parts)
        key = (function.name, str(function.serial), *map(self.ring.key, parts))
        if key not in self._calls:
            # Its kind is said only of arguments that have the parameters' kinds.
            own = (f for f in self.context.functions if (f.name, f.serial) == (function.name, function.serial))
            takes_all = any(all(each.kind.is_free for each in symbols_in(*f.arguments)) for f in own)
            result = Symbol(function.name, function.shape, function.kind if takes_all else Kind.ANY)
            self._calls[key] = declare(result, self.sizes, self.facts)
        return self._calls[key]

    def magnitude(self, number: Ratio) -> Ratio:
        return self.facts.magnitude(number)

    def step(self, scalar: Rows[Ratio]) -> Rows[Ratio]:
        return [[self.facts.step(scalar[0][0])]]

    def root_of_nonnegative(self, number: Ratio) -> Ratio:
        return self.facts.root(number)

    def least_of_many(self, square: Rows[Ratio]) -> Ratio:
        """The t for which A - tI is semidefinite and singular. Scaling rows by weights changes no minor's sign."""
        parts = [part for row in square for entry in row for part in entry.parts]
        if len({variable for part in parts for variable in variables_of(part)}) > MAX_UNKNOWNS_IN_A_MATRIX:
            raise Undecided("it holds an eigenvalue of a matrix with too many unknowns")

        def is_least(candidate: Ratio) -> Condition:
            shifted = self.subtract(square, self.diag([[candidate]] * len(square)))
            *smaller, whole = principal_minors(shifted, self.ring)
            condition = self.facts.algebra.condition
            return AllOf((*(condition(minor, NONNEGATIVE) for minor in smaller), condition(whole, ZERO)))

        return self.facts.defined_by(f"least of {list(map(self.ring.key, parts))}", is_least)

    def limit(self, term: Limit, indices: Indices) -> Rows[Ratio]:
        sides = [NearPoint(self.facts, term, side, self.symbol) for side in (1, -1)]
        limits = one_sided_limits(term, indices, self.context, sides, self.sizes, self.choice)
        for gaps in self.subtract(limits[0], limits[-1]):
            for gap in gaps:
                self.demand(gap, ZERO, NoValue(term, SIDES_DIFFER))
        return limits[0]
