"""The command line: arguments in, one call, result out. Each command imports only what it needs."""

from __future__ import annotations

import sys

import typer

from etd_sym.cli import analyze, explain, formulas, proofs, simulate
from etd_sym.cli.streams import QuietStream
from etd_sym.errors import InputError
from etd_sym.report.controls import spelled_out_lines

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


def main() -> None:
    output = QuietStream(sys.stdout)
    sys.stdout, sys.stderr = output, QuietStream(sys.stderr)
    status = 0
    try:
        app(prog_name="etd-sym")
    except SystemExit as stop:
        status = int(stop.code or 0)
    except InputError as error:
        status = _complain(str(error))
    output.flush()
    if output.fault:
        status = max(status, _complain(f"cannot write to standard output: {output.fault}"))
    sys.exit(status)


def _complain(message: str) -> int:
    print(f"etd-sym: {spelled_out_lines(message)}", file=sys.stderr)
    return 2
