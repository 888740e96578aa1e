"""The declarations in force across the files of a document, and whether any of them could not be read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from etd_sym.terms import Context, Index, Location, Relation
from etd_sym.tex.directives import Passage
from etd_sym.tex.kinds import parse_kind
from etd_sym.tex.macros import Macros
from etd_sym.tex.names import name_of, split_names
from etd_sym.tex.parser.limits import MAX_FIXED_SIZE
from etd_sym.tex.scope import Scope
from etd_sym.tex.tokens import ReadFailure, Token, spell, tokenize

MAX_BLOCKS = 100
MAX_ASSUMPTIONS = 500

_BEFORE_A_NAME = (",", ";", "\\\\", r"\quad", r"\qquad")
_AFTER_A_NAME = ("=", r"\doteq", r"\coloneqq", r"\triangleq", r"\equiv")
_AFTER_A_DEFINED_NAME = re.compile(r"\s*(\^\s*\{?\s*(\\top|\\intercal|T)\s*\}?|(?<![_^{])(\\left)?\(.*\))$")


@dataclass
class _Block:
    used: dict[Path, Macros] = field(default_factory=dict)
    gap: Location | None = None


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
        self._blocks.append(_Block())

    def leave(self) -> None:
        self.scope.leave()
        self._blocks.pop()

    def mark_gap(self, location: Location, *, outlasts_block: bool) -> None:
        block = self._blocks[0 if outlasts_block else -1]
        block.gap = block.gap or location

    def gap(self) -> Location | None:
        return next((block.gap for block in self._blocks if block.gap), None)

    def context(self, chosen: tuple[Index, ...], premises: tuple[Relation, ...]) -> Context:
        """With the states and the hypotheses that one claim adds."""
        outer = self.scope.context()
        context = Context(outer.symbols, outer.states + chosen, outer.assumptions + premises)
        return self._contexts.setdefault(context, context)

    def macros_of(self, path: Path) -> Macros | None:
        """Those of a used file that is in reach."""
        return next((block.used[path] for block in self._blocks if path in block.used), None)

    def mark_in_reach(self, path: Path, macros: Macros) -> None:
        self._blocks[-1].used[path] = macros

    def assume(self, relation: Relation, location: Location) -> None:
        if any(size > MAX_FIXED_SIZE for size in Context(assumptions=(relation,)).fixed_sizes.values()):
            raise ReadFailure(location, f"a size may be fixed at {MAX_FIXED_SIZE} at most; leave it free for any size")
        if len(self.scope.context().assumptions) >= MAX_ASSUMPTIONS:
            raise ReadFailure(location, f"{MAX_ASSUMPTIONS} assumptions may be in force; use `begin` and `end`")
        self.scope.assume(relation)

    def declare(self, names: Sequence[Sequence[Token]], written_kind: Passage, chosen: bool) -> None:
        """Names that fail are marked, so that none of them falls back to an outer meaning."""
        try:
            kind = parse_kind(written_kind.text, written_kind.location)
            if chosen and kind is not None:
                raise ReadFailure(written_kind.location, "`choose` is for a state; one vector or number takes `let`")
            for name in names:
                if kind is None:
                    self.scope.declare_state(name, chosen)
                else:
                    self.scope.declare(name, *kind)
        except ReadFailure as failure:
            for name in names:
                self.scope.mark_broken(name, failure.location)
            raise

    def abandon_definition(self, tokens: Sequence[Token], location: Location) -> None:
        """Mark the names that an unreadable definition was to give."""
        for head in _heads(tokens):
            name = _AFTER_A_DEFINED_NAME.sub("", spell(head))
            self.scope.mark_broken(tokenize(name, location), location)


def declared_names(tokens: Sequence[Token]) -> list[list[Token]]:
    names = split_names(tokens)
    for name in names:
        name_of(name)
    return names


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
