"""Reads the statements of a document again, with some choice of declarations above them, and counts the work."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from etd_sym.terms import Location
from etd_sym.tex.claim import Ending
from etd_sym.tex.declarations import Declarations
from etd_sym.tex.directives import Passage, split_off_for
from etd_sym.tex.parser.nesting import nest
from etd_sym.tex.parser.vocabulary import GAPS, RELATIONS, SPELLINGS
from etd_sym.tex.statements import Statement
from etd_sym.tex.tokens import ReadFailure, tokenize
from etd_sym.tex.undeclared.roles import Option, Unknown
from etd_sym.tex.undeclared.survey import Survey

_TOKENS_OF_A_LET = 6
_NAMES_THAT_DOUBLE_THE_WORK = 150


class Outcome(NamedTuple):
    """Of reading one statement. `progress` counts the factors that were read."""

    position: int
    failures: Sequence[ReadFailure]
    progress: int
    refused: Sequence[Unknown] = ()  # the names whose own lines cannot be read


@dataclass
class State:
    declarations: Declarations = field(default_factory=Declarations)
    ending: Ending | None = None

    def copy(self) -> State:
        return State(self.declarations.copy(), self.ending)

    def read(self, statement: Statement) -> list[ReadFailure]:
        try:
            if not statement.is_a_claim:
                return list(filter(None, [statement.carry_out(self.declarations)]))
            before, self.ending = self.ending, None
            reading = statement.read_as_claim(self.declarations, before)
        except ReadFailure as failure:
            return [failure]
        self.ending = reading.ending
        return reading.failures


class Scratch:
    def __init__(self, survey: Survey, unknowns: Sequence[Unknown]):
        self.work = 0.0  # in tokens, each of which counts for more among many names
        self.anchors = _anchors(survey, unknowns)
        self.blocks: dict[int, list[Unknown]] = {}
        for unknown in unknowns:
            self.blocks.setdefault(self.anchors[unknown], []).append(unknown)
        self._statements = survey.statements
        claims = [position for position, each in enumerate(survey.statements) if each.is_a_claim]
        self._carried_on = {one for one, later in pairwise(claims) if _carries_on(survey.statements[later])}
        self._let = cache(_let)

    def step(self, position: int, state: State, chosen: Mapping[Unknown, Option], reads_claim: bool) -> Outcome:
        """Declares the block that stands above a statement, and reads the statement."""
        statement, scope = self._statements[position], state.declarations.scope
        block = sorted(
            (each for each in self.blocks.get(position, ()) if each in chosen), key=lambda each: chosen[each].order
        )
        refused = {each: left for each in block if (left := state.read(self._let(chosen[each], statement.location)))}
        failures = [failure for left in refused.values() for failure in left]
        if any(each.declared_at for each in block):
            scope.mark_imported()  # so that the author's own line, which comes too late, can still be read
        scope.trace, tokens = set(), _TOKENS_OF_A_LET * len(block)
        if not statement.is_a_claim or (reads_claim and statement.is_faulty) or position in self._carried_on:
            tokens += len(statement.tokens)
            failures += state.read(statement)
        self.work += tokens and tokens * (1 + len(scope.meanings()) / _NAMES_THAT_DOUBLE_THE_WORK)
        return Outcome(position, failures, len(scope.trace), list(refused))

    def least_work(self, position: int) -> float:
        names = len(self.blocks.get(position, ()))
        tokens = _TOKENS_OF_A_LET * names + len(self._statements[position].tokens)
        return tokens * (1 + names / _NAMES_THAT_DOUBLE_THE_WORK)


def _let(option: Option, at: Location) -> Statement:
    kind, holes = split_off_for(Passage(option.kind, at), "for")
    listed = [nest(tokenize(each, at)) for each in holes.text.split(", ")] if holes else []
    laws = [tokenize(kind.text.removeprefix("trajectory of "), at)] * kind.text.startswith("trajectory")
    return Statement(option.word, at, at, tokenize(option.pattern, at), kind, listed, laws=laws)


def _carries_on(claim: Statement) -> bool:
    first = next((token.text for token in claim.tokens if token.text not in GAPS), "")
    return SPELLINGS.get(first, first) in RELATIONS


def _anchors(survey: Survey, unknowns: Sequence[Unknown]) -> dict[Unknown, int]:
    """The statement above which each is declared: the first of its group that needs any."""
    first: dict[int, int] = {}
    for unknown in sorted(unknowns, key=lambda each: each.position):
        if unknown.is_needed:
            first.setdefault(survey.groups[unknown.position], unknown.position)
    return {each: min(first.get(survey.groups[each.position], each.position), each.position) for each in unknowns}
