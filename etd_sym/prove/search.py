"""The entry to the search: from a step to a certificate."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import permutations, product
from typing import Any

from etd_sym import terms
from etd_sym.kernel.polynomial import DELTA, Rejected
from etd_sym.kernel.statements import Statement, Translator, axes
from etd_sym.prove.algebra import atoms_in, height, is_basic
from etd_sym.prove.certificate import certificate_of
from etd_sym.prove.inverses import convergence, inverse_facts
from etd_sym.prove.lemmas import Lemma, instance, symbols_of
from etd_sym.prove.method import Method, method_of
from etd_sym.prove.model import Model, guiding_values, is_moderate
from etd_sym.prove.proof import Candidate, NoProof, Proof, by, first_of, maybe, multiply, rename, total
from etd_sym.prove.task import DEEP, LIGHT, NORMAL, Effort, Task
from etd_sym.prove.theory import Theory
from etd_sym.refute.sampling import generic_assignment, witnesses
from etd_sym.shipped import LEMMAS
from etd_sym.terms import Claim, Context, Step, Verdict
from etd_sym.tex.document import read_file
from etd_sym.tex.printing import plain_name

MAX_EARLIER_STEPS = 40


@dataclass(frozen=True)
class Found:
    """A certificate is not yet a verdict: the kernel has to replay it."""

    certificate: dict[str, Any]
    method: Method


class Prover:
    """Proves the steps of some claims, in any order and with the same result. A step may use those before it."""

    def __init__(self, claims: Sequence[Claim], standard: bool = False):
        self.translator = Translator()
        self._standard = standard
        self._steps = [(claim, step) for claim in claims for step in claim.steps]
        self._positions = {id(step): position for position, (_, step) in enumerate(self._steps)}
        self._theories: dict[Context, Theory | None] = {}
        self._proofs: dict[int, list[Proof] | None] = {}
        self._lemmas: dict[int, Lemma | None] = {}

    def find(self, step: Step) -> Found | None:
        proofs = self._proofs_at(self._positions[id(step)])
        if proofs is None:
            return None
        return Found(certificate_of(proofs), method_of(proofs[-1], self._labels_in(step)))

    def lemma(self, position: int) -> Lemma | None:
        if position not in self._lemmas:
            claim, step = self._steps[position]
            try:
                statement = self.translator.goals(step.relation)[-1]
            except Rejected:
                statement = None
            words, step_id = (claim.note, None) if self._standard else (step.id, step.id)
            hypotheses = self.translator.hypotheses(step.context)
            usable = statement and statement.polynomial and set(claim.expected) <= {Verdict.PROVED}
            prove = partial(self._conclusion_at, position)
            self._lemmas[position] = (
                Lemma(words, step_id, statement, hypotheses, prove) if statement and usable else None
            )
        return self._lemmas[position]

    def lemmas_before(self, position: int) -> tuple[Lemma, ...]:
        return tuple(filter(None, map(self.lemma, range(position))))

    def _conclusion_at(self, position: int) -> Proof:
        if (proofs := self._proofs_at(position)) is None:
            raise NoProof
        return proofs[-1]

    def _proofs_at(self, position: int) -> list[Proof] | None:
        if position not in self._proofs:
            try:
                self._proofs[position] = self._prove(position)
            except (NoProof, Rejected):
                # The kernel also refuses what it has no rule for, and what grows too large.
                self._proofs[position] = None
        return self._proofs[position]

    def _theory(self, context: Context) -> Theory:
        if context not in self._theories:
            self._theories[context] = None
            if generic := generic_assignment(context):
                guiding = guiding_values(context, generic)
                guide = Model.at(guiding, self.translator)
                edges = [Model.at(each, self.translator) for each in witnesses(context) if is_moderate(each)]
                statements = dict.fromkeys(self.translator.hypotheses(context))
                hypotheses = [by("assume", each.sign, each.polynomial) for each in statements]
                self._theories[context] = Theory(hypotheses, guide, [guide] * (guiding is generic) + edges)
        if (theory := self._theories[context]) is None:
            raise NoProof
        return theory

    def _prove(self, position: int) -> list[Proof]:
        step = self._steps[position][1]
        *needs, goal = self.translator.goals(step.relation)
        theory = self._theory(step.context)
        proofs = []
        for need in dict.fromkeys(needs):
            is_about_an_atom = any(atom.operation in ("inverse", "converges") for atom in atoms_in(need.polynomial))
            proof = maybe(_prove_need, Task(theory, LIGHT), need) if is_about_an_atom else None
            proof = proof or maybe(theory.prove, need.sign, need.polynomial)
            if proof is None:
                # The rest of the search must then be told, since it makes only light attempts at such things.
                proof = self._by_rising_effort(position, theory, need, _prove_need)
                theory = theory.knowing(proof)
            proofs.append(proof)
        if step.relation.sign == "!=":
            return [*proofs, self._by_rising_effort(position, theory, goal, partial(self._differs, step.relation))]
        return [*proofs, self._by_rising_effort(position, theory, goal, _prove_statement)]

    def _by_rising_effort(self, position: int, theory: Theory, goal: Statement, prove: Any) -> Proof:
        claim = self._steps[position][0]
        earlier = [p for p in range(position) if not self._standard]
        hinted = [p for p in earlier if self._steps[p][0].id in claim.hints]
        attempts = [(NORMAL, hinted)] * bool(hinted) + [(NORMAL, [])]
        attempts += [(NORMAL, earlier[-MAX_EARLIER_STEPS:])] * bool(earlier) + [(DEEP, hinted)]
        for effort, positions in attempts:
            if proof := maybe(prove, self._task(position, theory, goal, effort, positions), goal):
                return proof
        raise NoProof

    def _task(self, position: int, theory: Theory, goal: Statement, effort: Effort, earlier: Sequence[int]) -> Task:
        own = tuple(filter(None, map(self.lemma, reversed(earlier))))
        standard = self.lemmas_before(position) if self._standard else standard_lemmas()
        context = self._steps[position][1].context
        task = Task(theory, effort, tuple(self._assumptions_about(theory, context, goal)), own + standard)
        symbols = set(task.atoms(goal.polynomial))
        as_they_stand = [
            instance(task, lemma, {}, {})
            for lemma in own
            if symbols.issuperset(lemma.variables)
            and theory.plausible(lemma.statement.sign, lemma.statement.polynomial)
        ]
        return task.supposing(*as_they_stand)

    def _assumptions_about(self, theory: Theory, context: Context, goal: Statement) -> list[Candidate]:
        """The assumptions with a norm, a minimum or the like that the goal lacks, if they speak of its symbols."""
        symbols = set(symbols_of(goal.polynomial))
        stated = set()
        for assumption in context.assumptions:
            try:
                stated.add(self.translator.goals(assumption)[-1])
            except Rejected:
                continue
        return [
            Candidate.of(hypothesis)
            for hypothesis in theory.hypotheses
            if hypothesis.statement in stated
            and not all(map(is_basic, atoms_in(hypothesis.polynomial)))
            and not symbols.isdisjoint(symbols_of(hypothesis.polynomial))
        ]

    def _differs(self, relation: terms.Relation, task: Task, goal: Statement) -> Proof:
        """Most often one side is the larger in every entry."""
        difference = self.translator(relation.left) - self.translator(relation.right)

        def everywhere() -> Proof:
            larger = first_of(lambda: task.prove(">", difference), lambda: task.prove(">", -difference))
            return total(multiply(larger, larger), axes(relation.left.shape))

        return first_of(everywhere, lambda: _prove_statement(task, goal))

    def _labels_in(self, step: Step) -> dict[str, str]:
        """The author's names for atoms."""
        labels: dict[str, str] = {}
        for term in terms.subterms(*step.relation.sides):
            if isinstance(term, terms.Defined) and len(atoms := atoms_in(self.translator(term))) == 1:
                labels.setdefault(atoms[0], plain_name(term.name))
        return labels


def _prove_statement(task: Task, goal: Statement) -> Proof:
    return task.prove(goal.sign, goal.polynomial)


def _prove_need(task: Task, need: Statement) -> Proof:
    """That an inverse or a series exists is a statement about its atom, the outermost one."""
    atom = max(atoms_in(need.polynomial), key=height, default=DELTA)
    if atom.operation == "converges":
        return convergence(task, atom)
    if atom.operation == "inverse" and need.sign == "=":
        laws = task.theory.about(atom).inverse_laws or inverse_facts(task, atom)[0]
        for law, order in product(laws, permutations(need.polynomial.free)):
            pairs = list(zip(law.polynomial.free, order, strict=False))
            if (
                all(old.size == new.size for old, new in pairs)
                and (moved := rename(law, dict(pairs))).statement == need
            ):
                return moved
        task = task.supposing(*map(Candidate.of, laws))
    return _prove_statement(task, need)


@cache
def standard_lemmas() -> tuple[Lemma, ...]:
    claims = read_file(LEMMAS).claims
    return Prover(claims, standard=True).lemmas_before(sum(len(claim.steps) for claim in claims))
