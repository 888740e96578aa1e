"""A defined term has no value at a negative position, or outside its `for`. Writing it out would forget that."""

from collections.abc import Iterator

from etd_sym.terms import Accumulate, Apply, Position, Symbol, Term, children, free_symbols
from etd_sym.tex.linear import form_of
from etd_sym.tex.printing import latex
from etd_sym.tex.runs.evidence import Evidence
from etd_sym.tex.runs.nodes import Mean, Refused, is_endless, speaks_of_a_run, visits


def open_positions(term: Term, evidence: Evidence) -> tuple[Term, ...]:
    """Those that may be negative, of the names that are written out. Under a sum there may be none."""
    return tuple(dict.fromkeys(_open(term, evidence, is_in_a_sum=False, endless=frozenset())))


def _open(term: Term, evidence: Evidence, is_in_a_sum: bool, endless: frozenset[Symbol]) -> Iterator[Term]:
    moves = not endless.isdisjoint(free_symbols(term))
    if not moves and (isinstance(term, Mean) or not speaks_of_a_run(term)):
        return  # an inner expectation has had its own look
    if isinstance(term, Accumulate):
        inner = evidence.within(term.variable, term.lower, None if is_endless(term) else term.upper)
        yield from _open(term.body, inner, True, endless | {term.variable} if is_endless(term) else endless)
        return
    for each in term.arguments if isinstance(term, Apply) and (moves or visits(term)) else ():
        if isinstance(each, Position) and not evidence.at_least(each.operand, 0):
            if is_in_a_sum:
                raise Refused(
                    f"`{latex(term)}` has no value where `{latex(form_of(each.operand).term)}` is negative, "
                    "as it may be in this sum; if it is not, say so with `for` or `assume`"
                )
            yield each
    for child in children(term):
        yield from _open(child, evidence, is_in_a_sum, endless)
