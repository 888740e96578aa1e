"""What a simulation found, as text, JSON and a plot."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ENTRIES_SHOWN = 10


@dataclass(frozen=True, eq=False)
class Simulation:
    """The outcome of `simulate`. A distance is between fitted values, in the norm weighted by d_mu.

    Attributes:
        algorithm: "etd" or "td".
        lam: the model's lambda; an array if it varies by state.
        expected: whether the expected update ran. It is one run, and uses no seed.
        steps: how many were asked for. `checkpoints` ends earlier if every run overflowed.
        alpha: the constant step size.
        seed: of the sampling.
        theta0: the weights that every run started from.
        theta: the final weights, averaged over the runs. After an overflow they may be infinite or NaN.
        fixed_point: the algorithm's fixed point, the least-norm one where features are dependent. None if there is
            no single one; distances are then to the true values.
        checkpoints: the steps at which distances were recorded, from 0.
        distances: by checkpoint and run; infinite after an overflow.
        divergence_threshold: a run that ends farther away than this has diverged.
        notes: sentences to show with the result.
    """

    algorithm: str
    lam: float | np.ndarray
    expected: bool
    steps: int
    alpha: float
    seed: int
    theta0: np.ndarray
    theta: np.ndarray
    fixed_point: np.ndarray | None
    checkpoints: np.ndarray = field(repr=False)
    distances: np.ndarray = field(repr=False)
    divergence_threshold: float
    notes: tuple[str, ...]
    _opening: tuple[str, ...] = field(default=(), repr=False)  # those of the notes that come before all else

    @property
    def runs(self) -> int:
        """How many independent trajectories there were."""
        return self.distances.shape[1]

    @property
    def diverged_runs(self) -> int:
        """How many runs overflowed or ended beyond the threshold."""
        final = self.distances[-1]
        return int(np.sum(np.isinf(final) | (final > self.divergence_threshold)))

    @property
    def diverged(self) -> bool:
        """Whether any run diverged."""
        return self.diverged_runs > 0

    def plot(self, path: str | os.PathLike[str] | None = None) -> Figure:
        """The distance by step. With a path that ends in .png, .pdf or .svg, it is also written there."""
        from etd_sym.report import plots

        if path is not None:
            plots.refuse_bad_plot_target(path)
        verdict = f"\n{self._who_diverged()} diverged" if self.diverged else ""
        figure = plots.distance_figure(self.checkpoints, self.distances, self._heading() + verdict, self._measure())
        if path is not None:
            plots.write_figure(figure, path)
        return figure

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints. A number that overflowed is None."""
        notes = {"notes": [*self._opening, *self._closing()]}
        return {
            **(notes if self._opening else {}),
            "algorithm": self.algorithm,
            "lambda": np.asarray(self.lam).tolist(),
            "expected": self.expected,
            "steps": self.steps,
            "alpha": self.alpha,
            "runs": self.runs,
            "seed": None if self.expected else self.seed,
            "theta0": _json_list(self.theta0),
            "theta": _json_list(self.theta),
            "fixed_point": None if self.fixed_point is None else _json_list(self.fixed_point),
            "diverged": self.diverged,
            "diverged_runs": self.diverged_runs,
            "divergence_threshold": _json_number(self.divergence_threshold),
            "distance": {
                "step": self.checkpoints.tolist(),
                "median": _json_list(np.median(self.distances, axis=1)),
                "least": _json_list(self.distances.min(axis=1)),
                "greatest": _json_list(self.distances.max(axis=1)),
            },
            **notes,
        }

    def __str__(self) -> str:
        return "\n\n".join([*self._opening, self._heading(), self._details()])

    def _details(self) -> str:
        averaged = f", the mean of {self.runs:,} runs" if self.runs > 1 else ""
        lines = [
            f"  starting weights  {_vector(self.theta0)}",
            f"  final weights     {_vector(self.theta)}{averaged}",
            f"  fixed point       {'none' if self.fixed_point is None else _vector(self.fixed_point)}",
            "",
            f"{self._measure()} (between values, in the d_mu-norm)",
            f"  at the start      {_number(self.distances[0, 0])}",
            f"  at the end        {self._final_distance()}",
            "",
            self._verdict(),
            *self._closing(),
        ]
        return "\n".join(lines)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        from etd_sym.report.notebook import simulation_html

        return simulation_html(self)

    def _closing(self) -> list[str]:
        return [note for note in self.notes if note not in self._opening]

    def _heading(self) -> str:
        name = "ETD" if self.algorithm == "etd" else "Off-policy TD"
        source = "expected update" if self.expected else f"{_counted(self.runs, 'run')}, seed {self.seed}"
        lam = "lambda by state" if np.ndim(self.lam) else f"{self.lam:g}"
        return f"{name}({lam}): {_counted(self.steps, 'step')}, alpha = {self.alpha:g}, {source}"

    def _measure(self) -> str:
        return "Distance to the true values" if self.fixed_point is None else "Distance to the fixed point"

    def _final_distance(self) -> str:
        final = self.distances[-1]
        if self.runs == 1 or np.isinf(final).all():
            return _number(final[0])
        return f"{_number(np.median(final))} (median; from {_number(final.min())} to {_number(final.max())})"

    def _who_diverged(self) -> str:
        return "The run" if self.runs == 1 else f"{self.diverged_runs:,} of {self.runs:,} runs"

    def _verdict(self) -> str:
        rule = f"overflowed or ended at a distance above {_number(self.divergence_threshold)}"
        if not self.diverged:
            return f"No divergence: no run {rule}."
        verdict = f"Diverged. {self._who_diverged()} {rule}."
        if self.checkpoints[-1] < self.steps:
            return f"{verdict} Overflow stopped the simulation at step {self.checkpoints[-1]:,}."
        return verdict


def _json_number(number: float) -> float | None:
    return number if math.isfinite(number) else None


def _json_list(vector: np.ndarray) -> list[float | None]:
    return [_json_number(entry) for entry in vector.tolist()]


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _number(number: float) -> str:
    # Adding 0 turns -0 into 0.
    return f"{number + 0.0:.4g}" if math.isfinite(number) else "overflow"


def _vector(vector: np.ndarray) -> str:
    entries = [_number(entry) for entry in vector[:ENTRIES_SHOWN]]
    if len(vector) > ENTRIES_SHOWN:
        entries.append(f"and {len(vector) - ENTRIES_SHOWN:,} more")
    return f"({', '.join(entries)})"
