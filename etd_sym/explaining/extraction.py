"""From a proof's rules to an `Argument`.

Most rules only add, multiply and sum. So the proof of an inequality is run again with a new symbol in the place of each
fact that has an idea in it, and with 0 in the place of each equation. What comes out is the gap, in those facts.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction

from etd_sym import terms as t
from etd_sym.explaining.argument import TRIANGLE, Argument, Ground
from etd_sym.explaining.citations import Citer
from etd_sym.explaining.entries import entry_of
from etd_sym.explaining.folding import rewritten_in_place, shortened
from etd_sym.explaining.forms import bound_on_a_form, form_at, rayleigh_in
from etd_sym.explaining.frames import Frame, Frames
from etd_sym.explaining.hypotheses import Hypothesis, hypotheses_of
from etd_sym.explaining.inlining import for_any_vector, without_unknowns
from etd_sym.explaining.lexicon import Lexicon, Name, has_a_spectrum, names_in
from etd_sym.explaining.lines import citing
from etd_sym.explaining.notation import bare_name, declared_symbols, shows_a_table
from etd_sym.explaining.shadows import Ratio, applied, at_any_member
from etd_sym.explaining.vectors import at_a_vector
from etd_sym.explaining.wording import Wording
from etd_sym.explaining.writing import Unwritable, Writer, cancelled, times
from etd_sym.kernel.atoms import apply, symbol
from etd_sym.kernel.polynomial import ONE, ZERO, Atom, Index, Polynomial, Rejected, constant, entry
from etd_sym.kernel.statements import Statement, Translator, state
from etd_sym.prove.core.algebra import (
    atoms_in,
    factorise,
    factors_of,
    lone_factors,
    of_term,
    placing,
    ranging,
)
from etd_sym.prove.core.lemma import LAW
from etd_sym.prove.core.proof import Proof, cancel, in_order, maybe
from etd_sym.prove.core.theory import Theory
from etd_sym.prove.method import equalities_of, listed, phrases_of
from etd_sym.prove.tactics.piecewise import CASES
from etd_sym.terms.matrices import as_ordered
from etd_sym.tex.printing import latex, plain_name

MAX_SUMMANDS = 8  # more would not be read
MAX_QUOTED = 80  # characters of LaTeX, in a reason
_ARITHMETIC = ("add", "multiply", "weaken", "rename", "total", "positive_sum", "cancel")


def gap_of(relation: t.Relation) -> t.Term:
    smaller, larger = relation.sides if relation.sign in ("<", "<=") else relation.sides[::-1]
    return larger if smaller == t.zero(smaller.shape) else t.Subtract(larger, smaller)


class Extractor:
    """For one step. `argument_for` gives the argument of a step that it cites."""

    def __init__(
        self,
        step: t.Step,
        translator: Translator,
        theory: Theory,
        argument_for: Callable[[t.Step], Argument | None],
        wording: Wording | None = None,
    ):
        self.step, self.translator, self.theory, self.wording = step, translator, theory, wording or Wording()
        self.hypotheses = hypotheses_of(step.context, translator)
        said = [*step.relation.sides, *(side for each in step.context.assumptions for side in each.sides)]
        said += declared_symbols(step.context)
        self.lexicon = Lexicon(translator, theory, step)
        self.lexicon.learn(said)
        self.writer = Writer(self.lexicon, step.context, [*names_in(said), *self.wording.letters()])
        self.frames = Frames(self.writer)
        self._citer = Citer(self.frames, argument_for)
        self._facts: dict[Statement, tuple[Argument, Polynomial] | None] = {}
        self._gaps = 0
        self._may_name_a_vector = wording is None  # the lines of an induction have their scopes laid out for them

    def argument(self, proof: Proof) -> Argument:
        proof = without_unknowns(proof)
        for node in in_order(proof, stop=lambda node: bool(node.instance)):
            if node.instance and not node.instance.lemma.is_standard and not node.instance.binding:
                self.lexicon.learn(node.instance.lemma.step.relation.sides)
        return self._derive(self.step.relation, proof)

    def _derive(self, relation: t.Relation, proof: Proof) -> Argument:
        """The proof is of the relation's own statement."""
        words = self.words(proof)
        core = self._without_rewriting(proof)
        if core.rule == "assume" and core.statement.implies(proof.statement):
            return Argument(relation, Ground.ASSUMED, listed(self._facts_named(proof) or ["an assumption"]))
        if any(node.reason and node.reason.words == CASES for node in self._spine(proof)):
            return Argument(relation, Ground.UNWRITTEN, words)
        if relation.sign == "=" and core.rule != "squeeze":
            return Argument(relation, Ground.IDENTITY, words, tuple(self._equations(proof)))
        if for_any_vector(core):
            return self._at_a_vector(relation, core) or Argument(relation, Ground.UNWRITTEN, words)
        try:
            if as_ordered(relation):  # its gap is an eigenvalue that the author has not written
                raise Unwritable
            if relation.sign == "=":
                ways = (
                    t.Relation(relation.left, ">=", relation.right),
                    t.Relation(relation.left, "<=", relation.right),
                )
                halves = sorted(core.premises, key=lambda half: not self._is_like(half.polynomial, proof.polynomial))
                return Argument(relation, Ground.BOTH_WAYS, words, tuple(map(self._derive, ways, halves)))
            if relation.sign == "!=" or not self._is_like(proof.polynomial, self.translator(gap_of(relation))):
                raise Unwritable
            is_direct = self.lexicon.is_entrywise and self._is_like(core.polynomial, proof.polynomial)
            if is_direct and (found := self._by_its_form(relation, core, self.frames.of(relation))):
                return found
            return self._by_squares(relation, core, words) or self._by_gap(relation, proof, words)
        except (Unwritable, Rejected):
            ideas = (self._fact(node) for node in self._leaves(proof) if node.rule != "square" and node.sign != "=")
            facts = [found[0] for found in ideas if found and found[0].ground is not Ground.SIGN]
            return Argument(relation, Ground.UNWRITTEN, words, (*dict.fromkeys(facts), *self._equations(proof)))

    def _at_a_vector(self, relation: t.Relation, proof: Proof) -> Argument | None:
        # The search may bound the norm itself on its way to the bound for a vector.
        within = in_order(proof.premises[0], stop=lambda node: bool(node.instance))
        if sooner := next((node for node in within if node.statement == proof.statement), None):
            return self._derive(relation, sooner)
        given = (each for directive in self.step.directives for each in directive.gives)
        named = (
            *given,
            *self.step.context.symbols,
            *self.step.context.functions,
            *self.step.context.states,
            *self.lexicon.vectors,
        )
        taken = {*(getattr(each, "name", "") for each in named), *self.writer.taken}
        with suppress(Unwritable, Rejected):
            vector, general, shown, conclusion = at_a_vector(relation, proof, self.translator, taken)
            if self._may_name_a_vector and self._is_like(shown.polynomial, self.translator(gap_of(general))):
                nonzero = t.Relation(form_at(t.Identity(vector.shape.rows), vector), ">", t.zero(t.SCALAR))
                self.hypotheses[self.translator.goals(nonzero)[-1]] = Hypothesis(nonzero, None, False)
                self.lexicon.vectors.append(vector)
                self.lexicon.learn(general.sides)
                fact = self._derive(general, without_unknowns(shown))
                return Argument(
                    relation, Ground.AT_A_VECTOR, self.words(proof), (fact,), None, vector=vector, extremum=conclusion
                )
        return None

    def _is_like(self, first: Polynomial, second: Polynomial) -> bool:
        return first == second or self.theory.seems_zero(first - second)

    def words(self, proof: Proof) -> str:
        phrases, _ = phrases_of(proof, self._labels(), self.wording.authors(self.step.context), self.translator)
        return listed([*self._facts_named(proof), *phrases, *self._laws_of_matrices(proof)] or ["algebra"])

    def _facts_named(self, proof: Proof, only_equations: bool = False) -> list[str]:
        """Those of its assumptions that the wording has a name for."""
        used = [source for each, source in self.hypotheses.items() if each in proof.fact.assumptions]
        names = [self.wording.name(each.relation) for each in used if each.relation.sign == "=" or not only_equations]
        return list(dict.fromkeys(filter(None, names)))

    def _laws_of_matrices(self, proof: Proof) -> list[str]:
        """Equations that the search takes for granted, and a reader would not call algebra."""
        nodes = in_order(proof, stop=lambda node: bool(node.instance))
        assumed = [node.statement for node in nodes if node.rule == "assume" and node.sign == "=" and not node.instance]
        owners = (self.hypotheses[each].owner for each in assumed if each in self.hypotheses)
        words = [f"the symmetry of ${latex(each)}$" for each in owners if each and each.kind.form == "symmetric"]
        words += ["multiplying block by block"] * any(each in self.translator.of_blocks(self.step) for each in assumed)
        return list(dict.fromkeys(words))

    def polynomials_of(self, equations: Iterable[Argument]) -> dict[Argument, Polynomial]:
        return {each: self.translator(t.Subtract(*each.relation.sides)) for each in equations}

    def _at_every_member(self, node: Proof) -> tuple[Proof, Index] | None:
        return _averaged_where_attained(node) if self.lexicon.is_entrywise else None

    def _by_its_form(self, relation: t.Relation, node: Proof, frame: Frame) -> Argument | None:
        """A bound on a maximum comes from one on each entry, and a bound on |x| from those on x and on -x."""
        if found := self._at_every_member(node):
            everywhere, index = found
            states = self.frames.with_states(frame, ranging(everywhere.polynomial))
            fact = self._with_its_own_argument(self._reduced(everywhere)[0], Frame((), states))
            minimum = node.premises[1].reason.subject if node.premises[1].reason else None
            extremum = self._extremum(minimum, states.get(index))
            return Argument(relation, Ground.ATTAINED, self.words(node), (fact,), extremum=extremum)
        if len(halves := self._both_signs(node)) == 2:
            inner = Frame((), self.frames.with_states(frame, ranging(node.polynomial)))
            relations = [self.frames.relation(half.statement, inner) for half in halves]
            if any(each.left == t.zero(t.SCALAR) for each in relations):  # -x <= c says more than 0 <= x + c
                bound = node.premises[0].polynomial
                sides = ([self.frames.write(each, inner) for each in (bound - h.polynomial, bound)] for h in halves)
                relations = [t.Relation(left, relations[0].sign, right) for left, right in sides]
            facts = tuple(self._with_its_own_argument(h, inner, own) for h, own in zip(halves, relations, strict=True))
            return Argument(relation, Ground.BOTH_SIGNS, self.words(node), facts)
        return None

    def _reduced(self, node: Proof) -> tuple[Proof, Polynomial]:
        """Without a factor such as 1 - gamma that all its terms have, and that factor."""
        for factor, _ in factorise(node.polynomial)[1]:
            factor *= constant(self.theory.orientation(factor))
            if self.is_numeric(factor) and (positive := maybe(self.theory.prove, ">", factor)):
                top, bottom = cancelled(node.polynomial, factor)
                return cancel(node, positive, top * constant(1 / _fraction(bottom))), factor
        return node, ONE

    def _scale_of(self, node: Proof) -> Polynomial:
        return self._reduced(node)[1] if self._at_every_member(node) else ONE

    def _extremum(self, minimum: str | None, index: t.Index | None) -> str:
        word = "maximum" if isinstance(minimum, Atom) and self.frames.is_a_maximum(minimum) else "minimum"
        return f"the {word} over ${latex(t.Symbol(index.name))}$" if index else f"the {word}"

    def _meaning_of(self, bound: Proof) -> str:
        """The bound is that of an entry by the least one."""
        (minimum,) = atoms_in(apply("min", *bound.arguments))
        term = self.lexicon.atoms[minimum].term if minimum in self.lexicon.atoms else None
        if isinstance(term, t.Norm | t.Builtin):
            return "the definition of the norm"
        if isinstance(term, t.Defined | t.Apply):
            return f"the definition of ${bare_name(term)}$"
        return f"the meaning of a {'maximum' if self.frames.is_a_maximum(minimum) else 'minimum'}"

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
        frame = self.frames.of(relation)
        pointwise, attained = at_any_member(top)
        states = self.frames.with_states(frame, [*frame.axes, *attained.values()])
        summands, sources = self._summands(pointwise, Frame((), states), facts)
        placed = {index: state(named) for index, named in states.items()}
        gap, equations = shortened(
            self.frames.plain(sum(map(self.translator, summands), ZERO)), self.polynomials_of(equations)
        )
        inner = Frame((), {state(named): named for named in states.values()})
        each = self.frames.relation(Statement(">=", gap), inner)
        argument = Argument(each, Ground.GAP, "the above", (*facts, *equations), None, summands, sources=sources)
        for factor, index in reversed(attained.items()):
            entries = factor[0].argument.rename(placing(factor)).rename(placed)
            least = apply("min", entries, placed[index])
            if placed[index] in (gap := rewritten_in_place(gap, entries - least)).free:
                raise Unwritable
            extremum = self._extremum(atoms_in(least)[0], states[index])
            each = self.frames.relation(Statement(">=", gap), inner)
            argument = Argument(each, Ground.ATTAINED, "the above", (argument,), extremum=extremum)
        return argument

    def _summands(
        self, top: Polynomial, frame: Frame, facts: Mapping[Argument, Polynomial]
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

    def _with_its_own_argument(self, node: Proof, frame: Frame, relation: t.Relation | None = None) -> Argument:
        relation = relation or self.frames.relation(node.statement, frame)
        self.lexicon.learn(relation.sides)
        return self._derive(relation, self.frames.placed(node, frame, relation))

    def _by_entries(self, relation: t.Relation, proof: Proof) -> Argument:
        frame = self.frames.of(relation)
        states = dict(frame.states)
        for index in frame.axes:
            states[index] = self.writer.new_state(index.size, states.values(), bound=False)
        at = tuple(states[index] for index in frame.axes)
        left, right = (self.writer.relettered(entry_of(side, at, inside=True), ()) for side in relation.sides)
        entries = t.Relation(left, relation.sign, right)
        fact = self._derive(entries, self.frames.placed(proof, Frame((), states), entries))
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
        shadows: dict[Proof, Ratio] = {}
        facts = {}
        for node in in_order(proof, stop=leaves.__contains__):
            if node not in leaves:
                shadows[node] = applied(node, [shadows[premise] for premise in node.premises])
            elif node.sign == "=" or (self.lexicon.is_zero(node.polynomial) and not rayleigh_in(node)):
                shadows[node] = Ratio(ZERO)
            elif node.rule == "square":
                shadows[node] = Ratio(self._square(node))
            elif self._is_weight(node, proof):
                shadows[node] = Ratio(node.polynomial)
            elif found := self._fact(node):
                facts[found[0]], shadows[node] = found[1], Ratio(found[1] * self._scale_of(node))
            else:
                raise Unwritable
        top, bottom = cancelled(*shadows[proof])
        frame = self.frames.of(relation)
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
        equalities = equalities_of(proof, self._labels(), self.wording.authors(self.step.context), self.translator)
        grounds = (*used, *self._equations(proof))
        laws = [citing(each) for each in grounds if each.instance and each.relation.sign == "="]
        laws += ["the meaning of an indicator"] * any(n.rule == "step" and n.sign == "=" for n in in_order(proof))
        own = in_order(proof, stop=lambda node: bool(node.instance))
        equalities = [
            *self._facts_named(proof, only_equations=True),
            *laws,
            *self._laws_of_matrices(proof),
            *["the meaning of a matrix's root"] * any(n.rule == "matrix_root" and n.sign == "=" for n in own),
            *(each for each in equalities if each != LAW),
        ]
        return Argument(
            relation, Ground.GAP, words, grounds, multiplier, summands, sources=sources, equalities=equalities
        )

    def _leaves(self, proof: Proof) -> list[Proof]:
        spine = self._spine(proof)

        def is_leaf(node: Proof) -> bool:
            if node.sign == "=" or node.instance or node.rule not in (*_ARITHMETIC, "cases"):
                return True
            if rayleigh_in(node) or for_any_vector(node):
                return True
            if (node.reason and node.reason.words in ("squaring", TRIANGLE)) or self._at_every_member(node):
                return True
            return node not in spine and self._is_weight(node, proof)

        return [node for node in in_order(proof, stop=is_leaf) if is_leaf(node)]

    def _spine(self, proof: Proof) -> list[Proof]:
        """The proof, and what it follows from by equations and positive factors alone."""
        nodes = [proof]
        while not nodes[-1].instance and not self._at_every_member(nodes[-1]) and not for_any_vector(nodes[-1]):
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
        if node.instance or len(node.polynomial.terms) != 1:
            return False
        is_of_sizes = all(
            each.operation in ("min", "abs") for each in atoms_in(*(a.argument for a in atoms_in(node.polynomial)))
        )
        if self._at_every_member(self._spine(node)[-1]) and not is_of_sizes:  # as a norm is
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

    def _new_fact(self, node: Proof) -> tuple[Argument, Frame]:
        if node.instance:
            premises = tuple(self._premises(node)) if self.lexicon.is_entrywise else ()
            return self._citer.cited(node.instance, node, premises, self.wording)
        if node.rule == "assume":
            source = self.hypotheses.get(node.statement)  # none for what only a part of the proof supposes
            if source and self.translator.goals(source.relation)[-1].polynomial == node.polynomial:
                words = self.wording.name(source.relation) or "an assumption"
                return Argument(source.relation, Ground.ASSUMED, words), self.frames.of(source.relation)
            raise Unwritable
        if node.reason and node.reason.words == "squaring":
            return self._squared(node)
        if rayleigh_in(node):
            with suppress(Unwritable):
                assumed = (each.relation for each in self.hypotheses.values())
                relation, words = bound_on_a_form(node, self.writer, assumed)
                if self._is_like(node.polynomial, self.translator(gap_of(relation))):
                    return Argument(relation, Ground.EXTREMUM, words), self.frames.of(relation)
        frame = self.frames.new(node.polynomial)
        reduced = self._reduced(node)[0] if self._at_every_member(node) else node
        relation = self.frames.relation(reduced.statement, frame)
        if self.lexicon.is_entrywise and (found := self._by_its_form(relation, node, frame)):
            return found, frame
        if for_any_vector(node) and not node.polynomial.free:
            return self._derive(relation, node), frame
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
            said = [
                self.wording.quoted(each.relation)
                for each in equations
                if each.relation in self.step.context.assumptions
            ]
            said = said if len("".join(said)) <= MAX_QUOTED else ["the assumed equations"]
            return Argument(relation, Ground.UNWRITTEN, listed([TRIANGLE, *said])), frame
        if node.rule == "step":
            return Argument(relation, Ground.EXTREMUM, "the meaning of an indicator"), frame
        if node.rule == "neumann":
            return Argument(relation, Ground.SIGN, "a Neumann series, whose terms have no negative entry"), frame
        if node.rule == "compare_squares" and not self.is_numeric(node.polynomial):
            larger, smaller = (
                self.frames.write(each, frame) for each in (node.premises[0].polynomial, node.arguments[0])
            )
            relation = t.Relation(smaller, "<" if node.sign == ">" else "<=", larger)
            squares = t.Relation(squared(smaller), relation.sign, squared(larger))
            placed = self.frames.placed(node.premises[1], frame, squares)
            argument = Argument(relation, Ground.SQUARES, "taking roots", (self._derive(squares, placed),))
            return self._unsquared(argument) or argument, frame
        if _is_about_a_form(node) or (self.lexicon.is_entrywise and not self.is_numeric(node.polynomial)):
            return Argument(relation, Ground.UNWRITTEN, self.words(node)), frame
        return Argument(relation, Ground.SIGN, "the bounds on the numbers"), frame

    def _squared(self, node: Proof) -> tuple[Argument, Frame]:
        """The node is (r - l)(r - l + 2 l)."""
        inner = self._fact(self._without_rewriting(node.premises[0]))
        if inner is None or not self._is_like(node.premises[0].polynomial, self.translator(gap_of(inner[0].relation))):
            raise Unwritable
        left, sign, right = inner[0].relation.left, inner[0].relation.sign, inner[0].relation.right
        relation = t.Relation(squared(left), sign, squared(right))
        if not self._is_like(node.polynomial, self.translator(gap_of(relation))):
            raise Unwritable
        product = times(gap_of(inner[0].relation), t.Add(left, right))
        return Argument(relation, Ground.GAP, "squaring", (inner[0],), None, (product,)), self.frames.of(relation)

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
                    yield self._with_its_own_argument(proof, self.frames.for_a_premise(proof.polynomial))

    def _square(self, node: Proof) -> Polynomial:
        (base,) = node.arguments
        states: dict[Index, t.Index] = {}
        for index in ranging(base):
            states[index] = self.writer.new_state(index.size, states.values(), bound=True)
        whole = self.writer.write(base, (), states)
        term = whole.operand if isinstance(whole, t.Negate) else whole
        return self._stand_in(t.Power(term, 2), Frame((), states))

    def _stand_in(self, term: t.Term, frame: Frame) -> Polynomial:
        indices = [*frame.axes, *frame.states]
        self._gaps += 1
        atom = symbol(f"gap {self._gaps}", [index.size for index in indices])
        self.lexicon.atoms[atom] = Name(term, (*range(len(frame.axes)), *frame.states.values()))
        return entry(atom, *indices)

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


def _averaged_where_attained(node: Proof) -> tuple[Proof, Index] | None:
    """The proof for every member, and its index, if the node is that at the member where a minimum is attained."""
    if node.rule != "add" or node.instance or [each.sign == "=" for each in node.premises] != [False, True, True]:
        return None
    mean = node.premises[0]
    product = mean.premises[0] if mean.rule == "total" else mean
    if product.rule in ("multiply", "positive_sum") and product.premises[1].rule == "minimum":
        return (product.premises[0], mean.arguments[0]) if product.premises[1].conclusion == 1 else None
    return None


def _is_about_a_form(node: Proof) -> bool:
    return has_a_spectrum(node.polynomial) or rayleigh_in(node) is not None


def _is_size_bound(node: Proof) -> bool:
    """|x| - x >= 0, or |x| + x >= 0."""
    return node.rule == "compare_squares" and node.premises[0].rule == "absolute_value"


def _fraction(number: Polynomial) -> Fraction:
    return Fraction(number.terms[()])
