"""Values from z3 for scalars whose assumptions leave too little room to hit by drawing."""

import operator
from fractions import Fraction
from functools import partial
from typing import Any

from etd_sym import terms
from etd_sym.numbers.backstop import with_z3
from etd_sym.sample.dependence import symbols_of
from etd_sym.sample.values import Values
from etd_sym.terms import SCALAR, Array, Context, Relation, Symbol, Term, conditions_of_kind, subterms

_EFFORT = 2_000_000
"""In z3's own counted steps."""

_MAX_EXPONENT = 64
_COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_OPERATIONS = {terms.Add: operator.add, terms.Subtract: operator.sub, terms.Multiply: operator.mul}
_NODES = (*_OPERATIONS, terms.Number, Symbol, terms.Defined, terms.Negate, terms.Divide)


def anchor(context: Context) -> Values | None:
    """Suggested values for the scalars under scalar assumptions. None if those contradict each other."""
    assumptions = [each for each in context.assumptions if all(map(_is_plain_scalar, subterms(*each.sides)))]
    symbols = list(dict.fromkeys(symbol for assumption in assumptions for symbol in symbols_of(assumption)))
    if not symbols:
        return {}
    return with_z3(partial(_solve, assumptions, symbols), out_of_time={})


def _solve(assumptions: list[Relation], symbols: list[Symbol], z3_context: Any) -> Values | None:
    import z3

    problem = _Problem(z3, z3_context, symbols)
    of_kinds = [each for symbol in symbols for each in conditions_of_kind(symbol, symbol.kind)]
    for relation in assumptions + [each for each in of_kinds if all(map(_is_plain_scalar, subterms(*each.sides)))]:
        problem.require(relation)
    outcome = problem.solver.check()
    if outcome != z3.sat:
        return None if outcome == z3.unsat else {}
    model = problem.solver.model()
    numbers = {symbol: model.eval(unknown, model_completion=True) for symbol, unknown in problem.unknowns.items()}
    rationals = {symbol: number for symbol, number in numbers.items() if z3.is_rational_value(number)}
    return {symbol: Array.scalar(Fraction(number.as_fraction())) for symbol, number in rationals.items()}


def _is_plain_scalar(term: Term) -> bool:
    if isinstance(term, terms.Power):
        return term.shape == SCALAR and abs(term.exponent) <= _MAX_EXPONENT
    if isinstance(term, terms.Function):
        return term.shape == SCALAR and term.name in ("abs", "sqrt")
    return term.shape == SCALAR and isinstance(term, _NODES)


class _Problem:
    def __init__(self, z3: Any, context: Any, symbols: list[Symbol]):
        self.z3 = z3
        self.context = context
        self.solver = z3.Tactic("qfnra-nlsat", context).solver()
        self.solver.set(rlimit=_EFFORT, ctrl_c=False)
        self.unknowns = {symbol: self._fresh() for symbol in symbols}

    def require(self, relation: Relation) -> None:
        known: dict[Term, Any] = dict(self.unknowns.items())
        for term in subterms(*relation.sides):
            if term not in known:
                known[term] = self._translate(term, [known[child] for child in terms.children(term)])
        self.solver.add(_COMPARISONS[relation.sign](known[relation.left], known[relation.right]))

    def _fresh(self) -> Any:
        return self.z3.FreshReal(ctx=self.context)

    def _translate(self, term: Term, parts: list[Any]) -> Any:
        match term:
            case terms.Number(value):
                return self.z3.RealVal(str(value), self.context)
            case terms.Defined():
                return parts[0]
            case terms.Negate():
                return -parts[0]
            case terms.Function("abs"):
                return self.z3.Abs(parts[0])
            case terms.Divide():
                return self._quotient(*parts)
            case terms.Power(_, exponent):
                one = self.z3.RealVal(1, self.context)
                power = self.z3.Product(one, *parts * abs(exponent))
                return power if exponent >= 0 else self._quotient(one, power)
            case terms.Function("sqrt"):
                root = self._fresh()
                self.solver.add(root >= 0, root * root == parts[0])
                return root
        return _OPERATIONS[type(term)](*parts)

    def _quotient(self, numerator: Any, denominator: Any) -> Any:
        quotient = self._fresh()
        self.solver.add(denominator != 0, quotient * denominator == numerator)
        return quotient
