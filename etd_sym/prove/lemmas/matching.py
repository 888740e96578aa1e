"""Finds values for a lemma's symbols, one symbol at a time and depth first.

A choice is dropped as soon as a landmark of the lemma has a value that the step does not have, or a premise fails in
the generic model. Nothing is proved here.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from etd_sym.kernel.atoms import Substitution
from etd_sym.kernel.polynomial import Atom, Index, Polynomial
from etd_sym.prove.core.algebra import atoms_in, closure, factors_of, symbols_of
from etd_sym.prove.core.lemma import Lemma
from etd_sym.prove.core.model import FloatModel
from etd_sym.prove.core.theory import Theory
from etd_sym.prove.lemmas.landmarks import Check, Pattern, pattern_of
from etd_sym.prove.lemmas.material import Mark, Material, Part, mark, marks, views
from etd_sym.terms import Purpose

MAX_WITNESSES = 3  # for the symbols that only the premises have: floats cannot tell which choice has a proof
_LOOKUPS_PER_EVALUATION = 30  # a remembered check costs about that much less than a new one

Choice = Mapping[Atom, Part]
Sizes = Mapping[str, str]


@dataclass(frozen=True)
class Match:
    """The `choices` agree on the conclusion. It `brings` those of its landmarks and terms that the step lacks."""

    lemma: Lemma
    choices: Sequence[tuple[Choice, Sizes]]
    is_the_goal: bool
    brings: frozenset[Mark]

    @property
    def atoms(self) -> list[Atom]:
        choice, sizes = self.choices[0]
        substitution = Substitution({atom: part.polynomial for atom, part in choice.items()}, sizes)
        return atoms_in(substitution(self.lemma.statement.polynomial))

    @property
    def rank(self) -> tuple[bool, int]:
        return not self.is_the_goal, len(self.brings)


class Matcher:
    """Matches lemmas against one goal. `known` starts as the values that the step has."""

    def __init__(self, theory: Theory, material: Material, goal: Polynomial):
        self.theory, self.material, self.goal = theory, material, goal
        self.known = set(material.known)
        self.goal_marks = marks(material.model.value(goal))
        self.evaluations = 0

    def matches(self, lemma: Lemma, budget: int, given: Choice | None = None, as_the_goal: bool = False) -> list[Match]:
        """The best first. A lemma that the author names has what is `given` of its symbols, if only nothing."""
        found: list[Match] = []
        seen: set[Hashable] = set()
        triggers = list(islice(self._triggers(lemma, given), 1 if as_the_goal else None))
        for trigger in triggers:
            if not any(match.is_the_goal and lemma.statement.sign != "=" for match in found):
                share = budget if given is None else budget // len(triggers)
                found += _Search(self, lemma, trigger, given or {}, share).matches(seen)
        return sorted(found, key=lambda match: match.rank)

    def _triggers(self, lemma: Lemma, given: Choice | None) -> Iterator[list[Check]]:
        """Each is a set of landmarks that make the lemma worth a try. The conclusion stands for "it is the goal"."""
        pattern, purposes = pattern_of(lemma), set(lemma.claim.purposes) or {Purpose.BOUND}
        if not pattern.conclusion.symbols:
            return
        if given and pattern.conclusion.symbols <= given.keys():
            yield []
            return
        triggers = [pattern.left + pattern.right]
        if pattern.left and pattern.right and purposes != {Purpose.MONOTONICITY}:
            triggers += [pattern.left] if purposes == {Purpose.REWRITE} else [pattern.left, pattern.right]
        # Products and sums are everywhere, so a standard inequality between them would apply everywhere.
        is_common = lemma.is_standard and given is None and purposes.isdisjoint({Purpose.SIGN, Purpose.REWRITE})
        is_common &= all(len(atom.slots) <= 2 for atom in pattern.conclusion.symbols)
        operations = {"", *(each.under for each in self.known)}
        for trigger in triggers:
            if not all(check.under in operations for check in trigger):
                continue
            if trigger and (not is_common or any(check.under for check in trigger)):
                yield trigger
            elif trigger is triggers[0]:
                yield [*trigger, pattern.conclusion]
        if given is not None and triggers[0]:
            yield [pattern.conclusion]


class _Search:
    def __init__(self, matcher: Matcher, lemma: Lemma, trigger: list[Check], given: Choice, budget: int):
        self.matcher, self.lemma, self.pattern, self.given = matcher, lemma, pattern_of(lemma), given
        self.left = budget * _LOOKUPS_PER_EVALUATION
        checks = [*trigger, *self.pattern.premises]
        own = self.pattern.conclusion.symbols
        self.own = _in_order(own, checks, set(given))
        self.others = _in_order(frozenset().union(*(check.symbols for check in checks)) - own, checks, set(own))
        order = [*self.own, *self.others]
        self.due = {atom: [c for c in checks if max(c.symbols, key=order.index) == atom] for atom in order}
        self.options = {atom: self._options(atom) for atom in order}
        self._passed: dict[tuple[Check, tuple[Part, ...]], bool] = {}

    def matches(self, seen: set[Hashable]) -> Iterator[Match]:
        pattern = self.pattern
        for choice, sizes in self._extensions({}, {}, self.own):
            model = self._model(choice, sizes, 2 * pattern.conclusion.cost)
            gap = model.value(pattern.conclusion.polynomial)
            landmarks = [_mark(model, check) for check in (*pattern.left, *pattern.right)]
            terms = [_mark(model, check) for check in pattern.terms]
            placed = (choice[atom].polynomial for atom in pattern.arguments if atom in choice)
            key = (mark(gap), *sorted(filter(None, terms)), *placed)
            if key in seen or not np.isfinite(gap).all():
                continue
            is_the_goal = self._is_the_goal(choice, sizes, gap, terms)
            if not is_the_goal and (not all(landmarks) or self._is_idle(choice, sizes, gap)):
                continue
            if choices := self._completions(choice, sizes):
                seen.add(key)
                brings = frozenset(filter(None, (*landmarks, *terms))) - self.matcher.known
                yield Match(self.lemma, choices, is_the_goal, brings)
                if is_the_goal and self.lemma.statement.sign != "=":
                    return

    def _is_the_goal(self, choice: Choice, sizes: Sizes, gap: np.ndarray, terms: Sequence[Mark | None]) -> bool:
        """In the generic model alone, |x| would pass for x. An equation is 0 in all, and so is known by its terms."""
        if self.lemma.statement.sign == "=":
            return all(each in self.matcher.known for each in terms)
        if mark(gap) not in self.matcher.goal_marks:
            return False
        for model, seen in self._at_the_edges(choice, sizes):
            own, wanted = seen.value(self.pattern.conclusion.polynomial), views(model.value(self.matcher.goal))
            if not any(_is_close(own, each) for each in wanted):
                return False
        return True

    def _is_idle(self, choice: Choice, sizes: Sizes, gap: np.ndarray) -> bool:
        """As the triangle inequality is at y = 0, where its sides are equal, and at y = x."""
        vectors = [mark(part.value) for part in choice.values() if part.sizes and symbols_of(part.polynomial)]
        if self.lemma.is_standard and not self.given and len(set(vectors)) < len(vectors):
            return True
        if self.lemma.statement.sign == "=" or mark(gap) or _has_an_eigenvalue(self.pattern):
            return False
        edges = self._at_the_edges(choice, sizes)
        return not any(seen.violates("=", self.pattern.conclusion.polynomial) for _, seen in edges)

    def _completions(self, choice: Choice, sizes: Sizes) -> list[tuple[Choice, Sizes]]:
        complete = (each for each in self._extensions(choice, sizes, self.others) if self._is_allowed(*each))
        found = list(islice(complete, MAX_WITNESSES))
        # An earlier claim stands among assumptions that it may not need.
        if not found and self.others and not self.lemma.is_standard and self._is_allowed(choice, sizes):
            return [(choice, sizes)]
        return found

    def _is_allowed(self, choice: Choice, sizes: Sizes) -> bool:
        """An inequality may hold in the generic model by chance."""
        premises = [each for each in self.pattern.premises if each.symbols <= choice.keys()]
        edges = self._at_the_edges(choice, sizes) if premises else ()
        return not any(seen.violates(each.sign, each.polynomial) for _, seen in edges for each in premises)

    def _at_the_edges(self, choice: Choice, sizes: Sizes) -> Iterator[tuple[FloatModel, FloatModel]]:
        for model in self.matcher.theory.models:
            self.left -= _LOOKUPS_PER_EVALUATION // 4
            yield model, _seen_from_the_lemma(model, sizes, {a: part.value_in(model) for a, part in choice.items()})

    def _options(self, symbol: Atom) -> list[Part]:
        if symbol in self.given:
            return [self.given[symbol]]
        material = self.matcher.material
        if symbol in self.pattern.arguments:
            return material.arguments_of(self.pattern.arguments[symbol])
        parts = [part for part in material.parts if len(part.sizes) == len(symbol.slots)]
        if symbol in self.others:
            parts = sorted(parts, key=_complexity) + (list(material.eigenvectors()) if len(symbol.slots) == 1 else [])
        if self.lemma.is_standard:
            # A constant may be what a premise asks for, but elsewhere it makes a general inequality say nothing.
            is_restricted = len(symbol.slots) == 1 and any(symbol in each.symbols for each in self.pattern.premises)
            if symbol.slots and not is_restricted:
                parts = [part for part in parts if symbols_of(part.polynomial)]
        elif itself := material.itself(symbol):
            parts = [itself, *(part for part in parts if part.polynomial != itself.polynomial)]
        if not any(atom.slots for atom in self.own):  # a law of numbers holds entry by entry
            parts += [part for part in material.slices if not part.sizes and not symbol.slots]
        elif material.has_tables and all(len(atom.slots) < 2 for atom in self.own):  # and one of vectors row by row
            parts += [part for part in material.slices if len(part.sizes) == len(symbol.slots)]
        return parts

    def _extensions(self, choice: Choice, sizes: Sizes, symbols: Sequence[Atom]) -> Iterator[tuple[Choice, Sizes]]:
        if not symbols:
            yield choice, sizes
            return
        symbol = symbols[0]
        for part in self.options[symbol]:
            self.left -= 1
            if self.left < 0:
                return
            resized = _fit(symbol, part, sizes)
            if resized is not None and not (self.lemma.schema and any(old != new for old, new in resized.items())):
                extended = {**choice, symbol: part}
                if all(self._passes(check, extended, resized) for check in self.due[symbol]):
                    yield from self._extensions(extended, resized, symbols[1:])

    def _passes(self, check: Check, choice: Choice, sizes: Sizes) -> bool:
        key = (check, tuple(part for atom, part in choice.items() if atom in check.symbols))
        if key not in self._passed:
            model = self._model(choice, sizes, check.cost)
            if check.sign:
                self._passed[key] = not model.violates(check.sign, check.polynomial)
            else:
                wanted = self.matcher.goal_marks if check is self.pattern.conclusion else self.matcher.known
                self._passed[key] = _mark(model, check) in wanted
        return self._passed[key]

    def _model(self, choice: Choice, sizes: Sizes, cost: int) -> FloatModel:
        self.left -= cost * _LOOKUPS_PER_EVALUATION
        self.matcher.evaluations += cost
        return _seen_from_the_lemma(self.matcher.material.model, sizes, {a: part.value for a, part in choice.items()})


def _has_an_eigenvalue(pattern: Pattern) -> bool:
    """A bound on one may be attained in every model and still be needed, as for an equation between two."""
    return any(atom.operation in ("least", "radius") for atom in closure(pattern.conclusion.polynomial))


def _complexity(part: Part) -> tuple[bool, int]:
    return not part.polynomial.free, sum(len(factors_of(term)) for term in part.polynomial.terms)


def _is_close(first: np.ndarray, second: np.ndarray) -> bool:
    """Where floats cannot tell, it may be."""
    first, second = first.ravel(), second.ravel()
    return first.shape == second.shape and not (abs(first - second) > 1e-6 * (1 + abs(first))).any()


def _mark(model: FloatModel, check: Check) -> Mark | None:
    return mark(model.value(check.polynomial, check.indices), check.under)


def _seen_from_the_lemma(model: FloatModel, sizes: Sizes, values: Mapping[Atom, np.ndarray]) -> FloatModel:
    lengths = {old: model.length(Index(False, "", new)) for old, new in sizes.items()}
    return FloatModel({**model.sizes, **lengths}, values, model.choice, model.functions)


def _in_order(symbols: frozenset[Atom], checks: Sequence[Check], settled: set[Atom]) -> list[Atom]:
    """Next comes a symbol of the check that is nearest to being made. Landmarks rule out more than premises do."""
    order = sorted(symbols & settled)

    def wait(atom: Atom) -> tuple[float, int]:
        waits = [len(c.symbols - settled) + (1.5 if c.sign else 0) for c in checks if atom in c.symbols]
        return min(waits, default=np.inf), -len(waits)

    while len(order) < len(symbols):
        order.append(min(sorted(symbols - settled), key=wait))
        settled = settled | {order[-1]}
    return order


def _fit(symbol: Atom, part: Part, sizes: Sizes) -> Sizes | None:
    """The sizes that this choice settles, unless it goes against those before."""
    resized = dict(sizes)
    for slot, size in zip(symbol.slots, part.sizes, strict=False):
        if (slot.size if slot.size.isdigit() else resized.setdefault(slot.size, size)) != size:
            return None
    return resized if len(symbol.slots) == len(part.sizes) else None
