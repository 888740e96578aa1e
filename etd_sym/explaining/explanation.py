"""An explanation as users get it: LaTeX and words, with no terms left in it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple


class Remark(NamedTuple):
    """Words with mathematics between dollar signs, and a formula that ends them."""

    depth: int
    words: str
    formula: str = ""


class Place(NamedTuple):
    """Where a line stands in an induction. The `remarks` come before it."""

    depth: int = 0
    remarks: tuple[Remark, ...] = ()
    blocks: tuple[tuple[str, ...], ...] = ()  # the directives of each block round it in a proof file, outermost first


class PrintedLine(NamedTuple):
    """`left` is empty where the line goes on from the one before. A reason has mathematics between dollar signs."""

    left: str
    sign: str
    right: str
    reason: str
    hints: tuple[str, ...] = ()  # the arguments of its `by` directives
    place: Place = Place()

    @property
    def formula(self) -> str:
        return f"{self.left} {self.sign} {self.right}".strip()


class StepExplanation(NamedTuple):
    """`closing` gives the assumptions that were used, in words with mathematics, or says why there are no `lines`."""

    id: str
    statement: str
    lines: tuple[PrintedLine, ...] = ()
    closing: str = ""


@dataclass(frozen=True)
class Explanation:
    """Why a step, or each step of a claim, holds. `str(explanation)` is what the command prints."""

    id: str
    ok: bool  # whether every step is proved
    _steps: tuple[StepExplanation, ...] = field(repr=False)
    _directives: tuple[str, ...] = field(repr=False)  # what a proof file needs before the lines

    def to_latex(self, standalone: bool = False) -> str:
        """A fragment for a paper, or a document that is a proof file too."""
        from etd_sym.report.explanations import explanation_latex

        return explanation_latex(self, standalone)

    def __str__(self) -> str:
        from etd_sym.report.explanations import explanation_text

        return explanation_text(self)

    def _repr_markdown_(self) -> str:
        from etd_sym.report.markdown import explanation_markdown

        return explanation_markdown(self)
