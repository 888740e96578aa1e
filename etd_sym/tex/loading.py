"""The commands that load a file, a package or a class, carried out as LaTeX does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from etd_sym.tex import latex
from etd_sym.tex.conditionals import Answer
from etd_sym.tex.definers import package_macros
from etd_sym.tex.events import Event, Input, Lost, Obscure
from etd_sym.tex.expansion import Expander
from etd_sym.tex.finding import Finder, find_included, may_come_with_tex, split_folder, text_of
from etd_sym.tex.latex import commands
from etd_sym.tex.macros import CLASS, UNKNOWN_PACKAGE, Fork, Macro, Macros, Primitive
from etd_sym.tex.markdown.pieces import Include
from etd_sym.tex.programs import IMPORTS, LOADERS, instances, is_vague
from etd_sym.tex.sources import Content, Sources, is_file, is_markdown
from etd_sym.tex.stream import Exhausted, Stream
from etd_sym.tex.tokens import ReadFailure, Token, joined, spell, tokenize

MAX_NESTING = 40

_PACKAGE_LOADERS = commands("usepackage RequirePackage RequirePackageWithOptions LoadClass LoadClassWithOptions")
FILE_COMMANDS = LOADERS | _PACKAGE_LOADERS | commands("IfFileExists includeonly")

_INPUTS_OF_TEX_ITSELF = ("glyphtounicode", "epsf", "xy", "xypic", "insbox", "pdfcolor")
_INCLUDED_ONLY = "included only"  # kept among the meanings, so that a conditional puts it in doubt


@dataclass
class Files:
    """`scan` gives the events of a file's content."""

    folder: Path
    sources: Sources
    macros: Macros
    scan: Callable[[Content], Iterator[Event]]

    def __post_init__(self) -> None:
        self._finder = Finder(self.folder, self.macros)
        self._open: list[Path] = []
        self._packages: set[Path] = set()
        self._job = Path(next(reversed(self.sources.folders), ""))
        self.in_subfile = False
        self.merges_preambles = False

    def obey(self, command: Token, expander: Expander) -> Iterator[Event]:
        stream = expander.stream
        try:
            match command.text:
                case text if text in _PACKAGE_LOADERS:
                    options = joined(stream.options())
                    self.merges_preambles |= "subpreambles" in options and "subpreambles=false" not in options
                    for name in self._name(command, stream).split(","):
                        yield from self.load_package(command, name.strip(), ".cls" if "Class" in text else ".sty")
                case r"\IfFileExists" | r"\InputIfFileExists":
                    self._if_exists(command, expander)
                case r"\includeonly":
                    names = self._name(command, stream)
                    self.macros.define(_INCLUDED_ONLY, Macro(tuple(tokenize(names))), everywhere=True)
                case text if text in IMPORTS:
                    stream.accept("*")
                    folder, name = self._name(command, stream), self._name(command, stream)
                    with self._finder.importing(folder, is_relative=text.startswith(r"\sub")) as start:
                        yield from self._input(command, start + name)
                case r"\subfile" | r"\subfileinclude":
                    folder, name = split_folder(self._name(command, stream))
                    with self._subfile(), self._finder.importing(folder, is_relative=True) as start:
                        yield from self._input(command, start + name)
                case r"\includestandalone":
                    stream.options()
                    with self._subfile():
                        yield from self._input(command, self._name(command, stream))
                case _:
                    is_braced = stream.peek() == "{"  # without braces it is TeX's own \input, which has no search path
                    yield from self._input(command, self._name(command, stream), search=is_braced)
        except Exhausted:
            raise
        except ReadFailure as failure:
            yield Lost(failure)

    def load_package(self, command: Token, name: str, suffix: str) -> Iterator[Event]:
        """The macros and directives of a package or a class, if its file is in the project."""
        path = self._finder.find(name + suffix)
        self._check_if_written(command, name + suffix, path)
        if not self.macros.is_loaded(name):
            for macro_name, macro in package_macros(name, self.macros).items():
                self.macros.define(macro_name, macro)
        for package in (name, *latex.ALSO_LOADED.get(name, ()), *[CLASS] * (suffix == ".cls")):
            self.macros.note_loaded(package)
        if not is_file(path):
            if name not in latex.MODEST:
                self.macros.note_loaded(UNKNOWN_PACKAGE)
        elif path not in self._packages and path not in self._open:
            self._packages |= {path} if self.macros.runs else set()
            was_in_style_file, self.macros.in_style_file = self.macros.in_style_file, True
            try:
                yield from self._read(command, path)
            finally:
                self.macros.in_style_file = was_in_style_file

    def load_main_preamble(self, command: Token, name: str) -> Iterator[Event]:
        """For a subfile that is checked by itself. Another that it uses gets the macros, but no directive twice."""
        path = self._finder.find(name)
        is_known = any(Path(read).resolve() == path.resolve() for read in self.sources.folders)
        self._finder.add_main_file(name)
        with self._finder.importing(split_folder(name)[0], is_relative=False, search_first=False):
            yield from (event for event in self._read(command, path) if not is_known or isinstance(event, Lost))

    def include(self, include: Include) -> Iterator[Event]:
        """What a Markdown file includes. Of other kinds of file, a missing one may come with the site's theme."""
        name, command = include.name, Token("include", include.location)
        own_folder = self.sources.folders.get(include.location.file, self.folder)
        path = find_included(name, *((self.folder, own_folder)[:: 1 if include.from_main_folder else -1]))
        is_text = is_markdown(name) or name.lower().endswith((".tex", ".sty"))
        try:
            if is_text and include.is_whole:
                yield Input(path)
                yield from self._read(command, path, as_latex=False)
            elif self._finder.matters(path) or (is_text and not is_file(path)):
                message = f"cannot follow this way to include {path}; include all of a Markdown file, or `use` it"
                raise ReadFailure(include.location, message)
            elif is_text or "$" in text_of(path):
                yield Obscure(ReadFailure(include.location, f"{path} may hold a formula, and is not read"))
        except Exhausted:
            raise
        except ReadFailure as failure:
            yield Lost(failure)

    def suspect(self, command: Token, arguments: list[str]) -> Iterator[Event]:
        """A command that we do not know may load the file that it names."""
        path = self._finder.named_by(command.text, arguments)
        if path and path not in self._open and path != self._job:
            yield from self._not_followed(command, path)

    def refuse(self, command: Token, names: set[str], words: list[str]) -> Iterator[Event]:
        """The command loads these files by ways that we cannot follow. Parts of the names may be among the words."""
        for name in sorted(names):
            paths = [self._finder.find(each) for each in (instances(name, words) if is_vague(name) else [name])]
            if found := next(filter(is_file, paths), None):
                yield from self._not_followed(command, found)
            elif is_vague(name) and not may_come_with_tex(name):
                yield from self._not_followed(command, None)

    def _not_followed(self, command: Token, path: Path | None) -> Iterator[Event]:
        message = f"{command.text} may load {path or 'a file'} in a way that we cannot follow; load it with \\input"
        failure = ReadFailure(command.location, message)
        if self.macros.runs is not False and (path or not self.macros.in_style_file):
            yield Lost(failure) if path is None or self._finder.matters(path) else Obscure(failure)

    def _name(self, command: Token, stream: Stream) -> str:
        is_braced = stream.peek() == "{"
        return self._expanded(stream.text(command) + ([] if is_braced else stream.rest_of_word()))

    def _expanded(self, written: list[Token]) -> str:
        expander = Expander(Stream(iter(written)), self.macros)
        try:
            tokens = [token for token in iter(lambda: expander.take(in_math=False), None) if token.text not in "{}"]
        finally:
            expander.finish()
        return spell(tokens).replace(r"\jobname", self._job.stem).replace('"', "")

    def _if_exists(self, command: Token, expander: Expander) -> None:
        stream = expander.stream
        written, if_true, if_false = stream.text(command), stream.argument(command), stream.argument(command)
        if command.text == r"\InputIfFileExists":
            opening, closing = Token("{", command.location), Token("}", command.location)
            if_true += [Primitive(r"\input", command.location), opening, *written, closing]
        name = self._expanded(written)
        if is_file(self._finder.find(name)):
            stream.put_back(if_true)
        elif "\\" in name or may_come_with_tex(name):
            expander.branch(command, Answer(), if_true, if_false)
        else:
            stream.put_back(if_false)

    @contextmanager
    def _subfile(self) -> Iterator[None]:
        was_in_subfile, self.in_subfile = self.in_subfile, True
        self.macros.enter_group()
        try:
            yield
        finally:
            self.macros.leave_group()
            self.in_subfile = was_in_subfile

    def _input(self, command: Token, name: str, search: bool = True) -> Iterator[Event]:
        path = self._finder.find(name, search)
        self._check_if_written(command, name, path)
        if not is_file(path) and self._may_be_missing(name):
            return
        fork = self._left_out(command, name)
        if fork and not is_file(path):
            return
        if is_file(path) and path not in self._open:
            yield Input(path)
        if fork:
            self.macros.open_fork(fork)
        try:
            yield from self._read(command, path)
        finally:
            if fork:
                self.macros.close_fork(fork)

    def _check_if_written(self, command: Token, name: str, path: Path) -> None:
        written = self.sources.written.get(name.removesuffix(".tex"))
        if written is not None and not "".join(text_of(path).split()).endswith("".join(written.split())):
            message = f"{path} is not what its filecontents environment says; let LaTeX write it anew"
            raise ReadFailure(command.location, message)

    def _may_be_missing(self, name: str) -> bool:
        if self.macros.runs is False or name.removesuffix(".tex") in _INPUTS_OF_TEX_ITSELF:
            return True
        return self.macros.in_style_file or (self.macros.runs is None and may_come_with_tex(name))

    def _left_out(self, command: Token, name: str) -> Fork | None:
        """A file that \\includeonly leaves out is like a branch that is not taken: only its directives count."""
        only = self.macros.meanings.get(_INCLUDED_ONLY)
        if not only or "include" not in command.text or command.text == r"\includestandalone":
            return None
        listed = [each.removesuffix(".tex") for each in joined(only.body).split(",")]
        if name.replace(" ", "").removesuffix(".tex") in listed and not only.may_be_undefined:
            return None
        return Fork(command, taken=None if only.obstacle else 1)

    def _read(self, command: Token, path: Path, as_latex: bool = True) -> Iterator[Event]:
        if path in self._open:
            raise ReadFailure(command.location, f"{path} inputs itself")
        if len(self._open) > MAX_NESTING:
            raise Exhausted(command.location, f"files may load each other {MAX_NESTING} deep")
        content = self.sources.load(path, command.location, self.macros.in_style_file, as_latex)
        self._open.append(path)
        try:
            yield from self.scan(content)
        finally:
            self._open.pop()
