"""A sum over a run that is written as its first terms and dots: R_{t+1} + \\gamma R_{t+2} + \\gamma^2 R_{t+3} + ..."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from etd_sym import terms as t
from etd_sym.terms import Term
from etd_sym.tex.linear import Linear
from etd_sym.tex.parser import dots
from etd_sym.tex.parser.items import Item
from etd_sym.tex.parser.sizes import Sizes
from etd_sym.tex.runs.nodes import FOREVER, Provisional, is_a_visit, means_in, visits
from etd_sym.tex.runs.tidying import tidied
from etd_sym.tex.runs.times import ZERO, difference, fixed, later
from etd_sym.tex.tokens import ReadFailure


def continued(terms: Sequence[tuple[str, Term]], closing: Item, sizes: Sizes) -> Term | None:
    """If the terms, each moved back to the time of the first, are those of a geometric series."""
    plain = [tidied(term) for _, term in terms]
    if len(plain) < 2 or not all(map(visits, plain)) or any(map(means_in, plain)):
        return None
    stride = fixed(difference(visits(plain[1])[0].positions[0], visits(plain[0])[0].positions[0]))
    if stride is None or stride < 1:
        return None
    now, then = (_positions(term) for _, term in terms[:2])
    if any((fixed(difference(second, first)) or 0) < 0 for first, second in zip(now, then, strict=False)):
        return None  # as for a term that is defined only `for t < H`
    aligned = [(terms[at][0], _moved(term, Linear(-at * stride))) for at, term in enumerate(plain)]
    with suppress(ReadFailure):
        match dots.continued(aligned, closing, sizes):
            case t.Series(None, ratio, Term() as first, 0) if ratio.shape == t.SCALAR and not visits(ratio):
                serial = 1 + max(each.serial for each in t.symbols_in(*plain))
                counter = t.Symbol("k", kind=t.Kind.NATURAL, serial=serial)
                summand = t.Multiply(t.Raised(ratio, counter), _moved(first, Linear.of(counter) * stride))
                total = t.Accumulate("sum", counter, ZERO, FOREVER, summand)
                shown = terms[0][1] if terms[0][0] == "+" else t.Negate(terms[0][1])
                for sign, term in [*terms[1:], (closing.text, Provisional(r"\cdots", first.shape))]:
                    shown = (t.Add if sign == "+" else t.Subtract)(shown, term)
                return t.Apply("#1", (shown,), total)
    return None


def _positions(term: Term) -> list[Term]:
    """Those of its defined terms, in their order."""
    if isinstance(term, t.Position):
        return [term.operand]
    return [each for part in t.children(term) for each in _positions(part)] if visits(term) else []


def _moved(term: Term, by: Linear) -> Term:
    if isinstance(term, t.At) and is_a_visit(term):
        return t.At(term.sequence, (later(term.positions[0], by.term),))
    return t.map_children(term, lambda part: _moved(part, by)) if visits(term) else term
