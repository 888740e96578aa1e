"""The commands that give the paper's formulas."""

from __future__ import annotations

from typing import Annotated

import typer

from etd_sym.cli.common import AsJson, show
from etd_sym.errors import InputError

Names = Annotated[list[str] | None, typer.Argument(metavar="NAME", help="Such as f, beta or example.ratio.")]


def derive(
    names: Names = None,
    states: Annotated[int | None, typer.Option(metavar="N", help="Give entries for a general N-state chain.")] = None,
    as_json: AsJson = False,
) -> None:
    """Derive the paper's quantities in closed form.

    Example: etd-sym derive f m --states 2
    """
    from etd_sym.emphatic import closed_forms

    derived = closed_forms.derive(*names or (), states=states)
    show(closed_forms.derived_as_json(derived) if as_json else closed_forms.derived_as_text(derived))


def latex(
    names: Names = None,
    standalone: Annotated[bool, typer.Option("--standalone", help="A whole document.")] = False,
    macros: Annotated[bool, typer.Option("--macros", help="A file of macros to \\input.")] = False,
) -> None:
    """Regenerate the paper's formulas as LaTeX.

    Example: etd-sym latex --standalone > formulas.tex
    """
    from etd_sym.report.formulas import formulas_latex

    if standalone and macros:
        raise InputError("choose --standalone or --macros, not both")
    show(formulas_latex(*names or (), form="standalone" if standalone else "macros" if macros else "fragment"))
