"""Proving one step: first that its sides have a value, then its relation, each with rising effort."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property, partial
from itertools import chain, permutations, product
from typing import Literal, NamedTuple

from etd_sym.kernel.polynomial import DELTA, Atom, Polynomial, Rejected
from etd_sym.kernel.statements import Statement, Translator, atom_of, axes
from etd_sym.prove.core.algebra import (
    atoms_in,
    closure,
    factors_of,
    height,
    is_basic,
    operation_of,
    ranging,
    symbols_of,
)
from etd_sym.prove.core.congruence import merge_twins
from etd_sym.prove.core.lemma import Lemma, OnDemand
from etd_sym.prove.core.proof import NOTHING, Candidate, NoProof, Proof, by, first_of, maybe, multiply, rename, total
from etd_sym.prove.core.rewriting import Rewriting
from etd_sym.prove.core.task import DEEP, LIGHT, NORMAL, Effort, Task
from etd_sym.prove.estimating import Estimates
from etd_sym.prove.groundwork import Groundwork
from etd_sym.prove.lemmas.instances import instance
from etd_sym.prove.lemmas.matching import Choice, Matcher
from etd_sym.prove.lemmas.material import Material, Part
from etd_sym.prove.opening import openings
from etd_sym.prove.setting import Setting
from etd_sym.prove.tactics.citing import (
    Citations,
    Tactic,
    find_matches,
    first_look,
    linearly,
    of_the_same_outline,
    prove_statement,
)
from etd_sym.prove.tactics.inventions import by_choices, products_of_signs, with_inventions
from etd_sym.prove.tactics.inverses import convergence, inverse_facts
from etd_sym.prove.tactics.knowledge import LearningTheory
from etd_sym.prove.tactics.piecewise import by_pieces
from etd_sym.terms import Binding, Purpose, Relation, Step

# The budgets count facts and not their size. Past these limits they would not bound the time.
MAX_FACTORS_IN_A_TERM = 24
MAX_FACTORS_IN_ALL = 1500
# Each stage is tried at each opening, and each new eigenvalue asks for its sign.
MAX_CANDIDATES_WITH_MATRICES = 10_000


class Matching(Enum):
    """How far the lemmas' symbols may stand for parts of the step."""

    NONE = auto()
    AS_THEY_STAND = auto()  # and nothing is tried but to add them up
    FIRST_LOOK = auto()
    FULL = auto()


class Stage(NamedTuple):
    """One try at a goal."""

    effort: Effort
    lemmas: tuple[Lemma, ...] = ()
    matching: Matching = Matching.NONE
    invents: bool = False


@dataclass(frozen=True)
class Library:
    """The lemmas at hand. The earlier claims are given on demand, as most steps need none."""

    standard: Iterable[Lemma]
    hinted: tuple[Lemma, ...] = ()
    bindings: tuple[Binding, ...] = ()
    earlier: Callable[[], tuple[Lemma, ...]] = tuple
    in_the_chain: tuple[Lemma, ...] = ()  # the steps of the same claim so far, if it names any lemma
    chapter: Iterable[Lemma] = ()  # about MDPs
    on_matrices: tuple[Lemma, ...] = ()
    is_brief: bool = False  # for a step that is recast already
    stages: Literal["all", "plain", "others"] = "all"  # the plain one uses no lemma and invents nothing

    def plan(self) -> Iterator[Stage]:
        if self.stages == "plain":
            return iter([Stage(NORMAL)])
        if self.stages == "all":
            return self._all_stages()
        # The step of an induction is mostly a lemma's instance, and inventing is slow to give up.
        others = (each for each in self._all_stages() if each != Stage(NORMAL) and each.effort is not DEEP)
        as_one_instance = [Stage(NORMAL, chapter, Matching.FIRST_LOOK)] if (chapter := tuple(self.chapter)) else []
        return iter([*as_one_instance, *sorted(others, key=lambda each: each.invents)])

    def _all_stages(self) -> Iterator[Stage]:
        own = tuple(lemma for lemma in self.hinted if not lemma.is_standard)
        if own:
            yield Stage(LIGHT, self.in_the_chain + own, Matching.AS_THEY_STAND)
        # A claim about the author's definitions is most likely meant at the same ones, which the next stage sees to.
        if self.bindings or any(lemma.is_abstract for lemma in self.hinted):
            yield Stage(NORMAL, matching=Matching.FIRST_LOOK)
        if own:
            yield Stage(NORMAL, own)
        if self.bindings or len(own) < len(self.hinted):
            yield Stage(NORMAL, matching=Matching.FULL)
        yield Stage(NORMAL)
        if of_matrices := tuple(lemma for lemma in self.on_matrices if lemma.claim.purposes):
            yield Stage(NORMAL, of_matrices, Matching.FULL)
        yield Stage(NORMAL, own, invents=True)
        if earlier := self.earlier():
            yield Stage(NORMAL, earlier)
        if about_mdps := tuple(lemma for lemma in self.chapter if lemma.claim.purposes):
            yield Stage(NORMAL, about_mdps, Matching.FULL)
        yield Stage(NORMAL, earlier + self.serving(*set(Purpose) - {Purpose.PARTS}) + of_matrices, Matching.FULL)
        if not self.is_brief:
            yield Stage(DEEP, own)

    @property
    def for_estimates(self) -> tuple[Lemma, ...]:
        wanted = {Purpose.BOUND, Purpose.REWRITE, Purpose.MONOTONICITY}
        own = tuple(lemma for lemma in self.on_matrices if wanted.intersection(lemma.claim.purposes))
        return own + self.serving(*wanted) if own else ()

    def serving(self, *purposes: Purpose) -> tuple[Lemma, ...]:
        return tuple(lemma for lemma in self.standard if not set(purposes).isdisjoint(lemma.claim.purposes))


def prove_step(theory: LearningTheory, translator: Translator, step: Step, library: Library) -> list[Proof]:
    """A proof of each of the kernel's goals, the relation's last."""
    relation = step.relation
    *needs, goal = translator.goals(relation)
    if library.on_matrices:
        theory = theory.within(MAX_CANDIDATES_WITH_MATRICES)
    if blocks := translator.of_blocks(step):
        theory = theory.knowing(*(by("assume", each.sign, each.polynomial) for each in blocks))
    setting = Setting(step, theory, translator).with_instances()
    attempts = _Attempts(setting, library)
    groundwork = Groundwork(setting, library.on_matrices, library.for_estimates)
    theory = groundwork.laid(setting.theory) if library.on_matrices else setting.theory
    proofs = []
    for need in dict.fromkeys(needs):
        proof = None if is_too_large(need) else maybe(_prove_need, theory.task(), need)
        if proof is None and library.on_matrices and (radii := groundwork.small_radii(theory)):
            theory = theory.knowing(*radii)
            proof = maybe(_prove_need, theory.task(), need)
        if proof is None:
            # The rest of the search must then be told, since it makes only light attempts at such things.
            proof = attempts.prove(theory, need, _prove_need)
            theory = theory.knowing(proof)
        proofs.append(proof)
    tactic = partial(_differs, translator, relation) if relation.sign == "!=" else prove_statement
    return [*proofs, attempts.prove(theory, goal, tactic)]


def _has_an_extreme(goal: Statement) -> bool:
    return not goal.polynomial.free and any(
        operation_of(atom) in ("least", "radius") for atom in closure(goal.polynomial)
    )


def is_too_large(goal: Statement) -> bool:
    sizes = [len(factors_of(term)) for term in goal.polynomial.terms]
    return max(sizes, default=0) > MAX_FACTORS_IN_A_TERM or sum(sizes) > MAX_FACTORS_IN_ALL


@dataclass(frozen=True)
class _Attempts:
    setting: Setting
    library: Library

    @property
    def material(self) -> Material:
        return self.setting.material

    def prove(self, theory: LearningTheory, goal: Statement, tactic: Tactic) -> Proof:
        for attempt in self._attempts(theory, goal, tactic):
            if not theory.task().can_go_on:
                break
            with suppress(NoProof, Rejected):  # the kernel refuses what grows too large
                return attempt()
        raise NoProof

    def _attempts(self, theory: LearningTheory, goal: Statement, tactic: Tactic) -> Iterator[Callable[[], Proof]]:
        if goal.sign == "=" and _has_an_extreme(goal):
            yield partial(_by_twins, self._task(theory, goal, LIGHT), goal)
            yield partial(self._at, Stage(LIGHT, matching=Matching.FIRST_LOOK), theory, goal, tactic)
            yield partial(self._from_both_sides, theory, goal.polynomial)
            return
        itself = _Way(self, theory, goal, tactic, lambda proof: proof)
        opened = [
            _Way(replace(self, setting=own), own.theory, general, prove_statement, own.back)
            for own, general in openings(self.setting, theory, goal)
        ]
        estimated = [itself, *opened] if goal.sign != "=" and tactic is prove_statement else []
        waiting, named = list(estimated), self.library.hinted
        names_no_vector = named and all(len(atom.slots) != 1 for lemma in named for atom in lemma.variables)
        ways = [itself, *opened] if names_no_vector else [*opened, itself]
        # A plain sum of squares is a better proof than a detour through norms.
        yield from (partial(way.at, Stage(LIGHT)) for way in opened if not named and way.is_of_a_form)
        for stage in self.library.plan():
            while waiting and stage == Stage(NORMAL):  # after what the author names
                yield partial(waiting.pop(0).by_estimates, LIGHT)
            yield from (partial(way.by_estimates, NORMAL) for way in estimated if stage.invents)
            yield from (partial(way.at, stage) for way in ways)

    def _from_both_sides(self, theory: LearningTheory, gap: Polynomial) -> Proof:
        return by("squeeze", *(self.prove(theory, Statement(">=", each), prove_statement) for each in (gap, -gap)))

    def _at(self, stage: Stage, theory: LearningTheory, goal: Statement, tactic: Tactic) -> Proof:
        task, lemmas = self._task(theory, goal, stage.effort), stage.lemmas
        if stage.matching not in (Matching.NONE, Matching.AS_THEY_STAND):
            return self._by_lemmas(task, lemmas, stage.matching, goal, tactic)
        if is_too_large(goal):
            raise NoProof
        facts = list(as_they_stand(task, goal, lemmas))
        if stage.matching is Matching.AS_THEY_STAND:
            if not facts or goal.sign == "=":
                raise NoProof
            return linearly(task.supposing(*(fact.as_hint() for fact in facts)), goal)
        task = replace(task, lemmas=OnDemand(partial(chain, lemmas, task.lemmas))).supposing(*facts)
        if not stage.invents:
            return tactic(task, goal)
        if goal.sign == "=" and (substituted := maybe(_by_twins, task, goal)):
            return substituted
        may_recast = goal == self.setting.goal and not self.library.is_brief
        for recast in self.setting.recast() if may_recast else ():
            own = self._task(recast.theory, recast.goal, stage.effort)
            if proof := maybe(prove_statement, own, recast.goal) or maybe(with_inventions, own, recast.goal):
                return recast.back(proof)
        if general := may_recast and self.setting.generalised():
            attempts = _Attempts(
                general, Library(self.library.standard, on_matrices=self.library.on_matrices, is_brief=True)
            )
            if proof := maybe(attempts.prove, general.theory, general.goal, prove_statement):
                return general.back(proof)
        written = [self.setting.translator(term) for term in self.material.nonnegative_by_form()]
        signs = products_of_signs(task, goal.polynomial, written)
        return maybe(with_inventions, task.supposing(*signs), goal) or by_pieces(task, goal)

    def _task(self, theory: LearningTheory, goal: Statement, effort: Effort) -> Task:
        assumptions = tuple(_assumptions_about(theory, goal))
        for_parts = OnDemand(partial(self.library.serving, Purpose.PARTS))
        return replace(theory.task(effort), extra=assumptions, lemmas=for_parts)

    def _by_lemmas(
        self, task: Task, lemmas: Sequence[Lemma], matching: Matching, goal: Statement, tactic: Tactic
    ) -> Proof:
        named = {lemma: self._given(lemma) for lemma in self.library.hinted}
        if matching is Matching.FULL:
            named |= {law: [self._all_but_its_variables(law)] for law in self.setting.laws}
        matcher = Matcher(task.theory, self.material, goal.polynomial)
        matches = find_matches(matcher, lemmas, named) if matching is Matching.FULL else first_look(matcher, named)
        if matching is Matching.FIRST_LOOK:
            matches += of_the_same_outline(matcher, lemmas, goal)
        if self.setting.opened:  # a bound by the very quantity that is to be bounded would go round in a circle
            matches = [each for each in matches if self.setting.opened.quantity not in each.atoms]
        citations = Citations(task, goal, matches)
        if proof := maybe(citations.as_one_instance, goal):
            return proof
        if matching is Matching.FIRST_LOOK or is_too_large(goal):
            raise NoProof
        if signs := citations.signs():
            citations = Citations(replace(task, theory=task.theory.knowing(*signs)), goal, matches)
        return maybe(citations.combined, goal, tactic) or citations.inventively(goal, by_choices)

    def _all_but_its_variables(self, law: Lemma) -> Choice:
        symbols = symbols_of(law.statement.polynomial) + [
            a for each in law.hypotheses for a in symbols_of(each.polynomial)
        ]
        return {atom: part for atom in symbols if (part := self.material.itself(atom))}

    def _given(self, lemma: Lemma) -> list[Choice]:
        """What each `by` says of the lemma's symbols. Where it says nothing, they may also stand for themselves."""
        choices: dict[int, dict[Atom, Part]] = {}
        for binding in self.library.bindings:
            if binding.lemma == lemma.claim.id and (part := self.material.standing_for(binding)):
                # A chapter that is read by itself numbers its symbols otherwise.
                namesakes = [each for each in lemma.step.context.symbols if each.name == binding.symbol.name]
                symbol = binding.symbol if binding.symbol in namesakes or not namesakes else namesakes[-1]
                choices.setdefault(binding.instance, {})[atom_of(symbol)] = part
        if self.setting.opened and (vector := self.material.part(self.setting.opened.vector)):
            for choice in choices.values():
                missing = [atom for atom in lemma.variables if atom not in choice]
                choice |= {atom: vector for atom in missing if len(missing) == len(atom.slots) == 1}
        themselves = {atom: part for atom in lemma.variables if (part := self.material.itself(atom))}
        return list(choices.values()) or [{}, *([themselves] if len(themselves) == len(lemma.variables) else [])]


@dataclass(frozen=True)
class _Way:
    """A goal as it stands, or opened at a vector. `back` makes a proof of it one of the original."""

    attempts: _Attempts
    theory: LearningTheory
    goal: Statement
    tactic: Tactic
    back: Callable[[Proof], Proof]

    @property
    def is_of_a_form(self) -> bool:
        opened = self.attempts.setting.opened
        return opened is not None and operation_of(opened.quantity) == "least"

    def at(self, stage: Stage) -> Proof:
        return self.back(self.attempts._at(stage, self.theory, self.goal, self.tactic))

    def by_estimates(self, effort: Effort) -> Proof:
        if not self.attempts.library.for_estimates:
            raise NoProof
        return self.back(self._estimates.proof(effort))

    @cached_property
    def _estimates(self) -> Estimates:
        task = self.attempts._task(self.theory, self.goal, LIGHT)
        return Estimates(task, self.attempts.setting, self.attempts.library.for_estimates, self.goal)


def _by_twins(task: Task, goal: Statement) -> Proof:
    """Equals put for equals make a plainer proof than two inequalities or a split into cases would."""
    merged = merge_twins(task, Rewriting.of(goal.polynomial))
    if merged.result == goal.polynomial:
        raise NoProof
    return merged.backward(task.afresh().prove("=", merged.result) if merged.result else NOTHING)


def _assumptions_about(theory: LearningTheory, goal: Statement) -> Iterator[Candidate]:
    """Those with a norm, a minimum or the like, which the goal may lack, if they speak of its symbols."""
    symbols = set(symbols_of(goal.polynomial))
    for assumption in theory.assumptions:
        polynomial = assumption.polynomial
        if not all(map(is_basic, atoms_in(polynomial))) and not symbols.isdisjoint(symbols_of(polynomial)):
            yield Candidate.of(assumption)


def as_they_stand(task: Task, goal: Statement, claims: Sequence[Lemma]) -> Iterator[Candidate]:
    symbols = set(task.atoms(goal.polynomial))
    for claim in claims:
        statement = claim.statement
        if symbols.issuperset(claim.variables) and task.theory.plausible(statement.sign, statement.polynomial):
            yield instance(task, claim, {}, {})


def _differs(translator: Translator, relation: Relation, task: Task, goal: Statement) -> Proof:
    """Most often one side is the larger in every entry."""
    difference = translator(relation.left) - translator(relation.right)

    def everywhere() -> Proof:
        larger = first_of(lambda: task.prove(">", difference), lambda: task.prove(">", -difference))
        return total(multiply(larger, larger), axes(relation.left.shape))

    return first_of(everywhere, lambda: prove_statement(task, goal))


def _prove_need(task: Task, need: Statement) -> Proof:
    """That an inverse or a series exists is a statement about its atom, the outermost one."""
    atom = max(atoms_in(need.polynomial), key=height, default=DELTA)
    if operation_of(atom) == "converges":
        return convergence(task, atom)
    if operation_of(atom) == "inverse" and need.sign == "=":
        laws = task.theory.about(atom).inverse_laws
        if laws is None and task.effort is LIGHT:
            raise NoProof
        laws = laws or inverse_facts(task, atom)[0]
        return _renamed_to(laws, need) or prove_statement(task.supposing(*map(Candidate.of, laws)), need)
    return task.theory.prove(need.sign, need.polynomial) if task.effort is LIGHT else prove_statement(task, need)


def _renamed_to(facts: Sequence[Proof], goal: Statement) -> Proof | None:
    for fact, order in product(facts, permutations(goal.polynomial.free)):
        renaming = dict(zip(ranging(fact.polynomial), order, strict=False))
        if all(old.size == new.size for old, new in renaming.items()):
            moved = rename(fact, renaming)
            if moved.statement == goal:
                return moved
    return None
