"""What a step with matrices takes for granted, proved before the search begins.

That a norm's radicand has a sign, that the inverse of a definite matrix is definite, or that a lower bound on a matrix
is below its upper bound: no author says so, and both the step's value and its relation may rest on it.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import permutations

from etd_sym import terms as t
from etd_sym.kernel.atoms import transposed
from etd_sym.kernel.polynomial import Atom, Polynomial, Rejected
from etd_sym.prove.core.algebra import along, atoms_in, closure, operation_of
from etd_sym.prove.core.lemma import Lemma
from etd_sym.prove.core.proof import Proof, maybe
from etd_sym.prove.core.task import LIGHT
from etd_sym.prove.estimating import Estimates
from etd_sym.prove.lemmas.matching import Matcher
from etd_sym.prove.opening import signs_of_norms
from etd_sym.prove.setting import Setting
from etd_sym.prove.tactics.citing import Citations, find_matches
from etd_sym.prove.tactics.knowledge import LearningTheory

MAX_CONSTANTS = 3


@dataclass(frozen=True)
class Groundwork:
    setting: Setting
    on_matrices: Sequence[Lemma]
    for_estimates: Sequence[Lemma]

    def laid(self, theory: LearningTheory) -> LearningTheory:
        # An assumption with a norm says that it has a value. A lemma that took it from there would ask for it.
        signs = signs_of_norms(self.setting, theory)
        shown = {each.statement for each in signs if each.statement not in each.fact.assumptions}
        theory = theory.keeping(lambda assumed: assumed not in shown).knowing(*signs)
        for find in (self._signs_of_forms, self._constants_in_order):
            if proofs := find(theory):
                theory = theory.knowing(*proofs)
        return theory

    def small_radii(self, theory: LearningTheory) -> list[Proof]:
        """That a series or a resolvent has a ratio of spectral radius below 1, as it does where a norm of that is."""
        wanted = []
        for term in t.subterms(*self.setting.step.relation.sides):
            match term:
                case t.Series(ratio=ratio) | t.Power(t.Subtract(t.Identity(), ratio), -1) if ratio.shape != t.SCALAR:
                    wanted.append(t.Relation(t.Spectral("radius", ratio), "<", t.ones(1)))
        return self._estimated(theory, wanted)

    def _signs_of_forms(self, theory: LearningTheory) -> list[Proof]:
        """Only where they are likely to serve, as each costs a lemma's proof."""
        goal, within = self.setting.goal, closure(self.setting.goal.polynomial)
        inverses = (atom for atom in within if operation_of(atom) == "inverse")
        inverts_a_gram = any(theory.seems_zero(a.argument - transposed(a.argument, *along(a))) for a in inverses)
        minds_signs = goal.sign != "=" or _has("sqrt", within) or _has("least", within)
        has_a_definite = minds_signs and (inverts_a_gram or any(map(_says_definite, theory.hypotheses)))
        bounds_an_eigenvalue = _has("least", atoms_in(goal.polynomial))

        def may_serve(polynomial: Polynomial) -> bool:
            if _has("sqrt", closure(polynomial)):  # it speaks of a norm
                return bounds_an_eigenvalue and _has("least", atoms_in(polynomial))
            return has_a_definite

        signs = (each for each in self.on_matrices if t.Purpose.SIGN in each.claim.purposes)
        if lemmas := [each for each in signs if may_serve(each.statement.polynomial)]:
            with suppress(Rejected):
                matches = find_matches(Matcher(theory, self.setting.material, goal.polynomial), lemmas, {})
                return Citations(theory.task(), goal, matches, hard_premises=0).signs()
        return []

    def _constants_in_order(self, theory: LearningTheory) -> list[Proof]:
        """As m <= L, where A >= m I and |A| <= L."""
        bounds = (t.subterms(*each.sides) for each in self.setting.material.assumptions)
        parts = [part for own in bounds if any(isinstance(each, t.Spectral) for each in own) for part in own]
        numbers = [each for each in dict.fromkeys(parts) if isinstance(each, t.Symbol) and each.shape == t.SCALAR]
        return self._estimated(theory, [t.Relation(a, "<=", b) for a, b in permutations(numbers[:MAX_CONSTANTS], 2)])

    def _estimated(self, theory: LearningTheory, relations: Sequence[t.Relation]) -> list[Proof]:
        """Those that are not known already, and that estimates prove."""
        proofs = []
        for relation in relations:
            own = replace(self.setting, step=replace(self.setting.step, relation=relation), theory=theory)
            sign, gap = own.goal.sign, own.goal.polynomial
            if theory.plausible(sign, gap) and not maybe(theory.prove, sign, gap, False):
                estimates = Estimates(theory.task(), own, self.for_estimates, own.goal)
                proofs.append(maybe(estimates.proof, LIGHT) or maybe(theory.prove, sign, gap))
        return list(filter(None, proofs))


def _has(operation: str, atoms: Iterable[Atom]) -> bool:
    return any(operation_of(atom) == operation for atom in atoms)


def _says_definite(hypothesis: Proof) -> bool:
    return _has("least", atoms_in(hypothesis.polynomial)) and list(hypothesis.polynomial.terms.values()) == [1]
