"""Which of the undeclared names are sets, indices and times. All others are values, or mere spelling."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from typing import NamedTuple

from etd_sym.terms import ACTIONS, STATES, Index, Location, Size
from etd_sym.tex.names import as_name
from etd_sym.tex.parser.items import Items, holds, show, split, texts
from etd_sym.tex.patterns import items_of
from etd_sym.tex.undeclared import habits
from etd_sym.tex.undeclared.habits import Hint
from etd_sym.tex.undeclared.survey import Frame, Survey
from etd_sym.tex.undeclared.uses import Use, may_act

IN_A_SCRIPT = Hint.SUBSCRIPT | Hint.SUPERSCRIPT
SET, INDEX, TIME, VALUE, TABLE, FUNCTION, RUN = range(7)
"""The order of a block, in which each line needs only those before it."""

_MEMBERS: dict[Size, str] = {STATES: "state", ACTIONS: "action"}
_SPARE_INDICES: dict[Size, str] = {STATES: "sxy", ACTIONS: "abu"}


class Option(NamedTuple):
    """One way to declare a name. It is `open` to doubt if it says more than any use could show."""

    pattern: str
    kind: str
    order: int
    cost: float = 0
    is_open: bool = False
    needs: tuple[Unknown, ...] = ()  # its holes
    word: str = "let"


@dataclass(eq=False)
class Unknown:
    """A name that lacks a declaration. The first option is the likeliest."""

    position: int  # of the first statement that needs it
    uses: list[Use] = field(default_factory=list)
    name: str = ""
    options: list[Option] = field(default_factory=list)
    is_needed: bool = True  # else only as a hole of another
    is_plain: bool = False  # its use leaves no doubt about the first option
    indices: list[Unknown] = field(default_factory=list)  # that it is applied to
    size: Size | None = None  # of an index
    declared_at: Location | None = None  # too late

    @property
    def hints(self) -> Hint:
        return reduce(or_, (use.hints for use in self.uses), Hint(0))


class Register:
    """Unknowns by a key. One that is declared after a `begin` ends with it."""

    def __init__(self, survey: Survey):
        self._frames = survey.frames
        self._found: dict[tuple[Hashable, Frame], Unknown] = {}

    def find(self, key: Hashable, position: int) -> Unknown | None:
        frame = self._frames[position]
        outer = (self._found.get((key, frame[:depth])) for depth in range(len(frame)))
        return self._found.get((key, frame)) or next(
            (each for each in outer if each and each.position <= position), None
        )

    def get(self, key: Hashable, position: int) -> Unknown:
        if not (found := self.find(key, position)):
            found = self._found[key, self._frames[position]] = Unknown(position)
        return found

    def all(self) -> list[Unknown]:
        return list(self._found.values())


class Roles:
    def __init__(self, survey: Survey):
        self.survey = survey
        self.letters = {use.letter for use in survey.uses if not use.hints & IN_A_SCRIPT}
        listed = {use.letter for use in survey.uses if use.hints & Hint.LISTED} - {"s", "a"}
        self._functions = habits.OPERATORS | {
            use.owner for use in survey.uses if use.hints & Hint.ARGUMENT and use.letter in listed
        }
        self._names = Register(survey)
        for use in survey.uses:
            items = [
                item for item in use.unit.items if item.text != "^" or not may_act(item) or holds(item.inside, "(")
            ]
            unknown = self._names.get(as_name(items) or show(items), use.position)
            unknown.name = show(items)
            unknown.uses.append(use)
        unknowns = self._names.all()
        for decide in (self._as_a_set, self._as_a_time, self._as_an_index):
            for unknown in unknowns:
                if not unknown.options:
                    decide(unknown)
        self.sets = {unknown.size for unknown in unknowns}

    def unknowns(self) -> list[Unknown]:
        return [each for each in self._names.all() if each.options]

    def of(self, items: Items, position: int) -> Unknown | None:
        """The undeclared set, index or time that the items name."""
        found = self._names.find(as_name(items), position)
        return found if found and found.options else None

    def set_of(self, items: Items, position: int) -> Size | None:
        """That of an index, whether it is declared or not."""
        walk = self.survey.walks[position]
        if found := self.of(items, position):
            return found.size
        if isinstance(meaning := walk.meaning(items), Index):
            return meaning.size
        if as_name(items) and str(items[0]) in walk.visited and "_" in texts(items):
            return ACTIONS if items[0].text in habits.VISITED_ACTIONS else STATES
        return None

    def is_whole(self, items: Items, position: int) -> bool:
        walk, found = self.survey.walks[position], self.of(items, position)
        if found:
            return found.options[0].order == TIME
        return as_name(items) in walk.environment.naturals and walk.meaning(items) is not None

    def hole(
        self, size: Size | None, written: Sequence[Items], taken: Sequence[str], position: int
    ) -> tuple[str, Unknown | None]:
        """A name for an index of a pattern, or with no size for a time. The author's own come first."""
        walk = self.survey.walks[position]
        spare = "tkij" if size is None else _SPARE_INDICES.get(size, "zyx")
        names = [*written, *(items_of(letter + "'" * primes) for letter in spare for primes in range(4))]
        for items in names:
            name, text, meaning = as_name(items), show(items), walk.meaning(items)
            if not name or name.subscript or name.superscript or text in taken:
                continue
            if meaning is not None:
                is_an_index = isinstance(meaning, Index) and meaning.size == size and not meaning.chosen
                if is_an_index or (size is None and meaning in walk.environment.context.times):
                    return text, None
                continue
            unknown = self._names.get(name, position)
            if not unknown.options and not any(map(is_a_value, unknown.uses)):
                unknown.name, unknown.size, unknown.is_needed, unknown.is_plain = text, size, False, size is not None
                unknown.options = [Option(text, "time", TIME) if size is None else _member(text, size)]
            if unknown.options and unknown.size == size and unknown.options[0].order in (INDEX, TIME):
                if size is None:
                    unknown.options = [Option(text, "time", TIME)]
                unknown.position = min(unknown.position, position)
                return text, unknown
        return "", None

    def _as_a_set(self, unknown: Unknown) -> None:
        if unknown.hints & Hint.SET:
            letters = {use.owner for use in unknown.uses} - {""} or {unknown.uses[0].letter.lower()}
            kind = "actions" if letters <= habits.ACTIONS else "states"
            if kind == "states" and "s" in self.letters | self._declared_letters(unknown) and "s" not in letters:
                kind = "set"
            unknown.options = [Option(unknown.name, kind, SET, is_open=True)]
            self._place(unknown)

    def _declared_letters(self, unknown: Unknown) -> set[str]:
        return self.survey.walks[unknown.position].environment.letters

    def _as_a_time(self, unknown: Unknown) -> None:
        uses, hints, letter = unknown.uses, unknown.hints, unknown.uses[0].unit.base.text
        if unknown.name.rstrip("'") != letter or any(
            use.bracket and not use.bracket.spaced and letter not in habits.TIMES for use in uses
        ):
            return
        is_shown = any(use.hints & Hint.WHOLE or (use.hints & Hint.SHIFTED and letter in habits.WHOLE) for use in uses)
        is_shown |= letter in habits.WHOLE and any(use.hints & Hint.POWER for use in uses)
        scripted = [use.hints for use in uses if use.hints & IN_A_SCRIPT and not use.hints & Hint.IN_A_WORD]
        is_usual = (letter in habits.TIMES and bool(scripted)) or (
            letter in habits.WHOLE - {"T"} and any(each & Hint.SUPERSCRIPT for each in scripted)
        )
        is_usual |= letter in ("t", "k") and bool(hints & Hint.ARGUMENT) and not hints & Hint.AMONG_OTHERS
        if is_shown or (is_usual and not hints & (Hint.PICKS | Hint.MEASURED | Hint.TRANSPOSED | Hint.WEIGHT)):
            is_a_time = letter in ("t", "k", "h") or (hints & (Hint.LOCAL | Hint.SPELLING) and letter.islower())
            kinds = ["time", "natural"] if is_a_time else ["natural", "time"]
            unknown.options = [Option(unknown.name, kind, TIME, 3 * at) for at, kind in enumerate(kinds)]
            unknown.is_plain = is_shown
            self._place(unknown)
            # What is only spelling may stay so, and one that is only bound needs no declaration.
            unknown.is_needed = any(
                not use.hints & (Hint.BOUND | Hint.SPELLING) and (use.hints & ~Hint.SUBSCRIPT or is_shown)
                for use in uses
            ) or (is_shown and bool(hints & Hint.SPELLING))

    def _as_an_index(self, unknown: Unknown) -> None:
        uses, hints, letter = unknown.uses, unknown.hints, unknown.uses[0].letter
        if any(use.bracket and not use.bracket.spaced for use in uses) or hints & (Hint.TRANSPOSED | Hint.MEASURED):
            return
        is_visited = letter in habits.VISITED_STATES | habits.VISITED_ACTIONS and texts(uses[0].unit.scripts) == ["_"]
        letter = letter.lower() if is_visited else letter
        arguments = [use for use in uses if use.hints & Hint.ARGUMENT]
        is_free = not any(map(is_a_value, uses)) and (letter in ("s", "a") or not hints & Hint.LISTED)
        is_free |= letter == "s" and bool(arguments)
        is_usual = letter in habits.STATES | habits.ACTIONS
        is_shown = any(
            use.hints & Hint.PICKS and (is_usual or use.hints & Hint.BOUND or isinstance(use.like, Index))
            for use in uses
        )
        is_shown &= is_free or letter in ("s", "a") or bool(hints & Hint.BOUND)
        is_likely = (
            is_usual
            and is_free
            and any(
                letter in ("s", "a", "i", "j")
                or (use.owner and use.owner not in self._functions and not habits.is_a_coefficient(use.owner))
                for use in arguments
            )
        )
        is_likely |= (
            is_free and letter in ("s", "i", "j") and any(use.hints & (Hint.SUBSCRIPT | Hint.ALONE) for use in uses)
        )
        is_likely |= is_free and letter == "a" and bool(hints & Hint.OF_A_TABLE)
        is_likely |= is_free and is_usual and bool(hints & Hint.CHOOSES)
        is_likely |= is_free and any(self._set_written(use) for use in uses)
        if not is_shown and not is_likely:
            return
        sizes = [use.like.size if isinstance(use.like, Index) else self._set_written(use) for use in uses]
        known = next(filter(None, sizes), None)
        unknown.size = known or (ACTIONS if letter in habits.ACTIONS else STATES)
        option = _member(unknown.name, unknown.size)
        name = as_name(items_of(unknown.name))
        if (
            name
            and (name.subscript or name.superscript)
            and any(self.survey.statements[use.position].word == "assume" for use in uses)
        ):
            option = option._replace(word="choose", is_open=True)  # with `let`, the assumption would hold for all
        unknown.options = [option]
        is_guessed = any(self.of(use.within[:1], use.position) for use in uses)  # as its set is
        unknown.is_plain = bool(known and not is_guessed) or (
            letter in ("s", "a") and bool(arguments) and not is_visited
        )
        self._place(unknown)
        unknown.is_needed = any(
            not use.hints & (Hint.SPELLING | Hint.BOUND)
            or (use.hints & Hint.BOUND and (unknown.size != STATES or hints & Hint.SPELLING))
            for use in uses
        )

    def _set_written(self, use: Use) -> Size | None:
        if not use.within or len(split(use.within, r"\cdot")) > 1:
            return None
        if found := self.of(use.within[:1], use.position):
            return {"states": STATES, "actions": ACTIONS}.get(found.options[0].kind, found.name)
        return self.survey.walks[use.position].environment.size_named(use.within)

    def _place(self, unknown: Unknown) -> None:
        """Before the author's patterns that have it as a hole, unless they are in another file."""
        files = [self.survey.statements[use.position].location.file for use in unknown.uses]
        own = next(
            (file for file, use in zip(files, unknown.uses, strict=True) if not use.hints & Hint.SPELLING), files[-1]
        )
        unknown.position = unknown.uses[files.index(own)].position


def is_a_value(use: Use) -> bool:
    """Whether it stands where no index could."""
    return not use.hints & (IN_A_SCRIPT | Hint.ARGUMENT | Hint.ALONE | Hint.SPELLING | Hint.SET)


def _member(name: str, size: Size) -> Option:
    return Option(name, _MEMBERS.get(size, str(size)), INDEX)
