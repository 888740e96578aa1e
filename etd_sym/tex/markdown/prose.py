"""Running text, from left to right: whichever of a formula, a comment and a code span opens first holds the rest."""

import re
from dataclasses import replace

from etd_sym.tex import latex
from etd_sym.tex.conditionals import is_conditional
from etd_sym.tex.definers import DEFINERS
from etd_sym.tex.directives import WORDS, Directive, Passage, is_meant_as_directive, parse_directive, takes_formula
from etd_sym.tex.events import Lost, Obscure
from etd_sym.tex.markdown import dollars
from etd_sym.tex.markdown.comments import directive_of, read_comment, refused
from etd_sym.tex.markdown.fences import Body, body_of
from etd_sym.tex.markdown.pieces import Command, Include, Latex, Mathematics, Piece
from etd_sym.tex.markdown.sheet import Sheet
from etd_sym.tex.programs import LOADERS
from etd_sym.tex.tokens import ReadFailure, Token

_FILE = r"""["']?(?P<%s>(?<=["'])[^"'\n]{1,200}|[^\s"'<>{}%%]{1,200})"""
_QUARTO_INCLUDE = rf"(?<!\{{)\{{\{{< *include +{_FILE % 'quarto'}[\"']? *>\}}\}}"
_START = re.compile(
    rf"""(?P<comment><!--)
    | ^[ \t>]*+(?P<remark>%) | (?P<percent>%)
    | ^[ \t>]*+(?P<fence>(?P<marker>```+)(?P<info>[^`\n]*+)$)
    | (?P<span>(?P<role>\{{math\}}|:math:|\$)?(?P<ticks>`+))
    | (?P<delimiter>\$\$|\\\\?[(\[]) | (?P<dollar>\$)
    | (?P<environment>\\begin\ *\{{(?P<name>[^{{}}\n]{{1,40}})\}})
    | (?P<embed>!\[\[(?P<note_name>[^][|\#\n]{{1,200}}+)[^][\n]{{0,200}}+\]\](?!\())
    | (?P<inset>[!^]\[|\\footnote\{{) | (?P<command>\\[A-Za-z]+)
    | (?P<include>(?-x:{_QUARTO_INCLUDE})
        | (?:\{{%-?\ *include(?:_relative)?|\{{\{{\#include|--8<--)\ +{_FILE % "file"})
    | (?P<foreign>(?:\{{\{{<|\{{%|<)\ *(?:d-)?(?:math|katex)\b[^<>\n$]{{0,80}}[>}}]++(?!\s*+[$\\])
        | <script\ type=.math/tex)
    | (?P<listing><(?P<tag>(?i:code|pre|script|style|textarea))(?=[\s>]) | \{{%-?\ *(?P<liquid>highlight|comment)\b)
    | ^[ \t>]*+(?:(?P<title>\#{{1,6}}\ |:::|!!!|\?\?\?)|(?P<note>\[[^][\n]{{1,80}}\]:))
    | (?P<bracket>[][{{}}])
    | (?P<struck>(?<!~)~~(?=[^\s~](?:[^~\n]|~(?!~)){{0,500}}+~~))
    | (?P<near_miss>\betd:\ *(?:{"|".join(WORDS)})\b)
    | \\. | <span[^<>]{{0,40}}>\$</span>
    | (?P<address>https?://(?:(?![<>()`])[!-~])*+ | (?<=\])\([\w./][^\s()]*+(?:\ "[^"\n]{{0,200}}")?\)
        | <[A-Za-z][\w-]*+(?:\s++[\w:-]++(?:=(?:"[^"<]*+"|'[^'<]*+'|[\w%.-]++))?)*+\s*+/?>)""",
    re.VERBOSE | re.MULTILINE,
)
_CLOSERS = {"$$": "$$", r"\(": r"\)", r"\[": r"\]", r"\\(": r"\\)", r"\\[": r"\\]"}
_INNER_ENVIRONMENTS = re.compile(r"aligned(at)?|gathered|split|multlined|array|d?cases|[pbBvV]?matrix")
_RELATIONS = latex.commands("le leq leqslant ge geq geqslant ne neq preceq succeq")
_LOADERS = LOADERS | {r"\usepackage"}
_HAS_ARGUMENT = re.compile(r"\*?\s*+[{\[\\]")
_IN_A_DEFINITION = re.compile(r"\\.|%.*|[{}]|(?P<last>\n(?![ \t]*+(?:\{|\\(?!begin\b)[A-Za-z])))|</\w+>")
_REFERENCE = re.compile(r"\s*\\(?:eq)?ref\{[^{}]*\}\s*")
_PERCENTAGE = re.compile(r"\d ?%[^\n]*\Z")
_DOUBLED = re.compile(r"\\\\\\\\|\\\\(?=[!-~])")
_ESCAPE = re.compile(r"\\[_*]|&(?:lt|gt|amp);|(?P<bookdown_label>\(\\#eq:[\w:/-]*+\))|\\.")
_UNESCAPED = {r"\_": "_", r"\*": "*", "&lt;": "<", "&gt;": ">", "&amp;": "&"}
_OPENS_A_FORMULA = re.compile(r"\$|\\[(\[]|\\begin|\{math\}")
_PICTURE_OF_A_FORMULA = re.compile(r"codecogs\.com|/render/math|/equation\?tex=|i\.upmath\.me")
_FILE_ENDING = re.compile(r"\.[A-Za-z]\w{1,9}$")
_NEARBY = 500


def _unescaped(match: re.Match[str]) -> str:
    """What authors write to get a formula past Markdown, at the same length."""
    return ("" if match["bookdown_label"] else _UNESCAPED.get(match[0], match[0])).ljust(len(match[0]))


class Prose:
    """Each method that is named after a group of `_START` gives the place at which reading goes on."""

    def __init__(self, sheet: Sheet):
        self.pieces: list[Piece] = []
        self._sheet = sheet
        self._text = sheet.text
        self._limit = len(sheet.text)
        self._formula_end = -1
        self._aside, self._aside_end, self._open_brackets = "", 0, 0

    def read(self, start: int, end: int, limit: int | None = None) -> int:
        """Gives where it stopped. What opens before the end is read to its close, if that comes before the limit."""
        self._limit = len(self._text) if limit is None else limit
        while match := _START.search(self._text, start, end):
            start = getattr(self, f"_{match.lastgroup}")(match) if match.lastgroup else match.end()
        return max(start, end)

    def add_formula(self, opener: int, start: int, end: int, displayed: bool, is_escaped: bool = False) -> None:
        sheet = self._sheet
        text = sheet.excerpt(start, end, opener)
        if _REFERENCE.fullmatch(text):
            return
        if includes := list(re.finditer(_QUARTO_INCLUDE, text)):  # as macros are brought to MathJax
            self.pieces += [Include(each["quarto"], sheet.location(opener), True, in_formula=True) for each in includes]
            if not re.sub(_QUARTO_INCLUDE, "", text).strip():
                return
        if opener < self._aside_end:
            message = f"the next formula belongs to {self._aside}; put the directive right before the one that is meant"
            self.doubt(opener, message)
        if _PERCENTAGE.search(text.rpartition("\n")[2]):
            self.doubt(opener, r"a % in this formula hides the rest of it; for a percentage, write \%")
        if is_escaped:
            text = _DOUBLED.sub(lambda match: match[0][: len(match[0]) // 2].rjust(len(match[0])), text)
        text = _ESCAPE.sub(_unescaped, text)
        self.pieces.append(
            Mathematics(text, sheet.location(start), sheet.location(opener), sheet.location(end), displayed)
        )
        self._formula_end = end

    def doubt(self, offset: int, message: str) -> None:
        self.pieces.append(Obscure(ReadFailure(self._sheet.location(offset), message)))

    def set_aside(self, what: str, end: int) -> None:
        """A directive from before does not take a formula in there."""
        if end > self._aside_end:
            self._aside, self._aside_end = what, end

    def _reach(self, offset: int, *landmarks: str) -> int:
        return min(self._limit, self._sheet.next(offset, *landmarks))

    def _add_directive(self, directive: Directive, start: int, end: int) -> None:
        if takes_formula(directive) and not directive.failure and self._may_look_back(start, end):
            message = f"`{directive.word}` takes the next formula, not the one on its line; give it a line of its own"
            directive = refused(directive, message)
        self._aside_end = 0 if takes_formula(directive) else self._aside_end
        self.pieces.append(directive)

    def _may_look_back(self, start: int, end: int) -> bool:
        """A paragraph is often one line, in which a directive stands between formulas."""
        if self._sheet.line_of(self._formula_end) != self._sheet.line_of(start):
            return False
        before = self._text[max(self._formula_end, start - _NEARBY) : start]
        after = self._text[end : min(end + _NEARBY, self._sheet.end_of_line(end))]
        after = re.sub("<!--.*?-->", "", after).strip()
        return not (_OPENS_A_FORMULA.search if re.search(r"\w\w", before) else _OPENS_A_FORMULA.match)(after)

    def _comment(self, match: re.Match[str]) -> int:
        opener = self._sheet.location(match.start())
        end = self._sheet.next(match.end() - len("--"), "-->")
        is_closed = end < self._limit
        end = end if is_closed else min(end, match.end() + _NEARBY, self._sheet.end_of_line(match.end()))
        pieces = list(read_comment(self._sheet.excerpt(match.end(), end), opener))
        for piece in pieces:
            if not isinstance(piece, Directive):
                self.pieces.append(piece)
            elif is_closed:
                self._add_directive(piece, match.start(), end + len("-->"))
            else:
                self.pieces.append(refused(piece, "this <!-- has no -->"))
        return end + len("-->") if is_closed else end if pieces else match.end()

    def _percent(self, match: re.Match[str]) -> int:
        start = match.end() - 1
        end = self._sheet.end_of_line(start)
        if not is_meant_as_directive(self._text[start : min(end, start + _NEARBY)]):
            return match.end()
        if (
            self._text[max(start - 2, 0) : start].rstrip()[-1:].isdigit()
            and "etd:" not in self._text[start : start + 9]
        ):
            return match.end()  # as in "50% ETD"
        directive = parse_directive(Token(self._text[start:end], self._sheet.location(start)))
        if (second := self._sheet.next(start + len("%% etd"), "directive")) < end:  # formatters join lines
            message = "a `%` directive takes its whole line, and this one is not the first on it; give it a line"
            self.pieces.append(Lost(ReadFailure(self._sheet.location(second), message)))
        self._add_directive(directive, start, end)
        return end

    def _remark(self, match: re.Match[str]) -> int:
        """MyST hides a line that starts with %, and other renderers show it."""
        if (end := self._percent(match)) > match.end():
            return end
        line = self._text[end : self._sheet.end_of_line(end)].partition("<!--")[0]
        if "$$" in line or (_OPENS_A_FORMULA.search(line) and dollars.MAY_RELATE.search(line)):
            self.doubt(end - 1, "a line that starts with % may be a comment; put the directive below it")
        return end + len(line)

    def _near_miss(self, match: re.Match[str]) -> int:
        end = self._sheet.end_of_line(match.end())
        line = Passage(self._text[match.start() : end].replace(":", " ", 1), self._sheet.location(match.start()))
        self.pieces.append(directive_of(line))
        return end

    def _fence(self, match: re.Match[str]) -> int:
        """One that is indented too far to be a block, as within HTML. Its code is code all the same."""
        end = self._sheet.next(match.end(), match["marker"])
        if end >= self._limit:
            return match.end()
        message = "this fence is indented too far to be one; take the indent away"
        if self._sheet.next(match.end(), "directive") < end:
            self.pieces.append(Lost(ReadFailure(self._sheet.location(match.start("fence")), message)))
        elif body_of(match["info"]) is not Body.CODE:
            self.doubt(match.start("fence"), message)
        return end + len(match["marker"])

    def _span(self, match: re.Match[str]) -> int:
        end = self._sheet.next(match.end(), match["ticks"])
        after = end + len(match["ticks"])
        is_closed = end < self._reach(match.end(), "blank", "break", "block")
        if match["role"] == "$":
            if not is_closed or not self._text.startswith("$", after):
                return self._dollar(match)
            after += 1
        if match["role"] and is_closed:
            self.add_formula(match.start(), match.end(), end, displayed=False)
        elif match["role"]:
            self.doubt(match.start(), f"this {match[0]} is never closed")
        return after if is_closed else match.end()

    def _dollar(self, match: re.Match[str]) -> int:
        sign = match.start()
        limit = self._reach(sign, "blank", "break", "directive")
        if dollars.is_price(self._text, sign, limit):
            return sign + 1
        end = dollars.closer_of(self._text, sign, limit)
        if end is None:
            self.doubt(sign, r"this $ has no closing $ in its paragraph; for a dollar sign, write \$")
            return sign + 1
        self.add_formula(sign, sign + 1, end, displayed=False)
        return end + 1

    def _closing(self, match: re.Match[str], closer: str) -> int | None:
        """A display may hold blank lines. A directive after one shows that it was never closed."""
        end = self._sheet.next(match.end(), closer)
        after_blank = self._sheet.next(match.end(), "blank")
        if end < min(self._reach(match.end(), "break"), self._reach(after_blank, "directive")):
            return end
        self.doubt(match.start(), f"this {match[0]} has no {closer}")
        return None

    def _delimiter(self, match: re.Match[str]) -> int:
        opener, closer = match[0], _CLOSERS[match[0]]
        if (end := self._closing(match, closer)) is None:
            return match.end()
        after = end + len(closer)
        has_directive = self._sheet.next(match.end(), "directive") < end
        if opener == r"\[" and not has_directive and not dollars.MAY_RELATE.search(self._text, match.end(), end):
            return after  # Markdown's way to write [1]
        # Kramdown has $$ for inline formulas too.
        line = self._sheet.line_of(match.start())
        before = self._text[max(self._sheet.start_of(line), match.start() - _NEARBY) : match.start()]
        following = self._text[after : min(after + _NEARBY, self._sheet.end_of_line(after))]
        in_sentence = line == self._sheet.line_of(end) and all(re.search(r"\w\w", each) for each in (before, following))
        displayed = not opener.endswith("(") and not (opener == "$$" and in_sentence)
        self.add_formula(match.start(), match.end(), end, displayed, is_escaped=opener.startswith("\\\\"))
        return after

    def _environment(self, match: re.Match[str]) -> int:
        name = match["name"].replace(" ", "")
        closer = rf"\end{{{name}}}"
        if name.rstrip("*") in latex.MATH_ENVIRONMENTS or _INNER_ENVIRONMENTS.fullmatch(name):
            if (end := self._closing(match, closer)) is None:
                return match.end()
            after = self._text.index("}", end) + 1
            self.add_formula(match.start(), match.start(), after, displayed=name != "math")
            return after
        end = self._sheet.next(match.end(), closer)
        if end >= self._reach(match.end(), "break"):
            return match.end()
        after = self._text.index("}", end) + 1
        text = re.sub(r"(?<=\d)%(?! *etd)", " ", self._sheet.excerpt(match.start(), after))  # a percentage
        self.pieces.append(Latex(text, self._sheet.location(match.start())))
        return after

    def _command(self, match: re.Match[str]) -> int:
        name = match[0]
        is_definition = name in DEFINERS or name in _LOADERS
        if (is_definition and _HAS_ARGUMENT.match(self._text, match.end())) or (
            is_conditional(name) and self._text[match.start() - 1] == "\n"
        ):
            end = self._end_of_definitions(match.end())
            self.pieces.append(Latex(self._sheet.excerpt(match.start(), end), self._sheet.location(match.start())))
            return end
        if name in _RELATIONS:
            self.doubt(match.start(), f"this {name} is outside any formula; put the formula between dollar signs")
        else:
            self.pieces.append(Command(name, self._sheet.location(match.start())))
        return match.end()

    def _end_of_definitions(self, start: int) -> int:
        """They go on while a brace is open, and while the next line starts with a command."""
        depth, limit = 0, self._reach(start, "break", "directive")
        for match in _IN_A_DEFINITION.finditer(self._text, start, limit):
            depth += (match[0] == "{") - (match[0] == "}")
            if depth <= 0 and (match["last"] or match[0].startswith("</")):
                return match.start()
        return limit

    def _include(self, match: re.Match[str]) -> int:
        include = Include(match["quarto"] or match["file"], self._sheet.location(match.start()))
        self.pieces.append(replace(include, from_main_folder=bool(match["quarto"])))
        return match.end()

    def _embed(self, match: re.Match[str]) -> int:
        """Obsidian's: a note, whose name needs no ending, a part of one, or a picture."""
        name = match["note_name"].strip(" \\")  # in a table, the bar before a caption has a backslash
        name += "" if _FILE_ENDING.search(name) else ".md"
        if name.lower().endswith(".md"):
            self.pieces.append(Include(name, self._sheet.location(match.start()), is_whole="#" not in match[0]))
        return match.end()

    def _foreign(self, match: re.Match[str]) -> int:
        self.doubt(match.start(), "mathematics in this markup is not read; put it between dollar signs")
        return match.end()

    def _address(self, match: re.Match[str]) -> int:
        """A dollar sign in a link or a tag opens nothing."""
        return self._foreign(match) if _PICTURE_OF_A_FORMULA.search(match[0]) else match.end()

    def _listing(self, match: re.Match[str]) -> int:
        closer = f"</{match['tag'].lower()}>" if match["tag"] else "{%end" + match["liquid"]
        end = self._sheet.next(match.end(), closer)
        limit = self._reach(match.end(), "blank") if closer == "</code>" else self._limit
        return end if end < limit else match.end()

    def _title(self, match: re.Match[str]) -> int:
        self.set_aside("a title", self._sheet.end_of_line(match.end()))
        return match.end()

    def _struck(self, match: re.Match[str]) -> int:
        if match.start() >= self._aside_end:
            self.set_aside("text that is struck out", self._text.index("~~", match.end()) + len("~~"))
        return match.end()

    def _note(self, match: re.Match[str]) -> int:
        is_footnote = match["note"].startswith("[^")
        end = self._reach(match.end(), "blank") if is_footnote else self._sheet.end_of_line(match.end())
        self.set_aside("a footnote" if is_footnote else "a link", end)
        return match.end()

    def _inset(self, match: re.Match[str]) -> int:
        if match.start() >= self._aside_end:
            self.set_aside("a picture" if match[0] == "![" else "a footnote", self._reach(match.end(), "blank"))
            self._open_brackets = 1
            return match.end()
        return match.end() - 1

    def _bracket(self, match: re.Match[str]) -> int:
        if self._open_brackets and match.start() < self._aside_end:
            self._open_brackets += 1 if match[0] in "[{" else -1
            self._aside_end = self._aside_end if self._open_brackets else 0
        else:
            self._open_brackets = 0
        return match.end()
