"""Eigenvalues, induced norms, roots and blocks: against numpy, and at equalities that floats cannot decide."""

import random
from contextlib import suppress
from fractions import Fraction
from itertools import chain

import numpy as np
import pytest
import sympy
from mpmath.libmp import to_rational
from scipy.linalg import sqrtm

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.evaluate.expressions import SympyEvaluator
from etd_sym.evaluate.floats import BatchArithmetic, FloatEvaluator
from etd_sym.evaluate.formatting import as_fraction, enclosure
from etd_sym.evaluate.precise import PreciseEvaluator
from etd_sym.evaluate.symmetry import is_symmetric_as_written
from etd_sym.evaluate.walk import NOT_SEMIDEFINITE, NOT_SYMMETRIC, WEIGHT_NOT_POSITIVE, NoValue, Undecided, Walk
from etd_sym.numbers.surds import Tower
from etd_sym.terms import (
    Add,
    Array,
    Assignment,
    Context,
    Diag,
    Identity,
    Limit,
    Multiply,
    Number,
    Power,
    Relation,
    Shape,
    Spectral,
    Subtract,
    Symbol,
    Transpose,
    matrices,
)
from tests.random_terms import MATRIX_NODES, MATRIX_SYMBOLS, random_assignment, random_term

A, B, P = (Symbol(name, Shape("S", "S")) for name in "ABP")
d = Symbol("d", Shape("S", 1))
CONTEXT = Context((A, B, P, d))
TINY = Number(Fraction(1, 10**60))


def times(first, *rest):
    return Multiply(first, times(*rest)) if rest else first


def assigned(**values):
    arrays = {symbol: np.array(values[symbol.name], object) for symbol in CONTEXT.symbols if symbol.name in values}
    rows = {symbol: Array(array.shape, tuple(map(Fraction, array.flat))) for symbol, array in arrays.items()}
    return Assignment({"S": len(next(iter(values.values())))}, rows)


def drawn(size, seed=0):
    """P is positive definite and d is positive."""
    chance = random.Random(seed)

    def matrix(low, columns):
        return np.array([[Fraction(chance.randint(low, 9), 4) for _ in range(columns)] for _ in range(size)])

    factor = matrix(-9, size)
    positive = factor @ factor.T + np.eye(size, dtype=int)
    return assigned(A=matrix(-9, size), B=matrix(-9, size), P=positive, d=matrix(1, 1))


def root(matrix):
    return Spectral("root", matrix)


def least(matrix):
    return Spectral("eigenvalue", matrix)


GRAM = times(Transpose(A), A)
SIMILAR = times(root(P), A, Power(root(P), -1))
SCALED = times(root(Diag(d)), A, Power(root(Diag(d)), -1))
COLUMN = times(A, d)
PROJECTION = times(COLUMN, Power(times(Transpose(COLUMN), Diag(d), COLUMN), -1), Transpose(COLUMN), Diag(d))

ORACLES = {
    "form": (Spectral("form", A), lambda a, p, w: np.linalg.eigvalsh(a + a.T)[0] / 2),
    "largest": (matrices.largest_eigenvalue(P), lambda a, p, w: np.linalg.eigvalsh(p)[-1]),
    "norm": (matrices.spectral_norm(A), lambda a, p, w: np.linalg.norm(a, 2)),
    "weighted": (matrices.weighted_norm(A, d), lambda a, p, w: np.linalg.norm(w**0.5 * a / w.T**0.5, 2)),
    "singular": (matrices.least_singular_value(A), lambda a, p, w: np.linalg.svd(a).S[-1]),
    "radius": (Spectral("radius", A), lambda a, p, w: max(abs(np.linalg.eigvals(a)))),
    "radius of irrationals": (
        Spectral("radius", Add(A, root(P))),
        lambda a, p, w: max(abs(np.linalg.eigvals(a + sqrtm(p)))),
    ),
    "root": (root(P), lambda a, p, w: sqrtm(p)),
    "inverse": (Power(Add(root(P), P), -1), lambda a, p, w: np.linalg.inv(sqrtm(p) + p)),
    "similar": (
        matrices.spectral_norm(SIMILAR),
        lambda a, p, w: np.linalg.norm(sqrtm(p) @ a @ np.linalg.inv(sqrtm(p)), 2),
    ),
    "blocks": (
        matrices.block_matrix([[A, d], [Transpose(d), Number(Fraction(2))]]),
        lambda a, p, w: np.block([[a, w], [w.T, 2]]),
    ),
}

EQUALITIES = {
    "shift": (least(Add(P, Identity("S"))), Add(least(P), Number(Fraction(1)))),
    "norm": (Power(matrices.spectral_norm(A), 2), matrices.largest_eigenvalue(GRAM)),
    "transpose": (matrices.spectral_norm(A), matrices.spectral_norm(Transpose(A))),
    "inverse": (matrices.largest_eigenvalue(Power(P, -1)), Power(least(P), -1)),
    "radius": (Spectral("radius", P), matrices.spectral_norm(P)),
    "radius of a square": (Spectral("radius", Power(A, 2)), Power(Spectral("radius", A), 2)),
    "root": (matrices.trace(times(root(P), A, root(P))), matrices.trace(times(A, P))),
    "eigenvalue of a root": (Power(least(root(P)), 2), least(P)),
    "weights": (matrices.weighted_norm(A, d), matrices.spectral_norm(SCALED)),
    "projection": (matrices.weighted_norm(PROJECTION, d), Number(Fraction(1))),
    "repeated": (
        matrices.spectral_norm(
            times(
                root(Diag(d)),
                Subtract(PROJECTION, times(Number(Fraction(1, 2)), Identity("S"))),
                Power(root(Diag(d)), -1),
            )
        ),
        Number(Fraction(1, 2)),
    ),
    "singular": (Spectral("form", Subtract(P, times(least(P), Identity("S")))), Number(Fraction(0))),
    "symmetric": (least(Add(SIMILAR, Transpose(SIMILAR))), times(Number(Fraction(2)), Spectral("form", SIMILAR))),
}


def in_sympy(assignment):
    return SympyEvaluator(lambda symbol: sympy.Matrix(assignment.values[symbol].rows), assignment.sizes)


def floats_of(assignment):
    return [np.array(assignment.values[symbol].rows, float) for symbol in (A, P, d)]


@pytest.mark.parametrize("size", [1, 2, 3, 5])
@pytest.mark.parametrize("name", ORACLES)
def test_values_are_those_of_numpy(name, size):
    (term, oracle), assignment = ORACLES[name], drawn(size, seed=size)
    expected = np.atleast_2d(oracle(*floats_of(assignment)))
    exact = ExactEvaluator(assignment, CONTEXT)
    balls = [[float(enclosure(entry)) for entry in row] for row in exact.value(term)]
    assert np.allclose(balls, expected)
    intervals = PreciseEvaluator(assignment, CONTEXT).value(term, 30)
    for interval, entry in zip(chain(*intervals), chain(*exact.value(term)), strict=True):
        low, high = (Fraction(*map(int, to_rational(end))) for end in interval._mpi_)
        middle, slack = as_fraction(Tower().as_algebraic(entry).ball(512)), Fraction(1, 10**100)
        assert low - slack <= middle <= high + slack
        assert high - low < 1e-3
    assert np.allclose(FloatEvaluator.from_assignment(assignment).value(term), expected)


@pytest.mark.parametrize("size", [1, 2, 3, 4])
@pytest.mark.parametrize("name", EQUALITIES)
def test_equalities_are_decided_and_near_misses_are_not_taken_for_them(name, size):
    left, right = EQUALITIES[name]
    exact = ExactEvaluator(drawn(size), CONTEXT)
    assert not exact.is_found_false(Relation(left, "=", right))
    assert exact.is_found_false(Relation(left, "=", Add(right, TINY)))
    if size < 4 or name not in ("symmetric", "eigenvalue of a root"):  # of degree 64 and more, and past the budget
        assert exact.holds(Relation(left, "=", right))
        assert exact.is_found_false(Relation(left, "<", right))
    assert exact.holds(Relation(left, "<", Add(right, TINY)))
    assert not exact.holds(Relation(left, "<=", Subtract(right, TINY)))


@pytest.mark.parametrize("size", [2, 3, 6])
def test_the_square_of_a_root_is_the_matrix(size):
    exact = ExactEvaluator(drawn(size), CONTEXT)
    assert exact.holds(Relation(times(root(P), root(P)), "=", P))
    assert not exact.holds(Relation(times(root(P), root(P)), "=", Add(P, times(TINY, A))))


@pytest.mark.parametrize(
    ("matrix", "holding"),
    [
        ([[1, 5], [-5, 1]], {r"\succ", r"\succeq"}),
        ([[1, 2], [0, 1]], {r"\succeq"}),
        ([[0, 1], [-1, 0]], {r"\succeq", r"\preceq"}),
        ([[0, 0], [0, -1]], {r"\preceq"}),
        ([[1, 3], [0, 1]], set()),
    ],
)
def test_the_order_is_that_of_quadratic_forms(matrix, holding):
    exact = ExactEvaluator(assigned(A=matrix, B=[[0, 0], [0, 0]]), CONTEXT)
    signs = (r"\succ", r"\succeq", r"\prec", r"\preceq")
    assert {sign for sign in signs if exact.holds(matrices.Ordered(A, sign, B).relation)} == holding


@pytest.mark.parametrize(
    ("term", "reason"),
    [
        (least(A), NOT_SYMMETRIC),
        (root(A), NOT_SYMMETRIC),
        (root(B), NOT_SEMIDEFINITE),
        (matrices.weighted_norm(A, d), WEIGHT_NOT_POSITIVE),
    ],
)
def test_what_has_no_value_says_why(term, reason):
    assignment = assigned(A=[[1, 1], [0, 1]], B=[[1, 2], [2, 1]], d=[[1], [0]])
    exact, precise = ExactEvaluator(assignment, CONTEXT), PreciseEvaluator(assignment, CONTEXT)
    for evaluator in (exact, precise, FloatEvaluator.from_assignment(assignment), in_sympy(assignment)):
        with pytest.raises(NoValue, match=reason):
            evaluator.value(term)


def test_one_matrix_without_a_value_does_not_spoil_a_batch():
    stack = np.array([[[4.0, 0], [0, 9]], [[1, 1], [0, 1]], [[1, 2], [2, 1]]])
    values = Walk(BatchArithmetic({A: stack}), {"S": 2}).value(Spectral("radius", root(A)))
    assert np.array_equal(values.ravel(), [3, np.nan, np.nan], equal_nan=True)


@pytest.mark.parametrize(
    ("name", "size"), [*((name, 2) for name in ("form", "weighted", "radius", "root", "blocks")), ("weighted", 3)]
)
def test_sympy_agrees_with_numpy(name, size):
    (term, oracle), assignment = ORACLES[name], drawn(size)
    assert np.allclose(np.array(in_sympy(assignment).value(term).evalf(), float), oracle(*floats_of(assignment)))


def test_a_limit_of_a_norm_is_taken_with_two_rows_and_undecided_with_more():
    small = Symbol("e")
    term = Limit(small, Fraction(0), matrices.spectral_norm(Add(A, times(small, B))))
    assert ExactEvaluator(drawn(2), CONTEXT).holds(Relation(term, "=", matrices.spectral_norm(A)))
    with pytest.raises(Undecided, match="more than 2 rows"):
        ExactEvaluator(drawn(3), CONTEXT).value(term)


def test_symmetry_among_roots_is_decided_at_larger_sizes_too():
    exact, inverse = ExactEvaluator(drawn(7), CONTEXT), Power(root(P), -1)
    assert exact.holds(Relation(least(times(inverse, GRAM, inverse)), ">", TINY))
    assert exact.holds(Relation(least(Add(SIMILAR, times(inverse, Transpose(A), root(P)))), "<", TINY))
    with pytest.raises(NoValue, match=NOT_SYMMETRIC):
        exact.value(least(times(inverse, A, inverse)))


def test_what_is_symmetric_as_written_is_symmetric():
    rng, found = random.Random(0), 0
    for _ in range(400):
        one, other = (random_term(rng, A.shape, rng.randrange(3), MATRIX_SYMBOLS, also=MATRIX_NODES) for _ in range(2))
        last = rng.choice([one, Transpose(one), Transpose(other)])
        term = rng.choice([Add(one, last), Subtract(one, last), times(one, last), times(one, other, last)])
        if is_symmetric_as_written(term, lambda symbol: symbol.kind.form in ("symmetric", "diagonal")):
            with suppress(NoValue, Undecided):
                values = random_assignment(rng, MATRIX_SYMBOLS, sizes={"S": 3, "k": 2})
                value = FloatEvaluator.from_assignment(values).value(term)
                assert np.allclose(value, value.T, atol=1e-6 * abs(value).max())
                found += 1
    assert found > 50
