"""What TeX would see: macros replaced, definitions taken in, and false branches left out."""

from collections.abc import Iterable
from dataclasses import replace

from etd_sym.tex.macros import DEFINERS, MAX_EXPANSION, Macro, Macros, Primitive, is_conditional
from etd_sym.tex.stream import MAX_REREAD, Exhausted, Stream
from etd_sym.tex.tokens import ReadFailure, Token, tokenize

_CONSTANTS = {r"\iftrue": True, r"\iffalse": False}
_OPERANDS = {r"\ifx": 2, r"\ifdefined": 1}
_IN_MATH = {r"\ensuremath": Macro(tuple(tokenize("#1")), 1), r"\xspace": Macro(), r"\protect": Macro()}
_IN_PROSE = {r"\ensuremath": Macro(tuple(tokenize(r"\(#1\)")), 1)}


class NeverEnds(ReadFailure):
    """Something that hides text has no end, so the rest of the file is lost."""


class Expander:
    """After a `ReadFailure`, reading may go on with the tokens that follow its cause."""

    def __init__(self, stream: Stream, macros: Macros):
        self.stream = stream
        self.macros = macros
        self._branches: list[bool] = []  # for each open conditional, whether we know which way it went
        self._switches: dict[str, tuple[str, bool]] = {}  # \drafttrue sets \ifdraft to True
        self._global = False

    def take(self, in_math: bool) -> Token | None:
        while token := self.stream.take_set_aside() or self.stream.take():
            if token.text == "{":
                self.macros.enter_group()
            elif token.text == "}":
                self.macros.leave_group()
            if not token.text.startswith("\\") or not self._carry_out(token, in_math):
                return Token(token.text, token.location, token.space_before) if type(token) is Primitive else token
        return None

    def expand(self, use: Token, macro: Macro) -> None:
        if self.macros.tokens_produced > MAX_REREAD:
            raise Exhausted(use.location)
        tokens = macro.expand(use, self.stream)
        self.macros.tokens_produced += len(tokens)
        self.stream.put_back(tokens)
        if self.stream.put_back_in_a_row > MAX_EXPANSION:
            self.stream.drop_pending()
            raise ReadFailure(use.location, f"this macro expands without end, or to over {MAX_EXPANSION:,} tokens")

    def _carry_out(self, token: Token, in_math: bool) -> bool:
        """Whether the command was one that leaves no token of its own."""
        macro = None if type(token) is Primitive else self.macros.meanings.get(token.text)
        macro = macro or (_IN_MATH if in_math else _IN_PROSE).get(token.text)
        if macro and macro.obstacle:
            if in_math:
                raise ReadFailure(token.location, f"cannot expand {token.text}: {macro.obstacle}")
            return False
        if macro:
            self.expand(token, macro)
        elif token.text in DEFINERS:
            self._define(token)
        elif token.text in self._switches:
            self._set_switch(token)
        elif is_conditional(token.text):
            return self._open_conditional(token)
        else:
            return self._carry_out_primitive(token)
        return True

    def _carry_out_primitive(self, token: Token) -> bool:
        match token.text:
            case r"\global":
                self._global = self.stream.peek() in DEFINERS or self.stream.peek() in self._switches
            case r"\begingroup":
                self.macros.enter_group()
            case r"\endgroup":
                self.macros.leave_group()
            case r"\newif":
                self._new_switch(token)
            case r"\else" if self._branches and self._branches[-1]:
                self._branches.pop()
                self._skip_branch(token, ends=(r"\fi",))
            case r"\fi" if self._branches:
                return self._branches.pop()
            case _:
                return False
        return True

    def _define(self, command: Token) -> None:
        for name, macro in DEFINERS[command.text](command, self.stream, self.macros).items():
            self._give_meaning(name, macro, everywhere=command.text in (r"\gdef", r"\xdef"))

    def _give_meaning(self, name: str, macro: Macro, everywhere: bool = False) -> None:
        earlier = self.macros.meanings.get(name)
        if earlier and not all(self._branches) and _wording(earlier) != _wording(macro):
            macro = Macro(obstacle="its meaning depends on a TeX conditional")
        self.macros.define(name, macro, everywhere or self._global)
        self._global = False

    def _new_switch(self, command: Token) -> None:
        name = self.stream.word(command)
        if not self.stream.touches("@"):
            stem = "\\" + name.removeprefix(r"\if")
            self._switches |= {stem + "true": (name, True), stem + "false": (name, False)}
            self._set_switch(replace(command, text=stem + "false"))

    def _set_switch(self, command: Token) -> None:
        name, value = self._switches[command.text]
        self._give_meaning(name, Macro((Primitive(r"\iftrue" if value else r"\iffalse", command.location),)))
        if self.macros.meanings[name].obstacle:
            self.macros.define(name, Macro((Primitive(r"\ifodd", command.location),)))  # goes either way

    def _open_conditional(self, token: Token) -> bool:
        holds = _CONSTANTS.get(token.text)
        if token.text == r"\if" and self.stream.accept("0"):  # a common way to comment text out
            holds = self.stream.accept("0")
        if holds is None:
            if self._needs_fi(token):
                self._branches.append(False)
            for _ in range(_OPERANDS.get(token.text, 0)):
                self.stream.word(token)
            return False
        if holds or self._skip_branch(token, ends=(r"\else", r"\fi")) == r"\else":
            self._branches.append(True)
        return True

    def _needs_fi(self, token: Token) -> bool:
        """Commands such as \\ifthenelse take their branches in braces."""
        is_switch = "\\" + token.text.removeprefix(r"\if") + "true" in self._switches
        return is_conditional(token.text) and (token.text in _CONSTANTS or is_switch or self.stream.peek() != "{")

    def _skip_branch(self, start: Token, ends: tuple[str, ...]) -> str:
        depth = 0
        while token := self.stream.take():
            if depth == 0 and token.text in ends:
                return token.text
            depth += self._needs_fi(token) - (token.text == r"\fi")
        raise NeverEnds(start.location, rf"this {start.text} has no \fi")


def _wording(macro: Macro) -> tuple[object, ...]:
    return macro.arity, [token.text for token in (*macro.body, *(macro.default or ()))]


def expand_formula(tokens: Iterable[Token], macros: Macros) -> list[Token]:
    """Replace the macros in the mathematics of a directive."""
    expander = Expander(Stream(iter(tokens)), macros)
    return list(iter(lambda: expander.take(in_math=True), None))
