"""An analysis as text, as JSON and as LaTeX."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from etd_sym.emphatic.printing import to_python
from etd_sym.report import displays

if TYPE_CHECKING:
    from etd_sym.emphatic.analysis.analysis import Analysis

MAX_ENTRIES = 10
MAX_CHARACTERS = 300
MAX_FRACTION_CHARACTERS = 40
LINE_WIDTH = 100
# Rows of A in JSON, by the kind of its entries. An exact entry can have thousands of digits, and a closed form more.
MAX_ROWS_IN_JSON = {"float": 500, "mpmath": 100, "exact": 100, "symbolic": 12}

NOTATION = {
    "d_mu": r"d_\mu",
    "f": "f",
    "m": "m",
    "kappa": r"\kappa",
    "beta": r"\beta",
    "V": r"V^\pi",
    "theta": r"\theta^*",
    "fitted": r"\Phi^\top \theta^*",
    "error": r"\|\Phi^\top \theta^* - V^\pi\|_m",
    "best_error": r"\|\Pi_m V^\pi - V^\pi\|_m",
    "modulus": r"\|P_\pi^\lambda\|_m",
    "projected_modulus": r"\|\Pi_m P_\pi^\lambda\|_m",
    "modulus_bound": r"\text{modulus bound}",
    "error_bound": r"\text{error bound}",
    "sharp_modulus_bound": r"\text{sharp modulus bound}",
    "sharp_error_bound": r"\text{sharp error bound}",
}
_TD_KEYS = ("stable", "theta", "fitted", "projected_modulus")


@contextmanager
def long_integers() -> Iterator[None]:
    """Exact results can have more digits than Python prints by default."""
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        yield
    finally:
        sys.set_int_max_str_digits(limit)


def is_vector(value: Any) -> bool:
    return isinstance(value, np.ndarray | sympy.MatrixBase)


@long_integers()
def analysis_json(analysis: Analysis) -> dict[str, Any]:
    model = analysis.model
    result: dict[str, Any] = {
        "arithmetic": analysis.arithmetic,
        "states": list(model.states),
        "theorem": analysis.theorem,
    }
    rows = len(model.states) if model.features is None else model.features.shape[1]
    limit = MAX_ROWS_IN_JSON["symbolic" if model.kind == "symbolic" else analysis.arithmetic]
    result |= _quantities(analysis, rows <= limit, as_digits=False)
    if analysis.arithmetic == "mpmath":
        result["decimals"] = _quantities(analysis, rows <= limit, as_digits=True)
    notes = {"notes": [*model._dropped, *closing_notes(analysis)]}
    if rows > limit:
        notes["notes"].append(f"No A, td.A: they have {rows:,} rows, and JSON allows {limit}; ask for them in Python.")
    return notes | result if model._dropped else result | notes


def _quantities(analysis: Analysis, with_matrices: bool, as_digits: bool) -> dict[str, Any]:
    def part(solution: Any, keys: Iterable[str]) -> dict[str, Any]:
        values = {key: _json_value(getattr(solution, key), as_digits) for key in keys}
        if not with_matrices or solution.A is None:
            return values | {"A": None}
        rows = (solution.A.toarray() if hasattr(solution.A, "toarray") else solution.A).tolist()
        return values | {"A": [[_json_value(entry, as_digits) for entry in row] for row in rows]}

    return part(analysis, NOTATION) | {"td": part(analysis.td, _TD_KEYS)}


def _json_value(value: Any, as_digits: bool) -> Any:
    if value is None or isinstance(value, bool):
        return value
    if is_vector(value):
        return [_json_value(entry, as_digits) for entry in value]
    if isinstance(value, sympy.Basic):
        return to_python(value)
    if as_digits:
        return str(value)
    return float(value) if math.isfinite(value) else None


@long_integers()
def analysis_latex(analysis: Analysis) -> str:
    values = {key: value for key in NOTATION if (value := getattr(analysis, key)) is not None}
    lines = [f"% {line}" for note in (*analysis.model._dropped, *closing_notes(analysis)) for line in note.splitlines()]
    for key, value in values.items():
        is_exact_zero = not is_vector(value) and value == 0 and _zero_is_exact(analysis, key)
        lines += _displays(NOTATION[key], sympy.S.Zero if is_exact_zero else value)
    return "\n".join(lines)


def _zero_is_exact(analysis: Analysis, key: str) -> bool:
    """In rounded arithmetic a 0 may be luck, unless no rounded number went into it."""
    model = analysis.model
    fits_exactly = model.features is None or not model.R_pi.astype(bool).any()
    never_bootstraps = np.all((model.gamma == 0) | (model.lam == 1))
    return analysis.arithmetic == "exact" or bool(fits_exactly if "error" in key else never_bootstraps)


def _displays(notation: str, value: Any) -> list[str]:
    if isinstance(value, sympy.MatrixBase):
        return displays.exact_column(notation, value)
    if isinstance(value, sympy.Basic):
        return [displays.exact(notation, value)]
    if is_vector(value):
        entries = {index: latex_decimal(value[index]) for index in shown_positions(len(value)) if index is not None}
        return displays.rounded_column(notation, entries)
    return [displays.rounded(notation, latex_decimal(value))]


def latex_decimal(value: Any) -> str:
    mantissa, _, exponent = scalar_text(value).partition("e")
    return rf"{mantissa} \cdot 10^{{{int(exponent)}}}" if exponent else mantissa


@long_integers()
def analysis_text(analysis: Analysis) -> str:
    lines = heading_lines(analysis)
    for title, rows in section_keys(analysis.theorem).items():
        lines += ["", title]
        width = max(map(len, rows))
        for label, key in rows.items():
            first, *rest = value_lines(attrgetter(key)(analysis))
            lines += [f"  {label:{width}}  {first}", *(" " * (width + 4) + line for line in rest)]
    return "\n".join([*lines, "", *closing_notes(analysis)]).rstrip()


def closing_notes(analysis: Analysis) -> list[str]:
    """All but the one on dropped states, which comes first since it changes what every number speaks of."""
    return [note for note in analysis.notes if note not in analysis.model._dropped]


def heading_lines(analysis: Analysis) -> list[str]:
    model = analysis.model
    features = "tabular" if model.features is None else f"{model.features.shape[1]:,}"
    names = ("..." if index is None else model.states[index] for index in shown_positions(len(model.states)))
    rates = {"gamma": model.gamma, "lambda": model.lam} | ({"decay": model.decay} if model._has_own_decay else {})
    settings = ", ".join(f"{name} = {_tuple_text(rate) if is_vector(rate) else rate}" for name, rate in rates.items())
    return [
        *(line for note in model._dropped for line in (note, "")),
        f"States: {len(model.states):,} ({', '.join(names)}). Features: {features}.",
        f"{settings}. Arithmetic: {analysis.arithmetic}.",
    ]


def section_keys(theorem: int | None) -> dict[str, dict[str, str]]:
    """For each title, the label and the attribute of each row."""
    return {
        "Weights and values": {key: key for key in ("d_mu", "f", "m", "kappa", "beta", "V")},
        "ETD's fixed point": {key: key for key in ("theta", "fitted")},
        "Contraction modulus, in the m-norm": {
            "true, projected": "projected_modulus",
            "true, unprojected": "modulus",
            "sharp bound" if theorem else "bound beyond the paper": "sharp_modulus_bound",
            f"Theorem {theorem}" if theorem else "the paper's bound": "modulus_bound",
        },
        "Distance from V, in the m-norm": {
            "best possible": "best_error",
            "ETD's true error": "error",
            "sharp bound" if theorem else "bound beyond the paper": "sharp_error_bound",
            f"Corollary {theorem}" if theorem else "the paper's bound": "error_bound",
        },
        "Plain off-policy TD, in the d_mu-norm": {key.replace("_", " "): f"td.{key}" for key in _TD_KEYS},
    }


def shown_positions(length: int) -> list[int | None]:
    """The positions that are shown of a vector, with None for the gap in a long one."""
    if length <= MAX_ENTRIES:
        return list(range(length))
    return [0, 1, 2, None, length - 2, length - 1]


def value_lines(value: Any) -> list[str]:
    if value is None:
        return ["none (see below)"]
    if isinstance(value, bool):
        return ["yes" if value else "no: the expected update does not converge to a unique point"]
    if isinstance(value, sympy.Gt):
        return [f"if {scalar_text(value)}"]
    if not is_vector(value):
        return [scalar_text(value)]
    line = _tuple_text(value)
    return [line] if len(line) <= LINE_WIDTH else _entry_texts(value)


def _tuple_text(vector: Any) -> str:
    return f"({', '.join(_entry_texts(vector))})"


def _entry_texts(vector: Any) -> list[str]:
    return ["..." if index is None else scalar_text(vector[index]) for index in shown_positions(len(vector))]


def scalar_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.7g}"
    if not isinstance(value, sympy.Basic):
        return str(value)
    if value.is_Rational:
        return str(value) if len(str(value)) <= MAX_FRACTION_CHARACTERS else f"≈{value.evalf(7)}"
    # Counting nodes spares printing a form that is sure to be too long.
    nodes = list(islice(sympy.preorder_traversal(value), MAX_CHARACTERS))
    if len(nodes) < MAX_CHARACTERS and len(text := to_python(value)) <= MAX_CHARACTERS:
        return text
    return "a long closed form; see --json or --latex"
