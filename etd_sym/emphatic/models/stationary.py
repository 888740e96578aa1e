"""The stationary distribution of an irreducible chain, in the arithmetic of its entries."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from etd_sym.emphatic.models.tables import is_sparse
from etd_sym.errors import InputError

# Of each state's own probability: kappa is a least ratio, so rare states matter as much as common ones.
_RESIDUAL = 1e-8
_PANEL = 64
# Products of two terms, in the elimination over polynomials; and terms in its result.
_SYMBOLIC_WORK = 200_000_000
_SYMBOLIC_TERMS = 20_000


def stationary_distribution(chain: Any) -> np.ndarray:
    return _shares(chain, chain.shape[0])


def share_of_visits(chain: Any, ending: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Over episodes. One more state joins each end to the next start, which keeps a sparse chain sparse."""
    blocks = [[chain, ending[:, None]], [start[None, :], start[None, :1] * 0]]
    if not is_sparse(chain):
        return _shares(np.block(blocks), len(start))
    from scipy.sparse import block_array, csr_array

    return _shares(block_array([[csr_array(block) for block in row] for row in blocks], format="csr"), len(start))


def _shares(chain: Any, counted: int) -> np.ndarray:
    """The stationary distribution, given that the state is among the first `counted`."""
    if chain.dtype != object:
        return _in_floats(chain, counted)
    if isinstance(chain[0, 0], Fraction):
        return _in_fractions(chain, counted)
    return _in_symbols(chain, counted)


def _in_fractions(chain: np.ndarray, counted: int) -> np.ndarray:
    """Each row's denominators are cleared first: FLINT solves integer systems far faster than rational ones."""
    from flint import fmpz_mat

    scales = [math.lcm(*(entry.denominator for entry in row)) for row in chain]
    balance = []
    for state, (row, scale) in enumerate(zip(chain, scales, strict=True)):
        flows = [entry.numerator * (scale // entry.denominator) for entry in row]
        flows[state] -= scale
        # One balance equation follows from the others, and gives way to "the sum is 1".
        flows[0] = scale if state < counted else 0
        balance.append(flows)
    first_unit = fmpz_mat(len(chain), 1, [1] + [0] * (len(chain) - 1))
    solution = fmpz_mat(balance).transpose().solve(first_unit).entries()
    shares = [Fraction(int(each.p) * scale, int(each.q)) for each, scale in zip(solution, scales, strict=True)]
    return np.array(shares[:counted])


def _in_symbols(chain: np.ndarray, counted: int) -> np.ndarray:
    import sympy
    from flint import fmpz_mpoly_ctx

    symbols = sorted(set().union(*(entry.free_symbols for entry in chain.flat)), key=str)
    if not symbols:
        fractions = _in_fractions(np.frompyfunc(lambda entry: Fraction(entry.p, entry.q), 1, 1)(chain), counted)
        return np.array([sympy.Rational(each.numerator, each.denominator) for each in fractions])
    ring = fmpz_mpoly_ctx.get(("x", len(symbols)))

    def to_ring(polynomial: Any) -> Any:
        return ring.from_dict({powers: int(factor) for powers, factor in sympy.Poly(polynomial, *symbols).terms()})

    def to_sympy(polynomial: Any) -> Any:
        return sympy.Poly({powers: int(factor) for powers, factor in polynomial.terms()}, *symbols).as_expr()

    scales, balance = [], []
    for row in chain - np.eye(len(chain), dtype=int):
        quotients = [[to_ring(part) for part in entry.as_numer_denom()] for entry in row]
        scale = ring.constant(1)
        for _, denominator in quotients:
            scale *= denominator / scale.gcd(denominator)
        scales.append(scale)
        balance.append([numerator * (scale / denominator) for numerator, denominator in quotients])
    equations = [list(column) for column in zip(*balance, strict=True)]
    weights = [weight * scale for weight, scale in zip(_null_vector(equations), scales, strict=True)][:counted]
    total = sum(weights)
    if not total or sum(map(len, weights)) > _SYMBOLIC_TERMS:
        raise _no_closed_form()
    commons = [weight.gcd(total) for weight in weights]
    return np.array(
        [to_sympy(weight / common) / to_sympy(total / common) for weight, common in zip(weights, commons, strict=True)]
    )


def _null_vector(rows: list[list[Any]]) -> list[Any]:
    """By fraction-free elimination. No pivot is 0 if some values of the symbols make the chain irreducible."""
    last = len(rows) - 1
    previous, work = rows[0][0] ** 0, 0
    for step, pivot_row in enumerate(rows[:last]):
        pivot = pivot_row[step]
        for row in rows[step + 1 : last]:
            work += len(pivot) * sum(map(len, row[step:])) + len(row[step]) * sum(map(len, pivot_row[step:]))
            if work > _SYMBOLIC_WORK:
                raise _no_closed_form()
            for column in range(step + 1, last + 1):
                row[column] = (pivot * row[column] - row[step] * pivot_row[column]) / previous
        if not pivot:
            raise _no_closed_form()
        previous = pivot
    vector = [previous] * len(rows)
    for step in reversed(range(last)):
        known = sum(rows[step][column] * vector[column] for column in range(step + 1, last + 1))
        vector[step] = -known / rows[step][step]
    return vector


def _no_closed_form() -> InputError:
    return InputError(
        "behavior: its stationary distribution has no closed form of workable size; "
        "give values to the symbols in transitions and behavior"
    )


def _in_floats(chain: Any, counted: int) -> np.ndarray:
    with np.errstate(all="ignore"):
        weights = _sparse_weights(chain, counted) if is_sparse(chain) else _dense_weights(chain)
        distribution = weights / weights[:counted].sum()
    if not _is_stationary(distribution, chain):
        raise InputError(
            "behavior: its stationary distribution cannot be found in floats, because some states are visited too "
            "rarely; give P_pi and d_mu, or the model in exact numbers"
        )
    return distribution[:counted]


def _is_stationary(weights: np.ndarray, chain: Any) -> bool:
    if not (np.isfinite(weights).all() and (weights > 0).all()):
        return False
    return bool((np.abs(weights @ chain - weights) <= _RESIDUAL * weights).all())


def _dense_weights(chain: np.ndarray) -> np.ndarray:
    """The elimination of Grassmann, Taksar and Heyman, which never subtracts and so keeps tiny probabilities right."""
    work, last = chain.copy(), len(chain) - 1
    for start in range(0, last, _PANEL):
        stop = min(start + _PANEL, last)
        for state in range(start, stop):
            done, rest = slice(start, state), slice(state + 1, None)
            work[state, rest] += work[state, done] @ work[done, rest]
            work[rest, state] += work[rest, done] @ work[done, state]
            work[rest, state] /= work[state, rest].sum()
        work[stop:, stop:] += work[stop:, start:stop] @ work[start:stop, stop:]
    weights = np.ones(len(chain))
    for state in reversed(range(last)):
        weights[state] = weights[state + 1 :] @ work[state + 1 :, state]
    return weights


def _sparse_weights(chain: Any, counted: int) -> np.ndarray:
    """Fixes one state's weight at 1. That is accurate if the state is a common one, which a first try reveals."""
    from scipy.sparse import diags_array

    moves = chain - diags_array(chain.diagonal())
    balance = (diags_array(moves.sum(axis=1)) - moves).T.tocsc()
    # The state between episodes may have a full row and column, which are best kept out of the factors.
    anchor = counted if counted < chain.shape[0] else int(chain.sum(axis=0).argmax())
    weights = _weights_relative_to(anchor, balance)
    if _is_stationary(weights, chain):
        return weights
    return _weights_relative_to(_common_state(balance), balance)


def _common_state(balance: Any) -> int:
    """Where the chain spends most of a very long discounted run."""
    from scipy.sparse import eye_array

    states = balance.shape[0]
    return int(_solve(balance + 1e-10 * eye_array(states, format="csc"), np.ones(states)).argmax())


def _weights_relative_to(anchor: int, balance: Any) -> np.ndarray:
    weights = np.ones(balance.shape[0])
    others = np.flatnonzero(np.arange(len(weights)) != anchor)
    if others.size:
        equations = balance[others]
        weights[others] = _solve(equations[:, others], -equations[:, [anchor]].toarray().ravel())
    return weights


def _solve(matrix: Any, right_side: np.ndarray) -> np.ndarray:
    """The matrix is diagonally dominant, so it needs no pivoting, and a symmetric ordering keeps the factors small."""
    from scipy.sparse.linalg import splu

    try:
        factors = splu(matrix.tocsc(), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    except RuntimeError:  # Singular to working precision, which the residual check reports.
        return np.full(len(right_side), np.nan)
    return factors.solve(right_side)
