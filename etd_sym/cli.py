"""The command line: arguments in, one call, result out. Each command imports only what it needs."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from etd_sym.errors import InputError

if TYPE_CHECKING:
    from etd_sym.results import Report

app = typer.Typer(
    help="Check each step of a proof written in LaTeX: proved, or here is the counterexample.",
    epilog="Example: etd-sym verify",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["--help", "-h"]},
)

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Require = Annotated[str, typer.Option(metavar="VERDICT", help="The worst verdict that still passes.")]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Use no stored result.")]
AllRoutes = Annotated[bool, typer.Option("--all-routes", help="Run every route on every step.")]
SaveCertificates = Annotated[Path | None, typer.Option(metavar="OUT", help="Write the certificates, for replay.")]
Names = Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Such as f, beta or example.ratio.")]


@app.command(epilog="Example: etd-sym verify --verbose")
def verify(
    as_json: AsJson = False,
    require: Require = "tested",
    no_cache: NoCache = False,
    all_routes: AllRoutes = False,
    save_certificates: SaveCertificates = None,
    verbose: Annotated[bool, typer.Option("--verbose", help="Show how each step was read.")] = False,
) -> None:
    """Check every step of "Emphatic TD Bellman Operator is a Contraction"."""
    from etd_sym import checking
    from etd_sym.report.console import progress_bar
    from etd_sym.report.paper import paper_text

    _refuse_bad_target(save_certificates, [])
    with progress_bar("Checking") as progress:
        report = checking.verify(require=require, all_routes=all_routes, progress=progress)
    _finish(report, report.to_json() if as_json else paper_text(report, verbose, all_routes), save_certificates)


@app.command(epilog="Example: etd-sym check paper.tex --require proved")
def check(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="LaTeX with % etd: comments.")],
    as_json: AsJson = False,
    require: Require = "tested",
    no_cache: NoCache = False,
    all_routes: AllRoutes = False,
    save_certificates: SaveCertificates = None,
) -> None:
    """Check the claims in your own LaTeX files."""
    from etd_sym import checking
    from etd_sym.report.console import progress_bar
    from etd_sym.report.terminal import check_text

    _refuse_bad_target(save_certificates, files)
    with progress_bar("Checking") as progress:
        report = checking.check(*files, require=require, all_routes=all_routes, progress=progress)
    _finish(report, report.to_json() if as_json else check_text(report, all_routes), save_certificates)


@app.command(epilog="Example: etd-sym replay paper.tex certificates.json")
def replay(
    file: Annotated[Path, typer.Argument(help="The proof file.")],
    certificates: Annotated[Path, typer.Argument(help="What --save-certificates wrote.")],
) -> None:
    """Check saved certificates against a proof file, with the kernel alone."""
    from etd_sym.certificates import replay as replay_file

    result = replay_file(file, certificates)
    _show(str(result))
    raise typer.Exit(0 if result.ok else 1)


@app.command(epilog="Example: etd-sym derive f m --states 2")
def derive(
    names: Names = None,
    states: Annotated[int | None, typer.Option(metavar="N", help="Give entries for a general N-state chain.")] = None,
    as_json: AsJson = False,
) -> None:
    """Derive the paper's quantities in closed form."""
    from etd_sym.emphatic import closed_forms

    derived = closed_forms.derive(*names or (), states=states)
    _show(closed_forms.derived_as_json(derived) if as_json else closed_forms.derived_as_text(derived))


@app.command(epilog="Example: etd-sym latex --standalone > formulas.tex")
def latex(
    names: Names = None,
    standalone: Annotated[bool, typer.Option("--standalone", help="A whole document.")] = False,
    macros: Annotated[bool, typer.Option("--macros", help="A file of macros to \\input.")] = False,
) -> None:
    """Regenerate the paper's formulas as LaTeX."""
    from etd_sym.report.formulas import formulas_latex

    if standalone and macros:
        raise InputError("choose --standalone or --macros, not both")
    _show(formulas_latex(*names or (), form="standalone" if standalone else "macros" if macros else "fragment"))


def _show(result: Any) -> None:
    if isinstance(result, dict):
        print(json.dumps(result, indent=1))
    elif isinstance(result, str):
        print(result.rstrip("\n"))
    else:
        from etd_sym.report.console import show

        show(result)


def _refuse_bad_target(path: Path | None, inputs: list[Path]) -> None:
    from etd_sym.files import refuse_bad_target

    if path:
        refuse_bad_target(path, inputs)


def _finish(report: Report, output: Any, certificates: Path | None) -> None:
    _show(output)
    if certificates:
        report.save_certificates(certificates)
    raise typer.Exit(report.exit_status)


def main() -> None:
    # Greek letters must survive a pipe whose default encoding has none.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="etd-sym")
    except InputError as error:
        print(f"etd-sym: {error}", file=sys.stderr)
        sys.exit(2)
