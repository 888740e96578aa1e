"""From a proof's rules to an `Argument`.

Most rules only add, multiply and sum. So the proof of an inequality is run again with a new symbol in the place of each
fact that has an idea in it, and with 0 in the place of each equation. What comes out is the gap, in those facts.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.explaining.argument import Argument, Citation, Ground
from etd_sym.explaining.lexicon import Lexicon, Name, names_in
from etd_sym.explaining.writing import States, Unwritable, Writer, cancelled, times
from etd_sym.kernel.atoms import symbol
from etd_sym.kernel.polynomial import ONE, ZERO, Index, Polynomial, Rejected, constant, entry
from etd_sym.kernel.statements import Statement, Translator, axes, state
from etd_sym.prove.core.algebra import atoms_in, factors_of, of_term, ranging
from etd_sym.prove.core.lemma import Instance
from etd_sym.prove.core.proof import Proof, in_order, rename
from etd_sym.prove.core.rewriting import expand
from etd_sym.prove.core.theory import Theory
from etd_sym.prove.method import equalities_of, method_of
from etd_sym.tex.printing import plain_name

MAX_SUMMANDS = 8  # more would not be read
_MAX_TERMS = 200
_TRIANGLE = "the triangle inequality"  # where a tactic applies it entry by entry, its squares explain nothing
_ARITHMETIC = ("add", "multiply", "weaken", "rename", "total", "positive_sum", "cancel")


class _Ratio(NamedTuple):
    top: Polynomial
    bottom: Polynomial = ONE


class _Frame(NamedTuple):
    """How a polynomial's indices show in a relation: as the axes of its sides, and as states."""

    axes: Sequence[Index]
    states: States
    is_row: bool = False


class Hypothesis(NamedTuple):
    """`owner` is the symbol whose kind says it. With `is_a_need`, it is only that the relation has a value."""

    relation: t.Relation
    owner: t.Symbol | None
    is_a_need: bool


def hypotheses_of(context: t.Context, translator: Translator) -> dict[Statement, Hypothesis]:
    """Where each statement that may be assumed comes from."""
    said = [(each, own) for own in context.symbols for each in t.conditions_of_kind(own, own.kind)]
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
        written = [*step.relation.sides, *(side for each in step.context.assumptions for side in each.sides)]
        self.lexicon = Lexicon(translator, theory)
        self.lexicon.learn([*written, *step.context.symbols])
        self.writer = Writer(self.lexicon, step.context, names_in([*written, *step.context.symbols]))
        self._facts: dict[Statement, tuple[Argument, Polynomial] | None] = {}
        self._gaps = 0

    def argument(self, proof: Proof) -> Argument:
        for node in in_order(proof, stop=lambda node: bool(node.instance)):
            if node.instance and not node.instance.lemma.is_standard and not node.instance.binding:
                self.lexicon.learn(node.instance.lemma.step.relation.sides)
        return self._derive(self.step.relation, proof)

    def _derive(self, relation: t.Relation, proof: Proof) -> Argument:
        """The proof is of the relation's own statement."""
        words = method_of(proof, self._labels(), self.step.context, self.translator).words.removeprefix("by ")
        core = _without_rewriting(proof)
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
        if bottom.free:
            raise Unwritable
        if set(bottom.terms) == {()}:
            top, bottom = top * constant(1 / _fraction(bottom)), ONE
        frame = self._frame_of(relation)
        if self.theory.orientation(bottom) < 0 and self.is_numeric(bottom):
            top, bottom = -top, -bottom
        summands = self.writer.summands(top, frame.axes, {**self.writer.chosen, **frame.states})
        if len(summands) > MAX_SUMMANDS:
            raise Unwritable
        summands = list(map(t.Transpose, summands)) if frame.is_row else summands
        multiplier = None if bottom == ONE else self.writer.write(bottom)
        present = set(atoms_in(top, bottom))
        used = [fact for fact, shadow in facts.items() if present.issuperset(atoms_in(shadow))]
        equalities = equalities_of(proof, self._labels(), self.step.context, self.translator)
        grounds = (*used, *self._equations(proof))
        return Argument(relation, Ground.GAP, words, grounds, multiplier, tuple(summands), equalities=equalities)

    def _leaves(self, proof: Proof) -> list[Proof]:
        spine = _spine(proof)

        def is_leaf(node: Proof) -> bool:
            if node.sign == "=" or node.instance or node.rule not in (*_ARITHMETIC, "cases"):
                return True
            if node.reason and node.reason.words in ("squaring", _TRIANGLE):
                return True
            return node not in spine and self._is_weight(node, proof)

        return [node for node in in_order(proof, stop=is_leaf) if is_leaf(node)]

    def _is_weight(self, node: Proof, goal: Proof) -> bool:
        """Its sign is plain: a product of entries, or a bound on the numbers where the goal is about more."""
        if self.is_numeric(node.polynomial) and not self.is_numeric(goal.polynomial):
            return True
        if node.instance or len(node.polynomial.terms) != 1:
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
        if node.rule == "minimum" or _is_size_bound(node):
            named = [self._labels().get(atom) for atom in atoms_in(node.polynomial) if atom.operation == "min"]
            words = "the meaning of " + ("a minimum or maximum" if node.rule == "minimum" else "an absolute value")
            words = (
                f"the definition of {named[0]}" if node.rule == "minimum" and len(named) == 1 and named[0] else words
            )
            return Argument(relation, Ground.EXTREMUM, words), frame
        if node.reason and node.reason.words == _TRIANGLE:
            return Argument(relation, Ground.UNWRITTEN, _TRIANGLE), frame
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
        inner = self._fact(_without_rewriting(node.premises[0]))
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
        parameters = [index for index in ranging(node.polynomial) if index.name.startswith("parameter")]
        own = t.ranging_indices(*lemma.step.relation.sides)
        states: dict[Index, t.Index] = {}
        for index in parameters:
            states[index] = self.writer.new_state(index.size, [*own, *states.values()], bound=False)
        sizes: dict[t.Size, t.Size] = {old: int(new) if new.isdigit() else new for old, new in instance.sizes.items()}
        values = self._values(instance, states)
        relation = _at(lemma.step.relation, values, sizes)
        if not set(t.symbols_in(*relation.sides)) <= set(self.step.context.symbols):
            raise Unwritable
        relation = t.Relation(self._tidied(relation.left), relation.sign, self._tidied(relation.right))
        self.lexicon.learn(relation.sides)
        theirs = hypotheses_of(lemma.step.context, self.translator)
        needed = dict.fromkeys(
            source.relation for each, source in theirs.items() if each in lemma.prove().fact.assumptions
        )
        ours = {source.relation for source in self.hypotheses.values()}
        premises = tuple(each for each in (_at(premise, values, sizes) for premise in needed) if each not in ours)
        citation = Citation(lemma.step, values, sizes, premises, partial(self._argument_for, lemma.step))
        frame = self._frame_of(relation)
        named = {index: each for index, each in frame.states.items() if each not in states.values()}
        return Argument(relation, Ground.CITED, lemma.words, citation=citation), frame._replace(states=named | states)

    def _values(self, instance: Instance, states: States) -> dict[t.Symbol, t.Term]:
        here = {atoms_in(self.translator(each))[0]: each for each in self.step.context.symbols}
        values: dict[t.Symbol, t.Term] = {}
        for declared in instance.lemma.step.context.symbols:
            (atom,) = atoms_in(self.translator(declared))
            if atom in instance.binding:
                slots = [slot._replace(size=instance.sizes.get(slot.size, slot.size)) for slot in atom.slots]
                value = self.writer.write(instance.binding[atom], slots, states)
                values[declared] = t.Transpose(value) if declared.shape.rows == 1 != declared.shape.columns else value
            elif here.get(atom, declared) != declared:
                values[declared] = here[atom]
        return values

    def _tidied(self, term: t.Term) -> t.Term:
        """A vector under a norm is put as the author has it, where that is no longer."""
        if isinstance(term, t.Norm) and not t.free_indices(term):
            own = axes(term.operand.shape)
            known = self.lexicon.find(self.translator(term.operand), own) if term.operand.shape.columns == 1 else None
            weight = None if isinstance(term.weight, t.Ones) else term.weight
            return t.Norm(known if known and self.is_algebra(known, term.operand) else term.operand, term.order, weight)
        return term if isinstance(term, t.Defined | t.Apply) else t.map_children(term, self._tidied)

    def _square(self, node: Proof) -> Polynomial:
        (base,) = node.arguments
        states: dict[Index, t.Index] = {}
        for index in ranging(base):
            states[index] = self.writer.new_state(index.size, states.values(), bound=True)
        written = self.writer.write(base, (), states)
        term = written.operand if isinstance(written, t.Negate) else written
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
        return _Frame(axes(shape), states, shape.rows == 1 != shape.columns)

    def _new_frame(self, polynomial: Polynomial) -> _Frame:
        """Entry by entry if some atom has no meaning as an array, and else between arrays."""
        indices = ranging(polynomial)
        is_entrywise = any(atom.operation in ("reciprocal", "sqrt") and atom.slots for atom in atoms_in(polynomial))
        has_extremum = any(atom.operation == "min" for atom in atoms_in(polynomial))
        if len(indices) <= 2 and not ((is_entrywise or has_extremum) and {i.size for i in indices} == {t.STATES}):
            return _Frame(indices, {})
        states: dict[Index, t.Index] = {}
        for index in indices:
            states[index] = self.writer.new_state(index.size, states.values(), bound=False)
        return _Frame((), states)

    def _write(self, polynomial: Polynomial, frame: _Frame) -> t.Term:
        written = self.writer.write(polynomial, frame.axes, frame.states)
        return t.Transpose(written) if frame.is_row else written

    def _relation(self, statement: Statement, frame: _Frame) -> t.Relation:
        """The terms that count against it go to the left."""
        terms = [of_term(*term) for term in statement.polynomial.terms.items()]
        against = sum((term for term in terms if self._counts_against(term)), ZERO)
        left, right = self._write(-against, frame), self._write(statement.polynomial - against, frame)
        return t.Relation(left, {"=": "=", ">": "<", ">=": "<="}[statement.sign], right)  # type: ignore[arg-type]

    def _counts_against(self, term: Polynomial) -> bool:
        ((monomial, number),) = term.terms.items()
        flips = sum(self.lexicon.atoms[a].sign < 0 if a in self.lexicon.atoms else 0 for a, _ in factors_of(monomial))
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


def _at(relation: t.Relation, values: Mapping[t.Symbol, t.Term], sizes: Mapping[t.Size, t.Size]) -> t.Relation:
    """A name whose meaning would change is replaced by what it stands for."""

    def opened(term: t.Term) -> t.Term:
        if isinstance(term, t.Defined | t.Apply):
            given = t.symbols_in(*term.arguments) if isinstance(term, t.Apply) else []
            if not any(each in values and each not in given for each in t.symbols_in(term.body)):
                return term
            return opened(term.body)
        return t.map_children(term, opened)

    left, right = (t.substitute(opened(side), values, None, sizes) for side in relation.sides)
    return t.Relation(left, relation.sign, right)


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


def _spine(proof: Proof) -> list[Proof]:
    """The proof, and what it follows from by equations and positive factors alone."""
    nodes = [proof]
    while not nodes[-1].instance:
        node = nodes[-1]
        signed = [premise for premise in node.premises if premise.sign != "="]
        if node.rule in ("weaken", "cancel") or (node.rule == "add" and len(signed) == 1):
            nodes.append(signed[0] if node.rule == "add" else node.premises[0])
        else:
            break
    return nodes


def _without_rewriting(proof: Proof) -> Proof:
    if proof.sign != "=":
        return _spine(proof)[-1]
    while proof.rule == "cancel":
        proof = proof.premises[0]
    return proof


def _is_size_bound(node: Proof) -> bool:
    """|x| - x >= 0, or |x| + x >= 0."""
    return node.rule == "compare_squares" and node.premises[0].rule == "absolute_value"


def _fraction(number: Polynomial) -> Fraction:
    return Fraction(number.terms[()])
