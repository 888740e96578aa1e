"""From a proof's rules to an `Argument`.

Most rules only add, multiply and sum. So the proof of an inequality is run again with a new symbol in the place of each
fact that has an idea in it, and with 0 in the place of each equation. What comes out is the gap, in those facts.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.explaining.argument import TRIANGLE, Argument, Citation, Ground, LawInstance
from etd_sym.explaining.entries import entry_of, without_tables
from etd_sym.explaining.folding import folded, opened, rewritten, shortened, unfolded
from etd_sym.explaining.lexicon import Lexicon, Name, length, names_in
from etd_sym.explaining.notation import bare_name, declared_symbols, is_known_at, shows_a_table
from etd_sym.explaining.resizing import instantiated
from etd_sym.explaining.writing import States, Unwritable, Writer, cancelled, times
from etd_sym.kernel.atoms import apply, slots_for, symbol
from etd_sym.kernel.polynomial import ONE, ZERO, Atom, Factor, Index, Polynomial, Rejected, constant, entry, monomial
from etd_sym.kernel.statements import Statement, Translator, atom_of, axes, state
from etd_sym.prove.core.algebra import (
    Splitting,
    atoms_in,
    factors_of,
    lone_factors,
    of_atom,
    of_term,
    placing,
    ranging,
)
from etd_sym.prove.core.lemma import Instance, Lemma
from etd_sym.prove.core.networks import network
from etd_sym.prove.core.proof import Proof, in_order, maybe, rename
from etd_sym.prove.core.rewriting import expand
from etd_sym.prove.core.theory import Theory
from etd_sym.prove.method import equalities_of, listed, method_of
from etd_sym.terms.sizes import resized
from etd_sym.tex.printing import latex, plain_name

MAX_SUMMANDS = 8  # more would not be read
_MAX_TERMS = 200
_ARITHMETIC = ("add", "multiply", "weaken", "rename", "total", "positive_sum", "cancel")


class _Ratio(NamedTuple):
    top: Polynomial
    bottom: Polynomial = ONE


class _Frame(NamedTuple):
    """How a polynomial's indices show in a relation: as the axes of its sides, and as states."""

    axes: Sequence[Index]
    states: States
    is_row: bool = False
    rows: int = 1  # how many of the axes pick the row


class Hypothesis(NamedTuple):
    """`owner` is the symbol whose kind says it. With `is_a_need`, it is only that the relation has a value."""

    relation: t.Relation
    owner: t.Symbol | None
    is_a_need: bool


def hypotheses_of(context: t.Context, translator: Translator) -> dict[Statement, Hypothesis]:
    """Where each statement that may be assumed comes from."""
    said = [(each, own) for own in declared_symbols(context) for each in t.conditions_of_kind(own, own.kind)]
    found: dict[Statement, Hypothesis] = {}
    for is_a_need in (False, True):
        for relation, owner in [*said, *((each, None) for each in context.assumptions)]:
            with suppress(Rejected):
                *needs, statement = translator.goals(relation)
                for each in needs if is_a_need else [statement] * bool(statement.polynomial):
                    found.setdefault(each, Hypothesis(relation, owner, is_a_need))
    return {Statement(">=", each.polynomial): source for each, source in found.items()} | found


def gap_of(relation: t.Relation) -> t.Term:
    smaller, larger = relation.sides if relation.sign in ("<", "<=") else relation.sides[::-1]
    return larger if smaller == t.zero(smaller.shape) else t.Subtract(larger, smaller)


class Extractor:
    """For one step. `argument_for` gives the argument of a step that it cites."""

    def __init__(
        self, step: t.Step, translator: Translator, theory: Theory, argument_for: Callable[[t.Step], Argument | None]
    ):
        self.step, self.translator, self.theory, self._argument_for = step, translator, theory, argument_for
        self.hypotheses = hypotheses_of(step.context, translator)
        said = [*step.relation.sides, *(side for each in step.context.assumptions for side in each.sides)]
        said += declared_symbols(step.context)
        self.lexicon = Lexicon(translator, theory, step)
        self.lexicon.learn(said)
        self.writer = Writer(self.lexicon, step.context, names_in(said))
        self._facts: dict[Statement, tuple[Argument, Polynomial] | None] = {}
        self._gaps = 0

    def argument(self, proof: Proof) -> Argument:
        for node in in_order(proof, stop=lambda node: bool(node.instance)):
            if node.instance and not node.instance.lemma.is_standard and not node.instance.binding:
                self.lexicon.learn(node.instance.lemma.step.relation.sides)
        return self._derive(self.step.relation, proof)

    def _derive(self, relation: t.Relation, proof: Proof) -> Argument:
        """The proof is of the relation's own statement."""
        words = self._words(proof)
        core = self._without_rewriting(proof)
        if core.rule == "assume" and core.statement.implies(proof.statement):
            return Argument(relation, Ground.ASSUMED, "an assumption")
        if relation.sign == "=" and core.rule != "squeeze":
            return Argument(relation, Ground.IDENTITY, words, tuple(self._equations(proof)))
        try:
            if relation.sign == "=":
                ways = (replace(relation, sign=sign) for sign in (">=", "<="))
                halves = sorted(core.premises, key=lambda half: not self._is_like(half.polynomial, proof.polynomial))
                return Argument(relation, Ground.BOTH_WAYS, words, tuple(map(self._derive, ways, halves)))
            if relation.sign == "!=" or not self._is_like(proof.polynomial, self.translator(gap_of(relation))):
                raise Unwritable
            is_direct = self.lexicon.is_entrywise and self._is_like(core.polynomial, proof.polynomial)
            if is_direct and (found := self._by_its_form(relation, core, self._frame_of(relation))):
                return found
            return self._by_squares(relation, core, words) or self._by_gap(relation, proof, words)
        except (Unwritable, Rejected):
            ideas = (self._fact(node) for node in self._leaves(proof) if node.rule != "square" and node.sign != "=")
            facts = [found[0] for found in ideas if found and found[0].ground is not Ground.SIGN]
            return Argument(relation, Ground.UNWRITTEN, words, (*dict.fromkeys(facts), *self._equations(proof)))

    def is_algebra(self, first: t.Term, second: t.Term) -> bool:
        """Whether they are equal once definitions are opened and denominators cleared."""
        difference = self.translator(first) - self.translator(second)
        try:
            return not difference or not expand(self.theory, difference).result or self._are_twins(first, second)
        except Rejected:
            return False

    def _are_twins(self, first: t.Term, second: t.Term) -> bool:
        """As the norms of x - y and of y - x are, or terms that differ only in such parts."""
        if isinstance(first, t.Norm) and isinstance(second, t.Norm):
            turned = (second.operand, t.Negate(second.operand))
            return first.parts[1:] == second.parts[1:] and any(self.is_algebra(first.operand, each) for each in turned)
        if type(first) is not type(second) or not isinstance(first, t.Add | t.Subtract | t.Multiply | t.Divide):
            return False
        pairs = zip(t.children(first), t.children(second), strict=True)
        return all(own.shape == other.shape and self.is_algebra(own, other) for own, other in pairs)

    def _is_like(self, first: Polynomial, second: Polynomial) -> bool:
        return first == second or self.theory.seems_zero(first - second)

    def _words(self, proof: Proof) -> str:
        return method_of(proof, self._labels(), self.step.context, self.translator).words.removeprefix("by ")

    def plain(self, polynomial: Polynomial) -> Polynomial:
        """With its coefficients in lowest terms."""
        for atom in atoms_in(polynomial):
            if atom.operation == "reciprocal" and atom.slots and len(atom.argument.terms) == 1:
                polynomial = rewritten(polynomial, atom.argument * of_atom(atom) - ONE)
        rows = Splitting().rows(polynomial).items()
        lowest = (self.translator(self.writer.coefficient(number, spelled=True)) * of_term(own) for own, number in rows)
        return sum(lowest, ZERO) if any(atom.operation == "reciprocal" for atom in atoms_in(polynomial)) else polynomial

    def polynomials_of(self, equations: Iterable[Argument]) -> dict[Argument, Polynomial]:
        return {each: self.translator(t.Subtract(*each.relation.sides)) for each in equations}

    def beside(self, relation: t.Relation, polynomial: Polynomial) -> t.Term:
        """As a term of the shape of its sides, and at their indices."""
        return self._write(polynomial, self._frame_of(relation))

    def _at_every_member(self, node: Proof) -> tuple[Proof, Index] | None:
        return _averaged_where_attained(node) if self.lexicon.is_entrywise else None

    def _by_its_form(self, relation: t.Relation, node: Proof, frame: _Frame) -> Argument | None:
        """A bound on a maximum comes from one on each entry, and a bound on |x| from those on x and on -x."""
        if found := self._at_every_member(node):
            everywhere, index = found
            states = self._with_states(frame, ranging(everywhere.polynomial))
            fact = self._with_its_own_argument(everywhere, _Frame((), states))
            minimum = node.premises[1].reason.subject if node.premises[1].reason else None
            extremum = self._extremum(minimum, states.get(index))
            return Argument(relation, Ground.ATTAINED, self._words(node), (fact,), extremum=extremum)
        if len(halves := self._both_signs(node)) == 2:
            inner = _Frame((), self._with_states(frame, ranging(node.polynomial)))
            facts = tuple(self._with_its_own_argument(half, inner) for half in halves)
            return Argument(relation, Ground.BOTH_SIGNS, self._words(node), facts)
        return None

    def _with_states(self, frame: _Frame, indices: Iterable[Index]) -> dict[Index, t.Index]:
        states = dict(frame.states)
        for index in sorted(indices, key=lambda each: t.place_in_a_tuple(each.size)):
            if index not in states:
                states[index] = self.writer.new_state(index.size, states.values(), bound=False)
        return states

    def _extremum(self, minimum: str | None, index: t.Index | None) -> str:
        word = "maximum" if isinstance(minimum, Atom) and self._is_a_maximum(minimum) else "minimum"
        return f"the {word} over ${latex(t.Symbol(index.name))}$" if index else f"the {word}"

    def _is_a_maximum(self, minimum: Atom) -> bool:
        """Or anything else that is written with the other sign."""
        if name := self.lexicon.atoms.get(minimum):
            return name.sign < 0
        if minimum.operation != "min" or not self.lexicon.is_entrywise:
            return False
        return all(self._counts_against(of_term(*term)) for term in minimum.argument.terms.items())

    def _meaning_of(self, bound: Proof) -> str:
        """The bound is that of an entry by the least one."""
        (minimum,) = atoms_in(apply("min", *bound.arguments))
        term = self.lexicon.atoms[minimum].term if minimum in self.lexicon.atoms else None
        if isinstance(term, t.Defined | t.Apply):
            return f"the definition of ${bare_name(term)}$"
        if isinstance(term, t.Norm):
            return "the definition of the norm"
        return f"the meaning of a {'maximum' if self._is_a_maximum(minimum) else 'minimum'}"

    def _both_signs(self, node: Proof) -> list[Proof]:
        """Where c >= |x| is proved by squares: proofs of c >= x and c >= -x, from no further assumptions."""
        if node.rule != "compare_squares" or node.reason or _is_size_bound(node):
            return []
        (smaller,), larger = node.arguments, node.premises[0].polynomial
        bars = [factor for factor in lone_factors(smaller) if factor[0].operation == "abs"]
        if len(bars) != 1 or smaller != entry(bars[0][0], *bars[0][1]):
            return []
        inside, halves = bars[0][0].argument.rename(placing(bars[0])), []
        within = {each.polynomial: each for each in in_order(node, stop=lambda each: bool(each.instance))}
        for wanted in (larger - inside, larger + inside):
            half = within.get(wanted) or maybe(self.theory.prove, node.sign, wanted)
            if half and half.sign == node.sign and half.fact.assumptions <= node.fact.assumptions:
                halves.append(half)
        return halves

    def _where_attained(
        self, relation: t.Relation, top: Polynomial, facts: Mapping[Argument, Polynomial], equations: list[Argument]
    ) -> Argument:
        """The gap is a mean over the members that attain some extrema. Its relation is left to the caller."""
        frame = self._frame_of(relation)
        pointwise, attained = _at_any_member(top)
        states = self._with_states(frame, [*frame.axes, *attained.values()])
        summands, sources = self._summands(pointwise, _Frame((), states), facts)
        placed = {index: state(named) for index, named in states.items()}
        gap, equations = shortened(
            self.plain(sum(map(self.translator, summands), ZERO)), self.polynomials_of(equations)
        )
        inner = _Frame((), {state(named): named for named in states.values()})
        each = self._relation(Statement(">=", gap), inner)
        argument = Argument(each, Ground.GAP, "the above", (*facts, *equations), None, summands, sources=sources)
        for factor, index in reversed(attained.items()):
            entries = factor[0].argument.rename(placing(factor)).rename(placed)
            least = apply("min", entries, placed[index])
            if placed[index] in (gap := rewritten(gap, entries - least)).free:
                raise Unwritable
            extremum = self._extremum(atoms_in(least)[0], states[index])
            each = self._relation(Statement(">=", gap), inner)
            argument = Argument(each, Ground.ATTAINED, "the above", (argument,), extremum=extremum)
        return argument

    def _summands(
        self, top: Polynomial, frame: _Frame, facts: Mapping[Argument, Polynomial]
    ) -> tuple[tuple[t.Term, ...], tuple[tuple[Argument, ...], ...]]:
        """With tables they are sorted by the facts in them, which come second."""
        parts: dict[tuple[Argument, ...], Polynomial] = {}
        for term, number in top.terms.items():
            atoms = [atom for atom, _ in factors_of(term)] * self.lexicon.is_entrywise
            own = tuple(fact for atom in atoms for fact, shadow in facts.items() if atom in atoms_in(shadow))
            parts[own] = parts.get(own, ZERO) + of_term(term, number)
        states = {**self.writer.chosen, **frame.states}
        found = [
            (t.Transpose(each) if frame.is_row else each, own)
            for own, part in parts.items()
            for each in self.writer.summands(part, frame.axes, states, rows=frame.rows)
        ]
        if len(found) > MAX_SUMMANDS:
            raise Unwritable
        return tuple(each for each, _ in found), tuple(own for _, own in found)

    def _with_its_own_argument(self, node: Proof, frame: _Frame) -> Argument:
        relation = self._relation(node.statement, frame)
        self.lexicon.learn(relation.sides)
        return self._derive(relation, self._placed(node, frame, relation))

    def _by_entries(self, relation: t.Relation, proof: Proof) -> Argument:
        frame = self._frame_of(relation)
        states = dict(frame.states)
        for index in frame.axes:
            states[index] = self.writer.new_state(index.size, states.values(), bound=False)
        at = tuple(states[index] for index in frame.axes)
        left, right = (self.writer.relettered(entry_of(side, at, inside=True), ()) for side in relation.sides)
        entries = t.Relation(left, relation.sign, right)
        fact = self._derive(entries, self._placed(proof, _Frame((), states), entries))
        return Argument(relation, Ground.ENTRIES, "the above, in every entry", (fact,))

    def _by_squares(self, relation: t.Relation, core: Proof, words: str) -> Argument | None:
        if core.rule != "compare_squares" or core.reason or _is_size_bound(core):
            return None
        squares = t.Relation(squared(relation.left), relation.sign, squared(relation.right))
        if not self._is_like(core.premises[1].polynomial, self.translator(gap_of(squares))):
            return None
        argument = Argument(relation, Ground.SQUARES, words, (self._derive(squares, core.premises[1]),))
        if (fact := self._unsquared(argument)) is None:
            return argument
        equations = [each for each in argument.facts[0].facts if each.relation.sign == "="]
        summands, equalities = (gap_of(fact.relation),), argument.facts[0].equalities
        return Argument(relation, Ground.GAP, words, (fact, *equations), None, summands, equalities=equalities)

    def _unsquared(self, argument: Argument) -> Argument | None:
        """The search may square a fact and take roots again, where a person would use the fact as it is."""
        facts = (inner for fact in argument.facts[0].facts if fact.reason == "squaring" for inner in fact.facts)
        gap = gap_of(argument.relation)
        return next((fact for fact in facts if self.lexicon.are_equal(gap_of(fact.relation), gap)), None)

    def _by_gap(self, relation: t.Relation, proof: Proof, words: str) -> Argument:
        leaves = set(self._leaves(proof))
        shadows: dict[Proof, _Ratio] = {}
        facts = {}
        for node in in_order(proof, stop=leaves.__contains__):
            if node not in leaves:
                shadows[node] = _apply(node, [shadows[premise] for premise in node.premises])
            elif node.sign == "=" or self.theory.seems_zero(node.polynomial):
                shadows[node] = _Ratio(ZERO)
            elif node.rule == "square":
                shadows[node] = _Ratio(self._square(node))
            elif self._is_weight(node, proof):
                shadows[node] = _Ratio(node.polynomial)
            elif found := self._fact(node):
                facts[found[0]], shadows[node] = found[1], _Ratio(found[1])
            else:
                raise Unwritable
        top, bottom = cancelled(*shadows[proof])
        frame = self._frame_of(relation)
        if not set(bottom.free) <= (frame.states.keys() if self.lexicon.is_entrywise else set()):
            raise Unwritable
        if set(bottom.terms) == {()}:
            top, bottom = top * constant(1 / _fraction(bottom)), ONE
        if self.theory.orientation(bottom) < 0 and self.is_numeric(bottom):
            top, bottom = -top, -bottom
        present = set(atoms_in(top, bottom))
        used = {fact: shadow for fact, shadow in facts.items() if present.issuperset(atoms_in(shadow))}
        if self.lexicon.is_entrywise and any(atom.operation == "argmin" for atom in present):
            if frame.axes:
                return self._by_entries(relation, proof)
            fact = self._where_attained(relation, top, used, self._equations(proof))
            if not self._is_like(self.translator(gap := gap_of(fact.relation)), bottom * proof.polynomial):
                raise Unwritable
            used, top = {fact: (shadow := self._stand_in(gap, frame))}, shadow
        summands, sources = self._summands(top, frame, used)
        if frame.axes and shows_a_table(*summands):
            return self._by_entries(relation, proof)
        multiplier = None if bottom == ONE else self.writer.write(bottom, (), frame.states)
        equalities = equalities_of(proof, self._labels(), self.step.context, self.translator)
        grounds = (*used, *self._equations(proof))
        return Argument(
            relation, Ground.GAP, words, grounds, multiplier, summands, sources=sources, equalities=equalities
        )

    def _leaves(self, proof: Proof) -> list[Proof]:
        spine = self._spine(proof)

        def is_leaf(node: Proof) -> bool:
            if node.sign == "=" or node.instance or node.rule not in (*_ARITHMETIC, "cases"):
                return True
            if (node.reason and node.reason.words in ("squaring", TRIANGLE)) or self._at_every_member(node):
                return True
            return node not in spine and self._is_weight(node, proof)

        return [node for node in in_order(proof, stop=is_leaf) if is_leaf(node)]

    def _spine(self, proof: Proof) -> list[Proof]:
        """The proof, and what it follows from by equations and positive factors alone."""
        nodes = [proof]
        while not nodes[-1].instance and not self._at_every_member(nodes[-1]):
            node = nodes[-1]
            signed = [premise for premise in node.premises if premise.sign != "="]
            if node.rule in ("weaken", "cancel") or (node.rule == "add" and len(signed) == 1):
                nodes.append(signed[0] if node.rule == "add" else node.premises[0])
            else:
                break
        return nodes

    def _without_rewriting(self, proof: Proof) -> Proof:
        if proof.sign != "=":
            return self._spine(proof)[-1]
        while proof.rule == "cancel":
            proof = proof.premises[0]
        return proof

    def _is_weight(self, node: Proof, goal: Proof) -> bool:
        """Its sign is plain: a product of entries, or a bound on the numbers where the goal is about more."""
        if self.is_numeric(node.polynomial) and not self.is_numeric(goal.polynomial):
            return True
        if node.instance or len(node.polynomial.terms) != 1 or self._at_every_member(self._spine(node)[-1]):
            return False
        (monomial,) = node.polynomial.terms
        return not any(index.bound for _, indices in factors_of(monomial) for index in indices)

    def is_numeric(self, polynomial: Polynomial) -> bool:
        return all(map(self.writer.is_coefficient, atoms_in(polynomial)))

    def _equations(self, proof: Proof) -> list[Argument]:
        """Those that were assumed or cited, or that took an argument of their own."""

        def is_end(node: Proof) -> bool:
            is_aside = node.reason is not None and node.reason.words in ("sign", "inverse", "a Neumann series")
            return bool(node.instance) or is_aside or (node.sign != "=" and node is not proof and proof.sign == "=")

        nodes = in_order(proof, stop=is_end)
        wanted = [n for n in nodes if n.sign == "=" and (n.instance or n.rule == "assume") and n.polynomial]
        found = (self._fact(node) for node in wanted)
        return list(dict.fromkeys(each[0] for each in found if each))

    def _fact(self, node: Proof) -> tuple[Argument, Polynomial] | None:
        """The fact's argument, and the symbol for its gap at the node's own indices."""
        if node.statement not in self._facts:
            try:
                argument, frame = self._new_fact(node)
                self._facts[node.statement] = argument, self._stand_in(gap_of(argument.relation), frame)
            except (Unwritable, Rejected):
                self._facts[node.statement] = None
        return self._facts[node.statement]

    def _new_fact(self, node: Proof) -> tuple[Argument, _Frame]:
        if node.instance:
            return self._cited(node.instance, node)
        if node.rule == "assume":
            relation = self.hypotheses[node.statement].relation
            if self.translator.goals(relation)[-1].polynomial == node.polynomial:
                return Argument(relation, Ground.ASSUMED, "an assumption"), self._frame_of(relation)
            raise Unwritable
        if node.reason and node.reason.words == "squaring":
            return self._squared(node)
        frame = self._new_frame(node.polynomial)
        relation = self._relation(node.statement, frame)
        if self.lexicon.is_entrywise and (found := self._by_its_form(relation, node, frame)):
            return found, frame
        if node.rule == "minimum" or _is_size_bound(node):
            named = [self._labels().get(atom) for atom in atoms_in(node.polynomial) if atom.operation == "min"]
            words = "the meaning of " + ("a minimum or maximum" if node.rule == "minimum" else "an absolute value")
            words = (
                f"the definition of {named[0]}" if node.rule == "minimum" and len(named) == 1 and named[0] else words
            )
            words = self._meaning_of(node) if self.lexicon.is_entrywise and node.rule == "minimum" else words
            return Argument(relation, Ground.EXTREMUM, words), frame
        if node.reason and node.reason.words == TRIANGLE:
            equations = self._equations(node) if self.lexicon.is_entrywise else []
            said = [f"${latex(each.relation)}$" for each in equations if each.relation in self.step.context.assumptions]
            return Argument(relation, Ground.UNWRITTEN, listed([TRIANGLE, *said])), frame
        if node.rule == "neumann":
            return Argument(relation, Ground.SIGN, "a Neumann series, whose terms have no negative entry"), frame
        if node.rule == "compare_squares" and not self.is_numeric(node.polynomial):
            larger, smaller = (self._write(each, frame) for each in (node.premises[0].polynomial, node.arguments[0]))
            relation = t.Relation(smaller, "<" if node.sign == ">" else "<=", larger)
            squares = t.Relation(squared(smaller), relation.sign, squared(larger))
            placed = self._placed(node.premises[1], frame, squares)
            argument = Argument(relation, Ground.SQUARES, "taking roots", (self._derive(squares, placed),))
            return self._unsquared(argument) or argument, frame
        return Argument(relation, Ground.SIGN, "the bounds on the numbers"), frame

    def _squared(self, node: Proof) -> tuple[Argument, _Frame]:
        """The node is (r - l)(r - l + 2 l)."""
        inner = self._fact(self._without_rewriting(node.premises[0]))
        if inner is None or not self._is_like(node.premises[0].polynomial, self.translator(gap_of(inner[0].relation))):
            raise Unwritable
        left, sign, right = inner[0].relation.left, inner[0].relation.sign, inner[0].relation.right
        relation = t.Relation(squared(left), sign, squared(right))
        if not self._is_like(node.polynomial, self.translator(gap_of(relation))):
            raise Unwritable
        product = times(gap_of(inner[0].relation), t.Add(left, right))
        return Argument(relation, Ground.GAP, "squaring", (inner[0],), None, (product,)), self._frame_of(relation)

    def _placed(self, proof: Proof, frame: _Frame, relation: t.Relation) -> Proof:
        own = self._frame_of(relation)
        renaming = dict(zip(frame.axes, own.axes, strict=True))
        renaming |= {index: state(named) for index, named in frame.states.items()}
        return rename(proof, renaming)

    def _cited(self, instance: Instance, node: Proof) -> tuple[Argument, _Frame]:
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
        if not set(t.symbols_in(*relation.sides)) <= set(self.step.context.symbols):
            raise Unwritable
        self.lexicon.learn(relation.sides)
        frame = self._frame_of(relation)._replace(states={state(old): new for old, new in own.items()} | states)
        if self.lexicon.is_entrywise and shows_a_table(*relation.sides):
            frame = _Frame((), self._with_states(frame, frame.axes))
            relation = self._written_out(general, frame)
        premises = tuple(self._premises(node)) if self.lexicon.is_entrywise else ()
        if lemma.schema:
            law = next(each for each in self.step.context.laws if lemma.schema in self.translator.schemas(each))
            given = LawInstance(law, {variable: values.get(variable, variable) for variable in law.variables})
            return Argument(relation, Ground.ASSUMED, "an assumption", premises, instance=given), frame
        return Argument(
            relation, Ground.CITED, lemma.words, premises, citation=self._citation(lemma, values, sizes)
        ), frame

    def _written_out(self, relation: t.Relation, frame: _Frame) -> t.Relation:
        left, right = (self._write(self.translator(side), frame) for side in relation.sides)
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

    def _premises(self, node: Proof) -> Iterator[Argument]:
        """Those of an instance that take an argument: no signs, kinds or assumptions."""
        proofs: list[Proof] = []
        while node.rule == "discharge" and (not proofs or not node.instance):
            node, proof = node.premises
            proofs.append(proof)
        for proof in reversed(proofs):
            is_plain = (
                len(proof.polynomial.terms) < 2 or self.is_numeric(proof.polynomial) or () in proof.polynomial.terms
            )
            if not is_plain and proof.rule != "assume":
                with suppress(Unwritable, Rejected):
                    yield self._with_its_own_argument(proof, self._frame_for_a_premise(proof.polynomial))

    def _frame_for_a_premise(self, polynomial: Polynomial) -> _Frame:
        """Between vectors, where they have names."""
        if len(indices := ranging(polynomial)) == 1:
            sides = self._relation(Statement(">=", polynomial), _Frame(indices, {})).sides
            if not shows_a_table(*sides):
                return _Frame(indices, {})
        return self._new_frame(polynomial)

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
            if not isinstance(term, t.Defined | t.Apply):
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
            return self.writer.relettered(self._shortened(without_tables(term)), ())
        if isinstance(term, t.Norm) and not t.free_indices(term):
            own = axes(term.operand.shape)
            known = self.lexicon.find(self.translator(term.operand), own) if term.operand.shape.columns == 1 else None
            weight = None if isinstance(term.weight, t.Ones) else term.weight
            return t.Norm(known if known and self.is_algebra(known, term.operand) else term.operand, term.order, weight)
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

    def _square(self, node: Proof) -> Polynomial:
        (base,) = node.arguments
        states: dict[Index, t.Index] = {}
        for index in ranging(base):
            states[index] = self.writer.new_state(index.size, states.values(), bound=True)
        whole = self.writer.write(base, (), states)
        term = whole.operand if isinstance(whole, t.Negate) else whole
        return self._stand_in(t.Power(term, 2), _Frame((), states))

    def _stand_in(self, term: t.Term, frame: _Frame) -> Polynomial:
        indices = [*frame.axes, *frame.states]
        self._gaps += 1
        atom = symbol(f"gap {self._gaps}", [index.size for index in indices])
        self.lexicon.atoms[atom] = Name(term, (*range(len(frame.axes)), *frame.states.values()))
        return entry(atom, *indices)

    def _frame_of(self, relation: t.Relation) -> _Frame:
        shape = relation.left.shape
        states = {state(index): index for index in t.ranging_indices(*relation.sides)}
        is_row = shape.rows == 1 != shape.columns
        return _Frame(axes(shape), states, is_row, len(t.sets_of(shape.columns if is_row else shape.rows)) or 1)

    def _new_frame(self, polynomial: Polynomial) -> _Frame:
        """Entry by entry if some atom has no meaning as an array, and else between arrays."""
        indices = ranging(polynomial)
        is_entrywise = any(atom.operation in ("reciprocal", "sqrt") and atom.slots for atom in atoms_in(polynomial))
        has_extremum = any(atom.operation == "min" for atom in atoms_in(polynomial))
        is_over_states = {index.size for index in indices} == {t.STATES}
        if (
            len(indices) <= 2
            and not ((is_entrywise or has_extremum) and is_over_states)
            and not self.lexicon.is_entrywise
        ):
            return _Frame(indices, {})
        states: dict[Index, t.Index] = {}
        for index in indices:
            states[index] = self.writer.new_state(index.size, states.values(), bound=False)
        return _Frame((), states)

    def _write(self, polynomial: Polynomial, frame: _Frame) -> t.Term:
        term = self.writer.write(polynomial, frame.axes, frame.states, frame.rows)
        return t.Transpose(term) if frame.is_row else term

    def _relation(self, statement: Statement, frame: _Frame) -> t.Relation:
        """The terms that count against it go to the left."""
        patterns = {atom: fold for atom, fold in self.lexicon.folds.items() if fold.length == 1}
        is_entrywise = self.lexicon.is_entrywise
        whole = opened(statement.polynomial, self.lexicon.atoms) if is_entrywise else statement.polynomial
        whole = folded(whole, patterns)
        terms = [of_term(*term) for term in whole.terms.items()]
        against = sum((term for term in terms if self._counts_against(term)), ZERO)
        left, right = (self._write(unfolded(each, patterns), frame) for each in (-against, whole - against))
        return t.Relation(left, {"=": "=", ">": "<", ">=": "<="}[statement.sign], right)  # type: ignore[arg-type]

    def _counts_against(self, term: Polynomial) -> bool:
        ((monomial, number),) = term.terms.items()
        flips = sum(self._is_a_maximum(atom) for atom, _ in factors_of(monomial))
        return (number < 0) != (flips % 2 == 1)

    def _labels(self) -> dict[str, str]:
        named = ((atom, name.term) for atom, name in self.lexicon.atoms.items())
        return {atom: plain_name(term.name) for atom, term in named if isinstance(term, t.Defined)}


def squared(term: t.Term) -> t.Term:
    """With roots taken away."""
    match term:
        case t.Function("sqrt", (radicand,)):
            return radicand
        case t.Multiply(left, right) if left.shape == right.shape == t.SCALAR:
            return times(squared(left), squared(right))
        case t.Divide(left, right) if left.shape == t.SCALAR:
            return t.Divide(squared(left), squared(right))
        case t.Number(value):
            return t.Number(value**2)
    return t.Power(term, 2) if term.shape == t.SCALAR else t.Hadamard(term, term)


def _apply(node: Proof, premises: Sequence[_Ratio]) -> _Ratio:
    """The node's rule, on shadows."""
    match node.rule:
        case "add":
            result = _Ratio(ZERO)
            for top, bottom in (each for each in premises if each.top):
                if bottom != result.bottom:
                    result, top = _Ratio(result.top * bottom, result.bottom * bottom), top * result.bottom
                result = result._replace(top=result.top + top)
        case "multiply" | "positive_sum":
            result = _Ratio(premises[0].top * premises[1].top, premises[0].bottom * premises[1].bottom)
        case "cancel":
            result = _Ratio(premises[0].top * premises[1].bottom, premises[0].bottom * premises[1].top)
        case "rename":
            result = _Ratio(*(each.rename(dict(map(tuple, node.arguments[0]))) for each in premises[0]))
        case "weaken" | "total":
            result = premises[0]
        case _:
            raise Unwritable
    result = _Ratio(*cancelled(*result))
    if node.rule in ("total", "positive_sum"):
        if not set(node.arguments).isdisjoint(result.bottom.free):
            raise Unwritable
        result = _Ratio(result.top.total(*node.arguments), result.bottom)
    if len(result.top.terms) > _MAX_TERMS or not result.bottom:
        raise Unwritable
    return result


def _at_any_member(mean: Polynomial) -> tuple[Polynomial, dict[Factor, Index]]:
    """Without the weights that pick where a minimum is attained, and without their sums: each gets a free index."""
    attained: dict[Factor, Index] = {}
    result = ZERO
    for term, number in mean.terms.items():
        factors = list(network(term))
        while weights := [each for each in factors if each[0].operation == "argmin"]:
            atom, (*outer, last) = weight = min(weights, key=lambda each: len(each[1]))
            if not last.bound or any(index.bound for index in outer):
                raise Unwritable
            known = next((i for (a, own), i in attained.items() if (a, own[:-1]) == (atom, tuple(outer))), None)
            index = known or Index(False, f"attained {len(attained)}", last.size)
            attained[atom, (*outer, index)] = index
            factors.remove(weight)
            factors = [(each, tuple(index if i == last else i for i in own)) for each, own in factors]
        result += of_term(monomial(factors), number)
    return result, attained


def _averaged_where_attained(node: Proof) -> tuple[Proof, Index] | None:
    """The proof for every member, and its index, if the node is that at the member where a minimum is attained."""
    if node.rule != "add" or node.instance or [each.sign == "=" for each in node.premises] != [False, True, True]:
        return None
    mean = node.premises[0]
    product = mean.premises[0] if mean.rule == "total" else mean
    if product.rule in ("multiply", "positive_sum") and product.premises[1].rule == "minimum":
        return (product.premises[0], mean.arguments[0]) if product.premises[1].conclusion == 1 else None
    return None


def _is_size_bound(node: Proof) -> bool:
    """|x| - x >= 0, or |x| + x >= 0."""
    return node.rule == "compare_squares" and node.premises[0].rule == "absolute_value"


def _fraction(number: Polynomial) -> Fraction:
    return Fraction(number.terms[()])
