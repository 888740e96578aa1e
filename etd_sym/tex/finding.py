"""Where TeX looks for a file, and which files we must not pass over."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from etd_sym.tex import latex
from etd_sym.tex.definers import DEFINERS
from etd_sym.tex.macros import Macros
from etd_sym.tex.programs import LOADERS
from etd_sym.tex.sources import MAX_BYTES, find_file, is_file
from etd_sym.tex.tokens import joined

_FILE_NAME = re.compile(r"[^\\{}$#\0]{1,200}")
# By their names, these show a file without running it, or else refer to something, set a heading or compare words.
_LOADS_NO_TEX = re.compile(
    r".*(graphics|pdf|svg|listing|minted|verbatim|includeonly|library|theme|externaldocument)"
    r"|(?!.*(input|include|import|load|file))"
    r"(@?if|text|hyper|acr?[slfp]*$|.*(ref(range)?$|cite|label|title|section|chapter|caption|bib|url|gls|color|style"
    r"|keywords|todo|frame|thm|theorem|patch|set|appto|preto))",
    re.IGNORECASE,
)
_MATTERS = re.compile(
    r"(?i:etd\W)|[{<%] ?include\b|(?:" + "|".join(map(re.escape, sorted({*DEFINERS, *LOADERS}))) + r")(?![A-Za-z])"
)


@dataclass(frozen=True)
class _Place:
    import_folder: str = ""  # what \subimport adds to
    searched_first: tuple[str, ...] = ()
    searched_last: tuple[str, ...] = ()


class Finder:
    """All names start from the main file's folder, where TeX is run."""

    def __init__(self, folder: Path, macros: Macros):
        self._folder = folder
        self._macros = macros
        self._place = _Place()
        self._matters: dict[Path, bool] = {}

    def find(self, name: str, search: bool = True) -> Path:
        """The file, or else the place where it is missed most."""
        folders = self._search_path() if search else [""]
        paths = [find_file(self._folder / folder, name) for folder in folders]
        return next(filter(is_file, paths), find_file(self._folder, name))

    def _search_path(self) -> list[str]:
        macro = self._macros.meanings.get(r"\input@path")
        input_path = re.findall(r"\{([^{}]*)\}", joined(macro.body)) if macro else []
        return [*self._place.searched_first, "", *self._place.searched_last, *input_path]

    @contextmanager
    def importing(self, folder: str, is_relative: bool, search_first: bool = True) -> Iterator[str]:
        """As the import package does. Gives the folder from the main file's, to put before the file's name."""
        outer = self._place
        folder = (outer.import_folder if is_relative else "") + folder
        folder = folder.rstrip("/") + "/" if folder else ""
        self._place = replace(
            outer, import_folder=folder, searched_first=(folder,) * search_first + outer.searched_first
        )
        try:
            yield folder
        finally:
            self._place = outer

    def add_main_file(self, name: str) -> None:
        """A subfile that is compiled by itself finds files from its main file's folder too."""
        self._place = replace(self._place, searched_last=(split_folder(name)[0],))

    def named_by(self, command: str, arguments: Sequence[str]) -> Path | None:
        """The .tex file that the last of an unknown command's arguments names, alone or with the one before."""
        if command in latex.KERNEL or _LOADS_NO_TEX.match(command[1:]):
            return None
        folder = self._place.import_folder
        names = sorted({*arguments[-1].split(","), arguments[-1].rpartition("=")[2], "/".join(arguments[-2:])})
        starts = dict.fromkeys([*self._search_path(), folder])
        files = (
            start + name.removesuffix(".tex") + ".tex"
            for name in names
            if _FILE_NAME.fullmatch(name)
            for start in starts
        )
        return next(filter(is_file, (self._folder / file for file in files)), None)

    def matters(self, path: Path) -> bool:
        """Whether a file may hold a directive, define a macro or load another."""
        if path not in self._matters:
            self._matters[path] = bool(_MATTERS.search(text_of(path)))
        return self._matters[path]


def find_included(name: str, folder: Path, other_folder: Path) -> Path:
    """A name with a leading / starts from the root of the site, and Jekyll looks in the site's `_includes`."""
    above = [folder, *Path(os.path.abspath(folder)).parents]
    starts = above if name.startswith("/") else [folder, other_folder, *(each / "_includes" for each in above)]
    paths = [Path(os.path.normpath(start / name.lstrip("/"))) for start in starts]
    return next(filter(is_file, paths), paths[0])


def text_of(path: Path) -> str:
    """For a look at a file that is not being read. Empty if there is none."""
    if is_file(path):
        with suppress(OSError), path.open(encoding="utf-8", errors="replace") as file:
            return file.read(MAX_BYTES)
    return ""


def split_folder(name: str) -> tuple[str, str]:
    folder, slash, base = name.rpartition("/")
    return folder + slash, base


def may_come_with_tex(name: str) -> bool:
    """Whether a file that the project lacks may be one of the TeX installation's, or one that TeX writes."""
    return PurePosixPath(name).suffix not in ("", ".tex") and ("/" not in name or "\\" in name)
