"""Makes a finding easy to check by hand: few states, small numbers."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.refute.findings import Finding, confirm, examine
from etd_sym.refute.optimising import optimise, survey_lattice
from etd_sym.refute.state import SearchState
from etd_sym.sample.budget import SECOND, Budget, exact_cost
from etd_sym.sample.choices import choice_bearing_on, numbered_step, with_states
from etd_sym.sample.dependence import is_spectral
from etd_sym.sample.domains import domain_of
from etd_sym.sample.laws import laws_are_proved
from etd_sym.sample.layout import Layout
from etd_sym.sample.sampling import AssignmentSampler
from etd_sym.sample.simpler import DENOMINATORS, digits, rounded
from etd_sym.sample.sizes import allows_sizes, has_spectra, relevant_context
from etd_sym.sample.styles import Style
from etd_sym.sample.values import Sizes, Values
from etd_sym.terms import Array, Assignment, Step, Symbol

_FRESH_STYLES = (Style.SMALL, Style.STRUCTURED, Style.MIXED) * 6
_FRESH_SIZES = (1, 2, 3)  # beyond these, a draw seldom hits what took a search to find
_CUTS = (2, 4, 8, 32)  # a half of the states is struck out at once, failing that a quarter, and so on
_WHOLE_SCALES = (2, 3, 4, 5, 6, 8, 10, 14, 20, 30, 50, 100)  # for the largest entry
_LONG = 12  # bits of one number, which a reader would rather not multiply
_AFRESH_EFFORT = SECOND / 7
_OFFER_COST = 10  # beside the evaluation of the step


class Complexity(NamedTuple):
    """The one meaning of "simpler": smaller sizes, and then fewer digits."""

    total_size: int
    digits: float


def complexity(assignment: Assignment) -> Complexity:
    numbers = (number for value in assignment.values.values() for number in value.flat)
    # Rounded, or the order of a sum of floats could make one of two equals seem simpler.
    return Complexity(sum(assignment.sizes.values()), round(sum(map(digits, numbers)), 6))


def shrink(step: Step, finding: Finding) -> Finding:
    """A finding that is at least as bad and at least as simple, confirmed again."""
    choice = choice_bearing_on(step, finding.assignment)
    shrinker = _Shrinker(numbered_step(step, choice), finding)
    shrinker.run()
    # Symbols that play no part get the simplest values; should that fail, they may keep the ones that they had.
    smallest = with_states(shrinker.best.assignment, choice)
    kept = Assignment(smallest.sizes, {**finding.assignment.values, **smallest.values}, smallest.states)
    return confirm(step, smallest) or (kept.sizes == finding.assignment.sizes and confirm(step, kept)) or finding


class _Shrinker:
    def __init__(self, step: Step, finding: Finding):
        self.step = step
        self.context = relevant_context(step)
        self.budget = Budget(SECOND)
        self.sampler = AssignmentSampler(self.context, self.budget)
        self.has_spectra = self.sampler.solver.has_spectra = has_spectra(self.context) or is_spectral(step.relation)
        self._tried: set[tuple[object, ...]] = set()
        values = {symbol: finding.assignment.values[symbol] for symbol in self.context.symbols}
        self.best = Finding(finding.verdict, Assignment(finding.assignment.sizes, values), finding.reason)

    def run(self) -> None:
        self._start_afresh()
        if self.has_spectra and self.context.symbols:
            self._search_afresh()
        while self.budget and (self._far_fewer_states() or self._fewer_states() or self._smaller_numbers()):
            pass

    def _offer(self, sizes: Sizes, start: Values, style: Style = Style.SIMPLEST) -> bool:
        """Whether the allowed values nearest to `start` are simpler than the best, and fail as badly."""
        attempt = (tuple(sizes.items()), *start.values())
        if not self.budget or (start and attempt in self._tried):
            return False
        self._tried.add(attempt)
        values = self.sampler.solver.solve(sizes, start, style)
        if values is None:
            return False
        assignment = Assignment(sizes, values)
        if complexity(assignment) >= complexity(self.best.assignment):
            return False
        self.budget.spend(_OFFER_COST + 2 * exact_cost(self.step.relation.sides, assignment))
        if not self.budget:
            return False
        finding = examine(self.step.relation, ExactEvaluator(assignment, self.context))
        if finding is None or finding.verdict.rank < self.best.verdict.rank:
            return False
        if not laws_are_proved(assignment, self.context, self.budget):
            return False
        self.best = finding
        return True

    def _start_afresh(self) -> None:
        """A small counterexample need not be a part of the large one."""
        present = self.best.assignment.sizes
        for largest in (each for each in _FRESH_SIZES if each < max(present.values())):
            sizes = {name: min(size, largest) for name, size in present.items()} | self.step.context.fixed_sizes
            if allows_sizes(self.step.context, sizes) and any(self._offer(sizes, {}, each) for each in _FRESH_STYLES):
                return

    def _search_afresh(self) -> None:
        """No part of a matrix need have its eigenvalues, and rounding an entry loses a rational one."""
        present = self.best.assignment.sizes
        for largest in (each for each in _FRESH_SIZES[1:] if each <= max(present.values())):
            sizes = {name: min(size, largest) for name, size in present.items()} | self.step.context.fixed_sizes
            numbers = [number for value in self._values().values() for number in value.flat]
            if not allows_sizes(self.step.context, sizes) or (sizes == present and max(map(digits, numbers)) < _LONG):
                continue
            for strategy in (survey_lattice, optimise):
                search = SearchState(self.step, self.budget.part(_AFRESH_EFFORT))
                strategy(search, sizes, search.budget)
                found = search.finding.assignment.values if search.finding else {}
                if found and self._offer(sizes, {each: found[each] for each in self.context.symbols}):
                    return

    def _rescale(self) -> None:
        """All arrays by one factor, to whole numbers, which keeps the order between them."""
        values = self._values()
        arrays = {each: value for each, value in values.items() if each.shape.axes and not each.kind.sums}
        largest = max((abs(number) for value in arrays.values() for number in value.flat), default=0)
        for top in _WHOLE_SCALES if largest else ():
            scaled = {each: value.with_flat(n * top / largest for n in value.flat) for each, value in arrays.items()}
            if self._offer(self.best.assignment.sizes, values | {each: rounded(v, 1) for each, v in scaled.items()}):
                return

    def _far_fewer_states(self) -> bool:
        """Strike out many of the last states at once."""
        sizes, values = self.best.assignment.sizes, self.best.assignment.values
        name = max(sizes, key=sizes.__getitem__)
        for parts in _CUTS:
            smaller = {**sizes, name: sizes[name] - sizes[name] // parts}
            if sizes[name] <= 2 * parts or not allows_sizes(self.step.context, smaller):
                continue
            start = {
                each: domain_of(each.kind).crop(value, Layout.of(each, sizes, [name]), smaller[name])
                for each, value in values.items()
            }
            if self._offer(smaller, start):
                return True
        return False

    def _fewer_states(self) -> bool:
        sizes, values = self.best.assignment.sizes, self.best.assignment.values
        shrinkable = [name for name, size in sizes.items() if size > 1]
        # Rank kinds and assumptions can tie sizes to each other, so that they shrink only together.
        for names in [[name] for name in shrinkable] + [shrinkable] * (len(shrinkable) > 1):
            smaller = {name: size - (name in names) for name, size in sizes.items()}
            if not allows_sizes(self.step.context, smaller):
                continue
            for state, bypass in product(reversed(range(min(sizes[name] for name in names))), (False, True)):
                if not self.budget:
                    return False
                start = {
                    each: domain_of(each.kind).without_state(value, Layout.of(each, sizes, names), state, bypass)
                    for each, value in values.items()
                }
                if self._offer(smaller, start):
                    return True
        return False

    def _smaller_numbers(self) -> bool:
        before = self.best
        sizes = before.assignment.sizes
        if self.has_spectra:
            self._rescale()
        for denominator in DENOMINATORS:
            start = {symbol: rounded(value, denominator) for symbol, value in self._values().items()}
            if start == self._values() or self._offer(sizes, start):
                break
        for symbol in self.context.symbols:
            self._try_each(symbol, domain_of(symbol.kind).simpler(self._values()[symbol]))
        for symbol in self.context.symbols:
            for position in range(len(self._values()[symbol].flat)):
                if not self.budget:
                    return False
                self._try_each(symbol, domain_of(symbol.kind).simpler_at(self._values()[symbol], position))
        return self.best is not before

    def _try_each(self, symbol: Symbol, candidates: Iterator[Array]) -> None:
        tried = [self._values()[symbol]]
        for value in candidates:
            if value not in tried and self._offer(self.best.assignment.sizes, self._values() | {symbol: value}):
                return
            tried.append(value)

    def _values(self) -> Values:
        return dict(self.best.assignment.values)
