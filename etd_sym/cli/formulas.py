"""The commands that give the paper's formulas."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from etd_sym.cli.common import AsJson
from etd_sym.cli.streams import show
from etd_sym.errors import InputError
from etd_sym.report.controls import spelled_out

if TYPE_CHECKING:
    from etd_sym.deriving.formula import ClosedForm

Names = Annotated[list[str] | None, typer.Argument(metavar="NAME", help="Such as f, beta or example.ratio.")]
States = Annotated[int | None, typer.Option(metavar="N", help="Give entries for a general N-state chain.")]


def derive(
    names: Names = None,
    formula: Annotated[
        str | None, typer.Option(metavar="LATEX", help="Any expression in the paper's notation.")
    ] = None,
    states: States = None,
    example: Annotated[bool, typer.Option("--example", help="Take the formula in the two-state example.")] = False,
    as_latex: Annotated[bool, typer.Option("--latex", help="Print LaTeX.")] = False,
    as_json: AsJson = False,
) -> None:
    r"""Derive the paper's quantities, or any formula in them, in closed form.

    Example: etd-sym derive --formula 'P_\pi^\lambda \mathbf{1}' --states 2
    """
    from etd_sym.deriving.quantities import require_formula_or_names
    from etd_sym.emphatic import closed_forms

    if as_latex and as_json:
        raise InputError("choose --latex or --json, not both")
    require_formula_or_names(tuple(names or ()), formula, example)
    write = closed_forms.derived_as_json if as_json else closed_forms.derived_as_text
    if formula is not None:
        found = _closed_form(formula, states, example)
        if as_latex:
            from etd_sym.report.formulas import equations

            show(equations(found.name, found.value))
        else:
            show(write({"formula": found.value}, lambda _: found.term.shape.columns != 1))
    elif as_latex:
        latex(names or list(closed_forms.NAMES), states)
    else:
        show(write(closed_forms.derive(*names or (), states=states)))


def _closed_form(formula: str, states: int | None, example: bool) -> ClosedForm:
    from etd_sym.deriving.formula import closed_form

    found = closed_form(formula, states, example)
    for remark in found.remarks:
        print(spelled_out(remark), file=sys.stderr)
    return found


def latex(
    names: Names = None,
    states: States = None,
    standalone: Annotated[bool, typer.Option("--standalone", help="A whole document.")] = False,
    macros: Annotated[bool, typer.Option("--macros", help="A file of macros to \\input.")] = False,
) -> None:
    """Regenerate the paper's formulas as LaTeX.

    Example: etd-sym latex --standalone > formulas.tex
    """
    from etd_sym.report.formulas import Form, formulas_latex

    if standalone and macros:
        raise InputError("choose --standalone or --macros, not both")
    form: Form = "standalone" if standalone else "macros" if macros else "fragment"
    show(formulas_latex(*names or (), form=form, states=states))
