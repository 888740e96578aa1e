"""What counts in a Markdown text, in the order in which it stands there."""

from collections.abc import Iterable
from dataclasses import dataclass

from etd_sym.terms import Location, ReadWarning
from etd_sym.tex.directives import Directive
from etd_sym.tex.events import Lost, Obscure


@dataclass(frozen=True)
class Mathematics:
    """The text between a formula's delimiters. `location` and `end` are the places of those."""

    text: str
    start: Location
    location: Location
    end: Location
    displayed: bool


@dataclass(frozen=True)
class Latex:
    """Text that Pandoc hands on to LaTeX as it is."""

    text: str
    start: Location


@dataclass(frozen=True)
class Command:
    """A backslash and a word in prose, which matters only if it is a macro of the author's."""

    name: str
    location: Location


@dataclass(frozen=True)
class Include:
    name: str
    location: Location
    from_main_folder: bool = False  # or else from that of the file which names it
    is_whole: bool = True
    in_formula: bool = False


Piece = Directive | Mathematics | Latex | Command | Include | Obscure | Lost | ReadWarning


@dataclass(frozen=True)
class Page:
    """A Markdown file or a notebook."""

    pieces: Iterable[Piece]
