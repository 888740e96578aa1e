"""How Jupyter shows an analysis and a simulation."""

from __future__ import annotations

import base64
import html
import io
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import sympy

from etd_sym.emphatic.printing import to_latex
from etd_sym.report import analysis as text

if TYPE_CHECKING:
    from etd_sym.emphatic.analysis.analysis import Analysis
    from etd_sym.emphatic.simulation.result import Simulation

PLOT_DPI = 90


@text.long_integers()
def analysis_markdown(analysis: Analysis) -> str:
    """A table with the rows of `str(analysis)`, typeset."""
    rows = ["| | quantity | value |", "| :-- | :-- | :-- |"]
    for title, quantities in text.section_keys(analysis.theorem).items():
        for position, (label, key) in enumerate(quantities.items()):
            name = f"${text.NOTATION[key]}$" if label == key else label
            section = f"**{title}**" if position == 0 else ""
            rows.append(f"| {section} | {name} | {_cell(attrgetter(key)(analysis))} |")
    heading, notes = ("\n".join(lines) for lines in (text.heading_lines(analysis), text.closing_notes(analysis)))
    blocks = [_verbatim(heading), "\n".join(rows), _verbatim(notes)]
    return "\n\n".join(blocks).rstrip()


def simulation_html(simulation: Simulation) -> str:
    """The plot, and under it the text without its heading, which is the plot's title."""
    image = io.BytesIO()
    simulation.plot().savefig(image, format="png", dpi=PLOT_DPI)
    source = "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()
    heading, details = html.escape(simulation._heading()), html.escape(simulation._details())
    opening = "".join(f"<p>{html.escape(note)}</p>\n" for note in simulation._opening)
    return f'{opening}<img src="{source}" alt="Distance by step. {heading}">\n<pre>{details}</pre>'


def _verbatim(lines: str) -> str:
    """An indented block, in which the name of a state cannot act as markup."""
    return "\n".join(f"    {line}" for line in lines.splitlines())


def _cell(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return text.value_lines(value)[0]
    if text.is_vector(value):
        entries = (r"\ldots" if index is None else _number(value[index]) for index in text.shown_positions(len(value)))
        formula = r"\left(" + r",\ ".join(entries) + r"\right)"
    else:
        formula = _number(value)
    condition = "if " if isinstance(value, sympy.Gt) else ""
    # A bar would end the cell.
    return condition + r"$\displaystyle " + formula.replace("|", r"\vert ") + "$"


def _number(value: Any) -> str:
    if not isinstance(value, sympy.Basic):
        return text.latex_decimal(value)
    if value.is_Rational and len(str(value)) > text.MAX_FRACTION_CHARACTERS:
        return r"\approx " + text.latex_decimal(value.evalf(7))
    if text.scalar_text(value).startswith("a long closed form"):
        return r"\text{a long closed form}"
    return to_latex(value)
