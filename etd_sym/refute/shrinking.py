"""Makes a finding easy to check by hand: few states, small numbers."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from math import lcm, log2

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.refute.findings import Finding, confirm, examine
from etd_sym.sample.budget import SECOND, Budget, exact_cost
from etd_sym.sample.choices import choice_bearing_on, numbered_step, with_states
from etd_sym.sample.draws import Style
from etd_sym.sample.entries import (
    CHAINS,
    Sizes,
    Values,
    dimensions,
    flatten,
    map_entries,
    tabulate,
    unit_row,
    with_entry,
    with_row,
)
from etd_sym.sample.sampling import Sampler
from etd_sym.sample.sizes import allows_sizes, relevant_context
from etd_sym.terms import Assignment, Entries, Step, Symbol

_DENOMINATORS = (1, 2, 3, 4, 10, 100, 10**3, 10**4, 10**5, 10**6, 10**9, 10**12, 10**16, 10**32)
_FRESH_STYLES = (Style.SMALL, Style.STRUCTURED, Style.MIXED) * 6


def complexity(assignment: Assignment) -> tuple[int, float]:
    """The one meaning of "simpler": smaller sizes, and then fewer digits."""
    numbers = (number for entries in assignment.values.values() for number in flatten(entries))
    return sum(assignment.sizes.values()), round(sum(map(_digits, numbers)), 6)


def _digits(number: Fraction) -> float:
    return log2(1 + abs(number.numerator)) + log2(number.denominator) + (number < 0) / 2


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
        self.sampler = Sampler(self.context, self.budget)
        self._tried: set[tuple[object, ...]] = set()
        values = {symbol: finding.assignment.values[symbol] for symbol in self.context.symbols}
        self.best = Finding(finding.verdict, Assignment(finding.assignment.sizes, values), finding.reason)

    def run(self) -> None:
        self._start_afresh()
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
        self.budget.spend(10 + 2 * exact_cost(self.step.relation.sides, assignment))
        if not self.budget:
            return False
        finding = examine(self.step.relation, ExactEvaluator(assignment, self.context))
        if finding is None or finding.verdict.rank < self.best.verdict.rank:
            return False
        self.best = finding
        return True

    def _start_afresh(self) -> None:
        """A small counterexample need not be a part of the large one."""
        present = self.best.assignment.sizes
        for largest in range(1, min(4, max(present.values()))):
            sizes = {name: min(size, largest) for name, size in present.items()} | self.step.context.fixed_sizes
            if allows_sizes(self.step.context, sizes) and any(self._offer(sizes, {}, each) for each in _FRESH_STYLES):
                return

    def _far_fewer_states(self) -> bool:
        """Strike out many of the last states at once."""
        sizes, values = self.best.assignment.sizes, self.best.assignment.values
        name = max(sizes, key=sizes.__getitem__)
        for parts in (2, 4, 8, 32):
            smaller = {**sizes, name: sizes[name] - sizes[name] // parts}
            if sizes[name] <= 2 * parts or not allows_sizes(self.step.context, smaller):
                continue
            if self._offer(smaller, {each: _corner(each, entries, smaller) for each, entries in values.items()}):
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
            for position, bypass in product(reversed(range(min(sizes[name] for name in names))), (False, True)):
                if not self.budget:
                    return False
                start = {each: _without(each, entries, names, position, bypass) for each, entries in values.items()}
                if self._offer(smaller, start):
                    return True
        return False

    def _smaller_numbers(self) -> bool:
        before = self.best
        sizes = before.assignment.sizes
        for denominator in _DENOMINATORS:
            rounded = {symbol: _rounded(entries, denominator) for symbol, entries in self._values().items()}
            if rounded == self._values() or self._offer(sizes, rounded):
                break
        for symbol in self.context.symbols:
            self._try_each(symbol, _simpler_wholes(self._values()[symbol]))
        for symbol in self.context.symbols:
            for position in range(len(flatten(self._values()[symbol]))):
                if not self.budget:
                    return False
                self._try_each(symbol, _simpler_parts(symbol, self._values()[symbol], position))
        return self.best is not before

    def _try_each(self, symbol: Symbol, candidates: Iterator[Entries]) -> None:
        tried = [self._values()[symbol]]
        for entries in candidates:
            if entries not in tried and self._offer(self.best.assignment.sizes, self._values() | {symbol: entries}):
                return
            tried.append(entries)

    def _values(self) -> Values:
        return dict(self.best.assignment.values)


def _corner(symbol: Symbol, entries: Entries, sizes: Sizes) -> Entries:
    rows, columns = dimensions(symbol, sizes)
    return tuple(row[:columns] for row in entries[:rows])


def _without(symbol: Symbol, entries: Entries, names: list[str], position: int, bypass: bool) -> Entries:
    """With one state struck out. With `bypass`, a chain that would enter it goes where it leads."""
    drops_row, drops_column = (size in names for size in symbol.shape)
    if bypass and symbol.kind in CHAINS and drops_row and drops_column:
        onward = entries[position]
        entries = tuple(tuple(p + row[position] * q for p, q in zip(row, onward, strict=True)) for row in entries)
    if drops_row:
        entries = entries[:position] + entries[position + 1 :]
    return tuple(row[:position] + row[position + 1 :] for row in entries) if drops_column else entries


def _rounded(entries: Entries, denominator: int) -> Entries:
    return map_entries(entries, lambda entry: entry.limit_denominator(denominator))


def _simpler_wholes(entries: Entries) -> Iterator[Entries]:
    rows, columns = len(entries), len(entries[0])
    numbers = flatten(entries)
    yield tabulate(rows, columns, lambda row, column: 0)
    yield tabulate(rows, columns, lambda row, column: row == column)
    yield tabulate(rows, columns, lambda row, column: 1)
    yield map_entries(entries, lambda entry: Fraction((entry > 0) - (entry < 0)))
    yield map_entries(entries, lambda entry: -entry)
    largest = max(map(abs, numbers)) or 1
    for top in (1, 2, 3, 4, 5, 10, 30, 100):
        yield _rounded(map_entries(entries, (top / Fraction(largest)).__mul__), 1)
    common = lcm(*(number.denominator for number in numbers))
    yield map_entries(entries, lambda entry: entry * common)


def _simpler_parts(symbol: Symbol, entries: Entries, position: int) -> Iterator[Entries]:
    columns, number = len(entries[0]), flatten(entries)[position]
    if symbol.kind in CHAINS and number:
        yield with_row(entries, position // columns, unit_row(columns, position % columns))
    for simpler in sorted(set(_simpler_numbers(number)), key=lambda each: (_digits(each), each)):
        if _digits(simpler) < _digits(number):
            yield with_entry(entries, position, simpler)


def _simpler_numbers(number: Fraction) -> Iterator[Fraction]:
    yield from map(Fraction, ("0", "1", "-1", "1/2", "2", "1/3", "2/3", "3/4", "1/4", "9/10", "1/10"))
    yield from (-number, Fraction(int(number / 2)), Fraction(int(number / 10)))
    for denominator in _DENOMINATORS:
        yield number.limit_denominator(denominator)
        if denominator > number.denominator:
            return
        # The same side of 0 and of 1, but less extreme.
        if 0 < number * denominator < 1:
            yield Fraction(1, denominator)
        if 0 < (1 - number) * denominator < 1:
            yield 1 - Fraction(1, denominator)
