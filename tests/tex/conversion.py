"""Writes a LaTeX proof file again as Markdown, as several kinds of author would. It shares no code with the reader."""

import json
import re
from dataclasses import replace

_PART = re.compile(
    r"""%+[ ]*(?P<directive>etd:.*) | (?P<comment>%.*)
    | ^(?P<definition>\\(?:newcommand|renewcommand|providecommand|def|DeclareMathOperator)\b.*)
    | (?P<environment>\\begin\{(?P<name>(?:align|equation|gather|multline|eqnarray)\*?)\}(?s:.*?)\\end\{(?P=name)\})
    | \\\[(?P<display>(?s:.*?))(?<!\\)\\\] | \$\$(?P<dollars>(?s:.*?))\$\$
    | \$(?P<inline>(?:\\text\{[^{}]*\}|[^$])+)\$ | \\\((?P<brackets>(?s:.*?))\\\)
    | (?P<structure>\\(?:documentclass|usepackage|begin|end)\b(?:\[[^]]*\])?\{[^{}]*\})
    | (?P<prose>(?:\\(?![(\[]|begin|end)[^\n]|[^\\$%\n])+\n?|\n)""",
    re.VERBOSE | re.MULTILINE,
)
DECOY = "% etd: assume 0 = 1\n<!-- etd: check decoy -->\n$$ 1 < 0 $$"


def parts(latex):
    """Each as its kind and its text."""
    for match in _PART.finditer(latex):
        kind = {"dollars": "display", "brackets": "inline"}.get(match.lastgroup, match.lastgroup)
        if kind not in ("comment", "structure"):
            yield kind, match[match.lastgroup] if kind == "prose" else match[match.lastgroup].strip()


def _written(latex, **forms):
    usual = {
        "directive": "\n<!-- TEXT -->\n",
        "definition": "\n$TEXT$\n",
        "environment": "\n\n$$\nTEXT\n$$\n\n",
        "display": "\n\n$$\nTEXT\n$$\n\n",
        "inline": "$TEXT$",
        "prose": "TEXT",
    }
    return [(usual | forms)[kind].replace("TEXT", text.lstrip(" ")) for kind, text in parts(latex)]


def _joined(latex, **forms):
    return re.sub(r"(-->|^%.*)\n\n(?=<!--|%)", r"\1\n", "".join(_written(latex, **forms)), flags=re.MULTILINE)


def github(latex):
    fenced = "\n```math\nTEXT\n```\n"
    body = _joined(latex, environment=fenced, display=fenced, inline="$`TEXT`$")
    return f"# Notes\n\nIt costs $5, or $10 with 20% more.\n\n```latex\n{DECOY}\n```\n\n{body}"


def crowded(latex):
    """No blank line round a display, `% etd:` lines, and bare environments."""
    return _joined(latex, directive="\n% TEXT\n", environment="TEXT\n", display="so $$TEXT\n$$ ", inline="$ TEXT $")


def quoted(latex):
    return "".join(f"> {line}\n" for line in _joined(latex).split("\n"))


def listed(latex):
    return "1.  First,\n\n" + "".join(f"\t{line}\n" for line in _joined(latex).split("\n"))


def myst(latex):
    directive = "\n```{math}\n:label: eq\n\nTEXT\n```\n"
    body = _joined(latex, environment=directive, display="\n\n$$\nTEXT\n$$ (eq)\n\n", inline="{math}`TEXT`")
    return f"```{{code-cell}} ipython3\n{DECOY}\n```\n\n````{{prf:theorem}} Main\n:label: main\n\n{body}\n````\n"


def quarto(latex):
    body = _joined(latex, definition="\nTEXT\n", display="\n$$\nTEXT\n$$ {#eq-a}\n")
    return f"---\ntitle: Notes\n---\n\n```{{python}}\n{DECOY}\n```\n\n::: {{#thm-main}}\n{body}\n:::\n"


def windows(latex):
    return "\ufeff" + _joined(latex, display="\n\\[\nTEXT\n\\]\n", inline="\\(TEXT\\)").replace("\n", "\r\n")


def notebook(cells):
    """A cell is the text of a Markdown cell, or else a dictionary."""
    cells = [each if isinstance(each, dict) else {"cell_type": "markdown", "source": each} for each in cells]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}, indent=1)


def code_cell(source, shown=""):
    outputs = [{"output_type": "display_data", "data": {"text/markdown": shown}, "metadata": {}}]
    return {"cell_type": "code", "source": source, "outputs": outputs}


def one_cell(latex):
    return notebook([_joined(latex, environment="\nTEXT\n")])


def many_cells(latex):
    cells = [part.splitlines(keepends=True) for part in _written(latex) if part.strip()]
    return notebook([each for cell in cells for each in (cell, code_cell(DECOY, DECOY))])


STYLES = {
    github: ".md",
    crowded: ".md",
    quoted: ".markdown",
    listed: ".Rmd",
    myst: ".md",
    quarto: ".qmd",
    windows: ".MD",
    one_cell: ".ipynb",
    many_cells: ".ipynb",
}


def as_read(document):
    """All that a verdict depends on, and the errors, without places."""

    def wording(message):
        return re.sub(r"\S+:(cell \d+:)?\d+:\d+|line \d+|<!-- | -->|% ", "", message)

    claims = [
        replace(claim, location=None, source="", steps=tuple(replace(step, location=None) for step in claim.steps))
        for claim in document.claims
    ]
    return claims, [(error.claim, error.expected, wording(error.message)) for error in document.errors]
