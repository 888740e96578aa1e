"""Writing a report to the file that the user names."""

from collections.abc import Callable, Iterable
from pathlib import Path

from etd_sym.errors import InputError
from etd_sym.files import Source, refuse_bad_target, write_whole
from etd_sym.report.rendering import APPENDIX_MARK, html_page, latex_appendix
from etd_sym.results import Report

_FORMS: dict[str, Callable[[Report], str]] = {".html": html_page, ".tex": latex_appendix}


def refuse_bad_report_path(path: Source, inputs: Iterable[Source]) -> None:
    if Path(path).suffix.lower() not in _FORMS:
        raise InputError(f"cannot write {path}: the name of a report ends in .html or .tex")
    refuse_bad_target(path, [Path(each) for each in inputs])
    if Path(path).suffix.lower() == ".tex" and _holds_other_work(Path(path)):
        raise InputError(f"{path} is not a report of etd-sym, and is not overwritten; choose another name")


def _holds_other_work(path: Path) -> bool:
    r"""Any LaTeX file may be an input, by way of \input or `use`, so only an earlier report is replaced."""
    if not path.is_file():
        return False
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return bool(content.strip()) and APPENDIX_MARK.encode() not in content


def save(report: Report, path: Source) -> None:
    files = {file for result in report._claims for file in (result.document, result.claim.location.file)}
    refuse_bad_report_path(path, files | {error.location.file for error in report.errors})
    text = _FORMS[Path(path).suffix.lower()](report)
    write_whole(path, text.encode(errors="replace"))  # a file's name need not be Unicode
