"""What an edit may put into a formula: the names in scope, those that bear on the step first."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from itertools import permutations
from typing import cast

from etd_sym import terms as t
from etd_sym.repairing.text import Formula, runs_of, spell
from etd_sym.sample.sizes import facts_of
from etd_sym.tex.names import Name, as_name, readings
from etd_sym.tex.parser.environment import Environment
from etd_sym.tex.parser.items import Items, show
from etd_sym.tex.patterns import items_of, units
from etd_sym.tex.printing import latex

MOST_OF_A_SORT = 14

_FUNCTION, _INDEX, _TIME = "function", "index", "time"


def _head(text: str) -> Name | None:
    """The Q^\\pi of Q^\\pi(s, a)."""
    return as_name(units(items_of(text))[0].items)


class Stock:
    """`nearby` are the step's formula and then its neighbours'. `is_a_rate` tells whether a real lies in [0, 1]."""

    def __init__(
        self, step: t.Step, environment: Environment, nearby: Sequence[Formula], is_a_rate: Callable[[t.Term], bool]
    ):
        self._step, self._environment, self._nearby, self._is_a_rate = step, environment, nearby, is_a_rate
        self._runs = [run for formula in nearby for run in runs_of(formula)]
        self._shown = {
            name
            for run in self._runs
            for unit in units(run.items)
            for items, _ in readings(unit.base, unit.scripts)
            if (name := as_name(items))
        }
        self._bound = {name for run in self._runs for at in range(len(run.items)) for name in run.bound_at(at)}

    @cached_property
    def _distances(self) -> dict[Name, int]:
        """From 0 for what the formulas show, by way of what they depend on and what assumptions tie to that."""
        inner = set(t.subterms(*self._step.relation.sides))
        facts = t.connected(facts_of(self._step.context), inner, lambda fact: t.symbols_in(*fact.sides))
        tied = set(t.subterms(*(side for fact in facts for side in fact.sides))) | inner
        return {
            name: (name in self._shown, term in inner, term in tied, tied.issuperset(t.free_symbols(term)), True).index(
                True
            )
            for name, term in self._environment.meanings.items()
            if isinstance(term, t.Symbol | t.Defined)
        }

    @cached_property
    def meanings(self) -> dict[Name, t.Term]:
        """The nearest first."""
        names = sorted(self._distances, key=self._distances.__getitem__)
        return {name: cast("t.Term", self._environment.meanings[name]) for name in names}

    @cached_property
    def _plain_patterns(self) -> list[tuple[str, t.Term]]:
        """Without those at holes that the step does not speak of, as the J of a norm's definition."""
        spoken = set(t.symbols_in(*self._step.relation.sides))
        return [
            (each.pattern.written, each.body)
            for each in reversed(self._environment.notations)
            if each.body is not None
            and {hole.name for hole in each.pattern.symbols.values()} <= {s.name for s in spoken}
        ]

    @cached_property
    def _sorts(self) -> dict[Name, Hashable]:
        """Names of one sort can stand for each other."""
        sorts: dict[Name, Hashable] = {}
        for name, term in self.meanings.items():
            sorts[name] = _TIME if name in self._environment.naturals else term.shape
        for name, meaning in self._environment.meanings.items():
            sorts.setdefault(name, _INDEX if isinstance(meaning, t.Index) else _FUNCTION)
        for bound in sorted(self._bound):
            sorts.setdefault(as_name(items_of(bound)) or Name(bound), _INDEX)
        for head in self._heads:
            sorts.setdefault(head, _FUNCTION)
        return sorts

    @cached_property
    def _heads(self) -> list[Name]:
        """Of the patterns, the latest first."""
        notations = (each for each in reversed(self._environment.notations) if each.body is not None)
        return [head for each in notations if (head := _head(each.pattern.written))]

    def name_in(self, unit: Items) -> tuple[Name, Items] | None:
        """The longest name that a letter with scripts starts with, and the scripts that then act on it."""
        cuts = [(name, rest) for items, rest in readings(unit[0], unit[1:]) if (name := as_name(items))]
        bare = [(name, unit[1:]) for name in [as_name(unit[:1])] if name]
        return next((each for each in (*cuts, *bare) if each[0] in self._sorts), cuts[0] if cuts else None)

    def is_a_number(self, unit: Items) -> bool:
        found = self.name_in(unit)
        is_named = found is not None and found[0] not in self._heads and self._sorts.get(found[0]) in (t.SCALAR, _TIME)
        return is_named or unit[0].is_number

    def is_an_index(self, items: Items) -> bool:
        return self._sorts.get(as_name(items) or Name("")) == _INDEX

    def counts(self, items: Items) -> bool:
        """Whether the items are a time, or the counter of a sum."""
        return self._sorts.get(as_name(items) or Name("")) == _TIME or show(items) in self._bound

    def is_a_rate(self, name: Name) -> bool:
        return self._sorts.get(name) == t.SCALAR and self._is_a_rate(self.meanings[name])

    def is_near(self, text: str) -> bool:
        """Whether the formulas show the name, or depend on it."""
        name = _head(text) or Name(text)
        return name in self._shown or self._distances.get(name) == 1

    @cached_property
    def _letters(self) -> list[str]:
        """Those of the step's own names, but for indices and for what stands in a script."""
        outside = (unit.items for run in runs_of(self._nearby[0]) if not run.script_of for unit in units(run.items))
        names = (found[0] for unit in outside if not self.is_an_index(unit) and (found := self.name_in(unit)))
        return [name.letter for name in names if name in self._sorts]

    def stand_ins(self, name: Name) -> list[Name]:
        """The names that might have been meant. A pattern's sort is not known, so it may be or give any array."""
        own = self._sorts.get(name, _FUNCTION)

        def fits(sort: Hashable) -> bool:
            both = {own, sort}
            is_a_pattern = _FUNCTION in both and not both & {_INDEX, _TIME, t.SCALAR}
            return len(both) == 1 or is_a_pattern or both == {_INDEX, _TIME}

        others = [other for other, sort in self._sorts.items() if other != name and fits(sort)]
        if not self._letters[1:]:  # with another letter, nothing would be left of the claim
            others = [other for other in others if other.letter == name.letter or own == _INDEX]
        others.sort(key=lambda other: (other.letter != name.letter, other not in self._shown))
        return others[: 2 * MOST_OF_A_SORT]

    def of_shape(self, is_wanted: Callable[[t.Shape], bool]) -> list[Name]:
        return [name for name, term in self.meanings.items() if is_wanted(term.shape)][:MOST_OF_A_SORT]

    @cached_property
    def rates(self) -> list[str]:
        return [str(name) for name in self.of_shape(lambda shape: shape == t.SCALAR) if self.is_a_rate(name)]

    @cached_property
    def matrices(self) -> list[str]:
        """And operators, which are put before their operands as matrices are."""
        named = [str(name) for name in self.of_shape(lambda shape: len(shape.axes) == 2)]
        patterns = [written for written, body in self._plain_patterns if len(body.shape.axes) == 2]
        operators = [str(name) for name, each in self._environment.meanings.items() if isinstance(each, t.Apply)]
        return list(dict.fromkeys([*named, *patterns[:MOST_OF_A_SORT], *operators[:MOST_OF_A_SORT]]))

    @cached_property
    def norms(self) -> set[str]:
        """The subscripts of those that stand nearby."""
        return {show(run.items) for run in self._runs if run.names_a_norm}

    @cached_property
    def sizes(self) -> list[str]:
        return [latex(t.SizeOf(size)) for size in t.sizes_in(*self._step.relation.sides)]

    @cached_property
    def times(self) -> list[str]:
        free = {symbol for side in self._step.relation.sides for symbol in t.free_symbols(side)}
        return [str(name) for name, term in self.meanings.items() if term in free and self._sorts[name] == _TIME]

    @cached_property
    def written_factors(self) -> list[str]:
        """Those of several items that stand nearby, and the patterns for numbers, as in \\pi(a \\mid s)."""
        found = [
            run.text(factor)
            for run in self._runs
            if not run.script_of
            for term in run.all_terms
            for factor in run.factors(term, self.is_a_number)
            if not as_name(run.items[factor.start : factor.stop]) and not run.items[factor.start].is_number
        ]
        declared = [spell(items_of(written)) for written, body in self._plain_patterns if body.shape == t.SCALAR]
        return list(dict.fromkeys([*found[: 2 * MOST_OF_A_SORT], *declared[:MOST_OF_A_SORT]]))

    def entries(self, bound: Sequence[str]) -> Iterator[str]:
        """The weights that a sum may have lost: entries of what is nonnegative, at one of the bound indices."""
        free = [index.name for side in self._step.relation.sides for index in t.free_indices(side)]
        indices = list(dict.fromkeys([*(each for each in bound if self.is_an_index(items_of(each))), *free]))
        weights = [term for term in self.meanings.values() if isinstance(term, t.Symbol) and term.kind.sign]
        for weight in [each for each in weights if each.shape != t.SCALAR][:MOST_OF_A_SORT]:
            sets = weight.shape.sets
            for names in permutations(indices[-4:], len(sets)):
                if set(names) & set(bound):
                    yield latex(t.Entry(weight, tuple(map(t.Index, names, sets))))
