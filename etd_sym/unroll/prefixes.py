"""A step at numbered times and up to a horizon, as a plain step. Each term is a symbol, or is defined from others.

Values for it are only first terms: whether they go on is not its concern.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import product

from etd_sym import terms as t
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.walk import NoValue, Undecided
from etd_sym.sample.choices import choice_in
from etd_sym.sample.sizes import facts_of
from etd_sym.unroll.course import Course, Terms, rational_value
from etd_sym.unroll.expansion import BeforeTheStart, Expander, Place, naturals_in, require_shallow, symbol_at, times_of
from etd_sym.unroll.forever import instance, outer_terms
from etd_sym.unroll.isolating import bare, isolated
from etd_sym.unroll.linear import Linear, Times, form, is_restriction, number
from etd_sym.unroll.numberings import Numbering, as_times

MAX_TERMS = 450
MAX_INSTANCES = 3_000  # of one law, that are looked at
MAX_SYMBOLS = 70  # of terms that are left to be drawn
MAX_NESTED_ROOTS = 5  # each doubles the length of an exact number
_POLICY_WEIGHT = 4
_FURTHER = 4  # times beyond those that the step speaks of


class Manner(Enum):
    EXACT = auto()  # says only what follows from the step's own context, so that a proof of it is one of the step
    OPEN = auto()  # a bound on a norm is met by an error of at most that size
    TIGHT = auto()  # bounds are met with equality, errors are all the same, and sequences that nothing drives constant
    STEADY = auto()  # as TIGHT, with every sequence constant that no equation or bound gives
    IMPULSE = auto()  # as TIGHT, but a sequence that nothing drives is 0 after its first term, if its kind allows
    FARSIGHTED = auto()  # as OPEN, with the laws at some more times
    SETTLED = auto()  # every sequence is constant from the last time that the step speaks of
    VANISHING = auto()  # or is 0 after that, if its kind allows


_TIGHT = (Manner.TIGHT, Manner.STEADY, Manner.IMPULSE)


@dataclass(frozen=True, eq=False)
class Prefix:
    step: t.Step
    numbering: Numbering
    terms: Mapping[Place, t.Term]  # each after those that define it
    horizons: Mapping[t.Symbol, int]  # the last position of each sequence that matters to the step
    context: t.Context
    is_impossible: bool  # a relation between numbers is false

    @cached_property
    def unknowns(self) -> int:
        """The terms and errors that are left to be drawn. A policy that has to be solved for counts as several."""
        context = self.step.context
        own = set(context.symbols) - set(self.context.symbols)
        held = t.symbols_in(*(side for each in context.assumptions for side in each.sides))
        return len(own) + _POLICY_WEIGHT * sum(map(is_policy, own.intersection(held)))

    @cached_property
    def can_be_sampled(self) -> bool:
        if self.is_impossible or self.unknowns > MAX_SYMBOLS:
            return False
        return all(_nested_roots(each) <= MAX_NESTED_ROOTS for each in self.terms.values())

    def values_from(self, terms: Terms, shift: int) -> t.Assignment:
        """Each term takes the value that the course has so much later."""
        course, values = terms.course, {}
        for (sequence, positions), term in self.terms.items():
            if term == symbol_at(Place(sequence, positions)):
                later = terms.at(Place(sequence, tuple(each + shift for each in positions)))
                values[term] = rational_value(later, terms.evaluator)
        known = {
            symbol: value
            for symbol in self.step.context.symbols
            if (value := values.get(symbol, course.values.get(symbol)))
        }
        return t.Assignment(course.sizes, known, choice_in(course))

    def courses(self, assignment: t.Assignment) -> list[Course]:
        evaluator, table = ExactEvaluator(assignment, t.Context()), {}
        with suppress(NoValue, Undecided):
            for place, term in self.terms.items():
                if value := rational_value(term, evaluator):
                    table[place] = value
        numbers = dict(self.numbering)
        values = {
            each: t.Array.scalar(numbers.get(each, 0)) if each.kind.whole else assignment.values[each]
            for each in self.context.symbols
        }
        return self.cut_short(Course(assignment.sizes, values, assignment.states, table))

    def cut_short(self, course: Course) -> list[Course]:
        """With no rules yet: the terms that matter, and then all that there are."""
        table = dict(course.table)
        short = {place: each for place, each in table.items() if max(place.positions) <= self.horizons[place.sequence]}
        return [
            Course(course.sizes, course.values, course.states, each) for each in [short, table][: 1 + (table != short)]
        ]


class _Beyond(Exception):
    """The horizon."""


def sequences_in(*terms: t.Term) -> list[t.Symbol]:
    return list(dict.fromkeys(each.sequence for each in t.subterms(*terms) if isinstance(each, t.At)))


def groups(context: t.Context) -> list[tuple[list[t.Symbol], list[t.Law]]]:
    """The sequences that laws tie together, with those laws."""
    found: list[tuple[list[t.Symbol], list[t.Law]]] = []
    for start in (each.sequence for each in context.sequences):
        if not any(start in sequences for sequences, _ in found):
            laws = t.connected(context.laws, [start], lambda law: sequences_in(*law.sides))
            tied = {start, *sequences_in(*(side for law in laws for side in law.sides))}
            found.append(([each.sequence for each in context.sequences if each.sequence in tied], laws))
    return [*found, ([], [law for law in context.laws if not sequences_in(*law.sides)])]


@lru_cache(maxsize=128)
def prefix(step: t.Step, numbering: Numbering, manner: Manner) -> Prefix | None:
    """None if it is too large. What speaks of a natural with no number is left out."""
    try:
        return _Unrolling(step, numbering, manner).prefix()
    except (Undecided, BeforeTheStart):
        return None


class _Unrolling:
    def __init__(self, step: t.Step, numbering: Numbering, manner: Manner):
        self.step, self.numbering, self.manner, self.numbers = step, numbering, manner, as_times(numbering)
        self.places: dict[t.Symbol, Place] = {}
        self.horizons: dict[t.Symbol, int] = {}
        self.limits: dict[t.Symbol, int] = {}
        self.expander = Expander(self._term_at)
        self.formulas: dict[t.Symbol, t.Term] = {}
        self.errors: dict[object, t.Symbol] = {}
        self._resolved: dict[t.Term, t.Term] = {}

    def prefix(self) -> Prefix:
        context = self.step.context
        relation = self.expander.relation(self.step.relation, self.numbers)
        facts: list[tuple[t.Law | None, t.Relation | t.Law]] = [
            (None, self.expander.relation(each, self.numbers))
            for each in context.assumptions
            if self._is_numbered(each)
        ]
        for sequences, laws in groups(context):
            facts += self._instances(sequences, list(filter(self._is_numbered, laws)))
        kept = [fact for law, each in dict.fromkeys(facts) for fact in self._apart_from_definitions(law, each)]
        used = t.symbols_in(*relation.sides, *(side for _, fact in facts for side in fact.sides))
        order = {each.sequence: place for place, each in enumerate(context.sequences)}
        symbols = sorted(
            self.places.keys() & used, key=lambda each: (self.places[each].positions, order[self.places[each].sequence])
        )
        if self.manner in _TIGHT:
            self._hold_still(symbols, kept)
        terms = {self.places[each]: self._resolve(each) for each in self._in_order(symbols)}
        kinds = (c for place, term in terms.items() for c in _conditions(term, place.sequence.kind))
        resolved = dict.fromkeys([*(each.map(self._resolve) for each in kept), *kinds])
        relation = relation.map(self._resolve)
        idle = self._idle_policies(terms, relation, list(resolved))
        resolved = {each: None for each in resolved if idle.isdisjoint(t.symbols_in(*each.sides))}
        terms = {place: term for place, term in terms.items() if not idle or idle.isdisjoint(t.free_symbols(term))}
        free = [each for each in symbols if each not in self.formulas and each not in idle] + list(self.errors.values())
        drawn = (*(each for each in context.symbols if not each.kind.whole), *free)
        # An empty sum leaves no term of its sequence, and yet a size to be drawn, as that of I.
        given = t.sizes_in(t.SizeOf(t.STATES), *(each for each in t.symbols_in(*relation.sides) if each in drawn))
        sizes = [t.SizeOf(name) for name in t.sizes_in(*relation.sides) if name not in given]
        # So does a sequence of which nothing is said, whose terms are only made up later.
        declared = (each.sequence for each in context.sequences)
        sizes += [t.SizeOf(name) for name in t.sizes_in(*declared) if name not in (*given, *t.sizes_in(*drawn))]
        resolved |= dict.fromkeys(t.Relation(size, ">=", number(1)) for size in sizes)
        plain = t.Context(
            drawn,
            context.states,
            tuple(each for each in resolved if isinstance(each, t.Relation) and not _truth(each)),
            tuple(each for each in resolved if isinstance(each, t.Law)),
            context.functions,
        )
        step = replace(self.step, relation=relation, context=plain, premises=())
        is_impossible = any(_truth(each) is False for each in resolved)
        return Prefix(step, self.numbering, terms, self.horizons, context, is_impossible)

    def _idle_policies(
        self, terms: Mapping[Place, t.Term], relation: t.Relation, facts: Sequence[t.Relation | t.Law]
    ) -> set[t.Symbol]:
        """Those that one fact alone speaks of, as that they are greedy. A rule will choose them, so no search need.

        Each sequence keeps one term, and those that define a term before its horizon.
        """
        policies = [each for place, term in terms.items() if (each := symbol_at(place)) == term and is_policy(each)]
        if self.manner not in (Manner.OPEN, *_TIGHT) or not policies:
            return set()
        defined = (
            term
            for place, term in terms.items()
            if term not in policies and max(place.positions) <= self.horizons[place.sequence]
        )
        needed, held = t.symbols_in(*relation.sides, *defined), [set(t.symbols_in(*each.sides)) for each in facts]
        kept = {self.places[each].sequence: each for each in reversed(policies) if any(each in own for own in held)}
        kept |= {self.places[each].sequence: each for each in policies if each in needed}
        idle: set[t.Symbol] = set()
        for policy in reversed(policies):
            holders = [own for own in held if policy in own and not own & idle]
            if len(holders) == 1 and policy not in (*needed, *kept.values()):
                # A rule makes a term from earlier ones, and not the policy that a later one is greedy for.
                times = [sum(self.places[each].positions) for each in holders[0] if each in self.places]
                idle.update([policy] * (sum(self.places[policy].positions) == max(times)))
        return idle

    def _is_numbered(self, fact: t.Relation | t.Law) -> bool:
        own = fact.variables if isinstance(fact, t.Law) else ()
        return all(each in self.numbers or each in own for each in naturals_in(*fact.sides))

    def _term_at(self, place: Place) -> t.Term:
        sequence, positions = place
        if max(positions) > self.limits.get(sequence, max(positions)):
            raise _Beyond
        horizon = self.horizons.get(sequence, max(positions))
        if max(positions) > horizon and self.manner in (Manner.SETTLED, Manner.VANISHING):
            if self.manner is Manner.VANISHING and allows_zero(sequence.kind):
                return t.zero(sequence.shape)
            place = Place(sequence, tuple(min(each, horizon) for each in positions))
        self.places[symbol_at(place)] = place
        if len(self.places) > MAX_TERMS:
            raise Undecided("there are too many terms")
        return symbol_at(place)

    def _instances(
        self, sequences: Sequence[t.Symbol], laws: Sequence[t.Law]
    ) -> Iterator[tuple[t.Law, t.Relation | t.Law]]:
        """Those whose terms are not far beyond the ones that are spoken of."""
        spoken = [max(place.positions) for place in self.places.values() if place.sequence in sequences]
        horizon = max([0, *spoken, *(each for law in laws for each in self._landmarks(law))])
        ahead = max([0, *map(_spread, laws)])
        ahead += _FURTHER * (self.manner in (Manner.FARSIGHTED, Manner.SETTLED, Manner.VANISHING))
        self.horizons |= dict.fromkeys(sequences, horizon)
        self.limits |= dict.fromkeys(sequences, horizon + ahead)
        for law in laws:
            variables = times_of(law)
            last = horizon + ahead + (1 if sequences else _FURTHER)
            if last ** len(variables) > MAX_INSTANCES:
                raise Undecided("a law has too many instances")
            for values in product(range(last + 1), repeat=len(variables)):
                times = {**self.numbers, **dict(zip(variables, map(Linear, values), strict=True))}
                with suppress(_Beyond):
                    if plain := instance(law, times, self.expander):
                        yield law, plain if plain.variables or plain.premises else plain.conclusion

    def _landmarks(self, law: t.Law) -> Iterator[int]:
        """Times at which it starts or ends, or that it singles out."""
        at_first: Times = {**self.numbers, **dict.fromkeys(times_of(law), Linear())}
        for each in filter(is_restriction, law.premises):
            yield abs(form(t.Subtract(*each.sides), at_first).constant)
        for term in outer_terms(law):
            yield from (
                form(each, at_first).constant
                for each in term.positions
                if {*naturals_in(each)} - {*times_of(law)} or not naturals_in(each)
            )

    def _apart_from_definitions(self, law: t.Law | None, fact: t.Relation | t.Law) -> Sequence[t.Relation | t.Law]:
        """What is left of a fact, once it has defined a term if it can."""
        if isinstance(fact, t.Law | t.Attains | t.HasValue):
            return [fact]
        if fact.sign == "=":
            if fact.left == fact.right:
                return [fact]
            return [] if self._defines(fact.left, fact.right) else [fact]
        if law is None or self.manner is Manner.EXACT or fact.sign not in ("<=", ">=") or not _drives(law):
            return [fact]
        small, large = fact.sides[:: 1 if fact.sign == "<=" else -1]
        if isinstance(small, t.Norm) and small.weight is None and not t.ranging_indices(*fact.sides):
            key = law if self.manner in _TIGHT else fact
            error = self.errors.get(key) or t.Symbol("error", small.operand.shape, serial=-1 - len(self.errors))
            if self._defines(small.operand, t.Multiply(large, error)):
                self.errors[key] = error
                bounds = [
                    t.Relation(error, "<=", t.ones(error.shape.rows)),
                    t.Relation(t.Negate(error), "<=", t.ones(error.shape.rows)),
                ]
                if small.order != "inf" or error.shape.columns != 1:
                    bounds = [t.Relation(t.Norm(error, small.order), "<=", number(1))]
                return [*bounds, *[t.Relation(large, ">=", number(0))] * (not isinstance(large, t.Norm))]
        if self.manner not in _TIGHT:
            return [fact]
        if isinstance(small, t.Function) and small.name == "abs":
            return [fact] * (not self._defines(small.arguments[0], large)) + [
                t.Relation(large, ">=", t.zero(large.shape))
            ]
        return [] if self._defines(small, large) else [fact]

    def _defines(self, left: t.Term, right: t.Term) -> bool:
        """A term that stands alone, or else the latest."""
        inside = [each for each in t.symbols_in(left, right) if each in self.places]
        latest = sorted(inside, key=lambda each: sum(self.places[each].positions))[-1:]
        for target in (
            *(each for each in inside if each == bare(left)),
            *(e for e in inside if e == bare(right)),
            *latest,
        ):
            formula = None if target in self.formulas else isolated(target, left, right, exactly=True)
            if formula is None or not self._moved_by_limits.isdisjoint(t.symbols_in(formula)):
                continue
            if target not in self._in_order(t.symbols_in(formula)):
                self.formulas[target] = formula
                return True
        return False

    @cached_property
    def _moved_by_limits(self) -> set[t.Symbol]:
        """A term is one value, but a formula in its place would move with these."""
        facts = facts_of(self.step.context)
        parts = t.subterms(*self.step.relation.sides, *(side for fact in facts for side in fact.sides))
        return {each.variable for each in parts if isinstance(each, t.Limit)}

    def _hold_still(self, symbols: Sequence[t.Symbol], facts: Sequence[t.Relation | t.Law]) -> None:
        shared = [own for fact in facts if len(own := self.places.keys() & t.symbols_in(*fact.sides)) > 1]
        driven = {self.places[each].sequence for own in shared for each in own if self.manner is not Manner.STEADY}
        driven |= {self.places[each].sequence for each in self.formulas}
        firsts: dict[t.Symbol, t.Symbol] = {}
        for each in symbols:
            sequence = self.places[each].sequence
            if sequence not in driven and firsts.setdefault(sequence, each) != each:
                vanishes = self.manner is Manner.IMPULSE and allows_zero(sequence.kind)
                self.formulas[each] = t.zero(each.shape) if vanishes else firsts[sequence]

    def _in_order(self, symbols: Sequence[t.Symbol]) -> list[t.Symbol]:
        """The terms among them and those that define these, each after its own."""
        found: dict[t.Symbol, None] = {}

        def visit(symbol: t.Symbol) -> None:
            if symbol in self.places and symbol not in found:
                for each in t.free_symbols(self.formulas[symbol]) if symbol in self.formulas else ():
                    visit(each)
                found[symbol] = None

        for symbol in symbols:
            visit(symbol)
        return list(found)

    def _resolve(self, term: t.Term) -> t.Term:
        if term not in self._resolved:
            if isinstance(term, t.Symbol) and term in self.formulas:
                formula = self._resolve(self.formulas[term])
                self._resolved[term] = formula if isinstance(formula, t.Symbol) else t.Defined(term.name, formula)
                require_shallow(self._resolved[term])
            else:
                self._resolved[term] = t.map_children(term, self._resolve) if t.children(term) else term
        return self._resolved[term]


def allows_zero(kind: t.Kind) -> bool:
    has_full_rank = kind.independent or kind.form == "invertible" or kind.definite == ">"
    return kind.sign != ">" and not has_full_rank and not (kind.sums and kind.sums.sign == "=")


def is_policy(symbol: t.Symbol) -> bool:
    """Rows that are distributions over the states are rather those of transitions."""
    return symbol.kind.zero_or_one or (symbol.kind is t.Kind.STOCHASTIC and symbol.shape.columns != t.STATES)


@lru_cache(maxsize=1 << 14)
def _nested_roots(term: t.Term) -> int:
    is_root = term.name == "sqrt" if isinstance(term, t.Function) else isinstance(term, t.Norm) and term.order == "2"
    return (is_root or isinstance(term, t.Spectral)) + max(map(_nested_roots, t.children(term)), default=0)


def _conditions(term: t.Term, kind: t.Kind) -> list[t.Relation]:
    return [] if isinstance(term, t.Symbol) and term.kind is kind else t.conditions_of_kind(term, kind)


def _spread(law: t.Law) -> int:
    """How far apart its terms lie."""
    moving = [each for term in outer_terms(law) for each in term.positions if {*naturals_in(each)} & {*times_of(law)}]
    offsets = [form(each, {}).constant for each in moving]
    return max(offsets, default=0) - min(offsets, default=0)


def _drives(law: t.Law) -> bool:
    """Whether a bound differs from one time to the next, unlike r_h <= 1."""
    terms = [each for each in t.subterms(*law.conclusion.sides) if isinstance(each, t.At)]
    return len(terms) > 1 or all(naturals_in(side) for side in law.conclusion.sides)


def _truth(fact: t.Relation | t.Law) -> bool | None:
    """Of a relation between numbers."""
    if isinstance(fact, t.Law) or t.symbols_in(*fact.sides) or t.sizes_in(*fact.sides):
        return None
    if any(map(t.free_indices, fact.sides)):
        return None
    try:
        return ExactEvaluator(t.Assignment({}, {}), t.Context()).holds(fact)
    except NoValue:
        return False
