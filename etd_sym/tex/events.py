"""What the scanner meets in a document, apart from directives."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from etd_sym.terms import Location, ReadWarning
from etd_sym.tex.directives import MODIFIERS, Directive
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

    def add_directive(self, directive: Directive) -> None:
        """The formula may be one that a stray $ opened, far above."""
        if directive.word not in MODIFIERS and not directive.failure:
            message = f"this directive stands inside a formula, which opens on line {self.location.line}; move it above"
            directive = replace(directive, failure=ReadFailure(directive.location, message))
        self.directives.append(directive)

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


Event = Directive | Formula | Obscure | Lost | Input | ReadWarning
