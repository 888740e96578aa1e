"""Finds the directives and the formulas in a LaTeX document, in the order in which TeX would meet them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from etd_sym.terms import Location
from etd_sym.tex.directives import Directive, parse_directive
from etd_sym.tex.expansion import Expander, NeverEnds
from etd_sym.tex.macros import Macros, package_macros
from etd_sym.tex.sources import VERBATIM_ENVIRONMENTS, Sources, find_file, is_file
from etd_sym.tex.stream import Exhausted, Stream
from etd_sym.tex.tokens import ReadFailure, Token, is_comment, spell, tokenize

_DISPLAYS = ("equation", "align", "flalign", "gather", "multline", "eqnarray", "displaymath", "dmath")
_DISPLAYS_WITH_ARGUMENT = ("alignat", "xalignat", "IEEEeqnarray", "empheq")
_MATH_ENVIRONMENTS = (*_DISPLAYS, *_DISPLAYS_WITH_ARGUMENT, "math")
_CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
_CLOSERS |= {"\\" + name: r"\end" + name for name in _DISPLAYS}  # as \newenvironment often spells them
_CLOSERS |= {rf"\begin{{{name}{star}}}": rf"\end{{{name}{star}}}" for name in _MATH_ENVIRONMENTS for star in ("", "*")}
_INLINE = ("$", r"\(", r"\begin{math}")
_ONLY_IN_MATH = ("=", "<", ">", "^", r"\le", r"\leq", r"\ge", r"\geq", r"\ne", r"\neq", r"\approx", r"\frac")
_HIDING_DEFINERS = (r"\excludecomment", r"\lstnewenvironment", r"\DefineVerbatimEnvironment")
_INPUTS_OF_TEX_ITSELF = ("glyphtounicode", "epsf", "xy", "xypic", "insbox", "pdfcolor")


@dataclass
class Formula:
    """The inside of an outermost math environment."""

    location: Location
    end: Location
    displayed: bool
    tokens: list[Token] = field(default_factory=list)
    directives: list[Directive] = field(default_factory=list)
    source: str = ""
    failure: ReadFailure | None = None

    def readable_tokens(self) -> list[Token]:
        if self.failure:
            raise self.failure
        if not self.tokens:
            raise ReadFailure(self.location, "this formula is empty")
        return self.tokens


@dataclass(frozen=True)
class Obscure:
    """Text that may be a formula that we do not recognise. It matters only to a directive that waits for one."""

    failure: ReadFailure


@dataclass(frozen=True)
class Lost:
    """Text that could not be scanned, and that may have held any directive."""

    failure: ReadFailure


@dataclass(frozen=True)
class Input:
    """The file's text comes next."""

    path: Path


Event = Directive | Formula | Obscure | Lost | Input


def _takes_formula(directive: Directive) -> bool:
    return directive.word == "check" or (directive.word in ("define", "assume") and not directive.argument.text)


class Scanner:
    """Lazy, so that the macros are those in force at the event last given."""

    def __init__(self, tokens: Iterator[Token], folder: Path, sources: Sources, macros: Macros):
        self._stream = Stream(tokens)
        self._expander = Expander(self._stream, macros)
        self._folder = folder
        self._sources = sources
        self._macros = macros
        self._hidden_environments = set(VERBATIM_ENVIRONMENTS)
        self._open_inputs: list[Path] = []
        self._open_documents = 0
        self._open_brackets = 0
        self._last_formula_line: tuple[str, int] | None = None

    def __iter__(self) -> Iterator[Event]:
        while True:
            try:
                if not (token := self._expander.take(in_math=False)):
                    return
                yield from self._in_prose(token)
            except Exhausted as failure:
                yield Lost(failure)
                return
            except NeverEnds as failure:
                yield Lost(failure)
            except ReadFailure as failure:
                yield Obscure(failure)

    def _in_prose(self, token: Token) -> Iterator[Event]:
        match token.text:
            case text if is_comment(token):
                self._open_brackets = 0
                yield self._directive(token)
            case r"\begin":
                yield from self._begin(token, self._stream.word(token))
            case r"\end":
                yield from self._end(token, self._stream.word(token))
            case "$" if self._stream.touches("$"):
                self._stream.take()
                yield self._formula(token, "$$")
            case text if text in _CLOSERS:
                yield self._formula(token, text)
            case r"\input" | r"\include" | r"\subfile":
                yield from self._input(token)
            case r"\usepackage" | r"\RequirePackage":
                yield from self._load_packages(token)
            case r"\endinput":
                rest = self._stream.rest_of_line(token.location)
                if r"\fi" not in [token.text for token in rest]:  # or else it guards against a second loading
                    self._stream.skip_file(token.location.file)
                self._stream.put_back(rest)
            case r"\documentclass":
                self._macros.in_preamble = True
            case text if text in _HIDING_DEFINERS:
                self._hidden_environments.add(self._stream.word(token))
            case r"\label" | r"\ref" | r"\eqref" | r"\cite":
                self._stream.word(token)
            case "[" | "]":
                self._open_brackets = max(0, self._open_brackets + (1 if token.text == "[" else -1))
            case text if text in _ONLY_IN_MATH and not self._open_brackets:
                raise ReadFailure(token.location, f"this {text} is not in a math environment that is known here")

    def _directive(self, comment: Token) -> Directive:
        directive = parse_directive(comment)
        if _takes_formula(directive) and self._last_formula_line == (comment.location.file, comment.location.line):
            message = f"`{directive.word}` takes the next formula, not the one on its line; give it a line of its own"
            return replace(directive, failure=ReadFailure(comment.location, message))
        return directive

    def _begin(self, token: Token, name: str) -> Iterator[Event]:
        opener = rf"\begin{{{name}}}"
        if opener in _CLOSERS:
            if name.rstrip("*") in _DISPLAYS_WITH_ARGUMENT:
                self._stream.optional_argument()
                self._stream.word(token)
            yield self._formula(token, opener)
        elif name.rstrip("*") in self._hidden_environments:
            self._skip_environment(token, name)
        elif name == "document":
            self._macros.in_preamble = False
            self._open_documents += 1
        else:
            self._macros.enter_group()
            self._expand_environment(token, opener)

    def _end(self, token: Token, name: str) -> Iterator[Event]:
        if name != "document":
            self._stream.put_back([Token(r"\endgroup", token.location)])
            self._expand_environment(token, rf"\end{{{name}}}")
            return
        self._open_documents -= 1
        while self._open_documents <= 0 and (late := self._stream.take()):
            if is_comment(late):
                message = r"this directive stands after \end{document}; move it up, or remove it"
                yield Lost(ReadFailure(late.location, message))

    def _expand_environment(self, token: Token, delimiter: str) -> bool:
        """Whether it is the \\begin or \\end of an environment of the author's, which is now replaced."""
        macro = self._macros.meanings.get(delimiter)
        if macro is None or macro.obstacle:
            return False
        self._expander.expand(token, macro)
        return True

    def _skip_environment(self, start: Token, name: str) -> None:
        while token := self._stream.take():
            if token.text == r"\end" and all(self._stream.accept(text) for text in "{" + name + "}"):
                return
        raise NeverEnds(start.location, rf"\begin{{{name}}} has no \end{{{name}}}")

    def _input(self, command: Token) -> Iterator[Event]:
        is_braced = self._stream.peek() == "{"
        written = self._stream.argument(command) + ([] if is_braced else self._stream.rest_of_word())
        try:
            name = self._file_name(written)
            path = find_file(self._folder, name)
            if not is_file(path) and name.removesuffix(".tex") in _INPUTS_OF_TEX_ITSELF:
                return
            if path in self._open_inputs:
                raise ReadFailure(command.location, f"{path} inputs itself")
            self._stream.insert_file(self._while_open(path, self._sources.load(path, command.location)))
            yield Input(path)
        except ReadFailure as failure:
            yield Lost(failure)

    def _file_name(self, written: list[Token]) -> str:
        expander = Expander(Stream(iter(self._stream.set_directives_aside(written))), self._macros)
        return spell(iter(lambda: expander.take(in_math=False), None)).strip('"')

    def _while_open(self, path: Path, tokens: Iterator[Token]) -> Iterator[Token]:
        self._open_inputs.append(path)
        yield from tokens
        self._open_inputs.remove(path)

    def _load_packages(self, command: Token) -> Iterator[Event]:
        """Take the macros and directives of style files that lie beside the paper."""
        self._stream.optional_argument()
        for name in self._stream.word(command).split(","):
            for macro_name, macro in package_macros(name).items():
                self._macros.define(macro_name, macro)
            path = self._folder / f"{name}.sty"
            if is_file(path) and path not in self._open_inputs:
                scanner = Scanner(self._sources.load(path, command.location), self._folder, self._sources, self._macros)
                scanner._open_inputs = [*self._open_inputs, path]
                yield from (event for event in scanner if isinstance(event, Directive))

    def _formula(self, start: Token, opener: str) -> Formula:
        formula = Formula(start.location, start.location, displayed=opener not in _INLINE)
        self._macros.enter_group()
        if self._read_up_to(_CLOSERS[opener], formula):
            self._last_formula_line = (formula.end.file, formula.end.line)
        else:
            formula.failure = formula.failure or ReadFailure(start.location, f"this {opener} has no {_CLOSERS[opener]}")
        self._macros.leave_group()
        if formula.tokens:
            written = self._sources.between(formula.tokens[0].location, formula.end)
            formula.source = written or spell(formula.tokens)
        return formula

    def _read_up_to(self, closer: str, formula: Formula) -> bool:
        """Fill the formula, and say whether it is closed. One that is not must not swallow those after it."""
        depth = 0
        while tokens := self._next_in_formula(formula):
            token, text = tokens[0], "".join(token.text for token in tokens)
            formula.end = token.location
            if text == "$" and closer == "$$" and depth == 0 and self._stream.accept("$"):
                return True
            if text == closer and (depth == 0 or closer != "$"):
                return True
            if is_comment(token):
                formula.directives.append(parse_directive(token))
                if closer in ("$", "$$") and formula.tokens and formula.directives[-1].word == "check":
                    formula.directives.pop()
                    self._stream.put_back(tokens)
                    return False
                continue
            depth += (text == "{") - (text == "}")
            if depth < 0 and closer == "$":  # as in a column of a table, >{$}c<{$}
                return False
            if text == r"\end{document}" or (text in _CLOSERS and text not in _INLINE):
                self._stream.put_back(tokens)
                return False
            formula.tokens += tokens
        return False

    def _next_in_formula(self, formula: Formula) -> list[Token]:
        """One token, or a \\begin or \\end with its name. Nothing at the end of the file."""
        while True:
            try:
                token = self._expander.take(in_math=True)
                if token is None or token.text not in (r"\begin", r"\end"):
                    return [token] if token else []
                name = "{" + self._stream.word(token) + "}"
                is_known = token.text + name in (*_CLOSERS, *_CLOSERS.values())
                if is_known or not self._expand_environment(token, token.text + name):
                    return [token, *(Token(part.text, token.location) for part in tokenize(name))]
            except (Exhausted, NeverEnds):
                raise
            except ReadFailure as failure:
                formula.failure = formula.failure or failure
