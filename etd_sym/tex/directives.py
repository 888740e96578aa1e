"""The syntax of `% etd:` comments, and of the kinds, IDs and verdicts in them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import islice

from etd_sym.terms import Location
from etd_sym.tex.tokens import ReadFailure, Token, tokenize

MODIFIERS = ("expect", "by", "note", "repairs", "premises", "purpose")
WORDS = ("let", "choose", "assume", "define", "draw", "check", "claim", "use", "begin", "end", "section", *MODIFIERS)

_PREFIX = re.compile(r"%+\s*etd\s*:\s*(?P<word>[A-Za-z]*)\s*", re.IGNORECASE)
_NEAR_MISS = re.compile(
    rf"%+[\s!#]*(?:etd[\W_]*|(?:edt|e+t+d+|etd.?sym)\s*:\s*)(?P<word>{'|'.join(WORDS)})\b", re.IGNORECASE
)
_PROSE_ABOUT_ETD = re.compile(r"%+\s*ETD[\s,.(-]+(?:by|draw|note|purpose|section)\b")
_SUGGESTED = re.compile(r"(must start |)`% (etd: [^`]+)`")
_REMARK = re.compile(r"(?<!\\)%.*")
_ID = re.compile(r"[A-Za-z0-9-]+")
_CLAIM_HEAD = re.compile(r"(?P<id>.*?)(?:(?:^|\s)as\s(?P<limit>.*))?", re.IGNORECASE)
_RESTRICTS = re.compile(r"[<>=≤≥∈]|\\(?:[lg]eq?(?:slant)?|[lg]t|neq?|in)(?![A-Za-z])")
_LINK = re.compile(r"(?:^|(?<=[\s,]))(?:(?P<all>all|every)|for|and)(?=[\s\\]|$)", re.IGNORECASE)
_KIND_AT_END = re.compile(
    r"(?<!\\):\s*(?P<kind>[A-Za-z]{3,}[A-Za-z\s-]*(?:\([^()]*\))?|[A-Za-z ]*distribution over\s[^:]*?)[\s.]*$"
)


@dataclass(frozen=True)
class Passage:
    """A part of a directive, and where it starts."""

    text: str
    location: Location

    def part(self, start: int, end: int | None = None) -> Passage:
        """Without the space around it."""
        text = self.text[start:end]
        column = self.location.column + start + len(text) - len(text.lstrip())
        return Passage(text.strip(), replace(self.location, column=column))

    def without_remark(self) -> Passage:
        return Passage(_REMARK.sub("", self.text).rstrip(), self.location)

    def items(self) -> list[Passage]:
        """The parts between commas or spaces."""
        return [self.part(*match.span()) for match in re.finditer(r"[^,\s]+", self.text)]

    def tokens(self) -> list[Token]:
        """Dollar signs around mathematics are a habit that does no harm."""
        return [token for token in tokenize(self.text, self.location) if token.text != "$"]


@dataclass(frozen=True)
class Directive:
    """With a `failure`, `word` is only the best guess at what was meant, and may be empty."""

    word: str
    argument: Passage
    location: Location
    failure: ReadFailure | None = None


def takes_formula(directive: Directive) -> bool:
    return directive.word == "check" or (directive.word in ("define", "assume") and not directive.argument.text)


def for_markdown(message: str) -> str:
    """With the directives that it suggests written as HTML comments, which a page does not show."""
    return _SUGGESTED.sub(lambda match: f"{match[1]}`<!-- {match[2]}{'' if match[1] else ' -->'}`", message)


def is_meant_as_directive(comment: str) -> bool:
    return bool(_PREFIX.match(comment) or (_NEAR_MISS.match(comment) and not _PROSE_ABOUT_ETD.match(comment)))


def parse_directive(comment: Token) -> Directive:
    match = _PREFIX.match(comment.text) or _NEAR_MISS.match(comment.text)
    assert match, "only comments that are meant as directives get here"
    whole = Passage(comment.text, comment.location)
    word, argument = match["word"].lower(), whole.part(match.end())
    failure = None
    if match.re is _NEAR_MISS:
        failure = ReadFailure(
            comment.location, f"this looks like a directive; to be one, it must start `% etd: {word}`"
        )
    elif word not in WORDS:
        message = f"`{match['word'] or argument.text}` is not a directive; {suggestion(word, WORDS)}"
        failure = ReadFailure(whole.part(match.start("word")).location, message)
        word = _closest(word, WORDS) or ""
    return Directive(
        word, argument if word in ("note", "section") else argument.without_remark(), comment.location, failure
    )


def _closest(word: str, choices: Iterable[str]) -> str | None:
    return next(iter(get_close_matches(word[:100], list(choices), n=1)), None)


def suggestion(word: str, choices: Iterable[str]) -> str:
    choices = list(choices)
    if closest := _closest(word, choices):
        return f"did you mean `{closest}`?"
    return "the choices are " + ", ".join(choices[-20:]) if choices else "there is none"


def split_at_colon(argument: Passage, usage: str) -> tuple[Passage, Passage]:
    colon = _outside_braces(r"(?<!\\):", argument.text) or re.search(r"(?<!\\):", argument.text)
    if colon is None:
        raise ReadFailure(argument.location, f"a colon is missing: write `{usage}`")
    return argument.part(0, colon.start()), argument.part(colon.end())


def split_off_for(argument: Passage, words: str) -> tuple[Passage, Passage | None]:
    """At the `for` or `for all` that ends a directive."""
    match = _outside_braces(rf"(?i)(?:^|(?<=[\s,]))(?<!\\){words}(?:\s|(?=\\)|$)", argument.text)
    if match is None:
        return argument, None
    before = argument.part(0, match.start())
    return Passage(before.text.removesuffix(",").rstrip(), before.location), argument.part(match.end())


def split_off_times(argument: Passage) -> tuple[Passage, Passage | None]:
    """At a `for` that restricts something, as `for h < H` and `for all u, k \\ge 1` do. Its words become signs."""
    formula, ending = split_off_for(argument, "for")
    if ending is None or not _RESTRICTS.search(ending.text):
        return argument, None
    text = _LINK.sub(lambda match: r",\forall " if match["all"] else ",".ljust(len(match[0])), ending.text.rstrip("."))
    return formula, Passage(text, ending.location)


def _outside_braces(pattern: str, text: str) -> re.Match[str] | None:
    def depth(before: str) -> int:
        bare = re.sub(r"\\.", "", before)
        return bare.count("{") - bare.count("}")

    return next((match for match in islice(re.finditer(pattern, text), 100) if depth(text[: match.start()]) <= 0), None)


def split_off_kind(argument: Passage) -> tuple[Passage, Passage] | None:
    """The two parts of `G : stochastic matrix`, if it has that form."""
    match = _KIND_AT_END.search(argument.text)
    return match and (argument.part(0, match.start()), argument.part(*match.span("kind")))


def parse_claim_head(head: Passage) -> tuple[str | None, Passage | None]:
    """The ID and the limit in `[ID] [as LIMIT]`."""
    match = _CLAIM_HEAD.fullmatch(head.text)
    assert match, "the pattern matches any line"
    name = match["id"].strip()
    if name and not _ID.fullmatch(name):
        raise ReadFailure(head.location, f"`{name}` is not an ID: use letters, digits and hyphens")
    return name or None, None if match["limit"] is None else head.part(match.start("limit"))
