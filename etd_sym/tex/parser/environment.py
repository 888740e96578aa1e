"""The names that a formula can use: those of its scope, and those that it binds itself."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TypeVar

from etd_sym.terms import (
    ACTIONS,
    SCALAR,
    STATES,
    Apply,
    Call,
    Context,
    Defined,
    Hadamard,
    Inclusion,
    Index,
    Kind,
    Location,
    Number,
    Relation,
    Size,
    Symbol,
    Term,
    conditions_of_kind,
    free_indices,
    place_in_a_tuple,
    product_of,
    subterms,
    symbols_in,
)
from etd_sym.tex.linear import Linear, linear_form, margins
from etd_sym.tex.names import TRANSPOSES, Name, as_name, has_in_scripts, letters_in_scripts, readings, require_name
from etd_sym.tex.notation import Notation
from etd_sym.tex.parser.advice import on_undeclared, on_undeclared_term
from etd_sym.tex.parser.items import Item, Items, holds, quote, show, split, texts, whole_number
from etd_sym.tex.parser.limits import MAX_BOUND_INDICES, MAX_FIXED_SIZE
from etd_sym.tex.parser.sizes import Sizes, sum_written
from etd_sym.tex.parser.vocabulary import REFUSED
from etd_sym.tex.patterns import depends_by_its_look, names_shown
from etd_sym.tex.scope import SETS, Broken, Meaning, Scope
from etd_sym.tex.tokens import ReadFailure

Result = TypeVar("Result")

BOUND_SERIAL = 1_000_000
"""That of the time of a sum, and of the operand of an iterate. No declared symbol gets so far."""


@dataclass(frozen=True)
class Counter(Index):
    """The t of a sum between two numbers. It has a value while that is written out, and is never part of a term."""

    value: int = 0

    def misplaced(self, item: Item) -> ReadFailure:
        return item.failure(f"`{self.name}` counts the terms of a sum here, and so is a time, which picks no entry")


@dataclass(frozen=True)
class Environment:
    scope: Scope
    context: Context
    meanings: Mapping[Name, Meaning]
    hidden: tuple[Symbol | Index, ...] = ()  # declared, but shadowed by an index or a parameter
    parameters: tuple[Symbol, ...] = ()
    varying: frozenset[str] = frozenset()  # the names that a sum, a limit or a table binds here
    being_defined: Name | None = None
    notations: tuple[Notation, ...] = ()
    defined_at: Location | None = None  # of the pattern that is being defined
    ranges: tuple[Linear, ...] = ()  # what is at least 0 by the bounds of the sums round this place

    @staticmethod
    def of(scope: Scope) -> Environment:
        return Environment(scope, scope.context(), scope.meanings(), notations=scope.notations())

    @cached_property
    def letters(self) -> set[str]:
        of_patterns = (str(item) for each in self.notations for form in each.forms for item in form.items)
        return {name.letter for name in (*self.meanings, *self.scope.sets())}.union(of_patterns)

    @cached_property
    def deterministic(self) -> list[Term]:
        """The policies that take one action in each state, by their kind or by assumption."""
        facts = self.context.assumptions
        assumed = (fact.right for fact in facts if fact.left == Hadamard(fact.right, fact.right))
        declared: tuple[Symbol | Call, ...] = (*self.context.symbols, *self.context.functions)
        return [
            *(each for each in self.context.sequences if each.sequence.kind is Kind.DETERMINISTIC),
            *(each for each in declared if each.kind is Kind.DETERMINISTIC),
            *(each for each in assumed if all(own in facts for own in conditions_of_kind(each, Kind.DETERMINISTIC))),
        ]

    @cached_property
    def naturals(self) -> set[Name]:
        """The names of times, of naturals, and of what is defined to be linear in them."""
        return {name for name, meaning in self.meanings.items() if _is_whole(meaning)}

    @cached_property
    def facts(self) -> list[Linear]:
        """What is known to be at least 0 here."""
        signs = [Linear.of(each) for each in self.context.symbols if each.kind.whole]
        return [*signs, *margins(self.context.assumptions), *self.ranges]

    def shows_a_time(self, items: Items) -> bool:
        return bool(self.naturals) and not self.naturals.isdisjoint(names_shown(items))

    def moves(self, name: Name) -> bool:
        """Whether it is a time: declared as one, or bound by a sum."""
        meaning = self.meanings.get(name)
        return name in self.naturals and (meaning in self.context.times or str(name) in self.varying)

    def set_of(self, name: Name | None) -> Size | None:
        """That of a declared index. Where no other set is declared, a state may also run over any size."""
        index = self.scope.meanings().get(name) if name and self.scope.has_sets else None
        return index.size if isinstance(index, Index) else None

    def name_of(self, meaning: Meaning) -> Name | None:
        return next((name for name, each in self.meanings.items() if each == meaning), None)

    def warn(self, item: Item, message: str) -> None:
        self.scope.warnings[item.location, message] = None

    def with_sizes(self, read: Callable[[Sizes], Result]) -> Result:
        """Read once to find the open sizes, and again with all of them known, so that the result is checked in full."""
        sizes = Sizes(self.context.fixed_sizes)
        result = read(sizes)
        if sizes.has_open_blocks:
            defined = [meaning for meaning in self.meanings.values() if isinstance(meaning, Defined)]
            partitions = (each.blocks for each in subterms(*defined) if isinstance(each, Inclusion))
            sizes.close_blocks(self.scope.sizes().union(*(each.shape.sets for each in defined)), partitions)
        solution = sizes.solution()
        for place in sizes.unsettled():
            if not isinstance(solution[place], ReadFailure):
                solution[place] = self._size_for_want_of_one(place, sizes)
        return read(Sizes(self.context.fixed_sizes, solution)) if solution else result

    def _size_for_want_of_one(self, place: Hashable, sizes: Sizes) -> Size | ReadFailure:
        """The number of states, if no other size could be meant. The place is I or the ones, or a sum and its index."""
        match place:
            case Item() as item:
                subject, example, is_a_state = f"`{item}`", f"{item}_S", False
            case (Item() as item, Name() as name):
                subject, example = f"the index `{name}`", f"{item}_{{{name}=1}}^S"
                is_a_state = name.letter == "s" or isinstance(self.meanings.get(name), Index)
            case _:
                return STATES
        near = {sizes.resolve(size) for size in sizes.seen if not sizes.is_open(size)} - {1}
        near = near or self.scope.sizes() - (
            {ACTIONS} if self.scope.has_sets and STATES in self.scope.sizes() else set()
        )
        others = sorted(str(size) for size in near if not sizes.fit((size,), (STATES,)))
        message = (
            f"nothing gives {subject} a size, and {' or '.join(others)} may be meant; write it out, as in {example}"
        )
        if others and len(others) == len(near):
            return item.failure(message)
        if others and not is_a_state:
            self.warn(item, f"{message}. It is read as S")
        return STATES

    def binding(self, name: Name, meaning: Symbol | Index) -> Environment:
        outer = self.meanings.get(name)
        hides = (outer,) if isinstance(outer, Symbol | Index) and outer != meaning else ()
        varying = self.varying if meaning in self.parameters else self.varying | {str(name)}
        return replace(self, meanings={**self.meanings, name: meaning}, hidden=self.hidden + hides, varying=varying)

    def check_room_for_index(self, head: Item) -> None:
        meanings = [*self.meanings.values(), *self.hidden]
        times = sum(isinstance(meaning, Symbol) and meaning.serial >= BOUND_SERIAL for meaning in meanings)
        if sum(isinstance(meaning, Index) and meaning.bound for meaning in meanings) + times >= MAX_BOUND_INDICES:
            raise head.failure(f"at most {MAX_BOUND_INDICES} indices may be bound at once")

    def meaning_of(self, items: Items) -> Meaning | None:
        """What the items mean if they are one name."""
        name = as_name(items)
        meaning = self.meanings.get(name) if name else None
        if isinstance(meaning, Broken):
            raise items[0].failure(f"`{name}` has no meaning, as its declaration at {meaning.location} {meaning.why}")
        return meaning

    def look_up(self, letter: Item, scripts: Items) -> tuple[Symbol | Index | Defined | Apply, list[Item]] | None:
        """The longest declared name that starts here, and the superscripts that are left."""
        for items, rest in readings(letter, scripts):
            if self.being_defined and as_name(items) == self.being_defined:
                raise letter.failure(
                    f"the definition of `{self.being_defined}` uses itself; "
                    "for a fixed point, declare the name with `let` and `assume` the equation"
                )
            meaning = self.meaning_of(items)
            if meaning is not None and not isinstance(meaning, Broken):
                self._check_one_reading(items, meaning)
                return meaning, rest
        return None

    def _check_one_reading(self, items: Items, meaning: Meaning) -> None:
        times = [name for name in self.naturals if self.moves(name)] if items[1:] else []
        if times and (time := depends_by_its_look(show(items), times, times)):
            self.doubt_time(items[0], quote(items), time)
        for script in items[1:]:
            index = self.meanings.get(as_name(script.inside) or Name(""))
            if isinstance(index, Index) and index.bound and not self._is_plain_by_choice(items, script, meaning):
                raise script.failure(
                    f"{quote(items)} is one declared name, which does not vary with the index `{index.name}`; "
                    f"write an entry as v({index.name}), or rename the index"
                )
        if isinstance(meaning, Symbol | Defined) and items[1:]:
            self._doubt_decoration(items)
        for symbol in symbols_in(meaning) if (self.varying or self.hidden) and isinstance(meaning, Term) else ():
            self._doubt_scripts(items[0], symbol)
            self._doubt_dependence(items[0], symbol)
        if self.hidden and isinstance(meaning, Defined | Apply):
            used = [*symbols_in(meaning.body), *free_indices(meaning.body)]
            for outer in self.hidden:
                if outer in used:
                    raise items[0].failure(
                        f"{quote(items)} has two readings: it is defined with the declared `{outer.name}`, "
                        f"and here `{outer.name}` is bound. Define it as a function of `{outer.name}`, or rename one"
                    )

    def doubt_time(self, item: Item, written: str, time: Name) -> None:
        """A letter that is declared as a time only later is mere spelling. One that never is may be meant as one."""
        message = (
            f"{written} is one declared name, which does not vary with the time `{time}`; "
            f"for a sequence, put `% etd: let {time} : time` before its declaration"
        )
        if self.scope.meanings().get(time) not in self.context.times:
            raise item.failure(message)
        self.warn(item, message)

    def _is_plain_by_choice(self, items: Items, script: Item, meaning: Meaning) -> bool:
        """As `let c_s : real` is, for a declared state s and with no array c whose entry it could be."""
        rest = self.meanings.get(as_name([item for item in items if item is not script]) or Name(""))
        is_declared = isinstance(self.scope.meanings().get(as_name(script.inside) or Name("")), Index)
        return is_declared and isinstance(meaning, Symbol) and not (isinstance(rest, Term) and rest.shape.axes)

    def fault_in_pattern(self, notation: Notation, head: Item) -> str | None:
        """Only its holes change with what is bound here, or has been declared since."""
        assert notation.body is not None
        for name, meant in notation.literals:
            meaning = self.meanings.get(name)
            is_new = isinstance(meaning, Symbol | Index) and meaning != meant and meaning not in self.parameters
            ranges = isinstance(meaning, Index) and not meaning.chosen
            if meant is None and self.moves(name):
                self.doubt_time(head, f"`{notation.pattern.written}`", name)
            elif str(name) in self.varying or (is_new and (meant or ranges)):
                return (
                    f"`{name}` is no hole of the pattern at {notation.location}, which so does not vary with it; "
                    f"declare `{name}` before the pattern, or list it after `for`"
                )
        used = [*symbols_in(notation.body), *free_indices(notation.body)] if self.hidden else []
        for outer in self.hidden:
            is_its_table = outer == notation.whole and outer in self.parameters
            if outer in used and outer not in notation.pattern.holes and not is_its_table:
                return (
                    f"this has two readings: its pattern at {notation.location} is defined with the declared "
                    f"`{outer.name}`, and here `{outer.name}` is bound. List it after `for` there, or rename one"
                )
        return None

    def _doubt_decoration(self, items: Items) -> None:
        """Beside A and v, the names A^{-1} and v_s look like an inverse and an entry, and are neither."""
        for script in items[1:]:
            rest = [item for item in items if item is not script]
            plain = self.meanings.get(as_name(rest) or Name(""))
            if not isinstance(plain, Symbol | Defined):
                continue
            is_an_index = isinstance(self.meanings.get(as_name(script.inside) or Name("")), Index)
            is_an_entry = script.text == "_" and is_an_index and plain.shape != SCALAR
            if is_an_entry or (script.text == "^" and show(script.inside) in ("-1", *TRANSPOSES)):
                self.warn(items[0], f"{quote(items)} is one declared name, and has nothing to do with {quote(rest)}")

    def _doubt_dependence(self, letter: Item, symbol: Symbol) -> None:
        """After `assume v = r + \\gamma P v`, v is still one value, in a limit in \\gamma or a function of it."""
        bound = [meaning for name, meaning in self.meanings.items() if str(name) in self.varying]
        moving = [each for each in (*bound, *self.hidden) if isinstance(each, Symbol) and each.shape == SCALAR]
        for fact in self.context.assumptions if symbol not in moving else ():
            if fact.sign == "=" and symbol in fact.sides:
                for variable in (each for each in symbols_in(*fact.sides) if each in moving):
                    message = f"`{symbol.name}` does not vary with `{variable.name}`, though an assumption ties the two"
                    self.warn(letter, f"{message}; `define` it, so that it does")

    def _doubt_scripts(self, letter: Item, symbol: Symbol) -> None:
        """Under a sum over s, or a limit in x, the names c_{s,1} and d_x stay as they are, also inside a definition."""
        pairs = [word for word in letters_in_scripts(symbol.name) if len(word) == 2]  # as in p_{ij}
        if bound := [name for name in self.varying if has_in_scripts(symbol.name, name, self.varying.union(*pairs))]:
            self.warn(letter, f"`{symbol.name}` is one declared name, which does not vary with `{min(bound)}`")

    def size_named(self, items: Items) -> Size | None:
        """The size that `S`, `|S|`, `|\\mathcal{S}|` or `k` stands for, unless the letter has another meaning."""
        sets = self.sets_named(items[0].inside if texts(items) == [r"\lvert"] else items)
        return product_of(sorted(sets, key=place_in_a_tuple)) if sets else None

    def sets_named(self, items: Items) -> list[Size] | None:
        """Those of one set, or of a product such as \\mathcal{S} \\times \\mathcal{A} or |S||A|, in their order."""
        if texts(items) == ["("] and holds(items[0].inside, [r"\cdot"]):
            items = items[0].inside
        parts = [[item] for item in items] if set(texts(items)) == {r"\lvert"} else split(items, r"\cdot")
        sets = [self._set_named(part[0].inside if texts(part) == [r"\lvert"] else part) for part in parts]
        return [size for size in sets if size is not None] if None not in sets else None

    def _set_named(self, items: Items) -> Size | None:
        name = as_name(items)
        if name in self.meanings:
            return None
        if size := (name and self.scope.sets().get(name)) or SETS.get(show(items)):
            return size
        if texts(items[-1:]) in (["("], ["_"]) and isinstance(self.meaning_of(items[-1].inside), Index):
            return ACTIONS if self._set_named(items[:-1]) == ACTIONS else None  # each is allowed in every state
        return show(items) if show(items) in self.scope.size_names() else None

    def size(self, items: Items, owner: Item) -> Size:
        if (whole_number(items) or 0) > MAX_FIXED_SIZE:
            raise owner.failure(f"{quote(items)} is beyond the limit of {MAX_FIXED_SIZE} for a size")
        size = whole_number(items) or self.size_named(items) or sum_written(items, self.size_named)
        if size is None:
            sizes = ", ".join(sorted(self.scope.size_names()))
            raise owner.failure(f"{quote(items)} is not a size; the sizes here are {sizes} and the numbers from 1")
        return size

    def limit(self, items: Items, owner: Item) -> tuple[Name, Symbol, Fraction]:
        """The parts of `\\epsilon \\to 0`. A variable that is not declared is a new real."""
        sides = split(items, r"\to")
        if len(sides) != 2 or not sides[1]:
            raise owner.failure(f"a limit is written as `\\epsilon \\to 0`, not {quote(items)}")
        name = require_name(sides[0], owner)
        if texts(sides[1][-1:]) == [r"\infty"]:
            raise sides[1][0].failure(f"a limit is supported only at a number, not at {quote(sides[1])}")
        variable = self.meaning_of(sides[0]) or Symbol(str(name), serial=self.scope.next_serial(name))
        if (
            not isinstance(variable, Symbol)
            or variable.shape != SCALAR
            or variable in self.parameters
            or variable.kind.whole
        ):
            raise items[0].failure(f"the variable of a limit must be a real from `let`, which `{name}` is not")
        target = sides[1]
        side = show(target[-1].inside) if target[-1].text == "^" and len(target) > 1 else ""
        point = _constant(target[:-1] if side in ("+", "-") else target)
        if point is None:
            raise target[0].failure(f"a limit is supported only at a number, not at {quote(target)}")
        if side and not self._stays_on_side(variable, side, point):
            sign = ">" if side == "+" else "<"
            raise target[-1].failure(
                f"a limit is taken from within the assumptions; for one side, add `% etd: assume {name} {sign} {point}`"
            )
        return name, variable, point

    def _stays_on_side(self, variable: Symbol, side: str, point: Fraction) -> bool:
        if side == "+" and point == 0 and variable.kind.sign:
            return True
        low, high = (Number(point), variable) if side == "+" else (variable, Number(point))
        bounds = [Relation(low, "<", high), Relation(low, "<=", high), Relation(high, ">", low)]
        return any(bound in self.context.assumptions for bound in [*bounds, Relation(high, ">=", low)])

    def undeclared(self, letter: Item, scripts: Items, following: Item | None) -> ReadFailure:
        below = [script for script in scripts if script.text == "_"]
        if self.shows_a_time(below) and str(letter) not in REFUSED:
            declared = [each.pattern.written for each in self.notations if str(each.pattern.items[0]) == str(letter)]
            declared += [str(name) for name in self.meanings if name.letter == str(letter)]
            return letter.failure(on_undeclared_term(letter, scripts, declared))
        own = [script for script in scripts if letter.text == "e" or not self.shows_a_time(script.inside)]
        return letter.failure(on_undeclared(letter, own, following, self.meanings))


def _is_whole(meaning: Meaning) -> bool:
    if isinstance(meaning, Defined):
        return (form := linear_form(meaning)) is not None and bool(form.slopes)
    return isinstance(meaning, Counter) or (isinstance(meaning, Symbol) and meaning.kind.whole)


def _constant(items: Items) -> Fraction | None:
    sign = -1 if texts(items[:1]) == ["-"] else 1
    items = items[1:] if sign < 0 else items
    if len(items) == 1 and items[0].is_number:
        return sign * Fraction(items[0].text)
    parts = items[0].arguments if texts(items) == [r"\frac"] else split(items, "/")
    if len(parts) == 2:
        numerator, denominator = map(whole_number, parts)
        if numerator is not None and denominator:
            return sign * Fraction(numerator, denominator)
    return None
