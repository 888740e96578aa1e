"""The command that shows why a step holds."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from etd_sym.cli.proofs import NoCache
from etd_sym.cli.streams import show


def explain(
    name: Annotated[str, typer.Argument(metavar="ID", help="A step, such as eq9.2, or a claim.")],
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE", help="With none, the paper.")] = None,
    as_latex: Annotated[bool, typer.Option("--latex", help="A fragment for a paper.")] = False,
    standalone: Annotated[bool, typer.Option("--standalone", help="A document that is a proof file too.")] = False,
    no_cache: NoCache = False,
) -> None:
    """Show a proof as a person would write it, with the assumptions that it uses.

    Example: etd-sym explain theorem-1 --standalone > proof.tex
    """
    from etd_sym.checking.explanations import explain as explain_step

    explanation = explain_step(name, *files or (), cache=not no_cache)
    show(explanation.to_latex(standalone) if as_latex or standalone else str(explanation))
    raise typer.Exit(0 if explanation.ok else 1)
