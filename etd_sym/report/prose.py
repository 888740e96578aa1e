"""An author's notes and section titles, in which mathematics stands between dollar signs."""

import re
from itertools import accumulate
from typing import Literal, NamedTuple

from etd_sym.report.escaping import escape_text, safe_formula
from etd_sym.report.unicode import plain_formula

# The programs that set a formula recurse on its brackets, and each has a limit to their depth.
MOST_CHARACTERS = 200
MOST_DEPTH = 20

# Pandoc's rule, by which "from $5 to $10" holds no formula.
_DOLLARS = re.compile(r"\\\$|(?<!\$)(\$\$?)(?![\s$])((?:\\.|[^\\$])+)(?<!\s)\1(?![\d$])")


class Phrase(NamedTuple):
    text: str
    kind: Literal["words", "formula", "step"]


def phrases(text: str) -> list[Phrase]:
    """A dollar sign with no partner is a word, and so is a formula that is too large to be set."""
    found, start = [], 0
    for match in _DOLLARS.finditer(text):
        formula = match[2]
        if formula and (len(formula) > MOST_CHARACTERS or _depth(formula) > MOST_DEPTH):
            continue
        found.append(Phrase(text[start : match.start()], "words"))
        found.append(Phrase(formula, "formula") if formula else Phrase("$", "words"))
        start = match.end()
    return [phrase for phrase in (*found, Phrase(text[start:], "words")) if phrase.text]


def _depth(formula: str) -> int:
    marks = re.findall(r"[{}]|\\(?:left|right|begin|end)", safe_formula(formula))
    return max(accumulate(1 if mark in ("{", r"\left", r"\begin") else -1 for mark in marks), default=0)


def as_latex(text: str) -> str:
    return "".join(
        f"${safe_formula(part)}$" if kind == "formula" else escape_text(part) for part, kind in phrases(text)
    )


def as_plain_text(text: str) -> str:
    """In Unicode, as far as that goes."""
    return "".join(plain_formula(part) if kind == "formula" else part for part, kind in phrases(text))
