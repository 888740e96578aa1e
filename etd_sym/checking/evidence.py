"""Checks again what the cache holds for a verdict, against the step as it was read on this run.

A certificate is replayed, a counterexample is evaluated again, and so are the values that show that the assumptions
can be met. Of a sequence only the first terms are kept, and it is shown anew that they go on.
A proof at fixed sizes leaves no evidence, so it is made again, but with no other route before it.
"""

from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import Any

from etd_sym.checking.decisions import Decision
from etd_sym.checking.keys import context_key
from etd_sym.checking.store import Store
from etd_sym.evaluate.walk import Undecided
from etd_sym.fixed.route import Setbacks, decide
from etd_sym.kernel.polynomial import Rejected
from etd_sym.kernel.replay import Replayer
from etd_sym.refute.findings import confirm
from etd_sym.sample.sampling import is_allowed, witnesses
from etd_sym.sample.values import array_shape
from etd_sym.terms import Array, Assignment, Context, Index, Step, Symbol, Verdict
from etd_sym.unroll import search as timed
from etd_sym.unroll.course import Course
from etd_sym.unroll.deciding import decide_at_all_times
from etd_sym.unroll.expansion import Place, with_deep_terms

_UNUSABLE = (Rejected, Undecided, ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


class Evidence:
    def __init__(self, store: Store, replayer: Replayer):
        self._store, self._replayer = store, replayer
        self.can_be_met = cache(self._find_values)

    def checked(self, step: Step, decision: Decision, entry: dict[str, Any]) -> Decision | None:
        """The decision with its evidence, if that holds up."""
        try:
            with with_deep_terms():
                if decision.verdict in (Verdict.PROVED, Verdict.PROVED_FOR_SIZES):
                    return self._proved(step, decision, entry) if self.can_be_met(step.context) else None
                return _failed(step, decision, deserialise(entry["values"], step.context))
        except _UNUSABLE:
            return None

    def _proved(self, step: Step, decision: Decision, entry: dict[str, Any]) -> Decision | None:
        if entry["certificate"] and decision.verdict is Verdict.PROVED:
            self._replayer.replay(step, entry["certificate"])
            return replace(decision, certificate=entry["certificate"])
        setbacks = Setbacks(set(entry["setbacks"]))
        fixed = (decide_at_all_times if timed.has_time(step) else decide)(step, "full", setbacks)
        return replace(decision, method=fixed.method) if fixed.status == decision.verdict else None

    def _find_values(self, context: Context) -> bool:
        key = context_key(context)
        with with_deep_terms():
            try:
                values = deserialise(self._store.get(key), context)
                if timed.goes_on(values, context) if isinstance(values, Course) else is_allowed(values, context):
                    return True
            except _UNUSABLE:
                pass
            if found := timed.witnesses(context) if timed.constrains_time(context) else witnesses(context):
                self._store.put(key, serialise(found[0]))
        return bool(found)


def _failed(step: Step, decision: Decision, values: Assignment) -> Decision | None:
    if isinstance(values, Course) != timed.has_time(step):
        return None
    finding = timed.confirm_course(step, values) if isinstance(values, Course) else confirm(step, values)
    holds_up = finding is not None and finding.verdict is decision.verdict
    return replace(decision, counterexample=finding.assignment) if finding and holds_up else None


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
