"""Follows the argument for a step. It is only a hint: each identity, sign and instance in it is shown afresh."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from etd_sym.confirm.scene import FAILURES, Scene, is_strict, larger_first
from etd_sym.confirm.scope import assumptions_for, sides_of
from etd_sym.explaining.argument import Argument, Citation, Ground
from etd_sym.terms import (
    Index,
    Limit,
    Number,
    Relation,
    Shape,
    Term,
    chosen_indices,
    conditions_of_kind,
    free_indices,
    ranging_indices,
    sizes_in,
    substitute,
    subterms,
    symbols_in,
)

Cited = Callable[[Citation, Mapping[str, int]], bool]
"""Whether the cited step is confirmed in its own context at these sizes, where its sides have a value."""


class Follower:
    def __init__(self, scene: Scene, cited: Cited):
        self.scene, self.cited = scene, cited
        self._done: dict[Argument, bool] = {}

    def shows(self, relation: Relation, argument: Argument | None) -> bool:
        """The argument may be for any relation. What it shows is known from then on."""
        return bool(argument and self._follow(argument) and argument.relation == relation) or self.scene.shows(relation)

    def _follow(self, argument: Argument) -> bool:
        if argument not in self._done:
            self._done[argument] = False
            with suppress(*FAILURES):
                self._done[argument] = self._establish(argument)
        return self._done[argument]

    def _establish(self, argument: Argument) -> bool:
        relation = argument.relation
        if relation.sign == "=" and self.scene.shows(relation):
            return True
        # Most equations come out of the definitions anyway, so they are left until they are missed.
        inequalities = [fact for fact in argument.facts if fact.relation.sign != "="]
        for facts in dict.fromkeys((tuple(inequalities), argument.facts)):
            for fact in facts:
                self._follow(fact)
            with suppress(*FAILURES):
                if self._by_ground(argument):
                    break
        else:
            if not self.scene.shows(relation):
                return False
        self.scene.learn(relation)
        return True

    def _by_ground(self, argument: Argument) -> bool:
        relation, scene = argument.relation, self.scene
        if argument.citation:
            return self._cite(argument.citation) and scene.shows(relation)
        if relation.sign == "=":
            return all(scene.shows(Relation(relation.left, sign, relation.right)) for sign in ("<=", ">="))
        if relation.sign != "!=" and argument.ground is Ground.GAP:
            return self._by_gap(relation, argument.multiplier or Number(Fraction(1)), argument.summands)
        if relation.sign != "!=" and argument.ground is Ground.SQUARES:
            return self._by_squares(relation)
        return scene.shows(relation)

    def _by_gap(self, relation: Relation, multiplier: Term, summands: Sequence[Term]) -> bool:
        quantities, knowledge = self.scene.quantities, self.scene.knowledge
        for larger, smaller, factor, *parts in self.scene.entries(*larger_first(relation), multiplier, *summands):
            total = quantities.total(parts)
            if not (
                knowledge.are_equal(quantities.times(factor, quantities.minus(larger, smaller)), total)
                and knowledge.has_sign(factor, 1, True)
                and knowledge.has_sign(total, 1, is_strict(relation))
            ):
                return False
        return True

    def _by_squares(self, relation: Relation) -> bool:
        quantities, knowledge = self.scene.quantities, self.scene.knowledge
        for larger, smaller in self.scene.entries(*larger_first(relation)):
            gap = quantities.minus(quantities.times(larger, larger), quantities.times(smaller, smaller))
            if not (knowledge.has_sign(larger) and knowledge.has_sign(gap, 1, is_strict(relation))):
                return False
        return True

    def _cite(self, citation: Citation) -> bool:
        """Learns the instance. Its premises are made here from the cited step, and not taken from the citation."""
        scene, step = self.scene, citation.step
        assumptions = assumptions_for(step)
        terms = sides_of(step.relation, *assumptions)
        if any(isinstance(term, Limit) for term in subterms(*terms)):  # its meaning depends on the context
            return False
        if any(isinstance(size, int) for size in citation.sizes):
            return False
        if any(index.size in citation.sizes for index in chosen_indices(*terms)):
            return False
        apart = _apart(terms, citation)

        def instance(term: Term) -> Term:
            return substitute(term, citation.values, apart, citation.sizes)

        def instance_of(relation: Relation) -> Relation:
            return Relation(instance(relation.left), relation.sign, instance(relation.right))

        premises = list(map(instance_of, assumptions))
        for symbol in symbols_in(*terms):
            if (value := instance(symbol)) != symbol:
                if value.shape != Shape(*(citation.sizes.get(size, size) for size in symbol.shape)):
                    return False
                premises += conditions_of_kind(value, symbol.kind)
        if not self.cited(citation, {size: scene.size(citation.sizes.get(size, size)) for size in sizes_in(*terms)}):
            return False
        if not all(premise in scene.assumptions or scene.shows(premise) for premise in premises):
            return False
        scene.learn(instance_of(step.relation))
        return True


def _apart(terms: Sequence[Term], citation: Citation) -> dict[Index, Index]:
    """New names for the step's free indices, which range whatever those in the values are."""
    taken = [index for value in citation.values.values() for index in free_indices(value)]
    own = ranging_indices(*terms)
    first = 1 + max((index.serial for index in (*taken, *own)), default=0)
    return {
        index: replace(index, size=citation.sizes.get(index.size, index.size), serial=serial)
        for serial, index in enumerate(own, first)
    }
