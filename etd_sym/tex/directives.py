"""The syntax of `% etd:` comments, and of the kinds, IDs and verdicts in them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches

from etd_sym.terms import SCALAR, STATES, Kind, Location, Shape, Size
from etd_sym.tex.parser.limits import MAX_FIXED_SIZE
from etd_sym.tex.tokens import ReadFailure, Token, spell, tokenize

MODIFIERS = ("expect", "by", "note", "repairs")
WORDS = ("let", "choose", "assume", "define", "check", "claim", "use", "begin", "end", "section", *MODIFIERS)

_PREFIX = re.compile(r"%+\s*etd\s*:\s*(?P<word>[A-Za-z]*)\s*", re.IGNORECASE)
_NEAR_MISS = re.compile(
    rf"%+[\s!#]*(?:etd[\W_]*|(?:edt|e+t+d+|etd.?sym)\s*:\s*)(?P<word>{'|'.join(WORDS)})\b", re.IGNORECASE
)
_PROSE_ABOUT_ETD = re.compile(r"%+\s*ETD[\s,.(-]+(?:by|note|section)\b")
_REMARK = re.compile(r"(?<!\\)%.*")
_ID = re.compile(r"[A-Za-z0-9-]+")
_CLAIM_HEAD = re.compile(r"(?P<id>.*?)(?:(?:^|\s)as\s(?P<limit>.*))?", re.IGNORECASE)
_KIND = re.compile(r"(?P<words>[^()]*)(?:\((?P<sizes>[^()]*)\))?[\s.]*")

_SIGNS = {"": Kind.ANY, "positive ": Kind.POSITIVE, "nonnegative ": Kind.NONNEGATIVE}
# For each kind, how many sizes it has and which values it takes.
_KINDS = {
    **{
        sign + noun: (axes, kind)
        for axes, noun in enumerate(["real", "vector", "matrix"])
        for sign, kind in _SIGNS.items()
    },
    "distribution": (1, Kind.DISTRIBUTION),
    "positive distribution": (1, Kind.POSITIVE_DISTRIBUTION),
    "stochastic matrix": (2, Kind.STOCHASTIC),
    "substochastic matrix": (2, Kind.SUBSTOCHASTIC),
    "full row rank matrix": (2, Kind.FULL_ROW_RANK),
    "full column rank matrix": (2, Kind.FULL_COLUMN_RANK),
}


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
    colon = re.search(r"(?<!\\):", argument.text)
    if colon is None:
        raise ReadFailure(argument.location, f"a colon is missing: write `{usage}`")
    return argument.part(0, colon.start()), argument.part(colon.end())


def parse_claim_head(head: Passage) -> tuple[str | None, Passage | None]:
    """The ID and the limit in `[ID] [as LIMIT]`."""
    match = _CLAIM_HEAD.fullmatch(head.text)
    assert match, "the pattern matches any line"
    name = match["id"].strip()
    if name and not _ID.fullmatch(name):
        raise ReadFailure(head.location, f"`{name}` is not an ID: use letters, digits and hyphens")
    return name or None, None if match["limit"] is None else head.part(match.start("limit"))


def parse_kind(written: Passage) -> tuple[Shape, Kind] | None:
    """None for a state."""
    match = _KIND.fullmatch(written.text)
    words = " ".join((match["words"] if match else written.text).lower().replace("-", " ").rstrip(".").split())
    words = words.replace("non negative", "nonnegative").replace("sub stochastic", "substochastic")
    if match and words == "state" and match["sizes"] is None:
        return None
    if not match or words not in _KINDS:
        raise ReadFailure(written.location, f"`{written.text}` is not a kind; {suggestion(words, [*_KINDS, 'state'])}")
    axes, kind = _KINDS[words]
    sizes: list[Size] = [STATES] * axes
    if match["sizes"] is not None:
        sizes = [_parse_size(size, written.location) for size in match["sizes"].split(",")]
    if len(sizes) != axes:
        takes = ("no size", "one size, as in `vector(k)`", "two sizes, as in `matrix(k, S)`")[axes]
        raise ReadFailure(written.location, f"`{words}` takes {takes}")
    return Shape(*sizes, *SCALAR[axes:]), kind


def _parse_size(written: str, location: Location) -> Size:
    size = spell(tokenize(written))
    if re.fullmatch("[A-Za-z]", size):
        return size
    if re.fullmatch("[0-9]{1,9}", size) and 1 <= int(size) <= MAX_FIXED_SIZE:
        return int(size)
    raise ReadFailure(location, f"`{size}` is not a size: use one letter, or a number from 1 to {MAX_FIXED_SIZE}")
