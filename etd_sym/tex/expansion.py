"""What TeX would see: macros replaced, definitions taken in, and false branches left out."""

from collections.abc import Iterable, Sequence
from string import ascii_uppercase

from etd_sym.tex import latex
from etd_sym.tex.conditionals import (
    CONSTANTS,
    WITH_BRACES,
    Answer,
    Built,
    answer_of_primitive,
    is_conditional,
    needs_fi,
    needs_fi_as_built_in,
)
from etd_sym.tex.definers import DEFINERS, GLOBAL
from etd_sym.tex.events import Formula
from etd_sym.tex.macros import MAX_EXPANSION, Fork, Macro, Macros, Primitive, all_of
from etd_sym.tex.programs import arguments_ahead, doubt_definition, effects_of, is_vague
from etd_sym.tex.stream import Exhausted, Stream, Unseen
from etd_sym.tex.tokens import ReadFailure, Token, is_comment, joined, tokenize

_IN_MATH = {r"\ensuremath": Macro(tuple(tokenize("#1")), 1), r"\xspace": Macro(), r"\protect": Macro()}
_IN_PROSE = {r"\ensuremath": Macro(tuple(tokenize(r"\(#1\)")), 1)}
_BY_NAME = Macro(tuple(tokenize(r"\csname#1\endcsname")), 1)
_EVERYWHERE = dict.fromkeys([r"\csuse", r"\@nameuse", r"\UseName"], _BY_NAME)
_EVERYWHERE[r"\@firstofone"] = Macro(tuple(tokenize("#1")), 1)
_PREFIXES = (r"\long", r"\protected", r"\outer")
_LAYOUT = latex.STRUCTURE | latex.commands("eqref tag notag text intertext qed qedhere")


class Expander:
    """After a `ReadFailure`, reading may go on with the tokens that follow its cause.

    In prose it is for the caller to say whether braces make a group.
    """

    def __init__(self, stream: Stream, macros: Macros):
        self.stream = stream
        self.macros = macros
        self.loop_values = ""  # what a part of a name may stand for, if we cannot expand it
        self.has_defined = False
        self._conditionals: list[Fork | None] = []  # those that are open; None if the other branch is left out
        self._cut_short: list[tuple[Token, str]] = []  # commands at the end of a branch, and what they may define
        self._outer_forks = len(macros.forks)
        self._global = False

    def take(self, in_math: bool) -> Token | None:
        while token := self.stream.take_set_aside() or self.stream.take():
            if in_math and token.text == "{":
                self.macros.enter_group()
            elif in_math and token.text == "}":
                self.macros.leave_group()
            is_active = (token.typed_as or token.text) in self.macros.meanings
            if not (is_active or token.text.startswith("\\")) or not self._carry_out(token, in_math):
                self._global = False
                return token if type(token) is Token else Token(token.text, token.location, token.space_before)
        return None

    def take_in_formula(self, formula: Formula) -> list[Token]:
        """One token, or a \\begin or \\end with its name. Nothing at the end of the text."""
        while True:
            try:
                token = self.take(in_math=True)
                if token is None or token.text not in (r"\begin", r"\end"):
                    return [token] if token else []
                name = self.stream.word(token)
                is_known = name.removesuffix("*") in latex.MATH_ENVIRONMENTS
                if is_known or not (macro := self.meaning_of_environment(token, name)):
                    return [token, *(Token(part.text, token.location) for part in tokenize("{" + name + "}"))]
                self.try_to_expand(token, macro, in_math=True)
            except (Exhausted, Unseen):
                raise
            except ReadFailure as failure:
                formula.failure = formula.failure or failure

    def meaning_of_environment(self, token: Token, name: str) -> Macro | None:
        """To LaTeX, \\begin{x} calls \\x and \\end{x} calls \\endx, however these were defined."""
        if macro := self.macros.get(f"{token.text}{{{name}}}"):
            return macro
        end = self.macros.get(r"\end" + name)
        return end and (end if token.text == r"\end" else self.macros.get("\\" + name))

    @property
    def runs(self) -> bool | None:
        """Whether this file's conditionals let TeX run the text that is being read; None if we cannot tell."""
        forks = self.macros.forks[self._outer_forks :]
        return all_of(None if fork.runs and fork.presumed_undefined else fork.runs for fork in forks)

    def finish(self) -> None:
        """Conditionals that are still open at the end of the file decide nothing."""
        for fork in filter(None, reversed(self._conditionals)):
            fork.taken, fork.is_exhaustive = None, False
            self.macros.close_fork(fork)
        self._conditionals = []

    def expand(self, use: Token, macro: Macro) -> None:
        self.macros.check_limits(use)
        tokens = macro.expand(use, self.stream)
        self.macros.tokens_produced += len(tokens)
        self.stream.put_back(tokens)
        if self.stream.put_back_in_a_row > MAX_EXPANSION:
            self.stream.drop_pending()
            raise ReadFailure(use.location, f"this macro expands without end, or to over {MAX_EXPANSION:,} tokens")

    def try_to_expand(self, use: Token, macro: Macro, in_math: bool) -> bool:
        """A program is run only for what it defines or loads, and only if it does not call itself."""
        if macro.obstacle:
            if in_math:
                raise ReadFailure(use.location, f"cannot expand {use.typed_as or use.text}: {macro.obstacle}")
            self.macros.check_limits(use)
            if not macro.runs_in_prose or any(token.text == use.text for token in macro.body):
                return False
            effects = effects_of(macro, self.macros)
            if not effects.names and not effects.files:
                return False
        if macro.arity and not in_math and self._ends_a_branch():
            effects = effects_of(macro, self.macros)
            if effects.files:
                raise Unseen(use.location, f"{use.text} loads a file, and its arguments lie beyond a conditional")
            self._cut_short += [(use, name) for name in effects.names]
            return False
        self.expand(use, macro)
        return True

    def branch(self, cause: Token, answer: Answer, if_true: Sequence[Token], if_false: Sequence[Token]) -> None:
        """Read both, as the branches of a conditional."""
        self._open_fork(cause, answer)
        self.stream.put_back(
            [*if_true, Primitive(r"\else", cause.location), *if_false, Primitive(r"\fi", cause.location)]
        )

    def _ends_a_branch(self) -> bool:
        """The command just taken then finds its arguments after the whole conditional."""
        return any(self._conditionals[-1:]) and self.stream.peek() in (r"\else", r"\fi")

    def _meaning(self, token: Token) -> Macro | None:
        if type(token) is Primitive:
            return None
        return self.macros.get(token.typed_as) or self.macros.get(token.text) or _EVERYWHERE.get(token.text)

    def _carry_out(self, token: Token, in_math: bool) -> bool:
        """Whether the command was one that leaves no token of its own."""
        macro = self._meaning(token) or (_IN_MATH if in_math else _IN_PROSE).get(token.text)
        if macro and not (macro.candidates and needs_fi(token.text, "", self.macros)):
            return self.try_to_expand(token, macro, in_math)
        if token.text in DEFINERS:
            self._define(token)
        elif macro or is_conditional(token.text) or token.text in WITH_BRACES:
            return self._open_conditional(token, in_math, is_switch=bool(macro))
        else:
            return self._carry_out_primitive(token, in_math)
        return True

    def _carry_out_primitive(self, token: Token, in_math: bool) -> bool:
        match token.text:
            case r"\global":
                self._global = True
            case text if text in _PREFIXES:
                pass
            case r"\begingroup":
                self.macros.enter_group()
            case r"\endgroup":
                self.macros.leave_group()
            case r"\bgroup" | r"\egroup":
                self.stream.put_back([Token("{" if token.text == r"\bgroup" else "}", token.location)])
            case r"\csname":
                self.stream.put_back([self._built_name(token)])
            case r"\expandafter":
                self._expand_after(token)
            case r"\unless" if following := self.stream.take():
                self._open_conditional(self._resolved(following), in_math, is_switch=True, negated=True)
            case r"\else" | r"\or" | r"\fi" | r"\repeat" if self._conditionals:
                self._end_branch(token, in_math)
            case _:
                return False
        return True

    def _resolved(self, token: Token) -> Token:
        macro = self._meaning(token)
        return Token(macro.alias, token.location) if macro and macro.alias else token

    def _built_name(self, command: Token) -> Token:
        """What cannot be expanded stays in the name, which is then vague."""
        parts: list[Token] = []
        depth = 0
        while (token := self.stream.take()) and (token.text != r"\endcsname" or depth):
            macro = self._meaning(token)
            if macro and not macro.obstacle:
                self.expand(token, macro)
            elif is_comment(token) or token.after_blank_line:
                self.stream.put_back([token])
                raise ReadFailure(command.location, rf"this {command.text} has no \endcsname")
            else:
                depth += (token.text == r"\csname") - (token.text == r"\endcsname")
                parts.append(token)
        return Built("\\" + joined(parts), command.location, command.space_before)

    def _expand_after(self, command: Token) -> None:
        held: list[Token] = []
        token: Token | None = command
        while token and token.text == r"\expandafter":
            held += filter(None, [self.stream.take()])
            token = self.stream.take()
        try:
            macro = self._meaning(token) if token else None
            if token and macro and not macro.obstacle:
                self.expand(token, macro)
            elif token and token.text == r"\csname":
                self.stream.put_back([self._built_name(token)])
            elif token and token.text in (r"\else", r"\fi") and self._conditionals[-1:] == [None]:
                self._end_branch(token, in_math=False)
            elif token:
                self.stream.put_back([token])
        finally:
            self.stream.put_back(held)

    def _define(self, command: Token) -> None:
        everywhere, self._global = self._global or command.text in GLOBAL, False
        self.macros.check_limits(command)
        self.has_defined = True
        if self._ends_a_branch():
            self._cut_short.append((command, r"\#1"))
            return
        for name, macro in DEFINERS[command.text](command, self.stream, self.macros).items():
            if is_vague(name[1:]) and not name.startswith((r"\begin{", r"\end{")):
                doubt_definition(name, [self.loop_values, *ascii_uppercase], command, self.macros, everywhere)
            elif len(name) == 1 and name != "~" and command.text.endswith(("def", "let")):
                pass  # it counts only while the character is active, which makes its use an error
            elif name in _LAYOUT and self.macros.in_style_file and (macro.obstacle or not self.macros.runs):
                pass  # a class only restyles these, and every formula would be an error
            else:
                self.macros.define(name, macro, everywhere)

    def _open_conditional(self, token: Token, in_math: bool, is_switch: bool, negated: bool = False) -> bool:
        holds = CONSTANTS.get(token.text)
        if token.text == r"\if" and self.stream.peek() == "0":  # a common way to comment text out
            operands = self.stream.ahead(2)
            holds = answer_of_primitive(token, self.stream, self.macros).holds
            holds = (
                holds if holds is not None or (self._meaning(operands[-1]) and not operands[-1].space_before) else False
            )
        if holds is not None:
            if holds != negated or self._skip_branch(token, ends=(r"\else", r"\fi")) == r"\else":
                self._conditionals.append(None)
            return True
        if token.text in WITH_BRACES and not in_math:
            answer = WITH_BRACES[token.text](self.stream.text(token), self.macros)
            if_true = self.stream.argument(token)
            try:
                self.branch(token, answer, if_true, self.stream.argument(token))
            except ReadFailure:
                self.stream.put_back(if_true)
                raise
            return True
        has_fi = is_switch or needs_fi_as_built_in(token.text, self.stream.peek())
        if has_fi:
            answer = answer_of_primitive(token, self.stream, self.macros)
            if token.text == r"\ifcsname":
                answer = WITH_BRACES[r"\ifcsdef"](tokenize(self._built_name(token).text[1:]), self.macros)
            self._open_fork(token, answer.negated() if negated else answer)
        if in_math:
            raise ReadFailure(token.location, f"this formula depends on a TeX conditional, {token.text}")
        return has_fi

    def _open_fork(self, cause: Token, answer: Answer) -> None:
        taken = None if answer.holds is None else int(not answer.holds)
        self._conditionals.append(self.macros.open_fork(Fork(cause, taken, answer.presumed_undefined)))

    def _end_branch(self, token: Token, in_math: bool) -> None:
        fork = self._conditionals[-1]
        if token.text in (r"\fi", r"\repeat"):
            self._conditionals.pop()
            if fork:
                self.macros.close_fork(fork)
            while self._cut_short and not self._ends_a_branch():
                cause, name = self._cut_short.pop()
                doubt_definition(name, arguments_ahead(self.stream), cause, self.macros)
        elif fork:
            fork.is_exhaustive = token.text == r"\else"
            self.macros.next_branch(fork)
        else:
            self._conditionals.pop()
            self._skip_branch(token, ends=(r"\fi",))
        if fork and in_math:
            raise ReadFailure(token.location, f"this formula depends on a TeX conditional, {fork.cause.text}")

    def _skip_branch(self, start: Token, ends: tuple[str, ...]) -> str:
        depth, before = 0, ""
        while token := self.stream.take():
            text = self._resolved(token).text
            if depth == 0 and text in ends:
                return text
            is_declared_here = before == r"\newif" and not self.macros.get(token.text)
            if text.startswith("\\") and not is_declared_here:
                depth += needs_fi(token.text, self.stream.peek(), self.macros) - (
                    text in (r"\fi", r"\repeat") and depth > 0
                )
            before = text
        raise Unseen(start.location, rf"this {start.text} has no \fi")


def expand_formula(tokens: Iterable[Token], macros: Macros) -> list[Token]:
    """Replace the macros in the mathematics of a directive."""
    expander = Expander(Stream(iter(tokens)), macros)
    try:
        return list(iter(lambda: expander.take(in_math=True), None))
    finally:
        expander.finish()
