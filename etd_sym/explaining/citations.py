"""An instance of a lemma, of an earlier step or of a law, as a relation in the author's notation."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache, partial

from etd_sym import terms as t
from etd_sym.explaining.argument import Argument, Citation, Ground, LawInstance
from etd_sym.explaining.entries import without_tables
from etd_sym.explaining.frames import Frame, Frames
from etd_sym.explaining.hypotheses import hypotheses_of
from etd_sym.explaining.lexicon import length, transposed
from etd_sym.explaining.notation import is_known_at, shows_a_table
from etd_sym.explaining.resizing import instantiated
from etd_sym.explaining.wording import Wording
from etd_sym.explaining.writing import States, Unwritable
from etd_sym.kernel.atoms import slots_for
from etd_sym.kernel.polynomial import Index, Rejected
from etd_sym.kernel.statements import atom_of, axes, state
from etd_sym.prove.core.algebra import (
    ranging,
)
from etd_sym.prove.core.lemma import Instance, Lemma
from etd_sym.prove.core.proof import Proof
from etd_sym.terms.sizes import resized


class Citer:
    """`argument_for` gives the argument of a step that is cited."""

    def __init__(self, frames: Frames, argument_for: Callable[[t.Step], Argument | None]):
        self.frames, self.writer, self.lexicon, self._argument_for = frames, frames.writer, frames.lexicon, argument_for
        self.step, self.translator = self.lexicon.step, self.lexicon.translator
        self.hypotheses = hypotheses_of(self.step.context, self.translator)

    def cited(
        self, instance: Instance, node: Proof, premises: tuple[Argument, ...], wording: Wording
    ) -> tuple[Argument, Frame]:
        lemma = instance.lemma
        sizes: dict[t.Size, t.Size] = {old: int(new) if new.isdigit() else new for old, new in instance.sizes.items()}
        own = self._own_indices(lemma.step, sizes)
        parameters = [index for index in ranging(node.polynomial) if index.name.startswith("parameter")]
        states: dict[Index, t.Index] = {}
        for index in parameters:
            states[index] = self.writer.new_state(index.size, [*own.values(), *states.values()], bound=False)
        values = self._values(instance, states)
        general = self._at(lemma.step.relation, values, sizes)
        relation = general.map(lambda side: self._tidied(t.substitute(side, {}, {**own})))
        if not set(t.symbols_in(*relation.sides)) <= {*self.step.context.symbols, *self.lexicon.vectors}:
            raise Unwritable
        self.lexicon.learn(relation.sides)
        frame = self.frames.of(relation)._replace(states={state(old): new for old, new in own.items()} | states)
        if self.lexicon.is_entrywise and shows_a_table(*relation.sides):
            frame = Frame((), self.frames.with_states(frame, frame.axes))
            relation = self._written_out(general, frame)
        values = {symbol: wording.shown(value) for symbol, value in values.items()}
        if lemma.schema:
            law = next(each for each in self.step.context.laws if lemma.schema in self.translator.schemas(each))
            given = LawInstance(law, {variable: values.get(variable, variable) for variable in law.variables})
            return Argument(relation, Ground.ASSUMED, "an assumption", premises, instance=given), frame
        return Argument(
            relation, Ground.CITED, lemma.words, premises, citation=self._citation(lemma, values, sizes)
        ), frame

    def _written_out(self, relation: t.Relation, frame: Frame) -> t.Relation:
        left, right = (self.frames.write(self.translator(side), frame) for side in relation.sides)
        return t.Relation(left, relation.sign, right)

    def _own_indices(self, cited: t.Step, sizes: Mapping[t.Size, t.Size]) -> dict[t.Index, t.Index]:
        """Those that its relation ranges over, and the author's for them."""
        own = t.ranging_indices(*self._at(cited.relation, {}, sizes).sides)
        if not self.lexicon.is_entrywise:
            return dict(zip(own, own, strict=True))
        found: dict[t.Index, t.Index] = {}
        for index in own:
            found[index] = self.writer.new_state(str(index.size), found.values(), bound=False)
        return found

    def _citation(self, lemma: Lemma, values: Mapping[t.Symbol, t.Term], sizes: Mapping[t.Size, t.Size]) -> Citation:
        theirs = hypotheses_of(lemma.step.context, self.translator)
        needed = dict.fromkeys(
            source.relation for each, source in theirs.items() if each in lemma.prove().fact.assumptions
        )
        ours = {source.relation for source in self.hypotheses.values()}
        premises = tuple(each for each in (self._at(premise, values, sizes) for premise in needed) if each not in ours)
        used = set(t.symbols_in(*(side for each in (lemma.step.relation, *needed) for side in each.sides)))
        assumed = lemma.step.context.assumptions if self.lexicon.is_entrywise else ()
        idle = frozenset(each for each in assumed if not used.issuperset(t.symbols_in(*each.sides)))
        return Citation(lemma.step, values, sizes, premises, partial(self._argument_for, lemma.step), idle)

    def _values(self, instance: Instance, states: States) -> dict[t.Symbol, t.Term]:
        here = {atom_of(each): each for each in self.step.context.symbols}
        sizes: dict[t.Size, t.Size] = {**instance.sizes}  # type: ignore[dict-item]
        values: dict[t.Symbol, t.Term] = {}
        for declared in instance.lemma.step.context.symbols:
            atom = atom_of(declared)
            if atom in instance.binding:
                shape = t.Shape(*(resized(size, sizes) for size in declared.shape))
                slots = slots_for([str(size) for size in shape.sets])
                values[declared] = self.writer.shaped(instance.binding[atom], slots, states, shape)
            elif here.get(atom, declared) != declared:
                values[declared] = here[atom]
        return values

    def _at(
        self, relation: t.Relation, values: Mapping[t.Symbol, t.Term], sizes: Mapping[t.Size, t.Size]
    ) -> t.Relation:
        """A name that means nothing here, or whose meaning would change, is replaced by what it stands for."""

        def opened(term: t.Term) -> t.Term:
            if isinstance(term, t.Builtin) or not isinstance(term, t.Defined | t.Apply):
                return t.map_children(term, opened)
            given = t.symbols_in(*term.arguments) if isinstance(term, t.Apply) else []
            changes = any(each in values and each not in given for each in t.symbols_in(term.body))
            if changes or (self.lexicon.is_entrywise and not is_known_at(term, self.step)):
                return opened(term.body)
            return term

        return relation.map(lambda side: instantiated(opened(side), values, {}, sizes))

    def _tidied(self, term: t.Term) -> t.Term:
        """A vector under a norm is put as the author has it, where that is no longer. With tables, any part is."""
        if self.lexicon.is_entrywise:
            return self.writer.relettered(self._shortened(without_tables(_without_ones(term))), ())
        if isinstance(term, t.Norm) and not t.free_indices(term):
            own = axes(term.operand.shape)
            known = self.lexicon.find(self.translator(term.operand), own) if term.operand.shape.columns == 1 else None
            weight = None if isinstance(term.weight, t.Ones) else term.weight
            return t.Norm(
                known if known and self.lexicon.is_algebra(known, term.operand) else term.operand, term.order, weight
            )
        if isinstance(term, t.Inner) and isinstance(term.weight, t.Ones):
            term = (
                t.Multiply(transposed(term.left), term.right)
                if term.left.shape.columns == term.right.shape.columns == 1
                else term
            )
        return term if isinstance(term, t.Defined | t.Apply) else t.map_children(term, self._tidied)

    def _shortened(self, term: t.Term) -> t.Term:
        if isinstance(term, t.Defined | t.Apply | t.Call | t.Symbol) or not t.symbols_in(term):
            return term
        term = t.map_children(term, self._shortened)
        if isinstance(term, t.Norm) and isinstance(term.weight, t.Ones):
            term = t.Norm(term.operand, term.order)
        with suppress(Unwritable, Rejected):
            states = {state(index): index for index in t.ranging_indices(term)}
            anew = self.writer.shaped(self.translator(term), axes(term.shape), states, term.shape)
            if length(anew) < length(term) and not isinstance(anew, t.Tabulate):
                return anew
        return term


@lru_cache(maxsize=1 << 12)
def _without_ones(term: t.Term) -> t.Term:
    """As factors, which a variable with the value 1 leaves."""
    term = t.map_children(term, _without_ones)
    return term.right if isinstance(term, t.Multiply) and term.left == t.ones(1) else term
