"""Asking z3's nlsat whether conditions can hold together, within a counted budget."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any, Literal

from flint import fmpq

from etd_sym.numbers.backstop import with_z3
from etd_sym.numbers.budget import Budget
from etd_sym.numbers.conditions import AllOf, AnyOf, Condition, HasSign, polynomials_in, variables_in
from etd_sym.numbers.polynomials import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO, variables_of
from etd_sym.numbers.ratios import Polynomial

# z3 does not count the growth of its numbers. So it is asked only questions of modest size, and the higher their
# degree, the sooner it must stop: past that point, twice the limit can take a hundred times as long.
MAX_TERMS = 400
MAX_DEGREE = 40
MAX_VARIABLES = 30
MAX_LIMIT_TIMES_DEGREE = 800_000

CALL_COST = 2_000
DIGITS = 40

# z3's own defaults, said again because `z3.set_param` in the program that calls us would otherwise change them.
_DEFAULTS = {"timeout": 2**32 - 1, "model": True, "seed": 0, "randomize": True, "shuffle_vars": False, "reorder": True}
_LINEAR_DEFAULTS = {"timeout": 2**32 - 1, "model": True, "random_seed": 0}

_COMPARISONS = {ZERO: "=", NONZERO: "distinct", POSITIVE: ">", NONNEGATIVE: ">=", NEGATIVE: "<", NONPOSITIVE: "<="}


@dataclass(frozen=True)
class SolverAnswer:
    """With "sat" come values for the variables that occur. Those of `irrational` are good to `DIGITS` places."""

    status: Literal["sat", "unsat", "unknown"]
    values: dict[int, Fraction] = field(default_factory=dict)
    irrational: tuple[int, ...] = ()


@dataclass
class Nlsat:
    """Both limits are in z3's own resource units. If it `takes_any_size`, they and the backstop are the only ones."""

    budget: Budget
    per_question: int
    takes_any_size: bool = False
    spots_linear: bool = False  # and gives those questions to the simplex method, which takes many more variables

    def takes(self, condition: Condition) -> bool:
        polynomials = polynomials_in(condition)
        is_small = all(len(one) <= MAX_TERMS and one.total_degree() <= MAX_DEGREE for one in polynomials)
        return is_small or self.takes_any_size

    def ask(self, conditions: list[Condition]) -> SolverAnswer:
        variables, left = sorted(variables_in(*conditions)), int(self.budget.left)
        limit = min(left, self.per_question)
        is_linear = self.spots_linear and all(one.total_degree() <= 1 for one in polynomials_in(*conditions))
        if not self.takes_any_size and not is_linear:
            if len(variables) > MAX_VARIABLES or not all(map(self.takes, conditions)):
                return SolverAnswer("unknown")
            limit = min(limit, _safe_limit(conditions))
        if left <= CALL_COST:
            return SolverAnswer("unknown")
        declarations = [f"(declare-const x{variable} Real)" for variable in variables]
        script = "".join(declarations + [f"(assert {_text(condition)})" for condition in conditions])
        # A question that runs out of time uses up the budget, as the next ones would be no easier.
        answer, effort = with_z3(partial(_run, script, variables, limit, is_linear), (SolverAnswer("unknown"), left))
        self.budget.spend(CALL_COST + effort)
        return answer


def _run(script: str, variables: list[int], limit: int, is_linear: bool, context: Any) -> tuple[SolverAnswer, int]:
    """The answer, and the effort that it took. Unlike z3's default strategy, nlsat itself has no timers."""
    import z3

    solver = z3.SimpleSolver(context) if is_linear else z3.Tactic("qfnra-nlsat", context).solver()
    solver.set(rlimit=limit, ctrl_c=False, **(_LINEAR_DEFAULTS if is_linear else _DEFAULTS))
    solver.from_string(script)
    status = solver.check()
    effort = solver.statistics().get_key_value("rlimit count")
    if status != z3.sat:
        return SolverAnswer("unsat" if status == z3.unsat else "unknown"), effort
    model = solver.model()
    numbers = {one: model.eval(z3.Real(f"x{one}", context), model_completion=True) for one in variables}
    irrational = tuple(variable for variable in variables if z3.is_algebraic_value(numbers[variable]))
    values = {one: _fraction(number, one in irrational) for one, number in numbers.items()}
    return SolverAnswer("sat", values, irrational), effort


def _safe_limit(conditions: list[Condition]) -> int:
    degrees = [int(one.total_degree()) for one in polynomials_in(*conditions) if len(variables_of(one)) > 1]
    return MAX_LIMIT_TIMES_DEGREE // max(degrees, default=1)


def _fraction(number: Any, irrational: bool) -> Fraction:
    value = fmpq((number.approx(DIGITS) if irrational else number).as_string())
    return Fraction(int(value.p), int(value.q))


def _text(condition: Condition) -> str:
    """In SMT-LIB, which z3 reads far faster than it builds terms from Python."""
    match condition:
        case HasSign(polynomial, signs):
            return f"({_COMPARISONS[signs]} {_polynomial_text(polynomial)} 0.0)"
        case AllOf(parts):
            return f"(and {' '.join(map(_text, parts))})"
        case AnyOf(parts):
            return f"(or {' '.join(map(_text, parts))})"
    return "true" if condition else "false"


def _polynomial_text(polynomial: Polynomial) -> str:
    summands = []
    for exponents, coefficient in polynomial.terms():
        size = f"(/ {abs(coefficient.p)}.0 {coefficient.q}.0)"
        factors = "".join(f" x{variable}" * int(power) for variable, power in enumerate(exponents) if power)
        summands.append(f"(* 1.0 {size if coefficient > 0 else f'(- {size})'}{factors})")
    return f"(+ 0.0 0.0 {' '.join(summands)})"
