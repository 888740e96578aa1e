"""An analysis as text, as JSON and as LaTeX."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from etd_sym.emphatic.printing import to_latex, to_python

if TYPE_CHECKING:
    from etd_sym.emphatic.analysis.analysis import Analysis

MAX_ENTRIES = 10
MAX_CHARACTERS = 300
MAX_FRACTION_CHARACTERS = 40
LINE_WIDTH = 100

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
    result = {"arithmetic": analysis.arithmetic, "states": list(analysis.model.states), "theorem": analysis.theorem}
    result |= _quantities(analysis, as_digits=False)
    if analysis.arithmetic == "mpmath":
        result["decimals"] = _quantities(analysis, as_digits=True)
    return result | {"notes": list(analysis.notes)}


def _quantities(analysis: Analysis, as_digits: bool) -> dict[str, Any]:
    td = {key: _json_value(getattr(analysis.td, key), as_digits) for key in _TD_KEYS}
    return {key: _json_value(getattr(analysis, key), as_digits) for key in NOTATION} | {"td": td}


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
    values = {notation: getattr(analysis, key) for key, notation in NOTATION.items()}
    displays = [rf"\[ {notation} {_latex(value)} \]" for notation, value in values.items() if value is not None]
    return "\n".join([*(f"% {line}" for note in analysis.notes for line in note.splitlines()), *displays])


def _latex(value: Any) -> str:
    """With its sign of equality."""
    if isinstance(value, sympy.Basic):
        with sympy.evaluate(False):
            return "= " + to_latex(value)
    if is_vector(value):
        entries = [r"\vdots" if index is None else latex_decimal(value[index]) for index in shown_positions(len(value))]
        return r"\approx \begin{pmatrix}" + r" \\ ".join(entries) + r"\end{pmatrix}"
    return rf"\approx {latex_decimal(value)}"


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
    return "\n".join([*lines, "", *analysis.notes]).rstrip()


def heading_lines(analysis: Analysis) -> list[str]:
    model = analysis.model
    features = "tabular" if model.features is None else f"{model.features.shape[1]:,}"
    names = ("..." if index is None else model.states[index] for index in shown_positions(len(model.states)))
    return [
        f"States: {len(model.states):,} ({', '.join(names)}). Features: {features}.",
        f"gamma = {model.gamma}, lambda = {model.lam}. Arithmetic: {analysis.arithmetic}.",
    ]


def section_keys(theorem: int) -> dict[str, dict[str, str]]:
    """For each title, the label and the attribute of each row."""
    return {
        "Weights and values": {key: key for key in ("d_mu", "f", "m", "kappa", "beta", "V")},
        "ETD's fixed point": {key: key for key in ("theta", "fitted")},
        "Contraction modulus, in the m-norm": {
            "true, projected": "projected_modulus",
            "true, unprojected": "modulus",
            "sharp bound": "sharp_modulus_bound",
            f"Theorem {theorem}": "modulus_bound",
        },
        "Distance from V, in the m-norm": {
            "best possible": "best_error",
            "ETD's true error": "error",
            "sharp bound": "sharp_error_bound",
            f"Corollary {theorem}": "error_bound",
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
    entries = ["..." if index is None else scalar_text(value[index]) for index in shown_positions(len(value))]
    line = f"({', '.join(entries)})"
    return [line] if len(line) <= LINE_WIDTH else entries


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
