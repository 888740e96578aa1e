"""The declarations in force across the files of a document, and whether any of them could not be read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from pathlib import Path

from etd_sym.terms import (
    ACTIONS,
    STATES,
    At,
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
from etd_sym.tex.formula import read_term
from etd_sym.tex.kinds import Declared, Member, SetOf, parse_kind
from etd_sym.tex.macros import Macros
from etd_sym.tex.names import as_name, name_of
from etd_sym.tex.notation import Notation, Pattern
from etd_sym.tex.parser.items import Items, closed_up, quote, show
from etd_sym.tex.parser.limits import MAX_FIXED_SIZE, MAX_TABLE_ENTRIES
from etd_sym.tex.parser.nesting import nest
from etd_sym.tex.parser.vocabulary import DECORATIONS, EXPECTATIONS, GREEK
from etd_sym.tex.patterns import units
from etd_sym.tex.scope import Scope
from etd_sym.tex.tokens import ReadFailure, Token, spell, tokenize

MAX_BLOCKS = 100
MAX_ASSUMPTIONS = 500

_FREE_SIZE = 4
_ENTRY_OF_A_POLICY = r"(#2 \mid #1)"
_BEFORE_A_QUANTITY = (r"\Delta", r"\delta")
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

    def copy(self) -> "Declarations":
        """To try something in. It has the scope, and no record of how that came about."""
        other = Declarations()
        other.scope, other._blocks = self.scope.snapshot(), [_Block() for _ in self._blocks]
        return other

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
        known = {STATES, *sizes_in(*outer.symbols, *outer.sequences), *(index.size for index in outer.states)}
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
        if fixed:
            self._check_sizes(location)

    def declare(
        self, names: Sequence[Sequence[Token]], written_kind: Passage, listed: Sequence[Items], chosen: bool
    ) -> ReadFailure | None:
        """Gives what is wrong, if that costs only these names. They are marked, so that none falls back to another."""
        written = [closed_up(nest(name)) for name in names]
        for items in written:
            _check_commas(items, listed, self.scope)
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
        self._check_sizes(written_kind.location)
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
        scope, location = self.scope, name[0].location
        head = tokenize(show(pattern.parts.head), location)
        has_a_plain_head = bool(pattern.parts.bracket) and as_name(pattern.parts.head) == pattern.name is not None
        sets = [pattern.indices[number].size for number in pattern.in_order(list(pattern.indices))]
        if pattern.times and not isinstance(kind, SetOf):
            if not pattern.indices and not pattern.symbols:
                _check_quantity(name, items, scope)
            tables.declare_sequence(pattern, kind, scope)
            return
        match kind:
            case Declared() if kind.kind.whole and not tables.is_plain(items, pattern, listed):
                raise items[0].failure(f"a natural or a time has a plain name, which {quote(items)} is not")
            case Declared(is_time=True):
                scope.declare_time(name)
            case SetOf(size):  # every action is allowed in every state, so A(s) is A
                scope.declare_set(pattern.name if size == ACTIONS and pattern.name else name_of(name), size, location)
            case Member(size) if has_a_plain_head and not chosen:  # one member for each value of the indices
                scope.declare(head, Shape(product_of(sets), size), Kind.DETERMINISTIC)
            case Member(size):
                scope.declare_state(name, chosen, size)
            case Declared(is_policy=True) if has_a_plain_head and sets in ([STATES], [STATES, ACTIONS]):
                scope.declare(head, kind.shape, kind.kind, spell(head) + _ENTRY_OF_A_POLICY)
            case Declared() if tables.is_plain(items, pattern, listed) and not kind.over:
                scope.declare(name, kind.shape, kind.kind, spell(name) + _ENTRY_OF_A_POLICY if kind.is_policy else "")
            case Declared():
                if not pattern.holes:
                    _check_quantity(name, items, scope)
                tables.declare(pattern, kind, scope)

    def _check_sizes(self, location: Location) -> None:
        context = self.scope.context()
        fixed = context.fixed_sizes
        for symbol in (*context.symbols, *(term.sequence for term in context.sequences)):
            lengths = (size if isinstance(size, int) else fixed.get(size, _FREE_SIZE) for size in symbol.shape.sets)
            if prod(lengths) > MAX_TABLE_ENTRIES:
                raise ReadFailure(
                    location,
                    f"`{symbol.name}` would have over {MAX_TABLE_ENTRIES:,} entries, "
                    f"where a size that is not fixed counts as {_FREE_SIZE}",
                )

    def abandon_definition(self, tokens: Sequence[Token], location: Location) -> None:
        """Mark the names that an unreadable definition was to give."""
        for head in _heads(tokens):
            name = _AFTER_A_DEFINED_NAME.sub("", spell(head))
            self.scope.mark_broken(tokenize(name, location), location)


def _check_commas(items: Items, listed: Sequence[Items], scope: Scope) -> None:
    """Names with only a space between them are one quantity only if a new operator acts on something known."""
    parts = units(items)
    names = [as_name(unit.items) for unit in parts]
    if listed or len(parts) < 2 or not all(names) or not all(unit.base.spaced for unit in parts[1:]):
        return
    first, meanings = parts[0].base.text, scope.meanings()
    is_a_letter = len(first) == 1 or first in GREEK | DECORATIONS
    is_applied = names[0] not in meanings and (first in _BEFORE_A_QUANTITY or names[-1] in meanings)
    if is_a_letter and not is_applied and str(parts[0].base) not in EXPECTATIONS - {"E"}:
        raise items[0].failure(f"{quote(items)} is not a name; put commas between names, and a word in \\mathrm{{...}}")


def _check_quantity(name: Sequence[Token], items: Items, scope: Scope) -> None:
    warnings = dict(scope.warnings)
    try:
        if isinstance(read_term(name, scope), At):  # an outer sequence, which is hidden as any name may be
            return
    except ReadFailure:
        return
    finally:
        scope.warnings = warnings
    message = f"{quote(items)} is now a quantity of its own, which has nothing to do with its parts"
    scope.warnings[name[0].location, f"{message}; to say something of the formula, use `assume`"] = None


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
