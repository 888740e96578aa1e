"""One run of a command that checks proofs, apart from the reading of its arguments."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from etd_sym.checking.forks import Fork, may_fork
from etd_sym.cli.streams import INTERRUPTED, show
from etd_sym.collecting import seldom_collecting

if TYPE_CHECKING:
    from etd_sym.arguments import Progress
    from etd_sym.checking.results import Report
    from etd_sym.terms import Claim, Document


class Request(NamedTuple):
    """The arguments of `check`."""

    files: Sequence[Path]
    formulas: Sequence[str] = ()
    as_json: bool = False
    only: Sequence[str] = ()
    require: str = "tested"
    strict: bool = False
    use_cache: bool = True
    jobs: int | None = None
    all_routes: bool = False
    suggest: bool = False
    certificates: Sequence[Path] = ()


@seldom_collecting()
def check(request: Request, indent: int | None = 1) -> NoReturn:
    """With no `indent`, its JSON is one line."""
    forks = _is_rerun(request) and request.jobs != 1 and may_fork()
    with _reading(request, forks) as reading:
        from etd_sym.checking.checker import Work
        from etd_sym.checking.documents import check_documents
        from etd_sym.checking.head_start import HeadStart
        from etd_sym.report.terminal import check_text

        head_start = None
        with checking(request.as_json, indent) as progress:
            if forks:
                head_start = HeadStart(() if request.only else request.files, reading.is_done)
            documents = reading.result() or read(request.files, request.formulas)
            for path in request.certificates:
                _refuse_bad_certificates_path(path, documents)
            wanted = {"suggest": request.suggest, "keeps_certificates": bool(request.certificates)}
            work = Work(documents, request.all_routes, request.use_cache, **wanted)
            options = request.only, request.require, request.strict, request.jobs
            report = check_documents(work, *options, progress, head_start)
    output = report.to_json() if request.as_json else check_text(report, request.all_routes)
    finish(report, output, request.certificates, indent)


class _AtHand(NamedTuple):
    """Stands in for a `Fork`, where no other process reads."""

    result: Callable[[], list[Document] | None]
    is_done: Callable[[], bool] = lambda: True


def _is_rerun(request: Request) -> bool:
    return request.use_cache and not (request.all_routes or request.suggest)


def _reading(request: Request, forks: bool) -> AbstractContextManager[Fork[list[Document]] | _AtHand]:
    """To read takes as long as to load the rest and to run the certificates, so after an edit both go on at once."""
    if not _is_rerun(request):
        return nullcontext(_AtHand(lambda: None))
    from etd_sym.checking.readings import Reading

    reading = Reading(list(map(str, request.files)), list(request.formulas))
    if documents := reading.recall():
        return nullcontext(_AtHand(lambda: documents))
    anew = partial(reading.make, lambda: list(map(_without_sources, read(request.files, request.formulas))))
    return closing(Fork(anew)) if forks else nullcontext(_AtHand(anew))


def _refuse_bad_certificates_path(path: Path, documents: list[Document]) -> None:
    from etd_sym.certificates import refuse_bad_certificates_path  # and the kernel, which reading does not need

    refuse_bad_certificates_path(path, documents)


def _without_sources(document: Document) -> Document:
    """Only suggestions and explanations need those, and to unpack them would load the whole reader."""

    def bare(claims: Sequence[Claim]) -> tuple[Claim, ...]:
        return tuple(
            replace(claim, steps=tuple(replace(step, directives=(), source=None) for step in claim.steps))
            for claim in claims
        )

    return replace(document, claims=bare(document.claims), used_claims=bare(document.used_claims))


@contextmanager
def checking(as_json: bool, indent: int | None = 1) -> Iterator[Progress | None]:
    """Shows progress, and after Ctrl-C what is known."""
    from etd_sym.checking.documents import Interrupted
    from etd_sym.report.console import progress_bar
    from etd_sym.report.terminal import step_lines

    # The matrices are small, and idle threads would take the cores from the other processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        with seldom_collecting(), progress_bar("Checking") as progress:
            yield progress
            gc.freeze()  # the process is about to end, and tidying up first would take a tenth of a cached run
    except Interrupted as stop:
        show(stop.report.to_json() | {"exit_status": INTERRUPTED} if as_json else step_lines(stop.report), indent)
        print(f"etd-sym: interrupted after {len(stop.report.steps)} of {stop.steps_in_all} steps", file=sys.stderr)
        sys.exit(INTERRUPTED)


def read(
    files: Sequence[Path],
    formulas: Sequence[str] = (),
    targets: Sequence[Path] | None = None,
    refuse_bad_target: Callable[[Path, list[Document]], None] = _refuse_bad_certificates_path,
) -> list[Document]:
    """Only reading shows which files a paper loads, so the targets are looked at between that and the long work."""
    from etd_sym.tex.document import read_source

    documents = [read_source(file) for file in files]
    if formulas:
        from etd_sym.checking.documents import read_formula

        documents += [read_formula(formula, number) for number, formula in enumerate(formulas, 1)]
    for target in targets or ():
        refuse_bad_target(target, documents)
    return documents


def finish(report: Report, output: Any, certificates: Sequence[Path] | None, indent: int | None = 1) -> NoReturn:
    try:
        if report._claims:  # a mistyped name must not cost earlier certificates
            for path in certificates or ():
                report.save_certificates(path)
    finally:
        show(output, indent)
    sys.exit(report.exit_status)
