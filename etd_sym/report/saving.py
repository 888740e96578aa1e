"""Writing a report to the file that the user names."""

import re
from collections.abc import Sequence
from pathlib import Path

from etd_sym.arguments import require_path
from etd_sym.checking.results import Report
from etd_sym.errors import InputError
from etd_sym.files import FileKind, Source, refuse_bad_target, write_whole
from etd_sym.report.rendering import APPENDIX_MARK, html_page, latex_appendix
from etd_sym.terms import Document
from etd_sym.tex.document import files_read

_PAGE = FileKind("a web page", rb"(?is)(<!--.*?-->\s*)?<(!doctype\s+html|html)")
# Any other LaTeX may be a part of the user's paper.
_APPENDIX = FileKind("a report of etd-sym", re.escape(f"% {APPENDIX_MARK}").encode())


def refuse_bad_report_path(path: Source, documents: Sequence[Document]) -> None:
    require_path("path", path)
    match Path(path).suffix.lower():
        case ".html":
            refuse_bad_target(path, _PAGE, files_read(documents))
        case ".tex":
            # A paper may \input its own report, which could then never be renewed if being loaded protected it.
            refuse_bad_target(path, _APPENDIX, [file for document in documents for file in _own_work(document)])
        case _:
            raise InputError(f"cannot write {path}: the name of a report ends in .html or .tex")


def _own_work(document: Document) -> set[str]:
    """The file that was named, and those that hold a claim or a definition."""
    places = [each.location for each in (*document.claims, *document.used_claims)]
    return {document.file, *(place.file for place in places), *(each.location.file for each in document.definitions)}


def save(report: Report, path: Source) -> None:
    refuse_bad_report_path(path, report._documents)
    form = html_page if Path(path).suffix.lower() == ".html" else latex_appendix
    write_whole(path, form(report).encode(errors="replace"))  # a file's name need not be Unicode
