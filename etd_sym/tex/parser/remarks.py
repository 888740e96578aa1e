"""What stands beside the mathematics on a line: words, an equation number, punctuation and quantifiers."""

import re
from collections.abc import Container
from typing import NamedTuple

from etd_sym.tex.parser.items import Item, Items, holds, quote, show, texts, without_marks
from etd_sym.tex.parser.nesting import nest_items
from etd_sym.tex.parser.prose import is_reason, refuse_condition, refuse_restriction, words_of
from etd_sym.tex.parser.vocabulary import GAPS, INFIXES, RELATIONS

_PUNCTUATION = (",", ".", ";", r"\square", r"\blacksquare", r"\Box")
_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)*[a-z']?|[A-Z]\.[0-9]+|[A-Z]\.?[0-9]+[a-z]?|(\*|\\star|\\dagger)+")
_CONSEQUENCE = re.compile(r"(and )?(so|hence|thus|therefore)")
_QUANTIFIER = re.compile(r"for( (all|every|each|any))?( states?| vectors?)?|if|when|whenever|where|with|provided")
_REMARK_SIGNS = (r"\because", r"\triangleright", r"\rhd")


class Line(NamedTuple):
    """`items` ends in a comma if the line ended in punctuation. Each quantifier starts with its \\forall."""

    items: list[Item]
    quantifiers: list[list[Item]]


def read_line(items: Items, letters: Container[str]) -> Line:
    """`letters` are those of the declared names, since a word such as \\text{gap} may be one."""
    for item in items:
        if item.text == r"\intertext":
            _check_sentence(item)
    items = _open_side_condition([item for item in items if item.text != r"\intertext"])
    items = [new for item in items for new in _translate(item, letters)]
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


def _check_sentence(sentence: Item) -> None:
    """A sentence between two lines is judged as a remark is only if it has mathematics in it."""
    refuse_restriction(words_of(sentence.inside), sentence)
    if holds(sentence.inside, ["$", r"\("]):
        refuse_condition(sentence.inside, sentence, has_more_mathematics=False)


def _open_side_condition(items: list[Item]) -> list[Item]:
    """A closing `\\quad (x > 0)` may be a reason or a condition, so it is read as "where x > 0"."""
    body = _strip_punctuation(items)
    if len(body) < 3 or body[-2].text not in GAPS:
        return items
    inside = _bare_mathematics(body[-1])
    is_aside = holds(inside, RELATIONS | {r"\in", r"\forall"}) and not holds(inside, (r"\text", *_REMARK_SIGNS))
    if not is_aside or not without_marks(body[:-1]):
        return items
    return [*body[:-1], Item(r"\forall", body[-1].location), *inside]


def _bare_mathematics(item: Item) -> Items:
    """What a bracket holds, or a \\text with nothing in it but one formula."""
    if item.text == "(":
        return item.inside
    dollars = [position for position, piece in enumerate(item.inside) if piece.text == "$"]
    if item.text != r"\text" or len(dollars) != 2:
        return []
    around = [*item.inside[: dollars[0]], *item.inside[dollars[1] + 1 :]]
    return nest_items(item.inside[dollars[0] + 1 : dollars[1]]) if set(texts(around)) <= set("(),.") else []


def _translate(item: Item, letters: Container[str]) -> list[Item]:
    """Words that have a part in the formula, as the signs that they stand for."""
    if item.text != r"\text" or str(item) in letters:
        return [Item(",", item.location) if item.text == ";" else item]
    inside = list(item.inside)
    while inside and inside[-1].text in ",.)" and inside[0].text not in ",.":
        inside.pop()
    dollars = [position for position, piece in enumerate(inside) if piece.text == "$"]
    words = words_of(inside[: dollars[0]] if dollars else inside).strip(", ")
    if not dollars and words in ("", ".", "and"):
        return [Item(",", item.location)] if words or holds(inside, ",.") else []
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
        if _opens_a_remark(opened[0], after_gap, letters):
            _check_remark([*opened, *items[position + 1 :]])
            return items[:position]
    return items


def _opens_a_remark(item: Item, after_gap: bool, letters: Container[str]) -> bool:
    """A word that touches the formula, or a single upright letter, is a name: dropping it would drop a factor."""
    if item.text == r"\ref" or item.text in _REMARK_SIGNS:
        return after_gap or item.text == r"\because"
    if item.text != r"\text" or str(item) in letters or len(item.inside) < 2:
        return False
    return after_gap or item.inside[0].text in ("(", "[", "~", "\\ ") or any(piece.spaced for piece in item.inside)


def _check_remark(remark: Items) -> None:
    """A remark is dropped only if it is a reason: no condition, and no part of the formula, may go with it."""
    head, remark = remark[0], without_marks(remark)
    prose = [piece for item in remark if item.text == r"\text" for piece in (*item.inside, Item("~", item.location))]
    rest = [item for at, item in enumerate(remark) if item.text != r"\text" and not _is_reference(remark, at)]
    refuse_condition(prose, head, has_more_mathematics=bool(rest))
    if not rest:
        return
    words = words_of(prose)
    lead = remark[remark.index(rest[0]) - 1]
    is_explained = _leads_into_mathematics(lead) and (is_reason(words) or not holds(rest, RELATIONS))
    goes_on = holds(rest, (",", r"\Rightarrow", r"\forall")) or rest[0].text in INFIXES
    if goes_on or not (is_explained or head.text == r"\because"):
        raise head.failure(
            f'the text "{words}" stands before {quote(rest)}, so it is not a remark at the end of a line; '
            "move it there, or declare it if it is a name"
        )


def _leads_into_mathematics(item: Item) -> bool:
    return item.text == r"\text" and bool(re.search(r"\b(by|since|because|using|from|of|and)$", words_of(item.inside)))


def _is_reference(remark: Items, position: int) -> bool:
    item = remark[position]
    if item.text == "(":
        return bool(_NUMBER.fullmatch(show(item.inside))) or texts(item.inside) == [r"\ref"]
    if item.is_number:  # \text{Lemma } 3
        return remark[position - 1].text == r"\text" and texts(remark[position + 1 :][:1]) in ([], [r"\text"])
    return item.text in (r"\ref", "~", *_REMARK_SIGNS)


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
