"""What a simulation may be asked for, and what it chooses when it is not told."""

import math
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import numpy as np

from etd_sym.emphatic.simulation.problem import Problem
from etd_sym.errors import InputError

MAX_STEPS = 10**7
MAX_RUNS = 10**4
MAX_NUMBERS_HELD = 10**7
MAX_WEIGHT_UPDATES = 10**11

# The share of its TD error that an average sampled step removes. The rest of the margin is for large emphases.
SAMPLED_SHARE = 0.02


def checked_algorithm(algorithm: Any) -> str:
    name = str(algorithm).strip().lower()
    if name not in ("etd", "td"):
        raise InputError(f"the algorithm must be etd or td, not {algorithm!r}")
    return name


def checked_whole_number(name: str, value: Any, least: int, most: int | None = None) -> int:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or value < least or (most is not None and value > most):
        allowed = f"of at least {least}" if most is None else f"from {least} to {most:,}"
        raise InputError(f"{name} must be a whole number {allowed}, not {value!r}")
    return int(value)


def checked_alpha(alpha: Any) -> float:
    with suppress(OverflowError):
        if isinstance(alpha, Real) and not isinstance(alpha, bool) and 0 < float(alpha) < math.inf:
            return float(alpha)
    raise InputError(f"alpha must be a finite number above 0, not {alpha!r}")


def checked_start(theta0: Any, problem: Problem) -> np.ndarray:
    count = problem.features.shape[1]
    complaint = InputError(f"theta0 must be a list of finite numbers, one for each feature ({count} in all)")
    try:
        start = np.array(theta0, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise complaint from None
    if start.shape != (count,) or not np.isfinite(start).all():
        raise complaint
    return start


def refuse_too_much(problem: Problem, steps: int, runs: int) -> None:
    states, features = problem.features.shape
    if runs * max(states, features) > MAX_NUMBERS_HELD:
        raise InputError(
            f"{runs:,} runs of {states:,} states and {features:,} features are too many: runs times the larger of "
            f"those two may be at most {MAX_NUMBERS_HELD:,}. Ask for fewer runs"
        )
    if steps * runs * features > MAX_WEIGHT_UPDATES:
        raise InputError(
            f"steps times runs times features is {steps * runs * features:,}, and may be at most "
            f"{MAX_WEIGHT_UPDATES:,}. Ask for fewer steps or runs"
        )


def default_start(problem: Problem, goal: np.ndarray) -> np.ndarray:
    """Zeros, unless the values to be learned are 0 too, when nothing would ever move."""
    ones = np.ones(problem.features.shape[1])
    if goal.any():
        return np.zeros_like(ones)
    if (problem.features @ ones).any():
        return ones
    # Each state's features sum to 0. As weights, a state's own features give it a value that is not 0.
    return problem.features_of(np.argmax(abs(problem.features) @ ones, keepdims=True))[0]


def default_alpha(problem: Problem, weights: np.ndarray, expected: bool) -> float:
    """Scaled by C = Phi W Phi', where W has the weights of the states on its diagonal."""
    sizes = abs(problem.features)
    if expected:
        # This row sum bounds the eigenvalues of C. ETD's expected update is stable up to 1 over the largest.
        share, scale = 1.0, np.max(sizes.T @ (weights * sizes.sum(axis=1)))
    else:
        share, scale = SAMPLED_SHARE, weights @ (sizes * sizes).sum(axis=1)
    if not 0 < scale < math.inf:
        raise InputError("no step size can be chosen for features that are all 0, or of so extreme a size: give alpha")
    return _rounded_down(share / float(scale))


def _rounded_down(number: float) -> float:
    """To two digits, so that the step size that is printed repeats the run."""
    digits, exponent = f"{number:.12e}".split("e")
    return float(f"{digits[:3]}e{exponent}")
