"""Witnesses with time, and the search for the earliest times at which a step fails."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache, partial, reduce
from itertools import islice

from etd_sym import terms as t
from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.walk import Undecided
from etd_sym.fixed.route import decide
from etd_sym.refute import search as plain
from etd_sym.refute.findings import Finding, confirm, is_refutation, worse
from etd_sym.refute.findings import examine as examine_plain
from etd_sym.sample import sampling
from etd_sym.sample.budget import MAX_EXACT_COST, SECOND, Budget, exact_cost
from etd_sym.sample.sampling import AssignmentSampler, Request, Seed
from etd_sym.sample.sizes import facts_of, has_spectra, has_tables, relevant_context
from etd_sym.sample.styles import Style
from etd_sym.unroll.continuing import continued
from etd_sym.unroll.course import Course, Terms
from etd_sym.unroll.expansion import is_timed, naturals_in, with_deep_terms
from etd_sym.unroll.findings import examine, plain_instance
from etd_sym.unroll.forever import is_supported, meets_assumptions
from etd_sym.unroll.linear import number
from etd_sym.unroll.numberings import Numbering, numberings, size_of, with_ties
from etd_sym.unroll.prefixes import Manner, Prefix, prefix

CONTINUING_EFFORT = SECOND

_WITNESSES = (
    Request(2, Style.SMALL),
    Request(1, Style.SMALL),
    Request(2, Style.GENERIC),
    Request(1, Style.SIMPLEST),
    Request(1, Style.STRUCTURED),
    Request(2, Style.LOW),
    Request(3, Style.SMALL),
)
_ENOUGH_WITNESSES = 3
_WITNESS_EFFORT = 3 * SECOND
_FOR_WITNESSES = (Manner.OPEN, Manner.SETTLED, Manner.VANISHING, Manner.TIGHT)

_DRAWS = [
    Request(states, style)
    for style in (Style.SMALL, Style.GENERIC, Style.STRUCTURED, Style.HIGH, Style.MIXED, Style.LOW, Style.EXTREME)
    for states in (2, 1)
] + [Request(3, Style.GENERIC), Request(3, Style.STRUCTURED)]
_ONE_ROW = [Request(1, Style.SMALL)]
_FOR_LATE_TIMES = (Manner.TIGHT, Manner.OPEN, Manner.STEADY)
_STRICTER = (Manner.FARSIGHTED, Manner.SETTLED, Manner.VANISHING)
_EARLY = 4  # times that share the searches for plain steps
_MOST_DEAD_ENDS = 12  # first terms at which the step fails, and that do not go on
_FEW_UNKNOWNS = 12
_NODE_COST = 8  # of making a plain step, for each of its subterms


def has_time(step: t.Step) -> bool:
    """Whether the step, or anything that is assumed for it, has."""
    return constrains_time(step.context) or any(map(is_timed, step.relation.sides))


@lru_cache(maxsize=64)
def constrains_time(context: t.Context) -> bool:
    """A natural that is only declared, as the time of a run often is, changes nothing for a plain step."""
    return bool(context.sequences) or any(is_timed(side) for fact in facts_of(context) for side in fact.sides)


def light_search(step: t.Step) -> Finding | None:
    """A confirmed counterexample or missing value, of any step, with time or without, for about 0.1 s of effort."""
    if not has_time(step):
        return plain.quick_search(step, share=0)
    with with_deep_terms():
        search = Search(step)
        search.draw_early(SECOND / 12)
        return search.finding


def _constrained(context: t.Context) -> tuple[t.Symbol, ...]:
    used = naturals_in(*(side for fact in facts_of(context) for side in fact.sides))
    return tuple(each for each in context.symbols if each in used)


@lru_cache(maxsize=64)
@with_deep_terms()
def witnesses(context: t.Context) -> tuple[Course, ...]:
    """A few allowed courses. Empty if none was found."""
    if not is_supported(context):
        return ()
    step = t.Step("", t.Relation(number(0), "=", number(0)), context, t.Location("", 0, 0))
    first = numberings(_constrained(context), context).first
    # A horizon of 0 leaves most laws idle, so it comes after some that test more.
    order = [*first[2:4], *first[:2], *first[4:]]
    budget, found = Budget(_WITNESS_EFFORT), list[Course]()
    starts = (made for each in order if (made := prefix(step, each, Manner.OPEN)) and made.can_be_sampled)
    usable = [each.numbering for each in islice(starts, 6)]
    for is_hard in (False, True):
        for manner, numbering in ((one, other) for other in usable for one in _FOR_WITNESSES):
            if budget and (made := prefix(step, numbering, manner)) and made.can_be_sampled:
                part = budget.part(SECOND / 2 if is_hard else SECOND / 5)
                sampler = AssignmentSampler(made.step.context, part)
                drawn = sampling.witnesses(made.step.context) if is_hard else sampler.assignments(_WITNESSES)
                budget.spend(is_hard * SECOND / 4)
                for values in drawn:
                    found += filter(None, [_continued(made, values, budget.part(SECOND / 3))])
                    if len(found) == _ENOUGH_WITNESSES or not part:
                        break
            if found:
                return tuple(found)
        budget = Budget(_WITNESS_EFFORT)
    return ()


def _continued(made: Prefix, values: t.Assignment, budget: Budget) -> Course | None:
    return next(filter(None, (continued(each, made.context, budget) for each in made.courses(values))), None)


def confirm_course(step: t.Step, start: Course) -> Finding | None:
    """The finding, if the first terms go on so that all is allowed, and the step fails there."""
    course = goes_on(start, step.context)
    return examine(step, course) if course else None


def goes_on(start: Course, context: t.Context) -> Course | None:
    return continued(start, context, Budget(CONTINUING_EFFORT))


class Search:
    """Keeps the worst finding so far, and of those that are as bad the earliest."""

    def __init__(self, step: t.Step):
        self.step, context = step, step.context
        facts = facts_of(context)
        bearing = t.connected(facts, t.symbols_in(*step.relation.sides), lambda fact: t.symbols_in(*fact.sides))
        own = naturals_in(*step.relation.sides, *(side for fact in bearing for side in fact.sides))
        self.naturals = with_ties(own, context)
        self.allowed = numberings(self.naturals, context)
        self._others: Numbering = ()
        if others := [each for each in _constrained(context) if each not in self.naturals]:
            self._others = tuple(
                (each, course.numbers[each].constant) for course in witnesses(context)[:1] for each in others
            )
        self.finding: Finding | None = None
        self.tested: set[Numbering] = set()
        self.impossible: set[Numbering] = set()  # at which a relation between numbers is false
        self.dead_ends = 0
        self._when: Numbering = ()
        self._source: tuple[Prefix, Finding] | None = None  # what is still to be shrunk
        self._too_large: dict[Manner, list[Numbering]] = {manner: [] for manner in Manner}
        self._searched: set[Numbering] = set()
        self._revisited: set[Numbering] = set()
        self._drawn: set[tuple[Numbering, Manner]] = set()

    def prefix(self, numbering: Numbering, manner: Manner = Manner.OPEN) -> Prefix | None:
        """One that can be sampled. Where one is too large, none is made for later times."""
        if any(all(a <= b for (_, a), (_, b) in zip(each, numbering, strict=True)) for each in self._too_large[manner]):
            return None
        made = self._prefix(numbering, manner)
        if made and not made.is_impossible and not made.can_be_sampled:
            self._too_large[manner].append(numbering)
        return made if made and made.can_be_sampled else None

    def _prefix(self, numbering: Numbering, manner: Manner) -> Prefix | None:
        made = prefix(self.step, numbering + self._others, manner)
        if made and made.is_impossible:
            self.impossible.update([numbering] * (manner is Manner.OPEN))
        return made

    def is_open(self) -> bool:
        return not is_refutation(self.finding) and self.dead_ends < _MOST_DEAD_ENDS

    def quickly(self) -> None:
        """What every step gets."""
        self.draw_early(SECOND / 6)
        if not self.naturals:
            self._search_briefly(1)
        elif self.is_open():
            self._draw_late(SECOND / 8)
        self._try_witnesses()
        if self.naturals and has_tables(self.step.context):
            # Few draws show a wrong constant there, and the search for a proof is slow to give up.
            self._search_briefly(2)

    def at_length(self, light: bool = False) -> None:
        """For a step with no proof. A light search is for one that has a verdict, and might get a worse one."""
        count, early = (_EARLY if self.naturals else 1), 1 if not self.naturals else 1 / _EARLY
        if light:
            # Rewards that are summed with no discount converge at few values, and the step may be false at those.
            self._run(partial(plain.long_search, light=True, share=2 * early if self.naturals else 8), count)
            return
        self._search_briefly(count)
        self._draw_late(SECOND * 0.7)
        self._draw_late(SECOND / 5, [Manner.IMPULSE] * bool(self.step.context.sequences))
        self._run_late(partial(plain.long_search, light=True))
        self._run(_by_solver, count, Manner.EXACT)
        self._run(partial(plain.long_search, share=early), count)
        self._run_late(partial(plain.long_search, share=1 / 8))

    def draw_early(self, effort: float) -> None:
        """A few draws at each of the first times."""
        early = list(islice((each for each in self.allowed.first if self.prefix(each)), 3 + len(self.naturals)))
        for numbering in early:
            if self.is_open():
                self._draw(numbering, Manner.OPEN, Budget(effort / len(early)))

    def _run(self, search: Callable[[t.Step], Finding | None], count: int, manner: Manner = Manner.OPEN) -> None:
        """A search for plain steps, at the first times that have values."""
        for numbering in sorted(self.tested, key=size_of)[:count]:
            if self.is_open() and (made := self.prefix(numbering, manner)):
                self._offer(numbering, made, search(made.step))

    def _search_briefly(self, count: int) -> None:
        """As `_run`, but never twice at one time."""
        for numbering in sorted(self.tested, key=size_of)[:count]:
            if self.is_open() and numbering not in self._searched and (made := self.prefix(numbering)):
                self._searched.add(numbering)
                self._offer(numbering, made, plain.quick_search(made.step, share=1 / 2 if self.naturals else 1))

    def _run_late(self, search: Callable[[t.Step], Finding | None]) -> None:
        """With tight bounds, a late time has no more unknowns than an early one."""
        far = [each for each in self.allowed.far if each in self.tested and size_of(each)[0] > _EARLY]
        for numbering in far[: 1 + len(self.naturals)]:
            both = (self.prefix(numbering, manner) for manner in (Manner.TIGHT, Manner.STEADY) if self.is_open())
            if made := next((each for each in both if each and each.unknowns <= _FEW_UNKNOWNS), None):
                self._offer(numbering, made, search(made.step))

    def _draw_late(self, effort: float, manners: Sequence[Manner] = _FOR_LATE_TIMES) -> None:
        """At one time after another while the effort lasts, and then at a few far ones."""
        for share, some in ((0.7, self.allowed.first), (0.3, self.allowed.far)):
            budget = Budget(effort * share)
            for numbering in some:
                for manner in manners:
                    if budget and self.is_open() and not (manner is Manner.STEADY and numbering in self.tested):
                        self._draw(numbering, manner, budget.part(effort / 40), _DRAWS[:8])

    @cached_property
    def moved_witnesses(self) -> list[Course]:
        """Each at a few times."""
        context, found = self.step.context, []
        for course in witnesses(context):
            found += [there for _, there in islice(moved(course, self.allowed.first[:40], context), 4)] or [course]
        return found

    def _try_witnesses(self) -> None:
        """Where laws are hard to meet, fresh draws may find no values at all."""
        for course in self.moved_witnesses if self.is_open() else ():
            numbering = tuple((each, course.numbers[each].constant) for each in self.naturals)
            if (found := examine(self.step, course)) and self._would_gain(numbering, found):
                self.finding, self._when, self._source = found, numbering, None

    def samples(self) -> list[tuple[t.Step, t.Assignment]]:
        """The step on each witness, at a few times."""
        found = []
        for course in self.moved_witnesses:
            with suppress(Undecided):
                found.append(plain_instance(self.step, course))
        return found

    def polished(self) -> Finding | None:
        """The finding at earlier times if it can be had there, and with smaller numbers."""
        while self.finding:
            if self._source and self._source[0].can_be_sampled:
                made, found = self._source
                self.finding = worse(self._confirmed(made, plain.shrink(made.step, found)), self.finding)
            earlier = [each for each in self.allowed.first if size_of(each) < size_of(self._when)]
            if not self._fails_as_it_is(earlier) and not any(map(self._fails_afresh, _few_of(earlier))):
                break
        return self.finding

    def _fails_as_it_is(self, earlier: Sequence[Numbering]) -> bool:
        """With the same values, or with the sequences moved towards their start."""
        course = self.finding and self.finding.assignment
        assert isinstance(course, Course)
        terms, budget, when = Terms(course), Budget(SECOND), self._when
        for place, numbering in enumerate(earlier):
            gaps = {natural: late - early for (natural, late), (_, early) in zip(when, numbering, strict=True)}
            if len(set(gaps.values()) - {0}) != 1 or min(gaps.values()) < 0:
                continue
            shifts = [0] + [max(gaps.values())] * (place < _EARLY)
            if all(natural in self.step.context.times for natural, gap in gaps.items() if gap):
                shifts = shifts[not examine(self.step, _renumbered(course, numbering)) :]
            made = self._prefix(numbering, Manner.EXACT) if shifts and budget else None
            for shift in shifts if made else ():
                assert made
                budget.spend(_cost_of_making(made))
                with suppress(Undecided):
                    if self._offer(numbering, made, confirm(made.step, made.values_from(terms, shift)), alone=True):
                        return True
        return False

    def _fails_afresh(self, numbering: Numbering) -> bool:
        if numbering in self._revisited:
            return False
        self._revisited.add(numbering)
        small = None
        for manner in (Manner.IMPULSE, Manner.TIGHT, Manner.OPEN):
            made = self.prefix(numbering, manner) if self._when != numbering else None
            if made and made.unknowns <= 2 * _FEW_UNKNOWNS:
                self._draw(numbering, manner, Budget(SECOND / 20))
                small = made
        if self._when != numbering and numbering in self.tested and small:
            self._offer(numbering, small, plain.long_search(small.step, light=True))
        return self._when == numbering

    def _draw(self, numbering: Numbering, manner: Manner, budget: Budget, requests: Sequence[Request] = _DRAWS) -> None:
        made = self.prefix(numbering, manner)
        if made is None:
            budget.spend(SECOND / 200)
            return
        budget.spend(_cost_of_making(made))
        for found in self._failures(numbering, made, budget, requests):
            if self._offer(numbering, made, found) and is_refutation(found):
                return

    def _failures(
        self, numbering: Numbering, made: Prefix, budget: Budget, requests: Sequence[Request]
    ) -> Iterator[Finding | None]:
        context, relation = relevant_context(made.step), made.step.relation
        sampler = AssignmentSampler(context, budget, Seed.QUICK_SEARCH)
        sampler.rng.seed(sum(value for _, value in numbering))
        # An eigenvalue of one row is rational, while a draw with more may use up the budget in vain.
        for values in sampler.assignments([*_ONE_ROW * has_spectra(context), *requests]):
            cost = exact_cost(relation.sides, values)
            budget.spend(min(cost, MAX_EXACT_COST / 20))
            if cost < MAX_EXACT_COST / 4:
                self.tested.add(numbering)
                suspect = examine_plain(relation, ExactEvaluator(values, context))
                if suspect and self._would_gain(numbering, suspect):
                    budget.spend(SECOND / 200)
                    yield confirm(made.step, suspect.assignment)

    def _would_gain(self, numbering: Numbering, found: Finding) -> bool:
        if self.dead_ends >= _MOST_DEAD_ENDS or self.finding is None:
            return self.dead_ends < _MOST_DEAD_ENDS
        own, best = found.verdict.rank, self.finding.verdict.rank
        return own > best or (own == best and size_of(numbering) < size_of(self._when))

    def _offer(self, numbering: Numbering, made: Prefix, found: Finding | None, alone: bool = False) -> bool:
        """Whether it, or unless it is `alone` one that looks further ahead, became the finding."""
        if found is None or not self._would_gain(numbering, found):
            return False
        for its_prefix, candidate in [(made, found)] if alone else self._candidates(numbering, made, found):
            confirmed = self._confirmed(its_prefix, candidate)
            if confirmed and self._would_gain(numbering, confirmed):
                self.finding, self._when, self._source = confirmed, numbering, (its_prefix, candidate)
                return True
        self.dead_ends += 1
        return False

    def _candidates(self, numbering: Numbering, made: Prefix, found: Finding) -> Iterator[tuple[Prefix, Finding]]:
        yield made, found
        if self.dead_ends % 4 == 0:
            yield made, plain.shrink(made.step, found)
        for manner in _STRICTER:
            if (numbering, manner) not in self._drawn and (stricter := self.prefix(numbering, manner)):
                self._drawn.add((numbering, manner))
                others = self._failures(numbering, stricter, Budget(SECOND / 5), _DRAWS * 3)
                yield from ((stricter, each) for each in islice(filter(None, others), 3))

    def _confirmed(self, made: Prefix, found: Finding) -> Finding | None:
        return self._first_confirmed(made.courses(found.assignment))

    def _first_confirmed(self, starts: Sequence[Course]) -> Finding | None:
        return next(filter(None, (confirm_course(self.step, each) for each in starts)), None)


def _cost_of_making(made: Prefix) -> float:
    sides = [side for fact in facts_of(made.step.context) for side in fact.sides]
    return _NODE_COST * len(t.subterms(*made.step.relation.sides, *made.terms.values(), *sides))


def _renumbered(course: Course, numbering: Numbering) -> Course:
    return replace(course, values={**course.values, **{natural: t.Array.scalar(n) for natural, n in numbering}})


def _by_solver(step: t.Step) -> Finding | None:
    return reduce(worse, (confirm(step, each) for each in decide(step, "light").candidates), None)


def _few_of(earlier: Sequence[Numbering]) -> list[Numbering]:
    """The first ones, the middle and the last, so that repeated looks close in on the earliest failure."""
    return [*earlier[:3], *earlier[len(earlier) // 2 :][:1], *earlier[-2:]]


def moved(course: Course, some: Sequence[Numbering], context: t.Context) -> Iterator[tuple[Numbering, Course]]:
    """An allowed course at other times, where it is still allowed since no law speaks of those that change."""
    fixed = naturals_in(*(side for law in context.laws for side in law.sides))
    for numbering in some:
        if all(course.numbers[natural].constant == value for natural, value in numbering if natural in fixed):
            there = _renumbered(course, numbering)
            if meets_assumptions(Terms(there), context):
                yield numbering, there
