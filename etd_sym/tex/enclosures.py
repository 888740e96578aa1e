"""The braces and brackets that are open in prose, and the commands that they belong to."""

import re
from dataclasses import dataclass, field

from etd_sym.tex import latex
from etd_sym.tex.macros import Fork, Macros
from etd_sym.tex.tokens import Token, is_comment, is_control_word

_MAX_WORD = 200
_SET_IN_PLACE = (latex.KERNEL - latex.ASIDES) | latex.commands(
    """textcolor colorbox fcolorbox color resizebox scalebox rotatebox adjustbox hl uline ul text texorpdfstring chapter
    enquote tcbox shadowbox ovalbox doublebox makecell multirow added alert frametitle subcaption captionof subfloat
    qed toprule midrule bottomrule State STATE Statex Return RETURN xspace allowdisplaybreaks"""
)
_HOOK = re.compile(r"\\(At[A-Z]|After|Before|every)|Hook")


@dataclass
class Call:
    """A command in prose, with the text of its arguments so far."""

    command: Token
    arguments: list[str] = field(default_factory=list)


@dataclass
class _Enclosure:
    closer: str
    call: Call | None
    fork: Fork | None
    text: str = ""


class Enclosures:
    """Braces make a group, unless they hold an argument that a command may run once, later or never."""

    def __init__(self, macros: Macros):
        self._macros = macros
        self._open: list[_Enclosure] = []
        self._call: Call | None = None  # the one that would take an argument here
        self.last_text = ""

    def see(self, token: Token) -> Call | None:
        """Gives the call if this token ends one of its arguments."""
        text = token.text
        if is_comment(token) or token.after_blank_line or text == "}":
            self._close_brackets()
        if self._open and text == self._open[-1].closer:
            return self._close()
        if self._open and len(self._open[-1].text) <= _MAX_WORD:
            self._open[-1].text += " " * (token.space_before and bool(self._open[-1].text)) + text
        if token.after_blank_line:
            self._call = None
        if text == "{" or (text == "[" and self._call):
            self._enter(text)
        elif is_control_word(text):
            self._call = Call(token)
        elif text not in ("*", "=") and not is_comment(token):
            self._call = None
        return None

    def end_call(self) -> None:
        """The last command has taken its arguments."""
        self._call = None

    def close_all(self) -> None:
        while self._open:
            self._close()

    def _close_brackets(self) -> None:
        """A bracket that is still open was a sign in the text."""
        while self._open and self._open[-1].closer == "]":
            self._close()
            self._call = None

    def _enter(self, opener: str) -> None:
        call, self._call = self._call, None
        fork = None
        if call and (opener == "[" or not _sets_in_place(call.command.text, self._macros)):
            fork = self._macros.open_fork(Fork(call.command))
        else:
            self._macros.enter_group()
        self._open.append(_Enclosure("}" if opener == "{" else "]", call, fork))

    def _close(self) -> Call | None:
        closed = self._open.pop()
        if closed.fork:
            if _HOOK.search(closed.fork.cause.text):
                self._macros.hook(closed.fork)
            self._macros.close_fork(closed.fork)
        else:
            self._macros.leave_group()
        self._call, self.last_text = closed.call, closed.text
        if closed.call:
            closed.call.arguments = [*closed.call.arguments[-1:], closed.text]
        return closed.call


def _sets_in_place(command: str, macros: Macros) -> bool:
    return command in latex.STRUCTURE or (command in _SET_IN_PLACE and not macros.get(command))
