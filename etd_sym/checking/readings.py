"""Remembers how unchanged files were read, which is the larger part of a rerun.

No kernel can check a reading, and a forged one would have another step proved. So, unlike all else in the cache, it is
sealed, with a secret that only this user can read and that does not survive a copy of the folder.
"""

import hmac
import os
import pickle
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable
from contextlib import suppress
from hashlib import file_digest
from pathlib import Path

from etd_sym.checking.keys import program_key
from etd_sym.checking.store import Store
from etd_sym.looks import noting_looks, stamp_of
from etd_sym.terms import Document

_SECRET_BYTES = 32


class Reading:
    """Of these files and formulas."""

    def __init__(self, files: list[str], formulas: list[str]):
        self._store = Store()
        self._key = program_key(f"the reading of {files} at {list(map(os.path.realpath, files))} and {formulas}")

    def recall(self) -> list[Document] | None:
        with suppress(OSError, LookupError, TypeError, ValueError, RecursionError):
            files, packed, seal = self._store.get(self._key)
            if hmac.compare_digest(seal, self._seal(files, packed)) and files == _states(each[0] for each in files):
                return pickle.loads(b64decode(packed))
        return None

    def make(self, read: Callable[[], list[Document]]) -> list[Document]:
        with noting_looks() as looks:
            documents = read()
        with suppress(OSError, ValueError, RecursionError):
            files, packed = _states(map(str, looks)), b64encode(pickle.dumps(documents)).decode()
            if all(stamp_of(path) == stamp for path, stamp in looks.items()):  # nothing was saved in between
                self._store.put(self._key, [files, packed, self._seal(files, packed, may_renew=True)])
        return documents

    def _seal(self, files: object, packed: str, may_renew: bool = False) -> str:
        secret = _secret(self._store.folder / "secret", may_renew)
        return hmac.new(secret, f"{self._key} {files} {packed}".encode(errors="replace"), "sha256").hexdigest()


def _states(names: Iterable[str]) -> list[list[str | None]]:
    """Of all that the reader looked at or for: where each name leads, and what stands there."""
    return [[name, os.path.realpath(name), _content(name)] for name in names]


def _content(name: str) -> str | None:
    if not os.path.isfile(name):
        return "no file" if os.path.exists(name) else None
    with open(name, "rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _secret(path: Path, may_renew: bool) -> bytes:
    """With its file's number and time of change, which no one can set. Raises `OSError` if there is none."""
    if not hasattr(os, "getuid"):
        raise OSError("files have no owner")
    with suppress(OSError), open(os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb") as file:
        status, secret = os.fstat(file.fileno()), file.read(_SECRET_BYTES) or b""
        if status.st_uid == os.getuid() and not status.st_mode & 0o077 and len(secret) == _SECRET_BYTES:
            return secret + f"{status.st_ino} {status.st_ctime_ns}".encode()
    if not may_renew:
        raise OSError("there is no secret")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as new:
        new.write(os.urandom(_SECRET_BYTES))
    return _secret(path, may_renew=False)
