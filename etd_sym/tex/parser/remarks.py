"""Parting the mathematics of one row from what stands beside it: words, labels, punctuation and quantifiers.

This only finds where each aside ends. Whether it may be dropped is decided in `prose` and `quantifiers`.
"""

from collections.abc import Container
from itertools import groupby, pairwise

from etd_sym.tex.names import as_name
from etd_sym.tex.parser import english, layout
from etd_sym.tex.parser.clauses import Clause, clauses_in
from etd_sym.tex.parser.english import Role
from etd_sym.tex.parser.items import (
    Aside,
    Item,
    Items,
    Place,
    ends_an_operand,
    holds,
    quote,
    split,
    starts_an_operand,
    texts,
    wide_space_before,
    without_marks,
)
from etd_sym.tex.parser.nesting import nest_items
from etd_sym.tex.parser.vocabulary import AND, ARROW, GAP, GAPS, HENCE, INFIXES, RELATIONS, SEPARATORS
from etd_sym.tex.parser.wording import (
    PAUSE,
    REMARK_SIGNS,
    Word,
    is_enclosed,
    is_label,
    is_number_label,
    is_one_word,
    with_ranges_as_sets,
    words_in,
)

_PUNCTUATION = (",", ".", ";", r"\square", r"\blacksquare", r"\Box")
_BRACKETS = ("(", "[", r"\{")


class Rows:
    """Reads the rows of one formula in order. `letters` are those of the declared names, as \\text{gap} may be one."""

    def __init__(self, letters: Container[str], has_premises: bool):
        self.letters = letters
        self.has_premises = has_premises
        self.asides: list[Aside] = []
        self.supposition: Item | None = None  # the "If" that opens the premises
        self._signs = 0

    def mathematics_of(self, row: Items) -> list[Item]:
        """Connectives become commas and arrows, an aside leaves a gap, and closing punctuation leaves a comma."""
        row = with_ranges_as_sets([new for item in row for new in self._opened(item)])
        end = len(row)
        while end and (row[end - 1].text in GAPS or row[end - 1].text in _PUNCTUATION):
            end -= 1
        items = row[:end]
        body: list[Item] = []
        position = 0
        while position < len(items):
            position += self._take(items[position:], body)
        while body and body[-1].text in GAPS:
            body.pop()
        mark = next((item for item in row[end:] if item.text in _PUNCTUATION), None)
        return [*body, Item(",", mark.location)] if mark and body and body[-1].text not in SEPARATORS else body

    def _opened(self, item: Item) -> list[Item]:
        """Premises may be typed inside their sentence, as in \\text{If $x > 0$, then}."""
        if not self.has_premises or item.text != r"\text" or not holds(item.inside, "$"):
            return [item]
        wording = self._words([item])
        if not wording or not any(word.is_statement for word in wording) or is_enclosed(wording):
            return [item]
        runs = [list(run) for is_dollar, run in groupby(item.inside, lambda part: part.text == "$") if not is_dollar]
        opened = []
        for number, run in enumerate(runs, start=item.inside[0].text == "$"):
            is_mathematics = number % 2 or {*texts(run)} <= {*_PUNCTUATION}
            opened += nest_items(run) if is_mathematics else [Item(r"\text", run[0].location, arguments=(run,))]
        return opened

    def _take(self, rest: Items, body: list[Item]) -> int:
        """Move the next piece of the row into its body or its asides, and say how many items that was."""
        item, before = rest[0], without_marks(body)
        opens_chain = not before or before[-1].text in SEPARATORS
        if item.text == ";":
            body.append(item)
        elif item.text == "." and texts(rest[1:2]) in ([GAP], ["&"], [r"\text"]):
            body.append(Item(AND, item.location))
        elif separator := self._connective(item):
            self._set_aside([item], leads=True)
            body.append(Item(separator, item.location))
        elif opens_chain and self._supposes(item):
            self.supposition = item
        elif length := (self._opening if opens_chain else self._following)(rest, body):
            # A comma that opens a chain stays, since the row may end in this aside.
            body += [Item(GAP, item.location)] if before else []
            return length
        else:
            self._signs += item.text in RELATIONS
            body.append(item)
        return 1

    def _words(self, items: Items) -> list[Word]:
        return words_in(items, self.letters)

    def _is_prose(self, item: Item) -> bool:
        """One unknown word is a name: dropping it would drop a factor."""
        if item.text in _BRACKETS:
            return bool(item.inside) and self._is_prose(item.inside[0])
        if item.text != r"\text" or str(item) in self.letters:
            return item.text in (r"\forall", r"\because", r"\ref", *REMARK_SIGNS)
        return not is_one_word(item) or english.is_known("".join(texts(item.inside)).lower())

    def _connective(self, item: Item) -> str:
        """The sign that words such as "and" or "so that" stand for."""
        if item.text != r"\text" or not self._is_prose(item):
            return ""
        clauses = clauses_in(self._words([item]))
        if not clauses or any(clause.words or clause.role not in (Role.AND, Role.CONSEQUENCE) for clause in clauses):
            return ""
        return _sign_for(clauses)

    def consequence_in(self, row: Items) -> list[Item]:
        """The arrow that a sentence at the end of this row puts before the next, as \\intertext{implies} does."""
        sentences = [item for item in row if item.text == "," and item.inside]
        signs = [Item(_sign_for(clauses_in(self._words(item.inside))), item.location) for item in sentences]
        return [sign for sign in signs if sign.text != AND]

    def _supposes(self, item: Item) -> bool:
        if not self.has_premises or self._signs or item.text != r"\text":
            return False
        clauses = clauses_in(self._words([item]))
        return len(clauses) == 1 and not clauses[0].words and clauses[0].role in (Role.CONDITION, Role.CAUSE)

    def _set_aside(self, items: Items, place: Place = Place.APART, leads: bool = False) -> int:
        for before, sign in pairwise(items):
            if before.text == "&" and sign.text in RELATIONS:
                raise sign.failure(
                    "this sign is aligned like a step, but stands inside a remark; move the remark behind it"
                )
        self.asides.append(Aside(items, place, leads, self._signs))
        return len(items)

    def _is_closed(self, item: Item) -> bool:
        """Whether the aside that starts with this item plainly ends with it."""
        if item.text in _BRACKETS or item.text == r"\ref":
            return True
        return item.text == r"\text" and is_enclosed(self._words([item]))

    def _following(self, rest: Items, body: Items) -> int:
        """The length of an aside that starts in or after a chain, or 0."""
        item, after = rest[0], without_marks(rest[1:])
        is_apart = body[-1].text in GAPS
        if not ends_an_operand(body):
            if not self._is_prose(item):
                return 0
            # Only a reason may follow a relation sign, as in `= \{\text{by linearity}\} =`.
            if without_marks(body)[-1].text not in RELATIONS or not self._is_closed(item) or holds(after[:1], "+-"):
                raise item.failure(f"{quote([item])} stands for a term, which is not read; write the term itself")
            return self._set_aside([item], Place.FOR_A_TERM)
        ends_row = not after or after[0].text in (*SEPARATORS, ".") or self._is_prose(after[0])
        if is_apart and item.text == "-" and len(after) == 1 and is_label(after[0], ()):
            raise item.failure(
                f"{quote([item, *after])} could be a label or a term; write \\tag{{...}}, or no brackets"
            )
        if is_label(item, self.letters) and (is_apart or (ends_row and _is_spaced_number(item, item))):
            return self._set_aside([item])
        if self._is_prose(item):
            place = Place.APART if is_apart else Place.TOUCHING
            return self._set_aside([item] if self._is_closed(item) else self._to_the_end(rest), place)
        if not is_apart or not starts_an_operand(item):
            return 0
        aside = self._to_the_end(rest)
        is_an_aside = any(word.is_statement for word in self._words(aside)) or any(map(self._is_prose, aside))
        if not is_an_aside or item.text == r"\text" or not self._signs:
            raise wide_space_before(item)
        return self._set_aside(aside)

    def _to_the_end(self, rest: Items) -> Items:
        """An aside with no bracket round it takes the rest of its row, up to any consequence."""
        ends = (at for at, item in enumerate(rest) if at and (self._connective(item) or item.text) in (ARROW, HENCE))
        return rest[: next(ends, len(rest))]

    def _opening(self, rest: Items, body: Items) -> int:
        """The length of an aside that stands where a chain could start, or 0."""
        item, after = rest[0], without_marks(rest[1:])
        follows_a_comma = holds(body, RELATIONS) and without_marks(body)[-1].text in (",", ";", AND)
        if _opens_membership(rest):
            length = self._end_of_names(rest) if not self._signs else len(self._to_the_end(rest))
        elif is_label(item, self.letters) and item.text != r"\ref":
            is_set_off = bool(rest[1:]) and (rest[1].text in GAPS or _is_spaced_number(item, rest[1]))
            length = int(not after or (is_set_off and starts_an_operand(after[0])))
        elif item.text in _BRACKETS and not after and self._signs:  # A, \quad (x > 0)
            length = int(holds(item.inside, RELATIONS | {r"\in"}) or self._is_prose(item))
        elif not self._is_prose(item):
            length = 0
        elif self._is_closed(item):
            length = 1
        else:
            length = self._end_of_lead(rest, follows_a_comma)
        remainder = without_marks(rest[length:])
        is_for_a_term = bool(remainder) and remainder[0].text in INFIXES - {*SEPARATORS}
        leads = bool(remainder) and remainder[0].text not in SEPARATORS
        place = Place.FOR_A_TERM if is_for_a_term else Place.BETWEEN_CHAINS
        return length and self._set_aside(rest[:length], place, leads or not self._signs)

    def _end_of_lead(self, rest: Items, follows_a_comma: bool) -> int:
        """Where open words end that may lead into a chain. In doubt they take it all, and are then refused."""
        whole = self._to_the_end(rest)
        if holds(whole, ":"):
            return texts(whole).index(":") + 1
        wording = self._words(rest[:1])
        last = next(reversed(clauses_in(wording)), None)
        if follows_a_comma or last is None:
            return len(whole)
        if last.role is Role.EVERY and not last.formulas:
            return 1 + self._end_of_names(whole[1:])
        is_complete = wording[-1].text == PAUSE or (last.role in (Role.AND, Role.CONSEQUENCE) and not last.words)
        if is_complete or (last.role is not Role.CAUSE and last.words and holds(rest[1:2], GAPS)):
            return 1
        commas = [at for at, item in enumerate(whole) if item.text == ","]
        is_sentence = not self._signs and len(commas) == 1 and len(whole) == len(rest)  # "If A, B"
        return commas[0] + 1 if is_sentence else len(whole)

    def _end_of_names(self, items: Items) -> int:
        """The length of `s, s' \\in S,` or of `x > 0,` where a chain may follow."""
        start = 0
        for position in range(1, len(items)):
            item, piece = items[position], without_marks(items[start:position])
            is_set_off = item.text in GAPS or (item.space > 0 and starts_an_operand(item))
            if not piece or not (item.text == "," or self._connective(item) or (is_set_off and ends_an_operand(piece))):
                continue
            start = position + (item.text == "," or bool(self._connective(item)))
            following = split(items[start:], ",")[0]
            is_a_bound = not holds(following[:1], GAPS) and _is_a_bound(without_marks(following))
            if holds(following, RELATIONS) and not is_a_bound and not _opens_membership(split(following, *GAPS)[0]):
                return start
        return len(items)


def _sign_for(clauses: list[Clause]) -> str:
    links = [clause.link.split()[0] for clause in clauses if clause.role is Role.CONSEQUENCE]
    return ARROW if english.IMPLYING.intersection(links) else HENCE if links else AND


def _is_spaced_number(label: Item, later: Item) -> bool:
    """Whether a number in brackets is set off from its neighbour by more than a thin space."""
    return is_number_label(label) and later.space >= layout.MEDIUM


def _opens_membership(items: Items) -> bool:
    """As `s \\in S` and `u, v \\in \\mathbb{R}^n` do."""
    names, *domains = split(items, r"\in")
    names = list(names[0].inside) if texts(names) == ["("] else names
    return bool(domains) and all(as_name(without_marks(name)) for name in split(names, ","))


def _is_a_bound(items: Items) -> bool:
    """Such as x > 0, with no more than a name or a number on each side."""
    return all(as_name(side) or (len(side) == 1 and side[0].is_number) for side in split(items, *RELATIONS))


def trailing_number(row: Items) -> str:
    """The 6 of a row that ends in `\\quad (6)`."""
    items = [item for item in row if item.text not in _PUNCTUATION]
    if len(items) < 2 or items[-2].text not in GAPS or items[-1].text != "(" or not is_number_label(items[-1]):
        return ""
    return "".join(map(str, items[-1].inside)) if ends_an_operand(items[:-1]) else ""
