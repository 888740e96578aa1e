"""The entry: from a step with time to the proofs that the kernel asks for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.kernel.atoms import symbol
from etd_sym.kernel.polynomial import ONE, Atom, Polynomial, Rejected, entry
from etd_sym.kernel.statements import Condition, Translator, atom_of
from etd_sym.prove.attempts import Library
from etd_sym.prove.core.equals import among, in_a_fixed_order, restated
from etd_sym.prove.core.lemma import Lemma
from etd_sym.prove.core.proof import NoProof, Proof, by, maybe
from etd_sym.prove.core.ration import rationed
from etd_sym.prove.timing.guards import Guards, is_linear
from etd_sym.prove.timing.knowledge import Known, Rule, Scope, Shown
from etd_sym.prove.timing.planning import Budget, Planner
from etd_sym.prove.timing.quantities import Quantities, Values
from etd_sym.prove.timing.rules import of_a_proved, of_law
from etd_sym.prove.timing.strengthening import rates
from etd_sym.sample.sizes import with_sizes_of
from etd_sym.shipped import POWERS
from etd_sym.tex.document import read_file

DEPTH = 2  # of inductions inside each other


class Earlier(NamedTuple):
    """A step with time that comes before, and its proofs if it has any."""

    step: t.Step
    proofs: Callable[[], Sequence[Proof] | None]
    is_named: bool


@dataclass(frozen=True)
class Derivation:
    """The proofs are the kernel's goals, the relation's last. `shown` says how that was shown, in the `quantities`."""

    proofs: list[Proof]
    shown: Shown
    quantities: Quantities


def speaks_of_time(fact: t.Relation | t.Law) -> bool:
    return t.has_time(*fact.sides)


def without_time(step: t.Step) -> t.Step:
    """With only what its context says apart from time. Its relation stays."""
    context = step.context
    rest = replace(
        context,
        symbols=tuple(each for each in context.symbols if not each.kind.whole),
        assumptions=tuple(each for each in context.assumptions if not speaks_of_time(each)),
        laws=tuple(each for each in context.laws if not speaks_of_time(each)),
        functions=tuple(each for each in context.functions if not t.has_time(each)),
        times=(),
        sequences=(),
    )
    return step if rest == context else replace(step, context=with_sizes_of(step.relation, rest))


def derive(
    step: t.Step,
    translator: Translator,
    library: Library,
    earlier: Sequence[Earlier] = (),
    is_brief: bool = False,
    lemmas: int | None = None,
    is_false: Callable[[], bool] = lambda: False,
) -> Derivation:
    """It may use the first so many `lemmas` on powers."""
    budget = Budget(effort=32, failures=0) if is_brief else Budget(effort=200, failures=2, is_false=is_false)
    return _Derivation(step, translator, library, budget, 1 if is_brief else DEPTH, lemmas).found(earlier)


class _Derivation:
    def __init__(
        self, step: t.Step, translator: Translator, library: Library, budget: Budget, depth: int, lemmas: int | None
    ):
        self.step, self.translator, self.table = step, translator, Quantities(translator)
        context, self.depth = step.context, depth
        self.given = {each: by("assume", each.sign, each.polynomial) for each in translator.hypotheses(context)}
        for each in context.symbols:
            self.table.form(each)
        guards = Guards().knowing(
            *(each for each in self.given.values() if each.polynomial and is_linear(each.polynomial))
        )
        laws = (of_law(self.table, law) for law in context.laws if speaks_of_time(law))
        self.scope = Scope(guards, tuple(self._facts()), tuple(filter(None, laws)))
        timeless = without_time(step)
        self.planner = Planner(
            self.table,
            replace(timeless, context=replace(timeless.context, times=context.times)),
            library,
            budget,
            list(filter(None, (of_law(self.table, law, is_assumed=False) for law in context.laws_of_kinds))),
            partial(_lemmas_at, self.table, lemmas, library.on_matrices),
            guards.forms,
            {each.name for each in context.states}
            | {each.name for each in t.symbols_in(*context.symbols, *step.relation.sides)},
        )

    def _facts(self) -> Iterator[Known]:
        for assumption in filter(speaks_of_time, self.step.context.assumptions):
            with suppress(Rejected, KeyError):
                proofs = [self.given[each] for each in self.translator.goals(assumption)]
                if not is_linear(proofs[-1].polynomial):
                    shown = Shown(self.table.relation(assumption), proofs)
                    yield replace(Known.of(shown), has_value=True, is_assumed=True)

    def found(self, earlier: Sequence[Earlier]) -> Derivation:
        goal, sides = self.table.relation(self.step.relation), self.step.relation.sides
        *needs, last = self.translator.goals(self.step.relation)
        self._cite([each for each in earlier if each.is_named])
        self._learn_signs()
        shown = self._shown(goal, [each for each in earlier if not each.is_named])
        conditions = [*(Condition(frozenset(), need) for need in needs), *self.translator.conditions(*sides)]
        proofs, more = list(shown.proofs[:-1]), self._values(sides, {}, self.scope, {})
        found = [self._need(each, proofs, more) for each in dict.fromkeys(conditions)]
        relation = restated(shown.proofs[-1], last)
        if not self._is_allowed(relation):
            raise NoProof
        return Derivation([*found, relation], shown, self.table)

    def _shown(self, goal: t.Relation, earlier: Sequence[Earlier]) -> Shown:
        """The steps before it may spare it an induction, or be what one needs. But each has to be proved first."""
        prove = self.planner.prove
        if shown := maybe(prove, goal, self.scope, 0):
            return shown
        for rate in rates(self.table, goal):
            if shown := maybe(prove, rate, self.scope, 1):
                self._learn(replace(Known.of(shown), is_the_idea=True))
        if earlier and (shown := maybe(prove, goal, self.scope, 1)):
            return shown
        self._cite(earlier)
        return prove(goal, self.scope, self.depth)

    def _cite(self, earlier: Sequence[Earlier]) -> None:
        context, rules = self.step.context, []
        for step, proofs, _ in earlier:
            own = step.context
            premises = tuple(
                each for each in own.assumptions if each not in context.assumptions or each in step.premises
            )
            if set(own.laws) <= set(context.laws) and set(t.free_symbols(step.relation.left)) <= self._declared(step):
                rule = self._general(step.relation, premises, partial(_last, proofs))
                rules.append(replace(rule, words=step.id, step_id=step.id, is_proved=partial(_has_any, proofs)))
        if rules:
            self.scope = replace(self.scope, rules=(*self.scope.rules, *rules))

    def _declared(self, step: t.Step) -> set[t.Symbol]:
        context = self.step.context
        return {*context.symbols, *(each.sequence for each in context.sequences)}

    def _general(self, relation: t.Relation, premises: Sequence[t.Relation], prove: Callable[[], Proof]) -> Rule:
        """What is proved of the times holds of any others that meet its premises."""
        used = t.symbols_in(*(side for each in (relation, *premises) for side in each.sides))
        times = tuple(each for each in self.step.context.times if each in used)
        return of_a_proved(self.table, t.Law(times, tuple(premises), relation), prove)

    def _is_allowed(self, proof: Proof, guards: frozenset = frozenset()) -> bool:
        return all(any(own.implies(each) for own in self.given) for each in proof.fact.assumptions - guards)

    # That the sides have a value.

    def _learn_signs(self) -> None:
        """That a divisor or a radicand keeps its sign may take an induction, and the step's own then needs to know."""
        for node in _outside_binders(self.step.relation.sides):
            signs = _signs_for(self.table.frozen(node))
            inner = self.table.within(*(each.left for each in signs))
            if any(not isinstance(self.table.of[each].node, t.Raised) for each in inner):
                shown = next(filter(None, (maybe(self.planner.prove, each, self.scope, 1) for each in signs)), None)
                if shown:
                    self._learn(Known.of(shown))

    def _learn(self, fact: Known) -> None:
        """At the step's own times, and as a rule for others."""
        proof = partial(_last, partial(list, fact.shown.proofs))
        rule = self._general(fact.relation.map(self.table.written), self.step.premises, proof)
        self.scope = replace(self.scope.knowing(fact), rules=(*self.scope.rules, rule))

    def _need(self, condition: Condition, proofs: list[Proof], more: Iterator[Proof]) -> Proof:
        guards = self.scope.guards.assuming(*(each.polynomial for each in in_a_fixed_order(condition.guards)))
        if guards.are_contradictory or is_linear(condition.need.polynomial):
            return guards.prove(condition.need)
        while True:
            allowed = (each for each in (*self.given.values(), *proofs) if self._is_allowed(each, condition.guards))
            if proof := maybe(among, allowed, condition.need):
                return proof
            if (another := next(more, None)) is None:
                raise NoProof
            proofs.append(another)

    def _values(
        self, terms: Sequence[t.Term], values: Values, scope: Scope, bound: dict[Atom, Polynomial]
    ) -> Iterator[Proof]:
        """Proofs that the parts have a value. `bound` has the kernel's own symbol for each bound variable."""
        table = self.table
        for node in _outside_binders(terms):
            if isinstance(node, t.Raised):
                negative = scope.assuming(-table.form(table.frozen(node.exponent, values)) - ONE)
                if not negative.guards.are_contradictory:
                    yield from self._value_of(table.frozen(t.Power(node.base, -1), values), negative, bound)
            elif isinstance(node, t.Accumulate | t.Iterate):
                own = replace(node.variable, serial=-300 - len(bound))
                if isinstance(node, t.Iterate):
                    ranges: list[t.Term] = [t.Subtract(table.frozen(node.count, values), t.ones(1))]
                else:
                    lower, upper = (table.frozen(each, values) for each in (node.lower, node.upper))
                    ranges = [t.Subtract(own, lower), t.Subtract(upper, own)]
                slots = atom_of(own).slots
                apart = symbol(f"{'whole ' * own.kind.whole}bound {len(bound)}", [each.size for each in slots])
                inner = scope.assuming(*map(table.form, ranges))
                yield from self._values(
                    [node.body], {**values, node.variable: own}, inner, {**bound, atom_of(own): entry(apart, *slots)}
                )
            elif not all(is_linear(need.polynomial) for need in self.translator.needs(node)):
                yield from self._value_of(table.frozen(node, values), scope, bound)

    def _value_of(self, term: t.Term, scope: Scope, bound: dict[Atom, Polynomial]) -> Iterator[Proof]:
        goal, planner = t.HasValue(term, "=", term), self.planner
        shown = maybe(planner.direct, goal, scope)
        for sign in _signs_for(term) if shown is None else ():
            if known := maybe(planner.prove, sign, scope, 1):
                shown = planner.direct(goal, scope.knowing(Known.of(known)))
                break
        for proof in (shown or planner.direct(goal, scope, level=1)).proofs[:-1]:
            yield by("instantiate", proof, [list(pair) for pair in bound.items()], []) if bound else proof


def _outside_binders(terms: Sequence[t.Term]) -> list[t.Term]:
    def parts(term: t.Term) -> tuple[t.Term, ...]:
        if isinstance(term, t.Accumulate | t.Iterate):
            return (term.start,) if isinstance(term, t.Iterate) else ()
        return term.arguments if isinstance(term, t.Call) else t.children(term)

    return t.subterms(*terms, parts=parts)


def _signs_for(node: t.Term) -> list[t.Relation]:
    """Any one of them gives the node a value."""
    nought = t.zero(t.SCALAR)
    match node:
        case t.Divide(_, divisor):
            return [t.Relation(divisor, ">", nought), t.Relation(divisor, "<", nought)]
        case t.Power(base, exponent) if exponent < 0 and base.shape == t.SCALAR:
            return _signs_for(t.Divide(nought, base))
        case t.Function(_, (radicand,)) if node.signature.domain == "nonnegative":
            return [t.Relation(radicand, ">=", nought)]
    return []


def _last(proofs: Callable[[], Sequence[Proof] | None]) -> Proof:
    if not (found := proofs()):
        raise NoProof
    return found[-1]


def _has_any(proofs: Callable[[], Sequence[Proof] | None]) -> bool:
    return bool(proofs())


# The lemmas on powers.


@cache
def _power_claims() -> tuple[t.Claim, ...]:
    return read_file(POWERS).claims


@cache
def _power_steps(size: t.Size) -> list[tuple[t.Claim, t.Step]]:
    """A recursion's definition holds its size, so a lemma is proved anew at each."""

    def resized(term: t.Term) -> t.Term:
        return term if size == 1 else t.substitute(term, {}, sizes={t.STATES: size})

    found = []
    for claim in _power_claims():
        for step in claim.steps:
            used = t.symbols_in(*step.relation.sides)
            symbols = tuple(own for each in step.context.symbols if each in used for own in t.symbols_in(resized(each)))
            premises = (each for each in step.context.assumptions if set(t.symbols_in(*each.sides)) <= set(used))
            context = t.Context(symbols, (), tuple(each.map(resized) for each in premises))
            found.append((claim, replace(step, relation=step.relation.map(resized), context=context)))
    return found


@cache
@rationed(None)
def power_lemma(size: t.Size, position: int, on_matrices: tuple[Lemma, ...]) -> Proof:
    _, step = _power_steps(size)[position]
    return derive(step, Translator(), Library((), on_matrices=on_matrices), lemmas=position).proofs[-1]


def has_a_norm(law: t.Step) -> bool:
    return any(isinstance(each, t.Builtin) for each in t.subterms(law.relation.left))


def _lemmas_at(table: Quantities, count: int | None, on_matrices: tuple[Lemma, ...], size: t.Size) -> list[Rule]:
    """Those on scalars for the size 1, and else those on matrices. Norms of matrices need the lemmas on them."""
    rules = []
    for position, (claim, step) in enumerate(_power_steps(size)[:count]):
        context, is_of_scalars = step.context, all(each.shape == t.SCALAR for each in step.context.symbols)
        if (size == 1) == is_of_scalars and (on_matrices or not has_a_norm(step)):
            apart = {each: replace(each, serial=-400 - each.serial) for each in context.symbols}
            statement = t.Law(context.symbols, context.assumptions, step.relation)
            prove = partial(power_lemma, size, position, on_matrices if has_a_norm(step) else ())
            rule = of_a_proved(table, statement, prove, apart)
            rules.append(replace(rule, words=claim.note, purposes=claim.purposes or (t.Purpose.MONOTONICITY,)))
    return rules
