"""The parts of the search that are there for eigenvalues. Whole claims are in tests/claims/matrix-slips."""

from fractions import Fraction

import numpy as np
import pytest

from etd_sym.evaluate.floats import FloatEvaluator
from etd_sym.refute.clipping import clips
from etd_sym.refute.optimising import survey_lattice
from etd_sym.refute.search import confirm, long_search, quick_search, shrink
from etd_sym.refute.state import SearchState, is_a_dear_tie
from etd_sym.refute.yardsticks import with_scale
from etd_sym.sample.budget import SECOND, Budget
from etd_sym.sample.domains import domain_of
from etd_sym.sample.linearising import excess
from etd_sym.sample.sampling import generic_assignment
from etd_sym.sample.values import array_shape
from etd_sym.terms import Array, Assignment, Verdict
from etd_sym.unroll.prefixes import allows_zero

DEFINITE = "let A, B : positive definite matrix"


def at(step, *matrices):
    arrays = [Array.from_rows([list(map(Fraction, row)) for row in rows]) for rows in matrices]
    return Assignment({"S": len(matrices[0])}, dict(zip(step.context.symbols, arrays, strict=True)))


@pytest.mark.parametrize(
    "directives",
    [
        DEFINITE + r"; assume A \succeq B",
        r"let A : matrix; assume A \preceq I",
        r"let A : matrix; assume \|A\| \le 1/2",
        r"let A : matrix; assume \rho(A) = 1",
        r"let s : state; let \phi(s) : vector(k); assume \|\phi(s)\| \le 1",
        r"let A : positive definite matrix; let \alpha : positive real; assume \alpha \lambda_{\max}(A) \le 1",
        r"let A : matrix; let P : positive definite matrix; assume A^\top P + P A = I",
        r"let P : positive stochastic matrix; let d : positive distribution; assume d^\top P = d^\top",
    ],
)
def test_a_clip_meets_its_assumption(step_of, directives):
    context, sizes, random = step_of(directives).context, {"S": 3, "k": 2}, np.random.default_rng(0)
    (assumption,), stacks = context.assumptions, {}
    for symbol in context.symbols:
        domain = domain_of(symbol.kind)
        stacks[symbol] = domain.normalise(random.uniform(max(domain.low, -2), 2, (8, *array_shape(symbol, sizes))))

    def worst_excess():
        states = [dict.fromkeys(context.states, number) for number in (1, 2, 3)]
        evaluators = (FloatEvaluator(sizes, {s: stack[i] for s, stack in stacks.items()}) for i in range(8))
        gaps = np.array([each.value(excess(assumption), state) for each in evaluators for state in states])
        return (abs(gaps) if assumption.sign == "=" else gaps).max()

    assert worst_excess() > 0.01
    (clip,) = clips(context, sizes, context.symbols)
    stacks[clip.symbol] = clip.move(stacks, sizes)
    assert worst_excess() < 1e-6


def test_the_order_is_measured_apart_from_the_scale(step_of):
    step = step_of(DEFINITE, r"A \succeq B")
    ratios = []
    for scale in (1, 1000):
        floats = FloatEvaluator.from_assignment(at(step, [[scale, 0], [0, scale]], [[2 * scale, 0], [0, scale]]))
        left, right = (floats.value(side).item() for side in with_scale(step.relation).sides)
        ratios.append(left / right)
    assert ratios[0] == pytest.approx(ratios[1])
    assert 0 < ratios[0] < 1


def test_the_lattice_finds_a_rational_eigenvalue_of_a_matrix_that_is_not_normal(step_of):
    directives = (
        r"let A : matrix; let \alpha, c : positive real; assume c = \lambda_{\min}(A + A^\top - \alpha A^\top A)"
    )
    search = SearchState(step_of(directives, r"\rho(I - \alpha A)^2 \ge 1 - \alpha c"), Budget(SECOND))
    survey_lattice(search, {"S": 2}, search.budget)
    assert search.finding.verdict is Verdict.REFUTED


@pytest.mark.parametrize(
    ("claim", "is_dear"), [(r"\rho(A) \le \|A\|", True), (r"\rho(A) < \|A\|", False), (r"2 \rho(A) \le \|A\|", False)]
)
def test_only_a_tie_that_cannot_refute_is_passed_over(step_of, claim, is_dear):
    step = step_of(DEFINITE, claim)
    assert is_a_dear_tie(step.relation, generic_assignment(step.context)) == is_dear


def test_a_counterexample_shrinks_to_two_rows_of_small_numbers(step_of):
    step = step_of(DEFINITE + r"; assume A \succeq B", r"A^2 \succeq B^2")
    first = [["2001/997", 1, 0], [1, "1003/997", 0], [0, 0, 17]]
    second = [["998/997", 0, 0], [0, "1/9973", 0], [0, 0, 13]]
    small = shrink(step, confirm(step, at(step, first, second))).assignment
    assert small.sizes["S"] == 2
    assert max(abs(n.numerator) * n.denominator for value in small.values.values() for n in value.flat) <= 20


@pytest.mark.parametrize(
    ("directives", "claim"),
    [
        (DEFINITE + r"; assume A \succeq B", r"B^{-1} \succeq A^{-1}"),
        (r"let A : matrix; assume A \succeq I", r"\|A^{-1}\| \le 1"),
        (r"let A : matrix; let c : nonnegative real; assume c = \|A\|", r"A^\top A \preceq c^2 I"),
    ],
)
def test_a_true_step_that_is_often_tight_is_not_refuted(step_of, directives, claim):
    step = step_of(directives, claim)
    assert quick_search(step) is None
    assert long_search(step, light=True) is None


@pytest.mark.parametrize(
    ("kind", "may_vanish"), [("positive semidefinite", True), ("positive definite", False), ("invertible", False)]
)
def test_only_a_matrix_that_may_be_singular_may_vanish_at_late_times(step_of, kind, may_vanish):
    (symbol,) = step_of(f"let A : {kind} matrix").context.symbols
    assert allows_zero(symbol.kind) == may_vanish
