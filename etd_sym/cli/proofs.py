"""The commands that check proofs."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from etd_sym.cli import running
from etd_sym.cli.common import AsJson
from etd_sym.cli.streams import show
from etd_sym.shipped import PAPER

Require = Annotated[str, typer.Option(metavar="VERDICT", help="The worst verdict that still passes.")]
Strict = Annotated[bool, typer.Option("--strict", help="Let a warning fail the check.")]
Only = Annotated[list[str] | None, typer.Option(metavar="ID[,ID]", help="Check these claims only.")]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither read nor write the cache.")]
Jobs = Annotated[int | None, typer.Option(metavar="N", help="Processes to use. By default, one for each core.")]
AllRoutes = Annotated[bool, typer.Option("--all-routes", help="Run every route, sympy too, on every step.")]
Suggest = Annotated[bool, typer.Option("--suggest", help="Look for proved repairs of the steps that fail.")]
SaveCertificates = Annotated[list[Path] | None, typer.Option(metavar="OUT", help="Write the certificates, for replay.")]


def verify(
    as_json: AsJson = False,
    only: Only = None,
    require: Require = "tested",
    strict: Strict = False,
    no_cache: NoCache = False,
    jobs: Jobs = None,
    all_routes: AllRoutes = False,
    suggest: Suggest = False,
    save_certificates: SaveCertificates = None,
    verbose: Annotated[bool, typer.Option("--verbose", help="Show how each step was read.")] = False,
) -> None:
    """Check every step of "Emphatic TD Bellman Operator is a Contraction".

    Example: etd-sym verify --verbose
    """
    from etd_sym.certificates import refuse_bad_certificates_path
    from etd_sym.checking.checker import Work
    from etd_sym.checking.documents import check_documents
    from etd_sym.report.paper import paper_text
    from etd_sym.report.terminal import check_text

    with running.checking(as_json) as progress:
        documents = running.read(PAPER, (), save_certificates, refuse_bad_certificates_path)
        work = Work(documents, all_routes, not no_cache, is_paper=True, suggest=suggest)
        report = check_documents(work, only or (), require, strict, jobs, progress)
    as_text = check_text if only else partial(paper_text, verbose=verbose)
    running.finish(report, report.to_json() if as_json else as_text(report, all_routes=all_routes), save_certificates)


def check(
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE", help="LaTeX, Markdown or a notebook.")] = None,
    formulas: Annotated[
        list[str] | None, typer.Option("--formula", metavar="LATEX", help="A formula in the paper's notation.")
    ] = None,
    as_json: AsJson = False,
    only: Only = None,
    require: Require = "tested",
    strict: Strict = False,
    no_cache: NoCache = False,
    jobs: Jobs = None,
    all_routes: AllRoutes = False,
    suggest: Suggest = False,
    save_certificates: SaveCertificates = None,
    watch: Annotated[bool, typer.Option("--watch", help="Check again whenever a file changes, until Ctrl-C.")] = False,
) -> None:
    """Check the claims in your own LaTeX files, Markdown files and notebooks.

    Example: etd-sym check paper.tex --only lemma-2 --require proved
    """
    request = running.Request(
        files or (),
        formulas or (),
        as_json=as_json,
        only=only or (),
        require=require,
        strict=strict,
        use_cache=not no_cache,
        jobs=jobs,
        all_routes=all_routes,
        suggest=suggest,
        certificates=save_certificates or (),
    )
    if watch:
        from etd_sym.cli.watch import keep_checking

        keep_checking(request)
    running.check(request)


def report(
    outputs: Annotated[
        list[Path], typer.Option("--output", "-o", metavar="OUT", help="A name that ends in .html or .tex.")
    ],
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE", help="With none, the paper.")] = None,
    only: Only = None,
    require: Require = "tested",
    strict: Strict = False,
    no_cache: NoCache = False,
    jobs: Jobs = None,
    suggest: Suggest = False,
) -> None:
    """Write a report to pass on: one HTML page, or a LaTeX appendix.

    Example: etd-sym report paper.tex -o report.html
    """
    from etd_sym.checking.checker import Work
    from etd_sym.checking.documents import check_documents
    from etd_sym.report.saving import refuse_bad_report_path
    from etd_sym.report.terminal import remark_lines, tally

    with running.checking(as_json=False) as progress:
        documents = running.read(files or PAPER, (), outputs, refuse_bad_report_path)
        work = Work(documents, False, not no_cache, suggest=suggest)
        result = check_documents(work, only or (), require, strict, jobs, progress)
    for line in remark_lines(result, with_expected=False):
        print(line.plain, file=sys.stderr)
    for output in outputs if result._claims else ():  # a mistyped name must not cost an earlier report
        result.save(output)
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
