"""LaTeX text as located tokens."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from etd_sym.terms import Location


@dataclass(frozen=True, init=False)
class Token:
    """A control sequence or one character. A backslash before any white space is the control space, "\\ "."""

    text: str
    location: Location
    space_before: bool = False
    after_blank_line: bool = field(default=False, compare=False, repr=False)
    typed_as: str = field(default="", compare=False, repr=False)  # the Unicode character that it spells, if any

    def __init__(
        self,
        text: str,
        location: Location,
        space_before: bool = False,
        after_blank_line: bool = False,
        typed_as: str = "",
    ):
        # There is one for each character, and the generated method takes twice as long.
        own = self.__dict__
        own["text"], own["location"], own["space_before"] = text, location, space_before
        own["after_blank_line"], own["typed_as"] = after_blank_line, typed_as


class ReadFailure(Exception):
    """Something cannot be read as written."""

    def __init__(self, location: Location, message: str):
        super().__init__(location, message)
        self.location = location
        self.message = message

    def __str__(self) -> str:
        return f"{self.location}: {self.message}"


def _commands(characters: str, names: str) -> dict[str, str]:
    return {character: "\\" + name for character, name in zip(characters, names.split(), strict=True)}


_UNICODE = {
    **_commands("αβγδεϵζηθϑικλ", "alpha beta gamma delta varepsilon epsilon zeta eta theta vartheta iota kappa lambda"),
    **_commands("μµνξπϖρϱσςτυ", "mu mu nu xi pi varpi rho varrho sigma varsigma tau upsilon"),
    **_commands("φϕχψω", "varphi phi chi psi omega"),
    **_commands("ΓΔΘΛΞΠΣΥΦΨΩ", "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"),
    **_commands("≤⩽≥⩾≠≈≐≜≔≡→⇒⟹⇔", "le le ge ge ne approx doteq triangleq coloneqq equiv to Rightarrow Rightarrow iff"),
    **_commands("‖∥⊤∞·⋅×⊙∘⟨⟩∑∏√", "| | top infty cdot cdot times odot circ langle rangle sum prod sqrt"),
    **_commands("⪰≽⪯≼≻≺⋡⋠⊁⊀", "succeq succeq preceq preceq succ prec nsucceq npreceq nsucc nprec"),
    **_commands("∀∃∈∣∼±ℓ", "forall exists in mid sim pm ell"),
    **dict(zip("−–∗′’", "--*''", strict=True)),
    **dict(zip("ᵀℝ𝔼𝟏𝟙", [r"^\top", r"\mathbb{R}", r"\mathbb{E}", r"\mathbf{1}", r"\mathbb{1}"], strict=True)),
}
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺"
_LOWERED = "₀₁₂₃₄₅₆₇₈₉"
# Wherever authors put an @ next to a command, it is part of the name.
_PIECE = re.compile(rf"\\[A-Za-z@]+|\\.|%[^\n]*\n?|[{_RAISED}]+|[{_LOWERED}]+|.", re.DOTALL)
_LINE_END = re.compile(r"\r\n?")


def with_plain_line_ends(text: str) -> str:
    return _LINE_END.sub("\n", text)


def tokenize(text: str, start: Location | None = None) -> list[Token]:
    """The tokens of a text whose first character is at `start`, without its comments and white space."""
    return [token for token in tokens_and_comments(text, start) if not is_comment(token)]


def is_comment(token: Token) -> bool:
    return token.text.startswith("%")


def tokens_and_comments(text: str, start: Location | None = None) -> Iterator[Token]:
    start = start or Location("<text>", 1, 1)
    line, column, spaced = start.line, start.column, False
    line_is_empty = after_blank_line = False
    for piece in _PIECE.findall(with_plain_line_ends(text)):
        if piece.isspace():
            spaced = True
            after_blank_line |= line_is_empty and piece == "\n"
            line_is_empty |= piece == "\n"
        else:
            yield from _tokens_of(piece, Location(start.file, line, column, start.cell), spaced, after_blank_line)
            spaced = piece.startswith("%")
            after_blank_line &= spaced
            line_is_empty = piece.endswith("\n")
        line, column = (line + 1, 1) if piece.endswith("\n") else (line, column + len(piece))


def _tokens_of(piece: str, location: Location, spaced: bool, after_blank_line: bool) -> list[Token]:
    if piece in _UNICODE:
        spelling = _UNICODE[piece]
    elif piece[0] in _RAISED + _LOWERED:
        script = "^" if piece[0] in _RAISED else "_"
        spelling = script + "{" + unicodedata.normalize("NFKC", piece) + "}"
    else:
        is_control_space = piece[0] == "\\" and piece[1:].isspace()
        return [Token("\\ " if is_control_space else piece.rstrip("\n"), location, spaced, after_blank_line)]
    first, *rest = (replace(token, location=location) for token in tokenize(spelling))
    return [Token(first.text, location, spaced, after_blank_line, typed_as=piece[0]), *rest]


def spell(tokens: Iterable[Token]) -> str:
    """Text that gives these tokens again."""
    pieces: list[str] = []
    for token in tokens:
        if pieces and (token.space_before or (is_control_word(pieces[-1]) and token.text.isalpha())):
            pieces.append(" ")
        pieces.append(token.text)
    return "".join(pieces)


def is_control_word(text: str) -> bool:
    return text.startswith("\\") and text[1:].replace("@", "a").isalpha()


def joined(tokens: Iterable[Token]) -> str:
    """Their text with no spaces, as in a name."""
    return "".join(token.text for token in tokens)
