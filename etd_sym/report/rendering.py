"""Reports as an HTML page and as a LaTeX appendix."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from etd_sym.checking.explanations import explanations_in
from etd_sym.checking.results import Report, StepResult
from etd_sym.explaining.explanation import StepExplanation
from etd_sym.report import paper, pieces, prose
from etd_sym.report.declarations import assumptions, declarations
from etd_sym.report.escaping import escape_text, safe_formula, safe_summands
from etd_sym.report.mathml import mathml
from etd_sym.report.outline import MEANINGS, outline, place
from etd_sym.report.terminal import counted, remark_label, tally

APPENDIX_MARK = "Written by etd-sym report, which replaces this file when it is run again."

_HELPERS = {
    "APPENDIX_MARK": APPENDIX_MARK,
    "MEANINGS": MEANINGS,
    "SOURCE_CAVEAT": paper.SOURCE_CAVEAT,
    "assumptions": assumptions,
    "counted": counted,
    "declarations": declarations,
    "example": pieces.example,
    "excerpt": pieces.excerpt,
    "fault": paper.fault,
    "method": pieces.method,
    "place": place,
    "remark_label": remark_label,
    "sides": pieces.sides,
    "tally": tally,
}


class _Latex(str):
    """What a LaTeX template prints as it is. Any other value is escaped."""


def html_page(report: Report) -> str:
    explanations = explanations_in(report)

    def explanation(step: StepResult) -> StepExplanation | None:
        return explanations.get(id(step))

    return _html().get_template("page.html").render(outline=outline(report), explanation=explanation)


def latex_appendix(report: Report) -> str:
    return _latex().get_template("appendix.tex").render(outline=outline(report))


@cache
def _html() -> Environment:
    environment = _environment(autoescape=True)
    environment.filters["math"] = mathml
    environment.filters["prose"] = _html_prose
    return environment


def _html_prose(text: str) -> Markup:
    return Markup().join(mathml(part, False) if kind == "formula" else part for part, kind in prose.phrases(text))


@cache
def _latex() -> Environment:
    environment = _environment(
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        finalize=lambda value: value if isinstance(value, _Latex) else escape_text(value),
    )
    environment.filters["math"] = lambda formula: _Latex(safe_formula(formula))
    environment.filters["fitted"] = _fitted
    environment.filters["prose"] = lambda text: _Latex(prose.as_latex(text))
    return environment


def _fitted(formula: str) -> _Latex:
    return _Latex("\\allowbreak\n".join(rf"\etdmath{{{summand}}}" for summand in safe_summands(formula)))


def _environment(**options: Any) -> Environment:
    environment = Environment(
        loader=PackageLoader("etd_sym.report"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )
    environment.globals.update(_HELPERS)
    return environment
