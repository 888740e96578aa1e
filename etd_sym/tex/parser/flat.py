"""Tokens as flat items, with one spelling for each sign, and what can be taken from them without matching brackets."""

import re
from collections.abc import Sequence
from string import digits

from etd_sym.tex.parser import vocabulary as known
from etd_sym.tex.parser.items import Item, Items, texts, unreadable
from etd_sym.tex.parser.limits import MAX_DIGITS
from etd_sym.tex.tokens import Token

DIGITS = frozenset(digits)
# Elsewhere, full stops are punctuation or decimals.
_BEFORE_DOTS = [[sign] for sign in (",", "+", "-", *known.SIGNS, *known.SEMIDEFINITE)]


def respell(tokens: Sequence[Token]) -> list[Item]:
    """One flat item for each sign. \\left and its kin are gone, and tell which way a bar faces."""
    items: list[Item] = []
    for token in tokens:
        item = Item(known.SPELLINGS.get(token.text, token.text), token.location, token.space_before)
        merged = _merge(items[-1].text, item.text) if items else None
        if item.text == "." and texts(items[-2:]) == [".", "."] and texts(items[-3:-2]) in _BEFORE_DOTS:
            items[-2:] = [Item(r"\dots", items[-2].location, items[-2].spaced)]
        elif merged is None:
            items.append(item)
        elif merged:
            items[-1].text = merged
        else:
            items.pop()
    return items


def _merge(first: str, second: str) -> str | None:
    """The one sign that two tokens make, which is "" for `\\left.`, or None if they make none."""
    if first in known.OPENING_SIZES:
        return "" if second == "." else known.OPENING_FORMS.get(second, second)
    if first in known.CLOSING_SIZES:
        return "" if second == "." else known.CLOSING_FORMS.get(second, second)
    if first in known.PLAIN_SIZES:
        return first + second if second in ("|", r"\|") else second
    if first == r"\mathop" and second == ":":
        return second
    return known.PAIRED_SPELLINGS.get((first, second))


class Flat:
    """A place in a run of flat items."""

    def __init__(self, flat: Items):
        self.flat = flat
        self.position = 0

    def _peek(self, offset: int = 0) -> str:
        position = self.position + offset
        return self.flat[position].text if position < len(self.flat) else ""

    def _take(self, owner: Item) -> Item:
        if not self._peek():
            raise owner.failure(f"the formula ends before `{owner.text}` is complete")
        self.position += 1
        return self.flat[self.position - 1]

    def _ahead(self, count: int = 24) -> str:
        return "".join(texts(self.flat[self.position : self.position + count]))

    def _skip(self, pattern: str) -> str:
        match = re.match(pattern, self._ahead())
        left = match.end() if match else 0
        while left > 0:
            left -= len(self._peek())
            self.position += 1
        return match[0] if match else ""

    def _at_decimal_point(self) -> bool:
        return self._peek() == "." and self._peek(1) in DIGITS and not self.flat[self.position + 1].spaced

    def _number_goes_on(self) -> bool:
        return (self._peek() in DIGITS or self._at_decimal_point()) and not self.flat[self.position].spaced

    def _number(self) -> Item:
        first = self._take(self.flat[self.position])
        text = first.text
        while self._number_goes_on():
            text += self._take(first).text
        if "." in text and self._peek() == self._peek(1) == ".":
            return unreadable(first.failure(f"`{text}...` leaves digits out; write a fraction"))
        if len(text) > MAX_DIGITS:
            raise first.failure(f"this number has more than {MAX_DIGITS} digits")
        return Item(text, first.location, first.spaced)

    def _option(self, owner: Item, is_needed: bool = True) -> list[Item]:
        """An optional argument. Unless another argument has to follow it, a spaced bracket is mathematics."""
        if self._peek() != "[" or not (is_needed or not self.flat[self.position].spaced):
            return []
        return self._raw_until(self._take(owner), "]")

    def _raw_argument(self, owner: Item) -> list[Item]:
        """An argument that is not mathematics, and whose brackets need not match."""
        first = self._take(owner)
        if first.text == r"\text" and self._peek() == "{":
            first = self._take(owner)
        if first.text in known.REFERENCES or first.text in known.DECORATIONS:
            return [first, Item("{", first.location), *self._raw_argument(first), Item("}", first.location)]
        return self._raw_until(first, "}") if first.text == "{" else [first]

    def _raw_until(self, opening: Item, closer: str) -> list[Item]:
        start, depth = self.position, 0
        while (text := self._take(opening).text) != closer or depth:
            depth += {"{": 1, "}": -1}.get(text, 0)
        return list(self.flat[start : self.position - 1])
