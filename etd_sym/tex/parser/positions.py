"""Reading what is linear in times and naturals: positions, exponents and bounds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from etd_sym.terms import Kind, Raised, Symbol, Term
from etd_sym.tex.linear import Linear, linear_form
from etd_sym.tex.parser.building import Misfit, Part
from etd_sym.tex.parser.items import Item, Items, holds, quote, texts
from etd_sym.tex.parser.limits import MAX_EXPONENT
from etd_sym.tex.patterns import hole_number

if TYPE_CHECKING:
    from etd_sym.tex.parser.expressions import Parser


def read(parser: Parser, items: Items, owner: Item, role: str) -> Linear:
    form = linear_form(parser.expression(items, owner).term)
    if form is None:
        raise items[0].failure(
            f"the {role} {quote(items)} is not supported: it has to be linear in times and naturals, as 2k - 1 is"
        )
    if form.height > MAX_EXPONENT:
        raise items[0].failure(f"the {role} {quote(items)} is beyond the limit of {MAX_EXPONENT}")
    return form


def exponent(parser: Parser, script: Item, of_a_number: bool = False) -> Linear:
    """In brackets it mostly marks a term of a sequence."""
    if texts(script.inside) == ["("]:
        if not of_a_number or not holds(script.inside[0].inside, "+-"):
            raise script.failure(
                f"{quote([script])} has two readings; a power takes no brackets, and a sequence takes a `let`"
            )
        parser.environment.warn(script, f"{quote([script])} is read as a power; declare a sequence with `let`")
    return read(parser, script.inside, script, "exponent")


def power(parser: Parser, base: Part, script: Item) -> Term:
    if len(parser.sizes.shape(base.term).axes) == 1:
        raise Misfit(
            script.location,
            f"only a scalar or a square matrix has powers, but {parser.build.describe(base)}; "
            "declare a sequence with `let`, and write a transpose as ^\\top",
            base.items,
        )
    form = exponent(parser, script, parser.sizes.is_scalar(base.term))
    fixed = parser.build.power(base, form.constant)  # which also checks that the base is square
    return Raised(base.term, form.term) if form.slopes else fixed


def solved(parser: Parser, equations: Sequence[tuple[Items, Items]]) -> dict[int, Linear]:
    """The times in a pattern's holes, from each position as declared and as written: R_{t+1} at k has t = k - 1."""
    unknowns: dict[Symbol, int] = {}
    gaps = []
    for declared, written in equations:
        for item in declared:
            if number := hole_number(item):
                parser.given[item] = unknown = Symbol(item.text, kind=Kind.NATURAL)
                unknowns[unknown] = number
        gaps.append(read(parser, written, written[0], "position") - read(parser, declared, declared[0], "position"))
    values = {unknown: Linear.of(unknown) for unknown in unknowns}
    for unknown in unknowns:
        for gap in (gap for gap in gaps if gap.slope(unknown)):
            slope, rest = gap.slope(unknown), gap.at(unknown, Linear())
            if (value := rest.over(-slope)) * -slope == rest:
                gaps = [each.at(unknown, value) for each in gaps]
                values = {other: each.at(unknown, value) for other, each in values.items()}
                break
    if any(gap != Linear() for gap in gaps) or any(unknowns.keys() & each.slopes.keys() for each in values.values()):
        written = equations[-1][1]
        raise written[0].failure(f"the position {quote(written)} does not fit those in the pattern that was declared")
    return {unknowns[unknown]: value for unknown, value in values.items()}
