"""Items: tokens in one spelling, with each bracket and command holding what belongs to it."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from etd_sym.terms import Location
from etd_sym.tex.parser.limits import check_nesting
from etd_sym.tex.parser.vocabulary import BINDERS, BRACKETS, GAP, HALF_OPEN, INFIXES, MARKS, SCRIPTS
from etd_sym.tex.tokens import ReadFailure

MATRIX = r"\begin"
_SPACED = INFIXES - {",", "/"}
_NUMBER = re.compile(r"[0-9]*\.?[0-9]+")
_ONE_TOKEN = re.compile(r".|\\[A-Za-z]+")
_ENDS_IN_A_COMMAND = re.compile(r"\\[A-Za-z]+$")


@dataclass(eq=False)
class Item:
    """A bracket is named by its opening sign. A matrix has one argument, with `&` and `\\\\` left in it."""

    text: str
    location: Location
    spaced: bool = False  # in the source, which does not show in print
    arguments: tuple[Sequence[Item], ...] = ()
    fault: ReadFailure | None = None  # raised only when it is read, so that it costs one side and not the formula
    space: float = 0  # printed before it, in mu, if too narrow to be a gap
    depth: int = field(init=False)

    def __post_init__(self) -> None:
        if not self.arguments:
            self.depth = 0
            return
        parts = [item for argument in self.arguments for item in argument]
        self.depth = max((item.depth + 1 for item in parts), default=0)
        self.fault = self.fault or next((item.fault for item in parts if item.fault), None)
        check_nesting(self.depth, self.location)

    @property
    def inside(self) -> Sequence[Item]:
        return self.arguments[0] if self.arguments else ()

    @property
    def is_number(self) -> bool:
        return _NUMBER.fullmatch(self.text) is not None

    def failure(self, message: str) -> ReadFailure:
        return ReadFailure(self.location, message)

    def __str__(self) -> str:
        if not self.arguments and self.text not in HALF_OPEN and self.text != MATRIX:
            return self.text
        inside = show(self.inside)
        if self.text in BRACKETS and self.arguments:
            return join([self.text, inside, BRACKETS[self.text]])
        if self.text in HALF_OPEN:
            return self.text[0] + inside + self.text[1]
        if self.text == MATRIX:
            return rf"\begin{{pmatrix}}{inside}\end{{pmatrix}}"
        if self.text in SCRIPTS and _ONE_TOKEN.fullmatch(inside):
            return self.text + inside
        return self.text + "".join(f"{{{show(argument)}}}" for argument in self.arguments)


Items = Sequence[Item]


class Place(Enum):
    """Where an aside stands. The more it could be taken for a part of the formula, the plainer a reason it must be."""

    IN_A_TAG = auto()
    ON_A_SIGN = auto()
    APART = auto()  # after a wide space
    BETWEEN_CHAINS = auto()  # where a further claim could start
    TOUCHING = auto()  # where a factor could stand
    FOR_A_TERM = auto()  # where a whole term could stand
    ON_A_BRACE = auto()


@dataclass(frozen=True)
class Aside:
    """Words, a label or a quantifier beside the mathematics."""

    items: Items
    place: Place = Place.APART
    leads: bool = False  # it belongs to the relation after it, and not to the one before
    signs_before: int | None = None  # in the formula, if it stands among them
    restricts: bool = False  # its conditions on times have been taken as hypotheses
    is_a_premise: bool = False  # it has such a condition, and no reason, so that nothing is dropped


def unreadable(failure: ReadFailure) -> Item:
    return Item("?", failure.location, fault=failure)


def raise_faults(items: Items) -> None:
    for item in items:
        if item.fault:
            raise item.fault


def join(pieces: Iterable[str]) -> str:
    """Put LaTeX together, with a space only where a letter would run into a command."""
    joined: list[str] = []
    for piece in filter(None, pieces):
        if joined and piece[0].isalpha() and _ENDS_IN_A_COMMAND.search(joined[-1]):
            joined.append(" ")
        joined.append(piece)
    return "".join(joined)


def show(items: Items) -> str:
    """LaTeX that is the same for every spelling of the items."""
    if len(items) == 1:
        return str(items[0]).strip()
    return join(f" {item} " if at and item.text in _SPACED else str(item) for at, item in enumerate(items)).strip()


def quote(items: Items) -> str:
    text = show(items)
    return f"`{text}`" if len(text) <= 70 else f"`{text[:40]} ... {text[-25:]}`"


def texts(items: Items) -> list[str]:
    return [item.text for item in items]


def holds(items: Items, wanted: Container[str]) -> bool:
    return any(item.text in wanted for item in items)


def mentions(items: Items, letter: str) -> bool:
    """Whether the letter occurs at any depth, other than in a word of text."""
    return any(
        str(item) == letter or (item.text != r"\text" and any(mentions(part, letter) for part in item.arguments))
        for item in items
    )


def without_marks(items: Items) -> list[Item]:
    return [item for item in items if item.text not in MARKS]


def ends_an_operand(items: Items) -> bool:
    last = next((item for item in reversed(items) if item.text not in MARKS and item.text not in SCRIPTS), None)
    return last is not None and last.text not in INFIXES and last.text not in BINDERS


def starts_an_operand(item: Item) -> bool:
    return not (item.text in INFIXES or item.text in MARKS or item.text in SCRIPTS or item.text == ".")


def closed_up(items: Items, in_brackets: bool = False) -> list[Item]:
    """Without the marks of layout. One that parts two operands is no multiplication, and stays as a fault."""
    kept: list[Item] = []
    marks: set[str] = set()
    for item in items:
        if item.text in MARKS and not item.fault:
            marks.add(item.text)
            continue
        may_be_an_entry = in_brackets and item.text == "-" and marks == {GAP}  # as in (x \quad -y)
        if marks and (starts_an_operand(item) or may_be_an_entry) and ends_an_operand(kept):
            kept.append(Item(GAP, item.location, fault=wide_space_before(item)))
        kept.append(item)
        marks = set()
    return kept


def wide_space_before(item: Item) -> ReadFailure:
    return item.failure(
        f"the space before {quote([item])} has two readings; put a comma there to start a new chain or entry, "
        "or \\cdot for a product"
    )


def split(items: Items, *separators: str) -> list[list[Item]]:
    parts: list[list[Item]] = [[]]
    for item in items:
        if item.text in separators:
            parts.append([])
        else:
            parts[-1].append(item)
    return parts


def whole_number(items: Items) -> int | None:
    if len(items) == 1 and items[0].is_number and "." not in items[0].text:
        return int(items[0].text)
    return None


class Cursor:
    """A place in a run of items. `owner` is what an error points at if the run is empty."""

    def __init__(self, items: Items, owner: Item):
        self.items, self.owner = items, owner
        self.position = 0
        self.end_of_scalars = 0  # up to here, the product that is being read has only numbers as factors
        self.unbound: dict[str, Item] = {}  # the names that sums and the like have bound so far, with their signs

    def peek(self, offset: int = 0) -> str:
        """The text of an item nearby, or "" beyond either end."""
        position = self.position + offset
        return self.items[position].text if 0 <= position < len(self.items) else ""

    @property
    def current(self) -> Item:
        """The next item; at the end, the last one."""
        return self.items[min(self.position, len(self.items) - 1)] if self.items else self.owner

    def take(self) -> Item:
        self.position += 1
        return self.items[self.position - 1]

    def take_scripts(self) -> list[Item]:
        start = self.position
        while self.peek() in SCRIPTS:
            self.position += 1
        return self.since(start)

    def since(self, start: int) -> list[Item]:
        return list(self.items[start : self.position])
