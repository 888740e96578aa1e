"""The facts that bear on a goal: the laws of its powers and sums, and instances of the rules at its times.

At the first level only such facts are taken as tie together the quantities that are present. Each further level lets
them bring in new ones.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from etd_sym import terms as t
from etd_sym.kernel.polynomial import ONE, Polynomial, constant
from etd_sym.prove.lemmas.material import product
from etd_sym.prove.timing.freezing import Reduction
from etd_sym.prove.timing.guards import number_in
from etd_sym.prove.timing.knowledge import Known, Rule, Scope, Shown
from etd_sym.prove.timing.quantities import Quantities, Quantity, Values
from etd_sym.prove.timing.rules import Matcher, instance
from etd_sym.prove.timing.strengthening import weakened
from etd_sym.prove.timing.sums import Guess, Sum
from etd_sym.prove.timing.unrolling import at_its_start, unrolled

MAX_UNROLLED = 4  # steps of one recursion
MAX_ROUNDS = 8
MAX_INSTANCES = 8  # of one rule


class Helper(Protocol):
    """What the planner does for a gathering."""

    quantities: Quantities
    kinds: Sequence[Rule]

    def lemmas_for(self, sizes: Sequence[t.Size]) -> list[Rule]: ...

    def premise(self, relation: t.Relation, scope: Scope) -> Shown | None: ...

    def guessed(self, guess: Guess, length: t.Symbol, scope: Scope) -> Known | None: ...

    def as_a_sum(self, quantity: Quantity, scope: Scope) -> Sum: ...

    def gathering(self, terms: tuple[t.Term, ...], scope: Scope, wants_bounds: bool) -> Gathering: ...

    def matcher(self, rule: Rule) -> Matcher: ...


class Gathering:
    def __init__(self, helper: Helper, terms: Sequence[t.Term], scope: Scope, wants_bounds: bool, level: int = 0):
        self._helper, self._table, self._scope, self._guards = helper, helper.quantities, scope, scope.guards
        self._wants_bounds, self._level, self._terms = wants_bounds, level, terms
        self._present: list[t.Symbol] = []
        self._solved: set[t.Symbol] = set()  # the recursions that have an equation already
        self._seen: set[Hashable] = set()
        self._taken: dict[Rule, int] = {}
        self._definitions: list[Known] = []
        self._instances: list[Known] = []
        self._note(*terms, *(side for fact in scope.facts for side in fact.relation.sides))
        self._close()
        for widening in range(1, level + 1):
            self._widen(widening)
            self._close()

    @property
    def reduction(self) -> Reduction:
        return Reduction(self._table, [*self._definitions, *self._instances, *self._scope.facts])

    @property
    def kinds(self) -> list[Known]:
        found = (
            instance(self._table, rule, values, self._guards, lambda _: None)
            for rule in self._helper.kinds
            for matcher in [self._helper.matcher(rule)]
            for values in matcher.values(self._present, matcher.patterns(*rule.conclusion.sides), ())
        )
        return list(filter(None, found))

    def _note(self, *terms: t.Term) -> None:
        for symbol in self._table.within(*terms):
            quantity = self._table.of[symbol]
            if symbol in self._solved or symbol in self._present:
                continue
            if self._is_at_its_start(quantity):
                self._define(symbol, at_its_start(self._table, quantity, self._guards))
            else:
                self._present.append(symbol)

    def _is_at_its_start(self, quantity: Quantity) -> bool:
        return quantity.is_recursive and self._guards.imply(-self._count(quantity))

    def _count(self, quantity: Quantity) -> Polynomial:
        return self._table.form(quantity.count)

    def _define(self, symbol: t.Symbol, fact: Known | None) -> bool:
        if fact:
            self._solved.add(symbol)
            self._definitions.append(fact)
            self._note(*fact.relation.sides)
        return fact is not None

    def _open(self) -> Iterator[tuple[t.Symbol, Quantity]]:
        for symbol in list(self._present):
            if symbol not in self._solved and self._table.of[symbol].is_recursive:
                yield symbol, self._table.of[symbol]

    def _close(self) -> None:
        for _ in range(MAX_ROUNDS):
            before = len(self._definitions), len(self._instances)
            for symbol, quantity in self._open():
                if self._may_unroll(quantity) and self._is_one_on(quantity):
                    self._define(symbol, unrolled(self._table, quantity, self._guards))
            for rule in self._scope.rules:
                self._take(rule, widening=0)
            if before == (len(self._definitions), len(self._instances)):
                for symbol, quantity in self._open():
                    if self._is_a_sum(quantity):
                        self._rewrite(symbol, self._helper.as_a_sum(quantity, self._scope))
                for lemma in self._lemmas():
                    self._take(lemma, widening=0)
            if before == (len(self._definitions), len(self._instances)):
                break
        for symbol in list(self._present) if self._wants_bounds else ():
            if self._is_a_sum(quantity := self._table.of[symbol]) and self._is_new(symbol, "sign"):
                self._instances += self._signs(self._helper.as_a_sum(quantity, self._scope))

    def _widen(self, widening: int) -> None:
        opened, present = list(self._open()), list(self._present)
        for symbol in self._table.within(*self._terms) if widening > 1 else ():
            if self._is_a_sum(quantity := self._table.of[symbol]):
                self._sum_the_laws(self._helper.as_a_sum(quantity, self._scope))
        for rule in self._scope.rules:
            self._take(rule, widening, present)
        # A sum has its closed form at this level, which an unrolled one would not match.
        for symbol, quantity in opened:
            if self._may_unroll(quantity) and (widening > 1 or not isinstance(quantity.node, t.Accumulate)):
                self._define(symbol, unrolled(self._table, quantity, self._guards))

    def _is_new(self, *key: Hashable) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    # Recursions.

    def _may_unroll(self, quantity: Quantity) -> bool:
        return self._guards.imply(self._count(quantity) - ONE)

    def _is_one_on(self, quantity: Quantity) -> bool:
        """Whether it is a few steps on from its start, or from another value of its function."""
        table, counts = self._table, [self._count(quantity)]
        for other in map(table.of.__getitem__, self._present):
            if other.is_recursive and table.head(other) == table.head(quantity):
                own, theirs = (list(map(table.actual, each.arguments[1:])) for each in (quantity, other))
                if isinstance(quantity.node, t.Iterate) or own == theirs:
                    counts.append(self._count(quantity) - self._count(other))
        return any(map(_is_a_few, counts))

    def _is_a_sum(self, quantity: Quantity) -> bool:
        return isinstance(quantity.node, t.Accumulate) and self._table.head(quantity) not in self._scope.only_unrolled

    def _rewrite(self, symbol: t.Symbol, own: Sum) -> None:
        """Towards the other sums, so that they come to the same parts; and at the next level, to a closed form."""
        table = self._table
        others = [table.of[each] for each in self._present if each != symbol]
        sums = [self._helper.as_a_sum(each, self._scope) for each in others if isinstance(each.node, t.Accumulate)]
        if any(self._align(symbol, own, other) for other in sums):
            return
        beside = [each for each in sums if self._count(each.quantity) == self._count(own.quantity)]
        if not (beside or self._level) or not self._is_new(symbol, len(beside)):
            return
        plain = self._plain(own, beside)
        if self._define(symbol, self._guessed(own.expanded(plain), own)) or not self._level:
            return
        lead = own.lead
        is_falling = lead and lead.rate < 0 and not lead.is_a_position
        for way in [[own.reversed()]] if is_falling else own.geometric(plain):
            for guess in way:
                self._define(symbol, self._guessed(guess, own))
            if symbol in self._solved:
                return

    def _align(self, symbol: t.Symbol, own: Sum, other: Sum) -> bool:
        mine, theirs = own.lead, other.lead
        if mine and theirs and (mine.head, mine.place) == (theirs.head, theirs.place):
            if mine.rate == -theirs.rate < 0:
                return self._define(symbol, self._guessed(own.reversed(), own))
            ahead = (theirs.first - mine.first) * constant(mine.rate)
            if mine.rate == theirs.rate in (1, -1) and ahead:
                fits = self._guards.imply(ahead) and self._guards.imply(self._count(own.quantity) - ahead)
                if ahead == ONE and self._count(own.quantity) == self._count(other.quantity):
                    return own.node.operation == "sum" and self._define(symbol, self._guessed(own.shifted(), own))
                return fits and self._define(symbol, self._guessed(own.split(self._table.linear(ahead)), own))
        is_longer = _is_a_few(self._count(own.quantity) - self._count(other.quantity))
        if is_longer and self._may_unroll(own.quantity):
            return self._define(symbol, unrolled(self._table, own.quantity, self._guards))
        return False

    def _within(self, own: Sum) -> Scope:
        number = self._table.form(own.number)
        scope = self._scope.assuming(number, self._count(own.quantity) - number - ONE)
        return replace(scope, facts=(), inductions=scope.inductions + 1)

    def _plain(self, own: Sum, beside: Sequence[Sum]) -> t.Term:
        """Its summand, by way of the quantities in theirs."""
        summands = tuple(each.summand for each in (own, *beside))
        inner = self._helper.gathering(summands, replace(self._within(own), rules=()), wants_bounds=False)
        return inner.reduction.term(own.summand)

    def _guessed(self, guess: Guess | None, own: Sum, rules: tuple[Rule, ...] = ()) -> Known | None:
        """Most are algebra, and need no rule."""
        return self._helper.guessed(guess, own.length, replace(self._scope, rules=rules)) if guess else None

    @property
    def _rules_without_sums(self) -> tuple[Rule, ...]:
        """A rule about a sum would bring that in, and there would be guesses about it in turn."""
        table = self._table
        return tuple(
            rule
            for rule in self._scope.rules
            if not any(isinstance(table.of[each].node, t.Accumulate) for each in table.within(*rule.conclusion.sides))
        )

    def _sum_the_laws(self, own: Sum) -> None:
        """The assumptions about its summand, with the summand's weight, added up over its range."""
        laws = tuple(each for each in self._rules_without_sums if each.is_assumed)
        inner = self._helper.gathering((own.summand,), replace(self._within(own), rules=laws), wants_bounds=False)
        weight = own.weight(own.summand)
        for fact in inner._instances if own.node.operation == "sum" else ():
            if fact.is_assumed and not isinstance(fact.relation, t.Attains) and fact.relation.sign != "!=":
                weighted = weakened(fact.relation).map(lambda side: product([*weight, side]))
                if summed := self._guessed(own.summed(weighted), own, laws):
                    self._instances.append(summed)
                    self._note(*summed.relation.sides)

    def _signs(self, own: Sum) -> list[Known]:
        """Those that each summand has."""
        nought, scope = t.zero(own.summand.shape), replace(self._within(own), rules=self._rules_without_sums)
        bounds: list[tuple[t.Sign, t.Term]] = [(">=", nought)]
        if own.node.operation == "product":
            bounds += [(">", nought), ("<=", t.ones(1))]
        found: list[Known] = []
        for sign, bound in bounds:
            if self._helper.premise(t.Relation(own.summand, sign, bound), scope):
                found += filter(None, [self._guessed(own.signed(sign, bound), own, scope.rules)])
        return found

    # Rules.

    def _lemmas(self) -> list[Rule]:
        nodes = [self._table.of[symbol].node for symbol in self._present]
        lemmas = self._helper.lemmas_for(list(dict.fromkeys(n.shape.rows for n in nodes if isinstance(n, t.Raised))))
        return [
            each
            for each in lemmas
            if (self._wants_bounds or each.conclusion.sign == "=")
            and (self._level or not _fits_everywhere(each))
            and (self._has_a_bare_time(*self._terms) or not self._has_a_bare_time(*each.conclusion.sides))
        ]

    def _has_a_bare_time(self, *terms: t.Term) -> bool:
        """As a number, and not as a position or a count."""
        return any(each.kind.whole for each in t.symbols_in(*terms))

    def _take(self, rule: Rule, widening: int, present: Sequence[t.Symbol] | None = None) -> None:
        table, matcher = self._table, self._helper.matcher(rule)
        by_its_left = widening == 1 or t.Purpose.REWRITE in rule.purposes
        first = matcher.patterns(rule.conclusion.left) if by_its_left else []
        first = first or matcher.patterns(*rule.conclusion.sides)
        # A bound at any one time says something of its constants, as |r_0| <= R does of R.
        is_idle = widening and rule.is_assumed and rule.conclusion.sign != "=" and rule not in self._taken
        guesses = self._times() if not rule.purposes and (widening > 1 or not first or is_idle) else []
        # What a lemma says of an unrolled power follows from what it says of the parts.
        among = [each for each in present or self._present if not rule.purposes or each not in self._solved]
        for values in matcher.values(among, first, guesses):
            key = rule, *(table.actual(values[each]) for each in rule.variables)
            if key in self._seen or self._taken.get(rule, 0) >= MAX_INSTANCES * (1 + widening):
                continue
            relation = table.relation(rule.conclusion, values)
            if widening or self._ties_together(rule, relation):
                self._seen.add(key)
                self._add(rule, values, relation)

    def _add(self, rule: Rule, values: Values, relation: t.Relation) -> None:
        table, scope = self._table, self._scope
        is_stated = any(fact.relation == relation for fact in scope.facts)
        if is_stated or not table.statement(relation).polynomial or _compares_with_itself(rule, values):
            return
        fact = instance(table, rule, values, self._guards, lambda premise: self._helper.premise(premise, scope))
        if fact and rule.is_proved():
            self._taken[rule] = self._taken.get(rule, 0) + 1
            self._instances.append(fact)
            self._note(*relation.sides)

    def _times(self) -> list[t.Term]:
        return [*(each for each in self._table.symbols_under(*self._terms) if each.kind.whole), t.zero(t.SCALAR)]

    def _ties_together(self, rule: Rule, relation: t.Relation) -> bool:
        """A law may bring a new sequence along, or a further term of one where it relates two that are present."""
        table = self._table
        own = [each for each in table.within(*relation.sides) if not self._is_at_its_start(table.of[each])]
        new = [table.of[each] for each in own if each not in self._present]
        if rule.purposes:
            return not new or t.Purpose.REWRITE in rule.purposes
        terms = [each for each in own if each in self._present and not table.of[each].is_recursive]
        heads = {table.head(table.of[each]) for each in self._present}
        is_new = [each for each in new if not isinstance(each.node, t.Raised)]
        if len(terms) > 1 and len({table.head(table.of[each]) for each in terms}) < len(terms):
            return all(table.head(each) not in {table.head(table.of[own]) for own in terms} for each in is_new)
        is_tied = bool(terms) or not is_new or all(each.is_recursive for each in is_new)
        return is_tied and all(each.is_recursive or table.head(each) not in heads for each in is_new)


def _fits_everywhere(lemma: Rule) -> bool:
    """As that a matrix commutes with its powers does. Such a fact is seldom needed, and makes every search slower."""
    is_about_any_power = len(lemma.variables) == 2 and len(lemma.premises) == 1 and lemma.conclusion.sign == "="
    return t.Purpose.BOUND in lemma.purposes or (is_about_any_power and t.Purpose.REWRITE not in lemma.purposes)


def _is_a_few(difference: Polynomial) -> bool:
    return 1 <= (number_in(difference) or 0) <= MAX_UNROLLED


def _compares_with_itself(rule: Rule, values: Values) -> bool:
    """As the monotonicity of a power would with equal exponents."""
    return rule.conclusion.sign != "=" and bool(rule.purposes) and len(set(values.values())) < len(values)
