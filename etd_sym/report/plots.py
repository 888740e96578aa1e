"""Figures, drawn without pyplot so that they need no display and leave no state behind."""

import io
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from etd_sym.arguments import require_path
from etd_sym.errors import InputError
from etd_sym.files import FileKind, Source, refuse_bad_target, write_whole

# Without a date, the same figure gives the same bytes.
METADATA: dict[str, dict[str, Any]] = {".png": {}, ".pdf": {"CreationDate": None}, ".svg": {"Date": None}}
_KINDS = {
    ".png": FileKind("a PNG image", rb"\x89PNG"),
    ".pdf": FileKind("a PDF file", rb"%PDF-"),
    ".svg": FileKind("an SVG image", rb"(?s)(<[?!][^>]*>\s*)*<svg"),
}
COLOUR = "#1f5fa8"
# Over a narrower range, a logarithmic axis has too few ticks to read.
LOG_SCALE_RATIO = 100


def refuse_bad_plot_target(path: Source) -> None:
    require_path("path", path)
    if Path(path).suffix.lower() not in METADATA:
        raise InputError(f"cannot write a plot to {path}: its name must end in .png, .pdf or .svg")
    # No model file is an image, so this protects the one that was read as well.
    refuse_bad_target(path, _KINDS[Path(path).suffix.lower()])


def write_figure(figure: Figure, path: Source) -> None:
    suffix = Path(path).suffix.lower()
    content = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "etd-sym"}):
        figure.savefig(content, format=suffix[1:], dpi=150, metadata=METADATA[suffix])
    write_whole(path, content.getvalue())


def distance_figure(steps: np.ndarray, distances: np.ndarray, title: str, label: str) -> Figure:
    """`distances` is indexed by step and run, and is infinite where a run has overflowed."""
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.add_subplot()
    finite = distances[np.isfinite(distances)]
    ceiling = finite.max(initial=0)
    _draw_runs(axes, steps, distances, ceiling)
    if ceiling > LOG_SCALE_RATIO * finite[finite > 0].min(initial=np.inf):
        axes.set_yscale("log")
    else:
        axes.set_ylim(0, 1.08 * ceiling or 1)
    _mark_overflow(axes, steps, distances)
    axes.set_title(title, loc="left", fontsize=11)
    axes.set(xlabel="Step", ylabel=label, xlim=(0, 1.02 * steps[-1]))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    if len(axes.get_legend_handles_labels()[0]) > 1:
        figure.legend(loc="outside lower center", ncols=4, frameon=False, fontsize=9)
    return figure


def _draw_runs(axes: Axes, steps: np.ndarray, distances: np.ndarray, ceiling: float) -> None:
    """The median and not the mean, which one run with a huge emphasis would decide."""
    runs = distances.shape[1]
    axes.plot(steps, np.median(distances, axis=1), color=COLOUR, label="median" if runs > 1 else "distance")
    if runs == 1:
        return
    for name, quantiles, opacity in (("middle half", (0.25, 0.75), 0.25), ("all runs", (0, 1), 0.12)):
        low, high = np.quantile(distances, quantiles, axis=1, method="nearest")
        axes.fill_between(steps, low, np.minimum(high, ceiling), color=COLOUR, alpha=opacity, linewidth=0, label=name)


def _mark_overflow(axes: Axes, steps: np.ndarray, distances: np.ndarray) -> None:
    overflowed = np.isinf(distances).any(axis=1)
    if overflowed.any():
        axes.axvline(steps[overflowed][0], color="#b3261e", linestyle="--", linewidth=1, label="first overflow")
