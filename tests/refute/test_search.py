from fractions import Fraction

import pytest

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.refute.growing import grow
from etd_sym.refute.optimising import optimise
from etd_sym.refute.search import confirm, long_search, quick_search, shrink
from etd_sym.refute.shrinking import complexity
from etd_sym.refute.state import SearchState
from etd_sym.sample.budget import MAX_EXACT_COST, SECOND, Budget, evaluation_cost, exact_cost
from etd_sym.sample.sampling import generic_assignment
from etd_sym.terms import Array, Assignment, Verdict

DISCOUNT = r"let \gamma : real; assume 0 \le \gamma < 1"
CHAIN = DISCOUNT + "; let P : stochastic matrix; let d : positive distribution; let v : vector"
STATIONARY = CHAIN + r"; assume d^\top P = d^\top"
WEIGHTED = STATIONARY + r"; define D = \operatorname{diag}(d)"
FIXED_POINT = WEIGHTED + (
    r"; let F : full column rank matrix(S, k); let w : vector(k); let r : vector"
    r"; define \Pi = F (F^\top D F)^{-1} F^\top D; define V = (I - \gamma P)^{-1} r"
    r"; assume F w = \Pi (r + \gamma P F w)"
)

PLAINLY_FALSE = {
    "off policy": (CHAIN, r"\|P v\|_d \le \|v\|_d"),
    "at a boundary": (DISCOUNT, r"\gamma^2 < \gamma"),
    "by 1e-80": (DISCOUNT, r"\gamma + 10^{-80} = \gamma"),
    "not reversible": (STATIONARY, r"\operatorname{diag}(d) P = P^\top \operatorname{diag}(d)"),
    "in some state": (CHAIN + "; let s, t : state", r"P(s, t) \le P(s, s)"),
    "also undefined": ("let x : real", r"x / x = 2"),
}
HIDDEN = {
    "from 13 states": ("let v : vector", r"\|v\|_2 \le 3.5 \|v\|_\infty"),
    "from 16 states": ("let v : vector", r"S \le 15"),
    "from 101 states": ("let v : vector", r"\|v\|_1 \le 10 \|v\|_2"),
    "from 17 states, if stationary": (STATIONARY, r"\|P v\|_2 \le 4 \|v\|_2"),
    "a cosine on a cycle": (WEIGHTED, r"v^\top D (I - P^3) v \le 3.9 v^\top D (I - P) v"),
    "a fixed point's error": (FIXED_POINT, r"\|F w - V\|_d \le 5 \|\Pi V - V\|_d"),
    "orthogonal": (r"let U : matrix; assume U^\top U = I; let v : vector", r"\|U v\|_\infty \le 1.3 \|v\|_\infty"),
    "nilpotent": ("let Q : substochastic matrix; assume Q^{13} = 0", "Q^{12} = 0"),
    "near one": (CHAIN, r"\|(I - \gamma P)^{-1} v\|_\infty \le 10^9 \|v\|_\infty"),
    "a long path": (r"let Q : substochastic matrix; assume Q^7 = 0", "Q^6 = 0"),
    "an inner maximum": (DISCOUNT + r"; let b : real", r"\gamma (1 - \gamma^2) - (b - 3 \gamma)^2 \le 0.3849"),
    "in the 20th digit": (DISCOUNT, r"\gamma - \gamma^4 \le 0.4724703937105774367"),
    "a narrow cone": ("let u, v : vector", r"\|u + 7 v\|^2 \le 49.99 (\|u\|^2 + \|v\|^2)"),
    "a skewed weight": (
        CHAIN + r"; define f^\top = d^\top (I - \gamma P)^{-1}",
        r"1.0001 \gamma \|P v\|_f^2 \le \|v\|_f^2",
    ),
}
UNDEFINED = {
    "a pole": ("let x : real", r"\frac{37 x - 11}{37 x - 11} = 1"),
    "singular on a surface": (
        r"let A : matrix; define B = 13 A - 47 I",
        r"B^{-1} B = I",
    ),
    "no discount": (CHAIN, r"(I - P)^{-1} = (I - P)^{-1}"),
}
TRUE = {
    "tight": (STATIONARY, r"\|P v\|_d \le \|v\|_d"),
    "tight at a fixed point": (FIXED_POINT, r"(1 - \gamma^2) \|F w - V\|_d^2 \le \|\Pi V - V\|_d^2"),
    "badly conditioned": (CHAIN, r"(1 - \gamma) (I - \gamma P)^{-1} \mathbf{1} = \mathbf{1}"),
    "with roots": (DISCOUNT, r"\frac{1}{1 - \sqrt{\gamma}} < \frac{2}{1 - \gamma}"),
}


def assert_refutes(step, finding):
    assert finding.verdict is Verdict.REFUTED
    evaluator = ExactEvaluator(finding.assignment, step.context)
    assert evaluator.allows()
    assert not evaluator.holds(step.relation)


@pytest.mark.parametrize("case", PLAINLY_FALSE.values(), ids=PLAINLY_FALSE)
def test_the_quick_search_refutes_plain_errors(step_of, case):
    step = step_of(*case)
    assert_refutes(step, quick_search(step))


@pytest.mark.parametrize("case", HIDDEN.values(), ids=HIDDEN)
def test_the_long_search_refutes_errors_that_hide(step_of, case):
    step = step_of(*case)
    finding = long_search(step)
    assert_refutes(step, finding)
    assert_refutes(step, shrink(step, finding))


@pytest.mark.parametrize("case", UNDEFINED.values(), ids=UNDEFINED)
def test_values_without_a_value_are_found(step_of, case):
    finding = long_search(step_of(*case), light=True)
    assert finding.verdict is Verdict.UNDEFINED
    assert finding.term is not None


@pytest.mark.parametrize("case", TRUE.values(), ids=TRUE)
def test_nothing_is_found_against_a_true_claim(step_of, case):
    step = step_of(*case)
    assert quick_search(step) is None
    assert long_search(step, light=True) is None


@pytest.mark.parametrize(("discount", "refutes"), [("1/2", True), ("0", False), ("-1", False)])
def test_confirmation_needs_allowed_values_at_which_the_claim_fails(step_of, discount, refutes):
    step = step_of(CHAIN, r"\gamma^3 = \gamma^2")
    finding = confirm(step, Assignment({}, {step.context.symbols[0]: Array.scalar(Fraction(discount))}))
    assert (finding is not None) == refutes
    if refutes:
        assert_refutes(step, finding)


def test_shrinking_reaches_two_states_and_small_numbers(step_of):
    step = step_of(*PLAINLY_FALSE["off policy"])
    _, chain, _, vector = step.context.symbols
    row = tuple(Fraction(weight, 101) for weight in (3, 5, 7, 86))
    column = tuple((Fraction(number, 17),) for number in (1, -2, 3, 400))
    large = confirm(step, Assignment({"S": 4}, {chain: Array.from_rows([row] * 4), vector: Array.from_rows(column)}))
    small = shrink(step, large)
    assert_refutes(step, small)
    assert complexity(small.assignment) < complexity(large.assignment)
    assert small.assignment.sizes["S"] == 2
    numbers = {number for value in small.assignment.values.values() for number in value.flat}
    assert numbers <= {0, 1, Fraction(1, 2)}


def test_shrinking_keeps_equalities_and_the_states_that_are_needed(step_of):
    step = step_of(*PLAINLY_FALSE["not reversible"])
    small = shrink(step, quick_search(step))
    assert_refutes(step, small)
    assert small.assignment.sizes["S"] == 3


def test_the_optimiser_alone_finds_a_narrow_cone(step_of):
    step = step_of(*HIDDEN["a narrow cone"])
    search = SearchState(step, Budget(SECOND / 4))
    optimise(search, {"S": 2}, search.budget.part(SECOND / 5))
    assert_refutes(step, search.finding)


def test_growing_finds_a_constant_that_hides_a_size(step_of):
    step = step_of("let v : vector", r"\|v\|_1 \le 22 \|v\|_\infty")
    search = SearchState(step, Budget(SECOND))
    grow(search, search.visit({"S": 1}, {step.context.symbols[0]: Array.scalar(1)}), search.budget)
    assert shrink(step, search.finding).assignment.sizes["S"] == 23


def test_the_light_search_finds_a_refutation_beside_a_missing_value(step_of):
    step = step_of(WEIGHTED, r"\frac{1}{\gamma} \|P v - v\|_d^2 \le \frac{3.99}{\gamma} \|v\|_d^2")
    assert_refutes(step, long_search(step, light=True))


def test_values_with_very_long_numbers_are_passed_over(step_of):
    step = step_of(CHAIN + "; assume S = 30", r"P^{100} v = v")
    generic = generic_assignment(step.context)
    assert exact_cost(step.relation.sides, generic) > MAX_EXACT_COST > evaluation_cost(step.relation.sides, {"S": 30})
    assert_refutes(step, long_search(step))


@pytest.mark.parametrize("equation", [r"A^\top A = I", "A^2 = A", "A^2 = I", "A^2 = 0"])
def test_curved_equations_have_generic_values(step_of, equation):
    generic = generic_assignment(step_of(f"let A : matrix; assume {equation}").context)
    (matrix,) = generic.values.values()
    assert matrix.shape == (6, 6)
    assert len(set(matrix.flat)) >= 10
