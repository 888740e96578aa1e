"""Reading what the user names, and writing what the user asks for."""

import os
from pathlib import Path

from etd_sym.arguments import require_path
from etd_sym.errors import InputError
from etd_sym.terms import Document
from etd_sym.tex.document import read_file, read_text

Source = str | os.PathLike[str]


def read_source(source: Source) -> Document:
    """From a path, or from the LaTeX itself. No proof is without a directive, and no likely path holds one."""
    if isinstance(source, str) and ("\n" in source or "etd:" in source.lower()):
        return read_text(source)
    return read_file(source)


def write_whole(path: Source, content: str | bytes) -> None:
    """Writes all of it or nothing, so that a kill in the middle costs no earlier file."""
    require_path("path", path)
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{target.name}.{os.getpid()}.part"
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {path}: it is not a file")
    try:
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def refuse_bad_target(path: Source, inputs: list[Path]) -> None:
    """Before long work, and before a slip of the hand overwrites a proof."""
    target = Path(path)
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {target.parent}")
    if target.resolve() in [each.resolve() for each in inputs]:
        raise InputError(f"{path} is one of the files to be read, and is not overwritten")
