"""Checks on what a caller hands to a public function, so that a slip is named where it is made."""

import os
from collections.abc import Callable, Iterable
from types import UnionType
from typing import Any

from etd_sym.errors import InputError

Progress = Callable[[int, int], None]
"""Called with the number of steps done and the number in all."""


def require_type(name: str, value: Any, kind: type | UnionType, described: str) -> None:
    # To isinstance, True is a whole number.
    if not isinstance(value, kind) or isinstance(value, bool):
        raise InputError(f"{name} must be {described}, not {_type_of(value)}")


def require_each(name: str, values: Iterable[Any], kind: type | UnionType, described: str) -> None:
    """For `*args`, where the likeliest slip is to pass one list."""
    for value in values:
        if isinstance(value, list | tuple | set):
            raise InputError(f"give each {name} as an argument of its own: put * before the {type(value).__name__}")
        require_type(f"a {name}", value, kind, described)


def require_path(name: str, value: Any) -> None:
    require_type(name, value, str | os.PathLike, "a string or a Path")


def require_progress(progress: Any) -> None:
    if progress is not None and not callable(progress):
        raise InputError(f"progress must be a function of the steps done and in all, not {_type_of(progress)}")


def _type_of(value: Any) -> str:
    return "None" if value is None else f"a value of type {type(value).__name__}"
