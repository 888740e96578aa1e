"""What a macro that we cannot expand may do: the names that it may define, and the files that it may load."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile

from etd_sym.tex import latex
from etd_sym.tex.definers import DEFINERS, GLOBAL, NAMED_WITHOUT_BACKSLASH, SWITCH_SETTERS, may_define, switch_name
from etd_sym.tex.latex import commands
from etd_sym.tex.macros import Macro, Macros, in_doubt
from etd_sym.tex.stream import Stream
from etd_sym.tex.tokens import Token, is_control_word, joined

IMPORTS = commands("import subimport inputfrom subinputfrom includefrom subincludefrom")
LOADERS = IMPORTS | commands("input @input @@input include InputIfFileExists subfile subfileinclude includestandalone")

_LOOKAHEAD = 100
_VARIABLE = re.compile(r"#+\d|\\[A-Za-z@]+")
_OPENS_MATH = re.compile(r"\$|\\[(\[]|\\ensuremath|\\begin\{(equation|align|gather|multline|eqnarray|displaymath)")


@dataclass
class Effects:
    """A name may have parts that vary, as in `\\vec#1`."""

    names: dict[str, bool] = field(default_factory=dict)  # and whether the definition is global
    files: set[str] = field(default_factory=set)
    commands: set[str] = field(default_factory=set)


def effects_of(macro: Macro, macros: Macros) -> Effects:
    """Those of the macros that it calls are included."""
    total, waiting, seen = Effects(), [macro], {macro}
    while waiting:
        current = waiting.pop()
        own = _own_effects(current)
        total.names |= own.names
        total.files |= own.files
        macros.tokens_produced += 1
        called = {*current.candidates, *filter(None, map(macros.get, own.commands))} - seen
        seen |= called
        waiting += called
    return total


def may_show_a_formula(macro: Macro) -> bool:
    return any(_OPENS_MATH.search(joined(each.body)) for each in (macro, *macro.candidates))


@lru_cache(maxsize=4096)
def _own_effects(macro: Macro) -> Effects:
    effects = Effects()
    texts = ["", *(token.text for token in macro.body)]
    groups: list[bool] = []  # braces after a command may hold a branch, and are then no group
    for index, text in enumerate(texts):
        before = texts[index - 1]
        if text in ("{", r"\begingroup", r"\bgroup", r"\begin"):
            groups.append(text != "{" or before in latex.KERNEL or not before.startswith(("\\", "}", "]")))
        elif text in ("}", r"\endgroup", r"\egroup", r"\end"):
            del groups[-1:]
        elif text in LOADERS:
            following = _arguments_in(macro.body[index : index + _LOOKAHEAD])
            effects.files.add("/".join(following[: 1 + (text in IMPORTS)]) or "#1")
        elif text in DEFINERS or (is_control_word(text) and may_define(text)):
            is_global = text in GLOBAL or before == r"\global"
            if is_global or not any(groups):
                effects.names[_defined_name(text, macro.body[index : index + _LOOKAHEAD])] = is_global
        if text.startswith("\\") and before not in DEFINERS:
            effects.commands.add(text)
    return effects


def _defined_name(definer: str, following: Sequence[Token]) -> str:
    texts = [token.text for token in following if token.text not in ("*", "{", r"\expandafter")]
    if definer in NAMED_WITHOUT_BACKSLASH or definer in SWITCH_SETTERS:
        written = "".join(_arguments_in(following)[:1])
        return switch_name(definer, written) if definer in SWITCH_SETTERS else "\\" + written
    if texts[:1] == [r"\csname"]:
        return "\\" + "".join(takewhile(lambda text: text != r"\endcsname", texts[1:]))
    return r"\#1" if texts[:1] == ["#"] else "".join(texts[:1])


def arguments_ahead(stream: Stream) -> list[str]:
    return _arguments_in(stream.ahead(_LOOKAHEAD))


def _arguments_in(tokens: Sequence[Token]) -> list[str]:
    """The arguments in braces at the start of these tokens, or else the one word that is there."""
    arguments: list[str] = []
    depth = in_brackets = 0
    for token in tokens:
        if depth or token.text == "{":
            arguments += [""] * (not depth)
            depth += (token.text == "{") - (token.text == "}")
            arguments[-1] += token.text
        elif in_brackets or token.text in ("*", "["):
            in_brackets = token.text == "[" or (in_brackets and token.text != "]")
        else:
            break
    if arguments or not tokens or tokens[0].text.startswith("\\"):
        return [argument[1:].removesuffix("}") for argument in arguments] or [token.text for token in tokens[:1]]
    rest = takewhile(lambda token: not token.space_before and not token.text.startswith(("\\", "}")), tokens[1:])
    return [joined([tokens[0], *rest])]


def is_vague(name: str) -> bool:
    """For a command, give the name without its backslash."""
    return bool(_VARIABLE.search(name))


def instances(name: str, words: Iterable[str]) -> Iterator[str]:
    """What a name may come to, if its varying parts stand for one of these words."""
    return (_VARIABLE.sub(word.replace("\\", ""), name) for word in words)


def doubt_definition(name: str, words: Sequence[str], cause: Token, macros: Macros, everywhere: bool = False) -> None:
    """The cause may have defined this name, whose varying parts are among the words, or are letters of them."""
    parts = {part for word in words for part in word.split(",")}
    if name != r"\#1":
        parts |= {letter for part in parts if len(part) > 9 and part.isalpha() for letter in part}
    for each in {name[0] + rest for rest in instances(name[1:], parts)} if is_vague(name[1:]) else [name]:
        old = macros.meanings.get(each)
        is_ours_to_doubt = is_control_word(each) or each.startswith("toggle ")
        if not is_ours_to_doubt or each in latex.STRUCTURE or each in DEFINERS or (old and old.candidates):
            continue
        if old or macros.is_defined(each) or not is_vague(name[1:]):
            reason = f"it may be defined by the {cause.text} at {cause.location}, which we cannot follow"
            macros.define(each, in_doubt(reason, [old or Macro(), None]), everywhere)
        else:
            macros.perhaps_defined.add(each)  # with no other meaning to mistake it for, it may be declared as a name
