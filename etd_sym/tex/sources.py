"""The files of one document: loading them within limits, and the tokens that count in each."""

import re
import stat
from collections.abc import Iterator
from pathlib import Path

from etd_sym.looks import note_look
from etd_sym.terms import Location
from etd_sym.tex.directives import WORDS, is_meant_as_directive
from etd_sym.tex.markdown.notebooks import Cell, text_cells
from etd_sym.tex.markdown.pieces import Page
from etd_sym.tex.tokens import ReadFailure, Token, is_comment, tokens_and_comments, with_plain_line_ends

MAX_BYTES = 2_000_000
MAX_PAGE_BYTES = 100_000_000
MAX_FILES = 500

MARKDOWN_SUFFIXES = (".md", ".markdown", ".qmd", ".rmd", ".ipynb")
VERBATIM_ENVIRONMENTS = ("verbatim", "Verbatim", "lstlisting", "minted", "comment", "filecontents")

_INLINE_CODE = r"(?:Verb|lstinline)(?:\[[^][\n]*\])?|mintinline(?:\[[^][\n]*\])?\{\w+\}"
# Comments and escapes are matched too, so that nothing inside them starts verbatim text.
_VERBATIM = re.compile(
    rf"""(?P<verbatim>
        \\begin\s*\{{(?P<name>(?:{"|".join(VERBATIM_ENVIRONMENTS)})\*?)\}} (?s:.*?)
        (?:(?P<end>\\end\s*\{{(?P=name)\}})|\Z)
      | \\(?:url|href|path|nolinkurl|{_INLINE_CODE})\{{[^{{}}\n]*\}}
      | \\(?:verb\*?|{_INLINE_CODE})(?P<fence>[^A-Za-z\s\[{{}}\\]).*?(?P=fence)
    ) | %.* | \\.""",
    re.VERBOSE,
)
_WRITTEN_FILE = re.compile(r"\\begin\{filecontents\*?\}(?:\[[^][]*\])?\{([^{}]*)\}(.*)\\end", re.DOTALL)
_LATEX3_CODE = re.compile(r"^[^%\n]*?\\(?:ExplSyntaxOn|ProvidesExpl)(?s:.*?)(?:\\ExplSyntaxOff|\Z)", re.MULTILINE)
_LATEX3_NAME = re.compile(r"\\[A-Za-z@]*[_:][A-Za-z@_:]*")
_FORGOTTEN_PERCENT = re.compile(rf"^([ \t]*)etd:(?= *(?:{'|'.join(WORDS)})\b)", re.MULTILINE)
_HTML_DIRECTIVE = re.compile(r"<!--+[ \t]*etd[ \t]*:|<!--+(?=\s*etd\s*:)")
_HTML_COMMENT = re.compile(r"<!--(?P<text>(?:(?!<!--|-->).)*+)-->(?P<line_end>[ \t]*+(?=\n|\Z))?", re.DOTALL)
_PICTURE = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{100,}")

Content = Iterator[Token] | Page


class Sources:
    """Keeps each text, to quote it in messages."""

    def __init__(self) -> None:
        self.folders: dict[str, Path] = {}  # of the texts that came from files
        self.written: dict[str, str] = {}  # the files that filecontents environments make, by name
        self._lines: dict[tuple[str, int | None], list[str]] = {}
        self._bytes_left = MAX_BYTES
        self._files_left = MAX_FILES

    def load(self, path: Path, asked_at: Location, is_style: bool = False, as_latex: bool = False) -> Content:
        """A publisher's style file may be in an old encoding, which shows only in its comments."""
        note_look(path)
        is_page = is_markdown(path.name) and not as_latex
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                raise ReadFailure(asked_at, f"cannot read {path}: it is not a file")
            if is_page and status.st_size > MAX_PAGE_BYTES:
                message = (
                    f"a Markdown file or a notebook, with its pictures and outputs, may have {MAX_PAGE_BYTES:,} bytes"
                )
                raise ReadFailure(asked_at, message)
            self._make_room(0 if is_page else status.st_size, asked_at)
            text = path.read_text(encoding="utf-8-sig", errors="replace" if is_style else "strict")
        except UnicodeDecodeError as error:
            raise ReadFailure(asked_at, f"cannot read {path}: it is not UTF-8 text; save it as UTF-8") from error
        except (OSError, ValueError) as error:
            raise ReadFailure(asked_at, f"cannot read {path}: {getattr(error, 'strerror', error)}") from error
        self.folders[str(path)] = path.parent
        return (self._page if is_page else self._tokens)(text, str(path), asked_at)

    def add(self, text: str, name: str) -> Content:
        """A text that no file name describes is Markdown if it has a directive in an HTML comment."""
        start = Location(name, 1, 1)
        is_page = is_markdown(name) or (not Path(name).suffix and _has_html_directive(text[:MAX_BYTES]))
        self._make_room(0 if is_page else len(text), start)
        return (self._page if is_page else self._tokens)(with_plain_line_ends(text.removeprefix("\ufeff")), name, start)

    def embedded(self, text: str, start: Location) -> Iterator[Token]:
        """LaTeX within Markdown, where an HTML comment is still one."""
        return _latex_tokens(_HTML_COMMENT.sub(_as_latex, text), start)

    def line_at(self, location: Location) -> str:
        lines = self._lines.get(text_name(location), [])
        return lines[location.line - 1] if location.line <= len(lines) else ""

    def between(self, start: Location, end: Location) -> str:
        """The text from one place up to another; empty unless the second is later in the same file or cell."""
        if text_name(start) != text_name(end) or start.line > end.line:
            return ""
        lines = self._lines[text_name(start)][start.line - 1 : end.line]
        if len(lines) == 1 and start.line == end.line:  # a line may be long, and have many formulas
            return lines[0][start.column - 1 : end.column - 1].strip()
        if len(lines) > end.line - start.line:  # or else the file ends sooner
            lines[-1] = lines[-1][: end.column - 1]
        lines[0] = lines[0][start.column - 1 :]
        return "\n".join(lines).strip()

    def _make_room(self, size: int, asked_at: Location, files: int = 1) -> None:
        if size > self._bytes_left:
            raise ReadFailure(asked_at, f"a document, with the files that it loads, may have {MAX_BYTES:,} bytes")
        if files > self._files_left:
            raise ReadFailure(asked_at, f"a document may load {MAX_FILES} files")
        self._bytes_left -= size
        self._files_left -= files

    def _keep(self, text: str, start: Location, asked_at: Location) -> None:
        if "\0" in text:
            raise ReadFailure(asked_at, f"cannot read {start.file}: it is not UTF-8 text; save it as UTF-8")
        self._lines[text_name(start)] = text.split("\n")

    def _tokens(self, text: str, name: str, asked_at: Location) -> Iterator[Token]:
        self._keep(text, Location(name, 1, 1), asked_at)
        if "filecontents" in text:
            files = (_WRITTEN_FILE.match(hidden[0]) for hidden in _VERBATIM.finditer(text))
            self.written |= {file[1].removesuffix(".tex"): file[2] for file in files if file}
        return _latex_tokens(text, Location(name, 1, 1))

    def _page(self, text: str, name: str, asked_at: Location) -> Page:
        from etd_sym.tex.markdown.blocks import read_markdown  # LaTeX need not wait for markdown-it to load

        try:
            cells = text_cells(text) if name.lower().endswith(".ipynb") else [Cell(None, text)]
        except ValueError as error:
            raise ReadFailure(asked_at, f"cannot read {name}: {error}") from error
        texts = [with_plain_line_ends(_PICTURE.sub("", cell.text)) for cell in cells]
        self._make_room(sum(len(each.encode(errors="replace")) for each in texts), asked_at, files=0)
        pieces = []
        for cell, each in zip(cells, texts, strict=True):
            start = Location(name, 1, 1, cell.number)
            self._keep(each, start, asked_at)
            pieces += read_markdown(each, start, cell.kind)
        return Page(pieces)


def text_name(location: Location) -> tuple[str, int | None]:
    """The file or the cell in which its lines are counted."""
    return location.file, location.cell


def _latex_tokens(text: str, start: Location) -> Iterator[Token]:
    # As "%etd", a directive that lacks its percent sign is reported like any other near miss.
    text = _FORGOTTEN_PERCENT.sub(r"\1%etd", _VERBATIM.sub(_blanked, text))
    text = _HTML_DIRECTIVE.sub(lambda match: "%etd".ljust(len(match[0])), text)
    text = _LATEX3_CODE.sub(lambda code: _LATEX3_NAME.sub(_as_one_name, code[0]), text)
    tokens = tokens_and_comments(text, start)
    return (token for token in tokens if not is_comment(token) or is_meant_as_directive(token.text))


def _has_html_directive(text: str) -> bool:
    return "<!--" in text and bool(_HTML_DIRECTIVE.search(_VERBATIM.sub(_blanked, text)))


def _as_latex(comment: re.Match[str]) -> str:
    """A directive that ends its line becomes LaTeX's. Any other stays, to be reported as a near miss."""
    if comment["line_end"] is not None and "\n" not in comment[0] and is_meant_as_directive("%" + comment["text"]):
        return "%   " + comment["text"]
    return comment[0] if "etd:" in comment["text"].lower() else re.sub(".", " ", comment[0])


def _blanked(match: re.Match[str]) -> str:
    """Spaces for verbatim text. An environment that never ends stays, for the scanner to report."""
    never_ends = match["name"] and not match["end"]
    return re.sub(".", " ", match[0]) if match["verbatim"] and not never_ends else match[0]


def _as_one_name(match: re.Match[str]) -> str:
    """In LaTeX3 code, _ and : are letters, as @ is elsewhere. Its \\else: and \\fi: are TeX's own."""
    return re.sub("[_:]", "@", match[0].rstrip(":")).ljust(len(match[0]))


def is_markdown(name: str) -> bool:
    """Whether a file of this name is read as Markdown, as a notebook's text is. Any other is read as LaTeX."""
    return name.lower().endswith(MARKDOWN_SUFFIXES)


def find_file(folder: Path, name: str) -> Path:
    """As TeX does, prefer the name with `.tex` added."""
    extended = folder / (name + ".tex")
    if is_file(extended):
        return extended
    return folder / name if Path(name).suffix or is_file(folder / name) else extended


def is_file(path: Path) -> bool:
    note_look(path)
    try:
        return path.is_file()
    except OSError:
        return False
