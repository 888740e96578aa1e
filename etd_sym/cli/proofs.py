"""The commands that check proofs."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from etd_sym.cli.common import AsJson, show
from etd_sym.errors import InputError

if TYPE_CHECKING:
    from etd_sym.arguments import Progress
    from etd_sym.results import Report

INTERRUPTED = 130

Require = Annotated[str, typer.Option(metavar="VERDICT", help="The worst verdict that still passes.")]
Only = Annotated[list[str] | None, typer.Option(metavar="ID[,ID]", help="Check these claims only.")]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither read nor write the cache.")]
Jobs = Annotated[int | None, typer.Option(metavar="N", help="Processes to use. By default, one for each core.")]
AllRoutes = Annotated[bool, typer.Option("--all-routes", help="Run every route on every step.")]
SaveCertificates = Annotated[Path | None, typer.Option(metavar="OUT", help="Write the certificates, for replay.")]


def verify(
    as_json: AsJson = False,
    only: Only = None,
    require: Require = "tested",
    no_cache: NoCache = False,
    jobs: Jobs = None,
    all_routes: AllRoutes = False,
    save_certificates: SaveCertificates = None,
    verbose: Annotated[bool, typer.Option("--verbose", help="Show how each step was read.")] = False,
) -> None:
    """Check every step of "Emphatic TD Bellman Operator is a Contraction".

    Example: etd-sym verify --verbose
    """
    from etd_sym import checking
    from etd_sym.report.paper import paper_text
    from etd_sym.report.terminal import check_text

    _refuse_bad_target(save_certificates, [])
    with _checking(as_json) as progress:
        report = checking.verify(
            only=only or (), require=require, all_routes=all_routes, cache=not no_cache, jobs=jobs, progress=progress
        )
    as_text = check_text if only else partial(paper_text, verbose=verbose)
    _finish(report, report.to_json() if as_json else as_text(report, all_routes=all_routes), save_certificates)


def check(
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE", help="LaTeX with % etd: comments.")] = None,
    formula: Annotated[str | None, typer.Option(metavar="LATEX", help="One formula in the paper's notation.")] = None,
    as_json: AsJson = False,
    only: Only = None,
    require: Require = "tested",
    no_cache: NoCache = False,
    jobs: Jobs = None,
    all_routes: AllRoutes = False,
    save_certificates: SaveCertificates = None,
) -> None:
    """Check the claims in your own LaTeX files.

    Example: etd-sym check paper.tex --only lemma-2 --require proved
    """
    from etd_sym import checking
    from etd_sym.files import read_source
    from etd_sym.report.terminal import check_text
    from etd_sym.running.checker import Work

    _refuse_bad_target(save_certificates, files or [])
    with _checking(as_json) as progress:
        documents = [read_source(file) for file in files or ()]
        documents += [] if formula is None else [checking.read_formula(formula)]
        report = checking.check_documents(
            Work(documents, all_routes, not no_cache), only or (), require, jobs, progress
        )
    _finish(report, report.to_json() if as_json else check_text(report, all_routes), save_certificates)


def report(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="A name that ends in .html or .tex.")],
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE", help="With none, the paper.")] = None,
    only: Only = None,
    require: Require = "tested",
    no_cache: NoCache = False,
    jobs: Jobs = None,
) -> None:
    """Write a report to pass on: one HTML page, or a LaTeX appendix.

    Example: etd-sym report paper.tex -o report.html
    """
    from etd_sym import checking
    from etd_sym.report.saving import refuse_bad_report_path
    from etd_sym.report.terminal import tally

    refuse_bad_report_path(output, files or [])
    run = partial(checking.check, *files) if files else checking.verify
    with _checking(as_json=False) as progress:
        result = run(only=only or (), require=require, cache=not no_cache, jobs=jobs, progress=progress)
    errors = "\n".join(str(error) for error in result.errors if not error.expected)
    if errors and not result._claims:
        raise InputError(errors)  # a mistyped name must not cost an earlier report
    result.save(output)
    if errors:
        print(errors, file=sys.stderr)
    show(f"Wrote {output}, on {tally(result.counts)}.")
    raise typer.Exit(result.exit_status)


def replay(
    file: Annotated[Path, typer.Argument(help="The proof file.")],
    certificates: Annotated[Path, typer.Argument(help="What --save-certificates wrote.")],
) -> None:
    """Check saved certificates against a proof file, with the kernel alone.

    Example: etd-sym replay paper.tex certificates.json
    """
    from etd_sym.certificates import replay as replay_file

    result = replay_file(file, certificates)
    show(str(result))
    raise typer.Exit(0 if result.ok else 1)


@contextmanager
def _checking(as_json: bool) -> Iterator[Progress | None]:
    """Shows progress, and after Ctrl-C what is known."""
    from etd_sym.checking import Interrupted
    from etd_sym.report.console import progress_bar
    from etd_sym.report.terminal import step_lines
    from etd_sym.running.checker import seldom_collecting

    # The matrices are small, and idle threads would take the cores from the other processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        with seldom_collecting(), progress_bar("Checking") as progress:
            yield progress
            gc.freeze()  # the process is about to end, and tidying up first would take a tenth of a cached run
    except Interrupted as stop:
        show(stop.report.to_json() | {"exit_status": INTERRUPTED} if as_json else step_lines(stop.report))
        print(f"etd-sym: interrupted after {len(stop.report.steps)} of {stop.steps_in_all} steps", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None


def _refuse_bad_target(path: Path | None, inputs: list[Path]) -> None:
    from etd_sym.files import refuse_bad_target

    if path:
        refuse_bad_target(path, inputs)


def _finish(report: Report, output: Any, certificates: Path | None) -> None:
    show(output)
    if certificates:
        report.save_certificates(certificates)
    raise typer.Exit(report.exit_status)
