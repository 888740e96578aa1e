"""Writing a report to the file that the user names."""

from collections.abc import Callable, Iterable
from pathlib import Path

from etd_sym.errors import InputError
from etd_sym.files import Source, refuse_bad_target, write_whole
from etd_sym.report.rendering import html_page, latex_appendix
from etd_sym.results import Report

_FORMS: dict[str, Callable[[Report], str]] = {".html": html_page, ".tex": latex_appendix}


def refuse_bad_report_path(path: Source, inputs: Iterable[Source]) -> None:
    if Path(path).suffix.lower() not in _FORMS:
        raise InputError(f"cannot write {path}: the name of a report ends in .html or .tex")
    refuse_bad_target(path, [Path(each) for each in inputs])


def save(report: Report, path: Source) -> None:
    files = {file for result in report._claims for file in (result.document, result.claim.location.file)}
    refuse_bad_report_path(path, files | {error.location.file for error in report.errors})
    write_whole(path, _FORMS[Path(path).suffix.lower()](report))
