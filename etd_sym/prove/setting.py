"""A step as the search takes it up, and ways to recast it when the direct attempts fail."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.kernel.atoms import slots_for
from etd_sym.kernel.polynomial import Atom, Polynomial
from etd_sym.kernel.statements import Statement, Translator, atom_of, axes, state
from etd_sym.prove.core.congruence import prove_zero
from etd_sym.prove.core.lemma import Lemma
from etd_sym.prove.core.model import FloatModel, is_moderate, moderate_values
from etd_sym.prove.core.proof import NoProof, Proof, add, by, maybe
from etd_sym.prove.core.task import NORMAL
from etd_sym.prove.lemmas import laws
from etd_sym.prove.lemmas.instances import discharged
from etd_sym.prove.lemmas.material import Material
from etd_sym.prove.tactics.knowledge import LearningTheory, assumed_in
from etd_sym.sample.dependence import subject_of
from etd_sym.sample.sampling import generic_assignment, is_allowed, witnesses
from etd_sym.sample.sizes import facts_of, without_idle_subjects

_ROUNDS_OF_LAWS = 4  # the premise of one instance may be the conclusion of another


Change = Callable[[t.Term], t.Term]


def theory_of(context: t.Context, translator: Translator) -> LearningTheory:
    if (generic := generic_assignment(context)) is None:
        raise NoProof
    moderate = moderate_values(context, generic)
    moderate_model = FloatModel.at(moderate, translator, context.functions)
    models = [moderate_model] if moderate is generic and (not context.laws or is_allowed(generic, context)) else []
    models += [
        FloatModel.at(values, translator, context.functions) for values in witnesses(context) if is_moderate(values)
    ]
    return LearningTheory(*assumed_in(context, translator), moderate_model, models)


def without_idle_assumptions(step: t.Step) -> t.Step:
    """V* = T V* would bring its maximum into the search for a step that has no V*."""
    context = step.context
    kept = without_idle_subjects(facts_of(context), set(t.symbols_in(*step.relation.sides)))
    idle = {subject_of(each): each for each in context.assumptions if each not in kept}
    symbols = tuple(each for each in context.symbols if each not in idle)
    assumptions = tuple(each for each in context.assumptions if each in kept)
    return replace(step, context=replace(context, symbols=symbols, assumptions=assumptions)) if idle else step


class Opened(NamedTuple):
    """A norm or an eigenvalue of the original step, and the symbol for any vector that has come in its place."""

    quantity: Atom
    vector: t.Symbol


@dataclass(frozen=True)
class Setting:
    """The step has the instances of its laws among its assumptions. `back` makes its proof one of the original step."""

    step: t.Step
    theory: LearningTheory
    translator: Translator
    back: Callable[[Proof], Proof] = lambda proof: proof
    opened: Opened | None = None

    @cached_property
    def material(self) -> Material:
        return Material(self.step, self.translator, self.theory.generic)

    @cached_property
    def laws(self) -> Sequence[Lemma]:
        return laws.as_lemmas(self.step, self.translator)

    @property
    def goal(self) -> Statement:
        return self.translator.goals(self.step.relation)[-1]

    def with_instances(self, boldly: bool = False) -> Setting:
        setting = self
        for round_ in range(_ROUNDS_OF_LAWS if self.laws else 0):
            found = laws.instances(setting.theory.task(), setting.material, self.laws, boldly and not round_)
            if not found:
                break
            context = setting.step.context
            context = replace(context, assumptions=(*context.assumptions, *(relation for _, relation in found)))
            theory = setting.theory.assuming(*(proof for proof, _ in found))
            setting = replace(setting, step=replace(setting.step, context=context), theory=theory)
        return setting

    def recast(self) -> Iterator[Setting]:
        if self.laws and (bolder := self.with_instances(boldly=True)) is not self:
            yield bolder
        if not self.laws and self.material.has_tables and (solutions := self._solutions()):
            yield self._with_unknowns(solutions, _bellman_equation)

    def generalised(self) -> Setting | None:
        """With a symbol for each long part that only recurs, as an error does on both sides of Jensen's bound."""
        sides = self.step.relation.sides
        elsewhere = [side for each in self.material.assumptions for side in each.sides]
        places = Counter(self._key(term) for group in (sides[:1], sides[1:], elsewhere) for term in self._sums(group))
        recurring: list[t.Term] = []
        waiting = [*sides, *elsewhere]
        for term in waiting:
            is_a_side = term in sides or term in elsewhere
            if not is_a_side and self._is_a_sum(term) and places[self._key(term)] > 1:
                recurring.append(term)
            elif not isinstance(term, t.Call):
                waiting += [each for each in t.children(term) if each not in waiting]
        if not recurring or self.laws:
            return None
        general = self._with_unknowns(recurring, self._sign)
        is_shorter = set(t.symbols_in(*sides)) - set(t.symbols_in(*general.step.relation.sides))
        return general if is_shorter else None

    def _is_a_sum(self, term: t.Term) -> bool:
        is_an_array = term.shape != t.SCALAR and not t.ranging_indices(term)
        if not isinstance(term, t.Add | t.Subtract) or not (is_an_array or term.shape == t.SCALAR):
            return False
        return any(symbol.shape.axes for symbol in t.symbols_in(term))

    def _sums(self, terms: Sequence[t.Term]) -> list[t.Term]:
        return list({self._key(term): term for term in t.subterms(*terms) if self._is_a_sum(term)}.values())

    def _key(self, term: t.Term) -> Polynomial:
        """Its value at the slots of a symbol that stands for it."""
        own = [*axes(term.shape), *map(state, t.ranging_indices(term))]
        return self.translator(term).rename(dict(zip(own, slots_for([index.size for index in own]), strict=True)))

    def _sign(self, term: t.Term, unknown: t.Term, _: Change) -> list[t.Relation]:
        signs = (sign for sign in (">", ">=") if maybe(self.theory.prove, sign, self.translator(term)))
        return [t.Relation(unknown, ">" if sign == ">" else ">=", t.zero(term.shape)) for sign in islice(signs, 1)]

    def _solutions(self) -> list[t.Term]:
        """The vectors A^-1 b, such as the values of a policy. An occupancy is better kept, as its sign shows."""
        sides = [side for each in (self.step.relation, *self.step.context.assumptions) for side in each.sides]
        products = (term for term in t.subterms(*sides) if isinstance(term, t.Multiply) and len(term.shape.axes) == 1)
        found = [term for term in products if isinstance(term.left, t.Power) and term.left.exponent == -1]
        return [term for term in found if term.left.shape != t.SCALAR and not t.free_indices(term)]

    def _with_unknowns(
        self, terms: Sequence[t.Term], known: Callable[[t.Term, t.Term, Change], list[t.Relation]]
    ) -> Setting:
        """Each term becomes a symbol, of which only what is `known` is assumed. A proof is then instantiated."""
        translator, context = self.translator, self.step.context
        symbols: dict[Polynomial, t.Symbol] = {}
        done: dict[t.Term, t.Term] = {}
        for term in terms:
            free = t.ranging_indices(term)
            shape = t.Shape(t.product_of(index.size for index in free), 1) if free else term.shape
            symbol = symbols.setdefault(self._key(term), t.Symbol("x", shape, serial=-1 - len(symbols)))
            done[term] = t.Entry(symbol, free) if free else symbol

        def general(term: t.Term) -> t.Term:
            if term not in done:
                done[term] = t.map_children(term, general)
            return done[term]

        assumptions = [each.map(general) for each in context.assumptions]
        assumptions += [relation for term in terms for relation in known(term, done[term], general)]
        context = replace(context, symbols=(*context.symbols, *symbols.values()), assumptions=tuple(assumptions))
        values = {atom_of(symbol): value for value, symbol in symbols.items()}

        def extended(model: FloatModel) -> FloatModel:
            return model.with_values({atom: model.value(value, atom.slots) for atom, value in values.items()})

        def back(proof: Proof) -> Proof:
            task = self.theory.task(NORMAL)
            special = discharged(task, by("instantiate", proof, [list(pair) for pair in values.items()], []))
            gap = self.goal.polynomial - special.polynomial  # where the original keeps a solution under a name
            return add(special, prove_zero(task, gap)) if gap else special

        models = [extended(model) for model in self.theory.models]
        theory = LearningTheory(*assumed_in(context, translator), extended(self.theory.generic), models)
        step = replace(self.step, relation=self.step.relation.map(general), context=context)
        return Setting(step, theory, translator, back)


def _bellman_equation(solution: t.Term, unknown: t.Term, general: Change) -> list[t.Relation]:
    """A x = b for x = A^-1 b, which spares the search the inverse."""
    inverse, right = t.children(solution)
    return [t.Relation(t.Multiply(general(t.children(inverse)[0]), unknown), "=", general(right))]
