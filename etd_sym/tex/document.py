"""Reads a proof file into claims, definitions and located errors.

A lost or misplaced directive would change a verdict, so whatever is in doubt is an error. One error hides no other
claim, unless it may have cost that claim a hypothesis.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from etd_sym import shipped
from etd_sym.terms import Claim, Definition, Document, Location, ReadError, ReadWarning
from etd_sym.tex.citations import read_bindings, split_at_with
from etd_sym.tex.declarations import Declarations
from etd_sym.tex.directives import (
    MODIFIERS,
    Directive,
    Passage,
    for_markdown,
    parse_claim_head,
    split_at_colon,
    split_off_for,
    split_off_kind,
    split_off_times,
)
from etd_sym.tex.drafts import Draft, spare_ids
from etd_sym.tex.expansion import expand_formula
from etd_sym.tex.formula import formula_tag
from etd_sym.tex.macros import Macros
from etd_sym.tex.names import split_names
from etd_sym.tex.neighbours import Neighbours
from etd_sym.tex.parser.items import Item, Items, closed_up
from etd_sym.tex.parser.nesting import nest
from etd_sym.tex.runs import declaring
from etd_sym.tex.scanner import Formula, Input, Lost, Obscure, Scanner
from etd_sym.tex.sources import Content, Sources, find_file, is_markdown
from etd_sym.tex.statements import Statement
from etd_sym.tex.tokens import ReadFailure, Token, spell

MAX_USE_DEPTH = 20
MAX_DIRECTIVES = 5_000
MAX_STEPS = 2_000

_Remark = TypeVar("_Remark", ReadError, ReadWarning)

_HOLD_NO_HYPOTHESIS = ("check", "claim", "section", *MODIFIERS)
_LOCAL_TO_A_BLOCK = ("let", "choose", "assume", "define", "draw", "use")


def read_file(path: str | os.PathLike[str]) -> Document:
    """Never raises: whatever cannot be read, the file itself included, is among the document's errors."""
    path = Path(path)
    return _read(str(path), path.parent, lambda sources: sources.load(path, Location(str(path), 1, 1)), path)


def read_text(text: str, name: str = "<text>", folder: Path | None = None) -> Document:
    """As `read_file`. The files that the text names are looked for in `folder`, or else the current one."""
    return _read(name, folder or Path(), lambda sources: sources.add(text, name), None)


def read_source(source: str | os.PathLike[str]) -> Document:
    """From a path, or from the LaTeX itself. No proof is without a directive, and no likely path holds one."""
    if isinstance(source, str) and ("\n" in source or "etd:" in source.lower()):
        return read_text(source)
    return read_file(source)


@cache
def standard_claims() -> tuple[Claim, ...]:
    """The lemmas that come with the package, which any file may cite."""
    return read_file(shipped.LEMMAS).claims


@cache
def chapter_claims(name: str) -> tuple[Claim, ...]:
    """The lemmas about MDPs, which serve any file with actions."""
    return read_file(shipped.CHAPTERS[name]).claims


@cache
def matrix_claims() -> tuple[Claim, ...]:
    """The lemmas about definiteness, eigenvalues and induced norms."""
    return read_file(shipped.MATRICES).claims


def _shelves(being_read: Collection[Path]) -> list[Callable[[], Sequence[Claim]]]:
    """The shipped lemmas that a file may cite, each set to be read only if those before it lack an ID."""
    if _identity(shipped.LEMMAS) in being_read:
        return []
    if _identity(shipped.MATRICES) in being_read:
        return [standard_claims]
    if any(_identity(path) in being_read for path in shipped.CHAPTERS.values()):
        return [standard_claims, matrix_claims]
    return [standard_claims, partial(chapter_claims, "mdp"), matrix_claims]


def files_read(documents: Iterable[Document]) -> list[str]:
    return [file for document in documents for file in (document.file, *document.files)]


def _read(name: str, folder: Path, load: Callable[[Sources], Content], path: Path | None) -> Document:
    shared = _Shared()
    reader = _FileReader(shared, folder, (_identity(path),) if path else ())
    try:
        claims, errors = reader.read(load(shared.sources))
    except (ReadFailure, _TooLong) as failure:
        return Document(
            name, errors=(ReadError(failure.location, failure.message),), files=tuple(shared.sources.folders)
        )
    if any(each.is_faulty for each in shared.statements):
        from etd_sym.tex.undeclared.blocks import with_blocks  # a document that can be read does not load it

        errors = with_blocks(errors, shared.statements)
    if not claims and not errors:
        message = "there is no claim here: put `% etd: check` on the line before a formula"
        errors.append(ReadError(Location(name, 1, 1), message))
    return Document(
        file=name,
        claims=tuple(claims),
        definitions=tuple(shared.definitions),
        used_claims=tuple(shared.used_claims),
        errors=tuple(_in_its_source(error, shared.sources) for error in errors),
        unchecked_displays=reader.unchecked_displays,
        warnings=tuple(_in_its_source(each, shared.sources) for each in reader.warnings),
        files=tuple(shared.sources.folders),
    )


def _in_its_source(remark: _Remark, sources: Sources) -> _Remark:
    message = for_markdown(remark.message) if is_markdown(remark.location.file) else remark.message
    return replace(remark, message=message, source_line=sources.line_at(remark.location))


def _identity(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _cost_by(error: Location, draft: Draft) -> ReadFailure:
    return ReadFailure(draft.location, f"not checked: the error at {error} may have cost it a hypothesis")


class _TooLong(Exception):
    """Unlike a `ReadFailure`, it ends the reading, since checking the part that fits could take hours."""

    def __init__(self, location: Location, limit: str):
        self.location = location
        self.message = f"a document, with the files that it loads, may have {limit}; split it"


@dataclass
class _Shared:
    """What a file has in common with the files that it uses."""

    sources: Sources = field(default_factory=Sources)
    declarations: Declarations = field(default_factory=Declarations)
    definitions: list[Definition] = field(default_factory=list)
    used_claims: list[Claim] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    directives: int = 0
    steps: int = 0


@dataclass
class _Used:
    """What a `use` brought: the IDs that later claims may refer to, and the errors to report."""

    claims: list[Claim]
    errors: list[ReadError]


class _FileReader:
    """One file with its inputs. Claims are finished last, since a spare ID must not be one that is given later."""

    def __init__(self, shared: _Shared, folder: Path, being_read: tuple[Path, ...]):
        self.macros = Macros()
        self.unchecked_displays = 0
        self.warnings: list[ReadWarning] = []
        self._shared = shared
        self._declarations = shared.declarations
        self._scope = shared.declarations.scope
        self._folder = folder
        self._being_read = being_read
        self._entries: list[Draft | ReadFailure | ReadWarning | _Used] = []
        self._given_ids: dict[str, Location] = {}
        self._open_blocks: list[Location] = []
        self._section = ""
        self._waiting: Draft | Directive | None = None  # the directive that takes the next formula
        self._modifiable: Draft | None = None
        self._unread: Callable[[], None] | None = None  # reads the last claim, once all that is said of it is known
        self._drafts: list[Draft] = []
        self._neighbours = Neighbours(shared.sources)

    def read(self, content: Content) -> tuple[list[Claim], list[ReadError]]:
        known = {claim.id: claim for claim in self._shared.used_claims}
        for event in Scanner(content, self._folder, self._shared.sources, self.macros):
            if not (isinstance(event, Directive) and event.word in MODIFIERS) and not isinstance(
                event, Obscure | ReadWarning
            ):
                self._settle()
            match event:
                case Directive():
                    self._obey(event)
                case Formula():
                    self._meet_formula(event)
                case Input(path):
                    # A part of a paper may `use` another, so as to stand alone. In the whole, that one is here already.
                    self._declarations.mark_in_reach(_identity(path), self.macros)
                case Obscure(failure):
                    self._stop_waiting(failure)
                case ReadWarning():
                    self._entries.append(event)
                case Lost(failure):
                    self._entries.append(failure)
                    self._declarations.mark_gap(failure.location, outlasts_block=True)
        self._settle()
        self._stop_waiting()
        for location in self._open_blocks:
            self._entries.append(ReadFailure(location, "this `begin` has no `end`"))
            self._state(Statement("end", location, location))
        return self._finish(known)

    def _finish(self, known: dict[str, Claim]) -> tuple[list[Claim], list[ReadError]]:
        claims: list[Claim] = []
        errors: list[ReadError] = []
        spare = spare_ids(self._given_ids)
        shelves = _shelves(self._being_read)
        for entry in self._entries:
            if isinstance(entry, Draft):
                claim, its_errors = entry.finish(entry.id or next(spare), known, shelves)
                known[claim.id] = claim
                claims.append(claim)
                errors += its_errors
                self.warnings += [replace(warning, claim=claim.id) for warning in entry.warnings if claim.steps]
            elif isinstance(entry, ReadWarning):
                self.warnings.append(entry)
            elif isinstance(entry, _Used):
                known |= {claim.id: claim for claim in entry.claims}
                errors += entry.errors
            else:
                errors.append(ReadError(entry.location, entry.message))
        return claims, errors

    def _obey(self, directive: Directive) -> None:
        self._shared.directives += 1
        if self._shared.directives > MAX_DIRECTIVES:
            raise _TooLong(directive.location, f"{MAX_DIRECTIVES:,} directives")
        if directive.word not in MODIFIERS and not isinstance(self._waiting, Draft):
            self._modifiable = None
        if directive.word in ("check", "claim"):
            self._start_claim(directive)
            return
        try:
            if directive.failure:
                raise directive.failure
            self._carry_out(directive)
        except ReadFailure as failure:
            self._entries.append(failure)
            if directive.word == "premises" and self._drafts:
                self._drafts[-1].fail(_cost_by(failure.location, self._drafts[-1]), misannotated=True)
            if directive.word not in _HOLD_NO_HYPOTHESIS:
                self._declarations.mark_gap(failure.location, outlasts_block=directive.word not in _LOCAL_TO_A_BLOCK)
        self._entries += self._take_warnings()

    def _take_warnings(self) -> list[ReadWarning]:
        warnings = [ReadWarning(*warning) for warning in self._scope.warnings]
        self._scope.warnings.clear()
        return warnings

    def _carry_out(self, directive: Directive) -> None:
        """A failure that leaves this method makes a gap, if the directive is one that can hold a hypothesis."""
        argument = directive.argument
        match directive.word:
            case "let" | "choose":
                self._let(directive)
            case "assume" if parts := split_off_kind(split_off_times(argument)[0]):
                tokens, kind, clause = self._mathematics(parts[0]), self._kind(parts[1]), self._clause(argument)
                self._state(Statement("assume", directive.location, argument.location, tokens, kind, clause=clause))
            case "assume" | "define":
                formula, _ = self._with_listed(directive)
                if formula.text:
                    location = argument.location if directive.word == "assume" else directive.location
                    self._state_formula(directive, self._mathematics(formula), location)
                else:
                    self._stop_waiting()
                    self._waiting, self._modifiable = directive, None
            case "draw":
                self._state(Statement("draw", directive.location, argument.location, self._mathematics(argument)))
            case "use":
                self._use(argument)
            case "begin" | "end" if argument.text:
                raise ReadFailure(argument.location, f"nothing may follow `{directive.word}`")
            case "begin":
                self._state(Statement("begin", directive.location, directive.location))
                self._open_blocks.append(directive.location)
            case "end":
                self._end(directive.location)
            case "section":
                self._section = argument.text
            case _ if self._modifiable:
                self._modifiable.modifiers.append(directive)
            case word:
                raise ReadFailure(directive.location, f"`{word}` must stand right after a `check` or a `claim`")

    def _mathematics(self, passage: Passage) -> list[Token]:
        tokens = expand_formula(passage.tokens(), self.macros)
        if not tokens:
            raise ReadFailure(passage.location, "a name or a formula is missing here")
        return tokens

    def _state(self, statement: Statement) -> None:
        self._shared.statements.append(statement)
        try:
            failure = statement.carry_out(self._declarations)
        except ReadFailure as raised:
            statement.failures.append(raised)
            raise
        if failure:
            statement.failures.append(failure)
            self._entries.append(failure)

    def _let(self, directive: Directive) -> None:
        word, places = directive.word, (directive.location, directive.argument.location)
        names, rest = split_at_colon(directive.argument, f"{word} NAMES : {'KIND' if word == 'let' else 'state'}")
        if word == "let" and (laws := declaring.laws_in(rest)):
            self._state(Statement(word, *places, self._mathematics(names), laws=[*map(self._mathematics, laws)]))
            return
        kind, holes = split_off_for(rest, "for")
        kind = self._kind(kind)
        self._state(Statement(word, *places, self._mathematics(names), kind, self._names(holes)))

    def _kind(self, kind: Passage) -> Passage:
        return Passage(spell(self._mathematics(kind)), kind.location) if "\\" in kind.text else kind

    def _clause(self, argument: Passage) -> list[Token]:
        """The conditions on times that end a directive."""
        _, clause = split_off_times(argument)
        return self._mathematics(clause) if clause else []

    def _names(self, listed: Passage | None) -> list[Items]:
        names = split_names(self._mathematics(Passage(listed.text.rstrip("."), listed.location))) if listed else []
        return [closed_up(nest(name)) or [Item("", name[0].location)] for name in names]

    def _with_listed(self, directive: Directive) -> tuple[Passage, list[Items]]:
        """Its formula, if it has one, and the names after `for` or `for all`."""
        formula, listed = split_off_for(
            split_off_times(directive.argument)[0], "for" if directive.word == "define" else r"for\s+all"
        )
        return formula, self._names(listed)

    def _state_formula(self, directive: Directive, tokens: Sequence[Token], start: Location) -> None:
        _, listed = self._with_listed(directive)
        clause = self._clause(directive.argument)
        statement = Statement(directive.word, directive.location, start, tokens, listed=listed, clause=clause)
        self._state(statement)
        tag = formula_tag(tokens) if statement.defined else ""
        self._shared.definitions += [
            Definition(name, start, tag, self._section, row) for name, row in statement.defined
        ]

    def _end(self, location: Location) -> None:
        self._stop_waiting()
        if not self._open_blocks:
            raise ReadFailure(location, "this `end` has no `begin`")
        self._open_blocks.pop()
        self._state(Statement("end", location, location))

    def _use(self, argument: Passage) -> None:
        if not argument.text:
            raise ReadFailure(argument.location, "`use` needs `etd`, `mdp`, `cost-mdp` or the path of a proof file")
        folder = self._shared.sources.folders.get(argument.location.file, self._folder)
        path = shipped.ETD if argument.text.lower() == "etd" else find_file(folder, argument.text)
        # The author's own file of that name comes first.
        if argument.text.lower() in shipped.CHAPTERS and (not path.is_file() or _identity(path) in self._being_read):
            path = shipped.CHAPTERS[argument.text.lower()]
        if _identity(path) in self._being_read:
            raise ReadFailure(argument.location, f"{path} is already being read: files may not use each other")
        if len(self._being_read) > MAX_USE_DEPTH:
            raise ReadFailure(argument.location, f"`use` may be nested {MAX_USE_DEPTH} deep")
        self.macros.adopt(self._declarations.macros_of(_identity(path)) or self._load(path, argument.location))

    def _load(self, path: Path, asked_at: Location) -> Macros:
        """A used file starts with no macros, so that ours cannot change what it says."""
        used_claims = self._shared.used_claims
        known = len(used_claims)
        reader = _FileReader(self._shared, path.parent, (*self._being_read, _identity(path)))
        claims, errors = reader.read(self._shared.sources.load(path, asked_at))
        used_claims += claims
        # A claim's ID in an error always means one of the document's own claims.
        unexpected = [replace(error, claim=None) for error in errors if not error.expected]
        self._entries += [replace(warning, claim=None) for warning in reader.warnings]
        self._entries.append(_Used(used_claims[known:], unexpected))
        self._declarations.mark_in_reach(_identity(path), reader.macros)
        self._state(Statement("use", asked_at, asked_at))
        return reader.macros

    def _new_draft(self, directive: Directive) -> Draft:
        draft = Draft(directive.word, directive.location, self._section)
        self._entries.append(draft)
        self._drafts.append(draft)
        return draft

    def _start_claim(self, directive: Directive) -> None:
        self._stop_waiting()
        draft = self._modifiable = self._new_draft(directive)
        if directive.word == "check":
            self._waiting = draft
        try:
            if directive.failure:
                raise directive.failure
            if directive.word == "check":
                head, draft.clause = split_off_times(directive.argument)
                self._name_claim(draft, head)
                return
            head, relation = split_at_colon(directive.argument, "claim ID : RELATION")
            relation, draft.clause = split_off_times(relation)
            head, draft.clause = (head, draft.clause) if draft.clause else split_off_times(head)
            self._name_claim(draft, head)
        except ReadFailure as failure:
            draft.fail(failure, misannotated=True)
            return
        draft.source = relation.text
        self._neighbours.meet_claim()
        self._read_claim(draft, lambda: self._mathematics(relation))

    def _name_claim(self, draft: Draft, head: Passage) -> None:
        draft.id, draft.limit = parse_claim_head(head)
        if draft.id in self._given_ids:
            raise ReadFailure(head.location, f"the ID `{draft.id}` is already taken, at {self._given_ids[draft.id]}")
        if draft.id:
            self._given_ids[draft.id] = head.location

    def _read_claim(self, draft: Draft, get_tokens: Callable[[], Sequence[Token]]) -> None:
        """Macros are replaced now. The rest waits for `premises`, before which no declaration can change."""
        if gap := self._declarations.gap():
            draft.fail(_cost_by(gap, draft))
        try:
            tokens = get_tokens()
            draft.tag = formula_tag(tokens)
            limit, clause = (self._mathematics(each) if each else [] for each in (draft.limit, draft.clause))
            statement = Statement(
                draft.word, draft.location, draft.location, tokens, clause=clause, limit=limit, gap=gap
            )
            self._unread = partial(self._parse, draft, statement)
        except ReadFailure as failure:
            draft.fail(failure)

    def _settle(self) -> None:
        unread, self._unread = self._unread, None
        if unread:
            unread()

    def _parse(self, draft: Draft, statement: Statement) -> None:
        earlier = next((each for each in reversed(self._drafts) if each is not draft), None)
        before = earlier.reading.ending if earlier and not earlier.failure else None
        try:
            statement.premises = draft.premises()
            self._shared.statements.append(statement)
            draft.reading = reading = statement.read_as_claim(self._declarations, before)
            claimed = [link.relation for link in reading.links]
            draft.context = self._declarations.context(reading.chosen, reading.premises, claimed)
            draft.directives = self._declarations.directives()
        except ReadFailure as failure:
            draft.fail(failure)
        statement.failures = [draft.failure] if draft.failure else draft.reading.failures
        statement.expects_error = draft.expects_error()
        for instance, (lemmas, values) in enumerate(map(split_at_with, draft.arguments("by"))):
            try:
                if values:
                    draft.bindings += read_bindings(lemmas, instance, self._mathematics(values), self._scope)
            except ReadFailure as failure:
                draft.faults.append(failure)
        draft.warnings = self._take_warnings()
        self._shared.steps += len(draft.reading.links)
        if self._shared.steps > MAX_STEPS:
            raise _TooLong(draft.location, f"{MAX_STEPS:,} steps")

    def _stop_waiting(self, cause: ReadFailure | None = None) -> None:
        waiting, self._waiting = self._waiting, None
        if waiting is None:
            return
        word = "check" if isinstance(waiting, Draft) else waiting.word
        failure = ReadFailure(waiting.location, f"no formula follows this `{word}`")
        if cause:
            failure = ReadFailure(cause.location, f"cannot find the formula of the `{word}` above: {cause.message}")
        if isinstance(waiting, Draft):
            waiting.fail(failure, misannotated=True)
        else:
            self._entries.append(failure)
            self._declarations.mark_gap(failure.location, outlasts_block=False)

    def _meet_formula(self, formula: Formula) -> None:
        waiting, self._waiting = self._waiting, None
        self._modifiable = waiting if isinstance(waiting, Draft) else None
        for directive in formula.directives:
            self._obey_inside_formula(directive)
        word = "check" if isinstance(waiting, Draft) else waiting.word if waiting else ""
        self._entries += self._neighbours.meet(formula, word)
        if isinstance(waiting, Draft):
            waiting.source = formula.source
            self._read_claim(waiting, formula.readable_tokens)
        elif waiting:
            self._take_formula(waiting, formula)
        elif formula.displayed:
            self.unchecked_displays += 1

    def _take_formula(self, directive: Directive, formula: Formula) -> None:
        try:
            self._state_formula(directive, formula.readable_tokens(), formula.location)
            self._entries += self._take_warnings()
        except ReadFailure as failure:
            self._take_warnings()
            self._entries.append(failure)
            self._declarations.mark_gap(failure.location, outlasts_block=False)

    def _obey_inside_formula(self, directive: Directive) -> None:
        failure = ReadFailure(directive.location, "this directive stands inside a formula; move it above the formula")
        if directive.word in MODIFIERS:
            self._obey(directive)
        elif directive.word in ("check", "claim"):
            self._modifiable = self._new_draft(directive)
            self._modifiable.fail(failure, misannotated=True)
        else:
            self._obey(replace(directive, failure=directive.failure or failure))
