"""What the commands share."""

from __future__ import annotations

import json
from typing import Annotated, Any

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def show(result: Any) -> None:
    if isinstance(result, dict):
        print(json.dumps(result, indent=1))
    elif isinstance(result, str):
        print(result.rstrip("\n"))
    else:
        from etd_sym.report.console import show

        show(result)
