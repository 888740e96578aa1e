"""Proving a goal from instances of lemmas: one that is the goal, or several in a linear combination.

An instance's premises are proved in the same way, from the other instances. With lemmas on monotonicity that descends
to where two sides differ: sqrt(1 + |x + y|) <= sqrt(1 + |x| + |y|) leaves 1 + |x + y| <= 1 + |x| + |y|.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import permutations

from etd_sym.kernel.polynomial import Polynomial, Rejected
from etd_sym.kernel.statements import Statement
from etd_sym.prove.core.algebra import closure, factors_of, operation_of, ranging, rigid
from etd_sym.prove.core.congruence import in_terms_of, merge_twins, prove_zero
from etd_sym.prove.core.lemma import Lemma
from etd_sym.prove.core.proof import Candidate, NoProof, Proof, add, first_of, maybe, negate, rename, with_sign
from etd_sym.prove.core.rewriting import Rewriting, simplify
from etd_sym.prove.core.task import Task
from etd_sym.prove.lemmas.instances import instance
from etd_sym.prove.lemmas.matching import Choice, Match, Matcher
from etd_sym.prove.tactics.inequalities import by_combination
from etd_sym.terms import Purpose

# In evaluations, of about 0.2 ms. A lemma that the author names is nearly sure to fit, and any other is a long shot.
FIRST_LOOK = 1200  # for all the named ones together
NAMED_BUDGET = 8000  # likewise
UNNAMED_BUDGET = 500  # for each
ALL_UNNAMED_BUDGET = 10_000
FOR_TABLES = 4  # times as much, since each has many rows and layouts
MAX_INSTANCES_OF_A_LEMMA = 6
MAX_INSTANCES = 24
MAX_INVENTED_FROM = 16
MAX_HARD_PREMISES = 8  # each may cost as much as the goal itself

Named = Mapping[Lemma, Sequence[Choice]]
Tactic = Callable[[Task, Statement], Proof]


def first_look(matcher: Matcher, named: Named) -> list[Match]:
    """Most often the author names a lemma of which the goal is an instance."""
    return [match for match in _of_named(matcher, named, FIRST_LOOK, as_the_goal=True) if match.is_the_goal]


def of_the_same_outline(matcher: Matcher, lemmas: Sequence[Lemma], goal: Statement) -> list[Match]:
    """The goal as an instance of a lemma that is not named. Few lemmas look like it, so each gets a long search."""

    def outline(statement: Statement) -> tuple[str, int, list[list[str]]]:
        terms = (sorted(operation_of(atom) for atom, _ in factors_of(term)) for term in statement.polynomial.terms)
        return statement.sign, len(statement.polynomial.free), sorted(terms)

    alike = (each for each in lemmas if each.claim.purposes and outline(each.statement) == outline(goal))
    return [match for lemma in alike for match in matcher.matches(lemma, NAMED_BUDGET, {}) if match.is_the_goal]


def find_matches(matcher: Matcher, lemmas: Sequence[Lemma], named: Named) -> list[Match]:
    """Named lemmas are matched again at what their instances bring in, so that they can be chained."""
    found = _of_named(matcher, named, NAMED_BUDGET)
    if brought := set().union(*(match.brings for match in found)):
        matcher.known |= brought
        found = _of_named(matcher, named, NAMED_BUDGET, most=2 * MAX_INSTANCES_OF_A_LEMMA) or found
    others: list[tuple[int, Match]] = []
    matcher.evaluations = 0
    scale = FOR_TABLES if matcher.material.has_tables else 1
    for lemma in lemmas:
        if lemma not in named and matcher.evaluations < scale * ALL_UNNAMED_BUDGET:
            others += enumerate(matcher.matches(lemma, scale * UNNAMED_BUDGET)[:MAX_INSTANCES_OF_A_LEMMA])
    # Among the entries of tables a law of numbers fits in many places, and must not crowd out the other lemmas.
    others.sort(key=lambda each: (each[0] // 2 * matcher.material.has_tables, each[1].rank))
    return (found + [match for _, match in others])[:MAX_INSTANCES]


def _of_named(
    matcher: Matcher, named: Named, budget: int, most: int = MAX_INSTANCES_OF_A_LEMMA, as_the_goal: bool = False
) -> list[Match]:
    return [
        match
        for lemma, choices in named.items()
        for given in choices
        for match in matcher.matches(lemma, budget // len(named), given, as_the_goal)[:most]
    ]


class Citations:
    """The instances for one goal. Each is proved when it is first used."""

    def __init__(self, task: Task, goal: Statement, matches: Sequence[Match], hard_premises: int = MAX_HARD_PREMISES):
        self._task = task
        self._atoms = closure(goal.polynomial, *(hypothesis.polynomial for hypothesis in task.theory.hypotheses))
        self._hard_premises = hard_premises
        self._instances: list[tuple[Match, Candidate]] = []
        for match in matches:
            with suppress(Rejected):  # too large
                self._instances.append((match, self._instance(match)))

    def signs(self) -> list[Proof]:
        wanted = (fact for match, fact in self._instances if Purpose.SIGN in match.lemma.claim.purposes)
        return list(filter(None, (maybe(fact.proof) for fact in wanted)))

    def as_one_instance(self, goal: Statement) -> Proof:
        facts = [fact for _, fact in self._instances] + [Candidate.of(each) for each in self._task.theory.assumptions]
        return first_of(*(partial(_as_instance, self._task, goal, fact) for fact in facts if not fact.failed))

    def combined(self, goal: Statement, tactic: Tactic, at_least_once: bool = False) -> Proof:
        """Instances that bring in nothing new are tried by themselves first, since each new atom widens the search."""
        merged = merge_twins(self._task, Rewriting.of(goal.polynomial), self._atoms if at_least_once else ())
        plain = Statement(goal.sign, merged.result)
        live = [(match, fact) for match, fact in self._instances if fact.polynomial and not fact.failed]
        closed, every = [fact for match, fact in live if not match.brings], [fact for _, fact in live]
        attempts = [
            partial(way, self._task.afresh().supposing(*facts), plain)
            for way in ((tactic,) if goal.sign == "=" else (linearly, tactic))
            for facts in dict.fromkeys([tuple(closed), tuple(every)])
            if facts
        ]
        if at_least_once or merged.result != goal.polynomial:
            attempts.append(partial(tactic, self._task.afresh(), plain))
        return merged.backward(first_of(*attempts))

    def inventively(self, goal: Statement, tactic: Tactic) -> Proof:
        facts = [fact for _, fact in self._instances if fact.polynomial and not fact.failed]
        if not facts:
            raise NoProof
        return tactic(self._task.afresh().supposing(*facts[:MAX_INVENTED_FROM]), goal)

    def _instance(self, match: Match) -> Candidate:
        bindings = [({atom: part.polynomial for atom, part in own.items()}, sizes) for own, sizes in match.choices]
        ways = [instance(self._task, match.lemma, *each, self._premise) for each in bindings]
        fact = Candidate(ways[0].sign, ways[0].polynomial, lambda: first_of(*(partial(_built, way) for way in ways)))
        fact = in_terms_of(self._task, fact.as_hint(), self._atoms)
        self._atoms = tuple(dict.fromkeys([*self._atoms, *closure(fact.polynomial)]))  # for the next to agree with
        return fact

    def _premise(self, premise: Statement) -> Proof:
        if not self._task.theory.plausible(premise.sign, premise.polynomial):
            raise NoProof
        if proof := maybe(self.as_one_instance, premise):
            return proof
        self._hard_premises -= 1
        if self._hard_premises < 0:
            raise NoProof
        return self.combined(premise, prove_statement, at_least_once=True)


def prove_statement(task: Task, goal: Statement) -> Proof:
    return task.prove(goal.sign, goal.polynomial)


def _built(fact: Candidate) -> Proof:
    try:
        return fact.proof()
    except Rejected:
        raise NoProof from None


def linearly(task: Task, goal: Statement) -> Proof:
    """Without the tactics that take a goal apart, which would lose sight of the instances."""
    rewriting = simplify(task.theory, goal.polynomial)
    return rewriting.backward(with_sign(by_combination(task, Statement(goal.sign, rewriting.result)), goal.sign))


def _as_instance(task: Task, goal: Statement, fact: Candidate) -> Proof:
    if goal.sign not in (fact.sign, ">="):
        raise NoProof
    for renaming in _placings(fact.polynomial, goal.polynomial):
        for turned in (False, True) if fact.sign == "=" else (False,):
            placed = fact.polynomial.rename(renaming)
            gap = goal.polynomial + placed if turned else goal.polynomial - placed
            if task.theory.seems_zero(gap):
                same, proof = prove_zero(task, gap), rename(fact.proof(), renaming)
                return with_sign(add(negate(proof) if turned else proof, same), goal.sign)
    raise NoProof


def _placings(fact: Polynomial, goal: Polynomial) -> Iterator[dict]:
    own = ranging(fact)
    for order in permutations((*ranging(goal), *rigid(goal)), len(own)):
        if all(old.size == new.size for old, new in zip(own, order, strict=True)):
            yield dict(zip(own, order, strict=True))
