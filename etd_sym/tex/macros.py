"""An author's macros: reading their definitions, and replacing one use by its text."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from etd_sym.tex.parser.vocabulary import RESERVED, SPELLINGS
from etd_sym.tex.stream import Stream
from etd_sym.tex.tokens import ReadFailure, Token, tokenize

MAX_EXPANSION = 100_000

_PROGRAMMING = frozenset({r"\expandafter", r"\csname", r"\noexpand", r"\futurelet", r"\@", "@"})
_DIGITS = tuple("123456789")
_DEFINED_BY_LATEX = (RESERVED | set(SPELLINGS)) - {r"\diag"}
_SWAPPED_STAR = re.compile(r"\\@ifstar\{?(\\[A-Za-z]+)\}?\{\1\*\}")


class Primitive(Token):
    """A command in its built-in meaning, as `\\let` saves it: no later macro of that name replaces it."""


@dataclass(frozen=True)
class Macro:
    body: tuple[Token, ...] = ()
    arity: int = 0
    default: tuple[Token, ...] | None = None  # of the first argument, if that is optional
    takes_size: bool = False  # a paired delimiter, which may be followed by a star or by [\big]
    obstacle: str = ""  # why it cannot be expanded, if it cannot

    def expand(self, use: Token, stream: Stream) -> list[Token]:
        """Take the arguments from the stream. The macro's own tokens are located at its use."""
        arguments = self._arguments(use, stream)
        result: list[Token] = []
        body = iter(self.body)
        for token in body:
            if token.text == "#":
                token = next(body, token)  # "##" gives "#"
                if token.text in _DIGITS[: self.arity]:
                    result += arguments[int(token.text) - 1]
                    if len(result) > MAX_EXPANSION:
                        break
                    continue
            result.append(replace(token, location=use.location))
        if result:
            result[0] = replace(result[0], space_before=use.space_before)
        return result

    def _arguments(self, use: Token, stream: Stream) -> list[list[Token]]:
        arguments = []
        if self.takes_size and not stream.accept("*"):
            stream.set_directives_aside(stream.optional_argument() or [])
        if self.default is not None:
            given = stream.optional_argument()
            default = [replace(token, location=use.location) for token in self.default]
            arguments.append(default if given is None else given)
        try:
            while len(arguments) < self.arity:
                arguments.append(stream.argument(use))
        except ReadFailure:
            stream.set_directives_aside([token for argument in arguments for token in argument])
            raise
        return arguments


class Macros:
    """The macros in force. As in TeX, a definition lasts to the end of its group."""

    def __init__(self) -> None:
        self.meanings: dict[str, Macro] = {}
        self.in_preamble = False
        self.tokens_produced = 0
        self._hidden: list[dict[str, Macro | None]] = []  # for each open group, the meanings to restore

    def define(self, name: str, macro: Macro, everywhere: bool = False) -> None:
        if everywhere:
            for hidden in self._hidden:
                hidden.pop(name, None)
        elif self._hidden and not self.in_preamble:  # a preamble's braces hold arguments, as of \AtBeginDocument
            self._hidden[-1].setdefault(name, self.meanings.get(name))
        self.meanings[name] = macro

    def adopt(self, other: Macros) -> None:
        """Take another file's macros, but for names that have a meaning here."""
        self.meanings = other.meanings | self.meanings

    def enter_group(self) -> None:
        self._hidden.append({})

    def leave_group(self) -> None:
        for name, macro in (self._hidden.pop() if self._hidden else {}).items():
            if macro is None:
                del self.meanings[name]
            else:
                self.meanings[name] = macro


Definitions = dict[str, Macro]


def _macro(body: Sequence[Token], arity: int = 0, default: Sequence[Token] | None = None) -> Macro:
    if any(token.text in _PROGRAMMING or is_conditional(token.text) for token in body):
        return Macro(obstacle="its definition is a TeX program, not plain text")
    return Macro(tuple(body), arity, None if default is None else tuple(default))


def is_conditional(text: str) -> bool:
    return text.startswith(r"\if") and text != r"\iff"


def _text(command: Token, stream: Stream) -> list[Token]:
    return stream.set_directives_aside(stream.argument(command))


def _name(command: Token, stream: Stream) -> str:
    """The name being defined. A package's private name, such as \\a@b, comes out as one that nothing uses."""
    stream.accept("*")
    name = stream.word(command)
    while name.endswith("@") or stream.touches("@"):
        name += "@" * stream.accept("@") + "".join(token.text for token in stream.rest_of_word()) + " "
    return name


def _signature(stream: Stream) -> tuple[int, list[Token] | None]:
    count = "".join(token.text for token in stream.optional_argument() or [])
    return int(count) if count in _DIGITS else 0, stream.optional_argument()


def _new_command(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name = _name(command, stream)
    signature = _signature(stream)
    macro = _macro(_text(command, stream), *signature)
    is_taken = name in macros.meanings or name in _DEFINED_BY_LATEX
    return {} if command.text == r"\providecommand" and is_taken else {name: macro}


def _new_environment(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name = _name(command, stream)
    signature = _signature(stream)
    opening = _macro(_text(command, stream), *signature)
    return {rf"\begin{{{name}}}": opening, rf"\end{{{name}}}": _macro(_text(command, stream))}


def _document_command(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name, signature, body = _name(command, stream), stream.word(command), _text(command, stream)
    match = re.fullmatch(r"(?:O\{(?P<default>[^{}]*)\})?(?P<plain>m*)", signature)
    if match is None:
        return {name: Macro(obstacle="it has arguments other than m and a first O{...}")}
    default = None if match["default"] is None else tokenize(match["default"])
    return {name: _macro(body, len(match["plain"]) + (default is not None), default)}


def _def(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name = _name(command, stream)
    parameters = ""
    while stream.peek() not in ("{", "}", ""):
        parameters += stream.word(command)
    body = _text(command, stream)
    swapped = _SWAPPED_STAR.fullmatch("".join(token.text for token in body))
    if swapped and not parameters and macros.meanings.get(swapped[1], Macro()).takes_size:
        return {name: macros.meanings[swapped[1]]}  # the star of a paired delimiter changes only its size
    arity = parameters.count("#")
    if parameters != "".join("#" + digit for digit in _DIGITS[:arity]):
        return {name: Macro(obstacle="its arguments are delimited")}
    if command.text in (r"\edef", r"\xdef") and any(token.text in macros.meanings for token in body):
        return {name: Macro(obstacle=f"it is defined by {command.text} from other macros")}
    return {name: _macro(body, arity)}


def _let(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name = _name(command, stream)
    stream.accept("=")
    meaning = _name(command, stream)
    return {name: macros.meanings.get(meaning) or Macro((Primitive(meaning, command.location),))}


def _math_operator(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name = _name(command, stream)
    return {name: _macro([*tokenize(r"\operatorname{"), *_text(command, stream), *tokenize("}")])}


def _paired_delimiter(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name, left, right = _name(command, stream), _text(command, stream), _text(command, stream)
    return {name: _delimited(left, tokenize("#1"), right)}


def _paired_delimiter_with_body(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name, (arity, _) = _name(command, stream), _signature(stream)
    left, right, body = _text(command, stream), _text(command, stream), _text(command, stream)
    return {name: _delimited(left, [token for token in body if token.text != r"\delimsize"], right, arity)}


def _delimited(left: Sequence[Token], body: Sequence[Token], right: Sequence[Token], arity: int = 1) -> Macro:
    return replace(_macro([*tokenize(r"\left"), *left, *body, *tokenize(r"\right"), *right], arity), takes_size=True)


def package_macros(package: str) -> Definitions:
    """The bars that two common packages define."""
    bars = {r"\abs": "|", r"\norm": r"\|"} if package in ("physics", "commath") else {}
    return {name: _delimited(tokenize(bar), tokenize("#1"), tokenize(bar)) for name, bar in bars.items()}


DEFINERS: dict[str, Callable[[Token, Stream, Macros], Definitions]] = {
    **dict.fromkeys([r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"], _new_command),
    **dict.fromkeys([r"\newenvironment", r"\renewenvironment"], _new_environment),
    **dict.fromkeys([r"\NewDocumentCommand", r"\RenewDocumentCommand", r"\DeclareDocumentCommand"], _document_command),
    **dict.fromkeys([r"\def", r"\gdef", r"\edef", r"\xdef"], _def),
    **dict.fromkeys([r"\let", r"\NewCommandCopy", r"\LetLtxMacro"], _let),
    r"\DeclareMathOperator": _math_operator,
    r"\DeclarePairedDelimiter": _paired_delimiter,
    r"\DeclarePairedDelimiterX": _paired_delimiter_with_body,
}
