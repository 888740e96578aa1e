"""Tells code from running text, by markdown-it's rules for blocks.

Its maths plugins see a display only where a block starts, and tell no places within a paragraph. So each paragraph goes
to `Prose` as soon as it is found, and a display that opens in it takes its rows with it, whatever they start with.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial

from markdown_it import MarkdownIt
from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.rules_block import StateBlock
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from etd_sym.terms import Location, ReadWarning
from etd_sym.tex.directives import Directive
from etd_sym.tex.events import Lost, Obscure
from etd_sym.tex.markdown.comments import refused
from etd_sym.tex.markdown.dollars import MAY_RELATE
from etd_sym.tex.markdown.fences import Body, body_of, included_by, macros_in
from etd_sym.tex.markdown.pieces import Include, Latex, Mathematics, Piece
from etd_sym.tex.markdown.prose import Prose
from etd_sym.tex.markdown.sheet import Sheet
from etd_sym.tex.tokens import ReadFailure

MAX_DEPTH = 60  # a list counts twice, for itself and for its item

_FRONT_MATTER = re.compile(r"---+[ \t]*\n(?:(?:#.*|[ \t]*)\n)*+[a-z][\w-]*:")  # or else --- is a rule
_OPTION = re.compile(r"[ \t>]*+:[\w-]+:(\s|$)")
_DASHES = re.compile(r"[ \t>]*+---+\s*")
# Under these, dialects go on with indented text: admonitions, tabs, definitions, footnotes, and items such as (a).
_HANGS = re.compile(r'!!!|\?\?\?|=== +"|[:~][ \t]|\[\^[^]]+\]:|\(?(?:[A-Za-z#@]|[ivx]+|\d+)[.)][ \t]')
_INDENT = 4
_READ_IN_PLACE = (Body.MARKDOWN, Body.UNKNOWN)


def read_markdown(text: str, start: Location, kind: str = "markdown") -> list[Piece]:
    """Of a file or a cell."""
    blocks = _Blocks(Sheet(text + "\n", start))
    if kind == "code":
        blocks.read_in_doubt(0, len(text), "a code cell", "move it to a Markdown cell", is_code=True)
    elif kind == "raw":
        blocks.read_settings(len(text), "a raw cell", "move it to a Markdown cell")
    else:
        _parser().parse(blocks.sheet.text, {"blocks": blocks})
    return blocks.prose.pieces


@cache
def _parser() -> MarkdownIt:
    # Past its own limit, markdown-it drops text without a word. Ours comes first.
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * MAX_DEPTH}).use(front_matter_plugin).use(colon_fence_plugin)
    parser.disable(["html_block", "heading", "lheading", "reference", "inline"])
    ruler = parser.block.ruler
    for name, rule in zip(ruler.get_active_rules(), ruler.getRules(""), strict=True):
        ends = [block for block in ("paragraph", "blockquote", "list") if rule in ruler.getRules(block)]
        ruler.at(name, partial(_apply, name, rule), {"alt": ends})
    ruler.before("paragraph", "hanging", _hangs, {"alt": ["paragraph"]})
    ruler.before("paragraph", "title", _title, {"alt": ["paragraph", "blockquote"]})
    return parser


def _apply(name: str, rule: RuleFuncBlockType, state: StateBlock, line: int, end: int, silent: bool) -> bool:
    blocks: _Blocks = state.env["blocks"]
    if state.level > MAX_DEPTH:
        place = blocks.sheet.location(blocks.sheet.start_of(line))
        raise ReadFailure(place, f"quotes and other blocks may be nested {MAX_DEPTH} deep, and lists half as deep")
    if name == "paragraph":
        return blocks.paragraph(rule, state, line, end)
    if name == "front_matter" and (line or not _FRONT_MATTER.match(state.src)):
        return False
    if name == "colon_fence" and not _is_fenced_by_colons(state, line):
        return False
    if not rule(state, line, end, silent):
        return False
    if not silent and name in ("fence", "colon_fence"):
        blocks.fence(state, line)
    elif not silent and name == "code":
        blocks.indented(line, state.line)
    elif not silent and name == "front_matter":
        blocks.read_settings(blocks.sheet.start_of(state.line), "the front matter", "move it below that")
    return True


def _first_words(state: StateBlock, line: int) -> str:
    start = state.bMarks[line] + state.tShift[line]
    return state.src[start : min(state.eMarks[line], start + 200)]


def _is_fenced_by_colons(state: StateBlock, line: int) -> bool:
    """Markdown between colons is read like any other, so it does not matter how its fences pair up."""
    words = _first_words(state, line)
    return bool(re.match(r":::+ *\{\w[\w-]*\}", words)) and body_of(words.lstrip(":")) not in _READ_IN_PLACE


def _hangs(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Such a line only ends the paragraph before it."""
    return silent and bool(_HANGS.match(_first_words(state, line)))


def _title(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A heading, whose text is read as running text is."""
    if state.sCount[line] - state.blkIndent >= _INDENT or not re.match(r"#{1,6}(\s|$)", _first_words(state, line)):
        return False
    if not silent:
        state.line = state.env["blocks"].read_lines(line, line + 1)
    return True


@contextmanager
def _nested(state: StateBlock, indent: int, end: int) -> Iterator[None]:
    outer = state.blkIndent, state.lineMax, state.level
    state.blkIndent, state.lineMax, state.level = indent, end, state.level + 1
    yield
    state.blkIndent, state.lineMax, state.level = outer


class _Blocks:
    def __init__(self, sheet: Sheet):
        self.sheet = sheet
        self.prose = Prose(sheet)
        self._done = 0  # how far the running text has been read

    def read_lines(self, first: int, end: int) -> int:
        """Gives the line after the last that was needed to close what opens in these."""
        while self._done < self.sheet.start_of(end):
            self._done = self.prose.read(max(self._done, self.sheet.start_of(first)), self.sheet.start_of(end))
            end = self.sheet.line_of(self._done - 1) + 1
        return end

    def paragraph(self, rule: RuleFuncBlockType, state: StateBlock, line: int, end: int) -> bool:
        hangs = _HANGS.match(_first_words(state, line))
        with _nested(state, state.sCount[line] + _INDENT - 1 if hangs else state.blkIndent, state.lineMax):
            rule(state, line, end, False)
            while (after := self.read_lines(line, state.line)) > state.line:
                rule(state, after - 1, end, False)
            if hangs:
                state.md.block.tokenize(state, state.line, end)
        return True

    def indented(self, first: int, end: int) -> None:
        """A listing is announced with a colon. Other text may have been indented with no thought of making it code."""
        sheet = self.sheet
        before = (sheet.line(line).strip(" \t\n>*") for line in range(first - 1, -1, -1))
        is_announced = next(filter(None, before), "").endswith(":")
        advice = "take the indent away, or put a listing between ``` fences"
        start = sheet.start_of(first)
        if re.match(r"[ \t>]*+(```|~~~|:::)+ *\{?math", sheet.line(first)):
            self.prose.doubt(start, f"the next formula does not count in indented code; {advice}")
        self.read_in_doubt(start, sheet.start_of(end), "indented code", advice, is_announced)

    def read_settings(self, end: int, where: str, advice: str) -> None:
        """Text that is not shown as Markdown, but that may define macros."""
        self.prose.pieces += macros_in(self.sheet, end)
        self.read_in_doubt(0, end, where, advice, has_macros=True)

    def fence(self, state: StateBlock, line: int) -> None:
        sheet, token, after = self.sheet, state.tokens[-1], state.line
        last = line + 1 + token.content.count("\n")  # the line of the closing fence
        opener = sheet.text.index(token.markup, sheet.start_of(line))
        body = body_of(token.info)
        first = self._after_options(line + 1, last) if token.info.lstrip().startswith("{") else line + 1
        start, end = sheet.start_of(first), sheet.start_of(last)
        argument = opener + len(token.markup) + token.info.find("}") + 1
        has_argument = "}" in token.info and token.info.partition("}")[2].strip()
        if body is not Body.MARKDOWN and sheet.next(opener, "directive") < start:
            self.read_in_doubt(opener + len(token.markup), start, "the head of a fence", "move it above the fence")
        if body is Body.MARKDOWN:
            self.prose.set_aside(*(("a picture", end) if "{figure" in token.info else ("a title", start)))
            self.prose.read(argument, start, start)
            with _nested(state, state.blkIndent, last):
                self._read_blocks(state, first, last, state.sCount[line])
            state.line = max(after, sheet.line_of(self._done - 1) + 1)
        elif last == after and body is not Body.FILE:
            self.read_in_doubt(start, end, f"the fence that opens on line {line + 1}", "close that above it")
            if body is Body.FORMULA:
                self.prose.doubt(opener, "this fence is never closed; indent its formula and its end as far as it is")
        elif body is Body.FORMULA:
            if has_argument and sheet.excerpt(start, end, opener).strip():
                self.prose.doubt(opener, "this formula is partly on the line of its fence; move that part down")
            span = (argument, sheet.end_of_line(argument)) if has_argument else (start, end)
            self.prose.add_formula(opener, *span, displayed=True)
        elif body is Body.LATEX:
            self.prose.pieces.append(Latex(sheet.excerpt(start, end, opener), sheet.location(start)))
        elif body is Body.UNKNOWN:
            where = f"a {token.info.split()[0]} block, which may be code"
            self.read_in_doubt(start, end, where, "for Markdown, fence it with colons")
        options = sheet.text[sheet.start_of(line + 1) : start]
        self.prose.pieces += included_by(token.info, options, sheet.location(opener))

    def _read_blocks(self, state: StateBlock, line: int, end: int, indent: int) -> None:
        """The body of a fence is indented as the fence is, or less."""
        while (line := state.skipEmptyLines(line)) < end:
            state.blkIndent = min(indent, state.sCount[line])
            state.md.block.tokenize(state, line, end)
            line = state.line

    def _after_options(self, line: int, end: int) -> int:
        """Those of a MyST directive are lines such as `:label: x`, or YAML between dashes."""
        if line < end and _DASHES.fullmatch(self.sheet.line(line)):
            closing = next((each for each in range(line + 1, end) if _DASHES.fullmatch(self.sheet.line(each))), None)
            return line if closing is None else closing + 1
        return next((each for each in range(line, end) if not _OPTION.match(self.sheet.line(each))), end)

    def read_in_doubt(
        self, start: int, end: int, where: str, advice: str, is_code: bool = False, has_macros: bool = False
    ) -> None:
        """Nothing counts here. But to pass over a directive or a formula in silence could change a verdict."""
        pieces = self.prose.pieces
        known = len(pieces)
        self.prose.read(max(start, self._done), end, end)
        found, pieces[known:] = pieces[known:], []
        for piece in found:
            match piece:
                case Directive():
                    message = f"this directive does not count in {where}; {advice}"
                    pieces.append(ReadWarning(piece.location, message) if is_code else refused(piece, message))
                case Mathematics() if not piece.displayed and (is_code or piece.end.line > piece.start.line):
                    pass  # as between the prompts of a shell
                case Mathematics() if MAY_RELATE.search(piece.text):
                    message = f"the next formula does not count in {where}; {advice}"
                    pieces.append(Obscure(ReadFailure(piece.location, message)))
                case Latex() if has_macros and "etd:" not in piece.text:
                    pieces.append(piece)
                case Latex() if "etd:" in piece.text and not is_code:
                    pieces.append(Lost(ReadFailure(piece.start, f"directives do not count in {where}; {advice}")))
                case Latex() if not is_code:
                    pieces.append(Obscure(ReadFailure(piece.start, f"this LaTeX does not count in {where}; {advice}")))
                case Lost() if not is_code:
                    pieces.append(piece)
                case Include() if not is_code:
                    pieces.append(Include(piece.name, piece.location, piece.from_main_folder, is_whole=False))
