"""One use of a value as a pattern: which of its scripts belong to the name, and where it has indices and times."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from etd_sym.terms import ACTIONS, STATES, Size
from etd_sym.tex.names import TRANSPOSES, as_name, can_start_name
from etd_sym.tex.parser.items import Item, Items, holds, show, split, texts, whole_number
from etd_sym.tex.parser.vocabulary import GREEK
from etd_sym.tex.patterns import units
from etd_sym.tex.undeclared import habits
from etd_sym.tex.undeclared.habits import Hint
from etd_sym.tex.undeclared.roles import Roles
from etd_sym.tex.undeclared.uses import Use, arguments_in, is_a_transpose, may_act

TIME_HOLE, INDEX_HOLE, SYMBOL_HOLE = "\r", "\n", "\t"
"""No item holds a line end or a tab."""


class Place(NamedTuple):
    """Of an index."""

    size: Size
    written: Items
    is_drawn: bool = False


@dataclass
class Form:
    """`stem` is the name with holes for its times. `pattern` has its indices too."""

    use: Use
    stem: str = ""
    pattern: str = ""
    times: list[list[Items]] = field(default_factory=list)  # the names in each position
    places: list[Place] = field(default_factory=list)
    symbols: list[Items] = field(default_factory=list)
    is_split: bool = False  # it has more than indices in its bracket, or has them in several places


class Forms:
    def __init__(self, roles: Roles):
        self._roles = roles
        raised = [
            (str(use.unit.base), script.inside)
            for use in roles.survey.uses
            for script in use.unit.scripts
            if script.text == "^"
        ]
        # Nobody writes a first power, so beside q^1 or x^{k+1} the superscripts number things.
        self._numbered = {letter for letter, inside in raised if show(inside) in ("0", "1", "11")}
        self._is_raised = any(
            letter in ("x", "y", "z", "u") and show(inside).endswith("+ 1") for letter, inside in raised
        )

    def of(self, use: Use, counts_numbers: bool = False) -> Form:
        """With `counts_numbers`, the 0 of v_0 is a position."""
        form = Form(use)
        stem = pattern = str(use.unit.base)
        groups = 0
        for script in sorted(use.unit.scripts, key=lambda script: "'_^".index(script.text)):
            inside = self._own_part(script, use) if script.text == "^" else script.inside
            if script.text == "'":
                stem, pattern = stem + "'", pattern + "'"
            elif inside:
                before = len(form.places)
                text = self._script(inside, form, counts_numbers)
                text = script.text + (
                    text if (len(text) == 1 and text not in ",;:") or text in GREEK else f"{{{text}}}"
                )
                has_indices = len(form.places) > before
                stem, pattern, groups = stem + text * (not has_indices), pattern + text, groups + has_indices
                groups += has_indices and (script.text == "^" or bool(text.strip("_{},()" + INDEX_HOLE)))
        bracket = use.bracket
        is_applied = bracket and not bracket.spaced and not habits.is_a_coefficient(use.letter)
        if bracket and (text := self._bracket(bracket, form)):
            pattern, groups = pattern + text, groups + 1
            stem += text * form.is_split
        elif bracket and is_applied and self._is_a_position(bracket.inside, form, counts_numbers):
            stem, pattern = f"{stem}({TIME_HOLE})", f"{pattern}({TIME_HOLE})"
        form.stem, form.pattern = stem, pattern
        form.is_split |= groups > 1
        return form

    def _own_part(self, script: Item, use: Use) -> Items:
        """What belongs to the name in a superscript."""
        inside, rank = script.inside, habits.usual_rank(use.unit)
        if is_a_transpose(script):
            return ()
        if inside[1:] and show(inside[-1:]) in TRANSPOSES and inside[-2].text not in "+-":
            return inside[:-1]
        is_a_number = rank == 0 and use.letter not in ("p", "q") and not (use.bracket and not use.bracket.spaced)
        if not may_act(script, is_a_number) or texts(inside) == ["("]:
            return inside
        names = [unit.items for unit in units(inside) if can_start_name(unit.base)]
        if not all(self._roles.is_whole(each, use.position) for each in names):
            return () if is_a_number or inside[1:] else inside
        if habits.is_a_coefficient(use.letter):
            return ()
        is_a_vector = use.letter in habits.WITHOUT_POWERS or (
            rank < 2 and use.hints & (Hint.MEASURED | Hint.APPLIED_TO)
        )
        if names:
            return inside if is_a_vector or (self._is_raised and use.letter.islower()) else ()
        is_a_square = show(inside) == "2" and holds(use.unit.scripts, "_") and not is_a_vector
        is_numbered = whole_number(inside) is not None and str(use.unit.base) in self._numbered
        return inside if is_numbered and not is_a_square else ()

    def _script(self, inside: Items, form: Form, counts_numbers: bool) -> str:
        separators = [item.text for item in inside if item.text in (",", ":")]
        parts = [self._part_of_a_script(part, form, counts_numbers) for part in split(inside, ",", ":")]
        return "".join(part + separator for part, separator in zip(parts, [*separators, ""], strict=True))

    def _part_of_a_script(self, part: Items, form: Form, counts_numbers: bool) -> str:
        position = form.use.position
        if self._is_a_position(part, form, counts_numbers):
            return TIME_HOLE
        sizes = [self._roles.set_of(unit.items, position) for unit in units(part)]
        if part and all(sizes) and len(sizes) <= 2:
            form.places += [Place(size, unit.items) for size, unit in zip(sizes, units(part), strict=True) if size]
            return INDEX_HOLE * len(sizes)
        if texts(part) == ["("]:
            return f"({self._script(part[0].inside, form, counts_numbers)})"
        if part and part[0] in form.use.symbols:
            form.symbols.append(part)
            return SYMBOL_HOLE
        if as_name(part) and texts(part[1:]) == ["_"]:  # the \pi_k of V^{\pi_k}
            inner = self._script(part[1].inside, form, counts_numbers)
            return f"{part[0]}_{inner}" if len(inner) == 1 else show(part)
        return show(part)

    def _is_a_position(self, items: Items, form: Form, counts_numbers: bool) -> bool:
        names: list[Items] = [
            unit.items for unit in units(items) if not unit.base.is_number and unit.base.text not in ("+", "-")
        ]
        is_linear = (
            len(names) == 1 or holds(items, "+-") if names else counts_numbers and whole_number(items) is not None
        )
        if not is_linear or not all(self._roles.is_whole(each, form.use.position) for each in names):
            return False
        form.times.append(names)
        return True

    def _bracket(self, bracket: Item, form: Form) -> str:
        """As a pattern has it, if it holds indices."""
        use, parts = form.use, arguments_in(bracket)
        sizes = [self._set_of(part, use, len(parts)) for part in parts]
        is_numbered = not bracket.spaced and habits.usual_rank(use.unit) > 0 and all(map(whole_number, parts))
        if not parts or not (any(sizes) or is_numbered or (holds(bracket.inside, [r"\cdot"]) and parts[1:])):
            return ""
        before_the_bar = split(bracket.inside, r"\mid")[0] if holds(bracket.inside, [r"\mid"]) else []
        drawn = [self._roles.set_of(each, use.position) for each in use.drawn]
        text = ""
        for part, size in zip(parts, sizes, strict=True):
            is_a_dot = texts(part) == [r"\cdot"]
            if is_a_dot or whole_number(part):
                is_an_action = use.letter in habits.POLICIES | {"Q", "q"} and is_a_dot and ACTIONS not in sizes
                size = (drawn[0] if drawn and is_a_dot else None) or (ACTIONS if is_an_action else STATES)
            at = bracket.inside.index(part[0]) if part[0] in bracket.inside else 0
            separator = bracket.inside[at - 1].text if at else ","
            text += {r"\mid": r" \mid ", ";": "; "}.get(separator, ", ") * bool(text)
            if size:
                is_drawn = part[0] in before_the_bar or (is_a_dot and bool(drawn))
                form.places.append(Place(size, use.drawn[0] if is_a_dot and drawn else part, is_drawn))
            form.is_split |= not size
            text += INDEX_HOLE if size else TIME_HOLE if self._is_a_position(part, form, False) else show(part)
        if drawn and not any(place.is_drawn for place in form.places):  # s' \sim P(s, a)
            form.places.insert(0, Place(drawn[0] or STATES, use.drawn[0], True))
            text = rf"{INDEX_HOLE} \mid {text}"
        return bracket.text + text + (")" if bracket.text == "(" else "]")

    def _set_of(self, part: Items, use: Use, count: int) -> Size | None:
        is_an_action = count > 1 and texts(part[-1:]) == ["("] and as_name(part[:-1])  # as \pi(s) is
        if is_an_action and self._roles.set_of(part[-1].inside, use.position):
            return ACTIONS
        return self._roles.set_of(part, use.position)
