"""One pass over a document, for the uses of undeclared names and for what is declared at each of them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile

from etd_sym.terms import ACTIONS, STATES, Index, Kind, Location, Shape, Size, Symbol
from etd_sym.tex.declarations import Declarations
from etd_sym.tex.names import Name, as_name, split_names
from etd_sym.tex.parser.environment import Environment
from etd_sym.tex.parser.items import Item, Items, closed_up, holds, show, split, texts
from etd_sym.tex.parser.lines import cut
from etd_sym.tex.parser.nesting import nest
from etd_sym.tex.parser.vocabulary import RELATIONS
from etd_sym.tex.parser.wording import words_in
from etd_sym.tex.patterns import items_of
from etd_sym.tex.statements import Statement
from etd_sym.tex.tokens import ReadFailure, tokenize
from etd_sym.tex.undeclared import habits
from etd_sym.tex.undeclared.habits import Hint
from etd_sym.tex.undeclared.uses import Use, Walk, arguments_in

Frame = tuple[int, ...]
"""The positions of the `begin`s that are open."""

_REASONS = ("by", "since", "because", "using", "as")


@dataclass
class Survey:
    """A position is the number of a statement."""

    statements: Sequence[Statement]
    uses: list[Use] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=list)
    groups: list[int] = field(default_factory=list)  # for each statement, the first that may share a block with it
    walks: dict[int, Walk] = field(default_factory=dict)
    heads: dict[int, list[Items]] = field(default_factory=dict)  # the left sides of definitions
    declared_at: dict[tuple[Frame, Name], tuple[int, Location]] = field(default_factory=dict)
    sizes: list[Size] = field(default_factory=list)

    def imply(self, text: str, position: int) -> list[Use]:
        """Takes a formula as a further part of a statement."""
        walk, first = self.walks[position], len(self.uses)
        walk.uses = []
        walk.formula(closed_up(nest(tokenize(text, self.statements[position].start))))
        self.take(walk, position)
        return self.uses[first:]

    def take(self, walk: Walk, position: int) -> None:
        for use in walk.uses:
            use.position = position
        self.uses += walk.uses
        self.sizes += [size for size in dict.fromkeys(walk.sizes) if size not in self.sizes]
        self.walks[position] = walk


def survey_of(statements: Sequence[Statement]) -> Survey:
    survey, declarations = Survey(statements), Declarations()
    scope, frame, group = declarations.scope, Frame(), 0
    stand_ins: set[tuple[str, int]] = set()
    visited: set[str] = set()
    varying: set[tuple[str, str, str]] = set()
    for position, statement in enumerate(statements):
        if statement.location.file != statements[group].location.file:
            group = position
        survey.frames.append(frame)
        survey.groups.append(group)
        if statement.is_faulty or statement.word in ("let", "define"):
            walk = Walk(Environment.of(scope), stand_ins, set(visited), varying)
            with suppress(ReadFailure):
                survey.heads[position] = _walk(statement, walk)
            survey.take(walk, position)
            visited |= {str(head[0]) for head in survey.heads.get(position, ()) if statement.laws}
            _stand_in(walk.uses, statement, declarations, stand_ins)
        if not statement.is_a_claim and statement.word != "assume":
            before = scope.meanings()
            with suppress(ReadFailure):
                statement.carry_out(declarations)
            for name in (name for name, meaning in scope.meanings().items() if before.get(name) is not meaning):
                if statement.word != "end":
                    survey.declared_at[frame, name] = position, statement.location
        frame = (*frame, position) if statement.word == "begin" else frame[:-1] if statement.word == "end" else frame
        # One block serves a claim and the assumptions and definitions that lead up to it.
        if statement.word not in ("assume", "define", "draw"):
            group = min(position + 1, len(statements) - 1)
    return survey


def _walk(statement: Statement, walk: Walk) -> list[Items]:
    """Gives the left sides, if it declares or defines something."""
    of_a_head = Hint.LOCAL if statement.is_faulty and statement.word == "define" else Hint.SPELLING
    if statement.word in ("let", "choose"):
        heads: list[Items] = [*filter(None, (closed_up(nest(name)) for name in split_names(statement.tokens)))]
        for head in heads:
            walk.head(head, Hint.WHOLE if statement.laws else Hint.LOCAL if statement.is_faulty else of_a_head)
        _walk_kind(statement, heads, walk)
        _walk_ending(statement, walk)
        return heads
    if statement.word == "draw":
        walk.draws(closed_up(nest(statement.tokens)))
        return []
    sides, asides = _sides_and_asides(statement, walk)
    heads = [chain[0] for chain in sides if chain[0]] if statement.word == "define" else []
    for head in heads:
        walk.head(head, of_a_head)
    if not statement.is_faulty:
        return heads
    walk.heads = heads if not heads[1:] else ()
    walk.listed = listed = {as_name(written) for written in statement.listed if heads}
    parameters = (
        as_name(part) for head in heads if head[1:] and head[-1].text == "(" for part in arguments_in(head[-1])
    )
    walk.bound = {name: Hint.LOCAL for name in parameters if name and name not in listed}
    if statement.limit:
        walk.bound[as_name(split(closed_up(nest(statement.limit)), r"\to")[0]) or Name("")] = Hint.LOCAL
    for chain in sides:
        walk.formula([item for part in (chain[2:] if heads else chain) for item in part])
    walk.bound = {}
    if statement.kind:
        for use in walk.uses[:1]:
            use.said = statement.kind.text
    for aside in asides:
        _walk_aside(aside, walk)
    _walk_ending(statement, walk)
    return heads


def _sides_and_asides(statement: Statement, walk: Walk) -> tuple[list[list[Items]], list[Items]]:
    """Each chain as its sides with the signs between them."""
    try:
        formula = cut(
            statement.tokens,
            walk.environment.letters,
            has_premises=not statement.is_a_claim or bool(statement.premises),
        )
    except ReadFailure:
        items = nest(statement.tokens, [])
        sign = next((at for at, item in enumerate(items) if item.text in (*RELATIONS, r"\equiv")), len(items))
        return [[closed_up(items[:sign]), items[sign : sign + 1], items[sign + 1 :]]], []
    chains: list[list[Items]] = [
        [
            chain.sides[0],
            *(part for sign, side in zip(chain.signs, chain.sides[1:], strict=True) for part in ([sign], side)),
        ]
        for chain in formula.chains
    ]
    return chains, [aside.items for aside in formula.asides]


def _walk_kind(statement: Statement, heads: Sequence[Items], walk: Walk) -> None:
    """A run needs its transitions, and an index its set."""
    for number, law in enumerate(statement.laws):
        items = closed_up(nest(law))
        indices = "(s)" if number else r"(s' \mid s, a)" if heads[1:] else r"(s' \mid s)"
        bracket = nest(tokenize(indices, statement.start)) if walk.meaning(items) is None else []
        walk.formula([*items, *bracket], Hint.WEIGHT if number else Hint(0))
    if statement.kind and statement.is_faulty and len(kind := items_of(statement.kind.text)) == 1 and as_name(kind):
        walk.members([*heads[0], Item(r"\in", statement.start), *nest(statement.kind.tokens())], Hint.SPELLING)


def _walk_ending(statement: Statement, walk: Walk) -> None:
    for written in statement.listed if statement.is_faulty else ():
        walk.formula(written, Hint.ALONE | Hint.LISTED)
    for part in split(closed_up(nest(statement.clause)), ",", r"\forall") if statement.clause else ():
        walk.formula(part, Hint.WHOLE if holds(part, RELATIONS) else Hint.ALONE)


def _walk_aside(aside: Items, walk: Walk) -> None:
    """A reason is dropped unread. A quantifier or a condition has to be about what is declared."""
    within: Items = ()
    for word in reversed(
        list(takewhile(lambda word: word.text not in _REASONS, words_in(aside, walk.environment.letters)))
    ):
        if holds(word.items, [r"\in"]):
            within = word.items[texts(word.items).index(r"\in") :]
            walk.members(word.items, Hint.ALONE)
        elif as_name(word.items):  # the x of x, y \in X
            walk.members([*word.items, *within], Hint.ALONE)
        else:
            walk.formula(word.items, Hint.SPELLING)


def _stand_in(
    uses: Sequence[Use], statement: Statement, declarations: Declarations, stand_ins: set[tuple[str, int]]
) -> None:
    """Declares whatever may be a hole of the statement's pattern, so that the pattern is known by its look later."""
    scope = declarations.scope
    for use in uses if statement.word in ("let", "define") else ():
        is_in_a_script = use.hints & (Hint.SUBSCRIPT | Hint.SUPERSCRIPT) and not use.hints & Hint.IN_A_WORD
        if as_name(use.unit.items) in scope.meanings() or not use.hints & (Hint.LOCAL | Hint.SPELLING | Hint.LISTED):
            continue
        tokens = tokenize(show(use.unit.items), use.unit.base.location)
        made: Symbol | Index | None = None
        with suppress(ReadFailure):
            if use.letter in habits.TIMES | {"i", "j"} and is_in_a_script:
                scope.declare_time(tokens)
                made = scope.times()[-1]
            elif use.hints & Hint.LISTED and use.letter not in ("s", "a"):
                made = scope.declare(tokens, Shape(STATES, 1), Kind.ANY)
            elif use.letter in habits.STATES | habits.ACTIONS and not _is_listed(use, statement):
                made = scope.declare_state(tokens, size=ACTIONS if use.letter in habits.ACTIONS else STATES)
        if made:
            stand_ins.add((made.name, made.serial))
            scope.mark_imported()  # the author may yet declare it


def _is_listed(use: Use, statement: Statement) -> bool:
    return use.letter not in ("s", "a") and as_name(use.unit.items) in map(as_name, statement.listed)
