"""What a pattern means: its forms, the layout of its table, and the term that it stands for at given arguments."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from etd_sym.terms import (
    SCALAR,
    STATES,
    Apply,
    At,
    Entry,
    Index,
    Location,
    Multiply,
    Point,
    Position,
    Reduce,
    Shape,
    Size,
    Symbol,
    Tabulate,
    Term,
    free_indices,
    map_children,
    place_in_a_tuple,
    substitute,
    subterms,
)
from etd_sym.tex.names import Name, as_name
from etd_sym.tex.parser.items import Item, Items, holds, show, split, texts
from etd_sym.tex.patterns import PLACEHOLDER, Parts, holds_only, hole_number, holes_in, items_of, parts_of, spelled
from etd_sym.tex.runs.nodes import Mean, visits

Hole = Index | Symbol
Arguments = Mapping[int, Term | None]
"""By the hole's number. An index is given as a `Point`, or as a column that is one, and a time as its
linear form. None is a dot."""


class Form(NamedTuple):
    """One way to write a pattern. The indices that it lacks are left open, and an operand follows its items."""

    items: Items
    is_entry: bool = False  # it ends in its bracket of indices, and there is a form without that


@dataclass(frozen=True)
class Pattern:
    """The holes count from 1. The indices among them are bound, and those `drawn` are what a distribution is over."""

    items: tuple[Item, ...]
    holes: tuple[Hole, ...]
    drawn: tuple[int, ...] = ()

    @cached_property
    def indices(self) -> dict[int, Index]:
        return {number: hole for number, hole in enumerate(self.holes, 1) if isinstance(hole, Index)}

    @cached_property
    def symbols(self) -> dict[int, Symbol]:
        return {
            number: hole
            for number, hole in enumerate(self.holes, 1)
            if isinstance(hole, Symbol) and not hole.kind.whole
        }

    @cached_property
    def times(self) -> dict[int, Symbol]:
        return {
            number: hole for number, hole in enumerate(self.holes, 1) if isinstance(hole, Symbol) and hole.kind.whole
        }

    @cached_property
    def parts(self) -> Parts:
        return parts_of(self.items, self.indices, self.times)

    @cached_property
    def stem(self) -> list[Item] | None:
        """The head without the scripts that hold only indices, if no index is left then: the P of P_a(s, s')."""
        stem = [item for item in self.parts.head if item.text not in ("_", "^") or not holds_only(item, self.indices)]
        return stem if self.indices.keys().isdisjoint(holes_in(stem)) else None

    @cached_property
    def name(self) -> Name | None:
        """The plain name of the whole table, if it has one."""
        return as_name(self.stem) if self.stem and len(self.indices) == len(self.holes) > 0 else None

    @cached_property
    def before_the_bar(self) -> tuple[int, ...]:
        """The s' of P(s' | s, a)."""
        barred = [item for item in self.items if holds(item.inside, [r"\mid"])]
        before = holes_in(split(barred[-1].inside, r"\mid")[0]) if barred else []
        return tuple(number for number in before if number in self.indices)

    @cached_property
    def columns(self) -> tuple[int, ...]:
        """Those that its look sets apart from the rows: before a bar, or last in P_{(s, a), (s', a')}."""
        halves = (split(item.inside, ",") for item in self.items if holds_only(item, self.indices))
        last = next((half[1] for half in halves if len(half) == 2 and texts(half[0]) == ["("]), [])
        return self.before_the_bar or tuple(holes_in(last))

    @cached_property
    def in_scripts(self) -> list[int]:
        return holes_in([item for item in self.items if item.text in ("_", "^")])

    @cached_property
    def is_infix(self) -> bool:
        """As x \\wedge y is. How tightly that binds is not known."""
        return len(self.items) > 2 and all(hole_number(self.items[end]) for end in (0, -1))

    @cached_property
    def is_a_product(self) -> bool:
        inside = self.items[0].inside
        return texts(inside)[1:2] == [r"\cdot"] and len(inside) == 3 and len(holes_in(inside)) == 2

    @cached_property
    def written(self) -> str:
        names = {number: f"{{{hole.name}}}" for number, hole in enumerate(self.holes, 1)}
        return show(items_of(spelled(show(self.items), names)))

    @cached_property
    def signature(self) -> tuple[object, ...]:
        """Two patterns with the same one cannot be told apart."""
        return (
            show(self.items),
            *self.times,
            *(hole.size if isinstance(hole, Index) else hole.shape for hole in self.holes),
        )

    def layout(self, numbers: Sequence[int]) -> tuple[list[int], list[int]]:
        """Which of these open indices pick the row of a table of numbers, and which the column."""
        ordered = self.in_order(numbers)
        if len(ordered) == 2 and not self.drawn and all(self.indices[each].size == STATES for each in ordered):
            return ordered[:1], ordered[1:]
        rows = [number for number in ordered if number not in self.drawn]
        return (rows, [number for number in ordered if number in self.drawn]) if rows else (ordered, [])

    def in_order(self, numbers: Sequence[int]) -> list[int]:
        written = sorted(numbers, key=lambda number: (number in self.before_the_bar, number))
        return sorted(written, key=lambda number: place_in_a_tuple(self.indices[number].size))

    def template(self, items: Items) -> str:
        """The name of an `Apply` for a form. The operand goes into a bracket."""
        return show(items) + (f"(#{self.parts.operand})" if self.parts.operand else "")

    @cached_property
    def whole_template(self) -> str:
        if self.stem:
            return spelled(self.template(self.stem), {})
        return spelled(show(self.items), dict.fromkeys(self.indices, r"\cdot"))


@dataclass(frozen=True, eq=False)
class Notation:
    """`body` is the meaning at the holes, and None if that cannot be read. `whole` is the table that `let` made.

    The `layer` grows with each `begin` and `use`, so that a later notation can hide an earlier one.
    """

    pattern: Pattern
    body: Term | None
    location: Location
    whole: Term | None = None
    layer: int = 0
    complaint: str = ""  # why it has no body, if its declaration was read
    literals: tuple[tuple[Name, object], ...] = ()  # the names in it that are no holes, and what they meant

    @cached_property
    def forms(self) -> list[Form]:
        pattern, (head, operand, bracket) = self.pattern, self.pattern.parts
        has_whole = self.body is not None and len(self.body.shape.axes) < 2
        is_scalar = self.body is not None and self.body.shape == SCALAR
        forms = [Form(head)] if operand else [Form(pattern.items, is_entry=bool(bracket) and is_scalar)]
        if bracket and not operand and has_whole:
            forms.append(Form(head))
        if pattern.stem and len(pattern.stem) < len(head) and has_whole:
            forms.append(Form(pattern.stem))
        if pattern.stem and len(pattern.stem) + 2 == len(head) and has_whole:  # the P^a of P_{ss'}^a
            forms.append(Form([item for item in head if item in pattern.stem or item.text == "^"]))
        if bracket and texts(head) == ["("] and has_whole:  # the d \times \pi of (d \times \pi)(s, a)
            forms += [Form(head[0].inside)] * pattern.is_a_product
        # The plain name is bound like any other.
        forms = [form for form in forms if not (pattern.name and as_name(form.items) == pattern.name)]
        return [form for form in forms if len(form.items) > 1 or not hole_number(form.items[0])]

    def at(self, form: Form | None, arguments: Arguments) -> Term:
        """Holes that the arguments lack are left open too. With no form, the term is named as the whole table."""
        pattern = self.pattern
        given = {number: term for number, term in sorted(arguments.items()) if term is not None}
        dots = [number for number, term in arguments.items() if term is None]
        values = pattern.symbols | pattern.times
        if self.whole is not None and given.keys() == values.keys() and not dots:
            return substitute(self.whole, {values[number]: term for number, term in given.items()})
        body = self._value(given, dots)
        if isinstance(self.whole, Symbol | At) and isinstance(body, Entry):
            return body  # the symbol knows how its entries are written
        template = pattern.template(form.items) if form else pattern.whole_template
        written = tuple(Position(term) if number in pattern.times else term for number, term in given.items())
        return Apply(spelled(template, dict.fromkeys(dots, r"\cdot")), written, body)

    def _value(self, given: Mapping[int, Term], dots: Sequence[int]) -> Term:
        assert self.body is not None
        pattern, body = self.pattern, self.body
        if left_open := [number for number in pattern.indices if number not in given]:
            is_column = set(dots) == set(left_open) or body.shape != SCALAR
            rows, columns = (pattern.in_order(left_open), []) if is_column else pattern.layout(left_open)
            body = table([pattern.indices[n] for n in rows], [pattern.indices[n] for n in columns], body)
        return filled(body, {pattern.holes[number - 1]: term for number, term in given.items()})


def table(rows: Sequence[Index], columns: Sequence[Index], body: Term) -> Term:
    """If the body is a row or a column, it gives the rows of a matrix."""
    own = fresh_indices(body.shape.sets, [*rows, *columns, *free_indices(body)])
    return Tabulate((*rows, *columns, *own), Entry(body, own) if own else body, len(rows))


def fresh_indices(sets: Sequence[Size], taken: Sequence[Index]) -> tuple[Index, ...]:
    serial = max((index.serial + 1 for index in taken if index.bound and index.name == "j"), default=0)
    return tuple(Index("j", size, bound=True, serial=serial + place) for place, size in enumerate(sets))


def filled(body: Term, values: Mapping[Hole, Term]) -> Term:
    """Nothing that is put in is captured. An index may get a column that stands for one, such as a policy's action."""
    symbols = {hole: value for hole, value in values.items() if isinstance(hole, Symbol)}
    indices: dict[Index, Index | int] = {}
    for hole, value in values.items():
        if isinstance(hole, Index) and isinstance(value, Point):
            indices[hole] = value.index
        elif isinstance(hole, Index):
            # By way of a symbol, since `substitute` keeps the value's own indices from being captured.
            stand_in = Symbol(f"#{len(symbols)}", Shape(hole.size, 1))
            body, symbols[stand_in] = _at_member(body, hole, stand_in, bool(visits(value))), value
    return substitute(body, symbols, indices)


def _at_member(body: Term, index: Index, member: Term, is_random: bool) -> Term:
    """Entry by entry, so that 1 / p(\\pi(s)) asks nothing of p at the other actions."""
    done: dict[Term, Term] = {}

    def visit(term: Term) -> Term:
        if index not in free_indices(term):
            return term
        if term not in done:
            would_capture = is_random and isinstance(term, Mean)  # the state of another run than its own
            new = term if would_capture else member if isinstance(term, Point) else map_children(term, visit)
            if would_capture or (isinstance(new, Entry) and index in new.indices):
                new = Reduce("sum", index, Multiply(Entry(member, (index,)), new))
            done[term] = new
        return done[term]

    return visit(body)


def as_hole(declared: Hole) -> Hole:
    return replace(declared, bound=True, serial=0, chosen=False) if isinstance(declared, Index) else declared


def turned(array: Term) -> Symbol | None:
    """A table of its shape in it, such as the distribution p(s', s) over s', whose first state picks the column."""
    for part in subterms(array) if len(array.shape.axes) == 2 else ():
        if isinstance(part, Symbol) and part.shape == array.shape and r"\mid" not in part.entry:
            times = len({*PLACEHOLDER.findall(part.name)})
            order = [int(number) - times - 1 for number in PLACEHOLDER.findall(part.entry) if int(number) > times]
            if any(
                one > other and part.shape.sets[one] == part.shape.sets[other] for one, other in combinations(order, 2)
            ):
                return part
    return None
