"""The text cells of a Jupyter notebook."""

import json
from typing import Any, NamedTuple

MAX_CELLS = 10_000


class Cell(NamedTuple):
    number: int | None  # None for the whole of a file that has no cells
    text: str
    kind: str = "markdown"


def text_cells(notebook: str) -> list[Cell]:
    """Raises a `ValueError` that says why this is no notebook."""
    try:
        content = json.loads(notebook)
    except (ValueError, RecursionError) as error:
        cause = "it has a merge conflict" if "\n<<<<<<< " in notebook else "it may be damaged or cut short"
        raise ValueError(f"a notebook is JSON, and this is not; {cause} ({error})") from None
    if isinstance(content, dict) and "worksheets" in content:
        raise ValueError("this notebook is in a format older than version 4; open it in Jupyter and save it again")
    if not isinstance(content, dict) or not isinstance(cells := content.get("cells"), list):
        raise ValueError("it has no list of cells, so it is no Jupyter notebook")
    if len(cells) > MAX_CELLS:
        raise ValueError(f"a notebook may have {MAX_CELLS:,} cells")
    return [text for number, cell in enumerate(cells, 1) if (text := _text_cell(number, cell))]


def _text_cell(number: int, cell: Any) -> Cell | None:
    match cell:
        case {"cell_type": "code"} if not _shows_text(cell.get("source")):
            return None
        case {"cell_type": "markdown" | "raw" | "code" as kind, "source": str() | list() as source}:
            try:
                return Cell(number, "".join(source).encode().decode(), kind)
            except (TypeError, UnicodeError):
                raise ValueError(f"the source of cell {number} is not text") from None
    raise ValueError(f"cell {number} needs a `source`, and a `cell_type` of markdown, code or raw")


def _shows_text(source: Any) -> bool:
    """A reader takes the output of such a code cell for a part of the text."""
    first = source[0] if isinstance(source, list) and source else source
    return isinstance(first, str) and first.startswith(("%%latex", "%%markdown"))
