"""Two equations that give each of two symbols by way of the other, as V = max Q and Q = r + γ P V do.

Neither can be solved by itself. With one put into the other, that is a fixed point, and they say what they said before.
"""

from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from etd_sym.sample.dependence import depends_on, holds_a_table, subject_of
from etd_sym.terms import Attains, Entry, Index, Relation, Symbol, Tabulate, Term, ranging_indices, sets_of, substitute


class _Formula(NamedTuple):
    equation: Relation
    symbol: Symbol
    whole: Term


@lru_cache(maxsize=256)
def untangled(assumptions: tuple[Relation, ...]) -> tuple[Relation, ...]:
    formulas = sorted(filter(None, map(_formula, assumptions)), key=lambda each: len(each.symbol.shape.sets))
    for smaller, larger in combinations(formulas, 2):
        if depends_on(smaller.whole, larger.symbol) and depends_on(larger.whole, smaller.symbol):
            joined = _with(larger, smaller.equation)
            if subject_of(joined) == smaller.symbol:
                return untangled(tuple(joined if each == smaller.equation else each for each in assumptions))
    return assumptions


def _with(formula: _Formula, equation: Relation) -> Relation:
    return equation.map(lambda side: substitute(side, {formula.symbol: formula.whole}))


def _formula(equation: Relation) -> _Formula | None:
    if equation.sign != "=" or isinstance(equation, Attains) or not holds_a_table(equation):
        return None
    ranging = set(ranging_indices(*equation.sides))
    match equation.left:
        case Symbol() as symbol if not ranging:
            whole = equation.right
        case Entry(Symbol() as symbol, members) if set(members) == ranging and len(members) == len(ranging):
            indices = tuple(each for each in members if isinstance(each, Index))
            whole = Tabulate(indices, equation.right, len(sets_of(symbol.shape.rows)))
        case _:
            return None
    return None if depends_on(whole, symbol) else _Formula(equation, symbol, whole)
