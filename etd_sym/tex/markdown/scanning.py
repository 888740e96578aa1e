"""Turns the pieces of a Markdown page into the scanner's events, with macros as MathJax and Pandoc treat them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from etd_sym.tex import latex
from etd_sym.tex.directives import parse_directive
from etd_sym.tex.events import Event, Formula, Lost, Obscure
from etd_sym.tex.expansion import Expander
from etd_sym.tex.loading import Files
from etd_sym.tex.macros import Dialect, Macros
from etd_sym.tex.markdown.pieces import Command, Include, Latex, Mathematics, Page
from etd_sym.tex.programs import may_show_a_formula
from etd_sym.tex.sources import Sources
from etd_sym.tex.stream import Exhausted, Stream, Unseen
from etd_sym.tex.tokens import ReadFailure, Token, is_comment, joined, spell

_NEW_ROW = "\\\\"
_CLOSES_A_DISPLAY = ("", ".", ",", ";", r"\tag", r"\label", _NEW_ROW)


@dataclass
class PageScanner:
    """`scan` gives the events of LaTeX's tokens."""

    sources: Sources
    macros: Macros
    files: Files
    scan: Callable[[Iterator[Token]], Iterator[Event]]

    def events(self, page: Page) -> Iterator[Event]:
        for piece in page.pieces:
            match piece:
                case Mathematics():
                    try:
                        with self._dialect(Dialect.MATHJAX):
                            formula = self._formula(piece)
                        yield from [formula] if formula else []
                    except Unseen as failure:
                        yield Lost(failure)
                case Latex(text, start):
                    with self._dialect(Dialect.PANDOC):
                        yield from self.scan(self.sources.embedded(text, start))
                case Include():
                    with self._dialect(Dialect.MATHJAX if piece.in_formula else Dialect.PANDOC):
                        yield from self.files.include(piece)
                case Command(name, location):
                    if (macro := self.macros.get(name)) and may_show_a_formula(macro):
                        yield Obscure(ReadFailure(location, f"{name} may hold a formula; write its delimiters out"))
                case _:
                    yield piece

    @contextmanager
    def _dialect(self, dialect: Dialect) -> Iterator[None]:
        outer, self.macros.dialect = self.macros.dialect, dialect
        try:
            yield
        finally:
            self.macros.dialect = outer

    def _formula(self, piece: Mathematics) -> Formula | None:
        """None for one that only defines macros."""
        formula = Formula(piece.location, piece.end, piece.displayed)
        written = list(self.sources.embedded(piece.text, piece.start))
        if len(written) > 4 and joined(written[:2]) == joined(written[-2:]) == "$$":  # inside a fence
            written = written[2:-2]
        has_rows = not any(token.text == r"\begin" for token in written)
        expander = Expander(Stream(iter(written)), self.macros)
        depth = 0
        while tokens := expander.take_in_formula(formula):
            token = tokens[0]
            if is_comment(token):
                formula.add_directive(parse_directive(token))
            elif token.text in (r"\begin", r"\end") and joined(tokens[2:-1]).rstrip("*") in latex.MATH_ENVIRONMENTS:
                _enter_or_leave(tokens, formula, expander.stream)
            else:
                if token.after_blank_line and has_rows and not depth:  # to MyST, another equation starts here
                    _start_row(formula, token)
                depth += (token.text == "{") - (token.text == "}")
                formula.tokens += tokens
        expander.finish()
        for _ in range(depth):
            self.macros.leave_group()
        if formula.tokens:
            formula.source = self.sources.between(formula.tokens[0].location, formula.end) or spell(formula.tokens)
        is_empty = not formula.directives and all(token.text in ("{", "}", _NEW_ROW) for token in formula.tokens)
        return None if is_empty and expander.has_defined else formula


def _enter_or_leave(tokens: list[Token], formula: Formula, stream: Stream) -> None:
    """MathJax takes an `align` between dollar signs as if it stood alone."""
    command, name = tokens[0], joined(tokens[2:-1]).rstrip("*")
    formula.displayed |= name != "math"
    formula.is_multline |= name == "multline"
    if command.text == r"\begin" or stream.peek() not in _CLOSES_A_DISPLAY:
        _start_row(formula, command)
    if command.text == r"\begin" and name in latex.DISPLAYS_WITH_ARGUMENT:
        try:
            stream.options()
            stream.word(command)
        except Exhausted:
            raise
        except ReadFailure as failure:
            formula.failure = formula.failure or failure


def _start_row(formula: Formula, token: Token) -> None:
    if formula.tokens and formula.tokens[-1].text != _NEW_ROW:
        formula.tokens.append(Token(_NEW_ROW, token.location))
