"""Values at all times: a table of some terms of each sequence, and rules for all the others."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import product
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.walk import NoValue, Undecided, every_state
from etd_sym.sample.values import array_shape
from etd_sym.unroll.expansion import BeforeTheStart, Expander, Place, naturals_in, symbol_at, times_of
from etd_sym.unroll.linear import Linear, Split, Times, is_met, is_nonnegative, is_restriction, matched

MAX_BITS = 20_000  # of a term. A recurrence with a square doubles them at each step.
MAX_POLICIES = 81


@dataclass(frozen=True)
class Rule:
    """Gives the `target` at each value of the law's times that its restrictions allow.

    It is the `formula`, or without one the first deterministic policy that meets the law. With a formula, the law's
    conclusion plays no part.
    """

    target: t.At
    law: t.Law
    formula: t.Term | None

    def __post_init__(self) -> None:
        if self.formula is not None and self.formula.shape != self.target.shape:
            raise ValueError("a rule is of another shape than its sequence")

    @cached_property
    def is_closed(self) -> bool:
        """Whether it needs no other term, but those at numbered positions."""
        if self.formula is None:
            return False
        return not naturals_in(*(each for each in t.subterms(self.formula) if isinstance(each, t.At)))


class Rank(NamedTuple):
    """Terms are made in the order of their level, then of the sum of their positions, and then of their turn."""

    level: int
    turn: int


@dataclass(frozen=True)
class Course(t.Assignment):
    """The naturals are among the values. A term that is not in the `table` follows the first rule that covers it.

    The `invariants` are further laws, which help to show the others.
    """

    table: Mapping[Place, t.Array] = field(default_factory=dict)
    rules: tuple[Rule, ...] = ()
    ranks: Mapping[t.Symbol, Rank] = field(default_factory=dict)
    invariants: tuple[t.Law, ...] = ()
    first_terms: Mapping[Place, t.Array] = field(default_factory=dict)  # from which the rules were found

    @cached_property
    def numbers(self) -> Times:
        return {each: Linear(int(value.flat[0])) for each, value in self.values.items() if each.kind.whole}

    @cached_property
    def reach(self) -> dict[t.Symbol, int]:
        """The largest position in the table."""
        reach: dict[t.Symbol, int] = {}
        for sequence, positions in self.table:
            reach[sequence] = max(reach.get(sequence, 0), *positions)
        return reach

    def rule_for(
        self, sequence: t.Symbol, positions: Sequence[Linear], known: Sequence[Linear] = ()
    ) -> tuple[Rule, Times] | None:
        """With the values of its times. None for a term of the table. Raises `Split`."""
        if not any(each.slopes for each in positions):
            if Place(sequence, tuple(each.constant for each in positions)) in self.table:
                return None
        elif sequence in self.reach:
            _require_one([each - self.reach[sequence] - 1 for each in positions], known)
        for rule in self.rules:
            variables = times_of(rule.law)
            found = rule.target.sequence == sequence and matched(
                rule.target.positions, positions, variables, self.numbers
            )
            if not found:
                continue
            times, gaps = found
            signed = [*gaps, *(-gap for gap in gaps), *(times[each] for each in variables)]
            restrictions = filter(is_restriction, rule.law.premises)
            if all(is_nonnegative(each, known) for each in signed) and all(
                is_met(each, times, known) for each in restrictions
            ):
                return rule, times
        raise Undecided("a term has no rule")


def _require_one(forms: Sequence[Linear], known: Sequence[Linear]) -> None:
    obstacle: Exception = Undecided("a term may be in the table")
    for each in forms:
        try:
            if is_nonnegative(each, known):
                return
        except Split as split:
            obstacle = split
    raise obstacle


class Terms:
    """Works out the terms of a course at numbered positions. Each becomes a symbol with a value, if it is rational."""

    def __init__(self, course: Course):
        self.course = course
        self.values = {each: value for each, value in course.values.items() if not each.kind.whole}
        self.values |= {symbol_at(place): value for place, value in course.table.items()}
        self.assignment = t.Assignment(course.sizes, self.values, course.states)
        self.evaluator = ExactEvaluator(self.assignment, t.Context())
        self.expander = Expander(self.at)
        self.made: dict[Place, t.Term | None] = {place: symbol_at(place) for place in course.table}

    def at(self, place: Place) -> t.Term:
        if place not in self.made:
            self.made[place] = None
            self.made[place] = self._make(place)
        if (term := self.made[place]) is None:
            raise Undecided("a term depends on itself, or has no value")
        return term

    def _make(self, place: Place) -> t.Term | None:
        found = self.course.rule_for(place.sequence, [Linear(each) for each in place.positions])
        assert found
        (rule, times), symbol = found, symbol_at(place)
        try:
            formula = self._choose(place, rule, times) if rule.formula is None else rule.formula
            term = self.expander.term(formula, times)
            value = rational_value(term, self.evaluator)
        except (BeforeTheStart, NoValue):
            return None
        if value is None:
            # With numbers for the reals, since the term is one value also under a limit in one of them.
            reals = (each for each in t.free_symbols(term) if each in self.course.values and each.shape == t.SCALAR)
            return t.Defined(symbol.name, t.substitute(term, {e: t.Number(self.values[e].flat[0]) for e in reals}))
        self.values[symbol] = value
        return symbol

    def _choose(self, place: Place, rule: Rule, times: Times) -> t.Term:
        for policy in self.policies(place.sequence):
            trial = Expander(partial(self._with_one, place, policy))
            relation = trial.relation(rule.law.conclusion, times)
            if all(self.evaluator.holds(relation, at) for at in every_state(relation.sides, self.course.sizes)):
                return policy
        raise Undecided("no deterministic policy meets an assumption")

    def _with_one(self, place: Place, term: t.Term, wanted: Place) -> t.Term:
        return term if wanted == place else self.at(wanted)

    def policies(self, sequence: t.Symbol) -> Iterator[t.Symbol]:
        """The deterministic ones of its shape, as symbols with values."""
        height, width = shape = array_shape(sequence, self.course.sizes)
        if width**height > MAX_POLICIES:
            raise Undecided("there are too many policies")
        for actions in product(range(width), repeat=height):
            policy = t.Symbol(f"policy {actions}", sequence.shape, t.Kind.DETERMINISTIC, -1)
            self.values[policy] = t.Array(shape, tuple(Fraction(a == b) for a in actions for b in range(width)))
            yield policy


def rational_value(term: t.Term, evaluator: ExactEvaluator) -> t.Array | None:
    rows = evaluator.entries(term)
    flat = tuple(entry for row in rows for entry in row if isinstance(entry, Fraction))
    if any(max(abs(entry.numerator), entry.denominator).bit_length() > MAX_BITS for entry in flat):
        raise Undecided("the terms of a sequence grow too long")
    return t.Array((len(rows), len(rows[0])), flat) if len(flat) == len(rows) * len(rows[0]) else None


def grounded(step: t.Step, terms: Terms) -> t.Step:
    """The step at the course's naturals, with symbols for its terms, and with none of the laws."""
    context, numbers = step.context, terms.course.numbers
    relation, *assumptions = (terms.expander.relation(each, numbers) for each in (step.relation, *context.assumptions))
    symbols = tuple(each for each in context.symbols if not each.kind.whole)
    plain = t.Context(symbols, context.states, tuple(assumptions), (), context.functions)
    return replace(step, relation=relation, context=plain, premises=())
