"""Runs a learner on a model, and records how far it is from its fixed point."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from etd_sym.arguments import Progress, require_progress
from etd_sym.emphatic.analysis.analysis import Analysis, analyze
from etd_sym.emphatic.analysis.backend import EVERY_STATE, States
from etd_sym.emphatic.analysis.floats import in_floats
from etd_sym.emphatic.models.loading import as_model
from etd_sym.emphatic.models.model import Model
from etd_sym.emphatic.simulation import DEFAULT_RUNS, DEFAULT_STEPS, settings
from etd_sym.emphatic.simulation.expected import ExpectedLearner
from etd_sym.emphatic.simulation.problem import Problem
from etd_sym.emphatic.simulation.result import Simulation
from etd_sym.emphatic.simulation.sampled import SampledLearner
from etd_sym.emphatic.simulation.sampling import Sampler
from etd_sym.errors import InputError

Learner = ExpectedLearner | SampledLearner

INTERVALS = 200
DIVERGENCE_FACTOR = 10


def simulate(
    model: Model | str | os.PathLike[str],
    *,
    values: Mapping[str, Any] | None = None,
    algorithm: str = "etd",
    steps: int = DEFAULT_STEPS,
    alpha: float | None = None,
    runs: int = DEFAULT_RUNS,
    seed: int = 0,
    expected: bool = False,
    theta0: ArrayLike | None = None,
    progress: Progress | None = None,
) -> Simulation:
    """Runs ETD(lambda) or off-policy TD(lambda), with the model's lambda. Divergence is a result, not an error.

    Args:
        model: a `Model`, a model file or a built-in name.
        values: for the model's symbols and parameters. No symbol may be left without one.
        algorithm: "etd" or "td". TD uses neither the interest nor the decay.
        steps: updates in each run.
        alpha: the constant step size; by default scaled to the features and the emphasis.
        runs: independent trajectories.
        seed: of the sampling.
        expected: run the expected update, once, and sample nothing.
        theta0: the starting weights; by default zeros, or ones where the fixed point is 0.
        progress: called now and then with the steps done and the steps in all.

    >>> simulate("baird", algorithm="td", expected=True).diverged
    True
    >>> simulate("baird", algorithm="etd", expected=True).diverged
    False
    """
    require_progress(progress)
    algorithm = settings.checked_algorithm(algorithm)
    steps = settings.checked_whole_number("steps", steps, 1, settings.MAX_STEPS)
    runs = settings.checked_whole_number("runs", runs, 1, settings.MAX_RUNS)
    seed = settings.checked_whole_number("seed", seed, 0)
    alpha = None if alpha is None else settings.checked_alpha(alpha)
    runs = 1 if expected else runs

    model = as_model(model, values)
    _refuse_unfit(model, expected)
    problem = Problem.of(model)
    settings.refuse_too_much(problem, steps, runs)
    start = None if theta0 is None else settings.checked_start(theta0, problem)

    emphatic = algorithm == "etd"
    analysis = analyze(model, arithmetic="float")
    fixed_point, goal = _fixed_point_and_goal(analysis, emphatic)
    weights, updated = (analysis.m, analysis._support.states) if emphatic else (problem.d_mu, EVERY_STATE)

    # Overflow is one of the outcomes, and is reported as such.
    with np.errstate(all="ignore"):
        start = settings.default_start(problem, goal[updated]) if start is None else start
        alpha = alpha or settings.default_alpha(problem, weights, expected)
        theta = np.tile(start, (runs, 1))
        learner: Learner
        if expected or model._mdp is None:
            learner = ExpectedLearner(problem, weights, theta, alpha)
        else:
            sampler = Sampler(model._mdp, problem.d_mu if model.start is None else in_floats(model.start), runs, seed)
            learner = SampledLearner(problem, sampler.draw, theta, alpha, emphatic)
        checkpoints, distances = _record(learner, problem, goal, updated, steps, progress)
        return Simulation(
            algorithm=algorithm,
            lam=problem.lam if np.ndim(model.lam) else float(model.lam),
            expected=bool(expected),
            steps=steps,
            alpha=alpha,
            seed=seed,
            theta0=start,
            theta=learner.theta.mean(axis=0),
            fixed_point=fixed_point,
            checkpoints=checkpoints,
            distances=distances,
            divergence_threshold=_divergence_threshold(analysis, problem, distances[0, 0]),
            notes=_notes(analysis, problem, emphatic, expected),
            _opening=model._dropped,
        )


def _refuse_unfit(model: Model, expected: bool) -> None:
    if model._mdp is None and not expected:
        raise InputError(
            "this model gives only P_pi and d_mu, so it has no transitions to sample. "
            "Give it transitions, target and behavior, or run the expected update with --expected"
        )
    if model.symbols:
        names = [str(symbol) for symbol in model.symbols]
        example = " ".join(f"--set {name}=VALUE" for name in names)
        raise InputError(f"a simulation needs numbers, and the model has no value for {', '.join(names)}: {example}")


def _fixed_point_and_goal(analysis: Analysis, emphatic: bool) -> tuple[np.ndarray | None, np.ndarray]:
    """The fixed point's weights, and the values that distances are measured to."""
    solution = analysis if emphatic else analysis.td
    if solution.theta is not None:
        return solution.theta, solution.fitted
    if analysis.V is None:
        raise InputError(f"there is nothing to measure a distance to. {' '.join(analysis.notes)}")
    return None, analysis.V


def _record(
    learner: Learner, problem: Problem, goal: np.ndarray, among: States, steps: int, progress: Progress | None
) -> tuple[np.ndarray, np.ndarray]:
    """The checkpoints that were reached, and each run's distance at each of them."""
    intervals = min(steps, INTERVALS)
    checkpoints = np.arange(intervals + 1) * steps // intervals
    distances = [problem.distances(learner.theta, goal, among)]
    for done, stretch in zip(checkpoints[1:].tolist(), np.diff(checkpoints).tolist(), strict=True):
        learner.advance(stretch)
        distances.append(problem.distances(learner.theta, goal, among))
        if progress:
            progress(done, steps)
        if np.isinf(distances[-1]).all():
            break
    return checkpoints[: len(distances)], np.array(distances)


def _divergence_threshold(analysis: Analysis, problem: Problem, first_distance: float) -> float:
    """The largest possible return keeps noise around a nearby fixed point from counting as growth."""
    mdp = analysis.model._mdp
    rewards = problem.R_pi if mdp is None else in_floats(mdp.rewards)
    horizon = analysis._backend.discounted(np.ones((len(problem.R_pi), 1))).max()
    largest_return = np.abs(rewards).max() * horizon
    return DIVERGENCE_FACTOR * float(max(first_distance, largest_return))


def _notes(analysis: Analysis, problem: Problem, emphatic: bool, expected: bool) -> tuple[str, ...]:
    # Taken before stability is asked for, so that they speak only of the model and of a missing fixed point.
    notes = [note for note in analysis.notes if emphatic or note not in analysis._notes_on_emphasis]
    if emphatic and analysis._support.states is not EVERY_STATE:
        notes.append("Distances leave out the states where m is 0.")
    if emphatic and not expected:
        notes.append("Sampled ETD can vary hugely between runs; --expected shows the update without the noise.")
    if not emphatic and analysis.td.stable is False:
        notes.append("TD's expected update is not stable on this model, however small the step size.")
    if problem.has_dependent_features():
        notes.append("The features are dependent: weights other than the fixed point shown give the same values.")
    return tuple(notes)
