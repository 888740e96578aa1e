"""Inequalities: the goal as a nonnegative combination of candidates.

A linear program at one value of the scalars picks the candidates, and `lifting` makes that exact for all values.
"""

import random
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from math import prod

import numpy as np

from etd_sym.kernel.polynomial import Monomial, Polynomial
from etd_sym.kernel.statements import Statement
from etd_sym.prove.core.algebra import Splitting, leading
from etd_sym.prove.core.lifting import Case, WrongSigns, lift
from etd_sym.prove.core.model import FloatModel
from etd_sym.prove.core.proof import Candidate, NoProof, Proof
from etd_sym.prove.core.ration import spend
from etd_sym.prove.core.theory import Theory

MAX_GUESSES = 6
MAX_PIVOTS = 20_000
_PENALTY = 30.0

Vector = dict[Monomial, float]


def combine(
    theory: Theory, goal: Statement, candidates: Sequence[Candidate], splitting: Splitting, case: Case | None = None
) -> Proof:
    spend(sum(len(each.polynomial.terms) for each in candidates))
    case = case or Case()
    model = theory.generic
    if case.values:
        model = model.with_values({atom: np.array(float(value)) for atom, value in case.values.items()})
    target = _vector(goal.polynomial, splitting, model)
    vectors = _useful({each: _vector(each.polynomial, splitting, model) for each in candidates}, target)

    generator = random.Random(0)
    penalties = dict.fromkeys(vectors, 1.0)
    tried = set()
    for _ in range(MAX_GUESSES):
        # A strict goal needs a strict candidate, so those are rewarded until they have been found wanting.
        costs = {
            each: generator.uniform(1, 2) * (-_PENALTY if goal.sign == ">" == each.sign and penalty == 1 else penalty)
            for each, penalty in penalties.items()
            if not each.failed
        }
        support = _cheapest(target, vectors, costs)
        culprits: Sequence[Candidate] = support
        if support not in tried:
            tried.add(support)
            try:
                return lift(
                    theory, goal, support, splitting, case, lambda c: combine(theory, goal, candidates, splitting, c)
                )
            except WrongSigns as wrong:
                culprits = wrong.culprits
            except NoProof:
                culprits = [each for each in support if each.sign != "="]
        for culprit in culprits:
            penalties[culprit] *= _PENALTY
    raise NoProof


def cheapest_support(
    theory: Theory, target: Polynomial, costs: dict[Candidate, float], splitting: Splitting
) -> tuple[Candidate, ...]:
    """The candidates of the combination that gives the target at the least cost, in floats."""
    wanted = _vector(target, splitting, theory.generic)
    vectors = _useful({each: _vector(each.polynomial, splitting, theory.generic) for each in costs}, wanted)
    return _cheapest(wanted, vectors, {each: costs[each] for each in vectors})


def _vector(polynomial: Polynomial, splitting: Splitting, model: FloatModel) -> Vector:
    values: Vector = {}
    magnitudes: Vector = {}
    for term, number in polynomial.terms.items():
        scalars, structure = splitting.split(term)
        value = float(number) * prod(float(model.atom(leading(component).atom)) for component in scalars)
        values[structure] = values.get(structure, 0.0) + value
        magnitudes[structure] = magnitudes.get(structure, 0.0) + abs(value)
    return {structure: value for structure, value in values.items() if abs(value) > 1e-12 * magnitudes[structure]}


def _useful(vectors: dict[Candidate, Vector], target: Vector) -> dict[Candidate, Vector]:
    """Drops the candidates that contain a monomial which nothing could cancel. Most are dropped, and often all."""
    while True:
        signs: dict[Monomial, dict[bool, int]] = {s: {value < 0: 1} for s, value in target.items()}
        for candidate, vector in vectors.items():
            for structure, value in vector.items():
                counts = signs.setdefault(structure, {})
                for sign in (True, False) if candidate.sign == "=" else (value > 0,):
                    counts[sign] = counts.get(sign, 0) + 1
        if any(len(signs[structure]) < 2 for structure in target):
            raise NoProof
        kept = {
            candidate: vector
            for candidate, vector in vectors.items()
            if vector and all(_can_cancel(signs[s], value, candidate.sign == "=") for s, value in vector.items())
        }
        if len(kept) == len(vectors):
            return kept
        vectors = kept


def _can_cancel(counts: dict[bool, int], value: float, either_sign: bool) -> bool:
    return max(counts.values()) > 1 if either_sign else (value < 0) in counts


def _cheapest(target: Vector, vectors: dict[Candidate, Vector], costs: dict[Candidate, float]) -> tuple[Candidate, ...]:
    """The candidates in the cheapest combination that gives the target."""
    if not target:
        return ()
    import highspy

    columns = [(each, sign) for each in costs for sign in ((1, -1) if each.sign == "=" else (1,))]
    rows = {structure: position for position, structure in enumerate(target)}
    starts, positions, values = [0], [], []
    for candidate, sign in columns:
        for structure, value in vectors[candidate].items():
            positions.append(rows.setdefault(structure, len(rows)))
            values.append(sign * value)
        starts.append(len(values))
    wanted = np.zeros(len(rows))
    wanted[: len(target)] = np.array(list(target.values())) / max(map(abs, target.values()))

    program = highspy.HighsLp()
    program.num_col_, program.num_row_ = len(columns), len(rows)
    program.col_cost_ = np.array([costs[candidate] for candidate, _ in columns])
    program.col_lower_, program.col_upper_ = np.zeros(len(columns)), np.full(len(columns), np.inf)
    program.row_lower_ = program.row_upper_ = wanted
    program.a_matrix_.start_, program.a_matrix_.index_, program.a_matrix_.value_ = starts, positions, values
    solver = highspy.Highs()
    options = {"output_flag": False, "solver": "simplex", "threads": 1, "simplex_iteration_limit": MAX_PIVOTS}
    for name, setting in options.items():
        solver.setOptionValue(name, setting)
    if solver.passModel(program) == highspy.HighsStatus.kError:  # a coefficient is out of its range
        raise NoProof
    # HiGHS fixes its number of threads for each thread that calls it, so in the caller's it would clash with theirs.
    with ThreadPoolExecutor(1) as apart:
        status = apart.submit(solver.run).result()
    if status == highspy.HighsStatus.kError and solver.getModelStatus() == highspy.HighsModelStatus.kNotset:
        raise RuntimeError("HiGHS did not start")
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        raise NoProof
    amounts = solver.getSolution().col_value
    return tuple(candidate for (candidate, _), amount in zip(columns, amounts, strict=True) if amount > 1e-9)
