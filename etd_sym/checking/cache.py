"""What earlier runs found, and whether it still applies after an edit.

That a search found nothing claims nothing, and is repeated as it was. So is what sympy, mpmath and numpy found.
For any other verdict the entry only spares the search: `evidence` checks it again.

A step has up to three names, which say less and less about its surroundings:

    in its place   with all steps before it; for a search that tried those and found no certificate
    alone          with all declarations in force; for any other result
    loose          with the assumptions that bear on it; the latest result, but for a counterexample
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from etd_sym.checking.decisions import Decision
from etd_sym.checking.keys import context_key, digest, keys_of_earlier_steps, loose_key, step_key
from etd_sym.checking.results import NOT_RUN
from etd_sym.checking.store import Store
from etd_sym.kernel.replay import Replayer
from etd_sym.shipped import chapter_in
from etd_sym.terms import Claim, Step, Verdict

if TYPE_CHECKING:
    from etd_sym.checking.evidence import Evidence
    from etd_sym.checking.routes import Trail
    from etd_sym.checking.watching import WatchedProver

Entry = dict[str, Any]

_CLAIM_NOTHING = (Verdict.TESTED, Verdict.UNKNOWN)
_DAMAGE = (AttributeError, LookupError, RecursionError, TypeError, ValueError)


class Cache:
    """For the steps of one document. It asks for the prover only after an edit."""

    def __init__(self, claims: Sequence[Claim], store: Store, replayer: Replayer, prover: Callable[[], WatchedProver]):
        self._store, self._claims, self._replayer, self._prover = store, claims, replayer, prover
        self._steps = [(claim, step) for claim in claims for step in claim.steps]
        self._positions = {id(step): position for position, (_, step) in enumerate(self._steps)}
        self._chapters = _chapters_so_far(claims)
        self._alone, self._loose = cache(self._new_alone), cache(self._new_loose)
        self._lacks_a_proof: dict[int, bool] = {}
        self._make_room = cache(self._store.prune)  # once is enough

    def has_entry(self, step: Step) -> bool:
        return any(map(self._store.has, self._names(self._positions[id(step)])))

    def is_unchanged(self, step: Step) -> bool:
        """Whether there is an entry for it with these very declarations."""
        position = self._positions[id(step)]
        return self._store.has(self._alone(position)) or self._store.has(self._in_place(position))

    def name_of(self, step: Step) -> str:
        """Of its entry, if that holds a certificate or a counterexample."""
        return self._alone(self._positions[id(step)])

    def recall(self, step: Step, with_sympy: bool = False) -> Decision | None:
        """As a fresh run would give it, whether or not the run that left the entry asked sympy."""
        with suppress(*_DAMAGE):
            entry = self._entry(self._positions[id(step)])
            if not entry or (with_sympy and entry["routes"]["sympy"] == NOT_RUN != entry["routes"]["mpmath"]):
                return None
            routes = {str(route): str(outcome) for route, outcome in entry["routes"].items()}
            routes |= {} if with_sympy else {"sympy": NOT_RUN}
            verdict, uses = Verdict(entry["verdict"]), tuple(map(str, entry["uses"]))
            decision = Decision(verdict, str(entry["method"]), uses=uses, routes=routes)
            return decision if verdict in _CLAIM_NOTHING else self._evidence.checked(step, decision, entry)
        return None

    def knows_no_proof(self, position: int) -> bool:
        """So that a later step, which would like it as a lemma, does not search for its proof again."""
        if position not in self._lacks_a_proof:
            with suppress(*_DAMAGE):
                self._entry(position)
        return self._lacks_a_proof.get(position, False)

    def keep(self, step: Step, decision: Decision, trail: Trail) -> None:
        from etd_sym.checking.evidence import serialise

        if decision.contradiction or (trail.was_cut_short and not (decision.certificate or decision.counterexample)):
            return
        position = self._positions[id(step)]
        entry: Entry = {
            "verdict": decision.verdict,
            "method": decision.method,
            "routes": decision.routes,
            "uses": decision.uses,
            "certificate": decision.certificate,
            "values": serialise(decision.counterexample) if decision.counterexample else None,
            "setbacks": sorted(trail.setbacks),
            "context": context_key(step.context),
        }
        if decision.certificate:
            entry["cited"] = [self._as_cited(each) for each in self._prover().proved_for(position)]
            self._put(entry, self._alone(position), self._loose(position))
        elif decision.counterexample or decision.routes["certificate"] == NOT_RUN:
            self._put(entry, self._alone(position))
        elif self._prover().looked_back(position):
            self._keep_failure(position, entry, self._prover().wanted_for(position))
        else:
            self._put(entry, self._alone(position), self._loose(position))
        if decision.verdict in (Verdict.PROVED, Verdict.PROVED_FOR_SIZES):
            self._evidence.can_be_met(step.context)

    def _keep_failure(self, position: int, entry: Entry, wanted: Sequence[int]) -> None:
        """The earlier steps that it has `tried` are those that need no second try."""
        tried = [self._as_tried(each, position) for each in self._prover().in_reach(position) if each not in wanted]
        self._put(entry | {"tried": tried}, self._in_place(position), self._loose(position))

    def _put(self, entry: Entry, *names: str) -> None:
        self._make_room()
        for name in names:
            self._store.put(name, entry)

    def _entry(self, position: int) -> Entry | None:
        for name in self._names(position):
            if (entry := self._store.get(name)) and self._applies(entry, name, position):
                self._lacks_a_proof[position] = not entry["certificate"]
                return entry
        self._lacks_a_proof[position] = False
        return None

    def _applies(self, entry: Entry, name: str, position: int) -> bool:
        if entry["certificate"]:
            # It would survive any change, but it would then cite what the file no longer says.
            return all(self._is_still_there(each, position) for each in entry["cited"])
        context = self._steps[position][1].context
        if entry["context"] != context_key(context) and not self._evidence.can_be_met(context):
            return False
        if "tried" not in entry or name == self._in_place(position):
            return True
        prover, tried = self._prover(), set(entry["tried"])
        untried = [each for each in prover.in_reach(position) if self._as_tried(each, position) not in tried]
        if prover.may_be_proved_now(position, untried):
            return False
        wanted = {*prover.wanted_for(position), *(each for each in untried if not prover.has_proof(each))}
        self._keep_failure(position, entry | {"context": context_key(context)}, sorted(wanted))
        return True

    def _is_still_there(self, cited: Sequence[str], position: int) -> bool:
        return any(each < position and self._as_cited(each) == cited for each in self._by_id.get(cited[0], ()))

    def _as_cited(self, position: int) -> list[str]:
        claim, step = self._steps[position]
        return [step.id, digest((self._loose(position), claim.expected))]

    def _as_tried(self, earlier: int, position: int) -> str:
        claim = self._steps[earlier][0]
        is_named = claim.id in self._steps[position][0].hints
        return digest((self._loose(earlier), claim.expected, claim.purposes, is_named))[:16]

    def _names(self, position: int) -> Iterator[str]:
        return (name(position) for name in (self._in_place, self._alone, self._loose))

    def _in_place(self, position: int) -> str:
        return digest((self._alone(position), self._earlier[id(self._steps[position][1])]))

    def _new_alone(self, position: int) -> str:
        return digest((step_key(*self._steps[position]), self._chapters[position]))

    def _new_loose(self, position: int) -> str:
        return digest((loose_key(*self._steps[position]), self._chapters[position]))

    @cached_property
    def _earlier(self) -> dict[int, str]:
        return keys_of_earlier_steps(self._claims)

    @cached_property
    def _by_id(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, (_, step) in enumerate(self._steps):
            positions.setdefault(step.id, []).append(position)
        return positions

    @cached_property
    def _evidence(self) -> Evidence:
        from etd_sym.checking.evidence import Evidence

        return Evidence(self._store, self._replayer)


def _chapters_so_far(claims: Sequence[Claim]) -> list[tuple[str | None, str | None]]:
    """For each step, the chapter that it is in and the last before it, which say what standard lemmas it gets."""
    found: list[tuple[str | None, str | None]] = []
    last = None
    for claim in claims:
        own = chapter_in(claim.location.file)
        found += [(own, last)] * len(claim.steps)
        last = own or last
    return found
