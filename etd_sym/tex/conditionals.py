"""Which way a conditional goes, where the document alone decides that."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from etd_sym.tex import latex
from etd_sym.tex.latex import commands
from etd_sym.tex.macros import UNDEFINED, Macros
from etd_sym.tex.stream import Stream
from etd_sym.tex.tokens import Token, joined

CONSTANTS = {r"\iftrue": True, r"\iffalse": False}

_ALWAYS_NEED_FI = commands(
    "if ifx ifcat ifnum ifdim ifodd ifcase ifdefined ifcsname ifmmode ifhmode ifvmode ifinner ifvoid ifeof iftrue"
    " iffalse ifpdf ifxetex ifluatex ifpdftex ifPDFTeX ifXeTeX ifLuaTeX"
)
_NEVER_NEED_FI = re.compile(
    r"\\if(f|thenelse|(un)?def(?!ined).*|cs(?!name).*|str.*|blank|bool.*|toggle|(num|dim)(comp|equal|greater|less|odd))"
)
_OF_AN_ENGINE_OR_PACKAGE = re.compile(r"@|pdf|tex|lua|hyper|chapter|^\\(if|the|end)", re.IGNORECASE)
_COMPARISON = re.compile(r"(-?\d{1,9}) ?([<=>]) ?(-?\d{1,9})(?: |\\relax)")
_ORDERS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


class Built(Token):
    """A command made by \\csname, which means \\relax if it has no other meaning."""


@dataclass(frozen=True)
class Answer:
    holds: bool | None = None
    presumed_undefined: str = ""

    def negated(self) -> "Answer":
        return Answer(None if self.holds is None else not self.holds, self.presumed_undefined)


def is_conditional(text: str) -> bool:
    return text.startswith((r"\if", r"\@if")) and text != r"\iff"


def needs_fi(name: str, following: str, macros: Macros) -> bool:
    """Others, such as \\ifthenelse, take their branches in braces."""
    if macro := macros.get(name):
        return any(needs_fi_as_built_in(each.alias, following) for each in (macro, *macro.candidates)) or bool(
            macro.candidates and macros.get("\\" + name.removeprefix(r"\if") + "true")
        )
    return needs_fi_as_built_in(name, following)


def needs_fi_as_built_in(name: str, following: str) -> bool:
    if name in _ALWAYS_NEED_FI or name.startswith(r"\if@"):
        return True
    return name.startswith(r"\if") and following != "{" and not _NEVER_NEED_FI.fullmatch(name)


def answer_of_primitive(command: Token, stream: Stream, macros: Macros) -> Answer:
    """Takes those operands that would do harm if they were read as text."""
    match command.text:
        case r"\ifdefined":
            return _is_defined(joined(_operands(stream, 1)), macros, even_as_relax=True)
        case r"\ifx" if len(operands := _operands(stream, 2)) == 2:
            return _same_meaning(operands, macros)
        case r"\ifnum":
            spaced = "".join(" " * token.space_before + _value(token, macros) for token in stream.ahead(12))
            if found := _COMPARISON.match(spaced.strip()):
                return Answer(_ORDERS[found[2]](int(found[1]), int(found[3])))
        case r"\if" if len(operands := stream.ahead(2)) == 2:
            first, second = (_value(token, macros) for token in operands)
            if len(first) == len(second) == 1 and (operands[0].text != first or not operands[1].space_before):
                _operands(stream, 2)
                return Answer(first == second)
    return Answer()


def _operands(stream: Stream, count: int) -> list[Token]:
    return stream.set_directives_aside([token for _ in range(count) if (token := stream.take())])


def _value(token: Token, macros: Macros) -> str:
    macro = macros.meanings.get(token.text)
    return joined(macro.body) if macro and not macro.obstacle and not macro.arity else token.text


def _is_defined(name: str, macros: Macros, even_as_relax: bool = False) -> Answer:
    defined = macros.is_defined(name)
    if macro := macros.meanings.get(name):
        return Answer(defined or (macro.alias == r"\relax" and even_as_relax) if defined is not None else None)
    if defined is not False:
        return Answer(defined)
    return Answer() if _OF_AN_ENGINE_OR_PACKAGE.search(name) or "\\" in name[1:] else Answer(False, name)


def _same_meaning(operands: Sequence[Token], macros: Macros) -> Answer:
    for tested, other in (operands, operands[::-1]):
        if other.text in UNDEFINED and tested.text.startswith("\\") and type(tested) is not Built:
            return _is_defined(tested.text, macros, even_as_relax=True).negated()
        if other.text == r"\relax" and type(tested) is Built:
            return _is_defined(tested.text, macros).negated()
    first, second = (macros.meanings.get(token.text) for token in operands)
    if not first or not second or first.obstacle or second.obstacle or first.alias or second.alias:
        return Answer()
    # Macros with the same text still differ if only one is \long, of which we keep no record.
    return Answer(True if first is second else None if joined(first.body) == joined(second.body) else False)


def _switch(name: str, macros: Macros) -> Answer:
    macro = macros.meanings.get(name)
    return Answer(CONSTANTS.get(macro.alias if macro else name))


def _if_then_else(test: list[Token], macros: Macros) -> Answer:
    negations = next((count for count, token in enumerate(test) if token.text not in (r"\not", r"\NOT")), 0)
    test, answer = test[negations:], Answer()
    values = "".join(_value(token, macros) for token in test)
    if found := re.fullmatch(r"\\boolean\{(\w+)\}", values):
        answer = _switch(r"\if" + found[1], macros)
    elif found := re.fullmatch(r"\\isundefined\{(\\\w+)\}", joined(test)):
        answer = _is_defined(found[1], macros, even_as_relax=True).negated()
    elif found := re.fullmatch(r"\\equal\{(\w*)\}\{(\w*)\}", values):
        bodies = [macro.body for token in test if (macro := macros.meanings.get(token.text))]
        has_space = any(token.space_before for tokens in (test[1:], *bodies) for token in tokens)
        answer = Answer(None if has_space else found[1] == found[2])
    elif found := _COMPARISON.fullmatch(values + " "):
        answer = Answer(_ORDERS[found[2]](int(found[1]), int(found[3])))
    return answer.negated() if negations % 2 else answer


def _package_is_loaded(test: list[Token], macros: Macros) -> Answer:
    """Any package may have been loaded by another."""
    name = joined(test)
    loaded = macros.is_loaded(name)
    return Answer(loaded if loaded or name in (*latex.OFTEN_LOADED_BY_OTHERS, "physics", "commath") else None)


# These take a test and two branches, each as an argument.
WITH_BRACES: dict[str, Callable[[list[Token], Macros], Answer]] = {
    r"\ifthenelse": _if_then_else,
    r"\ifbool": lambda test, macros: _switch(r"\if" + joined(test), macros),
    r"\notbool": lambda test, macros: _switch(r"\if" + joined(test), macros).negated(),
    r"\iftoggle": lambda test, macros: _switch("toggle " + joined(test), macros),
    r"\nottoggle": lambda test, macros: _switch("toggle " + joined(test), macros).negated(),
    r"\ifdef": lambda test, macros: _is_defined(joined(test), macros, even_as_relax=True),
    r"\ifcsdef": lambda test, macros: _is_defined("\\" + joined(test), macros, even_as_relax=True),
    r"\ifundef": lambda test, macros: _is_defined(joined(test), macros).negated(),
    r"\ifcsundef": lambda test, macros: _is_defined("\\" + joined(test), macros).negated(),
    r"\@ifundefined": lambda test, macros: _is_defined("\\" + joined(test), macros).negated(),
    r"\@ifpackageloaded": _package_is_loaded,
    r"\IfPackageLoadedTF": _package_is_loaded,
}
