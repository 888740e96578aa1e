"""The directives in an HTML comment."""

import re
from collections.abc import Iterator
from dataclasses import replace

from etd_sym.terms import Location, ReadWarning
from etd_sym.tex.directives import WORDS, Directive, Passage, is_meant_as_directive, parse_directive
from etd_sym.tex.events import Lost
from etd_sym.tex.tokens import ReadFailure, Token

_NESTED = re.compile(r"<!--+\s*(?=etd\s*:)", re.IGNORECASE)
_PREFIXED = re.compile(r"etd\s*:", re.IGNORECASE)
_STARTS_WITH_A_WORD = re.compile(rf"(?:{'|'.join(WORDS)})\b")


def directive_of(line: Passage, location: Location | None = None) -> Directive:
    """From a directive's text after its comment sign."""
    before = replace(line.location, column=line.location.column - 1)
    directive = parse_directive(Token("%" + line.text, before))
    location = location or line.location
    if directive.failure and directive.failure.location == before:
        return refused(replace(directive, location=location), directive.failure.message)
    return replace(directive, location=location)


def refused(directive: Directive, message: str) -> Directive:
    return replace(directive, failure=ReadFailure(directive.location, message))


def read_comment(text: str, opener: Location) -> Iterator[Directive | Lost | ReadWarning]:
    """`text` is what stands between <!-- and -->."""
    lines = list(_lines(text, replace(opener, column=opener.column + len("<!--"))))
    if lines and _is_directive(lines[0]):
        yield from _directives(lines, opener)
        return
    for line in lines:
        # <!-- <!-- etd: ... --> --> switches it off. After any other text, a --> may be missing.
        if (nested := _NESTED.search(line.text)) and (nested.start() or line.location.line > opener.line):
            message = f"this directive is inside the comment that opens on line {opener.line}; close that one above it"
            yield refused(directive_of(line.part(nested.end())), message)
        elif _PREFIXED.match(line.text):
            yield directive_of(line)
    # An editor that comments a line out writes the same as an author who only wants it out of sight.
    hidden = [line for line in lines if is_meant_as_directive(line.text)]
    message = "a `% etd:` line in an HTML comment does not count; remove its % to use it, or double it as `% %`"
    if len(hidden) == len(lines):
        yield from (refused(parse_directive(Token(line.text, line.location)), message) for line in hidden)
    elif hidden:
        yield ReadWarning(hidden[0].location, message)


def _lines(text: str, start: Location) -> Iterator[Passage]:
    """Those that are not empty, without the further dashes of <!--- and --->."""
    text = re.sub("^-+", lambda dashes: " " * len(dashes[0]), text).rstrip("-")
    for number, line in enumerate(text.split("\n")):
        if line.strip():
            yield Passage(line, replace(start, line=start.line + number, column=1) if number else start).part(0)


def _is_directive(line: Passage) -> bool:
    return not line.text.startswith("%") and is_meant_as_directive("%" + line.text)


def _directives(lines: list[Passage], opener: Location) -> list[Directive | Lost]:
    """After the first, a directive may leave out its `etd:`."""
    found: list[Directive | Lost] = []
    last = None
    is_headed = len(lines) > 1 and _PREFIXED.fullmatch(lines[0].text)
    for line in lines[1:] if is_headed else lines:
        if _is_directive(line):
            last = directive_of(line, None if found or is_headed else opener)
        elif is_meant_as_directive(line.text):
            last = parse_directive(Token(line.text, line.location))
        elif line.text.startswith("%"):
            continue
        elif _STARTS_WITH_A_WORD.match(line.text) and not (last and last.word in ("note", "section")):
            prefixed = Passage("etd:" + line.text, replace(line.location, column=line.location.column - len("etd:")))
            last = directive_of(prefixed, line.location)
        else:
            message = f"this line is no directive, but stands in the comment that opens on line {opener.line}"
            return [
                *found[:-1],
                Lost(ReadFailure(line.location, f"{message}; give each directive one line, and end it with -->")),
                *found[-1:],
            ]
        found.append(last)
    return found
