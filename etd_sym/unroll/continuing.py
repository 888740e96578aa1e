"""Rules by which the first terms of the sequences may go on. All are guesses, until `forever` has accepted them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product

from etd_sym import terms as t
from etd_sym.evaluate.walk import NoValue, Undecided
from etd_sym.sample.budget import Budget
from etd_sym.sample.domains import domain_of
from etd_sym.sample.values import array_shape
from etd_sym.unroll.course import Course, Rank, Rule, Terms
from etd_sym.unroll.expansion import BeforeTheStart, Place, naturals_in, times_of
from etd_sym.unroll.forever import first_breach, holds_at_numbers, is_allowed, laws_of, outer_terms
from etd_sym.unroll.isolating import bare, isolated
from etd_sym.unroll.linear import Linear, form, is_restriction, matched, number
from etd_sym.unroll.prefixes import allows_zero, groups, is_policy, sequences_in

_MOST_PLANS = 24  # for one group of sequences
_SETTLING = 8  # further terms, within which policy iteration ends on a small MDP
_GLANCE = 3  # further times at which the laws are evaluated, before any proof is tried
_RATIOS = (Fraction(1, 2), Fraction(1, 100), Fraction(2))
_SIGNS: tuple[tuple[t.Sign, int], ...] = ((">", 1), ("<", -1), (">=", 1), ("<=", -1))

Way = tuple[Rule, ...]


def continued(start: Course, context: t.Context, budget: Budget) -> Course | None:
    """An allowed course with these first terms."""
    course = _with_a_term_of_each(replace(start, first_terms=start.table), context)
    for_the_whole = Budget(2 * budget.left)  # it repeats the proofs of the groups, which are remembered but charged
    for sequences, laws in groups(context):
        own = tuple(each for each in context.sequences if each.sequence in sequences)
        found = _Group(course, t.Context(laws=tuple(laws), sequences=own), budget).continued() if own else course
        if found is None:
            return None
        course = found
    return course if is_allowed(course, context, for_the_whole) else None


class _Group:
    def __init__(self, course: Course, context: t.Context, budget: Budget):
        self.context, self.budget, self.laws = context, budget, laws_of(context)
        self.course = course
        equations = _equations(context.laws)
        self.ways = {each.sequence: list(self._ways(each, equations)) for each in context.sequences}

    def continued(self) -> Course | None:
        """Where a law fails, one of its sequences tries its next way."""
        waiting, tried = [(0,) * len(self.ways)], set[tuple[int, ...]]()
        while waiting and len(tried) < _MOST_PLANS and self.budget:
            tried.add(plan := waiting.pop(0))
            course = self._course(
                [rule for ways, at in zip(self.ways.values(), plan, strict=True) for rule in ways[at]]
            )
            breach = self._at_a_glance(course)
            for candidate in () if breach else self._variants(course):
                breach = first_breach(Terms(candidate), [*self.laws, *candidate.invariants], self.budget)
                if breach is None:
                    return candidate
            blamed = sequences_in(*breach.sides) if breach else []
            rules = [rule for rule in course.rules if rule.target.sequence in blamed]
            blamed += [each for rule in rules for each in _needs(rule)]
            for place, (sequence, ways) in enumerate(self.ways.items()):
                further = (*plan[:place], plan[place] + 1, *plan[place + 1 :])
                if sequence in blamed and further[place] < len(ways) and further not in (*tried, *waiting):
                    waiting.append(further)
        return None

    def _course(self, rules: Sequence[Rule]) -> Course:
        course = self.course
        return replace(course, rules=(*course.rules, *rules), ranks={**course.ranks, **_ranks(rules)})

    def _ways(self, term: t.At, equations: Sequence[Rule]) -> Iterator[Way]:
        sequence = term.sequence
        own = tuple(rule for rule in equations if rule.target.sequence == sequence)
        last = _last_term(sequence, self.course)
        constant, is_zero = _closed(term, last), last == t.zero(term.shape)
        # `_settled` finds where a sequence with one time can do without its equations. With two, that is tried first.
        has_two = len(term.positions) > 1
        yield from dict.fromkeys([(constant,), (*own, constant)] * has_two)
        for kept in dict.fromkeys([own, ()]):
            yield from [(*kept, constant)] * (not has_two)
            if not has_two and any(not rule.law.premises for rule in kept):
                continue
            bounds = [rule for law in self.context.laws for rule in _solutions(law) if rule.target.sequence == sequence]
            ways = [(*kept, rule, constant) for rule in bounds if rule not in equations and not own]
            if allows_zero(sequence.kind) and not is_zero:
                ways.insert(0, (*kept, _closed(term, t.zero(sequence.shape))))
            yield from ways
        if not has_two and not sequence.kind.sums and not is_zero:
            since = t.Subtract(term.positions[0], number(self.course.reach.get(sequence, 0)))
            for ratio in _RATIOS:
                yield (_closed(term, t.Multiply(t.Raised(number(ratio), since), last)),)

    def _at_a_glance(self, course: Course) -> t.Law | None:
        """A law that fails at one of the first times."""
        terms, last = Terms(course), max((course.reach.get(each, 0) for each in self.ways), default=0) + _GLANCE
        for law in self.laws:
            variables = times_of(law)
            try:
                for values in product(range(last if len(variables) < 3 else _GLANCE), repeat=len(variables)):
                    times = {**course.numbers, **dict(zip(variables, map(Linear, values), strict=True))}
                    if not holds_at_numbers(terms, law, times, self.budget):
                        return law
            except (NoValue, Undecided, BeforeTheStart):
                return law
        return None

    def _variants(self, course: Course) -> Iterator[Course]:
        if (settled := self._settled(course)) and not self._at_a_glance(settled):
            yield settled
        yield course
        for invariants in self._invariants(course):
            yield replace(course, invariants=(*course.invariants, *invariants))

    def _made(self, course: Course) -> list[t.At]:
        """The sequences with one time whose terms are made from others."""
        made = {rule.target.sequence for rule in course.rules if not rule.is_closed}
        return [each for each in self.context.sequences if each.sequence in made and len(each.positions) == 1]

    def _ahead(self, term: t.At, terms: Terms, count: int) -> list[tuple[Place, t.Array]]:
        """From the last term of the table, as far as they are rational."""
        reach, found = terms.course.reach.get(term.sequence, 0), []
        with suppress(Undecided):
            for place in (Place(term.sequence, (each,)) for each in range(reach, reach + count)):
                if not isinstance(made := terms.at(place), t.Symbol):
                    break
                found.append((place, terms.values[made]))
        return found

    def _settled(self, course: Course) -> Course | None:
        """With the sequences that come to rest as constants, which are the easier to show and to read."""
        terms, table, rules = Terms(course), dict(course.table), list(course.rules)
        for term in self._made(course):
            ahead = self._ahead(term, terms, _SETTLING)
            values = [value for _, value in ahead]
            if len(values) == _SETTLING and len(set(values[-3:])) == 1:
                table |= ahead[: max(place for place, value in enumerate([None, *values]) if value != values[-1]) + 1]
                rules = [rule for rule in rules if rule.target.sequence != term.sequence]
                rules.append(_closed(term, _last_term(term.sequence, replace(course, table=table))))
        return replace(course, table=table, rules=tuple(rules)) if rules != list(course.rules) else None

    def _invariants(self, course: Course) -> Iterator[list[t.Law]]:
        """That from the end of the table each term keeps its sign; and that it stays on one side of the last, too."""
        terms, signs, bounds = Terms(course), [], []
        for term in self._made(course):
            values = [value for _, value in self._ahead(term, terms, _GLANCE + 1)]
            (time,) = naturals_in(term)
            late = (t.Relation(time, ">=", number(course.reach.get(term.sequence, 0))),)
            for sign, factor in _SIGNS if values else ():
                least = min(factor * entry for value in values for entry in value.flat)
                if least > 0 or (least == 0 and "=" in sign):
                    signs.append(t.Law((time,), late, t.Relation(term, sign, t.zero(term.shape))))
                    break
            for sign, factor in _SIGNS[2:] if values else ():
                if all(
                    factor * (b - a) >= 0 for value in values for a, b in zip(values[0].flat, value.flat, strict=True)
                ):
                    bounds.append(t.Law((time,), late, t.Relation(term, sign, _last_term(term.sequence, course))))
                    break
        yield from [signs] * bool(signs) + [signs + bounds] * bool(bounds)


def _term_at(place: Place) -> t.At:
    return t.At(place.sequence, tuple(map(number, place.positions)))


def _with_a_term_of_each(course: Course, context: t.Context) -> Course:
    """Where a sequence cannot be 0, and the table has nothing for it to repeat."""
    table = dict(course.table)
    for term in context.sequences:
        sequence = term.sequence
        if sequence not in course.reach and not allows_zero(sequence.kind):
            zero = t.Array.tabulate(array_shape(sequence, course.sizes), lambda *_: 0)
            table[Place(sequence, (0,) * len(term.positions))] = domain_of(sequence.kind).project(zero)
    return replace(course, table=table)


def _last_term(sequence: t.Symbol, course: Course) -> t.Term:
    place = max((each for each in course.table if each.sequence == sequence), key=lambda e: e.positions, default=None)
    if place is None or not any(course.table[place].flat):
        return t.zero(sequence.shape)
    return number(course.table[place].flat[0]) if sequence.shape == t.SCALAR else _term_at(place)


def _closed(term: t.At, formula: t.Term) -> Rule:
    return Rule(term, t.Law(naturals_in(term), (), t.Relation(term, "=", formula)), formula)


def _equations(laws: Sequence[t.Law]) -> list[Rule]:
    """One rule from each equation that has one, for a sequence that no earlier equation gives in full."""
    rules: list[Rule] = []
    for law in (each for each in laws if each.conclusion.sign == "="):
        taken = [rule.target.sequence for rule in rules if not rule.law.premises and len(rule.target.positions) == 1]
        own = (rule for rule in _solutions(law) if rule.formula is not None and rule.target.sequence not in taken)
        rules += [rule for rule in [next(own, None)] if rule]
    return rules


def _solutions(law: t.Law) -> Iterator[Rule]:
    """The law, solved for each term that is the latest of its sequence there. One that stands alone comes first."""
    variables, relation = times_of(law), law.conclusion
    if not variables or variables != law.variables or not all(map(is_restriction, law.premises)):
        return
    terms = outer_terms(law)
    alone = list(map(bare, relation.sides))
    for target in sorted(terms, key=lambda each: ([*alone, each].index(each), -_lateness(each).constant)):
        gaps = [
            _lateness(target) - _lateness(each) for each in terms if each.sequence == target.sequence and each != target
        ]
        # With one time, a table holds all the terms before a horizon. With two, they are endless.
        goes_backward = len(target.positions) > 1 and law.premises and target in alone
        if any(not gap.slopes and gap.constant <= 0 for gap in gaps) and not goes_backward:
            continue
        if not matched(target.positions, [Linear()] * len(target.positions), variables, {}):
            continue
        formula = None if isinstance(relation, t.Attains) else isolated(target, *relation.sides)
        if formula is not None:
            yield Rule(target, law, formula)
        elif is_policy(target.sequence):
            yield Rule(target, law, None)


def _lateness(term: t.At) -> Linear:
    return sum((form(each, {}) for each in term.positions), Linear())


def _sources(rule: Rule) -> list[t.At]:
    sides = rule.law.sides if rule.formula is None else [rule.formula]
    return [each for each in t.subterms(*sides) if isinstance(each, t.At) and each != rule.target]


def _needs(rule: Rule) -> list[t.Symbol]:
    return [each.sequence for each in _sources(rule)]


def _ranks(rules: Sequence[Rule]) -> dict[t.Symbol, Rank]:
    """The level counts the sequences that one is made from, and the turn those that it needs at its own time."""
    needs: dict[t.Symbol, set[t.Symbol]] = {rule.target.sequence: set() for rule in rules}
    at_once: dict[t.Symbol, set[t.Symbol]] = {each: set() for each in needs}
    for rule in rules:
        needs[rule.target.sequence].update(_needs(rule))
        gaps = ((each, _lateness(rule.target) - _lateness(each)) for each in _sources(rule))
        at_once[rule.target.sequence].update(each.sequence for each, gap in gaps if gap.constant <= 0)
    return {each: Rank(_reachable(each, needs), _reachable(each, at_once)) for each in needs}


def _reachable(start: t.Symbol, edges: Mapping[t.Symbol, set[t.Symbol]]) -> int:
    return len(t.connected(edges, [start], lambda each: [each], edges.__getitem__))
