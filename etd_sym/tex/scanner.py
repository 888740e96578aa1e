"""Finds the directives and the formulas in a LaTeX document, in the order in which TeX would meet them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from etd_sym.terms import Location
from etd_sym.tex import latex
from etd_sym.tex.definers import may_define
from etd_sym.tex.directives import Directive, parse_directive, takes_formula
from etd_sym.tex.enclosures import Enclosures
from etd_sym.tex.events import Event, Formula, Input, Lost, Obscure
from etd_sym.tex.expansion import Expander
from etd_sym.tex.latex import commands
from etd_sym.tex.loading import FILE_COMMANDS, MAX_NESTING, Files
from etd_sym.tex.macros import CLASS, Fork, Macro, Macros, in_doubt
from etd_sym.tex.markdown.pieces import Page
from etd_sym.tex.markdown.scanning import PageScanner
from etd_sym.tex.programs import LOADERS, arguments_ahead, doubt_definition, effects_of, may_show_a_formula
from etd_sym.tex.sources import VERBATIM_ENVIRONMENTS, Content, Sources
from etd_sym.tex.stream import Exhausted, Stream, Unseen
from etd_sym.tex.tokens import ReadFailure, Token, is_comment, is_control_word, joined, spell, tokenize

__all__ = ["Event", "Formula", "Input", "Lost", "Obscure", "Scanner"]

_CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
_CLOSERS |= {"\\" + name: r"\end" + name for name in latex.DISPLAYS}  # as \newenvironment often spells them
_CLOSERS |= {
    rf"\begin{{{name}{star}}}": rf"\end{{{name}{star}}}" for name in latex.MATH_ENVIRONMENTS for star in ("", "*")
}
_INLINE = ("$", r"\(", r"\begin{math}")
_ONLY_IN_MATH = latex.ONLY_IN_MATH | latex.PACKAGES["amssymb"] - commands("checkmark square blacksquare") | {*"=<>^"}
_HIDING_DEFINERS = commands("excludecomment excludeversion lstnewenvironment DefineVerbatimEnvironment")
_PICTURES = ("tikzpicture", "picture", "pspicture", "tikzcd", "numcases", "subnumcases")
_AT_BEGIN_DOCUMENT = (r"\AtEndPreamble", r"\AtBeginDocument", r"\AfterPreamble", r"\AfterEndPreamble")  # in this order


@dataclass(frozen=True)
class _Deferred:
    """Text that LaTeX keeps for \\begin{document}."""

    command: Token
    tokens: list[Token]
    surely_runs: bool
    in_style_file: bool


class Scanner:
    """Lazy, so that the macros are those in force at the event last given."""

    def __init__(self, content: Content, folder: Path, sources: Sources, macros: Macros):
        self._content = content
        self._sources = sources
        self._macros = macros
        self._files = Files(folder, sources, macros, self._scan)
        # These three are those of the file that is being read.
        self._stream = Stream(iter(()))
        self._expander = Expander(self._stream, macros)
        self._enclosures = Enclosures(macros)
        self._early_end: tuple[Token, dict[str, Macro]] | None = None  # an \endinput in doubt, and the meanings there
        self._deferred: list[_Deferred] = []
        self._pictures: list[Fork] = []
        self._document_groups: list[bool] = []  # for each open document, whether it is a group
        self._in_main_preamble = False
        self._has_ended = False
        self._depth = 0
        self._open_brackets = 0
        self._last_formula_line: Location | None = None
        self._forks_at_directive: list[Fork] | None = None  # None unless a directive waits for a formula
        self._first_after_directive: Token | None = None

    def __iter__(self) -> Iterator[Event]:
        try:
            for event in self._scan(self._content):
                if isinstance(event, Formula | Obscure):
                    self._forks_at_directive = None
                elif isinstance(event, Directive) and takes_formula(event):
                    self._forks_at_directive, self._first_after_directive = list(self._macros.forks), None
                yield event
        except Exhausted as failure:
            yield Lost(failure)

    def _scan(self, content: Content) -> Iterator[Event]:
        if isinstance(content, Page):
            return PageScanner(self._sources, self._macros, self._files, self._scan_latex).events(content)
        return self._scan_latex(content)

    def _scan_latex(self, tokens: Iterator[Token]) -> Iterator[Event]:
        """As in TeX, an argument, a formula or a skipped branch cannot go on past the end of a file."""
        outer = self._stream, self._expander, self._enclosures, self._early_end
        self._stream = Stream(tokens, outer[0].reread)
        self._expander, self._enclosures = Expander(self._stream, self._macros), Enclosures(self._macros)
        self._early_end = None
        self._depth += 1
        while True:
            try:
                if not (token := self._expander.take(in_math=False)):
                    break
                if self._depth > MAX_NESTING:
                    raise Exhausted(token.location, f"files may load each other {MAX_NESTING} deep")
                yield from self._in_prose(token)
            except Exhausted:
                raise
            except Unseen as failure:
                yield Lost(failure)
            except ReadFailure as failure:
                if not self._macros.in_style_file:
                    yield Obscure(failure)
        self._depth -= 1
        self._enclosures.close_all()
        self._expander.finish()
        if self._early_end:
            self._macros.doubt_since(*self._early_end)
        outer[0].reread = self._stream.reread
        self._stream, self._expander, self._enclosures, self._early_end = outer
        if self._has_ended:
            yield from self._after_the_end()

    def _in_prose(self, token: Token) -> Iterator[Event]:
        self._first_after_directive = self._first_after_directive or token
        if call := self._enclosures.see(token):
            yield from self._files.suspect(call.command, call.arguments)
        self._expander.loop_values = self._enclosures.last_text
        match token.text:
            case text if is_comment(token):
                self._open_brackets = 0
                yield self._directive(token)
            case "[" | "]":
                self._open_brackets = max(0, self._open_brackets + (1 if token.text == "[" else -1))
            case text if (macro := self._macros.get(text)) and macro.obstacle:
                yield from self._unexpanded(token, macro)
            case r"\begin":
                yield from self._begin(token, self._stream.word(token))
            case r"\end":
                yield from self._end(token, self._stream.word(token))
            case text if text in _CLOSERS:
                is_double = text == "$" and self._stream.touches("$") and self._stream.accept("$")
                yield from self._formula(token, "$$" if is_double else text)
            case text if text in _ONLY_IN_MATH and not self._open_brackets:
                raise ReadFailure(token.location, f"this {text} is not in a math environment that is known here")
            case text if text.startswith("\\"):
                yield from self._command(token)

    def _command(self, token: Token) -> Iterator[Event]:
        match token.text:
            case text if text in FILE_COMMANDS:
                self._enclosures.end_call()
                yield from self._files.obey(token, self._expander)
            case r"\documentclass":
                yield from self._document_class(token)
            case r"\endinput" if self._expander.runs:
                self._stream.end_after_line(token.location)
            case r"\endinput" if self._expander.runs is None:
                self._early_end = self._early_end or (token, dict(self._macros.meanings))
            case text if text in _AT_BEGIN_DOCUMENT and self._macros.is_loaded(CLASS) and not self._document_groups:
                self._defer(token)
            case text if text in _HIDING_DEFINERS or text in (r"\includecomment", r"\includeversion"):
                self._hide(self._stream.word(token), text in _HIDING_DEFINERS)
            case r"\NewEnviron" | r"\RenewEnviron":
                name, _, _ = self._stream.word(token), self._stream.options(), self._stream.options()
                self._hide(name, not self._stream.text(token))
            case r"\label" | r"\ref" | r"\eqref" | r"\cite" if self._stream.peek() != "[":
                self._stream.word(token)
            case r"\pdfstringdefDisableCommands":  # its definitions are for the bookmarks alone
                self._stream.text(token)
            case text if may_define(text):
                self._unknown_definer(token)

    def _directive(self, comment: Token) -> Directive:
        directive = parse_directive(comment)
        if not takes_formula(directive):
            return directive
        if self._last_formula_line == replace(comment.location, column=1):
            message = f"`{directive.word}` takes the next formula, not the one on its line; give it a line of its own"
            return replace(directive, failure=ReadFailure(comment.location, message))
        return directive

    def _unexpanded(self, use: Token, macro: Macro) -> Iterator[Event]:
        effects = effects_of(macro, self._macros)
        if effects.names or effects.files:
            words = arguments_ahead(self._stream)
            for name, everywhere in effects.names.items():
                doubt_definition(name, words, use, self._macros, everywhere)
            yield from self._files.refuse(use, effects.files, words)
        if may_show_a_formula(macro) and use.text != r"\begin":
            raise ReadFailure(use.location, f"{use.text} may hold a formula, but {macro.obstacle}")

    def _unknown_definer(self, command: Token) -> None:
        name = "".join(arguments_ahead(self._stream)[:1])
        if command.text.startswith(r"\cs") and not name.startswith("\\"):
            name = "\\" + name
        if is_control_word(name):
            if self._stream.peek() == name or self._stream.peek() == "{":
                self._stream.text(command)
            doubt_definition(name, [], command, self._macros)

    def _hide(self, environment: str, is_hidden: bool) -> None:
        """Kept among the meanings, so that a conditional puts it in doubt. The text is then read."""
        self._macros.define(f"hidden {environment}", Macro() if is_hidden else in_doubt("it is shown", [None]))

    def _is_hidden(self, environment: str) -> bool:
        record = self._macros.meanings.get(f"hidden {environment}")
        opening = self._macros.get(rf"\begin{{{environment}}}")
        if opening and joined(opening.body) == r"\comment":  # the author's own name for a comment
            return True
        return environment in VERBATIM_ENVIRONMENTS or bool(record and not record.obstacle)

    def _document_class(self, token: Token) -> Iterator[Event]:
        options, name = spell(self._stream.options()), self._stream.word(token)
        if self._macros.runs is False:
            return
        try:
            if self._files.in_subfile or (self._document_groups and self._macros.runs):
                yield from self._skip_preamble(token)
            elif name == "subfiles" and options:
                self._in_main_preamble = True
                yield from self._files.load_main_preamble(token, options)
            else:
                yield from self._files.load_package(token, name, ".cls")
        except Exhausted:
            raise
        except ReadFailure as failure:
            yield Lost(failure)
        self._in_main_preamble &= name != "subfiles"

    def _skip_preamble(self, start: Token) -> Iterator[Event]:
        """That of a file which can be compiled by itself. Its directives count, as one may be a hypothesis."""
        preamble = self._take_up_to(start, r"\begin", "document")
        self._stream.put_back(tokenize(r"\begin{document}", start.location))
        if self._files.merges_preambles:
            yield from self._scan_in_doubt(start, preamble)
        else:
            self._stream.set_directives_aside(preamble)

    def _scan_in_doubt(self, cause: Token, tokens: list[Token]) -> Iterator[Event]:
        fork = self._macros.open_fork(Fork(cause))
        yield from self._scan(iter(tokens))
        self._macros.close_fork(fork)

    def _defer(self, command: Token) -> None:
        self._stream.options()
        tokens, runs = self._stream.text(command), self._macros.runs
        if runs is not False:
            self._deferred.append(_Deferred(command, tokens, bool(runs), self._macros.in_style_file))

    def _begin_document(self, token: Token) -> Iterator[Event]:
        if self._in_main_preamble:
            self._stream.abandon()
            return
        is_group = bool(self._document_groups and self._macros.is_loaded("standalone"))
        self._document_groups.append(is_group)
        if is_group:
            self._macros.enter_group()
        deferred, self._deferred = self._deferred, []
        for each in sorted(deferred, key=lambda each: _AT_BEGIN_DOCUMENT.index(each.command.text)):
            self._macros.in_style_file = each.in_style_file
            yield from self._scan(iter(each.tokens)) if each.surely_runs else self._scan_in_doubt(token, each.tokens)
            self._macros.in_style_file = False

    def _end_document(self) -> Iterator[Event]:
        if self._document_groups and self._document_groups.pop():
            self._macros.leave_group()
        if self._document_groups and not self._expander.runs:
            return
        self._has_ended = not self._document_groups and not self._files.in_subfile
        yield from self._after_the_end()

    def _after_the_end(self) -> Iterator[Event]:
        while late := self._stream.take():
            if is_comment(late):
                message = r"this directive stands after \end{document}; move it up, or remove it"
                yield Lost(ReadFailure(late.location, message))

    def _begin(self, token: Token, name: str) -> Iterator[Event]:
        opener = rf"\begin{{{name}}}"
        if opener in _CLOSERS:
            if name.rstrip("*") in latex.DISPLAYS_WITH_ARGUMENT:
                self._stream.options()
                self._stream.word(token)
            yield from self._formula(token, opener)
        elif self._is_hidden(name.rstrip("*")):
            self._take_up_to(token, r"\end", name)
        elif name == "document":
            if self._macros.runs is not False and not self._macros.in_style_file:
                yield from self._begin_document(token)
        else:
            self._macros.enter_group()
            if name in _PICTURES:
                self._pictures.append(self._macros.open_fork(Fork(replace(token, text=opener), 0, is_aside=True)))
            yield from self._environment(token, name)

    def _end(self, token: Token, name: str) -> Iterator[Event]:
        self._enclosures.end_call()
        if name != "document":
            if name in _PICTURES and self._pictures:
                self._macros.close_fork(self._pictures.pop())
            self._stream.put_back([Token(r"\endgroup", token.location)])
            yield from self._environment(token, name)
        elif self._macros.runs is not False and not self._macros.in_style_file:
            yield from self._end_document()

    def _environment(self, token: Token, name: str) -> Iterator[Event]:
        macro = self._expander.meaning_of_environment(token, name)
        if macro and not self._expander.try_to_expand(token, macro, in_math=False):
            yield from self._unexpanded(token, macro)

    def _take_up_to(self, start: Token, command: str, name: str) -> list[Token]:
        tokens: list[Token] = []
        while token := self._stream.take():
            if token.text == command and all(self._stream.accept(text) for text in "{" + name + "}"):
                return tokens
            tokens.append(token)
        what = rf"\begin{{{name}}}" if start.text == r"\begin" else start.text
        raise Unseen(start.location, f"{what} has no {command}{{{name}}}")

    def _formula(self, start: Token, opener: str) -> Iterator[Event]:
        self._enclosures.end_call()
        if self._macros.in_style_file:
            return
        formula = Formula(start.location, start.location, opener not in _INLINE, is_multline="multline" in opener)
        aside, closer = self._aside_since_directive(), _CLOSERS[opener]
        losses: list[Event] = []
        self._macros.enter_group()
        last = self._read_up_to(closer, formula, losses)
        self._macros.leave_group()
        if last is None:
            self._last_formula_line = replace(formula.end, column=1)
        else:
            unclosed = ReadFailure(start.location, f"this {opener} on line {start.location.line} has no {closer}{last}")
            formula.failure = formula.failure or unclosed
            if last and self._forks_at_directive is None and not formula.directives:
                losses.append(Lost(unclosed))
        if formula.tokens:
            formula.source = self._sources.between(formula.tokens[0].location, formula.end) or spell(formula.tokens)
        if aside:
            message = f"the next formula belongs to {aside.text}; put the directive right before the one that is meant"
            yield Obscure(ReadFailure(start.location, message))
        yield formula
        yield from (loss for loss in losses if isinstance(loss, Lost))

    def _aside_since_directive(self) -> Token | None:
        """What holds this formula but not the directive that waits, if it may show the formula elsewhere or never."""
        if self._forks_at_directive is None:
            return None
        for fork in self._macros.forks:
            is_meant = fork.cause is self._first_after_directive and fork.cause.text in latex.ASIDES
            if fork not in self._forks_at_directive and (fork.is_aside or not fork.runs) and not is_meant:
                return fork.cause
        return None

    def _read_up_to(self, closer: str, formula: Formula, losses: list[Event]) -> str | None:
        """Fill the formula. One that is not closed must not swallow those after it, and gives words on its end."""
        depth = 0
        while tokens := self._expander.take_in_formula(formula):
            token, text = tokens[0], joined(tokens)
            if token.after_blank_line and depth == 0 and not formula.displayed:
                self._stream.put_back(tokens)
                return " before the blank line"
            formula.end = token.location
            if text == "$" and closer == "$$" and depth == 0 and self._stream.accept("$"):
                return None
            if text == closer and (depth == 0 or closer not in ("$", r"\)")):
                return None
            if is_comment(token):
                directive = parse_directive(token)
                if closer in ("$", "$$") and formula.tokens and directive.word == "check":
                    self._stream.put_back(tokens)
                    return ""
                formula.add_directive(directive)
                continue
            depth += (text == "{") - (text == "}")
            # A closing brace ends it as in a column of a table, >{$}c<{$}.
            if (depth < 0 and closer == "$") or text == r"\end{document}" or (text in _CLOSERS and text not in _INLINE):
                if text == "}":  # it will end its group once more
                    self._macros.enter_group()
                self._stream.put_back(tokens)
                return ""
            if text in LOADERS:
                message = f"a file that is loaded inside a formula is not read; move the {text} out"
                formula.failure = formula.failure or ReadFailure(token.location, message)
                words = arguments_ahead(self._stream)
                losses += self._files.refuse(token, {"/".join(words[: 1 + ("input" not in text)])}, [])
            formula.tokens += tokens
        return ""
