"""What the scanner meets in a document, apart from directives."""

from dataclasses import dataclass, field
from pathlib import Path

from etd_sym.terms import Location
from etd_sym.tex.directives import Directive
from etd_sym.tex.tokens import ReadFailure, Token, tokenize


@dataclass
class Formula:
    """The inside of an outermost math environment."""

    location: Location
    end: Location
    displayed: bool
    is_multline: bool = False
    tokens: list[Token] = field(default_factory=list)
    directives: list[Directive] = field(default_factory=list)
    source: str = ""
    failure: ReadFailure | None = None

    def readable_tokens(self) -> list[Token]:
        if self.failure:
            raise self.failure
        if not self.tokens:
            raise ReadFailure(self.location, "this formula is empty")
        if not self.is_multline:
            return self.tokens
        opening, closing = (tokenize(rf"\{end}{{multlined}}", self.location) for end in ("begin", "end"))
        return [*opening, *self.tokens, *closing]


@dataclass(frozen=True)
class Obscure:
    """Text that may be a formula that we do not recognise. It matters only to a directive that waits for one."""

    failure: ReadFailure


@dataclass(frozen=True)
class Lost:
    """Text that could not be scanned, and that may have held any directive."""

    failure: ReadFailure


@dataclass(frozen=True)
class Input:
    """The file's text comes next."""

    path: Path


Event = Directive | Formula | Obscure | Lost | Input
