"""A repair as text, and the step that it makes of the author's."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from etd_sym import terms as t
from etd_sym.repairing.assumptions import Assumption
from etd_sym.repairing.text import Formula
from etd_sym.tex.patterns import items_of
from etd_sym.tex.printing import latex_sides
from etd_sym.tex.rereading import Source
from etd_sym.tex.tokens import ReadFailure


class Repair(NamedTuple):
    """`change` has its mathematics between dollar signs."""

    change: str
    relation: str
    assumption: Assumption | None = None

    def applied_to(self, step: t.Step) -> t.Step:
        """Raises `ReadFailure`."""
        step = replace(step, relation=step.source.relation(self.relation)[0])
        return self.assumption.added_to(step, step.source)[0] if self.assumption else step


def formula_of(step: t.Step) -> Formula | None:
    """The author's text; or the printed term, where that text does not say all, as with \\approx."""
    source: Source = step.source
    printed = latex_sides(step.relation)
    written = Formula(source.left, source.sign.text, source.right)
    for formula in (written, Formula(items_of(printed.left), printed.sign, items_of(printed.right))):
        with suppress(ReadFailure):
            source.relation(str(formula))
            return formula
    return None
