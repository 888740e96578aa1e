"""A directive takes one formula. This looks at those around it, for signs that the author's statement is longer."""

import re

from etd_sym.terms import ReadWarning
from etd_sym.tex.events import Formula
from etd_sym.tex.parser.vocabulary import RELATIONS, SPELLINGS
from etd_sym.tex.sources import Sources

_ENDS_A_SENTENCE = re.compile(r"\.(\s|$)|\n\s*\n|etd\s*:", re.IGNORECASE)
_LAYOUT = ("&", r"\quad", r"\qquad")


class Neighbours:
    def __init__(self, sources: Sources):
        self._sources = sources
        self._taken: Formula | None = None  # the last that was checked or assumed, while its sentence lasts
        self._is_claim = False
        self._since_claim: list[Formula] = []

    def meet(self, formula: Formula, directive: str) -> list[ReadWarning]:
        """`directive` is the word of the one that takes this formula, or empty."""
        messages = self._passed_over(formula) if directive == "check" else [] if directive else self._left_out(formula)
        self._since_claim.append(formula)
        if directive == "check":
            self.meet_claim()
        if directive or messages:
            self._taken = formula if directive in ("check", "assume") else None
            self._is_claim = directive == "check"
        return [ReadWarning(formula.location, message) for message in messages]

    def meet_claim(self) -> None:
        self._since_claim = []

    def _passed_over(self, formula: Formula) -> list[str]:
        if _first_sign(formula) in RELATIONS and any(e.displayed or not formula.displayed for e in self._since_claim):
            return ["this formula carries on from the claim before it, and not from the formula in between"]
        return []

    def _left_out(self, formula: Formula) -> list[str]:
        """As in "Let $x > 0$ and $y > 0$", in "Since $x > 0$, \\[ ... \\]", and in `$$a = b$$ $$+ c$$`."""
        if self._taken is None or self._taken.end.file != formula.location.file:
            return []
        between = self._sources.between(self._taken.end, formula.location)
        if _ENDS_A_SENTENCE.search(between):
            self._taken = None
            return []
        states = any(SPELLINGS.get(token.text, token.text) in RELATIONS | {r"\in"} for token in formula.tokens)
        is_the_point = not self._taken.displayed and states and (formula.displayed or not self._is_claim)
        goes_on = _first_sign(formula) in ("+", "-") and not re.search(r"(?<![\\{a-z])[A-Za-z]{2}", between)
        if is_the_point or goes_on:
            return [f"the directive above takes only the formula at line {self._taken.location.line}, and not this one"]
        return []


def _first_sign(formula: Formula) -> str:
    return next((SPELLINGS.get(token.text, token.text) for token in formula.tokens if token.text not in _LAYOUT), "")
