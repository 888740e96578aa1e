"""What the commands share."""

from __future__ import annotations

from typing import Annotated

import typer

from etd_sym.errors import InputError

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
SetValues = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Give a parameter of the model a value, such as gamma=0.9."),
]


def values_from(pairs: list[str] | None) -> dict[str, str]:
    """The values stay text, so that the model reads 0.9 as exactly 9/10."""
    values: dict[str, str] = {}
    for pair in pairs or ():
        name, _, value = (part.strip() for part in pair.partition("="))
        if not name or not value:
            raise InputError(f"--set takes NAME=VALUE, such as gamma=0.9, not {pair!r}")
        if values.setdefault(name, value) != value:
            raise InputError(f"--set gives {name} two values, {values[name]} and {value}")
    return values
