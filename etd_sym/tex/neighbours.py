"""A directive takes one formula. This looks at those around it, for signs that the author's statement is longer."""

import re
from dataclasses import replace

from etd_sym.terms import ReadWarning
from etd_sym.tex.events import Formula
from etd_sym.tex.parser.vocabulary import RELATIONS, SPELLINGS
from etd_sym.tex.sources import Sources, text_name

_ENDS_A_SENTENCE = re.compile(r"\.(\s|$)|\n\s*\n|etd\s*:", re.IGNORECASE)
_SAYS_SOME = re.compile(r"\b(for (some|at least one|an?\s+(\w+\s+)?\$)|there (is|are|exist))", re.IGNORECASE)
_LAYOUT = ("&", r"\quad", r"\qquad")


class Neighbours:
    def __init__(self, sources: Sources):
        self._sources = sources
        self._taken: Formula | None = None  # the last that a directive took, while its sentence lasts
        self._directive = ""
        self._since_claim: list[Formula] = []

    def meet(self, formula: Formula, directive: str) -> list[ReadWarning]:
        """`directive` is the word of the one that takes this formula, or empty."""
        messages = self._passed_over(formula) if directive == "check" else [] if directive else self._left_out(formula)
        if directive == "assume" and _SAYS_SOME.search(self._sentence_round(formula)):
            messages.append(
                "the words round this formula say that something exists, and are not read; "
                "an assumption holds in every state from `let`, so use `choose` for one"
            )
        self._since_claim.append(formula)
        if directive == "check":
            self.meet_claim()
        if directive or messages:
            self._taken = formula if directive else None
            self._directive = directive
        return [ReadWarning(formula.location, message) for message in messages]

    def meet_claim(self) -> None:
        self._since_claim = []

    def _sentence_round(self, formula: Formula) -> str:
        """As far as two lines before and after it. Empty unless the formula has an entry, and so may name a state."""
        start, end = formula.location, formula.end
        if not any(token.text in ("(", "[") for token in formula.tokens):
            return ""
        before = self._sources.between(replace(start, line=max(start.line - 2, 1), column=1), start)
        after = self._sources.between(end, replace(end, line=end.line + 3, column=1))
        is_closed = formula.tokens[-1].text == "."
        opening = re.split(r"\.\s|\n\s*\n", before)[-1]
        return opening if is_closed else f"{opening} {_ENDS_A_SENTENCE.split(after)[0]}"

    def _passed_over(self, formula: Formula) -> list[str]:
        if _first_sign(formula) in RELATIONS and any(e.displayed or not formula.displayed for e in self._since_claim):
            return ["this formula carries on from the claim before it, and not from the formula in between"]
        return []

    def _left_out(self, formula: Formula) -> list[str]:
        """As in "Let $x > 0$ and $y > 0$", in "Since $x > 0$, \\[ ... \\]", and in `$$a = b$$ $$+ c$$`."""
        if self._taken is None or text_name(self._taken.end) != text_name(formula.location):
            return []
        between = self._sources.between(self._taken.end, formula.location)
        if _ENDS_A_SENTENCE.search(between):
            self._taken = None
            return []
        states = any(SPELLINGS.get(token.text, token.text) in RELATIONS | {r"\in"} for token in formula.tokens)
        is_longer = self._directive == "assume" or (self._directive == "check" and formula.displayed)
        is_the_point = not self._taken.displayed and states and is_longer
        goes_on = _first_sign(formula) in ("+", "-") and not re.search(r"(?<![\\{a-z])[A-Za-z]{2}", between)
        if is_the_point or goes_on:
            return [f"the directive above takes only the formula at line {self._taken.location.line}, and not this one"]
        return []


def _first_sign(formula: Formula) -> str:
    return next((SPELLINGS.get(token.text, token.text) for token in formula.tokens if token.text not in _LAYOUT), "")
