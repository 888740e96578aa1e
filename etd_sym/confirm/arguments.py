"""Follows the argument for a step. It is only a hint: each identity, sign and instance in it is shown afresh."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from etd_sym.confirm.cases import Cases
from etd_sym.confirm.scene import FAILURES, Scene, is_strict, larger_first
from etd_sym.confirm.scope import assumptions_for, sides_of
from etd_sym.confirm.spectra import at_any_vector, by_congruence
from etd_sym.explaining.argument import TRIANGLE, Argument, Citation, Ground, LawInstance
from etd_sym.explaining.resizing import instantiated
from etd_sym.terms import (
    Call,
    Index,
    Limit,
    Number,
    Relation,
    Shape,
    Size,
    Step,
    Symbol,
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
from etd_sym.terms.sizes import resized

Cited = Callable[[Citation, Mapping[str, int]], bool]
"""Whether the cited step is confirmed in its own context at these sizes, where its sides have a value."""


class Follower:
    def __init__(self, scene: Scene, cited: Cited):
        self.scene, self.cited = scene, cited
        self._done: dict[Argument, bool] = {}

    def shows(self, relation: Relation, argument: Argument | None) -> bool:
        """The argument may be for any relation. What it shows is known from then on."""
        if (parts := by_congruence(relation)) and self._shows_all(parts):
            return True
        return bool(argument and self._follow(argument) and argument.relation == relation) or self.scene.shows(relation)

    def _shows_all(self, relations: Sequence[Relation]) -> bool:
        with suppress(*FAILURES):
            return all(map(self.scene.shows, relations))
        return False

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
        if argument.vector:
            self.scene.take_as_arbitrary(argument.vector)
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
        if argument.instance:
            return self._specialise(argument.instance) and scene.shows(relation)
        if argument.vector and (general := at_any_vector(relation, argument.vector)):
            return scene.shows(general)
        if relation.sign == "=":
            return all(scene.shows(Relation(relation.left, sign, relation.right)) for sign in ("<=", ">="))
        if relation.sign != "!=" and argument.ground is Ground.GAP:
            return self._by_gap(relation, argument.multiplier or Number(Fraction(1)), argument.summands)
        if relation.sign != "!=" and argument.ground is Ground.SQUARES:
            return self._by_squares(relation)
        if relation.sign != "!=" and argument.ground in (Ground.ATTAINED, Ground.BOTH_SIGNS):
            return self._by_cases(relation, argument.facts)
        if relation.sign in ("<=", ">=") and argument.reason.startswith(TRIANGLE):
            return all(map(Cases(scene.knowledge).is_a_triangle, scene.gaps(relation)))
        return scene.shows(relation)

    def _by_gap(self, relation: Relation, multiplier: Term, summands: Sequence[Term]) -> bool:
        quantities, knowledge = self.scene.quantities, self.scene.knowledge
        for larger, smaller, factor, *parts in self.scene.entries(*larger_first(relation), multiplier, *summands):
            total = quantities.total(parts)
            is_plain = not is_strict(relation) and knowledge.is_plainly_nonnegative(total)
            if not (
                knowledge.are_equal(quantities.times(factor, quantities.minus(larger, smaller)), total)
                and knowledge.has_sign(factor, 1, True)
                and (is_plain or knowledge.has_sign(total, 1, is_strict(relation)))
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

    def _by_cases(self, relation: Relation, facts: Sequence[Argument]) -> bool:
        shown = (each.relation for each in facts if self._done.get(each) and each.relation.sign != "!=")
        known = [gap for each in shown if is_strict(each) or not is_strict(relation) for gap in self.scene.gaps(each)]
        return all(Cases(self.scene.knowledge).is_always_one_of(gap, known) for gap in self.scene.gaps(relation))

    def _specialise(self, instance: LawInstance) -> bool:
        """Learns the instance, if the law is assumed here and its premises hold at every member."""
        scene, law, values = self.scene, instance.law, instance.values
        if law not in scene.context.laws or values.keys() != set(law.variables):
            return False
        if any(value.shape != variable.shape for variable, value in values.items()):
            return False
        apart = _apart(law.sides, values, {})
        law = law.map(lambda term: substitute(term, values, apart))
        kinds = [each for variable, value in values.items() for each in conditions_of_kind(value, variable.kind)]
        if not all(map(scene.shows, (*kinds, *law.premises))):
            return False
        scene.learn(law.conclusion)
        return True

    def _cite(self, citation: Citation) -> bool:
        """Learns the instance. Its premises are made here from the cited step, and not taken from the citation."""
        scene, step = self.scene, self._as_far_as_it_carries(citation)
        assumptions = assumptions_for(step)
        terms = sides_of(step.relation, *assumptions)
        if any(isinstance(term, Limit) for term in subterms(*terms)):  # its meaning depends on the context
            return False
        if any(isinstance(size, int) for size in citation.sizes):
            return False
        if citation.sizes and any(isinstance(term, Call) for term in subterms(*terms)):
            return False
        if any(index.size in citation.sizes for index in chosen_indices(*terms)):
            return False
        apart = _apart(terms, citation.values, citation.sizes)

        def instance(term: Term) -> Term:
            return instantiated(term, citation.values, apart, citation.sizes)

        premises = [each.map(instance) for each in assumptions]
        for symbol in symbols_in(*terms):
            if (value := instance(symbol)) != symbol:
                if value.shape != Shape(*(resized(size, citation.sizes) for size in symbol.shape)):
                    return False
                premises += conditions_of_kind(value, symbol.kind)
        sizes = {size: scene.size(citation.sizes.get(size, size)) for size in sizes_in(*terms)}
        if not self.cited(replace(citation, step=step), sizes):
            return False
        if not all(premise in scene.assumptions or scene.shows(premise) for premise in premises):
            return False
        scene.learn(step.relation.map(instance))
        return True

    def _as_far_as_it_carries(self, citation: Citation) -> Step:
        """The cited step, with no idle assumption, and with only the laws that hold here just as they stand."""
        theirs, ours = citation.step.context, self.scene.context
        changed = {symbol for symbol, value in citation.values.items() if value != symbol}
        laws = (law for law in theirs.laws if law in ours.laws and changed.isdisjoint(symbols_in(*law.sides)))
        context = replace(
            theirs,
            assumptions=tuple(each for each in theirs.assumptions if each not in citation.idle),
            laws=() if citation.sizes else tuple(laws),
            functions=tuple(each for each in theirs.functions if each in ours.functions),
        )
        return replace(citation.step, context=context)


def _apart(terms: Sequence[Term], values: Mapping[Symbol, Term], sizes: Mapping[Size, Size]) -> dict[Index, Index]:
    """New names for the terms' free indices, which range whatever those in the values are."""
    taken = [index for value in values.values() for index in free_indices(value)]
    own = ranging_indices(*terms)
    first = 1 + max((index.serial for index in (*taken, *own)), default=0)
    return {
        index: replace(index, size=sizes.get(index.size, index.size), serial=serial)
        for serial, index in enumerate(own, first)
    }
