"""Files of certificates: writing one, and holding one against a proof file. docs/certificates.md has the format.

Replaying needs the reader and the kernel only, so nothing here may import the search or a numeric library.
"""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from etd_sym.arguments import require_path
from etd_sym.errors import InputError
from etd_sym.files import FileKind, Source, refuse_bad_target, write_whole
from etd_sym.kernel.polynomial import Rejected
from etd_sym.kernel.replay import Replayer
from etd_sym.terms import Document
from etd_sym.tex.document import files_read, read_source

FORMAT = "etd-sym certificates"
VERSION = 1
MAX_BYTES = 100_000_000

_KIND = FileKind("a file of certificates", rb'\{\s*"format"\s*:\s*"%b"' % FORMAT.encode())


@dataclass(frozen=True)
class Replay:
    """The IDs of the steps whose certificate holds; why each other was rejected; and the steps that have none."""

    accepted: tuple[str, ...]
    rejected: Mapping[str, str]
    without_certificate: tuple[str, ...]

    @property
    def ok(self) -> bool:
        """Whether no certificate was rejected. Steps that have none do not count."""
        return not self.rejected

    def __str__(self) -> str:
        lines = [f"{step}: the certificate holds" for step in self.accepted]
        lines += [f"{step}: REJECTED: {reason}" for step, reason in self.rejected.items()]
        lines += [f"{step}: no certificate" for step in self.without_certificate]
        counts = map(len, (self.accepted, self.rejected, self.without_certificate))
        return "\n".join([*lines, "", "Certificates: {} hold, {} rejected. Steps without one: {}.".format(*counts)])


def refuse_bad_certificates_path(path: Source, documents: Iterable[Document]) -> None:
    refuse_bad_target(path, _KIND, files_read(documents))


def save(
    path: Source, certificates: Iterable[tuple[str, str, Mapping[str, Any]]], documents: Iterable[Document]
) -> None:
    """Each certificate comes with the name of its proof file and the ID of its step."""
    refuse_bad_certificates_path(path, documents)
    entries = [{"file": file, "step": step, **certificate} for file, step, certificate in certificates]
    content = {"format": FORMAT, "version": VERSION, "certificates": entries}
    write_whole(path, json.dumps(content, separators=(",", ":")) + "\n")


def replay(source: Source, certificates: str | os.PathLike[str]) -> Replay:
    r"""Check saved certificates against a proof file, or its LaTeX, with the kernel alone.

    Statements and hypotheses come from the proof file. Whether any values meet the hypotheses is not looked at.

    >>> from etd_sym import check
    >>> proof = "% etd: let x : real\n% etd: claim square : x^2 \\ge 0"
    >>> check(proof).save_certificates("square.json")
    >>> replay(proof, "square.json").accepted
    ('square.1',)
    """
    require_path("source", source)
    require_path("certificates", certificates)
    document = read_source(source)
    if errors := [str(error) for error in document.errors if not error.expected]:
        raise InputError("\n".join(errors))
    steps = {step.id: step for claim in document.claims for step in claim.steps}
    replayer = Replayer()
    accepted, rejected = [], {}
    for entry in _entries_for(document.file, _load(Path(certificates))):
        try:
            if entry["step"] not in steps:
                raise Rejected(f"{document.file} has no such step")
            replayer.replay(steps[entry["step"]], entry)
            accepted.append(entry["step"])
        except Rejected as error:
            rejected[entry["step"]] = str(error)
    return Replay(tuple(accepted), rejected, tuple(id for id in steps if id not in accepted and id not in rejected))


def _load(path: Path) -> list[dict[str, Any]]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: a file of certificates may have {MAX_BYTES:,} bytes")
        content = json.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not JSON; it may be damaged or cut short ({error})") from None
    except ValueError as error:
        raise InputError(str(error)) from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f"{path} is not a file of certificates; `etd-sym check --save-certificates` writes one")
    if content.get("version") != VERSION:
        raise InputError(f"{path} has format version {content.get('version')!r}; this etd-sym reads version {VERSION}")
    entries = content.get("certificates")
    if not isinstance(entries, list) or not all(map(_says_what_it_is_for, entries)):
        raise InputError(f"{path} is damaged: each certificate must name its file and its step")
    return entries


def _says_what_it_is_for(entry: Any) -> bool:
    return isinstance(entry, dict) and all(_is_one_line(entry.get(key)) for key in ("file", "step"))


def _is_one_line(text: Any) -> bool:
    return isinstance(text, str) and text.isprintable()


def _entries_for(file: str, entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The name only chooses among several files. A proof file may be moved or renamed, and keeps its certificates."""
    names = list(dict.fromkeys(entry["file"] for entry in entries))
    same_path = [name for name in names if os.path.abspath(name) == os.path.abspath(file)]
    same_name = [name for name in names if PurePath(name).name == PurePath(file).name]
    chosen = same_path or same_name or names
    if len(chosen) > 1:
        raise InputError(f"the certificates are for {', '.join(chosen)}; it is not clear which of these {file} is")
    return [entry for entry in entries if entry["file"] in chosen]
