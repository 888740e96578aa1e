"""The text of one Markdown file or cell, indexed so that no search for the end of something reads it again."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import replace

from etd_sym.terms import Location

# Escapes are matched too, so that \$$ closes nothing. They mean nothing in code and in HTML.
_CLOSES_MATHEMATICS = re.compile(r"(\$\$|\\\\?[\])]|\\end *\{[^{}\n]{1,40}\})|\\.")
_CLOSES_CODE = re.compile(r"`+|-->|</[A-Za-z]+>|\{%-? *end\w+")
_LANDMARKS = {
    "blank": r"^[ \t>]*+$",
    "break": r"^[ \t>]*+(?:```|:::|#{1,6} )",
    "block": r"^[ \t>]*+(?:<!--|%+\s*etd|\$\$)",
    "directive": r"(?:<!---?|%)\s*+etd\b",
}
_QUOTE_MARKS = re.compile(r"(?:[ \t]*+(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])){0,100}")


class Sheet:
    def __init__(self, text: str, start: Location):
        self.text = text
        self._start = start
        self._lines = [0, *(match.end() for match in re.finditer("\n", text))]
        self._places: dict[str, list[int]] = defaultdict(list)
        for match in _CLOSES_MATHEMATICS.finditer(text):
            self._places[(match[1] or "").replace(" ", "")].append(match.start())
        for match in _CLOSES_CODE.finditer(text):
            self._places[re.sub("%-? *", "%", match[0].lower())].append(match.start())
        for name, pattern in _LANDMARKS.items():
            self._places[name] = [match.start() for match in re.finditer(pattern, text, re.MULTILINE | re.IGNORECASE)]

    def line_of(self, offset: int) -> int:
        """From 0, as markdown-it counts."""
        return bisect_right(self._lines, offset) - 1

    def start_of(self, line: int) -> int:
        return self._lines[line] if line < len(self._lines) else len(self.text)

    def line(self, line: int) -> str:
        return self.text[self.start_of(line) : self.start_of(line + 1)]

    def end_of_line(self, offset: int) -> int:
        return max(offset, self.start_of(self.line_of(offset) + 1) - 1)

    def location(self, offset: int) -> Location:
        line = self.line_of(offset)
        return replace(self._start, line=line + 1, column=offset - self._lines[line] + 1)

    def next(self, offset: int, *marks: str) -> int:
        """Where the first of these closers or landmarks comes from here on, or else the end of the text."""
        found = [len(self.text)]
        for places in map(self._places.__getitem__, marks):
            index = bisect_left(places, offset)
            found += places[index : index + 1]
        return min(found)

    def excerpt(self, start: int, end: int, opener: int | None = None) -> str:
        """With spaces for the marks of the block quote that its opener stands in. Any further > is a relation."""
        text = self.text[start:end]
        if "\n" not in text:
            return text
        margin = _QUOTE_MARKS.match(self.text, self._lines[self.line_of(start if opener is None else opener)])
        marks = re.compile(rf"(?:[ \t]*+>){{0,{margin[0].count('>') if margin else 0}}}")
        lines = text.split("\n")
        is_cut = start > self._lines[self.line_of(start)]
        return "\n".join([*lines[:is_cut], *(marks.sub(blanked, line, count=1) for line in lines[is_cut:])])


def blanked(match: re.Match[str]) -> str:
    return re.sub(".", " ", match[0])
