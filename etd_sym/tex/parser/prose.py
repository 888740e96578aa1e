"""Telling a reason, which may be dropped, from words that change what a formula claims."""

import re

from etd_sym.tex.parser.items import Item, Items
from etd_sym.tex.parser.vocabulary import RELATIONS
from etd_sym.tex.tokens import ReadFailure

_STYLE = re.compile(r"\\(emph|text[a-z]*|math(bf|sf|it)|it|em|bf|small|footnotesize|scriptsize|quad)\b|[{}]")
_MATHEMATICS = re.compile(r"\$.*?\$|\\\(.*?\\\)")
_REASON = re.compile(r"(and |again,? )?(by|since|because|using|use|from|see|cf|via|due to|recall\w*|apply\w*|as)\b")
# These restrict or deny a claim wherever they stand, even inside a reason.
_RESTRICTS = re.compile(
    r"\b(if|iff|when|whenever|unless|provided|providing|assuming|suppos\w+|as long as|so long as|otherwise|except"
    r"|such that|s\.t|subject to|in (the )?case|in the limit|in expectation|in probability|in distribution|on average"
    r"|with (high )?probability|almost|eventually|asymptotically|approximately|sufficiently|(large|small) enough|up to"
    r"|a\.s|a\.e|w\.p|w\.h\.p|false|fails?|not hold|not true|impossible|contradict\w*)\b"
    r"|[,;] for\b(?! each| every)|^as\b.*\\to\b|\bonly (for|on|at|in|holds?)\b"
)
# These do so at the start of a remark, or anywhere in one that has mathematics and does not start as a reason.
_MAY_RESTRICT = r"for|where|with|assume|given|or|not|some|exists?|once|while|until|under|else|holds?"
_ARITHMETIC = r"plus|minus|times|over|divided|multiplied|squared|const|constant"
_OPENS_A_CONDITION = re.compile(rf"({_MAY_RESTRICT}|{_ARITHMETIC}|on|at|near)\b(?!-)")
_HAS_A_CONDITION = re.compile(rf"\b({_MAY_RESTRICT})\b")
_CONDITION_IN_A_REASON = re.compile(r"\b(for|where|given|once|while)\b.*([<>=]|\\(leq?|geq?|neq?)\b)")
_STATES_A_RELATION = frozenset([*RELATIONS, r"\in", r"\notin", r"\to", r"\forall", r"\exists", r"\succ", r"\succeq"])


def words_of(items: Items) -> str:
    """The text of flat items in lower case, without changes of font and without what opens a remark."""
    spaced = "".join(" " + item.text if item.spaced or item.text[0] == "\\" else item.text for item in items)
    plain = re.sub(r"~|\\[ ,;]", " ", _STYLE.sub(" ", spaced))
    return " ".join(plain.split()).lower().lstrip("([,/ ")


def is_reason(words: str) -> bool:
    return bool(_REASON.match(words))


def refuse_restriction(words: str, owner: Item) -> None:
    """For text that is a label or a sentence, where only the plainest words count."""
    if _RESTRICTS.search(words):
        raise _condition(words, owner)


def refuse_condition(text: Items, owner: Item, has_more_mathematics: bool) -> None:
    """For a remark beside a formula."""
    words = words_of(text)
    refuse_restriction(words, owner)
    if is_reason(words):
        if _CONDITION_IN_A_REASON.search(words):
            raise _condition(words, owner)
        return
    has_mathematics = has_more_mathematics or _MATHEMATICS.search(words)
    if _OPENS_A_CONDITION.match(words) or (has_mathematics and _HAS_A_CONDITION.search(words)):
        raise _condition(words, owner)
    if words.startswith(("+", "-")) or any(item.text in _STATES_A_RELATION for item in text):
        raise _condition(words, owner)


def _condition(words: str, owner: Item) -> ReadFailure:
    return owner.failure(
        f'the remark "{words.rstrip(")]")}" seems to add a condition or a term, which a remark cannot carry; '
        'state a condition with `assume`, and start a reason with "by" or "since"'
    )
