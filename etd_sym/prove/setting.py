"""A step as the search takes it up, and ways to recast it when the direct attempts fail."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from etd_sym import terms as t
from etd_sym.kernel.atoms import slots_for
from etd_sym.kernel.statements import Statement, Translator, atom_of, axes
from etd_sym.prove.core.congruence import prove_zero
from etd_sym.prove.core.lemma import Lemma
from etd_sym.prove.core.model import FloatModel
from etd_sym.prove.core.proof import Proof, add, by
from etd_sym.prove.core.task import NORMAL
from etd_sym.prove.lemmas import laws
from etd_sym.prove.lemmas.instances import discharged
from etd_sym.prove.lemmas.material import Material
from etd_sym.prove.tactics.knowledge import LearningTheory, assumed_in

_ROUNDS_OF_LAWS = 2  # the premise of one instance may be the conclusion of another


@dataclass(frozen=True)
class Setting:
    """The step has the instances of its laws among its assumptions. `back` makes its proof one of the original step."""

    step: t.Step
    theory: LearningTheory
    translator: Translator
    back: Callable[[Proof], Proof] = lambda proof: proof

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
        for round_ in range(_ROUNDS_OF_LAWS + boldly if self.laws else 0):
            found = laws.instances(setting.theory.task(), setting.material, self.laws, boldly and not round_)
            if not found:
                break
            context = setting.step.context
            context = replace(context, assumptions=(*context.assumptions, *(relation for _, relation in found)))
            theory = setting.theory.assuming(*(proof for proof, _ in found))
            setting = replace(setting, step=replace(setting.step, context=context), theory=theory)
        return setting

    def recast(self) -> Iterator[Setting]:
        if self.laws:
            if (bolder := self.with_instances(boldly=True)) is not self:
                yield bolder
        elif solutions := self._solutions():
            yield self._with_unknowns(solutions)

    def _solutions(self) -> list[t.Multiply]:
        """The vectors A^-1 b, such as the values of a policy. An occupancy is better kept, as its sign shows."""
        sides = [side for each in (self.step.relation, *self.step.context.assumptions) for side in each.sides]
        products = (term for term in t.subterms(*sides) if isinstance(term, t.Multiply) and len(term.shape.axes) == 1)
        found = [term for term in products if isinstance(term.left, t.Power) and term.left.exponent == -1]
        found = [term for term in found if term.left.shape != t.SCALAR and not t.free_indices(term)]
        return found if self.material.has_tables else []

    def _with_unknowns(self, solutions: Sequence[t.Multiply]) -> Setting:
        """Each becomes an unknown x with A x = b. That is a Bellman equation, and spares the search the inverse."""
        translator, context = self.translator, self.step.context
        unknowns: dict[t.Term, t.Symbol] = {
            term: t.Symbol("solution", term.shape, serial=-1 - number) for number, term in enumerate(solutions)
        }
        done: dict[t.Term, t.Term] = dict(unknowns)

        def general(term: t.Term) -> t.Term:
            if term not in done:
                done[term] = t.map_children(term, general)
            return done[term]

        equations = [
            t.Relation(t.Multiply(general(t.children(term.left)[0]), unknowns[term]), "=", general(term.right))
            for term in solutions
        ]
        assumptions = (*(each.map(general) for each in context.assumptions), *equations)
        context = replace(context, symbols=(*context.symbols, *unknowns.values()), assumptions=assumptions)
        values = {}
        for term, unknown in unknowns.items():
            own = axes(term.shape)
            slots = slots_for([index.size for index in own])
            values[atom_of(unknown)] = translator(term).rename(dict(zip(own, slots, strict=True)))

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
