"""The command that gives the paper's quantities for one model."""

from __future__ import annotations

from typing import Annotated

import typer

from etd_sym.cli.common import AsJson, SetValues, values_from
from etd_sym.cli.streams import show
from etd_sym.errors import InputError

MODEL_HELP = "A TOML or JSON file, or two-state, theta-2theta, baird, kolter, five-state or collision."
Arithmetic = Annotated[
    str | None,
    typer.Option(metavar="exact|mpmath|float", help="The default is exact for small models, and float for others."),
]


def analyze(
    model: Annotated[str, typer.Argument(help=MODEL_HELP)],
    pairs: SetValues = None,
    arithmetic: Arithmetic = None,
    digits: Annotated[int | None, typer.Option(metavar="N", help="The precision of mpmath; 50 by default.")] = None,
    as_json: AsJson = False,
    latex: Annotated[bool, typer.Option("--latex", help="Print the results as LaTeX.")] = False,
) -> None:
    """Compute the paper's quantities and bounds for one MDP.

    Example: etd-sym analyze theta-2theta --set lambda=1/2
    """
    from etd_sym.emphatic.analysis import analysis

    if as_json and latex:
        raise InputError("choose --json or --latex, not both")
    precision = {} if digits is None else {"digits": digits}
    result = analysis.analyze(model, values=values_from(pairs), arithmetic=arithmetic, **precision)
    if precision and result.arithmetic != "mpmath":
        raise InputError("--digits needs --arithmetic mpmath")
    show(result.to_json() if as_json else result.to_latex() if latex else str(result))
