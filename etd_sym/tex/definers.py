"""The commands that give a name a meaning: reading what each says."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from etd_sym.tex import latex
from etd_sym.tex.conditionals import CONSTANTS, is_conditional
from etd_sym.tex.latex import commands
from etd_sym.tex.macros import CLASS, DIGITS, UNDEFINED, Dialect, Macro, Macros, Primitive, in_doubt
from etd_sym.tex.stream import Stream
from etd_sym.tex.tokens import Token, joined, tokenize

Definitions = dict[str, Macro]
Definer = Callable[[Token, Stream, Macros], Definitions]

GLOBAL = commands("gdef xdef csgdef csxdef protected@xdef gappto gpreto g@addto@macro gundef")
NAMED_WITHOUT_BACKSLASH = commands("csdef csgdef csedef csxdef cslet csletcs csundef csappto cspreto @namedef")

_CARRIED_OUT = commands("expandafter csname")
_NOT_CARRIED_OUT = commands("noexpand futurelet afterassignment aftergroup loop")
_SWAPPED_STAR = re.compile(r"\\@ifstar\{?(\\[A-Za-z]+)\}?\{\1\*\}")
_CHARACTER_CODE = re.compile(r"""(?:`\\?(?P<itself>.)|"(?P<hex>[0-9A-F]{2})|(?P<decimal>\d{2,3}))=?(?P<value>.*)""")
# What the names of other packages' definers have in them.
_SOUNDS_LIKE_A_DEFINER = re.compile(r"def|new|declare|provide|let|patch|apto|appto|preto|addto|set|copy|foreach|read")


def _macro(body: Sequence[Token], arity: int = 0, default: Sequence[Token] | None = None) -> Macro:
    macro = Macro(tuple(body), arity, None if default is None else tuple(default))
    texts = {token.text for token in body}
    is_beyond_us = any("@" in text or text in _NOT_CARRIED_OUT for text in texts)
    if is_beyond_us or any(text in _CARRIED_OUT or is_conditional(text) for text in texts):
        return replace(
            macro, obstacle="its definition is a TeX program, not plain text", runs_in_prose=not is_beyond_us
        )
    return macro


def _alias(meaning: str, command: Token) -> Macro:
    return Macro((Primitive(meaning, command.location),))


def _name(command: Token, stream: Stream) -> str:
    if command.text in NAMED_WITHOUT_BACKSLASH:
        return "\\" + stream.word(command)
    if not command.text.endswith("def"):
        stream.accept("*")
    return stream.word(command)


def _signature(stream: Stream) -> tuple[int, list[Token] | None]:
    count = joined(stream.options())
    return int(count) if count in DIGITS else 0, stream.optional_argument()


def _command(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name = _name(command, stream)
    signature = _signature(stream)
    return {name: _macro(stream.text(command), *signature)}


def _command_with_keys(command: Token, stream: Stream, macros: Macros) -> Definitions:
    """As in the xargs and twoopt packages."""
    name, (arity, keys) = _name(command, stream), _signature(stream)
    stream.options()
    macro = _macro(stream.text(command), arity)
    return {name: macro if keys is None else _refused(macro.body, "its optional arguments are those of a package")}


def _refused(body: Sequence[Token], reason: str) -> Macro:
    return Macro(tuple(body), obstacle=reason)


def _environment(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name = _name(command, stream)
    signature = _signature(stream)
    opening = _macro(stream.text(command), *signature)
    return {rf"\begin{{{name}}}": opening, rf"\end{{{name}}}": _macro(stream.text(command))}


def _specified(command: Token, stream: Stream) -> Macro:
    signature, body = stream.text(command), stream.text(command)
    match = re.fullmatch(r"(?:\+?O\{(?P<default>[^{}]*)\})?(?P<plain>(?:\+?m)*)", joined(signature))
    if match is None:
        return _refused(body, "it has arguments other than m and a first O{...}")
    texts = [token.text for token in signature]
    default = None if match["default"] is None else signature[texts.index("{") + 1 : texts.index("}")]
    return _macro(body, match["plain"].count("m") + (default is not None), default)


def _document_command(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name = _name(command, stream)
    return {name: _specified(command, stream)}


def _document_environment(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name, opening, closing = _name(command, stream), _specified(command, stream), stream.text(command)
    has_arguments = opening.obstacle or any(token.text == "#" for token in closing)
    end = _refused(closing, "its end has arguments") if has_arguments else _macro(closing)
    return {rf"\begin{{{name}}}": opening, rf"\end{{{name}}}": end}


def _def(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name = _name(command, stream)
    parameters = ""
    while stream.peek() not in ("{", "}", "") and (token := stream.take()):
        parameters += joined(stream.set_directives_aside([token]))
    body = stream.text(command)
    swapped = _SWAPPED_STAR.fullmatch(joined(body))
    if swapped and not parameters and (delimiter := macros.get(swapped[1])) and delimiter.takes_size:
        return {name: delimiter}  # the star of a paired delimiter changes only its size
    arity = parameters.count("#")
    if parameters != "".join("#" + digit for digit in DIGITS[:arity]):
        return {name: _refused(body, "its arguments are delimited")}
    if command.text.endswith(("edef", "xdef")) and any(macros.get(token.text) for token in body):
        return {name: _refused(body, f"it is defined by {command.text} from other macros")}
    return {name: _macro(body, arity)}


def _let(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name = _name(command, stream)
    stream.accept("=")
    if command.text == r"\let":
        meaning = joined(stream.set_directives_aside([token] if (token := stream.take()) else []))
    else:
        meaning = "\\" * command.text.endswith("cs") + stream.word(command)
    if meaning in (r"\@empty", r"\empty", r"\@gobble"):
        return {name: Macro(arity=int(meaning == r"\@gobble"))}
    return {name: macros.get(meaning) or _alias(meaning, command)}


def _undefine(command: Token, stream: Stream, macros: Macros) -> Definitions:
    return {_name(command, stream): _alias(UNDEFINED[0], command)}


def _extend(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name, more = _name(command, stream), stream.text(command)
    old = macros.meanings.get(name) or (Macro() if macros.is_defined(name) is False else None)
    if not old or old.obstacle or old.arity or old.alias:
        return {name: in_doubt(f"it is changed by {command.text}", [old, _macro(more)])}
    macros.tokens_produced += len(old.body)
    return {name: _macro([*more, *old.body] if "preto" in command.text else [*old.body, *more])}


def _math_operator(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name = _name(command, stream)
    return {name: _macro([*tokenize(r"\operatorname{"), *stream.text(command), *tokenize("}")])}


def _paired_delimiter(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name, left, right = _name(command, stream), stream.text(command), stream.text(command)
    return {name: _delimited(_between(left, tokenize("#1"), right))}


def _paired_delimiter_with_body(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name, (arity, _) = _name(command, stream), _signature(stream)
    parts = [stream.text(command) for _ in range(5 if command.text.endswith("XPP") else 3)]
    before, left, right, after, body = parts if len(parts) == 5 else [[], *parts[:2], [], parts[2]]
    body = [token for token in body if token.text != r"\delimsize"]
    return {name: _delimited([*before, *_between(left, body, right), *after], arity)}


def _between(left: Sequence[Token], body: Sequence[Token], right: Sequence[Token]) -> list[Token]:
    return [*tokenize(r"\left"), *left, *body, *tokenize(r"\right"), *right]


def _delimited(body: Sequence[Token], arity: int = 1) -> Macro:
    return replace(_macro(body, arity), takes_size=True)


def _math_symbol(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name, _, _, slot = (stream.word(command) for _ in range(4))
    if name in latex.GREEK_CAPITALS:
        index = latex.GREEK_CAPITALS.index(name)
        if slot in (str(index), f'"{index:X}', f'"0{index:X}'):
            return {}  # the same letter, slanted or upright
    return {name: _refused([], f"it is defined by {command.text}")}


def _character_code(command: Token, stream: Stream, macros: Macros) -> Definitions:
    """Of the categories, those matter that make a character active, ignored or the start of a comment."""
    code = _CHARACTER_CODE.match(joined(stream.ahead(8)))
    if stream.accept("`"):
        stream.set_directives_aside([token] if (token := stream.take()) else [])
    if not code or (command.text == r"\catcode" and not code["value"].startswith(("13", "14", "9", r"\active"))):
        return {}
    character = code["itself"] or chr(int(code["hex"], 16) if code["hex"] else int(code["decimal"]))
    return {} if character in "{}$%~" else {character: _refused([], f"its meaning is changed by {command.text}")}


def _unicode_character(command: Token, stream: Stream, macros: Macros) -> Definitions:
    written, body = stream.text(command), stream.text(command)
    if command.text == r"\DeclareUnicodeCharacter":
        is_code = re.fullmatch("[0-9A-Fa-f]{4}|1[0-9A-Fa-f]{4}", joined(written))
        written = tokenize(chr(int(joined(written), 16))) if is_code else []
    bare = [joined(t for t in tokens if t.text not in ("{", "}", "$", r"\ensuremath")) for tokens in (written, body)]
    if not written or bare[0] == bare[1]:
        return {}
    macro = _macro(body) if len(written) == 1 else _refused(body, f"it is defined by {command.text}")
    return {written[0].typed_as or written[0].text: macro}


def _new_switch(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name = ("" if command.text == r"\newif" else r"\if") + stream.word(command)
    if command.text.startswith(r"\provide") and name in macros.meanings:
        return {}
    definitions = {name: _alias(r"\iffalse", command)}
    for constant in CONSTANTS:
        setter = "\\" + name.removeprefix(r"\if") + constant.removeprefix(r"\if")
        definitions[setter] = Macro(tuple(Token(text, command.location) for text in (r"\let", name, constant)))
    return definitions


def switch_name(command: str, written: str) -> str:
    return ("toggle " if "toggle" in command else r"\if") + written


def _set_switch(command: Token, stream: Stream, macros: Macros) -> Definitions:
    name = switch_name(command.text, stream.word(command))
    if command.text == r"\providetoggle" and name in macros.meanings:
        return {}
    value = stream.word(command).lower() if command.text.startswith(r"\set") else command.text
    if command.text.startswith(r"\set") and value not in ("true", "false"):
        return {name: in_doubt("it is set by a macro", [_alias(constant, command) for constant in CONSTANTS])}
    return {name: _alias(r"\iftrue" if value.endswith("true") else r"\iffalse", command)}


def _if_new(read: Definer) -> Definer:
    """LaTeX reports a second \\newcommand of a name, and goes on with the meaning that the author did not want."""

    def define(command: Token, stream: Stream, macros: Macros) -> Definitions:
        definitions = read(command, stream, macros)
        for name, macro in definitions.items():
            old = macros.meanings.get(name)
            if macros.dialect is Dialect.MATHJAX or (macros.dialect is Dialect.PANDOC and not old):
                continue
            is_taken = macros.is_defined(name) if name not in latex.STRUCTURE | latex.ASIDES or old else False
            if (is_taken or (old and old.candidates)) and not macro.reads_like(old):
                reason = f"the {command.text} at {command.location} fails if the name is taken; use \\renewcommand"
                definitions[name] = in_doubt(reason, [old or Macro(), macro])
        return definitions

    return define


def _if_missing(read: Definer) -> Definer:
    def define(command: Token, stream: Stream, macros: Macros) -> Definitions:
        definitions = {}
        for name, macro in read(command, stream, macros).items():
            old, is_taken = macros.meanings.get(name), macros.is_defined(name)
            is_in_fragment = macros.is_loaded(CLASS) is False and name not in macros.perhaps_defined
            if is_taken is False:
                definitions[name] = macro
            elif is_taken is None and (old or not is_in_fragment):  # a fragment is taken to have the AMS packages
                reason = f"we cannot tell whether it has a meaning before the {command.text} at {command.location}"
                agree = old and all(macro.reads_like(each) for each in old.candidates or [old])
                definitions[name] = macro if agree and name not in latex.KERNEL else in_doubt(reason, [old, macro])
        return definitions

    return define


def package_macros(package: str, macros: Macros) -> Definitions:
    """The bars that two common packages define, and doubt about the author's macros that a package may replace."""
    reason = f"the package {package}, which is loaded later, defines it too"
    taken = latex.PACKAGES.get(package, frozenset()) & macros.meanings.keys()
    bars = {r"\abs": "|", r"\norm": r"\|"} if package in ("physics", "commath") else {}
    return {name: in_doubt(reason, [macros.meanings[name]]) for name in taken} | {
        name: _delimited(_between(tokenize(bar), tokenize("#1"), tokenize(bar))) for name, bar in bars.items()
    }


def may_define(command: str) -> bool:
    """Whether a command that we do not know may define the command that is its first argument."""
    is_private = "@" in command and not command.startswith((r"\cs@", r"\tl@"))
    return command not in latex.KERNEL and not is_private and bool(_SOUNDS_LIKE_A_DEFINER.search(command.lower()))


def _each(names: str, read: Definer) -> dict[str, Definer]:
    return dict.fromkeys(commands(names), read)


SWITCH_SETTERS = commands(
    "newtoggle providetoggle toggletrue togglefalse settoggle booltrue boolfalse setbool setboolean"
)
DEFINERS: dict[str, Definer] = {
    **_each("newcommand newrobustcmd", _if_new(_command)),
    **_each("renewcommand renewrobustcmd DeclareRobustCommand", _command),
    **_each("providecommand providerobustcmd", _if_missing(_command)),
    **_each("newcommandx newcommandtwoopt", _if_new(_command_with_keys)),
    **_each("renewcommandx renewcommandtwoopt DeclareRobustCommandx", _command_with_keys),
    **_each("providecommandx providecommandtwoopt", _if_missing(_command_with_keys)),
    **_each("NewDocumentCommand NewExpandableDocumentCommand", _if_new(_document_command)),
    **_each("RenewDocumentCommand RenewExpandableDocumentCommand", _document_command),
    **_each("DeclareDocumentCommand DeclareExpandableDocumentCommand", _document_command),
    **_each("ProvideDocumentCommand ProvideExpandableDocumentCommand", _if_missing(_document_command)),
    **_each("newenvironment renewenvironment", _environment),
    **_each("NewDocumentEnvironment RenewDocumentEnvironment DeclareDocumentEnvironment", _document_environment),
    **_each("def gdef edef xdef csdef csgdef csedef csxdef @namedef protected@edef protected@xdef", _def),
    **_each("let cslet letcs csletcs LetLtxMacro RenewCommandCopy DeclareCommandCopy", _let),
    **_each("NewCommandCopy", _if_new(_let)),
    **_each("undef gundef csundef", _undefine),
    **_each("appto gappto csappto preto gpreto cspreto g@addto@macro", _extend),
    **_each("DeclareMathOperator", _if_new(_math_operator)),
    **_each("DeclarePairedDelimiter", _if_new(_paired_delimiter)),
    **_each("DeclarePairedDelimiterX DeclarePairedDelimiterXPP", _if_new(_paired_delimiter_with_body)),
    **_each("DeclareMathSymbol", _math_symbol),
    **_each("catcode mathcode", _character_code),
    **_each("newunicodechar DeclareUnicodeCharacter", _unicode_character),
    **_each("newif newbool providebool newboolean provideboolean", _new_switch),
    **dict.fromkeys(SWITCH_SETTERS, _set_switch),
}
