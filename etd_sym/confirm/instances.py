"""A step at given numbers, in sympy's exact arithmetic. This is how sympy finds a step false."""

from typing import Literal

import sympy

from etd_sym.confirm.scope import assumptions_for, sides_of
from etd_sym.evaluate.expressions import SympyEvaluator
from etd_sym.evaluate.walk import NoValue, Undecided, every_state
from etd_sym.terms import Assignment, Call, Limit, Relation, Step, conditions_of_kind, subterms, symbols_in

Truth = Literal["holds", "false", "no value", "cannot tell"]

_SIGNS = {"=": {0}, "<=": {-1, 0}, "<": {-1}, ">=": {0, 1}, ">": {1}, "!=": {-1, 1}}


def obstacle_to_numbers(step: Step) -> str | None:
    """Why no numbers can show sympy that the step is false."""
    if any(isinstance(term, Call) for term in subterms(*sides_of(step.relation, *assumptions_for(step)))):
        return "sympy takes no formula for an unknown function"
    return "sympy cannot test a `for all` or an implication" if step.context.laws else None


def truth_at(step: Step, values: Assignment) -> Truth:
    """The values are not believed: unless sympy finds that they meet the assumptions, it cannot tell."""
    if obstacle_to_numbers(step):
        return "cannot tell"
    evaluator = SympyEvaluator(lambda symbol: sympy.Matrix(values.values[symbol].rows), values.sizes, values.states)
    assumptions = assumptions_for(step)
    symbols = symbols_in(*sides_of(step.relation, *assumptions))
    conditions = [condition for symbol in symbols for condition in conditions_of_kind(symbol, symbol.kind)]
    if any(_truth(each, evaluator, values) != "holds" for each in (*conditions, *assumptions)):
        return "cannot tell"
    truth = _truth(step.relation, evaluator, values)
    # Whether a limit has a value depends on the values near its point that the assumptions allow.
    has_limit = any(isinstance(term, Limit) for term in subterms(*step.relation.sides))
    return "cannot tell" if has_limit and truth != "false" else truth


def _truth(relation: Relation, evaluator: SympyEvaluator, values: Assignment) -> Truth:
    try:
        states = list(every_state(relation.sides, values.sizes))
        gaps = [evaluator.value(relation.left, at) - evaluator.value(relation.right, at) for at in states]
    except NoValue:
        return "no value"
    except Undecided:
        return "cannot tell"
    truths: set[bool | None] = set()
    for gap in gaps:
        met = {None if sign is None else sign in _SIGNS[relation.sign] for sign in map(_sign, gap)}
        truths |= {True} if relation.sign == "!=" and True in met else {None} if None in met else met
    return "false" if False in truths else "cannot tell" if None in truths else "holds"


def _sign(number: sympy.Expr) -> int | None:
    return 1 if number.is_positive else -1 if number.is_negative else 0 if number.expand() == 0 else None
