"""One attempt at a proof: how hard it tries, what it may use, and what is known to it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from etd_sym.kernel.polynomial import ONE, UNIT, Atom, Index, Polynomial, delta
from etd_sym.kernel.statements import Statement
from etd_sym.prove.core.algebra import closure, factors_of, rigid_factors
from etd_sym.prove.core.lemma import Lemma
from etd_sym.prove.core.proof import Candidate, NoProof, Proof, by, total, with_sign
from etd_sym.prove.core.ration import spend
from etd_sym.prove.core.rewriting import forms_of
from etd_sym.prove.core.theory import Allowance, Theory

Facts = list[Proof | Candidate]


@dataclass(frozen=True)
class Effort:
    """All budgets are counts, so that a verdict does not depend on the machine."""

    rounds: tuple[int, ...]  # how many monomials have been expanded at each try of the linear program
    equation_monomials: int
    goals: int  # subgoals in all
    candidates: int  # in all pools together
    hints: bool = False  # whether vectors are decomposed and lemmas tried
    wide: bool = False  # whether less likely squares and products are tried
    directed: bool = False  # whether a fact is used only where its term has the sign that is wanted there
    forms: bool = True  # whether eigenvalues are taken for more than numbers


LIGHT = Effort(rounds=(3, 12, 40), equation_monomials=120, goals=24, candidates=2500)
NORMAL = Effort(rounds=(4, 15, 45, 100), equation_monomials=300, goals=30, candidates=5000, hints=True)
DIRECTED = replace(NORMAL, rounds=(6, 20, 60, 180), directed=True)
DEEP = Effort(rounds=(10, 40, 120, 300), equation_monomials=800, goals=30, candidates=10_000, hints=True, wide=True)


_TERMS_OF_A_CANDIDATE = 20  # to make one costs about as much as so many terms of a linear program


@dataclass
class Spent:
    goals: int = 0
    candidates: int = 0


@dataclass(frozen=True)
class Task:
    theory: Theory
    effort: Effort
    agenda: Callable[[Task, Statement], Proof]  # tries the tactics on a goal
    extra: tuple[Candidate, ...] = ()
    lemmas: Iterable[Lemma] = ()
    spent: Spent = field(default_factory=Spent)
    allowance: Allowance = field(default_factory=Allowance)

    @property
    def can_go_on(self) -> bool:
        is_within = self.spent.goals <= self.effort.goals and self.spent.candidates <= self.effort.candidates
        return is_within and self.allowance.left > 0

    def count_candidate(self) -> None:
        self.spent.candidates += 1
        self.allowance.left -= 1
        spend(_TERMS_OF_A_CANDIDATE)

    def supposing(self, *facts: Candidate) -> Task:
        return replace(self, extra=(*self.extra, *facts))

    def afresh(self) -> Task:
        """With its whole budget."""
        return replace(self, spent=Spent())

    def prove(self, sign: str, polynomial: Polynomial) -> Proof:
        goal = Statement(sign, polynomial)
        for hypothesis in self.theory.hypotheses:
            if hypothesis.statement.implies(goal):
                return with_sign(hypothesis, sign)
        if not self.can_go_on or not self.theory.plausible(sign, polynomial):
            raise NoProof
        self.spent.goals += 1
        return with_sign(self.agenda(self, goal), sign)

    def atoms(self, *aims: Polynomial) -> tuple[Atom, ...]:
        return closure(*aims, *(fact.polynomial for fact in self.extra))

    def facts(self, *aims: Polynomial, opaque: frozenset[Atom] = frozenset()) -> list[Candidate]:
        """What is known of the atoms in the aims, but for the definitions of the opaque ones."""
        atoms = self.atoms(*aims)
        hidden = [self.theory.definition(atom) for atom in opaque if atom.operation == "name"]
        known = [fact for atom in atoms for fact in self.theory.about(atom).facts if fact not in hidden]
        known += self._at_chosen_states(aims, atoms)
        if UNIT in atoms:
            known += map(_at_least_one, _sizes(aims))
        facts: Facts = [*self.theory.hypotheses_within(atoms), *known, *self.extra]
        return _distinct(form for fact in facts for form in forms_of(self.theory, fact))

    def equations(self, aims: Sequence[Polynomial], folded: frozenset[Atom]) -> list[Candidate]:
        """The known equations, with all names unfolded but these."""
        atoms = self.atoms(*aims)
        compound = (atom for atom in atoms if atom.operation not in ("name", "symbol"))
        known = [fact for about in map(self.theory.about, compound) for fact in (*about.facts, *about.equations)]
        known += self._at_chosen_states(aims, atoms)
        facts: Facts = [*self.theory.hypotheses_within(atoms, unfolded=True), *known, *self.extra]
        return _distinct(form for fact in facts if fact.sign == "=" for form in forms_of(self.theory, fact, folded))

    def _at_chosen_states(self, aims: Sequence[Polynomial], atoms: Sequence[Atom]) -> list[Proof]:
        factors = rigid_factors(*aims, *(hypothesis.polynomial for hypothesis in self.theory.hypotheses))
        return [fact for factor in factors if factor[0] in atoms for fact in self.theory.about_factor(factor).facts]


def _distinct(facts: Iterable[Candidate]) -> list[Candidate]:
    return list({(fact.sign, fact.polynomial): fact for fact in facts}.values())


def _sizes(aims: tuple[Polynomial, ...]) -> list[str]:
    terms = (term for aim in aims for term in aim.terms)
    return sorted({index.size for term in terms for atom, own in factors_of(term) if atom == UNIT for index in own})


def _at_least_one(size: str) -> Proof:
    one, other = Index(False, "one", size), Index(False, "other", size)
    return total(by("square", ONE - delta(one, other)), [other])
