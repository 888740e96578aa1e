"""An aside as a run of words, labels and formulas, whichever of text and mathematics it was typed in."""

import re
import unicodedata
from collections.abc import Container, Iterator
from itertools import takewhile
from typing import NamedTuple

from etd_sym.tex.parser import english, layout
from etd_sym.tex.parser.items import Item, Items, closed_up, holds, show, split, texts, whole_number
from etd_sym.tex.parser.nesting import nest_items
from etd_sym.tex.parser.vocabulary import ARROW, GAPS, HENCE, LOGIC, REFERENCES, RELATIONS, words
from etd_sym.tex.tokens import ReadFailure

FORMULA = "$"
LABEL = "#"
PAUSE = ","

REMARK_SIGNS = words(r"\triangleright \rhd \blacktriangleright")
_STATING = RELATIONS | LOGIC - {":", r"\mid"}
_AFTER_A_RANGE = _STATING | GAPS | words(r"\text \forall \ref \Rightarrow . ; :")
_SIGNS_FOR_WORDS = {r"\forall": "for all", r"\because": "because", ARROW: "hence", HENCE: "hence"}
_ORNAMENTS = words(
    r"* ? ! \star \dagger \ddagger \triangle \Delta \vartriangle \bigtriangleup \diamond \diamondsuit \circ \bullet"
    r" \clubsuit \spadesuit \heartsuit \checkmark \square \blacksquare \Box \theequation \S \# \dag \ddag"
    r" \qed \qedhere \qedsymbol \ding \romannumeral + - – '"
)
_STYLES = words(
    r"{ } \text \mathbf \mathsf \mathit \texttt \textsl \it \em \bf \rm \sf \sc \itshape \bfseries \normalfont \upshape"
    r" \tiny \scriptsize \footnotesize \small \scriptstyle \displaystyle \noindent \textcircled \substack \mathclap"
    r" \@ \/ \" \' \` \^ \~"
)
_NUMBER = r"(?:[A-Za-z]{1,3}[.-]?)?[1-9][0-9]*(?:(?:\.|-+|–)[0-9]+)*(?:\.?[a-z])?'*"
_LETTER = r"(?:[A-Za-z]|[ivx]+|[IVX]+)'*"
_WORD = re.compile(r"\\ref\{\S*|[^\W_](?:[^\W_]|['-]+(?=\w)|\.(?=[0-9]|[a-z]\b))*'*|\\[A-Za-z]+|\\.|\S")
_ABBREVIATIONS = words("eq eqs eqn def defn thm lem cor prop sec ineq asm cf i.e w.r.t")


class Word(NamedTuple):
    """`text` is a word in lower case, a bracket, or one of FORMULA, LABEL and PAUSE."""

    text: str
    written: str
    items: Items = ()

    @property
    def is_statement(self) -> bool:
        return holds(self.items, _STATING)


def is_number_label(item: Item) -> bool:
    """Such as (3), (3.1a), (A2), [4] or [4, 7]."""
    inside = "".join(str(part) for part in item.inside)
    pattern = rf"{_NUMBER}(?:,{_NUMBER})*" if item.text == "[" else _NUMBER
    return item.text in ("(", "[") and re.fullmatch(pattern, inside) is not None


def is_bracketed_number(item: Item) -> bool:
    """Such as (3) or [4], which has a value, but is hardly ever meant so."""
    return item.text in ("(", "[") and whole_number(item.inside) is not None


def is_label(item: Item, letters: Container[str]) -> bool:
    """`letters` are those of the declared names: where c is one, (c) may be a term."""
    if item.text not in ("(", "[") or not item.inside:
        return item.text == r"\ref"
    if all(part.text in _ORNAMENTS - {r"\Delta", "+", "-"} or part.text == r"\ref" for part in item.inside):
        return True
    is_lettered = item.text == "(" and re.fullmatch(_LETTER, show(item.inside)) is not None
    return (is_lettered or is_number_label(item)) and not any(part.text in letters for part in item.inside)


def with_ranges_as_sets(items: Items) -> list[Item]:
    """`k = 0, 1, \\ldots` is `k \\in \\{0, 1, \\ldots\\}`, which no comma parts."""
    found: list[Item] = []
    position = 0
    while position < len(items):
        item, position = items[position], position + 1
        if item.text == "=" and (length := _length_of_a_range(items[position:])):
            members = closed_up(items[position : position + length])
            found += [Item(r"\in", item.location), Item(r"\{", item.location, arguments=(members,))]
            position += length
        else:
            found.append(item)
    return found


def _length_of_a_range(items: Items) -> int:
    run = list(takewhile(lambda item: item.text not in _AFTER_A_RANGE, items))
    parts = split(run, ",")
    dots = next((at for at, part in enumerate(parts) if texts(part) == [r"\dots"]), 0)
    is_cut_short = len(parts) == dots + 2 and holds(items[len(run) :][:1], _STATING)  # the next part is a statement
    has_an_end = len(parts) > dots + 1 and bool(parts[dots + 1]) and not is_cut_short
    return sum(len(part) + 1 for part in parts[: dots + 1 + has_an_end]) - 1 if dots and all(parts[:dots]) else 0


def words_in(items: Items, letters: Container[str]) -> list[Word]:
    items = with_ranges_as_sets(items)
    found: list[Word] = []
    formula: list[Item] = []

    def close_formula() -> None:
        if kept := closed_up(formula):
            is_reference = bool(found) and len(kept) == 1 and kept[0].is_number  # \text{Lemma } 3
            found.append(Word(LABEL, show(kept)) if is_reference else _formula(kept))
        formula.clear()

    for item, following in zip(items, [*items[1:], None], strict=False):
        stands_alone = not formula and (following is None or following.text in (r"\text", *",.;", *GAPS))
        if item.text == r"\text" and str(item) not in letters:
            more = list(_in_text(item.inside))
        elif item.text in _SIGNS_FOR_WORDS:
            more = [Word(word, word) for word in _SIGNS_FOR_WORDS[item.text].split()]
        elif item.text in (",", ";", ".", ":"):
            more = [Word(PAUSE, item.text)]
        elif item.text in REMARK_SIGNS:
            more = []
        elif item.text == r"\ref" or (stands_alone and is_label(item, letters)):
            more = [Word(LABEL, str(item))]
        elif item.text in ("(", "[", r"\{") and holds(item.inside, _STATING | {r"\text", *_SIGNS_FOR_WORDS}):
            more = [Word("(", "("), *words_in(item.inside, letters), Word(")", ")")]
        elif item.text in GAPS and (not formula or following is None or following.text == r"\text"):
            goes_on = not formula and (
                not found or (found[-1].text,) in english.LINKS or found[-1].text in ("all", "that")
            )
            more = [] if goes_on else [Word(PAUSE, "")]
        else:
            formula.append(item)
            continue
        close_formula()
        found += more
    close_formula()
    return found


def _formula(items: Items) -> Word:
    is_ornament = all(item.text in _ORNAMENTS for item in items)
    return Word(LABEL if is_ornament else FORMULA, f"${show(items)}$", () if is_ornament else items)


def _in_text(flat: Items) -> Iterator[Word]:
    runs = split(flat, "$", r"\(", r"\)")
    for number, (run, following) in enumerate(zip(runs, [*runs[1:], []], strict=True)):
        if number % 2 == 0:
            yield from _in_prose(_printed(run))
        elif texts(following[:1]) == ["-"] and not following[0].spaced:  # a part of a word, as in "γ-contraction"
            yield Word(LABEL, f"${show(run)}$")
        else:
            yield from _in_dollars(run)


def _in_dollars(flat: Items) -> list[Word]:
    try:
        items = nest_items(flat)
    except ReadFailure:  # such as the name of a norm, with a dot between its bars
        return [_formula(flat)]
    return [Word(LABEL, show(items))] if whole_number(items) is not None else words_in(items, ())


def _printed(flat: Items) -> str:
    """What the text looks like, with \\ref{key} for any reference."""
    pieces, position = [], 0
    while position < len(flat):
        item, position = flat[position], position + 1
        if item.text in REFERENCES or item.text in (
            r"\color",
            r"\textcolor",
            r"\label",
            r"\hspace",
            r"\phantom",
            r"\hphantom",
        ):
            closers = [at for at in range(position, len(flat)) if flat[at].text == "}"]
            start, position = position, closers[0] + 1 if closers else len(flat)
            key = "".join(texts(flat[start:position])).rpartition("{")[2]
            pieces.append(rf" \ref{{{key} " if item.text in REFERENCES else " ")
        elif item.text in layout.SPACES:
            pieces.append(" ")
        elif item.text in _STYLES:
            pieces.append(" " * item.spaced)
        else:
            is_command = item.text.startswith("\\")
            pieces.append(f" {item.text} " if is_command else " " * item.spaced + item.text)
    return unicodedata.normalize("NFC", "".join(pieces))


def _in_prose(text: str) -> Iterator[Word]:
    written = _WORD.findall(text)
    for before, word, after in zip(["", *written], written, [*written[1:], ""], strict=False):
        if word == "+" and not (before == ")" and after == "("):  # but for "(1) + (2)", it adds a term
            yield Word(word, word)
            continue
        is_enclosed = before in ("(", "") and after in (")", "")
        if word in ("(", "[", ")", "]"):
            yield Word("(" if word in "([" else ")", word)
        elif word in (",", ";", ":", "."):
            yield from [] if word == "." and before.lower() in _ABBREVIATIONS else [Word(PAUSE, word)]
        elif (
            word in _ORNAMENTS
            or word.startswith(r"\ref{")
            or re.fullmatch(_NUMBER, word)
            or (re.fullmatch(_LETTER, word) and (is_enclosed or word.isupper()))
        ):
            yield Word(LABEL, word)
        elif word not in REMARK_SIGNS and (word != "/" or before not in ("", "/")):
            yield Word("and" if word == r"\&" else word.lower(), word)


def spelled(wording: list[Word]) -> str:
    text = ""
    for word in wording:
        touches = text[-1:] in "([-" or word.written in (*")],;:.-", "")
        text += word.written if touches else " " + word.written
    return text.strip(",; ")


def is_enclosed(wording: list[Word]) -> bool:
    """Whether it is all in one pair of brackets, but for closing punctuation."""
    marks = [word.text for word in wording]
    while marks[-1:] == [PAUSE]:
        marks.pop()
    return marks[:1] == ["("] and marks[-1:] == [")"] and marks.count("(") == marks.count(")")


def is_one_word(item: Item) -> bool:
    """Such as \\text{gap} or \\mathrm{err2}, which may be a name."""
    return all(map(str.isalnum, texts(item.inside))) and not any(part.spaced for part in item.inside[1:])
