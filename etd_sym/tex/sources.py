"""The files of one document: loading them within limits, and the tokens that count in each."""

import re
import stat
from collections.abc import Iterator
from pathlib import Path

from etd_sym.looks import note_look
from etd_sym.terms import Location
from etd_sym.tex.directives import WORDS, is_meant_as_directive
from etd_sym.tex.tokens import ReadFailure, Token, is_comment, tokens_and_comments, with_plain_line_ends

MAX_BYTES = 2_000_000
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


class Sources:
    """Keeps each text, to quote it in messages."""

    def __init__(self) -> None:
        self.folders: dict[str, Path] = {}  # of the texts that came from files
        self.written: dict[str, str] = {}  # the files that filecontents environments make, by name
        self._lines: dict[str, list[str]] = {}
        self._bytes_left = MAX_BYTES
        self._files_left = MAX_FILES

    def load(self, path: Path, asked_at: Location, is_style: bool = False) -> Iterator[Token]:
        """A publisher's style file may be in an old encoding, which shows only in its comments."""
        note_look(path)
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                raise ReadFailure(asked_at, f"cannot read {path}: it is not a file")
            self._make_room(status.st_size, asked_at)
            text = path.read_text(encoding="utf-8-sig", errors="replace" if is_style else "strict")
        except UnicodeDecodeError as error:
            raise ReadFailure(asked_at, f"cannot read {path}: it is not UTF-8 text; save it as UTF-8") from error
        except (OSError, ValueError) as error:
            raise ReadFailure(asked_at, f"cannot read {path}: {getattr(error, 'strerror', error)}") from error
        self.folders[str(path)] = path.parent
        return self._tokens(text, str(path), asked_at)

    def add(self, text: str, name: str) -> Iterator[Token]:
        start = Location(name, 1, 1)
        self._make_room(len(text), start)
        return self._tokens(with_plain_line_ends(text.removeprefix("\ufeff")), name, start)

    def line_at(self, location: Location) -> str:
        lines = self._lines.get(location.file, [])
        return lines[location.line - 1] if location.line <= len(lines) else ""

    def between(self, start: Location, end: Location) -> str:
        """The text from one place up to another; empty unless the second is later in the same file."""
        if start.file != end.file or start.line > end.line:
            return ""
        lines = self._lines[start.file][start.line - 1 : end.line]
        if len(lines) > end.line - start.line:  # or else the file ends sooner
            lines[-1] = lines[-1][: end.column - 1]
        lines[0] = lines[0][start.column - 1 :]
        return "\n".join(lines).strip()

    def _make_room(self, size: int, asked_at: Location) -> None:
        if size > self._bytes_left:
            raise ReadFailure(asked_at, f"a document, with the files that it loads, may have {MAX_BYTES:,} bytes")
        if not self._files_left:
            raise ReadFailure(asked_at, f"a document may load {MAX_FILES} files")
        self._bytes_left -= size
        self._files_left -= 1

    def _tokens(self, text: str, name: str, asked_at: Location) -> Iterator[Token]:
        if "\0" in text:
            raise ReadFailure(asked_at, f"cannot read {name}: it is not UTF-8 text; save it as UTF-8")
        self._lines[name] = text.split("\n")
        if "filecontents" in text:
            files = (_WRITTEN_FILE.match(hidden[0]) for hidden in _VERBATIM.finditer(text))
            self.written |= {file[1].removesuffix(".tex"): file[2] for file in files if file}
        # As "%etd", a directive that lacks its percent sign is reported like any other near miss.
        text = _FORGOTTEN_PERCENT.sub(r"\1%etd", _VERBATIM.sub(_blanked, text))
        text = _LATEX3_CODE.sub(lambda code: _LATEX3_NAME.sub(_as_one_name, code[0]), text)
        tokens = tokens_and_comments(text, Location(name, 1, 1))
        return (token for token in tokens if not is_comment(token) or is_meant_as_directive(token.text))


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
