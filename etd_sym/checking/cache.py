"""Evidence from earlier runs. None of it is believed: it only spares the search.

A certificate is replayed, a counterexample is evaluated again, and so are the values that show that the assumptions
can be met. Of a sequence only the first terms are kept, and it is shown anew that they go on.
A proof at fixed sizes leaves no evidence, so it is made again, but with no other route before it.
What sympy, mpmath and numpy found decides no verdict that is kept, and is repeated as it was.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import Any

from etd_sym.checking.decisions import Decision
from etd_sym.checking.keys import context_key, keys_of_earlier_steps, step_key
from etd_sym.checking.results import NOT_RUN
from etd_sym.checking.store import Store
from etd_sym.evaluate.walk import Undecided
from etd_sym.kernel.polynomial import Rejected
from etd_sym.kernel.replay import Replayer
from etd_sym.refute.findings import confirm
from etd_sym.sample.sampling import is_allowed, witnesses
from etd_sym.sample.values import array_shape
from etd_sym.terms import Array, Assignment, Claim, Context, Index, Step, Symbol, Verdict
from etd_sym.unroll import search as timed
from etd_sym.unroll.course import Course
from etd_sym.unroll.expansion import Place, with_deep_terms

_UNUSABLE = (Rejected, Undecided, ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


class Cache:
    """For the steps of one document."""

    def __init__(self, claims: Sequence[Claim], replayer: Replayer):
        self._store, self._replayer = Store(), replayer
        self._earlier = keys_of_earlier_steps(claims)
        self._can_be_met = cache(self._find_values)
        self._make_room = cache(self._store.prune)  # once is enough

    def recall(self, claim: Claim, step: Step, with_sympy: bool = False) -> Decision | None:
        """As a fresh run would give it, whether or not the run that left the entry asked sympy."""
        entry = self._store.get(step_key(claim, step))
        try:
            if not entry or (with_sympy and entry["routes"]["sympy"] == NOT_RUN):
                return None
            if not with_sympy:
                entry["routes"]["sympy"] = NOT_RUN
            with with_deep_terms():
                return self._checked(step, entry)
        except _UNUSABLE:
            return None

    def keep(self, claim: Claim, step: Step, decision: Decision, looked_back: bool) -> None:
        if decision.verdict is Verdict.PROVED or decision.counterexample:
            entry = {
                "verdict": decision.verdict,
                "method": decision.method,
                "routes": decision.routes,
                "uses": decision.uses,
                "earlier": self._earlier[id(step)] if looked_back and not decision.counterexample else None,
                "certificate": decision.certificate,
                "values": serialise(decision.counterexample) if decision.counterexample else None,
            }
            self._make_room()
            self._store.put(step_key(claim, step), entry)
            self._can_be_met(step.context)

    def _checked(self, step: Step, entry: dict[str, Any]) -> Decision | None:
        # The proof would survive a change in the earlier claims, but a fresh search might find another.
        if entry["earlier"] not in (None, self._earlier[id(step)]):
            return None
        routes = {str(route): str(outcome) for route, outcome in entry["routes"].items()}
        uses = tuple(map(str, entry["uses"]))
        decision = Decision(Verdict(entry["verdict"]), str(entry["method"]), uses=uses, routes=routes)
        if decision.verdict is not Verdict.PROVED:
            values = deserialise(entry["values"], step.context)
            if isinstance(values, Course) != timed.has_time(step):
                return None
            finding = timed.confirm_course(step, values) if isinstance(values, Course) else confirm(step, values)
            holds_up = finding is not None and finding.verdict is decision.verdict
            return replace(decision, counterexample=finding.assignment) if finding and holds_up else None
        if not self._can_be_met(step.context):
            return None
        if entry["certificate"]:
            self._replayer.replay(step, entry["certificate"])
            return replace(decision, certificate=entry["certificate"])
        from etd_sym.fixed.route import decide
        from etd_sym.unroll.deciding import decide_at_all_times

        fixed = decide_at_all_times(step) if timed.has_time(step) else decide(step)
        return replace(decision, method=fixed.method) if fixed.status == "proved" else None

    def _find_values(self, context: Context) -> bool:
        key = context_key(context)
        try:
            values = deserialise(self._store.get(key), context)
            if timed.goes_on(values, context) if isinstance(values, Course) else is_allowed(values, context):
                return True
        except _UNUSABLE:
            pass
        if found := timed.witnesses(context) if timed.constrains_time(context) else witnesses(context):
            self._store.put(key, serialise(found[0]))
        return bool(found)


def _label(declared: Symbol | Index) -> str:
    return f"{declared.serial} {declared.name}"


def _ratios(value: Array) -> list[tuple[int, int]]:
    return [each.as_integer_ratio() for each in value.flat]


def serialise(assignment: Assignment) -> dict[str, Any]:
    terms = None
    if isinstance(assignment, Course):
        terms = [(_label(sequence), at, _ratios(value)) for (sequence, at), value in assignment.first_terms.items()]
    return {
        "terms": terms,
        "sizes": dict(assignment.sizes),
        "values": {_label(symbol): _ratios(value) for symbol, value in assignment.values.items()},
        "states": {_label(state): number for state, number in assignment.states.items()},
    }


def deserialise(written: dict[str, Any], context: Context) -> Assignment:
    sizes, values, states = written["sizes"], written["values"], written["states"]
    if not all(type(number) is int and 1 <= number <= 10_000 for number in (*sizes.values(), *states.values())):
        raise ValueError("not a size")

    def array(symbol: Symbol, ratios: list[list[int]]) -> Array:
        return Array(array_shape(symbol, sizes), tuple(Fraction(*entry) for entry in ratios))

    plain = {symbol: array(symbol, values[_label(symbol)]) for symbol in context.symbols if _label(symbol) in values}
    numbers = {state: states[_label(state)] for state in context.states if _label(state) in states}
    if written["terms"] is None and not timed.constrains_time(context):
        return Assignment(dict(sizes), plain, numbers)
    sequences, table = {_label(each.sequence): each for each in context.sequences}, {}
    for label, positions, ratios in written["terms"]:
        term = sequences[label]
        if len(positions) != len(term.positions) or not all(type(at) is int and 0 <= at <= 10_000 for at in positions):
            raise ValueError("not a position")
        table[Place(term.sequence, tuple(positions))] = array(term.sequence, ratios)
    return Course(dict(sizes), plain, numbers, table)
