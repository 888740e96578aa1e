"""The declarations in force across the files of a document, and whether any of them could not be read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from etd_sym.terms import (
    ACTIONS,
    STATES,
    Context,
    Index,
    Kind,
    Law,
    Location,
    Relation,
    Shape,
    SizeOf,
    Stated,
    Term,
    ones,
    product_of,
    sets_of,
    sizes_in,
)
from etd_sym.tex import tables
from etd_sym.tex.directives import Passage
from etd_sym.tex.kinds import Declared, Member, SetOf, parse_kind
from etd_sym.tex.macros import Macros
from etd_sym.tex.names import as_name, name_of
from etd_sym.tex.notation import Notation, Pattern
from etd_sym.tex.parser.items import Items, closed_up, quote, show
from etd_sym.tex.parser.limits import MAX_FIXED_SIZE
from etd_sym.tex.parser.nesting import nest
from etd_sym.tex.scope import Scope
from etd_sym.tex.tokens import ReadFailure, Token, spell, tokenize

MAX_BLOCKS = 100
MAX_ASSUMPTIONS = 500

_BEGIN = Stated("begin")
_BEFORE_A_NAME = (",", ";", "\\\\", r"\quad", r"\qquad")
_AFTER_A_NAME = ("=", r"\doteq", r"\coloneqq", r"\triangleq", r"\equiv")
_AFTER_A_DEFINED_NAME = re.compile(r"\s*(\^\s*\{?\s*(\\top|\\intercal|T)\s*\}?|(?<![_^{])(\\left)?\(.*\))$")


@dataclass
class _Block:
    used: dict[Path, Macros] = field(default_factory=dict)
    gap: Location | None = None
    directives: list[Stated] = field(default_factory=list)


class Declarations:
    """A scope, with its gaps. A gap is a place where a hypothesis may have been lost."""

    def __init__(self) -> None:
        self.scope = Scope()
        self._blocks = [_Block()]
        self._contexts: dict[Context, Context] = {}

    def enter(self, location: Location) -> None:
        if len(self._blocks) > MAX_BLOCKS:
            raise ReadFailure(location, f"`begin` may be nested {MAX_BLOCKS} deep")
        self.scope.enter()
        self._blocks.append(_Block(directives=[_BEGIN]))

    def leave(self) -> None:
        self.scope.leave()
        self._blocks.pop()

    def mark_gap(self, location: Location, *, outlasts_block: bool) -> None:
        block = self._blocks[0 if outlasts_block else -1]
        block.gap = block.gap or location

    def gap(self) -> Location | None:
        return next((block.gap for block in self._blocks if block.gap), None)

    def context(
        self, chosen: tuple[Index, ...], premises: tuple[Relation, ...], claimed: Sequence[Relation]
    ) -> Context:
        """With the states and the hypotheses that one claim adds. A set that only the claim names is said to exist."""
        outer = self.scope.context()
        known = {STATES, *sizes_in(*outer.symbols), *(index.size for index in outer.states)}
        terms = [side for each in claimed for side in each.sides] + [side for law in outer.laws for side in law.sides]
        sets = tuple(Relation(SizeOf(size), ">=", ones(1)) for size in sizes_in(*terms) if size not in known)
        context = replace(outer, states=outer.states + chosen, assumptions=outer.assumptions + sets + premises)
        return self._contexts.setdefault(context, context)

    def record(self, text: str, gives: Iterable[Term | Index | Relation | Law] = ()) -> None:
        self._blocks[-1].directives.append(Stated(text, tuple(gives)))

    def directives(self) -> tuple[Stated, ...]:
        """Those in force. A `begin` stands wherever later names may hide earlier ones, as they may after a `use`."""
        return tuple(each for block in self._blocks for each in block.directives)

    def mark_imported(self) -> None:
        self.scope.mark_imported()
        self._blocks[-1].directives.append(_BEGIN)

    def macros_of(self, path: Path) -> Macros | None:
        """Those of a used file that is in reach."""
        return next((block.used[path] for block in self._blocks if path in block.used), None)

    def mark_in_reach(self, path: Path, macros: Macros) -> None:
        self._blocks[-1].used[path] = macros

    def assume(self, hypothesis: Relation | Law, location: Location) -> None:
        fixed = {} if isinstance(hypothesis, Law) else Context(assumptions=(hypothesis,)).fixed_sizes
        if any(size > MAX_FIXED_SIZE or len(sets_of(name)) > 1 for name, size in fixed.items()):
            raise ReadFailure(location, f"a size may be fixed at {MAX_FIXED_SIZE} at most; leave it free for any size")
        context = self.scope.context()
        if len(context.assumptions) + len(context.laws) >= MAX_ASSUMPTIONS:
            raise ReadFailure(location, f"{MAX_ASSUMPTIONS} assumptions may be in force; use `begin` and `end`")
        self.scope.assume(hypothesis)

    def declare(
        self, names: Sequence[Sequence[Token]], written_kind: Passage, listed: Sequence[Items], chosen: bool
    ) -> ReadFailure | None:
        """Gives what is wrong, if that costs only these names. They are marked, so that none falls back to another."""
        written = [closed_up(nest(name)) for name in names]
        patterns = [tables.pattern_of(items, listed, self.scope, items[0]) for items in map(_not_empty, written, names)]
        try:
            if lost := next((name for name in listed if all(tables.missing_hole(p, [name]) for p in patterns)), None):
                raise lost[0].failure(f"{quote(lost)} stands after `for`, but not in the pattern")
            kind = parse_kind(written_kind.text, written_kind.location, scope=self.scope)
            if chosen and not isinstance(kind, Member):
                raise ReadFailure(written_kind.location, "`choose` is for a state; one vector or number takes `let`")
            for name, items, pattern in zip(names, written, patterns, strict=True):
                self._declare(name, items, pattern, kind, listed, chosen)
        except ReadFailure as failure:
            for name, items, pattern in zip(names, written, patterns, strict=True):
                if tables.is_plain(items, pattern, listed):
                    self.scope.mark_broken(name, failure.location)
                else:
                    self.scope.add_notation(Notation(pattern, None, failure.location))
            return failure
        return None

    def _declare(
        self,
        name: Sequence[Token],
        items: Items,
        pattern: Pattern,
        kind: Declared | Member | SetOf,
        listed: Sequence[Items],
        chosen: bool,
    ) -> None:
        scope, head = self.scope, pattern.parts.head
        if isinstance(kind, SetOf):
            is_by_state = kind.size == ACTIONS and pattern.name is not None
            scope.declare_set(
                pattern.name if is_by_state and pattern.name else name_of(name), kind.size, name[0].location
            )
        elif isinstance(kind, Member) and pattern.parts.bracket and as_name(head) == pattern.name and not chosen:
            # One member for each value of the indices, as a deterministic policy has.
            rows = product_of(pattern.indices[number].size for number in pattern.in_order(list(pattern.indices)))
            scope.declare(tokenize(show(head), name[0].location), Shape(rows, kind.size), Kind.DETERMINISTIC)
        elif isinstance(kind, Member):
            scope.declare_state(name, chosen, kind.size)
        elif tables.is_plain(items, pattern, listed) and not kind.over:
            entry = spell(name) + r"(#2 \mid #1)" if kind.is_policy else ""
            scope.declare(name, kind.shape, kind.kind, entry)
        else:
            tables.declare(pattern, kind, scope)

    def abandon_definition(self, tokens: Sequence[Token], location: Location) -> None:
        """Mark the names that an unreadable definition was to give."""
        for head in _heads(tokens):
            name = _AFTER_A_DEFINED_NAME.sub("", spell(head))
            self.scope.mark_broken(tokenize(name, location), location)


def _not_empty(items: Items, tokens: Sequence[Token]) -> Items:
    if not items:
        raise ReadFailure(tokens[0].location, "a name is missing here")
    return items


def _heads(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    """What stands before the first equals sign of each part of a formula."""
    head: list[Token] = []
    in_head, depth = True, 0
    for token in tokens:
        depth += (token.text in "({[") - (token.text in ")}]")
        if token.text in _BEFORE_A_NAME and depth <= 0:
            head, in_head = [], True
        elif token.text in _AFTER_A_NAME and in_head:
            in_head = False
            yield head
        elif token.text not in ("&", ":"):
            head.append(token)
