"""Whether a single dollar sign opens a formula, or is a price.

Renderers differ: Pandoc and GitHub allow no space inside the signs, and Jupyter and MyST do. What a directive takes has
a relation in it. So a sign is passed over as a price only if no relation follows it.
"""

import re
from functools import cache

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

MAY_RELATE = re.compile(r"\\[A-Za-z]|[=<>≤≥⩽⩾≠≈≐≜≔≡∈⪰⪯≽≼≻≺]")

_UP_TO_A_DOLLAR = re.compile(
    r"(?:\\(?:text[a-z]{0,6}|[hm]box|tag\*?)\{(?:[^{}]|\{[^{}]*+\})*+\}|\\.|[^$])*+",  # text may hold formulas
    re.DOTALL,
)
_AMOUNT = re.compile(r"(?<=\d)\$|(?<=\d )\$(?![\w\\])|\$ ?[-+−]?\.?\d|(?<=[ (])\$(?=[).,])")
_OPENS = re.compile(r"(?<=\s)\$[!-~](?<![-.,;:!?)\]*_<'\"])|(?<=[(\[])\$[A-Za-z\\]")
_WORD = re.compile(r"\s[^\W\d_]{2}")
_MARKUP = re.compile(r"</?[A-Za-z][^<>]*+>|<!--[^<>]*+>|\n[ \t>]*+")


def is_price(text: str, sign: int, limit: int) -> bool:
    if not _AMOUNT.match(text, sign):
        return False
    following = _next_dollar(text, sign, limit)
    between = _MARKUP.sub(" ", text[sign + 1 : following])
    if MAY_RELATE.search(between):
        return False
    if closer_of(text, sign, limit) is None:
        return True
    is_spaced_formula = text[sign + 1] == " " == text[following - 1] and not _WORD.search(between)
    return not is_spaced_formula and not _is_strictly_a_formula(text[max(sign - 1, 0) : following + 2])


def closer_of(text: str, sign: int, limit: int) -> int | None:
    """The next sign, unless it looks like one that opens a formula or a second price."""
    following = _next_dollar(text, sign, limit)
    return None if following >= limit or _OPENS.match(text, following) else following


def _next_dollar(text: str, sign: int, limit: int) -> int:
    match = _UP_TO_A_DOLLAR.match(text, sign + 1, limit)
    return match.end() if match else limit


def _is_strictly_a_formula(text: str) -> bool:
    (line,) = _strict_parser().parseInline(text)
    return any(token.type == "math_inline" for token in line.children or [])


@cache
def _strict_parser() -> MarkdownIt:
    return MarkdownIt("zero").use(dollarmath_plugin, allow_space=False, allow_digits=False)
