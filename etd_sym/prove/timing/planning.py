"""Ways to prove a frozen goal: at once from the facts, by induction, or by way of a stronger claim.

Most plans fail, and a failed search for a proof is slow. So each step without time goes to the refuter first.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.kernel.atoms import Substitution
from etd_sym.kernel.polynomial import ONE, ZERO, Polynomial, Rejected
from etd_sym.kernel.rules import hypothesis
from etd_sym.kernel.statements import Statement, atom_of
from etd_sym.prove.attempts import Library, prove_step
from etd_sym.prove.core.equals import restated
from etd_sym.prove.core.proof import NoProof, by, maybe
from etd_sym.prove.setting import theory_of
from etd_sym.prove.timing.freezing import Frozen, Reduction
from etd_sym.prove.timing.gathering import Gathering
from etd_sym.prove.timing.guards import slope
from etd_sym.prove.timing.knowledge import HYPOTHESIS, Cases, Induction, Known, Leaf, Rule, Scope, Shown
from etd_sym.prove.timing.quantities import Quantities, Quantity
from etd_sym.prove.timing.rules import Matcher, specialised
from etd_sym.prove.timing.strengthening import one_step_bounds, remainders, stronger_claims, without_denominators
from etd_sym.prove.timing.sums import Guess, Sum
from etd_sym.refute.search import long_search, quick_search
from etd_sym.sample.sampling import witnesses


@dataclass
class Budget:
    """`effort` counts inductions and steps without time; `failures`, those on which the whole search is in vain."""

    effort: int
    failures: int
    is_false: Callable[[], bool] = lambda: False  # a long search for a counterexample to the whole step

    def doubt(self) -> None:
        """That search costs less than the rest of the budget, and more than most proofs do."""
        if self.is_false():
            self.effort = self.failures = 0


class Range(NamedTuple):
    """The time is `first` plus or minus the variable of an induction."""

    time: t.Symbol
    first: Polynomial
    rises: bool


_LEAVES_BEFORE_DOUBT = 50
_COST_OF_A_FAILED_ATTEMPT = 10  # against 1 for a step without time that is refuted or proved
_LETTERS = ("n", "m", "j", "l", "p", "q")


class Planner:
    """`timeless` is the step with what its context says apart from time. `horizons` are the guards that it states."""

    def __init__(
        self,
        quantities: Quantities,
        timeless: t.Step,
        library: Library,
        budget: Budget,
        kinds: Sequence[Rule],
        lemmas_at: Callable[[t.Size], Sequence[Rule]],
        horizons: Sequence[Polynomial],
        names: set[str],
    ):
        self.quantities, self.kinds, self._timeless, self._horizons = quantities, kinds, timeless, horizons
        self._library, self._budget, self._lemmas_at = library, budget, cache(lemmas_at)
        self._letters = [letter for letter in _LETTERS if letter not in names] or [r"\ell"]
        self._sum, self._matcher = cache(partial(Sum, quantities)), cache(partial(Matcher, quantities))
        self._gathering = cache(partial(Gathering, self))
        self._leaves: dict[t.Step, Leaf | None] = {}
        self._shown: dict[tuple[t.Relation, Scope, int, bool], Shown | None] = {}
        self._guesses: dict[tuple[Guess, Scope], Known | None] = {}

    def prove(self, goal: t.Relation, scope: Scope, depth: int) -> Shown:
        """With up to so many inductions, one inside the other."""
        if scope.guards.are_contradictory:
            return Shown(goal, [scope.guards.prove(self.quantities.statement(goal))])
        for attempt in self._attempts(goal, scope, depth):
            with suppress(NoProof, Rejected):
                return attempt()
        raise NoProof

    def _attempts(self, goal: t.Relation, scope: Scope, depth: int) -> Iterator[Callable[[], Shown]]:
        yield partial(self.direct, goal, scope)
        yield partial(self.direct, goal, scope, level=1)
        match goal:  # equal norms at one time say nothing of the next, as equal vectors do
            case t.Relation(t.Norm(left), "=", t.Norm(right)) if depth and left.shape == right.shape and left != right:
                yield partial(self._by_way_of, partial(self.prove, t.Relation(left, "=", right), scope, 1), goal, scope)
        for inner in range(depth):
            if self._budget.effort <= 0:
                return
            yield from self._inductions(goal, scope, inner)
            if not inner:
                yield from self._by_stronger_claims(goal, scope)
                yield partial(self.direct, goal, scope, level=2)

    # At once.

    def direct(self, goal: t.Relation, scope: Scope, level: int = 0, is_light: bool = False) -> Shown:
        if (key := (goal, scope, level, is_light)) not in self._shown:
            self._shown[key] = None  # so that a premise cannot wait for itself
            frozen = self._frozen(goal, scope, level)
            if frozen.is_trivial and not isinstance(goal, t.HasValue):
                self._shown[key] = frozen.shown(None)
            elif leaf := maybe(self._leaf, frozen.lean, is_light):
                self._shown[key] = frozen.lean.shown(leaf)
            else:
                self._shown[key] = frozen.shown(self._leaf(frozen, is_light))
        if (shown := self._shown[key]) is None:
            raise NoProof
        return shown

    def _frozen(self, goal: t.Relation, scope: Scope, level: int) -> Frozen:
        if goal.sign == "=" and not isinstance(goal, t.HasValue):  # mostly algebra, for which no sign is needed
            plain = self._gathered(goal, scope, level, wants_bounds=False)
            if plain.is_trivial or not any(map(_minds_signs, t.subterms(*plain.reduced.sides))):
                return plain
        return self._gathered(goal, scope, level, wants_bounds=True)

    def _gathered(self, goal: t.Relation, scope: Scope, level: int, wants_bounds: bool) -> Frozen:
        gathering = self.gathering(goal.sides, scope, wants_bounds, level)
        reduction = gathering.reduction
        reduction.others += self._guards_as_facts(scope)
        return Frozen(goal, reduction, gathering.kinds, self._timeless)

    def _guards_as_facts(self, scope: Scope) -> Iterator[Known]:
        for proof in scope.guards.proofs:
            relation = t.Relation(self.quantities.linear(proof.polynomial), ">=", t.zero(t.SCALAR))
            yield Known.of(Shown(relation, [proof]))

    def _leaf(self, frozen: Frozen, is_light: bool) -> Leaf:
        if (step := frozen.step) not in self._leaves:
            self._leaves[step] = maybe(self._new_leaf, frozen)
        if (leaf := self._leaves[step]) and not leaf.proofs and not is_light:
            leaf = self._leaves[step] = maybe(self._at_length, leaf)
        if not leaf or not leaf.proofs:
            raise NoProof
        return leaf

    def _new_leaf(self, frozen: Frozen) -> Leaf:
        """With no proofs, if it seems true and a light attempt fails."""
        step, translator = frozen.step, self.quantities.translator
        self._budget.effort -= 1
        if len(self._leaves) == _LEAVES_BEFORE_DOUBT:
            self._budget.doubt()
        if self._budget.effort < 0 or not witnesses(step.context) or quick_search(step):
            raise NoProof
        theory = theory_of(step.context, translator).keeping(frozen.may_assume)
        with suppress(NoProof, Rejected):
            return Leaf(step, theory, prove_step(theory, translator, step, replace(self._library, stages="plain")))
        self._budget.effort -= _COST_OF_A_FAILED_ATTEMPT
        return Leaf(step, theory, ())

    def _at_length(self, leaf: Leaf) -> Leaf:
        (step, theory, _), budget = leaf, self._budget
        if budget.failures <= 0 or long_search(step, light=True):
            raise NoProof
        budget.failures -= 1
        with suppress(NoProof, Rejected):
            proofs = prove_step(theory, self.quantities.translator, step, replace(self._library, stages="others"))
            budget.failures += 1
            return Leaf(step, theory, proofs)
        budget.effort //= 2  # the plans that are left mostly come to the same hard part
        budget.doubt()
        raise NoProof

    # For a gathering.

    def lemmas_for(self, sizes: Sequence[t.Size]) -> list[Rule]:
        return [lemma for size in sizes for lemma in self._lemmas_at(size)]

    def premise(self, relation: t.Relation, scope: Scope) -> Shown | None:
        table = self.quantities
        own = set(table.within(*relation.sides))
        facts = (each for each in scope.facts if set(table.within(*each.relation.sides)) <= own)
        with suppress(NoProof, Rejected):
            return self.direct(relation, replace(scope, facts=tuple(facts)), is_light=True)
        return None

    def as_a_sum(self, quantity: Quantity, scope: Scope) -> Sum:
        return self._sum(quantity, self._fresh(scope, 1), self._fresh(scope, 0))

    def gathering(self, terms: tuple[t.Term, ...], scope: Scope, wants_bounds: bool, level: int = 0) -> Gathering:
        return self._gathering(terms, scope, wants_bounds, level)

    def matcher(self, rule: Rule) -> Matcher:
        return self._matcher(rule)

    def guessed(self, guess: Guess, length: t.Symbol, scope: Scope) -> Known | None:
        table = self.quantities
        scope = replace(scope, facts=())
        if (key := (guess, scope)) not in self._guesses:
            growing = (
                table.of[each] for each in table.within(*guess.claim.sides) if length in table.symbols_under(each)
            )
            heads = {table.head(each) for each in growing if isinstance(each.node, t.Accumulate)}
            inner = replace(scope, only_unrolled=scope.only_unrolled | heads)
            levels = (0, 1) if any(len(each.shape.axes) == 2 for each in table.within(*guess.claim.sides)) else (0,)
            self._guesses[key] = None
            with suppress(NoProof, Rejected):
                shown = self._for_a_count(guess, length, inner, partial(self._lightly, levels))
                self._guesses[key] = Known.of(shown, guess.words)
        return self._guesses[key]

    def _lightly(self, levels: Sequence[int], goal: t.Relation, scope: Scope) -> Shown:
        if scope.guards.are_contradictory:
            return self.prove(goal, scope, 0)
        for level in levels:
            if shown := maybe(partial(self.direct, goal, scope, level, is_light=True)):
                return shown
        raise NoProof

    # Induction.

    def _fresh(self, scope: Scope, place: int, name: str | None = None) -> t.Symbol:
        """One that no open induction has."""
        number = 2 * scope.inductions + place
        letter = self._letters[number % len(self._letters)] + "'" * (number // len(self._letters))
        symbol = t.Symbol(name or letter, kind=t.Kind.NATURAL, serial=-100 - number)
        self.quantities.form(symbol)
        return symbol

    def _inductions(self, goal: t.Relation, scope: Scope, depth: int) -> Iterator[Callable[[], Shown]]:
        for claim in dict.fromkeys([without_denominators(self.quantities, goal), goal]):
            for way in self._ranges(claim, scope):
                attempt = partial(self._over, way, claim, scope, depth)
                yield attempt if claim == goal else partial(self._by_way_of, attempt, goal, scope)

    def _by_way_of(self, attempt: Callable[[], Shown], goal: t.Relation, scope: Scope) -> Shown:
        scope = scope.knowing(replace(Known.of(attempt()), is_the_idea=True))
        return maybe(self.direct, goal, scope) or self.direct(goal, scope, level=1)

    def _ranges(self, goal: t.Relation, scope: Scope) -> list[Range]:
        """Upward from each time's greatest lower bound, and downward from a horizon. The latest time comes first."""
        table, guards, found = self.quantities, scope.guards, []
        times = [each for each in table.symbols_under(*goal.sides) if each.kind.whole]
        for time in sorted(times, key=lambda own: -sum(guards.imply(table.form(own) - table.form(b)) for b in times)):
            atom, now = atom_of(time), table.form(time)
            lower = [now - form for form in guards.forms if slope(form, atom) == 1]
            stated = [each for each in lower if not each.terms.keys() - {()} or now - each in self._horizons]
            greatest = (each for each in stated if not any(o != each and guards.imply(o - each) for o in stated))
            found += [Range(time, each, True) for each in greatest]
            found += [Range(time, now + form, False) for form in self._horizons if slope(form, atom) == -1]
        declared = self._timeless.context.times
        return sorted(found, key=lambda each: each.time not in declared)

    def _over(self, way: Range, goal: t.Relation, scope: Scope, depth: int) -> Shown:
        table, (time, first, rises) = self.quantities, way
        variable = self._fresh(scope, 0, None if first else time.name)
        now, own = table.form(time), table.form(variable)
        at = first + own if rises else first - own
        claim = table.relation(goal, {time: table.linear(at)})
        moved = [(form, slope(form, atom_of(time))) for form in scope.guards.forms]
        guards = [form + (at - now) * Polynomial([((), int(rate))]) for form, rate in moved if rate]
        base, step = partial(self.prove, depth=depth), partial(self._step, depth)
        shown = self._induction(
            claim, variable, now - first if rises else first - now, guards, scope, base, step, time, rises
        )
        return Shown(goal, [restated(shown.proofs[-1], table.statement(goal))], shown.way)

    def _step(self, depth: int, goal: t.Relation, scope: Scope) -> Shown:
        """What the hypothesis leaves of it may need an induction of its own."""
        before, outside = scope.facts[-1], replace(scope, facts=scope.facts[:-1], rules=scope.rules[:-1])
        reduction = self.gathering(goal.sides, scope, wants_bounds=False).reduction
        attempts = [
            partial(self.direct, goal, scope, is_light=True),
            *(
                partial(self._by_way_of, partial(self.direct, bound, outside), goal, scope)
                for bound in one_step_bounds(goal, before, reduction)
            ),
            partial(self.prove, goal, scope, 0),
            *(
                partial(self._by_way_of, partial(self.prove, rest, outside, depth), goal, scope)
                for rest in (remainders(goal, before, reduction) if depth else ())
            ),
        ]
        for attempt in () if scope.guards.are_contradictory else attempts:
            with suppress(NoProof, Rejected):
                return attempt()
        return self.prove(goal, scope, depth)

    def _induction(
        self,
        claim: t.Relation,
        variable: t.Symbol,
        target: Polynomial,
        guards: Sequence[Polynomial],
        scope: Scope,
        prove_base: Callable[[t.Relation, Scope], Shown],
        prove_step: Callable[[t.Relation, Scope], Shown],
        time: t.Symbol | None = None,
        rises: bool = True,
    ) -> Shown:
        """The claim at the target. The variable stays below that, so what bounds the target bounds it too."""
        self._budget.effort -= 1
        if self._budget.effort < 0:
            raise NoProof
        table, atom, now = self.quantities, atom_of(variable), self.quantities.form(variable)
        forms = [form for form in dict.fromkeys([target - now, *guards]) if form != now]
        statements = [*(Statement(">=", form) for form in forms), table.statement(claim)]
        inner = replace(scope, inductions=scope.inductions + 1)

        def at(value: Polynomial) -> tuple[t.Relation, Statement, list[Polynomial]]:
            *own, whole = (
                Statement(each.sign, Substitution({atom: value}, {})(each.polynomial)) for each in statements
            )
            return table.relation(claim, {variable: table.linear(value)}), whole, [each.polynomial for each in own]

        (first, first_stated, first_guards), (following, next_stated, next_guards) = at(ZERO), at(now + ONE)
        later = inner.assuming(now, *next_guards)
        later = self._with_hypothesis(claim, variable, forms, statements, later)
        step = prove_step(following, later)
        base = prove_base(first, inner.assuming(*first_guards))
        premises = restated(base.proofs[-1], first_stated), restated(step.proofs[-1], next_stated)
        general = by("induction", *premises, atom, *([each.sign, each.polynomial] for each in statements))
        proof = scope.guards.settled(by("instantiate", general, [[atom, target]], []))
        value = table.linear(target)
        return Shown(
            table.relation(claim, {variable: value}),
            [proof],
            Induction(variable, value, claim, base, step, time, rises),
        )

    def _with_hypothesis(
        self, claim: t.Relation, variable: t.Symbol, forms: list[Polynomial], statements: list[Statement], scope: Scope
    ) -> Scope:
        """As a fact at the time before, and as a rule for the earlier ones."""
        table, nought = self.quantities, t.zero(t.SCALAR)
        schema = hypothesis(atom_of(variable), statements)
        (earlier,), own = schema.variables, replace(variable, serial=variable.serial - 100)
        premises = (t.Relation(table.linear(form), ">=", nought) for form in forms)
        within = t.Relation(own, ">=", nought), t.Relation(own, "<=", variable)
        rule = Rule(
            (own,),
            (*within, *(table.relation(each, {variable: own}) for each in premises)),
            table.relation(claim, {variable: own}),
            lambda values: [specialised(schema, {earlier: values[atom_of(own)]})],
            HYPOTHESIS,
        )

        def show() -> Shown:
            return Shown(claim, [scope.guards.settled(specialised(schema, {earlier: table.form(variable)}))])

        return replace(scope, facts=(*scope.facts, Known(claim, show, HYPOTHESIS)), rules=(*scope.rules, rule))

    def _for_a_count(
        self, guess: Guess, length: t.Symbol, scope: Scope, prove: Callable[[t.Relation, Scope], Shown]
    ) -> Shown:
        """A count may be negative, and its sum is then empty."""
        table, count = self.quantities, self.quantities.form(guess.count)

        def rising(own: Scope) -> Shown:
            return self._induction(guess.claim, length, count, (), own, prove, prove)

        if scope.guards.imply(count):
            return rising(scope)
        first = rising(scope.assuming(count))
        negative = replace(scope, guards=scope.guards.knowing(by("assume", ">", -count)))
        second = prove(first.relation, negative)
        goal = table.statement(first.relation)
        proof = by("cases", restated(first.proofs[-1], goal), restated(second.proofs[-1], goal), count)
        return Shown(first.relation, [proof], Cases(table.linear(count), first, second))

    def _by_stronger_claims(self, goal: t.Relation, scope: Scope) -> Iterator[Callable[[], Shown]]:
        with suppress(Rejected):
            reduction: Reduction = self.gathering(goal.sides, scope, wants_bounds=False).reduction
            length = self._fresh(scope, 0)
            for guess in stronger_claims(reduction, goal, partial(self.as_a_sum, scope=scope)):
                attempt = partial(self._for_a_count, guess, length, scope, partial(self.prove, depth=0))
                yield partial(self._by_way_of, attempt, goal, scope)


def _minds_signs(term: t.Term) -> bool:
    """Whether it may take a sign to find its value, or to see that it has one."""
    is_a_quotient = isinstance(term, t.Divide) or (isinstance(term, t.Power) and term.exponent < 0)
    is_an_extremum = isinstance(term, t.Reduce) and term.operation != "sum"
    return is_a_quotient or is_an_extremum or isinstance(term, t.Function | t.Norm | t.Expectation | t.Series)
