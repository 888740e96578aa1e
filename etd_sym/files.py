"""Writing what the user asks for: whole or not at all, and never over other work."""

import os
import re
import stat
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from etd_sym.arguments import require_path
from etd_sym.errors import InputError

Source = str | os.PathLike[str]

_START_BYTES = 4096


class FileKind(NamedTuple):
    """Told by a pattern for how its content starts, since a name may be a slip or a link."""

    name: str
    start: bytes


def write_whole(path: Source, content: str | bytes) -> None:
    """Writes all of it or nothing, so that a kill in the middle costs no earlier file."""
    with _writing(path) as target:
        draft = target.parent / f".etd-sym.{os.urandom(8).hex()}.part"
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def refuse_bad_target(path: Source, kind: FileKind, read: Iterable[Source] = ()) -> None:
    """Before long work, and before a slip of the hand costs a file that was read, or one of another kind."""
    with _writing(path) as target:
        if not target.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {Path(path).parent}")
        if any(_is_same_file(target, each) for each in read):
            raise InputError(f"{path} is one of the files to be read, and is not overwritten")
        if not os.access(target.parent, os.W_OK):
            raise InputError(f"cannot write {path}: its folder is read-only")
        if target.exists():
            with target.open("rb") as file:
                start = file.read(_START_BYTES).removeprefix(BOM_UTF8).lstrip()
            if (start or target.stat().st_size > _START_BYTES) and not re.match(kind.start, start):
                raise InputError(f"{path} is not {kind.name}, and is not overwritten; choose another name")


@contextmanager
def _writing(path: Source) -> Iterator[Path]:
    """Yields the file that a path leads to, and turns what the system says of it into a message."""
    require_path("path", path)
    if "\0" in str(path):
        raise InputError(f"cannot write {path!r}: a name cannot hold a null character")
    try:
        with suppress(FileNotFoundError):
            if not stat.S_ISREG(os.stat(path).st_mode):
                raise InputError(f"cannot write {path}: it is not a file")
        yield Path(os.path.realpath(path))
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _is_same_file(target: Path, other: Source) -> bool:
    """By name, which holds for a file that is missing, or else by identity, which holds for a hard link."""
    try:
        return target == Path(os.path.realpath(other)) or target.samefile(other)
    except (OSError, ValueError):
        return False
