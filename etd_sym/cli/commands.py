"""All the commands, as typer knows them."""

import typer

from etd_sym.cli import analyze, explain, formulas, proofs, simulate

app = typer.Typer(
    help="Check each step of a proof written in LaTeX: proved, or here is the counterexample.",
    epilog="Example: etd-sym verify",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["--help", "-h"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"etd-sym {version('etd-sym')}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(False, "--version", help="Show the version.", callback=_show_version, is_eager=True),
) -> None:
    """Options that come before the command."""


for command in (
    proofs.verify,
    proofs.check,
    explain.explain,
    proofs.report,
    proofs.replay,
    formulas.derive,
    formulas.latex,
    analyze.analyze,
    simulate.simulate,
):
    app.command()(command)
