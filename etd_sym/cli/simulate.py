"""The command that runs the algorithms."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from etd_sym.cli.common import AsJson, SetValues, values_from
from etd_sym.cli.streams import show
from etd_sym.emphatic.simulation import DEFAULT_RUNS, DEFAULT_STEPS


def simulate(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A model file, or a built-in name such as baird.")],
    pairs: SetValues = None,
    algorithm: Annotated[str, typer.Option(metavar="etd|td", help="Emphatic TD, or plain off-policy TD.")] = "etd",
    steps: Annotated[int, typer.Option(metavar="N", help="Updates in each run.")] = DEFAULT_STEPS,
    alpha: Annotated[
        float | None, typer.Option(metavar="A", help="The step size. By default it is scaled to the model.")
    ] = None,
    runs: Annotated[int, typer.Option(metavar="N", help="Independent trajectories.")] = DEFAULT_RUNS,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same result.")] = 0,
    expected: Annotated[bool, typer.Option("--expected", help="Run the expected update, without sampling.")] = False,
    plots: Annotated[
        list[Path] | None,
        typer.Option("--plot", metavar="FILE", help="Plot the distance to the fixed point: .png, .pdf or .svg."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run ETD or off-policy TD on a model.

    Example: etd-sym simulate theta-2theta --algorithm td --plot td.png
    """
    from etd_sym.emphatic.simulation import simulation
    from etd_sym.report.console import progress_bar

    for plot in plots or ():
        from etd_sym.report.plots import refuse_bad_plot_target

        refuse_bad_plot_target(plot)
    with progress_bar("Steps") as progress:
        result = simulation.simulate(
            model,
            values=values_from(pairs),
            algorithm=algorithm,
            steps=steps,
            alpha=alpha,
            runs=runs,
            seed=seed,
            expected=expected,
            progress=progress,
        )
    try:
        for plot in plots or ():
            result.plot(plot)
    finally:
        show(result.to_json() if as_json else str(result))
