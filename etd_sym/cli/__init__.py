"""The command line: arguments in, one call, result out. Each command imports only what it needs."""

import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

from etd_sym.cli.running import Request, check
from etd_sym.cli.streams import run_quietly


def main() -> None:
    request = _plain_check(sys.argv[1:])
    sys.exit(run_quietly(partial(check, request) if request else partial(__getattr__("app"), prog_name="etd-sym")))


def _plain_check(arguments: list[str]) -> Request | None:
    """`check FILE... [--json]` is run after every edit, and loading typer would take a third of that time."""
    names = [each for each in arguments[1:] if each != "--json"]
    are_files = all(not name.startswith("-") and os.access(name, os.R_OK) for name in names)
    if arguments[:1] == ["check"] and names and are_files:
        return Request([Path(name) for name in names], as_json="--json" in arguments)
    return None


def __getattr__(name: str) -> Any:
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from etd_sym.cli.commands import app

    return app
