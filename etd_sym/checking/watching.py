"""Finds out which earlier steps matter to a search, so that an edit of one need not cost all the later ones."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from etd_sym.numbers.backstop import times_stopped
from etd_sym.prove.attempts import Library
from etd_sym.prove.core.proof import Proof
from etd_sym.prove.search import Prover, speaks_of_matrices
from etd_sym.prove.setting import Setting, without_idle_assumptions
from etd_sym.prove.timing.steps import Derivation, speaks_of_time, without_time
from etd_sym.prove.usefulness import fits, is_evident, is_written_alike
from etd_sym.terms import Claim
from etd_sym.unroll import search as timed
from etd_sym.unroll.expansion import with_deep_terms


class WatchedProver(Prover):
    """A step is known by its position among all steps of the claims."""

    def __init__(self, claims: Sequence[Claim], knows_no_proof: Callable[[int], bool]):
        super().__init__(claims)
        self._knows_no_proof = knows_no_proof
        self._had_lemmas: set[int] = set()
        self._searching: list[int] = []
        self._asked: dict[int, dict[int, bool]] = defaultdict(dict)  # for whose proofs, and whether there were any

    def looked_back(self, position: int) -> bool:
        """Whether its search got as far as lemmas, which one for a step that the kernel cannot read does not."""
        return position in self._had_lemmas

    def proved_for(self, position: int) -> list[int]:
        """The earlier steps whose proofs its search took up, at any remove."""
        found = [position]
        for each in found:
            found += [earlier for earlier, has_proof in self._asked[each].items() if has_proof and earlier not in found]
        return found[1:]

    def wanted_for(self, position: int) -> list[int]:
        """The earlier steps that its search would have used, if they had a proof."""
        return [earlier for earlier, has_proof in self._asked[position].items() if not has_proof]

    def in_reach(self, position: int) -> list[int]:
        """The earlier steps that its search may try."""
        named, unnamed = self._in_reach(position)
        with_time = self._in_reach_with_time(position) if timed.has_time(self._steps[position][1]) else ()
        return sorted({*named, *unnamed, *with_time})

    def has_proof(self, position: int) -> bool:
        is_expected_to_fail = self._steps[position][0].expects_counterexample
        return not is_expected_to_fail and not self._knows_no_proof(position) and bool(super()._proofs(position))

    def may_be_proved_now(self, position: int, untried: Sequence[int]) -> bool:
        """For a step whose search failed without these. The search runs again only if one of them may be of use."""
        stopped_before = times_stopped()
        try:
            with with_deep_terms():
                if not any(self._may_serve(each, position) for each in untried):
                    return False
                return bool(super()._proofs(position)) or times_stopped() > stopped_before
        except Exception:  # the routes know what to make of a fault
            return True

    def _may_serve(self, earlier: int, position: int) -> bool:
        if not self.has_proof(earlier):
            return False
        (claim, step), (earlier_claim, earlier_step) = self._steps[position], self._steps[earlier]
        if earlier_claim.id in claim.hints or speaks_of_time(earlier_step.relation):
            return timed.has_time(step) or not speaks_of_time(earlier_step.relation)
        if not (lemma := self._lemma(earlier)):
            return False
        if is_evident(lemma) and not is_written_alike(lemma.step.relation, step.relation):
            return False
        # In these cases the search goes on to goals that the step does not show.
        if claim.hints or timed.has_time(step) or speaks_of_matrices(step):
            return True
        plain = without_idle_assumptions(without_time(step))
        return fits(lemma, Setting(plain, self.theory(plain.context), self.translator).with_instances())

    def _library(self, position: int) -> Library:
        self._had_lemmas.add(position)
        return super()._library(position)

    def _proofs(self, position: int) -> list[Proof] | None:
        if not self._searching:
            return super()._proofs(position)
        proofs = None if self._knows_no_proof(position) else super()._proofs(position)
        self._asked[self._searching[-1]][position] = bool(proofs)
        return proofs

    def _search(self, position: int) -> list[Proof] | Derivation | None:
        self._searching.append(position)
        try:
            return super()._search(position)
        finally:
            self._searching.pop()
