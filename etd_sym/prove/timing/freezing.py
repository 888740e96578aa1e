"""A frozen goal and some facts, as a step without time; and the way back from that step's proof."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cache, cached_property, partial

from etd_sym import terms as t
from etd_sym.kernel.atoms import Substitution
from etd_sym.kernel.polynomial import Atom, Polynomial, entry
from etd_sym.kernel.statements import Statement, atom_of, axes, state
from etd_sym.prove.core.algebra import closure, of_atom
from etd_sym.prove.core.equals import among, change, in_a_fixed_order, restated
from etd_sym.prove.core.proof import NOTHING, NoProof, Proof, add, by, maybe, negate, rename
from etd_sym.prove.setting import without_idle_assumptions
from etd_sym.prove.timing.knowledge import Direct, Known, Leaf, Shown
from etd_sym.prove.timing.quantities import Quantities, as_table
from etd_sym.sample.sizes import with_sizes_of


class Reduction:
    """Each fact that gives a quantity in terms of others is put in. So v at k + 1 becomes T applied to v at k."""

    def __init__(self, quantities: Quantities, facts: Sequence[Known]):
        self.quantities, self._translator = quantities, quantities.translator
        self.solved: list[tuple[t.Symbol, t.Term, Known]] = []
        self.others: list[Known] = []
        self._values: dict[t.Symbol, t.Term] = {}
        self._equation = cache(self._new_equation)
        for fact in facts:
            if solution := self._solution(self.relation(fact.relation)):
                symbol, value = solution
                self.solved.append((symbol, value, fact))
                self._values = {each: put_in(old, {symbol: value}) for each, old in self._values.items()}
                self._values[symbol] = value
            else:
                self.others.append(fact)

    def with_others(self, facts: Sequence[Known]) -> Reduction:
        other = copy(self)
        other.others = list(facts)
        return other

    def term(self, term: t.Term) -> t.Term:
        return put_in(term, self._values)

    def relation(self, relation: t.Relation) -> t.Relation:
        return relation.map(self.term)

    def change(self, polynomial: Polynomial, upto: int | None = None) -> Proof:
        """An equation which, added to the polynomial, puts the solutions in. It assumes the facts that it uses."""
        zero = NOTHING
        for place, (symbol, _, _) in enumerate(self.solved[:upto]):
            if atom_of(symbol) in closure(current := polynomial + zero.polynomial):
                zero = add(zero, change(current, {atom_of(symbol): partial(self._equation, place)}))
        return zero

    def _solution(self, relation: t.Relation) -> tuple[t.Symbol, t.Term] | None:
        is_an_equation = relation.sign == "=" and not isinstance(relation, t.Attains)
        for side, other in (relation.sides, relation.sides[::-1]) if is_an_equation else ():
            symbol, indices = _standing_alone(side)
            is_everywhere = Counter(indices) == Counter(t.ranging_indices(*relation.sides))
            if symbol in self.quantities.of and symbol not in t.symbols_in(other) and is_everywhere:
                return symbol, as_table(other, indices, symbol.shape)
        return None

    def _new_equation(self, place: int) -> Proof:
        symbol, value, fact = self.solved[place]
        stated = self._translator.goals(fact.relation)[-1]
        equation = add(by("assume", stated.sign, stated.polynomial), self.change(stated.polynomial, place))
        atom = atom_of(symbol)
        goal = of_atom(atom) - self._translator(value).rename(dict(zip(axes(symbol.shape), atom.slots, strict=True)))
        before = {each: own for each, own, _ in self.solved[:place]}
        for side, oriented in zip(fact.relation.sides, (equation, negate(equation)), strict=True):
            for each, own in before.items():
                side = put_in(side, {each: own})
            alone, indices = _standing_alone(side)
            if alone == symbol:
                placing = dict(zip([*map(state, indices), *axes(side.shape)], atom.slots, strict=True))
                return restated(rename(oriented, placing), Statement("=", goal))
        raise NoProof


def put_in(term: t.Term, values: dict[t.Symbol, t.Term]) -> t.Term:
    """A factor of 1 or I and a summand of 0 that come of it are dropped. The values have no free index."""
    if values.keys().isdisjoint(t.symbols_in(term)):
        return term

    @cache
    def visit(part: t.Term) -> t.Term:
        if isinstance(part, t.Symbol):
            return values.get(part, part)
        match new := t.map_children(part, visit):
            case t.Multiply(unit, other) if _is_a_unit(unit) and other.shape == new.shape:
                return other
            case t.Multiply(other, unit) if _is_a_unit(unit) and other.shape == new.shape:
                return other
            case t.Multiply(nought, _) | t.Divide(nought, t.Number()) | t.Negate(nought) if _is_nought(nought):
                return t.zero(new.shape)
            case t.Multiply(_, nought) if _is_nought(nought):
                return t.zero(new.shape)
            case t.Add(other, nought) | t.Subtract(other, nought) if _is_nought(nought):
                return other
            case t.Add(nought, other) if _is_nought(nought):
                return other
            case t.Subtract(nought, other) if _is_nought(nought):
                return t.Negate(other)
            case t.Entry(nought, _) if _is_nought(nought):
                return t.zero(new.shape)
            case t.Entry(t.Tabulate(bound, body), indices):
                return t.substitute(body, {}, dict(zip(bound, indices, strict=True)))
        return new

    return visit(term)


def _is_a_unit(term: t.Term) -> bool:
    return isinstance(term, t.Identity) or term == t.ones(1)


def _is_nought(term: t.Term) -> bool:
    return term == t.zero(term.shape)


def _standing_alone(side: t.Term) -> tuple[t.Symbol | None, tuple[t.Index, ...]]:
    """The symbol, and its first few indices, of a side that is nothing more."""
    match side:
        case t.Symbol():
            return side, ()
        case t.Defined(_, body) | t.Apply(_, _, body):
            return _standing_alone(body)
        case t.Entry(operand, indices) if all(isinstance(each, t.Index) for each in indices):
            symbol, first = _standing_alone(operand)
            return symbol, (*first, *(each for each in indices if isinstance(each, t.Index)))
        case t.Tabulate(own, body):
            symbol, indices = _standing_alone(body)
            return (symbol, indices[: -len(own)]) if indices[-len(own) :] == own else (None, ())
    return None, ()


class Frozen:
    """`timeless` is the step with what its context says apart from time. `kinds` are facts that symbols' kinds say."""

    def __init__(self, goal: t.Relation, reduction: Reduction, kinds: Sequence[Known], timeless: t.Step):
        self.goal, self._reduction, self._timeless = goal, reduction, timeless
        self._quantities, self._translator = reduction.quantities, reduction.quantities.translator
        self.reduced = reduction.relation(goal)
        self._kinds = kinds
        self._facts = [*(fact for _, _, fact in reduction.solved), *reduction.others, *kinds]

    @cached_property
    def lean(self) -> Frozen:
        """Without each fact about a term that nothing else speaks of, such as a policy that is greedy for v."""
        reduction, table = self._reduction, self._quantities
        terms = [table.within(*reduction.relation(each.relation).sides) for each in reduction.others]
        counts = Counter(each for own in (table.within(*self.reduced.sides), *terms) for each in own)
        kept = [fact for fact, own in zip(reduction.others, terms, strict=True) if all(counts[x] > 1 for x in own)]
        if len(kept) == len(terms):
            return self
        return Frozen(self.goal, reduction.with_others(kept), self._kinds, self._timeless).lean

    @property
    def is_trivial(self) -> bool:
        """Whether the sides have become the same. That says nothing of whether they have a value."""
        goal = self._translator.goals(self.reduced)[-1]
        return not goal.polynomial and goal.sign != ">"

    @cached_property
    def _reals(self) -> dict[t.Symbol, t.Term]:
        """The search knows no whole numbers, so a real stands for each."""
        sides = (side for each in (self.goal, *(fact.relation for fact in self._facts)) for side in each.sides)
        return {each: replace(each, kind=t.Kind.ANY) for each in t.symbols_in(*sides) if each.kind.whole}

    def _plain(self, relation: t.Relation) -> t.Relation:
        return self._reduction.relation(relation).map(lambda side: put_in(side, self._reals))

    @cached_property
    def step(self) -> t.Step:
        """With only what bears on its relation."""
        context, relation = self._timeless.context, self._plain(self.goal)
        lost_kinds = [each for each in self._kinds if self._reduction.relation(each.relation) != each.relation]
        stated = (self._plain(fact.relation) for fact in (*self._reduction.others, *lost_kinds))
        own = [each for each in dict.fromkeys(stated) if self._translator.goals(each)[-1].polynomial]
        sides = [side for each in (relation, *own) for side in each.sides]
        new = [
            each
            for each in dict.fromkeys(s for side in sides for s in t.free_symbols(side))
            if each not in context.symbols
        ]
        # Symbols get their values in this order, so what a fact gives of the others comes last.
        new.sort(key=lambda each: each in self._quantities.of)
        context = replace(context, symbols=(*context.symbols, *new), assumptions=(*context.assumptions, *own))
        step = without_idle_assumptions(replace(self._timeless, relation=relation, context=context))
        return replace(step, context=with_sizes_of(relation, _bearing_on(relation, step.context)))

    def may_assume(self, hypothesis: Statement) -> bool:
        """That an induction hypothesis has a value is not given, though an assumption would say so."""
        return hypothesis in self._given or hypothesis in self._sources

    @cached_property
    def _given(self) -> set[Statement]:
        return set(self._translator.hypotheses(self._timeless.context))

    @cached_property
    def _sources(self) -> dict[Statement, Known]:
        solved = [fact for _, _, fact in self._reduction.solved]
        return {
            statement: fact
            for fact in reversed(self._facts)
            for statement in self._stated(fact, self._plain(fact.relation))
            if (fact not in solved or statement.polynomial) and self._is_said(fact, statement)
        }

    def _is_said(self, fact: Known, statement: Statement) -> bool:
        """A solution that is put in may need more for a value than the fact did."""
        is_the_relation = statement == self._translator.goals(self._plain(fact.relation))[-1]
        return is_the_relation or maybe(self._reason, fact, statement) is not None

    def _reason(self, fact: Known, statement: Statement) -> Proof:
        wanted = Statement(statement.sign, Substitution(self._wholes, {})(statement.polynomial))
        return _first(self._reduced_forms(fact), wanted)

    @cached_property
    def _wholes(self) -> dict[Atom, Polynomial]:
        reals = ((real, whole) for whole, real in self._reals.items() if isinstance(real, t.Symbol))
        return {atom_of(real): entry(atom_of(whole)) for real, whole in reals}

    def _stated(self, fact: Known, relation: t.Relation) -> list[Statement]:
        return self._translator.goals(relation)[0 if fact.has_value else -1 :]

    def shown(self, leaf: Leaf | None) -> Shown:
        """From the leaf's proofs, or from none if it is trivial."""
        used: list[Known] = []
        proofs = [self._with_facts(proof, used) for proof in leaf.proofs] if leaf else [NOTHING]
        *needs, last = self._translator.goals(self.goal)
        found = [*filter(None, (maybe(self._unreduced, proofs, need) for need in needs if leaf))]
        found.append(self._unreduced(proofs[-1:], last))
        solved = [fact for _, _, fact in self._reduction.solved if self._is_assumed(fact, found[-1])]
        way = Direct(tuple(solved), self.reduced, tuple(dict.fromkeys(used)), leaf)
        return Shown(self.goal, [self._actual(proof) for proof in found], way)

    def _is_assumed(self, fact: Known, proof: Proof) -> bool:
        return self._translator.goals(fact.relation)[-1] in proof.fact.assumptions

    def _with_facts(self, proof: Proof, used: list[Known]) -> Proof:
        """It then assumes the facts as they were before the solutions were put in."""
        assumptions = in_a_fixed_order(proof.fact.assumptions - self._given)
        proof = _instantiated(proof, self._wholes)
        for assumption in assumptions:
            if (fact := self._sources.get(assumption)) is None:
                raise NoProof
            used.append(fact)
            proof = by("discharge", proof, self._reason(fact, assumption))
        return proof

    def _reduced_forms(self, fact: Known) -> Iterator[Proof]:
        """What a solution needs for a value is said by its own fact."""
        for source in (fact, *(each for _, _, each in self._reduction.solved if each.has_value)):
            for stated in reversed(self._stated(source, source.relation)):
                yield add(by("assume", stated.sign, stated.polynomial), self._reduction.change(stated.polynomial))

    def _unreduced(self, proofs: Sequence[Proof], goal: Statement) -> Proof:
        zero = self._reduction.change(goal.polynomial)
        return add(among(proofs, Statement(goal.sign, goal.polynomial + zero.polynomial)), negate(zero))

    def _actual(self, proof: Proof) -> Proof:
        facts = {each: fact for fact in reversed(self._facts) for each in self._stated(fact, fact.relation)}
        assumptions = in_a_fixed_order(proof.fact.assumptions - self._given)
        polynomials = (each.polynomial for each in (proof.statement, *assumptions))
        proof = _instantiated(proof, self._quantities.tables_in(*polynomials))
        for assumption in assumptions:
            wanted = Statement(assumption.sign, self._quantities.thawed(assumption.polynomial))
            proof = by("discharge", proof, among(facts[assumption].shown.proofs, wanted))
        return proof


def _first(proofs: Iterator[Proof], goal: Statement) -> Proof:
    for proof in proofs:
        if found := maybe(among, [proof], goal):
            return found
    raise NoProof


def _instantiated(proof: Proof, values: dict) -> Proof:
    return by("instantiate", proof, [list(pair) for pair in sorted(values.items())], []) if values else proof


def _bearing_on(relation: t.Relation, context: t.Context) -> t.Context:
    def names(fact: t.Relation | t.Law) -> list[t.Symbol | t.Index]:
        return [*t.symbols_in(*fact.sides), *t.chosen_indices(*fact.sides)]

    def calls(*facts: t.Relation | t.Law) -> set[tuple[str, int]]:
        parts = t.subterms(*(side for each in facts for side in each.sides))
        return {(each.name, each.serial) for each in parts if isinstance(each, t.Call)}

    every: list[t.Relation | t.Law] = list(context.assumptions)
    # Values that meet a law are slow to find, and it seldom bears on a relation that has no unknown function.
    if calls(relation, *t.connected(every, names(relation), names)) or not calls(*context.laws):
        every += context.laws
    facts = t.connected(every, names(relation), names) + [each for each in every if not t.symbols_in(*each.sides)]
    sides = [side for each in (relation, *facts) for side in each.sides]
    functions = tuple(each for each in context.functions if (each.name, each.serial) in calls(relation, *facts))
    symbols = set(t.symbols_in(*sides, *functions))
    return t.Context(
        tuple(each for each in context.symbols if each in symbols),
        tuple(dict.fromkeys(index for side in sides for index in t.free_indices(side))),
        tuple(each for each in context.assumptions if each in facts),
        tuple(each for each in context.laws if each in facts),
        functions,
    )
