"""A folder of JSON entries that may be damaged, shared or read-only at any time. A fault is only ever a miss."""

import json
import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from etd_sym.errors import InputError
from etd_sym.files import write_whole

FOLDER_VARIABLE = "ETD_SYM_CACHE_DIR"
MAX_ENTRIES = 10_000
MAX_ENTRY_BYTES = 10_000_000


class Store:
    def __init__(self) -> None:
        self.folder = Path(os.environ.get(FOLDER_VARIABLE) or _default_folder())
        self._held: dict[str, Any] = {}

    def hold(self, key: str) -> Any:
        """As `get`, which from now on gives this very object."""
        if (entry := self.get(key)) is not None:
            self._held[key] = entry
        return entry

    def get(self, key: str) -> Any:
        if key in self._held:
            return self._held[key]
        path = self._path(key)
        with suppress(OSError, ValueError, RecursionError):
            if path.is_file() and path.stat().st_size <= MAX_ENTRY_BYTES:
                checksum, body = path.read_bytes().split(b"\n", 1)
                # The evidence is checked again anyway. This keeps damage out of the words that go with it.
                if checksum == _checksum(key, body):
                    return json.loads(body)
        return None

    def has(self, key: str) -> bool:
        return os.path.isfile(self._path(key))

    def put(self, key: str, entry: Any) -> None:
        self._held.pop(key, None)
        with suppress(OSError, InputError, ValueError):
            body = json.dumps(entry, separators=(",", ":")).encode()
            self.folder.mkdir(parents=True, exist_ok=True)
            if not self._path(key).is_symlink():
                write_whole(self._path(key), _checksum(key, body) + b"\n" + body)

    def prune(self) -> None:
        """Drops the older half of a full folder."""
        with suppress(OSError):
            paths = list(self.folder.glob("*.etd"))
            if len(paths) > MAX_ENTRIES:
                for path in sorted(paths, key=os.path.getmtime)[: len(paths) - MAX_ENTRIES // 2]:
                    path.unlink()

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.etd"


def _default_folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("etd-sym", appauthor=False)


def _checksum(key: str, body: bytes) -> bytes:
    return sha256(key.encode() + body).hexdigest().encode()
