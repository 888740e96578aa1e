"""What the directives state, with macros replaced. A statement can be read again, under other declarations."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from etd_sym.terms import Location, Term
from etd_sym.tex.assumptions import at_every_time, read_assumptions
from etd_sym.tex.claim import Ending, Reading, read_claim
from etd_sym.tex.declarations import Declarations
from etd_sym.tex.directives import Passage
from etd_sym.tex.formula import LostPattern, read_definition, read_draws, read_kind_assumption, read_limit
from etd_sym.tex.names import split_names
from etd_sym.tex.parser.items import Item, Items, show
from etd_sym.tex.runs import declaring
from etd_sym.tex.runs.statements import Settlement
from etd_sym.tex.tokens import ReadFailure, Token, spell


@dataclass(eq=False)
class Statement:
    """`location` is that of the directive, and `start` that of what it says. `failures` are those reported for it."""

    word: str
    location: Location
    start: Location
    tokens: Sequence[Token] = ()
    kind: Passage | None = None
    listed: Sequence[Items] = ()  # after `for` or `for all`
    clause: Sequence[Token] = ()  # the conditions on times
    laws: Sequence[Sequence[Token]] = ()  # of a run
    limit: Sequence[Token] = ()
    premises: int | None = None
    expects_error: bool = False
    gap: Location | None = None  # of the error that may have cost a claim a hypothesis
    failures: list[ReadFailure] = field(default_factory=list)
    defined: list[tuple[Term, bool]] = field(default_factory=list)  # each with whether it was written transposed

    @property
    def is_a_claim(self) -> bool:
        return self.word in ("check", "claim")

    @property
    def is_faulty(self) -> bool:
        return bool(self.failures) and not self.expects_error

    def read_as_claim(self, declarations: Declarations, before: Ending | None) -> Reading:
        limit = read_limit(self.limit, declarations.scope) if self.limit else None
        return read_claim(self.tokens, declarations.scope, limit, self.premises, before, self.clause)

    def carry_out(self, declarations: Declarations) -> ReadFailure | None:
        """Gives a failure that costs only its own names, and raises one that may cost a hypothesis."""
        match self.word:
            case "let" if self.laws:
                declaring.declare(split_names(self.tokens), self.laws, declarations.scope)
                declarations.record(f"let {spell(self.tokens)} : trajectory of {' from '.join(map(spell, self.laws))}")
            case "let" | "choose" if self.kind:
                return self._declare(self.kind, declarations)
            case "assume":
                self._assume(declarations)
            case "define":
                return self._define(declarations)
            case "draw":
                read_draws(self.tokens, declarations.scope)
                declarations.record(f"draw {spell(self.tokens)}")
            case "begin":
                declarations.enter(self.location)
            case "end":
                declarations.leave()
            case "use":  # it stands after the statements of the file that it names
                declarations.mark_imported()
        return None

    def _declare(self, kind: Passage, declarations: Declarations) -> ReadFailure | None:
        before = declarations.scope.context()
        if failure := declarations.declare(split_names(self.tokens), kind, self.listed, chosen=self.word == "choose"):
            return failure
        after = declarations.scope.context()
        parts = ("symbols", "states", "functions", "laws", "sequences", "assumptions")
        new = (each for part in parts for each in getattr(after, part)[len(getattr(before, part)) :])
        declarations.record(f"{self.word} {spell(self.tokens)} : {kind.text}{self._ending('for')}", new)
        return None

    def _assume(self, declarations: Declarations) -> None:
        scope = declarations.scope
        if self.kind:
            relations = read_kind_assumption(self.tokens, self.kind.text, self.kind.location, scope)
            hypotheses = at_every_time(relations, scope, self.clause, Item("", self.start))
        else:
            hypotheses = read_assumptions(self.tokens, scope, self.listed, self.clause)
        for hypothesis in hypotheses:
            declarations.assume(hypothesis, self.start)
        kind = f" : {self.kind.text}" if self.kind else ""
        declarations.record(f"assume {spell(self.tokens)}{kind}{self._ending('for all')}", hypotheses)

    def _define(self, declarations: Declarations) -> ReadFailure | None:
        scope = declarations.scope
        try:
            defined = read_definition(self.tokens, scope, self.listed, self.clause)
            self.defined = Settlement(scope.context()).definitions(defined, self.start) if scope.runs() else defined
        except ReadFailure as failure:
            declarations.abandon_definition(self.tokens, failure.location)
            if isinstance(failure, LostPattern):
                raise
            return failure
        declarations.record(f"define {spell(self.tokens)}{self._ending('for')}", (name for name, _ in self.defined))
        return None

    def _ending(self, words: str) -> str:
        names = f" {words} {', '.join(map(show, self.listed))}" if self.listed else ""
        restriction = spell(self.clause).replace(r",\forall", " all").strip(", ")
        return f"{names} for {restriction}" if self.clause else names
