"""A law at all late times at once, as a plain law whose variables stand for what depends on the time."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from fractions import Fraction
from itertools import pairwise, permutations
from math import prod
from operator import mul
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.evaluate.walk import Undecided, every_value
from etd_sym.sample.budget import Budget
from etd_sym.sample.laws import laws_are_proved
from etd_sym.unroll.course import Terms, rational_value
from etd_sym.unroll.expansion import MAX_COUNT, Expander, combined
from etd_sym.unroll.linear import Linear, Split, Times, is_nonnegative, number, parameter

_ITERATES_TO_REST = 3
_MOST_UNFOLDINGS = 24
_EXTRA_PEELS = 6  # beyond those that take both ends of a sum past the table


class Term(NamedTuple):
    """Of a sequence."""

    sequence: t.Symbol
    positions: tuple[Linear, ...]


class Unknowns:
    """The variables of one case. Two are the same only if they stand for the same thing."""

    def __init__(self, terms: Terms, budget: Budget):
        self.terms, self.budget = terms, budget
        self.powers: dict[t.Symbol, tuple[Fraction, t.Symbol]] = {}  # each is a number to the power of a parameter
        self.of_terms: dict[t.Symbol, Term] = {}
        self._named: dict[tuple[object, ...], t.Symbol] = {}
        self._parameters: dict[t.Symbol, set[t.Symbol]] = {}

    def standing_for(self, what: object, parts: Sequence[t.Term], shape: t.Shape, kind: t.Kind) -> t.Term:
        """For something that the parts determine. With free indices in them, it is one unknown at each value."""
        indices = t.ranging_indices(*parts)
        if not indices:
            return self.symbol(what, parts, shape, kind)
        summands = []
        for at in every_value(indices, self.terms.course.sizes):
            own = self.symbol(what, [t.substitute(each, {}, at) for each in parts], shape, kind)
            here = [t.Entry(t.Point(index, index.size), (member,)) for index, member in at.items()]
            summands.append(combined(t.Multiply, [*here, own]))
        return combined(t.Add, summands)

    def symbol(self, what: object, parts: Sequence[t.Term], shape: t.Shape, kind: t.Kind) -> t.Symbol:
        key = (what, shape, kind, *parts)
        if key not in self._named:
            symbol = self._named[key] = t.Symbol("unknown", shape, kind, -1 - len(self._named))
            self._parameters[symbol] = self.parameters_of(*parts)
        return self._named[key]

    def parameters_of(self, *terms: t.Term) -> set[t.Symbol]:
        symbols = {each for term in terms for each in t.free_symbols(term)}
        return {each for each in symbols if each.kind.whole}.union(*(self._parameters.get(s, ()) for s in symbols))

    def proves(self, conclusion: t.Relation, premises: Sequence[t.Relation] = ()) -> bool:
        """That it has a value and holds, at all values of the symbols that have none in the course."""
        premises = [*premises, *self._laws_of_powers(t.symbols_in(*t.Law((), tuple(premises), conclusion).sides))]
        law = t.Law((), tuple(premises), conclusion)
        variables = tuple(each for each in t.symbols_in(*law.sides) if each not in self.terms.values)
        self.budget.charge(0)
        context = t.Context(laws=(t.Law(variables, law.premises, conclusion),))
        return laws_are_proved(self.terms.assignment, context, self.budget)

    def _laws_of_powers(self, symbols: Sequence[t.Symbol]) -> Iterator[t.Relation]:
        powers, one = [(each, *self.powers[each]) for each in symbols if each in self.powers], number(1)
        for power, base, exponent in powers:
            if base == -1:
                yield t.Relation(t.Multiply(power, power), "=", one)
                continue
            # Bernoulli's inequality, for the base or its reciprocal.
            slope = number(max(base, 1 / base) - 1)
            least = t.Add(one, t.Multiply(slope, exponent)) if exponent in symbols else one
            yield t.Relation(power, ">=", least) if base > 1 else t.Relation(t.Multiply(power, least), "<=", one)
        for (first, low, exponent), (second, high, other) in permutations(powers, 2):
            if exponent == other and low == high * high != 1:
                yield t.Relation(first, "=", t.Multiply(second, second))
            elif exponent == other and low * high == 1:
                yield t.Relation(t.Multiply(first, second), "=", one)
            elif exponent == other and 0 < low < high:
                yield t.Relation(first, "<=", second)


class Late(Expander):
    """A term that a rule makes from others is an unknown. It is of its kind if it is older than the `newest`.

    The newest itself is `stand_in`, if there is one. With `only_older`, any other that is not older is refused. With
    `unfolds`, it is first written out by its rule if that goes backward from a horizon, which takes only so many steps.
    """

    def __init__(
        self,
        unknowns: Unknowns,
        newest: Term | None,
        stand_in: t.Term | None = None,
        only_older: bool = False,
        unfolds: bool = False,
    ):
        super().__init__(unknowns.terms.at)
        self.unknowns, self.course = unknowns, unknowns.terms.course
        self.newest, self.stand_in, self.only_older = newest, stand_in, only_older
        self.unfoldings_left = _MOST_UNFOLDINGS * unfolds

    def is_older(self, term: Term) -> bool:
        if self.newest is None:
            return False
        own, other = (self.course.ranks[each.sequence] for each in (term, self.newest))
        if own.level != other.level:
            return own.level < other.level
        gap = sum(self.newest.positions, Linear()) - sum(term.positions, Linear())
        return is_nonnegative(gap if own.turn < other.turn else gap - 1, self.known)

    def at(self, sequence: t.Symbol, positions: tuple[Linear, ...]) -> t.Term:
        term, is_numbered = Term(sequence, positions), not any(each.slopes for each in positions)
        if term == self.newest and self.stand_in is not None:
            return self.stand_in
        is_made = any(rule.target.sequence == sequence and not rule.is_closed for rule in self.course.rules)
        # Under a sum, to ask which rule makes such a term would only take the sum apart.
        if is_numbered or not is_made or not self.known:
            found = self.course.rule_for(sequence, positions, self.known)
            if found is None or (is_numbered and found[0].is_closed):
                return super().at(sequence, positions)
            if found[0].is_closed and found[0].formula is not None:
                return self.term(found[0].formula, found[1])
        is_older = self.is_older(term)
        if not is_older and not is_numbered and (unfolded := self._unfolded(term)) is not None:
            return unfolded
        if self.only_older and not is_older:
            raise Undecided("a term needs one that is no older")
        if is_numbered:
            return super().at(sequence, positions)
        kind = sequence.kind if is_older else t.Kind.ANY
        symbol = self.unknowns.symbol(sequence, [each.term for each in positions], sequence.shape, kind)
        self.unknowns.of_terms[symbol] = term
        return symbol

    def _unfolded(self, term: Term) -> t.Term | None:
        if not self.unfoldings_left or term == self.newest or all(each.slopes for each in term.positions):
            return None
        found = self.course.rule_for(*term, self.known)
        if found is None or found[0].formula is None:
            return None
        self.unfoldings_left -= 1
        return self.term(found[0].formula, found[1])

    def power(self, base: t.Term, exponent: Linear) -> t.Term:
        if not exponent.slopes:
            return super().power(base, exponent)
        value = self._constant(base)
        if value and base.shape == t.SCALAR and (ratio := value.flat[0]):
            factors = [self._power_of(ratio**slope, natural) for natural, slope in exponent.slopes]
            return combined(t.Multiply, [t.Power(base, exponent.constant), *factors])
        if not is_nonnegative(exponent, self.known):
            return self.power(t.Power(base, -1), -exponent)
        factor = _factor_of_square(value) if value else None
        if value and factor is not None and is_nonnegative(exponent - 1, self.known):
            return t.Multiply(self.power(number(factor), exponent - 1), base) if any(value.flat) else base
        kinds = (t.Kind.STOCHASTIC, t.Kind.SUBSTOCHASTIC) * (base.shape != t.SCALAR) + (t.Kind.NONNEGATIVE,)
        kind, spare = self._kind_of(base, kinds), _spare(exponent)
        rest = self.unknowns.standing_for("power", [base, (exponent - spare).term], base.shape, kind)
        return t.Multiply(t.Power(base, spare), rest)

    def _power_of(self, base: Fraction, natural: t.Symbol) -> t.Term:
        if base == 1:
            return number(1)
        if base < 0 and base != -1:
            return t.Multiply(self._power_of(Fraction(-1), natural), self._power_of(-base, natural))
        symbol = self.unknowns.symbol(base, [natural], t.SCALAR, t.Kind.POSITIVE if base > 0 else t.Kind.ANY)
        self.unknowns.powers[symbol] = base, natural
        return symbol

    def iterate(self, term: t.Iterate, times: Times, count: Linear) -> t.Term:
        if not count.slopes:
            return super().iterate(term, times, count)
        start = self.term(term.start, times)
        first = [self.applied(term, times, start, each) for each in range(_ITERATES_TO_REST + 1)]
        for done, (value, following) in enumerate(pairwise(map(self._constant, first))):
            if value and value == following and is_nonnegative(count - done, self.known):
                return first[done]
        anything = self.unknowns.symbol(("argument", term), [], term.shape, t.Kind.ANY)
        image, spare = self.applied(term, times, anything, 1), _spare(count)
        for each in (start, image):
            self._kind_of(each, ())
        rest = self.unknowns.standing_for(anything, [image, start, (count - spare).term], term.shape, t.Kind.ANY)
        return self.applied(term, times, rest, spare)

    def parts(self, term: t.Accumulate, times: Times, lower: Linear, upper: Linear) -> list[t.Term]:
        """Terms are taken off the ends until all the others are alike."""
        parts: list[t.Term] = []
        place = parameter("w", len(self.known))
        for _ in range(min(MAX_COUNT, 2 * max(self.course.reach.values(), default=0) + _EXTRA_PEELS)):
            if not is_nonnegative(upper - lower, self.known):
                return parts
            if not (upper - lower).slopes:
                return parts + super().parts(term, times, lower, upper)
            try:
                return [*parts, self._middle(term, times, lower, upper, place)]
            except Split as split:
                if place not in dict(split.form.slopes):
                    raise
                if len({slope > 0 for _, slope in split.form.slopes}) > 1:
                    end, upper = upper, upper - 1
                else:
                    end, lower = lower, lower + 1
            parts += super().parts(term, times, end, end)
        raise Undecided("the terms of a sum do not become alike")

    def _middle(self, term: t.Accumulate, times: Times, lower: Linear, upper: Linear, place: t.Symbol) -> t.Term:
        """The sum or product of at least one term."""
        inner, count = copy(self), upper - lower + 1
        inner.known, inner._done = (*self.known, upper - lower - Linear.of(place)), {}
        body = inner.term(term.body, {**times, term.variable: lower + Linear.of(place)})
        if place not in self.unknowns.parameters_of(body):
            return t.Multiply(count.term, body) if term.operation == "sum" else self.power(body, count)
        if inner._shows(t.Relation(body, "=", t.zero(body.shape))):
            return t.zero(body.shape)
        if term.operation == "sum" and (total := inner._geometric(body, place, count)):
            return total
        kind = inner._kind_of(body, (t.Kind.POSITIVE, t.Kind.NONNEGATIVE))
        return self.unknowns.standing_for((term.operation, place), [body, count.term], body.shape, kind)

    def _geometric(self, body: t.Term, place: t.Symbol, count: Linear) -> t.Term | None:
        """The sum from the place 0, if the body depends on it through powers alone, and has a constant ratio."""
        moving = [each for each in t.free_symbols(body) if place in self.unknowns.parameters_of(each)]
        if not all(each in self.unknowns.powers for each in moving):
            return None
        bases = {each: self.unknowns.powers[each][0] for each in moving}
        following = t.substitute(body, {each: t.Multiply(number(base), each) for each, base in bases.items()})
        first = t.substitute(body, dict.fromkeys(moving, number(1)))
        whole = prod(bases.values(), start=Fraction(1))
        for ratio in dict.fromkeys([whole, whole**2, abs(whole), 1 / whole]):
            if self._shows(t.Relation(following, "=", t.Multiply(number(ratio), body))):
                if ratio == 1:
                    return t.Multiply(count.term, first)
                rest = t.Subtract(number(1), self.power(number(ratio), count))
                return t.Multiply(t.Multiply(number(1 / (1 - ratio)), rest), first)
        return None

    def _kind_of(self, term: t.Term, kinds: Sequence[t.Kind]) -> t.Kind:
        """The first that it is shown to have. Refuses a term that is not shown to have a value."""
        for kind in (*kinds, t.Kind.ANY):
            if all(map(self._shows, t.conditions_of_kind(term, kind) or [t.Relation(term, "=", term)])):
                return kind
        raise Undecided("a term may have no value at a late time")

    def _shows(self, relation: t.Relation) -> bool:
        return self.unknowns.proves(relation, [t.Relation(each.term, ">=", number(0)) for each in self.known])

    def _constant(self, term: t.Term) -> t.Array | None:
        terms = self.unknowns.terms
        if all(each in terms.values for each in t.free_symbols(term)) and not t.ranging_indices(term):
            with suppress(Undecided):
                return rational_value(term, terms.evaluator)
        return None


def _factor_of_square(square: t.Array) -> Fraction | None:
    """The number c with M M = c M, if there is one. Then each further factor M is one of c."""
    twice = [sum(map(mul, row, column)) for row in square.rows for column in square.transposed.rows]
    pairs = list(zip(twice, square.flat, strict=True))
    factor = next((Fraction(one / other) for one, other in pairs if other), Fraction(0))
    return factor if all(one == factor * other for one, other in pairs) else None


def _spare(count: Linear) -> int:
    """How many can be taken out of a count and leave it nonnegative, so that nearby counts share their unknown."""
    return max(count.constant, 0) if all(slope > 0 for _, slope in count.slopes) else 0
