"""Where the names of one statement stand that are not declared, and what each place says of them.

This goes by the look of a formula, and so gets past whatever would stop the reader.
"""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field

from etd_sym.terms import SCALAR, Defined, Index, Size, Symbol
from etd_sym.tex.names import TRANSPOSES, Name, as_name, can_start_name, readings
from etd_sym.tex.notation import Hole, Notation
from etd_sym.tex.parser import advice
from etd_sym.tex.parser.entries import members_of_a_tuple
from etd_sym.tex.parser.environment import Environment
from etd_sym.tex.parser.items import MATRIX, Item, Items, holds, show, split, texts, whole_number
from etd_sym.tex.parser.nesting import nest
from etd_sym.tex.parser.primaries import CONSTANTS
from etd_sym.tex.parser.vocabulary import (
    ARGUMENTS,
    BINDERS,
    EXPECTATIONS,
    GREEK,
    INFIXES,
    MARKS,
    PRODUCT_SIGNS,
    RELATIONS,
    SEMIDEFINITE,
    TRACES,
    extreme_of,
)
from etd_sym.tex.patterns import Match, Unit, bound_in, holes_in, matches, units
from etd_sym.tex.scope import SETS
from etd_sym.tex.tokens import tokenize
from etd_sym.tex.undeclared import habits
from etd_sym.tex.undeclared.habits import Hint

BETWEEN_ARGUMENTS = (",", ";", r"\mid", r"\parallel")

_BETWEEN_SIDES = (INFIXES - PRODUCT_SIGNS - {"+", "-"}) | MARKS
_PROBABILITIES = (r"\Pr", r"\mathbb{P}", r"\text{Pr}")
_BRACKETS = ("(", "[", r"\{")
_NO_HINT = Hint(0)


@dataclass(eq=False)
class Use:
    unit: Unit
    hints: Hint
    bracket: Item | None = None  # right after it
    operand: Unit | None = None  # the factor after it
    owner: str = ""  # the letter in whose bracket or script it stands
    drawn: Sequence[Items] = ()  # the names that are drawn from it
    within: Items = ()  # the set that it is said to be in
    like: Symbol | Index | None = None  # the hole that it fills
    symbols: list[Item] = field(default_factory=list)  # in its scripts, where it changes with them
    said: str = ""  # the kind that is assumed of it
    position: int = 0  # of its statement

    @property
    def letter(self) -> str:
        return advice.core(str(self.unit.base))


@dataclass
class Walk:
    """`stand_ins` are declared only so that the author's patterns get their holes, and count as undeclared."""

    environment: Environment
    stand_ins: Container[tuple[str, int]]
    visited: set[str]  # the letters of the states and actions of runs
    varying: set[tuple[str, str, str]]  # the letter, the script and the hole of each name such as r_\pi in a `define`
    heads: Sequence[Items] = ()  # of this definition
    listed: Container[Name | None] = ()  # its holes
    uses: list[Use] = field(default_factory=list)
    sizes: list[Size] = field(default_factory=list)  # those that the formula shows
    bound: dict[Name, Hint] = field(default_factory=dict)
    ambient: Hint = _NO_HINT

    def meaning(self, items: Items) -> object:
        meaning = self.environment.meanings.get(as_name(items) or Name(""))
        is_a_stand_in = isinstance(meaning, Symbol | Index) and (meaning.name, meaning.serial) in self.stand_ins
        return None if is_a_stand_in else meaning

    def formula(self, items: Items, last: Hint = _NO_HINT) -> None:
        """`last` goes to the last factor of each term, which is what gives a product its shape."""
        last |= Hint.SQUARE if holds(items, SEMIDEFINITE) else _NO_HINT
        last |= Hint.CHOOSES if holds(items, ARGUMENTS) else _NO_HINT
        for side in split(items, *_BETWEEN_SIDES):
            own = last & ~Hint.CHOOSES if holds(side, ARGUMENTS) else last
            own |= Hint.ALONE if len(units(side)) == 1 and len(side) < len(items) else _NO_HINT
            terms = [term for term in split(side, "+", "-") if term]
            own |= Hint.SCALAR if any(whole_number(term) for term in terms) else _NO_HINT
            outer = self.bound
            for term in terms:
                self._product([item for item in term if item.text not in PRODUCT_SIGNS], own)
                self.bound = outer

    def _product(self, items: Items, last: Hint) -> None:
        at, after = 0, _NO_HINT
        while at < len(items):
            if _is_a_script(items[at]):  # of a bracket that went with the name before it
                self._powers(items[at : at + 1], Hint.POWER)
                at += 1
                continue
            unit, *rest = units(items[at : at + 16])
            end = at + len(unit.items)
            entry = rest[:1] if rest and rest[0].base.text == "(" and self._picks_an_entry(rest[0].base) else []
            is_last = len(rest) == len(entry)
            hints = last | after if is_last else (after & Hint.AFTER_A_ROW) | Hint.LEADS
            hints |= Hint.SCALAR if texts(items[end : end + 1]) in ([r"\lVert"], [r"\sum"], [r"\max"]) else _NO_HINT
            takes_a_number = unit.base.text in BINDERS or habits.is_a_coefficient(advice.core(unit.base.text))
            if not takes_a_number and any(is_a_transpose(script) for each in (unit, *entry) for script in each.scripts):
                hints |= Hint.TRANSPOSED
                after = Hint.AFTER_A_ROW | Hint.APPLIED_TO
            else:
                after = Hint.APPLIED_TO if self._is_a_matrix(unit) else _NO_HINT
            if at and unit.base.text == "(" and self._picks_an_entry(unit.base):
                self._arguments(unit.base, "(")
                self._powers(unit.scripts, Hint.POWER)
                at = end
            else:
                at = self._pattern(items, at, unit) or self._factor(items, at, unit, hints)

    def _picks_an_entry(self, bracket: Item) -> bool:
        """As the last one in (P v)(s) does."""
        firsts = [part[0] for part in arguments_in(bracket) if as_name(part)]
        return any(advice.core(str(each)) in habits.STATES | habits.ACTIONS for each in firsts)

    def _is_a_matrix(self, unit: Unit) -> bool:
        """By its declaration or by its look."""
        if unit.base.text == "(":
            return any(self._is_a_matrix(each) for each in units(unit.base.inside)[-1:]) or holds(unit.base.inside, "I")
        for items, _ in readings(unit.base, unit.scripts):
            if isinstance(meaning := self.meaning(items), Symbol | Defined):
                return len(meaning.shape.axes) == 2
        return can_start_name(unit.base) and habits.usual_rank(unit) == 2

    def _factor(self, items: Items, at: int, unit: Unit, hints: Hint) -> int:
        """Gives the place of the next one."""
        base, end = unit.base, at + len(unit.items)
        following = units(items[end : end + 9])[:1]
        bracket = following[0].base if following and following[0].base.text in _BRACKETS else None
        below = next((script.inside for script in unit.scripts if script.text == "_"), ())
        if base.text in BINDERS:
            self._binder(unit, below, items[end:])
        elif self._is_an_expectation(unit, below, bracket):
            self._expectation(unit, below, bracket)
            return end + bool(bracket)
        elif bracket and (str(base) in TRACES or (below and extreme_of(base.text, show(below)))):
            self.formula(bracket.inside, Hint.SQUARE)
            return end + 1
        elif base.text == r"\diag" and bracket:
            self.formula(bracket.inside, Hint.WEIGHT)
            return end + 1
        elif letters := advice.word_at(items, at):
            return at + letters
        elif can_start_name(base):
            return end + self._name(unit, below, following[0] if following else None, hints)
        else:
            self._enclosure(unit, below, hints)
        return end

    def _enclosure(self, unit: Unit, below: Items, hints: Hint) -> None:
        base = unit.base
        if base.text in (r"\lVert", r"\langle"):
            self.formula(base.inside, Hint.MEASURED)
            if show(below) not in ("F", "p", "q") and len(units(below)) == 1 + holds(below, "("):
                self.formula(below, Hint.WEIGHT)
        elif base.text == r"\frac":
            self.formula(base.arguments[0], hints & ~Hint.LEADS)
            self.formula(base.arguments[1], Hint.SCALAR)
        elif base.text == r"\lvert" and _is_a_set(base.inside):
            self._set(base.inside)
        elif base.text != r"\ref":
            if base.text == MATRIX or (base.text == "(" and holds(base.inside, ",")):
                rows = split(base.inside, "\\\\")
                self.sizes += [size for size in (len(rows), len(split(rows[0], "&", ","))) if size > 1]
            elif below:
                self._mention(below, Hint.SUBSCRIPT | Hint.PICKS)
            if base.text == MATRIX:
                has_blocks = not holds(base.inside, "&") or any(map(is_a_transpose, base.inside))
                hints = _NO_HINT if has_blocks else Hint.SCALAR
            self.formula(base.inside, hints & ~(Hint.LEADS | Hint.ALONE))
        self._powers(unit.scripts, Hint.POWER)

    def _powers(self, scripts: Items, hints: Hint) -> None:
        for script in scripts:
            if script.text == "^" and not is_a_transpose(script):
                self._mention(script.inside, Hint.SUPERSCRIPT | hints)

    def _name(self, unit: Unit, below: Items, following: Unit | None, hints: Hint) -> int:
        """Gives 1 if it takes the bracket that follows."""
        base, after = unit.base, following.base if following else None
        bracket = after if after and after.text in ("(", "[") else None
        rest = self._declared_part(unit, below)
        if rest is not None:
            is_an_array = getattr(self.meaning([item for item in unit.items if item not in rest]), "shape", SCALAR).axes
            self._powers(rest, Hint.POWER)
            return self._arguments(bracket, "", Hint.PICKS if is_an_array and not unit.scripts[1:] else _NO_HINT)
        if str(base) in CONSTANTS:
            if holds(below, RELATIONS) or holds(below[:1], _BRACKETS):
                self.formula(below)
            elif len(below) == 1 and below[0].text.isalpha():
                self.sizes.append(below[0].text)
            return 0
        if str(base) in self.visited and below:
            self._mention(below, Hint.SUBSCRIPT | Hint.WHOLE)
            return 0
        if self.environment.size_named([base]) and not unit.scripts and not bracket and base.text != "A":
            return 0
        inside = bracket.inside if bracket and not holds(bracket.inside, ("I", ",")) else ()
        is_of_a_matrix = any(
            self._is_a_matrix(each) for each in units(inside) if each.base.text != "("
        ) and not self._picks_an_entry(after or base)
        if advice.why_no_name(base, unit.scripts, after, is_of_a_matrix):
            return 0
        if any(_is_the_same(unit, bracket, head) for head in self.heads):  # a definition that uses itself
            return 0
        use = Use(unit, hints, bracket, following if following and _may_be_an_operand(following) else None)
        self._add(use)
        for script in unit.scripts:
            self._symbols(use, script)
            own = Hint.SUBSCRIPT if script.text == "_" else Hint.SUPERSCRIPT
            own |= Hint.POWER if script.text == "^" and habits.is_a_coefficient(use.letter) else _NO_HINT
            if not is_a_transpose(script) or own & Hint.POWER:
                self._mention(script.inside, own | (Hint.OF_A_TABLE if bracket else _NO_HINT), use.letter)
        return self._arguments(bracket, use.letter)

    def _symbols(self, use: Use, script: Item) -> None:
        """A name that shows a hole of a definition has to change with it, there and from there on."""
        for part in filter(as_name, split(script.inside, ",")):
            key = str(use.unit.base), script.text, advice.core(str(part[0]))
            if as_name(part) in self.listed and key[2] not in habits.WHOLE | {"s", "a"}:
                self.varying.add(key)
            if key in self.varying:
                use.symbols.append(part[0])
                self.formula(part, Hint.POLICY if key[2] in habits.POLICIES - {"mu"} else _NO_HINT)

    def _declared_part(self, unit: Unit, below: Items) -> list[Item] | None:
        """If the name is declared, the scripts that act on it."""
        for items, rest in readings(unit.base, unit.scripts):
            meaning = self.meaning(items)
            is_a_number = isinstance(meaning, Symbol | Defined) and meaning.shape == SCALAR
            if meaning is not None and all(may_act(script, is_a_number) for script in rest):
                return rest
        places = [each for part in split(below, ",") for each in units(part)]
        are_indices = all(
            isinstance(self.meaning(each.items), Index) or (each.base.text in "sij" and not self.meaning(each.items))
            for each in places
        )
        others = [script for script in unit.scripts if script.text != "_"]
        for items, rest in readings(unit.base, others) if places and are_indices else ():
            if isinstance(array := self.meaning(items), Symbol | Defined) and array.shape.axes:
                self._mention(below, Hint.SUBSCRIPT | Hint.PICKS)
                return [*rest, *(script for script in unit.scripts if script.text == "_")]
        return None

    def _add(self, use: Use) -> None:
        use.hints |= self.ambient | self.bound.get(as_name(use.unit.items) or Name(""), _NO_HINT)
        self.uses.append(use)

    def _arguments(self, bracket: Item | None, owner: str, hints: Hint = _NO_HINT) -> int:
        """Gives 0 for a bracket that is left to be read as a factor."""
        parts = arguments_in(bracket) if bracket else []
        if not bracket or (len(parts) == 1 and not as_name(parts[0])):
            return 0
        hints |= Hint.ARGUMENT | (Hint.PICKS if holds(bracket.inside, [r"\mid"]) else _NO_HINT)
        self.sizes += [number for part in parts if (number := whole_number(part) or 0) > 1]
        for part in parts:
            self._argument(part, owner, hints | (Hint.AMONG_OTHERS if parts[1:] else _NO_HINT))
        return 1

    def _argument(self, part: Items, owner: str, hints: Hint, like: Symbol | Index | None = None) -> None:
        first = len(self.uses)
        is_one_name = as_name(part) is not None or (texts(part[-1:]) == ["("] and as_name(part[:-1]))
        self.formula(part, hints if is_one_name else _NO_HINT)
        for use in self.uses[first : first + 1]:
            if use.unit.base is part[0] or isinstance(like, Symbol):
                use.owner, use.like = owner, like if is_one_name else None

    def _mention(self, script: Items, hints: Hint, owner: str = "") -> None:
        """A letter in a script may be an index or a time, or mere spelling."""
        for part in split(script, ",", ":", r"\mid"):
            letters = [unit for unit in units(part) if can_start_name(unit.base)]
            is_sum = holds(part, "+-") and len(units(part)) > 1
            if len(letters) > 2 and not is_sum:  # a word
                continue
            for unit in units(part):
                if unit.base.text == "(":
                    self._mention(unit.base.inside, hints | Hint.BRACKETED, owner)
                elif unit in letters and not advice.why_no_name(unit.base, (), None, False):
                    for inner in unit.scripts:
                        self._mention(inner.inside, Hint.SUBSCRIPT, owner)
                    own = Hint.SHIFTED if is_sum else Hint.IN_A_WORD if letters[1:] else _NO_HINT
                    if self.meaning(unit.items) is None and not self.environment.size_named(unit.items):
                        self._add(Use(unit, hints | own, owner=owner))

    def _pattern(self, items: Items, at: int, unit: Unit) -> int:
        """The end of the longest of the author's patterns that stands here, or 0."""
        if unit.scripts and self.meaning(unit.items) is not None:
            return 0
        found = [
            (match, notation.pattern)
            for notation in self.environment.notations
            for form in _forms_of(notation)
            for match in matches(form, items, at, notation.pattern.times)
            if _is_plausible(match, unit)
        ]
        if not found:
            return 0
        match, pattern = max(found, key=lambda each: each[0].own_length)
        positions = [(number, written) for own, written in match.filling.positions for number in holes_in(own)]
        for number, written in (*positions, *match.filling.items()):
            self._filling(pattern.holes[number - 1], written)
        self._powers(match.left, Hint.POWER)
        return at + match.length

    def _filling(self, hole: Hole, written: Items) -> None:
        """A hole that is not declared has to be, once anything else is put in for it."""
        is_known = (hole.name, hole.serial) not in self.stand_ins
        is_spelling = not is_known and show(written) == hole.name
        own = [] if is_known or is_spelling else [nest(tokenize(hole.name, written[0].location))]
        for each in (written, *own):
            if isinstance(hole, Index):
                hints = Hint.ARGUMENT | (Hint.SPELLING if is_spelling else Hint.PICKS)
                self._argument(each, "", hints, hole if is_known else None)
            elif hole.kind.whole:
                self._mention(each, Hint.SUBSCRIPT | (Hint.SPELLING if is_spelling else Hint.WHOLE))
            elif each is written:
                self._argument(each, "", _NO_HINT, hole if is_known else None)

    def _binder(self, unit: Unit, below: Items, body: Items) -> None:
        above = next((script.inside for script in unit.scripts if script.text == "^"), ())
        names = bound_in(unit.items)
        if unit.base.text == r"\lim":
            self.bound = self.bound | dict.fromkeys(names, Hint.LOCAL)
            return
        is_counted = bool(above) or (holds(below, ("<", r"\le", r"\ge", ">", "=")) and not holds(below, ":"))
        is_over_states = texts(below[-2:]) == ["=", "1"] and bool(self.environment.size_named(above))
        if texts(below[-2:]) == ["=", "1"] and len(above) == 1 and self.meaning(above) is None:
            is_over_states |= any(_picks(name, body) for name in names if name.letter not in habits.TIMES)
            if is_over_states and as_name(above):
                self._set(above)
        is_counted &= not is_over_states and not (whole_number(above) and texts(below[-1:]) == ["1"])
        self.bound = self.bound | dict.fromkeys(names, Hint.BOUND | (Hint.WHOLE if is_counted else Hint.PICKS))
        if is_counted:
            for part in (*split(below, *RELATIONS), above):
                self._mention(part, Hint.WHOLE | Hint.SUBSCRIPT)
        elif not above:
            ranges, *conditions = split(below, ":")
            self.members(ranges)
            for condition in conditions:
                self.formula(condition)

    def members(self, items: Items, hints: Hint = Hint.ARGUMENT) -> None:
        """For `s, s' \\in X, a`."""
        for part in split(items, ","):
            names, *domain = split(split(part, r"\setminus")[0], r"\in")
            for written in (each for side in split(names, *RELATIONS) for each in members_of_a_tuple(side)):
                first = len(self.uses)
                self._argument(written, "", hints)
                for use in self.uses[first : first + 1]:
                    use.within = domain[0] if domain else ()
            if domain and texts(domain[0][1:]) == ["^"]:  # \mathbb{R}^{m \times n}
                self.sizes += [item.text for item in domain[0][1].inside if item.text.isalpha() and item.text.islower()]
            for each in split(domain[0], r"\cdot") if domain else ():
                if _is_a_set(each) or (as_name(each[:1]) and each[0].text.isupper() and not each[0].arguments):
                    self._set(each[:1], names)

    def _set(self, items: Items, member: Items = ()) -> None:
        if not self.environment.size_named(items) and self.meaning(items) is None and show(items) not in SETS:
            is_a_letter = member and can_start_name(member[0])
            self._add(Use(units(items)[0], Hint.SET, owner=advice.core(str(member[0])) if is_a_letter else ""))

    def _is_an_expectation(self, unit: Unit, below: Items, bracket: Item | None) -> bool:
        if str(unit.base) == "E":
            is_applied = bracket is not None and (bracket.text == "[" or not bracket.spaced)
            return holds(below, [r"\sim"]) or (is_applied and self.meaning(unit.items) is None)
        is_of_an_event = unit.base.text == "P" and bracket is not None and holds(bracket.inside, "=")
        return str(unit.base) in (*EXPECTATIONS, *_PROBABILITIES) or is_of_an_event

    def _expectation(self, unit: Unit, below: Items, bracket: Item | None) -> None:
        is_of_a_run = bracket is not None and any(_visits_in([*below, bracket]))
        outer, self.ambient = self.ambient, self.ambient | (Hint.IN_A_RUN if is_of_a_run else _NO_HINT)
        if holds(below, [r"\sim"]):
            self.draws(below)
        elif not is_of_a_run:
            self.bound = self.bound | dict.fromkeys(
                bound_in([Item(r"\sum", unit.base.location), *unit.scripts]), Hint.BOUND
            )
        for script in unit.scripts:
            for part in split(script.inside, ",") if not holds(script.inside, [r"\sim"]) else ():
                if as_name(part) and advice.core(str(part[0])) == "pi":
                    self.formula(part, Hint.POLICY)
        if bracket:
            self.formula(split(bracket.inside, r"\mid")[0] if advice.is_given_a_filtration(bracket) else bracket.inside)
        self.ambient = outer

    def draws(self, items: Items) -> None:
        waiting: list[Items] = []
        for part in split(items, ",", "\\\\"):
            names, *source = split(part, r"\sim")
            waiting += members_of_a_tuple(names)
            if source and source[0]:
                self.bound = self.bound | {name: Hint.BOUND for each in waiting if (name := as_name(each))}
                for each in waiting:
                    if show(each) != r"\tau":
                        self._argument(each, "", Hint.ARGUMENT | Hint.PICKS)
                first = len(self.uses)
                self.formula(split(source[0], r"\mid")[0], Hint.POLICY if show(names) == r"\tau" else _NO_HINT)
                if self.uses[first:] and self.uses[first].unit.base is source[0][0] and show(names) != r"\tau":
                    self.uses[first].drawn = waiting if len(units(source[0])) <= 2 else ()
                waiting = []

    def head(self, items: Items, hints: Hint) -> None:
        """What may be the holes of a left side."""
        for unit in units(items):
            for script in unit.scripts:
                if not is_a_transpose(script):
                    self._mention(script.inside, hints | (Hint.SUBSCRIPT if script.text == "_" else Hint.SUPERSCRIPT))
            if unit.base.text in ("(", "[") and unit.base is not items[0]:
                parts = arguments_in(unit.base)
                own = hints | Hint.ARGUMENT | (Hint.AMONG_OTHERS if parts[1:] else _NO_HINT)
                own |= Hint.PICKS if holds(unit.base.inside, [r"\mid"]) else _NO_HINT
                for part in parts:
                    if as_name(part) and self.meaning(part) is None:
                        self._add(Use(units(part)[0], own))
                    self.head(part, hints)
            elif not can_start_name(unit.base):
                self.head(unit.base.inside, hints)


def arguments_in(bracket: Item) -> list[list[Item]]:
    return [each for part in split(bracket.inside, *BETWEEN_ARGUMENTS) for each in members_of_a_tuple(part) if each]


def is_a_transpose(script: Item) -> bool:
    return script.text == "^" and show(script.inside).removeprefix("-") in TRANSPOSES


def may_act(script: Item, is_on_a_number: bool = False) -> bool:
    """Whether a superscript can be a power or the like, unlike ^* and ^\\pi. To offer x^p as a name would mislead."""
    inside = script.inside[0].inside if texts(script.inside) == ["("] else script.inside
    if is_a_transpose(script) or holds(inside, ("+", "-", "/", r"\frac", r"\sqrt", r"\cdot")):
        return True
    letters = [item.text for item in inside if not item.is_number and item.text != "'"]
    is_a_label = len(letters) > 2 or any(
        each in (r"\pi", r"\mu") or not (each.isalpha() or each in GREEK) for each in letters
    )
    return not is_a_label and (is_on_a_number or habits.WHOLE.issuperset(letters))


def _is_the_same(unit: Unit, bracket: Item | None, head: Items) -> bool:
    """Whether it is the name on a left side, if at another time."""
    own, *rest = units(head)
    is_applied = bracket is not None and texts(head[-1:]) == ["("] and bool(rest)
    if str(own.base) != str(unit.base) or texts(own.scripts) != texts(unit.scripts):
        return False
    if bracket and is_applied and len(arguments_in(bracket)) != len(arguments_in(head[-1])):
        return False
    pairs = zip(own.scripts, unit.scripts, strict=True)
    return all(str(one) == str(other) or holds(one.inside, habits.TIMES) for one, other in pairs)


def _is_a_script(item: Item) -> bool:
    return item.text in ("^", "_", "'")


def _may_be_an_operand(unit: Unit) -> bool:
    return unit.base.text in ("(", "[") or (can_start_name(unit.base) and str(unit.base) not in CONSTANTS)


def _is_a_set(items: Items) -> bool:
    return bool(as_name(items)) and items[0].text in (r"\mathcal", r"\mathscr")


def _forms_of(notation: Notation) -> list[Items]:
    """Also those of its whole table, if its definition could not be read."""
    pattern = notation.pattern
    wholes = [pattern.parts.head] if notation.body is None and pattern.parts.head[1:] else []
    return [*(form.items for form in notation.forms), *wholes]


def _is_plausible(match: Match, unit: Unit) -> bool:
    """The pattern A^\\pi is not meant in A^\\top, nor r_\\pi in r_{max} or r_k."""
    in_scripts = [each for each in match.filling.values() if any(each[0] in script.inside for script in unit.scripts)]
    return all(map(may_act, match.left)) and all(
        (can_start_name(each[0]) or each[0].text in ("(", r"\cdot"))
        and sum(item.text.isalpha() for item in each) < 2
        and show(each) not in (*TRANSPOSES, *habits.TIMES)
        and each[0].text != r"\text"
        for each in in_scripts
    )


def _picks(name: Name, items: Items) -> bool:
    return any(
        (item.text == "(" and name in map(as_name, arguments_in(item)))
        or any(_picks(name, each) for each in item.arguments)
        for item in items
    )


def _visits_in(items: Items) -> Iterator[Unit]:
    """Such as S_t and s_{t+1}."""
    for unit in units(items):
        if unit.base.text in habits.VISITED_STATES and texts(unit.scripts) == ["_"]:
            yield unit
        for item in unit.items:
            for argument in item.arguments:
                yield from _visits_in(argument)
