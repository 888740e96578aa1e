from fractions import Fraction

import pytest

from etd_sym.evaluate.exact import ExactEvaluator
from etd_sym.sample.sampling import complete, generic_assignment, witnesses
from etd_sym.terms import Array, Assignment

CHAIN = r"let \gamma : real; assume 0 \le \gamma < 1; let P : stochastic matrix; let d : positive distribution"
FIXED_POINT = (
    CHAIN + r"; let r : vector; let \Phi : full column rank matrix(S, k); let w : vector(k)"
    r"; define D = \operatorname{diag}(d); assume \Phi^\top D \Phi w = \Phi^\top D (r + \gamma P \Phi w)"
)
SATISFIABLE = {
    "fixed point": FIXED_POINT,
    "stationary": CHAIN + r"; assume d^\top P = d^\top",
    "doubly stochastic": CHAIN + r"; assume \mathbf{1}^\top P = \mathbf{1}^\top",
    "reversible": CHAIN + r"; let s, t : state; assume d(s) P(s, t) = d(t) P(t, s)",
    "symmetric": CHAIN + r"; assume P = P^\top",
    "two chains": CHAIN + r"; let Q : stochastic matrix; assume d^\top P = d^\top; assume d^\top Q = d^\top",
    "uniform": r"let d : distribution; let s, t : state; assume d(s) = d(t)",
    "centred": CHAIN + r"; let v : vector; assume d^\top P = d^\top; assume d^\top v = 0",
    "nilpotent": r"let Q : substochastic matrix; assume Q^3 = 0",
    "idempotent": r"let A : matrix; assume A^2 = A",
    "a zero": r"let d : distribution; assume \min_s d(s) = 0",
    "excessive": CHAIN + r"; let r, v : vector; assume v \ge r + \gamma P v",
    "box": r"let g : vector; assume 0 \le g < \mathbf{1}",
    "bounded": r"let r : vector; let R : real; assume |r| \le R \mathbf{1}",
    "small": r"let u, v : vector; assume \|u - v\|_\infty \le 0.001",
    "ball": r"let v : vector; assume \|v\| \le 0.1",
    "sphere": r"let v : vector; assume \|v\|_1 = 1",
    "narrow": r"let a : real; assume 0.999999999999999 \le a < 1",
    "dependent": r"let a, b : real; assume 0 < a < 1; assume 0.9999 a^2 \le b < a^2",
    "squeezed": r"let a, b, c : real; assume 0.123456 < a < b < c < 0.123457",
    "curved": r"let a : real; assume (a - 7.25)^2 < 0.000001",
    "many states": r"let v : vector; assume S \ge 9",
    "related sizes": r"let A : matrix(k, S); assume k > S",
}


@pytest.mark.parametrize("directives", SATISFIABLE.values(), ids=SATISFIABLE)
def test_witnesses_are_several_allowed_and_whole(step_of, directives):
    context = step_of(directives).context
    found = witnesses(context)
    assert len(found) >= 4
    for assignment in (*found, generic_assignment(context)):
        assert ExactEvaluator(assignment, context).allows()
        assert set(assignment.values) == set(context.symbols)
        assert set(assignment.states) == set(context.states)


@pytest.mark.parametrize(
    "directives",
    [
        r"let a, b : real; assume 0 < a \le b < 1; assume b < a^2",
        r"let P : stochastic matrix; assume P \mathbf{1} = 0",
        r"let A : full row rank matrix(k, S); assume k > S",
    ],
)
def test_contradictory_assumptions_have_no_values(step_of, directives):
    context = step_of(directives).context
    assert witnesses(context) == ()
    assert generic_assignment(context) is None


def test_witnesses_reach_edges_and_several_sizes(step_of):
    context = step_of(CHAIN).context
    gamma, chain, _ = context.symbols
    found = witnesses(context)
    discounts = [each.values[gamma].flat[0] for each in found]
    assert 0 in discounts
    assert max(discounts) >= Fraction(99, 100)
    assert {each.sizes["S"] for each in found} == {1, 2, 3, 4, 5}
    assert any(each.sizes["S"] > 1 and all(1 in row for row in each.values[chain].rows) for each in found)


def test_witnesses_do_not_depend_on_earlier_calls(step_of):
    context = step_of(FIXED_POINT).context
    first = witnesses(context)
    witnesses.cache_clear()
    assert witnesses(context) == first


@pytest.mark.parametrize("name", ["fixed point", "stationary", "doubly stochastic", "excessive"])
def test_the_generic_assignment_has_no_zeros_and_hardly_a_coincidence(step_of, name):
    generic = generic_assignment(step_of(SATISFIABLE[name]).context)
    numbers = [number for value in generic.values.values() for number in value.flat]
    assert generic.sizes["S"] >= 4
    assert 0 not in numbers
    assert len(set(numbers)) >= len(numbers) - 1


def test_completion_keeps_what_is_given_and_solves_for_the_rest(step_of):
    context = step_of(SATISFIABLE["stationary"]).context
    _, chain, stationary = context.symbols
    given = Array((2, 2), (Fraction(0), Fraction(1), Fraction(1, 2), Fraction(1, 2)))
    whole = complete(context, Assignment({"S": 2}, {chain: given}))
    assert whole.values[chain] == given
    assert whole.values[stationary].flat == (Fraction(1, 3), Fraction(2, 3))
