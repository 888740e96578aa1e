"""What stands beside the mathematics on a line: words, an equation number, punctuation and quantifiers."""

import re
from collections.abc import Container
from typing import NamedTuple

from etd_sym.tex.parser.items import Item, Items, holds, quote, show, texts, without_marks
from etd_sym.tex.parser.nesting import nest_items
from etd_sym.tex.parser.vocabulary import GAPS, INFIXES

_PUNCTUATION = (",", ".", ";", r"\square", r"\blacksquare", r"\Box")
_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)*[a-z']?|[A-Z]\.[0-9]+|[A-Z]\.?[0-9]+[a-z]?|(\*|\\star|\\dagger)+")
_CONSEQUENCE = re.compile(r"(and )?(so|hence|thus|therefore)")
_QUANTIFIER = re.compile(r"for( (all|every|each|any))?( states?| vectors?)?|if|when|whenever|where|with|provided")
_CONDITION = re.compile(
    r"\b(if|iff|for|when|whenever|where|with|unless|provided|assum\w+|suppos\w+|given|such that|s\.t|subject to|only"
    r"|otherwise|except|or|not|some|exists?|as long as|in the limit|up to|almost|a\.s|w\.p|w\.h\.p)\b"
)
_REASON = re.compile(r"(by|since|because|using|from|see)\b")
_CLEAR_CONDITION = re.compile(r"\b(if|when|whenever|unless|provided|assuming|as long as)\b")


class Line(NamedTuple):
    """`items` ends in a comma if the line ended in punctuation. Each quantifier starts with its \\forall."""

    items: list[Item]
    quantifiers: list[list[Item]]


def read_line(items: Items, letters: Container[str]) -> Line:
    """`letters` are those of the declared names, since a word such as \\text{gap} may be one."""
    for item in items:
        if item.text == r"\intertext":
            _check_remark([item])
    items = [new for item in items if item.text != r"\intertext" for new in _translate(item, letters)]
    body, punctuation = _strip_end(items)
    body, inner_punctuation = _strip_end(_without_remark(body, letters))
    body, quantifiers = _cut_quantifiers(body)
    body, last_punctuation = _strip_end(body)
    mark = last_punctuation or (None if quantifiers else inner_punctuation or punctuation)
    return Line([*body, Item(",", mark.location)] if mark else body, quantifiers)


def trailing_number(items: Items) -> str:
    """The 6 of a line that ends in `\\quad (6)`."""
    items = _strip_punctuation(items)
    if len(items) < 2 or items[-2].text not in GAPS or items[-1].text != "(":
        return ""
    before = without_marks(items[:-1])
    if before and before[-1].text in INFIXES - {",", ";"}:
        return ""
    text = show(items[-1].inside)
    return text if _NUMBER.fullmatch(text) else ""


def _strip_punctuation(items: Items) -> list[Item]:
    end = len(items)
    while end and (items[end - 1].text in GAPS or items[end - 1].text in _PUNCTUATION):
        end -= 1
    return list(items[:end])


def _strip_end(items: Items) -> tuple[list[Item], Item | None]:
    """The items without their closing number and punctuation, and the punctuation if there was any."""
    body = _strip_punctuation(items)
    if trailing_number(body):
        body = _strip_punctuation(body[:-1])
    elif texts(body[-2:]) in ([r"\quad", "("], ["&", "("]) and re.fullmatch("[a-z]|[ivx]+", show(body[-1].inside)):
        before = without_marks(body[:-1])
        if before and before[-1].text not in INFIXES:
            raise body[-1].failure(f"{quote(body[-1:])} could be a label or a factor; write \\tag{{...}} or \\cdot")
    return body, next((item for item in items[len(body) :] if item.text in _PUNCTUATION), None)


def _words(items: Items) -> str:
    spaced = "".join(" " + item.text if item.spaced else item.text for item in items)
    return " ".join(re.sub(r"~|\\[ ,;]", " ", spaced).split())


def _translate(item: Item, letters: Container[str]) -> list[Item]:
    """Words that have a part in the formula, as the signs that they stand for."""
    if item.text != r"\text" or str(item) in letters:
        return [Item(",", item.location) if item.text == ";" else item]
    inside = list(item.inside)
    while inside and inside[-1].text in ",.)" and inside[0].text not in ",.":
        inside.pop()
    dollars = [position for position, piece in enumerate(inside) if piece.text == "$"]
    words = _words(inside[: dollars[0]] if dollars else inside).lower().strip("(, ")
    if not dollars and words in ("", ".", "and"):
        return [Item(",", item.location)] if inside else []
    if not dollars and _CONSEQUENCE.fullmatch(words):
        return [Item(r"\Rightarrow", item.location)]
    if _QUANTIFIER.fullmatch(words) and dollars[1:] == ([len(inside) - 1] if dollars else []):
        mathematics = nest_items(inside[dollars[0] + 1 : -1]) if dollars else []
        return [Item(r"\forall", item.location), *mathematics]
    return [item]


def _without_remark(items: Items, letters: Container[str]) -> Items:
    for position, item in enumerate(items):
        after_gap = position > 0 and items[position - 1].text in GAPS and bool(without_marks(items[:position]))
        opened = list(item.inside) if after_gap and item.text in ("(", "[") and item.inside else [item]
        first = opened[0]
        if first.text == r"\ref" or (first.text == r"\text" and str(first) not in letters):
            is_prose = any(piece.spaced or not piece.text.isalpha() for piece in first.inside)
            if after_gap or is_prose:
                _check_remark([*opened, *items[position + 1 :]])
                return items[:position]
    return items


def _check_remark(remark: Items) -> None:
    """A remark is dropped only if it is a reason: no condition, and no part of the formula, may go with it."""
    prose = [item for item in remark if item.text in (r"\text", r"\intertext")]
    words = " ".join(_words(item.inside) for item in prose).lower().lstrip("([, ")
    rest = [item for item in without_marks(remark) if item not in prose and not _is_reference(item)]
    has_mathematics = bool(rest) or "$" in words or r"\(" in words
    adds_condition = _CONDITION.search(words) if has_mathematics else _CONDITION.match(words)
    if adds_condition or _CLEAR_CONDITION.search(words):
        raise remark[0].failure(
            f'the remark "{words}" seems to add a condition, which a formula cannot carry; state it with `assume`'
        )
    lead = remark[remark.index(rest[0]) - 1] if rest else None
    is_reason = lead is not None and _REASON.match(words) and _leads_into_mathematics(lead)
    if rest and (not is_reason or holds(rest, (",", r"\Rightarrow", r"\forall")) or rest[0].text in INFIXES):
        raise remark[0].failure(
            f'the text "{words}" stands before {quote(rest)}, so it is not a remark at the end of a line; '
            "move it there, or declare it if it is a name"
        )


def _leads_into_mathematics(item: Item) -> bool:
    return item.text == r"\text" and bool(re.search(r"\b(by|since|because|using|from|of|and)$", _words(item.inside)))


def _is_reference(item: Item) -> bool:
    if item.text == "(":
        return bool(_NUMBER.fullmatch(show(item.inside))) or texts(item.inside) == [r"\ref"]
    return item.text in (r"\ref", "~")


def _cut_quantifiers(items: list[Item]) -> tuple[list[Item], list[list[Item]]]:
    """A quantifier runs to the end of the line, or, from the start of one, to a colon or a wide space."""
    if not holds(items, [r"\forall"]):
        return items, []
    start = texts(items).index(r"\forall")
    end = len(items)
    if not without_marks(items[:start]):
        end = next((at for at in range(start + 2, end) if items[at].text in (":", *GAPS)), end)
    quantifiers: list[list[Item]] = []
    for item in without_marks(items[start:end]):
        if item.text == r"\forall":
            quantifiers.append([])
        quantifiers[-1].append(item)
    later = items[end + 1 :]
    if holds(later, [r"\forall"]):
        raise items[start].failure("quantifiers may stand before a formula or after it, not in both places")
    return [*items[:start], *later], quantifiers
