"""Proving one step: first that its sides have a value, then its relation, each with rising effort."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations, product

from etd_sym.kernel.polynomial import DELTA
from etd_sym.kernel.statements import Statement, Translator, axes
from etd_sym.prove.core.algebra import atoms_in, factors_of, height, is_basic, ranging, symbols_of
from etd_sym.prove.core.lemma import Lemma
from etd_sym.prove.core.proof import Candidate, NoProof, Proof, first_of, maybe, multiply, rename, total
from etd_sym.prove.core.task import DEEP, LIGHT, NORMAL, Effort, Task
from etd_sym.prove.lemmas.instances import instance
from etd_sym.prove.tactics.inverses import convergence, inverse_facts
from etd_sym.prove.tactics.knowledge import LearningTheory
from etd_sym.terms import Relation

MAX_FACTORS_IN_A_TERM = 24
MAX_FACTORS_IN_ALL = 1500

Tactic = Callable[[Task, Statement], Proof]


@dataclass(frozen=True)
class Library:
    """The lemmas at hand. The earlier claims are given on demand, as most steps need none."""

    standard: tuple[Lemma, ...]
    hinted: tuple[Lemma, ...] = ()
    earlier: Callable[[], tuple[Lemma, ...]] = tuple

    def plan(self) -> Iterator[tuple[Effort, tuple[Lemma, ...]]]:
        if self.hinted:
            yield NORMAL, self.hinted
        yield NORMAL, ()
        if earlier := self.earlier():
            yield NORMAL, earlier
        yield DEEP, self.hinted


def prove_relation(theory: LearningTheory, translator: Translator, relation: Relation, library: Library) -> list[Proof]:
    """A proof of each of the kernel's goals, the relation's last."""
    *needs, goal = translator.goals(relation)
    sizes = [len(factors_of(term)) for term in goal.polynomial.terms]
    if max(sizes, default=0) > MAX_FACTORS_IN_A_TERM or sum(sizes) > MAX_FACTORS_IN_ALL:
        # The budgets count facts and not their size, and would not bound the time.
        raise NoProof
    proofs = []
    for need in dict.fromkeys(needs):
        proof = maybe(_prove_need, theory.task(), need)
        if proof is None:
            # The rest of the search must then be told, since it makes only light attempts at such things.
            proof = _by_rising_effort(theory, library, need, _prove_need)
            theory = theory.knowing(proof)
        proofs.append(proof)
    tactic = partial(_differs, translator, relation) if relation.sign == "!=" else _prove_statement
    return [*proofs, _by_rising_effort(theory, library, goal, tactic)]


def _by_rising_effort(theory: LearningTheory, library: Library, goal: Statement, tactic: Tactic) -> Proof:
    assumptions = tuple(_assumptions_about(theory, goal))
    for effort, claims in library.plan():
        task = replace(theory.task(effort), extra=assumptions, lemmas=claims + library.standard)
        if proof := maybe(tactic, task.supposing(*_as_they_stand(task, goal, claims)), goal):
            return proof
    raise NoProof


def _assumptions_about(theory: LearningTheory, goal: Statement) -> Iterator[Candidate]:
    """Those with a norm, a minimum or the like, which the goal may lack, if they speak of its symbols."""
    symbols = set(symbols_of(goal.polynomial))
    for assumption in theory.assumptions:
        polynomial = assumption.polynomial
        if not all(map(is_basic, atoms_in(polynomial))) and not symbols.isdisjoint(symbols_of(polynomial)):
            yield Candidate.of(assumption)


def _as_they_stand(task: Task, goal: Statement, claims: Sequence[Lemma]) -> Iterator[Candidate]:
    symbols = set(task.atoms(goal.polynomial))
    for claim in claims:
        statement = claim.statement
        if symbols.issuperset(claim.variables) and task.theory.plausible(statement.sign, statement.polynomial):
            yield instance(task, claim, {}, {})


def _prove_statement(task: Task, goal: Statement) -> Proof:
    return task.prove(goal.sign, goal.polynomial)


def _differs(translator: Translator, relation: Relation, task: Task, goal: Statement) -> Proof:
    """Most often one side is the larger in every entry."""
    difference = translator(relation.left) - translator(relation.right)

    def everywhere() -> Proof:
        larger = first_of(lambda: task.prove(">", difference), lambda: task.prove(">", -difference))
        return total(multiply(larger, larger), axes(relation.left.shape))

    return first_of(everywhere, lambda: _prove_statement(task, goal))


def _prove_need(task: Task, need: Statement) -> Proof:
    """That an inverse or a series exists is a statement about its atom, the outermost one."""
    atom = max(atoms_in(need.polynomial), key=height, default=DELTA)
    if atom.operation == "converges":
        return convergence(task, atom)
    if atom.operation == "inverse" and need.sign == "=":
        laws = task.theory.about(atom).inverse_laws
        if laws is None and task.effort is LIGHT:
            raise NoProof
        laws = laws or inverse_facts(task, atom)[0]
        return _renamed_to(laws, need) or _prove_statement(task.supposing(*map(Candidate.of, laws)), need)
    return task.theory.prove(need.sign, need.polynomial) if task.effort is LIGHT else _prove_statement(task, need)


def _renamed_to(facts: Sequence[Proof], goal: Statement) -> Proof | None:
    for fact, order in product(facts, permutations(goal.polynomial.free)):
        renaming = dict(zip(ranging(fact.polynomial), order, strict=False))
        if all(old.size == new.size for old, new in renaming.items()):
            moved = rename(fact, renaming)
            if moved.statement == goal:
                return moved
    return None
